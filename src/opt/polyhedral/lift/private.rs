//! Finds the local arrays that the region has for itself, and gives each a subscript for every loop that starts it anew:
//! by declaring it, or by writing each cell before reading it.

use super::Lifter;
use crate::analysis::affine::{Affine, Var};
use crate::config::effort;
use crate::opt::polyhedral::bounds::VALUE;
use crate::opt::polyhedral::model::{Access, Buffer, BufferId, Kind, Statement, Subscript};

impl Lifter<'_, '_> {
    pub(super) fn privatize(&mut self) {
        let mut users: Vec<Vec<usize>> = vec![Vec::new(); self.model.buffers.len()];
        for (item, statements) in self.statements.iter().enumerate() {
            for access in statements.iter().flat_map(Statement::accesses) {
                let items = &mut users[access.buffer.0 as usize];
                items.extend((items.last() != Some(&item)).then_some(item));
            }
        }
        for (buffer, mut items) in self.model.buffers.ids().zip(users) {
            let Buffer { array: Some(_), is_local: true, .. } = self.model.buffers[buffer] else { continue };
            let affine = items
                .iter()
                .flat_map(|&item| &self.statements[item])
                .flat_map(Statement::accesses)
                .all(|access| access.buffer != buffer || access.is_affine() && access.width.is_none());
            if !affine || self.swapped.contains(&buffer) {
                continue;
            }
            let fill = self.fills.iter().find(|fill| fill.0 == buffer).cloned();
            items.retain(|&item| fill.as_ref().is_none_or(|fill| fill.1 != item));
            let loops = match fill {
                _ if self.is_written_first(buffer, &items) => {
                    fill.into_iter().for_each(|(_, item, _)| self.statements[item].clear());
                    self.loops_around(&items)
                }
                Some((_, item, loops)) => {
                    items.push(item);
                    loops
                }
                None => continue,
            };
            self.model.buffers[buffer].kind = Kind::Private;
            for &item in &items {
                let accesses = self.statements[item].iter_mut().flat_map(Statement::accesses_mut);
                for access in accesses.filter(|access| access.buffer == buffer) {
                    access.subscripts.insert_many(0, loops.iter().map(|&var| Subscript::Affine(var.into())));
                }
            }
        }
    }

    fn loops_around(&self, items: &[usize]) -> Vec<Var> {
        let mut common = items.first().map_or(&[][..], |&item| &self.items[item].scope.loops);
        for &item in items {
            common = &common[..common.iter().zip(&self.items[item].scope.loops).take_while(|(a, b)| a == b).count()];
        }
        common.to_vec()
    }

    /// Whether each instance of each read has an earlier write of its cell, in the same iteration of the loops around all.
    fn is_written_first(&self, buffer: BufferId, items: &[usize]) -> bool {
        let common = self.loops_around(items).len();
        let statements =
            || items.iter().flat_map(|&item| self.statements[item].iter().map(move |statement| (item, statement)));
        statements().all(|(reading, reader)| {
            reader.reads.iter().filter(|read| read.buffer == buffer).all(|read| {
                let writers = statements().filter(|(_, writer)| writer.write.buffer == buffer);
                let cases = writers.flat_map(|(writing, writer)| {
                    let (loops, shared) =
                        (&self.items[writing].scope.loops, self.loops_around(&[writing, reading]).len());
                    // The write stands earlier in the same iteration, or in an earlier iteration of a shared loop.
                    let depths = (common..shared + usize::from(writing < reading)).rev();
                    depths.filter_map(move |depth| covered(writer, &loops[depth..], depth < shared, read))
                });
                self.is_within(&reader.domain, cases.take(effort::COVERING_WRITERS))
            })
        })
    }

    fn is_within(&self, domain: &[Affine], cases: impl Iterator<Item = Vec<Affine>>) -> bool {
        let mut left = vec![domain.to_vec()];
        for case in cases {
            for mut inside in std::mem::take(&mut left) {
                if self.solver.refutes(inside.iter().chain(&case)) {
                    left.push(inside);
                    continue;
                }
                for constraint in &case {
                    if !self.solver.implies(&inside, constraint) {
                        left.push([&inside[..], &[constraint.negated()]].concat());
                        inside.push(constraint.clone());
                    }
                }
            }
            if left.is_empty() || left.len() > effort::COVERING_WRITERS {
                break;
            }
        }
        left.is_empty()
    }
}

/// The instances of the read for whose cell the writer has one, which differs from theirs only in its `own` loops. Where
/// it `is_behind`, that one comes earlier in the first of those.
fn covered(writer: &Statement, own: &[Var], is_behind: bool, read: &Access) -> Option<Vec<Affine>> {
    let twin = |place: usize| Var(VALUE.0 + place as u32);
    let renamed = |form: &Affine| form.map(|var| own.iter().position(|&known| known == var).map_or(var, twin).into());
    let mut gaps: Vec<Affine> =
        writer.write.forms().zip(read.forms()).map(|(written, read)| renamed(written) - read).collect();
    let mut domain: Vec<Affine> = writer.domain.iter().map(renamed).collect();
    domain.extend(is_behind.then(|| Affine::from(own[0]) - twin(0) - 1));
    for var in (0..own.len()).map(twin) {
        let value = gaps.iter().find_map(|gap| gap.solved_for(var))?;
        gaps.iter_mut().chain(&mut domain).for_each(|form| form.substitute(var, &value));
    }
    let all: Vec<Affine> = gaps.into_iter().flat_map(|gap| [-gap.clone(), gap]).chain(domain).collect();
    all.iter().all(|form| form.as_constant().is_none_or(|constant| constant >= 0)).then_some(all)
}
