//! Each object is an array of elements of one type, and an offset must show by its form which of them it names.

use std::sync::Arc;

use super::machine::{Machine, State, Value};
use super::signature::{self, Arguments};
use crate::base::semantics::{Constant, Op, Scalar};
use crate::ir::cfg::{Fault, Inst, Kind, NULL, ObjectId, Operand, Storage};
use crate::logic::{INDEX, Sort, Term, Terms};

#[derive(Clone, Copy, PartialEq)]
pub struct Memory {
    /// The element at `Machine::cell`, and whether it has been given a value.
    pub cells: Term,
    pub is_set: Term,
    pub length: Term,
    pub is_alive: Term,
}

/// Some elements of one of the objects that a pointer may point into.
struct Span {
    object: ObjectId,
    /// The pointer points into this object.
    is_taken: Term,
    start: Term,
    count: Term,
}

fn unsigned(ty: Scalar) -> Scalar {
    Scalar::integer(ty.bits(), false)
}

fn to_bits(terms: &mut Terms, term: Term, ty: Scalar) -> Term {
    let op = if ty.is_float() { Op::Bitcast(unsigned(ty)) } else { Op::Cast(unsigned(ty)) };
    terms.apply(op, ty, &[term])
}

fn from_bits(terms: &mut Terms, bits: Term, ty: Scalar) -> Term {
    match ty {
        Scalar::Bool => {
            let is_false = terms.is_zero(bits);
            terms.not(is_false)
        }
        _ if ty.is_float() => terms.apply(Op::Bitcast(ty), unsigned(ty), &[bits]),
        _ => bits,
    }
}

