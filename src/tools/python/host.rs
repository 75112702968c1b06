//! Python as the host of a call: it takes the output, and its signal handlers may end the call.

use std::ffi::c_int;

use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::Trap;
use crate::back::codegen::hosted::Host;

#[derive(Default)]
pub struct Interpreter {
    /// The first exception that Python's code raised during the call.
    raised: Option<PyErr>,
    /// The start of a character whose end is not written yet.
    unwritten: Vec<u8>,
}

impl Interpreter {
    /// An exception comes before the failure that it caused.
    pub fn conclude(self, outcome: Result<(), String>) -> PyResult<()> {
        self.raised.map_or_else(|| outcome.map_err(Trap::new_err), Err)
    }

    fn attempt(&mut self, work: impl FnOnce(&mut Self, Python) -> PyResult<()>) -> bool {
        if self.raised.is_none() {
            // A daemon thread may outlive the interpreter.
            let Some(outcome) = Python::try_attach(|py| work(self, py)) else { return false };
            self.raised = outcome.err();
        }
        self.raised.is_none()
    }
}

impl Host for Interpreter {
    fn write(&mut self, descriptor: c_int, bytes: &[u8]) -> bool {
        self.attempt(|this, py| {
            let bytes = PyBytes::new(py, &[&this.unwritten, bytes].concat());
            this.unwritten = py.import("loopc._output")?.call_method1("write", (descriptor, bytes))?.extract()?;
            py.check_signals()
        })
    }

    fn goes_on(&mut self) -> bool {
        self.attempt(|_, py| py.check_signals())
    }
}
