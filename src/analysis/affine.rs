//! Sparse affine forms over the integers.

use std::ops::{Add, Mul, Neg, Sub};

use num_integer::gcd;
use smallvec::SmallVec;

use crate::base::semantics::Op;
use crate::ir::peg::{Graph, Value};

/// A value of the PEG, or a loop variable of a model. The latter are numbered after all values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u32);

impl Var {
    pub fn value(self) -> Value {
        Value(self.0)
    }
}

impl From<Value> for Var {
    fn from(value: Value) -> Var {
        Var(value.0)
    }
}

/// As a constraint, a form says that it is not negative.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Affine {
    /// Sorted by variable, with no zero coefficient.
    terms: SmallVec<[(Var, i64); 4]>,
    constant: i64,
    /// A number did not fit. Such a form means nothing, and as a constraint it is left out.
    overflowed: bool,
}

/// Keeps sums and negations of single numbers from overflowing.
const LARGEST: i128 = 1 << 62;

impl Affine {
    pub fn terms(&self) -> &[(Var, i64)] {
        &self.terms
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> + '_ {
        self.terms.iter().map(|&(var, _)| var)
    }

    pub fn constant(&self) -> i64 {
        self.constant
    }

    pub fn overflowed(&self) -> bool {
        self.overflowed
    }

    pub fn as_constant(&self) -> Option<i64> {
        (self.terms.is_empty() && !self.overflowed).then_some(self.constant)
    }

    pub fn coefficient(&self, var: Var) -> i64 {
        self.terms.iter().find(|term| term.0 == var).map_or(0, |term| term.1)
    }

    pub fn has(&self, var: Var) -> bool {
        self.coefficient(var) != 0
    }

    /// The sum of the coefficients' magnitudes.
    pub fn weight(&self) -> i64 {
        let sum = self.terms.iter().fold(0i64, |sum, term| sum.saturating_add(term.1.abs()));
        if self.overflowed { i64::MAX } else { sum }
    }

    /// `self - other`, where that is a constant.
    pub fn offset_from(&self, other: &Affine) -> Option<i64> {
        let parallel = self.terms == other.terms && !self.overflowed && !other.overflowed;
        parallel.then(|| self.constant - other.constant)
    }

    /// `self + factor * other`.
    pub fn plus(&self, factor: i64, other: &Affine) -> Affine {
        let mut overflowed = self.overflowed || other.overflowed;
        let mut combine = |a: i64, b: i64| {
            let sum = i128::from(a) + i128::from(factor) * i128::from(b);
            overflowed |= sum.abs() >= LARGEST;
            if sum.abs() >= LARGEST { 1 } else { sum as i64 }
        };
        let mut terms = SmallVec::new();
        let mut mine = self.terms.iter().copied().peekable();
        for &(var, coefficient) in &other.terms {
            terms.extend(std::iter::from_fn(|| mine.next_if(|term| term.0 < var)));
            let sum = combine(mine.next_if(|term| term.0 == var).map_or(0, |term| term.1), coefficient);
            if sum != 0 {
                terms.push((var, sum));
            }
        }
        terms.extend(mine);
        let constant = combine(self.constant, other.constant);
        Affine { terms, constant, overflowed }
    }

    pub fn without(&self, var: Var) -> Affine {
        let mut rest = self.clone();
        rest.terms.retain(|term| term.0 != var);
        rest
    }

    pub fn substitute(&mut self, var: Var, replacement: &Affine) {
        let coefficient = self.coefficient(var);
        if coefficient != 0 {
            *self = self.without(var).plus(coefficient, replacement);
        }
    }

    /// Replaces every variable at once.
    pub fn map(&self, mut replace: impl FnMut(Var) -> Affine) -> Affine {
        let start = Affine { terms: SmallVec::new(), ..*self };
        self.terms.iter().fold(start, |sum, &(var, coefficient)| sum.plus(coefficient, &replace(var)))
    }

    /// What `var` is where the form is zero, if its coefficient is 1 or -1.
    pub fn solved_for(&self, var: Var) -> Option<Affine> {
        let coefficient = self.coefficient(var);
        (coefficient.abs() == 1 && !self.overflowed).then(|| self.without(var) * -coefficient)
    }

