//! Checks the loop optimizer's results for `--verify`, with none of the code that decided on them.
//!
//! | file | proves |
//! |---|---|
//! | `generated` | the loops of the PEG run each point of the plan once, in the plan's order |
//! | `instances` | the plan has each instance of the source once, and computes the same in it |
//! | `order` | no dependence flips, no check is overtaken, and no value is overwritten in shrunken or packed storage before its last use |
//! | `window` | the same for storage that moves along with the strips of a loop |
//!
//! The model of the source, as `lift` and `dataflow` make it, is taken on trust.

mod bounds;
mod generated;
mod instances;
mod order;
mod question;
#[cfg(test)]
mod tests;
mod window;

use std::cell::Cell;

use super::generate::Trace;
use super::lift::Region;
use super::model::{Site, Statement, Tree, for_each_statement, sites};
use super::storage::Layouts;
use crate::config::audit::{Cause, Proof, Unproved};

/// A region before and after planning, and what the generator made of it.
pub struct Evidence<'e> {
    pub source: Vec<Statement>,
    pub region: &'e Region<'e>,
    pub plan: Vec<Tree>,
    pub layouts: Layouts,
    pub trace: Option<Trace>,
}

/// The part of the evidence that all the proofs share.
struct Case<'c> {
    evidence: &'c Evidence<'c>,
    sites: Vec<Site<'c>>,
    /// Why the last question since the last requirement was not refuted.
    doubt: Cell<Cause>,
}

/// Numbers the statements of a region that was just lifted, and keeps a copy of them.
pub fn remember(trees: &mut [Tree]) -> Vec<Statement> {
    let mut source = Vec::new();
    for_each_statement(trees, &mut |statement| {
        statement.number = source.len();
        source.push(statement.clone());
    });
    source
}

pub fn prove(evidence: &Evidence) -> Proof {
    let case = Case::new(evidence);
    let runs = generated::prove(&case)?;
    let actors = instances::prove(&case)?;
    order::dependences(&case, &actors)?;
    order::checks(&case)?;
    window::prove(&case, &actors)?;
    order::storage(&case, &runs, &actors)
}

impl<'c> Case<'c> {
    fn new(evidence: &'c Evidence<'c>) -> Case<'c> {
        Case { evidence, sites: sites(&evidence.plan), doubt: Cell::default() }
    }

    /// Fails with `claim` unless it `holds`.
    fn require(&self, holds: bool, statement: &Statement, claim: &str) -> Proof {
        let model = &self.evidence.region.model;
        let buffer = &model.buffers[statement.write.buffer];
        let line = statement.counters.last().map_or(buffer.position.line, |counter| model.line(counter.0));
        let cause = self.doubt.take();
        if holds {
            Ok(())
        } else {
            Err(Unproved::new(line, claim.replace("{}", &format!("the assignment to `{}`", buffer.name)), cause))
        }
    }
}
