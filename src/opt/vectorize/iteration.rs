//! One iteration of a loop as a function, from the θs to their next values.
//!
//! Whatever a group of iterations takes for granted is a check in it: the source's own checks, that the loop goes on,
//! that a guard holds, and that a branch which prints is not taken.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Refusal;
use crate::analysis::interval::Interval;
use crate::analysis::ranges::Tracked;
use crate::base::semantics::{Op, Position, Scalar, Trap};
use crate::config::effort;
use crate::config::remark::Verdict;
use crate::ir::peg::rebuild::LoopValues;
use crate::ir::peg::{
    ArrayId, Block, Copier, Function, Graph, If, Loop, LoopSource, Node, Stmt, Storage, Sum, Value, walk,
};
use crate::opt::lower;

/// Counting the trips of a range within these bounds cannot wrap.
pub const LARGEST_BOUND: i64 = 1 << 61;
const LARGEST_STEP: i64 = 1 << 20;

/// A value that must be true, or one that must be false.
pub type Condition = (Value, bool);

pub struct Iteration {
    /// Its parameters are the inputs and then the carried values, and its results the next of those. The ranges of the
    /// loops inside are θs.
    pub function: Function,
    pub source: LoopSource,
    /// The parameters that are carried: the counter of a range, and the θs.
    pub carried: Vec<Value>,
    /// For each parameter.
    pub ranges: FxHashMap<Value, Interval>,
    /// What the counter grows by, where there is one.
    pub step: Option<i64>,
    /// The arrays that are not private to an iteration, each with the source's.
    pub arrays: Vec<(ArrayId, ArrayId)>,
    /// These three are values of the source: those that the loop leaves alone,
    pub inputs: Vec<Value>,
    /// the strides that are taken to be 1,
    pub units: Vec<Value>,
    /// and the bounds that may lie beyond `LARGEST_BOUND`.
    pub unbounded: Vec<Value>,
    /// Whether data can end the loop.
    pub may_leave: bool,
    /// Whether the loop can go on after one of the checks has failed.
    pub resumes: bool,
}

/// The conditions that together say that `condition` is `truth`, without `!` and `&`.
pub fn conjuncts(graph: &Graph, condition: Value, truth: bool) -> Vec<Condition> {
    let (mut waiting, mut seen, mut found) = (vec![(condition, truth)], FxHashSet::default(), Vec::new());
    while let Some((condition, truth)) = waiting.pop() {
        let is = |arm: Value| graph.truth(arm) == Some(!truth);
        match *graph.node(condition) {
            _ if !seen.insert((condition, truth)) || graph.truth(condition) == Some(truth) => {}
            Node::Op(Op::Not, ref operands) => waiting.push((operands[0], !truth)),
            Node::Op(op @ (Op::And | Op::Or), ref operands) if truth == (op == Op::And) => {
                waiting.extend([(operands[1], truth), (operands[0], truth)]);
            }
            Node::Phi([test, then, otherwise]) if is(otherwise) => waiting.extend([(then, truth), (test, true)]),
            Node::Phi([test, then, otherwise]) if is(then) => waiting.extend([(otherwise, truth), (test, false)]),
            _ => found.push((condition, truth)),
        }
    }
    found
}

/// The value that says whether all of them hold.
pub fn conjunction(graph: &mut Graph, conditions: &[Condition]) -> Value {
    conditions.iter().fold(graph.constant(true), |all, &(condition, truth)| {
        let holds = if truth { condition } else { graph.op(Op::Not, &[condition]) };
        graph.op(Op::And, &[all, holds])
    })
}

struct Extractor<'a> {
    copier: Copier<'a>,
    to: Function,
    /// What holds in each iteration that does not leave the loop.
    staying: Vec<Condition>,
    speculates: bool,
    may_leave: bool,
    resumes: bool,
}

