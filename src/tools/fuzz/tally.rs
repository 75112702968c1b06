//! What a campaign covered.

use std::fmt;

use super::respell::{Kinship, Respelled, Spelling};
use super::trial::Passed;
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
    /// For each spelling alone, and then for several at once.
    spellings: [Plans; Spelling::ALL.len() + 1],
    near_misses: u64,
}

/// Counts pairs of equal programs.
#[derive(Clone, Copy, Default)]
struct Plans {
    pairs: u64,
    /// Those in which the code of a loop pass ran, in either program.
    planned: u64,
    /// Of those, the ones in which it was of the same passes.
    same: u64,
}

/// The loop passes whose bodies ran.
fn plan(probes: u64) -> Vec<Pass> {
    use Pass::*;
    let passes = [Fusion, Contraction, Distribution, Interchange, Skewing, Tiling, Packing, Unroll, Simd];
    passes.into_iter().filter(|&pass| probes & Probe { pass, part: Part::Body }.mask() != 0).collect()
}

fn passes() -> impl Iterator<Item = Pass> {
    Pass::SWITCHES.into_iter().chain([Pass::Parallel])
}

impl Tally {
    /// Whether the fault may be a new one. Only a panic tells by its place.
    pub(super) fn count_fault(&mut self, kind: &str) -> bool {
        self.failed += 1;
        let is_new = !(kind.starts_with("a panic") && self.faults.iter().any(|known| known == kind));
        self.faults.extend(is_new.then(|| kind.to_owned()));
        is_new
    }

    /// With the probes that ran in the original, and in the respelled program.
    pub(super) fn count_respelled(&mut self, respelled: &Respelled, probes: [u64; 2]) {
        if respelled.kinship == Kinship::NearMiss {
            self.near_misses += 1;
            return;
        }
        let alone = Spelling::ALL.iter().position(|(spelling, _)| respelled.spellings == [*spelling]);
        let (plans, [before, after]) = (&mut self.spellings[alone.unwrap_or(Spelling::ALL.len())], probes.map(plan));
        plans.pairs += 1;
        plans.planned += u64::from(!before.is_empty() || !after.is_empty());
        plans.same += u64::from(!before.is_empty() && before == after);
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
        let sum = |count: fn(&Plans) -> u64| self.spellings.iter().map(count).sum();
        let all = Plans { pairs: sum(|it| it.pairs), planned: sum(|it| it.planned), same: sum(|it| it.same) };
        if all.pairs + self.near_misses > 0 {
            writeln!(f, "\n{:<16}{:>10}{:>15}", "spelling", "programs", "same plan")?;
            let names = Spelling::ALL.iter().map(|(_, name)| *name).chain(["several", "all"]);
            for (name, Plans { pairs, planned, same }) in names.zip(self.spellings.into_iter().chain([all])) {
                writeln!(
                    f,
                    "{name:<16}{pairs:>10}{:>15}",
                    if planned == 0 { "-".into() } else { share(same, planned) }
                )?;
            }
            writeln!(f, "{:<16}{:>10}", "near misses", self.near_misses)?;
        }
        let Tally { programs, on_aarch64, runs, .. } = self;
        let (traps, failed) = (share(self.traps, *runs), self.failed);
        writeln!(
            f,
            "\n{programs} programs agree ({on_aarch64} on aarch64) in {runs} runs, {traps} of which trap; {failed} failed"
        )
    }
}
