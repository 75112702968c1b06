//! `loopc profile`, and `loopc bench` on exported functions. No test here rests on how long anything takes.

use libtest_mimic::Trial;
use serde_json::Value;

use crate::cli::{Folder, assert_fails, printed};

pub fn trials() -> Vec<Trial> {
    trials![
        profile_puts_the_loop_that_runs_first,
        profile_passes_on_output_and_status,
        bench_times_each_exported_function,
        bench_compares_what_a_function_writes,
        bench_says_what_a_function_lacks,
    ]
}

/// Its arguments choose the one loop that has work.
const CHOICE: &str =
    "fn depth(k: u64, left: i64) -> u64 { if left == 0 { return k; } return depth(k, left - 1) / 3 ^ k; }
fn main(chain: i64 = 0, calls: i64 = 0, deep: i64 = 0, prints: i64 = 0, rounds: i64 = 0) {
    var h: u64 = 3;
    var a: [4096]f32;
    for _ in 0..chain { h = h * h + (h >> 7); }
    for _ in 0..calls { h += depth(h, deep); }
    for i in 0..prints { eprint(\"{:.200}\", 1.5e-200 * i as f64); }
    for round in 0..rounds {
        let step_size = a[(h >> 52) as i64] + round as f32;
        for i in 0..4096 { a[i] = sqrt(a[i] + step_size); }
    }
    println(\"{} {}\", h, a[7]);
}
";

fn profile_puts_the_loop_that_runs_first() {
    let folder = Folder::new().with("choice.loop", CHOICE);
    for (arguments, line, part) in [
        ("-- --chain 50_000_000", 5, "scalar_s"),
        ("-O0 -- --chain 50_000_000", 5, "scalar_s"),
        ("-- --calls 5000 --deep 5000", 6, "called_s"),
        ("-- --prints 20_000", 7, "runtime_s"),
        ("-- --rounds 100_000", 10, "seconds"),
    ] {
        let outcome = folder.loopc(&format!("profile choice.loop --json {arguments}"));
        let profile: Value = serde_json::from_slice(&outcome.output).unwrap_or_else(|_| panic!("{}", outcome.errors));
        let (first, number) = (&profile["loops"][0], |value: &Value| value.as_f64().unwrap());
        let all = ["loops", "elsewhere"].iter().flat_map(|key| profile[key].as_array().unwrap());
        assert!((all.map(|entry| number(&entry["share"])).sum::<f64>() - 1.0).abs() < 1e-9, "{profile:#}");
        assert!(
            first["line"] == line && number(&first[part]) > number(&profile["seconds"]) / 2.0,
            "{arguments}: {profile:#}"
        );
    }
}

fn profile_passes_on_output_and_status() {
    let folder = Folder::new().with("trap.loop", "fn main(n: i64) { for i in rev 0..n { println(6 / i); } }");
    let outcome = folder.loopc("profile trap.loop 3");
    let text = String::from_utf8(outcome.output).unwrap();
    assert!(text.starts_with("3\n6\n\ntrap.loop: ") && text.contains("time  line  function"), "{text}");
    assert_eq!((outcome.status, &*outcome.errors), (70, "trap.loop:1:49: error: division by zero\n"));
    assert_fails(&folder.loopc("profile trap.loop -- many"), 2, "must be an integer");
}

const KERNELS: &str =
    "export fn dot<T>(x: [n]T, y: [n]T) -> T { var s: T; for i in 0..n { s += x[i] * y[i]; } return s; }
export fn count(bins: mut [16]i64, k: [n + 1]i32, shift: i32, scale: f32) -> (i64, f32) {
    for i in 0..n { bins[k[i] >> shift] += 1; }
    return (bins[1], scale * 2);
}
";

fn bench_times_each_exported_function() {
    let folder = Folder::new().with("k.loop", KERNELS);
    let json: Value =
        serde_json::from_str(&printed(folder.loopc("bench k.loop --json --runs 1 --against cc -- 100 shift=0")))
            .unwrap();
    let programs = json["programs"].as_array().unwrap();
    assert_eq!(programs.iter().map(|it| &it["function"]).collect::<Vec<_>>(), ["count", "dot_f32", "dot_f64"]);
    assert_eq!(programs[0]["arguments"], Value::from(["n=100", "shift=0", "scale=0.75", "integers=1..=15"]));
    for result in programs.iter().flat_map(|it| it["results"].as_array().unwrap()) {
        assert!(result["median_s"].as_f64().unwrap() > 0.0 && result["runs"] == 1, "{result}");
    }
    let table = printed(folder.loopc("bench k.loop --function dot_f32 --fast-math --runs 1 -- --n 1000"));
    assert!(table.starts_with("k.loop dot_f32 n=1000 (1 run, outputs agree)") && !table.contains("dot_f64"), "{table}");
    assert_eq!(folder.names(), ["k.loop", "square.loop"]);
}

fn bench_compares_what_a_function_writes() {
    let source = "export fn f(y: mut [n]f64, x: [n]f64) { for i in 0..n { y[i] = floor(x[i]); } }";
    let folder = Folder::new().with("f.loop", source).with_linker("exec cc \"$@\" -fno-builtin -Dfloor=ceil");
    assert_fails(&folder.loopc("bench f.loop --runs 1 --against ./linker -- 9"), 1, "give different values for `y`");
}

fn bench_says_what_a_function_lacks() {
    let folder = Folder::new().with("k.loop", KERNELS).with("none.loop", "fn f() {}");
    let folder = folder.with("trap.loop", "export fn f(x: [n]f64) -> f64 { return x[n / 2 - 9]; }");
    assert_fails(&folder.loopc("bench none.loop"), 1, "no `main` and no `export fn`");
    assert_fails(
        &folder.loopc("bench k.loop"),
        2,
        "`n` is missing; the arguments are: -- --n i64 --shift i32 --scale f32",
    );
    assert_fails(&folder.loopc("bench k.loop --function dot -- -4"), 2, "a size of `x` would be -4");
    assert_fails(&folder.loopc("bench k.loop --function dot -- 9_000_000_000"), 2, "more than the limit");
    assert_fails(&folder.loopc("bench k.loop --function dit"), 2, "it exports `count` `dot_f32` `dot_f64`");
    assert_fails(&folder.loopc("bench trap.loop -- 4"), 1, "index -7 is out of bounds");
}
