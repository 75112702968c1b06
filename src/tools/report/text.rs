//! The remarks for people: each under the first line that it concerns, with the source around it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Report, first_line, reason};
use crate::base::style::{Colour, Style, printable};
use crate::config::remark::{Remark, Verdict, Witness};
use crate::front::source::Source;

/// A gap of up to this many lines between two that are shown is shown too.
const SHORT_GAP: u32 = 4;
const WIDEST_LINE: usize = 160;

impl Report {
    pub fn text(&self, source: &Source, colour: Colour) -> String {
        let applied = self.remarks.iter().filter(|remark| remark.verdict == Verdict::Applied).count();
        let name = colour.paint(Style::Bold, &printable(&source.name));
        let mut rows = vec![format!("{name}: {applied} applied, {} refused", self.remarks.len() - applied)];

        let lines = source.lines();
        let shown = self.shown_lines();
        let width = shown.last().map_or(0, |last| last.to_string().len());
        let margin = |label: &str| colour.paint(Style::Faint, &format!("{label:>width$} |"));
        let mut remarks = self.remarks.iter().peekable();
        let mut previous = None;
        for number in shown {
            let line = lines.get((number as usize).wrapping_sub(1)).map(|line| shortened(line));
            if previous.is_none_or(|previous| self.function_at(previous) != self.function_at(number)) {
                rows.push(String::new());
            } else if previous != Some(number - 1) {
                rows.push(format!("{} ...", margin("")));
            }
            let (file, line_in_file) = self.files.locate(number);
            if file != previous.and_then(|previous| self.files.locate(previous).0) {
                rows.extend(file.map(|file| colour.paint(Style::Bold, &format!("{}:", printable(file)))));
            }
            previous = Some(number);
            rows.extend(line.iter().map(|line| format!("{} {line}", margin(&line_in_file.to_string()))));
            let indent = line.map_or(0, |line| line.chars().take_while(|&c| c == ' ').count());
            while let Some(remark) = remarks.next_if(|remark| first_line(remark) == number) {
                rows.extend(
                    describe(remark, self, colour).iter().map(|row| format!("{} {:indent$}{row}", margin(""), "")),
                );
            }
        }
        rows.iter().map(|row| format!("{}\n", row.trim_end())).collect()
    }

    /// The lines that remarks name, the first line of their functions, and short gaps between those.
    fn shown_lines(&self) -> BTreeSet<u32> {
        let mut shown: BTreeSet<u32> = self.remarks.iter().map(first_line).collect();
        for &line in self.remarks.iter().flat_map(|remark| &remark.lines) {
            shown.insert(line);
            shown.extend(self.function_at(line).map(|&(start, _)| start));
        }
        let named: Vec<u32> = shown.iter().copied().collect();
        for pair in named.windows(2) {
            if pair[1] - pair[0] <= SHORT_GAP + 1 && self.function_at(pair[0]) == self.function_at(pair[1]) {
                shown.extend(pair[0]..pair[1]);
            }
        }
        shown
    }
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(WIDEST_LINE) {
        Some((end, _)) => printable(&line[..end]) + " ...",
        None => printable(line),
    }
}

impl Report {
    /// What stands before a remark's message, and the named details that follow it.
    pub fn parts(&self, remark: &Remark) -> (String, Vec<(&'static str, String)>) {
        let mut label = remark.pass.name().to_owned();
        if remark.lines.len() > 1 {
            let lines: Vec<String> = remark.lines.iter().map(|&line| self.files.name_line(line)).collect();
            label += &format!(" (lines {})", lines.join(", "));
        }
        label.extend(reason(&remark.verdict).map(|reason| format!(", {reason}")));
        let mut details = Vec::new();
        if let Verdict::Illegal(witness) = &remark.verdict {
            details.push(("witness:", describe_witness(witness)));
        }
        details.extend(remark.advice.clone().map(|advice| ("advice:", advice)));
        (label + ":", details)
    }
}

fn describe(remark: &Remark, report: &Report, colour: Colour) -> Vec<String> {
    let (label, details) = report.parts(remark);
    let (style, sign) = if remark.verdict == Verdict::Applied { (Style::Green, '+') } else { (Style::Yellow, '-') };
    let mut rows = vec![format!("{} {}", colour.paint(style, &format!("{sign} {label}")), remark.message)];
    rows.extend(details.iter().map(|(name, text)| format!("  {} {text}", colour.paint(Style::Cyan, name))));
    rows.extend(remark.listing.iter().map(|line| format!("    {}", colour.paint(Style::Faint, &shortened(line)))));
    rows
}

fn describe_witness(witness: &Witness) -> String {
    let list = |values: &[(Arc<str>, i64)]| {
        values.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
    };
    let (source, sink) = (list(&witness.source), list(&witness.sink));
    let symbols =
        if witness.symbols.is_empty() { String::new() } else { format!(", where {}", list(&witness.symbols)) };
    format!("({source}) must reach `{}` before ({sink}){symbols}", witness.array)
}
