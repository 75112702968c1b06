//! Removes a branch whose comparison has been made on the way to it.

use rustc_hash::FxHashMap;

use super::Draft;
use super::shape::Shape;
use crate::base::index::IdVec;
use crate::base::semantics::Op;
use crate::ir::linear::{BlockId, End, Inst, Reg};

/// What a truth value asks, in a form that its negation and its copies share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    Is(Reg),
    Compare(Op, Reg, Reg),
}

impl Draft {
    /// Each register's question, and the answer that makes it true.
    pub(super) fn questions(&self, shape: &Shape) -> IdVec<Reg, (Question, bool)> {
        let regs = &self.function.regs;
        let mut questions: IdVec<Reg, _> = regs.ids().map(|reg| (Question::Is(reg), true)).collect();
        let mut originals: IdVec<Reg, Reg> = regs.ids().collect();
        for inst in shape.order.iter().flat_map(|&id| &self.function.blocks[id].insts) {
            let Inst::Op(result, op, operands) = inst else { continue };
            let (a, b) = (originals[operands[0]], originals[operands[operands.len() - 1]]);
            questions[*result] = match op {
                Op::Not => (questions[a].0, !questions[a].1),
                Op::Eq | Op::Ne => (Question::Compare(Op::Eq, a.min(b), a.max(b)), *op == Op::Eq),
                Op::Le if !regs[a].element.is_float() => (Question::Compare(Op::Lt, b, a), false),
                Op::Lt | Op::Le => (Question::Compare(*op, a, b), true),
                _ => {
                    if super::isolate::is_copy(inst, self) {
                        originals[*result] = a;
                    }
                    continue;
                }
            };
        }
        questions
    }

    pub(super) fn decide_branches(&mut self, shape: &Shape) {
        let (questions, dominators) = (self.questions(shape), shape.dominators());
        // An answer, with the block from which on it holds.
        let mut answers: FxHashMap<Question, (bool, BlockId)> = FxHashMap::default();
        let blocks = &mut self.function.blocks;
        for id in dominators.preorder(shape) {
            if let [from] = shape.predecessors[id][..]
                && let End::Branch { condition, then, .. } = &blocks[from].end
            {
                let (question, answer) = questions[*condition];
                answers.insert(question, (answer == (then.to == id), id));
            }
            if let End::Branch { condition, then, otherwise } = &blocks[id].end
                && let (question, wanted) = questions[*condition]
                && let Some(&(answer, _)) = answers.get(&question).filter(|known| dominators.dominates(known.1, id))
            {
                blocks[id].end = End::Jump(if answer == wanted { then } else { otherwise }.clone());
            }
        }
    }
}
