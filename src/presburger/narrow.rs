//! The eliminations of [`solve`](super::solve) on 16-bit coefficients, which decide nearly all dependence tests.
//!
//! A row is two machine vectors, and bit masks of its signs stand in for most looks at it. Every step keeps the answer
//! exactly, so where a number would not fit or no step is exact, the general solver goes on from what is left.

use smallvec::SmallVec;

use super::budget::{Budget, Budgeted};
use super::int::Int;
use super::matrix::Matrix;
use super::system::System;

const VARIABLES: usize = 16;
/// A constant below this, times a coefficient, plus another such product, fits in a word.
const CONSTANT_LIMIT: u64 = 1 << 46;
/// How many more inequalities an elimination may add than it removes.
const MAX_GROWTH: usize = 12;

/// One bit for each variable.
type Mask = u16;
type Rows = SmallVec<[NarrowRow; 64]>;

pub(super) enum Reduced {
    Solvable(bool),
    /// It has a solution exactly if the original has.
    To(System),
    Unchanged,
}

/// Why the eliminations end before all variables are gone.
enum Stop {
    Contradiction,
    TooLarge,
}

#[derive(Clone, Copy)]
struct NarrowRow {
    coefficients: [i16; VARIABLES],
    constant: i64,
    positive: Mask,
    negative: Mask,
    /// The coefficients other than 0, 1 and -1.
    steep: Mask,
    /// No coefficient is larger in magnitude.
    size: u16,
}

fn variables(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let variable = (mask != 0).then_some(mask.trailing_zeros() as usize % VARIABLES);
        mask &= mask.wrapping_sub(1);
        variable
    })
}

impl NarrowRow {
    const ZERO: NarrowRow =
        NarrowRow { coefficients: [0; VARIABLES], constant: 0, positive: 0, negative: 0, steep: 0, size: 0 };

    /// Copies the numbers of a row, and returns whether its coefficients fit.
    #[inline]
    fn fill(&mut self, row: &[Int]) -> bool {
        self.constant = row[0].saturated();
        let mut offsets = 0;
        for (coefficient, entry) in self.coefficients.iter_mut().zip(&row[1..]) {
            offsets |= entry.saturated().wrapping_add(1 << 14) as u64;
            *coefficient = entry.saturated() as i16;
        }
        offsets < 1 << 15
    }

    /// Fills in the masks and the size.
    #[inline(always)]
    fn described(mut self) -> Result<NarrowRow, Stop> {
        let mask = |test: fn(i16) -> bool| {
            (0..VARIABLES).fold(0, |mask, at| mask | (if test(self.coefficients[at]) { 1 << at } else { 0 }))
        };
        (self.positive, self.negative) = (mask(|it| it > 0), mask(|it| it < 0));
        self.size = self.coefficients.iter().fold(0, |size, it| size | it.unsigned_abs());
        self.steep = if self.size > 1 { mask(|it| it.unsigned_abs() > 1) } else { 0 };
        if self.constant.unsigned_abs() < CONSTANT_LIMIT { Ok(self) } else { Err(Stop::TooLarge) }
    }

    fn used(&self) -> Mask {
        self.positive | self.negative
    }

    /// `scale * self + factor * other`.
    #[inline(always)]
    fn combined(&self, scale: i16, factor: i16, other: &NarrowRow) -> Result<NarrowRow, Stop> {
        let reach = |by: i16, row: &NarrowRow| u32::from(by.unsigned_abs()) * u32::from(row.size);
        if reach(scale, self) + reach(factor, other) > i16::MAX as u32 {
            return Err(Stop::TooLarge);
        }
        let coefficients = std::array::from_fn(|at| scale * self.coefficients[at] + factor * other.coefficients[at]);
        let constant = i64::from(scale) * self.constant + i64::from(factor) * other.constant;
        NarrowRow { coefficients, constant, ..NarrowRow::ZERO }.described()
    }

    /// Makes the coefficients coprime and rounds the constant down. Returns whether that was exact.
    #[inline(always)]
    fn tighten(&mut self) -> Result<bool, Stop> {
        if self.steep == self.used() { self.divide_by_gcd() } else { Ok(true) }
    }

