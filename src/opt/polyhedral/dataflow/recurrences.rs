//! Turns a nest that fills a table, or the rows of one in turn, into recurrences over values. Each statement that computes
//! gets a cell for each of its instances, each read goes to the instance that it sees, and the copies are gone (array
//! expansion: Feautrier, 1988). The new cells lie along the anti-diagonals, of which storage then keeps a few.
//!
//! ```text
//! for i { for j { row[j + 1] = f(above[j], row[j]); }      for i { for j { x[i + j, j] =
//!         swap(above, row); }                                  f(x[i + j - 2, j - 1], x[i + j - 1, j - 1]); } }
//! ```
//!
//! The first row and column become cases of their own. Of the last row or column, what is read later is saved on the way.

use std::ops::Range;

use super::sources::Source;
use super::{Normalizer, replace_statements};
use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::{constrain, plainly_implies};
use crate::base::semantics::Constant;
use crate::config::effort;
use crate::config::options::Pass;
use crate::opt::polyhedral::bounds::most_trips;
use crate::opt::polyhedral::model::{
    Access, Buffer, BufferId, Kind, Nest, Statement, Subscript, Term, Tree, nested, retain, sites, statements,
};

/// Added to the number of a buffer in a read that sees what the nest found there, until all reads are resolved.
const UNTOUCHED: u32 = 1 << 30;

/// Shorter loops would leave most lanes of a diagonal empty.
const FEWEST_TRIPS: i64 = 32;

struct System<'s> {
    /// The statements of the trees, with a reader of each buffer that outlives the nest right after it.
    all: Vec<&'s Statement>,
    /// The places of the nest's statements.
    inside: Range<usize>,
    /// The loops around the recurrence, and the places of the statements in the inner one.
    loops: [Var; 2],
    main: Range<usize>,
    /// The buffers that the nest writes and reads, and those of them that nothing sees after the trees.
    expanded: Vec<BufferId>,
    temporary: Vec<BufferId>,
    /// For each statement that computes a value of those, the buffer of its instances.
    values: Vec<Option<BufferId>>,
}

impl Normalizer<'_, '_> {
    /// Gives the number of trees that stand for the nest.
    pub(super) fn recurrences(&mut self, trees: &mut Vec<Tree>, index: usize) -> Option<usize> {
        let nest = trees[index].as_loop().filter(|nest| nest.depth() == 2)?;
        if ![Pass::Contraction, Pass::Skewing, Pass::Simd].iter().all(|&pass| self.options.runs(pass)) {
            return None;
        }
        let (expanded, temporary) = self.recurrent_buffers(trees, nest)?;
        let inner = nest.loops().find(|inner| inner.swap.is_none() && self.is_serial(nest, inner))?.var;
        let mut work = trees.clone();
        let lasting = expanded.iter().filter(|buffer| !temporary.contains(buffer));
        let readers: Vec<Tree> = lasting.map(|&buffer| self.final_reader(nest, buffer)).collect::<Option<_>>()?;
        let (outer, count) = (nest.var, readers.len());
        work.splice(index + 1..index + 1, readers);
        self.assign_times(&mut work);

        let (all, first) = (sites(&work), statements(&work[..index]).len());
        let in_main = |place: &usize| all[*place].loops.last().is_some_and(|nest| nest.var == inner);
        let inside = first..first + statements(&work[index..=index]).len();
        let main = inside.clone().find(in_main)?..inside.clone().rfind(in_main)? + 1;
        let all = all.into_iter().map(|site| site.statement).collect();
        let mut system = System { all, inside, loops: [outer, inner], main, expanded, temporary, values: Vec::new() };
        self.name_values(&mut system)?;
        let Resolved { borders, recurrence, mut others } = self.resolved(&system)?;

        let (inside, temporary) = (system.inside, system.temporary);
        replace_statements(&mut work, &mut 0, &mut |place| {
            others[place].take().or(inside.contains(&place).then(Vec::new))
        });
        let parts = [nested(&[outer], borders), nested(&[outer, inner], recurrence)];
        work.splice(index..index, parts.concat());
        let mut replaced: Vec<Tree> = work.drain(index..index + 3 + count).collect();
        retain(&mut replaced, &mut |statement| statement.copied() != Some(&statement.write));
        let count = replaced.len();
        work.splice(index..index, replaced);
        for buffer in temporary {
            if statements(&work).iter().flat_map(|statement| &statement.reads).all(|read| read.buffer != buffer) {
                self.model.buffers[buffer].kind = Kind::Private;
            }
        }
        *trees = work;
        let message = "The nest keeps only the diagonals that it still needs, in place of its rows.";
        self.remark(Pass::Contraction, outer, message.into());
        Some(count)
    }

