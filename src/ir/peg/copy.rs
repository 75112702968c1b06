//! Copies statements and values from one function into another. Passes do not edit a graph: they copy it, and bind
//! the values that they want to differ. Values are copied on demand, so what nothing uses stays behind.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Array, ArrayId, At, Block, Function, If, Loop, LoopId, LoopLevel, Node, Part, Piece, Place, Range, Stmt, Storage,
    Value, walk,
};
use crate::base::semantics::Op;

#[derive(Clone)]
pub struct Copier<'a> {
    pub from: &'a Function,
    /// The loop of the new function in which copied statements stand.
    pub level: LoopLevel,
    values: FxHashMap<Value, Value>,
    /// The keys of `values` in the order in which they came, for `forget_since`.
    journal: Vec<Value>,
    loops: FxHashMap<LoopId, LoopId>,
    arrays: FxHashMap<ArrayId, ArrayId>,
    /// For each array that stands for a part of its new array, the cell at which that part starts.
    origins: FxHashMap<ArrayId, Vec<Value>>,
    /// For each loop that is being copied, its θs whose `next` may not exist yet.
    open: FxHashMap<LoopId, Vec<Value>>,
    /// The loops of the blocks that were skipped.
    skipped: FxHashSet<LoopId>,
    /// Values of the old function that are copied in the place of others. Each entry serves once.
    pub replacements: FxHashMap<Value, Value>,
}

