//! Keeps array elements in registers while an innermost loop runs, and makes its leading invariant checks only once.
//!
//! A cell is loaded before the loop, under the condition that the loop is entered. Where a check or a branch stands
//! before its access in the loop, that early load also tests its own bounds.
//! It is register promotion (Cooper and Lu, 1997).
//!
//! ```text
//! for i { total[0] += x[i]; }      if n > 0 { r = total[0]; for i { r += x[i]; } total[0] = r; }
//! ```

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Notes, counted};
use crate::analysis::alias::{self, Cell};
use crate::analysis::ranges::Ranges;
use crate::base::semantics::{Op, Scalar, Type};
use crate::config::effort;
use crate::config::options::Pass;
use crate::ir::peg::rebuild::{self, Rebuild, counter_step, push_if};
use crate::ir::peg::{ArrayId, At, Block, Function, If, Loop, Node, Place, Stmt, Storage, Sum, Value, walk};

#[derive(Clone, PartialEq)]
enum Way {
    /// The loop only reads it.
    Hoisted,
    /// The loop writes it, and it is stored once, afterwards.
    Promoted,
    /// It is what the iteration before stored into this other cell.
    Carried(Cell),
}

struct Kept<'a> {
    cell: Cell,
    place: &'a Place,
    way: Way,
    /// Its access is sure to come in the first iteration, and so is in bounds.
    is_sure: bool,
}

enum Early<'a> {
    Check(&'a Stmt),
    Cell(Box<Kept<'a>>),
}

pub fn run(function: &Function, notes: &mut Notes) -> Option<Function> {
    let options = notes.options;
    let plan = |repeat| {
        let mut planner = Planner::new(function, repeat, options.parallel);
        planner.plan(options.runs(Pass::CheckRemoval));
        (!planner.early.is_empty()).then_some(planner.early)
    };
    rebuild::rewrite(function, ..=0, plan, |rebuild, repeat, early, out| {
        describe(function, repeat, &early, notes);
        apply(rebuild, repeat, early, notes, out);
    })
}

struct Planner<'a> {
    function: &'a Function,
    repeat: &'a Loop,
    has_threads: bool,
    ranges: Ranges,
    /// Each cell that the loop touches, with whether it writes it.
    cells: FxHashMap<ArrayId, IndexMap<Cell, bool, FxBuildHasher>>,
    /// The arrays that are used as a whole, or made in the loop.
    excluded: FxHashSet<ArrayId>,
    /// The cells that every iteration which goes on to the next has stored.
    always_stored: FxHashSet<Cell>,
    invariant: FxHashMap<Value, bool>,
    ways: FxHashMap<Cell, Way>,
    early: Vec<Early<'a>>,
}

impl<'a> Planner<'a> {
    fn new(function: &'a Function, repeat: &'a Loop, has_threads: bool) -> Self {
        let mut ranges = Ranges::default();
        ranges.enter(&function.graph, repeat.id, repeat.range, Some(repeat.exit), !repeat.head.is_empty());
        let mut always_stored = stored_on_all_paths(function, &repeat.head);
        always_stored.extend(stored_on_all_paths(function, &repeat.body));
        let (cells, excluded, invariant, ways, early) = Default::default();
        let mut planner =
            Planner { function, repeat, has_threads, ranges, cells, excluded, always_stored, invariant, ways, early };
        for block in [&repeat.head, &repeat.body] {
            walk(block, &mut |stmt| {
                planner.excluded.extend(stmt.whole_arrays());
                if let Some(cell) = Cell::of(&function.graph, stmt) {
                    let is_inside = function.arrays[cell.array].storage == Storage::Local(Some(repeat.id));
                    planner.excluded.extend((is_inside || !cell.is_known()).then_some(cell.array));
                    let is_store = matches!(stmt, Stmt::Store { .. });
                    *planner.cells.entry(cell.array).or_default().entry(cell).or_default() |= is_store;
                }
            });
        }
        planner
    }

    fn plan(&mut self, moves_checks: bool) {
        let repeat = self.repeat;
        for stmt in if repeat.head.is_empty() { &repeat.body } else { &repeat.head } {
            match stmt {
                Stmt::Load { .. } | Stmt::Store { .. } => self.access(stmt, true),
                Stmt::Check { .. } if moves_checks && self.reads_only_invariants(stmt) => {
                    self.early.push(Early::Check(stmt));
                }
                Stmt::Probe(_) => {}
                Stmt::If(_) if only_accesses(stmt) => {}
                _ => break,
            }
        }
        self.invariant.retain(|_, is_invariant| *is_invariant);
        for block in [&repeat.head, &repeat.body] {
            walk(block, &mut |stmt| self.access(stmt, false));
        }
    }