    /// The buffers that the nest both writes and reads, but for sums, and those of them that end with the trees.
    fn recurrent_buffers(&self, trees: &[Tree], nest: &Nest) -> Option<(Vec<BufferId>, Vec<BufferId>)> {
        let (own, all) = (statements(&nest.body), statements(trees));
        let is_read = |writer: &Statement| {
            let is_sum = writer.accumulator().is_some() && writer.write.vars().all(|var| self.is_outer(var));
            own.iter().any(|it| {
                !(is_sum && std::ptr::eq(*it, writer)) && it.reads.iter().any(|read| read.buffer == writer.write.buffer)
            })
        };
        let mut expanded: Vec<BufferId> =
            own.iter().filter(|writer| is_read(writer)).map(|writer| writer.write.buffer).collect();
        expanded.sort_unstable();
        expanded.dedup();
        let is_plain =
            |access: &Access| !expanded.contains(&access.buffer) || access.is_affine() && access.width.is_none();
        if !own.iter().all(|statement| {
            statement.check.is_none() && !statement.awaits_checks && statement.accesses().all(is_plain)
        }) {
            return None;
        }
        let (users, last) = (self.temporaries(&all), all.iter().position(|&it| std::ptr::eq(it, own[own.len() - 1]))?);
        let is_temporary = |&buffer: &BufferId| {
            let only_reads = |&user: &usize| {
                all[user].write.buffer != buffer && all[user].check.is_none() && all[user].accesses().all(is_plain)
            };
            !users[buffer].is_empty() && users[buffer].iter().filter(|&&user| user > last).all(only_reads)
        };
        let temporary: Vec<BufferId> = expanded.iter().copied().filter(is_temporary).collect();
        let is_kept = |buffer: &BufferId| temporary.contains(buffer) || self.model.buffers[*buffer].rank <= 1;
        expanded.iter().all(is_kept).then_some((expanded, temporary))
    }

    /// Whether values pass along the inner loop through an array or a scalar, and from row to row through an array, so that
    /// neither loop can run in vectors.
    fn is_serial(&self, nest: &Nest, inner: &Nest) -> bool {
        let is_row = |statement: &&Statement| {
            let write = &statement.write;
            self.model.buffers[write.buffer].array.is_some()
                && write.forms().any(|form| form.coefficient(inner.var).abs() == 1)
        };
        let flows = |writer: &Statement, reader: &Statement, var: Var, tied: &[Var]| {
            let meetings =
                reader.reads.iter().filter_map(|read| self.gate().same_cell(writer, &writer.write, reader, read));
            let mut tied =
                meetings.filter_map(|pairs| tied.iter().try_fold(pairs, |pairs, var| pairs.in_one_iteration(var)));
            tied.any(|pairs| pairs.carried_by(var).is_some())
        };
        let is_long = |statement: &Statement| {
            let trips = |var| most_trips(&statement.domain, var);
            self.options.tiny_tiles
                || [nest.var, inner.var].into_iter().all(|var| trips(var).is_none_or(|trips| trips >= FEWEST_TRIPS))
        };
        let computes = |statement: &&Statement| statement.copied().is_none() && is_long(statement);
        let along = |writer: &Statement| {
            inner.statements().filter(is_row).any(|reader| flows(writer, reader, inner.var, &[nest.var]))
        };
        let across =
            |reader: &Statement| statements(&nest.body).iter().any(|writer| flows(writer, reader, nest.var, &[]));
        inner.statements().filter(is_row).any(|it| computes(&it))
            && inner.statements().filter(computes).any(along)
            && inner.statements().any(across)
    }

    /// A copy of a buffer onto itself, which shows what the nest must leave there.
    fn final_reader(&mut self, nest: &Nest, buffer: BufferId) -> Option<Tree> {
        let all = statements(&nest.body);
        let (mut cell, declared) =
            (all.iter().find(|it| it.write.buffer == buffer)?.write.clone(), self.model.buffers[buffer].clone());
        let mut domain: Vec<Affine> = all[0].domain.iter().filter(|bound| self.is_fixed(bound)).cloned().collect();
        domain.retain(|bound| all.iter().all(|statement| plainly_implies(&statement.domain, bound)));
        let mut vars = Vec::new();
        if declared.rank == 1 {
            let var = *vars.push_mut(self.model.derived_var(nest.var, "_cell"));
            *cell.subscripts.last_mut()? = Subscript::Affine(var.into());
            domain.extend([var.into(), declared.sizes?[0].clone() - var - 1]);
        }
        let is_whole = |access: &Access| {
            access.buffer != buffer
                || access
                    .forms()
                    .rev()
                    .skip(declared.rank)
                    .zip(cell.forms().rev().skip(declared.rank))
                    .all(|(a, b)| a == b && self.is_fixed(a))
        };
        if !all.iter().flat_map(|statement| statement.accesses()).all(is_whole) {
            return None;
        }
        nested(&vars, vec![Tree::Statement(Statement::copy(cell.clone(), cell, declared.element, domain))]).pop()
    }

