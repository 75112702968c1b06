//! The pure part of a PEG. Every node is total, so it may be computed anywhere that its operands exist.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{ArrayId, LoopSource};
use crate::base::index::{IdVec, define_id};
use crate::base::semantics::{Constant, Op, Scalar, Type, VectorOp};

define_id!(Value, "v");
define_id!(LoopId, "L");
define_id!(EffectId, "e");

/// The innermost loop in which a value may vary.
pub type LoopLevel = Option<LoopId>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Const(Constant),
    /// A scalar parameter of the function.
    Param(u32),
    /// The result of the one load, call or input that names it, in the current iteration of the loops around that.
    /// Where a branch skipped the statement the value is arbitrary, and must not matter.
    Effect(EffectId),
    /// The address of an array's first element, an `i64`. A local array has one only after its `Allocate`.
    Base(ArrayId),
    /// The counter of a loop that has a `Range`. It is arbitrary once the range is `Finished`.
    Counter(LoopId),
    /// True in the iteration after the last value of a loop's `Range`.
    Finished(LoopId),
    Op(Op, SmallVec<[Value; 3]>),
    /// Condition, then, else. A vector condition chooses lane by lane.
    Phi([Value; 3]),
    /// The first operand in a loop's first iteration, and then the second as the previous iteration ended.
    Theta(LoopId, [Value; 2]),
    /// A value, and the `Pass` that says in which iteration to take it. It exists only after the loop's statement.
    Eval(LoopId, [Value; 2]),
    /// The first iteration in which the loop's `exit` holds. Only `Eval` uses it.
    Pass(LoopId, Value),
    /// A vector with one scalar in this many lanes.
    Splat(u8, Value),
    /// A vector of these scalars.
    Pack(SmallVec<[Value; 3]>),
    Lane(u8, Value),
    /// A vector with its lanes in the opposite order.
    Reverse(Value),
    /// Whether any lane of a vector of `bool` is true.
    Any(Value),
    Vector(VectorOp, SmallVec<[Value; 3]>),
}

impl Node {
    pub fn operands(&self) -> &[Value] {
        match self {
            Node::Op(_, operands) | Node::Pack(operands) | Node::Vector(_, operands) => operands,
            Node::Phi(operands) => operands,
            Node::Theta(_, operands) | Node::Eval(_, operands) => operands,
            Node::Pass(_, operand)
            | Node::Splat(_, operand)
            | Node::Lane(_, operand)
            | Node::Reverse(operand)
            | Node::Any(operand) => std::slice::from_ref(operand),
            _ => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Value] {
        match self {
            Node::Op(_, operands) | Node::Pack(operands) | Node::Vector(_, operands) => operands,
            Node::Phi(operands) => operands,
            Node::Theta(_, operands) | Node::Eval(_, operands) => operands,
            Node::Pass(_, operand)
            | Node::Splat(_, operand)
            | Node::Lane(_, operand)
            | Node::Reverse(operand)
            | Node::Any(operand) => std::slice::from_mut(operand),
            _ => &mut [],
        }
    }
}

#[derive(Clone, Debug)]
pub struct LoopInfo {
    pub parent: LoopLevel,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub source: LoopSource,
}

#[derive(Clone, Debug)]
struct Entry {
    node: Node,
    ty: Type,
    level: LoopLevel,
}

/// Equal nodes share one value, except θs. Operands are older than their node, except a θ's `next`.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    entries: IdVec<Value, Entry>,
    shared: FxHashMap<Node, Value>,
    effects: u32,
    pub loops: IdVec<LoopId, LoopInfo>,
    /// Source names of parameters, sizes and θs, and under `lists_loops` of all variables. They are for remarks and printing only.
    pub names: FxHashMap<Value, Arc<str>>,
    /// Some `i64` θs that go up without wrapping, in every iteration up to the one that leaves the loop.
    pub rising: FxHashSet<Value>,
}

impl Graph {
    pub fn node(&self, value: Value) -> &Node {
        &self.entries[value].node
    }

    pub fn ty(&self, value: Value) -> Type {
        self.entries[value].ty
    }

    pub fn level(&self, value: Value) -> LoopLevel {
        self.entries[value].level
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        self.entries.ids()
    }

    pub fn find(&self, node: &Node) -> Option<Value> {
        self.shared.get(node).copied()
    }

    pub fn as_constant(&self, value: Value) -> Option<Constant> {
        if let Node::Const(constant) = self.node(value) { Some(*constant) } else { None }
    }

    /// The value of an `i64` constant.
    pub fn as_i64(&self, value: Value) -> Option<i64> {
        self.as_constant(value).filter(|constant| constant.ty() == Scalar::I64).map(|constant| constant.bits() as i64)
    }

    /// The value of a `bool` constant.
    pub fn truth(&self, value: Value) -> Option<bool> {
        self.as_constant(value).filter(|constant| constant.ty() == Scalar::Bool).map(Constant::is_true)
    }

