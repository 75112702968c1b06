//! Extraction without the e-graph: pick one choice for each class that the roots need, at the least cost.

use smallvec::SmallVec;

use crate::base::graph::components;
use crate::base::index::{IdVec, define_id};

define_id!(ClassId, "c");
define_id!(PoolId, "pool");

#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub cost: i64,
    /// No cycle may go through these. Each stands once.
    pub operands: SmallVec<[ClassId; 3]>,
    /// The next value of a θ, through which a cycle may go.
    pub next: Option<ClassId>,
    /// Where it takes a register.
    pub pool: Option<PoolId>,
    /// The input program computes the class in this way.
    pub familiar: bool,
}

impl Choice {
    pub fn needs(&self) -> impl Iterator<Item = ClassId> {
        self.operands.iter().copied().chain(self.next)
    }
}

/// The registers of one kind in one loop.
#[derive(Clone, Copy, Debug)]
pub struct Pool {
    pub registers: i64,
    /// The cost of each value beyond them.
    pub spill: i64,
}

impl Pool {
    pub fn cost(self, values: i64) -> i64 {
        (values - self.registers).max(0) * self.spill
    }
}

#[derive(Debug, Default)]
pub struct Problem {
    pub classes: IdVec<ClassId, Vec<Choice>>,
    pub pools: IdVec<PoolId, Pool>,
    pub roots: Vec<ClassId>,
}

/// For each class, the index of its choice.
pub type Selection = IdVec<ClassId, Option<usize>>;

impl Problem {
    pub fn for_each_class<T: Clone>(&self, value: T) -> IdVec<ClassId, T> {
        self.classes.ids().map(|_| value.clone()).collect()
    }

    /// The cost of what the roots need, unless a class lacks a choice or depends on itself.
    pub fn cost(&self, selection: &Selection) -> Option<i64> {
        let mut finished = self.for_each_class(None);
        let mut held: IdVec<PoolId, i64> = self.pools.ids().map(|_| 0).collect();
        let (mut starts, mut path, mut total) = (self.roots.clone(), Vec::new(), 0);
        while let Some(start) = starts.pop() {
            path.push((start, false));
            while let Some((class, leaving)) = path.pop() {
                match finished[class] {
                    _ if leaving => finished[class] = Some(true),
                    Some(true) => {}
                    Some(false) => return None,
                    None => {
                        let choice = &self.classes[class][selection[class]?];
                        finished[class] = Some(false);
                        total += choice.cost;
                        choice.pool.into_iter().for_each(|pool| held[pool] += 1);
                        starts.extend(choice.next);
                        path.push((class, true));
                        path.extend(choice.operands.iter().map(|&operand| (operand, false)));
                    }
                }
            }
        }
        Some(total + self.pools.iter().map(|(id, pool)| pool.cost(held[id])).sum::<i64>())
    }

    /// The strongly connected components, with or without the edges to next values.
    pub fn components(&self, with_next: bool) -> Components {
        let needs = |class: ClassId| {
            let choices = self.classes[class].iter();
            choices.flat_map(move |choice| choice.operands.iter().copied().chain(choice.next.filter(|_| with_next)))
        };
        let mut found = Components { of: self.for_each_class(0), order: Vec::new() };
        for members in components(self.classes.len(), self.classes.ids(), needs) {
            members.iter().for_each(|&member| found.of[member] = found.order.len());
            found.order.extend(members);
        }
        found
    }
}

pub struct Components {
    /// Where each class's component starts in `order`.
    pub of: IdVec<ClassId, usize>,
    /// Each component in one run, after those that it needs.
    pub order: Vec<ClassId>,
}

impl Components {
    pub fn members(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        self.order[self.of[class]..].iter().copied().take_while(move |&other| self.together(class, other))
    }

    pub fn together(&self, a: ClassId, b: ClassId) -> bool {
        self.of[a] == self.of[b]
    }
}
