//! Instruction selection. This file walks the blocks; `ops` is the way in for every operator.
//!
//! A value that one instruction of its own block reads waits for it as a `Form`, so that a load becomes a memory
//! operand, a splat of a load an embedded broadcast, and a comparison the flags of a branch.

mod across;
mod area;
mod cast;
mod control;
mod divide;
mod emit;
mod extension;
mod gather;
mod lanes;
mod mask;
mod masked;
mod ops;
mod packed;
mod scalar;
mod shuffle;
mod transpose;
mod update;
mod value;

use std::collections::BTreeMap;

use iced_x86::Mnemonic;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;

use super::machine::{Arg, Block, Class, Code, Memory, RAX, RDI, Role, VReg};
use super::nest::{Nest, is_fixed};
use crate::back::codegen::runtime::PROBES_OFFSET;
use crate::base::semantics::{Constant, Op, Scalar, Type};
use crate::config::options::Pass;
use crate::config::probe::{Part, Probe};
use crate::ir::linear::{Address, BlockId, End, Function, Inst, Jump, Reg};
pub use control::{Linkage, Whole};
use value::{Form, Place, Value};

const ENTRY: usize = 0;
/// An offset up to this leaves room to add a lane's.
const LARGEST_OFFSET: u32 = 1 << 30;

#[derive(Clone, Copy, Default)]
struct Usage {
    count: u32,
    /// Whether a jump or another block reads it.
    travels: bool,
    /// Whether a cast to a wider integer reads it.
    is_widened: bool,
    /// Whether a fused multiply-add reads it.
    is_fused: bool,
    /// Whether an `And` reads it.
    is_conjoined: bool,
    /// Whether it is a parameter of a block that reads it.
    is_param: bool,
}

struct Selector<'a> {
    function: &'a Function,
    nest: &'a Nest<'a>,
    register_bytes: u8,
    /// Its blocks stand in the order in which they were made, until `order` sorts them.
    code: Code,
    order: Vec<usize>,
    exits: Vec<(usize, usize)>,
    current: usize,
    line: u32,
    /// Each of the nest's blocks, and the number of jumps to it.
    blocks: FxHashMap<BlockId, (usize, u32)>,
    usage: FxHashMap<Reg, Usage>,
    values: FxHashMap<Reg, Value>,
    /// The values that may still be in memory, where a store could change them.
    unloaded: Vec<Reg>,
    /// Loads of another language's `bool` that still hold any byte.
    raw_bools: FxHashSet<Reg>,
    /// Operands of a fused multiply-add, which is left to negate them.
    negated: FxHashSet<Reg>,
    gathers: FxHashMap<Reg, gather::Gather>,
    /// Comparisons of vectors that wait for the `And` that reads them, to run under its other mask.
    conjuncts: FxHashMap<Reg, (Op, [Value; 2])>,
    constants: FxHashMap<Vec<u8>, VReg>,
    /// Those that the current block has made.
    shuffles: BTreeMap<Vec<shuffle::Byte>, VReg>,
    area: VReg,
    linkage: &'a Linkage<'a>,
    frame: control::Frame,
    extensions: extension::Extensions,
    /// The stores of the current block that change a value where it is, by the value that they store.
    updates: FxHashMap<Reg, update::Update>,
    products: FxHashSet<Reg>,
    /// The current instruction is a comparison that only the branch right after it reads.
    is_branched_on: bool,
}

pub fn select(function: &Function, nest: &Nest, linkage: &Linkage, register_bytes: u8) -> Code {
    let has_avx512 = register_bytes == 64;
    let mut selector = Selector {
        function,
        nest,
        register_bytes,
        code: Code { blocks: vec![Block::default()], register_count: 1, widest: 16, has_avx512, ..Code::default() },
        order: vec![ENTRY],
        exits: Vec::new(),
        current: ENTRY,
        line: 0,
        blocks: FxHashMap::default(),
        usage: FxHashMap::default(),
        values: FxHashMap::default(),
        unloaded: Vec::new(),
        raw_bools: FxHashSet::default(),
        negated: FxHashSet::default(),
        gathers: FxHashMap::default(),
        conjuncts: FxHashMap::default(),
        constants: FxHashMap::default(),
        shuffles: BTreeMap::new(),
        area: VReg { number: 0, class: Class::General, bytes: 8 },
        linkage,
        frame: control::Frame::default(),
        extensions: extension::Extensions::default(),
        updates: FxHashMap::default(),
        is_branched_on: false,
        products: divide::products(function, nest),
    };
    selector.survey();
    selector.plan_frame();
    selector.plan_extensions();
    match &linkage.whole {
        Some(whole) => selector.enter_function(whole),
        None => selector.enter(),
    }
    nest.blocks.iter().for_each(|&id| selector.block(id));
    selector.finish()
}

