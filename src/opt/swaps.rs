//! Takes the swaps out of time-step loops, so that the loop optimizer can tile them in time.
//!
//! After two iterations of `for t in 0..n { step(b, a); swap(a, b); }` each array is back in its place. So two at a time
//! need no swap: `step(b, a); step(a, b);`. What is left of the range runs as it was written.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::semantics::{Constant, Op, Scalar};
use crate::config::effort;
use crate::config::options::{Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::rebuild::{Rebuild, Rewrite};
use crate::ir::peg::{ArrayId, Block, Function, Loop, LoopId, Node, Program, Range, Stmt, Storage, Value, walk};

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    if !options.runs(Pass::Tiling) || !options.runs(Pass::Unroll) {
        return;
    }
    for function in program.functions.values_mut() {
        let periods = find_periods(function, remarks);
        if !periods.is_empty() {
            let mut unroller = Unroller { rebuild: Rebuild::new(function, ()), periods };
            let body = unroller.block(&function.body);
            *function = unroller.rebuild.finish(body);
        }
    }
}

fn find_periods(function: &Function, remarks: &mut Vec<Remark>) -> FxHashMap<LoopId, i64> {
    let mut found = Vec::new();
    walk(&function.body, &mut |stmt| {
        if let Stmt::Loop(repeat) = stmt {
            found.extend(period(function, repeat).map(|period| (repeat.id, period)));
        }
    });
    if !found.is_empty() {
        let live = function.live_values();
        let carrier = |value: Value| match *function.graph.node(value) {
            Node::Theta(id, _) | Node::Eval(id, _) if live[value] => Some(id),
            _ => None,
        };
        let carry_values: FxHashSet<LoopId> = function.graph.values().filter_map(carrier).collect();
        found.retain(|(id, _)| !carry_values.contains(id));
    }
    for &(id, period) in &found {
        let message = format!("Takes {period} steps at a time, which brings the swapped arrays back without a swap.");
        remarks.push(Remark::new(
            Pass::Unroll,
            vec![function.graph.loops[id].source.position.line],
            Verdict::Applied,
            message,
        ));
    }
    found.into_iter().collect()
}

/// After how many iterations the swaps cancel, for a plain `for` around loops that nothing else keeps from tiling.
fn period(function: &Function, repeat: &Loop) -> Option<i64> {
    let range = repeat.range.filter(|range| !range.reverse && function.graph.as_i64(range.step) == Some(1));
    let swaps: Vec<[ArrayId; 2]> =
        repeat.body.iter().filter_map(|stmt| if let Stmt::Swap(pair) = stmt { Some(*pair) } else { None }).collect();
    let is_inside = |&array: &ArrayId| function.arrays[array].storage == Storage::Local(Some(repeat.id));
    if range.is_none() || !repeat.head.is_empty() || swaps.is_empty() || swaps.iter().flatten().any(is_inside) {
        return None;
    }
    let (mut size, mut loops, mut opaque) = (0, 0, 0);
    walk(&repeat.body, &mut |stmt| {
        size += 1;
        loops += usize::from(matches!(stmt, Stmt::Loop(_)));
        opaque += usize::from(matches!(stmt, Stmt::Swap(_) | Stmt::Call(_) | Stmt::Print(_) | Stmt::Input { .. }));
    });
    if size > effort::SWAP_LOOP_STATEMENTS || loops == 0 || opaque > swaps.len() {
        return None;
    }
    let moved = |array, &[first, second]: &[ArrayId; 2]| match array {
        _ if array == first => second,
        _ if array == second => first,
        _ => array,
    };
    let after = |array, rounds| (0..rounds).fold(array, |array, _| swaps.iter().fold(array, moved));
    (2..=effort::SWAP_PERIOD).find(|&rounds| swaps.iter().flatten().all(|&array| after(array, rounds) == array))
}

struct Unroller<'a> {
    rebuild: Rebuild<'a>,
    periods: FxHashMap<LoopId, i64>,
}

impl<'a> Rewrite<'a> for Unroller<'a> {
    type Known = ();

    fn rebuild(&mut self) -> &mut Rebuild<'a> {
        &mut self.rebuild
    }

    fn block(&mut self, block: &'a [Stmt]) -> Block {
        let mut out = Block::with_capacity(block.len());
        for stmt in block {
            let mut rest = None;
            if let Stmt::Loop(repeat) = stmt
                && let Some(&period) = self.periods.get(&repeat.id)
                && let Some(range) = self.rebuild.range(repeat)
            {
                let end = self.end_of_periods(range, period);
                out.push(self.unrolled(repeat, Range { end, inclusive: false, ..range }, period));
                rest = Some((Range { start: end, ..range }, period as u32));
            }
            if let (Stmt::Loop(copy), Some((range, trips))) = (out.push_mut(self.copy(stmt)), rest) {
                (copy.range, copy.few_trips) = (Some(range), Some(trips));
            }
        }
        out
    }
}

impl<'a> Unroller<'a> {
    /// The first value after the whole periods that lie below the range's end. It never wraps.
    fn end_of_periods(&mut self, Range { start, end, .. }: Range, period: i64) -> Value {
        let graph = &mut self.rebuild.to.graph;
        let end = graph.op(Op::Max, &[start, end]);
        let distance = graph.op(Op::Sub, &[end, start]);
        let operands = [
            graph.op(Op::Cast(Scalar::U64), &[distance]),
            graph.constant(Constant::integer(Scalar::U64, period.into())),
        ];
        let excess = graph.op(Op::Rem, &operands);
        let excess = graph.op(Op::Cast(Scalar::I64), &[excess]);
        graph.op(Op::Sub, &[end, excess])
    }

    fn unrolled(&mut self, repeat: &'a Loop, range: Range, period: i64) -> Stmt {
        let id = self.rebuild.copier.begin_loop(&mut self.rebuild.to, repeat.id);
        let [first, exit] = [Node::Counter(id), Node::Finished(id)].map(|node| self.rebuild.to.graph.add(node));
        let mut body = Block::new();
        for round in 0..period {
            let (checkpoint, later) = (self.rebuild.copier.checkpoint(), self.rebuild.to.graph.constant(round));
            if let Some(counter) = self.rebuild.copier.from.graph.find(&Node::Counter(repeat.id)) {
                self.rebuild.copier.bind(counter, self.rebuild.to.graph.op(Op::Add, &[first, later]));
            }
            for stmt in &repeat.body {
                let Stmt::Swap(pair) = stmt else {
                    body.push(self.rebuild.copier.stmt(&mut self.rebuild.to, stmt));
                    continue;
                };
                let copies = pair.map(|array| self.rebuild.copier.array(&mut self.rebuild.to, array));
                self.rebuild.copier.bind_array(pair[0], copies[1]);
                self.rebuild.copier.bind_array(pair[1], copies[0]);
            }
            self.rebuild.copier.forget_since(checkpoint);
        }
        self.rebuild.copier.end_loop(&mut self.rebuild.to, repeat.id);
        let range = Some(Range { step: self.rebuild.to.graph.constant(period), bounded: false, ..range });
        Stmt::Loop(Loop { id, range, head: Block::new(), exit, body, ..*repeat })
    }
}
