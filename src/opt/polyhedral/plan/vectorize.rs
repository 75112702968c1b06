//! Chooses for each nest which loop runs in vectors, which is unrolled and jammed, and by how much: the cheapest
//! choice by the cost model that the gate accepts.
//! These are outer-loop vectorization (Nuzman and Zaks, 2008) and unroll-and-jam (Carr and Kennedy, 1994).
//!
//! ```text
//! for i { for k { y[i] += w[k] * x[i + k]; } }      for i step 16 { for k { y[i..i + 8] += …; y[i + 8..i + 16] += …; } }
//! ```

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Planner;
use super::cost::{Profile, Shape, reads_columns};
use super::fuse::are_close;
use crate::analysis::affine::{Affine, Var};
use crate::base::semantics::Scalar;
use crate::config::effort;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::bounds::most_trips;
use crate::opt::polyhedral::lanes::{Way, ways};
use crate::opt::polyhedral::model::{
    Access, Fold, LaneOrder, Nest, Statement, Term, Tree, for_each_nest, statements, substitute,
};

/// The trips that a loop is taken to make, where no constant says.
const USUAL_TRIPS: i64 = 128;
/// Vectors or copies must leave at most this much of the cost: in the deepest loops, and in others.
const WORTHWHILE: [f32; 2] = [0.93, 0.72];

/// A nest, by its place among the nests under the one that is being decided; its lanes; its copies.
type Factors = (usize, u32, u32);

/// By nest, and by the vector loop with its lanes.
type Profiles = FxHashMap<(usize, Option<(Var, u32)>), Profile>;

/// What the search needs to know of one nest.
struct Candidate<'t> {
    nest: &'t Nest,
    /// Its own variable comes last.
    loops: Vec<Var>,
    children: Vec<usize>,
    trips: Option<i64>,
    terms: usize,
    may_jam: bool,
    lanes: Option<u32>,
}

struct Search<'s, 'p, 'a, 't> {
    planner: &'s Planner<'p, 'a>,
    candidates: Vec<Candidate<'t>>,
    worthwhile: f32,
    profiles: RefCell<Profiles>,
}

impl Planner<'_, '_> {
    pub(super) fn vectorize(&mut self, trees: &mut [Tree]) {
        if !self.options.runs(Pass::Simd) && !self.options.runs(Pass::Unroll) {
            return;
        }
        for tree in trees {
            let Tree::Loop(nest) = tree else { continue };
            if nest.stays {
                continue;
            }
            match self.widened(nest) {
                Some(widened) => *nest = widened,
                None => self.inside(&[nest.var], |this| this.vectorize(&mut nest.body)),
            }
        }
    }

    /// The nest with all its lanes and copies, where the best choice gives its outermost loop some.
    fn widened(&mut self, nest: &Nest) -> Option<Nest> {
        let mut candidates = Vec::new();
        self.describe(nest, &[], &mut candidates)?;
        let worthwhile = WORTHWHILE[usize::from(!self.is_hot(nest))];
        // Anything else is left as it is for `opt::vectorize`, which has more ways.
        if nest.is_innermost() && self.options.runs(Pass::Simd) {
            candidates[0]
                .lanes
                .filter(|&lanes| candidates[0].trips.is_none_or(|trips| trips >= 4) && self.is_dense(nest, lanes))?;
        }
        loop {
            candidates[0].lanes.or(candidates[0].may_jam.then_some(1))?;
            let search = Search { planner: self, candidates, worthwhile, profiles: RefCell::default() };
            let factors = search.best(0, Shape::default()).1;
            candidates = search.candidates;
            if factors.is_empty() {
                self.explain_plain(nest, &candidates[0]);
                return None;
            }
            // A choice among the inner loops is asked about too: where it is illegal, this loop may be the best after all.
            let (widened, is_own) = (self.with_factors(nest, &factors), factors[0].0 == 0);
            let Err(flip) = self.gate().check(&widened.sites()) else { return is_own.then(|| self.announced(widened)) };
            let verdict = nest.is_innermost().then(|| flip.verdict());
            let fails_alone =
                |&&chosen: &&Factors| self.gate().check(&self.with_factors(nest, &[chosen]).sites()).is_err();
            let &(culprit, lanes, _) =
                if factors.len() == 1 { &factors[0] } else { factors.iter().find(fails_alone).unwrap_or(&factors[0]) };
            if let Some(verdict) = verdict {
                self.refuse_vectors(nest, verdict);
                return None;
            }
            if culprit == 0
                && factors.iter().all(|chosen| chosen.1 == 1)
                && let Some(skewed) = self.skewed(&widened)
            {
                return Some(self.announced(skewed));
            }
            match lanes {
                1 => candidates[culprit].may_jam = false,
                _ => candidates[culprit].lanes = None,
            }
        }
    }

