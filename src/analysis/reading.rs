//! The values of a PEG as the prover's terms, for the proofs of `--verify`.
//!
//! A θ, a counter and the result of an effect are unknowns that stand for the current iteration, or for the last one
//! once their loop has ended. So the terms have no loops, and what a loop does is left to induction. A vector is one
//! term for each lane.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::base::semantics::{Op, Scalar, Type};
use crate::config::audit::Cause;
use crate::config::effort;
use crate::ir::peg::{Function, LoopId, Node, Phraser, Storage, Value};
use crate::logic::{Doubt, INDEX, Prover, Sort, Term, Terms};

pub type Lanes = SmallVec<[Term; 1]>;

pub struct Reading<'a> {
    pub function: &'a Function,
    values: FxHashMap<Value, Lanes>,
    /// The value that each unknown was made for.
    unknowns: FxHashMap<Term, Value>,
}

impl<'a> Reading<'a> {
    pub fn new(function: &'a Function) -> Reading<'a> {
        Reading { function, values: FxHashMap::default(), unknowns: FxHashMap::default() }
    }

    /// Gives a leaf these terms in place of new unknowns.
    pub fn bind(&mut self, leaf: Value, lanes: Lanes) {
        self.values.insert(leaf, lanes);
    }

    /// Takes a value to be anything, however it is computed.
    pub fn make_unknown(&mut self, terms: &mut Terms, value: Value) {
        let lanes = unknown(terms, self.function.graph.ty(value));
        self.unknowns.insert(lanes[0], value);
        self.values.insert(value, lanes);
    }

    pub fn scalar(&mut self, terms: &mut Terms, value: Value) -> Term {
        self.lanes(terms, value)[0]
    }

    pub fn scalars(&mut self, terms: &mut Terms, values: &[Value]) -> Vec<Term> {
        values.iter().map(|&value| self.scalar(terms, value)).collect()
    }

    pub fn lanes(&mut self, terms: &mut Terms, value: Value) -> Lanes {
        if let Some(known) = self.values.get(&value) {
            return known.clone();
        }
        let graph = &self.function.graph;
        let lanes = match graph.node(value) {
            Node::Eval(_, [last, _]) => self.lanes(terms, *last),
            Node::Const(constant) => smallvec![terms.constant(*constant)],
            &Node::Base(array) if let Storage::Table(table) = self.function.arrays[array].storage => {
                smallvec![fixed_address(terms, "table", table.0)]
            }
            node if node.operands().is_empty() || matches!(node, Node::Theta(..) | Node::Pass(..)) => {
                self.make_unknown(terms, value);
                return self.values[&value].clone();
            }
            node => {
                let operands: Vec<Lanes> = node.operands().iter().map(|&operand| self.lanes(terms, operand)).collect();
                compute(terms, node, graph.ty(value), graph.ty(node.operands()[0]).element, &operands)
            }
        };
        self.values.insert(value, lanes.clone());
        lanes
    }

    /// A value in the first or the next iteration of a loop, if it is a short formula of that loop's θs.
    pub fn in_iteration(&mut self, terms: &mut Terms, value: Value, id: LoopId, when: Iteration) -> Option<Lanes> {
        let graph = &self.function.graph;
        match graph.node(value) {
            _ if !graph.varies_in(value, id) => Some(self.lanes(terms, value)),
            Node::Theta(own, operands) if *own == id => Some(self.lanes(terms, operands[when as usize])),
            node @ Node::Op(_, operands) => {
                let lanes = operands.iter().map(|&operand| self.in_iteration(terms, operand, id, when));
                let lanes: Vec<Lanes> = lanes.collect::<Option<_>>()?;
                Some(compute(terms, node, graph.ty(value), graph.ty(operands[0]).element, &lanes))
            }
            _ => None,
        }
    }

    /// Why a condition does not follow, in the words of the source.
    pub fn cause(&self, prover: &mut Prover, condition: Term) -> Cause {
        match prover.doubt(condition) {
            Doubt::OutOfWork => Cause::OutOfWork,
            Doubt::Undecided => Cause::Undecided,
            Doubt::Counterexample(values) => {
                let phraser = Phraser::new(self.function);
                let named = |(term, value)| Some((phraser.phrase(*self.unknowns.get(&term)?).enclosed(), value));
                Cause::counterexample(values.into_iter().filter_map(named))
            }
        }
    }
}

#[derive(Clone, Copy)]
pub enum Iteration {
    First,
    Next,
}

/// The θs of each loop.
pub fn thetas(function: &Function) -> FxHashMap<LoopId, Vec<Value>> {
    let mut thetas: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for value in function.graph.values() {
        if let Node::Theta(id, _) = function.graph.node(value) {
            thetas.entry(*id).or_default().push(value);
        }
    }
    thetas
}

/// The address of a table or a stack slot, by its number.
pub fn fixed_address(terms: &mut Terms, kind: &str, number: u32) -> Term {
    let number = terms.integer(Scalar::I64, number.into());
    terms.symbol(kind, INDEX, &[number])
}

/// That a counter lies between the bounds of its range.
pub fn is_in_range(terms: &mut Terms, counter: Term, [start, end]: [Term; 2], inclusive: bool) -> Term {
    let before_end = terms.apply(if inclusive { Op::Le } else { Op::Lt }, Scalar::I64, &[counter, end]);
    let parts = [terms.at_most(start, counter, true), before_end];
    terms.and(&parts)
}

pub fn unknown(terms: &mut Terms, ty: Type) -> Lanes {
    (0..ty.lanes).map(|_| terms.unknown(ty.element.into())).collect()
}

/// The result of a pure node, whose own operands do not matter. `element` is the type of the first operand.
pub fn compute(terms: &mut Terms, node: &Node, ty: Type, element: Scalar, operands: &[Lanes]) -> Lanes {
    // A scalar beside vectors counts in every lane.
    let at =
        |lane: u8| -> SmallVec<[Term; 3]> { operands.iter().map(|all| all[usize::from(lane) % all.len()]).collect() };
    match *node {
        Node::Op(op, _) => (0..ty.lanes).map(|lane| terms.apply(op, element, &at(lane))).collect(),
        Node::Phi(_) => (0..ty.lanes).map(at).map(|parts| terms.choice(parts[0], parts[1], parts[2])).collect(),
        Node::Splat(..) => smallvec![operands[0][0]; ty.lanes.into()],
        Node::Pack(_) => operands.concat().into(),
        Node::Lane(lane, _) => smallvec![operands[0][usize::from(lane)]],
        Node::Reverse(_) => operands[0].iter().rev().copied().collect(),
        Node::Any(_) => smallvec![terms.or(&operands[0])],
        Node::Vector(op, _) => {
            let whole = terms.symbol(&format!("{op:?} {element} {ty}"), Sort::Opaque, &operands.concat());
            let lane = |lane: u8| {
                let number = terms.integer(Scalar::I64, lane.into());
                terms.symbol("lane", ty.element.into(), &[whole, number])
            };
            (0..ty.lanes).map(lane).collect()
        }
        _ => unreachable!("{node:?} is no operation"),
    }
}

/// Compares terms under the facts of one place. Most are the same term, so the prover is told the facts only at need.
pub struct Judge {
    pub prover: Prover,
    pub facts: Vec<Term>,
    /// What was last found not to follow, with the facts that it was tried under.
    failure: Option<(Term, Term)>,
}

impl Judge {
    pub fn new(function: &Function) -> Judge {
        let work = effort::COMPARISON_WORK * (100 + function.graph.len() as u64);
        Judge { prover: Prover::new(work), facts: Vec::new(), failure: None }
    }