impl Iteration {
    /// `None` where the loop has vectors already. Unless it `speculates`, the statements stay as they are.
    pub fn new(
        known: &Tracked,
        repeat: &Loop,
        values: &LoopValues,
        speculates: bool,
    ) -> Option<Result<Iteration, Refusal>> {
        let (from, graph) = (known.function, &known.function.graph);
        let units = unit_strides(from, repeat);
        let inputs = match inputs(from, repeat, values, &units)? {
            Ok(inputs) => inputs,
            Err(refusal) => return Some(Err(refusal)),
        };
        let step = repeat.range.map(|range| graph.as_i64(range.step).unwrap_or(1) * if range.reverse { -1 } else { 1 });
        if step.is_some_and(|step| !(-1..=LARGEST_STEP).contains(&step)) {
            return Some(Err((Verdict::Unsupported, "it steps backwards by more than 1, or very far")));
        }
        let (mut copier, mut to, mut ranges) = (Copier::new(from, None), Function::default(), FxHashMap::default());
        units.iter().for_each(|&unit| copier.bind(unit, to.graph.constant(1i64)));
        let mut parameter = |old: Option<Value>, range: Interval| {
            let ty = old.map_or(Scalar::I64.into(), |old| graph.ty(old));
            to.params.push(ty);
            let new = to.graph.param(to.params.len() as u32 - 1, ty);
            old.into_iter().for_each(|old| copier.bind(old, new));
            ranges.insert(new, range);
            new
        };
        let now = |value: Value| known.ranges.now(graph, value);
        inputs.iter().for_each(|&input| _ = parameter(Some(input), now(input)));
        let counter = repeat.range.map(|range| {
            let values = Interval::new(now(range.start).lo, now(range.end).hi.max(now(range.start).lo));
            parameter(graph.find(&Node::Counter(repeat.id)), values)
        });
        let thetas = values.thetas.iter().map(|&theta| parameter(Some(theta), now(theta)));
        let carried: Vec<Value> = counter.into_iter().chain(thetas).collect();
        if let Some(finished) = graph.find(&Node::Finished(repeat.id)) {
            copier.bind(finished, to.graph.constant(false));
        }

        let staying = conjuncts(graph, repeat.exit, false);
        let mut extractor = Extractor { copier, to, staying, speculates, may_leave: false, resumes: false };
        let body = extractor.iteration(repeat);
        let Extractor { mut copier, mut to, may_leave, resumes, .. } = extractor;
        to.body = body;
        if let Some((counter, step)) = counter.zip(step) {
            let step = to.graph.constant(step);
            to.results.push(to.graph.op(Op::Add, &[counter, step]));
        }
        for &theta in &values.thetas {
            let next = copier.value(&mut to, graph.node(theta).operands()[1]);
            to.results.push(next);
        }
        to.sweep();
        let is_shared = |&old: &ArrayId| !matches!(from.arrays[old].storage, Storage::Local(level) if graph.is_within(level, Some(repeat.id)));
        let mut arrays: Vec<_> =
            copier.copied_arrays().filter(|(old, _)| is_shared(old)).map(|(old, new)| (new, old)).collect();
        arrays.sort_unstable();
        let mut unbounded: Vec<Value> = repeat.range.iter().flat_map(|range| [range.start, range.end]).collect();
        unbounded.retain(|&bound| now(bound).magnitude() > LARGEST_BOUND.into());
        let source = graph.loops[repeat.id].source.clone();
        Some(Ok(Iteration {
            function: to,
            source,
            carried,
            ranges,
            step,
            arrays,
            inputs,
            units,
            unbounded,
            may_leave,
            resumes,
        }))
    }

    pub fn is_private(&self, array: ArrayId) -> bool {
        self.arrays.iter().all(|pair| pair.0 != array)
    }
}

/// A step that is not a constant, and each factor of the counter in a subscript that no other counter takes part in.
fn unit_strides(function: &Function, repeat: &Loop) -> Vec<Value> {
    let graph = &function.graph;
    let mut units: Vec<Value> = repeat.range.iter().map(|range| range.step).collect();
    let mut note = |stmt: &Stmt| {
        let Some(&last) = stmt.place().and_then(|place| place.at.values().last()) else { return };
        let terms = Sum::of(graph, last).terms;
        let is_alone = terms.iter().all(|&(term, _)| !matches!(graph.node(term), Node::Counter(_)));
        for &(term, _) in terms.iter().filter(|term| term.1 == 1 && is_alone) {
            if let Node::Op(Op::Mul, factors) = graph.node(term)
                && let Some(at) = factors.iter().position(|&factor| *graph.node(factor) == Node::Counter(repeat.id))
            {
                units.push(factors[1 - at]);
            }
        }
    };
    [&repeat.head, &repeat.body].into_iter().for_each(|block| walk(block, &mut note));
    units.retain(|&unit| graph.as_constant(unit).is_none() && !graph.varies_in(unit, repeat.id));
    units.sort_unstable();
    units.dedup();
    units
}

/// Sums of invariants are looked into, so that subscripts such as `i + n` and `i + n - 1` can be compared.
fn inputs(
    function: &Function,
    repeat: &Loop,
    values: &LoopValues,
    units: &[Value],
) -> Option<Result<Vec<Value>, Refusal>> {
    let graph = &function.graph;
    let mut waiting: Vec<(Value, u32)> = vec![(repeat.exit, 0)];
    // Each part of the exit is tested on its own, even where the whole is invariant.
    waiting.extend(conjuncts(graph, repeat.exit, false).into_iter().map(|(part, _)| (part, 0)));
    waiting.extend(values.thetas.iter().map(|&theta| (graph.node(theta).operands()[1], 0)));
    let mut note = |stmt: &Stmt| {
        function.for_each_use(stmt, |value| waiting.push((value, 0)));
        let sizes = stmt.whole_arrays().into_iter().flat_map(|array| &function.arrays[array].sizes);
        waiting.extend(sizes.map(|&size| (size, 0)));
    };
    [&repeat.head, &repeat.body].into_iter().for_each(|block| walk(block, &mut note));
    let (mut seen, mut inputs): (FxHashSet<Value>, _) = (units.iter().copied().collect(), Vec::new());
    while let Some((value, depth)) = waiting.pop() {
        match graph.node(value) {
            _ if graph.ty(value).is_vector() => return None,
            _ if seen.len() > effort::VECTORIZED_VALUES => return Some(Err((Verdict::Budget, "it is too large"))),
            _ if !seen.insert(value) => {}
            Node::Const(_) => {}
            Node::Theta(id, _) if *id == repeat.id => {}
            node if graph.varies_in(value, repeat.id) || matches!(node, Node::Pass(..)) => {
                waiting.extend(node.operands().iter().map(|&operand| (operand, 0)))
            }
            Node::Op(Op::Add | Op::Sub | Op::Mul | Op::Shl, operands)
                if depth < effort::BOUND_DEPTH && graph.ty(value).element == Scalar::I64 =>
            {
                waiting.extend(operands.iter().map(|&operand| (operand, depth + 1)));
            }
            _ => inputs.push(value),
        }
    }
    Some(Ok(inputs))
}

