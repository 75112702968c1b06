//! Each diagnostic as the user sees it. Every source has one fault, and must give exactly one error.

use insta::assert_snapshot;

use super::{check_with_axioms, report};
use crate::base::diagnostic::render_files;

fn reports<S: AsRef<[u8]>>(sources: impl IntoIterator<Item = S>) -> String {
    let one = |source| {
        let report = report(source);
        assert_eq!(report.lines().filter(|line| line.starts_with("error")).count(), 1, "{report}");
        report
    };
    sources.into_iter().map(one).collect::<Vec<_>>().join("\n")
}

/// Each line is a whole program.
fn programs(lines: &str) -> String {
    reports(lines.trim().lines().map(str::trim))
}

/// Each line is the body of a function that has a few names at hand.
fn bodies(lines: &str) -> String {
    let head = "const K = 2; fn f(a: mut [n]f64, b: [n, n]i32, k: i32, x: f64, c: bool) { var total = 0;";
    reports(lines.trim().lines().map(|line| format!("{head}\n{}\n}}", line.trim())))
}

#[test]
fn encodings() {
    let utf16 = |order: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    assert_snapshot!(reports([
        utf16(u16::to_le_bytes, "\u{FEFF}fn main() {}"),
        utf16(u16::to_le_bytes, "fn main() {}"),
        utf16(u16::to_be_bytes, "fn main() {}"),
        b"\xFF\xFE\0\0f\0\0\0".to_vec(),
        b"fn main() {\r\n    println(\"gr\xFC\xDF\");\r\n}".to_vec(),
        b"\x7FELF\x02\x01\x01\0\0\0\xB7\x03".to_vec(),
        b"fn main() { \x1B[2J }".to_vec(),
        "\u{FEFF}fn main() { /* é */\tlet ü = 1; }".into(),
        "fn main() {\r\r    let\u{200B} x = 1; }".into(),
    ]));
}

