//! Each test plants one fault in the optimizer's result, and wants the verifier to find it.

use super::{Evidence, instances, order, prove};
use crate::analysis::affine::Affine;
use crate::base::semantics::Op;
use crate::config::audit::Cause;
use crate::config::options::{Level, Options};
use crate::config::target::Target;
use crate::driver::pipeline::optimize;
use crate::front::check::check_source;
use crate::ir::peg::{Block, Function, Node, Stmt, Value};
use crate::opt::polyhedral::model::{Tree, for_each_statement};
use crate::opt::polyhedral::regions;
use crate::opt::polyhedral::storage::{Extent, Layout};

const STENCIL: &str = "fn f(out: mut [n, m]f64, a: [n, m]f64) {
    var t: [n, m]f64;
    for i in 0..n { for j in 0..m { t[i, j] = a[i, j] * 3; } }
    for i in 1..n - 1 { for j in 0..m { out[i, j] = t[i - 1, j] + t[i + 1, j]; } }
}";

const PRODUCT: &str = "fn f(c: mut [n, m]f64, a: [n, p]f64, b: [p, m]f64) {
    for i in 0..n { for j in 0..m { for k in 0..p { c[i, j] += a[i, k] * b[k, j]; } } }
}";

fn options() -> Options {
    Options::new(Level::O2, Target::parse(Some("x86_64"), Some("baseline")).expect("a known target"))
}

/// The first thing that cannot be proved, once `plant` has changed the evidence.
fn verdict(source: &str, plant: impl FnMut(&mut Evidence)) -> Result<(), String> {
    verdict_under(&options(), source, plant)
}

fn verdict_under(options: &Options, source: &str, mut plant: impl FnMut(&mut Evidence)) -> Result<(), String> {
    let (mut verdicts, tree) = (Vec::new(), check_source(source.as_bytes()).expect("the source is valid"));
    let program = optimize(&tree, options, Some("loops/checks")).program;
    let function = program.functions.values().next().expect("the source has a function");
    regions::run(
        function,
        options,
        &mut Vec::new(),
        Some(&mut |mut evidence| {
            plant(&mut evidence);
            verdicts.push(prove(&evidence).map_err(|unproved| unproved.claim));
        }),
    );
    assert!(!verdicts.is_empty(), "the source has a region");
    verdicts.into_iter().collect()
}

/// Changes the statements in the order of `walk`.
fn edit(block: &mut Block, change: &mut impl FnMut(&mut Stmt)) {
    for stmt in block {
        change(stmt);
        stmt.blocks_mut().for_each(|inner| edit(inner, change));
    }
}

fn plus(function: &mut Function, value: Value, amount: i64) -> Value {
    let amount = function.graph.constant(amount);
    function.graph.op(Op::Add, &[value, amount])
}

/// Moves the end of one generated loop. Says whether there are that many loops.
fn move_end(evidence: &mut Evidence, mut number: i32, amount: i64) -> bool {
    let function = &mut evidence.trace.as_mut().expect("the plan was generated").function;
    let mut body = std::mem::take(&mut function.body);
    edit(&mut body, &mut |stmt| {
        if let Stmt::Loop(repeat) = stmt {
            repeat
                .range
                .iter_mut()
                .filter(|_| number == 0)
                .for_each(|range| range.end = plus(function, range.end, amount));
            number -= 1;
        }
    });
    function.body = body;
    number < 0
}

#[test]
fn finds_a_loop_bound_that_is_off_by_one() {
    for source in [STENCIL, PRODUCT] {
        assert_eq!(verdict(source, |_| {}), Ok(()));
        for number in 0..3 {
            let short = verdict(source, |evidence| assert!(move_end(evidence, number, -1)));
            assert!(short.as_ref().is_err_and(|claim| claim.contains("leave out no instance")), "{number}: {short:?}");
        }
    }
    let long =
        verdict("fn f(a: mut [n]i64) { for i in 0..n { a[i] += 1; } }", |evidence| assert!(move_end(evidence, 0, 1)));
    assert_eq!(long, Err("the generated loops run the assignment to `a` only where the plan does".into()));
}

