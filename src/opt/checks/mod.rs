//! Removes checks, by proof or by one guard before a run of statements.
//!
//! A guard bounds the run's symbols and rules out every way in which a removed check could fail. Its fast arm is the
//! run without those checks; its fallback is the run as written, so traps come in their order.
//! It is loop versioning for bounds checks (Moreira, Midkiff and Gupta, 2000), with the guard found by projection.
//!
//! ```text
//! for i in 0..n { check(i + d < m); y[i] = x[i + d]; }      if n + d <= m { for i { y[i] = x[i + d]; } } else { as written }
//! ```

pub mod repeated;
mod survey;
mod verify;

use rustc_hash::{FxHashMap, FxHashSet};

use self::survey::{Guard, Requirement, survey};
use crate::analysis::affine::{Affine, Var, affine_value, all_of, is_not_negative};
use crate::analysis::facts::SYMBOL_LIMIT;
use crate::analysis::facts::{Facts, Walk};
use crate::analysis::solver::Solver;
use crate::analysis::timeline::{Time, Timeline};
use crate::base::semantics::{Constant, Op, Position, Scalar, Trap};
use crate::config::audit::Audit;
use crate::config::effort;
use crate::config::options::{Level, Options, Pass};
use crate::config::probe::{Part, Probe};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::rebuild::{Rewrite, Tracker};
use crate::ir::peg::{ArrayId, Block, Function, If, Program, Stmt, Value, walk, walk_hot};

const LARGEST_IMMEDIATE: i128 = i32::MAX as i128;

/// What the surveys have found out. Statements are known by their time.
#[derive(Default)]
struct Findings {
    proved: FxHashSet<Time>,
    guarded: FxHashSet<Time>,
    /// Statements that hold a loop which a guard of its own might serve better.
    unsettled: FxHashSet<Time>,
    out_of_budget: FxHashSet<Time>,
}

struct Remover<'a> {
    walk: Walk<'a>,
    timeline: &'a Timeline<'a>,
    solver: &'a Solver,
    removes: bool,
    probes: bool,
    claims: bool,
    findings: Findings,
    surveys: u32,
    /// Inside a run that was surveyed, and that holds nothing unsettled.
    settled: bool,
}

/// Where the pass is turned off every check stays, and only symbols are bounded.
pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>, audit: &mut Audit) {
    for function in program.used_functions().filter(|_| options.level >= Level::O2) {
        let mut checked = remove(function, options, audit.is_active(), remarks);
        audit.prove(|tally| verify::prove(&checked).map(|claims| tally.checks += claims));
        drop_claims(&mut checked.body);
        *function = checked.cleaned();
    }
}

fn drop_claims(block: &mut Block) {
    block.retain_mut(|stmt| {
        stmt.blocks_mut().for_each(drop_claims);
        claim_in(stmt).is_none()
    });
}

/// With `claims`, each check that goes leaves a claim behind for `verify`: itself, in column 0.
fn remove(function: &Function, options: &Options, claims: bool, remarks: &mut Vec<Remark>) -> Function {
    let solver = &Solver::new(options.level);
    let (removes, probes) = (options.runs(Pass::CheckRemoval), options.probes);
    let timeline = Timeline::new(function);
    let walk = Walk::new(function, Facts::new(function));
    let mut remover = Remover {
        walk,
        timeline: &timeline,
        solver,
        removes,
        probes,
        claims,
        findings: Findings::default(),
        surveys: 0,
        settled: false,
    };
    let body = remover.block(&function.body);
    if removes {
        report(function, &function.body, &timeline, &remover.findings, remarks);
    }
    remover.walk.finish(body)
}

/// What a removed check has tested, and where.
fn claim_in(stmt: &Stmt) -> Option<(Value, Position)> {
    match *stmt {
        Stmt::Check { holds, position: position @ Position { column: 0, .. }, .. } => Some((holds, position)),
        _ => None,
    }
}

impl<'a> Rewrite<'a> for Remover<'a> {
    type Known = Facts<'a>;

    fn rebuild(&mut self) -> &mut Walk<'a> {
        &mut self.walk
    }

    fn block(&mut self, block: &'a [Stmt]) -> Block {
        if self.settled || self.surveys == effort::NESTED_SURVEYS {
            return self.without_checks(block);
        }
        let mut result = Block::new();
        for run in self.runs(block) {
            if let [stmt @ Stmt::If(If { guard: true, .. })] = run {
                result.push(self.copy(stmt));
                continue;
            }
            self.solver.begin(run.iter().map(|stmt| self.timeline.accesses(stmt)).sum());
            let guard = survey(&mut self.walk, self.timeline, self.solver, run, self.removes, &mut self.findings);
            self.surveys += 1;
            if guard.is_empty() {
                result.extend(self.without_checks(run));
            } else {
                result.push(self.versioned(run, &guard));
            }
            self.surveys -= 1;
        }
        result
    }
}

