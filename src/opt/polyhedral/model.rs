//! The model of a region: statements with their domains and accesses, in a tree of loops.
//!
//! A loop is only a variable that goes up by one; its bounds follow from the domains of the statements in it. So a
//! plan is made by moving tree nodes, substituting variables and adding constraints, and whatever was done, each
//! statement still knows the `time` at which the source runs each of its instances.

use std::rc::Rc;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::constrain;
use crate::base::index::{IdVec, define_id};
use crate::base::semantics::{Constant, Op, Position, Scalar};
use crate::config::options::Pass;
use crate::ir::peg::{ArrayId, Graph, LoopSource, Value};

define_id!(BufferId, "buffer");

/// What the statements of a region refer to.
pub struct Model<'a> {
    /// The graph of the symbols.
    pub graph: &'a Graph,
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
    /// The array has one dimension, and the last two subscripts are a row of this width and a column within it.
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
    /// Which statement of the source it is. Only `verify` sets it.
    pub number: usize,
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

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "most nodes are statements")]
pub enum Tree {
    Loop(Nest),
    Statement(Statement),
}

#[derive(Clone)]
pub struct Nest {
    pub var: Var,
    pub body: Vec<Tree>,
    /// This many iterations run at once, in the lanes of vectors.
    pub lanes: u32,
    /// This many vectors, or iterations, make one trip. They go through inner loops together.
    pub unroll: u32,
    /// Its first iterations run apart, so that its vectors are stored on boundaries of their size.
    pub aligns: bool,
    /// It counts tiles, and the nest inside has its final order.
    pub is_tile: bool,
    /// It serves a border, or sizes that are too small to gain from any change.
    pub stays: bool,
    /// Its iterations are independent, and are to run on threads.
    pub parallel: bool,
    /// The loops of the source that it runs, each with the iterations by which it lags.
    pub members: Vec<(Var, i64)>,
    /// The passes that made it what it is.
    pub passes: Vec<Pass>,
}

/// A statement, with the loops around it from the outside in.
pub struct Site<'t> {
    pub statement: &'t Statement,
    pub loops: SmallVec<[&'t Nest; 6]>,
}

