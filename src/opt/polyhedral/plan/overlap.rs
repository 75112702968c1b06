//! Shares a fused pipeline among threads, though each row needs what the rows before it left in temporaries. The loop is
//! cut into strips that have temporaries of their own, and each computes those few rows again.
//! It is overlapped tiling (Krishnamoorthy and others, 2007).
//!
//! ```text
//! for y { t[y] = f(x[y]);                  for strip { for y in strip, and 1 before { t[y] = f(x[y]);
//!         out[y] = t[y - 1] + t[y]; }                  if y in strip { out[y] = t[y - 1] + t[y]; } } }
//! ```

use super::Planner;
use super::parallel::on_threads;
use super::tile::band;
use crate::analysis::affine::{Affine, Var};
use crate::config::effort;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::gate::{Gate, Pairs};
use crate::opt::polyhedral::model::{
    Access, BufferId, Kind, Nest, Statement, Subscript, Tree, for_each_statement, statements,
};

const STRIP: i64 = 32;

impl Planner<'_, '_> {
    /// `users` has the buffer of each access in the region, and of each value that outlives it.
    pub(super) fn overlapping_strips(&mut self, nest: &Nest, users: &[BufferId]) -> Option<Tree> {
        if nest.is_tile || nest.is_innermost() || nest.lanes > 1 {
            return None;
        }
        let own = self.own_buffers(nest, users);
        let leads = self.leads(nest, |buffer| own.contains(&buffer))?;
        let longest = leads.iter().copied().max().filter(|&lead| lead > 0)?;
        let (strip, size) = (self.model.derived_var(nest.var, "_strip"), self.tile_size(STRIP));
        let (mut body, mut leads) = (vec![Tree::Loop(nest.clone())], leads.into_iter());
        let inside = Affine::from(nest.var) - Affine::from(strip) * size;
        for_each_statement(&mut body, &mut |statement| {
            statement.restrict(Affine::from(size - 1) - &inside);
            statement.restrict(inside.clone() + leads.next().unwrap_or(0));
            for access in statement.accesses_mut().filter(|access| own.contains(&access.buffer)) {
                access.subscripts.insert(0, Subscript::Affine(strip.into()));
            }
        });
        let message = format!(
            "Strips of {size} iterations of {} run on threads. Each starts {longest} early, to fill its own temporaries.",
            self.quoted(nest.var)
        );
        self.remark(Pass::Parallel, &[nest.var], Verdict::Applied, message);
        let Tree::Loop(strips) = band(&[strip], body).pop()? else { return None };
        Some(on_threads(strips))
    }

    /// Whether threads could share each of two loops and not their fusion, where no loop around them would serve.
    pub(super) fn loses_threads(&self, parts: [&Nest; 2], fused: &Nest) -> bool {
        let is_shareable = |nest: &Nest| {
            let all = statements(&nest.body);
            let starts_here = |buffer| {
                let mut accesses =
                    all.iter().flat_map(|it| it.reads.iter().map(|read| (read, false)).chain([(&it.write, true)]));
                accesses
                    .find(|(access, _)| access.buffer == buffer)
                    .is_some_and(|(first, writes)| writes && self.is_temporary(first))
            };
            self.leads(nest, starts_here).is_some()
        };
        let is_repeated = |statement: &&Statement| {
            self.is_temporary(&statement.write) || !self.outer.iter().any(|&var| statement.write.has(var))
        };
        self.options.runs(Pass::Parallel)
            && !fused.is_innermost()
            && statements(&fused.body).iter().all(is_repeated)
            && !is_shareable(fused)
            && parts.into_iter().all(is_shareable)
    }

    /// Whether each iteration of the outer loops makes the buffer anew.
    pub(super) fn is_temporary(&self, access: &Access) -> bool {
        self.model.is_private(access) && self.outer.iter().all(|&var| access.has(var))
    }

    /// The temporaries whose values come from one run of the loop, and go nowhere else.
    fn own_buffers(&self, nest: &Nest, users: &[BufferId]) -> Vec<BufferId> {
        let all = statements(&nest.body);
        let accesses = || all.iter().flat_map(|statement| statement.accesses());
        let is_inside = |buffer| {
            accesses().filter(|access| access.buffer == buffer).count()
                == users.iter().filter(|&&b| b == buffer).count()
        };
        let mut own: Vec<BufferId> = all.iter().map(|statement| statement.write.buffer).collect();
        own.retain(|&buffer| self.model.buffers[buffer].kind == Kind::Private && is_inside(buffer));
        let gate = Gate { outer: &[], ..self.gate() };
        for pairs in all.iter().flat_map(|source| all.iter().flat_map(|sink| gate.conflicts(source, sink))) {
            if own.contains(&pairs.buffer()) && self.outer.iter().any(|&var| pairs.may_differ_in(var)) {
                own.retain(|&buffer| buffer != pairs.buffer());
            }
        }
        own
    }

    /// For each statement, how many iterations before its strip it must start. `None` where strips would not be
    /// independent even so.
    fn leads(&self, nest: &Nest, is_own: impl Fn(BufferId) -> bool) -> Option<Vec<i64>> {
        let (gate, all) = (self.gate(), statements(&nest.body));
        let couples = || (0..all.len()).flat_map(|source| (0..all.len()).map(move |sink| (source, sink)));
        let mut flows = Vec::new();
        for (source, sink) in couples().filter(|&(source, _)| is_own(all[source].write.buffer)) {
            let reach = reach(gate, all[source], all[sink], nest.var)?;
            flows.extend((reach >= 0).then_some((source, sink, reach)));
        }
        let mut leads = vec![0; all.len()];
        while let Some(&(source, sink, reach)) = flows.iter().find(|flow| leads[flow.0] < leads[flow.1] + flow.2) {
            leads[source] = Some(leads[sink] + reach).filter(|&lead| lead <= effort::STRIP_LEAD)?;
        }
        let crosses_strips = |(source, sink): (usize, usize)| {
            let is_repeated = leads[source] + leads[sink] > 0;
            let mut shared = gate.conflicts(all[source], all[sink]).filter(|pairs| !is_own(pairs.buffer()));
            shared.any(|pairs| if is_repeated { pairs.may_exist() } else { pairs.carried_by(nest.var).is_some() })
        };
        (!couples().any(crosses_strips)).then_some(leads)
    }
}

/// The most iterations by which a value of the writer comes before its use by the reader; -1 where none is used.
fn reach(gate: Gate, writer: &Statement, reader: &Statement, var: Var) -> Option<i64> {
    let meetings = reader.reads.iter().filter_map(|read| gate.same_cell(writer, &writer.write, reader, read));
    let mut flows = meetings.flat_map(Pairs::in_source_order);
    flows.try_fold(-1, |most, pairs| pairs.greatest(&pairs.distance(var), most, effort::STRIP_LEAD))
}
