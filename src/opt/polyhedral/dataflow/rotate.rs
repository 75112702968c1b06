//! Takes the copies and swaps out of a time loop by renaming. It is modulo variable expansion (Lam, 1988) on whole arrays.
//!
//! A swap only changes which storage has which name. So does a copy, where its source is overwritten before it is read
//! again, and where the cells that no sweep computes are equal in both arrays. After a few steps every name is back, so the
//! loop takes that many at a time. The steps that make those cells equal, and the last ones, run as they were written.
//!
//! ```text
//! for t { v = sweep(u); u = v; }      v = sweep(u); u = v; for pairs { v = sweep(u); u = sweep(v); } for the rest { … }
//! ```

use super::Normalizer;
use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::{constrain, project};
use crate::config::effort;
use crate::config::options::Pass;
use crate::opt::polyhedral::bounds::{Scope, VALUE};
use crate::opt::polyhedral::model::{
    Access, BufferId, Nest, Statement, Subscript, Tree, for_each_statement, nested, statements, substitute,
};

/// The variables from here on stand for the subscripts of a cell.
const CELL: u32 = 1 << 27;

/// A set of cells, as constraints on their subscripts.
type Cells = Vec<Affine>;

/// A nest that only passes the same cells between arrays.
struct Move {
    cells: Cells,
    /// Each array that it changes, with the array whose values that gets.
    sources: Vec<(BufferId, BufferId)>,
}

/// An array that changes roles.
struct Rotated<'s> {
    buffer: BufferId,
    /// The subscripts before its own.
    lead: &'s [Subscript],
    /// Nothing uses it after the loop.
    ends_here: bool,
}

impl Move {
    /// The arrays that are copied and keep their values, each with one whose values are lost.
    fn duplicated(&self) -> impl Iterator<Item = (BufferId, BufferId)> {
        let kept =
            self.sources.iter().map(|pair| pair.1).filter(|&from| self.sources.iter().all(|pair| pair.0 != from));
        kept.zip(self.sources.iter().map(|pair| pair.0).filter(|&to| self.sources.iter().all(|pair| pair.1 != to)))
    }

    /// `names` has something for each array of `class`. With `renames`, a duplicated array gets what another loses.
    fn apply<T: Copy>(&self, class: &[BufferId], names: &mut [T], renames: bool) {
        let (before, place) = (names.to_vec(), |buffer| class.binary_search(&buffer).expect("it is of the class"));
        for (to, from) in self.sources.iter().copied().chain(self.duplicated().filter(|_| renames)) {
            names[place(to)] = before[place(from)];
        }
    }
}

