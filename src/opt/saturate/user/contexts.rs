//! The conditions under which each value matters.
//!
//! A context is a list of facts: branches taken, checks passed, arms of φs. Contexts form a tree, and a value's context
//! is the deepest one around all of its uses. Elsewhere it may be anything, so a rewrite may build on those facts.

use rustc_hash::FxHashMap;

use crate::base::index::{IdVec, define_id};
use crate::base::semantics::Op;
use crate::ir::peg::{Function, LoopId, LoopLevel, Node, Stmt, Value};

define_id!(ContextId, "context");

const ROOT: ContextId = ContextId(0);

struct Context {
    parent: ContextId,
    /// A farther ancestor, as in a skew-binary list, so that a long run of checks is crossed in logarithmic time.
    leap: ContextId,
    depth: u32,
    fact: Option<(Value, bool)>,
    /// A position of `Layout` at which no more than this is known.
    position: u32,
}

/// Where a value is defined or needed.
#[derive(Clone, Copy)]
pub struct Site {
    pub context: ContextId,
    pub position: u32,
    pub level: LoopLevel,
    pub line: u32,
}

pub struct Contexts<'a> {
    function: &'a Function,
    tree: IdVec<ContextId, Context>,
    children: FxHashMap<(ContextId, Value, bool), ContextId>,
    /// The live θs and evals of each loop.
    carried: FxHashMap<LoopId, Vec<Value>>,
    position: u32,
    /// `None` for a value that nothing uses.
    pub needed: IdVec<Value, Option<Site>>,
    /// The statement of each effect.
    pub defined: FxHashMap<Value, Site>,
}

