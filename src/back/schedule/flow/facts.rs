//! What is known of the scalar registers on the way to a block: an interval for each, and the order of some pairs.
//!
//! A walk of the dominator tree adds definitions and the outcomes of branches, and takes them back as it leaves a subtree.

use rustc_hash::FxHashMap;

use super::Draft;
use crate::analysis::interval::Interval;
use crate::base::index::IdVec;
use crate::base::semantics::{Op, Scalar};
use crate::config::effort;
use crate::ir::linear::Reg;

/// The ways in which two integers can lie: equal, or in one order with sign and one without.
type Orders = u8;

const EQUAL: Orders = 1;
const LESS: Orders = 2;
/// Less with sign and above without: only the first has its top bit set.
const LESS_BUT_ABOVE: Orders = 4;
const GREATER_BUT_BELOW: Orders = 8;
const GREATER: Orders = 16;
const ANY_ORDER: Orders = EQUAL | LESS | LESS_BUT_ABOVE | GREATER_BUT_BELOW | GREATER;

#[derive(Clone, Copy)]
struct Known {
    ty: Scalar,
    range: Interval,
    /// An operator with one operand has it twice.
    definition: Option<(Op, [Reg; 2])>,
    /// The first register that has the same bits.
    root: Reg,
}

enum Undo {
    Known(Reg, Known),
    Orders((Reg, Reg), Orders),
}

#[derive(Default)]
pub struct Facts {
    known: IdVec<Reg, Known>,
    /// By roots, the lower first.
    orders: FxHashMap<(Reg, Reg), Orders>,
    journal: Vec<Undo>,
    /// Code that seldom runs is not worth a look behind a value's own bounds.
    pub is_cold: bool,
}

/// The orders in which a comparison holds.
fn satisfying(op: Op, ty: Scalar) -> Option<Orders> {
    let below = LESS | if ty.is_signed() { LESS_BUT_ABOVE } else { GREATER_BUT_BELOW };
    match op {
        _ if ty.is_float() => None,
        Op::Eq => Some(EQUAL),
        Op::Ne => Some(ANY_ORDER & !EQUAL),
        Op::Lt => Some(below),
        Op::Le => Some(below | EQUAL),
        _ => None,
    }
}

/// The same with the operands exchanged.
fn mirrored(orders: Orders) -> Orders {
    orders & EQUAL | (orders >> 1).reverse_bits() >> 3
}

impl Facts {
    /// Takes in the registers that are new.
    pub fn extend(&mut self, draft: &Draft) {
        for reg in (self.known.len()..draft.function.regs.len()).map(|index| Reg(index as u32)) {
            let ty = draft.function.regs[reg].element;
            let bound = draft.constant_in(reg).map(Interval::of).or_else(|| draft.bounds.get(&reg).copied());
            self.known.push(Known { ty, range: bound.unwrap_or(Interval::full(ty)), definition: None, root: reg });
        }
    }

    pub fn checkpoint(&self) -> usize {
        self.journal.len()
    }

    pub fn restore(&mut self, checkpoint: usize) {
        for undo in self.journal.drain(checkpoint..).rev() {
            match undo {
                Undo::Known(reg, known) => self.known[reg] = known,
                Undo::Orders(pair, orders) => _ = self.orders.insert(pair, orders),
            }
        }
    }

    fn set(&mut self, reg: Reg, known: Known) {
        self.journal.push(Undo::Known(reg, std::mem::replace(&mut self.known[reg], known)));
    }

    /// Returns the bounds of the result.
    pub fn define(&mut self, reg: Reg, op: Op, operands: [Reg; 2]) -> Interval {
        let (own, first) = (self.known[reg], self.known[operands[0]]);
        let keeps_bits = matches!(op, Op::Cast(to) | Op::Bitcast(to) if to.is_integer() && first.ty.is_integer() && to.bits() == first.ty.bits());
        let range = self.derive(op, operands, self.depth().max(1));
        let root = if keeps_bits { first.root } else { reg };
        self.set(reg, Known { range, definition: Some((op, operands)), root, ..own });
        range
    }

    pub fn range(&self, reg: Reg) -> Interval {
        self.search(reg, self.depth())
    }

    /// Without what has been learned of its operands since its definition.
    pub fn stated(&self, reg: Reg) -> Interval {
        self.known[reg].range
    }

    fn depth(&self) -> u32 {
        if self.is_cold { 0 } else { effort::FLOW_RANGE_DEPTH }
    }

    pub fn truth(&self, condition: Reg) -> Option<bool> {
        Some(self.search(condition, self.depth().max(1)).as_constant(Scalar::Bool)?.is_true())
    }

    /// The truth of which this one is the negation.
    pub fn negated(&self, condition: Reg) -> Option<Reg> {
        if let Some((Op::Not, [operand, _])) = self.known[condition].definition { Some(operand) } else { None }
    }

