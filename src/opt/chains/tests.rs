use crate::base::semantics::{Op, Scalar};
use crate::config::options::Pass;
use crate::ir::peg::Node;
use crate::ir::peg::testing::{Case, Stage};

#[test]
fn a_sum_that_two_carried_values_need_is_ordered_once() {
    let mut case = Case::new(
        "fn f(a: [n]i32) -> i32 {
            var best: i32 = 0; var run: i32 = 0;
            for i in 0..n { run = max(0, run + (a[i] >> 1) - 2); best = max(best, run); }
            return best;
        }
        fn main() { var a: [6]i32 = [9, 1, 0, 14, 15, 2]; println(f(a)); }",
    );
    case.options.disabled.push(Pass::Inline);
    let mut function = case.function(Stage::Lower);
    let loops = super::hot_loops(&function);
    let sums = super::sums::order(&mut function, &loops, case.options.machine());
    let function = function.replacing(sums);
    let (graph, live) = (&function.graph, function.live_values());
    let minuends: Vec<&Node> = (graph.values().filter(|&value| live[value] && graph.ty(value) == Scalar::I32.into()))
        .filter_map(
            |value| if let Node::Op(Op::Sub, pair) = graph.node(value) { Some(graph.node(pair[0])) } else { None },
        )
        .collect();
    assert!(matches!(minuends[..], [Node::Op(Op::Shr, _)]), "{minuends:?}");
}
