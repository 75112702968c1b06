//! Proves that no removed check can fail, from the guards, branches, loops and checks on the way to it.
//!
//! The arithmetic is that of the machine, wrapping included, and the guard is read as it was generated.

mod invariants;
mod nonlinear;
#[cfg(test)]
mod tests;

use rustc_hash::{FxHashMap, FxHashSet};

use super::claim_in;
use crate::analysis::facts::Facts;
use crate::analysis::reading::{Reading, is_in_range, thetas};
use crate::base::semantics::Scalar;
use crate::config::audit::Unproved;
use crate::config::effort;
use crate::ir::peg::rebuild::{Tracker, is_plain};
use crate::ir::peg::{Function, Loop, LoopId, Node, Stmt, Value};
use crate::logic::{Prover, Term};

struct Walk<'a> {
    function: &'a Function,
    reading: Reading<'a>,
    /// What the optimizer's own analysis makes of the function. It only suggests what to prove.
    hints: Facts<'a>,
    thetas: FxHashMap<LoopId, Vec<Value>>,
    /// The loops around, the outermost first.
    loops: Vec<LoopId>,
    /// What the branches around have tested.
    tested: Vec<Value>,
    /// Whether to look for invariants in every loop and of every integer, which few claims need.
    is_thorough: bool,
    /// The conditions of the branches and loops around.
    path: Vec<Term>,
    claims: usize,
}

/// Gives the number of claims.
pub(super) fn prove(function: &Function) -> Result<usize, Unproved> {
    attempt(function, false).or_else(|_| attempt(function, true))
}

fn attempt(function: &Function, is_thorough: bool) -> Result<usize, Unproved> {
    let graph = &function.graph;
    let mut walk = Walk {
        function,
        reading: Reading::new(function),
        hints: Facts::new(function),
        thetas: thetas(function),
        loops: Vec::new(),
        tested: Vec::new(),
        is_thorough,
        path: Vec::new(),
        claims: 0,
    };
    let prover = &mut Prover::new(effort::GUARD_PROOF_WORK * graph.len() as u64);
    for (_, array) in function.array_params() {
        let sizes = walk.reading.scalars(&mut prover.terms, &array.sizes);
        prover.assume_array_exists(&sizes);
    }
    walk.block(prover, &function.body)?;
    Ok(walk.claims)
}

fn has_claim(stmt: &Stmt) -> bool {
    claim_in(stmt).is_some() || stmt.blocks().flatten().any(has_claim)
}

