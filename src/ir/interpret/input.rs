//! Standard input, as the reading built-ins see it.

use crate::base::diagnostic::text_start;
use crate::base::semantics::{Constant, Input, parse_decimal};

pub struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

fn parts_fields(byte: u8) -> bool {
    matches!(byte, b',' | b';')
}

fn parts_words(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r') || parts_fields(byte)
}

fn not_a_number(found: &str) -> String {
    format!("expected a number on standard input, found {found}")
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Reader<'a> {
        Reader { bytes, at: 0 }
    }

    /// Fails with the message of the trap.
    pub fn read(&mut self, input: Input) -> Result<Constant, String> {
        if input == Input::Byte {
            let byte = self.bytes.get(self.at).inspect(|_| self.at += 1);
            return Ok(byte.map_or(-1, |&byte| i64::from(byte)).into());
        }
        if self.at == 0 {
            self.at = text_start(self.bytes);
        }
        if self.take_while(parts_words).iter().filter(|&&byte| parts_fields(byte)).count() > 1 {
            return Err(not_a_number("an empty field"));
        }
        match (input, self.at == self.bytes.len()) {
            (Input::Eof, ended) => Ok(ended.into()),
            (_, true) => Err(not_a_number("the end")),
            (_, false) => {
                let word = String::from_utf8_lossy(self.take_while(|byte| !parts_words(byte)));
                parse_decimal(&word, input.result()).ok_or_else(|| not_a_number(&format!("\"{word}\"")))
            }
        }
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.bytes[self.at..];
        let length = rest.iter().position(|&byte| !wanted(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }
}
