//! The operators that only vectors have: those that move values between lanes, and those that are one instruction on
//! narrow lanes where the language needs wide ones.

use super::{Scalar, Type};

/// Each is total. A lane that nothing is said about is arbitrary, and must not matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum VectorOp {
    /// A `u64` with a bit for each lane of a vector of `bool`, the first lane's lowest.
    Bits,
    Shuffle(Shuffle),
    /// The lanes of a table at these indices, which are as wide as its elements.
    Lookup,
    /// The lanes in which a mask holds, moved to the front.
    Compress,
    /// The first lanes, moved to those in which a mask holds.
    Expand,
    /// The product of the low halves of 64-bit lanes.
    LowProduct,
    /// The products of `i16` lanes, each two added into an `i32`.
    Dot,
    /// The distances of `u8` lanes, each eight added into a `u64`.
    Distance,
    /// Clamps `i16` or `i32` lanes into a narrower type.
    Saturate(Scalar),
    /// On lanes of 8 or 16 bits.
    SaturatingAdd,
    SaturatingSub,
    /// `(a + b + 1) / 2` of `u8` or `u16` lanes, without wrapping.
    Average,
}

/// Chooses among the lanes of its operands, which have one type and are laid end to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shuffle {
    /// So many lanes from `first` on.
    Slice { first: u8, lanes: u8 },
    /// One lane in all.
    Repeat(u8),
    /// One member of each record, where there are as many operands as members. The last operand starts with the final
    /// `overlap` lanes of the one before.
    Deinterleave { member: u8, overlap: u8 },
    /// This part of the records whose members are the operands.
    Interleave { part: u8 },
}

impl Shuffle {
    /// Where a lane of the result comes from, given the number of operands and the lanes of each.
    pub fn source(self, lane: usize, operands: usize, lanes: usize) -> usize {
        match self {
            Shuffle::Slice { first, .. } => usize::from(first) + lane,
            Shuffle::Repeat(only) => only.into(),
            Shuffle::Deinterleave { member, overlap } => {
                let place = lane * operands + usize::from(member);
                if place < (operands - 1) * lanes { place } else { place + usize::from(overlap) }
            }
            Shuffle::Interleave { part } => {
                let place = usize::from(part) * lanes + lane;
                place % operands * lanes + place / operands
            }
        }
    }
}

impl VectorOp {
    /// The type of the result, from those of the first operand and the last.
    pub fn result(self, first: Type, last: Type) -> Type {
        match self {
            VectorOp::Bits => Scalar::U64.into(),
            VectorOp::Shuffle(Shuffle::Slice { lanes, .. }) => Type { lanes, ..first },
            VectorOp::Lookup => last.with_element(first.element),
            VectorOp::Dot => Type { element: Scalar::I32, lanes: first.lanes / 2 },
            VectorOp::Distance => Type { element: Scalar::U64, lanes: first.lanes / 8 },
            VectorOp::Saturate(to) => first.with_element(to),
            _ => first,
        }
    }

    pub fn accepts(self, operands: &[Type]) -> bool {
        use Scalar::*;
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let are_alike = operands.iter().all(|&ty| ty == first);
        let is_pair_of = |elements: &[Scalar]| operands.len() == 2 && are_alike && elements.contains(&first.element);
        let fits = match self {
            VectorOp::Bits => return operands.len() == 1 && first.is_vector() && first.element == Bool,
            VectorOp::Shuffle(shuffle) => {
                let (count, lanes) = (operands.len(), usize::from(first.lanes));
                let mut all = 0..usize::from(self.result(first, last).lanes);
                are_alike && all.all(|lane| shuffle.source(lane, count, lanes) < count * lanes)
            }
            VectorOp::Lookup => last.element == Scalar::integer(first.element.bits(), false),
            VectorOp::Compress | VectorOp::Expand => last == first.with_element(Bool) && first.element.bits() >= 32,
            VectorOp::LowProduct => is_pair_of(&[I64, U64]),
            VectorOp::Dot => is_pair_of(&[I16]),
            VectorOp::Distance => is_pair_of(&[U8]),
            VectorOp::Saturate(to) => matches!(first.element, I16 | I32) && to.bits() < first.element.bits(),
            VectorOp::SaturatingAdd | VectorOp::SaturatingSub => is_pair_of(&[I8, I16, U8, U16]),
            VectorOp::Average => is_pair_of(&[U8, U16]),
        };
        fits && self.result(first, last).is_vector()
    }
}

impl std::fmt::Display for VectorOp {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let name = if let VectorOp::Shuffle(shuffle) = self { format!("{shuffle:?}") } else { format!("{self:?}") };
        f.write_str(&name.to_lowercase())
    }
}
