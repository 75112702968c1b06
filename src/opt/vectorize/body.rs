//! The statements of an iteration without branches: each knows the conditions under which it runs.
//!
//! A body without loops and arrays of its own is *flat*. All its loads can come before all its stores, since a load
//! knows which store of the same iteration it would have seen.

use rustc_hash::FxHashMap;

use super::Refusal;
use super::iteration::{Condition, Iteration, conjunction, conjuncts};
use crate::base::semantics::Op;
use crate::config::effort;
use crate::config::remark::Verdict;
use crate::ir::peg::rebuild::{LoopValues, loop_values};
use crate::ir::peg::{ArrayId, Function, Graph, LoopId, Place, Stmt, Sum, Value, walk};

#[derive(Clone)]
pub struct Access {
    pub array: ArrayId,
    pub cell: Vec<Value>,
    /// The number of elements before it.
    pub position: Value,
    /// What it loads or stores.
    pub value: Value,
    pub is_store: bool,
    pub when: Vec<Condition>,
    /// Where this holds, a load gives that value, which the iteration has stored.
    pub forwarded: Option<(Value, Value)>,
}

pub enum Step {
    Access(Access),
    Check { when: Vec<Condition>, holds: Condition },
    Loop(Inner),
    Zero(ArrayId),
}

pub struct Inner {
    pub when: Vec<Condition>,
    pub id: LoopId,
    pub head: Vec<Step>,
    pub exit: Value,
    pub body: Vec<Step>,
    pub values: LoopValues,
    pub finite: bool,
}

pub struct Body {
    pub steps: Vec<Step>,
    pub is_flat: bool,
    /// Where only the inner loop at this place of the function's body runs in vectors, and all else lane after lane.
    pub ahead: Option<usize>,
    /// The stores that then run lane after lane.
    pub later_stores: Vec<Access>,
}

struct Flattener<'a> {
    function: &'a mut Function,
    values: FxHashMap<LoopId, LoopValues>,
    is_flat: bool,
    /// Takes the stores, where they are no steps.
    later_stores: Option<Vec<Access>>,
}

impl Body {
    pub fn new(iteration: &mut Iteration, in_turn: bool) -> Result<Body, Refusal> {
        let (values, statements) = (loop_values(&iteration.function), std::mem::take(&mut iteration.function.body));
        let mut is_flat = true;
        walk(&statements, &mut |stmt| is_flat &= !matches!(stmt, Stmt::Loop(_) | Stmt::Allocate { .. }));
        if iteration.may_leave && !is_flat {
            return Err((Verdict::Unsupported, "data ends it, and it holds a loop or an array"));
        }
        let ahead = in_turn
            .then(|| statements.iter().position(only_reads).ok_or((Verdict::Unsupported, "its inner loops store")))
            .transpose()?;
        let later_stores = in_turn.then(Vec::new);
        let (mut flattener, mut steps) =
            (Flattener { function: &mut iteration.function, values, is_flat, later_stores }, Vec::new());
        let (first, rest) = statements.split_at(ahead.map_or(statements.len(), |place| place + 1));
        flattener.block(first, &[], &mut steps)?;
        flattener.block(rest, &[], &mut Vec::new())?;
        let later_stores = flattener.later_stores.unwrap_or_default();
        iteration.function.body = statements;
        Ok(Body { steps, is_flat, ahead, later_stores })
    }

    /// In the order in which they stand.
    pub fn accesses(&self) -> Vec<&Access> {
        accesses(&self.steps)
    }

    /// Whether it has no check and no loop, and loads from no array that it stores to.
    pub fn only_streams(&self) -> bool {
        let accesses = self.accesses();
        let is_loaded = |array| accesses.iter().any(|load| !load.is_store && load.array == array);
        self.steps.iter().all(|step| matches!(step, Step::Access(it) if !(it.is_store && is_loaded(it.array))))
    }

    /// The values that the steps read.
    pub fn operands(&self) -> Vec<Value> {
        let mut operands = Vec::new();
        visit(&self.steps, &mut |step| {
            let when = match step {
                Step::Access(access) => {
                    operands.extend(access.cell.iter().chain(access.is_store.then_some(&access.value)));
                    operands.extend(access.forwarded.iter().flat_map(|&(condition, value)| [condition, value]));
                    &access.when
                }
                Step::Check { when, holds } => {
                    operands.push(holds.0);
                    when
                }
                Step::Loop(inner) => {
                    operands.extend(inner.values.evals.iter().chain([&inner.exit]));
                    &inner.when
                }
                Step::Zero(_) => return,
            };
            operands.extend(when.iter().map(|condition| condition.0));
        });
        operands
    }
}

/// Visits the steps and those inside them.
pub fn visit<'a>(steps: &'a [Step], each: &mut impl FnMut(&'a Step)) {
    for step in steps {
        each(step);
        if let Step::Loop(inner) = step {
            [&inner.head, &inner.body].into_iter().for_each(|steps| visit(steps, each));
        }
    }
}

pub fn accesses(steps: &[Step]) -> Vec<&Access> {
    let mut all = Vec::new();
    visit(steps, &mut |step| all.extend(if let Step::Access(access) = step { Some(access) } else { None }));
    all
}

pub fn has_step(steps: &[Step], is_wanted: impl Fn(&Step) -> bool) -> bool {
    let mut found = false;
    visit(steps, &mut |step| found |= is_wanted(step));
    found
}

