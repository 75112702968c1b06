use fastrand::Rng;

use super::{Effort, Equality, compare};
use crate::driver::pipeline::with_large_stack;
use crate::front::check::check_source;
use crate::ir::peg::testing::random;
use crate::ir::tree;

const CLANG_PAIRS: [&str; 2] =
    [include_str!("../../../tests/pairs/clang/before.loop"), include_str!("../../../tests/pairs/clang/after.loop")];
const PAIRS: [[&str; 2]; 2] = [
    [include_str!("../../../tests/pairs/before.loop"), include_str!("../../../tests/pairs/after.loop")],
    [include_str!("../../../tests/pairs/plain.loop"), include_str!("../../../tests/pairs/transformed.loop")],
];

/// Only the prover speaks, so no counterexample can hide a false proof.
const PROOF_ONLY: Effort = Effort { work: 100_000, first_tries: 0, later_tries: 0 };
const SEARCH_ONLY: Effort = Effort { work: 0, first_tries: 80, later_tries: 0 };

fn checked(source: &str) -> tree::Program {
    check_source(source.as_bytes()).unwrap_or_else(|errors| panic!("{errors:?} in\n{source}"))
}

fn verdicts(sources: [&str; 2], effort: Effort) -> Vec<(String, &'static str)> {
    with_large_stack(|| {
        let report = sources.map(checked);
        let report = compare(report.each_ref(), effort);
        report.verdicts.iter().map(|(function, verdict)| (function.name.to_string(), verdict.name())).collect()
    })
}

fn verdict(a: &str, b: &str, effort: Effort) -> &'static str {
    verdicts([a, b], effort)[0].1
}

#[test]
fn proves_or_refutes_every_pair() {
    for [a, b] in [PAIRS[0], PAIRS[1], CLANG_PAIRS] {
        let wanted = |name: &str| if name.starts_with("differ_") { "different" } else { "equal" };
        let mut found = verdicts([a, b], Effort { first_tries: 0, ..Effort::FULL });
        assert!(found.len() >= 15);
        found.retain(|(name, verdict)| *verdict != wanted(name));
        assert_eq!(found, []);
    }
}

#[test]
fn proves_nothing_that_is_false() {
    let traps = [
        ["fn f(x: i64) -> i64 { while x > 0 {} return 1; }", "fn f(x: i64) -> i64 { return 1; }"],
        ["fn f(x: i64) { while x > 0 {} }", "fn f(x: i64) { assert(x <= 0); }"],
        ["fn f() { while true { print(\"a\"); } }", "fn f() { while true { print(\"b\"); } }"],
        ["fn f(x: i64) { println(1); assert(x > 0); }", "fn f(x: i64) { assert(x > 0); println(1); }"],
        ["fn f(x: i64) { println(x); }", "fn f(x: i64) { println(x as u64); }"],
        ["fn f(a: [n]u8, b: [n]u8) {}", "fn f(a: [n]u8, b: [m]u8) {}"],
        ["fn f(a: [n, m]u8) -> bool { return n + 1 > 0; }", "fn f(a: [n, m]u8) -> bool { return true; }"],
        ["fn f() -> i64 { return read_i64() - read_i64(); }", "fn f() -> i64 { read_i64(); read_i64(); return 0; }"],
        ["fn f(x: f64) -> bool { return x == x; }", "fn f(x: f64) -> bool { return true; }"],
        ["fn f(x: i32) -> i64 { return (x + 1) as i64; }", "fn f(x: i32) -> i64 { return x as i64 + 1; }"],
        ["fn f() { while true { print(\"a\"); } }", "fn f() { while true {} }"],
        ["fn f(x: i64) { while x > 0 { assert(x != 7); } }", "fn f(x: i64) { while x > 0 {} }"],
        ["fn f(a: [n]u8) { for i in 0..=n { let _x = a[i]; } }", "fn f(a: [n]u8) { for i in 0..n { let _x = a[i]; } }"],
        [
            "fn f(a: mut [n]i64, x: i64, y: i64) -> i64 { a[0] = 1; a[(x << 61) + y] = 2; return a[0]; }",
            "fn f(a: mut [n]i64, x: i64, y: i64) -> i64 { a[0] = 1; a[(x << 61) + y] = 2; return if y == 0 { 2 } else { 1 }; }",
        ],
        ["fn f(x: i64) -> i64 { return f(x); }", "fn f(x: i64) -> i64 { return 0; }"],
        [
            "fn f(a: i64, b: i64) -> bool { var ran = false; for _ in a..=b { ran = true; } return ran; }",
            "fn f(a: i64, b: i64) -> bool { return a <= b && b - a + 1 != 0; }",
        ],
        [
            "fn f(n: i64) -> i64 { var i = 0; while i <= n { i += 1; } return i; }",
            "fn f(n: i64) -> i64 { return if n < 0 { 0 } else { n + 1 }; }",
        ],
        [
            "fn f(n: i64) -> i64 { var s = 0; for i in 0..n { s += i; } return s; }",
            "fn f(n: i64) -> i64 { return if n > 0 { n * (n - 1) / 2 } else { 0 }; }",
        ],
        [
            "fn f(a: mut [n, n]i64) { for i in 1..n { for j in 0..n - 1 { a[i, j] = a[i - 1, j + 1]; } } }",
            "fn f(a: mut [n, n]i64) { for j in 0..n - 1 { for i in 1..n { a[i, j] = a[i - 1, j + 1]; } } }",
        ],
        [
            "fn f(x: i64) -> i64 { return g(x); } fn g(x: i64) -> i64 { return if x == 7 { 1 } else { 0 }; }",
            "fn f(x: i64) -> i64 { return g(x); } fn g(x: i64) -> i64 { return 0; }",
        ],
    ];
    for [a, b] in traps {
        assert_eq!([verdict(a, b, PROOF_ONLY), verdict(a, a, PROOF_ONLY)], ["unknown", "equal"], "{a}\n{b}");
    }
}

