//! Register allocation, in one walk over the blocks, with the innermost loops in mind.
//!
//! At a loop's header it decides which unchanging values keep a register for the whole loop: those that are read most,
//! as far as the loop's own values leave room. The rest are read from the stack. So a back edge has nothing to repair,
//! which a general allocator does not promise. Within a block, the value that is needed last gives way. A value that
//! is ever read from the stack is stored there once, where it is made, so giving up a register costs nothing.
//! That is also how a value survives a call, unless the call is in a loop: then it prefers a register that the callee saves.

mod edges;
mod life;

use std::cmp::Reverse;

use iced_x86::Mnemonic;
use smallvec::SmallVec;

use super::machine::{Class, Code, FIRST_MASK, FIRST_VECTOR, Inst, Role, VReg};
use life::{Life, Loop};

const REGISTERS: usize = FIRST_MASK as usize + 8;
pub const CALLEE_SAVED: [u8; 6] = [3, 5, 12, 13, 14, 15];
/// `rax` and `rdx` are wanted by divisions, and the callee-saved ones cost a push.
const GENERAL_ORDER: [u8; 15] = [1, 6, 7, 8, 9, 10, 11, 0, 2, 3, 5, 12, 13, 14, 15];

/// A set of them, by their numbers.
type Registers = u64;
type Holders = [Option<VReg>; REGISTERS];

#[derive(Clone, Copy, PartialEq)]
pub enum Location {
    Reg(u8),
    /// An offset from the stack pointer.
    Stack(i32),
    /// An offset from the start of the constants.
    Constant(i32),
}

pub enum Step<'a> {
    /// With the location of each operand.
    Inst(&'a Inst, SmallVec<[Location; 4]>),
    /// At most one end is in memory.
    Move { to: Location, from: Location, value: VReg },
}

pub struct Allocated<'a> {
    pub blocks: Vec<Vec<Step<'a>>>,
    pub stack_bytes: i32,
}

struct Allocator<'a, 'l> {
    code: &'a Code,
    life: &'l Life,
    /// The registers of each class, the preferred first.
    orders: [Vec<u8>; 3],
    out: Allocated<'a>,
    slots: Vec<Option<Location>>,
    /// The parameter or result whose register a value should share.
    partners: Vec<Option<VReg>>,
    /// The register in which a parameter arrives, or from which an instruction insists on reading a value.
    homes: Vec<Option<u8>>,
    entries: Vec<Holders>,
    ends: Vec<Holders>,
    holders: Holders,
    block: usize,
    position: usize,
}

pub fn allocate(code: &Code) -> Allocated<'_> {
    let vectors = (FIRST_VECTOR..FIRST_VECTOR + if code.has_avx512 { 32 } else { 16 }).collect();
    let mut allocator = Allocator {
        code,
        life: &Life::of(code),
        // `k0` cannot be a mask.
        orders: [GENERAL_ORDER.into(), vectors, (FIRST_MASK + 1..FIRST_MASK + 8).collect()],
        out: Allocated { blocks: Vec::new(), stack_bytes: code.reserved_bytes },
        slots: vec![None; code.register_count],
        partners: partners(code),
        homes: fixed_homes(code),
        entries: Vec::new(),
        ends: Vec::new(),
        holders: [None; REGISTERS],
        block: 0,
        position: 0,
    };
    for (reg, &offset) in code.blocks[0].params.iter().zip(&code.constant_offsets) {
        allocator.slots[reg.index()] = Some(Location::Constant(offset));
    }
    (0..code.blocks.len()).for_each(|index| allocator.walk(index));
    (0..code.blocks.len()).for_each(|index| allocator.connect(index));
    (0..code.blocks.len()).for_each(|index| allocator.add_stores(index));
    allocator.out
}

fn partners(code: &Code) -> Vec<Option<VReg>> {
    let mut partners = vec![None; code.register_count];
    for (index, block) in code.blocks.iter().enumerate() {
        for operands in block.insts.iter().map(|inst| &inst.operands) {
            if let Some(&(old, Role::Tied)) = operands.last() {
                partners[old.index()].get_or_insert(operands[0].0);
            }
        }
        let Some(&to) = block.successors.first() else { continue };
        for (argument, &param) in block.arguments.iter().zip(&code.blocks[to].params) {
            if to <= index || partners[argument.index()].is_none() {
                partners[argument.index()] = Some(param);
            }
        }
    }
    partners
}

