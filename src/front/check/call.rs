//! Calls of built-ins and of the program's own functions.

use rustc_hash::FxHashMap;

use super::builtin::{self, Callee};
use super::expr::Inferred;
use super::scope::Context;
use super::view::array_type;
use super::{Checked, Checker, Global, Reported, all};
use crate::base::diagnostic::{Diagnostic, Span, counted, excerpt};
use crate::base::semantics::{FunctionId, Scalar};
use crate::front::syntax::ast;
use crate::ir::tree::{Argument, Call, Expr, ExprKind, Stmt, View};

impl<'a> Checker<'a> {
    pub(super) fn call_for_value(&mut self, call: &ast::Call<'a>, span: Span) -> Checked<Inferred<'a>> {
        let name = call.name.span;
        let (ty, kind) = match self.callee(call.name)? {
            Callee::Pure(op) => {
                self.require_arguments(call, op.arity())?;
                return self.operation(op, name, &call.arguments, span);
            }
            Callee::Float(function) => {
                self.require_arguments(call, 1)?;
                return self.float_function(function, call, span);
            }
            Callee::Length => return Ok(Inferred::typed(self.length(call)?, span)),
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
            Callee::Pure(_) | Callee::Float(_) | Callee::Length => {
                let hint = format!("it changes nothing; keep the result: `x = {}(…);`", call.name.text);
                Err(self.error_with_hint(name, format!("the result of `{}` is not used", call.name.text), hint))
            }
            Callee::Swap => {
                self.require_arguments(call, 2).and_then(|()| self.swap(&call.arguments, self.position(name)))
            }
            Callee::Input(input) => self.require_arguments(call, 0).map(|()| Stmt::Input(input, self.position(name))),
            Callee::Assert => self.assertion(call),
            Callee::Print(stream, ending) => self.print(call, stream, ending),
            Callee::Function(function) => self.call_function(function, call).map(Stmt::Call),
        }
    }

    fn callee(&mut self, name: ast::Name<'a>) -> Checked<Callee> {
        let callee = match (self.global(name.text), builtin::function(name.text)) {
            (Some(Global::Function(function)), _) => Callee::Function(function),
            _ if self.doubtful_names.contains(name.text) && builtin::reserved(name.text).is_none() => {
                return Err(Reported);
            }
            (_, Some(builtin)) => builtin,
            _ => return Err(self.unknown_function(name)),
        };
        self.require_allowed(callee, name.span)?;
        match callee {
            Callee::Function(function) => {
                self.note_named(name.text);
                self.scope.callees.push(function);
            }
            Callee::Input(_) | Callee::Print(..) => self.scope.reads_or_prints = true,
            _ => {}
        }
        Ok(callee)
    }

    fn unknown_function(&mut self, name: ast::Name<'a>) -> Reported {
        let shown = excerpt(name.text);
        let functions = self.signatures.values().map(|function| function.name.text);
        let hint = match builtin::foreign_function(name.text) {
            _ if self.scope.is_visible(name.text) || self.is_constant_name(name.text) => {
                Some(format!("`{shown}` is a value; an element of an array is written `{shown}[i]`"))
            }
            _ if let Some(hint) = self.hint_at_other_file(name.text) => Some(hint),
            Some(hint) => Some(hint.to_string()),
            None => self.near_name(name.text, builtin::functions().map(|(name, _)| -> &str { name }).chain(functions)),
        };
        self.report(Diagnostic::new(name.span, format!("unknown function `{shown}`")).with_optional_hint(hint))
    }

    fn require_allowed(&mut self, callee: Callee, name: Span) -> Checked<()> {
        let takes_array = |id| self.signatures[id].params.iter().any(|param| param.ty.sizes.is_some());
        let (place, reason) = match (self.scope.context, callee) {
            (Context::Body, _) => return Ok(()),
            (_, Callee::Pure(_) | Callee::Float(_) | Callee::Length) => return Ok(()),
            (Context::Constant, _) => {
                ("a constant", "it is computed at compile time, from operators and pure built-ins")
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
            let view = self.array_argument(argument, param, sizes.len())?;
            if passed_as_mut.insert(view.array, param.mutable).is_some_and(|earlier| earlier || param.mutable) {
                let name = excerpt(&self.scope.locals.arrays[view.array].name);
                let hint = match view.is_whole() {
                    true => "a `mut` array overlaps no other; pass a copy",
                    false => "that holds for its parts too; pass the array once, with the indices of both parts",
                };
                return Err(self.error_with_hint(
                    argument.span,
                    format!("`{name}` is passed twice, and may be written"),
                    hint,
                ));
            }
            Ok(Argument::Array(view))
        }))?;
        Ok(Call { function, arguments, position: self.position(call.name.span) })
    }

    fn array_argument(&mut self, argument: &ast::Expr<'a>, param: &ast::Param<'a>, rank: usize) -> Checked<View> {
        let found = match self.view(argument)? {
            Some(named) if (named.rank, named.element) != (rank, param.ty.scalar) => {
                array_type(named.rank, named.element)
            }
            Some(named) if param.mutable => {
                return self.require_mutable(named.name, named.meaning).map(|()| named.view);
            }
            Some(named) => return Ok(named.view),
            None => format!("`{}`", self.unasked(argument)?.ty),
        };
        Err(self.error(argument.span, format!("expected {}, found {found}", array_type(rank, param.ty.scalar))))
    }
}
