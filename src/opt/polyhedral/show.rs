//! Writes a plan as source that a person can read, with the source's names and `let`s. Vectors, threads and unrolling are
//! comments, and contracted arrays keep the subscripts that they were declared with.

use super::bounds::{Scope, Side};
use super::model::{Access, BufferId, Model, Nest, Statement, Subscript, Term, Tree, statements};
use super::storage::{Extent, Layout, Layouts};
use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::Solver;
use crate::ir::peg::Phrase;

struct Writer<'s> {
    scope: Scope<'s>,
    layouts: &'s Layouts,
    lines: Vec<String>,
    depth: usize,
    /// Those of the open blocks.
    lets: Vec<Let>,
    /// The names of the buffers and symbols, which no `let` may hide.
    reserved: Vec<String>,
}

struct Let {
    name: String,
    value: String,
    reads: Vec<BufferId>,
    /// Nothing that it reads has been written since.
    is_current: bool,
}

pub fn listing(model: &Model, solver: &Solver, layouts: &Layouts, tree: &Tree) -> Vec<String> {
    let mut reserved: Vec<String> = Vec::new();
    for statement in statements(std::slice::from_ref(tree)) {
        reserved.extend(statement.accesses().map(|access| model.buffers[access.buffer].name.to_string()));
        let forms = statement.accesses().flat_map(Access::forms).chain(&statement.forms).chain(&statement.domain);
        let symbols = statement.terms.iter().filter_map(|(term, _)| match *term {
            Term::Symbol(value) => Some(value.into()),
            _ => None,
        });
        reserved.extend(forms.flat_map(Affine::vars).chain(symbols).map(|var| model.name(var).to_string()));
    }
    let (scope, lines, lets) = (Scope::new(model, solver), Vec::new(), Vec::new());
    let mut writer = Writer { scope, layouts, lines, depth: 0, lets, reserved };
    writer.tree(tree);
    writer.lines
}

