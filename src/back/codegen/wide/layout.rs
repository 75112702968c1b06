//! Writes a leaf's bytes: its frame, its blocks with the cold ones last, and its constants.

use std::collections::BTreeSet;
use std::fmt;

use gimli::X86_64;
use gimli::write::{CallFrameInstruction as Rule, Expression};
use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, Mnemonic, Register};
use smallvec::SmallVec;

use super::allocate::{Allocated, CALLEE_SAVED, Location, Step};
use super::assembler::{Assembler, Operand};
use super::machine::{Arg, Code, Condition, FIRST_MASK, FIRST_VECTOR, Inst};
use crate::back::codegen::align::align_loops;
use crate::back::codegen::unwind::Rules;

/// Of the stack slots and the constants.
const DATA_ALIGNMENT: usize = 64;

const STACK_POINTER: Operand = Operand::Register(Register::RSP);

pub struct Binary {
    pub bytes: Vec<u8>,
    /// The constants come after these.
    code_bytes: usize,
    /// The bytes of stack that a call takes.
    pub frame: u64,
    /// As `debug::Origin` has them.
    pub lines: Vec<(u32, u32)>,
    pub unwind: Rules,
}

struct Writer<'a> {
    code: &'a Code,
    out: Assembler,
    saved: Vec<u8>,
    /// The caller's stack pointer stands after them.
    slot_bytes: i32,
    /// Only jumps to these are short, since `align_loops` may stretch any other.
    loop_heads: BTreeSet<usize>,
    starts: Vec<Option<usize>>,
    /// The end of each long jump, and its target.
    jumps: Vec<(usize, usize)>,
    /// The place of each displacement that leads to a constant, the end of its instruction, and the constant's offset.
    references: Vec<(usize, usize, i32)>,
    lines: Vec<(u32, u32)>,
    unwind: Rules,
}

pub fn write(code: &Code, allocated: &Allocated) -> Binary {
    let mut writer = Writer {
        code,
        out: Assembler::new(code.has_avx512),
        saved: saved_registers(allocated),
        slot_bytes: allocated.stack_bytes,
        loop_heads: innermost_loop_heads(code),
        starts: vec![None; code.blocks.len()],
        jumps: Vec::new(),
        references: Vec::new(),
        lines: Vec::new(),
        unwind: Rules::new(),
    };
    let targets = final_targets(code, allocated);
    let mut order: Vec<_> = (0..code.blocks.len()).filter(|&index| targets[index] == index).collect();
    order.sort_by_key(|&index| code.blocks[index].is_cold);
    writer.enter();
    for (position, &index) in order.iter().enumerate() {
        let (block, next) = (&code.blocks[index], order.get(position + 1).copied());
        writer.starts[index] = Some(writer.out.bytes.len());
        allocated.blocks[index].iter().for_each(|step| writer.step(step));
        let mut successors: SmallVec<[_; 2]> = block.successors.iter().map(|to| targets[*to]).collect();
        if let Some(mut condition) = block.condition {
            let is_behind = |to: usize| writer.starts[to].is_some();
            if next == Some(successors[0]) || is_behind(successors[1]) && !is_behind(successors[0]) {
                successors.reverse();
                condition = condition.negated();
            }
            writer.jump(Some(condition), successors[0]);
        }
        match successors.pop() {
            None => writer.leave(),
            Some(to) if Some(to) != next => writer.jump(None, to),
            Some(_) => {}
        }
    }
    writer.finish()
}

fn saved_registers(allocated: &Allocated) -> Vec<u8> {
    let is_used = |location: &Location| {
        allocated.blocks.iter().flatten().any(|step| match step {
            Step::Inst(_, locations) => locations.contains(location),
            Step::Move { to, .. } => to == location,
        })
    };
    CALLEE_SAVED.into_iter().filter(|&number| is_used(&Location::Reg(number))).collect()
}

/// Where a jump to each block should go: past it, if it is an edge that needed no moves.
fn final_targets(code: &Code, allocated: &Allocated) -> Vec<usize> {
    let mut entries = vec![0; code.blocks.len()];
    code.blocks.iter().flat_map(|block| &block.successors).for_each(|to| entries[*to] += 1);
    let follow = |mut index: usize| {
        while let ([to], 1, []) = (&code.blocks[index].successors[..], entries[index], &allocated.blocks[index][..]) {
            index = *to;
        }
        index
    };
    (0..code.blocks.len()).map(follow).collect()
}

fn innermost_loop_heads(code: &Code) -> BTreeSet<usize> {
    let (mut heads, mut last_latch) = (BTreeSet::new(), 0);
    for (index, block) in code.blocks.iter().enumerate() {
        for head in block.successors.iter().copied().filter(|&to| to <= index) {
            heads.extend((head > last_latch).then_some(head));
            last_latch = index;
        }
    }
    heads
}

