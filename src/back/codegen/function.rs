//! Translates one function's blocks and pure instructions.
//!
//! Three things wait for their use, because instruction selection would otherwise miss them: a small integer constant
//! is made anew each time, so that it never holds a register; an address is added up at each access; and a load that
//! one operator uses moves down to it, so that it can become a memory operand.

use cranelift_codegen::ir::condcodes::CondCode;
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, InstructionData, Value};

use super::calls;
use super::emitter::{ACCESS, Emitter, WORD};
use super::scalar::scalar_type;
use super::vector::{self, Vector};
use super::wide;
use crate::base::index::IdVec;
use crate::base::semantics::{Constant, FunctionId, Op, Scalar, Type, VectorOp};
use crate::ir::linear::{Address, BlockId, End, Function, Inst, Jump, Reg, StackSlot, Variable};

#[derive(Clone, Default)]
enum Held {
    #[default]
    Undefined,
    Immediate(Constant),
    Unloaded(Address),
    Scalar(Value),
    Vector(Box<Vector>),
}

pub struct Translator<'e, 'f, 'a> {
    pub out: &'e mut Emitter<'f, 'a>,
    pub function: &'a Function,
    held: IdVec<Reg, Held>,
    loads_late: IdVec<Reg, bool>,
    variables: IdVec<Variable, Vec<cranelift_frontend::Variable>>,
    slots: IdVec<StackSlot, ir::StackSlot>,
    places: IdVec<BlockId, Option<Place>>,
}

#[derive(Clone, Copy)]
struct Place {
    block: ir::Block,
    /// Its index in the function's order.
    rank: usize,
    /// The jumps to it that are still to be translated.
    awaited: usize,
}

pub fn translate(out: &mut Emitter, id: FunctionId) {
    let function = calls::function(out.unit.program, id);
    let node = &out.unit.graph.nodes[id];
    let (has_context, recursive) = (node.has_context, node.recursive);
    let params = out.enter(has_context);
    if recursive {
        out.check_stack();
    }
    let declare = |&ty| vector::carriers(ty).map(|carrier| out.builder.declare_var(carrier)).collect();
    let mut translator = Translator {
        variables: function.variables.values().map(declare).collect(),
        slots: function.stack_slots.values().map(|&bytes| out.stack_slot(bytes)).collect(),
        places: create_blocks(out, function),
        held: function.regs.ids().map(|_| Held::Undefined).collect(),
        loads_late: late_loads(function),
        function,
        out,
    };
    translator.receive(function.params(), &params);
    let unit = &translator.out.unit;
    let leaves = wide::leaves(function, unit.program, &unit.graph, unit.options);
    let mut takers: IdVec<BlockId, Option<&wide::Leaf>> = function.blocks.ids().map(|_| None).collect();
    leaves.iter().for_each(|leaf| leaf.blocks().iter().for_each(|&block| takers[block] = Some(leaf)));
    for &block in &function.order {
        match takers[block] {
            None => translator.block(block),
            Some(leaf) if leaf.blocks()[0] == block => {
                translator.start(block);
                translator.call_leaf(leaf);
                leaf.blocks().iter().for_each(|&block| translator.count_jumps(block));
            }
            Some(_) => {}
        }
    }
}

/// The first block has none: it goes on from the emitter's entry.
fn create_blocks(out: &mut Emitter, function: &Function) -> IdVec<BlockId, Option<Place>> {
    let mut places: IdVec<BlockId, _> = function.blocks.ids().map(|_| None).collect();
    for (rank, &id) in function.order.iter().enumerate().skip(1) {
        let source = &function.blocks[id];
        let is_cold = source.cold || matches!(source.end, End::Trap(..));
        let block = if is_cold { out.cold_block() } else { out.builder.create_block() };
        for carrier in
            source.params.iter().flat_map(|&param| vector::carriers(function.arriving(id, function.regs[param])))
        {
            out.builder.append_block_param(block, carrier);
        }
        places[id] = Some(Place { block, rank, awaited: 0 });
    }
    for jump in function.order.iter().flat_map(|&id| function.blocks[id].end.jumps()) {
        places[jump.to].as_mut().expect("a jump goes to a later block of the order").awaited += 1;
    }
    for place in places.values().flatten().filter(|place| place.awaited == 0) {
        out.builder.seal_block(place.block);
    }
    places
}

