//! An `i64` value as a constant plus multiples of other values, modulo 2^64.

use smallvec::SmallVec;

use super::{Graph, Node, Value};
use crate::base::semantics::Op;
use crate::config::effort;

pub type Terms = SmallVec<[(Value, i64); 3]>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sum {
    /// Sorted by value, and no factor is 0.
    pub terms: Terms,
    pub constant: i64,
}

impl Sum {
    pub fn of(graph: &Graph, value: Value) -> Sum {
        let mut sum = Sum::default();
        sum.expand(graph, value, 1, &mut effort::SUM_OPERATORS.clone());
        sum
    }

    fn expand(&mut self, graph: &Graph, value: Value, factor: i64, budget: &mut u32) {
        if let Some(constant) = graph.as_i64(value) {
            self.constant = self.constant.wrapping_add(constant.wrapping_mul(factor));
            return;
        }
        let (Node::Op(op, operands), 1..) = (graph.node(value), *budget) else { return self.add_term(value, factor) };
        *budget -= 1;
        match (op, &operands[..], operands.get(1).and_then(|&right| graph.as_i64(right))) {
            (Op::Add | Op::Sub, &[left, right], _) => {
                self.expand(graph, right, if *op == Op::Add { factor } else { factor.wrapping_neg() }, budget);
                self.expand(graph, left, factor, budget);
            }
            (Op::Neg, &[operand], _) => self.expand(graph, operand, factor.wrapping_neg(), budget),
            (Op::Mul, &[left, _], Some(times)) => self.expand(graph, left, factor.wrapping_mul(times), budget),
            (Op::Shl, &[left, _], Some(count)) => self.expand(graph, left, factor.wrapping_shl(count as u32), budget),
            _ => self.add_term(value, factor),
        }
    }

    pub fn add_term(&mut self, value: Value, factor: i64) {
        match self.terms.binary_search_by_key(&value, |term| term.0) {
            Ok(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(factor),
            Err(at) => self.terms.insert(at, (value, factor)),
        }
        self.terms.retain(|term| term.1 != 0);
    }
}
