//! The predicated vectorizer. It takes each loop that is still scalar, inner or outer, and runs groups of its iterations
//! in the lanes of vectors. `docs/vectors.md` tells what it covers.
//!
//! One `iteration` becomes a function, whose `body` has conditions in place of branches, and checks that keep subscripts
//! on one of their linear `pieces`. `carried` says how each θ passes through the lanes, `shapes` how the other values
//! differ between them, and `dependence` how many lanes memory allows. `widen` then writes the loop over groups for each
//! likely number of lanes, `cost` prices the results, `choice` takes the cheapest, and `splice` puts it in front of the
//! loop. At last `shifts` saves loads in all vector loops.
//!
//! A group stores nothing before it knows that no lane leaves the loop or fails a check. Otherwise the loop as it was
//! written runs those iterations, so exits and traps are exactly the source's.
//!
//! It is whole-function vectorization (Karrenberg and Hack, 2011), with the speculation of FlexVec (Baghsorkhi et al., 2016).
//!
//! ```text
//! for i { if a[i] < 0 { break; }        for group { if any(a[group] < 0) { break; }
//!         if a[i] > t { b[i] = 1; } }               b[group] = 1 where a[group] > t; }
//!                                       for i in the rest { as before }
//! ```

mod body;
mod carried;
mod choice;
mod cost;
mod dependence;
mod iteration;
mod pieces;
mod shapes;
mod shifts;
mod splice;
mod widen;

use rustc_hash::FxHashMap;

use self::body::Body;
use self::carried::Carried;
pub use self::choice::STRICT_SUM;
use self::choice::{Choice, Chooser};
use self::dependence::Dependences;
pub use self::dependence::IN_THE_WAY;
use self::iteration::Iteration;
use self::shapes::Shapes;
pub use self::widen::NOT_YET;
use crate::analysis::ranges::Tracked;
use crate::base::semantics::{FunctionId, Op};
use crate::config::effort;
use crate::config::options::{Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::rebuild::{self, LoopValues, Tracker};
use crate::ir::peg::{Block, Graph, Loop, LoopId, Node, Program, Range, Role, Stmt, Value, walk};

pub const OTHER_STRIDE: Refusal = (Verdict::Unsupported, "a step or stride that is known only at run time is not 1");
/// Under `--tiny-tiles`, the trips from which an inner loop takes the lanes.
const TINY_TRIPS: i64 = 7;

/// The verdict, and the end of a sentence that says why the loop stays scalar.
type Refusal = (Verdict, &'static str);

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Whole,
    /// With subscripts that are taken to be linear.
    InPieces,
    /// Only an inner loop runs in vectors, and all else lane after lane.
    InTurn,
}

/// All that is known of a loop, whatever the number of lanes.
struct Analysis {
    iteration: Iteration,
    body: Body,
    carried: Vec<Carried>,
    shapes: Shapes,
    dependences: Dependences,
    has_pieces: bool,
}

struct Plan {
    iteration: Iteration,
    choice: Choice,
    /// Whether lanes must be folded into one value at the end, which a short loop does not repay.
    folds: bool,
    /// The groups run only while each of these ranges of loops inside has fewer trips than its limit. Else those loops
    /// take the lanes, by `inner`.
    short: Vec<(Range, i64)>,
    inner: FxHashMap<LoopId, Plan>,
}

struct Planner<'a> {
    known: Tracked<'a>,
    options: &'a Options,
    values: FxHashMap<LoopId, LoopValues>,
    deepest: u32,
    /// Whether a loop around the current place makes only a few trips, at the edge of a nest.
    is_at_edge: bool,
    plans: FxHashMap<LoopId, Plan>,
    /// For each loop with a plan, the share of its cost that is left.
    shares: FxHashMap<LoopId, f32>,
    /// Why the loops as they are written stay scalar, or run in place of their vectors.
    refusals: Vec<(LoopId, Refusal)>,
    remarks: Vec<Remark>,
}

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    let mut grains = FxHashMap::default();
    for id in program.functions.ids().filter(|_| options.runs(Pass::Simd)) {
        let function = &program.functions[id];
        let Some(deepest) = function.graph.loops.values().map(|info| info.depth).max() else { continue };
        if function.role == Role::Unused {
            continue;
        }
        let (known, values) = (Tracked::new(function), rebuild::loop_values(function));
        let (plans, shares, refusals) = Default::default();
        let mut planner = Planner {
            known,
            options,
            values,
            deepest,
            is_at_edge: false,
            plans,
            shares,
            refusals,
            remarks: Vec::new(),
        };
        planner.block(&function.body);
        let Planner { plans, refusals, remarks: made, .. } = planner;
        refusals.into_iter().for_each(|(at, why)| program.functions[id].graph.loops[at].source.refusal = Some(why));
        let function = &program.functions[id];
        made.into_iter().for_each(|remark| tell(remark, remarks));
        if function.role == Role::Parallel {
            let outermost = plans.iter().filter(|(id, _)| function.graph.loops[**id].depth == 1);
            grains.extend(outermost.map(|(_, plan)| plan.choice.main.lanes).max().map(|lanes| (id, lanes)));
        }
        if let Some(new) = rebuild::rewrite(function, .., |repeat| plans.get(&repeat.id), splice::apply) {
            program.functions[id] = new;
        }
        if let Some(new) = shifts::replace_loads(&program.functions[id], options.machine()) {
            program.functions[id] = new;
        }
    }
    for function in program.used_functions().filter(|_| !grains.is_empty()) {
        hand_out_groups(&mut function.body, &mut function.graph, &grains);
    }
}

