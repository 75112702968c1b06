//! Programs that aim at the ways in which C differs from the language. The C compiler's result must be the
//! interpreter's, with no warning, and with no undefined behaviour that the sanitizer can see.

use std::process::Command;

use crate::base::diagnostic::render;
use crate::base::semantics::Scalar;
use crate::front::check::check_source;
use crate::ir::interpret;

fn checked(source: &str) -> crate::ir::tree::Program {
    check_source(source.as_bytes())
        .unwrap_or_else(|errors| panic!("{}", render("t", source.as_bytes(), &errors, false)))
}

fn agrees_with_the_interpreter(source: &str) {
    agrees_with_arguments(source, "");
}

fn agrees_with_arguments(source: &str, arguments: &str) {
    let (program, arguments) = (checked(source), arguments.split_whitespace().map(String::from).collect::<Vec<_>>());
    let expected = interpret::run(&program, &arguments, &[], u64::MAX);
    assert_eq!(expected.status(), Some(0), "{:?}", expected.end);
    let folder = tempfile::tempdir().unwrap();
    let (file, executable) = (folder.path().join("t.c"), folder.path().join("t"));
    std::fs::write(&file, super::emit(&program)).unwrap();
    let flags = "-O0 -ffp-contract=off -Wall -Wextra -Werror -fsanitize=undefined,float-cast-overflow \
        -fno-sanitize=vla-bound -fsanitize-undefined-trap-on-error -lm -o";
    let built = Command::new("cc").arg(&file).args(flags.split(' ')).arg(&executable).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let ran = Command::new(&executable).args(&arguments).stdin(std::process::Stdio::null()).output().unwrap();
    let [found, expected] = [&ran.stdout, &expected.output].map(|bytes| String::from_utf8_lossy(bytes));
    found.lines().zip(expected.lines()).for_each(|(found, expected)| assert_eq!(found, expected));
    assert!(ran.status.success() && found == expected, "{}", ran.status);
}

#[test]
fn every_operator_on_the_edges_of_every_type() {
    let (mut items, mut main) = (String::new(), String::new());
    for ty in Scalar::ALL.into_iter().filter(|&ty| ty != Scalar::Bool) {
        let (least, greatest) = ty.limits();
        let common = "a + b; a - b; a * b; -a; - -a; a * 3 - 1; min(a, b); max(a, b); abs(a); a < b; a >= b; a == b; \
            a as i8; a as u16; a as i32; a as u32; a as i64; a as u64; a as f32; a as f64";
        let (values, own) = if ty.is_float() {
            (
                "0, -0, 0.1, -2.5, 3e9, 1e19, 1 / 0, 0 / 0".to_string(),
                "a / b; round(a); sqrt(a); fma(a, b, a); floor(a); a % b; copysign(a, b); pow(a, 2)",
            )
        } else {
            let own = "if b == 0 { 0 } else { a / b }; if b == 0 { 0 } else { a % b }; a % 7 * 9; a / 2 + b / 2; !a; \
                !a == b; a & b | a ^ 5; a << b; a >> b; (a - a + 1) << 65; rotl(a, b); rotr(a, b); popcount(a); clz(a); \
                ctz(a); (if a < b { 100 } else { 120 }) * 127 * 127 * 127 * 127 * 127 + a";
            (format!("0, 1, !0, 7, 100, {least}, {greatest}, {greatest} - 1"), own)
        };
        let prints: String =
            common.split(';').chain(own.split(';')).map(|e| format!("println(\"{ty} {{}}\", {e});")).collect();
        items += &format!("const V_{ty}: [8]{ty} = [{values}]; fn on_{ty}(a: {ty}, b: {ty}) {{ {prints}");
        items += "var c = a; c += b; c *= b; c -= a - b; println(c); }";
        main += &format!("on_{ty}(V_{ty}[i], V_{ty}[j]);");
    }
    agrees_with_the_interpreter(&format!("{items} fn main() {{ for i in 0..8 {{ for j in 0..8 {{ {main} }} }} }}"));
}

