//! Integers that never overflow.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};
use std::str::FromStr;

use dashu_int::IBig;
use dashu_int::ops::{BitTest, DivRem, Gcd, UnsignedAbs};

/// An integer of any size: a machine word until it overflows.
///
/// ```
/// use loopc::presburger::Int;
///
/// let past_the_edge = &Int::from(i64::MAX) + &Int::from(1);
/// assert_eq!(past_the_edge.to_string(), "9223372036854775808");
/// assert_eq!(past_the_edge.to_i64(), None);
/// assert_eq!((&past_the_edge - &Int::from(2)).to_i64(), Some(i64::MAX - 1));
/// ```
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Int {
    /// The value, saturated, so that signs and most comparisons need not look at `big`.
    word: i64,
    /// Present exactly when the value does not fit in `word`.
    big: Option<Box<IBig>>,
}

impl Int {
    pub(super) const ZERO: Int = Int::small(0);
    pub(super) const ONE: Int = Int::small(1);
    pub(super) const MINUS_ONE: Int = Int::small(-1);

    #[inline]
    const fn small(word: i64) -> Int {
        Int { word, big: None }
    }

    fn from_big(value: IBig) -> Int {
        match i64::try_from(&value) {
            Ok(word) => Int::small(word),
            Err(_) => Int { word: if value < IBig::ZERO { -i64::MAX } else { i64::MAX }, big: Some(Box::new(value)) },
        }
    }

