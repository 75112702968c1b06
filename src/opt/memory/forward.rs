//! Replaces a load by the value that its cell is known to hold, and drops a check that has already passed.
//!
//! Cells are compared in the new graph, so an index that was itself forwarded matches too.
//! It is value numbering over the dominator tree (Briggs, Cooper and Simpson, 1997), with a cell as the key.
//!
//! ```text
//! a[i] = x; check(i < n); y = a[i];      a[i] = x; y = x;
//! ```

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Notes, counted};
use crate::analysis::alias::Cell;
use crate::analysis::lockstep::{self, Change, Rewritten};
use crate::analysis::ranges::Ranges;
use crate::base::index::IdVec;
use crate::base::semantics::{Op, Table, TableId, Type};
use crate::config::audit::Audit;
use crate::config::effort;
use crate::config::options::Pass;
use crate::ir::peg::{ArrayId, Block, Copier, Function, If, Loop, LoopId, Node, Stmt, Storage, Value};

#[derive(Clone)]
struct Entry {
    cell: Cell,
    value: Value,
    /// A value is not worth a register across a loop or a call, each of which begins a new era.
    era: u32,
}

#[derive(Clone, Default)]
struct Contents {
    entries: Vec<Entry>,
    is_otherwise_zero: bool,
}

/// What was known at the end of a finished branch's arm. It holds again wherever that arm is known to have run, as the
/// right side of a `&&` has in the body that it guards.
struct Arm {
    truths: Vec<Value>,
    /// An array's contents there, and after the branch. The first count only while the second are unchanged.
    contents: Vec<(ArrayId, Rc<Contents>, Rc<Contents>)>,
}

type ByArray = BTreeMap<ArrayId, Rc<Contents>>;

/// What a stretch of statements found out.
struct Findings {
    truths: Vec<Value>,
    contents: ByArray,
}

struct Forwarder<'a, 'n, 'o> {
    copier: Copier<'a>,
    to: Function,
    tables: &'a IdVec<TableId, Table>,
    notes: &'n mut Notes<'o>,
    /// The arrays of the old function that each of its loops may write.
    written: FxHashMap<LoopId, Vec<ArrayId>>,
    ranges: Ranges,
    contents: FxHashMap<ArrayId, Rc<Contents>>,
    replaced: Vec<(ArrayId, Rc<Contents>)>,
    truths: FxHashSet<Value>,
    learned: Vec<Value>,
    arms: FxHashMap<(Value, bool), Rc<Arm>>,
    finished: Vec<(Value, bool)>,
    era: u32,
    loads: usize,
    checks: usize,
}

pub fn run(function: &Function, tables: &IdVec<TableId, Table>, notes: &mut Notes, audit: &mut Audit) -> Function {
    let forwarded = forward(function, tables, notes);
    audit.prove(|tally| lockstep::prove(function, &forwarded, Change::Forwarding(tables), tally));
    forwarded.0
}

pub(super) fn forward(function: &Function, tables: &IdVec<TableId, Table>, notes: &mut Notes) -> Rewritten {
    let (copier, to) = Copier::rebuilding(function);
    let (mut written, ranges, contents, replaced, truths, learned, era, loads, checks) = Default::default();
    let (arms, finished) = Default::default();
    find_writes(&function.body, &mut Vec::new(), &mut written);
    let mut forwarder = Forwarder {
        copier,
        to,
        tables,
        notes,
        written,
        ranges,
        contents,
        replaced,
        truths,
        learned,
        arms,
        finished,
        era,
        loads,
        checks,
    };
    let body = forwarder.block(&function.body);
    let Forwarder { copier, to, loads, checks, .. } = forwarder;
    if loads > 0 {
        let message = format!("{} replaced by a value that is already at hand", counted(loads, "load"));
        notes.applied(Pass::Memory, function.position, message);
    }
    if checks > 0 {
        let message = format!("{} dropped for repeating an earlier test", counted(checks, "check"));
        notes.applied(Pass::CheckRemoval, function.position, message);
    }
    copier.finish_with_copies(to, body)
}

fn find_writes(block: &[Stmt], found: &mut Vec<ArrayId>, written: &mut FxHashMap<LoopId, Vec<ArrayId>>) {
    for stmt in block {
        match stmt {
            Stmt::Store { place, .. } => found.push(place.array),
            Stmt::Call(_) | Stmt::Swap(_) => found.extend(stmt.whole_arrays()),
            Stmt::Loop(repeat) => {
                let mut inside = Vec::new();
                stmt.blocks().for_each(|inner| find_writes(inner, &mut inside, written));
                inside.sort_unstable();
                inside.dedup();
                found.extend(&inside);
                written.insert(repeat.id, inside);
            }
            _ => stmt.blocks().for_each(|inner| find_writes(inner, found, written)),
        }
    }
}

