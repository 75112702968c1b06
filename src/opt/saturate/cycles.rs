//! Equalities between cycles, which congruence alone never finds.
//!
//! The proof is by induction over the iterations. Assume that all θs of one loop and type are equal, close that under
//! congruence, and part the θs whose first or next values then differ. What is still together when nothing parts any
//! more is equal. A θ's first value cannot lean on the assumption about its own loop, since a tidy e-graph shows no
//! node that depends on a loop in a class that is anchored before it.

use egg::Id;
use rustc_hash::FxHashMap;

use super::epeg::{Epeg, Kind, Reason, Term, Topic};
use crate::config::effort;

/// Removes θs that never change, and evals of what does not vary. Says whether there were any.
pub fn drop_constant_cycles(epeg: &mut Epeg) -> bool {
    let is_constant = |class: Id, term: &Term| match term.kind {
        Kind::Theta(_) => term.operands[1] == class || term.operands[1] == term.operands[0],
        Kind::Eval(id) => epeg.is_invariant(term.operands[0], id),
        _ => false,
    };
    let found: Vec<(Id, Id)> =
        epeg.all_terms().filter(|&(class, term)| is_constant(class, term)).map(|(c, t)| (c, t.operands[0])).collect();
    equate_all(epeg, found, Topic::Algebra, "unchanging-variable")
}

/// Merges the θs that are equal by induction. Says whether there were any.
pub fn merge_equal_cycles(epeg: &mut Epeg) -> bool {
    let thetas: Vec<(Id, &Term)> = epeg.all_terms().filter(|(_, term)| matches!(term.kind, Kind::Theta(_))).collect();
    // A first value that stands outside all loops equals only itself, which parts most θs at once.
    let mut leaders = leaders(thetas.iter().map(|&(class, term)| {
        let init = term.operands[0];
        (term.kind, epeg.facts(class).ty, (epeg.facts(init).anchor.position == 0).then_some(init))
    }));
    let mut terms: Vec<(Id, &Term)> = Vec::new();
    for _ in 0..effort::CYCLE_REFINEMENTS {
        let pairs = thetas.iter().zip(&leaders).map(|(&(class, _), &leader)| (class, thetas[leader].0));
        let assumed: Vec<(Id, Id)> = pairs.filter(|(class, leader)| class != leader).collect();
        if assumed.is_empty() {
            break;
        }
        if terms.is_empty() {
            terms.extend(epeg.all_terms().filter(|(_, t)| !t.operands.is_empty() && !matches!(t.kind, Kind::Theta(_))));
            terms.sort_by_key(|(_, term)| term.operands.iter().max().copied());
        }
        let mut sets = Sets((0..epeg.size()).map(Id::from).collect());
        assumed.iter().for_each(|&(a, b)| _ = sets.unite(a, b));
        sets.close(&terms);
        let keys =
            thetas.iter().zip(&leaders).map(|((_, t), &old)| (old, sets.find(t.operands[0]), sets.find(t.operands[1])));
        let refined = self::leaders(keys);
        if refined == leaders {
            return equate_all(epeg, assumed, Topic::EqualCycles, "induction");
        }
        leaders = refined;
    }
    false
}

/// For each key, the index of its first occurrence.
fn leaders<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut first = FxHashMap::default();
    keys.enumerate().map(|(index, key)| *first.entry(key).or_insert(index)).collect()
}

fn equate_all(epeg: &mut Epeg, pairs: Vec<(Id, Id)>, topic: Topic, name: &str) -> bool {
    let reason = Reason::new(topic, name);
    let news = pairs.into_iter().fold(false, |news, (a, b)| epeg.equate(a, b, &reason) | news);
    if news {
        epeg.tidy();
    }
    news
}

/// Equalities that are only assumed, on top of the e-graph's.
struct Sets(Vec<Id>);

impl Sets {
    fn find(&mut self, mut class: Id) -> Id {
        while self.0[usize::from(class)] != class {
            let grandparent = self.0[usize::from(self.0[usize::from(class)])];
            self.0[usize::from(class)] = grandparent;
            class = grandparent;
        }
        class
    }

    fn unite(&mut self, a: Id, b: Id) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.0[usize::from(a.max(b))] = a.min(b);
        a != b
    }

    fn close(&mut self, terms: &[(Id, &Term)]) {
        let mut seen: FxHashMap<Term, Id> = FxHashMap::default();
        for _ in 0..effort::CYCLE_SWEEPS {
            let mut changed = false;
            for &(class, term) in terms {
                let mut term =
                    Term { kind: term.kind, operands: term.operands.iter().map(|&o| self.find(o)).collect() };
                if matches!(term.kind, Kind::Op(op) if op.is_commutative()) {
                    term.operands.sort();
                }
                changed |= self.unite(class, *seen.entry(term).or_insert(class));
            }
            if !changed {
                break;
            }
        }
    }
}
