//! Turns an e-graph into a problem for the extractors, with a target's prices.
//!
//! A choice is a tile: one node, or a chain of nodes that one instruction computes, as `lea` or an addressing mode
//! does. It costs its work, and its latency too where it lies on a cycle, as often as its loop runs. A θ takes a
//! register, and so does a value from outside a loop that is used in it: that use is a class of its own.

use egg::Id;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::problem::{Choice, ClassId, Components, Pool, PoolId, Problem};
use crate::base::index::IdVec;
use crate::base::semantics::{Op, Type};
use crate::config::machine::{self, Bank, Machine, Price};
use crate::ir::peg::{LoopId, LoopLevel};
use crate::opt::saturate::epeg::{Epeg, Kind, Term, View};
use crate::opt::saturate::fragments::Usage;

/// What a class of the problem stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    Needed(Id, Usage),
    /// In a register all through a loop.
    Held(Id, LoopId),
}

/// Nodes with their classes, each an operand of the one before. An address that needs no arithmetic has none.
pub type Chain<'e> = SmallVec<[(Id, &'e Term); 3]>;

pub struct Tile<'e> {
    pub chain: Chain<'e>,
    /// What its cost grows by on a cycle.
    delay: i64,
}

pub struct Tiling<'e> {
    pub problem: Problem,
    pub cycles: Components,
    /// In the order of the problem's choices.
    pub tiles: IdVec<ClassId, Vec<Tile<'e>>>,
    pub classes: FxHashMap<Goal, ClassId>,
}

/// What the prices depend on besides the e-graph.
pub struct Setting<'a> {
    pub costs: Machine,
    pub roots: &'a [(Id, Usage)],
    /// The conditions of real branches.
    pub branches: &'a [Id],
    /// The nodes of the input program are the e-graph's first.
    pub input_size: usize,
}

struct Tiler<'e> {
    epeg: &'e Epeg,
    view: View<'e>,
    costs: Machine,
    branches: FxHashSet<Id>,
    familiar: Option<FxHashSet<Term>>,
    problem: Problem,
    goals: IdVec<ClassId, Goal>,
    classes: FxHashMap<Goal, ClassId>,
    pools: FxHashMap<(LoopId, Bank), PoolId>,
    /// Those of the class in hand.
    choices: Vec<Choice>,
    tiles: Vec<Tile<'e>>,
}

pub fn tile<'e>(epeg: &'e Epeg, setting: &Setting) -> Tiling<'e> {
    let input = &epeg.graph.nodes()[..setting.input_size];
    let mut tiler = Tiler {
        epeg,
        view: epeg.view(),
        costs: setting.costs,
        branches: setting.branches.iter().map(|&class| epeg.find(class)).collect(),
        familiar: (input.len() < epeg.size()).then(|| input.iter().map(|term| epeg.canonical(term)).collect()),
        problem: Problem::default(),
        goals: IdVec::default(),
        classes: FxHashMap::default(),
        pools: FxHashMap::default(),
        choices: Vec::new(),
        tiles: Vec::new(),
    };
    tiler.problem.roots =
        setting.roots.iter().map(|&(id, usage)| tiler.class(Goal::Needed(epeg.find(id), usage))).collect();
    let mut tiles: IdVec<ClassId, Vec<Tile>> = IdVec::default();
    while tiles.len() < tiler.goals.len() {
        match tiler.goals[ClassId(tiles.len() as u32)] {
            Goal::Needed(class, Usage::Value) => {
                tiler.view.terms(class).iter().for_each(|term| tiler.value(class, term))
            }
            Goal::Needed(class, Usage::Address(level, bytes)) => tiler.address(class, level, bytes),
            Goal::Held(class, id) => tiler.held(class, id),
        }
        tiler.problem.classes.push(std::mem::take(&mut tiler.choices));
        tiles.push(std::mem::take(&mut tiler.tiles));
    }
    let Tiler { mut problem, classes, .. } = tiler;
    let cycles = problem.components(true);
    for (class, tiles) in tiles.iter() {
        for (choice, tile) in problem.classes[class].iter_mut().zip(tiles) {
            if choice.operands.iter().any(|&operand| cycles.together(class, operand)) {
                choice.cost += tile.delay;
            }
        }
    }
    Tiling { problem, cycles, tiles, classes }
}

impl<'e> Tiler<'e> {
    fn class(&mut self, goal: Goal) -> ClassId {
        *self.classes.entry(goal).or_insert_with(|| self.goals.push(goal))
    }

