//! Finds the longest runs of statements that the model can hold, and replaces each by the loops of its plan.

use super::generate::{generate, trace};
use super::lift::{Obstacle, Region, lift};
use super::model::{Kind, Tree, statements};
use super::storage::{self, Extent, Layout, Layouts};
use super::verify::{Evidence, remember};
use super::{dataflow, plan, show};
use crate::analysis::facts::{Facts, Walk};
use crate::analysis::solver::Solver;
use crate::analysis::timeline::Timeline;
use crate::config::effort;
use crate::config::options::{Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::rebuild::{Rewrite, Tracker};
use crate::ir::peg::{ArrayId, Block, Function, Stmt};

const RESTRUCTURING: [Pass; 5] = [Pass::Fusion, Pass::Distribution, Pass::Interchange, Pass::Skewing, Pass::Tiling];

struct Optimizer<'o, 'a> {
    walk: Walk<'a>,
    timeline: &'a Timeline<'a>,
    solver: &'o Solver,
    options: &'o Options,
    remarks: &'o mut Vec<Remark>,
    /// Is shown each region that was generated.
    auditor: Option<&'o mut dyn FnMut(Evidence)>,
    /// The depth of the function's deepest loop.
    deepest: u32,
}

pub fn run(
    function: &Function,
    options: &Options,
    remarks: &mut Vec<Remark>,
    auditor: Option<&mut dyn FnMut(Evidence)>,
) -> Function {
    let (timeline, solver) = (&Timeline::new(function), &Solver::new(options.level));
    let deepest = function.graph.loops.values().map(|info| info.depth).max().unwrap_or(0);
    let auditor = auditor.map(|auditor| auditor as &mut dyn FnMut(Evidence));
    let mut optimizer = Optimizer {
        auditor,
        walk: Walk::new(function, Facts::new(function)),
        timeline,
        solver,
        options,
        remarks,
        deepest,
    };
    let body = optimizer.block(&function.body);
    optimizer.walk.finish(body)
}

impl<'a> Rewrite<'a> for Optimizer<'_, 'a> {
    type Known = Facts<'a>;

    fn rebuild(&mut self) -> &mut Walk<'a> {
        &mut self.walk
    }

    fn block(&mut self, block: &'a [Stmt]) -> Block {
        let (mut result, mut rest) = (Block::new(), block);
        while let Some(first) = rest.first() {
            let taken = match self.region(rest) {
                Some((taken, generated)) => {
                    rest[..taken].iter().for_each(|stmt| self.walk.facts.pass(stmt));
                    result.extend(generated);
                    taken
                }
                None => {
                    result.push(self.copy(first));
                    1
                }
            };
            rest = &rest[taken..];
        }
        result
    }
}

