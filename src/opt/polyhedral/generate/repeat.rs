//! Turns one loop of a plan into loops of the PEG.
//!
//! The *core* of a loop is the range in which all of its statements run, so it needs no test. It is covered in
//! `stages`. What lies before and after the
//! core runs one iteration at a time, each statement under its own conditions.

use super::Generator;
use super::stages::Stage;
use crate::analysis::affine::Affine;
use crate::analysis::solver::constrain;
use crate::base::semantics::Op;
use crate::config::probe::Part;
use crate::ir::peg::{Loop, Node, Range, Stmt, Value};
use crate::opt::polyhedral::bounds::{Limits, VALUE, most_trips};
use crate::opt::polyhedral::model::{Access, Nest, Site, Statement, Tree, statements, substitute};

/// A condition that fails only this near its bound, as those of shifted loops do, seldom fails.
const FEW_ROWS: i64 = 16;
/// A loop of no more trips is too short for any vector.
const FEW_TRIPS: i64 = 3;

impl Generator<'_, '_> {
    pub(super) fn nest(&mut self, nest: &Nest) {
        if let Some(pair) = nest.swap.filter(|_| self.marks.is_none()) {
            return self.guarded(self.scope.conditions(statements(&nest.body)[0]), |this| this.swap(pair));
        }
        let shared = self.scope.shared_conditions(nest);
        let outside = self.scope.in_tile;
        self.scope.in_tile |= nest.is_tile;
        self.guarded(shared, |this| match this.scope.limits(nest) {
            Some(limits) => this.within(nest, &limits),
            None => this.failed = true,
        });
        self.scope.in_tile = outside;
    }

    fn within(&mut self, nest: &Nest, limits: &Limits) {
        let Limits { lower, upper, direct } = limits;
        let [start, end] = self.hull(lower, upper, nest.var);
        let hull_facts = [lower.common(), upper.common()].concat();
        let mut core_facts = [lower.core(), upper.core(), direct.clone()].concat();
        let is_uniform = lower.is_uniform() && upper.is_uniform();
        let is_widened = nest.lanes * nest.unroll > 1;
        if !is_widened && (!nest.is_innermost() || nest.parallel && !is_uniform) {
            return self.stage(nest, Stage::single(start, end, if is_uniform { &core_facts } else { &hull_facts }));
        }
        let mut conditions = Vec::new();
        for statement in statements(&nest.body).into_iter().filter(|_| nest.is_innermost()) {
            self.scope.conditions(statement).into_iter().for_each(|condition| constrain(&mut conditions, condition));
        }
        let is_uniform = is_uniform && conditions.is_empty();
        let edge =
            |first, end| Stage { part: Part::Remainder, few_trips: Some(4), ..Stage::single(first, end, &hull_facts) };

        let mut first = start;
        if !lower.is_uniform() {
            let core_start = self.bound(&lower.core(), nest.var);
            first = self.op(Op::Min, core_start, end);
            self.stage(nest, edge(start, first));
        }
        let (core_end, all_run) = (self.bound(&upper.core(), nest.var), self.test(&conditions));
        let core_end = self.graph().phi(all_run, core_end, first);
        // Where a condition fails, the last edge is the whole loop.
        let is_short = conditions.iter().all(|condition| self.scope.holds(&(condition.clone() + FEW_ROWS)));
        core_facts.extend(conditions);
        let (promoted, mut reached) = (promoted_elements(nest, |access| self.is_cell(access)), first);
        let runs = if promoted.is_empty() { self.graph().constant(true) } else { self.op(Op::Lt, first, core_end) };
        let core = Stage::single(first, core_end, &core_facts);
        self.when(runs, |this| this.promoting(&promoted, |this| reached = this.cover(nest, core, is_uniform)));
        if !is_uniform {
            // Where the core is empty the stages stop at its start, so `reached` holds whether or not they ran.
            let last = edge(reached, end);
            self.stage(nest, Stage { few_trips: last.few_trips.filter(|_| is_short), ..last });
        }
    }

    pub(super) fn stage(&mut self, nest: &Nest, stage: Stage) {
        let has_none = self.op(Op::Le, stage.end, stage.first);
        if self.graph().truth(has_none) == Some(true) {
            return;
        }
        let offsets: Vec<i64> = (0..stage.unroll).map(|copy| i64::from(copy * stage.lanes)).collect();
        let mut copies: Vec<Vec<Tree>> = offsets.iter().map(|&offset| shifted(nest, offset)).collect();
        let partials =
            if stage.lanes > 1 { self.begin_folds(&mut copies, nest.var, stage.lanes as u8) } else { Vec::new() };
        let body = if nest.is_innermost() { copies.concat() } else { jammed(copies) };
        let outside = self.vector;
        self.counted(nest, stage, &body, |this| {
            for fact in stage.facts {
                let step = fact.coefficient(nest.var);
                let tightest = if step < 0 { offsets[offsets.len() - 1] } else { 0 };
                this.scope.known.push(fact.clone() + step * tightest);
            }
            this.vector = if stage.lanes > 1 { Some((nest.var, stage.lanes as u8)) } else { outside };
            nest.passes.iter().for_each(|&pass| this.probe(pass, stage.part));
            let own = if nest.parallel { this.allocate_for_task(nest) } else { Vec::new() };
            this.trees(&body);
            this.free(own);
            this.vector = outside;
        });
        self.end_folds(partials, stage.lanes as u8);
    }

