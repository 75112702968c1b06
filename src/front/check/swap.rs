//! `swap`. Two whole arrays of one block end their lives together, so they only exchange their memory. Anything else is
//! written out here as assignments, in loops where it has dimensions.

use super::expr::{cast, constant};
use super::view::{array_type, length};
use super::{Checked, Checker};
use crate::base::semantics::{Op, Position, Scalar};
use crate::front::syntax::ast;
use crate::ir::tree::{Element, Expr, ExprKind, For, Line, Stmt, VarId, Variable, View};

enum Side {
    /// A variable or an element.
    Single(Expr),
    Cells(View),
}

fn assignment(place: Expr, value: Expr, line: Line) -> Stmt {
    match place.kind {
        ExprKind::Variable(variable) => Stmt::Assign(variable, value, line),
        ExprKind::Element(element) => Stmt::Store { element, update: None, value },
        _ => unreachable!("only variables and elements can change"),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn swap(&mut self, arguments: &[ast::Expr<'a>], position: Position) -> Checked<Stmt> {
        let [first, second] = [0, 1].map(|k| self.side(&arguments[k]));
        let ((mut first, shape), (mut second, other_shape)) = (first?, second?);
        if shape != other_shape {
            let [expected, found] = [shape, other_shape]
                .map(|(rank, element)| if rank == 0 { format!("`{element}`") } else { array_type(rank, element) });
            return Err(self.error(arguments[1].span, format!("expected {expected}, found {found}")));
        }
        let mut body = Vec::new();
        self.compute_subscripts(&mut first, position.line, &mut body);
        self.compute_subscripts(&mut second, position.line, &mut body);
        match (first, second) {
            (Side::Single(first), Side::Single(second)) => body.extend(self.exchange(first, second, position.line)),
            (Side::Cells(first), Side::Cells(second)) => self.swap_views([first, second], shape.0, position, &mut body),
            _ => unreachable!("the ranks are equal"),
        }
        Ok(Stmt::Block(body))
    }

    /// Also gives the rank and the element type.
    fn side(&mut self, argument: &ast::Expr<'a>) -> Checked<(Side, (usize, Scalar))> {
        if let Some(named) = self.view(argument)? {
            self.require_mutable(named.name, named.meaning)?;
            return Ok((Side::Cells(named.view), (named.rank, named.element)));
        }
        let ast::ExprKind::Place(place) = &argument.ungrouped().kind else {
            return Err(self.error(argument.span, "`swap` takes variables, elements or arrays"));
        };
        let target = self.target(place)?;
        let ty = target.ty;
        Ok((Side::Single(target), (0, ty)))
    }

    fn hidden_variable(&mut self, name: &str, ty: Scalar) -> (VarId, Expr) {
        let variable = self.scope.locals.variables.push(Variable { name: name.into(), ty });
        (variable, Expr { ty, kind: ExprKind::Variable(variable) })
    }

    /// Computes the value once, and leaves the variable that holds it in its place.
    fn hold(&mut self, name: &str, value: &mut Expr, line: Line, body: &mut Vec<Stmt>) {
        let (variable, read) = self.hidden_variable(name, value.ty);
        body.push(Stmt::Assign(variable, std::mem::replace(value, read), line));
    }

    fn compute_subscripts(&mut self, side: &mut Side, line: Line, body: &mut Vec<Stmt>) {
        let (indices, slice) = match side {
            Side::Single(Expr { kind: ExprKind::Element(element), .. }) => (&mut element.indices, None),
            Side::Single(_) => return,
            Side::Cells(view) => (&mut view.indices, view.slice.as_deref_mut()),
        };
        let bounds = slice.into_iter().flat_map(|slice| [&mut slice.start].into_iter().chain(&mut slice.end));
        indices.iter_mut().chain(bounds).for_each(|subscript| self.hold("index", subscript, line, body));
    }

    fn exchange(&mut self, first: Expr, second: Expr, line: Line) -> Vec<Stmt> {
        let (mut body, mut held) = (Vec::new(), first.clone());
        self.hold("held", &mut held, line, &mut body);
        body.extend([assignment(first, second.clone(), line), assignment(second, held, line)]);
        body
    }

    fn swap_views(&mut self, views: [View; 2], rank: usize, position: Position, body: &mut Vec<Stmt>) {
        for dimension in 0..rank {
            let [expected, found] = views.clone().map(|view| length(view, dimension));
            body.push(Stmt::SameSize { expected, found, position });
        }
        let arrays = views.each_ref().map(|view| view.array);
        // Both are in sight, so at one depth they are in one block.
        let depths = arrays.map(|array| self.scope.declared_at_depth.get(&array));
        if views.iter().all(View::is_whole) && depths[0].is_some() && depths[0] == depths[1] && arrays[0] != arrays[1] {
            arrays.into_iter().for_each(|array| self.scope.locals.arrays[array].swapped = true);
            return body.push(Stmt::Swap(arrays));
        }
        let (counters, offsets): (Vec<_>, Vec<_>) = (0..rank).map(|_| self.hidden_variable("k", Scalar::I64)).unzip();
        let [first, second] = views.clone().map(|view| self.cell(view, offsets.clone()));
        let mut nest = self.exchange(first, second, position.line);
        for (dimension, counter) in counters.into_iter().enumerate().rev() {
            let (start, end) = (constant(0_i64.into()), length(views[0].clone(), dimension));
            let header =
                For { counter, start, end, step: None, inclusive: false, reverse: false, body: nest, position };
            nest = vec![Stmt::For(Box::new(header))];
        }
        body.extend(nest);
    }

    fn cell(&self, View { array, indices, slice, position }: View, mut offsets: Vec<Expr>) -> Expr {
        if let Some(slice) = slice {
            offsets[0].kind = ExprKind::Op(Op::Add, vec![slice.start, offsets[0].clone()], position);
        }
        let indices = indices.into_iter().map(|index| cast(index, Scalar::I64, position)).chain(offsets).collect();
        Expr {
            ty: self.scope.locals.arrays[array].element,
            kind: ExprKind::Element(Element { array, indices, position }),
        }
    }
}
