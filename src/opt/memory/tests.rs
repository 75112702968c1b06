use crate::analysis::lockstep::{self, Change, Rewritten};
use crate::config::audit::{Cause, Proof, Tally};
use crate::config::options::Pass;
use crate::ir::peg::Stmt;
use crate::ir::peg::testing::{Case, Stage, outline};

/// The skeleton of `body` in a function that is not inlined, which must also run as the interpreter does.
fn shape(body: &str) -> String {
    shape_with(body, |_| {})
}

fn shape_with(body: &str, adjust: impl FnOnce(&mut Case)) -> String {
    let mut case = Case::new(&format!(
        "const T: [3]i64 = [4, 5, 6];
        fn f(a: mut [s]i64, b: mut [s]i64, n: i64, m: i64) -> i64 {{ var x = 0; {body} return x; }}
        fn main(n: i64, m: i64) {{
            var a: [6]i64 = [3, 1, 4, 1, 5, 2]; var b: [6]i64 = [2, 0, 1, 5, 2, 4];
            println(f(a, b, n, m)); println(a); println(b);
        }}"
    ));
    case.options.disabled.push(Pass::Inline);
    adjust(&mut case);
    case.run(&["0 0", "1 5", "4 2", "5 0", "3 3"]);
    if !case.options.unchecked {
        case.run(&["0 99999999999", "2 99999999999", "9 1", "-1 -1"]);
    }
    outline(&case.function(Stage::Memory).body)
}

fn unchecked(body: &str) -> String {
    shape_with(body, |case| case.options.unchecked = true)
}

#[test]
fn a_load_takes_the_value_of_an_earlier_access() {
    assert_eq!(shape("a[n] = m; x = a[n] + b[n] * b[n];"), "check store load");
    assert_eq!(unchecked("a[n / 2] = m; a[n / 2 + 1] = 1; x = a[n / 2];"), "store store");
    assert_eq!(unchecked("a[b[n]] += 1; x = a[b[n]];"), "load load store");
    assert_eq!(unchecked("if m > 2 { a[n] = 1; } else { a[n] = m; } x = a[n];"), "if{store|store}");
    assert_eq!(shape("x = T[1];"), "");
}

#[test]
fn a_store_that_may_meet_it_keeps_a_load() {
    assert_eq!(unchecked("a[n] = 7; a[m] = 8; x = a[n];"), "store store load");
    assert_eq!(unchecked("a[n] = 7; if m > 2 { a[m] = 8; } x = a[n];"), "store if{store|} load");
    assert_eq!(unchecked("a[0] = 7; for i in 0..n { a[i] = 8; } x = a[0];"), "store loop{|store} load");
}

#[test]
fn a_store_goes_where_nothing_can_read_it() {
    assert_eq!(shape("a[n] = 1; b[m] = 2; a[n] = 3;"), "check check store store");
    assert_eq!(unchecked("a[n] = 1; x = a[m]; a[n] = 3;"), "store load store");
    assert_eq!(unchecked("a[n] = 1; println(a); a[n] = 3;"), "store print store");
}

#[test]
fn a_small_array_with_constant_indices_becomes_scalars() {
    assert_eq!(shape("var t: [2]i64; t[0] = n; x = t[0] + t[1];"), "");
    assert_eq!(shape("var t: [2]i64; for i in 0..n { t[i & 1] += i; t[0] = 1; } x = t[0];").matches("free").count(), 1);
}

#[test]
fn a_large_array_that_is_only_written_can_still_trap() {
    assert_eq!(unchecked("var t: [n + 1]i64; t[n] = 1;"), "check allocate free");
}

#[test]
fn invariant_loads_and_checks_leave_a_loop() {
    assert_eq!(shape("for i in 0..n { x += a[b[m]] * i; }"), "if{check load check load loop{|}|}");
    assert_eq!(unchecked("for i in 0..n { if a[i] > 1 { x += b[m]; } }"), "if{if{load|} loop{|load}|}");
    assert_eq!(unchecked("for i in 0..n { a[i] += a[m]; }"), "loop{|load load store}");
}

#[test]
fn an_invariant_check_behind_another_becomes_a_guard() {
    let expected = "if{if{load|} if{loop{|check store}|loop{|check check store}}|}";
    assert_eq!(shape("for i in 0..n { a[i] = b[m]; }"), expected);
}

