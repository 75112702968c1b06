//! Programs with data files, in each way that a program can run, and the files that they leave.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use libtest_mimic::Trial;
use loopc::{Outcome, testing};

use super::fixture;
use crate::tools::{Tool, loopc, outcome};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        every_way_to_run_writes_the_same_files,
        each_format_is_written_as_its_own_tools_write_it,
        large_files_are_whole_or_refused,
        nothing_is_written_unless_all_goes_well,
        a_replaced_file_keeps_its_link_and_its_permissions,
        unsuitable_paths_are_refused_before_the_run,
        a_colon_starts_a_choice_unless_a_file_has_the_whole_name,
        the_number_of_arrays_is_limited,
        bench_compares_the_files_and_leaves_none,
    ];
    trials.extend(Tool::Aarch64.needed_by(trials![aarch64_writes_the_same_files]));
    trials
}

/// The written array stands first, its sizes are bound later, and one size is computed from a table and a scalar.
const HALVE: &str = "const EXTRA: [2]i64 = [0, 1];
fn main(out: mut [n, m]f64, a: [n, m]f64, sums: mut [n + EXTRA[pad]]f32, pad: i64 = 1, status: i32 = 0) -> i32 {
    for i in 0..n {
        for j in 0..m { out[i, j] = a[i, j] / 2; sums[i] += a[i, j] as f32; }
    }
    println(\"{} by {}\", n, m);
    assert(status >= 0);
    return status;
}";
const TABLE: &str = "a;b;c\r\n0;1;2\r\n3;4;5\r\n";

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(source: &str) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        folder.write("p.loop", source);
        folder.write("in.csv", TABLE);
        folder
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn take(&self, name: &str) -> Vec<u8> {
        let bytes = fs::read(self.path(name)).unwrap();
        fs::remove_file(self.path(name)).unwrap();
        bytes
    }

    fn names(&self) -> String {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names.join(" ")
    }

    fn start(&self, mut command: Command, words: &str) -> Outcome {
        outcome(command.current_dir(self.0.path()).args(words.split_whitespace()), TABLE)
    }

    #[track_caller]
    fn succeeds(&self, command: Command, words: &str) -> String {
        let ran = self.start(command, words);
        assert_eq!((ran.status, ran.errors.as_str()), (0, ""), "{words}");
        String::from_utf8(ran.output).unwrap()
    }

    #[track_caller]
    fn fails(&self, arguments: &str, status: i32, message: &str) -> Vec<u8> {
        let ran = self.start(loopc(), &format!("run -O0 p.loop -- {arguments}"));
        assert!(ran.status == status && ran.errors.contains(message), "{arguments}: {ran:?}");
        ran.output
    }

    #[track_caller]
    fn halves(&self, command: Command, words: &str) {
        assert_eq!(self.succeeds(command, &format!("{words} out.npy in.csv:a,2-3 -")), "2 by 3\n3.0\n12.0\n0.0\n");
        assert_eq!(self.take("out.npy"), fixture("halves"));
    }
}

fn every_way_to_run_writes_the_same_files() {
    let folder = Folder::with(HALVE);
    for level in ["-O0", "-O1", "-O2 --parallel", "-O3"] {
        folder.halves(loopc(), &format!("run {level} p.loop --"));
    }
    folder.succeeds(loopc(), "build p.loop");
    folder.halves(Command::new(folder.path("p")), "");
    folder.succeeds(loopc(), "build p.loop --emit c -o p.c");
    folder.succeeds(Command::new("cc"), "-Wall -Wextra -Werror p.c -o p -lm");
    folder.halves(Command::new(folder.path("p")), "");

    let interpret = |last: &str| {
        let arguments = [&folder.path("out.npy"), "-", "-", last].map(String::from);
        let ran = testing::interpret("p.loop", HALVE.as_bytes(), &arguments, TABLE.as_bytes()).unwrap();
        assert_eq!(folder.names().contains("out.npy"), ran.status == 0);
        let compiled = testing::compile("p.loop", HALVE.as_bytes(), "-O0").unwrap();
        let elsewhere = [&folder.path("other.npy"), "-", "-", last];
        assert_eq!(ran, compiled.run(&elsewhere, TABLE.as_bytes()));
        ran.status
    };
    assert_eq!(["--pad=2", "--status=-1", "--status=3", "--pad=0"].map(interpret), [70, 70, 3, 0]);
    assert_eq!(folder.take("out.npy"), fixture("halves"));
}

