//! Finds what makes a loop of the final PEG slow: its effects, the values that it carries, and how it walks memory.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::semantics::{Op, Position, Scalar};
use crate::ir::peg::{Function, Graph, Loop, LoopId, Node, Place, Program, Role, Stmt, Storage, Value};

/// Accesses so many bytes apart share no cache line, and few pages.
const FAR: u64 = 256;

/// The worst come first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    Call(Arc<str>, Position),
    Print,
    Input,
    Allocation(Arc<str>),
    /// Each load of the array takes its subscript from an earlier one.
    Chase(Arc<str>),
    /// The array is read and written at subscripts that come from data.
    Update(Arc<str>),
    /// An element is stored and then loaded by another iteration.
    Flow(Arc<str>),
    /// A variable, or an element in a register, is computed from its last value.
    Recurrence(Option<Arc<str>>),
    Columns(Arc<str>),
    Stride(Arc<str>),
    FloatSum(Option<Arc<str>>),
    Gather(Arc<str>),
    Scatter(Arc<str>),
    Division,
    Exit,
}

/// How a value changes from one iteration to the next.
#[derive(Clone, Copy, PartialEq)]
enum Motion {
    By(i64),
    /// By an amount that is fixed, and known only at run time.
    Steady,
    /// In some other way, but with the counters alone.
    Uneven,
    WithData,
}

pub struct Survey<'a> {
    program: &'a Program,
    function: &'a Function,
    /// The live values that change in each loop, and in none inside it.
    values: FxHashMap<LoopId, Vec<Value>>,
}

/// One loop, without the loops inside it.
struct Body<'a> {
    graph: &'a Graph,
    id: LoopId,
    loads: FxHashMap<Value, &'a Stmt>,
    motions: FxHashMap<Value, Motion>,
}

fn own_statements(repeat: &Loop) -> Vec<&Stmt> {
    let (mut waiting, mut own) = (vec![&repeat.body, &repeat.head], Vec::new());
    while let Some(block) = waiting.pop() {
        own.extend(block);
        waiting.extend(block.iter().filter(|stmt| matches!(stmt, Stmt::If(_))).flat_map(Stmt::hot_blocks));
    }
    own
}

/// What a load or a store moves.
fn moved(stmt: &Stmt) -> Option<Value> {
    match *stmt {
        Stmt::Load { result, .. } | Stmt::MaskedLoad { result, .. } => Some(result),
        Stmt::Store { value, .. } | Stmt::MaskedStore { value, .. } => Some(value),
        _ => None,
    }
}

