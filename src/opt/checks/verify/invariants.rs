//! What holds of a loop's variables in every iteration, by induction.

use super::Walk;
use crate::base::semantics::Scalar;
use crate::ir::peg::{Loop, Node, Value};
use crate::logic::{Prover, Term};

/// A variable that moves further than this in one iteration gets no bounds from the counter.
const GREATEST_STEP: i64 = 1 << 16;

impl Walk<'_> {
    /// The bounds that the range analysis suggests for these θs, as far as they hold at first and keep each other true.
    pub(super) fn bounds_of_thetas(&mut self, prover: &mut Prover, thetas: &[Value], going_on: Term) -> Term {
        let graph = &self.function.graph;
        let mut candidates = Vec::new();
        for &theta in thetas {
            let (&[first, next], suggested) = (graph.node(theta).operands(), self.suggested(theta)) else { continue };
            for bound in suggested {
                let holds_at_first = self.meets(prover, first, bound);
                if self.follows_with_lemmas(prover, holds_at_first, first) {
                    candidates.push((self.meets(prover, theta, bound), self.meets(prover, next, bound), next));
                }
            }
        }
        loop {
            let (count, holding) = (candidates.len(), Vec::from_iter(candidates.iter().map(|candidate| candidate.0)));
            let invariant = prover.terms.and(&holding);
            let premise = prover.terms.and(&[invariant, going_on]);
            prover.within(premise, |prover| {
                candidates.retain(|&(_, stays, next)| self.follows_with_lemmas(prover, stays, next))
            });
            if candidates.len() == count {
                return invariant;
            }
        }
    }

    /// That a variable moves only one way from its first value, and no faster than the counter allows, by induction.
    pub(super) fn invariant(&mut self, prover: &mut Prover, repeat: &Loop, theta: Value) -> Option<Term> {
        let graph = &self.function.graph;
        let [now, first, next] = [theta, graph.node(theta).operands()[0], graph.node(theta).operands()[1]]
            .map(|value| self.value(prover, value));
        let mut moves_within = |sign: i64, most: i64| {
            let (step, most) =
                (prover.terms.combination(0, &[(sign, next), (-sign, now)]), prover.terms.integer(Scalar::I64, most));
            let is_small = prover.terms.at_most(step, most, false);
            prover.follows(is_small)
        };
        let sign = [1, -1].into_iter().find(|&sign| moves_within(sign, GREATEST_STEP))?;
        let too_small = (0..GREATEST_STEP.ilog2())
            .rev()
            .fold(0, |known, bit| if moves_within(sign, known | 1 << bit) { known } else { known | 1 << bit });

        let done = self.iterations(prover, repeat);
        let terms = &mut prover.terms;
        let onward = [now, next]
            .map(|at| if sign > 0 { terms.at_most(first, at, true) } else { terms.at_most(at, first, true) });
        let mut candidates = vec![onward];
        if let Some((done, known)) = done {
            let [paced, stays_paced] = [(now, 0), (next, 1)].map(|(at, more)| {
                let way = terms.combination(0, &[(sign, at), (-sign, first)]);
                let most = terms.combination(more * (too_small + 1), &[(too_small + 1, done)]);
                terms.at_most(way, most, false)
            });
            candidates.insert(0, [terms.and(&[onward[0], paced, known]), terms.and(&[onward[1], stays_paced])]);
        }
        candidates
            .into_iter()
            .find_map(|[holds, stays]| prover.within(holds, |prover| prover.follows(stays)).then_some(holds))
    }

    /// The number of iterations of a `for` so far, and what is known of it.
    fn iterations(&mut self, prover: &mut Prover, repeat: &Loop) -> Option<(Term, Term)> {
        let (graph, range) = (&self.function.graph, repeat.range?);
        let furthest = graph.find(&Node::Counter(repeat.id)).filter(|_| !range.reverse).unwrap_or(range.end);
        let [start, furthest, finished] =
            [range.start, furthest, graph.find(&Node::Finished(repeat.id))?].map(|value| self.value(prover, value));
        let (done, span) = (prover.terms.unknown(Scalar::I64.into()), prover.terms.subtract(furthest, start));
        let is_counted = prover.terms.at_most(done, span, false);
        Some((done, prover.terms.or(&[finished, is_counted])))
    }
}
