//! Looks through a run of statements for the checks that can go, and for the guard that lets them.
//!
//! A check enters the guard only where it is sure to be reached, so a false guard nearly always means a coming trap.
//! The proof that no removed check fails is by induction on the first that would: each may assume those before it.

use super::Findings;
use crate::analysis::affine::{Affine, Var};
use crate::analysis::facts::Walk;
use crate::analysis::facts::{Facts, SYMBOL_LIMIT};
use crate::analysis::solver::{Solver, plainly_implies, project};
use crate::analysis::timeline::{Time, Timeline};
use crate::base::semantics::{Op, Trap};
use crate::config::effort;
use crate::ir::peg::rebuild::{Tracker, is_plain};
use crate::ir::peg::{At, Function, Loop, Node, Stmt, Value, walk_hot};

#[derive(Default)]
pub struct Guard {
    pub bounded: Vec<Var>,
    pub requirements: Vec<Requirement>,
    /// It is tested often, and its fallback is hardly slower. So it should be cheap rather than exact.
    pub is_approximate: bool,
}

#[derive(PartialEq)]
pub enum Requirement {
    Holds(Value),
    /// The symbols do not meet all of these constraints. The first says more than that the check is reached.
    Outside(Vec<Affine>),
    /// Where the symbols meet `when`, an array of this length holds whole rows of this width up to `last_row`.
    RowsFit {
        last_row: Affine,
        when: Vec<Affine>,
        width: Value,
        length: Value,
    },
}

impl Guard {
    pub fn is_empty(&self) -> bool {
        self.bounded.is_empty() && self.requirements.is_empty()
    }

    /// Asks for one constraint of each failure to be false. Symbols are wanted from 0 up, which settles some of those.
    fn approximated(self) -> Guard {
        let Guard { bounded, mut requirements, .. } = self;
        let needs_a_negative = |form: &Affine| {
            form.constant() < 0 && form.terms().iter().all(|(var, factor)| *factor < 0 && bounded.contains(var))
        };
        requirements.retain_mut(|requirement| {
            let Requirement::Outside(failure) = requirement else { return true };
            failure.truncate(1);
            !failure.iter().any(needs_a_negative)
        });
        Guard { bounded, requirements, is_approximate: true }
    }
}

#[derive(Clone, Copy)]
struct Place {
    /// The facts say exactly when this place is reached.
    certain: bool,
    in_loop: bool,
    /// A guard pays here: the place is in a loop over arrays, or before one.
    guardable: bool,
}

struct Survey<'s, 'a> {
    facts: &'s mut Facts<'a>,
    findings: &'s mut Findings,
    function: &'a Function,
    timeline: &'a Timeline<'a>,
    solver: &'s Solver,
    removes: bool,
    start: Time,
    requirements: Vec<Requirement>,
    /// The checks that the requirements stand for, each with whether it is in a loop.
    guarded: Vec<(Time, bool)>,
    /// What the branches and the remainder loops around say. They are often skipped, so a guard must not count on them.
    path: Vec<Affine>,
    /// Counts what a guard further in might settle.
    leftovers: usize,
}

pub fn survey<'a>(
    walk: &mut Walk<'a>,
    timeline: &'a Timeline<'a>,
    solver: &Solver,
    run: &'a [Stmt],
    removes: bool,
    findings: &mut Findings,
) -> Guard {
    let function = walk.copier.from;
    let gains = |stmt| timeline.has_loop(stmt) && timeline.accesses(stmt) > 0;
    let (last_loop, facts) = (run.iter().rposition(gains), &mut walk.facts);
    let (start, checkpoint) = (timeline.start(&run[0]), facts.checkpoint());
    let mut survey = Survey {
        facts,
        findings,
        function,
        timeline,
        solver,
        removes,
        start,
        requirements: Vec::new(),
        guarded: Vec::new(),
        path: Vec::new(),
        leftovers: 0,
    };
    for (index, stmt) in run.iter().enumerate() {
        survey.stmt(
            stmt,
            Place { certain: true, in_loop: false, guardable: last_loop.is_some_and(|last| index <= last) },
        );
    }
    let Survey { facts, findings, mut requirements, guarded, leftovers, .. } = survey;
    let mut loops = run.iter().filter(|stmt| timeline.has_loop(stmt));
    let is_flat = |stmt: &Stmt| !stmt.blocks().flatten().any(|inner| timeline.has_loop(inner));
    let is_approximate =
        walk.level.is_some() && leftovers > 0 && loops.next().is_some_and(is_flat) && loops.next().is_none();
    facts.restore(checkpoint);
    let bounded = facts.take_guarded();
    for requirement in &mut requirements {
        if let Requirement::Outside(failure) = requirement {
            failure.retain(|constraint| !facts.plainly_holds(constraint));
        }
    }
    // Such a guard would only be the checks themselves, and its fallback a second copy of all that follows them.
    let mut has_range = false;
    walk_hot(run, &mut |stmt| has_range |= matches!(stmt, Stmt::Loop(Loop { range: Some(_), .. })));
    if bounded.is_empty() && !has_range && guarded.iter().all(|&(_, is_in_loop)| !is_in_loop) {
        guarded.iter().for_each(|(time, _)| _ = findings.guarded.remove(time));
        return Guard::default();
    }
    let guard = Guard { bounded, requirements, is_approximate: false };
    if is_approximate { guard.approximated() } else { guard }
}

