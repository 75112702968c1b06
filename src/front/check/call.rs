//! What a call's name means, and where it may stand.

use super::arguments::OpenCall;
use super::builtin::{self, Callee};
use super::expr::Inferred;
use super::hidden::{after, ending_in};
use super::scope::Context;
use super::{Checked, Checker, Global, Reported};
use crate::base::diagnostic::{Diagnostic, Span, counted, excerpt};
use crate::base::semantics::Scalar;
use crate::front::syntax::ast;
use crate::ir::tree::{Expr, ExprKind, Stmt};

impl<'a> Checker<'a> {
    pub(super) fn call_for_value(&mut self, call: &ast::Call<'a>, span: Span) -> Checked<Inferred<'a>> {
        let name = call.name.span;
        let (ty, kind) = match self.callee(call)? {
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
            Callee::Reshape | Callee::Transpose => return Err(self.not_a_value(name, "gives")),
            Callee::Function(id) if self.declared[id].results.len() == 1 => {
                let open = self.begin_call(id, call)?;
                return match self.result_type(&open) {
                    (default, true) => Ok(Inferred::call(open, default, span)),
                    (ty, false) => Ok(Inferred::typed(self.result_of(open, ty)?, span)),
                };
            }
            Callee::Function(id) if let count @ 2.. = self.declared[id].results.len() => {
                let (shown, names) = (self.quote(name), if count == 2 { "a, b" } else { "a, b, …" });
                let message = format!("`{shown}` has {count} results, but a single value is needed here");
                return Err(self.error_with_hint(
                    name,
                    message,
                    format!("name them first: `let ({names}) = {shown}(…);`"),
                ));
            }
            _ => return Err(self.error(name, format!("`{}` has no result", self.quote(name)))),
        };
        Ok(Inferred::typed(Expr { ty, kind }, span))
    }

    pub(super) fn result_of(&mut self, call: OpenCall<'a>, ty: Scalar) -> Checked<Expr> {
        let mut before = Vec::new();
        let (call, _) = self.finish_call(call, &[Some(ty)], &mut before)?;
        Ok(after(before, Expr { ty, kind: ExprKind::Call(call) }))
    }

    pub(super) fn call_statement(&mut self, call: &ast::Call<'a>) -> Checked<Stmt> {
        let name = call.name.span;
        match self.callee(call)? {
            Callee::Pure(_) | Callee::Float(_) | Callee::Length => {
                let hint = format!("it changes nothing; keep the result: `x = {}(…);`", call.name.text);
                Err(self.error_with_hint(name, format!("the result of `{}` is not used", call.name.text), hint))
            }
            Callee::Reshape | Callee::Transpose => {
                let hint = format!("it changes nothing; name the view: `let b = {}(…);`", call.name.text);
                Err(self.error_with_hint(name, format!("the result of `{}` is not used", call.name.text), hint))
            }
            Callee::Swap => {
                self.require_arguments(call, 2).and_then(|()| self.swap(&call.arguments, self.position(name)))
            }
            Callee::Input(input) => self.require_arguments(call, 0).map(|()| Stmt::Input(input, self.position(name))),
            Callee::Assert => self.assertion(call),
            Callee::Print(stream, ending) => self.print(call, stream, ending),
            Callee::Function(id) => {
                let (open, mut before) = (self.begin_call(id, call)?, Vec::new());
                let last = match self.finish_call(open, &[], &mut before)? {
                    (call, types) if types.len() < 2 => Stmt::Call(call),
                    (call, types) => {
                        Stmt::Unpack(types.iter().map(|&ty| self.hidden_variable("unused", ty).0).collect(), call)
                    }
                };
                Ok(ending_in(before, last))
            }
        }
    }

    pub(super) fn callee(&mut self, call: &ast::Call<'a>) -> Checked<Callee> {
        let name = call.name;
        let callee = match (self.global(name.text), builtin::function(&self.scope.with_type(name.text))) {
            (Some(Global::Function(function)), _) => Callee::Function(function),
            _ if self.doubtful_names.contains(name.text) && builtin::reserved(name.text).is_none() => {
                return Err(Reported);
            }
            (_, Some(builtin)) => builtin,
            _ => return Err(self.unknown_function(name)),
        };
        self.require_allowed(callee, name.span)?;
        if !matches!(callee, Callee::Function(_)) {
            self.require_types(call, 0)?;
        }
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
        let functions = self.declared.values().map(|function| function.source.name.text);
        let hint = match builtin::foreign_function(name.text) {
            _ if self.scope.type_named(name.text).is_some() => Some(format!("a conversion is written `x as {shown}`")),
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
        let takes_array = |id| self.declared[id].source.params.iter().any(|param| param.ty.sizes.is_some());
        let (place, reason) = match (self.scope.context, callee) {
            (Context::Body, _) => return Ok(()),
            (_, Callee::Pure(_) | Callee::Float(_) | Callee::Length | Callee::Reshape | Callee::Transpose) => {
                return Ok(());
            }
            (Context::Constant, _) => {
                ("a constant", "it is computed at compile time, from operators and pure built-ins")
            }
            (Context::Signature, _) => ("a size in a signature", "compute the size in the caller, and pass it"),
            (Context::Axiom, Callee::Function(id)) if takes_array(id) => {
                ("an axiom", "the functions in an axiom take only scalars")
            }
            (Context::Axiom, Callee::Function(id)) if !self.declared[id].reads_or_prints => return Ok(()),
            (Context::Axiom, _) => {
                ("an axiom", "the functions in an axiom neither read nor print, even through a call")
            }
        };
        Err(self.error_with_hint(name, format!("{place} cannot call `{}`", self.quote(name)), reason))
    }

    pub(super) fn require_arguments(&mut self, call: &ast::Call<'a>, count: usize) -> Checked<()> {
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
}