impl<'a> Forwarder<'a, '_, '_> {
    fn block(&mut self, block: &'a [Stmt]) -> Block {
        let mut out = Block::with_capacity(block.len());
        for stmt in block {
            match stmt {
                Stmt::If(branch) => out.push(Stmt::If(self.branch(branch))),
                Stmt::Loop(repeat) => out.push(Stmt::Loop(self.repeat(repeat))),
                _ => self.simple(stmt, &mut out),
            }
        }
        out
    }

    fn simple(&mut self, old: &'a Stmt, out: &mut Block) {
        let stmt = self.copier.stmt(&mut self.to, old);
        match (&stmt, Cell::of(&self.to.graph, &stmt).filter(Cell::is_known)) {
            (Stmt::Load { result, .. }, Some(cell)) => {
                if let Some(value) = self.held_in(&cell) {
                    self.copier.bind(old.results()[0], value);
                    self.loads += 1;
                    return self.notes.probe(Pass::Memory, out);
                }
                self.record(cell, *result, false);
            }
            (Stmt::Store { value, .. }, Some(cell)) => self.record(cell, *value, true),
            (Stmt::Store { place, .. }, None) => self.set(place.array, Contents::default()),
            (&Stmt::Allocate { array, zeroed, .. }, _) => {
                self.set(array, Contents { entries: Vec::new(), is_otherwise_zero: zeroed });
            }
            (Stmt::Swap(arrays), _) => arrays.iter().for_each(|&array| self.set(array, Contents::default())),
            (Stmt::Call(call), _) => {
                call.arrays.iter().for_each(|&array| self.set(array, Contents::default()));
                self.era += 1;
            }
            (&Stmt::Check { holds, .. }, _) if self.notes.options.runs(Pass::CheckRemoval) => {
                if self.truths.contains(&holds) || self.to.graph.truth(holds) == Some(true) {
                    self.checks += 1;
                    return self.notes.probe(Pass::CheckRemoval, out);
                }
                self.assume(holds, true);
            }
            _ => {}
        }
        out.push(stmt);
    }

    fn held_in(&mut self, cell: &Cell) -> Option<Value> {
        let (array, graph) = (&self.to.arrays[cell.array], &mut self.to.graph);
        if let Storage::Table(table) = array.storage
            && cell.lanes == 1
            && let Some(number) = constant_position(cell, &self.tables[table].sizes)
        {
            return Some(graph.constant(self.tables[table].cells[number]));
        }
        let contents = self.contents.get(&cell.array)?;
        if let Some(entry) = contents.entries.iter().find(|entry| entry.cell == *cell) {
            return (entry.era == self.era || graph.as_constant(entry.value).is_some()).then_some(entry.value);
        }
        let is_untouched = || contents.entries.iter().all(|entry| entry.cell.is_apart_from(cell, graph, &self.ranges));
        let ty = Type { element: array.element, lanes: cell.lanes };
        (contents.is_otherwise_zero && is_untouched()).then(|| graph.zero(ty))
    }

    fn record(&mut self, cell: Cell, value: Value, is_store: bool) {
        let mut contents = Contents::clone(&self.contents_of(cell.array));
        contents.entries.retain(|entry| entry.cell != cell);
        let count = contents.entries.len();
        contents.entries.retain(|entry| !is_store || entry.cell.is_apart_from(&cell, &self.to.graph, &self.ranges));
        if contents.entries.len() == effort::FORWARDED_CELLS {
            contents.entries.remove(0);
        }
        contents.is_otherwise_zero &= contents.entries.len() == count;
        let array = cell.array;
        contents.entries.push(Entry { cell, value, era: self.era });
        self.set(array, contents);
    }

    fn contents_of(&self, array: ArrayId) -> Rc<Contents> {
        self.contents.get(&array).cloned().unwrap_or_default()
    }

    fn set(&mut self, array: ArrayId, contents: Contents) {
        let before = self.contents.insert(array, Rc::new(contents)).unwrap_or_default();
        self.replaced.push((array, before));
    }

    fn assume(&mut self, condition: Value, truth: bool) {
        let mut waiting = vec![(condition, truth)];
        for _ in 0..effort::TRUTHS_OF_A_CONDITION {
            let Some((condition, truth)) = waiting.pop() else { break };
            if truth {
                self.learn(condition);
            }
            self.revive(condition, truth);
            match (self.to.graph.node(condition), truth) {
                (Node::Op(Op::Not, operands), _) => waiting.push((operands[0], !truth)),
                (Node::Op(Op::And, operands), true) | (Node::Op(Op::Or, operands), false) => {
                    waiting.extend(operands.iter().map(|&operand| (operand, truth)));
                }
                (&Node::Phi([first, then, otherwise]), _) => {
                    let is_ruled_out = |arm: Value| self.to.graph.truth(arm) == Some(!truth);
                    if is_ruled_out(then) || is_ruled_out(otherwise) {
                        let took_then = is_ruled_out(otherwise);
                        waiting.extend([(if took_then { then } else { otherwise }, truth), (first, took_then)]);
                    }
                }
                (Node::Op(Op::Eq, operands), false) => {
                    let differ = self.to.graph.add(Node::Op(Op::Ne, operands.clone()));
                    waiting.push((differ, true));
                }
                _ => {}
            }
        }
    }

