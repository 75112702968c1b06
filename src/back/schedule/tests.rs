use crate::base::semantics::Op;
use crate::config::options::Pass;
use crate::ir::linear::{End, Function, Inst};
use crate::ir::peg::testing::{Case, random};

#[test]
fn random_programs_agree_with_the_interpreter() {
    for seed in 0..100 {
        let mut case = Case::new(&random::program(seed));
        case.options.disabled.extend((seed % 2 == 0).then_some(Pass::Inline));
        case.run(&random::RUNS);
    }
}

/// The first function without checks. It must also run as the interpreter does, with them.
fn scheduled(body: &str) -> Function {
    let mut case = Case::new(&format!(
        "fn f(a: mut [n]i64, skip: [n]bool, x: i64) -> i64 {{ {body} }}
        fn main(x: i64) {{
            var a: [9]i64 = [1, 2, 3, 5, 8, 4, 0, 40, 7]; var skip: [9]bool; skip[1] = true; skip[5] = true;
            println(f(a, skip, x)); println(f(a, skip, x + 1)); println(a);
        }}"
    ));
    case.options.disabled.push(Pass::Inline);
    case.run(&["0", "2", "4", "7", "39", "-1"]);
    case.options.unchecked = true;
    case.scheduled().functions.into_iter().flatten().next().unwrap()
}

fn count(function: &Function, is_counted: impl Fn(&Inst) -> bool) -> usize {
    function.insts().filter(|inst| is_counted(inst)).count()
}

fn count_ends(function: &Function, is_counted: impl Fn(&End) -> bool) -> usize {
    function.order.iter().filter(|&&id| is_counted(&function.blocks[id].end)).count()
}

/// How many branches, and how many selects.
fn choices(body: &str) -> (usize, usize) {
    let function = scheduled(body);
    (
        count_ends(&function, |end| matches!(end, End::Branch { .. })),
        count(&function, |inst| matches!(inst, Inst::Select(..))),
    )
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
    // The third select chooses the next `mid`.
    assert_eq!(choices(search), (2, 3));
    let prefetches = count(&scheduled(search), |inst| matches!(inst, Inst::Prefetch(_)));
    assert_eq!(prefetches, if Case::new("").options.machine().is_wide() { 2 } else { 0 });
}

#[test]
fn a_loop_is_tested_once_before_it_and_once_at_its_bottom() {
    assert_eq!(choices("var sum = 0; for i in 0..n { sum += a[i] * a[x]; } return sum;"), (2, 0));
}

#[test]
fn a_store_under_an_erratic_condition_needs_no_branch() {
    assert_eq!(choices("var k = 0; for i in 0..n { if a[i] < x { a[k] = i; k += 1; } } return k;").0, 2);
    assert_eq!(choices("var k = 0; for i in 0..n { if i % 3 == x { a[k] = i; k += 1; } } return k;").0, 3);
}

#[test]
fn two_flags_are_tested_at_once_and_a_bound_before_its_load() {
    let printing = |test: &str| {
        choices(&format!(
            "for i in 0..n {{ let p = skip[i]; let q = a[i] > 2; if {test} {{ println(i); }} }} return 0;"
        ))
        .0
    };
    assert_eq!(printing("p || q"), 3);
    assert_eq!(printing("i < x && q"), 4);
}

#[test]
fn a_jump_is_threaded_past_a_load_and_a_test_that_its_path_has_made() {
    let function =
        scheduled("var k = n - 1; while k > 0 && a[k] != x { k -= 1; } if a[k] == x { a[0] = k; } return k;");
    // The way out on which the loop has found `x` goes straight to the store, so only the others test again.
    let stores = |id| function.blocks[id].insts.iter().any(|inst| matches!(inst, Inst::Store(..)));
    assert_eq!(count_ends(&function, |end| end.jumps().iter().any(|jump| stores(jump.to))), 2, "{function}");
    assert_eq!(count(&function, |inst| matches!(inst, Inst::Load(..))), 2, "{function}");
}

#[test]
fn a_long_chain_of_cases_is_a_table_or_a_tree() {
    let dispatch = |values: &[i64]| {
        let arms: String =
            values.iter().map(|value| format!("if x == {value} {{ println({value}); }} else ")).collect();
        let function = scheduled(&format!("{arms} {{ return 1; }} return 0;"));
        let is_split = |inst: &Inst| matches!(inst, Inst::Op(_, Op::Lt | Op::Le, sides) if function.regs[sides[0]].element.is_signed());
        (count_ends(&function, |end| matches!(end, End::Switch { .. })), count(&function, is_split))
    };
    assert_eq!(dispatch(&[0, 1, 2, 4]), (0, 0));
    assert_eq!(dispatch(&[4, 0, 1, 2, 8]), (1, 0));
    assert_eq!(dispatch(&[-1, 3, 1, 2, 7, 40, 1000, 2000, 3000, 4000]), (1, 2));
}
