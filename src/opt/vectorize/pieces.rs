//! Subscripts that are linear in pieces: those of a ring buffer, of a clamped window, or of the iteration before.
//!
//! A group takes it for granted that all its lanes lie on one piece, so its accesses are neighbours again. That is a check
//! on counters like any other, and the scalar loop takes the few iterations around each seam.
//!
//! ```text
//! for i { ring[at] = a[i]; at = (at + 1) % m; }    =>    for group { if at + lanes >= m { break; } ring[at..] = a[group]; … }
//! ```

use rustc_hash::FxHashMap;

use super::body::{Body, Step};
use super::iteration::{Condition, Iteration, conjuncts};
use crate::base::semantics::{Constant, Op, Scalar};
use crate::ir::peg::{Graph, Node, Value};

/// With more lanes, the scalar loop would take too much of each piece.
pub const MOST_LANES: u8 = 16;
/// A constant period below this has too many seams.
const SHORTEST_PERIOD: i128 = 128;
/// With these, the first and the last lane of a group decide each check, whatever the type.
const LEAST_BITS: u32 = 32;
const LONGEST_STRIDE: u64 = 1 << 16;
const DEEPEST: u32 = 24;

/// The values that are linear only by the checks, each with what it grows by from lane to lane.
pub type Strides = FxHashMap<Value, i64>;

#[derive(Clone, Default)]
struct Found {
    /// Of all values that have been looked at.
    strides: Strides,
    assumed: Strides,
    checks: Vec<Condition>,
}

struct Finder<'a> {
    graph: &'a mut Graph,
    /// For each carried value.
    nexts: &'a FxHashMap<Value, Value>,
    found: Found,
}

/// Adds the checks to the body.
pub fn straighten(iteration: &mut Iteration, body: &mut Body) -> Strides {
    let nexts = iteration.carried.iter().copied().zip(iteration.function.results.iter().copied()).collect();
    let mut found = Found::default();
    for access in body.accesses().into_iter().filter(|_| body.is_flat) {
        let mut finder = Finder { graph: &mut iteration.function.graph, nexts: &nexts, found: found.clone() };
        if finder.stride(access.position, DEEPEST).is_some_and(|stride| stride != 0) {
            found = finder.found;
        }
    }
    iteration.resumes |= !found.checks.is_empty();
    body.steps.extend(found.checks.into_iter().map(|holds| Step::Check { when: Vec::new(), holds }));
    found.assumed
}

