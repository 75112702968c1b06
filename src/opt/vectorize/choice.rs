//! Chooses the lanes of a loop's groups, and how to run the iterations that fill no group.

use rustc_hash::FxHashMap;

use super::carried::Carried;
use super::cost::Estimator;
use super::widen::{self, Groups, Widened};
use super::{Analysis, Refusal};
use crate::config::options::Options;
use crate::config::remark::Verdict;
use crate::ir::peg::rebuild::LoopValues;
use crate::ir::peg::{Function, Loop, LoopId, Role};

pub const STRICT_SUM: &str = "a sum of floats keeps its order";

/// Vectors must leave at most this much of the cost: in a function's deepest loops, in others, in one that may end
/// before its first group, and at the edge of a nest, whose other loops pay for its addresses too.
const WORTHWHILE: [f32; 4] = [0.8, 0.5, 0.4, 0.25];
/// And more lanes this much of what fewer cost.
const WIDER: f32 = 0.88;
const MOST_LANES: u8 = 64;

pub struct Choice {
    pub main: Widened,
    /// Smaller or masked groups for what that leaves.
    pub remainder: Option<Widened>,
    /// Instead of that, one more of the main groups ends with the last iteration.
    pub overlaps: bool,
    /// Of the scalar loop's cost.
    pub share: f32,
    /// What each run of the loop pays on top, in scalar trips.
    pub overhead: f32,
}

impl Choice {
    /// The trips from which the vectors of a loop inside are quicker than these.
    pub fn break_even(&self, inner: &Choice) -> i64 {
        let trips = inner.overhead / (self.share - inner.share).max(f32::EPSILON);
        (trips as u32).clamp(8, 256).next_power_of_two().into()
    }
}

pub struct Chooser<'a> {
    pub function: &'a Function,
    pub values: &'a FxHashMap<LoopId, LoopValues>,
    pub repeat: &'a Loop,
    /// Whether it holds loops as deep as any in the function, and stands in no edge.
    pub is_deepest: bool,
    pub is_at_edge: bool,
    pub analysis: &'a Analysis,
    pub options: &'a Options,
}

impl Chooser<'_> {
    /// `shares` are those of the loops inside that would otherwise run in vectors.
    pub fn choose(&self, shares: &FxHashMap<LoopId, f32>) -> Result<Choice, Refusal> {
        let (analysis, options) = (self.analysis, self.options);
        let scalar =
            Estimator::of_scalar(self.function, self.values, self.repeat, analysis.most_trips(), shares, options);
        let (is_tiny, most) = (options.tiny_tiles, analysis.dependences.most_lanes.min(MOST_LANES));
        let doubts = usize::from(!self.is_deepest) + 2 * usize::from(analysis.iteration.may_leave);
        let mut limit =
            if is_tiny { f32::INFINITY } else { WORTHWHILE[if self.is_at_edge { 3 } else { doubts.min(2) }] };
        let mut lanes = if is_tiny {
            2 << (analysis.iteration.function.graph.len() % 5)
        } else {
            (options.machine().vector_bits / 64) as u8
        };
        lanes = lanes.min(1 << most.ilog2());
        let (mut tried, mut best) = (Vec::new(), None);
        while lanes <= most {
            let widened = match self.widen(lanes, false) {
                Ok(widened) => widened,
                Err(refusal) if tried.is_empty() => return Err(refusal),
                Err(_) => break,
            };
            // A remainder of fewer lanes is worth its code only in a hot loop that runs to its end.
            let is_rest = |&place: &usize| {
                let (narrow, share): &(Widened, f32) = &tried[place];
                self.is_deepest
                    && !narrow.resumes
                    && !narrow.takes_all
                    && lanes >= 4 * narrow.lanes
                    && *share < WORTHWHILE[0]
            };
            let remainder = (0..tried.len()).rfind(is_rest);
            let Some(share) = scalar.share_left_by(&widened, remainder.map(|place| &tried[place].0)) else { break };
            if share < limit {
                (limit, best) = (share * WIDER, Some((tried.len(), remainder)));
            }
            tried.push((widened, share));
            if is_tiny || share > 2.0 * limit && tried.len() > 1 {
                break;
            }
            lanes *= 2;
        }
        let has_strict_sum = analysis.carried.contains(&Carried::Serial { is_float_sum: true });
        let why = if has_strict_sum { STRICT_SUM } else { "vectors would be no faster" };
        let (main, remainder) = best.ok_or((Verdict::Unprofitable, why))?;
        let (main, share) = tried.swap_remove(main);
        let remainder = remainder.map(|place| tried.swap_remove(place).0);
        let masked = self.masked_remainder(&main, &scalar).filter(|masked| is_tiny || masked.1 < share);
        let overlaps =
            masked.is_none() && remainder.is_none() && self.is_deepest && !main.resumes && analysis.is_idempotent();
        let (remainder, share) = masked.map_or((remainder, share), |(masked, share)| (Some(masked), share));
        let overhead = scalar.overhead([&main].into_iter().chain(&remainder));
        Ok(Choice { main, remainder, overlaps, share, overhead })
    }

    fn widen(&self, lanes: u8, is_masked: bool) -> Result<Widened, Refusal> {
        let is_shared = self.function.role == Role::Parallel;
        widen::widen(self.analysis, Groups { lanes, is_shared, is_masked }, self.options)
    }

    /// Groups of one register, of which the last runs under a mask, and the share that is then left.
    fn masked_remainder(&self, main: &Widened, scalar: &Estimator) -> Option<(Widened, f32)> {
        if !self.is_deepest || main.resumes {
            return None;
        }
        let lanes = widen::masked_lanes(self.analysis, main.lanes, self.options.machine())?;
        let masked = self.widen(lanes, true).ok()?;
        scalar.share_left_by(main, Some(&masked)).map(|share| (masked, share))
    }
}
