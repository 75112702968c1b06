//! Every budget of the optimizer. Each is the most of what it names, and counts work or size, never time. Past one the
//! code stays correct, and as it was.

use super::options::{Extractor, Level, Options};

// Analyses

/// How many operators of one value are looked into.
pub const SUM_OPERATORS: u32 = 24;
/// Of an affine form; a value with more is a variable of its own.
pub const FORM_TERMS: usize = 12;
/// How deep a condition is taken apart into constraints.
pub const CONDITION_DEPTH: u32 = 8;
/// Of the constraints on a variable, a proof sees so many of the oldest and of the newest.
pub const FACTS_FROM_EACH_END: usize = 8;
/// How many operators deep a question on a range looks.
pub const RANGE_DEPTH: u32 = 6;
/// How many parts of one condition are read.
pub const CONDITION_PARTS: usize = 96;
/// How deep a bound's `min` and `max` are looked into.
pub const BOUND_DEPTH: u32 = 3;
/// The variables whose facts the proof of one check draws on.
pub const PROOF_VARIABLES: usize = 24;
pub const PROOF_CASE_SPLITS: u32 = 3;
/// Of the Presburger library.
pub const STEPS_PER_QUERY: u64 = 20_000;
/// So many accesses of a region earn queries for the search of a schedule, and the others only for their own proofs.
pub const SEARCHED_ACCESSES: usize = 40;
pub const PROJECTED_CONSTRAINTS: usize = 200;

// Inlining; sizes count statements and values

/// It is nearly always inlined.
pub const SMALL_CALLEE: usize = 48;
pub const CALLEE_IN_A_LOOP: usize = 200;
pub const CALLEE_WITH_LOOPS: usize = 600;
/// Outside its loops, a caller takes in only small functions without loops beyond this size, since register allocation
/// slows down on huge ones.
pub const CALLER: usize = 12_000;
/// The program may grow by so much, and by a multiple of its size.
pub const INLINED_GROWTH: usize = 20_000;
pub const INLINED_GROWTH_FACTOR: usize = 2;
/// A larger function is not asked what constant arguments would fold away in it.
pub const SPECIALIZED_CALLEE: usize = 3000;
/// The size to which a function may grow by taking in its own body, and the most times that it does.
pub const SELF_INLINED: usize = 200;
pub const SELF_INLINING_ROUNDS: usize = 7;

// The canonical form

/// Each round rewrites a loop at most once.
pub const CANONICAL_ROUNDS: usize = 12;
/// How often the values of one function are saturated.
pub const CANONICAL_SATURATIONS: usize = 3;
/// The rounds end once a function has grown by so many values, and by a multiple of its size.
pub const CANONICAL_GROWTH: usize = 4000;
pub const CANONICAL_GROWTH_FACTOR: usize = 3;
/// Of one loop.
pub const CANONICAL_VALUES: usize = 2000;
/// A cast sinks by one operator in each round.
pub const CANONICAL_AXIOM_ROUNDS: usize = 160;
/// How far the invariant operands of those are looked into.
pub const CANONICAL_INVARIANT_DEPTH: u32 = 2;
/// The longest period of a remainder or a flag that is written out, and the loads and stores of all its copies.
pub const PERIOD: i64 = 4;
pub const PERIOD_ACCESSES: usize = 160;
/// The same for a short loop that hides its subscripts.
pub const SHORT_LOOP_TRIPS: i64 = 27;
pub const SHORT_LOOP_ACCESSES: usize = 128;
/// The last sums of a loop that are asked whether they are a window.
pub const WINDOW_SUMS: usize = 8;
/// In iterations.
pub const BORDER_WIDTH: u64 = 8;

// Check removal

/// Bounds how often a statement is surveyed, and so how often it is copied into a fallback.
pub const NESTED_SURVEYS: u32 = 4;
/// The facts read a guard as one conjunction, which they take apart only so far.
pub const GUARD_SYMBOLS: usize = 16;
pub const GUARD_REQUIREMENTS: usize = 30;
/// A nest whose checks only repeat is copied, so it must not be larger.
pub const REPEATED_NEST_STATEMENTS: usize = 200;
pub const VALUES_BEHIND_A_CHECK: usize = 200;

// Lifting into the polyhedral model

