//! The command line: its statuses, its messages, and the files that it leaves.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use libtest_mimic::Trial;
use loopc::Outcome;
use serde_json::Value;

use crate::tools::{ROOT, loopc, outcome};

pub fn trials() -> Vec<Trial> {
    trials![
        run_passes_on_arguments_input_and_status,
        run_needs_no_other_program,
        bad_usage_exits_with_2,
        unreadable_files_are_named_and_all_files_are_checked,
        only_running_and_linking_need_a_main,
        build_names_the_executable_after_the_file,
        build_never_overwrites_its_source,
        a_failed_build_leaves_everything_as_it_was,
        an_interrupted_build_leaves_nothing,
        two_builds_at_once_give_one_whole_file,
        odd_paths_build_and_run,
        text_goes_to_standard_output_or_through_a_link,
        the_same_source_gives_the_same_bytes,
        a_closed_pipe_is_quiet_and_a_full_disk_is_not,
        explain_shows_the_source,
        explain_writes_a_page_but_not_over_its_source,
        validate_has_a_status_for_each_verdict,
        validate_compares_generics_views_and_several_results,
        verify_leaves_the_code_as_it_is,
        presburger_answers_each_line,
        bench_times_each_contender,
        bench_times_a_c_compiler_and_checks_its_output,
        bench_lets_the_c_library_round_differently,
        bench_feeds_input_to_every_run,
        bench_refuses_a_program_that_fails,
        bash_completes_commands_and_options,
        the_readme_shows_what_its_first_command_prints,
    ]
}

const SQUARE: &str = "fn square(x: i64) -> i64 { return x * x; }
fn main(n: i64 = 3) { println(square(n)); }
// bench: 12
";