#[test]
fn tokens() {
    assert_snapshot!(bodies(
        r#"
        println(“hello”);
        let y = ‘a’;
        let y = x − 1;
        let y = x × 2;
        let y = x ≤ 2;
        for i in 0…n { }
        let y = x @ 2;
        println("open);
        let y = 'a;
        /* open
        println("\q");
        let y = 'é';
        println('hello');
        let y = 1.;
        let y = .5;
        let y = 1.0f;
        let y = 0b12;
        "#
    ));
}

#[test]
fn syntax() {
    assert_snapshot!(bodies(
        r"
        let y = 1
        let y = 1 2;
        let y = (1 + ;
        let y = min(1, 2;
        let y: = 1;
        let step = 1;
        total + 1;
        5 = total;
        let y = 1 < k < 3;
        let y = if c { 1 };
        if c { };
        const M = 3;
        if c {
        "
    ));
}

#[test]
fn habits_in_bodies() {
    assert_snapshot!(bodies(
        r"
        let y = b[0][1];
        total++;
        ++total;
        total--;
        let y = total++;
        for (i = 0; i < n; i++) { }
        for i in range(n): total += 1;
        for i in 0...n { }
        let y = c and c;
        let y = c or c;
        let y = not c;
        if c { } elif c { }
        if c: total = 1;
        if (c) total = 1;
        if total = 1 { }
        if total === 1 { }
        total == 1;
        y: i64 = 1;
        let y = x ** 2;
        let y = c ? 1 : 2;
        let y = ~k;
        let y = a.len();
        let y = (f64) k;
        let y: double = 1;
        int y = 1;
        let mut y = 1;
        loop { }
        println!(1);
        swap(&k, &k);
        k, x = x, k;
        let y = std::PI;
        for i in (0..n).rev() { }
        var t[3];
        var t: [3][3]f64;
        var t: [f64; 3];
        var t: [2]f64 = {1, 2};
        # a comment
        let y = True;
        let y = size(a);
        let y = inf;
        println(a[1:2]);
        let y = a(0);
        printf(1);
        "
    ));
}

#[test]
fn habits_in_items() {
    assert_snapshot!(programs(
        r"
        #include <stdio.h>
        import math
        def main():
        int main() { return 0; }
        let N = 10;
        println(1);
        const int N = 10;
        const N = 10
        fn f(int n) { }
        fn f(a: &[f64]) { }
        fn f(mut a: [n]f64) { }
        fn f(): i64 { return 1; }
        fn f(x: i64) -> i64 { x }
        fn f() { } }
        fn f()
        "
    ));
}

#[test]
fn names() {
    assert_snapshot!(bodies(
        r"
        let y = totl;
        fresh = 1;
        let y = sqr(x);
        let y = _;
        let y = f;
        let y = 1; y = 2;
        k = 1;
        n = 1;
        K = 1;
        b[0, 0] = 1;
        for i in 0..n { i += 1; }
        let y: i64;
        var y;
        continue;
        "
    ));
}

#[test]
fn types() {
    assert_snapshot!(bodies(
        r#"
        let y = x * k;
        total = k + 1;
        if k { }
        while 1 { }
        let y = k * 0.5;
        let y: u8 = -1;
        let y = 1e39f32;
        let y = 9223372036854775808;
        let y = x ^ 2;
        let y = c + c;
        let y = sqrt(k);
        a[0] <<= 1;
        let y = k as bool;
        let y = c as f64;
        let y = if c { k } else { x };
        let y = "text";
        let y = -a;
        let y = x[0];
        let y = a[x];
        let y = -b[0];
        return 1;
        "#
    ));
}

#[test]
fn calls_and_formats() {
    assert_snapshot!(bodies(
        r#"
        let y = min(1);
        let y = println();
        abs(x);
        assert(c, k);
        f(b, b, k, x, c);
        f(x, b, k, x, c);
        println(k, x);
        println("%d", k);
        println("{} {}", k);
        println("{k}");
        println("{");
        println("{:.2000}", x);
        println("{:.2}", k);
        println("{:x}", a);
        println("{:c}", k);
        "#
    ));
}

#[test]
fn views_and_their_built_ins() {
    assert_snapshot!(bodies(
        r#"
        let y = -a[1..2];
        println(b[1]);
        println(a[1..=]);
        println(a[x..]);
        f(b[0], b, k, x, c);
        let y = len(k);
        let y = len(b, 2);
        let y = len(b, total);
        len(a);
        swap(a, total);
        swap(a, b[1]);
        swap(total, 1);
        let y = to_bits(k);
        let y = from_bits(x);
        let y = i32::EPSILON;
        total = PI;
        println("{:05}", c);
        println("{:e}", k);
        println("{:e}", "text");
        println("{:20000}", k);
        "#
    ));
}

#[test]
fn items() {
    assert_snapshot!(programs(
        r"
        fn f() { } const f = 1;
        fn abs(x: i64) -> i64 { return x; }
        fn f(x: i64, x: i64) { }
        fn f(x: mut i64) { x = 1; }
        fn f(x: i64 = 1) { }
        fn f(a: []f64) { a[0] = 1; }
        fn f(a: [n]i64, b: [a[0]]i64) { }
        fn f(a: [g()]i64) { } fn g() -> i64 { return 1; }
        fn f(a: mut [n]i64, b: [n]i64) { f(a, a); }
        fn f(a: mut [n]i64, b: [m]i64) { f(a[..2], a[1..3]); }
        fn f(c: bool) -> i64 { if c { return 1; } }
        fn f() -> i64 { return; }
        fn main() -> i64 { return 0; }
        fn main(a: mut [n]f64) { }
        fn main(a: [n]f64 = 0) { }
        fn main(n: i64 = 1, m: i64 = n) { }
        const A = B + 1; const B = A;
        const A = 1 / (2 - 2);
        const T: [1]i64 = [1]; const A = T[1];
        const A = read_i64();
        const T = [1, 2];
        const T: [2]i64 = 0;
        const T: [1]i64 = [[1]];
        const T: [2, 2]i64 = [[1, 2], [3]];
        const T: [-1]i64 = [];
        fn f(n: i64) { var a: [n]i64 = [1]; }
        "
    ));
}

#[test]
fn axioms() {
    assert_snapshot!(programs(
        r"
        axiom half(x: i64): x / 2 => x >> 1;
        axiom zero(x: f64): x + 0 => x;
        axiom order(a: f32, b: f32, c: f32): a + b + c <=> a + (b + c) where abs(a) < 9 && abs(b) < 9 && abs(c) < 9;
        axiom grows(x: u8): x + 1 > x => true;
        axiom rare(x: i64): x == 123456789 => false;
        axiom plain(): 1 => 2;
        axiom own(x: i64): x / x => 1;
        axiom safe(x: i64): g(x) => g(x); fn g(x: i64) -> i64 { assert(x != 2); return x; }
        axiom sides(x: i64, y: i32): x => y;
        axiom loud(x: i64): g(x) => x; fn g(x: i64) -> i64 { h(); return x; } fn h() { println(); }
        axiom first(): g(T) => 1; const T: [1]i64 = [1]; fn g(a: [n]i64) -> i64 { return a[0]; }
        "
    ));
}

#[test]
fn files_of_axioms_are_named() {
    let program = "fn twice(x: i64) -> i64 { return 2 * x; }";
    let shown = |second: &str| {
        let files = [("t.loop", program), ("true.loop", "axiom a(x: i64): twice(x) => x + x;"), ("more.loop", second)];
        let files = files.map(|(name, text)| (name, text.as_bytes()));
        let errors = check_with_axioms(files[0].1, &[files[1].1, files[2].1]).unwrap_err();
        render_files(&files, &errors, false)
    };
    let faulty = ["\n\naxiom b(x: i64): twice(x) => x;", "const N = 1;", "axiom a(): 1 => 1;", "axiom b(", "\0"];
    assert_snapshot!(faulty.map(shown).join("\n"));
}

#[test]
fn one_run_finds_each_fault_once() {
    assert_snapshot!(report(
        "fn first(n: i64) -> i64 {
    let a = n +;
    for i in 0..n {
        total++;
        let b = 2
    }
    let c = (1;
    return a;

fn second() {
    let lost = missing + 1;
    let sum: i32 = lost * first(2);
    println(sum + 1.5);
}
"
    ));
}

#[test]
fn generics() {
    assert_snapshot!(programs(
        "
        fn root<T>(x: T) -> T { return sqrt(x); } fn main() { root(2.0); root(2); }
        fn root<T>(x: T) -> T { return sqrt(x); } fn norm<U>(x: [n]U) -> U { return root(x[0]); } fn f(x: [n]u8) { norm(x); }
        export fn low<T>(x: T) -> T { return x & 1; }
        export fn sum<T>(x: [n]T) -> T { var s = 0.0; s += x[0]; return x[0]; }
        fn uncalled<T>(x: T) -> T { return y; }
        fn dot<T>(x: [n]T, y: [n]T) {} fn f(x: [n]f32, y: [n]f64) { dot(x, y); }
        fn scale<T>(k: T, x: [n]T) {} fn f(x: [n]f32, k: f64) { scale(k, x); }
        fn sum<T>(x: [n]T) {} fn f(k: f64) { sum(k); }
        fn low<T: u8 | i32>(x: T) {} fn f() { low(1.5f32); }
        fn work<T, U>(x: T) {} fn f() { work(1); }
        fn work<T, U>(x: T) {} fn f() { work::<f32>(1); }
        fn f() { let y = sqrt::<f32>(1); }
        fn f(x: [n]T, y: [n]T) {}
        fn f<Real>(x: Real) { var y: real; }
        fn f(p: Point) {}
        fn f<T, T>() {}
        fn f<T: Float>(x: T) {}
        fn f<T>(x: T) -> T { return T(1); }
        fn f<T>(x: T) -> T { return T; }
        fn f<A, B, C, D, E, F, G, H, I>() {}
        fn main<T>() {}
        const T: [1, 2]u8 = [[1, 2]]; const N = len(T[.., 0]);
        export fn f<T>(x: T) {} fn f_f64() {}
        export fn f<A: i8 | u8 | i16, B, C, D, E, F, G, H>() {}
        fn f() { g<f32>(1); }
        fn f() { let y = g<f32>(1); }
        fn f<T>() { let y = g<T>(1); }
        "
    ));
}

#[test]
fn several_results() {
    let with_ends =
        |line: &str| format!("fn ends(x: [n]f64) -> (f64, f64) {{ return (x[0], x[n - 1]); }}\n{}", line.trim());
    let lines = "fn f(x: [n]f64) { let both = ends(x); }
        fn f(x: [n]f64) { let (a, b, c) = ends(x); }
        fn f(x: [n]f64) { let (a, b) = x[0]; }
        fn f(x: [n]f64) { let (a, a) = ends(x); }
        fn f(x: [n]f64) { var k = 0; var y = 0.0; (y, k) = ends(x); }
        fn f(x: [n]f64) { let (a, b): (f64, f64) = ends(x); }
        fn f(x: [n]f64) { let a, b = ends(x); }
        fn f() { let pair = (1, 2); }
        fn f() -> (i64, i64) { return (1, 2, 3); }
        fn f() -> (i64, i64) { return 1, 2; }
        fn f() -> (i64, i64) { return; }
        fn f() -> (i64, i64) {}
        fn f() -> i64 { return (1, 2.5); }
        fn f() -> i64, i64 {}
        fn f() -> [3]f64 {}
        fn f(pair: (f64, f64)) {}
        fn main() -> (i32, i32) { return (0, 0); }";
    let too_many = format!("fn f() -> ({}) {{}}", "u8, ".repeat(65));
    assert_snapshot!(reports(lines.lines().map(with_ends).chain([too_many])));
}

#[test]
fn strided_views_and_whole_assignments() {
    assert_snapshot!(bodies(
        "
        let column = b[.., 0]; column[0] = 1;
        let t: [2]f64 = [1, 2]; let part = t[1..]; part = 0;
        var row = b[0];
        a = b[0];
        a = k;
        a = [1, 2];
        var m: [n, n]f64; m += a;
        a = b;
        a = a + 1;
        a[1..] &= 1;
        let y = b[.., 0] + 1;
        let y = b[.., .., 0];
        let y = transpose(b) + 1;
        transpose(b);
        let y = transpose(b)[0, 1];
        let y = transpose(b, 1);
        let y = reshape(a);
        let y = reshape(a, -1, 3);
        let y = reshape(a, (2, 3));
        let y = reshape(x, 1);
        let y = a[0..n step 2];
        let y = b[:, 0];
        var m: [n, n]f64; f(m[.., 0], b, k, x, c); swap(m[.., 0], m);
        let t: [len(transpose(b))]i64 = [1];
        "
    ));
}

#[test]
fn overlapping_arguments() {
    let with_add =
        |call: &str| format!("fn add(x: mut [n]f64, y: [n]f64) {{}}\nfn f(a: mut [n, n]f64, i: i64) {{ {call}; }}");
    assert_snapshot!(reports(
        ["add(a[i], a[i])", "add(a[i], a[.., 0])", "add(a[0, i..i + 2], a[0, i + 1..i + 3])"].map(with_add)
    ));
}

#[test]
fn types_from_bare_numbers() {
    let with_data = |body: &str| format!("fn f(a: mut [n]f32) -> f32 {{\n{body}\nreturn 0; }}");
    let bodies = [
        "var s = 0.0; s += a[0];",
        "var s = 0; s += a[0];",
        "var s = 0.0; s = s + a[0];",
        "let h = 0.5; a[0] = 2 * h;",
    ];
    assert_snapshot!(reports(bodies.map(with_data)));
}

#[test]
fn structs_and_methods() {
    let items = programs("struct Point { x: f64, y: f64 }\nenum Colour { Red }\nimpl Point {}\nfn f(v: Vec<f64>) {}");
    let statements = bodies(
        "
        let p = Point { x: 1, y: 2 };
        let y = p.x;
        let y = pair.0;
        let y = x.sqrt();
        let y = x.max(1);
        let y = b.shape[0];
        let y = b.T;
        let y = a.sum();
        let y = a.copy();
        a.fill(0);
        let y = np.zeros(n);
        let y = np.exp(x);
        ",
    );
    assert_snapshot!(items + "\n" + &statements);
}