#[test]
fn finds_a_plan_that_is_not_the_source() {
    let wider =
        verdict(STENCIL, |evidence| evidence.source[1].domain.iter_mut().for_each(|bound| *bound = bound.clone() + 1));
    assert_eq!(wider, Err("the plan leaves out no instance of the assignment to `out`".into()));
    let other_cell = verdict(STENCIL, |evidence| {
        for_each_statement(&mut evidence.plan, &mut |statement| statement.reads.reverse());
    });
    assert_eq!(other_cell, Err("the assignment to `out` computes what it does in the source".into()));
}

#[test]
fn finds_a_dependence_that_flips() {
    let recurrence = "fn f(a: mut [n]f64) { for i in 1..n { a[i] += a[i - 1]; } }";
    let on_threads = verdict(recurrence, |evidence| {
        evidence.plan.iter_mut().for_each(|tree| {
            if let Tree::Loop(nest) = tree {
                nest.parallel = true
            }
        });
    });
    assert_eq!(on_threads, Err("no dependence on `a` flips at the assignment to `a`".into()));
    // Where the source had run backwards, the plan would be wrong.
    let reversed = verdict(recurrence, |evidence| {
        let reverse = |time: &mut Vec<Affine>| time[1] = -time[1].clone();
        for_each_statement(&mut evidence.plan, &mut |statement| reverse(&mut statement.time));
        let (source, var) = (&mut evidence.source[0], evidence.plan[0].as_loop().expect("a loop").var);
        source.substitute(var, &-Affine::from(var));
        reverse(&mut source.time);
    });
    assert_eq!(reversed, on_threads);
}

#[test]
fn finds_a_strip_that_starts_too_late() {
    let options = Options { parallel: true, ..options() };
    assert_eq!(
        verdict_under(&options, STENCIL, |evidence| assert!(evidence.plan[0].as_loop().unwrap().parallel)),
        Ok(())
    );
    let late = verdict_under(&options, STENCIL, |evidence| {
        let strip = evidence.plan[0].as_loop().expect("a loop").var;
        for_each_statement(&mut evidence.plan, &mut |statement| {
            let starts = statement.domain.iter_mut().filter(|bound| bound.coefficient(strip) < 0);
            starts.filter(|bound| bound.constant() > 0).for_each(|bound| *bound = bound.clone() - 1);
        });
        let case = super::Case::new(evidence);
        let found = order::dependences(&case, &instances::prove(&case).expect("each instance runs"));
        let claim = found.err().map(|unproved| unproved.claim);
        assert_eq!(claim.as_deref(), Some("each strip computes all of `t` that the assignment to `out` needs"));
    });
    assert!(late.is_err());
}

#[test]
fn finds_storage_that_is_too_small() {
    let halved = verdict(STENCIL, |evidence| {
        let is_window = |layout: &Layout| matches!(layout, Layout::Memory { extents, .. } if extents.iter().any(|it| matches!(it, Extent::Modulo(_))));
        assert!(evidence.layouts.values().any(is_window));
        let trace = evidence.trace.as_mut().expect("the plan was generated");
        let (graph, places) =
            (&mut trace.function.graph, trace.marks.iter_mut().flat_map(|mark| &mut mark.places).flatten());
        for index in places.flat_map(|place| place.at.values_mut()) {
            if let Node::Op(Op::And, operands) = graph.node(*index).clone() {
                let mask = graph.constant(1i64);
                *index = graph.op(Op::And, &[operands[0], mask]);
            }
        }
    });
    assert_eq!(halved, Err("the storage of `t` keeps every value that the assignment to `out` needs".into()));
}

#[test]
fn names_the_point_of_a_counterexample() {
    let mut cause = None;
    _ = verdict("fn f(a: mut [n]i64) { for i in 0..n { a[i] += 1; } }", |evidence| {
        move_end(evidence, 0, 1);
        cause = prove(evidence).err().map(|unproved| unproved.cause);
    });
    let Some(Cause::Counterexample(point)) = cause else { panic!("{cause:?}") };
    let values: Vec<_> = point.split(", ").filter_map(|part| part.split_once(" = ")).collect();
    assert!(matches!(values[..], [("n", end), ("i", counter)] if end == counter), "{point}");
}
