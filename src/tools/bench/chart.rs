//! The speed-ups as an SVG bar chart: a group of bars for each program, and one for the geometric means.

use std::path::Path;

use super::results::{Measurement, Role, geometric_means};
use crate::base::style::printable;

const WIDTH: f64 = 820.0;
/// Where the bars begin, and how long the longest is.
const LEFT: f64 = 170.0;
const LONGEST_BAR: f64 = 590.0;
const BAR_PITCH: f64 = 12.0;
const GROUP_GAP: f64 = 9.0;
const LEGEND_PITCH: f64 = 18.0;
const LEGEND_COLUMNS: usize = 3;
const COLOURS: [&str; 8] = ["#0b6fc2", "#e69f00", "#a8adb5", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#5d4a9c"];

/// The dashed line at 1x stands for the first row, or where C compilers take part for the fastest of those. What it
/// stands for has no bar.
pub fn chart(programs: &[Measurement]) -> String {
    let all_rows = &programs[0].rows;
    let peers = programs[0].peers_in_words();
    let has_bar =
        |&k: &usize| if peers.is_some() { matches!(all_rows[k].role, Role::Asked | Role::Variant) } else { k > 0 };
    let shown: Vec<usize> = (0..all_rows.len()).filter(has_bar).collect();
    let figures = |program: &Measurement| -> Vec<f64> {
        let speedups = if peers.is_some() { program.speedups_over_peers() } else { program.speedups() };
        shown.iter().map(|&k| speedups[k]).collect()
    };
    let mut groups: Vec<_> = programs
        .iter()
        .map(|program| (short_name(program.function.as_ref().unwrap_or(&program.file)), figures(program)))
        .collect();
    if programs.len() > 1 {
        groups.push(("geometric mean".to_owned(), geometric_means(programs, figures)));
    }
    let scale = LONGEST_BAR / groups.iter().flat_map(|(_, speedups)| speedups).copied().fold(1.0, f64::max);
    let rows: Vec<_> = shown.iter().map(|&k| &all_rows[k]).collect();

    let title = format!("Speed-up over {}", peers.as_ref().unwrap_or(&all_rows[0].name));
    let mut body = text(12.0, 24.0, r#"font-size="15" font-weight="bold""#, &title);
    for (k, row) in rows.iter().enumerate() {
        let (x, y) = (LEFT + 200.0 * (k % LEGEND_COLUMNS) as f64, 36.0 + LEGEND_PITCH * (k / LEGEND_COLUMNS) as f64);
        body += &(bar(x, y, 10.0, k) + &text(x + 15.0, y + 9.0, "", &row.name));
    }
    let top = 46.0 + LEGEND_PITCH * rows.len().div_ceil(LEGEND_COLUMNS) as f64;
    let mut y = top;
    for (group, (name, speedups)) in groups.iter().enumerate() {
        let weight = if group == programs.len() { "bold" } else { "normal" };
        let middle = y + BAR_PITCH * rows.len() as f64 / 2.0 + 3.0;
        body += &text(LEFT - 8.0, middle, &format!(r#"text-anchor="end" font-weight="{weight}""#), name);
        for (k, speedup) in speedups.iter().enumerate() {
            body += &bar(LEFT, y, speedup * scale, k);
            let label = LEFT + speedup.max(1.0) * scale + 4.0;
            body += &text(label, y + 9.0, r#"font-size="10""#, &format!("{speedup:.2}x"));
            y += BAR_PITCH;
        }
        y += GROUP_GAP;
    }
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"
 font-family="sans-serif" font-size="12" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/>
{body}<path d="M{one:.1} {top}V{y}" stroke="#1f2328" stroke-dasharray="3 3"/>
</svg>
"##,
        height = y + 8.0,
        one = LEFT + scale,
    )
}

fn short_name(file: &str) -> String {
    format!("{:.24}", Path::new(file).file_stem().unwrap_or_default().to_string_lossy())
}

fn bar(x: f64, y: f64, length: f64, row: usize) -> String {
    let fill = COLOURS[row % COLOURS.len()];
    format!("<rect x=\"{x}\" y=\"{y}\" width=\"{length:.1}\" height=\"10\" fill=\"{fill}\"/>\n")
}

fn text(x: f64, y: f64, attributes: &str, content: &str) -> String {
    let content = printable(content).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<text x=\"{x:.1}\" y=\"{y}\" {attributes}>{content}</text>\n")
}
