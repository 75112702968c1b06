//! The array parameters of `main`, which are data files. Only those that are read can bind a size.

use super::Checker;
use crate::base::diagnostic::excerpt;
use crate::base::semantics::{DataArray, MainParam, Scalar};
use crate::front::syntax::ast;
use crate::ir::tree::{Array, ArrayId, Expr, ExprKind, Function, Locals, Param, SizeRule, Stmt, VarId};

/// Each size of an array gets a function that takes all the others.
const MAX_ARRAYS: usize = 100;

impl<'a> Checker<'a> {
    pub(super) fn main_array(&mut self, param: &ast::Param<'a>, sizes: &[ast::Expr<'a>]) {
        if let Some(default) = &param.default {
            self.error_with_hint(default.span, "an array has no default", "its file is named on the command line");
        }
        let texts: Vec<String> = sizes.iter().map(|size| self.quote(size.span)).collect();
        let array = DataArray {
            element: param.ty.scalar,
            mutable: param.mutable,
            declared: format!("[{}]{}", texts.join(", "), param.ty.scalar).into(),
            binds: Vec::new(),
        };
        let name = param.name.text.into();
        self.program.main_params.push(MainParam { name, ty: Scalar::I64, default: None, array: Some(array) });
    }

    /// Lets a file that is read bind each size name, and makes the functions that compute the sizes.
    pub(super) fn bind_sizes_to_files(&mut self, source: &ast::Function<'a>, main: &mut Function) {
        if let Some(param) = source.params.iter().filter(|param| param.ty.sizes.is_some()).nth(MAX_ARRAYS) {
            self.error(param.name.span, format!("`main` takes at most {MAX_ARRAYS} arrays"));
            return;
        }
        for at in 0..main.sizes.len() {
            let is_read = |at: usize| !main.locals.arrays[main.sizes[at].array].mutable;
            let (SizeRule::Binds(variable), false) = (&main.sizes[at].rule, is_read(at)) else { continue };
            let names_it = |other: usize| match &main.sizes[other].rule {
                SizeRule::Equals(Expr { kind: ExprKind::Variable(named), .. }) => named == variable,
                _ => false,
            };
            match (at..main.sizes.len()).find(|&other| is_read(other) && names_it(other)) {
                Some(other) => {
                    let [written, read] = main.sizes.get_disjoint_mut([at, other]).expect("the two differ");
                    std::mem::swap(&mut written.rule, &mut read.rule);
                }
                None => self.report_unbound(source, &main.locals.variables[*variable].name),
            }
        }
        let mut rules = main.sizes.iter().map(|size| &size.rule);
        for (param, source) in self.program.main_params.iter_mut().zip(&source.params) {
            if let (Some(array), Some(sizes)) = (&mut param.array, &source.ty.sizes) {
                array.binds = rules.by_ref().take(sizes.len()).map(|rule| bound_by(rule).is_some()).collect();
            }
        }
        if self.errors.is_empty() {
            self.program.main_sizes = size_functions(main);
        }
    }

    fn report_unbound(&mut self, source: &ast::Function<'a>, name: &str) {
        let sizes = source.params.iter().flat_map(|param| param.ty.sizes.iter().flatten());
        let place = sizes.filter_map(ast::Expr::bare_name).find(|found| found.text == name).unwrap_or(source.name);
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
        exported: false,
        locals,
        params,
        sizes: Vec::new(),
        result: Some(Scalar::I64),
        body: Vec::new(),
    };
    // No name in the source starts with a digit.
    let function = |(k, formula): (usize, &Expr)| Function {
        name: format!("{k}_size_of_main").into(),
        body: vec![Stmt::Return(Some(formula.clone()), main.position.line)],
        ..model.clone()
    };
    formulas.enumerate().map(function).collect()
}
