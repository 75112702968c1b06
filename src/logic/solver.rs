//! Decides formulas of linear integer arithmetic that have disjunctions.
//!
//! Intervals settle the disjunctions that they can. The Presburger library then looks for a point of the constraints
//! so far, and only a disjunction that this point violates is split.

use smallvec::SmallVec;

use crate::base::index::{IdVec, define_id};
use crate::presburger::{Budget, Int, IntegerRelation, Space};

define_id!(Unknown, "x");
define_id!(FormulaId, "F");

pub type Interval = (i128, i128);

/// Stands for no bound at all.
pub const ENDLESS: Interval = (i128::MIN, i128::MAX);
const STEPS_PER_POINT: u64 = 400_000;
const PROPAGATION_ROUNDS: usize = 8;
/// Bounds beyond this slow the search for a point, and seldom matter.
const NEAR: u128 = 1 << 30;
/// How many violated disjunctions are probed for one that leaves no choice.
const MOST_PROBED: usize = 40;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linear {
    pub terms: SmallVec<[(Unknown, i128); 3]>,
    pub constant: i128,
}

impl From<i128> for Linear {
    fn from(constant: i128) -> Linear {
        Linear { terms: SmallVec::new(), constant }
    }
}

impl From<Unknown> for Linear {
    fn from(unknown: Unknown) -> Linear {
        Linear { terms: smallvec::smallvec![(unknown, 1)], constant: 0 }
    }
}

