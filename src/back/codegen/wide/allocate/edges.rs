//! The moves that take values from where a block leaves them to where the next expects them.

use super::{Allocator, Location, Step, holder_of};
use crate::back::codegen::wide::machine::VReg;

/// To, from, and the value that arrives.
type Move = (Location, Location, VReg);

impl Allocator<'_, '_> {
    /// A branch needs none, since each of its targets starts from this block's registers.
    pub fn connect(&mut self, index: usize) {
        let block = &self.code.blocks[index];
        let [to] = block.successors[..] else { return };
        let (params, expected) = (&self.code.blocks[to].params, self.entries[to]);
        (self.block, self.holders) = (index, self.ends[index]);
        let mut moves = Vec::new();
        for (&param, &argument) in params.iter().zip(&block.arguments).filter(|(param, _)| self.life.is_read(**param)) {
            let home = holder_of(&expected, param).map_or_else(|| self.slot(param), Location::Reg);
            moves.push((home, self.locate(argument), param));
        }
        for (number, held) in (0..).zip(expected) {
            if let Some(reg) = held.filter(|&reg| self.life.is_live_in(to, reg)) {
                moves.push((Location::Reg(number), self.locate(reg), reg));
            }
        }
        self.shuffle(moves, |number| expected[usize::from(number)].is_none());
    }

    /// Makes the moves as if all at once. `is_spare` says which registers hold nothing afterwards.
    pub fn shuffle(&mut self, mut moves: Vec<Move>, is_spare: impl Fn(u8) -> bool) {
        moves.retain(|(to, from, _)| to != from);
        while !moves.is_empty() {
            let spare = |moves: &[Move], value: VReg| {
                let is_read = |number: u8| moves.iter().any(|&(_, from, _)| from == Location::Reg(number));
                self.orders[value.class as usize].iter().copied().find(|&number| is_spare(number) && !is_read(number))
            };
            let ready = moves.iter().position(|&(to, ..)| moves.iter().all(|&(_, from, _)| from != to));
            let (to, from, value) = moves[ready.unwrap_or(0)];
            let spare = spare(&moves, value);
            if let Some(ready) = ready {
                self.transfer((to, from, value), spare);
                moves.remove(ready);
            } else {
                // Only cycles are left, in which each location is read once.
                let aside = spare.map_or_else(|| Location::Stack(self.reserve(value.bytes)), Location::Reg);
                self.transfer((aside, from, value), None);
                moves[0].1 = aside;
            }
        }
    }

    /// From stack to stack a value goes through a register, which is borrowed if none is spare.
    fn transfer(&mut self, (to, from, value): Move, spare: Option<u8>) {
        let moves = match (to, from, spare.map(Location::Reg)) {
            (Location::Stack(_), Location::Stack(_) | Location::Constant(_), Some(between)) => {
                vec![(between, from, value), (to, between, value)]
            }
            (Location::Stack(_), Location::Stack(_) | Location::Constant(_), None) => {
                let whole = VReg { bytes: if value.bytes > 8 { self.code.widest } else { 8 }, ..value };
                let between = Location::Reg(self.orders[value.class as usize][0]);
                let aside = Location::Stack(self.reserve(whole.bytes));
                vec![(aside, between, whole), (between, from, value), (to, between, value), (between, aside, whole)]
            }
            _ => vec![(to, from, value)],
        };
        self.out.blocks[self.block].extend(moves.into_iter().map(|(to, from, value)| Step::Move { to, from, value }));
    }
}