impl<'a> Remover<'a> {
    fn without_checks(&mut self, run: &'a [Stmt]) -> Block {
        let mut result = Block::new();
        for stmt in run {
            let time = self.timeline.start(stmt);
            if self.findings.proved.contains(&time) || self.findings.guarded.contains(&time) {
                self.walk.facts.pass(stmt);
                if let (Stmt::Check { holds, trap, position }, true) = (stmt, self.claims) {
                    let (holds, trap) = (self.walk.value(*holds), trap.map(|&value| self.walk.value(value)));
                    result.push(Stmt::Check { holds, trap, position: Position { column: 0, ..*position } });
                }
            } else {
                let outside = std::mem::replace(&mut self.settled, !self.findings.unsettled.remove(&time));
                result.push(self.copy(stmt));
                self.settled = outside;
            }
        }
        result
    }

    /// Cuts a block where a loop needs a symbol that the statements before it compute, and around guards, so that no
    /// fallback copies them.
    fn runs(&self, block: &'a [Stmt]) -> Vec<&'a [Stmt]> {
        let timeline = self.timeline;
        let (mut runs, mut first) = (Vec::new(), 0);
        for (index, stmt) in block.iter().enumerate() {
            let (mut needs, now) = (0, timeline.start(stmt));
            let mut need = |value: Value| {
                let times =
                    self.walk.facts.linear(value).vars().map(|var| timeline.ready(var.value())).collect::<Vec<_>>();
                needs = times.into_iter().filter(|&time| time < now).fold(needs, Time::max);
            };
            if matches!(stmt, Stmt::If(If { guard: true, .. })) {
                cut_at_lifetimes(&block[first..index], &mut runs);
                runs.push(&block[index..=index]);
                first = index + 1;
                continue;
            } else if let Stmt::Loop(_) = stmt {
                walk(std::slice::from_ref(stmt), &mut |inner| match inner {
                    Stmt::Loop(_) | Stmt::Check { trap: Trap::Index { .. }, .. } => inner.for_each_operand(&mut need),
                    _ => {}
                });
            }
            if needs >= timeline.start(&block[first]) {
                let cut = block[..index].partition_point(|earlier| timeline.start(earlier) <= needs);
                cut_at_lifetimes(&block[first..cut], &mut runs);
                first = cut;
            }
        }
        cut_at_lifetimes(&block[first..], &mut runs);
        runs
    }

    fn versioned(&mut self, run: &'a [Stmt], guard: &Guard) -> Stmt {
        let condition = self.condition(guard);
        let escaping = self.timeline.escaping(&self.timeline.span(run), self.walk.level);
        let (copied, known) = (self.walk.copier.checkpoint(), self.walk.facts.checkpoint());
        for &symbol in &guard.bounded {
            self.walk.facts.assume_form(Affine::from(symbol) + SYMBOL_LIMIT);
            self.walk.facts.assume_form(Affine::from(SYMBOL_LIMIT) - symbol);
        }
        let mut then = self.without_checks(run);
        let walk = &mut self.walk;
        walk.facts.restore(known);
        let fast = walk.copier.end_version(&mut walk.to, copied, &escaping);
        let mut otherwise = walk.copier.block(&mut walk.to, run);
        let slow = walk.copier.end_version(&mut walk.to, copied, &escaping);
        walk.copier.join_versions(&mut walk.to, condition, &escaping, [fast, slow]);
        run.iter().for_each(|stmt| walk.facts.pass(stmt));
        if self.probes && self.removes {
            then.insert(0, Stmt::Probe(Probe { pass: Pass::CheckRemoval, part: Part::Body }));
            otherwise.insert(0, Stmt::Probe(Probe { pass: Pass::CheckRemoval, part: Part::Remainder }));
        }
        Stmt::If(If { condition, then, otherwise, guard: true })
    }

    fn condition(&mut self, guard: &Guard) -> Value {
        let walk = &mut self.walk;
        let symbol = |walk: &mut Walk, var: Var| {
            let value = walk.value(var.value());
            walk.to.graph.op(Op::Cast(Scalar::I64), &[value])
        };
        let mut parts = Vec::new();
        for &var in &guard.bounded {
            // In the symbol's own type, where a large `u64` is not negative.
            let value = walk.value(var.value());
            let graph = &mut walk.to.graph;
            let ty = graph.ty(value).element;
            if guard.is_approximate {
                let (unsigned, most) = (
                    graph.op(Op::Cast(Scalar::U64), &[value]),
                    graph.constant(Constant::integer(Scalar::U64, LARGEST_IMMEDIATE)),
                );
                parts.push(graph.op(Op::Le, &[unsigned, most]));
                continue;
            }
            let least = if ty.is_signed() { -SYMBOL_LIMIT } else { 0 };
            let [least, most] = [least, SYMBOL_LIMIT].map(|limit| graph.constant(Constant::integer(ty, limit.into())));
            parts.extend([graph.op(Op::Le, &[least, value]), graph.op(Op::Le, &[value, most])]);
        }
        for requirement in &guard.requirements {
            parts.push(match requirement {
                Requirement::Holds(value) => walk.value(*value),
                Requirement::Outside(failure) => {
                    let symbols: FxHashMap<_, _> =
                        failure.iter().flat_map(|form| form.vars()).map(|var| (var, symbol(walk, var))).collect();
                    let graph = &mut walk.to.graph;
                    let tests: Vec<Value> =
                        failure.iter().map(|form| is_not_negative(graph, form, |var| symbols[&var])).collect();
                    let inside = all_of(graph, &tests);
                    graph.op(Op::Not, &[inside])
                }
                Requirement::RowsFit { last_row, when, width, length } => {
                    let forms = when.iter().chain([last_row]);
                    let symbols: FxHashMap<_, _> =
                        forms.flat_map(|form| form.vars()).map(|var| (var, symbol(walk, var))).collect();
                    let (width, length) = (walk.value(*width), walk.value(*length));
                    let graph = &mut walk.to.graph;
                    let (last, rows) =
                        (affine_value(graph, last_row, |var| symbols[&var]), graph.op(Op::Div, &[length, width]));
                    let tests: Vec<Value> =
                        when.iter().map(|form| is_not_negative(graph, form, |var| symbols[&var])).collect();
                    let (runs, fits) = (all_of(graph, &tests), graph.op(Op::Lt, &[last, rows]));
                    let idle = graph.op(Op::Not, &[runs]);
                    graph.op(Op::Or, &[idle, fits])
                }
            });
        }
        all_of(&mut walk.to.graph, &parts)
    }
}

/// An `Allocate` and its `Free` must stay in one block, so a run takes in both or neither.
fn cut_at_lifetimes<'a>(run: &'a [Stmt], runs: &mut Vec<&'a [Stmt]>) {
    let array_of = |stmt: &Stmt| match stmt {
        Stmt::Allocate { array, .. } | Stmt::Free(array) => Some(*array),
        _ => None,
    };
    let mut mentions: FxHashMap<ArrayId, u32> = FxHashMap::default();
    run.iter().filter_map(array_of).for_each(|array| *mentions.entry(array).or_default() += 1);
    let alone = |stmt: &Stmt| array_of(stmt).is_some_and(|array| mentions[&array] == 1);
    runs.extend(run.chunk_by(|a, b| !alone(a) && !alone(b)));
}