fn aarch64_writes_the_same_files() {
    let folder = Folder::with(HALVE);
    folder.succeeds(loopc(), "build p.loop --target aarch64");
    if cfg!(target_arch = "aarch64") {
        folder.halves(Command::new(folder.path("p")), "");
    } else {
        folder.halves(Command::new("qemu-aarch64"), "-L /usr/aarch64-linux-gnu ./p");
    }
}

fn each_format_is_written_as_its_own_tools_write_it() {
    let folder = Folder::with(
        "fn main(a: [h, w]u16, b: mut [h, w]u16, flags: mut [w]bool, zero: f32, odd: mut [1]f32) {
            for i in 0..h { for j in 0..w { b[i, j] = a[i, j] * 100; flags[j] = j != 1; } }
            odd[0] = zero / zero;
        }",
    );
    for (name, bytes) in [
        ("b.csv", &b"0,100,200\n300,400,500\n"[..]),
        ("b.TSV", b"0\t100\t200\n300\t400\t500\n"),
        ("b.txt", b"0 100 200\n300 400 500\n"),
        ("b.pgm", b"P5\n3 2\n65535\n\0\0\0\x64\0\xC8\x01\x2C\x01\x90\x01\xF4"),
    ] {
        folder.succeeds(loopc(), &format!("run -O0 p.loop -- - {name} --flags flags.npy --zero 0 --odd odd.npy"));
        assert_eq!(folder.take(name), bytes);
        assert_eq!(folder.take("flags.npy"), fixture("flags"));
        assert!(folder.take("odd.npy").ends_with(&0x7FC0_0000_u32.to_le_bytes()));
    }
}

fn large_files_are_whole_or_refused() {
    let folder = Folder::with(HALVE);
    let column = |step: usize| (0..30_000).map(|k| format!("{}.0\n", k * step)).collect::<String>();
    folder.write("in.csv", column(4));
    folder.succeeds(loopc(), "run p.loop -- half.npy in.csv /dev/null");
    folder.succeeds(loopc(), "run p.loop -- quarter.csv half.npy /dev/null");
    assert!(folder.take("quarter.csv") == column(1).as_bytes());
    let whole = folder.take("half.npy");
    folder.write("cut.npy", &whole[..whole.len() - 1]);
    folder.fails("- cut.npy -", 65, "the file is cut off: [30000, 1]f64 takes 240000 bytes, but only 239999 follow");
}

fn nothing_is_written_unless_all_goes_well() {
    let folder = Folder::with(HALVE);
    folder.write("out.npy", "before");
    symlink("/dev/full", folder.path("full.csv")).unwrap();
    assert_eq!(folder.fails("out.npy in.csv - --status 3", 3, ""), b"2 by 3\n");
    folder.fails("out.npy in.csv sums.csv --status -1", 70, "assertion failed");
    folder.fails("out.npy in.csv full.csv", 74, "full.csv: error: cannot write `sums` to it: No space left on device");
    folder.write("long.txt", "1\n".repeat(5000));
    for (script, message) in [
        ("ulimit -f 1; exec \"$0\" run p.loop -- out.npy long.txt sums.csv", "File too large"),
        ("exec \"$0\" run p.loop -- out.npy in.csv sums.csv > /dev/full", "cannot write to standard output"),
    ] {
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).arg(loopc().get_program());
        let ran = folder.start(shell, "");
        assert!(ran.status == 74 && ran.errors.contains(message), "{ran:?}");
    }
    assert_eq!(folder.names(), "full.csv in.csv long.txt out.npy p.loop");
    assert_eq!(folder.take("out.npy"), b"before");
}

