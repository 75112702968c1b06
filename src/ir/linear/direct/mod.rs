//! The `-O0` translation, straight from the checked tree: variables live in registers, every check stays, and nothing
//! is folded, shared or moved.

mod export;
mod expr;
mod stmt;

use rustc_hash::FxHashMap;

use super::{Block, BlockId, End, Function, Inst, Jump, Program, Reg, Variable};
use crate::base::semantics::{Constant, Op, Position, Scalar, Trap, Type};
use crate::config::options::Options;
use crate::ir::peg::{LoopInfo, LoopLevel, LoopSource};
use crate::ir::tree::{self, ArrayId, Param, SignatureSize, SizeRule, VarId};

pub use export::{Export, ExportParam, add_size_functions, exports, mark_foreign_bools};

pub fn from_tree(program: &tree::Program, options: &Options) -> Program {
    Program {
        functions: program.functions.values().map(|function| Some(translate(program, function, options))).collect(),
        tables: program.tables.clone(),
        main: program.main,
        main_params: program.main_params.clone(),
        files: program.files.clone(),
        main_sizes: Vec::new(),
    }
}

/// `program` was made from `source`, at any level.
pub fn add_main_sizes(program: &mut Program, source: &tree::Program, options: &Options) {
    let functions = source.main_sizes.iter().map(|function| Some(translate(source, function, options)));
    program.main_sizes = functions.map(|function| program.functions.push(function)).collect();
}

fn translate(program: &tree::Program, source: &tree::Function, options: &Options) -> Function {
    let mut builder = Builder::new(program, source, options);
    builder.function.results.extend(source.results.iter().map(|&ty| Type::from(ty)));
    builder.scalar_params(source);
    for param in &source.params {
        if let Param::Array(array) = *param {
            let address = builder.param(builder.function.order[0], Scalar::I64);
            builder.frame.arrays.insert(array, View { address, sizes: Vec::new() });
        }
    }
    for size in &source.sizes {
        let value = builder.signature_size(size);
        builder.frame.arrays.get_mut(&size.array).expect("a signature sizes its parameters").sizes.push(value);
    }
    builder.declare_variables(&source.body);
    builder.block(&source.body);
    if builder.current.is_some() {
        // The checker has shown that a function with a result never gets here.
        let unused = source.results.iter().map(|&ty| builder.constant(Constant::zero(ty))).collect();
        builder.end(End::Return(unused));
    }
    builder.function
}

#[derive(Clone, Copy)]
enum Home {
    /// Assigned only where it is declared.
    Fixed(Reg),
    Changing(Variable),
}

#[derive(Clone)]
struct View {
    address: Reg,
    sizes: Vec<Reg>,
}

/// What the names of one function stand for. A call makes one for its callee, to compute the signature's sizes.
struct Frame<'a> {
    locals: &'a tree::Locals,
    variables: FxHashMap<VarId, Home>,
    arrays: FxHashMap<ArrayId, View>,
    /// The present address of each array that is swapped.
    addresses: FxHashMap<ArrayId, Variable>,
}

impl<'a> Frame<'a> {
    fn new(function: &'a tree::Function) -> Frame<'a> {
        let (variables, arrays, addresses) = Default::default();
        Frame { locals: &function.locals, variables, arrays, addresses }
    }
}

/// Where `continue` goes, once one has, where `break` goes, and how many arrays outlive the body.
struct Loop {
    next: Option<BlockId>,
    exit: BlockId,
    outer_arrays: usize,
}

struct Builder<'a> {
    program: &'a tree::Program,
    unchecked: bool,
    function: Function,
    /// `None` after a jump, while no code can be reached.
    current: Option<BlockId>,
    line: u32,
    level: LoopLevel,
    frame: Frame<'a>,
    loops: Vec<Loop>,
    /// The addresses of the living local arrays, oldest first.
    allocated: Vec<Reg>,
}

fn jump(to: BlockId, arguments: &[Reg]) -> Jump {
    Jump { to, arguments: arguments.to_vec() }
}

