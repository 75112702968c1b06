//! Distributes a nest into the components of its dependences, so that those with reuse can be tiled on their own.
//!
//! A private buffer that passes from one component to the next must hold a value for each iteration in between. So those
//! loops are cut into strips first, and the components take turns within a strip.

use crate::analysis::affine::{Affine, Var};
use crate::base::graph::ordered_components;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::model::{
    Access, Nest, Site, Statement, Tree, for_each_nest, for_each_statement, retain, sites, statements,
};
use crate::opt::polyhedral::plan::Planner;
use crate::opt::polyhedral::plan::tile::{band, confine};

/// The iterations in a strip of each loop: for a scalar, and for an array. Each is a multiple of every register block.
const SCALAR_STRIP: i64 = 384;
const ARRAY_STRIP: i64 = 96;

impl Planner<'_, '_> {
    pub(super) fn tile_components(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        let sites = nest.sites();
        let product =
            sites.iter().find_map(|site| Some((site.statement, self.roles(site).filter(|it| it.includes(nest.var))?)));
        if product.is_none() && !self.feeds_updates(nest) {
            return None;
        }
        let (mut large, mut versions, said) = (nest.clone(), Vec::new(), self.remarks.len());
        if let Some(is_small) =
            product.and_then(|(update, roles)| self.smallness(update, roles)).filter(|_| nest.passes.is_empty())
        {
            versions.push(Tree::Loop(Nest { stays: true, ..nest.restricted(&is_small) }));
            large = nest.restricted(&is_small.negated());
        }
        let mut verdict = Verdict::Unsupported;
        let has_update = |this: &Self, component: &[&Site]| component.iter().any(|site| this.depth_of(site).is_some());
        let parts = self.distributed(&large, &mut versions, has_update, "its accumulation could be tiled on its own");
        let parts = parts.map(|parts| self.tile_parts(parts, &mut verdict));
        let tiled = parts.filter(|_| verdict == Verdict::Applied);
        if tiled.is_none() {
            self.remarks.truncate(said);
            if product.is_some() {
                let message = "The nest reuses its data, but cannot be cut into tiles.";
                self.remark(Pass::Tiling, &[nest.var], verdict, message);
            }
        }
        Some([versions, tiled?].concat())
    }

    /// A loop whose inner loops accumulate across it cannot run in lanes. The mathematical functions between those get a
    /// loop of their own, which can.
    pub(super) fn part_math(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        if !nest.accumulates_inside() || !self.options.runs(Pass::Simd) || !nest.statements().any(Statement::has_math) {
            return None;
        }
        let is_math = |_: &Self, component: &[&Site]| {
            component.iter().all(|site| site.loops.len() == 1) && component.iter().any(|site| site.statement.has_math())
        };
        let (mut versions, said) = (Vec::new(), self.remarks.len());
        let parts = self.distributed(nest, &mut versions, is_math, "its mathematical functions can run in vectors");
        if !versions.is_empty() || self.remarks.len() == said {
            self.remarks.truncate(said);
            return None;
        }
        Some(self.arrange_in_strips(parts?))
    }

    /// `verdict` becomes `Applied` where any part is tiled, and else the first refusal that says more than `Unsupported`.
    fn tile_parts(&mut self, parts: Vec<Tree>, verdict: &mut Verdict) -> Vec<Tree> {
        self.replace_each(parts, |this, part| {
            if part.is_tile {
                let body = this.inside(&[part.var], |this| {
                    let inner = this.tile_parts(part.body.clone(), verdict);
                    this.arrange_insides(inner)
                });
                return Some(vec![Tree::Loop(part.around(body))]);
            }
            // The tiles of a product can neither copy nor put in lanes an operand that they are still changing.
            let is_fed = |update: &Statement| {
                update.reads.iter().any(|read| *read != update.write && this.sees_own_write(update, read))
            };
            let tiled = match statements(&part.body).into_iter().any(is_fed) {
                true => this.tile_cells(part).map_or_else(|| this.tile_product(part), Ok),
                false => this.tile_product(part).or_else(|refusal| this.tile_cells(part).ok_or(refusal)),
            };
            match &tiled {
                Ok(_) => *verdict = Verdict::Applied,
                Err(refusal) if *verdict == Verdict::Unsupported => *verdict = refusal.clone(),
                Err(_) => {}
            }
            tiled.ok().or_else(|| this.interchange(part))
        })
    }

