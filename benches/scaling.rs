//! Measures how the time and memory of `loopc build` grow with the program: `cargo bench --bench scaling [-- NAME]`.
//! It fails where ten times the program costs more than 15 times as much.

use std::path::Path;
use std::process::{Command, ExitCode};

#[path = "../tests/suite/shapes.rs"]
mod shapes;

const MOST_GROWTH: f64 = 15.0;

fn main() -> ExitCode {
    let names: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut linear = true;
    println!("{:<20}{:>8}{:>8}{:>10}{:>8}{:>8}{:>8}", "shape", "size", "lines", "CPU s", "growth", "MB", "growth");
    for shape in shapes::SHAPES.iter().filter(|shape| names.is_empty() || names.iter().any(|name| name == shape.name)) {
        let text = (shape.text)(shape.large);
        let (small, large) = (cost(&(shape.text)(shape.large / 10), folder.path()), cost(&text, folder.path()));
        let ([seconds, megabytes], [time, memory]) = (large, [0, 1].map(|k| large[k] / small[k]));
        let (name, size, lines) = (shape.name, shape.large, text.lines().count());
        println!("{name:<20}{size:>8}{lines:>8}{seconds:>10.2}{time:>7.1}x{megabytes:>8.0}{memory:>7.1}x");
        linear &= time.max(memory) <= MOST_GROWTH;
    }
    if linear { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The processor seconds and the peak megabytes of one build, with its linker.
fn cost(text: &str, folder: &Path) -> [f64; 2] {
    std::fs::write(folder.join("shape.loop"), text).expect("the program can be written");
    let build = Command::new(env!("CARGO_BIN_EXE_loopc")).args(["build", "shape.loop"]).current_dir(folder).spawn();
    let (process, mut status) = (build.expect("loopc starts").id(), -1);
    // SAFETY: zeros are a valid `rusage`, and both pointers are to live variables.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(process as i32, &mut status, 0, &mut usage);
        usage
    };
    assert_eq!(status, 0, "the build failed");
    let seconds = [usage.ru_utime, usage.ru_stime].map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6);
    [seconds[0] + seconds[1], usage.ru_maxrss as f64 / 1024.0]
}
