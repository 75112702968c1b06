//! A question about instances of statements, as a formula of linear arithmetic.

use rustc_hash::FxHashMap;

use super::Case;
use crate::analysis::affine::{Affine, Var};
use crate::base::semantics::Op;
use crate::config::effort;
use crate::ir::peg::{LoopId, Node, Value};
use crate::logic::solver::{Answer, ENDLESS, Formula, FormulaId, Linear, Problem, Unknown};
use crate::opt::polyhedral::generate::Trace;
use crate::opt::polyhedral::model::{Model, Site};

/// Names one set of values of the loop variables. Symbols are the same in all.
pub type Point = u8;

/// Whether vectors, jamming and threads may change the order of a loop's iterations.
#[derive(Clone, Copy, PartialEq)]
pub enum Groups {
    Heeded,
    Ignored,
}

pub struct Question<'q> {
    model: &'q Model<'q>,
    problem: Problem,
    unknowns: FxHashMap<(Point, Var), Unknown>,
    values: FxHashMap<(Point, Value), Linear>,
    /// The variable that each generated loop runs through.
    pub counters: FxHashMap<LoopId, Var>,
    /// Something in it is not affine, so it has no answer.
    is_void: bool,
}

impl<'q> Question<'q> {
    pub fn new(case: &'q Case) -> Question<'q> {
        let (problem, unknowns, values, counters) = Default::default();
        Question { model: &case.evidence.region.model, problem, unknowns, values, counters, is_void: false }
    }

    /// True only where no integers meet all of these.
    pub fn refutes(mut self, formulas: &[FormulaId]) -> bool {
        self.problem.required.extend(formulas);
        let mut work = effort::PLAN_PROOF_WORK;
        !self.is_void && matches!(self.problem.solve(&mut work), Answer::Impossible)
    }

    pub fn all(&mut self, parts: Vec<FormulaId>) -> FormulaId {
        self.problem.formulas.push(Formula::All(parts))
    }

    pub fn any(&mut self, cases: Vec<FormulaId>) -> FormulaId {
        self.problem.formulas.push(Formula::Any(cases))
    }

    /// All the parts where `truth` is wanted; else each part is a denial already, and one is enough.
    pub fn join(&mut self, parts: Vec<FormulaId>, truth: bool) -> FormulaId {
        if truth { self.all(parts) } else { self.any(parts) }
    }

    /// `a + gap <= b` is `truth`.
    pub fn ordered(&mut self, a: &Linear, gap: i128, b: &Linear, truth: bool) -> FormulaId {
        let slack = b.clone().plus(-1, a.clone()).plus(-1, gap);
        self.problem.formulas.push(Formula::NotNegative(if truth { slack } else { Linear::from(-1).plus(-1, slack) }))
    }

    /// That each pair is equal is `truth`.
    pub fn equal(&mut self, pairs: &[[Linear; 2]], truth: bool) -> FormulaId {
        let mut parts = Vec::new();
        for [a, b] in pairs {
            match truth {
                true => parts.push(self.problem.formulas.push(Formula::Zero(a.clone().plus(-1, b.clone())))),
                false => parts.extend([self.ordered(a, 1, b, true), self.ordered(b, 1, a, true)]),
            }
        }
        self.join(parts, truth)
    }

    pub fn var(&mut self, var: Var, point: Point) -> Linear {
        let point = if self.model.is_symbol(var) { 0 } else { point };
        (*self.unknowns.entry((point, var)).or_insert_with(|| self.problem.bounds.push(ENDLESS))).into()
    }

    pub fn form(&mut self, form: &Affine, point: Point) -> Linear {
        self.is_void |= form.overflowed();
        let constant = Linear::from(i128::from(form.constant()));
        form.terms().iter().fold(constant, |sum, &(var, factor)| sum.plus(factor.into(), self.var(var, point)))
    }

    pub fn pairs<'f>(
        &mut self,
        forms: impl IntoIterator<Item = (&'f Affine, &'f Affine)>,
        [x, y]: [Point; 2],
    ) -> Vec<[Linear; 2]> {
        forms.into_iter().map(|(a, b)| [self.form(a, x), self.form(b, y)]).collect()
    }

    /// The variables of a site's first `depth` loops, at two points.
    pub fn counters(&mut self, site: &Site, depth: usize, points: [Point; 2]) -> Vec<[Linear; 2]> {
        site.loops[..depth].iter().map(|nest| points.map(|point| self.var(nest.var, point))).collect()
    }

    /// These variables have the same values at two points.
    pub fn agree(&mut self, vars: &[Var], points: [Point; 2]) -> FormulaId {
        let pairs: Vec<_> = vars.iter().map(|&var| points.map(|point| self.var(var, point))).collect();
        self.equal(&pairs, true)
    }

