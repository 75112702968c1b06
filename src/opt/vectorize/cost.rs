//! Estimates the cycles of a loop from its code, in the same way for the scalar loop and for the one over groups.

use rustc_hash::{FxHashMap, FxHashSet};

use super::widen::Widened;
use crate::base::semantics::{Op, Position, Scalar, Shuffle, Type, VectorOp};
use crate::config::machine::Machine;
use crate::config::options::Options;
use crate::ir::peg::rebuild::{LoopValues, loop_values};
use crate::ir::peg::{ArrayId, Function, Graph, Loop, LoopId, LoopLevel, Node, Stmt, Sum, Value, walk};
use crate::opt::vectors::{Operand, instructions};

/// The trips that a loop is taken to make where no constant says: the one in question, and one inside it.
const USUAL_TRIPS: f32 = 1000.0;
const INNER_TRIPS: f32 = 32.0;
/// Lanes idle while they wait for the slowest, so a loop that data ends makes this many times the trips.
const DIVERGENCE: f32 = 1.6;
/// The cycles of going into the groups and out again.
const ENTRY: f32 = 12.0;
/// The cycles that a branch on data loses on average.
const BRANCH: f32 = 1.5;

/// The instructions of one trip, without the loops inside.
#[derive(Clone, Copy, Default)]
struct Work {
    operations: f32,
    loads: f32,
    stores: f32,
    divider: f32,
    /// The addresses that are not a constant apart, each of which wants a register.
    rows: f32,
    /// Cycles that overlap with nothing.
    stalls: f32,
}

struct Counter<'a> {
    graph: &'a Graph,
    options: &'a Options,
    machine: Machine,
    values: &'a FxHashMap<LoopId, LoopValues>,
    /// Only what varies in it counts.
    within: LoopLevel,
    seen: FxHashSet<Value>,
    rows: FxHashSet<(LoopLevel, ArrayId, Vec<Sum>)>,
    work: FxHashMap<LoopLevel, Work>,
    /// The registers of the widest vector, and of all vectors that no loop changes.
    widest: f32,
    invariants: f32,
}

/// The cost of a scalar loop.
pub struct Estimator<'a> {
    options: &'a Options,
    cycles: f32,
    own_trips: f32,
    is_exact: bool,
    /// Of the loops inside, by where they stand in the source.
    trips: FxHashMap<Position, f32>,
}

fn constant_trips(graph: &Graph, repeat: &Loop) -> Option<f32> {
    let range = repeat.range?;
    let length = Sum::of(graph, range.end);
    let start = Sum::of(graph, range.start);
    let span = (length.terms == start.terms).then(|| length.constant.wrapping_sub(start.constant))?;
    Some(((span as f32 + f32::from(range.inclusive)) / graph.as_i64(range.step)? as f32).ceil().max(1.0))
}

impl<'a> Estimator<'a> {
    /// `shares` has what is left of the cost of those loops inside that can run in vectors themselves.
    pub fn of_scalar(
        function: &Function,
        values: &FxHashMap<LoopId, LoopValues>,
        repeat: &Loop,
        most_trips: f32,
        shares: &FxHashMap<LoopId, f32>,
        options: &'a Options,
    ) -> Self {
        let (graph, mut trips) = (&function.graph, FxHashMap::default());
        let mut note = |stmt: &Stmt| {
            if let Stmt::Loop(inner) = stmt {
                let count = constant_trips(graph, inner).map(|trips| trips.min(USUAL_TRIPS));
                trips.insert(graph.loops[inner.id].source.position, count.unwrap_or(INNER_TRIPS));
            }
        };
        [&repeat.head, &repeat.body].into_iter().for_each(|block| walk(block, &mut note));
        let mut counter = Counter::new(graph, values, Some(repeat.id), options);
        counter.repeat(repeat);
        let runs = |inner: &Loop| usual_trips(graph, inner, &trips) * shares.get(&inner.id).unwrap_or(&1.0);
        let cycles = counter.cycles(repeat, true, &runs);
        let own_trips = constant_trips(graph, repeat);
        let usual = USUAL_TRIPS.min(most_trips);
        Estimator { options, cycles, own_trips: own_trips.unwrap_or(usual), is_exact: own_trips.is_some(), trips }
    }

