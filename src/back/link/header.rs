//! The C header of a library, and the names that C cannot give to an exported function.

use rustc_hash::FxHashSet;

use super::is_among;
use crate::back::codegen;
use crate::base::semantics::Scalar;
use crate::config::target::Arch;
use crate::ir::linear::{Export, ExportParam};

/// With the lower-case macros that compilers and the header's own includes define.
const C_KEYWORDS: &str = "alignas alignof asm auto bool case char constexpr default do double enum extern float goto \
    inline int linux long nullptr register restrict short signed sizeof static static_assert struct switch thread_local \
    typedef typeof typeof_unqual union unix unsigned void volatile";

const CPP_KEYWORDS: &str = "and and_eq bitand bitor catch class co_await co_return co_yield compl concept const_cast \
    consteval constinit decltype delete dynamic_cast explicit friend mutable namespace new noexcept not not_eq operator \
    or or_eq private protected public reinterpret_cast requires static_cast template this throw try typeid typename \
    using virtual xor xor_eq";

/// The caller's other headers may define these.
const COMMON_MACROS: &str = "complex errno EOF I NULL";

/// Every header starts with this.
pub const C_MARK: &str = "/* Written by loopc.";

const INTRODUCTION: &str = " The next build replaces this file, as long as it starts with that sentence.
 *
 * Each function returns 0, or another value after a trap. Then loopc_last_error() holds the message for the calling
 * thread, and the `mut` arrays hold unspecified values. Arrays are row-major and contiguous. */
";

fn belongs_to_c(name: &str) -> bool {
    let is_integer_type = name.trim_start_matches('u').starts_with("int") && name.ends_with("_t");
    let is_limit = ["INT", "UINT", "SIZE_"].iter().any(|start| name.starts_with(start))
        && ["_MAX", "_MIN"].iter().any(|end| name.ends_with(end));
    let is_reserved =
        name.strip_prefix('_').is_some_and(|rest| rest.starts_with(|c: char| c == '_' || c.is_uppercase()));
    is_among(C_KEYWORDS, name) || is_integer_type || is_limit || is_reserved
}

/// Says why C could not have a function of this name beside the runtime.
pub fn export_name_fault(name: &str) -> Option<&'static str> {
    let is_called = super::imports(super::runtime_object(Arch::HOST)).contains(&name);
    if name == "main" || belongs_to_c(name) {
        Some("C gives that name a meaning of its own")
    } else if name.starts_with("loopc_") {
        Some("names that start with `loopc_` belong to the runtime")
    } else if is_called || codegen::may_call(name) {
        Some("it would replace a function of the C library that compiled code needs")
    } else {
        None
    }
}

pub fn header(exports: &[Export]) -> String {
    // No two libraries of one program export the same name.
    let guard = format!("LOOPC_{}_H", exports.first().map_or("main", |export| &export.name));
    let mut text = format!("{C_MARK}{INTRODUCTION}#ifndef {guard}\n#define {guard}\n\n");
    text += "#include <stdbool.h>\n#include <stdint.h>\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
    for export in exports {
        let arrays: Vec<_> =
            export.params.iter().filter(|param| param.is_array()).map(ExportParam::to_string).collect();
        if !arrays.is_empty() {
            text += &format!("/* {} */\n", arrays.join(", "));
        }
        let declaration = format!("int32_t {}({});\n", export.name, c_params(export));
        text += &match is_among(CPP_KEYWORDS, &export.name) {
            true => format!("#ifndef __cplusplus\n{declaration}#endif\n\n"),
            false => format!("{declaration}\n"),
        };
    }
    text + "const char *loopc_last_error(void);\n\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n"
}

fn c_params(export: &Export) -> String {
    let mut taken = FxHashSet::default();
    let mut c_name = |name: &str| {
        let mut name = if belongs_to_c(name) { format!("the_{name}_") } else { name.to_string() };
        while is_among(CPP_KEYWORDS, &name) || is_among(COMMON_MACROS, &name) || !taken.insert(name.clone()) {
            name.push('_');
        }
        name
    };
    let declare = |param: &ExportParam| {
        let (ty, name) = (c_type(param.element), c_name(&param.name));
        match param {
            _ if !param.is_array() => format!("{ty} {name}"),
            ExportParam { mutable: true, .. } => format!("{ty} *{name}"),
            _ => format!("const {ty} *{name}"),
        }
    };
    let mut params: Vec<_> = export.params.iter().map(declare).collect();
    params.extend(export.result_params().map(|result| format!("{} *{}", c_type(result.element), c_name(&result.name))));
    if params.is_empty() { "void".into() } else { params.join(", ") }
}

pub fn c_type(ty: Scalar) -> String {
    match ty {
        Scalar::F32 => "float".into(),
        Scalar::F64 => "double".into(),
        Scalar::Bool => "bool".into(),
        _ => format!("{}int{}_t", if ty.is_signed() { "" } else { "u" }, ty.bits()),
    }
}