    fn access(&mut self, stmt: &'a Stmt, is_sure: bool) {
        let (Stmt::Load { place, .. } | Stmt::Store { place, .. }) = stmt else { return };
        let Some(cell) = Cell::of(&self.function.graph, stmt) else { return };
        if !self.ways.contains_key(&cell)
            && (is_sure || cell.lanes == 1)
            && let Some(way) = self.way(&cell, place)
        {
            self.ways.insert(cell.clone(), way.clone());
            self.early.push(Early::Cell(Box::new(Kept { cell: cell.clone(), place, way, is_sure })));
        }
        if self.ways.get(&cell) == Some(&Way::Hoisted) {
            self.invariant.extend(stmt.results().iter().map(|&result| (result, true)));
        }
    }

    fn way(&mut self, cell: &Cell, place: &Place) -> Option<Way> {
        let is_invariant = alias::indices(place).iter().all(|&index| self.is_invariant(index));
        let (cells, graph) = (&self.cells[&cell.array], &self.function.graph);
        if self.excluded.contains(&cell.array) || cells.len() > effort::PROMOTION_CELLS {
            return None;
        }
        let is_alone = |cell: &Cell, among_loads: bool| {
            let mut others = cells.iter().filter(|&(other, &is_stored)| other != cell && (is_stored || among_loads));
            others.all(|(other, _)| other.is_apart_from(cell, graph, &self.ranges))
        };
        match (is_invariant, cells[cell]) {
            (true, false) => is_alone(cell, false).then_some(Way::Hoisted),
            // Writing back an unchanged value could undo another thread's store.
            (true, true) if self.has_threads && !self.is_stored_whenever_entered(cell) => None,
            (true, true) => is_alone(cell, true).then_some(Way::Promoted),
            (false, false) if cell.lanes == 1 && self.is_known_at_entry(place) => {
                let source = self.in_next_iteration(cell).filter(|source| self.always_stored.contains(source))?;
                (is_alone(cell, false) && is_alone(&source, false)).then_some(Way::Carried(source))
            }
            _ => None,
        }
    }

    fn is_stored_whenever_entered(&self, cell: &Cell) -> bool {
        self.repeat.head.is_empty() && self.always_stored.contains(cell)
    }

    fn reads_only_invariants(&mut self, stmt: &Stmt) -> bool {
        let mut all = true;
        stmt.for_each_operand(|operand| all &= self.is_invariant(operand));
        all
    }

    fn is_invariant(&mut self, value: Value) -> bool {
        let graph = &self.function.graph;
        if !graph.varies_in(value, self.repeat.id) {
            return true;
        }
        if let Some(&known) = self.invariant.get(&value) {
            return known;
        }
        let node = graph.node(value);
        let is_pure = !matches!(node, Node::Theta(..)) && !node.operands().is_empty();
        let is_invariant = is_pure && node.operands().iter().all(|&operand| self.is_invariant(operand));
        self.invariant.insert(value, is_invariant);
        is_invariant
    }

    /// Whether the indices use no effect of the loop, not even one that cancels out of their sums.
    fn is_known_at_entry(&self, place: &Place) -> bool {
        let graph = &self.function.graph;
        let (mut waiting, mut seen) = (alias::indices(place).to_vec(), FxHashSet::default());
        while let Some(value) = waiting.pop() {
            match graph.node(value) {
                _ if !graph.varies_in(value, self.repeat.id) || !seen.insert(value) => {}
                Node::Theta(..) | Node::Counter(_) => {}
                Node::Op(_, operands) if seen.len() < effort::PROMOTION_CELLS => waiting.extend(operands),
                _ => return false,
            }
        }
        true
    }

    fn in_next_iteration(&self, cell: &Cell) -> Option<Cell> {
        let graph = &self.function.graph;
        let step = |term: Value| match *graph.node(term) {
            _ if !graph.varies_in(term, self.repeat.id) => Some(0),
            Node::Counter(_) => counter_step(self.function, self.repeat.range?),
            Node::Theta(_, [_, next]) => {
                let next = Sum::of(graph, next);
                (next.terms[..] == [(term, 1)]).then_some(next.constant)
            }
            _ => None,
        };
        let mut next = cell.clone();
        for index in &mut next.indices {
            for &(term, factor) in &index.terms {
                index.constant = index.constant.wrapping_add(step(term)?.wrapping_mul(factor));
            }
        }
        Some(next)
    }
}

fn only_accesses(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Load { .. } | Stmt::Store { .. } | Stmt::Probe(_) | Stmt::If(_))
        && stmt.blocks().flatten().all(only_accesses)
}

