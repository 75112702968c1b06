//! Packs of loads that read neighbouring columns of the same rows. Each row is loaded once, and the block is turned.

use std::collections::BTreeMap;

use iced_x86::Mnemonic::{self, *};
use rustc_hash::FxHashMap;

use super::Selector;
use super::value::{Place, Value};
use crate::codegen::wide::machine::{Arg, Memory, VReg};
use crate::linear::{Address, Block, Inst, Reg};
use crate::semantics::Type;

#[derive(Clone)]
pub struct Columns {
    /// Where each lane of the first column is.
    rows: Vec<Address>,
    /// The packs' results, by rising address.
    results: Vec<Reg>,
}

impl Selector<'_> {
    /// Each pack that has enough neighbours, with no store between any two of their loads and packs.
    pub fn find_columns(&self, block: &Block) -> FxHashMap<Reg, Columns> {
        let mut found = FxHashMap::default();
        if !block.insts.iter().any(|inst| matches!(inst, Inst::Pack(..))) {
            return found;
        }
        for run in block.insts.split(|inst| matches!(inst, Inst::Store(..))) {
            let (mut loads, mut matrices) = (FxHashMap::default(), BTreeMap::<_, BTreeMap<i64, _>>::new());
            for inst in run {
                match inst {
                    Inst::Load(result, address) => _ = loads.insert(*result, *address),
                    Inst::Pack(result, lanes) => {
                        let rows: Option<Vec<Address>> = lanes.iter().map(|lane| loads.get(lane).copied()).collect();
                        let Some(rows) = rows else { continue };
                        let first = i64::from(rows[0].offset);
                        let shape: Vec<_> =
                            rows.iter().map(|row| (row.base, row.index, i64::from(row.offset) - first)).collect();
                        matrices
                            .entry((self.function.regs[*result], shape))
                            .or_default()
                            .insert(first, (*result, rows));
                    }
                    _ => {}
                }
            }
            for ((ty, _), mut packs) in matrices {
                let size = i64::from(ty.element.bytes());
                let widths = [32, 16].into_iter().filter(|&bytes| size >= 4 && 2 * bytes <= self.part_bytes(ty).into());
                while let Some((first, (result, rows))) = packs.pop_first() {
                    let others = |bytes: i64| (1..bytes / size).map(move |k| first + k * size);
                    let Some(bytes) = widths.clone().find(|&bytes| others(bytes).all(|at| packs.contains_key(&at)))
                    else {
                        continue;
                    };
                    let rest = others(bytes).filter_map(|at| packs.remove(&at)).map(|(result, _)| result);
                    let columns = Columns { rows, results: [result].into_iter().chain(rest).collect() };
                    found.extend(columns.results.iter().map(|&result| (result, columns.clone())));
                }
            }
        }
        found
    }

    /// Defines all the columns.
    pub fn load_columns(&mut self, Columns { rows, results }: &Columns) {
        let ty = self.function.regs[results[0]];
        let mut columns = vec![Vec::new(); results.len()];
        for rows in rows.chunks(rows.len() / self.part_count(ty) as usize) {
            let locate = |&row: &Address| {
                let operands: Vec<_> = row.regs().map(|reg| self.read(reg)).collect();
                self.address(row, &operands)
            };
            let rows: Vec<_> = rows.iter().map(locate).collect();
            let turned = self.turn(ty, &rows, (results.len() * ty.element.bytes() as usize) as u8);
            columns.iter_mut().zip(turned).for_each(|(parts, reg)| parts.push(Place::Reg(reg)));
        }
        self.values.extend(results.iter().zip(columns).map(|(&result, parts)| (result, Value::new(ty, parts))));
    }

    /// The columns of `width` bytes of each row. The rows are first dealt out so that each 16 bytes of a few registers
    /// hold a square, which shuffles within those 16 bytes then transpose.
    fn turn(&mut self, ty: Type, rows: &[Memory], width: u8) -> Vec<VReg> {
        let (bytes, side) = (self.part_bytes(ty), 16 / ty.element.bytes() as usize);
        let mut squares = vec![Vec::new(); usize::from(width / 16)];
        for first in 0..side {
            let dealt: Vec<_> = rows[first..].iter().step_by(side).copied().collect();
            let stacked: Vec<_> =
                dealt.chunks(usize::from(bytes / width)).map(|rows| self.stack(rows, width)).collect();
            match stacked[..] {
                [whole] => squares[0].push(whole),
                _ => {
                    for (square, cells) in squares.iter_mut().zip([0b1000_1000, 0b1101_1101]) {
                        let args = [Arg::Reg(stacked[0], bytes), Arg::Reg(stacked[1], bytes), Arg::Immediate(cells)];
                        square.push(self.vector(Vshuff64x2, bytes, &args));
                    }
                }
            }
        }
        let mut interleave = |mnemonics: [Mnemonic; 2], a: VReg, b: VReg| {
            mnemonics.map(|mnemonic| self.vector(mnemonic, bytes, &[Arg::Reg(a, bytes), Arg::Reg(b, bytes)]))
        };
        let (singles, doubles) = ([Vunpcklps, Vunpckhps], [Vunpcklpd, Vunpckhpd]);
        let transpose = |square: Vec<VReg>| match square[..] {
            [a, b, c, d] => {
                let (upper, lower) = (interleave(singles, a, b), interleave(singles, c, d));
                [0, 1].map(|half| interleave(doubles, upper[half], lower[half])).concat()
            }
            _ => interleave(doubles, square[0], square[1]).into(),
        };
        squares.into_iter().flat_map(transpose).collect()
    }

    /// `width` bytes of each row, end to end in one register.
    fn stack(&mut self, rows: &[Memory], width: u8) -> VReg {
        let bytes = width * rows.len() as u8;
        let mnemonic = match width {
            32 => Vinsertf64x4,
            _ if self.code.has_avx512 => Vinsertf32x4,
            _ => Vinsertf128,
        };
        let first = self.vector(Vmovups, width, &[Arg::Memory(rows[0], width)]);
        (1..).zip(&rows[1..]).fold(first, |stack, (place, &row)| {
            self.vector(mnemonic, bytes, &[Arg::Reg(stack, bytes), Arg::Memory(row, width), Arg::Immediate(place)])
        })
    }
}
