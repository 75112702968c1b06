//! The program's axioms as patterns, and what they say about the functions that they call.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::semantics::{Constant, FunctionId, Op, Scalar};
use crate::config::machine::{self, Machine};
use crate::ir::peg::{LoopLevel, Node, Program, Stmt, walk};
use crate::ir::tree::{self, Argument, Expr, ExprKind};
use crate::opt::saturate::axioms::pattern::{Axiom, Head, Pattern, Sort};
use crate::opt::saturate::epeg::{Reason, Topic, fold};
use crate::opt::saturate::layout::Layout;

/// The most operators and operands in one part of an axiom.
const LARGEST_PATTERN: usize = 256;
const CALL: i64 = 5 * machine::SIMPLE.work;
const RECURSIVE_CALL: i64 = 1 << 36;
/// So many one-way axioms in a row are followed in making each right side the cheaper one.
const LONGEST_PREFERENCE: usize = 4;

#[derive(Default)]
pub struct Rules {
    /// One for each direction that can be used.
    pub axioms: Vec<Axiom>,
    /// Why no direction of an axiom can be used.
    pub unsupported: FxHashMap<Arc<str>, &'static str>,
    /// The functions that the axioms call.
    pub named: FxHashSet<FunctionId>,
    /// Those that an axiom vouches for with any arguments.
    pub total: FxHashSet<FunctionId>,
    one_way: Vec<usize>,
}

impl Rules {
    pub fn new(axioms: &[tree::Axiom]) -> Rules {
        let mut rules = Rules::default();
        for source in axioms {
            if source.doubt.is_some() {
                rules.unsupported.insert(source.name.clone(), "it is neither proved nor `trusted`");
                continue;
            }
            let forwards = direction(source, &source.left, &source.right);
            let backwards = source.both_ways.then(|| direction(source, &source.right, &source.left).ok()).flatten();
            match (&forwards, &backwards) {
                (Err(why), None) => _ = rules.unsupported.insert(source.name.clone(), why),
                (Ok(_), _) if !source.both_ways => rules.one_way.push(rules.axioms.len()),
                _ => {}
            }
            forwards.into_iter().chain(backwards).for_each(|axiom| rules.add(axiom));
        }
        rules
    }

    fn add(&mut self, axiom: Axiom) {
        for part in [&axiom.left, &axiom.right].into_iter().chain(&axiom.condition) {
            self.named.extend(callees(part));
        }
        for call in [&axiom.left, &axiom.right].into_iter().flat_map(certain_calls) {
            let variable =
                |operand: &Pattern| if let Head::Variable(index) = operand.head { Some(index) } else { None };
            let distinct: FxHashSet<usize> = call.operands.iter().filter_map(variable).collect();
            if axiom.condition.is_none() && distinct.len() == call.operands.len() {
                self.total.extend(callees(call));
            }
        }
        self.axioms.push(axiom);
    }

    /// The functions that a right side can lead into. A new call in one of them could close an endless recursion.
    pub fn sealed(&self, program: &Program) -> FxHashSet<FunctionId> {
        reachable(program, self.axioms.iter().flat_map(|axiom| callees(&axiom.right)).collect())
    }

    /// What a call of each named function costs. The estimate knows nothing of trip counts, so a function that `=>`
    /// gets rid of is believed to cost more than what replaces it.
    pub fn prices(&self, program: &Program, costs: Machine) -> FxHashMap<FunctionId, i64> {
        let mut prices = FxHashMap::default();
        for id in program.functions.ids().filter(|id| self.named.contains(id)) {
            estimate(program, id, costs, &mut prices);
        }
        for axiom in (0..LONGEST_PREFERENCE).flat_map(|_| &self.one_way).map(|&index| &self.axioms[index]) {
            let (kept, replacement) = (callees(&axiom.right), pattern_price(&axiom.right, costs, &prices));
            for id in callees(&axiom.left).into_iter().filter(|id| !kept.contains(id)) {
                prices.entry(id).and_modify(|price| *price = (*price).max(replacement + 1));
            }
        }
        prices
    }
}

pub fn reachable(program: &Program, mut waiting: Vec<FunctionId>) -> FxHashSet<FunctionId> {
    let mut reached = FxHashSet::default();
    while let Some(id) = waiting.pop() {
        if reached.insert(id) {
            walk(&program.functions[id].body, &mut |stmt| {
                waiting.extend(if let Stmt::Call(call) = stmt { Some(call.function) } else { None });
            });
        }
    }
    reached
}

fn estimate(program: &Program, id: FunctionId, costs: Machine, prices: &mut FxHashMap<FunctionId, i64>) -> i64 {
    if let Some(&known) = prices.get(&id) {
        return known;
    }
    prices.insert(id, RECURSIVE_CALL);
    let function = &program.functions[id];
    let (graph, layout) = (&function.graph, Layout::new(function));
    let mut total = CALL;
    let mut charge = |work: i64, level: LoopLevel| {
        total = total.saturating_add(work.saturating_mul(level.map_or(1, |id| layout.spans[id].weight)));
    };
    for (value, _) in function.live_values().iter().filter(|&(_, &live)| live) {
        match graph.node(value) {
            Node::Op(op, operands) => charge(costs.op(*op, graph.ty(operands[0])).work, graph.level(value)),
            Node::Const(_) | Node::Param(_) => {}
            _ => charge(machine::SIMPLE.work, graph.level(value)),
        }
    }
    walk(&function.body, &mut |stmt| {
        if let Stmt::Call(call) = stmt {
            let level = call.results.first().and_then(|&result| graph.level(result));
            charge(estimate(program, call.function, costs, prices), level);
        }
    });
    prices.insert(id, total.min(4 * RECURSIVE_CALL));
    prices[&id]
}

