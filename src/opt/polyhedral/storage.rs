//! Chooses the storage of each private buffer, once the schedule says how long its cells live. It is array contraction by
//! a modulus in each dimension, after Lefebvre and Feautrier (1998).
//!
//! A subscript that the source does not have gets a constant extent, or none, so a buffer never takes more than a tile of
//! what the source declares.
//!
//! ```text
//! for y { for x { t[y, x] = …; out[y, x] = t[y - 1, x] + t[y, x]; } }      t[y % 2, x] in place of t[y, x]
//! ```

use super::bounds::{Scope, Side, common};
use super::gate::{Gate, Pairs};
use super::model::{Access, Buffer, BufferId, Kind, Model, Nest, Site, Statement, Tree, sites};
use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::Solver;
use crate::base::index::{Id, IdVec};
use crate::config::effort;

#[derive(Clone, PartialEq)]
pub enum Extent {
    /// One cell is live at a time.
    Dropped,
    /// A power of two.
    Modulo(i64),
    Fixed(i64),
    /// The size of this dimension in the array's declaration.
    Declared(usize),
    /// The bounds of the subscript less a form, which is the start of its tile, or 0.
    Between([Side; 2], Affine),
}

#[derive(Clone, PartialEq)]
pub enum Layout {
    /// The array of the source.
    Declared,
    Registers,
    Memory {
        extents: Vec<Extent>,
        /// Each iteration of a parallel loop has its own.
        per_task: bool,
        /// Where the symbols do not meet these, nothing uses it.
        needed: Vec<Affine>,
    },
}

pub type Layouts = IdVec<BufferId, Layout>;

/// The accesses to one buffer.
struct Uses<'u> {
    gate: Gate<'u>,
    all: Vec<(&'u Statement, &'u Access)>,
    /// The loops around them all.
    loops: &'u [&'u Nest],
    /// The loops in which they run as vectors, or innermost.
    row_vars: Vec<Var>,
}

/// `None` where a size cannot be found, or would outgrow the source.
pub fn choose(model: &Model, solver: &Solver, trees: &[Tree], outputs: &[BufferId]) -> Option<Layouts> {
    let all_sites = sites(trees);
    let mut users: Vec<Vec<&Site>> = vec![Vec::new(); model.buffers.len()];
    for site in &all_sites {
        for access in site.statement.accesses() {
            let known = &mut users[access.buffer.index()];
            known.extend(known.last().is_none_or(|&last| !std::ptr::eq(last, site)).then_some(site));
        }
    }
    let layout = |(buffer, users): (BufferId, Vec<&Site>)| {
        let kind = &model.buffers[buffer].kind;
        let Some(first) = users.first().filter(|_| *kind != Kind::Array && !outputs.contains(&buffer)) else {
            return Some(if *kind == Kind::Array { Layout::Declared } else { Layout::Registers });
        };
        let loops = first.loops_shared_with(users.iter().copied());
        let parallel = loops.iter().find(|nest| nest.parallel).map(|nest| nest.var);
        if let Kind::Window(size) = *kind {
            return Some(Layout::Memory { extents: vec![Extent::Fixed(size)], per_task: false, needed: Vec::new() });
        }
        if let Kind::Packed { columns } = *kind {
            let filling = first.statement;
            let rows =
                Scope::new(model, solver).range(filling.write.forms().take(1).map(|row| (row, &filling.domain[..])))?;
            return Some(Layout::Memory {
                extents: vec![Extent::Between(rows, Affine::default()), Extent::Fixed(columns)],
                needed: Vec::new(),
                per_task: parallel.is_some(),
            });
        }
        let accesses = users.iter().flat_map(|site| site.statement.accesses().map(|access| (site.statement, access)));
        let rows = users.iter().flat_map(|site| &site.loops).filter(|nest| nest.lanes > 1 || nest.is_innermost());
        let uses = Uses {
            gate: Gate { model, solver, outer: &[] },
            all: accesses.filter(|(_, access)| access.buffer == buffer).collect(),
            loops,
            row_vars: rows.map(|nest| nest.var).collect(),
        };
        if uses.fit_registers() {
            return Some(Layout::Registers);
        }
        let windows = uses.windows();
        let per_task = windows.iter().any(|window| Some(window.0) == parallel);
        let reached = |site: &&Site| Scope::new(model, solver).projection(&site.statement.domain, None);
        let needed = common(&users.iter().map(reached).collect::<Vec<_>>());
        Some(Layout::Memory { extents: uses.extents(&windows, &model.buffers[buffer])?, per_task, needed })
    };
    model.buffers.ids().zip(users).map(layout).collect()
}

impl<'u> Uses<'u> {
    fn writes(&self) -> impl Iterator<Item = (&'u Statement, &'u Access)> {
        self.all.iter().copied().filter(|(statement, access)| std::ptr::eq(&statement.write, *access))
    }

