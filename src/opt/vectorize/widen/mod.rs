//! Writes the loop over groups, for one number of lanes, as a function of its own.
//!
//! Values are made on demand: as a vector or for one lane (`values`), and integers in the narrowest lanes that hold
//! them (`integers`). `control` goes through the steps, `loads` and `stores` choose the way to memory, and `carried`
//! takes the θs from group to group.

mod carried;
mod control;
mod integers;
mod loads;
mod stores;
mod values;

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Access, Step, accesses, has_step};
use super::carried::Carried;
use super::iteration::conjunction;
use super::shapes::{Shape, Shapes};
use super::{Analysis, Refusal};
use crate::base::semantics::{Constant, Op, Scalar, Shuffle, Type, VectorOp};
use crate::config::machine::Machine;
use crate::config::options::{Options, Pass};
use crate::config::probe::{Part, Probe};
use crate::config::remark::Verdict;
use crate::ir::peg::{Array, Block, Function, Graph, If, Loop, LoopId, LoopLevel, Node, Place, Stmt, Value};
use crate::opt::vectors::{lanewise, spread};

/// A record notes its iteration in 32 bits.
const MOST_NOTED_ITERATIONS: i64 = (1 << 31) - 128;
pub const NOT_YET: Refusal = (Verdict::Unsupported, "an iteration needs what the one just before it computes");

pub struct Widened {
    /// It takes the iteration's parameters and the number of iterations that are left. It gives the number that it has
    /// done, and the carried values after those.
    pub function: Function,
    pub lanes: u8,
    /// The last group runs under a mask, so that no iteration is left.
    pub takes_all: bool,
    /// Whether it can stop at a place from which more groups could follow.
    pub resumes: bool,
    /// Whether it stops right at the iteration that fails, and not before its group.
    pub stops_exactly: bool,
    /// For the cost: the loops that lanes leave one by one, and the one that goes through the lanes,
    pub divergent: Vec<LoopId>,
    pub lane_loop: Option<LoopId>,
    /// whether each group needs what the one before has stored, and the cycles that it waits for such a store.
    pub has_memory_chain: bool,
    pub stalls: f32,
}

#[derive(Clone, Copy)]
pub struct Groups {
    pub lanes: u8,
    /// Other threads may write the elements that this loop leaves alone.
    pub is_shared: bool,
    /// The last one runs under a mask. Only for the lanes that `masked_lanes` gives.
    pub is_masked: bool,
}

struct Widener<'a> {
    analysis: &'a Analysis,
    from: &'a Graph,
    shapes: &'a Shapes,
    options: &'a Options,
    machine: Machine,
    lanes: u8,
    is_shared: bool,
    /// In a flat body, the lanes that have an iteration, unless all do.
    active: Option<Value>,
    /// Whether lanes may run that the source never reaches, so that no subscript can be trusted.
    is_speculative: bool,
    to: Function,
    groups: LoopId,
    level: LoopLevel,
    /// What stands before the loop, what is being written, and the stores that wait for the end of the group.
    before: Block,
    block: Block,
    deferred: Block,
    /// What must hold for a group to begin.
    conditions: Vec<Value>,
    /// Whether the group has stored something that the scalar loop would read if it took over.
    is_committed: bool,
    resumes: bool,
    divergent: Vec<LoopId>,
    stalls: f32,
    loads: FxHashMap<Value, &'a Access>,
    scalars: FxHashMap<(Value, u8), Value>,
    /// Each value in the types that it was asked for, and in those that it was computed in.
    vectors: FxHashMap<(Value, Scalar), Value>,
    computed: FxHashMap<(Value, Scalar), Value>,
    windows: FxHashMap<Place, Value>,
    /// The values that are being made, to which no way may lead back.
    begun: FxHashSet<Value>,
    /// For each carried value the θs that stand for it, and their next values once those are known.
    thetas: Vec<Vec<Value>>,
    nexts: FxHashMap<usize, Vec<Value>>,
    /// The θs that hold what the group before has stored, with the values of those stores.
    passed_on: Vec<(Value, Value)>,
    refusal: Option<Refusal>,
}

