//! Looks ahead in a search: a loop in which a loaded value chooses, by selects, where the next iteration loads.
//!
//! Both places are computed while the load is under way, so the chain from one load to the next is a comparison and one
//! select. Both are also prefetched, which overlaps the cache misses of two iterations as a predicted branch would.
//!
//! ```text
//! loop { m = (lo + hi) / 2; c = a[m] < x; lo = c ? m + 1 : lo; hi = c ? hi : m; }
//! loop { m1 = (m + 1 + hi) / 2; m2 = (lo + m) / 2; prefetch a[m1], a[m2]; c = a[m] < x; …; m = c ? m1 : m2; }
//! ```

use rustc_hash::FxHashMap;

use super::shape::Shape;
use super::{Draft, isolate, rename};
use crate::base::semantics::Op;
use crate::config::effort;
use crate::ir::linear::{Address, BlockId, End, Inst, Reg};

/// The registers that one loop defines. Its header's parameters have no instruction, nor have those of its joins.
type Definitions = FxHashMap<Reg, Option<Inst>>;

struct Search {
    header: BlockId,
    latch: BlockId,
    address: Address,
    /// The operators that compute the index from the header's parameters, operands first.
    steps: Vec<Inst>,
    condition: Reg,
    /// The next values of those parameters, where the condition holds and where it does not.
    nexts: [FxHashMap<Reg, Reg>; 2],
}

impl Draft {
    pub(super) fn look_ahead(&mut self, prefetches: bool) {
        let shape = Shape::of(&self.function);
        let (loops, mut members) = (shape.loops(), FxHashMap::<BlockId, Vec<BlockId>>::default());
        for &id in &shape.order {
            loops.headers[id].into_iter().for_each(|header| members.entry(header).or_default().push(id));
        }
        loops.parents.values().flatten().for_each(|outer| _ = members.remove(outer));
        let mut renamed = FxHashMap::default();
        for &header in shape.order.iter().filter(|id| members.contains_key(id)) {
            if let Some(search) = self.find_search(&members[&header], &shape) {
                renamed.extend([self.select_the_index(&search, &shape, prefetches)]);
            }
        }
        for &id in shape.order.iter().filter(|_| !renamed.is_empty()) {
            let (block, convert) = (&mut self.function.blocks[id], |reg| *renamed.get(&reg).unwrap_or(&reg));
            block.insts.iter_mut().for_each(|inst| rename::operands(inst, convert));
            rename::end_operands(&mut block.end, convert);
        }
    }

    fn find_search(&self, members: &[BlockId], shape: &Shape) -> Option<Search> {
        let (blocks, header) = (&self.function.blocks, members[0]);
        let insts = || members.iter().flat_map(|&id| &blocks[id].insts);
        let [latch] = shape.latches(header).collect::<Vec<_>>()[..] else { return None };
        let has_select = insts().any(|inst| matches!(inst, Inst::Select(..)));
        if blocks[header].cold || !has_select || insts().count() > effort::SEARCH_INSTRUCTIONS {
            return None;
        }
        let params = members.iter().flat_map(|&id| &blocks[id].params).map(|&param| (param, None));
        let results = insts().flat_map(|inst| inst.results().iter().map(|&result| (result, Some(inst.clone()))));
        let definitions: Definitions = params.chain(results).collect();
        insts().find_map(|inst| {
            let &Inst::Load(loaded, address @ Address { index: Some((index, _)), .. }) = inst else { return None };
            let (mut steps, mut leaves) = (Vec::new(), Vec::new());
            slice(index, &definitions, &mut steps, &mut leaves)?;
            let (mut condition, mut nexts) = (None, <[FxHashMap<Reg, Reg>; 2]>::default());
            for leaf in leaves {
                let next = self.argument(latch, blocks[header].params.iter().position(|&param| param == leaf)?);
                let arms = match definitions.get(&next) {
                    Some(&Some(Inst::Select(_, [own, then, otherwise]))) if *condition.get_or_insert(own) == own => {
                        [then, otherwise]
                    }
                    _ => [next; 2],
                };
                arms.iter().all(|&arm| !waits_for(arm, loaded, &definitions)).then_some(())?;
                nexts.iter_mut().zip(arms).for_each(|(next, arm)| _ = next.insert(leaf, arm));
            }
            let condition = condition.filter(|&condition| waits_for(condition, loaded, &definitions))?;
            // A step to a neighbour, as in a merge, stays in the cache line.
            let leaps = steps.iter().any(|step| {
                !isolate::is_free(step, self)
                    && !matches!(step, Inst::Op(_, Op::Add, terms) if !definitions.contains_key(&terms[1]))
            });
            let fits = leaps && !definitions.contains_key(&address.base) && !self.function.regs[loaded].is_vector();
            fits.then_some(Search { header, latch, address, steps, condition, nexts })
        })
    }

