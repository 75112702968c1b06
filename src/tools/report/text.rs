//! The report for people: the table, the refusals that matter, and what was applied, with the source around each remark.

use std::collections::BTreeSet;

use super::remarks::first_line;
use super::{Grid, Report, View, Weight};
use crate::base::diagnostic::counted;
use crate::base::style::{Colour, Style, printable};
use crate::config::remark::{Remark, Verdict};

const WIDEST_SOURCE_LINE: usize = 160;
/// A longer line of a generated loop goes on in the next.
const WIDEST_LISTING: usize = 120;

impl Report {
    pub fn text(&self, view: &View, colour: Colour) -> String {
        let mut parts =
            vec![format!("{}: {}\n", colour.paint(Style::Bold, &printable(&self.name)), self.summary(view))];
        if self.shown_rows(view).next().is_some() {
            let mut grid = Grid::new(&[]);
            self.shown_rows(view).for_each(|row| grid.push(self.cells(row), row.style(), self.details(row)));
            parts.push(grid.text(colour));
            parts.extend(self.advice_on_threads(self.shown_rows(view)).map(|advice| advice + "\n"));
        }
        let weighed: Vec<(&Remark, Weight)> = self.shown_remarks(view).map(|it| (it, self.weight(it))).collect();
        let sections: [(&str, &[Weight], bool); 4] = [
            ("Refusals that matter", &[Weight::Costly], true),
            ("Applied", &[Weight::Applied, Weight::Overcome], true),
            ("Other refusals", &[Weight::Blocking, Weight::Harmless], view.verbose || view.is_narrowed()),
            ("Details of saturation", &[Weight::Detail], view.verbose),
        ];
        let mut hidden = Vec::new();
        for (title, weights, is_shown) in sections {
            let remarks: Vec<&Remark> = weighed.iter().filter(|it| weights.contains(&it.1)).map(|it| it.0).collect();
            match remarks.len() {
                0 => {}
                _ if is_shown => {
                    parts.push(format!("{}\n{}", colour.paint(Style::Bold, title), self.annotated(&remarks, colour)))
                }
                count => hidden.push(format!("{} ({count})", title.to_lowercase())),
            }
        }
        if !hidden.is_empty() {
            parts.push(
                colour.paint(Style::Faint, &format!("`--verbose` adds the {}.", hidden.join(" and the "))) + "\n",
            );
        }
        parts.join("\n")
    }

    pub fn summary(&self, view: &View) -> String {
        let rows = || self.shown_rows(view);
        let (vector, scalar) =
            (rows().filter(|row| row.lanes > 1), rows().filter(|row| row.lanes == 1 && row.is_slow()));
        match rows().count() {
            0 => "no loops".into(),
            count => {
                let all = counted(count, "innermost loop", "innermost loops");
                format!("{all}, {} in vectors, {} scalar", vector.count(), scalar.count())
            }
        }
    }

    /// Each remark under the first line that it concerns, below the first line of its function.
    fn annotated(&self, remarks: &[&Remark], colour: Colour) -> String {
        let mut shown: BTreeSet<u32> = remarks.iter().map(|remark| first_line(remark)).collect();
        for &line in remarks.iter().flat_map(|remark| &remark.lines) {
            shown.insert(line);
            shown.extend(self.outline.function_at(line).map(|(start, _)| start));
        }
        let width = shown.iter().map(|&line| self.files.locate(line).1.to_string().len()).max().unwrap_or(0);
        let margin = |label: &str| colour.paint(Style::Faint, &format!("{label:>width$} |"));
        let (mut remarks, mut rows, mut previous) = (remarks.iter().peekable(), Vec::new(), None);
        for number in shown {
            let line = self.outline.lines.get((number as usize).wrapping_sub(1)).map(|line| shortened(line));
            let (file, line_in_file) = self.files.locate(number);
            if file != previous.and_then(|previous| self.files.locate(previous).0) {
                rows.extend(file.map(|file| colour.paint(Style::Bold, &format!("{}:", printable(file)))));
            }
            previous = Some(number);
            rows.extend(line.iter().map(|line| format!("{} {line}", margin(&line_in_file.to_string()))));
            let indent = line.map_or(0, |line| line.chars().take_while(|&c| c == ' ').count());
            while let Some(remark) = remarks.next_if(|remark| first_line(remark) == number) {
                let described = self.describe(remark, colour);
                rows.extend(described.iter().map(|row| format!("{} {:indent$}{row}", margin(""), "")));
            }
        }
        rows.iter().map(|row| format!("{}\n", row.trim_end())).collect()
    }

    fn describe(&self, remark: &Remark, colour: Colour) -> Vec<String> {
        let (label, details) = self.parts(remark);
        let (style, sign) = if remark.verdict == Verdict::Applied { (Style::Green, '+') } else { (Style::Yellow, '-') };
        let mut rows =
            vec![format!("{} {}", colour.paint(style, &printable(&format!("{sign} {label}"))), remark.message)];
        rows.extend(
            details.iter().map(|(name, text)| format!("  {} {}", colour.paint(Style::Cyan, name), printable(text))),
        );
        let listing = remark.listing.iter().flat_map(|line| wrapped(line));
        rows.extend(listing.map(|line| format!("    {}", colour.paint(Style::Faint, &line))));
        rows
    }
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(WIDEST_SOURCE_LINE) {
        Some((end, _)) => printable(&line[..end]) + " ...",
        None => printable(line),
    }
}

/// Breaks a line of a listing at the blanks that stand outside all subscripts.
fn wrapped(line: &str) -> Vec<String> {
    let (code, mut depth) = (line.trim_start(), 0);
    let indent = &line[..line.len() - code.len()];
    let words = code.split(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ' ' && depth == 0
    });
    let mut lines = vec![indent.to_owned()];
    for word in words {
        let last = lines.len() - 1;
        let is_operator = ["+", "-", "*", "/", "&&", "|", "^", "&", "else"].contains(&word);
        if is_operator && lines[last].len() > WIDEST_LISTING.max(indent.len() + 60) - 24 && line.len() > WIDEST_LISTING
        {
            lines.push(format!("{indent}    {word}"));
        } else {
            let gap = if lines[last].len() == indent.len() { "" } else { " " };
            lines[last] += &format!("{gap}{word}");
        }
    }
    lines
}
