//! Improves the control flow of emitted blocks.
//!
//! The skeleton has no jumps, so emitted code sets a flag in one branch and tests it in the next, and tests a loop at its
//! top. Copying the testing block into its predecessors cures both.
//!
//! - `number` drops what is known on the way to it, by the `facts` of the path and the `bounds` of parameters.
//! - `thread` chooses the joins and the loop headers to copy, and `duplicate` copies them.
//! - `motion` moves operations to the paths that need them, and `search` computes a search's next index early.
//! - `switch` makes jump tables, and `layout` orders the blocks by their `frequency`.
//!
//! Throughout, the graph is reducible, and a branch leads to blocks that have no parameters and no other predecessor.

mod bounds;
mod duplicate;
mod facts;
mod frequency;
mod isolate;
mod layout;
mod motion;
mod number;
mod origin;
mod rename;
mod search;
mod shape;
mod simplify;
mod switch;
mod thread;

use rustc_hash::FxHashMap;

use crate::analysis::interval::Interval;
use crate::base::index::IdVec;
use crate::base::semantics::{Constant, Type};
use crate::config::options::Options;
use crate::ir::linear::{Block, BlockId, Function, Reg, StackSlot};
use crate::ir::peg;

const ENTRY: BlockId = BlockId(0);

/// A function whose small constants stand in no block yet.
pub struct Draft {
    pub function: Function,
    constants: IdVec<Reg, Option<Constant>>,
    constant_regs: FxHashMap<(Type, Constant), Reg>,
    /// The innermost loop of the instruction that defines each register, where it is known.
    pub levels: FxHashMap<Reg, peg::LoopLevel>,
    /// What some integers lie within, wherever they exist.
    pub bounds: FxHashMap<Reg, Interval>,
    /// Hints for `--verify`: what a register or a stack slot was made for.
    pub values: FxHashMap<Reg, peg::Value>,
    pub stack_arrays: FxHashMap<StackSlot, peg::ArrayId>,
}

impl Draft {
    pub fn new(source: &peg::Function) -> Draft {
        let results = source.results.iter().map(|&result| source.graph.ty(result)).collect();
        let (name, is_parallel) = (source.name.clone(), source.role == peg::Role::Parallel);
        let (position, loops) = (source.position, source.graph.loops.clone());
        let function = Function { name, position, is_parallel, results, loops, ..Default::default() };
        Draft {
            function,
            constants: IdVec::default(),
            constant_regs: FxHashMap::default(),
            levels: FxHashMap::default(),
            bounds: FxHashMap::default(),
            values: FxHashMap::default(),
            stack_arrays: FxHashMap::default(),
        }
    }

    pub fn new_block(&mut self, cold: bool) -> BlockId {
        self.function.blocks.push(Block { cold, ..Default::default() })
    }

    pub fn new_reg(&mut self, ty: Type) -> Reg {
        self.constants.push(None);
        self.function.regs.push(ty)
    }

    pub fn new_param(&mut self, block: BlockId, ty: Type) -> Reg {
        let reg = self.new_reg(ty);
        self.function.blocks[block].params.push(reg);
        reg
    }

    pub fn constant(&mut self, ty: Type, constant: Constant) -> Reg {
        *self.constant_regs.entry((ty, constant)).or_insert_with(|| {
            self.constants.push(Some(constant));
            self.function.regs.push(ty)
        })
    }

    pub fn constant_in(&self, reg: Reg) -> Option<Constant> {
        self.constants[reg]
    }

    pub fn finish(mut self, options: &Options) -> Function {
        self.simplify();
        self.isolate_nests(options.machine().is_wide());
        self.thread();
        self.sink();
        self.add_on_the_ways_in();
        self.number();
        self.simplify();
        self.look_ahead(options.machine().is_wide());
        self.rotate();
        self.thread();
        self.form_switches(options.machine());
        self.lay_out()
    }
}
