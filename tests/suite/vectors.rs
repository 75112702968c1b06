//! Each kind of loop that the predicated vectorizer takes: it must run in vectors, and give the interpreter's results on
//! each CPU, in arrays that end at a guard page.

use libtest_mimic::Trial;
use loopc::testing;
use serde_json::Value;

use crate::tools::{loopc, outcome};

const TAKEN: &[(&str, &str)] = &[
    ("search", "for i in 0..n { if a[i] > 990 { s = i; break; } }"),
    ("search_backwards", "for i in rev 0..n { if p[i] == 7 { s = i; break; } }"),
    ("search_past_the_end", "for i in 0..n + 99 { if a[i] == 999 { s = i; break; } }"),
    ("copy_to_a_zero", "var i = 0; while i < n && p[i] != 0 { q[i] = p[i]; i += 1; } s = i;"),
    ("rare_print", "for i in 0..n { if a[i] == 17 { println(i); } b[i] = a[i] + 1; }"),
    ("masked_store", "for i in 0..n { if x[i] > 0 { y[i] = sqrt(x[i]); } }"),
    ("check_on_data", "for i in 0..n { if a[i] > 5 { b[i] = a[a[i] / 4]; } }"),
    ("argmax", "var m: f32 = -9; for i in 0..n { if x[i] > m { m = x[i]; s = i; } } t = m;"),
    ("last_argmin", "var m: i32 = 9999; for i in 0..n { if a[i] <= m { m = a[i]; s = i; t = x[i]; } }"),
    ("least_of_two_zeros", "t = 1; for i in 0..n { let z = x[i] * 0; if z < t { t = z; } }"),
    ("argmax_by_index", "s = n % 3; for i in 0..n { if x[i] > x[s] { s = i; } }"),
    ("first_index_outside", "s = n / 2 * 3 - 25; for i in 0..n { if a[i] < a[s] && x[i] < 9 { s = i; } }"),
    ("least_open", "s = -1; for i in 0..n { if p[i] > 99 && (s < 0 || a[i] < a[s]) { s = i; } }"),
    ("reflection", "for i in 0..n { var j = abs(i - 3); if j >= n - 5 { j = 2 * n - 9 - j; } y[i] = x[j]; }"),
    (
        "divisors_from_data",
        "for i in 0..n { b[i] = ((a[i] as i32) << 31) / (a[i] % 5 - 3 | 1) + a[i] % (p[i] as i32 - 9 | 1); }",
    ),
    ("bits", "for i in 0..n { s += popcount(a[i] * 77777) as i64 + popcount(p[i]) as i64 + popcount(i * i * 999); }"),
    ("pairs", "for i in 0..n / 2 { y[i] = max(x[2 * i], x[2 * i + 1]); }"),
    ("last_match", "for i in 0..n { if a[i] < 40 { s = i; } }"),
    (
        "two_greatest",
        "var m: f32 = 0; for i in 0..n { if x[i] > m { t = m; m = x[i]; } else if x[i] > t { t = x[i]; } }",
    ),
    ("previous", "for i in 0..n { let z = x[i] * x[i]; y[i] = z - t; t = z; }"),
    ("last_valid", "for i in 0..n { if x[i] > 0 { t = x[i]; } y[i] = t; }"),
    ("prefix_sums", "var m: i32 = 5; for i in 0..n { m += a[i]; b[i] = m; }"),
    ("run_lengths", "var m: i32 = 0; for i in 0..n { m = if x[i] > -9 { m + 1 } else { 0 }; b[i] = m; }"),
    ("generator", "var m: i32 = 1; for i in 0..n { m = m * 1103515245 + 12345; b[i] = m >> 8; }"),
    ("compress", "for i in 0..n { if a[i] > 500 { b[s] = a[i]; s += 1; } }"),
    ("compress_in_place", "for i in 0..n { a[s] = a[i]; s += (x[i] > 0) as i64; }"),
    ("expand", "for i in 0..n { if x[i] > 0 { b[i] = a[s]; s += 1; } }"),
    ("read_ahead", "for i in 0..n - 1 { x[i] += x[i + 1]; y[i] = x[i] - x[i + 1]; }"),
    ("four_back", "for i in 4..n { x[i] = x[i - 4] / 2 + y[i]; }"),
    ("records", "for i in 0..n / 3 { q[i] = p[3 * i] / 4 + p[3 * i + 1] / 2 + p[3 * i + 2] / 4; }"),
    ("like_statements", "for i in 0..n / 2 { x[2 * i] = x[2 * i] * 3 + 1; x[2 * i + 1] = x[2 * i + 1] * 5 + 2; }"),
    ("some_members", "for i in 0..n / 3 { x[3 * i + 1] += y[i]; if a[i] > 300 { x[3 * i + 2] = y[i]; } }"),
    ("every_other", "for i in 1..n step 2 { x[i] = x[i - 1] + y[i]; }"),
    ("overwritten", "for i in 0..n - 1 { x[i] = y[i] * 2; x[i + 1] = y[i] + x[i + 1]; }"),
    ("ring", "for i in 0..n { let z = x[s]; x[s] = y[i]; y[i] += z; s += 1; if s == n / 2 { s = 0; } }"),
    ("ring_by_remainder", "s = n / 3; for i in 0..n { s = (s + 1) % n; b[s] += a[i]; }"),
    ("ring_by_mask", "for i in 0..n { b[(i + 77) & 255] += a[i]; }"),
    ("delay_line", "for i in 0..n { x[s] = y[i] + x[(s + n - n / 20) % n] / 2; s = (s + 1) % n; }"),
    ("rotation", "for i in 0..n { var j = i + a[0] as i64 % n; if j >= n { j -= n; } y[j] += x[i]; }"),
    ("clamped_shift", "for i in 0..n { y[min(max(i - a[0] as i64 % 9, 0), n - 1)] += x[i]; }"),
    ("trailing_subscripts", "var j = 0; for i in 0..n { y[i] = x[i] + x[s] * x[j]; j = s; s = i; }"),
    ("between", "for i in 0..n { if a[i] > 100 && x[i] <= 7 && p[i] != 9 { s += 1; } }"),
    ("neighbours", "for i in 2..n - 2 { y[i] = x[i - 2] - x[i - 1] * x[i] + x[i + 1] * x[i + 2]; }"),
    (
        "nearest",
        "let w = 1 + n / 20; var m: i32 = 99999; for i in 0..n / w { var z: i32 = 0; \
         for k in 0..w { z += abs(a[i * w + k] - a[k] - 1); } if z < m && i > 0 { m = z; s = i; } }",
    ),
    ("stride_of_one", "for i in 0..n step 1 + n % 2 { y[i] += x[i]; }"),
    ("table", "for i in 0..n { b[i] = SQUARES[a[i] & 7]; }"),
    ("distance", "for i in 1..n { s += abs(p[i] as i64 - p[i - 1] as i64); }"),
    ("dot_product", "var m: i32 = 0; for i in 0..n { m += p[i] as i32 * p[i] as i8 as i32; } s = m as i64;"),
    ("clamp", "for i in 0..n { q[i] = min(max(a[i] - 300, 0), 255) as u8; }"),
    ("divisor", "for i in 0..n { b[i] = (a[i] - 500) / (n as i32 - 99 | 1) + a[i] % (n as i32 + 1); }"),
    ("escape", "for i in 0..n { var z = x[i]; while z * z < 900 { z = z * 1.1 + 2.5; b[i] += 1; } y[i] = z; }"),
    ("escape_and_print", "for i in 0..n { var z = x[i]; while z < 1e9 { z = z * z * 0.001 + z + 20; } println(z); }"),
    ("members", "for i in 0..n { if a[i] > 200 { var z = x[i]; for _ in 0..n { z = z * 0.5 + 1; } y[i] = z; } }"),
];

