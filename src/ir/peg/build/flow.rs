//! Statements, and how jumps become conditions.
//!
//! A run of statements ends in up to three ways: it falls through, it goes on to the next iteration, or it leaves the
//! loop (outside loops, the function). Each way has its condition and its own values, so a φ never has an operand from
//! a path that does not reach it. What follows an `if` with one arm that always jumps goes into the other arm; after any
//! other statement that may jump, it stands under the condition for falling through.

use std::collections::BTreeSet;

use super::Builder;
use crate::base::semantics::{Constant, Op, Position, Trap};
use crate::ir::peg::{Block, Loop, LoopId, LoopSource, Node, Range, Stmt, Value};
use crate::ir::tree::{self, VarId};

/// The statements that are still to come, the next ones last.
type Todo<'a> = Vec<&'a [tree::Stmt]>;

/// `None` stands for a value that nothing will read.
#[derive(Clone)]
struct Jump {
    taken: Value,
    carried: Vec<Option<Value>>,
    returns: Option<Value>,
    /// Empty where nothing will read them.
    results: Vec<Value>,
}

struct Flow {
    falls: Value,
    repeat: Option<Jump>,
    leave: Option<Jump>,
}

impl<'a> Builder<'a> {
    pub(super) fn body(&mut self) {
        let flow = self.sequence(vec![&self.source.body], true);
        self.function.results = flow.leave.map(|jump| jump.results).unwrap_or_default();
        if self.function.results.is_empty() {
            // It has no result, or never returns.
            let graph = &mut self.function.graph;
            self.function.results = self.source.results.iter().map(|&ty| graph.constant(Constant::zero(ty))).collect();
        }
        self.function.body = std::mem::take(&mut self.block);
    }

    /// `is_tail` where the end of the statements is the end of an iteration or of the function.
    fn sequence(&mut self, todo: Todo<'a>, is_tail: bool) -> Flow {
        let mut declared = Vec::new();
        let flow = self.statements(todo, is_tail, &mut declared);
        self.block.extend(declared.into_iter().rev());
        flow
    }

    fn statements(&mut self, mut todo: Todo<'a>, is_tail: bool, frees: &mut Block) -> Flow {
        while let Some(run) = todo.pop() {
            let Some((stmt, rest)) = run.split_first() else { continue };
            todo.extend((!rest.is_empty()).then_some(rest));
            let flow = match stmt {
                tree::Stmt::Break(_) => return self.leaving(Vec::new(), false),
                tree::Stmt::Continue(_) => return self.repeating(),
                tree::Stmt::Return(results, _) => {
                    let results = results.iter().map(|result| self.expr(result)).collect();
                    return self.leaving(results, true);
                }
                tree::Stmt::If { condition, then, otherwise, .. } => {
                    let condition = self.expr(condition);
                    let mut arms = [vec![&then[..]], vec![&otherwise[..]]];
                    if let Some(known) = self.function.graph.truth(condition) {
                        self.sequence(vec![if known { then } else { otherwise }], is_tail && todo.is_empty())
                    } else if todo.is_empty() {
                        return self.branch(condition, arms, is_tail);
                    } else if let Some(jumping) = [then, otherwise].iter().position(|arm| always_jumps(arm)) {
                        todo.append(&mut arms[1 - jumping]);
                        arms[1 - jumping] = todo;
                        return self.branch(condition, arms, is_tail);
                    } else {
                        self.branch(condition, arms, false)
                    }
                }
                tree::Stmt::Block(inner) => self.sequence(vec![inner], is_tail && todo.is_empty()),
                tree::Stmt::For(repeat) => self.for_loop(repeat),
                tree::Stmt::While { condition, body, position } => self.while_loop(condition, body, *position),
                _ => {
                    self.simple(stmt, frees);
                    continue;
                }
            };
            match self.function.graph.truth(flow.falls) {
                Some(true) => {}
                Some(false) => return flow,
                None if todo.is_empty() && !is_tail => return flow,
                None => return self.under_flag(flow, todo, is_tail),
            }
        }
        match (is_tail, self.level) {
            (false, _) => self.falling(),
            (true, Some(_)) => self.repeating(),
            (true, None) => self.leaving(Vec::new(), true),
        }
    }

