//! A value of the iteration as a vector, or as the scalar of one lane.

use rustc_hash::FxHashMap;

use super::{NOT_YET, Widener};
use crate::base::semantics::{Op, Scalar, Type};
use crate::ir::peg::{Node, Value};
use crate::opt::vectorize::carried::Carried;
use crate::opt::vectorize::iteration::Condition;
use crate::opt::vectorize::shapes::{Shape, UNIFORM};
use crate::opt::vectors::lanewise;

/// Up to this many operations are cheaper to repeat for each lane than to take out of a vector.
const LIGHT: u32 = 2;
/// Work, as the machine model prices it, that is worth a branch around it for a group in which no lane needs it.
pub const SKIPPED_WORK: i64 = 300;

impl Widener<'_> {
    pub(super) fn type_of(&self, value: Value) -> Scalar {
        self.from.ty(value).element
    }

    pub(super) fn vector(&mut self, value: Value) -> Value {
        self.vector_as(value, self.type_of(value))
    }

    /// An integer may be asked for as any integer type, which it is cast to.
    pub(super) fn vector_as(&mut self, value: Value, to: Scalar) -> Value {
        if let Some(&vector) = self.vectors.get(&(value, to)) {
            return vector;
        }
        let own = self.type_of(value);
        let vector = match self.shapes[value].shape {
            Shape::Linear(stride) if stride == 0 || to.bits() <= own.bits() => {
                let first = self.lane(value, 0);
                let first = self.cast(first, to);
                let (first, steps) = (self.splat(first), (stride != 0).then(|| self.steps_of(to, stride)));
                steps.map_or(first, |steps| self.op(Op::Add, &[first, steps]))
            }
            Shape::Linear(_) => {
                let narrow = self.vector(value);
                self.cast(narrow, to)
            }
            Shape::Varying if own.is_integer() => self.integer(value, to),
            Shape::Varying => self.computed(value, own),
        };
        *self.vectors.entry((value, to)).or_insert(vector)
    }

    /// Whether its vector comes from somewhere else than its operands' vectors.
    pub(super) fn is_leaf(&self, value: Value) -> bool {
        self.shapes[value].is_serial
            || self.scan_of(value).is_some()
            || !matches!(self.from.node(value), Node::Op(..) | Node::Phi(_))
    }

    /// A varying value, with its last operator done in lanes of `ty`.
    pub(super) fn computed(&mut self, value: Value, ty: Scalar) -> Value {
        if let Some(&vector) = self.computed.get(&(value, ty)) {
            return vector;
        } else if self.refusal.is_some() || !self.begun.insert(value) {
            return self.missing(ty, self.lanes);
        }
        let vector = match *self.from.node(value) {
            _ if self.shapes[value].is_serial => {
                let lanes = (0..self.lanes).map(|lane| self.lane(value, lane)).collect();
                self.add(Node::Pack(lanes))
            }
            _ if let Some(k) = self.scan_of(value) => self.scanned(k),
            Node::Param(_) => self.carried_vector(value),
            Node::Effect(_) if self.analysis.body.is_flat => self.load(self.loads[&value], self.active),
            Node::Phi([condition, then, otherwise]) => self.choice(condition, [then, otherwise], ty),
            Node::Op(op, ref operands) if self.type_of(operands[0]).is_integer() => {
                self.integer_op(value, op, operands, ty)
            }
            Node::Op(op, ref operands) => {
                let operands: Vec<Value> = operands.iter().map(|&operand| self.vector(operand)).collect();
                self.op(op, &operands)
            }
            _ => self.missing(ty, self.lanes),
        };
        self.begun.remove(&value);
        *self.computed.entry((value, ty)).or_insert(vector)
    }

    /// Stands for a value that is needed before it exists.
    pub(super) fn missing(&mut self, element: Scalar, lanes: u8) -> Value {
        self.refuse(NOT_YET);
        self.to.graph.zero(Type { element, lanes })
    }

    fn choice(&mut self, condition: Value, arms: [Value; 2], ty: Scalar) -> Value {
        if self.shapes[condition].shape == UNIFORM {
            let ([then, otherwise], condition) = (arms.map(|arm| self.vector_as(arm, ty)), self.lane(condition, 0));
            return self.to.graph.phi(condition, then, otherwise);
        }
        let (mask, [then, otherwise]) = (self.vector(condition), arms.map(|arm| self.vector_as(arm, ty)));
        let mut chosen = self.select(mask, then, otherwise);
        if let Some(side) = arms.iter().position(|&arm| self.shapes[arm].own_work >= SKIPPED_WORK) {
            let needs = if side == 0 { mask } else { self.op(Op::Not, &[mask]) };
            let is_needed = self.add(Node::Any(needs));
            chosen = self.to.graph.phi(is_needed, chosen, [otherwise, then][side]);
        }
        chosen
    }

    /// Truths stay in mask registers where only logic works on them.
    pub(super) fn select(&mut self, mask: Value, then: Value, otherwise: Value) -> Value {
        let graph = &self.to.graph;
        if self.element(then) != Scalar::Bool || !graph.ty(then).is_vector() {
            return lanewise(&mut self.to.graph, Node::Phi([mask, then, otherwise]));
        }
        let truth = |arm: Value| if let Node::Splat(_, lane) = graph.node(arm) { graph.truth(*lane) } else { None };
        let (truths, unmasked) = ([truth(then), truth(otherwise)], self.op(Op::Not, &[mask]));
        match truths {
            [Some(true), _] => self.op(Op::Or, &[mask, otherwise]),
            [Some(false), _] => self.op(Op::And, &[unmasked, otherwise]),
            [_, Some(true)] => self.op(Op::Or, &[unmasked, then]),
            [_, Some(false)] => self.op(Op::And, &[mask, then]),
            _ => {
                let parts = [[mask, then], [unmasked, otherwise]].map(|pair| self.op(Op::And, &pair));
                self.op(Op::Or, &parts)
            }
        }
    }

    pub(super) fn lane(&mut self, value: Value, lane: u8) -> Value {
        if let Some(&scalar) = self.scalars.get(&(value, lane)) {
            return scalar;
        }
        let (facts, node) = (self.shapes[value], self.from.node(value));
        let scalar = match (facts.shape, node) {
            _ if self.refusal.is_some() => self.missing(self.type_of(value), 1),
            (Shape::Linear(stride), _) if lane > 0 => {
                let first = self.lane(value, 0);
                if stride == 0 { first } else { self.by(Op::Add, first, stride.wrapping_mul(lane.into())) }
            }
            (_, Node::Const(constant)) => self.to.graph.constant(*constant),
            (UNIFORM, Node::Param(index)) => self.to.graph.param(*index, self.from.ty(value)),
            (UNIFORM, Node::Effect(_)) if self.analysis.body.is_flat => self.load(self.loads[&value], None),
            (_, Node::Param(_)) if facts.is_serial && lane > 0 && self.analysis.body.ahead.is_none() => {
                self.lane(self.analysis.iteration.function.results[self.number_of(value)], lane - 1)
            }
            (_, Node::Op(..) | Node::Phi(_))
                if facts.shape != Shape::Varying
                    || facts.is_serial
                    || facts.is_early && lane == 0
                    || self.is_cheap_by_lanes(value) =>
            {
                let mut node = node.clone();
                node.operands_mut().iter_mut().for_each(|operand| *operand = self.lane(*operand, lane));
                self.add(node)
            }
            (Shape::Varying, Node::Effect(_)) if self.weight(value, 0) == Some(0) => {
                self.load_lane(self.loads[&value], lane)
            }
            (Shape::Varying, _) if !facts.is_serial => {
                let vector = self.vector(value);
                self.add(Node::Lane(lane, vector))
            }
            _ => self.missing(self.type_of(value), 1),
        };
        *self.scalars.entry((value, lane)).or_insert(scalar)
    }

    /// The operand that varies, of a cast or of arithmetic that an address does for nothing.
    fn under_address_arithmetic(&self, value: Value) -> Option<Value> {
        let Node::Op(op, operands) = self.from.node(value) else { return None };
        let varying = operands.iter().filter(|&&operand| self.shapes[operand].shape == Shape::Varying).count();
        let is_free = matches!(op, Op::Cast(_) | Op::Add | Op::Sub | Op::Mul)
            && varying <= 1
            && self.type_of(operands[0]).is_integer();
        let most = operands.iter().copied().max_by_key(|&operand| self.shapes[operand].shape == Shape::Varying);
        most.filter(|_| is_free && self.type_of(value) == Scalar::I64 && self.scan_of(value).is_none())
    }

    fn is_cheap_by_lanes(&self, value: Value) -> bool {
        self.under_address_arithmetic(value).is_some() || self.is_light(value)
    }

    /// Whether its lanes can be had without any vector.
    pub(super) fn is_light(&self, value: Value) -> bool {
        self.weight(value, 2 * LIGHT).is_some_and(|weight| weight <= LIGHT)
    }

    /// The operations that one lane of it takes from scalar loads and counters.
    fn weight(&self, value: Value, depth: u32) -> Option<u32> {
        match self.from.node(value) {
            _ if self.shapes[value].shape != Shape::Varying => Some(0),
            Node::Effect(_) => self.loads.get(&value).is_some_and(|load| self.may_reload(load)).then_some(0),
            _ if let Some(operand) = self.under_address_arithmetic(value) => {
                self.weight(operand, depth.checked_sub(1)?)
            }
            Node::Op(op, operands)
                if !self.is_leaf(value) && !matches!(op, Op::Div | Op::Rem | Op::Sqrt | Op::Math(_)) =>
            {
                operands.iter().try_fold(1, |sum, &operand| Some(sum + self.weight(operand, depth.checked_sub(1)?)?))
            }
            _ => None,
        }
    }

    /// A value without loads as a scalar, where the carried values are as `known` has them.
    pub(super) fn evaluate(&mut self, value: Value, known: &mut FxHashMap<Value, Value>) -> Value {
        if let Some(&scalar) = known.get(&value) {
            return scalar;
        }
        let mut node = self.from.node(value).clone();
        let scalar = if node.operands().is_empty() {
            self.lane(value, 0)
        } else {
            node.operands_mut().iter_mut().for_each(|operand| *operand = self.evaluate(*operand, known));
            self.add(node)
        };
        *known.entry(value).or_insert(scalar)
    }

    pub(super) fn holds(&mut self, (condition, truth): Condition) -> Value {
        let mask = self.vector(condition);
        if truth { mask } else { self.op(Op::Not, &[mask]) }
    }

    pub(super) fn both(&mut self, first: Option<Value>, second: Value) -> Value {
        first.map_or(second, |first| self.op(Op::And, &[first, second]))
    }

    /// The lanes of `mask` in which the conditions hold, unless that is all.
    pub(super) fn mask_of(&mut self, when: &[Condition], mask: Option<Value>) -> Option<Value> {
        when.iter().fold(mask, |mask, &condition| {
            let holds = self.holds(condition);
            Some(self.both(mask, holds))
        })
    }

    /// The same, but for the conditions on which all lanes agree. Those make a scalar.
    pub(super) fn predicate(&mut self, when: &[Condition], mask: Option<Value>) -> (Value, Option<Value>) {
        let (mut uniform, varying): (Vec<Condition>, Vec<_>) =
            when.iter().partition(|part| self.shapes[part.0].shape == UNIFORM);
        uniform.iter_mut().for_each(|part| part.0 = self.lane(part.0, 0));
        (crate::opt::vectorize::iteration::conjunction(&mut self.to.graph, &uniform), self.mask_of(&varying, mask))
    }

    pub(super) fn number_of(&self, carried: Value) -> usize {
        self.analysis
            .iteration
            .carried
            .iter()
            .position(|&known| known == carried)
            .expect("only carried parameters vary")
    }

    /// The number of the scan whose next value this is.
    fn scan_of(&self, value: Value) -> Option<usize> {
        let nexts = self.analysis.iteration.function.results.iter().zip(&self.analysis.carried);
        nexts.into_iter().position(|(&next, kind)| next == value && matches!(kind, Carried::Scan(_)))
    }
}
