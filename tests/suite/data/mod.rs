//! Arrays of `main` as data files. NumPy wrote the `.npy` files of tests/data.

mod columns;
mod formats;
mod reader;
mod runs;
mod tables;

use std::process::Command;

use libtest_mimic::Trial;

use crate::tools::{ROOT, Tool, outcome};

pub fn trials() -> Vec<Trial> {
    [
        columns::trials(),
        formats::trials(),
        tables::trials(),
        runs::trials(),
        Tool::Sanitizers.needed_by(trials![the_readers_survive_fuzzing_under_sanitizers]),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{ROOT}/tests/data/{name}.npy")).unwrap()
}

fn the_readers_survive_fuzzing_under_sanitizers() {
    let folder = tempfile::tempdir().unwrap();
    let fuzzer = folder.path().join("fuzz");
    let flags = "-std=gnu11 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all -pthread";
    let mut compiler = Command::new("cc");
    let built =
        outcome(compiler.args(flags.split(' ')).arg(format!("{ROOT}/tests/data/fuzz.c")).arg("-o").arg(&fuzzer), "");
    assert_eq!(built.status, 0, "{}", built.errors);
    // The leak checker needs ptrace, which containers may forbid.
    let ran = outcome(Command::new(fuzzer).args(["1", "5000"]).env("ASAN_OPTIONS", "detect_leaks=0"), "");
    assert_eq!(ran.status, 0, "{}", ran.errors);
}
