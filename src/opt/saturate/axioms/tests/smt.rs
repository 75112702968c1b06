//! Claims as questions for z3. A `bool` is a vector of one bit.

use std::io::{Seek, Write};
use std::process::Command;

use indexmap::IndexSet;

use super::claim::{Claim, Formula};
use crate::base::semantics::{Op, Scalar};

/// z3's own count of work, for a claim at 8 bits and for a wider one.
const NARROW_WORK: u32 = 50_000_000;
const WIDE_WORK: u32 = 8_000;

#[derive(Clone, Copy)]
pub enum Answer {
    Proved,
    Refuted,
    Unknown,
}

pub fn solve(claims: &[Claim]) -> Vec<Answer> {
    let mut script = tempfile::tempfile().unwrap();
    // Many claims read the same with and without sign.
    let mut questions = IndexSet::new();
    let numbers: Vec<usize> = claims.iter().map(|claim| questions.insert_full(question(claim)).0).collect();
    questions.iter().for_each(|question| script.write_all(question.as_bytes()).unwrap());
    script.rewind().unwrap();
    let output = Command::new("z3").arg("-in").stdin(script).output().expect("z3 is installed");
    let answer = |line: &str| match line {
        "unsat" => Answer::Proved,
        "sat" => Answer::Refuted,
        "unknown" => Answer::Unknown,
        _ => panic!("z3 says {line}"),
    };
    let answers: Vec<Answer> = String::from_utf8_lossy(&output.stdout).lines().map(answer).collect();
    assert_eq!(answers.len(), questions.len());
    numbers.into_iter().map(|number| answers[number]).collect()
}

fn question(claim: &Claim) -> String {
    let declare = |(index, &ty): (usize, &Scalar)| format!("(declare-const v{index} (_ BitVec {}))", width(ty));
    let variables: String = claim.variables.iter().enumerate().map(declare).collect();
    let premises: String = claim.premises.iter().map(|premise| format!("(assert (= #b1 {}))", term(premise))).collect();
    let [left, right] = claim.sides.each_ref().map(term);
    let work = if claim.is_narrow() { NARROW_WORK } else { WIDE_WORK };
    format!(
        "(push){variables}{premises}(assert (distinct {left} {right}))(set-option :rlimit {work})
        (check-sat-using (then (with simplify :som true) bit-blast sat))(set-option :rlimit 0)(pop)\n"
    )
}

fn width(ty: Scalar) -> u32 {
    if ty == Scalar::Bool { 1 } else { ty.bits() }
}

fn literal(value: i128, bits: u32) -> String {
    format!("(_ bv{} {bits})", value.rem_euclid(1 << bits))
}

fn resized(text: &str, from: Scalar, bits: u32) -> String {
    match bits.checked_sub(width(from)) {
        Some(more) => format!("((_ {}_extend {more}) {text})", if from.is_signed() { "sign" } else { "zero" }),
        None => format!("((_ extract {} 0) {text})", bits - 1),
    }
}

fn term(formula: &Formula) -> String {
    match formula {
        Formula::Variable(index, _) => format!("v{index}"),
        Formula::Constant(constant) => literal(constant.to_integer(), width(constant.ty())),
        Formula::Choice(parts) => format!("(ite (= #b1 {}) {} {})", term(&parts[0]), term(&parts[1]), term(&parts[2])),
        Formula::Within(inner, range) => {
            let (value, lo, hi) = (resized(&term(inner), inner.ty(), 66), literal(range.lo, 66), literal(range.hi, 66));
            format!("(ite (and (bvsle {lo} {value}) (bvsle {value} {hi})) #b1 #b0)")
        }
        Formula::Op(op, operands) => {
            let (a, b) = (term(&operands[0]), operands.get(1).map_or("#b0".to_owned(), term));
            format!("(let ((a {a}) (b {b})) {})", operator(*op, operands[0].ty()))
        }
    }
}

fn operator(op: Op, ty: Scalar) -> String {
    let (bits, sign) = (width(ty), if ty.is_signed() { 's' } else { 'u' });
    let number = |value: u32| literal(value.into(), bits);
    let count = |of: &str| format!("(bvand {of} {})", number(bits - 1));
    let bit = |index: u32| format!("(= #b1 ((_ extract {index} {index}) a))");
    let truth = |test: &str| format!("(ite ({test} a b) #b1 #b0)");
    let first_one = |place: &dyn Fn(u32) -> u32| {
        (0..bits).rev().fold(number(bits), |rest, k| format!("(ite {} {} {rest})", bit(place(k)), number(k)))
    };
    match op {
        Op::Add => "(bvadd a b)".into(),
        Op::Sub => "(bvsub a b)".into(),
        Op::Mul => "(bvmul a b)".into(),
        Op::Div => format!("(ite (= b {0}) {0} (bv{sign}div a b))", number(0)),
        Op::Rem => format!("(bv{sign}rem a b)"),
        Op::Neg => "(bvneg a)".into(),
        Op::Not => "(bvnot a)".into(),
        Op::And => "(bvand a b)".into(),
        Op::Or => "(bvor a b)".into(),
        Op::Xor => "(bvxor a b)".into(),
        Op::Shl => format!("(bvshl a {})", count("b")),
        Op::Shr => format!("(bv{}shr a {})", if ty.is_signed() { 'a' } else { 'l' }, count("b")),
        Op::Rotl => format!("(bvor (bvshl a {}) (bvlshr a {}))", count("b"), count("(bvneg b)")),
        Op::Min => format!("(ite (bv{sign}lt a b) a b)"),
        Op::Max => format!("(ite (bv{sign}lt a b) b a)"),
        Op::Abs => format!("(ite (bv{sign}lt a {}) (bvneg a) a)", number(0)),
        Op::Eq => truth("="),
        Op::Ne => truth("distinct"),
        Op::Lt => truth(&format!("bv{sign}lt")),
        Op::Le => truth(&format!("bv{sign}le")),
        Op::Popcount => {
            (0..bits).fold(number(0), |sum, k| format!("(bvadd {sum} (ite {} {} {}))", bit(k), number(1), number(0)))
        }
        Op::Ctz => first_one(&|k| k),
        Op::Clz => first_one(&|k| bits - 1 - k),
        Op::Cast(to) => resized("a", ty, width(to)),
        _ => unimplemented!("no axiom with free constants has used {op:?} so far"),
    }
}
