//! Chooses the cheapest program in an e-graph. Unlike egg's extractors, these allow cycles through a θ's next value.

mod greedy;
pub mod ilp;
mod problem;
#[cfg(test)]
mod tests;
mod tiles;

use egg::Id;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::epeg::{Epeg, Kind, Term};
use super::fragments::Usage;
use crate::base::index::{IdVec, define_id};
use problem::{ClassId, Selection};
pub use tiles::Setting;
use tiles::{Goal, Tiling};

define_id!(ChosenId, "n");

/// One node of the chosen program.
#[derive(Clone, Debug)]
pub struct Chosen {
    pub kind: Kind,
    pub class: Id,
    pub operands: SmallVec<[ChosenId; 3]>,
}

#[derive(Debug, Default)]
pub struct Extraction {
    pub nodes: IdVec<ChosenId, Chosen>,
    /// In the order of the setting's roots.
    pub roots: Vec<ChosenId>,
    pub cost: i64,
    /// The e-graph's nodes that were taken, and their classes.
    pub terms: FxHashSet<Term>,
    pub classes: FxHashSet<Id>,
    /// An integer program was wanted, but would have been too large.
    pub beyond_limits: bool,
}

/// The cost of the program that an e-graph holds before anything is added to it.
pub fn input_cost(epeg: &Epeg, setting: &Setting) -> Option<i64> {
    let tiling = tiles::tile(epeg, setting);
    tiling.problem.cost(&greedy::solve(&tiling.problem, &tiling.cycles)?)
}

/// What each node costs as an instruction of its own.
pub fn node_costs(epeg: &Epeg, setting: &Setting) -> FxHashMap<Term, i64> {
    let tiling = tiles::tile(epeg, setting);
    let mut costs = FxHashMap::default();
    for (_, &class) in tiling.classes.iter().filter(|(goal, _)| matches!(goal, Goal::Needed(_, Usage::Value))) {
        let alone =
            tiling.tiles[class].iter().zip(&tiling.problem.classes[class]).filter(|(tile, _)| tile.chain.len() == 1);
        costs.extend(alone.map(|(tile, choice)| (tile.chain[0].1.clone(), choice.cost)));
    }
    costs
}

/// Extracts greedily, and goes on with an integer program where `limits` are given.
pub fn extract(epeg: &Epeg, setting: &Setting, limits: Option<ilp::Limits>) -> Option<Extraction> {
    let tiling = tiles::tile(epeg, setting);
    let mut selection = greedy::solve(&tiling.problem, &tiling.cycles)?;
    let mut result = Extraction::default();
    match limits.map(|limits| ilp::improve(&tiling.problem, &selection, limits)) {
        Some(Ok(Some(better))) => selection = better,
        Some(Err(ilp::TooLarge)) => result.beyond_limits = true,
        _ => {}
    }
    result.cost = tiling.problem.cost(&selection)?;
    let mut reader = Reader { epeg, tiling: &tiling, selection, read: FxHashMap::default(), result };
    let roots = setting.roots.iter().map(|&(class, usage)| reader.goal(epeg.find(class), usage));
    let roots = roots.collect::<Option<_>>()?;
    Some(Extraction { roots, ..reader.result })
}

struct Reader<'a, 'e> {
    epeg: &'e Epeg,
    tiling: &'a Tiling<'e>,
    selection: Selection,
    read: FxHashMap<ClassId, ChosenId>,
    result: Extraction,
}

impl Reader<'_, '_> {
    fn goal(&mut self, class: Id, usage: Usage) -> Option<ChosenId> {
        if self.epeg.facts(class).constant.is_some() {
            return self.chain(&[(class, self.epeg.terms(class).first()?)]);
        }
        let id = self.tiling.classes[&Goal::Needed(class, usage)];
        if let Some(&node) = self.read.get(&id) {
            return Some(node);
        }
        let chain = &self.tiling.tiles[id][self.selection[id]?].chain;
        if chain.is_empty() {
            return self.goal(class, Usage::Value);
        }
        // The number that `chain` will give, for the cycles that lead back here.
        self.read.insert(id, ChosenId(self.result.nodes.len() as u32));
        self.chain(chain)
    }

    fn chain(&mut self, chain: &[(Id, &Term)]) -> Option<ChosenId> {
        let (&(class, term), links) = chain.split_first()?;
        let node = self.result.nodes.push(Chosen { kind: term.kind, class, operands: SmallVec::new() });
        self.result.terms.insert(term.clone());
        self.result.classes.insert(class);
        for &operand in &term.operands {
            let is_link = links.first().is_some_and(|&(link, _)| link == operand);
            let operand = if is_link { self.chain(links) } else { self.goal(operand, Usage::Value) }?;
            self.result.nodes[node].operands.push(operand);
        }
        Some(node)
    }
}
