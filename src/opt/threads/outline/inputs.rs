//! What a loop takes from the function around it.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::base::semantics::Op;
use crate::config::effort;
use crate::ir::peg::{ArrayId, Function, Loop, LoopId, Node, Stmt, Storage, Value, walk};

#[derive(Default)]
pub struct Inputs {
    pub values: Vec<Value>,
    /// Each with whether the loop writes it.
    pub arrays: BTreeMap<ArrayId, bool>,
}

impl Inputs {
    pub fn of(function: &Function, repeat: &Loop) -> Inputs {
        let mut search = Search { function, id: repeat.id, seen: FxHashSet::default(), inputs: Inputs::default() };
        walk(&repeat.body, &mut |stmt| {
            function.for_each_use(stmt, |value| search.value(value, 0));
            if let Stmt::Load { place, .. } | Stmt::Store { place, .. } = stmt {
                search.array(place.array, matches!(stmt, Stmt::Store { .. }));
            }
        });
        search.inputs
    }
}

struct Search<'a> {
    function: &'a Function,
    id: LoopId,
    seen: FxHashSet<Value>,
    inputs: Inputs,
}

impl Search<'_> {
    fn array(&mut self, id: ArrayId, is_written: bool) {
        let array = &self.function.arrays[id];
        let is_from_outside = match array.storage {
            Storage::Param { .. } => true,
            Storage::Local(level) => !self.function.graph.is_within(level, Some(self.id)),
            Storage::Table(_) => false,
        };
        if is_from_outside {
            *self.inputs.arrays.entry(id).or_default() |= is_written;
            array.sizes.iter().for_each(|&size| self.value(size, 0));
        }
    }

    /// `depth` counts the invariant operators between the loop and this value.
    fn value(&mut self, value: Value, depth: u32) {
        if !self.seen.insert(value) {
            return;
        }
        let graph = &self.function.graph;
        let (node, ty) = (graph.node(value), graph.ty(value));
        let is_cheap = match *node {
            Node::Const(_) => return,
            Node::Base(array) => return self.array(array, false),
            Node::Op(op, _) => ty.is_vector() || !ty.element.is_float() && !matches!(op, Op::Div | Op::Rem),
            Node::Splat(..) | Node::Pack(_) => true,
            _ => false,
        };
        if graph.varies_in(value, self.id) {
            node.operands().iter().for_each(|&operand| self.value(operand, 0));
        } else if is_cheap && depth < effort::RECOMPUTED_DEPTH {
            node.operands().iter().for_each(|&operand| self.value(operand, depth + 1));
        } else {
            self.inputs.values.push(value);
        }
    }
}
