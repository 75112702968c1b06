//! What a function's head says, apart from any instance: the types in it, and which sizes bind names.

use rustc_hash::FxHashSet;

use super::scope::{Context, Scope};
use super::{Checked, Checker, Reported, all};
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::index::define_id;
use crate::base::semantics::{Op, Scalar};
use crate::front::syntax::ast::{self, Binary, TypeName};
use crate::front::syntax::foreign_type;
use crate::ir::tree::{Generic, GenericParam, GenericType, TypeParam};

const MAX_TYPE_PARAMS: usize = 8;
const MAX_RESULTS: usize = 64;
/// The constant in a size such as `m + 1` that binds `m`.
const MAX_EXCESS: u64 = 1 << 32;
const ONLY_SCALARS: &str =
    "the types are `i8` to `u64`, `f32`, `f64` and `bool`; for a struct, use a variable or an array for each field";

define_id!(
    /// A function as the source has it. The checked program has one for each instance.
    DeclaredId, "declared"
);

pub struct Declared<'a> {
    pub source: &'a ast::Function<'a>,
    pub file: usize,
    /// The type of each scalar parameter, or of its elements.
    pub params: Vec<GenericType>,
    pub results: Vec<GenericType>,
    /// For each size of each array parameter, the name that it binds, and by how much it exceeds that.
    pub binders: Vec<Option<(ast::Name<'a>, i64)>>,
    /// Whether an instance has been checked. That tells the next two, which are the same for all.
    pub is_checked: bool,
    pub callees: Vec<DeclaredId>,
    /// By itself, or in the end through a call.
    pub reads_or_prints: bool,
}

impl GenericType {
    pub(super) fn given(self, types: &[Scalar]) -> Scalar {
        match self {
            GenericType::Fixed(ty) => ty,
            GenericType::Param(number) => types[number],
        }
    }
}

