//! Finds the loops that can become leaf functions, and the values that cross their borders.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::base::index::IdVec;
use crate::base::semantics::FunctionId;
use crate::config::effort;
use crate::config::machine::Machine;
use crate::ir::linear::{BlockId, End, Function, Inst, Jump, Program, Reg};

/// What a leaf returns in place of an exit's number, after a trap in a function that it called.
pub const FAILED: i64 = -1;

/// Where the area holds the run's context, which probes and calls need.
pub const CONTEXT_OFFSET: i32 = 0;

#[derive(Default)]
pub struct Nest<'a> {
    /// In the function's order, so the header is the first.
    pub blocks: Vec<BlockId>,
    pub inputs: BTreeSet<Reg>,
    /// Constants and splats, which the leaf makes for itself, operands first.
    pub remade: Vec<&'a Inst>,
    pub outputs: BTreeSet<Reg>,
    /// Those that lead to a trap or to cold code stand last.
    pub exits: Vec<Exit<'a>>,
    /// The place of each input and output in the area.
    pub offsets: BTreeMap<Reg, i32>,
    pub area_bytes: u32,
    pub has_probe: bool,
    pub has_vectors: bool,
    pub callees: Vec<FunctionId>,
}

pub struct Exit<'a> {
    pub jump: &'a Jump,
    pub is_cold: bool,
    /// The outputs that can be read after it.
    pub live: BTreeSet<Reg>,
}

/// Such an instruction gives the same wherever it stands, so it counts as standing before the loop.
pub fn is_fixed(inst: &Inst) -> bool {
    matches!(inst, Inst::Const(..) | Inst::TableAddress(..) | Inst::StackAddress(..))
}

/// A scalar loop without a branch or a select gains from a leaf only where it has so many instructions.
const LONG_BODY: usize = 32;
/// Or where it stands in no other loop, and is thought to make so many trips.
const LONG_RUN: f32 = 4.0;
/// Only a block in a loop runs more often than this, whatever the rounding.
const LOOPING: f32 = 1.01;

fn fits_in_leaf(inst: &Inst, function: &Function, program: &Program, machine: Machine) -> bool {
    use Inst::*;
    match inst {
        MaskedLoad { result, offsets: Some(_), .. } => machine.gathers(function.regs[*result]),
        MaskedLoad { result: value, .. } | MaskedStore([_, _, value]) => machine.masks(function.regs[*value]),
        Call { function, .. } => program.functions[*function].as_ref().is_some_and(has_plain_signature),
        Op(..) | Select(..) | Splat(..) | Pack(..) | Lane(..) | Reverse(..) | Any(..) | Load(..) | Store(..)
        | Probe(_) => true,
        Vector(..) | Prefetch(_) => true,
        _ => is_fixed(inst),
    }
}

struct Finder<'a> {
    function: &'a Function,
    machine: Machine,
    ranks: IdVec<BlockId, usize>,
    predecessors: IdVec<BlockId, Vec<BlockId>>,
    definitions: IdVec<Reg, Option<&'a Inst>>,
    readers: IdVec<Reg, Vec<BlockId>>,
}

fn has_plain_signature(function: &Function) -> bool {
    let mut types = function.params().iter().map(|&param| &function.regs[param]).chain(&function.results);
    !function.is_parallel && function.results.len() <= 1 && types.all(|ty| !ty.is_vector())
}

fn has_vectors<'b>(function: &Function, blocks: impl IntoIterator<Item = &'b BlockId>) -> bool {
    let mut insts = blocks.into_iter().flat_map(|&id| &function.blocks[id].insts);
    insts.any(|inst| inst.results().iter().chain(&inst.operands()).any(|&reg| function.regs[reg].is_vector()))
}

fn is_small<'b>(function: &Function, blocks: impl IntoIterator<Item = &'b BlockId> + Copy) -> bool {
    let blocks = || blocks.into_iter().map(|&id| &function.blocks[id]);
    blocks().map(|block| block.insts.len() + 1).sum::<usize>() <= effort::SCALAR_LEAF_INSTRUCTIONS
        && blocks().all(|block| block.params.len() <= effort::SCALAR_LEAF_PARAMS)
}

