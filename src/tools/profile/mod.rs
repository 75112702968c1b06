//! `loopc profile`: runs the optimized program, and gives the table of its loops by their shares of the time.
//!
//! The code is that of `loopc run`. The `sampler` interrupts it, and `sites` ties each instruction to a generated loop.
//! Time in a function that has no loop running, or in the runtime, counts for the nearest loop up the stack.

mod sampler;
mod sites;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ffi::OsString;

use serde_json::{Value, json};

use crate::back::codegen::Mapped;
use crate::base::diagnostic::counted;
use crate::base::semantics::Position;
use crate::base::style::{Colour, Style, printable};
use crate::config::options::Options;
use crate::ir::tree;
use crate::tools::report::{Grid, Report, Row};
use sampler::{Depth, Samples};
use sites::Sites;

/// A loop with less of the time gets no more than its row.
const WORTH_A_WORD: f64 = 0.01;
const HOT: f64 = 0.05;
/// Below this many samples, a share is a rough guess.
const FEW_SAMPLES: u64 = 100;

pub struct Profile {
    report: Report,
    pub status: i32,
    seconds: f64,
    samples: u64,
    /// The most time comes first.
    entries: Vec<(Subject, Time)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    /// By its place in the table.
    Row(usize),
    /// The statements of another loop: an outer one, or one that an assignment or a recursion stands for.
    Loop(Position),
    /// What stands outside its loops.
    Function(Position),
    /// Reading and writing the files of `main`, and giving back its memory.
    Start,
}

/// In seconds. All others are parts of `all`.
#[derive(Clone, Copy, Default)]
struct Time {
    all: f64,
    called: f64,
    runtime: f64,
    /// In generated loops without vectors.
    scalar: f64,
    /// An equal part of a loop that it shares with others.
    shared: f64,
}

impl Profile {
    /// Runs `main` with the process's own input and output. No flags have been tried for the report yet.
    pub fn run(
        report: Report,
        tree: &tree::Program,
        options: &Options,
        arguments: &[OsString],
    ) -> Result<Profile, String> {
        let (sites, program) = Sites::new(&report.compiled.program, &report.compiled.generated);
        let code = Mapped::new(&program, &report.name, options)?;
        let (status, samples) = sampler::sample(&code, &sites, || code.jit.run_main(arguments))
            .map_err(|error| format!("cannot start the timer that takes the samples: {error}"))?;
        let mut entries: Vec<_> = attribute(&report, &sites, &samples).into_iter().collect();
        entries.sort_by_key(|(_, time)| Reverse(time.all.to_bits()));
        let seconds = entries.iter().map(|(_, time)| time.all).sum();
        let mut profile = Profile { report, status, seconds, samples: samples.count, entries };
        let mut matters = Vec::new();
        for &(subject, time) in &profile.entries {
            let share = profile.share(time.all);
            if let Subject::Row(at) = subject {
                profile.report.rows[at].written.heat = Some(share >= HOT);
                matters.extend((share >= WORTH_A_WORD).then(|| profile.report.rows[at].written.position()));
            }
        }
        profile.report.remarks.clear();
        profile.report.try_flags(tree, options, |row| matters.contains(&row.written.position()));
        Ok(profile)
    }

    /// Whether a sample was taken within `main`.
    pub fn has_entered(&self) -> bool {
        self.entries.iter().any(|(subject, time)| *subject != Subject::Start && time.all > 0.0)
    }

    fn share(&self, seconds: f64) -> f64 {
        if self.seconds > 0.0 { seconds / self.seconds } else { 0.0 }
    }

    /// The line, the function and the name of what has no row.
    fn describe(&self, subject: Subject) -> (Option<u32>, &str, String) {
        let outline = &self.report.outline;
        let (position, what) = match subject {
            Subject::Loop(position) if let Some(at) = outline.number_of(position) => {
                (position, format!("{}, without its inner loops", outline.loops[at].name))
            }
            Subject::Loop(position) => (position, "a loop that the source implies".into()),
            Subject::Function(position) => (position, "outside its loops".into()),
            Subject::Row(_) | Subject::Start => return (None, "", "before and after `main`".into()),
        };
        (Some(position.line), outline.function_around(position).map_or("", |(_, name)| name), what)
    }

    /// Where within the subject its time went, as far as that is news.
    fn notes(&self, time: Time, row: Option<&Row>) -> Option<(&'static str, String)> {
        let has_vectors = row.is_some_and(|row| row.lanes > 1);
        let parts = [
            (time.called, "in the functions that it calls"),
            (time.runtime, "in the runtime, for memory, threads, input or output"),
            (if has_vectors { time.scalar } else { 0.0 }, "in scalar code: short runs, remainders or a failed guard"),
            (time.shared, "as an equal part of a loop that it shares"),
        ];
        let large = parts.iter().filter(|part| part.0 > time.all / 4.0);
        let large: Vec<String> = large.map(|(part, what)| format!("{:.0}% {what}", 100.0 * part / time.all)).collect();
        (!large.is_empty()).then(|| ("time:", large.join("; ")))
    }

