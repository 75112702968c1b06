use super::case::Case;
use super::generate::generate;
use super::reduce::reduce;
use super::respell::{Kinship, Spelling, respell};
use super::trial::{Ending, compare, expected};
use crate::base::style::Colour;
use crate::front::check::check_source;
use crate::front::source::Source;

#[test]
fn generated_programs_are_valid_and_depend_only_on_the_seed() {
    for seed in 0..400 {
        let case = generate(seed, false);
        assert_eq!(case, generate(seed, false));
        if let Err(errors) = Source::new("case.loop", case.text.as_str()).check_main(Colour(false)) {
            panic!("seed {seed}:\n{}\n{errors}", case.text);
        }
    }
}

/// How the runs of a valid program end.
fn endings(case: &Case) -> Vec<Option<Ending>> {
    let tree = Source::new("case.loop", case.text.as_str()).check_main(Colour(false));
    let tree = tree.unwrap_or_else(|errors| panic!("{}\n{errors}", case.text));
    case.runs.iter().map(|run| expected(&tree, run, false).map(|outcome| Ending::of(&outcome))).collect()
}

/// `LOOPC_MUTANTS` sets the number of seeds.
#[test]
fn a_respelled_program_is_equal_unless_it_is_a_near_miss() {
    let (mut seen, mut true_misses) = (Vec::new(), 0);
    for seed in 0..std::env::var("LOOPC_MUTANTS").map_or(300, |count| count.parse().unwrap()) {
        let mut case = generate(seed, false);
        case.runs.truncate(2);
        let Some(other) = respell(seed, &case) else { continue };
        assert_eq!(other.case, respell(seed, &case).unwrap().case);
        let (before, after) = (endings(&case), endings(&other.case));
        let difference = other.kinship.first_difference(&before, &after);
        assert_eq!(difference, None, "seed {seed}:\n{}\n{}", case.text, other.case.text);
        match other.kinship {
            Kinship::NearMiss => true_misses += u32::from(Kinship::Equal.first_difference(&before, &after).is_some()),
            _ => seen.extend(other.spellings),
        }
    }
    let unseen: Vec<_> = Spelling::ALL.iter().filter(|(spelling, _)| !seen.contains(spelling)).collect();
    assert!(unseen.is_empty() && true_misses >= 5, "{unseen:?}, {true_misses}");
}

#[test]
fn the_reducer_keeps_only_what_the_failure_needs() {
    let text = "\
fn unused(x: i64) -> i64 {
    return x;
}
fn main(n: i64, k: i64) {
    var a: [n]i64;
    for i in rev 0..n - 1 {
        if i > 1000 {
            println(unused(i));
        } else {
            a[i] += (max(i, 3) * (100 / (k - 17)));
        }
    }
    println(a);
}
";
    let divides_by_zero = |case: &Case| {
        let outcome = expected(&check_source(case.text.as_bytes()).unwrap(), &case.runs[0], false);
        outcome.is_some_and(|outcome| outcome.errors.contains("division by zero"))
    };
    let reduced =
        reduce(Case { text: text.into(), runs: vec![vec!["40".into(), "17".into()]], large: false }, divides_by_zero);
    let test = "\
fn main(n: i64, k: i64) {
    var a: [n]i64;
    a[0] += (100 / (k - 17));
}

// flags: -O1
// run: 1 17
// trap: 3:18: division by zero
";
    assert_eq!(reduced.as_test("-O1"), test);
}

#[test]
fn output_trap_and_status_are_all_compared() {
    let tree =
        check_source(b"fn main(n: i64, m: i64) -> i32 { println(n / 2); return (1 / n + 1 / m) as i32; }").unwrap();
    let run = |n: i64, m: i64| expected(&tree, &[n.to_string(), m.to_string()], false).unwrap();
    assert_eq!(compare(&run(2, 2), &run(3, 3)), Ok(()));
    assert_eq!(compare(&run(2, 2), &run(4, 2)).unwrap_err(), "expected `out: 1`, found `out: 2`");
    assert_eq!(compare(&run(2, 2), &run(2, 1)).unwrap_err(), "expected `nothing`, found `status: 1`");
    assert!(compare(&run(0, 1), &run(1, 0)).unwrap_err().starts_with("expected `trap: 1:60"));
}
