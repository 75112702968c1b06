//! The call graph: which functions are needed, which of them recurse, and which need the run's context.

use crate::base::index::IdVec;
use crate::base::semantics::FunctionId;
use crate::ir::linear::{End, Function, Inst, Program};

#[derive(Clone, Default)]
pub struct Node {
    pub recursive: bool,
    pub has_context: bool,
    callees: Vec<FunctionId>,
    /// From 1, in the order of first visits.
    visited: usize,
    finished: bool,
}

pub struct CallGraph {
    pub nodes: IdVec<FunctionId, Node>,
    /// The strongly connected components that the roots reach, callees before their callers.
    components: Vec<Vec<FunctionId>>,
}

pub fn function(program: &Program, id: FunctionId) -> &Function {
    program.functions[id].as_ref().expect("a function that is called is there")
}

impl CallGraph {
    pub fn new(program: &Program, roots: &[FunctionId]) -> CallGraph {
        let nodes = program.functions.ids().map(|_| Node::default()).collect();
        let mut graph = CallGraph { nodes, components: Vec::new() };
        let mut count = 0;
        for &root in roots {
            graph.visit(program, root, &mut Vec::new(), &mut count);
        }
        graph
    }

    pub fn needed(&self) -> Vec<FunctionId> {
        self.nodes.ids().filter(|&id| self.nodes[id].finished).collect()
    }

    /// Tarjan's algorithm. Returns the earliest visit to an unfinished function that `id` leads to.
    fn visit(&mut self, program: &Program, id: FunctionId, stack: &mut Vec<FunctionId>, count: &mut usize) -> usize {
        match &self.nodes[id] {
            Node { finished: true, .. } => return usize::MAX,
            Node { visited: 0, .. } => *count += 1,
            node => return node.visited,
        }
        let (own, depth) = (*count, stack.len());
        self.nodes[id].visited = own;
        stack.push(id);
        let source = function(program, id);
        let callees: Vec<_> = source
            .insts()
            .filter_map(|inst| if let Inst::Call { function, .. } = inst { Some(*function) } else { None })
            .collect();
        let earliest =
            callees.iter().map(|&callee| self.visit(program, callee, stack, count)).fold(usize::MAX, Ord::min);
        let recursive = earliest <= own;
        let needs_context =
            |&callee: &FunctionId| self.nodes[callee].has_context || function(program, callee).is_parallel;
        let has_context = recursive || uses_runtime(source) || callees.iter().any(needs_context);
        self.nodes[id] = Node { recursive, has_context, callees, visited: own, finished: false };
        if earliest < own {
            return earliest;
        }
        let component = stack.split_off(depth);
        component.iter().for_each(|&member| self.nodes[member].finished = true);
        self.components.push(component);
        usize::MAX
    }

    /// The most stack that a chain of calls can take before it ends or tests the limit. Each recursive function tests
    /// it, so a component counts with its largest frame only.
    pub fn stack_need(&self, frames: &IdVec<FunctionId, u64>) -> u64 {
        let mut needs: IdVec<FunctionId, u64> = self.nodes.ids().map(|_| 0).collect();
        for component in &self.components {
            let below = component.iter().flat_map(|&id| &self.nodes[id].callees).map(|&callee| needs[callee]).max();
            let need = component.iter().map(|&id| frames[id]).fold(0, Ord::max) + below.unwrap_or(0);
            component.iter().for_each(|&id| needs[id] = need);
        }
        needs.into_iter().fold(0, Ord::max)
    }
}

fn uses_runtime(function: &Function) -> bool {
    use Inst::*;
    function.order.iter().any(|&block| matches!(function.blocks[block].end, End::Trap(..)))
        || function.insts().any(|inst| {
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
