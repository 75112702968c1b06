//! Arrays as arguments: whole ones, rows and slices, and their lengths.

use super::expr::{cast, constant};
use super::scope::Meaning;
use super::{Checked, Checker, all};
use crate::base::diagnostic::counted;
use crate::base::semantics::{Op, Scalar};
use crate::front::syntax::ast;
use crate::ir::tree::{Expr, ExprKind, Slice, View};

/// A view, with the name that it was taken from.
pub struct NamedView<'a> {
    pub view: View,
    pub name: ast::Name<'a>,
    pub meaning: Meaning,
    pub element: Scalar,
    pub rank: usize,
}

pub fn array_type(rank: usize, element: Scalar) -> String {
    format!("an array of `{element}` with {}", counted(rank, "dimension", "dimensions"))
}

pub fn length(view: View, dimension: usize) -> Expr {
    Expr { ty: Scalar::I64, kind: ExprKind::Length(Box::new(view), dimension) }
}

impl<'a> Checker<'a> {
    /// None where the expression is not an array or a part of one, and is still to be checked.
    pub(super) fn view(&mut self, expr: &ast::Expr<'a>) -> Checked<Option<NamedView<'a>>> {
        let ast::ExprKind::Place(ast::Place { name, indices }) = &expr.ungrouped().kind else { return Ok(None) };
        let meaning @ Meaning::Array(array, _) = self.lookup(*name)? else { return Ok(None) };
        let (rank, element) = (self.scope.locals.arrays[array].rank, self.scope.locals.arrays[array].element);
        let (indices, range) = match indices.as_deref() {
            None => (&[][..], None),
            Some([]) => return Ok(None),
            Some([indices @ .., last]) if let ast::ExprKind::Range(range) = &last.kind => {
                (indices, Some((&**range, last)))
            }
            Some(indices) => (indices, None),
        };
        if let Some(early) = indices.iter().find(|index| matches!(index.kind, ast::ExprKind::Range(_))) {
            let hint = "a part of an array is contiguous; for a column, pass the array and the column's index";
            return Err(self.error_with_hint(early.span, "only the last subscript can be a range", hint));
        }
        if indices.len() >= rank {
            return Ok(None);
        }
        let checked = all(indices.iter().map(|index| self.integer(index)));
        let slice = range.map(|(range, whole)| self.slice(range, whole).map(Box::new)).transpose();
        let view = View { array, indices: checked?, slice: slice?, position: self.position(name.span) };
        for (dimension, (index, source)) in view.indices.iter().zip(indices).enumerate() {
            self.warn_of_index(array, dimension, index, source.span);
        }
        Ok(Some(NamedView { view, name: *name, meaning, element, rank: rank - indices.len() }))
    }

    fn slice(&mut self, range: &ast::Range<'a>, whole: &ast::Expr<'a>) -> Checked<Slice> {
        let position = self.position(whole.span);
        let [start, end] = [&range.start, &range.end].map(|bound| {
            bound.as_ref().map(|bound| self.integer(bound).map(|bound| cast(bound, Scalar::I64, position))).transpose()
        });
        let end = match (end?, range.inclusive) {
            (None, true) => return Err(self.error(whole.span, "a range with `..=` needs an end")),
            (Some(last), true) => Some(Expr {
                ty: Scalar::I64,
                kind: ExprKind::Op(Op::Add, vec![last, constant(1_i64.into())], position),
            }),
            (end, false) => end,
        };
        Ok(Slice { start: start?.unwrap_or(constant(0_i64.into())), end })
    }

    pub(super) fn length(&mut self, call: &ast::Call<'a>) -> Checked<Expr> {
        let ([array] | [array, _]) = &call.arguments[..] else {
            return Err(self.error(call.name.span, "expected `len(array)` or `len(array, dimension)`"));
        };
        let Some(NamedView { view, rank, .. }) = self.view(array)? else {
            let found = self.unasked(array)?.ty;
            return Err(self.error(array.span, format!("expected an array, found `{found}`")));
        };
        let dimension = call.arguments.get(1).map_or(Ok(0), |dimension| {
            let number = self.constant_value(dimension, Some(Scalar::I64))?.to_integer();
            usize::try_from(number).ok().filter(|&number| number < rank).ok_or_else(|| {
                let has = counted(rank, "dimension", "dimensions");
                let message =
                    format!("`{}` has {has}, counted from 0, so it has no dimension {number}", self.quote(array.span));
                self.error(dimension.span, message)
            })
        })?;
        Ok(match self.scope.locals.arrays[view.array].table.filter(|_| view.is_whole()) {
            Some(table) => constant(self.program.tables[table].sizes[dimension].into()),
            None => length(view, dimension),
        })
    }
}
