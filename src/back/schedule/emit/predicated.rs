//! Emits both arms of a branch that only stores, without the branch.
//!
//! A store that should not happen writes back what its cell holds, where that cell has just been read. Otherwise it goes to
//! a scratch word, which is slower: later loads must then guess that they do not need it.
//!
//! ```text
//! if p { a[i] = x; b[k] = y; }      a[i] = p ? x : a[i]; *(p ? &b[k] : &scratch) = y;
//! ```

use super::{Cursor, Emitter};
use crate::back::schedule::plan::{ForkId, Step};
use crate::base::semantics::{Op, Scalar, Type};
use crate::ir::linear::{Address, BlockId, Inst, Reg};

const WORD: Type = Type { element: Scalar::I64, lanes: 1 };

impl Emitter<'_> {
    pub(super) fn predicated(&mut self, id: ForkId) {
        let (plan, fork) = (self.plan, &self.plan.forks[id]);
        fork.arms.into_iter().for_each(|arm| self.cursors[arm] = Cursor::Within(self.here));
        let mut stores = Vec::new();
        for (truth, arm) in [true, false].into_iter().zip(fork.arms) {
            for step in &plan.regions[arm].steps {
                match *step {
                    Step::Store(array, place, value) => {
                        let (value, address) = (self.operand(value), self.address(place));
                        self.finish_loads_of(array);
                        // A float would pass through a slow select, and a truth may be another language's.
                        let is_kept = place.is_owned && self.draft.function.regs[value].element.is_integer();
                        stores.push((truth, address, (!is_kept).then(|| self.whole_address(address)), value));
                    }
                    Step::Other(stmt, ref operands) => self.effect(stmt, operands),
                    _ => unreachable!("any other step needs a branch"),
                }
            }
        }
        let condition = self.operand(fork.condition);
        for (truth, address, whole, value) in stores {
            let ty = self.draft.function.regs[value];
            let choose = |emitter: &mut Self, ty: Type, wanted: Reg, other: Reg| {
                let [then, otherwise] = if truth { [wanted, other] } else { [other, wanted] };
                emitter.define(ty, |reg| Inst::Select(reg, [condition, then, otherwise]))
            };
            let store = if let Some(whole) = whole {
                let scratch = self.scratch();
                Inst::Store(Address { base: choose(self, WORD, whole, scratch), index: None, offset: 0 }, value)
            } else {
                let old = self.define(ty, |reg| Inst::Load(reg, address));
                Inst::Store(address, choose(self, ty, value, old))
            };
            self.push(store);
        }
    }

    /// The address of a word that nothing reads.
    fn scratch(&mut self) -> Reg {
        *self.scratch.get_or_insert_with(|| {
            let (reg, function) = (self.draft.new_reg(WORD), &mut self.draft.function);
            let slot = function.stack_slots.push(WORD.element.bytes());
            function.blocks[BlockId(0)].insts.push(Inst::StackAddress(reg, slot));
            reg
        })
    }

    /// Value numbering drops a shift or an offset of 0.
    fn whole_address(&mut self, Address { base, index, offset }: Address) -> Reg {
        let apply = |emitter: &mut Self, op: Op, a: Reg, b: Reg| {
            emitter.define(WORD, |reg| Inst::Op(reg, op, [a, b][..].into()))
        };
        let mut sum = base;
        if let Some((index, shift)) = index {
            let shift = self.draft.constant(WORD, i64::from(shift).into());
            let scaled = apply(self, Op::Shl, index, shift);
            sum = apply(self, Op::Add, base, scaled);
        }
        let offset = self.draft.constant(WORD, i64::from(offset).into());
        apply(self, Op::Add, sum, offset)
    }
}
