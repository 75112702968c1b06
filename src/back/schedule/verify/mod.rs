//! Reads the emitted blocks back, and proves that they do what the PEG says.
//!
//! The blocks are run on the prover's terms. Both arms of a branch are run, and their values meet in a choice, so it
//! does not matter where a value was placed, or whether a φ became a branch or a select. Each effect must be the next
//! one of the skeleton, under the same conditions and with the same operands. A loop's header must take the values of
//! its θs, at first and on the way back.
//!
//! The emitter says which value each register was made for. Where that is proved, the register takes the value's own
//! term, so the two sides never differ by more than one step.
//!
//! | file | does |
//! |---|---|
//! | `shape` | tells loops, checks and joins apart |
//! | `script` | lists the skeleton's effects with their conditions |
//! | `effects` | holds one instruction against the script |

mod effects;
mod script;
mod shape;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use self::effects::Memory;
use self::script::{Item, Origin, Script};
use self::shape::Shape;
use super::flow::Draft;
use crate::analysis::reading::{Judge, Lanes, Reading, compute, unknown};
use crate::base::semantics::{Position, Trap};
use crate::config::audit::{Proof, Tally, Unproved};
use crate::ir::linear::{BlockId, End, Inst, Jump, Reg};
use crate::ir::peg::{Function, Loop, Node, Stmt, Value};
use crate::logic::Term;

struct Walk<'a> {
    draft: &'a Draft,
    shape: Shape,
    source: Reading<'a>,
    script: Script<'a>,
    judge: Judge,
    regs: FxHashMap<Reg, Lanes>,
    /// The conditions of the branches that lead here.
    path: Vec<Term>,
    /// For each of them, how many facts there were before it.
    known_before: Vec<usize>,
    memory: Memory,
    line: u32,
    tally: &'a mut Tally,
}

/// How a run of blocks ends.
enum Exit<'a> {
    /// At a join or a loop's header, with the values of the arguments.
    Jump(BlockId, Vec<Lanes>),
    /// At the test of the innermost loop: its condition, the way out, and the body.
    Test(Term, &'a Jump, &'a Jump),
    Trap,
    Return,
}

/// One arm of a branch, at its end.
struct Arm {
    condition: Term,
    /// What has become known in it.
    facts: Vec<Term>,
    /// What it passes to the join.
    arguments: Vec<Lanes>,
}

pub fn prove(function: &Function, draft: &Draft, tally: &mut Tally) -> Proof {
    let mut walk = Walk {
        draft,
        shape: Shape::of(&draft.function),
        source: Reading::new(function),
        script: Script::of(function, draft),
        judge: Judge::new(function),
        regs: FxHashMap::default(),
        path: Vec::new(),
        known_before: Vec::new(),
        memory: Memory::default(),
        line: function.position.line,
        tally,
    };
    let scalars = (0..function.params.len() as u32).map(Node::Param);
    let leaves: Vec<Node> = scalars.chain(function.array_params().map(|(array, _)| Node::Base(array))).collect();
    let params = &draft.function.blocks[BlockId(0)].params;
    walk.require(params.len() == leaves.len(), "keeps the parameters of this function")?;
    for (&reg, leaf) in params.iter().zip(&leaves) {
        function.graph.find(leaf).into_iter().for_each(|value| walk.define_as(reg, value));
    }
    let returns = matches!(walk.run(BlockId(0), None)?, Exit::Return);
    walk.require(returns, "keeps the end of this function")
}

impl<'a> Walk<'a> {
    fn require(&mut self, holds: bool, claim: &str) -> Proof {
        if holds { Ok(()) } else { Err(self.failure(claim)) }
    }

    fn failure(&mut self, claim: &str) -> Unproved {
        Unproved::new(self.line, format!("scheduling {claim}"), self.judge.cause(&self.source))
    }

    fn define_as(&mut self, reg: Reg, value: Value) {
        self.regs.insert(reg, self.source.lanes(self.judge.terms(), value));
    }

