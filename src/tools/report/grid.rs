//! The table of loops as text, for `explain` and `profile`.

use super::flags::PARALLEL;
use super::{Report, Row};
use crate::base::diagnostic::counted;
use crate::base::style::{Colour, Style, printable};

/// Rows of cells, each row with lines of its own below it.
pub struct Grid {
    heads: Vec<&'static str>,
    rows: Vec<(Vec<String>, Option<Style>, Details)>,
}

/// Lines of text, each with its name.
type Details = Vec<(&'static str, String)>;

impl Grid {
    pub const HEADS: [&str; 7] = ["line", "function", "loop", "lanes", "tiles", "threads", "checks"];

    /// With more columns in front.
    pub fn new(first: &[&'static str]) -> Grid {
        Grid { heads: [first, &Grid::HEADS].concat(), rows: Vec::new() }
    }

    pub fn push(&mut self, cells: Vec<String>, style: Option<Style>, details: Details) {
        self.rows.push((cells.iter().map(|cell| printable(cell)).collect(), style, details));
    }

    pub fn text(&self, colour: Colour) -> String {
        let heads: Vec<String> = self.heads.iter().map(ToString::to_string).collect();
        let all = || self.rows.iter().map(|row| &row.0).chain([&heads]);
        // The last cell of a short row may run on.
        let fitted =
            |column: usize| all().filter(move |cells| column + 1 < cells.len()).map(move |cells| &cells[column]);
        let width = |column| fitted(column).map(|cell| cell.chars().count()).max();
        let widths: Vec<usize> = (0..heads.len()).map(|column| width(column).unwrap_or(0)).collect();
        // The columns up to the line hold numbers.
        let numbers = heads.len() - Grid::HEADS.len() + 1;
        let line = |cells: &[String]| {
            let padded = cells.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                if column < numbers { format!("{cell:>width$}") } else { format!("{cell:width$}") }
            });
            padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        };
        let indent = widths[..numbers].iter().map(|width| width + 2).sum::<usize>() + 2;
        let mut text = colour.paint(Style::Faint, &line(&heads)) + "\n";
        for (cells, style, details) in &self.rows {
            text += &style.map_or_else(|| line(cells), |style| colour.paint(style, &line(cells)));
            for (name, detail) in details {
                text += &format!("\n{:indent$}{} {}", "", colour.paint(Style::Cyan, name), printable(detail));
            }
            text += "\n";
        }
        text
    }
}

impl Row {
    /// As in `8`, `16 f32, 8 f64`, `8 or scalar` and `scalar`.
    fn lanes_in_words(&self, unit: &str) -> String {
        let mut counts: Vec<u8> = self.vectors.values().copied().collect();
        counts.dedup();
        let each = self.vectors.iter().map(|(element, lanes)| format!("{lanes} {element}"));
        let other = if self.has_scalar_version { " or scalar" } else { "" };
        match counts[..] {
            [] if self.is_slow() => "scalar".into(),
            [] => "-".into(),
            [lanes] => format!("{lanes}{unit}{other}"),
            _ => format!("{}{unit}{other}", each.collect::<Vec<_>>().join(", ")),
        }
    }

    /// A few words to stand beside the loop.
    pub fn verdict(&self) -> String {
        let mut parts = vec![match &self.blocker {
            None => self.lanes_in_words(" lanes"),
            Some(blocker) if self.has_scalar_version => format!("{}: {}", self.lanes_in_words(" lanes"), blocker.cause),
            Some(blocker) if self.lanes > 1 => format!("{}, slow: {}", self.lanes_in_words(" lanes"), blocker.cause),
            Some(blocker) if blocker.cause == "outer" => "outer loop".into(),
            Some(blocker) if blocker.is_harmless() => blocker.cause.into(),
            Some(blocker) => format!("scalar: {}", blocker.cause),
        }];
        parts.extend((!self.tiles.is_empty()).then(|| "tiles".into()));
        parts.extend(self.on_threads.then(|| "threads".into()));
        parts.extend((!self.checks.is_empty()).then(|| counted(self.checks.len(), "check", "checks")));
        parts.join(", ")
    }

    fn tiles_in_words(&self) -> String {
        self.tiles.iter().map(ToString::to_string).collect::<Vec<_>>().join("x")
    }

    pub fn style(&self) -> Option<Style> {
        if self.is_costly() { Some(Style::Yellow) } else { (self.lanes > 1).then_some(Style::Green) }
    }
}

impl Report {
    /// One for each of `Grid::HEADS`.
    pub fn cells(&self, row: &Row) -> Vec<String> {
        let or_dash = |text: String| if text.is_empty() { "-".into() } else { text };
        let mut checked: Vec<String> = row.checks.iter().map(|&position| self.outline.word_at(position)).collect();
        checked.sort();
        checked.dedup();
        vec![
            self.files.name_line(row.line()),
            row.function.clone(),
            row.written.name.clone(),
            row.lanes_in_words(""),
            or_dash(row.tiles_in_words()),
            or_dash(if row.on_threads { "yes".into() } else { String::new() }),
            if checked.is_empty() { "0".into() } else { format!("{} ({})", row.checks.len(), checked.join(", ")) },
        ]
    }

    /// What else there is to say of a row, each with its name.
    pub fn details(&self, row: &Row) -> Details {
        let (mut notes, mut details) = (Vec::new(), Vec::new());
        if !row.fused_with.is_empty() {
            let plural = if row.fused_with.len() == 1 { "" } else { "s" };
            notes.push(format!("fused with line{plural} {}", self.name_lines(&row.fused_with)));
        }
        match (&row.across, row.runs_in) {
            (Some((line, name)), _) => {
                notes.push(format!("the lanes are iterations of `{name}`, line {}", self.files.name_line(*line)));
            }
            (None, Some(line)) => notes.push(format!("runs in the loop of line {}", self.files.name_line(line))),
            (None, None) => {}
        }
        match &row.blocker {
            Some(blocker) if blocker.is_harmless() => notes.push(blocker.text.clone()),
            Some(blocker) => details.push(("blocker:", blocker.text.clone())),
            None => {}
        }
        details.extend(row.advice().map(|advice| ("advice:", advice.to_owned())));
        details.extend((!notes.is_empty()).then(|| ("note:", notes.join("; "))));
        details
    }

    /// The advice that concerns too many rows to stand under each.
    pub fn advice_on_threads<'r>(&self, rows: impl Iterator<Item = &'r Row>) -> Option<String> {
        let mut lines: Vec<u32> = rows.filter(|row| row.flags.contains(&PARALLEL)).map(Row::line).collect();
        lines.sort_unstable();
        lines.dedup();
        let plural = if lines.len() == 1 { "" } else { "s" };
        (!lines.is_empty()).then(|| {
            format!("`{PARALLEL}` would put the loop{plural} of line{plural} {} on threads.", self.name_lines(&lines))
        })
    }
}
