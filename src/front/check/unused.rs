//! Warnings for what a program declares and never needs. A name that starts with `_` gets none.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::{Meaning, ViewId};
use super::signature::DeclaredId;
use super::{Checker, Global};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::front::syntax::ast::Name;
use crate::ir::tree::{ArrayId, VarId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Local {
    Variable(VarId),
    Array(ArrayId),
    View(ViewId),
}

fn local(meaning: Meaning) -> Option<Local> {
    match meaning {
        Meaning::Variable(variable, _) => Some(Local::Variable(variable)),
        Meaning::Array(array, _) => Some(Local::Array(array)),
        Meaning::View(view, _) => Some(Local::View(view)),
        Meaning::Constant(_) | Meaning::Float(_) => None,
    }
}

#[derive(Default)]
pub struct Usage<'a> {
    watched: Vec<(Local, Name<'a>)>,
    /// A name that has an entry was at least assigned.
    reads: FxHashMap<Local, i32>,
}

impl<'a> Usage<'a> {
    pub fn watch(&mut self, meaning: Meaning, name: Name<'a>) {
        self.watched.extend(local(meaning).map(|local| (local, name)));
    }

    pub fn count(&mut self, meaning: Meaning, reads: i32) {
        if let Some(local) = local(meaning) {
            *self.reads.entry(local).or_default() += reads;
        }
    }
}

impl Checker<'_> {
    fn warn_of_unused(&mut self, name: &str, span: Span, fault: &str) {
        if !name.starts_with('_') {
            let name = excerpt(name);
            let hint = format!("remove it, or name it `_{name}` to keep it");
            self.warn(Diagnostic::warning(span, format!("`{name}` is {fault}")).with_hint(hint));
        }
    }

    pub(super) fn warn_of_unused_locals(&mut self) {
        let Usage { watched, reads } = std::mem::take(&mut self.scope.usage);
        for (local, name) in watched {
            match reads.get(&local) {
                None => self.warn_of_unused(name.text, name.span, "never used"),
                Some(0) => self.warn_of_unused(name.text, name.span, "assigned, but never read"),
                Some(_) => {}
            }
        }
    }

    /// A file without `main` is there for others to use, so its items get no warning.
    pub(super) fn warn_of_unused_items(&mut self) {
        if self.program.main.is_none() {
            return;
        }
        for &(span, used) in self.files[0].input.uses.iter().flatten() {
            if !self.files[used].sees.iter().any(|&file| self.files[file].is_needed) {
                self.warn(Diagnostic::warning(span, "nothing of this file is used"));
            }
        }
        let reached = self.reached_functions();
        let own = self.globals.iter().filter(|(_, definition)| definition.file == 0);
        let unused = own.filter_map(|(&name, definition)| match definition.meaning {
            Global::Function(id) if !reached.contains(&id) => Some((definition.span, name, "never called")),
            Global::Scalar(_) | Global::Table(_) if !definition.is_named => Some((definition.span, name, "never used")),
            _ => None,
        });
        let mut unused: Vec<_> = unused.collect();
        unused.sort_by_key(|(span, ..)| span.start);
        unused.into_iter().for_each(|(span, name, fault)| self.warn_of_unused(name, span, fault));
    }

    fn reached_functions(&self) -> FxHashSet<DeclaredId> {
        let is_root = |&id: &DeclaredId| {
            let source = self.declared[id].source;
            source.exported || source.name.text == "main" || source.name.text.starts_with('_')
        };
        let mut waiting: Vec<_> = self.declared.ids().filter(is_root).collect();
        waiting.extend(&self.called_by_axioms);
        let mut reached = FxHashSet::default();
        while let Some(id) = waiting.pop() {
            if reached.insert(id) {
                waiting.extend(&self.declared[id].callees);
            }
        }
        reached
    }
}