fn a_replaced_file_keeps_its_link_and_its_permissions() {
    let folder = Folder::with(HALVE);
    symlink("in.csv", folder.path("link.csv")).unwrap();
    fs::set_permissions(folder.path("in.csv"), fs::Permissions::from_mode(0o600)).unwrap();
    folder.succeeds(loopc(), "run -O0 p.loop -- link.csv in.csv /dev/null");
    assert_eq!(fs::metadata(folder.path("in.csv")).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(folder.take("in.csv"), b"0.0,0.5,1.0\n1.5,2.0,2.5\n");
    assert_eq!(folder.names(), "link.csv p.loop");
}

fn unsuitable_paths_are_refused_before_the_run() {
    let folder =
        Folder::with("fn main(a: [n, m]u8, b: [n, m]u8, c: mut [n - 3]u8, d: mut [n, n, n]u8) { println(1); }");
    fs::create_dir(folder.path("folder.npy")).unwrap();
    folder.write("one.txt", "1");
    folder.write("colour.pgm", "P3 1 1 255 7 7 7");
    for (arguments, status, message) in [
        ("in.csv", 2, "--a  [n, m]u8  a file to read: .npy, .pgm, .csv, .tsv, .txt or -\n"),
        ("in.xlsx - - d.npy", 2, "\"in.xlsx\" cannot hold a: [n, m]u8: its name must end in .npy"),
        ("in.csv - 100 d.npy", 2, "\"100\" cannot hold c"),
        ("in.csv - c.pgm d.npy", 2, "a PGM holds two dimensions of u8 or u16"),
        ("in.csv - - d.csv", 2, "a text table has one or two dimensions"),
        ("- - - d.npy", 2, "a and b cannot both use \"-\""),
        ("in.csv - d.npy ./d.npy", 2, "c and d cannot both use \"./d.npy\""),
        ("in.csv - - absent/d.npy", 74, "absent/d.npy: error: cannot write `d` to it: its folder does not exist"),
        ("in.csv - - folder.npy", 74, "Is a directory"),
        ("absent.csv - - d.npy", 74, "absent.csv: error: cannot read `a` from it: No such file"),
        ("folder.npy - - d.npy", 74, "Is a directory"),
        ("colour.pgm - - d.npy", 65, "colour.pgm: error: this is a colour image"),
        ("colour.pgm:1 - - d.npy", 2, "\"colour.pgm:1\" cannot hold a: [n, m]u8: columns can be chosen only from"),
        ("absent.npy:1 - - d.npy", 2, "columns can be chosen only from a text table"),
        ("in.csv - c.csv:1 d.npy", 2, "columns can be chosen only from a text table that is read"),
        ("in.csv - -:1 d.npy", 2, "columns can be chosen only from a text table that is read"),
        ("absent.csv:a - - d.npy", 74, "absent.csv: error: cannot read `a` from it: No such file"),
        ("in.csv:d - - d.npy", 2, "in.csv: error: no column is named \"d\""),
        ("-:1 -:2 - d.npy", 2, "a and b cannot both use \"-\""),
        ("/dev/zero - - d.npy", 65, "this is not a text table"),
        (
            "in.csv one.txt - d.npy",
            65,
            "one.txt: error: the file's shape is [1, 1], but `b` is [n, m]u8, which here is [2, 3]",
        ),
        ("in.csv - - d.npy", 70, "p.loop: error: array size -1 is negative: `c` is [n - 3]u8"),
    ] {
        assert_eq!(folder.fails(arguments, status, message), b"");
    }
}

fn a_colon_starts_a_choice_unless_a_file_has_the_whole_name() {
    let folder = Folder::with("fn main(a: [n, m]u8, out: mut [1]u8) { print(\"{}\", a); out[0] = 0; }");
    folder.write("in.csv:b.csv", "7,8\n");
    folder.write("12:30.csv", "h:m,x\n9,text\n");
    for (arguments, printed) in [
        ("in.csv:c,a", "2 0\n5 3"),
        ("--a=in.csv:2", "1\n4"),
        ("in.csv:b.csv", "7 8"),
        ("in.csv:b.csv:2", "8"),
        ("12:30.csv:h:m", "9"),
        ("/dev/stdin:b", "1\n4"),
    ] {
        let words = format!("run -O0 p.loop -- {arguments} --out in.csv:out.csv");
        assert_eq!(folder.succeeds(loopc(), &words), printed);
        assert_eq!(folder.take("in.csv:out.csv"), b"0\n");
    }
}

fn the_number_of_arrays_is_limited() {
    let source = |count| format!("fn main({}) {{}}", "_: mut [1]u8, ".repeat(count));
    let ran = testing::compile("p.loop", source(100).as_bytes(), "-O2").unwrap().run(&["-"; 100], b"");
    assert_eq!(ran.output, b"0\n".repeat(100));
    let refused = testing::compile("p.loop", source(101).as_bytes(), "-O2").err().unwrap();
    assert!(refused.contains("`main` takes at most 100 arrays"), "{refused}");
}

fn bench_compares_the_files_and_leaves_none() {
    let folder = Folder::with(HALVE);
    let table = folder.succeeds(loopc(), "bench p.loop --runs 1 --against cc -- out.npy -:c,a --sums=sums.csv");
    assert!(table.contains("outputs agree"), "{table}");
    assert_eq!(folder.names(), "in.csv p.loop");
}
