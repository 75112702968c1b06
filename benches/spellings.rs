//! Times each spelling of a computation against the best one.
//!
//! `cargo bench --bench spellings [-- FAMILY…]` takes the files of `benches/spellings`, or those that are named. A spelling's
//! lag is its time over that of its family's best, so 1 is ideal.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const RUNS: usize = 7;

fn main() -> Result<(), Box<dyn Error>> {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/spellings");
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    println!("| computation | spellings | best, ms | mean lag | worst |\n|---|---|---|---|---|");
    let mut all = Vec::new();
    for path in paths {
        let name = path.file_stem().ok_or("a file has no name")?.display().to_string();
        if !wanted.is_empty() && !wanted.contains(&name) {
            continue;
        }
        let mut times = measure(&std::fs::read_to_string(&path)?)?;
        times.sort_by(|a, b| a.1.total_cmp(&b.1));
        let lags: Vec<f64> = times.iter().map(|time| time.1 / times[0].1).collect();
        let (count, best, worst) = (times.len(), times[0].1 * 1000.0, &times[times.len() - 1].0);
        println!("| {name} | {count} | {best:.0} | {:.2} | `{worst}`, {:.2} |", mean(&lags), lags[count - 1]);
        all.extend(lags);
    }
    println!("| **all** | {} | | **{:.2}** | |", all.len(), mean(&all));
    Ok(())
}

/// The least seconds of each spelling. They take turns, so that a slow spell of the machine hits all alike.
fn measure(family: &str) -> Result<Vec<(String, f64)>, Box<dyn Error>> {
    let arguments = family.lines().find_map(|line| line.strip_prefix("// bench:")).ok_or("no `// bench:` line")?;
    let (folder, mut times) = (tempfile::tempdir()?, Vec::new());
    for (name, program) in loopc::testing::spellings(family) {
        let source = folder.path().join(&name).with_extension("loop");
        std::fs::write(&source, program)?;
        let mut build = Command::new(env!("CARGO_BIN_EXE_loopc"));
        let built = build.arg("build").arg(&source).arg("-o").arg(folder.path().join(&name)).output()?;
        if !built.status.success() {
            return Err(String::from_utf8_lossy(&built.stderr).into());
        }
        times.push((name, f64::INFINITY));
    }
    let mut expected = None;
    for _ in 0..RUNS {
        for (name, least) in &mut times {
            let start = Instant::now();
            let output = Command::new(folder.path().join(&name)).args(arguments.split_whitespace()).output()?;
            *least = start.elapsed().as_secs_f64().min(*least);
            if !output.status.success() || *expected.get_or_insert_with(|| output.stdout.clone()) != output.stdout {
                return Err(format!("`{name}` fails, or prints something else than the others").into());
            }
        }
    }
    Ok(times)
}

fn mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
