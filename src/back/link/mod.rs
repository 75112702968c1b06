//! Joins an object with the runtime by way of the system's C compiler, and puts output files in place.
//!
//! The runtime's object is embedded in loopc. For a target whose cross compiler was missing when loopc was built, the
//! embedded source is compiled instead. The linker works in a folder of its own; only a finished result replaces the
//! output, in one step; and an interruption leaves nothing behind.

mod driver;
mod header;
mod interrupt;
mod output;
mod python;

use std::fs;
use std::path::Path;

use cranelift_object::object::read::elf::ElfFile64;
use cranelift_object::object::{Endianness, Object, ObjectSymbol};

use crate::config::target::{Arch, Target};
use driver::Driver;

pub use header::{C_MARK, c_type, export_name_fault, header};
pub use interrupt::{Temporary, run};
pub use output::{Mode, cause, write_files};
pub use python::{MODULE_MARK, python_library};

const RUNTIME_SOURCE: &str = include_str!(concat!(env!("OUT_DIR"), "/runtime.c"));
const RUNTIME_FLAGS: &str = include_str!("../../../runtime/flags.txt");

pub fn runtime_object(arch: Arch) -> &'static [u8] {
    match arch {
        Arch::X86_64 => include_bytes!(concat!(env!("OUT_DIR"), "/runtime-x86_64.o")),
        Arch::Aarch64 => include_bytes!(concat!(env!("OUT_DIR"), "/runtime-aarch64.o")),
    }
}

fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

/// The functions that an object calls and does not define.
fn imports(object: &[u8]) -> Vec<&str> {
    let file = ElfFile64::<Endianness>::parse(object).expect("loopc made the object");
    file.symbols().filter(|symbol| symbol.is_undefined()).filter_map(|symbol| symbol.name().ok()).collect()
}

/// The math library is named only where it is needed, since reading it is a fifth of a link or more.
fn libraries(object: &[u8]) -> Vec<&'static str> {
    let needs_math = imports(object).iter().any(|name| !name.starts_with("loopc_"));
    ["-pthread"].into_iter().chain(needs_math.then_some("-lm")).collect()
}

pub fn executable(object: &[u8], output: &Path, target: &Target) -> Result<(), String> {
    write_files(&[(output, &executable_bytes(object, target)?, Mode::Executable)])
}

pub fn executable_bytes(object: &[u8], target: &Target) -> Result<Vec<u8>, String> {
    link(object, runtime_object(target.arch), &libraries(object), target)
}

pub fn shared_library(object: &[u8], target: &Target) -> Result<Vec<u8>, String> {
    link_shared(object, &[], target)
}

fn link_shared(object: &[u8], flags: &[&str], target: &Target) -> Result<Vec<u8>, String> {
    link(object, runtime_object(target.arch), &[&["-shared"], flags, &libraries(object)[..]].concat(), target)
}

/// One object that holds the runtime too.
pub fn relocatable(object: &[u8], target: &Target) -> Result<Vec<u8>, String> {
    link(object, runtime_object(target.arch), &["-r", "-nostdlib"], target)
}

/// A C program that needs no runtime.
pub fn c_executable(text: &str, target: &Target) -> Result<Vec<u8>, String> {
    run_driver(&[("program.c", text.as_bytes())], &["-O2", "-ldl"], target)
}

/// `runtime` is empty where it must be compiled.
fn link(object: &[u8], runtime: &[u8], flags: &[&str], target: &Target) -> Result<Vec<u8>, String> {
    if !runtime.is_empty() {
        return run_driver(&[("program.o", object), ("runtime.o", runtime)], flags, target);
    }
    let flags: Vec<&str> =
        RUNTIME_FLAGS.split_whitespace().chain(["-O1", "-pipe"]).chain(flags.iter().copied()).collect();
    run_driver(&[("program.o", object), ("runtime.c", RUNTIME_SOURCE.as_bytes())], &flags, target)
}

fn run_driver(files: &[(&'static str, &[u8])], flags: &[&str], target: &Target) -> Result<Vec<u8>, String> {
    let folder = Temporary::folder()
        .map_err(|error| format!("cannot make a folder in {}: {}", std::env::temp_dir().display(), cause(&error)))?;
    let place = |name: &'static str, bytes: &[u8]| {
        let path = folder.path().join(name);
        fs::write(&path, bytes)
            .map_err(|error| format!("cannot write {}: {}", path.display(), cause(&error)))
            .map(|()| name)
    };
    let driver = Driver::new(target.arch);
    let mut command = driver.command(folder.path());
    for &(name, bytes) in files {
        command.arg(place(name, bytes)?);
    }
    driver.run(command.args(flags).args(["-o", "linked"]))?;
    let bytes = fs::read(folder.path().join("linked")).unwrap_or_default();
    if bytes.is_empty() { Err(format!("the linker `{}` wrote no output", driver.name())) } else { Ok(bytes) }
}
