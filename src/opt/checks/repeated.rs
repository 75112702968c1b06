//! Drops, from a loop's second iteration on, the checks that would only repeat those of its first.
//!
//! No guard can rule out a check on data, as in `x[column[k]]`. But where a loop around the nest leaves that data alone,
//! and reaches the check in the same way each time, its first iteration has passed them all.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::timeline::Timeline;
use crate::config::effort;
use crate::config::options::{Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::rebuild::{self, Rebuild};
use crate::ir::peg::{Block, Function, Graph, If, Loop, LoopId, Node, Program, Role, Stmt, Value, walk};

/// The statements of one loop that get a second version.
type Plan<'a> = Vec<Version<'a>>;

struct Version<'a> {
    nest: &'a Stmt,
    /// For each of its checks in order, whether it goes.
    repeats: Vec<bool>,
}

/// Tells the values that are the same in each iteration of one loop, given the iteration of the loops inside.
struct Judge<'a> {
    graph: &'a Graph,
    /// The operands of each load from an array that the loop leaves alone.
    loads: FxHashMap<Value, &'a [Value]>,
    ranges: FxHashMap<LoopId, [Value; 3]>,
    outer: LoopId,
}

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    let wanted = |function: &&mut Function| options.runs(Pass::CheckRemoval) && function.role != Role::Unused;
    for function in program.functions.values_mut().filter(wanted) {
        let (old, mut timeline) = (&*function, None);
        let apply = |rebuild: &mut _, repeat, plan: Plan, out: &mut Block| {
            out.push(versioned(rebuild, timeline.get_or_insert_with(|| Timeline::new(old)), repeat, &plan));
            let count = plan.iter().flat_map(|version| &version.repeats).filter(|&&repeats| repeats).count();
            let message =
                format!("Checks that run only in the first iteration, since the others would repeat them: {count}.");
            let line = old.graph.loops[repeat.id].source.position.line;
            remarks.push(Remark::new(Pass::CheckRemoval, vec![line], Verdict::Applied, message));
        };
        if let Some(new) = rebuild::rewrite(old, 1.., |repeat| plan(&old.graph, repeat), apply) {
            *function = new;
        }
    }
}

fn plan<'a>(graph: &'a Graph, repeat: &'a Loop) -> Option<Plan<'a>> {
    let mut judge = None;
    let version = |nest: &'a Stmt| {
        let mut size = 0;
        walk(std::slice::from_ref(nest), &mut |_| size += 1);
        if size > effort::REPEATED_NEST_STATEMENTS || !has_hot_check(nest, false, &mut |_| true) {
            return None;
        }
        let mut checks = Vec::new();
        judge.get_or_insert_with(|| Judge::new(graph, repeat)).judge_checks(nest, true, &mut checks);
        let mut goes = |hot: &Stmt| checks.iter().any(|&(check, repeats)| repeats && std::ptr::eq(check, hot));
        has_hot_check(nest, false, &mut goes)
            .then(|| Version { nest, repeats: checks.iter().map(|check| check.1).collect() })
    };
    let plan: Plan = repeat.head.iter().chain(&repeat.body).filter_map(version).collect();
    (!plan.is_empty()).then_some(plan)
}

/// Whether a check that `counts` stands in a loop, and in no fallback.
fn has_hot_check(stmt: &Stmt, in_loop: bool, counts: &mut dyn FnMut(&Stmt) -> bool) -> bool {
    let inside = in_loop || matches!(stmt, Stmt::Loop(_));
    match stmt {
        Stmt::Check { .. } => in_loop && counts(stmt),
        Stmt::If(branch) if branch.guard => branch.then.iter().any(|inner| has_hot_check(inner, inside, counts)),
        _ => stmt.blocks().flatten().any(|inner| has_hot_check(inner, inside, counts)),
    }
}

