//! The ways in from C. The runtime makes a context and calls an entry point, `int entry(context, words)`, which finds
//! the arguments in `words` and stores the result after them.

use cranelift_codegen::ir::{InstBuilder, Type, Value, types};
use cranelift_module::{FuncId, Linkage};

use super::emitter::{ACCESS, Emitter, WORD};
use super::isa::{self, Placement};
use super::pool::Message;
use super::runtime::Routine;
use super::scalar::scalar_type;
use super::unit::Unit;
use super::{calls, data, direct};
use crate::base::semantics::{FunctionId, Scalar};
use crate::config::target::{Cpu, Target};
use crate::ir::linear::{Export, ExportParam};

pub fn define_main_entry(unit: &mut Unit, main: FunctionId) -> Result<FuncId, String> {
    let params: Vec<_> = unit.program.main_params.iter().map(|param| scalar_type(param.ty)).collect();
    define_entry_point(unit, "main", &params, |emitter, arguments| data::call_main(emitter, main, arguments))
}

pub fn define_c_main(unit: &mut Unit, entry: FuncId) -> Result<(), String> {
    define_c_function(unit, "main", &[types::I32, WORD], |emitter, params| {
        call_through_runtime(emitter, Routine::Main, entry, params[1])
    })
}

fn export_types(export: &Export) -> Vec<Type> {
    let c_type = |param: &ExportParam| if param.is_array() { WORD } else { scalar_type(param.element) };
    export.params.iter().map(c_type).chain(export.results.iter().map(|_| WORD)).collect()
}

/// Its words are the arguments of the C function.
pub fn define_export_entry(unit: &mut Unit, export: &Export, sizes: FunctionId) -> Result<FuncId, String> {
    define_entry_point(unit, &export.name, &export_types(export), |emitter, arguments| {
        let scalars = accept_scalars(emitter, export, &of_kind(export, arguments, false));
        let sizes = emitter.call_function(sizes, &scalars);
        check_arguments(emitter, export, arguments, &sizes);
        let results = call_with_sizes(emitter, export.function, &scalars, &sizes, &of_kind(export, arguments, true));
        store_results(emitter, export, arguments, &results);
        Vec::new()
    })
}

pub fn define_export(unit: &mut Unit, export: &Export, sizes: FunctionId) -> Result<(), String> {
    let entry = define_export_entry(unit, export, sizes)?;
    let is_direct = direct::is_possible(unit, [export.function, sizes]);
    define_c_function(unit, &export.name, &export_types(export), |emitter, arguments| {
        if is_direct {
            direct::try_call(emitter, export, sizes, arguments);
        }
        call_as_library(emitter, entry, arguments)
    })
}

/// `int32_t loopc_sizes_NAME(bound sizes, scalars, int64_t *sizes)`.
fn size_query(export: &Export) -> (String, Vec<Type>) {
    let scalars = export.params.iter().filter(|param| !param.is_array()).map(|param| scalar_type(param.element));
    (format!("loopc_sizes_{}", export.name), scalars.chain([WORD]).collect())
}

/// Its words are the arguments of the size query.
pub fn define_sizes_entry(unit: &mut Unit, export: &Export, sizes: FunctionId) -> Result<FuncId, String> {
    let (name, params) = size_query(export);
    define_entry_point(unit, &name, &params, |emitter, arguments| {
        let (&address, scalars) = arguments.split_last().expect("the address comes last");
        let scalars = accept_scalars(emitter, export, scalars);
        for (size, offset) in emitter.call_function(sizes, &scalars).into_iter().zip((0..).step_by(8)) {
            emitter.builder.ins().store(ACCESS, size, address, offset);
        }
        Vec::new()
    })
}

pub fn define_size_query(unit: &mut Unit, export: &Export, sizes: FunctionId) -> Result<(), String> {
    let ((name, params), entry) = (size_query(export), define_sizes_entry(unit, export, sizes)?);
    define_c_function(unit, &name, &params, |emitter, arguments| call_as_library(emitter, entry, arguments))
}

pub fn store_results(emitter: &mut Emitter, export: &Export, arguments: &[Value], results: &[Value]) {
    for (&result, &place) in results.iter().zip(&arguments[export.params.len()..]) {
        emitter.builder.ins().store(ACCESS, result, place, 0);
    }
}

/// The arguments of an export that are arrays, or those that are not.
pub fn of_kind(export: &Export, arguments: &[Value], are_arrays: bool) -> Vec<Value> {
    let chosen = export.params.iter().zip(arguments).filter(|(param, _)| param.is_array() == are_arrays);
    chosen.map(|(_, &value)| value).collect()
}

