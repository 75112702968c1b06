//! Recognizes the statements that fold values into one cell: sums, products, extremes and hashes.

use super::model::{Fold, LaneOrder, Statement, Term};
use crate::analysis::affine::Var;
use crate::base::semantics::Op;

impl Statement {
    /// For each term, whether it needs a read of the buffer that the statement writes.
    pub fn recurrent(&self) -> Vec<bool> {
        self.derived_from(|term| matches!(*term, Term::Read(read) if self.reads[read].buffer == self.write.buffer))
    }

    /// How the statement folds something into its cell along `var`, where the order of folding is free.
    pub fn fold(&self, var: Var, reorders_floats: bool) -> Option<Fold> {
        let own_reads_only = self.reads.iter().all(|read| read.buffer != self.write.buffer || *read == self.write);
        let recurrent = (own_reads_only && self.write.ignores(var)).then(|| self.recurrent())?;
        self.reduction(&recurrent, reorders_floats).map(Fold::By).or_else(|| self.horner(&recurrent))
    }

    /// Whether it folds along `var` only where floats may be reordered.
    pub fn is_float_sum(&self, var: Var) -> bool {
        self.fold(var, true).is_some() && self.fold(var, false).is_none()
    }

    /// Whether it follows Horner's rule down an array. Its partial results then keep the array's order, not the loop's.
    pub fn folds_backwards(&self, var: Var) -> bool {
        let is_horner = matches!(self.order, LaneOrder::Folded(Fold::Horner { .. }));
        is_horner && self.reads.iter().any(|read| read.stride(var) == Some(-1))
    }

    fn horner(&self, recurrent: &[bool]) -> Option<Fold> {
        let parts = |term: usize, wanted: Op| match &self.terms[term] {
            (Term::Op(op, sides), ty)
                if *op == wanted && ty.is_integer() && recurrent[sides[0]] != recurrent[sides[1]] =>
            {
                Some(if recurrent[sides[0]] { (sides[0], sides[1]) } else { (sides[1], sides[0]) })
            }
            _ => None,
        };
        let (product, addend) = parts(self.value, Op::Add)?;
        let (cell, factor) = parts(product, Op::Mul)?;
        let plain = matches!(self.terms[cell].0, Term::Read(read) if self.reads[read] == self.write)
            && matches!(self.terms[factor].0, Term::Constant(_) | Term::Symbol(_));
        plain.then_some(Fold::Horner { factor, addend })
    }

    fn reduction(&self, recurrent: &[bool], reorders_floats: bool) -> Option<Op> {
        let mut found = None;
        let mut waiting = vec![self.value];
        let mut seen = vec![false; self.terms.len()];
        while let Some(index) = waiting.pop() {
            if std::mem::replace(&mut seen[index], true) {
                continue;
            }
            let (term, ty) = &self.terms[index];
            match term {
                Term::Read(read) if self.reads[*read] == self.write => {}
                Term::Select([choice, a, b]) if !recurrent[*choice] && recurrent[*a] && recurrent[*b] => {
                    waiting.extend([a, b])
                }
                Term::Op(op, operands) if operands.len() == 2 && recurrent[operands[0]] != recurrent[operands[1]] => {
                    let op = if *op == Op::Sub && recurrent[operands[0]] { Op::Add } else { *op };
                    let exact = matches!(op, Op::Min | Op::Max) || !ty.is_float() || reorders_floats;
                    let associative = matches!(op, Op::Add | Op::Mul | Op::Min | Op::Max | Op::And | Op::Or | Op::Xor);
                    if !exact || !associative || *found.get_or_insert(op) != op {
                        return None;
                    }
                    waiting.extend(operands.iter().filter(|&&operand| recurrent[operand]));
                }
                _ => return None,
            }
        }
        found
    }
}
