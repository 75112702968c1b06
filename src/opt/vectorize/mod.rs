//! The predicated vectorizer. It takes each loop that is still scalar, inner or outer, and runs groups of its iterations
//! in the lanes of vectors. `docs/vectors.md` tells what it covers.
//!
//! One `iteration` becomes a function, whose `body` has conditions in place of branches. `carried` says how each θ
//! passes through the lanes, `shapes` how the other values differ between them, and `dependence` how many lanes memory
//! allows. `widen` then writes the loop over groups for each likely number of lanes, `cost` prices the results, and
//! `splice` puts the cheapest in front of the loop.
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
mod cost;
mod dependence;
mod iteration;
mod shapes;
mod splice;
mod widen;

use rustc_hash::FxHashMap;

use self::body::Body;
use self::carried::Carried;
use self::cost::Estimator;
use self::dependence::Dependences;
pub use self::dependence::IN_THE_WAY;
use self::iteration::Iteration;
use self::shapes::Shapes;
pub use self::widen::NOT_YET;
use self::widen::Widened;
use crate::analysis::ranges::Tracked;
use crate::base::semantics::{FunctionId, Op};
use crate::config::effort;
use crate::config::options::{Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::rebuild::{self, LoopValues, Tracker};
use crate::ir::peg::{Block, Graph, Loop, LoopId, Program, Role, Stmt, Value, walk};

/// Vectors must leave at most this much of the cost: in a function's deepest loops, in others, and in one that may end
/// before its first group.
const WORTHWHILE: [f32; 3] = [0.8, 0.5, 0.4];
/// And more lanes this much of what fewer cost.
const WIDER: f32 = 0.88;
const MOST_LANES: u8 = 64;

/// The verdict, and the end of a sentence that says why the loop stays scalar.
type Refusal = (Verdict, &'static str);

/// All that is known of a loop, whatever the number of lanes.
struct Analysis {
    iteration: Iteration,
    body: Body,
    carried: Vec<Carried>,
    shapes: Shapes,
    dependences: Dependences,
}

struct Plan {
    iteration: Iteration,
    widened: Widened,
    /// Smaller groups for what that leaves.
    remainder: Option<Widened>,
}

struct Planner<'a> {
    known: Tracked<'a>,
    options: &'a Options,
    values: FxHashMap<LoopId, LoopValues>,
    deepest: u32,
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
        let mut planner = Planner { known, options, values, deepest, plans, shares, refusals, remarks: Vec::new() };
        planner.block(&function.body);
        let Planner { mut plans, refusals, remarks: made, .. } = planner;
        refusals.into_iter().for_each(|(at, why)| program.functions[id].graph.loops[at].source.refusal = Some(why));
        let function = &program.functions[id];
        made.into_iter().for_each(|remark| tell(remark, remarks));
        if function.role == Role::Parallel {
            let outermost = plans.iter().filter(|(id, _)| function.graph.loops[**id].depth == 1);
            grains.extend(outermost.map(|(_, plan)| plan.widened.lanes).max().map(|lanes| (id, lanes)));
        }
        let apply = |rebuild: &mut _, repeat, plan, out: &mut _| splice::apply(rebuild, repeat, &plan, out);
        if let Some(new) = rebuild::rewrite(function, .., |repeat| plans.remove(&repeat.id), apply) {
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
    fn new(mut iteration: Iteration, in_turn: bool, options: &Options) -> Result<Analysis, Refusal> {
        let mut body = Body::new(&mut iteration, in_turn)?;
        let carried = carried::classify(&mut iteration, &mut body, options)?;
        let shapes = Shapes::new(&iteration, &body, &carried, options);
        let dependences = dependence::analyze(&iteration, &body, &shapes)?;
        Ok(Analysis { iteration, body, carried, shapes, dependences })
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
                    let in_head = self.block(&repeat.head);
                    self.known.assume(repeat.exit, false);
                    let inside = in_head.max(self.block(&repeat.body));
                    self.known.restore(top);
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
        let Some(outcome) = self.plan(repeat, height) else { return };
        let source = &graph.loops[repeat.id].source;
        let name = source.counter.as_ref().map_or("The loop".into(), |counter| format!("Loop `{counter}`"));
        let mut lines = vec![source.position.line];
        let refusal = match &outcome {
            Ok((plan, _)) => (!plan.iteration.units.is_empty()).then_some(OTHER_STRIDE),
            Err(refusal) => Some(refusal.clone()),
        };
        self.refusals.extend(refusal.map(|refusal| (repeat.id, refusal)));
        match outcome {
            Ok((plan, share)) => {
                walk(std::slice::from_ref(stmt), &mut |inner| {
                    if let Stmt::Loop(inner) = inner {
                        let line = graph.loops[inner.id].source.position.line;
                        lines.extend((!lines.contains(&line)).then_some(line));
                    }
                });
                let across = if height == 0 { "" } else { ", side by side through the loops inside" };
                let message = format!("{name} runs {} iterations at a time in vectors{across}.", plan.widened.lanes);
                self.remarks.truncate(first_remark);
                self.remarks.push(Remark::new(Pass::Simd, lines, Verdict::Applied, message));
                self.plans.insert(repeat.id, plan);
                self.shares.insert(repeat.id, share);
            }
            Err((verdict, why)) if height == 0 => {
                let mut remark =
                    Remark::new(Pass::Simd, lines, verdict, format!("{name} stays scalar, because {why}."));
                remark.advice = (why == STRICT_SUM).then(|| "`--fast-math` lets it run in vectors.".into());
                self.remarks.push(remark);
            }
            Err(_) => {}
        }
    }

    /// `None` where the loop has vectors already.
    fn plan(&self, repeat: &Loop, height: u32) -> Option<Result<(Plan, f32), Refusal>> {
        let values = self.values.get(&repeat.id).cloned().unwrap_or_default();
        let attempt =
            |in_turn: bool| {
                let iteration = Iteration::new(&self.known, repeat, &values, !in_turn)?;
                Some(iteration.and_then(|iteration| {
                    self.choose(repeat, height, Analysis::new(iteration, in_turn, self.options)?)
                }))
            };
        let whole = attempt(false)?;
        let may_part = height > 0 && rebuild::is_plain(self.known.function, repeat);
        if whole.is_err() && may_part { attempt(true) } else { Some(whole) }
    }

    /// The cheapest number of lanes, and the share of the cost that it leaves.
    fn choose(&self, repeat: &Loop, height: u32, analysis: Analysis) -> Result<(Plan, f32), Refusal> {
        let (function, machine) = (self.known.function, self.options.machine());
        let scalar =
            Estimator::of_scalar(function, &self.values, repeat, analysis.most_trips(), &self.shares, self.options);
        let is_deepest = function.graph.loops[repeat.id].depth + height == self.deepest;
        let has_strict_sum = analysis.carried.contains(&Carried::Serial { is_float_sum: true });
        let (is_tiny, most) = (self.options.tiny_tiles, analysis.dependences.most_lanes.min(MOST_LANES));
        let doubts = usize::from(!is_deepest) + 2 * usize::from(analysis.iteration.may_leave);
        let mut limit = if is_tiny { f32::INFINITY } else { WORTHWHILE[doubts.min(2)] };
        let mut lanes =
            if is_tiny { 2 << (analysis.iteration.function.graph.len() % 5) } else { (machine.vector_bits / 64) as u8 };
        lanes = lanes.min(1 << most.ilog2());
        let (mut tried, mut best) = (Vec::new(), None);
        while lanes <= most {
            let widened = match widen::widen(&analysis, lanes, function.role == Role::Parallel, self.options) {
                Ok(widened) => widened,
                Err(refusal) if tried.is_empty() => return Err(refusal),
                Err(_) => break,
            };
            // A remainder of fewer lanes is worth its code only in a hot loop that runs to its end.
            let is_rest = |&place: &usize| {
                let (narrow, share): &(Widened, f32) = &tried[place];
                is_deepest
                    && !narrow.resumes
                    && !narrow.takes_all
                    && lanes >= 4 * narrow.lanes
                    && *share < WORTHWHILE[0]
            };
            let remainder = (0..tried.len()).rfind(is_rest);
            let Some(share) = scalar.share_left_by(&widened, remainder.map(|place| &tried[place].0)) else { break };
            if share < limit {
                (limit, best) = (share * WIDER, Some((tried.len(), remainder)));
            }
            tried.push((widened, share));
            if is_tiny || share > 2.0 * limit && tried.len() > 1 {
                break;
            }
            lanes *= 2;
        }
        let why = if has_strict_sum { STRICT_SUM } else { "vectors would be no faster" };
        let (main, remainder) = best.ok_or((Verdict::Unprofitable, why))?;
        let (widened, share) = tried.swap_remove(main);
        let remainder = remainder.map(|place| tried.swap_remove(place).0);
        Ok((Plan { iteration: analysis.iteration, widened, remainder }, share))
    }
}

pub const STRICT_SUM: &str = "a sum of floats keeps its order";
pub const OTHER_STRIDE: Refusal = (Verdict::Unsupported, "a step or stride that is known only at run time is not 1");
