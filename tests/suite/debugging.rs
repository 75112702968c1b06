//! `-g`, as binutils and gdb see it.

use std::collections::BTreeSet;
use std::process::Command;

use libtest_mimic::Trial;

use crate::cli::{Folder, printed};
use crate::tools::can_run_aarch64;

pub fn trials() -> Vec<Trial> {
    let has_gdb =
        Command::new("gdb").args(["-nx", "-batch", "-ex", "run", "true"]).output().is_ok_and(|it| it.status.success());
    let mut trials = trials![every_statement_has_its_line, optimized_code_has_its_loops_line_and_stays_the_same];
    trials.extend(trials![gdb_steps_and_shows_callers].into_iter().map(|trial| trial.with_ignored_flag(!has_gdb)));
    trials
}

const SOURCE: &str = "export fn steps(start: i64) -> i64 {
    var x = start;
    var count = 0;
    while x != 1 {
        x = if x % 2 == 0 { x / 2 } else { 3 * x + 1 };
        count += 1;
    }
    return count;
}

fn main(n: i64 = 6) {
    println(\"steps\");
    println(100 / steps(n));
}
";

/// The lines that addr2line gives for the instructions of a function.
fn lines(folder: &Folder, tools: &str, file: &str, function: &str) -> BTreeSet<u32> {
    let listing =
        format!("{tools}objdump --disassemble=loop.{function} {file} | sed -n 's/^ *\\([0-9a-f]*\\):.*/\\1/p'");
    let places = printed(folder.shell(&format!("{listing} | {tools}addr2line -fsp -e {file}")));
    let line = |place: &str| place.strip_prefix(&format!("{function} at k.loop:"))?.parse().ok();
    places.lines().map(|place| line(place).unwrap_or_else(|| panic!("{places}"))).collect()
}

fn every_statement_has_its_line() {
    let folder = Folder::new().with("k.loop", SOURCE);
    let cross =
        (can_run_aarch64() && cfg!(target_arch = "x86_64")).then_some(("--target aarch64", "aarch64-linux-gnu-"));
    for (options, tools) in [("", ""), ("--emit lib", ""), ("--emit obj", "")].into_iter().chain(cross) {
        printed(folder.loopc(&format!("build k.loop -g -O0 -o k {options}")));
        let found = lines(&folder, tools, "k", "steps");
        assert!(found.is_superset(&[1, 3, 4, 5, 6, 8].into()) && found.last() == Some(&8), "{options}: {found:?}");
    }
}

fn optimized_code_has_its_loops_line_and_stays_the_same() {
    let folder = Folder::new().with("k.loop", SOURCE);
    printed(folder.loopc("build k.loop -g"));
    assert!(lines(&folder, "", "k", "main").is_superset(&[4, 11, 13].into()));
    let [with, without] = ["-g", ""].map(|flag| printed(folder.loopc(&format!("build k.loop --emit asm {flag}"))));
    assert_eq!(with, without);
}

fn gdb_steps_and_shows_callers() {
    let folder = Folder::new().with("k.loop", SOURCE);
    printed(folder.loopc("build k.loop -g -O0"));
    let session = folder.shell("gdb -nx -batch -ex 'break k.loop:5' -ex run -ex next -ex backtrace ./k");
    let shown = String::from_utf8_lossy(&session.output);
    for expected in ["steps () at k.loop:5\n", "6\t        count += 1;", "in main () at k.loop:13\n"] {
        assert!(shown.contains(expected), "{shown}{}", session.errors);
    }
}
