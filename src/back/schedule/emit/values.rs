//! Computes instances on demand, in an order that needs few registers: operands depth first, a load right before its
//! first use, a value's last use as soon as it can be made, and a θ's next value after the last use of the θ.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::{Cursor, Emitter};
use crate::back::schedule::plan::{Address, ForkId, InstanceId, Kind, Operand, Plan, RegionId, Slot};
use crate::base::index::IdVec;
use crate::base::semantics::{Constant, Op, Scalar, Type};
use crate::ir::linear::{self, End, Inst, Reg};
use crate::ir::peg::{Node, Storage};

pub struct Progress {
    pub reg: Option<Reg>,
    /// For a load, that its statement has been passed.
    pub is_reached: bool,
    is_begun: bool,
    /// The region in which `reg` exists. It moves outwards as the value is passed through joins.
    region: RegionId,
    /// The longest chain of operations below it in its region.
    height: u32,
    unread_uses: u32,
    /// The plain operations that read it.
    users: SmallVec<[InstanceId; 2]>,
    /// The θ of which it is the next value.
    replaces: Option<InstanceId>,
}

fn instance_in(plan: &Plan, slot: Slot) -> Option<InstanceId> {
    if let Some(Operand::Instance(instance)) = plan.slots[slot] { Some(instance) } else { None }
}

pub fn progress(plan: &Plan) -> IdVec<InstanceId, Progress> {
    let fresh = plan.instances.values().map(|instance| Progress {
        reg: None,
        is_reached: false,
        is_begun: false,
        region: instance.region,
        height: 0,
        unread_uses: instance.uses,
        users: SmallVec::new(),
        replaces: None,
    });
    let mut all: IdVec<InstanceId, Progress> = fresh.collect();
    // Apart from the leaves, an instance is made before its operands.
    for (id, instance) in plan.instances.iter().rev().filter(|(_, i)| matches!(i.kind, Kind::Pure | Kind::Choice(_))) {
        all[id].height = 1;
        for operand in instance.operands.iter().filter_map(|&slot| instance_in(plan, slot)) {
            if plan.regions.contains(instance.region, plan.instances[operand].region) {
                all[id].height = all[id].height.max(all[operand].height + 1);
            }
            all[operand].users.extend(matches!(instance.kind, Kind::Pure).then_some(id));
        }
    }
    for &theta in plan.loops.values().flat_map(|repeat| &repeat.thetas) {
        if let Some(next) = instance_in(plan, plan.instances[theta].operands[1]) {
            all[next].replaces = Some(theta);
        }
    }
    all
}

