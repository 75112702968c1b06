use fastrand::Rng;

use super::problem::{Choice, ClassId, Pool, PoolId, Problem, Selection};
use super::{greedy, ilp};

const AMPLE: ilp::Limits = ilp::Limits { variables: 2000, branches: 10_000 };

fn choice(cost: i64, operands: &[u32]) -> Choice {
    Choice { cost, operands: operands.iter().copied().map(ClassId).collect(), ..Choice::default() }
}

fn problem(roots: &[u32], classes: Vec<Vec<Choice>>) -> Problem {
    let roots = roots.iter().copied().map(ClassId).collect();
    Problem { classes: classes.into_iter().collect(), roots, ..Problem::default() }
}

/// The first choices form a legal program. The others may close any cycle.
fn random_problem(rng: &mut Rng) -> Problem {
    let size = rng.u32(4..9);
    let mut class = |own: u32| -> Vec<Choice> {
        let count = rng.usize(1..4);
        let mut make = |index: usize| {
            let is_allowed = |other: u32| other != own && (index > 0 || other > own);
            let operands: Vec<u32> = (0..size).filter(|&other| is_allowed(other) && rng.u32(..size) < 2).collect();
            let next = (rng.u8(..4) == 0).then(|| ClassId(rng.u32(..size)));
            let pool = (rng.u8(..3) == 0).then_some(PoolId(0));
            Choice { next, pool, familiar: index == 0, ..choice(rng.i64(0..20), &operands) }
        };
        (0..count).map(&mut make).collect()
    };
    let mut problem = problem(&[0, 1], (0..size).map(&mut class).collect());
    problem.pools.push(Pool { registers: 1, spill: 6 });
    problem
}

fn brute_force(problem: &Problem) -> i64 {
    let selection = |mut number: usize| -> Selection {
        let digit = |choices: &Vec<Choice>| {
            let index = number % choices.len();
            number /= choices.len();
            Some(index)
        };
        problem.classes.values().map(digit).collect()
    };
    let count = problem.classes.values().map(Vec::len).product();
    (0..count).filter_map(|number| problem.cost(&selection(number))).min().unwrap()
}

/// The costs of the greedy answer and of the integer program's.
fn solve(problem: &Problem, limits: ilp::Limits) -> (i64, i64) {
    let start = greedy::solve(problem, &problem.components(true)).unwrap();
    let better = ilp::improve(problem, &start, limits).ok().flatten();
    (problem.cost(&start).unwrap(), problem.cost(better.as_ref().unwrap_or(&start)).unwrap())
}

#[test]
fn the_integer_program_agrees_with_brute_force_and_greedy_is_close() {
    let (mut rng, mut greedy_total, mut best_total) = (Rng::with_seed(4), 0, 0);
    for _ in 0..300 {
        let problem = random_problem(&mut rng);
        let ((greedy, exact), best) = (solve(&problem, AMPLE), brute_force(&problem));
        assert_eq!(exact, best, "{problem:?}");
        let input = problem.cost(&problem.for_each_class(Some(0))).unwrap();
        assert!((best..=input).contains(&greedy), "{problem:?}");
        (greedy_total, best_total) = (greedy_total + greedy, best_total + best);
    }
    assert!(best_total < greedy_total && greedy_total * 100 < best_total * 105, "{greedy_total} {best_total}");
}

/// Three roots can each be had for 10, or from one value of 25 that pays only when all of them use it.
fn shared_value() -> Problem {
    let root = || vec![choice(10, &[]), choice(1, &[3])];
    problem(&[0, 1, 2], vec![root(), root(), root(), vec![choice(25, &[])]])
}

#[test]
fn the_integer_program_beats_greedy_on_a_shared_value() {
    assert_eq!(solve(&shared_value(), AMPLE), (30, 28));
}

#[test]
fn a_program_past_its_limits_leaves_the_greedy_answer() {
    assert_eq!(solve(&shared_value(), ilp::Limits { variables: 3, ..AMPLE }), (30, 30));
}

#[test]
fn only_a_next_value_may_close_a_cycle() {
    let plain = problem(&[0], vec![vec![choice(50, &[]), choice(1, &[1])], vec![choice(1, &[0])]]);
    assert_eq!(solve(&plain, AMPLE), (50, 50));
    let theta = Choice { next: Some(ClassId(1)), ..choice(1, &[]) };
    let counter = problem(&[0], vec![vec![choice(50, &[]), theta], vec![choice(1, &[0])]]);
    assert_eq!(solve(&counter, AMPLE), (2, 2));
}