impl<'a> Judge<'a> {
    fn new(graph: &'a Graph, repeat: &'a Loop) -> Judge<'a> {
        let (mut changed, mut loads, mut ranges) = (FxHashSet::default(), Vec::new(), FxHashMap::default());
        for block in [&repeat.head, &repeat.body] {
            walk(block, &mut |stmt| match stmt {
                Stmt::Load { result, place } => loads.push((*result, place)),
                Stmt::Store { place, .. } => _ = changed.insert(place.array),
                Stmt::Allocate { array, .. } => _ = changed.insert(*array),
                Stmt::Loop(inner) => ranges.extend(inner.range.map(|it| (inner.id, [it.start, it.end, it.step]))),
                _ => changed.extend(stmt.whole_arrays()),
            });
        }
        let steady = loads.into_iter().filter(|(_, place)| !changed.contains(&place.array));
        let loads = steady.map(|(result, place)| (result, place.at.values())).collect();
        Judge { graph, loads, ranges, outer: repeat.id }
    }

    fn judge_checks(&self, stmt: &'a Stmt, is_reached_alike: bool, checks: &mut Vec<(&'a Stmt, bool)>) {
        let decider = match stmt {
            Stmt::Check { holds, .. } => return checks.push((stmt, is_reached_alike && self.repeats(*holds))),
            Stmt::If(branch) => branch.condition,
            Stmt::Loop(inner) => inner.exit,
            _ => return,
        };
        let is_reached_alike = is_reached_alike && self.repeats(decider);
        stmt.blocks().flatten().for_each(|inner| self.judge_checks(inner, is_reached_alike, checks));
    }

    fn repeats(&self, root: Value) -> bool {
        let (mut waiting, mut seen) = (vec![root], FxHashSet::default());
        while let Some(value) = waiting.pop() {
            if !self.graph.varies_in(value, self.outer) || !seen.insert(value) {
                continue;
            }
            let sources = match self.graph.node(value) {
                Node::Effect(_) => self.loads.get(&value).copied(),
                Node::Counter(id) | Node::Finished(id) => self.ranges.get(id).map(|range| &range[..]),
                Node::Theta(id, _) if *id == self.outer => None,
                Node::Base(_) => None,
                node => Some(node.operands()),
            };
            let Some(sources) = sources.filter(|_| seen.len() <= effort::VALUES_BEHIND_A_CHECK) else { return false };
            waiting.extend(sources);
        }
        true
    }
}

fn versioned<'a>(rebuild: &mut Rebuild<'a>, timeline: &Timeline, repeat: &'a Loop, plan: &Plan) -> Stmt {
    let mut is_first = None;
    rebuild.repeat(repeat, |rebuild, block| {
        let each = |stmt: &'a Stmt| {
            let Some(version) = plan.iter().find(|version| std::ptr::eq(version.nest, stmt)) else {
                return rebuild.stmt(stmt);
            };
            let condition = *is_first.get_or_insert_with(|| first_iteration(rebuild));
            let escaping = timeline.escaping(&timeline.span(std::slice::from_ref(stmt)), Some(repeat.id));
            let [(then, checked), (mut otherwise, unchecked)] = [(); 2].map(|()| {
                let (checkpoint, copy) = (rebuild.copier.checkpoint(), vec![rebuild.stmt(stmt)]);
                (copy, rebuild.copier.end_version(&mut rebuild.to, checkpoint, &escaping))
            });
            drop_checks(&mut otherwise, &mut version.repeats.iter());
            rebuild.copier.join_versions(&mut rebuild.to, condition, &escaping, [checked, unchecked]);
            Stmt::If(If { condition, then, otherwise, guard: false })
        };
        block.iter().map(each).collect()
    })
}

fn first_iteration(rebuild: &mut Rebuild) -> Value {
    let (graph, id) = (&mut rebuild.to.graph, rebuild.copier.level.expect("the copy is inside the loop"));
    let [yes, no] = [true, false].map(|truth| graph.constant(truth));
    let is_first = graph.open_theta(id, yes);
    graph.close_theta(is_first, no);
    is_first
}

fn drop_checks(block: &mut Block, repeats: &mut std::slice::Iter<bool>) {
    block.retain_mut(|stmt| {
        stmt.blocks_mut().for_each(|inner| drop_checks(inner, repeats));
        !matches!(stmt, Stmt::Check { .. }) || repeats.next() != Some(&true)
    });
}
