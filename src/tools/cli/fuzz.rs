//! `loopc fuzz`.

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Args;

use super::console::{self, progress_bar};
use super::files::{scratch_folder, write_text};
use super::{Failure, REJECTED};
use crate::config::target::Arch;
use crate::tools::fuzz::{self, Campaign, Finding};

#[derive(Args)]
pub struct Fuzz {
    /// The first seed
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    from: u64,
    /// How many programs to try
    #[arg(long, value_name = "N", default_value_t = 1000)]
    count: u64,
    /// How many to try at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// The share of the programs that also run on aarch64, under qemu
    #[arg(long, value_name = "PERCENT", default_value_t = 0, value_parser = clap::value_parser!(u64).range(..=100))]
    aarch64: u64,
    /// The share of the programs that also run at sizes for real tiles, which takes about a second each
    #[arg(long, value_name = "PERCENT", default_value_t = 0, value_parser = clap::value_parser!(u64).range(..=100))]
    large: u64,
    /// The share of the programs that are also rewritten into an equal one, or nearly so
    #[arg(long, value_name = "PERCENT", default_value_t = 30, value_parser = clap::value_parser!(u64).range(..=100))]
    respell: u64,
    /// Stop after this many faults
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    most_faults: u16,
    /// Write each reduced program into this folder [default: print it]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Only print the program of this seed
    #[arg(long, value_name = "SEED", exclusive = true)]
    show: Option<u64>,
    /// Only print the respelled program of this seed
    #[arg(long, value_name = "SEED", exclusive = true)]
    show_respelled: Option<u64>,
    #[arg(long, value_name = "FOLDER", hide = true)]
    worker: Option<PathBuf>,
}

pub fn run(command: &Fuzz) -> Result<u8, Failure> {
    if let Some(folder) = &command.worker {
        fuzz::serve(folder);
        return Ok(0);
    }
    if let Some(seed) = command.show {
        return console::print(&fuzz::show(seed)).map(|()| 0);
    }
    if let Some(seed) = command.show_respelled {
        let text = fuzz::show_respelled(seed).ok_or_else(|| format!("no spelling fits the program of seed {seed}"))?;
        return console::print(&text).map(|()| 0);
    }
    let emulator = fuzz::emulator(Arch::Aarch64);
    if command.aarch64 > 0 && Arch::HOST != Arch::Aarch64 && Command::new(&emulator).arg("--version").output().is_err()
    {
        return Err(format!("`--aarch64` needs {emulator}, which Debian has in the package qemu-user").into());
    }
    if let Some(folder) = &command.out {
        let made = std::fs::create_dir_all(folder);
        made.map_err(|error| Failure::cannot(&format!("make the folder `{}`", folder.display()), &error))?;
    }
    let scratch = scratch_folder()?;
    let campaign = Campaign {
        seeds: command.from..command.from.saturating_add(command.count),
        jobs: command.jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from),
        aarch64_percent: command.aarch64,
        large_percent: command.large,
        respelled_percent: command.respell,
        most_faults: command.most_faults.into(),
        scratch: scratch.path(),
    };
    let progress = progress_bar(command.count, "{bar:24} {pos}/{len} programs, {eta} to go");
    let tally = fuzz::run(&campaign, |finding| {
        if let Some(Err(failure)) = finding.map(|finding| progress.suspend(|| publish(finding, command))) {
            failure.report();
        }
        progress.inc(1);
    });
    drop(progress);
    let tally = tally.map_err(|error| Failure::cannot("run a worker process", &error))?;
    console::print(&tally.to_string())?;
    Ok(if tally.failed == 0 { 0 } else { REJECTED })
}

fn publish(Finding { seed, summary, test }: &Finding, command: &Fuzz) -> Result<(), Failure> {
    console::print(&format!("seed {seed}: {summary}\n"))?;
    let Some(test) = test else { return Ok(()) };
    match &command.out {
        Some(folder) => write_text(&unused_path(folder, *seed), test),
        None => console::print(&format!("{test}\n")),
    }
}

/// A program from an earlier run may have been edited since, so it stays.
fn unused_path(folder: &Path, seed: u64) -> PathBuf {
    let suffixes = [String::new()].into_iter().chain((2u64..).map(|copy| format!("_{copy}")));
    let mut paths = suffixes.map(|suffix| folder.join(format!("seed_{seed}{suffix}.loop")));
    paths.find(|path| path.symlink_metadata().is_err()).expect("the names never end")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_finding_replaces_no_earlier_one() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["seed_7.loop", "seed_7_2.loop", "seed_7_3.loop"] {
            assert_eq!(super::unused_path(folder.path(), 7), folder.path().join(name));
            std::fs::write(folder.path().join(name), "").unwrap();
        }
    }
}
