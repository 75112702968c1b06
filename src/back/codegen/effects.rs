//! The instructions that call, trap or use the runtime.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::calls;
use super::emitter::{ACCESS, Emitter, WORD};
use super::function::Translator;
use super::pool::Message;
use super::runtime::{PROBES_OFFSET, Routine, STACK_LIMIT_OFFSET, format_code};
use super::scalar::scalar_type;
use super::unit::Unit;
use crate::base::semantics::{Position, Scalar, Stream, Trap};
use crate::ir::linear::{Inst, Reg};

impl Translator<'_, '_, '_> {
    pub fn effect(&mut self, inst: &Inst) {
        let operands = self.carry(&inst.operands());
        let out = &mut *self.out;
        let results = match *inst {
            Inst::Call { function, .. } if calls::function(out.unit.program, function).is_parallel => {
                return out.call_parallel(function, &operands);
            }
            Inst::Call { function, .. } => out.call_function(function, &operands),
            Inst::Allocate { element, zeroed, position, .. } => {
                let site = out.site(Message::Text(""), position);
                let [rank, sizes] = out.sizes(&operands);
                let fenced = out.unit.options.check_stages || out.unit.options.probes;
                let flags = out.word(u8::from(zeroed) | u8::from(fenced) << 1 | u8::from(out.unit.options.probes) << 2);
                let arguments = [site, out.word(element.bytes()), flags, rank, sizes];
                let address = out.call_runtime(Routine::Allocate, &arguments);
                out.fail_if_null(address[0]);
                address
            }
            Inst::Free(_) => out.call_runtime(Routine::Free, &operands),
            Inst::SelectStream(stream) => {
                let descriptor =
                    out.word(if stream == Stream::Output { libc::STDOUT_FILENO } else { libc::STDERR_FILENO });
                return out.try_runtime(Routine::SelectStream, &[descriptor]);
            }
            Inst::PrintText(ref text) => {
                let offset = out.unit.pool.text(text);
                let offset = out.word(offset);
                return out.try_runtime(Routine::PrintText, &[offset]);
            }
            Inst::PrintScalar(value, format) => {
                let ty = self.function.regs[value].element;
                let bits = out.bitcast(Scalar::integer(ty.bits(), false), operands[0]);
                let arguments = [out.resize(bits, WORD, false), out.word(ty as u8), out.word(format_code(format))];
                return out.try_runtime(Routine::PrintScalar, &arguments);
            }
            Inst::PrintArray { element, format, .. } => {
                let [rank, sizes] = out.sizes(&operands[1..]);
                let arguments = [operands[0], out.word(element as u8), out.word(format_code(format)), rank, sizes];
                return out.try_runtime(Routine::PrintArray, &arguments);
            }
            Inst::Input { input, position, .. } => {
                let arguments = [out.site(Message::Text(""), position), out.store_words(&[], 1)];
                out.try_runtime(Routine::Read(input), &arguments);
                let result = out.store_words(&[], 1);
                vec![out.builder.ins().load(scalar_type(input.result()), ACCESS, result, 0)]
            }
            Inst::Probe(probe) => {
                let context = out.context();
                let seen = out.builder.ins().load(WORD, ACCESS, context, PROBES_OFFSET);
                let seen = out.builder.ins().bor_imm_s(seen, probe.mask() as i64);
                out.builder.ins().store(ACCESS, seen, context, PROBES_OFFSET);
                return;
            }
            _ => unreachable!("`{inst}` has no effect"),
        };
        self.receive(inst.results(), &results);
    }

    pub fn trap(&mut self, trap: &Trap<Reg>, position: Position) {
        self.out.enter_line(position.line);
        let (site, shown) = self.out.unit.trap_site(trap, position);
        let shown = self.carry(&shown);
        self.out.trap_at(site, &shown);
    }
}

impl Unit<'_> {
    /// The offset of a trap's description in the pool, and the values that its message shows.
    pub fn trap_site(&mut self, trap: &Trap<Reg>, mut position: Position) -> (u32, Vec<Reg>) {
        let explained;
        let (message, shown) = match *trap {
            Trap::Index { index, length, signed: true } => (Message::Index, vec![index, length]),
            Trap::Index { index, length, signed: false } => (Message::UnsignedIndex, vec![index, length]),
            Trap::Slice { start, end, length } => (Message::Slice, vec![start, end, length]),
            Trap::SizeMismatch { expected, found } => (Message::SizeMismatch, vec![expected, found]),
            Trap::NegativeSize(size) => (Message::NegativeSize, vec![size]),
            Trap::Step(step) => (Message::Step, vec![step]),
            Trap::StackOverflow => {
                position = Position::default();
                (Message::Text("stack overflow"), vec![])
            }
            Trap::OutOfMemory => (Message::Text("out of memory"), vec![]),
            Trap::DivisionByZero => (Message::Text("division by zero"), vec![]),
            Trap::Rule(message) => (Message::Text(message), vec![]),
            Trap::Assertion(None) => (Message::Text("assertion failed"), vec![]),
            Trap::Assertion(Some(ref why)) => {
                explained = format!("assertion failed: {why}");
                (Message::Text(&explained), vec![])
            }
        };
        (self.pool.site(message, position, &self.program.files), shown)
    }
}

impl Emitter<'_, '_> {
    /// The limit leaves room for the deepest chain of frames that has no test of its own.
    pub fn check_stack(&mut self) {
        let (context, overflow, next) = (self.context(), self.cold_block(), self.builder.create_block());
        let here = self.builder.ins().get_stack_pointer(WORD);
        let limit = self.builder.ins().load(WORD, ACCESS, context, STACK_LIMIT_OFFSET);
        let is_past = self.builder.ins().icmp(IntCC::UnsignedLessThan, here, limit);
        self.builder.ins().brif(is_past, overflow, &[], next, &[]);
        self.start(overflow);
        self.trap(Message::Text("stack overflow"), Position::default(), &[]);
        self.start(next);
    }

    /// The rank, and the address of the sizes.
    fn sizes(&mut self, sizes: &[Value]) -> [Value; 2] {
        [self.word(sizes.len() as i64), self.store_words(sizes, 0)]
    }
}
