//! Large arrays in Fortran's order, such as `a.T`, without a copy, which would cost more than most kernels.
//!
//! For `fn spans(a: [n, m]f32, span: mut [m]f32)` this adds to the source a function that takes the same memory as
//! `[m, n]f32` and calls `spans(transpose(a), span)`. The optimizer then orders the loops for that layout.

use numpy::PyUntypedArrayMethods;

use super::arrays::Array;
use crate::ir::linear::{Export, ExportParam};

pub const WRAPPER: &str = "loopc_transposed";

/// Below this many elements, a copy takes under a thousandth of a compilation's time.
const LEAST_ELEMENTS: usize = 1 << 16;

/// Which of the arguments to pass as their transposes, if that is worth a compilation.
pub fn choose(given: &[Option<&Array>]) -> Option<Vec<bool>> {
    let is_fortran = |array: &Array| array.is_fortran_contiguous() && !array.is_c_contiguous() && array.is_aligned();
    let is_worth_it = given.iter().flatten().any(|array| is_fortran(array) && array.len() >= LEAST_ELEMENTS);
    is_worth_it.then(|| given.iter().map(|array| array.is_some_and(is_fortran)).collect())
}

/// The source of a function that takes the `chosen` arrays transposed.
pub fn wrapper(export: &Export, chosen: &[bool]) -> String {
    let (mut params, mut arguments) = (Vec::new(), Vec::new());
    for (param, &is_chosen) in export.params[export.bound_sizes..].iter().zip(chosen) {
        if is_chosen {
            params
                .push(ExportParam { sizes: param.sizes.iter().rev().cloned().collect(), ..param.clone() }.to_string());
            arguments.push(format!("transpose({})", param.name));
        } else {
            params.push(param.to_string());
            arguments.push(param.name.to_string());
        }
    }
    let name = export.instance.as_ref().map_or(&export.name, |instance| &instance.generic);
    let call = format!("{name}({})", arguments.join(", "));
    let types = export.results.iter().map(|ty| ty.name()).collect::<Vec<_>>().join(", ");
    let rest = match export.results.len() {
        0 => format!("{{ {call}; }}"),
        1 => format!("-> {types} {{ return {call}; }}"),
        _ => format!("-> ({types}) {{ return {call}; }}"),
    };
    format!("\nexport fn {WRAPPER}({}) {rest}\n", params.join(", "))
}
