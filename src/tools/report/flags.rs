//! Advice to pass a flag. Each flag that might help is tried, and is advised only for the loops that it changes.

use rustc_hash::FxHashMap;

use super::blocker::Blocker;
use super::generated::Generated;
use super::table::Row;
use super::{Compiled, Report};
use crate::config::options::{Level, Options, Pass};
use crate::config::remark::Verdict;
use crate::config::target::Target;
use crate::ir::tree;

pub const PARALLEL: &str = "--parallel";

impl Report {
    /// Compiles the program once more for each flag that is worth a try on a loop that `matters`.
    pub fn try_flags(&mut self, tree: &tree::Program, options: &Options, matters: impl Fn(&Row) -> bool) {
        for (flag, changed) in self.candidates(options, &matters) {
            let compiled = Compiled::new(tree, &Options { verify: false, lists_loops: false, ..changed.clone() });
            let rows = compiled.rows(&self.outline, &changed);
            self.rows.iter_mut().zip(rows).for_each(|(row, other)| compare(row, other, flag));
            if flag == "-O3" {
                self.keep_advice_on_budgets(&compiled.generated);
            }
        }
        self.align_remarks();
    }

    fn candidates(&self, options: &Options, matters: &dyn Fn(&Row) -> bool) -> Vec<(&'static str, Options)> {
        let any = |wanted: fn(&Row) -> bool| self.rows.iter().any(|row| row.is_slow() && wanted(row) && matters(row));
        let (is_any_slow, is_full) = (any(|_| true), options.level >= Level::O2);
        let has_sum = any(|row| matches!(row.cause(), Some("float-sum" | "dependence")));
        let is_short_of_budget = self.remarks.iter().any(|remark| remark.verdict == Verdict::Budget)
            || any(|row| row.cause() == Some("budget"));
        let (host, same) = (Target::host(), || options.clone());
        let is_older = host.arch == options.target.arch && host.cpu > options.target.cpu;
        let all = [
            ("-O2", !is_full && is_any_slow, Options { level: Level::O2, ..same() }),
            ("no --disable", is_any_slow && !options.disabled.is_empty(), Options { disabled: Vec::new(), ..same() }),
            ("--fast-math", is_full && has_sum && !options.fast_math, Options { fast_math: true, ..same() }),
            ("--cpu native", is_full && is_any_slow && is_older, Options { target: host, ..same() }),
            ("-O3", options.level == Level::O2 && is_short_of_budget, Options { level: Level::O3, ..same() }),
            ("--unchecked", is_full && any(|row| !row.checks.is_empty()), Options { unchecked: true, ..same() }),
            (
                PARALLEL,
                is_full && !options.parallel && self.rows.iter().any(matters),
                Options { parallel: true, ..same() },
            ),
        ];
        all.into_iter().filter(|it| it.1).map(|(flag, _, changed)| (flag, changed)).collect()
    }

    /// Saturation advises a higher level wherever its budget ran out. That stays where it makes the loop shorter.
    fn keep_advice_on_budgets(&mut self, other: &[Generated]) {
        let sizes = |all: &[Generated]| {
            let mut sizes = FxHashMap::<u32, usize>::default();
            all.iter().for_each(|it| *sizes.entry(it.source.position.line).or_default() += it.instructions);
            sizes
        };
        let (before, after) = (sizes(&self.compiled.generated), sizes(other));
        let shrinks = |line: &u32| after.get(line) < before.get(line);
        for remark in &mut self.remarks {
            if remark.verdict == Verdict::Budget && remark.lines.iter().any(shrinks) {
                remark.advice = Some("`-O3` has larger budgets, and makes this loop shorter.".into());
            }
        }
    }
}

/// `other` is the same loop under the flag.
fn compare(row: &mut Row, other: Row, flag: &'static str) {
    if flag == PARALLEL {
        return row.flags.extend(other.on_threads.then_some(flag));
    }
    let is_freed = row.lanes > 1 && other.lanes > 1 && other.blocker.is_none();
    let (is_lifted, gains) = (row.cause() != other.cause(), row.lanes == 1 && other.lanes > 1 || is_freed);
    let is_first = row.flags.is_empty();
    let Some(blocker) = row.blocker.as_mut().filter(|blocker| !blocker.is_harmless()) else { return };
    if gains {
        let action = if flag == "no --disable" { "leave out `--disable`".into() } else { format!("pass `{flag}`") };
        let effect =
            if is_freed { "all of it runs in vectors".into() } else { format!("it gets {} lanes", other.lanes) };
        let advice = format!("{action}, and {effect}{}", price(flag));
        blocker.advice =
            Some(blocker.advice.take().filter(|_| !is_first).map_or(advice.clone(), |it| it + "; or " + &advice));
        if flag == "--unchecked" && ["cost", "unsupported"].contains(&blocker.cause) {
            *blocker = Blocker { cause: "checks", text: "its bounds checks stay".into(), ..blocker.clone() };
        }
        row.flags.push(flag);
    } else if is_first && is_lifted && other.is_slow() && is_answered_by(blocker.cause, flag) {
        // What the flag lifts was not the real obstacle.
        *blocker = other.blocker.expect("a slow loop has one");
    }
}

fn is_answered_by(cause: &str, flag: &str) -> bool {
    matches!((cause, flag), ("float-sum", "--fast-math") | ("disabled", "-O2" | "no --disable"))
}

fn price(flag: &str) -> &'static str {
    match flag {
        "--fast-math" => " (float results may change in their last bits)",
        "--unchecked" => " (a wrong index then goes unnoticed)",
        _ => "",
    }
}

impl Report {
    /// A pass gives its reason before the later ones have run. The table's takes its place.
    fn align_remarks(&mut self) {
        let scalar = self.rows.iter().filter(|row| row.lanes == 1 && row.is_slow());
        let by_line: FxHashMap<u32, &Row> = scalar.filter_map(|row| Some((row.blocked_line?, row))).collect();
        for remark in self.remarks.iter_mut().filter(|it| it.pass == Pass::Simd && it.verdict != Verdict::Applied) {
            if let Some(blocker) = remark.lines.first().and_then(|line| by_line.get(line)?.blocker.as_ref())
                && let Some((subject, _)) = remark.message.split_once(", because ")
            {
                remark.message = format!("{subject}, because {}.", blocker.text);
                remark.advice = blocker.advice.clone();
            }
        }
    }
}
