//! Functions: their signatures, and the rules for `main`.

use rustc_hash::FxHashSet;

use super::hidden::{binary, number};
use super::instances::Key;
use super::scope::{Context, Meaning, Role, Scope};
use super::several::result_text;
use super::signature::DeclaredId;
use super::stmt::Flow;
use super::{Checker, Reported};
use crate::base::diagnostic::excerpt;
use crate::base::semantics::{FunctionId, MainParam, Op, Position, Scalar};
use crate::front::syntax::ast;
use crate::ir::tree::{ArrayId, Expr, ExprKind, Function, Instance, Param, SignatureSize, SizeRule};

impl<'a> Checker<'a> {
    pub(super) fn function(&mut self, id: FunctionId, key: &Key) -> Function {
        let source = self.declared[key.declared].source;
        let [elements, results] = [&self.declared[key.declared].params, &self.declared[key.declared].results]
            .map(|types| types.iter().map(|ty| ty.given(&key.types)).collect::<Vec<_>>());
        let is_main = source.name.text == "main" && key.layout.is_none();
        if is_main {
            self.program.main = Some(id);
            self.main_signature(source, &elements, &results);
        }
        self.scope = Scope::new(Context::Body);
        if key.layout.is_none() {
            self.begin_notes();
        }
        (self.scope.types, self.scope.results) = (self.named_types(key), results.clone());
        let (params, sizes, mut body) = match &key.layout {
            Some(layout) => self.receive_windows(key, layout),
            None => {
                let (params, sizes) = self.in_context(Context::Signature, |it| it.signature(key.declared, &elements));
                (params, sizes, Vec::new())
            }
        };
        let (statements, flow) = self.block(&source.body);
        body.extend(statements);
        self.warn_of_unused_locals();
        self.end_notes(source.span, &source.type_params);
        if !results.is_empty() && flow == Flow::Continues {
            let (name, results) = (excerpt(source.name.text), result_text(&results));
            let message = format!("`{name}` can reach its end without returning `{results}`");
            self.error_with_hint(source.name.span, message, "end every path with `return …;`");
        }
        let instance = Instance { generic: source.name.text.into(), types: key.types.clone() };
        let function = Function {
            name: instance_name(source.name.text, key).into(),
            instance: (!key.types.is_empty()).then_some(instance),
            is_specialized: key.layout.is_some(),
            position: self.position(source.name.span),
            defined_at: (self.file, source.name.span),
            exported: false,
            locals: std::mem::take(&mut self.scope.locals),
            params,
            sizes,
            results,
            body,
        };
        if is_main {
            self.bind_sizes_to_files(source, &function);
        }
        function
    }

    pub(super) fn named_types(&self, key: &Key) -> Vec<(&'a str, Scalar)> {
        let names = self.declared[key.declared].source.type_params.iter().map(|param| param.name.text);
        names.zip(key.types.iter().copied()).collect()
    }

    fn main_signature(&mut self, main: &ast::Function<'a>, elements: &[Scalar], results: &[Scalar]) {
        self.scope = Scope::new(Context::Constant);
        if !matches!(results, [] | [Scalar::I32]) {
            self.error(main.name.span, format!("`main` returns nothing or an `i32`, not `{}`", result_text(results)));
        }
        for (param @ ast::Param { name, default, .. }, &ty) in main.params.iter().zip(elements) {
            if let Some(sizes) = &param.ty.sizes {
                self.main_array(param, sizes, ty);
                continue;
            }
            let default = default.as_ref().and_then(|value| self.constant_value(value, Some(ty)).ok());
            self.program.main_params.push(MainParam { name: name.text.into(), ty, default, array: None });
            if !self.is_constant_name(name.text) {
                // So that a later default that names it is told why it cannot.
                self.scope.declare_variable(name.text, ty, Role::Parameter);
            }
        }
    }

