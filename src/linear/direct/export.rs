//! Exported functions. Their caller is C, which checks no signature, so each gets a function that computes the sizes.

use std::sync::Arc;

use super::{Builder, bound_sizes};
use crate::check::tree::{self, Param};
use crate::linear::{End, Function, Program};
use crate::options::Options;
use crate::semantics::{FunctionId, Position, Scalar};

/// A function as C sees it.
#[derive(Clone, Debug)]
pub struct Export {
    pub name: Arc<str>,
    pub position: Position,
    pub function: FunctionId,
    /// Takes the bound sizes and scalars, and gives every size of every array in order. Traps where one is negative.
    pub sizes: FunctionId,
    /// The bound sizes, then the parameters.
    pub params: Vec<ExportParam>,
    pub result: Option<Scalar>,
}

#[derive(Clone, Debug)]
pub struct ExportParam {
    pub name: Arc<str>,
    pub element: Scalar,
    /// 0 for a scalar.
    pub rank: usize,
    pub mutable: bool,
}

/// `program` was made from `source`, at any level.
pub fn add_exports(program: &mut Program, source: &tree::Program, options: &Options) -> Vec<Export> {
    let exported = source.functions.iter().filter(|(_, function)| function.exported);
    exported
        .map(|(id, function)| Export {
            name: function.name.clone(),
            position: function.position,
            function: id,
            sizes: program.functions.push(Some(sizes_function(source, function, options))),
            params: c_params(function),
            result: function.result,
        })
        .collect()
}

fn sizes_function(program: &tree::Program, source: &tree::Function, options: &Options) -> Function {
    let mut builder = Builder::new(program, source, options);
    builder.scalar_params(source);
    let mut sizes = Vec::new();
    for size in &source.sizes {
        let size = builder.signature_size(&size.rule);
        builder.check_size(size, source.position);
        sizes.push(size);
    }
    let results = vec![Scalar::I64.into(); sizes.len()];
    builder.end(End::Return(sizes));
    Function { name: format!("{}.sizes", source.name).into(), results, ..builder.function }
}

fn c_params(function: &tree::Function) -> Vec<ExportParam> {
    let params = bound_sizes(function).map(Param::Scalar).chain(function.params.iter().copied());
    params
        .map(|param| match param {
            Param::Scalar(variable) => {
                let variable = &function.locals.variables[variable];
                ExportParam { name: variable.name.clone(), element: variable.ty, rank: 0, mutable: false }
            }
            Param::Array(array) => {
                let tree::Array { ref name, element, rank, mutable, .. } = function.locals.arrays[array];
                ExportParam { name: name.clone(), element, rank, mutable }
            }
        })
        .collect()
}
