//! The remarks on fusion: one for every two neighbouring loops as they are written, and one for each other fusion.

use rustc_hash::FxHashSet;

use super::Planner;
use crate::analysis::affine::Var;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::model::{Nest, Tree, sites};

/// Two loops, and why they cannot be fused as they stand.
pub struct Neighbours([Var; 2], Result<(), Verdict>);

impl Planner<'_, '_> {
    pub(super) fn judge_neighbours(&mut self, trees: &[Tree]) -> Vec<Neighbours> {
        let (mut found, mut previous) = (Vec::new(), None::<usize>);
        for (index, tree) in trees.iter().enumerate().filter(|_| self.options.runs(Pass::Fusion)) {
            let Some(second) = tree.as_loop().filter(|nest| self.is_written_loop(nest)) else { continue };
            if let Some(start) = previous.replace(index)
                && let Some(first) = trees[start].as_loop()
            {
                let verdict = self.judge_as_written(first, &trees[start + 1..index], second);
                found.push(Neighbours([first.var, second.var], verdict));
            }
            found.extend(self.inside(&[second.var], |this| this.judge_neighbours(&second.body)));
        }
        found
    }

    /// The loops that fill a declared array with zeros stand for no loop of the source.
    fn is_written_loop(&self, nest: &Nest) -> bool {
        sites(&nest.body).iter().any(|site| site.statement.counters.iter().any(|counter| counter.0 == nest.var))
    }

    fn judge_as_written(&mut self, first: &Nest, between: &[Tree], second: &Nest) -> Result<(), Verdict> {
        if !self.share_buffer(first, second) {
            return Ok(());
        }
        let fused = [Tree::Loop(self.merged(first, second, 0))];
        let (all, boundary) = (sites(&fused), first.sites().len());
        self.gate()
            .check_where(&all, |source, sink| source < boundary && sink >= boundary)
            .map_err(|flip| flip.verdict())?;
        self.parted(first, between, second).map(|_| ()).ok_or(Verdict::Unsupported)
    }

    pub(super) fn report_fusions(&mut self, trees: &[Tree], neighbours: Vec<Neighbours>) {
        let mut groups = Vec::new();
        collect_groups(trees, &mut groups);
        let lag = |[first, second]: [Var; 2]| {
            let of = |members: &[(Var, i64)], var| members.iter().find(|member| member.0 == var).map(|member| member.1);
            groups.iter().find_map(|members: &&[(Var, i64)]| Some(of(members, second)? - of(members, first)?))
        };
        let mut told = FxHashSet::default();
        for Neighbours(pair, verdict) in neighbours {
            let (verdict, message, advice) = match (verdict, lag(pair)) {
                (Ok(()), Some(_)) => {
                    told.insert(pair);
                    (Verdict::Applied, "Fused the two loops.".into(), None)
                }
                (Ok(()), None) => (Verdict::Unprofitable, "The two loops stay apart, because one loop would be no faster.".into(), None),
                (Err(Verdict::Illegal(witness)), _) => {
                    let message = format!("Fused as written, the second loop would reach `{}` before the first is done with it.", witness.array);
                    let advice = lag(pair).is_none().then(|| format!("Loops fuse where each iteration of the second needs `{}` only from nearby iterations of the first.", witness.array));
                    (Verdict::Illegal(witness), message, advice)
                }
                (Err(Verdict::Budget), _) => (Verdict::Budget, "The two loops stay apart, because the proof ran out of budget.".into(), None),
                (Err(other), _) => (other, "The two loops stay apart, because a statement between them must follow the first and precede the second.".into(), None),
            };
            self.remark(Pass::Fusion, &pair, verdict, message).advice = advice;
        }
        for pair in groups.iter().flat_map(|members| members.windows(2)) {
            let (vars, lag) = ([pair[0].0, pair[1].0], pair[1].1 - pair[0].1);
            let message = match lag {
                0 => "Fused the two loops, once they had been brought together.".into(),
                _ => format!("Fused the two loops, with the second shifted by {lag}."),
            };
            if told.insert(vars) {
                self.remark(Pass::Fusion, &vars, Verdict::Applied, message);
            }
        }
    }
}

fn collect_groups<'t>(trees: &'t [Tree], groups: &mut Vec<&'t [(Var, i64)]>) {
    for nest in trees.iter().filter_map(Tree::as_loop) {
        groups.extend((nest.members.len() > 1).then_some(&nest.members[..]));
        collect_groups(&nest.body, groups);
    }
}