    /// Arranges the loops inside strips, which nothing else will look into.
    pub(super) fn arrange_in_strips(&mut self, trees: Vec<Tree>) -> Vec<Tree> {
        self.replace_each(trees, |this, strips| {
            let body = strips.is_tile.then(|| this.inside(&[strips.var], |this| this.arrange(strips.body.clone())))?;
            Some(vec![Tree::Loop(strips.around(body))])
        })
    }

    /// Each component that `stands_alone` is a nest of its own, and the others between two such stay together. Adds a
    /// version of the nest for where that would take too much memory.
    fn distributed(
        &mut self,
        nest: &Nest,
        versions: &mut Vec<Tree>,
        stands_alone: impl Fn(&Self, &[&Site]) -> bool,
        purpose: &str,
    ) -> Option<Vec<Tree>> {
        let (sites, gate) = (nest.sites(), self.gate());
        // What follows a check does not go before it as a whole, or a trap would wait for all of that.
        let depends = |source: &Statement, sink: &Statement| match source.check {
            Some(_) => {
                gate.all_pairs(source, sink, source.write.buffer).in_source_order().iter().any(|it| it.may_exist())
            }
            None => gate.dependences(source, sink).any(|pairs| pairs.may_exist()),
        };
        let edges: Vec<Vec<bool>> = sites
            .iter()
            .map(|from| {
                sites.iter().map(|to| !std::ptr::eq(from, to) && depends(from.statement, to.statement)).collect()
            })
            .collect();
        let is_alone = |members: &[usize]| stands_alone(self, &members.iter().map(|&k| &sites[k]).collect::<Vec<_>>());
        let components = ordered_components(sites.len(), |from, to| edges[from][to]);
        let groups: Vec<Vec<usize>> =
            components.chunk_by(|a, b| !is_alone(a) && !is_alone(b)).map(<[_]>::concat).collect();
        if groups.len() == 1 {
            return Some(vec![Tree::Loop(nest.clone())]);
        }
        if !self.options.runs(Pass::Distribution) {
            return None;
        }
        let mut parts: Vec<Tree> =
            groups.iter().map(|group| Tree::Loop(nest.only(|place, _| group.contains(&place)))).collect();
        for_each_nest(&mut parts, &mut |part| part.note(Pass::Distribution));
        for is_wide in self.too_wide(&parts)? {
            let mut version = vec![Tree::Loop(nest.restricted(&is_wide))];
            self.drop_empty(&mut version);
            // The versions must not overlap, and each further one would double them.
            if !version.is_empty() && versions.iter().filter_map(Tree::as_loop).any(|earlier| !earlier.stays) {
                return None;
            }
            versions.extend(version);
            for_each_statement(&mut parts, &mut |statement| statement.restrict(is_wide.negated()));
        }
        self.drop_empty(&mut parts);
        let parts = self.in_strips(parts)?;
        self.allows(&parts).then(|| {
            self.remark(
                Pass::Distribution,
                &[nest.var],
                Verdict::Applied,
                format!("Split the nest, so that {purpose}."),
            );
            parts
        })
    }

