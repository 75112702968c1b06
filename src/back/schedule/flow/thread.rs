//! Chooses the blocks that `duplicate` copies: joins, to thread jumps, and the tests at the top of loops, to rotate them.

use rustc_hash::FxHashSet;

use super::number::Findings;
use super::shape::{Dominators, Shape};
use super::{Draft, isolate, rename};
use crate::config::effort;
use crate::ir::linear::{BlockId, End, Inst, Jump};

impl Draft {
    /// Numbers values and threads jumps in turns, since each makes work for the other.
    pub(super) fn thread(&mut self) {
        let size: usize = self.function.blocks.values().map(|block| block.insts.len()).sum();
        let mut room = effort::THREADED_GROWTH + size / 2;
        for _ in 0..(effort::THREADED_BLOCKS / self.function.blocks.len()).clamp(1, effort::THREADING_ROUNDS) {
            let findings = self.number();
            let chosen = self.choose_joins(&findings, &mut room);
            self.duplicate(&chosen);
            self.simplify();
            if chosen.is_empty() && !findings.has_decided {
                break;
            }
        }
    }

    fn size(&self, id: BlockId) -> usize {
        self.function.blocks[id].insts.iter().filter(|inst| !isolate::is_free(inst, self)).count()
    }

    fn may_be_copied(&mut self, id: BlockId) -> bool {
        let is_plain = |inst: &mut Inst| matches!(inst, Inst::Store(..)) || rename::pure_result(inst).is_some();
        self.function.blocks[id].insts.iter_mut().all(is_plain)
    }

    /// Whether a join only tests a truth that its ways in have computed, and could each branch on at once.
    fn tests_a_param(&self, id: BlockId) -> bool {
        let block = &self.function.blocks[id];
        let End::Branch { condition, .. } = &block.end else { return false };
        let selecting = block.insts.iter().filter_map(|inst| match inst {
            Inst::Select(_, [condition, ..]) => Some(condition),
            _ => None,
        });
        selecting.chain([condition]).any(|reg| block.params.contains(reg)) && self.size(id) <= effort::DUPLICATED_JOIN
    }

    /// None of them jumps to another. Where only some ways into one gain from a copy, the others are joined before it.
    fn choose_joins(&mut self, findings: &Findings, room: &mut usize) -> Vec<BlockId> {
        let shape = Shape::of(&self.function);
        let (mut chosen, mut is_chosen) = (Vec::new(), FxHashSet::default());
        for &id in &shape.order {
            let sources = &shape.predecessors[id];
            if sources.len() < 2 || shape.is_header(id) || sources.iter().any(|from| is_chosen.contains(from)) {
                continue;
            }
            if !self.tests_a_param(id) {
                let Some(gaining) = findings.threads.get(&id) else { continue };
                let growth = gaining.len() * self.size(id);
                if growth > *room || !self.may_be_copied(id) {
                    continue;
                }
                *room -= growth;
                let others: Vec<BlockId> = sources.iter().copied().filter(|from| !gaining.contains(from)).collect();
                self.join_before(id, &others);
            } else if !self.may_be_copied(id) {
                continue;
            }
            chosen.push(id);
            is_chosen.insert(id);
        }
        chosen
    }

    /// Leads several jumps to a block through one new join.
    fn join_before(&mut self, id: BlockId, sources: &[BlockId]) {
        if sources.len() < 2 {
            return;
        }
        let join = self.new_block(sources.iter().all(|&from| self.function.blocks[from].cold));
        let params = self.function.blocks[id].params.clone();
        let arguments = params.into_iter().map(|param| self.new_param(join, self.function.regs[param])).collect();
        self.function.blocks[join].end = End::Jump(Jump { to: id, arguments });
        for &from in sources {
            if let End::Jump(jump) = &mut self.function.blocks[from].end {
                jump.to = join;
            }
        }
    }

    /// Moves the test at the top of each loop to its bottom, with the checks that come before it, and leaves a guard.
    pub(super) fn rotate(&mut self) {
        let mut candidates = None;
        for _ in 0..=effort::ROTATED_CHECKS {
            let shape = Shape::of(&self.function);
            let dominators = shape.dominators();
            let mut headers: Vec<BlockId> = candidates.unwrap_or_else(|| shape.order.clone());
            let mut behind_checks = Vec::new();
            headers.retain(|&id| {
                let top = shape.is_header(id).then(|| self.top(id, &shape, &dominators)).flatten();
                behind_checks.extend(top.iter().flatten().nth(1));
                top.is_some()
            });
            self.duplicate(&headers);
            if behind_checks.is_empty() {
                break;
            }
            candidates = Some(behind_checks);
        }
        self.simplify();
    }

    /// The blocks from a loop's header up to its first exit that is no check, if they should move to its bottom.
    fn top(&mut self, header: BlockId, shape: &Shape, dominators: &Dominators) -> Option<Vec<BlockId>> {
        let stays = |next: BlockId| shape.latches(header).all(|latch| dominators.dominates(next, latch));
        let (mut top, mut size) = (vec![header], 0);
        while let Some(&id) = top.last().filter(|_| top.len() <= effort::ROTATED_CHECKS + 1) {
            size += self.size(id);
            if size > effort::DUPLICATED_HEADER || !self.may_be_copied(id) {
                break;
            }
            let blocks = &self.function.blocks;
            let End::Branch { then, otherwise, .. } = &blocks[id].end else { break };
            let (inside, outside) = if stays(then.to) { (then.to, otherwise.to) } else { (otherwise.to, then.to) };
            let is_at_bottom = blocks[inside].insts.is_empty() && shape.latches(header).eq([inside]);
            // Rotation would carry the test's vectors around the loop, which has none to spare.
            let is_barred = |inst: &Inst| matches!(inst, Inst::Any(..) | Inst::Vector(..) | Inst::Store(..));
            if !stays(inside) || blocks[inside].cold || is_at_bottom || blocks[id].insts.iter().any(is_barred) {
                break;
            }
            match blocks[outside].end {
                _ if !blocks[outside].cold => return Some(top),
                End::Trap(..) => top.push(inside),
                _ => break,
            }
        }
        None
    }
}
