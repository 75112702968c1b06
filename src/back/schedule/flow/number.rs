//! Removes the instructions, loads and branches whose outcome is known on the way to them, and finds the joins at which
//! that is so for only some of the ways in.
//!
//! It is value numbering over the dominator tree (Briggs, Cooper and Simpson, 1997) with the `facts` of the path. At each jump
//! it also tries the target's instructions against what is known there, as in duplication simulation (Leopoldseder and others,
//! 2018). Where enough would fall away, `duplicate` gives that way a copy of its own, which threads the jump.
//!
//! ```text
//! while k > 0 && c != p[k] { … }          while k > 0 { if c == p[k] { k += 1; goto next; } … }
//! check(k < m); if c == p[k] { k += 1; }  check(k < m); if c == p[k] { k += 1; } next:
//! ```

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bounds::{self, Change, Source};
use super::facts::Facts;
use super::shape::Shape;
use super::{Draft, ENTRY, isolate, rename};
use crate::analysis::interval::Interval;
use crate::analysis::ranges::GREATEST_ARRAY;
use crate::base::index::IdVec;
use crate::base::semantics::{Op, Scalar, Type};
use crate::config::effort;
use crate::ir::linear::{Address, Block, BlockId, End, Inst, Jump, Reg};

/// What a copy gains, in instructions that are worth copying for it.
const DECIDED_BRANCH: usize = 12;
const DECIDED_SELECT: usize = 5;
const SPARED_LOAD: usize = 4;
const SPARED_CHECK: usize = 2;

/// Two loads with the same number have no store and no call between them.
type Memory = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Op(Op, [Reg; 2]),
    Load(Address, Type, Memory),
}

/// What an instruction or a branch turned out to be.
enum Outcome {
    Kept,
    /// With what that gains.
    Replaced(Reg, usize),
}

#[derive(Default)]
pub struct Findings {
    /// For each join, the predecessors that would gain from a copy of it.
    pub threads: FxHashMap<BlockId, SmallVec<[BlockId; 2]>>,
    pub has_decided: bool,
}

struct Numbering<'d> {
    draft: &'d mut Draft,
    facts: Facts,
    same_as: IdVec<Reg, Reg>,
    available: FxHashMap<Key, Reg>,
    /// The keys of `available` in the order in which they came.
    journal: Vec<Key>,
    memory: Memory,
    newest_memory: Memory,
    sources: Vec<Source>,
    findings: Findings,
}

impl Draft {
    pub(super) fn number(&mut self) -> Findings {
        let shape = Shape::of(&self.function);
        let (dominators, loops) = (shape.dominators(), shape.loops());
        let mut writes: IdVec<BlockId, bool> = self.function.blocks.ids().map(|_| false).collect();
        for &id in shape.order.iter().rev() {
            writes[id] |= self.function.blocks[id].insts.iter_mut().any(may_write);
            if let Some(outer) = loops.around(id) {
                writes[outer] |= writes[id];
            }
        }
        let (facts, available, journal, memory, newest_memory, sources, findings) = Default::default();
        let same_as = self.function.regs.ids().collect();
        let mut numbering =
            Numbering { draft: self, facts, same_as, available, journal, memory, newest_memory, sources, findings };
        numbering.facts.extend(numbering.draft);
        // The memory with which each block that is reached starts.
        let mut memories: IdVec<BlockId, Option<Memory>> = writes.ids().map(|id| (id == ENTRY).then_some(0)).collect();
        let mut path: Vec<(BlockId, (usize, usize))> = Vec::new();
        for id in dominators.preorder(&shape) {
            let Some(memory) = memories[id] else { continue };
            while let Some((_, checkpoint)) = path.pop_if(|entry| !dominators.dominates(entry.0, id)) {
                numbering.restore(checkpoint);
            }
            path.push((id, numbering.checkpoint()));
            numbering.memory = if shape.is_header(id) && writes[id] { numbering.new_memory() } else { memory };
            numbering.block(id, &shape);
            let targets: SmallVec<[BlockId; 2]> =
                numbering.draft.function.blocks[id].end.jumps().iter().map(|jump| jump.to).collect();
            for to in targets {
                let differs = memories[to].is_some_and(|memory| memory != numbering.memory);
                memories[to] = Some(if differs { numbering.new_memory() } else { numbering.memory });
            }
        }
        let Numbering { sources, findings, .. } = numbering;
        for (reg, range) in bounds::solve(&sources) {
            self.bounds.entry(reg).and_modify(|known| *known = known.meet(range)).or_insert(range);
        }
        findings
    }

    fn has_vectors(&self, block: &Block) -> bool {
        let is_vector = |reg: &Reg| self.function.regs[*reg].is_vector();
        block.insts.iter().any(|inst| inst.results().iter().chain(&inst.operands()).any(is_vector))
    }
}

fn may_write(inst: &mut Inst) -> bool {
    rename::pure_result(inst).is_none() && !matches!(inst, Inst::Probe(_) | Inst::Prefetch(_))
}

