//! `loopc._native`, the extension module of the Python package in python/loopc.
//!
//! It does what a call needs to be quick. To refuse an argument it calls the checks that the modules of `--emit python`
//! hold, so that both raise the same errors.

mod arrays;
mod cache;
mod compiler;
mod entry;
mod function;
mod host;
mod sizes;
mod transposed;

use std::ffi::OsString;

use pyo3::prelude::*;

use crate::back::codegen;
use crate::front::check::MAX_SOURCE_BYTES;

pyo3::import_exception!(loopc._errors, CompileError);
pyo3::import_exception!(loopc._errors, InstanceError);
pyo3::import_exception!(loopc._errors, Trap);

/// Runs the command, and gives its exit status. `own_command` starts another process of it.
#[pyfunction]
fn main(py: Python, own_command: [OsString; 2], arguments: Vec<OsString>) -> u8 {
    super::fuzz::OWN_COMMAND.get_or_init(|| own_command);
    py.detach(|| super::cli::run([OsString::from("loopc")].into_iter().chain(arguments).collect()))
}

/// Prepares for calls, of which Ctrl-C ends those on the thread that runs Python's signal handlers.
fn start_hosting(py: Python) -> PyResult<()> {
    static STARTED: pyo3::sync::PyOnceLock<()> = pyo3::sync::PyOnceLock::new();
    let start = || {
        let thread = py.import("threading")?.call_method0("main_thread")?.getattr("ident")?.extract()?;
        // SAFETY: the lock lets it succeed once, and nothing that can be called is made before that.
        Ok(unsafe { codegen::hosted::start_hosting(thread) }?)
    };
    STARTED.get_or_try_init(py, start).copied()
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("MAX_SOURCE_BYTES", MAX_SOURCE_BYTES)?;
    module.add_class::<compiler::Compiler>()?;
    module.add_class::<function::Function>()?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
