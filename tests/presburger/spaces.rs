//! Nested tuples, parameter sets, and unions over several spaces.

use loopc::presburger::{Error, PresburgerRelation, UnionMap};

use crate::calculator::{ask, check};
use crate::model::{budget, read};

#[test]
fn tuples_are_kept() {
    check(
        "{ [[i] -> [j]] : i < j } => { [[i] -> [j]] : j > i }
        { T[A[i] -> [B[] -> C[j]]] -> D[i + j] } => { T[A[i] -> [B[] -> C[j]]] -> D[i + j] }
        [n] -> { : n > 0 } => [n] -> { : n >= 1 }
        { : } => { : true }
        { S[i] : i > 0; T[i, j] : j > i; S[-1] } => { S[i] : i >= 1; S[-1]; T[i, j] : j > i }
        { [i]; [i, j] } => { [i]; [i, j] }
        [n] -> { } => [n] -> { }
        wrap({ S[i] -> A[i + 1] }) => { [S[i] -> A[i + 1]] }
        unwrap({ [S[i] -> [A[] -> B[i]]] }) => { S[i] -> [A[] -> B[i]] }
        flatten({ [S[i] -> A[j]] -> B[j] }) => { [i, j] -> B[j] }
        domain_map({ S[i] -> A[j] }) => { [S[i] -> A[j]] -> S[i] }
        range_map({ S[i] -> A[j] }) => { [S[i] -> A[j]] -> A[j] }
        range_product({ S[i] -> A[i]; T[] -> A[0] }, { S[i] -> B[2i] }) => { S[i] -> [A[i] -> B[2i]] }
        identity({ S[i] : i > 0; T[] }) => { S[i] -> S[i] : i >= 1; T[] -> T[] }
        project_out({ [S[i] -> A[j]] -> [B[k] -> C[]] : i < j < k }, 1, 1) => { [i] -> [B[k] -> C[]] : k >= i + 2 }",
    );
}

#[test]
fn only_parts_whose_tuples_fit_meet() {
    check(
        "union({ A[i] }, [n] -> { B[n] }) => [n] -> { A[i]; B[n] }
        intersect({ A[i] }, { B[i] }) => { }
        is_empty(intersect({ [[i] -> [j, k]] }, { [[i, j] -> [k]] })) => true
        subtract({ A[i]; B[i]; C[i] }, { A[i] : i > 0; C[i]; D[] }) => { A[i] : i <= 0; B[i] }
        is_subset({ A[0]; B[i] : false }, { A[i] }) => true
        is_subset({ A[0]; B[0] }, { A[i] }) => false
        is_equal({ [i] : false }, { }) => true
        apply({ S[0]; T[5]; U[] }, { S[i] -> A[i]; T[i] -> A[i + 1] }) => { A[0]; A[6] }
        domain({ S[0] -> A[]; S[1] -> B[] }) => { S[0]; S[1] }
        deltas({ S[i] -> S[i + 2]; S[i] -> T[i] }) => { S[2] }
        intersect_domain({ S[i] -> A[i]; T[i] -> A[i] }, { S[3] }) => { S[3] -> A[3] }
        subtract_domain({ S[i] -> A[]; T[i] -> A[] }, { S[i] : i > 0 }) => { S[i] -> A[] : i <= 0; T[i] -> A[] }
        intersect_range({ S[i] -> A[i]; S[i] -> B[i] }, { B[3] }) => { S[3] -> B[3] }
        subtract_range({ S[i] -> A[]; S[i] -> B[] }, { B[] }) => { S[i] -> A[] }
        gist({ A[0:9]; B[0:9] }, { A[0:] }) => { A[i0] : i0 <= 9 }
        gist_domain({ S[i = 0:9] -> A[j = 0:9] }, { S[0:9] }) => { S[i] -> A[j] : 0 <= j <= 9 }
        gist_range({ S[i = 0:9] -> A[j = 0:9] }, { A[0:9] }) => { S[i] -> A[j] : 0 <= i <= 9 }
        lex_lt({ S[i] -> [i, 0] }, { T[j] -> [j, 0]; U[] -> X[] }) => { S[i] -> T[j] : j > i }
        lexmax({ A[0:9]; B[0:3] }) => { A[9]; B[3] }
        sample({ A[i] : false; B[7] }) => { B[7] }",
    );
}

#[test]
fn a_parameter_set_restricts_any_space() {
    check(
        "params([n] -> { S[i] : 0 <= i < n }) => [n] -> { : n >= 1 }
        intersect([n] -> { : n > 0 }, { S[i] -> A[] }) => [n] -> { S[i] -> A[] : n >= 1 }
        intersect_params({ S[]; T[] }, [n] -> { : n > 0 }) => [n] -> { S[] : n >= 1; T[] : n >= 1 }
        subtract({ S[i] }, [n] -> { : n > 0 }) => [n] -> { S[i] : n <= 0 }
        gist_params([n] -> { S[i] : n > 0 and i > 0 }, [n] -> { : n > 5 }) => [n] -> { S[i] : i >= 1 }
        complement([n] -> { : n > 0 }) => [n] -> { : n <= 0 }",
    );
}

#[test]
fn operands_of_the_wrong_kind_are_errors() {
    check(
        "{ A[i]; B[i] -> C[] } => error: column 9: a set of A[_] does not match a relation B[_] -> C[]
        is_equal({ A[i] }, { B[] -> C[] }) => error: column 1: a set of A[_] does not match a relation B[] -> C[]
        intersect_domain({ S[i] -> A[] }, { S[i, j] }) => error: column 1: a relation S[_] -> A[] does not match a set of S[_, _]
        intersect_params({ S[i] }, { S[i] }) => error: column 1: expected a parameter set, but found a set of S[_]
        complement({ A[]; B[] }) => error: column 1: expected one space, but found 2
        unwrap({ [i, j] }) => error: column 1: expected a set of nested tuples, but found a set of [_, _]
        deltas({ [i] }) => error: column 1: expected a relation, but found a set of [_]
        dim_max({ [i] }, 1) => error: column 1: a set of [_] has no dimension 1",
    );
    let doubling = format!("{}{{ [] }}{}", "wrap(identity(".repeat(40), "))".repeat(40));
    assert!(ask(&doubling).ends_with("at most 1024 tuples or dimensions"));
}

#[test]
fn one_space_refuses_what_a_union_takes() {
    let text = "{ A[i]; B[i] }";
    let error = text.parse::<PresburgerRelation>().unwrap_err();
    assert_eq!(error.to_string(), "column 9: a set of A[_] does not match a set of B[_]");
    assert_eq!(text.parse::<UnionMap>().unwrap().parts().len(), 2);
    let (wrapped, flat) = (read("{ [[i] -> [j]] }"), read("{ [i, j] }"));
    assert!(matches!(wrapped.intersect(&flat, &mut budget()), Err(Error::SpaceMismatch(_))));
    assert_eq!(wrapped.flatten().is_equal(&flat, &mut budget()), Ok(true));
}
