//! Spares a function calls of itself: the last ones become a loop, and a small body is inlined into the others.

use super::{calls_of, summarize, tail};
use crate::base::semantics::{FunctionId, Position};
use crate::config::effort;
use crate::config::machine::Machine;
use crate::config::options::Pass;
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::Function;

pub fn shorten(mut function: Function, id: FunctionId, machine: Machine, remarks: &mut Vec<Remark>) -> Function {
    let name = function.name.clone();
    let mut remark = |position: Position, verdict, message: String| {
        remarks.push(Remark::new(Pass::Inline, vec![position.line], verdict, message));
    };
    // Beside a loop of its own a call costs little, and the loops of two levels would compete for registers.
    let had_loops = summarize(&function).has_loops;
    if let Some((looping, calls)) = tail::into_loop(&function, id, machine) {
        calls
            .into_iter()
            .for_each(|at| remark(at, Verdict::Applied, format!("the last call of `{name}` becomes a loop")));
        function = looping.cleaned();
    }
    let own_calls = |function: &Function| -> Vec<Position> {
        calls_of(function).into_iter().filter(|call| call.function == id).map(|call| call.position).collect()
    };
    let (calls, size) = (own_calls(&function), summarize(&function).size);
    // Checks and accesses outweigh the call, and local arrays would make each frame larger.
    let has_arrays = !function.arrays.is_empty();
    let (mut grown, mut rounds) = (function.clone(), 0);
    while !calls.is_empty()
        && !has_arrays
        && !had_loops
        && rounds < effort::SELF_INLINING_ROUNDS
        && summarize(&grown).size + own_calls(&grown).len() * size <= effort::SELF_INLINED
    {
        grown = grown.cleaned_inlining(&mut |call| (call.function == id).then_some(&function));
        rounds += 1;
    }
    for position in calls {
        match rounds {
            0 => remark(
                position,
                Verdict::Unprofitable,
                format!("`{name}` is not inlined: it is recursive, and its calls are a small part of its work"),
            ),
            _ => remark(position, Verdict::Applied, format!("`{name}` is inlined into itself, to a depth of {rounds}")),
        }
    }
    grown
}