/// The lanes of one register, up to `most`, where a flat body can run them under a mask for next to nothing.
///
/// A load stalls behind a masked store that reaches over it, as in the next row of an array that is changed in place.
pub fn masked_lanes(analysis: &Analysis, most: u8, machine: Machine) -> Option<u8> {
    let (Analysis { iteration, body, carried, shapes, .. }, accesses) = (analysis, analysis.body.accesses());
    let elements = || accesses.iter().map(|access| iteration.function.arrays[access.array].element);
    let lanes = most.min((machine.vector_bits / elements().map(Scalar::bits).max()?) as u8);
    let is_free = |access: &&Access| match shapes[access.position].shape {
        Shape::Linear(1 | -1) => true,
        Shape::Linear(0) => !access.is_store,
        _ => false,
    };
    let is_apart = |kind: &Carried| {
        matches!(kind, Carried::Induction(_) | Carried::Reduction(_) | Carried::Record(_) | Carried::Companion)
    };
    let is_possible = machine.vector_bits == 512
        && iteration.step.is_some()
        && body.only_streams()
        && elements().all(|element| machine.masks(Type { element, lanes }));
    (is_possible && body.is_flat && accesses.iter().all(is_free) && carried.iter().all(is_apart)).then_some(lanes)
}

pub fn widen(analysis: &Analysis, groups: Groups, options: &Options) -> Result<Widened, Refusal> {
    let Groups { lanes, is_shared, is_masked } = groups;
    let mut widener = Widener::new(analysis, lanes, is_shared, options);
    let takes_all = is_masked || widener.masks_last_group();
    let lane_loop = widener.function(takes_all);
    if let Some(refusal) = widener.refusal {
        return Err(refusal);
    }
    let stops_exactly = analysis.body.is_flat && widener.only_searches();
    let Widener { to: mut function, resumes, divergent, stalls, passed_on, .. } = widener;
    function.sweep();
    Ok(Widened {
        function,
        lanes,
        takes_all,
        resumes,
        stops_exactly,
        divergent,
        lane_loop,
        has_memory_chain: !passed_on.is_empty(),
        stalls,
    })
}

impl<'a> Widener<'a> {
    fn new(analysis: &'a Analysis, lanes: u8, is_shared: bool, options: &'a Options) -> Self {
        let Analysis { iteration, body, shapes, .. } = analysis;
        let mut to = Function { params: iteration.function.params.clone(), ..Function::default() };
        to.params.push(Scalar::I64.into());
        let groups = to.graph.new_loop(None, iteration.source.in_lanes(lanes));
        let loads =
            body.accesses().into_iter().filter(|access| !access.is_store).map(|load| (load.value, load)).collect();
        let (before, block, deferred, conditions, divergent, scalars, vectors, computed) = Default::default();
        let (windows, begun, thetas, nexts, passed_on) = Default::default();
        Widener {
            analysis,
            from: &iteration.function.graph,
            shapes,
            options,
            machine: options.machine(),
            lanes,
            is_shared,
            active: None,
            is_speculative: false,
            to,
            groups,
            level: Some(groups),
            before,
            block,
            deferred,
            conditions,
            is_committed: false,
            resumes: iteration.resumes || iteration.may_leave,
            divergent,
            stalls: 0.0,
            loads,
            scalars,
            vectors,
            computed,
            windows,
            begun,
            thetas,
            nexts,
            passed_on,
            refusal: None,
        }
    }

