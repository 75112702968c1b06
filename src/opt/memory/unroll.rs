//! Complete unrolling of a loop with a few constant iterations, also where it holds checks, calls or a way out.
//!
//! Before the loop optimizer it serves only to make scalars of an array. Afterwards a loop goes where its copies are small,
//! once all that depends on the counter alone has been folded away.
//!
//! ```text
//! for d in 0..2 { if a[i + STEP[d]] == 0 { break; } … }      if a[i - 1] != 0 { … if a[i + 1] != 0 { … } }
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Notes, scalars};
use crate::analysis::alias;
use crate::base::index::IdVec;
use crate::base::semantics::Op;
use crate::config::effort;
use crate::config::options::Pass;
use crate::ir::peg::rebuild::{self, Rebuild};
use crate::ir::peg::{Block, Function, If, Loop, LoopId, Node, Place, Role, Stmt, Storage, Value, walk};

/// Vectors are of no use to so few iterations.
const TOO_FEW_FOR_VECTORS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum When {
    BeforeLoops,
    AfterLoops,
}

/// A loop with constant iterations, and only such loops inside.
struct Short {
    counters: Vec<i64>,
    /// The statements and values of all its copies.
    size: usize,
    is_innermost: bool,
    /// It reads a table by its counter, or may be left early, so each copy gains more than the loop's own test.
    gains_much: bool,
}

struct Survey<'a> {
    function: &'a Function,
    /// Whether it is a constant in each copy of the loops around it, if those have constant ranges.
    is_counted: IdVec<Value, bool>,
    /// How many other values vary in each loop. One with vectors has none of the usual gains.
    values: FxHashMap<LoopId, Option<usize>>,
    short: FxHashMap<LoopId, Short>,
}

/// The values that the counter takes, if they are few and constant.
fn counters(function: &Function, repeat: &Loop) -> Option<Vec<i64>> {
    let range = repeat.range.filter(|_| repeat.parallel.is_none())?;
    let [start, end, step] =
        [range.start, range.end, range.step].map(|bound| function.graph.as_i64(bound).map(i128::from));
    let (start, end, step) = (start?, end? + i128::from(range.inclusive), step.filter(|&step| step > 0)?);
    let trips = (end - start + step - 1) / step;
    let counter = |trip: i128| (start + step * if range.reverse { trips - 1 - trip } else { trip }) as i64;
    (1..=effort::CONSTANT_TRIPS.into()).contains(&trips).then(|| (0..trips).map(counter).collect())
}

pub fn run(function: &Function, when: When, notes: &mut Notes) -> Option<Function> {
    let mut any = false;
    walk(&function.body, &mut |stmt| any |= matches!(stmt, Stmt::Loop(repeat) if counters(function, repeat).is_some()));
    if !any || !notes.options.runs(Pass::Unroll) {
        return None;
    }
    let survey = Survey::new(function);
    let for_arrays = survey.loops_over_small_arrays(when);
    let plan = |repeat: &Loop| {
        let short = survey.short.get(&repeat.id)?;
        let is_repeated = function.graph.loops[repeat.id].parent.is_some() || function.role == Role::Private;
        let largest = if short.gains_much { effort::UNROLLED_SIZE_FOR_A_TABLE } else { effort::UNROLLED_SIZE };
        let pays = when == When::AfterLoops && is_repeated && short.is_innermost && short.size <= largest;
        (pays || for_arrays.contains(&repeat.id)).then_some(&short.counters)
    };
    let unrolled = rebuild::rewrite(function, .., plan, |rebuild, repeat, counters, out| {
        let position = function.graph.loops[repeat.id].source.position;
        notes.applied(Pass::Unroll, position, format!("Wrote out the loop's {} iterations.", counters.len()));
        notes.probe(Pass::Unroll, out);
        rebuild.to.graph.note_written_out(&function.graph.loops[repeat.id].source, rebuild.copier.level);
        let values = rebuild.values_of(repeat);
        let first =
            values.thetas.iter().map(|&theta| rebuild.value(function.graph.node(theta).operands()[0])).collect();
        let last = iterations(rebuild, repeat, counters, first, out);
        values.evals.into_iter().zip(last).for_each(|(eval, value)| rebuild.copier.bind(eval, value));
    });
    unrolled.map(|function| function.cleaned())
}