    /// Makes the index a parameter of the header, and returns it after the register that it stands for.
    fn select_the_index(&mut self, search: &Search, shape: &Shape, prefetches: bool) -> (Reg, Reg) {
        let Search { header, latch, address, ref steps, condition, ref nexts } = *search;
        let (index, shift) = address.index.expect("a search has an index");
        let (params, ty) = (self.function.blocks[header].params.clone(), self.function.regs[index]);
        for &from in &shape.predecessors[header] {
            let argument = if from == latch {
                let [then, otherwise] = nexts.clone().map(|values| self.compute_at(from, steps, values));
                let (chosen, insts) = (self.new_reg(ty), &mut self.function.blocks[from].insts);
                let places = [then, otherwise].map(|index| Address { index: Some((index, shift)), ..address });
                insts.extend(places.into_iter().filter(|_| prefetches).map(Inst::Prefetch));
                insts.push(Inst::Select(chosen, [condition, then, otherwise]));
                chosen
            } else {
                let values = params.iter().enumerate().map(|(at, &param)| (param, self.argument(from, at))).collect();
                self.compute_at(from, steps, values)
            };
            if let End::Jump(jump) = &mut self.function.blocks[from].end {
                jump.arguments.push(argument);
            }
        }
        (index, self.new_param(header, ty))
    }

    /// Adds a copy of the steps to a block, and gives the last result.
    fn compute_at(&mut self, block: BlockId, steps: &[Inst], mut values: FxHashMap<Reg, Reg>) -> Reg {
        let mut last = None;
        for mut step in steps.iter().cloned() {
            rename::operands(&mut step, |reg| *values.get(&reg).unwrap_or(&reg));
            let result = rename::pure_result(&mut step).expect("a step is an operator");
            let copy = self.new_reg(self.function.regs[*result]);
            values.insert(std::mem::replace(result, copy), copy);
            self.function.blocks[block].insts.push(step);
            last = Some(copy);
        }
        last.expect("a search has a step")
    }
}

/// Collects the few cheap operators that compute a register, and the parameters at which they start.
fn slice(reg: Reg, definitions: &Definitions, steps: &mut Vec<Inst>, leaves: &mut Vec<Reg>) -> Option<()> {
    match definitions.get(&reg) {
        _ if leaves.contains(&reg) || steps.iter().any(|step| step.results() == [reg]) => {}
        None => {}
        Some(None) => leaves.push(reg),
        Some(Some(step @ Inst::Op(_, op, operands))) if !matches!(op, Op::Div | Op::Rem) => {
            operands.iter().try_for_each(|&operand| slice(operand, definitions, steps, leaves))?;
            steps.push(step.clone());
        }
        Some(Some(_)) => return None,
    }
    (steps.len() <= effort::SEARCH_STEPS).then_some(())
}

/// Within one iteration.
fn waits_for(reg: Reg, source: Reg, definitions: &Definitions) -> bool {
    let mut found = vec![reg];
    for at in 0.. {
        let Some(reg) = found.get(at) else { break };
        let operands = definitions.get(reg).into_iter().flatten().flat_map(Inst::operands);
        found.extend(operands.filter(|operand| !found.contains(operand)).collect::<Vec<_>>());
    }
    found.contains(&source)
}
