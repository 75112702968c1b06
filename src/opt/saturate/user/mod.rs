//! The program's own axioms, applied before inlining hides the calls that they speak of.
//!
//! Every other function is inlined first. Then each value with the operator or call of some left side is saturated in
//! a `window` of its own, under the facts of its context, and replaced where the axioms lead to something cheaper.

mod contexts;
mod rules;
#[cfg(test)]
mod tests;
mod window;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use egg::{Id, RecExpr};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::axioms::{BUILT_IN, Index};
use super::epeg::{Kind, Term, Topic};
use super::layout::Layout;
use crate::analysis::interval::Interval;
use crate::analysis::ranges::Ranges;
use crate::base::index::IdVec;
use crate::base::semantics::{FunctionId, Position};
use crate::config::effort;
use crate::config::machine::Machine;
use crate::config::options::{Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::{Block, Call, Function, Graph, If, Node, Program, Role, Stmt, Value, walk};
use crate::opt::inline;
use contexts::{ContextId, Contexts, Site};
use rules::Rules;
use window::{Better, Window};

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    if program.axioms.is_empty() || !options.runs(Pass::Eqsat) {
        return;
    }
    let rules = Rules::new(&program.axioms);
    inline::run_except(program, &rules.named, options, remarks);
    let costs = options.machine();
    let (prices, sealed) = (rules.prices(program, costs), rules.sealed(program));
    let helps = |name: &str, topic: Topic| topic == Topic::Algebra || matches!(name, "phi-true" | "phi-false");
    let helpers = BUILT_IN.iter().filter(|axiom| helps(&axiom.reason.name, axiom.reason.topic));
    let (heads, index) = (Index::new(&rules.axioms), Index::new(rules.axioms.iter().chain(helpers)));
    let (mut fates, mut fuel) = (Fates::default(), effort::AXIOM_FUEL);
    let entries = program.functions.ids().filter(|&id| program.functions[id].role == Role::Entry);
    let used = rules::reachable(program, entries.collect());
    for id in program.functions.ids().filter(|id| used.is_empty() || used.contains(id)) {
        let from = &program.functions[id];
        let layout = Layout::new(from);
        let mut rewriter = Rewriter {
            from,
            rules: &rules,
            heads: &heads,
            index: &index,
            prices: &prices,
            costs,
            sealed: sealed.contains(&id),
            layout: &layout,
            ranges: Ranges::of(from),
            contexts: Contexts::new(from),
            graph: from.graph.clone(),
            new: from.graph.values().map(|_| None).collect(),
            thetas: FxHashMap::default(),
            ready: layout.anchors.values().map(|anchor| anchor.position).collect(),
            calls: FxHashMap::default(),
            inserted: FxHashMap::default(),
            removable: FxHashSet::default(),
            fates: std::mem::take(&mut fates),
            fuel: fuel.max(0) + effort::AXIOM_FUEL_PER_VALUE * from.graph.len() as i64,
        };
        let rewritten = rewriter.rewrite();
        (fates, fuel) = (std::mem::take(&mut rewriter.fates), rewriter.fuel);
        drop(rewriter);
        if let Some(function) = rewritten {
            program.functions[id] = function;
        }
    }
    fates.report(program, &rules, remarks);
}

/// How far an axiom came.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Unproved,
    NoCheaper,
    Used,
}

#[derive(Default)]
struct Fates {
    best: FxHashMap<Arc<str>, Fate>,
    uses: BTreeSet<(u32, Arc<str>)>,
    /// The first line of each function that was not searched to its end.
    unfinished: BTreeMap<Arc<str>, u32>,
}

impl Fates {
    fn note(&mut self, name: &Arc<str>, fate: Fate) {
        self.best.entry(name.clone()).and_modify(|best| *best = fate.max(*best)).or_insert(fate);
    }

