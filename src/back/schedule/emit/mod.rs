//! Writes the blocks of a plan. Each open region has a current block, and an instance is added to the block of its own
//! region when something first needs it, even if that block already ends in the branch that leads here.

mod effects;
mod predicated;
mod values;

use std::collections::BTreeMap;

use super::flow::Draft;
use super::plan::{ForkId, InstanceId, Plan, RegionId, Step};
use crate::analysis::interval::Interval;
use crate::analysis::ranges::GREATEST_ARRAY;
use crate::base::index::IdVec;
use crate::base::semantics::{Scalar, Type};
use crate::ir::linear::{BlockId, End, Inst, Jump, Reg};
use crate::ir::peg::{ArrayId, Function, LoopId, Node, Value};
use values::Progress;

#[derive(Clone, Copy)]
enum Cursor {
    Waiting,
    Open(BlockId),
    /// An arm of a select, whose instructions stand in this region.
    Within(RegionId),
    /// With its last block, and the block that follows both arms once there is one.
    Closed(BlockId, Option<BlockId>),
}

struct Emitter<'a> {
    function: &'a Function,
    plan: &'a Plan<'a>,
    draft: Draft,
    cursors: IdVec<RegionId, Cursor>,
    /// The open region that takes instructions now.
    here: RegionId,
    instances: IdVec<InstanceId, Progress>,
    /// The loads whose statement has been passed. They wait for their first use, or for what might overwrite them.
    waiting_loads: BTreeMap<ArrayId, Vec<InstanceId>>,
    stack: effects::Stack,
    scratch: Option<Reg>,
}

pub fn emit<'a>(function: &'a Function, plan: &'a Plan<'a>) -> Draft {
    let mut emitter = Emitter {
        function,
        plan,
        draft: Draft::new(function),
        cursors: plan.regions.ids().map(|_| Cursor::Waiting).collect(),
        here: RegionId::ROOT,
        instances: values::progress(plan),
        waiting_loads: BTreeMap::new(),
        stack: effects::Stack::new(function),
        scratch: None,
    };
    let entry = emitter.new_block(RegionId::ROOT);
    emitter.enter(RegionId::ROOT, entry);
    let scalars = function.params.iter().enumerate().map(|(index, &ty)| (Node::Param(index as u32), ty));
    let arrays = function.array_params().map(|(array, _)| (Node::Base(array), Scalar::I64.into()));
    for (node, ty) in scalars.chain(arrays) {
        let reg = emitter.draft.new_param(entry, ty);
        function.graph.find(&node).into_iter().for_each(|value| emitter.define_leaf(value, reg));
    }
    for (_, array) in function.array_params() {
        let range = Interval::new(0, if array.sizes.len() == 1 { GREATEST_ARRAY } else { i64::MAX.into() });
        for &size in &array.sizes {
            if let Node::Param(index) = *function.graph.node(size) {
                emitter.draft.bounds.insert(emitter.draft.function.blocks[entry].params[index as usize], range);
            }
        }
    }
    emitter.steps();
    let results = emitter.operands(&plan.results);
    emitter.end(End::Return(results));
    emitter.draft
}