/// Keeps the work on a long sequence of loops in proportion to its length.
pub const REGION_NESTS: usize = 24;
pub const STATEMENTS_BETWEEN_NESTS: usize = 64;
pub const REGION_ITEMS: usize = 2000;
/// A nest with more is a long sequence of loops, which lose little where they are taken one by one.
const NEST_ACCESSES: usize = 400;
/// Or it has a long body, which has nothing to fall back on.
const BODY_ACCESSES: usize = 10_000;
pub const NEST_DEPTH: usize = 8;
/// A statement holds all of the scalar code that it needs, so statements that share a long computation each repeat it.
pub const STATEMENT_TERMS: usize = 20_000;
pub const REGION_TERMS: usize = 300_000;
/// The `&&` and `||` of one condition on counters.
pub const CONDITION_TESTS: u32 = 7;
pub const STATEMENT_CASES: usize = 48;
/// The cuts that the subscripts of one statement may make, one within the other.
pub const SUBSCRIPT_CUTS: u32 = 4;
/// A loop of more loads and stores is cut no further where a part has so few iterations.
pub const CUT_WINDOW_ITEMS: usize = 16;
pub const BORDER_TRIPS: i64 = 4;
/// The writers that are asked whether they come before a read of a local array, and the pieces that they may leave of it.
pub const COVERING_WRITERS: usize = 6;

// Dataflow

/// Of a nest whose storage is to change.
pub const DATAFLOW_STATEMENTS: usize = 32;
/// The parts into which the sources of its reads may cut one statement.
pub const DATAFLOW_PARTS: usize = 16;
/// The copies through which a value is followed to where it was computed.
pub const COPY_CHAIN: u32 = 6;
/// The steps after which arrays that rotate are back in their places. A time loop's body is copied for each.
pub const ROTATION_PERIOD: usize = 3;

// Planning

pub const WRITTEN_OUT_TRIPS: i64 = 5;
pub const WRITTEN_OUT_STATEMENTS: usize = 32;
pub const SCHEDULED_STATEMENTS: usize = 24;
/// The longest dependence, in elements, that skewing makes up for.
pub const SKEW_REACH: i64 = 8;
pub const FUSED_STATEMENTS: usize = 24;
pub const STATEMENTS_BETWEEN_FUSED: usize = 16;
/// In iterations.
pub const FUSION_SHIFT: i64 = 16;
pub const RANGE_PARTS: usize = 8;
pub const SEPARATED_STATEMENTS: usize = 48;
pub const DISTRIBUTED_STATEMENTS: usize = 32;
/// The elements that one strip of a loop leaves to the next.
pub const WINDOW_OVERLAP: i64 = 64;
pub const JAMMED_STATEMENTS: usize = 32;
pub const JAMMED_LOOPS: usize = 6;
/// In one trip of a loop, with all its copies.
pub const UNROLLED_TERMS: usize = 2400;
/// The rows that a strip on a thread may compute again.
pub const STRIP_LEAD: i64 = 8;
pub const WAVEFRONT_SLOPE: i64 = 6;
/// A dimension whose live cells lie further apart than this keeps its whole size.
pub const CONTRACTED_WIDTH: i64 = 255;
/// How many accesses back a value or a dead store is looked for.
pub const REMEMBERED_ACCESSES: usize = 160;
/// Cheap invariants are computed again inside, up to this depth, so that saturation still sees how `n - 1` and `n` relate.
pub const RECOMPUTED_DEPTH: u32 = 6;

// The vectorizer

/// Of one iteration.
pub const VECTORIZED_VALUES: usize = 1000;
/// How deep the loops inside it may nest.
pub const VECTORIZED_HEIGHT: u32 = 3;
/// Of an array that each lane gets a copy of.
pub const PRIVATE_ELEMENTS: i64 = 64;
/// The pairs of accesses that each group tests.
pub const OVERLAP_TESTS: usize = 8;
/// The iterations that lanes run ahead. They take milliseconds, which is all that a trap or a print may be late.
pub const TRIPS_AHEAD: i64 = 1 << 20;

// The memory passes