    fn report(self, program: &Program, rules: &Rules, remarks: &mut Vec<Remark>) {
        let mut say =
            |line, verdict, message: String| remarks.push(Remark::new(Pass::Eqsat, vec![line], verdict, message));
        for (line, name) in self.uses {
            say(line, Verdict::Applied, format!("used the axiom `{name}`"));
        }
        for (function, line) in self.unfinished {
            say(line, Verdict::Budget, format!("the program's axioms were not tried in all of `{function}`"));
        }
        for axiom in &program.axioms {
            let (verdict, why) = match (rules.unsupported.get(&axiom.name), self.best.get(&axiom.name)) {
                (_, Some(Fate::Used)) => continue,
                (Some(why), _) => (Verdict::Unsupported, *why),
                (_, Some(Fate::Unproved)) => (Verdict::Unsupported, "its condition could not be proved"),
                (_, Some(Fate::NoCheaper)) => (Verdict::Unprofitable, "it led to nothing cheaper"),
                (_, None) => (Verdict::Unprofitable, "nothing matches it"),
            };
            say(axiom.position.line, verdict, format!("the axiom `{}` was not used: {why}", axiom.name));
        }
    }
}

/// Adds the rewritten values to a copy of the function's graph.
struct Rewriter<'a> {
    from: &'a Function,
    rules: &'a Rules,
    /// The program's axioms alone, and together with the built-in algebra.
    heads: &'a Index<'a>,
    index: &'a Index<'a>,
    prices: &'a FxHashMap<FunctionId, i64>,
    costs: Machine,
    /// The function may get no new call.
    sealed: bool,
    layout: &'a Layout,
    ranges: Ranges,
    contexts: Contexts<'a>,
    graph: Graph,
    new: IdVec<Value, Option<Value>>,
    /// The old θ of each new one.
    thetas: FxHashMap<Value, Value>,
    /// The position from which each value exists.
    ready: IdVec<Value, u32>,
    /// The calls of named functions, by their result.
    calls: FxHashMap<Value, (FunctionId, Vec<Value>)>,
    /// New statements, by the position of the one that they follow.
    inserted: FxHashMap<u32, Block>,
    removable: FxHashSet<Value>,
    fates: Fates,
    fuel: i64,
}

