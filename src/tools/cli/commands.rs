//! What each subcommand does.

use std::io;
use std::path::{Path, PathBuf};

use super::Failure;
use super::arguments::{Build, Check, Cli, Emit, Run};
use super::console::{self, colour_of};
use super::files::{Output, Replaces, is_dash, write_outputs};
use crate::back::{codegen, emit_c, link};
use crate::base::diagnostic::{Diagnostic, MAX_ERRORS};
use crate::config::audit::Audit;
use crate::config::flags::Compile;
use crate::config::options::Options;
use crate::driver::pipeline;
use crate::front::source::Source;
use crate::ir::linear;
use crate::ir::tree;

pub(super) fn load(path: &Path, axioms: &[PathBuf], needs_main: bool) -> Result<(Source, tree::Program), Failure> {
    let source = Source::read(path, axioms)?;
    let check = if needs_main { Source::check_main } else { Source::check };
    let tree = check(&source, colour_of(&io::stderr())).map_err(Failure::Diagnostics)?;
    Ok((source, tree))
}

/// Tells what `--verify` has proved, or fails with what it could not.
pub(super) fn conclude(audit: Audit, source: &Source, tree: &tree::Program) -> Result<(), Failure> {
    match audit.outcome() {
        Some(Ok(tally)) => console::tell(&format!("{}: {tally}", source.name)),
        Some(Err(unproved)) => return Err(unproved.message(&source.name, &tree.files).into()),
        None => {}
    }
    Ok(())
}

pub(super) fn compiled(source: &Source, tree: &tree::Program, options: &Options) -> Result<linear::Program, Failure> {
    let (program, audit) = pipeline::compile(tree, options);
    conclude(audit, source, tree).map(|()| program)
}

/// For a command that compiles a program in several ways, or in none: what `--verify` asks for, under its own options.
pub(super) fn verify(source: &Source, tree: &tree::Program, options: &Options) -> Result<(), Failure> {
    if options.verify { compiled(source, tree, options).map(drop) } else { Ok(()) }
}

/// The options of a command that runs what it compiles.
pub(super) fn host_options(compile: &Compile) -> Result<Options, Failure> {
    compile.host_options().map_err(Failure::Usage)
}

pub fn run(command: &Run) -> Result<u8, Failure> {
    let options = host_options(&command.compile)?;
    let (source, tree) = load(&command.file, &command.compile.axioms, true)?;
    warn_of_axioms(&source, &tree);
    let program = codegen::jit(&compiled(&source, &tree, &options)?, &source.name, &options)?;
    Ok(program.run_main(&command.arguments) as u8)
}

pub fn build(command: &Build) -> Result<(), Failure> {
    let options = command.compile.options().map_err(Failure::Usage)?;
    if command.after.is_some() && command.emit != Emit::Peg {
        return Err(Failure::Usage("`--after` goes with `--emit peg`".into()));
    }
    let (source, tree) = load(&command.file, &command.compile.axioms, command.emit == Emit::Exe)?;
    warn(&source, &tree);
    let (named, sources) = (command.output.as_deref(), source.paths());
    let text_output = || named.map_or(Ok(Output::Standard), |path| Output::named(path, Replaces::Any, &sources));
    let linear = || compiled(&source, &tree, &options);
    match command.emit {
        Emit::Exe => {
            let output = Output::for_code(named, Path::new(command.file.file_stem().unwrap_or_default()), &sources)?;
            let object = codegen::object(&linear()?, &source.name, &options)?;
            write_outputs(&[(&output, &link::executable_bytes(&object, &options.target)?, link::Mode::Executable)])
        }
        Emit::Obj | Emit::Lib | Emit::Header | Emit::Python => super::library::build(command, &source, tree, &options),
        Emit::Asm => text_output()?.write_text(&codegen::assembly(&linear()?, &source.name, &options)?),
        Emit::Clif => text_output()?.write_text(&codegen::clif(&linear()?, &source.name, &options)?),
        Emit::C => verify(&source, &tree, &options).and_then(|()| text_output()?.write_text(&emit_c::emit(&tree))),
        Emit::Peg => {
            let optimized = pipeline::optimize(&tree, &options, command.after.as_deref());
            conclude(optimized.audit, &source, &tree)?;
            text_output()?.write_text(&optimized.program.to_string())
        }
    }
}

/// The output that an option such as `--svg` asks for. With `json`, standard output is taken.
pub(super) fn extra_output(path: Option<&Path>, json: bool, sources: &[PathBuf]) -> Result<Option<Output>, Failure> {
    if json && path.is_some_and(is_dash) {
        return Err(Failure::Usage("`--json` needs standard output, so `-` cannot have it; name a file".into()));
    }
    path.map(|path| Output::named(path, Replaces::Any, sources)).transpose()
}

/// A command that shows no other warning still says that an axiom is left unused.
pub(super) fn warn_of_axioms(source: &Source, tree: &tree::Program) {
    let doubts: Vec<_> = tree.axioms.iter().filter_map(|axiom| axiom.doubt.clone()).take(MAX_ERRORS).collect();
    if !doubts.is_empty() {
        console::tell(&source.render(&doubts, colour_of(&io::stderr())));
    }
}

fn warn(source: &Source, tree: &tree::Program) {
    if !tree.warnings.is_empty() {
        console::tell(&source.render(&tree.warnings, colour_of(&io::stderr())));
    }
}

pub fn check(command: &Check) -> Result<u8, Failure> {
    if !command.json {
        let check = |path: &PathBuf| load(path, &command.axioms, false).map(|(source, tree)| warn(&source, &tree));
        return Ok(command
            .files
            .iter()
            .map(|path| check(path).map_or_else(Failure::report, |()| 0))
            .max()
            .unwrap_or(0));
    }
    let diagnose = |path: &PathBuf| match Source::read(path, &command.axioms) {
        Ok(source) => source.json(&source.analyze().map_or_else(|errors| errors, |tree| tree.warnings)),
        Err(message) => Source::new(path.display().to_string(), []).json(&[Diagnostic::whole_file(message)]),
    };
    let diagnostics: Vec<_> = command.files.iter().flat_map(diagnose).collect();
    let is_rejected = diagnostics.iter().any(|diagnostic| diagnostic["severity"] == "error");
    console::print(&format!("{:#}\n", serde_json::json!({ "diagnostics": diagnostics })))?;
    Ok(if is_rejected { super::REJECTED } else { 0 })
}

pub fn completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut <Cli as clap::CommandFactory>::command(), "loopc", &mut script);
    console::print(&String::from_utf8_lossy(&script))
}
