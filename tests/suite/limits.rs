//! The cost of compiling grows with the program and no faster, and extreme programs compile or are refused.
//!
//! Work is counted as the bytes that the compiler asks the allocator for, which a busy machine does not change. That
//! misses a search that allocates nothing; `cargo bench --bench scaling` measures time.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use libtest_mimic::Trial;
use loopc::testing;

use crate::cli::{Folder, printed};
use crate::shapes::{SHAPES, Shape, repeat};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        a_nest_of_twelve_loops_compiles,
        a_call_tree_that_doubles_forty_times_compiles,
        the_longest_sum_and_else_if_chain_compile,
        the_deepest_nesting_compiles_and_more_is_refused,
        many_nests_are_each_optimized_for_the_same_work,
        a_long_body_is_optimized_for_the_same_work_per_statement,
    ];
    trials.extend(
        SHAPES
            .iter()
            .map(|shape| Trial::test(format!("limits::{}_grow_linearly", shape.name), || grows_linearly(shape))),
    );
    trials
}

struct Counting;

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: the system's allocator does the work, and the counter neither allocates nor has a destructor.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from the system's allocator.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn work(shape: &Shape, size: usize) -> Result<usize, String> {
    testing::count_while_compiling((shape.text)(size).as_bytes(), || ALLOCATED.get())
}

fn grows_linearly(shape: &Shape) -> Result<(), libtest_mimic::Failed> {
    let size = (shape.large / 200).max(10);
    let (small, large) = (work(shape, size)?, work(shape, 10 * size)?);
    if large <= 15 * small {
        Ok(())
    } else {
        Err(format!("ten times the program took {large} bytes, not {small}").into())
    }
}

/// At this size, so many loops get vectors, lose their checks and are saturated, for at most 1.5 times the work on each part that a fifth
/// of the program takes.
#[track_caller]
fn has_no_cliff(name: &str, size: usize, loops: usize) {
    let shape = SHAPES.iter().find(|shape| shape.name == name).unwrap();
    let report = printed(Folder::new().with("large.loop", &(shape.text)(size)).loopc("explain --verbose large.loop"));
    assert_eq!(report.matches("at a time in vectors").count(), loops, "{report}");
    assert!(!report.contains("check stays") && !report.contains("too large to be saturated"), "{report}");
    let [small, large] = [size / 5, size].map(|size| work(shape, size).unwrap());
    assert!(2 * large <= 15 * small, "five times the program took {large} bytes, not {small}");
}

fn many_nests_are_each_optimized_for_the_same_work() {
    has_no_cliff("simulation", 250, 250);
}

fn a_long_body_is_optimized_for_the_same_work_per_statement() {
    has_no_cliff("long_body", 200, 1);
    has_no_cliff("long_sum_in_a_loop", 200, 1);
}

#[track_caller]
fn agrees_with_the_interpreter(text: &str, argument: &str) {
    let arguments = [argument.to_owned()];
    let expected = testing::interpret("extreme.loop", text.as_bytes(), &arguments, b"").unwrap();
    assert_eq!((expected.status, expected.output.is_empty()), (0, false));
    for level in ["-O0", "-O2"] {
        assert_eq!(testing::compile("extreme.loop", text.as_bytes(), level).unwrap().run(&arguments, b""), expected);
    }
}

fn a_nest_of_twelve_loops_compiles() {
    let (loops, sum) = (repeat(12, |k| format!("for k{k} in 0..n {{")), repeat(12, |k| format!("+ k{k}")));
    let body = format!("{loops}a[k3, k11] += a[k7, k0] {sum};{}", "}".repeat(12));
    agrees_with_the_interpreter(&format!("fn main(n: i64) {{ var a: [n, n]i64; {body} println(a); }}"), "2");
}

fn a_call_tree_that_doubles_forty_times_compiles() {
    let level = |k| {
        format!("fn g{}(x: i64) -> i64 {{ return if x & 4 == 0 {{ g{k}(x + 1) }} else {{ g{k}(x * 3) + 1 }}; }}", k + 1)
    };
    let ends = "fn g0(x: i64) -> i64 { return x; } fn main(n: i64) { println(g40(n)); }";
    agrees_with_the_interpreter(&(repeat(40, level) + ends), "5");
}

fn the_longest_sum_and_else_if_chain_compile() {
    for shape in SHAPES.iter().filter(|shape| ["sum", "else_ifs"].contains(&shape.name)) {
        agrees_with_the_interpreter(&(shape.text)(shape.large), "29");
    }
}

fn the_deepest_nesting_compiles_and_more_is_refused() {
    let brackets = |depth| format!("fn main(n: i64) {{ println({}n{}); }}", "(1 - ".repeat(depth), ")".repeat(depth));
    let blocks = |depth| {
        format!(
            "fn main(n: i64) {{ {}println(n);{} }}",
            repeat(depth, |k| format!("if n != {k} {{")),
            "}".repeat(depth)
        )
    };
    for nested in [brackets as fn(usize) -> String, blocks] {
        agrees_with_the_interpreter(&nested(990), "-1");
        let refusal = testing::compile("deep.loop", nested(100_000).as_bytes(), "").err().unwrap();
        assert!(refusal.contains("deep.loop:") && refusal.contains("nest"), "{refusal}");
    }
}
