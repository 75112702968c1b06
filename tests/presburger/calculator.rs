//! Queries and their answers, as text.

use loopc::presburger::{Budget, Query};

pub fn ask_within(query: &str, budget: &mut Budget) -> String {
    let answer = Query::parse(query, budget).and_then(|query| query.answer(budget));
    answer.map_or_else(|error| format!("error: {error}"), |answer| answer.to_string())
}

pub fn ask(query: &str) -> String {
    ask_within(query, &mut Budget::default())
}

/// Each line is a query, ` => ` and its answer.
pub fn check(table: &str) {
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (query, answer) = line.split_once(" => ").unwrap();
        assert_eq!(ask(query), answer, "{query}");
    }
}

#[test]
fn answers_are_short() {
    check("{ [i, j] : exists (q : 0 <= 11i + 5j - 5q <= 1) } => { [i, j] : i mod 5 <= 1 }");
    check(
        "is_empty([n] -> { [i] : exists (k : i = 2k) and 0 < i < n and n <= 2 }) => true
        intersect({ [i] : i mod 4 = 0 }, { [i] : i mod 2 = 0 and i > 5 and i >= 0 }) => { [i] : i mod 4 = 0 and i >= 6 }
        intersect({ [i] : i < 0 or i > 9 }, { [i] : i >= 5 }) => { [i] : i >= 10 }
        complement({ [i] : i mod 3 = 0 }) => { [i] : i mod 3 >= 1 }
        complement({ [i] }) => { [i] : false }
        range([n] -> { [i, j] -> [i + j] : 0 <= i, j < n }) => [n] -> { [i0] : 0 <= i0 <= 2n - 2 }
        compose({ [i] -> A[2i] }, { A[x] -> B[x + 1] }) => { [i] -> B[2i + 1] }
        coalesce({ [i, j] : 0 <= j <= i < 9; [i, j] : 0 <= i < j < 9 }) => { [i, j] : 0 <= i <= 8 and 0 <= j <= 8 }
        coalesce({ [i] : i mod 2 = 0 or i mod 2 = 1 }) => { [i] }
        gist({ [i] : i mod 2 = 0 and 0 <= i < 9 }, { [i] : i mod 4 = 0 and i > 0 }) => { [i] : i <= 8 }
        sample([n] -> { [i] : 3 < i < n }) => [n] -> { [4] : n = 5 }
        is_equal([n, m] -> { [i] : n < i < m }, [m, n] -> { [j] : m > j > n }) => true",
    );
}

#[test]
fn optima_are_told_from_empty_and_unbounded() {
    check(
        "lexmin({ [i] : 2i = 1 }) => { [i] : false }
        lexmin({ [i, j] : i >= 0 and j <= i }) => unbounded
        lexmax({ [i, j] : i <= 0 and j <= i }) => { [0, 0] }
        lexmin([n] -> { [i] : i <= n }) => unbounded
        lexmin([n] -> { [i, j] : i = 0 and j = n or i = 1 }) => [n] -> { [0, n] }
        lexmin({ [i] : exists (k : i >= 3 and 2k <= i) }) => { [3] }
        lexmin({ [i, j] : i, j >= 0 and 1000000007i - 998244353j = 1 }) => { [993328907, 995075916] }",
    );
}

/// Cuts alone find ever more divisions here, and no answer.
#[test]
fn optima_under_two_remainders_are_found_for_each_residue() {
    let budget = &mut Budget::new(200_000);
    let text =
        "[n] -> { [i, j] : 0 <= i <= 9 and 0 <= j <= n and (2 - 3j - 3i - n) mod 5 <= 1 and (2j + n + 2) mod 5 <= 1 }";
    let optimum = crate::model::read(text).lexmin(budget).unwrap().optimum;
    for n in -1_i64..=16 {
        let points = || (0..=9).flat_map(|i| (0..=16).map(move |j| [n, i, j]));
        let holds =
            |&[n, i, j]: &[i64; 3]| j <= n && (2 - 3 * j - 3 * i - n).rem_euclid(5) <= 1 && (2 * j + n + 2) % 5 <= 1;
        let found = points().filter(|point| optimum.contains(&point.map(Into::into), &mut Budget::default()).unwrap());
        assert_eq!(Vec::from_iter(found), Vec::from_iter(points().find(holds)));
    }
}

