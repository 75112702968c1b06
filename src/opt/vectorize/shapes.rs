//! How each value of an iteration differs from lane to lane, and how narrow it can be.

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::body::{Access, Body, Step, visit};
use super::carried::Carried;
use super::iteration::Iteration;
use super::pieces::Strides;
use crate::analysis::interval::Interval;
use crate::base::index::IdVec;
use crate::base::semantics::{Op, Scalar};
use crate::config::options::Options;
use crate::ir::peg::{Graph, Node, Sum, Value};

/// Subscripts with a longer stride are not compared, so that spans cannot wrap.
const LONGEST_STRIDE: u64 = 1 << 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Each lane has so much more than the one before, in wrapping arithmetic.
    Linear(i64),
    Varying,
}

pub const UNIFORM: Shape = Shape::Linear(0);

#[derive(Clone, Copy)]
pub struct Facts {
    pub shape: Shape,
    pub range: Interval,
    /// The bits of the widest lanes that it is made from, or 0 if any are as good.
    pub source_bits: u32,
    /// Its first lane is known before a group has loaded anything.
    pub is_early: bool,
    /// It lies on the cycle of a value that is computed lane after lane.
    pub is_serial: bool,
    /// The work of what only it needs, and its own.
    pub own_work: i64,
}

pub struct Shapes {
    facts: IdVec<Value, Facts>,
    /// The values that are `Carried::Cursor`, with their numbers.
    cursors: Vec<(Value, usize)>,
}

/// How a value that is known early moves through the lanes.
#[derive(Clone, Copy, PartialEq)]
pub enum Course {
    Steady(i64),
    /// By 0 or 1, as the carried value with this number does.
    Cursor(usize),
}

impl Course {
    /// The most that it grows by from one lane to the next.
    pub fn stride(self) -> i64 {
        if let Course::Steady(stride) = self { stride } else { 1 }
    }
}

impl Index<Value> for Shapes {
    type Output = Facts;

    fn index(&self, value: Value) -> &Facts {
        &self.facts[value]
    }
}

impl Shapes {
    pub fn new(
        iteration: &Iteration,
        body: &Body,
        carried: &[Carried],
        assumed: &Strides,
        options: &Options,
    ) -> Shapes {
        let graph = &iteration.function.graph;
        let kinds: FxHashMap<Value, &Carried> = iteration.carried.iter().copied().zip(carried).collect();
        let loads: FxHashMap<Value, &Access> =
            body.accesses().into_iter().filter(|access| !access.is_store).map(|load| (load.value, load)).collect();
        let cursors = iteration
            .carried
            .iter()
            .copied()
            .zip(0..)
            .filter(|&(_, k)| matches!(carried[k], Carried::Cursor(..)))
            .collect();
        let mut shapes = Shapes { facts: IdVec::default(), cursors };
        let uses = count_uses(iteration, body);
        for value in graph.values() {
            let facts = shapes.first_facts(graph, value, iteration, kinds.get(&value).copied());
            let node = graph.node(value);
            let work = if let Node::Op(op, operands) = node {
                options.machine().op(*op, graph.ty(operands[0])).work
            } else {
                0
            };
            let own = node.operands().iter().filter(|&&operand| operand < value && uses[operand] == 1);
            let own_work = work + own.map(|&operand| shapes[operand].own_work).sum::<i64>();
            shapes.facts.push(Facts { own_work, ..facts });
        }
        // The θs of inner loops start as their first values are, and only ever become varying.
        let (mut has_changed, mut is_first) = (true, true);
        while std::mem::take(&mut has_changed) {
            for value in graph.values() {
                let shape = match *graph.node(value) {
                    Node::Param(_) => continue,
                    _ if let Some(&stride) = assumed.get(&value) => Shape::Linear(stride),
                    Node::Theta(_, [init, next]) if is_first || shapes[init].shape == shapes[next].shape => {
                        shapes[init].shape
                    }
                    Node::Effect(_) if let Some(load) = loads.get(&value) => {
                        let forwarded = load.forwarded.iter().flat_map(|&(condition, value)| [condition, value]);
                        let mut operands = load.cell.iter().copied().chain(forwarded);
                        let is_uniform = operands.all(|operand| shapes[operand].shape == UNIFORM)
                            && !iteration.is_private(load.array);
                        if is_uniform { UNIFORM } else { Shape::Varying }
                    }
                    _ => shapes.derive(graph, value),
                };
                let known = &mut shapes.facts[value].shape;
                has_changed |= is_first || *known != shape && *known != Shape::Varying;
                *known = if is_first || *known == shape { shape } else { Shape::Varying };
            }
            is_first = false;
        }
        for value in graph.values() {
            let scans = carried
                .iter()
                .zip(&iteration.function.results)
                .any(|(kind, &next)| next == value && matches!(kind, Carried::Scan(_)));
            shapes.facts[value].source_bits =
                if scans { graph.ty(value).element.bits() } else { shapes.source_bits(graph, value) };
        }
        let serial = (0..carried.len()).filter(|&k| matches!(carried[k], Carried::Serial { .. }));
        let feeding = graph.reachable(serial.map(|k| iteration.function.results[k]));
        graph.values().for_each(|value| shapes.facts[value].is_serial &= feeding[value] || kinds.contains_key(&value));
        shapes
    }

