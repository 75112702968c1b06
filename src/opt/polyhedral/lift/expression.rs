//! Turns an item into statements: one for each case of the affine conditions that it depends on.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Cell, Lifter, Obstacle, Source};
use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::constrain;
use crate::base::semantics::{Constant, Op, Scalar};
use crate::config::effort;
use crate::ir::peg::{ArrayId, At, Node, Place, Stmt, Value};
use crate::opt::polyhedral::bounds::most_trips;
use crate::opt::polyhedral::model::{Access, BufferId, Check, LaneOrder, Origin, Statement, Subscript, Term};

const TOO_COMPLEX: Obstacle = "an expression in it is too complex";

/// A part of a domain, with the conditions that are known in it.
#[derive(Clone)]
struct Case {
    domain: Vec<Affine>,
    known: Vec<(Value, bool)>,
    cuts: u32,
}

enum Stop {
    /// The statement needs a load that this affine condition guards.
    Split(Value),
    /// A subscript is affine on each side of this constraint.
    Cut(Affine),
    Blocked(Obstacle),
}

impl From<Obstacle> for Stop {
    fn from(obstacle: Obstacle) -> Stop {
        Stop::Blocked(obstacle)
    }
}

struct Builder<'b, 'l, 'a> {
    lifter: &'b mut Lifter<'l, 'a>,
    item: usize,
    case: &'b Case,
    terms: Vec<(Term, Scalar)>,
    reads: Vec<Access>,
    forms: Vec<Affine>,
    shared: FxHashMap<Term, usize>,
    values: FxHashMap<Value, usize>,
}

impl Lifter<'_, '_> {
    /// Whether a condition is made of comparisons of affine forms.
    pub(super) fn is_affine(&self, condition: Value) -> bool {
        self.is_affine_within(condition, &mut effort::CONDITION_TESTS.clone())
    }

    fn is_affine_within(&self, condition: Value, tests: &mut u32) -> bool {
        match self.function.graph.node(condition) {
            Node::Op(Op::Not | Op::And | Op::Or, parts) if *tests > 0 => {
                *tests -= parts.len() as u32 - 1;
                parts.iter().all(|&part| self.is_affine_within(part, tests))
            }
            _ => self.comparison_cases(condition).is_some(),
        }
    }

    /// Disjoint conjunctions that cover all points, each with the truth of an affine comparison in it.
    fn comparison_cases(&self, comparison: Value) -> Option<Vec<(Vec<Affine>, bool)>> {
        let Node::Op(op @ (Op::Lt | Op::Le | Op::Eq | Op::Ne), sides) = self.function.graph.node(comparison) else {
            return None;
        };
        let gap = self.bound(sides[1])? - self.bound(sides[0])? - i64::from(*op == Op::Lt);
        let below = (vec![gap.negated()], *op == Op::Ne);
        Some(match op {
            Op::Lt | Op::Le => vec![(vec![gap], true), below],
            _ => vec![(vec![gap.clone() - 1], *op == Op::Ne), (vec![-gap.clone(), gap], *op == Op::Eq), below],
        })
    }

    /// The parts of a case that are not empty, each with the truth of an affine condition in it.
    fn parts(&self, case: &Case, condition: Value) -> Vec<(Case, bool)> {
        match self.function.graph.node(condition) {
            Node::Op(Op::Not, operand) => {
                self.parts(case, operand[0]).into_iter().map(|(part, truth)| (part, !truth)).collect()
            }
            Node::Op(op @ (Op::And | Op::Or), operands) => {
                let refine = |(part, truth): (Case, bool)| match truth == (*op == Op::And) {
                    true => self.parts(&part, operands[1]),
                    false => vec![(part, truth)],
                };
                self.parts(case, operands[0]).into_iter().flat_map(refine).collect()
            }
            _ => {
                let refine = |(constraints, truth): (Vec<Affine>, bool)| {
                    let mut part = case.clone();
                    constraints.into_iter().for_each(|constraint| constrain(&mut part.domain, constraint));
                    (!self.solver.refutes(&part.domain)).then_some((part, truth))
                };
                self.comparison_cases(condition).into_iter().flatten().filter_map(refine).collect()
            }
        }
    }

    fn split(&self, case: &Case, condition: Value) -> Vec<Case> {
        let known = |(mut part, truth): (Case, bool)| {
            part.known.push((condition, truth));
            part
        };
        self.parts(case, condition).into_iter().map(known).collect()
    }