#[test]
fn an_element_stays_in_a_register() {
    assert_eq!(unchecked("for i in 0..n { a[m] += b[i]; }"), "if{load loop{|load} store|}");
    assert_eq!(unchecked("for i in 0..n { a[n] -= a[i]; }"), "if{load loop{|load} store|}");
    assert_eq!(unchecked("for i in m + 1..n { a[m] -= a[i]; }"), "if{load loop{|load} store|}");
    assert_eq!(unchecked("for i in 0..=n { a[n] -= a[i]; }"), "loop{|load load store}");
    assert_eq!(unchecked("for i in m..n { a[m] += a[i]; }"), "loop{|load load store}");
    let leaving = unchecked("for i in 0..n { a[m] += b[i]; if a[m] > 5 { break; } }");
    assert_eq!(leaving, "if{load|} loop{if{|load}|} if{store|}");
}

#[test]
fn threads_forbid_a_store_that_the_source_does_not_make() {
    let body = "for i in 0..n { if b[i] > 1 { a[m] = i; } }";
    assert_eq!(unchecked(body), "if{if{load|} loop{|load} if{store|}|}");
    let with_threads = shape_with(body, |case| (case.options.unchecked, case.options.parallel) = (true, true));
    assert_eq!(with_threads, "loop{|load if{store|}}");
}

#[test]
fn a_stored_value_is_carried_to_the_next_iteration() {
    assert_eq!(unchecked("for i in 1..n { a[i] += a[i - 1]; }"), "if{load loop{|load store}|}");
    assert_eq!(unchecked("for i in rev 0..n { a[i] = a[i + 1] * 3; }"), "if{load loop{|store}|}");
    let both_arms = "for i in 1..n { if b[i] == 1 { a[i] = a[i - 1]; } else { a[i] = i; } }";
    assert_eq!(unchecked(both_arms), "if{if{load|} loop{|load if{store|store}}|}");
    assert_eq!(unchecked("for i in 1..n { a[i] = a[i - 1] + 1; a[m] = 0; }"), "loop{|load store store}");
    assert_eq!(unchecked("for i in 1..n { if b[i] == 1 { a[i] = a[i - 1]; } }"), "loop{|load if{load store|}}");
}

#[test]
fn arms_of_one_shape_merge_where_data_is_compared() {
    let body =
        |condition| format!("for i in 0..n {{ if {condition} {{ a[x] = i; x += 1; }} else {{ a[x + m] = 7; }} }}");
    assert_eq!(unchecked(&body("b[i] < i").replace("x + m", "x / 2")), "loop{|load store}");
    assert_eq!(shape(&body("b[i] < i")), "loop{|check load if{|if{check|check}} store}");
    assert_eq!(shape(&body("b[i] == 1")), "loop{|check load if{check store|check store}}");
}

#[test]
fn a_loop_is_unswitched() {
    let body = "for i in 0..n { if m > 2 { x += a[i]; } else { b[i] = x + 1; } }";
    assert_eq!(unchecked(body), "if{loop{|load}|loop{|store}}");
}

#[test]
fn a_first_iteration_is_peeled() {
    assert_eq!(unchecked("for i in 0..n { if i == 0 { x = b[i]; } a[i] = x; }"), "if{load store loop{|store}|}");
    let flagged = "var first = true; var i = 0; while i < n { if !first { print(\",\"); } first = false; i += 1; }";
    assert_eq!(shape(flagged), "if{loop{|print}|}");
}

#[test]
fn disabling_leaves_the_skeleton_alone() {
    let off = |pass| shape_with("a[n] = m; x = a[n];", |case| case.options.disabled.push(pass));
    assert_eq!(off(Pass::Memory), "check store check load");
    assert_eq!(off(Pass::CheckRemoval), "check store check");
}

#[test]
fn zeroing_is_skipped_only_where_a_nest_writes_everything_first() {
    let is_skipped = |fill: &str| {
        let case = Case::new(&format!(
            "fn main(n: i64) {{ for r in 0..2 {{ var t: [n, 3]i64; {fill} println(t); t[0, 0] = 9; t[1, 2] = 9; }} }}"
        ));
        case.run(&["3"]);
        case.after(Stage::Memory).1.iter().any(|remark| remark.message.contains("not zeroed"))
    };
    assert!(is_skipped("for j in 0..3 { for i in 0..n { t[i, j] = i; } }"));
    assert!(!is_skipped("for i in 0..n { for j in 0..2 { t[i, j] = i; } }"));
    assert!(!is_skipped("for i in 0..n { for j in 0..3 { t[i, j] = i; println(t[1, 2]); } }"));
    assert!(!is_skipped("for i in 0..n { for j in 0..3 { if j > 0 { t[i, j] = i; } } }"));
    assert!(!is_skipped("for i in 0..n { for j in 0..3 { t[i, j] += i; } }"));
}

