//! The last steps: keeps each loop's blocks together, and gives every constant an instruction.

use rustc_hash::FxHashMap;

use super::shape::Shape;
use super::{Draft, rename};
use crate::base::semantics::{Op, Scalar};
use crate::ir::linear::{BlockId, End, Function, Inst, Reg};

impl Draft {
    pub(super) fn lay_out(mut self) -> Function {
        let shape = Shape::of(&self.function);
        self.estimate_frequencies(&shape);
        let depths = shape.loop_depths();
        // The way into a loop counts as the loop.
        let depth_ahead = |function: &Function, id: BlockId| match &function.blocks[id].end {
            End::Jump(jump) => depths[id].max(depths[jump.to]),
            _ => depths[id],
        };
        let mut comparisons = FxHashMap::default();
        for &id in &shape.order {
            // One from before the loop is a single register there, and its operands would be two.
            if shape.is_header(id) {
                comparisons.clear();
            }
            for inst in &self.function.blocks[id].insts {
                if let Inst::Op(result, op @ (Op::Eq | Op::Ne | Op::Lt | Op::Le), operands) = inst {
                    comparisons.insert(*result, (*op, [operands[0], operands[1]]));
                }
            }
            // A branch's `otherwise` is laid out first, and with it all that only it leads to.
            if let End::Branch { then, otherwise, .. } = &self.function.blocks[id].end
                && let [then_depths, other_depths] =
                    [then.to, otherwise.to].map(|to| (depths[to], depth_ahead(&self.function, to)))
                && let [then_runs, other_runs] = [then.to, otherwise.to].map(|to| self.function.blocks[to].frequency)
                && (then_depths > other_depths || then_depths == other_depths && then_runs > other_runs)
                && !self.function.blocks[otherwise.to].cold
            {
                self.invert_branch(id, &comparisons);
            }
        }
        self.remove_dead(&shape);
        for &id in &shape.order {
            self.define_constants(id);
            self.note_lines(id);
        }
        self.note_levels(&shape);
        self.function.order = Shape::of(&self.function).order;
        self.function
    }

    fn invert_branch(&mut self, id: BlockId, comparisons: &FxHashMap<Reg, (Op, [Reg; 2])>) {
        let inverse = self.new_reg(Scalar::Bool.into());
        let Function { blocks, regs, .. } = &mut self.function;
        let block = &mut blocks[id];
        let End::Branch { condition, then, otherwise } = &mut block.end else { return };
        let (op, operands) = match comparisons.get(condition) {
            Some(&(Op::Eq, [a, b])) => (Op::Ne, vec![a, b]),
            Some(&(Op::Ne, [a, b])) => (Op::Eq, vec![a, b]),
            Some(&(Op::Lt, [a, b])) if !regs[a].element.is_float() => (Op::Le, vec![b, a]),
            Some(&(Op::Le, [a, b])) if !regs[a].element.is_float() => (Op::Lt, vec![b, a]),
            _ => (Op::Not, vec![*condition]),
        };
        block.insts.push(Inst::Op(inverse, op, operands.into()));
        *condition = inverse;
        std::mem::swap(then, otherwise);
    }

    /// Defines each constant right before each instruction that reads it.
    fn define_constants(&mut self, id: BlockId) {
        let Function { blocks, regs, .. } = &mut self.function;
        let (block, constants) = (&mut blocks[id], &mut self.constants);
        let mut define = |insts: &mut Vec<Inst>, made: &mut FxHashMap<Reg, Reg>, reg: Reg| {
            let Some(constant) = constants[reg] else { return reg };
            *made.entry(reg).or_insert_with(|| {
                constants.push(None);
                let copy = regs.push(regs[reg]);
                insts.push(Inst::Const(copy, constant));
                copy
            })
        };
        let mut made = FxHashMap::default();
        for mut inst in std::mem::take(&mut block.insts) {
            rename::operands(&mut inst, |reg| define(&mut block.insts, &mut made, reg));
            block.insts.push(inst);
            made.clear();
        }
        rename::end_operands(&mut block.end, |reg| define(&mut block.insts, &mut made, reg));
    }
}