    /// Whether an innermost loop is whole vectors throughout, whose lanes are as wide as its elements.
    fn is_dense(&self, nest: &Nest, lanes: u32) -> bool {
        let orders = self.orders(nest, &[nest.var], Some((nest.var, lanes)));
        // Beside a mathematical function, taking the lanes of a sum in turn costs little.
        if orders.contains(&LaneOrder::InTurn) && nest.statements().any(Statement::has_math) {
            return true;
        }
        // `opt::vectorize` masks the end of a plain reduction, and weighs it against the lanes of the loop around it.
        if orders.iter().all(|order| matches!(order, LaneOrder::Folded(Fold::By(_)))) {
            return false;
        }
        let is_hash = orders.iter().any(|order| matches!(order, LaneOrder::Folded(Fold::Horner { .. })));
        nest.statements().zip(orders).all(|(statement, order)| {
            let ways = ways(statement, order, nest.var, self.options, |_| false);
            let varying: Vec<bool> = ways.iter().map(|&way| way != Way::Uniform).collect();
            let is_loaded =
                statement.derived_from(|term| matches!(*term, Term::Read(read) if statement.reads[read].has(nest.var)));
            let loaded = || {
                statement
                    .terms
                    .iter()
                    .zip(&is_loaded)
                    .filter(|(term, is_loaded)| **is_loaded && term.1 != Scalar::Bool)
                    .map(|(term, _)| term.1)
            };
            let narrowest = loaded().map(Scalar::bits).min();
            let resizes = loaded().any(|ty| {
                ty.is_integer()
                    && loaded().any(|other| {
                        other.bits() != ty.bits() && (other.is_integer() || Some(other.bits()) == narrowest)
                    })
            });
            let is_cell = self.model.buffers[statement.write.buffer].array.is_none();
            let is_whole = is_cell || matches!(statement.write.stride_given(nest.var, &varying), Some(-1..=1));
            // Once its storage is folded, only the model can tell that a recurrence's lanes are independent.
            let recurs =
                statement.reads.iter().any(|read| read.buffer == statement.write.buffer && *read != statement.write);
            let needs_model = is_hash || recurs && self.model.is_private(&statement.write);
            order != LaneOrder::InTurn && is_whole && !ways.contains(&Way::Lanes) && (needs_model || !resizes)
        })
    }

    pub(super) fn is_hot(&self, nest: &Nest) -> bool {
        self.options.tiny_tiles
            || statements(&nest.body).iter().any(|statement| statement.time.len() / 2 >= self.hot_depth)
    }