impl<'a> Survey<'a> {
    pub fn new(program: &'a Program, function: &'a Function) -> Survey<'a> {
        let (live, mut values) = (function.live_values(), FxHashMap::<_, Vec<_>>::default());
        for value in function.graph.values().filter(|&value| live[value]) {
            function.graph.level(value).into_iter().for_each(|id| values.entry(id).or_default().push(value));
        }
        Survey { program, function, values }
    }

    fn values(&self, repeat: &Loop) -> impl Iterator<Item = Value> {
        self.values.get(&repeat.id).into_iter().flatten().copied()
    }

    /// The element of the first vector that the loop itself loads, stores or computes.
    pub fn vector_element(&self, repeat: &Loop) -> Option<Scalar> {
        let graph = &self.function.graph;
        let is_work = |&value: &Value| matches!(graph.node(value), Node::Op(..) | Node::Phi(_) | Node::Vector(..));
        let all = own_statements(repeat).into_iter().filter_map(moved).chain(self.values(repeat).filter(is_work));
        all.map(|value| graph.ty(value)).find(|ty| ty.is_vector()).map(|ty| ty.element)
    }

    /// Of a loop with vectors, only what it still does lane by lane. `are_own` where the lanes are its own iterations.
    pub fn hazards(&self, repeat: &'a Loop, lanes: u8, are_own: bool) -> Vec<Hazard> {
        let (graph, statements) = (&self.function.graph, own_statements(repeat));
        let loads = statements.iter().filter(|stmt| stmt.place().is_some());
        let loads = loads.filter_map(|&stmt| Some((*stmt.results().first()?, stmt))).collect();
        let mut body = Body { graph, id: repeat.id, loads, motions: FxHashMap::default() };
        let mut found: Vec<Hazard> = statements.iter().filter_map(|stmt| self.effect(stmt)).collect();
        for value in self.values(repeat).filter(|&value| !graph.ty(value).is_vector()) {
            match *graph.node(value) {
                Node::Theta(..) => found.extend(self.carried(&body, value, &statements, lanes)),
                Node::Op(Op::Div | Op::Rem, _) if graph.ty(value).element.is_integer() => found.push(Hazard::Division),
                _ => {}
            }
        }
        if lanes == 1 || are_own {
            self.accesses(&mut body, &statements, lanes, &mut found);
        }
        if lanes == 1 && body.motion(repeat.exit) == Motion::WithData {
            found.push(Hazard::Exit);
        }
        found.sort();
        found.dedup();
        found
    }

    fn array(&self, place: &Place) -> Arc<str> {
        self.function.arrays[place.array].name.clone()
    }

    fn effect(&self, stmt: &Stmt) -> Option<Hazard> {
        match stmt {
            Stmt::Call(call) => {
                let callee = &self.program.functions[call.function];
                (callee.role != Role::Parallel).then(|| Hazard::Call(callee.name.clone(), call.position))
            }
            Stmt::Print(_) => Some(Hazard::Print),
            Stmt::Input { .. } => Some(Hazard::Input),
            Stmt::Allocate { array, .. } => {
                let array = &self.function.arrays[*array];
                let is_fixed = array.sizes.iter().all(|&size| self.function.graph.as_i64(size).is_some());
                (!is_fixed).then(|| Hazard::Allocation(array.name.clone()))
            }
            _ => None,
        }
    }

    fn carried(&self, body: &Body, theta: Value, statements: &[&Stmt], lanes: u8) -> Option<Hazard> {
        let graph = body.graph;
        let (next, is_float) = (graph.node(theta).operands()[1], graph.ty(theta).element.is_float());
        if !is_float && body.step(theta, next).is_some() {
            return None;
        }
        let cycle = body.cycle(theta);
        if let Some(load) = cycle.iter().filter(|it| body.loads.contains_key(it)).min() {
            return Some(Hazard::Chase(self.array(body.loads[load].place()?)));
        }
        let stored = statements.iter().find(|stmt| stmt.results().is_empty() && moved(stmt) == Some(next));
        let name =
            graph.names.get(&theta).cloned().or_else(|| Some(format!("{}[…]", self.array(stored?.place()?)).into()));
        // A comparison only chooses, as in a search for the greatest.
        let mut ops: Vec<Op> = (cycle.iter())
            .filter_map(|&value| if let Node::Op(op, _) = graph.node(value) { Some(*op) } else { None })
            .map(|op| if op == Op::Sub { Op::Add } else { op })
            .filter(|op| !op.is_comparison())
            .collect();
        ops.sort_unstable();
        ops.dedup();
        let is_lane = |value: &Value| matches!(graph.node(*value), Node::Lane(..));
        let lanes_taken = cycle.iter().flat_map(|&value| graph.node(value).operands()).filter(|it| is_lane(it)).count();
        match ops[..] {
            [Op::Add] | [Op::Mul] if is_float => Some(Hazard::FloatSum(name)),
            [] | [Op::Add | Op::Mul | Op::Min | Op::Max | Op::And | Op::Or | Op::Xor] => None,
            _ => (lanes == 1 || lanes_taken > 1).then_some(Hazard::Recurrence(name)),
        }
    }

    fn accesses(&self, body: &mut Body, statements: &[&Stmt], lanes: u8, found: &mut Vec<Hazard>) {
        let mut seen = Vec::new();
        for stmt in statements {
            let (Some(place), Some(value)) = (stmt.place(), moved(stmt)) else { continue };
            let (array, is_store) = (&self.function.arrays[place.array], stmt.results().is_empty());
            let motion = match stmt {
                Stmt::MaskedLoad { offsets: Some(offsets), .. } => body.motion(*offsets),
                _ if body.graph.ty(value).is_vector() => continue,
                _ => body.motion(place.at.values()[0]),
            };
            let is_far = match motion {
                Motion::By(bytes) => bytes.unsigned_abs() / u64::from(lanes) >= FAR,
                _ => motion == Motion::Steady,
            };
            let name = array.name.clone();
            match motion {
                Motion::WithData if is_store => found.push(Hazard::Scatter(name)),
                Motion::WithData if lanes == 1 || !matches!(array.storage, Storage::Table(_)) => {
                    found.push(Hazard::Gather(name))
                }
                _ if is_far && array.sizes.len() > 1 => found.push(Hazard::Columns(name)),
                _ if is_far => found.push(Hazard::Stride(name)),
                _ => {}
            }
            seen.push((place, is_store, motion));
        }
        let stored: FxHashSet<_> = seen.iter().filter(|it| it.1).map(|it| it.0).collect();
        let written: FxHashSet<_> = stored.iter().map(|place| place.array).collect();
        for &(place, _, motion) in seen.iter().filter(|it| lanes == 1 && !it.1 && written.contains(&it.0.array)) {
            if motion == Motion::WithData {
                found.push(Hazard::Update(self.array(place)));
            } else if !stored.contains(place) || motion == Motion::Uneven {
                found.push(Hazard::Flow(self.array(place)));
            }
        }
    }
}

