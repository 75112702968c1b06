//! The one estimate behind every choice between a branch and code without one.
//!
//! A branch costs its misses: how often it is mispredicted, by the kind of its condition, times the penalty. Code without it
//! costs the work of both arms, and the cycles by which the next iteration must now wait for the condition.
//!
//! ```text
//! if a[mid] < key { lo = mid + 1; } else { hi = mid; }      a select: the order of two data has no usual outcome
//! if skip[i] { i += 3; }                                    a branch: a select would make each load wait for the last
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::latency::{Latencies, is_counter};
use super::ranges::parts;
use crate::base::index::IdVec;
use crate::base::semantics::{Op, Scalar};
use crate::config::effort;
use crate::config::machine::{Machine, SIMPLE};
use crate::ir::peg::{Function, Graph, If, LoopLevel, Node, Stmt, Value, walk};

// The share of its runs in which a branch is mispredicted.
/// A value against the best so far, which it then replaces.
const RECORD: f32 = 0.03;
/// Counters, bounds, and whatever else is no data.
const REGULAR: f32 = 0.08;
const EQUALITY: f32 = 0.1;
/// A `bool`, or a number against 0.
const FLAG: f32 = 0.2;
/// The order of data and a constant.
const THRESHOLD: f32 = 0.25;
const BIT: f32 = 0.4;
/// The order of data and another variable.
const ORDER: f32 = 0.5;

/// The cycles that it takes to turn two comparisons into truths and join them.
const JOINING: f32 = 2.0;
/// The operations that a loop inside another counts for.
const LONG_LOOP: u32 = 64;

pub struct Predictor<'a> {
    graph: &'a Graph,
    machine: Machine,
    latencies: Latencies<'a>,
    /// Whether it changes without a pattern in its own loop: it comes from memory, or is scrambled as a hash is.
    is_data: IdVec<Value, bool>,
    /// Whether the address of a load is computed from it. A test of such a value is one of its bounds.
    is_subscript: IdVec<Value, bool>,
    /// The same, for the loads of its own loop and of those inside.
    steers_loads: IdVec<Value, bool>,
    /// Whether the next value of a θ waits for it.
    is_carried: IdVec<Value, bool>,
    /// The φs on each condition.
    choices: FxHashMap<Value, Vec<Value>>,
    records: FxHashSet<Value>,
    /// The φs with a constant arm that decides a later branch, which threading then spares.
    deciding: FxHashSet<Value>,
    /// The operations of each loop.
    sizes: FxHashMap<LoopLevel, u32>,
}

pub fn without_not(graph: &Graph, mut condition: Value) -> (Value, bool) {
    let mut negated = false;
    while let Node::Op(Op::Not, operands) = graph.node(condition) {
        (condition, negated) = (operands[0], !negated);
    }
    (condition, negated)
}

/// Roughly the operations that computing a value for nothing wastes.
pub fn waste(graph: &Graph, value: Value, machine: Machine) -> u32 {
    match graph.node(value) {
        Node::Op(op, operands) => machine.op(*op, graph.ty(operands[0]).element.into()).waste(),
        Node::Const(_) => 0,
        _ => SIMPLE.waste(),
    }
}

fn closure<'g>(graph: &Graph, mut waiting: Vec<Value>, inputs: impl Fn(Value) -> &'g [Value]) -> IdVec<Value, bool> {
    let mut found: IdVec<Value, bool> = graph.values().map(|_| false).collect();
    while let Some(value) = waiting.pop() {
        if !std::mem::replace(&mut found[value], true) {
            waiting.extend(inputs(value));
        }
    }
    found
}

/// The operands whose numbers go into a value, as opposed to those that only choose it.
fn numbers_in(graph: &Graph, value: Value) -> &[Value] {
    match graph.node(value) {
        Node::Op(Op::Cast(_), operands) if graph.ty(operands[0]).element == Scalar::Bool => &[],
        Node::Phi(operands) => &operands[1..],
        Node::Eval(_, operands) => &operands[..1],
        node => node.operands(),
    }
}

