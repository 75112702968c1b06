//! What becomes of a φ, and of `&` and `|` on truth values, which are φs with a constant arm.
//!
//! Where the skeleton branches on its condition at a fitting place, it is that branch's join. Otherwise it gets two
//! regions of its own, into which whatever only one arm needs sinks; by their cost the `Predictor` chooses a branch or a
//! select. A branch of the skeleton whose arms only store may become selects too.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Fork, ForkId, Kind, Operand, Planner, Point, RegionId, Step, Time};
use crate::analysis::prediction::{Predictor, waste, without_not};
use crate::base::index::IdVec;
use crate::base::semantics::{Op, Scalar};
use crate::config::effort;
use crate::config::machine::PREDICATED_STORE;
use crate::ir::peg::{Node, Stmt, Value};

/// Every condition here is without its `!`s.
#[derive(Default)]
pub struct Conditions {
    /// The skeleton's branches in the order in which they end, each with whether it tests the negation.
    branches: FxHashMap<Value, SmallVec<[(ForkId, bool); 1]>>,
    tested_by: FxHashMap<ForkId, (Value, bool)>,
    /// The regions in which a condition is known, in the order in which they end.
    facts: FxHashMap<Value, SmallVec<[(RegionId, bool); 2]>>,
    /// The last fork made for φs on a condition in a region, with its rank.
    groups: FxHashMap<(Value, RegionId), (ForkId, u32)>,
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub condition: Value,
    pub arms: [Value; 2],
}

