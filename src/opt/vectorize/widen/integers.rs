//! Integers in the narrowest lanes that their ranges and their users allow, and the instructions that such lanes have.
//!
//! The low bits of a sum or a product need only the low bits of its operands. Any other operator needs lanes that hold
//! its operands whole. Nothing is computed in narrower lanes than it comes from, since narrowing costs a shuffle.

use super::Widener;
use crate::analysis::interval::Interval;
use crate::base::semantics::Scalar::{self, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use crate::base::semantics::{Constant, Op, VectorOp};
use crate::config::effort;
use crate::config::options::Pass;
use crate::ir::peg::{Node, Value};
use crate::opt::chains::reciprocal;
use crate::opt::vectorize::shapes::UNIFORM;
use crate::opt::vectors::by_power_of_two;

/// The narrowest type of at least so many bits that holds the range, and where both do, the one with this sign.
fn holding(range: Interval, least_bits: u32, is_signed: bool) -> Option<Scalar> {
    let widths = [8, 16, 32, 64].into_iter().filter(|&bits| bits >= least_bits);
    widths.flat_map(|bits| [is_signed, !is_signed].map(|sign| Scalar::integer(bits, sign))).find(|&ty| range.fits(ty))
}

impl Widener<'_> {
    fn range(&self, value: Value) -> Interval {
        self.shapes[value].range
    }

    /// Whether the value can be had whole in lanes of this type, without narrowing any.
    pub(super) fn lies_in(&self, value: Value, ty: Scalar) -> bool {
        self.range(value).fits(ty) && self.shapes[value].source_bits <= ty.bits()
    }

    /// The two operands, if the value is this operator and does not wrap.
    pub(super) fn operands_of(&self, value: Value, wanted: Op) -> Option<[Value; 2]> {
        match self.from.node(value) {
            _ if self.is_leaf(value) => None,
            Node::Op(Op::Cast(to), operand)
                if to.is_integer() && self.type_of(operand[0]).is_integer() && self.range(operand[0]).fits(*to) =>
            {
                self.operands_of(operand[0], wanted)
            }
            Node::Op(op, operands) if *op == wanted => {
                let pair = [operands[0], operands[operands.len() - 1]];
                let is_exact = matches!(op, Op::Min | Op::Max | Op::Shr)
                    || self.range(value) != Interval::full(self.type_of(value));
                is_exact.then_some(pair)
            }
            _ => None,
        }
    }

    fn number(&self, value: Value) -> Option<i128> {
        self.from.as_constant(value).map(Constant::to_integer)
    }

    pub(super) fn integer(&mut self, value: Value, to: Scalar) -> Value {
        let own = self.type_of(value);
        if let Node::Op(Op::Cast(_), operands) = self.from.node(value)
            && !self.is_leaf(value)
        {
            let (operand, from) = (operands[0], self.type_of(operands[0]));
            if from == Scalar::Bool {
                let mask = self.vector(operand);
                return self.cast(mask, to);
            } else if from.is_integer() && (to.bits() <= own.bits() || self.range(operand).fits(own)) {
                return self.vector_as(operand, to);
            }
        }
        if let Some(clamped) = self.clamped(value, to) {
            return clamped;
        }
        let ty = self.working_type(value, to.bits());
        let vector = self.computed(value, ty);
        let (range, signed) = (self.range(value), Scalar::integer(ty.bits(), true));
        let fills_registers = ty.bits() * u32::from(self.lanes) > self.machine.vector_bits;
        let packed = holding(range, to.bits(), false).filter(|packed| packed.bits() == to.bits());
        match packed {
            // One instruction packs two registers, where it need not cut off bits.
            Some(packed) if fills_registers && to.bits() < ty.bits() && ty.bits() <= 32 => {
                let vector = self.cast(vector, signed);
                let vector = self.vector_op(VectorOp::Saturate(packed), &[vector]);
                self.cast(vector, to)
            }
            _ => self.cast(vector, to),
        }
    }

    /// The lanes for its last operator, where so many low bits of the result are wanted.
    fn working_type(&self, value: Value, wanted: u32) -> Scalar {
        let (own, facts, node) = (self.type_of(value), self.shapes[value], self.from.node(value));
        let op = match node {
            _ if self.is_leaf(value) => return own,
            Node::Op(op, _) => *op,
            _ => Op::Add,
        };
        let operands = node.operands();
        let counts = self.range(operands[operands.len() - 1]);
        let count_bits =
            if counts.lo < 0 || counts.hi >= own.bits().into() { own.bits() } else { counts.hi as u32 + 1 };
        // No target multiplies or shifts bytes.
        let least = facts.source_bits.max(match op {
            Op::Mul | Op::Div | Op::Rem => 16,
            Op::Shl | Op::Shr if counts.lo == counts.hi => count_bits.max(16),
            Op::Shl | Op::Shr => count_bits.max(32),
            _ => 8,
        });
        let exact = match op {
            _ if let Some((_, _, ty)) = self.narrow_instruction(value) => return ty,
            Op::Add | Op::Sub | Op::Mul | Op::Neg | Op::Not | Op::And | Op::Or | Op::Xor | Op::Shl => {
                let whole = holding(facts.range, least, false).unwrap_or(own);
                Some(Scalar::integer(whole.bits().min(wanted).max(least).next_power_of_two(), whole.is_signed()))
            }
            Op::Shr => holding(self.range(operands[0]), least, false),
            Op::Min | Op::Max | Op::Abs | Op::Div | Op::Rem | Op::Popcount => {
                let all = operands.iter().fold(facts.range, |all, &operand| all.hull(self.range(operand)));
                holding(all, least, false).filter(|_| op != Op::Popcount || all.lo >= 0)
            }
            _ => None,
        };
        exact
            .filter(|ty| ty.bits() < own.bits() || ty.bits() == own.bits() && matches!(op, Op::Div | Op::Rem))
            .unwrap_or(own)
    }

    /// The operands of `abs(a - b)`.
    pub(super) fn distance(&self, value: Value) -> Option<[Value; 2]> {
        self.operands_of(self.operands_of(value, Op::Abs)?[0], Op::Sub)
    }

    /// Where the value is a distance, a rounded mean or the high half of a product of narrow operands: the operator that
    /// tells which, the operands, and their lanes.
    fn narrow_instruction(&self, value: Value) -> Option<(Op, [Value; 2], Scalar)> {
        let narrow = |op: Op, pair: [Value; 2], types: &[Scalar]| {
            let fits = |ty: &&Scalar| {
                ty.bits() < self.type_of(value).bits() && pair.iter().all(|&operand| self.lies_in(operand, **ty))
            };
            types.iter().find(fits).map(|&ty| (op, pair, ty))
        };
        if let Some(pair) = self.distance(value) {
            return narrow(Op::Abs, pair, &[U8, U16]);
        }
        let [shifted, count] = self.operands_of(value, Op::Shr)?;
        match self.number(count)? {
            16 => narrow(Op::MulHigh, self.operands_of(shifted, Op::Mul)?, &[I16, U16]),
            1 => {
                let [sum, _] = self.operands_of(shifted, Op::Add).filter(|pair| self.number(pair[1]) == Some(1))?;
                narrow(Op::Add, self.operands_of(sum, Op::Add)?, &[U8, U16])
            }
            _ => None,
        }
    }

    /// Whether two integers are made in the same way, as far as their low bits go.
    fn agree(&self, pair: [Value; 2], bits: u32, depth: u32) -> bool {
        let [a, b] = pair.map(|mut value| {
            while let Node::Op(Op::Cast(to), operands) = self.from.node(value)
                && self.type_of(operands[0]).is_integer()
                && to.bits().min(self.type_of(operands[0]).bits()) >= bits
            {
                value = operands[0];
            }
            value
        });
        match (self.from.node(a), self.from.node(b)) {
            _ if a == b => true,
            (Node::Const(a), Node::Const(b)) => (a.to_integer() - b.to_integer()) % (1 << bits) == 0,
            (Node::Op(op @ (Op::Add | Op::Sub | Op::Mul), ours), Node::Op(other, theirs))
                if op == other && depth > 0 =>
            {
                ours.iter().zip(theirs).all(|(&a, &b)| self.agree([a, b], bits, depth - 1))
            }
            (Node::Op(Op::Cast(_), ours), Node::Op(Op::Cast(_), theirs)) => {
                ours == theirs && self.type_of(ours[0]).is_integer()
            }
            _ => false,
        }
    }

    /// What the value is in its low bits: another, within these bounds. Those may be `min` and `max`, or tests.
    fn clamp_of(&self, value: Value, bits: u32) -> (Value, Interval) {
        let unbounded = (value, Interval::new(i128::MIN, i128::MAX));
        let extreme = [Op::Min, Op::Max].into_iter().find_map(|op| Some((op, self.operands_of(value, op)?)));
        let step = match (extreme, self.from.node(value)) {
            (Some((op, [operand, bound])), _) => {
                // Only another extreme is sure to be a clamp in all its bits.
                let is_extreme = [Op::Min, Op::Max].iter().any(|&op| self.operands_of(operand, op).is_some());
                let inner = if is_extreme { self.clamp_of(operand, bits) } else { (operand, unbounded.1) };
                self.number(bound).map(|bound| (inner, bound, op == Op::Min))
            }
            (_, &Node::Phi([test, then, otherwise])) if !self.is_leaf(value) => {
                self.test_of_bound(test, [then, otherwise], bits)
            }
            _ => None,
        };
        match step {
            Some(((inside, bounds), bound, is_upper)) if (bounds.lo..=bounds.hi).contains(&bound) => {
                (inside, if is_upper { Interval { hi: bound, ..bounds } } else { Interval { lo: bound, ..bounds } })
            }
            _ => unbounded,
        }
    }

    /// Where one arm is a bound that `test` holds a value against: the clamp that the other arm is of that value, the
    /// bound, and whether it is the upper.
    fn test_of_bound(&self, test: Value, arms: [Value; 2], bits: u32) -> Option<((Value, Interval), i128, bool)> {
        let Node::Op(Op::Lt | Op::Le, pair) = self.from.node(test) else { return None };
        let side =
            pair.iter().position(|&operand| self.type_of(operand).is_integer() && self.number(operand).is_some())?;
        let arm = arms.iter().position(|&arm| self.agree([arm, pair[side]], bits, 0))?;
        let (inside, bounds) = self.clamp_of(arms[1 - arm], bits);
        let is_same = if bounds.lo == i128::MIN && bounds.hi == i128::MAX {
            self.agree([inside, pair[1 - side]], bits, effort::BOUND_DEPTH)
        } else {
            inside == pair[1 - side]
        };
        is_same.then_some(((pair[1 - side], bounds), self.number(pair[side])?, side == arm))
    }

    /// Where the value is clamped to the limits of a type as wide as `to`.
    fn clamped(&mut self, value: Value, to: Scalar) -> Option<Value> {
        if to.bits() > self.type_of(value).bits().min(16) {
            return None;
        }
        let (inside, bounds) = self.clamp_of(value, to.bits());
        let within = |bounds: Interval| (bounds.lo.max(self.range(inside).lo), bounds.hi.min(self.range(inside).hi));
        let is_limit = |ty: &Scalar| ty.bits() == to.bits() && within(Interval::full(*ty)) == within(bounds);
        let ty = [U8, I8, U16, I16].into_iter().filter(|_| inside != value).find(is_limit)?;
        let instruction = [(Op::Add, VectorOp::SaturatingAdd), (Op::Sub, VectorOp::SaturatingSub)]
            .into_iter()
            .find_map(|(op, instruction)| {
                Some((
                    instruction,
                    self.operands_of(inside, op)
                        .filter(|pair| pair.iter().all(|&operand| self.lies_in(operand, ty)))?,
                ))
            });
        let clamped = match instruction {
            Some((instruction, pair)) => {
                let pair = pair.map(|operand| self.vector_as(operand, ty));
                self.vector_op(instruction, &pair)
            }
            None => {
                let wide =
                    [I16, I32].into_iter().find(|&wide| wide.bits() > ty.bits() && self.lies_in(inside, wide))?;
                let wide = self.vector_as(inside, wide);
                self.vector_op(VectorOp::Saturate(ty), &[wide])
            }
        };
        Some(self.cast(clamped, to))
    }

    /// An operator on integers, whose result has the type `ty`.
    pub(super) fn integer_op(&mut self, value: Value, op: Op, operands: &[Value], ty: Scalar) -> Value {
        let (a, b, own) = (operands[0], operands[operands.len() - 1], self.type_of(operands[0]));
        if let Some((instruction, pair, ty)) = self.narrow_instruction(value) {
            let pair = pair.map(|operand| self.vector_as(operand, ty));
            return match instruction {
                Op::Add => self.vector_op(VectorOp::Average, &pair),
                Op::Abs => {
                    let ends = [Op::Max, Op::Min].map(|op| self.op(op, &pair));
                    self.op(Op::Sub, &ends)
                }
                _ => self.op(instruction, &pair),
            };
        }
        let lanes = match op {
            _ if op.is_comparison() => return self.comparison(op, [a, b]),
            Op::Div | Op::Rem => return self.division(op, [a, b], ty),
            Op::Mul
                if ty.bits() == 64
                    && let Some(product) = self.low_product([a, b]) =>
            {
                return self.cast(product, ty);
            }
            Op::Cast(to) if to.is_float() => {
                if self.range(a).fits(I32) {
                    I32
                } else {
                    own
                }
            }
            Op::Cast(_) => return self.vector_as(a, ty),
            Op::Bitcast(_) => own,
            _ => ty,
        };
        let operands: Vec<Value> = operands.iter().map(|&operand| self.vector_as(operand, lanes)).collect();
        self.op(op, &operands)
    }

    fn comparison(&mut self, op: Op, pair: [Value; 2]) -> Value {
        let own = self.type_of(pair[0]);
        if let Some(within) = self.bounds_check(op, pair) {
            return within;
        }
        // A scalar compares the same once it is clamped to just outside the other's range.
        let near = |side: usize| {
            let (range, other) = (self.range(pair[side]), self.range(pair[1 - side]));
            let is_clamped = self.shapes[pair[side]].shape == UNIFORM;
            let clamp = |end: i128| if is_clamped { end.clamp(other.lo - 1, other.hi + 1) } else { end };
            Interval::new(clamp(range.lo), clamp(range.hi))
        };
        let (ranges, least) =
            ([near(0), near(1)], pair.iter().map(|&operand| self.shapes[operand].source_bits).fold(8, u32::max));
        let ty = holding(ranges[0].hull(ranges[1]), least, true).filter(|ty| ty.bits() <= own.bits()).unwrap_or(own);
        let operands = [0, 1].map(|side| {
            if self.range(pair[side]).fits(ty) {
                return self.vector_as(pair[side], ty);
            }
            let mut scalar = self.lane(pair[side], 0);
            for (op, end) in [(Op::Max, ranges[side].lo), (Op::Min, ranges[side].hi)] {
                let end = self.to.graph.constant(Constant::integer(own, end));
                scalar = self.op(op, &[scalar, end]);
            }
            let scalar = self.cast(scalar, ty);
            self.splat(scalar)
        });
        self.op(op, &operands)
    }

    /// A negative index fails its check as an unsigned number of 32 bits just as it does with 64.
    fn bounds_check(&mut self, op: Op, pair: [Value; 2]) -> Option<Value> {
        let side = [Op::Lt, Op::Le].iter().position(|&known| known == op)?;
        let (Node::Op(Op::Cast(U64), index), length) = (self.from.node(pair[side]), pair[1 - side]) else {
            return None;
        };
        let is_narrow = self.type_of(index[0]).is_integer() && self.lies_in(index[0], I32) && !self.is_leaf(pair[side]);
        if !is_narrow || self.shapes[length].shape != UNIFORM || !self.range(length).fits(I64) {
            return None;
        }
        let length = self.lane(length, 0);
        let length = self.by(Op::Min, length, 1 << 31);
        let length = self.cast(length, U32);
        let mut operands = [self.vector_as(index[0], U32), self.splat(length)];
        operands.rotate_left(side);
        Some(self.op(op, &operands))
    }

    fn low_product(&mut self, pair: [Value; 2]) -> Option<Value> {
        let ty = [(U32, U64), (I32, I64)]
            .into_iter()
            .find(|types| pair.iter().all(|&factor| self.range(factor).fits(types.0)))?
            .1;
        let operands = pair.map(|mut factor| {
            // What only clears or fills the high half is needless.
            while let Node::Op(op, operands) = self.from.node(factor)
                && !self.is_leaf(factor)
                && match op {
                    Op::Cast(to) => to.bits() >= 32 && self.type_of(operands[0]).is_integer(),
                    _ => *op == Op::And && self.number(operands[1]) == Some(u32::MAX.into()),
                }
            {
                factor = operands[0];
            }
            self.vector_as(factor, ty)
        });
        Some(self.vector_op(VectorOp::LowProduct, &operands))
    }

    /// No target divides vectors of integers.
    fn division(&mut self, op: Op, [a, b]: [Value; 2], ty: Scalar) -> Value {
        let (dividend, divisor) = (self.vector_as(a, ty), self.vector_as(b, ty));
        let constant = self.number(b).map(|number| Constant::integer(ty, number));
        if let Some(shifted) = constant.and_then(|constant| by_power_of_two(&mut self.to.graph, op, dividend, constant))
        {
            return shifted;
        }
        let may_overflow = ty.is_signed() && self.range(a).lo == ty.limits().0 && self.range(b).lo < 0;
        if self.shapes[b].shape == UNIFORM && !(constant.is_some() && self.options.runs(Pass::Eqsat)) {
            let divisor = self.add(Node::Lane(0, divisor));
            reciprocal::divide(&mut self.to.graph, op, [dividend, divisor])
        } else if constant.is_none() && ty.bits() <= 32 {
            // A quotient of 32-bit integers is never so near a whole number that an `f64` rounds to it.
            let [top, bottom] = [dividend, divisor].map(|operand| self.cast(operand, F64));
            let (quotient, is_zero) = (self.op(Op::Div, &[top, bottom]), self.by(Op::Eq, divisor, 0));
            let quotient = self.cast(quotient, ty);
            let mut quotient = self.select(is_zero, divisor, quotient);
            if may_overflow {
                let (negates, negated) = (self.by(Op::Eq, divisor, -1), self.op(Op::Neg, &[dividend]));
                quotient = self.select(negates, negated, quotient);
            }
            let product = self.op(Op::Mul, &[quotient, divisor]);
            if op == Op::Div { quotient } else { self.op(Op::Sub, &[dividend, product]) }
        } else {
            self.op(op, &[dividend, divisor])
        }
    }
}
