//! Writes the checked program as the C that a person would write: one self-contained file with `restrict` arrays,
//! plain loops and no checks. It is what `loopc bench --against` hands to other compilers.
//!
//! A run that does not trap gives the same output and status as with loopc, given `-ffp-contract=off`. No other flag
//! is needed: arithmetic that may wrap goes through small helpers, and operands whose order matters through
//! temporaries. What would trap is undefined here, apart from an `assert`. The code is C11 with two GNU built-ins,
//! for 64-bit Linux.

mod code;
mod data;
mod expr;
mod function;
mod print;
mod stmt;
mod support;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use crate::base::semantics::{FunctionId, Scalar, Table, TableId};
use crate::ir::tree::Program;
use code::{Code, quoted};
pub use data::WITHOUT_RUNTIME;
use support::{Support, c_type};

const PREAMBLE: &str = "\
/* Written by loopc. Compile with: cc -O3 -march=native -ffp-contract=off FILE -lm */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* These would judge the source program, which may compare an unsigned number with 0, or hold a path that traps. */
#pragma GCC diagnostic ignored \"-Warray-bounds\"
#pragma GCC diagnostic ignored \"-Wdiv-by-zero\"
#pragma GCC diagnostic ignored \"-Winfinite-recursion\"
#pragma GCC diagnostic ignored \"-Wtautological-compare\"
#pragma GCC diagnostic ignored \"-Wtype-limits\"
#ifndef __clang__
#pragma GCC diagnostic ignored \"-Waggressive-loop-optimizations\"
#pragma GCC diagnostic ignored \"-Walloc-size-larger-than=\"
#pragma GCC diagnostic ignored \"-Wbool-compare\"
#pragma GCC diagnostic ignored \"-Wstringop-overflow\"
#endif

";
const CELLS_PER_LINE: usize = 8;

/// What the functions written so far need from the rest of the file.
#[derive(Default)]
struct Needs {
    support: Support,
    tables: BTreeSet<TableId>,
    functions: Vec<FunctionId>,
    /// Whether another language can pass an array of `bool`, whose bytes may be more than 1.
    has_foreign_bools: bool,
}

pub fn emit(program: &Program) -> String {
    let mut program = program.clone();
    let sizes: Vec<_> = program.main_sizes.iter().map(|function| program.functions.push(function.clone())).collect();
    let program = &program;
    let is_public = |id: FunctionId| {
        let function = &program.functions[id];
        function.exported || program.main.is_none() && function.instance.is_none() && !function.is_specialized
    };
    let roots = program.functions.ids().filter(|&id| is_public(id)).chain(program.main).chain(sizes);
    let has_foreign_bools = program.functions.iter().any(|(id, function)| is_public(id) && function.takes_bool_array());
    let mut needs = Needs { functions: roots.collect(), has_foreign_bools, ..Needs::default() };
    let mut functions = BTreeMap::new();
    while let Some(id) = needs.functions.pop() {
        functions.entry(id).or_insert_with(|| function::write(program, id, is_public(id), &mut needs));
    }
    let entry = program.main.map(|main| match program.has_data_files() {
        true => data::entry_point(program, main) + &data::runtime(&needs.support.text),
        false => entry_point(program, main, &mut needs.support),
    });
    let features = if program.has_data_files() { "#define _GNU_SOURCE\n" } else { "" };
    let mut text = format!("{features}{PREAMBLE}{}", needs.support.text);
    text.extend(needs.tables.iter().map(|&id| table(&program.tables[id])));
    text.extend(functions.values().map(|function| format!("{};\n", function.head)));
    text.extend(functions.values().map(|function| format!("\n{} {{\n{}}}\n", function.head, function.body)));
    text.extend(entry);
    text
}

fn table(table: &Table) -> String {
    let cells: Vec<String> = table.cells.iter().map(|&cell| Code::literal(cell).text).collect();
    let shape: String = table.sizes.iter().map(|size| format!("[{size}]")).collect();
    format!(
        "static const {} table_{}{shape} = {};\n\n",
        c_type(table.element),
        table.name,
        braced(&cells, &table.sizes, 0)
    )
}

/// An initializer with a row on each line, for a declaration that is indented by `depth`.
fn braced(cells: &[String], sizes: &[i64], depth: usize) -> String {
    let lines: Vec<String> = match sizes {
        _ if cells.is_empty() => return "{}".to_string(),
        [_] if cells.len() <= CELLS_PER_LINE => return format!("{{{}}}", cells.join(", ")),
        [_] => cells.chunks(CELLS_PER_LINE).map(|line| line.join(", ")).collect(),
        _ => cells.chunks(cells.len() / sizes[0] as usize).map(|row| braced(row, &sizes[1..], depth + 1)).collect(),
    };
    let indent = "    ".repeat(depth);
    format!("{{\n{indent}    {},\n{indent}}}", lines.join(&format!(",\n{indent}    ")))
}

fn entry_point(program: &Program, main: FunctionId, support: &mut Support) -> String {
    let params = &program.main_params;
    let values = params.iter().enumerate().map(|(k, param)| {
        let parse = format!("parse_{}", param.ty);
        support.need(&parse);
        match param.default {
            Some(default) => format!("given[{k}] ? {parse}(given[{k}], 2) : {}", Code::literal(default).text),
            None => {
                support.need("required");
                format!("{parse}(required(given[{k}], names[{k}]), 2)")
            }
        }
    });
    let call = format!("fn_main({})", values.collect::<Vec<_>>().join(",\n            "));
    let finish = if program.functions[main].results == [Scalar::I32] { format!("return {call}") } else { call };
    if params.is_empty() {
        return format!("\nint main(void) {{\n    {finish};\n}}\n");
    }
    support.need("match_arguments");
    let names: String = params.iter().map(|param| quoted(&param.name) + ", ").collect();
    format!(
        "
int main(int argc, char **argv) {{
    const char *names[] = {{{names}NULL}}, *given[{}] = {{NULL}};
    const bool is_flag[] = {{{}}};
    if (argc > 1) match_arguments(argv, names, is_flag, given);
    {finish};
}}
",
        params.len() + 1,
        params.iter().map(|param| (param.ty == Scalar::Bool).to_string()).collect::<Vec<_>>().join(", ")
    )
}
