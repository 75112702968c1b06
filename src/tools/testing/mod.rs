//! What the project's tests and its fuzzer need beyond the public interface. Nothing here is stable.

mod files;
mod spellings;

pub use self::spellings::spellings;
use crate::base::style::Colour;
use crate::config::flags::parse_options;
use crate::config::options::Options;
use crate::config::remark::{Remark, Verdict};
use crate::driver::embed::{Outcome, Program};
use crate::driver::pipeline;
use crate::front::source::Source;
use crate::ir::interpret::{self, End};
use crate::ir::peg;
use crate::ir::peg::{Role, Stmt};
use crate::ir::tree;
use crate::tools::report::Outline;

const FUEL: u64 = 1 << 32;
const TRAP_STATUS: i32 = 70;

/// `flags` are those of the command line.
pub fn compile(name: &str, source: &[u8], flags: &str) -> Result<Program, String> {
    Program::compile(&Source::new(name, source), &parse_options(flags)?)
}

/// A run, and the most bytes that its arrays held at once. Small arrays of constant sizes are on the stack, and do not count.
pub fn run_with_peak_bytes(program: &Program, arguments: &[&str]) -> (Outcome, u64) {
    let (outcome, observed) = program.run_observed(arguments, &[]);
    (outcome, observed.peak_bytes)
}

/// How much a counter of the compiling thread grows while the program is compiled at `-O2`.
pub fn count_while_compiling(source: &[u8], counter: fn() -> usize) -> Result<usize, String> {
    let options = Options { check_stages: false, ..parse_options("-O2")? };
    pipeline::with_large_stack(|| {
        let (source, before) = (Source::new("program.loop", source), counter());
        Program::from_tree(&source.check_main(Colour(false))?, &source.name, &options).map(|_| counter() - before)
    })
}

pub fn interpret(name: &str, source: &[u8], arguments: &[String], input: &[u8]) -> Result<Outcome, String> {
    pipeline::with_large_stack(|| {
        let tree = Source::new(name, source).check_main(Colour(false))?;
        interpreted(&tree, name, arguments, input, FUEL).ok_or_else(|| "the interpreter ran out of fuel".to_owned())
    })
}

/// `None` where the fuel runs out.
pub(crate) fn interpreted(
    tree: &tree::Program,
    name: &str,
    arguments: &[String],
    input: &[u8],
    fuel: u64,
) -> Option<Outcome> {
    if tree.has_data_files() {
        return files::interpreted(tree, name, arguments, input, fuel);
    }
    as_outcome(interpret::run(tree, arguments, input, fuel), tree, name)
}

/// What the compiled program would show of this run.
pub(crate) fn as_outcome(run: interpret::Outcome, tree: &tree::Program, name: &str) -> Option<Outcome> {
    let errors = match &run.end {
        End::Trap(trap) => trap.render(name, &tree.files),
        End::Usage(cause) => cause.clone(),
        End::Exit(_) | End::OutOfFuel => String::new(),
    };
    let errors = String::from_utf8_lossy(&run.errors).into_owned() + &errors;
    Some(Outcome { status: run.status()?, output: run.output, errors })
}

pub fn outcome_of(process: std::process::Output) -> Outcome {
    Outcome::of_process(process)
}

/// The `out:`, `err:`, `trap:` and `status:` notes that describe a run in a test program.
pub fn notes_of(outcome: &Outcome) -> Vec<String> {
    let output = String::from_utf8_lossy(&outcome.output);
    let mut notes: Vec<_> = output.lines().map(|line| format!("out: {line}").trim_end().to_owned()).collect();
    if outcome.status == 0 {
        notes.extend(outcome.errors.lines().map(|line| format!("err: {line}")));
    }
    let trap = outcome.errors.split_once(".loop:").and_then(|(_, rest)| rest.split_once(" error:"));
    match trap {
        Some((place, message)) if outcome.status == TRAP_STATUS => {
            notes.push(format!("trap: {}", format!("{place}{message}").trim()));
        }
        _ if outcome.status != 0 => notes.push(format!("status: {}", outcome.status)),
        _ => {}
    }
    notes
}

/// The passes that change something at `-O2` outside the functions that are `ignored`.
pub fn applied_passes(source: &[u8], ignored: &[&str]) -> Result<Vec<String>, String> {
    let options = parse_options("-O2")?;
    pipeline::with_large_stack(|| {
        let source = Source::new("program.loop", source);
        let (tree, outline) = (source.check(Colour(false))?, Outline::new(&source));
        let remarks = pipeline::optimize(&tree, &options, None).remarks;
        let is_in_kernel = |remark: &Remark| {
            let mut functions = remark.lines.iter().filter_map(|&line| outline.function_at(line));
            functions.any(|(_, name)| !ignored.contains(&name))
        };
        let applied = remarks.into_iter().filter(|remark| remark.verdict == Verdict::Applied).filter(is_in_kernel);
        Ok(applied.map(|remark| remark.pass.name().to_owned()).collect())
    })
}

/// For each loop that `-O2` leaves, the function in whose text it stood. The passes that split one loop into a body
/// and a remainder are off, and the fallbacks of guards do not count.
pub fn remaining_loops(source: &[u8]) -> Result<Vec<String>, String> {
    fn collect(function: &peg::Function, block: &[Stmt], lines: &mut Vec<u32>) {
        for stmt in block {
            if let Stmt::Loop(repeat) = stmt {
                lines.push(function.graph.loops[repeat.id].source.position.line);
            }
            let is_guard = matches!(stmt, Stmt::If(branch) if branch.guard);
            stmt.blocks().take(if is_guard { 1 } else { 2 }).for_each(|inner| collect(function, inner, lines));
        }
    }
    let options = parse_options("-O2 --disable simd,wide,unroll,tiling,packing")?;
    pipeline::with_large_stack(|| {
        let source = Source::new("program.loop", source);
        let (tree, outline) = (source.check(Colour(false))?, Outline::new(&source));
        let mut lines = Vec::new();
        let program = pipeline::optimize(&tree, &options, None).program;
        let used = program.functions.values().filter(|function| function.role != Role::Unused);
        used.for_each(|function| collect(function, &function.body, &mut lines));
        Ok(lines
            .iter()
            .map(|&line| outline.function_at(line).map(|(_, name)| name.to_owned()).unwrap_or_default())
            .collect())
    })
}
