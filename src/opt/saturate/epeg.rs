//! The E-PEG: an egg e-graph whose nodes are those of a PEG, with what is known about each class.
//!
//! Two values share a class where they are equal in every iteration that starts, whatever the leaves hold. A class
//! takes the earliest anchor of its nodes. A node with a later one, as `(y + load) - load` in the class of `y`, is
//! set aside, so that each node that axioms and extractors see can be computed wherever its class is needed.

use std::sync::Arc;

use egg::{Analysis, DidMerge, EClass, EGraph, Id, Language};
use smallvec::SmallVec;

use super::layout::{Anchor, Spans};
use crate::analysis::interval::Interval;
use crate::base::semantics::{Constant, FunctionId, Op, Scalar, Type, VectorOp};
use crate::config::effort;
use crate::ir::peg::{LoopId, LoopLevel, Value};

/// A node without its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// In each of this many lanes.
    Const(Constant, u8),
    /// A value that the e-graph does not look into.
    Leaf(Value, Anchor),
    /// Stands for a θ while its cycle is built.
    Open(u32),
    Op(Op),
    /// Of a function that an axiom of the program names, with the type of its result.
    Call(FunctionId, Scalar),
    Phi,
    Theta(LoopId),
    /// A value, and the loop's exit, in whose first true iteration it is taken.
    Eval(LoopId),
    Splat(u8),
    Pack,
    Lane(u8),
    Reverse,
    Any,
    Vector(VectorOp),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    pub kind: Kind,
    pub operands: SmallVec<[Id; 3]>,
}

impl Language for Term {
    // The axioms have their own index.
    type Discriminant = ();

    fn discriminant(&self) {}

    fn matches(&self, other: &Term) -> bool {
        self.kind == other.kind && self.operands.len() == other.operands.len()
    }

    fn children(&self) -> &[Id] {
        &self.operands
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.operands
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub ty: Type,
    pub anchor: Anchor,
    /// Of every lane.
    pub range: Interval,
    pub constant: Option<Constant>,
    /// The last round in which the class changed.
    pub round: u32,
    narrowings: u8,
}

impl Facts {
    pub fn new(ty: Type, anchor: Anchor, range: Interval) -> Facts {
        Facts { ty, anchor, range, constant: range.as_constant(ty.element), round: 0, narrowings: 0 }
    }
}

pub struct Analyzer {
    spans: Spans,
    round: u32,
    /// The facts of the leaf that is about to be added.
    announced: Option<Facts>,
}

impl Analysis<Term> for Analyzer {
    type Data = Facts;

    fn make(graph: &mut EGraph<Term, Analyzer>, term: &Term, id: Id) -> Facts {
        let facts = graph.analysis.announced.take().unwrap_or_else(|| Self::remake(graph, term, id));
        Facts { round: graph.analysis.round, ..facts }
    }

    fn remake(graph: &mut EGraph<Term, Analyzer>, term: &Term, _: Id) -> Facts {
        let operands: SmallVec<[&Facts; 3]> = term.operands.iter().map(|&operand| &graph[operand].data).collect();
        let anchor = operands.iter().map(|facts| facts.anchor).max().unwrap_or_default();
        let with_lanes = |lanes: u8| Type { lanes, ..operands[0].ty };
        let spans = &graph.analysis.spans;
        match term.kind {
            Kind::Const(constant, lanes) => {
                let facts = Facts::new(Type { element: constant.ty(), lanes }, anchor, Interval::of(constant));
                Facts { constant: Some(constant), ..facts }
            }
            Kind::Leaf(..) | Kind::Open(_) => unreachable!("a leaf comes with its facts"),
            Kind::Op(op) => {
                let (first, last) = (operands[0], operands[operands.len() - 1]);
                let range = Interval::apply(op, first.ty.element, first.range, last.range);
                let facts = Facts::new(first.ty.with_element(op.result(first.ty.element)), anchor, range);
                Facts { constant: facts.constant.or_else(|| fold(op, operands.iter().map(|f| f.constant))), ..facts }
            }
            Kind::Call(_, ty) => Facts::new(ty.into(), anchor, Interval::full(ty)),
            Kind::Phi => {
                let range = Interval::select(operands[0].range, operands[1].range, operands[2].range);
                Facts::new(operands[1].ty, anchor, range)
            }
            Kind::Theta(id) => Facts::new(operands[0].ty, spans[id].start, operands[0].range.hull(operands[1].range)),
            Kind::Eval(id) => Facts::new(operands[0].ty, spans[id].end, operands[0].range),
            Kind::Splat(lanes) => Facts { ty: with_lanes(lanes), round: 0, ..*operands[0] },
            Kind::Lane(_) | Kind::Any => Facts { ty: with_lanes(1), round: 0, ..*operands[0] },
            Kind::Reverse => Facts { round: 0, ..*operands[0] },
            Kind::Vector(op) => {
                let ty = op.result(operands[0].ty, operands[operands.len() - 1].ty);
                Facts::new(ty, anchor, Interval::full(ty.element))
            }
            Kind::Pack => {
                let range = operands.iter().fold(operands[0].range, |range, lane| range.hull(lane.range));
                Facts::new(with_lanes(operands.len() as u8), anchor, range)
            }
        }
    }

