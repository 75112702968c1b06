//! Proves that each read still gets the value that it got in the source.

use super::Case;
use super::generated::Run;
use super::instances::Actor;
use super::question::{Groups, Point, Question};
use crate::analysis::affine::Var;
use crate::config::audit::Proof;
use crate::logic::solver::{FormulaId, Linear};
use crate::opt::polyhedral::model::{Access, BufferId};
use crate::opt::polyhedral::storage::{Extent, Layout};

pub(super) fn same_cell(question: &mut Question, [a, b]: [&Access; 2], points: [Point; 2], truth: bool) -> FormulaId {
    let known = a.comparable_subscripts(b).filter_map(|(a, b)| a.affine().zip(b.affine()));
    let pairs = question.pairs(known, points);
    question.equal(&pairs, truth)
}

/// Two accesses to one cell, one of them a write, keep their order.
pub(super) fn dependences(case: &Case, actors: &[Actor]) -> Proof {
    for first in actors.iter().filter(|actor| !case.is_packed(&actor.access)) {
        let is_own = |other: &Actor| {
            other.planned.buffer != first.planned.buffer
                || (other.access.buffer, other.strip) == (first.access.buffer, first.strip)
        };
        case.require(actors.iter().all(is_own), case.sites[first.site].statement, "no two arrays share storage at {}")?;
        for second in actors
            .iter()
            .filter(|second| second.access.buffer == first.access.buffer && (first.writes || second.writes))
        {
            let (mut question, sink) = (Question::new(case), case.sites[second.site].statement);
            let mut formulas = dependence(case, &mut question, [first, second]);
            // Between two buffers of the plan, no dependence can hold at all.
            if first.planned.buffer == second.planned.buffer {
                formulas.push(match commute(case, [first, second]) {
                    true => question.may_race(case, [first.position, second.position], [0, 1]),
                    false => question.may_precede(case, [second.position, first.position], [1, 0], Groups::Heeded),
                });
                formulas.extend(first.strip.map(|strip| question.agree(&[strip], [0, 1])));
            }
            let name = &case.evidence.region.model.buffers[first.access.buffer].name;
            case.require(question.refutes(&formulas), sink, &format!("no dependence on `{name}` flips at {{}}"))?;
            if let Some(strip) = first.strip.filter(|_| !second.writes) {
                let claim = format!("each strip computes all of `{name}` that {{}} needs");
                case.require(runs_in_the_same_strip(case, [first, second], strip), sink, &claim)?;
            }
        }
    }
    Ok(())
}

/// Whether both accesses are their statements' own cells, which these only combine with other values, by one operator
/// whose order does not matter.
fn commute(case: &Case, actors: [&Actor; 2]) -> bool {
    let operators = actors.map(|actor| {
        let source = &case.evidence.source[case.sites[actor.site].statement.number];
        let is_own = case.sites[actor.site].statement.write == actor.planned;
        source.accumulator().filter(|_| is_own)
    });
    operators[0].is_some() && operators[0] == operators[1] && actors[0].planned.buffer == actors[1].planned.buffer
}

/// Checks keep their order, and so does a statement that awaits them.
pub(super) fn checks(case: &Case) -> Proof {
    let statements = || case.sites.iter().map(|site| site.statement).enumerate();
    for (first, check) in statements().filter(|(_, statement)| statement.check.is_some()) {
        for (second, later) in statements().filter(|(_, later)| later.check.is_some() || later.awaits_checks) {
            let mut question = Question::new(case);
            let times = question.pairs(check.time.iter().zip(&later.time), [0, 1]);
            let formulas = [
                question.inside(&check.domain, 0, true),
                question.inside(&later.domain, 1, true),
                question.earlier(&times),
                question.may_precede(case, [second, first], [1, 0], Groups::Heeded),
            ];
            case.require(question.refutes(&formulas), later, "{} stays behind the checks that come before it")?;
        }
    }
    Ok(())
}

/// The first, at point 0, touches a cell before the second does at point 1, in the source.
fn dependence(case: &Case, question: &mut Question, actors: [&Actor; 2]) -> Vec<FormulaId> {
    let [a, b] = actors.map(|actor| case.sites[actor.site].statement);
    let times = question.pairs(a.time.iter().zip(&b.time), [0, 1]);
    vec![
        question.inside(&a.domain, 0, true),
        question.inside(&b.domain, 1, true),
        same_cell(question, actors.map(|actor| &actor.access), [0, 1], true),
        question.earlier(&times),
    ]
}

/// Whether each write that a read depends on also runs in the read's strip, which is point 2.
fn runs_in_the_same_strip(case: &Case, [write, read]: [&Actor; 2], strip: Var) -> bool {
    let (mut question, site) = (Question::new(case), &case.sites[write.site]);
    let others: Vec<Var> = site.loops.iter().map(|nest| nest.var).filter(|&var| var != strip).collect();
    let mut formulas = dependence(case, &mut question, [write, read]);
    formulas.extend([
        question.agree(&others, [0, 2]),
        question.agree(&[strip], [1, 2]),
        question.inside(&site.statement.domain, 2, false),
    ]);
    question.refutes(&formulas)
}

/// One access in the generated code.
#[derive(Clone, Copy)]
struct Use<'u> {
    run: &'u Run<'u>,
    access: &'u Access,
    /// Its place among the statement's accesses. The write is the first.
    number: usize,
}

/// The accesses to one buffer whose storage the plan has chosen.
struct Storage<'u, 'c> {
    case: &'u Case<'c>,
    layout: &'u Layout,
    uses: Vec<Use<'u>>,
}