impl Writer<'_> {
    fn line(&mut self, text: String) {
        self.lines.push("    ".repeat(self.depth) + &text);
    }

    /// A counter that the source calls `_` goes by its line, since it may now have uses.
    fn name(&self, var: Var) -> String {
        let (model, name) = (self.scope.model, self.scope.model.name(var));
        let is_anonymous = !model.is_symbol(var) && model.written_name(var) == "_";
        match name.strip_prefix('_').filter(|_| is_anonymous) {
            Some(suffix) => format!("_{}{}", model.line(var), suffix.trim_start_matches(char::is_numeric)),
            None => name.to_string(),
        }
    }

    fn form(&self, form: &Affine) -> String {
        form.show(|var| self.name(var))
    }

    fn block(&mut self, head: String, fill: impl FnOnce(&mut Self)) {
        let outer = self.lets.len();
        self.line(head);
        self.depth += 1;
        fill(self);
        self.depth -= 1;
        self.lets.truncate(outer);
        self.line("}".into());
    }

    fn tree(&mut self, tree: &Tree) {
        let conditions = match tree {
            Tree::Loop(nest) => self.scope.shared_conditions(nest),
            Tree::Statement(statement) => self.scope.conditions(statement),
        };
        let (known, in_tile) = (self.scope.known.len(), self.scope.in_tile);
        let tests: Vec<String> = conditions.iter().map(|form| self.test(form)).collect();
        self.scope.known.extend(conditions);
        let write = |this: &mut Self| match tree {
            Tree::Loop(nest) => this.nest(nest),
            Tree::Statement(statement) => this.statement(statement),
        };
        if tests.is_empty() {
            write(self)
        } else {
            self.block(format!("if {} {{", tests.join(" && ")), write)
        }
        self.scope.known.truncate(known);
        self.scope.in_tile = in_tile;
    }

    fn test(&self, constraint: &Affine) -> String {
        let Some(&(var, factor)) = constraint.terms().last() else { return (constraint.constant() >= 0).to_string() };
        let (own, rest) = (Affine::from(var) * factor.abs(), constraint.without(var) * -factor.signum());
        format!("{} {} {}", self.form(&own), if factor > 0 { ">=" } else { "<=" }, self.form(&rest))
    }

    fn nest(&mut self, nest: &Nest) {
        statements(&nest.body).iter().for_each(|statement| self.note_write(statement.write.buffer));
        if let Some(pair) = nest.swap {
            let [a, b] = pair.map(|buffer| &self.scope.model.buffers[buffer].name);
            return self.line(format!("swap({a}, {b});"));
        }
        let Some(limits) = self.scope.limits(nest) else { return };
        let notes = [
            nest.parallel.then(|| "on threads".to_owned()),
            (nest.lanes > 1).then(|| format!("{} lanes", nest.lanes)),
            (nest.unroll > 1)
                .then(|| format!("{} {} times", if nest.is_innermost() { "unrolled" } else { "jammed" }, nest.unroll)),
        ];
        let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let (first, end) =
            (self.side(&limits.lower, nest.var, "min", "max"), self.side(&limits.upper, nest.var, "max", "min"));
        let comment = if notes.is_empty() { notes } else { format!(" // {notes}") };
        self.scope.in_tile |= nest.is_tile;
        self.scope.known.extend([limits.lower.common(), limits.upper.common()].concat());
        self.scope.open.push(nest.var);
        let (head, name) = (self.lines.len(), self.name(nest.var));
        self.block(format!("for {name} in {first}..{end} {{{comment}"), |this| {
            nest.body.iter().for_each(|tree| this.tree(tree));
        });
        self.scope.open.pop();
        if name.starts_with('_') && !self.lines[head + 1..].iter().any(|line| line.contains(&name)) {
            self.lines[head] = self.lines[head].replacen(&name, self.scope.model.written_name(nest.var), 1);
        }
    }

    fn side(&self, side: &Side, var: Var, loosest: &str, tightest: &str) -> String {
        let bound = |form: &Affine| {
            let (factor, rest) = (form.coefficient(var), form.without(var));
            let dividend = if factor > 0 { -rest + (factor - 1) } else { rest - factor };
            if factor.abs() == 1 {
                self.form(&dividend)
            } else {
                format!("({}) / {}", self.form(&dividend), factor.abs())
            }
        };
        let join = |name: &str, parts: Vec<String>| {
            parts.into_iter().reduce(|a, b| format!("{name}({a}, {b})")).unwrap_or_default()
        };
        join(loosest, side.hull().into_iter().map(|set| join(tightest, set.iter().map(bound).collect())).collect())
    }

    /// A term gets a `let` where the source has one, or where it is an operation with several uses.
    fn statement(&mut self, statement: &Statement) {
        let (uses, mut phrases) = (count_uses(statement), Vec::new());
        let mut reads: Vec<Vec<BufferId>> = Vec::new();
        for (number, (term, _)) in statement.terms.iter().enumerate() {
            let own = if let Term::Read(read) = term { Some(statement.reads[*read].buffer) } else { None };
            let operands = term.operands(&statement.reads);
            let mut buffers: Vec<_> = operands.iter().flat_map(|&it| &reads[it]).copied().chain(own).collect();
            buffers.sort_unstable();
            buffers.dedup();
            let phrase = if uses[number] > 0 { self.term(statement, term, &phrases) } else { Phrase::atom("") };
            let is_shared = uses[number] > 1 && matches!(term, Term::Op(..) | Term::Select(_));
            // The last value of a variable is written where the variable is.
            let is_stored = |name: &&str| {
                number == statement.value && self.scope.model.buffers.values().any(|it| *it.name == **name)
            };
            let is_plain = uses[number] == 0 || !phrase.text.contains([' ', '[', '(']);
            let name = statement.origin.name_of(number).filter(|name| !is_stored(name) && !is_plain);
            let known = self.lets.iter().find(|known| known.is_current && known.value == phrase.text);
            phrases.push(match name.or(is_shared.then_some("t")) {
                _ if let Some(known) = known => Phrase::atom(&known.name),
                Some(name) => Phrase::atom(self.bind(name, phrase.text, &buffers)),
                None => phrase,
            });
            reads.push(buffers);
        }
        let (cell, value) = (self.access(&statement.write, &phrases).text, &phrases[statement.value].text);
        if statement.check.is_some() {
            self.line(format!("assert({value});"));
        } else if cell != *value {
            self.line(format!("{cell} = {value};"));
        }
        self.note_write(statement.write.buffer);
    }

    fn note_write(&mut self, buffer: BufferId) {
        self.lets.iter_mut().for_each(|known| known.is_current &= !known.reads.contains(&buffer));
    }

    /// Writes a `let`, and gives the name that it got.
    fn bind(&mut self, wanted: &str, value: String, reads: &[BufferId]) -> String {
        let is_free = |name: &String| !self.reserved.contains(name) && self.lets.iter().all(|it| it.name != *name);
        let mut names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted}_{number}")));
        let name = names.find(is_free).expect("the numbers never end");
        self.line(format!("let {name} = {value};"));
        self.lets.push(Let { name: name.clone(), value, reads: reads.to_vec(), is_current: true });
        name
    }

    /// Of the subscripts that the source does not have, only those are shown that the storage keeps.
    fn access(&self, access: &Access, terms: &[Phrase]) -> Phrase {
        let (model, count) = (self.scope.model, access.subscripts.len());
        let buffer = &model.buffers[access.buffer];
        let added = if model.is_private(access) { count - buffer.rank } else { 0 };
        let is_shown = |&dimension: &usize| match &self.layouts[access.buffer] {
            Layout::Memory { extents, .. } if dimension < added => extents[dimension] != Extent::Dropped,
            _ => dimension >= added,
        };
        let subscript = |dimension: usize| match &access.subscripts[dimension] {
            Subscript::Affine(form) => Phrase::sum(self.form(form)),
            Subscript::Computed(term) => terms[*term].clone(),
        };
        Phrase::element(&buffer.name, (0..count).filter(is_shown).map(subscript))
    }

    fn term(&self, statement: &Statement, term: &Term, earlier: &[Phrase]) -> Phrase {
        match term {
            Term::Constant(constant) => Phrase::atom(constant),
            Term::Symbol(value) => self.scope.model.phraser.phrase(*value),
            Term::Form(form) => Phrase::sum(self.form(&statement.forms[*form])),
            Term::Read(read) => self.access(&statement.reads[*read], earlier),
            Term::Select(operands) => Phrase::choice(operands.map(|operand| earlier[operand].clone())),
            Term::Op(op, operands) => Phrase::of(*op, operands.iter().map(|&it| earlier[it].clone()).collect()),
        }
    }
}

/// How often the statement's value and the cell that it writes use each term.
fn count_uses(statement: &Statement) -> Vec<u32> {
    let mut uses = vec![0; statement.terms.len()];
    uses[statement.value] = 1;
    for subscript in &statement.write.subscripts {
        if let Subscript::Computed(term) = subscript {
            uses[*term] += 1;
        }
    }
    for (number, (term, _)) in statement.terms.iter().enumerate().rev() {
        if uses[number] > 0 {
            term.operands(&statement.reads).into_iter().for_each(|operand| uses[operand] += 1);
        }
    }
    uses
}
