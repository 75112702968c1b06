//! Runs trials in another process, so that a crash or a hang of the compiler or of its code has a known culprit.
//!
//! The two sides exchange lines of JSON: a request, then a line for each step, then the verdict. A worker serves
//! requests until one fails; wrong code may have damaged its memory, so the next request gets a new one.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::OnceLock;

use serde_json::{Value, json};

use super::case::Case;
use super::trial::{Ending, Passed, Step, trial};

/// For `--parallel`, on any machine: few loops divide evenly by it.
const THREADS: &str = "3";

/// What starts another loopc, where the running program is Python.
pub static OWN_COMMAND: OnceLock<[OsString; 2]> = OnceLock::new();

pub struct Fault {
    /// The same for two faults that look like one, so that the reducer does not wander to another.
    pub kind: String,
    pub detail: String,
    pub flags: String,
    pub run: Option<usize>,
}

pub struct Worker {
    folder: PathBuf,
    process: Option<(Child, BufReader<ChildStdout>)>,
}

impl Worker {
    /// The folder is the worker's alone.
    pub fn new(folder: PathBuf) -> Worker {
        Worker { folder, process: None }
    }

    pub fn trial(&mut self, case: &Case, ways: &[String]) -> io::Result<Result<Passed, Fault>> {
        let (mut child, mut replies) = self.process.take().map_or_else(|| self.start(), Ok)?;
        let request = json!({ "text": case.text, "runs": case.runs, "large": case.large, "ways": ways });
        child.stdin.as_ref().expect("it is piped").write_all(format!("{request}\n").as_bytes())?;
        let mut step = Value::Null;
        let verdict = loop {
            let mut line = String::new();
            replies.read_line(&mut line)?;
            let reply: Value = serde_json::from_str(&line).unwrap_or_default();
            if reply["doing"].is_null() {
                break reply;
            }
            step = reply;
        };
        if let [Some(probes), Some(runs), Some(traps)] = ["probes", "runs", "traps"].map(|key| verdict[key].as_u64()) {
            self.process = Some((child, replies));
            let ending = |pair: &Value| Some(Ending { hash: pair[0].as_u64()?, traps: pair[1] == true });
            let endings = verdict["endings"].as_array().into_iter().flatten().map(ending).collect();
            return Ok(Ok(Passed { probes, runs, traps, endings }));
        }
        let status = child.wait()?;
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (what, detail) = match status.signal() {
            _ if !verdict.is_null() => (text(&verdict["fault"]), text(&verdict["detail"])),
            Some(libc::SIGPROF) => ("a hang".to_owned(), "it ran out of time".to_owned()),
            _ => ("a crash".to_owned(), status.to_string()),
        };
        let kind = format!("{what} while {}", text(&step["doing"]));
        Ok(Err(Fault { kind, detail, flags: text(&step["flags"]), run: step["run"].as_u64().map(|run| run as usize) }))
    }

    fn start(&self) -> io::Result<(Child, BufReader<ChildStdout>)> {
        std::fs::create_dir_all(&self.folder)?;
        // This path leads to the running program even after a rebuild has replaced its file.
        let mut command = Command::new("/proc/self/exe");
        match OWN_COMMAND.get() {
            Some([interpreter, script]) => command.arg0(interpreter).arg(script),
            None => command.arg0("loopc"),
        };
        command.args(["fuzz", "--worker"]).arg(&self.folder).env("LOOPC_THREADS", THREADS);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let replies = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok((child, replies))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        if let Some((child, _)) = &mut self.process {
            let _ = child.wait();
        }
    }
}

/// The worker's side.
pub fn serve(folder: &Path) {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        reply(&json!({ "fault": format!("a panic at {place}"), "detail": panic.payload_as_str() }));
        std::process::exit(1);
    }));
    let strings = |list: &Value| -> Vec<String> { serde_json::from_value(list.clone()).expect("a list of strings") };
    for line in io::stdin().lines().map_while(Result::ok) {
        let request: Value = serde_json::from_str(&line).expect("a request is JSON");
        let runs = request["runs"].as_array().into_iter().flatten().map(strings).collect();
        let case = Case {
            text: request["text"].as_str().unwrap_or_default().to_owned(),
            runs,
            large: request["large"] == true,
        };
        let announce = |Step { doing, flags, run, seconds }: Step| {
            limit_time(seconds);
            reply(&json!({ "doing": doing, "flags": flags, "run": run }));
        };
        match trial(&case, &strings(&request["ways"]), folder, announce) {
            Ok(Passed { probes, runs, traps, endings }) => {
                let endings: Vec<_> = endings.iter().map(|ending| ending.map(|it| (it.hash, it.traps))).collect();
                reply(&json!({ "probes": probes, "runs": runs, "traps": traps, "endings": endings }));
            }
            Err(detail) => return reply(&json!({ "fault": "a wrong result", "detail": detail })),
        }
    }
}

fn reply(message: &Value) {
    if io::stdout().write_all(format!("{message}\n").as_bytes()).is_err() {
        std::process::exit(1);
    }
}

/// Ends this process by SIGPROF once it has used this much more processor time, which a busy machine does not stretch.
fn limit_time(seconds: i64) {
    let time = |tv_sec| libc::timeval { tv_sec, tv_usec: 0 };
    let timer = libc::itimerval { it_interval: time(0), it_value: time(seconds) };
    // SAFETY: the new value is a live struct, and the old one may be null.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) };
}

pub fn limit_child(command: &mut Command, seconds: i64) {
    let limit = move || {
        let limit = libc::rlimit { rlim_cur: seconds as u64, rlim_max: seconds as u64 };
        // SAFETY: the limit is a live struct.
        unsafe { libc::setrlimit(libc::RLIMIT_CPU, &limit) };
        Ok(())
    };
    // SAFETY: between fork and exec the closure makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(limit) };
}