    /// A value of any type whose bits are all 0.
    pub fn zero(&mut self, ty: Type) -> Value {
        let zero = self.constant(Constant::zero(ty.element));
        if ty.is_vector() { self.add(Node::Splat(ty.lanes, zero)) } else { zero }
    }

    pub fn new_loop(&mut self, parent: LoopLevel, source: LoopSource) -> LoopId {
        self.loops.push(LoopInfo { parent, depth: self.depth(parent) + 1, source })
    }

    pub fn depth(&self, level: LoopLevel) -> u32 {
        level.map_or(0, |id| self.loops[id].depth)
    }

    /// Whether `inner` is `outer` or a loop inside it.
    pub fn is_within(&self, mut inner: LoopLevel, outer: LoopLevel) -> bool {
        while let Some(id) = inner.filter(|_| self.depth(inner) > self.depth(outer)) {
            inner = self.loops[id].parent;
        }
        inner == outer
    }

    pub fn varies_in(&self, value: Value, id: LoopId) -> bool {
        self.is_within(self.level(value), Some(id))
    }

    pub fn constant(&mut self, constant: impl Into<Constant>) -> Value {
        let constant = constant.into();
        self.intern(Node::Const(constant), constant.ty().into(), None)
    }

    pub fn param(&mut self, index: u32, ty: Type) -> Value {
        self.intern(Node::Param(index), ty, None)
    }

    /// A fresh result for a statement that stands in `level`.
    pub fn effect(&mut self, ty: Type, level: LoopLevel) -> Value {
        self.effects += 1;
        self.intern(Node::Effect(EffectId(self.effects - 1)), ty, level)
    }

    /// `level` is the loop in which the array is allocated.
    pub fn base(&mut self, array: ArrayId, level: LoopLevel) -> Value {
        self.intern(Node::Base(array), Scalar::I64.into(), level)
    }

    pub fn op(&mut self, op: Op, operands: &[Value]) -> Value {
        self.add(Node::Op(op, operands.into()))
    }

    pub fn phi(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.add(Node::Phi([condition, then, otherwise]))
    }

    /// `value` as it is when the loop is left.
    pub fn eval(&mut self, id: LoopId, value: Value, exit: Value) -> Value {
        let pass = self.add(Node::Pass(id, exit));
        self.add(Node::Eval(id, [value, pass]))
    }

    /// A θ that keeps its value until `close_theta` gives it a `next`.
    pub fn open_theta(&mut self, id: LoopId, init: Value) -> Value {
        let theta = Value(self.len() as u32);
        self.entries.push(Entry { node: Node::Theta(id, [init, theta]), ty: self.ty(init), level: Some(id) })
    }

    pub fn close_theta(&mut self, theta: Value, next: Value) {
        self.entries[theta].node.operands_mut()[1] = next;
    }

    /// Adds a node whose type and level follow from its operands, or gives the simpler value that it plainly equals.
    pub fn add(&mut self, node: Node) -> Value {
        self.fold(&node).unwrap_or_else(|| self.add_verbatim(node))
    }

    /// As `add`, without folding.
    pub fn add_verbatim(&mut self, node: Node) -> Value {
        let operand = |k: usize| self.ty(node.operands()[k]);
        let ty = match &node {
            Node::Const(constant) => constant.ty().into(),
            Node::Counter(_) | Node::Pass(..) => Scalar::I64.into(),
            Node::Finished(_) | Node::Any(_) => Scalar::Bool.into(),
            Node::Op(op, _) => operand(0).with_element(op.result(operand(0).element)),
            Node::Vector(op, operands) => op.result(operand(0), operand(operands.len() - 1)),
            Node::Phi(_) => operand(1),
            Node::Eval(..) | Node::Reverse(_) => operand(0),
            Node::Splat(lanes, _) => Type { lanes: *lanes, ..operand(0) },
            Node::Pack(lanes) => Type { lanes: lanes.len() as u8, ..operand(0) },
            Node::Lane(..) => operand(0).element.into(),
            Node::Param(_) | Node::Effect(_) | Node::Base(_) | Node::Theta(..) => {
                unreachable!("{node:?} has a constructor of its own")
            }
        };
        let level = match node {
            Node::Counter(id) | Node::Finished(id) => Some(id),
            Node::Eval(id, _) | Node::Pass(id, _) => self.loops[id].parent,
            _ => node.operands().iter().map(|&v| self.level(v)).max_by_key(|&level| self.depth(level)).flatten(),
        };
        self.intern(node, ty, level)
    }

    fn intern(&mut self, node: Node, ty: Type, level: LoopLevel) -> Value {
        *self.shared.entry(node).or_insert_with_key(|node| self.entries.push(Entry { node: node.clone(), ty, level }))
    }
}
