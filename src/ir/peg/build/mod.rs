//! Builds the PEG of a checked program by running each function symbolically: a variable stands for the value that
//! it holds, and only what has an effect becomes a statement.

mod expression;
mod flow;
mod variables;
mod view;

use rustc_hash::FxHashMap;

use super::{Array, ArrayId, At, Block, Function, LoopLevel, Part, Piece, Place, Program, Role, Stmt, Storage, Value};
use crate::base::semantics::{FunctionId, Op, Position, Scalar, TableId, Trap};
use crate::config::options::Options;
use crate::ir::tree;
use variables::Variables;

pub fn build(program: &tree::Program, options: &Options) -> Program {
    Program {
        functions: program.functions.ids().map(|id| build_function(program, id, options)).collect(),
        tables: program.tables.clone(),
        main: program.main,
        main_params: program.main_params.clone(),
        files: program.files.clone(),
        axioms: program.axioms.clone(),
    }
}

struct Builder<'a> {
    program: &'a tree::Program,
    /// The function whose names are in scope: the callee, while a caller computes the sizes of its signature.
    source: &'a tree::Function,
    unchecked: bool,
    names_variables: bool,
    function: Function,
    variables: Variables,
    arrays: FxHashMap<tree::ArrayId, ArrayId>,
    tables: FxHashMap<TableId, ArrayId>,
    level: LoopLevel,
    /// The variables that the innermost loop assigns and that outlive an iteration.
    carried: Vec<tree::VarId>,
    block: Block,
}

fn build_function(program: &tree::Program, id: FunctionId, options: &Options) -> Function {
    let source = &program.functions[id];
    let role = if source.exported || program.main == Some(id) { Role::Entry } else { Role::Private };
    let mut builder = Builder {
        program,
        source,
        unchecked: options.unchecked,
        names_variables: options.lists_loops,
        function: Function { name: source.name.clone(), position: source.position, role, ..Default::default() },
        variables: Variables::default(),
        arrays: FxHashMap::default(),
        tables: FxHashMap::default(),
        level: None,
        carried: Vec::new(),
        block: Block::new(),
    };
    builder.signature();
    builder.body();
    builder.function
}

/// The places, among all sizes of the signature, of those that become parameters.
pub fn passed_sizes(source: &tree::Function) -> Vec<usize> {
    let is_passed = |&at: &usize| matches!(&source.sizes[at].rule, tree::SizeRule::Equals(size) if needs_a_load(size));
    (0..source.sizes.len()).filter(is_passed).collect()
}

/// An array parameter's sizes must exist before the first statement, so the caller passes on one that it has to load.
fn needs_a_load(size: &tree::Expr) -> bool {
    match &size.kind {
        tree::ExprKind::Constant(_) | tree::ExprKind::Variable(_) => false,
        tree::ExprKind::Op(_, operands, _) => operands.iter().any(needs_a_load),
        tree::ExprKind::If(parts) => parts.iter().any(needs_a_load),
        _ => true,
    }
}

