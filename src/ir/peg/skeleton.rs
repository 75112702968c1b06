//! The ordered part of a PEG: whatever has an effect, can fail or may not end.

use std::sync::Arc;

use super::{Graph, LoopId, LoopLevel, Value};
use crate::base::index::{IdVec, define_id};
use crate::base::semantics::{
    FileMap, Format, FunctionId, Input, MainParam, Position, Scalar, Stream, Table, TableId, Trap, Type,
};
use crate::config::probe::Probe;
use crate::ir::tree::Axiom;

define_id!(
    /// Two arrays of one function never overlap, unless neither is written.
    ArrayId, "a"
);

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub functions: IdVec<FunctionId, Function>,
    pub tables: IdVec<TableId, Table>,
    pub main: Option<FunctionId>,
    pub main_params: Vec<MainParam>,
    pub files: FileMap,
    pub axioms: Vec<Axiom>,
}

/// The caller checks a signature's sizes. The callee gets the bound sizes, then its scalar parameters, then its arrays.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: Arc<str>,
    pub position: Position,
    pub role: Role,
    pub params: Vec<Type>,
    /// The parameters come first, in order.
    pub arrays: IdVec<ArrayId, Array>,
    pub graph: Graph,
    pub body: Block,
    pub results: Vec<Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Private,
    /// `main`, or an exported function.
    Entry,
    /// A parallel loop. Its first parameters are the range's start, exclusive end and step, and how many threads its work
    /// repays. It has no results, and a call of it may become one call for each part of the range.
    Parallel,
    /// Nothing calls it any more. Later stages skip it, and it keeps its number.
    Unused,
}

#[derive(Clone, Debug)]
pub struct Array {
    pub name: Arc<str>,
    pub element: Scalar,
    /// None is negative while the array exists.
    pub sizes: Vec<Value>,
    pub storage: Storage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Param {
        mutable: bool,
    },
    /// Made by one `Allocate`, which stands in this loop.
    Local(LoopLevel),
    Table(TableId),
}

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub enum Stmt {
    /// Never fails: its checks are statements of their own. A vector is read from neighbouring elements.
    Load {
        result: Value,
        place: Place,
    },
    Store {
        place: Place,
        value: Value,
    },
    /// Reads the lanes in which `mask` holds, and nothing else; the others are arbitrary. They are neighbours, or lie at
    /// their `i32` or `i64` `offsets`, in elements. Only the stages from `vectorize` on meet masks.
    MaskedLoad {
        result: Value,
        place: Place,
        mask: Value,
        offsets: Option<Value>,
    },
    MaskedStore {
        place: Place,
        value: Value,
        mask: Value,
    },
    /// Traps unless `holds`.
    Check {
        holds: Value,
        trap: Trap<Value>,
        position: Position,
    },
    /// Traps where the memory cannot be had. The matching `Free` stands later in the same block.
    Allocate {
        array: ArrayId,
        zeroed: bool,
        position: Position,
    },
    Free(ArrayId),
    /// Two local arrays of equal sizes exchange their contents, so it reads and writes all of both. Lowering exchanges
    /// the addresses in what follows instead; from then on this only keeps accesses from moving across it.
    Swap([ArrayId; 2]),
    Call(Call),
    Print(Vec<Piece>),
    Input {
        result: Value,
        input: Input,
        position: Position,
    },
    /// A harmless effect: it touches no array and never fails. It becomes a `linear::Inst::Probe`.
    Probe(Probe),
    If(If),
    Loop(Loop),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub array: ArrayId,
    pub at: At,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum At {
    /// One `i64` index for each dimension, each within its size, until the loop optimizer is done.
    Cell(Vec<Value>),
    /// An `i64` address in bytes, from then on.
    Address(Value),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub function: FunctionId,
    pub scalars: Vec<Value>,
    pub arrays: Vec<ArrayId>,
    /// For each array that is passed from another place than its base (a row, a slice): its number in `arrays`, and
    /// that place. In ascending order.
    pub origins: Vec<(usize, At)>,
    pub results: Vec<Value>,
    pub position: Position,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(Arc<str>),
    Scalar(Value, Format),
    Array(ArrayId, Format, Option<Part>),
    /// Where the following pieces go. A print ends on `Stream::Output`, as it starts.
    Stream(Stream),
}

/// A contiguous part of an array: where it starts, and its own sizes.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub origin: At,
    pub sizes: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct If {
    pub condition: Value,
    pub then: Block,
    pub otherwise: Block,
    /// `otherwise` is the fallback of a guard: it seldom runs, and is compiled cheaply.
    pub guard: bool,
}

/// Each iteration runs `head`, leaves if `exit` holds, runs `body`, and gives each θ its `next`.
///
/// A plain `for` has an empty head, and `Finished` as its exit. A `while` has its condition's effects in the head.
/// A loop that `break` or `return` can leave has everything in the head, under conditions, and an empty body.
#[derive(Clone, Debug)]
pub struct Loop {
    pub id: LoopId,
    /// Defines `Counter` and `Finished`. Lowering replaces it by θs, after the loop optimizer.
    pub range: Option<Range>,
    pub head: Block,
    pub exit: Value,
    pub body: Block,
    /// The loop is known to end, so it may go where it has no effect and no value leaves it.
    pub finite: bool,
    /// About how many iterations run, where that is known to be few, as in the remainder of an unrolled loop.
    pub few_trips: Option<u32>,
    /// The iterations are independent, and this `i64` estimates the scalar or vector operations of them all. Such a loop has a
    /// bounded, forward range with a constant step, no head and no θ, and no value leaves it. It holds no check, call,
    /// input, output or other parallel loop.
    pub parallel: Option<Value>,
}

/// The values of a `for`, as the language defines them. The step is positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub start: Value,
    pub end: Value,
    pub step: Value,
    pub inclusive: bool,
    pub reverse: bool,
    /// Going one step past either end of the range is known not to wrap.
    pub bounded: bool,
}

