//! `loopc build` for the kinds of output that other languages call.

use std::io;
use std::path::{Path, PathBuf};

use super::Failure;
use super::arguments::{Build, Emit};
use super::console::{self, colour_of};
use super::files::{check_output, write_text};
use crate::back::codegen::{self, Caller};
use crate::back::link::{self, Mode};
use crate::base::diagnostic::Diagnostic;
use crate::config::options::Options;
use crate::driver::pipeline;
use crate::front::source::Source;
use crate::ir::linear;
use crate::ir::tree;

pub fn build(command: &Build, source: &Source, mut tree: tree::Program, options: &Options) -> Result<(), Failure> {
    check_names(source, &tree)?;
    let exports = linear::exports(&tree);
    let sources = &source.paths();
    if command.emit == Emit::Header {
        let header = link::header(&exports);
        let Some(path) = &command.output else { return console::print(&header) };
        return check_output(path, sources).and_then(|()| write_text(path, &header));
    }
    let (code_path, interface_path) = output_paths(command)?;
    [&code_path].into_iter().chain(&interface_path).try_for_each(|path| check_output(path, sources))?;

    let object = if command.emit == Emit::Obj && exports.is_empty() && tree.main.is_some() {
        codegen::object(&pipeline::linearize(&tree, options), &source.name, options)?
    } else {
        if exports.is_empty() {
            console::tell(&format!("warning: {} has no `export fn`, so there is nothing to call", source.name));
        }
        tree.main = None;
        let mut program = pipeline::linearize(&tree, options);
        let sizes = linear::add_size_functions(&mut program, &tree, options);
        let caller = if command.emit == Emit::Python { Caller::Python } else { Caller::C };
        codegen::library_object(&program, &exports, &sizes, caller, &source.name, options)?
    };
    let (code, mode) = match command.emit {
        Emit::Obj => (link::relocatable(&object, &options.target)?, Mode::Plain),
        _ => (link::shared_library(&object, &options.target)?, Mode::Executable),
    };
    let interface = if command.emit == Emit::Python { link::python_module(&exports) } else { link::header(&exports) };
    let mut files = vec![(&*code_path, &code[..], mode)];
    files.extend(interface_path.as_deref().map(|path| (path, interface.as_bytes(), Mode::Plain)));
    Ok(link::write_files(&files)?)
}

/// Where the code goes, and its header or module. Nothing is put beside a device or a pipe.
fn output_paths(command: &Build) -> Result<(PathBuf, Option<PathBuf>), Failure> {
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_os_string();
    let library_of = |path: &Path| {
        let mut name = std::ffi::OsString::from("lib");
        name.extend([stem(path), ".so".into()]);
        PathBuf::from(name)
    };
    let output = command.output.clone().unwrap_or_else(|| match command.emit {
        Emit::Lib => library_of(&command.file),
        Emit::Obj => Path::new(command.file.file_name().unwrap_or_default()).with_extension("o"),
        _ => stem(&command.file).to_string_lossy().replace(|c: char| !c.is_alphanumeric(), "_").into(),
    });
    check_output(&output, &[])?;
    let extension = output.extension().unwrap_or_default();
    if command.emit == Emit::Python {
        if !extension.is_empty() && extension != "py" {
            return Err(Failure::Usage("with `--emit python`, OUT is the module, as in `-o kernels.py`".into()));
        }
        return Ok((output.with_file_name(library_of(&output)), Some(output.with_extension("py"))));
    }
    if extension == "h" {
        return Err(Failure::Usage("OUT is the code, and its header gets the same name with `.h`".into()));
    }
    let is_special = output.metadata().is_ok_and(|found| !found.is_file());
    let header = (!is_special).then(|| output.with_extension("h"));
    Ok((output, header))
}

fn check_names(source: &Source, tree: &tree::Program) -> Result<(), Failure> {
    let refuse = |function: &tree::Function| {
        let (name, (file, span)) = (&function.name, function.defined_at);
        let message = format!("`{name}` cannot be exported: {}", link::export_name_fault(name)?);
        Some(Diagnostic { file, ..Diagnostic::new(span, message) }.with_hint("give the function another name"))
    };
    match tree.functions.values().filter(|function| function.exported).find_map(refuse) {
        None => Ok(()),
        Some(error) => Err(Failure::Diagnostics(source.render(&[error], colour_of(&io::stderr())))),
    }
}
