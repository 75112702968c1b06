//! Reads the scalar code of the linear form.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BlockId, Builder, End, Fault, Function, Kind, NULL, Object, Operand, Param, Storage, Var};
use crate::base::index::IdVec;
use crate::base::semantics::{Constant, Op, Scalar, Table, TableId};
use crate::ir::linear::{self, Address, Inst, Jump, Reg};

const TRAP: Fault = Fault::Error("traps");
const HEAP_ALIGNMENT: u32 = 16;

/// A register or a variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Reg(Reg),
    Variable(linear::Variable),
}

struct Reader<'a> {
    source: &'a linear::Function,
    tables: &'a IdVec<TableId, Table>,
    out: Builder,
    blocks: IdVec<linear::BlockId, BlockId>,
    /// Those that hold an address.
    pointers: FxHashSet<Holder>,
    /// The value or the offset, and the object.
    homes: FxHashMap<Holder, [Var; 2]>,
}

/// The last `arrays` parameters are addresses.
pub fn from_linear(source: &linear::Function, tables: &IdVec<TableId, Table>, arrays: usize) -> Function {
    let mut out = Builder::new(source.name.clone(), source.position.line, true);
    out.function.results = source.results.iter().map(|ty| ty.element).collect();
    let blocks = source.blocks.values().map(|_| out.new_block()).collect();
    let pointers = pointers(source, &source.params()[source.params().len() - arrays..]);
    let mut reader = Reader { source, tables, out, blocks, pointers, homes: FxHashMap::default() };
    for &reg in source.params() {
        let param = match reader.vars(Holder::Reg(reg))[..] {
            [object, offset] => Param::Pointer { object, offset, may_read: true, may_write: true },
            ref vars => Param::Scalar(vars[0]),
        };
        reader.out.function.params.push(param);
    }
    for (variable, ty) in source.variables.iter() {
        let zero = [Operand::Object(NULL), Operand::Const(Constant::zero(ty.element))];
        for (var, &value) in reader.vars(Holder::Variable(variable)).into_iter().rev().zip(zero.iter().rev()) {
            reader.out.copy(var, value);
        }
    }
    for (variable, name) in &source.names {
        let var = reader.vars(Holder::Variable(*variable))[0];
        reader.out.function.variables[var].name = Some(name.clone());
    }
    reader.out.end(End::Jump(reader.blocks[source.order[0]]));
    source.order.iter().for_each(|&block| reader.block(block));
    reader.out.function
}

fn pointers(source: &linear::Function, params: &[Reg]) -> FxHashSet<Holder> {
    let mut found: FxHashSet<Holder> = params.iter().copied().map(Holder::Reg).collect();
    let mut flows = Vec::new();
    for block in source.order.iter().map(|&block| &source.blocks[block]) {
        for inst in &block.insts {
            let to_reg = |to: Reg, from: Reg| (Holder::Reg(to), Holder::Reg(from));
            match *inst {
                Inst::TableAddress(result, _) | Inst::Allocate { result, .. } => _ = found.insert(Holder::Reg(result)),
                Inst::Op(result, Op::Add, ref parts) => flows.extend(parts.iter().map(|&part| to_reg(result, part))),
                Inst::Select(result, [_, then, otherwise]) => {
                    flows.extend([then, otherwise].map(|a| to_reg(result, a)))
                }
                Inst::ReadVariable(result, from) => flows.push((Holder::Reg(result), Holder::Variable(from))),
                Inst::WriteVariable(to, value) => flows.push((Holder::Variable(to), Holder::Reg(value))),
                _ => {}
            }
        }
        for jump in block.end.jumps() {
            let pairs = source.blocks[jump.to].params.iter().zip(&jump.arguments);
            flows.extend(pairs.map(|(&param, &argument)| (Holder::Reg(param), Holder::Reg(argument))));
        }
    }
    loop {
        let known = found.len();
        for (to, from) in &flows {
            if found.contains(from) {
                found.insert(*to);
            }
        }
        if found.len() == known {
            return found;
        }
    }
}

fn unread(what: &str) -> Fault {
    Fault::Unread(what.into())
}

