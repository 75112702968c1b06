//! Compiles into memory, and runs the result with the runtime that is linked into loopc.

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::mem::ManuallyDrop;
use std::os::unix::ffi::OsStrExt;
use std::{ptr, slice};

use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::default_libcall_names;

use super::isa::{self, Placement};
use super::unit::{Descriptions, Unit};
use super::{entry, main_of, runtime};
use crate::base::semantics::MainParam;
use crate::config::options::Options;
use crate::config::target::Arch;
use crate::ir::linear::{Function, Program};

/// Past this a captured run finds its disk full, so that a program which prints without end does end.
const MOST_CAPTURED_BYTES: usize = 1 << 28;

/// Code in memory, which is freed with this.
pub struct Memory {
    pub module: ManuallyDrop<JITModule>,
}

pub struct Jit {
    pub(super) memory: Memory,
    start: Start,
}

/// What the runtime needs to run `main`. Its owner keeps the code and the data alive.
struct Start {
    program: *const u8,
    entry: *const u8,
    /// What the usage calls the program.
    command: OsString,
}

// SAFETY: the pointers lead into the module's own memory, which no run writes, and only `drop` touches the module.
unsafe impl Send for Jit {}
// SAFETY: as above.
unsafe impl Sync for Jit {}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Captured {
    pub output: Vec<u8>,
    pub errors: String,
    pub status: i32,
    pub observed: Observed,
}

/// The runtime's `struct observed`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Observed {
    /// The masks of the probes that ran.
    pub probes: u64,
    /// The most bytes that arrays on the heap held at once, summed over the threads.
    pub peak_bytes: u64,
}

/// The runtime's `struct streams`.
#[repr(C)]
struct Streams {
    state: *mut c_void,
    write: unsafe extern "C" fn(*mut c_void, c_int, *const u8, usize) -> isize,
    read: unsafe extern "C" fn(*mut c_void, *mut u8, usize) -> isize,
    interactive: bool,
}

// SAFETY: runtime/program.c defines both with these signatures.
unsafe extern "C" {
    fn loopc_main(program: *const u8, entry: *const u8, arguments: *const *const c_char) -> c_int;
    fn loopc_run(
        program: *const u8,
        entry: *const u8,
        arguments: *const *const c_char,
        streams: &Streams,
        observed: &mut Observed,
    ) -> c_int;
}

pub fn jit(program: &Program, source_name: &str, options: &Options) -> Result<Jit, String> {
    described(program, source_name, options).map(|(jit, _)| jit)
}

pub(super) fn described(
    program: &Program,
    source_name: &str,
    options: &Options,
) -> Result<(Jit, Descriptions), String> {
    let main = main_of(program, source_name)?;
    if options.target.arch != Arch::HOST {
        return Err(format!("this machine cannot run {} code; `loopc build` can write it", options.target.arch.name()));
    }
    let program = &*super::math::expand(program, options);
    let mut memory = Memory::new(program, &[], options)?;
    let mut unit = Unit::new(&mut *memory.module, program, &[&[main], &program.main_sizes[..]].concat(), options);
    unit.define_functions()?;
    let (entry, pool) = (entry::define_main_entry(&mut unit, main)?, unit.pool_id);
    let descriptions = unit.finish(source_name);
    memory.finalize()?;
    let (program, entry) = (memory.module.get_finalized_data(pool).0, memory.module.get_finalized_function(entry));
    Ok((Jit { memory, start: Start { program, entry, ..Start::new(source_name) } }, descriptions))
}

impl Memory {
    /// Room for the code of `program`. `symbols` add to the runtime's, or replace them.
    pub fn new(program: &Program, symbols: &[(&str, *const u8)], options: &Options) -> Result<Memory, String> {
        let isa = isa::build(options.target, Placement::InMemory, options);
        let mut builder = JITBuilder::with_isa(isa, default_libcall_names());
        // The estimate is generous, so under a limit on memory a part of it may do.
        let reserve = |parts: usize| ArenaMemoryProvider::new_with_size(address_space(program) / parts);
        let arena = reserve(1).or_else(|_| reserve(16)).or_else(|_| reserve(256)).map_err(no_memory)?;
        builder.symbols(runtime::symbols()).symbols(symbols.iter().copied()).memory_provider(Box::new(arena));
        Ok(Memory { module: ManuallyDrop::new(JITModule::new(builder)) })
    }

    pub fn finalize(&mut self) -> Result<(), String> {
        self.module.finalize_definitions().map_err(no_memory)
    }
}

fn no_memory(error: impl std::error::Error) -> String {
    format!("cannot get memory for the code: {error}")
}

