//! The way from a checked program to the form that a back end translates.

use std::sync::Mutex;
use std::thread;

use crate::back::schedule;
use crate::config::audit::{Audit, Cause, Unproved};
use crate::config::options::{Level, Options};
use crate::config::remark::Remark;
use crate::ir::{linear, peg, tree};
use crate::opt::{
    canonical, chains, checks, contract, inline, lower, memory, polyhedral, saturate, threads, vectorize,
};
use Stage::{Audited, Trusted};

/// Each stage takes a PEG and leaves a PEG, and asks the options which of its parts run.
enum Stage {
    Trusted(fn(&mut peg::Program, &Options, &mut Vec<Remark>)),
    /// Under `--verify` it hands what it has done to a prover.
    Audited(fn(&mut peg::Program, &Options, &mut Vec<Remark>, &mut Audit)),
}

/// The part of a name before a slash stands for all the stages that share it.
const STAGES: &[(&str, Stage)] = &[
    ("build", Trusted(|_, _, _| {})),
    ("axioms", Trusted(saturate::user::run)),
    ("inline", Trusted(inline::run)),
    ("scalars", Trusted(memory::make_scalars)),
    ("zeroing", Trusted(memory::skip_zeroing)),
    ("loops/canonical", Trusted(canonical::run)),
    ("loops/checks", Audited(checks::run)),
    ("loops/polyhedral", Audited(polyhedral::run)),
    ("repeated-checks", Trusted(checks::repeated::run)),
    ("threads", Trusted(threads::rows::run)),
    ("outline", Trusted(|program, options, _| threads::outline::run(program, options))),
    ("memory/forwarding", Audited(memory::forward)),
    ("memory/loops", Audited(memory::promote_and_unswitch)),
    ("memory/dead-stores", Trusted(memory::drop_dead_stores)),
    ("recursion", Trusted(inline::guards::run)),
    ("vectorize", Trusted(vectorize::run)),
    ("branches", Trusted(memory::convert_branches)),
    ("contract", Trusted(|program, options, _| contract::run(program, options))),
    ("lower", Audited(|program, _, _, audit| lower::run(program, audit))),
    ("saturate", Audited(saturate::run)),
    ("chains", Trusted(chains::run)),
];

pub struct Optimized {
    pub program: peg::Program,
    pub remarks: Vec<Remark>,
    pub audit: Audit,
}

pub fn linearize(tree: &tree::Program, options: &Options) -> linear::Program {
    compile(tree, options).0
}

/// The program that a back end translates, and what `--verify` has found on the way to it.
pub fn compile(tree: &tree::Program, options: &Options) -> (linear::Program, Audit) {
    let Traced { program, audit, .. } = trace(tree, options);
    (program, audit)
}

/// A compilation with all that reports need.
pub struct Traced {
    pub program: linear::Program,
    /// What `program` was scheduled from, with the same numbers for its loops. `-O0` has none.
    pub graphs: Option<peg::Program>,
    pub remarks: Vec<Remark>,
    pub audit: Audit,
}

pub fn trace(tree: &tree::Program, options: &Options) -> Traced {
    let (mut program, graphs, remarks, audit) = match options.level {
        Level::O0 | Level::Cranelift => {
            (linear::from_tree(tree, options), None, Vec::new(), Audit::new(options.verify))
        }
        _ => {
            let Optimized { mut program, remarks, mut audit } = optimize(tree, options, None);
            (with_passed_sizes(schedule::run(&mut program, options, &mut audit), tree), Some(program), remarks, audit)
        }
    };
    linear::mark_foreign_bools(&mut program, tree);
    linear::add_main_sizes(&mut program, tree, options);
    check_form("schedule", options, || linear::verify(&program));
    Traced { program, graphs, remarks, audit }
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
    let (mut program, mut remarks, mut audit) = (peg::build(tree, options), Vec::new(), Audit::new(options.verify));
    let neighbours = polyhedral::neighbours(&program);
    let is_last = |name: &str| last.is_none_or(|last| last == name || last == group_of(name));
    let end = STAGES.iter().rposition(|(name, _)| is_last(name)).filter(|_| options.level >= Level::O1).unwrap_or(0);
    for (name, stage) in &STAGES[..=end] {
        match stage {
            Trusted(run) => run(&mut program, options, &mut remarks),
            Audited(run) => run(&mut program, options, &mut remarks, &mut audit),
        }
        let unsound = |fault| Unproved::new(1, format!("the stage `{name}` is sound: {fault}"), Cause::Undecided);
        audit.prove(|_| peg::verify(&program).map_err(unsound));
        check_form(name, options, || peg::verify(&program));
    }
    polyhedral::remark_on_unseen(&neighbours, options, &mut remarks);
    Optimized { program, remarks, audit }
}

fn group_of(stage: &str) -> &str {
    stage.split_once('/').map_or(stage, |(group, _)| group)
}

/// The names that `optimize` takes, in the order of the stages.
pub fn stage_names() -> impl Iterator<Item = &'static str> {
    let groups = STAGES.chunk_by(|a, b| group_of(a.0) == group_of(b.0));
    groups.flat_map(|group| group.iter().map(|stage| stage.0).chain((group.len() > 1).then(|| group_of(group[0].0))))
}

fn check_form(stage: &str, options: &Options, verifier: impl FnOnce() -> Result<(), String>) {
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
