//! Times the calculator on a file of queries, with reading, operations and writing apart.
//!
//! `cargo bench --bench presburger [-- FILE]` prints one line for each query: the nanoseconds of the three phases and
//! the answer, between tabs. `compare.py` sets these beside isl's.

use std::error::Error;
use std::io::{BufWriter, Write, stdout};
use std::time::Instant;

use loopc::presburger::{Budget, Query};

fn main() -> Result<(), Box<dyn Error>> {
    let given = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let path = given.as_deref().unwrap_or("benches/presburger/queries.txt");
    let queries = std::fs::read_to_string(path).map_err(|error| format!("cannot read {path}: {error}"))?;
    let mut out = BufWriter::new(stdout().lock());
    for line in queries.lines() {
        let budget = &mut Budget::default();
        let start = Instant::now();
        let query = Query::parse(line, budget)?;
        let read = Instant::now();
        let answer = query.answer(budget)?;
        let answered = Instant::now();
        let text = answer.to_string();
        let [reading, operations, writing] = [read - start, answered - read, answered.elapsed()].map(|t| t.as_nanos());
        writeln!(out, "{reading}\t{operations}\t{writing}\t{text}")?;
    }
    Ok(out.flush()?)
}