impl<'a> Model<'a> {
    pub fn new(graph: &'a Graph) -> Model<'a> {
        Model { graph, vars: Vec::new(), buffers: IdVec::default(), context: Vec::new() }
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
        self.graph.names.get(&var.value()).cloned().unwrap_or_else(|| var.value().to_string().into())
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
            number: 0,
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

    /// For each term, whether `root` needs it.
    pub fn used_terms(&self, root: usize) -> Vec<bool> {
        let mut used = vec![false; self.terms.len()];
        used[root] = true;
        for term in (0..=root).rev() {
            let operands = used[term].then(|| self.terms[term].0.operands(&self.reads));
            operands.into_iter().flatten().for_each(|operand| used[operand] = true);
        }
        used
    }

    /// For a statement whose subscripts are affine. The terms keep their numbers; unused ones become constants.
    pub fn drop_unused_reads(&mut self) {
        let (used, mut terms, mut reads) = (self.used_terms(self.value), self.terms.to_vec(), Vec::new());
        for ((term, ty), used) in terms.iter_mut().zip(used) {
            match *term {
                _ if !used => *term = Term::Constant(Constant::zero(*ty)),
                Term::Read(read) => {
                    *term = Term::Read(reads.len());
                    reads.push(self.reads[read].clone());
                }
                _ => {}
            }
        }
        (self.terms, self.reads) = (terms.into(), reads);
    }

    /// For each term, whether it is computed from a leaf that `is_source` picks.
    pub fn derived_from(&self, is_source: impl Fn(&Term) -> bool) -> Vec<bool> {
        let mut derived: Vec<bool> = Vec::with_capacity(self.terms.len());
        for (term, _) in self.terms.iter() {
            derived.push(is_source(term) || term.operands(&self.reads).iter().any(|&operand| derived[operand]));
        }
        derived
    }

    /// For each term, whether it changes with `var`.
    pub fn varying(&self, var: Var) -> Vec<bool> {
        self.derived_from(|term| match *term {
            Term::Form(form) => self.forms[form].has(var),
            Term::Read(read) => self.reads[read].has(var),
            _ => false,
        })
    }
}

impl Nest {
    pub fn new(var: Var, body: Vec<Tree>) -> Nest {
        let (members, passes) = (vec![(var, 0)], Vec::new());
        Nest {
            var,
            body,
            lanes: 1,
            unroll: 1,
            aligns: false,
            is_tile: false,
            stays: false,
            parallel: false,
            members,
            passes,
        }
    }

    /// The same loop around another body.
    pub fn around(&self, body: Vec<Tree>) -> Nest {
        Nest { body, members: self.members.clone(), passes: self.passes.clone(), ..*self }
    }

    pub fn is_innermost(&self) -> bool {
        self.body.iter().all(|tree| matches!(tree, Tree::Statement(_)))
    }

    /// How many iterations may run out of their order. The copies of an innermost loop's body do not.
    pub fn group(&self) -> u32 {
        if self.is_innermost() { self.lanes } else { self.lanes * self.unroll }
    }

    pub fn note(&mut self, pass: Pass) {
        self.passes.extend((!self.passes.contains(&pass)).then_some(pass));
    }

    /// The number of loops down to its deepest statement.
    pub fn depth(&self) -> usize {
        1 + self.loops().map(Nest::depth).max().unwrap_or(0)
    }

    /// The loops directly inside.
    pub fn loops(&self) -> impl Iterator<Item = &Nest> {
        self.body.iter().filter_map(Tree::as_loop)
    }

    /// The statements directly inside.
    pub fn statements(&self) -> impl Iterator<Item = &Statement> + Clone {
        self.body.iter().filter_map(|tree| if let Tree::Statement(statement) = tree { Some(statement) } else { None })
    }

    pub fn sites(&self) -> Vec<Site<'_>> {
        let mut found = Vec::new();
        collect_sites(&self.body, &mut smallvec::smallvec![self], &mut found);
        found
    }
}

impl Tree {
    pub fn as_loop(&self) -> Option<&Nest> {
        if let Tree::Loop(nest) = self { Some(nest) } else { None }
    }
}

impl Site<'_> {
    /// The loops that are around both statements.
    pub fn common(&self, other: &Site) -> usize {
        self.loops.iter().zip(&other.loops).take_while(|(a, b)| std::ptr::eq(**a, **b)).count()
    }
}

pub fn sites(trees: &[Tree]) -> Vec<Site<'_>> {
    let mut found = Vec::new();
    collect_sites(trees, &mut SmallVec::new(), &mut found);
    found
}

fn collect_sites<'t>(trees: &'t [Tree], loops: &mut SmallVec<[&'t Nest; 6]>, found: &mut Vec<Site<'t>>) {
    for tree in trees {
        match tree {
            Tree::Statement(statement) => found.push(Site { statement, loops: loops.clone() }),
            Tree::Loop(nest) => {
                loops.push(nest);
                collect_sites(&nest.body, loops, found);
                loops.pop();
            }
        }
    }
}

pub fn statements(trees: &[Tree]) -> Vec<&Statement> {
    sites(trees).into_iter().map(|site| site.statement).collect()
}

pub fn for_each_statement(trees: &mut [Tree], visit: &mut impl FnMut(&mut Statement)) {
    for tree in trees {
        match tree {
            Tree::Statement(statement) => visit(statement),
            Tree::Loop(nest) => for_each_statement(&mut nest.body, visit),
        }
    }
}

/// Visits outer loops first.
pub fn for_each_nest(trees: &mut [Tree], visit: &mut impl FnMut(&mut Nest)) {
    for tree in trees {
        if let Tree::Loop(nest) = tree {
            visit(nest);
            for_each_nest(&mut nest.body, visit);
        }
    }
}

/// Keeps the statements that `keep` accepts, which it sees in order, and the loops that still hold one.
pub fn retain(trees: &mut Vec<Tree>, keep: &mut impl FnMut(&mut Statement) -> bool) {
    trees.retain_mut(|tree| match tree {
        Tree::Statement(statement) => keep(statement),
        Tree::Loop(nest) => {
            retain(&mut nest.body, keep);
            !nest.body.is_empty()
        }
    });
}

pub fn substitute(trees: &mut [Tree], var: Var, replacement: &Affine) {
    for_each_statement(trees, &mut |statement| statement.substitute(var, replacement));
}
