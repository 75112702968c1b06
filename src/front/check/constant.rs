//! Constants: their order, their values, and the lists that fill an array.

use rustc_hash::FxHashMap;

use super::scope::{Context, Scope};
use super::{Checked, Checker, Global, Reported, all};
use crate::base::diagnostic::{Span, counted, excerpt};
use crate::base::semantics::{Constant, Scalar, Table};
use crate::front::syntax::ast::{self, Init};
use crate::ir::interpret::{self, Trapped};
use crate::ir::tree::{ArrayId, Expr, ExprKind};

pub const MAX_RANK: usize = 8;

type InFile<'a> = (usize, &'a ast::Const<'a>);

/// Puts each constant after those it names, except along a cycle. A long chain of constants needs no deep stack.
fn in_dependency_order<'a>(constants: &[InFile<'a>]) -> Vec<InFile<'a>> {
    let mut unvisited: FxHashMap<&str, _> =
        constants.iter().map(|&constant| (constant.1.name.text, constant)).collect();
    let mut order = Vec::new();
    for (_, root) in constants {
        let mut path = vec![(None, vec![root.name.text])];
        while let Some((constant, names)) = path.last_mut() {
            match names.pop().map(|name| unvisited.remove(name)) {
                Some(Some(next)) => path.push((Some(next), names_in(next.1))),
                Some(None) => {}
                None => {
                    order.extend(*constant);
                    path.pop();
                }
            }
        }
    }
    order
}

fn names_in<'a>(constant: &ast::Const<'a>) -> Vec<&'a str> {
    fn visit<'a>(expr: &ast::Expr<'a>, names: &mut Vec<&'a str>) {
        if let ast::ExprKind::Place(place) = &expr.kind {
            names.push(place.name.text);
        }
        expr.kind.for_each_child(|child| visit(child, names));
    }
    let mut names = Vec::new();
    constant.ty.iter().flat_map(|ty| &ty.sizes).flatten().for_each(|size| visit(size, &mut names));
    let mut inits = vec![&constant.init];
    while let Some(init) = inits.pop() {
        match init {
            Init::Scalar(expr) => visit(expr, &mut names),
            Init::List(items, _) => inits.extend(items),
        }
    }
    names
}

impl<'a> Checker<'a> {
    pub(super) fn constants(&mut self, constants: &[InFile<'a>]) {
        for (file, constant) in in_dependency_order(constants) {
            self.file = file;
            self.scope = Scope::new(Context::Constant);
            let meaning = self.constant_item(constant).unwrap_or(Global::Broken);
            self.globals.entry(constant.name.text).and_modify(|definition| definition.meaning = meaning);
        }
    }

    fn constant_item(&mut self, ast::Const { name, ty, init }: &ast::Const<'a>) -> Checked<Global> {
        let element = ty.as_ref().map(|ty| self.scalar_type(ty.element)).transpose()?;
        let (Some(ast::Type { sizes: Some(sizes), .. }), Some(element)) = (ty, element) else {
            let expr = self.scalar_init(init)?;
            return self.constant_value(expr, element).map(Global::Scalar);
        };
        self.require_rank(*name, sizes)?;
        let (sizes, cells) = self.array_init(sizes, init)?;
        let cells = all(cells.into_iter().map(|cell| self.constant_value(cell, Some(element))))?;
        let table = Table { name: name.text.into(), element, sizes, cells: cells.into() };
        Ok(Global::Table(self.program.tables.push(table)))
    }

    pub(super) fn constant_value(&mut self, expr: &ast::Expr<'a>, ty: Option<Scalar>) -> Checked<Constant> {
        let checked = self.in_context(Context::Constant, |checker| checker.expect_if_given(expr, ty))?;
        self.evaluate(&checked)
            .map_err(|trap| self.error(expr.span, format!("computing this constant traps: {}", trap.message)))
    }

    pub(super) fn expect_if_given(&mut self, expr: &ast::Expr<'a>, ty: Option<Scalar>) -> Checked<Expr> {
        match ty {
            Some(ty) => self.expect(expr, ty),
            None => self.unasked(expr),
        }
    }

    fn evaluate(&self, expr: &Expr) -> Result<Constant, Trapped> {
        let values = |exprs: &[Expr]| exprs.iter().map(|expr| self.evaluate(expr)).collect::<Result<Vec<_>, _>>();
        let table = |array: ArrayId| {
            &self.program.tables[self.scope.locals.arrays[array].table.expect("a constant names only constants")]
        };
        match &expr.kind {
            ExprKind::Constant(value) => Ok(*value),
            ExprKind::Op(op, operands, position) => interpret::operate(*op, &values(operands)?, *position),
            ExprKind::If(parts) => self.evaluate(&parts[if self.evaluate(&parts[0])?.is_true() { 1 } else { 2 }]),
            ExprKind::Element(element) => {
                let table = table(element.array);
                Ok(table.cells[interpret::offset(&table.sizes, &values(&element.indices)?, element.position)?])
            }
            ExprKind::Length(view, dimension) => {
                let operands = values(&view.operands().cloned().collect::<Vec<_>>())?;
                Ok(interpret::narrow(&table(view.array).sizes, view, &operands)?.1[*dimension].into())
            }
            _ => unreachable!("refused in a constant"),
        }
    }

    pub(super) fn require_rank(&mut self, name: ast::Name<'a>, sizes: &[ast::Expr<'a>]) -> Checked<()> {
        if (1..=MAX_RANK).contains(&sizes.len()) {
            return Ok(());
        }
        let message = format!("`{}` has {} sizes, but an array has 1 to {MAX_RANK}", excerpt(name.text), sizes.len());
        Err(self.error_with_hint(name.span, message, "the type of an array looks like `[n]f64` or `[n, m]f64`"))
    }

