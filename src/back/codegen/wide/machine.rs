//! x86-64 instructions on virtual registers, in SSA.

use iced_x86::Mnemonic;
use smallvec::SmallVec;

use crate::base::semantics::{FunctionId, TableId};

/// Registers are numbered from 0 as the processor numbers the general ones, and the other classes follow.
pub const FIRST_VECTOR: u8 = 16;
pub const FIRST_MASK: u8 = 48;
pub const RAX: u8 = 0;
pub const RDX: u8 = 2;
pub const RDI: u8 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    General,
    /// Floats too.
    Vector,
    /// Only under AVX-512.
    Mask,
}

impl Class {
    pub const ALL: [Class; 3] = [Class::General, Class::Vector, Class::Mask];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct VReg {
    pub number: u32,
    pub class: Class,
    /// What a move must copy.
    pub bytes: u8,
}

impl VReg {
    pub fn index(self) -> usize {
        self.number as usize
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Read,
    /// From a register or from the stack.
    ReadAnywhere,
    ReadFrom(u8),
    /// The last operand is read from the register to which the first is written.
    Tied,
    Write,
    WriteTo(u8),
}

impl Role {
    pub fn writes(self) -> bool {
        matches!(self, Role::Write | Role::WriteTo(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Memory {
    /// Without one, the offset counts from the start of the constants.
    pub base: Option<VReg>,
    pub index: Option<(VReg, u8)>,
    pub offset: i32,
}

/// What the linker gives an address.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symbol {
    Function(FunctionId),
    Table(TableId),
    /// Records a trap, from the context and the address of its site and values.
    Trap,
}

/// An operand as an assembler would show it, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arg {
    Reg(VReg, u8),
    /// A register, or its place on the stack.
    Either(VReg, u8),
    Memory(Memory, u8),
    /// One element, for every lane.
    Broadcast(Memory, u8),
    Immediate(i64),
    /// A place in the bytes that `Code` reserves at the bottom of the frame.
    Frame(i32, u8),
    /// A place among the arguments that the caller has left on the stack.
    Incoming(i32, u8),
    StackPointer,
    /// The target of a call, or the memory whose address `lea` takes.
    Symbol(Symbol),
}

pub struct Inst {
    /// `INVALID` for one that only tells the allocator of its operands.
    pub mnemonic: Mnemonic,
    pub args: SmallVec<[Arg; 4]>,
    /// The registers of `args` in order, then those that the instruction implies. A mask among these is its `{k}`.
    pub operands: SmallVec<[(VReg, Role); 4]>,
    /// In the source, or 0.
    pub line: u32,
}

impl Inst {
    pub fn is_call(&self) -> bool {
        self.mnemonic == Mnemonic::Call
    }
}

/// A condition code as the processor numbers them.
#[derive(Clone, Copy)]
pub struct Condition(pub u8);

impl Condition {
    pub const BELOW: Condition = Condition(2);
    pub const EQUAL: Condition = Condition(4);
    pub const BELOW_OR_EQUAL: Condition = Condition(6);
    pub const LESS: Condition = Condition(12);
    pub const LESS_OR_EQUAL: Condition = Condition(14);

    pub fn negated(self) -> Condition {
        Condition(self.0 ^ 1)
    }

    pub fn set(self) -> Mnemonic {
        use Mnemonic::*;
        [Seto, Setno, Setb, Setae, Sete, Setne, Setbe, Seta, Sets, Setns, Setp, Setnp, Setl, Setge, Setle, Setg]
            [usize::from(self.0)]
    }

    pub fn conditional_move(self) -> Mnemonic {
        use Mnemonic::*;
        let low = [Cmovo, Cmovno, Cmovb, Cmovae, Cmove, Cmovne, Cmovbe, Cmova];
        let high = [Cmovs, Cmovns, Cmovp, Cmovnp, Cmovl, Cmovge, Cmovle, Cmovg];
        [low, high].as_flattened()[usize::from(self.0)]
    }
}

/// A block without successors returns. One with a `condition` takes the first of two where that holds. One with a `table`
/// ends in its own jump. Neither passes arguments.
#[derive(Default)]
pub struct Block {
    pub params: Vec<VReg>,
    pub insts: Vec<Inst>,
    pub successors: SmallVec<[usize; 2]>,
    pub arguments: Vec<VReg>,
    pub condition: Option<Condition>,
    /// The offset of a jump table among the constants, and the place in `successors` that each entry leads to.
    pub table: Option<(usize, Vec<usize>)>,
    pub is_cold: bool,
    /// As in the linear form.
    pub frequency: f32,
}

#[derive(Default)]
pub struct Code {
    /// The entry first, and each loop's blocks together.
    pub blocks: Vec<Block>,
    pub register_count: usize,
    pub constants: Vec<u8>,
    /// Where in them each parameter of the entry stands.
    pub constant_offsets: Vec<i32>,
    /// The most bytes of a vector register that are in use.
    pub widest: u8,
    pub has_avx512: bool,
    /// At the bottom of the frame, for the arguments of calls and for arrays.
    pub reserved_bytes: i32,
}
