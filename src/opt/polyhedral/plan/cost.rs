//! Estimates the cycles that one iteration of a loop's body takes under a choice of lanes and copies, on a core that issues a few
//! operations a cycle, out of order. It weighs throughput, carried latency, strides and registers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Planner;
use crate::analysis::affine::Var;
use crate::base::semantics::Scalar;
use crate::config::machine::{Machine, OTHER_WORK, SIMPLE};
use crate::config::options::Options;
use crate::opt::polyhedral::lanes::{Way, vector_cost, ways};
use crate::opt::polyhedral::model::{Access, Kind, LaneOrder, Model, Statement, Subscript, Term};

/// The integer registers that are left for the rows that a loop walks.
const RESERVED_INTEGER_REGISTERS: u32 = 4;

/// The lanes and copies of the loops around a body.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Shape {
    /// A loop, and its lanes.
    pub vector: Option<(Var, u32)>,
    /// Up to two loops, and the copies of each. The second is the vector loop, or the innermost.
    pub copies: [Option<(Var, u32)>; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Arithmetic,
    Divider,
    Load,
    Store,
    /// A cache line that is fetched for less than all of it.
    Line,
    /// Bytes of a row that come from beyond the first cache.
    Traffic,
    /// A vector register that a changing value holds for the whole loop.
    Accumulator,
    /// One that an unchanging value would like to hold.
    Invariant,
    /// An integer register for the address of a row.
    Row,
}

const UNITS: usize = Unit::Row as usize + 1;

/// Something that a trip does, once for each copy of the loops that it changes with.
struct Work {
    unit: Unit,
    amount: f32,
    /// Bits for the loops around, by depth.
    changes: u32,
    /// The loops whose next copy finds it done by a neighbouring access.
    overlaps: u32,
}

/// The statements directly in one loop, with one loop's iterations in lanes or none.
pub struct Profile {
    loops: Vec<Var>,
    lanes: u32,
    work: Vec<Work>,
    /// The cycles from one trip to the next, and the loops whose copies have chains of their own.
    chains: Vec<(f32, u32)>,
}

struct Profiler<'p, 's> {
    model: &'p Model<'p>,
    options: &'p Options,
    profile: Profile,
    vector: Option<Var>,
    body: &'p [&'s Statement],
    /// The bit of the loop that the body stands in, where that is innermost.
    inner: u32,
    reads: FxHashSet<&'s Access>,
    /// The first statement that writes each.
    writers: FxHashMap<&'s Access, usize>,
    /// Of each access, the instances that were counted, and whether they write.
    counted: FxHashMap<&'s Access, Vec<(&'s Access, bool)>>,
    /// The rows of those, each as an access without the constant of its last subscript.
    rows: FxHashSet<Access>,
}

/// Whether the lanes of `across` read rows that `inner` walks, in a body that stores nothing. The back end loads the
/// neighbouring columns of such rows together, and transposes them.
pub fn reads_columns(read: &Access, body: &[&Statement], [across, inner]: [Var; 2], options: &Options) -> bool {
    options.machine().is_wide()
        && read.is_affine()
        && read.stride(across).is_none()
        && matches!(read.stride(inner), Some(1 | -1))
        && body.iter().all(|statement| statement.write.ignores(inner))
}

impl Planner<'_, '_> {
    /// `orders` has each statement's order in the vector loop.
    pub(super) fn profile(
        &self,
        body: &[&Statement],
        orders: &[LaneOrder],
        loops: &[Var],
        is_innermost: bool,
        vector: Option<(Var, u32)>,
    ) -> Profile {
        let lanes = vector.map_or(1, |vector| vector.1);
        let profile = Profile { loops: loops.to_vec(), lanes, work: Vec::new(), chains: Vec::new() };
        let inner = u32::from(is_innermost) << (loops.len() - 1);
        let mut profiler = Profiler {
            model: self.model,
            options: self.options,
            profile,
            vector: vector.map(|vector| vector.0),
            body,
            inner,
            reads: body.iter().flat_map(|statement| &statement.reads).collect(),
            writers: body.iter().enumerate().rev().map(|(index, statement)| (&statement.write, index)).collect(),
            counted: FxHashMap::default(),
            rows: FxHashSet::default(),
        };
        for (index, &order) in orders.iter().enumerate() {
            profiler.statement(index, order);
        }
        if is_innermost {
            profiler.chains(orders);
        }
        profiler.profile
    }

