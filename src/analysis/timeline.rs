//! Numbers a function's statements in order, to say when each value comes to exist and when it is last needed.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use crate::base::index::{Id, IdVec};
use crate::ir::peg::{ArrayId, Function, LoopId, LoopLevel, Node, Stmt, Value};

pub type Time = u32;
pub type Span = RangeInclusive<Time>;

#[derive(Clone, Default)]
pub struct LoopValues {
    start: Time,
    end: Time,
    pub thetas: Vec<Value>,
    pub evals: Vec<Value>,
}

pub struct Timeline<'a> {
    function: &'a Function,
    spans: FxHashMap<*const Stmt, (Time, Time)>,
    /// The start of every loop, in order.
    loop_starts: Vec<Time>,
    /// The time of every load and store, in order.
    access_times: Vec<Time>,
    ready: Vec<Time>,
    /// Zero for a value that nothing needs.
    last_use: Vec<Time>,
    /// Effects and evals, in the order in which they come to exist.
    results: Vec<Value>,
    /// The first and the last statement that reads or writes each array.
    array_uses: FxHashMap<ArrayId, (Time, Time)>,
    /// Uses in fallbacks count apart: these are the times for which all of them stand in.
    fallback_uses: FxHashMap<ArrayId, (Time, Time)>,
    pub loops: IdVec<LoopId, LoopValues>,
    now: Time,
    /// In a guard's fallback, the times of its other arm.
    instead_of: Option<(Time, Time)>,
}