    fn divide_by_gcd(&mut self) -> Result<bool, Stop> {
        let coefficients = variables(self.steep).map(|variable| Int::from(i64::from(self.coefficients[variable])));
        let divisor = coefficients.fold(Int::ZERO, |divisor, coefficient| divisor.gcd(&coefficient)).saturated();
        if divisor <= 1 {
            return Ok(true);
        }
        let is_exact = self.constant % divisor == 0;
        variables(self.steep).for_each(|variable| self.coefficients[variable] /= divisor as i16);
        self.constant = self.constant.div_euclid(divisor);
        *self = self.described()?;
        Ok(is_exact)
    }

    fn widen(&self, row: &mut [Int], used: Mask) {
        row[0] = Int::from(self.constant);
        for (entry, variable) in row[1..].iter_mut().zip(variables(used)) {
            *entry = Int::from(i64::from(self.coefficients[variable]));
        }
    }
}

/// Decides whether a system has an integer solution, or makes it smaller.
pub(super) fn reduce(system: &System, budget: &mut Budget) -> Budgeted<Reduced> {
    if system.width() > 1 + VARIABLES || system.len() > 256 {
        return Ok(Reduced::Unchanged);
    }
    let mut narrow = Narrow { equalities: SmallVec::new(), inequalities: Rows::new(), steps: 1 + system.len() };
    let scratch = &mut Rows::new();
    let outcome = narrow.load(system, scratch).and_then(|()| narrow.eliminate(scratch));
    budget.spend(narrow.steps)?;
    Ok(match outcome {
        Err(Stop::Contradiction) => Reduced::Solvable(false),
        Err(Stop::TooLarge) => Reduced::Unchanged,
        Ok(()) if narrow.inequalities.is_empty() => Reduced::Solvable(true),
        Ok(()) => Reduced::To(narrow.widen()),
    })
}

struct Narrow {
    equalities: SmallVec<[NarrowRow; 12]>,
    /// No two are parallel.
    inequalities: Rows,
    steps: usize,
}

impl Narrow {
    fn load(&mut self, system: &System, rows: &mut Rows) -> Result<(), Stop> {
        // All rows are copied first, since a vector that is loaded right after its lanes were stored has to wait.
        rows.resize(system.len(), NarrowRow::ZERO);
        let (equalities, inequalities) = rows.split_at_mut(system.equalities.len());
        let fill =
            |narrow: &mut [NarrowRow], wide: &Matrix| narrow.iter_mut().zip(wide.rows()).all(|(to, row)| to.fill(row));
        if !(fill(equalities, &system.equalities) && fill(inequalities, &system.inequalities)) {
            return Err(Stop::TooLarge);
        }
        for equality in equalities {
            self.equalities.push(equality.described()?);
        }
        inequalities.iter().try_for_each(|inequality| self.add_inequality(inequality.described()?))
    }

    #[inline(always)]
    fn add_inequality(&mut self, mut new: NarrowRow) -> Result<(), Stop> {
        if new.used() == 0 {
            return if new.constant < 0 { Err(Stop::Contradiction) } else { Ok(()) };
        }
        new.tighten()?;
        let mut parallel = None;
        for old in self.inequalities.iter_mut().filter(|old| old.used() == new.used()) {
            if old.positive == new.positive && old.coefficients == new.coefficients {
                if old.constant <= new.constant {
                    return Ok(());
                }
                parallel = Some(old);
            } else if old.positive == new.negative && old.coefficients == new.coefficients.map(|it| -it) {
                match old.constant + new.constant {
                    ..0 => return Err(Stop::Contradiction),
                    0 => self.equalities.push(new),
                    _ => {}
                }
            }
        }
        match parallel {
            Some(old) => old.constant = new.constant,
            None => self.inequalities.push(new),
        }
        Ok(())
    }

