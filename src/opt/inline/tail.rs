//! Makes a loop of the calls with which a function ends in itself, also where an integer operator still waits for the
//! result, as in `n * f(n - 1)`: that operand goes into an accumulator. `depth` keeps the loop from going on for ever.

use rustc_hash::FxHashSet;

use super::depth;
use crate::base::semantics::{Constant, FunctionId, Op, Position};
use crate::config::machine::Machine;
use crate::ir::peg::{Block, Call, Copier, Function, Graph, If, Loop, LoopSource, Node, Stmt, Value};

/// How the last statement of a block ends the function.
enum Ending<'a> {
    Returns(Vec<Value>),
    /// With the accumulator's operand.
    Calls(&'a Call, Option<Value>),
    Branches(&'a If, Box<[Ending<'a>; 2]>),
}

struct Finder<'a> {
    function: &'a Function,
    id: FunctionId,
    /// The parameters that the sizes of arrays depend on, which a call must pass on as they are.
    fixed: Vec<(usize, Value)>,
    operator: Option<Op>,
    calls: Vec<Position>,
}

/// The function with a loop, and the places of the calls that it replaces.
pub fn into_loop(function: &Function, id: FunctionId, machine: Machine) -> Option<(Function, Vec<Position>)> {
    let graph = &function.graph;
    let in_sizes = graph.reachable(function.array_params().flat_map(|(_, array)| array.sizes.clone()));
    let params = (0..function.params.len()).filter_map(|at| Some((at, graph.find(&Node::Param(at as u32))?)));
    let (fixed, changing): (Vec<_>, Vec<_>) = params.partition(|&(_, param)| in_sizes[param]);
    let mut finder = Finder { function, id, fixed, operator: None, calls: Vec::new() };
    let ending = finder.ending(&function.body, function.results.clone());
    let position = *finder.calls.first()?;

    let (mut copier, mut to) = Copier::rebuilding(function);
    let repeat = to.graph.new_loop(None, LoopSource::new(position, None));
    let mut thetas = Vec::new();
    for &(_, param) in &changing {
        let init = copier.value(&mut to, param);
        thetas.push(to.graph.open_theta(repeat, init));
    }
    changing.iter().zip(&thetas).for_each(|(&(_, param), &theta)| copier.bind(param, theta));
    copier.level = Some(repeat);
    if let Some(op) = finder.operator {
        let neutral = match op {
            Op::Mul => 1,
            Op::And => -1,
            _ => 0,
        };
        let neutral = to.graph.constant(Constant::integer(graph.ty(function.results[0]).element, neutral));
        thetas.push(to.graph.open_theta(repeat, neutral));
    }
    let mut builder = Builder { copier, to, changing, thetas, operator: finder.operator };
    let (head, Outcome { exit, nexts, results }) = builder.block(&function.body, &ending);
    let Builder { mut to, thetas, .. } = builder;
    let mut nexts = nexts.expect("a call was found");
    let is_expensive = nexts.pop().expect("it follows the θs' next values");
    thetas.iter().zip(nexts).for_each(|(&theta, next)| to.graph.close_theta(theta, next));
    let (range, body, few_trips, parallel) = Default::default();
    to.body = vec![Stmt::Loop(Loop { id: repeat, range, head, exit, body, finite: false, few_trips, parallel })];
    depth::limit(&mut to, is_expensive, machine);
    let results = results.unwrap_or_else(|| function.results.iter().map(|&old| to.graph.zero(graph.ty(old))).collect());
    to.results = results.into_iter().map(|result| to.graph.eval(repeat, result, exit)).collect();
    Some((to, finder.calls))
}

