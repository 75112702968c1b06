//! The one gate that every reordering passes: no two instances that touch one cell, one of them to write, may run
//! in another order than in the source.
//! Exact updates of one cell by one operator may pass each other. Checks keep their order among themselves, and a
//! statement that awaits checks stays behind them; nothing else needs to, since nobody sees an array after a trap.
//!
//! The pairs of instances are the first access composed with the inverse of the second. Subscripts mostly fix their
//! distance, so equalities are solved here first, and the solver is asked only about flips that remain conceivable.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::model::{Access, BufferId, Model, Site, Statement};
use super::rivals::rivals;
use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::Solver;
use crate::config::remark::{Verdict, Witness};

/// Added to a loop variable to name its value at the second instance.
const SINK: u32 = 1 << 30;

#[derive(Clone, Copy)]
pub struct Gate<'g> {
    pub model: &'g Model<'g>,
    pub solver: &'g Solver,
    /// The loops around the part that is judged. Both instances are in one iteration of them.
    pub outer: &'g [Var],
}

/// A set of pairs of instances, a source and a sink.
#[derive(Clone)]
pub struct Pairs<'g> {
    gate: Gate<'g>,
    source: &'g Statement,
    sink: &'g Statement,
    buffer: BufferId,
    solved: SmallVec<[(Var, Affine); 6]>,
    constraints: Vec<Affine>,
}

/// Pairs whose order a plan would flip.
pub struct Flip<'g>(Box<Pairs<'g>>);

