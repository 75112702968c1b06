//! Finds a bound size whose own array the caller has left out, from the sizes of the others.
//!
//! In `fn steps(x: [n + 1]f64, out: mut [n]f64)`, `out` binds `n`, and without `out` the length of `x` gives it.

use rustc_hash::FxHashMap;

use crate::base::semantics::{Constant, Op};
use crate::ir::tree::{Expr, ExprKind, Function, Param, SizeRule, VarId};

type Known = FxHashMap<VarId, i64>;

/// The sizes of a signature, as equations.
pub struct Equations {
    /// For each dimension of each array, its rule and what the dimension has beyond a size that it binds.
    rules: Vec<(SizeRule, i64)>,
    scalars: Vec<VarId>,
}

impl Equations {
    pub fn new(function: &Function) -> Equations {
        let scalar = |param: &Param| if let Param::Scalar(variable) = *param { Some(variable) } else { None };
        Equations {
            rules: function.sizes.iter().map(|size| (size.rule.clone(), size.excess)).collect(),
            scalars: function.params.iter().filter_map(scalar).collect(),
        }
    }

    /// The bound sizes, in order. Where the dimensions allow no solution the result is a near one, which fails the
    /// check of the shapes.
    pub fn solve(&self, scalars: &[Constant], dimensions: &[Option<i64>]) -> Vec<Option<i64>> {
        let integers = self.scalars.iter().zip(scalars).filter(|(_, value)| value.ty().is_integer());
        let mut known: Known = integers.map(|(&variable, value)| (variable, value.to_integer() as i64)).collect();
        let given = || self.rules.iter().zip(dimensions).filter_map(|(rule, &dimension)| Some((rule, dimension?)));
        for ((rule, excess), dimension) in given() {
            if let SizeRule::Binds(variable) = rule {
                known.insert(*variable, dimension - excess);
            }
        }
        while let Some((variable, value)) = given().find_map(|((rule, _), dimension)| match rule {
            SizeRule::Equals(size) => invert(size, dimension, &known),
            SizeRule::Binds(_) => None,
        }) {
            known.insert(variable, value);
        }
        let bound = |(rule, _): &(SizeRule, i64)| match rule {
            SizeRule::Binds(variable) => Some(known.get(variable).copied()),
            SizeRule::Equals(_) => None,
        };
        self.rules.iter().filter_map(bound).collect()
    }
}

fn evaluate(expr: &Expr, known: &Known) -> Option<i64> {
    match &expr.kind {
        ExprKind::Constant(value) if expr.ty.is_integer() => Some(value.to_integer() as i64),
        ExprKind::Variable(variable) => known.get(variable).copied(),
        ExprKind::Op(Op::Cast(_), operands, _) => evaluate(&operands[0], known),
        ExprKind::Op(op @ (Op::Add | Op::Sub | Op::Mul | Op::Div), operands, _) => {
            let (a, b) = (evaluate(&operands[0], known)?, evaluate(&operands[1], known)?);
            match op {
                Op::Add => a.checked_add(b),
                Op::Sub => a.checked_sub(b),
                Op::Mul => a.checked_mul(b),
                _ => a.checked_div(b),
            }
        }
        _ => None,
    }
}

/// The one unknown of `expr`, with the value for which `expr` is `target`.
fn invert(expr: &Expr, target: i64, known: &Known) -> Option<(VarId, i64)> {
    let (op, a, b) = match &expr.kind {
        ExprKind::Variable(variable) if !known.contains_key(variable) => return Some((*variable, target)),
        ExprKind::Op(op @ (Op::Add | Op::Sub | Op::Mul), operands, _) => (op, &operands[0], &operands[1]),
        _ => return None,
    };
    match (op, evaluate(a, known), evaluate(b, known)) {
        (Op::Add, None, Some(b)) => invert(a, target.checked_sub(b)?, known),
        (Op::Add, Some(a), None) => invert(b, target.checked_sub(a)?, known),
        (Op::Sub, None, Some(b)) => invert(a, target.checked_add(b)?, known),
        (Op::Sub, Some(a), None) => invert(b, a.checked_sub(target)?, known),
        (Op::Mul, None, Some(b)) => invert(a, target.checked_div(b)?, known),
        (Op::Mul, Some(a), None) => invert(b, target.checked_div(a)?, known),
        _ => None,
    }
}
