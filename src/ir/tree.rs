//! The checked program: names are resolved, every expression has its type, and scalar constants are literals.
//!
//! It has no generics: each instance is a function of its own. It has only contiguous views: an access through any other
//! is one of the array underneath, with its indices checked against the view's sizes.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::index::{IdVec, define_id};
use crate::base::semantics::{
    Constant, FileMap, Format, FunctionId, Input, MainParam, Op, Position, Scalar, Stream, Table, TableId,
};

define_id!(
    /// A scalar variable, parameter or size of one function. Each declaration has its own.
    VarId, "var"
);
define_id!(ArrayId, "array");

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub functions: IdVec<FunctionId, Function>,
    pub tables: IdVec<TableId, Table>,
    pub axioms: Vec<Axiom>,
    /// The exported functions that have type parameters.
    pub generics: Vec<Generic>,
    pub main: Option<FunctionId>,
    pub main_params: Vec<MainParam>,
    /// A function for each size of `main`'s arrays that no file binds. Each takes the bound sizes and the scalars.
    pub main_sizes: Vec<Function>,
    /// The functions that read or print, by themselves or through a call.
    pub effectful: FxHashSet<FunctionId>,
    pub files: FileMap,
    pub warnings: Vec<Diagnostic>,
}

impl Program {
    pub fn has_data_files(&self) -> bool {
        self.main_params.iter().any(|param| param.array.is_some())
    }
}

/// The types in a generic function's signature.
#[derive(Clone, Debug)]
#[allow(dead_code, reason = "for callers that choose the types at run time")]
pub struct Generic {
    pub name: Arc<str>,
    pub type_params: Vec<TypeParam>,
    pub params: Vec<GenericParam>,
}

#[derive(Clone, Debug)]
#[allow(dead_code, reason = "for callers that choose the types at run time")]
pub struct TypeParam {
    pub name: Arc<str>,
    /// Empty where any type will do.
    pub allowed: Vec<Scalar>,
}

#[derive(Clone, Debug)]
#[allow(dead_code, reason = "for callers that choose the types at run time")]
pub struct GenericParam {
    pub name: Arc<str>,
    pub element: GenericType,
    /// 0 for a scalar.
    pub rank: usize,
    pub mutable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GenericType {
    Fixed(Scalar),
    /// The type parameter with this number.
    Param(usize),
}

/// A generic function, and a type for each of its type parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub generic: Arc<str>,
    pub types: Vec<Scalar>,
}

impl Instance {
    /// Its name in C, as `dot_f32`.
    pub fn symbol(&self) -> String {
        self.types.iter().fold(self.generic.to_string(), |symbol, ty| format!("{symbol}_{ty}"))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// As `dot`, or `dot<f32>` for an instance, or `dot<f32>[view]` where it is specialized.
    pub name: Arc<str>,
    pub instance: Option<Instance>,
    /// It is a copy for arguments that are not contiguous. It takes the arrays underneath, and trusts its callers to say
    /// where in them the views lie.
    pub is_specialized: bool,
    pub position: Position,
    /// The number of its file, and its name there.
    pub defined_at: (usize, Span),
    pub exported: bool,
    pub locals: Locals,
    pub params: Vec<Param>,
    /// One entry for each dimension of each array parameter, in the order of the signature.
    pub sizes: Vec<SignatureSize>,
    pub results: Vec<Scalar>,
    pub body: Vec<Stmt>,
}

impl Function {
    /// The name under which it is exported.
    pub fn symbol(&self) -> String {
        self.instance.as_ref().map_or_else(|| self.name.to_string(), Instance::symbol)
    }

