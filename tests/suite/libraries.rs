//! Exported functions, called from the programs in tests/libraries.

use std::process::Command;

use libtest_mimic::Trial;

use crate::cli::{Folder, assert_fails, printed};
use crate::tools::{ROOT, can_run_aarch64, has_numpy, outcome};

pub fn trials() -> Vec<Trial> {
    let only_if = |can_run: bool, trials: Vec<Trial>| trials.into_iter().map(move |it| it.with_ignored_flag(!can_run));
    let mut trials = trials![
        two_objects_link_into_one_program_and_leak_nothing,
        two_shared_libraries_serve_one_program,
        threads_start_with_a_loop_and_end_with_their_library,
        the_header_gives_sizes_then_parameters_then_the_result,
        outputs_are_named_after_the_file_or_out,
        names_that_c_needs_are_refused,
        an_object_without_exports_holds_main,
    ];
    trials.extend(only_if(can_run_aarch64() && cfg!(target_arch = "x86_64"), trials![both_kinds_work_on_aarch64]));
    trials.extend(only_if(has_numpy(), trials![python_checks_its_arguments]));
    trials
}

fn folder() -> Folder {
    let read = |name: &str| std::fs::read_to_string(format!("{ROOT}/tests/libraries/{name}")).unwrap();
    ["first.loop", "second.loop", "caller.c", "unload.c"]
        .iter()
        .fold(Folder::new(), |folder, name| folder.with(name, &read(name)))
}

/// `loopc` holds the options for each library. The other two are whole commands.
fn call_from_c(loopc: [&str; 2], compile: &str, run: &str) {
    let folder = folder();
    printed(folder.loopc(&format!("build first.loop {}", loopc[0])));
    printed(folder.loopc(&format!("build second.loop --parallel {}", loopc[1])));
    printed(folder.shell(&format!("{compile} -Wall -Wextra -Werror -pthread -lm -o caller")));
    assert_eq!(printed(folder.shell(&format!("LOOPC_THREADS=3 {run}"))), "before\nhello 3\nafter\n");
}

fn two_objects_link_into_one_program_and_leak_nothing() {
    call_from_c(
        ["--emit obj"; 2],
        "cc -std=gnu99 -pedantic -fsanitize=leak -DWITHOUT_FORK caller.c first.o second.o",
        "./caller",
    );
}

fn two_shared_libraries_serve_one_program() {
    let options = ["--emit lib -o first.so -O0", "--emit lib -o second.so"];
    call_from_c(options, "c++ -x c++ caller.c -x none ./first.so ./second.so", "./caller");
}

fn threads_start_with_a_loop_and_end_with_their_library() {
    let build = "loopc build second.loop --emit lib --parallel --tiny-tiles -o second.so";
    printed(folder().shell(&format!("{build} && cc -Wall -Wextra -Werror unload.c -ldl && LOOPC_THREADS=3 ./a.out")));
}

fn both_kinds_work_on_aarch64() {
    let options = ["--target aarch64 --emit obj", "--target aarch64 --emit lib -o second.so"];
    let compile = "aarch64-linux-gnu-gcc -DWITHOUT_FORK caller.c first.o ./second.so";
    call_from_c(options, compile, "qemu-aarch64 -L /usr/aarch64-linux-gnu ./caller");
}

fn python_checks_its_arguments() {
    let folder = folder();
    printed(folder.loopc("build first.loop --emit python"));
    let mut python = Command::new("python3");
    let done = outcome(python.arg(format!("{ROOT}/tests/libraries/caller.py")).env("PYTHONPATH", folder.path("")), "");
    assert_eq!(done.status, 0, "{}", done.errors);
}

fn the_header_gives_sizes_then_parameters_then_the_result() {
    let header = printed(folder().loopc("build first.loop --emit header"));
    for declaration in [
        "\nint32_t scale(int64_t n, int64_t m, double *a, double k, double *result);\n",
        "\n/* x: [n]i32, d: mut [n - 1]i32 */\nint32_t differences(int64_t n, const int32_t *x, int32_t *d);\n",
    ] {
        assert!(header.contains(declaration), "{header}");
    }
}

fn outputs_are_named_after_the_file_or_out() {
    for (options, written) in [
        ("--emit obj", &["a-b.h", "a-b.o"][..]),
        ("--emit lib", &["liba-b.h", "liba-b.so"]),
        ("--emit lib -o k.v2.so", &["k.v2.h", "k.v2.so"]),
        ("--emit python", &["a_b.py", "liba_b.so"]),
        ("--emit python -o k", &["k.py", "libk.so"]),
        ("--emit header -o k.h", &["k.h"]),
        ("--emit obj -o /dev/null", &[]),
    ] {
        let folder = Folder::new().with("a-b.loop", "export fn nothing() {}");
        printed(folder.loopc(&format!("build a-b.loop {options}")));
        assert_eq!(folder.names().into_iter().filter(|name| !name.ends_with(".loop")).collect::<Vec<_>>(), written);
    }
    let folder = Folder::new().with("k.h", "export fn nothing() {}");
    assert_fails(&folder.loopc("build k.h --emit obj"), 1, "would overwrite the source");
    assert_fails(&folder.loopc("build k.h --emit obj -o other.h"), 2, "its header");
    assert_fails(&folder.loopc("build k.h --emit python -o k.so"), 2, "OUT is the module");
    assert_eq!(folder.names(), ["k.h", "square.loop"]);
}

fn names_that_c_needs_are_refused() {
    for name in ["double", "main", "write", "expf", "loopc_call"] {
        let folder = Folder::new().with("k.loop", &format!("// {name}\nexport fn {name}() {{}}"));
        let refused = folder.loopc("build k.loop --emit lib");
        assert_fails(&refused, 1, &format!("`{name}` cannot be exported"));
        assert_fails(&refused, 1, "k.loop:2:11");
    }
}

fn an_object_without_exports_holds_main() {
    let folder = Folder::new();
    printed(folder.loopc("build square.loop --emit obj"));
    assert_eq!(printed(folder.shell("cc square.o -o square && ./square 4")), "16\n");
}
