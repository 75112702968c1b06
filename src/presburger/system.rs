//! Linear equalities and inequalities over integer variables that have no roles.

use smallvec::SmallVec;

use super::int::Int;
use super::matrix::Matrix;
use super::row::{self, Holds, Row};

pub(super) type Columns = SmallVec<[usize; 32]>;

/// The system has been seen to have no integer solution.
pub(super) struct Contradiction;

/// `row = 0` for each equality and `row >= 0` for each inequality. Column 0 is the constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct System {
    pub equalities: Matrix,
    pub inequalities: Matrix,
}

impl System {
    pub fn new(width: usize) -> System {
        System { equalities: Matrix::new(width), inequalities: Matrix::new(width) }
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.equalities.width()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.equalities.len() + self.inequalities.len()
    }

    pub fn uses(&self, column: usize) -> bool {
        self.equalities.uses(column) || self.inequalities.uses(column)
    }

    /// Appends `count` variables and returns the column of the first.
    pub fn add_variables(&mut self, count: usize) -> usize {
        let first = self.width();
        if count > 0 {
            self.equalities.add_columns(count);
            self.inequalities.add_columns(count);
        }
        first
    }

    /// Appends the constraints of `other`, whose column `c` becomes column `columns[c]`.
    pub fn extend_mapped(&mut self, other: &System, columns: &[usize]) {
        self.equalities.extend_mapped(&other.equalities, columns);
        self.inequalities.extend_mapped(&other.inequalities, columns);
    }

    pub fn select_columns(&self, columns: &[usize]) -> System {
        System {
            equalities: self.equalities.select_columns(columns),
            inequalities: self.inequalities.select_columns(columns),
        }
    }

    pub fn keep_columns(&mut self, columns: &[usize]) {
        if columns.len() < self.width() {
            self.equalities.keep_columns(columns);
            self.inequalities.keep_columns(columns);
        }
    }

    /// The columns before `first`, and the later ones that some constraint uses.
    pub fn used_columns(&self, first: usize) -> Columns {
        (0..self.width()).filter(|&column| column < first || self.uses(column)).collect()
    }

    /// Replaces the variable `x` of `column` with `x + shift`, which maps integer points one to one.
    pub fn shift_column(&mut self, column: usize, shift: &[Int]) {
        self.equalities.shift_column(column, shift);
        self.inequalities.shift_column(column, shift);
    }

    /// Tightens the inequalities from `keys.len()` on, keeps the strongest of parallel ones, and notes an equality
    /// where two opposite ones meet. `keys` holds the [`direction_key`] of each inequality that has been through this.
    pub fn tighten_new_inequalities(&mut self, keys: &mut Keys) -> Result<(), Contradiction> {
        let rows = &mut self.inequalities;
        'rows: for index in keys.len()..rows.len() {
            match row::tighten_inequality(&mut rows[index]) {
                Holds::Never => return Err(Contradiction),
                Holds::Always => continue,
                Holds::Sometimes => {}
            }
            let key = direction_key(&rows[index]);
            let mut parallel = None;
            for (other, &other_key) in keys.iter().enumerate() {
                if other_key == key && rows[other][1..] == rows[index][1..] {
                    if rows[other][0] <= rows[index][0] {
                        continue 'rows;
                    }
                    parallel = Some(other);
                } else if other_key == key.wrapping_neg() && row::are_opposite(&rows[other][1..], &rows[index][1..]) {
                    match (&rows[other][0] + &rows[index][0]).signum() {
                        -1 => return Err(Contradiction),
                        0 => _ = self.equalities.push(&rows[index]),
                        _ => {}
                    }
                }
            }
            rows.swap_rows(parallel.unwrap_or(keys.len()), index);
            if parallel.is_none() {
                keys.push(key);
            }
        }
        rows.truncate(keys.len());
        Ok(())
    }

    /// Appends the sum of each lower and each upper bound on `column`, scaled so that the variable cancels.
    pub fn add_shadow(&mut self, column: usize) {
        let rows = &mut self.inequalities;
        let len = rows.len();
        for lower in 0..len {
            if !rows[lower][column].is_positive() {
                continue;
            }
            for upper in 0..len {
                if rows[upper][column].is_negative() {
                    let sum = rows.duplicate(upper);
                    let (sum, lower) = rows.pair_mut(sum, lower);
                    row::cancel(sum, lower, column);
                }
            }
        }
    }
}

pub(super) type Keys = SmallVec<[i64; 64]>;

/// A hash of a row's coefficients that changes sign with them.
#[inline]
fn direction_key(row: &[Int]) -> i64 {
    const ODD_MULTIPLIER: i64 = 0x2545_f491_4f6c_dd1d;
    row[1..].iter().fold(0i64, |key, entry| key.wrapping_mul(ODD_MULTIPLIER).wrapping_add(entry.saturated()))
}

/// The column from `first` on with the smallest coefficient that is not zero; of equals, the last.
pub(super) fn smallest_coefficient(row: &[Int], first: usize) -> Option<usize> {
    let used = (first..row.len()).rev().filter(|&column| !row[column].is_zero());
    used.clone().find(|&column| row[column].is_unit()).or_else(|| used.min_by_key(|&column| row[column].abs()))
}

/// The shift of `column` that leaves the entries of `row` in `others` as small as can be: a step of Euclid's algorithm.
pub(super) fn reducing_shift(row: &[Int], column: usize, others: impl Iterator<Item = usize>) -> Row {
    let mut shift = row::zeros(row.len());
    let size = row[column].abs();
    for other in others.filter(|&other| other != column && !row[other].is_zero()) {
        shift[other] = row[other].div_nearest(&size);
    }
    if row[column].is_positive() {
        row::negate(&mut shift);
    }
    shift
}
