//! Moves operations to the paths that need them, now that threading has made those paths.
//!
//! ```text
//! m = (lo + hi) / 2; if lo <= hi { use(m) }      if lo <= hi { m = (lo + hi) / 2; use(m) }
//! if p { d = 1 } else { d = 0 }; x + d           if p { x + 1 } else { x }
//! ```

use super::shape::Shape;
use super::{Draft, isolate};
use crate::base::index::IdVec;
use crate::base::semantics::Op;
use crate::config::effort;
use crate::ir::linear::{BlockId, End, Inst, Reg};

impl Draft {
    /// Sinks each scalar operation below the branches of which only one side uses it, but not out of its loop.
    pub(super) fn sink(&mut self) {
        let shape = Shape::of(&self.function);
        let (dominators, loops) = (shape.dominators(), shape.loops());
        // The first and the last reader of each register, in the preorder of the dominator tree.
        let mut readers: IdVec<Reg, Option<[BlockId; 2]>> = self.function.regs.ids().map(|_| None).collect();
        let read = |readers: &mut IdVec<Reg, Option<[BlockId; 2]>>, reg: Reg, by: BlockId| {
            let ([first, last], rank) = (readers[reg].unwrap_or([by; 2]), |&id: &BlockId| dominators.rank(id));
            readers[reg] = Some([std::cmp::min_by_key(first, by, rank), std::cmp::max_by_key(last, by, rank)]);
        };
        for &id in shape.order.iter().rev() {
            self.function.blocks[id].end.operands().into_iter().for_each(|reg| read(&mut readers, reg, id));
            let mut kept = Vec::new();
            while let Some(inst) = self.function.blocks[id].insts.pop() {
                let (mut home, mut at) = (id, id);
                let ends = inst.results().first().and_then(|&result| readers[result]).filter(|_| self.may_sink(&inst));
                for _ in 0..effort::SUNK_BRANCHES {
                    let blocks = &self.function.blocks;
                    let (Some(ends), End::Branch { then, otherwise, .. }) = (ends, &blocks[at].end) else { break };
                    let has_all = |to: BlockId| ends.iter().all(|&end| dominators.dominates(to, end));
                    let (next, other) =
                        if has_all(then.to) { (then.to, otherwise.to) } else { (otherwise.to, then.to) };
                    if !has_all(next) || loops.headers[next] != loops.headers[id] && !blocks[next].cold {
                        break;
                    }
                    at = next;
                    if !blocks[other].cold {
                        home = next;
                    }
                }
                inst.operands().into_iter().for_each(|reg| read(&mut readers, reg, home));
                if home == id { kept.push(inst) } else { self.function.blocks[home].insts.insert(0, inst) }
            }
            self.function.blocks[id].insts.extend(kept.into_iter().rev());
        }
    }

    fn may_sink(&self, inst: &Inst) -> bool {
        matches!(inst, Inst::Op(..) | Inst::Select(..))
            && !isolate::is_copy(inst, self)
            && !isolate::calls(inst)
            && !self.function.regs[inst.results()[0]].is_vector()
    }

    /// Where a join only adds one of its parameters to something, and some way passes a constant, each way adds for itself.
    pub(super) fn add_on_the_ways_in(&mut self) {
        let shape = Shape::of(&self.function);
        let mut reads: IdVec<Reg, u32> = self.function.regs.ids().map(|_| 0).collect();
        shape.order.iter().flat_map(|&id| self.function.blocks[id].operands()).for_each(|reg| reads[reg] += 1);
        for &id in shape.order.iter().rev().filter(|&&id| shape.predecessors[id].len() > 1 && !shape.is_header(id)) {
            let sources = &shape.predecessors[id];
            for position in 0..self.function.blocks[id].params.len().min(effort::DUPLICATED_JOIN) {
                let block = &self.function.blocks[id];
                let (param, ty) = (block.params[position], self.function.regs[block.params[position]]);
                let is_own = |reg: &Reg| {
                    block.params.iter().chain(block.insts.iter().flat_map(Inst::results)).any(|own| own == reg)
                };
                let sum = block.insts.iter().enumerate().find_map(|(at, inst)| match inst {
                    Inst::Op(result, Op::Add, terms) if terms.contains(&param) => {
                        Some((at, *result, *terms.iter().find(|term| !is_own(term))?))
                    }
                    _ => None,
                });
                let has_constant =
                    sources.iter().any(|&from| self.constant_in(self.argument(from, position)).is_some());
                let Some((at, result, other)) = sum else { continue };
                if reads[param] != 1 || !has_constant || ty.is_vector() || !ty.element.is_integer() {
                    continue;
                }
                self.function.blocks[id].insts.remove(at);
                self.function.blocks[id].params[position] = result;
                for &from in sources {
                    let (sum, argument) = (self.new_reg(ty), self.argument(from, position));
                    let source = &mut self.function.blocks[from];
                    source.insts.push(Inst::Op(sum, Op::Add, [other, argument][..].into()));
                    if let End::Jump(jump) = &mut source.end {
                        jump.arguments[position] = sum;
                    }
                }
            }
        }
    }
}
