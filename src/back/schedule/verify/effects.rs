//! Holds an instruction that has an effect, or reads memory, against the script.
//!
//! A load may come later than its statement, until something may have changed its array. A store may run without its
//! branch if it then writes to a scratch word, or writes back what its cell holds.

use super::Walk;
use super::script::Item;
use crate::analysis::reading::{Lanes, fixed_address, unknown};
use crate::base::semantics::{Scalar, Type};
use crate::config::audit::{Proof, Unproved};
use crate::ir::linear::{Address, Inst, Reg, StackSlot};
use crate::ir::peg::{ArrayId, At, Node, Piece, Place, Stmt, Value};
use crate::logic::Term;

/// So many reads whose address is written otherwise are compared with a load.
const MOST_RIVALS: usize = 8;

/// A cell that the skeleton has read in this iteration.
#[derive(Clone)]
struct Read {
    array: ArrayId,
    address: Term,
    ty: Type,
    /// Where this holds, the cell may be accessed.
    path: Vec<Term>,
    /// Its value, unless it may have been overwritten.
    lanes: Option<Lanes>,
}

/// A stack slot that is being zeroed.
#[derive(Clone, Copy)]
struct Filling {
    next: Term,
    bytes_left: u32,
    has_loop: bool,
}

#[derive(Default)]
pub struct Memory {
    reads: Vec<Read>,
    filling: Option<Filling>,
    scratch: Option<Term>,
    /// How many pieces of the next print have been written.
    printed: usize,
}

impl Memory {
    pub fn is_filling(&self) -> bool {
        self.filling.is_some_and(|filling| filling.bytes_left > 0 || filling.has_loop)
    }

    /// The loop that fills a slot has constant bounds, and is simply run.
    pub fn set_in_filling_loop(&mut self, is_inside: bool) {
        self.filling.iter_mut().for_each(|filling| filling.has_loop = is_inside);
    }

    pub fn reads(&self) -> usize {
        self.reads.len()
    }

    pub fn forget_reads_since(&mut self, count: usize) {
        self.reads.truncate(count);
    }

    fn free(&mut self, array: ArrayId) {
        self.reads.retain(|read| read.array != array);
        self.overwrite(None);
    }

    fn overwrite(&mut self, array: Option<ArrayId>) {
        self.reads.iter_mut().filter(|read| array.is_none_or(|it| it == read.array)).for_each(|read| read.lanes = None);
    }
}

impl<'a> Walk<'a> {
    fn base(&self, array: ArrayId) -> Value {
        self.source.function.graph.find(&Node::Base(array)).expect("every array has been given its base")
    }

    fn address(&mut self, Address { base, index, offset }: Address) -> Term {
        let mut parts = vec![(1, self.scalar(base))];
        parts.extend(index.map(|(index, shift)| (1 << shift, self.scalar(index))));
        self.judge.terms().combination(offset.into(), &parts)
    }

    /// Takes the script's next item, and gives its conditions.
    fn advance(&mut self) -> Vec<Term> {
        let conditions = self.conditions();
        self.script.advance();
        conditions
    }

    /// Those of the script's next item.
    fn conditions(&mut self) -> Vec<Term> {
        let terms = self.judge.terms();
        let term = |(condition, truth): (Value, bool)| {
            let holds = self.source.scalar(terms, condition);
            if truth { holds } else { terms.not(holds) }
        };
        self.script.conditions().into_iter().map(term).collect()
    }

    /// Passes the next statement if it is a load, or one that needs no instruction. Says whether it was.
    fn pass_silent(&mut self) -> bool {
        match self.script.peek() {
            Some(Item::Effect(&Stmt::Load { result, ref place })) => {
                let (path, ty) = (self.advance(), self.source.function.graph.ty(result));
                let address = self.source.scalar(self.judge.terms(), place.at.values()[0]);
                let mut reads = self.memory.reads.iter().rev().filter(|read| (read.address, read.ty) == (address, ty));
                reads.find_map(|read| read.lanes.clone()).into_iter().for_each(|lanes| self.source.bind(result, lanes));
                let lanes = Some(self.source.lanes(self.judge.terms(), result));
                self.memory.reads.push(Read { array: place.array, address, ty, path, lanes });
            }
            Some(Item::Effect(Stmt::Swap(_))) => {
                self.script.advance();
                self.memory.overwrite(None);
            }
            _ => return false,
        }
        true
    }

    /// Passes the loads that come next. One may read what an earlier one did, and then needs no instruction.
    pub(super) fn pass_loads(&mut self) {
        while matches!(self.script.peek(), Some(Item::Effect(Stmt::Load { .. }))) {
            self.pass_silent();
        }
    }

