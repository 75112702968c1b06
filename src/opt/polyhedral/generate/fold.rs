//! Reductions in a vector loop: each lane of each unrolled copy keeps a partial result.

use super::Generator;
use crate::analysis::affine::Var;
use crate::base::semantics::Op;
use crate::ir::peg::{Node, Value};
use crate::opt::polyhedral::model::{Access, Fold, LaneOrder, Statement, Subscript, Tree};
use crate::opt::vectors::{fold_lanes, identity};

pub struct Partials {
    total: Access,
    fold: Fold,
    /// For Horner's rule.
    factor: Option<Value>,
    /// One vector for each copy, in order.
    cells: Vec<Access>,
    is_reversed: bool,
}

impl Generator<'_, '_> {
    /// Turns the reductions in the copies of a loop's body to cells of their own.
    pub(super) fn begin_folds(&mut self, copies: &mut [Vec<Tree>], var: Var, lanes: u8) -> Vec<Partials> {
        let (mut all, group) = (Vec::<Partials>::new(), copies.len() as i64 * i64::from(lanes));
        for (copy, trees) in copies.iter_mut().enumerate() {
            for tree in trees {
                let Tree::Statement(statement) = tree else { continue };
                let LaneOrder::Folded(fold) = statement.order else { continue };
                if !self.is_cell(&statement.write) {
                    continue;
                }
                let (total, mut partial) = (statement.write.clone(), statement.write.clone());
                partial.subscripts.extend([copy as i64, group].map(|number| Subscript::Affine(number.into())));
                let is_last = (copy as i64 + 1) * i64::from(lanes) == group;
                let (start, is_reversed) =
                    (self.first_partial(&total, fold, lanes, is_last), statement.folds_backwards(var));
                let start = self.reversed_if(is_reversed, start);
                self.cells.insert(partial.clone(), start);
                match all.iter_mut().find(|partials| partials.total == total) {
                    Some(partials) => {
                        partials.cells.extend((!partials.cells.contains(&partial)).then(|| partial.clone()))
                    }
                    None => all.push(self.partials(statement, fold, partial.clone(), is_reversed)),
                }
                statement
                    .accesses_mut()
                    .filter(|access| **access == total)
                    .for_each(|access| *access = partial.clone());
            }
        }
        all
    }

    fn partials(&mut self, statement: &Statement, fold: Fold, first: Access, is_reversed: bool) -> Partials {
        let factor =
            if let Fold::Horner { factor, .. } = fold { Some(self.invariant(statement, factor)) } else { None };
        Partials { total: statement.write.clone(), fold, factor, cells: vec![first], is_reversed }
    }

    pub(super) fn reversed_if(&mut self, is_reversed: bool, vector: Value) -> Value {
        if is_reversed { self.graph().add(Node::Reverse(vector)) } else { vector }
    }

    /// What leaves the others unchanged. Under Horner's rule the very last lane takes the total so far.
    fn first_partial(&mut self, total: &Access, fold: Fold, lanes: u8, is_last: bool) -> Value {
        let (so_far, ty) = (self.cell(total), self.scope.model.buffers[total.buffer].element);
        let op = if let Fold::By(op) = fold { Some(op) } else { None };
        let neutral = self.graph().constant(identity(op, ty));
        let with_total = (1..=lanes).map(|lane| if lane == lanes { so_far } else { neutral });
        let takes_total = is_last && matches!(fold, Fold::Horner { .. });
        self.graph().add(if takes_total { Node::Pack(with_total.collect()) } else { Node::Splat(lanes, neutral) })
    }

    /// `value * factor^exponent + addend`, for an exponent that is a power of two.
    pub(super) fn horner_step(&mut self, value: Value, factor: Value, exponent: u32, addend: Value) -> Value {
        let mut power = (0..exponent.ilog2()).fold(factor, |power, _| self.op(Op::Mul, power, power));
        let ty = self.graph().ty(value);
        if ty.is_vector() {
            power = self.graph().add(Node::Splat(ty.lanes, power));
        }
        let product = self.op(Op::Mul, value, power);
        self.op(Op::Add, product, addend)
    }

    pub(super) fn end_folds(&mut self, all: Vec<Partials>, lanes: u8) {
        for Partials { total, fold, factor, cells, is_reversed } in all {
            let combine = |this: &mut Self, mut parts: Vec<Value>, mut apart: u32| {
                while parts.len() > 1 {
                    let join = |pair: &[Value]| match (fold, factor) {
                        (Fold::By(op), _) => this.op(op, pair[0], pair[1]),
                        (_, factor) => {
                            this.horner_step(pair[0], factor.expect("Horner's rule has a factor"), apart, pair[1])
                        }
                    };
                    parts = parts.chunks(2).map(join).collect();
                    apart *= 2;
                }
                parts[0]
            };
            let vectors = cells.iter().filter_map(|cell| self.cells.shift_remove(cell)).collect();
            let vector = combine(self, vectors, lanes.into());
            let vector = self.reversed_if(is_reversed, vector);
            let result = if let Fold::By(op) = fold {
                let (so_far, folded) = (self.cell(&total), fold_lanes(self.graph(), op, vector));
                self.op(op, so_far, folded)
            } else {
                let scalars = (0..lanes).map(|lane| self.graph().add(Node::Lane(lane, vector))).collect();
                combine(self, scalars, 1)
            };
            self.cells.insert(total, result);
        }
    }
}
