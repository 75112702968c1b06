//! The names that are visible at one point of a function, a constant or an axiom.

use rustc_hash::FxHashMap;

use super::bounds::Bounds;
use super::index::Notes;
use super::products::Products;
use super::signature::DeclaredId;
use super::unused::Usage;
use super::window::Window;
use super::{Checked, Checker, Global, Reported, builtin};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::index::{IdVec, define_id};
use crate::base::semantics::{Constant, Scalar, TableId};
use crate::front::syntax::ast::Name;
use crate::ir::tree::{Array, ArrayId, Expr, Locals, VarId, Variable};

/// Longer names are not searched for a near one, since comparing two takes the product of their lengths.
const LONGEST_NEAR_NAME: usize = 40;

/// Where an expression stands, which limits what it may use.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Context {
    #[default]
    Body,
    Constant,
    Signature,
    Axiom,
}

/// How a name was declared, which decides whether it can change.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Mutable,
    Let,
    Parameter,
    Size,
    Counter,
    Const,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Variable(VarId, Role),
    Array(ArrayId, Role),
    /// With the role of the array that it was taken from.
    View(ViewId, Role),
    Constant(Constant),
    /// A built-in such as `PI`, which takes its type as a float literal does.
    Float(f64),
}

define_id!(ViewId, "view");

/// Cells of different owners never overlap, unless neither is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    Array(ArrayId),
    /// The parameter with this number, of a specialized function. Several may lie in one array.
    Param(usize),
}

pub struct NamedView<'a> {
    pub window: Window,
    pub owner: Owner,
    /// The name of the array that it was taken from.
    pub origin: &'a str,
}

/// A name whose declaration was wrong means `Err`.
#[derive(Default)]
pub struct Names<'a> {
    visible: FxHashMap<&'a str, Checked<Meaning>>,
    /// Each declaration so far in the open blocks, with what its name meant before.
    shadowed: Vec<(&'a str, Option<Checked<Meaning>>)>,
}

#[derive(Default)]
pub struct Scope<'a> {
    pub context: Context,
    pub locals: Locals,
    pub views: IdVec<ViewId, NamedView<'a>>,
    /// What the type parameters stand for.
    pub types: Vec<(&'a str, Scalar)>,
    pub results: Vec<Scalar>,
    /// The variables whose type comes from numbers without a suffix, each with that value.
    pub untyped: FxHashMap<VarId, (Role, Span)>,
    /// For each enclosing loop, whether it has a `break`.
    pub loops: Vec<bool>,
    /// The levels of statements around this point.
    pub depth: usize,
    pub declared_at_depth: FxHashMap<ArrayId, usize>,
    pub usage: Usage<'a>,
    pub bounds: Bounds,
    pub products: Products,
    pub callees: Vec<DeclaredId>,
    pub reads_or_prints: bool,
    /// Only for an editor.
    pub notes: Option<Notes<'a>>,
    names: Names<'a>,
    tables: FxHashMap<TableId, ArrayId>,
}