fn register(location: Location, bytes: u8) -> Register {
    let Location::Reg(number) = location else { unreachable!("the operand's role asks for a register") };
    let (first, index) = match (number, bytes) {
        (FIRST_MASK.., _) => (Register::K0, number - FIRST_MASK),
        (FIRST_VECTOR.., 64) => (Register::ZMM0, number - FIRST_VECTOR),
        (FIRST_VECTOR.., 32) => (Register::YMM0, number - FIRST_VECTOR),
        (FIRST_VECTOR.., _) => (Register::XMM0, number - FIRST_VECTOR),
        (_, 8) => (Register::RAX, number),
        (_, 4) => (Register::EAX, number),
        (_, 2) => (Register::AX, number),
        (..4, _) => (Register::AL, number),
        _ => (Register::SPL, number - 4),
    };
    first + u32::from(index)
}

fn operand(location: Location, bytes: u8) -> Operand {
    match location {
        Location::Stack(offset) => Operand::at(Register::RSP, offset, bytes),
        Location::Constant(offset) => Operand::at(Register::RIP, offset, bytes),
        Location::Reg(_) => Operand::Register(register(location, bytes)),
    }
}

/// DWARF numbers the first eight general registers in another order than the processor.
fn dwarf_register(number: u8) -> gimli::Register {
    let first =
        [X86_64::RAX, X86_64::RCX, X86_64::RDX, X86_64::RBX, X86_64::RSP, X86_64::RBP, X86_64::RSI, X86_64::RDI];
    first.get(usize::from(number)).copied().unwrap_or(gimli::Register(number.into()))
}

/// The bytes that the return address and so many saved registers take.
fn pushed_bytes(registers: usize) -> i32 {
    8 + 8 * registers as i32
}

