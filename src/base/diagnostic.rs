//! Compile errors and warnings, and how they look on a terminal.
//!
//! A diagnostic points into the file's bytes, which need not be text. Only a window of the faulty line is shown, so
//! the size of a report does not depend on the size of the source.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::base::semantics::Position;

/// One run reports at most this many errors.
pub const MAX_ERRORS: usize = 50;
/// How many characters are shown of the fault, and on each side of it.
const WINDOW: usize = 100;
const LONGEST_EXCERPT: usize = 48;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn of(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }

    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Span {
        Span { start: range.start as u32, end: range.end as u32 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub is_warning: bool,
    /// The program's first file is 0.
    pub file: usize,
    /// None where the fault is the file as a whole.
    pub span: Option<Span>,
    pub message: String,
    pub hint: Option<String>,
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { span: Some(span), ..Diagnostic::whole_file(message) }
    }

    pub fn whole_file(message: impl Into<String>) -> Diagnostic {
        Diagnostic { is_warning: false, file: 0, span: None, message: message.into(), hint: None }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { is_warning: true, ..Diagnostic::new(span, message) }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Diagnostic {
        self.with_optional_hint(Some(hint.into()))
    }

    pub fn with_optional_hint(self, hint: Option<String>) -> Diagnostic {
        Diagnostic { hint, ..self }
    }
}

/// Finds the position of a byte in logarithmic time, however long its line is.
pub struct Lines {
    starts: Vec<u32>,
    /// The bytes that continue a character, and so take no column.
    continuations: Vec<u32>,
}

impl Lines {
    pub fn new(bytes: &[u8]) -> Lines {
        let mut lines = Lines { starts: vec![text_start(bytes) as u32], continuations: Vec::new() };
        for (at, byte) in bytes.iter().enumerate() {
            match byte {
                b'\r' if bytes.get(at + 1) == Some(&b'\n') => {}
                b'\r' | b'\n' => lines.starts.push(at as u32 + 1),
                0x80..0xC0 => lines.continuations.push(at as u32),
                _ => {}
            }
        }
        lines
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset);
        let characters_before = |end: u32| end - self.continuations.partition_point(|&at| at < end) as u32;
        Position { line: line as u32, column: characters_before(offset) - characters_before(self.starts[line - 1]) + 1 }
    }
}

/// Where the text begins: after the byte-order mark, if there is one.
pub fn text_start(bytes: &[u8]) -> usize {
    if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

/// A piece of the user's text, cut short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    let mut shown: String = text.chars().take_while(|c| !matches!(c, '\n' | '\r')).take(LONGEST_EXCERPT).collect();
    if shown.len() < text.len() {
        shown.push('…');
    }
    shown
}

/// `1 index`, `2 indices`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

#[cfg(test)]
pub fn render(file_name: &str, bytes: &[u8], diagnostics: &[Diagnostic], colour: bool) -> String {
    render_files(&[(file_name, bytes)], diagnostics, colour)
}

/// `files` holds the name and the bytes of each of the program's files.
pub fn render_files(files: &[(&str, &[u8])], diagnostics: &[Diagnostic], colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() }.term_width(8 * WINDOW);
    let mut lines: Vec<Option<Lines>> = files.iter().map(|_| None).collect();
    let reports = diagnostics.iter().map(|diagnostic| {
        let (name, bytes) = files[diagnostic.file];
        let name = printable(name);
        let level = || if diagnostic.is_warning { Level::WARNING } else { Level::ERROR };
        let title = level().primary_title(printable(&diagnostic.message));
        let hint = diagnostic.hint.as_deref().map(|hint| Level::HELP.message(printable(hint)));
        let Some(span) = diagnostic.span else {
            return renderer.render(&[title.element(Origin::path(name)).elements(hint)]) + "\n";
        };
        let lines = lines[diagnostic.file].get_or_insert_with(|| Lines::new(bytes));
        let Position { line, column } = lines.position(span.start);
        let (shown, fault) = window(bytes, lines.starts[line as usize - 1] as usize, span);
        let shows_line_start = shown[..fault.start].chars().count() == column as usize - 1;
        let snippet = Snippet::source(shown).line_start(line as usize).annotation(AnnotationKind::Primary.span(fault));
        if shows_line_start {
            return renderer.render(&[title.element(snippet.path(name)).elements(hint)]) + "\n";
        }
        // The snippet's own column would count from the start of the window.
        let heading = title.element(Origin::path(name).line(line as usize).char_column(column as usize));
        renderer.render(&[heading, Group::with_level(level()).element(snippet).elements(hint)]) + "\n"
    });
    reports.collect::<Vec<_>>().join("\n")
}

/// One object for each diagnostic. A range ends after its last character, and a whole file has none.
pub fn json(files: &[(&str, &[u8])], diagnostics: &[Diagnostic]) -> Vec<serde_json::Value> {
    let mut lines: Vec<Option<Lines>> = files.iter().map(|_| None).collect();
    let objects = diagnostics.iter().map(|diagnostic| {
        let (name, bytes) = files[diagnostic.file];
        let lines = lines[diagnostic.file].get_or_insert_with(|| Lines::new(bytes));
        let (start, end) = diagnostic.span.map(|span| (lines.position(span.start), lines.position(span.end))).unzip();
        serde_json::json!({
            "severity": if diagnostic.is_warning { "warning" } else { "error" },
            "file": name,
            "line": start.map(|start| start.line),
            "column": start.map(|start| start.column),
            "end_line": end.map(|end| end.line),
            "end_column": end.map(|end| end.column),
            "message": diagnostic.message,
            "hint": diagnostic.hint,
        })
    });
    objects.collect()
}

/// The part of a line that surrounds a fault, and the fault's range in it.
fn window(bytes: &[u8], line_start: usize, span: Span) -> (String, Range<usize>) {
    let start = span.start as usize;
    let line_end = bytes[start..].iter().position(|byte| matches!(byte, b'\n' | b'\r'));
    let line_end = line_end.map_or(bytes.len(), |length| start + length);
    let end = line_end.min(span.end as usize);
    // No character is longer than four bytes, so one byte more shows whether something was cut.
    let reach = 4 * WINDOW + 1;
    let head = |range: Range<usize>| {
        let text = String::from_utf8_lossy(&bytes[range.start..range.end.min(range.start + reach)]);
        text.char_indices().nth(WINDOW).map_or_else(|| text.to_string(), |(cut, _)| format!("{}…", &text[..cut]))
    };
    let before = String::from_utf8_lossy(&bytes[line_start.max(start.saturating_sub(reach))..start]);
    let mut shown = match before.char_indices().nth_back(WINDOW) {
        Some((cut, _)) => printable(&format!("…{}", &before[cut..])),
        None => printable(&before),
    };
    let fault_start = shown.len();
    shown += &printable(&head(start..end));
    let fault = fault_start..shown.len();
    shown += &printable(&head(end..line_end));
    (shown, fault)
}

/// Keeps a source file from sending commands to the terminal.
fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\t' { char::REPLACEMENT_CHARACTER } else { c }).collect()
}
