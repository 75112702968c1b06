//! Cuts a function into fragments that are saturated apart, and brings a fragment into an e-graph.
//!
//! Each loop nest is a fragment, and so is each fallback inside one, and each nest inside a huge loop; the rest of the
//! function is the first fragment. A value belongs to the smallest fragment around all of its uses, and is a leaf in the
//! others. So every value is rewritten once, and a nest may build on the conditions under which it runs.

use egg::Id;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::epeg::{Epeg, Facts, Kind, Term};
use super::layout::Layout;
use crate::analysis::ranges::Ranges;
use crate::base::index::{IdVec, define_id};
use crate::base::semantics::Op;
use crate::ir::peg::{At, Function, Graph, LoopId, LoopLevel, Node, Place, Stmt, Value};

define_id!(FragmentId, "fragment");

const OUTERMOST: FragmentId = FragmentId(0);

/// How a value is needed outside the graph of its fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    Value,
    /// By a load or store of this many bytes in this loop, which can do some of the arithmetic itself.
    Address(LoopLevel, u32),
}

pub type Root = (Value, Usage);

#[derive(Default)]
pub struct Fragment {
    parent: Option<FragmentId>,
    /// The facts that hold at this position hold in all of the fragment.
    entry: u32,
    pub cold: bool,
    /// The loop, where the fragment is a whole nest.
    pub nest: LoopLevel,
    pub roots: Vec<Root>,
    /// The conditions of its branches.
    pub branches: Vec<Value>,
    /// Its loops, with their exits.
    pub loops: Vec<(LoopId, Value)>,
    /// How many values belong to it.
    pub size: usize,
    /// It has a division by a constant.
    pub divides: bool,
}

impl Fragment {
    /// The line for a remark on a value that varies in `level`.
    pub fn line(&self, function: &Function, level: LoopLevel) -> u32 {
        level.or(self.nest).map_or(function.position, |id| function.graph.loops[id].source.position).line
    }
}

pub struct Fragments {
    pub fragments: IdVec<FragmentId, Fragment>,
    owners: IdVec<Value, Option<FragmentId>>,
    loops: FxHashMap<LoopId, FragmentId>,
    uses: Vec<(Root, FragmentId)>,
    /// Those whose inner loops are fragments of their own.
    huge_loops: FxHashSet<LoopId>,
}

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Site {
    fragment: FragmentId,
    level: LoopLevel,
    cold: bool,
}

/// The address that a statement reads or writes.
pub fn address_of(graph: &Graph, stmt: &Stmt, level: LoopLevel) -> Option<Root> {
    match *stmt {
        Stmt::Load { result: value, place: Place { at: At::Address(address), .. } }
        | Stmt::Store { value, place: Place { at: At::Address(address), .. } } => {
            let ty = graph.ty(value);
            Some((address, Usage::Address(level, ty.element.bytes() * u32::from(ty.lanes))))
        }
        _ => None,
    }
}

/// The loops in which more than so many values vary.
fn huge_loops(graph: &Graph, layout: &Layout, most: usize) -> FxHashSet<LoopId> {
    let mut sizes: IdVec<LoopId, usize> = graph.loops.ids().map(|_| 0).collect();
    layout.anchors.values().filter_map(|anchor| anchor.level).for_each(|id| sizes[id] += 1);
    for (id, info) in graph.loops.iter().rev() {
        info.parent.into_iter().for_each(|parent| sizes[parent] += sizes[id]);
    }
    graph.loops.ids().filter(|&id| sizes[id] > most).collect()
}

impl Fragments {
    /// A nest of up to `most_together` values stays in one piece.
    pub fn new(function: &Function, layout: &Layout, most_together: usize) -> Fragments {
        let graph = &function.graph;
        let mut all = Fragments {
            fragments: [Fragment::default()].into_iter().collect(),
            owners: graph.values().map(|_| None).collect(),
            loops: FxHashMap::default(),
            huge_loops: huge_loops(graph, layout, most_together),
            uses: function.results.iter().map(|&result| ((result, Usage::Value), OUTERMOST)).collect(),
        };
        all.block(function, layout, &function.body, Site { fragment: OUTERMOST, level: None, cold: false });
        all.find_owners(graph);
        all.find_roots(graph);
        all
    }