/// The scalar arguments of an export, with each `bool` as 0 or 1.
pub fn accept_scalars(emitter: &mut Emitter, export: &Export, values: &[Value]) -> Vec<Value> {
    let types = export.params.iter().filter(|param| !param.is_array()).map(|param| param.element);
    types
        .zip(values)
        .map(|(ty, &value)| if ty == Scalar::Bool { emitter.truth_of_byte(value) } else { value })
        .collect()
}

fn call_as_library(emitter: &mut Emitter, entry: FuncId, arguments: &[Value]) -> Vec<Value> {
    let words = emitter.store_words(arguments, 0);
    call_through_runtime(emitter, Routine::Call, entry, words)
}

/// `sizes` are all those of the signature, of which the function may want some.
pub fn call_with_sizes(
    emitter: &mut Emitter,
    id: FunctionId,
    scalars: &[Value],
    sizes: &[Value],
    arrays: &[Value],
) -> Vec<Value> {
    let passed: Vec<_> = calls::function(emitter.unit.program, id).passed_sizes.iter().map(|&at| sizes[at]).collect();
    emitter.call_function(id, &[scalars, &passed, arrays].concat())
}

/// Describes each pointer as the runtime's `struct argument`.
fn check_arguments(emitter: &mut Emitter, export: &Export, arguments: &[Value], mut sizes: &[Value]) {
    let results: Vec<_> = export.result_params().collect();
    let arrays = export.params.iter().zip(arguments).filter(|(param, _)| param.is_array());
    let (mut words, mut count) = (Vec::new(), 0);
    for (param, &address) in arrays.chain(results.iter().zip(&arguments[export.params.len()..])) {
        let (name, rank) = (emitter.unit.pool.text(&param.name), param.sizes.len());
        words.push(address);
        words.extend([name, param.element.bytes(), param.mutable.into(), rank as u32].map(|n| emitter.word(n)));
        words.extend(sizes.split_off(..rank).expect("each dimension has a size"));
        count += 1;
    }
    let site = emitter.site(Message::Text(""), export.position);
    let arguments = [site, emitter.word(count), emitter.store_words(&words, 0)];
    emitter.try_runtime(Routine::CheckArguments, &arguments);
}

fn define_entry_point(
    unit: &mut Unit,
    name: &str,
    params: &[Type],
    body: impl FnOnce(&mut Emitter, &[Value]) -> Vec<Value>,
) -> Result<FuncId, String> {
    let signature = unit.signature([WORD, WORD], [types::I32]);
    let id = unit.declare(&format!("loop.{name}.entry"), Linkage::Local, &signature);
    unit.define_entry(id, None, |emitter| {
        let words = emitter.enter(true)[0];
        let mut offsets = (0..).step_by(8);
        let load = |(&ty, offset)| emitter.builder.ins().load(ty, ACCESS, words, offset);
        let arguments: Vec<_> = params.iter().zip(&mut offsets).map(load).collect();
        for (result, offset) in body(emitter, &arguments).into_iter().zip(offsets) {
            emitter.builder.ins().store(ACCESS, result, words, offset);
        }
        emitter.succeed(Vec::new());
    })?;
    Ok(id)
}

/// It runs before the runtime has checked the CPU, so it uses only the baseline's instructions.
fn define_c_function(
    unit: &mut Unit,
    name: &str,
    params: &[Type],
    body: impl FnOnce(&mut Emitter, &[Value]) -> Vec<Value>,
) -> Result<(), String> {
    let signature = unit.signature(params.iter().copied(), [types::I32]);
    let id = unit.declare(name, Linkage::Export, &signature);
    let target = Target { cpu: Cpu::Baseline, ..unit.options.target };
    unit.define_entry(id, Some(&*isa::build(target, Placement::Relocatable, unit.options)), |emitter| {
        let params = emitter.enter(false);
        let status = body(emitter, &params);
        emitter.succeed(status);
    })
}

fn call_through_runtime(emitter: &mut Emitter, routine: Routine, entry: FuncId, arguments: Value) -> Vec<Value> {
    let (program, entry) = (emitter.data_address(emitter.unit.pool_id), emitter.import(entry));
    let entry = emitter.builder.ins().func_addr(WORD, entry);
    emitter.call_c(routine.name(), &[program, entry, arguments], routine.result())
}
