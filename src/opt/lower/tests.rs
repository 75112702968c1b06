use crate::analysis::lockstep::{self, Change};
use crate::base::semantics::Op;
use crate::config::audit::{Cause, Proof, Tally};
use crate::ir::peg::testing::{Case, Stage};
use crate::ir::peg::{At, Function, Graph, Node, Stmt, Value};

#[test]
fn ranges_at_the_ends_of_i64_visit_each_value_once() {
    let (low, high) = (i64::MIN, i64::MAX);
    let runs = [
        [0, 10, 3],
        [5, 5, 1],
        [7, 2, 2],
        [high - 7, high, 3],
        [high - 6, high, 3],
        [low, low + 5, 2],
        [low, high, high],
        [low, high, 1 << 62],
        [-1, high, high],
    ];
    let runs = runs.map(|[from, to, by]| format!("{from} {to} {by}"));
    for range in ["a..b step s", "a..=b step s", "rev a..b step s", "rev a..=b step s"] {
        let case =
            Case::new(&format!("fn main(a: i64, b: i64, s: i64) {{ for i in {range} {{ print(\"{{}} \", i); }} }}"));
        let written = case.run(&runs.each_ref().map(String::as_str));
        assert_eq!(written[0], if range.starts_with("rev") { "9 6 3 0" } else { "0 3 6 9" });
    }
}

/// What `--verify` says once `plant` has changed the lowered function.
fn verdict(source: &str, plant: impl FnOnce(&mut Function)) -> Proof {
    let mut function = Case::new(source).function(Stage::Inline);
    let mut lowered = super::lower_function(&mut function);
    plant(&mut lowered.0);
    lockstep::prove(&function, &lowered, Change::Lowering, &mut Tally::default())
}

/// Gives the first θ that `is_target` accepts another next value.
fn redirect(function: &mut Function, is_target: impl Fn(&Node) -> bool, next: impl Fn(&mut Graph, Value) -> Value) {
    let graph = &mut function.graph;
    let starts_so =
        |&value: &Value| matches!(graph.node(value), Node::Theta(_, [first, _]) if is_target(graph.node(*first)));
    let theta = graph.values().find(starts_so).expect("there is such a θ");
    let next = next(graph, theta);
    graph.close_theta(theta, next);
}

#[test]
fn verify_finds_a_wrong_step() {
    for range in ["a..b", "a..=b", "a..b step 3", "rev a..b", "rev a..=b step s", "a..b step s"] {
        let source = format!("fn f(a: i64, b: i64, s: i64) {{ for i in {range} {{ println(i); }} }}");
        assert_eq!(verdict(&source, |_| {}), Ok(()), "{range}");
        let is_number = |first: &Node| !matches!(first, Node::Op(op, _) if op.is_comparison());
        let stuck = verdict(&source, |function| redirect(function, is_number, |graph, _| graph.constant(5i64)));
        assert!(stuck.is_err_and(|unproved| unproved.claim.contains("range")), "{range}");
    }
}

#[test]
fn verify_finds_a_wrong_address() {
    let source = "fn f(a: mut [n, m]i32, i: i64, j: i64) { a[i, j] = 1; }";
    assert_eq!(verdict(source, |_| {}), Ok(()));
    let moved = verdict(source, |function| {
        let Some(Stmt::Store { place, .. }) = function.body.last_mut() else { panic!("the store comes last") };
        let column = function.graph.find(&Node::Param(3)).expect("`j` is used");
        place.at = At::Address(function.graph.op(Op::Add, &[place.at.values()[0], column]));
    });
    assert!(
        moved.is_err_and(
            |unproved| unproved.claim.contains("cell") && matches!(unproved.cause, Cause::Counterexample(_))
        )
    );
}

#[test]
fn verify_finds_a_swap_that_is_lost() {
    let source =
        "fn f(n: i64, t: i64) { var a: [n]i64; var b: [n]i64; for _ in 0..t { a[0] += 1; swap(a, b); } println(a); }";
    assert_eq!(verdict(source, |_| {}), Ok(()));
    let lost = verdict(source, |function| redirect(function, |first| matches!(first, Node::Base(_)), |_, theta| theta));
    assert!(lost.is_err_and(|unproved| unproved.claim.contains("next values")));
}
