//! `loopc bench`, of whole programs and of exported functions.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::Failure;
use super::arguments::Bench;
use super::commands::{extra_output, host_options, load, verify, warn_of_axioms};
use super::console::{self, colour_of, progress_bar};
use super::files::{Output, scratch_folder};
use crate::config::options::{Level, Options};
use crate::config::target::Target;
use crate::driver::pipeline;
use crate::front::source::Source;
use crate::ir::linear::{self, Export};
use crate::ir::tree;
use crate::tools::bench::{self, Contender, Measurement};

const PROGRESS: &str = "{bar:24} {wide_msg}";

struct Session<'a> {
    command: &'a Bench,
    contenders: Vec<Contender>,
    scratch: &'a Path,
    prints_tables: bool,
    /// Standard input, once a program has needed it.
    input: Option<PathBuf>,
    measured: Vec<Measurement>,
}

pub fn run(command: &Bench) -> Result<(), Failure> {
    let options = host_options(&command.compile)?;
    let programs =
        command.files.iter().map(|path| load(path, &command.compile.axioms, false)).collect::<Result<Vec<_>, _>>()?;
    let chosen =
        programs.iter().map(|(source, tree)| functions(command, source, tree)).collect::<Result<Vec<_>, _>>()?;
    programs.iter().for_each(|(source, tree)| warn_of_axioms(source, tree));
    let sources: Vec<PathBuf> = programs.iter().flat_map(|(source, _)| source.paths()).collect();
    let chart = extra_output(command.svg.as_deref(), command.json, &sources)?;
    let prints_tables = !command.json && chart != Some(Output::Standard);
    programs.iter().try_for_each(|(source, tree)| verify(source, tree, &options))?;
    let contenders = bench::contenders(&Options { verify: false, ..options }, &command.without, &command.against)?;
    let scratch = scratch_folder()?;

    let mut session =
        Session { command, contenders, scratch: scratch.path(), prints_tables, input: None, measured: Vec::new() };
    for ((source, tree), exports) in programs.iter().zip(chosen) {
        if exports.is_empty() { session.program(source, tree)? } else { session.functions(source, tree, &exports)? }
    }
    let measured = session.measured;
    if let Some(output) = &chart {
        output.write_text(&bench::chart(&measured))?;
    }
    if command.json {
        console::print(&format!("{:#}\n", bench::json(&measured)))?;
    } else if prints_tables && measured.len() > 1 {
        console::print(&format!("\n{}", bench::summary(&measured, colour_of(&io::stdout()))))?;
    }
    Ok(())
}

/// The exported functions that are to be timed, or none where `main` is.
fn functions(command: &Bench, source: &Source, tree: &tree::Program) -> Result<Vec<Export>, Failure> {
    let (name, exports) = (&source.name, linear::exports(tree));
    let Some(wanted) = command.function.as_deref() else {
        return match (tree.main, exports.is_empty()) {
            (Some(_), _) => Ok(Vec::new()),
            (None, true) => {
                Err(format!("`{name}` has no `main` and no `export fn`, so there is nothing to time").into())
            }
            (None, false) => Ok(exports),
        };
    };
    let is_wanted = |it: &&Export| *it.name == *wanted || it.instance.as_ref().is_some_and(|it| *it.generic == *wanted);
    let chosen: Vec<Export> = exports.iter().filter(is_wanted).cloned().collect();
    if chosen.is_empty() {
        let names: String = exports.iter().map(|export| format!(" `{}`", export.name)).collect();
        let others = if names.is_empty() { names } else { format!("; it exports{names}") };
        return Err(Failure::Usage(format!("`{name}` exports no function `{wanted}`{others}")));
    }
    Ok(chosen)
}

impl Session<'_> {
    fn arguments(&self, source: &Source) -> Vec<std::ffi::OsString> {
        if self.command.arguments.is_empty() { bench::arguments_in(source) } else { self.command.arguments.clone() }
    }

    fn program(&mut self, source: &Source, tree: &tree::Program) -> Result<(), Failure> {
        let arguments = self.arguments(source);
        let files = bench::DataFiles::new(&tree.main_params, &arguments, self.scratch);
        let plain = pipeline::linearize(tree, &Options::new(Level::O0, Target::host()));
        if self.input.is_none() && (files.reads_standard_input || reads_input(&plain)) {
            self.input = Some(save_input(self.scratch)?);
        }
        let (input, tolerance) = (self.input.as_deref(), bench::Tolerance::of(&plain));
        let workload = bench::Workload { source, arguments, files, input, tolerance };
        let measured =
            bench::measure(&workload, &self.contenders, self.command.runs, self.scratch, &progress_bar(1, PROGRESS));
        let measured = measured.map_err(|message| format!("{}: {message}", source.name))?;
        show(&measured, self.prints_tables, self.measured.is_empty())?;
        self.measured.push(measured);
        Ok(())
    }

    fn functions(&mut self, source: &Source, tree: &tree::Program, exports: &[Export]) -> Result<(), Failure> {
        super::library::check_names(source, tree)?;
        let inputs = bench::Inputs::of_each(tree, exports, &self.arguments(source));
        let inputs = inputs.map_err(|message| Failure::Usage(format!("{}: {message}", source.name)))?;
        let libraries = bench::Libraries::new(source, tree, &self.contenders, self.scratch)?;
        for (export, inputs) in exports.iter().zip(&inputs) {
            let measured = libraries.measure(export, inputs, self.command.runs, &progress_bar(1, PROGRESS));
            let measured = measured.map_err(|message| format!("{}: `{}`: {message}", source.name, export.name))?;
            show(&measured, self.prints_tables, self.measured.is_empty())?;
            self.measured.push(measured);
        }
        Ok(())
    }
}

fn show(measured: &Measurement, prints_tables: bool, is_first: bool) -> Result<(), Failure> {
    let (gap, colour) = (if is_first { "" } else { "\n" }, colour_of(&io::stdout()));
    if prints_tables { console::print(&format!("{gap}{}", bench::table(measured, colour))) } else { Ok(()) }
}

fn reads_input(program: &linear::Program) -> bool {
    let mut insts = program.functions.values().flatten().flat_map(linear::Function::insts);
    insts.any(|inst| matches!(inst, linear::Inst::Input { .. }))
}

/// Standard input can be read only once, and every run needs it.
fn save_input(folder: &Path) -> Result<PathBuf, Failure> {
    if io::stdin().is_terminal() {
        console::tell("The program reads standard input. Type what every run should get, and end with Ctrl-D.");
    }
    let path = folder.join("input");
    let saved = std::fs::File::create(&path).and_then(|mut file| io::copy(&mut io::stdin(), &mut file));
    saved.map(|_| path).map_err(|error| Failure::cannot("save standard input", &error))
}
