//! The bounds of a loop, which follow from the domains of the statements in it.

use super::model::{Model, Nest, Statement, statements};
use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::{Solver, constrain, plainly_implies, project};
use crate::config::options::Pass;

/// A place in a tree of loops.
pub struct Scope<'s> {
    pub model: &'s Model<'s>,
    pub solver: &'s Solver,
    /// The loops around it.
    pub open: Vec<Var>,
    pub known: Vec<Affine>,
    pub in_tile: bool,
}

/// The lower or the upper bounds of a variable: one set of constraints for each kind of statement.
#[derive(Clone, Default, PartialEq)]
pub struct Side(pub Vec<Vec<Affine>>);

#[derive(Clone, PartialEq)]
pub struct Limits {
    pub lower: Side,
    pub upper: Side,
    /// Every constraint on the variable that does not wait for an inner loop, the redundant ones too.
    pub direct: Vec<Affine>,
}

impl Side {
    pub fn is_uniform(&self) -> bool {
        self.0.len() == 1
    }

    /// What holds where every statement runs.
    pub fn core(&self) -> Vec<Affine> {
        let mut all = Vec::new();
        self.0.iter().flatten().for_each(|bound| constrain(&mut all, bound.clone()));
        all
    }

    /// The sets of which one holds wherever some statement runs.
    pub fn hull(&self) -> Vec<&[Affine]> {
        let covers = |wide: &[Affine], narrow: &[Affine]| wide.iter().all(|bound| plainly_implies(narrow, bound));
        let mut widest: Vec<&[Affine]> = Vec::new();
        for set in &self.0 {
            if !widest.iter().any(|wide| covers(wide, set)) {
                widest.retain(|narrow| !covers(set, narrow));
                widest.push(set);
            }
        }
        widest
    }

    /// What holds all over the hull.
    pub fn common(&self) -> Vec<Affine> {
        common(&self.0)
    }

    fn add(&mut self, mut set: Vec<Affine>) {
        set.sort_unstable();
        self.0.extend((!self.0.contains(&set)).then_some(set));
    }
}

/// The constraints that plainly follow from each of the sets.
pub fn common(sets: &[Vec<Affine>]) -> Vec<Affine> {
    let mut found = Vec::new();
    for candidate in sets.iter().flatten() {
        if !plainly_implies(&found, candidate) && sets.iter().all(|set| plainly_implies(set, candidate)) {
            constrain(&mut found, candidate.clone());
        }
    }
    found
}

impl<'s> Scope<'s> {
    pub fn new(model: &'s Model<'s>, solver: &'s Solver) -> Scope<'s> {
        Scope { model, solver, open: Vec::new(), known: Vec::new(), in_tile: false }
    }

    pub fn is_open(&self, var: Var) -> bool {
        self.model.is_symbol(var) || self.open.contains(&var)
    }

    pub fn holds(&self, goal: &Affine) -> bool {
        self.solver.implies(&self.known, goal)
    }

    /// The constraints of a statement that can be tested here, and that may fail.
    pub fn conditions(&self, statement: &Statement) -> Vec<Affine> {
        let testable = statement.domain.iter().filter(|constraint| constraint.vars().all(|var| self.is_open(var)));
        testable.filter(|constraint| !self.holds(constraint)).cloned().collect()
    }

    /// The conditions that all the statements of a loop have.
    pub fn shared_conditions(&self, nest: &Nest) -> Vec<Affine> {
        // A loop that has moved outwards must not run for long where an inner one is empty.
        let is_first_tile = nest.is_tile && !self.in_tile;
        let moved = is_first_tile || nest.passes.contains(&Pass::Interchange) && !nest.is_innermost();
        let conditions = |statement: &Statement| {
            if moved { self.projection(&statement.domain, None) } else { self.conditions(statement) }
        };
        let mut all = statements(&nest.body);
        all.dedup_by(|a, b| a.domain == b.domain);
        let mut shared = common(&all.into_iter().map(conditions).collect::<Vec<_>>());
        if moved {
            self.solver.prune(&mut shared, &self.known);
        }
        shared
    }

    /// What follows from a domain for the loops that are open, and for `also`.
    pub fn projection(&self, domain: &[Affine], also: Option<Var>) -> Vec<Affine> {
        project(domain, |var| Some(var) != also && !self.is_open(var)).constraints
    }

    /// `None` where a projection has lost all the bounds on one side.
    pub fn limits(&self, nest: &Nest) -> Option<Limits> {
        let (mut sides, mut direct) = ([Side::default(), Side::default()], Vec::new());
        for statement in statements(&nest.body) {
            let is_direct =
                |form: &&Affine| form.has(nest.var) && form.vars().all(|var| var == nest.var || self.is_open(var));
            let own: Vec<Affine> = statement.domain.iter().filter(is_direct).cloned().collect();
            let mut projection = None;
            for (side, sign) in sides.iter_mut().zip([1, -1]) {
                let pick = |forms: &[Affine]| -> Vec<Affine> {
                    forms.iter().filter(|form| form.coefficient(nest.var).signum() == sign).cloned().collect()
                };
                let mut set = pick(&own);
                if set.is_empty() {
                    set = pick(projection.get_or_insert_with(|| self.projection(&statement.domain, Some(nest.var))));
                }
                side.add(Some(set).filter(|set| !set.is_empty())?);
            }
            own.into_iter().for_each(|form| constrain(&mut direct, form));
        }
        let [lower, upper] = sides.map(|side| self.pruned(side));
        Some(Limits { lower, upper, direct })
    }

    fn pruned(&self, side: Side) -> Side {
        let mut pruned = Side::default();
        for mut set in side.0 {
            let whole = set.clone();
            if set.len() > 1 {
                self.solver.prune(&mut set, &self.known);
            }
            // Facts that contradict each other imply everything.
            pruned.add(if set.is_empty() { whole } else { set });
        }
        pruned
    }

    /// The bounds that `domains` put on the values of their forms, as constraints on `VALUE`.
    pub fn range<'d>(&self, forms: impl IntoIterator<Item = (&'d Affine, &'d [Affine])>) -> Option<[Side; 2]> {
        let mut sides = [Side::default(), Side::default()];
        for (form, domain) in forms {
            let equal = [form.clone() - VALUE, Affine::from(VALUE) - form];
            let projection = self.projection(&[domain, &equal].concat(), Some(VALUE));
            for (side, sign) in sides.iter_mut().zip([1, -1]) {
                let set: Vec<Affine> =
                    projection.iter().filter(|form| form.coefficient(VALUE).signum() == sign).cloned().collect();
                side.add(Some(set).filter(|set| !set.is_empty())?);
            }
        }
        Some(sides)
    }
}

/// Stands for the value of a form. It is no variable of any model.
pub const VALUE: Var = Var(1 << 29);

/// The most values that `var` takes in one iteration of the loops around it, where a constant bounds that.
pub fn most_trips(domain: &[Affine], var: Var) -> Option<i64> {
    let with_coefficient = |wanted: i64| domain.iter().filter(move |form| form.coefficient(var) == wanted);
    let widths = with_coefficient(1).flat_map(|lower| with_coefficient(-1).map(move |upper| lower.clone() + upper));
    widths.filter_map(|width| width.as_constant()).min().map(|width| (width + 1).max(0))
}
