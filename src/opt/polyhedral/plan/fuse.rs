//! Fuses neighbouring loops that walk the same data, with the second shifted as far as its dependences need.
//! It is greedy fusion with alignment (Manjikian and Abdelrahman, 1997).
//!
//! ```text
//! for i { t[i] = f(x[i]); }                  for i { t[i] = f(x[i]);
//! for i { y[i] = t[i] + t[i + 1]; }                  y[i - 1] = t[i - 1] + t[i]; }
//! ```

use super::Planner;
use crate::analysis::affine::{Affine, Var};
use crate::config::effort;
use crate::config::options::Pass;
use crate::opt::polyhedral::bounds::{Limits, Scope, Side};
use crate::opt::polyhedral::model::{
    Access, Nest, Site, Statement, Tree, for_each_statement, sites, statements, substitute,
};

/// Bounds that differ by more leave too much outside the loop's core.
const LARGEST_GAP: i64 = 32;

impl Planner<'_, '_> {
    pub(super) fn fuse(&mut self, trees: Vec<Tree>) -> Vec<Tree> {
        if !self.options.runs(Pass::Fusion) {
            return trees;
        }
        // Threads keep some loops apart, and the cuts should not fall between a temporary's producer and its consumer.
        let trees =
            if self.options.runs(Pass::Parallel) { self.fuse_where(trees, Self::share_temporary) } else { trees };
        self.fuse_where(trees, |_, _, _| true)
    }

    fn share_temporary(&self, first: &Nest, second: &Nest) -> bool {
        let theirs = accesses(second);
        let is_shared = |mine: &&Access| self.is_temporary(mine) && theirs.iter().any(|it| it.buffer == mine.buffer);
        !first.is_innermost() && accesses(first).iter().any(is_shared)
    }

    fn fuse_where(&mut self, trees: Vec<Tree>, is_wanted: fn(&Self, &Nest, &Nest) -> bool) -> Vec<Tree> {
        let mut done: Vec<Tree> = Vec::new();
        for tree in trees {
            let Tree::Loop(mut second) = tree else {
                done.push(tree);
                continue;
            };
            let mut following = Vec::new();
            while let Some(start) = done.iter().rposition(|tree| tree.as_loop().is_some())
                && let Some(first) =
                    done[start].as_loop().filter(|_| done.len() - start <= effort::STATEMENTS_BETWEEN_FUSED)
                && is_wanted(self, first, &second)
                && let Some([before, after]) =
                    self.pays(first, &second).then(|| self.parted(first, &done[start + 1..], &second)).flatten()
                && let Some((fused, tails)) = self.fused(first, &second)
            {
                done.truncate(start);
                done.extend(before);
                following.splice(0..0, tails.into_iter().chain(after));
                second = fused;
            }
            done.push(Tree::Loop(second));
            done.extend(following);
        }
        done
    }

    pub(super) fn share_buffer(&self, first: &Nest, second: &Nest) -> bool {
        let (first, second) = (accesses(first), accesses(second));
        first.iter().any(|mine| second.iter().any(|theirs| mine.buffer == theirs.buffer))
    }

    /// Whether the loops walk one buffer in step, and are alike enough to share their lanes and copies.
    fn pays(&self, first: &Nest, second: &Nest) -> bool {
        let (mine, theirs) = (accesses(first), accesses(second));
        let in_step = |a: &Access, b: &Access| {
            let steps = a.subscripts.iter().zip(&b.subscripts).filter_map(|(a, b)| Some((a.affine()?, b.affine()?)));
            let mut steps = steps.map(|(a, b)| (a.coefficient(first.var), b.coefficient(second.var)));
            a.buffer == b.buffer && a.has(first.var) && steps.all(|(a, b)| a == b)
        };
        let shared: Vec<&&Access> = mine.iter().filter(|a| theirs.iter().any(|b| in_step(a, b))).collect();
        let is_alike = first.depth() == second.depth() || shared.iter().any(|access| self.model.is_private(access));
        let is_small = first.sites().len() + second.sites().len() <= effort::FUSED_STATEMENTS;
        let gains = !shared.is_empty() || self.hides(first, second) || self.hides(second, first);
        let loses_lanes = |math: &Nest, other: &Nest| {
            math.is_innermost() && math.statements().any(Statement::has_math) && other.accumulates_inside()
        };
        // Work that follows a check must not hold it up.
        let is_open = |nest: &Nest| !nest.is_tile && !nest.stays && !nest.has_effects();
        is_open(first)
            && is_open(second)
            && self.conditions(first) == self.conditions(second)
            && gains
            && is_alike
            && is_small
            && !loses_lanes(first, second)
            && !loses_lanes(second, first)
    }

