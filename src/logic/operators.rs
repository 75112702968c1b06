//! Builds terms, each in its normal form. Every rule here holds for all operands, bit for bit.

use std::sync::Arc;

use super::term::{BOOL, Head, Node, Operands, Sort, Term, Terms};
use crate::base::semantics::{Constant, Math, Op, Scalar};

impl Terms {
    pub fn constant(&mut self, constant: impl Into<Constant>) -> Term {
        let constant: Constant = constant.into();
        let sort = Sort::from(constant.ty());
        let constant = match sort.integer() {
            Some(ty) => Constant::from_bits(ty, constant.bits()),
            None if constant.ty().is_float() && constant.to_float().is_nan() => {
                Constant::float(constant.ty(), f64::NAN)
            }
            None => constant,
        };
        self.plain(Head::Const(constant), sort, &[])
    }

    pub fn not(&mut self, term: Term) -> Term {
        match self.head(term) {
            Head::Const(constant) => self.constant(!constant.is_true()),
            Head::Not => self.node(term).operands[0],
            _ => self.plain(Head::Not, BOOL, &[term]),
        }
    }

    pub fn conjuncts(&self, term: Term) -> Operands {
        match self.head(term) {
            Head::And => self.operands(term),
            _ if self.truth(term) == Some(true) => Operands::new(),
            _ => [term][..].into(),
        }
    }

    pub fn and(&mut self, parts: &[Term]) -> Term {
        let mut all: Vec<Term> = parts.iter().flat_map(|&part| self.conjuncts(part)).collect();
        all.sort_unstable();
        all.dedup();
        let denies_others = |part: Term| {
            *self.head(part) == Head::Not
                && self.conjuncts(self.node(part).operands[0]).iter().all(|inner| all.binary_search(inner).is_ok())
        };
        match all[..] {
            _ if all.iter().any(|&part| self.truth(part) == Some(false) || denies_others(part)) => self.constant(false),
            [] => self.constant(true),
            [only] => only,
            _ => self.plain(Head::And, BOOL, &all),
        }
    }

    pub fn or(&mut self, parts: &[Term]) -> Term {
        let denials: Vec<Term> = parts.iter().map(|&part| self.not(part)).collect();
        let none = self.and(&denials);
        self.not(none)
    }

