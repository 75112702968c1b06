//! Under `--fast-math`, fuses a product into the sum that alone uses it, where the target has the instruction.
//!
//! ```text
//! y[i] = a * x[i] + y[i];      y[i] = fma(a, x[i], y[i]);
//! ```

use rustc_hash::FxHashMap;

use crate::base::index::IdVec;
use crate::base::semantics::Op;
use crate::config::options::Options;
use crate::ir::peg::{Function, Graph, LoopLevel, Node, Program, Value, walk};

/// A fused sum takes longer than a plain one. So many of them in a loop hide that from each other.
const ENOUGH_CHAINS: u32 = 4;

pub fn run(program: &mut Program, options: &Options) {
    for function in program.used_functions().filter(|_| options.fast_math) {
        let (live, uses) = uses(function);
        let graph = &mut function.graph;
        let mut chains: FxHashMap<LoopLevel, u32> = FxHashMap::default();
        for &theta in live
            .iter()
            .filter(|&&value| matches!(graph.node(value), Node::Theta(..)) && graph.ty(value).element.is_float())
        {
            *chains.entry(graph.level(theta)).or_default() += 1;
        }
        let (mut replacements, is_carried) = (FxHashMap::default(), carried(graph));
        for sum in live {
            let (ty, level) = (graph.ty(sum).element, graph.level(sum));
            let Node::Op(op @ (Op::Add | Op::Sub), terms) = graph.node(sum).clone() else { continue };
            let is_own_product = |&side: &usize| {
                let waits = chains.get(&level).is_some_and(|&count| count < ENOUGH_CHAINS)
                    && is_carried[terms[1 - side]]
                    && !is_carried[terms[side]]
                    && graph.level(terms[1 - side]) == level;
                matches!(graph.node(terms[side]), Node::Op(Op::Mul, _))
                    && uses[terms[side]] == 1
                    && graph.level(terms[side]) == level
                    && !waits
            };
            let has_instruction = ty.is_float() && options.target.narrow_cost(Op::Fma, ty).is_some();
            // Fusing the product that waits shortens the chain.
            let sides = if is_carried[terms[0]] && !is_carried[terms[1]] { [0, 1] } else { [1, 0] };
            let Some(side) = sides.into_iter().filter(|_| has_instruction).find(is_own_product) else { continue };
            let factors = graph.node(terms[side]).operands();
            let mut operands = [factors[0], factors[1], terms[1 - side]];
            if op == Op::Sub {
                let negated = if side == 1 { 0 } else { 2 };
                operands[negated] = graph.op(Op::Neg, &[operands[negated]]);
            }
            replacements.insert(sum, graph.op(Op::Fma, &operands));
        }
        if !replacements.is_empty() {
            *function = function.replacing(replacements);
        }
    }
}

/// The values that are in use, and how often each is.
fn uses(function: &Function) -> (Vec<Value>, IdVec<Value, u32>) {
    let (graph, is_live) = (&function.graph, function.live_values());
    let live: Vec<Value> = graph.values().filter(|&value| is_live[value]).collect();
    let mut uses: IdVec<Value, u32> = graph.values().map(|_| 0).collect();
    live.iter()
        .flat_map(|&value| graph.node(value).operands())
        .chain(&function.results)
        .for_each(|&operand| uses[operand] += 1);
    walk(&function.body, &mut |stmt| stmt.for_each_operand(|operand| uses[operand] += 1));
    (live, uses)
}

/// For each value, whether it waits for a float that its loop carries.
fn carried(graph: &Graph) -> IdVec<Value, bool> {
    let mut is_carried = IdVec::default();
    for value in graph.values() {
        let waits = |&operand: &Value| is_carried[operand] && graph.level(operand) == graph.level(value);
        is_carried.push(match graph.node(value) {
            Node::Theta(..) => graph.ty(value).element.is_float(),
            node => node.operands().iter().any(waits),
        });
    }
    is_carried
}