impl Survey<'_, '_> {
    fn is_symbol(&self, value: Value) -> bool {
        self.timeline.ready(value) < self.start
    }

    fn is_counter(&self, var: Var) -> bool {
        matches!(self.function.graph.node(var.value()), Node::Counter(_))
    }

    fn is_affine(&self, form: &Affine) -> bool {
        form.vars().all(|var| self.is_symbol(var.value()) || self.is_counter(var))
    }

    fn is_small(&self, var: Var) -> bool {
        self.facts.interval(&var.into()).magnitude() <= 2 * i128::from(SYMBOL_LIMIT)
    }

    /// Has the guard bound the symbols of a form, and says whether all of them are bounded then.
    fn bound(&mut self, form: &Affine, depth: u32) -> bool {
        form.vars().filter(|&var| !self.bound_var(var, depth)).count() == 0
    }

    fn bound_var(&mut self, var: Var, depth: u32) -> bool {
        if let Node::Op(Op::Min | Op::Max | Op::Div | Op::Shr, operands) = self.function.graph.node(var.value())
            && depth > 0
            && !self.is_small(var)
            && !self.is_symbol(var.value())
        {
            operands.iter().for_each(|&operand| _ = self.bound(&self.facts.linear(operand), depth - 1));
        }
        if !self.is_small(var) && self.is_symbol(var.value()) && self.facts.guarded_symbols() < effort::GUARD_SYMBOLS {
            self.facts.guard(var);
        }
        self.is_small(var)
    }

    fn block(&mut self, block: &[Stmt], place: Place) {
        block.iter().for_each(|stmt| self.stmt(stmt, place));
    }

    fn stmt(&mut self, stmt: &Stmt, place: Place) {
        let (checkpoint, leftovers, time) = (self.facts.checkpoint(), self.leftovers, self.timeline.start(stmt));
        let path = self.path.len();
        match stmt {
            // Its fast arm gets a survey of its own, and its fallback none.
            Stmt::If(branch) if branch.guard => self.leftovers += 1,
            Stmt::If(branch) => {
                for (truth, arm) in [(true, &branch.then), (false, &branch.otherwise)] {
                    let known = self.facts.conjunction(branch.condition, truth);
                    let affine = !known.partial && known.constraints.iter().all(|form| self.is_affine(form));
                    self.facts.assume(branch.condition, truth);
                    self.path.extend(known.constraints.into_iter().filter(|_| affine));
                    self.block(arm, Place { certain: place.certain && place.in_loop && affine, ..place });
                    self.path.truncate(path);
                    self.facts.restore(checkpoint);
                }
            }
            Stmt::Loop(repeat) => {
                self.repeat(repeat, Place { guardable: self.timeline.accesses(stmt) > 0, ..place });
                self.path.truncate(path);
                self.facts.restore(checkpoint);
            }
            Stmt::Check { holds, trap, .. } if self.removes => {
                if !self.findings.proved.contains(&time) && !self.findings.guarded.contains(&time) {
                    self.check(time, *holds, trap, place);
                }
                self.facts.pass(stmt);
            }
            Stmt::Load { place: cell, .. } | Stmt::Store { place: cell, .. } if place.in_loop => {
                if let At::Cell(indices) = &cell.at {
                    indices.iter().for_each(|&index| self.bound_index(index));
                }
            }
            _ => self.facts.pass(stmt),
        }
        if self.leftovers > leftovers && stmt.blocks().flatten().any(|inner| self.timeline.has_loop(inner)) {
            self.findings.unsettled.insert(time);
        }
    }

