//! One Cranelift module in the making: the declarations, the compiled functions and the data.

use std::fmt::Write;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self, AbiParam, Signature, UserFuncName, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{CodegenError, Context};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module, ModuleError, ModuleReloc};

use super::align::{self, Aligned};
use super::calls::{self, Calls};
use super::debug::{Extent, Origin};
use super::emitter::Emitter;
use super::pool::Pool;
use super::runtime::Routine;
use super::unwind::{self, Frame};
use super::wide::Symbol;
use super::{function, parallel, vector, wide};
use crate::base::index::IdVec;
use crate::base::semantics::{FunctionId, TableId};
use crate::config::options::Options;
use crate::config::target::Arch;
use crate::ir::linear::{Function, Program};

/// A whole cache line, so that a loop's speed does not depend on the size of the functions before it.
const CODE_ALIGNMENT: u64 = align::LINE as u64;
const DATA_ALIGNMENT: u64 = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Listing {
    Assembly,
    Clif,
}

/// What debuggers and profilers are told of the functions.
#[derive(Default)]
pub struct Descriptions {
    /// Only under `-g`.
    pub origins: Vec<Origin>,
    pub frames: Vec<Frame>,
}

pub struct Unit<'a> {
    pub module: &'a mut dyn Module,
    pub program: &'a Program,
    pub options: &'a Options,
    pub graph: Calls,
    pub pool: Pool,
    pub pool_id: DataId,
    pub listing: Option<Listing>,
    pub text: String,
    descriptions: Descriptions,
    last_defined: Option<Extent>,
    functions: IdVec<FunctionId, Option<FuncId>>,
    tables: IdVec<TableId, Option<DataId>>,
    frames: IdVec<FunctionId, u64>,
    /// The largest frame among the functions through which C comes in.
    entry_frame: u64,
    /// The largest frame among the leaves of the function that is being defined.
    leaf_frame: u64,
    leaf_count: usize,
    leaf_fault: Option<Box<ModuleError>>,
    /// What the functions of `wide` call to trap, with its frame.
    trap_stub: Option<(FuncId, u64)>,
    scratch: Option<Box<(Context, FunctionBuilderContext)>>,
}

impl<'a> Unit<'a> {
    /// Declares the functions that `roots` need. Their symbols hold a dot, so that none can clash with one of C's.
    pub fn new(module: &'a mut dyn Module, program: &'a Program, roots: &[FunctionId], options: &'a Options) -> Self {
        let mut unit = Unit {
            pool_id: module.declare_data("loop.program.data", Linkage::Local, false, false).expect("the name is new"),
            module,
            program,
            options,
            graph: Calls::new(program, roots),
            pool: Pool::new(),
            listing: None,
            text: String::new(),
            descriptions: Descriptions::default(),
            last_defined: None,
            functions: program.functions.ids().map(|_| None).collect(),
            tables: program.tables.ids().map(|_| None).collect(),
            frames: program.functions.ids().map(|_| 0).collect(),
            entry_frame: 0,
            leaf_frame: 0,
            leaf_count: 0,
            leaf_fault: None,
            trap_stub: None,
            scratch: None,
        };
        for id in unit.graph.needed() {
            let source = calls::function(program, id);
            let has_context = unit.graph.nodes[id].has_context;
            let params = source.params().iter().flat_map(|&reg| vector::carriers(source.regs[reg]));
            let results = source.results.iter().flat_map(|&ty| vector::carriers(ty));
            let params = has_context.then_some(types::I64).into_iter().chain(params);
            let signature = unit.signature(params, results.chain(has_context.then_some(types::I32)));
            let mut name = format!("loop.{}", source.name);
            if unit.module.get_name(&name).is_some() {
                name = format!("{name}.{id}");
            }
            unit.functions[id] = Some(unit.declare(&name, Linkage::Local, &signature));
        }
        unit
    }

    pub fn signature(
        &self,
        params: impl IntoIterator<Item = ir::Type>,
        results: impl IntoIterator<Item = ir::Type>,
    ) -> Signature {
        let mut signature = self.module.make_signature();
        signature.params.extend(params.into_iter().map(AbiParam::new));
        signature.returns.extend(results.into_iter().map(AbiParam::new));
        signature
    }

    pub fn declare(&mut self, name: &str, linkage: Linkage, signature: &Signature) -> FuncId {
        self.module.declare_function(name, linkage, signature).expect("a name has one signature")
    }

    pub fn function(&self, id: FunctionId) -> FuncId {
        self.functions[id].expect("the call graph holds every callee")
    }

    /// Only the tables that code asks for are written.
    pub fn table(&mut self, id: TableId) -> DataId {
        if let Some(data) = self.tables[id] {
            return data;
        }
        let table = &self.program.tables[id];
        let name = format!("loop.{}.{id}", table.name);
        let data = self.module.declare_data(&name, Linkage::Local, false, false).expect("the name is new");
        let width = table.element.bytes() as usize;
        let cells = table.cells.iter().flat_map(|cell| cell.bits().to_le_bytes().into_iter().take(width));
        // An empty table still needs an address.
        self.define_data(data, cells.chain(table.cells.is_empty().then_some(0)).collect());
        *self.tables[id].insert(data)
    }