    pub fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let denial = self.not(premise);
        self.or(&[denial, conclusion])
    }

    pub fn choice(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        if let Some(known) = self.truth(condition) {
            return if known { then } else { otherwise };
        }
        if *self.head(condition) == Head::Not {
            return self.choice(self.node(condition).operands[0], otherwise, then);
        }
        let arm = |term: Term, taken: usize| match self.node(term) {
            Node { head: Head::Choice, operands, .. } if operands[0] == condition => operands[taken],
            _ => term,
        };
        let (then, otherwise) = (arm(then, 1), arm(otherwise, 2));
        match self.sort(then) {
            _ if then == otherwise => then,
            BOOL => self.choose_truth(condition, then, otherwise),
            // A minimum or a maximum is the same whichever way a tie goes.
            _ if let (&Head::Less { signed }, &[a, b]) = (self.head(condition), &self.node(condition).operands[..])
                && a > b
                && (a, b) == (then.max(otherwise), then.min(otherwise)) =>
            {
                let opposite = self.less(b, a, signed);
                self.choice(opposite, otherwise, then)
            }
            sort => self.plain(Head::Choice, sort, &[condition, then, otherwise]),
        }
    }

    /// What both arms require stays a conjunct, so that a branch only adds to the checks before it.
    fn choose_truth(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        let (mut then, mut otherwise) = (self.conjuncts(then), self.conjuncts(otherwise));
        let mut parts: Vec<Term> = then.iter().copied().filter(|part| otherwise.binary_search(part).is_ok()).collect();
        then.retain(|part| parts.binary_search(part).is_err());
        otherwise.retain(|part| parts.binary_search(part).is_err());
        let (then, otherwise) = (self.and(&then), self.and(&otherwise));
        let denial = self.not(condition);
        parts.extend(match (self.truth(then), self.truth(otherwise)) {
            (Some(false), _) => [denial, otherwise],
            (_, Some(false)) => [condition, then],
            _ => [self.implies(condition, then), self.implies(denial, otherwise)],
        });
        self.and(&parts)
    }

    pub fn is_zero(&mut self, term: Term) -> Term {
        if let Some(value) = self.as_integer(term) {
            return self.constant(value == 0);
        }
        let negative = matches!(self.head(term), Head::Sum(values) if values[1] < 0);
        let term = if negative { self.combination(0, &[(-1, term)]) } else { term };
        self.plain(Head::IsZero, BOOL, &[term])
    }

    /// Of two integers or two truths.
    pub fn equals(&mut self, a: Term, b: Term) -> Term {
        if self.sort(a) == BOOL {
            let (a, b) = (a.min(b), a.max(b));
            let denial = self.not(b);
            return if a == b { self.constant(true) } else { self.choice(a, b, denial) };
        }
        let difference = self.subtract(a, b);
        self.is_zero(difference)
    }

    pub fn less(&mut self, a: Term, b: Term, signed: bool) -> Term {
        match (self.as_integer(a), self.as_integer(b)) {
            (Some(a), Some(b)) => self.constant(if signed { a < b } else { (a as u64) < b as u64 }),
            (_, bound) if a == b || !signed && bound == Some(0) => self.constant(false),
            _ => self.plain(Head::Less { signed }, BOOL, &[a, b]),
        }
    }

    pub fn at_most(&mut self, a: Term, b: Term, signed: bool) -> Term {
        let above = self.less(b, a, signed);
        self.not(above)
    }

    /// An operator of the language, on operands of type `ty`.
    pub fn apply(&mut self, op: Op, ty: Scalar, operands: &[Term]) -> Term {
        let typed = |&operand: &Term| Some(Constant::from_bits(ty, self.as_constant(operand)?.bits()));
        let constants: Option<Vec<Constant>> = operands.iter().map(typed).collect();
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let simpler = match (op, constants) {
            (_, Some(constants)) => Some(self.constant(op.apply(&constants))),
            (Op::Math(Math::Power(2)), _) => Some(a),
            (Op::Math(Math::Power(4)), _) => Some(self.apply(Op::Mul, ty, &[a, a])),
            (Op::Gt, _) => Some(self.apply(Op::Lt, ty, &[b, a])),
            (Op::Ge, _) => Some(self.apply(Op::Le, ty, &[b, a])),
            (Op::Ne, _) => {
                let equal = self.apply(Op::Eq, ty, operands);
                Some(self.not(equal))
            }
            (Op::Cast(to), _) if Sort::from(to) == self.sort(a) => Some(a),
            _ if ty == Scalar::Bool => Some(self.on_truths(op, a, b)),
            _ if ty.is_float() => self.on_floats(op, ty, a, b),
            _ => self.on_integers(op, ty, a, b),
        };
        simpler.unwrap_or_else(|| self.opaque(op, ty, operands))
    }

    pub(super) fn opaque(&mut self, op: Op, ty: Scalar, operands: &[Term]) -> Term {
        let mut operands = Operands::from(operands);
        if op.is_commutative() {
            operands.sort_unstable();
        }
        self.plain(Head::Op(op, ty), op.result(ty).into(), &operands)
    }

    fn on_truths(&mut self, op: Op, a: Term, b: Term) -> Term {
        match op {
            Op::Not => self.not(a),
            Op::And => self.and(&[a, b]),
            Op::Or => self.or(&[a, b]),
            Op::Eq => self.equals(a, b),
            Op::Cast(to) => {
                let (one, zero) = (self.integer(to, 1), self.integer(to, 0));
                self.choice(a, one, zero)
            }
            _ => self.apply(Op::Ne, Scalar::Bool, &[a, b]),
        }
    }

    /// A NaN's sign cannot be seen, so signs move freely through products.
    fn on_floats(&mut self, op: Op, ty: Scalar, a: Term, b: Term) -> Option<Term> {
        let (a, b) = if op.is_commutative() && self.as_constant(a).is_some() { (b, a) } else { (a, b) };
        let inside = |term: Term, op: Op| (*self.head(term) == Head::Op(op, ty)).then(|| self.node(term).operands[0]);
        let (negated, number) = ([a, b].map(|term| inside(term, Op::Neg)), self.as_constant(b).map(Constant::to_float));
        let has_exact_reciprocal = |value: f64| value.to_bits() << 12 == 0 && (1e-30..1e30).contains(&value);
        Some(match (op, number) {
            (Op::Neg, _) => negated[0]?,
            (Op::Cast(_), _) if *self.head(a) == Head::Op(Op::Cast(Scalar::F64), Scalar::F32) => {
                self.apply(op, Scalar::F32, &self.operands(a))
            }
            (Op::Abs, _) => self.apply(op, ty, &[negated[0].or(inside(a, Op::Abs))?]),
            (Op::Sub, _) => {
                let opposite = self.apply(Op::Neg, ty, &[b]);
                self.apply(Op::Add, ty, &[a, opposite])
            }
            (Op::Add, Some(value)) if value == 0.0 && value.is_sign_negative() => a,
            (Op::Min | Op::Max, _) if a == b => a,
            (Op::Add, _) if a == b => {
                let two = self.constant(Constant::float(ty, 2.0));
                self.apply(Op::Mul, ty, &[a, two])
            }
            (Op::Mul | Op::Div, _) if negated != [None; 2] || number.is_some_and(|value| value < 0.0) => {
                let mut operands = [a, b];
                let side = usize::from(negated[0].is_none());
                operands[side] = self.apply(Op::Neg, ty, &[operands[side]]);
                let result = self.apply(op, ty, &operands);
                self.apply(Op::Neg, ty, &[result])
            }
            (Op::Mul, Some(1.0)) => a,
            (Op::Div, Some(value)) if has_exact_reciprocal(value) => {
                let reciprocal = self.constant(Constant::float(ty, 1.0 / value));
                self.apply(Op::Mul, ty, &[a, reciprocal])
            }
            _ => return None,
        })
    }

    fn on_integers(&mut self, op: Op, ty: Scalar, a: Term, b: Term) -> Option<Term> {
        if let Some(simpler) = self.by_known_bits(op, ty, a, b) {
            return Some(simpler);
        }
        let (signed, number) = (ty.is_signed(), self.as_constant(b).map(Constant::bits));
        Some(match (op, number) {
            (Op::Add, _) => self.add(a, b),
            (Op::Sub, _) => self.subtract(a, b),
            (Op::Mul, _) => self.multiply(a, b),
            (Op::Neg, _) => self.combination(0, &[(-1, a)]),
            (Op::Not, _) => self.combination(-1, &[(-1, a)]),
            (Op::Eq, _) => self.equals(a, b),
            (Op::Lt, _) => self.less(a, b, signed),
            (Op::Le, _) => self.at_most(a, b, signed),
            (Op::Min | Op::Max, _) => {
                let (a, b) = (a.min(b), a.max(b));
                let below = self.less(a, b, signed);
                if op == Op::Min { self.choice(below, a, b) } else { self.choice(below, b, a) }
            }
            (Op::Abs, _) => {
                let (zero, opposite) = (self.integer(ty, 0), self.combination(0, &[(-1, a)]));
                let negative = self.less(a, zero, signed);
                self.choice(negative, opposite, a)
            }
            (Op::And | Op::Or | Op::Xor, _) => self.bitwise(op, self.integer_type(a), &[a, b]),
            (Op::Shl, Some(count)) => self.combination(0, &[(1 << (count % u64::from(ty.bits())), a)]),
            (Op::Shl, None) => {
                let one = self.integer(ty, 1);
                let power = self.opaque(op, self.integer_type(a), &[one, b]);
                self.multiply(a, power)
            }
            (Op::Shr | Op::Rotl | Op::Rotr, Some(count)) if !(1..ty.bits().into()).contains(&count) => {
                let count = count % u64::from(ty.bits());
                let reduced = self.integer(ty, count as i64);
                if count == 0 { a } else { self.opaque(op, ty, &[a, reduced]) }
            }
            (Op::Rotl | Op::Rotr, Some(count)) => {
                // The two halves share no bit.
                let left = if op == Op::Rotl { count } else { u64::from(ty.bits()) - count };
                let (high, right) = (self.combination(0, &[(1 << left, a)]), u64::from(ty.bits()) - left);
                let right = self.integer(ty, right as i64);
                let low = self.apply(Op::Shr, Scalar::integer(ty.bits(), false), &[a, right]);
                self.bitwise(Op::Or, self.integer_type(a), &[high, low])
            }
            (Op::Div, Some(1)) => a,
            (Op::Div | Op::Rem, Some(divisor)) if !signed && divisor.is_power_of_two() => {
                let (op, operand) =
                    if op == Op::Div { (Op::Shr, divisor.trailing_zeros().into()) } else { (Op::And, divisor - 1) };
                let operand = self.integer(ty, operand as i64);
                self.apply(op, ty, &[a, operand])
            }
            (Op::Cast(to), _) if to.is_integer() => {
                let to = Sort::from(to).integer()?;
                if to.bits() < ty.bits() { self.truncate(a, to) } else { self.opaque(Op::Cast(to), ty, &[a]) }
            }
            _ => return None,
        })
    }

    /// `&`, `|` and `^` take a set of operands.
    fn bitwise(&mut self, op: Op, ty: Scalar, operands: &[Term]) -> Term {
        let neutral = Constant::integer(ty, if op == Op::And { -1 } else { 0 });
        let (mut constant, mut all, mut waiting) = (neutral, Vec::new(), operands.to_vec());
        while let Some(operand) = waiting.pop() {
            match *self.head(operand) {
                Head::Const(value) => constant = op.apply(&[constant, value]),
                Head::Op(inner, _) if inner == op => waiting.extend(self.operands(operand)),
                _ => all.push(operand),
            }
        }
        all.sort_unstable();
        let kept = all.chunk_by(|a, b| a == b).filter(|same| op != Op::Xor || same.len() % 2 == 1);
        let mut all: Vec<Term> = kept.map(|same| same[0]).collect();
        let (is_opposite, last) = (constant == Op::Not.apply(&[neutral]), self.constant(constant));
        if all.is_empty() || is_opposite && op != Op::Xor {
            return last;
        }
        if is_opposite {
            let rest = self.bitwise(op, ty, &all);
            return self.apply(Op::Not, ty, &[rest]);
        }
        all.extend((constant != neutral).then_some(last));
        if let [a, b] = all[..]
            && let Some(simpler) = self.without_bitwise(op, ty, a, b)
        {
            return simpler;
        }
        if let [only] = all[..] { only } else { self.plain(Head::Op(op, ty), Sort::Of(ty), &all) }
    }

    pub fn table(&mut self, cells: &Arc<[Constant]>, element: Scalar, offset: Term) -> Term {
        let number = self.tables.iter().position(|known| known == cells).unwrap_or(self.tables.len());
        self.tables.extend((number == self.tables.len()).then(|| cells.clone()));
        self.table_cell(number as u32, element.into(), offset)
    }

    fn table_cell(&mut self, table: u32, sort: Sort, offset: Term) -> Term {
        match self.as_integer(offset).and_then(|offset| self.tables[table as usize].get(offset as usize)) {
            Some(&cell) => self.constant(cell),
            None => self.plain(Head::Table(table), sort, &[offset]),
        }
    }

    pub fn text(&mut self, history: Term, text: &str) -> Term {
        let (before, text) = match self.head(history) {
            _ if text.is_empty() => return history,
            Head::Text(earlier) => (self.node(history).operands[0], format!("{earlier}{text}").into()),
            _ => (history, Arc::<str>::from(text)),
        };
        self.spend(text.len() as u64 / 32);
        self.plain(Head::Text(text), Sort::Opaque, &[before])
    }

    /// A term like `term`, with other operands.
    pub(super) fn rebuild(&mut self, term: Term, operands: &[Term]) -> Term {
        let node = self.node(term).clone();
        match node.head {
            _ if node.operands[..] == *operands => term,
            Head::Sum(values) => {
                let parts: Vec<_> = values[1..].iter().copied().zip(operands.iter().copied()).collect();
                self.combination(values[0], &parts)
            }
            Head::Product => operands[1..].iter().fold(operands[0], |product, &factor| self.multiply(product, factor)),
            Head::Op(op @ (Op::And | Op::Or | Op::Xor), ty) => self.bitwise(op, ty, operands),
            Head::Op(op, ty) => self.apply(op, ty, operands),
            Head::IsZero => self.is_zero(operands[0]),
            Head::Less { signed } => self.less(operands[0], operands[1], signed),
            Head::ProductFits { signed } => self.fits(Op::Mul, Scalar::integer(64, signed), operands[0], operands[1]),
            Head::And => self.and(operands),
            Head::Not => self.not(operands[0]),
            Head::Choice => self.choice(operands[0], operands[1], operands[2]),
            Head::Table(table) => self.table_cell(table, node.sort, operands[0]),
            Head::Text(text) => self.text(operands[0], &text),
            _ => self.intern(Node { operands: operands.into(), ..node }),
        }
    }
}
