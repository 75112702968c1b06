//! Holds one compiled program to the interpreter.

use std::hash::BuildHasher;
use std::path::Path;
use std::process::{Command, Stdio};

use super::case::Case;
use crate::back::codegen::{self, Observed};
use crate::back::link;
use crate::base::style::Colour;
use crate::config::flags::parse_options;
use crate::config::options::Options;
use crate::config::target::Arch;
use crate::driver::embed::{Outcome, Program};
use crate::driver::pipeline;
use crate::front::source::Source;
use crate::ir::{interpret, tree};
use crate::tools::testing::{as_outcome, notes_of};

const FILE_NAME: &str = "case.loop";
/// A run that needs more is left out. Generated programs need far less, but a step of the reducer can make one endless.
const FUEL: u64 = 20_000_000;
const LARGE_FUEL: u64 = 10 * FUEL;
/// Limits on processor time. A run gets very much more than that fuel is worth.
const COMPILE_SECONDS: i64 = 60;
const RUN_SECONDS: i64 = 5;
/// What compiled code may hold for each cell of the source's arrays: 16 copies in the widest type, since a dynamic
/// program keeps up to four diagonals for each of its statements.
const BYTES_FOR_A_CELL: u64 = 16 * 8;
/// And what it may hold beside that, on all threads together.
const TILE_BYTES: u64 = 2 << 20;
const TINY_TILE_BYTES: u64 = 8 << 10;

/// What a trial is about to do. After a crash or a hang, the last step that was announced is the culprit.
pub struct Step<'a> {
    pub doing: &'static str,
    pub flags: &'a str,
    pub run: Option<usize>,
    pub seconds: i64,
}

#[derive(Default)]
pub struct Passed {
    /// The masks of the probes that ran.
    pub probes: u64,
    pub runs: u64,
    pub traps: u64,
    /// Of each run in the interpreter, unless its fuel ran out.
    pub endings: Vec<Option<Ending>>,
}

/// A run in brief, without the position of its trap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ending {
    /// Of the output, the status and the trap's message.
    pub hash: u64,
    pub traps: bool,
}

impl Ending {
    pub fn of(outcome: &Outcome) -> Ending {
        let message = outcome.errors.split_once(" error: ").map(|(_, message)| message);
        let hash = rustc_hash::FxBuildHasher.hash_one((&outcome.output, outcome.status, message));
        Ending { hash, traps: message.is_some() }
    }
}

pub fn expected(tree: &tree::Program, arguments: &[String], large: bool) -> Option<Outcome> {
    expected_with_peak_cells(tree, arguments, large).map(|(outcome, _)| outcome)
}

fn expected_with_peak_cells(tree: &tree::Program, arguments: &[String], large: bool) -> Option<(Outcome, usize)> {
    let run = interpret::run(tree, arguments, &[], if large { LARGE_FUEL } else { FUEL });
    let peak_cells = run.peak_cells;
    Some((as_outcome(run, tree, FILE_NAME)?, peak_cells))
}

/// Compiles with each set of flags in `ways`, and stops at the first difference. `folder` is for executables.
pub fn trial(case: &Case, ways: &[String], folder: &Path, announce: impl Fn(Step)) -> Result<Passed, String> {
    announce(Step { doing: "checking", flags: &ways[0], run: None, seconds: COMPILE_SECONDS });
    let tree = Source::new(FILE_NAME, case.text.as_str()).check_main(Colour(false))?;
    let runs = case.runs.iter().enumerate();
    let runs: Vec<_> = runs
        .filter_map(|(run, arguments)| Some((run, arguments, expected_with_peak_cells(&tree, arguments, case.large)?)))
        .collect();
    let mut passed = Passed { endings: vec![None; case.runs.len()], ..Passed::default() };
    for (run, _, (expected, _)) in &runs {
        passed.endings[*run] = Some(Ending::of(expected));
    }
    for flags in ways {
        announce(Step { doing: "compiling", flags, run: None, seconds: COMPILE_SECONDS });
        let options = parse_options(flags)?;
        let executable = folder.join("case");
        let program = match options.target.arch == Arch::HOST {
            true => Some(Program::from_tree(&tree, FILE_NAME, &options)?),
            false => build(&tree, &options, &executable).map(|()| None)?,
        };
        for (run, arguments, (expected, peak_cells)) in
            runs.iter().filter(|(.., (expected, _))| has_a_meaning(expected, &options))
        {
            announce(Step { doing: "running", flags, run: Some(*run), seconds: RUN_SECONDS });
            let (found, observed) = match &program {
                Some(program) => program.run_observed(arguments, &[]),
                None => (emulate(&executable, options.target.arch, arguments)?, Observed::default()),
            };
            compare(expected, &found)?;
            // A run that traps may not have come to arrays which optimized code makes early.
            if found.status == 0 {
                compare_memory(*peak_cells, observed.peak_bytes, &options)?;
            }
            passed.probes |= observed.probes;
            passed.runs += 1;
            passed.traps += u64::from(found.status != 0);
        }
    }
    Ok(passed)
}

/// Whether the language promises this outcome under these options.
fn has_a_meaning(outcome: &Outcome, options: &Options) -> bool {
    let says = |text| outcome.errors.contains(text);
    let unchecked = options.unchecked && (says("out of bounds") || says("size mismatch"));
    !(unchecked || says("stack overflow") || says("out of memory") || outcome.status == 2)
}

fn build(tree: &tree::Program, options: &Options, executable: &Path) -> Result<(), String> {
    let object = codegen::object(&pipeline::linearize(tree, options), FILE_NAME, options)?;
    link::executable(&object, executable, &options.target)
}

pub fn emulator(arch: Arch) -> String {
    format!("qemu-{}", arch.name())
}

fn emulate(executable: &Path, arch: Arch, arguments: &[String]) -> Result<Outcome, String> {
    let mut command = Command::new(emulator(arch));
    command.args(["-L", &format!("/usr/{}-linux-gnu", arch.name())]).arg(executable).args(arguments);
    super::worker::limit_child(&mut command, RUN_SECONDS);
    let done = command.stdin(Stdio::null()).output();
    done.map(Outcome::of_process).map_err(|error| format!("cannot start {}: {error}", emulator(arch)))
}

pub(super) fn compare(expected: &Outcome, found: &Outcome) -> Result<(), String> {
    if expected == found {
        return Ok(());
    }
    let (expected, found) = (notes_of(expected), notes_of(found));
    let same = expected.iter().zip(&found).take_while(|(a, b)| a == b).count();
    let [expected, found] = [&expected, &found].map(|notes| notes.get(same).map_or("nothing", String::as_str));
    Err(format!("expected `{expected:.200}`, found `{found:.200}`"))
}

fn compare_memory(source_cells: usize, bytes: u64, options: &Options) -> Result<(), String> {
    let tiles = if options.tiny_tiles { TINY_TILE_BYTES } else { TILE_BYTES };
    if bytes > BYTES_FOR_A_CELL * source_cells as u64 + tiles {
        return Err(format!("its arrays hold {bytes} bytes at once, where the source's have {source_cells} cells"));
    }
    Ok(())
}