impl Numbering<'_> {
    fn checkpoint(&self) -> (usize, usize) {
        (self.facts.checkpoint(), self.journal.len())
    }

    fn restore(&mut self, (facts, available): (usize, usize)) {
        self.facts.restore(facts);
        self.journal.drain(available..).for_each(|key| _ = self.available.remove(&key));
    }

    fn new_memory(&mut self) -> Memory {
        self.newest_memory += 1;
        self.newest_memory
    }

    fn resolve(&self, reg: Reg) -> Reg {
        if (reg.0 as usize) < self.same_as.len() { self.same_as[reg] } else { reg }
    }

    fn block(&mut self, id: BlockId, shape: &Shape) {
        self.facts.is_cold = self.draft.function.blocks[id].cold;
        if let [from] = shape.predecessors[id][..]
            && let End::Branch { condition, then, .. } = &self.draft.function.blocks[from].end
        {
            self.facts.assume(*condition, then.to == id);
        }
        let mut block = std::mem::take(&mut self.draft.function.blocks[id]);
        // A vector instruction takes its scalars best from memory.
        let with_loads = !self.draft.has_vectors(&block);
        block.insts.retain_mut(|inst| {
            rename::operands(inst, |reg| self.resolve(reg));
            let Outcome::Replaced(same, _) = self.inst(inst, with_loads) else {
                self.note_sources(inst);
                return true;
            };
            self.same_as[inst.results()[0]] = same;
            false
        });
        rename::end_operands(&mut block.end, |reg| self.resolve(reg));
        // A truth that has been branched on then needs no register until here.
        if let End::Jump(jump) = &mut block.end {
            for argument in jump.arguments.iter_mut() {
                let ty = self.draft.function.regs[*argument];
                if let Some(truth) = (ty == Scalar::Bool.into()).then(|| self.facts.truth(*argument)).flatten() {
                    *argument = self.draft.constant(ty, truth.into());
                }
            }
            self.facts.extend(self.draft);
        }
        if let End::Branch { condition, then, otherwise } = &block.end
            && let Some(truth) = self.facts.truth(*condition)
        {
            block.end = End::Jump(if truth { then } else { otherwise }.clone());
            self.findings.has_decided = true;
        }
        let (jump, is_cold) = (if let End::Jump(jump) = &block.end { Some(jump.clone()) } else { None }, block.cold);
        self.draft.function.blocks[id] = block;
        let Some(jump) = jump else { return };
        for (&to, &from) in self.draft.function.blocks[jump.to].params.iter().zip(&jump.arguments) {
            if self.is_integer(to) {
                self.sources.push(Source { to, from, change: Change::None, within: self.facts.range(from) });
            }
        }
        if shape.predecessors[jump.to].len() > 1 && !shape.is_header(jump.to) && !is_cold && self.gains(&jump, shape) {
            self.findings.threads.entry(jump.to).or_default().push(id);
        }
    }

    fn is_integer(&self, reg: Reg) -> bool {
        let ty = self.draft.function.regs[reg];
        !ty.is_vector() && ty.element.is_integer()
    }

    fn note_sources(&mut self, inst: &Inst) {
        let Some(&to) = inst.results().first().filter(|&&reg| self.is_integer(reg)) else { return };
        let (from, change) = match *inst {
            Inst::Select(_, [_, then, otherwise]) => {
                let source = |from: Reg| Source { to, from, change: Change::None, within: self.facts.range(from) };
                return self.sources.extend([then, otherwise].map(source));
            }
            Inst::Op(_, op @ (Op::Add | Op::Sub), ref operands) => {
                let step = Interval::point(0).plus(if op == Op::Add { 1 } else { -1 }, self.facts.range(operands[1]));
                let wraps = !self.facts.range(operands[0]).plus(1, step).fits(self.draft.function.regs[to].element);
                if wraps || step.lo < 0 && step.hi > 0 {
                    return;
                }
                (operands[0], if step.lo >= 0 { Change::Rises } else { Change::Falls })
            }
            Inst::Op(_, _, ref operands) if isolate::is_copy(inst, self.draft) => (operands[0], Change::None),
            _ => return,
        };
        self.sources.push(Source { to, from, change, within: self.facts.stated(to) });
    }

    /// Its operands have been resolved.
    fn inst(&mut self, inst: &mut Inst, with_loads: bool) -> Outcome {
        if may_write(inst) {
            self.memory = self.new_memory();
        }
        let regs = &self.draft.function.regs;
        match *inst {
            _ if inst.results().first().is_some_and(|&result| regs[result].is_vector()) => Outcome::Kept,
            Inst::Const(result, constant) => {
                self.facts.narrow(result, Interval::of(constant));
                Outcome::Kept
            }
            Inst::Op(result, op, ref operands) if isolate::is_copy(inst, self.draft) => {
                self.facts.define(result, op, [operands[0]; 2]);
                Outcome::Kept
            }
            Inst::Op(result, op, ref operands) if operands.len() <= 2 => {
                self.op(result, op, [operands[0], operands[operands.len() - 1]])
            }
            Inst::Select(result, [condition, then, otherwise])
                if let Some(opposite) = self.facts.negated(condition) =>
            {
                *inst = Inst::Select(result, [opposite, otherwise, then]);
                self.inst(inst, with_loads)
            }
            Inst::Select(result, [condition, then, otherwise]) => match self.facts.truth(condition) {
                Some(truth) => Outcome::Replaced(if truth { then } else { otherwise }, DECIDED_SELECT),
                None if then == otherwise => Outcome::Replaced(then, DECIDED_SELECT),
                None => {
                    self.facts.narrow(result, self.facts.range(then).hull(self.facts.range(otherwise)));
                    Outcome::Kept
                }
            },
            Inst::Load(result, address) if with_loads => {
                self.look_up(Key::Load(address, regs[result], self.memory), result, SPARED_LOAD)
            }
            Inst::Store(address, value) if with_loads => {
                self.look_up(Key::Load(address, regs[value], self.memory), value, 0);
                Outcome::Kept
            }
            Inst::Allocate { ref sizes, .. } if let [size] = sizes[..] => {
                self.facts.narrow(size, Interval::new(0, GREATEST_ARRAY));
                Outcome::Kept
            }
            _ => Outcome::Kept,
        }
    }

    fn look_up(&mut self, key: Key, result: Reg, gain: usize) -> Outcome {
        if let Some(&earlier) = self.available.get(&key) {
            return Outcome::Replaced(earlier, gain);
        }
        self.available.insert(key, result);
        self.journal.push(key);
        Outcome::Kept
    }

    fn op(&mut self, result: Reg, op: Op, [a, b]: [Reg; 2]) -> Outcome {
        let [from, ty] = [a, result].map(|reg| self.draft.function.regs[reg].element);
        let range = self.facts.define(result, op, [a, b]);
        if from.is_float() || ty.is_float() {
            return self.look_up(Key::Op(op, [a, b]), result, 0);
        }
        if let Some(constant) = range.as_constant(ty) {
            let reg = self.draft.constant(ty.into(), constant);
            self.facts.extend(self.draft);
            // A truth that becomes a number is a select in all but name.
            let is_counted = matches!(op, Op::Cast(_)) && !from.is_integer();
            return Outcome::Replaced(reg, if is_counted { DECIDED_SELECT } else { 0 });
        }
        let neutral = match op {
            Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr => Some(0),
            Op::And if !ty.is_integer() => Some(1),
            _ => None,
        };
        let is_neutral = |reg: Reg| neutral.is_some_and(|neutral| self.facts.stated(reg) == Interval::point(neutral));
        match op {
            _ if is_neutral(b) => Outcome::Replaced(a, 0),
            _ if op.is_commutative() && is_neutral(a) => Outcome::Replaced(b, 0),
            // The flags of a new comparison are cheaper than a register for the old one.
            _ if op.is_comparison() || op == Op::Not => Outcome::Kept,
            _ => self.look_up(Key::Op(op, [a, b]), result, 0),
        }
    }

    /// Whether this jump gains from a copy of its target, and of the blocks behind that as far as only checks lie between.
    fn gains(&mut self, jump: &Jump, shape: &Shape) -> bool {
        let (checkpoint, memory) = (self.checkpoint(), self.memory);
        let params = self.draft.function.blocks[jump.to].params.iter().copied();
        let mut copies: FxHashMap<Reg, Reg> = params.zip(jump.arguments.iter().copied()).collect();
        let (mut next, mut gain, mut size) = (Some(jump.to), 0, 0);
        while let Some(id) = next.take().filter(|_| gain <= size && size < effort::THREADED_INSTRUCTIONS) {
            let block = &self.draft.function.blocks[id];
            if block.cold || block.insts.len() > 2 * effort::THREADED_INSTRUCTIONS || self.draft.has_vectors(block) {
                break;
            }
            let Block { mut insts, mut end, .. } = block.clone();
            for inst in &mut insts {
                rename::operands(inst, |reg| copies.get(&reg).copied().unwrap_or_else(|| self.resolve(reg)));
                match self.inst(inst, true) {
                    Outcome::Kept => size += usize::from(!isolate::is_free(inst, self.draft)),
                    Outcome::Replaced(same, gained) => {
                        copies.insert(inst.results()[0], same);
                        gain += gained;
                    }
                }
            }
            rename::end_operands(&mut end, |reg| copies.get(&reg).copied().unwrap_or_else(|| self.resolve(reg)));
            let End::Branch { condition, then, otherwise } = end else { break };
            let is_cold = [then.to, otherwise.to].map(|to| self.draft.function.blocks[to].cold);
            match (self.facts.truth(condition), is_cold) {
                (Some(_), [false, false]) => gain += DECIDED_BRANCH,
                (None, [false, false]) | (_, [true, true]) => size += 1,
                (truth, [_, is_checked]) => {
                    (gain, size) = if truth.is_some() { (gain + SPARED_CHECK, size) } else { (gain, size + 1) };
                    self.facts.assume(condition, is_checked);
                    next = Some(if is_checked { then.to } else { otherwise.to }).filter(|&to| !shape.is_header(to));
                }
            }
        }
        self.restore(checkpoint);
        self.memory = memory;
        gain > size
    }
}
