//! What the calls of a program mean for its code: which functions are needed, which need the run's context, and how much
//! stack they take.

use crate::analysis::calls::CallGraph;
use crate::base::index::IdVec;
use crate::base::semantics::FunctionId;
use crate::ir::linear::{End, Function, Inst, Program};

#[derive(Clone, Default)]
pub struct Node {
    pub recursive: bool,
    pub has_context: bool,
    /// It wants nothing of the runtime but to trap, and does not recurse.
    pub only_traps: bool,
}

pub struct Calls {
    pub nodes: IdVec<FunctionId, Node>,
    graph: CallGraph,
}

pub fn function(program: &Program, id: FunctionId) -> &Function {
    program.functions[id].as_ref().expect("a function that is called is there")
}

impl Calls {
    pub fn new(program: &Program, roots: &[FunctionId]) -> Calls {
        let callee = |inst: &Inst| if let Inst::Call { function, .. } = inst { Some(*function) } else { None };
        let callees = |source: &Option<Function>| source.iter().flat_map(Function::insts).filter_map(callee).collect();
        let graph = CallGraph::new(program.functions.values().map(callees).collect(), roots.iter().copied());
        let mut nodes: IdVec<FunctionId, Node> = program.functions.ids().map(|_| Node::default()).collect();
        for id in graph.callees_first() {
            let needs_context =
                |&callee: &FunctionId| nodes[callee].has_context || function(program, callee).is_parallel;
            let recursive = graph.is_recursive[id];
            let has_context = recursive
                || traps(function(program, id))
                || uses_runtime(function(program, id))
                || graph.callees[id].iter().any(needs_context);
            let is_quiet = |&callee: &FunctionId| nodes[callee].only_traps && !function(program, callee).is_parallel;
            let only_traps =
                !recursive && !uses_runtime(function(program, id)) && graph.callees[id].iter().all(is_quiet);
            nodes[id] = Node { recursive, has_context, only_traps };
        }
        Calls { nodes, graph }
    }

    pub fn needed(&self) -> Vec<FunctionId> {
        let mut needed = self.graph.callees_first();
        needed.sort_unstable();
        needed
    }

    /// For each function, the most stack that a chain of calls can take before it ends or tests the limit. Each recursive function tests
    /// it, so a component counts with its largest frame only.
    pub fn stack_needs(&self, frames: &IdVec<FunctionId, u64>) -> IdVec<FunctionId, u64> {
        let mut needs: IdVec<FunctionId, u64> = self.nodes.ids().map(|_| 0).collect();
        for component in &self.graph.components {
            let below = component.iter().flat_map(|&id| &self.graph.callees[id]).map(|&callee| needs[callee]).max();
            let need = component.iter().map(|&id| frames[id]).fold(0, Ord::max) + below.unwrap_or(0);
            component.iter().for_each(|&id| needs[id] = need);
        }
        needs
    }
}

fn traps(function: &Function) -> bool {
    function.order.iter().any(|&block| matches!(function.blocks[block].end, End::Trap(..)))
}

fn uses_runtime(function: &Function) -> bool {
    use Inst::*;
    function.insts().any(|inst| {
        matches!(
            inst,
            Allocate { .. }
                | Free(_)
                | SelectStream(_)
                | PrintText(_)
                | PrintScalar(..)
                | PrintArray { .. }
                | Input { .. }
                | Probe(_)
        )
    })
}
