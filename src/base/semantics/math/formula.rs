//! A formula, and what it computes.

use smallvec::SmallVec;

use crate::base::index::{IdVec, define_id};
use crate::base::semantics::{Constant, Op, Scalar, Table};

define_id!(StepId, "s");

/// Every step is total, and younger than its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Argument(usize),
    Constant(Constant),
    Op(Op, SmallVec<[StepId; 2]>),
    /// Condition, then, else.
    Select([StepId; 3]),
    /// A `Select` whose condition seldom holds. Vectors compute its first arm only where some lane needs it.
    Rarely([StepId; 3]),
    /// The cell of a table at `row + column`, which is always within it.
    Cell {
        table: usize,
        row: StepId,
        column: usize,
    },
    /// What a `Repeat` carries. It starts as the operand.
    State(StepId),
    /// The `state` once `condition` fails. Until then, `next` replaces it.
    Repeat {
        state: StepId,
        condition: StepId,
        next: StepId,
    },
}

#[derive(Debug)]
pub struct Formula {
    pub steps: IdVec<StepId, (Step, Scalar)>,
    pub results: Vec<StepId>,
    pub tables: Vec<Table>,
}

type Values = IdVec<StepId, Option<Constant>>;

impl Step {
    /// The operands that are computed before it, whatever the arguments are.
    pub fn usual_operands(&self) -> SmallVec<[StepId; 3]> {
        match *self {
            Step::Argument(_) | Step::Constant(_) => SmallVec::new(),
            Step::Op(_, ref operands) => operands[..].into(),
            Step::Select(operands) => operands.into(),
            Step::Rarely([condition, _, usual]) => [condition, usual][..].into(),
            Step::Cell { row: operand, .. } | Step::State(operand) | Step::Repeat { state: operand, .. } => {
                [operand][..].into()
            }
        }
    }
}

impl Formula {
    /// The steps that lead to `wanted` on the usual path and are not yet known, operands first.
    pub fn usual_steps(&self, wanted: &[StepId], is_known: impl Fn(StepId) -> bool) -> Vec<StepId> {
        let mut is_needed: IdVec<StepId, bool> = self.steps.ids().map(|id| wanted.contains(&id)).collect();
        let mut needed = Vec::new();
        for (id, (step, _)) in self.steps.iter().rev() {
            if is_needed[id] && !is_known(id) {
                step.usual_operands().into_iter().for_each(|operand| is_needed[operand] = true);
                needed.push(id);
            }
        }
        needed.reverse();
        needed
    }

    pub(super) fn evaluate(&self, result: StepId, arguments: &[Constant]) -> Constant {
        self.value(result, arguments, &mut self.steps.ids().map(|_| None).collect())
    }

    fn value(&self, id: StepId, arguments: &[Constant], values: &mut Values) -> Constant {
        if let Some(known) = values[id] {
            return known;
        }
        let mut value_of = |operand| self.value(operand, arguments, values);
        let value = match self.steps[id].0 {
            Step::Argument(index) => arguments[index],
            Step::Constant(constant) => constant,
            Step::Op(op, ref operands) => {
                let both = [value_of(operands[0]), value_of(operands[operands.len() - 1])];
                op.apply(&both[..operands.len()])
            }
            Step::Select([condition, then, otherwise]) | Step::Rarely([condition, then, otherwise]) => {
                let chosen = if value_of(condition).is_true() { then } else { otherwise };
                value_of(chosen)
            }
            Step::Cell { table, row, column } => self.tables[table].cells[value_of(row).bits() as usize + column],
            Step::State(first) => value_of(first),
            Step::Repeat { state, condition, next } => {
                let mut current = value_of(state);
                while self.value(condition, arguments, values).is_true() {
                    current = self.value(next, arguments, values);
                    self.steps.ids().filter(|step| (state..id).contains(step)).for_each(|step| values[step] = None);
                    values[state] = Some(current);
                }
                current
            }
        };
        *values[id].insert(value)
    }
}