impl<'a> Contexts<'a> {
    pub fn new(function: &'a Function) -> Contexts<'a> {
        let graph = &function.graph;
        let root = Context { parent: ROOT, leap: ROOT, depth: 0, fact: None, position: 1 };
        let (tree, needed) = ([root].into_iter().collect(), graph.values().map(|_| None).collect());
        let (children, carried, defined) = Default::default();
        let mut all = Contexts { function, tree, children, carried, position: 0, needed, defined };
        for (value, _) in function.live_values().iter().filter(|&(_, &live)| live) {
            if let Node::Theta(id, _) | Node::Eval(id, _) = graph.node(value) {
                all.carried.entry(*id).or_default().push(value);
            }
        }
        let start = Site { context: ROOT, position: 0, level: None, line: function.position.line };
        function.array_params().flat_map(|(_, array)| &array.sizes).for_each(|&size| all.need(size, start));
        let end = all.block(&function.body, start);
        function.results.iter().for_each(|&result| all.need(result, end));
        for value in graph.values().rev() {
            let Some(site) = all.needed[value] else { continue };
            match *graph.node(value) {
                Node::Theta(..) | Node::Pass(..) => {}
                Node::Eval(_, [_, pass]) => all.need(pass, site),
                Node::Phi([condition, then, otherwise]) => {
                    all.need(condition, site);
                    for (arm, truth) in [(then, true), (otherwise, false)] {
                        let context = all.assuming(site.context, condition, truth, all.tree[site.context].position);
                        all.need(arm, Site { context, ..site });
                    }
                }
                ref node => node.operands().iter().for_each(|&operand| all.need(operand, site)),
            }
        }
        all
    }

    /// Numbers the statements as `Layout` does, and gives the site at the block's end.
    fn block(&mut self, block: &[Stmt], mut site: Site) -> Site {
        let function = self.function;
        for stmt in block {
            self.position += 1;
            site.position = self.position;
            site.line = match stmt {
                Stmt::Check { position, .. } | Stmt::Input { position, .. } => position.line,
                Stmt::Call(call) => call.position.line,
                Stmt::Loop(repeat) => function.graph.loops[repeat.id].source.position.line,
                _ => site.line,
            };
            self.defined.extend(stmt.results().iter().map(|&result| (result, site)));
            if !matches!(stmt, Stmt::Loop(_)) {
                function.for_each_use(stmt, |value| self.need(value, site));
            }
            match stmt {
                Stmt::Check { holds, .. } => {
                    site.context = self.assuming(site.context, *holds, true, self.position + 1)
                }
                Stmt::Allocate { .. } => site.context = self.child(site.context, None, self.position + 1),
                Stmt::If(branch) => {
                    self.arm(&branch.then, site, branch.condition, true);
                    self.arm(&branch.otherwise, site, branch.condition, false);
                }
                Stmt::Loop(repeat) => {
                    let bounds = repeat.range.iter().flat_map(|range| [range.start, range.end, range.step]);
                    bounds.for_each(|bound| self.need(bound, site));
                    let context = self.child(site.context, None, self.position + 1);
                    let test = self.block(&repeat.head, Site { context, level: Some(repeat.id), ..site });
                    self.position += 1;
                    self.need(repeat.exit, test);
                    let end = self.arm(&repeat.body, test, repeat.exit, false);
                    for value in self.carried.remove(&repeat.id).unwrap_or_default() {
                        match *function.graph.node(value) {
                            Node::Theta(_, [init, next]) => {
                                self.need(init, site);
                                self.need(next, end);
                            }
                            ref eval => self.need(eval.operands()[0], test),
                        }
                    }
                }
                _ => {}
            }
        }
        site
    }

    fn arm(&mut self, block: &[Stmt], site: Site, condition: Value, truth: bool) -> Site {
        let context = self.assuming(site.context, condition, truth, self.position + 1);
        let end = self.block(block, Site { context, ..site });
        self.position += 1;
        end
    }

    fn need(&mut self, value: Value, site: Site) {
        let joined = |first: Site| Site { context: self.common(first.context, site.context), ..first };
        self.needed[value] = Some(self.needed[value].map_or(site, joined));
    }

    fn assuming(&mut self, parent: ContextId, condition: Value, truth: bool, position: u32) -> ContextId {
        if let Node::Op(Op::Not, operands) = self.function.graph.node(condition) {
            return self.assuming(parent, operands[0], !truth, position);
        }
        let key = (parent, condition, truth);
        let known = self.children.get(&key).copied();
        let context = known.unwrap_or_else(|| self.child(parent, Some((condition, truth)), position));
        self.children.insert(key, context);
        context
    }

    fn child(&mut self, parent: ContextId, fact: Option<(Value, bool)>, position: u32) -> ContextId {
        let (near, middle) = (&self.tree[parent], &self.tree[self.tree[parent].leap]);
        let is_even = near.depth - middle.depth == middle.depth - self.tree[middle.leap].depth;
        let leap = if is_even { middle.leap } else { parent };
        self.tree.push(Context { parent, leap, depth: near.depth + 1, fact, position })
    }

    fn ancestor(&self, mut context: ContextId, depth: u32) -> ContextId {
        while self.tree[context].depth > depth {
            let Context { parent, leap, .. } = self.tree[context];
            context = if self.tree[leap].depth >= depth { leap } else { parent };
        }
        context
    }

    fn common(&self, a: ContextId, b: ContextId) -> ContextId {
        let (mut a, mut b) = (self.ancestor(a, self.tree[b].depth), self.ancestor(b, self.tree[a].depth));
        while a != b {
            let (left, right) = (&self.tree[a], &self.tree[b]);
            (a, b) = if left.leap == right.leap { (left.parent, right.parent) } else { (left.leap, right.leap) };
        }
        a
    }

    /// Whether every fact of `outer` holds in `inner`.
    pub fn contains(&self, outer: ContextId, inner: ContextId) -> bool {
        self.ancestor(inner, self.tree[outer].depth) == outer
    }

    pub fn position(&self, context: ContextId) -> u32 {
        self.tree[context].position
    }

    /// The facts of the nearest `count` steps to a context, outermost first.
    pub fn facts(&self, context: ContextId, count: usize) -> Vec<(Value, bool)> {
        let path = std::iter::successors(Some(context), |&at| (at != ROOT).then(|| self.tree[at].parent));
        let mut facts: Vec<_> = path.take(count).filter_map(|at| self.tree[at].fact).collect();
        facts.reverse();
        facts
    }
}
