//! A swap copies nothing: the two arrays exchange their addresses, which become φs and θs as variables do. Each array
//! still frees the memory that it allocated.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::peg::{ArrayId, Function, Loop, LoopId, Stmt, Value, walk};

/// The address, at one point of the skeleton, of each array that may have been swapped.
#[derive(Clone, Default)]
pub struct Bases(BTreeMap<ArrayId, Value>);

/// The arrays that a loop swaps and that outlive an iteration.
pub fn in_loop(repeat: &Loop) -> BTreeSet<ArrayId> {
    let (mut swapped, mut inner) = (BTreeSet::new(), BTreeSet::new());
    for block in [&repeat.head, &repeat.body] {
        walk(block, &mut |stmt| match stmt {
            Stmt::Swap(arrays) => swapped.extend(arrays),
            Stmt::Allocate { array, .. } => _ = inner.insert(*array),
            _ => {}
        });
    }
    &swapped - &inner
}

impl Bases {
    pub fn moved(&self, array: ArrayId) -> Option<Value> {
        self.0.get(&array).copied()
    }

    pub fn get(&self, function: &mut Function, array: ArrayId) -> Value {
        self.moved(array).unwrap_or_else(|| function.base(array))
    }

    pub fn swap(&mut self, function: &mut Function, [first, second]: [ArrayId; 2]) {
        self.0.extend([(first, self.get(function, second)), (second, self.get(function, first))]);
    }

    pub fn forget(&mut self, array: ArrayId) {
        self.0.remove(&array);
    }

    /// `self` is the state after the other arm.
    pub fn join(&mut self, function: &mut Function, condition: Value, then: &Bases) {
        for array in self.0.keys().chain(then.0.keys()).copied().collect::<BTreeSet<_>>() {
            let (then, otherwise) = (then.get(function, array), self.get(function, array));
            self.0.insert(array, function.graph.phi(condition, then, otherwise));
        }
    }

    /// Gives the θs, for `leave_loop`.
    pub fn enter_loop(&mut self, function: &mut Function, id: LoopId, swapped: Vec<ArrayId>) -> Bases {
        let open = |array| {
            let first = self.get(function, array);
            (array, function.graph.open_theta(id, first))
        };
        let thetas = Bases(swapped.into_iter().map(open).collect());
        self.0.extend(&thetas.0);
        thetas
    }

    pub fn leave_loop(&mut self, function: &mut Function, id: LoopId, thetas: Bases, exit: Value, at_exit: Bases) {
        for (array, theta) in thetas.0 {
            function.graph.close_theta(theta, self.0[&array]);
            self.0.insert(array, function.graph.eval(id, at_exit.0[&array], exit));
        }
    }
}
