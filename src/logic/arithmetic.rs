//! Writes conditions on machine integers as linear arithmetic on unbounded ones, wrapping included.
//!
//! What is not linear becomes an unknown of its own with a few bounds, so "impossible" is always right.

use rustc_hash::FxHashMap;

use super::solver::{ENDLESS, Formula, FormulaId, Interval, Linear, Problem, Unknown};
use super::term::{Head, Output, Term, Terms};
use crate::base::semantics::{Constant, Op, Scalar};

/// A mask with more ends of runs of ones than this gives only bounds.
const MOST_MASK_EDGES: u32 = 4;

pub struct Encoder<'t> {
    terms: &'t Terms,
    pub problem: Problem,
    /// For a term that is no sum, an integer with its bits.
    pub atoms: FxHashMap<Term, Unknown>,
    values: FxHashMap<(Term, bool), Linear>,
    truths: FxHashMap<Term, Unknown>,
    formulas: FxHashMap<(Term, bool), FormulaId>,
    quotients: FxHashMap<(Term, bool, i128, bool), Unknown>,
}

fn minus(a: &Linear, b: &Linear) -> Linear {
    a.clone().plus(-1, b.clone())
}

impl<'t> Encoder<'t> {
    pub fn new(terms: &'t Terms) -> Encoder<'t> {
        let (problem, atoms, values, truths, formulas, quotients) = Default::default();
        Encoder { terms, problem, atoms, values, truths, formulas, quotients }
    }

    pub fn require(&mut self, condition: Term) {
        let formula = self.formula(condition, true);
        self.problem.required.push(formula);
    }

    /// Takes a fact that bounds a variable or a product as its interval, which rules out many wraps at no cost.
    pub fn note_bound(&mut self, fact: Term) {
        let terms = self.terms;
        let denied = *terms.head(fact) == Head::Not;
        let node = terms.node(if denied { terms.node(fact).operands[0] } else { fact });
        let (&Head::Less { signed }, &[a, b]) = (&node.head, &node.operands[..]) else { return };
        let (variable, limit, is_upper) = match (terms.as_integer(a), terms.as_integer(b)) {
            (None, Some(limit)) => (a, i128::from(limit), !denied),
            (Some(limit), None) => (b, i128::from(limit), denied),
            _ => return,
        };
        if matches!(terms.head(variable), Head::Var(_) | Head::Product) && (signed || is_upper && limit >= 0) {
            let (unknown, gap) = (self.atom(variable), i128::from(!denied));
            let (least, greatest) = self.problem.bounds[unknown];
            let new = if is_upper { (least, greatest.min(limit - gap)) } else { (least.max(limit + gap), greatest) };
            let new = if signed { new } else { (new.0.max(0), new.1) };
            if new.0 <= new.1 {
                self.problem.bounds[unknown] = new;
            }
        }
    }

    fn push(&mut self, formula: Formula) -> FormulaId {
        self.problem.formulas.push(formula)
    }

    fn define(&mut self, formula: Formula) {
        let formula = self.push(formula);
        self.problem.required.push(formula);
    }

    fn not_negative(&mut self, forms: impl IntoIterator<Item = Linear>) -> Vec<FormulaId> {
        forms.into_iter().map(|form| self.push(Formula::NotNegative(form))).collect()
    }

    /// Where none of `premises` is negative, none of `conclusions` is.
    fn lemma(&mut self, premises: &[Linear], conclusions: impl IntoIterator<Item = Linear>) {
        let mut cases = self.not_negative(premises.iter().map(|premise| Linear::from(-1).plus(-1, premise.clone())));
        let conclusions = self.not_negative(conclusions);
        cases.insert(0, self.push(Formula::All(conclusions)));
        self.define(Formula::Any(cases));
    }

    fn unknown(&mut self, bounds: Interval) -> Unknown {
        self.problem.bounds.push(bounds)
    }

    fn interval(&self, form: &Linear) -> Interval {
        form.interval(&self.problem.bounds)
    }

    fn formula(&mut self, term: Term, truth: bool) -> FormulaId {
        if let Some(&known) = self.formulas.get(&(term, truth)) {
            return known;
        }
        let node = self.terms.node(term);
        let formula = match node.head {
            Head::Const(constant) => Formula::NotNegative((-i128::from(constant.is_true() != truth)).into()),
            Head::Not => return self.formula(node.operands[0], !truth),
            Head::And => {
                let parts = node.operands.iter().map(|&part| self.formula(part, truth)).collect();
                if truth { Formula::All(parts) } else { Formula::Any(parts) }
            }
            Head::Less { signed } => {
                let [a, b] = [0, 1].map(|side| self.value(node.operands[side], signed));
                Formula::NotNegative(if truth { minus(&b, &a).plus(-1, 1) } else { minus(&a, &b) })
            }
            Head::IsZero => {
                let value = self.value(node.operands[0], true);
                let sides = [1, -1].map(|sign| Linear::from(-1).plus(sign, value.clone()));
                if truth { Formula::Zero(value) } else { Formula::Any(self.not_negative(sides)) }
            }
            _ => {
                let flag = self.truths.get(&term).copied().unwrap_or_else(|| self.flag(term));
                Formula::Zero(Linear::from(flag).plus(-1, i128::from(truth)))
            }
        };
        let formula = self.push(formula);
        self.formulas.insert((term, truth), formula);
        formula
    }

    /// 1 where a condition holds of which little or nothing is linear.
    fn flag(&mut self, term: Term) -> Unknown {
        let (flag, node) = (self.unknown((0, 1)), self.terms.node(term));
        self.truths.insert(term, flag);
        if let Head::ProductFits { signed } = node.head {
            let factors = [0, 1].map(|side| self.value(node.operands[side], signed));
            let width = if signed { 62 } else { 64 };
            for bits in [14, width / 2, width - 14] {
                let room = factors.iter().zip([bits, width - bits]).flat_map(|(factor, bits)| {
                    let most = Linear::from((1 << bits) - i128::from(!signed));
                    [minus(&most, factor), most.plus(1, factor.clone())]
                });
                self.lemma(&room.collect::<Vec<_>>(), [Linear::from(flag).plus(-1, 1)]);
            }
        }
        flag
    }

    /// The integer that a term's bits stand for.
    fn value(&mut self, term: Term, signed: bool) -> Linear {
        if let Some(known) = self.values.get(&(term, signed)) {
            return known.clone();
        }
        let (ty, node) = (Scalar::integer(self.terms.integer_type(term).bits(), signed), self.terms.node(term));
        let value = match &node.head {
            Head::Const(constant) => Constant::from_bits(ty, constant.bits()).to_integer().into(),
            Head::Sum(values) => {
                let parts = node.operands.iter().zip(&values[1..]);
                let start = Linear::from(i128::from(values[0]));
                let sum = parts.fold(start, |sum, (&part, &factor)| sum.plus(factor.into(), self.atom(part)));
                self.wrapped(sum, ty)
            }
            _ => {
                let atom = self.atom(term);
                self.wrapped(atom.into(), ty)
            }
        };
        self.values.insert((term, signed), value.clone());
        value
    }

    fn wrapped(&mut self, form: Linear, ty: Scalar) -> Linear {
        let ((least, greatest), limits, modulus) = (self.interval(&form), ty.limits(), 1i128 << ty.bits());
        if limits.0 <= least && greatest <= limits.1 {
            return form;
        }
        let value = Linear::from(self.unknown(limits));
        let gap = minus(&value, &form);
        let mut cases = vec![self.push(Formula::Zero(gap.clone()))];
        for (sign, beyond) in [(1, limits.0.saturating_sub(least)), (-1, greatest.saturating_sub(limits.1))] {
            let mut parts = self.not_negative([Linear::from(-modulus).plus(sign, gap.clone())]);
            let turns = if beyond > modulus { self.unknown((1, ENDLESS.1)).into() } else { Linear::from(1) };
            parts.push(self.push(Formula::Zero(gap.clone().plus(-sign * modulus, turns))));
            cases.extend((beyond > 0).then(|| self.push(Formula::All(parts))));
        }
        self.define(Formula::Any(cases));
        value
    }

    fn atom(&mut self, term: Term) -> Unknown {
        if let Some(&known) = self.atoms.get(&term) {
            return known;
        }
        let (ty, node) = (self.terms.integer_type(term), self.terms.node(term));
        let form = match node.head {
            Head::Choice => self.choice(&node.operands),
            Head::Product => self.product(ty, &node.operands),
            Head::Op(op, operand) if operand.is_integer() => self.operator(op, operand, ty, &node.operands),
            Head::Output(Output::Steps) => self.steps(node.operands[0]),
            Head::Table(table) => {
                let cells = self.terms.tables[table as usize].iter().map(|cell| cell.to_integer());
                // Past its end a table holds any of its cells.
                self.unknown(cells.clone().min().zip(cells.max()).unwrap_or(ty.limits())).into()
            }
            _ => self.unknown(ty.limits()).into(),
        };
        let atom = match form.terms[..] {
            [(only, 1)] if form.constant == 0 => only,
            _ => {
                let named = self.unknown(self.interval(&form));
                self.define(Formula::Zero(form.plus(-1, named)));
                named
            }
        };
        self.atoms.insert(term, atom);
        atom
    }

    fn choice(&mut self, operands: &[Term]) -> Linear {
        let arms = [self.value(operands[1], true), self.value(operands[2], true)];
        let (a, b) = (self.interval(&arms[0]), self.interval(&arms[1]));
        let result = self.unknown((a.0.min(b.0), a.1.max(b.1)));
        let cases = arms.into_iter().zip([true, false]).map(|(arm, truth)| {
            let parts = vec![self.formula(operands[0], truth), self.push(Formula::Zero(arm.plus(-1, result)))];
            self.push(Formula::All(parts))
        });
        let cases = cases.collect();
        self.define(Formula::Any(cases));
        result.into()
    }

    fn product(&mut self, ty: Scalar, factors: &[Term]) -> Linear {
        let bounds = factors.iter().try_fold((1i128, 1i128), |(a, b), &factor| {
            let atom = self.atom(factor);
            let (c, d) = self.problem.bounds[atom];
            let corners = [a.checked_mul(c)?, a.checked_mul(d)?, b.checked_mul(c)?, b.checked_mul(d)?];
            corners.into_iter().min().zip(corners.into_iter().max())
        });
        let limits = ty.limits();
        let product = Linear::from(
            self.unknown(bounds.filter(|bounds| limits.0 <= bounds.0 && bounds.1 <= limits.1).unwrap_or(limits)),
        );
        // Small factors that are not negative cannot wrap.
        if let (&[a, b], Scalar::I64) = (factors, ty) {
            let [a, b] = [a, b].map(|factor| self.value(factor, true));
            for bits in [20, 31, 42] {
                let room = [(&a, bits), (&b, 62 - bits)].map(|(factor, bits)| minus(&(1i128 << bits).into(), factor));
                self.lemma(&[[a.clone(), b.clone()], room].concat(), [product.clone()]);
            }
        }
        product
    }

    fn steps(&mut self, binder: Term) -> Linear {
        let (steps, node) = (Linear::from(self.unknown(Scalar::U64.limits())), self.terms.node(binder));
        if let (Head::Loop { counted: true, .. }, Some(&count)) = (&node.head, node.operands.last()) {
            let count = self.value(count, false);
            self.define(Formula::NotNegative(minus(&count, &steps)));
        }
        steps
    }

    /// `dividend / divisor`, rounded down or toward zero.
    fn quotient(&mut self, dividend: Term, signed: bool, divisor: i128, toward_zero: bool) -> Linear {
        let key = (dividend, signed, divisor, toward_zero && signed);
        if let Some(&known) = self.quotients.get(&key) {
            return known.into();
        }
        let dividend = self.value(dividend, signed);
        let (least, greatest) = self.interval(&dividend);
        if least >= 0 && greatest < divisor {
            return Linear::default();
        }
        let quotient = self.unknown((least.div_euclid(divisor), greatest.div_euclid(divisor).max(greatest / divisor)));
        let rest = dividend.clone().plus(-divisor, quotient);
        let room = |sign: i128| Linear::from(divisor - 1).plus(-sign, rest.clone());
        self.lemma(&[], [room(1), room(-1)]);
        if key.3 {
            for sign in [1, -1] {
                self.lemma(
                    &[Linear::default().plus(sign, dividend.clone())],
                    [Linear::default().plus(sign, rest.clone())],
                );
            }
        } else {
            self.lemma(&[], [rest]);
        }
        self.quotients.insert(key, quotient);
        quotient.into()
    }

    /// `ty` is the type of the operands, with its sign.
    fn operator(&mut self, op: Op, ty: Scalar, result: Scalar, operands: &[Term]) -> Linear {
        let (first, last, signed) = (operands[0], operands[operands.len() - 1], ty.is_signed());
        let number = self.terms.as_constant(last).map(|number| Constant::from_bits(ty, number.bits()).to_integer());
        match (op, number.filter(|_| operands.len() == 2)) {
            (Op::Cast(_), _) => self.value(first, signed),
            (Op::Div, Some(divisor)) if divisor != 0 => {
                Linear::default().plus(divisor.signum(), self.quotient(first, signed, divisor.abs(), true))
            }
            (Op::Rem, Some(divisor)) if divisor != 0 => {
                let quotient = self.quotient(first, signed, divisor.abs(), true);
                self.rest(first, signed, divisor.abs(), quotient, if signed { 1 - divisor.abs() } else { 0 })
            }
            (Op::Shr, Some(count)) if (0..ty.bits().into()).contains(&count) => {
                self.quotient(first, signed, 1 << count, false)
            }
            (Op::And | Op::Or | Op::Xor, Some(mask)) if (mask ^ mask << 1).count_ones() <= MOST_MASK_EDGES => {
                let common = self.masked(first, mask);
                match op {
                    Op::And => common,
                    _ => self.value(first, true).plus(1, mask).plus(if op == Op::Or { -1 } else { -2 }, common),
                }
            }
            (Op::Popcount | Op::Clz | Op::Ctz, _) => self.unknown((0, ty.bits().into())).into(),
            (Op::And | Op::Or | Op::Xor | Op::Div | Op::Rem | Op::Shr, _) => self.bounded(op, ty, operands),
            _ => self.unknown(result.limits()).into(),
        }
    }

    /// `value & mask`, where a run of ones is the difference of the remainders by its two ends.
    fn masked(&mut self, value: Term, mask: i128) -> Linear {
        let mut sum = if mask < 0 { self.value(value, true) } else { Linear::default() };
        for edge in (1..64).filter(|edge| (mask >> edge ^ mask >> (edge - 1)) & 1 == 1) {
            let quotient = self.quotient(value, true, 1 << edge, false);
            let rest = self.rest(value, true, 1 << edge, quotient, 0);
            sum = sum.plus(if mask >> edge & 1 == 0 { 1 } else { -1 }, rest);
        }
        let value = self.value(value, true);
        let bounds = match self.interval(&value) {
            (0.., greatest) => (0, if mask < 0 { greatest } else { greatest.min(mask) }),
            (least, greatest) if mask < 0 => (least.saturating_add(mask + 1), greatest.max(0)),
            _ => (0, mask),
        };
        let result = self.unknown(bounds);
        self.define(Formula::Zero(sum.plus(-1, result)));
        result.into()
    }

    fn rest(&mut self, dividend: Term, signed: bool, divisor: i128, quotient: Linear, least: i128) -> Linear {
        let rest = self.unknown((least, divisor - 1));
        let form = self.value(dividend, signed).plus(-divisor, quotient).plus(-1, rest);
        self.define(Formula::Zero(form));
        rest.into()
    }

    /// An operator of which only bounds are linear.
    fn bounded(&mut self, op: Op, ty: Scalar, operands: &[Term]) -> Linear {
        let result = Linear::from(self.unknown(ty.limits()));
        let values: Vec<Linear> = operands.iter().map(|&operand| self.value(operand, ty.is_signed())).collect();
        let (a, b) = (&values[0], &values[1]);
        let up_to = |most: &Linear| [result.clone(), minus(most, &result)];
        match op {
            Op::And => values.iter().for_each(|value| self.lemma(std::slice::from_ref(value), up_to(value))),
            Op::Or | Op::Xor => {
                let bits = values.iter().fold(0, |bits, value| bits | self.interval(value).1.max(0) as u128);
                let sum = values.iter().fold(Linear::default(), |sum, value| sum.plus(1, value.clone()));
                let ones = Linear::from((bits + 1).next_power_of_two() as i128 - 1);
                self.lemma(&values, up_to(&sum).into_iter().chain(up_to(&ones)));
            }
            Op::Div => self.lemma(&values, up_to(a)),
            Op::Rem => {
                let below = b.clone().plus(-1, 1);
                self.lemma(
                    std::slice::from_ref(&below),
                    [minus(&below, &result), below.clone().plus(1, result.clone())],
                );
                self.lemma(&[a.clone(), minus(&below, a)], [minus(&result, a)]);
                self.lemma(&values[..1], up_to(a));
            }
            _ => self.lemma(&values[..1], up_to(a)),
        }
        result
    }
}
