//! The tree of loops around the statements, and the walks through it.

use smallvec::SmallVec;

use super::{BufferId, Statement};
use crate::analysis::affine::{Affine, Var};
use crate::config::options::Pass;

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "most nodes are statements")]
pub enum Tree {
    Loop(Nest),
    Statement(Statement),
}

#[derive(Clone)]
pub struct Nest {
    pub var: Var,
    pub body: Vec<Tree>,
    /// This many iterations run at once, in the lanes of vectors.
    pub lanes: u32,
    /// This many vectors, or iterations, make one trip. They go through inner loops together.
    pub unroll: u32,
    /// Its first iterations run apart, so that its vectors are stored on boundaries of their size.
    pub aligns: bool,
    /// It counts tiles, and the nest inside has its final order.
    pub is_tile: bool,
    /// It serves a border, or sizes that are too small to gain from any change.
    pub stays: bool,
    /// All that it does is to exchange these two arrays, which the generator does by their addresses.
    pub swap: Option<[BufferId; 2]>,
    /// Its iterations are independent, and are to run on threads.
    pub parallel: bool,
    /// The loops of the source that it runs, each with the iterations by which it lags.
    pub members: Vec<(Var, i64)>,
    /// The passes that made it what it is.
    pub passes: Vec<Pass>,
}

/// A statement, with the loops around it from the outside in.
pub struct Site<'t> {
    pub statement: &'t Statement,
    pub loops: SmallVec<[&'t Nest; 6]>,
}

impl Nest {
    pub fn new(var: Var, body: Vec<Tree>) -> Nest {
        let (members, passes) = (vec![(var, 0)], Vec::new());
        Nest {
            var,
            body,
            lanes: 1,
            unroll: 1,
            aligns: false,
            is_tile: false,
            stays: false,
            swap: None,
            parallel: false,
            members,
            passes,
        }
    }

    /// The same loop around another body.
    pub fn around(&self, body: Vec<Tree>) -> Nest {
        Nest { body, members: self.members.clone(), passes: self.passes.clone(), ..*self }
    }

    /// Whether an inner loop writes the same cells in each iteration of this one.
    pub fn accumulates_inside(&self) -> bool {
        self.loops().flat_map(|inner| statements(&inner.body)).any(|statement| statement.write.ignores(self.var))
    }

    pub fn is_innermost(&self) -> bool {
        self.body.iter().all(|tree| matches!(tree, Tree::Statement(_)))
    }

    /// How many iterations may run out of their order. The copies of an innermost loop's body do not.
    pub fn group(&self) -> u32 {
        if self.is_innermost() { self.lanes } else { self.lanes * self.unroll }
    }

    pub fn note(&mut self, pass: Pass) {
        self.passes.extend((!self.passes.contains(&pass)).then_some(pass));
    }

    /// The number of loops down to its deepest statement.
    pub fn depth(&self) -> usize {
        1 + self.loops().map(Nest::depth).max().unwrap_or(0)
    }

    /// The loops directly inside.
    pub fn loops(&self) -> impl Iterator<Item = &Nest> {
        self.body.iter().filter_map(Tree::as_loop)
    }

    /// The statements directly inside.
    pub fn statements(&self) -> impl Iterator<Item = &Statement> + Clone {
        self.body.iter().filter_map(|tree| if let Tree::Statement(statement) = tree { Some(statement) } else { None })
    }

    /// Whether it holds a check or a swap, which no thread but the program's own may run.
    pub fn has_effects(&self) -> bool {
        self.swap.is_some() || self.statements().any(|it| it.check.is_some()) || self.loops().any(Nest::has_effects)
    }

    /// The nest with the statements that `keep` accepts, by their places among all of them.
    pub fn only(&self, keep: impl Fn(usize, &Statement) -> bool) -> Nest {
        let (mut body, mut place) = (self.body.clone(), 0..);
        retain(&mut body, &mut |statement| place.next().is_some_and(|place| keep(place, statement)));
        self.around(body)
    }

    pub fn restricted(&self, constraint: &Affine) -> Nest {
        let mut part = self.clone();
        for_each_statement(&mut part.body, &mut |statement| statement.restrict(constraint.clone()));
        part
    }

    pub fn sites(&self) -> Vec<Site<'_>> {
        let mut found = Vec::new();
        collect_sites(&self.body, &mut smallvec::smallvec![self], &mut found);
        found
    }
}

impl Tree {
    pub fn as_loop(&self) -> Option<&Nest> {
        if let Tree::Loop(nest) = self { Some(nest) } else { None }
    }
}

impl<'t> Site<'t> {
    /// The loops around it that hold the others too.
    pub fn loops_shared_with<'s>(&'s self, others: impl IntoIterator<Item = &'s Self>) -> &'s [&'t Nest] {
        &self.loops[..others.into_iter().map(|other| self.common(other)).fold(self.loops.len(), usize::min)]
    }

    /// The loops that are around both statements.
    pub fn common(&self, other: &Site) -> usize {
        self.loops.iter().zip(&other.loops).take_while(|(a, b)| std::ptr::eq(**a, **b)).count()
    }
}

pub fn sites(trees: &[Tree]) -> Vec<Site<'_>> {
    let mut found = Vec::new();
    collect_sites(trees, &mut SmallVec::new(), &mut found);
    found
}

fn collect_sites<'t>(trees: &'t [Tree], loops: &mut SmallVec<[&'t Nest; 6]>, found: &mut Vec<Site<'t>>) {
    for tree in trees {
        match tree {
            Tree::Statement(statement) => found.push(Site { statement, loops: loops.clone() }),
            Tree::Loop(nest) => {
                loops.push(nest);
                collect_sites(&nest.body, loops, found);
                loops.pop();
            }
        }
    }
}

pub fn statements(trees: &[Tree]) -> Vec<&Statement> {
    sites(trees).into_iter().map(|site| site.statement).collect()
}

pub fn for_each_statement(trees: &mut [Tree], visit: &mut impl FnMut(&mut Statement)) {
    for tree in trees {
        match tree {
            Tree::Statement(statement) => visit(statement),
            Tree::Loop(nest) => for_each_statement(&mut nest.body, visit),
        }
    }
}

/// Visits outer loops first.
pub fn for_each_nest(trees: &mut [Tree], visit: &mut impl FnMut(&mut Nest)) {
    for tree in trees {
        if let Tree::Loop(nest) = tree {
            visit(nest);
            for_each_nest(&mut nest.body, visit);
        }
    }
}

/// Keeps the statements that `keep` accepts, which it sees in order, and the loops that still hold one.
pub fn retain(trees: &mut Vec<Tree>, keep: &mut impl FnMut(&mut Statement) -> bool) {
    trees.retain_mut(|tree| match tree {
        Tree::Statement(statement) => keep(statement),
        Tree::Loop(nest) => {
            retain(&mut nest.body, keep);
            !nest.body.is_empty()
        }
    });
}

pub fn substitute(trees: &mut [Tree], var: Var, replacement: &Affine) {
    for_each_statement(trees, &mut |statement| statement.substitute(var, replacement));
}

/// Loops with these variables around a body, the first outermost.
pub fn nested(vars: &[Var], body: Vec<Tree>) -> Vec<Tree> {
    vars.iter().rev().fold(body, |body, &var| vec![Tree::Loop(Nest::new(var, body))])
}