    pub fn takes_bool_array(&self) -> bool {
        let holds_bools = |array: ArrayId| self.locals.arrays[array].element == Scalar::Bool;
        self.params.iter().any(|param| matches!(*param, Param::Array(array) if holds_bools(array)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Locals {
    pub variables: IdVec<VarId, Variable>,
    pub arrays: IdVec<ArrayId, Array>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Arc<str>,
    pub ty: Scalar,
}

#[derive(Clone, Debug)]
pub struct Array {
    pub name: Arc<str>,
    pub element: Scalar,
    pub rank: usize,
    pub mutable: bool,
    /// Set where the array is a `const`. A function has one entry for each table that it names.
    pub table: Option<TableId>,
    /// Whether a `Swap` names it.
    pub swapped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Param {
    Scalar(VarId),
    Array(ArrayId),
}

#[derive(Clone, Debug)]
pub struct SignatureSize {
    pub array: ArrayId,
    pub dimension: usize,
    pub rule: SizeRule,
    /// By how much the size exceeds the variable that it binds, as 1 in `[m + 1]`. Else 0.
    pub excess: i64,
}

/// A call first binds every size that is bound, then computes and checks the others in order.
#[derive(Clone, Debug)]
pub enum SizeRule {
    Binds(VarId),
    /// An expression over the callee's scalar parameters, bound sizes and tables.
    Equals(Expr),
}

#[derive(Clone, Debug)]
pub struct Axiom {
    pub name: Arc<str>,
    pub position: Position,
    /// The variables are the axiom's parameters, in order.
    pub locals: Locals,
    pub left: Expr,
    pub right: Expr,
    pub both_ways: bool,
    pub condition: Option<Expr>,
    /// Where it is neither proved nor `trusted`, the warning that says so. It must then not be used.
    pub doubt: Option<Diagnostic>,
}

#[derive(Clone, Debug)]
pub enum Stmt {
    /// Also declares: a `let`, or a `var` with its zero.
    Assign(VarId, Expr, Line),
    /// Computes the sizes, checks them, and makes an array that lives to the end of the statement list.
    /// `cells`, in row-major order, are computed after that; without them the array holds zeros.
    Declare {
        array: ArrayId,
        sizes: Vec<Expr>,
        cells: Option<Vec<Expr>>,
        position: Position,
    },
    /// With `update`, the element is loaded before `value` is computed, and the two are combined.
    Store {
        element: Element,
        update: Option<(Op, Position)>,
        value: Expr,
    },
    /// Two arrays of equal sizes, declared in one statement list, exchange their memory.
    Swap([ArrayId; 2]),
    /// Traps unless the two are equal.
    SameSize {
        expected: Expr,
        found: Expr,
        position: Position,
    },
    /// Traps with the message unless the condition holds.
    Require {
        condition: Expr,
        message: &'static str,
        position: Position,
    },
    For(Box<For>),
    While {
        condition: Expr,
        body: Vec<Stmt>,
        position: Position,
    },
    If {
        condition: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
        line: Line,
    },
    Block(Vec<Stmt>),
    Break(Line),
    Continue(Line),
    Return(Vec<Expr>, Line),
    /// A call or an input whose result, if it has one, is dropped.
    Call(Call),
    Input(Input, Position),
    /// A call of a function with several results. It declares their variables, which nothing else assigns.
    Unpack(Vec<VarId>, Call),
    Assert {
        condition: Expr,
        why: Option<Arc<str>>,
        position: Position,
    },
    /// Computes every scalar and view before it writes anything. A `println` ends in a piece of text.
    Print(Vec<Piece>, Line),
}

/// The line of a statement that cannot trap, for debuggers.
pub type Line = u32;

impl Stmt {
    pub fn line(&self) -> Option<Line> {
        use Stmt::*;
        match self {
            Assign(.., line) | If { line, .. } | Break(line) | Continue(line) | Return(_, line) | Print(_, line) => {
                Some(*line)
            }
            Declare { position, .. }
            | SameSize { position, .. }
            | Require { position, .. }
            | While { position, .. }
            | Assert { position, .. }
            | Input(_, position) => Some(position.line),
            Store { element, .. } => Some(element.position.line),
            For(repeat) => Some(repeat.position.line),
            Call(call) | Unpack(_, call) => Some(call.position.line),
            Swap(_) | Block(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct For {
    pub counter: VarId,
    pub start: Expr,
    pub end: Expr,
    pub step: Option<Expr>,
    pub inclusive: bool,
    pub reverse: bool,
    pub body: Vec<Stmt>,
    pub position: Position,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(Arc<str>),
    Scalar(Expr, Format),
    Array(View, Format),
    /// Where the following pieces go. A print ends on `Stream::Output`, as it starts.
    Stream(Stream),
}

/// An array, or a contiguous part of it: `a`, `a[i]`, `x[lo..hi]`, `a[i, lo..hi]`. It has at least one dimension. The
/// indices and bounds are all computed, and then checked in order.
#[derive(Clone, Debug)]
pub struct View {
    pub array: ArrayId,
    pub indices: Vec<Expr>,
    pub slice: Option<Box<Slice>>,
    /// False where the indices and bounds are known to be within the array.
    pub needs_checks: bool,
    pub position: Position,
}

/// The bounds are `i64`, and the end is left out. Without an end, the slice reaches that of its dimension.
#[derive(Clone, Debug)]
pub struct Slice {
    pub start: Expr,
    pub end: Option<Expr>,
}

impl View {
    pub fn whole(array: ArrayId, position: Position) -> View {
        View { array, indices: Vec::new(), slice: None, needs_checks: false, position }
    }

    pub fn is_whole(&self) -> bool {
        self.indices.is_empty() && self.slice.is_none()
    }

    /// The indices, and then the bounds.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        self.indices.iter().chain(self.slice.iter().flat_map(|slice| [&slice.start].into_iter().chain(&slice.end)))
    }
}

/// `a[i, j]`. Each index keeps its own integer type.
#[derive(Clone, Debug)]
pub struct Element {
    pub array: ArrayId,
    pub indices: Vec<Expr>,
    /// False where the indices are `i64`s that are known to be within the array.
    pub needs_checks: bool,
    pub position: Position,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub function: FunctionId,
    pub arguments: Vec<Argument>,
    pub position: Position,
}

#[derive(Clone, Debug)]
pub enum Argument {
    Scalar(Expr),
    Array(View),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub ty: Scalar,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Constant),
    Variable(VarId),
    Element(Element),
    /// The size of one dimension of the view.
    Length(Box<View>, usize),
    /// A shift count is already cast to the first operand's type. An integer `Div` or `Rem` traps at the position.
    Op(Op, Vec<Expr>, Position),
    /// Condition, then, else. `&&` and `||` are written with it.
    If(Box<[Expr; 3]>),
    Call(Call),
    Input(Input, Position),
    /// An index of any integer type, and a length. Checks the index, and gives it as an `i64`.
    Index(Box<[Expr; 2]>, Position),
    /// The start and the end of a slice, and a length. Checks the slice, and gives its own length.
    Extent(Box<[Expr; 3]>, Position),
    /// Runs the statements first. Each is a `SameSize`, a `Require`, or the one `Assign` of a variable that only this
    /// expression reads.
    Let(Vec<Stmt>, Box<Expr>),
}
