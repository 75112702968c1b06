//! Scalar replacement: a small local array whose indices are all constant becomes one value for each element.
//!
//! ```text
//! var t: [2]i64; for i { t[0] += t[1]; t[1] = a[i]; }      t0 = 0; t1 = 0; for i { t0 += t1; t1 = a[i]; }
//! ```

use std::collections::{BTreeMap, BTreeSet};

use super::Notes;
use crate::analysis::alias;
use crate::config::effort;
use crate::config::options::Pass;
use crate::ir::peg::rebuild::Rebuild;
use crate::ir::peg::{ArrayId, Block, Function, If, Loop, Node, Place, Stmt, Storage, Value, walk};

/// The number of its elements, if an array is local and small.
fn cell_count(function: &Function, array: ArrayId) -> Option<usize> {
    let array = &function.arrays[array];
    let count = array
        .sizes
        .iter()
        .try_fold(1i64, |count, &size| count.checked_mul(function.graph.as_i64(size).filter(|&size| size > 0)?))?;
    (matches!(array.storage, Storage::Local(_)) && count <= effort::SCALAR_CELLS).then_some(count as usize)
}

/// In row-major order.
fn cell_number(function: &Function, place: &Place) -> Option<usize> {
    let mut dimensions = alias::indices(place).iter().zip(&function.arrays[place.array].sizes);
    let number = dimensions.try_fold(0, |number, (&index, &size)| {
        let (index, size) = (function.graph.as_i64(index)?, function.graph.as_i64(size)?);
        (0..size).contains(&index).then(|| number * size + index)
    });
    number.map(|number| number as usize)
}

/// The small local arrays that are only touched element by element, and only at places that `is_fixed` accepts.
pub fn candidates(function: &Function, mut is_fixed: impl FnMut(&Place) -> bool) -> BTreeSet<ArrayId> {
    let graph = &function.graph;
    let is_small = |&array: &ArrayId| cell_count(function, array).is_some() && graph.find(&Node::Base(array)).is_none();
    let (mut found, mut used) = (function.arrays.ids().filter(is_small).collect::<BTreeSet<_>>(), BTreeSet::new());
    if !found.is_empty() {
        walk(&function.body, &mut |stmt| match stmt {
            Stmt::Load { place, result: value } | Stmt::Store { place, value } if found.contains(&place.array) => {
                if graph.ty(*value).is_vector() || alias::indices(place).is_empty() || !is_fixed(place) {
                    found.remove(&place.array);
                }
                used.insert(place.array);
            }
            _ => stmt.whole_arrays().iter().for_each(|array| _ = found.remove(array)),
        });
    }
    found.intersection(&used).copied().take(effort::SCALAR_ARRAYS).collect()
}

/// What each element of the arrays that exist holds, in the new function.
type Cells = BTreeMap<(ArrayId, usize), Value>;

struct Replacer<'n, 'o> {
    arrays: BTreeSet<ArrayId>,
    cells: Cells,
    notes: &'n mut Notes<'o>,
}

pub fn run(function: &Function, notes: &mut Notes) -> Option<Function> {
    let arrays = candidates(function, |place| cell_number(function, place).is_some());
    if arrays.is_empty() {
        return None;
    }
    let mut rebuild = Rebuild::new(function, ());
    let body = Replacer { arrays, cells: Cells::new(), notes }.block(&mut rebuild, &function.body);
    Some(rebuild.finish(body).cleaned())
}

impl Replacer<'_, '_> {
    fn cell(&self, function: &Function, place: &Place) -> Option<(ArrayId, usize)> {
        self.arrays.contains(&place.array).then(|| Some((place.array, cell_number(function, place)?)))?
    }

    fn block<'a>(&mut self, rebuild: &mut Rebuild<'a>, block: &'a [Stmt]) -> Block {
        let (function, mut out) = (rebuild.copier.from, Block::new());
        for stmt in block {
            match stmt {
                &Stmt::Allocate { array, position, .. } if self.arrays.contains(&array) => {
                    let zero = rebuild.to.graph.zero(function.arrays[array].element.into());
                    self.cells
                        .extend((0..cell_count(function, array).unwrap_or(0)).map(|number| ((array, number), zero)));
                    let message =
                        format!("`{}` takes no memory: its elements are variables", function.arrays[array].name);
                    self.notes.applied(Pass::Memory, position, message);
                    self.notes.probe(Pass::Memory, &mut out);
                }
                Stmt::Free(array) if self.arrays.contains(array) => self.cells.retain(|cell, _| cell.0 != *array),
                Stmt::Load { place, result } if let Some(cell) = self.cell(function, place) => {
                    rebuild.copier.bind(*result, self.cells[&cell]);
                }
                Stmt::Store { place, value } if let Some(cell) = self.cell(function, place) => {
                    self.cells.insert(cell, rebuild.value(*value));
                }
                Stmt::If(branch) => out.push(self.branch(rebuild, branch)),
                Stmt::Loop(repeat) => out.push(self.repeat(rebuild, repeat)),
                _ => out.push(rebuild.stmt(stmt)),
            }
        }
        out
    }

    fn branch<'a>(&mut self, rebuild: &mut Rebuild<'a>, branch: &'a If) -> Stmt {
        let (condition, before) = (rebuild.value(branch.condition), self.cells.clone());
        let then = self.block(rebuild, &branch.then);
        let after_then = std::mem::replace(&mut self.cells, before);
        let otherwise = self.block(rebuild, &branch.otherwise);
        for (cell, value) in &mut self.cells {
            *value = rebuild.to.graph.phi(condition, after_then[cell], *value);
        }
        Stmt::If(If { condition, then, otherwise, guard: branch.guard })
    }

    fn repeat<'a>(&mut self, rebuild: &mut Rebuild<'a>, repeat: &'a Loop) -> Stmt {
        let mut stored = BTreeSet::new();
        for block in [&repeat.head, &repeat.body] {
            walk(block, &mut |stmt| {
                if let Stmt::Store { place, .. } = stmt {
                    stored.extend(self.cell(rebuild.copier.from, place).filter(|cell| self.cells.contains_key(cell)));
                }
            });
        }
        let (mut thetas, mut at_exit) = (Vec::new(), None);
        let copy = rebuild.repeat(repeat, |rebuild, block| {
            if at_exit.is_some() {
                return self.block(rebuild, block);
            }
            let id = rebuild.copier.level.expect("the copy is inside the loop");
            thetas.extend(stored.iter().map(|cell| rebuild.to.graph.open_theta(id, self.cells[cell])));
            self.cells.extend(stored.iter().copied().zip(thetas.iter().copied()));
            let head = self.block(rebuild, block);
            at_exit = Some(self.cells.clone());
            head
        });
        let (&Stmt::Loop(Loop { id, exit, .. }), Some(at_exit)) = (&copy, at_exit) else {
            unreachable!("it is a loop")
        };
        for (cell, theta) in stored.into_iter().zip(thetas) {
            rebuild.to.graph.close_theta(theta, self.cells[&cell]);
            self.cells.insert(cell, rebuild.to.graph.eval(id, at_exit[&cell], exit));
        }
        copy
    }
}
