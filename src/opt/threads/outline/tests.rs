use crate::base::semantics::Op;
use crate::ir::peg::testing::{Case, Stage, outline};
use crate::ir::peg::{self, Block, Graph, Role, Stmt};

/// Marks each loop over `p` as parallel, with a share of work in each iteration, and drops every check.
fn mark(graph: &mut Graph, block: &mut Block) {
    block.retain(|stmt| !matches!(stmt, Stmt::Check { .. }));
    for stmt in block {
        if let Stmt::Loop(repeat) = stmt
            && graph.loops[repeat.id].source.counter.as_deref() == Some("p")
        {
            let range = repeat.range.as_mut().unwrap();
            range.bounded = true;
            let (span, bits) = (graph.op(Op::Sub, &[range.end, range.start]), graph.constant(super::SHARE_BITS));
            repeat.parallel = Some(graph.op(Op::Shl, &[span, bits]));
        }
        stmt.blocks_mut().for_each(|inner| mark(graph, inner));
    }
}

/// Holds the runs to the interpreter. Gives the shapes of the outlined loops, and what each run wrote.
fn run(source: &str, runs: &[&str]) -> (Vec<String>, Vec<String>) {
    let case = Case::new(source);
    let mut program = case.after(Stage::Inline).0;
    program.functions.values_mut().for_each(|function| mark(&mut function.graph, &mut function.body));
    super::run(&mut program, &case.options);
    peg::verify(&program).unwrap_or_else(|fault| panic!("{fault}\n{program}"));
    crate::opt::lower::run(&mut program, &mut crate::config::audit::Audit::new(false));
    let parallel = program.functions.values().filter(|function| function.role == Role::Parallel);
    (parallel.map(|function| outline(&function.body)).collect(), case.run_lowered(&program, runs))
}

#[test]
fn every_iteration_runs_once() {
    let source = "fn main(from: i64, to: i64) {
        var a: [1200]i32;
        for _ in 0..20 {
            for p in from..to { a[p + 100] += 1; }
            for p in from..=to step 7 { a[p + 100] += 100; }
        }
        println(a);
    }";
    let runs = ["0 0", "5 -5", "3 4", "3 5", "-100 -97", "0 14", "0 15", "-3 130", "1 1000"];
    assert_eq!(run(source, &runs).0, ["loop{|load store}"; 2]);
}

#[test]
fn a_loop_takes_values_of_every_kind_from_around_it() {
    let source = "const K: [4]f32 = [0.5, 1.5, 2.5, 3.5];
    fn main(n: i64, small: i8, on: bool) {
        var a: [n, n + 1]f64;
        var b: [n]u16;
        var scale = 1.0;
        for i in 0..n { b[i] = i as u16; scale += 0.25; }
        var carried = 3u16;
        for t in 0..3 {
            let loaded = b[t];
            let chosen = if on { b[1] } else { 9 };
            for p in t..n {
                var sum = 0.0;
                for j in 0..=p { sum += (b[j] + loaded * chosen + carried) as f64 * sqrt(scale); }
                if on { a[p, t] = sum + K[p & 3] as f64; } else { a[p, n - t] = (small as i64 * (n / 3)) as f64; }
            }
            carried *= 5;
        }
        println(a);
    }";
    assert_eq!(run(source, &["3 -7 true", "40 -7 true", "40 -7 false"]).0.len(), 1);
}

#[test]
fn each_thread_has_scratch_of_its_own_and_reports_its_failure() {
    let source = "fn main(n: i64, last: i64) {
        var a: [n]i64;
        for p in 0..n {
            var scratch: [if p == n - 1 { last } else { 20000 }]i64;
            for j in 0..100 { scratch[j] += p + j; }
            for j in 0..100 { a[p] += scratch[99 - j] * j; }
        }
        println(a);
    }";
    let (_, written) = run(source, &["300 100", "300 4611686018427387904"]);
    assert!(written[1].ends_with("4:17: error: out of memory"), "{written:?}");
}

#[test]
fn work_that_is_known_to_be_small_stays_in_place() {
    let source = "fn main() { var a: [9]i64; for p in 0..1 { a[p] = 1; } for p in 0..9 { a[p] += p; } println(a); }";
    assert_eq!(run(source, &[""]).0, ["loop{|load store}"]);
}
