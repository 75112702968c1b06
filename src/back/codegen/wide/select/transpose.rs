//! Loads a few columns of a matrix by rows.

use iced_x86::Mnemonic::{self, *};

use super::Selector;
use crate::back::codegen::wide::machine::{Arg, Memory, VReg};
use crate::base::semantics::Type;

impl Selector<'_> {
    /// The columns of `width` bytes of each row. The rows are first dealt out so that each 16 bytes of a few registers
    /// hold a square, which shuffles within those 16 bytes then transpose.
    pub fn transpose(&mut self, ty: Type, rows: &[Memory], width: u8) -> Vec<VReg> {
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
    pub fn stack(&mut self, rows: &[Memory], width: u8) -> VReg {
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
