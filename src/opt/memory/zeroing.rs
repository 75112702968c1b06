//! Leaves an array without its zeros where the first statement that touches it is a nest that writes every element and
//! reads none. This runs before the loop optimizer, while such a nest is still as it was written.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Notes;
use crate::analysis::alias;
use crate::config::options::Pass;
use crate::ir::peg::{ArrayId, Block, Function, LoopId, Node, Range, Stmt, Value};

struct Survey<'a> {
    function: &'a Function,
    /// The loops around the statement, each with its range if it visits all of that. `None` stands for a branch.
    around: Vec<Option<(LoopId, Range)>>,
    /// The arrays that nothing has touched, each with the length of `around` at its allocation.
    fresh: FxHashMap<ArrayId, usize>,
    /// The arrays that a nest fills, each with the nest's outermost loop.
    filled: FxHashMap<ArrayId, (usize, LoopId)>,
}

pub fn run(function: &mut Function, notes: &mut Notes) {
    let (around, fresh, filled) = Default::default();
    let mut survey = Survey { function, around, fresh, filled };
    survey.block(&function.body);
    let filled: FxHashSet<ArrayId> = survey.filled.into_keys().collect();
    let mut body = std::mem::take(&mut function.body);
    drop_zeros(function, &mut body, &filled, notes);
    function.body = body;
}

impl Survey<'_> {
    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Allocate { array, zeroed: true, .. } => _ = self.fresh.insert(*array, self.around.len()),
                Stmt::Store { place, .. } => {
                    if let Some(&depth) = self.fresh.get(&place.array)
                        && let Some(outermost) = self.nest_that_fills(place.array, alias::indices(place), depth)
                    {
                        self.fresh.remove(&place.array);
                        self.filled.insert(place.array, (depth, outermost));
                    }
                }
                Stmt::Load { place, .. } => self.read(place.array),
                Stmt::If(_) | Stmt::Loop(_) => {
                    self.around.push(self.whole_range(stmt));
                    stmt.blocks().for_each(|inner| self.block(inner));
                    self.around.pop();
                }
                _ => stmt.whole_arrays().into_iter().for_each(|array| self.read(array)),
            }
        }
    }

    fn whole_range(&self, stmt: &Stmt) -> Option<(LoopId, Range)> {
        let Stmt::Loop(repeat) = stmt else { return None };
        let is_plain = repeat.head.is_empty() && *self.function.graph.node(repeat.exit) == Node::Finished(repeat.id);
        Some((repeat.id, repeat.range.filter(|_| is_plain)?))
    }

    fn read(&mut self, array: ArrayId) {
        self.fresh.remove(&array);
        if let Some(&(depth, outermost)) = self.filled.get(&array)
            && matches!(self.around.get(depth), Some(&Some((id, _))) if id == outermost)
        {
            self.filled.remove(&array);
        }
    }

    /// The outermost of the loops from `depth` on, if there is one for each index, and it spans that dimension.
    fn nest_that_fills(&self, array: ArrayId, indices: &[Value], depth: usize) -> Option<LoopId> {
        let (graph, nest) = (&self.function.graph, &self.around[depth..]);
        let spans_a_dimension = |level: &Option<(LoopId, Range)>| {
            level.is_some_and(|(id, range)| {
                let bounds = (graph.as_i64(range.start), graph.as_i64(range.step), range.inclusive);
                let mut dimensions = indices.iter().zip(&self.function.arrays[array].sizes);
                bounds == (Some(0), Some(1), false)
                    && dimensions.any(|(&index, &size)| *graph.node(index) == Node::Counter(id) && size == range.end)
            })
        };
        (nest.len() == indices.len() && nest.iter().all(spans_a_dimension)).then(|| Some(nest.first()?.as_ref()?.0))?
    }
}

fn drop_zeros(function: &Function, block: &mut Block, filled: &FxHashSet<ArrayId>, notes: &mut Notes) {
    for stmt in block {
        if let Stmt::Allocate { array, zeroed, position } = stmt
            && filled.contains(array)
        {
            *zeroed = false;
            let message = format!("`{}` is not zeroed: a loop writes all of it first", function.arrays[*array].name);
            notes.applied(Pass::Contraction, *position, message);
        }
        stmt.blocks_mut().for_each(|inner| drop_zeros(function, inner, filled, notes));
    }
}
