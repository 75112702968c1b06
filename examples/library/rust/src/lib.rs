//! Safe wrappers around the functions of ../kernels.loop.

use std::ffi::CStr;

/// As in the header that `loopc build --emit header` prints.
mod c {
    unsafe extern "C" {
        pub fn moving_mean(n: i64, x: *const f64, width: i64, means: *mut f64) -> i32;
        pub fn normalize_rows(rows: i64, columns: i64, a: *mut f64, result: *mut f64) -> i32;
        pub fn loopc_last_error() -> *const std::ffi::c_char;
    }
}

fn check(status: i32) -> Result<(), String> {
    // SAFETY: the message is a C string of this thread's, which stays until its next call.
    if status == 0 { Ok(()) } else { Err(unsafe { CStr::from_ptr(c::loopc_last_error()) }.to_string_lossy().into()) }
}

pub fn moving_mean(x: &[f64], width: u32) -> Result<Vec<f64>, String> {
    let mut means = vec![0.0; (x.len() + 1).saturating_sub(width as usize)];
    // SAFETY: both arrays have the sizes that the signature gives them, unless that is negative, which is refused.
    check(unsafe { c::moving_mean(x.len() as i64, x.as_ptr(), width.into(), means.as_mut_ptr()) })?;
    Ok(means)
}

pub fn normalize_rows<const COLUMNS: usize>(a: &mut [[f64; COLUMNS]]) -> Result<f64, String> {
    let mut longest = 0.0;
    // SAFETY: a slice of arrays is row-major and contiguous.
    check(unsafe { c::normalize_rows(a.len() as i64, COLUMNS as i64, a.as_mut_ptr().cast(), &mut longest) })?;
    Ok(longest)
}
