//! Saturation before the loop optimizer: of all forms of a loop's integer values, extracts the most affine one.
//!
//! The e-graph is that of Tate et al. (Equality Saturation, POPL 2009). Each loop has its own, so that the side conditions
//! can rest on all that is known in its body. Extraction prices a choice above `min` and `max`, and those above sums;
//! where the loop may run in vectors, it prices arithmetic on data by the lanes that it fills.
//!
//! ```text
//! a[if r < 0 { 0 } else if r >= h { h - 1 } else { r }]    =>    a[min(max(r, 0), h - 1)]
//! ((x as i64 + y as i64) / 3) as u8                        =>    ((x as u16 + y as u16) / 3) as u8
//! ```

use std::cell::OnceCell;

use egg::Id;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::axioms::{self, Index};
use super::epeg::{self, Epeg, Kind, Term, Topic};
use super::layout::Anchor;
use super::remarks::Record;
use super::{Budget, saturate};
use crate::analysis::affine::{Affine, Var};
use crate::analysis::facts::Facts;
use crate::analysis::solver::Solver;
use crate::analysis::timeline::{Time, Timeline};
use crate::base::semantics::{Op, Scalar};
use crate::config::effort;
use crate::config::options::Options;
use crate::config::remark::Remark;
use crate::ir::peg::{Graph, LoopId, Node, Value};
use crate::opt::vectors::{Operand, instructions};

/// What one addition of `i64` costs. On data in vectors, it costs its bits.
const ADDITION: u64 = 64;
/// In additions.
const CHOICE: u64 = 3;
const DIVISION: u64 = 2;
const WITHOUT_VECTOR_FORM: u32 = 16;
/// An invariant costs this part of what it would in the loop.
const HOISTED: u64 = 16;

/// A loop, with what holds in all of it.
pub struct Subject<'s> {
    pub id: LoopId,
    pub start: Time,
    /// Those that vary in it and in no loop inside.
    pub values: &'s [Value],
    pub may_run_in_vectors: bool,
    pub facts: &'s Facts<'s>,
    pub timeline: &'s Timeline<'s>,
    pub solver: &'s Solver,
}

/// The better forms of a loop's values.
pub struct Extracted {
    roots: Vec<(Value, Id)>,
    choices: FxHashMap<Id, Term>,
}

pub struct Saturator<'a> {
    options: &'a Options,
    /// Without and with the axioms that narrow.
    axioms: [OnceCell<Index<'static>>; 2],
    record: Record,
}

struct Importer<'s> {
    subject: &'s Subject<'s>,
    epeg: Epeg,
    classes: FxHashMap<Value, Id>,
    /// Each value's node as it came, operands first.
    inputs: Vec<(Value, Term)>,
}

