//! Which values and statements matter, and the removal of the statements that do not.

use rustc_hash::FxHashMap;

use super::{
    Array, ArrayId, At, Block, Function, Graph, LoopId, Node, Place, Program, Role, Stmt, Storage, Value, walk,
};
use crate::base::index::IdVec;

impl Graph {
    /// Marks the values that `roots` depend on.
    pub fn reachable(&self, roots: impl IntoIterator<Item = Value>) -> IdVec<Value, bool> {
        let mut seen: IdVec<Value, bool> = self.values().map(|_| false).collect();
        let mut waiting: Vec<Value> = roots.into_iter().collect();
        while let Some(value) = waiting.pop() {
            if !std::mem::replace(&mut seen[value], true) {
                waiting.extend(self.node(value).operands());
            }
        }
        seen
    }
}

impl Program {
    /// The functions that later stages do not skip.
    pub fn used_functions(&mut self) -> impl Iterator<Item = &mut Function> {
        self.functions.values_mut().filter(|function| function.role != Role::Unused)
    }
}

impl Function {
    pub fn array_params(&self) -> impl Iterator<Item = (ArrayId, &Array)> {
        self.arrays.iter().take_while(|(_, array)| matches!(array.storage, Storage::Param { .. }))
    }

    /// Visits a statement's operands, and the sizes of the arrays whose shape it needs.
    pub fn for_each_use(&self, stmt: &Stmt, mut visit: impl FnMut(Value)) {
        stmt.for_each_operand(&mut visit);
        let mut sizes = |array: ArrayId| self.arrays[array].sizes.iter().copied().for_each(&mut visit);
        match stmt {
            Stmt::Allocate { array, .. } => sizes(*array),
            _ if let Some(Place { array, at: At::Cell(_) }) = stmt.place() => sizes(*array),
            Stmt::Print(_) => stmt.whole_arrays().into_iter().for_each(sizes),
            Stmt::Call(call) => {
                let cells = call.origins.iter().filter(|(_, at)| matches!(at, At::Cell(_)));
                cells.for_each(|&(number, _)| sizes(call.arrays[number]));
            }
            _ => {}
        }
    }

    /// Marks the values that a statement or a result depends on.
    pub fn live_values(&self) -> IdVec<Value, bool> {
        let mut roots = self.results.clone();
        walk(&self.body, &mut |stmt| self.for_each_use(stmt, |value| roots.push(value)));
        self.graph.reachable(roots)
    }

    /// Drops the loads, branches and finite loops that neither an effect nor a result depends on.
    pub fn sweep(&mut self) {
        let mut marker = Marker::default();
        marker.number(&self.body, None);
        let needed = marker.mark(self);
        retain(&mut self.body, &mut needed.into_iter());
    }
}

/// Statements are numbered in the order of `walk`.
#[derive(Default)]
struct Marker<'a> {
    /// Each statement, with the one that holds it.
    stmts: Vec<(&'a Stmt, Option<usize>)>,
    loads: FxHashMap<Value, usize>,
    loops: FxHashMap<LoopId, usize>,
    waiting: Vec<usize>,
}

impl<'a> Marker<'a> {
    fn number(&mut self, block: &'a [Stmt], parent: Option<usize>) {
        for stmt in block {
            let number = self.stmts.len();
            self.stmts.push((stmt, parent));
            match stmt {
                Stmt::Load { result, .. } | Stmt::MaskedLoad { result, .. } => _ = self.loads.insert(*result, number),
                Stmt::Loop(repeat) if repeat.finite => _ = self.loops.insert(repeat.id, number),
                Stmt::If(_) => {}
                _ => self.waiting.push(number),
            }
            stmt.blocks().for_each(|inner| self.number(inner, Some(number)));
        }
    }

    fn mark(mut self, function: &Function) -> Vec<bool> {
        let mut needed = vec![false; self.stmts.len()];
        let mut live: IdVec<Value, bool> = function.graph.values().map(|_| false).collect();
        let mut values = function.results.clone();
        loop {
            if let Some(value) = values.pop() {
                if !std::mem::replace(&mut live[value], true) {
                    let node = function.graph.node(value);
                    values.extend(node.operands());
                    match node {
                        Node::Effect(_) => self.waiting.extend(self.loads.get(&value)),
                        Node::Eval(id, _) => self.waiting.extend(self.loops.get(id)),
                        _ => {}
                    }
                }
            } else if let Some(number) = self.waiting.pop() {
                if !std::mem::replace(&mut needed[number], true) {
                    let (stmt, parent) = self.stmts[number];
                    function.for_each_use(stmt, |value| values.push(value));
                    self.waiting.extend(parent);
                }
            } else {
                return needed;
            }
        }
    }
}

fn retain(block: &mut Block, needed: &mut impl Iterator<Item = bool>) {
    block.retain_mut(|stmt| {
        let keep = needed.next() == Some(true);
        stmt.blocks_mut().for_each(|inner| retain(inner, needed));
        keep
    });
}
