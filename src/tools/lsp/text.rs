//! Places in a text as the protocol counts them: lines from 0, and columns in UTF-16 units.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::base::diagnostic::{Span, text_start};
use crate::base::semantics::Position;

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub struct Text {
    pub string: String,
    starts: Vec<usize>,
}

impl Text {
    pub fn new(string: String) -> Text {
        let bytes = string.as_bytes();
        let ends = |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
        let starts = [0].into_iter().chain((0..bytes.len()).filter(ends).map(|at| at + 1)).collect();
        Text { string, starts }
    }

    /// Without its end.
    fn line(&self, number: usize) -> &str {
        let end = self.starts.get(number + 1).copied().unwrap_or(self.string.len());
        self.string[self.starts[number]..end].trim_end_matches(['\n', '\r'])
    }

    /// A place past the end of its line or of the text stands for that end, and one within a character for its start.
    pub fn offset(&self, position: &Value) -> Option<usize> {
        let (line, column) = (position["line"].as_u64()? as usize, position["character"].as_u64()?);
        let Some(&start) = self.starts.get(line) else { return Some(self.string.len()) };
        let mut units = 0;
        let stop = self.line(line).char_indices().find(|(_, c)| {
            units += c.len_utf16() as u64;
            units > column
        });
        Some(start + stop.map_or(self.line(line).len(), |(at, _)| at))
    }

    /// The compiler counts from 1 and in characters, and skips a byte-order mark.
    pub fn offset_of(&self, Position { line, column }: Position) -> Option<usize> {
        let start = (*self.starts.get(line.checked_sub(1)? as usize)?).max(text_start(self.string.as_bytes()));
        self.string[start..].char_indices().nth(column.checked_sub(1)? as usize).map(|(at, _)| start + at)
    }

    pub fn position(&self, offset: usize) -> Value {
        let offset = self.string.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        json!({ "line": line, "character": self.string[self.starts[line]..offset].encode_utf16().count() })
    }

    pub fn range(&self, span: Span) -> Value {
        json!({ "start": self.position(span.start as usize), "end": self.position(span.end as usize) })
    }
}

/// How offsets move from one text to another, outside the one stretch in which the two differ.
pub struct Shift {
    /// The bytes that both start with, and those that both end with.
    common: [usize; 2],
    lengths: [usize; 2],
}

impl Shift {
    pub fn new(from: &str, to: &str) -> Shift {
        let (a, b) = (from.as_bytes(), to.as_bytes());
        let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        Shift { common: [start, end], lengths: [a.len(), b.len()] }
    }

    pub fn offset(&self, offset: usize) -> Option<usize> {
        let rest = self.lengths[0].checked_sub(offset)?;
        if offset <= self.common[0] { Some(offset) } else { (rest <= self.common[1]).then(|| self.lengths[1] - rest) }
    }

    /// `None` where its text has changed.
    pub fn span(&self, span: Span) -> Option<Span> {
        let (start, end) = (span.start as usize, span.end as usize);
        if end <= self.common[0] {
            return Some(span);
        }
        let rest = self.lengths[0].checked_sub(start).filter(|&rest| rest <= self.common[1])?;
        Some(Span::from(self.lengths[1] - rest..self.lengths[1] - rest + (end - start)))
    }
}

/// `None` for a text that is no file, such as one that was never saved.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    let after_scheme = uri.strip_prefix("file:")?;
    let path = after_scheme.strip_prefix("//").map_or(Some(after_scheme), |rest| Some(&rest[rest.find('/')?..]))?;
    Some(percent_decode_str(path).decode_utf8_lossy().into_owned().into())
}

pub fn uri_of(path: &Path) -> String {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    format!("file://{}", utf8_percent_encode(&path.to_string_lossy(), ESCAPED_IN_PATHS))
}
