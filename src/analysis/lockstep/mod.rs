//! Proves that a pass which keeps the skeleton keeps the meaning, by a walk of the function before and after it.
//!
//! Each statement must get the same operands on both sides, and each loop keeps its θs alike by induction. The pass says
//! which new value it has made of each old one. That is only a hint, and is checked like all else.
//!
//! | file | proves |
//! |---|---|
//! | `contents` | a load that is gone would have read the value that stands in its place |
//! | `places` | an address is that of the cell, with the arrays swapped as they are by then |
//! | `loops` | θs stay equal |
//! | `range` | the θs that replace a range run through just its values |

mod contents;
mod loops;
mod places;
mod range;

use rustc_hash::FxHashMap;

use self::contents::Contents;
use super::ranges::Tracked;
use super::reading::{Judge, Reading, thetas};
use crate::base::index::IdVec;
use crate::base::semantics::{Table, TableId};
use crate::config::audit::{Proof, Tally, Unproved};
use crate::config::effort;
use crate::ir::peg::rebuild::Tracker;
use crate::ir::peg::{ArrayId, Function, If, LoopId, Node, Piece, Stmt, Value};
use crate::logic::Term;

/// A function as a pass has written it anew, and the new value for each old one.
pub type Rewritten = (Function, FxHashMap<Value, Value>);

#[derive(Clone, Copy)]
pub enum Change<'a> {
    /// Loads and checks may go.
    Forwarding(&'a IdVec<TableId, Table>),
    /// Cells become addresses, and ranges become θs.
    Lowering,
}

struct Lockstep<'a> {
    change: Change<'a>,
    old: Reading<'a>,
    new: Reading<'a>,
    copies: &'a FxHashMap<Value, Value>,
    judge: Judge,
    /// Of the old function.
    ranges: Tracked<'a>,
    arrays: FxHashMap<ArrayId, ArrayId>,
    /// The θs of each loop, old and new.
    thetas: [FxHashMap<LoopId, Vec<Value>>; 2],
    state: State,
    contents: Contents,
    line: u32,
    tally: &'a mut Tally,
}

/// What is known of the old function's arrays at one place.
#[derive(Clone, Default)]
struct State {
    /// The address of each that may have been swapped.
    bases: FxHashMap<ArrayId, Term>,
    versions: FxHashMap<ArrayId, contents::Version>,
}

pub fn prove(old: &Function, (new, copies): &Rewritten, change: Change, tally: &mut Tally) -> Proof {
    let mut walk = Lockstep {
        change,
        old: Reading::new(old),
        new: Reading::new(new),
        copies,
        judge: Judge::new(old),
        ranges: Tracked::new(old),
        arrays: FxHashMap::default(),
        thetas: [old, new].map(thetas),
        state: State::default(),
        contents: Contents::default(),
        line: old.position.line,
        tally,
    };
    for (index, _) in (0..).zip(&old.params) {
        walk.share(old.graph.find(&Node::Param(index)), new.graph.find(&Node::Param(index)));
    }
    old.array_params().for_each(|(array, _)| walk.pair_arrays(array, array));
    walk.block(&old.body, &new.body)?;
    let is_same = walk.same_values(&old.results, &new.results);
    walk.require(is_same, "keeps the results of this function")
}

fn is_probe(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Probe(_))
}

impl<'a> Lockstep<'a> {
    fn require(&mut self, holds: bool, claim: &str) -> Proof {
        if holds {
            return Ok(());
        }
        let pass = if let Change::Lowering = self.change { "lowering" } else { "load forwarding" };
        Err(Unproved::new(self.line, format!("{pass} {claim}"), self.judge.cause(&self.new)))
    }

    /// Makes one unknown of two leaves.
    fn share(&mut self, old: Option<Value>, new: Option<Value>) {
        if let (Some(old), Some(new)) = (old, new) {
            self.old.bind(old, self.new.lanes(self.judge.terms(), new));
        }
    }

    fn pair_arrays(&mut self, old: ArrayId, new: ArrayId) {
        self.arrays.insert(old, new);
        self.share(self.old.function.graph.find(&Node::Base(old)), self.new.function.graph.find(&Node::Base(new)));
    }

    fn same(&mut self, old: Value, new: Value) -> bool {
        let lanes = [self.old.lanes(self.judge.terms(), old), self.new.lanes(self.judge.terms(), new)];
        self.old.function.graph.ty(old) == self.new.function.graph.ty(new) && self.judge.all_same(&lanes[0], &lanes[1])
    }

