//! Writes a leaf's bytes: its frame, its blocks, and its constants and jump tables.

use std::fmt;
use std::ops::Range;

use gimli::X86_64;
use gimli::write::{CallFrameInstruction as Rule, Expression};
use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, Mnemonic, Register};
use smallvec::SmallVec;

use super::allocate::{Allocated, CALLEE_SAVED, Location, Step};
use super::assembler::{Assembler, Operand};
use super::machine::{Arg, Code, Condition, FIRST_MASK, FIRST_VECTOR, Inst, Symbol};
use super::order;
use crate::back::codegen::align::align_known_loops;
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
    /// The offset of each field that counts from its own end to a symbol.
    pub relocations: Vec<(u32, Symbol)>,
}

struct Writer<'a> {
    code: &'a Code,
    out: Assembler,
    allocated: &'a Allocated<'a>,
    /// Where a jump to each block goes.
    targets: Vec<usize>,
    saved: Vec<u8>,
    frame: Frame,
    /// Where the innermost loop that is being written starts. Only jumps within it are short, since padding may stretch any other.
    loop_start: Option<usize>,
    /// Where the last jump back into it ends.
    loop_end: usize,
    loops: Vec<Range<usize>>,
    starts: Vec<Option<usize>>,
    /// The end of each long jump, and its target.
    jumps: Vec<(usize, usize)>,
    /// The place of each displacement that leads to a constant, the end of its instruction, and the constant's offset.
    references: Vec<(usize, usize, i32)>,
    lines: Vec<(u32, u32)>,
    unwind: Rules,
    relocations: Vec<(usize, Symbol)>,
}

/// What lies below the saved registers.
#[derive(Clone, Copy)]
enum Frame {
    /// So many bytes.
    Plain(i32),
    /// So many bytes that start on a cache line, and after them the stack pointer as it was.
    Aligned(i32),
}

pub fn write(code: &Code, allocated: &Allocated) -> Binary {
    let (targets, saved) = (order::final_targets(code, allocated), saved_registers(allocated));
    let order = order::of(code, &targets);
    let mut writer = Writer {
        code,
        allocated,
        out: Assembler::new(code.has_avx512),
        frame: frame(code, allocated.stack_bytes, saved.len()),
        saved,
        loop_start: None,
        loop_end: 0,
        loops: Vec::new(),
        targets,
        starts: vec![None; code.blocks.len()],
        jumps: Vec::new(),
        references: Vec::new(),
        lines: Vec::new(),
        unwind: Rules::new(),
        relocations: Vec::new(),
    };
    writer.enter();
    let mut loops = order::innermost_loops(code, &order).into_iter().peekable();
    for (position, &index) in order.iter().enumerate() {
        let next = order.get(position + 1).copied();
        writer.starts[index] = Some(writer.out.bytes.len());
        if loops.peek().is_some_and(|places| *places.start() == position) {
            writer.loop_start = writer.starts[index];
        }
        let mut trace = vec![index];
        trace.extend(order::dispatch_after(code, allocated, &writer.targets, index, next));
        for (step, &block) in trace.iter().enumerate() {
            writer.block(block, trace.get(step + 1).copied().or(next));
        }
        if loops.next_if(|places| *places.end() == position).is_some() {
            writer.loops.extend(writer.loop_start.take().map(|start| start..writer.loop_end.max(start)));
        }
    }
    writer.finish()
}

