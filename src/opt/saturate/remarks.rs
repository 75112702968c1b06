//! Tells which of the equalities that were found are in the chosen program.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::epeg::{Epeg, Kind, Reason, Step, Topic};
use super::extract::Extraction;
use crate::config::options::Pass;
use crate::config::remark::{Remark, Verdict};

/// The names of the axioms that were used, by line and topic. The copies of one source loop share their remarks.
#[derive(Default)]
pub struct Record {
    used: BTreeMap<(u32, Topic), BTreeSet<Arc<str>>>,
    shortfalls: BTreeSet<(u32, &'static str)>,
}

/// The steps whose result was chosen.
pub fn used_steps<'a>(epeg: &'a Epeg, extraction: &'a Extraction) -> impl Iterator<Item = &'a Step> {
    epeg.steps.iter().filter(|step| {
        let (term, class) = (epeg.graph.id_to_node(step.result), epeg.find(step.result));
        let is_theta = |kind: Kind| matches!(kind, Kind::Theta(_));
        match term.kind {
            Kind::Open(_) => {
                epeg.terms(class).iter().any(|term| is_theta(term.kind) && extraction.terms.contains(term))
            }
            _ => extraction.terms.contains(&epeg.canonical(term)),
        }
    })
}

impl Record {
    pub fn used(&mut self, line: u32, reason: &Reason) {
        let names = self.used.entry((line, reason.topic)).or_default();
        names.insert(reason.name.clone());
    }

    pub fn fell_short(&mut self, line: u32, message: &'static str) {
        self.shortfalls.insert((line, message));
    }

    pub fn finish(self, remarks: &mut Vec<Remark>) {
        for ((line, topic), names) in self.used {
            let names: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
            let message = format!("{} ({})", sentence(topic), names.join(", "));
            remarks.push(Remark::new(Pass::Eqsat, vec![line], Verdict::Applied, message));
        }
        for (line, message) in self.shortfalls {
            remarks.push(Remark::new(Pass::Eqsat, vec![line], Verdict::Budget, message));
        }
    }
}

fn sentence(topic: Topic) -> &'static str {
    match topic {
        Topic::Algebra => "simplified by algebra",
        Topic::Branches => "simplified a choice between values",
        Topic::Division => "replaced a division or remainder by cheaper operations",
        Topic::ShiftAdd => "replaced a multiplication by shifts and additions",
        Topic::StrengthReduction => "strength reduction: a value computed from a counter became a counter of its own",
        Topic::Regrouping => "regrouped integer arithmetic, to share it or move it out of a loop",
        Topic::ExitTest => "the loop now tests another counter for its exit",
        Topic::ClosedForm => "replaced a result of the loop by its closed form",
        Topic::CountedDivision => "a quotient or remainder of a counter became a counter of its own",
        Topic::EqualCycles => "merged variables that are equal in every iteration",
        Topic::User => "used an axiom of the program's",
        Topic::Clamps => "a chain of tests became `min` and `max`",
        Topic::Subscripts => "arithmetic took a form that the loop optimizer reads",
        Topic::Narrowing => "arithmetic on narrow data keeps to a narrow type",
    }
}