    /// Makes the buffers for the instances. A border, which is computed outside the inner loop, needs a cell for each row.
    fn name_values(&mut self, system: &mut System) -> Option<()> {
        for (place, statement) in system.all.iter().enumerate() {
            let is_trivial = statement.copied().is_some() || statement.reads.is_empty();
            let computes =
                system.inside.contains(&place) && system.expanded.contains(&statement.write.buffer) && !is_trivial;
            if computes
                && !system.main.contains(&place)
                && !(statement.time.len() == self.moment.len() + 3 && self.walks_rows(system))
            {
                return None;
            }
            system.values.push(computes.then(|| self.buffer_like(statement.write.buffer)));
        }
        Some(())
    }

    /// Whether an array has an element for each row, so that a new one may too.
    fn walks_rows(&self, system: &System) -> bool {
        let mut accesses = system.all[system.inside.clone()].iter().flat_map(|statement| statement.accesses());
        accesses.any(|access| self.model.written_vars(access).contains(&system.loops[0]))
    }

    fn buffer_like(&mut self, buffer: BufferId) -> BufferId {
        let Buffer { name, element, position, .. } = self.model.buffers[buffer].clone();
        self.model.buffers.push(Buffer { is_bounded: true, ..Buffer::temporary(name, element, position) })
    }

    fn cell_of(&self, buffer: BufferId, subscripts: impl IntoIterator<Item = Affine>) -> Access {
        Access::new(buffer, self.outer.iter().map(|&var| var.into()).chain(subscripts))
    }

    /// The cell of a statement's value at the instance that has these loop variables.
    fn value_cell(&self, system: &System, place: usize, [row, column]: [Affine; 2]) -> Option<Access> {
        let subscripts = if system.main.contains(&place) { vec![row + &column, column] } else { vec![row] };
        Some(self.cell_of(system.values[place]?, subscripts))
    }

    fn resolved(&mut self, system: &System) -> Option<Resolved> {
        let (mut borders, mut recurrence, mut saves) = (Vec::new(), Vec::new(), Vec::new());
        let mut others = vec![None; system.all.len()];
        let is_recurrent = |read: &Access| system.values[system.main.clone()].contains(&Some(read.buffer));
        for (place, &statement) in system.all.iter().enumerate().skip(system.inside.start) {
            let is_expanded = system.expanded.contains(&statement.write.buffer);
            let is_final = statement.copied() == Some(&statement.write);
            let is_reader = statement.reads.iter().any(|read| system.temporary.contains(&read.buffer));
            if if system.inside.contains(&place) {
                is_expanded && system.values[place].is_none()
            } else {
                !is_final && !is_reader
            } {
                continue;
            }
            let wanted = if system.inside.contains(&place) || is_final { &system.expanded } else { &system.temporary };
            let mut parts = self.resolve(system, statement.clone(), wanted, 0)?;
            for part in &mut parts {
                part.reads.iter_mut().for_each(|read| read.buffer.0 &= !UNTOUCHED);
                part.write =
                    self.value_cell(system, place, system.loops.map(Affine::from)).unwrap_or(part.write.clone());
            }
            // A later reader now takes an element that the nest had copied, which must still be as it was then.
            let is_overwritten = |read: &Access| {
                let mut later = system.all[system.inside.end..].iter().filter(|it| it.copied() != Some(&it.write));
                later.any(|writer| writer.write.buffer == read.buffer)
            };
            if place >= system.inside.end && !is_final {
                let copies =
                    system.all[system.inside.clone()].iter().filter(|it| system.expanded.contains(&it.write.buffer));
                let is_copied =
                    |read: &Access| copies.clone().filter_map(|it| it.copied()).any(|from| from.buffer == read.buffer);
                if parts.iter().flat_map(|part| &part.reads).any(|read| is_copied(read) && is_overwritten(read)) {
                    return None;
                }
            }
            if system.main.contains(&place) {
                parts.sort_by_key(|part| !system.loops.iter().any(|&var| most_trips(&part.domain, var) == Some(1)));
                recurrence.extend(parts);
            } else if system.values[place].is_some() {
                borders.extend((!parts.iter().flat_map(|part| &part.reads).any(is_recurrent)).then_some(parts)?);
            } else {
                for part in &mut parts {
                    for read in part.reads.iter_mut().filter(|read| is_recurrent(read)) {
                        *read = self.saved(system, read, &mut saves)?;
                    }
                }
                others[place] = Some(parts);
            }
        }
        recurrence.extend(saves);
        self.is_safe(system, &recurrence, &others).then_some(())?;
        let [borders, recurrence] = [borders, recurrence].map(|all| all.into_iter().map(Tree::Statement).collect());
        Some(Resolved { borders, recurrence, others })
    }