/// The loads whose only use is an operator or a splat in the same block, with no effect on the way there.
fn late_loads(function: &Function) -> IdVec<Reg, bool> {
    let mut late: IdVec<Reg, bool> = function.regs.ids().map(|_| false).collect();
    let mut unused_since: IdVec<Reg, Option<u32>> = function.regs.ids().map(|_| None).collect();
    let mut effects = 0;
    for block in function.order.iter().map(|&id| &function.blocks[id]) {
        for inst in &block.insts {
            let may_fuse = matches!(inst, Inst::Op(..) | Inst::Splat(..));
            for reg in inst.operands() {
                late[reg] = unused_since[reg].take() == Some(effects) && may_fuse;
            }
            match inst {
                Inst::Load(result, _) => unused_since[*result] = Some(effects),
                Inst::Store(..) | Inst::MaskedStore(_) | Inst::Call { .. } | Inst::Allocate { .. } | Inst::Free(_) => {
                    effects += 1
                }
                _ => {}
            }
        }
        block.end.operands().into_iter().for_each(|reg| late[reg] = false);
        effects += 1;
    }
    late
}

impl Translator<'_, '_, '_> {
    fn start(&mut self, id: BlockId) {
        if let Some(place) = self.places[id] {
            self.out.builder.switch_to_block(place.block);
            let mut values = self.out.builder.block_params(place.block);
            for &param in &self.function.blocks[id].params {
                let (ty, held) = (self.function.regs[param], self.function.arriving(id, self.function.regs[param]));
                self.held[param] = received(ty, held, &mut values);
            }
        }
    }

    fn block(&mut self, id: BlockId) {
        let block = &self.function.blocks[id];
        self.start(id);
        let mut lines = block.lines.iter().peekable();
        for index in 0..=block.insts.len() {
            if let Some(&(_, line)) = lines.next_if(|&&(start, _)| start <= index) {
                self.out.enter_line(line);
            }
            block.insts.get(index).into_iter().for_each(|inst| self.inst(inst));
        }
        match &block.end {
            End::Open => unreachable!("the verifier refuses an open block"),
            End::Jump(jump) => {
                let (to, arguments) = self.target(jump);
                self.out.builder.ins().jump(to, &arguments);
            }
            End::Branch { condition, then, otherwise } => self.branch(id, *condition, then, otherwise),
            End::Switch { index, targets, table } => self.switch(*index, targets, table),
            End::Return(results) => {
                let results = self.carry(results);
                self.out.succeed(results);
            }
            End::Trap(trap, position) => self.trap(trap, *position),
        }
        self.count_jumps(id);
    }

    /// Seals the blocks that were waiting only for this one's jumps.
    fn count_jumps(&mut self, id: BlockId) {
        for jump in self.function.blocks[id].end.jumps() {
            let place = self.places[jump.to].as_mut().expect("no jump goes to the entry");
            place.awaited -= 1;
            if place.awaited == 0 {
                self.out.builder.seal_block(place.block);
            }
        }
    }

    pub fn target(&mut self, jump: &Jump) -> (ir::Block, Vec<BlockArg>) {
        let block = self.places[jump.to].expect("no jump goes to the entry").block;
        let mut arguments = Vec::new();
        for &reg in &jump.arguments {
            self.carry_as(reg, self.function.arriving(jump.to, self.function.regs[reg]), &mut arguments);
        }
        (block, arguments.into_iter().map(BlockArg::Value).collect())
    }

    /// Cranelift orders blocks by a search of its own, which puts a branch's second target next. So that is the side
    /// for the block that should follow.
    fn branch(&mut self, from: BlockId, condition: Reg, then: &Jump, otherwise: &Jump) {
        let rank = |id: BlockId| self.places[id].map_or(0, |place| place.rank);
        let distance = |to: BlockId| {
            let is_cold = self.places[to].is_some_and(|place| self.out.builder.func.layout.is_cold(place.block));
            (is_cold, rank(to) <= rank(from), rank(to))
        };
        let should_swap = distance(then.to) < distance(otherwise.to);
        let (mut first, mut second) = (self.target(then), self.target(otherwise));
        let mut condition = self.scalar(condition);
        if should_swap && let Some(opposite) = self.opposite(condition) {
            (condition, first, second) = (opposite, second, first);
        }
        self.out.builder.ins().brif(condition, first.0, &first.1, second.0, &second.1);
    }

    fn switch(&mut self, index: Reg, targets: &[Jump], table: &[usize]) {
        let blocks: Vec<ir::Block> = targets.iter().map(|jump| self.target(jump).0).collect();
        let entries: Vec<_> = table.iter().map(|&k| self.out.builder.func.dfg.block_call(blocks[k], &[])).collect();
        // Cranelift wants a target for an index past the table, too.
        let (&last, others) = entries.split_last().expect("a table has an entry");
        let (table, index) =
            (self.out.builder.create_jump_table(ir::JumpTableData::new(last, others)), self.scalar(index));
        let index = self.out.resize(index, ir::types::I32, false);
        self.out.builder.ins().br_table(index, table);
    }

    /// The negation, where a branch on it costs no more.
    fn opposite(&mut self, condition: Value) -> Option<Value> {
        Some(match self.out.definition(condition) {
            Some(InstructionData::IntCompare { cond, args: [a, b], .. }) => {
                self.out.builder.ins().icmp(cond.complement(), a, b)
            }
            Some(InstructionData::FloatCompare { .. }) if !self.out.is_x86() => return None,
            Some(InstructionData::FloatCompare { cond, args: [a, b], .. }) => {
                self.out.builder.ins().fcmp(cond.complement(), a, b)
            }
            _ => self.out.builder.ins().icmp_imm_u(ir::condcodes::IntCC::Equal, condition, 0),
        })
    }

    pub fn inst(&mut self, inst: &Inst) {
        let regs = &self.function.regs;
        let (result, held) = match *inst {
            Inst::Const(result, value) => (result, self.constant(result, value)),
            Inst::Op(result, op, ref operands) => (result, self.op(op, operands)),
            Inst::Select(result, [condition, then, otherwise]) if regs[result].is_vector() => {
                let (then, otherwise) = (self.vector(then), self.vector(otherwise));
                let chosen = if regs[condition].is_vector() {
                    let mask = self.vector(condition);
                    self.out.select_lanes(&mask, &then, &otherwise)
                } else {
                    let condition = self.scalar(condition);
                    self.out.select_vector(condition, &then, &otherwise)
                };
                (result, chosen.into())
            }
            Inst::Select(result, operands) => {
                let operands = operands.map(|reg| self.scalar(reg));
                (result, Held::Scalar(self.out.select(operands)))
            }
            Inst::Splat(result, lane) => match self.held[lane] {
                Held::Immediate(value) => (result, self.constant(result, value)),
                _ => {
                    let lane = self.scalar(lane);
                    (result, self.out.splat(regs[result], lane).into())
                }
            },
            Inst::Pack(result, ref lanes) => {
                let lanes = self.carry(lanes);
                (result, self.out.pack(regs[result], &lanes).into())
            }
            Inst::Lane(result, vector, lane) => {
                let vector = self.vector(vector);
                (result, Held::Scalar(self.out.lane(&vector, lane)))
            }
            Inst::Any(result, mask) => {
                let mask = self.vector(mask);
                (result, Held::Scalar(self.out.any(&mask)))
            }
            Inst::Reverse(result, vector) => {
                let vector = self.vector(vector);
                (result, self.out.reverse(&vector).into())
            }
            Inst::Vector(result, VectorOp::Bits, ref operands) => {
                let mask = self.vector(operands[0]);
                (result, Held::Scalar(self.out.bits(&mask)))
            }
            Inst::Vector(result, op, ref operands) => {
                let operands: Vec<_> = operands.iter().map(|&reg| self.vector(reg)).collect();
                (result, self.out.across(op, &operands, regs[result]).into())
            }
            Inst::MaskedLoad { result, address, mask, offsets } => {
                let (base, mask, offsets) =
                    (self.scalar(address), self.vector(mask), offsets.map(|reg| self.vector(reg)));
                (result, self.out.load_masked(regs[result], base, &mask, offsets.as_ref()).into())
            }
            Inst::MaskedStore([address, mask, value]) => {
                let (base, mask, value) = (self.scalar(address), self.vector(mask), self.vector(value));
                return self.out.store_masked(base, &mask, &value);
            }
            Inst::ReadVariable(result, variable) => {
                let values: Vec<_> = self.variables[variable].iter().map(|&v| self.out.builder.use_var(v)).collect();
                return self.receive(&[result], &values);
            }
            Inst::WriteVariable(variable, value) => {
                let values = self.carry(&[value]);
                return self.variables[variable].iter().zip(values).for_each(|(&v, x)| self.out.builder.def_var(v, x));
            }
            Inst::TableAddress(result, table) => {
                let data = self.out.unit.table(table);
                (result, Held::Scalar(self.out.data_address(data)))
            }
            Inst::StackAddress(result, slot) => {
                (result, Held::Scalar(self.out.builder.ins().stack_addr(WORD, self.slots[slot], 0)))
            }
            Inst::Load(result, address) if self.loads_late[result] => (result, Held::Unloaded(address)),
            Inst::Load(result, address) => (result, self.load(result, address)),
            Inst::Store(address, value) => return self.store(address, value),
            // Cranelift has no such instruction.
            Inst::Prefetch(_) => return,
            _ => return self.effect(inst),
        };
        self.held[result] = held;
    }

    fn constant(&mut self, result: Reg, value: Constant) -> Held {
        let ty = self.function.regs[result];
        if ty.is_vector() {
            self.out.vector_constant(ty, value).into()
        } else if self.out.is_immediate(value) {
            Held::Immediate(value)
        } else {
            Held::Scalar(self.out.constant(value))
        }
    }

    fn op(&mut self, op: Op, operands: &[Reg]) -> Held {
        let ty = self.function.regs[operands[0]];
        if ty.is_vector() {
            let operands: Vec<_> = operands.iter().map(|&reg| self.vector(reg)).collect();
            return self.out.vector_op(op, &operands).into();
        }
        if let (Op::Cast(to), Held::Immediate(value)) = (op, &self.held[operands[0]])
            && to.is_integer()
            && self.out.is_immediate(op.apply(&[*value]))
        {
            return Held::Immediate(op.apply(&[*value]));
        }
        if let (Op::Cast(to), &Held::Unloaded(address)) = (op, &self.held[operands[0]])
            && to.is_integer()
            && !ty.element.is_float()
            && !self.function.loads_any_byte(ty)
            && to.bits() > ty.element.bits()
        {
            return self.load_widened(address, ty.element, to);
        }
        let operands = self.carry(operands);
        Held::Scalar(self.out.scalar_op(op, ty.element, &operands))
    }

    fn address(&mut self, address: Address) -> (Value, i32) {
        let base = self.scalar(address.base);
        let Some((index, shift)) = address.index else { return (base, address.offset) };
        if let Held::Immediate(index) = self.held[index]
            && let Ok(offset) = i32::try_from((index.to_integer() << shift) + i128::from(address.offset))
        {
            return (base, offset);
        }
        let mut index = self.scalar(index);
        if shift > 0 {
            index = self.out.builder.ins().ishl_imm_u(index, i64::from(shift));
        }
        (self.out.builder.ins().iadd(base, index), address.offset)
    }

    fn load(&mut self, result: Reg, address: Address) -> Held {
        let (base, offset) = self.address(address);
        let ty = self.function.regs[result];
        if !self.function.loads_any_byte(ty) {
            return self.load_at(base, offset, result);
        }
        if ty.is_vector() {
            let ty = ty.with_element(Scalar::U8);
            let bytes = self.out.load_vector(ty, base, offset);
            let zero = self.out.vector_constant(ty, Constant::integer(Scalar::U8, 0));
            return self.out.vector_op(Op::Ne, &[bytes, zero]).into();
        }
        let byte = self.out.builder.ins().load(scalar_type(Scalar::U8), ACCESS, base, offset);
        Held::Scalar(self.out.truth_of_byte(byte))
    }

    /// Gives the register the value that stands in memory.
    pub fn receive_from(&mut self, base: Value, offset: i32, reg: Reg) {
        self.held[reg] = self.load_at(base, offset, reg);
    }

    fn load_at(&mut self, base: Value, offset: i32, result: Reg) -> Held {
        let ty = self.function.regs[result];
        if ty.is_vector() {
            return self.out.load_vector(ty, base, offset).into();
        }
        Held::Scalar(self.out.builder.ins().load(scalar_type(ty.element), ACCESS, base, offset))
    }

    fn load_widened(&mut self, address: Address, from: Scalar, to: Scalar) -> Held {
        let ((base, offset), to) = (self.address(address), scalar_type(to));
        let ins = self.out.builder.ins();
        Held::Scalar(match from {
            Scalar::I8 => ins.sload8(to, ACCESS, base, offset),
            Scalar::I16 => ins.sload16(to, ACCESS, base, offset),
            Scalar::I32 => ins.sload32(ACCESS, base, offset),
            Scalar::U16 => ins.uload16(to, ACCESS, base, offset),
            Scalar::U32 => ins.uload32(ACCESS, base, offset),
            _ => ins.uload8(to, ACCESS, base, offset),
        })
    }

    fn store(&mut self, address: Address, value: Reg) {
        let (base, offset) = self.address(address);
        self.store_at(base, offset, value);
    }

    pub fn store_at(&mut self, base: Value, offset: i32, value: Reg) {
        if self.function.regs[value].is_vector() {
            let vector = self.vector(value);
            self.out.store_vector(&vector, base, offset);
        } else {
            let value = self.scalar(value);
            self.out.builder.ins().store(ACCESS, value, base, offset);
        }
    }

    fn loaded(&mut self, reg: Reg) -> Held {
        match self.held[reg] {
            Held::Unloaded(address) => self.load(reg, address),
            ref held => held.clone(),
        }
    }

    pub fn scalar(&mut self, reg: Reg) -> Value {
        match self.loaded(reg) {
            Held::Immediate(value) => self.out.constant(value),
            Held::Scalar(value) => value,
            _ => unreachable!("{reg} is no scalar that is defined here"),
        }
    }

    fn vector(&mut self, reg: Reg) -> Vector {
        match self.loaded(reg) {
            Held::Vector(vector) => *vector,
            _ => unreachable!("{reg} is no vector that is defined here"),
        }
    }

    /// The registers' values as they cross a jump, a call or a variable: in the types of `vector::carriers`.
    pub fn carry(&mut self, regs: &[Reg]) -> Vec<Value> {
        let mut values = Vec::with_capacity(regs.len());
        regs.iter().for_each(|&reg| self.carry_as(reg, self.function.regs[reg], &mut values));
        values
    }

    fn carry_as(&mut self, reg: Reg, held: Type, values: &mut Vec<Value>) {
        if held.is_vector() {
            let vector = self.vector(reg);
            values.extend(self.out.parts_at(&vector, held.element.bits()));
        } else {
            values.push(self.scalar(reg));
        }
    }

    /// The opposite of `carry`.
    pub fn receive(&mut self, regs: &[Reg], mut values: &[Value]) {
        for &reg in regs {
            self.held[reg] = received(self.function.regs[reg], self.function.regs[reg], &mut values);
        }
    }
}

/// Takes a value of type `ty` from the front of `values`, where it stands in the carriers of `held`.
fn received(ty: Type, held: Type, values: &mut &[Value]) -> Held {
    let own = values.split_off(..vector::carriers(held).len()).expect("each register has its values");
    if ty.is_vector() { Vector::with_bits(ty, own.into(), held.element.bits()).into() } else { Held::Scalar(own[0]) }
}

impl From<Vector> for Held {
    fn from(vector: Vector) -> Held {
        Held::Vector(Box::new(vector))
    }
}
