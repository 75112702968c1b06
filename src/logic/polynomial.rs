//! The normal form of integer arithmetic: a polynomial over other terms, modulo a power of two.

use super::term::{Head, Operands, Sort, Term, Terms};
use crate::base::semantics::{Constant, Op, Scalar};

/// A product that would have more terms or factors than this stays as it is.
const MOST_TERMS: usize = 96;
const MOST_FACTORS: usize = 12;

/// The monomials are in order, as are their factors, and no coefficient is 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Polynomial {
    pub ty: Scalar,
    pub monomials: Vec<(Operands, i64)>,
}

impl Polynomial {
    pub fn new(ty: Scalar, monomials: impl IntoIterator<Item = (Operands, i64)>) -> Polynomial {
        let mut all: Vec<_> = monomials.into_iter().collect();
        all.iter_mut().for_each(|(factors, _)| factors.sort_unstable());
        all.sort_unstable();
        let unused = 64 - ty.bits();
        let merged = all.chunk_by(|a, b| a.0 == b.0).map(|same| {
            let sum = same.iter().fold(0i64, |sum, monomial| sum.wrapping_add(monomial.1));
            (same[0].0.clone(), sum << unused >> unused)
        });
        Polynomial { ty, monomials: merged.filter(|monomial| monomial.1 != 0).collect() }
    }

    /// `self + factor * other`.
    pub fn plus(&self, factor: i64, other: &Polynomial) -> Polynomial {
        let scaled = other.monomials.iter().map(|(factors, value)| (factors.clone(), value.wrapping_mul(factor)));
        Polynomial::new(self.ty, self.monomials.iter().cloned().chain(scaled))
    }

    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let degree = |side: &Polynomial| side.monomials.iter().map(|monomial| monomial.0.len()).max().unwrap_or(0);
        let degrees = [degree(self), degree(other)];
        let small =
            self.monomials.len() * other.monomials.len() <= MOST_TERMS && degrees[0] + degrees[1] <= MOST_FACTORS;
        let products = self.monomials.iter().flat_map(|(left, a)| {
            other
                .monomials
                .iter()
                .map(move |(right, b)| (left.iter().chain(right).copied().collect(), a.wrapping_mul(*b)))
        });
        (small || degrees.contains(&0)).then(|| Polynomial::new(self.ty, products))
    }

    pub fn coefficient(&self, atom: Term) -> i64 {
        self.monomials.iter().find(|monomial| monomial.0[..] == [atom]).map_or(0, |monomial| monomial.1)
    }
}

impl Terms {
    pub(super) fn integer_type(&self, term: Term) -> Scalar {
        self.sort(term).integer().expect("arithmetic is done on integers")
    }

    pub(super) fn polynomial(&self, term: Term) -> Polynomial {
        let factors = |monomial: Term| match self.head(monomial) {
            Head::Product => self.operands(monomial),
            _ => [monomial][..].into(),
        };
        let (ty, node) = (self.integer_type(term), self.node(term));
        match &node.head {
            Head::Const(constant) => Polynomial::new(ty, [(Operands::new(), constant.bits() as i64)]),
            Head::Sum(values) => {
                let monomials = [Operands::new()].into_iter().chain(node.operands.iter().map(|&part| factors(part)));
                Polynomial::new(ty, monomials.zip(values.iter().copied()))
            }
            _ => Polynomial::new(ty, [(factors(term), 1)]),
        }
    }

    pub(super) fn monomial(&mut self, ty: Scalar, factors: &[Term]) -> Term {
        match factors {
            [] => self.integer(ty, 1),
            [atom] => *atom,
            _ => self.plain(Head::Product, Sort::Of(ty), factors),
        }
    }

    pub(super) fn sum_of(&mut self, polynomial: &Polynomial) -> Term {
        let (ty, mut values, mut parts) = (polynomial.ty, vec![0], Vec::new());
        for (factors, value) in &polynomial.monomials {
            if factors.is_empty() {
                values[0] = *value;
            } else {
                values.push(*value);
                parts.push(self.monomial(ty, factors));
            }
        }
        match values[..] {
            [constant] => self.integer(ty, constant),
            [0, 1] => parts[0],
            _ => self.plain(Head::Sum(values.into()), Sort::Of(ty), &parts),
        }
    }

    pub fn integer(&mut self, ty: Scalar, value: i64) -> Term {
        self.constant(Constant::integer(ty, value.into()))
    }

