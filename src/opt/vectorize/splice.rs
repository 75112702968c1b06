//! Puts the loop over groups into the function, together with the loop as it was written.
//!
//! Where a group stops only at the end or before a trap, the scalar loop simply follows. Otherwise the two take turns.
//! The scalar loop goes first, so that a search which ends at once pays next to nothing, and its turns double while the
//! groups get nowhere.

use super::Plan;
use super::choice::Choice;
use super::iteration::LARGEST_BOUND;
use super::widen::Widened;
use crate::analysis::affine::all_of;
use crate::base::semantics::Op;
use crate::ir::peg::rebuild::{Rebuild, is_plain};
use crate::ir::peg::{Block, Copier, Graph, If, Loop, Node, Range, Stmt, Value};

/// In iterations: the scalar loop's first turn where data can end it, its shortest, and its longest.
const FIRST_TURN: i64 = 16;
const SHORTEST_TURN: i64 = 4;
const LONGEST_TURN: i64 = 4096;

struct Splicer<'s, 'a> {
    rebuild: &'s mut Rebuild<'a>,
    repeat: &'a Loop,
    plan: &'s Plan,
    range: Option<Range>,
    /// Whether the groups may run at all.
    is_usable: Value,
}

/// The loop as it was written, for some iterations.
struct Turn {
    scalar: Loop,
    /// Whether the source's loop ends in it.
    has_ended: Value,
    /// The counter and the θs after it, and the loop's evals.
    after: Vec<Value>,
    results: Vec<Value>,
}

pub fn apply<'a>(rebuild: &mut Rebuild<'a>, repeat: &'a Loop, plan: &Plan, out: &mut Block) {
    let (old, range) = (&rebuild.copier.from.graph, rebuild.range(repeat));
    let thetas = rebuild.values_of(repeat).thetas;
    let mut first: Vec<Value> = thetas.iter().map(|&theta| rebuild.value(old.node(theta).operands()[0])).collect();
    let is_usable = is_usable(rebuild, plan);
    let mut splicer = Splicer { rebuild, repeat, plan, range, is_usable };
    if let Some(range) = range {
        first.insert(
            0,
            if range.reverse { splicer.by(Op::Sub, range.end, (!range.inclusive).into()) } else { range.start },
        );
    }
    let results = match (plan.choice.main.resumes, splicer.first_turn()) {
        (false, _) => splicer.in_sequence(&first, out),
        (true, 1..) if splicer.rebuild.copier.level.is_some() => splicer.after_first_turn(&first, out),
        (true, first_turn) => splicer.in_turns(&first, first_turn, out),
    };
    rebuild
        .values_of(repeat)
        .evals
        .into_iter()
        .zip(results)
        .for_each(|(eval, result)| rebuild.copier.bind(eval, result));
}

fn is_usable(rebuild: &mut Rebuild, plan: &Plan) -> Value {
    let mut all = rebuild.to.graph.constant(true);
    let units = plan.iteration.units.iter().map(|&unit| (unit, 1, 1));
    for (value, least, greatest) in
        units.chain(plan.iteration.unbounded.iter().map(|&bound| (bound, -LARGEST_BOUND, LARGEST_BOUND)))
    {
        let (value, graph) = (rebuild.value(value), &mut rebuild.to.graph);
        for pair in [[graph.constant(least), value], [value, graph.constant(greatest)]] {
            let holds = graph.op(Op::Le, &pair);
            all = graph.op(Op::And, &[all, holds]);
        }
    }
    for &(range, limit) in &plan.short {
        let (ends, graph) = ([range.end, range.start].map(|end| rebuild.value(end)), &mut rebuild.to.graph);
        let pair = [graph.op(Op::Sub, &ends), graph.constant(limit)];
        let is_short = graph.op(Op::Lt, &pair);
        all = graph.op(Op::And, &[all, is_short]);
    }
    all
}

