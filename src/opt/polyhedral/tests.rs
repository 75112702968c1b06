//! What `tests/programs/loops` cannot say in its notes.

use std::path::Path;
use std::sync::Arc;

use crate::config::flags::parse_options;
use crate::config::options::Pass;
use crate::config::remark::{Remark, Verdict, Witness};
use crate::driver::pipeline::{optimize, with_large_stack};
use crate::front::check::check_source;
use crate::ir::interpret::{Access, Location, run_observed};
use crate::ir::peg::{Role, Stmt, walk};
use crate::tools::testing::{compile, interpret};

const NO_PLAN: &str = "--disable fusion,contraction,distribution,interchange,skewing,tiling,packing,unroll,simd";

fn remarks(source: &str, flags: &str) -> Vec<Remark> {
    remarks_after("loops", source, flags)
}

fn remarks_after(stage: &str, source: &str, flags: &str) -> Vec<Remark> {
    let tree = check_source(source.as_bytes()).unwrap_or_else(|errors| panic!("{errors:?} in\n{source}"));
    let options = crate::config::options::Options { lists_loops: true, ..parse_options(flags).unwrap() };
    with_large_stack(|| optimize(&tree, &options, Some(stage)).remarks)
}

fn output(source: &str, arguments: &[i64]) -> String {
    let arguments: Vec<String> = arguments.iter().map(i64::to_string).collect();
    let outcome = interpret("test.loop", source.as_bytes(), &arguments, b"").unwrap();
    assert_eq!(outcome.status, 0, "{}\n{source}", outcome.errors);
    String::from_utf8(outcome.output).unwrap()
}

#[test]
fn lifting_and_regenerating_a_kernel_changes_no_result() {
    for folder in ["affine", "pipelines"] {
        for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/kernels").join(folder).read_dir().unwrap() {
            let path = entry.unwrap().path();
            let source = std::fs::read_to_string(&path).unwrap();
            let left_out = |remark: &Remark| remark.pass == Pass::Simd && remark.verdict == Verdict::Unsupported;
            assert!(!remarks(&source, "-O2").iter().any(left_out), "{path:?} has a loop that is not lifted");
            let regenerated = compile("kernel.loop", source.as_bytes(), NO_PLAN).unwrap().run(&[] as &[String], b"");
            assert_eq!(String::from_utf8(regenerated.output).unwrap(), output(&source, &[]), "{path:?}");
        }
    }
}

/// The bodies of two neighbouring loops over `i`, whose subscripts stay within `0..8 * n`.
struct Neighbours([String; 2]);

impl Neighbours {
    fn random(random: &mut fastrand::Rng) -> Neighbours {
        let mut cell = || {
            let (array, step, lead) = (["a", "b"][random.usize(..2)], random.i64(-1..=2), random.i64(-1..=1));
            format!("{array}[{step} * i + {} * n + {lead}]", random.i64(3..=4))
        };
        Neighbours([3, 5].map(|factor| format!("{} = {} * {factor} + i + 1000;", cell(), cell())))
    }

    /// A program that runs `work` on arrays whose elements all differ, and prints them.
    fn program(work: &str) -> String {
        format!(
            "fn main(n: i64) {{ var a: [8 * n]i64; var b: [8 * n]i64; println(n);
            for k in 0..8 * n {{ a[k] = k * k + 7; b[k] = -k * k * k - 11; }} println(n);\n{work}
            println(a); println(b); }}"
        )
    }

    fn as_written(&self) -> String {
        Neighbours::program(&format!("for i in 0..n {{ {} }}\nfor i in 0..n {{ {} }}", self.0[0], self.0[1]))
    }

    /// Runs only the witness's two iterations, in their order and in the one that fusion would give them.
    fn replay(&self, witness: &Witness) {
        let ([(_, source)], [(_, sink)]) = (&witness.source[..], &witness.sink[..]) else { panic!("{witness:?}") };
        let n = witness.symbols.iter().find(|symbol| &*symbol.0 == "n").unwrap().1;
        assert!(0 <= *sink && sink < source && *source < n, "{witness:?} does not flip");
        let [first, second] =
            [(source, &self.0[0]), (sink, &self.0[1])].map(|(i, body)| format!("if true {{ let i = {i}; {body} }}"));
        let in_order = output(&Neighbours::program(&format!("{first} {second}")), &[n]);
        let flipped = output(&Neighbours::program(&format!("{second} {first}")), &[n]);
        assert_ne!(in_order, flipped, "{witness:?} for {:?}", self.0);
    }
}

#[test]
fn each_witness_replays_and_each_pair_without_one_fuses_by_hand() {
    let (mut random, mut counts) = (fastrand::Rng::with_seed(6), [0, 0]);
    for _ in 0..120 {
        let pair = Neighbours::random(&mut random);
        let said = remarks(&pair.as_written(), "-O2");
        let as_written = said.iter().find(|remark| remark.pass == Pass::Fusion && remark.lines == [3, 4]).unwrap();
        if let Verdict::Illegal(witness) = &as_written.verdict {
            pair.replay(witness);
            counts[0] += 1;
            continue;
        }
        assert!(matches!(as_written.verdict, Verdict::Applied | Verdict::Unprofitable), "{as_written:?}");
        let fused = Neighbours::program(&format!("for i in 0..n {{ {} {} }}", pair.0[0], pair.0[1]));
        (1..=6).for_each(|n| assert_eq!(output(&fused, &[n]), output(&pair.as_written(), &[n]), "{:?}", pair.0));
        counts[1] += 1;
    }
    assert!(counts.iter().all(|&count| count >= 20), "{counts:?}");
}