impl Declared<'_> {
    pub fn is_generic(&self) -> bool {
        !self.source.type_params.is_empty()
    }

    pub fn describe(&self) -> Generic {
        let type_param = |it: &ast::TypeParam| TypeParam { name: it.name.text.into(), allowed: it.allowed.clone() };
        let param = |(param, &element): (&ast::Param, _)| GenericParam {
            name: param.name.text.into(),
            element,
            rank: param.ty.sizes.as_ref().map_or(0, Vec::len),
            mutable: param.mutable,
        };
        Generic {
            name: self.source.name.text.into(),
            type_params: self.source.type_params.iter().map(type_param).collect(),
            params: self.source.params.iter().zip(&self.params).map(param).collect(),
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn declare_function(&mut self, source: &'a ast::Function<'a>) -> Checked<DeclaredId> {
        let ast::Function { name, type_params, params, results, .. } = source;
        if let Some(param) = type_params.first().filter(|_| name.text == "main") {
            return Err(self.error(param.name.span, "`main` has no type parameters"));
        }
        if let Some(param) = type_params.get(MAX_TYPE_PARAMS) {
            return Err(
                self.error(param.name.span, format!("a function has at most {MAX_TYPE_PARAMS} type parameters"))
            );
        }
        if results.len() > MAX_RESULTS {
            return Err(self.error(name.span, format!("a function has at most {MAX_RESULTS} results")));
        }
        self.require_distinct(type_params.iter().map(|param| param.name), "type parameters");
        let names: Vec<&str> = type_params.iter().map(|param| param.name.text).collect();
        let mut unknown = FxHashSet::default();
        let mut resolve = |ty: TypeName<'a>| match ty {
            TypeName::Scalar(ty) => Ok(GenericType::Fixed(ty)),
            TypeName::Named(ty) if let Some(k) = names.iter().position(|&name| name == ty.text) => {
                Ok(GenericType::Param(k))
            }
            TypeName::Named(ty) if unknown.insert(ty.text) => Err(self.unknown_type(ty, &names, Some(name.text))),
            TypeName::Named(_) => Err(Reported),
        };
        let params = all(params.iter().map(|param| resolve(param.ty.element)));
        let results = all(results.iter().map(|&result| resolve(result)));
        Ok(self.declared.push(Declared {
            source,
            file: self.file,
            params: params?,
            results: results?,
            binders: Vec::new(),
            is_checked: false,
            callees: Vec::new(),
            reads_or_prints: false,
        }))
    }

    /// The type that a name stands for at this point.
    pub(super) fn scalar_type(&mut self, ty: TypeName<'a>) -> Checked<Scalar> {
        let name = match ty {
            TypeName::Scalar(ty) => return Ok(ty),
            TypeName::Named(name) => name,
        };
        self.scope.type_named(name.text).ok_or_else(|| {
            let known: Vec<&str> = self.scope.types.iter().map(|&(name, _)| name).collect();
            self.unknown_type(name, &known, None)
        })
    }

    /// A type as a hint should write it: as the type parameter that stands for it, if one does.
    pub(super) fn type_text(&self, ty: Scalar) -> String {
        excerpt(self.scope.types.iter().find(|known| known.1 == ty).map_or(ty.name(), |known| known.0))
    }

    /// `function` is given where the name stands in its head.
    fn unknown_type(&mut self, name: ast::Name<'a>, known: &[&str], function: Option<&str>) -> Reported {
        let shown = excerpt(name.text);
        let is_letter = name.text.len() == 1 && name.text != "_";
        let types = Scalar::ALL.map(Scalar::name).into_iter().chain(known.iter().copied());
        let hint = match (foreign_type(name.text), function.map(excerpt)) {
            (Some(ty), _) => format!("write `{ty}`"),
            (_, Some(head)) if is_letter => format!("a type parameter is declared as in `fn {head}<{shown}>(…)`"),
            _ if self.doubtful_names.contains(name.text) => return Reported,
            _ => self.near_name(name.text, types).unwrap_or(ONLY_SCALARS.into()),
        };
        self.report(Diagnostic::new(name.span, format!("unknown type `{shown}`")).with_hint(hint))
    }

    /// A new name is bound where it first stands alone, or else where it first stands with a constant. The files that
    /// `main` reads come before those that it writes.
    pub(super) fn find_binders(&mut self, id: DeclaredId) {
        let source = self.declared[id].source;
        (self.file, self.scope) = (self.declared[id].file, Scope::new(Context::Constant));
        let mut taken: FxHashSet<&str> = source.params.iter().map(|param| param.name.text).collect();
        let sizes: Vec<(bool, &ast::Expr<'a>)> = (source.params.iter())
            .flat_map(|param| {
                param.ty.sizes.iter().flatten().map(|size| (param.mutable && source.name.text == "main", size))
            })
            .collect();
        let mut binders = vec![None; sizes.len()];
        for (is_output, is_bare) in [(false, true), (false, false), (true, true), (true, false)] {
            for (binder, &(_, size)) in binders.iter_mut().zip(&sizes).filter(|(_, size)| size.0 == is_output) {
                let found = if is_bare { size.bare_name().map(|name| (name, 0)) } else { self.name_and_constant(size) };
                if let Some((name, _)) = found
                    && !self.is_constant_name(name.text)
                    && (name.text == "_" && is_bare || name.text != "_" && taken.insert(name.text))
                {
                    *binder = found;
                }
            }
        }
        self.declared[id].binders = binders;
    }

    /// As `(m, 1)` for `m + 1` and `1 + m`, and `(m, -1)` for `m - 1`.
    fn name_and_constant(&mut self, size: &ast::Expr<'a>) -> Option<(ast::Name<'a>, i64)> {
        let ast::ExprKind::Binary(Binary::Op(op @ (Op::Add | Op::Sub)), _, operands) = &size.ungrouped().kind else {
            return None;
        };
        let is_new = |name: &ast::Name| !name.text.contains("::") && !self.is_constant_name(name.text);
        let (name, rest) = match operands.each_ref().map(|operand| operand.bare_name().filter(is_new)) {
            [Some(name), _] => (name, &operands[1]),
            [None, Some(name)] if *op == Op::Add => (name, &operands[0]),
            _ => return None,
        };
        let excess = self.quietly(|checker| checker.constant_value(rest, Some(Scalar::I64))).ok()?.to_integer() as i64;
        (excess.unsigned_abs() <= MAX_EXCESS).then(|| (name, if *op == Op::Add { excess } else { -excess }))
    }
}
