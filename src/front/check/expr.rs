//! The types of expressions.
//!
//! Types go up from the leaves. A part made only of numbers without a suffix has no type yet, and goes up as an
//! `Open` tree; the first place that knows a type sends it down that tree. So each node is visited at most twice.

use super::arguments::OpenCall;
use super::scope::Meaning;
use super::view::is_range;
use super::{Checked, Checker, all};
use crate::base::diagnostic::{Diagnostic, Span, counted, excerpt};
use crate::base::semantics::{Constant, Math, Op, Position, Scalar};
use crate::front::syntax::ast::{self, Binary};
use crate::front::syntax::literal::{self, Number};
use crate::ir::interpret;
use crate::ir::tree::{Element, Expr, ExprKind};

const NO_TUPLES: &str = "they come only from `return (a, b);`, and go into `let (a, b) = …;` or `(a, b) = …;`";

pub struct Inferred<'a> {
    span: Span,
    state: State<'a>,
}

enum State<'a> {
    Typed(Expr),
    /// With the type that it takes where nothing asks for one.
    Open(Open<'a>, Scalar),
}

enum Open<'a> {
    Number(Number<'a>, Sign),
    Float(f64),
    /// `from_bits` of a number without a type.
    Bits(Box<Inferred<'a>>),
    /// The operands that share the result's type, and a shift's count.
    Op(Op, Span, Vec<Inferred<'a>>, Option<Expr>),
    If(Expr, Box<[Inferred<'a>; 2]>),
    /// Of a generic function, where no argument tells the type of the result.
    Call(Box<OpenCall<'a>>),
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Plus,
    /// `-128`: the sign is part of the number, which must fit as a whole.
    Minus,
    /// `-(1)`: as `Minus`, but it wraps on an unsigned type as any other negation does.
    Negated,
}

impl<'a> Inferred<'a> {
    pub fn call(call: OpenCall<'a>, default: Scalar, span: Span) -> Self {
        Inferred { span, state: State::Open(Open::Call(Box::new(call)), default) }
    }

    /// The float with these bits, of the type that its place asks for.
    pub fn into_float_bits(self, span: Span) -> Self {
        Inferred { span, state: State::Open(Open::Bits(Box::new(self)), Scalar::F64) }
    }

    pub fn typed(expr: Expr, span: Span) -> Self {
        Inferred { span, state: State::Typed(expr) }
    }

    pub fn own_type(&self) -> Option<Scalar> {
        if let State::Typed(expr) = &self.state { Some(expr.ty) } else { None }
    }

    pub fn default_type(&self) -> Scalar {
        match &self.state {
            State::Typed(expr) => expr.ty,
            State::Open(_, default) => *default,
        }
    }
}

/// The type of operands that must agree, where their place asks for none.
pub fn common_type(operands: &[Inferred]) -> Scalar {
    let has_float = operands.iter().any(|operand| operand.default_type().is_float());
    operands.iter().find_map(Inferred::own_type).unwrap_or(if has_float { Scalar::F64 } else { Scalar::I64 })
}

pub fn constant(value: Constant) -> Expr {
    Expr { ty: value.ty(), kind: ExprKind::Constant(value) }
}

pub fn takes_count(op: Op) -> bool {
    matches!(op, Op::Shl | Op::Shr | Op::Rotl | Op::Rotr)
}

pub fn cast(value: Expr, to: Scalar, position: Position) -> Expr {
    match value.kind {
        _ if value.ty == to => value,
        ExprKind::Constant(value) => constant(Op::Cast(to).apply(&[value])),
        _ => Expr { ty: to, kind: ExprKind::Op(Op::Cast(to), vec![value], position) },
    }
}

/// The value of an expression of literals, constants and operators.
fn as_constant(expr: &Expr) -> Option<Constant> {
    match &expr.kind {
        ExprKind::Constant(value) => Some(*value),
        ExprKind::Op(op, operands, position) => {
            interpret::operate(*op, &operands.iter().map(as_constant).collect::<Option<Vec<_>>>()?, *position).ok()
        }
        _ => None,
    }
}

fn choice(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    Expr { ty: then.ty, kind: ExprKind::If(Box::new([condition, then, otherwise])) }
}

impl<'a> Checker<'a> {
    /// Checks an expression whose place asks for `ty`.
    pub(super) fn expect(&mut self, expr: &ast::Expr<'a>, ty: Scalar) -> Checked<Expr> {
        let inferred = self.infer(expr)?;
        self.settle(inferred, ty)
    }

    /// Checks an expression whose place asks for nothing.
    pub(super) fn unasked(&mut self, expr: &ast::Expr<'a>) -> Checked<Expr> {
        let inferred = self.infer(expr)?;
        let ty = inferred.default_type();
        self.settle(inferred, ty)
    }

    /// Checks an index or a count, which may have any integer type.
    pub(super) fn integer(&mut self, expr: &ast::Expr<'a>) -> Checked<Expr> {
        let checked = self.unasked(expr)?;
        if checked.ty.is_integer() {
            return Ok(checked);
        }
        let hint = self.conversion_hint(expr.span, checked.ty, Scalar::I64);
        let error = Diagnostic::new(expr.span, format!("expected an integer, found `{}`", checked.ty));
        Err(self.report(error.with_optional_hint(hint)))
    }

    pub(super) fn infer(&mut self, expr: &ast::Expr<'a>) -> Checked<Inferred<'a>> {
        let is_lazy =
            matches!(expr.kind, ast::ExprKind::If(..) | ast::ExprKind::Binary(Binary::AndThen | Binary::OrElse, ..));
        self.scope.bounds.conditions += usize::from(is_lazy);
        let inferred = self.infer_by_kind(expr);
        self.scope.bounds.conditions -= usize::from(is_lazy);
        inferred
    }

    fn infer_by_kind(&mut self, expr: &ast::Expr<'a>) -> Checked<Inferred<'a>> {
        let span = expr.span;
        let typed = match &expr.kind {
            ast::ExprKind::Number => return self.number(span, span, Sign::Plus),
            ast::ExprKind::Unary(op, operand) => return self.unary(*op, operand, span),
            ast::ExprKind::Group(inner) => return Ok(Inferred { span, ..self.infer(inner)? }),
            ast::ExprKind::Binary(Binary::Op(op), at, operands) => return self.operation(*op, *at, &**operands, span),
            ast::ExprKind::If(arms, otherwise) => return self.conditional(arms, otherwise, span),
            ast::ExprKind::Call(call) => return self.call_for_value(call, span),
            ast::ExprKind::Bool(value) => constant((*value).into()),
            ast::ExprKind::Character => constant(literal::character(self.text(), span).map_err(|e| self.report(e))?),
            ast::ExprKind::String => {
                return Err(self.error(span, "a string can only be printed, or be the message of an `assert`"));
            }
            ast::ExprKind::Place(place) => match self.lookup(place.name)? {
                Meaning::Float(value) if place.indices.is_none() => {
                    return Ok(Inferred { span, state: State::Open(Open::Float(value), Scalar::F64) });
                }
                meaning => self.place(place, meaning)?,
            },
            ast::ExprKind::Range(_) => {
                let hint = "a part of an array is no single value; name it with `let`, and index that";
                return Err(self.error_with_hint(span, "expected an index, found a range", hint));
            }
            ast::ExprKind::Tuple(_) => {
                return Err(self.error_with_hint(
                    span,
                    "several values in parentheses are no value themselves",
                    NO_TUPLES,
                ));
            }
            ast::ExprKind::Cast(operand, to) => {
                let to = self.scalar_type(*to)?;
                self.conversion(operand, to, span)?
            }
            ast::ExprKind::Binary(connective, _, operands) => {
                let [left, right] = operands.each_ref().map(|operand| self.expect(operand, Scalar::Bool));
                match connective {
                    Binary::AndThen => choice(left?, right?, constant(false.into())),
                    _ => choice(left?, constant(true.into()), right?),
                }
            }
        };
        Ok(Inferred::typed(typed, span))
    }

    /// Gives an inferred expression the type that its place asks for.
    pub(super) fn settle(&mut self, inferred: Inferred<'a>, ty: Scalar) -> Checked<Expr> {
        let span = inferred.span;
        match inferred.state {
            State::Typed(expr) if expr.ty == ty => Ok(expr),
            State::Typed(expr) => match self.declaration_hint(&expr, ty, false) {
                Some(hint) => Err(self.error_with_hint(span, format!("expected `{ty}`, found `{}`", expr.ty), hint)),
                None => Err(self.mismatch(span, ty, expr.ty)),
            },
            State::Open(Open::Call(call), _) => self.result_of(*call, ty),
            State::Open(Open::Number(..) | Open::Op(..), default) if ty == Scalar::Bool => {
                Err(self.mismatch(span, ty, default))
            }
            State::Open(Open::Float(value), _) if ty.is_float() => Ok(constant(Constant::float(ty, value))),
            State::Open(Open::Bits(bits), _) if ty.is_float() => {
                let bits = self.settle(*bits, Scalar::integer(ty.bits(), false))?;
                Ok(Expr { ty, kind: ExprKind::Op(Op::Bitcast(ty), vec![bits], self.position(span)) })
            }
            State::Open(Open::Float(_) | Open::Bits(_), default) => Err(self.mismatch(span, ty, default)),
            State::Open(Open::Number(number, sign), _) => self.number_as(number, sign, ty, span),
            State::Open(Open::Op(op, at, operands, count), _) => self.operate(op, at, operands, count, ty),
            State::Open(Open::If(condition, branches), _) => {
                let [then, otherwise] = *branches;
                Ok(choice(condition, self.settle(then, ty)?, self.settle(otherwise, ty)?))
            }
        }
    }

    fn mismatch(&mut self, span: Span, expected: Scalar, found: Scalar) -> super::Reported {
        let hint = self.conversion_hint(span, found, expected);
        self.report(Diagnostic::new(span, format!("expected `{expected}`, found `{found}`")).with_optional_hint(hint))
    }

    fn conversion_hint(&self, span: Span, from: Scalar, to: Scalar) -> Option<String> {
        let text = self.quote(span);
        let simple = text.chars().all(|c| c.is_ascii_alphanumeric() || "_[].".contains(c));
        let operand = if simple { text } else { format!("({text})") };
        match to {
            Scalar::Bool => Some(format!("compare it: `{operand} != 0`")),
            _ if Op::Cast(to).accepts(from) => {
                Some(format!("nothing converts by itself; write `{operand} as {}`", self.type_text(to)))
            }
            _ => None,
        }
    }

    fn number(&mut self, token: Span, span: Span, sign: Sign) -> Checked<Inferred<'a>> {
        let number = Number::new(token.of(self.text()));
        let default = if number.is_float() { Scalar::F64 } else { Scalar::I64 };
        let state = match number.suffix {
            Some(ty) => State::Typed(self.number_as(number, sign, ty, span)?),
            None => State::Open(Open::Number(number, sign), default),
        };
        Ok(Inferred { span, state })
    }

    fn number_as(&mut self, number: Number, sign: Sign, ty: Scalar, span: Span) -> Checked<Expr> {
        if number.is_float() && !ty.is_float() {
            let message = format!("expected `{ty}`, found the float `{}`", self.quote(span));
            let hint = "a float never becomes an integer by itself; write an integer, or convert one side with `as`";
            return Err(self.error_with_hint(span, message, hint));
        }
        let wrapped = || number.value(ty, false).filter(|_| sign == Sign::Negated).map(|value| Op::Neg.apply(&[value]));
        number.value(ty, sign != Sign::Plus).or_else(wrapped).map(constant).ok_or_else(|| {
            let hint = ty.is_integer().then(|| format!("`{ty}` holds {} to {}", ty.limits().0, ty.limits().1));
            let error = Diagnostic::new(span, format!("`{}` does not fit `{ty}`", self.quote(span)));
            self.report(error.with_optional_hint(hint))
        })
    }

    fn unary(&mut self, op: Op, operand: &ast::Expr<'a>, span: Span) -> Checked<Inferred<'a>> {
        let token = operand.ungrouped();
        if op == Op::Neg && matches!(token.kind, ast::ExprKind::Number) {
            return self.number(token.span, span, if token.span == operand.span { Sign::Minus } else { Sign::Negated });
        }
        let at = Span { start: span.start, end: span.start + 1 };
        self.operation(op, at, std::slice::from_ref(operand), span)
    }

    /// An operator or a pure built-in, written at `at`.
    pub(super) fn operation(
        &mut self,
        op: Op,
        at: Span,
        operands: &[ast::Expr<'a>],
        span: Span,
    ) -> Checked<Inferred<'a>> {
        let (operands, count) = if takes_count(op) { (&operands[..1], operands.last()) } else { (operands, None) };
        let operands = all(operands.iter().map(|operand| self.infer(operand)));
        let count = count.map(|count| self.integer(count)).transpose();
        let (operands, count) = (operands?, count?);
        let ty = common_type(&operands);
        if op.is_comparison() || operands.iter().any(|operand| operand.own_type().is_some()) {
            return Ok(Inferred::typed(self.operate(op, at, operands, count, ty)?, span));
        }
        let default = if op.accepts(Scalar::I64) { ty } else { Scalar::F64 };
        Ok(Inferred { span, state: State::Open(Open::Op(op, at, operands, count), default) })
    }

    fn operate(
        &mut self,
        op: Op,
        at: Span,
        operands: Vec<Inferred<'a>>,
        count: Option<Expr>,
        ty: Scalar,
    ) -> Checked<Expr> {
        let mut op = self.require_accepts(op, at, ty)?;
        self.require_one_type(&operands, ty, at)?;
        let position = self.position(at);
        let mut operands = all(operands.into_iter().map(|operand| self.settle(operand, ty)))?;
        operands.extend(count.map(|count| cast(count, ty, position)));
        // Only here is it the same at every level whether an exponent is a constant.
        if op == Op::Math(Math::Pow)
            && let Some(exponent) = as_constant(&operands[1])
        {
            op = Op::Math(Math::power(exponent.to_float()));
        }
        Ok(Expr { ty: op.result(ty), kind: ExprKind::Op(op, operands, position) })
    }

    fn require_one_type(&mut self, operands: &[Inferred<'a>], ty: Scalar, at: Span) -> Checked<()> {
        let typed = || operands.iter().filter_map(|operand| Some((operand.span, operand.own_type()?)));
        let (Some(first), Some(other)) = (typed().next(), typed().find(|&(_, own)| own != ty)) else { return Ok(()) };
        // Suggest the conversion that loses less.
        let reach = |ty: Scalar| (ty.is_float(), ty != Scalar::Bool, ty.bits());
        let (narrow, wide) = if reach(first.1) < reach(other.1) { (first, other) } else { (other, first) };
        let message = format!("`{}` needs operands of one type, but has `{ty}` and `{}`", self.quote(at), other.1);
        let by_declaration = operands.iter().find_map(|operand| match &operand.state {
            State::Typed(expr) => self.declaration_hint(expr, if expr.ty == ty { other.1 } else { ty }, false),
            State::Open(..) => None,
        });
        let hint = by_declaration.or_else(|| self.conversion_hint(narrow.0, narrow.1, wide.1));
        Err(self.report(Diagnostic::new(at, message).with_optional_hint(hint)))
    }

    /// Gives the operator that `op` stands for on this type.
    pub(super) fn require_accepts(&mut self, op: Op, at: Span, ty: Scalar) -> Checked<Op> {
        let hint = match op {
            _ if op.accepts(ty) => return Ok(op),
            Op::Rem if ty.is_float() => return Ok(Op::Math(Math::Remainder)),
            Op::Xor if ty.is_float() => Some("`^` is exclusive or; a power is written `pow(x, y)`"),
            _ if ty.is_integer() => Some("it takes floats; convert with `as f64`"),
            _ if ty == Scalar::Bool && op.accepts(Scalar::I64) => Some("`as i64` turns a `bool` into 0 or 1"),
            _ => None,
        };
        let error = Diagnostic::new(at, format!("`{}` does not work on `{ty}`", self.quote(at)));
        Err(self.report(error.with_optional_hint(hint.map(String::from))))
    }

    fn conversion(&mut self, operand: &ast::Expr<'a>, to: Scalar, span: Span) -> Checked<Expr> {
        let value = self.unasked(operand)?;
        if Op::Cast(to).accepts(value.ty) {
            return Ok(cast(value, to, self.position(span)));
        }
        let hint = match (value.ty, to) {
            (Scalar::Bool, Scalar::Bool) => "it is one already".to_string(),
            (_, Scalar::Bool) => format!("compare it: `{} != 0`", self.quote(operand.span)),
            _ => format!("go through an integer: `as i64 as {to}`"),
        };
        Err(self.error_with_hint(span, format!("`{}` cannot be converted to `{to}`", value.ty), hint))
    }

    fn conditional(
        &mut self,
        arms: &[(ast::Expr<'a>, ast::Expr<'a>)],
        otherwise: &ast::Expr<'a>,
        span: Span,
    ) -> Checked<Inferred<'a>> {
        let conditions = all(arms.iter().map(|(condition, _)| self.expect(condition, Scalar::Bool)));
        let mut values = all(arms.iter().map(|(_, value)| value).chain([otherwise]).map(|value| self.infer(value)))?;
        let (ty, typed) = (common_type(&values), values.iter().any(|value| value.own_type().is_some()));
        let last = values.pop().expect("an `if` that gives a value has an `else`");
        let open = conditions?.into_iter().zip(values).rfold(last, |rest, (condition, value)| Inferred {
            span,
            state: State::Open(Open::If(condition, Box::new([value, rest])), ty),
        });
        Ok(if typed { Inferred::typed(self.settle(open, ty)?, span) } else { open })
    }

    /// The value of a name or of an element, where the name means `meaning`.
    pub(super) fn place(&mut self, place: &ast::Place<'a>, meaning: Meaning) -> Checked<Expr> {
        let (span, shown) = (place.name.span, || excerpt(place.name.text));
        match (meaning, &place.indices) {
            (Meaning::Constant(value), None) => Ok(constant(value)),
            (Meaning::Float(value), None) => Ok(constant(value.into())),
            (Meaning::Variable(id, _), None) => {
                Ok(Expr { ty: self.scope.locals.variables[id].ty, kind: ExprKind::Variable(id) })
            }
            (Meaning::Array(..) | Meaning::View(..), Some(indices)) => self.element(place.name, meaning, indices),
            (Meaning::Array(..) | Meaning::View(..), None) => Err(self.not_a_value(span, "is")),
            (_, Some(_)) => Err(self.error(span, format!("`{}` is not an array", shown()))),
        }
    }

    fn element(&mut self, name: ast::Name<'a>, meaning: Meaning, sources: &[ast::Expr<'a>]) -> Checked<Expr> {
        let (rank, position) = (self.rank_of(name.text), self.position(name.span));
        if sources.len() > rank || sources.len() < rank && !sources.iter().any(is_range) {
            let message = format!(
                "`{}` takes {}, but has {}",
                excerpt(name.text),
                counted(rank, "index", "indices"),
                sources.len()
            );
            let hint = (1..rank)
                .contains(&sources.len())
                .then(|| "a row is no single value; name it with `let`, and index that".into());
            return Err(self.report(Diagnostic::new(name.span, message).with_optional_hint(hint)));
        }
        let mut indices = Vec::new();
        for (dimension, source) in sources.iter().enumerate() {
            indices.push(self.index(meaning, dimension, source));
            if is_range(source) {
                break;
            }
        }
        let indices = all(indices.into_iter())?;
        Ok(match meaning {
            Meaning::View(id, _) => self.checked_element(&self.scope.views[id].window.clone(), indices, position),
            Meaning::Array(array, _) => Expr {
                ty: self.scope.locals.arrays[array].element,
                kind: ExprKind::Element(Element { array, indices, needs_checks: true, position }),
            },
            _ => unreachable!("only arrays and views have elements"),
        })
    }
}