impl Normalizer<'_, '_> {
    /// Gives the number of trees that stand for the loop.
    pub(super) fn rotate(&mut self, trees: &mut Vec<Tree>, index: usize) -> Option<usize> {
        let mut nest = trees[index]
            .as_loop()
            .filter(|_| self.options.runs(Pass::Tiling) && self.options.runs(Pass::Unroll))?
            .clone();
        let (time, [first, last]) = (nest.var, self.steps(&nest)?);
        let moves: Vec<Option<Move>> = nest.body.iter().map(|tree| self.as_move(tree, time)).collect();
        let mut class: Vec<BufferId> =
            moves.iter().flatten().flat_map(|it| &it.sources).flat_map(|pair| [pair.0, pair.1]).collect();
        class.sort_unstable();
        class.dedup();
        let leads = self.leading_subscripts(&mut nest, &class).filter(|_| !class.is_empty())?;
        let copies = moves.iter().flatten().any(|it| it.duplicated().next().is_some());
        let moved = &moves.iter().flatten().next()?.cells;
        let sweeps: Vec<&Statement> = nest
            .body
            .iter()
            .zip(&moves)
            .filter(|step| step.1.is_none())
            .flat_map(|step| statements(std::slice::from_ref(step.0)))
            .collect();
        let writers = sweeps.iter().filter(|sweep| class.contains(&sweep.write.buffer));
        let computed: Vec<Cells> = writers.map(|sweep| self.cells(sweep, &sweep.write, time)).collect::<Option<_>>()?;
        let is_whole = moves.iter().flatten().all(|it| self.holds(&it.cells, moved) && self.holds(moved, &it.cells))
            && computed.iter().all(|cells| self.holds(moved, cells));
        if computed.is_empty() || !is_whole || !self.are_overwritten(&nest, &moves, &computed) {
            return None;
        }
        let period = (1..=effort::ROTATION_PERIOD).find(|&steps| {
            let mut names = class.clone();
            (0..steps).for_each(|_| moves.iter().flatten().for_each(|it| it.apply(&class, &mut names, true)));
            names == class
        })?;
        let has_still_cells = !computed.iter().any(|cells| self.holds(cells, moved));
        let lead = if has_still_cells { steps_until_equal(&class, &moves, period)? } else { 0 } as i64;

        // The whole periods leave a last step, which gives a duplicated array its values back.
        let (start, end, period) = (first + lead, last - i64::from(copies), period as i64);
        let round = self.model.derived_var(time, "_round");
        let begins = Affine::from(round) * period + &start;
        let is_whole_period = end.clone() - &begins - (period - 1);
        let (all, last) = (statements(trees), statements(&trees[..=index]).len());
        let users = self.temporaries(&all);
        let ends_here = |buffer: BufferId| users[buffer].last().is_some_and(|&user| user < last);
        let arrays: Vec<Rotated> = (class.iter().zip(&leads))
            .map(|(&buffer, lead)| Rotated { buffer, lead, ends_here: ends_here(buffer) })
            .collect();
        let rim = self.equal_rims(&sweeps, &moves, &arrays, end.clone() - &start - (period - 1), time)?;
        let (mut names, mut body) = ((0..class.len()).collect::<Vec<_>>(), Vec::new());
        for step in 0..period {
            for (tree, moved) in nest.body.iter().zip(&moves) {
                if let Some(moved) = moved {
                    moved.apply(&class, &mut names, true);
                    continue;
                }
                let mut copy = [tree.clone()];
                substitute(&mut copy, time, &(begins.clone() + step));
                for_each_statement(&mut copy, &mut |statement| {
                    [round.into(), is_whole_period.clone()].into_iter().for_each(|bound| statement.restrict(bound));
                    for access in statement.accesses_mut() {
                        let Ok(place) = class.binary_search(&access.buffer) else { continue };
                        access.buffer = class[names[place]];
                        access.subscripts.drain(..leads[place].len());
                        access.subscripts.insert_many(0, leads[names[place]].iter().cloned());
                    }
                });
                body.extend(copy);
            }
        }
        let in_rest = Affine::from(time) - &begins;
        let rest = [
            round.into(),
            is_whole_period.negated(),
            is_whole_period + period,
            in_rest.clone(),
            Affine::from(period - 1) - in_rest,
        ];
        let rest = rest.iter().fold(nest.clone(), |rest, bound| rest.restricted(bound));
        let early = (lead > 0).then(|| Tree::Loop(nest.restricted(&(start - time - 1))));
        let rounds = [body, vec![Tree::Loop(rest)]].into_iter().flat_map(|body| nested(&[round], body));
        let replacement: Vec<Tree> = early.into_iter().chain(rim).chain(rounds).collect();
        let count = replacement.len();
        trees.splice(index..=index, replacement);
        let message =
            format!("Takes {period} steps at a time, in which the arrays change roles without a copy or a swap.");
        self.remark(Pass::Unroll, time, message);
        Some(count)
    }

    /// The first and the last value of a loop in which every statement runs in every step, over the same range.
    fn steps(&self, nest: &Nest) -> Option<[Affine; 2]> {
        let all = statements(&nest.body);
        let bounds = |statement: &Statement| -> Vec<Affine> {
            statement.domain.iter().filter(|bound| bound.has(nest.var)).cloned().collect()
        };
        let [lower, upper] = &bounds(all[0])[..] else { return None };
        let is_alike =
            !nest.is_innermost() && all.iter().all(|statement| bounds(statement) == [lower.clone(), upper.clone()]);
        let ends = [lower.solved_for(nest.var)?, upper.solved_for(nest.var)?];
        (is_alike && lower.coefficient(nest.var) > 0 && ends.iter().all(|end| self.is_fixed(end))).then_some(ends)
    }

