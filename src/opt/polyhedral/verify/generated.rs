//! Reads the generated loops back, bound by bound and test by test, and holds them against the plan.

use rustc_hash::FxHashSet;

use super::Case;
use super::bounds::Sum;
use super::question::{Point, Question};
use crate::config::audit::Unproved;
use crate::ir::peg::rebuild::is_plain;
use crate::ir::peg::{Loop, Stmt, Value};
use crate::logic::solver::{FormulaId, Linear};
use crate::opt::polyhedral::generate::{Mark, Trace};

/// A place in the generated code at which a statement of the plan runs.
pub struct Run<'r> {
    pub trace: &'r Trace,
    pub mark: &'r Mark,
    loops: Vec<&'r Loop>,
    /// The branches around it, each with the number of loops around that.
    tests: Vec<(Value, bool, usize)>,
}

impl Run<'_> {
    /// That control reaches the body of its first `depth` loops at this point is `truth`.
    fn reaches(&self, question: &mut Question, depth: usize, point: Point, truth: bool) -> FormulaId {
        self.name_counters(question);
        let mut parts = Vec::new();
        for (repeat, &var) in self.loops.iter().zip(&self.mark.loops).take(depth) {
            let range = repeat.range.expect("a plain loop has a range");
            let counter = question.var(var, point);
            let before_end = Linear::from(-1).plus(-1, counter.clone());
            for slack in [
                Sum { values: vec![(-1, range.start)], rest: counter },
                Sum { values: vec![(1, range.end)], rest: before_end },
            ] {
                parts.push(question.not_negative(self.trace, slack, point, truth));
            }
        }
        for &(condition, taken, _) in self.tests.iter().filter(|test| test.2 < depth) {
            parts.push(question.condition(self.trace, condition, point, taken == truth));
        }
        question.join(parts, truth)
    }

    pub fn name_counters(&self, question: &mut Question) {
        question.counters.extend(self.loops.iter().map(|repeat| repeat.id).zip(self.mark.loops.iter().copied()));
    }
}

fn collect<'r>(block: &'r [Stmt], here: &mut Run<'r>, runs: &mut Vec<Run<'r>>) -> Option<()> {
    for stmt in block {
        match stmt {
            Stmt::Probe(_) => {
                let mark = here.trace.marks.get(runs.len())?;
                runs.push(Run { trace: here.trace, mark, loops: here.loops.clone(), tests: here.tests.clone() });
            }
            Stmt::If(branch) => {
                for truth in [true, false] {
                    here.tests.push((branch.condition, truth, here.loops.len()));
                    collect(branch.arms(truth).0, here, runs)?;
                    here.tests.pop();
                }
            }
            Stmt::Loop(repeat) => {
                let (function, range) = (&here.trace.function, repeat.range?);
                let counts_up = function.graph.as_i64(range.step) == Some(1) && !range.reverse && !range.inclusive;
                here.loops.push((counts_up && is_plain(function, repeat)).then_some(repeat)?);
                collect(&repeat.body, here, runs)?;
                here.loops.pop();
            }
            _ => {}
        }
    }
    Some(())
}

fn read_back(trace: &Trace) -> Option<Vec<Run<'_>>> {
    let (mut runs, Some(mark)) = (Vec::new(), trace.marks.first()) else { return Some(Vec::new()) };
    collect(&trace.function.body, &mut Run { trace, mark, loops: Vec::new(), tests: Vec::new() }, &mut runs)?;
    Some(runs)
}

pub(super) fn prove<'c>(case: &Case<'c>) -> Result<Vec<Run<'c>>, Unproved> {
    let runs = case.evidence.trace.as_ref().and_then(read_back).unwrap_or_default();
    for (number, site) in case.sites.iter().enumerate() {
        let (statement, own) = (site.statement, runs.iter().filter(|run| run.mark.statement == number));
        let (mut missing, mut absences) = (Question::new(case), Vec::new());
        for run in own {
            let in_its_loops =
                run.loops.len() == site.loops.len() && site.loops.iter().map(|nest| &nest.var).eq(&run.mark.loops);
            case.require(in_its_loops, statement, "{} stands in the loops of its plan")?;
            let mut stray = Question::new(case);
            let formulas = [run.reaches(&mut stray, usize::MAX, 0, true), stray.inside(&statement.domain, 0, false)];
            case.require(stray.refutes(&formulas), statement, "the generated loops run {} only where the plan does")?;
            absences.push(run.reaches(&mut missing, usize::MAX, 0, false));
        }
        absences.push(missing.inside(&statement.domain, 0, true));
        case.require(missing.refutes(&absences), statement, "the generated loops leave out no instance of {}")?;
    }
    let mut ordered = FxHashSet::default();
    for (place, first) in runs.iter().enumerate() {
        for second in &runs[place + 1..] {
            let shared = first.loops.iter().zip(&second.loops).take_while(|(a, b)| a.id == b.id).count();
            let [site, other] = [first, second].map(|run| &case.sites[run.mark.statement]);
            let in_order = match site.common(other).checked_sub(shared) {
                Some(0) => first.mark.statement < second.mark.statement,
                Some(_) => {
                    !ordered.insert([first, second].map(|run| run.loops[shared].id))
                        || follows(case, first, second, shared)
                }
                None => false,
            };
            case.require(
                in_order,
                other.statement,
                "the generated loops run each instance of {} once, in the plan's order",
            )?;
        }
    }
    Ok(runs)
}

/// Two loops that share one loop of the plan: each iteration of the first lies before all of the second.
fn follows(case: &Case, first: &Run, second: &Run, depth: usize) -> bool {
    let mut question = Question::new(case);
    let counters = question.counters(&case.sites[first.mark.statement], depth + 1, [0, 1]);
    let formulas = [
        first.reaches(&mut question, depth + 1, 0, true),
        second.reaches(&mut question, depth + 1, 1, true),
        question.equal(&counters[..depth], true),
        question.ordered(&counters[depth][1], 0, &counters[depth][0], true),
    ];
    question.refutes(&formulas)
}
