//! C compilers, which get the program as `--emit c` writes it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::back::{emit_c, link};
use crate::config::options::Options;
use crate::config::target::{Cpu, Target};

/// The last two change no result of a loop program, and free the C compiler to use vectors as loopc does.
const FLAGS: [&str; 4] = ["-O3", "-w", "-fno-math-errno", "-fno-trapping-math"];
const STRICT_FLOATS: &[&str] = &["-ffp-contract=off"];
const FAST_FLOATS: &[&str] = &["-ffp-contract=fast", "-fassociative-math", "-fno-signed-zeros"];

pub struct Peer {
    program: PathBuf,
    flags: Vec<String>,
}

impl Peer {
    /// It gets the CPU and the freedom with floats that `options` give loopc.
    pub fn find(name: &str, options: &Options) -> Result<Peer, String> {
        let program = find_compiler(name)?;
        let floats = if options.fast_math { FAST_FLOATS } else { STRICT_FLOATS };
        let mut flags: Vec<_> = FLAGS.iter().chain(floats).map(ToString::to_string).collect();
        flags.push(format!("-march={}", processor(options.target)));
        Ok(Peer { program, flags })
    }

    pub fn build(&self, c_file: &Path, runtime: Option<&Path>, executable: &Path) -> Result<(), String> {
        let mut command = self.command(c_file, executable);
        if let Some(runtime) = runtime {
            command.arg(format!("-D{}", emit_c::WITHOUT_RUNTIME)).arg(runtime).arg("-pthread");
        }
        self.run(command)
    }

    pub fn build_library(&self, c_file: &Path, library: &Path) -> Result<(), String> {
        let mut command = self.command(c_file, library);
        command.args(["-shared", "-fPIC", "-fno-semantic-interposition"]);
        self.run(command)
    }

    fn command(&self, c_file: &Path, output: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.flags).arg(c_file).arg("-o").arg(output).arg("-lm");
        command.envs(output.parent().map(|folder| ("TMPDIR", folder)));
        command
    }

    fn run(&self, mut command: Command) -> Result<(), String> {
        let name = self.program.display();
        let done = link::run(&mut command).map_err(|error| format!("`{name}` cannot be run: {error}"))?;
        if done.status.success() {
            return Ok(());
        }
        Err(format!("`{name}` failed ({})\n{}", done.status, String::from_utf8_lossy(&done.stderr)))
    }
}

/// `name` is a path or a program on `PATH`.
pub fn find_compiler(name: &str) -> Result<PathBuf, String> {
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let found = if name.contains('/') { Some(name.into()) } else { installed(name, &folders) };
    found.filter(|path| path.is_file()).ok_or_else(|| format!("the C compiler `{name}` was not found"))
}

fn processor(target: Target) -> &'static str {
    if target.cpu == Target::host().cpu { "native" } else { Cpu::X86_NAMES[target.cpu as usize] }
}

/// Debian may install a compiler only under a name such as `clang-19`. The newest of those stands in.
pub(super) fn installed(name: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    let version = |file: OsString| file.to_str()?.strip_prefix(name)?.strip_prefix('-')?.parse::<u32>().ok();
    let newest = || {
        let files = folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        let versions = files.filter_map(|file| Some((version(file.file_name())?, file.path())));
        versions.max().map(|(_, path)| path)
    };
    folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file()).or_else(newest)
}