#[test]
fn sees_through_rows_slices_and_swaps() {
    let by_rows = "fn f(a: mut [n, m]i64) { for i in 0..n { clear(a[i]); } }
        fn clear(row: mut [m]i64) { for j in 0..m { row[j] = 0; } }";
    let by_cells = "fn f(a: mut [n, m]i64) { for j in 0..m { for i in 0..n { a[i, j] = 0; } } }";
    assert_eq!(verdict(by_rows, by_cells, Effort::FULL), "equal");
    let printing = |slice: &str| format!("fn f(a: [4]i64) {{ println(a[{slice}]); }}");
    assert_eq!(verdict(&printing("1..3"), &printing("1..1 + 2"), PROOF_ONLY), "equal");
    assert_eq!(verdict(&printing("1..3"), &printing("0..2"), PROOF_ONLY), "unknown");
    let swapping = "fn f(x: i64) -> i64 { var a: [1]i64; var b: [1]i64; a[0] = x; swap(a, b); return b[0]; }";
    assert_eq!(verdict(swapping, "fn f(x: i64) -> i64 { return x; }", PROOF_ONLY), "equal");
}

#[test]
fn the_solver_suggests_inputs_that_no_search_would_find() {
    let sources = ["fn f(x: i64) -> bool { return x * 7 + 3 == 864192; }", "fn f(x: i64) -> bool { return false; }"];
    let programs = sources.map(checked);
    let report = compare(programs.each_ref(), Effort::FULL);
    assert!(matches!(report.verdicts[0].1, Equality::Different(_)));
    let text = report.text(["a.loop", "b.loop"]);
    assert!(text.starts_with("f: different\n    input: x = "), "{text}");
    assert!(text.ends_with("    a.loop: returns true\n    b.loop: returns false\n"), "{text}");
}

/// The source with one small change that still compiles, or with none where it was not found.
fn mutant(source: &str, rng: &mut Rng) -> String {
    const CHANGES: [[&str; 2]; 18] = [
        [" + ", " - "],
        [" * ", " + "],
        [" < ", " <= "],
        [" > ", " >= "],
        [" == ", " != "],
        [" += ", " = "],
        [" && ", " || "],
        ["0..", "1.."],
        ["0..", "rev 0.."],
        ["..n", "..=n"],
        ["..n", "..n - 1"],
        [" 1", " 2"],
        [" 0", " 1"],
        ["[i]", "[0]"],
        ["[i, j]", "[j, i]"],
        ["break", "continue"],
        ["a[", "b["],
        ["x", "y"],
    ];
    let mut tries = (0..40).filter_map(|_| {
        let [old, new] = CHANGES[rng.usize(..CHANGES.len())];
        let (at, _) = rng.choice(source.match_indices(old).collect::<Vec<_>>())?;
        Some(format!("{}{new}{}", &source[..at], &source[at + old.len()..]))
    });
    tries.find(|text| check_source(text.as_bytes()).is_ok()).unwrap_or_else(|| source.to_owned())
}

/// Two equal programs, of which the prover has to work for the first kind.
fn equal_programs(seed: u64, rng: &mut Rng) -> [String; 2] {
    if seed % 4 == 3 {
        return [(); 2].map(|()| random::program(seed).split("fn main").next().unwrap_or_default().to_owned());
    }
    let [a, b] =
        [PAIRS[0], PAIRS[1], CLANG_PAIRS][rng.usize(..3)].map(|file| file.split("\nfn ").skip(1).collect::<Vec<_>>());
    let alone: Vec<_> = a.iter().zip(b).filter(|(a, _)| !a.starts_with("same_inlining")).collect();
    let (a, b) = &alone[rng.usize(..alone.len())];
    [format!("fn {a}"), format!("fn {b}")]
}

/// `LOOPC_MUTANTS` sets the number of seeds.
#[test]
fn no_mutant_that_differs_is_proved_equal() {
    let seeds = std::env::var("LOOPC_MUTANTS").map_or(24, |count| count.parse().expect("a number"));
    let (mut proved, mut refuted) = (0, 0);
    for seed in 0..seeds {
        let rng = &mut Rng::with_seed(seed);
        let mut sources = equal_programs(seed, rng);
        let side = rng.usize(..2);
        sources[side] = mutant(&sources[side], rng);
        let [proofs, searches] = [PROOF_ONLY, SEARCH_ONLY].map(|effort| verdicts([&sources[0], &sources[1]], effort));
        for ((name, proof), (_, search)) in proofs.into_iter().zip(searches) {
            assert!(
                proof != "equal" || search != "different",
                "`{name}`, seed {seed}:\n{}\n{}",
                sources[0],
                sources[1]
            );
            proved += u64::from(proof == "equal");
            refuted += u64::from(search == "different");
        }
    }
    assert!(proved > seeds / 8 && refuted > seeds / 3, "{proved} proved and {refuted} refuted");
}
