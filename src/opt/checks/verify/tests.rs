use super::*;
use crate::analysis::affine::all_of;
use crate::base::semantics::Op;
use crate::config::audit::Cause;
use crate::ir::peg::testing::{Case, Stage};

fn conjuncts(function: &Function, condition: Value) -> Vec<Value> {
    match function.graph.node(condition) {
        Node::Op(Op::And, parts) => parts.iter().flat_map(|&part| conjuncts(function, part)).collect(),
        _ => vec![condition],
    }
}

#[test]
fn finds_a_weakened_guard() {
    let sources = [
        "fn f(a: mut [n]i64, b: [m]i64, k: i64) { for i in 0..n { a[i] = b[i + k]; } }",
        "fn f(a: mut [s]f64, n: i64, m: i64) { for i in 0..n { for j in 0..m { a[i * m + j] += 1; } } }",
    ];
    for source in sources {
        let case = Case::new(source);
        let claimed = super::super::remove(&case.function(Stage::Inline), &case.options, true, &mut Vec::new());
        assert!(prove(&claimed).is_ok_and(|claims| claims > 0));
        let mut weakened = claimed.clone();
        let Some(Stmt::If(guard)) = weakened.body.first_mut() else { panic!("no guard in {source}") };
        let mut parts = conjuncts(&claimed, guard.condition);
        parts.pop();
        guard.condition = all_of(&mut weakened.graph, &parts);
        let found = prove(&weakened).map_err(|unproved| unproved.claim);
        assert_eq!(found, Err("a check that was removed here cannot fail".into()), "{source}");
    }
}

#[test]
fn tells_a_counterexample_from_a_lack_of_work() {
    let case = Case::new("fn f(a: [n]i64, i: i64) -> i64 { return a[i]; }");
    let mut claimed = case.function(Stage::Inline);
    let Some(Stmt::Check { holds, position, .. }) = claimed.body.first_mut() else { panic!("the check comes first") };
    let holds = *holds;
    position.column = 0;
    assert!(matches!(prove(&claimed), Err(Unproved { cause: Cause::Counterexample(at), .. }) if at.contains("i = ")));
    let (starved, mut reading) = (&mut Prover::new(20), Reading::new(&claimed));
    let claim = reading.scalar(&mut starved.terms, holds);
    assert_eq!(reading.cause(starved, claim), Cause::OutOfWork);
}
