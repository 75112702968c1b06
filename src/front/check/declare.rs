//! `let` and `var`: of single values, arrays and views.

use super::assign::Contents;
use super::expr::constant;
use super::hidden::number;
use super::scope::{Meaning, Owner, Role};
use super::view::Part;
use super::{Checked, Checker, Reported, all};
use crate::base::diagnostic::excerpt;
use crate::base::semantics::{Constant, Scalar};
use crate::front::syntax::ast::{self, Init};
use crate::ir::tree::{Expr, ExprKind, Stmt};

pub fn role_of(mutable: bool) -> Role {
    if mutable { Role::Mutable } else { Role::Let }
}

impl<'a> Checker<'a> {
    pub(super) fn declaration(&mut self, source: &ast::Declaration<'a>, body: &mut Vec<Stmt>) {
        let meaning = self.declared(source, body);
        self.scope.declare(source.name, meaning);
    }

    /// What the name is to mean. A wrong value of a known type still gives a meaning.
    fn declared(&mut self, source: &ast::Declaration<'a>, body: &mut Vec<Stmt>) -> Checked<Meaning> {
        let &ast::Declaration { mutable, name, ref ty, ref init } = source;
        let role = role_of(mutable);
        if init.is_none() && !(mutable && ty.is_some()) {
            let needs = if mutable { "a type or a value" } else { "a value" };
            let hint = format!("`var {}: i64;` starts as zero, and may change", excerpt(name.text));
            return Err(self.error_with_hint(name.span, format!("`{}` needs {needs}", excerpt(name.text)), hint));
        }
        let declared = ty.as_ref().map(|ty| self.scalar_type(ty.element)).transpose()?;
        if let (Some(ast::Type { sizes: Some(sizes), .. }), Some(element)) = (ty, declared) {
            return self.array_declaration(name, sizes, element, init.as_ref(), role, body);
        }
        let value = init.as_ref().map(|init| self.scalar_init(init)).transpose()?;
        let Some(ty) = declared else { return self.inferred_declaration(name, role, value.ok_or(Reported)?, body) };
        let zero = constant(Constant::zero(ty));
        let value = value.and_then(|value| self.expect(value, ty).ok()).unwrap_or(zero);
        Ok(self.variable(name, role, value, body))
    }

    /// A declaration without a type.
    pub(super) fn inferred_declaration(
        &mut self,
        name: ast::Name<'a>,
        role: Role,
        source: &ast::Expr<'a>,
        body: &mut Vec<Stmt>,
    ) -> Checked<Meaning> {
        if let Some(part) = self.part(source)? {
            return match role {
                Role::Mutable => Err(self.view_or_copy(name, &part, source)),
                _ => Ok(self.named_view(part, body)),
            };
        }
        let inferred = self.infer(source)?;
        let (is_open, ty) = (inferred.own_type().is_none(), inferred.default_type());
        let value = self.settle(inferred, ty)?;
        let meaning = self.variable(name, role, value, body);
        if let (Meaning::Variable(variable, _), true) = (meaning, is_open) {
            self.scope.untyped.insert(variable, (role, source.span));
        }
        Ok(meaning)
    }

    fn view_or_copy(&mut self, name: ast::Name<'a>, part: &Part, source: &ast::Expr<'a>) -> Reported {
        let (shown, value, element) = (excerpt(name.text), self.quote(source.span), self.type_text(part.element));
        let sizes = vec!["…"; part.rank].join(", ");
        let hint = format!(
            "`let {shown} = {value};` names the same elements, \
             and `var {shown}: [{sizes}]{element} = {value};` copies them"
        );
        self.error_with_hint(name.span, "a `var` array needs a type, with its sizes", hint)
    }

    pub(super) fn variable(&mut self, name: ast::Name<'a>, role: Role, value: Expr, body: &mut Vec<Stmt>) -> Meaning {
        let variable = self.scope.new_variable(name.text, value.ty, role);
        if role != Role::Mutable {
            self.note_value(variable, &value);
        }
        body.push(Stmt::Assign(variable, value, self.line(name.span)));
        Meaning::Variable(variable, role)
    }