    fn learn(&mut self, truth: Value) {
        if self.truths.insert(truth) {
            self.learned.push(truth);
        }
    }

    fn revive(&mut self, condition: Value, truth: bool) {
        let Some(arm) = self.arms.get(&(condition, truth)).cloned() else { return };
        arm.truths.iter().for_each(|&truth| self.learn(truth));
        for (array, there, joined) in &arm.contents {
            if Rc::ptr_eq(joined, &self.contents_of(*array)) {
                self.set(*array, Contents::clone(there));
            }
        }
    }

    /// Forgets what `copy` learns, and returns it.
    fn scoped<T>(&mut self, copy: impl FnOnce(&mut Self) -> T) -> (T, Findings) {
        let marks = (self.replaced.len(), self.learned.len(), self.finished.len());
        let result = copy(self);
        let mut contents = BTreeMap::new();
        for (array, before) in self.replaced.drain(marks.0..).rev() {
            contents.entry(array).or_insert(self.contents.insert(array, before).unwrap_or_default());
        }
        let truths = self.learned.split_off(marks.1);
        truths.iter().for_each(|truth| _ = self.truths.remove(truth));
        self.finished.drain(marks.2..).for_each(|arm| _ = self.arms.remove(&arm));
        (result, Findings { truths, contents })
    }

    fn branch(&mut self, branch: &'a If) -> If {
        let condition = self.copier.value(&mut self.to, branch.condition);
        let [(then, first), (otherwise, second)] = [true, false].map(|truth| {
            self.scoped(|forwarder| {
                forwarder.assume(condition, truth);
                forwarder.block(branch.arms(truth).0)
            })
        });
        self.join(condition, &first.contents, &second.contents);
        for (truth, findings) in [(true, first), (false, second)].into_iter().filter(|_| !branch.guard) {
            let truths = findings.truths.into_iter().take(effort::REVIVED_CELLS).collect();
            let contents = findings.contents.into_iter().take(effort::REVIVED_CELLS);
            let contents = contents.map(|(array, there)| (array, there, self.contents_of(array))).collect();
            let arm = match self.to.graph.node(condition) {
                Node::Op(Op::Not, operands) => (operands[0], !truth),
                _ => (condition, truth),
            };
            self.arms.insert(arm, Rc::new(Arm { truths, contents }));
            self.finished.push(arm);
        }
        If { condition, then, otherwise, guard: branch.guard }
    }

    fn join(&mut self, condition: Value, first: &ByArray, second: &ByArray) {
        for &array in first.keys().chain(second.keys().filter(|array| !first.contains_key(array))) {
            let [then, otherwise] =
                [first, second].map(|arm| arm.get(&array).cloned().unwrap_or_else(|| self.contents_of(array)));
            let common = then.entries.iter().filter_map(|ours| {
                let theirs = otherwise.entries.iter().find(|theirs| theirs.cell == ours.cell)?;
                let value = self.to.graph.phi(condition, ours.value, theirs.value);
                Some(Entry { cell: ours.cell.clone(), value, era: ours.era.min(theirs.era) })
            });
            let entries = common.collect();
            self.set(array, Contents { entries, is_otherwise_zero: false });
        }
    }

    fn repeat(&mut self, repeat: &'a Loop) -> Loop {
        let range = repeat.range.map(|range| self.copier.range(&mut self.to, range));
        for old in self.written.remove(&repeat.id).into_iter().flatten() {
            if let Some(array) = self.copier.copied_array(old) {
                self.set(array, Contents::default());
            }
        }
        self.era += 1;
        let id = self.copier.begin_loop(&mut self.to, repeat.id);
        self.ranges.enter(&self.to.graph, id, range, None, !repeat.head.is_empty());
        let ((head, exit, body), _) = self.scoped(|forwarder| {
            let head = forwarder.block(&repeat.head);
            let exit = forwarder.copier.value(&mut forwarder.to, repeat.exit);
            forwarder.assume(exit, false);
            (head, exit, forwarder.block(&repeat.body))
        });
        self.copier.end_loop(&mut self.to, repeat.id);
        Loop { id, range, head, exit, body, parallel: None, ..*repeat }
    }
}

/// The number in row-major order of a cell whose indices are constants within `sizes`.
fn constant_position(cell: &Cell, sizes: &[i64]) -> Option<usize> {
    let number = cell.indices.iter().zip(sizes).try_fold(0, |number, (index, &size)| {
        (index.terms.is_empty() && (0..size).contains(&index.constant)).then(|| number * size + index.constant)
    });
    usize::try_from(number?).ok()
}
