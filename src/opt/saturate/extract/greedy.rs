//! The quick extractor: a greedy start, then hill climbing on the true, shared cost.
//!
//! The climb keeps a count of each class's users, so that trying another choice costs only as much as it changes. It
//! starts twice: from the cheapest trees, which give every address a counter of its own, and from the input program.

use smallvec::SmallVec;

use super::problem::{Choice, ClassId, Components, PoolId, Problem, Selection};
use crate::base::index::IdVec;
use crate::config::effort;

const PROHIBITIVE: i64 = i64::MAX >> 4;

pub fn solve(problem: &Problem, cycles: &Components) -> Option<Selection> {
    let knots = problem.components(false);
    let mut order = knots.order.clone();
    order.sort_by_key(|&class| cycles.of[class]);
    let mut users = problem.for_each_class(Vec::new());
    for (class, choices) in problem.classes.iter().filter(|(_, choices)| choices.len() > 1) {
        for needed in choices.iter().flat_map(Choice::needs) {
            if users[needed].last() != Some(&class) {
                users[needed].push(class);
            }
        }
    }
    let climb = |familiar: bool| {
        let mut climber = Climber {
            problem,
            cycles,
            knots: &knots,
            order: &order,
            selection: problem.for_each_class(None),
            estimates: problem.for_each_class(PROHIBITIVE),
            live: problem.for_each_class(false),
            uses: problem.for_each_class(0),
            entries: vec![0; order.len()],
            held: problem.pools.ids().map(|_| 0).collect(),
            cost: 0,
            fuel: effort::EXTRACTION_FUEL * order.len() as i64,
        };
        climber.climb(familiar, &users)
    };
    let open = problem.classes.values().any(|choices| choices.iter().any(|choice| !choice.familiar));
    let starts = [true, false].into_iter().filter(|&familiar| familiar || open);
    starts.filter_map(climb).min_by_key(|&(cost, _)| cost).map(|(_, selection)| selection)
}

/// Which choices an estimate may make.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Familiar,
    /// Any, for the classes that have none yet.
    Undecided,
    All,
}

struct Climber<'a> {
    problem: &'a Problem,
    /// The components with the edges to next values, and those without, inside which a selection can go wrong.
    cycles: &'a Components,
    knots: &'a Components,
    order: &'a [ClassId],
    /// Never has a forbidden cycle, even among classes that are not needed.
    selection: Selection,
    /// What it would cost to start needing each class.
    estimates: IdVec<ClassId, i64>,
    live: IdVec<ClassId, bool>,
    uses: IdVec<ClassId, u32>,
    /// The uses of each component from outside. Without any, its cycles keep only themselves alive.
    entries: Vec<u32>,
    held: IdVec<PoolId, i64>,
    cost: i64,
    fuel: i64,
}

impl<'a> Climber<'a> {
    fn climb(&mut self, familiar: bool, users: &IdVec<ClassId, Vec<ClassId>>) -> Option<(i64, Selection)> {
        if familiar {
            self.estimate(Scope::Familiar);
        }
        self.estimate(Scope::Undecided);
        let mut best = (self.problem.cost(&self.selection)?, self.selection.clone());
        for _ in 0..effort::EXTRACTION_SWEEPS {
            self.recount();
            self.estimate(Scope::All);
            for &class in self.order {
                self.improve(class, None);
            }
            for &class in self.order.iter().rev() {
                self.retire(class, &users[class]);
            }
            let Some(cost) = self.problem.cost(&self.selection).filter(|&cost| cost < best.0) else { break };
            best = (cost, self.selection.clone());
        }
        Some(best)
    }

    /// Counting users cannot see a cycle that keeps only itself alive inside a live component, so the counts drift.
    fn recount(&mut self) {
        self.live.values_mut().for_each(|live| *live = false);
        self.uses.values_mut().chain(&mut self.entries).for_each(|count| *count = 0);
        self.held.values_mut().for_each(|count| *count = 0);
        self.cost = 0;
        self.problem.roots.iter().for_each(|&root| self.acquire(root, None));
    }

