//! The call graph of a program in any form.

use crate::base::graph::components;
use crate::base::index::IdVec;
use crate::base::semantics::FunctionId;
use crate::ir::peg::{Program, Role, Stmt, walk};

pub struct CallGraph {
    /// For each function, the callee of each of its calls.
    pub callees: IdVec<FunctionId, Vec<FunctionId>>,
    /// The strongly connected components that the roots reach, callees before their callers.
    pub components: Vec<Vec<FunctionId>>,
    pub call_counts: IdVec<FunctionId, u32>,
    pub is_recursive: IdVec<FunctionId, bool>,
}

impl CallGraph {
    pub fn new(callees: IdVec<FunctionId, Vec<FunctionId>>, roots: impl IntoIterator<Item = FunctionId>) -> CallGraph {
        let components = components(callees.len(), roots, |id| callees[id].iter().copied());
        let mut call_counts: IdVec<FunctionId, u32> = callees.ids().map(|_| 0).collect();
        let mut is_recursive: IdVec<FunctionId, bool> = callees.ids().map(|_| false).collect();
        for component in &components {
            for &id in component {
                callees[id].iter().for_each(|&callee| call_counts[callee] += 1);
                is_recursive[id] = component.len() > 1 || callees[id].contains(&id);
            }
        }
        CallGraph { callees, components, call_counts, is_recursive }
    }

    /// The roots are the entries. A program with no entry, which can only be looked at, keeps all its functions.
    pub fn of(program: &Program) -> CallGraph {
        let functions = &program.functions;
        let mut callees: IdVec<FunctionId, Vec<FunctionId>> = functions.ids().map(|_| Vec::new()).collect();
        for (id, function) in functions.iter() {
            walk(&function.body, &mut |stmt| {
                if let Stmt::Call(call) = stmt {
                    callees[id].push(call.function);
                }
            });
        }
        let has_entry = functions.values().any(|function| function.role == Role::Entry);
        let root = if has_entry { Role::Entry } else { Role::Private };
        CallGraph::new(callees, functions.ids().filter(|&id| functions[id].role == root))
    }

    pub fn callees_first(&self) -> Vec<FunctionId> {
        self.components.concat()
    }
}
