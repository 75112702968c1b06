//! A small e-graph of one value and what lies close below it. It serves one context, so it may assume that one's facts.

use std::collections::BTreeSet;
use std::sync::Arc;

use egg::{CostFunction, Extractor, Id, Language, RecExpr};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::contexts::{ContextId, Site};
use super::rules::certain_calls;
use super::{Fate, Rewriter};
use crate::analysis::interval::Interval;
use crate::analysis::ranges;
use crate::base::semantics::{FunctionId, Op};
use crate::config::effort;
use crate::ir::peg::{Node, Value};
use crate::opt::saturate::axioms;
use crate::opt::saturate::epeg::{Epeg, Facts, Kind, Term, Topic};
use crate::opt::saturate::layout::Anchor;

const FORBIDDEN: i64 = i64::MAX;

pub struct Window<'w, 'a> {
    rewriter: &'w mut Rewriter<'a>,
    /// The facts are those of this context, which is around the one in which the value is needed.
    context: ContextId,
    needed: ContextId,
    epeg: Epeg,
    classes: FxHashMap<Value, Id>,
    /// The value and its operands as they came, each after its own operands.
    input: Vec<(Value, Id)>,
    /// The calls that a matched axiom vouches for.
    vouched: Vec<Id>,
    fired: BTreeSet<Arc<str>>,
}

/// A cheaper way to compute a value.
pub struct Better {
    pub cost: i64,
    /// A call that the function makes already stands as a leaf.
    pub expression: RecExpr<Term>,
    /// The statement after which new calls stand.
    pub site: Option<Site>,
    /// The calls that may go once nothing uses their result.
    pub removable: Vec<Value>,
    pub axioms: BTreeSet<Arc<str>>,
}

impl<'w, 'a> Window<'w, 'a> {
    pub fn new(rewriter: &'w mut Rewriter<'a>, value: Value, needed: ContextId, context: ContextId) -> Self {
        let epeg = Epeg::new(rewriter.layout.spans.clone());
        let (classes, input, vouched, fired) = Default::default();
        let mut window = Window { rewriter, context, needed, epeg, classes, input, vouched, fired };
        window.import(value, effort::WINDOW_DEPTH);
        window
    }

    /// The effects in the window that have run wherever the value is needed.
    fn effects(&self) -> impl Iterator<Item = (Value, Site)> {
        let contexts = &self.rewriter.contexts;
        let sites = self.input.iter().filter_map(|&(value, _)| Some((value, *contexts.defined.get(&value)?)));
        sites.filter(|(_, site)| contexts.contains(site.context, self.needed))
    }

    /// The contexts of the calls in the window, outermost first.
    pub fn call_contexts(&self) -> BTreeSet<ContextId> {
        let calls = self.effects().filter(|(value, _)| self.rewriter.calls.contains_key(value));
        calls.map(|(_, site)| site.context).collect()
    }

    fn import(&mut self, value: Value, depth: u32) -> Id {
        if let Some(&class) = self.classes.get(&value) {
            return class;
        }
        let rewriter = &*self.rewriter;
        let ty = rewriter.graph.ty(value);
        let has_run = |site: &Site| rewriter.contexts.contains(site.context, self.needed);
        let call = rewriter.calls.get(&value).filter(|_| rewriter.contexts.defined.get(&value).is_some_and(has_run));
        let inner: Option<(Kind, SmallVec<[Value; 3]>)> = match (rewriter.graph.node(value), call) {
            (Node::Const(constant), _) => Some((Kind::Const(*constant, 1), SmallVec::new())),
            _ if depth == 0 || self.classes.len() >= effort::WINDOW_VALUES => None,
            (Node::Op(op, operands), _) => Some((Kind::Op(*op), operands.clone())),
            (Node::Phi(operands), _) => Some((Kind::Phi, operands[..].into())),
            (_, call) => call.map(|(id, arguments)| (Kind::Call(*id, ty.element), arguments[..].into())),
        };
        let class = if let Some((kind, operands)) = inner {
            let operands: SmallVec<[Id; 3]> = operands.iter().map(|&operand| self.import(operand, depth - 1)).collect();
            self.epeg.add(kind, &operands)
        } else {
            let range = self.rewriter.range(value, self.context);
            self.epeg.leaf(value, Facts::new(ty, Anchor::default(), range))
        };
        self.classes.insert(value, class);
        self.input.push((value, class));
        class
    }