    fn chosen(&self, class: ClassId) -> Option<&'a Choice> {
        Some(&self.problem.classes[class][self.selection[class]?])
    }

    /// Gives each class that is not live its cheapest tree, in which live classes are free.
    fn estimate(&mut self, scope: Scope) {
        let knots = self.knots;
        for knot in self.order.chunk_by(|&a, &b| knots.together(a, b)) {
            let undecided = |climber: &Self| knot.iter().filter(|&&class| climber.selection[class].is_none()).count();
            let is_open = |class: &ClassId| scope != Scope::Undecided || self.selection[*class].is_none();
            let open: SmallVec<[ClassId; 4]> = knot.iter().copied().filter(is_open).collect();
            for pass in 0..open.len() {
                let before = undecided(self);
                open.iter().for_each(|&class| self.estimate_class(class, scope));
                if pass > 0 && (self.fuel <= 0 || undecided(self) == before) {
                    break;
                }
            }
        }
    }

    /// On its own cycle a θ is paid for already.
    fn operand_estimate(&self, user: ClassId, operand: ClassId) -> i64 {
        let is_paid = self.cycles.together(user, operand) && self.chosen(operand).is_some_and(|c| c.next.is_some());
        if is_paid { 0 } else { self.estimates[operand] }
    }

    fn estimate_class(&mut self, class: ClassId, scope: Scope) {
        self.fuel -= 1;
        if self.live[class] {
            self.estimates[class] = 0;
            return;
        }
        let choices = &self.problem.classes[class];
        let mut best = None;
        for (index, choice) in
            choices.iter().enumerate().filter(|(_, choice)| choice.familiar || scope != Scope::Familiar)
        {
            let operands = choice.operands.iter().map(|&operand| self.operand_estimate(class, operand));
            let next = choice.next.map(|next| self.look_ahead(next, class, effort::EXTRACTION_LOOK_AHEAD));
            let rank = (total(choice, operands.chain(next)), !choice.familiar);
            let ready = choice.operands.iter().all(|&operand| self.selection[operand].is_some());
            if ready && best.is_none_or(|(best, _)| rank < best) && !self.would_cycle(class, choice) {
                best = Some((rank, index));
            }
        }
        if let Some(((cost, _), index)) = best {
            (self.estimates[class], self.selection[class]) = (cost, Some(index));
        }
    }

    /// What `class` costs once `theta` is there.
    fn look_ahead(&self, class: ClassId, theta: ClassId, depth: u32) -> i64 {
        if !self.cycles.together(class, theta) {
            return self.estimates[class];
        }
        if class == theta || self.live[class] || depth == 0 {
            return 0;
        }
        let cost = |choice| total(choice, choice.needs().map(|needed| self.look_ahead(needed, theta, depth - 1)));
        self.problem.classes[class].iter().take(6).map(cost).min().unwrap_or(PROHIBITIVE)
    }

    /// Out of fuel, the answer is yes.
    fn would_cycle(&mut self, class: ClassId, choice: &Choice) -> bool {
        let knots = self.knots;
        let inside = |operand: &&ClassId| knots.together(class, **operand);
        let mut waiting: Vec<ClassId> = choice.operands.iter().filter(inside).copied().collect();
        while let Some(reached) = waiting.pop() {
            self.fuel -= 1;
            if reached == class || self.fuel <= 0 {
                return true;
            }
            waiting.extend(self.chosen(reached).into_iter().flat_map(|choice| choice.operands.iter().filter(inside)));
        }
        false
    }

    /// Switches a live class to its best choice, or to the best one that does without `avoid`.
    fn improve(&mut self, class: ClassId, avoid: Option<ClassId>) -> Option<()> {
        let choices = &self.problem.classes[class];
        let current = self.selection[class].filter(|_| choices.len() > 1 && self.live[class] && self.fuel > 0)?;
        let mut best = avoid.is_none().then_some((self.cost, current));
        for (index, choice) in choices.iter().enumerate().filter(|&(index, _)| index != current) {
            let usable = choice.needs().all(|needed| Some(needed) != avoid && self.selection[needed].is_some());
            if usable && !self.would_cycle(class, choice) {
                self.switch(class, index);
                if best.is_none_or(|(cost, _)| self.cost < cost) {
                    best = Some((self.cost, index));
                }
            }
        }
        self.switch(class, best.map_or(current, |(_, index)| index));
        best.map(|_| ())
    }

    /// Tries to move all users off a class at once, since it saves nothing until the last has gone.
    fn retire(&mut self, class: ClassId, users: &[ClassId]) {
        if !self.live[class] || self.uses[class] < 2 || self.chosen(class).is_some_and(|choice| choice.cost == 0) {
            return;
        }
        let needs_it = |climber: &Self, user: ClassId| {
            climber.live[user]
                && climber.chosen(user).is_some_and(|choice| choice.needs().any(|needed| needed == class))
        };
        self.fuel -= users.len() as i64;
        // A θ's own step may stay.
        if users.iter().filter(|&&user| needs_it(self, user)).count() + 1 < self.uses[class] as usize {
            return;
        }
        let (before, mut undo) = (self.cost, Vec::new());
        for &user in users {
            if !self.cycles.together(user, class) && needs_it(self, user) {
                undo.extend(self.selection[user].map(|index| (user, index)));
                if self.improve(user, Some(class)).is_none() {
                    break;
                }
            }
        }
        if self.cost >= before {
            undo.into_iter().rev().for_each(|(user, index)| self.switch(user, index));
        }
    }

    fn switch(&mut self, class: ClassId, index: usize) {
        let old = self.chosen(class);
        if self.selection[class].replace(index) != Some(index) && self.live[class] {
            self.enter(class, self.chosen(class));
            self.leave(class, old);
        }
    }

    fn enter(&mut self, class: ClassId, choice: Option<&Choice>) {
        let Some(choice) = choice else { return self.cost += PROHIBITIVE >> 24 };
        self.charge(choice, 1);
        choice.needs().for_each(|needed| self.acquire(needed, Some(class)));
    }

    fn leave(&mut self, class: ClassId, choice: Option<&Choice>) {
        let Some(choice) = choice else { return self.cost -= PROHIBITIVE >> 24 };
        self.charge(choice, -1);
        choice.needs().for_each(|needed| self.release(needed, class));
    }

    fn charge(&mut self, choice: &Choice, sign: i64) {
        self.fuel -= 1;
        self.cost += sign * choice.cost;
        if let Some(id) = choice.pool {
            let pool = self.problem.pools[id];
            self.cost += pool.cost(self.held[id] + sign) - pool.cost(self.held[id]);
            self.held[id] += sign;
        }
    }

    fn acquire(&mut self, class: ClassId, user: Option<ClassId>) {
        self.uses[class] += 1;
        self.entries[self.cycles.of[class]] += u32::from(user.is_none_or(|user| !self.cycles.together(user, class)));
        if !std::mem::replace(&mut self.live[class], true) {
            self.enter(class, self.chosen(class));
        }
    }

    fn release(&mut self, class: ClassId, user: ClassId) {
        let (cycles, entered) = (self.cycles, !self.cycles.together(user, class));
        self.uses[class] -= 1;
        self.entries[cycles.of[class]] -= u32::from(entered);
        if entered && self.entries[cycles.of[class]] == 0 {
            cycles.members(class).for_each(|member| self.drop_class(member));
        } else if self.uses[class] == 0 {
            self.drop_class(class);
        }
    }

    fn drop_class(&mut self, class: ClassId) {
        self.fuel -= 1;
        if std::mem::replace(&mut self.live[class], false) {
            self.leave(class, self.chosen(class));
        }
    }
}

fn total(choice: &Choice, parts: impl Iterator<Item = i64>) -> i64 {
    parts.fold(choice.cost, |sum, part| (sum + part).min(PROHIBITIVE))
}
