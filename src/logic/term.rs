//! The store of terms. Equal nodes share one number, so two terms with one normal form compare in one step.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::base::index::{IdVec, define_id};
use crate::base::semantics::{Constant, Op, Scalar};

define_id!(Term, "t");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Var {
    Free(u32),
    /// Belongs to the binder of this height around it.
    Bound {
        height: u32,
        slot: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// An integer is only its bits, and is named by the signed type of its width.
    Of(Scalar),
    /// Only compared: the history of input and output, a whole array, a loop.
    Opaque,
}

pub const INDEX: Sort = Sort::Of(Scalar::I64);
pub const BOOL: Sort = Sort::Of(Scalar::Bool);

impl From<Scalar> for Sort {
    fn from(ty: Scalar) -> Sort {
        Sort::Of(if ty.is_integer() { Scalar::integer(ty.bits(), true) } else { ty })
    }
}

impl Sort {
    pub fn integer(self) -> Option<Scalar> {
        match self {
            Sort::Of(ty) if ty.is_integer() => Some(ty),
            _ => None,
        }
    }
}

/// What is asked of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    State(usize),
    /// The number of the iteration in which it is left.
    Steps,
    Ends,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Const(Constant),
    /// A variable that stands for an array has its indices as operands.
    Var(Var),
    /// The constant, and then a coefficient for each operand.
    Sum(Rc<[i64]>),
    Product,
    /// An operator that has no normal form here, with the type of its operands.
    Op(Op, Scalar),
    IsZero,
    Less {
        signed: bool,
    },
    /// The product of two 64-bit integers does not wrap.
    ProductFits {
        signed: bool,
    },
    And,
    Not,
    Choice,
    /// A constant array, at a row-major offset.
    Table(u32),
    /// A history, with this text written after it.
    Text(Arc<str>),
    /// A function of which nothing is known.
    Symbol(Rc<str>),
    /// Its sizes, and then its cell, in which it binds the indices.
    Array,
    /// A `System`, with the rank of each state.
    Loop {
        counted: bool,
        ranks: Rc<[usize]>,
    },
    /// Of the first operand, a loop; the others are indices.
    Output(Output),
}

impl Head {
    pub fn binds(&self) -> bool {
        matches!(self, Head::Array | Head::Loop { .. })
    }
}

pub type Operands = SmallVec<[Term; 3]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub head: Head,
    pub sort: Sort,
    pub operands: Operands,
    /// Names the variables of a binder. It is greater than that of any binder inside, so nothing is captured, and
    /// binders that differ only in the names of their variables are one node.
    pub height: u32,
}

struct Entry {
    node: Node,
    /// The variables that are not bound inside, in order.
    vars: Rc<[Var]>,
    tallest: u32,
}

#[derive(Default)]
pub struct Terms {
    entries: IdVec<Term, Entry>,
    shared: FxHashMap<Node, Term>,
    pub(super) tables: Vec<Arc<[Constant]>>,
    variables: u32,
    work_left: u64,
}

impl Terms {
    pub fn new(work: u64) -> Terms {
        Terms { work_left: work, ..Terms::default() }
    }

    /// Once this holds, terms may be wrong, and nothing counts as proved.
    pub fn is_exhausted(&self) -> bool {
        self.work_left == 0
    }

    pub fn work_left(&self) -> u64 {
        self.work_left
    }

    pub fn spend(&mut self, work: u64) {
        self.work_left = self.work_left.saturating_sub(work);
    }

    pub(super) fn set_work(&mut self, work: u64) {
        self.work_left = work;
    }

    pub(super) fn node(&self, term: Term) -> &Node {
        &self.entries[term].node
    }

    pub(super) fn head(&self, term: Term) -> &Head {
        &self.node(term).head
    }

    pub(super) fn operands(&self, term: Term) -> Operands {
        self.node(term).operands.clone()
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.node(term).sort
    }

    pub(super) fn vars(&self, term: Term) -> &Rc<[Var]> {
        &self.entries[term].vars
    }

    pub(super) fn tallest(&self, term: Term) -> u32 {
        self.entries[term].tallest
    }

    pub fn mentions(&self, term: Term, var: Var) -> bool {
        self.vars(term).binary_search(&var).is_ok()
    }