    fn bound_index(&mut self, index: Value) {
        let forms = match self.facts.flat(index, |value| self.is_symbol(value)) {
            Some(flat) => vec![flat.row, self.facts.linear(flat.width), flat.column],
            None => vec![self.facts.linear(index)],
        };
        forms.iter().for_each(|form| _ = self.bound(form, 0));
    }

    fn repeat(&mut self, repeat: &Loop, place: Place) {
        let limits: Vec<Affine> = match repeat.range {
            Some(range) => vec![self.facts.linear(range.start), self.facts.linear(range.end)],
            None => self.facts.conjunction(repeat.exit, false).constraints,
        };
        if place.guardable {
            let bounded = limits.iter().filter(|form| !self.bound(form, 2)).count() == 0;
            // A guard costs more than it gains before a loop whose every iteration keeps a check anyway.
            self.leftovers += usize::from(!bounded && repeat.range.is_some());
        }
        let certain =
            place.certain && is_plain(self.function, repeat) && limits.iter().all(|form| self.is_affine(form));
        let inside = Place { certain, in_loop: true, ..place };
        self.facts.enter(repeat, &self.timeline.loops[repeat.id].thetas);
        self.block(&repeat.head, inside);
        if let Some(range) = repeat.range.filter(|_| certain && repeat.few_trips.is_some()) {
            self.path.push(self.facts.exact(range.end) - self.facts.exact(range.start) - i64::from(!range.inclusive));
        }
        self.facts.assume(repeat.exit, false);
        self.block(&repeat.body, inside);
    }

    fn check(&mut self, time: Time, holds: Value, trap: &Trap<Value>, place: Place) {
        let goals = if let Trap::Index { index, length, .. } = *trap {
            if place.in_loop {
                self.bound_index(index);
                self.bound(&self.facts.linear(length), 0);
            }
            let in_bounds = |form: Affine| vec![self.facts.exact(length) - &form - 1, form];
            // An earlier check of an index that may wrap has told of the value as a whole.
            let is_repeated = in_bounds(self.facts.exact(index)).iter().all(|goal| self.facts.plainly_holds(goal));
            // A form that lies in bounds is the index, however its parts wrapped.
            Some(if is_repeated { Vec::new() } else { in_bounds(self.facts.linear(index)) })
        } else {
            let found = self.facts.conjunction(holds, true);
            (!found.partial).then_some(found.constraints)
        };
        let open = goals.map(|goals| self.unproved(goals));
        let is_never_reached =
            || !self.path.is_empty() && self.solver.refutes(&self.facts.points(self.solver, self.path.clone()));
        // A choice among conditions, as for two parts that must not overlap, fails only where all of them do.
        let never_fails = || {
            let failure = self.facts.conjunction(holds, false).constraints;
            !failure.is_empty() && self.solver.refutes(&self.facts.points(self.solver, failure))
        };
        if open.as_ref().map_or_else(never_fails, Vec::is_empty) || is_never_reached() {
            self.findings.proved.insert(time);
            return;
        }
        let wanted =
            (place.certain && place.guardable && self.requirements.len() < effort::GUARD_REQUIREMENTS).then(|| {
                let by_projection = || open.filter(|_| place.in_loop).and_then(|goals| self.rule_out(&goals));
                let as_it_is = |this: &Self| {
                    (this.is_symbol(holds) && (this.path.is_empty() || !matches!(trap, Trap::Index { .. })))
                        .then(|| vec![Requirement::Holds(holds)])
                };
                by_projection().or_else(|| as_it_is(self)).or_else(|| self.rule_out_flat(trap))
            });
        match wanted.flatten() {
            Some(requirements) => {
                for requirement in requirements {
                    if !self.requirements.iter().any(|earlier| covers(earlier, &requirement)) {
                        self.requirements.push(requirement);
                    }
                }
                self.findings.guarded.insert(time);
                self.guarded.push((time, place.in_loop));
            }
            None if self.solver.gave_up() => _ = self.findings.out_of_budget.insert(time),
            None => self.leftovers += usize::from(place.in_loop),
        }
    }