fn fixed_homes(code: &Code) -> Vec<Option<u8>> {
    let mut homes = vec![None; code.register_count];
    for &(reg, role) in code.blocks.iter().flat_map(|block| &block.insts).flat_map(|inst| &inst.operands) {
        if let Role::ReadFrom(number) = role {
            homes[reg.index()] = Some(number);
        }
    }
    // A constant arrives in no register.
    code.blocks[0].params.iter().for_each(|constant| homes[constant.index()] = None);
    homes
}

fn holder_of(holders: &Holders, reg: VReg) -> Option<u8> {
    let first = [0, FIRST_VECTOR, FIRST_MASK][reg.class as usize];
    holders[first.into()..].iter().position(|&held| held == Some(reg)).map(|index| first + index as u8)
}

impl<'a> Allocator<'a, '_> {
    fn reserve(&mut self, bytes: u8) -> i32 {
        let offset = (self.out.stack_bytes as u32).next_multiple_of(bytes.into()) as i32;
        self.out.stack_bytes = offset + i32::from(bytes);
        offset
    }

    fn slot(&mut self, reg: VReg) -> Location {
        let slot = self.slots[reg.index()].unwrap_or_else(|| Location::Stack(self.reserve(reg.bytes)));
        *self.slots[reg.index()].insert(slot)
    }

    fn locate(&mut self, reg: VReg) -> Location {
        holder_of(&self.holders, reg).map_or_else(|| self.slot(reg), Location::Reg)
    }

    fn copy(&mut self, value: VReg, to: u8) {
        let from = self.locate(value);
        self.out.blocks[self.block].push(Step::Move { to: Location::Reg(to), from, value });
    }

    fn walk(&mut self, index: usize) {
        (self.block, self.position) = (index, self.life.starts[index]);
        self.out.blocks.push(Vec::new());
        self.enter();
        for inst in &self.code.blocks[index].insts {
            self.inst(inst);
            self.position += 1;
        }
        self.ends.push(self.holders);
        // The other ways into a join aim for the registers that the first has used.
        let block = &self.code.blocks[index];
        if let Some(&to) = block.successors.first().filter(|&&to| to > index && !block.is_cold) {
            for (param, &argument) in self.code.blocks[to].params.iter().zip(&block.arguments) {
                self.homes[param.index()] = self.wish(*param).or(holder_of(&self.holders, argument));
            }
        }
    }

    /// Starts from the registers of the predecessor that runs most often.
    fn enter(&mut self) {
        let (life, index, blocks) = (self.life, self.block, &self.code.blocks);
        let earlier = life.predecessors[index].iter().filter(|&&from| from < index);
        let Some(&from) = earlier.max_by_key(|&&from| (!blocks[from].is_cold, blocks[from].frequency.to_bits())) else {
            assert_eq!(index, 0, "a block comes after one of its predecessors");
            return self.entries.push(self.holders);
        };
        let before = self.ends[from];
        self.holders = before.map(|held| held.filter(|&reg| life.is_live_in(index, reg)));
        if life.loops[index].is_none() {
            // What another way in would have to load for the join's sake can wait until it is read.
            let expected = life.headers[index].map(|header| &self.entries[header]);
            for &other in life.predecessors[index].iter().filter(|&&other| other != from && !blocks[other].is_cold) {
                let is_missing = |reg: VReg| holder_of(&self.ends[other], reg).is_none();
                let is_resident = |reg: VReg| expected.is_some_and(|holders| holder_of(holders, reg).is_some());
                for held in &mut self.holders {
                    held.take_if(|&mut reg| is_missing(reg) && !is_resident(reg));
                }
            }
        }
        let (mut arriving, mut barred) = (Vec::new(), 0);
        if let Some(repeat) = &life.loops[index] {
            (arriving, barred) =
                (Class::ALL.iter().flat_map(|&class| self.residents(repeat, class)).collect(), repeat.fixed);
            for (number, held) in self.holders.iter_mut().enumerate() {
                held.take_if(|reg| {
                    barred & 1 << number != 0 || !arriving.contains(reg) || !life.suits(*reg, number as u8)
                });
            }
            arriving.retain(|&reg| holder_of(&self.holders, reg).is_none());
        }
        let is_free =
            |holders: &Holders, number: u8| holders[usize::from(number)].is_none() && barred & 1 << number == 0;
        let params = blocks[index].params.iter().zip(&blocks[from].arguments);
        let mut displaced = Vec::new();
        for (&param, &argument) in params.filter(|(param, _)| life.is_read(**param)) {
            // A move on the way into a join would otherwise only be put off until the back edge.
            let wish = self.wish(param).filter(|_| life.loops[index].is_none());
            let numbers = wish.into_iter().chain(holder_of(&before, argument));
            match numbers.filter(|&number| life.suits(param, number)).find(|&number| is_free(&self.holders, number)) {
                Some(number) => self.holders[usize::from(number)] = Some(param),
                None => displaced.push(param),
            }
        }
        for reg in displaced.into_iter().chain(arriving) {
            let order = self.orders[reg.class as usize].iter().copied();
            let suiting = self.wish(reg).into_iter().chain(order.clone()).filter(|&number| life.suits(reg, number));
            let mut numbers = suiting.chain(order);
            if let Some(number) = numbers.find(|&number| is_free(&self.holders, number)) {
                self.holders[usize::from(number)] = Some(reg);
            }
        }
        blocks[index].params.iter().for_each(|&param| self.homes[param.index()] = holder_of(&self.holders, param));
        self.entries.push(self.holders);
    }

    /// The values from outside a loop that hold a register all through it.
    fn residents(&self, repeat: &Loop, class: Class) -> Vec<VReg> {
        let numbers = self.orders[class as usize].iter().filter(|&&number| repeat.fixed & 1 << number == 0);
        let room = numbers.count().saturating_sub(repeat.pressure[class as usize]);
        let values = self.life.live_in[self.block].iter().filter(|reg| reg.class == class);
        let mut values: Vec<_> = values.map(|&reg| (self.life.worth(reg, &repeat.positions), reg)).collect();
        values.retain(|&(worth, reg)| worth > 0 || holder_of(&self.holders, reg).is_some());
        values.sort_by_key(|&(worth, reg)| (Reverse(worth), self.life.next_read(reg, repeat.positions.end)));
        // The others pass through a register of their own.
        let overflows = values.get(room).is_some_and(|&(worth, _)| worth > 0);
        values.into_iter().take(room.saturating_sub(overflows.into())).map(|(_, reg)| reg).collect()
    }

    /// The register in which a value would need no move later.
    fn wish(&self, reg: VReg) -> Option<u8> {
        const LONGEST_CHAIN: usize = 8;
        let chain = std::iter::successors(self.partners[reg.index()], |reg| self.partners[reg.index()]);
        let home = chain.take(LONGEST_CHAIN).chain([reg]).find_map(|partner| self.homes[partner.index()]);
        let is_free = |&number: &u8| self.holders[usize::from(number)].is_none();
        home.filter(|&number| self.life.suits(reg, number)).or_else(|| {
            let is_saved = self.life.outlives_call[reg.index()] && reg.class == Class::General;
            CALLEE_SAVED.into_iter().filter(|_| is_saved).find(is_free)
        })
    }

    /// Empties a register outside `locked`, sparing those that the loop's header expects to be filled.
    fn take(&mut self, class: Class, wish: Option<u8>, locked: Registers) -> u8 {
        let header = self.life.headers[self.block];
        let repeat = header.and_then(|header| self.life.loops[header].as_ref());
        let expected = |number: u8| header.and_then(|header| self.entries[header][usize::from(number)]);
        let is_free = |&number: &u8| self.holders[usize::from(number)].is_none() && locked & 1 << number == 0;
        let is_unclaimed =
            |&number: &u8| expected(number).is_none() && repeat.is_none_or(|r| r.fixed & 1 << number == 0);
        let numbers = || self.orders[class as usize].iter().copied().filter(|&number| locked & 1 << number == 0);
        let rank = |&number: &u8| {
            let Some(held) = self.holders[usize::from(number)] else { return (2, 0) };
            let next = self.life.next_read(held, self.position);
            let is_done =
                self.slots[held.index()].is_some() && repeat.is_some_and(|repeat| next >= repeat.positions.end);
            // Any other value would be stored where it is made, which may be in hot code.
            if self.code.blocks[self.block].is_cold && self.slots[held.index()].is_some() {
                return (3, next);
            }
            (if expected(number) == Some(held) { 0 } else { 1 + 2 * u8::from(is_done) }, next)
        };
        let free = wish.filter(is_free).or_else(|| numbers().filter(is_free).find(is_unclaimed));
        let number = free.or_else(|| numbers().max_by_key(rank)).expect("no instruction needs every register");
        self.holders[usize::from(number)] = None;
        number
    }

    fn inst(&mut self, inst: &'a Inst) {
        if inst.is_call() || inst.mnemonic == Mnemonic::INVALID {
            return self.hand_over(inst);
        }
        let (operands, deaths) = (&inst.operands, self.life.deaths[self.position]);
        let dies = |k: usize| deaths & 1 << k != 0;
        let fixed = self.fill_fixed(inst);
        let held = operands.iter().filter_map(|&(reg, _)| holder_of(&self.holders, reg));
        let mut locked = held.fold(fixed, |locked, number| locked | 1 << number);
        let mut locations: SmallVec<[_; 4]> = SmallVec::new();
        for (k, &(reg, role)) in operands.iter().enumerate() {
            let location = match (role, holder_of(&self.holders, reg)) {
                (Role::ReadFrom(number) | Role::WriteTo(number), _) => Location::Reg(number),
                (Role::Write, _) => Location::Stack(0),
                (Role::ReadAnywhere, _) => self.locate(reg),
                (Role::Read, Some(number)) => Location::Reg(number),
                (Role::Tied, Some(number)) if dies(k) => Location::Reg(number),
                (Role::Read | Role::Tied, _) => {
                    let wish = if role == Role::Tied { self.wish(operands[0].0) } else { None };
                    let number = self.take(reg.class, wish, locked);
                    self.copy(reg, number);
                    self.holders[usize::from(number)] = (role == Role::Read).then_some(reg);
                    locked |= 1 << number;
                    Location::Reg(number)
                }
            };
            locations.push(location);
        }
        let dying = || operands.iter().enumerate().filter(|&(k, _)| dies(k)).map(|(_, &(reg, _))| reg);
        dying().for_each(|reg| self.release(reg));
        for (k, &(reg, role)) in operands.iter().enumerate().filter(|(_, (_, role))| role.writes()) {
            let number = match (role, operands.last().map(|last| last.1).zip(locations.last())) {
                (Role::WriteTo(number), _) | (_, Some((Role::Tied, &Location::Reg(number)))) => number,
                _ => self.take(reg.class, self.wish(reg), 0),
            };
            self.holders[usize::from(number)] = (!dies(k)).then_some(reg);
            locations[k] = Location::Reg(number);
        }
        self.out.blocks[self.block].push(Step::Inst(inst, locations));
    }

    /// A call, the entry or a return. All of its operands stand in fixed registers, and a call keeps only the callee-saved ones.
    fn hand_over(&mut self, inst: &'a Inst) {
        let deaths = self.life.deaths[self.position];
        let (mut moves, mut locations, mut fixed) = (Vec::new(), SmallVec::new(), 0 as Registers);
        for &(reg, role) in &inst.operands {
            let (Role::ReadFrom(number) | Role::WriteTo(number)) = role else {
                unreachable!("the convention fixes it")
            };
            locations.push(Location::Reg(number));
            if !role.writes() {
                moves.push((Location::Reg(number), self.locate(reg), reg));
                fixed |= 1 << number;
            }
        }
        // A value that is made more often than this call runs is stored only here.
        let mut restores = Vec::new();
        for number in (0..REGISTERS as u8).filter(|number| inst.is_call() && !CALLEE_SAVED.contains(number)) {
            let is_needed =
                |&held: &VReg| !inst.operands.iter().enumerate().any(|(k, o)| o.0 == held && deaths & 1 << k != 0);
            let is_returned = inst.operands.iter().any(|operand| operand.1 == Role::WriteTo(number));
            let is_busy = |held: &VReg| self.life.made[held.index()] > 1.5 * self.code.blocks[self.block].frequency;
            if let Some(value) =
                self.holders[usize::from(number)].filter(is_needed).filter(is_busy).filter(|_| !is_returned)
            {
                let (home, aside) = (Location::Reg(number), Location::Stack(self.reserve(value.bytes)));
                self.out.blocks[self.block].push(Step::Move { to: aside, from: home, value });
                restores.push((number, aside, value));
            }
        }
        self.shuffle(moves, |number| fixed & 1 << number == 0 && !CALLEE_SAVED.contains(&number));
        for (number, held) in (0..).zip(&mut self.holders) {
            held.take_if(|_| !CALLEE_SAVED.contains(&number));
        }
        for (k, &(reg, role)) in inst.operands.iter().enumerate() {
            match (role, deaths & 1 << k != 0) {
                (_, true) => self.release(reg),
                (Role::WriteTo(number), _) => self.holders[usize::from(number)] = Some(reg),
                _ => {}
            }
        }
        self.out.blocks[self.block].push(Step::Inst(inst, locations));
        for (number, from, value) in restores {
            self.holders[usize::from(number)] = Some(value);
            self.out.blocks[self.block].push(Step::Move { to: Location::Reg(number), from, value });
        }
    }

    fn release(&mut self, reg: VReg) {
        if let Some(number) = holder_of(&self.holders, reg) {
            self.holders[usize::from(number)] = None;
        }
    }

    /// Clears the registers that an instruction insists on, and copies its inputs there.
    fn fill_fixed(&mut self, inst: &Inst) -> Registers {
        let numbers = inst.operands.iter().filter_map(|&(_, role)| match role {
            Role::ReadFrom(number) | Role::WriteTo(number) => Some(number),
            _ => None,
        });
        let fixed = numbers.clone().fold(0, |all, number| all | 1 << number);
        let deaths = self.life.deaths[self.position];
        let is_used_up = |held: VReg, number: u8| {
            let mut uses = inst.operands.iter().enumerate().filter(|(_, operand)| operand.0 == held).peekable();
            uses.peek().is_some()
                && uses.all(|(k, operand)| operand.1 == Role::ReadFrom(number) && deaths & 1 << k != 0)
        };
        for number in numbers {
            if let Some(held) = self.holders[usize::from(number)].filter(|&held| !is_used_up(held, number)) {
                let refuge = self.take(held.class, None, fixed);
                self.copy(held, refuge);
                self.holders.swap(number.into(), refuge.into());
            }
        }
        for &(reg, role) in &inst.operands {
            if let Role::ReadFrom(number) = role
                && holder_of(&self.holders, reg) != Some(number)
            {
                self.copy(reg, number);
            }
        }
        fixed
    }

    /// Stores each value that is read from the stack, right where it is made.
    fn add_stores(&mut self, index: usize) {
        let store = |value: VReg, from: Location| self.slots[value.index()].map(|to| Step::Move { to, from, value });
        let params = self.code.blocks[index].params.iter();
        let mut steps: Vec<_> = params.filter_map(|&reg| store(reg, Location::Reg(self.homes[reg.index()]?))).collect();
        for step in std::mem::take(&mut self.out.blocks[index]) {
            let mut stores: SmallVec<[_; 2]> = SmallVec::new();
            if let Step::Inst(inst, locations) = &step {
                let results = inst.operands.iter().zip(locations).filter(|((_, role), _)| role.writes());
                stores.extend(results.filter_map(|(&(reg, _), &location)| store(reg, location)));
            }
            steps.push(step);
            steps.extend(stores);
        }
        self.out.blocks[index] = steps;
    }
}
