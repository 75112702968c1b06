//! Generics, views and several results cost nothing: they give the loops that their written-out twins do.

use std::collections::BTreeMap;

use super::pipeline;
use crate::base::semantics::Op;
use crate::config::options::{Level, Options};
use crate::config::target::Target;
use crate::front::check::check_source;
use crate::ir::peg::{Function, Node, Stmt, walk_hot};

const TWINS: &str = include_str!("../../tests/data/abstractions.loop");

fn optimized(options: &Options, last_stage: &str) -> Vec<Function> {
    let tree = check_source(TWINS.as_bytes()).unwrap();
    pipeline::with_large_stack(|| {
        pipeline::optimize(&tree, options, Some(last_stage)).program.functions.into_iter().collect()
    })
}

/// How many of each kind of statement the loops hold, with the type of each load and store. Fallbacks do not count.
fn work_in_loops(function: &Function) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    walk_hot(&function.body, &mut |outer| {
        let Stmt::Loop(repeat) = outer else { return };
        walk_hot(&[&repeat.head[..], &repeat.body].concat(), &mut |stmt| {
            let kind = match stmt {
                Stmt::Load { result, .. } | Stmt::MaskedLoad { result, .. } => {
                    format!("load {}", function.graph.ty(*result))
                }
                Stmt::Store { value, .. } | Stmt::MaskedStore { value, .. } => {
                    format!("store {}", function.graph.ty(*value))
                }
                Stmt::Check { .. } => "check".into(),
                Stmt::Call(_) => "call".into(),
                Stmt::Allocate { .. } => "allocation".into(),
                Stmt::If(branch) if branch.guard => "guard".into(),
                _ => return,
            };
            *counts.entry(kind).or_default() += 1;
        });
    });
    counts
}

#[test]
fn abstractions_leave_the_same_vectors_and_checks() {
    let functions = optimized(&Options::new(Level::O2, Target::host()), "vectorize");
    let mut compared = 0;
    for viewed in &functions {
        let Some(topic) = viewed.name.strip_prefix("viewed_") else { continue };
        let written = functions.iter().find(|function| *function.name == format!("written_{topic}")).unwrap();
        assert!(!work_in_loops(written).is_empty());
        assert_eq!(work_in_loops(viewed), work_in_loops(written), "{topic}");
        compared += 1;
    }
    assert_eq!(compared, TWINS.matches("fn viewed_").count());
}

#[test]
fn joined_dimensions_need_no_division_at_a_random_place() {
    let source = "export fn f(a: [n, m, p]f32, k: i64) -> f32 { let cells = reshape(a, n * m * p); return cells[k]; }";
    let (tree, options) = (check_source(source.as_bytes()).unwrap(), Options::new(Level::O2, Target::host()));
    let divides = |last_stage| {
        let function =
            pipeline::optimize(&tree, &options, Some(last_stage)).program.functions.into_iter().next().unwrap();
        let mut live = function.graph.values().zip(function.live_values()).filter(|&(_, is_live)| is_live);
        live.any(|(value, _)| matches!(function.graph.node(value), Node::Op(Op::Div | Op::Rem, _)))
    };
    assert_eq!(["build", "lower"].map(divides), [true, false]);
}