    /// Gives the loop over the lanes if there is one.
    fn function(&mut self, takes_all: bool) -> Option<LoopId> {
        let (Analysis { body, carried, .. }, id, lanes) = (self.analysis, self.groups, i64::from(self.lanes));
        let frees = self.declare_arrays();
        let mut count = self.to.graph.param(self.to.params.len() as u32 - 1, Scalar::I64.into());
        if carried.iter().any(|kind| matches!(kind, Carried::Record(_))) {
            count = self.by(Op::Min, count, MOST_NOTED_ITERATIONS);
        }
        let end = if takes_all { count } else { self.by(Op::And, count, -lanes) };
        let zero = self.to.graph.constant(0i64);
        let done = self.to.graph.open_theta(id, zero);
        let (next, finished) = (self.by(Op::Add, done, lanes), self.op(Op::Le, &[end, done]));
        self.to.graph.close_theta(done, next);
        self.to.graph.rising.insert(done);
        let left = self.op(Op::Sub, &[end, done]);
        let active = takes_all.then(|| self.by(Op::Min, left, lanes));
        self.open_carried(done);

        let mask = active.map(|active| self.first_lanes(active));
        self.active = mask.filter(|_| body.is_flat);
        let failures = if body.is_flat { self.flat_checks() } else { None };
        let found =
            failures.filter(|_| self.only_searches()).map(|failures| self.vector_op(VectorOp::Bits, &[failures]));
        let passes = match failures {
            _ if let Some(found) = found => self.by(Op::Eq, found, 0),
            Some(failures) => {
                let fails = self.add(Node::Any(failures));
                self.op(Op::Not, &[fails])
            }
            None if body.is_flat => self.to.graph.constant(true),
            None => self.steps(&body.steps, mask),
        };
        let may_fail = self.to.graph.truth(passes) != Some(true);
        let head = if may_fail { std::mem::take(&mut self.block) } else { Block::new() };
        if body.is_flat {
            self.flat_stores();
        }
        let lane_loop = body.ahead.map(|place| self.lane_after_lane(place, active));
        self.close_carried(done, mask, active);
        self.block.append(&mut self.deferred);
        self.block.extend(self.options.probes.then_some(Stmt::Probe(Probe { pass: Pass::Simd, part: Part::Body })));

        let graph = &mut self.to.graph;
        let conditions: Vec<_> =
            [(finished, false)].into_iter().chain(self.conditions.iter().map(|&holds| (holds, true))).collect();
        let (begins, always, fails) =
            (conjunction(graph, &conditions), graph.constant(true), graph.op(Op::Not, &[passes]));
        let exit = graph.phi(begins, fails, always);
        let head =
            may_fail.then_some(Stmt::If(If { condition: begins, then: head, otherwise: Block::new(), guard: false }));
        let (head, block) = (head.into_iter().collect(), std::mem::take(&mut self.block));
        self.to.body = std::mem::take(&mut self.before);
        self.to.body.push(Stmt::Loop(Loop {
            id,
            range: None,
            head,
            exit,
            body: block,
            finite: true,
            few_trips: None,
            parallel: None,
        }));
        self.to.body.extend(frees);

        let mut total = if exit == finished { end } else { self.to.graph.eval(id, done, exit) };
        if let Some(found) = found {
            let first = self.to.graph.constant(Constant::integer(Scalar::U64, 1));
            let found = self.to.graph.phi(begins, found, first);
            let found = self.to.graph.eval(id, found, exit);
            let lane = self.op(Op::Ctz, &[found]);
            let lane = self.cast(lane, Scalar::I64);
            total = self.op(Op::Add, &[total, lane]);
        } else if takes_all {
            total = self.op(Op::Min, &[total, end]);
        }
        self.level = None;
        self.to.results = [vec![total], self.finish_carried(total, exit)].concat();
        lane_loop
    }

    /// Whether a group that fails can hand over right at the lane that does.
    fn only_searches(&self) -> bool {
        let Analysis { body, carried, .. } = self.analysis;
        self.machine.is_wide()
            && carried.iter().all(|kind| matches!(kind, Carried::Induction(_) | Carried::Fixed))
            && body.accesses().iter().all(|access| !access.is_store)
    }

    /// An iteration with a loop inside is too expensive to be left to the scalar loop, unless a mask slows that loop down.
    fn masks_last_group(&self) -> bool {
        let Analysis { iteration, body, carried, .. } = self.analysis;
        let is_free = |access: &&Access| match self.shapes[access.position].shape {
            Shape::Linear(0) => true,
            Shape::Linear(1) => self.machine.vector_bits == 512,
            _ => iteration.is_private(access.array),
        };
        let is_slowed = |step: &Step| matches!(step, Step::Loop(inner) if ![&inner.head, &inner.body].iter().all(|steps| accesses(steps).iter().all(is_free)));
        has_step(&body.steps, |step| matches!(step, Step::Loop(_)))
            && !body.steps.iter().any(is_slowed)
            && !carried.iter().any(|kind| matches!(kind, Carried::Affine | Carried::Previous | Carried::Scan(_)))
    }

