//! The tree of the places where a value can be computed. A region runs only if its parent does.

use std::ops::{Index, IndexMut};

use super::{ForkId, Point, Slot, Step, Time};
use crate::base::index::{IdVec, define_id};
use crate::ir::peg::LoopLevel;

define_id!(RegionId, "region");

impl RegionId {
    pub const ROOT: RegionId = RegionId(0);
}

pub struct Region<'a> {
    pub parent: RegionId,
    pub level: LoopLevel,
    /// The fork of which this is an arm.
    pub fork: Option<ForkId>,
    /// The innermost region around this one that seldom runs. No value moves out of it.
    pub cold: Option<RegionId>,
    pub steps: Vec<Step<'a>>,
    /// What must be computed by the end, because a later statement that runs only after this region reads it.
    pub kept: Vec<Slot>,
    /// The time of the parent's statement that holds this region.
    pub(super) entry: Time,
    pub(super) end: Time,
    depth: u32,
    /// A farther ancestor, chosen as in a skew-binary list so that any ancestor is found in logarithmic time.
    leap: RegionId,
}

pub struct Regions<'a>(IdVec<RegionId, Region<'a>>);

impl Default for Regions<'_> {
    fn default() -> Self {
        Regions([Region::new(Point { region: RegionId::ROOT, time: 0 })].into_iter().collect())
    }
}

impl Region<'_> {
    fn new(Point { region: parent, time }: Point) -> Self {
        let (level, fork, cold, steps, kept) = Default::default();
        Region { parent, level, fork, cold, steps, kept, entry: time, end: time, depth: 0, leap: parent }
    }
}

impl Regions<'_> {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = RegionId> + use<> {
        (0..self.0.len() as u32).map(RegionId)
    }

    pub(super) fn add(&mut self, at: Point) -> RegionId {
        let parent = &self[at.region];
        let (first, second) = (&self[parent.leap], self[parent.leap].leap);
        let leap = if parent.depth - first.depth == first.depth - self[second].depth { second } else { at.region };
        let region =
            Region { level: parent.level, cold: parent.cold, depth: parent.depth + 1, leap, ..Region::new(at) };
        self.0.push(region)
    }

    /// The point before the statement that holds the region.
    pub(super) fn entry(&self, region: RegionId) -> Point {
        Point { region: self[region].parent, time: self[region].entry }
    }

    pub(super) fn end(&self, region: RegionId) -> Point {
        Point { region, time: self[region].end }
    }

    fn ancestor(&self, mut region: RegionId, depth: u32) -> RegionId {
        while self[region].depth > depth {
            let Region { parent, leap, .. } = self[region];
            region = if self[leap].depth >= depth { leap } else { parent };
        }
        region
    }

    pub fn contains(&self, outer: RegionId, inner: RegionId) -> bool {
        self.ancestor(inner, self[outer].depth) == outer
    }

    /// The child of `outer` that contains `inner`, or `outer` itself if they are the same.
    pub(super) fn child_towards(&self, outer: RegionId, inner: RegionId) -> RegionId {
        self.ancestor(inner, self[outer].depth + 1)
    }

    pub(super) fn common(&self, a: RegionId, b: RegionId) -> RegionId {
        let (mut a, mut b) = (self.ancestor(a, self[b].depth), self.ancestor(b, self[a].depth));
        while a != b {
            let leaps = (self[a].leap, self[b].leap);
            (a, b) = if leaps.0 == leaps.1 { (self[a].parent, self[b].parent) } else { leaps };
        }
        a
    }

    /// The last point that is passed on the way to both `first` and a later point in `other`.
    pub(super) fn before_both(&self, first: Point, other: RegionId) -> Point {
        let common = self.common(first.region, other);
        if common == first.region { first } else { self.entry(self.child_towards(common, first.region)) }
    }
}

impl<'a> Index<RegionId> for Regions<'a> {
    type Output = Region<'a>;

    fn index(&self, id: RegionId) -> &Region<'a> {
        &self.0[id]
    }
}

impl IndexMut<RegionId> for Regions<'_> {
    fn index_mut(&mut self, id: RegionId) -> &mut Self::Output {
        &mut self.0[id]
    }
}
