//! Makes one graph of a function and all that it calls.

use super::tail::with_loops_for_tail_calls;
use super::{
    Block, BlockId, Builder, End, Fault, Function, Inst, Kind, NULL, Object, ObjectId, Operand, Param, Program,
};
use super::{Storage, Var};
use crate::base::semantics::{FunctionId, Scalar};

/// In variables and blocks.
const LARGEST: usize = 40_000;

/// An array that the caller passes.
#[derive(Clone, Copy)]
pub struct Array {
    pub element: Scalar,
    pub is_mutable: bool,
}

struct Inliner<'a> {
    program: &'a Program,
    loops_tail_calls: bool,
    out: Builder,
    stack: Vec<FunctionId>,
}

/// The result takes only the scalars, and array `n` is its object `n + 1`. The calls that remain are those of the root.
pub fn flatten(program: &Program, root: FunctionId, arrays: &[Array], loops_tail_calls: bool) -> Function {
    let source = &program[root];
    let mut out = Builder::new(source.name.clone(), source.line, source.is_checked);
    out.function.results.clone_from(&source.results);
    let (mut arguments, mut arrays) = (Vec::new(), arrays.iter().enumerate());
    for param in &source.params {
        match *param {
            Param::Scalar(var) => {
                let var = out.function.variables.push(source.variables[var].clone());
                out.function.params.push(Param::Scalar(var));
                arguments.push(var.into());
            }
            Param::Pointer { may_read, may_write, .. } => {
                let (number, array) = arrays.next().expect("each pointer has its array");
                let object = Object::new(Storage::Argument(number), Some(array.element), array.element.bytes());
                let object = Object { may_read, may_write: may_write && array.is_mutable, ..object };
                arguments.extend([Operand::Object(out.function.objects.push(object)), Operand::index(0)]);
            }
        }
    }
    let results: Vec<Var> = source.results.iter().map(|&ty| out.variable(ty)).collect();
    let mut inliner = Inliner { program, loops_tail_calls, out, stack: Vec::new() };
    inliner.inline(root, &arguments, &results);
    inliner.out.end(End::Return(results.into_iter().map(Operand::Var).collect()));
    inliner.out.function
}

impl Inliner<'_> {
    /// Goes on in the block that the callee returns to.
    fn inline(&mut self, id: FunctionId, arguments: &[Operand], results: &[Var]) {
        let looped = self.loops_tail_calls.then(|| with_loops_for_tail_calls(&self.program[id], id));
        let callee = looped.as_ref().unwrap_or(&self.program[id]);
        let function = &mut self.out.function;
        let (first_var, first_object) = (function.variables.len() as u32, function.objects.len() as u32 - 1);
        callee.variables.values().for_each(|variable| _ = function.variables.push(variable.clone()));
        callee.objects.values().skip(1).for_each(|object| _ = function.objects.push(object.clone()));
        let var = |var: Var| Var(first_var + var.0);
        let operand = |operand: Operand| match operand {
            Operand::Var(own) => Operand::Var(var(own)),
            Operand::Object(own) if own != NULL => Operand::Object(ObjectId(first_object + own.0)),
            other => other,
        };
        let blocks: Vec<BlockId> = callee.blocks.values().map(|_| self.out.new_block()).collect();
        let after = self.out.new_block();
        for (param, &argument) in callee.params.iter().flat_map(|param| param.vars()).zip(arguments) {
            self.out.copy(var(param), argument);
        }
        self.out.end(End::Jump(blocks[0]));

        self.stack.push(id);
        for (Block { insts, end, line }, &block) in callee.blocks.values().zip(&blocks) {
            self.out.block = block;
            for inst in insts {
                let results = inst.results.iter().copied().map(var).collect();
                let operands = inst.operands.iter().copied().map(operand).collect();
                self.inst(Inst { results, operands, ..inst.clone() });
            }
            let mut end = end.clone();
            end.successors_mut().iter_mut().for_each(|to| *to = blocks[to.0 as usize]);
            end.operands_mut().iter_mut().for_each(|own| *own = operand(*own));
            self.out.line = *line;
            if let End::Return(values) = &end {
                results.iter().zip(values).for_each(|(&result, &value)| self.out.copy(result, value));
                end = End::Jump(after);
            }
            self.out.end(end);
        }
        self.stack.pop();
        self.out.block = after;
        let returning = callee.blocks.values().rfind(|block| matches!(block.end, End::Return(_)));
        self.out.line = returning.map_or(callee.line, |block| block.line);
        for (object, _) in callee.objects.iter().filter(|(_, object)| object.storage == Storage::Stack) {
            self.out.emit(Kind::Expire, &[], &[operand(Operand::Object(object))]);
        }
    }

    fn inst(&mut self, inst: Inst) {
        self.out.line = inst.line;
        let callee = match inst.kind {
            Kind::Call(callee) if callee != self.stack[0] => callee,
            kind => return self.out.emit(kind, &inst.results, &inst.operands),
        };
        let is_recursive = self.stack.contains(&callee);
        if !is_recursive && self.out.function.variables.len() + self.out.function.blocks.len() < LARGEST {
            return self.inline(callee, &inst.operands, &inst.results);
        }
        let (name, why) =
            (&self.program[callee].name, if is_recursive { "is recursive" } else { "is too much to inline" });
        self.out.end(End::Fault(Fault::Unread(format!("a call of `{name}`, which {why}").into())));
        self.out.block = self.out.new_block();
    }
}
