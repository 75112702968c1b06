//! Writes the loop over groups, and the three steps of each.

use rustc_hash::FxHashMap;

use super::plan::Plan;
use crate::base::semantics::{Op, Scalar, Type};
use crate::config::options::{Options, Pass};
use crate::config::probe::{Part, Probe};
use crate::ir::peg::rebuild::Rebuild;
use crate::ir::peg::{Array, ArrayId, At, Block, If, Loop, LoopId, Node, Place, Range, Stmt, Storage, Value};
use crate::opt::vectors::by_power_of_two;

struct Generator<'g, 'a> {
    rebuild: &'g mut Rebuild<'a>,
    outer: &'a Loop,
    plan: &'g Plan<'a>,
    options: &'g Options,
    /// The outer counter in the group's first lane, and the number of the last lane that has an iteration.
    first: Value,
    last_lane: Value,
}

pub fn apply<'a>(rebuild: &mut Rebuild<'a>, outer: &'a Loop, plan: &Plan<'a>, options: &Options, out: &mut Block) {
    let (old, values) = (&rebuild.copier.from.graph, rebuild.values_of(outer));
    let results = rebuild.values_of(plan.inner).evals;
    let parallel = outer.parallel.map(|work| rebuild.value(work));
    let range = rebuild.range(outer).expect("the outer loop is a `for`");
    let inits: Vec<Value> = values.thetas.iter().map(|&theta| rebuild.value(old.node(theta).operands()[0])).collect();

    // Each group has its own buffers, so that groups can run on threads.
    let (groups, mut body) = (enter(rebuild, outer), Block::new());
    let [inputs, outputs] = [&plan.inputs, &results].map(|held| buffers(rebuild, held, plan, &mut body));
    let graph = &mut rebuild.to.graph;
    let carried: Vec<Value> = inits.into_iter().map(|init| graph.open_theta(groups, init)).collect();
    let [step, excluded, top] =
        [plan.lanes.into(), (!range.inclusive).into(), i64::from(plan.lanes) - 1].map(|n: i64| graph.constant(n));
    let (first, last) = (graph.add(Node::Counter(groups)), graph.op(Op::Sub, &[range.end, excluded]));
    let unsigned = [graph.op(Op::Sub, &[last, first]), top].map(|value| graph.op(Op::Cast(Scalar::U64), &[value]));
    let last_lane = graph.op(Op::Min, &unsigned);
    let last_lane = graph.op(Op::Cast(Scalar::I64), &[last_lane]);

    let mut generator = Generator { rebuild, outer, plan, options, first, last_lane };
    body.push(generator.gather(&inputs, top));
    let is_complete = generator.in_lanes(&inputs, &outputs, &mut body);
    body.extend(options.probes.then_some(Stmt::Probe(Probe { pass: Pass::Simd, part: Part::Body })));
    body.push(generator.finish(&carried, &outputs, is_complete));
    body.extend(inputs.into_iter().chain(outputs).rev().map(Stmt::Free));
    let repeat = Loop { parallel, ..leave(rebuild, groups, Range { step, bounded: false, ..range }, body) };

    values.thetas.iter().zip(carried).for_each(|(&old, new)| rebuild.copier.bind(old, new));
    for (&eval, inside) in values.evals.iter().zip(rebuild.leaving_values(outer)) {
        rebuild.copier.bind(eval, rebuild.to.graph.eval(groups, inside, repeat.exit));
    }
    out.push(Stmt::Loop(repeat));
}

/// An array for each value, with an element for each lane.
fn buffers(rebuild: &mut Rebuild, values: &[Value], plan: &Plan, out: &mut Block) -> Vec<ArrayId> {
    let (old, storage) = (&rebuild.copier.from.graph, Storage::Local(rebuild.copier.level));
    let (size, position) = (rebuild.to.graph.constant(i64::from(plan.lanes)), old.loops[plan.inner.id].source.position);
    let buffer = |&value: &Value| {
        let element = old.ty(value).element;
        let array = rebuild.to.arrays.push(Array { name: "lanes".into(), element, sizes: vec![size], storage });
        out.push(Stmt::Allocate { array, zeroed: false, position });
        array
    };
    values.iter().map(buffer).collect()
}

fn enter(rebuild: &mut Rebuild, source: &Loop) -> LoopId {
    let source = rebuild.copier.from.graph.loops[source.id].source.clone();
    *rebuild.copier.level.insert(rebuild.to.graph.new_loop(rebuild.copier.level, source))
}

fn leave(rebuild: &mut Rebuild, id: LoopId, range: Range, body: Block) -> Loop {
    rebuild.copier.level = rebuild.to.graph.loops[id].parent;
    let exit = rebuild.to.graph.add(Node::Finished(id));
    Loop { id, range: Some(range), head: Block::new(), exit, body, finite: true, few_trips: None, parallel: None }
}

