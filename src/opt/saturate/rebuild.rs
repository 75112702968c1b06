//! Writes a function again, with the chosen nodes in place of the values of each fragment that improved.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::epeg::Kind;
use super::extract::{Chosen, ChosenId};
use super::fragments::{Root, Usage, address_of};
use crate::base::index::IdVec;
use crate::ir::peg::{Block, Copier, Function, If, Loop, LoopId, LoopLevel, Node, Stmt, Value};

#[derive(Default)]
pub struct Changes {
    /// The chosen nodes of each fragment.
    pub programs: Vec<IdVec<ChosenId, Chosen>>,
    pub roots: FxHashMap<Root, (usize, ChosenId)>,
    /// A value that has a name in the source, for each class of a program that holds one.
    pub named: FxHashMap<(usize, egg::Id), Value>,
    /// Loops that were proved to end.
    pub finite: FxHashSet<LoopId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Old(Value),
    Chosen(usize, ChosenId),
}

struct Rebuilder<'a> {
    changes: &'a Changes,
    copier: Copier<'a>,
    to: Function,
    made: FxHashMap<Source, Value>,
    loops: FxHashMap<LoopId, LoopId>,
    /// For each loop that is being written, its θs whose next value may not exist yet.
    open: FxHashMap<LoopId, Vec<(Value, Source)>>,
}

pub fn rebuild(function: &Function, changes: &Changes) -> Function {
    let (copier, to) = Copier::rebuilding(function);
    let (made, loops, open) = Default::default();
    let mut rebuilder = Rebuilder { changes, copier, to, made, loops, open };
    let body = rebuilder.block(&function.body, None);
    function.results.iter().for_each(|&result| rebuilder.bind((result, Usage::Value)));
    let mut function = rebuilder.copier.finish(rebuilder.to, body);
    let (graph, live) = (&function.graph, function.live_values());
    let left = graph.values().filter_map(|value| match graph.node(value) {
        Node::Eval(id, _) if live[value] => Some(*id),
        _ => None,
    });
    drop_idle_loops(&mut function.body, &left.collect());
    function
}

/// A loop whose results all have closed forms has nothing left to do.
fn drop_idle_loops(block: &mut Block, with_results: &FxHashSet<LoopId>) {
    block.retain_mut(|stmt| {
        stmt.blocks_mut().for_each(|inner| drop_idle_loops(inner, with_results));
        let is_empty = stmt.blocks().all(|inner| inner.is_empty());
        !matches!(stmt, Stmt::Loop(repeat) if is_empty && repeat.finite && !with_results.contains(&repeat.id))
    });
}

impl<'a> Rebuilder<'a> {
    fn block(&mut self, block: &'a [Stmt], level: LoopLevel) -> Block {
        block.iter().map(|stmt| self.stmt(stmt, level)).collect()
    }

    fn stmt(&mut self, stmt: &'a Stmt, level: LoopLevel) -> Stmt {
        let from = self.copier.from;
        match stmt {
            Stmt::If(branch) => {
                return Stmt::If(If {
                    condition: self.value(self.source(branch.condition)),
                    then: self.block(&branch.then, level),
                    otherwise: self.block(&branch.otherwise, level),
                    guard: branch.guard,
                });
            }
            Stmt::Loop(repeat) => return Stmt::Loop(self.repeat(repeat)),
            Stmt::Allocate { array, .. } => {
                from.arrays[*array].sizes.iter().for_each(|&v| self.bind((v, Usage::Value)))
            }
            _ => {
                let address = address_of(&from.graph, stmt, level);
                stmt.for_each_operand(|value| {
                    self.bind(address.filter(|&(address, _)| address == value).unwrap_or((value, Usage::Value)));
                });
            }
        }
        self.copier.stmt(&mut self.to, stmt)
    }

    fn repeat(&mut self, repeat: &'a Loop) -> Loop {
        let id = self.copier.begin_loop(&mut self.to, repeat.id);
        self.loops.insert(repeat.id, id);
        self.open.insert(repeat.id, Vec::new());
        let head = self.block(&repeat.head, Some(repeat.id));
        let exit = self.value(self.source(repeat.exit));
        let body = self.block(&repeat.body, Some(repeat.id));
        while let Some((theta, next)) = self.open.get_mut(&repeat.id).and_then(Vec::pop) {
            self.close(theta, next);
        }
        self.open.remove(&repeat.id);
        self.copier.end_loop(&mut self.to, repeat.id);
        Loop { id, head, exit, body, finite: repeat.finite || self.changes.finite.contains(&repeat.id), ..*repeat }
    }

