//! Typed expressions, as text. Every compound one stands in brackets of its own.

use super::dice::Dice;
use crate::base::semantics::Scalar;

#[derive(Clone)]
pub struct Operand {
    pub text: String,
    pub ty: Scalar,
}

impl Operand {
    pub fn new(text: impl Into<String>, ty: Scalar) -> Operand {
        Operand { text: text.into(), ty }
    }

    pub fn to(&self, ty: Scalar) -> String {
        match (self.ty, ty) {
            _ if self.ty == ty => self.text.clone(),
            (_, Scalar::Bool) => format!("({} > 0)", self.text),
            (Scalar::Bool, Scalar::F32 | Scalar::F64) => format!("({} as u8 as {ty})", self.text),
            _ => format!("({} as {ty})", self.text),
        }
    }
}

// In these patterns `A` and `B` are operands, `K` and `L` constants, `D` a divisor, `S` and `T` shift counts, and `C`
// a comparison.
const PLAIN: &[&str] = &["(A + B)", "(A + B)", "(A - B)", "(A * B)", "(A * K + B)", "((A + B) * K)"];
const NUMBERS: &[&str] = &[
    "min(A, B)",
    "max(A, B)",
    "(abs(A) - B)",
    "(-A + B)",
    "(A / D + B)",
    "(if A C B { A } else { B })",
    "(if A C K { B } else { L })",
    "(if A C K && B C L { A } else { -B })",
    "(if A C K || A C B { A + L } else { A })",
];
const INTEGERS: &[&str] = &[
    "(A & B)",
    "(A | B)",
    "(A ^ B)",
    "(!A + B)",
    "((A << S) + B)",
    "((A >> S) ^ B)",
    "(A << B)",
    "(A >> B)",
    "(A % D + B)",
    "(A / (B | 1))",
    "(A % (B | 1))",
    "(if B != 0 { A / B } else { K })",
    "(rotl(A, S) + B)",
    "rotr(A, B)",
    "(popcount(A) + B)",
    "(clz(A) - B)",
    "(ctz(A) ^ B)",
];
const FLOATS: &[&str] = &[
    "(A / B)",
    "(sqrt(abs(A)) + B)",
    "fma(A, K, B)",
    "fma(A, B, K)",
    "(floor(A * K) + B)",
    "(ceil(A) - B)",
    "(trunc(A * K) + B)",
    "(round(A * K) + B)",
];
const MATH: &[&str] = &[
    "(exp(A) * B)",
    "(exp2(A) - B)",
    "(expm1(A) + B)",
    "(log(abs(A)) + B)",
    "(log2(A) * B)",
    "(log10(A) - B)",
    "(log1p(A) + B)",
    "(sin(A) + B)",
    "(cos(A * K) - B)",
    "(sin(A) * B + cos(A))",
    "(tan(A) + B)",
    "(asin(A / K) + B)",
    "(acos(A / K) - B)",
    "(atan(A) * B)",
    "(sinh(A) - B)",
    "(cosh(A) + B)",
    "(tanh(A) - B)",
    "(cbrt(A) + B)",
    "(erf(A) * B)",
    "(erfc(A) + B)",
    "atan2(A, B)",
    "hypot(A, B)",
    "copysign(A, B)",
    "(A % B)",
    "pow(A, B)",
    "(pow(A, K) + B)",
    "(pow(A, 2) - B)",
    "(pow(A, -3) + B)",
    "(pow(abs(A), 1.5) * B)",
];
const TRUTHS: &[&str] = &["(A && B)", "(A || B)", "(A & B)", "(A | B)", "(A ^ B)", "(A == B)", "(!A != B)"];
/// Forms that look as if they could be simplified. Many cannot, under wrapping or for floats.
const TEMPTING: &[&str] = &[
    "((A + B) - B)",
    "((A - A) + B)",
    "(A * 0 + B)",
    "((A + 0) * B)",
    "((0 - A) * B)",
    "(-(A - B))",
    "((A + K) + L - B)",
    "((A * K) * L + B)",
    "(A * K + B * K)",
    "(A * K + A * L - B)",
    "((A * D) / D + B)",
    "((A / D) * D - B)",
    "((A / D) / D + B)",
    "(A * A * K + A * L + B)",
    "((A + B) * (A - B))",
    "(min(A, B) + max(A, B))",
    "min(max(A, K), L + B)",
    "(abs(-A) + abs(abs(B)))",
    "(if A + K C B + K { A } else { L })",
    "(if A * K C B * K { L } else { B })",
    "(if A - B C 0 { K } else { L })",
    "(if !(A C B) { A } else { K })",
    "(if A == A { B } else { K })",
    "(if A == K { A * B } else { A + B })",
    "(if A >= 0 { A / D } else { B })",
];
const TEMPTING_INTEGERS: &[&str] = &[
    "(((A << S) >> S) + B)",
    "(((A >> S) << T) + B)",
    "(((A << S) << T) ^ B)",
    "(((A >> S) >> T) - B)",
    "((A << S) | (A >> T) ^ B)",
    "((A + B) >> S)",
    "((A & K) / D + B)",
    "((A & K) % D + B)",
    "((A % D) % D + B)",
    "((A + B) % D)",
    "(A - A / D * D + B)",
    "((A & B) | (A & !B))",
    "((A ^ B) + ((A & B) << 1))",
    "((A & K) | (B & L))",
    "((A | K) & L ^ B)",
    "(rotl(rotr(A, S), T) + B)",
];

