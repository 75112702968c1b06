//! The conditions under which an operator does not wrap.

use super::term::{BOOL, Head, Term, Terms};
use crate::base::semantics::{Constant, Op, Scalar};

impl Terms {
    /// Whether the exact sum, difference or product lies in `ty`.
    pub fn fits(&mut self, op: Op, ty: Scalar, a: Term, b: Term) -> Term {
        let (a, b) = if op != Op::Sub && self.as_constant(a).is_some() { (b, a) } else { (a, b) };
        let ((least, greatest), signed) = (ty.limits(), ty.is_signed());
        let number = self.as_constant(b).map(|number| Constant::from_bits(ty, number.bits()).to_integer());
        let (zero, result) = (self.integer(ty, 0), self.apply(op, ty, &[a, b]));
        match (op, number) {
            (Op::Add, Some(number)) => self.between(a, ty, least - number, greatest - number),
            (Op::Sub, Some(number)) => self.between(a, ty, least + number, greatest + number),
            (_, Some(0)) => self.constant(true),
            (_, Some(number)) if number > 0 => self.between(a, ty, least / number, greatest / number),
            (_, Some(number)) => self.between(a, ty, greatest / number, least / number),
            (Op::Mul, None) if ty.bits() == 64 => self.plain(Head::ProductFits { signed }, BOOL, &[a.min(b), a.max(b)]),
            (Op::Mul, None) => {
                let wide = Scalar::integer(64, signed);
                let [a, b] = [a, b].map(|factor| self.apply(Op::Cast(wide), ty, &[factor]));
                let product = self.multiply(a, b);
                self.between(product, wide, least, greatest)
            }
            (Op::Add, None) if !signed => self.at_most(a, result, false),
            (_, None) if !signed => self.at_most(b, a, false),
            (_, None) => {
                let should_fall = if op == Op::Add { self.less(b, zero, true) } else { self.less(zero, b, true) };
                let falls = self.less(result, a, true);
                self.equals(should_fall, falls)
            }
        }
    }

    /// The ends may lie outside the type, each on its own side.
    pub fn between(&mut self, term: Term, ty: Scalar, least: i128, greatest: i128) -> Term {
        let mut parts = Vec::new();
        if least > ty.limits().0 {
            let least = self.integer(ty, least as i64);
            parts.push(self.at_most(least, term, ty.is_signed()));
        }
        if greatest < ty.limits().1 {
            let greatest = self.integer(ty, greatest as i64);
            parts.push(self.at_most(term, greatest, ty.is_signed()));
        }
        self.and(&parts)
    }
}
