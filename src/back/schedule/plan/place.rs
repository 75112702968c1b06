//! Places each value once all of its users have been placed: at the last point that comes before all of its uses,
//! after moving each use out of the loops in which the value does not vary.

use smallvec::SmallVec;

use super::choice::Choice;
use super::{Instance, InstanceId, Kind, Operand, Planner, Point, RegionId, Slot, Use};
use crate::base::index::IdVec;
use crate::base::semantics::Constant;
use crate::config::effort;
use crate::config::target::Arch;
use crate::ir::peg::{Node, Storage, Value};

const TRIVIAL_STEPS: u32 = 4;

const START: Point = Point { region: RegionId::ROOT, time: 0 };

/// Uses that one instance serves.
struct Cluster {
    point: Point,
    rank: u32,
    slots: SmallVec<[Slot; 2]>,
}

struct Placer<'p, 'a> {
    planner: &'p mut Planner<'a>,
    /// Where the last effect, θ or eval that a value depends on begins to exist.
    ready: IdVec<Value, Point>,
    uses: IdVec<Value, Vec<Use>>,
}

impl Planner<'_> {
    pub(super) fn place_values(&mut self) {
        let graph = &self.function.graph;
        let live = graph.reachable(self.roots.iter().map(|root| root.0));
        let mut ready: IdVec<Value, Point> = IdVec::default();
        let mut unplaced_users: IdVec<Value, u32> = graph.values().map(|_| 0).collect();
        for value in graph.values() {
            let operands = self.pure_operands(value).iter().filter(|_| live[value]);
            operands.clone().for_each(|&operand| unplaced_users[operand] += 1);
            let latest = operands.map(|&operand| ready[operand]).max_by_key(|point| point.time);
            ready.push(latest.or_else(|| live[value].then(|| self.leaf(value))?).unwrap_or(START));
        }

        let mut roots = std::mem::take(&mut self.roots);
        roots.sort_by_key(|root| root.1.point.time);
        roots.iter().for_each(|root| unplaced_users[root.0] += 1);
        let mut placer = Placer { uses: graph.values().map(|_| Vec::new()).collect(), planner: self, ready };
        let mut released = Vec::new();
        for (value, root) in roots {
            placer.add_use(value, root);
            released.push(value);
            while let Some(value) = released.pop() {
                unplaced_users[value] -= 1;
                if unplaced_users[value] == 0 {
                    placer.place(value);
                    released.extend(placer.planner.pure_operands(value));
                }
            }
        }
    }

    fn pure_operands(&self, value: Value) -> &[Value] {
        match self.function.graph.node(value) {
            Node::Theta(..) | Node::Eval(..) | Node::Pass(..) => &[],
            node => node.operands(),
        }
    }

    /// Makes the one instance of a value that a statement defines, and says where it begins to exist.
    fn leaf(&mut self, value: Value) -> Option<Point> {
        let (function, regions) = (self.function, &self.plan.regions);
        let (point, reads): (Point, SmallVec<[(Value, Point); 2]>) = match *function.graph.node(value) {
            Node::Base(array) if matches!(function.arrays[array].storage, Storage::Table(_)) => return None,
            Node::Param(_) | Node::Base(_) | Node::Effect(_) => {
                (self.defined.get(&value).copied().unwrap_or(START), SmallVec::new())
            }
            Node::Theta(id, [init, next]) => {
                let repeat = &self.plan.loops[&id];
                let entry = regions.entry(repeat.head);
                let reads = [(init, entry), (next, regions.end(repeat.body))];
                (Point { region: repeat.head, time: entry.time + 1 }, reads.into())
            }
            Node::Eval(id, [inside, _]) => {
                let repeat = &self.plan.loops[&id];
                let point = Point { region: regions[repeat.head].parent, time: regions[repeat.body].end + 1 };
                (point, [(inside, regions.end(repeat.after))][..].into())
            }
            _ => return None,
        };
        let operands = reads.into_iter().map(|(operand, point)| self.root(operand, point)).collect();
        let kind = self.loads.get(&value).map_or(Kind::Leaf, |&address| Kind::Load(address));
        let instance = self.plan.instances.push(Instance { value, region: point.region, kind, operands, uses: 0 });
        self.plan.leaves.insert(value, instance);
        match function.graph.node(value) {
            Node::Theta(id, _) => self.plan.loops.get_mut(id)?.thetas.push(instance),
            Node::Eval(id, _) => self.plan.loops.get_mut(id)?.evals.push(instance),
            _ => {}
        }
        Some(point)
    }

    /// Whether a value is at most so many operators away from what statements define.
    fn is_within_steps(&self, value: Value, steps: u32) -> bool {
        let is_near = |&operand: &Value| steps > 0 && self.is_within_steps(operand, steps - 1);
        !matches!(self.function.graph.node(value), Node::Phi(_)) && self.pure_operands(value).iter().all(is_near)
    }

    /// Whether a branch of the skeleton leads to one point or the other, and never to both.
    fn in_opposite_arms(&self, first: Point, second: Point) -> bool {
        let regions = &self.plan.regions;
        let common = regions.common(first.region, second.region);
        let fork =
            |point: Point| regions[regions.child_towards(common, point.region)].fork.filter(|_| point.region != common);
        fork(first).is_some_and(|id| fork(second) == Some(id) && self.plan.forks[id].is_statement)
    }

    fn is_immediate(&self, constant: Constant) -> bool {
        let limit = match self.machine.target.arch {
            Arch::X86_64 => 1 << 31,
            Arch::Aarch64 => 1 << 16,
        };
        let unused = 64 - constant.ty().bits();
        !constant.ty().is_float() && (-limit..limit).contains(&((constant.bits() << unused) as i64 >> unused))
    }
}

