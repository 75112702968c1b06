//! `-g` and unwind information, as binutils and gdb see it.

use std::collections::BTreeSet;

use libtest_mimic::Trial;

use crate::cli::{Folder, printed};
use crate::libraries::folder_of;
use crate::tools::Tool;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        every_statement_has_its_line,
        optimized_code_has_its_loops_line_and_stays_the_same,
        every_instruction_has_a_backtrace
    ];
    trials.extend(Tool::Gdb.needed_by(trials![gdb_steps_and_shows_callers, gdb_shows_the_callers_of_a_vector_loop]));
    let on_aarch64 = trials![every_statement_has_its_line_on_aarch64, every_instruction_has_a_backtrace_on_aarch64];
    trials.extend(Tool::Aarch64.needed_by(on_aarch64));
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

fn check_lines(options: &str, tools: &str) {
    let folder = Folder::new().with("k.loop", SOURCE);
    printed(folder.loopc(&format!("build k.loop -g -O0 -o k {options}")));
    let found = lines(&folder, tools, "k", "steps");
    assert!(found.is_superset(&[1, 3, 4, 5, 6, 8].into()) && found.last() == Some(&8), "{options}: {found:?}");
}

fn every_statement_has_its_line() {
    for options in ["", "--emit lib", "--emit obj"] {
        check_lines(options, "");
    }
}

fn every_statement_has_its_line_on_aarch64() {
    check_lines("--target aarch64", "aarch64-linux-gnu-");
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

/// Without optimization `call` keeps a frame pointer, so the pushes that switch stepping on do not confuse it.
const UNWINDER_FLAGS: &str = "-O0 -Wall -Wextra -Werror -pthread unwind.c ./unwind.code -lm";

fn every_instruction_has_a_backtrace() {
    let folder = folder_of(&["unwind.loop", "unwind.c"]);
    for options in ["--emit obj", "--emit lib --parallel --tiny-tiles"] {
        let build = format!("loopc build unwind.loop {options} -o unwind.code && cc {UNWINDER_FLAGS}");
        printed(folder.shell(&format!("{build} && LOOPC_THREADS=1 ./a.out")));
    }
}

fn every_instruction_has_a_backtrace_on_aarch64() {
    let folder = folder_of(&["unwind.loop", "unwind.c"]);
    printed(folder.loopc("build unwind.loop --emit lib --target aarch64 -o unwind.code"));
    printed(folder.shell(&format!("aarch64-linux-gnu-gcc {UNWINDER_FLAGS}")));
    printed(folder.shell("qemu-aarch64 -L /usr/aarch64-linux-gnu a.out"));
}

fn gdb_shows_the_callers_of_a_vector_loop() {
    let caller = "#include \"unwind.h\"\nstatic double c[64 * 64];\n\
                  int main(void) { int64_t result; return work(64, (double *)64, c, &result); }\n";
    let folder = folder_of(&["unwind.loop"]).with("caller.c", caller);
    printed(folder.shell("loopc build unwind.loop --emit obj -g && cc -g -pthread caller.c unwind.o -lm"));
    let shown = String::from_utf8(folder.shell("gdb -nx -batch -ex run -ex backtrace ./a.out").output).unwrap();
    let frames: Vec<_> = shown.lines().filter(|line| line.starts_with('#')).collect();
    assert!(frames[0].ends_with("work () at unwind.loop:6") && !shown.contains("??"), "{shown}");
    assert!(frames[frames.len() - 1].ends_with("main () at caller.c:3"), "{shown}");
}