    pub fn mentions_any(&self, term: Term, vars: &[Var]) -> bool {
        vars.iter().any(|&var| self.mentions(term, var))
    }

    /// Whether each of its variables is one of `allowed`, or older than `limit`.
    pub fn is_made_of(&self, term: Term, allowed: &[Var], limit: Var) -> bool {
        self.vars(term).iter().all(|var| *var < limit || allowed.contains(var))
    }

    pub fn mentions_all_of(&self, term: Term, other: Term) -> bool {
        self.vars(other).iter().all(|&var| self.mentions(term, var))
    }

    pub fn has_loop(&self, term: Term) -> bool {
        self.tallest(term) > 0
    }

    pub fn as_constant(&self, term: Term) -> Option<Constant> {
        if let Head::Const(constant) = self.head(term) { Some(*constant) } else { None }
    }

    /// Of an integer constant, with its sign extended.
    pub fn as_integer(&self, term: Term) -> Option<i64> {
        self.as_constant(term).filter(|constant| constant.ty().is_integer()).map(|c| c.to_integer() as i64)
    }

    pub fn truth(&self, term: Term) -> Option<bool> {
        self.as_constant(term).filter(|constant| constant.ty() == Scalar::Bool).map(Constant::is_true)
    }

    pub fn fresh(&mut self) -> Var {
        self.variables += 1;
        Var::Free(self.variables)
    }

    pub fn variable(&mut self, var: Var, sort: Sort, indices: &[Term]) -> Term {
        self.plain(Head::Var(var), sort, indices)
    }

    /// A new variable, of which nothing is known.
    pub fn unknown(&mut self, sort: Sort) -> Term {
        let var = self.fresh();
        self.variable(var, sort, &[])
    }

    pub fn indices(&mut self, vars: &[Var]) -> Vec<Term> {
        vars.iter().map(|&var| self.variable(var, INDEX, &[])).collect()
    }

    pub fn symbol(&mut self, name: &str, sort: Sort, operands: &[Term]) -> Term {
        self.plain(Head::Symbol(name.into()), sort, operands)
    }

    pub(super) fn plain(&mut self, head: Head, sort: Sort, operands: &[Term]) -> Term {
        self.intern(Node { head, sort, operands: operands.into(), height: 0 })
    }

    pub(super) fn intern(&mut self, node: Node) -> Term {
        self.spend(1 + node.operands.len() as u64 / 4);
        if let Some(&term) = self.shared.get(&node) {
            return term;
        }
        // A new node costs memory too.
        self.spend(4);
        let mut vars: Vec<Var> = node.operands.iter().flat_map(|&operand| self.vars(operand).iter().copied()).collect();
        vars.extend(if let Head::Var(var) = node.head { Some(var) } else { None });
        vars.retain(|var| !matches!(var, Var::Bound { height, .. } if *height == node.height));
        vars.sort_unstable();
        vars.dedup();
        self.spend(vars.len() as u64 / 8);
        let tallest = node.operands.iter().map(|&operand| self.tallest(operand)).fold(node.height, u32::max);
        let term = self.entries.push(Entry { node: node.clone(), vars: vars.into(), tallest });
        self.shared.insert(node, term);
        term
    }

    /// `root` and the terms below it, each before its operands, as far as `enters` lets the search go.
    pub(super) fn below(&mut self, root: Term, enters: impl Fn(&Terms, Term) -> bool) -> Vec<Term> {
        let (mut seen, mut waiting) = (FxHashSet::from_iter([root]), vec![root]);
        while let Some(term) = waiting.pop() {
            if enters(self, term) {
                waiting.extend(self.node(term).operands.iter().filter(|&&operand| seen.insert(operand)));
            }
        }
        self.spend(seen.len() as u64 / 2);
        let mut found: Vec<Term> = seen.into_iter().collect();
        found.sort_unstable_by(|a, b| b.cmp(a));
        found
    }

    /// Whether it has a meaning outside the binders that it was found in.
    pub(super) fn stands_alone(&self, term: Term) -> bool {
        !matches!(self.vars(term).last(), Some(Var::Bound { .. }))
    }
}
