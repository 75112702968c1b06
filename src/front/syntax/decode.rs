//! Accepts a file's bytes as text, which is UTF-8.

use super::MAX_SOURCE_BYTES;
use crate::base::diagnostic::Diagnostic;

pub fn decode(bytes: &[u8]) -> Result<&str, Diagnostic> {
    if bytes.len() > MAX_SOURCE_BYTES {
        let message = format!("the file is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
        return Err(Diagnostic::whole_file(message));
    }
    std::str::from_utf8(bytes).map_err(|error| {
        let at = error.valid_up_to();
        Diagnostic::new((at..at + 1).into(), format!("the byte 0x{:02X} is not valid UTF-8", bytes[at]))
            .with_hint("if the file is text in another encoding, such as UTF-16 or Latin-1, save it as UTF-8")
    })
}
