//! `loopc build` for the kinds of output that other languages call.

use std::io;
use std::path::{Path, PathBuf};

use super::Failure;
use super::arguments::{Build, Emit};
use super::commands::{compiled, verify};
use super::console::{self, colour_of};
use super::files::{Output, Replaces, is_dash, refuse_folder, write_outputs};
use crate::back::codegen::{self, Caller};
use crate::back::link::{self, Mode};
use crate::base::diagnostic::Diagnostic;
use crate::config::options::Options;
use crate::front::source::Source;
use crate::ir::linear;
use crate::ir::tree;

pub fn build(command: &Build, source: &Source, mut tree: tree::Program, options: &Options) -> Result<(), Failure> {
    check_names(source, &tree)?;
    let exports = linear::exports(&tree);
    let sources = &source.paths();
    if command.emit == Emit::Header {
        let named = command.output.as_deref();
        let output = named.map_or(Ok(Output::Standard), |path| Output::named(path, Replaces::OwnC, sources))?;
        verify(source, &tree, options)?;
        return output.write_text(&link::header(&exports));
    }
    let (code_output, interface_output) = match command.emit {
        Emit::Python => python_outputs(command, sources)?,
        _ => c_outputs(command, sources)?,
    };

    let object = if command.emit == Emit::Obj && exports.is_empty() && tree.main.is_some() {
        codegen::object(&compiled(source, &tree, options)?, &source.name, options)?
    } else {
        if exports.is_empty() {
            console::tell(&format!("warning: {} has no `export fn`, so there is nothing to call", source.name));
        }
        tree.main = None;
        let mut program = compiled(source, &tree, options)?;
        let sizes = linear::add_size_functions(&mut program, &tree, options);
        let caller = if command.emit == Emit::Python { Caller::Python } else { Caller::C };
        codegen::library_object(&program, &exports, &sizes, caller, &source.name, options)?
    };
    let (interface, code) = match command.emit {
        Emit::Obj => (link::header(&exports), link::relocatable(&object, &options.target)?),
        Emit::Python => link::python_library(&object, &exports, &options.target)?,
        _ => (link::header(&exports), link::shared_library(&object, &options.target)?),
    };
    let mode = if command.emit == Emit::Obj { Mode::Plain } else { Mode::Executable };
    let mut outputs = vec![(&code_output, &code[..], mode)];
    outputs.extend(interface_output.as_ref().map(|output| (output, interface.as_bytes(), Mode::Plain)));
    write_outputs(&outputs)
}

fn library_name(path: &Path) -> PathBuf {
    let mut name = std::ffi::OsString::from("lib");
    name.extend([path.file_stem().unwrap_or_default(), ".so".as_ref()]);
    name.into()
}

/// Standard output, a device or a pipe, beside which nothing is put.
fn is_stream(path: &Path) -> bool {
    is_dash(path) || path.metadata().is_ok_and(|found| !found.is_file())
}

/// Where the code goes, and its header.
fn c_outputs(command: &Build, sources: &[PathBuf]) -> Result<(Output, Option<Output>), Failure> {
    let default = match command.emit {
        Emit::Lib => library_name(&command.file),
        _ => Path::new(command.file.file_name().unwrap_or_default()).with_extension("o"),
    };
    let path = command.output.as_deref().unwrap_or(&default);
    if path.extension().is_some_and(|extension| extension == "h") {
        return Err(Failure::Usage("OUT is the code, and its header gets the same name with `.h`".into()));
    }
    let code = Output::for_code(command.output.as_deref(), &default, sources)?;
    if is_stream(path) {
        return Ok((code, None));
    }
    Ok((code, Some(Output::file(&path.with_extension("h"), Replaces::OwnC, sources)?)))
}

/// Where the library goes, and its module.
fn python_outputs(command: &Build, sources: &[PathBuf]) -> Result<(Output, Option<Output>), Failure> {
    let stem = command.file.file_stem().unwrap_or_default().to_string_lossy();
    let path = command.output.clone().unwrap_or_else(|| stem.replace(|c: char| !c.is_alphanumeric(), "_").into());
    refuse_folder(&path)?;
    if is_stream(&path) || path.extension().is_some_and(|extension| !extension.is_empty() && extension != "py") {
        let message = "`--emit python` writes two files, and OUT is the module, as in `-o kernels.py`";
        return Err(Failure::Usage(message.into()));
    }
    let library = Output::file(&path.with_file_name(library_name(&path)), Replaces::MachineCode, sources)?;
    Ok((library, Some(Output::file(&path.with_extension("py"), Replaces::OwnModule, sources)?)))
}

pub(super) fn check_names(source: &Source, tree: &tree::Program) -> Result<(), Failure> {
    let refuse = |function: &tree::Function| {
        let (name, (file, span)) = (&function.symbol(), function.defined_at);
        let message = format!("`{name}` cannot be exported: {}", link::export_name_fault(name)?);
        Some(Diagnostic { file, ..Diagnostic::new(span, message) }.with_hint("give the function another name"))
    };
    match tree.functions.values().filter(|function| function.exported).find_map(refuse) {
        None => Ok(()),
        Some(error) => Err(Failure::Diagnostics(source.render(&[error], colour_of(&io::stderr())))),
    }
}