    fn define_data(&mut self, id: DataId, bytes: Vec<u8>) {
        let mut description = DataDescription::new();
        description.define(bytes.into());
        description.set_align(DATA_ALIGNMENT);
        self.module.define_data(id, &description).expect("data is defined once");
    }

    pub fn define_functions(&mut self) -> Result<(), String> {
        for id in self.graph.needed() {
            let frame = match wide::whole(id, self) {
                Some(binary) => self.define_whole(id, &binary)?,
                None => self.define(self.function(id), None, |emitter| function::translate(emitter, id))?,
            };
            self.frames[id] = frame + std::mem::take(&mut self.leaf_frame);
            self.note_origin(id);
            if calls::function(self.program, id).is_parallel {
                parallel::define_part(self, id)?;
            }
        }
        Ok(())
    }

    /// Under `-g`, lists the function that was defined last as code of `source`.
    pub fn note_origin(&mut self, source: FunctionId) {
        let source = calls::function(self.program, source);
        self.descriptions.origins.extend(self.last_defined.take().map(|extent| Origin::of(extent, source)));
    }

    /// Adds a function that `wide` made of a loop in `owner`.
    pub fn define_leaf(&mut self, owner: &Function, binary: &wide::Binary) -> FuncId {
        self.leaf_count += 1;
        self.leaf_frame = self.leaf_frame.max(binary.frame);
        let name = format!("loop.{}.wide{}", owner.name, self.leaf_count);
        let id = self.declare(&name, Linkage::Local, &self.signature([types::I64], [types::I32]));
        let outcome = self.define_binary(id, binary);
        self.leaf_fault = self.leaf_fault.take().or(outcome.err());
        self.descriptions.origins.extend(self.last_defined.take().map(|extent| Origin::of(extent, owner)));
        id
    }

    /// Defines a function that `wide` made all of, and returns the bytes of stack that a call of it takes.
    fn define_whole(&mut self, id: FunctionId, binary: &wide::Binary) -> Result<u64, String> {
        if binary.relocations.iter().any(|&(_, symbol)| symbol == Symbol::Trap) && self.trap_stub.is_none() {
            // The runtime may lie beyond the reach of a near call, and Cranelift knows how to get there.
            let stub = self.declare("loop.report.trap", Linkage::Local, &self.signature([types::I64; 2], []));
            let frame = self.define(stub, None, |emitter| {
                let arguments = emitter.enter(false);
                emitter.call_c(Routine::Trap.name(), &arguments, Routine::Trap.result());
                emitter.succeed(Vec::new());
            })?;
            self.trap_stub = Some((stub, frame));
        }
        self.define_binary(self.function(id), binary).map_err(|error| format!("cannot place the code: {error}"))?;
        Ok(binary.frame + self.trap_stub.map_or(0, |(_, frame)| frame))
    }

    fn define_binary(&mut self, id: FuncId, binary: &wide::Binary) -> Result<(), Box<ModuleError>> {
        if self.listing == Some(Listing::Assembly) {
            let name = self.module.declarations().get_function_decl(id).linkage_name(id);
            write!(self.text, "\n{name}:\n{binary}").expect("a string takes any text");
        }
        let relocation = |&(offset, symbol): &(u32, Symbol)| {
            let (kind, name) = match symbol {
                Symbol::Function(callee) => (Reloc::X86CallPCRel4, self.function(callee).into()),
                Symbol::Trap => (Reloc::X86CallPCRel4, self.trap_stub.expect("it is defined before its use").0.into()),
                Symbol::Table(table) => (Reloc::X86PCRel4, self.table(table).into()),
            };
            // The distance counts from the end of the field.
            ModuleReloc { offset, kind, name, addend: -4 }
        };
        let relocations: Vec<_> = binary.relocations.iter().map(relocation).collect();
        let bytes = binary.bytes.len() as u32;
        self.descriptions.frames.push(Frame { id, bytes, rules: binary.unwind.clone() });
        self.last_defined = self.options.debug_lines.then(|| Extent { id, bytes, lines: binary.lines.clone() });
        Ok(self.module.define_function_bytes(id, CODE_ALIGNMENT, &binary.bytes, &relocations)?)
    }

    /// Defines a function through which C comes in. `isa` replaces the module's.
    pub fn define_entry(
        &mut self,
        id: FuncId,
        isa: Option<&dyn TargetIsa>,
        body: impl FnOnce(&mut Emitter),
    ) -> Result<(), String> {
        self.entry_frame = self.entry_frame.max(self.define(id, isa, body)?);
        Ok(())
    }

