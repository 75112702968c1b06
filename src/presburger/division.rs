//! Recognizes existentials that are floor divisions.
//!
//! A conjunction does not record where an existential came from. Where its constraints say `0 <= e - k*q < k`, or
//! something stronger, `q` can only be `floor(e/k)`.

use smallvec::{SmallVec, smallvec};

use super::int::Int;
use super::row::{self, Row};
use super::system::System;

/// The variable `q` of `column` is `floor(e/k)`.
#[derive(Clone)]
pub(super) struct Division {
    pub column: usize,
    /// The row `e - k*q`. It is shorter than the system if that has grown since.
    pub remainder: Row,
}

impl Division {
    pub fn denominator(&self) -> Int {
        -&self.remainder[self.column]
    }

    /// The row `k - 1 - remainder`. That this and the remainder are not negative is the definition.
    pub fn headroom(&self) -> Row {
        let mut headroom = row::negated(&self.remainder);
        headroom[0] += &(&self.denominator() - &Int::ONE);
        headroom
    }

    /// Whether a row as long as the remainder is the remainder or its negative, apart from the constant.
    pub fn is_bounded_by(&self, row: &[Int]) -> bool {
        !row[self.column].is_zero()
            && (row[1..] == self.remainder[1..] || row::are_opposite(&row[1..], &self.remainder[1..]))
    }

    /// Whether the definition alone implies `row >= 0`, and visibly so.
    pub fn implies(&self, row: &[Int]) -> bool {
        self.is_bounded_by(row)
            && if row[self.column].is_negative() {
                row[0] >= self.remainder[0]
            } else {
                &(&row[0] + &self.remainder[0]) + &Int::ONE >= self.denominator()
            }
    }

    /// Whether this is `floor(numerator/denominator)`, written the same way. Zeros at the ends of rows do not matter.
    pub fn is_quotient_of(&self, numerator: &[Int], denominator: &Int) -> bool {
        let (ours, theirs) = (self.remainder.len(), numerator.len());
        let zero = Int::ZERO;
        self.remainder[self.column].is_opposite_of(denominator)
            && (0..ours.max(theirs)).all(|column| {
                let entry = self.remainder.get(column).filter(|_| column != self.column);
                entry.unwrap_or(&zero) == numerator.get(column).unwrap_or(&zero)
            })
    }
}

/// The variables from column `first` on that are divisions in terms of the columns before `given` and of each other,
/// each after those that it depends on.
pub(super) fn find_divisions(system: &System, given: usize, first: usize) -> Vec<Division> {
    let mut divisions = Vec::new();
    if first == system.width() {
        return divisions;
    }
    let mut is_known: SmallVec<[bool; 32]> = smallvec![false; system.width()];
    let only_unknown = |row: &[Int], is_known: &[bool]| {
        let mut unknowns = (given..row.len()).filter(|&column| !row[column].is_zero() && !is_known[column]);
        unknowns.next().filter(|&column| column >= first && unknowns.next().is_none())
    };
    loop {
        let found = divisions.len();
        for equality in system.equalities.rows() {
            if let Some(column) = only_unknown(equality, &is_known) {
                let remainder = if equality[column].is_negative() { equality.to_vec() } else { row::negated(equality) };
                is_known[column] = true;
                divisions.push(Division { column, remainder });
            }
        }
        for upper in system.inequalities.rows() {
            let Some(column) = only_unknown(upper, &is_known).filter(|&column| upper[column].is_negative()) else {
                continue;
            };
            let closes_in = |lower: &[Int]| {
                lower[column].is_opposite_of(&upper[column])
                    && row::are_opposite(&lower[1..], &upper[1..])
                    && &lower[0] + &upper[0] < lower[column]
            };
            if system.inequalities.rows().any(closes_in) {
                is_known[column] = true;
                divisions.push(Division { column, remainder: upper.to_vec() });
            }
        }
        if divisions.len() == found || divisions.len() == system.width() - first {
            return divisions;
        }
    }
}