fn frame(code: &Code, slot_bytes: i32, saved: usize) -> Frame {
    let insts = || code.blocks.iter().flat_map(|block| &block.insts);
    let reads_caller = insts().flat_map(|inst| &inst.args).any(|arg| matches!(arg, Arg::Incoming(..)));
    match slot_bytes {
        0 if !insts().any(Inst::is_call) => Frame::Plain(0),
        1.. if code.widest > 16 && !reads_caller => Frame::Aligned(slot_bytes),
        _ => {
            Frame::Plain(((pushed_bytes(saved) + slot_bytes) as u32).next_multiple_of(16) as i32 - pushed_bytes(saved))
        }
    }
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
        if let Frame::Plain(bytes @ 1..) = self.frame {
            self.out.plain(Mnemonic::Sub, &[STACK_POINTER, Operand::Immediate(bytes.into())]);
            self.describe(Rule::CfaOffset(pushed_bytes(self.saved.len()) + bytes));
        }
        if let Frame::Aligned(bytes) = self.frame {
            let scratch = Operand::Register(Register::RAX);
            self.out.plain(Mnemonic::Mov, &[scratch, STACK_POINTER]);
            self.describe(Rule::CfaRegister(X86_64::RAX));
            self.out.plain(Mnemonic::Sub, &[STACK_POINTER, Operand::Immediate(i64::from(bytes) + 8)]);
            self.out.plain(Mnemonic::And, &[STACK_POINTER, Operand::Immediate(-(DATA_ALIGNMENT as i64))]);
            self.out.plain(Mnemonic::Mov, &[Operand::at(Register::RSP, bytes, 8), scratch]);
            let mut callers_stack = Expression::new();
            callers_stack.op_breg(X86_64::RSP, bytes.into());
            callers_stack.op_deref();
            callers_stack.op_plus_uconst(pushed_bytes(self.saved.len()) as u64);
            self.describe(Rule::CfaExpression(callers_stack));
        }
    }

    fn leave(&mut self) {
        self.describe(Rule::RememberState);
        if let Frame::Plain(bytes @ 1..) = self.frame {
            self.out.plain(Mnemonic::Add, &[STACK_POINTER, Operand::Immediate(bytes.into())]);
            self.describe(Rule::CfaOffset(pushed_bytes(self.saved.len())));
        }
        if let Frame::Aligned(bytes) = self.frame {
            self.out.plain(Mnemonic::Mov, &[STACK_POINTER, Operand::at(Register::RSP, bytes, 8)]);
            self.describe(Rule::Cfa(X86_64::RSP, pushed_bytes(self.saved.len())));
        }
        for (index, number) in self.saved.clone().into_iter().enumerate().rev() {
            self.out.plain(Mnemonic::Pop, &[operand(Location::Reg(number), 8)]);
            self.describe(Rule::CfaOffset(pushed_bytes(index)));
            self.describe(Rule::Restore(dwarf_register(number)));
        }
        self.clear_upper_halves();
        self.out.plain(Mnemonic::Ret, &[]);
        self.describe(Rule::RestoreState);
    }

    /// Other code may use the instructions of SSE, which are slow after a wide one.
    fn clear_upper_halves(&mut self) {
        if self.code.widest > 16 {
            self.out.plain(Mnemonic::Vzeroupper, &[]);
        }
    }

    /// `next` is the block that is written right after it.
    fn block(&mut self, index: usize, next: Option<usize>) {
        let block = &self.code.blocks[index];
        self.allocated.blocks[index].iter().for_each(|step| self.step(step));
        if block.table.is_some() {
            return;
        }
        let mut successors: SmallVec<[_; 2]> = block.successors.iter().map(|&to| self.targets[to]).collect();
        if let Some(mut condition) = block.condition {
            let runs = |side: usize| self.code.blocks[block.successors[side]].frequency;
            if next == Some(successors[0]) || next != Some(successors[1]) && runs(1) > runs(0) {
                successors.reverse();
                condition = condition.negated();
            }
            self.jump(Some(condition), successors[0]);
        }
        match successors.pop() {
            None => self.leave(),
            Some(to) if Some(to) != next => self.jump(None, to),
            Some(_) => {}
        }
    }

    fn jump(&mut self, condition: Option<Condition>, to: usize) {
        let bytes = &mut self.out.bytes;
        let head = self.starts[to].filter(|&start| self.loop_start.is_some_and(|first| first <= start));
        let behind = head.map(|start| start as i64 - (bytes.len() as i64 + 2));
        if let Some(distance) = behind.and_then(|distance| i8::try_from(distance).ok()) {
            bytes.extend([condition.map_or(0xEB, |code| 0x70 + code.0), distance as u8]);
        } else {
            match condition {
                Some(code) => bytes.extend([0x0F, 0x80 + code.0]),
                None => bytes.push(0xE9),
            }
            bytes.extend([0; 4]);
            self.jumps.push((bytes.len(), to));
        }
        if head.is_some() {
            self.loop_end = bytes.len();
        }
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
        if inst.line != self.lines.last().map_or(0, |&(_, line)| line) {
            self.lines.push((self.out.bytes.len() as u32, inst.line));
        }
        if let (true, &[Arg::Symbol(symbol)]) = (inst.is_call(), &inst.args[..]) {
            self.clear_upper_halves();
            self.relocations.push((self.out.bytes.len() + 1, symbol));
            return self.out.bytes.extend([0xE8, 0, 0, 0, 0]);
        }
        let (mut places, mut symbol) = (places.iter().copied(), None);
        let (Frame::Plain(frame_bytes) | Frame::Aligned(frame_bytes)) = self.frame;
        let incoming = frame_bytes + pushed_bytes(self.saved.len());
        let mut next = || places.next().expect("each register has an operand");
        let convert = |arg: &Arg| match *arg {
            Arg::Reg(_, bytes) | Arg::Either(_, bytes) => operand(next(), bytes),
            Arg::Immediate(value) => Operand::Immediate(value),
            Arg::Frame(offset, bytes) => Operand::at(Register::RSP, offset, bytes),
            Arg::Incoming(offset, bytes) => Operand::at(Register::RSP, incoming + offset, bytes),
            Arg::StackPointer => STACK_POINTER,
            Arg::Symbol(named) => {
                symbol = Some(named);
                Operand::at(Register::RIP, 0, 0)
            }
            Arg::Memory(memory, bytes) | Arg::Broadcast(memory, bytes) => {
                let base = memory.base.map_or(Register::RIP, |_| register(next(), 8));
                let (index, shift) =
                    memory.index.map_or((Register::None, 0), |(reg, shift)| (register(next(), reg.bytes), shift));
                let is_broadcast = matches!(arg, Arg::Broadcast(..));
                Operand::Memory { base, index, shift, offset: memory.offset, bytes, is_broadcast }
            }
        };
        let operands: SmallVec<[_; 4]> = inst.args.iter().map(convert).collect();
        let mask = places.find(|place| matches!(place, Location::Reg(FIRST_MASK..)));
        let start = self.out.bytes.len();
        let mask = mask.map_or(Register::None, |reg| register(reg, 8));
        let Some(symbol) = symbol else { return self.encode(inst.mnemonic, &operands, mask) };
        self.out.plain(inst.mnemonic, &operands);
        self.relocations.push((start + self.out.displacement_offset(), symbol));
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
        let frame = match self.frame {
            Frame::Plain(bytes) => (pushed_bytes(self.saved.len()) + bytes) as usize,
            Frame::Aligned(bytes) => (pushed_bytes(self.saved.len()) + bytes) as usize + 8 + DATA_ALIGNMENT,
        };
        let relocated: Vec<usize> = self.relocations.iter().map(|&(offset, _)| offset).collect();
        let mut aligned = align_known_loops(&bytes, code_bytes, &relocated, self.loops);
        for block in &self.code.blocks {
            let Some((offset, entries)) = &block.table else { continue };
            let table = aligned.moved(constants + offset);
            for (place, &entry) in (table..).step_by(4).zip(entries) {
                let target = self.starts[self.targets[block.successors[entry]]].expect("a target is written");
                let distance = aligned.moved(target) as i32 - table as i32;
                aligned.bytes[place..place + 4].copy_from_slice(&distance.to_le_bytes());
            }
        }
        let relocations = self.relocations.iter().map(|&(at, symbol)| (aligned.moved(at) as u32, symbol)).collect();
        let lines = self.lines.iter().map(|&(offset, line)| (aligned.moved(offset as usize) as u32, line)).collect();
        // Padding may follow the end of an instruction, so an end moves with the byte before it.
        let moved_end = |end: usize| end.checked_sub(1).map_or(0, |last| aligned.moved(last) + 1);
        let unwind = self.unwind.into_iter().map(|(end, rule)| (moved_end(end as usize) as u32, rule)).collect();
        Binary {
            code_bytes: moved_end(code_bytes),
            bytes: aligned.bytes,
            frame: frame as u64,
            lines,
            unwind,
            relocations,
        }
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
