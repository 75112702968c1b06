//! Control-flow graphs as `validate` reads them: the common form of loopc's linear code and of LLVM's IR.
//!
//! Variables may be assigned more than once, so a φ is a copy at the end of each predecessor. A pointer is two values:
//! the object that it came from, and an offset in bytes. Any value may be poison, which spreads as in LLVM, and is a
//! fault where it decides a branch, an address or a result.

mod flatten;
mod linear;
mod run;
mod structure;
mod tail;

use std::sync::Arc;

use smallvec::SmallVec;

use crate::base::index::{IdVec, define_id};
use crate::base::semantics::{Constant, FunctionId, Op, Scalar};
pub use flatten::{Array, flatten};
pub use linear::from_linear;
pub use run::{Halt, run};
pub use structure::{LoopId, Structure};

define_id!(Var, "v");
define_id!(BlockId, "b");
define_id!(ObjectId, "object");

pub const ENTRY: BlockId = BlockId(0);
/// Every function's first object, which has no bytes.
pub const NULL: ObjectId = ObjectId(0);

pub type Program = IdVec<FunctionId, Function>;

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Arc<str>,
    pub line: u32,
    pub params: Vec<Param>,
    pub results: Vec<Scalar>,
    pub variables: IdVec<Var, Variable>,
    pub objects: IdVec<ObjectId, Object>,
    pub blocks: IdVec<BlockId, Block>,
    /// A `Require` stands before every access that could be out of bounds, and nothing is poison.
    pub is_checked: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Param {
    Scalar(Var),
    Pointer { object: Var, offset: Var, may_read: bool, may_write: bool },
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub ty: Scalar,
    pub name: Option<Arc<str>>,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub storage: Storage,
    /// The type of its elements, where that is declared.
    pub element: Option<Scalar>,
    pub alignment: u32,
    pub may_read: bool,
    pub may_write: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Storage {
    Null,
    /// The caller's array with this number.
    Argument(usize),
    /// Little-endian.
    Constant(Arc<[u8]>),
    Stack,
    Heap,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Var(Var),
    Const(Constant),
    /// An `i64` that names the object.
    Object(ObjectId),
    Poison(Scalar),
    /// Any value, and another at each use.
    Undefined(Scalar),
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub kind: Kind,
    pub results: SmallVec<[Var; 1]>,
    pub operands: SmallVec<[Operand; 3]>,
    pub line: u32,
}

/// A pointer takes two operands. Integer operands count only by their bits.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Copy,
    /// With the type that it reads its operands as.
    Op(Op, Scalar),
    /// Condition, then, else. Poison in the other arm does not spread.
    Select,
    /// Whether the exact sum, difference or product lies in the type.
    Fits(Op, Scalar),
    /// Value, condition.
    PoisonUnless,
    /// Makes some fixed value of poison.
    Freeze,
    /// Whether a pointer is within its object or at its end.
    InBounds,
    /// Whether a pointer is a multiple of this, wherever its object lies.
    Aligned(u32),
    Load {
        alignment: u32,
    },
    /// Pointer, value.
    Store {
        alignment: u32,
    },
    /// Pointer, byte, number of bytes.
    Fill,
    /// Destination, source, number of bytes.
    Move {
        may_overlap: bool,
    },
    /// Gives an object new memory. Its size in bytes is the product of the other operands.
    Allocate {
        zeroed: bool,
    },
    /// Of a pointer to the start of a heap object, or of null.
    Free,
    /// Ends the life of an object.
    Expire,
    /// Begins the life of an object on the stack anew, with nothing in it.
    Revive,
    /// The run has this fault unless the operand holds.
    Require(Fault),
    Call(FunctionId),
    /// Input or output, known by its name and its operands.
    Event(Arc<str>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// What the code does wrong, as in "divides by zero".
    Error(&'static str),
    /// Its meaning is not known here.
    Unread(Arc<str>),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub insts: Vec<Inst>,
    pub end: End,
    /// Of its end.
    pub line: u32,
}

#[derive(Clone, Debug)]
pub enum End {
    Jump(BlockId),
    Branch(Operand, [BlockId; 2]),
    Return(Vec<Operand>),
    Fault(Fault),
}

impl Operand {
    pub fn index(value: i64) -> Operand {
        Operand::Const(value.into())
    }

    pub fn var(self) -> Option<Var> {
        if let Operand::Var(var) = self { Some(var) } else { None }
    }
}

impl From<Var> for Operand {
    fn from(var: Var) -> Operand {
        Operand::Var(var)
    }
}

impl Param {
    pub fn vars(self) -> SmallVec<[Var; 2]> {
        match self {
            Param::Scalar(var) => [var][..].into(),
            Param::Pointer { object, offset, .. } => [object, offset].into(),
        }
    }
}

impl Object {
    pub fn new(storage: Storage, element: Option<Scalar>, alignment: u32) -> Object {
        let may_write = !matches!(storage, Storage::Constant(_));
        Object { storage, element, alignment, may_read: true, may_write }
    }
}

impl End {
    pub fn successors(&self) -> &[BlockId] {
        match self {
            End::Jump(to) => std::slice::from_ref(to),
            End::Branch(_, both) => both,
            End::Return(_) | End::Fault(_) => &[],
        }
    }

    pub fn successors_mut(&mut self) -> &mut [BlockId] {
        match self {
            End::Jump(to) => std::slice::from_mut(to),
            End::Branch(_, both) => both,
            End::Return(_) | End::Fault(_) => &mut [],
        }
    }

    pub fn operands(&self) -> &[Operand] {
        match self {
            End::Branch(condition, _) => std::slice::from_ref(condition),
            End::Return(results) => results,
            End::Jump(_) | End::Fault(_) => &[],
        }
    }

    fn operands_mut(&mut self) -> &mut [Operand] {
        match self {
            End::Branch(condition, _) => std::slice::from_mut(condition),
            End::Return(results) => results,
            End::Jump(_) | End::Fault(_) => &mut [],
        }
    }
}

impl Function {
    pub fn ty(&self, operand: Operand) -> Scalar {
        match operand {
            Operand::Var(var) => self.variables[var].ty,
            Operand::Const(constant) => constant.ty(),
            Operand::Object(_) => Scalar::I64,
            Operand::Poison(ty) | Operand::Undefined(ty) => ty,
        }
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.values().flat_map(|block| &block.insts)
    }
}

/// Appends instructions to one block of a function at a time.
pub struct Builder {
    pub function: Function,
    pub block: BlockId,
    pub line: u32,
}

impl Builder {
    pub fn new(name: Arc<str>, line: u32, is_checked: bool) -> Builder {
        let (params, results, variables, blocks) = Default::default();
        let objects = [Object::new(Storage::Null, None, 1)].into_iter().collect();
        let function = Function { name, line, params, results, variables, objects, blocks, is_checked };
        let mut builder = Builder { function, block: ENTRY, line };
        builder.new_block();
        builder
    }

    pub fn new_block(&mut self) -> BlockId {
        let end = End::Fault(Fault::Error("reaches a block without an end"));
        self.function.blocks.push(Block { insts: Vec::new(), end, line: self.line })
    }

    pub fn variable(&mut self, ty: Scalar) -> Var {
        self.function.variables.push(Variable { ty, name: None })
    }

    pub fn emit(&mut self, kind: Kind, results: &[Var], operands: &[Operand]) {
        let inst = Inst { kind, results: results.into(), operands: operands.into(), line: self.line };
        self.function.blocks[self.block].insts.push(inst);
    }

    pub fn define(&mut self, ty: Scalar, kind: Kind, operands: &[Operand]) -> Operand {
        let result = self.variable(ty);
        self.emit(kind, &[result], operands);
        result.into()
    }

    pub fn copy(&mut self, to: Var, from: Operand) {
        self.emit(Kind::Copy, &[to], &[from]);
    }

    pub fn op(&mut self, op: Op, ty: Scalar, operands: &[Operand]) -> Operand {
        self.define(op.result(ty), Kind::Op(op, ty), operands)
    }

    pub fn select(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        self.define(self.function.ty(then), Kind::Select, &[condition, then, otherwise])
    }

    pub fn poison_unless(&mut self, value: Operand, condition: Operand) -> Operand {
        self.define(self.function.ty(value), Kind::PoisonUnless, &[value, condition])
    }

    pub fn require(&mut self, condition: Operand, fault: Fault) {
        self.emit(Kind::Require(fault), &[], &[condition]);
    }

    pub fn end(&mut self, end: End) {
        let block = &mut self.function.blocks[self.block];
        (block.end, block.line) = (end, self.line);
    }
}
