//! The one generator: it turns a plan into statements of the PEG.
//!
//! `repeat` makes the loops, `expression` the statements in them, and `memory` their loads and stores. A scalar or a
//! promoted element is a *cell*: a value that the generator carries along, through θs and φs where it must.

mod arithmetic;
mod arrays;
mod expression;
mod fold;
mod memory;
mod repeat;
mod source;
mod stages;
mod trace;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::arrays::Home;
use self::memory::Seen;
pub use self::trace::{Mark, Trace, trace};
use super::bounds::Scope;
use super::lift::Region;
use super::model::{Access, BufferId, Tree};
use super::storage::Layouts;
use crate::analysis::affine::{Affine, Var};
use crate::analysis::facts::Walk;
use crate::analysis::solver::Solver;
use crate::config::options::{Options, Pass};
use crate::config::probe::{Part, Probe};
use crate::ir::peg::{Block, Graph, If, Stmt, Value};

struct Generator<'g, 'a> {
    walk: &'g mut Walk<'a>,
    options: &'g Options,
    layouts: &'g Layouts,
    scope: Scope<'g>,
    block: Block,
    /// The symbols and the open loops' variables, as `i64`s.
    values: FxHashMap<Var, Value>,
    /// The open loop whose iterations run in lanes.
    vector: Option<(Var, u8)>,
    cells: IndexMap<Access, Value, FxBuildHasher>,
    /// What the current block has loaded and stored.
    seen: Vec<Seen>,
    homes: FxHashMap<BufferId, Home>,
    failed: bool,
    /// Where a trace is made.
    marks: Option<Vec<Mark>>,
}

/// Generates a region, and binds the values that leave it. `None` where a bound could not be found.
pub fn generate<'a>(
    walk: &mut Walk<'a>,
    region: &Region<'a>,
    layouts: &Layouts,
    solver: &Solver,
    options: &Options,
) -> Option<Block> {
    let mut generator = Generator::new(walk, region, layouts, solver, options);
    generator.region(region, &region.trees);
    if generator.failed {
        return None;
    }
    for &(value, buffer) in &region.outputs {
        let result = generator.cell(&Access::new(buffer, []));
        generator.walk.copier.bind(value, result);
    }
    Some(generator.block)
}

impl<'g, 'a> Generator<'g, 'a> {
    fn new(
        walk: &'g mut Walk<'a>,
        region: &'g Region<'a>,
        layouts: &'g Layouts,
        solver: &'g Solver,
        options: &'g Options,
    ) -> Self {
        let scope = Scope::new(&region.model, solver);
        let (block, values, cells, seen, homes) = Default::default();

        Generator {
            walk,
            options,
            layouts,
            scope,
            block,
            values,
            vector: None,
            cells,
            seen,
            homes,
            failed: false,
            marks: None,
        }
    }

    fn graph(&mut self) -> &mut Graph {
        &mut self.walk.to.graph
    }

    fn probe(&mut self, pass: Pass, part: Part) {
        self.block.extend(self.options.probes.then_some(Stmt::Probe(Probe { pass, part })));
    }

    /// `trees` are those of the region, or a copy.
    fn region(&mut self, region: &Region, trees: &[Tree]) {
        let allocated = self.allocate_for(region);
        for trees in trees.chunk_by(|first, second| matches!([first, second], [Tree::Statement(_), Tree::Statement(_)]))
        {
            let tiles = self.allocate_tiles(region, trees);
            self.trees(trees);
            self.free(tiles);
        }
        self.free(allocated);
    }

    fn trees(&mut self, trees: &[Tree]) {
        let mut rest = trees;
        while let Some((first, others)) = rest.split_first() {
            let statement = match first {
                Tree::Statement(statement) => statement,
                Tree::Loop(nest) => {
                    self.nest(nest);
                    rest = others;
                    continue;
                }
            };
            let alike = others
                .iter()
                .take_while(|tree| matches!(tree, Tree::Statement(next) if next.domain == statement.domain));
            let (group, others) = rest.split_at(1 + alike.count());
            self.guarded(self.scope.conditions(statement), |this| {
                for tree in group {
                    if let Tree::Statement(statement) = tree {
                        this.statement(statement);
                    }
                }
            });
            rest = others;
        }
    }

    /// Makes a block of its own, which knows nothing of the loads outside it.
    fn inner_block(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        let outside = std::mem::take(&mut self.block);
        let known = self.scope.known.len();
        self.seen.clear();
        fill(self);
        self.seen.clear();
        self.scope.known.truncate(known);
        std::mem::replace(&mut self.block, outside)
    }

    fn guarded(&mut self, constraints: Vec<Affine>, fill: impl FnOnce(&mut Self)) {
        let condition = self.test(&constraints);
        self.when(condition, |this| {
            let known = this.scope.known.len();
            this.scope.known.extend(constraints);
            fill(this);
            this.scope.known.truncate(known);
        });
    }

    fn when(&mut self, condition: Value, fill: impl FnOnce(&mut Self)) {
        match self.graph().truth(condition) {
            Some(true) => return fill(self),
            Some(false) => return,
            None => {}
        }
        let before = self.cells.clone();
        let then = self.inner_block(fill);
        let graph = &mut self.walk.to.graph;
        for (cell, value) in &mut self.cells {
            let skipped = before.get(cell).copied().unwrap_or_else(|| graph.zero(graph.ty(*value)));
            *value = graph.phi(condition, *value, skipped);
        }
        self.block.push(Stmt::If(If { condition, then, otherwise: Block::new(), guard: false }));
    }
}
