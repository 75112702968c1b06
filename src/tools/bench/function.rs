//! Times one exported function alone. Each contender becomes a shared library, which `driver.c` loads and calls.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use indicatif::ProgressBar;

use super::contender::Contender;
use super::inputs::Inputs;
use super::results::{Measurement, Role, Row};
use super::tolerance::Tolerance;
use crate::back::link::{self, Mode, c_type};
use crate::base::semantics::Scalar;
use crate::config::options::{Level, Options};
use crate::config::target::Target;
use crate::driver::pipeline;
use crate::front::source::Source;
use crate::ir::linear::{Export, ExportParam};
use crate::ir::tree;

const DRIVER: &str = include_str!("driver.c");
const HEADERS: [&str; 7] = ["dlfcn", "stdbool", "stdint", "stdio", "stdlib", "string", "time"];
const USUAL_RUNS: u32 = 7;

/// The contenders' libraries of one file, which serve all its functions.
pub struct Libraries<'a> {
    source: &'a Source,
    contenders: &'a [Contender],
    /// Each with the seconds of its build.
    built: Vec<(PathBuf, f64)>,
    folder: &'a Path,
    /// For the results of C compilers.
    tolerance: Option<Tolerance>,
}

impl<'a> Libraries<'a> {
    pub fn new(
        source: &'a Source,
        tree: &tree::Program,
        contenders: &'a [Contender],
        folder: &'a Path,
    ) -> Result<Self, String> {
        let build = |(number, contender): (usize, &Contender)| {
            let path = folder.join(format!("contender-{number}.so"));
            contender.build_library(source, &path).map(|seconds| (path, seconds))
        };
        let built = contenders.iter().enumerate().map(build).collect::<Result<_, _>>()?;
        let tolerance = Tolerance::of(&pipeline::linearize(tree, &Options::new(Level::O0, Target::host())));
        Ok(Libraries { source, contenders, built, folder, tolerance })
    }

    pub fn measure(
        &self,
        export: &Export,
        inputs: &Inputs,
        runs: Option<u32>,
        progress: &ProgressBar,
    ) -> Result<Measurement, String> {
        let driver = link::c_executable(&driver_text(export), &Target::host())?;
        link::write_files(&[(&self.folder.join("driver"), &driver, Mode::Executable)])?;
        let runs = runs.unwrap_or(USUAL_RUNS);
        progress.set_length(u64::from(runs) * self.contenders.len() as u64);
        let (expected, range) = self.first_call(export, inputs)?;
        let row = |(contender, built): (&Contender, &(PathBuf, f64))| Row {
            name: contender.name.clone(),
            role: contender.role,
            compile_seconds: built.1,
            seconds: Vec::new(),
        };
        let mut rows: Vec<Row> = self.contenders.iter().zip(&self.built).map(row).collect();
        for _ in 0..runs {
            for (number, (row, contender)) in rows.iter_mut().zip(self.contenders).enumerate() {
                progress.set_message(format!("{}: timing {}", export.name, row.name));
                progress.inc(1);
                let (seconds, found) = self.call(export, number).map_err(|fault| format!("{}: {fault}", row.name))?;
                if let Some(name) = self.first_difference(contender, &inputs.written(export), [&expected, &found]) {
                    return Err(format!(
                        "{} and {} give different values for `{name}`",
                        self.contenders[0].name, row.name
                    ));
                }
                row.seconds.push(seconds);
            }
        }
        let mut arguments = inputs.in_words(export);
        let has_integers = export.params.iter().any(|param| param.is_array() && param.element.is_integer());
        arguments.extend(has_integers.then(|| format!("integers={}..={}", range[0], range[1])));
        let tolerance = self.tolerance.filter(|_| rows.iter().any(|row| row.role == Role::Peer));
        Ok(Measurement {
            file: self.source.name.clone(),
            function: Some(export.name.to_string()),
            arguments,
            rows,
            tolerance,
        })
    }

