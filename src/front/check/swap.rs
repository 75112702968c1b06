//! `swap`. Two whole arrays of one block end their lives together, so they only exchange their memory. Anything else is
//! written out here as assignments, in loops where it has dimensions.

use super::assign::{assignment, same_sizes};
use super::hidden::hoisted;
use super::view::{Form, array_type};
use super::{Checked, Checker};
use crate::base::semantics::{Position, Scalar};
use crate::front::syntax::ast;
use crate::ir::tree::{ArrayId, Expr, ExprKind, Stmt};

enum Side {
    /// A variable or an element.
    Single(Expr),
    Cells(Form),
}

impl<'a> Checker<'a> {
    pub(super) fn swap(&mut self, arguments: &[ast::Expr<'a>], position: Position) -> Checked<Stmt> {
        let [first, second] = [0, 1].map(|k| self.side(&arguments[k]));
        let ((first, shape), (second, other_shape)) = (first?, second?);
        if shape != other_shape {
            let [expected, found] = [shape, other_shape]
                .map(|(rank, element)| if rank == 0 { format!("`{element}`") } else { array_type(rank, element) });
            return Err(self.error(arguments[1].span, format!("expected {expected}, found {found}")));
        }
        let mut body = Vec::new();
        match [first, second].map(|side| self.compute_subscripts(side, position, &mut body)) {
            [Side::Single(first), Side::Single(second)] => body.extend(self.exchange([first, second], position)),
            [Side::Cells(first), Side::Cells(second)] => self.swap_cells([first, second], position, &mut body),
            _ => unreachable!("the ranks are equal"),
        }
        Ok(Stmt::Block(body))
    }

    /// Also gives the rank and the element type.
    fn side(&mut self, argument: &ast::Expr<'a>) -> Checked<(Side, (usize, Scalar))> {
        if let Some(part) = self.part(argument)? {
            self.require_mutable(part.name, part.meaning)?;
            return Ok((Side::Cells(part.form), (part.rank, part.element)));
        }
        let ast::ExprKind::Place(place) = &argument.ungrouped().kind else {
            return Err(self.error(argument.span, "`swap` takes variables, elements or arrays"));
        };
        let target = self.target(place)?;
        let ty = target.ty;
        Ok((Side::Single(target), (0, ty)))
    }

    fn compute_subscripts(&mut self, side: Side, position: Position, body: &mut Vec<Stmt>) -> Side {
        let mut side = match side {
            Side::Single(place) => Side::Single(hoisted(place, body)),
            cells => cells,
        };
        let (indices, slice) = match &mut side {
            Side::Single(Expr { kind: ExprKind::Element(element), .. }) => (&mut element.indices, None),
            Side::Cells(Form::Plain(view)) => (&mut view.indices, view.slice.as_deref_mut()),
            Side::Cells(Form::Mapped(before, _)) => {
                body.append(before);
                return side;
            }
            Side::Single(_) => return side,
        };
        let bounds = slice.into_iter().flat_map(|slice| [&mut slice.start].into_iter().chain(&mut slice.end));
        for subscript in indices.iter_mut().chain(bounds) {
            *subscript = self.hold("index", subscript.clone(), position, body);
        }
        side
    }

    fn exchange(&mut self, places: [Expr; 2], position: Position) -> Vec<Stmt> {
        let (mut body, line) = (Vec::new(), position.line);
        let [first, second] = places.map(|place| hoisted(place, &mut body));
        let held = self.hold("held", first.clone(), position, &mut body);
        body.extend([assignment(first, None, second.clone(), line), assignment(second, None, held, line)]);
        body
    }

    fn swap_cells(&mut self, forms: [Form; 2], position: Position, body: &mut Vec<Stmt>) {
        let neighbours = self.arrays_of_one_block(&forms);
        let windows = forms.map(|form| self.window_of(form, body));
        same_sizes(windows.each_ref(), position, body);
        if let Some(arrays) = neighbours {
            arrays.into_iter().for_each(|array| self.scope.locals.arrays[array].swapped = true);
            return body.push(Stmt::Swap(arrays));
        }
        body.extend(self.nest(&windows[0].sizes(), false, position, |checker, indices| {
            let places = windows.each_ref().map(|window| checker.element_at(window, indices.to_vec(), position));
            checker.exchange(places, position)
        }));
    }

    fn arrays_of_one_block(&self, forms: &[Form; 2]) -> Option<[ArrayId; 2]> {
        let [Form::Plain(first), Form::Plain(second)] = forms else { return None };
        let arrays = [first.array, second.array];
        // Both are in sight, so at one depth they are in one block.
        let depths = arrays.map(|array| self.scope.declared_at_depth.get(&array));
        let are_whole = first.is_whole() && second.is_whole();
        (are_whole && depths[0].is_some() && depths[0] == depths[1] && arrays[0] != arrays[1]).then_some(arrays)
    }
}