impl<'g> Gate<'g> {
    /// All pairs of instances at which two accesses touch one cell.
    pub fn same_cell(
        self,
        source: &'g Statement,
        from: &Access,
        sink: &'g Statement,
        to: &Access,
    ) -> Option<Pairs<'g>> {
        let mut pairs = (from.buffer == to.buffer).then(|| self.all_pairs(source, sink, from.buffer))?;
        for (a, b) in from.comparable_subscripts(to) {
            if let (Some(a), Some(b)) = (a.affine(), b.affine()) {
                let gap = pairs.gap(a, b);
                pairs = pairs.with_zero(gap)?;
            }
        }
        Some(pairs)
    }

    pub fn all_pairs(self, source: &'g Statement, sink: &'g Statement, buffer: BufferId) -> Pairs<'g> {
        Pairs { gate: self, source, sink, buffer, solved: SmallVec::new(), constraints: Vec::new() }
    }

    /// The pairs that touch one cell where at least one of them writes it, or that a check binds, in any order.
    pub fn conflicts(self, source: &'g Statement, sink: &'g Statement) -> impl Iterator<Item = Pairs<'g>> {
        self.conflicts_but(source, sink, false)
    }

    fn conflicts_but(
        self,
        source: &'g Statement,
        sink: &'g Statement,
        commute: bool,
    ) -> impl Iterator<Item = Pairs<'g>> {
        let after_write = sink.accesses().map(move |to| (&source.write, to));
        let before_write = source.reads.iter().map(move |from| (from, &sink.write));
        let counts = move |&(from, to): &(&Access, &Access)| !(commute && *from == source.write && *to == sink.write);
        let is_bound = source.check.is_some() && (sink.check.is_some() || sink.awaits_checks);
        let in_memory = after_write.chain(before_write).filter(counts);
        let in_memory = in_memory.filter_map(move |(from, to)| self.same_cell(source, from, sink, to));
        in_memory.chain(is_bound.then(|| self.all_pairs(source, sink, source.write.buffer)))
    }

    /// The conflicts in which the source comes first in the source program, and must stay first.
    pub fn dependences(self, source: &'g Statement, sink: &'g Statement) -> impl Iterator<Item = Pairs<'g>> {
        let shares_cells = source.write.buffer == sink.write.buffer && source.reads.contains(&source.write);
        let commute = shares_cells && source.accumulator().is_some_and(|op| sink.accumulator() == Some(op));
        self.conflicts_but(source, sink, commute).flat_map(Pairs::in_source_order)
    }

    /// Judges a part of a plan by its statements.
    pub fn check(self, sites: &[Site<'g>]) -> Result<(), Flip<'g>> {
        rivals(sites).into_iter().try_for_each(|(first, second)| self.check_pair(sites, first, second))
    }

    /// As `check`, for the pairs of sites whose order may have changed.
    pub fn check_where(self, sites: &[Site<'g>], moved: impl Fn(usize, usize) -> bool) -> Result<(), Flip<'g>> {
        let pairs = (0..sites.len()).flat_map(|first| (0..sites.len()).map(move |second| (first, second)));
        pairs
            .filter(|&(first, second)| moved(first, second))
            .try_for_each(|(first, second)| self.check_pair(sites, first, second))
    }

    fn check_pair(self, sites: &[Site<'g>], first: usize, second: usize) -> Result<(), Flip<'g>> {
        let (source, sink) = (&sites[first], &sites[second]);
        let loops = &source.loops[..source.common(sink)];
        for pairs in self.dependences(source.statement, sink.statement) {
            let steps = loops.iter().map(|nest| (nest.var, nest.group()));
            pairs.flipped(steps, first > second).map_or(Ok(()), |flipped| Err(Flip(flipped.into())))?;
        }
        Ok(())
    }

    /// Whether one of `lanes` neighbouring iterations of `var` needs what another writes. `others` are the other
    /// loops around the statement, which are at the same iteration.
    pub fn needs_own_result(self, statement: &'g Statement, var: Var, lanes: u32, others: &[Var]) -> bool {
        let flows =
            statement.reads.iter().filter_map(|read| self.same_cell(statement, &statement.write, statement, read));
        let mut near = flows.filter_map(|pairs| {
            let pairs = others.iter().try_fold(pairs, Pairs::in_one_iteration)?;
            let distance = pairs.distance(var);
            pairs.with(distance.clone() - 1)?.with(Affine::from(i64::from(lanes) - 1) - distance)
        });
        statement.write.ignores(var) || near.any(|pairs| pairs.may_exist())
    }
}

impl<'g> Pairs<'g> {
    fn at_sink(&self, form: &Affine) -> Affine {
        let shared = |var| self.gate.model.is_symbol(var) || self.gate.outer.contains(&var);
        form.map(|var| if shared(var) { var } else { Var(var.0 + SINK) }.into())
    }

    fn reduced(&self, mut form: Affine) -> Affine {
        self.solved.iter().for_each(|(var, value)| form.substitute(*var, value));
        form
    }

    /// `at_sink` at the sink, less `at_source` at the source.
    pub fn gap(&self, at_source: &Affine, at_sink: &Affine) -> Affine {
        self.reduced(self.at_sink(at_sink) - at_source)
    }

    pub fn distance(&self, var: Var) -> Affine {
        self.gap(&var.into(), &var.into())
    }

    /// The pairs that meet a constraint made by `gap`, or `None` where plainly none does.
    pub fn with(&self, constraint: Affine) -> Option<Pairs<'g>> {
        let constraint = self.reduced(constraint);
        match constraint.as_constant() {
            Some(constant) => (constant >= 0).then(|| self.clone()),
            None => {
                let mut pairs = self.clone();
                pairs.constraints.push(constraint);
                Some(pairs)
            }
        }
    }

    pub fn with_zero(mut self, form: Affine) -> Option<Pairs<'g>> {
        let form = self.reduced(form);
        if let Some(constant) = form.as_constant() {
            return (constant == 0).then_some(self);
        }
        let solution = form.terms().iter().rev().find_map(|&(var, _)| Some((var, form.solved_for(var)?)));
        match solution {
            Some((var, value)) => {
                self.constraints.iter_mut().for_each(|constraint| constraint.substitute(var, &value));
                self.solved.push((var, value));
            }
            None => self.constraints.extend([-form.clone(), form]),
        }
        self.constraints.iter().all(|form| form.as_constant().is_none_or(|constant| constant >= 0)).then_some(self)
    }

    pub fn in_one_iteration(self, var: &Var) -> Option<Pairs<'g>> {
        let distance = self.distance(*var);
        self.with_zero(distance)
    }

    /// The pairs that lie no further apart in each of these loops than its number says.
    pub fn within(self, windows: &[(Var, i64)]) -> Option<Pairs<'g>> {
        windows.iter().try_fold(self, |pairs, &(var, most)| {
            let distance = pairs.distance(var);
            match most {
                0 => pairs.with_zero(distance),
                _ => pairs.with(distance.clone() + most)?.with(Affine::from(most) - distance),
            }
        })
    }

    pub fn buffer(&self) -> BufferId {
        self.buffer
    }

    /// The pairs whose sink is in a later iteration of a loop, if there may be any.
    pub fn carried_by(&self, var: Var) -> Option<Flip<'g>> {
        self.with(self.distance(var) - 1).filter(Pairs::may_exist).map(|pairs| Flip(pairs.into()))
    }

    pub fn may_differ_in(&self, var: Var) -> bool {
        self.may_have(self.distance(var) - 1) || self.may_have(self.distance(var).negated())
    }

    fn system(&self) -> Vec<Affine> {
        let domains = self.source.domain.iter().cloned().chain(self.sink.domain.iter().map(|form| self.at_sink(form)));
        let is_relevant = |fact: &&Affine| {
            let mut forms = self.constraints.iter().chain(self.solved.iter().map(|(_, value)| value));
            fact.vars()
                .any(|symbol| forms.any(|form| form.has(symbol)) || self.solved.iter().any(|solved| solved.0 == symbol))
        };
        let context = self.gate.model.context.iter().filter(is_relevant).cloned();
        domains.chain(context).map(|form| self.reduced(form)).chain(self.constraints.iter().cloned()).collect()
    }

    pub fn may_exist(&self) -> bool {
        !self.gate.solver.refutes(&self.system())
    }

    pub fn may_have(&self, constraint: Affine) -> bool {
        self.with(constraint).is_some_and(|pairs| pairs.may_exist())
    }

    /// The greatest value of `form` over the pairs, but at least `floor`; `None` where it may pass `limit`.
    pub fn greatest(&self, form: &Affine, floor: i64, limit: i64) -> Option<i64> {
        if !self.may_have(form.clone() - (floor + 1)) {
            return Some(floor);
        }
        if let Some(constant) = self.reduced(form.clone()).as_constant() {
            return (constant <= limit).then_some(constant);
        }
        if self.may_have(form.clone() - (limit + 1)) {
            return None;
        }
        let (mut reached, mut bound) = (floor + 1, limit);
        while reached < bound {
            let middle = bound - (bound - reached) / 2;
            if self.may_have(form.clone() - middle) { reached = middle } else { bound = middle - 1 }
        }
        Some(reached)
    }

    /// The pairs in which the source comes first, in one part for each place at which the two times can part.
    pub fn in_source_order(self) -> Vec<Pairs<'g>> {
        let (source, sink) = (self.source, self.sink);
        self.ordered(&source.time, &sink.time, Ordering::Less).0
    }

    /// The pairs in which one time, taken at the source, has this order to another, taken at the sink. Also gives those
    /// in which the two are equal.
    pub fn ordered(
        self,
        at_source: &[Affine],
        at_sink: &[Affine],
        order: Ordering,
    ) -> (Vec<Pairs<'g>>, Option<Pairs<'g>>) {
        let (mut parts, mut tied) = (Vec::new(), self);
        for (first, second) in at_source.iter().zip(at_sink) {
            let gap = tied.gap(first, second);
            parts.extend(tied.with(if order == Ordering::Less { gap.clone() - 1 } else { gap.negated() }));
            let Some(still_tied) = tied.with_zero(gap) else { return (parts, None) };
            tied = still_tied;
        }
        (parts, Some(tied))
    }

    /// Pairs whose sink may run first. `loops` are those around both, each with the iterations that run together.
    fn flipped(mut self, loops: impl Iterator<Item = (Var, u32)>, sink_stands_first: bool) -> Option<Pairs<'g>> {
        for (var, group) in loops {
            let distance = self.distance(var);
            if let Some(backward) = self.with(distance.negated()).filter(Pairs::may_exist) {
                return Some(backward);
            }
            self = match group {
                1 => self.with_zero(distance)?,
                _ => self.with(distance.clone())?.with(Affine::from(i64::from(group) - 1) - distance)?,
            };
        }
        (sink_stands_first && self.may_exist()).then_some(self)
    }
}

