//! The model of a region: statements with their domains and accesses, in a tree of loops.
//!
//! A loop is only a variable that goes up by one; its bounds follow from the domains of the statements in it. So a
//! plan is made by moving tree nodes, substituting variables and adding constraints, and whatever was done, each
//! statement still knows the `time` at which the source runs each of its instances.

mod terms;
mod tree;

use std::rc::Rc;
use std::sync::Arc;

use smallvec::SmallVec;

pub use self::tree::*;
use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::constrain;
use crate::base::index::{IdVec, define_id};
use crate::base::semantics::{Constant, Op, Position, Scalar, Trap};
use crate::ir::peg::{ArrayId, Function, Graph, LoopSource, Phraser, Value};

define_id!(BufferId, "buffer");

/// What the statements of a region refer to.
pub struct Model<'a> {
    /// The graph of the symbols.
    pub graph: &'a Graph,
    pub phraser: Phraser<'a>,
    vars: Vec<LoopVar>,
    pub buffers: IdVec<BufferId, Buffer>,
    /// What is known of the symbols in subscripts.
    pub context: Vec<Affine>,
}

#[derive(Clone)]
pub struct LoopVar {
    pub name: Arc<str>,
    pub source: LoopSource,
}

/// An array, or a scalar that a loop changes.
#[derive(Clone)]
pub struct Buffer {
    pub name: Arc<str>,
    pub element: Scalar,
    pub kind: Kind,
    /// The array of the PEG that it is or replaces.
    pub array: Option<ArrayId>,
    /// The dimensions that the source gives it. They come last among the subscripts.
    pub rank: usize,
    pub position: Position,
    /// Its declared sizes, where all are affine.
    pub sizes: Option<Vec<Affine>>,
    /// Nothing but the region uses it.
    pub is_local: bool,
    /// The region starts by making it, full of zeros.
    pub is_zero: bool,
    /// Whoever made it has seen to it that its last subscript spans no more than some array of the source.
    pub is_bounded: bool,
}

