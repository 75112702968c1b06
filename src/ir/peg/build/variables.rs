//! The value that each variable holds, with a journal so that a branch costs only as much as it assigns.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::ir::peg::Value;
use crate::ir::tree::VarId;

#[derive(Default)]
pub struct Variables {
    values: FxHashMap<VarId, Value>,
    journal: Vec<(VarId, Option<Value>)>,
}

impl Variables {
    pub fn get(&self, variable: VarId) -> Value {
        self.values[&variable]
    }

    pub fn is_declared(&self, variable: VarId) -> bool {
        self.values.contains_key(&variable)
    }

    pub fn set(&mut self, variable: VarId, value: Value) {
        self.journal.push((variable, self.values.insert(variable, value)));
    }

    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    /// Goes back to `mark`, and returns the last values of the assigned variables that were declared before it.
    pub fn undo(&mut self, mark: usize) -> BTreeMap<VarId, Value> {
        let mut assigned = BTreeMap::new();
        for (variable, before) in self.journal.drain(mark..).rev() {
            match before {
                Some(before) => {
                    assigned.entry(variable).or_insert(self.values[&variable]);
                    self.values.insert(variable, before);
                }
                None => {
                    assigned.remove(&variable);
                    self.values.remove(&variable);
                }
            }
        }
        assigned
    }
}