impl<'a> Optimizer<'_, 'a> {
    fn is_nest(&self, stmt: &Stmt) -> bool {
        matches!(stmt, Stmt::Loop(_)) && self.timeline.accesses(stmt) > 0
    }

    /// The statements at the start of `rest` that may make a region: from a declaration or a nest to a nest, with the
    /// ends of arrays that follow it.
    fn candidates(&self, rest: &'a [Stmt]) -> &'a [Stmt] {
        let (mut end, mut nests) = (0, 0);
        if !self.is_nest(&rest[0]) && !matches!(rest[0], Stmt::Allocate { .. }) {
            return &[];
        }
        for (index, stmt) in rest.iter().enumerate() {
            match stmt {
                _ if index > end + effort::STATEMENTS_BETWEEN_NESTS => break,
                Stmt::Loop(_) if self.is_nest(stmt) && nests < effort::REGION_NESTS => {
                    (end, nests) = (index + 1, nests + 1)
                }
                Stmt::Free(_) if end == index => end += 1,
                // The region can then tell how little of its own array is wanted afterwards.
                Stmt::Load { place, .. } if end == index && allocates(&rest[..index], place.array) => end += 1,
                Stmt::Load { .. } | Stmt::Store { .. } | Stmt::Allocate { .. } | Stmt::Free(_) => {}
                _ => break,
            }
        }
        &rest[..end]
    }

    /// How many statements the region at the start of `rest` takes, and what they become.
    fn region(&mut self, rest: &'a [Stmt]) -> Option<(usize, Block)> {
        let mut run = self.candidates(rest);
        let region = loop {
            match self.lift(run.first().map(|_| run)?) {
                Ok(region) => break region,
                Err((0, obstacle)) => return self.refuse(&run[0], obstacle),
                Err((failed, _)) => run = self.candidates(&run[..failed]),
            }
        };
        // A plan whose storage would outgrow the source's gives way to one that keeps the loops as they stand.
        let block = self.optimize(region, self.options).or_else(|| {
            let disabled = [&self.options.disabled[..], &RESTRUCTURING].concat();
            let region = self.lift(run).ok()?;
            self.optimize(region, &Options { disabled, ..self.options.clone() })
        });
        Some((run.len(), block?))
    }

    fn lift(&self, run: &'a [Stmt]) -> Result<Region<'a>, (usize, Obstacle)> {
        self.solver.begin(run.iter().map(|stmt| self.timeline.accesses(stmt)).sum());
        lift(&self.walk, self.timeline, self.solver, run, self.options.runs(Pass::Contraction))
    }

    fn optimize(&mut self, mut region: Region<'a>, options: &Options) -> Option<Block> {
        let mut remarks = Vec::new();
        dataflow::normalize(&mut region, self.solver, options, &mut remarks);
        let source = self.auditor.as_ref().map(|_| remember(&mut region.trees));
        let hot_depth = self.deepest - self.walk.facts.graph.depth(self.walk.level);
        plan::plan(&mut region, hot_depth as usize, self.solver, options, &mut remarks);
        if self.solver.gave_up() {
            let lines =
                region.trees.iter().filter_map(Tree::as_loop).take(1).map(|nest| region.model.line(nest.var)).collect();
            remarks.push(Remark::new(
                Pass::Fusion,
                lines,
                Verdict::Budget,
                "Some transformations of these loops were not tried, because their proofs ran out of budget.",
            ));
        }
        self.solver.begin(effort::SEARCHED_ACCESSES.max(statements(&region.trees).len()));
        let outputs: Vec<_> = region.outputs.iter().map(|output| output.1).collect();
        let layouts = storage::choose(&region.model, self.solver, &region.trees, &outputs)?;
        let trace = source.as_ref().and_then(|_| trace(&mut self.walk, &region, &layouts, options));
        let block = generate(&mut self.walk, &region, &layouts, self.solver, options)?;
        self.describe(&region, &layouts, &mut remarks);
        self.remarks.extend(remarks);
        if let (Some(auditor), Some(source)) = (&mut self.auditor, source) {
            auditor(Evidence { source, region: &region, plan: region.trees.clone(), layouts, trace });
        }
        Some(block)
    }

    fn refuse<T>(&mut self, stmt: &Stmt, obstacle: Obstacle) -> Option<T> {
        let Stmt::Loop(repeat) = stmt else { return None };
        let line = self.walk.facts.graph.loops[repeat.id].source.position.line;
        let is_innermost = !stmt.blocks().flatten().any(|inner| self.timeline.has_loop(inner));
        let (pass, effect) = if is_innermost {
            (Pass::Simd, "stays scalar")
        } else {
            (Pass::Interchange, "keeps its place in its nest")
        };
        let message = format!("The loop {effect}, because {obstacle}.");
        self.remarks
            .extend(self.options.runs(pass).then(|| Remark::new(pass, vec![line], Verdict::Unsupported, message)));
        None
    }

    /// Tells what became of each private array, and gives the first remark on each changed nest its listing.
    fn describe(&self, region: &Region, layouts: &Layouts, remarks: &mut Vec<Remark>) {
        let model = &region.model;
        for (id, buffer) in model.buffers.iter().filter(|(_, buffer)| buffer.kind == Kind::Private) {
            let is_twin = model.buffers.iter().any(|(earlier, other)| earlier < id && other.array == buffer.array);
            let Some(array) = buffer.array.filter(|_| !is_twin) else { continue };
            let sizes = &self.walk.copier.from.arrays[array].sizes;
            let fate = match &layouts[id] {
                Layout::Memory { extents, .. } => {
                    let size = |extent: &Extent| match extent {
                        Extent::Dropped => "1".to_owned(),
                        Extent::Modulo(size) => size.to_string(),
                        _ => "all".to_owned(),
                    };
                    let own = &extents[extents.len() - buffer.rank..];
                    let is_whole = |(extent, &size): (&Extent, _)| {
                        matches!(extent, Extent::Declared(_)) || self.walk.facts.graph.as_i64(size) == Some(1)
                    };
                    match own.iter().zip(sizes).all(is_whole) {
                        true => continue,
                        false => format!(
                            "keeps [{}] of its elements at a time",
                            own.iter().map(size).collect::<Vec<_>>().join(", ")
                        ),
                    }
                }
                _ => "needs no memory".to_owned(),
            };
            let Some(writer) = statements(&region.trees).into_iter().find(|statement| statement.write.buffer == id)
            else {
                continue;
            };
            let line = writer.counters.last().map_or(buffer.position.line, |counter| model.line(counter.0));
            remarks.push(Remark::new(
                Pass::Contraction,
                vec![line],
                Verdict::Applied,
                format!("Array `{}` {fate}.", buffer.name),
            ));
        }
        // The first remark gets the main nest, and not a border or a version for small sizes.
        let mut listed: Vec<&Tree> = region.trees.iter().filter(|_| self.options.lists_loops).collect();
        listed.sort_by_key(|tree| tree.as_loop().is_some_and(|nest| nest.stays));
        for tree in listed {
            let lines: Vec<u32> = statements(std::slice::from_ref(tree))
                .iter()
                .flat_map(|statement| &statement.counters)
                .map(|counter| model.line(counter.0))
                .collect();
            let about = remarks.iter_mut().filter(|remark| {
                remark.verdict == Verdict::Applied && remark.lines.iter().all(|line| lines.contains(line))
            });
            if let Some(remark) =
                about.min_by_key(|remark| (!remark.listing.is_empty(), remark.lines[0], std::cmp::Reverse(remark.pass)))
            {
                remark.listed_lines.extend(&lines);
                remark.listing.extend(show::listing(model, self.solver, layouts, tree));
            }
        }
    }
}

fn allocates(run: &[Stmt], wanted: ArrayId) -> bool {
    run.iter().any(|stmt| matches!(stmt, Stmt::Allocate { array, .. } if *array == wanted))
}
