//! Reads the bounds and tests of generated code into linear arithmetic. The limits of the model keep them from wrapping.
//!
//! A comparison is pushed through `min`, `max` and rounding where it can be, since an unknown for each would leave the
//! solver far more cases: `i < min(n, m >> 2)` is `i < n and 4i + 4 <= m`.

use super::question::{Point, Question};
use crate::base::semantics::Op;
use crate::ir::peg::{Graph, Node, Value};
use crate::logic::solver::{ENDLESS, FormulaId, Linear};
use crate::opt::polyhedral::generate::Trace;

/// A comparison is split into at most so many cases; past that its values become unknowns.
const MOST_CASES: u32 = 256;
const SYMBOL_DEPTH: u32 = 4;

/// Multiples of values of the generated code, and a linear form.
#[derive(Clone)]
pub struct Sum {
    pub values: Vec<(i128, Value)>,
    pub rest: Linear,
}

impl Sum {
    fn with(mut self, factor: i128, value: Value) -> Sum {
        match self.values.iter_mut().find(|term| term.1 == value) {
            Some(term) => term.0 += factor,
            None => self.values.push((factor, value)),
        }
        self
    }

    fn times(self, factor: i128) -> Sum {
        let values = self.values.into_iter().map(|(own, value)| (own * factor, value)).collect();
        Sum { values, rest: Linear::default().plus(factor, self.rest) }
    }

    /// Takes sums and multiples apart.
    fn flattened(self, trace: &Trace) -> Sum {
        let graph = &trace.function.graph;
        let (mut waiting, mut flat) = (self.values, Sum { values: Vec::new(), rest: self.rest });
        while let Some((factor, value)) = waiting.pop() {
            match operation(trace, value) {
                Some((Op::Add, a, b)) => waiting.extend([(factor, a), (factor, b)]),
                Some((Op::Sub, a, b)) => waiting.extend([(factor, a), (-factor, b)]),
                Some((Op::Mul, a, b)) if let Some(by) = graph.as_i64(b) => waiting.push((factor * i128::from(by), a)),
                _ => flat = flat.with(factor, value),
            }
        }
        flat.values.retain(|term| term.0 != 0);
        flat
    }
}

/// A binary operator that the generator has made. What a symbol is computed from is not its business.
fn operation(trace: &Trace, value: Value) -> Option<(Op, Value, Value)> {
    match trace.function.graph.node(value) {
        Node::Op(op, operands) if operands.len() == 2 && !trace.symbols.contains_key(&value) => {
            Some((*op, operands[0], operands[1]))
        }
        _ => None,
    }
}

/// Whether a value is a constant, or a short formula of symbols that cannot wrap.
fn is_made_of_symbols(trace: &Trace, value: Value) -> bool {
    fn within(trace: &Trace, value: Value, depth: u32) -> bool {
        match trace.function.graph.node(value) {
            Node::Const(_) => true,
            Node::Op(Op::Add | Op::Sub | Op::Min | Op::Max, operands) if depth > 0 => {
                operands.iter().all(|operand| trace.symbols.contains_key(operand) || within(trace, *operand, depth - 1))
            }
            _ => false,
        }
    }
    within(trace, value, SYMBOL_DEPTH)
}

/// The dividend and the divisor of `x >> c`, or of `(x - (x >> 63 & k - 1)) / k`. Both round down.
fn floor_division(trace: &Trace, value: Value) -> Option<(Value, i128)> {
    let graph: &Graph = &trace.function.graph;
    let with_constant = |value: Value| operation(trace, value).and_then(|(op, a, b)| Some((op, a, graph.as_i64(b)?)));
    match with_constant(value)? {
        (Op::Shr, dividend, count @ 0..63) => Some((dividend, 1 << count)),
        (Op::Div, biased, divisor @ 1..) => {
            let (Op::Sub, dividend, bias) = operation(trace, biased)? else { return None };
            let (Op::And, sign, mask) = with_constant(bias)? else { return None };
            (mask == divisor - 1 && with_constant(sign)? == (Op::Shr, dividend, 63))
                .then_some((dividend, divisor.into()))
        }
        _ => None,
    }
}

