//! The linear form as text.

use std::fmt::{Display, Formatter, Result};

use super::{Address, End, Function, Inst, Jump, Program, Reg};
use crate::base::semantics::{Op, Trap};

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> Result {
        for (id, table) in self.tables.iter() {
            writeln!(f, "{id} {}: [{}]{}", table.name, list(&table.sizes), table.element)?;
        }
        for (id, function) in self.functions.iter() {
            if let Some(function) = function {
                write!(f, "{id} {function}")?;
            }
        }
        Ok(())
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let typed = |regs: &[Reg]| list(regs.iter().map(|&reg| format!("{reg}: {}", self.regs[reg])));
        writeln!(f, "{} -> ({}) {{", self.name, list(&self.results))?;
        for (slot, bytes) in self.stack_slots.iter() {
            writeln!(f, "    {slot}: {bytes} bytes")?;
        }
        for &id in &self.order {
            let block = &self.blocks[id];
            writeln!(f, "{id}({}):{}", typed(&block.params), if block.cold { " cold" } else { "" })?;
            for inst in &block.insts {
                match inst.results() {
                    [] => writeln!(f, "    {inst}")?,
                    results => writeln!(f, "    {} = {inst}", typed(results))?,
                }
            }
            writeln!(f, "    {}", block.end)?;
        }
        writeln!(f, "}}")
    }
}

/// Leaves out the results, whose types only the function knows.
impl Display for Inst {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let operands = list(self.operands());
        match self {
            Inst::Const(_, value) => write!(f, "{value}"),
            Inst::Op(_, op @ (Op::Cast(to) | Op::Bitcast(to)), _) => write!(f, "{operands} {} {to}", op.name()),
            Inst::Op(_, op, _) => write!(f, "{} {operands}", op.name()),
            Inst::Select(..) => write!(f, "select {operands}"),
            Inst::Splat(..) => write!(f, "splat {operands}"),
            Inst::Pack(..) => write!(f, "pack {operands}"),
            Inst::Lane(_, _, lane) => write!(f, "lane {lane} of {operands}"),
            Inst::Vector(_, op, _) => write!(f, "{op} {operands}"),
            Inst::MaskedLoad { .. } => write!(f, "masked load {operands}"),
            Inst::MaskedStore(_) => write!(f, "masked store {operands}"),
            Inst::Any(..) => write!(f, "any {operands}"),
            Inst::Reverse(..) => write!(f, "reverse {operands}"),
            Inst::ReadVariable(_, variable) => write!(f, "{variable}"),
            Inst::WriteVariable(variable, _) => write!(f, "{variable} <- {operands}"),
            Inst::TableAddress(_, table) => write!(f, "address of {table}"),
            Inst::StackAddress(_, slot) => write!(f, "address of {slot}"),
            Inst::Load(_, address) => write!(f, "load {address}"),
            Inst::Store(address, value) => write!(f, "store {address}, {value}"),
            Inst::Prefetch(address) => write!(f, "prefetch {address}"),
            Inst::Allocate { element, zeroed, .. } => {
                write!(f, "allocate [{operands}]{element}{}", if *zeroed { " zeroed" } else { "" })
            }
            Inst::Free(_) => write!(f, "free {operands}"),
            Inst::Call { function, .. } => write!(f, "call {function}({operands})"),
            Inst::SelectStream(stream) => write!(f, "print to {stream:?}"),
            Inst::PrintText(text) => write!(f, "print {text:?}"),
            Inst::PrintScalar(_, format) => write!(f, "print {operands} {format:?}"),
            Inst::PrintArray { address, element, sizes, format } => {
                write!(f, "print {address}: [{}]{element} {format:?}", list(sizes))
            }
            Inst::Input { input, .. } => write!(f, "input {input:?}"),
            Inst::Probe(probe) => write!(f, "probe {probe}"),
        }
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "[{}", self.base)?;
        if let Some((index, shift)) = self.index {
            write!(f, " + {index} << {shift}")?;
        }
        if self.offset != 0 {
            write!(f, " + {}", self.offset)?;
        }
        write!(f, "]")
    }
}

impl Display for Jump {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}({})", self.to, list(&self.arguments))
    }
}

impl Display for End {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            End::Open => write!(f, "open"),
            End::Jump(jump) => write!(f, "jump {jump}"),
            End::Branch { condition, then, otherwise } => write!(f, "if {condition} then {then} else {otherwise}"),
            End::Switch { index, targets, table } => {
                write!(f, "switch {index} to [{}]", list(table.iter().map(|&number| targets[number].to)))
            }
            End::Return(results) => write!(f, "return ({})", list(results)),
            End::Trap(trap, position) => {
                let name = match trap {
                    Trap::Index { .. } => "index",
                    Trap::Slice { .. } => "slice",
                    Trap::DivisionByZero => "division",
                    Trap::SizeMismatch { .. } => "size_mismatch",
                    Trap::StackOverflow => "stack_overflow",
                    Trap::OutOfMemory => "out_of_memory",
                    Trap::NegativeSize(_) => "negative_size",
                    Trap::Step(_) => "step",
                    Trap::Assertion(_) => "assertion",
                    Trap::Rule(_) => "rule",
                };
                write!(f, "trap {name}({}) at {}:{}", list(self.operands()), position.line, position.column)
            }
        }
    }
}
