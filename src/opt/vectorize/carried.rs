//! How each value that an iteration hands to the next can pass through the lanes of a vector.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Refusal;
use super::body::{Body, Step};
use super::iteration::{Condition, Iteration, conjunction, conjuncts};
use super::pieces::Strides;
use crate::base::index::IdVec;
use crate::base::semantics::{Constant, Op, Scalar};
use crate::config::options::Options;
use crate::config::remark::Verdict;
use crate::ir::peg::{Graph, Node, Sum, Value};
use crate::opt::vectors::identity;

/// How deep in a condition a comparison is looked for.
const CONTEST_DEPTH: u32 = 6;

#[derive(Clone, Debug, PartialEq)]
pub enum Carried {
    /// It grows by a constant.
    Induction(i64),
    /// `a * x + b` on integers, where the loop leaves `a` and `b` alone.
    Affine,
    /// Its next value does not need it.
    Previous,
    /// Nothing else reads it, so each lane keeps a part.
    Reduction(Fold),
    Scan(Fold),
    /// It grows by 1 under these conditions, and is a subscript.
    Cursor(Vec<Condition>, Fold),
    /// An extreme or a last match: each lane keeps its own, and notes the iteration.
    Record(Record),
    /// It is set together with a record.
    Companion,
    /// It changes so seldom that a group leaves that to the scalar loop.
    Fixed,
    /// It is computed lane after lane.
    Serial {
        is_float_sum: bool,
    },
}

/// The next value is `(if keeps { it } else { the identity }) op term`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fold {
    /// `None` where the term just takes its place.
    pub op: Option<Op>,
    pub term: Value,
    pub keeps: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The carried values that are set, by their numbers, with what they get. This one is the first.
    pub members: Vec<(usize, Value)>,
    /// The conditions besides the comparison.
    pub when: Vec<Condition>,
    /// `Lt` or `Le`, and whether the new value stands on its right. A last match has none.
    pub order: Option<(Op, bool)>,
}

struct Classifier<'a> {
    graph: &'a mut Graph,
    carried: &'a [Value],
    nexts: &'a [Value],
    /// For each value, a bit for each carried one that it needs within the iteration.
    needs: IdVec<Value, u64>,
    /// For each value, whether it needs a load or an inner loop.
    is_data: IdVec<Value, bool>,
    /// For each carried value, those that it needs in any earlier iteration.
    reaches: Vec<u64>,
    /// What the steps read.
    operands: Vec<Value>,
}

pub fn classify(
    iteration: &mut Iteration,
    body: &mut Body,
    assumed: &Strides,
    options: &Options,
) -> Result<Vec<Carried>, Refusal> {
    if iteration.carried.len() > 64 {
        return Err((Verdict::Budget, "it carries too many values"));
    }
    let nexts = iteration.function.results.clone();
    let mut classifier = Classifier::new(&mut iteration.function.graph, &iteration.carried, &nexts, body);
    let step = |k: usize| classifier.step(k).or(assumed.get(&classifier.carried[k]).copied());
    let mut kinds: Vec<Option<Carried>> = (0..nexts.len()).map(|k| step(k).map(Carried::Induction)).collect();
    // An extreme claims its companions before they can pass for last matches.
    for k in (0..nexts.len()).filter(|_| body.ahead.is_none()) {
        if let Some(record) =
            classifier.extreme(k).filter(|record| record.members.iter().all(|&(k, _)| kinds[k].is_none()))
        {
            record.members.iter().for_each(|&(member, _)| kinds[member] = Some(Carried::Companion));
            kinds[k] = Some(Carried::Record(record));
        }
    }
    let mut all = Vec::new();
    for (k, kind) in kinds.into_iter().enumerate() {
        let kind = kind.or_else(|| classifier.parallel(k, body, options).filter(|_| body.ahead.is_none()));
        all.push(match kind {
            Some(kind) => kind,
            None if body.is_flat
                && let Some(stays) = classifier.stays(k) =>
            {
                body.steps.push(Step::Check { when: Vec::new(), holds: (stays, true) });
                iteration.resumes = true;
                Carried::Fixed
            }
            None => {
                // Adding -0 changes nothing, so a condition leaves the chain.
                let sum = classifier.single_float_sum(k);
                iteration.function.results[k] = sum.unwrap_or(nexts[k]);
                Carried::Serial { is_float_sum: sum.is_some() }
            }
        });
    }
    Ok(all)
}