impl<'a> Scope<'a> {
    pub fn new(context: Context) -> Scope<'a> {
        Scope { context, ..Scope::default() }
    }

    pub fn bind(&mut self, name: &'a str, meaning: Checked<Meaning>) {
        if name != "_" {
            self.names.shadowed.push((name, self.names.visible.insert(name, meaning)));
            self.notes.iter_mut().for_each(|notes| notes.declarations.extend(meaning.ok().map(|it| (name, it))));
        }
    }

    /// Binds the name of a `let` or a `var`, which should be read.
    pub fn declare(&mut self, name: Name<'a>, meaning: Checked<Meaning>) {
        self.bind(name.text, meaning);
        if let Ok(meaning) = meaning {
            self.usage.watch(meaning, name);
        }
    }

    pub fn replace_names(&mut self, names: Names<'a>) -> Names<'a> {
        std::mem::replace(&mut self.names, names)
    }

    pub fn new_variable(&mut self, name: &str, ty: Scalar, role: Role) -> VarId {
        let variable = self.locals.variables.push(Variable { name: name.into(), ty });
        if role != Role::Mutable {
            self.bounds.fix(variable, None);
        }
        variable
    }

    pub fn declare_variable(&mut self, name: &'a str, ty: Scalar, role: Role) -> VarId {
        let variable = self.new_variable(name, ty, role);
        self.bind(name, Ok(Meaning::Variable(variable, role)));
        variable
    }

    pub fn new_view(&mut self, window: Window, owner: Owner, origin: &'a str, role: Role) -> Meaning {
        Meaning::View(self.views.push(NamedView { window, owner, origin }), role)
    }

    pub fn note_size(&mut self, array: ArrayId, dimension: usize, size: &Expr) {
        self.notes.iter_mut().for_each(|notes| _ = notes.sizes.insert((array, dimension), size.clone()));
        self.bounds.set_size(array, dimension, self.bounds.of(size));
        self.products.define_size(array, dimension, size, &self.bounds);
    }

    pub fn type_named(&self, name: &str) -> Option<Scalar> {
        self.types.iter().find(|known| known.0 == name).map(|known| known.1)
    }

    /// A name such as `T::MAX`, with the type in the place of its parameter.
    pub fn with_type(&self, member: &str) -> String {
        let known = member.split_once("::").and_then(|(owner, rest)| Some((self.type_named(owner)?, rest)));
        known.map_or_else(|| member.to_string(), |(ty, rest)| format!("{ty}::{rest}"))
    }

    /// The array is not visible until it is bound.
    pub fn new_array(&mut self, name: &str, element: Scalar, rank: usize, mutable: bool) -> ArrayId {
        self.locals.arrays.push(Array { name: name.into(), element, rank, mutable, table: None, swapped: false })
    }

    pub fn meaning(&self, name: &str) -> Option<Checked<Meaning>> {
        self.names.visible.get(name).copied()
    }

    pub fn is_visible(&self, name: &str) -> bool {
        self.names.visible.contains_key(name)
    }
}

