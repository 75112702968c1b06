//! `loopc validate` on LLVM's IR: the files that it takes, its messages, and runs of a real clang.

use std::fs;

use libtest_mimic::Trial;
use serde_json::Value;

use crate::cli::Folder;
use crate::tools::{ROOT, Tool, loopc, outcome};

pub fn trials() -> Vec<Trial> {
    let mut all = trials![
        the_manual_shows_a_planted_fault_as_it_is_reported,
        ir_reads_the_same_as_people_save_it,
        an_unknown_names_its_lines_and_values,
        bad_ir_and_bad_commands_are_refused,
    ];
    all.extend(Tool::Clang.needed_by(trials![proves_what_the_installed_clang_makes]));
    all
}

fn stored(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/tests/pairs/clang/{name}")).unwrap()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

fn the_manual_shows_a_planted_fault_as_it_is_reported() {
    let command = "validate tests/pairs/clang/largest.loop tests/pairs/clang/largest-wrong.ll";
    let ran = outcome(loopc().args(command.split(' ')), "");
    let manual = fs::read_to_string(format!("{ROOT}/docs/validation.md")).unwrap();
    assert!(ran.status == 1 && manual.contains(&format!("$ loopc {command}\n{}```", text(&ran.output))), "{ran:?}");
}

fn ir_reads_the_same_as_people_save_it() {
    let ir = stored("largest-wrong.ll");
    let verdicts = |ir: &str| {
        Folder::new().with("a.loop", &stored("largest.loop")).with("b.ll", ir).loopc("validate a.loop b.ll").output
    };
    assert!(verdicts(&ir).starts_with(b"largest: different"));
    for saved in [format!("\u{feff}{ir}"), ir.replace('\n', "\r\n"), ir.replace('\n', "\r"), ir.trim_end().into()] {
        assert_eq!(verdicts(&saved), verdicts(&ir));
    }
}

fn an_unknown_names_its_lines_and_values() {
    let source = "fn f(x: u64, y: u64) -> u64 {\n    return x / y * y / y;\n}\n";
    let ir = "define i64 @fn_f(i64 %x, i64 %y) {\n  %q = udiv i64 %x, %y\n  ret i64 %q\n}\n";
    let folder = Folder::new().with("a.loop", source).with("b.ll", ir);
    let ran = folder.loopc("validate a.loop b.ll");
    let note = "note: `f`: the results were not proved equal\n    a.loop:2: (y * (x / y)) / y\n    b.ll:3: x / y\n";
    assert!(ran.status == 3 && ran.output == b"f: unknown\n" && ran.errors == note, "{ran:?}");
    let json: Value = serde_json::from_slice(&folder.loopc("validate a.loop b.ll --json").output).unwrap();
    assert_eq!(json["functions"][0]["places"][1], serde_json::json!({"file": "b.ll", "line": 3}));
    assert_eq!(json["functions"][0]["values"][1], "x / y");
}

fn bad_ir_and_bad_commands_are_refused() {
    let cases = [
        ("\nint main() {}", "square.loop b.ll", 1, "b.ll:2: expected a function"),
        ("define void @f() {\n  ret void\n", "square.loop b.ll", 1, "b.ll:1: this function has no closing `}`"),
        ("target datalayout = \"E-m:e\"", "square.loop b.ll", 1, "little-endian"),
        ("d\0e\0f\0", "square.loop b.ll", 1, "not UTF-8"),
        ("", "square.loop b.ll", 1, "no function name in common"),
        ("", "square.loop missing.ll", 1, "cannot read `missing.ll`"),
        ("", "b.ll square.loop", 1, "comes after the program"),
        ("", "square.loop --against no-such-clang", 1, "`no-such-clang` was not found"),
        ("", "square.loop --against false", 1, "needs a clang"),
        ("", "square.loop --against clang --save-ir square.loop", 1, "would overwrite the source"),
        ("", "square.loop b.ll --against clang", 2, "cannot be used with"),
        ("", "square.loop", 2, "required"),
    ];
    for (ir, arguments, status, message) in cases {
        let ran = Folder::new().with("b.ll", ir).loopc(&format!("validate {arguments}"));
        assert!(ran.status == status && ran.errors.contains(message), "{arguments}: {ran:?}");
    }
}

fn proves_what_the_installed_clang_makes() {
    let source = "export fn scale<T: f32 | i64>(a: mut [n]T, k: T) { for i in 0..n { a[i] *= k; } }
        export fn ends(a: [n]i32) -> (i32, i32) { var s: i32 = 0; for i in 0..n { s += a[i]; } return (s, a[0]); }
        export fn sum_to(n: i64) -> i64 { var s = 0; for i in 0..n { s += i; } return s; }
        fn main() { println(sum_to(4)); }";
    let folder = Folder::new().with("a.loop", source);
    let ran = folder.loopc("validate a.loop --against clang --save-ir a.ll");
    let verdicts: Vec<&str> = text(&ran.output).lines().collect();
    assert!(ran.status == 0 && verdicts.len() == 4 && verdicts.contains(&"scale<f32>: equal"), "{ran:?}");
    assert_eq!(folder.loopc("validate a.loop a.ll"), ran);
}