    /// `None` where the nest is too large to get lanes or copies of its own.
    fn describe<'t>(&mut self, nest: &'t Nest, around: &[Var], candidates: &mut Vec<Candidate<'t>>) -> Option<()> {
        let all = statements(&nest.body);
        if nest.is_tile
            || nest.swap.is_some()
            || candidates.len() > effort::JAMMED_LOOPS
            || all.len() > effort::JAMMED_STATEMENTS && !(candidates.is_empty() && nest.is_innermost())
        {
            return None;
        }
        let loops = [around, &[nest.var]].concat();
        let limits = self.inside(around, |this| this.scope().limits(nest))?;
        let has_core = !nest.stays && are_close(&limits.lower) && are_close(&limits.upper);
        let is_inner = |var: Var| !self.is_outer(var) && !loops.contains(&var);
        let coupled = || {
            all.iter()
                .flat_map(|statement| &statement.domain)
                .filter(|form| form.has(nest.var) && form.vars().any(is_inner))
        };
        let trips = all.iter().map(|statement| most_trips(&statement.domain, nest.var)).max().flatten();
        let lanes = self.lanes(&all, nest.var).min(1 << trips.unwrap_or(USUAL_TRIPS).clamp(1, USUAL_TRIPS).ilog2());
        let accesses = || all.iter().flat_map(|statement| statement.accesses());
        // A loop that only repeats its body has no data to share or to put in lanes.
        let has_core = has_core
            && (nest.is_innermost() || accesses().any(|access| self.model.written_vars(access).contains(&nest.var)));
        let is_contiguous = |access: &Access| {
            self.model.buffers[access.buffer].rank > 0 && matches!(access.stride(nest.var), Some(1 | -1))
        };
        let has_vectors = nest.is_innermost() || accesses().any(is_contiguous);
        let may_vectorize =
            has_core && has_vectors && lanes > 1 && coupled().next().is_none() && self.options.runs(Pass::Simd);
        let may_jam =
            has_core && coupled().all(|form| form.coefficient(nest.var).abs() == 1) && self.options.runs(Pass::Unroll);
        let (index, terms) = (candidates.len(), all.iter().map(|statement| statement.terms.len()).sum());
        candidates.push(Candidate {
            nest,
            loops: loops.clone(),
            children: Vec::new(),
            trips,
            terms,
            may_jam,
            lanes: may_vectorize.then_some(lanes),
        });
        for child in nest.loops() {
            let place = candidates.len();
            candidates[index].children.push(place);
            self.describe(child, &loops, candidates)?;
        }
        Some(())
    }

    /// As many as fill a register with the widest element that changes along the loop.
    fn lanes(&self, all: &[&Statement], var: Var) -> u32 {
        let widest = |statement: &&Statement| {
            let from_memory =
                statement.derived_from(|term| matches!(*term, Term::Read(read) if statement.reads[read].has(var)));
            let elements =
                statement.terms.iter().zip(from_memory).filter(|(_, from_memory)| *from_memory).map(|(term, _)| term.1);
            let counts = statement.forms.iter().any(|form| form.has(var)).then_some(Scalar::I32);
            elements.chain(counts).chain([self.model.buffers[statement.write.buffer].element]).map(Scalar::bits).max()
        };
        self.options.machine().vector_bits / all.iter().filter_map(widest).max().unwrap_or(64)
    }

    fn order(
        &self,
        statement: &Statement,
        loops: &[Var],
        (var, lanes): (Var, u32),
        neighbours: &[&Statement],
    ) -> LaneOrder {
        let others: Vec<Var> = loops.iter().copied().filter(|&other| other != var).collect();
        if !self.gate().needs_own_result(statement, var, lanes, &others) {
            return LaneOrder::Together;
        }
        let touches = |other: &&&Statement| other.accesses().any(|access| access.buffer == statement.write.buffer);
        let is_alone = loops.last() == Some(&var) && neighbours.iter().filter(touches).count() == 1;
        statement.fold(var, self.options.fast_math).filter(|_| is_alone).map_or(LaneOrder::InTurn, LaneOrder::Folded)
    }

    fn orders(&self, nest: &Nest, loops: &[Var], vector: Option<(Var, u32)>) -> Vec<LaneOrder> {
        let neighbours = if nest.is_innermost() { statements(&nest.body) } else { Vec::new() };
        let order =
            |statement| vector.map_or(LaneOrder::Together, |vector| self.order(statement, loops, vector, &neighbours));
        nest.statements().map(order).collect()
    }

    fn with_factors(&self, nest: &Nest, factors: &[Factors]) -> Nest {
        let (mut trees, mut place) = ([Tree::Loop(nest.clone())], 0..);
        for_each_nest(&mut trees, &mut |inner| {
            let place = place.next();
            if let Some(&(_, lanes, unroll)) = factors.iter().find(|chosen| Some(chosen.0) == place) {
                (inner.lanes, inner.unroll) = (lanes, unroll);
            }
        });
        let [Tree::Loop(widened)] = trees else { unreachable!("it was a loop") };
        widened
    }

    /// Rows that each wait for their own last result can overlap once each lags the one above.
    fn skewed(&mut self, widened: &Nest) -> Option<Nest> {
        let [Tree::Loop(inner)] = &widened.body[..] else { return None };
        let lag = (2..=3).filter(|_| inner.is_innermost() && self.options.runs(Pass::Skewing));
        let (lag, skewed) = lag.into_iter().find_map(|lag| {
            let mut skewed = widened.clone();
            substitute(&mut skewed.body, inner.var, &(Affine::from(inner.var) - Affine::from(widened.var) * lag));
            skewed.note(Pass::Skewing);
            let is_legal = self.gate().check(&skewed.sites()).is_ok();
            is_legal.then_some((lag, skewed))
        })?;
        let message = format!(
            "Each iteration of {} runs {lag} iterations of {} behind the one before, so that they overlap.",
            self.quoted(widened.var),
            self.quoted(inner.var)
        );
        self.remark(Pass::Skewing, &[widened.var, inner.var], Verdict::Applied, message);
        Some(skewed)
    }

    fn announced(&mut self, mut nest: Nest) -> Nest {
        self.announce(&mut nest, &[], None);
        nest
    }

    /// Settles the order of each statement's lanes, and makes the remarks.
    fn announce(&mut self, nest: &mut Nest, around: &[Var], mut vector: Option<(Var, u32)>) {
        let (loops, name, lanes, unroll) =
            ([around, &[nest.var]].concat(), self.quoted(nest.var), nest.lanes, nest.unroll);
        if lanes > 1 {
            vector = Some((nest.var, lanes));
            nest.note(Pass::Simd);
            let is_wide = self.options.machine().is_wide() && nest.is_innermost();
            // Beside a mathematical function a split load costs nothing, and the scalar trips before alignment much.
            nest.aligns = is_wide
                && !nest.statements().any(Statement::has_math)
                && self.is_hot(nest)
                && nest.statements().all(|statement| statement.order == LaneOrder::Together);
            let across = if nest.is_innermost() { "" } else { ", side by side through the loops inside" };
            self.remark(
                Pass::Simd,
                &[nest.var],
                Verdict::Applied,
                format!("Loop {name} runs {lanes} iterations at a time in vectors{across}."),
            );
        }
        if unroll > 1 {
            nest.note(Pass::Unroll);
            let jammed = if nest.is_innermost() { "" } else { ", and jammed the copies into the loops inside" };
            self.remark(
                Pass::Unroll,
                &[nest.var],
                Verdict::Applied,
                format!("Unrolled loop {name} {unroll} times{jammed}."),
            );
        }
        let mut orders = self.orders(nest, &loops, vector).into_iter();
        for tree in &mut nest.body {
            match tree {
                Tree::Statement(statement) => statement.order = orders.next().expect("each statement has an order"),
                Tree::Loop(inner) => self.announce(inner, &loops, vector),
            }
        }
    }

    fn refuse_vectors(&mut self, nest: &Nest, verdict: Verdict) {
        let message = format!(
            "Loop {} stays scalar, because an iteration needs what one just before it leaves.",
            self.quoted(nest.var)
        );
        self.remark(Pass::Simd, &[nest.var], verdict, message);
    }

    fn explain_plain(&mut self, nest: &Nest, candidate: &Candidate) {
        if !nest.is_innermost() || candidate.lanes.is_none() {
            return;
        }
        let message = format!("Loop {} stays scalar, because vectors would be no faster.", self.quoted(nest.var));
        self.remark(Pass::Simd, &[nest.var], Verdict::Unprofitable, message);
    }
}