impl<'a> Classifier<'a> {
    fn new(graph: &'a mut Graph, carried: &'a [Value], nexts: &'a [Value], body: &Body) -> Self {
        let mut addresses: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
        for load in body.accesses().into_iter().filter(|access| !access.is_store) {
            let forwarded = load.forwarded.iter().flat_map(|&(condition, value)| [condition, value]);
            addresses.insert(
                load.value,
                load.cell.iter().copied().chain(forwarded).chain(load.when.iter().map(|part| part.0)).collect(),
            );
        }
        let mut needs: IdVec<Value, u64> = graph.values().map(|_| 0).collect();
        (0..).zip(carried).for_each(|(k, &value)| needs[value] = 1 << k);
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for value in graph.values() {
                let operands = graph.node(value).operands().iter().chain(addresses.get(&value).into_iter().flatten());
                let all = operands.fold(needs[value], |all, &operand| all | needs[operand]);
                has_grown |= std::mem::replace(&mut needs[value], all) != all;
            }
        }
        let mut is_data: IdVec<Value, bool> = IdVec::default();
        for node in graph.values().map(|value| graph.node(value)) {
            is_data.push(
                matches!(node, Node::Effect(_) | Node::Theta(..))
                    || node.operands().iter().any(|&operand| is_data[operand]),
            );
        }
        let mut reaches: Vec<u64> = nexts.iter().map(|&next| needs[next]).collect();
        for through in 0..reaches.len() {
            let further = reaches[through];
            reaches.iter_mut().filter(|set| **set >> through & 1 == 1).for_each(|set| *set |= further);
        }
        Classifier { graph, carried, nexts, needs, is_data, reaches, operands: body.operands() }
    }

    /// Whether the value needs that carried one, now or by way of others.
    fn depends(&self, value: Value, k: usize) -> bool {
        let others = (0..self.carried.len()).filter(|&other| self.reaches[other] >> k & 1 == 1);
        self.needs[value] & others.fold(1 << k, |all, other| all | 1 << other) != 0
    }

    /// Whether a step or the next value of one that is not among `own` needs it.
    fn is_observed(&self, k: usize, own: &[usize]) -> bool {
        let others = (0..self.nexts.len()).filter(|other| !own.contains(other)).map(|other| &self.nexts[other]);
        self.operands.iter().chain(others).any(|&value| self.needs[value] >> k & 1 == 1)
    }

    fn ty(&self, k: usize) -> Scalar {
        self.graph.ty(self.carried[k]).element
    }

    fn step(&self, k: usize) -> Option<i64> {
        let (mut value, mut step) = (self.nexts[k], 0i64);
        while value != self.carried[k] {
            let Node::Op(op @ (Op::Add | Op::Sub), operands) = self.graph.node(value) else { return None };
            let amount = self.graph.as_constant(operands[1]).filter(|_| self.ty(k).is_integer())?.to_integer() as i64;
            (value, step) =
                (operands[0], step.wrapping_add(if *op == Op::Add { amount } else { amount.wrapping_neg() }));
        }
        Some(step)
    }

    /// The conditions under which it changes, and what it then becomes.
    fn update(&self, k: usize) -> (Vec<Condition>, Value) {
        let (mut when, mut value) = (Vec::new(), self.nexts[k]);
        while let Node::Phi([condition, then, otherwise]) = *self.graph.node(value)
            && [then, otherwise].contains(&self.carried[k])
        {
            when.extend(conjuncts(self.graph, condition, otherwise == self.carried[k]));
            value = if otherwise == self.carried[k] { then } else { otherwise };
        }
        when.sort_unstable();
        when.dedup();
        (when, value)
    }

    /// The order in which these conditions compare `rival` with the carried value `k`, and the others, which must not need it.
    fn contest(&self, when: &[Condition], k: usize, rival: Value) -> Option<((Op, bool), Vec<Condition>)> {
        let (comparing, others): (Vec<Condition>, _) = when.iter().partition(|part| self.depends(part.0, k));
        let [(comparison, truth)] = comparing[..] else { return None };
        let Node::Op(op @ (Op::Lt | Op::Le), operands) = self.graph.node(comparison) else { return None };
        let is_on_right = operands[..] == [self.carried[k], rival];
        let order = match truth {
            _ if !is_on_right && operands[..] != [rival, self.carried[k]] => return None,
            true => (*op, is_on_right),
            // A NaN would win, and then lose to whatever comes next.
            false if self.ty(k).is_float() => return None,
            false => (if *op == Op::Lt { Op::Le } else { Op::Lt }, !is_on_right),
        };
        Some((order, others))
    }

    fn extreme(&self, k: usize) -> Option<Record> {
        let (mut when, mut rival) = self.update(k);
        let mut order = None;
        let is_greatest = match *self.graph.node(rival) {
            Node::Op(op @ (Op::Min | Op::Max), ref pair)
                if self.ty(k).is_integer() && pair.contains(&self.carried[k]) =>
            {
                rival = pair[usize::from(pair[0] == self.carried[k])];
                op == Op::Max
            }
            _ => {
                let (own, others) = self.contest(&when, k, rival)?;
                (order, when) = (Some(own).filter(|_| self.ty(k).is_float()), others);
                own.1
            }
        };
        let mut members = vec![(k, rival)];
        for other in (0..self.carried.len()).filter(|&other| other != k && self.needs[self.nexts[other]] >> k & 1 == 1)
        {
            let (its_when, value) = self.update(other);
            let (its_order, its_others) = self.contest(&its_when, k, rival)?;
            (its_others == when && its_order.1 == is_greatest && *order.get_or_insert(its_order) == its_order)
                .then_some(())?;
            members.push((other, value));
        }
        let own: Vec<usize> = members.iter().map(|member| member.0).collect();
        let mut inputs = members.iter().map(|member| member.1).chain(when.iter().map(|part| part.0));
        let is_closed = inputs.all(|value| own.iter().all(|&member| !self.depends(value, member)))
            && own.iter().all(|&member| !self.is_observed(member, &own));
        // A lone integer that is written with `min` or `max` is a plain reduction.
        let is_plain = order.is_none()
            && !matches!(self.graph.node(self.update(k).1), Node::Op(Op::Min | Op::Max, pair) if pair.contains(&self.carried[k]));
        let order = order.or(is_plain.then_some((Op::Lt, is_greatest)))?;
        is_closed.then_some(Record { members, when, order: Some(order) })
    }

    /// The kinds that need no speculation, and no lane to wait for the one before.
    fn parallel(&mut self, k: usize, body: &Body, options: &Options) -> Option<Carried> {
        let (next, is_observed, (when, value)) = (self.nexts[k], self.is_observed(k, &[k]), self.update(k));
        if !self.depends(next, k) {
            return Some(Carried::Previous);
        } else if self.ty(k).is_integer() && self.is_affine(next, k, &mut FxHashSet::default()) {
            return Some(Carried::Affine);
        } else if !is_observed && !when.iter().map(|part| part.0).chain([value]).any(|input| self.depends(input, k)) {
            return Some(Carried::Record(Record { members: vec![(k, value)], when, order: None }));
        }
        let fold = self.fold(k).filter(|fold| {
            let rounds = matches!(fold.op, Some(Op::Add | Op::Mul)) && self.ty(k).is_float();
            !rounds || options.fast_math
        })?;
        let always_keeps = self.graph.truth(fold.keeps) == Some(true);
        let is_subscript = |value: Value| Sum::of(self.graph, value).terms.contains(&(self.carried[k], 1));
        Some(match counted_conditions(self.graph, fold.term) {
            _ if !is_observed && always_keeps => Carried::Reduction(fold),
            Some(when)
                if always_keeps
                    && fold.op == Some(Op::Add)
                    && body.is_flat
                    && body.accesses().iter().any(|access| is_subscript(access.position)) =>
            {
                Carried::Cursor(when, fold)
            }
            _ => Carried::Scan(fold),
        })
    }

    fn is_affine(&self, value: Value, k: usize, proved: &mut FxHashSet<Value>) -> bool {
        let is_invariant = |value: Value| self.needs[value] == 0 && !self.is_data[value];
        if value == self.carried[k] || is_invariant(value) || !proved.insert(value) {
            return true;
        }
        let Node::Op(op, operands) = self.graph.node(value) else { return false };
        let is_linear = match op {
            Op::Add | Op::Sub | Op::Neg => true,
            Op::Mul => operands.iter().any(|&factor| is_invariant(factor)),
            Op::Shl => is_invariant(operands[1]),
            _ => false,
        };
        is_linear && operands.iter().all(|&operand| self.is_affine(operand, k, proved))
    }

    fn fold(&mut self, k: usize) -> Option<Fold> {
        let mut op = None;
        self.find_operator(self.nexts[k], k, &mut op, &mut FxHashSet::default())?;
        let (term, keeps) = self.take_apart(self.nexts[k], k, op, &mut FxHashMap::default());
        Some(Fold { op, term: term.unwrap_or_else(|| self.graph.constant(identity(op, self.ty(k)))), keeps })
    }

    /// `None` unless the way from the carried value to `value` has only φs and one associative operator.
    fn find_operator(&self, value: Value, k: usize, found: &mut Option<Op>, seen: &mut FxHashSet<Value>) -> Option<()> {
        if value == self.carried[k] || !self.depends(value, k) || !seen.insert(value) {
            return Some(());
        }
        match *self.graph.node(value) {
            Node::Phi([condition, then, otherwise]) if !self.depends(condition, k) => {
                [then, otherwise].into_iter().try_for_each(|arm| self.find_operator(arm, k, found, seen))
            }
            Node::Op(op, ref pair) if pair.len() == 2 && self.depends(pair[0], k) != self.depends(pair[1], k) => {
                let op = if op == Op::Sub && self.depends(pair[0], k) { Op::Add } else { op };
                let is_associative = matches!(op, Op::Add | Op::Mul | Op::Min | Op::Max | Op::And | Op::Or | Op::Xor);
                (is_associative && *found.get_or_insert(op) == op).then_some(())?;
                pair.iter().try_for_each(|&operand| self.find_operator(operand, k, found, seen))
            }
            _ => None,
        }
    }

    /// The term, unless it is the identity, and the condition under which the carried value is kept.
    fn take_apart(
        &mut self,
        value: Value,
        k: usize,
        op: Option<Op>,
        done: &mut FxHashMap<Value, (Option<Value>, Value)>,
    ) -> (Option<Value>, Value) {
        if let Some(&parts) = done.get(&value) {
            return parts;
        }
        let parts = match self.graph.node(value).clone() {
            _ if value == self.carried[k] => (None, self.graph.constant(true)),
            _ if !self.depends(value, k) => (Some(value), self.graph.constant(false)),
            Node::Phi([condition, then, otherwise]) => {
                let (then, otherwise) = (self.take_apart(then, k, op, done), self.take_apart(otherwise, k, op, done));
                // Without an operator, a term matters only where it takes the value's place.
                let neutral = if op.is_none() { then.0.or(otherwise.0) } else { None };
                let neutral = neutral.unwrap_or_else(|| self.graph.constant(identity(op, self.ty(k))));
                let term = self.graph.phi(condition, then.0.unwrap_or(neutral), otherwise.0.unwrap_or(neutral));
                (Some(term), self.graph.phi(condition, then.1, otherwise.1))
            }
            Node::Op(own, pair) => {
                let chain = usize::from(!self.depends(pair[0], k));
                let ((term, keeps), other) = (self.take_apart(pair[chain], k, op, done), pair[1 - chain]);
                let term = match term {
                    Some(term) => self.graph.op(own, &[term, other]),
                    None if own == Op::Sub => self.graph.op(Op::Neg, &[other]),
                    None => other,
                };
                (Some(term), keeps)
            }
            _ => unreachable!("the way has only φs and operators"),
        };
        *done.entry(value).or_insert(parts)
    }

    /// The condition under which it stays as it is, where it changes only when a comparison with itself says so, as
    /// the second best or the first match does.
    fn stays(&mut self, k: usize) -> Option<Value> {
        let (value, mut is_contested) = (self.nexts[k], false);
        let stays = self.unchanged(value, k, &mut is_contested, 4)?;
        is_contested.then_some(stays)
    }

    /// Whether a part of the condition compares something that needs the carried value.
    fn is_contest(&self, condition: Value, k: usize, depth: u32) -> bool {
        let node = self.graph.node(condition);
        let is_logic = node.operands().iter().all(|&operand| self.graph.ty(operand).element == Scalar::Bool);
        self.needs[condition] >> k & 1 == 1
            && (matches!(node, Node::Op(Op::Lt | Op::Le, _))
                || is_logic && depth > 0 && node.operands().iter().any(|&part| self.is_contest(part, k, depth - 1)))
    }

    fn unchanged(&mut self, value: Value, k: usize, is_contested: &mut bool, depth: u32) -> Option<Value> {
        match *self.graph.node(value) {
            _ if value == self.carried[k] => Some(self.graph.constant(true)),
            Node::Phi([condition, then, otherwise]) => {
                *is_contested |= self.is_contest(condition, k, CONTEST_DEPTH);
                let [then, otherwise] =
                    [then, otherwise].map(|arm| self.unchanged(arm, k, is_contested, depth.checked_sub(1)?));
                Some(self.graph.phi(condition, then?, otherwise?))
            }
            Node::Op(op @ (Op::Min | Op::Max), ref pair)
                if pair.contains(&self.carried[k]) && self.ty(k).is_integer() =>
            {
                let (own, rival) = (self.carried[k], pair[usize::from(pair[0] == self.carried[k])]);
                *is_contested = true;
                (self.needs[rival] >> k & 1 == 0)
                    .then(|| self.graph.op(Op::Le, &if op == Op::Max { [rival, own] } else { [own, rival] }))
            }
            _ => (self.needs[value] >> k & 1 == 0).then(|| self.graph.constant(false)),
        }
    }

    /// Its next value as one addition, where it is a float that gets at most one in each iteration.
    fn single_float_sum(&mut self, k: usize) -> Option<Value> {
        let ((when, value), own) = (self.update(k), self.carried[k]);
        let Node::Op(op @ (Op::Add | Op::Sub), pair) = self.graph.node(value).clone() else { return None };
        let term = if pair[0] == own { pair[1] } else { (pair[1] == own && op == Op::Add).then_some(pair[0])? };
        if !self.ty(k).is_float() || when.iter().map(|part| part.0).chain([term]).any(|input| self.depends(input, k)) {
            return None;
        }
        let holds = conjunction(self.graph, &when);
        let nothing = self.graph.constant(Constant::float(self.ty(k), if op == Op::Add { -0.0 } else { 0.0 }));
        let term = self.graph.phi(holds, term, nothing);
        Some(self.graph.op(op, &[own, term]))
    }
}

/// The conditions under which an integer is 1, where it is otherwise 0.
pub fn counted_conditions(graph: &Graph, value: Value) -> Option<Vec<Condition>> {
    let is = |value: Value, number: u64| {
        graph.as_constant(value).is_some_and(|constant| constant.ty().is_integer() && constant.bits() == number)
    };
    let mut conditions = match *graph.node(value) {
        _ if is(value, 1) => Vec::new(),
        Node::Op(Op::Cast(_), ref operands) if graph.ty(operands[0]).element == Scalar::Bool => {
            conjuncts(graph, operands[0], true)
        }
        Node::Phi([condition, then, otherwise]) if is(then, 0) || is(otherwise, 0) => {
            let rest = counted_conditions(graph, if is(otherwise, 0) { then } else { otherwise })?;
            [conjuncts(graph, condition, is(otherwise, 0)), rest].concat()
        }
        _ => return None,
    };
    conditions.sort_unstable();
    conditions.dedup();
    Some(conditions)
}
