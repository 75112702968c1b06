//! Proves that one control-flow graph, the *target*, does what another, the *source*, does, by a simulation between
//! them (Necula, *Translation validation for an optimizing compiler*).
//!
//! The target is run on terms from one loop header to the next, and the source is run until it has caught up. Each loop
//! of the target is paired with a loop of the source, of which one or more iterations make one of its own:
//!
//! ```text
//! for i in 0..n { s += a[i]; }        do { t += a[j] + a[j + 1]; j += 2; } while j != n & -2
//! ```
//!
//! Here `i = j = 2k`, `t = s` and `2k < n & -2` hold in iteration `k`. Such an invariant is guessed, and weakened until
//! induction proves it. Every question to the prover is then about code without loops.
//!
//! | file | does |
//! |---|---|
//! | `signature`, `rows` | say what is known of the arguments |
//! | `machine`, `memory` | run one instruction on terms |
//! | `walk`, `loops` | run blocks, and get past a loop that has no partner |
//! | `product` | keeps the two sides in step, and proves that the target has no fault |
//! | `pairing`, `guesses`, `invariant` | find a loop's partner, and what holds between them |

mod guesses;
mod invariant;
mod loops;
mod machine;
mod memory;
mod pairing;
mod product;
mod rows;
mod signature;
mod walk;

use crate::base::semantics::FunctionId;
use crate::ir::cfg::{self, Kind, Storage, Structure};
use crate::ir::tree;
use crate::logic::Prover;
pub use signature::{arrays_of, takes};

const OUT_OF_BUDGET: &str = "the proof ran out of its budget";

#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    /// Where the source does not trap, the target does the same and has no fault.
    Refines,
    /// Also, the target traps wherever the source does. Both must be checked.
    Equals,
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub program: &'a cfg::Program,
    pub function: FunctionId,
    /// Gives the arrays their sizes.
    pub signature: &'a tree::Function,
}

/// Where a proof stopped.
#[derive(Clone, Debug)]
pub struct Stuck {
    pub reason: String,
    /// In the source and in the target.
    pub lines: [Option<u32>; 2],
    /// Two values that were not proved equal, or a condition and `true`.
    pub values: Option<[String; 2]>,
    stage: Stage,
}

/// Of several attempts, the one that came furthest is reported.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Stage {
    Budget,
    Start,
    Entry,
    Control,
    Iteration,
    Result,
    Safety,
    Unread,
}

impl Stuck {
    fn new(stage: Stage, reason: impl Into<String>, lines: [Option<u32>; 2]) -> Stuck {
        Stuck { reason: reason.into(), lines, values: None, stage }
    }

    pub fn because(reason: impl Into<String>) -> Stuck {
        Stuck::new(Stage::Start, reason, [None; 2])
    }

    fn or_further(self, other: Stuck) -> Stuck {
        if other.stage > self.stage { other } else { self }
    }

    fn swapped(mut self) -> Stuck {
        self.lines.reverse();
        self.values.iter_mut().for_each(|values| values.reverse());
        self
    }
}

/// A function without calls of others.
struct Code {
    function: cfg::Function,
    structure: Structure,
}

impl Code {
    fn new(function: cfg::Function, side: usize) -> Result<Code, Stuck> {
        let structure = Structure::of(&function).map_err(|line| {
            Stuck::new(Stage::Unread, "a loop has a second entry", [0, 1].map(|own| (own == side).then_some(line)))
        })?;
        Ok(Code { function, structure })
    }

    fn has(&self, is_wanted: impl Fn(&Kind) -> bool) -> bool {
        self.function.insts().any(|inst| is_wanted(&inst.kind))
    }

    fn is_recursive(&self) -> bool {
        self.has(|kind| matches!(kind, Kind::Call(_)))
    }

    fn has_events(&self) -> bool {
        self.has(|kind| matches!(kind, Kind::Event(_)))
    }

    /// Whether a call of it has no effect but its result.
    fn is_pure(&self) -> bool {
        let writes = self
            .function
            .insts()
            .filter(|inst| matches!(inst.kind, Kind::Store { .. } | Kind::Fill | Kind::Move { .. }));
        let mut written = writes.flat_map(|inst| self.structure.objects(inst.operands[0]));
        !self.has_events()
            && !written.any(|object| matches!(self.function.objects[object].storage, Storage::Argument(_)))
    }
}

/// Takes what it does from `work`.
pub fn prove(subjects: [Subject; 2], claim: Claim, work: &mut u64) -> Result<(), Stuck> {
    let forwards = one_way(subjects, claim, work);
    match forwards {
        Err(stuck) if claim == Claim::Equals => {
            one_way([subjects[1], subjects[0]], claim, work).map_err(|other| stuck.or_further(other.swapped()))
        }
        result => result,
    }
}

fn one_way(subjects: [Subject; 2], claim: Claim, work: &mut u64) -> Result<(), Stuck> {
    let arrays = subjects.map(|subject| arrays_of(subject.signature));
    let code = |side: usize, loops_tail_calls: bool| {
        Code::new(cfg::flatten(subjects[side].program, subjects[side].function, &arrays[side], loops_tail_calls), side)
    };
    let plain = [code(0, false)?, code(1, false)?];
    // A recursion that does not return then traps, and nothing else can keep a call from returning.
    let may_recurse = plain.iter().all(Code::is_pure)
        && plain[..if claim == Claim::Equals { 2 } else { 1 }].iter().all(|code| code.structure.loops.is_empty());
    let looped = [code(0, true)?, code(1, true)?];
    let rotated = looped[1].structure.rotated(&looped[1].function).and_then(|function| Code::new(function, 1).ok());
    let mut pairs = vec![[&looped[0], &looped[1]]];
    pairs.extend(rotated.as_ref().map(|rotated| [&looped[0], rotated]));
    if plain.iter().all(Code::is_recursive) {
        pairs.push(plain.each_ref());
    }

    let mut furthest = Stuck::new(Stage::Budget, OUT_OF_BUDGET, [None; 2]);
    for is_thorough in [false, true] {
        for &codes in &pairs {
            let allowed = *work / 2;
            let prover = &mut Prover::new(allowed);
            let settings = product::Settings { claim, may_recurse, is_thorough };
            let result = product::prove(prover, codes, subjects.map(|subject| subject.signature), settings);
            *work -= allowed - prover.terms.work_left();
            match result {
                _ if prover.terms.is_exhausted() => {
                    let lines = result.err().map_or([None; 2], |stuck| stuck.lines);
                    furthest = furthest.or_further(Stuck::new(Stage::Start, OUT_OF_BUDGET, lines));
                }
                Ok(()) => return Ok(()),
                Err(stuck) => furthest = furthest.or_further(stuck),
            }
        }
    }
    Err(furthest)
}