impl<'a> Predictor<'a> {
    pub fn new(function: &'a Function, machine: Machine) -> Predictor<'a> {
        let (graph, latencies, live) = (&function.graph, Latencies::of(function, machine), function.live_values());
        let live = || graph.values().filter(|&value| live[value]);
        let addresses: Vec<Value> = latencies.loads.values().flat_map(|at| at.values()).copied().collect();
        let nexts = live().filter(|&value| matches!(graph.node(value), Node::Theta(..)));
        let nexts = nexts.map(|theta| graph.node(theta).operands()[1]).collect();
        let (choices, records, deciding, sizes) = Default::default();
        let mut predictor = Predictor {
            graph,
            machine,
            is_data: data(graph, &latencies),
            is_subscript: closure(graph, addresses.clone(), |value| numbers_in(graph, value)),
            steers_loads: closure(graph, addresses, |value| match graph.node(value) {
                Node::Eval(..) => &[],
                _ => numbers_in(graph, value),
            }),
            is_carried: closure(graph, nexts, |value| latencies.inputs(graph, value)),
            latencies,
            choices,
            records,
            deciding,
            sizes,
        };
        for value in live() {
            // An inner loop outlasts any select.
            let is_long = matches!(graph.node(value), Node::Eval(..));
            *predictor.sizes.entry(graph.level(value)).or_default() += if is_long { LONG_LOOP } else { 1 };
            if let Node::Phi([condition, ..]) = *graph.node(value) {
                predictor.choices.entry(without_not(graph, condition).0).or_default().push(value);
                predictor.find_record(value);
            }
        }
        walk(&function.body, &mut |stmt| match stmt {
            Stmt::If(branch) => {
                predictor.find_record_in_memory(branch);
                predictor.find_deciding(branch.condition, effort::CONDITION_DEPTH);
            }
            Stmt::Loop(repeat) => predictor.find_deciding(repeat.exit, effort::CONDITION_DEPTH),
            _ => {}
        });
        predictor
    }

    /// Whether `source` is among the nearest values of the same iteration that `value` is computed from.
    fn comes_from(&self, value: Value, source: Value) -> bool {
        let (mut found, mut done) = (vec![value], 0);
        while done < found.len().min(effort::PREDICTION_VALUES) {
            let inputs = self.latencies.inputs(self.graph, found[done]).iter();
            found.extend(inputs.filter(|&&input| self.latencies.ready[input].is_some()));
            done += 1;
        }
        found.contains(&source)
    }

    /// As in `if a[i] < a[best] { best = i; }`.
    fn find_record(&mut self, choice: Value) {
        let (graph, &Node::Phi([condition, then, otherwise])) = (self.graph, self.graph.node(choice)) else { return };
        for (kept, new, truth) in [(otherwise, then, true), (then, otherwise, false)] {
            let is_own = matches!(*graph.node(kept), Node::Theta(id, _) if graph.level(choice) == Some(id));
            if is_own && !self.comes_from(new, kept) {
                for (test, _) in parts(graph, condition, truth) {
                    if matches!(graph.node(test), Node::Op(Op::Lt | Op::Le, _)) && self.comes_from(test, kept) {
                        self.records.insert(test);
                    }
                }
            }
        }
    }

    /// As in `if through < d[v] { d[v] = through; }`, but not in a swap.
    fn find_record_in_memory(&mut self, branch: &If) {
        for truth in [true, false] {
            let arm = branch.arms(truth).0;
            let replaces = |old: Value, new: Value| {
                let at = self.latencies.loads.get(&old).copied();
                arm.iter()
                    .any(|stmt| matches!(stmt, Stmt::Store { place, value } if Some(&place.at) == at && *value == new))
            };
            let is_record = |&(test, _): &(Value, bool)| match self.graph.node(test) {
                Node::Op(Op::Lt | Op::Le, sides) => replaces(sides[0], sides[1]) != replaces(sides[1], sides[0]),
                _ => false,
            };
            let found = parts(self.graph, branch.condition, truth).into_iter().find(is_record);
            self.records.extend(found.map(|(test, _)| test));
        }
    }

    fn find_deciding(&mut self, condition: Value, depth: u32) {
        let graph = self.graph;
        match graph.node(condition) {
            _ if depth == 0 => {}
            Node::Op(op, sides) if op.is_comparison() => {
                let Some(constant) = sides.iter().position(|&side| graph.as_constant(side).is_some()) else { return };
                let tested = sides[1 - constant];
                let mut waiting =
                    vec![if let Node::Theta(_, [first, _]) = *graph.node(tested) { first } else { tested }];
                while let Some(value) = waiting.pop() {
                    if let Node::Phi([_, arms @ ..]) = graph.node(value)
                        && arms.iter().any(|&arm| graph.as_constant(arm).is_some())
                        && self.deciding.insert(value)
                    {
                        waiting.extend(arms);
                    }
                }
            }
            node @ (Node::Op(Op::Not | Op::And | Op::Or, _) | Node::Phi(_)) => {
                node.operands().iter().for_each(|&part| self.find_deciding(part, depth - 1));
            }
            _ => {}
        }
    }

    /// Of a branch that stands in the loop `level`.
    fn miss_rate(&self, condition: Value, level: LoopLevel, depth: u32) -> f32 {
        let graph = self.graph;
        match graph.node(condition) {
            Node::Const(_) => 0.0,
            _ if graph.level(condition) != level || depth == 0 => REGULAR,
            _ if self.records.contains(&condition) => RECORD,
            Node::Op(op, sides) if op.is_comparison() => self.comparison_rate(*op, [sides[0], sides[1]], level),
            node @ (Node::Op(..) | Node::Phi(_)) => {
                let rates = node.operands().iter().map(|&part| self.miss_rate(part, level, depth - 1));
                // What holds only with a new record is as rare as that.
                rates.fold(0.0, |all, rate| if all == RECORD || rate == RECORD { RECORD } else { rate.max(all) })
            }
            Node::Effect(_) => FLAG,
            _ => REGULAR,
        }
    }

    fn comparison_rate(&self, op: Op, sides: [Value; 2], level: LoopLevel) -> f32 {
        let graph = self.graph;
        let is_bounded = |side: Value| match graph.node(side) {
            Node::Op(Op::Add | Op::Sub, terms) if graph.as_constant(terms[1]).is_some() => self.is_subscript[terms[0]],
            _ => false,
        };
        let is_data = |&side: &Value| {
            self.is_data[side] && graph.level(side) == level && !self.is_subscript[side] && !is_bounded(side)
        };
        let Some(tested) = sides.into_iter().find(is_data) else { return REGULAR };
        let constant = sides.into_iter().find_map(|side| graph.as_constant(side));
        let few_cases = match graph.node(tested) {
            Node::Op(Op::And, operands) => graph.as_constant(operands[1]).map(|mask| mask.bits().count_ones() <= 2),
            Node::Op(Op::Rem, operands) => graph.as_constant(operands[1]).map(|divisor| divisor.bits() <= 4),
            _ => None,
        };
        match (op, constant) {
            (Op::Eq | Op::Ne, Some(_)) if few_cases == Some(true) => BIT,
            (Op::Eq | Op::Ne, Some(constant))
                if constant.bits() == 0 && !matches!(graph.node(tested), Node::Op(Op::Rem, _)) =>
            {
                FLAG
            }
            (Op::Eq | Op::Ne, _) => EQUALITY,
            (_, Some(_)) => THRESHOLD,
            (_, None) => ORDER,
        }
    }

    fn rate(&self, condition: Value, level: LoopLevel) -> f32 {
        self.miss_rate(condition, level, effort::PREDICTION_DEPTH)
    }

    /// Whether a branch is missed often enough to be worth loads and stores that the source does not make.
    pub fn is_erratic(&self, condition: Value, level: LoopLevel) -> bool {
        self.rate(condition, level) >= FLAG
    }

    pub fn choices_on(&self, condition: Value) -> &[Value] {
        self.choices.get(&without_not(self.graph, condition).0).map_or(&[], Vec::as_slice)
    }

    /// The cycles that a select adds to each iteration, by making a carried value wait for its condition.
    fn delay(&self, choice: Value, [condition, then, otherwise]: [Value; 3]) -> f32 {
        let (graph, ready) = (self.graph, &self.latencies.ready);
        let own = |value: Value| ready[value].filter(|_| graph.level(value) == graph.level(choice));
        let Some(decided) = own(condition).filter(|_| self.is_carried[choice]) else { return 0.0 };
        let added =
            decided + self.machine.select(graph.ty(choice)).latency - own(then).max(own(otherwise)).unwrap_or(0);
        // Other work hides a chain in registers, but not one that keeps the next loads from starting.
        let hidden = self.sizes.get(&graph.level(choice)).copied().unwrap_or(0) as f32 / self.machine.core.operations;
        (added as f32 - if self.steers_loads[choice] { 0.0 } else { hidden }).max(0.0)
    }

    /// Whether it is quicker to do `work` more operations and select these φs, than to branch.
    pub fn prefers_select(&self, condition: Value, level: LoopLevel, choices: &[Value], work: u32) -> bool {
        let delay = |&choice: &Value| match *self.graph.node(choice) {
            Node::Phi(operands) => self.delay(choice, operands),
            _ => 0.0,
        };
        let delay = choices.iter().map(delay).fold(0.0, f32::max);
        self.is_quicker_than_branch(condition, level, work, delay)
            && !choices.iter().any(|choice| self.deciding.contains(choice))
    }

    /// The same question the other way round, for `sum = base + truth`.
    pub fn prefers_branch_to_step(&self, sum: Value, base: Value, truth: Value) -> bool {
        !self.is_quicker_than_branch(truth, self.graph.level(sum), 2, self.delay(sum, [truth, base, base]))
    }

    fn is_quicker_than_branch(&self, condition: Value, level: LoopLevel, work: u32, delay: f32) -> bool {
        let core = self.machine.core;
        // A miss is found only once the condition is there.
        work as f32 / core.spare_operations + delay < 1.0 + self.rate(condition, level) * (core.mispredict + delay)
    }

    /// Whether one branch on `whole`, at the cost of `work` more operations, is quicker than one on each of its two parts.
    pub fn prefers_one_branch(&self, whole: Value, parts: [Value; 2], level: LoopLevel, work: u32) -> bool {
        let spared = parts.iter().map(|&part| self.rate(part, level)).sum::<f32>() - self.rate(whole, level);
        JOINING + work as f32 / self.machine.core.spare_operations < spared * self.machine.core.mispredict
    }
}

fn data(graph: &Graph, latencies: &Latencies) -> IdVec<Value, bool> {
    let mut is_data: IdVec<Value, bool> = graph.values().map(|_| false).collect();
    // The second pass follows the θs once around their loops.
    for value in graph.values().chain(graph.values()) {
        is_data[value] = match graph.node(value) {
            Node::Effect(_) => true,
            Node::Theta(_, [first, next]) => !is_counter(graph, value) && (is_data[*first] || is_data[*next]),
            Node::Eval(_, [inner, _]) => is_data[*inner],
            Node::Op(Op::Xor, _) => graph.level(value).is_some(),
            Node::Op(Op::Mul | Op::MulHigh | Op::Div | Op::Rem | Op::Shr, _) if latencies.ready[value].is_some() => {
                true
            }
            _ => {
                numbers_in(graph, value).iter().any(|&input| is_data[input] && graph.level(input) == graph.level(value))
            }
        };
    }
    is_data
}
