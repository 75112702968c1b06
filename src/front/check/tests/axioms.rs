//! Which axioms are proved, which are refuted, and which are left open.

use super::{check_with_axioms, output, report};

const FUNCTIONS: &str = "
fn spin(x: u64) -> u64 { var y = x; while y % 2 == 1 && y > 1 << 63 && y % 1000003 == 77 { y += 0; } return 0; }
fn times(x: i64, n: i64) -> i64 { var s = 0; for _ in 0..n { s += x; } return s; }
fn share(x: i64, n: i64) -> i64 { return x / n; }
fn ones(x: u16) -> u16 { var n: u16 = 0; var y = x; while y != 0 { y &= y - 1; n += 1; } return n; }
fn mix(x: u32) -> u32 { return x * 0x9E37_79B1 ^ x >> 15; }
fn rare(x: u32) -> u32 { return (mix(mix(x)) == 12345) as u32; }
fn checked(x: u32) -> u32 { assert(rare(x) == 0); return 0; }
";

fn is_used(axiom: &str) -> bool {
    let program = check_with_axioms(FUNCTIONS.as_bytes(), &[axiom.as_bytes()]).unwrap();
    let is_warned_of = program.warnings.iter().any(|warning| warning.file == 1);
    assert_eq!(is_warned_of, program.axioms[0].doubt.is_some(), "{axiom}");
    !is_warned_of
}

#[test]
fn the_prover_proves_axioms_over_wide_types() {
    for axiom in [
        "axiom half(x: i64): x / 2 => x >> 1 where x >= 0;",
        "axiom rest(x: i32, y: i32): x % y <=> x - x / y * y;",
        "axiom one(x: f32): x * 1 => x;",
        "axiom turn(x: f64, y: f64): x + y => y + x;",
        "axiom product(x: i64, n: i64): times(x, n) => x * n where n > 0;",
        "axiom quotient(x: i64, n: i64): share(x, n) => x / n where n > 0;",
    ] {
        assert!(is_used(axiom), "{axiom}");
    }
}

#[test]
fn few_inputs_are_all_tried() {
    assert!(is_used("axiom count(x: u16): ones(x) => popcount(x) as u16;"));
    assert!(is_used("axiom sum(a: u8, b: i8, c: bool): (a ^ b as u8) + 2 * (a & b as u8) => a + b as u8 where c;"));
    let one_in_all = "axiom a(x: i16): (x * x * x ^ x >> 3) == (-20011 * -20011 * -20011 ^ -20011 >> 3) => false;";
    assert!(report(one_in_all).contains("is false for x = "));
}

#[test]
fn an_open_axiom_is_used_only_where_it_is_trusted() {
    // The values differ, a call traps, or a call never ends: each for inputs too rare to find.
    for axiom in
        ["axiom a(x: u32): rare(x) => 0;", "axiom a(x: u32): checked(x) => 0;", "axiom a(x: u64): spin(x) => 0;"]
    {
        assert!(!is_used(axiom), "{axiom}");
        assert!(is_used(&format!("trusted {axiom}")), "{axiom}");
    }
    assert!(report("trusted axiom half(x: i64): x / 2 => x >> 1;").contains("is false for x = -1"));
}

#[test]
fn the_constants_and_tables_of_callees_are_tried() {
    // The recursion keeps the prover from finding the value.
    let outer = "fn f(x: i64, n: i64) -> i64 { if n > 0 { return f(x, n - 1); } return g(x); } axiom a(y: i64, x: i64): f(x, 1) + y => y;";
    for inner in [
        "fn g(x: i64) -> i64 { return (x == 250000) as i64; }",
        "const T: [2]i64 = [5, 250000]; fn g(x: i64) -> i64 { return (x == T[1]) as i64; }",
    ] {
        assert!(report(format!("{outer} {inner}")).contains("x = 250000"), "{inner}");
    }
}

#[test]
fn trusted_is_still_a_name() {
    let source =
        "const trusted = 2; trusted axiom a(trusted: i64): trusted + 0 => trusted; fn main() { println(trusted); }";
    assert_eq!(output(source), "2\n");
}
