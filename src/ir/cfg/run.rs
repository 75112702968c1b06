//! Runs a graph on numbers, and stops at its first fault. What is undefined or frozen is 0, which is one allowed run.

use std::ops::Range;

use super::{ENTRY, End, Fault, Function, Inst, Kind, NULL, Object, ObjectId, Operand, Param, Program, Storage, Var};
use crate::base::index::IdVec;
use crate::base::semantics::{Constant, FunctionId, Op, Scalar};
use crate::ir::interpret;

const MOST_BYTES: u64 = 1 << 22;
const DEEPEST_CALL: u32 = 2000;

pub enum Halt {
    /// What it did wrong, and on which line.
    Error(&'static str, u32),
    /// The run was too long or too large, or came to something that is not read.
    Unfinished,
}

/// `None` is poison.
type Value = Option<Constant>;

struct Memory {
    object: Object,
    bytes: Vec<Option<u8>>,
    is_alive: bool,
}

struct Machine<'a> {
    program: &'a Program,
    memory: Vec<Memory>,
    fuel: u64,
    depth: u32,
    line: u32,
}

struct Frame {
    values: IdVec<Var, Value>,
    /// The present memory of each of the function's objects.
    objects: IdVec<ObjectId, usize>,
}

/// `arrays` go to the pointer parameters, each with whether it may be written, and are left as the call leaves them.
pub fn run(
    program: &Program,
    id: FunctionId,
    scalars: &[Constant],
    arrays: &mut [(&mut interpret::Value, super::Array)],
    fuel: u64,
) -> Result<Vec<Constant>, Halt> {
    let null = Memory { object: program[id].objects[NULL].clone(), bytes: Vec::new(), is_alive: false };
    let mut machine = Machine { program, memory: vec![null], fuel, depth: 0, line: program[id].line };
    let (mut arguments, mut scalars) = (Vec::new(), scalars.iter());
    for param in &program[id].params {
        let Param::Pointer { may_read, may_write, .. } = *param else {
            arguments.push(scalars.next().copied());
            continue;
        };
        let number = machine.memory.len() - 1;
        let (interpret::Value::Array { cells, .. }, array) = &arrays[number] else { return Err(Halt::Unfinished) };
        let object = Object::new(Storage::Argument(number), None, array.element.bytes());
        let object = Object { may_read, may_write: may_write && array.is_mutable, ..object };
        let bytes = cells.iter().flat_map(|&cell| bytes_of(Some(cell), array.element)).collect();
        arguments.extend([number as i64 + 1, 0].map(|part| Some(part.into())));
        machine.memory.push(Memory { object, bytes, is_alive: true });
    }
    let results = machine.call(id, &arguments)?;
    for ((value, array), memory) in arrays.iter_mut().zip(&machine.memory[1..]) {
        let interpret::Value::Array { cells, .. } = value else { continue };
        for (cell, bytes) in cells.iter_mut().zip(memory.bytes.chunks(array.element.bytes() as usize)) {
            if array.element == Scalar::Bool && bytes[0] > Some(1) {
                return Err(machine.error("leaves a `bool` that is neither 0 nor 1"));
            }
            *cell = from_bytes(bytes, array.element).ok_or_else(|| machine.error("leaves poison in an array"))?;
        }
    }
    results.into_iter().collect::<Option<_>>().ok_or_else(|| machine.error("returns poison"))
}

fn bytes_of(value: Value, ty: Scalar) -> impl Iterator<Item = Option<u8>> {
    (0..ty.bytes()).map(move |at| value.map(|value| (value.bits() >> (8 * at)) as u8))
}

fn from_bytes(bytes: &[Option<u8>], ty: Scalar) -> Value {
    let bits = bytes.iter().rev().try_fold(0, |bits, byte| Some(bits << 8 | u64::from((*byte)?)))?;
    Some(Constant::from_bits(ty, bits))
}

fn fits(op: Op, ty: Scalar, operands: &[Constant]) -> bool {
    let [a, b] = [0, 1].map(|side| operands[side].to_integer());
    let exact = match op {
        Op::Add => a.checked_add(b),
        Op::Sub => a.checked_sub(b),
        _ => a.checked_mul(b),
    };
    exact.is_some_and(|exact| (ty.limits().0..=ty.limits().1).contains(&exact))
}

impl Memory {
    fn aligns(&self, offset: u64, alignment: u32) -> bool {
        alignment <= self.object.alignment && offset.is_multiple_of(alignment.into())
    }
}