    /// `None` where the groups cannot be compiled well.
    pub fn share_left_by(&self, widened: &Widened, remainder: Option<&Widened>) -> Option<f32> {
        let (mut left, mut cycles) = (self.own_trips, 0.0);
        for widened in [widened].into_iter().chain(remainder) {
            let (lanes, (group, once)) = (f32::from(widened.lanes), self.cycles_of(widened)?);
            let rest = if self.is_exact { left % lanes } else { left.min(lanes / 2.0) };
            cycles += (left - rest) / lanes * group + once + ENTRY;
            left = rest;
            if widened.takes_all && left > 0.0 {
                (cycles, left) = (cycles + group, 0.0);
            }
        }
        Some((cycles + left * self.cycles) / (self.own_trips * self.cycles)).filter(|share| share.is_finite())
    }

    /// What it costs to enter and to leave these groups, in scalar trips.
    pub fn overhead<'w>(&self, all: impl Iterator<Item = &'w Widened>) -> f32 {
        all.filter_map(|widened| self.cycles_of(widened)).map(|(_, once)| once + ENTRY).sum::<f32>() / self.cycles
    }

    /// Those of one group, and those before and after the loop.
    fn cycles_of(&self, widened: &Widened) -> Option<(f32, f32)> {
        let (function, lanes) = (&widened.function, f32::from(widened.lanes));
        let (graph, values) = (&function.graph, loop_values(function));
        let mut counter = Counter::new(graph, &values, None, self.options);
        counter.block(&function.body, None);
        function.results.iter().for_each(|&result| counter.value(result));
        let groups =
            function.body.iter().find_map(|stmt| if let Stmt::Loop(groups) = stmt { Some(groups) } else { None })?;
        let runs = |inner: &Loop| match widened.divergent.contains(&inner.id) {
            _ if widened.lane_loop == Some(inner.id) => lanes,
            true => DIVERGENCE * usual_trips(graph, inner, &self.trips),
            false => usual_trips(graph, inner, &self.trips),
        };
        // A chain through memory holds back the scalar loop just as much.
        let group = counter.cycles(groups, !widened.has_memory_chain, &runs) + widened.stalls;
        Some((group, counter.throughput(None)))
    }
}

fn usual_trips(graph: &Graph, inner: &Loop, trips: &FxHashMap<Position, f32>) -> f32 {
    let known = trips.get(&graph.loops[inner.id].source.position).copied().unwrap_or(INNER_TRIPS);
    inner.few_trips.map_or(known, |few| few as f32)
}

impl<'a> Counter<'a> {
    fn new(
        graph: &'a Graph,
        values: &'a FxHashMap<LoopId, LoopValues>,
        within: LoopLevel,
        options: &'a Options,
    ) -> Self {
        let (seen, rows, work) = Default::default();
        Counter {
            graph,
            options,
            machine: options.machine(),
            values,
            within,
            seen,
            rows,
            work,
            widest: 0.0,
            invariants: 0.0,
        }
    }

    fn registers(&self, ty: Type) -> f32 {
        let bits = if ty.element == Scalar::Bool { 32 } else { ty.element.bits() };
        (bits * u32::from(ty.lanes)).div_ceil(self.machine.vector_bits) as f32
    }

    fn at(&mut self, level: LoopLevel) -> &mut Work {
        self.work.entry(level).or_default()
    }

    fn repeat(&mut self, repeat: &Loop) {
        self.value(repeat.exit);
        self.values.get(&repeat.id).into_iter().flat_map(|values| &values.thetas).for_each(|&theta| self.value(theta));
        [&repeat.head, &repeat.body].into_iter().for_each(|block| self.block(block, Some(repeat.id)));
    }

    fn block(&mut self, block: &[Stmt], level: LoopLevel) {
        for stmt in block {
            // Addressing modes and stepped pointers do the sums of a subscript.
            let subscripts = stmt.place().map_or(&[][..], |place| place.at.values());
            let terms = subscripts.iter().flat_map(|&index| Sum::of(self.graph, index).terms).map(|term| term.0);
            let is_stepped = |term: &Value| matches!(self.graph.node(*term), Node::Op(Op::Mul, pair) if pair.iter().any(|&factor| self.graph.level(factor) != level));
            terms.filter(|term| !is_stepped(term)).collect::<Vec<_>>().into_iter().for_each(|term| self.value(term));
            if let Some(place) = stmt.place() {
                let mut row: Vec<Sum> = subscripts.iter().map(|&index| Sum::of(self.graph, index)).collect();
                row.last_mut().into_iter().for_each(|last| last.constant = 0);
                self.at(level).rows += f32::from(self.rows.insert((level, place.array, row)));
            }
            match stmt {
                Stmt::Loop(inner) => self.repeat(inner),
                Stmt::If(branch) => {
                    self.value(branch.condition);
                    let is_on_data =
                        !branch.guard && stmt.blocks().flatten().any(|inner| matches!(inner, Stmt::Store { .. }));
                    self.at(level).stalls += BRANCH * f32::from(is_on_data);
                    stmt.hot_blocks().for_each(|arm| self.block(arm, level));
                }
                Stmt::Check { holds, .. } => self.value(*holds),
                _ => {
                    stmt.for_each_operand(|operand| {
                        if !subscripts.contains(&operand) {
                            self.value(operand);
                        }
                    });
                    self.effect(stmt, level);
                }
            }
        }
    }

