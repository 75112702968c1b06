//! Calls of built-ins and of the program's own functions.

use rustc_hash::FxHashMap;

use super::expr::Inferred;
use super::scope::{Context, Meaning};
use super::tree::{Argument, ArrayId, Call, Expr, ExprKind, Stmt};
use super::{Checked, Checker, Global, Reported, all};
use crate::diagnostic::{Diagnostic, Span, counted, excerpt};
use crate::semantics::{FunctionId, Input, Library, Op, Scalar};
use crate::syntax::ast;

#[derive(Clone, Copy)]
pub enum Callee {
    Pure(Op),
    Input(Input),
    Assert,
    Print,
    PrintLine,
    Function(FunctionId),
}

fn builtins() -> impl Iterator<Item = (&'static str, Callee)> {
    use {self::Library::*, Op::*};
    let exact = [Min, Max, Abs, Sqrt, Floor, Ceil, Trunc, Round, Fma, Popcount, Clz, Ctz, Rotl, Rotr];
    let library = [Exp, Log, Sin, Cos, Tan, Tanh, Atan2, Pow].map(Op::Library);
    exact.into_iter().chain(library).map(|op| (op.name(), Callee::Pure(op))).chain([
        ("read_i64", Callee::Input(Input::Integer)),
        ("read_f64", Callee::Input(Input::Float)),
        ("read_byte", Callee::Input(Input::Byte)),
        ("eof", Callee::Input(Input::Eof)),
        ("assert", Callee::Assert),
        ("print", Callee::Print),
        ("println", Callee::PrintLine),
    ])
}

pub fn builtin(name: &str) -> Option<Callee> {
    builtins().find(|(known, _)| *known == name).map(|(_, callee)| callee)
}

/// What to write for a function that another language has.
fn foreign_function(name: &str) -> Option<&'static str> {
    Some(match name {
        "printf" | "puts" | "putchar" => "write `println(\"{} and {}\", x, y);`",
        "len" | "length" | "size" | "sizeof" => "a signature names an array's length, as in `a: [n]f64`",
        "int" | "float" | "double" => "a conversion is written `x as i64` or `x as f64`",
        "range" => "a range is written `0..n`",
        "scanf" | "input" | "getchar" => "input is read with `read_i64()`, `read_f64()` and `read_byte()`",
        "ln" => "the natural logarithm is `log`",
        "not" => "write `!`",
        "exit" => "`main` may return an `i32`, which becomes the exit status",
        _ => return None,
    })
}

fn array_type(rank: usize, element: Scalar) -> String {
    format!("an array of `{element}` with {}", counted(rank, "dimension", "dimensions"))
}