    fn conflicts(&self) -> Vec<Pairs<'u>> {
        let with_all = |(writer, write)| {
            self.all.iter().filter_map(move |&(user, access)| self.gate.same_cell(writer, write, user, access))
        };
        self.writes().flat_map(with_all).collect()
    }

    /// A register is known by its subscripts as they are written, and ends with the iteration of any loop in them.
    fn fit_registers(&self) -> bool {
        let first = self.all[0].1;
        let alike = |access: &Access| {
            access.forms().zip(first.forms()).all(|(a, b)| a == b || a.as_constant().and(b.as_constant()).is_some())
        };
        let is_common = |var| self.gate.model.is_symbol(var) || self.loops.iter().any(|nest| nest.var == var);
        if !self.all.iter().all(|(_, access)| alike(access)) || !first.vars().all(is_common) {
            return false;
        }
        let depth = self.loops.iter().rposition(|nest| first.has(nest.var)).map_or(0, |deepest| deepest + 1);
        let names = |var: Var| first.forms().any(|form| form.has(var) && form.terms().len() == 1);
        let mut unnamed = self.loops[..depth].iter().filter(|nest| !names(nest.var)).peekable();
        unnamed.peek().is_none() || {
            let conflicts = self.conflicts();
            unnamed.all(|nest| conflicts.iter().all(|pairs| !pairs.may_differ_in(nest.var)))
        }
    }

    /// For the loops from the outside in, by how many iterations the first writes of two live cells can lie apart.
    fn windows(&self) -> Vec<(Var, i64)> {
        let (conflicts, mut windows) = (self.conflicts(), Vec::new());
        for nest in self.loops {
            let reach = |pairs: &Pairs| spread(pairs, &pairs.distance(nest.var));
            let Some(lifetime) = conflicts.iter().try_fold(0, |most, pairs| Some(reach(pairs)?.max(most))) else {
                break;
            };
            windows.push((nest.var, lifetime + i64::from(nest.group()) - 1));
            if lifetime > 0 || nest.group() > 1 {
                break;
            }
        }
        windows
    }

    fn extents(&self, windows: &[(Var, i64)], buffer: &Buffer) -> Option<Vec<Extent>> {
        let mut live_together = Vec::new();
        for (first, write) in self.writes() {
            for (second, other) in self.writes() {
                let pairs = self.gate.all_pairs(first, second, write.buffer).within(windows);
                live_together.extend(pairs.map(|pairs| (pairs, write, other)));
            }
        }
        let (dimensions, rank) = (self.all[0].1.subscripts.len(), buffer.rank);
        let extent = |dimension: usize| {
            let form =
                |access: &'u Access| access.subscripts[dimension].affine().expect("private subscripts are affine");
            let width = live_together
                .iter()
                .try_fold(0, |most, (pairs, a, b)| Some(spread(pairs, &pairs.gap(form(a), form(b)))?.max(most)));
            // A vector must not wrap around, and a row is cheaper to walk than to wrap.
            let is_row = self.all.iter().any(|(_, access)| self.row_vars.iter().any(|&var| form(access).has(var)));
            let is_last = dimension + 1 == dimensions;
            Some(match width {
                Some(0) => Extent::Dropped,
                Some(width) if !(is_last && is_row || windows.is_empty()) => {
                    Extent::Modulo((width as u64 + 1).next_power_of_two() as i64)
                }
                _ if dimension + rank >= dimensions => Extent::Declared(dimension + rank - dimensions),
                _ => {
                    let in_tile = |tile: Var| {
                        let (statement, access) = self.all[0];
                        let start =
                            |bound: &Affine| (form(access).clone() - bound).terms().iter().all(|term| term.0 == tile);
                        statement
                            .domain
                            .iter()
                            .filter(|bound| bound.has(tile) && start(bound))
                            .map(|bound| Affine::from(tile) * -bound.coefficient(tile))
                            .next()
                    };
                    let shifts = windows.iter().filter(|window| window.1 == 0).filter_map(|window| in_tile(window.0));
                    let between = |shift: Affine| {
                        let forms: Vec<Affine> =
                            self.all.iter().map(|(_, access)| form(access).clone() - &shift).collect();
                        let domains = self.all.iter().map(|(statement, _)| &statement.domain[..]);
                        let sides = Scope::new(self.gate.model, self.gate.solver).range(forms.iter().zip(domains))?;
                        let is_constant = |side: &Side| side.common().iter().any(|bound| bound.terms().len() == 1);
                        let is_small =
                            sides.iter().all(is_constant) && (width.is_some() || shift.as_constant().is_none());
                        (is_small || buffer.is_bounded && is_last).then_some(Extent::Between(sides, shift))
                    };
                    shifts.chain([Affine::default()]).find_map(between)?
                }
            })
        };
        (0..dimensions).map(extent).collect()
    }
}

/// The greatest magnitude of a form over the pairs.
fn spread(pairs: &Pairs, form: &Affine) -> Option<i64> {
    Some(pairs.greatest(form, 0, effort::CONTRACTED_WIDTH)?.max(pairs.greatest(
        &-form.clone(),
        0,
        effort::CONTRACTED_WIDTH,
    )?))
}