const REFUSED: &[(&str, &str)] = &[
    ("one_back", "for i in 1..n { if a[i] > 5 { x[i] = x[i - 1] / 2 + y[i]; } }"),
    ("histogram", "for i in 0..n { b[a[i] as i64 % n] += 1; }"),
    ("float_sum", "for i in 0..n { t += x[i]; y[i] = t; }"),
    ("pointers", "for _ in 0..n { s = a[s] as i64 % n; }"),
    ("chained_starts", "for i in 0..n { var z = t; while z < 900 { z = z * 1.1 + 2; } t = z - 900 + abs(x[i]); }"),
];

const LINE: u64 = 3;
const SIZES: [&str; 6] = ["0", "1", "17", "64", "130", "701"];

pub fn trials() -> Vec<Trial> {
    let cases = TAKEN.iter().map(|case| (case, true)).chain(REFUSED.iter().map(|case| (case, false)));
    let trial = |(&(name, body), is_taken): (&(&'static str, &'static str), bool)| {
        Trial::test(format!("vectors::{name}"), move || {
            let source = program(body);
            assert_eq!(runs_in_vectors(&source), is_taken);
            agrees_with_the_interpreter(&source);
            Ok(())
        })
    };
    cases.map(trial).collect()
}

fn program(body: &str) -> String {
    format!(
        "const SQUARES: [8]i32 = [0, 1, 4, 9, 16, 25, 36, 49];
        fn work(a: mut [n]i32, b: mut [n]i32, x: mut [n]f32, y: mut [n]f32, p: mut [n]u8, q: mut [n]u8) {{
            var s = 0; var t: f32 = 0; {body}
            println(\"{{}} {{}}\", s, t);
        }}
        fn main(n: i64) {{
            var a: [n]i32; var b: [n]i32; var x: [n]f32; var y: [n]f32; var p: [n]u8; var q: [n]u8;
            for i in 0..n {{ a[i] = ((i + 3) * (i + 7) * 131 % 1009) as i32; x[i] = (a[i] % 40 - 20) as f32; p[i] = a[i] as u8; }}
            work(a, b, x, y, p, q);
            println(\"{{}} {{}} {{}} {{}} {{}}\", a, b, x, y, q);
        }}"
    )
}

/// On the widest CPU, whichever this is.
fn runs_in_vectors(source: &str) -> bool {
    let file = tempfile::Builder::new().suffix(".loop").tempfile().unwrap();
    std::fs::write(&file, source).unwrap();
    let flags = ["--json", "--target", "x86_64", "--cpu", "x86-64-v4", "--disable", "inline"];
    let explained = outcome(loopc().arg("explain").arg(file.path()).args(flags), "");
    let report: Value = serde_json::from_slice(&explained.output).unwrap_or_else(|_| panic!("{}", explained.errors));
    let mut remarks = report["remarks"].as_array().unwrap().iter();
    remarks.any(|remark| remark["pass"] == "simd" && remark["lines"][0] == LINE && remark["reason"].is_null())
}

fn agrees_with_the_interpreter(source: &str) {
    let expected = SIZES.map(|size| testing::interpret("case.loop", source.as_bytes(), &[size.into()], &[]).unwrap());
    let mut ways = vec!["", "--disable wide --tiny-tiles"];
    #[cfg(target_arch = "x86_64")]
    ways.extend(is_x86_feature_detected!("avx512f").then_some("--cpu x86-64-v3"));
    for way in ways {
        let program =
            testing::compile("case.loop", source.as_bytes(), &format!("--probes --check-stages {way}")).unwrap();
        for (size, expected) in SIZES.into_iter().zip(&expected) {
            assert_eq!(testing::notes_of(&program.run(&[size], &[])), testing::notes_of(expected), "`{way}` at {size}");
        }
    }
}