    fn weight(&self, level: LoopLevel) -> i64 {
        level.map_or(1, |id| self.epeg.spans()[id].weight)
    }

    fn pool(&mut self, id: LoopId, ty: Type) -> PoolId {
        let bank = Bank::of(ty);
        let pool = Pool { registers: self.costs.registers(bank).into(), spill: machine::SPILL * self.weight(Some(id)) };
        *self.pools.entry((id, bank)).or_insert_with(|| self.problem.pools.push(pool))
    }

    fn operand(&mut self, class: Id, level: LoopLevel) -> ClassId {
        let outside = level.filter(|&id| self.view.facts(class).anchor < self.epeg.spans()[id].start);
        self.class(outside.map_or(Goal::Needed(class, Usage::Value), |id| Goal::Held(class, id)))
    }

    fn push(&mut self, mut choice: Choice, chain: Chain<'e>, delay: i64) {
        choice.familiar =
            self.familiar.as_ref().is_none_or(|input| chain.iter().all(|(_, term)| input.contains(*term)));
        self.choices.push(choice);
        self.tiles.push(Tile { chain, delay });
    }

    fn held(&mut self, class: Id, id: LoopId) {
        let operands = smallvec![self.class(Goal::Needed(class, Usage::Value))];
        let (cost, pool) = (machine::REGISTER * self.weight(Some(id)), Some(self.pool(id, self.view.facts(class).ty)));
        self.push(Choice { cost, operands, pool, ..Choice::default() }, Chain::new(), 0);
    }

    /// Offers a chain that is computed in `level`. It needs the operands that are neither its links nor immediates.
    fn offer(&mut self, chain: Chain<'e>, level: LoopLevel, price: Price, is_address: bool) {
        let mut operands = SmallVec::new();
        for (index, (_, term)) in chain.iter().enumerate() {
            let link = chain.get(index + 1).map(|&(class, _)| class);
            for (place, &operand) in term.operands.iter().enumerate().filter(|&(_, &operand)| Some(operand) != link) {
                let facts = self.view.facts(operand);
                let is_immediate = facts.constant.is_some_and(|constant| match term.kind {
                    _ if is_address => true,
                    Kind::Op(op) if place > 0 || op.is_commutative() || op.is_comparison() => {
                        self.costs.is_immediate(op, constant, facts.ty.lanes)
                    }
                    _ => false,
                });
                operands.extend((!is_immediate).then(|| self.operand(operand, level)));
            }
        }
        operands.sort_unstable();
        operands.dedup();
        let weight = self.weight(level);
        let choice = Choice { cost: price.work * weight, operands, ..Choice::default() };
        self.push(choice, chain, price.latency * machine::CYCLE * weight);
    }

    fn value(&mut self, class: Id, term: &'e Term) {
        let costs = self.costs;
        let (ty, level) = (self.view.facts(class).ty, self.view.facts(class).anchor.level);
        let price = match term.kind {
            Kind::Open(_) | Kind::Call(..) => return,
            Kind::Theta(id) => {
                let choice = Choice {
                    cost: machine::REGISTER * self.weight(level),
                    operands: smallvec![self.class(Goal::Needed(term.operands[0], Usage::Value))],
                    next: Some(self.operand(term.operands[1], level)),
                    pool: Some(self.pool(id, ty)),
                    familiar: false,
                };
                return self.push(choice, smallvec![(class, term)], 0);
            }
            Kind::Leaf(..) => machine::FREE,
            // The loop runs anyway, but its exit may be all that it is left with.
            Kind::Eval(_) => Price { work: 1, latency: 0, ..machine::FREE },
            Kind::Const(constant, _) => costs.constant(constant),
            Kind::Op(Op::Add | Op::Sub) if ty.element.is_integer() && self.is_step(class, term) => {
                Price { work: costs.op(Op::Add, ty).work - machine::SIMPLE.work + machine::STEP, ..machine::FREE }
            }
            Kind::Op(op) => {
                self.fused(class, term, op);
                let price = costs.op(op, self.view.facts(term.operands[0]).ty);
                if op == Op::Add && self.joins_a_fork(term, level) { Price { latency: 0, ..price } } else { price }
            }
            Kind::Phi if self.branches.contains(&term.operands[0]) => machine::JOIN,
            Kind::Phi => costs.select(ty),
            Kind::Pack => Price { work: costs.shuffle().work * i64::from(ty.lanes), ..costs.shuffle() },
            Kind::Splat(_) | Kind::Lane(_) | Kind::Reverse | Kind::Any | Kind::Vector(_) => costs.shuffle(),
        };
        self.offer(smallvec![(class, term)], level, price, false);
    }