impl<'a> Timeline<'a> {
    pub fn new(function: &'a Function) -> Timeline<'a> {
        let graph = &function.graph;
        let mut timeline = Timeline {
            function,
            spans: FxHashMap::default(),
            loop_starts: Vec::new(),
            access_times: Vec::new(),
            ready: vec![0; graph.len()],
            last_use: vec![0; graph.len()],
            results: Vec::new(),
            array_uses: FxHashMap::default(),
            loops: graph.loops.ids().map(|_| LoopValues::default()).collect(),
            now: 0,
            instead_of: None,
            fallback_uses: FxHashMap::default(),
        };
        timeline.number(&function.body);
        function.results.iter().for_each(|result| timeline.last_use[result.index()] = Time::MAX);
        timeline.spread_uses();
        for value in graph.values() {
            timeline.place(value);
        }
        timeline.results.sort_by_key(|value| timeline.ready[value.index()]);
        timeline
    }

    fn number(&mut self, block: &[Stmt]) {
        for stmt in block {
            self.now += 1;
            let start = self.now;
            self.note_arrays(stmt);
            stmt.results().iter().for_each(|result| self.ready[result.index()] = start);
            if let Stmt::Loop(_) = stmt {
                self.loop_starts.push(start);
            }
            for (place, inner) in stmt.blocks().enumerate() {
                let is_fallback = place == 1 && matches!(stmt, Stmt::If(branch) if branch.guard);
                let outside = self.instead_of;
                self.instead_of = outside.or(is_fallback.then_some((start, self.now)));
                self.number(inner);
                self.instead_of = outside;
            }
            self.now += 1;
            self.spans.insert(stmt, (start, self.now));
            stmt.for_each_operand(|operand| self.need(operand, start));
            if let Stmt::Loop(repeat) = stmt {
                self.need(repeat.exit, self.now);
                (self.loops[repeat.id].start, self.loops[repeat.id].end) = (start, self.now);
            }
        }
    }

    fn note_arrays(&mut self, stmt: &Stmt) {
        let used = match stmt {
            Stmt::Load { place, .. } | Stmt::Store { place, .. } => {
                self.access_times.push(self.now);
                vec![place.array]
            }
            Stmt::Allocate { array, .. } => return self.need_sizes(*array),
            _ => stmt.whole_arrays(),
        };
        for array in used {
            self.need_sizes(array);
            if let Some((first, last)) = self.instead_of {
                let common = self.fallback_uses.entry(array).or_insert((first, last));
                *common = (common.0.max(first), common.1.min(last));
            } else {
                self.array_uses.entry(array).or_insert((self.now, self.now)).1 = self.now;
            }
        }
    }

    fn need_sizes(&mut self, array: ArrayId) {
        for &size in &self.function.arrays[array].sizes {
            self.need(size, self.now);
        }
    }

    fn need(&mut self, value: Value, time: Time) {
        self.last_use[value.index()] = self.last_use[value.index()].max(time);
    }

    fn spread_uses(&mut self) {
        let graph = &self.function.graph;
        let mut live = vec![false; graph.len()];
        let mut waiting: Vec<Value> = graph.values().filter(|value| self.last_use[value.index()] > 0).collect();
        while let Some(value) = waiting.pop() {
            if std::mem::replace(&mut live[value.index()], true) {
                continue;
            }
            waiting.extend(graph.node(value).operands());
            match *graph.node(value) {
                Node::Theta(id, [init, next]) => {
                    self.need(init, self.loops[id].start);
                    self.need(next, self.loops[id].end);
                }
                Node::Eval(id, [inside, pass]) => {
                    // A θ that leaves its loop does so before an iteration's body.
                    let leaves_at_once = matches!(*graph.node(inside), Node::Theta(own, _) if own == id);
                    self.need(inside, if leaves_at_once { self.loops[id].start } else { self.loops[id].end });
                    self.need(pass, self.loops[id].end);
                }
                _ => {}
            }
        }
        for value in
            graph.values().rev().filter(|&value| !matches!(graph.node(value), Node::Theta(..) | Node::Eval(..)))
        {
            graph.node(value).operands().iter().for_each(|&operand| self.need(operand, self.last_use[value.index()]));
        }
    }

    fn place(&mut self, value: Value) {
        let node = self.function.graph.node(value);
        let live = self.last_use[value.index()] > 0;
        self.ready[value.index()] = match *node {
            Node::Effect(_) => self.ready[value.index()],
            Node::Theta(id, _) | Node::Counter(id) | Node::Finished(id) => self.loops[id].start,
            Node::Eval(id, _) => self.loops[id].end,
            _ => node.operands().iter().map(|operand| self.ready[operand.index()]).max().unwrap_or(0),
        };
        match *node {
            Node::Theta(id, _) if live => self.loops[id].thetas.push(value),
            Node::Eval(id, _) if live => self.loops[id].evals.push(value),
            _ => {}
        }
        if live && matches!(node, Node::Effect(_) | Node::Eval(..)) {
            self.results.push(value);
        }
    }

    /// The times of a run of statements, which must not be empty.
    pub fn span(&self, run: &[Stmt]) -> Span {
        self.start(&run[0])..=self.end(&run[run.len() - 1])
    }

    pub fn start(&self, stmt: &Stmt) -> Time {
        self.spans[&std::ptr::from_ref(stmt)].0
    }

    pub fn end(&self, stmt: &Stmt) -> Time {
        self.spans[&std::ptr::from_ref(stmt)].1
    }

    pub fn has_loop(&self, stmt: &Stmt) -> bool {
        self.loop_count(stmt) > 0
    }

    pub fn loop_count(&self, stmt: &Stmt) -> usize {
        self.count_within(&self.loop_starts, stmt)
    }

    /// The number of loads and stores in a statement.
    pub fn accesses(&self, stmt: &Stmt) -> usize {
        self.count_within(&self.access_times, stmt)
    }

    fn count_within(&self, times: &[Time], stmt: &Stmt) -> usize {
        times.partition_point(|&time| time <= self.end(stmt)) - times.partition_point(|&time| time < self.start(stmt))
    }

    /// The time of the last statement that the value depends on.
    pub fn ready(&self, value: Value) -> Time {
        self.ready[value.index()]
    }

    pub fn last_use(&self, value: Value) -> Time {
        self.last_use[value.index()]
    }

    /// The effects and evals that statements standing in `level` give within `span`, and that are needed after it.
    pub fn escaping(&self, span: &Span, level: LoopLevel) -> Vec<Value> {
        let first = self.results.partition_point(|&value| self.ready(value) < *span.start());
        let within = self.results[first..].iter().copied().take_while(|&value| self.ready(value) <= *span.end());
        within
            .filter(|&value| self.function.graph.level(value) == level && self.last_use(value) > *span.end())
            .collect()
    }

    pub fn used_only_within(&self, array: ArrayId, span: &Span) -> bool {
        self.array_uses.get(&array).is_none_or(|(first, last)| span.contains(first) && span.contains(last))
            && self.fallback_uses.get(&array).is_none_or(|(first, last)| first <= span.start() && span.end() <= last)
    }
}
