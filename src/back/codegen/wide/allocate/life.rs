//! Where each virtual register lives and is read, and how many registers each loop needs.

use std::ops::Range;

use super::{CALLEE_SAVED, Registers};
use crate::back::codegen::wide::machine::{Block, Class, Code, Role, VReg};

/// The worth of a read is a whole number, and its block may run less than once.
const RESOLUTION: f32 = 64.0;

pub struct Loop {
    pub positions: Range<usize>,
    /// The most values of each class that the loop itself makes and holds at once.
    pub pressure: [usize; 3],
    /// The registers that some instruction in it insists on.
    pub fixed: Registers,
}

pub struct Life {
    pub predecessors: Vec<Vec<usize>>,
    /// In rising order, without the block's parameters.
    pub live_in: Vec<Vec<VReg>>,
    /// The position of each block's first instruction. A block's end has a position too.
    pub starts: Vec<usize>,
    /// For each position, a bit for each operand whose value is not needed afterwards.
    pub deaths: Vec<u16>,
    /// The rising positions of each value's reads, with what it is worth to have it in a register there.
    reads: Vec<Vec<(usize, u64)>>,
    /// By their headers.
    pub loops: Vec<Option<Loop>>,
    /// The header of the innermost loop around each block.
    pub headers: Vec<Option<usize>>,
    /// Whether each value is still needed after some call in a loop.
    pub outlives_call: Vec<bool>,
    /// How often each value is made.
    pub made: Vec<f32>,
}

impl Life {
    pub fn of(code: &Code) -> Life {
        let count = code.blocks.len();
        let (mut predecessors, mut starts) = (vec![Vec::new(); count], vec![0]);
        for (index, block) in code.blocks.iter().enumerate() {
            block.successors.iter().for_each(|&to| predecessors[to].push(index));
            starts.push(starts[index] + block.insts.len() + 1);
        }
        let extent = |header: usize| header..predecessors[header].last().map_or(0, |latch| latch + 1).max(header);
        let extents: Vec<_> = (0..count).map(extent).collect();
        let mut headers = vec![None; count];
        for extent in &extents {
            extent.clone().for_each(|index| headers[index] = Some(extent.start));
        }
        let mut life = Life {
            live_in: vec![Vec::new(); count],
            deaths: vec![0; starts[count]],
            reads: vec![Vec::new(); code.register_count],
            loops: Vec::new(),
            made: vec![0.0; code.register_count],
            outlives_call: vec![false; code.register_count],
            predecessors,
            starts,
            headers,
        };
        life.find_live_values(code);
        let mut seen = vec![usize::MAX; code.register_count];
        let needs: Vec<_> = (0..count).map(|index| life.find_deaths(code, index, &mut seen)).collect();
        let describe = |extent: &Range<usize>| {
            let (mut pressure, mut fixed) = ([0; 3], 0);
            for index in extent.clone() {
                let (peak, insisted) = &needs[index];
                // A cold block makes room for itself when it runs.
                if code.blocks[extent.start].is_cold || !code.blocks[index].is_cold {
                    pressure = std::array::from_fn(|class| pressure[class].max(peak[class]));
                }
                fixed |= insisted;
            }
            life.live_in[extent.start].iter().for_each(|reg| pressure[reg.class as usize] -= 1);
            Loop { positions: life.starts[extent.start]..life.starts[extent.end], pressure, fixed }
        };
        life.loops = extents.iter().map(|extent| (!extent.is_empty()).then(|| describe(extent))).collect();
        life
    }

