//! Reads an element where a temporary only holds a copy of it, and nothing has overwritten it since.
//!
//! ```text
//! prev = 0; for i { y[i] = x[i] - prev; prev = x[i]; }      y[0] = x[0] - 0; for i in 1.. { y[i] = x[i] - x[i - 1]; }
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Normalizer, replace_statements};
use crate::config::effort;
use crate::config::options::Pass;
use crate::opt::polyhedral::model::{Access, BufferId, Statement, Tree, statements};

const MOST_USERS_OF_AN_ARRAY: usize = 4;

impl Normalizer<'_, '_> {
    pub(super) fn forward_copies(&mut self, trees: &mut Vec<Tree>) {
        let mut tried = FxHashSet::default();
        loop {
            let all = statements(trees);
            let users = self.temporaries(&all);
            let forwarded = users.iter().find_map(|(buffer, users)| {
                let is_new = self.is_copy(&all, buffer, users) && tried.insert(buffer);
                let replaced = is_new.then(|| self.forwarded(&all, buffer, users))??;
                Some((buffer, users[0], replaced))
            });
            let Some((buffer, first, mut replaced)) = forwarded else { return };
            if let (Some(_), Some(counter)) = (self.model.buffers[buffer].array, all[first].counters.last()) {
                let name = &self.model.buffers[buffer].name;
                let message = format!("Array `{name}` needs no memory: its readers go to where its values come from.");
                self.remark(Pass::Contraction, counter.0, message);
            }
            replace_statements(trees, &mut 0, &mut |place| replaced.remove(&place));
            self.retime(trees);
        }
    }

    /// Whether the buffer gets only elements and constants, or only the terms of one sum deep in a nest.
    fn is_copy(&self, all: &[&Statement], buffer: BufferId, users: &[usize]) -> bool {
        let is_array = |access: &Access| self.model.buffers[access.buffer].array.is_some();
        let is_element = |access: &Access| access.is_affine() && is_array(access);
        let (writers, readers): (Vec<&Statement>, Vec<_>) =
            users.iter().map(|&user| all[user]).partition(|user| user.write.buffer == buffer);
        let Some(depth) = writers.iter().map(|writer| writer.time.len()).min() else { return false };
        let goes_deeper = users.iter().any(|&user| all[user].time.len() > depth);
        let copies = writers.iter().all(|writer| {
            writer.check.is_none() && (writer.reads.is_empty() || writer.copied().is_some_and(is_element))
        });
        if self.model.buffers[buffer].array.is_none() {
            // Within one iteration a scalar is in no loop's way, unless it hands the element on to another.
            let hands_on = readers.iter().any(|reader| reader.copied().is_some() && !is_array(&reader.write));
            return copies && (goes_deeper || hands_on) && users.len() <= effort::DATAFLOW_STATEMENTS;
        }
        let feeds_sum = matches!((&writers[..], &readers[..]), ([writer], [reader])
            if writer.reads.iter().all(|read| is_element(read) && read.buffer != buffer)
                && reader.reads.contains(&reader.write)
                && reader.source_loops().filter(|&var| reader.write.has(var) && writer.write.has(var)).count() >= 2);
        // Other temporaries are left to fusion, and a copy that is read many times may be there for the caches.
        let is_gathered = copies && writers.iter().all(|writer| writer.copied().is_some());
        let is_inner = writers[0].write.subscripts.len() > self.model.buffers[buffer].rank;
        (is_gathered || feeds_sum) && is_inner && !goes_deeper && users.len() <= MOST_USERS_OF_AN_ARRAY
    }

    /// What becomes of each statement that uses the buffer.
    fn forwarded(
        &self,
        all: &[&Statement],
        buffer: BufferId,
        users: &[usize],
    ) -> Option<FxHashMap<usize, Vec<Statement>>> {
        let mut replaced = FxHashMap::default();
        for &user in users {
            let (reader, mut parts) = (all[user], Vec::new());
            let mut reads = reader.reads.iter().enumerate().filter(|(_, read)| read.buffer == buffer);
            if let Some((number, read)) = reads.next() {
                if reads.next().is_some() || reader.check.is_some() {
                    return None;
                }
                for source in self.sources(all, reader, read)? {
                    let value = source.write?.1.over(&source.domain);
                    let part = Statement { domain: source.domain, ..reader.clone() };
                    if value.reads.iter().any(|cell| self.is_written_between(all, Some(&value.time), &part, cell)) {
                        return None;
                    }
                    let awaits_checks = part.awaits_checks || value.awaits_checks;
                    parts.push(Statement { awaits_checks, ..part.with_read_replaced(number, &value) });
                }
            }
            replaced.insert(user, parts);
        }
        Some(replaced)
    }
}
