//! Writes a plan as source that a person can read. Marks are comments, and contracted arrays keep their subscripts.

use super::bounds::{Scope, Side};
use super::model::{Access, Model, Nest, Statement, Subscript, Term, Tree};
use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::Solver;
use crate::base::semantics::Op;

const MOST_LINES: usize = 120;
/// An expression is cut off after this many terms.
const MOST_TERMS: u32 = 40;

struct Writer<'s> {
    scope: Scope<'s>,
    lines: Vec<String>,
    depth: usize,
}

pub fn listing(model: &Model, solver: &Solver, tree: &Tree) -> Vec<String> {
    let mut writer = Writer { scope: Scope::new(model, solver), lines: Vec::new(), depth: 0 };
    writer.tree(tree);
    if writer.lines.len() > MOST_LINES {
        writer.lines.splice(MOST_LINES.., ["...".into()]);
    }
    writer.lines
}

impl Writer<'_> {
    fn line(&mut self, text: String) {
        self.lines.push("    ".repeat(self.depth) + &text);
    }

    fn form(&self, form: &Affine) -> String {
        form.show(|var| self.scope.model.name(var).to_string())
    }

    fn tree(&mut self, tree: &Tree) {
        let conditions = match tree {
            Tree::Loop(nest) => self.scope.shared_conditions(nest),
            Tree::Statement(statement) => self.scope.conditions(statement),
        };
        let (known, in_tile, is_guarded) = (self.scope.known.len(), self.scope.in_tile, !conditions.is_empty());
        if is_guarded {
            let tests: Vec<String> = conditions.iter().map(|form| self.test(form)).collect();
            self.line(format!("if {} {{", tests.join(" && ")));
        }
        self.scope.known.extend(conditions);
        self.depth += usize::from(is_guarded);
        match tree {
            Tree::Loop(Nest { swap: Some(pair), .. }) => {
                let [a, b] = pair.map(|buffer| &self.scope.model.buffers[buffer].name);
                self.line(format!("swap({a}, {b});"));
            }
            Tree::Loop(nest) => self.nest(nest),
            Tree::Statement(statement) if statement.check.is_some() => {
                self.line(format!("assert({});", self.term(statement, statement.value, &mut MOST_TERMS.clone())));
            }
            Tree::Statement(statement) => {
                let mut budget = MOST_TERMS;
                let cell = self.access(statement, &statement.write, &mut budget);
                self.line(format!("{cell} = {};", self.term(statement, statement.value, &mut budget)));
            }
        }
        self.depth -= usize::from(is_guarded);
        self.scope.known.truncate(known);
        self.scope.in_tile = in_tile;
        if is_guarded {
            self.line("}".into());
        }
    }

    fn test(&self, constraint: &Affine) -> String {
        let Some(&(var, factor)) = constraint.terms().last() else { return (constraint.constant() >= 0).to_string() };
        let (own, rest) = (Affine::from(var) * factor.abs(), constraint.without(var) * -factor.signum());
        format!("{} {} {}", self.form(&own), if factor > 0 { ">=" } else { "<=" }, self.form(&rest))
    }

    fn nest(&mut self, nest: &Nest) {
        let Some(limits) = self.scope.limits(nest) else { return };
        let notes = [
            nest.parallel.then(|| "on threads".to_owned()),
            (nest.lanes > 1).then(|| format!("{} lanes", nest.lanes)),
            (nest.unroll > 1)
                .then(|| format!("{} {} times", if nest.is_innermost() { "unrolled" } else { "jammed" }, nest.unroll)),
        ];
        let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let (first, end) =
            (self.side(&limits.lower, nest.var, "min", "max"), self.side(&limits.upper, nest.var, "max", "min"));
        let comment = if notes.is_empty() { notes } else { format!(" // {notes}") };
        self.line(format!("for {} in {first}..{end} {{{comment}", self.scope.model.name(nest.var)));
        self.scope.in_tile |= nest.is_tile;
        self.scope.known.extend([limits.lower.common(), limits.upper.common()].concat());
        self.scope.open.push(nest.var);
        self.depth += 1;
        nest.body.iter().for_each(|tree| self.tree(tree));
        self.depth -= 1;
        self.scope.open.pop();
        self.line("}".into());
    }

    fn side(&self, side: &Side, var: Var, loosest: &str, tightest: &str) -> String {
        let bound = |form: &Affine| {
            let (factor, rest) = (form.coefficient(var), form.without(var));
            let dividend = if factor > 0 { -rest + (factor - 1) } else { rest - factor };
            if factor.abs() == 1 {
                self.form(&dividend)
            } else {
                format!("({}) / {}", self.form(&dividend), factor.abs())
            }
        };
        let join = |name: &str, parts: Vec<String>| {
            parts.into_iter().reduce(|a, b| format!("{name}({a}, {b})")).unwrap_or_default()
        };
        join(loosest, side.hull().into_iter().map(|set| join(tightest, set.iter().map(bound).collect())).collect())
    }

    fn access(&self, statement: &Statement, access: &Access, budget: &mut u32) -> String {
        let buffer = &self.scope.model.buffers[access.buffer];
        let subscript = |subscript: &Subscript| match subscript {
            Subscript::Affine(form) => self.form(form),
            Subscript::Computed(term) => self.term(statement, *term, budget),
        };
        match access.subscripts.iter().map(subscript).collect::<Vec<_>>() {
            subscripts if subscripts.is_empty() => buffer.name.to_string(),
            subscripts => format!("{}[{}]", buffer.name, subscripts.join(", ")),
        }
    }

    fn term(&self, statement: &Statement, term: usize, budget: &mut u32) -> String {
        let Some(left) = budget.checked_sub(1) else { return "...".into() };
        *budget = left;
        let mut operand = |operand: usize, enclosed: bool| {
            let text = self.term(statement, operand, budget);
            let is_compound = match &statement.terms[operand].0 {
                Term::Op(op, _) => symbol(*op).is_some(),
                Term::Form(_) | Term::Select(_) => text.contains(' '),
                _ => false,
            };
            if enclosed && is_compound { format!("({text})") } else { text }
        };
        match &statement.terms[term].0 {
            Term::Constant(constant) => constant.to_string(),
            Term::Symbol(value) => self.scope.model.name((*value).into()).to_string(),
            Term::Form(form) => self.form(&statement.forms[*form]),
            Term::Read(read) => self.access(statement, &statement.reads[*read], budget),
            Term::Select([choice, a, b]) => {
                format!("if {} {{ {} }} else {{ {} }}", operand(*choice, false), operand(*a, false), operand(*b, false))
            }
            Term::Op(Op::Cast(to), operands) => format!("{} as {to}", operand(operands[0], true)),
            Term::Op(op, operands) => match (symbol(*op), &operands[..]) {
                (Some(symbol), &[a]) => format!("{symbol}{}", operand(a, true)),
                (Some(symbol), &[a, b]) => {
                    let chains = matches!(statement.terms[a].0, Term::Op(left, _) if left == *op || [left, *op].iter().all(|op| matches!(op, Op::Add | Op::Sub)));
                    format!("{} {symbol} {}", operand(a, !chains), operand(b, true))
                }
                _ => format!(
                    "{}({})",
                    op.name(),
                    operands.iter().map(|&each| operand(each, false)).collect::<Vec<_>>().join(", ")
                ),
            },
        }
    }
}

fn symbol(op: Op) -> Option<&'static str> {
    let name = if op == Op::Neg { "-" } else { op.name() };
    (!name.starts_with(char::is_alphabetic)).then_some(name)
}
