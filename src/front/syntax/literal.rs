//! The values of numbers, characters and strings.

use super::token::scalar_named;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::semantics::{Constant, Scalar, parse_decimal};

/// A number token, taken apart.
#[derive(Clone, Copy)]
pub struct Number<'s> {
    digits: &'s str,
    radix: u32,
    pub suffix: Option<Scalar>,
}

impl<'s> Number<'s> {
    pub fn new(token: &'s str) -> Number<'s> {
        let (radix, rest) = match token.split_at_checked(2) {
            Some(("0x", rest)) => (16, rest),
            Some(("0o", rest)) => (8, rest),
            Some(("0b", rest)) => (2, rest),
            _ => (10, token),
        };
        let suffix_start = rest.find(|c| c == 'i' || c == 'u' || c == 'f' && radix != 16);
        let (digits, suffix) = rest.split_at(suffix_start.unwrap_or(rest.len()));
        Number { digits, radix, suffix: scalar_named(suffix) }
    }

    pub fn is_float(self) -> bool {
        self.radix == 10 && self.digits.contains(['.', 'e', 'E'])
    }

    /// None where the number does not fit. A float is rounded once, straight to its type.
    pub fn value(self, ty: Scalar, negative: bool) -> Option<Constant> {
        let mut digits = self.digits.replace('_', "");
        if self.radix != 10 {
            digits = u128::from_str_radix(&digits, self.radix).ok()?.to_string();
        }
        if negative {
            digits.insert(0, '-');
        }
        parse_decimal(&digits, ty).filter(|value| !ty.is_float() || value.to_float().is_finite())
    }
}

/// The text between the quotes of the token at `span`, with its escapes replaced.
pub fn unescape(source: &str, span: Span) -> Result<String, Diagnostic> {
    let inside = Span { start: span.start + 1, end: span.end - 1 };
    let mut characters = inside.of(source).char_indices();
    let mut text = String::new();
    while let Some((at, mut character)) = characters.next() {
        if character == '\\' {
            character = match characters.next().expect("the lexer pairs each backslash with a character").1 {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                '0' => '\0',
                itself @ ('\\' | '"' | '\'') => itself,
                other => {
                    let start = inside.start as usize + at;
                    let escape = Span::from(start..start + 1 + other.len_utf8());
                    return Err(Diagnostic::new(escape, format!("unknown escape `\\{other}`"))
                        .with_hint(r#"the escapes are \n \t \r \0 \\ \" and \'"#));
                }
            };
        }
        text.push(character);
    }
    Ok(text)
}

pub fn character(source: &str, span: Span) -> Result<Constant, Diagnostic> {
    let text = unescape(source, span)?;
    match text.as_bytes() {
        &[byte] => Ok(Constant::from_bits(Scalar::U8, byte.into())),
        _ if text.chars().count() == 1 => Err(Diagnostic::new(span, format!("`{text}` is not an ASCII character"))
            .with_hint("a character is one `u8`; other text can only be printed as part of a string")),
        _ => Err(Diagnostic::new(span, "single quotes hold exactly one character")
            .with_hint(format!("a string takes double quotes: \"{}\"", excerpt(&text)))),
    }
}
