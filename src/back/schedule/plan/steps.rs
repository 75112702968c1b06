//! Turns the skeleton into regions and steps, and collects what the statements read.

use super::{Address, Fork, LoopPlan, Planner, Point, RegionId, Slot, Step, Use, address};
use crate::ir::peg::{ArrayId, At, If, Loop, Node, Piece, Place, Stmt, Value};

impl<'a> Planner<'a> {
    pub(super) fn skeleton(&mut self) {
        let function = self.function;
        self.block(RegionId::ROOT, &function.body);
        let end = self.plan.regions.end(RegionId::ROOT);
        self.plan.results = function.results.iter().map(|&result| self.root(result, end)).collect();
    }

    pub(super) fn root(&mut self, value: Value, point: Point) -> Slot {
        let slot = self.plan.slots.push(None);
        self.roots.push((value, Use { slot, point, rank: 0 }));
        slot
    }

    fn block(&mut self, region: RegionId, block: &'a [Stmt]) {
        for stmt in block {
            let point = Point { region, time: self.now };
            self.now += 1;
            let step = self.step(stmt, point);
            self.plan.regions[region].steps.push(step);
            let base = if let Stmt::Allocate { array, .. } = stmt { Some(self.base(*array)) } else { None };
            for result in stmt.results().iter().copied().chain(base) {
                self.defined.insert(result, Point { region, time: self.now });
            }
        }
        self.plan.regions[region].end = self.now;
        self.now += 1;
    }

    fn base(&self, array: ArrayId) -> Value {
        self.function.graph.find(&Node::Base(array)).expect("every array has been given its base")
    }

    fn step(&mut self, stmt: &'a Stmt, point: Point) -> Step<'a> {
        let sizes = |array: ArrayId| self.function.arrays[array].sizes.iter().copied();
        let operands: Vec<Value> = match stmt {
            Stmt::Load { result, place } => {
                let address = self.address(place, *result, point);
                self.loads.insert(*result, address);
                self.loaded
                    .iter_mut()
                    .for_each(|loaded| _ = loaded.insert((place.array, place.at.values()[0]), point.region));
                return Step::Load(place.array, *result);
            }
            Stmt::Store { place, value } => {
                return Step::Store(place.array, self.store_address(place, *value, point), self.root(*value, point));
            }
            Stmt::Check { holds, trap, position } => {
                let (holds, failure) = (self.root(*holds, point), self.plan.regions.add(point));
                self.plan.regions[failure].cold = Some(failure);
                let trap = trap.map(|&value| self.root(value, Point { region: failure, ..point }));
                return Step::Check { holds, failure, trap, position: *position };
            }
            Stmt::If(branch) => return self.branch(branch, point),
            Stmt::Loop(repeat) => return self.repeat(repeat, point),
            Stmt::Allocate { array, .. } => sizes(*array).collect(),
            Stmt::Free(array) => vec![self.base(*array)],
            Stmt::Call(call) => {
                let start = |(k, &array)| call.origin(k).map_or_else(|| self.base(array), |at: &At| at.values()[0]);
                call.scalars.iter().copied().chain(call.arrays.iter().enumerate().map(start)).collect()
            }
            Stmt::Print(pieces) => {
                let operands = pieces.iter().flat_map(|piece| match *piece {
                    Piece::Text(_) | Piece::Stream(_) => Vec::new(),
                    Piece::Scalar(value, _) => vec![value],
                    Piece::Array(array, _, None) => [self.base(array)].into_iter().chain(sizes(array)).collect(),
                    Piece::Array(_, _, Some(ref part)) => [part.origin.values(), &part.sizes].concat(),
                });
                operands.collect()
            }
            Stmt::MaskedLoad { place, mask, offsets, .. } => [place.at.values(), &[*mask], offsets.as_slice()].concat(),
            Stmt::MaskedStore { place, value, mask } => [place.at.values(), &[*mask, *value]].concat(),
            Stmt::Swap(_) | Stmt::Input { .. } | Stmt::Probe(_) => Vec::new(),
        };
        Step::Other(stmt, operands.into_iter().map(|value| self.root(value, point)).collect())
    }

    fn address(&mut self, place: &Place, accessed: Value, point: Point) -> Address {
        let At::Address(value) = place.at else { unreachable!("lowering leaves no cell") };
        let (graph, level) = (&self.function.graph, self.plan.regions[point.region].level);
        let parts = address::split(graph, value, graph.ty(accessed), level, self.machine.target.arch);
        let index = parts.index.map(|(index, shift)| (self.root(index, point), shift));
        Address { base: self.root(parts.base, point), index, offset: parts.offset, is_owned: false }
    }

    /// An owned cell may be written back where its arm is not taken. So its address is placed before the branch, where
    /// the arm's condition cannot simplify it.
    fn store_address(&mut self, place: &Place, stored: Value, point: Point) -> Address {
        let (regions, cell) = (&self.plan.regions, (place.array, place.at.values()[0]));
        let before = regions.entry(point.region);
        let earlier = self.loaded.as_ref().and_then(|loaded| loaded.get(&cell));
        let is_owned =
            regions[point.region].fork.is_some() && earlier.is_some_and(|&read| regions.contains(read, before.region));
        Address { is_owned, ..self.address(place, stored, if is_owned { before } else { point }) }
    }

    fn branch(&mut self, branch: &'a If, point: Point) -> Step<'a> {
        let fork = self.new_fork(branch.condition, point, true);
        let Fork { condition: slot, arms, .. } = self.plan.forks[fork];
        self.roots.push((branch.condition, Use { slot, point, rank: 0 }));
        if branch.guard {
            self.plan.regions[arms[1]].cold = Some(arms[1]);
        }
        self.block(arms[0], &branch.then);
        self.block(arms[1], &branch.otherwise);
        self.note_branch(fork, branch.condition);
        Step::If(fork)
    }

    fn repeat(&mut self, repeat: &'a Loop, point: Point) -> Step<'a> {
        let head = self.plan.regions.add(point);
        self.plan.regions[head].level = Some(repeat.id);
        self.block(head, &repeat.head);
        let test = self.plan.regions.end(head);
        let exit = self.root(repeat.exit, test);
        let (after, body) = (self.plan.regions.add(test), self.plan.regions.add(test));
        self.plan.regions[after].level = self.plan.regions[point.region].level;
        self.block(body, &repeat.body);
        self.note_facts(after, repeat.exit, true);
        self.note_facts(body, repeat.exit, false);
        self.plan.loops.insert(repeat.id, LoopPlan { head, exit, body, after, thetas: Vec::new(), evals: Vec::new() });
        Step::Loop(repeat.id)
    }
}