    fn block(&mut self, function: &Function, layout: &Layout, block: &[Stmt], site: Site) {
        for stmt in block {
            let mut need = |value: Value| self.uses.push(((value, Usage::Value), site.fragment));
            match stmt {
                Stmt::Loop(repeat) => {
                    let mut fragment = site.fragment;
                    if site.level.is_none_or(|outer| self.huge_loops.contains(&outer)) {
                        let (entry, nest) = (layout.spans[repeat.id].start.position, Some(repeat.id));
                        let parent = Some(fragment);
                        fragment = self.fragments.push(Fragment {
                            parent,
                            entry,
                            nest,
                            cold: site.cold,
                            ..Fragment::default()
                        });
                    }
                    self.loops.insert(repeat.id, fragment);
                    self.fragments[fragment].loops.push((repeat.id, repeat.exit));
                    self.uses.push(((repeat.exit, Usage::Value), fragment));
                    let inside = Site { fragment, level: Some(repeat.id), ..site };
                    stmt.blocks().for_each(|block| self.block(function, layout, block, inside));
                }
                Stmt::If(branch) => {
                    need(branch.condition);
                    self.fragments[site.fragment].branches.push(branch.condition);
                    self.block(function, layout, &branch.then, site);
                    let mut otherwise = Site { cold: site.cold || branch.guard, ..site };
                    if branch.guard && !site.cold && site.level.is_some() {
                        let (parent, entry) = (Some(site.fragment), self.fragments[site.fragment].entry);
                        otherwise.fragment =
                            self.fragments.push(Fragment { parent, entry, cold: true, ..Fragment::default() });
                    }
                    self.block(function, layout, &branch.otherwise, otherwise);
                }
                Stmt::Allocate { array, .. } => function.arrays[*array].sizes.iter().copied().for_each(need),
                _ => match address_of(&function.graph, stmt, site.level) {
                    Some(address) => {
                        if let Stmt::Store { value, .. } = stmt {
                            need(*value);
                        }
                        self.uses.push((address, site.fragment));
                    }
                    None => stmt.for_each_operand(need),
                },
            }
        }
    }

    /// A value moves outward only as often as fragments nest, so this is linear.
    fn find_owners(&mut self, graph: &Graph) {
        let mut waiting: Vec<(Value, FragmentId)> =
            self.uses.iter().map(|&((value, _), fragment)| (value, fragment)).collect();
        while let Some((value, user)) = waiting.pop() {
            let owner = match graph.node(value) {
                Node::Const(_) | Node::Param(_) | Node::Effect(_) | Node::Base(_) => continue,
                Node::Theta(id, _) | Node::Eval(id, _) | Node::Pass(id, _) => self.loops[id],
                _ => self.owners[value].map_or(user, |owner| self.around(owner, user)),
            };
            if self.owners[value].replace(owner) != Some(owner) {
                waiting.extend(graph.node(value).operands().iter().map(|&operand| (operand, owner)));
            }
        }
    }

    fn around(&self, a: FragmentId, b: FragmentId) -> FragmentId {
        if a == b { a } else { self.around(a.min(b), self.fragments[a.max(b)].parent.unwrap_or(OUTERMOST)) }
    }