    fn effect(&mut self, stmt: &Stmt, level: LoopLevel) {
        let (value, is_store) = match *stmt {
            Stmt::Load { result, .. } | Stmt::MaskedLoad { result, .. } => (result, false),
            Stmt::Store { value, .. } | Stmt::MaskedStore { value, .. } => (value, true),
            Stmt::Print(_) | Stmt::Input { .. } | Stmt::Call(_) => return self.at(level).stalls += ENTRY,
            _ => return,
        };
        let (ty, machine) = (self.graph.ty(value), self.machine);
        let (registers, lanes) =
            (if ty.element == Scalar::Bool { 1.0 } else { self.registers(ty) }, f32::from(ty.lanes));
        let (accesses, operations) = match stmt {
            Stmt::MaskedLoad { offsets: Some(_), .. } if machine.gathers(ty) => {
                (lanes, machine.core.gathered_lane * lanes)
            }
            Stmt::MaskedStore { .. } if machine.masks(ty) && machine.vector_bits < 512 => {
                (machine.core.early_masked_store * registers, 1.0)
            }
            Stmt::MaskedLoad { offsets: None, .. } | Stmt::MaskedStore { .. } if machine.masks(ty) => {
                (registers, registers)
            }
            Stmt::MaskedLoad { .. } | Stmt::MaskedStore { .. } => (lanes, 8.0 * lanes),
            _ => (registers, 0.0),
        };
        let work = self.at(level);
        *(if is_store { &mut work.stores } else { &mut work.loads }) += accesses;
        work.operations += operations;
    }

    fn value(&mut self, value: Value) {
        let (graph, level) = (self.graph, self.graph.level(value));
        if !graph.is_within(level, self.within) || !self.seen.insert(value) {
            return;
        }
        let (node, ty) = (graph.node(value), graph.ty(value));
        node.operands().iter().for_each(|&operand| self.value(operand));
        if ty.is_vector() && ty.element != Scalar::Bool && level.is_some() {
            self.widest = self.widest.max(self.registers(ty));
        }
        self.invariants += f32::from(level.is_none() && matches!(node, Node::Splat(..)));
        let operations = self.operations(node, ty);
        let divider = match node {
            Node::Op(op, operands)
                if !matches!(self.last_operand(operands), Operand::Constant(_)) || ty.element.is_float() =>
            {
                let widths = (f32::from(ty.lanes) * ty.element.bits() as f32 / self.machine.core.divider_bits).max(1.0);
                self.machine.op(*op, graph.ty(operands[0]).element.into()).divider as f32
                    * if ty.element.is_float() { widths } else { ty.lanes.into() }
            }
            _ => 0.0,
        };
        let work = self.at(level);
        work.operations += operations;
        work.divider += divider;
    }

    fn last_operand(&self, operands: &[Value]) -> Operand {
        let last = operands[operands.len() - 1];
        let lane = if let Node::Splat(_, lane) = self.graph.node(last) { Some(*lane) } else { None };
        match self.graph.as_constant(lane.unwrap_or(last)) {
            Some(constant) => Operand::Constant(constant),
            None if lane.is_some() => Operand::Uniform,
            None => Operand::Varying,
        }
    }

    fn operations(&self, node: &Node, ty: Type) -> f32 {
        let Some(first) = node.operands().first().map(|&operand| self.graph.ty(operand)) else { return 0.0 };
        let (machine, lanes) = (self.machine, f32::from(ty.lanes));
        let is_data = |ty: &Type| ty.element != Scalar::Bool;
        let registers = [first, ty]
            .into_iter()
            .filter(is_data)
            .map(|ty| self.registers(ty))
            .reduce(f32::max)
            .unwrap_or(self.registers(first));
        match node {
            Node::Op(op, operands) => {
                let last = self.last_operand(operands);
                let scalar = machine.reduced_op(*op, first.element, matches!(last, Operand::Constant(_))).operations();
                match instructions(self.options, *op, first.element, last) {
                    _ if !ty.is_vector() => scalar,
                    Some(count) => count as f32 * registers,
                    None => lanes * (scalar + 2.0 * operands.len() as f32 + 1.0),
                }
            }
            Node::Phi(_) if !ty.is_vector() => machine.select(ty).operations(),
            Node::Phi(_) if !machine.is_wide() => 2.0 * registers,
            Node::Phi(_) | Node::Reverse(_) => registers,
            Node::Splat(..) => 1.5,
            Node::Pack(all) if all.iter().all(|&lane| self.graph.as_constant(lane).is_some()) => 0.0,
            Node::Pack(_) => 1.5 * lanes,
            Node::Lane(..) => 2.0,
            Node::Any(_) | Node::Vector(VectorOp::Bits, _) => 2.0 + registers,
            Node::Vector(VectorOp::Shuffle(Shuffle::Slice { first, lanes }), _) if first.is_multiple_of(*lanes) => 0.5,
            Node::Vector(op, operands) => {
                let registers = if *op == VectorOp::Lookup { self.registers(ty) } else { registers };
                registers * machine.vector_op_cost(*op, first.element, operands.len()) as f32
            }
            _ => 0.0,
        }
    }