impl<'a> Checker<'a> {
    /// What `check` declares is visible only inside it.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.names.shadowed.len();
        let checked = check(self);
        for (name, before) in self.scope.names.shadowed.drain(outer..).rev() {
            match before {
                Some(meaning) => self.scope.names.visible.insert(name, meaning),
                None => self.scope.names.visible.remove(name),
            };
        }
        checked
    }

    pub(super) fn in_context<T>(&mut self, context: Context, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope.context, context);
        let checked = check(self);
        self.scope.context = outer;
        checked
    }

    pub(super) fn is_constant_name(&self, name: &str) -> bool {
        matches!(self.global(name), Some(Global::Scalar(_) | Global::Table(_) | Global::Broken))
    }

    pub(super) fn lookup(&mut self, name: Name<'a>) -> Checked<Meaning> {
        let shown = || excerpt(name.text);
        if let Some(&meaning) = self.scope.names.visible.get(name.text) {
            let problem = match (self.scope.context, meaning?) {
                (Context::Constant, _) => "is not a constant",
                (Context::Signature, Meaning::Array(..)) => "is an array; a signature uses the names of its sizes",
                (_, meaning) => {
                    self.scope.usage.count(meaning, 1);
                    self.scope.notes.iter_mut().for_each(|notes| notes.uses.push((name, meaning)));
                    return Ok(meaning);
                }
            };
            return Err(self.error(name.span, format!("`{}` {problem}", shown())));
        }
        if self.is_constant_name(name.text) {
            self.note_named(name.text);
        }
        match self.global(name.text) {
            _ if name.text == "_" => Err(self.error(name.span, "`_` names nothing, so it cannot be used")),
            Some(Global::Scalar(value)) => Ok(Meaning::Constant(value)),
            Some(Global::Table(table)) => Ok(Meaning::Array(self.table_array(table), Role::Const)),
            Some(Global::Broken) => Err(Reported),
            _ if self.doubtful_names.contains(name.text) => Err(Reported),
            Some(Global::Pending) => {
                Err(self.error(name.span, format!("the constant `{}` depends on itself", shown())))
            }
            _ if let Some(meaning) = builtin::value(&self.scope.with_type(name.text)) => Ok(meaning),
            _ if self.scope.type_named(name.text).is_some() => {
                Err(self.error(name.span, format!("`{}` is a type, not a value", shown())))
            }
            Some(Global::Function(_)) => {
                let message = format!("`{}` is a function, not a value", shown());
                Err(self.error_with_hint(name.span, message, format!("call it: `{}(…)`", shown())))
            }
            Some(Global::Axiom) | None => {
                let constants = self.globals.keys().filter(|name| self.is_constant_name(name));
                let hint = (self.hint_at_other_file(name.text))
                    .or_else(|| builtin::foreign_value(&self.scope.with_type(name.text)).map(String::from))
                    .or_else(|| self.near_name(name.text, self.scope.names.visible.keys().chain(constants).copied()));
                let error = Diagnostic::new(name.span, format!("unknown name `{}`", shown()));
                Err(self.report(error.with_optional_hint(hint)))
            }
        }
    }

    fn table_array(&mut self, id: TableId) -> ArrayId {
        let table = &self.program.tables[id];
        *self.scope.tables.entry(id).or_insert_with(|| {
            let (name, rank) = (table.name.clone(), table.sizes.len());
            self.scope.locals.arrays.push(Array {
                name,
                element: table.element,
                rank,
                mutable: false,
                table: Some(id),
                swapped: false,
            })
        })
    }

    pub(super) fn near_name<'n>(&self, name: &str, known: impl Iterator<Item = &'n str>) -> Option<String> {
        if name.len() > LONGEST_NEAR_NAME || !self.has_room_for_errors() {
            return None;
        }
        let (lower, allowed) = (name.to_lowercase(), name.len() / 3);
        let candidates = known.filter(|other| other.len().abs_diff(name.len()) <= allowed);
        let (distance, nearest) =
            candidates.map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other)).min()?;
        (distance <= allowed).then(|| format!("did you mean `{nearest}`?"))
    }

    pub(super) fn require_mutable(&mut self, name: Name<'a>, meaning: Meaning) -> Checked<()> {
        let origin = if let Meaning::View(id, _) = meaning { Some(self.scope.views[id].origin) } else { None };
        let shown = || excerpt(origin.unwrap_or(name.text));
        let (what, hint) = match meaning {
            Meaning::Variable(_, Role::Mutable)
            | Meaning::Array(_, Role::Mutable)
            | Meaning::View(_, Role::Mutable) => {
                return Ok(());
            }
            Meaning::Variable(_, Role::Let) | Meaning::Array(_, Role::Let) => {
                ("a `let`", Some("declare it with `var` instead of `let`".to_string()))
            }
            Meaning::View(_, Role::Let) => ("a `let`", Some(format!("declare `{}` with `var`", shown()))),
            Meaning::Array(_, Role::Parameter) | Meaning::View(_, Role::Parameter) => {
                ("a parameter without `mut`", Some(format!("declare it as `{}: mut […]…`", shown())))
            }
            Meaning::Variable(_, Role::Parameter) => {
                ("a parameter", Some(format!("make a copy first: `var {0} = {0};`", shown())))
            }
            Meaning::Variable(_, Role::Counter) => {
                ("a loop variable", Some("use `step`, or a `while` loop".to_string()))
            }
            Meaning::Variable(..) => ("the size of an array", None),
            Meaning::Array(..) | Meaning::View(..) | Meaning::Constant(_) | Meaning::Float(_) => ("a constant", None),
        };
        let through = origin.map(|_| format!("a view of `{}`, which is ", shown())).unwrap_or_default();
        let message = format!("`{}` is {through}{what}, so it cannot be changed", excerpt(name.text));
        let error = Diagnostic::new(name.span, message);
        Err(self.report(error.with_optional_hint(hint)))
    }
}