impl Placer<'_, '_> {
    fn add_use(&mut self, value: Value, at: Use) {
        let planner = &mut self.planner;
        if let Some(constant) = planner.function.graph.as_constant(value).filter(|&c| planner.is_immediate(c)) {
            planner.plan.slots[at.slot] = Some(Operand::Immediate(constant));
        } else if let Some(&leaf) = planner.plan.leaves.get(&value) {
            planner.plan.slots[at.slot] = Some(Operand::Instance(leaf));
            planner.plan.instances[leaf].uses += 1;
        } else {
            self.uses[value].push(at);
        }
    }

    fn new_use(&mut self, value: Value, point: Point, rank: u32) -> Slot {
        let slot = self.planner.plan.slots.push(None);
        self.add_use(value, Use { slot, point, rank });
        slot
    }

    fn place(&mut self, value: Value) {
        let choice = self.planner.choice(value);
        let mut uses = std::mem::take(&mut self.uses[value]);
        uses.retain_mut(|at| {
            if self.decide(choice, *at) || self.move_into_arm(value, at) && self.decide(choice, *at) {
                return false;
            }
            at.point = self.hoist(value, at.point);
            true
        });
        uses.sort_by_key(|at| (at.point.time, self.planner.plan.regions[at.point.region].cold));
        for cluster in self.clusters(value, &uses) {
            let instance = match choice {
                Some(choice) => self.choice_instance(value, choice, &cluster),
                None => self.pure_instance(value, &cluster),
            };
            for slot in cluster.slots {
                self.planner.plan.slots[slot] = Some(Operand::Instance(instance));
            }
        }
    }

    /// Hands a use of a φ to one arm, where the condition is known.
    fn decide(&mut self, choice: Option<Choice>, at: Use) -> bool {
        let Some(Choice { condition, arms }) = choice else { return false };
        let known = self.planner.known_at(condition, at.point);
        known.map(|truth| self.add_use(arms[usize::from(!truth)], at)).is_some()
    }

    /// A value that depends on an arm which must have run is computed in that arm, where it may exist already.
    fn move_into_arm(&mut self, value: Value, at: &mut Use) -> bool {
        let Some(arm) = self.planner.arm_that_ran(self.ready[value].region, at.point) else { return false };
        self.planner.plan.regions[arm].kept.push(at.slot);
        at.point = self.planner.plan.regions.end(arm);
        true
    }

