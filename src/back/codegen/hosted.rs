//! Exported functions in memory, for a host that has loopc inside. runtime/host.c calls them.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::{io, slice};

use cranelift_module::{FuncId, Module};

use super::entry;
use super::jit::Memory;
use super::runtime::Routine;
use super::unit::Unit;
use crate::base::semantics::FunctionId;
use crate::config::options::Options;
use crate::ir::linear::{Export, Program};

/// What a call asks of whoever makes it. Where either answer is `false`, the call ends.
pub trait Host {
    fn write(&mut self, descriptor: c_int, bytes: &[u8]) -> bool;

    /// Asked about ten times a second, on the thread that `start_hosting` names.
    fn goes_on(&mut self) -> bool;
}

/// Its code is freed with it.
pub struct Library {
    _memory: Memory,
    data: *const u8,
    code: Range<usize>,
    /// For each export, the entry points of the function and of its sizes.
    entries: Vec<[*const u8; 2]>,
}

// SAFETY: the pointers lead into its own memory, which no call writes.
unsafe impl Send for Library {}
// SAFETY: as above.
unsafe impl Sync for Library {}

/// The runtime's `struct request`.
#[repr(C)]
struct Request {
    program: *const u8,
    entry: *const u8,
    words: *mut u64,
    code_start: usize,
    code_end: usize,
    host: *mut c_void,
    write: unsafe extern "C" fn(*mut c_void, c_int, *const u8, usize) -> bool,
    goes_on: unsafe extern "C" fn(*mut c_void) -> bool,
}

// SAFETY: the runtime defines the first three with these signatures, and Rust never calls the others.
unsafe extern "C" {
    fn loopc_host_start(thread: libc::pthread_t) -> c_int;
    fn loopc_host_call(request: &Request) -> c_int;
    fn loopc_last_error() -> *const c_char;
    fn loopc_check_arguments();
    fn loopc_host_allocate();
    fn loopc_host_parallel();
}

/// Calls on `thread` will ask their host whether to go on.
///
/// # Safety
/// It must succeed once before any call, and not run again.
pub unsafe fn start_hosting(thread: libc::pthread_t) -> io::Result<()> {
    // SAFETY: no call is under way.
    match unsafe { loopc_host_start(thread) } {
        0 => Ok(()),
        error => Err(io::Error::from_raw_os_error(error)),
    }
}

pub fn library(
    program: &Program,
    exports: &[Export],
    size_functions: &[FunctionId],
    source_name: &str,
    options: &Options,
) -> Result<Library, String> {
    let program = &*super::math::expand(program, options);
    let replaced = [
        (Routine::Allocate.name(), loopc_host_allocate as *const u8),
        (Routine::Parallel.name(), loopc_host_parallel as *const u8),
        (Routine::CheckArguments.name(), loopc_check_arguments as *const u8),
    ];
    let mut memory = Memory::new(program, &replaced, options)?;
    let roots: Vec<_> = exports.iter().map(|export| export.function).chain(size_functions.iter().copied()).collect();
    let mut unit = Unit::new(&mut *memory.module, program, &roots, options);
    unit.define_functions()?;
    let mut entries = Vec::new();
    for (export, &sizes) in exports.iter().zip(size_functions) {
        let call = entry::define_export_entry(&mut unit, export, sizes)?;
        entries.push([call, entry::define_sizes_entry(&mut unit, export, sizes)?]);
    }
    let pool = unit.pool_id;
    unit.finish(source_name);
    memory.finalize()?;

    let module = &memory.module;
    let address = |id: FuncId| module.get_finalized_function(id);
    let defined = module.declarations().get_functions().filter(|(_, function)| function.linkage.is_definable());
    let starts: Vec<usize> = defined.map(|(id, _)| address(id) as usize).collect();
    // This leaves out the last function, an entry point without a loop.
    let code = starts.iter().copied().min().unwrap_or(0)..starts.iter().copied().max().unwrap_or(0);
    let (data, entries) =
        (module.get_finalized_data(pool).0, entries.into_iter().map(|ids| ids.map(address)).collect());
    Ok(Library { _memory: memory, data, code, entries })
}

impl Library {
    /// Calls an export, and gives the message of its trap.
    ///
    /// # Safety
    /// `words` holds the arguments of the export's C function, which must meet all that its header asks.
    pub unsafe fn call(&self, export: usize, words: &mut [u64], host: &mut impl Host) -> Result<(), String> {
        unsafe { self.enter(self.entries[export][0], words, host) }
    }

    /// Computes every size of an export's arrays.
    ///
    /// # Safety
    /// `words` holds the bound sizes, the scalars, and the address of a word for each size.
    pub unsafe fn sizes(&self, export: usize, words: &mut [u64], host: &mut impl Host) -> Result<(), String> {
        unsafe { self.enter(self.entries[export][1], words, host) }
    }

    unsafe fn enter<H: Host>(&self, entry: *const u8, words: &mut [u64], host: &mut H) -> Result<(), String> {
        let request = Request {
            program: self.data,
            entry,
            words: words.as_mut_ptr(),
            code_start: self.code.start,
            code_end: self.code.end,
            host: (host as *mut H).cast(),
            write: write::<H>,
            goes_on: goes_on::<H>,
        };
        // SAFETY: the code lives as long as `self`, and the message is this thread's own.
        match unsafe { loopc_host_call(&request) } {
            0 => Ok(()),
            _ => Err(unsafe { CStr::from_ptr(loopc_last_error()) }.to_string_lossy().into_owned()),
        }
    }
}

unsafe extern "C" fn write<H: Host>(host: *mut c_void, descriptor: c_int, bytes: *const u8, count: usize) -> bool {
    // SAFETY: `host` is that of `enter`, and the runtime passes `count` bytes that it has written.
    unsafe { (*host.cast::<H>()).write(descriptor, slice::from_raw_parts(bytes, count)) }
}

unsafe extern "C" fn goes_on<H: Host>(host: *mut c_void) -> bool {
    // SAFETY: `host` is that of `enter`, and no other use of it is under way.
    unsafe { (*host.cast::<H>()).goes_on() }
}
