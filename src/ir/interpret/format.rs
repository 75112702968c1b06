//! Values as `print` writes them.

use std::fmt::LowerExp;
use std::iter::repeat_n;
use std::str::FromStr;

use crate::base::semantics::{Constant, Format, Notation, Padding, Scalar};

pub fn write(output: &mut Vec<u8>, value: Constant, format: Format) {
    let mut text = unpadded(value, format.notation);
    if format.plus && text[0] != b'-' {
        text.insert(0, b'+');
    }
    let fill = usize::from(format.width).saturating_sub(text.len());
    let (before, filler, at) = match format.padding {
        Padding::Before => (fill, b' ', 0),
        Padding::After => (0, b' ', 0),
        Padding::Around => (fill / 2, b' ', 0),
        Padding::Zeros => (fill, b'0', usize::from(matches!(text[0], b'-' | b'+'))),
    };
    output.extend(&text[..at]);
    output.extend(repeat_n(filler, before).chain(text.drain(at..)).chain(repeat_n(b' ', fill - before)));
}

fn unpadded(value: Constant, notation: Notation) -> Vec<u8> {
    let float = value.to_float();
    let text = match notation {
        Notation::Char => return vec![value.bits() as u8],
        Notation::Hex => format!("{:x}", value.bits()),
        Notation::Binary => format!("{:b}", value.bits()),
        Notation::Plain => plain(value),
        _ if !float.is_finite() => plain(value),
        Notation::Fixed(digits) => format!("{float:.*}", usize::from(digits)),
        Notation::Scientific(Some(digits)) => with_long_exponent(&format!("{float:.*e}", usize::from(digits))),
        Notation::Scientific(None) if value.ty() == Scalar::F32 => with_long_exponent(&shortest(float as f32)),
        Notation::Scientific(None) => with_long_exponent(&shortest(float)),
    };
    text.into_bytes()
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

fn split(scientific: &str) -> (&str, i32) {
    let (mantissa, exponent) = scientific.split_once('e').expect("the scientific form has an exponent");
    (mantissa, exponent.parse().expect("an exponent is an integer"))
}

fn with_long_exponent(scientific: &str) -> String {
    let (mantissa, exponent) = split(scientific);
    format!("{mantissa}e{exponent:+03}")
}

fn lay_out(scientific: &str) -> String {
    let (mantissa, exponent) = split(scientific);
    let sign = if mantissa.starts_with('-') { "-" } else { "" };
    let digits = mantissa.replace(['-', '.'], "");
    match exponent {
        -4..0 => format!("{sign}0.{}{digits}", "0".repeat((-exponent - 1) as usize)),
        0..16 => {
            let whole = exponent as usize + 1;
            let padded = format!("{digits:0<width$}", width = whole + 1);
            format!("{sign}{}.{}", &padded[..whole], &padded[whole..])
        }
        _ => with_long_exponent(scientific),
    }
}