impl Search<'_, '_, '_, '_> {
    /// The least cost of one iteration of a nest inside loops that have `around`, and the factors that give it.
    fn best(&self, index: usize, around: Shape) -> (f32, Vec<Factors>) {
        let candidate = &self.candidates[index];
        let (var, is_innermost, options) = (candidate.nest.var, candidate.nest.is_innermost(), self.planner.options);
        let most = if !candidate.may_jam {
            1
        } else if options.tiny_tiles {
            2
        } else {
            8
        };
        let copies_around: u32 = around.copies.iter().flatten().map(|copies| copies.1).product();
        let fits = |lanes: u32, unroll: u32| {
            let group = i64::from(lanes * unroll);
            let fills = candidate.trips.is_none_or(|trips| trips % group == 0 || trips >= 8 * group || unroll == 1);
            let copies = (unroll * copies_around) as usize;
            unroll <= most && fills && (copies == 1 || candidate.terms * copies <= effort::UNROLLED_TERMS)
        };
        let mut choices = Vec::new();
        if let Some(lanes) = candidate.lanes.filter(|_| around.vector.is_none() && around.copies[1].is_none()) {
            let unrolls: &[u32] = if is_innermost { &[1, 2, 4] } else { &[1, 2, 3, 4] };
            choices.extend(unrolls.iter().map(|&unroll| (lanes, unroll, 1)));
        }
        let has_columns = |(across, _): (Var, u32)| {
            let body: Vec<_> = candidate.nest.statements().collect();
            let mut reads = body.iter().flat_map(|statement| &statement.reads);
            reads.any(|read| reads_columns(read, &body, [across, var], options))
        };
        match is_innermost {
            true if around.copies[0].is_none() && around.vector.is_some_and(has_columns) => {
                choices.push((1, most.min(4), 0));
            }
            true if around == Shape::default() => choices.extend([(1, 2, 1), (1, 4, 1)]),
            false if around.copies[0].is_none() => choices.extend([2, 4, 6, 8].map(|unroll| (1, unroll, 0))),
            _ => {}
        }
        let plain = self.cost(index, around);
        let mut best = (plain.0 * self.worthwhile, None);
        for (lanes, unroll, slot) in choices.into_iter().filter(|&(lanes, unroll, _)| fits(lanes, unroll)) {
            let mut shape = Shape { vector: around.vector.or((lanes > 1).then_some((var, lanes))), ..around };
            shape.copies[slot] = Some((var, unroll));
            let (cost, factors) = self.cost(index, shape);
            if cost < best.0 {
                best =
                    (cost * (self.worthwhile + 0.04), Some((cost, [vec![(index, lanes, unroll)], factors].concat())));
            }
        }
        best.1.unwrap_or(plain)
    }

    fn cost(&self, index: usize, shape: Shape) -> (f32, Vec<Factors>) {
        let (candidate, planner) = (&self.candidates[index], self.planner);
        let (mut cost, mut factors) = (0.0, Vec::new());
        if candidate.nest.statements().next().is_some() {
            let mut profiles = self.profiles.borrow_mut();
            let profile = profiles.entry((index, shape.vector)).or_insert_with(|| {
                let (body, orders): (Vec<_>, _) = (
                    candidate.nest.statements().collect(),
                    planner.orders(candidate.nest, &candidate.loops, shape.vector),
                );
                planner.profile(&body, &orders, &candidate.loops, candidate.nest.is_innermost(), shape.vector)
            });
            cost = planner.cycles(profile, shape);
        }
        for &child in &candidate.children {
            let (inner, inner_factors) = self.best(child, shape);
            cost += inner * self.candidates[child].trips.unwrap_or(USUAL_TRIPS).min(USUAL_TRIPS) as f32;
            factors.extend(inner_factors);
        }
        (cost, factors)
    }
}
