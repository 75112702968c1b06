//! `loopc explain`: the optimizer's remarks, as text beside the source or as JSON.
//!
//! The passes record each decision as they make it. This module only orders and lays out those records; it knows
//! nothing of how a decision is made.

mod json;
#[cfg(test)]
mod tests;
mod text;

use rustc_hash::FxHashSet;

use crate::base::semantics::FileMap;
use crate::config::remark::{Remark, Verdict};
use crate::ir::tree;

pub struct Report {
    /// Each function's first line and name, in the order of the source.
    functions: Vec<(u32, String)>,
    /// By first line, then by pass, then in the order in which they were made.
    remarks: Vec<Remark>,
    files: FileMap,
}

impl Report {
    pub fn new(program: &tree::Program, mut remarks: Vec<Remark>) -> Report {
        let mut functions: Vec<_> = program.functions.values().map(|f| (f.position.line, f.name.to_string())).collect();
        functions.sort_by_key(|&(line, _)| line);
        // Each inlined copy of a function repeats the remarks on its loops.
        let mut seen = FxHashSet::default();
        remarks.retain(|r| seen.insert((r.pass, r.lines.clone(), reason(&r.verdict), r.message.clone())));
        remarks.sort_by_key(|remark| (first_line(remark), remark.pass));
        Report { functions, remarks, files: program.files.clone() }
    }

    pub fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    /// The first line and the name of the function in which `line` stands.
    pub fn function_at(&self, line: u32) -> Option<&(u32, String)> {
        self.functions[..self.functions.partition_point(|&(start, _)| start <= line)].last()
    }
}

/// Zero for a remark on the whole program.
fn first_line(remark: &Remark) -> u32 {
    remark.lines.first().copied().unwrap_or(0)
}

fn reason(verdict: &Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Applied => None,
        Verdict::Illegal(_) => Some("illegal"),
        Verdict::Unprofitable => Some("unprofitable"),
        Verdict::Unsupported => Some("unsupported"),
        Verdict::Budget => Some("budget"),
    }
}