    /// Returns the bytes of stack that a call of the function takes.
    fn define(
        &mut self,
        id: FuncId,
        isa: Option<&dyn TargetIsa>,
        body: impl FnOnce(&mut Emitter),
    ) -> Result<u64, String> {
        let mut scratch = self.scratch.take().unwrap_or_else(|| Box::new((Context::new(), Default::default())));
        let (context, builder_context) = &mut *scratch;
        let declaration = self.module.declarations().get_function_decl(id);
        let name = declaration.linkage_name(id).into_owned();
        context.clear();
        context.func.signature = declaration.signature.clone();
        context.func.name = UserFuncName::user(0, id.as_u32());
        let mut emitter = Emitter::new(FunctionBuilder::new(&mut context.func, builder_context), self);
        body(&mut emitter);
        emitter.finish();
        if self.listing == Some(Listing::Clif) {
            context.func.dfg.resolve_all_aliases();
            write!(self.text, "\n; {name}\n{}", context.func).expect("a string takes any text");
        }
        context.set_disasm(self.listing == Some(Listing::Assembly));
        match context.compile(isa.unwrap_or(self.module.isa()), &mut ControlPlane::default()).map_err(|e| e.inner) {
            Ok(_) => {}
            Err(CodegenError::ImplLimitExceeded | CodegenError::CodeTooLarge) => {
                return Err(format!("`{}` is too large to compile", name.trim_start_matches("loop.")));
            }
            Err(error) => panic!("Cranelift refuses `{name}`: {error:?}\n{}", context.func),
        }
        let code = context.compiled_code().expect("the function was just compiled");
        if let Some(instructions) = &code.vcode {
            let instructions = self.name_symbols(instructions, &context.func);
            write!(self.text, "\n{name}:\n{instructions}").expect("a string takes any text");
        }
        let mut relocations: Vec<_> =
            code.buffer.relocs().iter().map(|reloc| ModuleReloc::from_mach_reloc(reloc, &context.func, id)).collect();
        let aligned = self.aligned(code.code_buffer(), &context.func, &mut relocations);
        self.last_defined = self.options.debug_lines.then(|| Extent::of(id, code, &aligned));
        if self.module.isa().flags().unwind_info() {
            let rules = unwind::rules(code, &aligned.bytes, self.options.target.arch, self.module.isa());
            self.descriptions.frames.push(Frame { id, bytes: aligned.bytes.len() as u32, rules });
        }
        let alignment = CODE_ALIGNMENT.max(code.buffer.alignment.into());
        self.module
            .define_function_bytes(id, alignment, &aligned.bytes, &relocations)
            .map_err(Box::new)
            .and(self.leaf_fault.take().map_or(Ok(()), Err))
            .map_err(|error| format!("cannot place the code: {error}"))?;
        // The return address and the frame pointer stand above the frame.
        let frame = 16 + code.buffer.frame_layout().map_or(0, |layout| u64::from(layout.frame_to_fp_offset));
        self.scratch = Some(scratch);
        Ok(frame)
    }

    fn aligned(&self, bytes: &[u8], function: &ir::Function, relocations: &mut [ModuleReloc]) -> Aligned {
        // Cranelift puts a jump table among the instructions, where it cannot be told from them.
        if self.options.target.arch != Arch::X86_64 || !function.dfg.jump_tables.is_empty() {
            return Aligned::unchanged(bytes);
        }
        let mut relocated: Vec<usize> = relocations.iter().map(|reloc| reloc.offset as usize).collect();
        relocated.sort_unstable();
        let aligned = align::align_loops(bytes, bytes.len(), &relocated);
        relocations.iter_mut().for_each(|reloc| reloc.offset = aligned.moved(reloc.offset as usize) as u32);
        aligned
    }

    /// Puts the symbols' names in place of Cranelift's `User(userextnameN)`.
    fn name_symbols(&self, instructions: &str, function: &ir::Function) -> String {
        let declarations = self.module.declarations();
        let mut pieces = instructions.split("User(userextname");
        let mut named = pieces.next().unwrap_or_default().to_string();
        for piece in pieces {
            let (number, rest) = piece.split_once(')').expect("the bracket closes");
            let reference = ir::UserExternalNameRef::from_u32(number.parse().expect("a number follows"));
            let ir::UserExternalName { namespace, index } = function.params.user_named_funcs()[reference];
            let name = match namespace {
                0 => &declarations.get_function_decl(FuncId::from_u32(index)).name,
                _ => &declarations.get_data_decl(DataId::from_u32(index)).name,
            };
            named.extend([name.as_deref().unwrap_or_default(), rest]);
        }
        named
    }

    /// Of the functions that are defined.
    pub fn stack_needs(&self) -> IdVec<FunctionId, u64> {
        self.graph.stack_needs(&self.frames)
    }

    pub fn finish(mut self, source_name: &str) -> Descriptions {
        let stack_need = self.entry_frame + self.stack_needs().into_iter().fold(0, Ord::max);
        let pool = std::mem::replace(&mut self.pool, Pool::new());
        let bytes = pool.finish(source_name, &self.program.main_params, self.options.target.cpu, stack_need);
        self.define_data(self.pool_id, bytes);
        self.descriptions
    }
}