impl Planner<'_> {
    pub(super) fn choice(&self, value: Value) -> Option<Choice> {
        let graph = &self.function.graph;
        let ([never, always], is_truth) = (self.truths, graph.ty(value) == Scalar::Bool.into());
        let (condition, arms) = match graph.node(value) {
            &Node::Phi([condition, then, otherwise]) if !graph.ty(condition).is_vector() => {
                (condition, [then, otherwise])
            }
            Node::Op(Op::And, operands) if is_truth => (operands[0], [operands[1], never]),
            Node::Op(Op::Or, operands) if is_truth => (operands[0], [always, operands[1]]),
            _ => return None,
        };
        let (condition, negated) = without_not(graph, condition);
        Some(Choice { condition, arms: if negated { [arms[1], arms[0]] } else { arms } })
    }

    pub(super) fn new_fork(&mut self, tested: Value, point: Point, is_statement: bool) -> ForkId {
        let arms = [(); 2].map(|()| self.plan.regions.add(point));
        let condition = self.plan.slots.push(None);
        let fork =
            Fork { condition, tested, arms, choices: Vec::new(), is_statement, branches: true, is_tested_whole: false };
        let fork = self.plan.forks.push(fork);
        arms.into_iter().for_each(|arm| self.plan.regions[arm].fork = Some(fork));
        fork
    }

    pub(super) fn note_branch(&mut self, fork: ForkId, condition: Value) {
        let [then, otherwise] = self.plan.forks[fork].arms;
        self.note_facts(then, condition, true);
        self.note_facts(otherwise, condition, false);
        let (condition, negated) = without_not(&self.function.graph, condition);
        self.conditions.branches.entry(condition).or_default().push((fork, negated));
        self.conditions.tested_by.insert(fork, (condition, negated));
    }

    /// Notes that `condition` is `truth` in the region, and what follows from that.
    pub(super) fn note_facts(&mut self, region: RegionId, condition: Value, truth: bool) {
        let graph = &self.function.graph;
        let mut waiting = vec![(condition, truth)];
        for _ in 0..effort::BRANCH_FACTS {
            let Some((condition, truth)) = waiting.pop() else { break };
            let (condition, negated) = without_not(graph, condition);
            let truth = truth != negated;
            self.conditions.facts.entry(condition).or_default().push((region, truth));
            if let Some(choice) = self.choice(condition)
                && let Some(impossible) = choice.arms.iter().position(|&arm| graph.truth(arm) == Some(!truth))
            {
                waiting.extend([(choice.arms[1 - impossible], truth), (choice.condition, impossible == 1)]);
            }
        }
    }

    pub(super) fn known_at(&self, condition: Value, point: Point) -> Option<bool> {
        let (facts, regions) = (self.conditions.facts.get(&condition)?, &self.plan.regions);
        let first = facts.partition_point(|&(region, _)| regions[region].end < point.time);
        let mut near = facts[first.saturating_sub(1)..].iter().take(2 * effort::JOIN_CANDIDATES);
        near.find(|&&(region, _)| regions.contains(region, point.region)).map(|&(_, truth)| truth)
    }

    /// The innermost finished arm around `inner` that must have run wherever `point` is reached.
    pub(super) fn arm_that_ran(&self, inner: RegionId, point: Point) -> Option<RegionId> {
        let regions = &self.plan.regions;
        let (mut outer, mut found) = (regions.common(inner, point.region), None);
        while outer != inner {
            let arm = regions.child_towards(outer, inner);
            let Some(fork) = regions[arm].fork else { break };
            let (condition, negated) = self.conditions.tested_by[&fork];
            let [then, otherwise] = self.plan.forks[fork].arms;
            let has_run = self.known_at(condition, point) == Some((arm == then) != negated);
            if !has_run || regions[otherwise].end >= point.time || regions[arm].cold != regions[point.region].cold {
                break;
            }
            (outer, found) = (arm, Some(arm));
        }
        found
    }

    /// A branch of the skeleton that ends before `point` and can give the φ, with the values that its arms give.
    pub(super) fn join(&self, choice: Choice, ready: [Time; 2], point: Point) -> Option<(ForkId, [Value; 2])> {
        let (branches, regions) = (self.conditions.branches.get(&choice.condition)?, &self.plan.regions);
        let ends = |fork: ForkId| self.plan.forks[fork].arms.map(|arm| regions[arm].end);
        let last = branches.partition_point(|&(fork, _)| ends(fork)[1] < point.time);
        let first = branches[..last].partition_point(|&(fork, _)| ends(fork)[1] < ready[0].max(ready[1]));
        // The first that fits is the one whose effects the arms use. Without such effects, the nearest is best.
        let candidates = branches[first..last].iter();
        let holds_effects =
            |&&(fork, _): &&(ForkId, bool)| regions[self.plan.forks[fork].arms[0]].entry < ready[0].max(ready[1]);
        let near =
            candidates.clone().take(1).filter(holds_effects).chain(candidates.rev().take(effort::JOIN_CANDIDATES));
        near.copied().find_map(|(fork, negated)| {
            let order = if negated { [1, 0] } else { [0, 1] };
            let parent = regions[self.plan.forks[fork].arms[0]].parent;
            let fits = regions.contains(parent, point.region)
                && regions[parent].cold == regions[point.region].cold
                && ready[order[0]] <= ends(fork)[0];
            fits.then(|| (fork, order.map(|arm| choice.arms[arm])))
        })
    }

    /// The fork for a φ that no branch of the skeleton gives, its rank, and whether it is new.
    pub(super) fn group(&mut self, condition: Value, ready: Time, point: Point, rank: u32) -> (ForkId, u32, bool) {
        if let Some(&(fork, its_rank)) = self.conditions.groups.get(&(condition, point.region)) {
            let time = self.plan.regions[self.plan.forks[fork].arms[0]].entry;
            if rank <= its_rank && (ready..=point.time).contains(&time) {
                return (fork, its_rank, false);
            }
        }
        let fork = self.new_fork(condition, point, false);
        self.conditions.groups.insert((condition, point.region), (fork, rank));
        (fork, rank, true)
    }

    pub(super) fn choose_branches(&mut self) {
        let (graph, predictor) = (&self.function.graph, Predictor::new(self.function, self.machine));
        let mut costs: IdVec<RegionId, u32> = self.plan.regions.ids().map(|_| 0).collect();
        for instance in self.plan.instances.values().filter(|instance| matches!(instance.kind, Kind::Pure)) {
            costs[instance.region] += waste(graph, instance.value, self.machine);
        }
        for id in self.plan.forks.ids().rev() {
            let (fork, regions) = (&self.plan.forks[id], &self.plan.regions);
            let (parent, level) = (regions[fork.arms[0]].parent, regions[fork.arms[0]].level);
            let choices: Vec<Value> = fork.choices.iter().map(|&choice| self.plan.instances[choice].value).collect();
            let work = costs[fork.arms[0]] + costs[fork.arms[1]] + choices.len() as u32;
            let has_vector = choices.iter().any(|&choice| graph.ty(choice).is_vector());
            let selects = match self.predicable_stores(fork) {
                // The vectorizer asks whether any lane needs a value only where that is expensive.
                _ if !fork.is_statement && has_vector => !matches!(graph.node(fork.tested), Node::Any(_)),
                _ if !fork.is_statement => predictor.prefers_select(fork.tested, level, &choices, work),
                Some(stores) if !has_vector && level.is_some() && predictor.is_erratic(fork.tested, level) => {
                    predictor.prefers_select(fork.tested, level, &choices, work + stores * PREDICATED_STORE)
                }
                _ => false,
            };
            let is_tested_whole = selects
                && matches!(choices[..], [whole] if self.choice(whole).is_some_and(|Choice { condition, arms }| {
                    let others = arms.map(|arm| graph.truth(arm).is_none());
                    let other = arms[usize::from(others[1])];
                    others[0] != others[1] && predictor.prefers_one_branch(whole, [condition, other], level, work)
                }));
            (self.plan.forks[id].branches, self.plan.forks[id].is_tested_whole) = (!selects, is_tested_whole);
            costs[parent] += work;
        }
    }

    /// How many scalars the arms store, if they do nothing else.
    fn predicable_stores(&self, fork: &Fork) -> Option<u32> {
        let ([then, otherwise], graph) = (fork.arms.map(|arm| &self.plan.regions[arm]), &self.function.graph);
        let stores = |step: &Step| match *step {
            Step::Store(_, _, slot) => match self.plan.slots[slot]? {
                Operand::Instance(value) if graph.ty(self.plan.instances[value].value).is_vector() => None,
                _ => Some(1),
            },
            Step::Other(Stmt::Probe(_), _) => Some(0),
            _ => None,
        };
        let is_hot = otherwise.cold.is_none() && then.kept.is_empty() && otherwise.kept.is_empty();
        then.steps.iter().chain(&otherwise.steps).map(stores).sum::<Option<u32>>().filter(|_| is_hot)
    }
}
