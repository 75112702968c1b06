//! `loopc fmt`. It changes only the white space between tokens and comments, so it cannot change a meaning.
//!
//! Blanks and indentation follow from the tokens alone. Line breaks are the author's, within rules: a block is either
//! on one line or has a line for each statement, and a line is never broken within a statement.

mod layout;
#[cfg(test)]
mod tests;
mod words;

use crate::base::diagnostic::{Diagnostic, MAX_ERRORS, text_start};
use crate::front::syntax;

/// Needs a file that parses, but not one whose names and types are right. Keeps a byte-order mark and CRLF.
pub fn format(bytes: &[u8]) -> Result<String, Vec<Diagnostic>> {
    let text = syntax::decode(bytes).map_err(|error| vec![error])?;
    let mut errors = syntax::parse(text).errors;
    if !errors.is_empty() {
        errors.truncate(MAX_ERRORS);
        return Err(errors);
    }
    let uses_crlf = text.find('\n').is_some_and(|end| text[..end].ends_with('\r'));
    let mark = &text[..text_start(bytes)];
    // The lines inside a comment end as all others do.
    let laid_out = layout::lay_out(&words::words(&text.replace("\r\n", "\n")));
    Ok(mark.to_string() + &if uses_crlf { laid_out.replace('\n', "\r\n") } else { laid_out })
}