    fn peek_effect(&mut self) -> Option<Item<'a>> {
        while self.pass_silent() {}
        self.script.peek()
    }

    /// Takes the next item that needs code, which must run just where the blocks have come to.
    pub(super) fn next_effect(&mut self) -> Result<Option<Item<'a>>, Unproved> {
        self.require(!self.memory.is_filling() && self.memory.printed == 0, "completes a statement here")?;
        let Some(item) = self.peek_effect() else { return Ok(None) };
        if let Item::Effect(Stmt::Check { position, .. } | Stmt::Allocate { position, .. }) = item {
            self.line = position.line;
        }
        if !matches!(item, Item::Effect(_)) {
            // A value that is read before a loop's header or its test is not read again after it.
            self.memory.overwrite(None);
        }
        let conditions = self.advance();
        self.tally.effects += 1;
        self.require_path(&conditions).map(|()| Some(item))
    }

    fn require_path(&mut self, conditions: &[Term]) -> Proof {
        let is_same = conditions.len() == self.path.len() && self.is_on_path(conditions);
        self.require(is_same, "keeps the conditions under which a statement here runs")
    }

    /// Whether the first branches on the way here have these conditions, each given what was known before it.
    fn is_on_path(&mut self, conditions: &[Term]) -> bool {
        conditions.len() <= self.path.len()
            && (0..conditions.len()).rev().all(|depth| {
                conditions[depth] == self.path[depth] || {
                    let newer = self.judge.facts.split_off(self.known_before[depth]);
                    let is_same = self.judge.same(conditions[depth], self.path[depth]);
                    self.judge.facts.extend(newer);
                    if is_same {
                        // From now on a look is enough.
                        self.path[depth] = conditions[depth];
                    }
                    is_same
                }
            })
    }

    pub(super) fn effect(&mut self, inst: &'a Inst) -> Proof {
        match *inst {
            Inst::Probe(_) => Ok(()),
            Inst::TableAddress(result, table) => {
                let address = fixed_address(self.judge.terms(), "table", table.0);
                self.regs.insert(result, [address].into());
                Ok(())
            }
            Inst::StackAddress(result, slot) => self.stack_address(result, slot),
            Inst::Load(result, address) => self.load(result, address),
            Inst::Store(address, value) if self.memory.is_filling() => self.fill(address, value),
            Inst::Store(address, value) => self.store(address, value),
            Inst::Free(address) => self.free(address),
            Inst::SelectStream(_) | Inst::PrintText(_) | Inst::PrintScalar(..) | Inst::PrintArray { .. } => {
                self.print(inst)
            }
            _ => {
                let stmt = if let Some(Item::Effect(stmt)) = self.next_effect()? { Some(stmt) } else { None };
                let is_same = stmt.is_some_and(|stmt| self.does(inst, stmt));
                self.require(is_same, "keeps the order and the operands of the statements here")
            }
        }
    }

    /// Whether an instruction does what a statement does. It then has the statement's results.
    fn does(&mut self, inst: &Inst, stmt: &Stmt) -> bool {
        let arrays = &self.source.function.arrays;
        let (is_alike, operands, results) = match (inst, stmt) {
            (Inst::MaskedLoad { .. }, Stmt::MaskedLoad { place, mask, offsets, result }) => {
                (true, [place.at.values(), &[*mask], offsets.as_slice()].concat(), vec![*result])
            }
            (Inst::MaskedStore(_), Stmt::MaskedStore { place, value, mask }) => {
                self.memory.overwrite(Some(place.array));
                (true, [place.at.values(), &[*mask, *value]].concat(), Vec::new())
            }
            (&Inst::Allocate { element, zeroed, position, .. }, &Stmt::Allocate { array, zeroed: z, position: p }) => (
                (element, zeroed, position) == (arrays[array].element, z, p),
                arrays[array].sizes.clone(),
                vec![self.base(array)],
            ),
            (Inst::Call { function, .. }, Stmt::Call(call)) => {
                self.memory.overwrite(None);
                let start = |(at, &array)| call.origin(at).map_or(self.base(array), |origin: &At| origin.values()[0]);
                let operands = call.scalars.iter().copied().chain(call.arrays.iter().enumerate().map(start));
                (*function == call.function, operands.collect(), call.results.clone())
            }
            (Inst::Input { input, position, .. }, Stmt::Input { result, input: i, position: p }) => {
                ((input, position) == (i, p), Vec::new(), vec![*result])
            }
            _ => return false,
        };
        let is_same = is_alike && self.are(&inst.operands(), &operands) && inst.results().len() == results.len();
        inst.results().iter().zip(results).for_each(|(&reg, value)| self.define_as(reg, value));
        is_same
    }

    fn load(&mut self, result: Reg, address: Address) -> Proof {
        let (address, ty) = (self.address(address), self.draft.function.regs[result]);
        let mut fresh = self.fresh_read(address, ty);
        while fresh.is_none() && self.is_load_next() && self.pass_silent() {
            fresh = self.fresh_read(address, ty);
        }
        let found = fresh.or_else(|| self.prove_read(address, ty));
        let found = found.or_else(|| self.first_lane(address, ty)).filter(|_| !self.memory.is_filling());
        // That a rival's address differs shows nothing.
        self.judge.forget_failure();
        let found = found.ok_or_else(|| self.failure("reads only what the skeleton reads here"))?;
        let lanes = self.memory.reads[found].lanes.get_or_insert_with(|| unknown(self.judge.terms(), ty));
        self.regs.insert(result, lanes.clone());
        Ok(())
    }

    /// The newest read of a cell on the way here that still has its value.
    fn fresh_read(&mut self, address: Term, ty: Type) -> Option<usize> {
        let is_fresh = |read: &Read| (read.address, read.ty) == (address, ty) && read.lanes.is_some();
        let reads = self.memory.reads.iter().enumerate().rev().filter(|(_, read)| is_fresh(read));
        let paths: Vec<(usize, Vec<Term>)> = reads.map(|(index, read)| (index, read.path.clone())).collect();
        let plain = paths.iter().find(|(_, path)| self.path.starts_with(path));
        plain.or_else(|| paths.iter().find(|(_, path)| self.is_on_path(path))).map(|&(index, _)| index)
    }

    /// Makes a read of a scalar from one of the vector that starts there.
    fn first_lane(&mut self, address: Term, ty: Type) -> Option<usize> {
        let starts_there = |read: &&Read| (read.address, read.ty.element.into()) == (address, ty);
        let mut vectors = self.memory.reads.iter().rev().filter(starts_there);
        let vector = vectors.find(|read| self.path.starts_with(&read.path))?.clone();
        self.memory.reads.push(Read { ty, lanes: vector.lanes.as_ref().map(|lanes| lanes[..1].into()), ..vector });
        Some(self.memory.reads.len() - 1)
    }

    /// Whether a load comes before the next statement that needs an instruction.
    fn is_load_next(&self) -> bool {
        self.script
            .ahead()
            .take_while(|item| matches!(item, Item::Effect(Stmt::Load { .. } | Stmt::Swap(_))))
            .any(|item| matches!(item, Item::Effect(Stmt::Load { .. })))
    }

    /// A read of this cell that takes more than a look to find.
    fn prove_read(&mut self, address: Term, ty: Type) -> Option<usize> {
        let reads = self.memory.reads.iter().enumerate().rev().filter(|(_, read)| read.ty == ty);
        let mut rivals: Vec<(usize, Read)> = reads.map(|(index, read)| (index, read.clone())).collect();
        let mut addresses: Vec<Term> = rivals.iter().map(|(_, read)| read.address).chain([address]).collect();
        self.judge.decide(&mut addresses);
        let address = addresses[rivals.len()];
        rivals.iter_mut().zip(addresses).for_each(|((_, read), decided)| read.address = decided);
        rivals.sort_by_key(|(_, read)| (read.address != address, read.lanes.is_none()));
        rivals.truncate(rivals.partition_point(|(_, read)| read.address == address) + MOST_RIVALS);
        let is_cell = |(_, read): &(usize, Read)| self.judge.same(read.address, address) && self.is_on_path(&read.path);
        rivals.into_iter().find(is_cell).map(|(index, _)| index)
    }

    fn store(&mut self, address: Address, stored: Reg) -> Proof {
        let Some(Item::Effect(&Stmt::Store { ref place, value })) = self.peek_effect() else {
            return Err(self.failure("keeps the order of the stores here"));
        };
        let (address, lanes, mut conditions) = (self.address(address), self.lanes(stored), self.advance());
        self.tally.effects += 1;
        let dropped = if conditions.len() > self.path.len() { conditions.pop() } else { None };
        self.require_path(&conditions)?;
        let is_same = self.draft.function.regs[stored] == self.source.function.graph.ty(value)
            && match dropped {
                None => self.is(&[address], place.at.values()[0]) && self.is(&lanes, value),
                Some(condition) => self.is_predicated(condition, (address, &lanes), place, value),
            };
        self.memory.overwrite(Some(place.array));
        self.require(is_same, "keeps the address and the value of a store here")
    }

    /// Whether a store does the skeleton's where `condition` holds, and changes no array elsewhere.
    fn is_predicated(
        &mut self,
        condition: Term,
        (address, lanes): (Term, &[Term]),
        place: &Place,
        value: Value,
    ) -> bool {
        let (denial, ty) = (self.judge.terms().not(condition), self.source.function.graph.ty(value));
        let held = self.fresh_read(address, ty).and_then(|read| self.memory.reads[read].lanes.clone());
        self.under(condition, |walk| walk.is(&[address], place.at.values()[0]) && walk.is(lanes, value))
            && self.under(denial, |walk| match (held, walk.memory.scratch) {
                (Some(held), _) => walk.judge.all_same(&held, lanes),
                (None, scratch) => !ty.is_vector() && scratch.is_some_and(|scratch| walk.judge.same(scratch, address)),
            })
    }

    fn stack_address(&mut self, result: Reg, slot: StackSlot) -> Proof {
        let (address, bytes) =
            (fixed_address(self.judge.terms(), "slot", slot.0), self.draft.function.stack_slots[slot]);
        self.regs.insert(result, [address].into());
        let Some(&owner) = self.draft.stack_arrays.get(&slot) else {
            self.memory.scratch = Some(address);
            return self.require(bytes >= Scalar::I64.bytes(), "gives a scratch word its room");
        };
        let Some(Item::Effect(&Stmt::Allocate { array, zeroed, .. })) = self.next_effect()? else {
            return Err(self.failure("keeps the order of the allocations here"));
        };
        let (declared, graph) = (&self.source.function.arrays[array], &self.source.function.graph);
        let needed = declared
            .sizes
            .iter()
            .try_fold(i64::from(declared.element.bytes()), |all, &size| all.checked_mul(graph.as_i64(size)?));
        self.source.bind(self.base(array), [address].into());
        self.memory.filling = zeroed.then_some(Filling { next: address, bytes_left: bytes, has_loop: false });
        self.require(
            array == owner && needed.is_some_and(|needed| needed <= bytes.into()),
            "gives an array on the stack its room",
        )
    }

    fn fill(&mut self, address: Address, value: Reg) -> Proof {
        let (address, lanes, ty) = (self.address(address), self.lanes(value), self.draft.function.regs[value]);
        let (bytes, terms) = (ty.element.bytes() * u32::from(ty.lanes), self.judge.terms());
        let filling = self.memory.filling.filter(|filling| filling.next == address && filling.bytes_left >= bytes);
        self.memory.filling = filling.map(|it| Filling {
            next: terms.offset(address, bytes.into()),
            bytes_left: it.bytes_left - bytes,
            ..it
        });
        let is_zero = lanes.iter().all(|&lane| terms.as_integer(lane) == Some(0));
        self.require(filling.is_some() && is_zero, "zeroes an array on the stack")
    }

    /// It also frees what was allocated later, so the statements for that need no instruction.
    fn free(&mut self, address: Reg) -> Proof {
        let address = self.scalar(address);
        while let Some(Item::Effect(&Stmt::Free(array))) = self.next_effect()? {
            self.memory.free(array);
            let base = self.base(array);
            if self.source.scalar(self.judge.terms(), base) == address {
                return Ok(());
            }
        }
        Err(self.failure("frees the arrays that the skeleton frees here"))
    }

    fn print(&mut self, inst: &Inst) -> Proof {
        let Some(Item::Effect(Stmt::Print(pieces))) = self.peek_effect() else {
            return Err(self.failure("keeps the order of the output here"));
        };
        let is_same = match (inst, &pieces[self.memory.printed]) {
            (Inst::SelectStream(a), Piece::Stream(b)) => a == b,
            (Inst::PrintText(a), Piece::Text(b)) => a == b,
            (Inst::PrintScalar(reg, a), Piece::Scalar(value, b)) => a == b && self.are(&[*reg], &[*value]),
            (Inst::PrintArray { element, format, .. }, Piece::Array(array, same, part)) => {
                let declared = &self.source.function.arrays[*array];
                let operands = match part {
                    Some(part) => [part.origin.values(), &part.sizes].concat(),
                    None => [&[self.base(*array)], &declared.sizes[..]].concat(),
                };
                (*element, format) == (declared.element, same) && self.are(&inst.operands(), &operands)
            }
            _ => false,
        };
        self.require(is_same, "keeps the output here")?;
        let conditions: Vec<Term> = self.conditions();
        self.require_path(&conditions)?;
        self.memory.printed += 1;
        if self.memory.printed == pieces.len() {
            self.memory.printed = 0;
            self.next_effect()?;
        }
        Ok(())
    }
}
