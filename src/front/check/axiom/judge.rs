//! Refutes or proves each axiom, by the cheapest means first.
//!
//! 1. The interpreter computes both sides on the edges of each type, on the constants that the axiom and its callees
//!    name, and on seeded random values. Passing proves nothing.
//! 2. The prover of `validate` compares the sides. Where it fails, the values that it suspects are tried.
//! 3. Where the inputs are few, the interpreter tries them all.

use std::cell::LazyCell;

use fastrand::Rng;

use super::constants;
use super::inputs::{combinations, edges, every_value, information, random_values};
use crate::analysis::equivalence::{AxiomProver, Suspect};
use crate::base::diagnostic::excerpt;
use crate::base::semantics::Constant;
use crate::ir::interpret::{self, Evaluator, Stop, Trapped};
use crate::ir::tree::{Axiom, Program};

const TRIES_PER_ROUND: usize = 1_500;
const FUEL_PER_TRY: u64 = 20_000;
const FUEL_PER_ROUND: u64 = 500_000;
/// So many parameters get a round of their own, with each constant of the callees.
const MOST_ROUNDS: usize = 8;
const WORK_PER_PROOF: u64 = 1_000_000;
/// An axiom with at most so many bits of input is tried on all of them.
const MOST_EXHAUSTED_BITS: u32 = 20;
const FUEL_PER_EXHAUSTION: u64 = 100_000_000;
/// This also bounds the memory of a try.
const FUEL_PER_EXHAUSTIVE_TRY: u64 = 2_000_000;
/// All axioms of a program together may take so many times the budgets of one.
const FULL_BUDGETS: u64 = 16;
const SHOWN_VALUES: usize = 16;

pub enum Finding {
    Proved,
    /// With the end of the sentence "the axiom is false".
    False(String),
    Open,
}

/// A finding for each axiom, in order.
pub fn all(program: &Program) -> Vec<Finding> {
    interpret::with_evaluator(program, |evaluator| {
        let prover = LazyCell::new(|| AxiomProver::new(program));
        let (mut work, mut fuel) = (FULL_BUDGETS * WORK_PER_PROOF, FULL_BUDGETS * FUEL_PER_EXHAUSTION);
        let mut judge = |number: usize, axiom| {
            let mut trial = Trial { evaluator, axiom, spent: 0 };
            trial.sample(program)?;
            let Err(suspects) = draw(&mut work, WORK_PER_PROOF, |work| prover.prove(number, work)) else {
                return Ok(Finding::Proved);
            };
            trial.follow(&suspects)?;
            draw(&mut fuel, FUEL_PER_EXHAUSTION, |fuel| trial.exhaust(fuel))
        };
        program
            .axioms
            .iter()
            .enumerate()
            .map(|(number, axiom)| judge(number, axiom).unwrap_or_else(Finding::False))
            .collect()
    })
}

/// Lends `task` at most `most` of a shared budget, and takes back what it leaves.
fn draw<T>(shared: &mut u64, most: u64, task: impl FnOnce(&mut u64) -> T) -> T {
    let mut lent = most.min(*shared);
    *shared -= lent;
    let result = task(&mut lent);
    *shared += lent;
    result
}

/// The error is the description of a counterexample.
type Tried<T> = Result<T, String>;

struct Trial<'e, 'p, 'o> {
    evaluator: &'e mut Evaluator<'p, 'o>,
    axiom: &'p Axiom,
    spent: u64,
}

