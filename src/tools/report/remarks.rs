//! The order of the remarks, how much each matters, and their wording.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Report, Row};
use crate::config::options::Pass;
use crate::config::remark::{Remark, Verdict, Witness};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// A refusal that is likely to cost time.
    Costly,
    /// One such that the table tells of.
    Blocking,
    /// A refusal that the same pass then got around.
    Overcome,
    Applied,
    /// A refusal in code that seldom runs, or of what would not have paid.
    Harmless,
    /// The work of saturation's own axioms.
    Detail,
}

/// Each inlined copy of a function repeats the remarks on its loops.
pub fn sorted(mut remarks: Vec<Remark>) -> Vec<Remark> {
    let mut seen = FxHashSet::default();
    remarks.retain(|r| seen.insert((r.pass, r.lines.clone(), reason(&r.verdict), r.message.clone())));
    remarks.sort_by_key(|remark| (first_line(remark), remark.pass));
    remarks
}

/// Zero for a remark on the whole program.
pub fn first_line(remark: &Remark) -> u32 {
    remark.lines.first().copied().unwrap_or(0)
}

pub fn reason(verdict: &Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Applied => None,
        Verdict::Illegal(_) => Some("illegal"),
        Verdict::Unprofitable => Some("unprofitable"),
        Verdict::Unsupported => Some("unsupported"),
        Verdict::Budget => Some("budget"),
    }
}

impl Report {
    pub fn weight(&self, remark: &Remark) -> Weight {
        let is_applied = remark.verdict == Verdict::Applied;
        let is_hot = |&line: &u32| self.rows_under(line).any(|row| row.written.is_hot());
        let rows = || remark.lines.iter().flat_map(|&line| self.rows_under(line));
        let blocks = |wanted: fn(&Row) -> bool| rows().any(|row| row.is_costly() && wanted(row));
        let matters = match (remark.pass, &remark.verdict) {
            // Whoever writes an axiom wants to know what came of it.
            (Pass::Eqsat, _) if remark.message.contains("axiom") => true,
            (Pass::Eqsat, _) if remark.advice.is_none() => return Weight::Detail,
            _ if is_applied => true,
            _ if self.is_overcome(remark) => return Weight::Overcome,
            (Pass::Simd, Verdict::Illegal(_)) => blocks(|row| row.lanes == 1),
            (Pass::Simd, _) if blocks(|row| row.lanes == 1) => return Weight::Blocking,
            (Pass::Inline, _) if blocks(|row| row.cause() == Some("call")) => return Weight::Blocking,
            (Pass::CheckRemoval, _) if blocks(|row| row.flags.contains(&"--unchecked")) => return Weight::Blocking,
            (Pass::Simd | Pass::Inline, _) | (Pass::CheckRemoval | Pass::Fusion, Verdict::Unsupported) => false,
            (_, Verdict::Unprofitable) => false,
            // The order of a nest matters where a loop walks memory badly.
            (Pass::Interchange, Verdict::Unsupported) => blocks(|row| row.cause() == Some("stride")),
            _ => remark.lines.iter().all(is_hot),
        };
        match (is_applied, matters) {
            (true, _) => Weight::Applied,
            (false, true) => Weight::Costly,
            (false, false) => Weight::Harmless,
        }
    }

    fn is_overcome(&self, refusal: &Remark) -> bool {
        let line = first_line(refusal);
        let from = &self.remarks[self.remarks.partition_point(|other| first_line(other) < line)..];
        let mut near = from.iter().take_while(|other| first_line(other) == line);
        refusal.pass == Pass::Fusion
            && near.any(|it| it.verdict == Verdict::Applied && it.pass == refusal.pass && it.lines == refusal.lines)
    }

    /// The rows of the loops at a line, and of those inside them.
    fn rows_under(&self, line: u32) -> impl Iterator<Item = &Row> {
        let inside = self.outline.loops_at(line).iter().take(1).flat_map(|outer| self.outline.nest(outer));
        let found = inside.map(|it| self.rows.binary_search_by_key(&it.position(), |row| row.written.position()));
        found.flatten().map(|at| &self.rows[at])
    }

    /// What stands before a remark's message, and the named details that follow it.
    pub fn parts(&self, remark: &Remark) -> (String, Vec<(&'static str, String)>) {
        let mut label = remark.pass.name().to_owned();
        if remark.lines.len() > 1 {
            label += &format!(" (lines {})", self.name_lines(&remark.lines));
        }
        label.extend(reason(&remark.verdict).map(|reason| format!(", {reason}")));
        let mut details = Vec::new();
        if let Verdict::Illegal(witness) = &remark.verdict {
            details.push(("witness:", self.describe_witness(witness)));
        }
        details.extend(remark.advice.clone().map(|advice| ("advice:", advice)));
        (label + ":", details)
    }

    pub fn name_lines(&self, lines: &[u32]) -> String {
        lines.iter().map(|&line| self.files.name_line(line)).collect::<Vec<_>>().join(", ")
    }

    fn describe_witness(&self, witness: &Witness) -> String {
        let list = |values: &[(Arc<str>, i64)]| {
            values.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
        };
        let iteration = |counters, line: Option<u32>| match line {
            Some(line) => format!("({}) of the loop at line {}", list(counters), self.files.name_line(line)),
            None => "a statement outside the loops".into(),
        };
        let (source, sink) = (iteration(&witness.source, witness.lines[0]), iteration(&witness.sink, witness.lines[1]));
        let symbols =
            if witness.symbols.is_empty() { String::new() } else { format!(", where {}", list(&witness.symbols)) };
        format!("{source} must reach `{}` before {sink}{symbols}", witness.array)
    }
}