/// Code reaches its data by short offsets, so both go into one reserved range. Only the part in use takes memory.
fn address_space(program: &Program) -> usize {
    const BYTES_FOR_A_LANE: usize = 512;
    let steps = |function: &Function| {
        let lanes: usize = function.regs.values().map(|ty| usize::from(ty.lanes)).sum();
        lanes + function.insts().count() + function.order.len()
    };
    let code: usize = program.functions.values().flatten().map(steps).sum::<usize>() * BYTES_FOR_A_LANE;
    let tables: usize = program.tables.values().map(|table| (8 << 10) + 8 * table.cells.len()).sum();
    ((64 << 20) + code + tables).min(i32::MAX as usize)
}

impl Jit {
    /// Runs with the process's own input and output, and returns the exit status.
    pub fn run_main(&self, arguments: &[OsString]) -> i32 {
        self.start.run_main(arguments)
    }

    /// Shares nothing with other runs, so any number may go on at once.
    pub fn run_captured(&self, arguments: &[OsString], input: &[u8]) -> Captured {
        self.start.run_captured(arguments, input)
    }
}

/// Has the runtime read the arguments and files for `params`, call `entry`, and write the files.
pub fn run_in_place_of_main(
    entry: unsafe extern "C" fn(*mut c_void, *mut u64) -> c_int,
    params: &[MainParam],
    source_name: &str,
    arguments: &[OsString],
    input: &[u8],
) -> Captured {
    let bytes = super::describe_main(params, source_name);
    let word = |bytes: &[u8]| u64::from_le_bytes(std::array::from_fn(|k| bytes.get(k).copied().unwrap_or(0)));
    let aligned: Vec<u64> = bytes.chunks(8).map(word).collect();
    Start { program: aligned.as_ptr().cast(), entry: entry as *const u8, ..Start::new(source_name) }
        .run_captured(arguments, input)
}

impl Start {
    fn new(source_name: &str) -> Start {
        Start { program: ptr::null(), entry: ptr::null(), command: format!("loopc run {source_name} --").into() }
    }

    fn run_main(&self, arguments: &[OsString]) -> i32 {
        // SAFETY: the code and its data live as long as `self`, and the arguments end with a null pointer.
        self.with_arguments(arguments, |arguments| unsafe { loopc_main(self.program, self.entry, arguments) })
    }

    fn run_captured(&self, arguments: &[OsString], input: &[u8]) -> Captured {
        let mut buffers = Buffers { input, output: Vec::new(), errors: Vec::new() };
        let state = (&raw mut buffers).cast();
        let streams = Streams { state, write: write_buffer, read: read_buffer, interactive: false };
        let mut observed = Observed::default();
        // SAFETY: as in `run_main`; and only the two callbacks reach `buffers` until the call returns.
        let run = |arguments| unsafe { loopc_run(self.program, self.entry, arguments, &streams, &mut observed) };
        let status = self.with_arguments(arguments, run);
        Captured { output: buffers.output, errors: String::from_utf8_lossy(&buffers.errors).into(), status, observed }
    }

    fn with_arguments(&self, arguments: &[OsString], run: impl FnOnce(*const *const c_char) -> i32) -> i32 {
        let to_c = |word: &OsString| CString::new(word.as_bytes()).expect("a command line holds no zero byte");
        let words: Vec<_> = [&self.command].into_iter().chain(arguments).map(to_c).collect();
        let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).chain([ptr::null()]).collect();
        run(pointers.as_ptr())
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: every run borrows the owner of `self`, so none is under way, and the module is not used again.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}

struct Buffers<'a> {
    input: &'a [u8],
    output: Vec<u8>,
    errors: Vec<u8>,
}

unsafe extern "C" fn write_buffer(state: *mut c_void, descriptor: c_int, bytes: *const u8, count: usize) -> isize {
    // SAFETY: `state` is the `Buffers` of `run_captured`, and the runtime passes `count` bytes that it has written.
    let (buffers, bytes) = unsafe { (&mut *state.cast::<Buffers>(), slice::from_raw_parts(bytes, count)) };
    let buffer = if descriptor == libc::STDOUT_FILENO { &mut buffers.output } else { &mut buffers.errors };
    if buffer.len() >= MOST_CAPTURED_BYTES {
        return -libc::ENOSPC as isize;
    }
    buffer.extend_from_slice(bytes);
    count as isize
}

unsafe extern "C" fn read_buffer(state: *mut c_void, bytes: *mut u8, room: usize) -> isize {
    // SAFETY: `state` is the `Buffers` of `run_captured`.
    let buffers = unsafe { &mut *state.cast::<Buffers>() };
    let (taken, rest) = buffers.input.split_at(room.min(buffers.input.len()));
    buffers.input = rest;
    // SAFETY: the runtime's own buffer has room for that many bytes.
    unsafe { ptr::copy_nonoverlapping(taken.as_ptr(), bytes, taken.len()) };
    taken.len() as isize
}
