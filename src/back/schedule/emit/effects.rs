//! Allocation, calls, input and output.

use rustc_hash::FxHashSet;

use super::Emitter;
use crate::back::schedule::plan::Slot;
use crate::base::semantics::{Constant, Op, Position, Scalar, Type};
use crate::ir::linear::{Address, End, Inst, Jump, Reg};
use crate::ir::peg::{ArrayId, Function, Node, Piece, Stmt, walk};

/// The bytes of one array on the stack, and of all. A function that calls may recurse deeply, and gets less.
const LARGEST_SLOT: u32 = 4096;
const LEAF_FRAME: u32 = 16_384;
const CALLER_FRAME: u32 = 256;

/// A slot is zeroed by vector stores: one after the other up to this many, and else by a loop.
const MOST_UNROLLED_STORES: u32 = 16;
const STORE_BYTES: u32 = 16;
const STORES_PER_ITERATION: u32 = 4;

pub struct Stack {
    room: u32,
    arrays: FxHashSet<ArrayId>,
}

impl Stack {
    pub fn new(function: &Function) -> Stack {
        let mut calls = false;
        walk(&function.body, &mut |stmt| calls |= matches!(stmt, Stmt::Call(_)));
        Stack { room: if calls { CALLER_FRAME } else { LEAF_FRAME }, arrays: FxHashSet::default() }
    }

    /// Takes room for an array whose size is a small constant, and gives its bytes, rounded up to whole stores.
    fn reserve(&mut self, function: &Function, id: ArrayId) -> Option<u32> {
        let array = &function.arrays[id];
        let size = |size| u32::try_from(function.graph.as_i64(size)?).ok();
        let bytes = array.sizes.iter().try_fold(array.element.bytes(), |bytes, &s| bytes.checked_mul(size(s)?))?;
        let stores = if bytes > MOST_UNROLLED_STORES * STORE_BYTES { STORES_PER_ITERATION } else { 1 };
        let bytes = (bytes <= LARGEST_SLOT).then(|| bytes.max(1).next_multiple_of(stores * STORE_BYTES))?;
        self.room = self.room.checked_sub(bytes)?;
        self.arrays.insert(id);
        Some(bytes)
    }
}

impl Emitter<'_> {
    pub(super) fn effect(&mut self, stmt: &Stmt, operands: &[Slot]) {
        let operands = self.operands(operands);
        if matches!(stmt, Stmt::Call(_) | Stmt::Free(_) | Stmt::Swap(_)) {
            self.finish_loads();
        }
        let mut results = Vec::new();
        for &result in stmt.results() {
            results.push(self.draft.new_reg(self.function.graph.ty(result)));
            self.define_leaf(result, results[results.len() - 1]);
        }
        match *stmt {
            Stmt::Allocate { array, zeroed, position } => self.allocate(array, operands, zeroed, position),
            Stmt::Free(array) if self.stack.arrays.contains(&array) => {}
            Stmt::Swap(_) => {}
            Stmt::Free(_) => self.free(operands[0]),
            Stmt::Call(ref call) => self.push(Inst::Call { function: call.function, arguments: operands, results }),
            Stmt::Print(ref pieces) => self.print(pieces, &operands),
            Stmt::Input { input, position, .. } => self.push(Inst::Input { result: results[0], input, position }),
            Stmt::MaskedLoad { .. } => {
                let (address, mask, offsets) = (operands[0], operands[1], operands.get(2).copied());
                self.push(Inst::MaskedLoad { result: results[0], address, mask, offsets });
            }
            Stmt::MaskedStore { ref place, .. } => {
                self.finish_loads_of(place.array);
                self.push(Inst::MaskedStore([operands[0], operands[1], operands[2]]));
            }
            Stmt::Probe(probe) => self.push(Inst::Probe(probe)),
            _ => unreachable!("{stmt:?} has a step of its own"),
        }
    }

    fn print(&mut self, pieces: &[Piece], mut operands: &[Reg]) {
        for piece in pieces {
            let (inst, count) = match *piece {
                Piece::Text(ref text) => (Inst::PrintText(text.clone()), 0),
                Piece::Scalar(_, format) => (Inst::PrintScalar(operands[0], format), 1),
                Piece::Array(array, format, ref part) => {
                    let array = &self.function.arrays[array];
                    let rank = part.as_ref().map_or(&array.sizes, |part| &part.sizes).len();
                    let (address, sizes) = (operands[0], operands[1..=rank].to_vec());
                    (Inst::PrintArray { address, element: array.element, sizes, format }, 1 + rank)
                }
                Piece::Stream(stream) => (Inst::SelectStream(stream), 0),
            };
            operands = &operands[count..];
            self.push(inst);
        }
    }

    /// This also frees what a `Free` just before it did, whose address then need not stay in a register until here.
    fn free(&mut self, address: Reg) {
        let block = self.block();
        self.draft.function.blocks[block].insts.pop_if(|last| matches!(last, Inst::Free(_)));
        self.push(Inst::Free(address));
    }

    fn allocate(&mut self, array: ArrayId, sizes: Vec<Reg>, zeroed: bool, position: Position) {
        let word = Scalar::I64.into();
        let base = if let Some(bytes) = self.stack.reserve(self.function, array) {
            let slot = self.draft.function.stack_slots.push(bytes);
            self.draft.stack_arrays.insert(slot, array);
            let base = self.define(word, |reg| Inst::StackAddress(reg, slot));
            if zeroed {
                self.fill_with_zeros(base, bytes);
            }
            base
        } else {
            let element = self.function.arrays[array].element;
            self.define(word, |result| Inst::Allocate { result, element, sizes, zeroed, position })
        };
        self.function.graph.find(&Node::Base(array)).into_iter().for_each(|value| self.define_leaf(value, base));
    }

    fn fill_with_zeros(&mut self, base: Reg, bytes: u32) {
        let ty = Type { element: Scalar::I64, lanes: (STORE_BYTES / 8) as u8 };
        let zeros = self.define(ty, |reg| Inst::Const(reg, Constant::zero(Scalar::I64)));
        let stores = |emitter: &mut Self, index, count: u32| {
            for offset in (0..count).map(|store| (store * STORE_BYTES) as i32) {
                emitter.push(Inst::Store(Address { base, index, offset }, zeros));
            }
        };
        if bytes <= MOST_UNROLLED_STORES * STORE_BYTES {
            return stores(self, None, bytes / STORE_BYTES);
        }
        let (region, word) = (self.here, Scalar::I64.into());
        let [first, step, end] =
            [0, STORES_PER_ITERATION * STORE_BYTES, bytes].map(|n| self.draft.constant(word, i64::from(n).into()));
        let header = self.new_block(region);
        self.end(End::Jump(Jump { to: header, arguments: vec![first] }));
        self.enter(region, header);
        let done = self.draft.new_param(header, word);
        stores(self, Some((done, 0)), STORES_PER_ITERATION);
        let next = self.define(word, |reg| Inst::Op(reg, Op::Add, [done, step][..].into()));
        let is_full = self.define(Scalar::Bool.into(), |reg| Inst::Op(reg, Op::Eq, [next, end][..].into()));
        let [after, again] = self.branch(is_full, [region; 2]);
        self.enter(region, again);
        self.end(End::Jump(Jump { to: header, arguments: vec![next] }));
        self.enter(region, after);
    }
}