    fn hoist(&self, value: Value, mut point: Point) -> Point {
        let (graph, plan) = (&self.planner.function.graph, &self.planner.plan);
        while let Some(id) = plan.regions[point.region].level.filter(|&id| !graph.varies_in(value, id)) {
            let outside = plan.regions.entry(plan.loops[&id].head);
            if plan.regions[outside.region].cold != plan.regions[point.region].cold {
                break;
            }
            point = outside;
        }
        point
    }

    fn clusters(&self, value: Value, uses: &[Use]) -> Vec<Cluster> {
        let (graph, regions) = (&self.planner.function.graph, &self.planner.plan.regions);
        // A constant is made anew for each loop and statement, which is cheaper than holding it in between.
        let is_constant = match graph.node(value) {
            Node::Splat(_, lane) => graph.as_constant(*lane).is_some(),
            node => matches!(node, Node::Const(_) | Node::Base(_)),
        };
        // Each arm of a branch computes such a value for itself, so that the arms which do not need it pay nothing.
        let is_trivial = self.planner.is_within_steps(value, TRIVIAL_STEPS);
        let mut clusters: Vec<Cluster> = Vec::new();
        for at in uses {
            let serves = |cluster: &Cluster| {
                let point = regions.before_both(cluster.point, at.point.region);
                let stays = point.region == cluster.point.region;
                let is_as_cold = |other: Point| regions[other.region].cold == regions[point.region].cold;
                let may_move =
                    self.ready[value].time <= point.time && is_as_cold(cluster.point) && is_as_cold(at.point);
                let may_move = may_move && !(is_trivial && self.planner.in_opposite_arms(cluster.point, at.point));
                let is_near = stays && point.time == at.point.time;
                (if is_constant { is_near } else { stays || may_move }).then_some(point)
            };
            match clusters
                .iter_mut()
                .rev()
                .take(effort::PLACEMENT_CANDIDATES)
                .find_map(|cluster| Some((serves(cluster)?, cluster)))
            {
                Some((point, cluster)) => {
                    (cluster.point, cluster.rank) = (point, cluster.rank.max(at.rank));
                    cluster.slots.push(at.slot);
                }
                None => clusters.push(Cluster { point: at.point, rank: at.rank, slots: [at.slot][..].into() }),
            }
        }
        clusters
    }

    fn pure_instance(&mut self, value: Value, cluster: &Cluster) -> InstanceId {
        let operands = self.planner.function.graph.node(value).operands();
        let operands = operands.iter().map(|&operand| self.new_use(operand, cluster.point, cluster.rank)).collect();
        let (region, uses) = (cluster.point.region, cluster.slots.len() as u32);
        self.planner.plan.instances.push(Instance { value, region, kind: Kind::Pure, operands, uses })
    }

    fn choice_instance(&mut self, value: Value, choice: Choice, cluster: &Cluster) -> InstanceId {
        let Cluster { point, rank, .. } = *cluster;
        let (fork, arms, rank) = match self.planner.join(choice, choice.arms.map(|arm| self.ready[arm].time), point) {
            Some((fork, arms)) => (fork, arms, rank),
            None => {
                let (fork, rank, is_new) = self.planner.group(choice.condition, self.ready[value].time, point, rank);
                if is_new {
                    let slot = self.planner.plan.forks[fork].condition;
                    self.add_use(choice.condition, Use { slot, point, rank: rank + 1 });
                }
                (fork, choice.arms, rank)
            }
        };
        let ends = self.planner.plan.forks[fork].arms.map(|arm| self.planner.plan.regions.end(arm));
        let operands = arms.into_iter().zip(ends).map(|(arm, end)| self.new_use(arm, end, rank + 1)).collect();
        let plan = &mut self.planner.plan;
        let (region, uses) = (plan.regions[ends[0].region].parent, cluster.slots.len() as u32);
        let instance = plan.instances.push(Instance { value, region, kind: Kind::Choice(fork), operands, uses });
        plan.forks[fork].choices.push(instance);
        instance
    }
}