    pub(super) fn scalar_init<'i>(&mut self, init: &'i Init<'a>) -> Checked<&'i ast::Expr<'a>> {
        match init {
            Init::Scalar(expr) => Ok(expr),
            Init::List(items, span) => {
                let hint = format!("give the name a type such as `[{}]i64`", items.len());
                Err(self.error_with_hint(*span, "a list needs the type of an array", hint))
            }
        }
    }

    /// The constant sizes of an array, and the expressions for its cells in row-major order.
    pub(super) fn array_init<'i>(
        &mut self,
        sizes: &[ast::Expr<'a>],
        init: &'i Init<'a>,
    ) -> Checked<(Vec<i64>, Vec<&'i ast::Expr<'a>>)> {
        let sizes =
            all(sizes.iter().map(|size| match self.constant_value(size, Some(Scalar::I64))?.to_integer() as i64 {
                negative @ ..0 => Err(self.error(size.span, format!("array size {negative} is negative"))),
                size => Ok(size),
            }))?;
        let mut cells = Vec::new();
        self.flatten(init, &sizes, &mut cells)?;
        Ok((sizes, cells))
    }

    fn flatten<'i>(&mut self, init: &'i Init<'a>, sizes: &[i64], cells: &mut Vec<&'i ast::Expr<'a>>) -> Checked<()> {
        match (init, sizes) {
            (Init::Scalar(expr), []) => cells.push(expr),
            (Init::List(items, _), [size, inner @ ..]) if items.len() as i64 == *size => {
                items.iter().try_for_each(|item| self.flatten(item, inner, cells))?
            }
            (Init::List(items, span), [size, ..]) => return Err(self.wrong_length(*span, items.len(), *size)),
            (Init::List(_, span), []) => return Err(self.error(*span, "expected a single value, found a list")),
            (Init::Scalar(expr), [size, ..]) => {
                let message = format!("expected a list of length {size}, found a single value");
                return Err(self.error_with_hint(
                    expr.span,
                    message,
                    "a list has a pair of brackets for each dimension",
                ));
            }
        }
        Ok(())
    }

    fn wrong_length(&mut self, list: Span, length: usize, size: i64) -> Reported {
        self.error(list, format!("this list has {}, but the type asks for {size}", counted(length, "entry", "entries")))
    }
}
