//! Values as `print` writes them.

use std::fmt::LowerExp;
use std::str::FromStr;

use crate::semantics::{Constant, Format, Scalar};

pub fn write(output: &mut Vec<u8>, value: Constant, format: Format) {
    let text = match format {
        Format::Char => return output.push(value.bits() as u8),
        Format::Hex => format!("{:x}", value.bits()),
        Format::Fixed(digits) if value.to_float().is_finite() => format!("{:.*}", digits as usize, value.to_float()),
        Format::Fixed(_) | Format::Plain => plain(value),
    };
    output.extend_from_slice(text.as_bytes());
}

/// What `{}` writes.
pub fn plain(value: Constant) -> String {
    let float = value.to_float();
    match value.ty() {
        Scalar::F32 | Scalar::F64 if float.is_nan() => "nan".to_string(),
        Scalar::F32 if float.is_finite() => lay_out(&shortest(float as f32)),
        Scalar::F64 if float.is_finite() => lay_out(&shortest(float)),
        _ => value.to_string(),
    }
}

/// The fewest digits that read back, as `-1.25e-7`.
fn shortest<F: LowerExp + FromStr + PartialEq>(value: F) -> String {
    let fewest = format!("{value:e}");
    let digits = fewest.bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit).count();
    // Between two that are equally near, Rust's shortest form takes the greater, and the language the even one.
    let nearest = format!("{value:.*e}", digits - 1);
    if nearest.parse().is_ok_and(|back: F| back == value) { nearest } else { fewest }
}

fn lay_out(scientific: &str) -> String {
    let (mantissa, exponent) = scientific.split_once('e').expect("the scientific form has an exponent");
    let exponent: i32 = exponent.parse().expect("an exponent is an integer");
    let sign = if mantissa.starts_with('-') { "-" } else { "" };
    let digits = mantissa.replace(['-', '.'], "");
    match exponent {
        -4..0 => format!("{sign}0.{}{digits}", "0".repeat((-exponent - 1) as usize)),
        0..16 => {
            let whole = exponent as usize + 1;
            let padded = format!("{digits:0<width$}", width = whole + 1);
            format!("{sign}{}.{}", &padded[..whole], &padded[whole..])
        }
        _ => format!("{mantissa}e{exponent:+03}"),
    }
}
