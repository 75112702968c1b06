//! Compares two terms bit by bit: each becomes a circuit, and a SAT solver looks for an input on which they differ.
//!
//! What has no small circuit, such as a wide product or a sum of floats, gets free bits. So "no input" is always right.

use std::rc::Rc;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use rustc_hash::FxHashMap;

use super::prover::Prover;
use super::term::{Head, Sort, Term, Terms};
use crate::base::semantics::{Constant, Math, Op, Scalar};

const WORK_PER_CONFLICT: u64 = 40;
/// A factor or a divisor with more bits that may be 1 has no circuit.
const WIDEST_FACTOR: usize = 16;
const MOST_CONGRUENT: usize = 4;
const LARGEST_TABLE: usize = 256;

/// The lowest bit first.
type Word = Rc<[Lit]>;

struct ConflictsLeft(u64);

impl Callbacks for ConflictsLeft {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.0 = self.0.saturating_sub(matches!(kind, ClauseKind::Learnt).into());
    }

    fn stop(&self) -> bool {
        self.0 == 0
    }
}

struct Circuit<'t> {
    terms: &'t Terms,
    solver: Solver<ConflictsLeft>,
    one: Lit,
    /// Each gate is a choice between two bits.
    gates: FxHashMap<[Lit; 3], Lit>,
    words: FxHashMap<Term, Word>,
    /// For each operator without a circuit, the bits of its operands and of its result at each use.
    applications: FxHashMap<(Op, Scalar), Vec<[Word; 2]>>,
}

impl Prover {
    pub(super) fn by_circuit(&mut self, a: Term, b: Term) -> bool {
        let [a, b] = self.terms.without_common_summands(a, b);
        let facts = [a, b].map(|side| self.related_facts(side)).concat();
        let mut solver = Solver::new(SolverOpts::default(), ConflictsLeft(self.terms.work_left() / WORK_PER_CONFLICT));
        let one = Lit::new(solver.new_var_default(), true);
        let mut circuit = Circuit {
            terms: &self.terms,
            solver,
            one,
            gates: FxHashMap::default(),
            words: FxHashMap::default(),
            applications: FxHashMap::default(),
        };
        circuit.clause(&[one]);
        let (x, y) = (circuit.word(a), circuit.word(b));
        let mut same = circuit.equal(&x, &y);
        if matches!(self.terms.sort(a), Sort::Of(ty) if ty.is_float()) {
            let are_nan = [&x, &y].map(|side| circuit.is_nan(side));
            let are_nan = circuit.all(&are_nan);
            same = circuit.or(same, are_nan);
        }
        circuit.clause(&[!same]);
        for fact in facts {
            let holds = circuit.word(fact);
            circuit.clause(&holds);
        }
        let gates = circuit.gates.len() as u64;
        let is_proved = gates < self.terms.work_left() && circuit.solver.solve_limited(&[]) == lbool::FALSE;
        let work = gates + circuit.solver.num_conflicts() * WORK_PER_CONFLICT / 2;
        self.terms.spend(work);
        is_proved
    }
}

