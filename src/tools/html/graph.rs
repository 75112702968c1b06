//! Draws an e-graph as SVG. A class is a row of nodes joined by dashes, and an operand is an arrow to a class.

use std::fmt::Write;

use rust_sugiyama::configure::Config;

use super::escaped;
use crate::opt::saturate::{Class, Node, Picture};

const STYLE: &str = include_str!("graph.css");
const TIP: &str = r#"<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7"
markerUnits="userSpaceOnUse" orient="auto"><path class="tip" d="M0 0L8 4L0 8z"/></marker>"#;
const NODE_HEIGHT: f64 = 26.0;
/// Room for a caption above, and for an axiom below.
const ROW_HEIGHT: f64 = 84.0;
const DASH: f64 = 28.0;
const MARGIN: f64 = 24.0;
const LEGEND_WIDTH: f64 = 560.0;
const LONGEST_TEXT: usize = 28;

#[derive(Clone, Copy, PartialEq)]
pub enum Show {
    Input,
    All,
    Chosen,
}

/// A class as it is drawn.
struct Row<'a> {
    class: &'a Class,
    /// Each node with the offset of its middle from the row's, and its width.
    nodes: Vec<(&'a Node, f64, f64)>,
    width: f64,
    x: f64,
    y: f64,
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(LONGEST_TEXT).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

fn text_width(text: &str, per_character: f64) -> f64 {
    per_character * shortened(text).chars().count() as f64
}

impl<'a> Row<'a> {
    fn new(class: &'a Class, show: Show) -> Row<'a> {
        let is_shown =
            |node: &&Node| show == Show::All || if show == Show::Input { node.is_input } else { node.is_chosen };
        let (mut nodes, mut end) = (Vec::new(), -DASH);
        for node in class.nodes.iter().filter(is_shown) {
            let axiom =
                node.axioms.first().filter(|_| show == Show::All).map_or(0.0, |name| text_width(name, 6.0) - 14.0);
            let width = (text_width(&node.label, 7.9) + 16.0).max(axiom);
            nodes.push((node, end + DASH + width / 2.0, width));
            end += DASH + width;
        }
        nodes.iter_mut().for_each(|node| node.1 -= end / 2.0);
        Row { class, nodes, width: end.max(text_width(&class.caption, 6.5)), x: 0.0, y: 0.0 }
    }

    fn operands(&self) -> impl Iterator<Item = (usize, bool)> {
        self.nodes.iter().flat_map(|node| node.0.operands.iter().copied())
    }

    /// Where an arrow from `user` ends: at the node that serves it, or else at the first.
    fn port(&self, user: &Node) -> Option<(f64, f64)> {
        let serves = |node: &&(&Node, f64, f64)| if user.is_chosen { node.0.is_chosen } else { node.0.is_input };
        self.nodes.iter().find(serves).or(self.nodes.first()).map(|node| (self.x + node.1, node.2))
    }
}

/// The edges of a depth-first search that close no cycle. A θ's next value is put above the θ where it can be.
fn forward_edges(rows: &[Row]) -> Vec<(usize, usize)> {
    fn visit(rows: &[Row], row: usize, open: &mut [Option<bool>], edges: &mut Vec<(usize, usize)>) {
        open[row] = Some(true);
        for (operand, _) in
            rows[row].operands().filter(|&(operand, is_next)| !is_next && !rows[operand].nodes.is_empty())
        {
            if open[operand].is_none() {
                visit(rows, operand, open, edges);
            }
            edges.extend((open[operand] == Some(false)).then_some((row, operand)));
        }
        open[row] = Some(false);
    }
    let (mut open, mut edges) = (vec![None; rows.len()], Vec::new());
    for row in (0..rows.len()).rev() {
        if open[row].is_none() {
            visit(rows, row, &mut open, &mut edges);
        }
    }
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// Places the rows, with unconnected parts side by side, and gives the size of the whole.
fn lay_out(rows: &mut [Row]) -> (f64, f64) {
    // The layout numbers its vertices without gaps.
    let drawn: Vec<usize> = (0..rows.len()).filter(|&row| !rows[row].nodes.is_empty()).collect();
    let vertex = |row: usize| drawn.partition_point(|&other| other < row) as u32;
    let vertices: Vec<_> = drawn.iter().map(|&row| (vertex(row), (rows[row].width, 1.0))).collect();
    let edges: Vec<_> = forward_edges(rows).into_iter().map(|(from, to)| (vertex(from), vertex(to))).collect();
    let config = Config { vertex_spacing: DASH, dummy_size: 4.0, ..Config::default() };
    let placed =
        |(part, ..): (Vec<(usize, _)>, f64, f64)| part.into_iter().map(|(vertex, at)| (drawn[vertex], at)).collect();
    let mut parts: Vec<Vec<_>> =
        rust_sugiyama::from_vertices_and_edges(&vertices, &edges, &config).into_iter().map(placed).collect();
    parts.sort_by_key(|part| part.iter().map(|vertex| vertex.0).min());
    let (mut right, mut bottom) = (MARGIN, 0.0f64);
    for part in parts {
        let mut levels: Vec<f64> = part.iter().map(|(_, (_, y))| *y).collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        let left =
            part.iter().map(|&(row, (x, _))| x - rows[row].width / 2.0).fold(f64::MAX, f64::min) - right - DASH / 2.0;
        for (row, (x, y)) in part {
            let row = &mut rows[row];
            (row.x, row.y) = (x - left, MARGIN + 20.0 + ROW_HEIGHT * levels.partition_point(|&level| level < y) as f64);
            (right, bottom) = (right.max(row.x + row.width / 2.0 + DASH / 2.0), bottom.max(row.y));
        }
    }
    (right + 2.0 * MARGIN, bottom + 2.0 * MARGIN + 12.0)
}

fn kind(node: &Node, show: Show) -> String {
    let names = [("input", node.is_input), ("chosen", node.is_chosen && show != Show::Input)];
    names.iter().filter(|name| name.1).map(|name| name.0).collect::<Vec<_>>().join(" ")
}

/// From below a node to the top of one further down, or else around to the side of it.
fn curve((x, y): (f64, f64), (port, width): (f64, f64), level: f64) -> String {
    if level > y {
        let (end, top) = (port + (x - port).clamp(-width, width) / 3.0, level - NODE_HEIGHT / 2.0);
        // A long, steep arrow bows out, or it would run through the nodes between.
        let bow = if top - y > ROW_HEIGHT && (end - x).abs() < 60.0 { ((top - y) / 3.0).min(130.0) } else { 0.0 };
        let (out, back) = (x - bow, end - bow);
        return format!("M{x:.0} {y:.0}C{out:.0} {:.0} {back:.0} {:.0} {end:.0} {top:.0}", y + 40.0, top - 36.0);
    }
    let side = port + width / 2.0;
    let turn = x.max(side) + 36.0 + (y - level) / 12.0;
    format!("M{x:.0} {y:.0}C{turn:.0} {:.0} {turn:.0} {:.0} {side:.0} {:.0}", y + 44.0, level + 8.0, level + 4.0)
}

fn draw_edges(svg: &mut String, rows: &[Row], show: Show) {
    for row in rows {
        for pair in row.nodes.windows(2) {
            let (from, to) = (row.x + pair[0].1 + pair[0].2 / 2.0, row.x + pair[1].1 - pair[1].2 / 2.0);
            _ = write!(svg, r#"<path class="equal" d="M{from:.0} {:.0}H{to:.0}"/>"#, row.y);
        }
        for &(node, offset, width) in &row.nodes {
            for (place, &(operand, is_next)) in node.operands.iter().enumerate() {
                let Some(port) = rows[operand].port(node) else { continue };
                let share = (place as f64 + 0.5) / node.operands.len() as f64 - 0.5;
                let path =
                    curve((row.x + offset + share * width * 0.7, row.y + NODE_HEIGHT / 2.0), port, rows[operand].y);
                let next = if is_next { " next" } else { "" };
                _ = write!(svg, r#"<path class="edge {}{next}" d="{path}" marker-end="url(#tip)"/>"#, kind(node, show));
            }
        }
    }
}

fn draw_box(svg: &mut String, kind: &str, (x, y): (f64, f64), width: f64, label: &str) {
    let (left, top) = (x - width / 2.0, y - NODE_HEIGHT / 2.0);
    _ = write!(svg, r#"<rect class="{kind}" x="{left:.0}" y="{top:.0}" width="{width:.0}" height="{NODE_HEIGHT}"/>"#);
    draw_text(svg, "label", (x, y + 4.5), label);
}

fn draw_text(svg: &mut String, kind: &str, (x, y): (f64, f64), text: &str) {
    if !text.is_empty() {
        _ = write!(svg, r#"<text class="{kind}" x="{x:.0}" y="{y:.0}">{}</text>"#, escaped(&shortened(text)));
    }
}

fn draw_nodes(svg: &mut String, row: &Row, show: Show) {
    for &(node, offset, width) in &row.nodes {
        let (x, axioms) = (row.x + offset, node.axioms.join(", "));
        let origin = if axioms.is_empty() { String::new() } else { format!(", by {axioms}") };
        _ = write!(svg, "<g><title>{}</title>", escaped(&format!("{}{origin}", node.label)));
        draw_box(svg, &kind(node, show), (x, row.y), width, &node.label);
        draw_text(
            svg,
            "cost",
            (x + width / 2.0 + 2.0, row.y - 7.0),
            &node.cost.map(|cost| cost.to_string()).unwrap_or_default(),
        );
        draw_text(
            svg,
            "axiom",
            (x, row.y + 25.0),
            node.axioms.first().filter(|_| show == Show::All).map_or("", |name| name),
        );
        *svg += "</g>\n";
    }
    if let Some(&(_, offset, width)) = row.nodes.first() {
        draw_text(svg, "caption", (row.x + offset - width / 2.0, row.y - 18.0), &row.class.caption);
    }
}

fn draw_legend(svg: &mut String, y: f64) {
    for (number, (kind, label)) in [("input", "input"), ("", "added"), ("chosen", "chosen")].into_iter().enumerate() {
        draw_box(svg, kind, (MARGIN + 36.0 + 84.0 * number as f64, y), 72.0, label);
    }
    for (x, kind, label) in [(286.0, "equal", "equal"), (370.0, "edge next", "next value")] {
        _ = write!(svg, r#"<path class="{kind}" d="M{x} {y:.0}h28"/>"#);
        draw_text(svg, "caption", (x + 33.0, y + 4.0), label);
    }
    draw_text(svg, "cost", (486.0, y + 4.0), "number: cost");
}

pub fn svg(picture: &Picture, show: Show) -> String {
    let mut rows: Vec<Row> = picture.classes.iter().map(|class| Row::new(class, show)).collect();
    let (mut width, mut height) = lay_out(&mut rows);
    let mut body = format!(r#"<style>{STYLE}</style>{TIP}<rect class="paper" width="100%" height="100%"/>"#);
    draw_edges(&mut body, &rows, show);
    rows.iter().for_each(|row| draw_nodes(&mut body, row, show));
    if show == Show::All {
        draw_legend(&mut body, height + 4.0);
        (width, height) = (width.max(LEGEND_WIDTH + MARGIN), height + 32.0);
    }
    let size = format!(r#"width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}""#);
    format!("<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"graph\" role=\"img\" {size}>{body}</svg>\n")
}
