//! Turns a function's last call of itself into a jump, also where its result is still added to or multiplied.
//!
//! `return n * f(n - 1)` becomes `factor *= n; n -= 1; continue`, and every other `return x` gives `sum + factor * x`.
//! This holds for wrapping arithmetic, so it is only for functions that are checked.

use rustc_hash::FxHashSet;

use super::{BlockId, Builder, ENTRY, End, Function, Inst, Kind, Operand, Var};
use crate::base::semantics::{Constant, FunctionId, Op};

/// The most blocks from a call to the return.
const LONGEST_TAIL: usize = 16;

/// What follows a call.
struct Tail {
    block: BlockId,
    call: usize,
    /// The instructions that do not need its result.
    others: Vec<Inst>,
    /// What is done to the result, in order.
    steps: Vec<(Op, Operand)>,
}

pub fn with_loops_for_tail_calls(function: &Function, id: FunctionId) -> Function {
    let tails: Vec<Tail> = function.blocks.ids().filter_map(|block| tail(function, id, block)).collect();
    if tails.is_empty() || !function.is_checked {
        return function.clone();
    }
    let mut out = Builder { function: function.clone(), block: ENTRY, line: function.line };
    let (start, head) = (out.new_block(), out.new_block());
    out.function.blocks[head] = function.blocks[ENTRY].clone();
    out.function.blocks[ENTRY].insts.clear();
    out.end(End::Jump(start));
    out.block = start;
    let accumulators = function.results.first().filter(|ty| ty.is_integer()).map(|&ty| {
        let accumulators = [0, 1].map(|neutral| {
            let var = out.variable(ty);
            out.copy(var, Operand::Const(Constant::integer(ty, neutral)));
            var
        });
        (ty, accumulators)
    });
    out.end(End::Jump(head));

    for tail in tails {
        out.block = if tail.block == ENTRY { head } else { tail.block };
        let call = out.function.blocks[out.block].insts.split_off(tail.call).swap_remove(0);
        out.line = call.line;
        let held: Vec<_> =
            call.operands.iter().map(|&value| out.define(function.ty(value), Kind::Copy, &[value])).collect();
        out.function.blocks[out.block].insts.extend(tail.others);
        for (op, operand) in tail.steps.into_iter().rev() {
            let (ty, [sum, factor]) = accumulators.expect("only integers are accumulated");
            let scaled = out.op(Op::Mul, ty, &[factor.into(), operand]);
            match op {
                Op::Mul => out.copy(factor, scaled),
                _ => out.emit(Kind::Op(op, ty), &[sum], &[sum.into(), scaled]),
            }
        }
        for (param, value) in function.params.iter().flat_map(|param| param.vars()).zip(held) {
            out.copy(param, value);
        }
        out.end(End::Jump(head));
    }
    for block in out.function.blocks.ids() {
        if let (End::Return(mut results), Some((ty, [sum, factor]))) =
            (out.function.blocks[block].end.clone(), accumulators)
        {
            (out.block, out.line) = (block, out.function.blocks[block].line);
            let scaled = out.op(Op::Mul, ty, &[factor.into(), results[0]]);
            results[0] = out.op(Op::Add, ty, &[sum.into(), scaled]);
            out.end(End::Return(results));
        }
    }
    out.function
}

fn tail(function: &Function, id: FunctionId, block: BlockId) -> Option<Tail> {
    let insts = &function.blocks[block].insts;
    let call = insts.iter().rposition(|inst| inst.kind == Kind::Call(id))?;
    // The callee's arrays would take the place of the caller's.
    if function.results.len() > 1 || function.insts().any(|inst| matches!(inst.kind, Kind::Allocate { .. })) {
        return None;
    }
    let mut following: Vec<&Inst> = insts[call + 1..].iter().collect();
    let mut end = &function.blocks[block].end;
    for _ in 0..LONGEST_TAIL {
        if let End::Jump(to) = *end {
            following.extend(&function.blocks[to].insts);
            end = &function.blocks[to].end;
        }
    }
    let End::Return(results) = end else { return None };

    let mut tail = Tail { block, call, others: Vec::new(), steps: Vec::new() };
    let mut latest = insts[call].results.first().copied();
    let (mut derived, mut used): (FxHashSet<Var>, FxHashSet<Var>) =
        (latest.into_iter().collect(), FxHashSet::default());
    let never_stores = function.insts().all(|inst| match inst.kind {
        Kind::Call(callee) => callee == id,
        ref kind => !matches!(kind, Kind::Store { .. } | Kind::Fill | Kind::Move { .. }),
    });
    for inst in following {
        let is_derived = |operand: &Operand| operand.var().is_some_and(|var| derived.contains(&var));
        if inst.results.iter().any(|result| used.contains(result) || derived.contains(result)) {
            return None;
        }
        let Some(side) = inst.operands.iter().position(is_derived) else {
            let is_pure = matches!(inst.kind, Kind::Copy | Kind::Op(..) | Kind::Select);
            (is_pure || never_stores && matches!(inst.kind, Kind::Load { .. })).then_some(())?;
            tail.others.push(inst.clone());
            continue;
        };
        match inst.kind {
            _ if inst.operands[side].var() != latest || inst.operands[side + 1..].iter().any(is_derived) => {
                return None;
            }
            Kind::Copy => {}
            Kind::Op(op @ (Op::Add | Op::Mul | Op::Sub), ty) if ty.is_integer() && (op != Op::Sub || side == 0) => {
                tail.steps.push((op, inst.operands[1 - side]));
                used.extend(inst.operands[1 - side].var());
            }
            _ => return None,
        }
        latest = Some(inst.results[0]);
        derived.extend(latest);
    }
    (results.first().copied() == latest.map(Operand::Var)).then_some(tail)
}
