//! Optimized code holds at most a constant factor of the source's memory, plus tiles.

use libtest_mimic::Trial;
use loopc::testing;

pub fn trials() -> Vec<Trial> {
    trials![
        the_peak_counts_the_arrays_that_live_at_once,
        a_scalar_does_not_become_a_matrix,
        a_local_row_does_not_grow_with_the_samples,
        branches_need_no_temporary_arrays,
        short_rows_are_not_padded_to_a_line,
        products_share_their_tiles,
    ]
}

const TILE_BYTES: u64 = 2 << 20;

/// The output and the peak of a run that ends well.
fn run(source: &str, flags: &str, arguments: &[&str]) -> (Vec<u8>, u64) {
    let program = testing::compile("memory.loop", source.as_bytes(), flags).unwrap();
    let (outcome, peak) = testing::run_with_peak_bytes(&program, arguments);
    assert_eq!(outcome.status, 0, "{}", outcome.errors);
    (outcome.output, peak)
}

#[track_caller]
fn holds_at_most(extra_bytes: u64, source: &str, arguments: &[&str]) {
    let (expected, plain) = run(source, "-O0", arguments);
    for flags in ["-O2", "-O3", "-O2 --disable inline"] {
        let (output, peak) = run(source, flags, arguments);
        assert_eq!(output, expected, "{flags}");
        assert!(peak <= plain + extra_bytes, "{peak} bytes at {flags}, and {plain} at -O0");
    }
}

fn the_peak_counts_the_arrays_that_live_at_once() {
    let source = "fn main(n: i64) { var a: [n]i32; for k in rev 1..4 { var b: [k, n]u8; println(b); } println(a); }";
    for flags in ["-O0", "-O0 --probes"] {
        assert_eq!(run(source, flags, &["100"]).1, 4 * 100 + 3 * 100);
    }
}

fn a_scalar_does_not_become_a_matrix() {
    let source = "fn main(n: i64, d: i64) {
        var a: [n, d]f64;
        var b: [n, d]f64;
        var best: [n]f64;
        for i in 0..n {
            for j in 0..d {
                a[i, j] = ((i * 7 + j * 3) % 11) as f64;
                b[i, j] = ((i * 5 + j) % 13) as f64;
            }
        }
        for q in 0..n {
            for i in 0..n {
                var dot = 0.0;
                for j in 0..d { dot += a[q, j] * b[i, j]; }
                best[q] = max(best[q], dot);
            }
        }
        println(best);
    }";
    holds_at_most(TILE_BYTES, source, &["3000", "8"]);
}

fn a_local_row_does_not_grow_with_the_samples() {
    let source = "fn main(samples: i64, inputs: i64, width: i64) {
        var x: [samples, inputs]f64;
        var w: [inputs, width]f64;
        var score: [samples]f64;
        for s in 0..samples { for k in 0..inputs { x[s, k] = ((s + 3 * k) % 7 - 3) as f64; } }
        for k in 0..inputs { for j in 0..width { w[k, j] = ((5 * k + j) % 9 - 4) as f64; } }
        for s in 0..samples {
            var hidden: [width]f64;
            for k in 0..inputs { for j in 0..width { hidden[j] += x[s, k] * w[k, j]; } }
            for j in 0..width { score[s] += max(hidden[j], 0); }
        }
        println(score);
    }";
    holds_at_most(TILE_BYTES, source, &["20000", "16", "128"]);
}

fn branches_need_no_temporary_arrays() {
    let source = "fn settle(cash: mut [n]f32, debt: mut [n]f32, fees: mut [n]f32, rate: [n]f32, year: i64) {
        for i in 0..n {
            if cash[i] > debt[i] {
                cash[i] -= debt[i] * rate[i];
                if year > 2000 { fees[i] += rate[i]; } else { fees[i] = 1; }
            } else {
                debt[i] = cash[i] * rate[i];
                if n > 50 { fees[i] = cash[i]; } else { fees[i] *= rate[i]; }
            }
        }
    }
    fn main(n: i64, year: i64) {
        var cash: [n]f32;
        var debt: [n]f32;
        var fees: [n]f32;
        var rate: [n]f32;
        for i in 0..n { cash[i] = (i % 5) as f32; debt[i] = (i % 3) as f32; rate[i] = 0.25; }
        settle(cash, debt, fees, rate, year);
        println(\"{} {} {}\", cash, debt, fees);
    }";
    holds_at_most(0, source, &["1000", "2024"]);
}

fn short_rows_are_not_padded_to_a_line() {
    let source = "fn main(m: i64, n: i64) {
        var a: [m, n]f64;
        for i in 0..n {
            var next: [m, 1]f64;
            for j in 1..=1 { next[1, i] = a[j, i]; }
            for j in 1..=m { a[j - 1, i] = next[1, i]; }
        }
        println(a[0, 0]);
    }";
    let [plain, optimized] = ["-O0", "-O2 --tiny-tiles"].map(|flags| run(source, flags, &["1000", "1"]).1);
    assert!(optimized <= 10 * plain, "{optimized} bytes, and {plain} at -O0");
}

fn products_share_their_tiles() {
    let source = "fn product(c: mut [n, n]f64, a: [n, n]f64, b: [n, n]f64) {
        for i in 0..n { for j in 0..n { for k in 0..n { c[i, j] += a[k, i] * b[k, j]; } } }
    }
    fn main(n: i64, rounds: i64) {
        var a: [n, n]f64 = 0.01;
        var b: [n, n]f64 = 0.02;
        var c: [n, n]f64;
        for _ in 0..rounds { product(c, a, b); product(a, b, c); product(b, c, a); product(c, a, b); }
        println(c[n - 1, 3]);
    }";
    holds_at_most(TILE_BYTES, source, &["40", "1"]);
}