    /// A value of the function as it was, which the rewriter may not have reached yet.
    fn import_old(&mut self, old: Value, depth: u32) -> Id {
        match (self.rewriter.new[old], self.rewriter.from.graph.node(old)) {
            (None, Node::Op(op, operands)) if depth > 0 => {
                let operands: SmallVec<[Id; 3]> = operands.iter().map(|&v| self.import_old(v, depth - 1)).collect();
                self.epeg.op(*op, &operands)
            }
            (new, _) => self.import(new.unwrap_or(old), depth),
        }
    }

    fn assume(&mut self, condition: Value, truth: bool) {
        let parts = ranges::parts(&self.rewriter.from.graph, condition, truth);
        for (part, truth) in parts.into_iter().take(effort::WINDOW_FACTS) {
            let class = self.import_old(part, effort::WINDOW_FACT_DEPTH + 1);
            self.epeg.narrow(class, Interval::point(truth.into()));
            let Some((op, a, b)) = ranges::comparison(&self.rewriter.from.graph, part, truth) else { continue };
            let [a, b] = [a, b].map(|side| self.import_old(side, effort::WINDOW_FACT_DEPTH));
            let (left, right) = Interval::compared(op, self.epeg.facts(a).range, self.epeg.facts(b).range);
            self.epeg.narrow(a, left);
            self.epeg.narrow(b, right);
            let implied: &[Op] = match op {
                Op::Lt => &[Op::Lt, Op::Le, Op::Ne],
                Op::Eq => &[Op::Eq, Op::Le],
                _ => &[op],
            };
            for &op in implied {
                let class = self.epeg.op(op, &[a, b]);
                self.epeg.narrow(class, Interval::point(1));
            }
            self.epeg.tidy();
        }
    }

    /// Saturates with the axioms that are not `withheld`, and extracts.
    pub fn improve(mut self, withheld: &BTreeSet<Arc<str>>) -> Option<Better> {
        let own = self.input.len();
        for (condition, truth) in self.rewriter.contexts.facts(self.context, effort::WINDOW_FACTS) {
            self.assume(condition, truth);
        }
        self.input.truncate(own);
        self.epeg.tidy();
        for _ in 0..effort::WINDOW_ROUNDS {
            if !self.round(withheld) {
                break;
            }
        }
        if self.fired.is_empty() { None } else { self.extract() }
    }

    /// Says whether anything was new.
    fn round(&mut self, withheld: &BTreeSet<Arc<str>>) -> bool {
        let (epeg, index) = (&mut self.epeg, self.rewriter.index);
        let (before, mut news) = (epeg.size(), false);
        self.rewriter.fuel -= before as i64;
        for found in axioms::search(epeg, index, effort::WINDOW_NODES, |_, _| true) {
            let (axiom, name) = (found.axiom, &found.axiom.reason.name);
            let is_users = axiom.reason.topic == Topic::User;
            if epeg.size() >= effort::WINDOW_NODES || is_users && withheld.contains(name) {
                continue;
            }
            self.rewriter.fuel -= 1;
            if is_users {
                // Stated in the e-graph, a condition meets the facts, and may come true in a later round.
                let condition = axiom.condition.as_ref().map(|condition| found.build(epeg, condition));
                let holds = condition.is_none_or(|class| class.is_some_and(|c| epeg.facts(c).range.lo == 1));
                self.rewriter.fates.note(name, if holds { Fate::NoCheaper } else { Fate::Unproved });
                if !holds {
                    continue;
                }
                self.vouched.extend(certain_calls(&axiom.left).into_iter().filter_map(|call| found.build(epeg, call)));
                self.fired.insert(name.clone());
            }
            news |= found.build(epeg, &axiom.right).is_some_and(|right| epeg.equate(found.class, right, &axiom.reason));
        }
        epeg.tidy();
        (news || epeg.size() > before) && epeg.size() < effort::WINDOW_NODES
    }

