//! Temporary files and child processes that do not outlive loopc, even where a signal ends it.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{fs, io, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

struct Leftovers {
    paths: Vec<PathBuf>,
    process_groups: Vec<libc::pid_t>,
}

static LEFTOVERS: Mutex<Leftovers> = Mutex::new(Leftovers { paths: Vec::new(), process_groups: Vec::new() });

/// While this is held a signal waits, so that making a thing and listing it are one step.
fn leftovers() -> MutexGuard<'static, Leftovers> {
    static WATCHING: Once = Once::new();
    WATCHING.call_once(watch_signals);
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and without a new action the call only reads the present one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

fn watch_signals() {
    let (ready, started) = std::sync::mpsc::channel();
    // The handlers are set from the thread: were it refused, they would swallow signals that nothing acts on.
    let watcher = thread::Builder::new().spawn(move || {
        let signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ].into_iter().filter(|&s| !is_ignored(s)));
        _ = ready.send(());
        // Past a limit on file size the write fails too, and is reported as any other.
        let Some(signal) = signals.ok().and_then(|mut all| all.forever().find(|&s| s != SIGXFSZ)) else { return };
        let leftovers = leftovers();
        for &group in &leftovers.process_groups {
            // SAFETY: it only sends a signal, to a group that `run` made and is still waiting for.
            unsafe { libc::killpg(group, libc::SIGKILL) };
        }
        leftovers.paths.iter().for_each(|path| remove(path));
        _ = signal_hook::low_level::emulate_default_handler(signal);
    });
    if watcher.is_ok() {
        _ = started.recv();
    }
}

fn remove(path: &Path) {
    // A linker that is being killed may still add a file.
    for _ in 0..3 {
        if fs::remove_file(path).or_else(|_| fs::remove_dir(path)).or_else(|_| fs::remove_dir_all(path)).is_ok() {
            return;
        }
    }
}

/// A file or folder that is removed when this is dropped, unless it has been renamed.
pub struct Temporary(PathBuf);

impl Temporary {
    pub fn folder() -> io::Result<Temporary> {
        let mut leftovers = leftovers();
        let path = tempfile::Builder::new().prefix("loopc-").tempdir()?.keep();
        leftovers.paths.push(path.clone());
        Ok(Temporary(path))
    }

    pub fn file_in(folder: &Path, permissions: fs::Permissions) -> io::Result<(Temporary, fs::File)> {
        let mut leftovers = leftovers();
        let (file, path) =
            tempfile::Builder::new().prefix(".loopc-").permissions(permissions).tempfile_in(folder)?.keep()?;
        leftovers.paths.push(path.clone());
        Ok((Temporary(path), file))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut leftovers = leftovers();
        remove(&self.0);
        leftovers.paths.retain(|path| *path != self.0);
    }
}

/// Holds signals back while `steps` run.
pub fn uninterrupted<T>(steps: impl FnOnce() -> T) -> T {
    let _held = leftovers();
    steps()
}

/// Runs the command in a process group of its own, so that its children can be ended with it.
pub fn run(command: &mut Command) -> io::Result<Output> {
    if is_ignored(libc::SIGCHLD) {
        // SAFETY: it sets no handler. While the signal is ignored, no child can be waited for.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    }
    let mut listed = leftovers();
    let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn()?;
    let group = child.id() as libc::pid_t;
    listed.process_groups.push(group);
    drop(listed);
    let output = child.wait_with_output();
    leftovers().process_groups.retain(|&other| other != group);
    output
}