/// For each array.
pub const FORWARDED_CELLS: usize = 32;
pub const TRUTHS_OF_A_CONDITION: usize = 16;
pub const REVIVED_CELLS: usize = 16;
/// For each array.
pub const PROMOTION_CELLS: usize = 128;
/// For each array.
pub const OVERWRITTEN_CELLS: usize = 32;
/// Each round splits a loop at most once, and so at most doubles it.
pub const UNSWITCHING_ROUNDS: usize = 2;
/// In statements. In a larger loop, one test that is always predicted is not worth the copy.
pub const UNSWITCHED_STATEMENTS: usize = 40;
/// The same in values, for a test that stands in no statement.
pub const UNSWITCHED_VALUES: usize = 80;
/// The elements of an array that becomes scalars, and the arrays of one function that do.
pub const SCALAR_CELLS: i64 = 16;
pub const SCALAR_ARRAYS: usize = 16;
/// The iterations of a loop that is unrolled completely, and how deep such loops nest.
pub const CONSTANT_TRIPS: i64 = 16;
pub const CONSTANT_NEST: usize = 3;
/// The statements and values of all its copies: as a rule, where that spares a table or a branch, and where it spares an array.
pub const UNROLLED_SIZE: usize = 64;
pub const UNROLLED_SIZE_FOR_A_TABLE: usize = 240;
pub const UNROLLED_SIZE_FOR_AN_ARRAY: usize = 800;
/// In both arms of a branch that becomes code without one.
pub const SPECULATED_STATEMENTS: usize = 12;
/// In each arm of a branch.
pub const MERGED_STATEMENTS: usize = 6;
/// How far two values are looked into for the one place in which they differ.
pub const MERGE_DEPTH: u32 = 3;

// Saturation and extraction

/// A nest of more values only loses its divisions by constants, and so much code outside of loops stays as it is.
pub const SATURATED_NEST: usize = 8000;
pub const SATURATED_REST: usize = 2000;
/// The loops inside a loop in which more values vary are saturated apart from it.
const SATURATED_TOGETHER: usize = 6000;
/// Bounds around a cycle could shrink one by one for ages.
pub const RANGE_NARROWINGS: u8 = 8;
/// After this many refinements nothing is merged.
pub const CYCLE_REFINEMENTS: usize = 12;
/// Stopping a closure early only proves less.
pub const CYCLE_SWEEPS: usize = 4;
/// A larger expression stays an atom, which keeps the work for each class constant.
pub const POLYNOMIAL_TERMS: usize = 12;
pub const MONOMIAL_FACTORS: usize = 4;
/// So many of a loop's counters are offered for its exit test.
pub const EXIT_TESTS: usize = 6;
/// How many steps one round of matching may take for each node that the e-graph may have.
pub const MATCH_STEPS: usize = 32;
/// The work that a climb may do for each class.
pub const EXTRACTION_FUEL: i64 = 300;
pub const EXTRACTION_SWEEPS: usize = 5;
/// How deep the cost of a θ's next value is followed.
pub const EXTRACTION_LOOK_AHEAD: u32 = 3;

/// The terms of a sum that is put in the order in which they arrive.
pub const ORDERED_TERMS: usize = 16;

// The program's own axioms

/// The nodes and matches that all windows together may look at: so many, and more for each value of the program.
pub const AXIOM_FUEL: i64 = 300_000;
pub const AXIOM_FUEL_PER_VALUE: i64 = 100;
/// In how many contexts of its calls a value is tried.
pub const AXIOM_CONTEXTS: usize = 2;
/// How far below the value a window reaches, in operators and in values.
pub const WINDOW_DEPTH: u32 = 16;
pub const WINDOW_VALUES: usize = 96;
/// How many of the nearest facts are assumed, and how deep their operands are read.
pub const WINDOW_FACTS: usize = 16;
pub const WINDOW_FACT_DEPTH: u32 = 3;
pub const WINDOW_NODES: usize = 1000;
pub const WINDOW_ROUNDS: usize = 8;

// Scheduling