fn stored_on_all_paths(function: &Function, block: &[Stmt]) -> FxHashSet<Cell> {
    let mut stored = FxHashSet::default();
    for stmt in block {
        match stmt {
            Stmt::Store { .. } => stored.extend(Cell::of(&function.graph, stmt)),
            Stmt::If(branch) => {
                let [then, otherwise] = [&branch.then, &branch.otherwise].map(|arm| stored_on_all_paths(function, arm));
                stored.extend(then.intersection(&otherwise).cloned());
            }
            _ => {}
        }
    }
    stored
}

fn describe(function: &Function, repeat: &Loop, early: &[Early], notes: &mut Notes) {
    let position = function.graph.loops[repeat.id].source.position;
    let mut counts: IndexMap<(ArrayId, &str), usize> = IndexMap::new();
    let mut checks = 0;
    for step in early {
        let Early::Cell(kept) = step else {
            checks += 1;
            continue;
        };
        let what = match kept.way {
            Way::Hoisted => "loaded once, before the loop",
            Way::Promoted => "kept in a register across the loop",
            Way::Carried(_) => "carried in a register from the iteration that stores it",
        };
        *counts.entry((kept.cell.array, what)).or_default() += usize::from(kept.cell.lanes);
    }
    for ((array, what), count) in counts {
        let message = format!("of `{}`, {} {what}", function.arrays[array].name, counted(count, "element"));
        notes.applied(Pass::Memory, position, message);
    }
    if checks > 0 {
        notes.applied(Pass::CheckRemoval, position, format!("{} made once, before the loop", counted(checks, "check")));
    }
}

/// A kept cell in the new function.
struct Register {
    place: Place,
    in_bounds: Value,
    first: Value,
}

fn apply<'a>(rebuild: &mut Rebuild<'a>, repeat: &'a Loop, early: Vec<Early<'a>>, notes: &Notes, out: &mut Block) {
    let (entered, skipped) = if repeat.head.is_empty() {
        let (exit, values) = rebuild.in_first_iteration(repeat, |r| (r.value(repeat.exit), r.leaving_values(repeat)));
        (rebuild.to.graph.op(Op::Not, &[exit]), values)
    } else {
        let always = rebuild.to.graph.constant(true);
        (always, vec![always; rebuild.values_of(repeat).evals.len()])
    };
    let mut loads: FxHashMap<Cell, Vec<Value>> = FxHashMap::default();
    for block in [&repeat.head, &repeat.body] {
        walk(block, &mut |stmt| {
            if let Some(cell) = Cell::of(&rebuild.copier.from.graph, stmt) {
                loads.entry(cell).or_default().extend(stmt.results());
            }
        });
    }

    let (mut block, mut kept_cells) = (Block::new(), Vec::new());
    let mut tracker = Tracker::default();
    for step in early {
        match step {
            Early::Check(check) => {
                block.push(rebuild.stmt(check));
                notes.probe(Pass::CheckRemoval, &mut block);
                tracker.moved_checks += 1;
            }
            Early::Cell(kept) => {
                let register = load_early(rebuild, repeat, &kept, &mut block);
                if kept.way == Way::Hoisted {
                    loads[&kept.cell].iter().for_each(|&load| rebuild.copier.bind(load, register.first));
                }
                notes.probe(Pass::Memory, &mut block);
                kept_cells.push((*kept, register));
            }
        }
    }
    let stores = tracker.repeat(rebuild, repeat, kept_cells, &mut block);
    block.extend(stores);
    let branch = If { condition: entered, then: block, otherwise: Block::new(), guard: false };
    let evals = rebuild.evals(repeat);
    rebuild.join(repeat, branch, [evals, skipped], out);
}

fn load_early(rebuild: &mut Rebuild, repeat: &Loop, kept: &Kept, out: &mut Block) -> Register {
    let indices: Vec<Value> = rebuild.in_first_iteration(repeat, |rebuild| {
        alias::indices(kept.place).iter().map(|&index| rebuild.value(index)).collect()
    });
    let array = rebuild.copier.array(&mut rebuild.to, kept.place.array);
    let Function { graph, arrays, .. } = &mut rebuild.to;
    let mut in_bounds = graph.constant(true);
    for (&index, &size) in indices.iter().zip(&arrays[array].sizes).filter(|_| !kept.is_sure) {
        let unsigned = [index, size].map(|value| graph.op(Op::Cast(Scalar::U64), &[value]));
        let fits = graph.op(Op::Lt, &unsigned);
        in_bounds = graph.op(Op::And, &[in_bounds, fits]);
    }
    let first = graph.effect(Type { element: arrays[array].element, lanes: kept.cell.lanes }, rebuild.copier.level);
    let place = Place { array, at: At::Cell(indices) };
    push_when(&rebuild.to, in_bounds, Stmt::Load { result: first, place: place.clone() }, out);
    Register { place, in_bounds, first }
}

