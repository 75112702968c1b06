//! The way from a checked program to the form that a back end translates.

use std::sync::Mutex;
use std::thread;

use crate::back::schedule;
use crate::config::options::{Level, Options, Pass};
use crate::config::remark::Remark;
use crate::config::verified::{Tally, Unproved};
use crate::ir::tree;
use crate::ir::{linear, peg};
use crate::opt::{inline, lockstep, loops, lower, memory, outline, saturate, swaps, triage};

type Stage = fn(&mut peg::Program, &Options, &mut Vec<Remark>);

/// Each stage takes a PEG and gives a PEG, and asks the options which of its parts run.
const STAGES: &[(&str, Stage)] = &[
    ("build", |_, _, _| {}),
    ("axioms", saturate::user::run),
    ("inline", inline::run),
    ("triage", triage::run),
    ("swaps", swaps::run),
    ("zeroing", memory::skip_zeroing),
    ("loops", loops::run),
    ("rechecks", loops::rechecks::run),
    ("threads", loops::threads::run),
    ("lockstep", lockstep::run),
    ("outline", |program, options, _| outline::run(program, options)),
    ("memory", memory::run),
    ("lower", |program, options, _| lower::run(program, options)),
    ("saturate", saturate::run),
];

pub struct Optimized {
    pub program: peg::Program,
    pub remarks: Vec<Remark>,
}

pub fn linearize(tree: &tree::Program, options: &Options) -> linear::Program {
    let mut program = match options.level {
        Level::O0 | Level::Cranelift => linear::from_tree(tree, options),
        _ => with_passed_sizes(schedule::run(&optimize(tree, options, None).program, options), tree),
    };
    linear::mark_foreign_bools(&mut program, tree);
    linear::add_main_sizes(&mut program, tree, options);
    verify("schedule", options, || linear::verify(&program));
    program
}

/// Tells the entries from C what the PEG's own calls know.
fn with_passed_sizes(mut program: linear::Program, tree: &tree::Program) -> linear::Program {
    for (function, source) in program.functions.values_mut().zip(tree.functions.values()) {
        function.iter_mut().for_each(|function| function.passed_sizes = peg::passed_sizes(source));
    }
    program
}

/// Runs the stages up to the one named `last`, or all of them.
pub fn optimize(tree: &tree::Program, options: &Options, last: Option<&str>) -> Optimized {
    let (mut program, mut remarks) = (peg::build(tree, options), Vec::new());
    let neighbours = loops::neighbours(&program);
    for &(name, stage) in STAGES {
        stage(&mut program, options, &mut remarks);
        verify(name, options, || peg::verify(&program));
        if last == Some(name) || options.level < Level::O1 {
            break;
        }
    }
    loops::remark_on_unseen(&neighbours, options, &mut remarks);
    Optimized { program, remarks }
}

/// `--verify`: runs the stages once more, and has those that can be checked checked.
pub fn prove(tree: &tree::Program, options: &Options) -> Result<Tally, Unproved> {
    let (mut program, mut tally) = (peg::build(tree, options), Tally::default());
    for &(name, stage) in STAGES.iter().filter(|_| options.level >= Level::O1) {
        let input = program.clone();
        stage(&mut program, options, &mut Vec::new());
        match name {
            "loops" => loops::verify(&input, options, &mut tally)?,
            "saturate" if options.runs(Pass::Eqsat) => saturate::verify(&input, &program, options, &mut tally)?,
            _ => {}
        }
        peg::verify(&program)
            .map_err(|fault| Unproved { line: 1, claim: format!("the stage `{name}` is sound: {fault}") })?;
    }
    Ok(tally)
}

pub fn stage_names() -> impl Iterator<Item = &'static str> {
    STAGES.iter().map(|&(name, _)| name)
}

fn verify(stage: &str, options: &Options, verifier: impl FnOnce() -> Result<(), String>) {
    if options.check_stages
        && let Err(fault) = verifier()
    {
        panic!("the stage `{stage}` left a malformed program: {fault}");
    }
}

/// Every stage recurses over the program, so a compilation runs inside this. Only the pages that are used cost memory.
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    // A thread that fails to start drops its closure, so the closure only borrows the work.
    let work = Mutex::new(Some(work));
    let run = || work.lock().ok().and_then(|mut work| work.take()).expect("the work runs once")();
    thread::scope(|scope| {
        let start = |bytes| thread::Builder::new().stack_size(bytes).spawn_scoped(scope, run).ok();
        let most = memory_limit() / 8;
        match [1 << 30, 256 << 20, 64 << 20, 16 << 20].into_iter().filter(|&bytes| bytes <= most).find_map(start) {
            Some(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            None => run(),
        }
    })
}

/// What `ulimit -v` allows. A stack counts against it in full, used or not.
fn memory_limit() -> usize {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: it only fills in `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    limit.rlim_cur as usize
}