    /// All that does not depend on shapes.
    fn first_facts(&self, graph: &Graph, value: Value, iteration: &Iteration, kind: Option<&Carried>) -> Facts {
        let (node, ty) = (graph.node(value), graph.ty(value).element);
        let leaf = Facts {
            shape: UNIFORM,
            range: Interval::full(ty),
            source_bits: 0,
            is_early: false,
            is_serial: false,
            own_work: 0,
        };
        let range = match (node, kind) {
            (Node::Const(constant), _) => return Facts { range: Interval::of(*constant), is_early: true, ..leaf },
            (Node::Param(_), None | Some(Carried::Fixed)) => {
                return Facts { range: iteration.ranges[&value], is_early: true, ..leaf };
            }
            (_, Some(&Carried::Induction(step))) => {
                return Facts { shape: Shape::Linear(step), range: iteration.ranges[&value], is_early: true, ..leaf };
            }
            (_, Some(kind)) => {
                let range = if *kind == Carried::Previous { iteration.ranges[&value] } else { leaf.range };
                let (is_early, is_serial) =
                    (matches!(kind, Carried::Cursor(..)), matches!(kind, Carried::Serial { .. }));
                return Facts { shape: Shape::Varying, range, is_early, is_serial, ..leaf };
            }
            (Node::Op(op, operands), _) => {
                let (first, last) = (operands[0], operands[operands.len() - 1]);
                Interval::apply(*op, graph.ty(first).element, self[first].range, self[last].range)
            }
            (&Node::Phi([_, then, otherwise]), _) => self[then].range.hull(self[otherwise].range),
            _ => return leaf,
        };
        let operands = || node.operands().iter().map(|&operand| &self[operand]);
        Facts {
            range,
            is_early: operands().all(|facts| facts.is_early),
            is_serial: operands().any(|facts| facts.is_serial),
            ..leaf
        }
    }

    fn derive(&self, graph: &Graph, value: Value) -> Shape {
        let (node, ty) = (graph.node(value), graph.ty(value).element);
        let stride =
            |k: usize| if let Shape::Linear(stride) = self[node.operands()[k]].shape { Some(stride) } else { None };
        let constant = |k: usize| graph.as_constant(node.operands()[k]).map(|constant| constant.to_integer() as i64);
        let linear = || match *node {
            Node::Effect(_) | Node::Theta(..) => None,
            _ if (0..node.operands().len()).all(|k| stride(k) == Some(0)) => Some(0),
            Node::Phi(_) => stride(1).filter(|&both| stride(0) == Some(0) && stride(2) == Some(both)),
            Node::Eval(..) => stride(0).filter(|_| stride(1) == Some(0)),
            _ if !ty.is_integer() => None,
            Node::Op(Op::Add, _) => Some(stride(0)?.wrapping_add(stride(1)?)),
            Node::Op(Op::Sub, _) => Some(stride(0)?.wrapping_sub(stride(1)?)),
            Node::Op(Op::Neg, _) => Some(stride(0)?.wrapping_neg()),
            Node::Op(Op::Mul, _) => Some(stride(0)?.wrapping_mul(constant(1)?)),
            Node::Op(Op::Shl, _) => Some(stride(0)? << (constant(1)? as u32 % ty.bits())),
            Node::Op(Op::Cast(_), ref operands) => {
                // Lanes within so small a range cannot have wrapped.
                let (range, bits) = (self[operands[0]].range, graph.ty(operands[0]).element.bits());
                stride(0).filter(|&stride| {
                    ty.bits() <= bits || range.hi - range.lo + 64 * i128::from(stride).abs() < 1 << bits
                })
            }
            _ => None,
        };
        linear().map_or(Shape::Varying, Shape::Linear)
    }

    fn source_bits(&self, graph: &Graph, value: Value) -> u32 {
        let (node, ty) = (graph.node(value), graph.ty(value).element);
        let widest = |operands: &[Value]| operands.iter().map(|&operand| self[operand].source_bits).max().unwrap_or(0);
        match node {
            _ if self[value].shape != Shape::Varying => 0,
            _ if ty.is_float() || self[value].is_serial => ty.bits(),
            Node::Op(op, operands) if op.is_comparison() || ty == Scalar::Bool => widest(operands),
            Node::Op(_, operands) => widest(operands).min(ty.bits()),
            Node::Phi(operands) if ty == Scalar::Bool => widest(operands),
            Node::Phi(operands) => widest(&operands[1..]),
            _ => ty.bits(),
        }
    }

    /// Where the lanes of an integer follow from its first, and that is known early.
    pub fn course(&self, graph: &Graph, value: Value) -> Option<Course> {
        match self[value].shape {
            _ if !self[value].is_early => None,
            Shape::Linear(stride) => (stride.unsigned_abs() < LONGEST_STRIDE).then_some(Course::Steady(stride)),
            Shape::Varying if let Node::Op(Op::Cast(Scalar::U64), operands) = graph.node(value) => {
                self.course(graph, operands[0]).filter(|course| matches!(course, Course::Cursor(_)))
            }
            Shape::Varying => {
                let mut terms = Sum::of(graph, value).terms;
                terms.retain(|term| self[term.0].shape != UNIFORM);
                let cursor = self.cursors.iter().find(|cursor| terms[..] == [(cursor.0, 1)])?;
                Some(Course::Cursor(cursor.1))
            }
        }
    }
}

fn count_uses(iteration: &Iteration, body: &Body) -> IdVec<Value, u32> {
    let (graph, mut roots) = (&iteration.function.graph, body.operands());
    roots.extend(&iteration.function.results);
    visit(&body.steps, &mut |step| {
        if let Step::Loop(inner) = step {
            roots.extend(&inner.values.thetas);
        }
    });
    let (live, mut uses) =
        (graph.reachable(roots.iter().copied()), graph.values().map(|_| 0).collect::<IdVec<Value, u32>>());
    let operands = graph.values().filter(|&value| live[value]).flat_map(|value| graph.node(value).operands());
    operands.chain(&roots).for_each(|&operand| uses[operand] += 1);
    uses
}
