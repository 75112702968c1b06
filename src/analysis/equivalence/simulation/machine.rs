//! Runs instructions on terms. A value is computed as if nothing were poison, beside the condition that it is not.

use rustc_hash::FxHashMap;

use super::memory::Memory;
use super::{Claim, Code};
use crate::base::index::IdVec;
use crate::base::semantics::{Constant, Op, Scalar};
use crate::ir::cfg::{self, Fault, Inst, Kind, ObjectId, Operand, Storage};
use crate::logic::{BOOL, Prover, Sort, Term, Var};

/// Times the size of an element, a greater coefficient could lose bits.
const GREATEST_COEFFICIENT: u64 = 1 << 56;

#[derive(Clone, Copy, PartialEq)]
pub struct Value {
    pub term: Term,
    /// It is neither poison nor undefined. In checked code: as an offset, it still shows its index exactly.
    pub is_defined: Term,
}

#[derive(Clone)]
pub struct State {
    /// Holds of the runs that come this way.
    pub guard: Term,
    pub values: FxHashMap<cfg::Var, Value>,
    pub memory: IdVec<ObjectId, Memory>,
    /// The input and output so far.
    pub history: Term,
    /// Once it has returned.
    pub results: Vec<Term>,
}

/// The run has the fault where `guard` holds and `holds` does not.
#[derive(Clone)]
pub struct Condition {
    pub guard: Term,
    pub holds: Term,
    pub fault: Fault,
    pub line: u32,
}

/// What a run leaves beside its states.
#[derive(Clone, Default)]
pub struct Log {
    pub conditions: Vec<Condition>,
    /// That memory does not run out.
    pub assumptions: Vec<Term>,
    /// The sizes of each new array.
    pub shapes: Vec<Vec<Term>>,
    pub products: Vec<[Term; 2]>,
    /// Every value, and every stored cell with its index.
    pub values: Vec<Term>,
    pub stores: Vec<(ObjectId, Term)>,
}

pub struct Machine<'a> {
    pub prover: &'a mut Prover,
    pub code: &'a Code,
    pub claim: Claim,
    /// Stands for the index in the term of an object's cells.
    pub cell: Var,
    /// A call of the function itself may be taken to equal the same call on the other side.
    pub may_recurse: bool,
    /// The most iterations that a loop without a partner and without a count is run for.
    pub patience: u32,
    pub log: Log,
}

