//! Where each value of a function starts to exist.
//!
//! The statements are numbered in the order in which they stand. A value's anchor is the last of the effects,
//! allocations, loop entries and loop ends that it depends on. That one number answers both "is it there yet?" and
//! "in which loop does it vary?", since whatever a loop sees from outside comes before the loop.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::base::index::IdVec;
use crate::ir::peg::{ArrayId, Function, LoopId, LoopLevel, Node, Stmt, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Anchor {
    pub position: u32,
    pub level: LoopLevel,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    /// The anchor of the loop's θs.
    pub start: Anchor,
    /// The anchor of the values that leave the loop.
    pub end: Anchor,
    /// A guess at how often an iteration runs in one call.
    pub weight: i64,
}

pub type Spans = Rc<IdVec<LoopId, Span>>;

pub struct Layout {
    pub spans: Spans,
    pub anchors: IdVec<Value, Anchor>,
}

const USUAL_TRIPS: i64 = 24;
/// Keeps every sum of costs far inside an `i64`.
const GREATEST_WEIGHT: i64 = 1 << 30;

struct Walk {
    position: u32,
    spans: IdVec<LoopId, Span>,
    anchors: IdVec<Value, Anchor>,
    allocations: FxHashMap<ArrayId, Anchor>,
}

impl Layout {
    pub fn new(function: &Function) -> Layout {
        let graph = &function.graph;
        let mut walk = Walk {
            position: 0,
            spans: graph.loops.ids().map(|_| Span::default()).collect(),
            anchors: graph.values().map(|_| Anchor::default()).collect(),
            allocations: FxHashMap::default(),
        };
        walk.block(&function.body, None);
        let Walk { spans, mut anchors, allocations, .. } = walk;
        for value in graph.values() {
            anchors[value] = match graph.node(value) {
                Node::Effect(_) => continue,
                Node::Base(array) => allocations.get(array).copied().unwrap_or_default(),
                Node::Theta(id, _) | Node::Counter(id) | Node::Finished(id) => spans[*id].start,
                Node::Eval(id, _) | Node::Pass(id, _) => spans[*id].end,
                node => node.operands().iter().map(|&operand| anchors[operand]).max().unwrap_or_default(),
            };
        }
        Layout { spans: Rc::new(spans), anchors }
    }
}

impl Walk {
    /// A statement takes one number at its top, and one after each of its blocks.
    fn block(&mut self, block: &[Stmt], level: LoopLevel) {
        for stmt in block {
            self.position += 1;
            let position = self.position;
            let here = Anchor { position, level };
            stmt.results().iter().for_each(|&result| self.anchors[result] = here);
            let mut inner = level;
            if let Stmt::Allocate { array, .. } = stmt {
                self.allocations.insert(*array, here);
            } else if let Stmt::Loop(repeat) = stmt {
                inner = Some(repeat.id);
                let outside = level.map_or(1, |id| self.spans[id].weight);
                let trips = repeat.few_trips.map_or(USUAL_TRIPS, |trips| i64::from(trips).clamp(1, USUAL_TRIPS));
                let (start, weight) = (Anchor { position, level: inner }, (outside * trips).min(GREATEST_WEIGHT));
                self.spans[repeat.id] = Span { start, end: here, weight };
            }
            for block in stmt.blocks() {
                self.block(block, inner);
                self.position += 1;
            }
            if let Stmt::Loop(repeat) = stmt {
                self.spans[repeat.id].end.position = self.position;
            }
        }
    }
}
