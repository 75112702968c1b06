//! Contracts an array that passes between the loops of a strip. Vectors cannot wrap around, so it becomes a window
//! that moves with the strips: each begins by moving the few elements that it still needs to the front.

use super::Planner;
use crate::analysis::affine::{Affine, Var};
use crate::config::effort;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::bounds::most_trips;
use crate::opt::polyhedral::model::{
    Access, Buffer, BufferId, Kind, Nest, Statement, Tree, for_each_statement, statements,
};

impl Planner<'_, '_> {
    pub(super) fn slide_windows(&mut self, trees: &mut [Tree]) {
        let users = self.count_users(trees);
        self.slide_within(trees, &users);
    }

    /// For each buffer, how many accesses it has.
    fn count_users(&self, trees: &[Tree]) -> Vec<usize> {
        let mut counts = vec![0; self.model.buffers.len()];
        statements(trees)
            .into_iter()
            .flat_map(Statement::accesses)
            .for_each(|access| counts[access.buffer.0 as usize] += 1);
        counts
    }

    fn slide_within(&mut self, trees: &mut [Tree], users: &[usize]) {
        for tree in trees {
            let Tree::Loop(nest) = tree else { continue };
            let along = nest.body[0].as_loop().map(|first| first.var).filter(|&var| {
                nest.is_tile
                    && nest
                        .body
                        .iter()
                        .all(|part| part.as_loop().is_some_and(|part| part.var == var && part.is_innermost()))
            });
            let Some(along) = along else {
                self.inside(&[nest.var], |this| this.slide_within(&mut nest.body, users));
                continue;
            };
            for (buffer, (&inside, &all)) in
                self.model.buffers.ids().zip(self.count_users(&nest.body).iter().zip(users))
            {
                if inside > 0 && inside == all && self.model.buffers[buffer].kind == Kind::Private {
                    self.slide(nest, along, buffer);
                }
            }
        }
    }

    fn slide(&mut self, strips: &mut Nest, along: Var, buffer: BufferId) -> Option<()> {
        let mut all = statements(&strips.body);
        all.retain(|statement| !statement.time.is_empty());
        let writer = all.iter().find(|statement| statement.write.buffer == buffer)?;
        let (newest, size) = (writer.write.clone(), most_trips(&writer.domain, along)?);
        let start = Affine::from(along) - Affine::from(strips.var) * size;
        let is_confined = |statement: &&Statement| {
            [start.clone(), Affine::from(size - 1) - &start]
                .iter()
                .all(|bound| self.solver.implies(&statement.domain, bound))
        };
        let is_fresh = newest.stride(along) == Some(1)
            && !newest.has(strips.var)
            && self.outer.iter().all(|&var| newest.stride(var).is_none());
        let behind = |access: &Access| match access.offsets_from(&newest)?.split_last()? {
            (&offset, rows) if rows.iter().all(|&row| row == 0) && (-effort::WINDOW_OVERLAP..=0).contains(&offset) => {
                Some(-offset)
            }
            _ => None,
        };
        let own = || all.iter().flat_map(|statement| statement.accesses()).filter(|access| access.buffer == buffer);
        let overlap = own().try_fold(0, |most, access| Some(behind(access)?.max(most)))?;
        let has_one_front = all.iter().all(|statement| statement.write.buffer != buffer || statement.write == newest);
        if overlap == 0 || !is_fresh || !has_one_front || !all.iter().all(is_confined) {
            return None;
        }
        // The window moves in each strip that some statement has, which the loosest of their bounds take in.
        let limits = self.scope().limits(strips)?;
        let strips_run = [limits.lower.common(), limits.upper.common()];
        let strips_run = strips_run.iter().all(|side| !side.is_empty()).then(|| strips_run.concat())?;
        let old = self.model.buffers[buffer].clone();
        let message = format!("Array `{}` keeps {} of its elements at a time.", old.name, size + overlap);
        let written_in = writer.counters.last().map_or(along, |counter| counter.0);
        self.remark(Pass::Contraction, &[written_in], Verdict::Applied, message);
        let window =
            self.model.buffers.push(Buffer { kind: Kind::Window(size + overlap), array: None, rank: 1, ..old });
        for_each_statement(&mut strips.body, &mut |statement| {
            for access in statement.accesses_mut().filter(|access| access.buffer == buffer) {
                *access = Access::new(window, [start.clone() + (overlap - behind(access).unwrap_or(0))]);
            }
        });
        let kept = self.model.derived_var(along, "_kept");
        let [to, from] = [0, size].map(|offset| Access::new(window, [Affine::from(kept) + offset]));
        let mut domain = vec![kept.into(), Affine::from(overlap - 1) - kept];
        domain.extend(strips_run);
        let copy = Statement::copy(to, from, self.model.buffers[window].element, domain);
        strips.body.insert(0, Tree::Loop(Nest::new(kept, vec![Tree::Statement(copy)])));
        Some(())
    }
}
