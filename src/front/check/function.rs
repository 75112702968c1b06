//! Functions: their signatures, and the rules for `main`.

use rustc_hash::FxHashSet;

use super::scope::{Context, Meaning, Role, Scope};
use super::stmt::Flow;
use super::{Checker, Reported};
use crate::base::diagnostic::excerpt;
use crate::base::index::IdVec;
use crate::base::semantics::{FunctionId, MainParam, Scalar};
use crate::front::syntax::ast;
use crate::ir::tree::{ArrayId, Function, Param, SignatureSize, SizeRule};

impl<'a> Checker<'a> {
    pub(super) fn functions(&mut self) {
        let mut callers: IdVec<FunctionId, Vec<FunctionId>> = self.signatures.ids().map(|_| Vec::new()).collect();
        let mut effectful = Vec::new();
        for id in self.signatures.ids() {
            let source = self.signatures[id];
            self.file = self.homes[id];
            if source.name.text == "main" {
                self.program.main = Some(id);
                self.main_signature(source);
            }
            let mut function = self.function(source);
            if self.program.main == Some(id) {
                self.bind_sizes_to_files(source, &mut function);
            }
            self.program.functions.push(function);
            self.scope.callees.iter().for_each(|&callee| callers[callee].push(id));
            self.callees.push(std::mem::take(&mut self.scope.callees));
            effectful.extend(self.scope.reads_or_prints.then_some(id));
        }
        while let Some(id) = effectful.pop() {
            if self.program.effectful.insert(id) {
                effectful.extend(&callers[id]);
            }
        }
    }

    fn main_signature(&mut self, main: &ast::Function<'a>) {
        self.scope = Scope::new(Context::Constant);
        if let Some(result) = main.result.filter(|&result| result != Scalar::I32) {
            self.error(main.name.span, format!("`main` returns nothing or an `i32`, not `{result}`"));
        }
        for param @ ast::Param { name, ty, default, .. } in &main.params {
            if let Some(sizes) = &ty.sizes {
                self.main_array(param, sizes);
                continue;
            }
            let default = default.as_ref().and_then(|value| self.constant_value(value, Some(ty.scalar)).ok());
            self.program.main_params.push(MainParam { name: name.text.into(), ty: ty.scalar, default, array: None });
            if !self.is_constant_name(name.text) {
                // So that a later default that names it is told why it cannot.
                self.scope.declare_variable(name.text, ty.scalar, Role::Parameter);
            }
        }
    }

    fn function(&mut self, source: &ast::Function<'a>) -> Function {
        self.scope = Scope::new(Context::Signature);
        self.scope.result = source.result;
        self.require_distinct(source.params.iter().map(|param| param.name));
        let params: Vec<Param> = source.params.iter().map(|param| self.param(param, source.name.text)).collect();
        let arrays: Vec<_> = (params.iter().zip(&source.params))
            .filter_map(|(param, source)| if let Param::Array(id) = param { Some((*id, source)) } else { None })
            .collect();
        let sizes = self.signature_sizes(&arrays);
        arrays.iter().for_each(|&(id, param)| self.bind_array_param(id, param));
        self.scope.context = Context::Body;
        self.note_signature(source, &params, &sizes);
        let (body, flow) = self.block(&source.body);
        self.warn_of_unused_locals();
        if let (Some(ty), Flow::Continues) = (source.result, flow) {
            let message = format!("`{}` can reach its end without returning `{ty}`", excerpt(source.name.text));
            self.error_with_hint(source.name.span, message, "end every path with `return …;`");
        }
        Function {
            name: source.name.text.into(),
            position: self.position(source.name.span),
            defined_at: (self.file, source.name.span),
            exported: source.exported,
            locals: std::mem::take(&mut self.scope.locals),
            params,
            sizes,
            result: source.result,
            body,
        }
    }

    fn note_signature(&mut self, source: &ast::Function<'a>, params: &[Param], sizes: &[SignatureSize]) {
        let mut binds_a_size = FxHashSet::default();
        for size in sizes {
            let known = match &size.rule {
                SizeRule::Binds(variable) => {
                    binds_a_size.insert(size.array);
                    self.scope.bounds.of_variable(*variable)
                }
                SizeRule::Equals(expr) => self.scope.bounds.of(expr),
            };
            self.scope.bounds.set_size(size.array, size.dimension, known);
        }
        for (&param, source) in params.iter().zip(&source.params) {
            if !matches!(param, Param::Array(array) if binds_a_size.contains(&array)) {
                self.scope.usage.watch(param, source.name);
            }
        }
    }

    pub(super) fn require_distinct(&mut self, params: impl Iterator<Item = ast::Name<'a>>) {
        let mut seen = FxHashSet::default();
        for name in params.filter(|name| name.text != "_" && !seen.insert(name.text)) {
            self.error(name.span, format!("two parameters are named `{}`", excerpt(name.text)));
        }
    }

    fn param(&mut self, param: &ast::Param<'a>, function: &str) -> Param {
        let ast::Param { name, mutable, ty, default } = param;
        if let Some(default) = default.as_ref().filter(|_| function != "main") {
            self.error(default.span, "only the parameters of `main` have defaults");
        }
        let Some(sizes) = &ty.sizes else {
            if *mutable {
                let hint = format!(
                    "a scalar is passed by value; to change a copy, write `var {0} = {0};`",
                    excerpt(name.text)
                );
                self.error_with_hint(name.span, "only an array parameter can be `mut`", hint);
            }
            let role = if *mutable { Role::Mutable } else { Role::Parameter };
            return Param::Scalar(self.scope.declare_variable(name.text, ty.scalar, role));
        };
        let array = self.scope.new_array(name.text, ty.scalar, sizes.len(), *mutable);
        let _: Result<(), Reported> = self.require_rank(*name, sizes);
        // Within the signature, a constant of the same name is still in sight.
        if !self.is_constant_name(name.text) {
            self.bind_array_param(array, param);
        }
        Param::Array(array)
    }

    fn bind_array_param(&mut self, array: ArrayId, param: &ast::Param<'a>) {
        let role = if param.mutable { Role::Mutable } else { Role::Parameter };
        let has_sizes = self.scope.locals.arrays[array].rank > 0;
        self.scope.bind(param.name.text, if has_sizes { Ok(Meaning::Array(array, role)) } else { Err(Reported) });
    }

    /// Binds every new name first, since a size may use a name that is bound after it.
    fn signature_sizes(&mut self, arrays: &[(ArrayId, &ast::Param<'a>)]) -> Vec<SignatureSize> {
        let mut sizes = Vec::new();
        for &(array, param) in arrays {
            for (dimension, size) in param.ty.sizes.iter().flatten().enumerate() {
                let new = size
                    .bare_name()
                    .filter(|name| !self.scope.is_visible(name.text) && !self.is_constant_name(name.text));
                let bound = new.map(|name| self.scope.declare_variable(name.text, Scalar::I64, Role::Size));
                sizes.push((array, dimension, size, bound));
            }
        }
        let checked = sizes.into_iter().filter_map(|(array, dimension, size, bound)| {
            let rule = match bound {
                Some(variable) => SizeRule::Binds(variable),
                None => SizeRule::Equals(self.expect(size, Scalar::I64).ok()?),
            };
            Some(SignatureSize { array, dimension, rule })
        });
        checked.collect()
    }
}
