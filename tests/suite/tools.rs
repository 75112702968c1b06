//! Runs `loopc` and other programs as a user would.

use std::io::{Seek, Write};
use std::process::Command;
use std::sync::OnceLock;

use libtest_mimic::Trial;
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

/// What some tests need beyond a C compiler.
#[derive(Clone, Copy, Debug)]
pub enum Tool {
    /// A cross compiler, its C library and an emulator. An aarch64 has no such tests: there all run natively.
    Aarch64,
    /// An emulator of older CPUs, for an x86-64 alone.
    OldX86,
    Clang,
    Cxx,
    Gdb,
    Neovim,
    NumPy,
    Python,
    Sanitizers,
}

impl Tool {
    /// A command that succeeds where the tool works, and the Debian packages that bring it.
    fn probe(self) -> (&'static str, &'static str) {
        match self {
            Tool::Aarch64 => (
                "qemu-aarch64 --version && echo '#include <stdio.h>' | aarch64-linux-gnu-gcc -E -",
                "qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross",
            ),
            Tool::OldX86 => ("qemu-x86_64 --version", "qemu-user"),
            Tool::Clang => ("clang --version || ls /usr/bin/clang-[0-9]*", "clang"),
            Tool::Cxx => ("c++ --version", "g++"),
            Tool::Gdb => ("gdb -nx -batch -ex run true", "gdb"),
            Tool::Neovim => ("nvim --version", "neovim"),
            Tool::NumPy => ("python3 -c 'import numpy'", "python3-numpy"),
            Tool::Python => ("python3 --version", "python3"),
            Tool::Sanitizers => ("echo 'int main() {}' | cc -fsanitize=address,undefined -x c -", "gcc"),
        }
    }

    pub fn is_there(self) -> bool {
        static FOUND: [OnceLock<bool>; 9] = [const { OnceLock::new() }; 9];
        *FOUND[self as usize].get_or_init(|| {
            let ((command, packages), folder) = (self.probe(), tempfile::tempdir().unwrap());
            let works = outcome(Command::new("sh").args(["-c", command]).current_dir(&folder), "").status == 0;
            if !works {
                eprintln!("the tests that need {self:?} are ignored; Debian has it in {packages}");
            }
            works
        })
    }

    /// Without the tool these trials show as ignored, and under `--include-ignored` they fail.
    pub fn needed_by(self, trials: Vec<Trial>) -> Vec<Trial> {
        if matches!(self, Tool::Aarch64 | Tool::OldX86) && !cfg!(target_arch = "x86_64") {
            return Vec::new();
        }
        trials.into_iter().map(|trial| trial.with_ignored_flag(!self.is_there())).collect()
    }
}