    pub(super) fn simple(&mut self, stmt: &tree::Stmt, frees: &mut Block) {
        match stmt {
            tree::Stmt::Assign(variable, value, _) => {
                let value = self.expr(value);
                self.assign(*variable, value);
            }
            tree::Stmt::Declare { array, sizes, cells, position } => {
                frees.push(Stmt::Free(self.declare(*array, sizes, cells.as_deref(), *position)));
            }
            tree::Stmt::Store { element, update, value } => self.store(element, *update, value),
            tree::Stmt::Swap(arrays) => self.block.push(Stmt::Swap(arrays.map(|array| self.arrays[&array]))),
            tree::Stmt::SameSize { expected, found, position } => {
                let (expected, found) = (self.expr(expected), self.expr(found));
                self.check_size(expected, found, *position);
            }
            tree::Stmt::Require { condition, message, position } => {
                let holds = self.expr(condition);
                self.check(holds, Trap::Rule(message), *position);
            }
            tree::Stmt::Call(call) => _ = self.call(call),
            tree::Stmt::Unpack(variables, call) => {
                for (&variable, result) in variables.iter().zip(self.call(call)) {
                    self.variables.set(variable, result);
                }
            }
            tree::Stmt::Input(input, position) => _ = self.input(*input, *position),
            tree::Stmt::Assert { condition, why, position } => {
                let holds = self.expr(condition);
                self.check(holds, Trap::Assertion(why.clone()), *position);
            }
            tree::Stmt::Print(pieces, _) => self.print(pieces),
            _ => unreachable!("`statements` handles whatever may jump"),
        }
    }

    fn bool(&mut self, value: bool) -> Value {
        self.function.graph.constant(value)
    }

    fn falling(&mut self) -> Flow {
        Flow { falls: self.bool(true), repeat: None, leave: None }
    }

    fn jump(&mut self) -> Jump {
        let carried = self.carried.iter().map(|&variable| Some(self.variables.get(variable))).collect();
        Jump { taken: self.bool(true), carried, returns: None, results: Vec::new() }
    }

    fn repeating(&mut self) -> Flow {
        Flow { falls: self.bool(false), repeat: Some(self.jump()), leave: None }
    }

    fn leaving(&mut self, results: Vec<Value>, returns: bool) -> Flow {
        let mut jump = Jump { returns: Some(self.bool(returns)), results, ..self.jump() };
        if returns {
            jump.carried.fill(None);
        }
        Flow { falls: self.bool(false), repeat: None, leave: Some(jump) }
    }

