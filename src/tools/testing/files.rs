//! Interprets a `main` that has arrays. The interpreter opens no files, so it runs under the runtime, in the place of
//! generated code.

use std::cell::Cell;
use std::ffi::{OsString, c_int, c_void};
use std::{ptr, slice};

use crate::back::codegen::{self, Captured};
use crate::base::semantics::{Constant, DataArray};
use crate::driver::embed::Outcome;
use crate::ir::interpret::{self, Stop, Value};
use crate::ir::tree;

/// The start of the runtime's `struct data_file`.
#[repr(C)]
struct DataFile {
    cells: *mut u8,
    sizes: [i64; 8],
}

// SAFETY: runtime/ defines both with these signatures.
#[allow(clashing_extern_declarations)]
unsafe extern "C" {
    fn loopc_shape_arrays(context: *mut c_void, sizes: *const i64) -> c_int;
    fn loopc_read_byte(context: *mut c_void, site: u64, result: &mut i64) -> c_int;
}

struct Run {
    program: tree::Program,
    fuel: u64,
    output: Vec<u8>,
    errors: Vec<u8>,
    stop: Option<Stop>,
}

thread_local! {
    /// The runtime passes no state of its caller's to the entry point.
    static RUN: Cell<Option<Run>> = const { Cell::new(None) };
}

/// `None` where the fuel runs out.
pub fn interpreted(tree: &tree::Program, name: &str, arguments: &[String], input: &[u8], fuel: u64) -> Option<Outcome> {
    RUN.set(Some(Run { program: tree.clone(), fuel, output: Vec::new(), errors: Vec::new(), stop: None }));
    let arguments: Vec<OsString> = arguments.iter().map(Into::into).collect();
    let Captured { output, errors, status, .. } =
        codegen::run_in_place_of_main(enter, &tree.main_params, name, &arguments, input);
    let run = RUN.take().expect("the entry point puts the run back");
    let errors = match run.stop {
        Some(Stop::OutOfFuel) => return None,
        Some(Stop::Trap(trap)) => trap.render(name, &tree.files),
        None => errors,
    };
    let errors = String::from_utf8_lossy(&run.errors).into_owned() + &errors;
    Some(Outcome { output: [run.output, output].concat(), errors, status })
}

unsafe extern "C" fn enter(context: *mut c_void, words: *mut u64) -> c_int {
    let mut run = RUN.take().expect("`interpreted` has set the run");
    let count = run.program.main_params.len();
    // SAFETY: the runtime passes its context, a word for each parameter, and one for the result.
    unsafe {
        let status = run.call_main(context, slice::from_raw_parts(words, count)).unwrap_or_else(|stop| {
            run.stop = Some(stop);
            super::TRAP_STATUS as u64
        });
        words.add(count).write(status);
    }
    RUN.set(Some(run));
    0
}

impl Run {
    /// The word of each array must lead to its `DataFile`.
    unsafe fn call_main(&mut self, context: *mut c_void, words: &[u64]) -> Result<u64, Stop> {
        let params = self.program.main_params.clone();
        let file = |word: u64| word as *const DataFile;
        let scalar = |ty, word| Value::Scalar(Constant::from_bits(ty, word));
        let (mut bound, mut scalars) = (Vec::new(), Vec::new());
        for (param, &word) in params.iter().zip(words) {
            match &param.array {
                None => scalars.push(scalar(param.ty, word)),
                Some(array) => bound.extend(array.bound_dimensions().map(|(dimension, excess)| {
                    // SAFETY: the caller vouches for the word.
                    Value::Scalar((unsafe { (*file(word)).sizes[dimension] } - excess).into())
                })),
            }
        }
        let sizes = self.compute_sizes(&[bound, scalars].concat())?;
        let (mut input, mut byte) = (Vec::new(), 0);
        // SAFETY: these are the sizes that the runtime expects, and reading bytes needs no site.
        unsafe {
            if loopc_shape_arrays(context, sizes.as_ptr()) != 0 {
                return Ok(0);
            }
            while loopc_read_byte(context, 0, &mut byte) == 0 && byte >= 0 {
                input.push(byte as u8);
            }
        }
        let arguments = params.iter().zip(words).map(|(param, &word)| match &param.array {
            // SAFETY: every array has its cells now.
            Some(array) => unsafe { load(array, &*file(word)) },
            None => scalar(param.ty, word),
        });
        let main = self.program.main.expect("a program with parameters has a `main`");
        let done = interpret::call(&self.program, main, &arguments.collect::<Vec<_>>(), &input, self.fuel, None);
        (self.output, self.errors) = (done.output, done.errors);
        for (value, &word) in done.arguments.iter().zip(words) {
            // SAFETY: the array came from this file, and a call changes neither its sizes nor its type.
            unsafe { store(value, file(word)) }
        }
        Ok(done.result?.first().map_or(0, |status| status.bits()))
    }

    fn compute_sizes(&mut self, known: &[Value]) -> Result<Vec<i64>, Stop> {
        let functions = self.program.main_sizes.clone();
        let compute = |function| {
            let id = self.program.functions.push(function);
            let size = interpret::call(&self.program, id, known, &[], self.fuel, None).result?;
            Ok(size[0].bits() as i64)
        };
        functions.into_iter().map(compute).collect()
    }
}

unsafe fn load(array: &DataArray, file: &DataFile) -> Value {
    let sizes = file.sizes[..array.binds.len()].to_vec();
    let count = if sizes.contains(&0) { 0 } else { sizes.iter().product::<i64>() as usize };
    let width = array.element.bytes() as usize;
    // SAFETY: the runtime has made an array of these sizes.
    let bytes = unsafe { slice::from_raw_parts(file.cells, count * width) };
    let bits = bytes.chunks(width).map(|cell| cell.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
    Value::Array { sizes, cells: bits.map(|bits| Constant::from_bits(array.element, bits)).collect() }
}

unsafe fn store(value: &Value, file: *const DataFile) {
    let Value::Array { cells, .. } = value else { return };
    let bytes = |cell: &Constant| cell.bits().to_le_bytes().into_iter().take(cell.ty().bytes() as usize);
    let bytes: Vec<u8> = cells.iter().flat_map(bytes).collect();
    // SAFETY: the caller vouches that the file's array is as long.
    unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), (*file).cells, bytes.len()) }
}
