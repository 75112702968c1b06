//! Values in the words of the source.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::{Function, Node, Place, Stmt, Value, walk};
use crate::base::semantics::Op;

/// The operators and loads of one phrase.
const MOST_PARTS: u32 = 48;

/// An expression as text.
#[derive(Clone)]
pub struct Phrase {
    pub text: String,
    /// How tightly its outermost operator binds.
    precedence: u8,
}

impl Phrase {
    const CHOICE: u8 = 0;
    const SUM: u8 = 6;
    const CAST: u8 = 8;
    const PREFIX: u8 = 9;
    const ATOM: u8 = 10;

    pub fn atom(text: impl ToString) -> Phrase {
        Phrase { text: text.to_string(), precedence: Phrase::ATOM }
    }

    /// For a text that may be a sum of products.
    pub fn sum(text: String) -> Phrase {
        Phrase { precedence: if text.contains([' ', '-']) { Phrase::SUM } else { Phrase::ATOM }, text }
    }

    pub fn element(array: &str, subscripts: impl IntoIterator<Item = Phrase>) -> Phrase {
        let subscripts = list(subscripts);
        Phrase::atom(if subscripts.is_empty() { array.to_owned() } else { format!("{array}[{subscripts}]") })
    }

    pub fn choice([condition, then, otherwise]: [Phrase; 3]) -> Phrase {
        let text = format!("if {} {{ {} }} else {{ {} }}", condition.text, then.text, otherwise.text);
        Phrase { text, precedence: Phrase::CHOICE }
    }

    pub fn of(op: Op, operands: Vec<Phrase>) -> Phrase {
        let precedence = match op {
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => 1,
            Op::Or => 2,
            Op::Xor => 3,
            Op::And => 4,
            Op::Shl | Op::Shr => 5,
            Op::Add | Op::Sub => Phrase::SUM,
            Op::Mul | Op::Div | Op::Rem => 7,
            Op::Cast(_) => Phrase::CAST,
            Op::Neg | Op::Not => Phrase::PREFIX,
            _ => return Phrase::atom(format!("{}({})", op.name(), list(operands))),
        };
        // Few readers know by heart how the operators on bits bind.
        let least = if precedence < Phrase::SUM && !op.is_comparison() { Phrase::CAST } else { precedence };
        let first = operands[0].within(least + u8::from(op.is_comparison()));
        let text = match op {
            Op::Cast(to) => format!("{first} as {to}"),
            Op::Neg => format!("-{first}"),
            Op::Not => format!("!{first}"),
            _ => format!("{first} {} {}", op.name(), operands[1].within(least.max(precedence + 1))),
        };
        Phrase { text, precedence }
    }

    /// The text as an operand of any operator.
    pub fn enclosed(&self) -> String {
        self.within(Phrase::ATOM)
    }

    fn within(&self, least: u8) -> String {
        if self.precedence < least { format!("({})", self.text) } else { self.text.clone() }
    }
}

fn list(phrases: impl IntoIterator<Item = Phrase>) -> String {
    phrases.into_iter().map(|phrase| phrase.text).collect::<Vec<_>>().join(", ")
}

/// Gives the values of a function that is not lowered their variables' names, or else their expressions.
pub struct Phraser<'a> {
    function: &'a Function,
    loads: OnceCell<FxHashMap<Value, Place>>,
}

impl<'a> Phraser<'a> {
    pub fn new(function: &'a Function) -> Phraser<'a> {
        Phraser { function, loads: OnceCell::new() }
    }

    pub fn phrase(&self, value: Value) -> Phrase {
        self.within(value, &mut MOST_PARTS.clone()).unwrap_or_else(|| Phrase::atom(format!("temporary{}", value.0)))
    }

    fn within(&self, value: Value, parts: &mut u32) -> Option<Phrase> {
        let graph = &self.function.graph;
        *parts = parts.checked_sub(1)?;
        let mut all = |values: &[Value]| values.iter().map(|&it| self.within(it, parts)).collect::<Option<Vec<_>>>();
        Some(match graph.node(value) {
            Node::Const(constant) => Phrase::atom(constant),
            Node::Counter(id) => Phrase::atom(graph.loops[*id].source.counter.as_deref().unwrap_or("_")),
            _ if let Some(name) = graph.names.get(&value) => Phrase::atom(name),
            Node::Op(op, operands) => Phrase::of(*op, all(operands)?),
            Node::Phi(operands) => Phrase::choice(all(operands)?.try_into().ok()?),
            Node::Eval(_, [last, _]) => all(&[*last])?.pop()?,
            _ => {
                let place = self.loads().get(&value)?;
                Phrase::element(&self.function.arrays[place.array].name, all(place.at.values())?)
            }
        })
    }

    fn loads(&self) -> &FxHashMap<Value, Place> {
        self.loads.get_or_init(|| {
            let mut loads = FxHashMap::default();
            walk(&self.function.body, &mut |stmt| {
                if let Stmt::Load { result, place } = stmt {
                    loads.insert(*result, place.clone());
                }
            });
            loads
        })
    }
}
