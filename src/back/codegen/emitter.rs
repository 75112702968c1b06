//! One Cranelift function in the making, with its ways to call, to reach the runtime and to fail.
//!
//! Failing must cost the code that does not fail no register. So the context lives in a stack slot, and a trap only
//! stores its values and jumps to the function's one call of the runtime: values that had to arrive in argument
//! registers at each check would make the register allocator split them all over the loop.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    Block, FuncRef, InstBuilder, MemFlagsData, SourceLoc, StackSlot, StackSlotData, StackSlotKind, Type, Value, types,
};
use cranelift_frontend::FunctionBuilder;
use cranelift_module::{DataId, FuncId, Linkage};
use rustc_hash::FxHashMap;

use super::pool::Message;
use super::runtime::Routine;
use super::unit::Unit;
use crate::base::semantics::{FunctionId, Position};
use crate::config::target::{Arch, Target};

pub const WORD: Type = types::I64;

/// Every access has been checked or proved, and a vector may be unaligned.
pub const ACCESS: MemFlagsData = MemFlagsData::new().with_notrap();

pub struct Emitter<'f, 'a> {
    pub builder: FunctionBuilder<'f>,
    pub unit: &'f mut Unit<'a>,
    pub target: Target,
    imports: FxHashMap<FuncId, FuncRef>,
    context: Option<StackSlot>,
    /// Holds what goes to and from the runtime by address.
    words: Option<StackSlot>,
    trap_exit: Option<Block>,
    failure_exit: Option<Block>,
}

impl<'f, 'a> Emitter<'f, 'a> {
    pub fn new(builder: FunctionBuilder<'f>, unit: &'f mut Unit<'a>) -> Self {
        let (target, imports) = (unit.options.target, FxHashMap::default());
        Emitter { builder, unit, target, imports, context: None, words: None, trap_exit: None, failure_exit: None }
    }

    pub fn is_x86(&self) -> bool {
        self.target.arch == Arch::X86_64
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.builder.func.dfg.value_type(value)
    }

    /// Starts the entry block, and returns the parameters after the context.
    pub fn enter(&mut self, has_context: bool) -> Vec<Value> {
        let entry = self.builder.create_block();
        self.builder.append_block_params_for_function_params(entry);
        self.start(entry);
        let mut params = self.builder.block_params(entry).to_vec();
        if has_context {
            let slot = self.stack_slot(8);
            self.builder.ins().stack_store(WORD, params.remove(0), slot, 0);
            self.context = Some(slot);
        }
        params
    }

    /// Moves to a block whose predecessors are all there.
    pub fn start(&mut self, block: Block) {
        self.builder.switch_to_block(block);
        self.builder.seal_block(block);
    }