    fn same_values(&mut self, old: &[Value], new: &[Value]) -> bool {
        old.len() == new.len() && old.iter().zip(new).all(|(&old, &new)| self.same(old, new))
    }

    fn assume(&mut self, condition: Value, truth: bool) {
        let holds = self.old.scalar(self.judge.terms(), condition);
        let fact = if truth { holds } else { self.judge.terms().not(holds) };
        self.judge.assume(fact);
        self.ranges.assume(condition, truth);
    }

    /// Forgets the facts that `walk` learns, and gives them.
    fn scoped(&mut self, walk: impl FnOnce(&mut Self) -> Proof) -> Result<Vec<Term>, Unproved> {
        let (facts, ranges) = (self.judge.facts.len(), self.ranges.checkpoint());
        walk(self)?;
        self.ranges.restore(ranges);
        Ok(self.judge.facts.split_off(facts))
    }

    fn block(&mut self, old: &'a [Stmt], new: &'a [Stmt]) -> Proof {
        let mut rest = new.iter().filter(|stmt| !is_probe(stmt)).peekable();
        for stmt in old.iter().filter(|stmt| !is_probe(stmt)) {
            if let Stmt::Check { position, .. } | Stmt::Allocate { position, .. } = stmt {
                self.line = position.line;
            }
            match rest.next_if(|copy| self.is_copy(stmt, copy)) {
                Some(copy) => self.stmt(stmt, copy)?,
                None => self.dropped(stmt)?,
            }
            self.ranges.pass(stmt);
        }
        self.require(rest.next().is_none(), "adds no statement here")
    }

    fn is_copy(&self, old: &Stmt, new: &Stmt) -> bool {
        match (old, new) {
            (Stmt::Load { result: old, .. }, Stmt::Load { result: new, .. }) => self.copies.get(old) == Some(new),
            (Stmt::Check { holds: old, position, .. }, Stmt::Check { holds: new, position: at, .. }) => {
                position == at && self.copies.get(old) == Some(new)
            }
            _ => std::mem::discriminant(old) == std::mem::discriminant(new),
        }
    }

    fn dropped(&mut self, stmt: &Stmt) -> Proof {
        match (stmt, self.change) {
            (Stmt::Load { result, place }, Change::Forwarding(tables)) => {
                self.tally.loads += 1;
                let is_held = self.copies.get(result).is_some_and(|&value| self.forward(place, *result, value, tables));
                let name = &self.old.function.arrays[place.array].name;
                self.require(is_held, &format!("replaces a load from `{name}` here by the value that it would read"))
            }
            (Stmt::Check { holds, .. }, Change::Forwarding(_)) => {
                self.tally.checks += 1;
                let holds = self.old.scalar(self.judge.terms(), *holds);
                let cannot_fail = self.judge.holds(holds);
                self.require(cannot_fail, "drops only a check that cannot fail")
            }
            _ => self.require(false, "keeps the statements here"),
        }
    }

    fn stmt(&mut self, old: &'a Stmt, new: &'a Stmt) -> Proof {
        match (old, new) {
            (Stmt::If(old), Stmt::If(new)) => return self.branch(old, new),
            (Stmt::Loop(old), Stmt::Loop(new)) => return self.repeat(old, new),
            _ => {}
        }
        let is_in_place = old
            .place()
            .zip(new.place())
            .is_none_or(|(old, new)| self.same_place(old.array, Some(&old.at), new.array, Some(&new.at)));
        self.require(is_in_place, "keeps the cell that an access here touches")?;
        let is_same = old.results().len() == new.results().len() && self.same_effect(old, new);
        self.require(is_same, "keeps the operands of a statement here")?;
        old.results().iter().zip(new.results()).for_each(|(&old, &new)| self.share(Some(old), Some(new)));
        self.tally.addresses += usize::from(matches!(self.change, Change::Lowering) && old.place().is_some());
        match *old {
            Stmt::Check { holds, .. } => self.assume(holds, true),
            Stmt::Swap(arrays) if matches!(self.change, Change::Lowering) => self.swap(arrays),
            Stmt::Free(array) => _ = self.state.bases.remove(&array),
            _ => {}
        }
        self.note_contents(old);
        Ok(())
    }