    /// The cycles for one iteration of each loop.
    pub(super) fn cycles(&self, profile: &Profile, shape: Shape) -> f32 {
        let bit = |var: Var| profile.loops.iter().position(|&known| known == var).map_or(0, |depth| 1 << depth);
        let copies = shape.copies.map(|copies| copies.map_or((0, 1.0), |(var, count)| (bit(var), count as f32)));
        let inner = 1 << (profile.loops.len() - 1);
        let mut totals = [0.0; UNITS];
        for work in &profile.work {
            let changes = if work.unit == Unit::Row { work.changes & !inner } else { work.changes };
            let times = copies
                .iter()
                .map(|&(bit, count)| if changes & bit != 0 && work.overlaps & bit == 0 { count } else { 1.0 });
            totals[work.unit as usize] += work.amount * times.product::<f32>();
        }
        let (total, machine) = (|unit: Unit| totals[unit as usize], self.options.machine());
        let registers = if profile.lanes > 1 { machine.vector_registers } else { machine.float_registers };
        let shared_operands = copies[0].1.min(copies[1].1);
        let free = registers as f32 - total(Unit::Accumulator) - shared_operands - 2.0;
        let spilled = (-free).max(0.0);
        let reloaded = (total(Unit::Invariant) - free.max(0.0)).max(0.0);
        let rows = (total(Unit::Row) - (machine.integer_registers - RESERVED_INTEGER_REGISTERS) as f32).max(0.0);

        let (loads, stores) =
            (total(Unit::Load) + reloaded + 2.0 * rows + 2.0 * spilled, total(Unit::Store) + 2.0 * spilled);
        let instructions = total(Unit::Arithmetic) + loads + stores;
        let core = machine.core;
        let ports = [
            total(Unit::Arithmetic) / core.operations,
            total(Unit::Divider),
            loads / core.loads,
            stores / core.stores,
            total(Unit::Traffic) / core.streamed_bytes,
        ];
        let busiest = ports.into_iter().fold(0.0, f32::max);
        let throughput = core.trip_cycles(busiest, instructions) + core.line_fetch * total(Unit::Line);
        let in_a_row =
            |apart: u32| copies.iter().map(|&(bit, count)| if apart & bit == 0 { count } else { 1.0 }).product::<f32>();
        let latency = profile.chains.iter().map(|&(cycles, apart)| cycles * in_a_row(apart)).fold(0.0, f32::max);
        let trip = throughput.max(latency) + OTHER_WORK * throughput.min(latency);
        // Longer code takes longer to compile, and leaves longer remainders.
        trip * (1.0 + instructions / 1000.0) / (copies[0].1 * copies[1].1 * profile.lanes as f32)
    }
}

