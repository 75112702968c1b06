//! `loopc explain --html`: one page that needs no script, no network and no other file.

mod graph;
mod page;
mod source;
#[cfg(test)]
mod tests;

use crate::back::codegen;
use crate::base::diagnostic::counted;
use crate::base::style::printable;
use crate::config::options::{Options, Pass};
use crate::driver::pipeline;
use crate::ir::peg::{self, Role};
use crate::ir::tree;
use crate::opt::saturate::{self, Picture};
use crate::tools::report::{Report, View};
use graph::Show;
use page::Page;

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

pub fn page(report: &Report, view: &View, tree: &tree::Program, options: &Options) -> Result<String, String> {
    let page = Page { report, view };
    let (table, source, nests) = (page.table(), page.source(), page.changed_nests());
    let graphs = graphs(&page, &pictures(tree, options), options);
    let [before, after] = [Some("build"), None].map(|last| pipeline::optimize(tree, options, last).program.to_string());
    let texts = folded("The PEG as text, before and after the optimizer", &pair(&escaped(&before), &escaped(&after)));
    let assembly = escaped(&codegen::assembly(&report.compiled.program, &report.name, options)?);
    let assembly = folded("The assembly", &format!("<pre>{assembly}</pre>"));
    let (name, summary) = (escaped(&report.name), report.summary(view));
    Ok(format!(
        r##"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{name}: loopc explain</title><style>{STYLE}</style></head>
<body><header><h1>{name}</h1><span>{summary}</span><nav><a href="#table">Loops</a> <a href="#source">Source</a>
<a href="#nests">Before and after</a> <a href="#graphs">Graphs</a> <a href="#code">Code</a></nav></header>
<main><h2 id="table">Innermost loops</h2>{table}
<h2 id="source">Source</h2><p>Refusals that are likely to cost time are shown. A click on a line opens its other remarks.</p>
{source}
<h2 id="nests">Loops before and after</h2>{nests}
<h2 id="graphs">Graphs</h2><div class="graphs">{graphs}</div>
<h2 id="code">Code</h2>{texts}{assembly}</main></body></html>
"##
    ))
}

fn folded(summary: &str, inside: &str) -> String {
    format!("<details><summary>{summary}</summary>{inside}</details>\n")
}

/// Both are HTML.
fn pair(before: &str, after: &str) -> String {
    let halves = [("before", before), ("after", after)];
    let halves = halves.map(|(title, html)| format!("<div><p>{title}</p><pre>{html}</pre></div>"));
    format!(r#"<div class="pair">{}</div>"#, halves.concat())
}

fn graphs(page: &Page, functions: &[(peg::Function, Vec<Picture>)], options: &Options) -> String {
    let note = if options.runs(Pass::Eqsat) { LEGEND } else { "Equality saturation is off, so there are no E-PEGs." };
    let (mut html, mut drawn) = (format!("<p>{note}</p>"), 0);
    for (function, pictures) in functions {
        let (mut inside, mut count) = (String::new(), 0);
        let is_shown = |it: &&Picture| page.report.shows(page.view, it.line.unwrap_or(function.position.line));
        for picture in pictures.iter().filter(is_shown) {
            let summary = summary(page, picture);
            count += 1;
            if picture.classes.len() > MOST_CLASSES || drawn == MOST_PICTURES {
                inside += &format!("<p>{summary} It is too much to draw.</p>");
                continue;
            }
            let views = VIEWS.into_iter().filter(|view| view.1 != Show::Chosen || picture.costs.is_some());
            let figures = views.map(|(title, show)| {
                format!(r#"<div><p>{title}</p><div class="figure">{}</div></div>"#, graph::svg(picture, show))
            });
            inside += &folded(&summary, &format!(r#"<div class="pair">{}</div>"#, figures.collect::<String>()));
            drawn += 1;
        }
        if count > 0 {
            let title = format!("<code>{}</code>: {}", escaped(&function.name), counted(count, "e-graph", "e-graphs"));
            html += &folded(&title, &inside);
        }
    }
    html
}

fn summary(page: &Page, picture: &Picture) -> String {
    let place = picture.line.map_or("Outside the loops".into(), |line| format!("The loop at line {}", page.link(line)));
    let outcome = match picture.costs {
        Some([before, after]) => format!("the cost fell from {before} to {after}"),
        None => "nothing cheaper was found".into(),
    };
    let [nodes, classes] = picture.size;
    format!("{place}: in an e-graph of {nodes} nodes and {classes} classes, {outcome}.")
}
