//! Proves that no removed check can fail, from the guards, branches, loops and checks on the way to it.
//!
//! The arithmetic is that of the machine, wrapping included, and the guard is read as it was generated.

use rustc_hash::{FxHashMap, FxHashSet};

use super::claim_in;
use crate::base::semantics::{Op, Scalar};
use crate::config::audit::{Proof, Unproved};
use crate::config::effort;
use crate::ir::peg::rebuild::is_plain;
use crate::ir::peg::{Function, Loop, LoopId, Node, Stmt, Value};
use crate::logic::{Prover, Term};

/// A variable that moves further than this in one iteration gets no bounds.
const GREATEST_STEP: i64 = 1 << 16;

struct Walk<'a> {
    function: &'a Function,
    values: FxHashMap<Value, Term>,
    thetas: FxHashMap<LoopId, Vec<Value>>,
    /// Each length, width and their quotient, which a guard may have compared with a row.
    quotients: Vec<[Term; 3]>,
    claims: usize,
}

/// Gives the number of claims.
pub(super) fn prove(function: &Function) -> Result<usize, Unproved> {
    let (values, mut thetas) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
    for value in function.graph.values().filter(|&value| function.graph.ty(value) == Scalar::I64.into()) {
        if let Node::Theta(id, _) = function.graph.node(value) {
            thetas.entry(*id).or_default().push(value);
        }
    }
    let mut walk = Walk { function, values, thetas, quotients: Vec::new(), claims: 0 };
    let prover = &mut Prover::new(effort::GUARD_PROOF_WORK * function.graph.len() as u64);
    for (_, array) in function.array_params() {
        let sizes: Vec<Term> = array.sizes.iter().map(|&size| walk.value(prover, size)).collect();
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
        if let Some(&term) = self.values.get(&value) {
            return term;
        }
        let (graph, node) = (&self.function.graph, self.function.graph.node(value));
        let is_pure = matches!(node, Node::Op(..) | Node::Phi(_));
        let operands: Vec<Term> =
            node.operands().iter().filter(|_| is_pure).map(|&operand| self.value(prover, operand)).collect();
        let term = match *node {
            Node::Const(constant) => prover.terms.constant(constant),
            Node::Op(op, ref values) => prover.terms.apply(op, graph.ty(values[0]).element, &operands),
            Node::Phi(_) => prover.terms.choice(operands[0], operands[1], operands[2]),
            _ => prover.terms.unknown(graph.ty(value).element.into()),
        };
        if matches!(node, Node::Op(Op::Div, _)) && graph.ty(value) == Scalar::I64.into() {
            self.quotients.push([operands[0], operands[1], term]);
        }
        self.values.insert(value, term);
        term
    }

    /// Gives what is known to hold once the block has run.
    fn block(&mut self, prover: &mut Prover, block: &[Stmt]) -> Result<FxHashSet<Term>, Unproved> {
        let mut passed = FxHashSet::default();
        for stmt in block {
            let mut news = Vec::new();
            match (stmt, claim_in(stmt)) {
                (_, Some((holds, position))) => {
                    let claim = self.value(prover, holds);
                    if passed.insert(claim) && !self.proves(prover, holds) {
                        return Err(Unproved {
                            line: position.line,
                            claim: "a check that was removed here cannot fail".into(),
                        });
                    }
                    self.claims += 1;
                }
                (Stmt::Check { holds, .. }, _) => news.push(self.value(prover, *holds)),
                (Stmt::Allocate { array, .. }, _) => {
                    let sizes: Vec<Term> =
                        self.function.arrays[*array].sizes.iter().map(|&size| self.value(prover, size)).collect();
                    let zero = prover.terms.integer(Scalar::I64, 0);
                    news.extend(sizes.into_iter().map(|size| prover.terms.at_most(zero, size, true)));
                }
                (Stmt::If(branch), _) if has_claim(stmt) => {
                    let condition = self.value(prover, branch.condition);
                    let denial = prover.terms.not(condition);
                    let then = prover.within(condition, |prover| self.block(prover, &branch.then))?;
                    let otherwise = prover.within(denial, |prover| self.block(prover, &branch.otherwise))?;
                    news.extend(then.intersection(&otherwise));
                    news.sort_unstable();
                }
                (Stmt::Loop(repeat), _) if has_claim(stmt) => {
                    let inside = self.counting(prover, repeat);
                    prover.within(inside, |prover| self.repeat(prover, repeat))?;
                }
                _ => {}
            }
            news.into_iter().filter(|&fact| passed.insert(fact)).for_each(|fact| prover.assume(fact));
        }
        Ok(passed)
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
        let before_end = terms.apply(if range.inclusive { Op::Le } else { Op::Lt }, Scalar::I64, &[counter, end]);
        let parts = [terms.at_most(start, counter, true), before_end];
        let within = terms.and(&parts);
        // Nothing looks at the counter of a plain loop once it is finished.
        if is_plain(self.function, repeat) { within } else { terms.or(&[finished, within]) }
    }

    fn repeat(&mut self, prover: &mut Prover, repeat: &Loop) -> Proof {
        let exit = self.value(prover, repeat.exit);
        let going_on = prover.terms.not(exit);
        for theta in self.thetas.remove(&repeat.id).unwrap_or_default() {
            let invariant = prover.within(going_on, |prover| self.invariant(prover, repeat, theta));
            invariant.into_iter().for_each(|invariant| prover.assume(invariant));
        }
        self.block(prover, &repeat.head)?;
        prover.assume(going_on);
        self.block(prover, &repeat.body).map(drop)
    }

    /// That a variable moves only one way from its first value, and no faster than the counter allows, by induction.
    fn invariant(&mut self, prover: &mut Prover, repeat: &Loop, theta: Value) -> Option<Term> {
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

    fn proves(&mut self, prover: &mut Prover, holds: Value) -> bool {
        let claim = self.value(prover, holds);
        (self.proves_by_rows(prover, holds) || prover.follows(claim)) && !prover.terms.is_exhausted()
    }

    /// `row * width + column` is below a length where the column is below the width, and the row below their quotient.
    fn proves_by_rows(&mut self, prover: &mut Prover, holds: Value) -> bool {
        let graph = &self.function.graph;
        let Node::Op(Op::Lt, sides) = graph.node(holds) else { return false };
        let [index, length] = [sides[0], sides[1]].map(|side| self.value(prover, side));
        let mut known =
            self.quotients.iter().filter(|quotient| quotient[0] == length && graph.ty(sides[0]) == Scalar::U64.into());
        known.any(|&[_, width, rows]| {
            let Some(row) = prover.terms.quotient(index, width) else { return false };
            [0, -1, 1, -2, 2].into_iter().any(|shift| {
                let terms = &mut prover.terms;
                let (zero, row) = (terms.integer(Scalar::I64, 0), terms.offset(row, shift));
                let start = terms.multiply(row, width);
                let column = terms.subtract(index, start);
                let bounds = [(column, width), (row, rows)]
                    .map(|(at, end)| [terms.at_most(zero, at, true), terms.less(at, end, true)]);
                bounds.concat().into_iter().all(|bound| prover.follows(bound))
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::affine::all_of;
    use crate::ir::peg::testing::{Case, Stage};

    fn conjuncts(function: &Function, condition: Value) -> Vec<Value> {
        match function.graph.node(condition) {
            Node::Op(Op::And, parts) => parts.iter().flat_map(|&part| conjuncts(function, part)).collect(),
            _ => vec![condition],
        }
    }

    #[test]
    fn finds_a_weakened_guard() {
        let sources = [
            "fn f(a: mut [n]i64, b: [m]i64, k: i64) { for i in 0..n { a[i] = b[i + k]; } }",
            "fn f(a: mut [s]f64, n: i64, m: i64) { for i in 0..n { for j in 0..m { a[i * m + j] += 1; } } }",
        ];
        for source in sources {
            let case = Case::new(source);
            let claimed = super::super::remove(&case.function(Stage::Inline), &case.options, true, &mut Vec::new());
            assert!(prove(&claimed).is_ok_and(|claims| claims > 0));
            let mut weakened = claimed.clone();
            let Some(Stmt::If(guard)) = weakened.body.first_mut() else { panic!("no guard in {source}") };
            let mut parts = conjuncts(&claimed, guard.condition);
            parts.pop();
            guard.condition = all_of(&mut weakened.graph, &parts);
            let found = prove(&weakened).map_err(|unproved| unproved.claim);
            assert_eq!(found, Err("a check that was removed here cannot fail".into()), "{source}");
        }
    }
}
