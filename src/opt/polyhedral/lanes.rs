//! Which terms of a statement are computed as vectors, and which lane by lane. The cost model and the generator agree
//! by both asking here.

use super::model::{Access, LaneOrder, Statement, Term};
use crate::analysis::affine::Var;
use crate::base::semantics::{Op, Scalar};
use crate::config::options::Options;
use crate::opt::vectors::{Operand, instructions};

/// Up to this many operations are cheaper to repeat for each lane than to take out of a vector.
const LIGHT: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// All lanes have one value.
    Uniform,
    Lanes,
    /// In the form that its user needs.
    Either,
    Vector,
}

/// `is_vector` picks the cells that are at hand as vectors.
pub fn ways(
    statement: &Statement,
    order: LaneOrder,
    var: Var,
    options: &Options,
    is_vector: impl Fn(&Access) -> bool,
) -> Vec<Way> {
    let in_turn = (order == LaneOrder::InTurn).then(|| statement.recurrent());
    let (mut ways, mut varying, mut weights) = (Vec::new(), Vec::new(), Vec::<u32>::new());
    for (index, (term, _)) in statement.terms.iter().enumerate() {
        let operands = term.operands(&statement.reads);
        let weight = operands.iter().fold(0u32, |sum, &operand| sum.saturating_add(weights[operand]));
        let (way, weight) = match term {
            _ if in_turn.as_ref().is_some_and(|recurrent| recurrent[index]) => (Way::Lanes, 0),
            Term::Form(form) if statement.forms[*form].has(var) => (Way::Either, 0),
            Term::Read(read) => match statement.reads[*read].stride_given(var, &varying) {
                _ if is_vector(&statement.reads[*read]) => (Way::Vector, 0),
                Some(0) => (Way::Uniform, 0),
                Some(1 | -1) => (Way::Either, 0),
                _ => (Way::Lanes, 0),
            },
            _ if operands.iter().all(|&operand| !varying[operand]) => (Way::Uniform, 0),
            Term::Op(op, _) if vector_cost(statement, *op, &operands, &varying, options).is_none() => (Way::Lanes, 0),
            Term::Op(Op::Div | Op::Sqrt | Op::Math(_), _) if statement.terms[index].1.is_float() => (Way::Vector, 0),
            _ if operands.iter().any(|&operand| ways[operand] == Way::Vector) => (Way::Vector, 0),
            // Arithmetic on counters costs nothing by lanes, once it is strength-reduced.
            Term::Op(Op::Add | Op::Sub | Op::Mul, _) if weight == 0 && is_on_counters(statement, index) => {
                (Way::Either, 0)
            }
            _ => (if weight < LIGHT { Way::Either } else { Way::Vector }, weight + 1),
        };
        ways.push(way);
        varying.push(way != Way::Uniform);
        weights.push(weight);
    }
    ways
}

fn is_on_counters(statement: &Statement, index: usize) -> bool {
    let reads_nothing = || !statement.derived_from(|term| matches!(term, Term::Read(_)))[index];
    statement.terms[index].1 == Scalar::I64 && statement.terms.len() < 200 && reads_nothing()
}

/// The instructions for each register, where the operation has a vector form.
pub fn vector_cost(
    statement: &Statement,
    op: Op,
    operands: &[usize],
    varying: &[bool],
    options: &Options,
) -> Option<u32> {
    let last = operands[operands.len() - 1];
    let operand = match statement.terms[last].0 {
        Term::Constant(constant) => Operand::Constant(constant),
        _ if varying[last] => Operand::Varying,
        _ => Operand::Uniform,
    };
    instructions(options, op, statement.terms[operands[0]].1, operand)
}
