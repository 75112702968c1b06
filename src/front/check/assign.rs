//! Assignments: to a variable, to an element, and to all the cells of an array or a view.

use super::expr::{cast, takes_count};
use super::hidden::{ending_in, hoisted, truth};
use super::scope::{Meaning, Owner};
use super::view::Part;
use super::window::Window;
use super::{Checked, Checker};
use crate::base::diagnostic::{Span, excerpt};
use crate::base::semantics::{Op, Position, Scalar};
use crate::front::syntax::ast;
use crate::ir::tree::{Expr, ExprKind, Line, Stmt};

type Update = Option<(Op, Position)>;

/// What the cells of an array get.
pub enum Contents<'a> {
    Scalar(Expr),
    Cells(Part<'a>),
}

/// `place` is a variable or an element, with whatever must be computed before it.
pub fn assignment(place: Expr, update: Update, value: Expr, line: Line) -> Stmt {
    let mut before = Vec::new();
    let Expr { ty, kind } = hoisted(place, &mut before);
    let last = match (kind, update) {
        (ExprKind::Element(element), _) => Stmt::Store { element, update, value },
        (ExprKind::Variable(variable), None) => Stmt::Assign(variable, value, line),
        (old @ ExprKind::Variable(variable), Some((op, position))) => {
            let kind = ExprKind::Op(op, vec![Expr { ty, kind: old }, value], position);
            Stmt::Assign(variable, Expr { ty, kind }, line)
        }
        _ => unreachable!("only variables and elements can change"),
    };
    ending_in(before, last)
}

impl<'a> Checker<'a> {
    pub(super) fn assignment(&mut self, source: &ast::Assignment<'a>) -> Checked<Stmt> {
        let ast::Assignment { place, update, value } = source;
        if let Some(part) = self.named_part(place)? {
            return self.assignment_to_cells(part, *update, value);
        }
        let target = self.target(place).inspect_err(|_| drop(self.infer(value)))?;
        let value = self.operand(value, *update, target.ty, Some(&target));
        let update = self.update(*update, target.ty)?;
        Ok(assignment(target, update, value?, self.line(place.name.span)))
    }

    pub(super) fn target(&mut self, place: &ast::Place<'a>) -> Checked<Expr> {
        let reported = self.errors.len();
        let meaning = self.lookup(place.name).inspect_err(|_| {
            if let (Some(error), None) = (self.errors.get_mut(reported), &place.indices) {
                error.hint.get_or_insert_with(|| format!("declare it: `var {} = …;`", excerpt(place.name.text)));
            }
        })?;
        let target = self.place(place, meaning)?;
        self.note_write(meaning);
        self.require_mutable(place.name, meaning).map(|()| target)
    }

    /// Takes back the read that looking up the name has counted. Others may read what a parameter or a view is given.
    fn note_write(&mut self, meaning: Meaning) {
        match meaning {
            Meaning::Array(array, _) if !self.scope.declared_at_depth.contains_key(&array) => {}
            Meaning::View(..) => {}
            _ => self.scope.usage.count(meaning, -1),
        }
    }

    fn update(&mut self, update: Option<(Op, Span)>, ty: Scalar) -> Checked<Update> {
        update.map(|(op, at)| Ok((self.require_accepts(op, at, ty)?, self.position(at)))).transpose()
    }

    /// The single value on the right of an assignment.
    fn operand(
        &mut self,
        value: &ast::Expr<'a>,
        update: Option<(Op, Span)>,
        ty: Scalar,
        target: Option<&Expr>,
    ) -> Checked<Expr> {
        if let Some((_, at)) = update.filter(|&(op, _)| takes_count(op)) {
            return self.integer(value).map(|count| cast(count, ty, self.position(at)));
        }
        let inferred = self.infer(value)?;
        if let Some(found) = inferred.own_type().filter(|&found| found != ty)
            && let Some(hint) = target.and_then(|target| self.declaration_hint(target, found, true))
        {
            return Err(self.error_with_hint(value.span, format!("expected `{ty}`, found `{found}`"), hint));
        }
        self.settle(inferred, ty)
    }

