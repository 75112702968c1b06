//! Tests once what the guard of a recursive function asks of arguments that its own calls are sure to pass on.
//!
//! The function keeps its guard, and behind it calls a copy of itself that lacks those tests.
//!
//! ```text
//! fn f(n, k) { if n < MAX && k < MAX { … f(n, k + 1) … } }      fn f(n, k) { if n < MAX && k < MAX { g(n, k) } }
//!                                                               fn g(n, k) { if k < MAX { … g(n, k + 1) … } }
//! ```

use crate::analysis::ranges::parts;
use crate::base::index::Id;
use crate::base::semantics::FunctionId;
use crate::config::effort;
use crate::config::options::{Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::{Block, Call, Copier, Function, Graph, If, Node, Program, Role, Stmt, Value, walk_hot};

/// A single test costs less than the copy.
const FEWEST_TESTS: usize = 3;

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    for id in program.functions.ids().filter(|_| options.runs(Pass::Inline)) {
        let (function, copy) = (&program.functions[id], FunctionId::new(program.functions.len()));
        let Some([outer, inner]) = split(function, id, copy) else { continue };
        let message = format!("`{}` makes part of its guard's tests only on its first entry", function.name);
        remarks.push(Remark::new(Pass::Inline, vec![function.position.line], Verdict::Applied, message));
        program.functions[id] = outer;
        program.functions.push(inner);
    }
}

fn split(function: &Function, id: FunctionId, copy: FunctionId) -> Option<[Function; 2]> {
    let [Stmt::If(guard @ If { guard: true, .. })] = &function.body[..] else { return None };
    let mut calls = Vec::new();
    walk_hot(&guard.then, &mut |stmt| match stmt {
        Stmt::Call(call) if call.function == id => calls.push(call),
        _ => {}
    });
    let position = calls.first()?.position;
    let (mut inner, tests) = (function.clone(), parts(&function.graph, guard.condition, true));
    let graph = &mut inner.graph;
    let mut lasting = tests.clone();
    lasting.retain(|&(test, truth)| {
        calls.iter().all(|call| {
            let passed = substituted(graph, test, &call.scalars, effort::CONDITION_DEPTH);
            passed.is_some_and(|passed| graph.truth(passed) == Some(truth) || tests.contains(&(passed, truth)))
        })
    });
    if lasting.len() < FEWEST_TESTS {
        return None;
    }
    let replacements = lasting.into_iter().map(|(test, truth)| (test, graph.constant(truth))).collect();
    redirect(&mut inner.body, id, copy);
    inner.role = Role::Private;

    let (mut copier, mut outer) = Copier::rebuilding(function);
    let (condition, graph) = (copier.value(&mut outer, guard.condition), &mut outer.graph);
    let scalars = (0..).zip(&function.params).map(|(index, &ty)| graph.param(index, ty)).collect();
    let results: Vec<Value> =
        function.results.iter().map(|&result| graph.effect(function.graph.ty(result), None)).collect();
    let arrays = function.array_params().map(|(array, _)| array).collect();
    let call = Call { function: copy, scalars, arrays, origins: Vec::new(), results: results.clone(), position };
    copier.skip(&mut outer, &guard.then);
    let otherwise = copier.block(&mut outer, &guard.otherwise);
    let mut outer =
        copier.finish(outer, vec![Stmt::If(If { condition, then: vec![Stmt::Call(call)], otherwise, guard: true })]);
    for (result, called) in outer.results.iter_mut().zip(results) {
        *result = outer.graph.phi(condition, called, *result);
    }
    Some([outer, inner.replacing(replacements)])
}

/// What a value of the parameters is in the callee, in the caller's terms.
fn substituted(graph: &mut Graph, value: Value, arguments: &[Value], depth: u32) -> Option<Value> {
    match graph.node(value).clone() {
        Node::Const(_) => Some(value),
        Node::Param(index) => Some(arguments[index as usize]),
        Node::Op(op, operands) => {
            let each = |operand| substituted(graph, operand, arguments, depth.checked_sub(1)?);
            let operands: Vec<Value> = operands.into_iter().map(each).collect::<Option<_>>()?;
            Some(graph.op(op, &operands))
        }
        _ => None,
    }
}

/// A fallback goes on calling the function that tests everything.
fn redirect(block: &mut Block, from: FunctionId, to: FunctionId) {
    for stmt in block {
        match stmt {
            Stmt::Call(call) if call.function == from => call.function = to,
            Stmt::If(branch) if branch.guard => redirect(&mut branch.then, from, to),
            _ => stmt.blocks_mut().for_each(|inner| redirect(inner, from, to)),
        }
    }
}
