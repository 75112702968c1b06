//! Derives a permutable band: coordinates in which no dependence goes backwards, so that they may be tiled.
//!
//! A coordinate is a subscript of the cells that are written, taken upwards or downwards. Each group of statements may lag
//! in it by a constant, and each step of a time loop by a slope. The lags are longest paths through the distances.

use crate::analysis::affine::{Affine, Var};
use crate::config::effort;
use crate::opt::polyhedral::model::Statement;
use crate::opt::polyhedral::plan::Planner;

/// Statements that keep one position.
pub struct Group<'s> {
    pub statements: Vec<&'s Statement>,
    /// The subscripts of the cell at which an instance stands.
    pub position: Vec<Affine>,
}

/// A group's coordinate is `sign * subscript + lag + slope * step`.
pub struct Skew {
    pub sign: i64,
    pub lags: Vec<i64>,
    pub slope: i64,
}

impl Planner<'_, '_> {
    /// Drops the subscripts that no group moves along. `None` where the groups' ranks differ.
    pub(super) fn moving_rank(&self, groups: &mut [Group]) -> Option<usize> {
        for dimension in (0..groups[0].position.len()).rev() {
            let is_fixed = |form: &Affine| form.vars().all(|var| self.is_outer(var));
            if groups.iter().all(|group| group.position.get(dimension).is_some_and(is_fixed)) {
                groups.iter_mut().for_each(|group| _ = group.position.remove(dimension));
            }
        }
        let rank = groups[0].position.len();
        groups.iter().all(|group| group.position.len() == rank).then_some(rank)
    }

    /// The coordinate along one subscript, if there is one.
    pub(super) fn coordinate(&self, groups: &[Group], dimension: usize, time: Option<Var>) -> Option<Skew> {
        [1, -1].into_iter().find_map(|sign| self.skew(groups, dimension, time, sign))
    }

    fn skew(&self, groups: &[Group], dimension: usize, time: Option<Var>, sign: i64) -> Option<Skew> {
        // How far back the sink of a dependence can lie, in the same step or in a later one.
        let reach = |source: &Group, sink: &Group, is_later: bool| {
            let mut most = None;
            let couples = source.statements.iter().flat_map(|from| sink.statements.iter().map(move |to| (from, to)));
            for pairs in couples.flat_map(|(from, to)| self.gate().dependences(from, to)) {
                let pairs = match time {
                    Some(time) if is_later => pairs.with(pairs.distance(time) - 1),
                    Some(time) => pairs.in_one_iteration(&time),
                    None => Some(pairs),
                };
                let Some(pairs) = pairs else { continue };
                let back = pairs.gap(&source.position[dimension], &sink.position[dimension]) * -sign;
                let (floor, limit) = if time.is_some() { (-effort::SKEW_REACH, effort::SKEW_REACH) } else { (0, 0) };
                let found = pairs.greatest(&back, most.unwrap_or(floor), limit)?;
                most = Some(found).filter(|&found| found > floor);
            }
            Some(most)
        };
        let couples = || (0..groups.len()).flat_map(|source| (0..groups.len()).map(move |sink| (source, sink)));
        let mut edges = Vec::new();
        for (source, sink) in couples() {
            let back = reach(&groups[source], &groups[sink], false)?;
            if source == sink && back > Some(0) {
                return None;
            }
            edges.extend(back.map(|back| (source, sink, back)));
        }
        let mut lags = vec![0; groups.len()];
        while let Some(&(source, sink, back)) = edges.iter().find(|edge| lags[edge.1] < lags[edge.0] + edge.2) {
            lags[sink] = Some(lags[source] + back).filter(|&lag| lag <= effort::SKEW_REACH * groups.len() as i64)?;
        }
        let mut slope = 0;
        for (source, sink) in couples().filter(|_| time.is_some()) {
            let back = reach(&groups[source], &groups[sink], true)?;
            slope = back.map_or(slope, |back| slope.max(lags[source] + back - lags[sink]));
        }
        Some(Skew { sign, lags, slope })
    }
}