    /// A register without a definition holds anything.
    fn lanes(&mut self, reg: Reg) -> Lanes {
        let (ty, terms) = (self.draft.function.regs[reg], self.judge.terms());
        let lanes = self.regs.entry(reg).or_insert_with(|| match self.draft.constant_in(reg) {
            Some(constant) => smallvec![terms.constant(constant); ty.lanes.into()],
            None => unknown(terms, ty),
        });
        lanes.clone()
    }

    fn scalar(&mut self, reg: Reg) -> Term {
        self.lanes(reg)[0]
    }

    fn is(&mut self, lanes: &[Term], value: Value) -> bool {
        let wanted = self.source.lanes(self.judge.terms(), value);
        self.judge.all_same(&wanted, lanes)
    }

    /// As `is`, where the proof goes on either way. So a failure here must not be given as the cause of a later one.
    fn meets_hint(&mut self, lanes: &[Term], value: Value) -> bool {
        let is_same = self.is(lanes, value);
        self.judge.forget_failure();
        is_same
    }

    fn are(&mut self, regs: &[Reg], values: &[Value]) -> bool {
        regs.len() == values.len()
            && regs.iter().zip(values).all(|(&reg, &value)| {
                let lanes = self.lanes(reg);
                self.draft.function.regs[reg] == self.source.function.graph.ty(value) && self.is(&lanes, value)
            })
    }

    /// Runs `work` where a condition holds.
    fn under<T>(&mut self, condition: Term, work: impl FnOnce(&mut Self) -> T) -> T {
        let facts = self.judge.facts.len();
        self.judge.assume(condition);
        self.path.push(condition);
        self.known_before.push(facts);
        let result = work(self);
        self.path.pop();
        self.known_before.pop();
        self.judge.facts.truncate(facts);
        result
    }

