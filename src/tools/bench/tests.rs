use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Output};

use super::measure::agree;
use super::results::{Measurement, Role, Row};
use super::*;
use crate::base::style::Colour;

fn row(name: &str, role: Role, seconds: &[f64]) -> Row {
    Row { name: name.into(), role, compile_seconds: 0.02, seconds: seconds.into() }
}

fn measured(file: &str, slow: &[f64], fast: &[f64]) -> Measurement {
    let rows = vec![row("O0", Role::Baseline, slow), row("O2", Role::Asked, fast)];
    Measurement { file: file.into(), function: None, arguments: vec!["7".into()], rows, tolerance: None }
}

#[test]
fn each_program_is_held_to_its_own_fastest_peer() {
    let programs = [[2.0, 5.0], [50.0, 8.0]].map(|[gcc, clang]| {
        let mut program = measured("a.loop", &[100.0], &[1.0]);
        program.rows.extend([row("gcc", Role::Peer, &[gcc]), row("clang", Role::Peer, &[clang])]);
        program
    });
    let summary = summary(&programs, Colour(false));
    assert!(summary.ends_with("O2 runs 4.00x as fast as the faster of gcc and clang.\n"), "{summary}");
    let chart = chart(&programs);
    assert!([">2.00x<", ">8.00x<", ">4.00x<", "over the faster of"].iter().all(|text| chart.contains(text)), "{chart}");
}

#[test]
fn a_compiler_is_found_under_its_newest_version() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["clang-9", "clang-19", "clang-format-20", "gcc", "gcc-12"] {
        std::fs::write(folder.path().join(name), "").unwrap();
    }
    let found = |name| peer::installed(name, &[folder.path().join("gone"), folder.path().into()]);
    assert_eq!(found("clang"), Some(folder.path().join("clang-19")));
    assert_eq!(found("gcc"), Some(folder.path().join("gcc")));
    assert_eq!(found("tcc"), None);
}

#[test]
fn the_table_has_medians_that_an_outlier_does_not_move() {
    let program = measured("a.loop", &[2.2, 1.8, 2.0, 1.0, 90.0], &[0.5; 5]);
    let expected = "\
a.loop 7 (5 runs, outputs agree)
       compile    median    spread  speed-up
  O0   20.0 ms    2.00 s    ±10.0%     1.00x  ██████
  O2   20.0 ms  500.0 ms     ±0.0%     4.00x  ████████████████████████
";
    assert_eq!(table(&program, Colour(false)), expected);
}

#[test]
fn means_are_geometric_and_names_stay_text() {
    let programs = [measured("<a&b>.loop", &[2.0], &[1.0]), measured("c.loop", &[8.0], &[1.0])];
    assert!(summary(&programs, Colour(false)).contains("4.00x"));
    assert!((json(&programs)["geometric_means"][1]["speedup"].as_f64().unwrap() - 4.0).abs() < 1e-9);
    let chart = chart(&programs);
    assert!(chart.contains(">&lt;a&amp;b&gt;<") && chart.contains(">4.00x<"), "{chart}");
}

#[test]
fn a_difference_in_output_or_status_is_named() {
    let ended = |text: &str, code: i32| Output {
        status: ExitStatus::from_raw(code << 8),
        stdout: text.into(),
        stderr: Vec::new(),
    };
    let against = |other: Output| agree(("O0", &ended("1\n2\n", 0)), ("O2", &other), None);
    assert_eq!(against(ended("1\n2\n", 0)), Ok(()));
    assert_eq!(against(ended("1\n3\n", 0)).unwrap_err(), "the outputs differ on line 2\n  O0: 2\\n\n  O2: 3\\n");
    assert!(against(ended("1\n", 0)).unwrap_err().ends_with("O2: (the end)"));
    assert!(against(ended("1\n2\n", 3)).unwrap_err().starts_with("the runs end differently"));
}
