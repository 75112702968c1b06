//! Copies a function, and carries out the plans on the way. A plan is made of new loops and of iterations of the old one.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::algebra::Polynomial;
use super::guard::Needs;
use super::tables::Tables;
use crate::analysis::timeline::Timeline;
use crate::base::semantics::{Constant, Op, Scalar};
use crate::ir::peg::rebuild::{Rebuild, Rewrite};
use crate::ir::peg::{Block, Function, Graph, If, Loop, LoopId, LoopSource, Node, Range, Stmt, Value};

/// What a rule puts in the place of a loop.
pub struct Plan<'a> {
    pub remark: String,
    apply: Rc<Apply<'a>>,
}

type Apply<'a> = dyn Fn(&mut Builder<'a>, &mut Block) + 'a;

/// A new value for each θ of an old loop, in their order. A plan may add values of its own at the end.
pub type State = Vec<Value>;

pub struct Builder<'a> {
    pub rebuild: Rebuild<'a>,
    pub timeline: &'a Timeline<'a>,
    tables: &'a Tables,
    plans: FxHashMap<LoopId, Plan<'a>>,
    needs: Needs,
    /// The results of the loads that have been moved before a loop.
    pub hoisted: FxHashMap<Value, Value>,
}

impl<'a> Plan<'a> {
    pub fn new(remark: impl Into<String>, apply: impl Fn(&mut Builder<'a>, &mut Block) + 'a) -> Option<Plan<'a>> {
        Some(Plan { remark: remark.into(), apply: Rc::new(apply) })
    }
}

impl<'a> Rewrite<'a> for Builder<'a> {
    type Known = ();

    fn rebuild(&mut self) -> &mut Rebuild<'a> {
        &mut self.rebuild
    }

    fn block(&mut self, block: &'a [Stmt]) -> Block {
        let (mut out, mut rest) = (Block::new(), block);
        while !rest.is_empty() {
            let (length, needs) = self.guarded_run(rest);
            let run = rest.split_off(..length.max(1)).expect("a run lies in its block");
            if let (Stmt::Loop(first), 1..) = (&run[0], length) {
                out.push(self.versioned(run, first, &needs));
            } else {
                self.statement(&run[0], &mut out);
            }
        }
        out
    }
}