impl Walk<'_> {
    fn value(&mut self, prover: &mut Prover, value: Value) -> Term {
        self.reading.scalar(&mut prover.terms, value)
    }

    /// Gives what is known to hold once the block has run.
    fn block(&mut self, prover: &mut Prover, block: &[Stmt]) -> Result<FxHashSet<Term>, Unproved> {
        let mut passed = FxHashSet::default();
        for stmt in block {
            let mut news = Vec::new();
            match (stmt, claim_in(stmt)) {
                (_, Some((holds, position))) => {
                    let claim = self.value(prover, holds);
                    if !passed.contains(&claim) && !self.proves(prover, holds) {
                        let cause = self.reading.cause(prover, claim);
                        return Err(Unproved::new(position.line, "a check that was removed here cannot fail", cause));
                    }
                    if self.is_thorough {
                        news.push(claim);
                    } else {
                        passed.insert(claim);
                    }
                    self.claims += 1;
                }
                (Stmt::Check { holds, .. }, _) => news.push(self.value(prover, *holds)),
                (Stmt::Allocate { array, .. }, _) => {
                    let sizes = self.reading.scalars(&mut prover.terms, &self.function.arrays[*array].sizes);
                    if self.is_thorough {
                        prover.assume_array_exists(&sizes);
                    }
                    let zero = prover.terms.integer(Scalar::I64, 0);
                    news.extend(sizes.into_iter().map(|size| prover.terms.at_most(zero, size, true)));
                }
                (Stmt::If(branch), _) if has_claim(stmt) => {
                    let then = self.arm(prover, branch.condition, true, &branch.then)?;
                    let otherwise = self.arm(prover, branch.condition, false, &branch.otherwise)?;
                    news.extend(then.intersection(&otherwise));
                    news.sort_unstable();
                }
                (Stmt::Loop(repeat), _) if self.is_thorough || has_claim(stmt) => {
                    let outside = self.hints.checkpoint();
                    let at_exit = self.repeat(prover, repeat)?;
                    self.hints.restore(outside);
                    news.extend(at_exit.into_iter().filter(|_| self.is_thorough));
                }
                _ => {}
            }
            self.hints.pass(stmt);
            news.into_iter().filter(|&fact| passed.insert(fact)).for_each(|fact| prover.assume(fact));
        }
        Ok(passed)
    }

    fn arm(
        &mut self,
        prover: &mut Prover,
        condition: Value,
        truth: bool,
        block: &[Stmt],
    ) -> Result<FxHashSet<Term>, Unproved> {
        let (holds, outside) = (self.value(prover, condition), self.hints.checkpoint());
        let taken = if truth { holds } else { prover.terms.not(holds) };
        self.hints.assume(condition, truth);
        self.path.push(taken);
        self.tested.push(condition);
        let passed = prover.within(taken, |prover| self.block(prover, block));
        self.tested.pop();
        self.path.pop();
        self.hints.restore(outside);
        passed
    }

    /// What holds of a loop's counter.
    fn counting(&mut self, prover: &mut Prover, repeat: &Loop) -> Term {
        let nodes = [Node::Counter(repeat.id), Node::Finished(repeat.id)].map(|node| self.function.graph.find(&node));
        let (Some(range), [counter, Some(finished)]) = (repeat.range, nodes) else {
            return prover.terms.constant(true);
        };
        let [start, end, finished] = [range.start, range.end, finished].map(|value| self.value(prover, value));
        let counter = counter.map_or(start, |counter| self.value(prover, counter));
        let terms = &mut prover.terms;
        let within = is_in_range(terms, counter, [start, end], range.inclusive);
        // Nothing looks at the counter of a plain loop once it is finished.
        if is_plain(self.function, repeat) { within } else { terms.or(&[finished, within]) }
    }

    /// Gives what holds in the iteration in which the loop is left.
    fn repeat(&mut self, prover: &mut Prover, repeat: &Loop) -> Result<Vec<Term>, Unproved> {
        let (graph, exit) = (&self.function.graph, self.value(prover, repeat.exit));
        let going_on = prover.terms.not(exit);
        let mut thetas = self.thetas.remove(&repeat.id).unwrap_or_default();
        thetas.retain(|&theta| graph.ty(theta).element.is_integer());
        self.hints.enter(repeat, &thetas);
        let (inside, mut invariants) = (self.counting(prover, repeat), Vec::new());
        if self.is_thorough {
            // A loop may be left at once, so its first values must do without what is known of its counter.
            let steps = prover.terms.and(&[inside, going_on]);
            invariants.push(self.bounds_of_thetas(prover, &thetas, steps));
        }
        self.path.push(inside);
        self.loops.push(repeat.id);
        prover.within(inside, |prover| {
            invariants.iter().for_each(|&bounds| prover.assume(bounds));
            for theta in thetas.into_iter().filter(|&theta| graph.ty(theta) == Scalar::I64.into()) {
                let invariant = prover.within(going_on, |prover| self.invariant(prover, repeat, theta));
                invariant.into_iter().for_each(|invariant| prover.assume(invariant));
                invariants.extend(invariant);
            }
            self.block(prover, &repeat.head)?;
            prover.assume(going_on);
            self.hints.assume(repeat.exit, false);
            self.block(prover, &repeat.body)
        })?;
        self.loops.pop();
        self.path.pop();
        invariants.push(exit);
        Ok(invariants)
    }

    fn is_never_reached(&mut self, prover: &mut Prover) -> bool {
        let is_reached = prover.terms.and(&self.path);
        let is_skipped = prover.terms.not(is_reached);
        prover.follows(is_skipped)
    }

    fn proves(&mut self, prover: &mut Prover, holds: Value) -> bool {
        let claim = self.value(prover, holds);
        let is_proved = self.proves_by_rows(prover, holds)
            || self.follows_with_lemmas(prover, claim, holds)
            || self.is_never_reached(prover)
            || self.is_thorough && {
                let seen = &mut FxHashSet::default();
                self.tested.clone().into_iter().for_each(|condition| self.add_lemmas(prover, condition, seen));
                self.proves_by_rows(prover, holds) || prover.follows(claim)
            };
        is_proved && !prover.terms.is_exhausted()
    }
}
