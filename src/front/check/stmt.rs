//! Statements, and whether control can pass them.

use super::expr::cast;
use super::hidden::{after, binary, number};
use super::scope::Role;
use super::{Checked, Checker, Reported};
use crate::base::diagnostic::Span;
use crate::base::semantics::{Op, Scalar};
use crate::front::syntax::{MAX_DEPTH, ast};
use crate::ir::tree::{Expr, For, Stmt};

const HUGE_BOUND: &str = "this bound does not fit the loop's `i64`";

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
                if checker.statement(statement, &mut body) == Flow::Returns {
                    flow = Flow::Returns;
                }
            }
            (body, flow)
        });
        self.scope.depth -= 1;
        block
    }

    fn statement(&mut self, statement: &ast::Stmt<'a>, body: &mut Vec<Stmt>) -> Flow {
        let jumps = matches!(statement, ast::Stmt::Break(_) | ast::Stmt::Continue(_) | ast::Stmt::Return(..));
        self.scope.bounds.jumps += usize::from(jumps);
        let continuing = |checked| (checked, Flow::Continues);
        let (checked, flow) = match statement {
            ast::Stmt::Declare(declaration) => {
                self.declaration(declaration, body);
                return Flow::Continues;
            }
            ast::Stmt::Unpack(unpacking) => {
                self.unpacking(unpacking, body);
                return Flow::Continues;
            }
            ast::Stmt::Assign(assignment) => continuing(self.assignment(assignment)),
            ast::Stmt::AssignSeveral(places, value) => continuing(self.assignment_of_several(places, value)),
            ast::Stmt::For(source) => continuing(self.for_loop(source)),
            ast::Stmt::Call(call) => continuing(self.call_statement(call)),
            ast::Stmt::Break(keyword) => {
                let found = self.enclosing_loop(*keyword).map(|breaks| *breaks = true);
                continuing(found.map(|()| Stmt::Break(self.line(*keyword))))
            }
            ast::Stmt::Continue(keyword) => {
                continuing(self.enclosing_loop(*keyword).map(drop).map(|()| Stmt::Continue(self.line(*keyword))))
            }
            ast::Stmt::While(keyword, condition, body) => self.while_loop(*keyword, condition, body),
            ast::Stmt::If(arms, otherwise) => self.branches(arms, otherwise.as_deref().unwrap_or_default()),
            ast::Stmt::Return(keyword, value) => (self.returning(*keyword, value.as_ref()), Flow::Returns),
            ast::Stmt::Block(body) => {
                let (body, flow) = self.block(body);
                (Ok(Stmt::Block(body)), flow)
            }
        };
        body.extend(checked.ok());
        flow
    }

    /// A bound or the step of a `for`, as an `i64`.
    fn loop_bound(&mut self, source: &ast::Expr<'a>) -> Checked<Expr> {
        let (bound, position, mut before) = (self.integer(source)?, self.position(source.span), Vec::new());
        let may_wrap = bound.ty == Scalar::U64;
        let mut bound = cast(bound, Scalar::I64, position);
        if may_wrap {
            bound = self.hold("bound", bound, position, &mut before);
            let condition = binary(Op::Le, number(0), bound.clone(), position);
            before.push(Stmt::Require { condition, message: HUGE_BOUND, position });
        }
        Ok(after(before, bound))
    }

    fn for_loop(&mut self, source: &ast::For<'a>) -> Checked<Stmt> {
        let [start, end] = [&source.start, &source.end].map(|bound| self.loop_bound(bound));
        let step = source.step.as_ref().map(|step| self.loop_bound(step)).transpose();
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
}
