//! Finds the loop of the source that a loop of the target stands for, and proves by induction that they keep in step.

use super::invariant::Invariant;
use super::loops::{NO_PARTNER, Trial};
use super::product::{Path, Product, SOURCE, TARGET};
use super::walk::Place;
use super::{Stage, Stuck};
use crate::ir::cfg::{LoopId, Structure};
use crate::logic::Terms;

/// The most iterations of the source that one of the target may stand for, and the most that it may have peeled.
const GREATEST_FACTOR: u64 = 64;
const MOST_PEELED: usize = 2;
const MOST_FACTORS: usize = 3;
const MOST_ROUNDS: usize = 24;

/// A loop of the source, and how many of its iterations make one of the target.
#[derive(Clone, Copy, PartialEq)]
pub struct Choice {
    partner: LoopId,
    factor: u32,
}

/// The factors that the steps of the counters suggest, the likeliest first.
fn factors(terms: &Terms, trials: [&Trial; 2]) -> Vec<u32> {
    let [own, others] = trials.map(|trial| {
        let steps = trial.carried.iter().filter_map(|carried| terms.as_integer(carried.step?));
        steps.map(i64::unsigned_abs).filter(|&step| step > 0).collect::<Vec<u64>>()
    });
    let pairs = others.iter().flat_map(|&other| own.iter().map(move |&own| (other, own)));
    let ratios: Vec<u64> = pairs.filter(|(other, own)| other % own == 0).map(|(other, own)| other / own).collect();
    let all = ratios.iter().find(|&&ratio| ratio == 1).into_iter().chain(others.iter().min()).chain(&ratios);
    let mut found = Vec::new();
    for &factor in all.filter(|&&factor| factor <= GREATEST_FACTOR) {
        found.extend((found.len() < MOST_FACTORS && !found.contains(&(factor as u32))).then_some(factor as u32));
    }
    found.extend((!found.contains(&1)).then_some(1));
    found
}