    /// Whether the recurrence suits a wavefront, and what was moved behind it touches nothing that it needs.
    fn is_safe(&self, system: &System, recurrence: &[Statement], others: &[Option<Vec<Statement>>]) -> bool {
        let [row, column] = system.loops;
        let lies_along = |access: &Access| {
            let mut moved = access.clone();
            moved.substitute(row, &(Affine::from(row) - column));
            matches!(moved.stride(column), Some(-1..=1))
        };
        let is_edge =
            |statement: &&Statement| system.loops.iter().any(|&var| most_trips(&statement.domain, var) == Some(1));
        let is_behind = |statement: &Statement, read: &Access| {
            let own = Access { buffer: read.buffer, ..statement.write.clone() };
            let offsets = read.offsets_from(&own);
            !system.values[system.main.clone()].contains(&Some(read.buffer))
                || offsets.is_some_and(|offsets| matches!(offsets[..], [.., ..0, _] | [.., 0, 0]))
        };
        let mut inner = recurrence.iter().filter(|statement| !is_edge(statement));
        let later = || others.iter().flatten().flatten().filter(|it| it.copied() != Some(&it.write));
        let is_moved_past = |statement: &Statement| later().any(|other| other.write.buffer == statement.write.buffer);
        // The final readers write the arrays that others still read as the nest found them.
        let is_stale =
            |read: &Access| system.expanded.contains(&read.buffer) && !system.temporary.contains(&read.buffer);
        recurrence.len() <= effort::SCHEDULED_STATEMENTS
            && inner.all(|it| it.accesses().all(lies_along) && it.reads.iter().all(|read| is_behind(it, read)))
            && !recurrence.iter().any(is_moved_past)
            && !others[system.inside.end..]
                .iter()
                .flatten()
                .flatten()
                .filter(|it| it.copied() != Some(&it.write))
                .flat_map(|it| &it.reads)
                .any(is_stale)
    }

    /// A read of the recurrence's value from outside its loops, which must stay within one row or one column.
    fn saved(&mut self, system: &System, read: &Access, saves: &mut Vec<Statement>) -> Option<Access> {
        let place = system.values.iter().position(|&value| value == Some(read.buffer))?;
        let mut forms = read.forms().rev();
        let (column, diagonal) = (forms.next()?, forms.next()?);
        let at = [diagonal.clone() - column, column.clone()];
        let is_fixed = at.each_ref().map(|form| self.is_fixed(form));
        if !(is_fixed[0] || is_fixed[1] && self.walks_rows(system)) {
            return None;
        }
        let moving = |forms: &[Affine; 2]| -> Vec<Affine> {
            (0..2).filter(|&axis| !is_fixed[axis]).map(|axis| forms[axis].clone()).collect()
        };
        let (own, mut domain) = (system.loops.map(Affine::from), system.all[place].domain.clone());
        for gap in (0..2).filter(|&axis| is_fixed[axis]).map(|axis| own[axis].clone() - &at[axis]) {
            [-gap.clone(), gap].into_iter().for_each(|side| constrain(&mut domain, side));
        }
        let value = self.value_cell(system, place, own.clone())?;
        let buffer = match saves.iter().find(|save| save.reads[0] == value && save.domain == domain) {
            Some(save) => save.write.buffer,
            None => {
                let (buffer, element) = (self.buffer_like(read.buffer), self.model.buffers[read.buffer].element);
                let copy = Statement::copy(self.cell_of(buffer, moving(&own)), value, element, domain);
                saves.push(Statement { counters: system.all[place].counters.clone(), ..copy });
                buffer
            }
        };
        Some(self.cell_of(buffer, moving(&at)))
    }

