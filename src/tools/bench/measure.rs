//! Builds, checks and times the contenders on one program.

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Instant;

use indicatif::ProgressBar;

use super::contender::Contender;
use super::files::DataFiles;
use super::results::{Measurement, Role, Row};
use super::tolerance::Tolerance;
use crate::base::style::printable;
use crate::front::source::Source;

/// Short programs are run more often than `FEWEST_RUNS`, for about this long in all.
const SECONDS_TO_FILL: f64 = 2.0;
const FEWEST_RUNS: u32 = 5;
const MOST_RUNS: u32 = 50;

pub struct Workload<'a> {
    pub source: &'a Source,
    pub arguments: Vec<OsString>,
    pub files: DataFiles,
    /// The file that every run gets as its standard input.
    pub input: Option<&'a Path>,
    /// For the outputs of C compilers.
    pub tolerance: Option<Tolerance>,
}

/// The words of the first `// bench:` line.
pub fn arguments_in(source: &Source) -> Vec<OsString> {
    let lines = source.lines();
    let words = lines.iter().find_map(|line| line.trim_start().strip_prefix("// bench:")).unwrap_or("");
    words.split_whitespace().map(OsString::from).collect()
}

/// Leaves its executables in `folder`.
pub fn measure(
    workload: &Workload,
    contenders: &[Contender],
    runs: Option<u32>,
    folder: &Path,
    progress: &ProgressBar,
) -> Result<Measurement, String> {
    let executables: Vec<PathBuf> = (0..contenders.len()).map(|k| folder.join(format!("contender-{k}"))).collect();
    let step = |doing: &str, contender: &Contender| {
        progress.set_message(format!("{}: {doing} {}", printable(&workload.source.name), contender.name));
        progress.inc(1);
    };
    progress.set_position(0);
    progress.set_length(contenders.len() as u64 * u64::from(2 + runs.unwrap_or(FEWEST_RUNS)));

    let mut rows = Vec::new();
    for (contender, executable) in contenders.iter().zip(&executables) {
        step("building", contender);
        let compile_seconds = contender.build(workload.source, executable)?;
        rows.push(Row { name: contender.name.clone(), role: contender.role, compile_seconds, seconds: Vec::new() });
    }

    let start = Instant::now();
    let mut first: Option<Output> = None;
    for (contender, executable) in contenders.iter().zip(&executables) {
        step("checking", contender);
        let output = run(workload, executable, Stdio::piped)?;
        let Some(expected) = &first else {
            workload.files.keep_as_expected(first.insert(completed(output)?).status.success())?;
            continue;
        };
        let tolerance = workload.tolerance.filter(|_| contender.role == Role::Peer);
        agree((&contenders[0].name, expected), (&contender.name, &output), tolerance)?;
        if let Some(array) = workload.files.first_difference(tolerance)? {
            return Err(format!("{} and {} write different files for `{array}`", contenders[0].name, contender.name));
        }
    }
    let fitting = (SECONDS_TO_FILL / start.elapsed().as_secs_f64()) as u32;
    let runs = runs.unwrap_or(fitting.clamp(FEWEST_RUNS, MOST_RUNS));
    progress.set_length(contenders.len() as u64 * u64::from(2 + runs));

    for _ in 0..runs {
        for ((contender, executable), row) in contenders.iter().zip(&executables).zip(&mut rows) {
            step("timing", contender);
            let start = Instant::now();
            let status = run(workload, executable, Stdio::null)?.status;
            row.seconds.push(start.elapsed().as_secs_f64());
            if first.as_ref().is_some_and(|first| first.status != status) {
                return Err(format!("a timed run of {} ended differently, with {status}", contender.name));
            }
        }
    }
    let arguments = workload.arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let tolerance = workload.tolerance.filter(|_| rows.iter().any(|row| row.role == Role::Peer));
    Ok(Measurement { file: workload.source.name.clone(), function: None, arguments, rows, tolerance })
}

fn run(workload: &Workload, executable: &Path, output: fn() -> Stdio) -> Result<Output, String> {
    let input = workload.input.map_or(Ok(Stdio::null()), |path| File::open(path).map(Stdio::from));
    let mut command = Command::new(executable);
    command.args(&workload.files.arguments).stdout(output()).stderr(output());
    input.and_then(|input| command.stdin(input).output()).map_err(|error| format!("cannot run the program: {error}"))
}

/// A program may return any status, and may write to standard error. A trap and bad arguments do both.
fn completed(output: Output) -> Result<Output, String> {
    if output.status.success() || output.stderr.is_empty() && output.status.signal().is_none() {
        return Ok(output);
    }
    let message = String::from_utf8_lossy(&output.stderr);
    Err(format!("the program failed ({}), so there is nothing to time\n{}", output.status, message.trim_end()))
}

pub(super) fn agree(
    (one, expected): (&str, &Output),
    (other, found): (&str, &Output),
    tolerance: Option<Tolerance>,
) -> Result<(), String> {
    let lines =
        [expected, found].map(|output| output.stdout.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let are_alike = |a: &[u8], b: &[u8]| a == b || tolerance.is_some_and(|tolerance| tolerance.admits_text(a, b));
    let line = lines[0].iter().zip(&lines[1]).take_while(|(a, b)| are_alike(a, b)).count();
    if lines.iter().any(|lines| lines.len() > line) {
        let [expected, found] =
            lines.map(|lines| lines.get(line).map_or("(the end)".to_owned(), |line| line.escape_ascii().to_string()));
        let by = tolerance.map_or(String::new(), |tolerance| format!(", by more than {tolerance}"));
        return Err(format!(
            "the outputs differ on line {}{by}\n  {one}: {expected:.200}\n  {other}: {found:.200}",
            line + 1
        ));
    }
    if expected.status != found.status {
        return Err(format!("the runs end differently\n  {one}: {}\n  {other}: {}", expected.status, found.status));
    }
    Ok(())
}