pub(super) fn storage(case: &Case, runs: &[Run], actors: &[Actor]) -> Proof {
    for (buffer, layout) in case.evidence.layouts.iter().filter(|(_, layout)| **layout != Layout::Declared) {
        let storage = Storage { case, layout, uses: uses_of(case, runs, buffer) };
        let claim = format!(
            "the storage of `{}` keeps every value that {{}} needs",
            case.evidence.region.model.buffers[buffer].name
        );
        for &user in &storage.uses {
            let site = user.run.mark.statement;
            let mut writes = storage.uses.iter().filter(|write| write.number == 0);
            let is_kept = match (user.number, case.is_packed(user.access)) {
                (0, _) => true,
                _ if case.is_window(user.access) => true,
                (_, false) => writes.all(|&write| storage.keeps(write, 1, user)),
                (_, true) => {
                    actors.iter().filter(|actor| actor.site == site && actor.access == *user.access).all(|actor| {
                        writes
                            .clone()
                            .find(|copy| copy.run.mark.statement == actor.position)
                            .is_some_and(|&copy| storage.keeps(copy, 0, user))
                    })
                }
            };
            case.require(is_kept && storage.holds(user), case.sites[site].statement, &claim)?;
        }
    }
    Ok(())
}

fn uses_of<'u>(case: &'u Case, runs: &'u [Run], buffer: BufferId) -> Vec<Use<'u>> {
    let first_runs = (0..case.sites.len()).filter_map(|site| runs.iter().find(|run| run.mark.statement == site));
    let uses = |run: &'u Run| {
        case.sites[run.mark.statement].statement.accesses().enumerate().map(move |(number, access)| Use {
            run,
            access,
            number,
        })
    };
    first_runs.flat_map(uses).filter(|user| user.access.buffer == buffer).collect()
}

impl Storage<'_, '_> {
    /// The indices in memory, or the constant subscripts that tell one register from another.
    fn place(&self, question: &mut Question, user: Use, point: Point) -> Vec<Linear> {
        let Some(place) = &user.run.mark.places[user.number] else {
            let constants = user.access.forms().map(|form| form.as_constant().unwrap_or(0));
            return constants.map(|constant| i128::from(constant).into()).collect();
        };
        user.run.name_counters(question);
        let mut indices: Vec<Linear> =
            place.at.values().iter().map(|&index| question.value(user.run.trace, index, point)).collect();
        let tasks = self.case.sites[user.run.mark.statement].loops.iter().filter(|nest| nest.parallel);
        if matches!(self.layout, Layout::Memory { per_task: true, .. }) {
            indices.extend(tasks.map(|nest| question.var(nest.var, point)));
        }
        indices
    }

    fn same_place(&self, question: &mut Question, users: [Use; 2], points: [Point; 2], truth: bool) -> FormulaId {
        let [a, b] = [0, 1].map(|side| self.place(question, users[side], points[side]));
        question.equal(&a.into_iter().zip(b).map(Into::into).collect::<Vec<_>>(), truth)
    }

    fn running(&self, question: &mut Question, user: Use, point: Point) -> FormulaId {
        question.inside(&self.case.sites[user.run.mark.statement].statement.domain, point, true)
    }

    /// Whether each index that is not the source's own lies within the array.
    fn holds(&self, user: Use) -> bool {
        let (Layout::Memory { extents, .. }, Some(place)) = (self.layout, &user.run.mark.places[user.number]) else {
            return true;
        };
        let (mut question, trace) = (Question::new(self.case), user.run.trace);
        let dimensions = self.place(&mut question, user, 0).into_iter().zip(&trace.function.arrays[place.array].sizes);
        let mut faults = Vec::new();
        for ((index, &size), extent) in dimensions.zip(extents.iter().filter(|extent| **extent != Extent::Dropped)) {
            if !matches!(extent, Extent::Declared(_)) {
                let size = question.value(trace, size, 0);
                faults
                    .extend([question.ordered(&0.into(), 0, &index, false), question.ordered(&index, 1, &size, false)]);
            }
        }
        let formulas = [self.running(&mut question, user, 0), question.any(faults)];
        question.refutes(&formulas)
    }

    /// Whether a read at point 0 finds what a write of its cell at `point` left. A packing copy is at the same point.
    fn keeps(&self, write: Use, point: Point, read: Use) -> bool {
        let groups = if *self.layout == Layout::Registers { Groups::Ignored } else { Groups::Heeded };
        let site = |user: Use| user.run.mark.statement;
        let premises = |question: &mut Question| {
            vec![
                self.running(question, read, 0),
                self.running(question, write, point),
                same_cell(question, [write.access, read.access], [point, 0], true),
            ]
        };
        let mut elsewhere = Question::new(self.case);
        let mut formulas = premises(&mut elsewhere);
        formulas.push(self.same_place(&mut elsewhere, [write, read], [point, 0], false));
        elsewhere.refutes(&formulas)
            && self.uses.iter().filter(|rival| rival.number == 0).all(|&rival| {
                let mut question = Question::new(self.case);
                let mut formulas = premises(&mut question);
                let copy = &self.case.sites[site(write)];
                let counters = question.counters(copy, copy.loops.len(), [0, 2]);
                formulas.extend([
                    self.running(&mut question, rival, 2),
                    self.same_place(&mut question, [rival, read], [2, 0], true),
                ]);
                formulas.extend(match point {
                    0 => (site(rival) == site(write)).then(|| question.equal(&counters, false)),
                    _ => Some(same_cell(&mut question, [rival.access, read.access], [2, 0], false)),
                });
                formulas.push(question.may_precede(self.case, [site(write), site(rival)], [point, 2], groups));
                formulas.push(question.may_precede(self.case, [site(rival), site(read)], [2, 0], groups));
                question.refutes(&formulas)
            })
    }
}