    /// The parts of a statement, in each of which every read of the `wanted` buffers goes to where its value was computed.
    fn resolve(
        &self,
        system: &System,
        statement: Statement,
        wanted: &[BufferId],
        depth: u32,
    ) -> Option<Vec<Statement>> {
        let Some(number) = statement.reads.iter().position(|read| wanted.contains(&read.buffer)) else {
            return Some(vec![statement]);
        };
        let (read, mut parts) = (&statement.reads[number], Vec::new());
        let (buffer, is_temporary) = (&self.model.buffers[read.buffer], system.temporary.contains(&read.buffer));
        let copy =
            |cell: Access, domain: &[Affine]| Statement::copy(read.clone(), cell, buffer.element, domain.to_vec());
        let untouched = Access { buffer: BufferId(read.buffer.0 | UNTOUCHED), ..read.clone() };
        let zero = |domain: &[Affine]| Statement {
            terms: [(Term::Constant(Constant::zero(buffer.element)), buffer.element)].into(),
            reads: Vec::new(),
            ..copy(read.clone(), domain)
        };
        // What came before the nest is followed only into an array that can then go.
        let first = if is_temporary { 0 } else { system.inside.start };
        let sources = match depth > 0 && self.is_ever_zero(system, &statement, read) {
            true => return self.resolve(system, statement.with_read_replaced(number, &zero(&[])), wanted, depth),
            false => self.sources(&system.all[first..system.inside.end], &statement, read)?,
        };
        for Source { domain, write } in sources {
            let values = match write.map(|(place, instance)| (first + place, instance)) {
                None if is_temporary && buffer.is_zero && self.outer.is_empty() => vec![zero(&domain)],
                Some((_, instance)) if instance.statement.reads.is_empty() => vec![instance.over(&domain)],
                Some((place, instance)) if system.inside.contains(&place) => {
                    match self.value_cell(system, place, system.loops.map(|var| instance.at(&var.into()))) {
                        Some(cell) => vec![copy(cell, &domain)],
                        None if depth == effort::COPY_CHAIN => return None,
                        None => self.resolve(system, instance.over(&domain), &system.expanded, depth + 1)?,
                    }
                }
                _ => vec![copy(untouched.clone(), &domain)],
            };
            for value in values {
                let part = Statement { domain: value.domain.clone(), ..statement.with_read_replaced(number, &value) };
                parts.extend(self.resolve(system, part, wanted, depth)?);
            }
            if parts.len() > effort::DATAFLOW_PARTS {
                return None;
            }
        }
        Some(parts)
    }

    /// Whether a cell is only ever copied between arrays that start as zeros. A chain of such copies has no end to follow.
    fn is_ever_zero(&self, system: &System, reader: &Statement, read: &Access) -> bool {
        let is_row = |buffer: BufferId| self.model.buffers[buffer].rank == 1;
        let (Some(cell), true) = (read.forms().next_back(), is_row(read.buffer)) else { return false };
        let keeps_zero = |writer: &&Statement| {
            let Some(written) = writer.write.forms().next_back().filter(|_| writer.write.is_affine()) else {
                return false;
            };
            let is_move = writer.copied().is_some_and(|from| {
                system.expanded.contains(&from.buffer)
                    && from.forms().next_back() == Some(written)
                    && self.passes_through(system, from)
            });
            let is_zero = matches!(writer.terms[writer.value].0, Term::Constant(value) if value.bits() == 0);
            let pairs = self.gate().all_pairs(writer, reader, read.buffer);
            let gap = pairs.gap(written, cell);
            is_move || is_zero || pairs.with_zero(gap).is_none_or(|pairs| !pairs.may_exist())
        };
        let starts_as_zero = |&buffer: &BufferId| {
            let declared = &self.model.buffers[buffer];
            let is_filled = declared.kind == Kind::Private || declared.is_zero && self.outer.is_empty();
            is_filled && system.temporary.contains(&buffer)
        };
        let rows = || system.expanded.iter().filter(|&&buffer| is_row(buffer));
        rows().all(starts_as_zero)
            && system.all[..system.inside.end]
                .iter()
                .filter(|it| rows().any(|&row| row == it.write.buffer))
                .all(keeps_zero)
    }

    /// Whether it is a row, or a scalar that only ever takes the element of a row that its own last subscript names.
    fn passes_through(&self, system: &System, from: &Access) -> bool {
        let is_row =
            |access: &Access| self.model.buffers[access.buffer].rank == 1 && system.expanded.contains(&access.buffer);
        let takes_element = |writer: &&Statement| {
            writer
                .copied()
                .is_some_and(|row| is_row(row) && row.forms().next_back() == writer.write.forms().next_back())
        };
        is_row(from) || system.all.iter().filter(|writer| writer.write.buffer == from.buffer).all(takes_element)
    }
}

/// The statements that stand for the nest: before the recurrence, in it, and in the places of the others.
struct Resolved {
    borders: Vec<Tree>,
    recurrence: Vec<Tree>,
    others: Vec<Option<Vec<Statement>>>,
}
