//! Finds the few axioms that can match a node.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pattern::{Axiom, Head, Pattern, Sort};
use crate::base::semantics::{Constant, Op, Scalar};
use crate::ir::peg::LoopId;
use crate::opt::saturate::epeg::Kind;

/// Axioms by the node at the top of their left side, in the order in which they are applied.
pub struct Index<'a>(FxHashMap<Kind, Vec<Entry<'a>>>);

pub struct Entry<'a> {
    pub axiom: &'a Axiom,
    /// The marks that the class of each operand must have, which rule out most nodes at a glance.
    pub marks: SmallVec<[Marks; 3]>,
    /// Where the condition only asks about one constant: that variable, and the answers so far.
    pub answers: Option<(usize, RefCell<FxHashMap<Constant, bool>>)>,
}

/// A bit for each kind of node. Kinds may share one.
pub type Marks = u64;

const CONSTANT: Marks = 1;

pub fn mark(kind: Kind) -> Marks {
    match kind {
        Kind::Const(..) => CONSTANT,
        Kind::Phi => 2,
        Kind::Theta(_) => 4,
        Kind::Op(op) => 8 << MARKED.iter().position(|&marked| marked == op).unwrap_or(MARKED.len()),
        _ => 0,
    }
}

const MARKED: [Op; 17] = {
    use Op::*;
    [Add, Shl, Mul, Sub, And, Le, Lt, Eq, Shr, Rem, Ne, Neg, Not, Or, Xor, Abs, Div]
};

impl<'a> Entry<'a> {
    fn new(axiom: &'a Axiom) -> Entry<'a> {
        let is_constant = |index: usize| axiom.variables[index] == Sort::Constant;
        let wanted = |operand: &Pattern| match operand.head {
            Head::Variable(index) if is_constant(index) => CONSTANT,
            Head::Number(_) | Head::Constant(_) => CONSTANT,
            Head::Theta => mark(Kind::Theta(LoopId(0))),
            head => kind_of(head).map_or(0, mark),
        };
        let is_asked = |index: &usize| {
            let is_it = |part: &Pattern| matches!(part.head, Head::Variable(own) if own == *index);
            axiom.condition.as_ref().is_some_and(|condition| condition.any(&is_it))
        };
        let asked: Vec<usize> = (0..axiom.variables.len()).filter(is_asked).collect();
        let answers = matches!(asked[..], [only] if is_constant(only)).then(|| (asked[0], RefCell::default()));
        Entry { axiom, marks: axiom.left.operands.iter().map(wanted).collect(), answers }
    }
}

/// The key of the nodes that a pattern can match.
fn kind_of(head: Head) -> Option<Kind> {
    Some(key(match head {
        Head::Op(op) => Kind::Op(op),
        Head::Cast(_) => Kind::Op(Op::Cast(Scalar::I64)),
        Head::Phi => Kind::Phi,
        Head::Call(id, ty) => Kind::Call(id, ty),
        _ => return None,
    }))
}

fn key(kind: Kind) -> Kind {
    if let Kind::Op(Op::Cast(_)) = kind { Kind::Op(Op::Cast(Scalar::I64)) } else { kind }
}

impl<'a> Index<'a> {
    pub fn new(axioms: impl IntoIterator<Item = &'a Axiom>) -> Index<'a> {
        let mut index: FxHashMap<Kind, Vec<Entry>> = FxHashMap::default();
        for (kind, axiom) in axioms.into_iter().filter_map(|axiom| Some((kind_of(axiom.left.head)?, axiom))) {
            index.entry(kind).or_default().push(Entry::new(axiom));
        }
        Index(index)
    }

    pub fn entries(&self, kind: Kind) -> &[Entry<'a>] {
        self.0.get(&key(kind)).map_or(&[], Vec::as_slice)
    }
}
