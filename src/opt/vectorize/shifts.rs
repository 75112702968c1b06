//! Shifts between registers in place of loads that straddle cache lines (Eichenberger, Wu and O'Brien, 2004).
//!
//! Where a register is as long as a line, all but one in each run of neighbouring loads take two lines. A load that lies
//! between two *windows*, which start where the loop's store does, is cut out of those. No window reaches past the loads.
//!
//! ```text
//! b[i - 1..], b[i..], b[i + 1..], b[i + 15..], b[i + 16..], b[i + 17..]
//! =>    b[i - 1..], p = b[i..], q = b[i + 16..], shift(p, q, 1), shift(p, q, 15), b[i + 17..]
//! ```

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::base::semantics::{Op, Shuffle, VectorOp};
use crate::config::machine::Machine;
use crate::ir::peg::rebuild::{Rebuild, Rewrite};
use crate::ir::peg::{ArrayId, At, Block, Function, Node, Place, Stmt, Sum, Value, walk_hot};

/// An array, and a cell of it without the constant in its last subscript.
type Row = (ArrayId, Vec<Value>, Sum);

/// For a load, how far it starts after the window below it.
type Shifts = FxHashMap<Value, i64>;

struct Shifter<'a> {
    rebuild: Rebuild<'a>,
    shifts: Shifts,
}

/// `None` where nothing changes.
pub fn replace_loads(function: &Function, machine: Machine) -> Option<Function> {
    let mut shifts = Shifts::default();
    walk_hot(&function.body, &mut |stmt| {
        if let Stmt::Loop(repeat) = stmt {
            runs(&repeat.body).for_each(|run| plan(function, run, machine, &mut shifts));
        }
    });
    (!shifts.is_empty()).then(|| {
        let mut shifter = Shifter { rebuild: Rebuild::new(function, ()), shifts };
        let body = shifter.block(&function.body);
        shifter.rebuild.finish(body)
    })
}

/// Within one of these, each statement runs if any does.
fn runs(block: &[Stmt]) -> impl Iterator<Item = &[Stmt]> {
    let is_plain = |stmt: &Stmt| matches!(stmt, Stmt::Load { .. } | Stmt::Store { .. } | Stmt::Probe(_));
    block.chunk_by(move |first, second| is_plain(first) && is_plain(second))
}

/// The row, and the constant.
fn locate(function: &Function, place: &Place) -> Option<(Row, i64)> {
    let (&last, leading) = place.at.values().split_last()?;
    let sum = Sum::of(&function.graph, last);
    let constant = i32::try_from(sum.constant).ok()?;
    Some(((place.array, leading.into(), Sum { constant: 0, ..sum }), constant.into()))
}

fn plan(function: &Function, run: &[Stmt], machine: Machine, shifts: &mut Shifts) {
    let (mut rows, mut stores) = (FxHashMap::<Row, Vec<(i64, Value)>>::default(), Vec::new());
    for stmt in run {
        match stmt {
            Stmt::Load { result, place } if machine.shifts_loads(function.graph.ty(*result)) => {
                locate(function, place)
                    .into_iter()
                    .for_each(|(row, at)| rows.entry(row).or_default().push((at, *result)));
            }
            Stmt::Store { place, .. } => stores.push(place),
            _ => {}
        }
    }
    let aligned = stores.first().and_then(|place| locate(function, place)).map(|(_, at)| at);
    for (row, mut loads) in rows {
        loads.sort_unstable();
        let (first, last, lanes) = (loads[0].0, loads[loads.len() - 1].0, function.graph.ty(loads[0].1).lanes.into());
        let shift = |at: i64| (at - aligned.unwrap_or(first)).rem_euclid(lanes);
        let is_between =
            |&&(at, _): &&(i64, Value)| shift(at) > 0 && first <= at - shift(at) && at - shift(at) + lanes <= last;
        let cut: Vec<_> = loads.iter().filter(is_between).collect();
        let mut new: BTreeSet<i64> =
            cut.iter().flat_map(|&&(at, _)| [at - shift(at), at - shift(at) + lanes]).collect();
        new.retain(|&window| loads.iter().all(|load| load.0 != window));
        if cut.len() >= new.len() && stores.iter().all(|place| place.array != row.0) {
            shifts.extend(cut.into_iter().map(|&(at, load)| (load, shift(at))));
        }
    }
}

impl<'a> Shifter<'a> {
    /// The vector that starts `offset` after `place`, of the type of `like`.
    fn load(&mut self, place: &Place, offset: i64, like: Value, out: &mut Block) -> Value {
        let mut cell: Vec<Value> = place.at.values().iter().map(|&index| self.rebuild.value(index)).collect();
        let Rebuild { copier, to, .. } = &mut self.rebuild;
        let (array, last, offset) = (copier.array(to, place.array), cell.len() - 1, to.graph.constant(offset));
        cell[last] = to.graph.op(Op::Add, &[cell[last], offset]);
        let result = to.graph.effect(copier.from.graph.ty(like), copier.level);
        out.push(Stmt::Load { result, place: Place { array, at: At::Cell(cell) } });
        result
    }

    fn run(&mut self, run: &'a [Stmt], out: &mut Block) {
        let (from, mut windows) = (self.rebuild.copier.from, FxHashMap::default());
        let located = |stmt: &'a Stmt| match stmt {
            Stmt::Load { result, place } => Some((*result, place, locate(from, place)?)),
            _ => None,
        };
        let cut = run.iter().filter_map(located).filter(|(result, ..)| self.shifts.contains_key(result));
        let rows: Vec<_> = cut.map(|(result, _, (row, _))| (row, from.graph.ty(result))).collect();
        for stmt in run {
            let Some((result, place, (row, at))) =
                located(stmt).filter(|(result, _, (row, _))| rows.contains(&(row.clone(), from.graph.ty(*result))))
            else {
                out.push(self.copy(stmt));
                continue;
            };
            let (shift, lanes) = (self.shifts.get(&result).copied(), from.graph.ty(result).lanes);
            let mut window = |offset: i64| {
                *windows.entry((row.clone(), at + offset)).or_insert_with(|| self.load(place, offset, result, out))
            };
            let value = match shift {
                None => window(0),
                Some(shift) => {
                    let (pair, first) = ([window(-shift), window(i64::from(lanes) - shift)], shift as u8);
                    self.rebuild
                        .to
                        .graph
                        .add(Node::Vector(VectorOp::Shuffle(Shuffle::Slice { first, lanes }), pair[..].into()))
                }
            };
            self.rebuild.copier.bind(result, value);
        }
    }
}

impl<'a> Rewrite<'a> for Shifter<'a> {
    type Known = ();

    fn rebuild(&mut self) -> &mut Rebuild<'a> {
        &mut self.rebuild
    }

    fn block(&mut self, block: &'a [Stmt]) -> Block {
        let mut out = Block::new();
        runs(block).for_each(|run| self.run(run, &mut out));
        out
    }
}
