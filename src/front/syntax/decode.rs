//! Accepts a file's bytes as text, or says what they are instead.

use super::MAX_SOURCE_BYTES;
use crate::base::diagnostic::Diagnostic;

const SAVE_AS_UTF8: &str = "save the file as UTF-8";

pub fn decode(bytes: &[u8]) -> Result<&str, Diagnostic> {
    if bytes.len() > MAX_SOURCE_BYTES {
        let message = format!("the file is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
        return Err(Diagnostic::whole_file(message));
    }
    let wide = match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] | [1..0x80, 0, 0, 0, 1..0x80, 0, 0, 0, ..] => Some("UTF-32"),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..0x80, 0, 1..0x80, 0, ..] | [0, 1..0x80, 0, 1..0x80, ..] => {
            Some("UTF-16")
        }
        _ => None,
    };
    if let Some(encoding) = wide {
        return Err(Diagnostic::whole_file(format!("the file is {encoding}, not UTF-8")).with_hint(SAVE_AS_UTF8));
    }
    let binary = || Diagnostic::whole_file("the file holds binary data, not source text");
    match std::str::from_utf8(bytes) {
        Ok(text) if text.starts_with('\0') => Err(binary()),
        Ok(text) => Ok(text),
        Err(_) if bytes.contains(&0) => Err(binary()),
        Err(error) => {
            let at = error.valid_up_to();
            Err(Diagnostic::new((at..at + 1).into(), format!("the byte 0x{:02X} is not valid UTF-8", bytes[at]))
                .with_hint(format!("the text may be Latin-1 or Windows-1252; {SAVE_AS_UTF8}")))
        }
    }
}