    fn extract(self) -> Option<Better> {
        let (epeg, rewriter) = (&self.epeg, &*self.rewriter);
        let node = |id: Id| epeg.canonical(epeg.graph.id_to_node(id));
        let has_facts = |site: Site| rewriter.contexts.contains(self.context, site.context);
        let vouched: FxHashSet<Id> = self.vouched.iter().map(|&class| epeg.find(class)).collect();
        let site = self.effects().map(|(_, site)| site).max_by_key(|site| site.position);
        let may_call =
            |id| !rewriter.sealed && site.is_some_and(|s| has_facts(s) || rewriter.rules.total.contains(&id));

        let mut pricer = Pricer { epeg, rewriter, may_call: &may_call, known: FxHashMap::default() };
        let mut removable = Vec::new();
        for &(value, id) in &self.input {
            let price = match node(id).kind {
                Kind::Leaf(..) => 0,
                Kind::Call(function, _) => {
                    let is_vouched = vouched.contains(&epeg.find(id)) && has_facts(rewriter.contexts.defined[&value]);
                    let may_go = is_vouched || rewriter.rules.total.contains(&function);
                    removable.extend(may_go.then_some(value));
                    if may_go { rewriter.prices[&function] } else { 0 }
                }
                _ => continue,
            };
            pricer.known.entry(node(id)).or_insert((value, price));
        }
        let mut totals: FxHashMap<Id, i64> = FxHashMap::default();
        for &(_, id) in &self.input {
            let operands = epeg.graph.id_to_node(id).operands.iter().filter_map(|operand| totals.get(operand));
            let total = operands.fold(pricer.price(&node(id)), |sum, &operand| sum.saturating_add(operand));
            totals.insert(id, total);
        }
        let &(_, root) = self.input.last()?;
        let known = pricer.known.clone();
        let extractor = Extractor::new(&epeg.graph, pricer);
        let cost = Some(extractor.find_best_cost(root)).filter(|&cost| cost < totals[&root])?;
        let best = |class: Id| {
            let term = extractor.find_best_node(class);
            let leaf = |&(value, _)| Term { kind: Kind::Leaf(value, Anchor::default()), operands: SmallVec::new() };
            known.get(term).map_or_else(|| term.clone(), leaf)
        };
        let expression = best(root).build_recexpr(best);
        Some(Better { cost, expression, site, removable, axioms: self.fired.clone() })
    }
}

struct Pricer<'p, 'a> {
    epeg: &'p Epeg,
    rewriter: &'p Rewriter<'a>,
    may_call: &'p dyn Fn(FunctionId) -> bool,
    /// The leaves and calls of the input, with what getting rid of each would save.
    known: FxHashMap<Term, (Value, i64)>,
}

impl Pricer<'_, '_> {
    fn price(&self, term: &Term) -> i64 {
        let (epeg, rewriter) = (self.epeg, self.rewriter);
        match term.kind {
            _ if let Some(&(_, price)) = self.known.get(term) => price,
            Kind::Const(..) => 0,
            Kind::Op(op) => rewriter.costs.op(op, epeg.facts(term.operands[0]).ty).work + 1,
            Kind::Phi => rewriter.costs.select(epeg.facts(term.operands[1]).ty).work,
            Kind::Call(id, _) if (self.may_call)(id) => rewriter.prices[&id],
            // A leaf that only a fact has brought in may not exist yet.
            _ => FORBIDDEN,
        }
    }
}

impl CostFunction<Term> for Pricer<'_, '_> {
    type Cost = i64;

    fn cost<C: FnMut(Id) -> i64>(&mut self, term: &Term, mut cost: C) -> i64 {
        term.fold(self.price(term), |sum, operand| sum.saturating_add(cost(operand)))
    }
}
