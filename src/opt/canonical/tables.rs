//! The arrays whose entries are known: `const` ones, and local ones that only their declaration writes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::site::Site;
use crate::base::index::IdVec;
use crate::base::semantics::{Constant, Table, TableId};
use crate::ir::peg::{ArrayId, Function, Graph, Stmt, Storage, Value, walk};

pub struct Tables(FxHashMap<ArrayId, Contents>);

/// The sizes and the entries.
type Contents = (Vec<i64>, Arc<[Constant]>);

impl Tables {
    pub fn new(function: &Function, constants: &IdVec<TableId, Table>) -> Tables {
        let mut tables = FxHashMap::default();
        for (id, array) in function.arrays.iter() {
            if let Storage::Table(table) = array.storage {
                tables.insert(id, (constants[table].sizes.clone(), constants[table].cells.clone()));
            }
        }
        let (mut writes, mut declared) = (FxHashMap::<ArrayId, usize>::default(), Vec::new());
        let mut find_declarations = |block: &[Stmt]| {
            declared.extend((0..block.len()).filter_map(|index| declaration(function, &block[index..])));
        };
        find_declarations(&function.body);
        walk(&function.body, &mut |stmt| {
            stmt.blocks().for_each(|block| find_declarations(block));
            let stored = if let Stmt::Store { place, .. } = stmt { Some(place.array) } else { None };
            stored.into_iter().chain(stmt.whole_arrays()).for_each(|array| *writes.entry(array).or_default() += 1);
        });
        tables.extend(declared.into_iter().filter(|(array, (_, entries))| writes.get(array) == Some(&entries.len())));
        Tables(tables)
    }

    pub fn has(&self, array: ArrayId) -> bool {
        self.0.contains_key(&array)
    }

    pub fn entry(&self, array: ArrayId, graph: &Graph, indices: &[Value]) -> Option<Constant> {
        let (sizes, entries) = self.0.get(&array)?;
        Some(entries[offset(graph, sizes, indices)?])
    }
}

/// For constant indices that are in bounds.
fn offset(graph: &Graph, sizes: &[i64], indices: &[Value]) -> Option<usize> {
    let next = |offset: i64, (&size, &index): (&i64, &Value)| {
        offset.checked_mul(size)?.checked_add(graph.as_i64(index).filter(|index| (0..size).contains(index))?)
    };
    sizes.iter().zip(indices).try_fold(0, next).map(|offset| offset as usize)
}

/// An allocation, and after it a constant for each entry in turn.
fn declaration(function: &Function, stmts: &[Stmt]) -> Option<(ArrayId, Contents)> {
    let (graph, &Stmt::Allocate { array, .. }) = (&function.graph, &stmts[0]) else { return None };
    let sizes: Vec<i64> = function.arrays[array].sizes.iter().map(|&size| graph.as_i64(size)).collect::<Option<_>>()?;
    let count = sizes.iter().try_fold(1usize, |count, &size| count.checked_mul(usize::try_from(size).ok()?))?;
    let entry = |(number, stmt): (usize, &Stmt)| match stmt {
        Stmt::Store { place, value }
            if place.array == array && offset(graph, &sizes, place.at.values()) == Some(number) =>
        {
            graph.as_constant(*value)
        }
        _ => None,
    };
    let entries = stmts[1..].get(..count)?.iter().enumerate().map(entry).collect::<Option<_>>()?;
    Some((array, (sizes, entries)))
}

impl Site<'_, '_> {
    pub fn is_table(&self, array: ArrayId) -> bool {
        self.survey.tables.is_some_and(|tables| tables.has(array))
    }

    /// Whether a subscript in an outermost loop is computed from an entry that the copy will fold.
    pub fn reads_known_entry(&self) -> bool {
        let Some(tables) = self.survey.tables.filter(|tables| self.around.is_empty() && !tables.0.is_empty()) else {
            return false;
        };
        let mut found = false;
        self.walk_hot(|stmt| {
            if let Stmt::Load { result, place } = stmt {
                found |=
                    tables.entry(place.array, self.graph, place.at.values()).is_some() && self.is_addressing(*result);
            }
        });
        found
    }
}