impl<'a> Builder<'a> {
    pub fn new(
        function: &'a Function,
        timeline: &'a Timeline<'a>,
        tables: &'a Tables,
        plans: FxHashMap<LoopId, Plan<'a>>,
        needs: Needs,
    ) -> Builder<'a> {
        Builder { rebuild: Rebuild::new(function, ()), timeline, tables, plans, needs, hoisted: FxHashMap::default() }
    }

    fn statement(&mut self, stmt: &'a Stmt, out: &mut Block) {
        match stmt {
            Stmt::Loop(repeat) if let Some(plan) = self.plans.get(&repeat.id) => {
                let (source, made) = (&self.old().loops[repeat.id].source, self.rebuild.to.graph.loops.len());
                plan.apply.clone()(self, out);
                let (graph, level) = (&mut self.rebuild.to.graph, self.rebuild.copier.level);
                if graph.loops.values().skip(made).all(|new| new.source.position != source.position) {
                    graph.note_written_out(source, level);
                }
            }
            Stmt::Load { result, .. } if let Some(&value) = self.hoisted.get(result) => self.bind(*result, value),
            Stmt::Load { result, place } if self.tables.has(place.array) => {
                let indices: Vec<Value> = place.at.values().iter().map(|&index| self.value(index)).collect();
                match self.tables.entry(place.array, &self.rebuild.to.graph, &indices) {
                    Some(entry) => self.rebuild.copier.bind(*result, self.rebuild.to.graph.constant(entry)),
                    None => out.push(self.copy(stmt)),
                }
            }
            _ => out.push(self.copy(stmt)),
        }
    }

    /// The loops at the start of `rest` that share a guard, so that they can still be fused, and its conditions.
    fn guarded_run(&self, rest: &[Stmt]) -> (usize, Vec<Polynomial>) {
        let (timeline, mut length, mut all) = (self.timeline, 0, Vec::new());
        for (index, stmt) in rest.iter().enumerate().take_while(|_| !self.needs.is_empty()) {
            let is_ready = |need: &Polynomial| need.atoms().all(|atom| timeline.ready(atom) < timeline.start(&rest[0]));
            match (self.needs.get(&timeline.start(stmt)), stmt) {
                (Some(needs), _) if needs.iter().all(is_ready) => {
                    all.extend_from_slice(needs);
                    length = index + 1;
                }
                (None, Stmt::Check { .. } | Stmt::Load { .. } | Stmt::Store { .. }) if length > 0 => {}
                _ => break,
            }
        }
        (length, all)
    }

    fn versioned(&mut self, run: &'a [Stmt], first: &Loop, needs: &[Polynomial]) -> Stmt {
        let condition = self.condition(needs);
        let escaping = self.timeline.escaping(&self.timeline.span(run), self.old().loops[first.id].parent);
        let (checkpoint, mut then) = (self.rebuild.copier.checkpoint(), Block::new());
        run.iter().for_each(|stmt| self.statement(stmt, &mut then));
        let rebuild = &mut self.rebuild;
        let fast = rebuild.copier.end_version(&mut rebuild.to, checkpoint, &escaping);
        let otherwise = rebuild.verbatim(run);
        let slow = rebuild.copier.end_version(&mut rebuild.to, checkpoint, &escaping);
        rebuild.copier.join_versions(&mut rebuild.to, condition, &escaping, [fast, slow]);
        Stmt::If(If { condition, then, otherwise, guard: true })
    }

    pub fn old(&self) -> &'a Graph {
        &self.rebuild.copier.from.graph
    }

    pub fn graph(&mut self) -> &mut Graph {
        &mut self.rebuild.to.graph
    }

    pub fn value(&mut self, old: Value) -> Value {
        self.rebuild.value(old)
    }

    pub fn bind(&mut self, old: Value, new: Value) {
        self.rebuild.copier.bind(old, new);
    }

    pub fn op(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.graph().op(op, &[a, b])
    }

    pub fn number(&mut self, value: i64) -> Value {
        self.graph().constant(value)
    }

    /// The constant takes the value's type.
    pub fn with_number(&mut self, op: Op, value: Value, number: i64) -> Value {
        let constant = Constant::integer(self.graph().ty(value).element, number.into());
        let constant = self.graph().constant(constant);
        self.op(op, value, constant)
    }

    pub fn cast(&mut self, value: Value, to: Scalar) -> Value {
        self.graph().op(Op::Cast(to), &[value])
    }

    /// `base + times * step`.
    pub fn stepped(&mut self, base: Value, times: Value, step: Value) -> Value {
        let way = self.op(Op::Mul, times, step);
        self.op(Op::Add, base, way)
    }

    pub fn polynomial(&mut self, polynomial: &Polynomial) -> Value {
        self.polynomial_in(Scalar::I64, polynomial)
    }

    pub fn polynomial_in(&mut self, ty: Scalar, polynomial: &Polynomial) -> Value {
        let [mut sum, one] = [0, 1].map(|value| self.graph().constant(Constant::integer(ty, value)));
        let mut terms: Vec<_> = polynomial.terms.iter().collect();
        terms.sort_by_key(|(factors, value)| (factors.is_empty(), *value < 0));
        for (factors, value) in terms {
            let mut product = one;
            for &factor in factors {
                let factor = self.value(factor);
                let factor = self.cast(factor, ty);
                product = self.op(Op::Mul, product, factor);
            }
            let term = self.with_number(Op::Mul, product, value.wrapping_abs());
            sum = self.op(if *value < 0 { Op::Sub } else { Op::Add }, sum, term);
        }
        sum
    }

    /// `0..end`.
    pub fn up_to(&mut self, end: Value) -> Range {
        Range { start: self.number(0), end, step: self.number(1), inclusive: false, reverse: false, bounded: false }
    }

    pub fn range(&mut self, range: Range) -> Range {
        self.rebuild.copier.range(&mut self.rebuild.to, range)
    }

    pub fn thetas(&self, repeat: &Loop) -> &'a [Value] {
        &self.timeline.loops[repeat.id].thetas
    }

    pub fn first_state(&mut self, repeat: &Loop) -> State {
        self.thetas(repeat).iter().map(|&theta| self.value(self.old().node(theta).operands()[0])).collect()
    }

    /// Adds a `for` in the place of `repeat`. `body` gets its counter and the state, and gives the next state.
    pub fn for_loop(
        &mut self,
        repeat: &Loop,
        range: Range,
        first: &[Value],
        out: &mut Block,
        body: impl FnOnce(&mut Self, Value, State, &mut Block) -> State,
    ) -> State {
        let (outside, source) = (self.rebuild.copier.level, self.old().loops[repeat.id].source.clone());
        let id = self.graph().new_loop(outside, source);
        let [counter, exit] = [Node::Counter(id), Node::Finished(id)].map(|node| self.graph().add(node));
        let thetas: State = first.iter().map(|&first| self.graph().open_theta(id, first)).collect();
        for (old, &new) in self.thetas(repeat).iter().zip(&thetas) {
            let name = self.old().names.get(old).cloned();
            self.graph().names.extend(name.map(|name| (new, name)));
        }
        let mut inside = Block::new();
        self.rebuild.copier.level = Some(id);
        let next = body(self, counter, thetas.clone(), &mut inside);
        self.rebuild.copier.level = outside;
        thetas.iter().zip(next).for_each(|(&theta, next)| self.graph().close_theta(theta, next));
        let (range, head) = (Some(range), Block::new());
        out.push(Stmt::Loop(Loop { id, range, head, exit, body: inside, finite: true, ..*repeat }));
        thetas.into_iter().map(|theta| self.graph().eval(id, theta, exit)).collect()
    }

    /// What is known of the loop that is being made.
    pub fn source(&mut self) -> &mut LoopSource {
        let id = self.rebuild.copier.level.expect("a loop is being made");
        &mut self.graph().loops[id].source
    }

    /// Runs `copy` with the old loop's counter and θs standing for these values.
    pub fn at<T>(&mut self, repeat: &Loop, counter: Value, state: &[Value], copy: impl FnOnce(&mut Self) -> T) -> T {
        let checkpoint = self.rebuild.copier.checkpoint();
        self.old().find(&Node::Counter(repeat.id)).into_iter().for_each(|old| self.bind(old, counter));
        let goes_on = self.graph().constant(false);
        self.old().find(&Node::Finished(repeat.id)).into_iter().for_each(|old| self.bind(old, goes_on));
        self.thetas(repeat).iter().zip(state).for_each(|(&old, &new)| self.bind(old, new));
        let result = copy(self);
        self.rebuild.copier.forget_since(checkpoint);
        result
    }

    /// Within `at`, copies the body and gives the next state.
    pub fn body(&mut self, repeat: &'a Loop, out: &mut Block) -> State {
        out.extend(self.block(&repeat.body));
        self.next_state(repeat)
    }

    pub fn next_state(&mut self, repeat: &Loop) -> State {
        self.thetas(repeat).iter().map(|&theta| self.value(self.old().node(theta).operands()[1])).collect()
    }

    pub fn iteration(&mut self, repeat: &'a Loop, counter: Value, state: &[Value], out: &mut Block) -> State {
        self.at(repeat, counter, state, |this| this.body(repeat, out))
    }

    /// Ends a plan: these are the θs after the loop.
    pub fn leave(&mut self, repeat: &Loop, last: &[Value]) {
        for &eval in &self.timeline.loops[repeat.id].evals {
            let index = self.index_of(repeat, self.old().node(eval).operands()[0]);
            self.bind(eval, last[index]);
        }
    }

    /// The place of a θ in a state.
    pub fn index_of(&self, repeat: &Loop, theta: Value) -> usize {
        self.thetas(repeat).iter().position(|&own| own == theta).expect("only θs leave a regular loop")
    }

    /// Copies a regular `for`, with `body` in the place of each iteration.
    pub fn same_loop(&mut self, repeat: &Loop, out: &mut Block, body: impl FnOnce(&mut Self, &mut Block) -> State) {
        let (range, first) = (self.range(repeat.range.expect("it is a `for`")), self.first_state(repeat));
        let last = self.for_loop(repeat, range, &first, out, |this, counter, state, out| {
            this.at(repeat, counter, &state, |this| body(this, out))
        });
        self.leave(repeat, &last);
    }
}

/// Marks the loop that ends a block as a border or a remainder, which is not split again.
pub fn mark_as_short(block: &mut Block, trips: u32) {
    if let Some(Stmt::Loop(short)) = block.last_mut() {
        short.few_trips = Some(trips);
    }
}
