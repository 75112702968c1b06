//! Searches for values that meet an axiom's condition, puts its left side into an e-graph, and sees it applied.

use egg::Id;
use fastrand::Rng;

use super::claim::typings;
use crate::analysis::interval::Interval;
use crate::base::semantics::{Op, Scalar};
use crate::ir::peg::{LoopId, Value};
use crate::opt::saturate::axioms::helpers::number;
use crate::opt::saturate::axioms::pattern::{Axiom, Head, Pattern, Sort, TypeName};
use crate::opt::saturate::axioms::{BUILT_IN, Index, apply};
use crate::opt::saturate::epeg::{Epeg, Facts, Kind, Term};
use crate::opt::saturate::layout::{Anchor, Span};

const LOOP: LoopId = LoopId(0);
const START: Anchor = Anchor { position: 1, level: Some(LOOP) };
const CONSTANTS: [i128; 18] = [1, 2, 3, 5, 6, 7, 8, 14, 15, 25, 27, 31, 63, 127, -1, -3, -128, 199];

fn value(epeg: &mut Epeg, sort: Sort, ty: Scalar, rng: &mut Rng) -> Id {
    let ty = if let Sort::Typed(own) = sort { own } else { ty };
    let bounds = rng.choice([(0, 100), (0, 9), (5, 110), (110, 120)]).filter(|_| ty.is_integer() && rng.bool());
    let range = bounds.map_or(Interval::full(ty), |(lo, hi)| Interval::new(lo, hi));
    let mut leaf = |anchor: Anchor| epeg.leaf(Value(epeg.size() as u32), Facts::new(ty.into(), anchor, range));
    match rng.u8(..3) {
        _ if sort == Sort::Constant => epeg.constant(number(ty, rng.choice(CONSTANTS).unwrap()), 1),
        0 => leaf(START),
        1 if ty.is_integer() => {
            let [first, step] = [(); 2].map(|()| leaf(Anchor::default()));
            let counter = epeg.open_theta(LOOP, ty.into(), Interval::full(ty));
            let next = epeg.op(Op::Add, &[counter, step]);
            epeg.close_theta(counter, LOOP, first, next)
        }
        _ => leaf(Anchor::default()),
    }
}

fn add(epeg: &mut Epeg, pattern: &Pattern, values: &[Id], types: [Scalar; 3]) -> Id {
    let kind = match pattern.head {
        Head::Variable(index) => return values[index],
        Head::Number(value) => Kind::Const(number(types[0], value), 1),
        Head::Constant(constant) => Kind::Const(constant, 1),
        Head::Op(op) => Kind::Op(op),
        Head::Cast(TypeName::Variable(index)) => Kind::Op(Op::Cast(types[index])),
        Head::Phi => Kind::Phi,
        Head::Theta => Kind::Theta(LOOP),
        head => unreachable!("{head:?} stands on a left side"),
    };
    let operands = pattern.operands.iter().map(|operand| add(epeg, operand, values, types)).collect();
    epeg.graph.add(Term { kind, operands })
}

fn fires(axiom: &Axiom, types: [Scalar; 3], rng: &mut Rng) -> bool {
    let span = Span { start: START, end: Anchor { position: 2, level: None }, ..Span::default() };
    let mut epeg = Epeg::new(std::rc::Rc::new([span].into_iter().collect()));
    let values: Vec<Id> = axiom.variables.iter().map(|&sort| value(&mut epeg, sort, types[0], rng)).collect();
    let left = add(&mut epeg, &axiom.left, &values, types);
    epeg.tidy();
    apply(&mut epeg, &Index::new([axiom]), 1000);
    epeg.steps.iter().any(|step| epeg.find(step.result) == epeg.find(left))
}

#[test]
fn every_axiom_fires() {
    let mut rng = Rng::with_seed(3);
    let is_idle = |axiom: &&Axiom| {
        let typings = typings(axiom);
        !(0..3000).any(|_| fires(axiom, typings[rng.usize(..typings.len())], &mut rng))
    };
    let idle: Vec<&str> = BUILT_IN.iter().filter(is_idle).map(|axiom| &*axiom.reason.name).collect();
    assert!(idle.is_empty(), "{idle:?} never fire");
}
