//! The entry to a `main` whose arrays are data files. runtime/data/arrays.c is its other half.

use cranelift_codegen::ir::{InstBuilder, Value};

use super::emitter::{ACCESS, Emitter, WORD};
use super::entry::call_with_sizes;
use super::pool::Pool;
use super::runtime::Routine;
use crate::base::semantics::{FunctionId, MainParam};
use crate::config::target::Cpu;

/// The word of each array leads to the runtime's `struct data_file`: the address of the cells, then the sizes.
pub fn call_main(emitter: &mut Emitter, main: FunctionId, words: &[Value]) -> Vec<Value> {
    let program = emitter.unit.program;
    let (mut files, mut bound, mut scalars) = (Vec::new(), Vec::new(), Vec::new());
    for (param, &word) in program.main_params.iter().zip(words) {
        let Some(array) = &param.array else {
            scalars.push(word);
            continue;
        };
        files.push((word, array.binds.len()));
        for (dimension, excess) in array.bound_dimensions() {
            let (size, excess) = (load_word(emitter, word, 1 + dimension), emitter.builder.ins().iconst(WORD, excess));
            bound.push(emitter.builder.ins().isub(size, excess));
        }
    }
    let known = [bound, scalars].concat();
    let (mut sizes, mut arrays) = (Vec::new(), Vec::new());
    if !files.is_empty() {
        let computed: Vec<_> = program.main_sizes.iter().map(|&size| emitter.call_function(size, &known)[0]).collect();
        let computed = emitter.store_words(&computed, 0);
        emitter.try_runtime(Routine::ShapeArrays, &[computed]);
    }
    for (file, rank) in files {
        arrays.push(load_word(emitter, file, 0));
        sizes.extend((1..=rank).map(|index| load_word(emitter, file, index)));
    }
    call_with_sizes(emitter, main, &known, &sizes, &arrays)
}

fn load_word(emitter: &mut Emitter, address: Value, index: usize) -> Value {
    emitter.builder.ins().load(WORD, ACCESS, address, 8 * index as i32)
}

/// The runtime's `struct program`, for a `main` that is not in generated code.
pub fn describe_main(params: &[MainParam], source_name: &str) -> Vec<u8> {
    Pool::new().finish(source_name, params, Cpu::Baseline, 0)
}
