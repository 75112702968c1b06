//! Axioms, and how they are matched and applied.
//!
//! The patterns are typed and compute constants, which egg's own cannot, and the tests prove the very tables that run.

pub mod helpers;
mod index;
pub mod pattern;
mod tables;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use egg::Id;
use smallvec::{SmallVec, smallvec};

use super::epeg::{Epeg, Kind, Reason, Term, Topic, View};
use crate::base::semantics::{Op, Scalar};
use crate::config::effort;
use crate::ir::peg::{LoopId, LoopLevel};
use helpers::{Bindings, Known, Shape, number};
pub use index::Index;
use index::{Entry, Marks, mark};
use pattern::{Axiom, Head, Pattern, Sort, TypeName};

pub static BUILT_IN: LazyLock<Vec<Axiom>> = LazyLock::new(|| {
    let mut axioms = Vec::new();
    for table in tables::TABLES {
        for (name, text) in table.axioms {
            let reason = Reason::new(table.topic, name);
            for operator in if table.operators.is_empty() { &[""] } else { table.operators } {
                axioms.push(pattern::parse(reason.clone(), table.domain, &text.replace("OP", operator)));
            }
        }
    }
    axioms
});

/// The axioms that lead to cheaper code.
pub fn for_speed() -> impl Iterator<Item = &'static Axiom> {
    BUILT_IN.iter().filter(|axiom| !axiom.reason.topic.is_canonical())
}

/// The axioms that lead to the canonical form.
pub fn for_analysis() -> impl Iterator<Item = &'static Axiom> {
    BUILT_IN
        .iter()
        .filter(|axiom| axiom.reason.topic.is_canonical() || tables::SIMPLIFYING.contains(&&*axiom.reason.name))
}

/// Applies the axioms once wherever a tidy e-graph has changed since the last time, until it has `most_nodes`. Says
/// whether anything was new.
pub fn apply(epeg: &mut Epeg, axioms: &Index, most_nodes: usize) -> bool {
    let since = epeg.next_round();
    let mut near_change = vec![false; epeg.size()];
    let mut changed = near_change.clone();
    epeg.graph.classes().for_each(|class| changed[usize::from(class.id)] = class.data.round >= since);
    let touches = |class: Id, term: &Term, marks: &[bool]| {
        changed[usize::from(class)] || term.operands.iter().any(|&operand| marks[usize::from(operand)])
    };
    epeg.all_terms().for_each(|(class, term)| near_change[usize::from(class)] |= touches(class, term, &changed));

    let mut news = false;
    for found in search(epeg, axioms, most_nodes, |class, term| touches(class, term, &near_change)) {
        if epeg.size() >= most_nodes {
            break;
        }
        if let Some(result) = found.build(epeg, &found.axiom.right) {
            news |= epeg.equate(found.class, result, &found.axiom.reason);
        }
    }
    epeg.tidy();
    news
}

/// The matches at the nodes that are `wanted`. The condition of a user's axiom is left to the caller.
pub fn search<'a>(
    epeg: &Epeg,
    axioms: &Index<'a>,
    most_nodes: usize,
    wanted: impl Fn(Id, &Term) -> bool,
) -> Vec<Match<'a>> {
    let (view, fuel) = (epeg.view(), effort::MATCH_STEPS * most_nodes);
    let mut search = Search { epeg, view: &view, entry: None, goals: Vec::new(), found: Vec::new(), fuel };
    let marks_of = |&class: &Id| view.terms(class).iter().fold(0, |marks, term| marks | mark(term.kind));
    for (class, term) in epeg.all_terms().filter(|&(class, term)| wanted(class, term)) {
        let entries @ [_, ..] = axioms.entries(term.kind) else { continue };
        let operand = view.facts(term.operands.last().copied().unwrap_or(class)).ty.element;
        let facts = view.facts(class);
        // Under a cast or a `bool`, `T` may be another type than the operand's.
        let telling = operand != Scalar::Bool && !matches!(term.kind, Kind::Op(Op::Cast(_)));
        let marks: SmallVec<[Marks; 3]> = term.operands.iter().map(marks_of).collect();
        let commutes = matches!(term.kind, Kind::Op(op) if op.is_commutative());
        let may_match = |entry: &&Entry| {
            let has = |(wanted, found): (&Marks, &Marks)| wanted & !found == 0;
            let wanted = entry.marks.iter();
            (wanted.clone().zip(&marks).all(has) || commutes && wanted.rev().zip(&marks).all(has))
                && (!telling || (entry.axiom.domain)(operand))
        };
        for entry in entries.iter().filter(may_match) {
            let axiom = entry.axiom;
            search.entry = Some(entry);
            let mut partial = Match {
                axiom,
                class,
                kind: term.kind,
                level: facts.anchor.level,
                lanes: facts.ty.lanes,
                classes: smallvec![None; axiom.variables.len()],
                types: [None; 3],
                theta: None,
            };
            search.term(&axiom.left, class, term, &mut partial);
        }
    }
    search.found
}