impl Flip<'_> {
    /// `Illegal` with two iterations, or `Budget` where the solver could neither find nor exclude them.
    pub fn verdict(&self) -> Verdict {
        self.witness().map_or(Verdict::Budget, Verdict::Illegal)
    }

    fn witness(&self) -> Option<Witness> {
        let Flip(pairs) = self;
        let (model, solver) = (pairs.gate.model, pairs.gate.solver);
        let both = pairs.source.domain.iter().chain(&pairs.sink.domain);
        let subscripts =
            pairs.source.accesses().chain(pairs.sink.accesses()).filter(|access| access.buffer == pairs.buffer);
        let forms = both.chain(subscripts.flat_map(Access::forms));
        let mut symbols: Vec<Var> = forms.flat_map(Affine::vars).filter(|&var| model.is_symbol(var)).collect();
        symbols.sort_unstable();
        symbols.dedup();
        // Symbols are mostly sizes, and a reader expects those to be positive.
        let mut system = pairs.system();
        let plain = system.len();
        system.extend(symbols.iter().map(|&symbol| pairs.reduced(Affine::from(symbol) - 1)));
        let point = solver.sample(&system).or_else(|| solver.sample(&system[..plain]))?;
        let number = |var| point.iter().find(|entry| entry.0 == var).map_or(0, |entry| entry.1);
        let at = |form: Affine| pairs.reduced(form).map(|var| number(var).into()).constant();
        let source = pairs.source.counters.iter().map(|(var, value)| (model.name(*var), at(value.clone())));
        let sink = pairs.sink.counters.iter().map(|(var, value)| (model.name(*var), at(pairs.at_sink(value))));
        let line = |statement: &Statement| statement.counters.last().map(|counter| model.line(counter.0));
        Some(Witness {
            lines: [pairs.source, pairs.sink].map(line),
            array: model.buffers[pairs.buffer].name.clone(),
            source: source.collect(),
            sink: sink.collect(),
            symbols: symbols.into_iter().map(|symbol| (model.name(symbol), at(symbol.into()))).collect(),
        })
    }
}
