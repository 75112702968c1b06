//! Checks what a back end relies on: types, one definition for each register, and that it dominates its uses.

use super::{Address, BlockId, End, Function, Inst, Program, Reg};
use crate::base::index::{Id, IdVec};
use crate::base::semantics::{Scalar, Type};

pub fn verify(program: &Program) -> Result<(), String> {
    for function in program.functions.values().flatten() {
        verify_function(program, function).map_err(|fault| format!("in `{}`: {fault}", function.name))?;
    }
    Ok(())
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

fn verify_function(program: &Program, function: &Function) -> Result<(), String> {
    require(!function.order.is_empty(), || "there is no entry block".into())?;
    let mut listed: IdVec<BlockId, bool> = function.blocks.ids().map(|_| false).collect();
    for &block in &function.order {
        require(!std::mem::replace(&mut listed[block], true), || format!("{block} stands twice"))?;
    }
    for &id in &function.order {
        let block = &function.blocks[id];
        for inst in &block.insts {
            require(inst_is_typed(program, function, inst), || format!("{id}: wrong types in `{inst}`"))?;
        }
        require(end_is_typed(function, &block.end), || format!("{id}: wrong types in `{}`", block.end))?;
        for jump in block.end.jumps() {
            require(listed[jump.to] && jump.to != function.order[0], || format!("{id} may not jump to {}", jump.to))?;
        }
    }
    verify_definitions(function)
}

fn verify_definitions(function: &Function) -> Result<(), String> {
    let dominators = Dominators::new(function);
    let mut homes: IdVec<Reg, Option<BlockId>> = function.regs.ids().map(|_| None).collect();
    for &id in &function.order {
        let block = &function.blocks[id];
        let mut step = |operands: &[Reg], results: &[Reg]| {
            for &reg in operands {
                let is_there = homes[reg].is_some_and(|home| dominators.dominates(home, id));
                require(is_there, || format!("{id} uses {reg} where it may not be defined"))?;
            }
            for &reg in results {
                let lanes = function.regs[reg].lanes;
                require(lanes.is_power_of_two() && lanes <= 64, || format!("{reg} has {lanes} lanes"))?;
                require(homes[reg].replace(id).is_none(), || format!("{reg} is defined twice"))?;
            }
            Ok::<(), String>(())
        };
        step(&[], &block.params)?;
        block.insts.iter().try_for_each(|inst| step(&inst.operands(), inst.results()))?;
        step(&block.end.operands(), &[])?;
    }
    Ok(())
}

fn types<'a>(function: &'a Function, regs: &'a [Reg]) -> impl Iterator<Item = Type> + 'a {
    regs.iter().map(|&reg| function.regs[reg])
}

fn inst_is_typed(program: &Program, function: &Function, inst: &Inst) -> bool {
    let ty = |reg: &Reg| function.regs[*reg];
    let is_word = |reg: &Reg| ty(reg) == Scalar::I64.into();
    let is_address = |address: &Address| {
        address.regs().all(|reg| is_word(&reg)) && address.index.is_none_or(|(_, shift)| shift < 64)
    };
    let is_lane_of = |lane: &Reg, vector: &Reg| ty(vector).is_vector() && ty(lane) == ty(vector).element.into();
    match inst {
        Inst::Const(result, value) => ty(result).element == value.ty(),
        Inst::Op(result, op, operands) => {
            operands.len() == op.arity() && {
                let first = ty(&operands[0]);
                operands.iter().all(|reg| ty(reg) == first)
                    && op.accepts(first.element)
                    && ty(result) == first.with_element(op.result(first.element))
            }
        }
        Inst::Select(result, [condition, then, otherwise]) => {
            [Scalar::Bool.into(), ty(result).with_element(Scalar::Bool)].contains(&ty(condition))
                && ty(then) == ty(result)
                && ty(otherwise) == ty(result)
        }
        Inst::Splat(result, lane) => is_lane_of(lane, result),
        Inst::Pack(result, lanes) => {
            lanes.len() == usize::from(ty(result).lanes) && lanes.iter().all(|lane| is_lane_of(lane, result))
        }
        Inst::Lane(result, vector, lane) => is_lane_of(result, vector) && *lane < ty(vector).lanes,
        Inst::Any(result, mask) => ty(result) == Scalar::Bool.into() && ty(mask).element == Scalar::Bool,
        Inst::Vector(result, op, operands) => {
            let operands: Vec<Type> = types(function, operands).collect();
            op.accepts(&operands) && ty(result) == op.result(operands[0], operands[operands.len() - 1])
        }
        Inst::MaskedLoad { result: value, address, mask, .. } | Inst::MaskedStore([address, mask, value]) => {
            is_word(address) && ty(mask) == ty(value).with_element(Scalar::Bool)
        }
        Inst::Reverse(result, vector) => ty(result) == ty(vector) && ty(result).is_vector(),
        Inst::ReadVariable(reg, variable) | Inst::WriteVariable(variable, reg) => {
            ty(reg) == function.variables[*variable]
        }
        Inst::TableAddress(result, table) => is_word(result) && table.index() < program.tables.len(),
        Inst::StackAddress(result, slot) => is_word(result) && slot.index() < function.stack_slots.len(),
        Inst::Load(_, address) | Inst::Store(address, _) | Inst::Prefetch(address) => is_address(address),
        Inst::Allocate { result, sizes, .. } => is_word(result) && sizes.iter().all(is_word),
        Inst::Free(address) => is_word(address),
        Inst::Call { function: callee, arguments, results } => {
            program.functions[*callee].as_ref().is_some_and(|callee| {
                types(function, arguments).eq(types(callee, callee.params()))
                    && types(function, results).eq(callee.results.iter().copied())
            })
        }
        Inst::PrintScalar(value, format) => !ty(value).is_vector() && format.notation.suits(ty(value).element),
        Inst::PrintArray { address, element, sizes, format } => {
            is_word(address) && !sizes.is_empty() && sizes.iter().all(is_word) && format.notation.suits(*element)
        }
        Inst::Input { result, input, .. } => ty(result) == input.result().into(),
        Inst::SelectStream(_) | Inst::PrintText(_) | Inst::Probe(_) => true,
    }
}

fn end_is_typed(function: &Function, end: &End) -> bool {
    let passes_params = end
        .jumps()
        .iter()
        .all(|jump| types(function, &jump.arguments).eq(types(function, &function.blocks[jump.to].params)));
    match end {
        End::Open => false,
        End::Jump(_) => passes_params,
        End::Branch { condition, .. } => passes_params && function.regs[*condition] == Scalar::Bool.into(),
        End::Switch { index, targets, table } => {
            passes_params
                && function.regs[*index] == Scalar::U64.into()
                && targets.iter().all(|jump| jump.arguments.is_empty())
                && table.iter().all(|&number| number < targets.len())
        }
        End::Return(results) => types(function, results).eq(function.results.iter().copied()),
        End::Trap(..) => types(function, &end.operands()).all(|ty| ty == Scalar::I64.into()),
    }
}

/// The dominator tree (Cooper, Harvey and Kennedy), numbered so that each subtree is a range.
struct Dominators(IdVec<BlockId, Option<std::ops::Range<usize>>>);

impl Dominators {
    fn new(function: &Function) -> Dominators {
        let (postorder, predecessors) = postorder(function);
        let mut number: IdVec<BlockId, usize> = function.blocks.ids().map(|_| 0).collect();
        postorder.iter().enumerate().for_each(|(k, &block)| number[block] = k);
        let entry = postorder.len() - 1;
        let mut parents = vec![usize::MAX; postorder.len()];
        parents[entry] = entry;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for k in (0..entry).rev() {
                let mut known: Vec<usize> = predecessors[postorder[k]].iter().map(|&block| number[block]).collect();
                known.retain(|&other| parents[other] != usize::MAX);
                // Deepest first, so that a long chain of predecessors is climbed only once.
                known.sort_unstable();
                let common = known.into_iter().reduce(|mut a, mut b| {
                    while a != b {
                        (a, b) = (parents[a.min(b)], a.max(b));
                    }
                    a
                });
                let common = common.expect("a block comes after one of its predecessors");
                changed |= std::mem::replace(&mut parents[k], common) != common;
            }
        }
        let mut sizes = vec![1; postorder.len()];
        (0..entry).for_each(|k| sizes[parents[k]] += sizes[k]);
        let mut ranges: IdVec<BlockId, _> = function.blocks.ids().map(|_| None).collect();
        let mut next_free = vec![0; postorder.len()];
        for k in (0..=entry).rev() {
            let start = next_free[parents[k]];
            next_free[parents[k]] += sizes[k];
            next_free[k] = start + 1;
            ranges[postorder[k]] = Some(start..start + sizes[k]);
        }
        Dominators(ranges)
    }

    /// Every block dominates one that is never reached.
    fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.0[below].as_ref().is_none_or(|below| self.0[above].as_ref().is_some_and(|all| all.contains(&below.start)))
    }
}

/// The reachable blocks, and the reachable predecessors of each.
fn postorder(function: &Function) -> (Vec<BlockId>, IdVec<BlockId, Vec<BlockId>>) {
    let mut predecessors: IdVec<BlockId, Vec<BlockId>> = function.blocks.ids().map(|_| Vec::new()).collect();
    let (mut finished, mut stack) = (Vec::new(), vec![(function.order[0], 0)]);
    while let Some((block, next)) = stack.pop() {
        let Some(to) = function.blocks[block].end.jumps().get(next).map(|jump| jump.to) else {
            finished.push(block);
            continue;
        };
        stack.push((block, next + 1));
        if predecessors[to].is_empty() {
            stack.push((to, 0));
        }
        predecessors[to].push(block);
    }
    (finished, predecessors)
}