impl Linear {
    /// `self + factor * other`. The caller scales only single unknowns by large factors, so nothing overflows.
    pub fn plus(mut self, factor: i128, other: impl Into<Linear>) -> Linear {
        let other = other.into();
        self.constant += factor * other.constant;
        for (unknown, coefficient) in other.terms {
            match self.terms.iter_mut().find(|term| term.0 == unknown) {
                Some(term) => term.1 += factor * coefficient,
                None => self.terms.push((unknown, factor * coefficient)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }

    /// The greatest value of `sign * self`, without the term in `skipped`.
    fn greatest(&self, sign: i128, bounds: &IdVec<Unknown, Interval>, skipped: Option<Unknown>) -> Option<i128> {
        self.terms.iter().filter(|term| Some(term.0) != skipped).try_fold(sign * self.constant, |sum, &(x, factor)| {
            let end = if sign * factor > 0 { bounds[x].1 } else { bounds[x].0 };
            sum.checked_add(Some(end).filter(|&end| end != ENDLESS.0 && end != ENDLESS.1)?.checked_mul(sign * factor)?)
        })
    }

    pub fn interval(&self, bounds: &IdVec<Unknown, Interval>) -> Interval {
        let least = self.greatest(-1, bounds, None).and_then(i128::checked_neg);
        (least.unwrap_or(ENDLESS.0), self.greatest(1, bounds, None).unwrap_or(ENDLESS.1))
    }
}

/// Its parts are older than it is.
pub enum Formula {
    NotNegative(Linear),
    Zero(Linear),
    All(Vec<FormulaId>),
    Any(Vec<FormulaId>),
}

#[derive(Default)]
pub struct Problem {
    pub bounds: IdVec<Unknown, Interval>,
    pub formulas: IdVec<FormulaId, Formula>,
    /// Disjunctions that stand earlier are split first.
    pub required: Vec<FormulaId>,
}

pub enum Answer {
    Impossible,
    Possible(IdVec<Unknown, Interval>),
    OutOfBudget,
}

#[derive(Clone)]
struct Branch {
    bounds: IdVec<Unknown, Interval>,
    rows: Vec<FormulaId>,
    /// The cases that remain of each disjunction.
    open: Vec<Vec<FormulaId>>,
}

impl Problem {
    /// Takes what it does from `work`.
    pub fn solve(&self, work: &mut u64) -> Answer {
        let mut branch = Branch { bounds: self.bounds.clone(), rows: Vec::new(), open: Vec::new() };
        self.required.iter().for_each(|&formula| self.require(&mut branch, formula));
        self.search(branch, work)
    }

    fn require(&self, branch: &mut Branch, formula: FormulaId) {
        match &self.formulas[formula] {
            Formula::All(parts) => parts.iter().for_each(|&part| self.require(branch, part)),
            Formula::Any(cases) if !branch.open.contains(cases) => branch.open.push(cases.clone()),
            Formula::NotNegative(_) | Formula::Zero(_) if !branch.rows.contains(&formula) => branch.rows.push(formula),
            _ => {}
        }
    }

    fn with(&self, branch: &Branch, disjunction: usize, case: FormulaId) -> Branch {
        let mut narrower = branch.clone();
        narrower.open.remove(disjunction);
        self.require(&mut narrower, case);
        narrower
    }

    fn search(&self, mut branch: Branch, work: &mut u64) -> Answer {
        let point = match self.relax(&mut branch, work) {
            Answer::Possible(point) => point,
            other => return other,
        };
        let truths = self.truths(&point, work);
        let is_violated = |&at: &usize| branch.open[at].iter().all(|&case| truths[case] != Some(true));
        let violated: Vec<usize> = (0..branch.open.len()).filter(is_violated).take(MOST_PROBED).collect();
        let mut best: Option<Vec<Branch>> = None;
        for &disjunction in &violated {
            let cases = branch.open[disjunction].iter().map(|&case| self.with(&branch, disjunction, case));
            let mut cases: Vec<Branch> = cases.collect();
            if violated.len() > 1 {
                cases.retain_mut(|case| !matches!(self.relax(case, work), Answer::Impossible));
            }
            if best.as_ref().is_none_or(|best| cases.len() < best.len()) && best.insert(cases).len() < 2 {
                break;
            }
        }
        let Some(cases) = best else { return Answer::Possible(point) };
        let mut answers = cases.into_iter().map(|case| self.search(case, work));
        answers.find(|answer| !matches!(answer, Answer::Impossible)).unwrap_or(Answer::Impossible)
    }

    /// A point of the branch, which may violate its open disjunctions.
    fn relax(&self, branch: &mut Branch, work: &mut u64) -> Answer {
        if *work == 0 {
            return Answer::OutOfBudget;
        }
        if self.propagate(branch, work).is_none() {
            return Answer::Impossible;
        }
        match self.point(branch, NEAR, work) {
            Answer::Possible(point)
                if point
                    .values()
                    .zip(branch.bounds.values())
                    .any(|(at, bounds)| at.0 < bounds.0 || at.0 > bounds.1) =>
            {
                self.point(branch, i128::MAX as u128, work)
            }
            answer => answer,
        }
    }

    /// The truth of each formula, where the bounds decide it.
    fn truths(&self, bounds: &IdVec<Unknown, Interval>, work: &mut u64) -> IdVec<FormulaId, Option<bool>> {
        *work = work.saturating_sub(1 + self.formulas.len() as u64 / 16);
        let mut truths: IdVec<FormulaId, Option<bool>> = IdVec::default();
        for formula in self.formulas.values() {
            let decided = |holds: bool, fails: bool| (holds || fails).then_some(holds);
            let so_far = &truths;
            let are = |truth: bool| move |part: &FormulaId| so_far[*part] == Some(truth);
            let truth = match formula {
                Formula::NotNegative(form) => {
                    let (least, greatest) = form.interval(bounds);
                    decided(least >= 0, greatest < 0)
                }
                Formula::Zero(form) => {
                    let (least, greatest) = form.interval(bounds);
                    decided(least == 0 && greatest == 0, least > 0 || greatest < 0)
                }
                Formula::All(parts) => decided(parts.iter().all(are(true)), parts.iter().any(are(false))),
                Formula::Any(cases) => decided(cases.iter().any(are(true)), cases.iter().all(are(false))),
            };
            truths.push(truth);
        }
        truths
    }

    /// Narrows the bounds and the disjunctions in turn. `None` where nothing is left.
    fn propagate(&self, branch: &mut Branch, work: &mut u64) -> Option<()> {
        let mut idle_rounds = 0;
        while idle_rounds < PROPAGATION_ROUNDS {
            let mut narrowed = false;
            for &row in &branch.rows {
                let (form, is_equality) = self.row(row);
                for sign in [1, -1].into_iter().take(1 + usize::from(is_equality)) {
                    narrowed |= narrow(form, sign, &mut branch.bounds)?;
                }
            }
            let truths = self.truths(&branch.bounds, work);
            branch.open.retain(|cases| !cases.iter().any(|&case| truths[case] == Some(true)));
            branch.open.iter_mut().for_each(|cases| cases.retain(|&case| truths[case] != Some(false)));
            let forced: Vec<_> = branch.open.extract_if(.., |cases| cases.len() < 2).collect();
            for cases in &forced {
                self.require(branch, *cases.first()?);
            }
            idle_rounds = match (forced.is_empty(), narrowed) {
                (false, _) => 0,
                (true, true) => idle_rounds + 1,
                (true, false) => break,
            };
        }
        Some(())
    }

    fn row(&self, row: FormulaId) -> (&Linear, bool) {
        match &self.formulas[row] {
            Formula::NotNegative(form) => (form, false),
            Formula::Zero(form) => (form, true),
            _ => unreachable!("a row is one constraint"),
        }
    }

    /// A point of the rows, and of the bounds that lie within `reach`.
    fn point(&self, branch: &Branch, reach: u128, work: &mut u64) -> Answer {
        let bounds = &branch.bounds;
        let is_far = |form: &Linear| form.constant.unsigned_abs() > reach && form.interval(bounds).0 >= 0;
        let rows = branch.rows.iter().map(|&row| self.row(row)).filter(|(form, equality)| *equality || !is_far(form));
        let mut columns: Vec<Unknown> = rows.clone().flat_map(|(form, _)| &form.terms).map(|term| term.0).collect();
        columns.sort_unstable();
        columns.dedup();
        let mut set = IntegerRelation::universe(Space::set(0, columns.len()));
        let mut add = |form: &Linear, is_equality: bool| {
            let place = |unknown: Unknown| 1 + columns.partition_point(|&other| other < unknown);
            let entries = form.terms.iter().map(|&(unknown, factor)| (place(unknown), factor));
            set.add_sparse(entries.chain([(0, form.constant)]), is_equality);
        };
        rows.for_each(|(form, is_equality)| add(form, is_equality));
        for &unknown in &columns {
            for (sign, end) in [(1, bounds[unknown].0), (-1, bounds[unknown].1)] {
                if end.unsigned_abs() < reach {
                    add(&Linear::from(-sign * end).plus(sign, unknown), false);
                }
            }
        }
        let mut budget = Budget::new(STEPS_PER_POINT);
        let sample = set.sample(&mut budget);
        *work = work.saturating_sub(4 + (STEPS_PER_POINT - budget.remaining()) / 16);
        let values = match sample {
            Ok(Some(values)) => values,
            Ok(None) => return Answer::Impossible,
            Err(_) => return Answer::OutOfBudget,
        };
        let value = |(unknown, &(least, greatest)): (Unknown, &Interval)| match columns.binary_search(&unknown) {
            Ok(column) => Int::to_i128(&values[column]).unwrap_or(ENDLESS.1),
            Err(_) => 0.clamp(least, greatest),
        };
        Answer::Possible(bounds.iter().map(value).map(|value| (value, value)).collect())
    }
}

/// Narrows the bounds by `sign * form >= 0`, and says whether they changed.
fn narrow(form: &Linear, sign: i128, bounds: &mut IdVec<Unknown, Interval>) -> Option<bool> {
    let mut changed = false;
    for &(unknown, factor) in &form.terms {
        let Some(rest) = form.greatest(sign, bounds, Some(unknown)).filter(|rest| rest.unsigned_abs() < 1 << 126)
        else {
            continue;
        };
        let (reach, (least, greatest)) = (rest.div_euclid(factor.abs()), bounds[unknown]);
        let new = if sign * factor > 0 { (least.max(-reach), greatest) } else { (least, greatest.min(reach)) };
        changed |= new != (least, greatest);
        bounds[unknown] = (new.0 <= new.1).then_some(new)?;
    }
    (!form.terms.is_empty() || sign * form.constant >= 0).then_some(changed)
}
