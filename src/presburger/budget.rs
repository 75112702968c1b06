//! Limits on work.

use std::fmt;

/// How much work queries may still do. It counts steps, never time, so the same query always ends the same way.
///
/// A step is about one operation on one short row of small numbers; long rows and big numbers cost more. A dependence
/// test takes some hundred steps. One budget may be passed to many queries, which then share it.
#[derive(Clone, Debug)]
pub struct Budget {
    steps: u64,
}

/// The query stopped before it had an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfBudget;

pub(super) type Budgeted<T> = Result<T, OutOfBudget>;

impl Budget {
    /// A budget of so many steps.
    pub fn new(steps: u64) -> Budget {
        Budget { steps }
    }

    /// The steps that are left.
    pub fn remaining(&self) -> u64 {
        self.steps
    }

    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Budgeted<()> {
        let left = self.steps.checked_sub(steps as u64);
        self.steps = left.unwrap_or(0);
        left.map(drop).ok_or(OutOfBudget)
    }

    /// Pays for one pass over so many rows of this width.
    #[inline]
    pub(super) fn spend_on_rows(&mut self, rows: usize, width: usize) -> Budgeted<()> {
        self.spend(rows.max(1).saturating_mul(1 + width / 16))
    }

    /// Pays for rows that are kept, at a rate that lets a budget bound memory too.
    #[inline]
    pub(super) fn spend_on_memory(&mut self, rows: usize, width: usize) -> Budgeted<()> {
        self.spend(4 + rows.saturating_mul(1 + width / 2))
    }
}

impl Default for Budget {
    /// Ten million steps.
    fn default() -> Budget {
        Budget::new(10_000_000)
    }
}

impl fmt::Display for OutOfBudget {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the query ran out of its budget")
    }
}

impl std::error::Error for OutOfBudget {}