impl Reader<'_> {
    /// One for a value, and two for a pointer.
    fn vars(&mut self, holder: Holder) -> Vec<Var> {
        let ty = match holder {
            Holder::Reg(reg) => self.source.regs[reg].element,
            Holder::Variable(variable) => self.source.variables[variable].element,
        };
        let out = &mut self.out;
        let [value, object] = *self.homes.entry(holder).or_insert_with(|| [ty, Scalar::I64].map(|ty| out.variable(ty)));
        if self.pointers.contains(&holder) { vec![object, value] } else { vec![value] }
    }

    fn operands(&mut self, regs: &[Reg]) -> Vec<Operand> {
        regs.iter().flat_map(|&reg| self.vars(Holder::Reg(reg))).map(Operand::Var).collect()
    }

    fn scalars(&mut self, regs: &[Reg]) -> Result<Vec<Operand>, Fault> {
        let operands = self.operands(regs);
        if operands.len() == regs.len() { Ok(operands) } else { Err(unread("arithmetic on an address")) }
    }

    fn set(&mut self, holder: Holder, values: &[Operand]) -> Result<(), Fault> {
        let vars = self.vars(holder);
        if vars.len() != values.len() {
            return Err(unread("a number that stands for an address"));
        }
        vars.into_iter().zip(values).for_each(|(var, &value)| self.out.copy(var, value));
        Ok(())
    }

    fn block(&mut self, id: linear::BlockId) {
        let block = &self.source.blocks[id];
        self.out.block = self.blocks[id];
        let line_at = |at: usize| block.lines.iter().rfind(|line| line.0 <= at).map(|line| line.1);
        let end = block.insts.iter().enumerate().try_for_each(|(at, inst)| {
            self.out.line = line_at(at).unwrap_or(self.out.line);
            self.inst(inst)
        });
        let end = end.and_then(|()| {
            self.out.line = line_at(block.insts.len()).unwrap_or(self.out.line);
            self.end(&block.end)
        });
        self.out.end(end.unwrap_or_else(End::Fault));
    }

    fn end(&mut self, end: &linear::End) -> Result<End, Fault> {
        Ok(match end {
            linear::End::Jump(jump) => End::Jump(self.edge(jump)?),
            linear::End::Branch { condition, then, otherwise } => {
                let condition = self.scalars(&[*condition])?[0];
                let traps = |jump: &Jump| {
                    let block = &self.source.blocks[jump.to];
                    matches!(block.end, linear::End::Trap(..))
                        && block.insts.iter().all(|inst| matches!(inst, Inst::Const(..) | Inst::Op(..)))
                };
                let (holds, jump) = match (traps(then), traps(otherwise)) {
                    (_, true) => (condition, then),
                    (true, _) => (self.out.op(Op::Not, Scalar::Bool, &[condition]), otherwise),
                    _ => return Ok(End::Branch(condition, [self.edge(then)?, self.edge(otherwise)?])),
                };
                self.out.require(holds, TRAP);
                End::Jump(self.edge(jump)?)
            }
            linear::End::Switch { index, targets, table } => {
                let index = self.scalars(&[*index])?[0];
                for (value, &target) in (0..).zip(table) {
                    let (is_case, next) =
                        (self.out.op(Op::Eq, Scalar::I64, &[index, Operand::index(value)]), self.out.new_block());
                    self.out.end(End::Branch(is_case, [self.blocks[targets[target].to], next]));
                    self.out.block = next;
                }
                End::Fault(unread("a jump past the end of its table"))
            }
            linear::End::Return(results) => End::Return(self.scalars(results)?),
            linear::End::Trap(..) | linear::End::Open => End::Fault(TRAP),
        })
    }

    /// A block that passes the jump's arguments, all at once.
    fn edge(&mut self, jump: &Jump) -> Result<BlockId, Fault> {
        if jump.arguments.is_empty() {
            return Ok(self.blocks[jump.to]);
        }
        let (from, edge) = (self.out.block, self.out.new_block());
        self.out.block = edge;
        let mut held = Vec::new();
        for &argument in &jump.arguments {
            let parts = self.operands(&[argument]).into_iter();
            held.push(
                parts.map(|part| self.out.define(self.out.function.ty(part), Kind::Copy, &[part])).collect::<Vec<_>>(),
            );
        }
        let mut params = self.source.blocks[jump.to].params.iter().zip(held);
        let passed = params.try_for_each(|(&param, values)| self.set(Holder::Reg(param), &values));
        self.out.end(End::Jump(self.blocks[jump.to]));
        self.out.block = from;
        passed.map(|()| edge)
    }

    /// The sum of a pointer and numbers.
    fn moved(&mut self, parts: &[Reg]) -> Result<[Operand; 2], Fault> {
        let (bases, numbers): (Vec<Reg>, Vec<Reg>) =
            parts.iter().partition(|&&reg| self.pointers.contains(&Holder::Reg(reg)));
        let [object, offset] = self.operands(&bases)[..] else { return Err(unread("an address in no array")) };
        let numbers = self.operands(&numbers).into_iter();
        Ok([object, numbers.fold(offset, |sum, number| self.out.op(Op::Add, Scalar::I64, &[sum, number]))])
    }

    fn address(&mut self, address: Address) -> Result<[Operand; 2], Fault> {
        let [object, mut offset] = self.moved(&[address.base])?;
        if let Some((index, shift)) = address.index {
            let index = self.scalars(&[index])?[0];
            let bytes = self.out.op(Op::Mul, Scalar::I64, &[index, Operand::index(1 << shift)]);
            offset = self.out.op(Op::Add, Scalar::I64, &[offset, bytes]);
        }
        if address.offset != 0 {
            offset = self.out.op(Op::Add, Scalar::I64, &[offset, Operand::index(address.offset.into())]);
        }
        Ok([object, offset])
    }

    fn new_object(&mut self, result: Reg, object: Object) -> Result<Operand, Fault> {
        let objects = &mut self.out.function.objects;
        let same_table = |(_, known): &(_, &Object)| !object.may_write && known.storage == object.storage;
        let known = objects.iter().find(same_table).map(|found| found.0);
        let object = Operand::Object(known.unwrap_or_else(|| objects.push(object)));
        self.set(Holder::Reg(result), &[object, Operand::index(0)])?;
        Ok(object)
    }

    fn inst(&mut self, inst: &Inst) -> Result<(), Fault> {
        if inst.results().iter().chain(&inst.operands()).any(|&reg| self.source.regs[reg].is_vector()) {
            return Err(unread("a vector"));
        }
        let element = |reg: Reg| self.source.regs[reg].element;
        let (kind, operands) = match *inst {
            Inst::Const(_, constant) => (Kind::Copy, vec![Operand::Const(constant)]),
            Inst::Op(result, Op::Add, ref parts) if self.pointers.contains(&Holder::Reg(result)) => {
                let moved = self.moved(parts)?;
                return self.set(Holder::Reg(result), &moved);
            }
            Inst::Op(_, op, ref parts) => (Kind::Op(op, element(parts[0])), self.scalars(parts)?),
            Inst::Select(result, [condition, then, otherwise]) => {
                let (condition, arms) =
                    (self.scalars(&[condition])?[0], [then, otherwise].map(|arm| self.operands(&[arm])));
                let chosen: Vec<_> =
                    arms[0].iter().zip(&arms[1]).map(|(&a, &b)| self.out.select(condition, a, b)).collect();
                return self.set(Holder::Reg(result), &chosen);
            }
            Inst::ReadVariable(result, variable) => {
                let values: Vec<_> = self.vars(Holder::Variable(variable)).into_iter().map(Operand::Var).collect();
                return self.set(Holder::Reg(result), &values);
            }
            Inst::WriteVariable(variable, value) => {
                let values = self.operands(&[value]);
                return self.set(Holder::Variable(variable), &values);
            }
            Inst::TableAddress(result, table) => {
                let Table { element, cells, .. } = &self.tables[table];
                let bytes =
                    cells.iter().flat_map(|cell| cell.bits().to_le_bytes().into_iter().take(element.bytes() as usize));
                let object = Object::new(Storage::Constant(bytes.collect()), Some(*element), element.bytes());
                return self.new_object(result, object).map(drop);
            }
            Inst::Load(_, address) => (Kind::Load { alignment: 1 }, self.address(address)?.into()),
            Inst::Store(address, value) => {
                (Kind::Store { alignment: 1 }, [self.address(address)?.into(), self.scalars(&[value])?].concat())
            }
            Inst::Allocate { result, element, ref sizes, zeroed, .. } => {
                let object = self.new_object(result, Object::new(Storage::Heap, Some(element), HEAP_ALIGNMENT))?;
                let operands = [vec![object], self.scalars(sizes)?, vec![Operand::index(element.bytes().into())]];
                self.out.emit(Kind::Allocate { zeroed }, &[], &operands.concat());
                return Ok(());
            }
            Inst::Call { function, ref arguments, .. } => (Kind::Call(function), self.operands(arguments)),
            Inst::SelectStream(stream) => (Kind::Event(format!("select {stream:?}").into()), Vec::new()),
            Inst::PrintText(ref text) => (Kind::Event(format!("write {text:?}").into()), Vec::new()),
            Inst::PrintScalar(value, format) => {
                (Kind::Event(format!("print {} {format:?}", element(value)).into()), self.scalars(&[value])?)
            }
            Inst::Input { input, .. } => (Kind::Event(format!("read {input:?}").into()), Vec::new()),
            Inst::Free(_) | Inst::Prefetch(_) | Inst::Probe(_) => return Ok(()),
            Inst::PrintArray { .. } => return Err(unread("the print of an array")),
            _ => return Err(unread("an instruction on vectors or stack slots")),
        };
        let results: Vec<Var> = inst.results().iter().flat_map(|&reg| self.vars(Holder::Reg(reg))).collect();
        self.out.emit(kind, &results, &operands);
        Ok(())
    }
}