impl Machine<'_> {
    pub fn cell_term(&mut self) -> Term {
        self.prover.terms.variable(self.cell, INDEX, &[])
    }

    fn element(&self, object: ObjectId) -> Scalar {
        let is_table = matches!(self.code.function.objects[object].storage, Storage::Constant(_));
        Some(self.code.structure.elements[object]).filter(|&ty| !is_table || ty != Scalar::Bool).unwrap_or(Scalar::I8)
    }

    pub fn first_memory(&mut self, object: ObjectId, arguments: &Arguments) -> Memory {
        let (element, cell, terms) = (self.element(object), self.cell_term(), &mut self.prover.terms);
        let (always, never, one) = (terms.constant(true), terms.constant(false), terms.integer(Scalar::I64, 1));
        let (cells, length, is_alive) = match &self.code.function.objects[object].storage {
            &Storage::Argument(number) => {
                let (var, sizes) = &arguments.arrays[number];
                let length = sizes.iter().fold(one, |length, &size| terms.multiply(length, size));
                (terms.variable(*var, element.into(), &[cell]), length, always)
            }
            Storage::Constant(bytes) => {
                let Sort::Of(ty) = element.into() else { unreachable!("an element is a scalar") };
                let number = |bytes: &[u8]| {
                    Constant::from_bits(ty, bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
                };
                let cells: Arc<[Constant]> = bytes.chunks_exact(ty.bytes() as usize).map(number).collect();
                (terms.table(&cells, ty, cell), terms.integer(Scalar::I64, cells.len() as i64), always)
            }
            _ => (terms.constant(Constant::zero(element)), terms.integer(Scalar::I64, 0), never),
        };
        Memory { cells, is_set: always, length, is_alive }
    }

    pub fn at(&mut self, term: Term, index: Term) -> Term {
        self.prover.terms.substitute_one(term, self.cell, index)
    }

    /// The objects that a pointer may point into, each with the condition that it does.
    fn objects(&mut self, pointer: Operand, named: Term) -> Vec<(ObjectId, Term)> {
        let objects = self.code.structure.objects(pointer).into_iter().map(|object| {
            let number = self.object_term(object);
            (object, self.prover.terms.equals(named, number))
        });
        let mut objects: Vec<_> = objects.collect();
        objects.retain(|&(_, is_taken)| self.prover.terms.truth(is_taken) != Some(false));
        objects
    }

    fn in_elements(&mut self, object: ObjectId, bytes: Term) -> Option<Term> {
        self.prover.terms.divided(bytes, self.element(object).bytes().ilog2())
    }

    /// Holds only where the pointer is in bounds, which is all that the callers need.
    pub fn is_in_bounds(&mut self, state: &State, inst: &Inst, pointer: &[Term]) -> Term {
        let mut cases = Vec::new();
        for (object, is_taken) in self.objects(inst.operands[0], pointer[0]) {
            if let Some(index) = self.in_elements(object, pointer[1]) {
                let is_inside = self.prover.terms.at_most(index, state.memory[object].length, false);
                cases.push(self.prover.terms.and(&[is_taken, is_inside]));
            }
        }
        self.prover.terms.or(&cases)
    }

    pub fn is_aligned(&mut self, inst: &Inst, pointer: &[Term], alignment: u32) -> Term {
        let mut objects = self.objects(inst.operands[0], pointer[0]);
        objects.retain(|&(object, _)| alignment <= self.code.function.objects[object].alignment);
        let terms = &mut self.prover.terms;
        let mask = terms.integer(Scalar::I64, i64::from(alignment) - 1);
        let rest = terms.apply(Op::And, Scalar::I64, &[pointer[1], mask]);
        let is_multiple = if terms.divided(pointer[1], alignment.ilog2()).is_some() {
            terms.constant(true)
        } else {
            terms.is_zero(rest)
        };
        let is_one_of_them = terms.or(&objects.iter().map(|object| object.1).collect::<Vec<_>>());
        terms.and(&[is_one_of_them, is_multiple])
    }

    /// Requires that the bytes from the pointer at operand `at` on may be accessed, unless there are none.
    fn reach(
        &mut self,
        state: &State,
        inst: &Inst,
        values: &[Value],
        at: usize,
        bytes: Term,
        writes: bool,
    ) -> Vec<Span> {
        let (mut spans, mut cases) = (Vec::new(), Vec::new());
        let is_checked = self.code.function.is_checked;
        if is_checked {
            self.require(
                state,
                values[at + 1].is_defined,
                Fault::Unread("an index with a very large factor".into()),
                inst.line,
            );
        }
        for (object, is_taken) in self.objects(inst.operands[at], values[at].term) {
            let (Some(start), Some(count)) =
                (self.in_elements(object, values[at + 1].term), self.in_elements(object, bytes))
            else {
                let is_other = self.prover.terms.not(is_taken);
                self.require(
                    state,
                    is_other,
                    Fault::Unread("an access that is not plainly of whole elements".into()),
                    inst.line,
                );
                continue;
            };
            let (Memory { length, is_alive, .. }, declared) =
                (state.memory[object], &self.code.function.objects[object]);
            let terms = &mut self.prover.terms;
            let is_allowed = terms.constant(if writes { declared.may_write } else { declared.may_read });
            let mut parts = vec![is_taken, is_alive, is_allowed, values[at].is_defined, values[at + 1].is_defined];
            if terms.as_integer(count) == Some(1) {
                parts.push(terms.less(start, length, false));
            } else {
                let room = terms.subtract(length, start);
                parts.extend([terms.at_most(start, length, false), terms.at_most(count, room, false)]);
            }
            let is_empty = terms.is_zero(count);
            cases.extend([terms.and(&parts), terms.and(&[is_taken, is_empty])]);
            spans.push(Span { object, is_taken, start, count });
        }
        if !is_checked {
            let fault = if writes {
                "writes at a poison address or outside an array"
            } else {
                "reads at a poison address or outside an array"
            };
            let holds = self.prover.terms.or(&cases);
            self.require(state, holds, Fault::Error(fault), inst.line);
        }
        spans
    }

    fn reach_one(&mut self, state: &State, inst: &Inst, values: &[Value], ty: Scalar, alignment: u32) -> Vec<Span> {
        if alignment > 1 {
            let is_aligned = self.is_aligned(inst, &[values[0].term, values[1].term], alignment);
            self.require(state, is_aligned, Fault::Error("promises more alignment than an address has"), inst.line);
        }
        let bytes = self.prover.terms.integer(Scalar::I64, ty.bytes().into());
        self.reach(state, inst, values, 0, bytes, inst.results.is_empty())
    }

    pub fn load(&mut self, state: &State, inst: &Inst, values: &[Value], alignment: u32) -> Value {
        let ty = self.code.function.variables[inst.results[0]].ty;
        let mut loaded: Option<Value> = None;
        for Span { object, is_taken, start, .. } in self.reach_one(state, inst, values, ty, alignment) {
            let (element, memory, mut parts, mut are_set) =
                (self.element(object), state.memory[object], Vec::new(), Vec::new());
            for part in 0..ty.bytes() / element.bytes() {
                let index = self.prover.terms.offset(start, part.into());
                parts.push((1 << (part * element.bits()), self.at(memory.cells, index)));
                are_set.push(self.at(memory.is_set, index));
            }
            let terms = &mut self.prover.terms;
            let term = if Sort::from(ty) == element.into() {
                parts[0].1
            } else {
                for (_, part) in &mut parts {
                    let bits = to_bits(terms, *part, element);
                    *part = terms.apply(Op::Cast(unsigned(ty)), unsigned(element), &[bits]);
                }
                let bits = terms.combination(0, &parts);
                from_bits(terms, bits, ty)
            };
            let (is_defined, other) =
                (terms.and(&are_set), loaded.unwrap_or(Value { term, is_defined: terms.and(&are_set) }));
            loaded = Some(Value {
                term: terms.choice(is_taken, term, other.term),
                is_defined: terms.choice(is_taken, is_defined, other.is_defined),
            });
        }
        loaded.unwrap_or_else(|| self.get(state, Operand::Poison(ty)))
    }

    /// Sets the elements of a span. `value` may speak of the cell.
    fn write(&mut self, state: &mut State, span: &Span, value: Term) {
        let (cell, terms, memory) = (self.cell_term(), &mut self.prover.terms, &mut state.memory[span.object]);
        let place = terms.subtract(cell, span.start);
        let is_inside = if terms.as_integer(span.count) == Some(1) {
            terms.is_zero(place)
        } else {
            terms.less(place, span.count, false)
        };
        let is_hit = terms.and(&[span.is_taken, is_inside]);
        (memory.cells, memory.is_set) = (terms.choice(is_hit, value, memory.cells), terms.or(&[is_hit, memory.is_set]));
    }

    /// An element with these bits.
    fn element_from(&mut self, state: &State, span: &Span, bits: Term, line: u32) -> Term {
        let (element, terms) = (self.element(span.object), &mut self.prover.terms);
        if element == Scalar::Bool {
            let is_truth = terms.between(bits, Scalar::U8, 0, 1);
            let holds = terms.implies(span.is_taken, is_truth);
            self.require(state, holds, Fault::Unread("a store of a `bool` that may be more than 1".into()), line);
        }
        from_bits(&mut self.prover.terms, bits, element)
    }

    fn store(&mut self, state: &mut State, inst: &Inst, values: &[Value], alignment: u32) {
        let (ty, value) =
            (self.code.function.ty(inst.operands[2]), self.demand(state, values[2], "stores poison", inst.line));
        for span in self.reach_one(state, inst, values, ty, alignment) {
            let element = self.element(span.object);
            for part in 0..ty.bytes() / element.bytes() {
                let terms = &mut self.prover.terms;
                let one =
                    Span { start: terms.offset(span.start, part.into()), count: terms.integer(Scalar::I64, 1), ..span };
                let stored = if Sort::from(ty) == element.into() {
                    value
                } else {
                    let (bits, shift) =
                        (to_bits(terms, value, ty), terms.integer(unsigned(ty), (part * element.bits()).into()));
                    let bits = terms.apply(Op::Shr, unsigned(ty), &[bits, shift]);
                    let bits = terms.apply(Op::Cast(unsigned(element)), unsigned(ty), &[bits]);
                    self.element_from(state, &one, bits, inst.line)
                };
                self.write(state, &one, stored);
                self.log.stores.push((span.object, one.start));
            }
        }
    }

    fn fill(&mut self, state: &mut State, inst: &Inst, values: &[Value]) {
        let [byte, bytes] = [2, 3].map(|at| self.demand(state, values[at], "uses poison", inst.line));
        for span in self.reach(state, inst, values, 0, bytes, true) {
            let (element, terms) = (unsigned(self.element(span.object)), &mut self.prover.terms);
            let byte = terms.apply(Op::Cast(element), Scalar::U8, &[byte]);
            let bits = terms.combination(0, &[((u64::MAX / 255) as i64, byte)]);
            let value = self.element_from(state, &span, bits, inst.line);
            self.write(state, &span, value);
        }
    }

    fn copy(&mut self, state: &mut State, inst: &Inst, values: &[Value], may_overlap: bool) {
        let (bytes, cell) = (self.demand(state, values[4], "uses poison", inst.line), self.cell_term());
        let (to, from) =
            (self.reach(state, inst, values, 0, bytes, true), self.reach(state, inst, values, 2, bytes, false));
        let (to, from) = match (&to[..], &from[..]) {
            ([to], [from]) if Sort::from(self.element(to.object)) == self.element(from.object).into() => (to, from),
            _ => return self.refuse(state, "a copy between arrays of different or unknown types", inst.line),
        };
        let (source, terms) = (state.memory[from.object], &mut self.prover.terms);
        let (index, place) =
            (terms.combination(0, &[(1, cell), (1, from.start), (-1, to.start)]), terms.subtract(cell, from.start));
        let is_read = terms.less(place, from.count, false);
        let are_set = terms.implies(is_read, source.is_set);
        if to.object == from.object && !may_overlap {
            let gaps = [terms.subtract(to.start, from.start), terms.subtract(from.start, to.start)];
            let apart = gaps.map(|gap| terms.at_most(to.count, gap, false));
            let allowed = [terms.and(&apart), terms.is_zero(gaps[0])];
            let holds = terms.or(&allowed);
            self.require(state, holds, Fault::Error("copies between ranges that overlap"), inst.line);
        }
        self.require(state, are_set, Fault::Unread("a copy of undefined elements".into()), inst.line);
        let value = self.at(source.cells, index);
        self.write(state, to, value);
    }

    fn allocate(&mut self, state: &mut State, inst: &Inst, values: &[Value], zeroed: bool) {
        let Operand::Object(object) = inst.operands[0] else { unreachable!("an allocation names its object") };
        let factors: Vec<Term> =
            values[1..].iter().map(|&size| self.demand(state, size, "uses poison", inst.line)).collect();
        let (element, cell, terms) = (self.element(object), self.cell_term(), &mut self.prover.terms);
        let (&last, sizes) = factors.split_last().expect("an allocation has a size");
        let shift = terms.integer(Scalar::I64, element.bytes().ilog2().into());
        // Where the product wraps, memory runs out.
        let row = terms.apply(Op::Shr, Scalar::U64, &[last, shift]);
        let length = sizes.iter().fold(row, |length, &size| terms.multiply(length, size));
        let is_checked = self.code.function.is_checked;
        if is_checked {
            let exists = signature::exists(terms, sizes, self.claim);
            self.log.assumptions.push(terms.implies(state.guard, exists));
            self.log.shapes.push(sizes.to_vec());
        }
        let any = terms.fresh();
        let cells =
            if zeroed { terms.constant(Constant::zero(element)) } else { terms.variable(any, element.into(), &[cell]) };
        state.memory[object] =
            Memory { cells, is_set: terms.constant(zeroed || is_checked), length, is_alive: terms.constant(true) };
    }

    pub fn change_memory(&mut self, state: &mut State, inst: &Inst, values: &[Value]) {
        match inst.kind {
            Kind::Store { alignment } => self.store(state, inst, values, alignment),
            Kind::Fill => self.fill(state, inst, values),
            Kind::Move { may_overlap } => self.copy(state, inst, values, may_overlap),
            Kind::Allocate { zeroed } => self.allocate(state, inst, values, zeroed),
            _ => self.change_life(state, inst, values),
        }
    }

    fn change_life(&mut self, state: &mut State, inst: &Inst, values: &[Value]) {
        let storage = if inst.kind == Kind::Free { Storage::Heap } else { Storage::Stack };
        let (objects, terms, mut cases) =
            (self.objects(inst.operands[0], values[0].term), &mut self.prover.terms, Vec::new());
        let (is_revived, never) = (terms.constant(inst.kind == Kind::Revive), terms.constant(false));
        for (object, is_taken) in objects {
            let memory = &mut state.memory[object];
            if self.code.function.objects[object].storage == storage {
                cases.push(if inst.kind == Kind::Free { terms.and(&[is_taken, memory.is_alive]) } else { is_taken });
                memory.is_alive = terms.choice(is_taken, is_revived, memory.is_alive);
                memory.is_set = terms.choice(is_taken, never, memory.is_set);
            } else if object == NULL && inst.kind == Kind::Free {
                cases.push(is_taken);
            }
        }
        let mut parts: Vec<Term> = values.iter().map(|value| value.is_defined).chain([terms.or(&cases)]).collect();
        parts.extend(values.get(1).map(|offset| terms.is_zero(offset.term)));
        let holds = terms.and(&parts);
        self.require(state, holds, Fault::Error("frees what it has not allocated"), inst.line);
    }
}