    /// A private array gets a last subscript for the lane. Gives the statements that end those.
    fn declare_arrays(&mut self) -> Block {
        let (iteration, mut frees) = (&self.analysis.iteration, Block::new());
        for (id, array) in iteration.function.arrays.iter() {
            let is_known =
                |size: &&Value| self.shapes[**size].is_early && self.shapes[**size].shape == Shape::Linear(0);
            let mut sizes: Vec<Value> = array.sizes.iter().filter(is_known).copied().collect();
            sizes.iter_mut().for_each(|size| *size = self.lane(*size, 0));
            if iteration.is_private(id) {
                sizes.push(self.to.graph.constant(i64::from(self.lanes)));
                self.before.push(Stmt::Allocate { array: id, zeroed: false, position: iteration.source.position });
                frees.insert(0, Stmt::Free(id));
            }
            self.to.arrays.push(Array { sizes, ..array.clone() });
        }
        frees
    }

    fn refuse(&mut self, refusal: Refusal) {
        self.refusal.get_or_insert(refusal);
    }

    fn add(&mut self, node: Node) -> Value {
        self.to.graph.add(node)
    }

    fn op(&mut self, op: Op, operands: &[Value]) -> Value {
        lanewise(&mut self.to.graph, Node::Op(op, operands.into()))
    }

    fn vector_op(&mut self, op: VectorOp, operands: &[Value]) -> Value {
        self.add(Node::Vector(op, operands.into()))
    }

    fn shuffle(&mut self, shuffle: Shuffle, operands: &[Value]) -> Value {
        self.vector_op(VectorOp::Shuffle(shuffle), operands)
    }

    fn cast(&mut self, value: Value, to: Scalar) -> Value {
        self.op(Op::Cast(to), &[value])
    }

    fn element(&self, new: Value) -> Scalar {
        self.to.graph.ty(new).element
    }

    /// An operator with an integer constant, on a scalar or a vector.
    fn by(&mut self, op: Op, value: Value, number: i64) -> Value {
        let number = self.to.graph.constant(Constant::integer(self.element(value), number.into()));
        let number = spread(&mut self.to.graph, number, value);
        self.op(op, &[value, number])
    }

    fn splat(&mut self, scalar: Value) -> Value {
        self.add(Node::Splat(self.lanes, scalar))
    }

    fn filled(&mut self, constant: impl Into<Constant>) -> Value {
        let scalar = self.to.graph.constant(constant);
        self.splat(scalar)
    }

    /// 0, `step`, twice `step`, and so on.
    fn steps_of(&mut self, ty: Scalar, step: i64) -> Value {
        let lanes = (0..self.lanes)
            .map(|lane| self.to.graph.constant(Constant::integer(ty, i128::from(step) * i128::from(lane))))
            .collect();
        self.add(Node::Pack(lanes))
    }

    /// The mask of the first `count` lanes.
    fn first_lanes(&mut self, count: Value) -> Value {
        let ty = if self.machine.vector_bits == 512 && self.lanes > 16 { Scalar::I8 } else { Scalar::I32 };
        let (numbers, count) = (self.steps_of(ty, 1), self.cast(count, ty));
        let count = self.splat(count);
        self.op(Op::Lt, &[numbers, count])
    }

    /// How many lanes of a mask hold.
    fn count_lanes(&mut self, mask: Value) -> Value {
        let bits = self.vector_op(VectorOp::Bits, &[mask]);
        let count = self.op(Op::Popcount, &[bits]);
        self.cast(count, Scalar::I64)
    }
}

/// Adds a statement that runs only where a scalar condition holds.
fn push_under(graph: &Graph, condition: Value, stmt: Stmt, out: &mut Block) {
    match out.last_mut() {
        _ if graph.truth(condition) == Some(true) => out.push(stmt),
        Some(Stmt::If(last)) if last.condition == condition && !last.guard => last.then.push(stmt),
        _ => out.push(Stmt::If(If { condition, then: vec![stmt], otherwise: Block::new(), guard: false })),
    }
}
