//! Rewrites a generated program into an equal one, as another person might have written it.
//!
//! The respeller is a printer of the checked tree that has a choice at each loop, statement and operator. It uses none of
//! the optimizer's analyses, only conditions simple enough to check by eye. Where such a condition fails it may *slip*
//! and rewrite all the same, which gives a near miss: a program that looks like a known spelling and is not.

mod arithmetic;
mod counters;
mod nests;
mod storage;
mod survey;
mod writer;

use self::writer::Writer;
use super::case::Case;
use super::generate::Dice;
use super::text::{closing_bracket, indented};
use super::trial::Ending;
use crate::front::check::check_source;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spelling {
    While,
    Narrow,
    Downward,
    NotEqual,
    LoadedBound,
    RunningIndex,
    StripMined,
    Tiled,
    Unrolled,
    Flattened,
    Accumulator,
    RowBuffer,
    CopyBack,
    Carried,
    Tests,
    Shifts,
    Assert,
    Continue,
}

impl Spelling {
    /// Each with its name in the closing table.
    pub const ALL: [(Spelling, &str); 18] = [
        (Spelling::While, "while"),
        (Spelling::Narrow, "narrow counter"),
        (Spelling::Downward, "other direction"),
        (Spelling::NotEqual, "!= as the test"),
        (Spelling::LoadedBound, "loaded bound"),
        (Spelling::RunningIndex, "running index"),
        (Spelling::StripMined, "strip-mined"),
        (Spelling::Tiled, "tiled"),
        (Spelling::Unrolled, "unrolled"),
        (Spelling::Flattened, "flattened"),
        (Spelling::Accumulator, "accumulator"),
        (Spelling::RowBuffer, "row buffer"),
        (Spelling::CopyBack, "copy back"),
        (Spelling::Carried, "carried value"),
        (Spelling::Tests, "min as a test"),
        (Spelling::Shifts, "shifts"),
        (Spelling::Assert, "assert"),
        (Spelling::Continue, "continue"),
    ];
}

/// What a respelled program has in common with its original, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kinship {
    /// All but the position of a trap.
    Equal,
    /// Accesses have moved, so only runs in which neither traps are equal.
    EqualWithoutTraps,
    NearMiss,
}

impl Kinship {
    /// The first run that should end alike in both programs, and does not.
    pub fn first_difference(self, original: &[Option<Ending>], respelled: &[Option<Ending>]) -> Option<usize> {
        let are_promised = |a: Ending, b: Ending| match self {
            Kinship::Equal => true,
            Kinship::EqualWithoutTraps => !a.traps && !b.traps,
            Kinship::NearMiss => false,
        };
        original.iter().zip(respelled).position(|(a, b)| a.zip(*b).is_some_and(|(a, b)| a != b && are_promised(a, b)))
    }
}

pub struct Respelled {
    pub case: Case,
    /// Those that it has, of which there is at least one.
    pub spellings: Vec<Spelling>,
    pub kinship: Kinship,
}

/// Mostly in one way, so that a change of plan has one cause. `None` where no spelling fits the program.
pub fn respell(seed: u64, case: &Case) -> Option<Respelled> {
    let tree = check_source(case.text.as_bytes()).ok()?;
    let dice = Dice::new(seed.rotate_left(32) ^ 0x5EED);
    let mut order = Spelling::ALL.map(|(spelling, _)| spelling);
    dice.shuffle(&mut order);
    // Most programs have no place for these, so they often get the first try.
    if dice.chance(40) {
        use Spelling::*;
        order.sort_by_key(|spelling| {
            ![Tiled, Flattened, Accumulator, RowBuffer, CopyBack, Carried, Continue].contains(spelling)
        });
    }
    order.chunks(dice.weighted(&[(65, 1), (20, 3), (15, 6)])).find_map(|wanted| {
        let (mut text, mut spellings, mut kinship) = (case.text.clone(), Vec::new(), Kinship::Equal);
        for function in
            tree.functions.values().filter(|function| function.instance.is_none() && !function.is_specialized)
        {
            let Some(written) = Writer::new(&tree, function, &dice, wanted).body() else { continue };
            let start = text.find(&format!("fn {}(", function.name))?;
            let open = start + text[start..].find("{\n")?;
            text.replace_range(open + 2..closing_bracket(&text, open)?, &written.text);
            spellings.extend(written.spellings);
            kinship = kinship.max(written.kinship);
        }
        spellings.sort();
        spellings.dedup();
        let case = Case { text: indented(&text), ..case.clone() };
        (!spellings.is_empty()).then_some(Respelled { case, spellings, kinship })
    })
}
