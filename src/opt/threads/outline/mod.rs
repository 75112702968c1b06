//! Moves each parallel loop into a function of its own, and leaves a call.
//!
//! The function runs any part of the range, so later stages see a plain call. Only the back end knows more: it hands
//! the call of a `Role::Parallel` function to the runtime, which splits the range among its threads.

mod inputs;
#[cfg(test)]
mod tests;

use crate::base::index::IdVec;
use crate::base::semantics::{FunctionId, Op, Scalar};
use crate::config::options::Options;
use crate::ir::peg::{
    Array, Block, Call, Copier, Function, Graph, Loop, Node, Program, Range, Role, Stmt, Storage, Value,
};
use inputs::Inputs;

/// A share is as much work as repays one thread: two to this power of operations, a few microseconds.
const SHARE_BITS: i64 = 15;

pub fn run(program: &mut Program, options: &Options) {
    for id in program.functions.ids() {
        let mut function = std::mem::take(&mut program.functions[id]);
        if function.role != Role::Unused {
            let mut body = std::mem::take(&mut function.body);
            Outliner { caller: &mut function, functions: &mut program.functions, options }.block(&mut body);
            function.body = body;
        }
        program.functions[id] = function;
    }
}

struct Outliner<'a> {
    caller: &'a mut Function,
    functions: &'a mut IdVec<FunctionId, Function>,
    options: &'a Options,
}

impl Outliner<'_> {
    fn block(&mut self, block: &mut Block) {
        for stmt in block {
            if let Stmt::Loop(repeat) = stmt
                && let Some(shares) = repeat.parallel.take().and_then(|work| self.shares(work))
            {
                *stmt = Stmt::Call(self.outline(repeat, shares));
            }
            stmt.blocks_mut().for_each(|inner| self.block(inner));
        }
    }

    /// `None` where the work is known to be too little for two threads.
    fn shares(&mut self, work: Value) -> Option<Value> {
        let graph = &mut self.caller.graph;
        if self.options.tiny_tiles {
            return Some(graph.constant(i64::MAX));
        }
        let bits = graph.constant(SHARE_BITS);
        let shares = graph.op(Op::Shr, &[work, bits]);
        graph.as_i64(shares).is_none_or(|shares| shares > 1).then_some(shares)
    }

    fn outline(&mut self, repeat: &Loop, shares: Value) -> Call {
        let inputs = Inputs::of(self.caller, repeat);
        let callee = body_function(self.caller, repeat, &inputs);
        let graph = &mut self.caller.graph;
        let range = repeat.range.expect("a parallel loop has a range");
        let beyond = graph.constant(i64::from(range.inclusive));
        let mut scalars = vec![range.start, graph.op(Op::Add, &[range.end, beyond]), range.step, shares];
        inputs.values.iter().for_each(|&value| scalars.extend(lanes(graph, value)));
        Call {
            position: callee.position,
            function: self.functions.push(callee),
            scalars,
            arrays: inputs.arrays.into_keys().collect(),
            origins: Vec::new(),
            results: Vec::new(),
        }
    }
}

/// Arguments travel to other threads in words, so a vector goes lane by lane.
fn lanes(graph: &mut Graph, value: Value) -> Vec<Value> {
    let ty = graph.ty(value);
    if ty.is_vector() { (0..ty.lanes).map(|lane| graph.add(Node::Lane(lane, value))).collect() } else { vec![value] }
}

fn new_param(function: &mut Function, ty: Scalar) -> Value {
    function.params.push(ty.into());
    function.graph.param(function.params.len() as u32 - 1, ty.into())
}

fn body_function(from: &Function, repeat: &Loop, inputs: &Inputs) -> Function {
    let position = from.graph.loops[repeat.id].source.position;
    let name = format!("{}.parallel{}", from.name, position.line).into();
    let mut to = Function { name, position, role: Role::Parallel, ..Function::default() };
    let mut copier = Copier::new(from, None);
    let [start, end, _step, _shares] = [Scalar::I64; 4].map(|ty| new_param(&mut to, ty));
    for &value in &inputs.values {
        let ty = from.graph.ty(value);
        let lanes: Vec<_> = (0..ty.lanes).map(|_| new_param(&mut to, ty.element)).collect();
        let param = if ty.is_vector() { to.graph.add(Node::Pack(lanes.into())) } else { lanes[0] };
        to.graph.names.extend(from.graph.names.get(&value).map(|name| (param, name.clone())));
        copier.bind(value, param);
    }
    for (&id, &mutable) in &inputs.arrays {
        let array = &from.arrays[id];
        let sizes = array.sizes.iter().map(|&size| copier.value(&mut to, size)).collect();
        copier.bind_array(id, to.arrays.push(Array { sizes, storage: Storage::Param { mutable }, ..array.clone() }));
    }

    let whole = repeat.range.expect("a parallel loop has a range");
    let range = Range { start, end, step: copier.value(&mut to, whole.step), inclusive: false, ..whole };
    let id = copier.begin_loop(&mut to, repeat.id);
    let (exit, body) = (copier.value(&mut to, repeat.exit), copier.block(&mut to, &repeat.body));
    copier.end_loop(&mut to, repeat.id);
    to.body.push(Stmt::Loop(Loop { id, range: Some(range), head: Block::new(), exit, body, ..*repeat }));
    to
}
