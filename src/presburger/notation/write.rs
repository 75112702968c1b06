//! Writes sets and relations as unions of conjunctions that isl can read.

use std::fmt::{self, Display};

use super::clause::{Clause, affine, operand, push_distinct};
use crate::presburger::conjunction::IntegerRelation;
use crate::presburger::function::PiecewiseAffine;
use crate::presburger::names::Tuple;
use crate::presburger::system::System;
use crate::presburger::union::PresburgerRelation;
use crate::presburger::union_map::UnionMap;

impl Display for IntegerRelation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        PresburgerRelation::from(self.clone()).fmt(out)
    }
}

impl Display for PresburgerRelation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pieces = Pieces::open(self.symbols(), out)?;
        if self.pieces.is_empty() {
            let mut dims = column_names(self).into_iter().skip(self.space.first_domain_column());
            pieces.write(&tuples(self, &mut dims), "false")?;
        }
        pieces.write_relation(self)?;
        pieces.close()
    }
}

impl Display for UnionMap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pieces = Pieces::open(self.symbols(), out)?;
        self.parts().iter().try_for_each(|part| pieces.write_relation(part))?;
        pieces.close()
    }
}

impl Display for PiecewiseAffine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_functions(std::slice::from_ref(self), out)
    }
}

/// Writes functions with the same symbols as one.
pub fn write_functions(functions: &[PiecewiseAffine], out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut pieces = Pieces::open(functions.first().map_or(&[], |first| first.graph().symbols()), out)?;
    for function in functions {
        let graph = function.graph();
        let mut inputs = column_names(graph);
        inputs.truncate(graph.space.first_range_column());
        let tuples = |outputs: Vec<String>| {
            tuples(graph, &mut inputs[graph.space.first_domain_column()..].iter().cloned().chain(outputs))
        };
        if functions.len() == 1 && function.pieces().is_empty() {
            pieces.write(&tuples(vec!["(0)".into(); graph.space.range()]), "false")?;
        }
        for piece in function.pieces() {
            let mut names = inputs.clone();
            for (numerator, denominator) in piece.divisions() {
                names.push(format!("floor({}/{denominator})", operand(numerator, &names)));
            }
            let outputs = piece.outputs().map(|output| format!("({})", affine(output, &names))).collect();
            // isl adds up the values of pieces that overlap, so a domain is written as one condition.
            let alternative = |system: &System| {
                let condition = Clause::new(system, &mut inputs.clone()).condition(system.equalities.rows().collect());
                if piece.domain().pieces.len() == 1 { condition } else { format!("({condition})") }
            };
            let alternatives: Vec<String> = piece.domain().systems().map(alternative).collect();
            pieces.write(&tuples(outputs), &alternatives.join(" or "))?;
        }
    }
    pieces.close()
}

/// The braces, and the semicolons between the pieces in them.
struct Pieces<'o, 'f> {
    out: &'o mut fmt::Formatter<'f>,
    separator: &'static str,
}

impl<'o, 'f> Pieces<'o, 'f> {
    fn open(symbols: &[String], out: &'o mut fmt::Formatter<'f>) -> Result<Self, fmt::Error> {
        if !symbols.is_empty() {
            write!(out, "[{}] -> ", symbols.join(", "))?;
        }
        out.write_str("{").map(|()| Pieces { out, separator: " " })
    }

    fn write(&mut self, tuples: &str, condition: &str) -> fmt::Result {
        self.out.write_str(std::mem::replace(&mut self.separator, "; "))?;
        match (tuples, condition) {
            ("", "") => self.out.write_str(": true"),
            ("", _) => write!(self.out, ": {condition}"),
            (_, "") => self.out.write_str(tuples),
            _ => write!(self.out, "{tuples} : {condition}"),
        }
    }

    fn write_relation(&mut self, relation: &PresburgerRelation) -> fmt::Result {
        let mut names = column_names(relation);
        for system in relation.systems() {
            let clause = Clause::new(system, &mut names);
            let mut equalities = system.equalities.rows().collect();
            let dims = relation.space.first_domain_column()..relation.space.width();
            let tuples = tuples(relation, &mut dims.map(|column| clause.entry(column, &mut equalities)));
            self.write(&tuples, &clause.condition(equalities))?;
            names.truncate(relation.space.width());
        }
        Ok(())
    }

    fn close(self) -> fmt::Result {
        self.out.write_str(" }")
    }
}

/// What to write for the constant, the symbols and the dimensions.
fn column_names(relation: &PresburgerRelation) -> Vec<String> {
    let mut names = vec![String::new()];
    names.extend_from_slice(relation.symbols());
    name_dimensions(&mut names, &relation.names.domain, "i");
    name_dimensions(&mut names, &relation.names.range, if relation.space.is_set() { "i" } else { "o" });
    names
}

fn name_dimensions(names: &mut Vec<String>, tuple: &Tuple, stem: &str) {
    for (dim, given) in tuple.dims.iter().enumerate() {
        push_distinct(names, if given.is_empty() { format!("{stem}{dim}") } else { given.clone() });
    }
}

/// The tuples of a relation, with one of `entries` for each dimension.
fn tuples(relation: &PresburgerRelation, entries: &mut dyn Iterator<Item = String>) -> String {
    let names = &relation.names;
    if relation.space.is_set() {
        return names.range.text(entries);
    }
    names.domain.text(entries) + " -> " + &names.range.text(entries)
}
