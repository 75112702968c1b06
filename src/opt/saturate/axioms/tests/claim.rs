//! An axiom at given types as a closed statement about plain operators.
//!
//! Where an axiom computes with its constant in Rust, as for a magic multiplier, there is a claim for each constant
//! and each precision. A θ is read as a φ on "this is the first iteration", which is exact since all else is invariant.

use fastrand::Rng;

use crate::analysis::interval::Interval;
use crate::base::semantics::{Constant, Op, Scalar};
use crate::opt::saturate::axioms::helpers::{Bindings, Helper, Known, Shape, number};
use crate::opt::saturate::axioms::pattern::{Axiom, Head, Pattern, Sort, TypeName};

#[derive(Clone)]
pub enum Formula {
    Variable(usize, Scalar),
    Constant(Constant),
    Op(Op, Vec<Formula>),
    Choice(Box<[Formula; 3]>),
    /// The integer lies in the interval.
    Within(Box<Formula>, Interval),
}

pub struct Claim {
    pub title: String,
    pub variables: Vec<Scalar>,
    pub premises: Vec<Formula>,
    pub sides: [Formula; 2],
    /// Where a quotient by the claim's constant is about to step, at the ends of the variable's range.
    pub critical: Vec<Constant>,
    is_instance: bool,
}

impl Formula {
    pub fn ty(&self) -> Scalar {
        match self {
            Formula::Variable(_, ty) => *ty,
            Formula::Constant(constant) => constant.ty(),
            Formula::Op(op, operands) => op.result(operands[0].ty()),
            Formula::Choice(parts) => parts[1].ty(),
            Formula::Within(..) => Scalar::Bool,
        }
    }

    fn value(&self, values: &[Constant]) -> Constant {
        match self {
            Formula::Variable(index, _) => values[*index],
            Formula::Constant(constant) => *constant,
            Formula::Op(op, operands) => match &operands[..] {
                [a, b] => op.apply(&[a.value(values), b.value(values)]),
                _ => op.apply(&[operands[0].value(values)]),
            },
            Formula::Choice(parts) => parts[if parts[0].value(values).is_true() { 1 } else { 2 }].value(values),
            Formula::Within(inner, range) => (range.lo..=range.hi).contains(&inner.value(values).to_integer()).into(),
        }
    }

    fn has_floats(&self) -> bool {
        match self {
            Formula::Op(_, operands) => self.ty().is_float() || operands.iter().any(Formula::has_floats),
            Formula::Choice(parts) => parts.iter().any(Formula::has_floats),
            _ => self.ty().is_float(),
        }
    }
}

impl Claim {
    pub fn holds_at(&self, values: &[Constant]) -> bool {
        let is_nan = |value: Constant| value.ty().is_float() && value.to_float().is_nan();
        self.premises.iter().any(|premise| !premise.value(values).is_true()) || {
            let (left, right) = (self.sides[0].value(values), self.sides[1].value(values));
            left == right || is_nan(left) && is_nan(right)
        }
    }

    pub fn is_narrow(&self) -> bool {
        self.variables.iter().all(|ty| ty.bits() == 8)
    }

    pub fn is_exhausted(&self) -> bool {
        self.variables.len() <= 1 && self.is_narrow()
    }

    pub fn has_floats(&self) -> bool {
        self.sides.iter().any(Formula::has_floats)
    }

    pub fn is_for_z3(&self) -> bool {
        !self.is_exhausted() && !self.has_floats() && !self.is_instance
    }
}

/// The ends of a type, small numbers, powers of two with their neighbours, and some random values.
pub fn edges(ty: Scalar, rng: &mut Rng) -> Vec<Constant> {
    let mut all: Vec<Constant> = (0..4).map(|_| Constant::from_bits(ty, rng.u64(..) >> rng.u32(..64))).collect();
    all.extend([0, 1, -1, 2, -2, 3, -3, 5, 7, 8].map(|value| number(ty, value)));
    if ty.is_float() {
        let special = [-0.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.1, 0.25, 3e38, 1.7e308, 1e-44, 5e-324];
        all.extend(special.map(|value| Constant::float(ty, value)));
    } else {
        let (width, (least, most), power) = (i128::from(ty.bits()), ty.limits(), 1 << rng.u32(..ty.bits()));
        let values = [least, least + 1, most, most - 1, most / 2, most / 2 + 1, width - 1, width, power, power - 1];
        all.extend(values.map(|value| Constant::integer(ty, value)));
    }
    all
}

