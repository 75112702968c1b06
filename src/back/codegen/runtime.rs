//! What generated code knows of runtime/: its functions and three fields of its context.

use cranelift_codegen::ir::{Type, types};

use crate::base::semantics::{Format, Input, Notation};

pub const STACK_LIMIT_OFFSET: i32 = 0;
pub const PROBES_OFFSET: i32 = 8;
pub const PROGRAM_OFFSET: i32 = 16;
pub const CONTEXT_BYTES: u32 = 512;
/// The level of the CPU, once the runtime has asked for it, and until then 0.
pub const KNOWN_LEVEL: &str = "loopc_known_level";

/// Every argument is a 64-bit word.
#[derive(Clone, Copy, PartialEq)]
pub enum Routine {
    Trap,
    Allocate,
    Free,
    Parallel,
    SelectStream,
    PrintText,
    PrintScalar,
    PrintArray,
    Read(Input),
    CheckArguments,
    ShapeArrays,
    Main,
    Call,
    KeepMessage,
}

impl Routine {
    pub fn name(self) -> &'static str {
        match self {
            Routine::Trap => "loopc_trap",
            Routine::Allocate => "loopc_allocate",
            Routine::Free => "loopc_free",
            Routine::Parallel => "loopc_parallel",
            Routine::SelectStream => "loopc_select_stream",
            Routine::PrintText => "loopc_print_text",
            Routine::PrintScalar => "loopc_print_scalar",
            Routine::PrintArray => "loopc_print_array",
            Routine::Read(Input::Integer) => "loopc_read_integer",
            Routine::Read(Input::Float) => "loopc_read_float",
            Routine::Read(Input::Byte) => "loopc_read_byte",
            Routine::Read(Input::Eof) => "loopc_eof",
            Routine::CheckArguments => "loopc_check_arguments",
            Routine::ShapeArrays => "loopc_shape_arrays",
            Routine::Main => "loopc_main",
            Routine::Call => "loopc_call",
            Routine::KeepMessage => "loopc_keep_message",
        }
    }

    pub fn result(self) -> Option<Type> {
        match self {
            Routine::Free => None,
            Routine::Allocate => Some(types::I64),
            _ => Some(types::I32),
        }
    }
}

/// The bytes of the runtime's `struct format`.
pub fn format_code(format: Format) -> i64 {
    let (notation, digits) = match format.notation {
        Notation::Plain => (0, 0),
        Notation::Fixed(digits) => (1, digits),
        Notation::Scientific(Some(digits)) => (2, digits),
        Notation::Scientific(None) => (3, 0),
        Notation::Hex => (4, 0),
        Notation::Binary => (5, 0),
        Notation::Char => (6, 0),
    };
    let field = i64::from(format.width) | (format.padding as i64) << 16 | i64::from(format.plus) << 24;
    notation | i64::from(digits) << 16 | field << 32
}

macro_rules! addresses {
    ($($name:ident)*) => {{
        // SAFETY: Rust never calls these, so their signatures do not matter.
        #[allow(clashing_extern_declarations)]
        unsafe extern "C" {
            $(fn $name();)*
        }
        vec![$((stringify!($name), $name as *const u8)),*]
    }};
}

/// All that code in memory may call: the runtime, and the C functions that Cranelift needs on older CPUs.
pub fn symbols() -> Vec<(&'static str, *const u8)> {
    addresses! {
        loopc_trap loopc_allocate loopc_free loopc_parallel loopc_print_text loopc_print_scalar loopc_print_array
        loopc_select_stream loopc_read_integer loopc_read_float loopc_read_byte loopc_eof loopc_shape_arrays
        floor ceil trunc nearbyint fma floorf ceilf truncf nearbyintf fmaf
    }
}