    /// Walks back from each read to the definition.
    fn find_live_values(&mut self, code: &Code) {
        let mut definitions = vec![None; code.register_count];
        let mut readers = vec![Vec::new(); code.register_count];
        for (index, block) in code.blocks.iter().enumerate() {
            let frequency = if block.is_cold { 1 } else { (RESOLUTION * block.frequency) as u64 + 1 };
            block.params.iter().for_each(|&param| definitions[param.index()] = Some((param, index)));
            let operands =
                block.insts.iter().enumerate().flat_map(|(k, inst)| inst.operands.iter().map(move |&o| (k, o)));
            let arguments = block.arguments.iter().map(|&reg| (block.insts.len(), (reg, Role::ReadAnywhere)));
            for (k, (reg, role)) in operands.chain(arguments) {
                if role.writes() {
                    definitions[reg.index()] = Some((reg, index));
                    continue;
                }
                let worth = if role == Role::Read { 2 } else { 1 };
                self.reads[reg.index()].push((self.starts[index] + k, worth * frequency));
                readers[reg.index()].push(index);
            }
        }
        for (definition, mut waiting) in definitions.into_iter().zip(readers) {
            let Some((reg, home)) = definition else { continue };
            self.made[reg.index()] = code.blocks[home].frequency;
            while let Some(index) = waiting.pop() {
                if index != home && self.live_in[index].last() != Some(&reg) {
                    self.live_in[index].push(reg);
                    waiting.extend(&self.predecessors[index]);
                }
            }
        }
    }

    /// Returns the most values of each class that live at once in the block, and the registers that it insists on.
    fn find_deaths(&mut self, code: &Code, index: usize, seen: &mut [usize]) -> ([usize; 3], Registers) {
        let Block { insts, successors, arguments, .. } = &code.blocks[index];
        let (mut live, mut fixed) = ([0; 3], 0);
        let meet = |seen: &mut [usize], live: &mut [usize; 3], reg: VReg| {
            live[reg.class as usize] += usize::from(std::mem::replace(&mut seen[reg.index()], index) != index);
        };
        successors
            .iter()
            .flat_map(|&to| &self.live_in[to])
            .chain(arguments)
            .for_each(|&reg| meet(seen, &mut live, reg));
        let mut peak = live;
        for (k, inst) in insts.iter().enumerate().rev() {
            let is_last = |(bit, (reg, _)): (usize, &(VReg, Role))| u16::from(seen[reg.index()] != index) << bit;
            self.deaths[self.starts[index] + k] = inst.operands.iter().enumerate().map(is_last).sum();
            if inst.is_call() && self.headers[index].is_some() && !code.blocks[index].is_cold {
                let is_result = |number: usize| inst.operands.iter().any(|o| o.1.writes() && o.0.index() == number);
                let surviving = (0..seen.len()).filter(|&number| seen[number] == index && !is_result(number));
                surviving.for_each(|number| self.outlives_call[number] = true);
            }
            let mut copies = [0; 3];
            for &(reg, role) in &inst.operands {
                let was_live = seen[reg.index()] == index;
                match role {
                    _ if role.writes() => {
                        live[reg.class as usize] -= usize::from(was_live);
                        seen[reg.index()] = usize::MAX;
                    }
                    _ => meet(seen, &mut live, reg),
                }
                match role {
                    Role::Tied => copies[reg.class as usize] += usize::from(was_live),
                    Role::ReadFrom(number) | Role::WriteTo(number) if !inst.is_call() => fixed |= 1 << number,
                    _ => {}
                }
            }
            Class::ALL.map(|class| class as usize).iter().for_each(|&c| peak[c] = peak[c].max(live[c] + copies[c]));
        }
        (peak, fixed)
    }

    pub fn is_live_in(&self, block: usize, reg: VReg) -> bool {
        self.live_in[block].binary_search(&reg).is_ok()
    }

    fn reads_from(&self, reg: VReg, position: usize) -> &[(usize, u64)] {
        let reads = &self.reads[reg.index()];
        &reads[reads.partition_point(|read| read.0 < position)..]
    }

    /// Whether a value that stands in this register would stay there through the calls of its loop.
    pub fn suits(&self, reg: VReg, number: u8) -> bool {
        !self.outlives_call[reg.index()] || reg.class != Class::General || CALLEE_SAVED.contains(&number)
    }

    pub fn is_read(&self, reg: VReg) -> bool {
        !self.reads[reg.index()].is_empty()
    }

    pub fn next_read(&self, reg: VReg, position: usize) -> usize {
        self.reads_from(reg, position).first().map_or(usize::MAX, |read| read.0)
    }

    pub fn worth(&self, reg: VReg, positions: &Range<usize>) -> u64 {
        self.reads_from(reg, positions.start).iter().take_while(|read| read.0 < positions.end).map(|read| read.1).sum()
    }
}
