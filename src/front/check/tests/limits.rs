//! Large programs pass, and those past a limit are refused in a few lines.

use super::{output, report};
use crate::base::diagnostic::MAX_ERRORS;
use crate::front::check::MAX_SOURCE_BYTES;
use crate::front::syntax::{MAX_DEPTH, MAX_NESTING};

/// A quarter of the compiler's stack, so that the front end is shown to leave room.
fn on_large_stack<T: Send + 'static>(test: fn() -> T) -> T {
    std::thread::Builder::new().stack_size(256 << 20).spawn(test).unwrap().join().unwrap()
}

fn printing(expr: &str) -> String {
    format!("fn main() {{ let x = 1; print({expr}); }}")
}

fn nested(open: &str, inside: &str, close: &str, levels: usize) -> String {
    format!("{}{inside}{}", open.repeat(levels), close.repeat(levels))
}

fn else_ifs(arms: usize) -> String {
    let chain: String = (0..arms).map(|k| format!("if x == {k} {{ print({k}); }} else ")).collect();
    format!("fn main() {{ let x = {}; {chain} {{ }} }}", arms - 1)
}

#[test]
fn programs_at_the_limits_run() {
    on_large_stack(|| {
        assert_eq!(output(&printing(&format!("x{}", "+x".repeat(MAX_DEPTH - 1)))), MAX_DEPTH.to_string());
        assert_eq!(output(&printing(&format!("{}0.5", "1/2+".repeat(4_999)))), "2500.0");
        assert_eq!(output(&printing(&nested("(", "x", ")", MAX_NESTING - 2))), "1");
        assert_eq!(output(&printing(&format!("{}{{ 7 }}", "if x == 0 { 1 } else ".repeat(5_000)))), "7");
        assert_eq!(output(&else_ifs(MAX_DEPTH)), (MAX_DEPTH - 1).to_string());
        assert_eq!(output(&format!("fn main() {}", nested("{", "print(1);", "}", MAX_NESTING - 1))), "1");
    });
}

#[test]
fn long_tables_and_chains_of_constants_need_no_stack() {
    let cells: String = (0..50_000).map(|k| format!("{k},")).collect();
    assert_eq!(output(&format!("const T: [50000]i32 = [{cells}]; fn main() {{ print(T[49999]); }}")), "49999");
    let chain: String = (0..15_000).map(|k| format!("const C{k} = C{} + 1;", k + 1)).collect();
    assert_eq!(output(&format!("{chain} const C15000 = 0; fn main() {{ print(C0); }}")), "15000");
}

#[test]
fn programs_past_the_limits_are_refused() {
    insta::assert_snapshot!(on_large_stack(|| {
        let sources = [
            printing(&nested("(", "x", ")", 100_000)),
            printing(&nested("-", "x", "", 2_000)),
            printing(&nested("if ", "x", "", 2_000)),
            printing(&nested("", "x", " + x", MAX_DEPTH)),
            else_ifs(MAX_DEPTH + 1),
            printing(&"y".repeat(100_000)),
            " ".repeat(MAX_SOURCE_BYTES + 1),
        ];
        sources.map(report).join("\n")
    }));
}

#[test]
fn a_flood_of_errors_is_cut_off() {
    for fault in ["let x = ;\n", "y = 1;\n"] {
        let report = report(format!("fn main() {{\n{}}}", fault.repeat(1_000)));
        assert_eq!(report.matches("error: ").count(), MAX_ERRORS + 1);
        assert!(report.contains(&format!("stopped after {MAX_ERRORS} errors")));
    }
}

#[test]
fn copies_and_views_past_their_limits_are_refused() {
    // Each call turns the types or exchanges two, which makes 8! lists of them.
    let types = "fn f<A, B, C, D, E, F, G, H>() {\nf::<B, C, D, E, F, G, H, A>(); f::<B, A, C, D, E, F, G, H>(); }
        fn main() { f::<i8, i16, i32, i64, u8, u16, u32, u64>(); }";
    let reshapes = "fn f(x: [n]i64) {\nlet pairs = reshape(x, n / 2, 2); f(pairs[.., 0]); }";
    let listed = |each: fn(usize) -> String| (0..65).map(each).collect::<Vec<_>>().join(",\n");
    let parts = format!(
        "fn f({}) {{}} fn g(a: mut [n, n]u8) {{ f({}); }}",
        listed(|k| format!("x{k}: mut [n]u8")),
        listed(|k| format!("a[{k}]"))
    );
    let first_error = |source| report(source).split("\n\n").next().unwrap().to_owned();
    insta::assert_snapshot!([types, reshapes, &parts].map(first_error).join("\n\n"));
}
