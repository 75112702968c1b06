//! What linear arithmetic cannot see for itself: bounds on products, quotients and bits, and the rows of a flat array.
//!
//! The optimizer's range analysis suggests bounds for operands, and each is proved before it is used.

use rustc_hash::FxHashSet;

use super::Walk;
use crate::analysis::affine::{Affine, Var};
use crate::base::semantics::{Op, Scalar};
use crate::ir::peg::{LoopId, Node, Value};
use crate::logic::{Prover, Term};

/// So many of the values that a claim is made from are searched for operators that are not linear.
const MOST_PARTS: usize = 200;

#[derive(Clone, Copy)]
pub(super) enum Bound {
    AtLeast(i128),
    AtMost(i128),
}

/// The result of an operator that is monotone in each operand, where it does not wrap.
fn exact(op: Op, ty: Scalar, a: i128, b: i128) -> Option<i128> {
    let count = u32::try_from(b).ok().filter(|&count| count < ty.bits());
    match op {
        Op::Mul => a.checked_mul(b),
        Op::MulHigh => Some(a.checked_mul(b)? >> ty.bits()),
        Op::Div => a.checked_div(b),
        Op::Shl => a.checked_mul(1 << count?),
        Op::Shr => Some(a >> count?),
        _ => None,
    }
}

impl Walk<'_> {
    /// Unproved bounds, apart from those of the type.
    pub(super) fn suggested(&self, value: Value) -> Vec<Bound> {
        let (range, limits) =
            (self.hints.interval(&Var::from(value).into()), self.function.graph.ty(value).element.limits());
        let bounds = [(range.lo > limits.0, Bound::AtLeast(range.lo)), (range.hi < limits.1, Bound::AtMost(range.hi))];
        bounds.into_iter().filter(|(says_more, _)| *says_more).map(|(_, bound)| bound).collect()
    }

    pub(super) fn meets(&mut self, prover: &mut Prover, value: Value, bound: Bound) -> Term {
        let (ty, term) = (self.function.graph.ty(value).element, self.value(prover, value));
        let (Bound::AtLeast(limit) | Bound::AtMost(limit)) = bound;
        let limit = prover.terms.integer(ty, limit as i64);
        let (low, high) = if let Bound::AtLeast(_) = bound { (limit, term) } else { (term, limit) };
        prover.terms.at_most(low, high, ty.is_signed())
    }

    /// Whether a claim about a value follows, given what is true of the operators in that value.
    pub(super) fn follows_with_lemmas(&mut self, prover: &mut Prover, claim: Term, about: Value) -> bool {
        prover.follows(claim) || {
            self.add_lemmas(prover, about, &mut FxHashSet::default());
            prover.follows(claim)
        }
    }

    pub(super) fn add_lemmas(&mut self, prover: &mut Prover, value: Value, seen: &mut FxHashSet<Value>) {
        let (node, ty) = (self.function.graph.node(value), self.function.graph.ty(value).element);
        if ty.is_float() || matches!(node, Node::Theta(..)) || seen.len() > MOST_PARTS || !seen.insert(value) {
            return;
        }
        node.operands().iter().for_each(|&operand| self.add_lemmas(prover, operand, seen));
        let (&Node::Op(op, _), &[a, b], true) = (node, node.operands(), ty.is_integer()) else { return };
        if op == Op::Or {
            for operand in [a, b] {
                let (part, whole) = (self.value(prover, operand), self.value(prover, value));
                let has_its_bits = prover.terms.at_most(part, whole, false);
                prover.assume(has_its_bits);
            }
        } else if exact(op, ty, 1, 1).is_some() && (op == Op::MulHigh || self.function.graph.as_constant(b).is_none()) {
            let [a, b] = [a, b].map(|operand| self.proved_range(prover, operand));
            let corners: Option<Vec<i128>> = a.iter().flat_map(|&a| b.map(|b| exact(op, ty, a, b))).collect();
            let range = corners.and_then(|corners| corners.iter().copied().min().zip(corners.into_iter().max()));
            let is_monotone = op != Op::Div || b[0] > 0 || b[1] < 0;
            if let Some((least, greatest)) =
                range.filter(|range| ty.limits().0 <= range.0 && range.1 <= ty.limits().1 && is_monotone)
            {
                for bound in [Bound::AtLeast(least), Bound::AtMost(greatest)] {
                    let lemma = self.meets(prover, value, bound);
                    prover.assume(lemma);
                }
            }
        }
    }

    fn proved_range(&mut self, prover: &mut Prover, value: Value) -> [i128; 2] {
        let mut range: [i128; 2] = self.function.graph.ty(value).element.limits().into();
        for bound in self.suggested(value) {
            let claim = self.meets(prover, value, bound);
            match bound {
                _ if !prover.follows(claim) => {}
                Bound::AtLeast(least) => range[0] = least,
                Bound::AtMost(greatest) => range[1] = greatest,
            }
        }
        range
    }

    /// `row * width + column` is below a length where the column is below the width, and the row below their quotient.
    pub(super) fn proves_by_rows(&mut self, prover: &mut Prover, holds: Value) -> bool {
        let graph = &self.function.graph;
        let Node::Op(Op::Lt, sides) = graph.node(holds) else { return false };
        if graph.ty(sides[0]) != Scalar::U64.into() {
            return false;
        }
        let [index, length] = [sides[0], sides[1]].map(|side| self.value(prover, side));
        // The guard that tested the rows stands before one of the loops around.
        let before = |&id: &LoopId| self.hints.flat(sides[0], |value| !graph.varies_in(value, id));
        let readings: Vec<_> = self.loops.iter().filter_map(before).collect();
        readings.into_iter().any(|flat| {
            let (row, width) = (self.affine(prover, &flat.row), self.value(prover, flat.width));
            let terms = &mut prover.terms;
            let (zero, start) = (terms.integer(Scalar::I64, 0), terms.multiply(row, width));
            let (column, rows) = (terms.subtract(index, start), terms.apply(Op::Div, Scalar::I64, &[length, width]));
            let bounds = [(column, width), (row, rows)]
                .map(|(at, end)| [terms.at_most(zero, at, true), terms.less(at, end, true)]);
            bounds.concat().into_iter().all(|bound| prover.follows(bound))
        })
    }

    fn affine(&mut self, prover: &mut Prover, form: &Affine) -> Term {
        let part = |&(var, factor): &(Var, i64)| {
            let (ty, term) = (self.function.graph.ty(var.value()).element, self.value(prover, var.value()));
            (factor, prover.terms.apply(Op::Cast(Scalar::I64), ty, &[term]))
        };
        let parts: Vec<(i64, Term)> = form.terms().iter().map(part).collect();
        if parts.is_empty() {
            return prover.terms.integer(Scalar::I64, form.constant());
        }
        prover.terms.combination(form.constant(), &parts)
    }
}