impl Emitter<'_> {
    pub(super) fn operand(&mut self, slot: Slot) -> Reg {
        match self.plan.slots[slot].expect("placement fills every slot") {
            Operand::Immediate(constant) => self.draft.constant(constant.ty().into(), constant),
            Operand::Instance(instance) => {
                self.compute(instance);
                let progress = &mut self.instances[instance];
                progress.unread_uses = progress.unread_uses.saturating_sub(1);
                self.bring_here(instance)
            }
        }
    }

    pub(super) fn operands(&mut self, slots: &[Slot]) -> Vec<Reg> {
        let mut order: SmallVec<[_; 3]> = slots.iter().filter_map(|&slot| instance_in(self.plan, slot)).collect();
        order.sort_by_key(|&instance| Reverse(self.instances[instance].height));
        order.into_iter().for_each(|instance| self.compute(instance));
        slots.iter().map(|&slot| self.operand(slot)).collect()
    }

    pub(super) fn address(&mut self, Address { base, index, offset, .. }: Address) -> linear::Address {
        let index = index.map(|(index, shift)| (self.operand(index), shift));
        linear::Address { base: self.operand(base), index, offset }
    }

    /// A truth value that is about to be branched on. Its `&`, `|` and φs become branches, unless more needs them.
    pub(super) fn condition(&mut self, slot: Slot) -> Reg {
        if let Some(id) = instance_in(self.plan, slot) {
            let instance = &self.plan.instances[id];
            let is_only_tested = instance.uses == 1 && instance.region == self.here && self.instances[id].reg.is_none();
            match (instance.kind, self.function.graph.node(instance.value)) {
                (Kind::Pure, Node::Op(Op::Not, _)) if is_only_tested => {
                    self.instances[id].is_begun = true;
                    let negated = self.condition(instance.operands[0]);
                    let not = self.define(self.ty(id), |reg| Inst::Op(reg, Op::Not, [negated][..].into()));
                    self.instances[id].reg = Some(not);
                }
                (Kind::Choice(fork), _) if is_only_tested && self.plan.forks[fork].may_short_circuit() => {
                    self.fork(fork, true);
                }
                _ => {}
            }
        }
        self.operand(slot)
    }

    /// The arguments of a back edge. A θ that others still read is replaced last, so that it needs no copy.
    pub(super) fn next_values(&mut self, thetas: &[InstanceId]) -> Vec<Reg> {
        let next = |theta: InstanceId| self.plan.instances[theta].operands[1];
        let slots: Vec<Slot> = thetas.iter().map(|&theta| next(theta)).collect();
        let mut order: Vec<_> = thetas.iter().filter_map(|&t| Some((t, instance_in(self.plan, next(t))?))).collect();
        order.sort_by_key(|&(theta, next)| {
            let uses = self.instances[theta].unread_uses;
            (uses > 1, self.instances[next].height <= 1, uses)
        });
        order.into_iter().for_each(|(_, next)| self.compute(next));
        slots.into_iter().map(|slot| self.operand(slot)).collect()
    }

    /// Passes a value of a finished arm through the joins between there and here, with a zero from the other arms.
    fn bring_here(&mut self, instance: InstanceId) -> Reg {
        let ty = self.ty(instance);
        loop {
            let Progress { reg, region, .. } = self.instances[instance];
            let reg = reg.expect("the instance has been computed");
            let (Cursor::Closed(_, join), Some(fork)) = (self.cursors[region], self.plan.regions[region].fork) else {
                return reg;
            };
            let zero = self.draft.constant(ty, Constant::zero(ty.element));
            let Some(join) = join else { return zero };
            for arm in self.plan.forks[fork].arms {
                if let Cursor::Closed(last, _) = self.cursors[arm]
                    && let End::Jump(jump) = &mut self.draft.function.blocks[last].end
                {
                    jump.arguments.push(if arm == region { reg } else { zero });
                }
            }
            let param = self.draft.new_param(join, ty);
            self.instances[instance].reg = Some(param);
            // The zero stands only for what a statement defines, which is arbitrary where that did not run.
            if matches!(self.plan.instances[instance].kind, Kind::Leaf | Kind::Load(_)) {
                self.draft.values.insert(param, self.plan.instances[instance].value);
            }
            self.instances[instance].region = self.plan.regions[region].parent;
        }
    }

    /// Says that a new register holds an instance.
    pub(super) fn assign(&mut self, instance: InstanceId, reg: Reg) {
        self.instances[instance].reg = Some(reg);
        self.draft.values.insert(reg, self.plan.instances[instance].value);
    }

    fn host(&self, region: RegionId) -> RegionId {
        if let Cursor::Within(host) = self.cursors[region] { host } else { region }
    }

    pub(super) fn compute(&mut self, id: InstanceId) {
        if self.instances[id].reg.is_some() {
            return;
        }
        self.instances[id].is_begun = true;
        let instance = &self.plan.instances[id];
        let host = self.host(instance.region);
        let asker = std::mem::replace(&mut self.here, host);
        let end = self.end(End::Open);
        match instance.kind {
            Kind::Leaf => unreachable!("{} is read before its statement", instance.value),
            Kind::Load(address) => {
                let address = self.address(address);
                self.instances[id].reg = Some(self.define(self.ty(id), |reg| Inst::Load(reg, address)));
            }
            Kind::Pure => self.operation(id),
            Kind::Choice(fork) if self.plan.forks[fork].branches => self.fork(fork, false),
            Kind::Choice(fork) => self.selects(id, fork),
        }
        self.end(end);
        self.here = asker;
    }

    fn operation(&mut self, id: InstanceId) {
        let (function, instance, ty) = (self.function, &self.plan.instances[id], self.ty(id));
        let node = function.graph.node(instance.value);
        let splat = if let Node::Splat(_, lane) = node { function.graph.as_constant(*lane) } else { None };
        let reg = if let Some(constant) = splat.or(function.graph.as_constant(instance.value)) {
            self.define(ty, |reg| Inst::Const(reg, constant))
        } else {
            let operands = self.operands(&instance.operands);
            self.define(ty, |reg| match *node {
                Node::Op(op, _) => Inst::Op(reg, op, operands[..].into()),
                Node::Phi(_) => Inst::Select(reg, [operands[0], operands[1], operands[2]]),
                Node::Splat(..) => Inst::Splat(reg, operands[0]),
                Node::Pack(_) => Inst::Pack(reg, operands),
                Node::Lane(lane, _) => Inst::Lane(reg, operands[0], lane),
                Node::Vector(op, _) => Inst::Vector(reg, op, operands),
                Node::Any(_) => Inst::Any(reg, operands[0]),
                Node::Reverse(_) => Inst::Reverse(reg, operands[0]),
                Node::Base(array) if let Storage::Table(table) = function.arrays[array].storage => {
                    Inst::TableAddress(reg, table)
                }
                _ => unreachable!("{node:?} is not an operation"),
            })
        };
        self.assign(id, reg);
        for operand in instance.operands.iter().filter_map(|&slot| instance_in(self.plan, slot)) {
            self.use_up(operand);
        }
    }

    /// Makes the last use of a value now, where that frees its register and takes no other.
    fn use_up(&mut self, mut id: InstanceId) {
        let plan = self.plan;
        while self.instances[id].unread_uses == 1 && plan.instances[id].region == self.here {
            let Some(&user) = self.instances[id].users.iter().find(|&&user| !self.instances[user].is_begun) else {
                return;
            };
            // A truth is counted as late as it can be, where a branch may have decided it.
            if self.ty(id) == Scalar::Bool.into() {
                return;
            }
            let needs_copy = self.instances[user].replaces.is_some_and(|theta| self.instances[theta].unread_uses > 1);
            let is_ready = plan.instances[user].operands.iter().all(|&slot| self.is_at_hand(slot));
            if plan.instances[user].region != self.here || needs_copy || !is_ready {
                return;
            }
            self.compute(user);
            id = user;
        }
    }

    /// Whether an operand takes no work in this region, or just one load.
    fn is_at_hand(&self, slot: Slot) -> bool {
        let Some(id) = instance_in(self.plan, slot) else { return true };
        let (progress, instance) = (&self.instances[id], &self.plan.instances[id]);
        progress.reg.is_some()
            || !progress.is_begun
                && match instance.kind {
                    Kind::Load(Address { base, index, .. }) => {
                        progress.is_reached && self.is_at_hand(base) && index.is_none_or(|(i, _)| self.is_at_hand(i))
                    }
                    Kind::Pure => {
                        instance.region != self.here && matches!(self.cursors[instance.region], Cursor::Open(_))
                    }
                    Kind::Leaf | Kind::Choice(_) => false,
                }
    }

    /// A few integer selects on one condition stand in a row, after all of their arms, so that they share its flags.
    fn selects(&mut self, id: InstanceId, fork: ForkId) {
        const LONGEST_ROW: usize = 4;
        let (plan, fork) = (self.plan, &self.plan.forks[fork]);
        fork.arms.into_iter().for_each(|arm| self.cursors[arm] = Cursor::Within(self.here));
        let is_integer = |&choice: &InstanceId| !self.ty(choice).is_vector() && self.ty(choice).element.is_integer();
        // The φs of a statement may depend on each other, and on what follows it.
        let is_row = !fork.is_statement && fork.choices.len() <= LONGEST_ROW && fork.choices.iter().all(is_integer);
        let row = if is_row { &fork.choices[..] } else { &[id] };
        row.iter().for_each(|&choice| self.instances[choice].is_begun = true);
        let arms: Vec<_> = row.iter().map(|&choice| self.operands(&plan.instances[choice].operands)).collect();
        let condition = self.operand(fork.condition);
        for (&choice, arms) in row.iter().zip(arms) {
            let reg = self.select(self.ty(choice), condition, &arms);
            self.assign(choice, reg);
        }
    }

    fn select(&mut self, ty: Type, condition: Reg, arms: &[Reg]) -> Reg {
        let truth = |reg: Reg| self.draft.constant_in(reg).filter(|_| ty == Scalar::Bool.into()).map(Constant::is_true);
        let (op, negated, other) = match (truth(arms[0]), truth(arms[1])) {
            (Some(truth), _) => (if truth { Op::Or } else { Op::And }, !truth, arms[1]),
            (_, Some(truth)) => (if truth { Op::Or } else { Op::And }, truth, arms[0]),
            _ => return self.define(ty, |reg| Inst::Select(reg, [condition, arms[0], arms[1]])),
        };
        let not = |reg| Inst::Op(reg, Op::Not, [condition][..].into());
        let condition = if negated { self.define(ty, not) } else { condition };
        self.define(ty, |reg| Inst::Op(reg, op, [condition, other][..].into()))
    }
}