impl Product<'_> {
    /// The headers at which the source could arrive, in turn, to stand where the target enters a loop.
    fn routes(&self, id: LoopId, path: &Path) -> Vec<Vec<LoopId>> {
        let (source, target) = (&self.codes[SOURCE].structure, &self.codes[TARGET].structure);
        let Place::Block(position) = path.position else { return Vec::new() };
        let (here, lag) = (source.headed_by(position), path.lag as usize);
        let depth = |structure: &Structure, id: LoopId| {
            std::iter::successors(Some(id), |&id| structure.loops[id].parent).count()
        };
        let mut routes: Vec<Vec<LoopId>> = here.filter(|_| lag > 0).map(|here| vec![here; lag]).into_iter().collect();
        let mut later: Vec<LoopId> = source
            .loops
            .ids()
            .filter(|&other| source.place[source.loops[other].header] > source.place[position])
            .collect();
        // Within an iteration of a pair, the source stays in its loop.
        later.retain(|&other| lag > 0 || here.is_none_or(|here| source.contains(here, source.loops[other].header)));
        later.sort_by_key(|&other| depth(source, other).abs_diff(depth(target, id)));
        routes.extend(later.iter().map(|&other| vec![other]));
        // The target may have unrolled a loop around this one.
        if let Some(outer) = here.filter(|_| lag > 0).and_then(|here| source.loops[here].parent) {
            let inner = source.loops.iter().filter(|(_, other)| other.parent == Some(outer));
            routes.extend(inner.map(|(inner, _)| vec![outer, inner]).chain([vec![outer]]));
        }
        routes.extend(here.into_iter().flat_map(|here| [vec![], vec![here; lag + 1]]));
        routes.extend((1..=MOST_PEELED).flat_map(|peeled| later.iter().map(move |&other| vec![other; 1 + peeled])));
        let known = self.choices.get(&id).map(|choice| choice.partner);
        let is_known = |route: &Vec<LoopId>| route.last().copied().or(here) == known;
        if let Some(at) = routes.iter().position(is_known) {
            routes[..=at].rotate_right(1);
        }
        routes
    }

    /// The target is about to enter a loop. Gives the paths on which it has left it.
    pub fn pair(&mut self, id: LoopId, path: &Path) -> Result<Vec<(Place, Path)>, Stuck> {
        let header = Place::Block(self.codes[TARGET].structure.loops[id].header);
        let mut furthest =
            Stuck::new(Stage::Start, format!("there is {NO_PARTNER}"), [None, self.line(TARGET, header)]);
        let own = self.machine(TARGET).trial(id, &path.states[TARGET]);
        for route in self.routes(id, path) {
            let outcome = self.pair_after(id, path, &route, &own);
            match outcome {
                Ok(exits) => return Ok(exits),
                Err(stuck) => furthest = furthest.or_further(stuck),
            }
            if self.prover.terms.is_exhausted() {
                break;
            }
        }
        // No run may come this way, which only the full prover can tell.
        let is_unreachable = (1..=path.facts.len()).rev().take(4).any(|known| {
            let denial = self.prover.terms.not(path.facts[known - 1]);
            self.prover.given(&path.facts[..known - 1], |prover| prover.is_valid(denial))
        });
        if is_unreachable { Ok(Vec::new()) } else { Err(furthest) }
    }

    fn pair_after(
        &mut self,
        id: LoopId,
        path: &Path,
        route: &[LoopId],
        own: &Trial,
    ) -> Result<Vec<(Place, Path)>, Stuck> {
        let header = Place::Block(self.codes[TARGET].structure.loops[id].header);
        let route: Vec<_> = route.iter().copied().map(Some).collect();
        // A wrong route says less than anything that goes wrong after a right one.
        let early =
            |stuck: Stuck| if stuck.stage == Stage::Control { Stuck { stage: Stage::Entry, ..stuck } } else { stuck };
        let Some(mut path) = self.catch_up(path, &route, header).map_err(early)? else { return Ok(Vec::new()) };
        let settled = self.settle(&mut path);
        let Place::Block(position) = path.position else { unreachable!("a route ends at a header") };
        let partner = self.codes[SOURCE].structure.headed_by(position).expect("a route ends at a header");
        let other = self.machine(SOURCE).trial(partner, &path.states[SOURCE]);
        let mut factors = factors(&self.prover.terms, [&other, own]);
        factors.sort_by_key(|&factor| self.choices.get(&id) != Some(&Choice { partner, factor }));
        let mut furthest: Option<Stuck> = None;
        for factor in factors {
            let choice = Choice { partner, factor };
            let invariant = self.given(&path.facts.clone(), |product| {
                Invariant::guess(product, &path, [partner, id], [&other, own], factor)
            })?;
            settled.clone()?;
            match self.induct(id, choice, &path, invariant) {
                Ok(exits) => {
                    self.choices.insert(id, choice);
                    return Ok(exits);
                }
                Err(stuck) => furthest = Some(furthest.map_or(stuck.clone(), |known| known.or_further(stuck))),
            }
        }
        Err(furthest.expect("the factor 1 is always tried"))
    }

    /// Assumes the invariant, runs an iteration, and drops the guesses that fail, until none does.
    fn induct(
        &mut self,
        id: LoopId,
        choice: Choice,
        entry: &Path,
        mut invariant: Invariant,
    ) -> Result<Vec<(Place, Path)>, Stuck> {
        let header = self.codes[TARGET].structure.loops[id].header;
        for _ in 0..MOST_ROUNDS {
            let start = invariant.assumed(self, entry)?;
            let explored = self.explore(start, header, Some(id));
            let (repeats, mut exits): (Vec<_>, Vec<_>) =
                explored.arrivals.into_iter().partition(|arrival| arrival.0 == Place::Block(header));
            let (mut failure, mut failed) = (explored.failure, Vec::new());
            for (place, path) in repeats {
                // An iteration of the target may hold several copies of an inner loop.
                let done = path.laps[entry.laps.len()..].iter().filter(|&&lap| lap == choice.partner).count();
                let route = vec![Some(choice.partner); (choice.factor as usize).saturating_sub(done).max(1)];
                match self.catch_up(&path, &route, place) {
                    Ok(Some(mut path)) => {
                        failure = failure.or(self.settle(&mut path).err());
                        self.given(&path.facts, |product| invariant.check(product, &path, &mut failed));
                    }
                    Ok(None) => {}
                    Err(stuck) => failure = failure.or(Some(stuck)),
                }
            }
            let may_mend = failed.iter().any(|guess| guess.is_a_value());
            match failure {
                Some(stuck) if !may_mend => return Err(stuck),
                _ if failed.is_empty() => {
                    exits
                        .iter_mut()
                        .filter(|(_, path)| path.position == entry.position)
                        .for_each(|(_, path)| path.lag = path.lag.max(choice.factor));
                    return Ok(exits);
                }
                _ => self.given(&entry.facts, |product| invariant.weaken(product, entry, failed))?,
            }
        }
        Err(Stuck::new(
            Stage::Iteration,
            "no invariant was found for a loop",
            [None, self.line(TARGET, Place::Block(header))],
        ))
    }
}
