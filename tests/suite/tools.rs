//! Runs `loopc` and other programs as a user would.

use std::io::{Seek, Write};
use std::process::Command;
use std::sync::OnceLock;

use loopc::Outcome;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub fn loopc() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loopc"));
    command.current_dir(ROOT);
    command
}

pub fn outcome(command: &mut Command, input: &str) -> Outcome {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).and_then(|()| file.rewind()).unwrap();
    let done = command.stdin(file).output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    loopc::testing::outcome_of(done)
}

/// Whether this machine is an aarch64, or has the tools to build for one and to emulate it.
pub fn can_run_aarch64() -> bool {
    let installed = |program| Command::new(program).arg("--version").output().is_ok();
    let has_library = || std::path::Path::new("/usr/aarch64-linux-gnu/include/stdio.h").exists();
    cfg!(target_arch = "aarch64") || installed("qemu-aarch64") && installed("aarch64-linux-gnu-gcc") && has_library()
}

pub fn has_numpy() -> bool {
    static FOUND: OnceLock<bool> = OnceLock::new();
    let imports = || Command::new("python3").args(["-c", "import numpy"]).output().is_ok_and(|it| it.status.success());
    *FOUND.get_or_init(imports)
}
