//! `loopc fuzz`: holds generated programs, compiled in several ways, to the interpreter.
//!
//! A seed decides a program, its runs and its ways of compiling, so a report needs only the seed. Each program is
//! compiled at `-O2` with probes, which tell whose transformed code really ran, and once more without them under flags
//! that the seed draws. Some are then respelled, and tried again. A program that fails is reduced, and written in the
//! format of `tests/programs`.

mod case;
mod generate;
mod reduce;
mod respell;
mod tally;
#[cfg(test)]
mod tests;
mod text;
mod trial;
mod worker;

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

pub use tally::Tally;
pub use trial::emulator;
#[cfg(feature = "python")]
pub use worker::OWN_COMMAND;
pub use worker::serve;

use self::case::Case;
pub use self::generate::generate;
use self::respell::respell;
use self::worker::{Fault, Worker};
use crate::config::options::Pass;
use crate::config::target::{Cpu, Target};

pub struct Campaign<'a> {
    pub seeds: Range<u64>,
    pub jobs: usize,
    /// The share of the programs, in percent, whose second compilation is for aarch64.
    pub aarch64_percent: u64,
    /// The share of the programs that also get one large run.
    pub large_percent: u64,
    /// The share of the programs that are also tried in another spelling.
    pub respelled_percent: u64,
    /// No program is begun after this many faults.
    pub most_faults: usize,
    /// Where workers keep their executables.
    pub scratch: &'a Path,
}

pub struct Finding {
    pub seed: u64,
    /// What went wrong, under which flags.
    pub summary: String,
    /// The reduced program with its closing comments. A panic at a place that is known already is not reduced.
    pub test: Option<String>,
}

/// The seed's program as it is, before any reduction.
pub fn show(seed: u64) -> String {
    let case = generate(seed, false);
    case.as_test(&ways(seed, &case, 0).join("\n// flags: "))
}

/// The same in its other spelling, where one fits.
pub fn show_respelled(seed: u64) -> Option<String> {
    let case = generate(seed, false);
    Some(respell(seed, &case)?.case.as_test(&ways(seed, &case, 0)[0]))
}

