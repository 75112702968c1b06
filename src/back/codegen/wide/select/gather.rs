//! Packs of loads that need no load for each lane: those whose lanes lie close together, and those that read
//! neighbouring columns of the same rows.

use std::collections::BTreeMap;

use iced_x86::Mnemonic::*;
use rustc_hash::FxHashMap;

use super::Selector;
use super::value::{Place, Value};
use crate::back::codegen::wide::machine::{Arg, Memory, VReg};
use crate::base::semantics::{Op, Scalar, Type};
use crate::ir::linear::{Address, Block, Inst, Reg};

/// In elements, from one lane to the next.
const LONGEST_STRIDE: i64 = 4;

#[derive(Clone)]
pub struct Gather {
    /// Where each lane of the first result is.
    lanes: Vec<Address>,
    /// One pack of close lanes, or the columns by rising address.
    results: Vec<Reg>,
}

impl Selector<'_> {
    /// No store stands between any two of the loads and packs of a gather.
    pub fn find_gathers(&mut self, block: &Block) {
        if !block.insts.iter().any(|inst| matches!(inst, Inst::Pack(..))) {
            return;
        }
        for run in block.insts.split(|inst| matches!(inst, Inst::Store(..) | Inst::MaskedStore(_))) {
            let (mut loads, mut matrices) = (FxHashMap::default(), BTreeMap::<_, BTreeMap<i64, _>>::new());
            for inst in run {
                if let Inst::Load(result, address) = inst {
                    loads.insert(*result, *address);
                }
                let Inst::Pack(result, lanes) = inst else { continue };
                let lanes: Option<Vec<Address>> = lanes.iter().map(|lane| loads.get(lane).copied()).collect();
                let (Some(lanes), ty) = (lanes, self.function.regs[*result]) else { continue };
                if self.lie_close(ty, &lanes) {
                    self.gathers.insert(*result, Gather { lanes, results: vec![*result] });
                    continue;
                }
                let first = i64::from(lanes[0].offset);
                let shape: Vec<_> = lanes.iter().map(|at| (at.base, at.index, i64::from(at.offset) - first)).collect();
                matrices.entry((ty, shape)).or_default().insert(first, (*result, lanes));
            }
            matrices.into_iter().for_each(|((ty, _), columns)| self.group_columns(ty, columns));
        }
        let packs = block.insts.iter().filter(|inst| inst.results().iter().any(|reg| self.gathers.contains_key(reg)));
        packs.flat_map(Inst::operands).for_each(|lane| self.usage.entry(lane).or_default().count -= 1);
    }

    fn lie_close(&self, ty: Type, lanes: &[Address]) -> bool {
        let (size, stride) = (i64::from(ty.element.bytes()), i64::from(lanes[1].offset) - i64::from(lanes[0].offset));
        let follows = |pair: &[Address]| {
            (pair[0].base, pair[0].index, i64::from(pair[0].offset) + stride)
                == (pair[1].base, pair[1].index, pair[1].offset.into())
        };
        let lanes_in_a_shuffle = i64::from(self.shuffle_bytes_of(ty)) / size;
        (2 * size..=size * LONGEST_STRIDE.min(lanes_in_a_shuffle / 2)).contains(&stride.abs())
            && stride % size == 0
            && lanes.windows(2).all(follows)
    }

    fn group_columns(&mut self, ty: Type, mut columns: BTreeMap<i64, (Reg, Vec<Address>)>) {
        let (size, part) = (i64::from(ty.element.bytes()), i64::from(self.part_bytes(ty)));
        let widths = [32, 16].into_iter().filter(|&bytes| size >= 4 && 2 * bytes <= part);
        while let Some((first, (result, lanes))) = columns.pop_first() {
            let others = |bytes: i64| (1..bytes / size).map(move |k| first + k * size);
            if let Some(bytes) = widths.clone().find(|&bytes| others(bytes).all(|at| columns.contains_key(&at))) {
                let rest = others(bytes).filter_map(|at| columns.remove(&at)).map(|(result, _)| result);
                let gather = Gather { lanes, results: [result].into_iter().chain(rest).collect() };
                self.gathers.extend(gather.results.iter().map(|&result| (result, gather.clone())));
            }
        }
    }

    /// Defines all its results.
    pub fn gather(&mut self, Gather { lanes, results }: &Gather) {
        let ty = self.function.regs[results[0]];
        let mut parts = vec![Vec::new(); results.len()];
        for lanes in lanes.chunks(lanes.len() / self.part_count(ty) as usize) {
            let mut locate = |&address: &Address| {
                let operands: Vec<_> = address.regs().map(|reg| self.read(reg)).collect();
                self.address(address, &operands)
            };
            let regs = if results.len() == 1 {
                let offsets: Vec<_> = lanes.iter().map(|lane| lane.offset - lanes[0].offset).collect();
                let first = locate(&lanes[0]);
                vec![self.pick(ty, first, &offsets)]
            } else {
                let rows: Vec<_> = lanes.iter().map(locate).collect();
                self.transpose(ty, &rows, (results.len() * ty.element.bytes() as usize) as u8)
            };
            parts.iter_mut().zip(regs).for_each(|(parts, reg)| parts.push(Place::Reg(reg)));
        }
        for (&result, parts) in results.iter().zip(parts) {
            let value = self.accept_loaded(Value::new(ty, parts));
            self.values.insert(result, value);
        }
    }

    /// AVX-512 can pick any lanes but bytes from two whole registers. Other shuffles stay within 16 bytes.
    fn picks_across(&self, ty: Type) -> bool {
        self.code.has_avx512 && ty.element.bytes() > 1 && self.part_bytes(ty) >= 16
    }

    fn shuffle_bytes_of(&self, ty: Type) -> u8 {
        self.part_bytes(ty).min(if self.picks_across(ty) { 64 } else { 16 })
    }

    /// One part, from the lanes at `offsets` after `first`. It loads a few windows, none of which reaches past the
    /// outermost lanes, and picks the lanes from them.
    fn pick(&mut self, ty: Type, first: Memory, offsets: &[i32]) -> VReg {
        let (bytes, size, width) = (self.part_bytes(ty), ty.element.bytes() as i32, self.shuffle_bytes_of(ty));
        let pieces: Vec<_> = offsets.chunks(usize::from(width) / size as usize).collect();
        let span = (pieces[0][pieces[0].len() - 1]).abs() + size;
        let lowest = |piece: &[i32]| piece[0].min(piece[piece.len() - 1]);
        let starts = (0..span).step_by(width.into()).map(|start| start.min(span - i32::from(width)));
        let window = |piece: &[i32], start: i32| Memory { offset: first.offset + lowest(piece) + start, ..first };
        // For each byte of a piece, its place in the window, if it is there.
        let places = |start: i32| {
            let wanted = pieces[0].iter().flat_map(move |&offset| offset..offset + size);
            let from = lowest(pieces[0]) + start;
            wanted.map(move |byte| u8::try_from(byte - from).ok().filter(|&place| place < width))
        };
        if self.picks_across(ty) {
            let (mnemonic, unit) = if size == 2 { (Vpermt2w, 2) } else { (Vpermt2ps, 4) };
            let mut picked = self.load(Place::Memory(window(pieces[0], 0)), ty);
            let mut sources: Vec<_> = places(0).step_by(unit.into()).map(|place| place.unwrap_or(0) / unit).collect();
            for start in starts.skip(1) {
                let here = places(start).step_by(unit.into()).zip(&sources);
                let order = here.map(|(place, &old)| place.map_or(old, |place| (width + place) / unit));
                let order = self.constant(order.flat_map(|k| [k, 0, 0, 0].into_iter().take(unit.into())).collect());
                let args = [Arg::Reg(order, bytes), Arg::Memory(window(pieces[0], start), bytes)];
                picked = self.update(mnemonic, picked, bytes, &args);
                sources = (0..width / unit).collect();
            }
            return picked;
        }
        let as_bytes = Type { element: Scalar::U8, lanes: bytes };
        let mut picked: Option<Value> = None;
        for start in starts {
            let windows: Vec<_> = pieces.iter().map(|piece| window(piece, start)).collect();
            let loaded = if bytes > 16 { self.stack(&windows, 16) } else { self.load(Place::Memory(windows[0]), ty) };
            // A place with its top bit set gives zero.
            let order: Vec<_> = places(start).map(|place| place.unwrap_or(0x80)).collect();
            let order = Arg::Either(self.constant(order.repeat(pieces.len())), bytes.max(16));
            let some = Value::in_reg(as_bytes, self.vector(Vpshufb, bytes, &[Arg::Reg(loaded, bytes), order]));
            picked = Some(picked.map_or(some.clone(), |earlier| self.op(Op::Or, &[&earlier, &some])));
        }
        self.only_reg(&picked.expect("there is a window"))
    }
}