    fn assignment_to_cells(
        &mut self,
        part: Part<'a>,
        update: Option<(Op, Span)>,
        value: &ast::Expr<'a>,
    ) -> Checked<Stmt> {
        self.note_write(part.meaning);
        let contents = self.contents(value, update, part.rank, part.element);
        self.require_mutable(part.name, part.meaning)?;
        let (update, position) = (self.update(update, part.element)?, self.position(part.name.span));
        let mut body = Vec::new();
        let window = self.window_of(part.form, &mut body);
        self.fill(&window, part.owner, update, contents?, position, &mut body);
        Ok(Stmt::Block(body))
    }

    pub(super) fn contents(
        &mut self,
        value: &ast::Expr<'a>,
        update: Option<(Op, Span)>,
        rank: usize,
        element: Scalar,
    ) -> Checked<Contents<'a>> {
        match self.part(value)? {
            Some(part) => self.require_shape(&part, rank, element, value.span).map(|()| Contents::Cells(part)),
            None => self.operand(value, update, element, None).map(Contents::Scalar),
        }
    }

    /// The result is as if all of the contents were read before anything is written.
    pub(super) fn fill(
        &mut self,
        to: &Window,
        owner: Owner,
        update: Update,
        contents: Contents<'a>,
        position: Position,
        body: &mut Vec<Stmt>,
    ) {
        let part = match contents {
            Contents::Cells(part) => part,
            Contents::Scalar(value) => {
                let value = self.hold("value", value, position, body);
                return body.extend(self.nest(&to.sizes(), false, position, |checker, indices| {
                    vec![assignment(checker.element_at(to, indices.to_vec(), position), update, value, position.line)]
                }));
            }
        };
        let from = self.window_of(part.form, body);
        same_sizes([to, &from], position, body);
        let copy = |checker: &mut Self, reverse| checker.copy(to, update, &from, reverse, position);
        if owner != part.owner {
            return body.extend(copy(self, false));
        }
        let (direction, apart) = (self.may_copy_forwards(to, &from, position), self.are_apart([to, &from], position));
        let is_shift = direction.is_some();
        let careful = |checker: &mut Self| {
            if is_shift {
                return copy(checker, true);
            }
            let mut body = Vec::new();
            let saved = checker.snapshot(&from, position, &mut body);
            body.extend(checker.copy(to, update, &saved, false, position));
            body
        };
        let condition = direction.filter(|_| truth(&apart) != Some(true)).unwrap_or(apart);
        match truth(&condition) {
            Some(true) => body.extend(copy(self, false)),
            Some(false) => body.extend(careful(self)),
            None => body.push(Stmt::If {
                condition,
                then: copy(self, false),
                otherwise: careful(self),
                line: position.line,
            }),
        }
    }

    fn copy(&mut self, to: &Window, update: Update, from: &Window, reverse: bool, position: Position) -> Vec<Stmt> {
        self.nest(&to.sizes(), reverse, position, |checker, indices| {
            let [place, value] = [to, from].map(|window| checker.element_at(window, indices.to_vec(), position));
            vec![assignment(place, update, value, position.line)]
        })
    }

    /// Copies the cells into an array of their own, which lives to the end of `body`.
    pub(super) fn snapshot(&mut self, from: &Window, position: Position, body: &mut Vec<Stmt>) -> Window {
        let (sizes, element) = (from.sizes(), self.scope.locals.arrays[from.array].element);
        let array = self.scope.new_array("copy", element, sizes.len(), true);
        body.push(Stmt::Declare { array, sizes, cells: None, position });
        let saved = self.whole_window(array, position);
        body.extend(self.copy(&saved, None, from, false, position));
        saved
    }
}

pub fn same_sizes([expected, found]: [&Window; 2], position: Position, body: &mut Vec<Stmt>) {
    let pairs = expected.sizes().into_iter().zip(found.sizes());
    body.extend(pairs.map(|(expected, found)| Stmt::SameSize { expected, found, position }));
}
