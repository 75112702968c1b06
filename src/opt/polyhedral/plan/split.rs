//! Splits an innermost loop where one part of it holds back the rest: its range at the one iteration that changes
//! what all the others read, or its statements between the cycles of their dependences.
//! These are index-set splitting, and loop distribution as in Allen and Kennedy (1987).
//!
//! ```text
//! for i { a[i] = x[i] * x[i]; s[i] = s[i - 1] + a[i]; }      for i { a[i] = x[i] * x[i]; } for i { s[i] = … }
//! ```

use super::Planner;
use super::tile::{band, confine};
use crate::analysis::affine::{Affine, Var};
use crate::base::graph::ordered_components;
use crate::config::effort;
use crate::config::machine::LINE_BYTES;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::gate::Pairs;
use crate::opt::polyhedral::model::{Access, Nest, Statement, Tree, for_each_statement, statements, substitute};

/// What the first of two statements is to the second.
#[derive(Clone, Copy, Default)]
struct Edge {
    precedes: bool,
    /// Vectors would be illegal, or stall, in one loop with both.
    hinders: bool,
}

impl Planner<'_, '_> {
    pub(super) fn split(&mut self, nest: Nest) -> Vec<Tree> {
        let wanted = !nest.has_effects()
            && self.options.runs(Pass::Distribution)
            && self.options.runs(Pass::Simd)
            && nest.body.len() <= effort::DISTRIBUTED_STATEMENTS;
        let parts = wanted.then(|| {
            self.split_range(&nest).or_else(|| self.split_by_distance(&nest)).or_else(|| self.distribute(&nest))
        });
        parts.flatten().unwrap_or_else(|| vec![Tree::Loop(nest)])
    }

    fn split_range(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        let point = self.pivot(nest).filter(|_| nest.body.len() <= 4)?;
        let parts = self.around_pivot(nest, &point)?.concat();
        let shown = point.show(|var| self.model.name(var).to_string());
        let message =
            format!("Split the loop's range at {shown}, the one iteration that changes what the others read.");
        self.remark(Pass::Distribution, &[nest.var], Verdict::Applied, message);
        Some(parts)
    }

    /// The iterations before `point`, that one, and those after it.
    pub(super) fn around_pivot(&mut self, nest: &Nest, point: &Affine) -> Option<[Vec<Tree>; 3]> {
        let side = |constraint: Affine| {
            let mut part = nest.clone();
            part.note(Pass::Distribution);
            for_each_statement(&mut part.body, &mut |statement| statement.restrict(constraint.clone()));
            vec![Tree::Loop(part)]
        };
        let (beyond, mut middle) = (Affine::from(nest.var) - point, nest.body.clone());
        substitute(&mut middle, nest.var, point);
        let mut parts = [side(beyond.negated()), middle, side(beyond - 1)];
        parts.iter_mut().for_each(|part| self.drop_empty(part));
        self.allows(&parts.concat()).then_some(parts)
    }

    /// Where only the run tells how far back a loop reads its own results, it gets a version for each kind of distance.
    fn split_by_distance(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        let is_outer = |var| self.is_outer(var);
        let open_distance = |writer: &Statement| {
            let flows =
                writer.reads.iter().filter_map(|read| self.gate().same_cell(writer, &writer.write, writer, read));
            let is_open = |pairs: &Pairs| {
                let distance = pairs.distance(nest.var);
                distance.as_constant().is_none() && distance.vars().all(is_outer) && self.is_near(pairs, nest.var)
            };
            flows.into_iter().find(is_open).map(|pairs| pairs.distance(nest.var))
        };
        let distance = nest.statements().filter(|_| nest.body.len() <= 4).find_map(open_distance)?;
        let near = if self.options.tiny_tiles { 16 } else { self.options.machine().core.store_reach };
        let kinds = [
            vec![-distance.clone()],
            vec![distance.clone() - 1, Affine::from(near) - &distance],
            vec![distance.clone() - near - 1],
        ];
        let version = |kind: Vec<Affine>| {
            let mut part = nest.clone();
            part.note(Pass::Distribution);
            for_each_statement(&mut part.body, &mut |statement| {
                kind.iter().for_each(|form| statement.restrict(form.clone()))
            });
            Tree::Loop(part)
        };
        let mut versions = Vec::from(kinds.map(version));
        self.drop_empty(&mut versions);
        let shown = distance.show(|var| self.model.name(var).to_string());
        let message = format!(
            "The loop reads its own results from {shown} iterations back, and runs in vectors where that is not near."
        );
        self.remark(Pass::Distribution, &[nest.var], Verdict::Applied, message);
        Some(versions)
    }

