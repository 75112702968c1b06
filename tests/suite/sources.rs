//! Programs of several files, warnings, `check --json` and `fmt`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::cli::{Folder, assert_fails, printed};

pub fn trials() -> Vec<Trial> {
    trials![
        a_file_is_read_once_and_from_beside_its_user,
        cycles_clashes_and_missing_files_are_reported,
        traps_errors_and_remarks_name_the_used_file,
        files_of_axioms_are_tried,
        an_unproved_axiom_is_warned_of,
        check_and_build_warn_and_run_does_not,
        check_writes_json,
        fmt_rewrites_checks_and_filters,
    ]
}

fn with_library() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("lib")).unwrap();
    folder
        .with("lib/base.loop", "\nfn inverse(x: i64) -> i64 { return 100 / x; }")
        .with("lib/more.loop", "use \"base.loop\";\nfn twice(x: i64) -> i64 {\n    return 2 * inverse(x);\n}")
        .with("app.loop", "use \"lib/more.loop\";\nfn main(x: i64) { println(twice(x) + inverse(1)); }")
}

fn a_file_is_read_once_and_from_beside_its_user() {
    let text = "use \"lib/more.loop\"; use \"./lib/../link.loop\"; fn main() { println(twice(5) + inverse(1)); }";
    let folder = with_library().with("diamond.loop", text);
    symlink("lib/base.loop", folder.path("link.loop")).unwrap();
    assert_eq!(printed(folder.shell("cd lib && loopc run ../diamond.loop")), "140\n");
    assert_fails(&folder.loopc("build app.loop -o lib/base.loop"), 1, "would overwrite the source");
}

fn cycles_clashes_and_missing_files_are_reported() {
    let folder = with_library().with("back.loop", "use \"t.loop\";").with("blind.loop", "const B = A;");
    for (text, message) in [
        ("use \"back.loop\";", "cycle: t.loop uses back.loop uses t.loop"),
        ("use \"t.loop\";", "cycle: t.loop uses t.loop"),
        ("use \"gone.loop\"; const A = FROM_THERE;", "cannot read `gone.loop`: No such file"),
        ("use \"lib/base\";", "the name needs its `.loop`"),
        ("use \"lib\";", "`lib` is not a regular file"),
        ("use \"\\0\";", "cannot read"),
        ("use \"lib/more.loop\"; const inverse = 1;", "the other is at t.loop:1:28"),
        ("use \"blind.loop\"; const A = 1;", "defined in t.loop, which this file does not `use`"),
        ("use lib;", "`use \"file.loop\";`"),
        ("fn f() { use \"lib/base.loop\"; }", "`use` stands outside functions"),
    ] {
        fs::write(folder.path("t.loop"), text).unwrap();
        let checked = folder.loopc("check t.loop");
        assert_fails(&checked, 1, message);
        assert_eq!(checked.errors.matches("error: ").count(), 1, "{}", checked.errors);
    }
}

fn traps_errors_and_remarks_name_the_used_file() {
    let folder = with_library();
    for command in ["loopc run -O0 app.loop 0", "loopc build app.loop && ./app 0"] {
        assert_eq!(folder.shell(command).errors, "lib/base.loop:2:40: error: division by zero\n");
    }
    assert!(printed(folder.loopc("explain app.loop")).contains("lib/more.loop:\n2 | fn twice"));
    let report: Value = serde_json::from_str(&printed(folder.loopc("explain --json app.loop"))).unwrap();
    let remark = report["remarks"].as_array().unwrap().iter().find(|remark| remark["function"] == "twice").unwrap();
    assert_eq!((&remark["files"], &remark["lines"]), (&json!(["lib/more.loop"]), &json!([3])));
    let folder = folder.with("lib/base.loop", "\nfn inverse(x: i64) -> i64 { return y; }");
    assert_fails(&folder.loopc("run app.loop 1"), 1, "lib/base.loop:2:36");
}