impl<'s> Profiler<'_, 's> {
    fn add(&mut self, unit: Unit, amount: f32, changes: u32) {
        self.profile.work.push(Work { unit, amount, changes, overlaps: 0 });
    }

    fn bits(&self, has: impl Fn(Var) -> bool) -> u32 {
        self.profile.loops.iter().enumerate().map(|(depth, &var)| u32::from(has(var)) << depth).sum()
    }

    /// The registers that a vector of this element takes.
    fn registers(&self, element: Scalar) -> f32 {
        (self.profile.lanes * element.bits()).div_ceil(self.options.machine().vector_bits) as f32
    }

    /// The bit of the innermost loop, where its copies share the work of gathering this read.
    fn shared_gather(&self, read: &Access) -> u32 {
        let inner = self.profile.loops[self.profile.loops.len() - 1];
        let is_shared = |across| reads_columns(read, self.body, [across, inner], self.options);
        let is_large = self.model.buffers[read.buffer].element.bits() >= 32;
        if is_large && self.vector.is_some_and(is_shared) { self.inner } else { 0 }
    }

    /// The loads, and the shuffles, that gather this read where its lanes lie a few elements apart. A constant last
    /// subscript is taken to choose among the three or so parts of an element.
    fn close_gather(&self, read: &Access) -> Option<f32> {
        let var = self.vector.filter(|_| self.options.machine().is_wide() && read.is_affine())?;
        let mut forms = read.forms().rev();
        let has_parts = forms.next()?.as_constant().is_some()
            && forms.next().is_some_and(|form| form.coefficient(var).abs() == 1)
            && !forms.any(|form| form.has(var));
        let stride = read.stride(var).map(i64::abs).or(has_parts.then_some(3)).filter(|k| (2..=4).contains(k))?;
        let bits = self.model.buffers[read.buffer].element.bits();
        let in_a_shuffle = if bits > 8 && self.options.machine().vector_bits == 512 { 512 } else { 128 };
        let amount = stride as f32 * (self.profile.lanes * bits).div_ceil(in_a_shuffle) as f32;
        Some(amount.min(self.profile.lanes as f32))
    }

    fn is_hoisted(&self, changes: u32) -> bool {
        self.inner != 0 && changes & self.inner == 0
    }

    fn statement(&mut self, index: usize, order: LaneOrder) {
        let (statement, options, lanes) = (self.body[index], self.options, self.profile.lanes as f32);
        let (is_folded, machine) = (matches!(order, LaneOrder::Folded(_)), options.machine());
        let ways = match self.vector {
            Some(var) => ways(statement, order, var, options, |read| {
                is_folded && *read == statement.write
                    || read.has(var) && self.writers.get(read).is_some_and(|&first| first < index)
            }),
            None => vec![Way::Uniform; statement.terms.len()],
        };
        let varying: Vec<bool> = ways.iter().map(|&way| way != Way::Uniform).collect();
        let mut changes: Vec<u32> = Vec::new();
        for (term, _) in statement.terms.iter() {
            let own = match *term {
                Term::Form(form) => self.bits(|var| statement.forms[form].has(var)),
                Term::Read(read) => {
                    let read = &statement.reads[read];
                    let is_written = self.writers.contains_key(read);
                    if is_written { u32::MAX } else { self.bits(|var| read.has(var)) }
                }
                _ => 0,
            };
            changes.push(term.operands(&statement.reads).iter().fold(own, |all, &operand| all | changes[operand]));
        }
        let stride = self.vector.and_then(|var| statement.write.stride_given(var, &varying));
        let is_cell = self.is_cell(&statement.write);
        let as_vector =
            self.vector.is_some() && order != LaneOrder::InTurn && (is_cell || matches!(stride, Some(1 | -1)));
        self.access(statement, &statement.write, true, as_vector, self.vector.is_some() && !as_vector);

        // Whether each term is wanted as a vector, and by lanes.
        let mut wanted = vec![(false, false); statement.terms.len()];
        wanted[statement.value] = (as_vector, !as_vector);
        for (term, (node, ty)) in statement.terms.iter().enumerate().rev() {
            let ((wants_vector, wants_lanes), way, changes) = (wanted[term], ways[term], changes[term]);
            if !wants_vector && !wants_lanes {
                continue;
            }
            if self.is_hoisted(changes) {
                let holds_register = wants_vector || ty.is_float();
                self.add(
                    Unit::Invariant,
                    f32::from(holds_register) * if wants_lanes && varying[term] { lanes } else { 1.0 },
                    changes,
                );
                continue;
            }
            let by_vector = way == Way::Vector || way == Way::Either && wants_vector;
            let by_lanes = way == Way::Lanes || way == Way::Either && wants_lanes;
            let repeats = if way == Way::Uniform { 1.0 } else { lanes * f32::from(by_lanes) };
            let moves = match way {
                Way::Uniform => f32::from(wants_vector && !matches!(node, Term::Read(_))),
                _ => 1.25 * lanes * f32::from(wants_vector && !by_vector || wants_lanes && !by_lanes),
            };
            let overlaps = if let Term::Read(read) = *node { self.shared_gather(&statement.reads[read]) } else { 0 };
            let close = if let Term::Read(read) = *node { self.close_gather(&statement.reads[read]) } else { None };
            let moves = close.map_or(moves, |amount| moves.min(1.5 * amount));
            self.profile.work.push(Work { unit: Unit::Arithmetic, amount: moves, changes, overlaps });
            let operands = node.operands(&statement.reads);
            let (scalar, vector, divider) = match *node {
                Term::Read(read) => {
                    self.access(statement, &statement.reads[read], false, by_vector, by_lanes);
                    operands.iter().for_each(|&operand| wanted[operand].1 = true);
                    continue;
                }
                Term::Op(op, _) => {
                    let from = statement.terms[operands[0]].1;
                    let by_constant = matches!(statement.terms[operands[operands.len() - 1]].0, Term::Constant(_));
                    let price = machine.reduced_op(op, from, by_constant);
                    let cost = vector_cost(statement, op, &operands, &varying, options).unwrap_or(0) as f32;
                    (price.operations(), cost * self.registers(from).max(self.registers(*ty)), price.divider as f32)
                }
                Term::Select(_) => (1.5, 1.5 * self.registers(*ty), 0.0),
                _ => (SIMPLE.operations(), 2.0 * self.registers(*ty), 0.0),
            };
            let vectors = f32::from(by_vector);
            self.add(Unit::Arithmetic, scalar * repeats + vector * vectors, changes);
            let widths = (lanes * ty.bits() as f32 / machine.core.divider_bits).max(1.0);
            self.add(Unit::Divider, divider * (repeats + vectors * widths), changes);
            for operand in operands {
                wanted[operand] = (wanted[operand].0 || by_vector, wanted[operand].1 || repeats > 0.0);
            }
        }
    }

    /// Whether it is a private buffer whose values will pass in registers.
    fn is_cell(&self, access: &Access) -> bool {
        let buffer = &self.model.buffers[access.buffer];
        let is_read_back = || self.writers.contains_key(access) && self.reads.contains(access);
        buffer.kind == Kind::Private && (buffer.array.is_none() || is_read_back())
    }

    fn access(&mut self, statement: &Statement, access: &'s Access, is_write: bool, by_vector: bool, by_lanes: bool) {
        let is_known = |&(known, written): &(&Access, bool)| {
            (written || !is_write) && (written == is_write || !std::ptr::eq(known, &statement.write))
        };
        let counted = self.counted.entry(access).or_default();
        if access.is_affine() && counted.iter().any(is_known) {
            return;
        }
        counted.push((access, is_write));
        let is_new_row = !access.is_affine() || self.rows.insert(row_of(access));
        let buffer = &self.model.buffers[access.buffer];
        let changes = if access.is_affine() { self.bits(|var| access.has(var)) } else { u32::MAX };
        let varies = self.vector.is_some_and(|var| !access.ignores(var));
        let (lanes, registers) = (self.profile.lanes as f32, self.registers(buffer.element));
        let amount = if by_vector || by_lanes && varies {
            let gathered = self.close_gather(access).filter(|_| !is_write).unwrap_or(lanes);
            registers * f32::from(by_vector) + gathered * f32::from(by_lanes)
        } else {
            1.0
        };
        if self.is_hoisted(changes) {
            let is_vector = by_vector || buffer.element.is_float();
            let unit = if is_vector { Unit::Accumulator } else { Unit::Row };
            return self.add(unit, f32::from(is_write) * if by_vector { registers } else { 1.0 }, changes);
        }
        if self.is_cell(access) {
            return;
        }
        let neighbours = |var: Var| {
            let is_across = access.stride(var).is_none();
            !is_write && is_across && self.reads.contains(&access.shifted(var, -1))
        };
        let overlaps = self.bits(neighbours);
        self.profile.work.push(Work {
            unit: if is_write { Unit::Store } else { Unit::Load },
            amount,
            changes,
            overlaps: overlaps | self.shared_gather(access),
        });

        if !is_new_row || self.inner == 0 || matches!(buffer.kind, Kind::Packed { .. }) {
            return;
        }
        let rows = self.bits(|var| access.stride(var).is_none());
        let gathered =
            if self.vector.is_some_and(|var| access.is_affine() && access.stride(var).is_none()) { lanes } else { 1.0 };
        self.profile.work.push(Work { unit: Unit::Row, amount: gathered, changes: rows, overlaps });
        if rows & self.inner != 0 && access.is_affine() {
            self.add(Unit::Line, gathered, rows);
        }
        let amount = buffer.element.bytes() as f32 * if varies { lanes } else { 1.0 };
        self.profile.work.push(Work { unit: Unit::Traffic, amount, changes, overlaps });
    }

    /// The cycles of dependence that go from each trip to the next.
    fn chains(&mut self, orders: &[LaneOrder]) {
        let inner = self.profile.loops[self.profile.loops.len() - 1];
        for (index, writer) in self.body.iter().enumerate() {
            let write = &writer.write;
            let carried = if write.ignores(inner) { write.clone() } else { write.shifted(inner, -1) };
            if self.writers[write] < index || !self.reads.contains(&carried) {
                continue;
            }
            // The element that the trip before has stored stays in a register.
            let (mut ready, mut chain) = (FxHashMap::from_iter([(&carried, 0.0)]), None);
            for statement in self.body {
                let waits = statement.reads.iter().any(|read| ready.contains_key(read));
                let latency =
                    waits.then(|| latency(self.options.machine(), statement, |read| ready.get(read).copied()));
                if let Some(cycles) = latency.flatten() {
                    ready.insert(&statement.write, cycles);
                    chain = if statement.write == *write { Some(cycles) } else { chain };
                }
            }
            let Some(cycles) = chain else { continue };
            let in_turn = orders[index] == LaneOrder::InTurn && self.vector.is_some();
            let is_folded = matches!(orders[index], LaneOrder::Folded(_));
            let apart = self.bits(|var| if var == inner { is_folded } else { write.has(var) });
            self.profile.chains.push((cycles * if in_turn { self.profile.lanes as f32 } else { 1.0 }, apart));
        }
    }
}

fn row_of(access: &Access) -> Access {
    let mut row = access.clone();
    if let Some(Subscript::Affine(last)) = row.subscripts.last_mut() {
        *last = last.clone() - last.constant();
    }
    row
}

/// When a statement's value is ready, where it needs a read for which `ready` has a time.
fn latency(machine: Machine, statement: &Statement, ready: impl Fn(&Access) -> Option<f32>) -> Option<f32> {
    let mut times: Vec<Option<f32>> = Vec::new();
    for (term, _) in statement.terms.iter() {
        let operands = term.operands(&statement.reads);
        let latest = operands.iter().filter_map(|&operand| times[operand]).reduce(f32::max);
        times.push(match *term {
            Term::Read(read) => ready(&statement.reads[read]).or(latest.map(|time| time + machine.core.forwarding)),
            Term::Op(op, _) => {
                let by_constant = matches!(statement.terms[operands[operands.len() - 1]].0, Term::Constant(_));
                latest.map(|time| {
                    time + machine.reduced_op(op, statement.terms[operands[0]].1, by_constant).latency as f32
                })
            }
            _ => latest.map(|time| time + 1.0),
        });
    }
    times[statement.value]
}
