//! Statements, and whether control can pass them.

use super::expr::{cast, constant, takes_count};
use super::scope::{Meaning, Role};
use super::{Checked, Checker, Reported, all};
use crate::base::diagnostic::{Span, excerpt};
use crate::base::semantics::{Constant, Scalar};
use crate::front::syntax::{MAX_DEPTH, ast};
use crate::ir::tree::{Expr, ExprKind, For, Param, Stmt};

/// Judged by form alone, as the language says.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Continues,
    Returns,
}

impl<'a> Checker<'a> {
    /// A wrong statement is left out; the tree of a program with errors is never used.
    pub(super) fn block(&mut self, source: &[ast::Stmt<'a>]) -> (Vec<Stmt>, Flow) {
        self.scope.depth += 1;
        let block = self.scoped(|checker| {
            let (mut body, mut flow) = (Vec::with_capacity(source.len()), Flow::Continues);
            for statement in source {
                let (checked, own_flow) = checker.statement(statement);
                body.extend(checked.ok());
                if own_flow == Flow::Returns {
                    flow = Flow::Returns;
                }
            }
            (body, flow)
        });
        self.scope.depth -= 1;
        block
    }

    fn statement(&mut self, statement: &ast::Stmt<'a>) -> (Checked<Stmt>, Flow) {
        let jumps = matches!(statement, ast::Stmt::Break(_) | ast::Stmt::Continue(_) | ast::Stmt::Return(..));
        self.scope.bounds.jumps += usize::from(jumps);
        let checked = match statement {
            ast::Stmt::Declare(declaration) => self.declaration(declaration),
            ast::Stmt::Assign(assignment) => self.assignment(assignment),
            ast::Stmt::For(source) => self.for_loop(source),
            ast::Stmt::Call(call) => self.call_statement(call),
            ast::Stmt::Break(keyword) => {
                self.enclosing_loop(*keyword).map(|breaks| *breaks = true).map(|()| Stmt::Break(self.line(*keyword)))
            }
            ast::Stmt::Continue(keyword) => {
                self.enclosing_loop(*keyword).map(drop).map(|()| Stmt::Continue(self.line(*keyword)))
            }
            ast::Stmt::While(keyword, condition, body) => return self.while_loop(*keyword, condition, body),
            ast::Stmt::If(arms, otherwise) => return self.branches(arms, otherwise.as_deref().unwrap_or_default()),
            ast::Stmt::Return(keyword, value) => return (self.returning(*keyword, value.as_ref()), Flow::Returns),
            ast::Stmt::Block(body) => {
                let (body, flow) = self.block(body);
                return (Ok(Stmt::Block(body)), flow);
            }
        };
        (checked, Flow::Continues)
    }

    fn declaration(&mut self, ast::Declaration { mutable, name, ty, init }: &ast::Declaration<'a>) -> Checked<Stmt> {
        let role = if *mutable { Role::Mutable } else { Role::Let };
        if init.is_none() && !(*mutable && ty.is_some()) {
            self.scope.bind(name.text, Err(Reported));
            let needs = if *mutable { "a type or a value" } else { "a value" };
            let hint = format!("`var {}: i64;` starts as zero, and may change", excerpt(name.text));
            return Err(self.error_with_hint(name.span, format!("`{}` needs {needs}", excerpt(name.text)), hint));
        }
        if let Some(ast::Type { sizes: Some(sizes), scalar }) = ty {
            return self.array_declaration(*name, sizes, *scalar, init.as_ref(), role);
        }
        let declared = ty.as_ref().map(|ty| ty.scalar);
        let value = match init {
            Some(init) => self.scalar_init(init).and_then(|value| self.expect_if_given(value, declared)),
            None => declared.map(|ty| constant(Constant::zero(ty))).ok_or(Reported),
        };
        let is_list = matches!(init, Some(ast::Init::List(..)));
        let Some(ty) = declared.filter(|_| !is_list).or(value.as_ref().ok().map(|value| value.ty)) else {
            self.scope.bind(name.text, Err(Reported));
            return Err(Reported);
        };
        let (variable, value) = (self.scope.declare_variable(name.text, ty, role), value?);
        self.scope.usage.watch(Param::Scalar(variable), *name);
        if role == Role::Let {
            self.scope.bounds.fix(variable, self.scope.bounds.of(&value));
        }
        Ok(Stmt::Assign(variable, value, self.line(name.span)))
    }

    fn array_declaration(
        &mut self,
        name: ast::Name<'a>,
        sizes: &[ast::Expr<'a>],
        element: Scalar,
        init: Option<&ast::Init<'a>>,
        role: Role,
    ) -> Checked<Stmt> {
        self.require_rank(name, sizes).inspect_err(|_| self.scope.bind(name.text, Err(Reported)))?;
        let contents = match init {
            None => all(sizes.iter().map(|size| self.expect(size, Scalar::I64))).map(|sizes| (sizes, None)),
            Some(init) => self.array_init(sizes, init).and_then(|(sizes, cells)| {
                let cells = all(cells.into_iter().map(|cell| self.expect(cell, element)))?;
                Ok((sizes.into_iter().map(|size| constant(size.into())).collect(), Some(cells)))
            }),
        };
        let array = self.scope.new_array(name.text, element, sizes.len(), role == Role::Mutable);
        self.scope.bind(name.text, Ok(Meaning::Array(array, role)));
        self.scope.declared_at_depth.insert(array, self.scope.depth);
        self.scope.usage.watch(Param::Array(array), name);
        let (sizes, cells) = contents?;
        for (dimension, size) in sizes.iter().enumerate() {
            self.scope.bounds.set_size(array, dimension, self.scope.bounds.of(size));
        }
        Ok(Stmt::Declare { array, sizes, cells, position: self.position(name.span) })
    }

    fn assignment(&mut self, ast::Assignment { place, update, value }: &ast::Assignment<'a>) -> Checked<Stmt> {
        if let Some(source) = value.bare_name().filter(|_| update.is_none() && place.indices.is_none())
            && [place.name, source].iter().all(|name| self.scope.is_array(name.text))
        {
            let hint = format!(
                "copy it in a loop, or exchange the two: `swap({}, {});`",
                excerpt(place.name.text),
                excerpt(source.text)
            );
            return Err(self.error_with_hint(place.name.span, "an array cannot be assigned as a whole", hint));
        }
        let target = self.target(place).inspect_err(|_| drop(self.infer(value)))?;
        let ty = target.ty;
        let value = match *update {
            Some((op, at)) if takes_count(op) => self.integer(value).map(|count| cast(count, ty, self.position(at))),
            _ => self.expect(value, ty),
        };
        let update = match *update {
            Some((op, at)) => Some((self.require_accepts(op, at, ty)?, self.position(at))),
            None => None,
        };
        let value = value?;
        Ok(match (target.kind, update) {
            (ExprKind::Element(element), _) => Stmt::Store { element, update, value },
            (ExprKind::Variable(variable), None) => Stmt::Assign(variable, value, self.line(place.name.span)),
            (old @ ExprKind::Variable(variable), Some((op, position))) => {
                let kind = ExprKind::Op(op, vec![Expr { ty, kind: old }, value], position);
                Stmt::Assign(variable, Expr { ty, kind }, self.line(place.name.span))
            }
            _ => unreachable!("only variables and elements can change"),
        })
    }

    pub(super) fn target(&mut self, place: &ast::Place<'a>) -> Checked<Expr> {
        let reported = self.errors.len();
        let meaning = self.lookup(place.name).inspect_err(|_| {
            if let (Some(error), None) = (self.errors.get_mut(reported), &place.indices) {
                error.hint.get_or_insert_with(|| format!("declare it: `var {} = …;`", excerpt(place.name.text)));
            }
        })?;
        let target = self.place(place, meaning)?;
        // The caller reads what is written to a parameter.
        if !matches!(meaning, Meaning::Array(array, _) if !self.scope.declared_at_depth.contains_key(&array)) {
            self.scope.usage.count(meaning, -1);
        }
        self.require_mutable(place.name, meaning).map(|()| target)
    }

    fn for_loop(&mut self, source: &ast::For<'a>) -> Checked<Stmt> {
        let [start, end] = [&source.start, &source.end].map(|bound| self.expect(bound, Scalar::I64));
        let step = source.step.as_ref().map(|step| self.expect(step, Scalar::I64)).transpose();
        let [least, end_value] = [&start, &end].map(|bound| self.scope.bounds.of(bound.as_ref().ok()?));
        let greatest =
            end_value.filter(|_| source.step.is_none()).and_then(|end| end.plus(i64::from(source.inclusive) - 1));
        let (counter, (body, _)) = self.scoped(|checker| {
            let counter = checker.scope.declare_variable(source.counter.text, Scalar::I64, Role::Counter);
            checker.scope.bounds.enter_loop(counter, [least, greatest], checker.scope.depth + 1);
            (counter, checker.loop_body(&source.body))
        });
        self.scope.bounds.leave_loop().into_iter().for_each(|warning| self.warn(warning));
        let (inclusive, reverse, position) = (source.inclusive, source.reverse, self.position(source.keyword));
        Ok(Stmt::For(Box::new(For {
            counter,
            start: start?,
            end: end?,
            step: step?,
            inclusive,
            reverse,
            body,
            position,
        })))
    }

    fn while_loop(
        &mut self,
        keyword: Span,
        condition: &ast::Expr<'a>,
        body: &[ast::Stmt<'a>],
    ) -> (Checked<Stmt>, Flow) {
        let endless = matches!(condition.ungrouped().kind, ast::ExprKind::Bool(true));
        let condition = self.expect(condition, Scalar::Bool);
        let (body, breaks) = self.loop_body(body);
        let checked = condition.map(|condition| Stmt::While { condition, body, position: self.position(keyword) });
        (checked, if endless && !breaks { Flow::Returns } else { Flow::Continues })
    }

    /// Also says whether the loop has a `break` of its own.
    fn loop_body(&mut self, body: &[ast::Stmt<'a>]) -> (Vec<Stmt>, bool) {
        self.scope.loops.push(false);
        let (body, _) = self.block(body);
        (body, self.scope.loops.pop() == Some(true))
    }

    fn enclosing_loop(&mut self, keyword: Span) -> Checked<&mut bool> {
        if self.scope.loops.is_empty() {
            self.error(keyword, format!("`{}` stands outside a loop", self.quote(keyword)));
        }
        self.scope.loops.last_mut().ok_or(Reported)
    }

    fn branches(
        &mut self,
        arms: &[(ast::Expr<'a>, Vec<ast::Stmt<'a>>)],
        otherwise: &[ast::Stmt<'a>],
    ) -> (Checked<Stmt>, Flow) {
        let [(condition, then), later @ ..] = arms else { unreachable!("an `if` has a first arm") };
        if self.scope.depth + later.len() > MAX_DEPTH {
            let message = format!("this chain of `else if` makes a statement more than {MAX_DEPTH} levels deep");
            return (
                Err(self.error_with_hint(condition.span, message, "look the values up in a `const` array")),
                Flow::Returns,
            );
        }
        let (line, condition) = (self.line(condition.span), self.expect(condition, Scalar::Bool));
        let (then, then_flow) = self.block(then);
        let (otherwise, flow) = if later.is_empty() {
            self.block(otherwise)
        } else {
            self.scope.depth += 1;
            let (rest, flow) = self.branches(later, otherwise);
            self.scope.depth -= 1;
            (rest.into_iter().collect(), flow)
        };
        let checked = condition.map(|condition| Stmt::If { condition, then, otherwise, line });
        (checked, if then_flow == Flow::Returns { flow } else { Flow::Continues })
    }

    fn returning(&mut self, keyword: Span, value: Option<&ast::Expr<'a>>) -> Checked<Stmt> {
        match (value, self.scope.result) {
            (None, None) => Ok(Stmt::Return(None, self.line(keyword))),
            (Some(value), Some(ty)) => Ok(Stmt::Return(Some(self.expect(value, ty)?), self.line(keyword))),
            (None, Some(ty)) => Err(self.error(keyword, format!("this `return` needs a value of type `{ty}`"))),
            (Some(value), None) => {
                let hint = format!("declare one after the parameters: `-> {}`", self.unasked(value)?.ty);
                Err(self.error_with_hint(value.span, "this function has no result", hint))
            }
        }
    }
}