    fn merge(&mut self, a: &mut Facts, b: Facts) -> DidMerge {
        debug_assert_eq!(a.ty, b.ty);
        let range = if a.narrowings < effort::RANGE_NARROWINGS { a.range.meet(b.range) } else { a.range };
        let constant = a.constant.or(b.constant).or(range.as_constant(a.ty.element));
        let merged = (a.anchor.min(b.anchor), range, constant);
        let changed = DidMerge(merged != (a.anchor, a.range, a.constant), merged != (b.anchor, b.range, b.constant));
        a.narrowings += u8::from(range != a.range);
        (a.anchor, a.range, a.constant) = merged;
        // Facts that were only computed again have round 0; others come from a union.
        if changed.0 || b.round > 0 {
            a.round = self.round;
        }
        changed
    }

    fn modify(graph: &mut EGraph<Term, Analyzer>, id: Id) {
        let class = &graph[id];
        let Some(constant) = class.data.constant else { return };
        let kind = Kind::Const(constant, class.data.ty.lanes);
        if class.nodes.iter().all(|term| term.kind != kind) {
            let constant = graph.add(Term { kind, operands: SmallVec::new() });
            graph.union(id, constant);
        }
    }
}

/// The value of an operator whose operands are all known.
pub fn fold(op: Op, operands: impl Iterator<Item = Option<Constant>>) -> Option<Constant> {
    let constants: SmallVec<[Constant; 3]> = operands.collect::<Option<_>>()?;
    Some(op.apply(&constants))
}

/// What an equality is good for, as `explain` puts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    Algebra,
    Branches,
    Division,
    ShiftAdd,
    StrengthReduction,
    Regrouping,
    ExitTest,
    ClosedForm,
    CountedDivision,
    EqualCycles,
    User,
    Clamps,
    Subscripts,
    Narrowing,
}

impl Topic {
    /// Whether it serves the loop optimizer, and is of no use once that is done.
    pub fn is_canonical(self) -> bool {
        matches!(self, Topic::Clamps | Topic::Subscripts | Topic::Narrowing)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reason {
    pub topic: Topic,
    pub name: Arc<str>,
}

impl Reason {
    pub fn new(topic: Topic, name: &str) -> Reason {
        Reason { topic, name: name.into() }
    }
}

/// One equality that was news to the e-graph.
#[derive(Clone, Debug)]
pub struct Step {
    pub reason: Reason,
    /// The loop in which the rewritten value varied.
    pub level: LoopLevel,
    /// What it was found equal to. egg numbers nodes and classes alike, so this names both.
    pub result: Id,
}

/// The classes by their canonical number, without hashing.
pub struct View<'e>(Vec<Option<&'e EClass<Term, Facts>>>);

impl<'e> View<'e> {
    fn class(&self, class: Id) -> &'e EClass<Term, Facts> {
        self.0[usize::from(class)].expect("the nodes of a tidy e-graph name canonical classes")
    }

    pub fn facts(&self, class: Id) -> &'e Facts {
        &self.class(class).data
    }

    pub fn terms(&self, class: Id) -> &'e [Term] {
        &self.class(class).nodes
    }
}

pub struct Epeg {
    pub graph: EGraph<Term, Analyzer>,
    pub steps: Vec<Step>,
    /// Nodes that depend on something later than their class does. That can change, so they are kept.
    set_aside: Vec<(Id, Term)>,
}

impl Epeg {
    pub fn new(spans: Spans) -> Epeg {
        let graph = EGraph::new(Analyzer { spans, round: 1, announced: None });
        Epeg { graph, steps: Vec::new(), set_aside: Vec::new() }
    }

    pub fn spans(&self) -> &Spans {
        &self.graph.analysis.spans
    }

    /// How many nodes were ever added.
    pub fn size(&self) -> usize {
        self.graph.nodes().len()
    }

    pub fn find(&self, class: Id) -> Id {
        self.graph.find(class)
    }

    pub fn facts(&self, class: Id) -> &Facts {
        &self.graph[class].data
    }

    pub fn terms(&self, class: Id) -> &[Term] {
        &self.graph[class].nodes
    }

    pub fn level(&self, class: Id) -> LoopLevel {
        self.facts(class).anchor.level
    }

    /// Whether a class that is used inside the loop has one value through all of it.
    pub fn is_invariant(&self, class: Id, id: LoopId) -> bool {
        self.facts(class).anchor < self.spans()[id].start
    }

    /// Every node that is not set aside, with its class.
    pub fn all_terms(&self) -> impl Iterator<Item = (Id, &Term)> {
        self.graph.classes().flat_map(|class| class.nodes.iter().map(|term| (class.id, term)))
    }

