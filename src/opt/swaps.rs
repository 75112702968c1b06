//! Takes the swaps out of time-step loops, so that the loop optimizer can tile them in time.
//!
//! After two iterations of `for t in 0..n { step(b, a); swap(a, b); }` each array is back in its place. So two at a time
//! need no swap: `step(b, a); step(a, b);`. What is left of the range runs as it was written.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::semantics::{Constant, Op, Scalar};
use crate::config::options::{Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::{
    ArrayId, Block, Copier, Function, If, Loop, LoopId, Node, Program, Range, Stmt, Storage, Value, walk,
};

/// Three arrays that rotate have this period.
const LONGEST_PERIOD: i64 = 3;
/// In statements.
const LARGEST_BODY: usize = 200;

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    if !options.runs(Pass::Tiling) || !options.runs(Pass::Unroll) {
        return;
    }
    for function in program.functions.values_mut() {
        let periods = find_periods(function, remarks);
        if !periods.is_empty() {
            let (copier, to) = Copier::rebuilding(function);
            let mut unroller = Unroller { copier, to, periods };
            let body = unroller.block(&function.body);
            *function = unroller.copier.finish(unroller.to, body);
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
    if size > LARGEST_BODY || loops == 0 || opaque > swaps.len() {
        return None;
    }
    let moved = |array, &[first, second]: &[ArrayId; 2]| match array {
        _ if array == first => second,
        _ if array == second => first,
        _ => array,
    };
    let after = |array, rounds| (0..rounds).fold(array, |array, _| swaps.iter().fold(array, moved));
    (2..=LONGEST_PERIOD).find(|&rounds| swaps.iter().flatten().all(|&array| after(array, rounds) == array))
}

struct Unroller<'a> {
    copier: Copier<'a>,
    to: Function,
    periods: FxHashMap<LoopId, i64>,
}

impl<'a> Unroller<'a> {
    fn block(&mut self, block: &'a [Stmt]) -> Block {
        let mut out = Block::with_capacity(block.len());
        for stmt in block {
            match stmt {
                Stmt::If(branch) => out.push(Stmt::If(If {
                    condition: self.copier.value(&mut self.to, branch.condition),
                    then: self.block(&branch.then),
                    otherwise: self.block(&branch.otherwise),
                    guard: branch.guard,
                })),
                Stmt::Loop(repeat) => {
                    let mut range = repeat.range.map(|range| self.copier.range(&mut self.to, range));
                    let period = self.periods.get(&repeat.id).copied();
                    if let (Some(range), Some(period)) = (&mut range, period) {
                        let end = self.end_of_periods(*range, period);
                        out.push(self.unrolled(repeat, Range { end, inclusive: false, ..*range }, period));
                        range.start = end;
                    }
                    let few_trips = period.map(|period| period as u32).or(repeat.few_trips);
                    out.push(Stmt::Loop(Loop { range, few_trips, ..self.repeat(repeat) }));
                }
                _ => out.push(self.copier.stmt(&mut self.to, stmt)),
            }
        }
        out
    }

    /// Leaves the range to the caller.
    fn repeat(&mut self, repeat: &'a Loop) -> Loop {
        let id = self.copier.begin_loop(&mut self.to, repeat.id);
        let head = self.block(&repeat.head);
        let exit = self.copier.value(&mut self.to, repeat.exit);
        let body = self.block(&repeat.body);
        self.copier.end_loop(&mut self.to, repeat.id);
        Loop { id, head, exit, body, ..*repeat }
    }

    /// The first value after the whole periods that lie below the range's end. It never wraps.
    fn end_of_periods(&mut self, Range { start, end, .. }: Range, period: i64) -> Value {
        let graph = &mut self.to.graph;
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
        let id = self.copier.begin_loop(&mut self.to, repeat.id);
        let [first, exit] = [Node::Counter(id), Node::Finished(id)].map(|node| self.to.graph.add(node));
        let mut body = Block::new();
        for round in 0..period {
            let (mark, later) = (self.copier.mark(), self.to.graph.constant(round));
            if let Some(counter) = self.copier.from.graph.find(&Node::Counter(repeat.id)) {
                self.copier.bind(counter, self.to.graph.op(Op::Add, &[first, later]));
            }
            for stmt in &repeat.body {
                let Stmt::Swap(pair) = stmt else {
                    body.push(self.copier.stmt(&mut self.to, stmt));
                    continue;
                };
                let copies = pair.map(|array| self.copier.array(&mut self.to, array));
                self.copier.bind_array(pair[0], copies[1]);
                self.copier.bind_array(pair[1], copies[0]);
            }
            self.copier.forget_since(mark);
        }
        self.copier.end_loop(&mut self.to, repeat.id);
        let range = Some(Range { step: self.to.graph.constant(period), bounded: false, ..range });
        Stmt::Loop(Loop { id, range, head: Block::new(), exit, body, ..*repeat })
    }
}