    /// The instructions from now on come from this line of the source.
    pub fn enter_line(&mut self, line: u32) {
        if self.unit.options.debug_lines {
            self.builder.set_srcloc(SourceLoc::new(line));
        }
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    /// Goes on in a new block where `condition` is zero.
    pub fn leave_if(&mut self, condition: Value, away: Block) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, away, &[], next, &[]);
        self.start(next);
    }

    pub fn stack_slot(&mut self, bytes: u32) -> StackSlot {
        let alignment = if bytes < 16 { 3 } else { 4 };
        self.builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, alignment))
    }

    pub fn word(&mut self, value: impl Into<i64>) -> Value {
        self.builder.ins().iconst(WORD, value.into())
    }

    pub fn context(&mut self) -> Value {
        self.builder.ins().stack_load(WORD, WORD, self.context.expect("the call graph gave it a context"), 0)
    }

    /// Stores each value at the start of a word, with room for `spare` more, and returns the first one's address.
    pub fn store_words(&mut self, values: &[Value], spare: usize) -> Value {
        let slot = self.words.unwrap_or_else(|| self.stack_slot(16));
        self.words = Some(slot);
        let size = &mut self.builder.func.sized_stack_slots[slot].size;
        *size = (*size).max(8 * (values.len() + spare) as u32);
        for (offset, &value) in (0..).step_by(8).zip(values) {
            self.builder.ins().stack_store(WORD, value, slot, offset);
        }
        self.builder.ins().stack_addr(WORD, slot, 0)
    }

    pub fn data_address(&mut self, data: DataId) -> Value {
        let symbol = self.unit.module.declare_data_in_func(data, self.builder.func);
        self.builder.ins().symbol_value(WORD, symbol)
    }

    pub fn import(&mut self, id: FuncId) -> FuncRef {
        *self.imports.entry(id).or_insert_with(|| self.unit.module.declare_func_in_func(id, self.builder.func))
    }

    pub fn call(&mut self, id: FuncId, arguments: &[Value]) -> Vec<Value> {
        let callee = self.import(id);
        let call = self.builder.ins().call(callee, arguments);
        self.builder.inst_results(call).to_vec()
    }

    pub fn call_c(&mut self, name: &str, arguments: &[Value], result: Option<Type>) -> Vec<Value> {
        let signature = self.unit.signature(arguments.iter().map(|&value| self.type_of(value)), result);
        let id = self.unit.declare(name, Linkage::Import, &signature);
        self.call(id, arguments)
    }

    /// Passes the context before the arguments.
    pub fn call_runtime(&mut self, routine: Routine, arguments: &[Value]) -> Vec<Value> {
        let arguments = [&[self.context()], arguments].concat();
        self.call_c(routine.name(), &arguments, routine.result())
    }

    /// Calls a routine that returns a status, and fails with it.
    pub fn try_runtime(&mut self, routine: Routine, arguments: &[Value]) {
        let status = self.call_runtime(routine, arguments)[0];
        self.fail_if(status);
    }

    pub fn call_function(&mut self, function: FunctionId, arguments: &[Value]) -> Vec<Value> {
        let id = self.unit.function(function);
        if !self.unit.graph.nodes[function].has_context {
            return self.call(id, arguments);
        }
        let arguments = [&[self.context()], arguments].concat();
        let mut results = self.call(id, &arguments);
        self.fail_if(results.pop().expect("a function with a context returns a status"));
        results
    }

    fn failure_exit(&mut self) -> Block {
        let block = self.failure_exit.unwrap_or_else(|| self.cold_block());
        *self.failure_exit.insert(block)
    }

    /// Returns a failure that the runtime has already recorded, where `condition` is not zero.
    pub fn fail_if(&mut self, condition: Value) {
        let exit = self.failure_exit();
        self.leave_if(condition, exit);
    }

    pub fn fail_if_null(&mut self, address: Value) {
        let is_null = self.builder.ins().icmp_imm_s(IntCC::Equal, address, 0);
        self.fail_if(is_null);
    }

    pub fn site(&mut self, message: Message, position: Position) -> Value {
        let offset = self.unit.pool.site(message, position, &self.unit.program.files);
        self.word(offset)
    }

    /// Ends the block.
    pub fn trap(&mut self, message: Message, position: Position, shown: &[Value]) {
        let site = self.unit.pool.site(message, position, &self.unit.program.files);
        self.trap_at(site, shown);
    }

    /// Ends the block.
    pub fn trap_at(&mut self, site: u32, shown: &[Value]) {
        let words = [&[self.word(site)], shown].concat();
        self.store_words(&words, 0);
        let exit = self.trap_exit.unwrap_or_else(|| self.cold_block());
        self.trap_exit = Some(exit);
        self.builder.ins().jump(exit, &[]);
    }

    /// Ends the block.
    pub fn succeed(&mut self, mut results: Vec<Value>) {
        if self.context.is_some() {
            results.push(self.builder.ins().iconst(types::I32, 0));
        }
        self.builder.ins().return_(&results);
    }

    pub fn finish(mut self) {
        if let Some(exit) = self.trap_exit {
            self.start(exit);
            let words = self.store_words(&[], 0);
            self.call_runtime(Routine::Trap, &[words]);
            let failure = self.failure_exit();
            self.builder.ins().jump(failure, &[]);
        }
        if let Some(exit) = self.failure_exit {
            self.start(exit);
            let returns = self.builder.func.signature.returns.clone();
            let mut results: Vec<_> = returns.iter().map(|result| self.zero(result.value_type)).collect();
            *results.last_mut().expect("the status comes last") = self.builder.ins().iconst(types::I32, 1);
            self.builder.ins().return_(&results);
        }
        self.builder.seal_all_blocks();
        self.builder.finalize(self.unit.module.target_config());
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        match ty {
            types::F32 => self.builder.ins().f32const(0.0),
            types::F64 => self.builder.ins().f64const(0.0),
            _ if ty.is_vector() => self.repeated(ty, 0),
            _ => self.builder.ins().iconst(ty, 0),
        }
    }
}
