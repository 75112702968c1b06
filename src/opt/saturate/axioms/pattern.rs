//! The form of an axiom, and the reader for the text of the tables.
//!
//! The text is the language's own expression syntax, with `phi(p, a, b)` and `theta(first, next)`. The variables `p`
//! and `q` are `bool`; all others, and all numbers, have one type `T`; `c` and `d` match only constants. After `as`
//! stands `T`, a further type variable `U` or `V`, a type, or `unsigned` for `T` without its sign.

use super::helpers::Helper;
use crate::base::semantics::{Constant, FunctionId, Op, Scalar};
use crate::opt::saturate::epeg::Reason;

#[derive(Clone, Debug)]
pub struct Axiom {
    pub reason: Reason,
    /// The types that `T` may be.
    pub domain: fn(Scalar) -> bool,
    pub variables: Vec<Sort>,
    pub left: Pattern,
    pub right: Pattern,
    pub condition: Option<Pattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// Any value of type `T`.
    Value,
    /// A constant of type `T`.
    Constant,
    Typed(Scalar),
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub head: Head,
    pub operands: Vec<Pattern>,
}

#[derive(Clone, Copy, Debug)]
pub enum Head {
    Variable(usize),
    Number(i128),
    Constant(Constant),
    Op(Op),
    Phi,
    Theta,
    Cast(TypeName),
    Helper(Helper),
    /// Only in a user's axiom, before inlining.
    Call(FunctionId, Scalar),
}

#[derive(Clone, Copy, Debug)]
pub enum TypeName {
    /// `T`, `U` or `V`.
    Variable(usize),
    Unsigned,
}

impl Pattern {
    pub fn new(head: Head, operands: impl Into<Vec<Pattern>>) -> Pattern {
        let mut operands = operands.into();
        let head = match head {
            Head::Op(op @ (Op::Gt | Op::Ge)) => {
                operands.reverse();
                Head::Op(if op == Op::Gt { Op::Lt } else { Op::Le })
            }
            head => head,
        };
        Pattern { head, operands }
    }

    pub fn any(&self, test: &impl Fn(&Pattern) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.any(test))
    }
}

/// Binary operators, loosest first.
const PRECEDENCE: [&[(&str, Op)]; 9] = [
    &[("||", Op::Or)],
    &[("&&", Op::And)],
    &[("==", Op::Eq), ("!=", Op::Ne), ("<", Op::Lt), ("<=", Op::Le), (">", Op::Gt), (">=", Op::Ge)],
    &[("|", Op::Or)],
    &[("^", Op::Xor)],
    &[("&", Op::And)],
    &[("<<", Op::Shl), (">>", Op::Shr)],
    &[("+", Op::Add), ("-", Op::Sub)],
    &[("*", Op::Mul), ("/", Op::Div), ("%", Op::Rem)],
];

const FUNCTIONS: [Op; 10] =
    [Op::MulHigh, Op::Rotl, Op::Rotr, Op::Min, Op::Max, Op::Abs, Op::Popcount, Op::Clz, Op::Ctz, Op::Sqrt];

/// Reads `left => right where condition`. The text is the compiler's own, so a mistake in it panics.
pub fn parse(reason: Reason, domain: fn(Scalar) -> bool, text: &str) -> Axiom {
    let mut parser = Parser { rest: text, names: Vec::new() };
    let left = parser.binary(0);
    parser.expect("=>");
    let right = parser.binary(0);
    let condition = parser.eat("where").then(|| parser.binary(0));
    parser.expect("");
    let sort = |name: &&str| match *name {
        "p" | "q" => Sort::Typed(Scalar::Bool),
        "c" | "d" => Sort::Constant,
        _ => Sort::Value,
    };
    Axiom { reason, domain, variables: parser.names.iter().map(sort).collect(), left, right, condition }
}

struct Parser<'a> {
    rest: &'a str,
    names: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn peek(&mut self) -> &'a str {
        self.rest = self.rest.trim_ascii_start();
        let length = match self.rest.as_bytes() {
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'=' | b'>', b'>', ..] | [b'<', b'<', ..] => 2,
            [b'&', b'&', ..] | [b'|', b'|', ..] => 2,
            [] => 0,
            bytes => bytes.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count().max(1),
        };
        &self.rest[..length]
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest[token.len()..];
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.next() == token
    }

    fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "an axiom lacks `{token}` before `{}`", self.rest);
    }

    fn binary(&mut self, loosest: usize) -> Pattern {
        let mut left = self.prefix();
        while self.eat("as") {
            left = Pattern::new(self.cast(), [left]);
        }
        loop {
            let token = self.peek();
            let find = |level: usize| Some((level, PRECEDENCE[level].iter().find(|(name, _)| *name == token)?.1));
            let Some((level, op)) = (loosest..PRECEDENCE.len()).find_map(find) else { return left };
            self.next();
            left = Pattern::new(Head::Op(op), [left, self.binary(level + 1)]);
        }
    }

    fn cast(&mut self) -> Head {
        let name = self.next();
        match (Scalar::ALL.into_iter().find(|ty| ty.name() == name), "TUV".find(name)) {
            (Some(ty), _) => Head::Op(Op::Cast(ty)),
            (_, Some(index)) => Head::Cast(TypeName::Variable(index)),
            _ if name == "unsigned" => Head::Cast(TypeName::Unsigned),
            _ => panic!("an axiom casts to `{name}`"),
        }
    }

    fn prefix(&mut self) -> Pattern {
        match self.next() {
            "-" => match self.prefix() {
                Pattern { head: Head::Number(number), .. } => Pattern::new(Head::Number(-number), []),
                operand => Pattern::new(Head::Op(Op::Neg), [operand]),
            },
            "!" => Pattern::new(Head::Op(Op::Not), [self.prefix()]),
            "(" => {
                let inner = self.binary(0);
                self.expect(")");
                inner
            }
            truth @ ("true" | "false") => Pattern::new(Head::Constant((truth == "true").into()), []),
            name if self.eat("(") => self.call(name),
            name => Pattern::new(name.parse().map_or_else(|_| self.variable(name), Head::Number), []),
        }
    }

    fn variable(&mut self, name: &'a str) -> Head {
        assert!(name.len() == 1, "`{name}` is no variable of an axiom");
        Head::Variable(self.names.iter().position(|&known| known == name).unwrap_or_else(|| {
            self.names.push(name);
            self.names.len() - 1
        }))
    }

    fn call(&mut self, name: &str) -> Pattern {
        let head = match (name, FUNCTIONS.into_iter().find(|op| op.name() == name)) {
            ("phi", _) => Head::Phi,
            ("theta", _) => Head::Theta,
            (_, Some(op)) => Head::Op(op),
            _ => Head::Helper(Helper::named(name)),
        };
        let mut operands = vec![self.binary(0)];
        while self.eat(",") {
            operands.push(self.binary(0));
        }
        self.expect(")");
        Pattern::new(head, operands)
    }
}