/// One remark for the index checks of each outermost loop that go, and one for each line on which some stay.
fn report(function: &Function, block: &[Stmt], timeline: &Timeline, findings: &Findings, remarks: &mut Vec<Remark>) {
    for stmt in block {
        let Stmt::Loop(repeat) = stmt else {
            stmt.hot_blocks().for_each(|inner| report(function, inner, timeline, findings, remarks));
            continue;
        };
        let (mut proved, mut guarded) = (0, 0);
        walk_hot(std::slice::from_ref(stmt), &mut |inner| {
            let Stmt::Check { trap: Trap::Index { .. }, position, .. } = inner else { return };
            let time = timeline.start(inner);
            if findings.proved.contains(&time) {
                proved += 1;
            } else if findings.guarded.contains(&time) {
                guarded += 1;
            } else {
                let (verdict, message) = if findings.out_of_budget.contains(&time) {
                    (Verdict::Budget, "A bounds check stays, because its proof ran out of budget.")
                } else {
                    (Verdict::Unsupported, "A bounds check stays, because it depends on data or on a branch.")
                };
                remarks.push(Remark::new(Pass::CheckRemoval, vec![position.line], verdict, message));
            }
        });
        let message = match (proved, guarded) {
            (0, 0) => continue,
            (_, 0) => format!("Bounds checks removed from this loop by proof: {proved}."),
            _ => {
                format!("Bounds checks removed from this loop: {proved} by proof, and {guarded} by one test before it.")
            }
        };
        let line = function.graph.loops[repeat.id].source.position.line;
        remarks.push(Remark::new(Pass::CheckRemoval, vec![line], Verdict::Applied, message));
    }
}