    /// Finds data on which the first contender, which has all checks, does not trap. Gives its results, and the integers' range.
    fn first_call(&self, export: &Export, inputs: &Inputs) -> Result<(Vec<u8>, [u64; 2]), String> {
        let mut first_fault = None;
        for range in inputs.integer_ranges() {
            fs::write(self.folder.join("input"), inputs.file(export, range))
                .map_err(|error| format!("cannot write the arguments: {}", link::cause(&error)))?;
            match self.call(export, 0) {
                Ok((_, results)) => return Ok((results, range)),
                Err(fault) => _ = first_fault.get_or_insert(fault),
            }
        }
        let advice = "where it needs data of a certain form, write a `main` that makes some";
        Err(format!("it fails on seeded data; {advice}\n{}", first_fault.unwrap_or_default()))
    }

    /// The seconds of one call, and what it writes.
    fn call(&self, export: &Export, contender: usize) -> Result<(f64, Vec<u8>), String> {
        let is_plain = self.contenders[contender].role == Role::Peer;
        let words = if is_plain {
            [format!("fn_{}", export.name), "plain".into()]
        } else {
            [export.name.to_string(), "status".into()]
        };
        let mut command = Command::new(self.folder.join("driver"));
        command.arg(&self.built[contender].0).args(words).args(["input", "output"].map(|name| self.folder.join(name)));
        let done = command.stdin(Stdio::null()).stdout(Stdio::null()).output();
        let done = done.map_err(|error| format!("cannot run the function: {error}"))?;
        if !done.status.success() {
            let said = String::from_utf8_lossy(&done.stderr);
            return Err(said
                .lines()
                .last()
                .map_or_else(|| format!("the call failed ({})", done.status), str::to_owned));
        }
        let output = fs::read(self.folder.join("output")).unwrap_or_default();
        let (seconds, results) = output.split_first_chunk().ok_or("the call left no results")?;
        Ok((f64::from_le_bytes(*seconds), results.to_vec()))
    }

    fn first_difference(
        &self,
        contender: &Contender,
        written: &[(String, Scalar, usize)],
        mut both: [&[u8]; 2],
    ) -> Option<String> {
        let found = written.iter().find(|&&(_, element, bytes)| {
            let [expected, found] = both.each_mut().map(|rest| rest.split_off(..bytes).unwrap_or_default());
            let reordered = (contender.reorders && element.is_float()).then(|| Tolerance::of_reordering(element));
            let tolerance = reordered.or(self.tolerance.filter(|_| contender.role == Role::Peer));
            // Even without a tolerance, any NaN stands for any other.
            let tolerance = tolerance.or(element.is_float().then_some(Tolerance(0.0)));
            expected != found && !tolerance.is_some_and(|it| it.admits_raw(expected, found, element))
        });
        found.map(|(name, ..)| name.clone())
    }
}

/// `driver.c`, with a function that makes the call as a library of loopc's takes it, or as `--emit c` does.
fn driver_text(export: &Export) -> String {
    let param = |(k, param): (usize, &ExportParam)| match param.is_array() || k >= export.params.len() {
        true => ("void *".to_owned(), format!("values[{k}]")),
        false => (c_type(param.element), format!("*({} *)values[{k}]", c_type(param.element))),
    };
    let call = |result: &str, params: Vec<(usize, &ExportParam)>| {
        let (types, values): (Vec<_>, Vec<_>) = params.into_iter().map(param).unzip();
        let types = if types.is_empty() { "void".into() } else { types.join(", ") };
        format!("(({result} (*)({types}))function)({})", values.join(", "))
    };
    let results: Vec<ExportParam> = export.result_params().collect();
    let all: Vec<_> = export.params.iter().chain(&results).enumerate().collect();
    let mut plain = all.clone();
    plain.sort_by_key(|&(k, param)| (k >= export.params.len(), param.is_array()));
    let plain = match export.results[..] {
        [only] => {
            plain.pop();
            format!("*({} *)values[{}] = {}", c_type(only), export.params.len(), call(&c_type(only), plain))
        }
        _ => call("void", plain),
    };
    let headers: String = HEADERS.iter().map(|name| format!("#include <{name}.h>\n")).collect();
    format!(
        "{headers}enum {{ ARGUMENTS = {}, RESULTS = {} }};\n\
         static int32_t call(void *function, bool is_plain, void **values) {{\n    (void)values;\n    \
         if (!is_plain) return {};\n    {plain};\n    return 0;\n}}\n\n{DRIVER}",
        all.len(),
        results.len(),
        call("int32_t", all.clone()),
    )
}