impl Frame {
    fn get(&self, operand: Operand) -> Value {
        match operand {
            Operand::Var(var) => self.values[var],
            Operand::Const(constant) => Some(constant),
            Operand::Object(object) => Some((self.objects[object] as i64).into()),
            Operand::Poison(_) => None,
            Operand::Undefined(ty) => Some(Constant::zero(ty)),
        }
    }
}

impl Machine<'_> {
    fn error(&self, what: &'static str) -> Halt {
        Halt::Error(what, self.line)
    }

    fn fault(&self, fault: &Fault) -> Halt {
        match fault {
            Fault::Error(what) => self.error(what),
            Fault::Unread(_) => Halt::Unfinished,
        }
    }

    fn spend(&mut self, fuel: u64) -> Result<(), Halt> {
        self.fuel = self.fuel.checked_sub(fuel).ok_or(Halt::Unfinished)?;
        Ok(())
    }

    fn new_memory(&mut self, object: &Object) -> Result<usize, Halt> {
        let bytes = if let Storage::Constant(bytes) = &object.storage { &bytes[..] } else { &[] };
        self.spend(1 + bytes.len() as u64 / 64)?;
        let bytes = bytes.iter().copied().map(Some).collect();
        self.memory.push(Memory { object: object.clone(), bytes, is_alive: !object.storage.is_local() });
        Ok(self.memory.len() - 1)
    }

    fn call(&mut self, id: FunctionId, arguments: &[Value]) -> Result<Vec<Value>, Halt> {
        let function = &self.program[id];
        self.spend(function.variables.len() as u64 / 16)?;
        self.depth = Some(self.depth + 1).filter(|&depth| depth < DEEPEST_CALL).ok_or(Halt::Unfinished)?;
        let own = function.objects.values().skip(1).map(|object| self.new_memory(object));
        let objects = [Ok(0)].into_iter().chain(own).collect::<Result<_, _>>()?;
        let mut frame = Frame { values: function.variables.values().map(|_| None).collect(), objects };
        for (param, &argument) in function.params.iter().flat_map(|param| param.vars()).zip(arguments) {
            frame.values[param] = argument;
        }
        let mut block = &function.blocks[ENTRY];
        loop {
            self.spend(1 + block.insts.len() as u64)?;
            block.insts.iter().try_for_each(|inst| self.inst(function, &mut frame, inst))?;
            self.line = block.line;
            block = &function.blocks[match &block.end {
                End::Jump(to) => *to,
                End::Branch(condition, both) => {
                    let condition = frame.get(*condition).ok_or_else(|| self.error("branches on poison"))?;
                    both[usize::from(!condition.is_true())]
                }
                End::Fault(fault) => return Err(self.fault(fault)),
                End::Return(results) => {
                    self.depth -= 1;
                    for &own in frame.objects.values() {
                        self.memory[own].is_alive &= self.memory[own].object.storage != Storage::Stack;
                    }
                    return Ok(results.iter().map(|&result| frame.get(result)).collect());
                }
            }];
        }
    }

    /// The memory and the bytes of an access.
    fn reach(
        &self,
        pointer: &[Value],
        length: u64,
        alignment: u32,
        writes: bool,
    ) -> Result<(usize, Range<usize>), Halt> {
        let (Some(object), Some(offset)) = (pointer[0], pointer[1]) else {
            return Err(self.error("uses a poison address"));
        };
        let (memory, offset) = (&self.memory[object.bits() as usize], offset.bits());
        match offset.checked_add(length).filter(|&end| memory.is_alive && end <= memory.bytes.len() as u64) {
            None => Err(self.error(if writes { "writes outside an array" } else { "reads outside an array" })),
            Some(_) if writes && !memory.object.may_write => Err(self.error("writes to memory that it may only read")),
            Some(_) if !writes && !memory.object.may_read => Err(self.error("reads memory that it may not read")),
            Some(_) if !memory.aligns(offset, alignment) => {
                Err(self.error("promises more alignment than an address has"))
            }
            Some(end) => Ok((object.bits() as usize, offset as usize..end as usize)),
        }
    }

    fn inst(&mut self, function: &Function, frame: &mut Frame, inst: &Inst) -> Result<(), Halt> {
        self.line = inst.line;
        let values: smallvec::SmallVec<[Value; 5]> = inst.operands.iter().map(|&operand| frame.get(operand)).collect();
        let typed = |ty: Scalar| -> Option<smallvec::SmallVec<[Constant; 3]>> {
            values.iter().map(|value| value.map(|value| Constant::from_bits(ty, value.bits()))).collect()
        };
        let result_type = || function.variables[inst.results[0]].ty;
        let result = match inst.kind {
            Kind::Copy => values[0],
            Kind::Op(op, ty) => typed(ty).map(|operands| op.apply(&operands)),
            Kind::Select => values[0].and_then(|condition| values[if condition.is_true() { 1 } else { 2 }]),
            Kind::Fits(op, ty) => typed(ty).map(|operands| fits(op, ty, &operands).into()),
            Kind::PoisonUnless => values[0].filter(|_| values[1].is_some_and(Constant::is_true)),
            Kind::Freeze => values[0].or(Some(Constant::zero(result_type()))),
            Kind::InBounds => typed(Scalar::I64).map(|pointer| {
                (pointer[1].bits() <= self.memory[pointer[0].bits() as usize].bytes.len() as u64).into()
            }),
            Kind::Aligned(alignment) => typed(Scalar::I64)
                .map(|pointer| self.memory[pointer[0].bits() as usize].aligns(pointer[1].bits(), alignment).into()),
            Kind::Load { alignment } => {
                let (object, range) = self.reach(&values, result_type().bytes().into(), alignment, false)?;
                from_bytes(&self.memory[object].bytes[range], result_type())
            }
            Kind::Call(callee) => {
                let results = self.call(callee, &values)?;
                inst.results.iter().zip(results).for_each(|(&var, value)| frame.values[var] = value);
                return Ok(());
            }
            _ => return self.effect(function, frame, inst, &values),
        };
        frame.values[inst.results[0]] = result;
        Ok(())
    }

    fn effect(&mut self, function: &Function, frame: &mut Frame, inst: &Inst, values: &[Value]) -> Result<(), Halt> {
        let line = self.line;
        let number = |at: usize| values[at].map(Constant::bits).ok_or(Halt::Error("uses poison", line));
        match inst.kind {
            Kind::Store { alignment } => {
                let ty = function.ty(inst.operands[2]);
                let (object, range) = self.reach(values, ty.bytes().into(), alignment, true)?;
                self.memory[object].bytes.splice(range, bytes_of(values[2], ty));
            }
            Kind::Fill | Kind::Move { .. } if number(values.len() - 1)? == 0 => {}
            Kind::Fill => {
                let (object, range) = self.reach(values, number(3)?, 1, true)?;
                self.spend(range.len() as u64 / 16)?;
                self.memory[object].bytes[range].fill(values[2].map(|byte| byte.bits() as u8));
            }
            Kind::Move { may_overlap } => {
                let (to, from) =
                    (self.reach(values, number(4)?, 1, true)?, self.reach(&values[2..], number(4)?, 1, false)?);
                if !may_overlap && to.0 == from.0 && (1..to.1.len()).contains(&to.1.start.abs_diff(from.1.start)) {
                    return Err(self.error("copies between ranges that overlap"));
                }
                self.spend(to.1.len() as u64 / 16)?;
                let bytes = self.memory[from.0].bytes[from.1].to_vec();
                self.memory[to.0].bytes[to.1].copy_from_slice(&bytes);
            }
            Kind::Allocate { .. } => {
                let Operand::Object(object) = inst.operands[0] else { return Err(Halt::Unfinished) };
                let bytes = (1..values.len()).try_fold(1u64, |bytes, at| Ok(bytes.saturating_mul(number(at)?)))?;
                self.spend(if bytes > MOST_BYTES { u64::MAX } else { bytes / 16 })?;
                let memory = &self.memory[frame.objects[object]];
                if memory.object.storage == Storage::Heap {
                    frame.objects[object] = self.new_memory(&function.objects[object])?;
                }
                let memory = &mut self.memory[frame.objects[object]];
                (memory.bytes, memory.is_alive) = (vec![Some(0); bytes as usize], true);
            }
            Kind::Free if (number(0)?, number(1)?) == (0, 0) => {}
            Kind::Free => {
                let memory = &mut self.memory[number(0)? as usize];
                if !std::mem::take(&mut memory.is_alive) || memory.object.storage != Storage::Heap || number(1)? != 0 {
                    return Err(self.error("frees what it has not allocated"));
                }
            }
            Kind::Expire | Kind::Revive => {
                self.spend(self.memory[number(0)? as usize].bytes.len() as u64 / 16)?;
                let memory = &mut self.memory[number(0)? as usize];
                (memory.object.storage == Storage::Stack).then_some(()).ok_or(Halt::Unfinished)?;
                memory.is_alive = inst.kind == Kind::Revive;
                memory.bytes.fill(Some(0));
            }
            Kind::Require(ref fault) if !values[0].is_some_and(Constant::is_true) => return Err(self.fault(fault)),
            Kind::Require(_) => {}
            _ => return Err(Halt::Unfinished),
        }
        Ok(())
    }
}