    /// Runs from the top of a block, in the loop with this header, until control leaves the region that it starts.
    fn run(&mut self, mut block: BlockId, header: Option<BlockId>) -> Result<Exit<'a>, Unproved> {
        loop {
            let blocks = &self.draft.function.blocks;
            self.pass_loads();
            blocks[block].insts.iter().try_for_each(|inst| self.inst(inst))?;
            block = match &blocks[block].end {
                End::Jump(jump) => {
                    let arguments = jump.arguments.iter().map(|&argument| self.lanes(argument)).collect();
                    if !self.shape.is_header(jump.to) || header == Some(jump.to) {
                        return Ok(Exit::Jump(jump.to, arguments));
                    }
                    if self.memory.is_filling() {
                        self.memory.set_in_filling_loop(true);
                        self.pass(jump.to, arguments)
                    } else {
                        self.repeat(jump.to, arguments)?
                    }
                }
                End::Branch { condition, then, otherwise } => {
                    let condition = self.scalar(*condition);
                    if let Some(truth) = self.judge.terms().truth(condition).filter(|_| self.memory.is_filling()) {
                        self.memory.set_in_filling_loop(!truth);
                        if truth { then.to } else { otherwise.to }
                    } else if self.shape.only_traps(otherwise.to) && !self.shape.only_traps(block) {
                        self.check(condition, otherwise.to)?;
                        then.to
                    } else if header.is_some_and(|header| self.shape.leaves(header, then.to)) {
                        return Ok(Exit::Test(condition, then, otherwise));
                    } else {
                        self.fork(condition, [then.to, otherwise.to], header)?
                    }
                }
                End::Return(results) => {
                    let is_done = self.next_effect()?.is_none() && self.are(results, &self.source.function.results);
                    return self.require(is_done, "keeps the last effects and the results").map(|()| Exit::Return);
                }
                End::Trap(trap, position) => return self.trap(trap, *position).map(|()| Exit::Trap),
                End::Open | End::Switch { .. } => return Err(self.failure("ends each block")),
            };
        }
    }

    fn pass(&mut self, to: BlockId, arguments: Vec<Lanes>) -> BlockId {
        self.regs.extend(self.draft.function.blocks[to].params.iter().copied().zip(arguments));
        to
    }

    fn check(&mut self, holds: Term, failure: BlockId) -> Proof {
        let fails = self.judge.terms().not(holds);
        let traps = matches!(self.under(fails, |walk| walk.run(failure, None))?, Exit::Trap);
        self.require(traps, "ends a failed check in its trap")
    }

    /// Gives the join.
    fn fork(&mut self, condition: Term, arms: [BlockId; 2], header: Option<BlockId>) -> Result<BlockId, Unproved> {
        let denial = self.judge.terms().not(condition);
        let (join, then) = self.arm(condition, arms[0], header)?;
        let (other, otherwise) = self.arm(denial, arms[1], header)?;
        self.require(join == other && Some(join) != header, "joins the arms of a branch")?;
        let params = self.draft.function.blocks[join].params.iter().enumerate();
        let arguments = params.map(|(at, &param)| self.meet(param, at, [&then, &otherwise])).collect();
        Ok(self.pass(join, arguments))
    }

    fn arm(&mut self, condition: Term, first: BlockId, header: Option<BlockId>) -> Result<(BlockId, Arm), Unproved> {
        let outside = self.judge.facts.len();
        self.under(condition, |walk| match walk.run(first, header)? {
            Exit::Jump(join, arguments) => {
                Ok((join, Arm { condition, facts: walk.judge.facts[outside..].to_vec(), arguments }))
            }
            _ => Err(walk.failure("joins the arms of a branch")),
        })
    }

    /// The value of a join's parameter. The result of an effect or a loop is arbitrary where its arm did not run, so the
    /// other arm may pass anything for it.
    fn meet(&mut self, param: Reg, at: usize, arms: [&Arm; 2]) -> Lanes {
        if let Some(&value) = self.draft.values.get(&param) {
            let origin = arms.into_iter().find(|arm| self.is_from_arm(value, arm.condition));
            let mut passes_it = |arm: &Arm| {
                let outside = self.judge.facts.len();
                self.judge.facts.extend(&arm.facts);
                let is_same = self.meets_hint(&arm.arguments[at], value);
                self.judge.facts.truncate(outside);
                is_same
            };
            let is_value = match origin {
                Some(arm) => passes_it(arm),
                None => arms.into_iter().all(passes_it),
            };
            if is_value {
                return self.source.lanes(self.judge.terms(), value);
            }
        }
        let lanes = arms[0].arguments[at].iter().zip(&arms[1].arguments[at]);
        lanes.map(|(&a, &b)| self.judge.terms().choice(arms[0].condition, a, b)).collect()
    }

    /// Whether a value is the result of an effect or a loop that stands in an arm of the branch that has just ended.
    fn is_from_arm(&mut self, value: Value, condition: Term) -> bool {
        let origin = match *self.source.function.graph.node(value) {
            Node::Eval(id, _) => Origin::Loop(id),
            Node::Effect(_) | Node::Base(_) => Origin::Statement(value),
            _ => return false,
        };
        let Some((tested, truth)) = self.script.condition_of(origin, self.path.len()) else { return false };
        let holds = self.source.scalar(self.judge.terms(), tested);
        let taken = if truth { holds } else { self.judge.terms().not(holds) };
        taken == condition || self.judge.terms().not(taken) != condition && self.judge.same(taken, condition)
    }

    /// Gives the block after the loop.
    fn repeat(&mut self, header: BlockId, first: Vec<Lanes>) -> Result<BlockId, Unproved> {
        let Some(Item::Enter(repeat)) = self.next_effect()? else { return Err(self.failure("keeps the loops here")) };
        let (graph, params) = (&self.source.function.graph, &self.draft.function.blocks[header].params);
        let line = graph.loops[repeat.id].source.position.line;
        self.line = line;
        let theta = |reg: &Reg| match *graph.node(*self.draft.values.get(reg)?) {
            Node::Theta(id, operands) if id == repeat.id => Some(operands),
            _ => None,
        };
        let thetas: Option<Vec<[Value; 2]>> = params.iter().map(theta).collect();
        let thetas = thetas.ok_or_else(|| self.failure("keeps the variables of this loop"))?;
        let starts_alike = first.iter().zip(&thetas).all(|(lanes, theta)| self.is(lanes, theta[0]));
        self.require(starts_alike, "keeps the first values of this loop's variables")?;
        params.iter().for_each(|reg| self.define_as(*reg, self.draft.values[reg]));

        let reads = self.memory.reads();
        let test = self.run(header, Some(header))?;
        self.line = line;
        let Exit::Test(exit, after, body) = test else { return Err(self.failure("keeps the exit of this loop")) };
        let is_test = matches!(self.next_effect()?, Some(Item::Test(own)) if own.id == repeat.id);
        let ends_alike = is_test && self.is(&[exit], repeat.exit);
        self.require(ends_alike, "keeps the exit of this loop")?;
        let goes_on = self.judge.terms().not(exit);
        self.under(goes_on, |walk| walk.body(repeat, [header, body.to], &thetas))?;
        self.memory.forget_reads_since(reads);
        self.judge.assume(exit);
        Ok(after.to)
    }

    fn body(&mut self, repeat: &Loop, [header, body]: [BlockId; 2], thetas: &[[Value; 2]]) -> Proof {
        let (line, end) = (self.line, self.run(body, Some(header))?);
        let is_end = matches!(self.next_effect()?, Some(Item::Repeat(own)) if own.id == repeat.id);
        self.line = line;
        let goes_on_alike = match end {
            Exit::Jump(to, next) if to == header && is_end => {
                next.iter().zip(thetas).all(|(lanes, theta)| self.is(lanes, theta[1]))
            }
            _ => false,
        };
        self.require(goes_on_alike, "keeps the next values of this loop's variables")
    }

    fn inst(&mut self, inst: &'a Inst) -> Proof {
        let none = Value(0);
        let node = match *inst {
            Inst::Const(result, constant) => {
                let lanes =
                    smallvec![self.judge.terms().constant(constant); self.draft.function.regs[result].lanes.into()];
                self.regs.insert(result, lanes);
                return Ok(());
            }
            Inst::Op(_, op, _) => Node::Op(op, smallvec![]),
            Inst::Select(..) => Node::Phi([none; 3]),
            Inst::Splat(..) => Node::Splat(0, none),
            Inst::Pack(..) => Node::Pack(smallvec![]),
            Inst::Lane(_, _, lane) => Node::Lane(lane, none),
            Inst::Reverse(..) => Node::Reverse(none),
            Inst::Any(..) => Node::Any(none),
            Inst::Vector(_, op, _) => Node::Vector(op, smallvec![]),
            _ => return self.effect(inst).map(|()| self.pass_loads()),
        };
        let (result, operands, types) = (inst.results()[0], inst.operands(), &self.draft.function.regs);
        let lanes: Vec<Lanes> = operands.iter().map(|&operand| self.lanes(operand)).collect();
        let lanes = compute(self.judge.terms(), &node, types[result], types[operands[0]].element, &lanes);
        match self.draft.values.get(&result) {
            Some(&value) if self.meets_hint(&lanes, value) => self.define_as(result, value),
            _ => _ = self.regs.insert(result, lanes),
        }
        Ok(())
    }

    fn trap(&mut self, trap: &Trap<Reg>, at: Position) -> Proof {
        let Some(Item::Effect(Stmt::Check { trap: wanted, position, .. })) = self.next_effect()? else {
            return Err(self.failure("keeps the order of the checks here"));
        };
        let (mut regs, mut values) = (Vec::new(), Vec::new());
        let is_same = trap.map(|&reg| regs.push(reg)) == wanted.map(|&value| values.push(value)) && at == *position;
        let is_same = is_same && self.are(&regs, &values);
        self.require(is_same, "keeps the trap of this check")
    }
}