impl Writer<'_> {
    /// Tells an unwinder what the last instruction changed.
    fn describe(&mut self, rule: Rule) {
        self.unwind.push((self.out.bytes.len() as u32, rule));
    }

    fn enter(&mut self) {
        for (index, number) in self.saved.clone().into_iter().enumerate() {
            self.out.plain(Mnemonic::Push, &[operand(Location::Reg(number), 8)]);
            self.describe(Rule::CfaOffset(pushed_bytes(index + 1)));
            self.describe(Rule::Offset(dwarf_register(number), -pushed_bytes(index + 1)));
        }
        if self.slot_bytes > 0 {
            let scratch = Operand::Register(Register::RAX);
            self.out.plain(Mnemonic::Mov, &[scratch, STACK_POINTER]);
            self.describe(Rule::CfaRegister(X86_64::RAX));
            self.out.plain(Mnemonic::Sub, &[STACK_POINTER, Operand::Immediate(i64::from(self.slot_bytes) + 8)]);
            self.out.plain(Mnemonic::And, &[STACK_POINTER, Operand::Immediate(-(DATA_ALIGNMENT as i64))]);
            self.out.plain(Mnemonic::Mov, &[Operand::at(Register::RSP, self.slot_bytes, 8), scratch]);
            let mut callers_stack = Expression::new();
            callers_stack.op_breg(X86_64::RSP, self.slot_bytes.into());
            callers_stack.op_deref();
            callers_stack.op_plus_uconst(pushed_bytes(self.saved.len()) as u64);
            self.describe(Rule::CfaExpression(callers_stack));
        }
    }

    fn leave(&mut self) {
        self.describe(Rule::RememberState);
        if self.slot_bytes > 0 {
            self.out.plain(Mnemonic::Mov, &[STACK_POINTER, Operand::at(Register::RSP, self.slot_bytes, 8)]);
            self.describe(Rule::Cfa(X86_64::RSP, pushed_bytes(self.saved.len())));
        }
        for (index, number) in self.saved.clone().into_iter().enumerate().rev() {
            self.out.plain(Mnemonic::Pop, &[operand(Location::Reg(number), 8)]);
            self.describe(Rule::CfaOffset(pushed_bytes(index)));
            self.describe(Rule::Restore(dwarf_register(number)));
        }
        self.out.plain(Mnemonic::Vzeroupper, &[]);
        self.out.plain(Mnemonic::Ret, &[]);
        self.describe(Rule::RestoreState);
    }

    fn jump(&mut self, condition: Option<Condition>, to: usize) {
        let bytes = &mut self.out.bytes;
        let head = self.starts[to].filter(|_| self.loop_heads.contains(&to));
        let behind = head.map(|start| start as i64 - (bytes.len() as i64 + 2));
        match (behind.and_then(|distance| i8::try_from(distance).ok()), condition) {
            (Some(distance), _) => return bytes.extend([condition.map_or(0xEB, |code| 0x70 + code.0), distance as u8]),
            (None, Some(code)) => bytes.extend([0x0F, 0x80 + code.0]),
            (None, None) => bytes.push(0xE9),
        }
        bytes.extend([0; 4]);
        self.jumps.push((bytes.len(), to));
    }

    fn step(&mut self, step: &Step) {
        match *step {
            Step::Inst(Inst { mnemonic: Mnemonic::INVALID, .. }, _) => {}
            Step::Inst(inst, ref places) => self.inst(inst, places),
            Step::Move { to, from, value } => {
                let mnemonic = [Mnemonic::Mov, Mnemonic::Vmovups, Mnemonic::Kmovq][value.class as usize];
                self.encode(mnemonic, &[operand(to, value.bytes), operand(from, value.bytes)], Register::None);
            }
        }
    }

    fn inst(&mut self, inst: &Inst, places: &[Location]) {
        let mut places = places.iter().copied();
        let mut next = || places.next().expect("each register has an operand");
        let convert = |arg: &Arg| match *arg {
            Arg::Reg(_, bytes) | Arg::Either(_, bytes) => operand(next(), bytes),
            Arg::Immediate(value) => Operand::Immediate(value),
            Arg::Memory(memory, bytes) | Arg::Broadcast(memory, bytes) => {
                let base = memory.base.map_or(Register::RIP, |_| register(next(), 8));
                let (index, shift) =
                    memory.index.map_or((Register::None, 0), |(_, shift)| (register(next(), 8), shift));
                let is_broadcast = matches!(arg, Arg::Broadcast(..));
                Operand::Memory { base, index, shift, offset: memory.offset, bytes, is_broadcast }
            }
        };
        let operands: SmallVec<[_; 4]> = inst.args.iter().map(convert).collect();
        let mask = places.find(|place| matches!(place, Location::Reg(FIRST_MASK..)));
        let start = self.out.bytes.len();
        if inst.line != self.lines.last().map_or(0, |&(_, line)| line) {
            self.lines.push((start as u32, inst.line));
        }
        self.encode(inst.mnemonic, &operands, mask.map_or(Register::None, |reg| register(reg, 8)));
    }

    fn encode(&mut self, mnemonic: Mnemonic, operands: &[Operand], mask: Register) {
        let start = self.out.bytes.len();
        self.out.masked(mnemonic, operands, mask);
        for operand in operands {
            if let Operand::Memory { base: Register::RIP, offset, .. } = *operand {
                self.references.push((start + self.out.displacement_offset(), self.out.bytes.len(), offset));
            }
        }
    }

    fn finish(self) -> Binary {
        let mut bytes = self.out.bytes;
        let (code_bytes, constants) = (bytes.len(), bytes.len().next_multiple_of(DATA_ALIGNMENT));
        let mut patch = |place: usize, from: usize, to: usize| {
            bytes[place..place + 4].copy_from_slice(&(to as i32 - from as i32).to_le_bytes());
        };
        self.jumps.iter().for_each(|&(end, to)| patch(end - 4, end, self.starts[to].expect("a target is written")));
        self.references.iter().for_each(|&(place, end, offset)| patch(place, end, constants + offset as usize));
        bytes.resize(constants, 0xCC);
        bytes.extend(&self.code.constants);
        let frame = 16 + 8 * self.saved.len() + self.slot_bytes as usize + DATA_ALIGNMENT;
        let aligned = align_loops(&bytes, code_bytes, &[]);
        let lines = self.lines.iter().map(|&(offset, line)| (aligned.moved(offset as usize) as u32, line)).collect();
        // Padding may follow the end of an instruction, so an end moves with the byte before it.
        let moved_end = |end: usize| end.checked_sub(1).map_or(0, |last| aligned.moved(last) + 1);
        let unwind = self.unwind.into_iter().map(|(end, rule)| (moved_end(end as usize) as u32, rule)).collect();
        Binary { code_bytes: moved_end(code_bytes), bytes: aligned.bytes, frame: frame as u64, lines, unwind }
    }
}

/// The instructions and the constants, each line after its offset.
impl fmt::Display for Binary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut formatter = IntelFormatter::new();
        let options = formatter.options_mut();
        options.set_hex_prefix("0x");
        options.set_hex_suffix("");
        options.set_uppercase_hex(false);
        options.set_branch_leading_zeros(false);
        options.set_show_branch_size(false);
        options.set_space_after_operand_separator(true);
        for instruction in Decoder::new(64, &self.bytes[..self.code_bytes], DecoderOptions::NONE) {
            let mut text = String::new();
            formatter.format(&instruction, &mut text);
            writeln!(f, "{:6x}:  {text}", instruction.ip())?;
        }
        for offset in (self.code_bytes.next_multiple_of(DATA_ALIGNMENT)..self.bytes.len()).step_by(16) {
            let row: Vec<_> = self.bytes[offset..].iter().take(16).map(|byte| format!("{byte:02x}")).collect();
            writeln!(f, "{offset:6x}:  {}", row.join(" "))?;
        }
        Ok(())
    }
}