fn files_of_axioms_are_tried() {
    let folder = Folder::new()
        .with("true.loop", "axiom even(x: i64): square(-x) => square(x);")
        .with("false.loop", "\naxiom double(x: i64): square(x) => x + x;");
    assert_eq!(printed(folder.loopc("run square.loop --axioms true.loop --axioms true.loop")), "9\n");
    for command in ["check", "run", "build", "explain"] {
        let refused = folder.loopc(&format!("{command} square.loop --axioms true.loop --axioms false.loop"));
        assert_fails(&refused, 1, "false.loop:2:23");
        assert_fails(&refused, 1, "is false for x = 1: the left side is 1, and the right side is 2");
    }
    assert_fails(&folder.loopc("run square.loop --axioms gone.loop"), 1, "cannot read `gone.loop`");
}

fn an_unproved_axiom_is_warned_of() {
    let program = "fn f(n: i64) -> i64 { if n < 1 { return 0; } return f(n / 2); } fn main() { println(f(9)); }";
    let folder = Folder::new().with("f.loop", program).with("open.loop", "axiom zero(n: i64): f(n) => 0;");
    for command in ["check", "build", "run", "explain"] {
        let outcome = folder.loopc(&format!("{command} f.loop --axioms open.loop"));
        assert_eq!(outcome.status, 0, "{}", outcome.errors);
        assert_eq!(outcome.errors.matches("the axiom `zero` is not used").count(), 1, "{}", outcome.errors);
        assert!(outcome.errors.contains("open.loop:1:7"), "{}", outcome.errors);
    }
}

fn check_and_build_warn_and_run_does_not() {
    let folder = with_library().with("t.loop", "use \"lib/more.loop\";\nfn main() { let x = 1; }");
    for command in ["check t.loop", "build t.loop"] {
        let done = folder.loopc(command);
        assert_fails(&done, 0, "warning: nothing of this file is used\n --> t.loop:1:5");
        assert_fails(&done, 0, "warning: `x` is never used\n --> t.loop:2:17");
    }
    assert_eq!(printed(folder.loopc("run t.loop")), "");
}

fn check_writes_json() {
    let folder = Folder::new().with("a.loop", "fn f() {\n  /* é */ let unused = 1; }").with("b.loop", "const A = Pi;");
    let diagnostics = |files: &str, status: i32| {
        let checked = folder.loopc(&format!("check --json {files}"));
        assert_eq!((checked.status, checked.errors.as_str()), (status, ""));
        serde_json::from_slice::<Value>(&checked.output).unwrap()["diagnostics"].take()
    };
    assert_eq!(diagnostics("square.loop", 0), json!([]));
    let warning = json!({
        "severity": "warning", "file": "a.loop", "line": 2, "column": 15, "end_line": 2, "end_column": 21,
        "message": "`unused` is never used", "hint": "remove it, or name it `_unused` to keep it",
    });
    assert_eq!(diagnostics("a.loop", 0), json!([warning]));
    let errors = diagnostics("b.loop gone.loop", 1);
    assert_eq!([&errors[0]["severity"], &errors[0]["hint"]], ["error", "write `PI`"]);
    assert_eq!((&errors[1]["file"], &errors[1]["line"]), (&json!("gone.loop"), &Value::Null));
}

fn fmt_rewrites_checks_and_filters() {
    let (messy, tidy) = ("fn main(){println(1+x);}// why", "fn main() { println(1 + x); } // why\n");
    let folder = Folder::new().with("a.loop", messy).with("broken.loop", "fn  main( {");
    fs::set_permissions(folder.path("a.loop"), fs::Permissions::from_mode(0o750)).unwrap();
    let checked = folder.loopc("fmt --check square.loop a.loop");
    assert_eq!(
        (checked.status, &checked.output[..], &folder.read("a.loop")[..]),
        (1, &b"a.loop\n"[..], messy.as_bytes())
    );
    assert_eq!(printed(folder.shell("loopc fmt - < a.loop")), tidy);
    assert_fails(&folder.loopc("fmt broken.loop a.loop"), 1, "broken.loop:1:11");
    assert_eq!([folder.read("broken.loop"), folder.read("a.loop")], ["fn  main( {".as_bytes(), tidy.as_bytes()]);
    assert_eq!(folder.path("a.loop").metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(folder.names(), ["a.loop", "broken.loop", "square.loop"]);
}