    pub(super) fn resolve(&mut self, item: usize) -> Result<(), Obstacle> {
        let mut waiting = vec![Case { domain: self.items[item].scope.domain.clone(), known: Vec::new(), cuts: 0 }];
        let mut tries = 0;
        while let Some(case) = waiting.pop() {
            tries += 1;
            if tries > effort::STATEMENT_CASES {
                return Err("its conditions have too many cases");
            }
            let (terms, reads, forms, shared, values) = Default::default();
            match (Builder { lifter: self, item, case: &case, terms, reads, forms, shared, values }).statement() {
                Ok(statement) => self.statements[item].extend(statement),
                Err(Stop::Split(condition)) => waiting.extend(self.split(&case, condition)),
                Err(Stop::Cut(constraint)) => {
                    for side in [constraint.negated(), constraint] {
                        let mut part = case.clone();
                        constrain(&mut part.domain, side);
                        part.cuts = self.cuts_after(item, &part);
                        waiting.push(part);
                    }
                }
                Err(Stop::Blocked(obstacle)) => return Err(obstacle),
            }
        }
        Ok(())
    }

    /// A wide window is cut until its interior is affine. Its borders are not worth the copies that more cuts would make.
    fn cuts_after(&self, item: usize, part: &Case) -> u32 {
        let loops = &self.items[item].scope.loops;
        let is_wide = self.items.iter().filter(|other| other.scope.loops == *loops).count() > effort::CUT_WINDOW_ITEMS;
        match loops.last().filter(|_| is_wide) {
            Some(&var) if most_trips(&part.domain, var).is_some_and(|trips| trips <= effort::BORDER_TRIPS) => {
                effort::SUBSCRIPT_CUTS
            }
            Some(_) => part.cuts,
            None => part.cuts + 1,
        }
    }

    /// The scalar that holds a leaf at the end of the region.
    pub(super) fn output(&mut self, value: Value) -> Result<BufferId, Obstacle> {
        let leaf = self.leaves.get(&value).ok_or(TOO_COMPLEX)?.clone();
        match &leaf.cell {
            Cell::Fixed(cell) if !self.is_written(cell.buffer, leaf.item, self.items.len()) => Ok(cell.buffer),
            _ => Ok(self.save(value)?.buffer),
        }
    }

    /// Whether `0 <= form < size` all over the domain.
    pub(super) fn is_below(&self, domain: &[Affine], form: &Affine, size: Affine) -> bool {
        let forms = domain.iter().chain([form, &size]);
        let symbols = forms.flat_map(Affine::vars).filter(|&var| self.model.is_symbol(var));
        let mut known = domain.to_vec();
        symbols.flat_map(|symbol| self.facts.about(symbol)).for_each(|fact| constrain(&mut known, fact.clone()));
        [form.clone(), size - form - 1].iter().all(|goal| self.solver.implies(&known, goal))
    }

    pub(super) fn is_written(&self, buffer: BufferId, after: usize, before: usize) -> bool {
        let writes = self.writes.get(&buffer).map_or(&[][..], Vec::as_slice);
        writes.get(writes.partition_point(|&write| write <= after)).is_some_and(|&write| write < before)
    }

    fn save(&mut self, value: Value) -> Result<Access, Obstacle> {
        let (item, saved) = (self.leaves[&value].item, self.leaves[&value].saved.clone());
        if let Some(saved) = saved {
            return Ok(saved);
        }
        let scalar = self.scalar(value, &self.items[item].scope.loops.clone());
        self.leaves.entry(value).and_modify(|leaf| leaf.saved = Some(scalar.clone()));
        self.items[item].cell = Cell::Fixed(scalar.clone());
        self.resolve(item)?;
        Ok(scalar)
    }
}