    fn find_roots(&mut self, graph: &Graph) {
        let mut uses = std::mem::take(&mut self.uses);
        for (value, owner) in self.owners.iter().filter_map(|(value, &owner)| Some((value, owner?))) {
            let node = graph.node(value);
            let foreign = node.operands().iter().filter(|&&operand| self.owners[operand] != Some(owner));
            uses.extend(foreign.map(|&operand| ((operand, Usage::Value), owner)));
            self.fragments[owner].size += 1;
            self.fragments[owner].divides |= matches!(node, Node::Op(Op::Div | Op::Rem, operands)
                if graph.ty(value).element.is_integer() && constant_lanes(graph, operands[1]).is_some());
        }
        let mut seen = FxHashSet::default();
        for ((value, usage), user) in uses {
            let Some(owner) = self.owners[value] else { continue };
            let root = (value, if owner == user { usage } else { Usage::Value });
            if seen.insert(root) {
                self.fragments[owner].roots.push(root);
            }
        }
    }
}

fn constant_lanes(graph: &Graph, value: Value) -> Option<Kind> {
    match *graph.node(value) {
        Node::Const(constant) => Some(Kind::Const(constant, 1)),
        Node::Splat(lanes, scalar) => Some(Kind::Const(graph.as_constant(scalar)?, lanes)),
        _ => None,
    }
}

/// Adds the values of one fragment to an e-graph.
pub struct Importer<'a> {
    graph: &'a Graph,
    layout: &'a Layout,
    ranges: &'a Ranges,
    fragments: &'a Fragments,
    fragment: FragmentId,
    pub classes: FxHashMap<Value, Id>,
    open: Vec<(Id, LoopId, [Value; 2])>,
}

impl<'a> Importer<'a> {
    pub fn new(
        graph: &'a Graph,
        layout: &'a Layout,
        ranges: &'a Ranges,
        fragments: &'a Fragments,
        fragment: FragmentId,
    ) -> Importer<'a> {
        Importer { graph, layout, ranges, fragments, fragment, classes: FxHashMap::default(), open: Vec::new() }
    }

    /// The class of a value, with every cycle below it closed.
    pub fn import(&mut self, epeg: &mut Epeg, value: Value) -> Id {
        let class = self.class(epeg, value);
        while let Some((open, id, operands)) = self.open.pop() {
            let [init, next] = operands.map(|operand| self.class(epeg, operand));
            epeg.close_theta(open, id, init, next);
        }
        class
    }

    fn class(&mut self, epeg: &mut Epeg, value: Value) -> Id {
        if let Some(&class) = self.classes.get(&value) {
            return class;
        }
        let (ty, entry) = (self.graph.ty(value), self.fragments.fragments[self.fragment].entry);
        let node = self.graph.node(value);
        let class = match (constant_lanes(self.graph, value), node) {
            (Some(constant), _) => epeg.add(constant, &[]),
            // The exit itself is the operand of an `Eval` here.
            (_, &Node::Pass(_, exit)) => self.class(epeg, exit),
            _ if self.fragments.owners[value] != Some(self.fragment) => {
                epeg.leaf(value, Facts::new(ty, self.layout.anchors[value], self.ranges.at(self.graph, value, entry)))
            }
            (_, &Node::Theta(id, operands)) => {
                let open = epeg.open_theta(id, ty, self.ranges.at(self.graph, value, entry));
                self.open.push((open, id, operands));
                open
            }
            _ => {
                let operands: SmallVec<[Id; 3]> = node.operands().iter().map(|&v| self.class(epeg, v)).collect();
                let kind = match *node {
                    Node::Op(op, _) => Kind::Op(op),
                    Node::Phi(_) => Kind::Phi,
                    Node::Eval(id, _) => Kind::Eval(id),
                    Node::Splat(lanes, _) => Kind::Splat(lanes),
                    Node::Pack(_) => Kind::Pack,
                    Node::Lane(lane, _) => Kind::Lane(lane),
                    Node::Vector(op, _) => Kind::Vector(op),
                    Node::Any(_) => Kind::Any,
                    Node::Reverse(_) => Kind::Reverse,
                    _ => unreachable!("{node:?} does not outlive lowering"),
                };
                epeg.graph.add(Term { kind, operands })
            }
        };
        self.classes.insert(value, class);
        class
    }
}