    fn unproved(&self, mut goals: Vec<Affine>) -> Vec<Affine> {
        goals.retain(|goal| !self.facts.proves(self.solver, goal));
        goals.into_iter().flat_map(|goal| self.sides(&goal).map_or(vec![goal], |sides| self.unproved(sides))).collect()
    }

    /// A goal on a `min` or a `max` that holds just where it holds for both operands.
    fn sides(&self, goal: &Affine) -> Option<Vec<Affine>> {
        let mut varying =
            goal.terms().iter().filter(|term| !self.is_symbol(term.0.value()) && !self.is_counter(term.0));
        let (&(var, factor), None) = (varying.next()?, varying.next()) else { return None };
        let Node::Op(op @ (Op::Min | Op::Max), operands) = self.function.graph.node(var.value()) else { return None };
        let sides = operands.iter().map(|&operand| goal.without(var).plus(factor, &self.facts.exact(operand)));
        let is_shallow = operands.iter().filter(|&&operand| !self.is_affine(&self.facts.exact(operand))).count() <= 1;
        ((*op == Op::Min) == (factor > 0) && is_shallow).then(|| sides.collect())
    }

    /// The constraints on the symbols under which some point meets `constraints`, where they can be computed safely.
    fn projection(&mut self, constraints: &[Affine], keep: Option<Var>) -> Option<Vec<Affine>> {
        let mut projection = project(constraints, |var| Some(var) != keep && !self.is_symbol(var.value())).constraints;
        self.solver.prune(&mut projection, &[]);
        let computable = |this: &mut Self, form: &Affine| {
            form.weight() < 1 << 20
                && form.constant().abs() < 1 << 60
                && this.bound(&keep.map_or(form.clone(), |var| form.without(var)), 0)
        };
        projection.iter().all(|form| computable(self, form)).then_some(projection)
    }

    /// The points at which a goal may fail.
    fn failures(&self, goal: &Affine) -> Vec<Affine> {
        self.facts.points(self.solver, [&[goal.negated()], &self.path[..]].concat())
    }

    fn rule_out(&mut self, goals: &[Affine]) -> Option<Vec<Requirement>> {
        let outside = |goal: &Affine| {
            let failures = self.is_affine(goal).then(|| self.failures(goal))?;
            let mut projection = self.projection(&failures, None)?;
            // Where it fails whenever it is reached, the fast arm would only serve runs that skip it.
            let reached: Vec<Affine> =
                failures.into_iter().filter(|form| *form != goal.negated().tightened()).collect();
            let reached = project(&reached, |var| !self.is_symbol(var.value())).constraints;
            let decisive = projection.iter().position(|form| !self.solver.implies(&reached, form))?;
            projection[..=decisive].rotate_right(1);
            Some(Requirement::Outside(projection))
        };
        goals.iter().map(outside).collect()
    }

    /// `a[row * width + column]` is in bounds where the column is within the width and the row within the array.
    fn rule_out_flat(&mut self, trap: &Trap<Value>) -> Option<Vec<Requirement>> {
        let Trap::Index { index, length, .. } = *trap else { return None };
        let flat = self.facts.flat(index, |value| self.is_symbol(value))?;
        if !self.is_symbol(length) || !self.is_affine(&flat.row) || !self.is_affine(&flat.column) {
            return None;
        }
        let goals = vec![self.facts.exact(flat.width) - &flat.column - 1, flat.column, flat.row.clone()];
        let mut requirements = self.rule_out(&self.unproved(goals))?;
        let row = Var(self.function.graph.len() as u32);
        let mut reached = self.failures(&flat.row.negated());
        reached.extend([flat.row.clone() - row, Affine::from(row) - &flat.row]);
        let projection = self.projection(&reached, Some(row))?;
        let last_row = projection.iter().find(|form| form.coefficient(row) == -1)?.without(row);
        let when = project(&projection, |var| var == row)
            .constraints
            .into_iter()
            .filter(|form| form.weight() < 1 << 20)
            .collect();
        requirements.push(Requirement::RowsFit { last_row, when, width: flat.width, length });
        Some(requirements)
    }
}

fn covers(earlier: &Requirement, new: &Requirement) -> bool {
    match (earlier, new) {
        (Requirement::Outside(wide), Requirement::Outside(narrow)) => {
            wide.iter().all(|form| plainly_implies(narrow, form))
        }
        _ => earlier == new,
    }
}