impl Circuit<'_> {
    fn clause(&mut self, bits: &[Lit]) {
        self.solver.add_clause_reuse(&mut bits.to_vec());
    }

    fn free(&mut self, width: usize) -> Word {
        (0..width).map(|_| Lit::new(self.solver.new_var_default(), true)).collect()
    }

    fn choose(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        let one = self.one;
        let known = |arm: Lit, truth: Lit| {
            if arm == condition {
                truth
            } else if arm == !condition {
                !truth
            } else {
                arm
            }
        };
        let (then, otherwise) = (known(then, one), known(otherwise, !one));
        match () {
            () if condition == one || then == otherwise => return if condition == one { then } else { otherwise },
            () if condition == !one => return otherwise,
            () if (then, otherwise) == (one, !one) => return condition,
            () if (then, otherwise) == (!one, one) => return !condition,
            () if !condition.sign() => return self.choose(!condition, otherwise, then),
            () if !then.sign() => return !self.choose(condition, !then, !otherwise),
            () => {}
        }
        if let Some(&gate) = self.gates.get(&[condition, then, otherwise]) {
            return gate;
        }
        let gate = self.free(1)[0];
        // Past the budget a gate is left free, and the solver is not asked.
        if (self.gates.len() as u64) < self.terms.work_left() {
            for (taken, arm) in [(condition, then), (!condition, otherwise)] {
                self.clause(&[!taken, !arm, gate]);
                self.clause(&[!taken, arm, !gate]);
            }
            self.gates.insert([condition, then, otherwise], gate);
        }
        gate
    }

    fn and(&mut self, a: Lit, b: Lit) -> Lit {
        self.choose(a.min(b), a.max(b), !self.one)
    }

    fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        self.choose(a.min(b), !a.max(b), a.max(b))
    }

    fn all(&mut self, bits: &[Lit]) -> Lit {
        bits.iter().fold(self.one, |all, &bit| self.and(all, bit))
    }

    fn any(&mut self, bits: &[Lit]) -> Lit {
        !self.all(&inverted(bits))
    }

    fn number(&self, value: u64, width: usize) -> Word {
        (0..width).map(|at| self.one ^ (value >> at & 1 == 0)).collect()
    }

    fn each(&mut self, a: &[Lit], b: &[Lit], gate: impl Fn(&mut Self, Lit, Lit) -> Lit) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    fn select(&mut self, condition: Lit, then: &[Lit], otherwise: &[Lit]) -> Word {
        self.each(then, otherwise, |circuit, a, b| circuit.choose(condition, a, b))
    }

    fn equal(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let differences = self.each(a, b, Self::xor);
        !self.any(&differences)
    }

    fn less(&mut self, a: &[Lit], b: &[Lit], signed: bool) -> Lit {
        (0..a.len()).fold(!self.one, |below, at| {
            let differs = self.xor(a[at], b[at]);
            self.choose(differs, if signed && at == a.len() - 1 { a[at] } else { b[at] }, below)
        })
    }

    fn add(&mut self, a: &[Lit], b: &[Lit], mut carry: Lit) -> Word {
        let bit = |(&a, &b): (&Lit, &Lit)| {
            let differs = self.xor(a, b);
            let sum = self.xor(differs, carry);
            carry = self.choose(differs, carry, a);
            sum
        };
        a.iter().zip(b).map(bit).collect()
    }

    fn subtract(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        self.add(a, &inverted(b), self.one)
    }

    fn negated_if(&mut self, condition: Lit, a: &[Lit]) -> Word {
        let opposite = self.subtract(&self.number(0, a.len()), a);
        self.select(condition, &opposite, a)
    }

    fn moved(&self, op: Op, signed: bool, a: &[Lit], count: usize) -> Word {
        let (width, zero) = (a.len(), !self.one);
        let bit = |at: usize| match op {
            Op::Shl => at.checked_sub(count).map_or(zero, |from| a[from]),
            Op::Shr => a.get(at + count).copied().unwrap_or(if signed { a[width - 1] } else { zero }),
            Op::Rotl => a[(at + width - count) % width],
            _ => a[(at + count) % width],
        };
        (0..width).map(bit).collect()
    }

    fn shift(&mut self, op: Op, signed: bool, a: Word, count: &[Lit]) -> Word {
        (0..a.len().ilog2()).fold(a, |a, at| self.select(count[at as usize], &self.moved(op, signed, &a, 1 << at), &a))
    }

    fn width_of(&self, a: &[Lit]) -> usize {
        a.iter().filter(|&&bit| bit != !self.one).count()
    }

    fn multiply(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        let zero = self.number(0, a.len());
        b.iter().enumerate().fold(zero.clone(), |sum, (at, &bit)| {
            let part = self.select(bit, &self.moved(Op::Shl, false, a, at), &zero);
            self.add(&sum, &part, !self.one)
        })
    }

    /// Quotient and remainder, by long division.
    fn divide(&mut self, a: &[Lit], b: &[Lit]) -> [Word; 2] {
        let divisor = [b, &[!self.one]].concat();
        let (mut quotient, mut rest) = (a.to_vec(), self.number(0, a.len()));
        let divides = self.any(b);
        for at in (0..a.len()).rev() {
            let longer = [&[a[at]], &rest[..]].concat();
            let (goes, reduced) = (!self.less(&longer, &divisor, false), self.subtract(&longer, &divisor));
            rest = self.select(goes, &reduced[..a.len()], &longer);
            quotient[at] = self.and(goes, divides);
        }
        [quotient.into(), rest]
    }

    fn word(&mut self, term: Term) -> Word {
        if let Some(known) = self.words.get(&term) {
            return known.clone();
        }
        let width = match self.terms.sort(term) {
            Sort::Of(Scalar::Bool) => 1,
            Sort::Of(ty) => ty.bits() as usize,
            Sort::Opaque => 64,
        };
        let is_affordable = (self.gates.len() as u64) < self.terms.work_left();
        let word = is_affordable.then(|| self.built(term, width)).flatten().unwrap_or_else(|| self.free(width));
        self.words.insert(term, word.clone());
        word
    }

    fn built(&mut self, term: Term, width: usize) -> Option<Word> {
        let (terms, node) = (self.terms, self.terms.node(term));
        if matches!(
            node.head,
            Head::Var(_) | Head::Symbol(_) | Head::Text(_) | Head::Output(_) | Head::Array | Head::Loop { .. }
        ) {
            return None;
        }
        let parts: Vec<Word> = node.operands.iter().map(|&operand| self.word(operand)).collect();
        let bit = |bit: Lit| Word::from([bit]);
        Some(match node.head {
            Head::Const(constant) => self.number(constant.bits(), width),
            Head::Sum(ref values) => {
                parts.iter().zip(&values[1..]).fold(self.number(values[0] as u64, width), |sum, (part, factor)| {
                    let scaled = self.multiply(part, &self.number(factor.unsigned_abs(), width));
                    if *factor < 0 { self.subtract(&sum, &scaled) } else { self.add(&sum, &scaled, !self.one) }
                })
            }
            Head::Product => {
                let is_power =
                    |&at: &usize| match (terms.head(node.operands[at]), &terms.node(node.operands[at]).operands[..]) {
                        (Head::Op(Op::Shl, _), &[base, _]) => terms.as_integer(base) == Some(1),
                        _ => false,
                    };
                let (powers, others): (Vec<usize>, Vec<usize>) = (0..parts.len()).partition(is_power);
                let mut product = self.number(1, width);
                for at in others {
                    let (a, b) = if self.width_of(&product) < self.width_of(&parts[at]) {
                        (&parts[at], &product)
                    } else {
                        (&product, &parts[at])
                    };
                    product = (self.width_of(b) <= WIDEST_FACTOR).then(|| self.multiply(a, b))?;
                }
                powers.into_iter().fold(product, |product, at| {
                    let count = self.word(terms.node(node.operands[at]).operands[1]);
                    self.shift(Op::Shl, false, product, &count)
                })
            }
            Head::IsZero => bit(!self.any(&parts[0])),
            Head::Less { signed } => bit(self.less(&parts[0], &parts[1], signed)),
            Head::And => bit(self.all(&parts.concat())),
            Head::Not => bit(!parts[0][0]),
            Head::Choice => self.select(parts[0][0], &parts[1], &parts[2]),
            Head::Table(table) if terms.tables[table as usize].len() <= LARGEST_TABLE => {
                terms.tables[table as usize].iter().zip(0..).fold(self.free(width), |others, (cell, offset)| {
                    let is_here = self.equal(&parts[0], &self.number(offset, 64));
                    self.select(is_here, &self.number(cell.bits(), width), &others)
                })
            }
            Head::Op(op, ty) => {
                let exact =
                    if ty.is_float() { self.on_floats(op, ty, &parts) } else { self.on_integers(op, ty, &parts) };
                let result = exact.unwrap_or_else(|| self.applied(op, ty, &parts));
                // The solver cannot know this of a division without a circuit.
                if op == Op::Rem && !ty.is_signed() {
                    let parts = [!self.any(&parts[1]), self.less(&result, &parts[1], false)];
                    self.clause(&parts);
                }
                result
            }
            _ => return None,
        })
    }

    /// Free bits, which are those of a recent use of the operator wherever the operands are the same.
    fn applied(&mut self, op: Op, ty: Scalar, parts: &[Word]) -> Word {
        let (operands, result) = (Word::from(parts.concat()), self.free(op.result(ty).bits() as usize));
        let uses = self.applications.entry((op, ty)).or_default();
        let recent: Vec<[Word; 2]> = uses.iter().rev().take(MOST_CONGRUENT).cloned().collect();
        uses.push([operands.clone(), result.clone()]);
        for [other_operands, other_result] in recent {
            let parts = [!self.equal(&operands, &other_operands), self.equal(&result, &other_result)];
            self.clause(&parts);
        }
        result
    }

    fn on_integers(&mut self, op: Op, ty: Scalar, parts: &[Word]) -> Option<Word> {
        let (a, width, signed) = (parts[0].clone(), ty.bits() as usize, ty.is_signed());
        let sign = |word: &Word| if signed { word[width - 1] } else { !self.one };
        let signs = [sign(&a), sign(&parts[parts.len() - 1])];
        Some(match op {
            Op::And => parts[1..].iter().fold(a, |all, part| self.each(&all, part, Self::and)),
            Op::Or => parts[1..].iter().fold(a, |all, part| self.each(&all, part, Self::or)),
            Op::Xor => parts[1..].iter().fold(a, |all, part| self.each(&all, part, Self::xor)),
            Op::Shl | Op::Shr | Op::Rotl | Op::Rotr => self.shift(op, signed, a, &parts[1]),
            Op::Div | Op::Rem if self.width_of(&parts[1]) == 1 || self.width_of(&a) <= WIDEST_FACTOR => {
                let sizes = [0, 1].map(|side| self.negated_if(signs[side], &parts[side]));
                let ([quotient, rest], differ) = (self.divide(&sizes[0], &sizes[1]), self.xor(signs[0], signs[1]));
                if op == Op::Div { self.negated_if(differ, &quotient) } else { self.negated_if(signs[0], &rest) }
            }
            Op::Popcount => a.iter().fold(self.number(0, width), |count, &bit| {
                let low = self.add(&count[..7], &self.number(0, 7), bit);
                [&low[..], &count[7..]].concat().into()
            }),
            Op::Clz | Op::Ctz => (0..width).rev().fold(self.number(width as u64, width), |count, zeros| {
                self.select(
                    a[if op == Op::Ctz { zeros } else { width - 1 - zeros }],
                    &self.number(zeros as u64, width),
                    &count,
                )
            }),
            Op::Bitcast(_) => a,
            Op::Cast(to) if to.is_integer() => {
                (0..to.bits() as usize).map(|at| a.get(at).copied().unwrap_or(signs[0])).collect()
            }
            // A float that is finite, and has the integer's sign.
            Op::Cast(_) => {
                let float = self.applied(op, ty, parts);
                self.clause(&inverted(exponent(&float)));
                with_sign(&float, signs[0])
            }
            _ => return None,
        })
    }

    fn is_nan(&mut self, a: &[Lit]) -> Lit {
        let (is_greatest, has_fraction) = (self.all(exponent(a)), self.any(&a[..a.len() - 1 - exponent(a).len()]));
        self.and(is_greatest, has_fraction)
    }

    /// In the order that puts -0 below 0.
    fn precedes(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let [a, b] = [a, b].map(|float| {
            let sign = float[float.len() - 1];
            with_sign(&self.select(sign, &inverted(float), float), sign)
        });
        self.less(&a, &b, true)
    }

    fn compare(&mut self, op: Op, a: &[Lit], b: &[Lit]) -> Lit {
        let sizes = [&a[..a.len() - 1], &b[..b.len() - 1]].concat();
        let (are_zero, are_same, precedes) = (!self.any(&sizes), self.equal(a, b), self.precedes(a, b));
        let (equal, less) = (self.or(are_zero, are_same), self.and(precedes, !are_zero));
        let holds = match op {
            Op::Eq => equal,
            Op::Lt => less,
            _ => self.or(less, equal),
        };
        let parts = [holds, !self.is_nan(a), !self.is_nan(b)];
        self.all(&parts)
    }

    fn on_floats(&mut self, op: Op, ty: Scalar, parts: &[Word]) -> Option<Word> {
        let (a, b, width) = (&parts[0], &parts[parts.len() - 1], ty.bits() as usize);
        let float = |circuit: &Self, value: f64| circuit.number(Constant::float(ty, value).bits(), width);
        Some(match op {
            Op::Neg => with_sign(a, !a[width - 1]),
            Op::Abs => with_sign(a, !self.one),
            Op::Math(Math::Copysign) => {
                let is_number = !self.is_nan(b);
                with_sign(a, self.and(b[width - 1], is_number))
            }
            Op::Eq | Op::Lt | Op::Le => [self.compare(op, a, b)].into(),
            Op::Min | Op::Max => {
                let (are_nan, precedes) = ([a, b].map(|side| self.is_nan(side)), self.precedes(a, b));
                let (has_nan, chosen) = (self.any(&are_nan), self.select(precedes ^ (op == Op::Max), a, b));
                self.select(has_nan, &float(self, f64::NAN), &chosen)
            }
            // Terms do not keep the bits of a NaN.
            Op::Bitcast(_) => {
                let (is_nan, any) = (self.is_nan(a), self.free(width));
                self.select(is_nan, &any, a)
            }
            Op::Cast(to) if to.is_integer() => {
                let ((least, greatest), bits) = (to.limits(), to.bits() as usize);
                let is_low = self.compare(Op::Le, a, &float(self, least as f64));
                let is_high = self.compare(Op::Le, &float(self, greatest as f64), a);
                let cases = [(is_low, least), (is_high, greatest), (self.is_nan(a), 0)];
                cases.into_iter().fold(self.applied(op, ty, parts), |rest, (holds, value)| {
                    self.select(holds, &self.number(value as u64, bits), &rest)
                })
            }
            _ => return None,
        })
    }
}

fn inverted(bits: &[Lit]) -> Word {
    bits.iter().map(|&bit| !bit).collect()
}

fn exponent(float: &[Lit]) -> &[Lit] {
    &float[if float.len() == 32 { 23 } else { 52 }..float.len() - 1]
}

fn with_sign(float: &[Lit], sign: Lit) -> Word {
    [&float[..float.len() - 1], &[sign]].concat().into()
}
