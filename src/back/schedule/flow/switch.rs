//! Makes jump tables and decision trees of the chains of branches that compare one integer with constants.
//!
//! The cases are sorted, and halved by comparisons until they are dense enough for a table or few enough for a chain.
//!
//! ```text
//! if x == 3 { A } else if x == 4 { B } … else if x == 9 { G } else { Z }      if x - 3 < 7 { goto [A, B, …, G][x - 3] } else { Z }
//! ```

use rustc_hash::FxHashSet;

use super::shape::Shape;
use super::{Draft, isolate};
use crate::base::index::IdVec;
use crate::base::semantics::{Constant, Op, Scalar};
use crate::config::effort;
use crate::config::machine::Machine;
use crate::ir::linear::{BlockId, End, Inst, Jump, Reg};

/// A table has at most so many entries for each case.
const SPARSEST_TABLE: i128 = 16;
/// So many operations between the comparisons of a chain may move before it.
const MOVED_OPERATIONS: usize = 4;

#[derive(Clone, Copy)]
struct Case {
    value: i128,
    to: BlockId,
}

/// A branch on the equality of a register and a constant.
#[derive(Clone, Copy)]
struct Link {
    tested: Reg,
    case: Case,
    otherwise: BlockId,
}

fn jump(to: BlockId) -> Jump {
    Jump { to, arguments: Vec::new() }
}

impl Draft {
    pub(super) fn form_switches(&mut self, machine: Machine) {
        let shape = Shape::of(&self.function);
        let links = self.links(&shape);
        let (mut taken, mut has_changed) = (FxHashSet::default(), false);
        for &head in &shape.order {
            let Some(Link { tested, case, otherwise: mut default }) = links[head].filter(|_| !taken.contains(&head))
            else {
                continue;
            };
            let (mut cases, mut members, mut moved) = (vec![case], Vec::new(), 0);
            while let Some(link) = links[default].filter(|link| link.tested == tested)
                && let Some(work) = self.movable_work(default)
                && moved + work <= MOVED_OPERATIONS
                && cases.len() < effort::SWITCH_CASES
                && cases.iter().all(|case| case.value != link.case.value)
            {
                cases.push(link.case);
                members.push(default);
                (default, moved) = (link.otherwise, moved + work);
            }
            cases.sort_unstable_by_key(|case| case.value);
            if self.function.blocks[head].cold || !is_dense(&cases, machine) && !is_long(&cases, machine) {
                continue;
            }
            for member in members {
                let insts = std::mem::take(&mut self.function.blocks[member].insts);
                self.function.blocks[head].insts.extend(insts);
                taken.insert(member);
            }
            self.dispatch(head, tested, &cases, default, machine);
            has_changed = true;
        }
        if has_changed {
            self.simplify();
        }
    }

    fn links(&self, shape: &Shape) -> IdVec<BlockId, Option<Link>> {
        let mut links: IdVec<BlockId, Option<Link>> = self.function.blocks.ids().map(|_| None).collect();
        let mut tests: IdVec<Reg, Option<(Reg, i128, bool)>> = self.function.regs.ids().map(|_| None).collect();
        for &id in &shape.order {
            let block = &self.function.blocks[id];
            for inst in &block.insts {
                if let Inst::Op(result, op @ (Op::Eq | Op::Ne), operands) = inst
                    && let Some(constant) = self.constant_in(operands[1]).filter(|constant| constant.ty().is_integer())
                {
                    tests[*result] = Some((operands[0], constant.to_integer(), *op == Op::Eq));
                }
            }
            if let End::Branch { condition, then, otherwise } = &block.end
                && let Some((tested, value, is_equal)) = tests[*condition]
            {
                let (to, otherwise) = if is_equal { (then.to, otherwise.to) } else { (otherwise.to, then.to) };
                links[id] = Some(Link { tested, case: Case { value, to }, otherwise });
            }
        }
        links
    }

