//! The last steps: keeps each loop's blocks together, and gives every constant an instruction.

use rustc_hash::FxHashMap;

use super::shape::Shape;
use super::{Draft, rename};
use crate::base::semantics::{Op, Scalar};
use crate::ir::linear::{BlockId, End, Function, Inst, Reg};

impl Draft {
    pub(super) fn lay_out(mut self) -> Function {
        let shape = Shape::of(&self.function);
        let depths = shape.loop_depths();
        // The way into a loop counts as the loop.
        let depth_ahead = |function: &Function, id: BlockId| match &function.blocks[id].end {
            End::Jump(jump) => depths[id].max(depths[jump.to]),
            _ => depths[id],
        };
        for &id in &shape.order {
            // A branch's `otherwise` is laid out first, and with it all that only it leads to.
            if let End::Branch { then, otherwise, .. } = &self.function.blocks[id].end
                && let [then_depths, other_depths] =
                    [then.to, otherwise.to].map(|to| (depths[to], depth_ahead(&self.function, to)))
                && then_depths > other_depths
                && !self.function.blocks[otherwise.to].cold
            {
                self.invert_branch(id);
            }
            self.define_constants(id);
            self.note_lines(id);
        }
        self.function.order = Shape::of(&self.function).order;
        self.function
    }

    /// An instruction without a line of its own, such as a store, goes with those before it, or else after it.
    fn note_lines(&mut self, id: BlockId) {
        let block = &mut self.function.blocks[id];
        for (index, inst) in block.insts.iter().enumerate() {
            match (inst.results().first().and_then(|result| self.lines.get(result)), block.lines.last()) {
                (Some(&line), None) => block.lines.push((0, line)),
                (Some(&line), Some(&(_, last))) if line != last => block.lines.push((index, line)),
                _ => {}
            }
        }
    }

    fn invert_branch(&mut self, id: BlockId) {
        let inverse = self.new_reg(Scalar::Bool.into());
        let Function { blocks, regs, .. } = &mut self.function;
        let block = &mut blocks[id];
        let End::Branch { condition, then, otherwise } = &mut block.end else { return };
        let inverted = block.insts.iter().rev().find_map(|inst| match inst {
            Inst::Op(result, op, operands) if result == condition => {
                let (a, b) = (operands[0], operands[operands.len() - 1]);
                match op {
                    Op::Eq => Some((Op::Ne, vec![a, b])),
                    Op::Ne => Some((Op::Eq, vec![a, b])),
                    Op::Lt if !regs[a].element.is_float() => Some((Op::Le, vec![b, a])),
                    Op::Le if !regs[a].element.is_float() => Some((Op::Lt, vec![b, a])),
                    _ => None,
                }
            }
            _ => None,
        });
        let (op, operands) = inverted.unwrap_or((Op::Not, vec![*condition]));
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
