//! Keeps the build of a huge program short: the expensive passes get a budget, which goes to the deepest loops first.
//!
//! A loop that is left out is neither guarded, reordered, put in vectors nor saturated. The code outside a function's
//! loops competes for saturation in the same way. A depth counts the loops around the function's calls too.

use std::cmp::Reverse;

use crate::analysis::calls::CallGraph;
use crate::base::index::IdVec;
use crate::base::semantics::FunctionId;
use crate::config::effort;
use crate::config::options::{Level, Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::{Function, Graph, LoopId, Program, Stmt};

/// A nest, or the rest of a function, that asks for its part of the budget.
struct Claim {
    function: FunctionId,
    /// The outermost comes first.
    loops: Vec<LoopId>,
    depth: u32,
    cost: usize,
}

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    let Some(mut left) = options.budget.or(effort::program_loops(options.level)) else { return };
    let mut claims = claims(program);
    claims.sort_by_key(|claim| (Reverse(claim.depth), claim.function));
    for claim in claims {
        if let Some(rest) = left.checked_sub(claim.cost) {
            left = rest;
            continue;
        }
        let function = &mut program.functions[claim.function];
        claim.loops.iter().for_each(|&id| leave_out(&mut function.graph, id));
        function.is_left_out |= claim.loops.is_empty();
        let (position, what) = match claim.loops.first() {
            Some(&id) => (function.graph.loops[id].source.position, "loop"),
            None => (function.position, "code outside this function's loops"),
        };
        let pass = if claim.loops.is_empty() || options.level < Level::O2 { Pass::Eqsat } else { Pass::Simd };
        let message = format!("The {what} stays as written, because the rest of this large program took the budget.");
        remarks.push_mut(Remark::new(pass, vec![position.line], Verdict::Budget, message)).advice =
            Some("`-O3` has no such budget.".into());
    }
}

/// The loops around it cannot be optimized as a whole either.
fn leave_out(graph: &mut Graph, id: LoopId) {
    let mut level = Some(id);
    while let Some(id) = level.filter(|&id| !graph.is_left_out(id)) {
        graph.loops[id].source.is_left_out = true;
        level = graph.loops[id].parent;
    }
}

fn claims(program: &Program) -> Vec<Claim> {
    let mut depths: IdVec<FunctionId, u32> = program.functions.ids().map(|_| 0).collect();
    let mut claims = Vec::new();
    for &id in CallGraph::of(program).callees_first().iter().rev() {
        let (function, depth) = (&program.functions[id], depths[id]);
        deepen_callees(&function.body, depth, &mut depths);
        let outside = function.graph.values().filter(|&value| function.graph.level(value).is_none()).count();
        let cost = (1 + outside / effort::VALUES_IN_A_LOOP).min(effort::LOOPS_IN_A_CLAIM);
        claims.push(Claim { function: id, loops: Vec::new(), depth, cost });
        claim_nests((id, function), &function.body, depth, &mut claims);
    }
    claims
}

fn deepen_callees(block: &[Stmt], depth: u32, depths: &mut IdVec<FunctionId, u32>) {
    for stmt in block {
        if let Stmt::Call(call) = stmt {
            depths[call.function] = depths[call.function].max(depth);
        }
        let inside = depth + u32::from(matches!(stmt, Stmt::Loop(_)));
        stmt.blocks().for_each(|inner| deepen_callees(inner, inside, depths));
    }
}

/// Adds the claims of a block's nests, and gives the number of its statements.
fn claim_nests(owner: (FunctionId, &Function), block: &[Stmt], called_at: u32, claims: &mut Vec<Claim>) -> usize {
    let (id, function) = owner;
    let mut all = block.len();
    for stmt in block {
        let first = claims.len();
        let statements: usize = stmt.blocks().map(|inner| claim_nests(owner, inner, called_at, claims)).sum();
        all += statements;
        let Stmt::Loop(repeat) = stmt else { continue };
        let inner = &claims[first..];
        let cost =
            1 + inner.iter().map(|claim| claim.cost).sum::<usize>().max(statements / effort::STATEMENTS_IN_A_LOOP);
        if cost > effort::LOOPS_IN_A_CLAIM && !inner.is_empty() {
            continue;
        }
        let depth = inner.iter().map(|claim| claim.depth).max();
        let depth = depth.unwrap_or(called_at + function.graph.loops[repeat.id].depth);
        let loops = [repeat.id].into_iter().chain(claims.drain(first..).flat_map(|claim| claim.loops)).collect();
        claims.push(Claim { function: id, loops, depth, cost: cost.min(effort::LOOPS_IN_A_CLAIM) });
    }
    all
}

#[cfg(test)]
mod tests {
    use crate::config::flags::parse_options;
    use crate::config::options::Pass;
    use crate::config::remark::Verdict;
    use crate::driver::pipeline::{optimize, with_large_stack};
    use crate::front::check::check_source;
    use crate::tools::testing::{compile, interpret};

    /// A nest on line 2 between single loops on lines 1 and 3, the last of which reads `reach` past its counter.
    fn program(loops: usize) -> String {
        let single = |reach| format!("for i in 0..n {{ a[i] += b[i + {reach}] * 3; }} println(a[0]);").repeat(loops);
        format!(
            "fn main(n: i64, reach: i64) {{ var a: [n]i64; var b: [n]i64; var c: [n, n]i64; b[0] = 1; {}
            for i in 0..n {{ for j in 0..n {{ c[i, j] += a[j] + i; }} }} println(c);
            {} }}",
            single("0"),
            single("reach")
        )
    }

    /// The lines with a loop in vectors, and those with a loop that is left out.
    fn lines(source: &str, flags: &str) -> [Vec<u32>; 2] {
        let (tree, options) = (check_source(source.as_bytes()).unwrap(), parse_options(flags).unwrap());
        let remarks = with_large_stack(|| optimize(&tree, &options, Some("loops")).remarks);
        [Verdict::Applied, Verdict::Budget].map(|verdict| {
            let said = remarks.iter().filter(|remark| remark.pass == Pass::Simd && remark.verdict == verdict);
            let mut lines: Vec<u32> = said.map(|remark| remark.lines[0]).collect();
            lines.sort_unstable();
            lines.dedup();
            lines
        })
    }

    #[test]
    fn the_deepest_nest_gets_the_budget_and_the_others_a_remark() {
        assert_eq!(lines(&program(2), "--budget 2"), [vec![2], vec![1, 3]]);
    }

    #[test]
    fn only_a_huge_program_runs_out_and_never_at_o3() {
        assert_eq!(lines(&program(20), "-O2")[1], [0; 0]);
        assert_eq!(lines(&program(110), "-O2")[1], [3]);
        assert_eq!(lines(&program(110), "-O3")[1], [0; 0]);
    }

    #[test]
    fn loops_that_are_left_out_keep_their_results_and_traps() {
        let source = program(2);
        for (budget, reach) in (0..8).flat_map(|budget| [(budget, "0"), (budget, "1")]) {
            let arguments = ["19", reach].map(str::to_owned);
            let expected = interpret("test.loop", source.as_bytes(), &arguments, b"").unwrap();
            let compiled = compile("test.loop", source.as_bytes(), &format!("--budget {budget}")).unwrap();
            assert_eq!(compiled.run(&arguments, b""), expected, "budget {budget}");
            assert_eq!(expected.status != 0, reach == "1");
        }
    }
}