impl Builder<'_, '_, '_> {
    fn statement(mut self) -> Result<Option<Statement>, Stop> {
        let item = self.lifter.items[self.item].clone();
        let Some(on_data) = self.open_conditions(&item.scope.path)? else { return Ok(None) };
        let write = match &item.cell {
            Cell::Fixed(access) => access.clone(),
            Cell::Element(place) => self.access(place, !on_data.is_empty())?,
        };
        let element = self.lifter.model.buffers[write.buffer].element;
        let mut check = None;
        let mut value = match item.source {
            Source::Value(value) => self.term(value)?,
            Source::Leaf(leaf) => self.read_leaf(leaf, !on_data.is_empty())?,
            Source::Zero => self.push(Term::Constant(Constant::zero(element)), element),
            Source::Copy(ref from) => self.read(from.clone()),
            Source::Check(stmt) => {
                let Stmt::Check { holds, trap, position } = stmt else { unreachable!("it is a check") };
                let mut shown = Vec::new();
                trap.map(|&value| shown.push(value));
                shown.into_iter().try_for_each(|value| self.term(value).map(drop))?;
                check = Some(Rc::new(Check { trap: trap.map(|value| self.values[value]), position: *position }));
                self.term(*holds)?
            }
        };
        // A store under a condition on data writes the old value back where the condition fails, and a check holds there.
        for (condition, truth) in on_data.into_iter().rev().filter(|_| !matches!(item.source, Source::Leaf(_))) {
            let choice = self.term(condition)?;
            let old = if check.is_some() {
                self.push(Term::Constant(true.into()), element)
            } else {
                self.read(write.clone())
            };
            value = if truth { self.select(choice, value, old) } else { self.select(choice, old, value) };
        }
        if matches!(self.terms[value].0, Term::Read(read) if self.reads[read] == write) {
            return Ok(None);
        }
        let counters = item.scope.loops.iter().filter_map(|var| Some((*var, self.lifter.counters.get(var)?.clone())));
        Ok(Some(Statement {
            number: 0,
            origin: self.origin(&item.scope.loops).into(),
            check,
            awaits_checks: false,
            write,
            counters: counters.collect(),
            reads: self.reads,
            terms: Rc::from(self.terms),
            value,
            forms: self.forms,
            domain: self.case.domain.clone(),
            time: item.scope.time,
            order: LaneOrder::Together,
            promoted: Vec::new(),
        }))
    }

    fn origin(&self, loops: &[Var]) -> Origin {
        let (model, graph) = (&self.lifter.model, &self.lifter.function.graph);
        // The loops that fill an array with zeros have no counter.
        let around = loops.last().filter(|var| self.lifter.counters.contains_key(var));
        let values = self.values.iter().filter(|&(&value, _)| !matches!(graph.node(value), Node::Theta(..)));
        let mut named: Vec<_> = values.filter_map(|(it, &term)| Some((term, graph.names.get(it)?.clone()))).collect();
        named.sort_unstable();
        Origin { bodies: around.map_or(Vec::new(), |&var| model.var(var).source.bodies.to_vec()), names: named }
    }

    fn known(&self, condition: Value) -> Option<bool> {
        self.case.known.iter().find(|entry| entry.0 == condition).map(|entry| entry.1)
    }

    /// The conditions on data along a path, or `None` where the path is not taken in this case.
    fn open_conditions(&self, path: &[(Value, bool)]) -> Result<Option<Vec<(Value, bool)>>, Stop> {
        let mut open = Vec::new();
        for &(condition, truth) in path {
            match self.known(condition) {
                Some(known) if known != truth => return Ok(None),
                Some(_) => {}
                None if self.lifter.is_affine(condition) => return Err(Stop::Split(condition)),
                None => open.push((condition, truth)),
            }
        }
        Ok(Some(open))
    }

    fn push(&mut self, term: Term, ty: Scalar) -> usize {
        *self.shared.entry(term).or_insert_with_key(|term| {
            self.terms.push((term.clone(), ty));
            self.terms.len() - 1
        })
    }

    fn read(&mut self, access: Access) -> usize {
        let element = self.lifter.model.buffers[access.buffer].element;
        let read = self.reads.iter().position(|earlier| *earlier == access).unwrap_or(self.reads.len());
        self.reads.extend((read == self.reads.len()).then_some(access));
        self.push(Term::Read(read), element)
    }

    /// A choice between the two sides of its own test is a `min` or a `max`, which vectors can reduce.
    fn select(&mut self, choice: usize, then: usize, otherwise: usize) -> usize {
        let ty = self.terms[then].1;
        let term = match &self.terms[choice].0 {
            Term::Op(Op::Lt | Op::Le, sides) if ty.is_integer() && sides[..] == [then, otherwise] => {
                Term::Op(Op::Min, sides.clone())
            }
            Term::Op(Op::Lt | Op::Le, sides) if ty.is_integer() && sides[..] == [otherwise, then] => {
                Term::Op(Op::Max, sides.clone())
            }
            _ => Term::Select([choice, then, otherwise]),
        };
        self.push(term, ty)
    }

    fn term(&mut self, value: Value) -> Result<usize, Stop> {
        if let Some(&term) = self.values.get(&value) {
            return Ok(term);
        }
        self.lifter.terms += 1;
        if self.terms.len() > effort::STATEMENT_TERMS || self.lifter.terms > effort::REGION_TERMS {
            return Err(TOO_COMPLEX.into());
        }
        let graph = &self.lifter.function.graph;
        let ty = graph.ty(value).element;
        let form = || (ty == Scalar::I64).then(|| self.lifter.congruent(&self.lifter.facts.linear(value))).flatten();
        let term = if let Some(constant) = graph.as_constant(value).or(self.known(value).map(Constant::from)) {
            self.push(Term::Constant(constant), ty)
        } else if self.lifter.is_symbol(value) {
            self.push(Term::Symbol(value), ty)
        } else if self.reads_back(value) {
            self.leaf(value)?
        } else if let Some(form) = form() {
            self.forms.push(form);
            self.push(Term::Form(self.forms.len() - 1), ty)
        } else {
            match *graph.node(value) {
                Node::Op(op, ref operands) => {
                    let operands = operands.iter().map(|&operand| self.term(operand)).collect::<Result<_, _>>()?;
                    self.push(Term::Op(op, operands), ty)
                }
                Node::Phi([choice, then, otherwise]) => match self.known(choice) {
                    Some(truth) => self.term(if truth { then } else { otherwise })?,
                    None => {
                        let (choice, then, otherwise) = (self.term(choice)?, self.term(then)?, self.term(otherwise)?);
                        self.select(choice, then, otherwise)
                    }
                },
                _ => return Err(TOO_COMPLEX.into()),
            }
        };
        self.values.insert(value, term);
        Ok(term)
    }

    fn reads_back(&self, value: Value) -> bool {
        let depth = |item: usize| self.lifter.items[item].scope.loops.len();
        let follows = |made: usize| made < self.item && depth(made) < depth(self.item);
        self.lifter.leaves.get(&value).is_some_and(|leaf| !leaf.is_stored || follows(leaf.item))
    }

    fn leaf(&mut self, value: Value) -> Result<usize, Stop> {
        let leaf = self.lifter.leaves[&value].clone();
        let made = self.lifter.items[leaf.item].scope.clone();
        let Some(on_data) = self.open_conditions(&made.path)? else {
            let ty = self.lifter.function.graph.ty(value).element;
            return Ok(self.push(Term::Constant(Constant::zero(ty)), ty));
        };
        // A use in an inner loop lasts until that loop ends.
        let inner = self.lifter.items[self.item].scope.loops.get(made.loops.len());
        let used = inner.and_then(|var| self.lifter.loop_ends.get(var)).copied().unwrap_or(self.item);
        let buffer = self.lifter.buffer_of(&leaf.cell);
        if self.lifter.is_written(buffer, leaf.item, used) {
            let saved = self.lifter.save(value)?;
            return Ok(self.read(saved));
        }
        self.read_leaf(value, !on_data.is_empty())
    }

    fn read_leaf(&mut self, value: Value, speculative: bool) -> Result<usize, Stop> {
        let access = match self.lifter.leaves[&value].cell.clone() {
            Cell::Fixed(access) => access,
            Cell::Element(place) => self.access(place, speculative)?,
        };
        Ok(self.read(access))
    }

    /// A `speculative` access happens where the source may skip it, so it must be in bounds all over the domain.
    fn access(&mut self, place: &Place, speculative: bool) -> Result<Access, Stop> {
        const UNSAFE: Obstacle = "an access under a condition may be out of bounds where the condition fails";
        let At::Cell(indices) = &place.at else { return Err(TOO_COMPLEX.into()) };
        let mut access = Access::new(self.lifter.buffer(place.array), []);
        for (dimension, (&index, &size)) in
            indices.iter().zip(&self.lifter.function.arrays[place.array].sizes).enumerate()
        {
            let lifter = &*self.lifter;
            let mut form = lifter.index(&lifter.facts.linear(index));
            // A row that is clamped or wraps around hinders no vector, so only the last subscript is worth cases.
            if form.is_none() && dimension + 1 == indices.len() && self.case.cuts <= effort::SUBSCRIPT_CUTS {
                form = match self.piecewise(index, 2) {
                    Err(_) if self.case.cuts == effort::SUBSCRIPT_CUTS => None,
                    found => found?,
                };
            }
            let size = lifter.index(&lifter.facts.linear(size));
            let is_in_bounds =
                || form.as_ref().zip(size).is_some_and(|(form, size)| lifter.is_below(&self.case.domain, form, size));
            if speculative && !is_in_bounds() && !self.is_used_anyway(place.array, dimension, index) {
                return Err(UNSAFE.into());
            }
            if let Some(form) = form {
                access.subscripts.push(Subscript::Affine(form));
            } else if let Some((width, both)) = self.row_and_column(index).filter(|_| dimension + 1 == indices.len()) {
                access.width = Some(width);
                access.subscripts.extend(both.map(Subscript::Affine));
            } else if speculative {
                return Err(UNSAFE.into());
            } else {
                access.subscripts.push(Subscript::Computed(self.term(index)?));
            }
        }
        Ok(access)
    }

    /// Whether the source makes an access with this subscript, under no condition, wherever this item's loops run.
    fn is_used_anyway(&self, array: ArrayId, dimension: usize, index: Value) -> bool {
        let loops = &self.lifter.items[self.item].scope.loops;
        !self.lifter.has_checks && self.lifter.items.iter().any(|other| {
            matches!(other.cell, Cell::Element(place) if place.array == array && place.at.values()[dimension] == index)
                && other.scope.path.is_empty()
                && loops.starts_with(&other.scope.loops)
        })
    }

    /// The form that a value has all over this case's domain, through `min`, `max`, φ, and a `%` that wraps at most once.
    fn piecewise(&self, value: Value, depth: u32) -> Result<Option<Affine>, Stop> {
        let (lifter, graph) = (&*self.lifter, &self.lifter.function.graph);
        let linear = lifter.facts.linear(value);
        let mut total = Affine::from(linear.constant());
        for &(var, factor) in linear.terms() {
            let part = match (lifter.congruent(&var.into()), graph.node(var.value())) {
                (Some(form), _) => form,
                (None, Node::Op(op @ (Op::Min | Op::Max | Op::Rem), sides))
                    if depth > 0 && graph.ty(sides[0]).element == Scalar::I64 =>
                {
                    let (Some(a), Some(b)) =
                        (self.piecewise(sides[0], depth - 1)?, self.piecewise(sides[1], depth - 1)?)
                    else {
                        return Ok(None);
                    };
                    let (is_first, second) = match op {
                        Op::Min => (b.clone() - &a, b),
                        Op::Max => (a.clone() - &b, b),
                        _ if lifter.is_below(&self.case.domain, &a, b.clone() * 2) => {
                            (b.clone() - &a - 1, a.clone() - b)
                        }
                        _ => return Ok(None),
                    };
                    let holds = |goal: &Affine| lifter.solver.implies(&self.case.domain, goal);
                    match (holds(&is_first), holds(&is_first.negated())) {
                        (true, _) => a,
                        (_, true) => second,
                        _ => return Err(Stop::Cut(is_first)),
                    }
                }
                (None, &Node::Phi([choice, then, otherwise])) if depth > 0 && lifter.is_affine(choice) => {
                    let truth = self.known(choice).ok_or(Stop::Split(choice))?;
                    let Some(form) = self.piecewise(if truth { then } else { otherwise }, depth - 1)? else {
                        return Ok(None);
                    };
                    form
                }
                _ => return Ok(None),
            };
            total = total.plus(factor, &part);
        }
        Ok(Some(total).filter(|total| !linear.overflowed() && lifter.fits_a_domain(total)))
    }

    fn row_and_column(&self, index: Value) -> Option<(Value, [Affine; 2])> {
        let lifter = &*self.lifter;
        let flat = lifter.facts.flat(index, |value| lifter.is_symbol(value))?;
        let (row, column, width) = (lifter.index(&flat.row)?, lifter.index(&flat.column)?, lifter.bound(flat.width)?);
        // Rows far apart could meet again when the product wraps.
        let bounded = lifter.reach_of(&row) * lifter.reach_of(&width) < 1 << 62 || self.rows_cannot_wrap(&row);
        (bounded && lifter.is_below(&self.case.domain, &column, width)).then_some((flat.width, [row, column]))
    }

    /// Every index that is used lies in the array, far below 2^63. Where the row moves in small steps from a small
    /// start, it would have left the array long before the product could wrap.
    fn rows_cannot_wrap(&self, row: &Affine) -> bool {
        let counters_only = |form: &Affine| form.vars().all(|var| !self.lifter.model.is_symbol(var));
        let starts_small = row.vars().all(|var| {
            let lower = self.case.domain.iter().filter(|form| form.coefficient(var) > 0);
            lower.clone().count() > 0
                && lower.into_iter().all(|form| counters_only(form) && form.constant().abs() < 1 << 16)
        });
        counters_only(row) && row.weight() < 1 << 8 && row.constant().abs() < 1 << 16 && starts_small
    }
}
