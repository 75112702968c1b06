//! Finds the loops that can become leaf functions, and the values that cross their borders.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::base::index::IdVec;
use crate::config::effort;
use crate::ir::linear::{BlockId, End, Function, Inst, Jump, Reg};

/// Where the area holds the run's context, which probes need.
pub const CONTEXT_OFFSET: i32 = 0;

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
}

pub struct Exit<'a> {
    pub from: BlockId,
    pub jump: &'a Jump,
    pub is_cold: bool,
    /// The outputs that can be read after it.
    pub live: BTreeSet<Reg>,
}

/// Such an instruction gives the same wherever it stands, so it counts as standing before the loop.
pub fn is_fixed(inst: &Inst) -> bool {
    matches!(inst, Inst::Const(..) | Inst::TableAddress(..) | Inst::StackAddress(..))
}

fn fits_in_leaf(inst: &Inst) -> bool {
    use Inst::*;
    match inst {
        Op(..) | Select(..) | Splat(..) | Pack(..) | Lane(..) | Reverse(..) | Any(..) | Load(..) | Store(..)
        | Probe(_) => true,
        _ => is_fixed(inst),
    }
}

struct Finder<'a> {
    function: &'a Function,
    ranks: IdVec<BlockId, usize>,
    predecessors: IdVec<BlockId, Vec<BlockId>>,
    definitions: IdVec<Reg, Option<&'a Inst>>,
    readers: IdVec<Reg, Vec<BlockId>>,
}

pub fn find(function: &Function) -> Vec<Nest<'_>> {
    if !function.regs.values().any(|ty| ty.is_vector()) {
        return Vec::new();
    }
    let finder = Finder::new(function);
    let (mut nests, mut taken) = (Vec::new(), FxHashSet::default());
    for &header in &function.order {
        if !taken.contains(&header)
            && let Some(members) = finder.vector_loop(header)
        {
            nests.push(finder.nest(&members));
            taken.extend(members);
        }
    }
    nests
}

impl<'a> Finder<'a> {
    fn new(function: &'a Function) -> Finder<'a> {
        let mut finder = Finder {
            function,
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

    /// The blocks of the loop that starts at `header`, if there is one and a leaf should take it.
    fn vector_loop(&self, header: BlockId) -> Option<FxHashSet<BlockId>> {
        let (function, rank) = (self.function, self.ranks[header]);
        let mut waiting = self.predecessors[header].clone();
        waiting.retain(|&from| self.ranks[from] >= rank);
        let mut members = FxHashSet::default();
        while let Some(id) = waiting.pop() {
            if members.insert(id) {
                if self.ranks[id] < rank
                    || members.len() > effort::LEAF_BLOCKS
                    || !function.blocks[id].insts.iter().all(fits_in_leaf)
                {
                    return None;
                }
                waiting.extend(self.predecessors[id].iter().filter(|_| id != header));
            }
        }
        let mut insts = members.iter().flat_map(|&id| &function.blocks[id].insts);
        let is_vector = |&reg: &Reg| function.regs[reg].is_vector();
        insts.any(|inst| inst.results().iter().chain(&inst.operands()).any(is_vector)).then_some(members)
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
            let (ty, offset) = (function.regs[reg], area_bytes as i32);
            area_bytes += (ty.element.bytes() * u32::from(ty.lanes)).next_multiple_of(8);
            (reg, offset)
        };
        let offsets = inputs.union(&outputs).map(place).collect();
        let has_probe = insts().any(|inst| matches!(inst, Inst::Probe(_)));
        Nest { blocks, inputs, remade, outputs, exits, offsets, area_bytes, has_probe }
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
                exits.push(Exit { from, jump, is_cold: target.cold || matches!(target.end, End::Trap(..)), live });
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