    pub fn text(&self, colour: Colour) -> String {
        let (report, mut grid, mut notable) = (&self.report, Grid::new(&["time"]), Vec::new());
        for &(subject, time) in &self.entries {
            let (share, row) =
                (self.share(time.all), if let Subject::Row(at) = subject { Some(&report.rows[at]) } else { None });
            let mut details = row.map_or(Vec::new(), |row| report.details(row));
            details.extend(self.notes(time, row));
            details.retain(|_| share >= WORTH_A_WORD);
            notable.extend(row.filter(|_| share >= HOT));
            let cells = row.map(|row| report.cells(row)).unwrap_or_else(|| {
                let (line, function, what) = self.describe(subject);
                vec![line.map_or("-".into(), |line| report.files.name_line(line)), function.into(), format!("({what})")]
            });
            if row.is_some() || share >= WORTH_A_WORD / 10.0 {
                grid.push([vec![format!("{:.1}%", 100.0 * share)], cells].concat(), row.and_then(Row::style), details);
            }
        }
        let (name, samples) =
            (colour.paint(Style::Bold, &printable(&report.name)), counted(self.samples as usize, "sample", "samples"));
        let mut text = format!("{name}: {:.3} s, {samples}\n\n{}", self.seconds, grid.text(colour));
        text.extend(report.advice_on_threads(notable.into_iter()).map(|advice| format!("\n{advice}\n")));
        if self.samples < FEW_SAMPLES {
            text += "\nSo short a run gives rough shares. Larger arguments give truer ones.\n";
        }
        text
    }

    pub fn json(&self) -> Value {
        let (mut loops, mut elsewhere) = (Vec::new(), Vec::new());
        for &(subject, time) in &self.entries {
            let object = match (subject, self.describe(subject)) {
                (Subject::Row(at), _) => loops.push_mut(self.report.row_json(&self.report.rows[at])),
                (_, (Some(line), function, what)) => {
                    elsewhere.push_mut(self.report.place_json(line, json!({ "function": function, "what": what })))
                }
                (_, (None, _, what)) => elsewhere.push_mut(json!({ "line": null, "function": null, "what": what })),
            };
            object["share"] = self.share(time.all).into();
            let parts = [
                ("seconds", time.all),
                ("called_s", time.called),
                ("runtime_s", time.runtime),
                ("scalar_s", time.scalar),
            ];
            parts.into_iter().for_each(|(name, seconds)| object[name] = seconds.into());
        }
        json!({ "seconds": self.seconds, "samples": self.samples, "status": self.status, "loops": loops, "elsewhere": elsewhere })
    }
}

fn attribute(report: &Report, sites: &Sites, samples: &Samples) -> BTreeMap<Subject, Time> {
    let mut times: BTreeMap<_, _> = (0..report.rows.len()).map(|at| (Subject::Row(at), Time::default())).collect();
    times.extend((samples.outside > 0.0).then(|| (Subject::Start, Time { all: samples.outside, ..Time::default() })));
    let mut seconds = samples.seconds.clone();
    for site in (0..seconds.len()).filter(|&site| samples.seconds[site][Depth::Lost as usize] > 0.0) {
        // Where all calls come from the copies of one loop, the stack need not tell.
        let callers = sites.calling(site);
        let written = |site: usize| Some(report.compiled.generated[sites.all[site].generated?].source.position);
        if let Some(&caller) = callers.iter().max_by_key(|&&caller| seconds[caller][Depth::Called as usize].to_bits())
            && callers.iter().all(|&other| written(other).is_some() && written(other) == written(caller))
        {
            seconds[caller][Depth::Called as usize] += std::mem::take(&mut seconds[site][Depth::Lost as usize]);
        }
    }
    let row =
        |position| report.rows.binary_search_by_key(&position, |row| row.written.position()).ok().map(Subject::Row);
    for (site, seconds) in sites.all.iter().zip(seconds).filter(|(_, seconds)| *seconds != [0.0; 4]) {
        let generated = site.generated.map(|at| &report.compiled.generated[at]);
        let mut subjects: Vec<Subject> =
            generated.iter().flat_map(|it| it.source.bodies.iter()).filter_map(|&it| row(it)).collect();
        if subjects.is_empty() {
            let position = generated.map(|generated| generated.source.position);
            subjects.push(position.map_or(Subject::Function(site.position), |at| row(at).unwrap_or(Subject::Loop(at))));
        }
        let part = |seconds: f64| seconds / subjects.len() as f64;
        for &subject in &subjects {
            let (time, all) = (times.entry(subject).or_default(), part(seconds.iter().sum()));
            time.all += all;
            time.called += part(seconds[Depth::Called as usize]);
            time.runtime += part(seconds[Depth::Runtime as usize]);
            time.scalar +=
                if generated.is_some_and(|it| it.lanes() == 1) { part(seconds[Depth::Own as usize]) } else { 0.0 };
            time.shared += if subjects.len() > 1 { all } else { 0.0 };
        }
    }
    times
}