fn push_when(function: &Function, condition: Value, stmt: Stmt, out: &mut Block) {
    push_if(function, If { condition, then: vec![stmt], otherwise: Block::new(), guard: false }, out);
}

/// Copies the loop, and follows what each kept cell holds as if it were a variable.
#[derive(Default)]
struct Tracker {
    /// The first checks of the loop, which now stand before it.
    moved_checks: usize,
    /// Each cell's place in `values`, and whether its accesses stay.
    variables: FxHashMap<Cell, (usize, bool)>,
    values: Vec<Value>,
    /// The variables that were set, each with its value before.
    journal: Vec<(usize, Value)>,
}

impl Tracker {
    fn declare(&mut self, cell: Cell, value: Value, stays: bool) -> usize {
        self.variables.insert(cell, (self.values.len(), stays));
        self.values.push(value);
        self.values.len() - 1
    }

    /// Returns the stores that must follow the loop.
    fn repeat<'a>(
        &mut self,
        rebuild: &mut Rebuild<'a>,
        repeat: &'a Loop,
        kept_cells: Vec<(Kept, Register)>,
        out: &mut Block,
    ) -> Block {
        // Each θ with the variable that gives its next value, and the variables as the head leaves them.
        let (mut thetas, mut at_exit) = (Vec::new(), None);
        let copy = rebuild.repeat(repeat, |rebuild, block| {
            if at_exit.is_some() {
                return self.block(rebuild, block);
            }
            let id = rebuild.copier.level.expect("the copy is inside the loop");
            for (kept, Register { first, .. }) in &kept_cells {
                let theta = rebuild.to.graph.open_theta(id, *first);
                let own = self.declare(kept.cell.clone(), if kept.way == Way::Hoisted { *first } else { theta }, false);
                let next = match &kept.way {
                    Way::Carried(source) => self.declare(source.clone(), theta, true),
                    _ => own,
                };
                thetas.push((theta, next));
            }
            let head = self.block(rebuild, block);
            at_exit = Some(self.values.clone());
            head
        });
        let (Stmt::Loop(Loop { id, exit, .. }), Some(at_exit)) = (&copy, at_exit) else { unreachable!("it is a loop") };
        let mut stores = Block::new();
        for ((kept, Register { place, in_bounds, .. }), (theta, next)) in kept_cells.into_iter().zip(thetas) {
            rebuild.to.graph.close_theta(theta, self.values[next]);
            if kept.way == Way::Promoted {
                let value = rebuild.to.graph.eval(*id, at_exit[next], *exit);
                push_when(&rebuild.to, in_bounds, Stmt::Store { place, value }, &mut stores);
            }
        }
        out.push(copy);
        stores
    }

    fn block<'a>(&mut self, rebuild: &mut Rebuild<'a>, block: &'a [Stmt]) -> Block {
        let mut out = Block::new();
        for stmt in block {
            let cell = Cell::of(&rebuild.copier.from.graph, stmt);
            match (stmt, cell.and_then(|cell| self.variables.get(&cell).copied())) {
                (Stmt::Load { result, .. }, Some((variable, false))) => {
                    rebuild.copier.bind(*result, self.values[variable]);
                }
                (Stmt::Store { value, .. }, Some((variable, stays))) => {
                    self.set(variable, rebuild.value(*value));
                    out.extend(stays.then(|| rebuild.stmt(stmt)));
                }
                (Stmt::Check { .. }, _) if self.moved_checks > 0 => self.moved_checks -= 1,
                (Stmt::If(branch), _) => self.branch(rebuild, branch, &mut out),
                _ => out.push(rebuild.stmt(stmt)),
            }
        }
        out
    }

    fn set(&mut self, variable: usize, value: Value) {
        self.journal.push((variable, std::mem::replace(&mut self.values[variable], value)));
    }

    fn branch<'a>(&mut self, rebuild: &mut Rebuild<'a>, branch: &'a If, out: &mut Block) {
        let (condition, checkpoint) = (rebuild.value(branch.condition), self.journal.len());
        let [(then, first), (otherwise, second)] = [&branch.then, &branch.otherwise].map(|arm| {
            let (block, mut last) = (self.block(rebuild, arm), IndexMap::new());
            for (variable, before) in self.journal.drain(checkpoint..).rev() {
                last.entry(variable).or_insert(std::mem::replace(&mut self.values[variable], before));
            }
            (block, last)
        });
        for &variable in first.keys().chain(second.keys().filter(|variable| !first.contains_key(*variable))) {
            let [then, otherwise] = [&first, &second].map(|arm| *arm.get(&variable).unwrap_or(&self.values[variable]));
            self.set(variable, rebuild.to.graph.phi(condition, then, otherwise));
        }
        push_if(&rebuild.to, If { condition, then, otherwise, guard: branch.guard }, out);
    }
}
