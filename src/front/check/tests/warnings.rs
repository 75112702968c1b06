//! What earns a warning, and what looks alike and must not.

use crate::front::check::check_source;

/// Each warning, after the text that it underlines.
fn warnings(source: &str) -> Vec<String> {
    let warnings = check_source(source.as_bytes()).unwrap().warnings;
    warnings.iter().map(|warning| format!("{}: {}", warning.span.unwrap().of(source), warning.message)).collect()
}

fn in_body(statements: &str) -> Vec<String> {
    warnings(&format!(
        "const T: [2]i64 = [1, 2]; fn f(a: mut [n]i64, b: mut [n + 1, 3]i64) {{ b[0, 0] = 1; {statements} }}"
    ))
}

#[test]
fn unused_names_are_found() {
    let source = "const LIMIT = 1; const USED = 2; const _SPARE = 3;
        fn alone(k: i64) { alone(k); }
        fn by_axiom(x: i64) -> i64 { return x; } axiom same(x: i64): by_axiom(x) => x;
        export fn size(a: [n]u8, b: [n]u8, out: mut [n]u8, _c: i64) -> i64 { out[0] = 1; return n; }
        fn main(seed: i64) {
            let x = 1; let x = USED; var total = 0; var cells: [4]u8; var spare: [4]u8;
            for t in 0..x { total += 1; cells[0] = 1; }
        }";
    let expected = [
        "LIMIT: `LIMIT` is never used",
        "alone: `alone` is never called",
        "b: `b` is never used",
        "seed: `seed` is never used",
        "x: `x` is never used",
        "total: `total` is assigned, but never read",
        "cells: `cells` is assigned, but never read",
        "spare: `spare` is never used",
    ];
    assert_eq!(warnings(source), expected);
}

#[test]
fn an_index_that_cannot_be_right_is_found() {
    for (statements, index) in [
        ("a[n] = 0;", "n"),
        ("a[-1] = 0;", "-1"),
        ("a[len(a)] = 0;", "len(a)"),
        ("let m = n + 2; b[m - 1, 0] = 0;", "m - 1"),
        ("b[0, 3] = 0;", "3"),
        ("println(b[n + 1, ..]);", "n + 1"),
        ("a[0] = T[2u8];", "2u8"),
    ] {
        assert_eq!(in_body(statements), [format!("{index}: this index is always out of bounds")]);
    }
    assert_eq!(
        in_body("for i in 0..=n { a[i] = b[i, 0]; }"),
        ["i: this index is out of bounds at the loop's greatest value"]
    );
    assert_eq!(
        in_body("for i in 0..n { a[i] = a[i - 1]; }"),
        ["i - 1: this index is out of bounds at the loop's least value"]
    );
}

#[test]
fn an_index_that_may_be_right_is_left_alone() {
    for statements in [
        "a[n - 1] = b[n, 2] + a[5];",
        "var m = n; m -= 1; a[m] = 0;",
        "let n = n - 1; a[n] = 0;",
        "for i in 0..=n { if i < n { a[i] = 0; } }",
        "for i in 0..=n { if i == n { break; } a[i] = 0; }",
        "for i in 0..=n { b[i, 0] = if i < n { a[i] } else { 0 }; }",
        "for i in 0..=n { while i < n && a[i] > 0 { } }",
        "for i in 0..=n { for _ in i..n { a[i] = 0; } }",
        "for i in 0..n step 2 { a[i + 1] = 0; }",
    ] {
        assert_eq!(in_body(statements), [""; 0], "{statements}");
    }
}
