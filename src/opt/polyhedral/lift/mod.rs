//! Lifts a run of statements into the model.
//!
//! The first step lists what is written, in order: stores, and the first and next values of θs, each θ being a scalar
//! buffer. The second (`expression`) turns each written value into terms. A load or a θ is read where it is used, unless
//! its cell is overwritten before that; then it is saved in a scalar of its own at the place where it was made.

mod effects;
mod expression;
mod private;

use rustc_hash::FxHashMap;

use super::model::{Access, Buffer, BufferId, Kind, LoopVar, Model, Nest, Statement, Tree};
use crate::analysis::affine::{Affine, Var};
use crate::analysis::facts::Walk;
use crate::analysis::facts::{Facts, SYMBOL_LIMIT};
use crate::analysis::interval::Interval;
use crate::analysis::solver::{Solver, constrain, project};
use crate::analysis::timeline::{Span, Timeline};
use crate::base::semantics::{Op, Position, Scalar};
use crate::config::effort;
use crate::ir::peg::rebuild::is_plain;
use crate::ir::peg::{ArrayId, Function, Loop, Node, Place, Stmt, Storage, Value, walk};

/// With these, no bound that the generator computes can wrap, even after tiling and skewing.
const LARGEST_REACH: i128 = 1 << 45;
const LARGEST_BOUND_WEIGHT: i64 = 1 << 13;

/// Why a loop stays as it is written, to follow "because".
pub type Obstacle = &'static str;

pub struct Region<'a> {
    pub model: Model<'a>,
    pub trees: Vec<Tree>,
    /// The values that later statements need, and the scalars that hold them at the end.
    pub outputs: Vec<(Value, BufferId)>,
    /// The arrays that the run allocates, each with whether it must start as zeros and whether the run frees it.
    pub allocations: Vec<Allocation>,
}

pub struct Allocation {
    pub array: ArrayId,
    pub position: Position,
    pub zeroed: bool,
    pub freed: bool,
    pub in_loop: bool,
    /// Where the symbols do not meet these, the source never makes it.
    pub reached: Vec<Affine>,
}

/// Where an item stands.
#[derive(Clone, Default)]
struct Scope {
    loops: Vec<Var>,
    domain: Vec<Affine>,
    time: Vec<Affine>,
    /// The conditions of the branches around it.
    path: Vec<(Value, bool)>,
}

#[derive(Clone)]
enum Cell<'a> {
    Element(&'a Place),
    Fixed(Access),
}

#[derive(Clone)]
enum Source<'a> {
    Value(Value),
    /// What the cell of this leaf holds now.
    Leaf(Value),
    Zero,
    Copy(Access),
    /// Whether a check holds.
    Check(&'a Stmt),
}

/// One write.
#[derive(Clone)]
struct Item<'a> {
    cell: Cell<'a>,
    source: Source<'a>,
    scope: Scope,
}

/// A value that stands in a cell: a load's result, a θ, or what a θ is after its loop.
#[derive(Clone)]
struct Leaf<'a> {
    cell: Cell<'a>,
    /// The item that would save it. The item's number is also the moment at which the leaf is made.
    item: usize,
    saved: Option<Access>,
    /// A later θ has taken over its cell.
    inherited: bool,
    /// It was computed and stored. Only the loops that follow read it back.
    is_stored: bool,
}

enum Shape {
    Loop(Var, Vec<Shape>),
    Swap([BufferId; 2], Vec<Shape>),
    Item(usize),
}