/// Each way to give `T`, `U` and `V` types.
pub fn typings(axiom: &Axiom) -> Vec<[Scalar; 3]> {
    let choices = |index: usize| {
        let is_cast = |part: &Pattern| matches!(part.head, Head::Cast(TypeName::Variable(own)) if own == index);
        let count = if axiom.left.any(&is_cast) { 10 } else { 1 };
        Scalar::ALL.into_iter().take(count)
    };
    let firsts = Scalar::ALL.into_iter().filter(|&ty| (axiom.domain)(ty));
    firsts.flat_map(|t| choices(1).flat_map(move |u| choices(2).map(move |v| [t, u, v]))).collect()
}

pub fn claims(axiom: &Axiom, rng: &mut Rng) -> Vec<Claim> {
    let uses = |test: fn(Helper) -> bool| {
        let is_helper = |part: &Pattern| matches!(part.head, Head::Helper(helper) if test(helper));
        axiom.condition.iter().chain([&axiom.right]).any(|part| part.any(&is_helper))
    };
    let (computes, is_sized) = (uses(|h| matches!(h, Helper::Compute(_))), uses(|h| matches!(h, Helper::Precision)));
    let mut all = Vec::new();
    for types in typings(axiom) {
        let (ty, width) = (types[0], types[0].bits());
        let constants: Vec<Option<Constant>> = match width {
            _ if !computes => vec![None],
            8 => (0..256).map(|bits| Some(Constant::from_bits(ty, bits))).collect(),
            _ => {
                let usual = [6, 10, 14, 15, 25, 27, 45, 199, 641, 1000].map(|value| number(ty, value));
                edges(ty, rng).into_iter().chain(usual).map(Some).collect()
            }
        };
        let precisions = match width {
            _ if !is_sized => vec![width],
            8 => (0..=8).collect(),
            _ => vec![width / 2 - 1, width / 2, rng.u32(..width), width - 1, width],
        };
        for (&constant, &precision) in constants.iter().flat_map(|c| precisions.iter().map(move |p| (c, p))) {
            all.extend(Instance { axiom, types, constant, precision, variables: Vec::new(), sized: None }.claim());
        }
    }
    assert!(!all.is_empty(), "`{}` claims nothing", axiom.reason.name);
    all
}

struct Instance<'a> {
    axiom: &'a Axiom,
    types: [Scalar; 3],
    constant: Option<Constant>,
    precision: u32,
    /// The axiom's own number for each variable that is left, and its type.
    variables: Vec<(usize, Scalar)>,
    /// What `precision` was asked about.
    sized: Option<Formula>,
}

impl Bindings for Instance<'_> {
    fn variable(&self, index: usize) -> Known {
        let ty = match (self.axiom.variables[index], self.constant) {
            (Sort::Constant, Some(constant)) => return constant.into(),
            (Sort::Typed(ty), _) => ty,
            _ => self.types[0],
        };
        Known::within(ty, Interval::full(ty))
    }

    fn type_variable(&self, index: usize) -> Scalar {
        self.types[index]
    }

    fn has_shape(&self, _: Shape, _: usize) -> bool {
        true
    }
}

