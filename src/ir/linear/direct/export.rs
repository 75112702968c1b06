//! Exported functions. Their caller is C, which checks no signature, so each gets a function that computes the sizes.

use std::fmt;
use std::sync::Arc;

use super::{Builder, bound_sizes};
use crate::base::semantics::{FunctionId, Op, Position, Scalar};
use crate::config::options::Options;
use crate::ir::linear::{End, Function, Program};
use crate::ir::tree::{self, Expr, ExprKind, Instance, Locals, Param, SizeRule};

/// A function as C sees it.
#[derive(Clone, Debug)]
pub struct Export {
    /// The symbol.
    pub name: Arc<str>,
    pub instance: Option<Instance>,
    pub position: Position,
    pub function: FunctionId,
    /// The bound sizes, then the parameters.
    pub params: Vec<ExportParam>,
    pub bound_sizes: usize,
    /// One for each bound size.
    pub bindings: Vec<Binding>,
    /// C passes a place for each, after the parameters.
    pub results: Vec<Scalar>,
}

/// A bound size is that of one dimension of `params[param]`, less the excess.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub param: usize,
    pub dimension: usize,
    pub excess: i64,
}

impl Export {
    /// The places for the results, as parameters.
    pub fn result_params(&self) -> impl Iterator<Item = ExportParam> {
        self.results.iter().enumerate().map(|(k, &element)| {
            let name = if self.results.len() == 1 { "result".into() } else { format!("result{k}").into() };
            ExportParam { name, element, sizes: Vec::new(), mutable: false }
        })
    }
}

#[derive(Clone, Debug)]
pub struct ExportParam {
    pub name: Arc<str>,
    pub element: Scalar,
    /// Each size as text, for a person to read. A scalar has none.
    pub sizes: Vec<String>,
    pub mutable: bool,
}

impl ExportParam {
    pub fn is_array(&self) -> bool {
        !self.sizes.is_empty()
    }
}

impl fmt::Display for ExportParam {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sizes = if self.is_array() { format!("[{}]", self.sizes.join(", ")) } else { String::new() };
        write!(f, "{}: {}{sizes}{}", self.name, if self.mutable { "mut " } else { "" }, self.element)
    }
}

pub fn exports(source: &tree::Program) -> Vec<Export> {
    let describe = |(id, function): (FunctionId, &tree::Function)| Export {
        name: function.symbol().into(),
        instance: function.instance.clone(),
        position: function.position,
        function: id,
        params: c_params(function),
        bound_sizes: bound_sizes(function).count(),
        bindings: bindings(function),
        results: function.results.clone(),
    };
    source.functions.iter().filter(|(_, function)| function.exported).map(describe).collect()
}

/// Adds a function for each export, which takes its bound sizes and scalars, and gives every size of every array in
/// order. It traps where one is negative. `program` was made from `source`, at any level.
pub fn add_size_functions(program: &mut Program, source: &tree::Program, options: &Options) -> Vec<FunctionId> {
    let exported = source.functions.values().filter(|function| function.exported);
    exported.map(|function| program.functions.push(Some(sizes_function(source, function, options)))).collect()
}

/// Sets `has_foreign_bools` wherever an export's array of `bool` could arrive. `program` was made from `source`.
pub fn mark_foreign_bools(program: &mut Program, source: &tree::Program) {
    if !source.functions.values().any(|function| function.exported && function.takes_bool_array()) {
        return;
    }
    // The functions that the optimizer added come last, and may take any array.
    let may_get_one = source.functions.values().map(tree::Function::takes_bool_array).chain(std::iter::repeat(true));
    for (function, may_get_one) in program.functions.values_mut().zip(may_get_one) {
        if let Some(function) = function {
            function.has_foreign_bools = may_get_one;
        }
    }
}

fn sizes_function(program: &tree::Program, source: &tree::Function, options: &Options) -> Function {
    let mut builder = Builder::new(program, source, options);
    builder.scalar_params(source);
    let mut sizes = Vec::new();
    for size in &source.sizes {
        let size = builder.signature_size(size);
        builder.check_size(size, source.position);
        sizes.push(size);
    }
    let results = vec![Scalar::I64.into(); sizes.len()];
    builder.end(End::Return(sizes));
    Function { name: format!("{}.sizes", source.name).into(), results, ..builder.function }
}

fn bindings(function: &tree::Function) -> Vec<Binding> {
    let binding = |size: &tree::SignatureSize| {
        let param = function.params.iter().position(|&param| param == Param::Array(size.array));
        let param = bound_sizes(function).count() + param.expect("a signature sizes its parameters");
        Binding { param, dimension: size.dimension, excess: size.excess }
    };
    function.sizes.iter().filter(|size| matches!(size.rule, SizeRule::Binds(_))).map(binding).collect()
}

fn c_params(function: &tree::Function) -> Vec<ExportParam> {
    let params = bound_sizes(function).map(Param::Scalar).chain(function.params.iter().copied());
    params
        .map(|param| match param {
            Param::Scalar(variable) => {
                let variable = &function.locals.variables[variable];
                ExportParam { name: variable.name.clone(), element: variable.ty, sizes: Vec::new(), mutable: false }
            }
            Param::Array(array) => {
                let tree::Array { ref name, element, mutable, .. } = function.locals.arrays[array];
                let sizes = function.sizes.iter().filter(|size| size.array == array).map(|size| match &size.rule {
                    SizeRule::Binds(variable) => match (&function.locals.variables[*variable].name, size.excess) {
                        (name, 0) => name.to_string(),
                        (name, excess @ 1..) => format!("{name} + {excess}"),
                        (name, excess) => format!("{name} - {}", -excess),
                    },
                    SizeRule::Equals(size) => expr_text(size, &function.locals, false),
                });
                ExportParam { name: name.clone(), element, sizes: sizes.collect(), mutable }
            }
        })
        .collect()
}

fn expr_text(expr: &Expr, locals: &Locals, is_operand: bool) -> String {
    let texts = |exprs: &[Expr], are_operands| -> Vec<String> {
        exprs.iter().map(|expr| expr_text(expr, locals, are_operands)).collect()
    };
    let compound = match &expr.kind {
        ExprKind::Constant(value) => return value.to_string(),
        ExprKind::Variable(variable) => return locals.variables[*variable].name.to_string(),
        ExprKind::Element(cell) => {
            return format!("{}[{}]", locals.arrays[cell.array].name, texts(&cell.indices, false).join(", "));
        }
        ExprKind::Op(Op::Cast(to), operands, _) => format!("{} as {to}", texts(operands, true)[0]),
        ExprKind::Op(op, operands, _) if operands.len() == 2 && !op.name().starts_with(char::is_alphabetic) => {
            texts(operands, true).join(&format!(" {} ", op.name()))
        }
        ExprKind::Op(op, operands, _) => return format!("{}({})", op.name(), texts(operands, false).join(", ")),
        ExprKind::If(parts) => {
            let parts = texts(&parts[..], false);
            format!("if {} {{ {} }} else {{ {} }}", parts[0], parts[1], parts[2])
        }
        _ => return "...".into(),
    };
    if is_operand { format!("({compound})") } else { compound }
}
