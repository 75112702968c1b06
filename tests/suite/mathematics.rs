//! The accuracy of the mathematical functions. `tests/programs/mathematics` holds their bits still.

use std::process::Command;

use libtest_mimic::Trial;

use crate::tools::{ROOT, Tool, loopc, outcome};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![a_sine_and_a_cosine_of_one_angle_share_their_work];
    trials.extend(Tool::Python.needed_by(trials![every_function_is_within_one_ulp_on_a_sample]));
    trials
}

fn every_function_is_within_one_ulp_on_a_sample() {
    let mut measure = Command::new("python3");
    measure.args(["benches/mathematics/measure.py", "errors", "--samples", "20000", "--loopc"]).current_dir(ROOT);
    let measured = outcome(measure.arg(env!("CARGO_BIN_EXE_loopc")), "");
    assert_eq!((measured.status, measured.errors.as_str()), (0, ""));
    assert!(String::from_utf8_lossy(&measured.output).contains("| `erfc` | 0."));
}

fn a_sine_and_a_cosine_of_one_angle_share_their_work() {
    let products = |value: &str| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("wave.loop");
        std::fs::write(&path, format!("export fn wave(x: f64) -> f64 {{ return {value}; }}")).unwrap();
        let built = outcome(loopc().arg("build").arg(path).args(["--emit", "clif"]), "");
        String::from_utf8_lossy(&built.output).matches("fmul").count()
    };
    assert!(products("sin(x)") > 10);
    assert_eq!(products("sin(x) + cos(x)"), products("sin(x)"));
}