/// A working folder that holds `square.loop`.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap()).with("square.loop", SQUARE)
    }

    pub fn with(self, name: &str, text: &str) -> Folder {
        fs::write(self.path(name), text).unwrap();
        self
    }

    /// Adds `linker`, a shell script to stand in for the C compiler.
    pub fn with_linker(self, script: &str) -> Folder {
        let folder = self.with("linker", &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(folder.path("linker"), fs::Permissions::from_mode(0o755)).unwrap();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Temporary files go into the folder too, where a test can see those that stay.
    pub fn command(&self, words: &str) -> Command {
        let mut command = loopc();
        command.current_dir(self.0.path()).env("TMPDIR", self.0.path()).args(words.split_whitespace());
        command
    }

    pub fn loopc(&self, words: &str) -> Outcome {
        outcome(&mut self.command(words), "")
    }

    /// The script finds `loopc` on its path.
    pub fn shell(&self, script: &str) -> Outcome {
        let own = std::path::Path::new(env!("CARGO_BIN_EXE_loopc")).with_file_name("");
        let mut shell = Command::new("bash");
        shell.env("PATH", format!("{}:{}", own.display(), std::env::var("PATH").unwrap())).env("TMPDIR", self.0.path());
        outcome(shell.current_dir(self.0.path()).args(["-c", script]), "")
    }

    pub fn execute(&self, name: &str) -> String {
        printed(outcome(&mut Command::new(self.path(name)), ""))
    }
}

#[track_caller]
pub fn printed(outcome: Outcome) -> String {
    assert_eq!((outcome.status, outcome.errors.as_str()), (0, ""));
    String::from_utf8(outcome.output).unwrap()
}

#[track_caller]
pub fn assert_fails(outcome: &Outcome, status: i32, message: &str) {
    assert!(outcome.errors.contains(message) && !outcome.errors.contains('\x1b'), "{}", outcome.errors);
    assert_eq!((outcome.status, &outcome.output[..]), (status, &b""[..]), "{}", outcome.errors);
}

fn run_passes_on_arguments_input_and_status() {
    let folder = Folder::new().with("add.loop", "fn main(k: i64) -> i32 { println(read_i64() + k); return 7; }");
    for arguments in ["-- --k -2", "-2", "-O0 -O1 -- -2"] {
        let ran = outcome(&mut folder.command(&format!("run add.loop {arguments}")), "44");
        assert_eq!((ran.status, ran.output), (7, b"42\n".to_vec()), "{}", ran.errors);
    }
    assert_fails(&folder.loopc("run add.loop 1"), 70, "add.loop:1:34: error: expected a number");
}

fn run_needs_no_other_program() {
    assert_eq!(printed(outcome(Folder::new().command("run square.loop").env_clear().env("PATH", ""), "")), "9\n");
}

fn bad_usage_exits_with_2() {
    let folder = Folder::new();
    let other = if cfg!(target_arch = "x86_64") { "aarch64" } else { "x86_64" };
    for (words, message) in [
        ("", "Usage"),
        ("run", "FILE"),
        ("run square.loop -O4", "possible values"),
        ("run square.loop --disable fusoin", "fusion"),
        ("build square.loop --target sparc", "sparc"),
        ("build square.loop --cpu z80", "z80"),
        ("build square.loop --after inline", "--emit peg"),
        ("bench square.loop --runs 0", "--runs"),
        (&format!("run square.loop --target {other}"), "loopc build"),
        (&format!("bench square.loop --target {other}"), "loopc build"),
    ] {
        assert_fails(&folder.loopc(words), 2, message);
    }
}

fn unreadable_files_are_named_and_all_files_are_checked() {
    let folder = Folder::new().with("bad.loop", "fn main() {\n    println(nothing);\n}\n");
    File::create(folder.path("huge.loop")).unwrap().set_len(1 << 30).unwrap();
    let checked = folder.loopc("check gone.loop . huge.loop square.loop bad.loop");
    for message in ["`gone.loop`: No such file", "`.` is a folder", "`huge.loop` is larger than", "bad.loop:2:13"] {
        assert_fails(&checked, 1, message);
    }
    assert_eq!(printed(folder.loopc("check square.loop")), "");
}

fn only_running_and_linking_need_a_main() {
    let folder = Folder::new().with("library.loop", "export fn twice(x: i64) -> i64 { return x + x; }");
    for verb in ["run", "build", "profile"] {
        assert_fails(&folder.loopc(&format!("{verb} library.loop")), 1, "has no `main`");
    }
    for verb in ["check", "explain", "build --emit asm"] {
        printed(folder.loopc(&format!("{verb} library.loop")));
    }
}

fn build_names_the_executable_after_the_file() {
    let folder = Folder::new();
    fs::create_dir(folder.path("sub")).unwrap();
    fs::rename(folder.path("square.loop"), folder.path("sub/square.loop")).unwrap();
    assert_eq!(printed(folder.loopc("build sub/square.loop")), "");
    assert_eq!(folder.names(), ["square", "sub"]);
    assert_eq!(folder.execute("square"), "9\n");
    assert_fails(&folder.loopc("build sub/square.loop -o sub"), 1, "is a folder");
    assert_fails(&folder.loopc("build sub/square.loop -o gone/square"), 1, "cannot write gone/square");
}

fn build_never_overwrites_its_source() {
    let folder = Folder::new().with("bare", SQUARE);
    symlink("square.loop", folder.path("soft")).unwrap();
    fs::hard_link(folder.path("square.loop"), folder.path("hard")).unwrap();
    for words in [
        "build bare",
        "build square.loop -o ./square.loop",
        "build square.loop --emit peg -o soft",
        "build soft -o hard",
        "bench square.loop --svg square.loop",
    ] {
        assert_fails(&folder.loopc(words), 1, "would overwrite the source");
    }
    assert_eq!([folder.read("bare"), folder.read("square.loop")], [SQUARE.as_bytes(); 2]);
}

fn a_failed_build_leaves_everything_as_it_was() {
    let folder =
        Folder::new().with("bad.loop", "fn main(").with("out", "earlier").with_linker("echo broken >&2; exit 1");
    let before = folder.names();
    assert_fails(&folder.loopc("build bad.loop -o out"), 1, "bad.loop:1:");
    for (linker, message) in [("linker", "broken"), ("missing", "missing")] {
        let mut build = folder.command("build square.loop -o out");
        assert_fails(&outcome(build.env("LOOPC_CC", folder.path(linker)), ""), 1, message);
    }
    assert_eq!((folder.names(), folder.read("out")), (before, b"earlier".to_vec()));
}

fn an_interrupted_build_leaves_nothing() {
    let folder = Folder::new().with_linker("kill -TERM $PPID; exec cc \"$@\"");
    for verb in ["build", "bench"] {
        let mut command = folder.command(&format!("{verb} square.loop"));
        assert_eq!(outcome(command.env("LOOPC_CC", folder.path("linker")), "").status, 128 + libc::SIGTERM);
        assert_eq!(folder.names(), ["linker", "square.loop"]);
    }
}

fn two_builds_at_once_give_one_whole_file() {
    let folder = Folder::new();
    let builds = ["-O0", "-O2"].map(|level| folder.command(&format!("build square.loop {level}")).spawn().unwrap());
    assert_eq!(builds.map(|mut build| build.wait().unwrap().success()), [true; 2]);
    assert_eq!(folder.names(), ["square", "square.loop"]);
    assert_eq!(folder.execute("square"), "9\n");
}

fn odd_paths_build_and_run() {
    for name in ["-dash", "@list", "a b'c\"$(d)%s"] {
        let file = format!("{name}.loop");
        let folder = Folder::new().with(&file, "fn main(n: i64 = 0) { println(1 / n); }");
        printed(outcome(folder.command("build --").arg(&file), ""));
        let trapped = outcome(&mut Command::new(folder.path(name)), "");
        assert_eq!(trapped.errors, format!("{file}:1:33: error: division by zero\n"));
    }
}

fn text_goes_to_standard_output_or_through_a_link() {
    let folder = Folder::new().with("text", "earlier");
    symlink("text", folder.path("link")).unwrap();
    for (kind, word) in [("peg", "main"), ("clif", "imul"), ("asm", "mul")] {
        let text = printed(folder.loopc(&format!("build square.loop --emit {kind}")));
        assert!(text.contains(word), "{text}");
        printed(folder.loopc(&format!("build square.loop --emit {kind} -o link")));
        assert_eq!(folder.read("text"), text.as_bytes());
    }
    assert_eq!(folder.names(), ["link", "square.loop", "text"]);
}

fn the_same_source_gives_the_same_bytes() {
    let folder = Folder::new();
    fs::copy(format!("{ROOT}/benches/kernels/affine/gemm.loop"), folder.path("gemm.loop")).unwrap();
    for name in ["first", "second"] {
        printed(folder.loopc(&format!("build gemm.loop -o {name}")));
    }
    assert!(folder.read("first") == folder.read("second"));
}

fn a_closed_pipe_is_quiet_and_a_full_disk_is_not() {
    let folder = Folder::new().with("endless.loop", "fn main() { while true { println(1); } }");
    for words in ["run endless.loop", "build square.loop --emit asm", "explain square.loop"] {
        let (_, unread) = std::io::pipe().unwrap();
        assert_eq!(outcome(folder.command(words).stdout(unread), "").errors, "");
        let full = outcome(folder.command(words).stdout(File::options().write(true).open("/dev/full").unwrap()), "");
        assert!(full.status != 0 && full.errors.contains("No space left"), "{}", full.errors);
    }
}

fn explain_shows_the_source() {
    let folder = Folder::new();
    let text = printed(folder.loopc("explain square.loop"));
    assert!(text.contains("2 | fn main(n: i64 = 3)") && text.contains("+ inline"), "{text}");
    assert!(!printed(folder.loopc("explain square.loop --disable inline")).contains("+ inline"));
}

fn explain_writes_a_page_but_not_over_its_source() {
    let folder = Folder::new();
    assert_eq!(printed(folder.loopc("explain square.loop --html page.html")), "");
    assert!(folder.read("page.html").starts_with(b"<!DOCTYPE html>"));
    assert_eq!(folder.loopc("explain square.loop --html square.loop").status, 1);
    assert_eq!(folder.read("square.loop"), SQUARE.as_bytes());
}

fn validate_compares_generics_views_and_several_results() {
    let viewed = "fn order<T: i32 | u8>(a: T, b: T) -> (T, T) { return (min(a, b), max(a, b)); }
        fn turn<T: i32 | u8>(a: T, b: T) -> (T, T) { return (a, b); }
        fn clear(x: mut [n]i64) { x = 0; }
        fn first(a: mut [n, m + 1]i64) { assert(m >= 0); clear(a[.., 0]); }";
    let written = "fn order<T: i32 | u8>(a: T, b: T) -> (T, T) { if a < b { return (a, b); } return (b, a); }
        fn turn<T: i32>(a: T, b: T) -> (T, T) { return (a, a); }
        fn first(a: mut [n, m]i64) { assert(m > 0); for i in 0..n { a[i, 0] = 0; } }";
    let ran = Folder::new().with("a.loop", viewed).with("b.loop", written).loopc("validate a.loop b.loop");
    let text = String::from_utf8(ran.output).unwrap();
    let verdicts: Vec<&str> = text.lines().filter(|line| !line.starts_with(' ')).collect();
    assert_eq!(verdicts, ["first: equal", "order<i32>: equal", "order<u8>: equal", "turn<i32>: different"]);
    assert!(text.contains("a.loop: returns (0, 1)") && text.contains("b.loop: returns (0, 0)"), "{text}");
}

fn validate_has_a_status_for_each_verdict() {
    let cases = [
        ("fn square(x: i64) -> i64 { return (x + 1) * (x - 1) + 1; }", 0, "square: equal\n"),
        ("fn square(x: i64) -> i64 { return x; }", 1, "square: different\n    input: x = "),
        ("fn square(x: i32) -> i32 { return x * x; }", 3, "square: unknown\n"),
        ("fn square(", 1, ""),
        ("fn cube() {}", 1, ""),
    ];
    for (text, status, start) in cases {
        let folder = Folder::new().with("other.loop", text);
        let ran = folder.loopc("validate square.loop other.loop");
        assert!(ran.status == status && ran.output.starts_with(start.as_bytes()), "{text}: {ran:?}");
        let json = serde_json::from_slice::<Value>(&folder.loopc("validate square.loop other.loop --json").output);
        let verdict = json.ok().and_then(|json| Some(json["functions"][0]["verdict"].as_str()?.to_owned()));
        assert_eq!(verdict.as_deref(), start.split_whitespace().nth(1));
    }
}

fn verify_leaves_the_code_as_it_is() {
    for example in ["smooth", "matrix_product", "times_five"] {
        let folder =
            Folder::new().with("it.loop", &fs::read_to_string(format!("{ROOT}/examples/{example}.loop")).unwrap());
        let verified = folder.loopc("build it.loop --emit peg --verify");
        assert!(verified.status == 0 && verified.errors.contains("it.loop: verified: "), "{}", verified.errors);
        assert_eq!(verified.output, folder.loopc("build it.loop --emit peg").output);
    }
}

fn presburger_answers_each_line() {
    let queries =
        "\u{feff}# Odd numbers\r\n\r\nlexmax({ [i] : i < 9 and i mod 2 = 1 })\r\n{ [i] : i < }\nis_empty({ [] })";
    let folder = Folder::new().with("queries.txt", queries);
    let answers = "{ [7] }\nerror: line 4, column 13: expected an expression, but found `}`\nfalse\n";
    for ran in [folder.loopc("presburger queries.txt"), outcome(&mut folder.command("presburger"), queries)] {
        assert_eq!((ran.status, String::from_utf8(ran.output).unwrap().as_str()), (1, answers));
    }
    let starved = folder.loopc("presburger queries.txt --budget 1");
    assert!(String::from_utf8(starved.output).unwrap().contains("ran out of its budget; `--budget` raises it"));
    assert_eq!(printed(outcome(&mut folder.command("presburger -"), "is_empty({ [i] : 2i = 1 })\n")), "true\n");
    assert_fails(&folder.loopc("presburger absent.txt"), 1, "cannot read `absent.txt`");
}

fn bench_times_each_contender() {
    let folder = Folder::new().with("copy.loop", SQUARE);
    let json = printed(folder.loopc("bench square.loop --json --runs 2 --without eqsat"));
    let program = &serde_json::from_str::<Value>(&json).unwrap()["programs"][0];
    assert_eq!((&program["file"], &program["arguments"][0]), (&"square.loop".into(), &"12".into()));
    let results = program["results"].as_array().unwrap();
    let names: Vec<_> = results.iter().map(|result| &result["name"]).collect();
    assert_eq!(names, ["O0", "cranelift", "O2", "O2 without eqsat"]);
    for result in results {
        let [compile, least, median] = ["compile_s", "min_s", "median_s"].map(|key| result[key].as_f64().unwrap());
        assert!(compile > 0.0 && least > 0.0 && least <= median && result["runs"] == 2, "{result}");
    }
    let table = printed(folder.loopc("bench square.loop copy.loop --runs 1 --svg chart.svg -- 5"));
    assert!(table.contains("copy.loop 5") && table.contains("geometric means of 2 programs"), "{table}");
    assert!(folder.read("chart.svg").starts_with(b"<svg"));
    assert_eq!(folder.names(), ["chart.svg", "copy.loop", "square.loop"]);
}

fn bench_times_a_c_compiler_and_checks_its_output() {
    let folder = Folder::new().with_linker("exec cc \"$@\" '-Dmain=unused' other.c");
    let folder = folder.with("other.c", "#undef main\nint main(void) { return 0; }\n");
    let json = printed(folder.loopc("bench square.loop --json --runs 1 --against cc"));
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["programs"][0]["results"][3]["name"], "cc");
    assert_fails(&folder.loopc("bench square.loop --against ./linker"), 1, "the outputs differ on line 1");
    assert_fails(&folder.loopc("bench square.loop --against cc,nocc"), 1, "`nocc` was not found");
    assert_eq!(folder.names(), ["linker", "other.c", "square.loop"]);
}