    /// Tells the copier what to put for an operand of the next statement.
    fn bind(&mut self, root: Root) {
        let chosen = self.changes.roots.get(&root).map(|&(program, node)| Source::Chosen(program, node));
        let new = self.value(chosen.unwrap_or_else(|| self.source(root.0)));
        self.copier.bind(root.0, new);
    }

    fn source(&self, old: Value) -> Source {
        let chosen = self.changes.roots.get(&(old, Usage::Value));
        chosen.map_or(Source::Old(old), |&(program, node)| Source::Chosen(program, node))
    }

    fn value(&mut self, source: Source) -> Value {
        if let Some(&new) = self.made.get(&source) {
            return new;
        }
        let new = match source {
            Source::Old(old) => self.copy(old),
            Source::Chosen(program, node) => self.chosen(program, node),
        };
        self.made.insert(source, new);
        new
    }

    fn copy(&mut self, old: Value) -> Value {
        let graph = &self.copier.from.graph;
        match *graph.node(old) {
            Node::Theta(id, operands) => self.theta(Source::Old(old), id, operands.map(|operand| self.source(operand))),
            ref node if node.operands().is_empty() => self.copier.value(&mut self.to, old),
            ref node => {
                let mut node = node.clone();
                node.operands_mut().iter_mut().for_each(|operand| *operand = self.value(self.source(*operand)));
                if let Node::Eval(id, _) | Node::Pass(id, _) = &mut node {
                    *id = self.loops[id];
                }
                self.to.graph.add(node)
            }
        }
    }

    fn chosen(&mut self, program: usize, node: ChosenId) -> Value {
        let Chosen { kind, operands, .. } = &self.changes.programs[program][node];
        let source = |operand: ChosenId| Source::Chosen(program, operand);
        match *kind {
            Kind::Theta(id) => return self.theta(source(node), id, [source(operands[0]), source(operands[1])]),
            Kind::Leaf(old, _) => return self.value(self.source(old)),
            _ => {}
        }
        let operands: SmallVec<[Value; 3]> = operands.iter().map(|&operand| self.value(source(operand))).collect();
        let graph = &mut self.to.graph;
        let node = match *kind {
            Kind::Const(constant, 1) => Node::Const(constant),
            Kind::Const(constant, lanes) => Node::Splat(lanes, graph.constant(constant)),
            Kind::Op(op) => Node::Op(op, operands),
            Kind::Phi => Node::Phi([operands[0], operands[1], operands[2]]),
            Kind::Eval(id) => return graph.eval(self.loops[&id], operands[0], operands[1]),
            Kind::Splat(lanes) => Node::Splat(lanes, operands[0]),
            Kind::Pack => Node::Pack(operands),
            Kind::Lane(lane) => Node::Lane(lane, operands[0]),
            Kind::Vector(op) => Node::Vector(op, operands),
            Kind::Any => Node::Any(operands[0]),
            Kind::Reverse => Node::Reverse(operands[0]),
            Kind::Theta(_) | Kind::Leaf(..) | Kind::Open(_) | Kind::Call(..) => unreachable!("{kind:?} is no operator"),
        };
        graph.add(node)
    }

    fn theta(&mut self, source: Source, id: LoopId, [init, next]: [Source; 2]) -> Value {
        let init = self.value(init);
        // The first value can lead here again, around a finished loop outside this one.
        if let Some(&new) = self.made.get(&source) {
            return new;
        }
        let theta = self.to.graph.open_theta(self.loops[&id], init);
        self.made.insert(source, theta);
        let old = match source {
            Source::Old(old) => Some(old),
            Source::Chosen(at, node) => self.changes.named.get(&(at, self.changes.programs[at][node].class)).copied(),
        };
        self.to.graph.names.extend(old.and_then(|old| Some((theta, self.copier.from.graph.names.get(&old)?.clone()))));
        match self.open.get_mut(&id) {
            Some(waiting) => waiting.push((theta, next)),
            None => self.close(theta, next),
        }
        theta
    }

    fn close(&mut self, theta: Value, next: Source) {
        let next = self.value(next);
        self.to.graph.close_theta(theta, next);
    }
}
