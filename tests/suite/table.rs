//! Holds the table of `explain` against each kernel's machine code, as objdump reads it, with the lines of its line table.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use libtest_mimic::Trial;
use serde_json::Value;

use crate::cli::{Folder, printed};
use crate::tools::ROOT;

/// A scalar's mathematical function is computed in one narrow vector.
const MATHEMATICS: [&str; 10] = ["exp", "log", "sin", "cos", "tan", "tanh", "atan2", "pow", "asin", "erf"];

pub fn trials() -> Vec<Trial> {
    let entries =
        |folder: String| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path().display().to_string());
    let mut paths: Vec<String> = entries(format!("{ROOT}/benches/kernels")).flat_map(entries).collect();
    paths.sort();
    paths.push(format!("{ROOT}/examples/particles.loop"));
    // One back end writes the wide vectors, and the other the narrow ones.
    let ways =
        paths.iter().map(|path| (path, "x86-64-v4")).chain(paths.iter().step_by(4).map(|path| (path, "baseline")));
    let trial = |(path, cpu): (&String, &'static str)| {
        let (name, source) = (path.rsplit('/').next().unwrap().to_owned(), std::fs::read_to_string(path).unwrap());
        Trial::test(format!("table::{cpu}::{name}"), move || {
            let (rows, code) = compiled(&source, cpu);
            Ok(judge(&rows, &code).map_err(|fault| format!("{fault}\n{}", Value::from(rows)))?)
        })
    };
    let all = ways.map(trial).chain(trials![a_false_claim_is_caught]);
    all.filter(|_| cfg!(target_arch = "x86_64")).collect()
}

/// The lines with such an instruction in a loop.
#[derive(Default)]
struct Code {
    /// One that computes or moves several lanes.
    vectors: BTreeSet<u64>,
    /// One that no scalar code has a use for, in an innermost loop. An outer loop may add up the lanes of an inner one.
    arithmetic: BTreeSet<u64>,
}

fn compiled(source: &str, cpu: &str) -> (Vec<Value>, Code) {
    let folder = Folder::new().with("k.loop", source);
    let report: Value =
        serde_json::from_str(&printed(folder.loopc(&format!("explain k.loop --json --cpu {cpu}")))).unwrap();
    assert_eq!(folder.loopc(&format!("build k.loop -g --emit obj --cpu {cpu}")).status, 0);
    let listing = printed(folder.shell("objdump -dl --no-show-raw-insn -M intel k.o"));
    let has_mathematics = MATHEMATICS.iter().any(|name| source.contains(&format!("{name}(")));
    let mut code = Code::default();
    listing.split("\n\n").filter(|text| text.contains(" <loop.")).for_each(|text| code.read(text, has_mathematics));
    (report["loops"].as_array().unwrap().clone(), code)
}

impl Code {
    fn read(&mut self, function: &str, has_mathematics: bool) {
        let hex = |text: &str| u64::from_str_radix(text.trim(), 16).ok();
        let (mut line, mut instructions, mut loops) = (0, Vec::new(), Vec::<RangeInclusive<u64>>::new());
        for text in function.lines() {
            if let Some((_, number)) = text.split_once("k.loop:") {
                line = number.split(' ').next().unwrap().parse().unwrap();
            } else if let Some((address, rest)) = text.split_once(":\t") {
                let (address, (name, operands)) = (hex(address).unwrap(), rest.split_once(' ').unwrap_or((rest, "")));
                let target = operands.split(" <").next().and_then(hex).filter(|_| name.starts_with('j'));
                loops.extend(target.filter(|&target| target <= address).map(|target| target..=address));
                instructions.push((address, line, name.trim_start_matches('v'), operands));
            }
        }
        let holds = |outer: &RangeInclusive<u64>, inner: &RangeInclusive<u64>| {
            outer.start() < inner.start() && inner.end() <= outer.end()
        };
        let innermost: Vec<_> = loops.iter().filter(|outer| !loops.iter().any(|inner| holds(outer, inner))).collect();
        instructions.retain(|it| loops.iter().any(|range| range.contains(&it.0)));
        for (address, line, name, operands) in instructions {
            let is_wide = operands.contains("ymm") || operands.contains("zmm");
            let is_float = ["add", "sub", "mul", "div", "sqrt"]
                .iter()
                .any(|op| [format!("{op}ps"), format!("{op}pd")].contains(&name.into()));
            let is_arithmetic =
                is_float || ["padd", "psub", "pmul", "pmadd", "pmin", "pmax"].iter().any(|op| name.starts_with(op));
            if is_wide || is_arithmetic || operands.contains("XMMWORD") || name.starts_with("pcmp") {
                self.vectors.insert(line);
            }
            if is_arithmetic && (is_wide || !has_mathematics) && innermost.iter().any(|range| range.contains(&address))
            {
                self.arithmetic.insert(line);
            }
        }
    }
}

fn judge(rows: &[Value], code: &Code) -> Result<(), String> {
    let number = |object: &Value, key: &str| object[key].as_u64().unwrap();
    let lines = |row: &Value, least_lanes: u64| -> Vec<u64> {
        let generated = row["code"].as_array().unwrap().iter().filter(|it| number(it, "lanes") >= least_lanes);
        generated.map(|it| number(it, "line")).collect()
    };
    let claimed: BTreeSet<u64> = rows.iter().flat_map(|row| lines(row, 2)).collect();
    for row in rows {
        let (line, lanes) = (number(row, "line"), number(row, "lanes"));
        let has_unclaimed = |line: &u64| code.arithmetic.contains(line) && !claimed.contains(line);
        let is_outer = row["cause"] == "outer";
        if lanes > 1 && !lines(row, lanes).iter().any(|line| code.vectors.contains(line)) {
            return Err(format!("line {line} is said to have {lanes} lanes, and has no vector instruction"));
        } else if lanes == 1
            && !is_outer
            && (lines(row, 1).iter().chain([&line]).any(has_unclaimed) || !lines(row, 2).is_empty())
        {
            return Err(format!("line {line} is said to be scalar, and has vector instructions"));
        } else if lanes == 1 && row["blocker"].as_str().is_none_or(str::is_empty) {
            return Err(format!("line {line} is scalar, and has no blocker"));
        }
    }
    if rows.is_empty() && !code.arithmetic.is_empty() { Err("there are vectors, and no rows".into()) } else { Ok(()) }
}

fn a_false_claim_is_caught() {
    let source = "export fn f(y: mut [n]f32, x: [n]f32) {
        for i in 0..n { y[i] += x[i]; }
        for i in 1..n { y[i] = y[i - 1] * x[i] + 1; }
    }";
    let (rows, code) = compiled(&source.replace("for i in 1", "println(n); for i in 1"), "x86-64-v4");
    assert_eq!((judge(&rows, &code), rows.len()), (Ok(()), 2));
    for (row, lanes, fault) in [(0, 1, "said to be scalar"), (1, 16, "said to have 16 lanes")] {
        let mut wrong = rows.clone();
        (wrong[row]["lanes"], wrong[row]["code"][0]["lanes"]) = (lanes.into(), lanes.into());
        assert!(judge(&wrong, &code).unwrap_err().contains(fault));
    }
}
