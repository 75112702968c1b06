use serde_json::{Value, json};

use super::{Report, View};
use crate::base::style::Colour;
use crate::config::flags::parse_options;
use crate::front::source::Source;

const CPU: &str = "--target x86_64 --cpu x86-64-v4";

fn report(text: &str, flags: &str) -> Report {
    let source = Source::new("m.loop", text);
    let tree = source.check(Colour(false)).unwrap_or_else(|errors| panic!("{errors}"));
    Report::new(&source, &tree, &parse_options(&format!("{CPU} {flags}")).unwrap()).0
}

fn rows(text: &str, flags: &str) -> Vec<Value> {
    report(text, flags).json(&View::default())["loops"].as_array().unwrap().clone()
}

/// The one row of a function with this body.
fn row(body: &str, flags: &str) -> Value {
    let arrays = "x: mut [n]f64, y: [n]f64, k: [n]i64, c: mut [n]i64, a: [n, n]f64";
    let recursive = "fn depth(k: i64) -> f64 { if k < 2 { return 1; } return depth(k - 1) / depth(k - 2); }";
    let text = format!("export fn f({arrays}) -> f64 {{ var s = 0.0;\n{body}\nreturn s; }}\n{recursive}");
    let [row] = rows(&text, flags).try_into().unwrap_or_else(|rows| panic!("{rows:#?}"));
    row
}

#[test]
fn a_blocker_names_the_true_cause() {
    for (body, cause, named) in [
        (
            "for i in 0..n { if y[i] > 0 { x[i] = depth(k[i]); } }",
            "call",
            "`depth`, which is not inlined (it is recursive)",
        ),
        ("for i in 0..n { println(y[i]); }", "output", "prints"),
        ("for i in 0..n { x[i] = read_f64(); }", "input", "reads input"),
        ("for i in 0..n { s += y[i]; }", "float-sum", "`s`"),
        ("for i in 0..n { s = s * s + y[i]; }", "dependence", "`s`"),
        ("for i in 1..n { x[i] = x[i - 1] * y[i] + 1; }", "dependence", "`x["),
        ("for i in 0..n { c[k[i]] += 1; }", "dependence", "updates `c`"),
        ("var at = 0; while at >= 0 { at = k[at]; s += 1; }", "dependence", "each load from `k`"),
        ("for i in 0..n { x[i] = a[i, 0]; }", "stride", "`a` down a column"),
        ("for i in 0..n { c[i] = k[i] / c[i]; }", "division", "divides"),
    ] {
        let row = row(body, "");
        assert!(row["cause"] == cause && row["blocker"].as_str().unwrap().contains(named), "{body}: {row:#}");
    }
}

#[test]
fn a_flag_is_advised_only_where_it_changes_the_loop() {
    let sum = "for i in 0..n { s += y[i]; }";
    assert!(row(sum, "")["advice"].as_str().unwrap().contains("--fast-math"));
    let freed = row(sum, "--fast-math");
    assert!(freed["lanes"].as_u64() > Some(1) && freed["blocker"].is_null() && freed["advice"].is_null(), "{freed:#}");

    let held = "var h = 1; for i in 0..n { h = h * h + k[i]; s += h as f64; }";
    assert_eq!((&row(held, "")["cause"], &row(held, "--fast-math")["lanes"]), (&json!("dependence"), &json!(1)));
    let text = format!("export fn f(k: [n]i64) -> f64 {{ var s = 0.0; {held} return s; }}");
    assert!(!report(&text, "").json(&View::default()).to_string().contains("fast-math"));

    let map = "for i in 0..n { x[i] = 2 * y[i]; }";
    for (flags, advised) in [("-O0", "`-O2`"), ("-O1", "`-O2`"), ("--disable simd", "`--disable`")] {
        assert!(row(map, flags)["advice"].as_str().unwrap().contains(advised));
        let print = row("for i in 0..n { println(y[i]); }", flags);
        assert!(print["cause"] == "output" && print["flags"] == json!([]), "{print:#}");
    }
    assert_eq!((&row(map, "")["flags"], &row(map, "--parallel")["threads"]), (&json!(["--parallel"]), &json!(true)));
}

#[test]
fn checks_are_those_that_the_loop_still_makes() {
    let gather = "for i in 0..n { x[i] = y[k[i]]; }";
    assert_eq!(row(gather, "")["checked"], json!([{ "line": 2, "column": 24, "text": "y" }]));
    let counts = ["-O0", "-O2", "--unchecked"].map(|flags| row(gather, flags)["checks"].clone());
    assert_eq!(counts, [3, 1, 0]);
}

#[test]
fn a_loop_is_found_in_whatever_it_became() {
    let product = "export fn f(c: mut [n, n]f64, a: [n, n]f64, b: [n, n]f64) {
        for i in 0..n {
            for j in 0..n {
                for k in 0..n { c[i, j] += a[i, k] * b[k, j]; }
        }}}";
    let row = &rows(product, "")[0];
    assert_eq!(
        (&row["line"], &row["lanes"], &row["across"]),
        (&json!(4), &json!(8), &json!({ "line": 3, "loop": "j" }))
    );
    assert_eq!(row["tiles"].as_array().unwrap().len(), 3);

    let mixed = "export fn f(y: mut [n]f32, x: [n + 3]f32) {
        var t: [n]f32;
        for i in 0..n {
            for d in 0..3 { t[i] += x[i + d]; }
        }
        for i in 0..n { y[i] = t[i] * t[i]; }
        if false { for _ in 0..if n > 2 { n } else { 2 } { y[0] = 1; } }
    }";
    let found: Vec<_> =
        rows(mixed, "").iter().map(|it| json!([it["line"], it["lanes"], it["fused_with"], it["cause"]])).collect();
    assert_eq!(
        found,
        [json!([4, 16, [{ "line": 6 }], null]), json!([6, 16, [{ "line": 4 }], null]), json!([7, 1, [], "unused"])]
    );
}