    fn throughput(&self, level: LoopLevel) -> f32 {
        let (mut work, core) = (self.work.get(&level).copied().unwrap_or_default(), self.machine.core);
        // An address without a register is loaded, stepped and stored.
        let spilled = (work.rows - self.machine.integer_registers as f32).max(0.0);
        (work.loads, work.stores) = (work.loads + spilled, work.stores + spilled);
        let instructions = work.operations + work.loads + work.stores;
        let ports =
            [work.operations / core.operations, work.divider, work.loads / core.loads, work.stores / core.stores];
        core.trip_cycles(ports.into_iter().fold(0.0, f32::max), instructions) + work.stalls
    }

    /// Of one trip, with the loops inside.
    fn cycles(&self, repeat: &Loop, has_latency: bool, runs: &impl Fn(&Loop) -> f32) -> f32 {
        let thetas = self.values.get(&repeat.id).map_or(&[][..], |values| &values.thetas);
        let chain =
            |&theta: &Value| self.latency(self.graph.node(theta).operands()[1], theta, &mut FxHashMap::default());
        let latency = thetas.iter().filter(|_| has_latency).filter_map(chain).fold(0.0, f32::max);
        let types = thetas.iter().map(|&theta| self.graph.ty(theta)).filter(|ty| ty.is_vector());
        let is_in_a_mask = |ty: &Type| ty.element == Scalar::Bool && self.machine.vector_bits == 512;
        let held: f32 = types.filter(|ty| !is_in_a_mask(ty)).map(|ty| self.registers(ty)).sum();
        let throughput = self.throughput(Some(repeat.id));
        let passing = self.widest * (1.0 + throughput / self.widest.max(1.0)).log2().min(4.0);
        let spilled = (held + passing + self.invariants.min(4.0) - self.machine.vector_registers as f32).max(0.0);
        let own = (throughput + spilled).max(latency);
        own + [&repeat.head, &repeat.body].into_iter().map(|block| self.inner_cycles(block, runs)).sum::<f32>()
    }

    fn inner_cycles(&self, block: &[Stmt], runs: &impl Fn(&Loop) -> f32) -> f32 {
        let cycles = |stmt: &Stmt| match stmt {
            Stmt::Loop(inner) => runs(inner) * self.cycles(inner, true, runs),
            _ => stmt.hot_blocks().map(|arm| self.inner_cycles(arm, runs)).sum(),
        };
        block.iter().map(cycles).sum()
    }

    /// The cycles from `theta` to `value` in one trip, where it needs that.
    fn latency(&self, value: Value, theta: Value, done: &mut FxHashMap<Value, Option<f32>>) -> Option<f32> {
        let (graph, node) = (self.graph, self.graph.node(value));
        if value == theta {
            return Some(0.0);
        } else if graph.level(value) != graph.level(theta) || matches!(node, Node::Theta(..) | Node::Eval(..)) {
            return None;
        } else if let Some(&known) = done.get(&value) {
            return known;
        }
        let own = match node {
            Node::Op(op, operands) => {
                let by_constant = matches!(self.last_operand(operands), Operand::Constant(_));
                self.machine.reduced_op(*op, graph.ty(operands[0]).element, by_constant).latency
            }
            Node::Phi(_) => self.machine.select(graph.ty(value)).latency,
            _ => self.machine.shuffle().latency,
        };
        // A vector's simple operations take two cycles on many cores.
        let own = if graph.ty(value).is_vector() { own.max(2) } else { own };
        let before = node.operands().iter().filter_map(|&operand| self.latency(operand, theta, done)).reduce(f32::max);
        *done.entry(value).or_insert(before.map(|cycles| cycles + own as f32))
    }
}