    /// The constraint that holds exactly where this one does not.
    pub fn negated(&self) -> Affine {
        -self.clone() - 1
    }

    /// The same constraint on integers, with the common factor of its coefficients divided out.
    pub fn tightened(mut self) -> Affine {
        let divisor = self.terms.iter().fold(0, |divisor, term| gcd(divisor, term.1.abs()));
        if divisor > 1 {
            self.terms.iter_mut().for_each(|term| term.1 /= divisor);
            self.constant = self.constant.div_euclid(divisor);
        }
        self
    }

    /// Writes the form as source text.
    pub fn show(&self, name: impl Fn(Var) -> String) -> String {
        let (positive, negative): (Vec<_>, Vec<_>) = self.terms.iter().rev().partition(|term| term.1 > 0);
        let named = positive.into_iter().chain(negative).map(|&(var, coefficient)| match coefficient.abs() {
            1 => (coefficient, name(var)),
            magnitude => (coefficient, format!("{magnitude} * {}", name(var))),
        });
        let constant =
            (self.constant != 0 || self.terms.is_empty()).then(|| (self.constant, self.constant.abs().to_string()));
        let mut text = String::new();
        for (sign, part) in named.chain(constant) {
            text += match (text.is_empty(), sign < 0) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &part;
        }
        text
    }
}

impl From<i64> for Affine {
    fn from(constant: i64) -> Affine {
        let overflowed = i128::from(constant).abs() >= LARGEST;
        Affine { terms: SmallVec::new(), constant: if overflowed { 1 } else { constant }, overflowed }
    }
}

impl From<Var> for Affine {
    fn from(var: Var) -> Affine {
        Affine { terms: smallvec::smallvec![(var, 1)], constant: 0, overflowed: false }
    }
}

impl From<&Affine> for Affine {
    fn from(form: &Affine) -> Affine {
        form.clone()
    }
}

impl<T: Into<Affine>> Add<T> for Affine {
    type Output = Affine;

    fn add(self, other: T) -> Affine {
        self.plus(1, &other.into())
    }
}

impl<T: Into<Affine>> Sub<T> for Affine {
    type Output = Affine;

    fn sub(self, other: T) -> Affine {
        self.plus(-1, &other.into())
    }
}

impl Mul<i64> for Affine {
    type Output = Affine;

    fn mul(self, factor: i64) -> Affine {
        Affine::default().plus(factor, &self)
    }
}

impl Neg for Affine {
    type Output = Affine;

    fn neg(self) -> Affine {
        self * -1
    }
}

/// Adds the terms from the outermost loop inwards, so that the most can be hoisted.
pub fn affine_value(graph: &mut Graph, form: &Affine, value_of: impl Fn(Var) -> Value) -> Value {
    let mut terms: Vec<(Value, i64)> = form.terms().iter().map(|&(var, factor)| (value_of(var), factor)).collect();
    terms.sort_by_key(|&(value, factor)| (graph.depth(graph.level(value)), factor < 0));
    let mut sum = graph.constant(0i64);
    for (value, factor) in terms {
        let size = graph.constant(factor.abs());
        let multiple = graph.op(Op::Mul, &[value, size]);
        sum = graph.op(if factor < 0 { Op::Sub } else { Op::Add }, &[sum, multiple]);
    }
    let constant = graph.constant(form.constant());
    graph.op(Op::Add, &[sum, constant])
}

pub fn is_not_negative(graph: &mut Graph, form: &Affine, value_of: impl Fn(Var) -> Value) -> Value {
    let innermost = form.terms().iter().max_by_key(|term| graph.depth(graph.level(value_of(term.0))));
    let Some(&(var, factor)) = innermost else { return graph.constant(form.constant() >= 0) };
    let rest = form.without(var) * -factor.signum();
    let [own, rest] = [Affine::from(var) * factor.abs(), rest].map(|side| affine_value(graph, &side, &value_of));
    graph.op(Op::Le, &if factor > 0 { [rest, own] } else { [own, rest] })
}

pub fn all_of(graph: &mut Graph, conditions: &[Value]) -> Value {
    let truth = graph.constant(true);
    conditions.iter().fold(truth, |all, &condition| graph.op(Op::And, &[all, condition]))
}
