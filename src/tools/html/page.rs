//! The parts of the page that show the report: the table, the source with its remarks, and the changed nests.

use std::fmt::Write;

use super::source::coloured;
use super::{escaped, folded, pair, with_code};
use crate::base::diagnostic::counted;
use crate::config::remark::Remark;
use crate::tools::report::{Grid, Report, Row, View, Weight};

pub struct Page<'a> {
    pub report: &'a Report,
    pub view: &'a View,
}

fn class_of(row: &Row) -> &'static str {
    match (row.is_costly(), row.lanes > 1) {
        (true, false) => "costly",
        (true, true) => "slow",
        (false, true) => "applied",
        (false, false) => "harmless",
    }
}

impl Page<'_> {
    pub fn link(&self, line: u32) -> String {
        format!(r##"<a href="#line{line}">{}</a>"##, escaped(&self.report.files.name_line(line)))
    }

    pub fn table(&self) -> String {
        let rows = || self.report.shown_rows(self.view);
        if rows().next().is_none() {
            return "<p>There are no loops.</p>".into();
        }
        let heads: String = Grid::HEADS.iter().map(|head| format!("<th>{head}</th>")).collect();
        let mut html = format!(r#"<div class="wide"><table><tr>{heads}<th>why, and what to change</th></tr>"#);
        for row in rows() {
            let cells: String =
                self.report.cells(row)[1..].iter().map(|it| format!("<td>{}</td>", escaped(it))).collect();
            let details = self.report.details(row).into_iter().map(|(name, text)| {
                let name = name.trim_end_matches(':');
                format!(r#"<div class="{name}">{}</div>"#, with_code(&text))
            });
            let (class, link, details) = (class_of(row), self.link(row.line()), details.collect::<String>());
            _ = writeln!(html, r#"<tr class="{class}"><td>{link}</td>{cells}<td>{details}</td></tr>"#);
        }
        html += r#"</table></div><p class="legend"><span class="chip costly">scalar, and likely to be hot</span>
<span class="chip slow">in vectors, but held back</span> <span class="chip applied">in vectors</span>
<span class="chip harmless">harmless, or seldom run</span> <code>loopc profile</code> measures each loop's time.</p>"#;
        html + &self.report.advice_on_threads(rows()).map_or(String::new(), |it| format!("<p>{}</p>", with_code(&it)))
    }

    /// Costly refusals stand under their lines, and a click on a line opens its other remarks.
    pub fn source(&self) -> String {
        let (report, mut html) = (self.report, String::new());
        let mut remarks = report.shown_remarks(self.view).peekable();
        let mut rows = report.shown_rows(self.view).peekable();
        let lines = coloured(report.outline.lines.join("\n").trim_end());
        for (number, text) in (1..).zip(lines) {
            let (file, in_file) = report.files.locate(number);
            file.filter(|_| in_file == 1).into_iter().for_each(|file| _ = write!(html, "<h3>{}</h3>", escaped(file)));
            let mut line = format!(r##"<a href="#line{number}">{in_file}</a><span class="text">{text}</span>"##);
            while let Some(row) = rows.next_if(|row| row.line() <= number) {
                let why = row.blocker.as_ref().map_or(String::new(), |blocker| escaped(&blocker.text));
                _ = write!(
                    line,
                    r#"<span class="chip {}" title="{why}">{}</span>"#,
                    class_of(row),
                    escaped(&row.verdict())
                );
            }
            let here = std::iter::from_fn(|| remarks.next_if(|it| it.lines.first().is_none_or(|&line| line <= number)));
            let mut here: Vec<(Weight, &Remark)> = here.map(|remark| (report.weight(remark), remark)).collect();
            here.sort_by_key(|&(weight, _)| weight);
            let costly = here.partition_point(|&(weight, _)| weight <= Weight::Blocking);
            let [shown, others] = [&here[..costly], &here[costly..]].map(|part| self.remarks(part));
            let count = counted(here.len() - costly, "remark", "remarks");
            _ = match others.is_empty() {
                true => writeln!(html, r#"<div class="line" id="line{number}">{line}</div>{shown}"#),
                false => writeln!(
                    html,
                    r#"<details><summary class="line" id="line{number}">{line}<span class="more">{count}</span></summary>{others}</details>{shown}"#
                ),
            };
        }
        html
    }

    fn remarks(&self, remarks: &[(Weight, &Remark)]) -> String {
        let describe = |&(weight, remark): &(Weight, &Remark)| {
            let (label, details) = self.report.parts(remark);
            let details: String =
                details.iter().map(|(name, text)| format!("<br><i>{name}</i> {}", with_code(text))).collect();
            let class = match weight {
                Weight::Costly | Weight::Blocking => "costly",
                Weight::Applied => "applied",
                Weight::Harmless | Weight::Overcome => "harmless",
                Weight::Detail => "detail",
            };
            format!(
                r#"<div class="remark {class}"><b>{}</b> {}{details}</div>"#,
                escaped(&label),
                with_code(&remark.message)
            )
        };
        remarks.iter().map(describe).collect()
    }

    /// The text of the loops that start on these lines.
    fn nests(&self, starts: &[u32]) -> String {
        let (outline, mut starts, mut text, mut next) = (&self.report.outline, starts.to_vec(), String::new(), 0);
        starts.sort_unstable();
        for written in starts.into_iter().filter_map(|start| outline.loops_starting_on(start).first()) {
            let lines = &outline.lines[*written.lines().start() as usize - 1..*written.lines().end() as usize];
            if written.position().line >= next {
                let indent = &lines[0][..lines[0].len() - lines[0].trim_start().len()];
                lines.iter().for_each(|line| _ = writeln!(text, "{}", line.strip_prefix(indent).unwrap_or(line)));
                next = written.lines().end() + 1;
            }
        }
        text
    }

    pub fn changed_nests(&self) -> String {
        let listed = self.report.shown_remarks(self.view).filter(|remark| !remark.listing.is_empty());
        let nests: Vec<_> = listed.map(|remark| (self.nests(&remark.listed_lines), remark)).collect();
        let describe = |parts: &[(String, &Remark)]| {
            let line = parts[0].1.listed_lines.iter().min().copied().unwrap_or(0);
            let listings: Vec<String> = parts.iter().map(|part| part.1.listing.join("\n")).collect();
            let after = listings.join("\n\n// another part of the result, which may run earlier\n");
            let function = escaped(self.report.outline.function_at(line).map_or("", |(_, name)| name));
            let [before, after] = [&parts[0].0, &after].map(|text| coloured(text).join("\n"));
            folded(&format!("The nest at line {}, in <code>{function}</code>", self.link(line)), &pair(&before, &after))
        };
        let html: String = nests.chunk_by(|a, b| a.0 == b.0).map(describe).collect();
        if html.is_empty() { "<p>The loop optimizer changed no nest.</p>".into() } else { html }
    }
}
