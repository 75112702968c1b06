//! The short way from C into an exported function that needs no runtime but for its traps.
//!
//! It tests the arguments in line, and fills in no more of a context than a trap reads. Whatever looks unusual goes the
//! long way, through the runtime, which decides and explains.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value, types};
use cranelift_module::Linkage;

use super::calls;
use super::emitter::{ACCESS, Emitter, WORD};
use super::entry::{accept_scalars, of_kind, store_results};
use super::runtime::{CONTEXT_BYTES, KNOWN_LEVEL, PROGRAM_OFFSET, Routine};
use super::unit::Unit;
use crate::base::semantics::FunctionId;
use crate::config::target::Cpu;
use crate::ir::linear::Export;

/// No more stack than any C function may take without asking.
const LARGEST_FRAMES: u64 = 2048;
/// The bits that the sizes of one array share, so that its bytes cannot wrap.
const SIZE_BITS: usize = 54;

pub fn is_possible(unit: &Unit, functions: [FunctionId; 2]) -> bool {
    let needs = unit.stack_needs();
    functions.into_iter().all(|id| unit.graph.nodes[id].only_traps && needs[id] <= LARGEST_FRAMES)
}

/// Returns from the function, or goes on in a block from which the long way starts.
pub fn try_call(emitter: &mut Emitter, export: &Export, size_function: FunctionId, arguments: &[Value]) {
    let (unusual, trapped) = (emitter.cold_block(), emitter.cold_block());
    require_cpu(emitter, unusual);
    let (slot, program) = (emitter.stack_slot(CONTEXT_BYTES), emitter.data_address(emitter.unit.pool_id));
    emitter.builder.ins().stack_store(WORD, program, slot, PROGRAM_OFFSET);
    let call = |emitter: &mut Emitter, function: FunctionId, arguments: &[Value]| {
        let id = emitter.unit.function(function);
        if !emitter.unit.graph.nodes[function].has_context {
            return emitter.call(id, arguments);
        }
        let context = emitter.builder.ins().stack_addr(WORD, slot, 0);
        let mut results = emitter.call(id, &[&[context], arguments].concat());
        emitter.leave_if(results.pop().expect("a function with a context returns a status"), trapped);
        results
    };

    let scalars = accept_scalars(emitter, export, &of_kind(export, arguments, false));
    // Most sizes are arguments themselves.
    let given: Option<Vec<Value>> = export
        .params
        .iter()
        .flat_map(|param| &param.sizes)
        .map(|size| {
            export.params[..export.bound_sizes]
                .iter()
                .position(|bound| *bound.name == *size)
                .map(|place| arguments[place])
        })
        .collect();
    let sizes = given.unwrap_or_else(|| call(emitter, size_function, &scalars));
    require_apart(emitter, export, arguments, &sizes, unusual);
    let passed: Vec<_> =
        calls::function(emitter.unit.program, export.function).passed_sizes.iter().map(|&at| sizes[at]).collect();
    let results = call(emitter, export.function, &[scalars, passed, of_kind(export, arguments, true)].concat());
    store_results(emitter, export, arguments, &results);
    let success = emitter.builder.ins().iconst(types::I32, 0);
    emitter.succeed(vec![success]);

    emitter.start(trapped);
    let context = emitter.builder.ins().stack_addr(WORD, slot, 0);
    let status = emitter.call_c(Routine::KeepMessage.name(), &[context], Routine::KeepMessage.result());
    emitter.succeed(status);
    emitter.start(unusual);
}

/// The first call goes the long way, which finds out what the CPU has.
fn require_cpu(emitter: &mut Emitter, unusual: Block) {
    let cpu = emitter.unit.options.target.cpu;
    if emitter.is_x86() && cpu != Cpu::Baseline {
        let known = emitter
            .unit
            .module
            .declare_data(KNOWN_LEVEL, Linkage::Import, true, false)
            .expect("no function has this name");
        let address = emitter.data_address(known);
        let level = emitter.builder.ins().load(types::I32, ACCESS, address, 0);
        let is_too_low = emitter.builder.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, level, cpu as i64);
        emitter.leave_if(is_too_low, unusual);
    }
}

/// Leaves for a negative or a huge size, a null pointer, and two arrays that may overlap while one is written.
fn require_apart(emitter: &mut Emitter, export: &Export, arguments: &[Value], mut sizes: &[Value], unusual: Block) {
    let arrays = export.params.iter().zip(arguments).filter(|(param, _)| param.is_array());
    let arrays = arrays.map(|(param, &address)| (address, param.element, param.sizes.len(), param.mutable));
    let places = export.results.iter().zip(&arguments[export.params.len()..]);
    let results = places.map(|(&element, &address)| (address, element, 0, false));
    let (mut earlier, mut tested): (Vec<(Value, Value, bool)>, _) = (Vec::new(), Vec::new());
    for (address, element, rank, is_mutable) in arrays.chain(results) {
        let mut bytes = emitter.word(element.bytes());
        for &size in sizes.split_off(..rank).expect("each dimension has a size") {
            if !tested.contains(&(size, rank)) {
                tested.push((size, rank));
                let excess = emitter.builder.ins().ushr_imm_u(size, (SIZE_BITS / rank) as i64);
                emitter.leave_if(excess, unusual);
            }
            bytes = emitter.builder.ins().imul(size, bytes);
        }
        let is_null = emitter.builder.ins().icmp_imm_u(IntCC::Equal, address, 0);
        emitter.leave_if(is_null, unusual);
        for &(other, other_bytes, _) in earlier.iter().filter(|other| is_mutable || other.2) {
            for (start, length, inside) in [(address, bytes, other), (other, other_bytes, address)] {
                let distance = emitter.builder.ins().isub(inside, start);
                let overlaps = emitter.builder.ins().icmp(IntCC::UnsignedLessThan, distance, length);
                emitter.leave_if(overlaps, unusual);
            }
        }
        earlier.push((address, bytes, is_mutable));
    }
}