/// Whether it is a loop that changes nothing.
fn only_reads(stmt: &Stmt) -> bool {
    let mut is_quiet = matches!(stmt, Stmt::Loop(_));
    walk(std::slice::from_ref(stmt), &mut |inner| {
        is_quiet &= matches!(inner, Stmt::Load { .. } | Stmt::Check { .. } | Stmt::If(_) | Stmt::Loop(_));
    });
    is_quiet
}

/// The number of elements of an array whose sizes are constants.
pub fn constant_size(function: &Function, array: ArrayId) -> Option<i64> {
    function.arrays[array]
        .sizes
        .iter()
        .try_fold(1i64, |product, &size| product.checked_mul(function.graph.as_i64(size)?))
}

/// Whether two cells of one array differ in every iteration.
fn differ(graph: &Graph, first: &Access, second: &Access) -> bool {
    first.cell.iter().zip(&second.cell).any(|(&first, &second)| {
        let (first, second) = (Sum::of(graph, first), Sum::of(graph, second));
        first.terms == second.terms && first.constant != second.constant
    })
}

impl Flattener<'_> {
    fn block(&mut self, block: &[Stmt], when: &[Condition], out: &mut Vec<Step>) -> Result<(), Refusal> {
        let is_ahead = self.later_stores.is_some();
        for stmt in block {
            match stmt {
                Stmt::Load { result: value, place } | Stmt::Store { place, value } => {
                    let access = self.access(place, *value, matches!(stmt, Stmt::Store { .. }), when);
                    match &mut self.later_stores {
                        Some(stores) if access.is_store => stores.push(access),
                        _ if self.is_flat => self.add_flat(access, out),
                        _ => out.push(Step::Access(access)),
                    }
                }
                Stmt::Check { holds, .. } => {
                    let parts = conjuncts(&self.function.graph, *holds, true);
                    out.extend(parts.into_iter().map(|holds| Step::Check { when: when.into(), holds }));
                }
                Stmt::If(branch) => {
                    for (arm, truth) in stmt.blocks().zip([true, false]) {
                        self.block(
                            arm,
                            &[when, &conjuncts(&self.function.graph, branch.condition, truth)].concat(),
                            out,
                        )?;
                    }
                }
                Stmt::Loop(repeat) => {
                    let (mut head, mut body) = (Vec::new(), Vec::new());
                    self.block(&repeat.head, &[], &mut head)?;
                    self.block(&repeat.body, &[], &mut body)?;
                    let values = self.values.get(&repeat.id).cloned().unwrap_or_default();
                    let (id, exit, finite) = (repeat.id, repeat.exit, repeat.finite);
                    out.push(Step::Loop(Inner { when: when.into(), id, head, exit, body, values, finite }));
                }
                Stmt::Print(_) | Stmt::Input { .. } if is_ahead => {}
                Stmt::Call(call) if is_ahead && call.arrays.is_empty() => {}
                &Stmt::Allocate { array, zeroed, .. }
                    if !is_ahead
                        && constant_size(self.function, array).is_some_and(|size| size <= effort::PRIVATE_ELEMENTS) =>
                {
                    out.extend(zeroed.then_some(Step::Zero(array)));
                }
                Stmt::Free(_) => {}
                Stmt::Print(_) | Stmt::Input { .. } => return Err((Verdict::Unsupported, "it prints or reads input")),
                Stmt::Call(_) => return Err((Verdict::Unsupported, "it calls a function")),
                _ => return Err((Verdict::Unsupported, "it declares or swaps a large array")),
            }
        }
        Ok(())
    }

    fn access(&mut self, place: &Place, value: Value, is_store: bool, when: &[Condition]) -> Access {
        let (cell, graph) = (place.at.values().to_vec(), &mut self.function.graph);
        let mut position = graph.constant(0i64);
        for (&index, &size) in cell.iter().zip(&self.function.arrays[place.array].sizes) {
            let rows = graph.op(Op::Mul, &[position, size]);
            position = graph.op(Op::Add, &[rows, index]);
        }
        Access { array: place.array, cell, position, value, is_store, when: when.into(), forwarded: None }
    }

    /// A load learns of the last store to its cell, and a store takes that one in.
    fn add_flat(&mut self, mut access: Access, out: &mut Vec<Step>) {
        let graph = &mut self.function.graph;
        let is_in_the_way = |other: &Access| {
            let is_told = !other.is_store && (!access.is_store || other.cell == access.cell);
            other.array == access.array && !is_told && !differ(graph, other, &access)
        };
        let last = out.iter().rposition(|step| matches!(step, Step::Access(other) if is_in_the_way(other)));
        if let Some(place) = last
            && let Step::Access(earlier) = &out[place]
            && earlier.cell == access.cell
        {
            let common = earlier.when.iter().zip(&access.when).take_while(|(first, second)| first == second).count();
            let own = [&earlier.when[common..], &access.when[common..]];
            let [then, now] = own.map(|conditions| conjunction(graph, conditions));
            if access.is_store {
                let are_opposite = matches!(own, [[first], [second]] if *first == (second.0, !second.1));
                let either = if are_opposite { graph.constant(true) } else { graph.op(Op::Or, &[then, now]) };
                access.value = graph.phi(now, access.value, earlier.value);
                access.when.truncate(common);
                access.when.extend(conjuncts(graph, either, true));
                out.remove(place);
            } else if !accesses(&out[..place])
                .iter()
                .any(|other| other.is_store && other.array == access.array && other.cell == access.cell)
            {
                access.forwarded = Some((then, earlier.value));
            }
        }
        out.push(Step::Access(access));
    }
}
