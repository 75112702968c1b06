//! Expressions that stand for arrays: names, parts, `reshape` and `transpose`; and their lengths.

use std::cmp::Ordering;

use super::builtin::{self, Callee};
use super::constant::MAX_RANK;
use super::expr::cast;
use super::hidden::{after, binary, number};
use super::scope::{Context, Meaning, Owner, Role};
use super::window::{Subscript, Window};
use super::{Checked, Checker, Global, Reported, all};
use crate::base::diagnostic::{Span, counted, excerpt};
use crate::base::semantics::{Op, Position, Scalar};
use crate::front::syntax::ast;
use crate::ir::tree::{Expr, ExprKind, Slice, Stmt, View};

/// The reshapes of parts of reshapes that one view may go through.
const MAX_RESHAPES: usize = 8;

/// An array, or some of its cells.
pub struct Part<'a> {
    /// The name that it was taken from, and what that means.
    pub name: ast::Name<'a>,
    pub meaning: Meaning,
    pub owner: Owner,
    pub element: Scalar,
    pub rank: usize,
    pub form: Form,
}

pub enum Form {
    /// A contiguous part, taken straight from an array.
    Plain(View),
    /// With the statements that compute and check it.
    Mapped(Vec<Stmt>, Window),
}

pub fn array_type(rank: usize, element: Scalar) -> String {
    format!("an array of `{element}` with {}", counted(rank, "dimension", "dimensions"))
}

pub fn is_range(subscript: &ast::Expr) -> bool {
    matches!(subscript.kind, ast::ExprKind::Range(_))
}

