//! Calls of a function that runs a part of a parallel loop. Its arguments start as the runtime's `struct loop` does.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};
use cranelift_module::{FuncId, Linkage};

use super::calls;
use super::emitter::{ACCESS, Emitter, WORD};
use super::runtime::Routine;
use super::scalar::scalar_type;
use super::unit::Unit;
use crate::base::semantics::FunctionId;

const SHARES: usize = 3;

/// The runtime's `loop_part`.
fn declare_part(unit: &mut Unit, body: FunctionId) -> FuncId {
    let signature = unit.signature([WORD; 4], [types::I32]);
    unit.declare(&format!("loop.part.{body}"), Linkage::Local, &signature)
}

pub fn define_part(unit: &mut Unit, body: FunctionId) -> Result<(), String> {
    let (id, function) = (declare_part(unit, body), calls::function(unit.program, body));
    unit.define_entry(id, None, |emitter| {
        let mut arguments = emitter.enter(true);
        let words = arguments.remove(0);
        for (&param, offset) in function.params().iter().zip((0..).step_by(8)).skip(arguments.len()) {
            let ty = scalar_type(function.regs[param].element);
            arguments.push(emitter.builder.ins().load(ty, ACCESS, words, offset));
        }
        emitter.call_function(body, &arguments);
        emitter.succeed(Vec::new());
    })
}

impl Emitter<'_, '_> {
    /// Work that repays no second thread costs only a plain call.
    pub fn call_parallel(&mut self, body: FunctionId, arguments: &[Value]) {
        let (shared, done) = (self.builder.create_block(), self.builder.create_block());
        let is_large = self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, arguments[SHARES], 1);
        self.leave_if(is_large, shared);
        self.call_function(body, arguments);
        self.builder.ins().jump(done, &[]);

        self.start(shared);
        let part = declare_part(self.unit, body);
        let part = self.import(part);
        let arguments = [self.builder.ins().func_addr(WORD, part), self.store_words(arguments, 0)];
        self.try_runtime(Routine::Parallel, &arguments);
        self.builder.ins().jump(done, &[]);
        self.start(done);
    }
}
