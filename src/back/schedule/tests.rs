use crate::config::options::Pass;
use crate::ir::linear::{End, Inst};
use crate::ir::peg::testing::{Case, random};

#[test]
fn random_programs_agree_with_the_interpreter() {
    for seed in 0..100 {
        let mut case = Case::new(&random::program(seed));
        case.options.disabled.extend((seed % 2 == 0).then_some(Pass::Inline));
        case.run(&random::RUNS);
    }
}

/// How many branches, and how many selects, the first function has without checks.
fn choices(body: &str) -> (usize, usize) {
    let mut case = Case::new(&format!("fn f(a: [n]i64, skip: [n]bool, x: i64) -> i64 {{ {body} }}"));
    case.options.unchecked = true;
    let function = case.scheduled().functions.into_iter().flatten().next().unwrap();
    let branches = function.order.iter().filter(|&&id| matches!(function.blocks[id].end, End::Branch { .. }));
    (branches.count(), function.insts().filter(|inst| matches!(inst, Inst::Select(..))).count())
}

#[test]
fn cheap_arms_become_a_select_and_dear_ones_a_branch() {
    assert_eq!(choices("return if x < n { x + 1 } else { n };"), (0, 1));
    assert_eq!(choices("return if x < n { n / (x | 1) } else { n };").1, 0);
}

#[test]
fn a_tested_flag_or_record_is_a_branch_and_a_search_a_select() {
    assert_eq!(choices("var i = 0; while i < n { if skip[i] { i += 3; } i += 1; } return i;").1, 0);
    assert_eq!(choices("var best = 0; for i in 1..n { if a[i] < a[best] { best = i; } } return best;").1, 0);
    let search = "var low = 0; var high = n;
        while low < high { let mid = low + high >> 1; if a[mid] < x { low = mid + 1; } else { high = mid; } } return low;";
    assert_eq!(choices(search), (2, 2));
}

#[test]
fn a_loop_is_tested_once_before_it_and_once_at_its_bottom() {
    assert_eq!(choices("var sum = 0; for i in 0..n { sum += a[i] * a[x]; } return sum;"), (2, 0));
}
