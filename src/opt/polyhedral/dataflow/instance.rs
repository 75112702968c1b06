//! An instance of a statement that is sought, as a function of an instance of another.

use super::Normalizer;
use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::constrain;
use crate::opt::polyhedral::model::{Access, Statement};

/// Added to a variable of the sought instance, since the two statements may share their loops.
const SOUGHT: u32 = 1 << 28;

#[derive(Clone)]
pub struct Instance<'s> {
    pub statement: &'s Statement,
    /// Each of its loop variables from the outside in, with its value: a form of the other instance's variables, and of
    /// its own that are still free.
    values: Vec<(Var, Affine)>,
    /// What the other instance must meet for the equations to hold.
    pub conditions: Vec<Affine>,
}

impl Normalizer<'_, '_> {
    pub(super) fn instance_of<'s>(&self, statement: &'s Statement) -> Instance<'s> {
        let own = statement.source_loops().filter(|&var| !self.is_outer(var));
        Instance {
            statement,
            values: own.map(|var| (var, Var(var.0 + SOUGHT).into())).collect(),
            conditions: Vec::new(),
        }
    }
}

fn is_free(var: Var) -> bool {
    var.0 >= SOUGHT
}

impl Instance<'_> {
    /// The value of one of the statement's forms at the instance.
    pub fn at(&self, form: &Affine) -> Affine {
        form.map(|var| self.values.iter().find(|value| value.0 == var).map_or(var.into(), |value| value.1.clone()))
    }

    pub fn access(&self, access: &Access) -> Access {
        Access { width: access.width, ..Access::new(access.buffer, access.forms().map(|form| self.at(form))) }
    }

    pub fn is_known(&self) -> bool {
        self.first_free().is_none()
    }

    pub fn first_free(&self) -> Option<Var> {
        self.values.iter().flat_map(|value| value.1.vars()).find(|&var| is_free(var))
    }

    /// Adds the equation of one of its forms with one of the other instance. `None` where it has no solution that is affine.
    pub fn equate(&mut self, own: &Affine, other: &Affine) -> Option<()> {
        self.require_zero(self.at(own) - other)
    }

    pub fn equate_cells(&mut self, own: &Access, other: &Access) -> Option<()> {
        let is_comparable = own.is_affine() && other.is_affine() && own.width == other.width;
        is_comparable.then(|| own.forms().zip(other.forms()))?.try_for_each(|(own, other)| self.equate(own, other))
    }

    fn require_zero(&mut self, gap: Affine) -> Option<()> {
        if !gap.vars().any(is_free) {
            [-gap.clone(), gap].into_iter().for_each(|side| constrain(&mut self.conditions, side));
            return Some(());
        }
        let (var, value) = gap
            .terms()
            .iter()
            .rev()
            .filter(|term| is_free(term.0))
            .find_map(|term| Some((term.0, gap.solved_for(term.0)?)))?;
        self.values.iter_mut().for_each(|known| known.1.substitute(var, &value));
        Some(())
    }

    /// Takes the greatest value of the outermost free variable that meets `limit`, or else its loop's end.
    pub fn take_last(&mut self, limit: &Affine) -> Option<()> {
        let var = self.first_free()?;
        let bounds = [limit.clone()].into_iter().chain(self.statement.domain.iter().map(|bound| self.at(bound)));
        let is_end =
            |bound: &Affine| bound.coefficient(var) == -1 && bound.vars().all(|other| other == var || !is_free(other));
        self.require_zero(bounds.into_iter().find(is_end)?)
    }

    /// Where the instance exists.
    pub fn constraints(&self) -> Vec<Affine> {
        let mut all = self.conditions.clone();
        self.statement.domain.iter().for_each(|bound| constrain(&mut all, self.at(bound)));
        all
    }

    pub fn time(&self) -> Vec<Affine> {
        self.statement.time.iter().map(|moment| self.at(moment)).collect()
    }

    /// The statement as it is at the instance, for the other's instances in `domain`.
    pub fn over(&self, domain: &[Affine]) -> Statement {
        let mut statement = Statement { domain: Vec::new(), ..self.statement.clone() };
        self.values.iter().for_each(|(var, _)| statement.substitute(*var, &Var(var.0 + SOUGHT).into()));
        self.values.iter().for_each(|(var, value)| statement.substitute(Var(var.0 + SOUGHT), value));
        Statement { domain: domain.to_vec(), ..statement }
    }
}