/// How many of a value's earlier instances a use tries before it gets one of its own.
pub const PLACEMENT_CANDIDATES: usize = 4;
/// How many branches are asked whether they can give a φ.
pub const JOIN_CANDIDATES: usize = 4;
/// How many facts one condition gives.
pub const BRANCH_FACTS: usize = 64;
/// How many values one search of the branch heuristic looks at.
pub const PREDICTION_VALUES: usize = 24;
/// How deep it takes a condition apart.
pub const PREDICTION_DEPTH: u32 = 5;
/// How many branches an operation sinks below.
pub const SUNK_BRANCHES: usize = 8;
pub const DUPLICATED_JOIN: usize = 6;
pub const DUPLICATED_HEADER: usize = 12;
/// So many checks before the test at the top of a loop move to its bottom with it.
pub const ROTATED_CHECKS: usize = 3;
/// How far behind a join the gain of a copy is looked for.
pub const THREADED_INSTRUCTIONS: usize = 14;
/// The copies of joins may add so many instructions to a function, and half of its size.
pub const THREADED_GROWTH: usize = 200;
/// Each round threads a jump through one more block.
pub const THREADING_ROUNDS: usize = 8;
/// A round goes over all blocks, so a huge function gets only as many as visit this number, or else one.
pub const THREADED_BLOCKS: usize = 20_000;
/// The scalar uses of mathematical functions that one function has written out in place, outside loops and inside them.
/// The others call one copy.
pub const INLINED_MATH: usize = 4;
pub const INLINED_MATH_IN_LOOPS: usize = 128;
/// How many operators deep the range of a register is looked for.
pub const FLOW_RANGE_DEPTH: u32 = 2;
/// Over the parameters of all blocks, before their bounds are given up.
pub const BOUND_SWEEPS: usize = 12;
/// Of a loop that is asked whether it is a search, and the operators that compute its next index.
pub const SEARCH_INSTRUCTIONS: usize = 60;
pub const SEARCH_STEPS: usize = 8;
/// Of one jump table or decision tree. A longer chain gets several.
pub const SWITCH_CASES: usize = 256;
/// Of a nest that the wide back end takes.
pub const LEAF_BLOCKS: usize = 1000;
/// Of a nest or a function without vectors that it takes, and the parameters of each of their blocks.
pub const SCALAR_LEAF_INSTRUCTIONS: usize = 4000;
pub const SCALAR_LEAF_PARAMS: usize = 64;

// --verify

/// For each value of the function.
pub const GUARD_PROOF_WORK: u64 = 1_000_000;
/// For each value of a function that is compared with what a pass has made of it.
pub const COMPARISON_WORK: u64 = 20_000;
/// The newest facts that such a comparison may use.
pub const COMPARISON_FACTS: usize = 256;
/// For each question.
pub const PLAN_PROOF_WORK: u64 = 4_000_000;
/// So many combinations of operands are tried for one node.
pub const EXTRACTION_PROOF_CHOICES: usize = 4096;

// What the level changes

/// The factor on the sizes of saturation.
pub fn generosity(level: Level) -> usize {
    if level == Level::O3 { 3 } else { 1 }
}

pub fn saturated_together(options: &Options) -> usize {
    if options.tiny_tiles { 300 } else { SATURATED_TOGETHER * generosity(options.level) }
}

/// Of an e-graph whose input has this many.
pub fn e_graph_nodes(level: Level, input: usize) -> usize {
    generosity(level) * (500 + 16 * input)
}

pub fn saturation_rounds(level: Level) -> usize {
    generosity(level) * 16
}

/// The variables and the branch nodes of an integer program for extraction, where one is wanted.
pub fn integer_program(level: Level, extractor: Option<Extractor>, is_nest: bool) -> Option<(usize, u64)> {
    match (extractor, level) {
        (Some(Extractor::Ilp), _) => Some((2000, 200)),
        (None, Level::O3) => Some((600, 100)),
        (None, Level::O2) if is_nest => Some((48, 16)),
        _ => None,
    }
}

/// The loads and stores of a nest that has so many loops.
pub fn nest_accesses(loops: usize) -> usize {
    if loops <= NEST_DEPTH { BODY_ACCESSES } else { NEST_ACCESSES }
}

/// The Presburger queries for a part of the program with this many loads and stores.
pub fn queries(level: Level, accesses: usize) -> u64 {
    let (first, all) = (accesses.clamp(2, SEARCHED_ACCESSES) as u64, accesses as u64);
    (if level == Level::O3 { 5 } else { 1 }) * (1_000 * first).saturating_add(all.saturating_mul(50)).min(1 << 60)
}
