//! What a mathematical function costs: the sum of the steps on its formula's usual path.

use super::{Machine, NARROW_BITS, Price};
use crate::base::index::IdVec;
use crate::base::semantics::{Math, Op, Scalar, Step, StepId};

/// For each register of a table's column: the loads of its lanes, and the shuffles that join them.
const CELL_INSTRUCTIONS: u32 = 4;
/// Of one step on vectors, on average.
const STEP_LATENCY: i64 = 2;

/// The instructions for each register of operands. `cost` gives those of an operator.
pub(super) fn instructions(math: Math, element: Scalar, cost: impl Fn(Op, Scalar) -> Option<u32>) -> u32 {
    let (formula, result) = math.formula(element);
    let of_step = |id: StepId| {
        let (step, ty) = &formula.steps[id];
        let registers = |ty: Scalar| (ty.bits() / element.bits()).max(1);
        match *step {
            Step::Argument(_) | Step::Constant(_) => 0,
            Step::Op(op, ref operands) => {
                let from = formula.steps[operands[0]].1;
                cost(op, from).unwrap_or(NARROW_BITS / element.bits()) * registers(from).max(registers(*ty))
            }
            Step::Cell { .. } => CELL_INSTRUCTIONS,
            _ => registers(*ty),
        }
    };
    formula.usual_steps(&[result], |_| false).into_iter().map(of_step).sum::<u32>().max(1)
}

impl Machine {
    /// A scalar takes the instructions of one vector, each at the price of `addition`.
    pub(super) fn scalar_math(self, math: Math, element: Scalar, addition: Price) -> Price {
        let (formula, result) = math.formula(element);
        let mut finished: IdVec<StepId, i64> = formula.steps.ids().map(|_| 0).collect();
        let mut count = 0;
        for id in formula.usual_steps(&[result], |_| false) {
            let (step, ty) = &formula.steps[id];
            let latency = match *step {
                Step::Argument(_) | Step::Constant(_) | Step::Op(Op::Bitcast(_), _) => 0,
                Step::Op(op @ (Op::Div | Op::Sqrt), _) => self.op(op, (*ty).into()).latency,
                _ => STEP_LATENCY,
            };
            count += i64::from(latency > 0);
            finished[id] = latency + step.usual_operands().iter().map(|&operand| finished[operand]).fold(0, i64::max);
        }
        Price { work: addition.work * count, latency: finished[result], divider: 0 }
    }
}
