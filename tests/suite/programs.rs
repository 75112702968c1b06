//! Holds every `.loop` file of the project to its closing comments: in the interpreter, at each level, as an
//! executable, and on aarch64.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use libtest_mimic::Trial;
use loopc::testing;
use serde_json::Value;

use crate::notes::Notes;
use crate::tools::{ROOT, Tool, loopc, outcome};

const FOLDERS: [&str; 3] = ["tests/programs", "benches/kernels", "examples"];
/// Compiled in this process. `-O3` is the level of the executable.
const WAYS: [&str; 4] = ["-O0", "-O1", "-O2", "-O2 --tiny-tiles"];
const QEMU: [&str; 3] = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"];

struct Program {
    /// From the project's root.
    path: String,
    source: Vec<u8>,
    notes: Notes,
}

type Check = fn(&Program) -> Result<(), String>;

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for path in FOLDERS.iter().flat_map(|folder| files(&Path::new(ROOT).join(folder))) {
        let source = std::fs::read(&path).unwrap();
        let notes = Notes::read(&String::from_utf8_lossy(&source));
        let runs = notes.errors.is_empty();
        let checks: [(&str, bool, Check); 7] = [
            ("rejected", !runs, rejected),
            ("interpreter", runs, interpreted),
            ("levels", runs, at_each_level),
            ("executable", runs, |program| as_executable(program, &["-O3"], &[])),
            ("aarch64", runs, |program| as_executable(program, &["--target", "aarch64"], &QEMU)),
            ("remarks", !notes.remarks.is_empty(), remarks),
            ("loops", !notes.loops.is_empty(), loops),
        ];
        let program = Arc::new(Program { path: path.strip_prefix(ROOT).unwrap().display().to_string(), source, notes });
        for (name, _, check) in checks.into_iter().filter(|&(_, wanted, _)| wanted) {
            let (title, program) = (format!("{}::{name}", program.path), Arc::clone(&program));
            let trial = Trial::test(title, move || check(&program).map_err(Into::into));
            trials.extend(if name == "aarch64" { Tool::Aarch64.needed_by(vec![trial]) } else { vec![trial] });
        }
    }
    trials
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    let inside = entries.into_iter().flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] });
    inside.filter(|path| path.extension().is_some_and(|extension| extension == "loop")).collect()
}

fn rejected(program: &Program) -> Result<(), String> {
    let checked = outcome(loopc().args(["check", &program.path]), "");
    let named = |line| checked.errors.contains(&format!("{}:{line}:", program.path));
    if checked.status == 1 && program.notes.errors.iter().all(named) {
        return Ok(());
    }
    Err(format!(
        "expected errors on lines {:?}, found status {}\n{}",
        program.notes.errors, checked.status, checked.errors
    ))
}

fn interpreted(program: &Program) -> Result<(), String> {
    if program.notes.runs.is_empty() {
        return Err("the program has neither a `// run:` nor an `// error:` note".into());
    }
    program.notes.runs.iter().try_for_each(|run| {
        run.judge(
            "interpreter",
            &testing::interpret(&program.path, &program.source, &run.arguments, run.input.as_bytes())?,
        )
    })
}

fn at_each_level(program: &Program) -> Result<(), String> {
    for flags in WAYS.into_iter().chain(program.notes.flags.iter().map(String::as_str)) {
        let compiled = testing::compile(&program.path, &program.source, &format!("{flags} --check-stages"))?;
        for run in &program.notes.runs {
            run.judge(flags, &compiled.run(&run.arguments, run.input.as_bytes()))?;
        }
    }
    Ok(())
}

fn as_executable(program: &Program, flags: &[&str], emulator: &[&str]) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let executable = folder.path().join("program").display().to_string();
    let built = outcome(loopc().args(["build", &program.path, "--check-stages", "-o", &executable]).args(flags), "");
    if built.status != 0 {
        return Err(built.errors);
    }
    let words = [emulator, &[&executable]].concat();
    program.notes.runs.iter().try_for_each(|run| {
        run.judge(&flags.join(" "), &outcome(Command::new(words[0]).args(&words[1..]).args(&run.arguments), &run.input))
    })
}

/// Each note is `PASS LINES VERDICT`, where the verdict is `applied`, a reason, or `refused` for any reason.
fn remarks(program: &Program) -> Result<(), String> {
    let explained = outcome(loopc().args(["explain", "--json", &program.path]), "");
    let report: Value = serde_json::from_slice(&explained.output).map_err(|_| explained.errors)?;
    for note in &program.notes.remarks {
        let [pass, lines, wanted] = note.split(' ').collect::<Vec<_>>()[..] else {
            return Err(format!("`{note}` is not of the form PASS LINES VERDICT"));
        };
        let concerns = |remark: &&Value| {
            let named = |line: &str| remark["lines"].as_array().unwrap().contains(&line.parse::<u32>().unwrap().into());
            remark["pass"] == pass && lines.split(',').all(named)
        };
        let about = report["remarks"].as_array().unwrap().iter().filter(concerns);
        let said: Vec<&str> = about.map(|remark| remark["reason"].as_str().unwrap_or("applied")).collect();
        let holds =
            if wanted == "refused" { !said.is_empty() && !said.contains(&"applied") } else { said.contains(&wanted) };
        if !holds {
            return Err(format!("expected the remark `{note}`, found {said:?}"));
        }
    }
    Ok(())
}

/// Each note is `N`, or `N in FUNCTION`.
fn loops(program: &Program) -> Result<(), String> {
    let remaining = testing::remaining_loops(&program.source)?;
    for note in &program.notes.loops {
        let (wanted, function) = note.split_once(" in ").map_or((note.as_str(), None), |(n, name)| (n, Some(name)));
        let found = remaining.iter().filter(|from| function.is_none_or(|name| name == *from)).count();
        if wanted != found.to_string() {
            return Err(format!("expected `loops: {note}`, found {found}"));
        }
    }
    Ok(())
}
