//! The results as text.

use super::results::{Measurement, Role, geometric_means};
use crate::base::style::{Colour, Style, printable};

const BAR_WIDTH: f64 = 24.0;
/// Below this, starting the process is a large part of a run.
const SHORT_RUN_SECONDS: f64 = 0.01;

pub fn table(program: &Measurement, colour: Colour) -> String {
    let title =
        [std::slice::from_ref(&program.file), program.function.as_slice(), &program.arguments].concat().join(" ");
    let runs = program.rows[0].seconds.len();
    let title = format!("{} ({runs} run{}, outputs agree)", printable(&title), if runs == 1 { "" } else { "s" });
    let cells = program.rows.iter().map(|row| {
        vec![duration(row.compile_seconds), duration(row.median()), format!("±{:.1}%", 100.0 * row.spread())]
    });
    let mut text = layout(&title, &["compile", "median", "spread"], program, cells, &program.speedups(), colour);
    text += &against_peers(std::slice::from_ref(program));
    if let Some(tolerance) = program.tolerance {
        text += &format!("  C uses the C library's mathematics, so numbers may differ by {tolerance}.\n");
    }
    if program.function.is_none() && program.rows.iter().any(|row| row.median() < SHORT_RUN_SECONDS) {
        text += "  Runs under 10 ms are in good part process start-up: larger arguments give truer ratios.\n";
    }
    text
}

pub fn summary(programs: &[Measurement], colour: Colour) -> String {
    let kind = if programs.iter().all(|program| program.function.is_some()) { "functions" } else { "programs" };
    let title = format!("geometric means of {} {kind}", programs.len());
    let compile = geometric_means(programs, |program| program.rows.iter().map(|row| row.compile_seconds).collect());
    let cells = compile.into_iter().map(|seconds| vec![duration(seconds)]);
    layout(&title, &["compile"], &programs[0], cells, &geometric_means(programs, Measurement::speedups), colour)
        + &against_peers(programs)
}

/// Empty without a C compiler.
fn against_peers(programs: &[Measurement]) -> String {
    let (Some(peers), rows) = (programs[0].peers_in_words(), &programs[0].rows) else { return String::new() };
    let means = geometric_means(programs, Measurement::speedups_over_peers);
    let asked = rows.iter().zip(means).filter(|(row, _)| row.role == Role::Asked);
    asked.map(|(row, mean)| format!("  {} runs {mean:.2}x as fast as {}.\n", row.name, printable(&peers))).collect()
}

/// One line for each row of `program`: its name, its cells, its speed-up and a bar.
fn layout(
    title: &str,
    columns: &[&str],
    program: &Measurement,
    cells: impl Iterator<Item = Vec<String>>,
    speedups: &[f64],
    colour: Colour,
) -> String {
    let width = program.rows.iter().map(|row| row.name.len()).max().unwrap_or(0);
    let best = speedups.iter().copied().fold(0.0, f64::max);
    let heads: String = columns.iter().chain(&["speed-up"]).map(|head| format!("{head:>10}")).collect();
    let heads = colour.paint(Style::Faint, &format!("  {:width$}{heads}", ""));
    let mut text = format!("{}\n{heads}\n", colour.paint(Style::Bold, title));
    for ((row, cells), &speedup) in program.rows.iter().zip(cells).zip(speedups) {
        let cells: String = cells.iter().map(|cell| format!("{cell:>10}")).collect();
        let bar = colour.paint(if speedup == best { Style::Green } else { Style::Cyan }, &bar(speedup / best));
        text += &format!("  {:width$}{cells}{speedup:>9.2}x  {bar}\n", row.name);
    }
    text
}

fn bar(share: f64) -> String {
    let eighths = ((share * BAR_WIDTH * 8.0).round() as usize).max(1);
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

fn duration(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.2} s"),
        0.01.. => format!("{:.1} ms", seconds * 1e3),
        1e-4.. => format!("{:.2} ms", seconds * 1e3),
        1e-6.. => format!("{:.2} µs", seconds * 1e6),
        _ => format!("{:.1} ns", seconds * 1e9),
    }
}