#[derive(Clone)]
pub struct Match<'a> {
    pub axiom: &'a Axiom,
    pub class: Id,
    kind: Kind,
    level: LoopLevel,
    lanes: u8,
    classes: SmallVec<[Option<Id>; 5]>,
    types: [Option<Scalar>; 3],
    theta: Option<LoopId>,
}

struct Search<'e, 'a> {
    epeg: &'e Epeg,
    view: &'e View<'e>,
    entry: Option<&'e Entry<'a>>,
    /// What must still match for the match under way.
    goals: Vec<(&'a Pattern, Id)>,
    found: Vec<Match<'a>>,
    fuel: usize,
}

impl<'a> Search<'_, 'a> {
    fn is_allowed(&self, found: &Match) -> bool {
        let condition = found.axiom.condition.as_ref().filter(|_| found.axiom.reason.topic != Topic::User);
        let matched = Matched { epeg: self.epeg, found };
        let asked = self.entry.and_then(|entry| entry.answers.as_ref());
        match asked.and_then(|(index, answers)| Some((self.view.facts(matched.class(*index)).constant?, answers))) {
            Some((constant, answers)) => {
                *answers.borrow_mut().entry(constant).or_insert_with(|| matched.proves(condition))
            }
            None => matched.proves(condition),
        }
    }

    /// Finds every way to meet the goals, and leaves them and `partial` as they were.
    fn solve(&mut self, partial: &mut Match<'a>) {
        let Some(fuel) = self.fuel.checked_sub(1) else { return };
        self.fuel = fuel;
        let Some((pattern, class)) = self.goals.pop() else {
            if self.is_allowed(partial) {
                self.found.push(partial.clone());
            }
            return;
        };
        let (view, types) = (self.view, partial.types);
        let facts = view.facts(class);
        let ty = facts.ty.element;
        match pattern.head {
            Head::Variable(index) => {
                let earlier = partial.classes[index].replace(class);
                let fits = match partial.axiom.variables[index] {
                    Sort::Typed(wanted) => ty == wanted,
                    sort => (sort == Sort::Value || facts.constant.is_some()) && partial.bind_type(0, ty),
                };
                if fits && facts.ty.lanes == partial.lanes && earlier.is_none_or(|earlier| earlier == class) {
                    self.solve(partial);
                }
                partial.classes[index] = earlier;
            }
            Head::Number(value) if facts.constant != Some(number(ty, value)) || !partial.bind_type(0, ty) => {}
            Head::Constant(constant) if facts.constant != Some(constant) => {}
            Head::Number(_) | Head::Constant(_) => self.solve(partial),
            _ => view.terms(class).iter().for_each(|term| self.term(pattern, class, term, partial)),
        }
        partial.types = types;
        self.goals.push((pattern, class));
    }

    fn term(&mut self, pattern: &'a Pattern, class: Id, term: &Term, partial: &mut Match<'a>) {
        let types = partial.types;
        let fits = match (pattern.head, term.kind) {
            (Head::Op(wanted), Kind::Op(op)) => op == wanted,
            (Head::Cast(TypeName::Variable(index)), Kind::Op(Op::Cast(to))) => partial.bind_type(index, to),
            (Head::Phi, Kind::Phi) => true,
            (Head::Call(wanted, _), Kind::Call(id, _)) => id == wanted,
            (Head::Theta, Kind::Theta(id)) => {
                partial.theta = Some(id);
                self.epeg.level(class) == partial.level
            }
            _ => false,
        };
        if fits {
            let depth = self.goals.len();
            self.goals.extend(pattern.operands.iter().zip(term.operands.iter().copied()));
            self.solve(partial);
            if matches!(term.kind, Kind::Op(op) if op.is_commutative()) && term.operands[0] != term.operands[1] {
                (self.goals[depth].1, self.goals[depth + 1].1) = (term.operands[1], term.operands[0]);
                self.solve(partial);
            }
            self.goals.truncate(depth);
        }
        partial.types = types;
    }
}