impl Builder<'_> {
    fn signature(&mut self) {
        let source = self.source;
        let bound = source.sizes.iter().filter_map(|size| match size.rule {
            tree::SizeRule::Binds(variable) => Some(variable),
            tree::SizeRule::Equals(_) => None,
        });
        let scalars = source.params.iter().filter_map(|param| match param {
            tree::Param::Scalar(variable) => Some(*variable),
            tree::Param::Array(_) => None,
        });
        for variable in bound.chain(scalars) {
            let value = self.new_param(source.locals.variables[variable].ty);
            self.name(value, variable);
            self.variables.set(variable, value);
        }
        for param in &source.params {
            if let tree::Param::Array(array) = *param {
                self.new_array(array, Vec::new(), Storage::Param { mutable: source.locals.arrays[array].mutable });
            }
        }
        for size in &source.sizes {
            let value = match &size.rule {
                tree::SizeRule::Binds(variable) => self.plus(self.variables.get(*variable), size.excess),
                tree::SizeRule::Equals(expr) if needs_a_load(expr) => self.new_param(Scalar::I64),
                tree::SizeRule::Equals(expr) => self.expr(expr),
            };
            self.function.arrays[self.arrays[&size.array]].sizes.push(value);
        }
        // The caller has made the checks that the sizes need.
        self.block.clear();
    }

    fn plus(&mut self, value: Value, more: i64) -> Value {
        if more == 0 {
            return value;
        }
        let more = self.function.graph.constant(more);
        self.function.graph.op(Op::Add, &[value, more])
    }

    fn new_param(&mut self, ty: Scalar) -> Value {
        self.function.params.push(ty.into());
        self.function.graph.param(self.function.params.len() as u32 - 1, ty.into())
    }

    fn name(&mut self, value: Value, variable: tree::VarId) {
        let name = &self.source.locals.variables[variable].name;
        self.function.graph.names.entry(value).or_insert_with(|| name.clone());
    }

    fn assign(&mut self, variable: tree::VarId, value: Value) {
        if self.names_variables && self.function.graph.as_constant(value).is_none() {
            self.name(value, variable);
        }
        self.variables.set(variable, value);
    }

    fn new_array(&mut self, array: tree::ArrayId, sizes: Vec<Value>, storage: Storage) -> ArrayId {
        let tree::Array { name, element, .. } = &self.source.locals.arrays[array];
        let id = self.function.arrays.push(Array { name: name.clone(), element: *element, sizes, storage });
        self.arrays.insert(array, id);
        id
    }

    fn array(&mut self, array: tree::ArrayId) -> ArrayId {
        let Some(id) = self.source.locals.arrays[array].table else { return self.arrays[&array] };
        *self.tables.entry(id).or_insert_with(|| {
            let table = &self.program.tables[id];
            let sizes = table.sizes.iter().map(|&size| self.function.graph.constant(size)).collect();
            let storage = Storage::Table(id);
            self.function.arrays.push(Array { name: table.name.clone(), element: table.element, sizes, storage })
        })
    }

    fn check(&mut self, holds: Value, trap: Trap<Value>, position: Position) {
        if self.function.graph.truth(holds) != Some(true) {
            self.block.push(Stmt::Check { holds, trap, position });
        }
    }

    fn declare(
        &mut self,
        array: tree::ArrayId,
        size_exprs: &[tree::Expr],
        cells: Option<&[tree::Expr]>,
        position: Position,
    ) -> ArrayId {
        let sizes: Vec<Value> = size_exprs.iter().map(|size| self.expr(size)).collect();
        let zero = self.function.graph.constant(0i64);
        for (&size, expr) in sizes.iter().zip(size_exprs) {
            let holds = self.function.graph.op(Op::Le, &[zero, size]);
            self.check(holds, Trap::NegativeSize(size), position);
            if let (tree::ExprKind::Variable(variable), None) = (&expr.kind, self.function.graph.as_constant(size)) {
                self.name(size, *variable);
            }
        }
        let array = self.new_array(array, sizes, Storage::Local(self.level));
        self.block.push(Stmt::Allocate { array, zeroed: cells.is_none(), position });
        for (number, cell) in cells.into_iter().flatten().enumerate() {
            let value = self.expr(cell);
            let place = self.nth_cell(array, number as i64);
            self.block.push(Stmt::Store { place, value });
        }
        array
    }

    /// The element with this number in row-major order, of an array whose sizes are constants.
    fn nth_cell(&mut self, array: ArrayId, mut number: i64) -> Place {
        let Function { arrays, graph, .. } = &mut self.function;
        let mut indices = arrays[array].sizes.clone();
        for index in indices.iter_mut().rev() {
            let size = graph.as_i64(*index).expect("an array with listed cells has constant sizes");
            *index = graph.constant(number % size);
            number /= size;
        }
        Place { array, at: At::Cell(indices) }
    }

    fn store(&mut self, element: &tree::Element, update: Option<(Op, Position)>, value: &tree::Expr) {
        let place = self.place(element);
        let value = match update {
            Some((op, position)) => {
                let operands = [self.load(place.clone()), self.expr(value)];
                self.apply(op, &operands, position)
            }
            None => self.expr(value),
        };
        self.block.push(Stmt::Store { place, value });
    }

    fn print(&mut self, pieces: &[tree::Piece]) {
        let pieces = pieces.iter().map(|piece| match piece {
            tree::Piece::Text(text) => Piece::Text(text.clone()),
            tree::Piece::Scalar(value, format) => Piece::Scalar(self.expr(value), *format),
            tree::Piece::Array(view, format) => {
                let view::View { array, origin, sizes } = self.view(view);
                Piece::Array(array, *format, origin.map(|origin| Part { origin, sizes }))
            }
            tree::Piece::Stream(stream) => Piece::Stream(*stream),
        });
        let print = Stmt::Print(pieces.collect());
        self.block.push(print);
    }

    /// Collects the statements that `build` makes in a block of their own.
    fn nested<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.block);
        let result = build(self);
        (std::mem::replace(&mut self.block, outer), result)
    }

    fn push_if(&mut self, condition: Value, then: Block, otherwise: Block) {
        if !then.is_empty() || !otherwise.is_empty() {
            self.block.push(Stmt::If(super::If { condition, then, otherwise, guard: false }));
        }
    }
}