fn element(array: ArrayId, index: Value) -> Place {
    Place { array, at: At::Cell(vec![index]) }
}

impl<'a> Generator<'_, 'a> {
    fn lanes_up_to(&mut self, last: Value) -> Range {
        let [start, step] = [0i64, 1].map(|n| self.rebuild.to.graph.constant(n));
        let end = self.rebuild.to.graph.op(Op::Add, &[last, step]);
        Range { start, end, step, inclusive: false, reverse: false, bounded: true }
    }

    fn bind_counter(&mut self, lane: Value) {
        let counter = self.rebuild.to.graph.op(Op::Add, &[self.first, lane]);
        if let Some(old) = self.rebuild.copier.from.graph.find(&Node::Counter(self.outer.id)) {
            self.rebuild.copier.bind(old, counter);
        }
    }

    fn load(&mut self, array: ArrayId, index: Value, lanes: u8, out: &mut Block) -> Value {
        let ty = Type { element: self.rebuild.to.arrays[array].element, lanes };
        let result = self.rebuild.to.graph.effect(ty, self.rebuild.copier.level);
        out.push(Stmt::Load { result, place: element(array, index) });
        result
    }

    fn gather(&mut self, inputs: &[ArrayId], top: Value) -> Stmt {
        let (id, mark) = (enter(self.rebuild, self.outer), self.rebuild.copier.checkpoint());
        let lane = self.rebuild.to.graph.add(Node::Counter(id));
        let busy_lane = self.rebuild.to.graph.op(Op::Min, &[lane, self.last_lane]);
        self.bind_counter(busy_lane);
        let mut body: Block = self.plan.loads.iter().map(|load| self.rebuild.stmt(load)).collect();
        for (&input, &array) in self.plan.inputs.iter().zip(inputs) {
            body.push(Stmt::Store { place: element(array, lane), value: self.rebuild.value(input) });
        }
        self.rebuild.copier.forget_since(mark);
        let range = self.lanes_up_to(top);
        Stmt::Loop(leave(self.rebuild, id, range, body))
    }

    /// Under a limit on the trips, gives whether the lanes finished before it.
    fn in_lanes(&mut self, inputs: &[ArrayId], outputs: &[ArrayId], out: &mut Block) -> Option<Value> {
        let (&Plan { inner, lanes, .. }, zero) = (self.plan, self.rebuild.to.graph.constant(0i64));
        let loaded =
            self.plan.inputs.iter().zip(inputs).map(|(&input, &array)| (input, self.load(array, zero, lanes, out)));
        let vectors = loaded.collect();
        let (old, level) = (&self.rebuild.copier.from.graph, self.rebuild.copier.level);
        let (id, values) = (enter(self.rebuild, inner), self.rebuild.values_of(inner));
        let shifts = !self.options.runs(Pass::Eqsat);
        let mut widener = Widener { rebuild: self.rebuild, inner, shifts, lanes, vectors, thetas: Vec::new() };

        // Each θ with its next value. A range is one more, since each lane stops at a count of its own.
        let mut steps = Vec::new();
        if let Some(range) = inner.range {
            let [start, end, step] = [range.start, range.end, range.step].map(|value| widener.vector(value));
            let graph = &mut widener.rebuild.to.graph;
            let counter = graph.open_theta(id, start);
            steps.push((counter, graph.op(Op::Add, &[counter, step])));
            let finished = graph.op(Op::Le, &[end, counter]);
            let nodes = [(Node::Counter(inner.id), counter), (Node::Finished(inner.id), finished)];
            widener.vectors.extend(nodes.into_iter().filter_map(|(node, new)| Some((old.find(&node)?, new))));
        }
        let leaves = widener.vector(inner.exit);
        let results: Vec<Value> =
            values.evals.iter().map(|&eval| widener.vector(old.node(eval).operands()[0])).collect();
        while let Some((theta, next)) = widener.thetas.pop() {
            steps.push((theta, widener.vector(next)));
        }

        let graph = &mut self.rebuild.to.graph;
        for (theta, next) in steps {
            let held = graph.phi(leaves, theta, next);
            graph.close_theta(theta, held);
        }
        let stays = graph.op(Op::Not, &[leaves]);
        let any_stays = graph.add(Node::Any(stays));
        let all_left = graph.op(Op::Not, &[any_stays]);
        let mut exit = all_left;
        let mut gives_up = None;
        if let Some(limit) = self.plan.trip_limit {
            let [limit, one] = [limit, 1].map(|n| graph.constant(n));
            let trips_left = graph.open_theta(id, limit);
            let fewer = graph.op(Op::Sub, &[trips_left, one]);
            graph.close_theta(trips_left, fewer);
            let is_spent = graph.op(Op::Eq, &[trips_left, zero]);
            exit = graph.op(Op::Or, &[all_left, is_spent]);
            gives_up = Some(graph.eval(id, is_spent, exit));
        }
        out.push(Stmt::Loop(Loop { id, range: None, head: Block::new(), exit, body: Block::new(), ..*inner }));
        for (&array, result) in outputs.iter().zip(results) {
            out.push(Stmt::Store { place: element(array, zero), value: graph.eval(id, result, exit) });
        }
        self.rebuild.copier.level = level;
        gives_up.map(|gives_up| graph.op(Op::Not, &[gives_up]))
    }

    /// Stands for the inner loop: reads one lane's results, or computes them where the lanes gave up.
    fn results(&mut self, inner: &'a Stmt, lane: Value, outputs: &[ArrayId], is_complete: Option<Value>) -> Block {
        let (evals, mut block) = (self.rebuild.values_of(self.plan.inner).evals, Block::new());
        let mut results: Vec<Value> = outputs.iter().map(|&array| self.load(array, lane, 1, &mut block)).collect();
        if let Some(condition) = is_complete {
            let otherwise = vec![self.rebuild.stmt(inner)];
            for (result, &eval) in results.iter_mut().zip(&evals) {
                let computed = self.rebuild.value(eval);
                *result = self.rebuild.to.graph.phi(condition, *result, computed);
            }
            block = vec![Stmt::If(If { condition, then: block, otherwise, guard: false })];
        }
        evals.into_iter().zip(results).for_each(|(eval, result)| self.rebuild.copier.bind(eval, result));
        block
    }

    /// The outer body for each lane. It closes the θs of the loop over groups.
    fn finish(&mut self, carried: &[Value], outputs: &[ArrayId], is_complete: Option<Value>) -> Stmt {
        let (old, thetas) = (&self.rebuild.copier.from.graph, self.rebuild.values_of(self.outer).thetas);
        let (id, mark) = (enter(self.rebuild, self.outer), self.rebuild.copier.checkpoint());
        let lane = self.rebuild.to.graph.add(Node::Counter(id));
        self.bind_counter(lane);
        let own: Vec<Value> = carried.iter().map(|&init| self.rebuild.to.graph.open_theta(id, init)).collect();
        thetas.iter().zip(&own).for_each(|(&old, &new)| self.rebuild.copier.bind(old, new));
        let mut body = Block::new();
        for stmt in &self.outer.body {
            match stmt {
                Stmt::Loop(repeat) if repeat.id == self.plan.inner.id => {
                    body.extend(self.results(stmt, lane, outputs, is_complete));
                }
                _ => body.push(self.rebuild.stmt(stmt)),
            }
        }
        let nexts: Vec<Value> = thetas.iter().map(|&theta| self.rebuild.value(old.node(theta).operands()[1])).collect();
        self.rebuild.copier.forget_since(mark);
        let range = self.lanes_up_to(self.last_lane);
        let (repeat, graph) = (leave(self.rebuild, id, range, body), &mut self.rebuild.to.graph);
        for ((theta, next), &outside) in own.into_iter().zip(nexts).zip(carried) {
            graph.close_theta(theta, next);
            let after = graph.eval(id, theta, repeat.exit);
            graph.close_theta(outside, after);
        }
        Stmt::Loop(repeat)
    }
}

