//! Gives each buffer that lives in memory an array of the PEG, allocated outside the loops.

use super::Generator;
use crate::analysis::affine::Affine;
use crate::base::semantics::{Op, Scalar, Trap};
use crate::config::machine::LINE_BYTES;
use crate::config::options::Pass;
use crate::config::probe::Part;
use crate::ir::peg::{Array, ArrayId, Stmt, Storage, Value};
use crate::opt::polyhedral::bounds::VALUE;
use crate::opt::polyhedral::lift::Region;
use crate::opt::polyhedral::model::{BufferId, Kind, Nest, Site, Statement, Tree, sites, statements};
use crate::opt::polyhedral::storage::{Extent, Layout};

/// No address space holds more.
const MOST_BYTES: f64 = (1u64 << 47) as f64;

#[derive(Clone)]
pub struct Home {
    pub array: ArrayId,
    /// For each subscript, the value that becomes index 0, where that is not 0 itself.
    pub origins: Vec<Option<Value>>,
}

impl Generator<'_, '_> {
    /// Returns the arrays that end with the region. Those that outlive it come first, since the heap is a stack.
    pub(super) fn allocate_for(&mut self, region: &Region) -> Vec<ArrayId> {
        let (buffers, mut ending) = (&region.model.buffers, Vec::new());
        let (freed, lasting): (Vec<_>, Vec<_>) = region.allocations.iter().partition(|allocation| allocation.freed);
        for allocation in lasting.into_iter().chain(freed) {
            let (id, buffer) = buffers
                .iter()
                .find(|(_, buffer)| buffer.array == Some(allocation.array))
                .expect("each array has a buffer");
            let is_replaced = buffer.kind == Kind::Private && !self.keeps_its_array(id);
            if is_replaced {
                self.guarded(allocation.reached.clone(), |this| this.check_size(id, allocation.array));
                if allocation.freed {
                    continue;
                }
            }
            // A replaced array stays only for the `Free` after the region; one from a loop may never have been reached.
            let array = self.walk.copier.new_array(&mut self.walk.to, allocation.array);
            for dimension in (0..buffer.rank).filter(|_| is_replaced || allocation.in_loop) {
                let size = self.walk.to.arrays[array].sizes[dimension];
                let size = self.with_constant(if is_replaced { Op::And } else { Op::Max }, size, 0);
                self.walk.to.arrays[array].sizes[dimension] = self.only_where(&allocation.reached, size);
            }
            let zeroed = allocation.zeroed && buffer.kind == Kind::Array;
            self.block.push(Stmt::Allocate { array, zeroed, position: allocation.position });
            ending.extend(allocation.freed.then_some(array));
        }
        for (id, buffer) in buffers.iter() {
            match buffer.array.filter(|_| buffer.kind == Kind::Private) {
                Some(declared) if self.keeps_its_array(id) => {
                    let array = self.walk.copier.array(&mut self.walk.to, declared);
                    self.homes.insert(id, Home { array, origins: Vec::new() });
                    continue;
                }
                Some(_) => self.probe(Pass::Contraction, Part::Body),
                None => {}
            }
            if !is_tile_of_one_nest(region, id) {
                ending.extend(self.allocate(id, false));
            }
        }
        ending
    }

    /// The copies of tiles that only these trees use. Those of one shape that live in different loops share an array.
    pub(super) fn allocate_tiles(&mut self, region: &Region, trees: &[Tree]) -> Vec<ArrayId> {
        let (buffers, sites) = (&region.model.buffers, sites(trees));
        // A use, and how many of the loops around it hold all the others.
        let scope = |id: BufferId| {
            let mut users = sites.iter().filter(|site| site.statement.accesses().any(|access| access.buffer == id));
            let first = users.next()?;
            Some((id, first, first.loops_shared_with(users).len()))
        };
        let (mut sharers, mut arrays) = (Vec::<Vec<(BufferId, &Site, usize)>>::new(), Vec::new());
        for tile @ (id, site, depth) in buffers.ids().filter(|&id| is_tile_of_one_nest(region, id)).filter_map(scope) {
            let may_share = |&(other, its_site, its_depth): &(BufferId, &Site, usize)| {
                (&self.layouts[other], buffers[other].element) == (&self.layouts[id], buffers[id].element)
                    && site.common(its_site) < depth.min(its_depth)
            };
            if let Some(others) = sharers.iter_mut().find(|others| others.iter().all(may_share)) {
                self.homes.insert(id, self.homes[&others[0].0].clone());
                others.push(tile);
            } else if let Some(array) = self.allocate(id, false) {
                arrays.push(array);
                sharers.push(vec![tile]);
            }
        }
        arrays
    }

    /// A size that is 0 where the symbols do not meet the constraints, unless it is a constant.
    fn only_where(&mut self, constraints: &[Affine], size: Value) -> Value {
        if self.graph().as_constant(size).is_some() {
            return size;
        }
        let (is_needed, zero) = (self.test(constraints), self.graph().constant(0i64));
        self.graph().phi(is_needed, size, zero)
    }

