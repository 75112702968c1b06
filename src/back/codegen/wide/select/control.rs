//! Calls, jump tables, and the entry, the returns and the traps of a function that is taken whole.
//!
//! Calls follow System V, as Cranelift's do: the context comes first, and the status after the result.

use iced_x86::Mnemonic::*;
use rustc_hash::FxHashMap;

use super::value::{Place, Value};
use super::{Selector, is_general};
use crate::back::codegen::calls::Calls;
use crate::back::codegen::runtime::STACK_LIMIT_OFFSET;
use crate::back::codegen::wide::machine::{Arg, Class, Condition, FIRST_VECTOR, Memory, RAX, RDX, Role, Symbol, VReg};
use crate::back::codegen::wide::nest::{CONTEXT_OFFSET, FAILED};
use crate::base::index::IdVec;
use crate::base::semantics::{FunctionId, Scalar, Type};
use crate::ir::linear::{BlockId, Inst, Jump, Reg, StackSlot};

const GENERAL_ARGUMENTS: [u8; 6] = [7, 6, 2, 1, 8, 9];
const FLOAT_ARGUMENTS: u8 = 8;
/// A trap's site and the most values that it shows.
const TRAP_WORDS: usize = 4;
const WORD: Type = Type { element: Scalar::I64, lanes: 1 };
const STATUS: Type = Type { element: Scalar::I32, lanes: 1 };

/// What the code must know of the rest of the program.
pub struct Linkage<'a> {
    pub calls: &'a Calls,
    pub whole: Option<Whole>,
}

pub struct Whole {
    pub has_context: bool,
    /// For each block that traps, its site and the values that it shows.
    pub traps: FxHashMap<BlockId, (u32, Vec<Reg>)>,
    /// The site for a stack that has run out, where the function tests for that.
    pub overflow: Option<u32>,
}

/// From the bottom up: the words of a call or a trap, the context, and the arrays.
#[derive(Default)]
pub struct Frame {
    context: i32,
    slots: IdVec<StackSlot, i32>,
    /// The blocks that all traps share, and all failures.
    report: Option<usize>,
    failure: Option<usize>,
}

#[derive(Clone, Copy)]
enum Passed {
    In(u8),
    /// At this offset among the arguments on the stack.
    At(i32),
}

fn argument_places(types: impl Iterator<Item = Type>) -> Vec<Passed> {
    let (mut general, mut floats) = (GENERAL_ARGUMENTS.into_iter(), FIRST_VECTOR..FIRST_VECTOR + FLOAT_ARGUMENTS);
    let mut stacked = 0;
    let place = |ty: Type| {
        let number = if is_general(ty) { general.next() } else { floats.next() };
        stacked += i32::from(number.is_none());
        number.map_or(Passed::At(8 * (stacked - 1)), Passed::In)
    };
    types.map(place).collect()
}

fn result_places(types: impl Iterator<Item = Type>) -> Vec<u8> {
    let mut general = [RAX, RDX].into_iter();
    types
        .map(|ty| if is_general(ty) { general.next().expect("a function has one result") } else { FIRST_VECTOR })
        .collect()
}

fn class_of(ty: Type) -> Class {
    if is_general(ty) { Class::General } else { Class::Vector }
}

