//! The few identities that the graph applies as nodes are made, so that no pass has to clean up after itself.
//! Everything that involves a choice is left to saturation.

use smallvec::SmallVec;

use super::{Graph, Node, Value};
use crate::base::semantics::{Constant, Math, Op, Scalar};

impl Graph {
    pub(super) fn fold(&mut self, node: &Node) -> Option<Value> {
        match *node {
            Node::Op(op, ref operands) => self.fold_op(op, operands),
            Node::Phi([condition, then, otherwise]) => self.fold_phi(condition, then, otherwise),
            Node::Eval(id, [value, _]) => (!self.varies_in(value, id)).then_some(value),
            Node::Lane(lane, vector) => match self.node(vector) {
                Node::Splat(_, scalar) => Some(*scalar),
                Node::Pack(lanes) => Some(lanes[usize::from(lane)]),
                _ => None,
            },
            Node::Reverse(vector) => match *self.node(vector) {
                Node::Reverse(original) => Some(original),
                Node::Splat(..) => Some(vector),
                _ => None,
            },
            _ => None,
        }
    }

    fn fold_phi(&mut self, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
        if let Some(known) = self.as_constant(condition) {
            return Some(if known.is_true() { then } else { otherwise });
        }
        if then == otherwise {
            return Some(then);
        }
        if let Node::Op(Op::Not, negated) = self.node(condition) {
            return Some(self.phi(negated[0], otherwise, then));
        }
        let (then, otherwise) = (self.as_constant(then)?, self.as_constant(otherwise)?);
        (otherwise.ty() == Scalar::Bool)
            .then(|| if then.is_true() { condition } else { self.op(Op::Not, &[condition]) })
    }

    fn fold_op(&mut self, op: Op, operands: &[Value]) -> Option<Value> {
        let constants: Option<SmallVec<[Constant; 3]>> = operands.iter().map(|&v| self.as_constant(v)).collect();
        if let Some(constants) = constants {
            return Some(self.constant(op.apply(&constants)));
        }
        let ty = self.ty(operands[0]);
        match (op, operands) {
            (Op::Gt, &[a, b]) => Some(self.op(Op::Lt, &[b, a])),
            (Op::Ge, &[a, b]) => Some(self.op(Op::Le, &[b, a])),
            (Op::Math(Math::Power(2)), &[a, _]) => Some(a),
            (Op::Math(Math::Power(4)), &[a, _]) => Some(self.op(Op::Mul, &[a, a])),
            (Op::Cast(to), &[a]) if to == ty.element => Some(a),
            (Op::Not, &[a]) => match self.node(a) {
                Node::Op(Op::Not, inner) => Some(inner[0]),
                _ => None,
            },
            (_, &[a, b]) if op.is_commutative() && self.as_constant(a).is_some() => Some(self.op(op, &[b, a])),
            (_, &[a, b]) if !ty.element.is_float() && !ty.is_vector() => self.fold_integers(op, a, b),
            _ => None,
        }
    }

    fn fold_integers(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let is_bool = self.ty(a).element == Scalar::Bool;
        match (op, self.as_constant(b).map(Constant::bits)) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr, Some(0)) | (Op::Mul | Op::Div, Some(1)) => {
                Some(a)
            }
            (Op::Mul | Op::And, Some(0)) => Some(b),
            (Op::And, Some(1)) if is_bool => Some(a),
            (Op::Or, Some(1)) if is_bool => Some(b),
            (Op::Sub | Op::Xor, _) if a == b => Some(self.zero(self.ty(a))),
            (Op::And | Op::Or | Op::Min | Op::Max, _) if a == b => Some(a),
            (Op::Min | Op::Max, _) => self.carried_last(op, a, b).or_else(|| self.carried_last(op, b, a)),
            _ if a == b && op.is_comparison() => Some(self.constant(matches!(op, Op::Eq | Op::Le))),
            _ => None,
        }
    }

    /// Reorders `min(min(x, y), z)` so that a value from the previous iteration waits for only one of the two.
    fn carried_last(&mut self, op: Op, pair: Value, other: Value) -> Option<Value> {
        let is_carried = |value: Value| match self.node(value) {
            Node::Op(Op::Add | Op::Sub, terms) => terms.iter().any(|&term| matches!(self.node(term), Node::Theta(..))),
            node => matches!(node, Node::Theta(..)),
        };
        let Node::Op(inner, operands) = self.node(pair) else { return None };
        let at = operands.iter().position(|&operand| is_carried(operand)).filter(|_| *inner == op)?;
        let (carried, rest) = (operands[at], operands[1 - at]);
        let is_data = |value: Value| match self.node(value) {
            Node::Op(_, terms) => terms.iter().any(|&term| matches!(self.node(term), Node::Effect(_))),
            node => matches!(node, Node::Effect(_)),
        };
        if is_carried(rest) || is_carried(other) || !is_data(other) {
            return None;
        }
        let early = self.add_verbatim(Node::Op(op, [rest, other][..].into()));
        Some(self.add_verbatim(Node::Op(op, [early, carried][..].into())))
    }
}