    /// `constant` plus a multiple of each term.
    pub fn combination(&mut self, constant: i64, parts: &[(i64, Term)]) -> Term {
        let mut monomials = vec![(Operands::new(), constant)];
        for &(factor, part) in parts {
            monomials.extend(self.polynomial(part).monomials.into_iter().map(|(f, v)| (f, v.wrapping_mul(factor))));
        }
        self.spend(monomials.len() as u64 / 2);
        self.sum_of(&Polynomial::new(self.integer_type(parts[0].1), monomials))
    }

    pub fn add(&mut self, a: Term, b: Term) -> Term {
        self.combination(0, &[(1, a), (1, b)])
    }

    pub fn subtract(&mut self, a: Term, b: Term) -> Term {
        self.combination(0, &[(1, a), (-1, b)])
    }

    pub fn offset(&mut self, term: Term, by: i64) -> Term {
        self.combination(by, &[(1, term)])
    }

    pub fn multiply(&mut self, a: Term, b: Term) -> Term {
        match self.polynomial(a).times(&self.polynomial(b)) {
            Some(product) => self.sum_of(&product),
            None => self.plain(Head::Op(Op::Mul, self.integer_type(a)), self.sort(a), &[a.min(b), a.max(b)]),
        }
    }

    /// The low bits of a sum or a product depend only on the low bits of its parts.
    pub(super) fn truncate(&mut self, term: Term, to: Scalar) -> Term {
        let mut total = self.integer(to, 0);
        for (factors, value) in self.polynomial(term).monomials {
            let mut product = self.integer(to, value);
            for factor in factors {
                let from = self.integer_type(factor);
                let narrow = match *self.head(factor) {
                    Head::Op(Op::Cast(_), source) if source.is_integer() => {
                        self.apply(Op::Cast(to), source, &self.operands(factor))
                    }
                    _ => self.plain(Head::Op(Op::Cast(to), from), Sort::Of(to), &[factor]),
                };
                product = self.multiply(product, narrow);
            }
            total = self.add(total, product);
        }
        total
    }

    /// Two terms that are equal exactly where these are.
    pub(super) fn without_common_summands(&mut self, a: Term, b: Term) -> [Term; 2] {
        let Some(ty) = self.sort(a).integer() else { return [a, b] };
        let difference = self.polynomial(a).plus(-1, &self.polynomial(b));
        [1, -1].map(|sign| {
            let side = difference.monomials.iter().filter(|monomial| monomial.1.signum() == sign);
            self.sum_of(&Polynomial::new(ty, side.map(|(factors, value)| (factors.clone(), value.wrapping_mul(sign)))))
        })
    }

    /// The monomials that are not constant, without their coefficients.
    pub fn summands(&self, term: Term) -> Vec<Term> {
        if matches!(self.head(term), Head::Sum(_)) { self.operands(term).into_vec() } else { vec![term] }
    }

    pub fn greatest_coefficient(&self, term: Term) -> u64 {
        self.polynomial(term).monomials.iter().map(|monomial| monomial.1.unsigned_abs()).max().unwrap_or(0)
    }

    /// `(whole, rest)` with `term = whole * 2^bits + rest` for a constant `rest`, where the coefficients show such parts.
    pub fn split_low_bits(&mut self, term: Term, bits: u32) -> Option<(Term, i64)> {
        let (Polynomial { ty, monomials }, mask) = (self.polynomial(term), (1 << bits) - 1);
        let rest = monomials.iter().find(|monomial| monomial.0.is_empty()).map_or(0, |constant| constant.1 & mask);
        monomials.iter().all(|(factors, value)| factors.is_empty() || value & mask == 0).then(|| {
            let whole = Polynomial::new(ty, monomials.into_iter().map(|(factors, value)| (factors, value >> bits)));
            (self.sum_of(&whole), rest)
        })
    }

    /// A term that gives `term` when it is multiplied by `2^bits`, in each arm of a choice too.
    pub fn divided(&mut self, term: Term, bits: u32) -> Option<Term> {
        let Polynomial { ty, monomials } = self.polynomial(term);
        let (mut plain, mut chosen) = (Vec::new(), Vec::new());
        for (factors, value) in monomials {
            match factors[..] {
                _ if value.trailing_zeros() >= bits => plain.push((factors, value >> bits)),
                [choice] if *self.head(choice) == Head::Choice && !self.is_exhausted() => {
                    let parts = self.operands(choice);
                    let (then, otherwise) = (self.divided(parts[1], bits)?, self.divided(parts[2], bits)?);
                    chosen.push((value, self.choice(parts[0], then, otherwise)));
                }
                _ => return None,
            }
        }
        chosen.push((1, self.sum_of(&Polynomial::new(ty, plain))));
        Some(self.combination(0, &chosen))
    }
}
