//! Which files a command may replace, and `-` for standard output.

use std::fs;
use std::os::unix::fs::symlink;

use libtest_mimic::Trial;

use crate::cli::{Folder, assert_fails, printed};

pub fn trials() -> Vec<Trial> {
    trials![
        a_persons_file_is_never_replaced,
        a_source_is_never_replaced,
        what_loopc_wrote_is_replaced,
        a_dash_is_standard_output,
    ]
}

const KERNEL: &str = "export fn five(x: i64) -> i64 { return x * 5 + x; } fn main() { println(five(7)); }";

fn contents(folder: &Folder) -> Vec<(Vec<u8>, String)> {
    folder.names().into_iter().map(|name| (folder.read(&name), name)).collect()
}

fn a_persons_file_is_never_replaced() {
    for (name, words) in [
        ("k.py", "build k.loop --emit python"),
        ("libk.so", "build k.loop --emit python"),
        ("k.h", "build k.loop --emit obj"),
        ("k.o", "build k.loop --emit obj"),
        ("libk.h", "build k.loop --emit lib"),
        ("x.h", "build k.loop --emit lib -o x.so"),
        ("x.inc", "build k.loop --emit header -o x.inc"),
        ("x.c", "build k.loop --emit c -o x.c"),
        ("x.py", "build k.loop -o x.py"),
        ("k", "build k.loop"),
        ("x.h", "explain k.loop --svg x.svg --html x.h"),
    ] {
        let folder = Folder::new().with("k.loop", KERNEL).with(name, "# mine\n/* Written by loopc. */\n");
        let before = contents(&folder);
        assert_fails(&folder.loopc(words), 1, &format!("loopc did not write `{name}`"));
        assert_eq!(contents(&folder), before, "{words}");
    }
}

fn a_source_is_never_replaced() {
    let folder = Folder::new().with("k.loop", &format!("use \"used\";\n{KERNEL}")).with("used", "").with("laws", "");
    for (target, link) in [("square.loop", "link"), ("square.loop", "k.h"), ("used", "k.py")] {
        symlink(target, folder.path(link)).unwrap();
    }
    let before = contents(&folder);
    for words in [
        "build k.loop -o square.loop",
        "build k.loop --emit c -o link",
        "build k.loop --emit header -o square.loop",
        "build k.loop --emit lib -o square.loop",
        "build k.loop --emit obj",
        "build k.loop --emit python",
        "build k.loop -o ./used",
        "build k.loop --axioms laws -o laws",
        "explain k.loop --svg new.svg --html square.loop",
        "explain k.loop --svg link",
        "bench k.loop --svg square.loop",
    ] {
        assert_fails(&folder.loopc(words), 1, "would overwrite the source");
        assert_eq!(contents(&folder), before, "{words}");
    }
}

fn what_loopc_wrote_is_replaced() {
    // As version 0.1.0 began them, the header with the line ends that git may give it.
    let header = "/* Written by loopc.\r\n *\r\n * Each function returns 0";
    let module = "\"\"\"Functions compiled by loopc. Arrays are NumPy's, and are used in place; sizes come from their";
    let folder = Folder::new().with("k.h", header).with("k.py", module).with("k.c", "");
    for name in ["first", "second"] {
        let source = format!("export fn {name}() {{}} fn main(a: [n]f64) {{ println(a); }}");
        fs::write(folder.path("k.loop"), source).unwrap();
        for options in ["", "--emit obj", "--emit python", "--emit c -o k.c"] {
            printed(folder.loopc(&format!("build k.loop {options}")));
        }
        for file in ["k.h", "k.o", "k.py", "libk.so", "k.c"] {
            assert!(String::from_utf8_lossy(&folder.read(file)).contains(name), "{file}");
        }
    }
}

fn a_dash_is_standard_output() {
    let folder = Folder::new().with("k.loop", KERNEL);
    for words in ["exe", "obj", "lib", "header", "asm", "c"]
        .map(|kind| format!("build k.loop --emit {kind} -o"))
        .into_iter()
        .chain(["explain k.loop --html".into(), "explain k.loop --svg".into()])
    {
        let elsewhere = Folder::new().with("k.loop", KERNEL);
        printed(elsewhere.loopc(&format!("{words} ./-")));
        assert!(folder.loopc(&format!("{words} -")).output == elsewhere.read("-"), "{words}");
    }
    assert!(printed(folder.loopc("bench k.loop --runs 1 --svg -")).starts_with("<svg"));
    assert_fails(&folder.loopc("build k.loop --emit python -o -"), 2, "two files");
    assert_fails(&folder.loopc("explain k.loop --html - --svg -"), 2, "different outputs");
    assert_fails(&folder.loopc("bench k.loop --svg - --json"), 2, "`--json` needs standard output");
    assert_eq!(folder.names(), ["k.loop", "square.loop"]);
}