    /// A quicker way into a tidy e-graph.
    pub fn view(&self) -> View<'_> {
        let mut classes = vec![None; self.size()];
        self.graph.classes().for_each(|class| classes[usize::from(class.id)] = Some(class));
        View(classes)
    }

    pub fn canonical(&self, term: &Term) -> Term {
        term.clone().map_children(|operand| self.find(operand))
    }

    /// Starts a round, and gives the number of the one that ends.
    pub fn next_round(&mut self) -> u32 {
        self.graph.analysis.round += 1;
        self.graph.analysis.round - 1
    }

    pub fn leaf(&mut self, value: Value, facts: Facts) -> Id {
        self.announce(Kind::Leaf(value, facts.anchor), facts)
    }

    fn announce(&mut self, kind: Kind, facts: Facts) -> Id {
        self.graph.analysis.announced = Some(facts);
        let class = self.graph.add(Term { kind, operands: SmallVec::new() });
        self.graph.analysis.announced = None;
        class
    }

    pub fn constant(&mut self, constant: Constant, lanes: u8) -> Id {
        self.graph.add(Term { kind: Kind::Const(constant, lanes), operands: SmallVec::new() })
    }

    pub fn integer(&mut self, ty: Type, value: i128) -> Id {
        self.constant(Constant::integer(ty.element, value), ty.lanes)
    }

    pub fn add(&mut self, kind: Kind, operands: &[Id]) -> Id {
        match kind {
            Kind::Op(op) => self.op(op, operands),
            _ => self.graph.add(Term { kind, operands: operands.into() }),
        }
    }

    /// Folds constants, and makes one node of `a + b` and `b + a`.
    pub fn op(&mut self, op: Op, operands: &[Id]) -> Id {
        let Facts { ty, constant, .. } = *self.facts(operands[0]);
        if op == Op::Cast(ty.element) {
            return operands[0];
        }
        if let Some(folded) = fold(op, operands.iter().map(|&operand| self.facts(operand).constant)) {
            return self.constant(folded, ty.lanes);
        }
        let mut term = Term { kind: Kind::Op(op), operands: operands.into() };
        if op.is_commutative() && self.facts(operands[1]).constant.is_none() {
            term.operands.reverse();
            if constant.is_none() && self.graph.lookup(&mut term).is_none() {
                term.operands.reverse();
            }
        }
        self.graph.add(term)
    }

    pub fn cast(&mut self, class: Id, to: Scalar) -> Id {
        self.op(Op::Cast(to), &[class])
    }

    /// A class for a θ whose `next` can then be built from it.
    pub fn open_theta(&mut self, id: LoopId, ty: Type, range: Interval) -> Id {
        self.announce(Kind::Open(self.size() as u32), Facts::new(ty, self.spans()[id].start, range))
    }

    /// Gives the θ's node.
    pub fn close_theta(&mut self, open: Id, id: LoopId, init: Id, next: Id) -> Id {
        let theta = self.add(Kind::Theta(id), &[init, next]);
        self.graph.union(open, theta);
        theta
    }

    /// Adds bounds that hold wherever the e-graph is used.
    pub fn narrow(&mut self, class: Id, range: Interval) {
        let facts = *self.facts(class);
        let narrowed = Facts::new(facts.ty, facts.anchor, facts.range.meet(range));
        if narrowed.range != facts.range {
            self.graph.set_analysis_data(class, narrowed);
        }
    }

    /// Records that `class` equals `result`, and says whether that is news.
    pub fn equate(&mut self, class: Id, result: Id, reason: &Reason) -> bool {
        let level = self.level(class);
        let news = self.graph.union(class, result);
        if news {
            self.steps.push(Step { reason: reason.clone(), level, result });
        }
        news
    }

    /// Restores congruence, and leaves in each class only the nodes that can compute it.
    pub fn tidy(&mut self) {
        for (class, term) in std::mem::take(&mut self.set_aside) {
            self.graph[class].nodes.push(term);
        }
        // egg times each rebuild for its log, and setting up its real clock takes longer than all the rest.
        quanta::with_clock(&quanta::Clock::mock().0, || self.graph.rebuild());
        let crowded: Vec<Id> = self.graph.classes().filter(|class| class.len() > 1).map(|class| class.id).collect();
        for class in crowded {
            let Facts { anchor, constant, ty, .. } = *self.facts(class);
            let mut terms = std::mem::take(&mut self.graph[class].nodes);
            terms.retain(|term| match term.kind {
                kind if constant.is_some() => Some(kind) == constant.map(|constant| Kind::Const(constant, ty.lanes)),
                Kind::Open(_) => false,
                Kind::Theta(_) => true,
                _ => !term.operands.contains(&class),
            });
            let late: Vec<Term> = terms.extract_if(.., |term| self.anchor_of(term) > anchor).collect();
            self.set_aside.extend(late.into_iter().map(|term| (class, term)));
            self.graph[class].nodes = terms;
        }
    }

    fn anchor_of(&self, term: &Term) -> Anchor {
        match term.kind {
            Kind::Theta(id) => self.spans()[id].start,
            Kind::Eval(id) => self.spans()[id].end,
            Kind::Leaf(_, anchor) => anchor,
            _ => term.operands.iter().map(|&operand| self.facts(operand).anchor).max().unwrap_or_default(),
        }
    }
}