#[test]
fn the_instances_of_a_generic_loop_share_a_row_and_an_assignment_has_one() {
    let text = "export fn scale<T>(x: mut [n]T, k: T) { for i in 0..n { x[i] *= k; } }
        fn sum<T>(x: [n]T) -> T { var s: T; for i in 0..n { s += x[i]; } return s; }
        export fn f(a: mut [n, n]f64, k: [n]i32) -> (f64, i32) {
            a[1] = 2;
            println(a[0, ..]);
            return (sum(a[0]), sum(k));
        }";
    let [scale, sum, fill] = rows(text, "").try_into().unwrap();
    assert_eq!((&scale["function"], &scale["vectors"]), (&json!("scale"), &json!({ "f32": 16, "f64": 8 })));
    assert!(sum["lanes"].as_u64() > Some(1) && sum["blocker"].as_str().unwrap().contains("scalar version"), "{sum:#}");
    assert_eq!((&fill["line"], &fill["loop"], &fill["lanes"]), (&json!(4), &json!("a ="), &json!(8)));
}

#[test]
fn a_counter_without_a_name_is_given_none() {
    let text = "export fn f(a: [n]i64) -> i64 {
        var c = 1;
        for i in 0..n {
            c += a[i];
            for _ in 0..8 { c = (c >> 1) ^ (c << 3); }
        }
        return c;
    }";
    let all = report(text, "").text(&View { verbose: true, ..View::default() }, Colour(false));
    assert!(!all.contains("`round`") && all.contains("needs `c` from the one before"), "{all}");
}

#[test]
fn generated_loops_keep_the_names_and_lets_and_are_whole() {
    let long = (0..40).map(|k| format!(" + x[i + {k}]")).collect::<String>();
    let text = format!(
        "export fn f(y: mut [n]f64, x: [n + 40]f64, w: [2]f64) {{
            let gain = w[0] * 2;
            let bias = w[1];
            for i in 0..n / 2 {{ let wave = x[i] * gain; y[i] = wave * wave + bias{long}; }}
        }}"
    );
    let all = report(&text, "").text(&View::default(), Colour(false));
    let listing = all.split_once("for i in 0..(n / 2) {").unwrap_or_else(|| panic!("{all}")).1;
    for part in ["let wave = x[i] * gain;", "y[i] = wave * wave + bias + x[i]", "x[i + 39];"] {
        assert!(listing.contains(part) && !listing.contains("..."), "no {part} in {all}");
    }
}

const MIRROR: &str = "\u{feff}fn mirror(a: mut [n]i64, b: mut [n]i64) {\r
    for i in 0..n { a[i] = i * 5; }\r
    for j in 0..n { b[j] = a[n - 1 - j]; }\r
}
export fn both(a: mut [n]i64, b: mut [n]i64) {
\tmirror(a, b); // \x1b[31m
}
";

#[test]
fn text_has_the_table_then_the_refusals_then_what_was_applied() {
    let plain = report(MIRROR, "--disable simd,unroll,check-removal,memory -O2").text(&View::default(), Colour(false));
    assert!(plain.starts_with("m.loop: 2 innermost loops, 0 in vectors, 2 scalar\n\nline  function  loop"), "{plain}");

    let report = report(MIRROR, "");
    let text = report.text(&View::default(), Colour(false));
    let parts = [
        "   2  mirror    i     8",
        "Refusals that matter",
        "- fusion (lines 2, 3), illegal",
        "witness: (i = 1) of the loop at line 2 must reach `a` before (j = 0) of the loop at line 3, where n = 2",
        "Applied",
        "6 |     mirror(a, b); // \u{fffd}[31m",
        "`--verbose` adds",
    ];
    let places = parts.map(|part| text.find(part).unwrap_or_else(|| panic!("no {part} in {text}")));
    assert!(places.is_sorted() && !text.contains("eqsat"), "{text}");
    assert!(report.text(&View { verbose: true, ..View::default() }, Colour(false)).contains("+ eqsat"));
}

#[test]
fn a_view_narrows_the_table_and_the_remarks() {
    let report = report(MIRROR, "");
    let json = report.json(&View { line: Some(3), ..View::default() });
    assert_eq!(json["loops"].as_array().unwrap().iter().map(|row| &row["line"]).collect::<Vec<_>>(), [3]);
    let remarks = json["remarks"].as_array().unwrap();
    assert!(remarks.iter().all(|remark| remark["lines"].as_array().unwrap().contains(&json!(3))));
    let fusion = remarks.iter().find(|remark| remark["pass"] == "fusion").unwrap();
    assert_eq!(
        (&fusion["function"], &fusion["applied"], &fusion["reason"]),
        (&json!("mirror"), &json!(false), &json!("illegal"))
    );
    assert_eq!(
        fusion["witness"],
        json!({ "array": "a", "source": { "i": 1 }, "sink": { "j": 0 }, "symbols": { "n": 2 } })
    );

    let view = |name: &str| View { function: Some(name.into()), ..View::default() };
    let json = report.json(&view("both"));
    assert!(
        json["loops"] == json!([]) && json["remarks"].as_array().unwrap().iter().all(|it| it["function"] == "both")
    );
    assert_eq!(
        report.check(&view("miror")).unwrap_err(),
        "`m.loop` has no function `miror`; the nearest name is `mirror`"
    );
    assert!(report.check(&View { line: Some(99), ..View::default() }).is_err());
}