    /// An access to each private buffer that more than one of the parts uses, and that an inner loop makes anew.
    pub(super) fn expanded<'t>(&self, parts: &'t [Tree]) -> Vec<&'t Access> {
        let (all, mut found) = (sites(parts), Vec::<&Access>::new());
        for site in all.iter().filter(|site| self.model.is_private(&site.statement.write)) {
            let write = &site.statement.write;
            let users = all.iter().filter(|user| user.statement.accesses().any(|access| access.buffer == write.buffer));
            let shared = site.loops_shared_with(users);
            let is_spread = self.added_vars(write).iter().any(|&var| !shared.iter().any(|nest| nest.var == var));
            found.extend((is_spread && found.iter().all(|known| known.buffer != write.buffer)).then_some(write));
        }
        found
    }

    /// The inner loops that make a private buffer anew.
    fn added_vars(&self, access: &Access) -> Vec<Var> {
        let added = access.subscripts.len() - self.model.buffers[access.buffer].rank;
        access.forms().take(added).flat_map(Affine::vars).filter(|&var| !self.is_outer(var)).collect()
    }

    /// The conditions under which an expanded array is too large to be kept for a strip: it would not fit the first cache.
    fn too_wide(&self, parts: &[Tree]) -> Option<Vec<Affine>> {
        let mut conditions = Vec::new();
        for access in self.expanded(parts) {
            let buffer = &self.model.buffers[access.buffer];
            if buffer.rank > 0 {
                let ([size], [_]) = (&buffer.sizes.as_ref()?[..], &self.added_vars(access)[..]) else { return None };
                let most = self.options.machine().first_cache / i64::from(buffer.element.bytes());
                let is_wide = size.clone() - if self.options.tiny_tiles { 24 } else { most } - 1;
                conditions.extend((!conditions.contains(&is_wide)).then_some(is_wide));
            }
        }
        Some(conditions)
    }

    /// Puts a loop over strips around the parts between which buffers are expanded, for each loop that expands one.
    fn in_strips(&mut self, mut parts: Vec<Tree>) -> Option<Vec<Tree>> {
        let expanded: Vec<Access> = self.expanded(&parts).into_iter().cloned().collect();
        let mut vars: Vec<Var> = expanded.iter().flat_map(|access| self.added_vars(access)).collect();
        // An inner loop's variable is newer.
        vars.sort_unstable_by(|a, b| b.cmp(a));
        vars.dedup();
        if vars.len() > 2 {
            return None;
        }
        for var in vars {
            let spread: Vec<&Access> =
                expanded.iter().filter(|access| self.added_vars(access).contains(&var)).collect();
            let uses = |part: &Tree| {
                let all = statements(std::slice::from_ref(part));
                all.into_iter()
                    .flat_map(Statement::accesses)
                    .any(|access| spread.iter().any(|it| it.buffer == access.buffer))
            };
            let (first, last) = (parts.iter().position(uses)?, parts.iter().rposition(uses)?);
            let mut run: Vec<Tree> = parts.drain(first..=last).collect();
            // What stands outside the loop goes before or after all of its strips, where it was.
            let (mut before, mut after) = (run.clone(), run.clone());
            let inside: Vec<bool> =
                sites(&run).iter().map(|site| site.loops.iter().any(|nest| nest.var == var)).collect();
            let start = inside.iter().position(|&is_inside| is_inside)?;
            keep(&mut before, |place| !inside[place] && place < start);
            keep(&mut after, |place| !inside[place] && place > start);
            keep(&mut run, |place| inside[place]);
            let has_array = spread.iter().any(|access| self.model.buffers[access.buffer].rank > 0);
            let (strip, size) =
                (self.model.derived_var(var, "_strip"), if has_array { ARRAY_STRIP } else { SCALAR_STRIP });
            self.confine_from_start(&mut run, var, strip, self.tile_size(size));
            parts.splice(first..first, [before, band(&[strip], run), after].concat());
        }
        Some(parts)
    }

    /// As `confine`. Where no strip lies below 0, the domains say so, which lets storage see how short a loop is.
    pub(super) fn confine_from_start(&self, trees: &mut [Tree], var: Var, strip: Var, size: i64) {
        confine(trees, |_| var.into(), strip, size);
        if statements(trees).iter().all(|statement| self.solver.implies(&statement.domain, &strip.into())) {
            for_each_statement(trees, &mut |statement| statement.restrict(strip.into()));
        }
    }
}

fn keep(trees: &mut Vec<Tree>, is_kept: impl Fn(usize) -> bool) {
    let mut place = 0..;
    retain(trees, &mut |_| place.next().is_some_and(&is_kept));
}
