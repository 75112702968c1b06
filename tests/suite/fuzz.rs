//! A quick, fixed set of the fuzzer's seeds.

use libtest_mimic::Trial;

use crate::tools::{Tool, loopc, outcome};

const BATCHES: u64 = 4;
const BATCH: u64 = 150;

pub fn trials() -> Vec<Trial> {
    let batch = |k| Trial::test(format!("fuzz::seeds_from_{}", k * BATCH), move || campaign(k * BATCH, BATCH, 0));
    let aarch64 = Trial::test("fuzz::seeds_on_aarch64", || campaign(BATCHES * BATCH, 30, 100));
    (0..BATCHES)
        .map(batch)
        .chain(Tool::Aarch64.needed_by(vec![aarch64]))
        .chain(trials![a_store_just_past_an_array_is_noticed])
        .collect()
}

fn a_store_just_past_an_array_is_noticed() {
    let program = "fn main(n: i64, k: i64) { var a: [n]u8; a[k] = 1; println(a); }";
    for (flag, signal) in [("--check-stages", libc::SIGABRT), ("--probes", libc::SIGSEGV)] {
        for (index, status) in [("2", 0), ("3", 128 + signal)] {
            let words = ["run", "-O0", "--unchecked", flag, "/dev/stdin", "3", index];
            assert_eq!(outcome(loopc().args(words).current_dir(std::env::temp_dir()), program).status, status);
        }
    }
}

fn campaign(from: u64, count: u64, aarch64_percent: u64) -> Result<(), libtest_mimic::Failed> {
    let words = format!("fuzz --from {from} --count {count} --aarch64 {aarch64_percent} --jobs 1 --most-faults 1");
    let done = outcome(loopc().args(words.split(' ')), "");
    let report = String::from_utf8_lossy(&done.output);
    if done.status != 0 || !report.contains("same plan") || !report.contains(&format!("\n{count} programs agree")) {
        return Err(format!("loopc {words}\n{report}{}", done.errors).into());
    }
    Ok(())
}
