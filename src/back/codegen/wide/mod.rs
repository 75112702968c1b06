//! The second back end, for x86-64 from AVX2 on. It takes the loop nests with vectors, since Cranelift has no register wider
//! than 128 bits, and the scalar nests and functions whose branches need a better use of the registers than Cranelift makes.
//!
//! - `nest` finds the outermost loops that it should take, and the values that cross their borders.
//! - `select` chooses instructions on virtual registers, splitting each vector into as many as it needs.
//! - `allocate` gives them real ones.
//! - `order` puts the blocks in a row, and `layout` writes their bytes, by way of `assembler` and iced-x86.
//! - `call` stands in for a nest in the function that held it.
//!
//! A nest becomes a leaf function, which takes the address of an area that holds its inputs. It stores there what the rest
//! of the function needs, and returns the number of the edge by which the loop was left. So a failed check is just an exit.
//! A function that is taken whole has the signature that Cranelift would give it. Any other code is Cranelift's, with its
//! vectors split by `codegen::vector`, which computes the same bits.

mod allocate;
mod assembler;
mod call;
mod layout;
mod machine;
mod nest;
mod order;
mod select;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use super::calls::{self, Calls};
use super::unit::{Listing, Unit};
use crate::base::semantics::{FunctionId, Position, Trap};
use crate::config::options::Options;
use crate::ir::linear::{BlockId, End, Function, Program};
use nest::Nest;
use select::{Linkage, Whole};

pub use layout::Binary;
pub use machine::Symbol;

pub struct Leaf<'a> {
    nest: Nest<'a>,
    binary: Binary,
}

impl Leaf<'_> {
    /// The blocks that it replaces, the loop's header first.
    pub fn blocks(&self) -> &[BlockId] {
        &self.nest.blocks
    }
}

fn compile(function: &Function, nest: &Nest, linkage: &Linkage, options: &Options) -> Binary {
    let code = select::select(function, nest, linkage, (options.machine().vector_bits / 8) as u8);
    layout::write(&code, &allocate::allocate(&code))
}

pub fn leaves<'a>(function: &'a Function, program: &Program, calls: &Calls, options: &Options) -> Vec<Leaf<'a>> {
    if !options.machine().is_wide() {
        return Vec::new();
    }
    let linkage = Linkage { calls, whole: None };
    let leaf = |nest: Nest<'a>| Leaf { binary: compile(function, &nest, &linkage, options), nest };
    nest::find(function, program, options.machine()).into_iter().map(leaf).collect()
}

/// The code of a whole function, where this back end should make it.
pub fn whole(id: FunctionId, unit: &mut Unit) -> Option<Binary> {
    let (function, node) = (calls::function(unit.program, id), unit.graph.nodes[id].clone());
    if !unit.options.machine().is_wide() || unit.listing == Some(Listing::Clif) {
        return None;
    }
    let nest = nest::whole(function, unit.program, unit.options.machine(), node.recursive)?;
    let mut traps = FxHashMap::default();
    for &block in &function.order {
        if let End::Trap(trap, position) = &function.blocks[block].end {
            traps.insert(block, unit.trap_site(trap, *position));
        }
    }
    let overflow = node.recursive.then(|| unit.trap_site(&Trap::StackOverflow, Position::default()).0);
    let whole = Some(Whole { has_context: node.has_context, traps, overflow });
    Some(compile(function, &nest, &Linkage { calls: &unit.graph, whole }, unit.options))
}