    /// Whether a private array needs just the storage that it was declared with.
    fn keeps_its_array(&self, id: BufferId) -> bool {
        let Layout::Memory { extents, per_task: false, .. } = &self.layouts[id] else { return false };
        let buffers = &self.scope.model.buffers;
        if buffers.iter().any(|(earlier, buffer)| earlier < id && buffer.array == buffers[id].array) {
            return false;
        }
        let (added, own) = extents.split_at(extents.len() - self.scope.model.buffers[id].rank);
        added.iter().all(|extent| *extent == Extent::Dropped)
            && own.iter().all(|extent| matches!(extent, Extent::Declared(_)))
    }

    /// The language promises a trap for an array that is larger than the address space, however little of it is kept.
    fn check_size(&mut self, buffer: BufferId, array: ArrayId) {
        let declared = &self.walk.copier.from.arrays[array];
        let mut bytes = self.walk.to.graph.constant(f64::from(declared.element.bytes()));
        for &size in &declared.sizes {
            let size = self.walk.value(size);
            let size = self.with_constant(Op::Max, size, 0);
            let size = self.graph().op(Op::Cast(Scalar::F64), &[size]);
            bytes = self.op(Op::Mul, bytes, size);
        }
        let most = self.graph().constant(MOST_BYTES);
        let holds = self.op(Op::Le, bytes, most);
        self.block.push(Stmt::Check {
            holds,
            trap: Trap::OutOfMemory,
            position: self.scope.model.buffers[buffer].position,
        });
    }

    /// The arrays that each iteration of a parallel loop has for itself.
    pub(super) fn allocate_for_task(&mut self, nest: &Nest) -> Vec<ArrayId> {
        let accesses = statements(&nest.body).into_iter().flat_map(|statement| statement.accesses());
        let mut buffers: Vec<BufferId> = accesses.map(|access| access.buffer).collect();
        buffers.sort_unstable();
        buffers.dedup();
        buffers.into_iter().filter_map(|buffer| self.allocate(buffer, true)).collect()
    }

    fn allocate(&mut self, id: BufferId, in_task: bool) -> Option<ArrayId> {
        let Layout::Memory { extents, per_task, needed } = &self.layouts[id] else { return None };
        let buffer = (*per_task == in_task).then(|| &self.scope.model.buffers[id])?;
        let (mut sizes, mut origins) = (Vec::new(), vec![None; extents.len()]);
        for (extent, origin) in extents.iter().zip(&mut origins) {
            sizes.push(match extent {
                Extent::Dropped => continue,
                Extent::Modulo(size) | Extent::Fixed(size) => self.graph().constant(*size),
                Extent::Declared(dimension) => {
                    let declared = buffer.array.expect("only an array has declared sizes");
                    let size = self.walk.value(self.walk.copier.from.arrays[declared].sizes[*dimension]);
                    self.with_constant(Op::Max, size, 0)
                }
                Extent::Between([lower, upper], _) => {
                    let [first, end] = self.hull(lower, upper, VALUE);
                    *origin = Some(first);
                    self.count(first, end)
                }
            });
        }
        // Rows that all start on a cache line, unless that more than doubles them.
        if let [_, .., row] = &mut sizes[..]
            && matches!(extents.last(), Some(Extent::Declared(_) | Extent::Between(..)))
        {
            let line = LINE_BYTES / i64::from(buffer.element.bytes());
            let padded = self.with_constant(Op::Add, *row, line - 1);
            let (padded, doubled) = (self.with_constant(Op::And, padded, -line), self.with_constant(Op::Mul, *row, 2));
            *row = self.op(Op::Min, padded, doubled);
        }
        if sizes.is_empty() {
            sizes.push(self.graph().constant(1i64));
        }
        sizes.iter_mut().for_each(|size| *size = self.only_where(needed, *size));
        let storage = Storage::Local(self.walk.copier.level);
        let array =
            self.walk.to.arrays.push(Array { name: buffer.name.clone(), element: buffer.element, sizes, storage });
        self.block.push(Stmt::Allocate { array, zeroed: false, position: buffer.position });
        self.homes.insert(id, Home { array, origins });
        Some(array)
    }

    pub(super) fn free(&mut self, arrays: Vec<ArrayId>) {
        self.block.extend(arrays.into_iter().rev().map(Stmt::Free));
    }
}

fn is_tile_of_one_nest(region: &Region, id: BufferId) -> bool {
    let is_user = |statement: &&Statement| statement.accesses().any(|access| access.buffer == id);
    matches!(region.model.buffers[id].kind, Kind::Packed { .. })
        && region.trees.chunks(1).filter(|tree| statements(tree).iter().any(is_user)).count() == 1
}
