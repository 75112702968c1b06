//! What a campaign covered.

use std::fmt;

use super::trial::Passed;
use super::worker::Fault;
use crate::config::options::Pass;
use crate::config::probe::{Part, Probe};

#[derive(Default)]
pub struct Tally {
    pub failed: u64,
    /// The kind of each fault that was not known to repeat an earlier one.
    pub(super) faults: Vec<String>,
    /// These count only programs that passed.
    programs: u64,
    on_aarch64: u64,
    runs: u64,
    traps: u64,
    /// For each pass, the programs in which its body ran, and those in which its remainder did.
    ran: [[u64; 2]; Pass::SWITCHES.len() + 1],
}

fn passes() -> impl Iterator<Item = Pass> {
    Pass::SWITCHES.into_iter().chain([Pass::Parallel])
}

impl Tally {
    /// Whether the fault may be a new one. Only a panic tells by its place.
    pub(super) fn count_fault(&mut self, fault: &Fault) -> bool {
        self.failed += 1;
        let is_new = !(fault.kind.starts_with("a panic") && self.faults.contains(&fault.kind));
        self.faults.extend(is_new.then(|| fault.kind.clone()));
        is_new
    }

    pub(super) fn count(&mut self, passed: &Passed, on_aarch64: bool) {
        self.programs += 1;
        self.on_aarch64 += u64::from(on_aarch64);
        self.runs += passed.runs;
        self.traps += passed.traps;
        for (pass, counts) in passes().zip(&mut self.ran) {
            for (part, count) in [Part::Body, Part::Remainder].into_iter().zip(counts) {
                *count += u64::from(passed.probes & Probe { pass, part }.mask() != 0);
            }
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let share = |count: u64, of: u64| format!("{:.1}%", 100.0 * count as f64 / of.max(1) as f64);
        writeln!(f, "{:<16}{:>10}{:>15}", "pass", "body ran", "remainder ran")?;
        for (pass, counts) in passes().zip(self.ran) {
            let [body, remainder] =
                counts.map(|count| if count == 0 { "-".into() } else { share(count, self.programs) });
            writeln!(f, "{:<16}{body:>10}{remainder:>15}", pass.name())?;
        }
        let Tally { programs, on_aarch64, runs, .. } = self;
        let (traps, failed) = (share(self.traps, *runs), self.failed);
        writeln!(
            f,
            "\n{programs} programs agree ({on_aarch64} on aarch64) in {runs} runs, {traps} of which trap; {failed} failed"
        )
    }
}
