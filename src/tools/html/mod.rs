//! `loopc explain --html`: one page that needs no script, no network and no other file.

mod graph;
#[cfg(test)]
mod tests;

use std::fmt::Write;

use crate::back::codegen;
use crate::base::style::printable;
use crate::config::options::{Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::driver::pipeline;
use crate::front::source::Source;
use crate::ir::peg::{self, Role};
use crate::ir::tree;
use crate::opt::saturate::{self, Picture};
use crate::tools::report::Report;
use graph::Show;

const STYLE: &str = include_str!("page.css");
const LEGEND: &str = "An arrow leads to an operand, and a dot in a node stands for one. θ(first, next) is a value that \
    a loop changes, and φ(condition, then, else) a choice. A node's cost counts how often its loop is thought to run.";
const VIEWS: [(&str, Show); 3] =
    [("PEG", Show::Input), ("extracted PEG", Show::Chosen), ("E-PEG, with the nearest of the added nodes", Show::All)];
/// Beyond these, a picture is slow to lay out and of no use to the eye.
const MOST_CLASSES: usize = 160;
const MOST_PICTURES: usize = 150;

/// Text that stays text, in an element or in an attribute.
fn escaped(text: &str) -> String {
    let escape = |line: &str| {
        printable(line).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
    };
    text.split('\n').map(escape).collect::<Vec<_>>().join("\n")
}

/// A message, with what it has in backquotes set as code.
fn with_code(message: &str) -> String {
    let part = |(number, part): (usize, &str)| {
        if number % 2 == 1 { format!("<code>{}</code>", escaped(part)) } else { escaped(part) }
    };
    message.split('`').enumerate().map(part).collect()
}

/// The functions as saturation gets them, each with its pictures.
fn pictures(tree: &tree::Program, options: &Options) -> Vec<(peg::Function, Vec<Picture>)> {
    let before = pipeline::stage_names().take_while(|&name| name != "saturate").last();
    let functions = pipeline::optimize(tree, options, before).program.functions.into_iter();
    let with_pictures = |function| {
        let pictures = if options.runs(Pass::Eqsat) { saturate::pictures(&function, options) } else { Vec::new() };
        (function, pictures)
    };
    functions.filter(|function| function.role != Role::Unused).map(with_pictures).collect()
}

/// The E-PEG in which extraction gained the most.
pub fn best_picture(tree: &tree::Program, options: &Options) -> Option<String> {
    let all = pictures(tree, options)
        .into_iter()
        .flat_map(|function| function.1)
        .filter(|picture| picture.classes.len() <= MOST_CLASSES);
    let gain = |picture: &Picture| (picture.costs.map_or(0, |[before, after]| before - after), picture.classes.len());
    all.max_by_key(gain).map(|picture| graph::svg(&picture, Show::All))
}

pub fn page(source: &Source, tree: &tree::Program, options: &Options) -> Result<String, String> {
    let optimized = pipeline::optimize(tree, &Options { lists_loops: true, ..options.clone() }, None);
    let report = Report::new(tree, optimized.remarks);
    let mut page = Page { html: String::new(), tree, report: &report, lines: source.lines() };
    page.source();
    page.loops();
    page.graphs(&pictures(tree, options), options);
    let texts = pair(&peg::build(tree, options).to_string(), &optimized.program.to_string());
    let assembly = escaped(&codegen::assembly(&pipeline::linearize(tree, options), &source.name, options)?);
    let applied = report.remarks().iter().filter(|remark| remark.verdict == Verdict::Applied).count();
    let (name, refused, sections) = (escaped(&source.name), report.remarks().len() - applied, page.html);
    Ok(format!(
        r##"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{name}: loopc explain</title><style>{STYLE}</style></head>
<body><header><h1>{name}</h1><span>{applied} applied, {refused} refused</span><nav><a href="#source">Source</a>
<a href="#loops">Loops</a> <a href="#graphs">Graphs</a> <a href="#assembly">Assembly</a></nav></header>
<main>{sections}
<details><summary>The PEG of every function as text, before and after the optimizer</summary>{texts}</details>
<h2 id="assembly">Assembly</h2><pre>{assembly}</pre></main></body></html>
"##
    ))
}

fn pair(before: &str, after: &str) -> String {
    let halves = [("before", before), ("after", after)];
    let halves = halves.map(|(title, text)| format!("<div><p>{title}</p><pre>{}</pre></div>", escaped(text)));
    format!(r#"<div class="pair">{}</div>"#, halves.concat())
}

struct Page<'a> {
    html: String,
    tree: &'a tree::Program,
    report: &'a Report,
    lines: Vec<String>,
}

impl Page<'_> {
    fn link(&self, line: u32) -> String {
        format!(r##"<a href="#line{line}">line {}</a>"##, escaped(&self.tree.files.name_line(line)))
    }

    fn source(&mut self) {
        self.html += r#"<h2 id="source">Source and remarks</h2>"#;
        let mut remarks = self.report.remarks().iter().peekable();
        for (number, text) in (1..).zip(&self.lines) {
            let ((file, in_file), text) = (self.tree.files.locate(number), escaped(text));
            file.filter(|_| in_file == 1)
                .into_iter()
                .for_each(|file| _ = write!(self.html, "<h3>{}</h3>", escaped(file)));
            let margin = format!(r##"<a href="#line{number}">{in_file}</a>"##);
            _ = writeln!(self.html, r#"<div class="line" id="line{number}">{margin}<span>{text}</span></div>"#);
            while let Some(remark) = remarks.next_if(|remark| remark.lines.first().is_none_or(|&line| line <= number)) {
                let (label, details) = self.report.parts(remark);
                let details: String =
                    details.iter().map(|(name, text)| format!("<br><i>{name}</i> {}", with_code(text))).collect();
                let kind = if remark.verdict == Verdict::Applied { "remark applied" } else { "remark" };
                let (label, message) = (escaped(&label), with_code(&remark.message));
                _ = writeln!(self.html, r#"<div class="{kind}"><b>{label}</b> {message}{details}</div>"#);
            }
        }
    }

    /// The lines of the loops that start on these, as far as braces tell.
    fn nests(&self, starts: &[u32]) -> String {
        let (mut text, mut starts, mut next) = (String::new(), starts.to_vec(), 0);
        starts.sort_unstable();
        for start in starts.into_iter().map(|start| (start as usize).saturating_sub(1)) {
            let (mut depth, lines) = (0, self.lines.get(start..).filter(|_| start >= next).unwrap_or_default());
            let indent = lines.first().map_or("", |line| &line[..line.len() - line.trim_start().len()]);
            for (number, line) in (start..).zip(lines) {
                let code = line.split("//").next().unwrap_or_default();
                (depth, next) =
                    (depth + code.matches('{').count() as i64 - code.matches('}').count() as i64, number + 1);
                _ = writeln!(text, "{}", line.strip_prefix(indent).unwrap_or(line));
                if depth <= 0 && code.contains('}') {
                    break;
                }
            }
        }
        text
    }

    fn loops(&mut self) {
        self.html += r#"<h2 id="loops">Loops before and after</h2>"#;
        let listed: Vec<&Remark> = self.report.remarks().iter().filter(|remark| !remark.listing.is_empty()).collect();
        if listed.is_empty() {
            self.html += "<p>The loop optimizer changed no nest.</p>";
        }
        let nests = listed.iter().map(|remark| (self.nests(&remark.listed_lines), remark)).collect::<Vec<_>>();
        for parts in nests.chunk_by(|a, b| a.0 == b.0) {
            let link = parts[0].1.listed_lines.iter().min().map(|&line| self.link(line)).unwrap_or_default();
            let listings: Vec<String> = parts.iter().map(|part| part.1.listing.join("\n")).collect();
            let after = listings.join("\n\n// another part of the result, which may run earlier\n");
            _ = write!(self.html, "<h3>The nest at {link}</h3>{}", pair(&parts[0].0, &after));
        }
    }

    fn graphs(&mut self, functions: &[(peg::Function, Vec<Picture>)], options: &Options) {
        let note =
            if options.runs(Pass::Eqsat) { LEGEND } else { "Equality saturation is off, so there are no E-PEGs." };
        _ = write!(self.html, r#"<h2 id="graphs">Graphs</h2><p>{note}</p>"#);
        let mut drawn = 0;
        for (function, pictures) in functions.iter().filter(|function| !function.1.is_empty()) {
            _ = write!(self.html, "<h3>fn {}</h3>", escaped(&function.name));
            for picture in pictures {
                let summary = self.summary(picture);
                if picture.classes.len() > MOST_CLASSES || drawn == MOST_PICTURES {
                    _ = write!(self.html, "<p>{summary} It is too much to draw.</p>");
                    continue;
                }
                let open =
                    if picture.costs.is_some() && picture.line.is_some() && pictures.len() <= 4 { " open" } else { "" };
                _ = write!(self.html, r#"<details{open}><summary>{summary}</summary><div class="pair">"#);
                for (title, show) in VIEWS.into_iter().filter(|view| view.1 != Show::Chosen || picture.costs.is_some())
                {
                    let svg = graph::svg(picture, show);
                    _ = write!(self.html, r#"<div><p>{title}</p><div class="figure">{svg}</div></div>"#);
                }
                self.html += "</div></details>\n";
                drawn += 1;
            }
        }
    }

    fn summary(&self, picture: &Picture) -> String {
        let place = picture.line.map_or("Outside the loops".into(), |line| format!("The loop at {}", self.link(line)));
        let outcome = match picture.costs {
            Some([before, after]) => format!("the cost fell from {before} to {after}"),
            None => "nothing cheaper was found".into(),
        };
        let [nodes, classes] = picture.size;
        format!("{place}: in an e-graph of {nodes} nodes and {classes} classes, {outcome}.")
    }
}
