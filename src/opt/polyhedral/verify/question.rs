//! A question about instances of statements, as a formula of linear arithmetic.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::Case;
use crate::analysis::affine::{Affine, Var};
use crate::config::audit::Cause;
use crate::config::effort;
use crate::ir::peg::{LoopId, Value};
use crate::logic::solver::{Answer, ENDLESS, Formula, FormulaId, Linear, Problem, Unknown};
use crate::opt::polyhedral::model::{Model, Site};

/// Names one set of values of the loop variables. Symbols are the same in all.
pub type Point = u8;

/// Whether vectors, jamming and threads may change the order of a loop's iterations.
#[derive(Clone, Copy, PartialEq)]
pub enum Groups {
    Heeded,
    Ignored,
}

pub struct Question<'q> {
    model: &'q Model<'q>,
    doubt: &'q Cell<Cause>,
    pub problem: Problem,
    unknowns: FxHashMap<(Point, Var), Unknown>,
    pub values: FxHashMap<(Point, Value), Linear>,
    /// The variable that each generated loop runs through.
    pub counters: FxHashMap<LoopId, Var>,
    /// Something in it is not affine, so it has no answer.
    pub is_void: bool,
}

impl<'q> Question<'q> {
    pub fn new(case: &'q Case) -> Question<'q> {
        let (problem, unknowns, values, counters) = Default::default();
        Question {
            model: &case.evidence.region.model,
            doubt: &case.doubt,
            problem,
            unknowns,
            values,
            counters,
            is_void: false,
        }
    }

    /// True only where no integers meet all of these, in the model's context. Otherwise it tells the case why not.
    pub fn refutes(mut self, formulas: &[FormulaId]) -> bool {
        let is_relevant = |fact: &&Affine| fact.vars().all(|symbol| self.unknowns.contains_key(&(0, symbol)));
        let context: Vec<Affine> = self.model.context.iter().filter(is_relevant).cloned().collect();
        let context = self.inside(&context, 0, true);
        self.problem.required.extend(formulas.iter().chain([&context]));
        let mut work = effort::PLAN_PROOF_WORK;
        self.doubt.set(match self.problem.solve(&mut work) {
            _ if self.is_void => Cause::Undecided,
            Answer::Impossible => return true,
            Answer::OutOfBudget => Cause::OutOfWork,
            Answer::Possible(values) => {
                let mut unknowns: Vec<_> = self.unknowns.iter().collect();
                unknowns.sort_unstable();
                let name = |point: Point, var: Var| format!("{}{}", self.model.name(var), "'".repeat(point.into()));
                Cause::counterexample(unknowns.into_iter().map(|(&(point, var), &at)| (name(point, var), values[at].0)))
            }
        });
        false
    }

    pub fn all(&mut self, parts: Vec<FormulaId>) -> FormulaId {
        self.problem.formulas.push(Formula::All(parts))
    }

    pub fn any(&mut self, cases: Vec<FormulaId>) -> FormulaId {
        self.problem.formulas.push(Formula::Any(cases))
    }

    /// All the parts where `truth` is wanted; else each part is a denial already, and one is enough.
    pub fn join(&mut self, parts: Vec<FormulaId>, truth: bool) -> FormulaId {
        if truth { self.all(parts) } else { self.any(parts) }
    }

    /// `a + gap <= b` is `truth`.
    pub fn ordered(&mut self, a: &Linear, gap: i128, b: &Linear, truth: bool) -> FormulaId {
        let slack = b.clone().plus(-1, a.clone()).plus(-1, gap);
        self.problem.formulas.push(Formula::NotNegative(if truth { slack } else { Linear::from(-1).plus(-1, slack) }))
    }

    /// That each pair is equal is `truth`.
    pub fn equal(&mut self, pairs: &[[Linear; 2]], truth: bool) -> FormulaId {
        let mut parts = Vec::new();
        for [a, b] in pairs {
            match truth {
                true => parts.push(self.problem.formulas.push(Formula::Zero(a.clone().plus(-1, b.clone())))),
                false => parts.extend([self.ordered(a, 1, b, true), self.ordered(b, 1, a, true)]),
            }
        }
        self.join(parts, truth)
    }

    pub fn var(&mut self, var: Var, point: Point) -> Linear {
        let point = if self.model.is_symbol(var) { 0 } else { point };
        (*self.unknowns.entry((point, var)).or_insert_with(|| self.problem.bounds.push(ENDLESS))).into()
    }

    pub fn form(&mut self, form: &Affine, point: Point) -> Linear {
        self.is_void |= form.overflowed();
        let constant = Linear::from(i128::from(form.constant()));
        form.terms().iter().fold(constant, |sum, &(var, factor)| sum.plus(factor.into(), self.var(var, point)))
    }

    pub fn pairs<'f>(
        &mut self,
        forms: impl IntoIterator<Item = (&'f Affine, &'f Affine)>,
        [x, y]: [Point; 2],
    ) -> Vec<[Linear; 2]> {
        forms.into_iter().map(|(a, b)| [self.form(a, x), self.form(b, y)]).collect()
    }

