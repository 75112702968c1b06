//! The values of terms at a few fixed points. They show cheaply which terms are worth comparing, and prove nothing.

use std::hash::{BuildHasher, Hash};

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::prover::Prover;
use super::term::{Head, Sort, Term, Terms};
use crate::base::semantics::{Constant, Op, Scalar};

const POINTS: usize = 32;
const FLOATS: [f64; 8] = [0.0, -0.0, 1.0, -1.0, f64::NAN, f64::INFINITY, 0.5, 1e300];

type Values = [u64; POINTS];

pub(super) struct Samples {
    /// Values for the variables, at which the linear part of the facts holds.
    model: FxHashMap<Term, i128>,
    values: FxHashMap<Term, Values>,
    /// The points at which all facts hold.
    valid: Vec<usize>,
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

fn scalar(sort: Sort) -> Scalar {
    if let Sort::Of(ty) = sort { ty } else { Scalar::I64 }
}

fn any_value(ty: Scalar, point: usize, seed: u64) -> u64 {
    let mut rng = Rng::with_seed(hash((seed, point)));
    let kind = if point % 4 == 3 { rng.u32(..5) } else { (point % 4) as u32 };
    ty.mask()
        & match kind {
            0 if ty.is_float() => Constant::float(ty, FLOATS[rng.usize(..FLOATS.len())]).bits(),
            _ if ty.is_float() => Constant::float(ty, rng.f64() * 8.0 - 3.0).bits(),
            0 => rng.u64(..4),
            1 => rng.u64(..),
            2 => rng.u64(..128),
            3 => rng.i64(-4..20) as u64,
            _ => rng.u64(..) >> rng.u32(..64),
        }
}

impl Samples {
    fn of(&mut self, terms: &mut Terms, term: Term) -> Values {
        if let Some(&known) = self.values.get(&term) {
            return known;
        }
        terms.spend(POINTS as u64 / 4);
        let node = terms.node(term).clone();
        let is_opaque = node.head.binds() || matches!(node.head, Head::Output(_));
        let operands: Vec<Values> =
            node.operands.iter().filter(|_| !is_opaque).map(|&operand| self.of(terms, operand)).collect();
        let (ty, name) = (scalar(node.sort), if is_opaque { hash(term) } else { hash(&node.head) });
        let inner = node.operands.first().map_or(ty, |&first| scalar(terms.sort(first)));
        let values = std::array::from_fn(|point| {
            let at: smallvec::SmallVec<[u64; 8]> = operands.iter().map(|values| values[point]).collect();
            let typed = |ty: Scalar, side: usize| Constant::from_bits(ty, at[side]);
            let number = |signed: bool, side: usize| typed(Scalar::integer(inner.bits(), signed), side).to_integer();
            // The model holds at the first points, and then for more and more variables not.
            let is_free = hash((name, point)) >> 60 < point.saturating_sub(POINTS / 2 - 4) as u64;
            ty.mask()
                & match node.head {
                    Head::Const(constant) => constant.bits(),
                    Head::Var(_) if let (Some(&value), false) = (self.model.get(&term), is_free || !at.is_empty()) => {
                        value as u64
                    }
                    Head::Sum(ref factors) => {
                        at.iter().zip(&factors[1..]).fold(factors[0], |sum, (&part, &factor)| {
                            sum.wrapping_add(factor.wrapping_mul(part as i64))
                        }) as u64
                    }
                    Head::Product => at.iter().fold(1u64, |product, &factor| product.wrapping_mul(factor)),
                    Head::Op(op @ (Op::And | Op::Or | Op::Xor), ty) => {
                        (1..at.len()).fold(typed(ty, 0), |all, side| op.apply(&[all, typed(ty, side)])).bits()
                    }
                    Head::Op(op, ty) => {
                        let result = op
                            .apply(&(0..at.len()).map(|side| typed(ty, side)).collect::<smallvec::SmallVec<[_; 3]>>());
                        let is_nan = result.ty().is_float() && result.to_float().is_nan();
                        if is_nan { Constant::float(result.ty(), f64::NAN).bits() } else { result.bits() }
                    }
                    Head::IsZero => (at[0] == 0).into(),
                    Head::Less { signed } => (number(signed, 0) < number(signed, 1)).into(),
                    Head::ProductFits { signed } => {
                        let (least, greatest) = Scalar::integer(64, signed).limits();
                        (least..=greatest).contains(&number(signed, 0).saturating_mul(number(signed, 1))).into()
                    }
                    Head::And => at.iter().all(|&part| part == 1).into(),
                    Head::Not => at[0] ^ 1,
                    Head::Choice => at[if at[0] == 1 { 1 } else { 2 }],
                    Head::Table(table) if let Some(cell) = terms.tables[table as usize].get(at[0] as usize) => {
                        cell.bits()
                    }
                    _ => any_value(ty, point, hash((name, &at[..]))),
                }
        });
        self.values.insert(term, values);
        values
    }
}

impl Prover {
    /// A term's values at the points where the facts hold. There may be none.
    pub(super) fn sampled(&mut self, term: Term) -> Vec<u64> {
        let mut samples = self.frame().samples.take().unwrap_or_else(|| self.new_samples());
        let values = samples.of(&mut self.terms, term);
        let values = samples.valid.iter().map(|&point| values[point]).collect();
        self.frame().samples = Some(samples);
        values
    }

    fn new_samples(&mut self) -> Samples {
        let facts = self.facts();
        let all = self.terms.and(&facts);
        let model = self.example(all).unwrap_or_default().into_iter().collect();
        let mut samples = Samples { model, values: FxHashMap::default(), valid: Vec::new() };
        let holds = samples.of(&mut self.terms, all);
        samples.valid = (0..POINTS).filter(|&point| holds[point] == 1).collect();
        samples
    }
}