#[test]
fn contracted_arrays_are_not_allocated() {
    let source = include_str!("../../../benches/kernels/pipelines/vector_chain.loop");
    let (tree, options) = (check_source(source.as_bytes()).unwrap(), parse_options("-O2").unwrap());
    let program = with_large_stack(|| optimize(&tree, &options, None).program);
    let mut allocated = Vec::new();
    for function in program.functions.values().filter(|function| function.role != Role::Unused) {
        let mut waiting = vec![&function.body];
        while let Some(block) = waiting.pop() {
            for stmt in block {
                match stmt {
                    Stmt::Allocate { array, .. }
                        if function.graph.as_i64(function.arrays[*array].sizes[0]).is_none() =>
                    {
                        allocated.push(function.arrays[*array].name.to_string());
                    }
                    Stmt::If(branch) if branch.guard => waiting.push(&branch.then),
                    _ => waiting.extend(stmt.blocks()),
                }
            }
        }
    }
    assert_eq!(allocated, ["x", "y", "out"]);
}

#[test]
fn the_fast_side_of_a_guard_has_no_bounds_checks() {
    for source in [
        include_str!("../../../benches/kernels/scalar/matmul_flat.loop"),
        "fn main(n: i64, m: i64, k: i64) { var a: [n]u8; for i in k..m step k { a[i] = 1; } println(a); }",
    ] {
        let (tree, options) = (check_source(source.as_bytes()).unwrap(), parse_options("-O2").unwrap());
        let program = with_large_stack(|| optimize(&tree, &options, Some("loops")).program);
        let (mut loops, mut waiting) = (0, vec![&program.functions[program.main.unwrap()].body]);
        while let Some(block) = waiting.pop() {
            for stmt in block {
                match stmt {
                    Stmt::If(branch) if branch.guard => waiting.push(&branch.then),
                    Stmt::Loop(repeat) => {
                        walk(&repeat.body, &mut |inner| assert!(!matches!(inner, Stmt::Check { .. }), "{source}"));
                        loops += 1;
                    }
                    _ => waiting.extend(stmt.blocks()),
                }
            }
        }
        assert!(loops > 0);
    }
}

#[test]
fn a_listing_shows_the_fused_loop_as_source() {
    let source = "export fn f(a: [n]f64, b: mut [n]f64, c: mut [n]f64) {
        for i in 0..n { b[i] = a[i] + 1; }
        for j in 0..n - 1 { c[j] = b[j + 1] / a[j]; }
    }";
    let listing: Vec<String> =
        remarks(source, "--disable simd,unroll").into_iter().flat_map(|remark| remark.listing).collect();
    let expected = "\
for i in 0..n {
    b[i] = a[i] + 1.0;
    if i >= 1 {
        c[i - 1] = b[i] / a[i - 1];
    }
}";
    assert_eq!(listing.join("\n"), expected);
}

#[test]
fn a_strict_float_sum_stays_scalar_and_fast_math_takes_it() {
    let source = "export fn total(a: [n]f64) -> f64 { var s = 0.0; for i in 0..n { s += a[i]; } return s; }";
    let simd =
        |flags| remarks_after("vectorize", source, flags).into_iter().find(|remark| remark.pass == Pass::Simd).unwrap();
    assert_eq!(simd("-O2").verdict, Verdict::Unprofitable);
    assert_eq!(simd("--fast-math").verdict, Verdict::Applied);
}

#[test]
fn only_the_loop_whose_iterations_are_independent_runs_on_threads() {
    let source = "export fn f(a: mut [m, n]f64) {
        for i in 1..m {
            for j in 1..n - 1 { a[i, j] = a[i - 1, j - 1] + a[i - 1, j + 1]; }
        }
    }";
    let said = remarks(source, "--parallel --disable unroll");
    let verdict =
        |line| &said.iter().find(|remark| remark.pass == Pass::Parallel && remark.lines == [line]).unwrap().verdict;
    assert!(matches!(verdict(2), Verdict::Illegal(witness) if &*witness.array == "a"));
    assert_eq!(*verdict(3), Verdict::Applied);
}

#[test]
fn threads_share_a_pipeline_by_strips_and_a_pivot_by_its_sides() {
    let cases = [
        (include_str!("../../../tests/programs/loops/overlapping_strips.loop"), "Each starts 5 early"),
        (include_str!("../../../tests/programs/loops/pivot_on_threads.loop"), "on each side of k run on threads"),
    ];
    for (source, expected) in cases {
        assert!(remarks(source, "--parallel").iter().any(|remark| remark.message.contains(expected)), "{expected}");
    }
}