    pub fn inside(&mut self, domain: &[Affine], point: Point, truth: bool) -> FormulaId {
        let holds = |constraint| {
            let form = self.form(constraint, point);
            self.ordered(&0.into(), 0, &form, truth)
        };
        let parts = domain.iter().map(holds).collect();
        self.join(parts, truth)
    }

    /// The first of each pair comes earlier, in lexicographic order.
    pub fn earlier(&mut self, pairs: &[[Linear; 2]]) -> FormulaId {
        let never = self.any(Vec::new());
        pairs.iter().rev().fold(never, |later, pair| self.decides(pair, Some(0), later))
    }

    /// The first of the pair is less, or is at most `slack` greater while `later` holds.
    fn decides(&mut self, [a, b]: &[Linear; 2], slack: Option<i128>, later: FormulaId) -> FormulaId {
        let mut tied = vec![later, self.ordered(b, 0, a, true)];
        tied.extend(slack.map(|slack| self.ordered(a, -slack, b, true)));
        let cases = vec![self.ordered(a, 1, b, true), self.all(tied)];
        self.any(cases)
    }

    /// The instance of one site of the plan may run before that of another.
    pub fn may_precede(&mut self, case: &Case, sites: [usize; 2], points: [Point; 2], groups: Groups) -> FormulaId {
        let [first, second] = sites.map(|site| &case.sites[site]);
        let mut order = self.join(Vec::new(), sites[0] < sites[1]);
        for (pair, nest) in self.counters(first, first.common(second), points).iter().zip(&first.loops).rev() {
            let group = if groups == Groups::Heeded { nest.group() } else { 1 };
            order = self.decides(pair, Some(i128::from(group) - 1), order);
            if nest.parallel && groups == Groups::Heeded {
                let cases = vec![order, self.ordered(&pair[1], i128::from(group), &pair[0], true)];
                order = self.any(cases);
            }
        }
        order
    }

    /// That the two instances are in different iterations of a parallel loop, in one run of it.
    pub fn may_race(&mut self, case: &Case, sites: [usize; 2], points: [Point; 2]) -> FormulaId {
        let [first, second] = sites.map(|site| &case.sites[site]);
        let counters = self.counters(first, first.common(second), points);
        let Some(depth) = first.loops[..counters.len()].iter().position(|nest| nest.parallel) else {
            return self.any(Vec::new());
        };
        let parts = vec![self.equal(&counters[..depth], true), self.equal(&counters[depth..=depth], false)];
        self.all(parts)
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

    /// An integer of the generated code. The limits of the model keep it from wrapping.
    pub fn value(&mut self, trace: &Trace, value: Value, point: Point) -> Linear {
        if let Some(known) = self.values.get(&(point, value)) {
            return known.clone();
        }
        let computed = self.computed(trace, value, point);
        let symbols: Vec<Linear> =
            trace.symbols.get(&value).into_iter().flatten().map(|&symbol| self.var(symbol, 0)).collect();
        let is_constant = trace.function.graph.as_constant(value).is_some();
        let result = symbols.first().cloned().filter(|_| !is_constant).or(computed);
        self.is_void |= result.is_none();
        let result = result.unwrap_or_default();
        let same = self.equal(&symbols.into_iter().map(|symbol| [symbol, result.clone()]).collect::<Vec<_>>(), true);
        self.define(same);
        self.values.insert((point, value), result.clone());
        result
    }

    fn computed(&mut self, trace: &Trace, value: Value, point: Point) -> Option<Linear> {
        let graph = &trace.function.graph;
        let (op, operands) = match *graph.node(value) {
            Node::Const(constant) => return Some(constant.to_integer().into()),
            _ if trace.symbols.contains_key(&value) => return None,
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
        let sign = |this: &mut Self, of: &Linear| [true, false].map(|truth| this.ordered(of, 1, &0.into(), truth));
        Some(match (op, graph.as_i64(operands[1]).map(i128::from)) {
            (Op::Add, _) => a.plus(1, b),
            (Op::Sub, _) => a.plus(-1, b),
            (Op::Mul, Some(factor)) => Linear::default().plus(factor, a),
            (Op::Min | Op::Max, _) => {
                let cases = [op == Op::Min, op == Op::Max].map(|truth| self.ordered(&a, 0, &b, truth));
                self.choice(cases, a, b)
            }
            (Op::Shr, Some(63)) => {
                let negative = sign(self, &a);
                self.choice(negative, (-1).into(), 0.into())
            }
            (Op::Shr, Some(count @ 0..63)) => self.floor(&a, 1 << count),
            (Op::Div, Some(divisor @ 1..)) => {
                let (negative, down) = (sign(self, &a), self.floor(&a, divisor));
                let up = self.floor(&a.plus(1, divisor - 1), divisor);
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
                let (a, b) = (self.value(trace, sides[0], point), self.value(trace, sides[1], point));
                self.ordered(&a, (*op == Op::Lt).into(), &b, truth)
            }
            _ => {
                self.is_void = true;
                self.all(Vec::new())
            }
        }
    }
}