impl<'a> Checker<'a> {
    pub(super) fn call_for_value(&mut self, call: &ast::Call<'a>, span: Span) -> Checked<Inferred<'a>> {
        let name = call.name.span;
        let (ty, kind) = match self.callee(call.name)? {
            Callee::Pure(op) => {
                self.require_arguments(call, op.arity())?;
                return self.operation(op, name, &call.arguments, span);
            }
            Callee::Input(input) => {
                self.require_arguments(call, 0)?;
                (input.result(), ExprKind::Input(input, self.position(name)))
            }
            Callee::Function(function) if let Some(ty) = self.signatures[function].result => {
                (ty, ExprKind::Call(self.call_function(function, call)?))
            }
            _ => return Err(self.error(name, format!("`{}` has no result", self.quote(name)))),
        };
        Ok(Inferred::typed(Expr { ty, kind }, span))
    }

    pub(super) fn call_statement(&mut self, call: &ast::Call<'a>) -> Checked<Stmt> {
        let name = call.name.span;
        match self.callee(call.name)? {
            Callee::Pure(op) => {
                let hint = format!("it changes nothing; keep the result: `x = {}(…);`", op.name());
                Err(self.error_with_hint(name, format!("the result of `{}` is not used", op.name()), hint))
            }
            Callee::Input(input) => self.require_arguments(call, 0).map(|()| Stmt::Input(input, self.position(name))),
            Callee::Assert => self.assertion(call),
            Callee::Print => self.print(call, ""),
            Callee::PrintLine => self.print(call, "\n"),
            Callee::Function(function) => self.call_function(function, call).map(Stmt::Call),
        }
    }

    fn callee(&mut self, name: ast::Name<'a>) -> Checked<Callee> {
        let callee = match (self.globals.get(name.text), builtin(name.text)) {
            (Some(&Global::Function(function)), _) if name.text != "_" => Callee::Function(function),
            _ if self.doubtful_names.contains(name.text) && builtin(name.text).is_none() => return Err(Reported),
            (_, Some(builtin)) => builtin,
            _ => return Err(self.unknown_function(name)),
        };
        self.require_allowed(callee, name.span)?;
        match callee {
            Callee::Function(function) => self.scope.callees.push(function),
            Callee::Input(_) | Callee::Print | Callee::PrintLine => self.scope.reads_or_prints = true,
            Callee::Pure(_) | Callee::Assert => {}
        }
        Ok(callee)
    }

    fn unknown_function(&mut self, name: ast::Name<'a>) -> Reported {
        let shown = excerpt(name.text);
        let functions = self.signatures.values().map(|function| function.name.text);
        let hint = match foreign_function(name.text) {
            _ if self.scope.is_visible(name.text) || self.is_constant_name(name.text) => {
                Some(format!("`{shown}` is a value; an element of an array is written `{shown}[i]`"))
            }
            Some(hint) => Some(hint.to_string()),
            None => self.near_name(name.text, builtins().map(|(name, _)| -> &str { name }).chain(functions)),
        };
        self.report(Diagnostic::new(name.span, format!("unknown function `{shown}`")).with_optional_hint(hint))
    }

    fn require_allowed(&mut self, callee: Callee, name: Span) -> Checked<()> {
        let takes_array = |id| self.signatures[id].params.iter().any(|param| param.ty.sizes.is_some());
        let (place, reason) = match (self.scope.context, callee) {
            (Context::Body, _) => return Ok(()),
            (Context::Constant, Callee::Pure(Op::Library(_))) => {
                ("a constant", "its last bit depends on the target's C library; use `let` in a function")
            }
            (_, Callee::Pure(_)) => return Ok(()),
            (Context::Constant, _) => {
                ("a constant", "it is computed at compile time, from operators and exact built-ins")
            }
            (Context::Signature, _) => ("a size in a signature", "compute the size in the caller, and pass it"),
            (Context::Axiom, Callee::Function(id)) if takes_array(id) => {
                ("an axiom", "the functions in an axiom take only scalars")
            }
            (Context::Axiom, Callee::Function(id)) if !self.program.effectful.contains(&id) => return Ok(()),
            (Context::Axiom, _) => {
                ("an axiom", "the functions in an axiom neither read nor print, even through a call")
            }
        };
        Err(self.error_with_hint(name, format!("{place} cannot call `{}`", self.quote(name)), reason))
    }

    fn require_arguments(&mut self, call: &ast::Call<'a>, count: usize) -> Checked<()> {
        if call.arguments.len() == count {
            return Ok(());
        }
        let (name, wanted) = (excerpt(call.name.text), counted(count, "argument", "arguments"));
        Err(self.error(call.name.span, format!("`{name}` takes {wanted}, but has {}", call.arguments.len())))
    }

    fn assertion(&mut self, call: &ast::Call<'a>) -> Checked<Stmt> {
        let (condition, why) = match &call.arguments[..] {
            [condition] => (condition, None),
            [condition, why] if matches!(why.kind, ast::ExprKind::String) => (condition, Some(self.string(why.span)?)),
            _ => return Err(self.error(call.name.span, "expected `assert(condition)` or `assert(condition, \"why\")`")),
        };
        let condition = self.expect(condition, Scalar::Bool)?;
        Ok(Stmt::Assert { condition, why: why.map(Into::into), position: self.position(call.name.span) })
    }

    fn call_function(&mut self, function: FunctionId, call: &ast::Call<'a>) -> Checked<Call> {
        let params = &self.signatures[function].params;
        self.require_arguments(call, params.len())?;
        let mut passed_as_mut = FxHashMap::default();
        let arguments = all(params.iter().zip(&call.arguments).map(|(param, argument)| {
            let Some(sizes) = &param.ty.sizes else {
                return self.expect(argument, param.ty.scalar).map(Argument::Scalar);
            };
            let array = self.array_argument(argument, param, sizes.len())?;
            if passed_as_mut.insert(array, param.mutable).is_some_and(|earlier| earlier || param.mutable) {
                let message = format!("`{}` is passed twice, and may be written", self.quote(argument.span));
                return Err(self.error_with_hint(
                    argument.span,
                    message,
                    "a `mut` array overlaps no other; pass a copy",
                ));
            }
            Ok(Argument::Array(array))
        }))?;
        Ok(Call { function, arguments, position: self.position(call.name.span) })
    }

    fn array_argument(&mut self, argument: &ast::Expr<'a>, param: &ast::Param<'a>, rank: usize) -> Checked<ArrayId> {
        let found = match argument.bare_name() {
            Some(name) if let meaning @ Meaning::Array(id, _) = self.lookup(name)? => {
                let array = &self.scope.locals.arrays[id];
                if (array.rank, array.element) == (rank, param.ty.scalar) {
                    return if param.mutable { self.require_mutable(name, meaning).map(|()| id) } else { Ok(id) };
                }
                array_type(array.rank, array.element)
            }
            _ => format!("`{}`", self.unasked(argument)?.ty),
        };
        Err(self.error(argument.span, format!("expected {}, found {found}", array_type(rank, param.ty.scalar))))
    }
}
