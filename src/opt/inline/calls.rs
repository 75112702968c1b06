//! The call graph, ordered by Tarjan's algorithm for strongly connected components.

use crate::base::index::IdVec;
use crate::base::semantics::FunctionId;
use crate::ir::peg::{Program, Role, Stmt, walk};

pub struct CallGraph {
    /// The functions that an entry can reach. A program with no entry, which can only be looked at, keeps them all.
    pub callees_first: Vec<FunctionId>,
    pub call_counts: IdVec<FunctionId, u32>,
    pub is_recursive: IdVec<FunctionId, bool>,
}

#[derive(Clone, Copy)]
enum State {
    New,
    /// At this height of the stack.
    Open(usize),
    Done,
}

struct Search<'a> {
    program: &'a Program,
    graph: CallGraph,
    states: IdVec<FunctionId, State>,
    stack: Vec<FunctionId>,
}

impl CallGraph {
    pub fn of(program: &Program) -> CallGraph {
        let functions = &program.functions;
        let graph = CallGraph {
            callees_first: Vec::new(),
            call_counts: functions.ids().map(|_| 0).collect(),
            is_recursive: functions.ids().map(|_| false).collect(),
        };
        let states = functions.ids().map(|_| State::New).collect();
        let mut search = Search { program, graph, states, stack: Vec::new() };
        let has_entry = functions.values().any(|function| function.role == Role::Entry);
        let root = if has_entry { Role::Entry } else { Role::Private };
        for id in functions.ids().filter(|&id| functions[id].role == root) {
            search.visit(id);
        }
        search.graph
    }
}

impl Search<'_> {
    /// Returns the lowest height on the stack that the function's calls lead back to.
    fn visit(&mut self, id: FunctionId) -> usize {
        match self.states[id] {
            State::Open(height) => return height,
            State::Done => return usize::MAX,
            State::New => {}
        }
        let height = self.stack.len();
        self.states[id] = State::Open(height);
        self.stack.push(id);
        let mut lowest = usize::MAX;
        walk(&self.program.functions[id].body, &mut |stmt| {
            if let Stmt::Call(call) = stmt {
                self.graph.call_counts[call.function] += 1;
                lowest = lowest.min(self.visit(call.function));
            }
        });
        self.graph.is_recursive[id] = lowest <= height;
        if lowest < height {
            return lowest;
        }
        for member in self.stack.drain(height..).rev() {
            self.states[member] = State::Done;
            self.graph.callees_first.push(member);
        }
        usize::MAX
    }
}
