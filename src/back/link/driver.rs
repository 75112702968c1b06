//! Finds and runs the C compiler that links for a target.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use super::{cause, interrupt};
use crate::config::target::Arch;

pub struct Driver {
    arch: Arch,
    /// The program, then its first arguments.
    words: Vec<OsString>,
    chosen_by_user: bool,
}

fn is_installed(program: &str) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(program).is_file())
}

impl Driver {
    pub fn new(arch: Arch) -> Driver {
        let chosen = env::var_os("LOOPC_CC").map(command_words).filter(|words| !words.is_empty());
        Driver { arch, chosen_by_user: chosen.is_some(), words: chosen.unwrap_or_else(|| usual_words(arch)) }
    }

    pub fn name(&self) -> impl std::fmt::Display {
        self.words[0].display()
    }

    /// It works in `folder`, so that the folder's random name stays out of its arguments and thus out of its output.
    pub fn command(&self, folder: &Path) -> Command {
        let program = &self.words[0];
        let path = program.as_bytes().contains(&b'/').then(|| std::path::absolute(program).ok()).flatten();
        let mut command = Command::new(path.as_deref().map_or(&**program, Path::as_os_str));
        command.args(&self.words[1..]).current_dir(folder).env("TMPDIR", ".");
        command
    }

    pub fn run(&self, command: &mut Command) -> Result<(), String> {
        let (name, (compiler, library)) = (self.name(), self.packages());
        let origin = if self.chosen_by_user { ", which LOOPC_CC names," } else { "" };
        let output = interrupt::run(command).map_err(|error| match error.kind() {
            ErrorKind::NotFound => format!(
                "the linker `{name}`{origin} was not found; install one (on Debian and Ubuntu, the packages {compiler} \
                 and {library}), or set LOOPC_CC to a C compiler for {}",
                self.arch.name()
            ),
            _ => format!("the linker `{name}`{origin} cannot be run: {}", cause(&error)),
        })?;
        if output.status.success() {
            return Ok(());
        }
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Err(format!(
            "the linker `{name}`{origin} failed ({})\n{said}note: on Debian and Ubuntu, linking needs the packages \
             {compiler} and {library}",
            output.status
        ))
    }

    fn packages(&self) -> (&'static str, &'static str) {
        match self.arch {
            _ if self.arch == Arch::HOST => ("gcc", "libc6-dev"),
            Arch::Aarch64 => ("gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"),
            Arch::X86_64 => ("gcc-x86-64-linux-gnu", "libc6-dev-amd64-cross"),
        }
    }
}

/// A path is taken whole, blanks and all. Anything else is a program with arguments, as in `CC`.
fn command_words(text: OsString) -> Vec<OsString> {
    if Path::new(&text).is_file() {
        return vec![text];
    }
    let words = text.as_bytes().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    words.map(|word| OsStr::from_bytes(word).into()).collect()
}

fn usual_words(arch: Arch) -> Vec<OsString> {
    let prefix = if arch == Arch::HOST { String::new() } else { format!("{}-linux-gnu-", arch.name()) };
    let program = match arch == Arch::HOST {
        true => ["cc", "gcc", "clang"].into_iter().find(|name| is_installed(name)).unwrap_or("cc").into(),
        false => format!("{prefix}gcc"),
    };
    // Most of a link is reading the C library's symbols, which gold does in half the time.
    let gold = is_installed(&format!("{prefix}ld.gold")).then(|| "-fuse-ld=gold".into());
    [program.into()].into_iter().chain(gold).collect()
}
