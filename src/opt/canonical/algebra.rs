//! Integer values as polynomials.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::analysis::affine::Affine;
use crate::base::semantics::{Op, Scalar};
use crate::ir::peg::{Graph, Node, Value};

/// An atom may have any integer type, and stands for the number that it holds.
pub type Polynomial = crate::analysis::polynomial::Polynomial<Value>;

pub fn number(value: i64) -> Polynomial {
    Polynomial::constant(Scalar::I64.into(), value)
}

pub fn atom(value: Value) -> Polynomial {
    Polynomial::atom(Scalar::I64.into(), value)
}

pub fn from_affine(form: &Affine) -> Polynomial {
    let terms = form.terms().iter().map(|&(var, factor)| ([var.value()][..].into(), factor));
    Polynomial::new(Scalar::I64.into(), terms.chain([(Default::default(), form.constant())]))
}

pub fn to_affine(polynomial: &Polynomial) -> Option<Affine> {
    let add = |sum: Affine, (factors, value): &(smallvec::SmallVec<[Value; 4]>, i64)| match factors[..] {
        [] => Some(sum + *value),
        [only] => Some(sum.plus(*value, &crate::analysis::affine::Var::from(only).into())),
        _ => None,
    };
    polynomial.terms.iter().try_fold(Affine::default(), add).filter(|form| !form.overflowed())
}

/// The same modulo the width of a type, with the coefficients that are nearest to 0.
pub fn reduced(polynomial: &Polynomial, ty: Scalar) -> Polynomial {
    Polynomial { ty: polynomial.ty, ..Polynomial::new(ty.into(), polynomial.terms.iter().cloned()) }
}

/// `factor` and `rest` such that it is `factor * variable + rest`, where the variable stands in neither.
pub fn linear_in(polynomial: &Polynomial, variable: Value) -> Option<(Polynomial, Polynomial)> {
    let (with, rest) = polynomial.split(|factors| factors.contains(&variable));
    let factor = with.without(variable);
    let is_linear = factor.atoms().all(|atom| atom != variable);
    is_linear.then_some((factor, rest))
}

/// The quotient, where the division leaves nothing.
pub fn quotient(dividend: &Polynomial, divisor: &Polynomial) -> Option<Polynomial> {
    let order = |term: &&(smallvec::SmallVec<[Value; 4]>, i64)| (term.0.len(), term.0.clone());
    let (factors, coefficient) = divisor.terms.iter().max_by_key(order)?;
    let (mut rest, mut quotient) = (dividend.clone(), number(0));
    for _ in 0..crate::config::effort::POLYNOMIAL_TERMS {
        let Some((mut leading, value)) = rest.terms.iter().max_by_key(order).cloned() else { return Some(quotient) };
        for factor in factors {
            leading.remove(leading.iter().position(|own| own == factor)?);
        }
        let times = (value.checked_rem(*coefficient)? == 0).then(|| value / coefficient)?;
        let part = Polynomial::new(rest.ty, [(leading, times)]);
        (rest, quotient) = (rest.minus(&part.times(divisor)?)?, quotient.plus(&part)?);
    }
    None
}

/// The small negative number that an addend of an unsigned type stands for.
pub fn decrement(graph: &Graph, addend: Value) -> Option<i64> {
    let constant = graph.as_constant(addend)?;
    Some((constant.bits() | !constant.ty().mask()) as i64).filter(|less| (-16..0).contains(less))
}

pub struct Reader<'a> {
    graph: &'a Graph,
    known: RefCell<FxHashMap<Value, Polynomial>>,
}

impl<'a> Reader<'a> {
    pub fn new(graph: &'a Graph) -> Reader<'a> {
        Reader { graph, known: RefCell::default() }
    }

    /// A polynomial that is congruent to the value, modulo the width of its type.
    pub fn read(&self, value: Value) -> Polynomial {
        if let Some(known) = self.known.borrow().get(&value) {
            return known.clone();
        }
        let polynomial = self.expand(value).unwrap_or_else(|| atom(value));
        self.known.borrow_mut().insert(value, polynomial.clone());
        polynomial
    }

    fn expand(&self, value: Value) -> Option<Polynomial> {
        let ty = Some(self.graph.ty(value).element).filter(|ty| ty.is_integer())?;
        let (op, operands) = match self.graph.node(value) {
            Node::Const(constant) => return Some(number(constant.to_integer() as i64)),
            Node::Op(op, operands) => (*op, operands),
            _ => return None,
        };
        let (from, operand) = (self.graph.ty(operands[0]).element, |index: usize| self.read(operands[index]));
        match op {
            Op::Add if let Some(less) = decrement(self.graph, operands[1]) => operand(0).plus(&number(less)),
            Op::Add => operand(0).plus(&operand(1)),
            Op::Sub => operand(0).minus(&operand(1)),
            Op::Mul => operand(0).times(&operand(1)),
            Op::Neg => Some(operand(0).scaled(-1)),
            Op::Shl => {
                Some(operand(0).scaled(1 << (self.graph.as_constant(operands[1])?.bits() % u64::from(ty.bits()))))
            }
            Op::Cast(_) if from.is_integer() => {
                Some(if from.bits() < ty.bits() { atom(operands[0]) } else { operand(0) })
            }
            _ => None,
        }
    }
}