/// Copies the iterations that are left, from these values of the θs. Gives what the loop's evals take.
fn iterations<'a>(
    rebuild: &mut Rebuild<'a>,
    repeat: &'a Loop,
    counters: &[i64],
    state: Vec<Value>,
    out: &mut Block,
) -> Vec<Value> {
    let (old, thetas, checkpoint) =
        (&rebuild.copier.from.graph, rebuild.values_of(repeat).thetas, rebuild.copier.checkpoint());
    let graph = &mut rebuild.to.graph;
    let (counter, finished) =
        (graph.constant(counters.first().copied().unwrap_or(0)), graph.constant(counters.is_empty()));
    for (node, constant) in [(Node::Counter(repeat.id), counter), (Node::Finished(repeat.id), finished)] {
        old.find(&node).into_iter().for_each(|value| rebuild.copier.bind(value, constant));
    }
    thetas.iter().zip(state).for_each(|(&theta, value)| rebuild.copier.bind(theta, value));
    out.extend(rebuild.verbatim(&repeat.head));
    let (exit, leaving) = (rebuild.value(repeat.exit), rebuild.leaving_values(repeat));
    if counters.is_empty() {
        rebuild.copier.forget_since(checkpoint);
        return leaving;
    }
    let mut then = rebuild.verbatim(&repeat.body);
    let next = thetas.iter().map(|&theta| rebuild.value(old.node(theta).operands()[1])).collect();
    rebuild.copier.forget_since(checkpoint);
    let later = iterations(rebuild, repeat, &counters[1..], next, &mut then);
    let condition = rebuild.to.graph.op(Op::Not, &[exit]);
    out.push(Stmt::If(If { condition, then, otherwise: Block::new(), guard: false }));
    leaving.into_iter().zip(later).map(|(now, later)| rebuild.to.graph.phi(exit, now, later)).collect()
}

