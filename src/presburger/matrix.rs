//! Rows of one width in one allocation.

use std::ops::{Index, IndexMut};

use super::int::Int;
use super::row;

/// Rows that a copy has room for beyond its own, since most copies are made to be extended.
const SPARE_ROWS: usize = 3;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Matrix {
    width: usize,
    len: usize,
    entries: Vec<Int>,
}

impl Matrix {
    pub fn new(width: usize) -> Matrix {
        Matrix { width, len: 0, entries: Vec::new() }
    }

    pub fn with_capacity(width: usize, rows: usize) -> Matrix {
        Matrix { width, len: 0, entries: Vec::with_capacity(width * rows) }
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = &[Int]> + Clone {
        let (mut rest, width) = (&self.entries[..], self.width);
        std::iter::from_fn(move || {
            let row;
            (row, rest) = rest.split_at_checked(width)?;
            Some(row)
        })
    }

    #[inline]
    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [Int]> {
        self.entries.chunks_mut(self.width)
    }

    /// Appends a row, padded with zeros, and returns it.
    #[inline]
    pub fn push(&mut self, row: &[Int]) -> &mut [Int] {
        debug_assert!(row.len() <= self.width);
        let start = self.entries.len();
        self.len += 1;
        self.entries.reserve(if self.entries.capacity() == 0 { 4 * self.width } else { self.width });
        self.entries.extend_from_slice(row);
        self.entries.resize_with(start + self.width, Int::default);
        &mut self.entries[start..]
    }

    /// Appends a copy of one of the rows, and returns its index.
    #[inline]
    pub fn duplicate(&mut self, index: usize) -> usize {
        self.entries.extend_from_within(index * self.width..(index + 1) * self.width);
        self.len += 1;
        self.len - 1
    }

    /// Appends a row whose column `c` is added to column `columns[c]`, and returns it.
    #[inline]
    pub fn push_mapped(&mut self, row: &[Int], columns: &[usize]) -> &mut [Int] {
        let target = self.push(&[]);
        for (entry, &column) in row.iter().zip(columns).filter(|(entry, _)| !entry.is_zero()) {
            target[column] += entry;
        }
        target
    }

    /// Appends the rows of `other`, whose column `c` becomes column `columns[c]`. No two go to the same.
    pub fn extend_mapped(&mut self, other: &Matrix, columns: &[usize]) {
        let start = self.entries.len();
        self.len += other.len;
        self.entries.resize_with(self.len * self.width, Int::default);
        for (target, source) in self.entries[start..].chunks_exact_mut(self.width).zip(other.rows()) {
            source.iter().zip(columns).for_each(|(entry, &column)| target[column] = entry.clone());
        }
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.len = len;
        self.entries.truncate(len * self.width);
    }

    #[inline]
    pub fn pop(&mut self) {
        self.truncate(self.len - 1);
    }

    /// Removes a row by putting the last in its place.
    #[inline]
    pub fn swap_remove(&mut self, index: usize) {
        self.swap_rows(index, self.len - 1);
        self.pop();
    }

    #[inline]
    pub fn swap_rows(&mut self, a: usize, b: usize) {
        if a != b {
            let (a, b) = self.pair_mut(a, b);
            a.swap_with_slice(b);
        }
    }

    /// Keeps, in order, the rows for whose index and entries `keep` holds.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, &mut [Int]) -> bool) {
        let mut kept = 0;
        for index in 0..self.len {
            if keep(index, &mut self[index]) {
                self.swap_rows(kept, index);
                kept += 1;
            }
        }
        self.truncate(kept);
    }

    /// Two different rows at once.
    #[inline]
    pub fn pair_mut(&mut self, a: usize, b: usize) -> (&mut [Int], &mut [Int]) {
        let width = self.width;
        let (front, back) = self.entries.split_at_mut(a.max(b) * width);
        let (early, late) = (&mut front[a.min(b) * width..][..width], &mut back[..width]);
        if a < b { (early, late) } else { (late, early) }
    }

    #[inline]
    pub fn uses(&self, column: usize) -> bool {
        self.rows().any(|row| !row[column].is_zero())
    }

    /// Appends columns of zeros.
    pub fn add_columns(&mut self, count: usize) {
        let (old, new) = (self.width, self.width + count);
        let capacity = if self.len == 0 { 0 } else { (self.len + 2 * SPARE_ROWS) * new };
        let mut entries = std::mem::replace(&mut self.entries, Vec::with_capacity(capacity)).into_iter();
        for _ in 0..self.len {
            self.entries.extend(entries.by_ref().take(old));
            self.entries.extend((0..count).map(|_| Int::ZERO));
        }
        self.width = new;
    }

    /// Keeps the given columns, which are in increasing order.
    pub fn keep_columns(&mut self, columns: &[usize]) {
        let mut next = 0;
        for index in 0..self.len {
            for column in columns {
                self.entries.swap(next, index * self.width + column);
                next += 1;
            }
        }
        self.entries.truncate(next);
        self.width = columns.len();
    }

    /// A copy of the given columns.
    pub fn select_columns(&self, columns: &[usize]) -> Matrix {
        let mut selected = Matrix::with_capacity(columns.len(), if self.len == 0 { 0 } else { self.len + SPARE_ROWS });
        for row in self.rows() {
            selected.entries.extend(columns.iter().map(|&column| row[column].clone()));
        }
        selected.len = self.len;
        selected
    }

    /// Clears `column` in every row with the help of the equality `source = 0`.
    #[inline]
    pub fn cancel_column(&mut self, source: &[Int], column: usize) {
        for target in self.rows_mut().filter(|target| !target[column].is_zero()) {
            row::cancel(target, source, column);
        }
    }

    /// Clears `column` in all other rows with the help of row `index`, an equality.
    pub fn cancel_column_with_row(&mut self, index: usize, column: usize) {
        for other in (0..self.len).filter(|&other| other != index) {
            let (target, source) = self.pair_mut(other, index);
            if !target[column].is_zero() {
                row::cancel(target, source, column);
            }
        }
    }

    /// What an operation on a row costs at most, in units of one on small numbers.
    pub fn weight(&self) -> usize {
        row::weight(&self.entries)
    }

    /// Replaces the variable `x` of `column` with `x + shift`.
    pub fn shift_column(&mut self, column: usize, shift: &[Int]) {
        for target in self.rows_mut().filter(|target| !target[column].is_zero()) {
            let factor = target[column].clone();
            row::add_multiple(target, &factor, shift);
        }
    }
}

impl Clone for Matrix {
    fn clone(&self) -> Matrix {
        let mut copy = Matrix::with_capacity(self.width, if self.len == 0 { 0 } else { self.len + SPARE_ROWS });
        copy.entries.extend_from_slice(&self.entries);
        copy.len = self.len;
        copy
    }
}

impl Index<usize> for Matrix {
    type Output = [Int];

    #[inline]
    fn index(&self, index: usize) -> &[Int] {
        &self.entries[index * self.width..][..self.width]
    }
}

impl IndexMut<usize> for Matrix {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut [Int] {
        &mut self.entries[index * self.width..][..self.width]
    }
}