struct Lifter<'l, 'a> {
    function: &'a Function,
    facts: &'l Facts<'a>,
    timeline: &'a Timeline<'a>,
    solver: &'l Solver,
    span: Span,
    /// The loops around the region.
    base_depth: u32,
    model: Model<'a>,
    scope: Scope,
    items: Vec<Item<'a>>,
    /// What each item has become. An item that saves a leaf becomes nothing until the leaf needs it.
    statements: Vec<Vec<Statement>>,
    /// Of all the statements so far.
    terms: usize,
    leaves: FxHashMap<Value, Leaf<'a>>,
    arrays: FxHashMap<ArrayId, BufferId>,
    writes: FxHashMap<BufferId, Vec<usize>>,
    loop_ends: FxHashMap<Var, usize>,
    /// The value of each source loop's counter, by its node and by the model's variable.
    counters: FxHashMap<Var, Affine>,
    reach: FxHashMap<Var, i128>,
    allocations: Vec<Allocation>,
    swapped: Vec<BufferId>,
    /// The nest that is being lifted holds a check.
    has_checks: bool,
    /// For each array that a loop allocates, the item that fills it and the loops around that.
    fills: Vec<(BufferId, usize, Vec<Var>)>,
}

/// Lifts a whole run, or says at which statement that fails, and why.
pub fn lift<'a>(
    copy: &Walk<'a>,
    timeline: &'a Timeline<'a>,
    solver: &Solver,
    run: &'a [Stmt],
    privatizes: bool,
) -> Result<Region<'a>, (usize, Obstacle)> {
    let function = copy.copier.from;
    let mut lifter = Lifter {
        function,
        facts: &copy.facts,
        timeline,
        solver,
        span: timeline.span(run),
        base_depth: function.graph.depth(copy.level),
        model: Model::new(function),
        scope: Scope::default(),
        items: Vec::new(),
        statements: Vec::new(),
        terms: 0,
        leaves: FxHashMap::default(),
        arrays: FxHashMap::default(),
        writes: FxHashMap::default(),
        loop_ends: FxHashMap::default(),
        counters: FxHashMap::default(),
        reach: FxHashMap::default(),
        allocations: Vec::new(),
        fills: Vec::new(),
        swapped: Vec::new(),
        has_checks: false,
    };
    let mut shapes = Vec::new();
    for (index, stmt) in run.iter().enumerate() {
        lifter.top_level(stmt, &mut shapes).map_err(|obstacle| (index, obstacle))?;
    }
    let mut outputs = Vec::new();
    for value in timeline.escaping(&lifter.span, copy.level) {
        let failed = |obstacle| (run.len() - 1, obstacle);
        outputs.push((value, lifter.output(value).map_err(failed)?));
    }
    lifter.bind_to_checks();
    if privatizes {
        lifter.privatize();
    }
    lifter.learn_context();
    let trees = lifter.trees(shapes);
    Ok(Region { model: lifter.model, trees, outputs, allocations: lifter.allocations })
}

