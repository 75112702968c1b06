//! The last form before a back end: basic blocks in SSA. Every decision is made; a back end only translates.
//!
//! A register is defined once, before its uses in the order of the blocks, and its definition dominates them.

mod direct;
mod print;
mod verify;
mod visit;

use std::sync::Arc;

use smallvec::SmallVec;

use crate::base::index::{IdVec, define_id};
use crate::base::semantics::{
    Constant, FileMap, Format, FunctionId, Input, MainParam, Op, Position, Scalar, Stream, Table, TableId, Trap, Type,
    VectorOp,
};
use crate::config::probe::Probe;
use crate::ir::peg::{LoopId, LoopInfo, LoopLevel};

pub use direct::{Export, ExportParam, add_main_sizes, add_size_functions, exports, from_tree, mark_foreign_bools};
pub use verify::verify;

define_id!(Reg, "r");
define_id!(BlockId, "b");
define_id!(
    /// A mutable variable, for the back end to turn into SSA. It reads as zero before its first write.
    Variable, "var"
);
define_id!(StackSlot, "slot");

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// `None` where nothing calls the function.
    pub functions: IdVec<FunctionId, Option<Function>>,
    pub tables: IdVec<TableId, Table>,
    pub main: Option<FunctionId>,
    pub main_params: Vec<MainParam>,
    pub files: FileMap,
    /// As in the checked tree.
    pub main_sizes: Vec<FunctionId>,
}

/// The first block's parameters are the function's: the bound sizes, the scalar parameters, the `passed_sizes`, then an
/// `i64` address for each array.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: Arc<str>,
    pub position: Position,
    /// As `peg::Role::Parallel`.
    pub is_parallel: bool,
    /// Its arrays of `bool` may come from another language. Then a load gives true for any byte but 0, and not only for 1.
    pub has_foreign_bools: bool,
    /// The sizes that the caller computes for it, by their place among all sizes of the signature.
    pub passed_sizes: Vec<usize>,
    pub results: Vec<Type>,
    pub regs: IdVec<Reg, Type>,
    pub variables: IdVec<Variable, Type>,
    /// Of the variables that stand for one of the source.
    pub names: Vec<(Variable, Arc<str>)>,
    /// Sizes in bytes.
    pub stack_slots: IdVec<StackSlot, u32>,
    pub blocks: IdVec<BlockId, Block>,
    /// The blocks in the order in which they should stand, the entry first. Others are unreachable.
    pub order: Vec<BlockId>,
    /// The loops that the blocks were made from, for reports.
    pub loops: IdVec<LoopId, LoopInfo>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub params: Vec<Reg>,
    pub insts: Vec<Inst>,
    pub end: End,
    pub cold: bool,
    /// An estimate of how often it runs for each call of the function, or 0 where none was made.
    pub frequency: f32,
    /// Rising indices into `insts`, each with the source line of what follows. The end counts as the last instruction.
    pub lines: Vec<(usize, u32)>,
    /// Its innermost loop.
    pub level: LoopLevel,
}

/// `base + (index << shift) + offset`, in bytes. A back end adds up the parts that its addressing modes lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Reg,
    pub index: Option<(Reg, u8)>,
    pub offset: i32,
}

/// Pure instructions mean what the PEG nodes of the same names mean.
#[derive(Clone, Debug)]
pub enum Inst {
    /// A scalar, or the same value in every lane. A back end makes it an immediate wherever an instruction has one.
    Const(Reg, Constant),
    Op(Reg, Op, SmallVec<[Reg; 3]>),
    /// Condition, then, else.
    Select(Reg, [Reg; 3]),
    Splat(Reg, Reg),
    Pack(Reg, Vec<Reg>),
    Lane(Reg, Reg, u8),
    Reverse(Reg, Reg),
    Any(Reg, Reg),
    Vector(Reg, VectorOp, Vec<Reg>),
    ReadVariable(Reg, Variable),
    WriteVariable(Variable, Reg),
    TableAddress(Reg, TableId),
    StackAddress(Reg, StackSlot),
    /// Only the element's alignment is promised.
    Load(Reg, Address),
    Store(Address, Reg),
    MaskedLoad {
        result: Reg,
        address: Reg,
        mask: Reg,
        offsets: Option<Reg>,
    },
    /// Address, mask, value.
    MaskedStore([Reg; 3]),
    /// A hint that a load may follow. Any address will do.
    Prefetch(Address),
    /// Traps where the product of the sizes, none of which is negative, is more than the machine can give.
    Allocate {
        result: Reg,
        element: Scalar,
        sizes: Vec<Reg>,
        zeroed: bool,
        position: Position,
    },
    /// Also frees every array that was allocated after this one.
    Free(Reg),
    /// A trap in the callee ends the caller too.
    Call {
        function: FunctionId,
        arguments: Vec<Reg>,
        results: Vec<Reg>,
    },
    /// Where the following prints go.
    SelectStream(Stream),
    PrintText(Arc<str>),
    PrintScalar(Reg, Format),
    PrintArray {
        address: Reg,
        element: Scalar,
        sizes: Vec<Reg>,
        format: Format,
    },
    Input {
        result: Reg,
        input: Input,
        position: Position,
    },
    /// Ors the probe's mask into a `u64` of the run's context, which `Jit::run_captured` gives back as `probes`.
    Probe(Probe),
}

#[derive(Clone, Debug)]
pub struct Jump {
    pub to: BlockId,
    pub arguments: Vec<Reg>,
}

#[derive(Clone, Debug, Default)]
pub enum End {
    /// The block is still being built.
    #[default]
    Open,
    Jump(Jump),
    Branch {
        condition: Reg,
        then: Jump,
        otherwise: Jump,
    },
    /// Goes to `targets[table[index]]`. The index is a `u64` within the table, and no target takes arguments.
    Switch {
        index: Reg,
        targets: Vec<Jump>,
        table: Vec<usize>,
    },
    Return(Vec<Reg>),
    Trap(Trap<Reg>, Position),
}