    /// The constraints of a nest's first statement that hold only symbols.
    fn conditions<'n>(&self, nest: &'n Nest) -> Vec<&'n Affine> {
        let domain = &statements(&nest.body)[0].domain;
        domain.iter().filter(|form| form.vars().all(|var| self.model.is_symbol(var))).collect()
    }

    /// A float sum over a whole nest waits for each addition, and independent work fits in between for nothing.
    fn hides(&self, waiting: &Nest, other: &Nest) -> bool {
        let is_strict_sum = |statement: &&Statement| !self.options.fast_math && statement.is_float_sum(waiting.var);
        let streams = |site: &Site| {
            site.statement.reads.len() > 1 && site.loops.iter().all(|nest| site.statement.write.has(nest.var))
        };
        !self.options.parallel
            && statements(&waiting.body).iter().any(is_strict_sum)
            && other.sites().iter().all(streams)
    }

    /// Sorts the statements between two loops into those that go before both, and those that go after both.
    pub(super) fn parted(&self, first: &Nest, between: &[Tree], second: &Nest) -> Option<[Vec<Tree>; 2]> {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for tree in between {
            let own = std::slice::from_ref(tree);
            if self.are_independent(&first.body, own) && self.are_independent(&after, own) {
                before.push(tree.clone());
            } else {
                after.push(tree.clone());
            }
        }
        self.are_independent(&after, &second.body).then_some([before, after])
    }

    fn are_independent(&self, earlier: &[Tree], later: &[Tree]) -> bool {
        let (gate, later) = (self.gate(), statements(later));
        let meet = |source: &Statement| {
            source.check.is_some()
                || later.iter().any(|sink| gate.conflicts(source, sink).any(|pairs| pairs.may_exist()))
        };
        !statements(earlier).into_iter().any(meet)
    }

    /// One loop, in which the second runs `shift` iterations behind.
    pub(super) fn merged(&mut self, first: &Nest, second: &Nest, shift: i64) -> Nest {
        let var = self.model.derived_var(first.var, "");
        let [mut body, mut rest] = [first.body.clone(), second.body.clone()];
        substitute(&mut body, first.var, &var.into());
        substitute(&mut rest, second.var, &(Affine::from(var) - shift));
        body.extend(rest);
        let mut fused = Nest { var, ..first.around(body) };
        fused.members.extend(second.members.iter().map(|&(member, lag)| (member, lag + shift)));
        second.passes.iter().chain([&Pass::Fusion]).for_each(|&pass| fused.note(pass));
        fused
    }

    fn least_shift(&self, first: &Nest, second: &Nest) -> Option<i64> {
        let (gate, mut shift) = (self.gate(), 0);
        for source in statements(&first.body) {
            for sink in statements(&second.body) {
                for pairs in gate.conflicts(source, sink) {
                    shift = pairs.greatest(
                        &-pairs.gap(&first.var.into(), &second.var.into()),
                        shift,
                        effort::FUSION_SHIFT,
                    )?;
                }
            }
        }
        Some(shift)
    }

    /// The fused loop, and the loops that finish the longer of the two.
    fn fused(&mut self, first: &Nest, second: &Nest) -> Option<(Nest, Vec<Tree>)> {
        let shift = self.least_shift(first, second)?;
        let mut fused = self.merged(first, second, shift);
        let boundary = first.sites().len();
        let is_inner = fused.is_innermost() || first.is_innermost() || second.is_innermost();
        if is_inner && !self.outer.is_empty() && (shift > 0 || !self.runs_in_lockstep(&fused, boundary)) {
            return None;
        }
        if self.loses_threads([first, second], &fused) {
            return None;
        }
        let limits = self.scope().limits(&fused)?;
        let tails = match (are_close(&limits.lower), are_close(&limits.upper)) {
            (true, true) => Vec::new(),
            (true, false) => self.cut_tails(&mut fused, &limits, first.body.len())?,
            (false, _) => return None,
        };
        let mut whole = vec![Tree::Loop(fused)];
        whole.extend(tails);
        let is_legal = self
            .gate()
            .check_where(&sites(&whole), |source, sink| whole.len() > 1 || source < boundary && sink >= boundary)
            .is_ok();
        let tails = whole.split_off(1);
        let Some(Tree::Loop(fused)) = whole.pop().filter(|_| is_legal) else { return None };
        Some((fused, tails))
    }

    pub(super) fn scope(&self) -> Scope<'_> {
        Scope { open: self.outer.clone(), ..Scope::new(self.model, self.solver) }
    }

    /// Rows are in the cache already, so inner loops gain only where values pass in registers: the parts must run
    /// under the same conditions, and neither may touch what the other has in another iteration.
    fn runs_in_lockstep(&self, fused: &Nest, boundary: usize) -> bool {
        let (gate, all) = (self.gate(), statements(&fused.body));
        let (first, second) = all.split_at(boundary);
        let conditions = |statement: &Statement| {
            let is_outer = |var: Var| self.is_outer(var);
            let mut forms: Vec<Affine> =
                statement.domain.iter().filter(|form| form.vars().all(is_outer)).cloned().collect();
            forms.sort_unstable();
            forms
        };
        let is_carried = |source: &Statement, sink: &Statement| {
            gate.conflicts(source, sink).any(|pairs| pairs.may_differ_in(fused.var))
        };
        conditions(first[0]) == conditions(second[0])
            && !first.iter().any(|source| second.iter().any(|sink| is_carried(source, sink)))
    }

    /// Ends the fused loop with the shorter of its two parts, whichever that turns out to be.
    fn cut_tails(&mut self, fused: &mut Nest, limits: &Limits, first_part: usize) -> Option<Vec<Tree>> {
        let [first_end, second_end] = &limits.upper.0[..] else { return None };
        let ([first_end], [second_end]) = (&first_end[..], &second_end[..]) else { return None };
        let is_fixed = |end: &Affine| end.vars().all(|var| var == fused.var || self.model.is_symbol(var));
        if !is_fixed(first_end) || !is_fixed(second_end) || fused.members.len() > 2 {
            return None;
        }
        let mut tails = Vec::new();
        let (first, second) = fused.body.split_at_mut(first_part);
        for (part, other_end) in [(first, second_end), (second, first_end)] {
            let mut tail = part.to_vec();
            for_each_statement(&mut tail, &mut |statement| statement.restrict(other_end.negated()));
            for_each_statement(part, &mut |statement| statement.restrict(other_end.clone()));
            tails.push(Tree::Loop(Nest::new(fused.var, tail)));
        }
        self.drop_empty(&mut tails);
        Some(tails)
    }
}

fn accesses(nest: &Nest) -> Vec<&Access> {
    statements(&nest.body).into_iter().flat_map(Statement::accesses).collect()
}

/// Whether all statements have the same bounds on one side, but for small constants.
pub(super) fn are_close(side: &Side) -> bool {
    let near = |a: &Affine, b: &Affine| a.offset_from(b).is_some_and(|gap| gap.abs() <= LARGEST_GAP);
    side.0.iter().all(|set| set.len() == side.0[0].len() && set.iter().all(|a| side.0[0].iter().any(|b| near(a, b))))
}