    /// The value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        self.big.is_none().then_some(self.word)
    }

    pub(crate) fn from_i128(value: i128) -> Int {
        i64::try_from(value).map_or_else(|_| Int::from_big(value.into()), Int::small)
    }

    pub(crate) fn to_i128(&self) -> Option<i128> {
        self.big.as_ref().map_or(Some(self.word.into()), |big| i128::try_from(&**big).ok())
    }

    /// The value if it fits, and else `i64::MAX` with its sign.
    #[inline]
    pub(super) fn saturated(&self) -> i64 {
        self.word
    }

    #[inline]
    pub(super) fn is_zero(&self) -> bool {
        self.word == 0
    }

    #[inline]
    pub(super) fn is_one(&self) -> bool {
        self.word == 1
    }

    /// Whether this is 1 or -1.
    #[inline]
    pub(super) fn is_unit(&self) -> bool {
        self.word == 1 || self.word == -1
    }

    #[inline]
    pub(super) fn is_positive(&self) -> bool {
        self.word > 0
    }

    #[inline]
    pub(super) fn is_negative(&self) -> bool {
        self.word < 0
    }

    #[inline]
    pub(super) fn signum(&self) -> i64 {
        self.word.signum()
    }

    /// What arithmetic on this number costs, in units of arithmetic on a word.
    #[inline]
    pub(super) fn weight(&self) -> usize {
        self.big.as_ref().map_or(1, |big| (big.bit_len() / 64 + 1).pow(2) / 4 + 4)
    }

    /// The length of the magnitude in binary.
    pub(super) fn bits(&self) -> usize {
        self.with_big(BitTest::bit_len)
    }

    #[inline]
    pub(super) fn abs(&self) -> Int {
        if self.is_negative() { -self } else { self.clone() }
    }

    #[inline]
    pub(super) fn negate(&mut self) {
        match self.word.checked_neg() {
            Some(word) if self.big.is_none() => self.word = word,
            _ => *self = self.big_operation(self, |a, _| -a),
        }
    }

    #[inline]
    pub(super) fn is_opposite_of(&self, other: &Int) -> bool {
        if self.big.is_none() && other.big.is_none() {
            self.word.checked_neg() == Some(other.word)
        } else {
            (self + other).is_zero()
        }
    }

    /// `self += a * b`.
    #[inline]
    pub(super) fn add_product(&mut self, a: &Int, b: &Int) {
        if self.big.is_none()
            && a.big.is_none()
            && b.big.is_none()
            && let Some(sum) = a.word.checked_mul(b.word).and_then(|product| product.checked_add(self.word))
        {
            self.word = sum;
        } else {
            self.add_big_product(a, b);
        }
    }

    /// `self = scale * self + factor * other` if all that stays within words; returns whether it did.
    #[inline(always)]
    pub(super) fn combine_words(&mut self, scale: i64, factor: i64, other: &Int) -> bool {
        let sum = || self.to_i64()?.checked_mul(scale)?.checked_add(other.to_i64()?.checked_mul(factor)?);
        sum().map(|word| self.word = word).is_some()
    }

    #[cold]
    fn add_big_product(&mut self, a: &Int, b: &Int) {
        let product = a.with_big(|a| b.with_big(|b| a * b));
        *self = Int::from_big(self.with_big(|sum| product + sum));
    }

    /// `self *= factor`.
    #[inline]
    pub(super) fn scale(&mut self, factor: &Int) {
        match self.word.checked_mul(factor.word) {
            Some(product) if self.big.is_none() && factor.big.is_none() => self.word = product,
            _ => *self = self.big_operation(factor, |a, b| a * b),
        }
    }

    /// The quotient, rounded down. The divisor is not zero.
    #[inline]
    pub(super) fn div_floor(&self, divisor: &Int) -> Int {
        if self.big.is_none() && divisor.big.is_none() && self.word != i64::MIN {
            let (quotient, remainder) = (self.word / divisor.word, self.word % divisor.word);
            return Int::small(quotient - i64::from(remainder != 0 && (remainder ^ divisor.word) < 0));
        }
        self.big_operation(divisor, |a, b| {
            let (quotient, remainder) = a.div_rem(b);
            if !remainder.is_zero() && remainder.sign() != b.sign() { quotient - IBig::ONE } else { quotient }
        })
    }

    pub(super) fn div_ceil(&self, divisor: &Int) -> Int {
        -&(-self).div_floor(divisor)
    }

    /// The quotient by a positive divisor, rounded to the nearest, halves down.
    pub(super) fn div_nearest(&self, divisor: &Int) -> Int {
        (self + &(divisor - &Int::ONE).div_floor(&Int::small(2))).div_floor(divisor)
    }

    /// The remainder of [`Int::div_floor`].
    #[inline]
    pub(super) fn mod_floor(&self, divisor: &Int) -> Int {
        self - &(&self.div_floor(divisor) * divisor)
    }

    #[inline]
    pub(super) fn is_multiple_of(&self, divisor: &Int) -> bool {
        match (self.to_i64(), divisor.to_i64()) {
            (_, Some(1)) => true,
            (Some(word), Some(divisor)) => word.wrapping_rem(divisor) == 0,
            _ => self.mod_floor(divisor).is_zero(),
        }
    }

    /// The greatest common divisor, which is never negative.
    #[inline]
    pub(super) fn gcd(&self, other: &Int) -> Int {
        if self.big.is_some() || other.big.is_some() || self.word == i64::MIN || other.word == i64::MIN {
            return self.big_operation(other, |a, b| if b.is_zero() { a.unsigned_abs() } else { a.gcd(b) }.into());
        }
        let (mut a, mut b) = (self.word.abs(), other.word.abs());
        if a == 0 || b == 0 {
            return Int::small(a | b);
        }
        let shared_twos = (a | b).trailing_zeros();
        a >>= a.trailing_zeros();
        while b != 0 && a != 1 {
            b >>= b.trailing_zeros();
            (a, b) = (a.min(b), (a - b).abs());
        }
        Int::small(a << shared_twos)
    }

    /// Compares `a * b` with `c * d`.
    #[inline]
    pub(super) fn compare_products(a: &Int, b: &Int, c: &Int, d: &Int) -> Ordering {
        if [a, b, c, d].iter().all(|factor| factor.big.is_none()) {
            (i128::from(a.word) * i128::from(b.word)).cmp(&(i128::from(c.word) * i128::from(d.word)))
        } else {
            (a * b).cmp(&(c * d))
        }
    }

    #[inline]
    fn with_big<T>(&self, action: impl FnOnce(&IBig) -> T) -> T {
        match &self.big {
            Some(big) => action(big),
            None => action(&IBig::from(self.word)),
        }
    }

    #[cold]
    #[inline(never)]
    fn big_operation(&self, other: &Int, operation: fn(&IBig, &IBig) -> IBig) -> Int {
        Int::from_big(self.with_big(|a| other.with_big(|b| operation(a, b))))
    }

    #[cold]
    #[inline(never)]
    fn clone_big(&self) -> Option<Box<IBig>> {
        self.big.clone()
    }
}

