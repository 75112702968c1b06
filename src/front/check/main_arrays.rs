//! The array parameters of `main`, which are data files. Only those that are read can bind a size.

use super::Checker;
use crate::base::diagnostic::excerpt;
use crate::base::semantics::{DataArray, MainParam, Scalar};
use crate::front::syntax::ast;
use crate::ir::tree::{Array, ArrayId, Expr, Function, Locals, Param, SizeRule, Stmt, VarId};

/// Each size of an array gets a function that takes all the others.
const MAX_ARRAYS: usize = 100;

impl<'a> Checker<'a> {
    pub(super) fn main_array(&mut self, param: &ast::Param<'a>, sizes: &[ast::Expr<'a>], element: Scalar) {
        if let Some(default) = &param.default {
            self.error_with_hint(default.span, "an array has no default", "its file is named on the command line");
        }
        let texts: Vec<String> = sizes.iter().map(|size| self.quote(size.span)).collect();
        let array = DataArray {
            element,
            mutable: param.mutable,
            declared: format!("[{}]{element}", texts.join(", ")).into(),
            binds: Vec::new(),
        };
        let name = param.name.text.into();
        self.program.main_params.push(MainParam { name, ty: Scalar::I64, default: None, array: Some(array) });
    }

    /// Notes which file binds each size name, and makes the functions that compute the other sizes.
    pub(super) fn bind_sizes_to_files(&mut self, source: &ast::Function<'a>, main: &Function) {
        if let Some(param) = source.params.iter().filter(|param| param.ty.sizes.is_some()).nth(MAX_ARRAYS) {
            self.error(param.name.span, format!("`main` takes at most {MAX_ARRAYS} arrays"));
            return;
        }
        for size in main.sizes.iter().filter(|size| main.locals.arrays[size.array].mutable) {
            if let Some(variable) = bound_by(&size.rule) {
                self.report_unbound(&main.locals.variables[variable].name);
            }
        }
        let mut rules = main.sizes.iter();
        for (param, source) in self.program.main_params.iter_mut().zip(&source.params) {
            if let (Some(array), Some(sizes)) = (&mut param.array, &source.ty.sizes) {
                array.binds =
                    rules.by_ref().take(sizes.len()).map(|size| bound_by(&size.rule).map(|_| size.excess)).collect();
            }
        }
        if self.errors.is_empty() {
            self.program.main_sizes = size_functions(main);
        }
    }

    fn report_unbound(&mut self, name: &str) {
        let main = &self.declared[self.instances.key(self.program.main.expect("it is being checked")).declared];
        let mut bound = main.binders.iter().flatten().map(|&(name, _)| name);
        let place = bound.find(|found| found.text == name).unwrap_or(main.source.name);
        let name = excerpt(name);
        let hint = format!("a `mut` array of `main` is only written; add the parameter `{name}: i64`");
        self.error_with_hint(place.span, format!("no file that `main` reads gives the size `{name}`"), hint);
    }
}

fn bound_by(rule: &SizeRule) -> Option<VarId> {
    if let SizeRule::Binds(variable) = *rule { Some(variable) } else { None }
}

fn size_functions(main: &Function) -> Vec<Function> {
    let bound = main.sizes.iter().filter_map(|size| bound_by(&size.rule)).map(Param::Scalar);
    let scalars = main.params.iter().copied().filter(|param| matches!(param, Param::Scalar(_)));
    let formulas = main.sizes.iter().filter_map(|size| match &size.rule {
        SizeRule::Binds(_) => None,
        SizeRule::Equals(formula) => Some(formula),
    });
    let params: Vec<Param> = bound.chain(scalars).collect();
    // What the signature names was declared before anything in the body.
    let is_in_signature =
        |(id, array): &(ArrayId, &Array)| array.table.is_some() || main.sizes.iter().any(|size| size.array == *id);
    let locals = Locals {
        variables: main.locals.variables.values().take(params.len()).cloned().collect(),
        arrays: main.locals.arrays.iter().take_while(is_in_signature).map(|(_, array)| array.clone()).collect(),
    };
    let model = Function {
        name: main.name.clone(),
        position: main.position,
        defined_at: main.defined_at,
        locals,
        params,
        results: vec![Scalar::I64],
        ..Function::default()
    };
    // No name in the source starts with a digit.
    let function = |(k, formula): (usize, &Expr)| Function {
        name: format!("{k}_size_of_main").into(),
        body: vec![Stmt::Return(vec![formula.clone()], main.position.line)],
        ..model.clone()
    };
    formulas.enumerate().map(function).collect()
}