impl Finder<'_> {
    fn stride(&mut self, value: Value, depth: u32) -> Option<i64> {
        if let Some(&stride) = self.found.strides.get(&value) {
            return Some(stride);
        }
        let (ty, depth) = (self.graph.ty(value).element, depth.checked_sub(1)?);
        let stride = match self.graph.node(value).clone() {
            _ if let Some(&next) = self.nexts.get(&value) => self.carried(value, next, depth)?,
            Node::Const(_) | Node::Param(_) => 0,
            Node::Op(op, operands) => self.operator(value, op, &operands, depth)?,
            Node::Phi([condition, then, otherwise]) => self.choice(value, condition, [then, otherwise], depth)?,
            _ => return None,
        };
        let is_plain = ty.is_integer() && ty.bits() >= LEAST_BITS && stride.unsigned_abs() <= LONGEST_STRIDE;
        (stride == 0 || is_plain).then(|| *self.found.strides.entry(value).or_insert(stride))
    }

    /// Its step is a guess, which the check on the first lane confirms.
    fn carried(&mut self, value: Value, next: Value, depth: u32) -> Option<i64> {
        let ty = Some(self.graph.ty(value).element).filter(|ty| ty.is_integer())?;
        let own = self.usual_step(next, value, depth / 3);
        self.found.strides.extend(own.map(|step| (value, step)));
        let stride = self.stride(next, depth).filter(|&stride| own.is_none_or(|step| step == stride))?;
        if own.is_none() || self.passes_seam(next, value) {
            let (gained, step) = (self.graph.op(Op::Sub, &[next, value]), self.number(ty, stride.into()));
            self.require(Op::Eq, gained, step);
            self.found.assumed.insert(value, stride);
        }
        Some(stride)
    }

    /// What `value` adds to `carried` away from the seams, where that is a constant other than 0.
    fn usual_step(&self, value: Value, carried: Value, depth: u32) -> Option<i64> {
        self.offset(value, carried, depth).filter(|&step| step != 0)
    }

    fn offset(&self, value: Value, carried: Value, depth: u32) -> Option<i64> {
        let of = |operand: Value| self.offset(operand, carried, depth.checked_sub(1)?);
        match self.graph.node(value) {
            _ if value == carried => Some(0),
            Node::Op(op @ (Op::Add | Op::Sub), pair) => {
                let amount = self.graph.as_constant(pair[1])?.to_integer() as i64;
                of(pair[0])?.checked_add(if *op == Op::Add { amount } else { amount.checked_neg()? })
            }
            Node::Op(Op::Rem, pair) => of(pair[0]),
            Node::Op(Op::And | Op::Min | Op::Max, pair) => pair.iter().find_map(|&operand| of(operand)),
            Node::Phi([_, arms @ ..]) => arms.iter().filter_map(|&arm| of(arm)).min_by_key(|step| step.unsigned_abs()),
            _ => None,
        }
    }

    /// Whether the way from `carried` to `value` has more than sums.
    fn passes_seam(&self, mut value: Value, carried: Value) -> bool {
        while let Node::Op(Op::Add | Op::Sub, pair) = self.graph.node(value) {
            value = pair[0];
        }
        value != carried
    }

    fn operator(&mut self, value: Value, op: Op, operands: &[Value], depth: u32) -> Option<i64> {
        let strides: Vec<i64> = operands.iter().map(|&operand| self.stride(operand, depth)).collect::<Option<_>>()?;
        let Some(side) = strides.iter().position(|&stride| stride != 0) else { return Some(0) };
        let (moving, other, stride) = (operands[side], operands[operands.len() - 1 - side], strides[side]);
        let (ty, constant) = (self.graph.ty(moving).element, self.graph.as_constant(other).map(Constant::to_integer));
        let (is_alone, is_long) = (strides.contains(&0), constant.is_none_or(|period| period + 1 >= SHORTEST_PERIOD));
        let zero = self.number(ty, 0);
        match op {
            Op::Add => return Some(strides[0] + strides[1]),
            Op::Sub => return Some(strides[0] - strides[1]),
            Op::Neg => return Some(-stride),
            Op::Mul if side == 0 => return stride.checked_mul(i64::try_from(constant?).ok()?),
            Op::Cast(to) if to.bits() <= ty.bits() => return Some(stride),
            Op::Cast(_) => self.require_no_wrap(moving),
            Op::Abs => self.require(Op::Le, zero, moving),
            Op::Min if is_alone => self.require(Op::Le, moving, other),
            Op::Max if is_alone => self.require(Op::Le, other, moving),
            Op::Rem if side == 0 && is_alone && is_long => {
                self.require(Op::Le, zero, moving);
                self.require(Op::Le, zero, value);
                self.require(Op::Lt, value, other);
            }
            Op::And if is_alone && is_long => {
                let one = self.number(ty, 1);
                let period = self.graph.op(Op::Add, &[other, one]);
                let shared = self.graph.op(Op::And, &[other, period]);
                self.require(Op::Eq, shared, zero);
                self.require(Op::Le, zero, value);
                self.require(Op::Le, value, other);
            }
            _ => return None,
        }
        Some(*self.found.assumed.entry(value).or_insert(stride))
    }

    /// Where the arms move alike, the lanes must agree on either. Otherwise the usual one is that which moves, and of
    /// two that do, as in a reflection, that which is tested.
    fn choice(&mut self, value: Value, condition: Value, arms: [Value; 2], depth: u32) -> Option<i64> {
        let strides = [self.stride(arms[0], depth)?, self.stride(arms[1], depth)?];
        let is_tested = |arm: Value| self.graph.node(condition).operands().contains(&arm);
        let usual = usize::from(strides[0] == 0 || strides[1] != 0 && !is_tested(arms[0]));
        for (part, truth) in conjuncts(self.graph, condition, usual == 0) {
            let (op, pair) = match self.graph.node(part) {
                Node::Op(op, pair) if op.is_comparison() => (*op, [pair[0], pair[1]]),
                _ => (Op::Eq, [part; 2]),
            };
            let moves = [self.stride(pair[0], depth)?, self.stride(pair[1], depth)?] != [0, 0];
            match op {
                _ if strides[0] != strides[1] => self.found.checks.push((part, truth)),
                _ if !moves => continue,
                Op::Lt | Op::Le if strides[0] != 0 => self.require_agreement(op, pair),
                _ => return None,
            }
            self.found.assumed.insert(value, strides[usual]);
        }
        Some(strides[usual])
    }

    /// A comparison changes only where its sides wrap, or their difference passes from -1 to 0.
    fn require_agreement(&mut self, op: Op, [left, right]: [Value; 2]) {
        let unsigned = Scalar::integer(self.graph.ty(left).element.bits(), false);
        let difference = self.graph.op(Op::Sub, &if op == Op::Lt { [left, right] } else { [right, left] });
        let difference = self.graph.op(Op::Cast(unsigned), &[difference]);
        [left, right, difference].into_iter().for_each(|value| self.require_no_wrap(value));
    }

    /// A group passes a comparison of counters only where they do not wrap within it.
    fn require_no_wrap(&mut self, value: Value) {
        let ty = self.graph.ty(value).element;
        let greatest = self.number(ty, ty.limits().1);
        self.require(Op::Le, value, greatest);
    }

    /// The comparison stays as it is written, since one that always holds for the true values need not for the assumed.
    fn require(&mut self, op: Op, left: Value, right: Value) {
        let holds = (self.graph.add_verbatim(Node::Op(op, [left, right][..].into())), true);
        self.found.checks.extend((!self.found.checks.contains(&holds)).then_some(holds));
    }

    fn number(&mut self, ty: Scalar, number: i128) -> Value {
        self.graph.constant(Constant::integer(ty, number))
    }
}
