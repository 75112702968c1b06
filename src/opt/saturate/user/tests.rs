use crate::driver::pipeline;
use crate::front::check::check_source;
use crate::ir::peg::testing::{Case, count};
use crate::ir::peg::{Program, Stmt};

const FUNCTIONS: &str = "
fn flip(x: u32) -> u32 { var r: u32 = 0; for k in 0..32 { r |= (x >> k & 1) << (31 - k); } return r; }
fn swap(x: u32) -> u32 { return !x; }
fn triangle(n: i64) -> i64 { assert(n >= 0); var s = 0; for k in 0..=n & 63 { s += k; } return s; }
fn by_formula(n: i64) -> i64 { return (n & 63) * ((n & 63) + 1) / 2; }
";

struct Outcome {
    /// The calls that the stage leaves in `main`.
    calls: Vec<String>,
    remarks: String,
}

/// Also holds the compiled program to the interpreter.
fn apply(axioms: &str, body: &str) -> Outcome {
    let source = format!("{axioms}{FUNCTIONS}fn main(n: i64, m: i64) {{ let x = n as u32; let y = m as u32; {body} }}");
    let (case, tree) = (Case::new(&source), check_source(source.as_bytes()).unwrap());
    case.run_lowered(&pipeline::optimize(&tree, &case.options, None).program, &["0 0", "7 2", "-7 3", "5 -1", "9 9"]);
    let optimized = pipeline::optimize(&tree, &case.options, Some("axioms"));
    let remarks = optimized.remarks.iter().map(|remark| format!("{}\n", remark.message)).collect();
    Outcome { calls: calls_in_main(&optimized.program), remarks }
}

fn calls_in_main(program: &Program) -> Vec<String> {
    let body = &program.functions[program.main.unwrap()].body;
    let calls = |id| count(body, |stmt| matches!(stmt, Stmt::Call(call) if call.function == id));
    program.functions.iter().flat_map(|(id, function)| vec![function.name.to_string(); calls(id)]).collect()
}

#[track_caller]
fn check(axioms: &str, body: &str, calls: &[&str], remark: &str) {
    let outcome = apply(axioms, body);
    assert_eq!(outcome.calls, calls, "{body}\n{}", outcome.remarks);
    assert!(outcome.remarks.contains(remark), "{body}\n{}", outcome.remarks);
}

const TWICE: &str = "trusted axiom twice(x: u32): flip(flip(x)) => x;";
const HALF: &str = "axiom half(x: i64): x / 2 => x >> 1 where x >= 0;";

#[test]
fn calls_that_cancel_go() {
    check(TWICE, "println(flip(flip(x)));", &[], "used the axiom `twice`");
    check(TWICE, "var s = x; for _ in 0..m { s = flip(flip(s + 1)); } println(s);", &[], "used the axiom `twice`");
    check(TWICE, "let f = flip(x); println(f); println(flip(f));", &["flip"], "used the axiom `twice`");
    check(TWICE, "println(flip(flip(x) + 1));", &["flip"; 2], "`twice` was not used: nothing matches it");
}

#[test]
fn other_functions_are_inlined_first() {
    let axioms = format!("{TWICE} fn wrapped(x: u32) -> u32 {{ return flip(x + 0); }}");
    check(&axioms, "println(wrapped(wrapped(x)));", &[], "used the axiom `twice`");
}

#[test]
fn axioms_work_together_and_only_the_needed_ones_are_named() {
    let axioms = format!(
        "{TWICE} trusted axiom commute(x: u32): swap(flip(x)) <=> flip(swap(x)); axiom idle(x: u32): flip(x) => flip(x) | 0;"
    );
    let outcome = apply(&axioms, "println(flip(swap(flip(x))));");
    assert_eq!(outcome.calls, ["swap"]);
    for remark in ["used the axiom `twice`", "used the axiom `commute`", "`idle` was not used"] {
        assert!(outcome.remarks.contains(remark), "{}", outcome.remarks);
    }
}

#[test]
fn a_right_side_may_call() {
    let linear = "trusted axiom linear(a: u32, b: u32): flip(a ^ b) <=> flip(a) ^ flip(b);";
    check(linear, "println(flip(x) ^ flip(y));", &["flip"], "used the axiom `linear`");
    let in_loop = "var a: [4]u32; a[1] = x; for i in 0..3 { a[i] = flip(a[i + 1]) ^ flip(y); } println(a);";
    check(linear, in_loop, &["flip"], "used the axiom `linear`");
    check(linear, "println(flip(x ^ y));", &["flip"], "`linear` was not used: it led to nothing cheaper");
}