impl<'a> Copier<'a> {
    /// A copier for which nothing is bound: the caller binds the parameters and the arrays that are parameters.
    pub fn new(from: &'a Function, level: LoopLevel) -> Copier<'a> {
        let (values, loops, arrays, origins, open, skipped, replacements) = Default::default();
        Copier { from, level, values, journal: Vec::new(), loops, arrays, origins, open, skipped, replacements }
    }

    /// An empty function with the signature of `from`, and a copier into it.
    pub fn rebuilding(from: &'a Function) -> (Copier<'a>, Function) {
        let Function { name, position, role, params, .. } = from;
        let mut to = Function {
            name: name.clone(),
            position: *position,
            role: *role,
            params: params.clone(),
            ..Default::default()
        };
        let mut copier = Copier::new(from, None);
        for (id, array) in from.arrays.iter().filter(|(_, array)| matches!(array.storage, Storage::Param { .. })) {
            copier.array(&mut to, id);
            debug_assert_eq!(to.arrays[id].name, array.name);
        }
        (copier, to)
    }

    /// Ends what `rebuilding` began.
    pub fn finish(self, to: Function, body: Block) -> Function {
        self.finish_with_copies(to, body).0
    }

    /// As `finish`, and gives the copy of each value too.
    pub fn finish_with_copies(mut self, mut to: Function, body: Block) -> (Function, FxHashMap<Value, Value>) {
        to.body = body;
        to.results = self.from.results.iter().map(|&result| self.value(&mut to, result)).collect();
        (to, self.values)
    }

    pub fn bind(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
        self.journal.push(old);
    }

    pub fn bind_array(&mut self, old: ArrayId, new: ArrayId) {
        self.arrays.insert(old, new);
    }

    /// As `bind_array`, for an argument that may be a row or a slice. Its cells become plain cells of `new`.
    pub fn bind_argument(&mut self, old: ArrayId, new: ArrayId, origin: Option<At>) {
        self.bind_array(old, new);
        self.origins.extend(origin.map(|origin| (old, origin.values().to_vec())));
    }

    /// Where a place in `old` is in the array that stands for it. `at` is copied already; `None` is the base.
    pub fn within(&self, to: &mut Function, old: ArrayId, at: Option<At>) -> Option<At> {
        let Some(origin) = self.origins.get(&old) else { return at };
        let mut cell = origin.clone();
        for (outer, &inner) in cell.iter_mut().rev().zip(at.iter().flat_map(At::values).rev()) {
            *outer = to.graph.op(Op::Add, &[*outer, inner]);
        }
        Some(At::Cell(cell))
    }

    pub fn copied(&self, old: Value) -> Option<Value> {
        self.values.get(&old).copied()
    }

    pub fn copied_array(&self, old: ArrayId) -> Option<ArrayId> {
        self.arrays.get(&old).copied()
    }

    /// Each with its copy, in no order.
    pub fn copied_arrays(&self) -> impl Iterator<Item = (ArrayId, ArrayId)> {
        self.arrays.iter().map(|(&old, &new)| (old, new))
    }

    pub fn checkpoint(&self) -> usize {
        self.journal.len()
    }

    /// Forgets the values copied or bound since `checkpoint`, so that the same statements can be copied once more.
    pub fn forget_since(&mut self, checkpoint: usize) {
        for old in self.journal.split_off(checkpoint) {
            // A θ of a loop that is still open must stay the one that the loop will close. It is forgotten with the loop.
            if matches!(self.from.graph.node(old), Node::Theta(id, _) if self.open.contains_key(id)) {
                self.journal.push(old);
            } else {
                self.values.remove(&old);
            }
        }
    }

    /// Ends one version of some statements, which began at `checkpoint`. Gives its copies of the values that outlast them.
    pub fn end_version(&mut self, to: &mut Function, checkpoint: usize, escaping: &[Value]) -> Vec<Value> {
        let copies = escaping.iter().map(|&value| self.value(to, value)).collect();
        self.forget_since(checkpoint);
        copies
    }

    /// Lets each such value stand for its copy in the first version where `condition` holds, and else in the second.
    pub fn join_versions(&mut self, to: &mut Function, condition: Value, escaping: &[Value], copies: [Vec<Value>; 2]) {
        let [then, otherwise] = copies;
        for ((&old, then), otherwise) in escaping.iter().zip(then).zip(otherwise) {
            self.bind(old, to.graph.phi(condition, then, otherwise));
        }
    }

    /// Leaves out a block that never runs. The values that it defines are arbitrary, and become zeros.
    pub fn skip(&mut self, to: &mut Function, block: &[Stmt]) {
        walk(block, &mut |stmt| {
            for &result in stmt.results() {
                self.bind(result, to.graph.zero(self.from.graph.ty(result)));
            }
            match stmt {
                Stmt::Loop(repeat) => _ = self.skipped.insert(repeat.id),
                Stmt::Allocate { array, .. } => {
                    if let Some(base) = self.from.graph.find(&Node::Base(*array)) {
                        self.bind(base, to.graph.constant(0i64));
                    }
                }
                _ => {}
            }
        });
    }

    /// A local array exists from its `Allocate` on; others are made when they are first named.
    pub fn array(&mut self, to: &mut Function, old: ArrayId) -> ArrayId {
        self.arrays.get(&old).copied().unwrap_or_else(|| self.new_array(to, old))
    }

    /// A fresh copy of the array, which stands for it from now on.
    pub fn new_array(&mut self, to: &mut Function, old: ArrayId) -> ArrayId {
        let array = &self.from.arrays[old];
        let storage = if let Storage::Local(_) = array.storage { Storage::Local(self.level) } else { array.storage };
        let sizes = array.sizes.iter().map(|&size| self.value(to, size)).collect();
        let new = to.arrays.push(Array { name: array.name.clone(), element: array.element, sizes, storage });
        self.bind_array(old, new);
        new
    }

    pub fn value(&mut self, to: &mut Function, old: Value) -> Value {
        if let Some(new) = self.copied(old) {
            return new;
        }
        let graph = &self.from.graph;
        let new = match *graph.node(old) {
            _ if let Some(replacement) = self.replacements.remove(&old) => return self.replace(to, old, replacement),
            Node::Param(index) => to.graph.param(index, graph.ty(old)),
            Node::Effect(effect) => unreachable!("{effect} is used before its statement in {}", self.from.name),
            Node::Base(array) => {
                let array = self.array(to, array);
                to.base(array)
            }
            Node::Eval(id, _) if self.skipped.contains(&id) => to.graph.zero(graph.ty(old)),
            Node::Theta(_, [init, next]) if next == old || next == init => self.value(to, init),
            Node::Theta(id, [init, _]) => return self.theta(to, old, id, init),
            ref node => {
                let mut node = node.clone();
                node.operands_mut().iter_mut().for_each(|operand| *operand = self.value(to, *operand));
                if let Node::Counter(id) | Node::Finished(id) | Node::Eval(id, _) | Node::Pass(id, _) = &mut node {
                    *id = self.loops[id];
                }
                to.graph.add(node)
            }
        };
        self.record(to, old, new)
    }

    /// The θs of its loop stay open meanwhile, since their next values would else lead back to `old` itself.
    fn replace(&mut self, to: &mut Function, old: Value, replacement: Value) -> Value {
        let reopened = self.from.graph.level(old).filter(|id| !self.open.contains_key(id));
        self.open.extend(reopened.map(|id| (id, Vec::new())));
        let new = self.value(to, replacement);
        self.record(to, old, new);
        let waiting = reopened.and_then(|id| self.open.remove(&id));
        waiting.into_iter().flatten().for_each(|theta| self.close_theta(to, theta));
        new
    }

    fn record(&mut self, to: &mut Function, old: Value, new: Value) -> Value {
        if let Some(name) = self.from.graph.names.get(&old) {
            to.graph.names.entry(new).or_insert_with(|| name.clone());
        }
        self.bind(old, new);
        new
    }

    fn theta(&mut self, to: &mut Function, old: Value, id: LoopId, init: Value) -> Value {
        let init = self.value(to, init);
        // The first value can lead here again, around a finished loop outside this one.
        if let Some(new) = self.copied(old) {
            return new;
        }
        let new = to.graph.open_theta(self.loops[&id], init);
        self.record(to, old, new);
        to.graph.rising.extend(self.from.graph.rising.contains(&old).then_some(new));
        match self.open.get_mut(&id) {
            Some(waiting) => waiting.push(old),
            None => self.close_theta(to, old),
        }
        new
    }

    fn close_theta(&mut self, to: &mut Function, old: Value) {
        let next = self.value(to, self.from.graph.node(old).operands()[1]);
        to.graph.close_theta(self.values[&old], next);
    }

    pub fn range(&mut self, to: &mut Function, range: Range) -> Range {
        let [start, end, step] = [range.start, range.end, range.step].map(|value| self.value(to, value));
        Range { start, end, step, ..range }
    }

    /// Gives the loop a fresh id, and enters it.
    pub fn begin_loop(&mut self, to: &mut Function, old: LoopId) -> LoopId {
        let new = to.graph.new_loop(self.level, self.from.graph.loops[old].source.clone());
        self.loops.insert(old, new);
        self.skipped.remove(&old);
        self.open.insert(old, Vec::new());
        self.level = Some(new);
        new
    }

    pub fn end_loop(&mut self, to: &mut Function, old: LoopId) {
        while let Some(theta) = self.open.get_mut(&old).and_then(Vec::pop) {
            self.close_theta(to, theta);
        }
        self.open.remove(&old);
        self.level = to.graph.loops[self.loops[&old]].parent;
    }

    pub fn block(&mut self, to: &mut Function, block: &'a [Stmt]) -> Block {
        block.iter().map(|stmt| self.stmt(to, stmt)).collect()
    }

    pub fn stmt(&mut self, to: &mut Function, stmt: &'a Stmt) -> Stmt {
        match stmt {
            Stmt::If(If { condition, then, otherwise, guard }) => Stmt::If(If {
                condition: self.value(to, *condition),
                then: self.block(to, then),
                otherwise: self.block(to, otherwise),
                guard: *guard,
            }),
            Stmt::Loop(repeat) => {
                let range = repeat.range.map(|range| self.range(to, range));
                let parallel = repeat.parallel.map(|work| self.value(to, work));
                let id = self.begin_loop(to, repeat.id);
                let head = self.block(to, &repeat.head);
                let exit = self.value(to, repeat.exit);
                let body = self.block(to, &repeat.body);
                self.end_loop(to, repeat.id);
                Stmt::Loop(Loop { id, range, head, exit, body, parallel, ..*repeat })
            }
            _ => self.simple_stmt(to, stmt.clone()),
        }
    }

    /// Copies a statement that holds no block.
    fn simple_stmt(&mut self, to: &mut Function, mut stmt: Stmt) -> Stmt {
        stmt.map_operands(|operand| self.value(to, operand));
        match &mut stmt {
            Stmt::Load { result, place } | Stmt::MaskedLoad { result, place, .. } => {
                self.place(to, place);
                *result = self.new_effect(to, *result);
            }
            Stmt::Store { place, .. } | Stmt::MaskedStore { place, .. } => self.place(to, place),
            Stmt::Allocate { array, .. } => *array = self.new_array(to, *array),
            Stmt::Free(array) => *array = self.array(to, *array),
            Stmt::Swap(arrays) => *arrays = arrays.map(|array| self.array(to, array)),
            Stmt::Call(call) => {
                let origin = |(k, &array)| Some((k, self.within(to, array, call.origin(k).cloned())?));
                call.origins = call.arrays.iter().enumerate().filter_map(origin).collect();
                call.arrays.iter_mut().for_each(|array| *array = self.array(to, *array));
                call.results.iter_mut().for_each(|result| *result = self.new_effect(to, *result));
            }
            Stmt::Print(pieces) => {
                for piece in pieces {
                    if let Piece::Array(array, _, part) = piece {
                        *part = self.part(to, *array, part.take());
                        *array = self.array(to, *array);
                    }
                }
            }
            Stmt::Input { result, .. } => *result = self.new_effect(to, *result),
            Stmt::Check { .. } | Stmt::Probe(_) | Stmt::If(_) | Stmt::Loop(_) => {}
        }
        stmt
    }

    fn place(&mut self, to: &mut Function, place: &mut Place) {
        if self.origins.contains_key(&place.array) {
            place.at = self.within(to, place.array, Some(place.at.clone())).expect("a place stays one");
        }
        place.array = self.array(to, place.array);
    }

    fn part(&mut self, to: &mut Function, old: ArrayId, part: Option<Part>) -> Option<Part> {
        let (origin, sizes) = part.map(|part| (part.origin, part.sizes)).unzip();
        let origin = self.within(to, old, origin)?;
        let whole = || self.from.arrays[old].sizes.iter().map(|&size| self.value(to, size)).collect();
        Some(Part { origin, sizes: sizes.unwrap_or_else(whole) })
    }

    pub fn new_effect(&mut self, to: &mut Function, old: Value) -> Value {
        let new = to.graph.effect(self.from.graph.ty(old), self.level);
        self.record(to, old, new)
    }
}

impl Function {
    /// The address of an array's first element.
    pub fn base(&mut self, array: ArrayId) -> Value {
        let level = if let Storage::Local(level) = self.arrays[array].storage { level } else { None };
        self.graph.base(array, level)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::peg::testing::{Case, Stage};

    #[test]
    fn a_theta_is_forgotten_with_its_loop_and_no_sooner() {
        let function =
            Case::new("fn f(n: i64) -> i64 { var x = 1; while x < n { x *= 3; } return x; }").function(Stage::Build);
        let is_theta = |&value: &Value| matches!(function.graph.node(value), Node::Theta(..));
        let (theta, id) = (function.graph.values().find(is_theta).unwrap(), LoopId(0));
        let (mut copier, mut to) = Copier::rebuilding(&function);
        let outside = copier.checkpoint();
        copier.begin_loop(&mut to, id);
        let inside = copier.checkpoint();
        let copy = copier.value(&mut to, theta);
        copier.forget_since(inside);
        assert_eq!(copier.copied(theta), Some(copy));
        copier.end_loop(&mut to, id);
        copier.forget_since(outside);
        assert_eq!(copier.copied(theta), None);
    }
}