impl Question<'_> {
    /// That `sum >= 0` is `truth`.
    pub fn not_negative(&mut self, trace: &Trace, mut sum: Sum, point: Point, truth: bool) -> FormulaId {
        if !truth {
            sum = sum.times(-1);
            sum.rest.constant -= 1;
        }
        self.split(trace, sum, point, MOST_CASES)
    }

    /// `sum >= 0`, in at most so many cases.
    fn split(&mut self, trace: &Trace, sum: Sum, point: Point, cases: u32) -> FormulaId {
        let mut sum = sum.flattened(trace);
        for index in (0..sum.values.len()).filter(|_| cases > 1) {
            let (factor, value) = sum.values[index];
            let (arms, condition) = match (operation(trace, value), trace.function.graph.node(value)) {
                (Some((op @ (Op::Min | Op::Max), a, b)), _) => ([a, b], Err((op == Op::Min) == (factor > 0))),
                (_, &Node::Phi([condition, a, b])) if !trace.symbols.contains_key(&value) => ([a, b], Ok(condition)),
                _ => continue,
            };
            sum.values.swap_remove(index);
            let arms = arms.map(|arm| self.split(trace, sum.clone().with(factor, arm), point, cases / 2));
            return match condition {
                Err(needs_both) => self.join(arms.into(), needs_both),
                Ok(condition) => {
                    let cases = [(true, arms[0]), (false, arms[1])].map(|(truth, arm)| {
                        let parts = vec![self.condition(trace, condition, point, truth), arm];
                        self.all(parts)
                    });
                    self.any(cases.into())
                }
            };
        }
        let rounded = |&(factor, value): &(i128, Value)| floor_division(trace, value).filter(|_| factor.abs() == 1);
        if let Some((index, (dividend, divisor))) =
            sum.values.iter().enumerate().find_map(|(at, term)| Some((at, rounded(term)?)))
        {
            let (sign, _) = sum.values.swap_remove(index);
            let mut scaled = sum.times(divisor).with(sign, dividend);
            scaled.rest.constant += if sign < 0 { divisor - 1 } else { 0 };
            return self.split(trace, scaled, point, cases);
        }
        let form = sum
            .values
            .iter()
            .fold(sum.rest, |form, &(factor, value)| form.plus(factor, self.value(trace, value, point)));
        self.ordered(&0.into(), 0, &form, true)
    }

    fn define(&mut self, formula: FormulaId) {
        self.problem.required.push(formula);
    }

    fn choice(&mut self, [holds, fails]: [FormulaId; 2], then: Linear, otherwise: Linear) -> Linear {
        let result = Linear::from(self.problem.bounds.push(ENDLESS));
        let cases = [(holds, then), (fails, otherwise)].map(|(condition, arm)| {
            let parts = vec![condition, self.equal(&[[result.clone(), arm]], true)];
            self.all(parts)
        });
        let either = self.any(cases.into());
        self.define(either);
        result
    }

    fn floor(&mut self, dividend: &Linear, divisor: i128) -> Linear {
        let quotient = Linear::from(self.problem.bounds.push(ENDLESS));
        let whole = Linear::default().plus(divisor, quotient.clone());
        let parts = vec![self.ordered(&whole, 0, dividend, true), self.ordered(dividend, 1 - divisor, &whole, true)];
        let both = self.all(parts);
        self.define(both);
        quotient
    }

    /// An integer of the generated code.
    pub fn value(&mut self, trace: &Trace, value: Value, point: Point) -> Linear {
        if let Some(known) = self.values.get(&(point, value)) {
            return known.clone();
        }
        let symbols: Vec<Linear> =
            trace.symbols.get(&value).into_iter().flatten().map(|&symbol| self.var(symbol, 0)).collect();
        // A bound that the generator computes, such as `min(n, 1)`, may happen to be a symbol too.
        let result = if symbols.is_empty() || is_made_of_symbols(trace, value) {
            self.computed(trace, value, point)
        } else {
            symbols.first().cloned()
        };
        self.is_void |= result.is_none();
        let result = result.unwrap_or_default();
        let same = self.equal(&symbols.into_iter().map(|symbol| [symbol, result.clone()]).collect::<Vec<_>>(), true);
        self.define(same);
        self.values.insert((point, value), result.clone());
        result
    }

    fn computed(&mut self, trace: &Trace, value: Value, point: Point) -> Option<Linear> {
        if let Some((dividend, divisor)) = floor_division(trace, value) {
            let dividend = self.value(trace, dividend, point);
            return Some(self.floor(&dividend, divisor));
        }
        let graph = &trace.function.graph;
        let (op, operands) = match *graph.node(value) {
            Node::Const(constant) => return Some(constant.to_integer().into()),
            Node::Counter(id) => return Some(self.var(*self.counters.get(&id)?, point)),
            Node::Phi([condition, then, otherwise]) => {
                let cases = [true, false].map(|truth| self.condition(trace, condition, point, truth));
                let (then, otherwise) = (self.value(trace, then, point), self.value(trace, otherwise, point));
                return Some(self.choice(cases, then, otherwise));
            }
            Node::Op(op, ref operands) if operands.len() == 2 => (op, operands),
            _ => return None,
        };
        let (a, b) = (self.value(trace, operands[0], point), self.value(trace, operands[1], point));
        Some(match (op, graph.as_i64(operands[1]).map(i128::from)) {
            (Op::Add, _) => a.plus(1, b),
            (Op::Sub, _) => a.plus(-1, b),
            (Op::Mul, Some(factor)) => Linear::default().plus(factor, a),
            (Op::Min | Op::Max, _) => {
                let cases = [op == Op::Min, op == Op::Max].map(|truth| self.ordered(&a, 0, &b, truth));
                self.choice(cases, a, b)
            }
            (Op::Shr, Some(63)) => {
                let negative = [true, false].map(|truth| self.ordered(&a, 1, &0.into(), truth));
                self.choice(negative, (-1).into(), 0.into())
            }
            (Op::Div, Some(divisor @ 1..)) => {
                let negative = [true, false].map(|truth| self.ordered(&a, 1, &0.into(), truth));
                let (down, up) = (self.floor(&a, divisor), self.floor(&a.plus(1, divisor - 1), divisor));
                self.choice(negative, up, down)
            }
            (Op::And, Some(mask)) if matches!(graph.node(operands[0]), Node::Op(Op::Shr, by) if graph.as_i64(by[1]) == Some(63)) => {
                Linear::default().plus(-mask, a)
            }
            (Op::And, Some(mask @ ..0)) if (-mask).count_ones() == 1 => {
                Linear::default().plus(-mask, self.floor(&a, -mask))
            }
            (Op::And, Some(mask @ 0..)) if (mask + 1).count_ones() == 1 => {
                let quotient = self.floor(&a, mask + 1);
                a.plus(-mask - 1, quotient)
            }
            _ => return None,
        })
    }

    pub fn condition(&mut self, trace: &Trace, value: Value, point: Point, truth: bool) -> FormulaId {
        match trace.function.graph.node(value) {
            Node::Const(constant) => self.join(Vec::new(), constant.is_true() == truth),
            Node::Op(Op::Not, operands) => self.condition(trace, operands[0], point, !truth),
            Node::Op(op @ (Op::And | Op::Or), operands) => {
                let parts = operands.iter().map(|&part| self.condition(trace, part, point, truth)).collect();
                self.join(parts, truth == (*op == Op::And))
            }
            Node::Op(op @ (Op::Lt | Op::Le), sides) => {
                let rest = Linear::from(-i128::from(*op == Op::Lt));
                self.not_negative(trace, Sum { values: vec![(-1, sides[0]), (1, sides[1])], rest }, point, truth)
            }
            _ => {
                self.is_void = true;
                self.all(Vec::new())
            }
        }
    }
}