    fn branch(&mut self, condition: Value, arms: [Todo<'a>; 2], is_tail: bool) -> Flow {
        let mark = self.variables.mark();
        let [(then_block, then, then_values), (otherwise_block, otherwise, otherwise_values)] = arms.map(|arm| {
            let (block, flow) = self.nested(|builder| builder.sequence(arm, is_tail));
            (block, flow, self.variables.undo(mark))
        });
        self.push_if(condition, then_block, otherwise_block);
        let assigned: BTreeSet<VarId> = then_values.keys().chain(otherwise_values.keys()).copied().collect();
        for variable in assigned {
            let [then, otherwise] = [(&then, &then_values), (&otherwise, &otherwise_values)].map(|(flow, values)| {
                let value = values.get(&variable).copied().unwrap_or_else(|| self.variables.get(variable));
                (self.function.graph.truth(flow.falls) != Some(false)).then_some(value)
            });
            if let Some(value) = self.merge_values(condition, then, otherwise) {
                self.variables.set(variable, value);
            }
        }
        self.merge(condition, then, otherwise)
    }

    /// Builds what follows a statement that falls through only sometimes.
    fn under_flag(&mut self, mut first: Flow, todo: Todo<'a>, is_tail: bool) -> Flow {
        let flag = std::mem::replace(&mut first.falls, self.bool(false));
        if let (Some(only), None) | (None, Some(only)) = (&mut first.repeat, &mut first.leave) {
            only.taken = self.bool(true);
        }
        let (block, rest) = self.nested(|builder| builder.sequence(todo, is_tail));
        self.push_if(flag, block, Block::new());
        self.merge(flag, rest, first)
    }

    fn merge(&mut self, condition: Value, then: Flow, otherwise: Flow) -> Flow {
        Flow {
            falls: self.function.graph.phi(condition, then.falls, otherwise.falls),
            repeat: self.merge_jumps(condition, then.repeat, otherwise.repeat),
            leave: self.merge_jumps(condition, then.leave, otherwise.leave),
        }
    }

    fn merge_jumps(&mut self, condition: Value, then: Option<Jump>, otherwise: Option<Jump>) -> Option<Jump> {
        let never = self.bool(false);
        let [when_then, when_otherwise] = [&then, &otherwise].map(|jump| jump.as_ref().map_or(never, |j| j.taken));
        let taken = self.function.graph.phi(condition, when_then, when_otherwise);
        let (Some(then), Some(otherwise)) = (&then, &otherwise) else {
            return then.or(otherwise).map(|only| Jump { taken, ..only });
        };
        let results = (0..then.results.len().max(otherwise.results.len()))
            .filter_map(|k| {
                self.merge_values(condition, then.results.get(k).copied(), otherwise.results.get(k).copied())
            })
            .collect();
        let pairs = then.carried.iter().zip(&otherwise.carried);
        Some(Jump {
            taken,
            carried: pairs.map(|(&then, &otherwise)| self.merge_values(condition, then, otherwise)).collect(),
            returns: self.merge_values(condition, then.returns, otherwise.returns),
            results,
        })
    }

    fn merge_values(&mut self, condition: Value, then: Option<Value>, otherwise: Option<Value>) -> Option<Value> {
        match (then, otherwise) {
            (Some(then), Some(otherwise)) => Some(self.function.graph.phi(condition, then, otherwise)),
            _ => then.or(otherwise),
        }
    }

    fn for_loop(&mut self, source: &'a tree::For) -> Flow {
        let (start, end) = (self.expr(&source.start), self.expr(&source.end));
        let step = source.step.as_ref().map(|step| self.expr(step));
        let graph = &mut self.function.graph;
        let (zero, step) = (graph.constant(0i64), step.unwrap_or_else(|| graph.constant(1i64)));
        let holds = graph.op(Op::Lt, &[zero, step]);
        self.check(holds, Trap::Step(step), source.position);
        let range = Range { start, end, step, inclusive: source.inclusive, reverse: source.reverse, bounded: false };
        let counter = Some(self.source.locals.variables[source.counter].name.clone());
        self.repeat(LoopSource::new(source.position, counter), Some(range), &source.body, |builder, id| {
            let counter = builder.function.graph.add(Node::Counter(id));
            builder.variables.set(source.counter, counter);
            builder.function.graph.add(Node::Finished(id))
        })
    }

    fn while_loop(&mut self, condition: &tree::Expr, body: &'a [tree::Stmt], position: Position) -> Flow {
        self.repeat(LoopSource::new(position, None), None, body, |builder, _| {
            let condition = builder.expr(condition);
            builder.function.graph.op(Op::Not, &[condition])
        })
    }

    /// `test` builds the start of an iteration, and gives the condition under which the loop is done.
    fn repeat(
        &mut self,
        source: LoopSource,
        range: Option<Range>,
        body: &'a [tree::Stmt],
        test: impl FnOnce(&mut Self, LoopId) -> Value,
    ) -> Flow {
        let id = self.function.graph.new_loop(self.level, source);
        let mut assigned = BTreeSet::new();
        collect_assigned(body, &mut assigned);
        let carried: Vec<VarId> = assigned.into_iter().filter(|&v| self.variables.is_declared(v)).collect();
        let mark = self.variables.mark();
        let thetas: Vec<Value> = carried.iter().map(|&variable| self.open_theta(id, variable)).collect();
        let outer = (self.level.replace(id), std::mem::replace(&mut self.carried, carried));

        let (mut head, done) = self.nested(|builder| test(builder, id));
        let finish = self.leaving(Vec::new(), false).leave;
        let (mut body, flow) = self.nested(|builder| builder.sequence(vec![body], true));
        if flow.leave.is_some() {
            let rest = std::mem::take(&mut body);
            match self.function.graph.truth(done) {
                Some(false) => head.extend(rest),
                _ => head.extend(self.nested(|builder| builder.push_if(done, Block::new(), rest)).0),
            }
        }
        let leave = self.merge_jumps(done, finish, flow.leave).expect("a loop can finish");
        for (&theta, next) in thetas.iter().zip(flow.repeat.iter().flat_map(|jump| &jump.carried)) {
            self.function.graph.close_theta(theta, next.unwrap_or(theta));
        }

        self.variables.undo(mark);
        self.level = outer.0;
        let carried = std::mem::replace(&mut self.carried, outer.1);
        let finite = range.is_some();
        let exit = leave.taken;
        self.block.push(Stmt::Loop(Loop { id, range, head, exit, body, finite, few_trips: None, parallel: None }));
        self.after_loop(id, &carried, leave)
    }

    fn open_theta(&mut self, id: LoopId, variable: VarId) -> Value {
        let theta = self.function.graph.open_theta(id, self.variables.get(variable));
        self.name(theta, variable);
        self.variables.set(variable, theta);
        theta
    }

    /// Takes the values that leave a loop, and passes on a `return` from inside it.
    fn after_loop(&mut self, id: LoopId, carried: &[VarId], leave: Jump) -> Flow {
        let graph = &mut self.function.graph;
        let mut last = |value: Option<Value>| value.map(|value| graph.eval(id, value, leave.taken));
        for (&variable, &value) in carried.iter().zip(&leave.carried) {
            if let Some(value) = last(value) {
                self.variables.set(variable, value);
            }
        }
        let returns = last(leave.returns);
        let results = leave.results.iter().filter_map(|&result| last(Some(result))).collect();
        let Some(returns) = returns.filter(|&returns| graph.truth(returns) != Some(false)) else {
            return self.falling();
        };
        let (returning, falling) = (self.leaving(results, true), self.falling());
        self.merge(returns, returning, falling)
    }
}

fn always_jumps(block: &[tree::Stmt]) -> bool {
    match block.last() {
        Some(tree::Stmt::Break(_) | tree::Stmt::Continue(_) | tree::Stmt::Return(..)) => true,
        Some(tree::Stmt::If { then, otherwise, .. }) => always_jumps(then) && always_jumps(otherwise),
        Some(tree::Stmt::Block(inner)) => always_jumps(inner),
        _ => false,
    }
}

fn collect_assigned(block: &[tree::Stmt], assigned: &mut BTreeSet<VarId>) {
    for stmt in block {
        match stmt {
            tree::Stmt::Assign(variable, ..) => _ = assigned.insert(*variable),
            tree::Stmt::For(repeat) => collect_assigned(&repeat.body, assigned),
            tree::Stmt::While { body, .. } | tree::Stmt::Block(body) => collect_assigned(body, assigned),
            tree::Stmt::If { then, otherwise, .. } => {
                collect_assigned(then, assigned);
                collect_assigned(otherwise, assigned);
            }
            _ => {}
        }
    }
}