    /// What has been learned of the operands since a definition narrows its result.
    fn search(&self, reg: Reg, depth: u32) -> Interval {
        let Known { range, definition, .. } = self.known[reg];
        match definition {
            Some((op, operands)) if depth > 0 && range.lo < range.hi => range.meet(self.derive(op, operands, depth)),
            _ => range,
        }
    }

    fn derive(&self, op: Op, [a, b]: [Reg; 2], depth: u32) -> Interval {
        let (ty, first) = (self.known[a].ty, self.search(a, depth - 1));
        let second = if a == b { first } else { self.search(b, depth - 1) };
        let plain = Interval::apply(op, ty, first, second);
        let has_order = |op: Op| {
            let (possible, wanted) = (self.possible([(a, first), (b, second)]), satisfying(op, ty)?);
            (possible & wanted == 0 || possible & !wanted == 0).then_some(possible & wanted != 0)
        };
        match op {
            _ if op.is_comparison() => has_order(op).map_or(plain, |holds| Interval::point(holds.into())),
            Op::Sub if second.lo >= 0 && has_order(Op::Lt) == Some(false) => {
                plain.meet(Interval::new(0, first.hi - second.lo))
            }
            _ => plain,
        }
    }

    fn possible(&self, [(a, first), (b, second)]: [(Reg, Interval); 2]) -> Orders {
        let (signed, a, b) = (Scalar::integer(self.known[a].ty.bits(), true), self.known[a].root, self.known[b].root);
        let stated = self.orders.get(&(a.min(b), a.max(b))).copied().unwrap_or(ANY_ORDER);
        let unless_top_is_clear =
            |range: Interval, order: Orders| if range.lo >= 0 && range.fits(signed) { !order } else { ANY_ORDER };
        match a.cmp(&b) {
            std::cmp::Ordering::Equal => EQUAL,
            side => {
                (if side.is_lt() { stated } else { mirrored(stated) })
                    & unless_top_is_clear(first, LESS_BUT_ABOVE)
                    & unless_top_is_clear(second, GREATER_BUT_BELOW)
            }
        }
    }

    pub fn assume(&mut self, condition: Reg, truth: bool) {
        self.assume_within(condition, truth, effort::CONDITION_DEPTH);
    }

    fn assume_within(&mut self, condition: Reg, truth: bool, depth: u32) {
        self.narrow(condition, Interval::point(truth.into()));
        let Some((op, [a, b])) = self.known[condition].definition.filter(|_| depth > 0) else { return };
        match op {
            Op::Not => self.assume_within(a, !truth, depth - 1),
            Op::And | Op::Or if truth == (op == Op::And) => {
                self.assume_within(a, truth, depth - 1);
                self.assume_within(b, truth, depth - 1);
            }
            _ if self.known[a].ty.is_float() => {}
            Op::Eq | Op::Ne | Op::Lt | Op::Le if truth => self.assume_comparison(op, a, b),
            Op::Eq => self.assume_comparison(Op::Ne, a, b),
            Op::Ne => self.assume_comparison(Op::Eq, a, b),
            Op::Lt => self.assume_comparison(Op::Le, b, a),
            Op::Le => self.assume_comparison(Op::Lt, b, a),
            _ => {}
        }
    }

    fn assume_comparison(&mut self, op: Op, a: Reg, b: Reg) {
        let orders = satisfying(op, self.known[a].ty).unwrap_or(ANY_ORDER);
        let (first, second) = (self.known[a].root, self.known[b].root);
        let (pair, orders) =
            if first < second { ((first, second), orders) } else { ((second, first), mirrored(orders)) };
        let stated = self.orders.entry(pair).or_insert(ANY_ORDER);
        self.journal.push(Undo::Orders(pair, *stated));
        *stated &= orders;
        let (left, right) = Interval::compared(op, self.range(a), self.range(b));
        self.narrow(a, left);
        self.narrow(b, right);
    }

    /// Learns that the register lies in the range from here on, and what that says of its operand.
    pub fn narrow(&mut self, mut reg: Reg, mut range: Interval) {
        for _ in 0..=effort::FLOW_RANGE_DEPTH {
            let known = self.known[reg];
            range = known.range.meet(range);
            if range == known.range {
                return;
            }
            self.set(reg, Known { range, ..known });
            let Some((op, [a, b])) = known.definition else { return };
            let (from, added) = (self.known[a].ty, self.known[b].range);
            match op {
                Op::Cast(to) | Op::Bitcast(to) if from.is_integer() && to.is_integer() && from.bits() <= to.bits() => {}
                Op::Add if from.is_integer() && added.lo == added.hi => range = range.plus(-1, added),
                Op::Sub if from.is_integer() && added.lo == added.hi => range = range.plus(1, added),
                _ => return,
            }
            if !range.fits(from) {
                return;
            }
            reg = a;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirroring_exchanges_the_operands() {
        let orders = [EQUAL, LESS, LESS_BUT_ABOVE, GREATER_BUT_BELOW, GREATER];
        assert_eq!(orders.map(mirrored), [EQUAL, GREATER, GREATER_BUT_BELOW, LESS_BUT_ABOVE, LESS]);
    }
}