impl<'a> Splicer<'_, 'a> {
    fn graph(&mut self) -> &mut Graph {
        &mut self.rebuild.to.graph
    }

    fn by(&mut self, op: Op, value: Value, number: i64) -> Value {
        let number = self.graph().constant(number);
        self.graph().op(op, &[value, number])
    }

    /// What is left of the range where the counter is next to be `counter`.
    fn rest(&mut self, range: Range, counter: Value) -> Range {
        match range.reverse {
            true => Range { end: self.by(Op::Add, counter, (!range.inclusive).into()), ..range },
            false => Range { start: counter, ..range },
        }
    }

    /// Gives the loop's evals.
    fn in_sequence(&mut self, first: &[Value], out: &mut Block) -> Vec<Value> {
        let Choice { main, remainder, overlaps, .. } = &self.plan.choice;
        let (done, mut carried) = self.groups(main, first, out);
        if let Some(remainder) = remainder {
            carried = self.groups(remainder, &carried, out).1;
        } else if *overlaps {
            let counter = self.before_last_group(done, carried[0]);
            carried = self.groups(main, &[counter], out).1;
        }
        let lanes = remainder.as_ref().unwrap_or(main).lanes;
        let range = self.range.map(|range| self.rest(range, carried[0]));
        let (mut scalar, _, results) = self.scalar(range, &carried);
        let always_runs = self.plan.iteration.units.is_empty() && self.plan.short.is_empty();
        scalar.few_trips = always_runs.then_some(u32::from(lanes) / 2);
        out.push(Stmt::Loop(scalar));
        results
    }

    /// The counter from which one group reaches the end, where so many iterations are `done` and more than one is left.
    fn before_last_group(&mut self, done: Value, counter: Value) -> Value {
        let (left, step) = (self.count(counter), self.plan.iteration.step.expect("it has a counter"));
        let tests = [
            self.by(Op::Gt, done, 0),
            self.by(Op::Gt, left, 1),
            self.by(Op::Lt, left, self.plan.choice.main.lanes.into()),
        ];
        let again = self.by(Op::Sub, left, self.plan.choice.main.lanes.into());
        let (back, graph) = (self.by(Op::Mul, again, step), self.graph());
        let (pays, earlier) = (all_of(graph, &tests), graph.op(Op::Add, &[counter, back]));
        graph.phi(pays, earlier, counter)
    }

    /// The iterations of the range from `counter` on.
    fn count(&mut self, counter: Value) -> Value {
        let (range, step) = self.range.zip(self.plan.iteration.step).expect("it has a range");
        let span = self.graph().op(Op::Sub, &if range.reverse { [counter, range.start] } else { [range.end, counter] });
        let span = self.by(Op::Add, span, step.abs() - i64::from(!range.inclusive && !range.reverse));
        self.by(Op::Div, span, step.abs())
    }

    /// A search that is started often mostly ends at once, so its first turn stands alone, with nothing else to set up.
    fn after_first_turn(&mut self, first: &[Value], out: &mut Block) -> Vec<Value> {
        let (checkpoint, length) = (self.rebuild.copier.checkpoint(), self.first_turn());
        let length = self.graph().constant(length);
        let Turn { scalar, has_ended, after, results } = self.scalar_turn(length, first);
        self.rebuild.copier.forget_since(checkpoint);
        let mut otherwise = Block::new();
        let later = self.in_turns(&after, 0, &mut otherwise);
        out.extend([
            Stmt::Loop(scalar),
            Stmt::If(If { condition: has_ended, then: Block::new(), otherwise, guard: false }),
        ]);
        results.into_iter().zip(later).map(|(early, late)| self.graph().phi(has_ended, early, late)).collect()
    }

    fn first_turn(&self) -> i64 {
        if self.plan.iteration.may_leave { FIRST_TURN.min(2 * i64::from(self.plan.choice.main.lanes)) } else { 0 }
    }

    fn scalar_turn(&mut self, length: Value, first: &[Value]) -> Turn {
        let (range, is_last, counter) = self.turn(length, first.first().copied());
        let (scalar, after, results) = self.scalar(Some(range), first);
        let (is_plain, graph) = (is_plain(self.rebuild.copier.from, self.repeat), self.graph());
        let (finished, always) = (graph.add(Node::Finished(scalar.id)), graph.constant(true));
        let stayed = if is_plain { always } else { graph.eval(scalar.id, finished, scalar.exit) };
        Turn {
            scalar,
            has_ended: graph.phi(stayed, is_last, always),
            after: counter.into_iter().chain(after).collect(),
            results,
        }
    }

    fn in_turns(&mut self, first: &[Value], first_turn: i64, out: &mut Block) -> Vec<Value> {
        let (level, source, main) =
            (self.rebuild.copier.level, self.plan.iteration.source.clone(), &self.plan.choice.main);
        let shortest = if main.stops_exactly { SHORTEST_TURN.min(main.lanes.into()) } else { main.lanes.into() };
        let id = self.graph().new_loop(level, source);
        self.rebuild.copier.level = Some(id);
        let first_turn = self.graph().constant(first_turn);
        let turn = self.graph().open_theta(id, first_turn);
        let thetas: Vec<Value> = first.iter().map(|&init| self.graph().open_theta(id, init)).collect();

        let Turn { scalar, has_ended: exit, after, results } = self.scalar_turn(turn, &thetas);
        let mut body = Block::new();
        let (done, nexts) = self.groups(&self.plan.choice.main, &after, &mut body);
        let (is_stuck, doubled) = (self.by(Op::Lt, done, 2 * shortest), self.by(Op::Mul, turn, 2));
        let longer = self.by(Op::Add, doubled, shortest);
        let (longer, graph) = (self.by(Op::Min, longer, LONGEST_TURN), self.graph());
        let shortest = graph.constant(shortest);
        let next_turn = graph.phi(is_stuck, longer, shortest);
        thetas
            .into_iter()
            .zip(nexts)
            .chain([(turn, next_turn)])
            .for_each(|(theta, next)| graph.close_theta(theta, next));
        self.rebuild.copier.level = level;
        let (head, finite) = (vec![Stmt::Loop(scalar)], self.repeat.finite);
        out.push(Stmt::Loop(Loop { id, range: None, head, exit, body, finite, few_trips: Some(1), parallel: None }));
        results.into_iter().map(|result| self.graph().eval(id, result, exit)).collect()
    }

    /// The range of a turn of `length` iterations, whether it ends the loop's own, and the counter after it.
    fn turn(&mut self, length: Value, counter: Option<Value>) -> (Range, Value, Option<Value>) {
        let is_usable = self.is_usable;
        let (Some(whole), Some(counter), Some(step)) = (self.range, counter, self.plan.iteration.step) else {
            let graph = self.graph();
            let ([start, step, endless], never) =
                ([0, 1, i64::MAX].map(|number| graph.constant(number)), graph.constant(false));
            let end = graph.phi(is_usable, length, endless);
            return (Range { start, end, step, inclusive: false, reverse: false, bounded: false }, never, None);
        };
        let distance = self.by(Op::Mul, length, step);
        let (after, rest) = (self.graph().op(Op::Add, &[counter, distance]), self.rest(whole, counter));
        let (op, bound, offset) =
            if whole.reverse { (Op::Max, whole.start, 1) } else { (Op::Min, whole.end, -i64::from(whole.inclusive)) };
        let (limit, graph) = (self.by(Op::Add, after, offset), self.graph());
        let nearer = graph.op(op, &[limit, bound]);
        let limit = graph.phi(is_usable, nearer, bound);
        let range = if whole.reverse { Range { start: limit, ..rest } } else { Range { end: limit, ..rest } };
        (range, graph.op(Op::Eq, &[limit, bound]), Some(after))
    }

    /// Runs the groups where there is work for one. Gives the iterations that they have done, and the carried values.
    fn groups(&mut self, widened: &Widened, first: &[Value], out: &mut Block) -> (Value, Vec<Value>) {
        let (iteration, is_usable) = (&self.plan.iteration, self.is_usable);
        let count = if self.range.is_some() { self.count(first[0]) } else { self.graph().constant(LARGEST_BOUND) };
        // A lone group does not repay folding its lanes.
        let least_groups = 1 + i64::from(self.plan.folds && self.plan.choice.remainder.is_none() && !widened.resumes);
        let has_work =
            self.by(Op::Ge, count, if widened.takes_all { 1 } else { least_groups * i64::from(widened.lanes) });
        let condition = self.graph().op(Op::And, &[is_usable, has_work]);

        let mut copier = Copier::new(&widened.function, self.rebuild.copier.level);
        let inputs: Vec<Value> = iteration.inputs.iter().map(|&input| self.rebuild.value(input)).collect();
        for (index, &argument) in (0..).zip(inputs.iter().chain(first).chain([&count])) {
            widened.function.graph.find(&Node::Param(index)).into_iter().for_each(|param| copier.bind(param, argument));
        }
        for &(own, source) in &iteration.arrays {
            copier.bind_array(own, self.rebuild.copier.array(&mut self.rebuild.to, source));
        }
        let to = &mut self.rebuild.to;
        let then = copier.block(to, &widened.function.body);
        out.push(Stmt::If(If { condition, then, otherwise: Block::new(), guard: false }));
        let none = to.graph.constant(0i64);
        let mut results =
            widened.function.results.iter().zip([&none].into_iter().chain(first)).map(|(&result, &skipped)| {
                let result = copier.value(to, result);
                to.graph.phi(condition, result, skipped)
            });
        (results.next().expect("the count comes first"), results.collect())
    }

    /// The loop as it was written, on another range and from other values. Gives its θs as it ends, and its evals.
    fn scalar(&mut self, range: Option<Range>, first: &[Value]) -> (Loop, Vec<Value>, Vec<Value>) {
        let (repeat, rebuild) = (self.repeat, &mut *self.rebuild);
        let (old, old_thetas) = (&rebuild.copier.from.graph, rebuild.values_of(repeat).thetas);
        let id = rebuild.copier.begin_loop(&mut rebuild.to, repeat.id);
        let thetas: Vec<Value> =
            first[first.len() - old_thetas.len()..].iter().map(|&init| rebuild.to.graph.open_theta(id, init)).collect();
        for (&theta, &new) in old_thetas.iter().zip(&thetas) {
            rebuild.copier.bind(theta, new);
            rebuild.to.graph.rising.extend(old.rising.contains(&theta).then_some(new));
            rebuild.to.graph.names.extend(old.names.get(&theta).map(|name| (new, name.clone())));
        }
        let copy = |rebuild: &mut Rebuild<'a>, block| {
            rebuild.replacing(block, &|rebuild, inner, out| {
                self.plan.inner.get(&inner.id).map(|plan| apply(rebuild, inner, plan, out)).is_some()
            })
        };
        let (mut head, mut exit) = (copy(rebuild, &repeat.head), rebuild.value(repeat.exit));
        if range.is_some() && repeat.range.is_none() {
            let graph = &mut rebuild.to.graph;
            let (condition, always) = (graph.add(Node::Finished(id)), graph.constant(true));
            head = vec![Stmt::If(If { condition, then: Block::new(), otherwise: head, guard: false })];
            exit = graph.phi(condition, always, exit);
        }
        let (body, leaving) = (copy(rebuild, &repeat.body), rebuild.leaving_values(repeat));
        for (&theta, &new) in old_thetas.iter().zip(&thetas) {
            let next = rebuild.value(old.node(theta).operands()[1]);
            rebuild.to.graph.close_theta(new, next);
        }
        rebuild.copier.end_loop(&mut rebuild.to, repeat.id);
        let [after, results] = [thetas, leaving]
            .map(|values| values.into_iter().map(|value| rebuild.to.graph.eval(id, value, exit)).collect());
        (Loop { id, range, head, exit, body, ..*repeat }, after, results)
    }
}