/// Gives each value of the inner loop as a vector.
struct Widener<'w, 'a> {
    rebuild: &'w mut Rebuild<'a>,
    inner: &'a Loop,
    /// Divisions become shifts here, since saturation, which knows more ways, will not run.
    shifts: bool,
    lanes: u8,
    vectors: FxHashMap<Value, Value>,
    /// The new θs that are still open, each with the old next value.
    thetas: Vec<(Value, Value)>,
}

impl Widener<'_, '_> {
    fn vector(&mut self, value: Value) -> Value {
        if let Some(&vector) = self.vectors.get(&value) {
            return vector;
        }
        let old = &self.rebuild.copier.from.graph;
        let vector = if !old.varies_in(value, self.inner.id) {
            let scalar = self.rebuild.value(value);
            self.rebuild.to.graph.add(Node::Splat(self.lanes, scalar))
        } else if let Node::Theta(_, [init, next]) = *old.node(value) {
            let (init, id) = (self.vector(init), self.rebuild.copier.level.expect("the copy is inside the loop"));
            let theta = self.rebuild.to.graph.open_theta(id, init);
            self.thetas.push((theta, next));
            theta
        } else {
            let mut node = old.node(value).clone();
            node.operands_mut().iter_mut().for_each(|operand| *operand = self.vector(*operand));
            let graph = &mut self.rebuild.to.graph;
            let shifted = match (&node, old.node(value).operands()) {
                (Node::Op(op, operands), &[_, right]) if self.shifts => {
                    old.as_constant(right).and_then(|divisor| by_power_of_two(graph, *op, operands[0], divisor))
                }
                _ => None,
            };
            shifted.unwrap_or_else(|| graph.add(node))
        };
        *self.vectors.entry(value).or_insert(vector)
    }
}