    /// The variables of a site's first `depth` loops, at two points.
    pub fn counters(&mut self, site: &Site, depth: usize, points: [Point; 2]) -> Vec<[Linear; 2]> {
        site.loops[..depth].iter().map(|nest| points.map(|point| self.var(nest.var, point))).collect()
    }

    /// These variables have the same values at two points.
    pub fn agree(&mut self, vars: &[Var], points: [Point; 2]) -> FormulaId {
        let pairs: Vec<_> = vars.iter().map(|&var| points.map(|point| self.var(var, point))).collect();
        self.equal(&pairs, true)
    }

    pub fn inside(&mut self, domain: &[Affine], point: Point, truth: bool) -> FormulaId {
        let holds = |constraint| {
            let form = self.form(constraint, point);
            self.ordered(&0.into(), 0, &form, truth)
        };
        let parts = domain.iter().map(holds).collect();
        self.join(parts, truth)
    }

    /// The first of each pair comes earlier, in lexicographic order.
    pub fn earlier(&mut self, pairs: &[[Linear; 2]]) -> FormulaId {
        let never = self.any(Vec::new());
        pairs.iter().rev().fold(never, |later, pair| self.decides(pair, Some(0), later))
    }

    /// The first of the pair is less, or is at most `slack` greater while `later` holds.
    fn decides(&mut self, [a, b]: &[Linear; 2], slack: Option<i128>, later: FormulaId) -> FormulaId {
        let mut tied = vec![later, self.ordered(b, 0, a, true)];
        tied.extend(slack.map(|slack| self.ordered(a, -slack, b, true)));
        let cases = vec![self.ordered(a, 1, b, true), self.all(tied)];
        self.any(cases)
    }

    /// The instance of one site of the plan may run before that of another.
    pub fn may_precede(&mut self, case: &Case, sites: [usize; 2], points: [Point; 2], groups: Groups) -> FormulaId {
        let [first, second] = sites.map(|site| &case.sites[site]);
        let mut order = self.join(Vec::new(), sites[0] < sites[1]);
        for (pair, nest) in self.counters(first, first.common(second), points).iter().zip(&first.loops).rev() {
            let group = if groups == Groups::Heeded { nest.group() } else { 1 };
            order = self.decides(pair, Some(i128::from(group) - 1), order);
            if nest.parallel && groups == Groups::Heeded {
                let cases = vec![order, self.ordered(&pair[1], i128::from(group), &pair[0], true)];
                order = self.any(cases);
            }
        }
        order
    }

    /// That the two instances are in different iterations of a parallel loop, in one run of it.
    pub fn may_race(&mut self, case: &Case, sites: [usize; 2], points: [Point; 2]) -> FormulaId {
        let [first, second] = sites.map(|site| &case.sites[site]);
        let counters = self.counters(first, first.common(second), points);
        let Some(depth) = first.loops[..counters.len()].iter().position(|nest| nest.parallel) else {
            return self.any(Vec::new());
        };
        let parts = vec![self.equal(&counters[..depth], true), self.equal(&counters[depth..=depth], false)];
        self.all(parts)
    }
}