fn bench_lets_the_c_library_round_differently() {
    let source = "fn main(y: mut [500]f64) { for i in 0..500 { y[i] = tanh(i as f64 / 300); } println(y); }";
    let folder = Folder::new().with("tanh.loop", source);
    let table = printed(folder.loopc("bench tanh.loop --runs 1 --against cc -- y.npy"));
    assert!(table.contains("numbers may differ by 1e-10"), "{table}");
    let folder = folder.with_linker("exec cc \"$@\" -Dtanh=sinh");
    assert_fails(&folder.loopc("bench tanh.loop --against ./linker -- y.npy"), 1, "on line 1, by more than 1e-10");
}

fn bench_feeds_input_to_every_run() {
    let folder = Folder::new().with("read.loop", "fn main() { assert(read_i64() == 42); eprintln(1); }");
    assert!(printed(outcome(&mut folder.command("bench read.loop --runs 2"), "42")).contains("outputs agree"));
}

fn bench_refuses_a_program_that_fails() {
    let folder = Folder::new().with("trap.loop", "fn main(n: i64) { println(1 / n); }");
    assert_fails(&folder.loopc("bench trap.loop -- 0"), 1, "division by zero");
    assert_fails(&folder.loopc("bench trap.loop"), 1, "nothing to time");
}

fn bash_completes_commands_and_options() {
    let script = printed(Folder::new().loopc("completions bash"));
    let completed = |words: &[&str]| {
        let [previous, last] = words.last_chunk().unwrap();
        let state = format!("COMP_WORDS=({}); COMP_CWORD={}", words.join(" "), words.len() - 1);
        let asked = format!("{script}\n{state}; _loopc loopc {last} {previous}; echo ${{COMPREPLY[@]}}");
        printed(outcome(&mut Command::new("bash"), &asked))
    };
    assert_eq!(completed(&["loopc", "exp"]), "explain\n");
    assert_eq!(completed(&["loopc", "build", "--disable", "til"]), "tiling\n");
}

fn the_readme_shows_what_its_first_command_prints() {
    let readme = fs::read_to_string(format!("{ROOT}/README.md")).unwrap();
    let mut lines = readme.lines();
    let words = lines.find_map(|line| line.strip_prefix("$ cargo run --release -q -- ")).unwrap();
    let shown: Vec<_> = lines.take_while(|line| !line.starts_with(['$', '`'])).collect();
    assert_eq!(printed(outcome(loopc().args(words.split_whitespace()), "")).lines().collect::<Vec<_>>(), shown);
}
