//! Finds the local arrays that the region has for itself, and gives each a subscript for every loop that starts it anew:
//! by declaring it, or by writing each cell before reading it.

use super::Lifter;
use crate::analysis::affine::{Affine, Var};
use crate::config::effort;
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

    fn is_written_first(&self, buffer: BufferId, items: &[usize]) -> bool {
        let statements =
            || items.iter().flat_map(|&item| self.statements[item].iter().map(move |statement| (item, statement)));
        statements().all(|(reading, reader)| {
            reader.reads.iter().filter(|read| read.buffer == buffer).all(|read| {
                let writers = statements().filter(|&(item, writer)| item < reading && writer.write.buffer == buffer);
                writers.take(effort::COVERING_WRITERS).any(|(writing, writer)| {
                    let shared = self.loops_around(&[writing, reading]).len();
                    self.covers(writer, &self.items[writing].scope.loops[shared..], reader, read)
                })
            })
        })
    }

    /// Whether each instance of the read has an instance of the writer for its cell, in the same iteration of the loops
    /// around both. `own` are the writer's other loops.
    fn covers(&self, writer: &Statement, own: &[Var], reader: &Statement, read: &Access) -> bool {
        let mut gaps: Vec<Affine> =
            writer.write.forms().zip(read.forms()).map(|(written, read)| written.clone() - read).collect();
        let mut domain = writer.domain.clone();
        for &var in own {
            let Some(value) = gaps.iter().find_map(|gap| gap.solved_for(var)) else { return false };
            gaps.iter_mut().chain(&mut domain).for_each(|form| form.substitute(var, &value));
        }
        let equalities = gaps.into_iter().flat_map(|gap| [-gap.clone(), gap]);
        equalities.chain(domain).all(|goal| self.solver.implies(&reader.domain, &goal))
    }
}