    /// Apart from the place of an access.
    fn same_effect(&mut self, old: &Stmt, new: &Stmt) -> bool {
        let graphs = [&self.old.function.graph, &self.new.function.graph];
        let same_types = old.results().iter().zip(new.results()).all(|(&a, &b)| graphs[0].ty(a) == graphs[1].ty(b));
        same_types
            && match (old, new) {
                (Stmt::Load { .. }, Stmt::Load { .. }) => true,
                (Stmt::Store { value: a, .. }, Stmt::Store { value: b, .. }) => self.same(*a, *b),
                (Stmt::MaskedLoad { mask: a, offsets: c, .. }, Stmt::MaskedLoad { mask: b, offsets: d, .. }) => {
                    self.same(*a, *b) && self.same_values(c.as_slice(), d.as_slice())
                }
                (Stmt::MaskedStore { value: a, mask: c, .. }, Stmt::MaskedStore { value: b, mask: d, .. }) => {
                    self.same_values(&[*a, *c], &[*b, *d])
                }
                (Stmt::Check { trap: a, .. }, Stmt::Check { trap: b, .. }) => {
                    let [old, new] = [old, new].map(|stmt| {
                        let mut operands = Vec::new();
                        stmt.for_each_operand(|operand| operands.push(operand));
                        operands
                    });
                    a.map(|_| ()) == b.map(|_| ()) && self.same_values(&old, &new)
                }
                (
                    &Stmt::Allocate { array: a, zeroed, position },
                    &Stmt::Allocate { array: b, zeroed: z, position: p },
                ) => {
                    self.pair_arrays(a, b);
                    let (a, b) = (&self.old.function.arrays[a], &self.new.function.arrays[b]);
                    (zeroed, position, a.element) == (z, p, b.element) && self.same_values(&a.sizes, &b.sizes)
                }
                (Stmt::Free(a), Stmt::Free(b)) => self.arrays.get(a) == Some(b),
                (Stmt::Swap(a), Stmt::Swap(b)) => a.iter().zip(b).all(|(a, b)| self.arrays.get(a) == Some(b)),
                (Stmt::Call(a), Stmt::Call(b)) => {
                    let mut arrays = a.arrays.iter().zip(&b.arrays).enumerate();
                    (a.function, a.arrays.len()) == (b.function, b.arrays.len())
                        && self.same_values(&a.scalars, &b.scalars)
                        && arrays.all(|(at, (&old, &new))| self.same_place(old, a.origin(at), new, b.origin(at)))
                }
                (Stmt::Print(a), Stmt::Print(b)) => {
                    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.same_piece(a, b))
                }
                (Stmt::Input { input: a, position, .. }, Stmt::Input { input: b, position: p, .. }) => {
                    (a, position) == (b, p)
                }
                _ => false,
            }
    }

    fn same_piece(&mut self, old: &Piece, new: &Piece) -> bool {
        match (old, new) {
            (Piece::Text(a), Piece::Text(b)) => a == b,
            (Piece::Stream(a), Piece::Stream(b)) => a == b,
            (Piece::Scalar(a, format), Piece::Scalar(b, same)) => format == same && self.same(*a, *b),
            (Piece::Array(a, format, part), Piece::Array(b, same, copy)) => {
                let sizes =
                    [(self.old.function, a, part), (self.new.function, b, copy)].map(|(function, array, part)| {
                        part.as_ref().map_or(&function.arrays[*array].sizes, |it| &it.sizes)
                    });
                let origins = [part, copy].map(|part| part.as_ref().map(|part| &part.origin));
                format == same
                    && self.same_values(sizes[0], sizes[1])
                    && self.same_place(*a, origins[0], *b, origins[1])
            }
            _ => false,
        }
    }

    fn branch(&mut self, old: &'a If, new: &'a If) -> Proof {
        let is_same = self.same(old.condition, new.condition);
        self.require(is_same, "keeps the condition of a branch here")?;
        let (condition, before) = (self.old.scalar(self.judge.terms(), old.condition), self.state.clone());
        let mut ends = Vec::new();
        for truth in [true, false] {
            let learned = self.scoped(|walk| {
                walk.assume(old.condition, truth);
                walk.block(old.arms(truth).0, new.arms(truth).0)
            })?;
            ends.push(std::mem::replace(&mut self.state, before.clone()));
            if matches!(self.change, Change::Forwarding(_)) && !old.guard {
                // What an arm has checked holds again wherever that arm is known to have run.
                let terms = self.judge.terms();
                let taken = if truth { condition } else { terms.not(condition) };
                let checks = learned.into_iter().skip(terms.conjuncts(taken).len()).take(effort::COMPARISON_FACTS);
                let checks: Vec<Term> = checks.map(|check| terms.implies(taken, check)).collect();
                self.judge.facts.extend(checks);
            }
        }
        self.join_bases(condition, [&ends[0], &ends[1]]);
        self.join_contents(condition, [&ends[0], &ends[1]]);
        Ok(())
    }
}