    pub fn terms(&mut self) -> &mut Terms {
        &mut self.prover.terms
    }

    pub fn assume(&mut self, fact: Term) {
        self.facts.extend(self.prover.terms.conjuncts(fact));
    }

    fn known(&mut self) -> Term {
        self.prover.terms.and(&self.facts[self.facts.len().saturating_sub(effort::COMPARISON_FACTS)..])
    }

    pub fn holds(&mut self, condition: Term) -> bool {
        let parts = self.prover.terms.conjuncts(condition);
        let is_proved = parts.iter().all(|part| self.facts.iter().rev().any(|fact| fact == part)) || {
            let known = self.known();
            self.failure = Some((condition, known));
            let is_never_reached = self.prover.terms.truth(known) == Some(false);
            is_never_reached
                || self.prover.given(&[known], |prover| prover.follows(condition) || prover.is_valid(condition))
        };
        self.settle(is_proved)
    }

    /// Takes the arm of each choice whose condition is among the facts, which needs no solver.
    pub fn decide(&mut self, terms: &mut [Term]) {
        self.prover.terms.decided_by(&self.facts, terms);
    }

    pub fn same(&mut self, a: Term, b: Term) -> bool {
        let mut sides = [a, b];
        if a != b {
            self.decide(&mut sides);
        }
        let is_proved = sides[0] == sides[1] || {
            let known = self.known();
            // What has been decided may no longer be spelled as the facts are.
            self.prover.same_by_propositions(known, a, b) || self.same_by_arithmetic(known, sides)
        };
        self.settle(is_proved)
    }

    fn same_by_arithmetic(&mut self, known: Term, [a, b]: [Term; 2]) -> bool {
        let terms = &mut self.prover.terms;
        let is_integer = terms.sort(a) == terms.sort(b) && terms.sort(a).integer().is_some();
        self.failure = is_integer.then(|| (terms.equals(a, b), known));
        self.prover.given(&[known], |prover| prover.same(a, b) || !prover.seem_to_differ(a, b) && prover.equal(a, b))
    }

    pub fn all_same(&mut self, a: &[Term], b: &[Term]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| self.same(a, b))
    }

    pub fn forget_failure(&mut self) {
        self.failure = None;
    }

    fn settle(&mut self, is_proved: bool) -> bool {
        if is_proved {
            self.failure = None;
        }
        is_proved && !self.prover.terms.is_exhausted()
    }

    /// Why the last comparison failed. `reading` names the unknowns.
    pub fn cause(&mut self, reading: &Reading) -> Cause {
        match self.failure {
            _ if self.prover.terms.is_exhausted() => Cause::OutOfWork,
            Some((condition, known)) => self.prover.given(&[known], |prover| reading.cause(prover, condition)),
            None => Cause::Undecided,
        }
    }
}
