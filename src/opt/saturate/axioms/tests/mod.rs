//! Every built-in axiom is true and fires. Both tests read the tables that the compiler runs.

mod claim;
mod firing;
mod smt;

use fastrand::Rng;

use super::BUILT_IN;
use super::pattern::{Axiom, parse};
use crate::analysis::interval::Interval;
use crate::base::semantics::{Constant, Op, Scalar};
use crate::opt::saturate::epeg::{Reason, Topic};
use claim::{Claim, claims, edges};
use smt::Answer;

const SAMPLES: usize = 120;

/// Values at which the claim fails. With one variable of 8 bits, all are tried.
fn counterexample(claim: &Claim, rng: &mut Rng) -> Option<Vec<Constant>> {
    let tries: Vec<Vec<Constant>> = match claim.variables[..] {
        [ty] if claim.is_exhausted() => (0..256).map(|bits| vec![Constant::from_bits(ty, bits)]).collect(),
        [ty] => edges(ty, rng).into_iter().chain(claim.critical.iter().copied()).map(|value| vec![value]).collect(),
        _ => {
            let pools: Vec<_> = claim.variables.iter().map(|&ty| edges(ty, rng)).collect();
            (0..SAMPLES).map(|_| pools.iter().map(|pool| pool[rng.usize(..pool.len())]).collect()).collect()
        }
    };
    tries.into_iter().find(|values| !claim.holds_at(values))
}

/// Where axioms fail at the values that are tried, and the claims that are left for z3.
fn sample(axioms: &[Axiom]) -> (Vec<String>, Vec<Claim>) {
    let (mut rng, mut faults, mut open) = (Rng::with_seed(1), Vec::new(), Vec::new());
    for axiom in axioms {
        for claim in claims(axiom, &mut rng) {
            if let Some(values) = counterexample(&claim, &mut rng) {
                faults.push(format!("{} fails at {values:?}", claim.title));
                break;
            }
            if claim.is_for_z3() {
                open.push(claim);
            } else {
                let is_narrow = claim.variables.iter().all(|ty| ty.bits() == 8);
                assert!(claim.is_exhausted() || !is_narrow || claim.has_floats(), "{} is only sampled", claim.title);
            }
        }
    }
    (faults, open)
}

/// What is wrong with each axiom that is not shown to be true.
fn faults(axioms: &[Axiom]) -> Vec<String> {
    let (mut faults, open) = sample(axioms);
    for (claim, answer) in open.iter().zip(smt::solve(&open)) {
        match answer {
            Answer::Refuted => faults.push(format!("{} is refuted by z3", claim.title)),
            Answer::Unknown if claim.is_narrow() => faults.push(format!("{} is not proved", claim.title)),
            _ => {}
        }
    }
    faults
}

#[test]
fn every_axiom_holds_at_its_samples() {
    assert_eq!(sample(&BUILT_IN).0, Vec::<String>::new());
}

#[test]
#[cfg_attr(not(has_z3), ignore = "needs z3")]
fn every_axiom_is_true() {
    assert_eq!(faults(&BUILT_IN), Vec::<String>::new());
}

#[test]
fn false_axioms_are_caught() {
    let only_i8: fn(Scalar) -> bool = |ty| ty == Scalar::I8;
    let only_u64: fn(Scalar) -> bool = |ty| ty == Scalar::U64;
    for (domain, text) in [
        (only_i8, "x / c => x >> ctz(c) where power_of_two(c)"),
        (only_i8, "x * 2 / 2 => x"),
        (only_i8, "x < y => x * 5 < y * 5"),
        (only_u64, "(x << c) << d => x << c + d"),
        (only_u64, "x / c => mul_high(x, magic(c, precision(x)) - 1) >> magic_shift(c, precision(x))"),
        (only_u64, "x / c => mul_high(x, magic(c, 60)) >> magic_shift(c, 60)"),
        (Scalar::is_float, "x + 0 => x"),
        (Scalar::is_float, "x / c => x * (1 / c)"),
    ] {
        assert!(!sample(&[parse(Reason::new(Topic::Algebra, "false"), domain, text)]).0.is_empty(), "{text}");
    }
}

#[test]
#[cfg_attr(not(has_z3), ignore = "needs z3")]
fn z3_finds_what_samples_miss() {
    let axiom =
        parse(Reason::new(Topic::Algebra, "rare"), |ty| ty == Scalar::U32, "x + y == 77777 => false where y == 123456");
    assert!(matches!(smt::solve(&claims(&axiom, &mut Rng::with_seed(0)))[..], [Answer::Refuted]));
}

/// Conditions are judged on bounds, and are checked above on values.
#[test]
fn bounds_hold_every_result() {
    use Op::*;
    let mut rng = Rng::with_seed(2);
    let ops = [
        Add, Sub, Mul, MulHigh, Div, Rem, Neg, Not, And, Or, Xor, Shl, Shr, Rotl, Min, Max, Abs, Eq, Ne, Lt, Le,
        Popcount, Clz, Ctz,
    ];
    for ty in [Scalar::I8, Scalar::U8, Scalar::I64, Scalar::U64, Scalar::Bool] {
        let pool: Vec<i128> = edges(ty, &mut rng).into_iter().map(Constant::to_integer).collect();
        for op in ops.into_iter().chain([Scalar::I8, Scalar::U16, Scalar::I64].map(Cast)).filter(|op| op.accepts(ty)) {
            for _ in 0..600 {
                let mut draw = || {
                    let mut three = [(); 3].map(|()| pool[rng.usize(..pool.len())]);
                    three.sort_unstable();
                    (Interval::new(three[0], three[2]), Constant::integer(ty, three[rng.usize(..3)]))
                };
                let first = draw();
                let ((a, x), (b, y)) = (first, if op.arity() == 1 { first } else { draw() });
                let (range, value) = (Interval::apply(op, ty, a, b), op.apply(&[x, y][..op.arity()]).to_integer());
                assert!((range.lo..=range.hi).contains(&value), "{op:?} on {ty}: {x} in {a:?}, {y} in {b:?}");
            }
        }
    }
}