impl<'a> Finder<'a> {
    fn ending(&mut self, block: &'a [Stmt], results: Vec<Value>) -> Ending<'a> {
        let graph = &self.function.graph;
        match block.last() {
            Some(Stmt::If(branch)) => {
                let split = |&result: &Value| by_arm(graph, result, branch.condition).map(<(Value, Value)>::from);
                let Some((then, otherwise)) = results.iter().map(split).collect() else {
                    return Ending::Returns(results);
                };
                let arms = [self.ending(&branch.then, then), self.ending(&branch.otherwise, otherwise)];
                Ending::Branches(branch, Box::new(arms))
            }
            Some(Stmt::Call(call)) if self.is_repeat(call) => match self.operand(call, &results) {
                Some(operand) => {
                    self.calls.push(call.position);
                    Ending::Calls(call, operand)
                }
                None => Ending::Returns(results),
            },
            _ => Ending::Returns(results),
        }
    }

    fn is_repeat(&self, call: &Call) -> bool {
        call.function == self.id
            && call.origins.is_empty()
            && call.arrays.iter().copied().eq(self.function.array_params().map(|(array, _)| array))
            && self.fixed.iter().all(|&(at, param)| call.scalars[at] == param)
    }

    /// `Some(None)` where the call's results are the function's.
    fn operand(&mut self, call: &Call, results: &[Value]) -> Option<Option<Value>> {
        if call.results == results {
            return Some(None);
        }
        let (graph, &[returned], &[result]) = (&self.function.graph, &call.results[..], results) else { return None };
        let Node::Op(op @ (Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor), operands) = graph.node(result) else {
            return None;
        };
        let other = operands[1 - operands.iter().position(|&operand| operand == returned)?];
        let fits = graph.ty(other).element.is_integer() && !depends_on(graph, other, returned);
        (fits && *self.operator.get_or_insert(*op) == *op).then_some(Some(other))
    }
}

/// What a φ on this condition is where that is true, and where it is false.
fn by_arm(graph: &Graph, value: Value, condition: Value) -> Option<[Value; 2]> {
    match (graph.node(value), graph.node(condition)) {
        (_, Node::Op(Op::Not, negated)) => by_arm(graph, value, negated[0]).map(|[then, otherwise]| [otherwise, then]),
        (&Node::Phi([tested, then, otherwise]), _) => (tested == condition).then_some([then, otherwise]),
        _ => None,
    }
}

fn depends_on(graph: &Graph, value: Value, effect: Value) -> bool {
    let (mut waiting, mut seen) = (vec![value], FxHashSet::default());
    while let Some(value) = waiting.pop() {
        if value >= effect && seen.insert(value) {
            waiting.extend(graph.node(value).operands());
        }
    }
    seen.contains(&effect)
}

/// `None` stands for values that nothing will read.
struct Outcome {
    exit: Value,
    /// One for each θ, and then whether an expensive statement ran on the way to the call.
    nexts: Option<Vec<Value>>,
    results: Option<Vec<Value>>,
}

struct Builder<'a> {
    copier: Copier<'a>,
    to: Function,
    changing: Vec<(usize, Value)>,
    /// One for each changing parameter, and then the accumulator.
    thetas: Vec<Value>,
    operator: Option<Op>,
}

impl<'a> Builder<'a> {
    fn accumulated(&mut self, operand: Value) -> Value {
        let operand = self.copier.value(&mut self.to, operand);
        self.operator.map_or(operand, |op| self.to.graph.op(op, &[self.thetas[self.changing.len()], operand]))
    }

    fn block(&mut self, block: &'a [Stmt], ending: &Ending<'a>) -> (Block, Outcome) {
        let kept = block.len() - usize::from(!matches!(ending, Ending::Returns(_)));
        let mut out = self.copier.block(&mut self.to, &block[..kept]);
        let is_expensive = depth::runs_expensive_statement(&mut self.to.graph, &out);
        let mut outcome = match ending {
            Ending::Returns(results) => {
                let results = Some(results.iter().map(|&result| self.accumulated(result)).collect());
                Outcome { exit: self.to.graph.constant(true), nexts: None, results }
            }
            Ending::Calls(call, operand) => {
                let arguments = self.changing.iter().map(|&(at, _)| self.copier.value(&mut self.to, call.scalars[at]));
                let mut nexts: Vec<Value> = arguments.collect();
                let unchanged = self.thetas.get(nexts.len()).copied();
                nexts.extend(operand.map(|operand| self.accumulated(operand)).or(unchanged));
                nexts.push(self.to.graph.constant(false));
                self.copier.skip(&mut self.to, &block[kept..]);
                Outcome { exit: self.to.graph.constant(false), nexts: Some(nexts), results: None }
            }
            Ending::Branches(branch, arms) => self.branch(branch, arms, &mut out),
        };
        if let Some(later) = outcome.nexts.as_mut().and_then(|nexts| nexts.last_mut()) {
            *later = self.to.graph.op(Op::Or, &[is_expensive, *later]);
        }
        (out, outcome)
    }

    fn branch(&mut self, branch: &'a If, arms: &[Ending<'a>; 2], out: &mut Block) -> Outcome {
        let condition = self.copier.value(&mut self.to, branch.condition);
        let ((then, first), (otherwise, second)) =
            (self.block(&branch.then, &arms[0]), self.block(&branch.otherwise, &arms[1]));
        out.push(Stmt::If(If { condition, then, otherwise, guard: branch.guard }));
        let mut phi = |then, otherwise| self.to.graph.phi(condition, then, otherwise);
        let mut merge = |then: Option<Vec<Value>>, otherwise: Option<Vec<Value>>| match (then, otherwise) {
            (Some(then), Some(otherwise)) => Some(then.into_iter().zip(otherwise).map(|(a, b)| phi(a, b)).collect()),
            (then, otherwise) => then.or(otherwise),
        };
        let (nexts, results) = (merge(first.nexts, second.nexts), merge(first.results, second.results));
        Outcome { exit: phi(first.exit, second.exit), nexts, results }
    }
}
