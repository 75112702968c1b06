use std::alloc::{GlobalAlloc, Layout};

use mimalloc::MiMalloc;

/// mimalloc, which takes a fifth off a build. Memory that cannot be had ends loopc with a message in place of an abort.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn or_exit(memory: *mut u8) -> *mut u8 {
    const MESSAGE: &str = "error: out of memory while compiling; a lower level (-O1, -O0) needs less\n";
    if memory.is_null() {
        // SAFETY: the message is valid for its length, and neither call allocates.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(1);
        }
    }
    memory
}

// SAFETY: each method passes its caller's promises on to `MiMalloc`, and returns what that gave.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { MiMalloc.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        or_exit(unsafe { MiMalloc.realloc(memory, layout, bytes) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(memory, layout) }
    }
}

fn main() -> std::process::ExitCode {
    // C code, such as the JIT's runtime, uses glibc's heap. One for each thread would reserve 128 MB.
    #[cfg(target_env = "gnu")]
    // SAFETY: it only changes a setting, before any other thread starts.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1)
    };
    loopc::cli::main()
}
