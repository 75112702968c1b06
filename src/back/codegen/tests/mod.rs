/// Makes two tests of each function of an `Arch`: one on this machine, and one on an emulated aarch64.
macro_rules! test_on_each_arch {
    ($($test:ident),* $(,)?) => {
        mod native {
            $(#[test]
            fn $test() {
                super::$test(super::Arch::HOST);
            })*
        }

        #[cfg(not(target_arch = "aarch64"))]
        mod aarch64 {
            $(#[test]
            #[cfg_attr(not(has_aarch64_tools), ignore = "needs qemu-user and gcc-aarch64-linux-gnu")]
            fn $test() {
                super::$test(super::Arch::Aarch64);
            })*
        }
    };
}

mod operators;
mod programs;

use std::process::{Command, Stdio};

use super::Captured;
use crate::back::link;
use crate::config::options::{Level, Options};
use crate::config::target::{Arch, Cpu, Target};
use crate::front::check;
use crate::ir::linear::{self, Program};

fn compile(source: &str) -> Program {
    let tree = check::check_source(source.as_bytes()).unwrap_or_else(|errors| panic!("{errors:?}"));
    let program = linear::from_tree(&tree, &Options::new(Level::O0, Target::host()));
    linear::verify(&program).unwrap();
    program
}

/// Each CPU of the architecture that this machine can stand in for or emulate.
fn targets(arch: Arch) -> Vec<Target> {
    let most = if arch == Arch::HOST { Target::host().cpu } else { Cpu::Baseline };
    Cpu::ALL.into_iter().filter(|&cpu| cpu <= most).map(|cpu| Target { arch, cpu }).collect()
}

/// The legalizer on each target, and `wide` where it works.
fn back_ends(arch: Arch) -> Vec<Options> {
    let wide = targets(arch).into_iter().filter(|target| target.cpu >= Cpu::X86V3);
    let legalized = targets(arch).into_iter().map(|target| Options::new(Level::O0, target));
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
    Captured { output: done.stdout, errors, status: done.status.code().unwrap_or(-1), ..Captured::default() }
}