impl<'a> Survey<'a> {
    fn new(function: &'a Function) -> Survey<'a> {
        let (graph, live, mut entries) = (&function.graph, function.live_values(), FxHashMap::default());
        walk(&function.body, &mut |stmt| {
            if let Stmt::Load { result, place } = stmt
                && matches!(function.arrays[place.array].storage, Storage::Table(_))
            {
                entries.insert(*result, place.at.values());
            }
        });
        let (is_counted, values, short) = Default::default();
        let mut survey = Survey { function, is_counted, values, short };
        for value in graph.values() {
            let all_counted = |inputs: &[Value]| inputs.iter().all(|&input| input < value && survey.is_counted[input]);
            let is_counted = match graph.node(value) {
                Node::Const(_) | Node::Counter(_) | Node::Finished(_) => true,
                node @ (Node::Op(..) | Node::Phi(_)) => all_counted(node.operands()),
                _ => entries.get(&value).is_some_and(|indices| all_counted(indices)),
            };
            survey.is_counted.push(is_counted);
            if let Some(id) = graph.level(value).filter(|_| live[value]) {
                let count = survey.values.entry(id).or_insert(Some(0));
                let is_work = !is_counted && matches!(graph.node(value), Node::Op(..) | Node::Phi(_));
                *count = count.filter(|_| !graph.ty(value).is_vector()).map(|count| count + usize::from(is_work));
            }
        }
        survey.block(&function.body, &mut [false; 2]);
        survey
    }

    /// The size of a block with its loops written out, if they can be. `found` says whether it has a loop, and reads a table.
    fn block(&mut self, block: &[Stmt], found: &mut [bool; 2]) -> Option<usize> {
        let size = |stmt: &Stmt| match stmt {
            Stmt::Loop(repeat) => {
                found[0] = true;
                self.repeat(repeat)
            }
            Stmt::If(branch) => {
                let [then, otherwise] = [&branch.then, &branch.otherwise].map(|arm| self.block(arm, found));
                Some(1 + then? + otherwise?)
            }
            Stmt::Load { result, .. } if self.is_counted[*result] => {
                found[1] = true;
                Some(0)
            }
            Stmt::Check { holds, .. } => Some(usize::from(!self.is_counted[*holds])),
            Stmt::Probe(_) => Some(0),
            Stmt::Store { value, .. } if self.function.graph.ty(*value).is_vector() => None,
            // Each copy would have an array of its own, or gain nothing beside its input or output.
            Stmt::Allocate { .. } | Stmt::Print(_) | Stmt::Input { .. } => None,
            _ => Some(1),
        };
        let sizes: Vec<Option<usize>> = block.iter().map(size).collect();
        sizes.into_iter().sum()
    }

    fn repeat(&mut self, repeat: &Loop) -> Option<usize> {
        let mut found = [false; 2];
        let [head, body] = [&repeat.head, &repeat.body].map(|block| self.block(block, &mut found));
        let (counters, values) =
            (counters(self.function, repeat)?, self.values.get(&repeat.id).map_or(Some(0), |&count| count)?);
        let size = Some((head? + body? + values) * counters.len())
            .filter(|&size| size <= effort::UNROLLED_SIZE_FOR_AN_ARRAY)?;
        let gains_much = found[1] || !rebuild::is_plain(self.function, repeat);
        self.short.insert(repeat.id, Short { counters, size, is_innermost: !found[0], gains_much });
        Some(size)
    }

    /// The loops whose counters a place depends on, if they are all short and it depends on nothing else.
    fn loops_behind(&self, place: &Place) -> Option<FxHashSet<LoopId>> {
        let (mut waiting, mut seen, mut loops) =
            (alias::indices(place).to_vec(), FxHashSet::default(), FxHashSet::default());
        while let Some(value) = waiting.pop() {
            match self.function.graph.node(value) {
                Node::Counter(id) if self.short.contains_key(id) => _ = loops.insert(*id),
                node @ (Node::Const(_) | Node::Op(..) | Node::Phi(_)) if seen.len() < effort::VALUES_BEHIND_A_CHECK => {
                    waiting.extend(node.operands().iter().filter(|&&operand| seen.insert(operand)));
                }
                _ => return None,
            }
        }
        Some(loops)
    }

    /// The loops that alone keep a small array from becoming scalars. Before the loop optimizer they are left to its vectors,
    /// unless they are too short for those, or some loop treats the elements one by one anyway.
    fn loops_over_small_arrays(&self, when: When) -> FxHashSet<LoopId> {
        let mut loops: FxHashMap<_, FxHashSet<LoopId>> = FxHashMap::default();
        let arrays = scalars::candidates(self.function, |place| {
            self.loops_behind(place).map(|behind| loops.entry(place.array).or_default().extend(behind)).is_some()
        });
        let mut singled_out = FxHashSet::default();
        walk(&self.function.body, &mut |stmt| {
            if let Stmt::Load { place, result } = stmt
                && self.function.graph.level(*result).is_some()
                && place.at.values().iter().all(|&index| self.function.graph.as_constant(index).is_some())
            {
                singled_out.insert(place.array);
            }
        });
        let is_wanted = |array: &_| {
            let are_tiny = loops[array].iter().all(|id| self.short[id].counters.len() <= TOO_FEW_FOR_VECTORS);
            when == When::AfterLoops || are_tiny || singled_out.contains(array)
        };
        arrays.into_iter().filter(is_wanted).flat_map(|array| &loops[&array]).copied().collect()
    }
}