fn prints(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| matches!(stmt, Stmt::Print(_)))
}

impl<'a> Extractor<'a> {
    fn iteration(&mut self, repeat: &'a Loop) -> Block {
        let mut body = Block::new();
        self.block(&repeat.head, true, &mut body);
        for condition in self.staying.clone() {
            self.may_leave |= self.require(condition, true, &mut body);
        }
        self.block(&repeat.body, true, &mut body);
        body
    }

    /// Whether that takes a check. Outside all branches the condition is known from then on.
    fn require(&mut self, (condition, truth): Condition, is_top: bool, out: &mut Block) -> bool {
        let value = self.copier.value(&mut self.to, condition);
        let holds = conjunction(&mut self.to.graph, &[(value, truth)]);
        if is_top {
            self.copier.bind(condition, self.to.graph.constant(truth));
        }
        let is_open = self.to.graph.truth(holds) != Some(true);
        out.extend(is_open.then_some(Stmt::Check {
            holds,
            trap: Trap::Assertion(None),
            position: Position::default(),
        }));
        is_open
    }

    fn block(&mut self, block: &'a [Stmt], is_top: bool, out: &mut Block) {
        for stmt in block {
            match stmt {
                Stmt::If(branch) => self.branch(branch, is_top, out),
                Stmt::Loop(repeat) => out.push(Stmt::Loop(self.repeat(repeat))),
                Stmt::Probe(_) => {}
                _ => out.push(self.copier.stmt(&mut self.to, stmt)),
            }
        }
    }

    fn branch(&mut self, branch: &'a If, is_top: bool, out: &mut Block) {
        let graph = &self.copier.from.graph;
        let stays = [true, false].map(|truth| conjuncts(graph, branch.condition, truth));
        let stays = stays
            .iter()
            .position(|parts| is_top && parts.iter().all(|part| self.staying.contains(part)))
            .map(|side| (side == 0, &stays[side]));
        let condition = self.copier.value(&mut self.to, branch.condition);
        let taken = if let Some(truth) = self.to.graph.truth(condition) {
            truth
        } else if let Some((truth, parts)) = stays {
            parts.iter().for_each(|&part| self.may_leave |= self.require(part, true, out));
            self.copier.bind(branch.condition, self.to.graph.constant(truth));
            truth
        } else if self.speculates && (branch.guard || prints(&branch.then) != prints(&branch.otherwise)) {
            let truth = branch.guard || prints(&branch.otherwise);
            self.resumes |= self.require((branch.condition, truth), is_top, out);
            truth
        } else {
            let (mut then, mut otherwise) = (Block::new(), Block::new());
            self.block(&branch.then, false, &mut then);
            self.block(&branch.otherwise, false, &mut otherwise);
            return out.push(Stmt::If(If { condition, then, otherwise, guard: branch.guard }));
        };
        let (kept, skipped) = branch.arms(taken);
        self.copier.skip(&mut self.to, skipped);
        self.block(kept, is_top, out);
    }

    fn repeat(&mut self, repeat: &'a Loop) -> Loop {
        let range = repeat.range.map(|range| self.copier.range(&mut self.to, range));
        let id = self.copier.begin_loop(&mut self.to, repeat.id);
        if let Some(range) = range {
            let graph = &self.to.graph;
            let bounds = [range.start, range.end, range.step]
                .map(|bound| graph.as_constant(bound).map_or(Interval::full(Scalar::I64), Interval::of));
            lower::bind_range(&mut self.copier, &mut self.to.graph, repeat.id, (id, range), bounds);
        }
        let (mut head, mut body) = (Block::new(), Block::new());
        self.block(&repeat.head, false, &mut head);
        let exit = self.copier.value(&mut self.to, repeat.exit);
        self.block(&repeat.body, false, &mut body);
        self.copier.end_loop(&mut self.to, repeat.id);
        Loop { id, range: None, head, exit, body, parallel: None, ..*repeat }
    }
}
