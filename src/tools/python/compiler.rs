//! A program's source and options, from which its functions are compiled, explained and pickled.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::entry::Entry;
use super::function::Function;
use super::sizes::Equations;
use super::{CompileError, InstanceError, transposed};
use crate::back::codegen::hosted;
use crate::base::semantics::Scalar;
use crate::base::style::Colour;
use crate::config::flags::parse_flags;
use crate::config::options::Options;
use crate::driver::pipeline;
use crate::front::source::Source;
use crate::front::source::snapshot::SavedFile;
use crate::ir::linear;
use crate::ir::tree::{self, Instance};
use crate::tools::report::{Report, View};

/// It holds every file that the program uses, and reads none again.
#[pyclass(module = "loopc._native", frozen)]
pub struct Compiler {
    source: Source,
    /// As they were given, so that another machine reads `--cpu native` as its own.
    flags: Vec<String>,
    options: Options,
}

/// Other threads run meanwhile.
fn compiling<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    py.detach(|| panic::catch_unwind(AssertUnwindSafe(|| pipeline::with_large_stack(work)))).map_err(|_| {
        PyRuntimeError::new_err(
            "internal error: this is a fault in loopc, not in your program; a lower `level` may work meanwhile",
        )
    })
}

/// The options, and the files of axioms.
fn read_flags(flags: &[String]) -> PyResult<(Options, Vec<PathBuf>)> {
    let refuse = |message: String| {
        let cause = message.split("\n\n").next().unwrap_or_default();
        PyValueError::new_err(cause.trim_start_matches("error: ").to_owned())
    };
    let compile = parse_flags(flags.iter().map(String::as_str)).map_err(refuse)?;
    Ok((compile.host_options().map_err(refuse)?, compile.axioms))
}

impl Compiler {
    /// Generic functions are exported for `instances`, or without those for the types that the command takes.
    fn check(&self, instances: Option<Vec<Instance>>) -> Result<tree::Program, String> {
        let mut source = self.source.clone();
        source.instances = instances;
        source.check(Colour(false))
    }

    /// Before any call it is the command's program. Otherwise, or where that fails, a generic function that has not been
    /// called gets the first types for which it compiles.
    fn check_for_report(&self, mut instances: Vec<Instance>) -> Result<tree::Program, String> {
        if instances.is_empty()
            && let Ok(tree) = self.check(None)
        {
            return Ok(tree);
        }
        for generic in self.check(Some(Vec::new()))?.generics {
            if instances.iter().all(|instance| instance.generic != generic.name) {
                let mut tries = [Scalar::F64, Scalar::I64].into_iter().map(|usual| Instance {
                    generic: generic.name.clone(),
                    types: generic.type_params.iter().map(|param| *param.allowed.first().unwrap_or(&usual)).collect(),
                });
                instances.extend(tries.find(|instance| self.check(Some(vec![instance.clone()])).is_ok()));
            }
        }
        self.check(Some(instances))
    }

    /// The code of the exported functions.
    fn build(&self, py: Python, mut tree: tree::Program) -> PyResult<Vec<Entry>> {
        let (source, options, exports) = (&self.source, &self.options, linear::exports(&tree));
        if exports.is_empty() {
            return Ok(Vec::new());
        }
        super::start_hosting(py)?;
        tree.main = None;
        let library = compiling(py, || {
            let (mut program, audit) = pipeline::compile(&tree, options);
            audit.outcome().transpose().map_err(|unproved| unproved.message(&source.name, &tree.files))?;
            let sizes = linear::add_size_functions(&mut program, &tree, options);
            hosted::library(&program, &exports, &sizes, &source.name, options)
        })?;
        let library = Arc::new(library.map_err(CompileError::new_err)?);
        let entry = |(number, export): (usize, linear::Export)| {
            let (file, line) = tree.files.locate(export.position.line);
            let place = format!("{}:{line}:{}", file.unwrap_or(&source.name), export.position.column);
            let equations = Equations::new(&tree.functions[export.function]);
            Entry::new(py, export, (library.clone(), number), place, equations)
        };
        exports.into_iter().enumerate().map(entry).collect()
    }