    fn eliminate(&mut self, moved: &mut Rows) -> Result<(), Stop> {
        loop {
            if let Some(equality) = self.equalities.pop() {
                self.use_equality(equality, moved)?;
                continue;
            }
            let (below, above) = self
                .inequalities
                .iter()
                .fold((0, 0), |(below, above), row| (below | row.positive, above | row.negative));
            if below != above {
                // A variable with bounds on one side only can satisfy them all.
                self.take_inequalities(below ^ above, moved);
                continue;
            }
            let Some(variable) = self.cheapest_variable() else { return Ok(()) };
            self.take_inequalities(1 << variable, moved);
            for lower in moved.iter().filter(|row| row.coefficients[variable] > 0) {
                for upper in moved.iter().filter(|row| row.coefficients[variable] < 0) {
                    self.steps += 1;
                    let (scale, factor) = (-upper.coefficients[variable], lower.coefficients[variable]);
                    self.add_inequality(lower.combined(scale, factor, upper)?)?;
                }
            }
        }
    }

    /// Solves an equality for a variable, or takes a step of Euclid's algorithm towards a coefficient of 1.
    fn use_equality(&mut self, mut equality: NarrowRow, moved: &mut Rows) -> Result<(), Stop> {
        if !equality.tighten()? {
            return Err(Stop::Contradiction);
        }
        let size = |&variable: &usize| equality.coefficients[variable].abs();
        let Some(variable) = variables(equality.used()).min_by_key(size) else {
            return if equality.constant == 0 { Ok(()) } else { Err(Stop::Contradiction) };
        };
        // Each row gains this times its coefficient of the variable.
        let pivot = equality.coefficients[variable];
        let shift = if pivot.abs() == 1 {
            equality.combined(-pivot, 0, &equality)?
        } else {
            let mut coefficients = equality.coefficients.map(|it| -(it / pivot));
            coefficients[variable] = 0;
            self.equalities.push(equality);
            NarrowRow { coefficients, constant: -(equality.constant / i64::from(pivot)), ..NarrowRow::ZERO }
                .described()?
        };
        for other in self.equalities.iter_mut().filter(|other| other.coefficients[variable] != 0) {
            *other = other.combined(1, other.coefficients[variable], &shift)?;
        }
        self.take_inequalities(1 << variable, moved);
        self.steps += moved.len();
        moved.iter().try_for_each(|row| self.add_inequality(row.combined(1, row.coefficients[variable], &shift)?))
    }

    /// Moves the inequalities that have one of these variables to `taken`.
    #[inline]
    fn take_inequalities(&mut self, mask: Mask, taken: &mut Rows) {
        self.steps += 1 + self.inequalities.len() / 16;
        taken.clear();
        let (rows, mut kept) = (&mut self.inequalities[..], 0);
        for index in 0..rows.len() {
            if rows[index].used() & mask == 0 {
                rows[kept] = rows[index];
                kept += 1;
            } else {
                taken.push(rows[index]);
            }
        }
        self.inequalities.truncate(kept);
    }

    /// The variable whose elimination is exact and adds the fewest inequalities.
    fn cheapest_variable(&self) -> Option<usize> {
        // The variables with one bound on a side, with several, and with a steep one; from below and from above.
        let (mut once, mut twice, mut steep) = ([0; 2], [0; 2], [0; 2]);
        for row in &self.inequalities {
            for (side, mask) in [row.positive, row.negative].into_iter().enumerate() {
                twice[side] |= once[side] & mask;
                once[side] |= mask;
                steep[side] |= row.steep & mask;
            }
        }
        let exact = once[0] & !(steep[0] & steep[1]);
        if let Some(shrinking) = variables(exact & !(twice[0] & twice[1])).last() {
            return Some(shrinking);
        }
        let growth = |variable: usize| {
            let count =
                |sign| self.inequalities.iter().filter(|row| row.coefficients[variable].signum() == sign).count();
            let (lower, upper) = (count(1), count(-1));
            lower * upper - lower - upper
        };
        let (least, variable) = variables(exact).map(|variable| (growth(variable), variable)).min()?;
        (least <= MAX_GROWTH).then_some(variable)
    }

    fn widen(&self) -> System {
        let used = self.inequalities.iter().fold(0, |all, row| all | row.used());
        let mut system = System::new(1 + used.count_ones() as usize);
        self.inequalities.iter().for_each(|row| row.widen(system.inequalities.push(&[]), used));
        system
    }
}