    /// Makes the loop, with a θ for each cell that `body` changes and that outlasts an iteration.
    fn counted(&mut self, nest: &Nest, stage: Stage, body: &[Tree], fill: impl FnOnce(&mut Self)) {
        let parallel = (nest.parallel && stage.part == Part::Body).then(|| self.work(nest));
        let (level, source) = (self.walk.copier.level, self.source_of(nest, stage.lanes));
        let id = self.graph().new_loop(level, source);
        let mut after = self.cells.clone();
        let mut carried: Vec<(Access, Value)> = Vec::new();
        for statement in statements(body) {
            let cell = &statement.write;
            if self.is_cell(cell)
                && cell.vars().all(|var| self.scope.is_open(var))
                && !carried.iter().any(|known| known.0 == *cell)
            {
                let first = self.cell(cell);
                let theta = self.graph().open_theta(id, first);
                self.walk.to.graph.names.insert(theta, self.scope.model.buffers[cell.buffer].name.clone());
                self.cells.insert(cell.clone(), theta);
                carried.push((cell.clone(), theta));
            }
        }
        // A loop of one iteration has no dependence, and may still pass registers on.
        let parallel = parallel.filter(|_| carried.is_empty());
        let [counter, exit] = [Node::Counter(id), Node::Finished(id)].map(|node| self.graph().add(node));
        let counter = stage.last.map_or(counter, |last| self.op(Op::Min, counter, last));
        self.values.insert(nest.var, counter);
        self.scope.open.push(nest.var);
        self.walk.copier.level = Some(id);
        let body = self.inner_block(fill);
        self.walk.copier.level = level;
        self.scope.open.pop();
        for (cell, theta) in carried {
            let next = self.cell(&cell);
            self.graph().close_theta(theta, next);
            after.insert(cell, self.graph().eval(id, theta, exit));
        }
        self.cells = after;
        let step = self.graph().constant(i64::from(stage.lanes * stage.unroll));
        let range =
            Some(Range { start: stage.first, end: stage.end, step, inclusive: false, reverse: false, bounded: true });
        let most = |statement: &Statement| most_trips(&statement.domain, nest.var).unwrap_or(i64::MAX);
        let most = nest.statements().map(most).max().filter(|&most| most <= FEW_TRIPS && nest.is_innermost());
        let few_trips = stage.few_trips.or(most.map(|most| most as u32));
        self.block.push(Stmt::Loop(Loop {
            id,
            range,
            head: Vec::new(),
            exit,
            body,
            finite: true,
            few_trips,
            parallel,
        }));
    }

    /// About how many operations the deepest statement of a loop takes in all.
    fn work(&mut self, nest: &Nest) -> Value {
        const LARGEST_FACTOR: i64 = 1 << 30;
        let sites = nest.sites();
        let loops = |site: &Site| site.loops.iter().filter(|inner| !inner.is_tile).count();
        let depth = sites.iter().map(loops).max().unwrap_or(0);
        let deepest: Vec<_> = sites.iter().filter(|site| loops(site) == depth).collect();
        let lanes = deepest[0].loops.iter().map(|inner| inner.lanes as usize).max().unwrap_or(1);
        let terms: usize = deepest.iter().map(|site| site.statement.terms.len()).sum();
        let mut work = self.graph().constant(terms.div_ceil(lanes) as i64);
        for inner in deepest[0].loops.iter().filter(|inner| !inner.is_tile) {
            let Some([lower, upper]) = self.scope.range([(&inner.var.into(), &deepest[0].statement.domain[..])]) else {
                continue;
            };
            let [first, end] = self.hull(&lower, &upper, VALUE);
            let trips = self.count(first, end);
            let [a, b] = [work, trips].map(|factor| self.with_constant(Op::Min, factor, LARGEST_FACTOR));
            work = self.op(Op::Mul, a, b);
        }
        work
    }
}

fn shifted(nest: &Nest, offset: i64) -> Vec<Tree> {
    let mut body = nest.body.clone();
    if offset != 0 {
        substitute(&mut body, nest.var, &(Affine::from(nest.var) + offset));
    }
    body
}

/// One tree of the copies' common shape, in which the copies of each statement follow each other.
fn jammed(copies: Vec<Vec<Tree>>) -> Vec<Tree> {
    let mut copies: Vec<_> = copies.into_iter().map(Vec::into_iter).collect();
    let mut trees = Vec::new();
    while let Some(mut alike) = copies.iter_mut().map(Iterator::next).collect::<Option<Vec<Tree>>>() {
        let take_body =
            |tree: &mut Tree| if let Tree::Loop(nest) = tree { Some(std::mem::take(&mut nest.body)) } else { None };
        let bodies: Vec<Vec<Tree>> = alike.iter_mut().filter_map(take_body).collect();
        match &alike[0] {
            Tree::Loop(nest) => trees.push(Tree::Loop(nest.around(jammed(bodies)))),
            Tree::Statement(_) => trees.extend(alike),
        }
    }
    trees
}

/// The elements that an innermost loop keeps in registers, each with whether it writes them.
fn promoted_elements(nest: &Nest, is_cell: impl Fn(&Access) -> bool) -> Vec<(Access, bool)> {
    let mut promoted: Vec<(Access, bool)> = Vec::new();
    for statement in nest.statements() {
        for (place, access) in statement.accesses().enumerate() {
            if statement.promoted.contains(&place)
                && !is_cell(access)
                && !promoted.iter().any(|known| known.0 == *access)
            {
                promoted.push((access.clone(), nest.statements().any(|writer| writer.write == *access)));
            }
        }
    }
    promoted
}
