//! Exported functions, called from the programs in tests/libraries.

use std::process::Command;

use libtest_mimic::Trial;

use crate::cli::{Folder, assert_fails, printed};
use crate::tools::{ROOT, Tool, outcome};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        threads_start_with_a_loop_and_end_with_their_library,
        the_header_gives_sizes_then_parameters_then_the_result,
        generics_are_exported_for_each_type_with_a_place_for_each_result,
        outputs_are_named_after_the_file_or_out,
        names_that_c_needs_are_refused,
        an_object_without_exports_holds_main,
        a_bool_is_true_where_its_byte_is_not_zero,
        endless_recursion_traps_under_any_limit,
    ];
    trials.extend(Tool::Sanitizers.needed_by(trials![two_objects_link_into_one_program_and_leak_nothing]));
    trials.extend(Tool::Cxx.needed_by(trials![two_shared_libraries_serve_one_program]));
    trials.extend(Tool::Aarch64.needed_by(trials![both_kinds_work_on_aarch64, a_bool_is_read_alike_on_aarch64]));
    trials.extend(Tool::NumPy.needed_by(trials![python_checks_its_arguments, python_runs_the_code_of_the_last_build]));
    trials.extend(Tool::NumPy.needed_by(trials![python_chooses_an_instance_and_gets_tuples]));
    trials
}

fn folder() -> Folder {
    folder_of(&["first.loop", "second.loop", "caller.c", "unload.c"])
}

/// A working folder with these files of tests/libraries.
pub fn folder_of(names: &[&str]) -> Folder {
    let read = |name: &str| std::fs::read_to_string(format!("{ROOT}/tests/libraries/{name}")).unwrap();
    names.iter().fold(Folder::new(), |folder, name| folder.with(name, &read(name)))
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

fn generics_are_exported_for_each_type_with_a_place_for_each_result() {
    let build = "loopc build generic.loop --emit obj && cc -Wall -Wextra -Werror -pthread generic.c generic.o -lm";
    printed(folder_of(&["generic.loop", "generic.c"]).shell(&format!("{build} && ./a.out")));
}

fn python_chooses_an_instance_and_gets_tuples() {
    let folder = folder_of(&["generic.loop", "generic_caller.py"]);
    let done = folder.shell("loopc build generic.loop --emit python && python3 generic_caller.py");
    assert_eq!(done.status, 0, "{}", done.errors);
}

fn python_runs_the_code_of_the_last_build() {
    let done = folder_of(&["rebuild.py"]).shell("python3 rebuild.py");
    assert_eq!(done.status, 0, "{}", done.errors);
}

fn check_truths(options: &str, compile: &str, run: &str) {
    let build = format!("loopc build truths.loop {options} && {compile} -Wall -Wextra -Werror -pthread -lm");
    let done = folder_of(&["truths.loop", "truths.c"]).shell(&format!("{build} && LOOPC_THREADS=2 {run} ./a.out"));
    assert_eq!((done.status, &done.output[..]), (0, &b"true true true false\n"[..]), "{options}: {}", done.errors);
}

fn a_bool_is_true_where_its_byte_is_not_zero() {
    let mut options = vec!["-O0", "-O1", "-O2", "--disable wide", "--cpu baseline", "--parallel --tiny-tiles"];
    #[cfg(target_arch = "x86_64")]
    options.extend(is_x86_feature_detected!("avx512f").then_some("--cpu x86-64-v3"));
    for options in options {
        check_truths(&format!("--emit obj {options}"), "cc truths.c truths.o", "");
    }
    check_truths("--emit c -o plain.c", "cc -O2 '-DNAME(name)=fn_##name' truths.c plain.c", "");
}

fn a_bool_is_read_alike_on_aarch64() {
    let (compile, run) = ("aarch64-linux-gnu-gcc truths.c truths.o", "qemu-aarch64 -L /usr/aarch64-linux-gnu");
    check_truths("--emit obj --target aarch64", compile, run);
}

fn endless_recursion_traps_under_any_limit() {
    let folder = folder_of(&["deep.loop", "deep.c"]);
    let build = "loopc build deep.loop --emit obj --parallel --tiny-tiles";
    printed(folder.shell(&format!("{build} && cc -Wall -Wextra -Werror -pthread deep.c deep.o")));
    for (limits, used_up) in [
        ("-s hard", "never"),
        ("-s hard -v 300000", "never"),
        ("-s hard -v 300000", "before"),
        ("-s hard -v 300000", "after"),
        ("-s 8192 -v 300000", "before"),
        ("-s 8192 -v 300000", "after"),
        ("-s 200000 -v 300000", "never"),
    ] {
        let done = folder.shell(&format!("ulimit {limits} && LOOPC_THREADS=2 ./a.out {used_up}"));
        let expected = "deep.loop: error: stack overflow\n".repeat(2);
        assert_eq!((done.status, done.output), (0, expected.into()), "{limits} {used_up}: {}", done.errors);
    }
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
    for name in ["double", "main", "write", "floorf", "loopc_call"] {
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
