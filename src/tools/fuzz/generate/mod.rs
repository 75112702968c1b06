//! Makes a program and its runs from a seed.
//!
//! Random loops seldom meet the conditions of a transformation, so programs come from templates that do, and each
//! choice in a template has a small chance to *slip*: a bound off by one, a subscript that looks ahead, an array that
//! is read where it is written. Most programs therefore either meet a condition or narrowly miss it.
//!
//! Templates write pieces of text into a `Draft`, over a small pool of shared arrays. `layout` then puts functions,
//! data and output around the pieces. Every statement stands on a line of its own, which the reducer relies on.

mod algebra;
mod branches;
mod cells;
mod counters;
mod dice;
mod draft;
mod escapes;
mod expression;
mod layout;
mod locals;
mod loops;
mod orders;
mod predicated;
mod scalar;
mod spellings;
mod stencils;
mod storage;
mod strided;
mod subscripts;
mod tensors;
mod views;

pub(super) use self::dice::Dice;
use self::draft::Draft;
use super::case::Case;
use super::text::mentions;

type Template = fn(&mut Draft);

/// Each with its weight.
const TEMPLATES: &[(u32, Template)] = &[
    (18, loops::neighbours),
    (9, loops::lanes),
    (9, loops::nest),
    (10, loops::tree),
    (5, loops::separable),
    (26, stencils::pipeline),
    (6, stencils::borders),
    (18, stencils::time_steps),
    (3, stencils::table),
    (12, algebra::product),
    (4, algebra::matrix_vector_pair),
    (2, algebra::convolution),
    (4, algebra::triangular),
    (3, algebra::shortest_paths),
    (3, tensors::contraction),
    (4, tensors::chained_products),
    (5, tensors::statistics),
    (2, tensors::resampling),
    (3, locals::reduced_products),
    (3, locals::rows_of_samples),
    (12, storage::dynamic_program),
    (10, storage::rotating_steps),
    (10, storage::accumulators),
    (8, orders::solves),
    (8, orders::checked_nest),
    (6, cells::fixed_cells),
    (4, cells::partly_written),
    (4, cells::strides),
    (4, views::rows_and_slices),
    (2, views::swaps),
    (8, strided::columns),
    (6, strided::named_views),
    (6, strided::whole_assignments),
    (10, subscripts::near_the_bounds),
    (5, subscripts::indirect_rounds),
    (8, counters::counters),
    (5, counters::iterations),
    (5, spellings::narrow_counters),
    (5, spellings::running_indices),
    (5, spellings::divided_counters),
    (5, spellings::periods),
    (5, spellings::windows),
    (3, spellings::window_sums),
    (5, spellings::hashes),
    (30, predicated::flat_loop),
    (6, predicated::members),
    (7, predicated::records),
    (8, predicated::rings),
    (4, predicated::windows),
    (3, predicated::nearest),
    (8, predicated::narrow_integers),
    (5, escapes::escape_times),
    (4, escapes::huge_trips),
    (2, escapes::merge),
    (12, scalar::functions),
    (4, branches::dispatch),
    (4, branches::searches),
    (7, branches::short_arms),
    (4, branches::chains),
    (4, branches::small_arrays),
    (4, branches::recursion),
];

/// The sizes of one run.
#[derive(Clone, Copy, PartialEq)]
enum Sizes {
    NearZero,
    Usual,
    /// The largest that a quick run of nests of this depth can afford.
    Full,
    /// Few rows that are long enough for the widest vectors.
    LongRows,
    /// This size is large and the others are not, so that an array over two loops outgrows all of the source's.
    Lopsided(&'static str),
    /// Enough for tiles of their real size.
    Large,
}

/// The same seed gives the same program, whether or not it gets a `large` run.
pub fn generate(seed: u64, large: bool) -> Case {
    let mut draft = Draft::new(Dice::new(seed));
    for _ in 0..draft.dice.weighted(&[(80, 1), (17, 2), (3, 3)]) {
        draft.dice.weighted(TEMPLATES)(&mut draft);
    }
    let dice = &draft.dice;
    let constants: Vec<_> = ["n", "m", "p", "t", "d", "s"]
        .into_iter()
        .filter(|_| dice.chance(6))
        .map(|symbol| (symbol, argument(dice, symbol, draft.depth, Sizes::Usual)))
        .collect();
    let (text, parameters) = layout::program(&draft, &constants);
    let third = if parameters.contains(&"m") { Sizes::LongRows } else { Sizes::Usual };
    let is_squared =
        |symbol| draft.arrays.iter().any(|array| array.sizes.iter().filter(|size| mentions(size, symbol)).count() > 1);
    let may_be_long = |symbol: &&'static str| parameters.contains(symbol) && !is_squared(symbol);
    let long: Vec<_> = ["n", "n", "m", "p"].into_iter().filter(may_be_long).collect();
    let lopsided = (draft.depth > 1 && !long.is_empty()).then(|| Sizes::Lopsided(dice.pick(&long)));
    let runs = [Sizes::NearZero, Sizes::Usual, third, Sizes::Full]
        .into_iter()
        .chain(lopsided)
        .chain(large.then_some(Sizes::Large));
    let run = |sizes| parameters.iter().map(|symbol| argument(dice, symbol, draft.depth, sizes).to_string()).collect();
    Case { text, runs: runs.map(run).collect(), large }
}

fn argument(dice: &Dice, symbol: &str, depth: usize, sizes: Sizes) -> i64 {
    let (usual, rare, large) = [(70, 600, 100_000), (18, 40, 500), (10, 36, 150), (6, 11, 44)][depth.clamp(1, 4) - 1];
    match symbol {
        "n" | "m" | "p" => match sizes {
            Sizes::NearZero => dice.between(0, 4),
            Sizes::Usual => dice.between(2, usual),
            Sizes::Full => dice.between(usual / 2, if dice.chance(20) { rare } else { usual * 5 / 4 }),
            Sizes::LongRows if symbol == "m" => dice.between(2 * usual, 8 * usual),
            Sizes::LongRows => dice.between(2, 9),
            Sizes::Lopsided(long) if symbol == long => dice.between(100, 160),
            Sizes::Lopsided(_) => dice.weighted(&[(1, 0), (6, 1), (3, 2)]),
            Sizes::Large => dice.between(large / 2, large),
        },
        "t" if sizes == Sizes::Large => dice.between(3, 24),
        "t" => dice.between(i64::from(sizes != Sizes::NearZero), if sizes == Sizes::Full { 7 } else { 3 }),
        "d" if dice.chance(12) => dice.pick(&[-1, -2, 4, 9, i64::MAX, i64::MIN, i64::MAX - 2, 1 << 32]),
        "d" => dice.between(0, 3),
        "s" if dice.chance(8) => dice.pick(&[0, -1, 100, i64::MAX, 1 << 62]),
        "s" => dice.between(1, 4),
        "x" if dice.chance(50) => dice.edge_integer(crate::base::semantics::Scalar::I64) as i64,
        "x" => dice.between(-100, 100),
        "e" => dice.weighted(&[(70, 0), (20, 1), (10, 12)]),
        _ => unreachable!("`{symbol}` is not a symbol"),
    }
}