impl<'a> Saturator<'a> {
    pub fn new(options: &'a Options) -> Saturator<'a> {
        Saturator { options, axioms: Default::default(), record: Record::default() }
    }

    pub fn finish(self, remarks: &mut Vec<Remark>) {
        self.record.finish(remarks);
    }

    pub fn extract(&mut self, subject: &Subject) -> Option<Extracted> {
        let graph = subject.facts.graph;
        let narrows = subject.may_run_in_vectors && subject.values.iter().any(|&value| truncates_data(subject, value));
        let is_wanted = narrows || subject.values.iter().any(|&value| has_other_forms(graph, value));
        if !is_wanted || subject.values.len() > effort::CANONICAL_VALUES {
            return None;
        }
        let epeg = Epeg::new(Default::default());
        let mut importer = Importer { subject, epeg, classes: FxHashMap::default(), inputs: Vec::new() };
        // The loop optimizer knows a bounds check by its cast to `u64`.
        let is_root = |&value: &Value| match graph.node(value) {
            Node::Op(Op::Cast(Scalar::U64), _) => false,
            _ if graph.ty(value).element.is_integer() => is_operator(graph, value),
            _ => narrows && truncates_data(subject, value),
        };
        let roots: Vec<Value> = subject.values.iter().copied().filter(is_root).collect();
        roots.iter().for_each(|&root| _ = importer.import(root, effort::CANONICAL_INVARIANT_DEPTH));
        let Importer { mut epeg, classes, inputs, .. } = importer;
        epeg.tidy();
        let wanted = axioms::for_analysis().filter(|axiom| narrows || axiom.reason.topic != Topic::Narrowing);
        let budget = Budget { rounds: effort::CANONICAL_AXIOM_ROUNDS, ..Budget::new(self.options.level, epeg.size()) };
        saturate(&mut epeg, self.axioms[usize::from(narrows)].get_or_init(|| Index::new(wanted)), budget);

        let price = |term: &Term, class: Id| price(&epeg, term, class, subject.start, narrows.then_some(self.options));
        let originals: FxHashSet<Term> = inputs.iter().map(|(_, term)| epeg.canonical(term)).collect();
        let best = cheapest(&epeg, |term, class| 2 * price(term, class) + u64::from(!originals.contains(term)));
        let mut as_written: FxHashMap<Value, u64> = FxHashMap::default();
        for (value, term) in &inputs {
            let operands = graph.node(*value).operands().iter().filter_map(|operand| as_written.get(operand));
            let cost = operands.fold(2 * price(term, classes[value]), |sum, &cost| sum.saturating_add(cost));
            as_written.insert(*value, cost);
        }
        let gains = |&(value, class): &(Value, Id)| best.get(&class).is_some_and(|best| best.0 < as_written[&value]);
        let roots: Vec<_> = roots.into_iter().map(|root| (root, epeg.find(classes[&root]))).filter(gains).collect();
        let (mut choices, mut waiting) = (FxHashMap::default(), Vec::from_iter(roots.iter().map(|root| root.1)));
        while let Some(class) = waiting.pop() {
            if choices.insert(class, best[&class].1.clone()).is_none() {
                waiting.extend(&best[&class].1.operands);
            }
        }
        for step in &epeg.steps {
            let term = epeg.canonical(epeg.graph.id_to_node(step.result));
            if choices.get(&epeg.find(step.result)) == Some(&term) && !originals.contains(&term) {
                self.record.used(graph.loops[subject.id].source.position.line, &step.reason);
            }
        }
        (!roots.is_empty()).then_some(Extracted { roots, choices })
    }
}

fn is_operator(graph: &Graph, value: Value) -> bool {
    let node = graph.node(value);
    let has_floats = node.operands().iter().chain([&value]).any(|&part| graph.ty(part).element.is_float());
    matches!(node, Node::Op(..) | Node::Phi(_)) && !has_floats
}

/// Whether an axiom that does not narrow may start at this value. Most loops have none, and get no e-graph.
fn has_other_forms(graph: &Graph, value: Value) -> bool {
    let has_operand = |wanted: Op| {
        graph.node(value).operands().iter().any(|&part| matches!(graph.node(part), Node::Op(op, _) if *op == wanted))
    };
    match graph.node(value) {
        _ if !graph.ty(value).element.is_integer() => false,
        Node::Phi([condition, ..]) => is_operator(graph, *condition),
        Node::Op(Op::Mul, _) => has_operand(Op::Div),
        Node::Op(Op::Or, _) => has_operand(Op::Shl),
        _ => false,
    }
}

/// Whether it takes a few bits, or a truth, from wider arithmetic on data.
fn truncates_data(subject: &Subject, value: Value) -> bool {
    let (graph, is_data) = (subject.facts.graph, subject.timeline.ready(value) > subject.start);
    let Node::Op(op, operands) = graph.node(value) else { return false };
    let is_wide = |&wide: &Value| {
        let from = graph.ty(wide).element;
        let narrows = match op {
            Op::Cast(to) => to.bits() < from.bits(),
            _ => op.is_comparison() && from.bits() > 16 && from != Scalar::U64,
        };
        narrows && is_operator(graph, wide)
    };
    is_data && is_operator(graph, value) && operands.iter().any(is_wide)
}

impl Importer<'_> {
    fn import(&mut self, value: Value, depth: u32) -> Id {
        if let Some(&class) = self.classes.get(&value) {
            return class;
        }
        let Subject { facts, timeline, id, .. } = *self.subject;
        let (graph, ty) = (facts.graph, facts.graph.ty(value));
        let depth = if graph.level(value) == Some(id) { Some(depth) } else { depth.checked_sub(1) };
        let range = facts.interval(&facts.exact(value));
        let class = match (graph.node(value), depth) {
            (&Node::Const(constant), _) => self.epeg.constant(constant, 1),
            (node, Some(depth)) if is_operator(graph, value) => {
                let operands = node.operands().iter().map(|&operand| self.import(operand, depth)).collect();
                let term = Term { kind: if let Node::Op(op, _) = node { Kind::Op(*op) } else { Kind::Phi }, operands };
                let class = self.epeg.graph.add(term.clone());
                self.inputs.push((value, term));
                self.epeg.narrow(class, range);
                if let Some(truth) = self.decided(value) {
                    let truth = self.epeg.constant(truth.into(), 1);
                    self.epeg.graph.union(class, truth);
                }
                class
            }
            _ => {
                let anchor = Anchor { position: timeline.ready(value), level: None };
                self.epeg.leaf(value, epeg::Facts::new(ty, anchor, range))
            }
        };
        self.classes.insert(value, class);
        class
    }

