//! Normal forms that follow from the bits that a term's shape shows to be 0.

use super::term::{Head, Sort, Term, Terms};
use crate::base::semantics::{Constant, Op, Scalar};

const DEEPEST_LOOK: u32 = 4;

impl Terms {
    /// The bits of an integer that may be 1.
    pub(super) fn possible_ones(&self, term: Term) -> u64 {
        self.ones(term, DEEPEST_LOOK)
    }

    fn ones(&self, term: Term, depth: u32) -> u64 {
        let (node, all) = (self.node(term), self.integer_type(term).mask());
        let of = |at: usize| self.ones(node.operands[at], depth - 1);
        let count =
            node.operands.get(1).and_then(|&count| self.as_integer(count)).filter(|count| (0..64).contains(count));
        all & match node.head {
            Head::Const(constant) => constant.bits(),
            _ if depth == 0 => all,
            Head::Choice => of(1) | of(2),
            Head::Op(Op::And, _) => (0..node.operands.len()).fold(all, |ones, at| ones & of(at)),
            Head::Op(Op::Or | Op::Xor, _) => (0..node.operands.len()).fold(0, |ones, at| ones | of(at)),
            Head::Op(Op::Shr, ty) if let (false, Some(count)) = (ty.is_signed(), count) => of(0) >> count,
            Head::Op(Op::Cast(_), from) if from.is_integer() && (!from.is_signed() || from.mask() > all) => of(0),
            Head::Op(Op::Rem, ty)
                if let (false, Some(divisor @ 2..)) = (ty.is_signed(), self.as_integer(node.operands[1])) =>
            {
                u64::MAX >> (divisor - 1).leading_zeros()
            }
            Head::Op(Op::Popcount | Op::Clz | Op::Ctz, _) => 127,
            Head::Sum(ref values) => values[1..].iter().enumerate().fold(values[0] as u64, |sum, (at, &factor)| {
                let part = match factor as u64 & all {
                    factor if factor.is_power_of_two() => of(at).wrapping_mul(factor),
                    factor => u64::MAX.unbounded_shl(factor.trailing_zeros() + of(at).trailing_zeros()),
                };
                // Carries may reach anything above the lowest bit that both can have.
                sum | part | u64::MAX.unbounded_shl((sum & part).trailing_zeros())
            }),
            _ => all,
        }
    }

    /// An `&`, `|` or `^` of two operands as something that arithmetic sees through.
    pub(super) fn without_bitwise(&mut self, op: Op, ty: Scalar, a: Term, b: Term) -> Option<Term> {
        let ones = self.possible_ones(a);
        if ones & self.possible_ones(b) == 0 {
            return Some(if op == Op::And { self.integer(ty, 0) } else { self.add(a, b) });
        }
        let mask = self.as_constant(b)?.bits();
        if op != Op::And {
            return None;
        }
        if ones & !mask == 0 {
            return Some(a);
        }
        let low_bits = Some(64 - mask.leading_zeros()).filter(|&bits| bits < ty.bits() - 1)?;
        let (_, rest) = self.split_low_bits(a, low_bits)?;
        Some(self.integer(ty, rest & mask as i64))
    }

    /// One form for shifts and conversions that can be written in several.
    pub(super) fn by_known_bits(&mut self, op: Op, ty: Scalar, a: Term, b: Term) -> Option<Term> {
        if !matches!(op, Op::Cast(_) | Op::Bitcast(_) | Op::Shl | Op::Shr | Op::Rotl | Op::Rotr) {
            return None;
        }
        let (width, inner, parts) = (ty.bits(), self.head(a).clone(), self.operands(a));
        let (unsigned, is_natural) = (Scalar::integer(width, false), self.possible_ones(a) >> (width - 1) == 0);
        let count = |terms: &Terms, count: Term| terms.as_constant(count).map(|count| count.bits() % u64::from(width));
        Some(match (op, inner) {
            (Op::Bitcast(to), Head::Op(Op::Bitcast(_), from)) if from == to && to.is_float() => parts[0],
            (Op::Bitcast(to), _) if to.is_integer() => a,
            (Op::Bitcast(_), _) if !ty.is_signed() => self.apply(op, Scalar::integer(width, true), &[a]),
            (Op::Bitcast(_), _) => return None,
            (Op::Cast(to), _) if to.is_float() && (width < 64 || is_natural && !ty.is_signed()) => {
                let wide = self.apply(Op::Cast(Scalar::I64), ty, &[a]);
                self.apply(op, Scalar::I64, &[wide])
            }
            (Op::Cast(to), _) if to.is_float() || to.bits() < width => return None,
            (Op::Cast(_), Head::Op(Op::Cast(_), from))
                if from.is_integer() && from.bits() < width && (ty.is_signed() || !from.is_signed()) =>
            {
                self.apply(op, from, &parts)
            }
            (Op::Cast(_) | Op::Shr, _) if is_natural && ty.is_signed() => {
                self.apply(op, unsigned, &[a, b][..op.arity()])
            }
            (Op::Cast(_), _) => return None,
            (Op::Shr, Head::Op(Op::Shr, same))
                if let (true, Some(first), Some(second)) = (same == ty, count(self, parts[1]), count(self, b)) =>
            {
                let total = self.integer(ty, (first + second).min(u64::from(width) - 1) as i64);
                let is_gone = !ty.is_signed() && first + second >= u64::from(width);
                if is_gone { self.constant(Constant::zero(ty)) } else { self.apply(op, ty, &[parts[0], total]) }
            }
            // Only the low bits of a count matter.
            _ => {
                let (Head::Op(Op::And, _), &[plain, mask]) = (self.head(b), &self.node(b).operands[..]) else {
                    return None;
                };
                (count(self, mask)? == u64::from(width) - 1 && Sort::from(ty) == self.sort(plain))
                    .then(|| self.apply(op, ty, &[a, plain]))?
            }
        })
    }
}