#[test]
fn floats_print_with_the_fewest_digits() {
    agrees_with_the_interpreter(
        "fn main() {
            var x = 5e-324; var y = 1e-45f32; var z = 1e-9;
            while x < 1 / 0 { println(x); x *= 2; }
            while y < 1 / 0 { println(\"{} {}\", y, -y * 1.25); y *= 2; }
            for _ in 0..30 { println(\"{} {} {}\", z, z / 3, z as f32); z *= 10; }
        }",
    );
}

#[test]
fn effects_keep_their_order() {
    agrees_with_the_interpreter(
        "fn next(a: mut [n]i64) -> i64 { a[0] += 1; print(\"<{}>\", a[0]); return a[0]; }
        fn peek(a: [n]i64) -> i64 { return a[0]; }
        fn three(x: i64, y: i64, z: i64) -> i64 { return x * 100 + y * 10 + z; }
        fn main() {
            var a: [40]i64; var m: [20, 20]i64;
            println(a[0] - next(a) * next(a) + peek(a));
            println(three(peek(a), next(a), a[0]));
            a[a[0]] = next(a);
            a[0] *= next(a);
            a[0] = 0;
            m[next(a), next(a)] += next(a);
            var list: [3]i64 = [a[0], next(a), next(a)];
            while a[0] < 9 && a[0] < next(a) { }
            for i in a[0]..next(a) + 3 step next(a) - 10 { print(i); }
            println(\"{} {} {} {}\", a, next(a), m[1, 2], list);
        }",
    );
}

#[test]
fn loops_stop_at_the_ends_of_the_type() {
    agrees_with_the_interpreter(
        "const MAX = 9223372036854775807;
        fn each(a: i64, b: i64, s: i64) {
            for i in a..=b { println(i); if i > a + 2 { break; } }
            for i in rev a..b { println(i); if i < b - 2 { break; } }
            for i in a..b step s { println(i); }
            for i in rev a..=b step s { println(i); }
        }
        fn main() { each(MAX - 3, MAX, 2); each(-MAX - 1, -MAX + 1, 1); each(-MAX - 1, MAX, MAX); each(3, -MAX - 1, 1); }",
    );
}

#[test]
fn names_and_text_mean_nothing_to_c() {
    agrees_with_the_interpreter(
        "const EOF: [1]i64 = [1];
        fn printf(int: i64, unused: [EOF[0] + 1, size_t]u8) { let free = int; let NULL = 2; println(free + NULL); }
        fn never() { }
        fn main() {
            let add_i64 = read_byte(); let x = 1; let x_2 = 2; let x = add_i64 + x + x_2; var stdout: [2, x]u8;
            var empty: [0, 3]f64; var only_written: [2]bool; var counted = 0;
            for _ in 0..2 { var fn_printf: [x]i8; counted += 1; only_written[0] = true; if x > 0 { continue; } }
            printf(x, stdout);
            println(\"%s %n \\\\ \\\" ??/ */ \\0 7 é {}{}\", empty, stdout);
        }",
    );
}

#[test]
fn a_stencil_reads_as_a_person_would_write_it() {
    let c = super::emit(&checked(
        "fn smooth(dst: mut [n, m]f64, src: [n, m]f64) {
            for i in 1..n - 1 { for j in 0..m { dst[i, j] += (src[i - 1, j] + src[i + 1, j]) / 2; } }
        }",
    ));
    let expected = "\
void fn_smooth(int64_t n, int64_t m, double (*restrict dst)[m], const double (*restrict src)[m]) {
    for (int64_t i = 1; i < n - 1; i++) {
        for (int64_t j = 0; j < m; j++) {
            dst[i][j] += (src[i - 1][j] + src[i + 1][j]) / 2.0;
        }
    }
}
";
    assert!(c.ends_with(expected), "{c}");
}

#[test]
fn views_and_swaps_keep_their_meaning() {
    agrees_with_the_interpreter(include_str!("../../../tests/programs/language/rows_and_slices.loop"));
    agrees_with_arguments(include_str!("../../../tests/programs/language/swap.loop"), "9");
}

#[test]
fn arguments_are_read_as_the_runtime_reads_them() {
    let source = r#"fn main(n: i64, x: f64, a: bool, b: bool, c: bool) { println("{} {} {} {} {}", n, x, a, b, c); }"#;
    agrees_with_arguments(source, "--a -1_000 --b false --x=2_0.5 --c");
}

#[test]
fn formats_are_those_of_printf() {
    agrees_with_the_interpreter(
        r#"const V: [12]f64 = [0, -0, 0.5, 2.5, 1.25, 9.9996, -1e-300, 5e-324, 1e22, INFINITY, NAN, f64::MAX];
        fn main() {
            for i in 0..len(V) {
                let x = V[i]; let k = to_bits(x) as i16 + i as i16;
                println("{:e} {:.0e} {:.1e} {:.3e} {:.30e} {:^+13e} {:012.2} {:<9}", x, x, x, x, x, x as f32, x, x);
                println("{:b} {:020b} {:+7} {:<6x}|{:3c}|{}", k, k, k, k, i as u8, is_nan(from_bits(!k as u32)));
            }
            println("{:x} {:7}", to_bits(f32::from_bits(0xBFC00001)), V[..3]);
        }"#,
    );
}

#[test]
fn generics_views_and_several_results() {
    agrees_with_arguments(include_str!("../../../tests/programs/language/generics.loop"), "7");
    agrees_with_arguments(include_str!("../../../tests/programs/language/several_results.loop"), "9");
    agrees_with_arguments(include_str!("../../../tests/programs/language/views.loop"), "3");
    agrees_with_arguments(include_str!("../../../tests/programs/language/bounds_and_sizes.loop"), "255 3");
}
