//! `loopc presburger`: the calculator for integer sets and relations.

use std::fmt::Write;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use clap::Args;

use super::{Failure, REJECTED, console};
use crate::presburger::{Budget, Query};

const MAX_LINE_BYTES: usize = 16 << 20;

#[derive(Args)]
#[command(after_help = "\
Write one query on each line, with sets and relations as isl writes them:
  is_empty([n] -> { [i] : exists (k : i = 2k) and 0 < i < n and n <= 2 })
  lexmin(intersect({ [i, j] : 0 <= j < i < 10 }, { [i, j] : i + j = 3 }))

Operations:
  is_empty is_equal is_subset union intersect subtract complement coalesce sample
  inverse domain range params deltas apply compose project_out identity lex_lt
  intersect_domain intersect_range intersect_params subtract_domain subtract_range
  gist gist_domain gist_range gist_params
  wrap unwrap flatten domain_map range_map range_product
  lexmin lexmax lexmin_function lexmax_function function dim_min dim_max bounds")]
pub struct Presburger {
    /// The queries [default: standard input]
    file: Option<PathBuf>,
    /// The work that each query may do
    #[arg(long, value_name = "STEPS", default_value_t = Budget::default().remaining())]
    budget: u64,
}

pub fn run(command: &Presburger) -> Result<u8, Failure> {
    let path = command.file.as_deref().filter(|&path| path != Path::new("-"));
    let name = path.map_or("standard input".into(), |path| format!("`{}`", path.display()));
    let unreadable = |error: io::Error| Failure::cannot(&format!("read {name}"), &error);
    let mut input: BufReader<Box<dyn Read>> = BufReader::new(match path {
        Some(path) => Box::new(File::open(path).map_err(unreadable)?),
        None => Box::new(io::stdin()),
    });
    let (mut line, mut answers, mut status) = (Vec::new(), String::new(), 0);
    for number in 1_u64.. {
        // Whoever asks may wait for these answers before sending more.
        if !input.buffer().contains(&b'\n') {
            console::print(&std::mem::take(&mut answers))?;
        }
        line.clear();
        match input.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line).map_err(unreadable)? {
            0 => break,
            1..=MAX_LINE_BYTES => {}
            _ => return Err(format!("line {number} is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20).into()),
        }
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_start_matches('\u{feff}').trim_end();
        if text.is_empty() || text.trim_start().starts_with('#') {
            continue;
        }
        let budget = &mut Budget::new(command.budget);
        let written = match Query::parse(text, budget).and_then(|query| query.answer(budget)) {
            Ok(answer) => writeln!(answers, "{answer}"),
            Err(error) => {
                status = REJECTED;
                let hint = if budget.remaining() == 0 { "; `--budget` raises it" } else { "" };
                writeln!(answers, "error: line {number}, {error}{hint}")
            }
        };
        written.expect("a string takes any text");
    }
    Ok(status)
}
