//! Several values at once: `return (a, b);`, `let (a, b) = f(x);` and `(a, b) = (b, a + b);`. They are no value
//! themselves, so each of these is written out with a variable for each.

use super::assign::assignment;
use super::builtin::Callee;
use super::declare::role_of;
use super::hidden::ending_in;
use super::{Checked, Checker, Global, Reported, all};
use crate::base::diagnostic::{Span, counted, excerpt};
use crate::base::semantics::Scalar;
use crate::front::syntax::ast;
use crate::ir::tree::{Expr, Stmt};

/// A list of types as the source has it after `->`.
pub fn result_text(types: &[Scalar]) -> String {
    let names = types.iter().map(|ty| ty.name()).collect::<Vec<_>>().join(", ");
    if types.len() == 1 { names } else { format!("({names})") }
}

impl<'a> Checker<'a> {
    pub(super) fn unpacking(&mut self, source: &ast::Unpacking<'a>, body: &mut Vec<Stmt>) {
        let ast::Unpacking { mutable, names, value } = source;
        self.require_distinct(names.iter().copied(), "results");
        let role = role_of(*mutable);
        let meanings: Vec<_> = match &value.ungrouped().kind {
            ast::ExprKind::Tuple(values) if values.len() == names.len() => names
                .iter()
                .zip(values)
                .map(|(&name, value)| self.inferred_declaration(name, role, value, body))
                .collect(),
            _ => match self.values(value, &vec![None; names.len()], body) {
                Ok(values) => {
                    names.iter().zip(values).map(|(&name, it)| Ok(self.variable(name, role, it, body))).collect()
                }
                Err(Reported) => vec![Err(Reported); names.len()],
            },
        };
        names.iter().zip(meanings).for_each(|(&name, meaning)| self.scope.declare(name, meaning));
    }

    /// Computes all the values, and then assigns the places from left to right.
    pub(super) fn assignment_of_several(&mut self, places: &[ast::Place<'a>], value: &ast::Expr<'a>) -> Checked<Stmt> {
        let is_dropped = |place: &ast::Place| place.name.text == "_" && place.indices.is_none();
        let targets = all(places.iter().map(|place| (!is_dropped(place)).then(|| self.target(place)).transpose()))?;
        let asked: Vec<_> = targets.iter().map(|target| target.as_ref().map(|target| target.ty)).collect();
        let (mut body, position) = (Vec::new(), self.position(value.span));
        let values = self.values(value, &asked, &mut body)?;
        let values: Vec<Expr> =
            values.into_iter().map(|value| self.hold("value", value, position, &mut body)).collect();
        let pairs = targets.into_iter().zip(values);
        body.extend(pairs.filter_map(|(target, value)| Some(assignment(target?, None, value, position.line))));
        Ok(Stmt::Block(body))
    }

    pub(super) fn returning(&mut self, keyword: Span, value: Option<&ast::Expr<'a>>) -> Checked<Stmt> {
        let (results, line) = (self.scope.results.clone(), self.line(keyword));
        match (value, &results[..]) {
            (None, []) => Ok(Stmt::Return(Vec::new(), line)),
            (None, _) => {
                Err(self.error(keyword, format!("this `return` needs a value of type `{}`", result_text(&results))))
            }
            (Some(value), [] | [_]) if let ast::ExprKind::Tuple(values) = &value.ungrouped().kind => {
                let types = all(values.iter().map(|value| self.unasked(value).map(|value| value.ty)))?;
                let message = format!("this function has {} result", if results.is_empty() { "no" } else { "one" });
                let hint = format!("declare several after the parameters: `-> {}`", result_text(&types));
                Err(self.error_with_hint(value.span, message, hint))
            }
            (Some(value), []) => {
                let hint = format!("declare one after the parameters: `-> {}`", self.unasked(value)?.ty);
                Err(self.error_with_hint(value.span, "this function has no result", hint))
            }
            (Some(value), &[ty]) => Ok(Stmt::Return(vec![self.expect(value, ty)?], line)),
            (Some(value), _) => {
                let (mut before, asked) = (Vec::new(), results.into_iter().map(Some).collect::<Vec<_>>());
                let values = self.values(value, &asked, &mut before)?;
                Ok(ending_in(before, Stmt::Return(values, line)))
            }
        }
    }

    /// As many values as are asked for, each of its type where one is given. They are computed after `body`.
    fn values(&mut self, source: &ast::Expr<'a>, asked: &[Option<Scalar>], body: &mut Vec<Stmt>) -> Checked<Vec<Expr>> {
        let wanted = counted(asked.len(), "value", "values");
        let message = match &source.ungrouped().kind {
            ast::ExprKind::Tuple(values) if values.len() == asked.len() => {
                return all(values.iter().zip(asked).map(|(value, &ty)| self.expect_if_given(value, ty)));
            }
            ast::ExprKind::Tuple(values) => format!("expected {wanted}, found {}", values.len()),
            ast::ExprKind::Call(call) if let Some(Global::Function(id)) = self.global(call.name.text) => {
                let count = self.declared[id].results.len();
                if count == asked.len() {
                    return self.results_of(call, asked, body);
                }
                format!(
                    "expected {wanted}, but `{}` has {}",
                    excerpt(call.name.text),
                    counted(count, "result", "results")
                )
            }
            _ => {
                self.infer(source)?;
                format!("expected {wanted}, found one")
            }
        };
        Err(self.error(source.span, message))
    }

    /// Calls a function of the program that has several results.
    pub(super) fn results_of(
        &mut self,
        source: &ast::Call<'a>,
        asked: &[Option<Scalar>],
        body: &mut Vec<Stmt>,
    ) -> Checked<Vec<Expr>> {
        let Callee::Function(id) = self.callee(source)? else { unreachable!("no built-in has several results") };
        let open = self.begin_call(id, source)?;
        let (call, types) = self.finish_call(open, asked, body)?;
        if let Some(k) = asked.iter().zip(&types).position(|(asked, found)| asked.is_some_and(|asked| asked != *found))
        {
            let (name, expected) = (excerpt(source.name.text), asked[k].unwrap_or(types[k]));
            let message =
                format!("expected `{expected}` as result {}, but `{name}` gives `{}`", k + 1, result_text(&types));
            let hint = "name the results with `let (a, b) = …;`, and convert with `as`";
            return Err(self.error_with_hint(source.name.span, message, hint));
        }
        let (variables, values) = types.into_iter().map(|ty| self.hidden_variable("result", ty)).unzip();
        body.push(Stmt::Unpack(variables, call));
        Ok(values)
    }
}