impl Instance<'_> {
    fn claim(mut self) -> Option<Claim> {
        let axiom = self.axiom;
        assert!(self.constant.is_none() || axiom.variables.iter().filter(|&&sort| sort == Sort::Constant).count() == 1);
        let mut premises = Vec::new();
        if let Some(condition) = &axiom.condition {
            self.premises(condition, &mut premises)?;
        }
        let sides = [self.formula(&axiom.left)?, self.formula(&axiom.right)?];
        assert_eq!(sides[0].ty(), sides[1].ty(), "the sides of `{}`", axiom.reason.name);
        let (least, most) = self.types[0].limits();
        let most = most.min((1 << self.precision) - 1);
        premises.extend(self.sized.take().map(|sized| Formula::Within(sized.into(), Interval::new(0, most))));
        let divisor = self.constant.filter(|c| c.ty().is_integer() && c.is_true()).map(Constant::to_integer);
        let multiples = divisor.into_iter().flat_map(|c| [c, least / c * c, most / c * c, most, (most / c - 1) * c]);
        let critical = multiples.flat_map(|at| [-1, 0, 1].map(|step| Constant::integer(self.types[0], at + step)));
        Some(Claim {
            title: format!("`{}` on {:?} with {:?}", axiom.reason.name, self.types, self.constant),
            variables: self.variables.iter().map(|&(_, ty)| ty).collect(),
            premises,
            sides,
            critical: critical.collect(),
            is_instance: self.constant.is_some(),
        })
    }

    /// Leaves out the questions about shape, so the axiom must hold whatever their answers are.
    fn premises(&mut self, condition: &Pattern, found: &mut Vec<Formula>) -> Option<()> {
        if let Head::Op(Op::And) = condition.head {
            return condition.operands.iter().try_for_each(|part| self.premises(part, found));
        }
        if !condition.any(&|part| matches!(part.head, Head::Helper(Helper::Shape(_)))) {
            match self.formula(condition)? {
                Formula::Constant(truth) => truth.is_true().then_some(())?,
                premise => found.push(premise),
            }
        }
        Some(())
    }

    fn free(&mut self, index: usize, ty: Scalar) -> Formula {
        if !self.variables.contains(&(index, ty)) {
            self.variables.push((index, ty));
        }
        Formula::Variable(self.variables.iter().position(|&(own, _)| own == index).unwrap(), ty)
    }

    /// `None` where a helper has no answer, so that the axiom does not apply.
    fn formula(&mut self, pattern: &Pattern) -> Option<Formula> {
        let mut operands: Vec<Formula> =
            pattern.operands.iter().map(|part| self.formula(part)).collect::<Option<_>>()?;
        let constant = |formula: &Formula| if let Formula::Constant(value) = formula { Some(*value) } else { None };
        let constants: Option<Vec<Constant>> = operands.iter().map(constant).collect();
        let count = |count: u32| Formula::Constant(number(self.types[0], count.into()));
        let op = match pattern.head {
            Head::Op(op) => op,
            Head::Cast(name) => Op::Cast(self.resolve(name)),
            Head::Variable(index) => {
                let known = self.variable(index);
                return Some(known.constant.map_or_else(|| self.free(index, known.ty), Formula::Constant));
            }
            Head::Number(_) | Head::Constant(_) => return self.evaluate(pattern)?.constant.map(Formula::Constant),
            Head::Phi | Head::Theta => {
                if operands.len() == 2 {
                    operands.insert(0, self.free(usize::MAX, Scalar::Bool));
                }
                return Some(Formula::Choice(operands.into_boxed_slice().try_into().ok()?));
            }
            Head::Helper(Helper::Bits) => return Some(count(operands[0].ty().bits())),
            Head::Helper(Helper::Precision) => {
                self.sized = operands.pop();
                return Some(count(self.precision));
            }
            Head::Helper(Helper::Exact) => {
                let (before, after) = (self.formula(&pattern.operands[0].operands[0])?, operands[0].ty());
                let is_integer = !before.ty().is_float() && !after.is_float();
                return is_integer.then(|| Formula::Within(before.into(), Interval::full(after)));
            }
            Head::Helper(Helper::Compute(function)) => return function(&constants.unwrap()).map(Formula::Constant),
            Head::Helper(Helper::Shape(_)) | Head::Call(..) => unreachable!("{:?} has no value", pattern.head),
        };
        let ty = operands[0].ty();
        let is_typed = op.accepts(ty) && operands.iter().all(|operand| operand.ty() == ty);
        assert!(is_typed, "`{}` misuses {op:?} on {ty}", self.axiom.reason.name);
        Some(constants.map_or(Formula::Op(op, operands), |constants| Formula::Constant(op.apply(&constants))))
    }
}