/// Each cut brings a further division here, while one branch ends the search.
#[test]
fn optima_in_a_thin_wedge_are_found_by_branching() {
    let wedge = crate::model::read("[n] -> { [a, b] : 32b >= n - a and 31b <= n + a and b >= 0 and 0 <= a <= 32 }");
    let least = wedge.lexmin_function(&mut Budget::new(50_000)).unwrap().optimum;
    for n in -40_i64..1100 {
        let points = (0..=32).flat_map(|a| (0..40).map(move |b| [a, b]));
        let expected = points.into_iter().find(|&[a, b]| 32 * b >= n - a && 31 * b <= n + a);
        let found = least.value_at(&[n.into()], &mut Budget::default()).unwrap();
        assert_eq!(found, expected.map(|point| point.map(Into::into).to_vec()), "n = {n}");
    }
}

#[test]
fn pieces_are_joined_by_constraints_that_neither_has() {
    check(
        "coalesce({ [i, 3i] : 1 <= i <= 9; [0, 0] }) => { [i, 3i] : 0 <= i <= 9 }
        coalesce([m] -> { [k] : 0 <= k < m; [k] : 1 <= k <= m }) => [m] -> { [k] : m >= 1 and 0 <= k <= m }
        coalesce({ [i = 0, j = 0]; [1, 1] }) => { [i, i] : 0 <= i <= 1 }
        coalesce({ [i] : i mod 10 = 7 or i mod 10 = 8 or i mod 10 = 9 }) => { [i] : i mod 10 >= 7 }
        coalesce({ [i = 0:3]; [5:9] }) => { [i] : 0 <= i <= 3; [i] : 5 <= i <= 9 }",
    );
    assert!(!ask("coalesce({ [0:10, 0:10]; [1:11, 1:11] })").contains(';'));
}

#[test]
fn functions_and_bounds() {
    check(
        "lexmin_function([n] -> { [i] : i >= 0 and i >= n }) => [n] -> { [(n)] : n >= 1; [(0)] : n <= 0 }
        lexmax_function({ S[i] -> T[j, k] : 2j <= i and k <= j; U[] -> T[0:5, 0] }) => { S[i] -> T[(floor(i/2)), (floor(i/2))]; U[] -> T[(5), (0)] }
        function({ [i] -> [i mod 4] }) => { [i] -> [(i - 4*floor(i/4))] }
        function({ [i] -> [j] : i <= j <= i + 1 }) => error: column 1: a relation [_] -> [_] has several values for one input
        dim_max([n] -> { [i, j] : 0 <= j < i < n }, 1) => [n] -> { [(n - 2)] : n >= 2 }
        dim_min({ [i] }, 0) => unbounded
        range(function({ [0:3] -> [7] })) => { [7] }
        bounds([n] -> { [i, j] : 0 < 3i < 11 and i < j < n }) => [n] -> { [i, j] : 1 <= i <= 3 and j >= 2 }
        bounds({ [i] : 2i = 1 }) => { [i] : false }",
    );
}

#[test]
fn errors_point_at_the_operation() {
    check(
        "is_empty(union({ [i] }, { [i, j] })) => error: column 10: a set of [_] does not match a set of [_, _]
        inverse({ [i] }) => error: column 1: expected a relation, but found a set of [_]
        apply({ [i] -> [j] }, { [i] -> [j] }) => error: column 1: expected a set, but found a relation [_] -> [_]
        apply({ [i] }, { [i] }) => error: column 1: a set of [_] does not lead into a set of [_]
        complement(is_empty({ [i] })) => error: column 12: expected a set or a relation, but this is `false`
        union({ [i] }) => error: column 14: expected `,`, but found `)`",
    );
    assert!(ask("empty({ [i] })").starts_with("error: column 1: unknown operation `empty`; there are is_empty, "));
}

#[test]
fn any_budget_gives_the_answer_or_says_that_it_ran_out() {
    for query in include_str!("../../benches/presburger/queries.txt").lines().take(100) {
        let mut budget = Budget::default();
        let answer = ask_within(query, &mut budget);
        assert!(!answer.starts_with("error"), "{query}: {answer}");
        let needed = Budget::default().remaining() - budget.remaining();
        assert_eq!(ask_within(query, &mut Budget::new(needed)), answer);
        for steps in [0, needed / 2, needed * 9 / 10] {
            let short = ask_within(query, &mut Budget::new(steps));
            assert!(short.ends_with("ran out of its budget") || query.starts_with("sample"), "{query}: {short}");
        }
    }
}
