//! Follows each value through a window, which moves its elements to the front at the start of every strip.

use super::Case;
use super::instances::Actor;
use super::order::same_cell;
use super::question::{Point, Question};
use crate::analysis::affine::{Affine, Var};
use crate::config::audit::Proof;
use crate::logic::solver::{FormulaId, Linear};
use crate::opt::polyhedral::model::{Nest, Site, Statement, Term};

struct Window<'w, 'c> {
    case: &'w Case<'c>,
    /// `window[kept] = window[kept + shift]`, in a loop of its own inside that over the strips.
    mover: &'w Site<'c>,
    kept: Var,
    shift: i128,
}

const WRITTEN: Point = 0;
const READ: Point = 1;
const BETWEEN: Point = 2;

pub(super) fn prove(case: &Case, actors: &[Actor]) -> Proof {
    for read in actors.iter().filter(|actor| !actor.writes && case.is_window(&actor.planned)) {
        let writes = || actors.iter().filter(|write| write.writes && write.access.buffer == read.access.buffer);
        let is_kept = Window::of(case, read).is_some_and(|window| {
            writes().chain([read]).all(|user| user.planned.buffer == read.planned.buffer && window.surrounds(user))
                && writes()
                    .all(|write| window.carries(write, read) && writes().all(|rival| window.spares(write, read, rival)))
        });
        case.require(is_kept, case.sites[read.site].statement, "a moving window keeps every value that {} needs")?;
    }
    Ok(())
}

impl<'w, 'c> Window<'w, 'c> {
    fn of(case: &'w Case<'c>, user: &Actor) -> Option<Window<'w, 'c>> {
        let is_mover =
            |statement: &Statement| statement.time.is_empty() && statement.write.buffer == user.planned.buffer;
        let mut movers = case.sites.iter().enumerate().filter(|(_, site)| is_mover(site.statement));
        let (number, mover) = movers.next().filter(|_| movers.next().is_none())?;
        let ((own, around), statement) = (mover.loops.split_last()?, mover.statement);
        let Term::Read(read) = statement.terms[statement.value].0 else { return None };
        let shift = *statement.reads[read].offsets_from(&statement.write)?.first().filter(|&&shift| shift > 0)?;
        let is_other = |before: &Site| {
            before.common(mover) < around.len()
                || before.statement.accesses().all(|it| it.buffer != user.planned.buffer)
        };
        let is_first = case.sites[..number].iter().all(is_other);
        let is_in_order = |nest: &&Nest| !nest.parallel && nest.group() == 1;
        let is_plain = statement.write.forms().eq([&Affine::from(own.var)])
            && !around.is_empty()
            && around.iter().all(is_in_order);
        let window = Window { case, mover, kept: own.var, shift: shift.into() };
        (is_first && is_plain && (!own.parallel || window.moves_in_any_order())).then_some(window)
    }

    /// No iteration of the mover writes what another reads.
    fn moves_in_any_order(&self) -> bool {
        let (mut question, domain) = (Question::new(self.case), &self.mover.statement.domain);
        let mut pairs = question.counters(self.mover, self.depth(), [WRITTEN, READ]);
        pairs.push([question.var(self.kept, WRITTEN), question.var(self.kept, READ).plus(1, self.shift)]);
        let formulas =
            [question.inside(domain, WRITTEN, true), question.inside(domain, READ, true), question.equal(&pairs, true)];
        question.refutes(&formulas)
    }

    fn depth(&self) -> usize {
        self.mover.loops.len() - 1
    }

    fn surrounds(&self, user: &Actor) -> bool {
        user.position == user.site && self.case.sites[user.site].common(self.mover) == self.depth()
    }

    fn strip(&self, question: &mut Question, point: Point) -> Linear {
        question.var(self.mover.loops[self.depth() - 1].var, point)
    }

    /// Where an element would lie if the window had never moved.
    fn unmoved(&self, question: &mut Question, index: &Affine, point: Point) -> Linear {
        question.form(index, point).plus(self.shift, self.strip(question, point))
    }

    /// Pairs that are equal where two indices follow one element.
    fn one_element(&self, question: &mut Question, [a, b]: [&Affine; 2], points: [Point; 2]) -> Vec<[Linear; 2]> {
        let mut pairs = question.counters(self.mover, self.depth() - 1, points);
        pairs.push([self.unmoved(question, a, points[0]), self.unmoved(question, b, points[1])]);
        pairs
    }

    fn flow(&self, question: &mut Question, write: &Actor, read: &Actor) -> Vec<FormulaId> {
        let [writer, reader] = [write, read].map(|actor| self.case.sites[actor.site].statement);
        let times = question.pairs(writer.time.iter().zip(&reader.time), [WRITTEN, READ]);
        vec![
            question.inside(&writer.domain, WRITTEN, true),
            question.inside(&reader.domain, READ, true),
            same_cell(question, [&write.access, &read.access], [WRITTEN, READ], true),
            question.earlier(&times),
        ]
    }

    /// A flow, and the place of its value in a strip on its way, at least `gap` strips after it was written.
    fn on_the_way(
        &self,
        question: &mut Question,
        [write, read]: [&Actor; 2],
        index: &Affine,
        gap: i128,
    ) -> Vec<FormulaId> {
        let mut formulas = self.flow(question, write, read);
        let [first, strip, last] = [WRITTEN, BETWEEN, READ].map(|point| self.strip(question, point));
        let element = self.one_element(question, [index_of(write), index], [WRITTEN, BETWEEN]);
        formulas.extend([
            question.ordered(&first, gap, &strip, true),
            question.ordered(&strip, 0, &last, true),
            question.equal(&element, true),
        ]);
        formulas
    }

    /// The read looks where the moves have taken the value, and each of these moves runs.
    fn carries(&self, write: &Actor, read: &Actor) -> bool {
        let (mut astray, mut dropped) = (Question::new(self.case), Question::new(self.case));
        let mut elsewhere = self.flow(&mut astray, write, read);
        let element = self.one_element(&mut astray, [index_of(write), index_of(read)], [WRITTEN, READ]);
        elsewhere.push(astray.equal(&element, false));
        let mut unmoved = self.on_the_way(&mut dropped, [write, read], &self.kept.into(), 1);
        unmoved.push(dropped.inside(&self.mover.statement.domain, BETWEEN, false));
        astray.refutes(&elsewhere) && dropped.refutes(&unmoved)
    }

    /// No write of another cell hits the value on its way.
    fn spares(&self, write: &Actor, read: &Actor, rival: &Actor) -> bool {
        let mut question = Question::new(self.case);
        let mut formulas = self.on_the_way(&mut question, [write, read], index_of(rival), 0);
        formulas.push(question.inside(&self.case.sites[rival.site].statement.domain, BETWEEN, true));
        formulas.push(same_cell(&mut question, [&rival.access, &read.access], [BETWEEN, READ], false));
        question.refutes(&formulas)
    }
}

fn index_of(actor: &Actor) -> &Affine {
    actor.planned.forms().next().expect("a window has one affine subscript")
}
