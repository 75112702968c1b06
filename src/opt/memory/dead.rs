//! Drops the stores that nothing can read, and the small arrays that are then unused.
//!
//! Any other array is still allocated, since one that is too large must trap if the source used it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Notes, counted};
use crate::analysis::alias::Cell;
use crate::analysis::ranges::Ranges;
use crate::config::effort;
use crate::config::options::Pass;
use crate::ir::peg::{ArrayId, Block, Function, Graph, Node, Stmt, Storage, walk};

/// In elements.
const LARGEST_DROPPED_ARRAY: i64 = 1 << 20;

/// What happens to an array next, as far as it makes a store needless.
#[derive(Clone, Default)]
struct Future {
    overwritten: Vec<Cell>,
    is_freed: bool,
}

struct Remover<'a> {
    graph: &'a Graph,
    /// The local arrays that nothing reads at all.
    unread: FxHashSet<ArrayId>,
    removed: usize,
}

pub fn run(function: &mut Function, notes: &mut Notes) {
    function.sweep();
    let is_local = |id: &ArrayId| matches!(function.arrays[*id].storage, Storage::Local(_));
    let mut unread: FxHashSet<ArrayId> = function.arrays.ids().filter(is_local).collect();
    walk(&function.body, &mut |stmt| {
        let loaded = if let Stmt::Load { place, .. } = stmt { Some(place.array) } else { None };
        stmt.whole_arrays().into_iter().chain(loaded).for_each(|array| _ = unread.remove(&array));
    });
    let mut remover = Remover { graph: &function.graph, unread, removed: 0 };
    remover.block(&mut function.body);
    let Remover { mut unread, removed, .. } = remover;
    if removed > 0 {
        let message = format!("{} dropped, since nothing can read the value", counted(removed, "store"));
        notes.applied(Pass::Memory, function.position, message);
        function.sweep();
    }
    if !unread.is_empty() && notes.options.runs(Pass::Contraction) {
        let live = function.live_values();
        unread.retain(|&array| function.graph.find(&Node::Base(array)).is_none_or(|base| !live[base]));
        let mut body = std::mem::take(&mut function.body);
        drop_arrays(function, &mut body, &unread, notes);
        function.body = body;
    }
}

impl Remover<'_> {
    /// Goes backwards. What follows a block says nothing inside it.
    fn block(&mut self, block: &mut Block) {
        let mut futures: FxHashMap<ArrayId, Future> = FxHashMap::default();
        let mut kept = Block::with_capacity(block.len());
        while let Some(mut stmt) = block.pop() {
            match (&stmt, Cell::of(self.graph, &stmt)) {
                (Stmt::Store { .. }, Some(cell)) => {
                    let future = futures.entry(cell.array).or_default();
                    if future.is_freed || future.overwritten.contains(&cell) || self.unread.contains(&cell.array) {
                        self.removed += 1;
                        continue;
                    }
                    if cell.is_known() && future.overwritten.len() < effort::OVERWRITTEN_CELLS {
                        future.overwritten.push(cell);
                    }
                }
                (_, Some(loaded)) => {
                    let future = futures.entry(loaded.array).or_default();
                    future.is_freed = false;
                    future.overwritten.retain(|cell| cell.is_apart_from(&loaded, self.graph, &Ranges::default()));
                }
                (Stmt::Free(array), _) => futures.entry(*array).or_default().is_freed = true,
                (Stmt::If(_) | Stmt::Loop(_), _) => {
                    futures = FxHashMap::default();
                    stmt.blocks_mut().for_each(|inner| self.block(inner));
                }
                _ => stmt.whole_arrays().into_iter().for_each(|array| _ = futures.remove(&array)),
            }
            kept.push(stmt);
        }
        block.extend(kept.into_iter().rev());
    }
}

fn drop_arrays(function: &Function, block: &mut Block, unused: &FxHashSet<ArrayId>, notes: &mut Notes) {
    let is_dropped = |array: &ArrayId| {
        let mut sizes = function.arrays[*array].sizes.iter().map(|&size| function.graph.as_i64(size));
        let elements = sizes.try_fold(1i64, |product, size| product.checked_mul(size?));
        unused.contains(array) && elements.is_some_and(|elements| elements <= LARGEST_DROPPED_ARRAY)
    };
    block.retain_mut(|stmt| {
        stmt.blocks_mut().for_each(|inner| drop_arrays(function, inner, unused, notes));
        match stmt {
            Stmt::Allocate { array, position, .. } if is_dropped(array) => {
                let message = format!("`{}` takes no memory: nothing loads from it", function.arrays[*array].name);
                notes.applied(Pass::Contraction, *position, message);
                false
            }
            Stmt::Allocate { array, zeroed, .. } if unused.contains(array) => {
                *zeroed = false;
                true
            }
            Stmt::Free(array) => !is_dropped(array),
            _ => true,
        }
    });
}