/// The last word on a loop takes the place of the loop optimizer's, unless both refuse.
fn tell(remark: Remark, remarks: &mut Vec<Remark>) {
    let is_about = |earlier: &Remark| earlier.pass == Pass::Simd && remark.lines.contains(&earlier.lines[0]);
    if remark.verdict == Verdict::Applied {
        remarks.retain(|earlier| !is_about(earlier) || earlier.verdict == Verdict::Applied);
    } else if remarks.iter().any(is_about) {
        return;
    }
    remarks.push(remark);
}

/// The runtime cuts a parallel loop's range at multiples of its step, which now must be whole groups.
fn hand_out_groups(block: &mut Block, graph: &mut Graph, grains: &FxHashMap<FunctionId, u8>) {
    for stmt in block {
        if let Stmt::Call(call) = stmt
            && let Some(&lanes) = grains.get(&call.function)
        {
            let lanes = graph.constant(i64::from(lanes));
            call.scalars[2] = graph.op(Op::Mul, &[call.scalars[2], lanes]);
        }
        stmt.blocks_mut().for_each(|inner| hand_out_groups(inner, graph, grains));
    }
}

impl Analysis {
    fn new(mut iteration: Iteration, way: Way, options: &Options) -> Result<Analysis, Refusal> {
        let mut body = Body::new(&mut iteration, way == Way::InTurn)?;
        let assumed =
            if way == Way::InPieces { pieces::straighten(&mut iteration, &mut body) } else { Default::default() };
        let carried = carried::classify(&mut iteration, &mut body, &assumed, options)?;
        let shapes = Shapes::new(&iteration, &body, &carried, &assumed, options);
        let (mut dependences, has_pieces) = (dependence::analyze(&iteration, &body, &shapes)?, !assumed.is_empty());
        if has_pieces {
            dependences.most_lanes = dependences.most_lanes.min(pieces::MOST_LANES);
        }
        Ok(Analysis { iteration, body, carried, shapes, dependences, has_pieces })
    }

    /// Whether an iteration may run twice: it carries only its counter, checks nothing, and loads nothing that it stores.
    fn is_idempotent(&self) -> bool {
        self.iteration.step.is_some() && self.carried.len() == 1 && self.body.only_streams()
    }