impl Selector<'_> {
    fn new_block(&mut self, is_cold: bool, frequency: f32) -> usize {
        self.code.blocks.push(Block { is_cold, frequency, ..Block::default() });
        self.code.blocks.len() - 1
    }

    fn survey(&mut self) {
        let (function, nest) = (self.function, self.nest);
        for &id in &nest.blocks {
            let index = self.new_block(function.blocks[id].cold, function.blocks[id].frequency);
            self.blocks.insert(id, (index, (id == nest.blocks[0]).into()));
        }
        let (mut homes, mut comparisons) = (FxHashMap::default(), FxHashSet::default());
        for &id in &nest.blocks {
            let block = &function.blocks[id];
            homes.extend(block.insts.iter().flat_map(Inst::results).map(|&reg| (reg, id)));
            let compares = |inst: &&Inst| matches!(inst, Inst::Op(_, op, _) if op.is_comparison());
            let results = block.insts.iter().filter(compares).flat_map(Inst::results);
            comparisons.extend(results.filter(|&&reg| !function.regs[reg].is_vector()).copied());
            let tests = block.insts.iter().map(|inst| (inst.operands(), matches!(inst, Inst::Select(..))));
            for (operands, is_test) in tests.chain([(block.end.operands(), matches!(block.end, End::Branch { .. }))]) {
                for (k, &reg) in operands.iter().enumerate() {
                    // A branch or a select compares again, wherever it stands.
                    let is_repeated = is_test && k == 0 && comparisons.contains(&reg);
                    let usage = self.usage.entry(reg).or_default();
                    usage.count += 1;
                    usage.is_param |= block.params.contains(&reg);
                    usage.travels |= homes.get(&reg) != Some(&id) && !is_repeated;
                }
            }
            for inst in &block.insts {
                if let Inst::Op(_, Op::Cast(to), operands) = inst {
                    self.usage.entry(operands[0]).or_default().is_widened |= to.is_integer() && to.bits() > 8;
                } else if let Inst::Op(_, Op::Fma, operands) = inst {
                    operands.iter().for_each(|&reg| self.usage.entry(reg).or_default().is_fused = true);
                } else if let Inst::Op(_, Op::And, operands) = inst {
                    operands.iter().for_each(|&reg| self.usage.entry(reg).or_default().is_conjoined = true);
                }
            }
            for jump in block.end.jumps() {
                jump.arguments.iter().for_each(|&reg| self.usage.entry(reg).or_default().travels = true);
                self.blocks.entry(jump.to).and_modify(|(_, entries)| *entries += 1);
            }
        }
        nest.outputs.iter().for_each(|&reg| self.usage.entry(reg).or_default().travels = true);
    }

    fn enter(&mut self) {
        let (function, nest) = (self.function, self.nest);
        self.constrain(self.area, Role::WriteTo(RDI));
        for &reg in &nest.inputs {
            let value = self.take_input(reg);
            self.values.insert(reg, value);
        }
        nest.remade.iter().for_each(|inst| self.inst(inst));
        self.jump(&Jump { to: nest.blocks[0], arguments: function.blocks[nest.blocks[0]].params.clone() });
    }

    fn block(&mut self, id: BlockId) {
        let block = &self.function.blocks[id];
        self.current = self.blocks[&id].0;
        self.order.push(self.current);
        for &param in &block.params {
            let ty = self.function.regs[param];
            let lane = self.mask_lane(id, ty);
            let class = match lane {
                Some(_) if self.code.has_avx512 => Class::Mask,
                _ if is_general(ty) => Class::General,
                _ => Class::Vector,
            };
            let held = ty.with_element(lane.unwrap_or(ty.element));
            let regs: Vec<_> = (0..self.part_count(held)).map(|_| self.new_reg(class, self.part_bytes(held))).collect();
            self.code.blocks[self.current].params.extend(&regs);
            self.receive_extended(param, regs[0]);
            let parts = regs.into_iter().map(Place::Reg).collect();
            let form = if let Some(lane) = lane { Form::Mask(lane, parts) } else { Form::Parts(parts) };
            self.values.insert(param, Value { ty, form });
        }
        self.shuffles.clear();
        self.find_gathers(block);
        let absorbed = self.find_updates(block);
        let mut lines = block.lines.iter().peekable();
        for index in 0..=block.insts.len() {
            self.line = lines.next_if(|&&(start, _)| start <= index).map_or(self.line, |&(_, line)| line);
            self.is_branched_on = match (&block.insts[index..], &block.end) {
                ([Inst::Op(result, op, _)], End::Branch { condition, .. })
                    if op.is_comparison() && result == condition =>
                {
                    matches!(self.usage[result], Usage { count: 1, travels: false, .. })
                }
                _ => false,
            };
            match block.insts.get(index) {
                Some(inst) if is_fixed(inst) => self.fixed_address(inst),
                Some(inst) if !inst.results().iter().any(|reg| absorbed.contains(reg)) => self.inst(inst),
                _ => {}
            }
        }
        match &block.end {
            End::Jump(jump) => self.jump(jump),
            End::Branch { condition, then, otherwise } => {
                let condition = self.read(*condition);
                let (condition, here) = (self.flags(&condition), self.current);
                self.code.blocks[here].condition = Some(condition);
                let (otherwise, then) = (self.edge(id, otherwise), self.edge(id, then));
                self.code.blocks[here].successors = [then, otherwise].into();
            }
            End::Switch { index, targets, table } => self.switch(id, *index, targets, table),
            End::Return(results) => self.succeed(results),
            End::Trap(_, position) => self.trap(id, position.line),
            End::Open => unreachable!("the verifier refuses an open block"),
        }
        self.unloaded.clear();
    }

    fn mask_lane(&self, block: BlockId, ty: Type) -> Option<Scalar> {
        let lane = Some(self.function.arriving(block, ty).element).filter(|&lane| lane != ty.element)?;
        // One mask register holds any number of lanes.
        Some(if self.code.has_avx512 { Scalar::I8 } else { lane })
    }

    fn jump(&mut self, jump: &Jump) {
        for (&reg, &param) in jump.arguments.iter().zip(&self.function.blocks[jump.to].params) {
            let value = self.read(reg);
            let value = self.pass_extended(param, value);
            let parts = match self.mask_lane(jump.to, value.ty) {
                Some(lane) => self.mask(&value, lane),
                None => self.parts(&value),
            };
            for place in parts {
                let reg = self.load(place, value.ty);
                self.code.blocks[self.current].arguments.push(reg);
            }
        }
        self.code.blocks[self.current].successors = smallvec![self.blocks[&jump.to].0];
    }

    /// The block for one side of a branch: its target, or a new one where the edge has work of its own.
    fn edge(&mut self, from: BlockId, jump: &Jump) -> usize {
        let (nest, is_cold) = (self.nest, self.function.blocks[from].cold);
        let frequency = self.function.blocks[jump.to].frequency.min(self.function.blocks[from].frequency);
        match self.blocks.get(&jump.to) {
            Some(&(target, 1)) if jump.arguments.is_empty() => return target,
            Some(_) => {
                self.current = self.new_block(is_cold || self.function.blocks[jump.to].cold, frequency);
                self.order.push(self.current);
                self.jump(jump);
            }
            None => {
                let number =
                    nest.exits.iter().position(|exit| std::ptr::eq(exit.jump, jump)).expect("the edge is an exit");
                self.current = self.new_block(is_cold || nest.exits[number].is_cold, frequency);
                self.exits.push((number, self.current));
                nest.exits[number].live.iter().for_each(|&reg| self.give_output(reg));
                let number = self.load(Place::Immediate(number as i64), Scalar::I32.into());
                self.constrain(number, Role::ReadFrom(RAX));
            }
        }
        self.current
    }

    fn read(&mut self, reg: Reg) -> Value {
        self.unloaded.retain(|&other| other != reg);
        self.values[&reg].clone()
    }

    fn inst(&mut self, inst: &Inst) {
        if let Inst::Store(..) | Inst::MaskedStore(_) | Inst::Call { .. } = inst {
            for reg in std::mem::take(&mut self.unloaded) {
                let value = self.read(reg);
                let value = self.in_registers(&value);
                self.values.insert(reg, value);
            }
        }
        if let Inst::Pack(result, _) = inst
            && let Some(gather) = self.gathers.remove(result)
        {
            if !self.values.contains_key(result) {
                self.gather(&gather);
            }
            return;
        }
        if let Inst::Store(address, value) = inst
            && let Some(update) = self.updates.remove(value)
        {
            return self.update_in_place(*address, update);
        }
        if let Inst::Op(result, op, regs) = inst
            && self.conjoin(*result, *op, regs)
        {
            return;
        }
        let operands: Vec<_> = inst.operands().into_iter().map(|reg| self.read(reg)).collect();
        let ty = |reg| self.function.regs[reg];
        let value = match *inst {
            Inst::Const(result, constant) => Value::constant(ty(result), constant),
            Inst::Op(_, op, ref regs) if self.raw_bools.contains(&regs[0]) => {
                let widened = self.op(op, &[&operands[0]]);
                self.at_most_one(&widened)
            }
            Inst::Op(result, Op::Neg, _)
                if let Some(Usage { count: 1, travels: false, is_fused: true, .. }) = self.usage.get(&result) =>
            {
                self.negated.insert(result);
                operands[0].clone()
            }
            Inst::Op(_, Op::Fma, ref regs) => {
                let [a, b, addend] = [0, 1, 2].map(|k| self.negated.contains(&regs[k]));
                // An accumulator keeps its register. Any other addend that lives on would have to be copied.
                let ends_here = |k: &usize| matches!(self.usage[&regs[*k]], Usage { count: 1, travels: false, .. });
                let keeps_addend = !ends_here(&2) && !self.usage[&regs[2]].is_param;
                let spent = (0..2).filter(|_| keeps_addend).find(ends_here);
                self.fused([&operands[0], &operands[1], &operands[2]], spent, a != b, addend)
            }
            Inst::Op(result, op @ (Op::Div | Op::Rem), ref regs) if self.is_word_division(result) => {
                self.divide_by_size(op, &operands[0], &operands[1], !self.products.contains(&regs[0]))
            }
            Inst::Op(_, op, _) => self.op(op, &operands.iter().collect::<Vec<_>>()),
            Inst::Select(..) => self.select(&operands[0], &operands[1], &operands[2]),
            Inst::Splat(result, _) => self.splat(ty(result), &operands[0]),
            Inst::Pack(result, _) => self.pack(ty(result), &operands),
            Inst::Lane(_, _, lane) => self.lane(&operands[0], lane),
            Inst::Vector(result, op, _) => self.across(op, &operands, ty(result)),
            Inst::MaskedLoad { result, .. } => {
                let loaded = match &operands[..] {
                    [address, mask, offsets] => self.load_at_offsets(ty(result), address, mask, offsets),
                    _ => self.load_masked(ty(result), &operands[0], &operands[1]),
                };
                self.accept_loaded(loaded)
            }
            Inst::MaskedStore(_) => return self.store_masked(&operands[0], &operands[1], &operands[2]),
            Inst::Any(..) => self.any(&operands[0]),
            Inst::Reverse(..) => self.reverse(&operands[0]),
            Inst::Load(result, address) => {
                let (ty, memory) = (ty(result), self.address(address, &operands));
                let loaded = self.in_memory(ty, memory);
                match self.usage.get(&result).copied().unwrap_or_default() {
                    // The lanes of a gather have no reader, and must cost no instruction.
                    Usage { count: 0, travels: false, .. } => loaded,
                    // Clamped after its cast, so that one instruction can load and widen it.
                    Usage { count: 1, travels: false, is_widened: true, .. }
                        if ty.is_vector() && self.function.loads_any_byte(ty) =>
                    {
                        self.raw_bools.insert(result);
                        loaded
                    }
                    _ if self.is_loaded_extended(result) => self.extended(&loaded),
                    _ => self.accept_loaded(loaded),
                }
            }
            Inst::Store(address, _) => {
                let memory = self.address(address, &operands);
                return self.store(memory, &operands[operands.len() - 1]);
            }
            Inst::Call { function, ref results, .. } => return self.call(function, &operands, results),
            Inst::Prefetch(address) => {
                let memory = self.address(address, &operands);
                return self.effect(Mnemonic::Prefetcht0, &[Arg::Memory(memory, 1)]);
            }
            Inst::Probe(probe) => {
                let own = self.nest.has_vectors.then_some(Probe { pass: Pass::Wide, part: Part::Body });
                return self.probe(probe.mask() | own.map_or(0, Probe::mask));
            }
            _ => unreachable!("a nest holds no `{inst}`"),
        };
        self.define(inst.results()[0], value);
    }

    fn define(&mut self, reg: Reg, mut value: Value) {
        let Usage { count, travels, .. } = self.usage.get(&reg).copied().unwrap_or_default();
        let may_wait = match &value.form {
            Form::Constant(_) | Form::Mask(..) => true,
            _ if count == 0 && !travels => true,
            Form::Test(_) => !travels,
            Form::Scaled(..) => !travels && count == 1,
            Form::Parts(parts) => {
                let is_unloaded = parts.iter().any(|place| !matches!(place, Place::Reg(_)));
                // Parts that share a broadcast load it once.
                let is_shared = parts.len() > 1 && matches!(parts[0], Place::Broadcast(_));
                let may_wait = is_unloaded && !is_shared && !travels && count == 1;
                self.unloaded.extend(may_wait.then_some(reg));
                may_wait
            }
        };
        if !may_wait {
            value = self.in_registers(&value);
        }
        self.values.insert(reg, value);
    }

    /// `operands` start with the address's own.
    fn address(&mut self, Address { index, mut offset, .. }: Address, operands: &[Value]) -> Memory {
        let mut base = operands[0].clone();
        let mut index = index.map(|(_, shift)| (operands[1].clone(), shift));
        if let Some((Value { form: Form::Constant(constant), .. }, shift)) = index
            && let Ok(sum) = i32::try_from((constant.to_integer() << shift) + i128::from(offset))
        {
            (index, offset) = (None, sum);
        }
        if offset.unsigned_abs() > LARGEST_OFFSET {
            base = self.by(Op::Add, &base, std::mem::take(&mut offset).into());
        }
        let index = index.map(|(index, shift)| {
            let (index, shift) = if shift > 3 { (self.by(Op::Shl, &index, shift.into()), 0) } else { (index, shift) };
            (self.only_reg(&index), shift)
        });
        Memory { base: Some(self.only_reg(&base)), index, offset }
    }

    fn probe(&mut self, mask: u64) {
        let word = Type::from(Scalar::I64);
        let context = self.context();
        let mask = self.only_reg(&Value::constant(word, Constant::from(mask as i64)));
        let seen = Memory { base: Some(context), index: None, offset: PROBES_OFFSET };
        self.effect(Mnemonic::Or, &[Arg::Memory(seen, 8), Arg::Reg(mask, 8)]);
    }

    fn finish(mut self) -> Code {
        self.finish_failures();
        self.exits.sort_unstable();
        self.order.extend(self.exits.iter().map(|&(_, index)| index));
        let mut positions = vec![0; self.order.len()];
        self.order.iter().enumerate().for_each(|(position, &index)| positions[index] = position);
        let mut blocks: Vec<_> = self.order.iter().map(|&index| std::mem::take(&mut self.code.blocks[index])).collect();
        for to in blocks.iter_mut().flat_map(|block| &mut block.successors) {
            *to = positions[*to];
        }
        Code { blocks, ..self.code }
    }
}

/// Whether values of this type live in general registers.
fn is_general(ty: Type) -> bool {
    !ty.is_vector() && !ty.element.is_float()
}

/// The entry for elements of this size, from those for 1, 2, 4 and 8 bytes.
fn by_size<T: Copy>(element: Scalar, entries: [T; 4]) -> T {
    entries[element.bytes().ilog2() as usize]
}

fn signed(element: Scalar) -> Scalar {
    Scalar::integer(element.bits(), true)
}

fn unsigned(element: Scalar) -> Scalar {
    Scalar::integer(element.bits(), false)
}
