//! Polynomials over values or e-classes, modulo a power of two. Wrapping arithmetic is a ring, so all of this is exact.

use smallvec::{SmallVec, smallvec};

use crate::base::semantics::Type;
use crate::config::effort;

/// Its factors in order; none for the constant term.
pub type Monomial<Atom> = SmallVec<[Atom; 4]>;

/// The terms are in order, and no coefficient is 0. A coefficient is kept with its sign extended.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Polynomial<Atom> {
    pub ty: Type,
    pub terms: Vec<(Monomial<Atom>, i64)>,
}

impl<Atom: Copy + Ord> Polynomial<Atom> {
    pub fn new(ty: Type, terms: impl IntoIterator<Item = (Monomial<Atom>, i64)>) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_unstable();
        terms.dedup_by(|later, earlier| {
            let same = later.0 == earlier.0;
            if same {
                earlier.1 = earlier.1.wrapping_add(later.1);
            }
            same
        });
        let unused = 64 - ty.element.bits();
        terms.retain_mut(|(_, coefficient)| {
            *coefficient = *coefficient << unused >> unused;
            *coefficient != 0
        });
        Self { ty, terms }
    }

    pub fn constant(ty: Type, value: i64) -> Self {
        Self::new(ty, [(Monomial::new(), value)])
    }

    pub fn atom(ty: Type, atom: Atom) -> Self {
        Self { ty, terms: vec![(smallvec![atom], 1)] }
    }

    pub fn as_constant(&self) -> Option<i64> {
        match self.terms.as_slice() {
            [] => Some(0),
            [(factors, value)] if factors.is_empty() => Some(*value),
            _ => None,
        }
    }

    pub fn as_atom(&self) -> Option<Atom> {
        match self.terms.as_slice() {
            [(factors, 1)] if factors.len() == 1 => Some(factors[0]),
            _ => None,
        }
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.terms.iter().flat_map(|(factors, _)| factors.iter().copied())
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        Self::new(self.ty, self.terms.iter().chain(&other.terms).cloned()).if_small()
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.scaled(-1))
    }

    pub fn scaled(&self, by: i64) -> Self {
        Self::new(self.ty, self.terms.iter().map(|(factors, value)| (factors.clone(), value.wrapping_mul(by))))
    }

    /// The common factor of the coefficients, which is negative where they all are.
    pub fn scale(&self) -> i64 {
        let scale =
            self.terms.iter().fold(0, |scale, &(_, value)| num_integer::gcd(scale, value.unsigned_abs())) as i64;
        if self.terms.iter().all(|&(_, value)| value < 0) { scale.wrapping_neg() } else { scale }
    }

    /// `by` divides every coefficient.
    pub fn divided(&self, by: i64) -> Self {
        Self::new(self.ty, self.terms.iter().map(|(factors, value)| (factors.clone(), value.wrapping_div(by))))
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let products = self.terms.iter().flat_map(|(left, a)| {
            other.terms.iter().map(move |(right, b)| {
                let mut factors: Monomial<Atom> = left.iter().chain(right).copied().collect();
                factors.sort_unstable();
                (factors, a.wrapping_mul(*b))
            })
        });
        Self::new(self.ty, products).if_small()
    }

    fn if_small(self) -> Option<Self> {
        let small = self.terms.len() <= effort::POLYNOMIAL_TERMS
            && self.terms.iter().all(|term| term.0.len() <= effort::MONOMIAL_FACTORS);
        small.then_some(self)
    }

    /// The terms that pass the test, and the others.
    pub fn split(&self, test: impl Fn(&Monomial<Atom>) -> bool) -> (Self, Self) {
        let (yes, no) = self.terms.iter().cloned().partition(|(factors, _)| test(factors));
        (Self { ty: self.ty, terms: yes }, Self { ty: self.ty, terms: no })
    }

    /// Takes one factor `atom` out of each term that has one.
    pub fn without(&self, atom: Atom) -> Self {
        let terms = self.terms.iter().cloned().map(|(mut factors, value)| {
            if let Some(index) = factors.iter().position(|&factor| factor == atom) {
                factors.remove(index);
            }
            (factors, value)
        });
        Self::new(self.ty, terms)
    }

    pub fn substitute(&self, mut image: impl FnMut(Atom) -> Option<Self>) -> Option<Self> {
        self.terms.iter().try_fold(Self::constant(self.ty, 0), |sum, (factors, value)| {
            let start = Self::constant(self.ty, *value);
            sum.plus(&factors.iter().try_fold(start, |product, &factor| product.times(&image(factor)?))?)
        })
    }
}