/// The number with the type's suffix, unless it has that type by itself.
pub fn typed(number: impl ToString, ty: Scalar) -> String {
    let number = number.to_string();
    let text = if matches!(ty, Scalar::I64 | Scalar::F64) { number } else { format!("{number}{ty}") };
    if text.starts_with('-') { format!("({text})") } else { text }
}

impl Dice {
    pub fn literal(&self, ty: Scalar) -> String {
        match ty {
            Scalar::Bool => self.chance(50).to_string(),
            _ if ty.is_float() && self.slips() => typed(self.pick(&["0.0", "-0.0", "1e30", "1e-40", "3e9"]), ty),
            _ if ty.is_float() => typed(self.pick(&["0.5", "0.3", "-0.7", "1.0", "2.0", "0.25", "1.1", "-1.0"]), ty),
            _ if self.chance(15) => typed(self.edge_integer(ty), ty),
            _ => typed(self.between(if ty.is_signed() { -4 } else { 0 }, if self.chance(75) { 9 } else { 127 }), ty),
        }
    }

    fn divisor(&self, ty: Scalar) -> String {
        if ty.is_float() {
            return typed(self.pick(&["2.0", "3.0", "-4.0", "0.1", "8.0", "7.0"]), ty);
        }
        let divisor = if self.chance(30) { self.edge_integer(ty) } else { self.pick(&[2, 3, 4, 5, 7, 8, 10, 16, 100]) };
        typed(if divisor == 0 { 1 } else { divisor }, ty)
    }

    pub fn comparison(&self) -> &'static str {
        self.pick(&["<", "<=", ">", ">=", "<", ">", "==", "!="])
    }

    /// One operation on two operands. `richness` is the chance of one beyond plain arithmetic.
    fn operation(&self, ty: Scalar, a: &str, b: &str, richness: u32) -> String {
        let patterns = match ty {
            Scalar::Bool => TRUTHS,
            _ if !self.chance(richness) => PLAIN,
            _ if ty.is_float() => self.weighted(&[(20, NUMBERS), (15, FLOATS), (10, TEMPTING), (3, MATH)]),
            _ => self.weighted(&[(3, NUMBERS), (4, INTEGERS), (2, TEMPTING), (2, TEMPTING_INTEGERS)]),
        };
        let count = || if self.chance(85) { self.below(ty.bits() as usize) } else { self.below(130) }.to_string();
        let constants =
            if ty == Scalar::Bool { None } else { Some([self.literal(ty), self.literal(ty), self.divisor(ty)]) };
        let ([k, l, divisor], s, t) = (constants.unwrap_or_default(), count(), count());
        let mut text = String::new();
        for letter in self.pick(patterns).chars() {
            match letter {
                'A' => text += a,
                // A negative literal does not fit an unsigned type, though the negation of a sum wraps.
                'B' if text.ends_with('-') && b.starts_with(|c: char| c.is_ascii_digit()) => {
                    text += &format!("(0 + {b})")
                }
                'B' => text += b,
                'C' => text += self.comparison(),
                'D' => text += &divisor,
                'K' => text += &k,
                'L' => text += &l,
                'S' => text += &s,
                'T' => text += &t,
                _ => text.push(letter),
            }
        }
        text
    }

    /// An expression that depends on every one of the operands, of which there is at least one.
    pub fn combine(&self, ty: Scalar, operands: &[Operand], richness: u32) -> String {
        if ty == Scalar::Bool && (operands.len() == 1 || self.chance(60)) {
            return self.condition(operands, richness);
        }
        if self.chance(richness / 5) {
            let other = if self.chance(15) { Scalar::Bool } else { self.number_type() };
            return Operand::new(self.combine(other, operands, richness / 2), other).to(ty);
        }
        match operands {
            [only] if self.chance(70) => only.to(ty),
            [only] => self.operation(ty, &only.to(ty), &self.literal(ty), richness),
            _ => {
                let (left, right) = operands.split_at(1 + self.below(operands.len() - 1));
                self.operation(ty, &self.combine(ty, left, richness), &self.combine(ty, right, richness), richness)
            }
        }
    }

    pub fn condition(&self, operands: &[Operand], richness: u32) -> String {
        let (first, rest) = operands.split_first().expect("a condition has an operand");
        if first.ty == Scalar::Bool {
            return first.text.clone();
        }
        if first.ty.is_integer() && rest.is_empty() && self.chance(40) {
            return format!("({} % {} == {})", first.text, self.between(2, 4), self.between(0, 1));
        }
        let other = if rest.is_empty() { self.literal(first.ty) } else { self.combine(first.ty, rest, richness) };
        format!("({} {} {other})", first.text, self.comparison())
    }
}