    fn signature(&mut self, id: DeclaredId, elements: &[Scalar]) -> (Vec<Param>, Vec<SignatureSize>) {
        let source = self.declared[id].source;
        self.require_distinct(source.params.iter().map(|param| param.name), "parameters");
        let params: Vec<Param> =
            source.params.iter().zip(elements).map(|(param, &ty)| self.param(param, ty, source.name.text)).collect();
        let arrays: Vec<_> = (params.iter().zip(&source.params))
            .filter_map(|(param, source)| if let Param::Array(id) = param { Some((*id, source)) } else { None })
            .collect();
        let sizes = self.signature_sizes(id, &arrays);
        arrays.iter().for_each(|&(id, param)| self.bind_array_param(id, param));
        self.note_signature(source, &params, &sizes);
        (params, sizes)
    }

    fn note_signature(&mut self, source: &ast::Function<'a>, params: &[Param], sizes: &[SignatureSize]) {
        let mut binds_a_size = FxHashSet::default();
        for &SignatureSize { array, dimension, ref rule, excess } in sizes {
            match rule {
                SizeRule::Equals(size) => self.scope.note_size(array, dimension, size),
                &SizeRule::Binds(variable) => {
                    binds_a_size.insert(array);
                    let bound = Expr { ty: Scalar::I64, kind: ExprKind::Variable(variable) };
                    self.scope.note_size(
                        array,
                        dimension,
                        &binary(Op::Add, bound, number(excess), Position::default()),
                    );
                }
            }
        }
        for (&param, source) in params.iter().zip(&source.params) {
            match param {
                Param::Scalar(variable) => {
                    self.scope.usage.watch(Meaning::Variable(variable, Role::Parameter), source.name)
                }
                Param::Array(array) if binds_a_size.contains(&array) => {}
                Param::Array(array) => self.scope.usage.watch(Meaning::Array(array, Role::Parameter), source.name),
            }
        }
    }

    pub(super) fn require_distinct(&mut self, names: impl Iterator<Item = ast::Name<'a>>, what: &str) {
        let mut seen = FxHashSet::default();
        for name in names.filter(|name| name.text != "_" && !seen.insert(name.text)) {
            self.error(name.span, format!("two {what} are named `{}`", excerpt(name.text)));
        }
    }

    fn param(&mut self, param: &ast::Param<'a>, element: Scalar, function: &str) -> Param {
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
            return Param::Scalar(self.scope.declare_variable(name.text, element, role));
        };
        let array = self.scope.new_array(name.text, element, sizes.len(), *mutable);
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
    fn signature_sizes(&mut self, id: DeclaredId, arrays: &[(ArrayId, &ast::Param<'a>)]) -> Vec<SignatureSize> {
        let (mut binders, mut sizes) = (self.declared[id].binders.clone().into_iter(), Vec::new());
        for &(array, param) in arrays {
            for (dimension, size) in param.ty.sizes.iter().flatten().enumerate() {
                let declare = |(name, excess): (ast::Name<'a>, i64)| {
                    (self.scope.declare_variable(name.text, Scalar::I64, Role::Size), excess)
                };
                sizes.push((array, dimension, size, binders.next().flatten().map(declare)));
            }
        }
        let checked = sizes.into_iter().filter_map(|(array, dimension, size, bound)| {
            let (rule, excess) = match bound {
                Some((variable, excess)) => (SizeRule::Binds(variable), excess),
                None => (SizeRule::Equals(self.expect(size, Scalar::I64).ok()?), 0),
            };
            Some(SignatureSize { array, dimension, rule, excess })
        });
        checked.collect()
    }
}

fn instance_name(name: &str, key: &Key) -> String {
    let types: Vec<&str> = key.types.iter().map(|ty| ty.name()).collect();
    let types = if types.is_empty() { String::new() } else { format!("<{}>", types.join(", ")) };
    format!("{name}{types}{}", if key.layout.is_some() { "[view]" } else { "" })
}