impl Rewriter<'_> {
    fn rewrite(&mut self) -> Option<Function> {
        let (from, mut changed) = (self.from, false);
        let mut calls: FxHashMap<Value, &Call> = FxHashMap::default();
        walk(&from.body, &mut |stmt| match stmt {
            Stmt::Call(call) if self.rules.named.contains(&call.function) => calls.extend([(call.results[0], call)]),
            _ => {}
        });
        for old in from.graph.values() {
            let Some(needed) = self.contexts.needed[old] else { continue };
            let value = self.copy(old);
            if let Some(call) = calls.get(&old) {
                self.calls.insert(old, (call.function, call.scalars.iter().map(|&v| self.renamed(v)).collect()));
            }
            let better = self.improve(value, self.contexts.defined.get(&old).copied().unwrap_or(needed));
            changed |= better.is_some();
            self.new[old] = better.or(Some(value));
        }
        changed.then(|| self.finish())
    }

    fn renamed(&self, old: Value) -> Value {
        self.new[old].unwrap_or(old)
    }

    fn copy(&mut self, old: Value) -> Value {
        let mut node = self.from.graph.node(old).clone();
        node.operands_mut().iter_mut().for_each(|operand| *operand = self.renamed(*operand));
        match node {
            Node::Theta(id, [init, _]) => {
                let theta = self.graph.open_theta(id, init);
                self.graph.names.extend(self.from.graph.names.get(&old).map(|name| (theta, name.clone())));
                self.thetas.insert(theta, old);
                theta
            }
            _ if node.operands().is_empty() => old,
            _ => self.graph.add(node),
        }
    }

    fn range(&mut self, value: Value, context: ContextId) -> Interval {
        let old = self.thetas.get(&value).copied().unwrap_or(value);
        match self.graph.node(old) {
            Node::Theta(..) | Node::Counter(_) | Node::Param(_) | Node::Effect(_) if self.is_old(old) => {
                self.ranges.at(&self.from.graph, old, self.contexts.position(context))
            }
            _ => Interval::full(self.graph.ty(value).element),
        }
    }

    fn is_old(&self, value: Value) -> bool {
        (value.0 as usize) < self.from.graph.len()
    }

    fn improve(&mut self, value: Value, needed: Site) -> Option<Value> {
        let kind = match self.graph.node(value) {
            Node::Op(op, _) => Kind::Op(*op),
            Node::Phi(_) => Kind::Phi,
            _ => Kind::Call(self.calls.get(&value)?.0, self.graph.ty(value).element),
        };
        if self.heads.entries(kind).is_empty() {
            return None;
        }
        if self.fuel <= 0 {
            self.fates.unfinished.entry(self.from.name.clone()).or_insert(needed.line);
            return None;
        }
        // A call can only go by the facts that hold where it stands.
        let mut contexts = Window::new(self, value, needed.context, needed.context).call_contexts();
        contexts.remove(&needed.context);
        let contexts = contexts.into_iter().take(effort::AXIOM_CONTEXTS).chain([needed.context]);
        let (better, axioms) = contexts.into_iter().find_map(|context| self.search(value, needed.context, context))?;
        let result = self.write(&better, needed.line)?;
        self.removable.extend(better.removable);
        for name in axioms {
            self.fates.note(&name, Fate::Used);
            self.fates.uses.insert((needed.line, name));
        }
        Some(result)
    }

    /// Also gives the axioms without which the result would be worse. If there are none, it is left to saturation.
    fn search(&mut self, value: Value, needed: ContextId, context: ContextId) -> Option<(Better, Vec<Arc<str>>)> {
        let (mut withheld, mut essential) = (BTreeSet::new(), Vec::new());
        let mut best = Window::new(self, value, needed, context).improve(&withheld)?;
        while let Some(name) = best.axioms.iter().find(|&name| !essential.contains(name)).cloned() {
            withheld.insert(name.clone());
            let without = (self.fuel > 0).then(|| Window::new(self, value, needed, context).improve(&withheld));
            match without.flatten().filter(|other| other.cost <= best.cost) {
                Some(other) => best = other,
                None => {
                    withheld.remove(&name);
                    essential.push(name);
                }
            }
        }
        Some((best, essential))
    }

    /// Adds the expression to the graph, and its calls to the skeleton, unless one would come before its arguments.
    fn write(&mut self, better: &Better, line: u32) -> Option<Value> {
        let (root, mut block) = (better.expression.root(), Block::new());
        let site = better.site.map(|site| Site { line, ..site });
        let value = self.write_node(&better.expression, root, site, &mut FxHashMap::default(), &mut block)?;
        if let Some(site) = site {
            for stmt in &block {
                if let Stmt::Call(call) = stmt {
                    self.contexts.defined.insert(call.results[0], site);
                    self.calls.insert(call.results[0], (call.function, call.scalars.clone()));
                }
            }
            walk(&block, &mut |stmt| self.removable.extend(stmt.results()));
            self.inserted.entry(site.position).or_default().append(&mut block);
        }
        Some(value)
    }

    fn write_node(
        &mut self,
        expression: &RecExpr<Term>,
        id: Id,
        site: Option<Site>,
        written: &mut FxHashMap<Id, Value>,
        block: &mut Block,
    ) -> Option<Value> {
        if let Some(&value) = written.get(&id) {
            return Some(value);
        }
        let term = &expression[id];
        let (mut operands, mut arms): (SmallVec<[Value; 3]>, [Block; 2]) = Default::default();
        for (place, &operand) in term.operands.iter().enumerate() {
            self.fuel -= 1;
            operands.push(match term.kind {
                Kind::Phi if self.fuel <= 0 => return None,
                Kind::Phi if place > 0 => {
                    self.write_node(expression, operand, site, &mut written.clone(), &mut arms[place - 1])?
                }
                _ => self.write_node(expression, operand, site, written, block)?,
            });
        }
        let value = match term.kind {
            Kind::Const(constant, _) => self.graph.constant(constant),
            Kind::Leaf(value, _) => value,
            Kind::Op(op) => self.graph.op(op, &operands),
            Kind::Phi => {
                if arms.iter().any(|arm| !arm.is_empty()) {
                    self.site_after(site, &operands[..1])?;
                    let [then, otherwise] = arms;
                    block.push(Stmt::If(If { condition: operands[0], then, otherwise, guard: false }));
                }
                self.graph.phi(operands[0], operands[1], operands[2])
            }
            Kind::Call(function, ty) => {
                let site = self.site_after(site, &operands)?;
                let result = self.graph.effect(ty.into(), site.level);
                self.ready.push(site.position);
                let (scalars, position) = (operands.to_vec(), Position { line: site.line, column: 1 });
                let (arrays, origins) = Default::default();
                block.push(Stmt::Call(Call { function, scalars, arrays, origins, results: vec![result], position }));
                result
            }
            _ => return None,
        };
        written.insert(id, value);
        Some(value)
    }

    /// The site, if all of `operands` exist there. Brings `ready` up to date.
    fn site_after(&mut self, site: Option<Site>, operands: &[Value]) -> Option<Site> {
        while self.ready.len() < self.graph.len() {
            self.ready.push(match self.graph.node(Value(self.ready.len() as u32)) {
                Node::Theta(id, _) => self.layout.spans[*id].start.position,
                Node::Eval(id, _) => self.layout.spans[*id].end.position,
                node => node.operands().iter().map(|&operand| self.ready[operand]).max().unwrap_or(0),
            });
        }
        site.filter(|site| operands.iter().all(|&operand| self.ready[operand] <= site.position))
    }

    fn finish(&mut self) -> Function {
        for (&theta, &old) in &self.thetas {
            self.graph.close_theta(theta, self.renamed(self.from.graph.node(old).operands()[1]));
        }
        let mut function = Function { graph: std::mem::take(&mut self.graph), ..self.from.clone() };
        self.splice(&mut function.body, &mut 0);
        let sizes = function.arrays.values_mut().flat_map(|array| &mut array.sizes);
        sizes.chain(&mut function.results).for_each(|value| *value = self.renamed(*value));
        drop_dead_calls(&mut function, &self.removable);
        function.cleaned()
    }

    /// Renames operands, and puts in the new statements.
    fn splice(&mut self, block: &mut Block, position: &mut u32) {
        for mut stmt in std::mem::take(block) {
            *position += 1;
            let inserted = self.inserted.remove(position);
            stmt.map_operands(|operand| self.renamed(operand));
            for inner in stmt.blocks_mut() {
                self.splice(inner, position);
                *position += 1;
            }
            block.push(stmt);
            block.extend(inserted.into_iter().flatten());
        }
    }
}

fn drop_dead_calls(function: &mut Function, removable: &FxHashSet<Value>) {
    fn retain(block: &mut Block, is_dead: &impl Fn(&Value) -> bool) {
        block.retain(|stmt| !stmt.results().iter().any(is_dead));
        block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| retain(inner, is_dead));
    }
    let (mut waiting, mut arguments) = (function.results.clone(), FxHashMap::default());
    walk(&function.body, &mut |stmt| match stmt {
        Stmt::Call(call) if call.results.iter().any(|result| removable.contains(result)) => {
            arguments.insert(call.results[0], &call.scalars[..]);
        }
        _ => function.for_each_use(stmt, |value| waiting.push(value)),
    });
    let mut live = FxHashSet::default();
    while let Some(value) = waiting.pop() {
        if live.insert(value) {
            waiting.extend(arguments.get(&value).copied().unwrap_or(function.graph.node(value).operands()));
        }
    }
    retain(&mut function.body, &|result| removable.contains(result) && !live.contains(result));
}
