//! Accumulates in the cell that the result ends in, where nothing uses that cell meanwhile. It is Kruse and Grosser's
//! DeLICM (2018), for arrays too.
//!
//! ```text
//! sum = c[i, j]; for k { sum += a[i, k] * b[k, j]; } c[i, j] = sum;      for k { c[i, j] += a[i, k] * b[k, j]; }
//! ```

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::{Normalizer, replace_statements};
use crate::analysis::affine::Affine;
use crate::config::effort;
use crate::config::options::Pass;
use crate::opt::polyhedral::model::{Access, BufferId, Statement, Tree, statements};

impl Normalizer<'_, '_> {
    pub(super) fn coalesce(&mut self, trees: &mut Vec<Tree>) {
        let mut tried = FxHashSet::default();
        loop {
            let all = statements(trees);
            let users = self.temporaries(&all);
            let found = users.iter().filter(|(_, users)| !users.is_empty()).find_map(|(buffer, users)| {
                Some((buffer, users, tried.insert(buffer).then(|| self.coalesced(&all, buffer, users))??))
            });
            let Some((buffer, users, (home, moved))) = found else { return };
            let (name, home) = (&self.model.buffers[buffer].name, &self.model.buffers[home].name);
            let message =
                format!("`{name}` is added up in `{home}`, where it ends, so that the loops around it can move.");
            if let Some(var) = moved.iter().filter_map(|statement| statement.counters.last()).map(|it| it.0).max() {
                self.remark(Pass::Contraction, var, message);
            }
            replace_statements(trees, &mut 0, &mut |place| {
                Some(vec![moved[users.binary_search(&place).ok()?].clone()])
            });
            self.retime(trees);
        }
    }

    /// The buffer in which the other can live, and its users as they are then.
    fn coalesced(&self, all: &[&Statement], buffer: BufferId, users: &[usize]) -> Option<(BufferId, Vec<Statement>)> {
        let own = || users.iter().map(|&user| all[user]);
        let ends: Vec<&Statement> = own().filter(|user| user.write.buffer != buffer).collect();
        let (depth, home) = (ends.first()?.time.len(), ends[0].write.buffer);
        let (from, to) = (&self.model.buffers[buffer], &self.model.buffers[home]);
        // A sum over more loops would leave its register between them.
        let accumulates = |user: &Statement| user.reads.contains(&user.write) && user.time.len() == depth + 2;
        let fits = own().any(accumulates)
            && own().all(|user| user.time.len() <= depth + 2 && !user.awaits_checks && user.check.is_none())
            && users.len() <= effort::DATAFLOW_STATEMENTS
            && own().all(|user| user.accesses().all(|access| access.buffer != buffer || self.model.is_private(access)))
            && ends.iter().all(|end| end.write.buffer == home && end.write.is_affine())
            && to.array.is_some()
            && to.element == from.element;
        if !fits {
            return None;
        }
        // Each cell of the home takes one of the buffer's.
        let is_injective = |end: &&&Statement| {
            let mut instance = self.instance_of(end);
            instance.equate_cells(&end.write, &end.write).is_some() && instance.is_known()
        };
        let plain = ends.iter().find(is_injective)?;
        let cell = |access: &Access| {
            let mut instance = self.instance_of(plain);
            instance.equate_cells(read_of(plain, buffer)?, access)?;
            (instance.is_known() && instance.conditions.is_empty()).then(|| instance.access(&plain.write))
        };
        let mut moved: Vec<Statement> = own().cloned().collect();
        for access in moved.iter_mut().flat_map(Statement::accesses_mut).filter(|access| access.buffer == buffer) {
            *access = cell(access)?;
        }
        for end in &ends {
            let target = cell(read_of(end, buffer)?).filter(|target| target.width == end.write.width)?;
            let gaps = target.forms().zip(end.write.forms()).map(|(a, b)| a.clone() - b);
            let is_same = gaps.flat_map(|gap| [-gap.clone(), gap]).all(|side| self.solver.implies(&end.domain, &side));
            is_same.then_some(())?;
        }
        for (old, new) in own().zip(&moved).filter(|(old, _)| old.write.buffer == buffer) {
            // A read of another cell could come after that cell's end.
            let reads_own_cell = old.reads.iter().all(|read| read.buffer != buffer || *read == old.write);
            (reads_own_cell && self.is_free_until_its_end(all, &ends, old, new)?).then_some(())?;
        }
        Some((home, moved))
    }

    /// Whether each instance of a write is followed by an end, with no other access to its new cell in between.
    fn is_free_until_its_end(
        &self,
        all: &[&Statement],
        ends: &[&Statement],
        old: &Statement,
        new: &Statement,
    ) -> Option<bool> {
        let mut endless = vec![old.domain.clone()];
        for end in ends {
            let mut instance = self.instance_of(end);
            instance.equate_cells(read_of(end, old.write.buffer)?, &old.write)?;
            let (constraints, time) = (instance.is_known().then(|| instance.constraints())?, instance.time());
            endless = endless.iter().flat_map(|part| self.outside(part, &constraints)).collect();
            let part = new.within(constraints);
            let disturbs = |other: &Statement, access: &Access| {
                let later = self
                    .gate()
                    .same_cell(&part, &new.write, other, access)
                    .into_iter()
                    .flat_map(|pairs| pairs.in_source_order());
                let mut between = later.flat_map(|pairs| {
                    let (before, at_end) = pairs.ordered(&time, &other.time, Ordering::Greater);
                    before.into_iter().chain(at_end.filter(|_| !std::ptr::eq(access, &other.write)))
                });
                between.any(|pairs| pairs.may_exist())
            };
            if self.may_follow(&part, &time)
                || all.iter().any(|other| other.accesses().any(|access| disturbs(other, access)))
            {
                return Some(false);
            }
        }
        Some(endless.is_empty())
    }

    /// Whether an instance may run after a time that is a function of it.
    fn may_follow(&self, statement: &Statement, time: &[Affine]) -> bool {
        let mut tied = statement.domain.clone();
        statement.time.iter().zip(time).any(|(own, other)| {
            let lead = other.clone() - own;
            let is_later = !self.solver.implies(&tied, &lead);
            tied.push(-lead);
            is_later
        })
    }
}

/// The one read of a buffer.
fn read_of(statement: &Statement, buffer: BufferId) -> Option<&Access> {
    let mut reads = statement.reads.iter().filter(|read| read.buffer == buffer);
    reads.next().filter(|_| reads.next().is_none())
}