impl Clone for Int {
    #[inline]
    fn clone(&self) -> Int {
        Int { word: self.word, big: if self.big.is_none() { None } else { self.clone_big() } }
    }
}

impl From<i64> for Int {
    #[inline]
    fn from(value: i64) -> Int {
        Int::small(value)
    }
}

macro_rules! arithmetic {
    ($operator:ident, $method:ident, $checked:ident) => {
        impl $operator for &Int {
            type Output = Int;

            #[inline]
            fn $method(self, other: &Int) -> Int {
                match self.word.$checked(other.word) {
                    Some(word) if self.big.is_none() && other.big.is_none() => Int::small(word),
                    _ => self.big_operation(other, |a, b| a.$method(b)),
                }
            }
        }
    };
}

arithmetic!(Add, add, checked_add);
arithmetic!(Sub, sub, checked_sub);
arithmetic!(Mul, mul, checked_mul);

impl Neg for &Int {
    type Output = Int;

    #[inline]
    fn neg(self) -> Int {
        &Int::ZERO - self
    }
}

impl AddAssign<&Int> for Int {
    #[inline]
    fn add_assign(&mut self, other: &Int) {
        self.add_product(other, &Int::ONE);
    }
}

impl SubAssign<&Int> for Int {
    #[inline]
    fn sub_assign(&mut self, other: &Int) {
        self.add_product(other, &Int::MINUS_ONE);
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Int) -> Ordering {
        if self.big.is_none() && other.big.is_none() {
            self.word.cmp(&other.word)
        } else {
            self.with_big(|a| other.with_big(|b| a.cmp(b)))
        }
    }
}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Int) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl FromStr for Int {
    type Err = std::num::ParseIntError;

    /// Reads decimal digits with an optional sign.
    fn from_str(text: &str) -> Result<Int, Self::Err> {
        text.parse().map(Int::small).or_else(|error| text.parse().map(Int::from_big).map_err(|_| error))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.big {
            Some(big) => big.fmt(out),
            None => self.word.fmt(out),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_i128_around_the_edges_of_a_word() {
        let centres = [0, 6, 1 << 32, i128::from(i64::MAX), -6, -(1 << 32), i128::from(i64::MIN)];
        let values: Vec<i128> = centres.iter().flat_map(|centre| centre - 2..=centre + 2).collect();
        let int = |value: i128| value.to_string().parse::<Int>().unwrap();
        for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
            let (x, y) = (int(a), int(b));
            assert_eq!([&x + &y, &x - &y, &x * &y, -&x], [a + b, a - b, a * b, -a].map(int), "{a}, {b}");
            assert_eq!((x.cmp(&y), x.is_opposite_of(&y)), (a.cmp(&b), a == -b), "{a}, {b}");
            let (mut gcd, mut rest) = (a.abs(), b.abs());
            while rest != 0 {
                (gcd, rest) = (rest, gcd % rest);
            }
            assert_eq!(x.gcd(&y), int(gcd), "{a}, {b}");
            if b != 0 {
                assert_eq!(x.div_floor(&y), int((a * b.signum()).div_euclid(b.abs())), "{a}, {b}");
            }
        }
    }
}