impl<'a> Lifter<'_, 'a> {
    fn top_level(&mut self, stmt: &'a Stmt, shapes: &mut Vec<Shape>) -> Result<(), Obstacle> {
        let most = effort::nest_accesses(self.timeline.loop_count(stmt));
        if self.timeline.accesses(stmt) > most || self.items.len() > effort::REGION_ITEMS {
            return Err("it is too large");
        }
        let first = self.items.len();
        self.has_checks = false;
        walk(std::slice::from_ref(stmt), &mut |inner| self.has_checks |= matches!(inner, Stmt::Check { .. }));
        self.stmt(stmt, shapes)?;
        (first..self.items.len()).try_for_each(|item| match self.items[item].source {
            Source::Leaf(_) => Ok(()),
            Source::Check(_) => self.resolve(item).and_then(|()| self.require_cold(item, first)),
            _ => self.resolve(item),
        })
    }

    fn trees(&mut self, shapes: Vec<Shape>) -> Vec<Tree> {
        let mut trees = Vec::new();
        for shape in shapes {
            match shape {
                Shape::Item(item) => {
                    trees.extend(std::mem::take(&mut self.statements[item]).into_iter().map(Tree::Statement))
                }
                Shape::Swap(pair, exchange) => {
                    for tree in self.trees(exchange) {
                        let Tree::Loop(nest) = tree else { continue };
                        trees.push(Tree::Loop(Nest { swap: Some(pair), stays: true, ..nest }));
                    }
                }
                Shape::Loop(var, body) => {
                    let body = self.trees(body);
                    trees.extend((!body.is_empty()).then(|| Tree::Loop(Nest::new(var, body))));
                }
            }
        }
        trees
    }

    fn learn_context(&mut self) {
        let accesses = self.statements.iter().flatten().flat_map(Statement::accesses);
        for symbol in accesses.flat_map(Access::vars) {
            if self.model.is_symbol(symbol) {
                let Interval { lo: least, hi: most } = self.facts.interval(&symbol.into());
                let narrow = |bound: i128| i64::try_from(bound).ok().filter(|bound| bound.unsigned_abs() < 1 << 20);
                let bounds = [
                    narrow(least).map(|least| Affine::from(symbol) - least),
                    narrow(most).map(|most| Affine::from(most) - symbol),
                ];
                bounds.into_iter().flatten().for_each(|bound| constrain(&mut self.model.context, bound));
            }
        }
    }

    fn is_symbol(&self, value: Value) -> bool {
        self.timeline.ready(value) < *self.span.start()
    }

    /// A form over symbols and the model's variables that is congruent to `form`.
    fn congruent(&self, form: &Affine) -> Option<Affine> {
        let known = form.vars().all(|var| self.is_symbol(var.value()) || self.counters.contains_key(&var));
        let mapped = known.then(|| form.map(|var| self.counters.get(&var).cloned().unwrap_or_else(|| var.into())));
        mapped.filter(|form| !form.overflowed())
    }

    fn reach_of(&self, form: &Affine) -> i128 {
        let of_var =
            |var: Var| self.reach.get(&var).copied().unwrap_or_else(|| self.facts.interval(&var.into()).magnitude());
        let terms = form.terms().iter().map(|&(var, coefficient)| match of_var(var) {
            reach if self.model.is_symbol(var) && reach > 4 * i128::from(SYMBOL_LIMIT) => i128::from(i64::MAX),
            reach => reach * i128::from(coefficient.abs()),
        });
        terms.sum::<i128>() + i128::from(form.constant().abs())
    }

    /// As `congruent`, where the form cannot wrap.
    fn index(&self, form: &Affine) -> Option<Affine> {
        self.congruent(form).filter(|form| self.reach_of(form) < 1 << 62)
    }

    fn fits_a_domain(&self, form: &Affine) -> bool {
        form.weight() <= LARGEST_BOUND_WEIGHT && self.reach_of(form) <= LARGEST_REACH
    }

    /// A value that may stand in a domain.
    fn bound(&self, value: Value) -> Option<Affine> {
        let fits = |form: &Affine| self.fits_a_domain(form);
        let as_symbol = || self.is_symbol(value).then(|| Var::from(value).into()).filter(fits);
        let signed = self.function.graph.ty(value) == Scalar::I64.into();
        signed.then(|| self.congruent(&self.facts.linear(value)).filter(fits).or_else(as_symbol))?
    }

    /// The forms of which `value` is the least or the greatest.
    fn bounds(&self, value: Value, op: Op, depth: u32) -> Option<Vec<Affine>> {
        match self.function.graph.node(value) {
            Node::Op(found, sides) if *found == op && depth > 0 && self.bound(value).is_none() => {
                Some([self.bounds(sides[0], op, depth - 1)?, self.bounds(sides[1], op, depth - 1)?].concat())
            }
            _ => Some(vec![self.bound(value)?]),
        }
    }

    fn buffer(&mut self, array: ArrayId) -> BufferId {
        let declared = &self.function.arrays[array];
        let (name, element, position) = (declared.name.clone(), declared.element, self.function.position);
        if let Some(&known) = self.arrays.get(&array) {
            return known;
        }
        let size = |&size: &Value| self.is_symbol(size).then(|| self.bound(size)).flatten();
        let is_local =
            matches!(declared.storage, Storage::Local(_)) && self.timeline.used_only_within(array, &self.span);
        let buffer = Buffer {
            kind: Kind::Array,
            array: Some(array),
            rank: declared.sizes.len(),
            sizes: declared.sizes.iter().map(size).collect(),
            is_local,
            ..Buffer::temporary(name, element, position)
        };
        *self.arrays.entry(array).or_insert(self.model.buffers.push(buffer))
    }

    /// A scalar for `value` that each iteration of `loops` has for itself.
    fn scalar(&mut self, value: Value, loops: &[Var]) -> Access {
        let graph = &self.function.graph;
        let name = graph.names.get(&value).cloned().unwrap_or_else(|| {
            let stem = match self.leaves.get(&value).map(|leaf| &leaf.cell) {
                Some(Cell::Element(place)) => format!("old_{}", self.function.arrays[place.array].name),
                _ => "temporary".into(),
            };
            let alike = self.model.buffers.values().filter(|buffer| buffer.name.starts_with(&stem)).count();
            if alike == 0 { stem } else { format!("{stem}_{}", alike + 1) }.into()
        });
        let position = loops.last().map_or(self.function.position, |&var| self.model.var(var).source.position);
        let buffer = Buffer::temporary(name, graph.ty(value).element, position);
        Access::new(self.model.buffers.push(buffer), loops.iter().map(|&var| var.into()))
    }

    fn buffer_of(&mut self, cell: &Cell) -> BufferId {
        match cell {
            Cell::Element(place) => self.buffer(place.array),
            Cell::Fixed(access) => access.buffer,
        }
    }

    fn item(&mut self, cell: Cell<'a>, source: Source<'a>, shapes: &mut Vec<Shape>) -> usize {
        let item = self.items.len();
        if !matches!(source, Source::Leaf(_)) {
            let buffer = self.buffer_of(&cell);
            self.writes.entry(buffer).or_default().push(item);
        }
        let mut scope = self.scope.clone();
        scope.time.push((item as i64).into());
        self.items.push(Item { cell, source, scope });
        self.statements.push(Vec::new());
        shapes.push(Shape::Item(item));
        item
    }

    fn leaf(&mut self, value: Value, cell: Cell<'a>, shapes: &mut Vec<Shape>) {
        let item = self.item(cell.clone(), Source::Leaf(value), shapes);
        self.leaves.insert(value, Leaf { cell, item, saved: None, inherited: false, is_stored: false });
    }

    fn stmt(&mut self, stmt: &'a Stmt, shapes: &mut Vec<Shape>) -> Result<(), Obstacle> {
        let in_loop = !self.scope.loops.is_empty();
        match stmt {
            Stmt::Load { result, place } => self.leaf(*result, Cell::Element(place), shapes),
            Stmt::Store { place, value } => self.store(place, *value, shapes),
            Stmt::Loop(repeat) => self.repeat(stmt, repeat, shapes)?,
            Stmt::If(branch) if in_loop && !branch.guard => {
                if self.timeline.has_loop(stmt) && !self.is_affine(branch.condition) {
                    return Err("it holds a loop under a condition on data");
                }
                for (truth, arm) in [(true, &branch.then), (false, &branch.otherwise)] {
                    self.scope.path.push((branch.condition, truth));
                    arm.iter().try_for_each(|inner| self.stmt(inner, shapes))?;
                    self.scope.path.pop();
                }
            }
            Stmt::Allocate { array, zeroed, position } => self.allocate(*array, *zeroed, *position, shapes)?,
            Stmt::Free(array) => {
                let allocation = self.allocations.iter_mut().find(|allocation| allocation.array == *array);
                allocation.ok_or("an array from before it ends here")?.freed = true;
            }
            Stmt::Probe(_) => {}
            Stmt::If(_) => return Err("it holds a part with a guard of its own"),
            Stmt::Check { .. } => self.check(stmt, shapes),
            Stmt::Swap(pair) => self.swap(*pair, shapes)?,
            Stmt::Call(_) => return Err("it calls a function that is not inlined"),
            Stmt::Print(_) | Stmt::Input { .. } => return Err("it does input or output"),
            Stmt::MaskedLoad { .. } | Stmt::MaskedStore { .. } => unreachable!("masks come later"),
        }
        Ok(())
    }

    fn store(&mut self, place: &'a Place, value: Value, shapes: &mut Vec<Shape>) {
        self.item(Cell::Element(place), Source::Value(value), shapes);
        let graph = &self.function.graph;
        let is_computed = matches!(graph.node(value), Node::Op(..) | Node::Phi(_)) && !self.is_symbol(value);
        let is_here = graph.depth(graph.level(value)) == self.base_depth + self.scope.loops.len() as u32;
        if is_computed && is_here && self.scope.path.is_empty() && !self.leaves.contains_key(&value) {
            self.leaf(value, Cell::Element(place), shapes);
            self.leaves.entry(value).and_modify(|leaf| leaf.is_stored = true);
        }
    }

    fn allocate(
        &mut self,
        array: ArrayId,
        zeroed: bool,
        position: Position,
        shapes: &mut Vec<Shape>,
    ) -> Result<(), Obstacle> {
        const CHANGING: Obstacle = "it declares an array whose size changes";
        let sizes = &self.function.arrays[array].sizes;
        if !sizes.iter().all(|&size| self.is_symbol(size)) {
            return Err(CHANGING);
        }
        if !self.scope.path.is_empty() {
            return Err("it declares an array under a condition");
        }
        let (buffer, in_loop) = (self.buffer(array), !self.scope.loops.is_empty());
        let zeroed = zeroed && !in_loop;
        (self.model.buffers[buffer].position, self.model.buffers[buffer].is_zero) = (position, zeroed);
        let reached = project(&self.scope.domain, |var| !self.model.is_symbol(var)).constraints;
        self.allocations.push(Allocation { array, position, zeroed, freed: false, in_loop, reached });
        if in_loop {
            let loops = self.scope.loops.clone();
            let fill = |this: &mut Self, cell: &[Affine], _: &[Var], body: &mut Vec<Shape>| {
                let item = this.item(Cell::Fixed(Access::new(buffer, cell.to_vec())), Source::Zero, body);
                this.fills.push((buffer, item, loops));
            };
            shapes.extend(self.over_cells(buffer, fill).ok_or(CHANGING)?);
        }
        Ok(())
    }

    /// Loops over all cells of an array, inside a loop. `fill` gets the subscripts and all loops around, and adds the body.
    fn over_cells(
        &mut self,
        buffer: BufferId,
        fill: impl FnOnce(&mut Self, &[Affine], &[Var], &mut Vec<Shape>),
    ) -> Option<Vec<Shape>> {
        let (outside, sizes) = (self.scope.clone(), self.model.buffers[buffer].sizes.clone()?);
        let (source, mut vars) = (self.model.var(*outside.loops.last()?).source.clone(), Vec::new());
        for (dimension, size) in sizes.into_iter().enumerate() {
            let var = self.model.new_var(LoopVar { name: format!("z{dimension}").into(), source: source.clone() });
            self.reach.insert(var, self.reach_of(&size));
            self.enter(var, vec![var.into(), size - var - 1]);
            vars.push(var);
        }
        let (cell, loops, mut body) =
            (vars.iter().map(|&var| var.into()).collect::<Vec<_>>(), self.scope.loops.clone(), Vec::new());
        fill(self, &cell, &loops, &mut body);
        self.scope = outside;
        Some(vars.into_iter().rev().fold(body, |body, var| vec![Shape::Loop(var, body)]))
    }

    fn enter(&mut self, var: Var, constraints: Vec<Affine>) {
        self.scope.loops.push(var);
        self.scope.time.extend([(self.items.len() as i64).into(), var.into()]);
        constraints.into_iter().for_each(|constraint| constrain(&mut self.scope.domain, constraint));
    }

    /// The loop's variable, and its bounds.
    fn range(&mut self, repeat: &Loop) -> Result<(Var, Vec<Affine>), Obstacle> {
        const UNKNOWN: Obstacle = "its bounds are not affine";
        let graph = &self.function.graph;
        let range = repeat.range.ok_or("its number of iterations is not known when it starts")?;
        if !is_plain(self.function, repeat) {
            return Err("it can be left early");
        }
        let step = graph
            .as_i64(range.step)
            .filter(|step| (1..=4096).contains(step))
            .ok_or("its step is not a small constant")?;
        let starts = self.bounds(range.start, Op::Max, if step == 1 { 2 } else { 0 }).ok_or(UNKNOWN)?;
        let ends = self.bounds(range.end, Op::Min, 2).ok_or(UNKNOWN)?;
        let source = graph.loops[repeat.id].source.clone();
        let name = source.counter.clone().unwrap_or_else(|| "_".into());
        // Inlining can nest two counters of one name.
        let is_taken = self.scope.loops.iter().any(|&outer| self.model.name(outer) == name);
        let name = if is_taken { format!("{name}{}", self.scope.loops.len() + 1).into() } else { name };
        let var = self.model.new_var(LoopVar { name, source });
        let reach = starts.iter().chain(&ends).map(|form| self.reach_of(form)).max().unwrap_or(0);
        self.reach.insert(var, if step == 1 { reach } else { 2 * reach / i128::from(step) + 1 });
        let moved = Affine::from(var) * if range.reverse { -step } else { step };
        let counter = if step == 1 { moved } else { moved + &starts[0] };
        let mut constraints: Vec<Affine> = starts.into_iter().map(|start| counter.clone() - start).collect();
        constraints.extend(ends.into_iter().map(|end| end - &counter - i64::from(!range.inclusive)));
        self.counters.extend(graph.find(&Node::Counter(repeat.id)).map(|node| (node.into(), counter.clone())));
        self.counters.insert(var, counter);
        Ok((var, constraints))
    }

    fn repeat(&mut self, stmt: &Stmt, repeat: &'a Loop, shapes: &mut Vec<Shape>) -> Result<(), Obstacle> {
        if self.scope.loops.len() == effort::NEST_DEPTH {
            return Err("it is nested too deeply");
        }
        let (var, constraints) = self.range(repeat)?;
        let (graph, values) = (&self.function.graph, &self.timeline.loops[repeat.id]);
        let outside = self.scope.clone();
        let mut cells = Vec::new();
        for &theta in &values.thetas {
            let init = graph.node(theta).operands()[0];
            let cell =
                self.inherit(init, self.timeline.start(stmt)).unwrap_or_else(|| self.scalar(theta, &outside.loops));
            self.item(Cell::Fixed(cell.clone()), Source::Value(init), shapes);
            cells.push((theta, Cell::Fixed(cell)));
        }
        self.enter(var, constraints);
        let mut body = Vec::new();
        cells.iter().for_each(|(theta, cell)| self.leaf(*theta, cell.clone(), &mut body));
        repeat.body.iter().try_for_each(|inner| self.stmt(inner, &mut body))?;
        for (theta, cell) in &cells {
            self.item(cell.clone(), Source::Value(graph.node(*theta).operands()[1]), &mut body);
        }
        self.loop_ends.insert(var, self.items.len());
        self.scope = outside;
        shapes.push(Shape::Loop(var, body));
        for &eval in &values.evals {
            let found = cells.iter().find(|(theta, _)| *theta == graph.node(eval).operands()[0]);
            self.leaf(eval, found.ok_or("a value leaves it in mid-iteration")?.1.clone(), shapes);
        }
        Ok(())
    }

    /// The cell of a θ's first value, where nothing needs that value later: one variable of the source, as a rule.
    fn inherit(&mut self, init: Value, loop_start: u32) -> Option<Access> {
        let leaf = self.leaves.get_mut(&init).filter(|leaf| !leaf.inherited)?;
        let made = &self.items[leaf.item].scope;
        let here = made.loops == self.scope.loops && made.path == self.scope.path;
        let Cell::Fixed(cell) = &leaf.cell else { return None };
        leaf.inherited = here && self.timeline.last_use(init) <= loop_start;
        leaf.inherited.then(|| cell.clone())
    }
}
