use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::ir::peg::testing::{Case, Stage, count};
use crate::ir::peg::{Role, Stmt};

/// The calls that remain in the program, which must run as the interpreter does.
fn calls_left(source: &str) -> usize {
    let case = Case::new(source);
    case.run(&["0", "1", "9"]);
    let functions = case.after(Stage::Inline).0.functions;
    functions.values().map(|function| count(&function.body, |stmt| matches!(stmt, Stmt::Call(_)))).sum()
}

#[test]
fn a_small_function_is_inlined_and_dropped() {
    let mut case = Case::new("fn twice(x: i64) -> i64 { return 2 * x; } fn main(n: i64) { println(twice(twice(n))); }");
    assert_eq!(case.function(Stage::Inline).role, Role::Unused);
    case.options.disabled.push(Pass::Inline);
    assert_eq!(case.function(Stage::Inline).role, Role::Private);
}

#[test]
fn last_calls_become_a_loop() {
    let left = |function: &str| calls_left(&format!("{function} fn main(n: i64) {{ println(f(n, 6)); }}"));
    assert_eq!(left("fn f(a: i64, b: i64) -> i64 { if b == 0 { return a; } return f(b, a % b); }"), 0);
    assert_eq!(left("fn f(a: i64, b: i64) -> i64 { if a < 1 { return b; } return a * f(a - 1, b); }"), 0);
    let two_ways = "fn f(a: i64, b: i64) -> i64 {
        if a < 1 { return b; } if a % 2 == 0 { return f(a / 2, b + 1); } println(a); return f(a - 1, b) ^ a; }";
    assert_eq!(left(two_ways), 0);
    assert_ne!(left("fn f(a: i64, b: i64) -> i64 { if a < 1 { return b; } return a - f(a - 1, b); }"), 0);
    assert_ne!(left("fn f(a: i64, b: i64) -> f64 { if a < 1 { return 1; } return 0.1 * f(a - 1, b); }"), 0);
    assert_ne!(left("fn f(a: i64, b: i64) -> i64 { if a < 1 { return b; } let r = f(a - 1, b); return r * r; }"), 0);
}

#[test]
fn a_last_call_must_pass_the_same_arrays() {
    let left = |arguments: &str| {
        calls_left(&format!(
            "fn f(k: i64, a: mut [s]i64, b: mut [s]i64) {{ if k > 0 {{ a[k % s] += b[0] + k; f(k - 1, {arguments}); }} }}
            fn main(n: i64) {{ var a: [3]i64; var b: [3]i64; f(n, a, b); println(a); println(b); }}"
        ))
    };
    assert_eq!(left("a, b"), 0);
    assert_ne!(left("b, a"), 0);
}

#[test]
fn a_small_recursive_function_is_inlined_into_itself() {
    let source =
        "fn f(n: i64) -> i64 { if n < 2 { return n; } return f(n - 1) + f(n - 2); } fn main(n: i64) { println(f(n)); }";
    assert_eq!(calls_left(source), 2);
    let remarks = Case::new(source).after(Stage::Inline).1;
    assert!(remarks.iter().any(|remark| remark.verdict == Verdict::Applied && remark.message.contains("into itself")));
}

#[test]
fn a_cheap_last_call_may_go_far_deeper_than_the_stack() {
    let source = "
        fn f(n: i64, sum: i64) {
            if n == 0 { println(sum); return; }
            if n == 7 { println(n); }
            f(n - 1, sum + (n & 3));
        }
        fn main(n: i64) { f(n, 0); }";
    let outcome = crate::compile("deep.loop", source).unwrap().run(&["400000000"], &[]);
    assert_eq!((outcome.status, &outcome.output[..]), (0, &b"7\n600000000\n"[..]));
}

#[test]
fn a_large_function_is_inlined_where_constants_fold_it_away() {
    let work: String = (1..40).map(|k| format!("y = y * {} ^ y >> {};", 2 * k + 1, k % 7 + 1)).collect();
    let left = |mode: &str| {
        calls_left(&format!(
            "fn f(x: i64, mode: i64) -> i64 {{ var y = x; if mode > 0 {{ {work} }} return y + 1; }}
            fn main(n: i64) {{ println(f(n, {mode})); println(f(n + 1, n)); }}"
        ))
    };
    assert_eq!((left("0"), left("1")), (1, 2));
}

#[test]
fn constants_pass_into_and_out_of_a_call_that_stays() {
    let has_remark = |arguments: &str, result: &str, text: &str| {
        let case = Case::new(&format!(
            "fn f(k: i64, by: i64) -> i64 {{ for i in 0..k % 4 {{ println(f({arguments}) / by); }} return {result}; }}
            fn main(n: i64) {{ println(f(n, 3) + 1); }}"
        ));
        case.run(&["0", "3"]);
        case.after(Stage::Inline).1.iter().any(|remark| remark.message.contains(text))
    };
    assert!(has_remark("i, by", "k * 7", "specialized") && !has_remark("i, by + 1", "k * 7", "specialized"));
    assert!(has_remark("i, by", "10", "result") && has_remark("i, by", "k", "result"));
    assert!(!has_remark("i, by", "k * 7", "result"));
}