#[test]
fn a_call_that_may_not_have_run_is_not_reused() {
    let linear = "trusted axiom linear(a: u32, b: u32): flip(a) ^ flip(b) => flip(a ^ b);";
    check(linear, "var f = y; if n > 0 { f = flip(x); } println(f ^ flip(x));", &["flip"; 2], "nothing matches it");
}

#[test]
fn a_call_in_an_arm_of_the_right_side_stays_under_its_condition() {
    let axiom = "trusted axiom clamp(n: i64): clamped(n) => if n < 0 { 0 } else { triangle(n) };
        fn clamped(n: i64) -> i64 { var s = 0; for k in 0..=max(n, 0) & 63 { s += k; } return s; }";
    check(axiom, "println(clamped(n));", &["triangle"], "used the axiom `clamp`");
}

#[test]
fn a_condition_is_proved_from_bounds_branches_checks_and_counters() {
    for body in [
        "println((n & 255) / 2);",
        "if n > 0 { println(n / 2); }",
        "println(if n < 0 { m } else { n / 2 });",
        "assert(n + m >= 0); println((n + m) / 2);",
        "for i in 0..n { println(i / 2); }",
    ] {
        check(HALF, body, &[], "used the axiom `half`");
    }
    for body in ["println(n / 2);", "if n > 0 { println(n / 2); } println(n / 2);", "if m > 0 { println(n / 2); }"] {
        check(HALF, body, &[], "`half` was not used: its condition could not be proved");
    }
}

#[test]
fn a_condition_may_relate_two_values() {
    let small = "axiom small(a: u32, b: u32): a % b => a where a < b;";
    check(small, "if y > x { println(x % y); }", &[], "used the axiom `small`");
    check(small, "if y >= x { println(x % y); }", &[], "could not be proved");
}

#[test]
fn a_call_goes_only_where_the_condition_vouches_for_it() {
    let gauss = "trusted axiom gauss(n: i64): triangle(n) => by_formula(n) where n >= 0;";
    check(gauss, "if n >= 0 { println(triangle(n)); }", &["by_formula"], "used the axiom `gauss`");
    check(gauss, "let t = triangle(n); if n >= 0 { println(t); }", &["triangle"], "could not be proved");
    let positive = "trusted axiom positive(n: i64): triangle(n) >= 0 => true where n >= 0;";
    check(positive, "let t = triangle(n); if n >= 0 { println(t >= 0); }", &["triangle"], "used the axiom");
}

#[test]
fn a_division_keeps_its_trap() {
    check("trusted axiom own(y: i64): y / y => 1 where y != 0;", "println(m / m);", &[], "used the axiom `own`");
}

#[test]
fn no_function_is_made_to_call_itself() {
    let axiom = "axiom same(x: u32): flip(x) => again(x); fn again(x: u32) -> u32 { return flip(x); }";
    assert_eq!(apply(axiom, "println(flip(x));").calls, ["again"]);
}

#[test]
fn axioms_that_never_saturate_end() {
    let axioms = "trusted axiom grow(x: u32): flip(x) => flip(flip(flip(x + 1 - 1)));
        axiom assoc(a: i64, b: i64, c: i64): (a + b) + c <=> a + (b + c);
        axiom pad(a: i64, b: i64): a + b => (a + 1) + (b - 1);";
    check(axioms, "println(flip(x)); println(n + m + n * m + (n ^ m));", &["flip"], "`grow` was not used");
}

#[test]
fn an_axiom_that_cannot_be_matched_says_why() {
    check("axiom a(x: i64): x => x + 0;", "println(n);", &[], "no operator or call to look for");
    check("axiom a(x: i64, y: i64): x - x => y - y;", "println(n);", &[], "a variable that its left side lacks");
    check("const T: [2]i64 = [0, 1]; trusted axiom a(x: i64): x & 1 => T[x & 1];", "println(n);", &[], "reads a table");
}

#[test]
fn an_axiom_without_a_proof_is_not_used() {
    let untrusted = TWICE.strip_prefix("trusted ").unwrap();
    check(untrusted, "println(flip(flip(x)));", &[], "`twice` was not used: it is neither proved nor `trusted`");
}