impl Selector<'_> {
    pub fn plan_frame(&mut self) {
        let function = self.function;
        let words = |inst: &Inst| match inst {
            Inst::Call { arguments, .. } => (arguments.len() + 1).saturating_sub(GENERAL_ARGUMENTS.len()),
            _ => 0,
        };
        let insts = self.nest.blocks.iter().flat_map(|&id| &function.blocks[id].insts);
        let mut bytes = 8 * insts.map(words).max().unwrap_or(0) as u32;
        if let Some(whole) = &self.linkage.whole {
            if whole.has_context {
                bytes = bytes.max(8 * TRAP_WORDS as u32) + 8;
                self.frame.context = bytes as i32 - 8;
            }
            for &size in function.stack_slots.values() {
                self.frame.slots.push(bytes.next_multiple_of(16) as i32);
                bytes = bytes.next_multiple_of(16) + size;
            }
        }
        self.code.reserved_bytes = bytes.next_multiple_of(8) as i32;
    }

    pub fn start(&mut self, block: usize) {
        self.current = block;
        self.order.push(block);
    }

    /// Goes on in a new block, unless the flags meet the condition.
    fn leave_if(&mut self, condition: Condition, away: usize) {
        let here = &self.code.blocks[self.current];
        let next = self.new_block(here.is_cold, here.frequency);
        self.code.blocks[self.current].condition = Some(condition);
        self.code.blocks[self.current].successors = [away, next].into();
        self.start(next);
    }

    pub fn context(&mut self) -> VReg {
        let place = match self.linkage.whole {
            Some(_) => Arg::Frame(self.frame.context, 8),
            None => Arg::Memory(self.in_area(CONTEXT_OFFSET), 8),
        };
        self.make(Mov, Class::General, 8, &[place])
    }

    /// Moves a scalar with the rest of its word.
    fn store_word(&mut self, offset: i32, value: &Value) {
        let reg = self.only_reg(value);
        self.effect(if is_general(value.ty) { Mov } else { Vmovsd }, &[Arg::Frame(offset, 8), Arg::Reg(reg, 8)]);
    }

    pub fn enter_function(&mut self, whole: &Whole) {
        let (function, nest) = (self.function, self.nest);
        self.code.blocks[self.current].frequency = 1.0;
        let params = function.params().iter().map(|&param| function.regs[param]);
        let types: Vec<Type> = whole.has_context.then_some(WORD).into_iter().chain(params).collect();
        self.effect(INVALID, &[]);
        let arrival = self.code.blocks[self.current].insts.len() - 1;
        let mut values = Vec::new();
        for (&ty, place) in types.iter().zip(argument_places(types.iter().copied())) {
            let reg = match place {
                Passed::In(number) => {
                    let reg = self.new_reg(class_of(ty), 8);
                    self.code.blocks[self.current].insts[arrival].operands.push((reg, Role::WriteTo(number)));
                    reg
                }
                Passed::At(offset) => {
                    let mnemonic = if is_general(ty) { Mov } else { Vmovsd };
                    self.make(mnemonic, class_of(ty), 8, &[Arg::Incoming(offset, 8)])
                }
            };
            values.push(Value::in_reg(ty, reg));
        }
        if whole.has_context {
            let context = values.remove(0);
            self.store_word(self.frame.context, &context);
            whole.overflow.into_iter().for_each(|site| self.check_stack(&context, site));
        }
        self.values.extend(function.params().iter().copied().zip(values));
        nest.remade.iter().for_each(|inst| self.inst(inst));
        self.jump(&Jump { to: nest.blocks[0], arguments: function.params().to_vec() });
    }

    fn check_stack(&mut self, context: &Value, site: u32) {
        let limit = Memory { base: Some(self.only_reg(context)), index: None, offset: STACK_LIMIT_OFFSET };
        self.effect(Cmp, &[Arg::StackPointer, Arg::Memory(limit, 8)]);
        let overflow = self.new_block(true, 0.0);
        self.leave_if(Condition::BELOW, overflow);
        let onward = self.current;
        self.start(overflow);
        self.report(site, &[]);
        self.current = onward;
    }

    /// A leaf gets the address of a table or of an array on the stack as an input.
    pub fn fixed_address(&mut self, inst: &Inst) {
        let (result, place) = match *inst {
            _ if self.linkage.whole.is_none() => return,
            Inst::TableAddress(result, table) => (result, Arg::Symbol(Symbol::Table(table))),
            Inst::StackAddress(result, slot) => (result, Arg::Frame(self.frame.slots[slot], 0)),
            _ => return,
        };
        let address = self.make(Lea, Class::General, 8, &[place]);
        self.values.insert(result, Value::in_reg(WORD, address));
    }

    pub fn call(&mut self, callee: FunctionId, arguments: &[Value], results: &[Reg]) {
        let has_context = self.linkage.calls.nodes[callee].has_context;
        let context = has_context.then(|| Value::in_reg(WORD, self.context()));
        let arguments: Vec<&Value> = context.iter().chain(arguments).collect();
        let mut operands = Vec::new();
        for (argument, place) in arguments.iter().zip(argument_places(arguments.iter().map(|value| value.ty))) {
            match place {
                Passed::In(number) => operands.push((self.only_reg(argument), Role::ReadFrom(number))),
                Passed::At(offset) => self.store_word(offset, argument),
            }
        }
        let types: Vec<Type> =
            results.iter().map(|&result| self.function.regs[result]).chain(has_context.then_some(STATUS)).collect();
        let returned: Vec<VReg> = types.iter().map(|&ty| self.new_reg(class_of(ty), 8)).collect();
        let places = result_places(types.iter().copied()).into_iter().map(Role::WriteTo);
        operands.extend(returned.iter().copied().zip(places));
        self.effect(Call, &[Arg::Symbol(Symbol::Function(callee))]);
        self.last().operands.extend(operands);
        for ((&result, &ty), &reg) in results.iter().zip(&types).zip(&returned) {
            self.values.insert(result, Value::in_reg(ty, reg));
        }
        if let Some(&status) = returned.get(results.len()) {
            self.effect(Test, &[Arg::Reg(status, 4); 2]);
            let failure = self.failure();
            self.leave_if(Condition::EQUAL.negated(), failure);
        }
    }

    fn give_back(&mut self, values: &[Value]) {
        let places = result_places(values.iter().map(|value| value.ty));
        let regs: Vec<VReg> = values.iter().map(|value| self.only_reg(value)).collect();
        self.effect(INVALID, &[]);
        self.last().operands.extend(regs.into_iter().zip(places.into_iter().map(Role::ReadFrom)));
    }

    pub fn succeed(&mut self, results: &[Reg]) {
        let mut values: Vec<Value> = results.iter().map(|&result| self.read(result)).collect();
        let has_status = self.linkage.whole.as_ref().is_some_and(|whole| whole.has_context);
        values.extend(has_status.then(|| Value::integer(STATUS, 0)));
        self.give_back(&values);
    }

    pub fn trap(&mut self, block: BlockId, line: u32) {
        let (site, shown) = &self.linkage.whole.as_ref().expect("a trap is no part of a loop").traps[&block];
        let shown: Vec<Value> = shown.iter().map(|&reg| self.read(reg)).collect();
        self.line = line;
        self.report(*site, &shown);
    }

    /// Ends the block.
    fn report(&mut self, site: u32, shown: &[Value]) {
        (8..).step_by(8).zip(shown).for_each(|(offset, value)| self.store_word(offset, value));
        self.store_word(0, &Value::integer(WORD, site.into()));
        let report = self.frame.report.unwrap_or_else(|| self.new_block(true, 0.0));
        self.frame.report = Some(report);
        self.code.blocks[self.current].successors.push(report);
    }

    fn failure(&mut self) -> usize {
        let block = self.frame.failure.unwrap_or_else(|| self.new_block(true, 0.0));
        *self.frame.failure.insert(block)
    }

    pub fn finish_failures(&mut self) {
        if let Some(report) = self.frame.report {
            self.start(report);
            let arguments = [self.context(), self.make(Lea, Class::General, 8, &[Arg::Frame(0, 0)])];
            self.effect(Call, &[Arg::Symbol(Symbol::Trap)]);
            self.last().operands.extend(arguments.into_iter().zip(GENERAL_ARGUMENTS.map(Role::ReadFrom)));
            let failure = self.failure();
            self.code.blocks[report].successors.push(failure);
        }
        let Some(failure) = self.frame.failure else { return };
        self.start(failure);
        let values = match self.linkage.whole {
            Some(_) => {
                let unread = self.function.results.iter().filter(|&&ty| is_general(ty));
                unread.map(|&ty| Value::integer(ty, 0)).chain([Value::integer(STATUS, 1)]).collect()
            }
            None => vec![Value::new(STATUS, [Place::Immediate(FAILED)])],
        };
        self.give_back(&values);
    }

    /// Each entry of the table counts from its start.
    pub fn switch(&mut self, from: BlockId, index: Reg, targets: &[Jump], table: &[usize]) {
        let index = self.read(index);
        let (index, offset) = (self.only_reg(&index), self.code.constants.len().next_multiple_of(4));
        self.code.constants.resize(offset + 4 * table.len(), 0);
        let start = Memory { base: None, index: None, offset: offset as i32 };
        let start = self.make(Lea, Class::General, 8, &[Arg::Memory(start, 0)]);
        let entry = Memory { base: Some(start), index: Some((index, 2)), offset: 0 };
        let distance = self.make(Movsxd, Class::General, 8, &[Arg::Memory(entry, 4)]);
        let target = self.update(Add, distance, 8, &[Arg::Reg(start, 8)]);
        self.effect(Jmp, &[Arg::Reg(target, 8)]);
        let here = self.current;
        self.code.blocks[here].successors = targets.iter().map(|jump| self.edge(from, jump)).collect();
        self.code.blocks[here].table = Some((offset, table.to_vec()));
    }
}
