//! Extraction as a 0-1 integer program.
//!
//! Each choice is a variable, and choosing it calls for a choice in each class that it needs. Cycles through a θ's
//! next value are welcome. Other cycles can only arise inside a strongly connected component, so only there each class
//! gets a number that must exceed those of its operands. The solver works in floats, so its answer is costed again.

use microlp::{ComparisonOp, OptimizationDirection, SolveOptions, Variable};

use super::problem::{ClassId, PoolId, Problem, Selection};
use crate::base::index::IdVec;

#[derive(Clone, Copy)]
pub struct Limits {
    pub variables: usize,
    /// Nodes of the branch-and-bound search.
    pub branches: u64,
}

pub struct TooLarge;

/// A selection that is cheaper than `start`, if one is found.
pub fn improve(problem: &Problem, start: &Selection, limits: Limits) -> Result<Option<Selection>, TooLarge> {
    let certain = certainly_needed(problem);
    // Nothing is left to decide for a class that is needed and has one choice.
    let settled = |class: ClassId| certain[class] && problem.classes[class].len() == 1;
    let open = || problem.classes.iter().filter(|&(class, _)| !settled(class));
    if open().map(|(_, choices)| choices.len()).sum::<usize>() > limits.variables {
        return Err(TooLarge);
    }
    let Some(costliest) = open().flat_map(|(_, choices)| choices).map(|choice| choice.cost).max() else {
        return Ok(None);
    };
    let scale = (costliest as f64 / 1e6).max(1.0);

    let mut program = microlp::Problem::new(OptimizationDirection::Minimize);
    let mut taken: IdVec<ClassId, Vec<Variable>> = problem.for_each_class(Vec::new());
    for (class, choices) in open() {
        taken[class] = choices.iter().map(|choice| program.add_binary_var(choice.cost as f64 / scale)).collect();
    }
    let sum = |class: ClassId, sign: f64| taken[class].iter().map(move |&variable| (variable, sign));
    for (class, choices) in open() {
        let relation = if certain[class] { ComparisonOp::Eq } else { ComparisonOp::Le };
        program.add_constraint(sum(class, 1.0).collect::<Vec<_>>(), relation, 1.0);
        let mut needed: Vec<ClassId> = choices.iter().flat_map(|choice| choice.needs()).collect();
        needed.sort_unstable();
        needed.dedup();
        for needed in needed.into_iter().filter(|&needed| needed != class && !certain[needed]) {
            let callers =
                sum(class, 1.0).zip(choices).filter(|(_, choice)| choice.needs().any(|other| other == needed));
            let row: Vec<_> = callers.map(|(term, _)| term).chain(sum(needed, -1.0)).collect();
            program.add_constraint(row, ComparisonOp::Le, 0.0);
        }
    }
    forbid_cycles(problem, &taken, &mut program);
    charge_spills(problem, &taken, &mut program, scale);

    let live = needed_by(problem, start);
    let hint = |(class, variables): (ClassId, &Vec<Variable>)| {
        let chosen = start[class].filter(|_| live[class]);
        variables.iter().enumerate().map(|(index, &v)| (v, f64::from(chosen == Some(index)))).collect::<Vec<_>>()
    };
    let mut options = SolveOptions::default();
    options.node_limit = Some(limits.branches);
    options.warm_start = Some(taken.iter().flat_map(hint).collect());
    let Some(solution) = program.solve_with(options).ok().and_then(|outcome| outcome.into_solution().ok()) else {
        return Ok(None);
    };
    let choice = |class: ClassId| taken[class].iter().position(|&variable| solution.var_value(variable) > 0.5);
    let selection = problem.classes.ids().map(|class| choice(class).or(start[class])).collect();
    Ok(problem.cost(&selection).filter(|&cost| Some(cost) < problem.cost(start)).map(|_| selection))
}

fn forbid_cycles(problem: &Problem, taken: &IdVec<ClassId, Vec<Variable>>, program: &mut microlp::Problem) {
    let knots = problem.components(false);
    let mut ranks = problem.for_each_class(None);
    for knot in knots.order.chunk_by(|&a, &b| knots.together(a, b)).filter(|knot| knot.len() > 1) {
        let size = knot.len() as f64;
        knot.iter().for_each(|&class| ranks[class] = Some(program.add_var(0.0, (0.0, size - 1.0))));
        for (class, index, choice) in
            knot.iter().flat_map(|&c| problem.classes[c].iter().enumerate().map(move |(i, x)| (c, i, x)))
        {
            for &operand in
                choice.operands.iter().filter(|&&operand| operand != class && knots.together(class, operand))
            {
                let variable = taken[class].get(index).copied();
                let terms = [(ranks[class], 1.0), (ranks[operand], -1.0), (variable, -size)];
                let row: Vec<_> =
                    terms.into_iter().filter_map(|(variable, factor)| Some((variable?, factor))).collect();
                program.add_constraint(row, ComparisonOp::Ge, if variable.is_some() { 1.0 - size } else { 1.0 });
            }
        }
    }
}

fn charge_spills(problem: &Problem, taken: &IdVec<ClassId, Vec<Variable>>, program: &mut microlp::Problem, scale: f64) {
    let mut rows: IdVec<PoolId, _> = problem.pools.values().map(|pool| (Vec::new(), pool.registers)).collect();
    for (class, choices) in problem.classes.iter() {
        for (index, pool) in choices.iter().enumerate().filter_map(|(index, choice)| Some((index, choice.pool?))) {
            match taken[class].get(index) {
                Some(&variable) => rows[pool].0.push((variable, 1.0)),
                None => rows[pool].1 -= 1,
            }
        }
    }
    for ((mut row, free), pool) in rows.into_iter().zip(problem.pools.values()) {
        if row.len() as i64 > free {
            row.push((program.add_var(pool.spill as f64 / scale, (0.0, f64::INFINITY)), -1.0));
            program.add_constraint(row, ComparisonOp::Le, free as f64);
        }
    }
}

/// The roots, and what every choice of such a class needs.
fn certainly_needed(problem: &Problem) -> IdVec<ClassId, bool> {
    reach(problem, |class, found| {
        let choices = &problem.classes[class];
        let in_all = |needed: &ClassId| choices.iter().all(|choice| choice.needs().any(|other| other == *needed));
        found.extend(choices.iter().take(1).flat_map(|choice| choice.needs()).filter(in_all));
    })
}

fn needed_by(problem: &Problem, selection: &Selection) -> IdVec<ClassId, bool> {
    reach(problem, |class, found| {
        found.extend(selection[class].iter().flat_map(|&i| problem.classes[class][i].needs()))
    })
}

fn reach(problem: &Problem, successors: impl Fn(ClassId, &mut Vec<ClassId>)) -> IdVec<ClassId, bool> {
    let (mut reached, mut waiting) = (problem.for_each_class(false), problem.roots.clone());
    while let Some(class) = waiting.pop() {
        if !std::mem::replace(&mut reached[class], true) {
            successors(class, &mut waiting);
        }
    }
    reached
}
