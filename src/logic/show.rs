//! Terms as short text, for the message of a proof that stopped.

use super::term::{Head, Term, Terms, Var};
use crate::base::semantics::Op;

const DEEPEST: u32 = 5;
const MOST_OPERANDS: usize = 4;
const LONGEST: usize = 120;

impl Terms {
    /// As deep as fits. Parts that are left out stand as `…`.
    pub fn show(&self, term: Term, name: &dyn Fn(Var) -> String) -> String {
        let mut tries = (2..=DEEPEST).rev().map(|depth| self.shown(term, name, depth).0);
        tries.find(|text| text.chars().count() <= LONGEST).unwrap_or_else(|| self.shown(term, name, 1).0)
    }

    /// With whether it needs parentheses as an operand.
    fn shown(&self, term: Term, name: &dyn Fn(Var) -> String, depth: u32) -> (String, bool) {
        let node = self.node(term);
        if depth == 0 && !node.operands.is_empty() {
            return ("…".into(), false);
        }
        let plain = |at: usize| self.shown(node.operands[at], name, depth - 1).0;
        let part = |at: usize| match self.shown(node.operands[at], name, depth - 1) {
            (text, true) => format!("({text})"),
            (text, false) => text,
        };
        let joined = |each: &dyn Fn(usize) -> String, between: &str| {
            let more = (node.operands.len() > MOST_OPERANDS).then(|| "…".to_string());
            (0..node.operands.len().min(MOST_OPERANDS)).map(each).chain(more).collect::<Vec<_>>().join(between)
        };
        match node.head {
            Head::Const(constant) => (constant.to_string(), false),
            Head::Var(var) if node.operands.is_empty() => (name(var), false),
            Head::Var(var) => (format!("{}[{}]", name(var), joined(&plain, ", ")), false),
            Head::Sum(ref values) => {
                let scaled = |at: usize| match values[at + 1] {
                    1 => part(at),
                    -1 => format!("-{}", part(at)),
                    factor => format!("{factor} * {}", part(at)),
                };
                let constant = if values[0] == 0 { String::new() } else { format!(" + {}", values[0]) };
                ((joined(&scaled, " + ") + &constant).replace("+ -", "- "), true)
            }
            Head::Product => (joined(&part, " * "), true),
            Head::Op(Op::Cast(to), _) => (format!("{} as {to}", part(0)), true),
            Head::Op(op, _) if op.name().starts_with(char::is_alphabetic) => {
                (format!("{}({})", op.name(), joined(&plain, ", ")), false)
            }
            Head::Op(op, _) => (joined(&part, &format!(" {} ", op.name())), true),
            Head::IsZero => (format!("{} == 0", plain(0)), true),
            Head::Less { signed } => (joined(&plain, if signed { " < " } else { " <u " }), true),
            Head::ProductFits { .. } => (format!("fits({})", joined(&part, " * ")), false),
            Head::And => (joined(&part, " && "), true),
            Head::Not => (format!("!{}", part(0)), false),
            Head::Choice => (format!("if {} {{ {} }} else {{ {} }}", plain(0), plain(1), plain(2)), true),
            Head::Table(_) => (format!("table[{}]", plain(0)), false),
            Head::Symbol(ref symbol) => (format!("{symbol}({})", joined(&plain, ", ")), false),
            Head::Text(_) | Head::Array | Head::Loop { .. } | Head::Output(_) => ("loop(…)".into(), false),
        }
    }
}
