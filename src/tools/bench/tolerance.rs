//! Compares the outputs of a C compiler's program with loopc's, where the C library's mathematics rounds differently.

use std::fmt;

use crate::base::semantics::{Constant, Op, Scalar};
use crate::ir::linear::{Inst, Program};

/// Two numbers agree if they differ by at most this share of the larger, or of 1, and by one unit of their last digit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance(pub f64);

impl Tolerance {
    /// `None` where the program uses no function that is rounded.
    pub fn of(program: &Program) -> Option<Tolerance> {
        let types = program.functions.values().flatten().flat_map(|function| {
            function.insts().filter_map(|inst| match inst {
                Inst::Op(result, Op::Math(math), _) if !math.is_exact() => Some(function.regs[*result].element),
                _ => None,
            })
        });
        types.map(Scalar::bits).min().map(|bits| Tolerance(if bits == 32 { 1e-4 } else { 1e-10 }))
    }

    /// For results in which `--fast-math` has reordered a sum. The errors of a long one add up.
    pub fn of_reordering(element: Scalar) -> Tolerance {
        Tolerance(if element == Scalar::F32 { 1e-2 } else { 1e-8 })
    }

    fn admits(self, a: f64, b: f64, last_digit: f64) -> bool {
        // Half a unit more absorbs the rounding of decimal fractions.
        let allowed = self.0 * a.abs().max(b.abs()).max(1.0) + 1.5 * last_digit;
        a == b || a.is_nan() && b.is_nan() || (a - b).is_finite() && (a - b).abs() <= allowed
    }

    /// All but the numbers must be equal, apart from the blanks that pad them.
    pub fn admits_text(self, mut one: &[u8], mut other: &[u8]) -> bool {
        loop {
            (one, other) = (without_blanks(one), without_blanks(other));
            match (Number::take(&mut one), Number::take(&mut other)) {
                (Some(a), Some(b)) if self.admits(a.value, b.value, a.shared_last_digit(&b)) => {}
                (None, None) if one.is_empty() && other.is_empty() => return true,
                (None, None) if one.split_off_first() == other.split_off_first() => {}
                _ => return false,
            }
        }
    }

    /// Two files that end in cells of this type, after the same header.
    pub fn admits_cells(self, one: &[u8], other: &[u8], element: Scalar, format: Binary) -> bool {
        let header = format.header_bytes(one).min(one.len());
        let are_alike = one.len() == other.len() && one[..header] == other[..header];
        are_alike && self.admits_bytes(&one[header..], &other[header..], element, format == Binary::Pgm)
    }

    /// Two arrays as they lie in memory.
    pub fn admits_raw(self, one: &[u8], other: &[u8], element: Scalar) -> bool {
        one.len() == other.len() && self.admits_bytes(one, other, element, false)
    }

    fn admits_bytes(self, one: &[u8], other: &[u8], element: Scalar, is_big_endian: bool) -> bool {
        let read = |cell: &[u8]| {
            let join = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
            let bits = if is_big_endian { cell.iter().fold(0, join) } else { cell.iter().rfold(0, join) };
            let value = Constant::from_bits(element, bits);
            if element.is_float() { value.to_float() } else { value.to_integer() as f64 }
        };
        let agree = |(a, b)| self.admits(read(a), read(b), element.is_integer().into());
        let size = element.bytes() as usize;
        one.chunks(size).zip(other.chunks(size)).all(agree)
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:e} of the larger or of 1, and one unit of the last digit", self.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Binary {
    Npy,
    Pgm,
}

impl Binary {
    /// As the runtime writes them, the headers have one line and three.
    fn header_bytes(self, file: &[u8]) -> usize {
        let (skipped, lines) = if self == Binary::Npy { (10, 1) } else { (0, 3) };
        let text = file.get(skipped..).unwrap_or_default().split_inclusive(|&byte| byte == b'\n');
        skipped + text.take(lines).map(<[u8]>::len).sum::<usize>()
    }
}

fn without_blanks(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|&&byte| byte == b' ').count()..]
}

struct Number {
    value: f64,
    places: usize,
    last_digit: f64,
}

impl Number {
    /// Numbers with different counts of digits were not rounded to a count.
    fn shared_last_digit(&self, other: &Number) -> f64 {
        if self.places == other.places { self.last_digit.max(other.last_digit) } else { 0.0 }
    }

    /// Takes a decimal number off the start of `text`, if one stands there.
    fn take(text: &mut &[u8]) -> Option<Number> {
        // The end of one of `marks`, a sign if `is_signed`, and some digits.
        let digits_after = |start: usize, marks: &[u8], is_signed: bool| {
            let mark = text.get(start).is_some_and(|byte| marks.contains(byte));
            let start = (mark || marks.is_empty()).then_some(start + usize::from(mark))?;
            let start = start + usize::from(is_signed && matches!(text.get(start), Some(b'+' | b'-')));
            let count = text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            (count > 0).then_some(start + count)
        };
        let whole = digits_after(0, b"", true)?;
        let fraction = digits_after(whole, b".", false).unwrap_or(whole);
        let end = digits_after(fraction, b"e", true).unwrap_or(fraction);
        let parse = |bytes| std::str::from_utf8(bytes).ok()?.parse::<f64>().ok();
        let exponent = if end > fraction { parse(&text[fraction + 1..end])? } else { 0.0 };
        let places = (fraction - whole).saturating_sub(1);
        let number = Number { value: parse(&text[..end])?, places, last_digit: 10f64.powf(exponent - places as f64) };
        *text = &text[end..];
        Some(number)
    }
}

#[test]
fn numbers_may_differ_a_little_and_nothing_else_may() {
    let admits = |one: &str, other: &str| Tolerance(1e-10).admits_text(one.as_bytes(), other.as_bytes());
    assert!(admits("y = 0.6043677771171636, nan\n", "y = 0.6043677771171635, nan\n"));
    assert!(admits("  9.99 -0.00 1e-17 1.25e+20", " 10.00  0.00 -3e-17 1.26e+20"));
    for (one, other) in
        [("0.12", "0.14"), ("1.0", "1.000001"), ("a 1", "b 1"), ("1", "1 2"), ("1", "inf"), ("1\n", "1")]
    {
        assert!(!admits(one, other), "{one} {other}");
    }
    let image = |pixel: u16| [&b"P5\n1 1\n65535\n"[..], &pixel.to_be_bytes()].concat();
    let admits = |pixel| Tolerance(1e-10).admits_cells(&image(255), &image(pixel), Scalar::U16, Binary::Pgm);
    assert!(admits(256) && !admits(257));
}