/// An upper bound, whatever the types.
fn pattern_price(pattern: &Pattern, costs: Machine, prices: &FxHashMap<FunctionId, i64>) -> i64 {
    let own = match pattern.head {
        Head::Call(id, _) => prices[&id],
        Head::Op(op) => [Scalar::I64, Scalar::F64].map(|ty| costs.op(op, ty.into()).work + 1).into_iter().sum(),
        _ => CALL,
    };
    pattern.operands.iter().fold(own, |sum, operand| sum + pattern_price(operand, costs, prices)).min(1 << 48)
}

pub fn callees(pattern: &Pattern) -> Vec<FunctionId> {
    let own = if let Head::Call(id, _) = pattern.head { Some(id) } else { None };
    own.into_iter().chain(pattern.operands.iter().flat_map(callees)).collect()
}

/// The calls that are made however the pattern's own branches go.
pub fn certain_calls(pattern: &Pattern) -> Vec<&Pattern> {
    let certain = if let Head::Phi = pattern.head { &pattern.operands[..1] } else { &pattern.operands };
    let own = matches!(pattern.head, Head::Call(..)).then_some(pattern);
    own.into_iter().chain(certain.iter().flat_map(certain_calls)).collect()
}

fn direction(source: &tree::Axiom, from: &Expr, to: &Expr) -> Result<Axiom, &'static str> {
    let mut reader = Reader { room: 0, nonzero: Vec::new() };
    let (left, right) = (reader.part(from)?, reader.part(to)?);
    let stated = source.condition.as_ref().map(|condition| reader.part(condition)).transpose()?;
    let condition = stated.into_iter().chain(reader.nonzero).reduce(|a, b| Pattern::new(Head::Op(Op::And), [a, b]));
    if matches!(left.head, Head::Variable(_) | Head::Constant(_)) {
        return Err("its left side has no operator or call to look for");
    }
    let is_unbound = |part: &Pattern| match part.head {
        Head::Variable(index) => !left.any(&|other| matches!(other.head, Head::Variable(bound) if bound == index)),
        _ => false,
    };
    if condition.iter().chain([&right]).any(|part| part.any(&is_unbound)) {
        return Err("it uses a variable that its left side lacks");
    }
    let variables = source.locals.variables.values().map(|variable| Sort::Typed(variable.ty)).collect();
    let reason = Reason { topic: Topic::User, name: source.name.clone() };
    Ok(Axiom { reason, domain: |_| true, variables, left, right, condition })
}

struct Reader {
    room: usize,
    /// A division in the graph never traps, so the axiom says nothing about it where the divisor is 0.
    nonzero: Vec<Pattern>,
}

impl Reader {
    fn part(&mut self, expr: &Expr) -> Result<Pattern, &'static str> {
        self.room = LARGEST_PATTERN;
        self.pattern(expr)
    }

    fn all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Pattern>, &'static str> {
        exprs.into_iter().map(|expr| self.pattern(expr)).collect()
    }

    /// Gives the shape that the same expression gets in a PEG.
    fn pattern(&mut self, expr: &Expr) -> Result<Pattern, &'static str> {
        self.room = self.room.checked_sub(1).ok_or("a side of it has more than 256 operators and operands")?;
        let constant = |value: Constant| Pattern::new(Head::Constant(value), []);
        let known = |part: &Pattern| if let Head::Constant(value) = part.head { Some(value) } else { None };
        Ok(match &expr.kind {
            ExprKind::Constant(value) => constant(*value),
            ExprKind::Variable(variable) => Pattern::new(Head::Variable(variable.0 as usize), []),
            ExprKind::Op(Op::Cast(to), operands, _) if operands[0].ty == *to => self.pattern(&operands[0])?,
            ExprKind::Op(op, operands, _) => {
                let operands = self.all(operands)?;
                let divides = matches!(op, Op::Div | Op::Rem) && expr.ty.is_integer();
                if divides && !known(&operands[1]).is_some_and(Constant::is_true) {
                    let zero = constant(Constant::zero(expr.ty));
                    self.nonzero.push(Pattern::new(Head::Op(Op::Ne), [operands[1].clone(), zero]));
                }
                fold(*op, operands.iter().map(known)).map_or_else(|| Pattern::new(Head::Op(*op), operands), constant)
            }
            ExprKind::If(parts) => {
                let mut parts = self.all(parts.iter())?;
                let is_pure = parts[1..].iter().all(|arm| callees(arm).is_empty());
                let is = |arm: usize, truth: bool| is_pure && known(&parts[arm]) == Some(truth.into());
                let Some((op, arm)) = is(2, false).then_some((Op::And, 2)).or(is(1, true).then_some((Op::Or, 1)))
                else {
                    return Ok(Pattern::new(Head::Phi, parts));
                };
                parts.remove(arm);
                Pattern::new(Head::Op(op), parts)
            }
            ExprKind::Call(call) => {
                let scalars = call.arguments.iter().filter_map(|argument| match argument {
                    Argument::Scalar(value) => Some(value),
                    Argument::Array(_) => None,
                });
                Pattern::new(Head::Call(call.function, expr.ty), self.all(scalars)?)
            }
            ExprKind::Element(_) | ExprKind::Length(..) | ExprKind::Input(..) => return Err("it reads a table"),
            ExprKind::Index(..) | ExprKind::Extent(..) | ExprKind::Let(..) => unreachable!("an axiom has no views"),
        })
    }
}