    /// What the ranges of its counters allow.
    fn most_trips(&self) -> f32 {
        let trips = |(carried, kind): (&Value, &Carried)| match *kind {
            Carried::Induction(step) if step != 0 => {
                let range = self.iteration.ranges[carried];
                (range.hi - range.lo + 1) as f32 / step.unsigned_abs() as f32
            }
            _ => f32::INFINITY,
        };
        self.iteration.carried.iter().zip(&self.carried).map(trips).fold(f32::INFINITY, f32::min)
    }
}

impl Planner<'_> {
    /// Plans the loops of a block, inner ones first. Gives how deep they nest.
    fn block(&mut self, block: &[Stmt]) -> u32 {
        let mut height = 0;
        for stmt in block {
            let before = self.known.checkpoint();
            match stmt {
                Stmt::If(branch) => {
                    for (arm, truth) in stmt.hot_blocks().zip([true, false]) {
                        self.known.assume(branch.condition, truth);
                        height = height.max(self.block(arm));
                        self.known.restore(before);
                    }
                }
                Stmt::Loop(repeat) => {
                    self.known.enter(repeat, &[]);
                    let (top, first_remark) = (self.known.checkpoint(), self.remarks.len());
                    let is_at_edge = self.is_at_edge;
                    self.is_at_edge |= repeat.few_trips.is_some();
                    let in_head = self.block(&repeat.head);
                    self.known.assume(repeat.exit, false);
                    let inside = in_head.max(self.block(&repeat.body));
                    self.known.restore(top);
                    self.is_at_edge = is_at_edge;
                    if inside <= effort::VECTORIZED_HEIGHT && repeat.few_trips.is_none() {
                        self.consider(stmt, repeat, inside, first_remark);
                    }
                    self.known.restore(before);
                    height = height.max(inside + 1);
                }
                _ => self.known.pass(stmt),
            }
        }
        height
    }

    /// The remarks from `first_remark` on are about the loops inside.
    fn consider(&mut self, stmt: &Stmt, repeat: &Loop, height: u32, first_remark: usize) {
        let graph = &self.known.function.graph;
        let Some(outcome) = self.plan(stmt, repeat, height) else { return };
        let source = &graph.loops[repeat.id].source;
        let name = source.counter.as_ref().map_or("The loop".into(), |counter| format!("Loop `{counter}`"));
        let mut lines = vec![source.position.line];
        let refusal = match &outcome {
            Ok(plan) => (!plan.iteration.units.is_empty()).then_some(OTHER_STRIDE),
            Err(refusal) => Some(refusal.clone()),
        };
        self.refusals.extend(refusal.map(|refusal| (repeat.id, refusal)));
        match outcome {
            Ok(mut plan) => {
                let mut across = if height == 0 { "" } else { ", side by side through the loops inside" }.to_string();
                match plan.short.iter().map(|short| short.1).min() {
                    Some(limit) => across += &format!(" where those make fewer than {limit} trips"),
                    None => self.remarks.truncate(first_remark),
                }
                for inner in loops_inside(stmt) {
                    let line = graph.loops[inner.id].source.position.line;
                    lines.extend((!lines.contains(&line)).then_some(line));
                    let own = self.plans.remove_entry(&inner.id);
                    plan.inner.extend(own.filter(|_| !plan.short.is_empty()));
                }
                let message =
                    format!("{name} runs {} iterations at a time in vectors{across}.", plan.choice.main.lanes);
                self.remarks.push(Remark::new(Pass::Simd, lines, Verdict::Applied, message));
                self.shares.insert(repeat.id, plan.choice.share);
                self.plans.insert(repeat.id, plan);
            }
            Err((verdict, why)) if height == 0 => {
                self.remarks.push(Remark::new(
                    Pass::Simd,
                    lines,
                    verdict,
                    format!("{name} stays scalar, because {why}."),
                ));
            }
            Err(_) => {}
        }
    }

    /// `None` where the loop has vectors already.
    fn plan(&self, stmt: &Stmt, repeat: &Loop, height: u32) -> Option<Result<Plan, Refusal>> {
        let (function, values) = (self.known.function, self.values.get(&repeat.id).cloned().unwrap_or_default());
        let attempt = |way: Way| {
            let iteration = Iteration::new(&self.known, repeat, &values, way != Way::InTurn)?;
            let analysis = iteration.and_then(|iteration| Analysis::new(iteration, way, self.options));
            let has_pieces = analysis.as_ref().is_ok_and(|analysis| analysis.has_pieces);
            Some((analysis.and_then(|analysis| self.choose(stmt, repeat, height, analysis)), has_pieces))
        };
        Some(match attempt(Way::InPieces)? {
            (Err(_), _) if height > 0 && rebuild::is_plain(function, repeat) => attempt(Way::InTurn)?.0,
            (Ok(plan), true) => {
                attempt(Way::Whole)?.0.ok().filter(|whole| whole.choice.share <= plan.choice.share).map_or(Ok(plan), Ok)
            }
            (Err(_), true) => attempt(Way::Whole)?.0,
            (outcome, _) => outcome,
        })
    }

    fn choose(&self, stmt: &Stmt, repeat: &Loop, height: u32, analysis: Analysis) -> Result<Plan, Refusal> {
        let function = self.known.function;
        let is_deepest = function.graph.loops[repeat.id].depth + height == self.deepest && !self.is_at_edge;
        let chooser = Chooser {
            function,
            values: &self.values,
            repeat,
            is_deepest,
            is_at_edge: self.is_at_edge,
            analysis: &analysis,
            options: self.options,
        };
        let (choice, short) =
            match (chooser.choose(&self.shares), self.open_folds(stmt, repeat).filter(|_| height == 1)) {
                (Err((Verdict::Unprofitable, _)), Some(folds)) => {
                    let choice = chooser.choose(&Default::default())?;
                    let short = folds.into_iter().map(|(range, inner)| (range, choice.break_even(inner))).collect();
                    (choice, short)
                }
                (Ok(choice), Some(folds)) if self.options.tiny_tiles => {
                    (choice, folds.into_iter().map(|(range, _)| (range, TINY_TRIPS)).collect())
                }
                (choice, _) => (choice?, Vec::new()),
            };
        let folds = analysis.carried.iter().any(|kind| matches!(kind, Carried::Reduction(_) | Carried::Record(_)));
        Ok(Plan { iteration: analysis.iteration, choice, folds, short, inner: Default::default() })
    }

    /// The loops inside that have plans, where each folds and only a run can tell whether it is long.
    fn open_folds(&self, stmt: &Stmt, repeat: &Loop) -> Option<Vec<(Range, &Choice)>> {
        let graph = &self.known.function.graph;
        let planned = loops_inside(stmt).into_iter().filter_map(|inner| Some((inner, self.plans.get(&inner.id)?)));
        let folds = planned.map(|(inner, plan)| {
            let range = inner.range.filter(|_| plan.folds)?;
            let start = invariant_bound(graph, range.start, Op::Max, repeat.id)?;
            let end = invariant_bound(graph, range.end, Op::Min, repeat.id)?;
            let is_open = [start, end].iter().any(|&end| graph.as_constant(end).is_none());
            is_open.then_some((Range { start, end, ..range }, &plan.choice))
        });
        folds.collect::<Option<Vec<_>>>().filter(|folds| !folds.is_empty())
    }
}

/// The value, or a side of the `extreme` that it is, where the loop leaves that alone.
fn invariant_bound(graph: &Graph, value: Value, extreme: Op, id: LoopId) -> Option<Value> {
    match graph.node(value) {
        _ if !graph.varies_in(value, id) => Some(value),
        Node::Op(op, sides) if *op == extreme => sides.iter().copied().find(|&side| !graph.varies_in(side, id)),
        _ => None,
    }
}

fn loops_inside(stmt: &Stmt) -> Vec<&Loop> {
    let mut loops = Vec::new();
    for block in stmt.blocks() {
        walk(block, &mut |inner| loops.extend(if let Stmt::Loop(inner) = inner { Some(inner) } else { None }));
    }
    loops
}