impl Body<'_> {
    /// What `next` adds to a θ, where that is the same in each iteration.
    fn step(&self, theta: Value, next: Value) -> Option<Motion> {
        let is_fixed = |value| !self.graph.varies_in(value, self.id);
        let (rest, amount, sign) = match self.graph.node(next) {
            _ if next == theta => return Some(Motion::By(0)),
            Node::Op(Op::Add, sides) if is_fixed(sides[0]) => (sides[1], sides[0], 1),
            Node::Op(op @ (Op::Add | Op::Sub), sides) if is_fixed(sides[1]) => {
                (sides[0], sides[1], if *op == Op::Add { 1 } else { -1 })
            }
            _ => return None,
        };
        Some(self.step(theta, rest)?.plus(self.graph.as_i64(amount).map_or(Motion::Steady, Motion::By), sign))
    }

    fn motion(&mut self, value: Value) -> Motion {
        let graph = self.graph;
        if !graph.varies_in(value, self.id) {
            return Motion::By(0);
        }
        if let Some(&known) = self.motions.get(&value) {
            return known;
        }
        // Until more is known, a θ that leads back to itself is a counter of some kind.
        self.motions.insert(value, Motion::Uneven);
        let node = graph.node(value);
        let motion = match node {
            Node::Effect(_) | Node::Eval(..) => Motion::WithData,
            Node::Base(_) => Motion::By(0),
            Node::Theta(_, [_, next]) => self.step(value, *next).unwrap_or_else(|| self.motion(*next).uneven()),
            _ => {
                let parts: Vec<Motion> = node.operands().iter().map(|&operand| self.motion(operand)).collect();
                let constant = |side: usize| graph.as_i64(node.operands()[side]);
                match (node, &parts[..]) {
                    (Node::Op(Op::Add, _), &[a, b]) => a.plus(b, 1),
                    (Node::Op(Op::Sub, _), &[a, b]) => a.plus(b, -1),
                    (Node::Op(Op::Mul, _), &[a, Motion::By(0)]) => a.times(constant(1)),
                    (Node::Op(Op::Mul, _), &[Motion::By(0), b]) => b.times(constant(0)),
                    (Node::Op(Op::Shl, _), &[a, Motion::By(0)]) => a.times(constant(1).map(|bits| 1 << (bits & 63))),
                    (Node::Op(Op::Cast(_), _), &[a]) => a,
                    _ if parts.contains(&Motion::WithData) => Motion::WithData,
                    _ => Motion::Uneven,
                }
            }
        };
        self.motions.insert(value, motion);
        motion
    }

    /// The values on the ways from a θ back to itself, also through the addresses of loads.
    fn cycle(&self, theta: Value) -> FxHashSet<Value> {
        let (mut users, mut waiting) = (FxHashMap::<Value, Vec<Value>>::default(), vec![theta]);
        while let Some(value) = waiting.pop() {
            let address = self.loads.get(&value).and_then(|load| load.place()).map(|place| place.at.values());
            for &operand in address.unwrap_or(self.graph.node(value).operands()) {
                if self.graph.varies_in(operand, self.id) {
                    let known = users.entry(operand).or_default();
                    waiting.extend((known.is_empty() && operand != theta).then_some(operand));
                    known.push(value);
                }
            }
        }
        let (mut cycle, mut waiting) = (FxHashSet::default(), vec![theta]);
        while let Some(value) = waiting.pop() {
            waiting.extend(users.get(&value).into_iter().flatten().filter(|&&user| cycle.insert(user)));
        }
        cycle
    }
}

impl Motion {
    fn uneven(self) -> Motion {
        if self == Motion::WithData { self } else { Motion::Uneven }
    }

    fn plus(self, other: Motion, sign: i64) -> Motion {
        match (self, other) {
            (Motion::By(a), Motion::By(b)) => Motion::By(a.wrapping_add(b.wrapping_mul(sign))),
            (Motion::WithData, _) | (_, Motion::WithData) => Motion::WithData,
            (Motion::Uneven, _) | (_, Motion::Uneven) => Motion::Uneven,
            _ => Motion::Steady,
        }
    }

    /// `None` is a factor that is known only at run time.
    fn times(self, factor: Option<i64>) -> Motion {
        match (self, factor) {
            (Motion::By(step), Some(factor)) => Motion::By(step.wrapping_mul(factor)),
            (Motion::By(step), None) if step != 0 => Motion::Steady,
            _ => self,
        }
    }
}