    /// The iteration at which a write that moves along the loop meets a read that stays in place.
    pub(super) fn pivot(&self, nest: &Nest) -> Option<Affine> {
        let all = statements(&nest.body);
        let is_outer = |var| self.is_outer(var);
        let moving = all.iter().filter(|writer| writer.write.is_affine() && writer.write.has(nest.var));
        let mut pairs = moving.flat_map(|writer| all.iter().map(move |reader| (writer, reader)));
        pairs.find_map(|(writer, reader)| {
            let meets = |read: &Access| {
                self.gate().same_cell(writer, &writer.write, reader, read).is_some_and(|pairs| pairs.may_exist())
            };
            let is_fixed = |read: &&Access| read.ignores(nest.var) && read.width == writer.write.width && meets(read);
            let read = reader.reads.iter().find(is_fixed)?;
            let points = writer.write.forms().zip(read.forms());
            points
                .filter_map(|(written, read)| (written.clone() - read).solved_for(nest.var))
                .find(|point| point.vars().all(is_outer))
        })
    }

    /// Whether a vector load of the sink would stall on the store of the source.
    fn is_near(&self, pairs: &Pairs, var: Var) -> bool {
        let distance = pairs.distance(var);
        pairs
            .with(distance.clone() - 1)
            .is_some_and(|later| later.may_have(Affine::from(self.options.machine().core.store_reach) - distance))
    }

    fn edge(&self, nest: &Nest, source: &Statement, sink: &Statement, is_backward: bool) -> Edge {
        let gate = self.gate();
        let is_near = |pairs: &Pairs| self.is_near(pairs, nest.var);
        // A scalar that went from one loop to the other would need an array.
        let is_scalar = |statement: &Statement| self.model.buffers[statement.write.buffer].array.is_none();
        let feeds =
            |a: &Statement, b: &Statement| is_scalar(a) && b.accesses().any(|access| access.buffer == a.write.buffer);
        let mut flows = sink.reads.iter().filter_map(|read| gate.same_cell(source, &source.write, sink, read));
        Edge {
            precedes: feeds(source, sink)
                || feeds(sink, source)
                || gate.dependences(source, sink).any(|pairs| pairs.may_exist()),
            hinders: if is_backward {
                gate.conflicts(source, sink).any(|pairs| is_near(&pairs))
            } else {
                flows.any(|pairs| is_near(&pairs))
            },
        }
    }

    fn distribute(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        let all: Vec<&Statement> = nest.statements().collect();
        let row = |a: usize| {
            (0..all.len())
                .map(|b| if a == b { Edge::default() } else { self.edge(nest, all[a], all[b], a > b) })
                .collect()
        };
        let edges: Vec<Vec<Edge>> = (0..all.len()).map(row).collect();
        let hinder =
            |first: &[usize], second: &[usize]| first.iter().any(|&a| second.iter().any(|&b| edges[a][b].hinders));
        if !edges.iter().flatten().any(|edge| edge.hinders) {
            return None;
        }
        // A cycle that hinders itself stays scalar, and must not take the others with it.
        let mut groups: Vec<(Vec<usize>, bool)> = Vec::new();
        for cycle in ordered_components(all.len(), |a, b| edges[a][b].precedes) {
            let recurs = |&index: &usize| {
                all[index].write.has(nest.var) && self.gate().needs_own_result(all[index], nest.var, 2, &[])
            };
            let is_scalar = hinder(&cycle, &cycle) || cycle.iter().any(recurs);
            match groups.last_mut() {
                Some((group, was_scalar)) if *was_scalar == is_scalar && (is_scalar || !hinder(group, &cycle)) => {
                    group.extend(cycle)
                }
                _ => groups.push((cycle, is_scalar)),
            }
        }
        if groups.len() == 1 {
            return None;
        }
        let part = |(group, _): &(Vec<usize>, bool)| {
            let mut part = nest.around(group.iter().map(|&index| nest.body[index].clone()).collect());
            part.note(Pass::Distribution);
            Tree::Loop(part)
        };
        let mut parts: Vec<Tree> = groups.iter().map(part).collect();
        if nest.members.len() > 1 {
            // Loops were fused to share the cache, and by strips they still do.
            let strip = self.options.runs(Pass::Tiling).then(|| self.model.derived_var(nest.var, "_strip"))?;
            confine(
                &mut parts,
                |_| nest.var.into(),
                strip,
                self.tile_size(self.options.machine().first_cache / LINE_BYTES),
            );
            parts = band(&[strip], parts);
        }
        self.allows(&parts).then(|| {
            let message = format!("Split the loop's body into {} loops, so that vectors can run them.", groups.len());
            self.remark(Pass::Distribution, &[nest.var], Verdict::Applied, message);
            parts
        })
    }
}
