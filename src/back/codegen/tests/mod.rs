mod operators;
mod programs;

use std::io::Write;
use std::process::{Command, Stdio};

use super::Captured;
use crate::back::link;
use crate::config::options::{Level, Options};
use crate::config::target::{Arch, Cpu, Target};
use crate::front::check;
use crate::ir::linear::{self, Program};

const AARCH64: Target = Target { arch: Arch::Aarch64, cpu: Cpu::Baseline };

fn compile(source: &str) -> Program {
    let tree = check::check_source(source.as_bytes()).unwrap_or_else(|errors| panic!("{errors:?}"));
    let program = linear::from_tree(&tree, &Options::new(Level::O0, Target::host()));
    linear::verify(&program).unwrap();
    program
}

/// Each CPU that this machine can stand in for, and aarch64 where it can be emulated.
fn targets() -> Vec<Target> {
    let host = Target::host();
    let mut targets: Vec<_> =
        Cpu::ALL.into_iter().filter(|&cpu| cpu <= host.cpu).map(|cpu| Target { cpu, ..host }).collect();
    let is_there = |program| Command::new(program).arg("--version").output().is_ok();
    if host.arch != Arch::Aarch64 && ["qemu-aarch64", "aarch64-linux-gnu-gcc"].into_iter().all(is_there) {
        targets.push(AARCH64);
    } else if host.arch != Arch::Aarch64 {
        // Not `eprintln!`, which the test harness would swallow.
        writeln!(std::io::stderr(), "skipped aarch64: it needs qemu-user and gcc-aarch64-linux-gnu").unwrap();
    }
    targets
}

/// The legalizer on each target, and `wide` where it works.
fn back_ends() -> Vec<Options> {
    let wide = targets().into_iter().filter(|target| target.cpu >= Cpu::X86V3);
    let legalized = targets().into_iter().map(|target| Options::new(Level::O0, target));
    legalized.chain(wide.map(|target| Options::new(Level::O2, target))).collect()
}

fn run(program: &Program, options: &Options, arguments: &[&str], input: &[u8]) -> Captured {
    if options.target.arch == Arch::HOST {
        let arguments: Vec<_> = arguments.iter().map(Into::into).collect();
        return super::jit(program, "test.loop", options).unwrap().run_captured(&arguments, input);
    }
    let folder = tempfile::tempdir().unwrap();
    let (executable, input_file) = (folder.path().join("test"), folder.path().join("input"));
    link::executable(&super::object(program, "test.loop", options).unwrap(), &executable, &options.target).unwrap();
    std::fs::write(&input_file, input).unwrap();
    let mut qemu = Command::new("qemu-aarch64");
    qemu.args(["-L", "/usr/aarch64-linux-gnu"]).arg(executable).args(arguments);
    let done = qemu.stdin(Stdio::from(std::fs::File::open(input_file).unwrap())).output().unwrap();
    let errors = String::from_utf8_lossy(&done.stderr).into();
    Captured { output: done.stdout, errors, status: done.status.code().unwrap_or(-1), probes: 0 }
}