    pub fn instantiate(&self, py: Python, instance: Instance) -> PyResult<Entry> {
        let checked = compiling(py, || self.check(Some(vec![instance.clone()])))?;
        let mut tree = checked.map_err(InstanceError::new_err)?;
        for function in tree.functions.values_mut() {
            function.exported &= function.instance.as_ref() == Some(&instance);
        }
        Ok(self.build(py, tree)?.pop().expect("the checker exports the instance"))
    }

    /// `entry` for the `chosen` arrays transposed. There is none where a name of the program's is in the wrapper's way.
    pub fn transpose(&self, py: Python, entry: &Entry, chosen: &[bool]) -> PyResult<Option<Arc<Entry>>> {
        let mut source = self.source.with_text_added(&transposed::wrapper(&entry.export, chosen));
        source.instances = Some(Vec::new());
        let Ok(mut tree) = compiling(py, || source.check(Colour(false)))? else { return Ok(None) };
        for function in tree.functions.values_mut() {
            function.exported &= *function.name == *transposed::WRAPPER;
        }
        // A constant may have taken the place of a bound size.
        let binds_alike = |wrapper: &Entry| wrapper.export.bound_sizes == entry.export.bound_sizes;
        Ok(self.build(py, tree)?.pop().filter(binds_alike).map(Arc::new))
    }
}

#[pymethods]
impl Compiler {
    #[new]
    fn new(name: PathBuf, text: Vec<u8>, flags: Vec<String>) -> PyResult<Compiler> {
        let (options, axioms) = read_flags(&flags)?;
        let source = Source::with_axioms(&name, text, &axioms).map_err(CompileError::new_err)?;
        Ok(Compiler { source, flags, options })
    }

    /// The files and the flags, as tuples that can be hashed.
    pub fn save<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let file =
            |(name, bytes, uses, only_axioms): SavedFile| Ok((name, bytes, PyTuple::new(py, uses)?, only_axioms));
        let files: Vec<_> = self.source.save().into_iter().map(file).collect::<PyResult<_>>()?;
        (PyTuple::new(py, files)?, PyTuple::new(py, &self.flags)?).into_pyobject(py)
    }

    #[staticmethod]
    fn restore(saved: (Vec<SavedFile>, Vec<String>)) -> PyResult<Compiler> {
        let (files, flags) = saved;
        Ok(Compiler { source: Source::restore(files), options: read_flags(&flags)?.0, flags })
    }

    /// The exported functions, and the warnings. A generic function waits for a call.
    fn compile(this: &Bound<Compiler>) -> PyResult<(Vec<Function>, String)> {
        let (py, compiler) = (this.py(), this.get());
        let tree = compiling(py, || compiler.check(Some(Vec::new())))?.map_err(CompileError::new_err)?;
        let warnings = compiler.source.render(&tree.warnings, Colour(false));
        let generic = |signature: &tree::Generic| Function::generic(this.clone().unbind(), signature.clone());
        let generics: Vec<_> = tree.generics.iter().map(generic).collect();
        let plain = compiler.build(py, tree)?.into_iter().map(|entry| Function::plain(this.clone().unbind(), entry));
        Ok((plain.chain(generics).collect(), warnings))
    }

    fn explain(
        &self,
        py: Python,
        functions: Vec<Bound<Function>>,
        verbose: bool,
        function: Option<String>,
        line: Option<u32>,
    ) -> PyResult<String> {
        let called = functions.iter().flat_map(|function| function.get().instances()).collect();
        let tree = compiling(py, || self.check_for_report(called))?.map_err(CompileError::new_err)?;
        let text = compiling(py, || {
            let (report, view) = (Report::new(&self.source, &tree, &self.options).0, View { verbose, function, line });
            report.check(&view).map(|()| report.text(&view, Colour(false)))
        })?;
        text.map_err(PyValueError::new_err)
    }
}
