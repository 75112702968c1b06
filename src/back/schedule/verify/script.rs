//! The skeleton as a list, in the order in which its code stands.

use rustc_hash::FxHashMap;

use crate::back::schedule::flow::Draft;
use crate::base::index::{IdVec, define_id};
use crate::ir::peg::{ArrayId, Function, Loop, LoopId, Node, Stmt, Value};

define_id!(Guard, "g");

#[derive(Clone, Copy)]
pub enum Item<'a> {
    /// No branch and no loop. For a check it is the trap, under the condition that the check fails.
    Effect(&'a Stmt),
    Enter(&'a Loop),
    Test(&'a Loop),
    Repeat(&'a Loop),
}

/// What defines a leaf.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    Statement(Value),
    Loop(LoopId),
}

#[derive(Default)]
pub struct Script<'a> {
    /// Those still to come, the next one last.
    items: Vec<(Item<'a>, Option<Guard>)>,
    /// A condition, its truth, and the guard around it.
    guards: IdVec<Guard, (Value, bool, Option<Guard>)>,
    origins: FxHashMap<Origin, Option<Guard>>,
}

impl<'a> Script<'a> {
    pub fn of(function: &'a Function, draft: &Draft) -> Script<'a> {
        let mut script = Script::default();
        script.block(function, &function.body, None);
        // A stack slot lasts as long as the call.
        let is_on_stack = |array: &ArrayId| draft.stack_arrays.values().any(|it| it == array);
        script.items.retain(|(item, _)| !matches!(item, Item::Effect(Stmt::Free(array)) if is_on_stack(array)));
        script.items.reverse();
        script
    }

    fn block(&mut self, function: &Function, block: &'a [Stmt], guard: Option<Guard>) {
        for stmt in block {
            let base =
                if let Stmt::Allocate { array, .. } = stmt { function.graph.find(&Node::Base(*array)) } else { None };
            self.origins.extend(stmt.results().iter().chain(&base).map(|&leaf| (Origin::Statement(leaf), guard)));
            match stmt {
                Stmt::If(branch) => {
                    for truth in [true, false] {
                        let inner = self.guards.push((branch.condition, truth, guard));
                        self.block(function, branch.arms(truth).0, Some(inner));
                    }
                }
                Stmt::Loop(repeat) => {
                    self.origins.insert(Origin::Loop(repeat.id), guard);
                    self.items.push((Item::Enter(repeat), guard));
                    self.block(function, &repeat.head, guard);
                    self.items.push((Item::Test(repeat), guard));
                    let inner = Some(self.guards.push((repeat.exit, false, guard)));
                    self.block(function, &repeat.body, inner);
                    self.items.push((Item::Repeat(repeat), inner));
                }
                Stmt::Check { holds, .. } => {
                    self.items.push((Item::Effect(stmt), Some(self.guards.push((*holds, false, guard)))))
                }
                Stmt::Probe(_) => {}
                Stmt::Print(pieces) if pieces.is_empty() => {}
                _ => self.items.push((Item::Effect(stmt), guard)),
            }
        }
    }

    pub fn peek(&self) -> Option<Item<'a>> {
        self.items.last().map(|&(item, _)| item)
    }

    pub fn ahead(&self) -> impl Iterator<Item = Item<'a>> {
        self.items.iter().rev().map(|&(item, _)| item)
    }

    pub fn advance(&mut self) {
        self.items.pop();
    }

    /// Those of the next item, from the outermost on.
    pub fn conditions(&self) -> Vec<(Value, bool)> {
        self.conditions_within(self.items.last().and_then(|&(_, guard)| guard))
    }

    /// The condition at this depth around what defines a leaf.
    pub fn condition_of(&self, origin: Origin, depth: usize) -> Option<(Value, bool)> {
        self.conditions_within(*self.origins.get(&origin)?).get(depth).copied()
    }

    fn conditions_within(&self, innermost: Option<Guard>) -> Vec<(Value, bool)> {
        let guards = std::iter::successors(innermost, |&guard| self.guards[guard].2);
        let mut conditions: Vec<_> = guards.map(|guard| (self.guards[guard].0, self.guards[guard].1)).collect();
        conditions.reverse();
        conditions
    }
}
