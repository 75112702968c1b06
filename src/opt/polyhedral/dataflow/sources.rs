//! Exact dataflow: for each instance of a read, the instance that last wrote its cell (Feautrier, 1991).
//!
//! For each writer and each depth at which the two times can part, the latest instance is solved for. These candidates are
//! tried from the nearest on, and each is then proved to be the last by asking for a write in between. So an answer is
//! exact, and where the last write is no affine function of the read there is none.

use std::cmp::{Ordering, Reverse};

use super::Normalizer;
use super::instance::Instance;
use crate::analysis::affine::Affine;
use crate::config::effort;
use crate::opt::polyhedral::model::{Access, Statement};

/// A part of a reader's domain, and the write that it sees there, if any. The number is the writer's place.
pub struct Source<'s> {
    pub domain: Vec<Affine>,
    pub write: Option<(usize, Instance<'s>)>,
}

impl Normalizer<'_, '_> {
    pub(super) fn sources<'s>(
        &self,
        all: &[&'s Statement],
        reader: &Statement,
        read: &Access,
    ) -> Option<Vec<Source<'s>>> {
        let mut candidates = Vec::new();
        for (place, writer) in all.iter().enumerate().filter(|(_, writer)| writer.write.buffer == read.buffer) {
            let mut tied = self.instance_of(writer);
            tied.equate_cells(&writer.write, read)?;
            for (depth, (own, theirs)) in writer.time.iter().zip(&reader.time).enumerate().skip(self.moment.len()) {
                if let Some(last) = latest(tied.clone(), own, theirs) {
                    candidates.push((Reverse((depth, place)), last));
                }
                if tied.equate(own, theirs).is_none()
                    || tied.conditions.iter().any(|it| it.as_constant().is_some_and(|slack| slack < 0))
                {
                    break;
                }
            }
        }
        candidates.sort_by_key(|candidate| candidate.0);
        let (mut open, mut found) = (vec![reader.domain.clone()], Vec::new());
        for (Reverse((_, place)), instance) in candidates {
            let constraints = instance.constraints();
            for domain in std::mem::take(&mut open) {
                let mut part = Statement { domain: domain.clone(), ..reader.clone() };
                let needed = constraints.iter().filter(|constraint| !self.solver.implies(&domain, constraint));
                needed.for_each(|constraint| part.restrict(constraint.clone()));
                if self.solver.refutes(&part.domain) {
                    open.push(domain);
                    continue;
                }
                if self.is_written_between(all, Some(&instance.time()), &part, read) {
                    return None;
                }
                open.extend(self.outside(&domain, &constraints));
                found.push(Source { domain: part.domain, write: Some((place, instance.clone())) });
            }
            if found.len() + open.len() > effort::DATAFLOW_PARTS {
                return None;
            }
        }
        for domain in open {
            let part = Statement { domain, ..reader.clone() };
            if self.is_written_between(all, None, &part, read) {
                return None;
            }
            found.push(Source { domain: part.domain, write: None });
        }
        Some(found)
    }

    /// Whether the cell may be written after a time, which is a function of the reader's instance, and before the reader.
    pub(super) fn is_written_between(
        &self,
        all: &[&Statement],
        since: Option<&[Affine]>,
        reader: &Statement,
        cell: &Access,
    ) -> bool {
        all.iter().any(|writer| {
            let earlier = self
                .gate()
                .same_cell(writer, &writer.write, reader, cell)
                .into_iter()
                .flat_map(|pairs| pairs.in_source_order());
            let mut between = earlier.flat_map(|pairs| match since {
                Some(since) => pairs.ordered(&writer.time, since, Ordering::Greater).0,
                None => vec![pairs],
            });
            between.any(|pairs| pairs.may_exist())
        })
    }
}

/// The last instance whose moment `own` comes before `theirs`.
fn latest<'s>(mut instance: Instance<'s>, own: &Affine, theirs: &Affine) -> Option<Instance<'s>> {
    let lead = |instance: &Instance| theirs.clone() - instance.at(own) - 1;
    if lead(&instance).as_constant().is_some_and(|lead| lead < 0) {
        return None;
    }
    while !instance.is_known() {
        instance.take_last(&lead(&instance))?;
    }
    let lead = lead(&instance);
    instance.conditions.push(lead);
    Some(instance)
}