/// A small function that is recursive or has a loop, as one nest that nothing enters or leaves.
pub fn whole<'a>(function: &'a Function, program: &Program, machine: Machine, is_recursive: bool) -> Option<Nest<'a>> {
    let has_loop = function.order.iter().any(|&id| function.blocks[id].frequency > LOOPING);
    let is_wanted = is_recursive || has_loop;
    let fits =
        has_plain_signature(function) && function.insts().all(|inst| fits_in_leaf(inst, function, program, machine));
    (is_wanted && fits && is_small(function, &function.order)).then(|| {
        let mut blocks = function.order.clone();
        blocks.sort_by_key(|&id| matches!(function.blocks[id].end, End::Trap(..)));
        let remade = function.insts().filter(|inst| matches!(inst, Inst::Const(..))).collect();
        Nest { has_vectors: has_vectors(function, &blocks), blocks, remade, ..Nest::default() }
    })
}

pub fn find<'a>(function: &'a Function, program: &Program, machine: Machine) -> Vec<Nest<'a>> {
    let finder = Finder::new(function, machine);
    let (mut nests, mut taken) = (Vec::new(), FxHashSet::default());
    for &header in &function.order {
        if !taken.contains(&header)
            && let Some(members) = finder.members(header, program)
            && (has_vectors(function, &members) || finder.gains_from_leaf(header, &members))
        {
            nests.push(finder.nest(&members));
            taken.extend(members);
        }
    }
    nests
}

impl<'a> Finder<'a> {
    fn new(function: &'a Function, machine: Machine) -> Finder<'a> {
        let mut finder = Finder {
            function,
            machine,
            ranks: function.blocks.ids().map(|_| 0).collect(),
            predecessors: function.blocks.ids().map(|_| Vec::new()).collect(),
            definitions: function.regs.ids().map(|_| None).collect(),
            readers: function.regs.ids().map(|_| Vec::new()).collect(),
        };
        for (rank, &id) in function.order.iter().enumerate() {
            let block = &function.blocks[id];
            finder.ranks[id] = rank;
            block.end.jumps().iter().for_each(|jump| finder.predecessors[jump.to].push(id));
            for inst in &block.insts {
                inst.results().iter().for_each(|&reg| finder.definitions[reg] = Some(inst));
            }
            block.operands().for_each(|reg| finder.readers[reg].push(id));
        }
        finder
    }

    /// The blocks of the loop that starts at `header`, if there is one and a leaf can take it.
    fn members(&self, header: BlockId, program: &Program) -> Option<FxHashSet<BlockId>> {
        let (function, rank) = (self.function, self.ranks[header]);
        let mut waiting = self.predecessors[header].clone();
        waiting.retain(|&from| self.ranks[from] >= rank);
        let mut members = FxHashSet::default();
        while let Some(id) = waiting.pop() {
            if members.insert(id) {
                if self.ranks[id] < rank
                    || members.len() > effort::LEAF_BLOCKS
                    || !function.blocks[id].insts.iter().all(|inst| fits_in_leaf(inst, function, program, self.machine))
                {
                    return None;
                }
                waiting.extend(self.predecessors[id].iter().filter(|_| id != header));
            }
        }
        (!members.is_empty()).then_some(members)
    }

    /// Whether a scalar loop repays the call: Cranelift leaves moves and spills where paths meet, and repeats comparisons.
    fn gains_from_leaf(&self, header: BlockId, members: &FxHashSet<BlockId>) -> bool {
        let blocks = &self.function.blocks;
        let is_hot = |jump: &&Jump| !blocks[jump.to].cold;
        let forks = members.iter().filter(|&&id| blocks[id].end.jumps().into_iter().filter(is_hot).count() > 1);
        let insts = || members.iter().flat_map(|&id| &blocks[id].insts);
        let has_select = insts().any(|inst| matches!(inst, Inst::Select(..)));
        let mut entries = self.predecessors[header].iter().filter(|id| !members.contains(id));
        let is_called_once = entries.all(|&id| blocks[id].frequency < LOOPING) && blocks[header].frequency >= LONG_RUN;
        let gains = forks.count() > 1 || has_select || insts().count() >= LONG_BODY || is_called_once;
        gains && !blocks[header].cold && is_small(self.function, members)
    }

    fn nest(&self, members: &FxHashSet<BlockId>) -> Nest<'a> {
        let function = self.function;
        let mut blocks: Vec<_> = members.iter().copied().collect();
        blocks.sort_unstable_by_key(|&id| self.ranks[id]);
        let sources = || blocks.iter().map(|&id| &function.blocks[id]);
        let insts = || sources().flat_map(|block| &block.insts);
        let results = insts().filter(|inst| !is_fixed(inst)).flat_map(Inst::results);
        let defined: FxHashSet<Reg> = sources().flat_map(|block| &block.params).chain(results).copied().collect();

        let mut inputs: BTreeSet<Reg> = function.blocks[blocks[0]].params.iter().copied().collect();
        let (mut remade, mut known) = (Vec::new(), defined.clone());
        for reg in sources().flat_map(|block| block.operands()) {
            self.bring_in(reg, &mut known, &mut inputs, &mut remade);
        }
        let exits = self.exits(&blocks, members, &defined);
        let outputs: BTreeSet<Reg> = exits.iter().flat_map(|exit| &exit.live).copied().collect();

        let mut area_bytes = 8;
        let place = |&reg: &Reg| {
            let ty = function.regs[reg];
            let bytes = (ty.element.bytes() * u32::from(ty.lanes)).next_multiple_of(8);
            let offset = u32::next_multiple_of(area_bytes, bytes.min(16));
            area_bytes = offset + bytes;
            (reg, offset as i32)
        };
        let offsets = inputs.union(&outputs).map(place).collect();
        let has_probe = insts().any(|inst| matches!(inst, Inst::Probe(_)));
        let callee = |inst: &Inst| if let Inst::Call { function, .. } = inst { Some(*function) } else { None };
        let (has_vectors, callees) = (has_vectors(function, members), insts().filter_map(callee).collect());
        Nest { blocks, inputs, remade, outputs, exits, offsets, area_bytes, has_probe, has_vectors, callees }
    }