impl If {
    /// The arm that runs where the condition is `truth`, and the other.
    pub fn arms(&self, truth: bool) -> (&Block, &Block) {
        if truth { (&self.then, &self.otherwise) } else { (&self.otherwise, &self.then) }
    }
}

impl Call {
    pub fn origin(&self, argument: usize) -> Option<&At> {
        self.origins.binary_search_by_key(&argument, |&(number, _)| number).ok().map(|at| &self.origins[at].1)
    }
}

impl At {
    pub fn values(&self) -> &[Value] {
        match self {
            At::Cell(indices) => indices,
            At::Address(address) => std::slice::from_ref(address),
        }
    }

    pub fn values_mut(&mut self) -> &mut [Value] {
        match self {
            At::Cell(indices) => indices,
            At::Address(address) => std::slice::from_mut(address),
        }
    }
}

impl Stmt {
    /// The blocks directly inside, in the order in which they stand.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let blocks = match self {
            Stmt::If(branch) => Some([&branch.then, &branch.otherwise]),
            Stmt::Loop(repeat) => Some([&repeat.head, &repeat.body]),
            _ => None,
        };
        blocks.into_iter().flatten()
    }

    /// The same without the fallback of a guard.
    pub fn hot_blocks(&self) -> impl Iterator<Item = &Block> {
        self.blocks().take(if matches!(self, Stmt::If(If { guard: true, .. })) { 1 } else { 2 })
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let blocks = match self {
            Stmt::If(branch) => Some([&mut branch.then, &mut branch.otherwise]),
            Stmt::Loop(repeat) => Some([&mut repeat.head, &mut repeat.body]),
            _ => None,
        };
        blocks.into_iter().flatten()
    }

    /// Where a load or a store goes.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Stmt::Load { place, .. }
            | Stmt::Store { place, .. }
            | Stmt::MaskedLoad { place, .. }
            | Stmt::MaskedStore { place, .. } => Some(place),
            _ => None,
        }
    }

    /// The `Effect` values that this statement defines.
    pub fn results(&self) -> &[Value] {
        match self {
            Stmt::Load { result, .. } | Stmt::MaskedLoad { result, .. } | Stmt::Input { result, .. } => {
                std::slice::from_ref(result)
            }
            Stmt::Call(call) => &call.results,
            _ => &[],
        }
    }

    /// The arrays that this statement itself may touch anywhere, not through a `Place`.
    pub fn whole_arrays(&self) -> Vec<ArrayId> {
        let printed = |piece: &Piece| if let Piece::Array(array, ..) = piece { Some(*array) } else { None };
        match self {
            Stmt::Swap(arrays) => arrays.to_vec(),
            Stmt::Call(call) => call.arrays.clone(),
            Stmt::Print(pieces) => pieces.iter().filter_map(printed).collect(),
            _ => Vec::new(),
        }
    }

    /// Visits the values that this statement itself reads, apart from the sizes of the arrays that it names.
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        match self {
            Stmt::Load { place, .. } => place.at.values().iter().copied().for_each(visit),
            Stmt::Store { place, value } => place.at.values().iter().chain([value]).copied().for_each(visit),
            Stmt::MaskedLoad { place, mask, offsets, .. } => {
                place.at.values().iter().chain([mask]).chain(offsets).copied().for_each(visit)
            }
            Stmt::MaskedStore { place, value, mask } => {
                place.at.values().iter().chain([mask, value]).copied().for_each(visit)
            }
            Stmt::Check { holds, trap, .. } => {
                visit(*holds);
                trap.map(|&value| visit(value));
            }
            Stmt::Call(call) => {
                call.scalars.iter().chain(call.origins.iter().flat_map(|(_, at)| at.values())).copied().for_each(visit)
            }
            Stmt::Print(pieces) => {
                for piece in pieces {
                    match piece {
                        Piece::Scalar(value, _) => visit(*value),
                        Piece::Array(_, _, Some(part)) => {
                            part.origin.values().iter().chain(&part.sizes).copied().for_each(&mut visit)
                        }
                        _ => {}
                    }
                }
            }
            Stmt::If(branch) => visit(branch.condition),
            Stmt::Loop(repeat) => {
                repeat.range.iter().flat_map(|range| [range.start, range.end, range.step]).for_each(&mut visit);
                repeat.parallel.into_iter().chain([repeat.exit]).for_each(visit);
            }
            Stmt::Allocate { .. } | Stmt::Free(_) | Stmt::Swap(_) | Stmt::Input { .. } | Stmt::Probe(_) => {}
        }
    }

    /// Replaces the values that `for_each_operand` visits.
    pub fn map_operands(&mut self, mut convert: impl FnMut(Value) -> Value) {
        let mut replace = |value: &mut Value| *value = convert(*value);
        match self {
            Stmt::Load { place, .. } => place.at.values_mut().iter_mut().for_each(replace),
            Stmt::Store { place, value } => place.at.values_mut().iter_mut().chain([value]).for_each(replace),
            Stmt::MaskedLoad { place, mask, offsets, .. } => {
                place.at.values_mut().iter_mut().chain([mask]).chain(offsets).for_each(replace)
            }
            Stmt::MaskedStore { place, value, mask } => {
                place.at.values_mut().iter_mut().chain([mask, value]).for_each(replace)
            }
            Stmt::Check { holds, trap, .. } => {
                replace(holds);
                *trap = trap.map(|&value| convert(value));
            }
            Stmt::Call(call) => {
                let origins = call.origins.iter_mut().flat_map(|(_, at)| at.values_mut());
                call.scalars.iter_mut().chain(origins).for_each(replace)
            }
            Stmt::Print(pieces) => {
                for piece in pieces {
                    match piece {
                        Piece::Scalar(value, _) => replace(value),
                        Piece::Array(_, _, Some(part)) => {
                            part.origin.values_mut().iter_mut().chain(&mut part.sizes).for_each(&mut replace)
                        }
                        _ => {}
                    }
                }
            }
            Stmt::If(branch) => replace(&mut branch.condition),
            Stmt::Loop(repeat) => {
                if let Some(range) = &mut repeat.range {
                    [&mut range.start, &mut range.end, &mut range.step].into_iter().for_each(&mut replace);
                }
                repeat.parallel.iter_mut().chain([&mut repeat.exit]).for_each(replace);
            }
            Stmt::Allocate { .. } | Stmt::Free(_) | Stmt::Swap(_) | Stmt::Input { .. } | Stmt::Probe(_) => {}
        }
    }
}

/// Visits every statement of a block and of the blocks inside it, outer ones first.
pub fn walk<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks().for_each(|inner| walk(inner, visit));
    }
}

/// As `walk`, without the fallbacks of guards.
pub fn walk_hot<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.hot_blocks().for_each(|inner| walk_hot(inner, visit));
    }
}
