//! What can be told of a function without running it: its loops, its live variables, and where its pointers point.

use std::collections::BTreeSet;

use petgraph::algo::dominators::simple_fast;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{DfsPostOrder, Walker};

use super::{BlockId, ENTRY, End, Function, Inst, Kind, ObjectId, Operand, Storage, Var};
use crate::base::index::{IdVec, define_id};
use crate::base::semantics::Scalar;

define_id!(LoopId, "L");

pub struct Structure {
    /// Each after those around it, and in the order of the code.
    pub loops: IdVec<LoopId, Loop>,
    pub innermost: IdVec<BlockId, Option<LoopId>>,
    /// An order in which only a loop's back edges lead backwards, and the blocks of each loop stand together.
    pub place: IdVec<BlockId, usize>,
    /// At the start of each block.
    pub live: IdVec<BlockId, BTreeSet<Var>>,
    /// The objects that a variable may name.
    objects: IdVec<Var, BTreeSet<ObjectId>>,
    /// Where it is not declared, the narrowest type with which an object is accessed.
    pub elements: IdVec<ObjectId, Scalar>,
}

pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    pub blocks: BTreeSet<BlockId>,
    /// The greatest place of its blocks.
    pub end: usize,
    /// The variables that one iteration leaves for the next.
    pub carried: Vec<Var>,
    pub written: BTreeSet<ObjectId>,
    /// The objects whose life begins or ends in it.
    pub renewed: BTreeSet<ObjectId>,
}

impl Structure {
    /// Fails with the line of a jump into the middle of a loop.
    pub fn of(function: &Function) -> Result<Structure, u32> {
        let mut graph = DiGraphMap::<BlockId, ()>::new();
        graph.add_node(ENTRY);
        for (from, block) in function.blocks.iter() {
            block.end.successors().iter().for_each(|&to| _ = graph.add_edge(from, to, ()));
        }
        let mut order: Vec<BlockId> = DfsPostOrder::new(&graph, ENTRY).iter(&graph).collect();
        order.reverse();
        let mut place: IdVec<BlockId, usize> = function.blocks.values().map(|_| usize::MAX).collect();
        order.iter().enumerate().for_each(|(at, &block)| place[block] = at);

        let dominators = simple_fast(&graph, ENTRY);
        let mut loops: IdVec<LoopId, Loop> = IdVec::default();
        let mut innermost: IdVec<BlockId, Option<LoopId>> = function.blocks.values().map(|_| None).collect();
        let mut nests: IdVec<BlockId, Vec<usize>> = function.blocks.values().map(|_| Vec::new()).collect();
        let predecessors =
            |block| graph.neighbors_directed(block, petgraph::Incoming).filter(|&from| place[from] != usize::MAX);
        for &header in &order {
            let mut waiting: Vec<BlockId> = predecessors(header).filter(|&from| place[from] >= place[header]).collect();
            let enters_elsewhere =
                |&&latch: &&BlockId| !dominators.dominators(latch).into_iter().flatten().any(|it| it == header);
            if let Some(&latch) = waiting.iter().find(enters_elsewhere) {
                return Err(function.blocks[latch].line);
            }
            if waiting.is_empty() {
                continue;
            }
            let mut blocks = BTreeSet::from([header]);
            while let Some(block) = waiting.pop() {
                if blocks.insert(block) {
                    waiting.extend(predecessors(block));
                }
            }
            let (carried, written, renewed) = Default::default();
            let id = loops.push(Loop { header, parent: innermost[header], blocks, end: 0, carried, written, renewed });
            for &block in &loops[id].blocks {
                innermost[block] = Some(id);
                nests[block].push(place[header]);
            }
        }
        order.iter().for_each(|&block| nests[block].push(place[block]));
        order.sort_by(|&a, &b| nests[a].cmp(&nests[b]));
        order.iter().enumerate().for_each(|(at, &block)| place[block] = at);

        let (live, objects) = (live(function, &order), objects(function));
        let mut structure = Structure { loops, innermost, place, live, objects, elements: IdVec::default() };
        structure.elements = structure.elements(function);
        structure.loops.ids().for_each(|id| structure.survey(function, id));
        Ok(structure)
    }

    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block].filter(|&id| self.loops[id].header == block)
    }

    pub fn contains(&self, outer: LoopId, block: BlockId) -> bool {
        self.loops[outer].blocks.contains(&block)
    }

    pub fn is_innermost(&self, id: LoopId) -> bool {
        self.loops.values().all(|other| other.parent != Some(id))
    }

    pub fn objects(&self, operand: Operand) -> Vec<ObjectId> {
        match operand {
            Operand::Object(object) => vec![object],
            Operand::Var(var) => self.objects[var].iter().copied().collect(),
            _ => Vec::new(),
        }
    }

    /// The one object that a variable names wherever it is not poison.
    pub fn only_object(&self, var: Var) -> Option<ObjectId> {
        self.objects[var].first().copied().filter(|_| self.objects[var].len() == 1)
    }

    fn survey(&mut self, function: &Function, id: LoopId) {
        let this = &self.loops[id];
        let insts = || this.blocks.iter().flat_map(|&block| &function.blocks[block].insts);
        let touched = |is_wanted: fn(&Kind) -> bool| -> BTreeSet<ObjectId> {
            insts().filter(|inst| is_wanted(&inst.kind)).flat_map(|inst| self.objects(inst.operands[0])).collect()
        };
        let renewed = touched(|kind| matches!(kind, Kind::Allocate { .. } | Kind::Free | Kind::Expire | Kind::Revive));
        let written = &touched(|kind| matches!(kind, Kind::Store { .. } | Kind::Fill | Kind::Move { .. })) - &renewed;
        let assigned: BTreeSet<Var> = insts().flat_map(|inst| inst.results.iter().copied()).collect();
        let carried = assigned.intersection(&self.live[this.header]).copied().collect();
        let end = this.blocks.iter().map(|&block| self.place[block]).max().unwrap_or(0);
        let this = &mut self.loops[id];
        (this.end, this.carried, this.written, this.renewed) = (end, carried, written, renewed);
    }

    fn elements(&self, function: &Function) -> IdVec<ObjectId, Scalar> {
        let mut found: IdVec<ObjectId, Option<Scalar>> =
            function.objects.values().map(|object| object.element).collect();
        let rank = |ty: Scalar| (ty.bytes(), !ty.is_float());
        for inst in function.insts() {
            let ty = match inst.kind {
                Kind::Load { .. } => function.variables[inst.results[0]].ty,
                Kind::Store { .. } => function.ty(inst.operands[2]),
                _ => continue,
            };
            for object in self.objects(inst.operands[0]) {
                if function.objects[object].element.is_none() && found[object].is_none_or(|old| rank(ty) < rank(old)) {
                    found[object] = Some(ty);
                }
            }
        }
        for inst in function.insts().filter(|inst| matches!(inst.kind, Kind::Move { .. })) {
            let both = [self.objects(inst.operands[0]), self.objects(inst.operands[2])].concat();
            let known = both.iter().find_map(|&object| found[object]);
            both.into_iter().for_each(|object| found[object] = found[object].or(known));
        }
        found.into_iter().map(|ty| ty.unwrap_or(Scalar::I8)).collect()
    }

    /// A copy of the function in which each loop that tests at its top tests at its bottom, if there is such a loop.
    pub fn rotated(&self, function: &Function) -> Option<Function> {
        let mut rotated = function.clone();
        for this in self.loops.values() {
            let successors = |block: BlockId| function.blocks[block].end.successors();
            let leaves = |block: BlockId| successors(block).iter().any(|to| !this.blocks.contains(to));
            let mut test = vec![this.header];
            while let &[next] = successors(test[test.len() - 1])
                && self.headed_by(next).is_none()
            {
                test.push(next);
            }
            let mut latches = this.blocks.iter().filter(|&&block| successors(block).contains(&this.header));
            if !leaves(test[test.len() - 1]) || latches.any(|&latch| leaves(latch)) {
                continue;
            }
            let mut guard = function.blocks[test[test.len() - 1]].clone();
            guard.end = rotated.blocks[test[test.len() - 1]].end.clone();
            guard.insts = test.iter().flat_map(|&block| function.blocks[block].insts.clone()).collect();
            let guard = rotated.blocks.push(guard);
            for block in rotated.blocks.ids().filter(|block| !this.blocks.contains(block)) {
                let entries = rotated.blocks[block].end.successors_mut().iter_mut();
                entries.filter(|to| **to == this.header).for_each(|to| *to = guard);
            }
        }
        (rotated.blocks.len() > function.blocks.len()).then_some(rotated)
    }
}