/// `watch` hears of each program when it is done, with its finding if it failed.
pub fn run(campaign: &Campaign, watch: impl Fn(Option<&Finding>) + Sync) -> io::Result<Tally> {
    let state = Mutex::new((campaign.seeds.clone(), Tally::default()));
    let lock = || state.lock().expect("no job panics while it holds the lock");
    let next_seed = || {
        let (seeds, tally) = &mut *lock();
        (tally.faults.len() < campaign.most_faults).then(|| seeds.next()).flatten()
    };
    let report = |seed, case, fault: Fault, worker: &mut Worker| {
        let is_new = lock().1.count_fault(&fault.kind);
        match is_new {
            true => investigate(seed, case, fault, worker),
            false => Finding { seed, summary: format!("again {}", fault.kind), test: None },
        }
    };
    let try_seed = |seed: u64, worker: &mut Worker| -> io::Result<Option<Finding>> {
        let case = generate(seed, seed % 100 < campaign.large_percent);
        let ways = ways(seed, &case, campaign.aarch64_percent);
        let passed = match worker.trial(&case, &ways)? {
            Ok(passed) => passed,
            Err(fault) => return Ok(Some(report(seed, case, fault, worker))),
        };
        let is_respelled = fastrand::Rng::with_seed(seed ^ 1 << 63).u64(..100) < campaign.respelled_percent;
        if let Some(other) = is_respelled.then(|| respell(seed, &case)).flatten() {
            let again = match worker.trial(&other.case, &ways[..1])? {
                Ok(again) => again,
                Err(fault) => return Ok(Some(report(seed, other.case, fault, worker))),
            };
            if let Some(run) = other.kinship.first_difference(&passed.endings, &again.endings) {
                let summary = format!("its respelling ends otherwise on `{}`", case.runs[run].join(" "));
                lock().1.count_fault(&summary);
                return Ok(Some(Finding { seed, summary, test: Some(other.case.as_test(&ways[0])) }));
            }
            lock().1.count_respelled(&other, [passed.probes, again.probes]);
        }
        lock().1.count(&passed, ways[1].contains("aarch64"));
        Ok(None)
    };
    let job = |number: usize| -> io::Result<()> {
        let mut worker = Worker::new(campaign.scratch.join(number.to_string()));
        while let Some(seed) = next_seed() {
            watch(try_seed(seed, &mut worker)?.as_ref());
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let jobs: Vec<_> = (0..campaign.jobs).map(|number| scope.spawn(move || job(number))).collect();
        jobs.into_iter().try_for_each(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    Ok(std::mem::take(&mut lock().1))
}

/// The flags of a seed's two compilations.
fn ways(seed: u64, case: &Case, aarch64_percent: u64) -> [String; 2] {
    let mut rng = fastrand::Rng::with_seed(!seed);
    let first = ["", " --tiny-tiles --parallel", " --tiny-tiles", " --tiny-tiles", " --tiny-tiles"][rng.usize(..5)];
    let first = if case.large { "" } else { first };
    let mut second = vec![["-O0", "-O1", "-O1", "-O2", "-O2", "-O2", "-O2", "-O3"][rng.usize(..8)].to_owned()];
    let disabled: Vec<_> = (0..rng.usize(..4)).filter_map(|_| rng.choice(Pass::SWITCHES)).map(Pass::name).collect();
    second.extend((!disabled.is_empty()).then(|| format!("--disable {}", disabled.join(","))));
    let extras = [
        (if case.large { 0 } else { 70 }, "--tiny-tiles"),
        (25, "--check-stages"),
        (if case.large { 60 } else { 12 }, "--parallel"),
        (6, "--unchecked"),
        (4, "--extract ilp"),
        (4, "--extract greedy"),
    ];
    second.extend(extras.into_iter().filter(|&(percent, _)| rng.u8(..100) < percent).map(|(_, flag)| flag.to_owned()));
    let cpu = rng.usize(..2 * Cpu::ALL.len());
    if rng.u64(..100) < aarch64_percent {
        second.push("--target aarch64".to_owned());
    } else if Cpu::ALL.get(cpu).is_some_and(|&cpu| cpu < Target::host().cpu) {
        second.push(format!("--cpu {}", ["baseline", "x86-64-v2", "x86-64-v3"][cpu]));
    }
    [format!("-O2 --probes{first}"), second.join(" ")]
}

fn investigate(seed: u64, mut case: Case, mut fault: Fault, worker: &mut Worker) -> Finding {
    case.runs = vec![case.runs.swap_remove(fault.run.unwrap_or(0))];
    // A verifier names the stage at fault.
    let verified = [format!("{} --check-stages", fault.flags.replace(" --check-stages", ""))];
    if let Ok(Err(earlier)) = worker.trial(&case, &verified) {
        fault = earlier;
    }
    let mut fails = |case: &Case, flags: &str, fault: &mut Fault| match worker.trial(case, &[flags.to_owned()]) {
        Ok(Err(again)) if again.kind == fault.kind => {
            *fault = again;
            true
        }
        _ => false,
    };
    for flag in [" --check-stages", " --probes", " --parallel", " --tiny-tiles"] {
        fails(&case, &fault.flags.replace(flag, ""), &mut fault);
    }
    let flags = fault.flags.clone();
    if !fault.kind.starts_with("a hang while compiling") {
        case = reduce::reduce(case, |edited| fails(edited, &flags, &mut fault));
    }
    let mut needed = Vec::new();
    for pass in Pass::SWITCHES {
        let without = [format!("{flags} --disable {}", pass.name())];
        needed.extend(matches!(worker.trial(&case, &without), Ok(Ok(_))).then(|| pass.name()));
    }
    let cure =
        if needed.is_empty() { String::new() } else { format!("\n  it goes away without: {}", needed.join(", ")) };
    Finding {
        seed,
        summary: format!("{} at `{flags}`: {}{cure}", fault.kind, fault.detail),
        test: Some(case.as_test(&flags)),
    }
}
