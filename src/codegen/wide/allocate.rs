//! Shows the code to regalloc2.

use regalloc2::{
    Allocation, Block, Edit, Inst, InstOrEdit, InstRange, MachineEnv, Operand, PReg, PRegSet, RegClass,
    RegallocOptions, VReg,
};
use smallvec::SmallVec;

use super::machine::{self, Code, GENERAL, MASK, VECTOR};

pub const CALLEE_SAVED: [usize; 6] = [3, 5, 12, 13, 14, 15];
const CALLER_SAVED: [usize; 9] = [0, 1, 2, 6, 7, 8, 9, 10, 11];

pub enum Step<'a> {
    Inst(&'a machine::Inst, SmallVec<[Allocation; 4]>),
    /// At most one end is on the stack.
    Move {
        to: Allocation,
        from: Allocation,
    },
}

pub struct Allocated<'a> {
    pub blocks: Vec<Vec<Step<'a>>>,
    /// Of eight bytes each. A vector's are aligned to its size.
    pub stack_slots: usize,
}

/// Numbers the instructions, with a `None` for the end of each block.
struct View<'a> {
    code: &'a Code,
    insts: Vec<(&'a machine::Block, Option<&'a machine::Inst>)>,
    starts: Vec<usize>,
    predecessors: Vec<Vec<Block>>,
}

pub fn allocate(code: &Code, verifies: bool) -> Allocated<'_> {
    let predecessors = vec![Vec::new(); code.blocks.len()];
    let mut view = View { code, insts: Vec::new(), starts: vec![0], predecessors };
    for (index, block) in code.blocks.iter().enumerate() {
        view.insts.extend(block.insts.iter().map(Some).chain([None]).map(|inst| (block, inst)));
        view.starts.push(view.insts.len());
        block.successors.iter().for_each(|to| view.predecessors[to.index()].push(Block::new(index)));
    }
    let options = RegallocOptions { validate_ssa: verifies, ..Default::default() };
    let output = regalloc2::run(&view, &registers(code.has_avx512), &options).expect("selection gives valid SSA");
    let step = |step| match step {
        InstOrEdit::Inst(id) => view.insts[id.index()].1.map(|inst| Step::Inst(inst, output.inst_allocs(id).into())),
        InstOrEdit::Edit(&Edit::Move { from, to }) => Some(Step::Move { to, from }),
    };
    let steps = |index| output.block_insts_and_edits(&view, Block::new(index)).filter_map(step).collect();
    Allocated { blocks: (0..code.blocks.len()).map(steps).collect(), stack_slots: output.num_spillslots }
}

fn registers(has_avx512: bool) -> MachineEnv {
    fn set(class: RegClass, numbers: impl IntoIterator<Item = usize>) -> PRegSet {
        numbers.into_iter().map(|number| PReg::new(number, class)).collect()
    }
    let upper = if has_avx512 { set(VECTOR, 16..32) } else { PRegSet::empty() };
    MachineEnv {
        preferred_regs_by_class: [set(GENERAL, CALLER_SAVED), set(VECTOR, 0..16), set(MASK, 1..8)],
        non_preferred_regs_by_class: [set(GENERAL, CALLEE_SAVED), upper, PRegSet::empty()],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

impl regalloc2::Function for View<'_> {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.code.blocks.len()
    }

    fn num_vregs(&self) -> usize {
        self.code.register_count
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        InstRange::new(Inst::new(self.starts[block.index()]), Inst::new(self.starts[block.index() + 1]))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.code.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.predecessors[block.index()]
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.code.blocks[block.index()].params
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.code.blocks[block.index()].is_cold
    }

    fn is_ret(&self, inst: Inst) -> bool {
        matches!(self.insts[inst.index()], (block, None) if block.successors.is_empty())
    }

    fn is_branch(&self, inst: Inst) -> bool {
        matches!(self.insts[inst.index()], (block, None) if !block.successors.is_empty())
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.code.blocks[block.index()].arguments
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        self.insts[inst.index()].1.map_or(&[], |inst| &inst.operands)
    }

    fn inst_clobbers(&self, _: Inst) -> PRegSet {
        PRegSet::empty()
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == VECTOR { usize::from(self.code.widest / 8) } else { 1 }
    }
}