impl Buffer {
    /// A private buffer without dimensions of its own.
    pub fn temporary(name: Arc<str>, element: Scalar, position: Position) -> Buffer {
        let (array, rank, sizes, is_zero, is_bounded) = Default::default();
        Buffer { name, element, kind: Kind::Private, array, rank, position, sizes, is_local: true, is_zero, is_bounded }
    }
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    /// An array that keeps its storage.
    Array,
    /// Nothing outside the region sees it. It has a subscript for each loop that makes it anew, so only true
    /// dependences remain, and its storage is chosen after its schedule.
    Private,
    /// A copy of a tile, in two dimensions.
    Packed { columns: i64 },
    /// This many elements of a private array, which move along with the strips of a loop.
    Window(i64),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subscript {
    Affine(Affine),
    /// A term of the statement. To the gate it may be any index.
    Computed(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Access {
    pub buffer: BufferId,
    pub subscripts: SmallVec<[Subscript; 2]>,
    /// The last two subscripts stand for the array's last: they are a row of this width, and a column within it.
    pub width: Option<Value>,
}

/// One step of a statement's expression. Operands are earlier terms.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term {
    Constant(Constant),
    /// A value from before the region.
    Symbol(Value),
    Form(usize),
    Read(usize),
    Op(Op, SmallVec<[usize; 3]>),
    Select([usize; 3]),
}

/// `write = terms[value]`, once for each integer point of `domain`. It loads before it stores.
#[derive(Clone)]
pub struct Statement {
    pub write: Access,
    pub reads: Vec<Access>,
    pub terms: Rc<[(Term, Scalar)]>,
    pub value: usize,
    pub forms: Vec<Affine>,
    pub domain: Vec<Affine>,
    /// Places in blocks and loop variables in turn; the source runs instances in the lexicographic order of these.
    pub time: Vec<Affine>,
    /// The value of the counter of each loop around it in the source.
    pub counters: Vec<(Var, Affine)>,
    pub order: LaneOrder,
    /// The places among `accesses` of the cells that stay in registers while its loop runs.
    pub promoted: Vec<usize>,
    /// It traps unless its value is true, and its write is only there to be ignored.
    pub check: Option<Rc<Check>>,
    /// It must not run before a check that precedes it: that may be what keeps it in bounds, or from running for long.
    pub awaits_checks: bool,
    /// Which statement of the source it is. Only `verify` sets it.
    pub number: usize,
    pub origin: Rc<Origin>,
}

/// What reports say of a statement.
#[derive(Default)]
pub struct Origin {
    /// As a `LoopSource` has them.
    pub bodies: Vec<Position>,
    /// The terms that are variables in the source.
    pub names: Vec<(usize, Arc<str>)>,
}

impl Origin {
    pub fn name_of(&self, term: usize) -> Option<&str> {
        self.names.iter().find(|named| named.0 == term).map(|named| &*named.1)
    }
}

#[derive(PartialEq)]
pub struct Check {
    /// Its values are terms of the statement.
    pub trap: Trap<usize>,
    pub position: Position,
}

/// How a statement runs in a vector loop.
#[derive(Clone, Copy, PartialEq)]
pub enum LaneOrder {
    Together,
    /// One lane needs another's result.
    InTurn,
    /// Each lane keeps a partial result, and these are combined after the loop.
    Folded(Fold),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    By(Op),
    /// `cell = cell * factor + addend` on integers, with the numbers of these terms.
    Horner {
        factor: usize,
        addend: usize,
    },
}

impl<'a> Model<'a> {
    pub fn new(function: &'a Function) -> Model<'a> {
        let (graph, phraser) = (&function.graph, Phraser::new(function));
        Model { graph, phraser, vars: Vec::new(), buffers: IdVec::default(), context: Vec::new() }
    }

    pub fn new_var(&mut self, var: LoopVar) -> Var {
        self.vars.push(var);
        Var((self.graph.len() + self.vars.len() - 1) as u32)
    }

    /// A fresh variable that is named after another.
    pub fn derived_var(&mut self, from: Var, suffix: &str) -> Var {
        let LoopVar { name, source } = self.var(from).clone();
        self.new_var(LoopVar { name: format!("{name}{suffix}").into(), source })
    }

    pub fn is_symbol(&self, var: Var) -> bool {
        (var.0 as usize) < self.graph.len()
    }

    pub fn var(&self, var: Var) -> &LoopVar {
        &self.vars[var.0 as usize - self.graph.len()]
    }

    pub fn line(&self, var: Var) -> u32 {
        self.var(var).source.position.line
    }

    pub fn name(&self, var: Var) -> Arc<str> {
        if !self.is_symbol(var) {
            return self.var(var).name.clone();
        }
        self.phraser.phrase(var.value()).enclosed().into()
    }

    /// The counter of the loop that a variable comes from.
    pub fn written_name(&self, var: Var) -> &str {
        self.var(var).source.counter.as_deref().unwrap_or("_")
    }

    /// The variables in the subscripts that the source has written.
    pub fn written_vars(&self, access: &Access) -> Vec<Var> {
        let added =
            if self.is_private(access) { access.subscripts.len() - self.buffers[access.buffer].rank } else { 0 };
        access.subscripts[added..].iter().filter_map(Subscript::affine).flat_map(Affine::vars).collect()
    }

    pub fn is_private(&self, access: &Access) -> bool {
        self.buffers[access.buffer].kind == Kind::Private
    }
}

impl Subscript {
    pub fn affine(&self) -> Option<&Affine> {
        if let Subscript::Affine(form) = self { Some(form) } else { None }
    }
}

impl Access {
    pub fn new(buffer: BufferId, subscripts: impl IntoIterator<Item = Affine>) -> Access {
        Access { buffer, subscripts: subscripts.into_iter().map(Subscript::Affine).collect(), width: None }
    }

    pub fn forms(&self) -> impl DoubleEndedIterator<Item = &Affine> {
        self.subscripts.iter().filter_map(Subscript::affine)
    }

    pub fn is_affine(&self) -> bool {
        self.forms().count() == self.subscripts.len()
    }

    /// Whether an affine subscript holds the variable.
    pub fn has(&self, var: Var) -> bool {
        self.forms().any(|form| form.has(var))
    }

    /// Whether it is the same cell for every value of the variable.
    pub fn ignores(&self, var: Var) -> bool {
        self.is_affine() && !self.has(var)
    }

    /// By how many elements it moves along its row in one step of `var`, where it moves in no other way.
    pub fn stride(&self, var: Var) -> Option<i64> {
        let mut forms = self.forms().rev();
        let last = forms.next().map_or(0, |form| form.coefficient(var));
        (self.is_affine() && !forms.any(|form| form.has(var))).then_some(last)
    }

    /// Whether a subscript is computed by one of the `picked` terms.
    pub fn is_indexed_by(&self, picked: &[bool]) -> bool {
        self.subscripts.iter().any(|subscript| matches!(subscript, Subscript::Computed(term) if picked[*term]))
    }

    /// As `stride`, with computed subscripts too. `varying` says which terms change with `var`.
    pub fn stride_given(&self, var: Var, varying: &[bool]) -> Option<i64> {
        let Some((last, rest)) = self.subscripts.split_last() else { return Some(0) };
        let elsewhere =
            self.is_indexed_by(varying) || rest.iter().filter_map(Subscript::affine).any(|form| form.has(var));
        (!elsewhere).then(|| last.affine().map_or(0, |form| form.coefficient(var)))
    }

    /// The subscripts that mean the same in both accesses: all, or those before a last one that either takes apart.
    pub fn comparable_subscripts<'s>(
        &'s self,
        other: &'s Access,
    ) -> impl Iterator<Item = (&'s Subscript, &'s Subscript)> {
        let declared = self.subscripts.len() - usize::from(self.width.is_some());
        let count = if self.width == other.width { self.subscripts.len() } else { declared - 1 };
        self.subscripts.iter().zip(&other.subscripts).take(count)
    }

    pub fn shifted(&self, var: Var, offset: i64) -> Access {
        let mut moved = self.clone();
        moved.substitute(var, &(Affine::from(var) + offset));
        moved
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.forms().flat_map(Affine::vars)
    }

    /// `self - other` in each dimension, where all of these are constants.
    pub fn offsets_from(&self, other: &Access) -> Option<SmallVec<[i64; 4]>> {
        let comparable = self.buffer == other.buffer && self.width == other.width;
        let pairs = comparable.then(|| self.subscripts.iter().zip(&other.subscripts))?;
        pairs.map(|(mine, theirs)| mine.affine()?.offset_from(theirs.affine()?)).collect()
    }

    pub fn substitute(&mut self, var: Var, replacement: &Affine) {
        for subscript in &mut self.subscripts {
            if let Subscript::Affine(form) = subscript {
                form.substitute(var, replacement);
            }
        }
    }
}

impl Term {
    /// The earlier terms that it is computed from, those in a read's subscripts too.
    pub fn operands(&self, reads: &[Access]) -> SmallVec<[usize; 3]> {
        match self {
            Term::Op(_, operands) => operands.clone(),
            Term::Select(operands) => operands[..].into(),
            Term::Read(read) => {
                let computed =
                    |subscript: &Subscript| if let Subscript::Computed(term) = subscript { Some(*term) } else { None };
                reads[*read].subscripts.iter().filter_map(computed).collect()
            }
            _ => SmallVec::new(),
        }
    }
}

impl Statement {
    /// `write = read`, outside the source's time.
    pub fn copy(write: Access, read: Access, element: Scalar, domain: Vec<Affine>) -> Statement {
        let (forms, time, counters, promoted) = Default::default();
        let (terms, order) = (Rc::new([(Term::Read(0), element)]), LaneOrder::Together);
        Statement {
            write,
            reads: vec![read],
            terms,
            value: 0,
            forms,
            domain,
            time,
            counters,
            order,
            promoted,
            check: None,
            awaits_checks: false,
            number: 0,
            origin: Rc::default(),
        }
    }

    /// The write comes first.
    pub fn accesses(&self) -> impl Iterator<Item = &Access> {
        std::iter::once(&self.write).chain(&self.reads)
    }

    pub fn accesses_mut(&mut self) -> impl Iterator<Item = &mut Access> {
        std::iter::once(&mut self.write).chain(&mut self.reads)
    }

    pub fn substitute(&mut self, var: Var, replacement: &Affine) {
        self.accesses_mut().for_each(|access| access.substitute(var, replacement));
        let counters = self.counters.iter_mut().map(|(_, value)| value);
        self.forms.iter_mut().chain(&mut self.time).chain(counters).for_each(|form| form.substitute(var, replacement));
        for mut constraint in std::mem::take(&mut self.domain) {
            constraint.substitute(var, replacement);
            constrain(&mut self.domain, constraint);
        }
    }

    pub fn restrict(&mut self, constraint: Affine) {
        constrain(&mut self.domain, constraint);
    }

    /// The variables of the loops around it in the source, for as long as no plan has changed them.
    pub fn source_loops(&self) -> impl DoubleEndedIterator<Item = Var> {
        self.time.iter().filter_map(|moment| moment.vars().next())
    }

    /// The access whose value it stores unchanged.
    pub fn copied(&self) -> Option<&Access> {
        if let (Term::Read(read), None) = (&self.terms[self.value].0, &self.check) {
            Some(&self.reads[*read])
        } else {
            None
        }
    }

    pub fn within(&self, constraints: impl IntoIterator<Item = Affine>) -> Statement {
        let mut part = self.clone();
        constraints.into_iter().for_each(|constraint| part.restrict(constraint));
        part
    }
}