    fn bring_in(&self, reg: Reg, known: &mut FxHashSet<Reg>, inputs: &mut BTreeSet<Reg>, remade: &mut Vec<&'a Inst>) {
        match self.definitions[reg] {
            _ if !known.insert(reg) => {}
            Some(inst @ (Inst::Const(..) | Inst::Splat(..))) => {
                inst.operands().into_iter().for_each(|operand| self.bring_in(operand, known, inputs, remade));
                remade.push(inst);
            }
            _ => _ = inputs.insert(reg),
        }
    }

    fn exits(&self, blocks: &[BlockId], members: &FxHashSet<BlockId>, defined: &FxHashSet<Reg>) -> Vec<Exit<'a>> {
        let function = self.function;
        let mut exits = Vec::new();
        for &from in blocks {
            for jump in function.blocks[from].end.jumps().into_iter().filter(|jump| !members.contains(&jump.to)) {
                let target = &function.blocks[jump.to];
                let live = jump.arguments.iter().copied().filter(|reg| defined.contains(reg)).collect();
                exits.push(Exit { jump, is_cold: target.cold || matches!(target.end, End::Trap(..)), live });
            }
        }
        exits.sort_by_key(|exit| exit.is_cold);
        for &reg in defined {
            let (mut waiting, mut needing) = (self.readers[reg].clone(), FxHashSet::default());
            while let Some(id) = waiting.pop() {
                if !members.contains(&id) && needing.insert(id) {
                    waiting.extend(&self.predecessors[id]);
                }
            }
            if !needing.is_empty() {
                let reaching = exits.iter_mut().filter(|exit| needing.contains(&exit.jump.to));
                reaching.for_each(|exit| _ = exit.live.insert(reg));
            }
        }
        exits
    }
}
