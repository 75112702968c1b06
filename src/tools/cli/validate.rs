//! `loopc validate`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;

use super::files::{Output, Replaces, scratch_folder};
use super::{Failure, console};
use crate::back::link;
use crate::front::llvm;
use crate::front::source::Source;
use crate::ir::tree;
use crate::tools::bench::find_compiler;
use crate::tools::validate::{self, Effort, Report};

const LONGEST_IR: u64 = 64 << 20;
const BITCODE: &[u8] = b"BC\xC0\xDE";

#[derive(Args)]
pub struct Validate {
    #[arg(value_name = "A")]
    pub first: PathBuf,
    /// Another program, or a `.ll` file with LLVM IR that was made from A's `--emit c`
    #[arg(value_name = "B", required_unless_present = "against", conflicts_with = "against")]
    pub second: Option<PathBuf>,
    /// Have this clang optimize A's C, and take its IR for B
    #[arg(long, value_name = "CLANG")]
    pub against: Option<String>,
    /// Also write the IR that `--against` gives, whose lines the verdicts name
    #[arg(long, value_name = "OUT", conflicts_with = "second")]
    pub save_ir: Option<PathBuf>,
    /// Print the verdicts as JSON
    #[arg(long)]
    pub json: bool,
}

pub fn run(command: &Validate) -> Result<u8, Failure> {
    let is_ir = |path: &Path| path.extension().is_some_and(|ending| ending == "ll" || ending == "bc");
    if is_ir(&command.first) {
        return Err(format!("`{}` is IR, which comes after the program", command.first.display()).into());
    }
    let first =
        load(&command.first, command.second.as_ref().is_some_and(|second| !is_ir(second))).map_err(Failure::report);
    if let Some(second) = command.second.as_ref().filter(|second| !is_ir(second)) {
        return match (first, load(second, true).map_err(Failure::report)) {
            (Ok((first, a)), Ok((second, b))) => {
                tell(command, &validate::compare([&a, &b], Effort::FULL), [&first.name, &second.name])
            }
            (Err(status), _) | (_, Err(status)) => Ok(status),
        };
    }
    let (source, program) = match first {
        Ok(loaded) => loaded,
        Err(status) => return Ok(status),
    };
    let (name, text) = match &command.second {
        Some(path) => (path.display().to_string(), read_ir(path)?),
        None => ask_clang(command, &program, &source.paths())?,
    };
    let ir = llvm::read(&text).map_err(|error| format!("{name}:{}: {}", error.line, error.message))?;
    tell(command, &validate::compare_with_ir(&program, &ir, Effort::FULL), [&source.name, &name])
}

fn load(path: &Path, covers_generics: bool) -> Result<(Source, tree::Program), Failure> {
    let mut source = Source::read(path, &[])?;
    source.covers_generics = covers_generics;
    let tree = source.check(console::colour_of(&io::stderr())).map_err(Failure::Diagnostics)?;
    Ok((source, tree))
}

fn read_ir(path: &Path) -> Result<String, String> {
    let name = path.display();
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LONGEST_IR + 1).read_to_end(&mut bytes));
    if read.map_err(|error| format!("cannot read `{name}`: {}", link::cause(&error)))? as u64 > LONGEST_IR {
        return Err(format!("`{name}` is larger than the limit of {} MiB", LONGEST_IR >> 20));
    }
    if bytes.starts_with(BITCODE) {
        return Err(format!("`{name}` is bitcode; `clang -S -emit-llvm` or `llvm-dis` writes the text"));
    }
    if bytes.contains(&0) {
        return Err(format!("`{name}` is not UTF-8 text"));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Gives the name by which the verdicts speak of the IR, and its text.
fn ask_clang(command: &Validate, program: &tree::Program, sources: &[PathBuf]) -> Result<(String, String), Failure> {
    let clang = command.against.as_deref().expect("the grammar asks for B or `--against`");
    let saved = command.save_ir.as_deref().map(|path| Output::file(path, Replaces::Any, sources)).transpose()?;
    let text = validate::optimize(program, &find_compiler(clang)?, scratch_folder()?.path())?;
    saved.map_or(Ok(()), |saved| saved.write_text(&text))?;
    Ok((command.save_ir.as_ref().map_or(clang.into(), |path| path.display().to_string()), text))
}

fn tell(command: &Validate, report: &Report, files: [&str; 2]) -> Result<u8, Failure> {
    if report.verdicts.is_empty() {
        return Err(format!("`{}` and `{}` have no function name in common", files[0], files[1]).into());
    }
    if command.json {
        console::print(&format!("{:#}\n", report.json(files)))?;
    } else {
        console::print(&report.text(files))?;
        report.notes(files).iter().for_each(|note| console::tell(note));
    }
    Ok(report.status())
}