impl Emitter<'_> {
    fn new_block(&mut self, region: RegionId) -> BlockId {
        self.draft.new_block(self.plan.regions[region].cold.is_some())
    }

    fn enter(&mut self, region: RegionId, block: BlockId) {
        self.cursors[region] = Cursor::Open(block);
        self.here = region;
    }

    fn block(&self) -> BlockId {
        let Cursor::Open(block) = self.cursors[self.here] else { unreachable!("instructions go to an open region") };
        block
    }

    fn push(&mut self, inst: Inst) {
        let level = self.plan.regions[self.here].level;
        self.draft.levels.extend(inst.results().first().map(|&result| (result, level)));
        let block = self.block();
        self.draft.function.blocks[block].insts.push(inst);
    }

    fn define(&mut self, ty: Type, inst: impl FnOnce(Reg) -> Inst) -> Reg {
        let reg = self.draft.new_reg(ty);
        self.push(inst(reg));
        reg
    }

    fn end(&mut self, end: End) -> End {
        let block = self.block();
        std::mem::replace(&mut self.draft.function.blocks[block].end, end)
    }

    /// Ends the current block in a branch to a new block of each region.
    fn branch(&mut self, condition: Reg, regions: [RegionId; 2]) -> [BlockId; 2] {
        let blocks = regions.map(|region| self.new_block(region));
        let [then, otherwise] = blocks.map(|to| Jump { to, arguments: Vec::new() });
        self.end(End::Branch { condition, then, otherwise });
        blocks
    }

    fn ty(&self, instance: InstanceId) -> Type {
        self.function.graph.ty(self.plan.instances[instance].value)
    }

    fn define_leaf(&mut self, value: Value, reg: Reg) {
        if let Some(&leaf) = self.plan.leaves.get(&value) {
            self.instances[leaf].reg = Some(reg);
        }
    }

    fn steps(&mut self) {
        let (plan, region) = (self.plan, self.here);
        for step in &plan.regions[region].steps {
            match *step {
                Step::Load(array, result) => {
                    if let Some(&load) = plan.leaves.get(&result) {
                        self.instances[load].is_reached = true;
                        self.waiting_loads.entry(array).or_default().push(load);
                    }
                }
                Step::Store(array, address, value) => {
                    let (value, address) = (self.operand(value), self.address(address));
                    self.finish_loads_of(array);
                    self.push(Inst::Store(address, value));
                }
                Step::Check { holds, failure, ref trap, position } => {
                    let holds = self.condition(holds);
                    let [onward, failed] = self.branch(holds, [region, failure]);
                    self.enter(failure, failed);
                    let trap = trap.map(|&slot| self.operand(slot));
                    self.end(End::Trap(trap, position));
                    self.enter(region, onward);
                }
                Step::Other(stmt, ref operands) => self.effect(stmt, operands),
                Step::If(fork) if plan.forks[fork].branches => self.fork(fork, false),
                Step::If(fork) => self.predicated(fork),
                Step::Loop(id) => self.repeat(id),
            }
        }
    }

    fn finish_loads_of(&mut self, array: ArrayId) {
        self.waiting_loads.remove(&array).into_iter().flatten().for_each(|load| self.compute(load));
    }

    fn finish_loads(&mut self) {
        std::mem::take(&mut self.waiting_loads).into_values().flatten().for_each(|load| self.compute(load));
    }

    /// Emits a fork as a branch. `is_tested` where its one result only decides another branch.
    fn fork(&mut self, id: ForkId, is_tested: bool) {
        let (plan, outer) = (self.plan, self.here);
        let fork = &plan.forks[id];
        let condition = self.condition(fork.condition);
        if fork.is_statement {
            self.finish_loads();
        }
        let (blocks, join) = (self.branch(condition, fork.arms), self.new_block(outer));
        let last_blocks = [0, 1].map(|side| {
            let arm = fork.arms[side];
            self.enter(arm, blocks[side]);
            self.steps();
            let slots = fork.choices.iter().map(|&choice| plan.instances[choice].operands[side]);
            let arguments = slots.map(|slot| if is_tested { self.condition(slot) } else { self.operand(slot) });
            let arguments = arguments.collect();
            plan.regions[arm].kept.iter().for_each(|&slot| _ = self.operand(slot));
            if fork.is_statement {
                self.finish_loads();
            }
            self.end(End::Jump(Jump { to: join, arguments }));
            let last = self.block();
            self.cursors[arm] = Cursor::Closed(last, None);
            last
        });
        for (arm, last) in fork.arms.into_iter().zip(last_blocks) {
            self.cursors[arm] = Cursor::Closed(last, Some(join));
        }
        for &choice in &fork.choices {
            let reg = self.draft.new_param(join, self.ty(choice));
            self.assign(choice, reg);
        }
        self.enter(outer, join);
    }

    fn repeat(&mut self, id: LoopId) {
        let (plan, outer) = (self.plan, self.here);
        let repeat = &plan.loops[&id];
        self.finish_loads();
        let arguments = repeat.thetas.iter().map(|&theta| self.operand(plan.instances[theta].operands[0])).collect();
        let header = self.new_block(repeat.head);
        self.end(End::Jump(Jump { to: header, arguments }));
        for &theta in &repeat.thetas {
            let reg = self.draft.new_param(header, self.ty(theta));
            self.assign(theta, reg);
        }
        self.enter(repeat.head, header);
        self.steps();
        let exit = self.condition(repeat.exit);
        self.finish_loads();
        let [after, body] = self.branch(exit, [repeat.after, repeat.body]);

        self.enter(repeat.body, body);
        self.steps();
        let arguments = self.next_values(&repeat.thetas);
        self.waiting_loads.clear();
        self.end(End::Jump(Jump { to: header, arguments }));

        self.enter(repeat.after, after);
        for &eval in &repeat.evals {
            self.instances[eval].reg = Some(self.operand(plan.instances[eval].operands[0]));
        }
        let last = self.block();
        self.enter(outer, last);
    }
}