impl Trial<'_, '_, '_> {
    fn pools(&self, named: &[Constant]) -> Vec<Vec<Constant>> {
        self.axiom.locals.variables.values().map(|variable| edges(variable.ty, named)).collect()
    }

    fn sample(&mut self, program: &Program) -> Tried<()> {
        let [own, all] = constants::named_by(program, self.axiom);
        let (pools, rng) = (&self.pools(&own), &mut Rng::with_seed(0));
        self.round(combinations(pools).take(TRIES_PER_ROUND))?;
        self.round((0..TRIES_PER_ROUND).map(|_| random_values(pools, rng)))?;
        if all.len() == own.len() {
            return Ok(());
        }
        let wider = &self.pools(&all);
        for (number, pool) in wider.iter().enumerate().take(MOST_ROUNDS) {
            self.round(pool.iter().map(|&value| {
                let mut values = random_values(pools, rng);
                values[number] = value;
                values
            }))?;
        }
        self.round(combinations(wider).take(TRIES_PER_ROUND))?;
        self.round((0..TRIES_PER_ROUND).map(|_| random_values(wider, rng)))
    }

    fn follow(&mut self, suspects: &[Suspect]) -> Tried<()> {
        let zeros: Vec<_> = self.axiom.locals.variables.values().map(|variable| Constant::zero(variable.ty)).collect();
        self.round(suspects.iter().map(|suspect| {
            let mut values = zeros.clone();
            suspect.iter().for_each(|&(number, value)| values[number] = value);
            values
        }))
    }

    fn round(&mut self, tries: impl Iterator<Item = Vec<Constant>>) -> Tried<()> {
        self.spent = 0;
        for values in tries {
            self.holds_at(&values, FUEL_PER_TRY)?;
            if self.spent > FUEL_PER_ROUND {
                break;
            }
        }
        Ok(())
    }

    fn exhaust(&mut self, fuel: &mut u64) -> Tried<Finding> {
        let types = self.axiom.locals.variables.values().map(|variable| variable.ty);
        if types.clone().map(information).sum::<u32>() > MOST_EXHAUSTED_BITS {
            return Ok(Finding::Open);
        }
        let pools: Vec<_> = types.map(every_value).collect();
        for values in combinations(&pools) {
            self.spent = 0;
            let holds = self.holds_at(&values, FUEL_PER_EXHAUSTIVE_TRY.min(*fuel))?;
            *fuel = fuel.saturating_sub(self.spent);
            if !holds {
                return Ok(Finding::Open);
            }
        }
        Ok(Finding::Proved)
    }

    /// False where fuel, stack or memory ran out, which says nothing. A `where` that traps does not hold.
    fn holds_at(&mut self, values: &[Constant], fuel: u64) -> Tried<bool> {
        let axiom = self.axiom;
        let mut compute = |expr| {
            let (result, used) = self.evaluator.evaluate(&axiom.locals, values, expr, fuel);
            self.spent += used;
            match result {
                Ok(value) => Some(Ok(value)),
                Err(Stop::Trap(trap)) if !trap.is_exhaustion() => Some(Err(trap)),
                Err(_) => None,
            }
        };
        match axiom.condition.as_ref().map(&mut compute) {
            Some(None) => return Ok(false),
            Some(Some(truth)) if !truth.as_ref().is_ok_and(|truth| truth.is_true()) => return Ok(true),
            _ => {}
        }
        let (Some(left), Some(right)) = (compute(&axiom.left), compute(&axiom.right)) else { return Ok(false) };
        if agree(&left, &right) {
            return Ok(true);
        }
        let shown = axiom.locals.variables.values().zip(values).take(SHOWN_VALUES);
        let shown: Vec<_> = shown
            .map(|(variable, value)| format!("{} = {}", excerpt(&variable.name), interpret::plain(*value)))
            .collect();
        let values = if shown.is_empty() { String::new() } else { format!(" for {}", shown.join(", ")) };
        let [left, right] = [left, right].map(|side| match side {
            Ok(value) => format!("is {}", interpret::plain(value)),
            Err(trap) => format!("traps ({})", excerpt(&trap.message)),
        });
        Err(format!("{values}: the left side {left}, and the right side {right}"))
    }
}

fn agree(left: &Result<Constant, Trapped>, right: &Result<Constant, Trapped>) -> bool {
    let is_nan = |value: Constant| value.ty().is_float() && value.to_float().is_nan();
    match (left, right) {
        (Ok(left), Ok(right)) => left == right || is_nan(*left) && is_nan(*right),
        // `x % y => x - x / y * y` holds at `y = 0` too. A call, though, is vouched never to trap.
        (Err(left), Err(right)) => left.message == right.message && !left.in_call && !right.in_call,
        _ => false,
    }
}