impl<'a> Checker<'a> {
    /// None where the expression is not an array or a part of one, and is still to be checked.
    pub(super) fn part(&mut self, expr: &ast::Expr<'a>) -> Checked<Option<Part<'a>>> {
        let part = match &expr.ungrouped().kind {
            ast::ExprKind::Place(place) => self.named_part(place)?,
            ast::ExprKind::Call(call) if self.gives_a_view(call.name.text) => Some(self.rearranged(call)?),
            _ => None,
        };
        if self.scope.context != Context::Body && matches!(part, Some(Part { form: Form::Mapped(..), .. })) {
            return Err(self.error(expr.span, "outside a function's body, a part of an array must be contiguous"));
        }
        Ok(part)
    }

    /// As `part`, where nothing else will do.
    pub(super) fn required_part(&mut self, expr: &ast::Expr<'a>, wanted: &str) -> Checked<Part<'a>> {
        if let Some(part) = self.part(expr)? {
            return Ok(part);
        }
        let found = self.unasked(expr)?.ty;
        Err(self.error(expr.span, format!("expected {wanted}, found `{found}`")))
    }

    pub(super) fn require_shape(&mut self, part: &Part, rank: usize, element: Scalar, span: Span) -> Checked<()> {
        if (part.rank, part.element) == (rank, element) {
            return Ok(());
        }
        let (expected, found) = (array_type(rank, element), array_type(part.rank, part.element));
        let hint = match part.rank.cmp(&rank) {
            Ordering::Equal => {
                format!("nothing converts by itself; write a loop, with `as {}`", self.type_text(element))
            }
            Ordering::Less => "nothing is broadcast; go over the rows `a[i]` in a loop, or use `reshape`".into(),
            Ordering::Greater => "take a row `a[i]` or a column `a[.., j]`, or use `reshape`".into(),
        };
        Err(self.error_with_hint(span, format!("expected {expected}, found {found}"), hint))
    }

    pub(super) fn named_part(&mut self, ast::Place { name, indices }: &ast::Place<'a>) -> Checked<Option<Part<'a>>> {
        let sources = indices.as_deref().unwrap_or_default();
        let fixed = sources.iter().filter(|subscript| !is_range(subscript)).count();
        let rank = self.rank_of(name.text);
        if fixed >= rank || sources.len() > rank || indices.is_some() && sources.is_empty() {
            return Ok(None);
        }
        let (meaning, position) = (self.lookup(*name)?, self.position(name.span));
        let subscripts = all(sources.iter().enumerate().map(|(dimension, source)| match &source.kind {
            ast::ExprKind::Range(range) => self.slice(range, source.span).map(Subscript::Slice),
            _ => self.index(meaning, dimension, source).map(Subscript::Index),
        }))?;
        let (array, owner, window) = match meaning {
            Meaning::Array(array, _) => (array, Owner::Array(array), None),
            Meaning::View(id, _) => {
                let view = &self.scope.views[id];
                (view.window.array, view.owner, Some(view.window.clone()))
            }
            _ => unreachable!("only arrays and views have a rank"),
        };
        let form = if window.is_none() && !sources.iter().rev().skip(1).any(is_range) {
            let mut view = View { needs_checks: true, ..View::whole(array, position) };
            for subscript in subscripts {
                match subscript {
                    Subscript::Index(index) => view.indices.push(index),
                    Subscript::Slice(slice) => view.slice = Some(Box::new(slice)),
                }
            }
            Form::Plain(view)
        } else {
            let (mut before, mut window) = (Vec::new(), window.unwrap_or_else(|| self.whole_window(array, position)));
            self.narrow(&mut window, subscripts, position, &mut before);
            Form::Mapped(before, window)
        };
        let element = self.scope.locals.arrays[array].element;
        Ok(Some(Part { name: *name, meaning, owner, element, rank: rank - fixed, form }))
    }

    /// 0 for a name that means no array.
    pub(super) fn rank_of(&self, name: &str) -> usize {
        match (self.scope.meaning(name), self.global(name)) {
            (Some(Ok(Meaning::Array(array, _))), _) => self.scope.locals.arrays[array].rank,
            (Some(Ok(Meaning::View(id, _))), _) => self.scope.views[id].window.top().order.len(),
            (None, Some(Global::Table(table))) => self.program.tables[table].sizes.len(),
            _ => 0,
        }
    }

    /// Checks an index into one dimension of an array or a view.
    pub(super) fn index(&mut self, into: Meaning, dimension: usize, source: &ast::Expr<'a>) -> Checked<Expr> {
        let index = self.integer(source)?;
        let size = match into {
            Meaning::Array(array, _) if dimension < self.scope.locals.arrays[array].rank => {
                Some(self.size_of(View::whole(array, Position::default()), dimension))
            }
            Meaning::View(id, _) => self.scope.views[id].window.sizes().into_iter().nth(dimension),
            _ => None,
        };
        size.inspect(|size| self.warn_of_index(size, &index, source.span));
        Ok(index)
    }

    fn slice(&mut self, range: &ast::Range<'a>, span: Span) -> Checked<Slice> {
        let position = self.position(span);
        let [start, end] = [&range.start, &range.end].map(|bound| {
            bound.as_ref().map(|bound| self.integer(bound).map(|bound| cast(bound, Scalar::I64, position))).transpose()
        });
        let end = match (end?, range.inclusive) {
            (None, true) => return Err(self.error(span, "a range with `..=` needs an end")),
            (Some(last), true) => Some(binary(Op::Add, last, number(1), position)),
            (end, false) => end,
        };
        Ok(Slice { start: start?.unwrap_or(number(0)), end })
    }

    /// Adds the statements that compute and check a part.
    pub(super) fn window_of(&mut self, form: Form, body: &mut Vec<Stmt>) -> Window {
        match form {
            Form::Mapped(before, window) => {
                body.extend(before);
                window
            }
            Form::Plain(View { array, indices, slice, position, .. }) => {
                let mut window = self.whole_window(array, position);
                let subscripts = indices.into_iter().map(Subscript::Index).chain(slice.map(|it| Subscript::Slice(*it)));
                self.narrow(&mut window, subscripts.collect(), position, body);
                window
            }
        }
    }

    fn gives_a_view(&self, function: &str) -> bool {
        matches!(builtin::function(function), Some(Callee::Reshape | Callee::Transpose))
            && !matches!(self.global(function), Some(Global::Function(_)))
            && !self.doubtful_names.contains(function)
    }

    /// A call of `reshape` or `transpose`.
    fn rearranged(&mut self, call: &ast::Call<'a>) -> Checked<Part<'a>> {
        let is_reshape = matches!(self.callee(call)?, Callee::Reshape);
        let (array, sizes) = match call.arguments.split_first() {
            Some((array, sizes)) if is_reshape && (1..=MAX_RANK).contains(&sizes.len()) => (array, sizes),
            Some((array, [])) if !is_reshape => (array, &[][..]),
            _ if is_reshape => {
                let message = format!("`reshape` takes an array and 1 to {MAX_RANK} sizes");
                return Err(self.error_with_hint(call.name.span, message, "write `reshape(x, rows, columns)`"));
            }
            _ => return Err(self.error(call.name.span, "`transpose` takes one array, and reverses its dimensions")),
        };
        let part = self.required_part(array, "an array");
        let sizes = all(sizes.iter().map(|size| self.new_size(size)));
        let (part, sizes, mut before) = (part?, sizes?, Vec::new());
        let mut window = self.window_of(part.form, &mut before);
        if is_reshape {
            self.reshape(&mut window, sizes, self.position(call.name.span), &mut before);
        } else {
            window.transpose();
        }
        if window.layers.len() > 1 + MAX_RESHAPES {
            let message = format!("this view goes through more than {MAX_RESHAPES} reshapes of parts");
            return Err(self.error_with_hint(call.name.span, message, "copy the part into an array of its own"));
        }
        Ok(Part { rank: window.top().order.len(), form: Form::Mapped(before, window), ..part })
    }

    fn new_size(&mut self, source: &ast::Expr<'a>) -> Checked<Expr> {
        if let ast::ExprKind::Tuple(_) = source.kind {
            let hint = "write `reshape(x, rows, columns)`";
            return Err(self.error_with_hint(source.span, "the sizes stand without brackets of their own", hint));
        }
        let size = self.expect(source, Scalar::I64)?;
        match self.scope.bounds.constant(&size) {
            Some(negative @ ..0) => {
                let hint = "every size is written out, as in `reshape(x, n / 3, 3)`";
                Err(self.error_with_hint(source.span, format!("array size {negative} is negative"), hint))
            }
            _ => Ok(size),
        }
    }

    /// What a name for this part means. It can be written if the part can.
    pub(super) fn named_view(&mut self, part: Part<'a>, body: &mut Vec<Stmt>) -> Meaning {
        let (origin, role) = match part.meaning {
            Meaning::View(id, role) => (self.scope.views[id].origin, role),
            Meaning::Array(_, role) => (part.name.text, role),
            _ => (part.name.text, Role::Const),
        };
        let window = self.window_of(part.form, body);
        self.scope.new_view(window, part.owner, origin, role)
    }

    pub(super) fn size_of(&self, view: View, dimension: usize) -> Expr {
        match self.scope.locals.arrays[view.array].table.filter(|_| view.is_whole()) {
            Some(table) => number(self.program.tables[table].sizes[dimension]),
            None => Expr { ty: Scalar::I64, kind: ExprKind::Length(Box::new(view), dimension) },
        }
    }

    pub(super) fn length(&mut self, call: &ast::Call<'a>) -> Checked<Expr> {
        let ([array] | [array, _]) = &call.arguments[..] else {
            return Err(self.error(call.name.span, "expected `len(array)` or `len(array, dimension)`"));
        };
        let Part { form, rank, .. } = self.required_part(array, "an array")?;
        let dimension = call.arguments.get(1).map_or(Ok(0), |dimension| {
            let number = self.constant_value(dimension, Some(Scalar::I64))?.to_integer();
            usize::try_from(number).ok().filter(|&number| number < rank).ok_or_else(|| {
                let has = counted(rank, "dimension", "dimensions");
                let message =
                    format!("`{}` has {has}, counted from 0, so it has no dimension {number}", self.quote(array.span));
                self.error(dimension.span, message)
            })
        })?;
        Ok(match form {
            Form::Plain(view) => self.size_of(view, dimension),
            Form::Mapped(before, window) => after(before, window.sizes().swap_remove(dimension)),
        })
    }

    /// For an array, or a part of one, in the place of a single value.
    pub(super) fn not_a_value(&mut self, span: Span, what: &str) -> Reported {
        let hint =
            "arrays are indexed, named with `let`, assigned, printed and passed; compute with their elements in a loop";
        self.error_with_hint(
            span,
            format!("`{}` {what} an array, but a single value is needed here", excerpt(span.of(self.text()))),
            hint,
        )
    }
}