impl Match<'_> {
    fn bind_type(&mut self, index: usize, ty: Scalar) -> bool {
        *self.types[index].get_or_insert(ty) == ty && (index > 0 || (self.axiom.domain)(ty))
    }

    /// Whether a pattern is made of constants and helpers alone.
    fn is_closed(&self, pattern: &Pattern) -> bool {
        match pattern.head {
            Head::Variable(index) => self.axiom.variables[index] == Sort::Constant,
            Head::Helper(_) => true,
            _ => pattern.operands.iter().all(|operand| self.is_closed(operand)),
        }
    }

    /// Adds a pattern to the e-graph, unless a helper in it has no answer.
    pub fn build(&self, epeg: &mut Epeg, pattern: &Pattern) -> Option<Id> {
        if let Head::Variable(index) = pattern.head {
            return self.classes[index];
        }
        let matched = Matched { epeg, found: self };
        let constant = if self.is_closed(pattern) { matched.evaluate(pattern)?.constant } else { None };
        let kind = match (constant, pattern.head) {
            (Some(constant), _) => return Some(epeg.constant(constant, self.lanes)),
            (_, Head::Op(op)) => Kind::Op(op),
            (_, Head::Cast(name)) => Kind::Op(Op::Cast(matched.resolve(name))),
            (_, Head::Phi) => Kind::Phi,
            (_, Head::Call(id, ty)) => Kind::Call(id, ty),
            (_, Head::Theta) => Kind::Theta(self.theta?),
            _ => return None,
        };
        let operands: SmallVec<[Id; 3]> =
            pattern.operands.iter().map(|operand| self.build(epeg, operand)).collect::<Option<_>>()?;
        Some(epeg.add(kind, &operands))
    }
}

struct Matched<'m> {
    epeg: &'m Epeg,
    found: &'m Match<'m>,
}

impl Matched<'_> {
    fn class(&self, variable: usize) -> Id {
        self.found.classes[variable].expect("every variable of an axiom stands on its left side")
    }

    /// Whether `class` is `theta`, or any counter where none is given, after invariant steps and branches.
    fn steps(&self, class: Id, id: LoopId, theta: Option<Id>, depth: u32) -> bool {
        let steps = |operand: Id| self.steps(operand, id, theta, depth - 1);
        let step = |from: Id, amount: Id| self.epeg.is_invariant(amount, id) && steps(from);
        let leads_back = |term: &Term| match (term.kind, term.operands.as_slice()) {
            (Kind::Theta(own), &[_, next]) => own == id && theta.is_none() && self.steps(next, id, Some(class), STEPS),
            (Kind::Op(Op::Add), &[a, b]) => step(a, b) || step(b, a),
            (Kind::Op(Op::Sub), &[a, b]) => step(a, b),
            (Kind::Phi, &[_, a, b]) => steps(a) && steps(b),
            _ => false,
        };
        theta == Some(class) || depth > 0 && self.epeg.terms(class).iter().take(STEP_TERMS).any(leads_back)
    }
}

/// How many operators may lie between a counter and its next value, and how many nodes of a class are tried.
const STEPS: u32 = 4;
const STEP_TERMS: usize = 8;

impl Bindings for Matched<'_> {
    fn variable(&self, index: usize) -> Known {
        let facts = self.epeg.facts(self.class(index));
        Known { ty: facts.ty.element, range: facts.range, constant: facts.constant }
    }

    fn type_variable(&self, index: usize) -> Scalar {
        self.found.types[index].unwrap_or(Scalar::Bool)
    }

    fn has_shape(&self, shape: Shape, variable: usize) -> bool {
        let (epeg, class, level) = (self.epeg, self.class(variable), self.found.level);
        let with_constant = |term: &Term| term.operands.iter().any(|&operand| epeg.facts(operand).constant.is_some());
        match shape {
            Shape::Invariant => {
                epeg.facts(class).constant.is_some() || level.is_some_and(|id| epeg.is_invariant(class, id))
            }
            Shape::Steps => level.is_some_and(|id| self.steps(class, id, None, STEPS)),
            Shape::Plain => !epeg.terms(class).iter().any(|term| term.kind == self.found.kind && with_constant(term)),
            Shape::Scalar => self.found.lanes == 1,
        }
    }
}