    fn own_subscripts<'s>(&self, access: &'s Access) -> &'s [Subscript] {
        &access.subscripts[access.subscripts.len() - self.model.buffers[access.buffer].rank..]
    }

    fn as_move(&self, tree: &Tree, time: Var) -> Option<Move> {
        let sites = tree.as_loop()?.sites();
        let is_array = |access: &&Access| self.model.buffers[access.buffer].array.is_some();
        let (first, cell) = (sites[0].statement, sites[0].statement.accesses().find(is_array)?);
        let mut sources: Vec<(BufferId, BufferId)> = Vec::new();
        for site in &sites {
            let (statement, from) = (site.statement, site.statement.copied()?);
            let is_same_cell =
                |access: &Access| access.width.is_none() && self.own_subscripts(access) == self.own_subscripts(cell);
            // A scalar must be made anew for each cell.
            let is_aside = |access: &Access| site.loops.iter().all(|nest| access.has(nest.var));
            let fits = statement
                .accesses()
                .all(|access| if is_array(&access) { is_same_cell(access) } else { is_aside(access) });
            if !fits
                || statement.domain != first.domain
                || sites[0].common(site) != site.loops.len().max(sites[0].loops.len())
            {
                return None;
            }
            let origin = sources
                .iter()
                .find(|pair| pair.0 == from.buffer)
                .map(|pair| pair.1)
                .or(is_array(&from).then_some(from.buffer))?;
            sources.retain(|pair| pair.0 != statement.write.buffer);
            sources.push((statement.write.buffer, origin));
        }
        sources.retain(|&(to, from)| to != from && self.model.buffers[to].array.is_some());
        let is_split = sources.iter().any(|a| sources.iter().any(|b| a != b && a.1 == b.1));
        (!sources.is_empty() && !is_split).then_some(Move { cells: self.cells(first, cell, time)?, sources })
    }

    /// Lets the private arrays of the class outlast a step. Gives the subscripts that each array has before its own.
    fn leading_subscripts(&self, nest: &mut Nest, class: &[BufferId]) -> Option<Vec<Vec<Subscript>>> {
        let (time, mut leads, mut fits) = (nest.var, vec![None; class.len()], true);
        for_each_statement(&mut nest.body, &mut |statement| {
            for access in statement.accesses_mut() {
                let Ok(place) = class.binary_search(&access.buffer) else { continue };
                let added = access.subscripts.len() - self.model.buffers[access.buffer].rank;
                let mut lead: Vec<Subscript> = access.subscripts.drain(..added).collect();
                lead.retain(|subscript| *subscript != Subscript::Affine(time.into()));
                access.subscripts.insert_many(0, lead.iter().cloned());
                let is_outer = lead.iter().filter_map(Subscript::affine).all(|form| self.is_fixed(form));
                fits &= access.width.is_none() && is_outer && *leads[place].get_or_insert(lead.clone()) == lead;
            }
        });
        leads.into_iter().collect::<Option<_>>().filter(|_| fits)
    }

    /// Exactly the cells that an access touches in one step, where those are the same in every step.
    fn cells(&self, statement: &Statement, access: &Access, time: Var) -> Option<Cells> {
        let mut instance = self.instance_of(statement);
        instance.equate(&time.into(), &time.into())?;
        for (subscript, var) in self.own_subscripts(access).iter().zip(CELL..) {
            instance.equate(subscript.affine().filter(|form| !form.has(time))?, &Var(var).into())?;
        }
        // A loop that only adds to the cell runs at least once where its projection says so.
        let projection = project(&instance.constraints(), |var| {
            var != time && !self.is_outer(var) && !(CELL..2 * CELL).contains(&var.0)
        });
        projection.exact.then(|| projection.constraints.into_iter().filter(|bound| !bound.has(time)).collect())
    }

    fn holds(&self, set: &[Affine], part: &[Affine]) -> bool {
        set.iter().all(|bound| self.solver.implies(part, bound))
    }

    /// Whether each duplicated array has all its computed cells overwritten before anything reads it.
    fn are_overwritten(&self, nest: &Nest, moves: &[Option<Move>], computed: &[Cells]) -> bool {
        let is_overwritten = |after: usize, buffer: BufferId| {
            let mut stale: Vec<&Cells> = computed.iter().collect();
            for place in (after + 1..=after + moves.len()).map(|place| place % moves.len()) {
                if let Some(moved) = &moves[place] {
                    match moved.sources.iter().any(|pair| pair.1 == buffer) {
                        true => return false,
                        false if moved.sources.iter().any(|pair| pair.0 == buffer) => return true,
                        false => continue,
                    }
                }
                let all = statements(&nest.body[place..=place]);
                if all.iter().flat_map(|statement| &statement.reads).any(|read| read.buffer == buffer) {
                    return false;
                }
                for writer in all.iter().filter(|statement| statement.write.buffer == buffer) {
                    let written = self.cells(writer, &writer.write, nest.var);
                    stale.retain(|cells| !written.as_ref().is_some_and(|written| self.holds(written, cells)));
                }
                if stale.is_empty() {
                    return true;
                }
            }
            false
        };
        let each = |(place, moved): (usize, &Option<Move>)| {
            moved.iter().flat_map(Move::duplicated).all(|(buffer, _)| is_overwritten(place, buffer))
        };
        moves.iter().enumerate().all(each)
    }

    /// Where sweeps read cells that no move touches, the temporaries that are to stand in for their array need them too. Gives
    /// the loops that copy them, which run where `condition` holds.
    fn equal_rims(
        &mut self,
        sweeps: &[&Statement],
        moves: &[Option<Move>],
        arrays: &[Rotated],
        condition: Affine,
        time: Var,
    ) -> Option<Vec<Tree>> {
        let moved = moves.iter().flatten().next()?;
        let is_inside = |sweep: &Statement, read: &Access| {
            let (own, sizes) = (self.own_subscripts(read), self.model.buffers[read.buffer].sizes.as_ref());
            // A subscript that data gives is within its array's size.
            let (mut known, cell) = (sweep.domain.clone(), || (CELL..).map(|var| Affine::from(Var(var))));
            for (dimension, (subscript, var)) in own.iter().zip(cell()).enumerate() {
                known.extend(subscript.affine().into_iter().flat_map(|form| [var.clone() - form, form.clone() - &var]));
                known.extend(sizes.into_iter().flat_map(|sizes| [var.clone(), sizes[dimension].clone() - &var - 1]));
            }
            self.holds(&moved.cells, &known)
        };
        let reads = sweeps.iter().flat_map(|&sweep| sweep.reads.iter().map(move |read| (sweep, read)));
        let beyond: Vec<(&Statement, &Access)> = reads
            .filter(|&(sweep, read)| arrays.iter().any(|it| it.buffer == read.buffer) && !is_inside(sweep, read))
            .collect();
        if beyond.is_empty() {
            return Some(Vec::new());
        }
        let ([.., Some(_)], 1) = (moves, moves.iter().flatten().count()) else { return None };
        let (array, declared) = (beyond[0].1.buffer, self.model.buffers[beyond[0].1.buffer].clone());
        let (grid, temporaries): (Vec<&Rotated>, Vec<_>) = arrays.iter().partition(|it| it.buffer == array);
        let is_own = |it: &&Rotated| it.ends_here && self.model.buffers[it.buffer].sizes == declared.sizes;
        if !temporaries.iter().all(is_own) || beyond.iter().any(|(_, read)| read.buffer != array || !read.is_affine()) {
            return None;
        }
        let (mut vars, mut domain) = (Vec::new(), vec![condition]);
        for (dimension, size) in declared.sizes?.into_iter().enumerate() {
            let var = *vars.push_mut(self.model.derived_var(time, &format!("_cell{dimension}")));
            let forms = beyond
                .iter()
                .filter_map(|(sweep, read)| Some((self.own_subscripts(read)[dimension].affine()?, &sweep.domain[..])));
            let sides = Scope { open: self.outer.clone(), ..Scope::new(self.model, self.solver) }.range(forms)?;
            let mut bounds = [sides[0].common(), sides[1].common(), vec![VALUE.into(), size - VALUE - 1]].concat();
            bounds.iter_mut().for_each(|bound| bound.substitute(VALUE, &var.into()));
            bounds.into_iter().for_each(|bound| constrain(&mut domain, bound));
        }
        let cell = |it: &Rotated| {
            let own = vars.iter().map(|&var| Subscript::Affine(var.into()));
            Access { buffer: it.buffer, subscripts: it.lead.iter().cloned().chain(own).collect(), width: None }
        };
        let inside: Vec<Affine> = (moved.cells.iter())
            .map(|bound| bound.map(|var| var.0.checked_sub(CELL).map_or(var, |place| vars[place as usize]).into()))
            .collect();
        let copies = |rim: Vec<Affine>| {
            let copy = |to: &&Rotated| Statement::copy(cell(to), cell(grid[0]), declared.element, rim.clone());
            nested(&vars, temporaries.iter().map(copy).map(Tree::Statement).collect())
        };
        Some(self.outside(&domain, &inside).into_iter().flat_map(copies).collect())
    }
}

/// How many steps must run as written before renaming keeps the cells that no sweep computes right.
fn steps_until_equal(class: &[BufferId], moves: &[Option<Move>], period: usize) -> Option<usize> {
    let steps = |count: usize| (0..count).flat_map(|_| moves.iter().flatten());
    (0..=effort::ROTATION_PERIOD).find(|&lead| {
        let mut written = class.to_vec();
        steps(lead).for_each(|moved| moved.apply(class, &mut written, false));
        let mut renamed = written.clone();
        steps(period).all(|moved| {
            moved.apply(class, &mut written, false);
            moved.apply(class, &mut renamed, true);
            written == renamed
        })
    })
}
