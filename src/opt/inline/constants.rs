//! Passes constants across the calls that stay: into a function whose calls all give the same, and out of one that always
//! returns the same. The second is the partial inlining of Tate and others (2009), as the call stays for its effects.
//!
//! ```text
//! fn f(x) -> i64 { print(x); return 10; }  y = f(a) * 2;      f(a); y = 20;
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls_of;
use crate::analysis::calls::CallGraph;
use crate::base::index::IdVec;
use crate::base::semantics::{Constant, FunctionId};
use crate::config::options::Pass;
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::rebuild::{Rebuild, Rewrite};
use crate::ir::peg::{Block, Function, Node, Program, Role, Stmt};

/// What a function returns, whenever it does.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Constant(Constant),
    Argument(usize),
}

/// The function with constants in place of some of its parameters, which it still takes.
pub fn specialized(function: &Function, arguments: &[Option<Constant>]) -> Function {
    let mut function = function.clone();
    let graph = &mut function.graph;
    let replacement = |(index, argument): (u32, &Option<Constant>)| {
        Some((graph.find(&Node::Param(index))?, graph.constant((*argument)?)))
    };
    let replacements = (0..).zip(arguments).filter_map(replacement).collect();
    function.replacing(replacements)
}

pub fn pass_arguments(program: &mut Program, remarks: &mut Vec<Remark>) {
    let calls = CallGraph::of(program);
    let mut given: FxHashMap<FunctionId, Vec<Option<Constant>>> = FxHashMap::default();
    for component in calls.components.iter().rev() {
        // The calls among several functions that call each other would have to be solved together.
        if let [id] = component[..]
            && program.functions[id].role == Role::Private
            && let Some(mut arguments) = given.remove(&id)
        {
            let (function, graph) = (&program.functions[id], &program.functions[id].graph);
            let in_sizes = graph.reachable(function.array_params().flat_map(|(_, array)| array.sizes.clone()));
            let own_calls: Vec<_> = calls_of(function).into_iter().filter(|call| call.function == id).collect();
            for (index, argument) in arguments.iter_mut().enumerate() {
                let param = graph.find(&Node::Param(index as u32)).filter(|&param| !in_sizes[param]);
                let keeps = |passed| Some(passed) == param || graph.as_constant(passed) == *argument;
                if param.is_none() || !own_calls.iter().all(|call| keeps(call.scalars[index])) {
                    *argument = None;
                }
            }
            if arguments.iter().any(Option::is_some) {
                let message =
                    format!("`{}` is specialized for the constants that all of its calls pass", function.name);
                remarks.push(Remark::new(Pass::Inline, vec![function.position.line], Verdict::Applied, message));
                program.functions[id] = specialized(function, &arguments);
            }
        }
        for function in component.iter().map(|&id| &program.functions[id]) {
            for call in calls_of(function) {
                let passed = call.scalars.iter().map(|&argument| function.graph.as_constant(argument));
                let common = given.entry(call.function).or_insert_with(|| passed.clone().collect());
                common
                    .iter_mut()
                    .zip(passed)
                    .for_each(|(common, passed)| _ = common.take_if(|own| Some(*own) != passed));
            }
        }
    }
}

pub fn pass_results(program: &mut Program, remarks: &mut Vec<Remark>) {
    let mut results: IdVec<FunctionId, Option<Known>> = program.functions.ids().map(|_| None).collect();
    for id in CallGraph::of(program).callees_first() {
        let function = &mut program.functions[id];
        results[id] = known_result(function, id);
        let mut has_changed = false;
        for call in calls_of(function).into_iter().filter(|call| results[call.function].is_some()) {
            let message = "the result of this call is known without inlining it";
            remarks.push(Remark::new(Pass::Inline, vec![call.position.line], Verdict::Applied, message));
            has_changed = true;
        }
        if has_changed {
            let mut user = ResultUser { rebuild: Rebuild::new(function, ()), results: &results };
            let body = user.block(&function.body);
            *function = user.rebuild.finish(body).cleaned();
            results[id] = results[id].or_else(|| known_result(function, id));
        }
    }
}

/// A call of the function itself gives the same constant, by induction on the depth of the calls.
fn known_result(function: &Function, id: FunctionId) -> Option<Known> {
    if function.results.len() > 1 {
        return None;
    }
    let own_calls = calls_of(function).into_iter().filter(|call| call.function == id);
    let returned: FxHashSet<_> = own_calls.flat_map(|call| &call.results).collect();
    let (mut waiting, mut seen, mut known, mut recurses) =
        (function.results.clone(), FxHashSet::default(), None, false);
    while let Some(value) = waiting.pop() {
        let leaf = match *function.graph.node(value) {
            Node::Const(constant) => Known::Constant(constant),
            Node::Param(index) => Known::Argument(index as usize),
            Node::Phi([_, then, otherwise]) => {
                waiting.extend([then, otherwise].into_iter().filter(|&arm| seen.insert(arm)));
                continue;
            }
            _ if returned.contains(&value) => {
                recurses = true;
                continue;
            }
            _ => return None,
        };
        if *known.get_or_insert(leaf) != leaf {
            return None;
        }
    }
    known.filter(|known| !recurses || matches!(known, Known::Constant(_)))
}

struct ResultUser<'a> {
    rebuild: Rebuild<'a>,
    results: &'a IdVec<FunctionId, Option<Known>>,
}

impl<'a> Rewrite<'a> for ResultUser<'a> {
    type Known = ();

    fn rebuild(&mut self) -> &mut Rebuild<'a> {
        &mut self.rebuild
    }

    fn block(&mut self, block: &'a [Stmt]) -> Block {
        let each = |stmt: &'a Stmt| {
            let copy = self.copy(stmt);
            if let Stmt::Call(call) = stmt
                && let Some(known) = self.results[call.function]
            {
                let result = match known {
                    Known::Constant(constant) => self.rebuild.to.graph.constant(constant),
                    Known::Argument(index) => self.rebuild.value(call.scalars[index]),
                };
                self.rebuild.copier.bind(call.results[0], result);
            }
            copy
        };
        block.iter().map(each).collect()
    }
}
