//! The second back end: loop nests with vectors become leaf functions of AVX2 or AVX-512 code, which Cranelift's code
//! calls. Cranelift itself has no register wider than 128 bits.
//!
//! - `nest` finds the outermost loops that have vectors and call nothing, and the values that cross their borders.
//! - `select` chooses instructions on virtual registers, splitting each vector into as many as it needs.
//! - `allocate` gives them real ones.
//! - `layout` writes the function's bytes, each instruction by way of `assembler` and iced-x86.
//! - `call` stands in for the nest in the function that held it.
//!
//! A leaf takes the address of an area that holds its inputs. It stores there what the rest of the function needs, and
//! returns the number of the edge by which the loop was left. So a failed check is just an exit, and traps stay
//! Cranelift's. Any other loop goes through the legalizer in `codegen::vector`, which computes the same bits.

mod allocate;
mod assembler;
mod call;
mod layout;
mod machine;
mod nest;
mod select;
#[cfg(test)]
mod tests;

use crate::config::options::Options;
use crate::ir::linear::{BlockId, Function};
use nest::Nest;

pub use layout::Binary;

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

pub fn leaves<'a>(function: &'a Function, options: &Options) -> Vec<Leaf<'a>> {
    let register_bytes = (options.machine().vector_bits / 8) as u8;
    if !options.machine().is_wide() {
        return Vec::new();
    }
    let compile = |nest: Nest<'a>| {
        let code = select::select(function, &nest, register_bytes);
        Leaf { binary: layout::write(&code, &allocate::allocate(&code)), nest }
    };
    nest::find(function).into_iter().map(compile).collect()
}