    /// The operations of a block beside its comparison, if all of them may run where the block would not.
    fn movable_work(&self, id: BlockId) -> Option<usize> {
        let insts = &self.function.blocks[id].insts;
        let is_cheap = |inst: &Inst| matches!(inst, Inst::Op(_, op, _) if !matches!(op, Op::Div | Op::Rem | Op::Sqrt));
        let work = insts.iter().filter(|inst| !isolate::is_free(inst, self)).count();
        insts.iter().all(is_cheap).then_some(work.saturating_sub(1))
    }

    fn append(&mut self, block: BlockId, op: Op, a: Reg, constant: Option<i128>) -> Reg {
        let ty = self.function.regs[a].element;
        let b = constant.map(|value| self.constant(ty.into(), Constant::integer(ty, value)));
        let result = self.new_reg(op.result(ty).into());
        self.function.blocks[block].insts.push(Inst::Op(result, op, [a].into_iter().chain(b).collect()));
        result
    }

    /// Ends the block in a branch to two new ones.
    fn fork(&mut self, block: BlockId, condition: Reg) -> [BlockId; 2] {
        let [then, otherwise] = [(); 2].map(|()| self.new_block(false));
        self.function.blocks[block].end = End::Branch { condition, then: jump(then), otherwise: jump(otherwise) };
        [then, otherwise]
    }

    fn dispatch(&mut self, block: BlockId, tested: Reg, cases: &[Case], default: BlockId, machine: Machine) {
        match cases {
            [] => self.function.blocks[block].end = End::Jump(jump(default)),
            _ if is_dense(cases, machine) => self.table(block, tested, cases, default),
            [_, _, _, _, ..] => {
                let (low, high) = cases.split_at(cases.len() / 2);
                let is_low = self.append(block, Op::Lt, tested, Some(high[0].value));
                let [then, otherwise] = self.fork(block, is_low);
                self.dispatch(then, tested, low, default, machine);
                self.dispatch(otherwise, tested, high, default, machine);
            }
            [first, rest @ ..] => {
                let is_first = self.append(block, Op::Eq, tested, Some(first.value));
                let [then, otherwise] = self.fork(block, is_first);
                self.function.blocks[then].end = End::Jump(jump(first.to));
                self.dispatch(otherwise, tested, rest, default, machine);
            }
        }
    }

    fn table(&mut self, block: BlockId, tested: Reg, cases: &[Case], default: BlockId) {
        // A few entries more spare the subtraction.
        let least = if (0..SPARSEST_TABLE).contains(&cases[0].value) { 0 } else { cases[0].value };
        let last = cases[cases.len() - 1].value - least;
        let unsigned = Scalar::integer(self.function.regs[tested].element.bits(), false);
        let offset = if least == 0 { tested } else { self.append(block, Op::Sub, tested, Some(least)) };
        let offset = self.append(block, Op::Cast(unsigned), offset, None);
        let is_within = self.append(block, Op::Le, offset, Some(last));
        let [within, outside] = self.fork(block, is_within);
        self.function.blocks[outside].end = End::Jump(jump(default));

        let mut targets: Vec<Jump> = cases.iter().map(|case| jump(case.to)).collect();
        let mut table = vec![cases.len(); last as usize + 1];
        cases.iter().enumerate().for_each(|(number, case)| table[(case.value - least) as usize] = number);
        if table.len() > cases.len() {
            let gap = self.new_block(false);
            self.function.blocks[gap].end = End::Jump(jump(default));
            targets.push(jump(gap));
        }
        let index = self.append(within, Op::Cast(Scalar::U64), offset, None);
        self.function.blocks[within].end = End::Switch { index, targets, table };
    }
}

/// The cases are sorted.
fn is_dense(cases: &[Case], machine: Machine) -> bool {
    cases.len() >= machine.core.table_cases
        && cases[cases.len() - 1].value - cases[0].value < SPARSEST_TABLE * cases.len() as i128
}

/// Each comparison of a tree is harder to predict than one of a chain, so a tree must spare several.
fn is_long(cases: &[Case], machine: Machine) -> bool {
    cases.len() >= 2 * machine.core.table_cases
}