    fn array_declaration(
        &mut self,
        name: ast::Name<'a>,
        sources: &[ast::Expr<'a>],
        element: Scalar,
        init: Option<&Init<'a>>,
        role: Role,
        body: &mut Vec<Stmt>,
    ) -> Checked<Meaning> {
        self.require_rank(name, sources)?;
        let (position, rank) = (self.position(name.span), sources.len());
        let shape = match init {
            Some(list @ Init::List(..)) => self.array_init(sources, list).and_then(|(sizes, cells)| {
                let cells = all(cells.into_iter().map(|cell| self.expect(cell, element)))?;
                Ok((sizes.into_iter().map(number).collect(), Some(cells)))
            }),
            _ => all(sources.iter().map(|size| self.expect(size, Scalar::I64))).map(|sizes| (sizes, None)),
        };
        let contents = match init {
            Some(Init::Scalar(value)) => self.contents(value, None, rank, element).ok(),
            _ => None,
        };
        let contents = match (contents, role) {
            (Some(Contents::Cells(part)), Role::Let) => return Ok(self.view_of_sizes(name, part, shape?.0, body)),
            (contents, _) => contents,
        };
        let array = self.scope.new_array(name.text, element, rank, role == Role::Mutable);
        self.scope.declared_at_depth.insert(array, self.scope.depth);
        if let Ok((sizes, cells)) = shape {
            sizes.iter().enumerate().for_each(|(dimension, size)| self.scope.note_size(array, dimension, size));
            body.push(Stmt::Declare { array, sizes, cells, position });
        }
        if let Some(contents) = contents {
            let mut filling = Vec::new();
            self.fill(&self.whole_window(array, position), Owner::Array(array), None, contents, position, &mut filling);
            body.push(Stmt::Block(filling));
        }
        Ok(Meaning::Array(array, role))
    }

    fn view_of_sizes(
        &mut self,
        name: ast::Name<'a>,
        part: Part<'a>,
        sizes: Vec<Expr>,
        body: &mut Vec<Stmt>,
    ) -> Meaning {
        let position = self.position(name.span);
        let sizes: Vec<Expr> = sizes.into_iter().map(|size| self.hold("size", size, position, body)).collect();
        let meaning @ Meaning::View(id, _) = self.named_view(part, body) else { unreachable!("it names a view") };
        let window = &mut self.scope.views[id].window;
        for (dimension, (expected, found)) in sizes.into_iter().zip(window.sizes()).enumerate() {
            window.rename_size(dimension, expected.clone());
            body.push(Stmt::SameSize { expected, found, position });
        }
        meaning
    }

    /// Where `value` has its type from a declaration such as `var s = 0.0;`, and the float `wanted` would have served:
    /// how to say so. An integer is taken to be meant as one, unless it `is_assigned` a float.
    pub(super) fn declaration_hint(&self, value: &Expr, wanted: Scalar, is_assigned: bool) -> Option<String> {
        if !wanted.is_float() || !(value.ty.is_float() || is_assigned && value.ty.is_integer()) {
            return None;
        }
        match &value.kind {
            ExprKind::Variable(variable) => {
                let &(role, source) = self.scope.untyped.get(variable)?;
                let keyword = if role == Role::Mutable { "var" } else { "let" };
                let (name, ty) = (excerpt(&self.scope.locals.variables[*variable].name), self.type_text(wanted));
                let declaration = format!("{keyword} {name}: {ty} = {};", self.quote(source));
                Some(format!("`{name}` is `{}` for lack of a type; declare it as `{declaration}`", value.ty))
            }
            ExprKind::Op(_, operands, _) => operands
                .iter()
                .filter(|operand| operand.ty == value.ty)
                .find_map(|operand| self.declaration_hint(operand, wanted, false)),
            _ => None,
        }
    }
}