impl Machine<'_> {
    pub fn defined(&mut self, term: Term) -> Value {
        Value { term, is_defined: self.prover.terms.constant(true) }
    }

    pub fn object_term(&mut self, object: ObjectId) -> Term {
        self.prover.terms.integer(Scalar::I64, object.0.into())
    }

    pub fn get(&mut self, state: &State, operand: Operand) -> Value {
        let only_object = operand.var().and_then(|var| self.code.structure.only_object(var));
        let term = match only_object.map_or(operand, Operand::Object) {
            Operand::Var(var) if let Some(&value) = state.values.get(&var) => return value,
            Operand::Const(constant) => self.prover.terms.constant(constant),
            Operand::Object(object) => self.object_term(object),
            _ => {
                let terms = &mut self.prover.terms;
                let term = terms.constant(Constant::zero(self.code.function.ty(operand)));
                return Value { term, is_defined: terms.constant(false) };
            }
        };
        self.defined(term)
    }

    pub fn require(&mut self, state: &State, holds: Term, fault: Fault, line: u32) {
        if self.prover.terms.truth(holds) != Some(true) {
            self.log.conditions.push(Condition { guard: state.guard, holds, fault, line });
        }
    }

    /// The term of a value that must not be poison.
    pub fn demand(&mut self, state: &State, value: Value, fault: &'static str, line: u32) -> Term {
        if !self.code.function.is_checked {
            self.require(state, value.is_defined, Fault::Error(fault), line);
        }
        value.term
    }

    pub fn refuse(&mut self, state: &State, what: &str, line: u32) {
        let never = self.prover.terms.constant(false);
        self.require(state, never, Fault::Unread(what.into()), line);
    }

    pub fn inst(&mut self, state: &mut State, inst: &Inst) {
        self.prover.terms.spend(2);
        let values: Vec<Value> = inst.operands.iter().map(|&operand| self.get(state, operand)).collect();
        let operands: Vec<Term> = values.iter().map(|value| value.term).collect();
        let result_type = inst.results.first().map(|&result| self.code.function.variables[result].ty);
        let terms = &mut self.prover.terms;
        let mut conditions: Vec<Term> = values.iter().map(|value| value.is_defined).collect();
        let term = match inst.kind {
            Kind::Copy => operands[0],
            Kind::Op(op, ty) => {
                if op == Op::Mul
                    && ty.is_integer()
                    && operands.iter().all(|&factor| terms.as_constant(factor).is_none())
                {
                    self.log.products.push([operands[0], operands[1]]);
                }
                if self.code.function.is_checked {
                    match op {
                        Op::Add | Op::Sub | Op::Mul | Op::Shl if ty.is_integer() => {
                            let is_exact =
                                operands.iter().all(|&part| terms.greatest_coefficient(part) < GREATEST_COEFFICIENT);
                            conditions.push(terms.constant(is_exact));
                        }
                        _ => conditions.clear(),
                    }
                }
                terms.apply(op, ty, &operands)
            }
            Kind::Select => {
                conditions = vec![conditions[0], terms.choice(operands[0], conditions[1], conditions[2])];
                terms.choice(operands[0], operands[1], operands[2])
            }
            Kind::Fits(op, ty) => terms.fits(op, ty, operands[0], operands[1]),
            Kind::PoisonUnless => {
                conditions.push(operands[1]);
                operands[0]
            }
            Kind::Freeze => {
                // Without a proof, every later use of the value would need one.
                let is_defined = conditions.remove(0);
                let is_defined_here = terms.implies(state.guard, is_defined);
                let any = terms.unknown(terms.sort(operands[0]));
                if self.prover.follows(is_defined_here) {
                    operands[0]
                } else {
                    self.prover.terms.choice(is_defined, operands[0], any)
                }
            }
            Kind::InBounds => self.is_in_bounds(state, inst, &operands),
            Kind::Aligned(alignment) => self.is_aligned(inst, &operands, alignment),
            Kind::Load { alignment } => {
                let loaded = self.load(state, inst, &values, alignment);
                conditions = vec![loaded.is_defined];
                loaded.term
            }
            Kind::Require(ref fault) => {
                let holds =
                    if self.code.function.is_checked { operands[0] } else { terms.and(&[conditions[0], operands[0]]) };
                return self.require(state, holds, fault.clone(), inst.line);
            }
            Kind::Call(_) => return self.call(state, inst, &values),
            Kind::Event(ref name) => {
                state.history = terms.symbol(name, Sort::Opaque, &[&[state.history], &operands[..]].concat());
                let Some(ty) = result_type else { return };
                conditions.clear();
                terms.symbol("result", ty.into(), &[state.history])
            }
            _ => return self.change_memory(state, inst, &values),
        };
        self.log.values.push(term);
        state.values.insert(inst.results[0], Value { term, is_defined: self.prover.terms.and(&conditions) });
    }

    /// By induction on the depth of the calls, both sides return from the same ones, and with the same results.
    fn call(&mut self, state: &mut State, inst: &Inst, arguments: &[Value]) {
        let Code { function, structure } = self.code;
        let mut objects = inst.operands.iter().flat_map(|&operand| structure.objects(operand));
        if !self.may_recurse || !objects.all(|object| matches!(function.objects[object].storage, Storage::Argument(_)))
        {
            self.refuse(state, "a recursive call in a function that loops, writes or prints", inst.line);
        }
        let arguments: Vec<Term> =
            arguments.iter().map(|&value| self.demand(state, value, "passes poison", inst.line)).collect();
        let returns = self.prover.terms.symbol("returns", BOOL, &arguments);
        self.require(state, returns, Fault::Error("makes a call that does not return"), inst.line);
        for (number, &result) in inst.results.iter().enumerate() {
            let name = if number == 0 { "call".into() } else { format!("call{number}") };
            let term = self.prover.terms.symbol(&name, function.variables[result].ty.into(), &arguments);
            state.values.insert(result, self.defined(term));
        }
    }
}
