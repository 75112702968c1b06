//! Closed forms that divide a product, such as `n * (n - 1) / 2`.
//!
//! With `n = 2q` and with `n = 2q + 1` the division is exact, and a loop that takes two iterations at a time has a
//! polynomial in `q` as its sum.

use rustc_hash::FxHashMap;

use super::prover::Prover;
use super::term::{Head, INDEX, Output, Term};
use crate::base::semantics::{Op, Scalar};

const MOST_BITS: i64 = 3;
/// Below this quotient a factor such as `n - 3` may wrap, so each is a case of its own.
const LEAST_GENERAL: i64 = 2;

impl Prover {
    pub(super) fn by_residues(&mut self, a: Term, b: Term) -> bool {
        let parts = [a, b].map(|side| self.terms.below(side, |terms, term| !terms.head(term).binds())).concat();
        let last_operands = |is_wanted: fn(&Head) -> bool| {
            let wanted = parts.iter().filter(|&&term| is_wanted(self.terms.head(term)));
            wanted.filter_map(|&term| self.terms.operands(term).last().copied()).collect::<Vec<Term>>()
        };
        let shifts = last_operands(|head| *head == Head::Op(Op::Shr, Scalar::U64));
        let bits = shifts
            .into_iter()
            .filter_map(|count| self.terms.as_integer(count))
            .filter(|bits| (1..=MOST_BITS).contains(bits));
        let solvable =
            last_operands(|head| matches!(head, Head::Loop { counted: true, .. })).into_iter().find_map(|count| {
                let polynomial = self.terms.polynomial(count);
                let mut atoms = polynomial.monomials.iter().flat_map(|monomial| &monomial.0);
                let atom = *atoms.find(|&&atom| polynomial.coefficient(atom).unsigned_abs() == 1)?;
                Some((count, atom, polynomial.coefficient(atom)))
            });
        let (Some(bits), Some((dividend, atom, sign))) = (bits.max(), solvable) else { return false };
        let general = self.terms.unknown(INDEX);
        let is_general = self.terms.between(general, Scalar::U64, LEAST_GENERAL.into(), (u64::MAX >> bits).into());
        let quotients: Vec<Term> =
            (0..LEAST_GENERAL).map(|small| self.terms.integer(Scalar::I64, small)).chain([general]).collect();
        let mut cases = quotients.into_iter().flat_map(|quotient| (0..1 << bits).map(move |rest| (quotient, rest)));
        cases.all(|(quotient, rest)| {
            let excess = self.terms.combination(-rest, &[(1, dividend), (-1 << bits, quotient)]);
            let (is_case, value) =
                (self.terms.is_zero(excess), self.terms.combination(0, &[(1, atom), (-sign, excess)]));
            // The atom keeps its value, since the excess is 0.
            let mut done = FxHashMap::from_iter([(atom, value)]);
            let sides = [a, b].map(|side| self.terms.replace(side, atom, &mut done));
            self.given(&[is_general, is_case], |prover| {
                let mut done = FxHashMap::default();
                let [a, b] = sides.map(|side| prover.divided_out(side, bits as u32, &mut done));
                prover.equal(a, b)
            })
        })
    }

    /// Carries out the shifts that are exact, and groups the iterations of each loop whose count allows it.
    fn divided_out(&mut self, term: Term, bits: u32, done: &mut FxHashMap<Term, Term>) -> Term {
        if let Some(&known) = done.get(&term) {
            return known;
        }
        let operands = self.terms.operands(term);
        let result = match *self.terms.head(term) {
            Head::Output(Output::State(number)) => {
                self.in_groups(operands[0], (number, &operands[1..]), bits).unwrap_or(term)
            }
            Head::Output(_) | Head::Array => term,
            _ => {
                let operands: Vec<Term> =
                    operands.iter().map(|&operand| self.divided_out(operand, bits, done)).collect();
                let rebuilt = self.terms.rebuild(term, &operands);
                self.normalized(rebuilt)
            }
        };
        done.insert(term, result);
        result
    }

    fn in_groups(&mut self, binder: Term, wanted: (usize, &[Term]), bits: u32) -> Option<Term> {
        let system = self.terms.system(binder);
        let count = system.count.filter(|_| self.terms.truth(system.exit) == Some(false))?;
        let ((groups, _), bits_term) =
            (self.terms.split_low_bits(count, bits)?, self.terms.integer(Scalar::I64, bits.into()));
        let most = self.terms.apply(Op::Shr, Scalar::U64, &[count, bits_term]);
        let is_within = self.terms.at_most(groups, most, false);
        self.follows(is_within).then(|| self.terms.grouped(&system, groups, 1 << bits, wanted))
    }
}
