//! Bounds on integer values, and how each operator carries them.

use crate::base::semantics::{Constant, Op, Scalar};

/// The values from `lo` to `hi`, both included. It says nothing about a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub lo: i128,
    pub hi: i128,
}

impl Interval {
    pub fn new(lo: i128, hi: i128) -> Interval {
        Interval { lo, hi }
    }

    pub fn full(ty: Scalar) -> Interval {
        let (lo, hi) = ty.limits();
        Interval { lo, hi }
    }

    pub fn point(value: i128) -> Interval {
        Interval::new(value, value)
    }

    pub fn of(constant: Constant) -> Interval {
        if constant.ty().is_float() { Interval::full(constant.ty()) } else { Interval::point(constant.to_integer()) }
    }

    pub fn as_constant(self, ty: Scalar) -> Option<Constant> {
        (self.lo == self.hi).then(|| Constant::integer(ty, self.lo))
    }

    pub fn fits(self, ty: Scalar) -> bool {
        let (lo, hi) = ty.limits();
        lo <= self.lo && self.hi <= hi
    }

    pub fn hull(self, other: Interval) -> Interval {
        Interval::new(self.lo.min(other.lo), self.hi.max(other.hi))
    }

    /// Two true facts can exclude each other only in code that never runs, where either will do.
    pub fn meet(self, other: Interval) -> Interval {
        let both = Interval::new(self.lo.max(other.lo), self.hi.min(other.hi));
        if both.lo <= both.hi { both } else { self }
    }

    pub fn select(condition: Interval, then: Interval, otherwise: Interval) -> Interval {
        match (condition.lo, condition.hi) {
            (1, _) => then,
            (_, 0) => otherwise,
            _ => then.hull(otherwise),
        }
    }

    /// What is left of `a` and `b` where the comparison `a op b` holds.
    pub fn compared(op: Op, a: Interval, b: Interval) -> (Interval, Interval) {
        let strict = i128::from(op == Op::Lt);
        let without = |range: Interval, other: Interval| {
            let hits = |end: i128| i128::from(other == Interval::point(end));
            Interval::new(range.lo + hits(range.lo), range.hi - hits(range.hi))
        };
        match op {
            Op::Eq => (b, a),
            Op::Ne => (without(a, b), without(b, a)),
            _ => (Interval::new(a.lo, b.hi - strict), Interval::new(a.lo + strict, b.hi)),
        }
    }

    /// The results of `op` on operands of type `ty`. For an operator with one operand, `b` is `a`.
    pub fn apply(op: Op, ty: Scalar, a: Interval, b: Interval) -> Interval {
        let result = op.result(ty);
        if ty.is_float() || result.is_float() {
            return Interval::full(result);
        }
        if let (Some(a), Some(b)) = (a.as_constant(ty), b.as_constant(ty)) {
            return Interval::of(op.apply(&[a, b]));
        }
        unwrapped(op, ty, a, b).filter(|exact| exact.fits(result)).unwrap_or(Interval::full(result))
    }

    /// `self + factor * other`, which does not wrap.
    pub fn plus(self, factor: i64, other: Interval) -> Interval {
        let [a, b] = [other.lo, other.hi].map(|end| end.saturating_mul(factor.into()));
        Interval::new(self.lo.saturating_add(a.min(b)), self.hi.saturating_add(a.max(b)))
    }

    pub fn magnitude(self) -> i128 {
        self.hi.max(self.lo.saturating_neg())
    }
}

/// The results as they would be if they did not wrap.
fn unwrapped(op: Op, ty: Scalar, a: Interval, b: Interval) -> Option<Interval> {
    let width = i128::from(ty.bits());
    let counts = if 0 <= b.lo && b.hi < width { b } else { Interval::new(0, width - 1) };
    let ones_up_to = |value: i128| (1i128 << (128 - value.leading_zeros())) - 1;
    let truth = |always: bool, never: bool| Interval::new(always.into(), (!never).into());
    let apart = a.hi < b.lo || b.hi < a.lo;
    Some(match op {
        Op::Add => Interval::new(a.lo + b.lo, a.hi + b.hi),
        Op::Sub => Interval::new(a.lo - b.hi, a.hi - b.lo),
        Op::Mul => corners(a, b, i128::checked_mul)?,
        Op::MulHigh => corners(a, b, |x, y| Some(x.checked_mul(y)? >> width))?,
        Op::Div if b.lo > 0 || b.hi < 0 => corners(a, b, i128::checked_div)?,
        Op::Div if a.lo >= 0 && b.lo >= 0 => Interval::new(0, a.hi),
        Op::Rem => {
            let most = if b.lo > 0 || b.hi < 0 { b.magnitude() - 1 } else { a.magnitude() };
            Interval::new(a.lo.clamp(-most, 0), a.hi.clamp(0, most))
        }
        Op::Neg => Interval::new(-a.hi, -a.lo),
        Op::Not if ty.is_signed() => Interval::new(!a.hi, !a.lo),
        Op::Not => Interval::new(ty.limits().1 - a.hi, ty.limits().1 - a.lo),
        Op::And => Interval::new(0, [a, b].iter().filter(|side| side.lo >= 0).map(|side| side.hi).min()?),
        Op::Or if a.lo >= 0 && b.lo >= 0 => Interval::new(a.lo.max(b.lo), ones_up_to(a.hi | b.hi)),
        Op::Xor if a.lo >= 0 && b.lo >= 0 => Interval::new(0, ones_up_to(a.hi | b.hi)),
        Op::Shl => corners(a, counts, |x, count| x.checked_mul(1 << count))?,
        Op::Shr => corners(a, counts, |x, count| Some(x >> count))?,
        Op::Min => Interval::new(a.lo.min(b.lo), a.hi.min(b.hi)),
        Op::Max => Interval::new(a.lo.max(b.lo), a.hi.max(b.hi)),
        Op::Abs => Interval::new(a.lo.max(-a.hi).max(0), a.magnitude()),
        Op::Eq => truth(false, apart),
        Op::Ne => truth(apart, false),
        Op::Lt => truth(a.hi < b.lo, a.lo >= b.hi),
        Op::Le => truth(a.hi <= b.lo, a.lo > b.hi),
        Op::Popcount | Op::Clz | Op::Ctz => Interval::new(0, width),
        Op::Cast(_) | Op::Bitcast(_) => a,
        _ => return None,
    })
}

/// For a function that is monotone in each operand while the other stands still.
fn corners(a: Interval, b: Interval, function: impl Fn(i128, i128) -> Option<i128>) -> Option<Interval> {
    let at = |x, y| function(x, y).map(Interval::point);
    Some(at(a.lo, b.lo)?.hull(at(a.lo, b.hi)?).hull(at(a.hi, b.lo)?).hull(at(a.hi, b.hi)?))
}