impl<'a> Builder<'a> {
    fn new(program: &'a tree::Program, source: &'a tree::Function, options: &Options) -> Builder<'a> {
        let mut builder = Builder {
            program,
            unchecked: options.unchecked,
            function: Function { name: source.name.clone(), position: source.position, ..Function::default() },
            current: None,
            line: source.position.line,
            level: None,
            frame: Frame::new(source),
            loops: Vec::new(),
            allocated: Vec::new(),
        };
        let entry = builder.new_block();
        builder.start(entry);
        builder
    }

    /// Adds the bound sizes and the scalar parameters to the entry block.
    fn scalar_params(&mut self, source: &tree::Function) {
        let scalars = source.params.iter().filter_map(|param| match param {
            Param::Scalar(variable) => Some(*variable),
            Param::Array(_) => None,
        });
        for variable in bound_sizes(source).chain(scalars) {
            let reg = self.param(self.function.order[0], source.locals.variables[variable].ty);
            self.frame.variables.insert(variable, Home::Fixed(reg));
        }
    }

    fn signature_size(&mut self, size: &SignatureSize) -> Reg {
        match &size.rule {
            SizeRule::Binds(variable) => {
                let bound = self.read(*variable);
                self.plus(bound, size.excess)
            }
            SizeRule::Equals(size) => self.expr(size),
        }
    }

    fn plus(&mut self, value: Reg, more: i64) -> Reg {
        if more == 0 {
            return value;
        }
        let more = self.constant(more.into());
        self.op(Op::Add, &[value, more])
    }

    fn new_block(&mut self) -> BlockId {
        self.function.blocks.push(Block::default())
    }

    fn param(&mut self, block: BlockId, ty: Scalar) -> Reg {
        let reg = self.function.regs.push(ty.into());
        self.function.blocks[block].params.push(reg);
        reg
    }

    fn start(&mut self, block: BlockId) {
        self.function.order.push(block);
        self.function.blocks[block].level = self.level;
        self.current = Some(block);
        self.enter_line(self.line);
    }

    fn start_loop(&mut self, head: BlockId, position: Position) {
        let (depth, source) = (self.loops.len() as u32 + 1, LoopSource::new(position, None));
        self.level = Some(self.function.loops.push(LoopInfo { parent: self.level, depth, source }));
        self.start(head);
    }

    fn end_loop(&mut self, exit: BlockId) {
        self.level = self.level.and_then(|id| self.function.loops[id].parent);
        self.start(exit);
    }

    fn enter_line(&mut self, line: u32) {
        self.line = line;
        self.current.into_iter().for_each(|block| self.function.blocks[block].enter_line(line));
    }

    fn end(&mut self, end: End) {
        let block = self.current.take().expect("only reachable code is translated");
        self.function.blocks[block].end = end;
    }

    /// Goes on in a new block where `condition` has the value `stay`, and else jumps.
    fn leave_unless(&mut self, condition: Reg, stay: bool, away: Jump) {
        let next = self.new_block();
        let (then, otherwise) = if stay { (jump(next, &[]), away) } else { (away, jump(next, &[])) };
        self.end(End::Branch { condition, then, otherwise });
        self.start(next);
    }

    fn check(&mut self, holds: Reg, trap: Trap<Reg>, position: Position) {
        let failed =
            self.function.blocks.push(Block { end: End::Trap(trap, position), cold: true, ..Block::default() });
        self.function.order.push(failed);
        self.leave_unless(holds, true, jump(failed, &[]));
    }

    fn check_size(&mut self, size: Reg, position: Position) {
        let zero = self.constant(0i64.into());
        let holds = self.op(Op::Le, &[zero, size]);
        self.check(holds, Trap::NegativeSize(size), position);
    }

    fn check_same_size(&mut self, expected: Reg, found: Reg, position: Position) {
        let holds = self.op(Op::Eq, &[expected, found]);
        self.check(holds, Trap::SizeMismatch { expected, found }, position);
    }

    fn emit(&mut self, inst: Inst) {
        self.function.blocks[self.current.expect("only reachable code is translated")].insts.push(inst);
    }

    fn define(&mut self, ty: Scalar, inst: impl FnOnce(Reg) -> Inst) -> Reg {
        let result = self.function.regs.push(ty.into());
        self.emit(inst(result));
        result
    }

    fn constant(&mut self, value: Constant) -> Reg {
        self.define(value.ty(), |result| Inst::Const(result, value))
    }

    fn op(&mut self, op: Op, operands: &[Reg]) -> Reg {
        let ty = op.result(self.function.regs[operands[0]].element);
        self.define(ty, |result| Inst::Op(result, op, operands.into()))
    }
}

fn bound_sizes(function: &tree::Function) -> impl Iterator<Item = VarId> + '_ {
    function.sizes.iter().filter_map(|size| match size.rule {
        SizeRule::Binds(variable) => Some(variable),
        SizeRule::Equals(_) => None,
    })
}