#[test]
fn a_subscript_that_is_checked_anyway_may_be_used_under_a_condition() {
    let cases = [
        ("d[row] = 0; for j in 0..n { if d[j] > 0 { d[j] = w[row, j]; } }", true),
        ("for j in 0..n { if w[row, j] < d[j] { d[j] = w[row, j]; } }", true),
        ("for j in 0..row { if d[row * row + j] < 0 { d[row * row + j] = 1; } }", true),
        ("for i in 0..row { for j in 0..row { if d[i * row + j] < 0 { d[i * row + j] = 1; } } }", true),
        ("for j in 0..n { if d[j] > 0 { d[j] = w[row, j]; } }", false),
    ];
    for (body, has_vectors) in cases {
        let said = remarks(&format!("export fn f(d: mut [n]i32, w: [n, n]i32, row: i64) {{ {body} }}"), "-O2");
        let is_vector = |remark: &Remark| remark.pass == Pass::Simd && remark.verdict == Verdict::Applied;
        assert_eq!(said.iter().any(is_vector), has_vectors, "{body}");
    }
}

#[test]
fn the_witnesses_of_the_test_programs_meet_in_the_interpreter() {
    let mut replayed = 0;
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/loops").read_dir().unwrap() {
        let source = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let Some(lines) =
            source.lines().find_map(|line| line.strip_prefix("// remark: fusion ")?.strip_suffix(" illegal"))
        else {
            continue;
        };
        let lines: Vec<u32> = lines.split(',').map(|line| line.parse().unwrap()).collect();
        let said =
            remarks(&source, "-O2").into_iter().find(|remark| remark.pass == Pass::Fusion && remark.lines == lines);
        let Some(Verdict::Illegal(witness)) = said.map(|remark| remark.verdict) else {
            panic!("no witness in\n{source}")
        };
        assert!(witness.sink[0].1 < witness.source[0].1, "{witness:?} does not flip");

        let mut touched = [Vec::new(), Vec::new()];
        let mut observer = |access: &Access| {
            for ((found, line), counters) in touched.iter_mut().zip(&lines).zip([&witness.source, &witness.sink]) {
                let runs = |(name, value): &(Arc<str>, i64)| {
                    access.loops.iter().any(|at| at.counter == &**name && at.value == *value)
                };
                if access.name == &*witness.array
                    && access.loops.iter().any(|at| at.position.line == *line)
                    && counters.iter().all(runs)
                {
                    found.push((access.location, access.write));
                }
            }
        };
        let n = witness.symbols.iter().find(|symbol| &*symbol.0 == "n").unwrap().1;
        run_observed(&check_source(source.as_bytes()).unwrap(), &[n.to_string()], &[], 1 << 20, Some(&mut observer));
        let meets =
            |&(cell, writes): &(Location, bool)| touched[1].iter().any(|other| other.0 == cell && (writes || other.1));
        assert!(touched[0].iter().any(meets), "{witness:?} in\n{source}");
        replayed += 1;
    }
    assert!(replayed >= 7);
}

#[test]
fn groups_of_lanes_run_on_threads() {
    let source = "fn main(n: i64) { var a: [n]i64;
        for i in 0..n { var v = i + 1; var k = 0; while v > 1 { v = if v % 2 == 0 { v / 2 } else { 3 * v + 1 }; k += 1; } a[i] = k; }
        println(a); }";
    let flags = "--parallel --tiny-tiles";
    let (tree, options) = (check_source(source.as_bytes()).unwrap(), parse_options(flags).unwrap());
    let optimized = with_large_stack(|| optimize(&tree, &options, Some("vectorize")));
    let task = optimized.program.functions.values().find(|function| function.role == Role::Parallel).unwrap();
    assert!(task.graph.values().any(|value| task.graph.ty(value).is_vector()));
    let compiled = compile("test.loop", source.as_bytes(), flags).unwrap();
    for n in [0, 1, 33, 1001] {
        assert_eq!(String::from_utf8(compiled.run(&[n.to_string()], b"").output).unwrap(), output(source, &[n]));
    }
}

#[test]
fn a_loop_around_a_while_runs_on_threads_only_with_rows_of_its_own() {
    let program = |cell: &str| {
        format!(
            "fn main(n: i64) {{ var a: [n, n]i64;
            for y in 1..n {{ for x in 0..n {{ var v = x + y; var k = 0; while v > 1 {{ v /= 2; k += 1; }} a[y, x] = {cell} + k; }} }}
            println(a); }}"
        )
    };
    for (cell, is_shared_out) in [("a[y, 0]", true), ("a[y - 1, n - 1 - x]", false)] {
        let (source, flags) = (program(cell), "--parallel --tiny-tiles");
        let (tree, options) = (check_source(source.as_bytes()).unwrap(), parse_options(flags).unwrap());
        let said = with_large_stack(|| optimize(&tree, &options, None).remarks);
        assert_eq!(said.iter().any(|remark| remark.message.contains("rows of its own")), is_shared_out, "{cell}");
        let ran = compile("test.loop", source.as_bytes(), flags).unwrap().run(&["70"], b"");
        assert_eq!(String::from_utf8(ran.output).unwrap(), output(&source, &[70]));
    }
}
