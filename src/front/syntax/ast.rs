//! The program as it was written. A literal is only its span; the checker reads it once its type is known.

use super::MAX_DEPTH;
use crate::base::diagnostic::Span;
use crate::base::semantics::{Op, Scalar};

#[derive(Clone, Copy)]
pub struct Name<'s> {
    pub text: &'s str,
    pub span: Span,
}

pub enum Item<'s> {
    Function(Function<'s>),
    Const(Const<'s>),
    Axiom(Box<Axiom<'s>>),
    /// `syntax::uses` has found the file's name before.
    Use,
}

pub struct Function<'s> {
    pub exported: bool,
    pub name: Name<'s>,
    pub type_params: Vec<TypeParam<'s>>,
    pub params: Vec<Param<'s>>,
    pub results: Vec<TypeName<'s>>,
    pub body: Vec<Stmt<'s>>,
    pub span: Span,
}

pub struct TypeParam<'s> {
    pub name: Name<'s>,
    /// Empty where any type will do.
    pub allowed: Vec<Scalar>,
}

pub struct Param<'s> {
    pub name: Name<'s>,
    pub mutable: bool,
    pub ty: Type<'s>,
    pub default: Option<Expr<'s>>,
}

pub struct Const<'s> {
    pub name: Name<'s>,
    pub ty: Option<Type<'s>>,
    pub init: Init<'s>,
}

pub struct Axiom<'s> {
    pub trusted: bool,
    pub name: Name<'s>,
    pub params: Vec<(Name<'s>, Scalar)>,
    pub left: Expr<'s>,
    pub both_ways: bool,
    pub right: Expr<'s>,
    pub condition: Option<Expr<'s>>,
}

pub struct Type<'s> {
    pub sizes: Option<Vec<Expr<'s>>>,
    pub element: TypeName<'s>,
}

#[derive(Clone, Copy)]
pub enum TypeName<'s> {
    Scalar(Scalar),
    /// A type parameter, or a mistake.
    Named(Name<'s>),
}

pub enum Init<'s> {
    Scalar(Expr<'s>),
    List(Vec<Init<'s>>, Span),
}

/// A span is that of the statement's first token.
pub enum Stmt<'s> {
    Declare(Box<Declaration<'s>>),
    Assign(Box<Assignment<'s>>),
    Unpack(Box<Unpacking<'s>>),
    AssignSeveral(Vec<Place<'s>>, Expr<'s>),
    For(Box<For<'s>>),
    While(Span, Expr<'s>, Vec<Stmt<'s>>),
    If(Vec<(Expr<'s>, Vec<Stmt<'s>>)>, Option<Vec<Stmt<'s>>>),
    Break(Span),
    Continue(Span),
    Return(Span, Option<Expr<'s>>),
    Call(Call<'s>),
    Block(Vec<Stmt<'s>>),
}

pub struct Declaration<'s> {
    pub mutable: bool,
    pub name: Name<'s>,
    pub ty: Option<Type<'s>>,
    pub init: Option<Init<'s>>,
}

/// `let (a, b) = …;`
pub struct Unpacking<'s> {
    pub mutable: bool,
    pub names: Vec<Name<'s>>,
    pub value: Expr<'s>,
}

pub struct Assignment<'s> {
    pub place: Place<'s>,
    pub update: Option<(Op, Span)>,
    pub value: Expr<'s>,
}

pub struct For<'s> {
    pub keyword: Span,
    pub counter: Name<'s>,
    pub reverse: bool,
    pub start: Expr<'s>,
    pub inclusive: bool,
    pub end: Expr<'s>,
    pub step: Option<Expr<'s>>,
    pub body: Vec<Stmt<'s>>,
}

pub struct Place<'s> {
    pub name: Name<'s>,
    pub indices: Option<Vec<Expr<'s>>>,
}

pub struct Call<'s> {
    pub name: Name<'s>,
    /// What stands in `::<…>`.
    pub types: Vec<TypeName<'s>>,
    pub arguments: Vec<Expr<'s>>,
}

pub struct Expr<'s> {
    pub kind: ExprKind<'s>,
    pub span: Span,
    depth: usize,
}

pub enum ExprKind<'s> {
    Number,
    Character,
    String,
    Bool(bool),
    Place(Place<'s>),
    Call(Call<'s>),
    Group(Box<Expr<'s>>),
    Unary(Op, Box<Expr<'s>>),
    Cast(Box<Expr<'s>>, TypeName<'s>),
    /// Two or more values in parentheses.
    Tuple(Vec<Expr<'s>>),
    /// The span is the operator's.
    Binary(Binary, Span, Box<[Expr<'s>; 2]>),
    If(Vec<(Expr<'s>, Expr<'s>)>, Box<Expr<'s>>),
    /// Only as a subscript.
    Range(Box<Range<'s>>),
}

pub struct Range<'s> {
    pub start: Option<Expr<'s>>,
    pub inclusive: bool,
    pub end: Option<Expr<'s>>,
}

#[derive(Clone, Copy)]
pub enum Binary {
    Op(Op),
    AndThen,
    OrElse,
}

/// The place where an expression passed `MAX_DEPTH`.
pub struct TooDeep(pub Span);

impl<'s> Expr<'s> {
    /// Refuses to build a tree that a recursive walk, or dropping it, could not afford.
    pub fn new(kind: ExprKind<'s>, span: Span) -> Result<Expr<'s>, TooDeep> {
        let mut below = 0;
        kind.for_each_child(|child| below = below.max(child.depth));
        let depth = below + if let ExprKind::If(arms, _) = &kind { arms.len() } else { 1 };
        if depth > MAX_DEPTH { Err(TooDeep(span)) } else { Ok(Expr { kind, span, depth }) }
    }

    pub fn binary(op: Binary, at: Span, left: Expr<'s>, right: Expr<'s>) -> Result<Expr<'s>, TooDeep> {
        let span = left.span.to(right.span);
        Expr::new(ExprKind::Binary(op, at, Box::new([left, right])), span)
    }

    pub fn ungrouped(&self) -> &Expr<'s> {
        if let ExprKind::Group(inner) = &self.kind { inner.ungrouped() } else { self }
    }

    pub fn bare_name(&self) -> Option<Name<'s>> {
        if let ExprKind::Place(Place { name, indices: None }) = self.ungrouped().kind { Some(name) } else { None }
    }
}

impl<'s> ExprKind<'s> {
    pub fn for_each_child(&self, mut visit: impl FnMut(&Expr<'s>)) {
        match self {
            ExprKind::Number | ExprKind::Character | ExprKind::String | ExprKind::Bool(_) => {}
            ExprKind::Place(place) => place.indices.iter().flatten().for_each(visit),
            ExprKind::Call(call) => call.arguments.iter().for_each(visit),
            ExprKind::Tuple(values) => values.iter().for_each(visit),
            ExprKind::Group(inner) | ExprKind::Unary(_, inner) | ExprKind::Cast(inner, _) => visit(inner),
            ExprKind::Binary(_, _, operands) => operands.iter().for_each(visit),
            ExprKind::Range(range) => range.start.iter().chain(&range.end).for_each(visit),
            ExprKind::If(arms, otherwise) => {
                arms.iter().flat_map(|(condition, value)| [condition, value]).chain([&**otherwise]).for_each(visit)
            }
        }
    }
}
