//! Questions about a statement's expression, and changes to it.

use rustc_hash::FxHashMap;

use super::{Access, Origin, Statement, Subscript, Term};
use crate::analysis::affine::{Affine, Var};
use crate::base::semantics::{Constant, Op, Scalar};

impl Statement {
    /// For each term, whether `root` needs it.
    pub fn used_terms(&self, root: usize) -> Vec<bool> {
        let mut used = vec![false; self.terms.len()];
        used[root] = true;
        for term in (0..=root).rev() {
            let operands = used[term].then(|| self.terms[term].0.operands(&self.reads));
            operands.into_iter().flatten().for_each(|operand| used[operand] = true);
        }
        used
    }

    /// For a statement whose subscripts are affine. The terms keep their numbers; unused ones become constants.
    pub fn drop_unused_reads(&mut self) {
        let (used, mut terms, mut reads) = (self.used_terms(self.value), self.terms.to_vec(), Vec::new());
        for ((term, ty), used) in terms.iter_mut().zip(used) {
            match *term {
                _ if !used => *term = Term::Constant(Constant::zero(*ty)),
                Term::Read(read) => {
                    *term = Term::Read(reads.len());
                    reads.push(self.reads[read].clone());
                }
                _ => {}
            }
        }
        (self.terms, self.reads) = (terms.into(), reads);
    }

    /// For each term, whether it is computed from a leaf that `is_source` picks.
    pub fn derived_from(&self, is_source: impl Fn(&Term) -> bool) -> Vec<bool> {
        let mut derived: Vec<bool> = Vec::with_capacity(self.terms.len());
        for (term, _) in self.terms.iter() {
            derived.push(is_source(term) || term.operands(&self.reads).iter().any(|&operand| derived[operand]));
        }
        derived
    }

    pub fn has_math(&self) -> bool {
        self.terms.iter().any(|(term, _)| matches!(term, Term::Op(Op::Math(_), _)))
    }

    /// For each term, whether it changes with `var`.
    pub fn varying(&self, var: Var) -> Vec<bool> {
        self.derived_from(|term| match *term {
            Term::Form(form) => self.forms[form].has(var),
            Term::Read(read) => self.reads[read].has(var),
            _ => false,
        })
    }

    /// The exact, associative and commutative operator by which it adds to its own cell, if that is all it does there.
    /// Such updates of one cell may run in any order.
    pub fn accumulator(&self) -> Option<Op> {
        let (&(Term::Op(op, _), ty), true) = (&self.terms[self.value], self.write.is_affine()) else { return None };
        let is_exact = matches!(op, Op::Min | Op::Max) || !ty.is_float();
        if !is_exact || !matches!(op, Op::Add | Op::Mul | Op::Min | Op::Max | Op::And | Op::Or | Op::Xor) {
            return None;
        }
        let own = self.derived_from(|term| matches!(*term, Term::Read(read) if self.reads[read] == self.write));
        let mut term = self.value;
        while let Term::Op(inner, operands) = &self.terms[term].0 {
            let (&[a, b], true) = (&operands[..], *inner == op) else { return None };
            term = (own[a] != own[b]).then_some(if own[a] { a } else { b })?;
        }
        matches!(self.terms[term].0, Term::Read(read) if self.reads[read] == self.write).then_some(op)
    }

    /// The statement with the value of `source` in the place of one read. A check's statement cannot be changed so.
    pub fn with_read_replaced(&self, read: usize, source: &Statement) -> Statement {
        let (mut builder, mut imported) = (Builder::default(), FxHashMap::default());
        let value = builder.import(source, source.value, &mut imported);
        let is_replaced = |term: &usize| self.terms[*term].0 == Term::Read(read);
        let mut known = (0..self.terms.len()).filter(is_replaced).map(|term| (term, value)).collect();
        let (write, value) =
            (builder.access(self, &self.write, &mut known), builder.import(self, self.value, &mut known));
        let Builder { terms, reads, forms, .. } = builder;
        let names = [(self, &known), (source, &imported)].into_iter().flat_map(|(from, numbers)| {
            from.origin.names.iter().filter_map(|(term, name)| Some((*numbers.get(term)?, name.clone())))
        });
        let theirs = source.origin.bodies.iter().filter(|body| !self.origin.bodies.contains(body));
        let origin =
            Origin { bodies: self.origin.bodies.iter().chain(theirs).copied().collect(), names: names.collect() };
        Statement { write, value, terms: terms.into(), reads, forms, origin: origin.into(), ..self.clone() }
    }
}

/// Collects the terms of a new expression, each once.
#[derive(Default)]
struct Builder {
    terms: Vec<(Term, Scalar)>,
    shared: FxHashMap<Term, usize>,
    reads: Vec<Access>,
    forms: Vec<Affine>,
}

impl Builder {
    fn import(&mut self, from: &Statement, term: usize, known: &mut FxHashMap<usize, usize>) -> usize {
        if let Some(&number) = known.get(&term) {
            return number;
        }
        let (old, ty) = &from.terms[term];
        let new = match old {
            Term::Constant(_) | Term::Symbol(_) => old.clone(),
            Term::Form(form) => Term::Form(place_in(&mut self.forms, from.forms[*form].clone())),
            Term::Read(read) => {
                let access = self.access(from, &from.reads[*read], known);
                Term::Read(place_in(&mut self.reads, access))
            }
            Term::Op(op, operands) => Term::Op(*op, operands.iter().map(|&it| self.import(from, it, known)).collect()),
            Term::Select(operands) => Term::Select(operands.map(|it| self.import(from, it, known))),
        };
        let number = *self.shared.entry(new).or_insert_with_key(|new| {
            self.terms.push((new.clone(), *ty));
            self.terms.len() - 1
        });
        *known.entry(term).or_insert(number)
    }

    fn access(&mut self, from: &Statement, access: &Access, known: &mut FxHashMap<usize, usize>) -> Access {
        let mut copy = access.clone();
        for subscript in &mut copy.subscripts {
            if let Subscript::Computed(term) = subscript {
                *term = self.import(from, *term, known);
            }
        }
        copy
    }
}

fn place_in<T: PartialEq>(all: &mut Vec<T>, item: T) -> usize {
    all.iter().position(|known| *known == item).unwrap_or_else(|| {
        all.push(item);
        all.len() - 1
    })
}