    /// The outcome of a comparison of counters and symbols, where Presburger arithmetic finds one.
    fn decided(&self, value: Value) -> Option<bool> {
        let Subject { facts, timeline, solver, start, .. } = *self.subject;
        let Node::Op(op @ (Op::Lt | Op::Le), sides) = facts.graph.node(value) else { return None };
        let gap: Affine = facts.exact(sides[1]) - facts.exact(sides[0]) - i64::from(*op == Op::Lt);
        let is_counted = |var: Var| !matches!(facts.graph.node(var.value()), Node::Theta(..));
        if timeline.ready(value) > start || gap.overflowed() || !gap.vars().all(is_counted) {
            return None;
        }
        [(gap.negated(), false), (gap, true)]
            .into_iter()
            .find(|(goal, _)| facts.proves(solver, goal))
            .map(|case| case.1)
    }
}

/// `vectors` is given where data will stand in lanes.
fn price(epeg: &Epeg, term: &Term, class: Id, start: Time, vectors: Option<&Options>) -> u64 {
    let Some(last) = term.operands.last().map(|&last| epeg.facts(last)) else { return 0 };
    let (own, element) = (epeg.facts(class), last.ty.element);
    let price = match (term.kind, vectors.filter(|_| own.anchor.position > start)) {
        (Kind::Op(op), Some(options)) => {
            let operand = last.constant.map_or(Operand::Varying, Operand::Constant);
            let count = instructions(options, op, element, operand).unwrap_or(WITHOUT_VECTOR_FORM).max(1);
            u64::from(count * element.bits().max(own.ty.element.bits()))
        }
        (_, Some(_)) => CHOICE * u64::from(element.bits()),
        (Kind::Phi, _) => CHOICE * ADDITION,
        (Kind::Op(Op::Div | Op::Rem), _) => DIVISION * ADDITION + u64::from(element.bits() < 64),
        (Kind::Op(op), _) => ADDITION + u64::from(op == Op::Or) + u64::from(element.bits() < 64),
        _ => ADDITION,
    };
    if own.anchor.position < start { price.div_ceil(HOISTED) } else { price }
}

/// The cheapest tree of each class, by iterating to a fixed point.
fn cheapest(epeg: &Epeg, price: impl Fn(&Term, Id) -> u64) -> FxHashMap<Id, (u64, &Term)> {
    let mut terms: Vec<_> = epeg.all_terms().map(|(class, term)| (class, term, price(term, class))).collect();
    terms.sort_by_key(|&(class, ..)| class);
    let mut best: FxHashMap<Id, (u64, &Term)> = FxHashMap::default();
    loop {
        let mut changed = false;
        for &(class, term, own) in &terms {
            let cost = term.operands.iter().try_fold(own, |sum, operand| sum.checked_add(best.get(operand)?.0));
            if let Some(cost) = cost.filter(|&cost| best.get(&class).is_none_or(|known| cost < known.0)) {
                best.insert(class, (cost, term));
                changed = true;
            }
        }
        if !changed {
            return best;
        }
    }
}

impl Extracted {
    /// Adds the forms to the graph that they were found in, and gives each value with its replacement.
    pub fn add_to(&self, graph: &mut Graph) -> Vec<(Value, Value)> {
        let mut made = FxHashMap::default();
        let pairs = self.roots.iter().map(|&(value, class)| (value, self.value(graph, class, &mut made)));
        pairs.filter(|(old, new)| old != new).collect()
    }

    fn value(&self, graph: &mut Graph, class: Id, made: &mut FxHashMap<Id, Value>) -> Value {
        if let Some(&value) = made.get(&class) {
            return value;
        }
        let term = &self.choices[&class];
        let operands: SmallVec<[Value; 3]> = term.operands.iter().map(|&part| self.value(graph, part, made)).collect();
        let value = match term.kind {
            Kind::Leaf(value, _) => value,
            Kind::Const(constant, _) => graph.constant(constant),
            Kind::Op(op) => graph.op(op, &operands),
            _ => graph.phi(operands[0], operands[1], operands[2]),
        };
        made.insert(class, value);
        value
    }
}