    /// In `(x << c) + (x + y)` the two sides run at once, so a chain through `x` is shorter than their latencies' sum.
    fn joins_a_fork(&self, term: &Term, level: LoopLevel) -> bool {
        [[0, 1], [1, 0]].into_iter().any(|sides| {
            let [shifted, other] = sides.map(|side| term.operands[side]);
            self.shifts(shifted, level).into_iter().any(|(shift, _)| {
                let mut sums = self.links(other, Op::Add, level).chain(self.links(other, Op::Sub, level));
                sums.any(|sum| sum.operands.contains(&shift.operands[0]))
            })
        })
    }

    /// Whether the node takes a θ to its next value.
    fn is_step(&self, class: Id, term: &Term) -> bool {
        let is_source = |theta: &Term| matches!(theta.kind, Kind::Theta(_)) && theta.operands[1] == class;
        term.operands.iter().any(|&operand| self.view.terms(operand).iter().any(is_source))
    }

    /// The nodes with this operator in a class that varies in `level`; others are better hoisted.
    fn links(&self, class: Id, op: Op, level: LoopLevel) -> impl Iterator<Item = &'e Term> + use<'e> {
        let terms = if self.view.facts(class).anchor.level == level { self.view.terms(class) } else { &[] };
        terms.iter().filter(move |term| term.kind == Kind::Op(op))
    }

    /// The shifts to the left by a constant in a class, with their counts.
    fn shifts(&self, class: Id, level: LoopLevel) -> SmallVec<[(&'e Term, u64); 2]> {
        let with_count = |term: &'e Term| Some((term, self.view.facts(term.operands[1]).constant?.bits()));
        self.links(class, Op::Shl, level).filter_map(with_count).collect()
    }

    fn fused(&mut self, class: Id, term: &'e Term, op: Op) {
        let (ty, level) = (self.view.facts(class).ty, self.view.facts(class).anchor.level);
        if !ty.element.is_integer()
            || ty.is_vector()
            || term.operands.len() != 2
            || term.operands[0] == term.operands[1]
        {
            return;
        }
        for &inner in &term.operands[usize::from(!op.is_commutative())..] {
            for (shift, count) in self.shifts(inner, level) {
                if let Some(price) = self.costs.shifted(op, ty, count) {
                    self.offer(smallvec![(class, term), (inner, shift)], level, price, false);
                }
            }
            if let Some(price) = self.costs.multiply_add(ty).filter(|_| matches!(op, Op::Add | Op::Sub)) {
                for product in self.links(inner, Op::Mul, level) {
                    self.offer(smallvec![(class, term), (inner, product)], level, price, false);
                }
            }
        }
    }

    fn address(&mut self, class: Id, level: LoopLevel, bytes: u32) {
        let whole = Choice { operands: smallvec![self.operand(class, level)], ..Choice::default() };
        self.push(whole, Chain::new(), 0);
        self.indexed(Chain::new(), class, level, bytes, 0);
        for term in self.view.terms(class).iter().filter(|term| term.kind == Kind::Op(Op::Add)) {
            if let Some(offset) = self.view.facts(term.operands[1]).constant {
                let chain: Chain = smallvec![(class, term)];
                self.addressing(chain.clone(), level, self.costs.address(bytes, None, offset.to_integer()));
                self.indexed(chain, term.operands[0], level, bytes, offset.to_integer());
            }
        }
    }

    /// Offers `above`, followed by the ways in which `class` is a base and an index.
    fn indexed(&mut self, above: Chain<'e>, class: Id, level: LoopLevel, bytes: u32, offset: i128) {
        for sum in self.links(class, Op::Add, level) {
            if sum.operands.iter().any(|&operand| self.view.facts(operand).constant.is_some()) {
                continue;
            }
            let chain: Chain = above.iter().copied().chain([(class, sum)]).collect();
            for &index in &sum.operands {
                for (shift, count) in self.shifts(index, level) {
                    let chain = chain.iter().copied().chain([(index, shift)]).collect();
                    self.addressing(chain, level, self.costs.address(bytes, Some(count), offset));
                }
            }
            self.addressing(chain, level, self.costs.address(bytes, Some(0), offset));
        }
    }

    fn addressing(&mut self, chain: Chain<'e>, level: LoopLevel, work: Option<i64>) {
        if let Some(work) = work {
            self.offer(chain, level, Price { work, latency: 0, ..machine::FREE }, true);
        }
    }
}