fn live(function: &Function, order: &[BlockId]) -> IdVec<BlockId, BTreeSet<Var>> {
    let mut live: IdVec<BlockId, BTreeSet<Var>> = function.blocks.values().map(|_| BTreeSet::new()).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &id in order.iter().rev() {
            let (insts, end): (&[Inst], &End) = (&function.blocks[id].insts, &function.blocks[id].end);
            let mut needed: BTreeSet<Var> = end.successors().iter().flat_map(|&to| &live[to]).copied().collect();
            needed.extend(end.operands().iter().filter_map(|operand| operand.var()));
            for inst in insts.iter().rev() {
                inst.results.iter().for_each(|result| _ = needed.remove(result));
                needed.extend(inst.operands.iter().filter_map(|operand| operand.var()));
            }
            changed |= needed.len() != live[id].len();
            live[id] = needed;
        }
    }
    live
}

fn objects(function: &Function) -> IdVec<Var, BTreeSet<ObjectId>> {
    let mut objects: IdVec<Var, BTreeSet<ObjectId>> = function.variables.values().map(|_| BTreeSet::new()).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for inst in function.insts().filter(|inst| matches!(inst.kind, Kind::Copy | Kind::Select)) {
            for &operand in &inst.operands {
                let named = match operand {
                    Operand::Object(object) => BTreeSet::from([object]),
                    Operand::Var(var) => objects[var].clone(),
                    _ => continue,
                };
                named.into_iter().for_each(|object| changed |= objects[inst.results[0]].insert(object));
            }
        }
    }
    objects
}

impl Storage {
    pub fn is_local(&self) -> bool {
        matches!(self, Storage::Stack | Storage::Heap)
    }
}
