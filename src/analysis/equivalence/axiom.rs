//! Proves an axiom: wherever its `where` holds, its calls end without a trap, and its sides are equal.

use std::collections::BTreeSet;

use super::execute::{Executor, GREATEST_RANK, World};
use super::{Side, Suspect, Unknown, suspects};
use crate::base::semantics::{FunctionId, Scalar};
use crate::ir::peg::{self, walk};
use crate::ir::tree::{self, Axiom, Expr, ExprKind, Param};
use crate::logic::{Prover, Sort, Term, Var};

/// Holds a function for the condition, the left side and the right side of each axiom.
pub struct AxiomProver(Side);

const PARTS: usize = 3;

/// What one part of an axiom gives, and where it ends without a trap.
struct Run {
    result: Term,
    returns: Term,
}

impl AxiomProver {
    pub fn new(program: &tree::Program) -> AxiomProver {
        AxiomProver(Side::with(program, program.axioms.iter().flat_map(parts)))
    }

    /// Proves the axiom with this number, or gives values worth a try. Takes what it does from `work`.
    pub fn prove(&self, number: usize, work: &mut u64) -> Result<(), Vec<Suspect>> {
        let prover = &mut Prover::new(*work);
        let variables = self.0.tree.axioms[number].locals.variables.values().enumerate();
        let unknowns: Vec<Unknown> =
            variables.map(|(at, variable)| (at, variable.ty, prover.terms.unknown(variable.ty.into()))).collect();
        let scalars: Vec<Term> = unknowns.iter().map(|&(.., term)| term).collect();
        let ids = std::array::from_fn(|part| FunctionId(self.0.first_added + (PARTS * number + part) as u32));
        let is_proved = self.holds(prover, ids, &scalars) == Some(true) && !prover.terms.is_exhausted();
        *work = prover.terms.work_left();
        if is_proved { Ok(()) } else { Err(suspects(prover, &unknowns)) }
    }

    fn holds(&self, prover: &mut Prover, ids: [FunctionId; PARTS], scalars: &[Term]) -> Option<bool> {
        let [condition, left, right] = ids.map(|id| self.run(prover, id, scalars));
        let (condition, left, right) = (condition?, left?, right?);
        let applies = prover.terms.and(&[condition.returns, condition.result]);
        for fact in prover.terms.conjuncts(applies) {
            let fact = prover.simplify(fact);
            if prover.terms.truth(fact) == Some(false) {
                return Some(true);
            }
            prover.assume(fact);
        }
        // Without calls only a division can trap, and the optimizer keeps that trap.
        let may_trap = !self.has_calls(ids[1]) && !self.has_calls(ids[2]);
        Some(
            (may_trap || prover.holds(left.returns))
                && prover.equal(left.returns, right.returns)
                && prover.equal_where(left.returns, left.result, right.result),
        )
    }

    fn run(&self, prover: &mut Prover, id: FunctionId, scalars: &[Term]) -> Option<Run> {
        let cell: &Vec<Var> = &(0..GREATEST_RANK).map(|_| prover.terms.fresh()).collect();
        let (running, history) = (prover.terms.constant(true), prover.terms.unknown(Sort::Opaque));
        let world = World { running, history, arrays: Vec::new() };
        let (side, trusted, relied_on) = (&self.0, &BTreeSet::new(), &mut BTreeSet::new());
        let mut executor = Executor { prover, side, cell, world, trusted, relied_on, inlines: true, stack: Vec::new() };
        let result = executor.result_of(id, scalars)?;
        Some(Run { result, returns: executor.world.running })
    }

    fn has_calls(&self, id: FunctionId) -> bool {
        let mut found = false;
        walk(&self.0.peg.functions[id].body, &mut |stmt| found |= matches!(stmt, peg::Stmt::Call(_)));
        found
    }
}

fn parts(axiom: &Axiom) -> [tree::Function; PARTS] {
    let always = Expr { ty: Scalar::Bool, kind: ExprKind::Constant(true.into()) };
    [axiom.condition.as_ref().unwrap_or(&always), &axiom.left, &axiom.right].map(|part| tree::Function {
        name: axiom.name.clone(),
        position: axiom.position,
        locals: axiom.locals.clone(),
        params: axiom.locals.variables.ids().map(Param::Scalar).collect(),
        results: vec![part.ty],
        body: vec![tree::Stmt::Return(vec![part.clone()], axiom.position.line)],
        ..tree::Function::default()
    })
}