#[test]
fn a_loop_without_effects_is_unswitched_and_peeled() {
    assert_eq!(shape("for i in 0..n { if m > 2 { x = x * x + 1; } else { x ^= i; } }"), "if{loop{|}|loop{|}}");
    assert_eq!(shape("for i in 0..n { if i == 0 { x = m; } else { x = x * 3 + i; } }"), "if{loop{|}|}");
}

#[test]
fn constant_loops_are_written_out_and_their_small_array_becomes_scalars() {
    let rotating = "var t: [3]i64; t[1] = m;
        for i in 0..n { for k in 1..3 { if t[k] < 0 { continue; } t[k - 1] += t[k]; } t[2] = i; } x = t[0];";
    assert_eq!(shape(rotating), "loop{|}");
    assert_eq!(unchecked("for k in 0..3 { if a[T[k] - n % 2 - 2] == m { return k; } }").matches("loop").count(), 0);
    assert_eq!(unchecked("for k in 0..40 { x += a[k % 5] ^ k; }"), "loop{|load}");
}

#[test]
fn the_loads_of_an_erratic_branch_run_early_and_its_checks_trap_only_in_their_arm() {
    let body = "for i in 0..n { if b[i] < m { x += a[i + m]; } }";
    assert_eq!(shape(body), "loop{|check load if{load|check}}");
    assert_eq!(unchecked("for i in 0..n { if b[i] < m { x += a[i]; } }"), "loop{|load if{load|}}");
    assert_eq!(unchecked("for i in 0..min(n, s) { if b[i] < m { x += a[i]; } }"), "loop{|load load}");
}

/// What `--verify` says once `plant` has changed the forwarded function or its hints.
fn verdict(body: &str, plant: impl FnOnce(&mut Rewritten)) -> Proof {
    let case = Case::new(&format!("fn f(a: mut [n]i64, i: i64, j: i64) -> i64 {{ {body} }}"));
    let (function, tables) = (case.function(Stage::Inline), Default::default());
    let notes = &mut super::Notes { options: &case.options, remarks: &mut Vec::new() };
    let mut forwarded = super::forward::forward(&function, &tables, notes);
    plant(&mut forwarded);
    lockstep::prove(&function, &forwarded, Change::Forwarding(&tables), &mut Tally::default())
}

#[test]
fn verify_finds_a_load_forwarded_past_what_may_overwrite_it() {
    let forward_seven = |(function, copies): &mut Rewritten| {
        let Some(Stmt::Load { result, .. }) = function.body.pop() else { panic!("the load stays") };
        let seven = function.graph.constant(7i64);
        copies.values_mut().filter(|copy| **copy == result).for_each(|copy| *copy = seven);
        function.results = vec![seven];
    };
    for between in ["a[j] = 8;", "if j > 0 { a[j] = 8; }", "for k in 0..j { a[k] = 8; }"] {
        let body = format!("a[i] = 7; {between} return a[i];");
        assert_eq!(verdict(&body, |_| {}), Ok(()));
        assert!(
            verdict(&body, forward_seven).is_err_and(|unproved| unproved.claim.contains("load from `a`")),
            "{between}"
        );
    }
    let apart = "a[i] = 7; a[i + 1] = 8; if j > 0 { a[i] = j; } return a[i];";
    assert_eq!(verdict(apart, |(function, _)| assert!(!outline(&function.body).contains("load"))), Ok(()));
}

#[test]
fn verify_finds_a_dropped_check_that_may_fail() {
    let dropped = verdict("a[i] = 7; a[j] = 8; return 0;", |(function, _)| {
        let last = function.body.iter().rposition(|stmt| matches!(stmt, Stmt::Check { .. }));
        function.body.remove(last.expect("the check stays"));
    });
    assert!(dropped.is_err_and(|unproved| matches!(unproved.cause, Cause::Counterexample(at) if at.contains("j = "))));
}
