//! The functions of the checked program: one for each plain function, and one for each list of types and each layout of
//! views that a function is called with. A call asks for its instance, and that is checked when its turn comes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::signature::DeclaredId;
use super::specialize::Layout;
use super::{Checked, Checker, Demand, Global};
use crate::base::diagnostic::{Diagnostic, Span, counted, excerpt};
use crate::base::index::Id;
use crate::base::semantics::{FunctionId, Position, Scalar};
use crate::front::syntax::{MAX_SOURCE_BYTES, ast};
use crate::ir::tree::{Function, Instance};

/// Beside the plain functions. Their text together may be as long as one file.
const MAX_INSTANCES: usize = 10_000;
const MAX_EXPORTS_OF_ONE: usize = 256;
/// How many of the calls that led to an instance its errors name.
const CALLS_SHOWN: usize = 3;
const NAME_THE_TYPES: &str = "it is exported for `f32` and `f64`, unless it lists its types: `<T: i32 | i64>`";
const EXPORTED_TYPES: [Scalar; 2] = [Scalar::F32, Scalar::F64];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub declared: DeclaredId,
    pub types: Vec<Scalar>,
    /// None where every array argument is contiguous.
    pub layout: Option<Layout>,
}

/// What first asked for an instance.
#[derive(Clone, Copy)]
pub enum Origin {
    /// In a function, or else in an axiom.
    Call {
        file: usize,
        span: Span,
        caller: Option<FunctionId>,
    },
    Export,
    Checker,
}

#[derive(Default)]
pub struct Instances {
    ids: FxHashMap<Key, FunctionId>,
    asked: Vec<(Key, Origin)>,
    /// The first so many of `asked`.
    done: Vec<Function>,
    exported: FxHashSet<FunctionId>,
    /// The one that is being checked.
    pub current: Option<FunctionId>,
    is_trial: bool,
    /// The copies so far, and the bytes of their source.
    spent: [usize; 2],
    /// The bytes of those that were checked and dropped.
    dropped_bytes: usize,
}

impl Instances {
    pub fn key(&self, id: FunctionId) -> &Key {
        &self.asked[id.index()].0
    }
}

/// Every way to give each type parameter one of its choices.
fn combinations(choices: &[&[Scalar]]) -> Vec<Vec<Scalar>> {
    choices.iter().fold(vec![Vec::new()], |earlier, choices| {
        earlier.iter().flat_map(|types| choices.iter().map(move |&ty| [&types[..], &[ty]].concat())).collect()
    })
}

/// Each type parameter's choice with this number, or its last one.
fn nth_choice(params: &[ast::TypeParam], otherwise: &[Scalar], number: usize) -> Vec<Scalar> {
    let choose = |choices: &[Scalar]| choices[number.min(choices.len() - 1)];
    params.iter().map(|param| choose(if param.allowed.is_empty() { otherwise } else { &param.allowed })).collect()
}

impl<'a> Checker<'a> {
    pub(super) fn functions(&mut self, demand: Demand) {
        for declared in self.declared.ids() {
            self.find_binders(declared);
            if !self.declared[declared].is_generic() {
                let id = self.register(Key { declared, types: Vec::new(), layout: None }, Origin::Checker);
                self.instances.exported.extend(self.declared[declared].source.exported.then_some(id));
            }
        }
        self.export_generics(demand.exports);
        self.check_asked();
        for declared in self.declared.ids().filter(|&id| self.declared[id].is_generic()).collect::<Vec<_>>() {
            if !self.declared[declared].is_checked {
                self.check_uncalled(declared);
            }
            if demand.covers_generics {
                self.cover(declared);
            }
        }
        self.spread_effects();
    }

    /// Checks the instances that axioms have asked for, and hands all of them to the program.
    pub(super) fn finish_functions(&mut self) {
        self.check_asked();
        self.program.functions = std::mem::take(&mut self.instances.done).into_iter().collect();
        let is_effectful = |&id: &FunctionId| self.declared[self.instances.key(id).declared].reads_or_prints;
        self.program.effectful = self.program.functions.ids().filter(is_effectful).collect();
    }

    fn register(&mut self, key: Key, origin: Origin) -> FunctionId {
        let id = FunctionId::new(self.instances.asked.len());
        self.instances.ids.insert(key.clone(), id);
        self.instances.asked.push((key, origin));
        id
    }

    /// The number of an instance, for which `span` asks.
    pub(super) fn instance(&mut self, key: Key, span: Span, origin: Origin) -> Checked<FunctionId> {
        if let Some(&id) = self.instances.ids.get(&key) {
            return Ok(id);
        }
        let [count, bytes] = &mut self.instances.spent;
        *count += 1;
        *bytes += self.declared[key.declared].source.span.of(self.files[self.declared[key.declared].file].text).len();
        if *count > MAX_INSTANCES || *bytes > MAX_SOURCE_BYTES {
            let most = format!("{MAX_INSTANCES} copies, or {} MiB of them", MAX_SOURCE_BYTES >> 20);
            let hint = "a function is copied for each list of types, and each form of views, that it is called with";
            return Err(self.error_with_hint(span, format!("the program's functions need more than {most}"), hint));
        }
        Ok(self.register(key, origin))
    }

    fn check_asked(&mut self) {
        while let Some((key, _)) = self.instances.asked.get(self.instances.done.len()).cloned() {
            let (id, earlier) =
                (FunctionId::new(self.instances.done.len()), (self.errors.len(), self.program.warnings.len()));
            (self.file, self.instances.current) = (self.declared[key.declared].file, Some(id));
            // A specialized copy has the errors of the plain instance, which comes before it.
            let is_skipped = key.layout.is_some() && !self.errors.is_empty();
            let function = if is_skipped { Function::default() } else { self.function(id, &key) };
            self.instances.done.push(Function { exported: self.instances.exported.contains(&id), ..function });
            let declared = &mut self.declared[key.declared];
            if std::mem::replace(&mut declared.is_checked, true) {
                self.program.warnings.truncate(earlier.1);
            } else {
                declared.callees = std::mem::take(&mut self.scope.callees);
                declared.reads_or_prints = self.scope.reads_or_prints;
            }
            if !key.types.is_empty() {
                self.blame_instance(id, earlier.0);
            }
        }
        self.instances.current = None;
    }

    /// Says of the errors from this one on how their instance came about, and drops those that another has had.
    fn blame_instance(&mut self, id: FunctionId, first: usize) {
        let mut errors = self.errors.split_off(first);
        errors.retain(|error| !self.errors.iter().any(|other| (other.file, other.span) == (error.file, error.span)));
        if !errors.is_empty() && !self.instances.is_trial {
            let story = self.story(id);
            let is_export = matches!(self.instances.asked[id.index()].1, Origin::Export);
            for error in &mut errors {
                error.message += &format!(" ({story})");
                error.hint = error.hint.take().or(is_export.then(|| NAME_THE_TYPES.into()));
            }
        }
        self.errors.extend(errors);
    }

    fn story(&self, id: FunctionId) -> String {
        let (mut parts, mut next) = (Vec::new(), Some(id));
        while let Some((key, origin)) = next.take().map(|id| &self.instances.asked[id.index()]) {
            if key.types.is_empty() || parts.len() == CALLS_SHOWN {
                break;
            }
            let source = self.declared[key.declared].source;
            let pairs = source.type_params.iter().zip(&key.types);
            let types: Vec<_> = pairs.map(|(param, ty)| format!("`{} = {ty}`", excerpt(param.name.text))).collect();
            let cause = match *origin {
                Origin::Call { file, span, caller } => {
                    next = caller;
                    let Position { line, column } = self.files[file].lines.position(span.start);
                    match file == self.file {
                        true => format!(", called on line {line}"),
                        false => format!(", called at {}:{line}:{column}", self.files[file].input.name),
                    }
                }
                Origin::Export => ", as it is exported".into(),
                Origin::Checker => String::new(),
            };
            parts.push(format!("in `{}` with {}{cause}", excerpt(source.name.text), types.join(" and ")));
        }
        parts.join("; ")
    }

    /// Checks an instance and all that it calls, and gives their errors. They stay only if `keeps` and there is none.
    fn attempt(&mut self, declared: DeclaredId, types: Vec<Scalar>, keeps: bool) -> Vec<Diagnostic> {
        if self.instances.dropped_bytes > MAX_SOURCE_BYTES || !self.has_room_for_errors() {
            return Vec::new();
        }
        let (count, spent) = (self.instances.asked.len(), self.instances.spent);
        let errors = std::mem::take(&mut self.errors);
        (self.file, self.instances.is_trial) = (self.declared[declared].file, true);
        let span = self.declared[declared].source.name.span;
        if self.instance(Key { declared, types, layout: None }, span, Origin::Checker).is_ok() {
            self.check_asked();
        }
        self.instances.is_trial = false;
        if !keeps || !self.errors.is_empty() {
            let Instances { ids, asked, done, .. } = &mut self.instances;
            asked.drain(count..).for_each(|(key, _)| _ = ids.remove(&key));
            done.truncate(count);
            self.instances.dropped_bytes += self.instances.spent[1] - spent[1];
            self.instances.spent = spent;
        }
        std::mem::replace(&mut self.errors, errors)
    }

    /// Reports what is wrong with a generic function whatever its types are: with a float as with an integer.
    fn check_uncalled(&mut self, declared: DeclaredId) {
        let params = &self.declared[declared].source.type_params;
        let [mut errors, others] =
            [0, 1].map(|number| self.attempt(declared, nth_choice(params, &[Scalar::F64, Scalar::I64], number), false));
        errors.retain(|error| others.contains(error) && !self.errors.contains(error));
        self.errors.extend(errors);
    }

    /// Adds the instances for the listed types, or else for `f32`, `f64`, `i32` and `i64`, that have no error.
    fn cover(&mut self, declared: DeclaredId) {
        let (params, usual) =
            (&self.declared[declared].source.type_params, [Scalar::F32, Scalar::F64, Scalar::I32, Scalar::I64]);
        let count = params.iter().map(|param| param.allowed.len()).fold(usual.len(), usize::max);
        for number in 0..count.min(Scalar::ALL.len()) {
            self.attempt(declared, nth_choice(params, &usual, number), true);
        }
    }

    fn export_generics(&mut self, demanded: Option<&[Instance]>) {
        let mut wanted = Vec::new();
        for id in self.declared.ids() {
            let declared = &self.declared[id];
            let source = declared.source;
            if !source.exported || !declared.is_generic() {
                continue;
            }
            self.file = declared.file;
            self.program.generics.push(declared.describe());
            let choices: Vec<&[Scalar]> = source
                .type_params
                .iter()
                .map(|it| if it.allowed.is_empty() { &EXPORTED_TYPES } else { &it.allowed[..] })
                .collect();
            if demanded.is_some() {
                continue;
            }
            if choices.iter().fold(1_usize, |count, choices| count.saturating_mul(choices.len())) > MAX_EXPORTS_OF_ONE {
                self.error(
                    source.name.span,
                    format!("a function is exported for at most {MAX_EXPORTS_OF_ONE} lists of types"),
                );
            } else {
                wanted.extend(combinations(&choices).into_iter().map(|types| (id, types)));
            }
        }
        for instance in demanded.unwrap_or_default() {
            wanted.extend(self.demanded(instance).ok().map(|id| (id, instance.types.clone())));
        }
        let mut symbols = FxHashMap::default();
        for (declared, types) in wanted {
            let name = self.declared[declared].source.name;
            self.file = self.declared[declared].file;
            let symbol = Instance { generic: name.text.into(), types: types.clone() }.symbol();
            let is_taken = matches!(self.globals.get(&*symbol).map(|other| other.meaning), Some(Global::Function(_)));
            if is_taken || *symbols.entry(symbol.clone()).or_insert(declared) != declared {
                let message = format!(
                    "`{}` is exported as `{}`, which names another function",
                    excerpt(name.text),
                    excerpt(&symbol)
                );
                self.error_with_hint(name.span, message, "rename one of the two");
            } else if let Ok(id) = self.instance(Key { declared, types, layout: None }, name.span, Origin::Export) {
                self.instances.exported.insert(id);
            }
        }
    }

    /// The function of an instance that is asked for from outside the program.
    fn demanded(&mut self, Instance { generic, types }: &Instance) -> Checked<DeclaredId> {
        match self.globals.get(&**generic).map(|definition| definition.meaning) {
            Some(Global::Function(id))
                if !types.is_empty() && self.declared[id].source.type_params.len() == types.len() =>
            {
                self.file = self.declared[id].file;
                self.require_allowed_types(id, types, self.declared[id].source.name.span).map(|()| id)
            }
            _ => {
                let count = counted(types.len(), "type parameter", "type parameters");
                self.file = 0;
                Err(self.report(Diagnostic::whole_file(format!(
                    "there is no function `{}` with {count}",
                    excerpt(generic)
                ))))
            }
        }
    }

    pub(super) fn require_allowed_types(&mut self, id: DeclaredId, types: &[Scalar], span: Span) -> Checked<()> {
        let source = self.declared[id].source;
        let is_refused =
            |(param, ty): &(&ast::TypeParam, &Scalar)| !param.allowed.is_empty() && !param.allowed.contains(ty);
        let Some((param, ty)) = source.type_params.iter().zip(types).find(is_refused) else { return Ok(()) };
        let allowed: Vec<&str> = param.allowed.iter().map(|ty| ty.name()).collect();
        let (function, name, allowed) =
            (excerpt(source.name.text), excerpt(param.name.text), excerpt(&allowed.join(" | ")));
        Err(self.error(span, format!("`{function}` takes `{name}: {allowed}`, but here `{name}` is `{ty}`")))
    }

    fn spread_effects(&mut self) {
        let mut callers: FxHashMap<DeclaredId, Vec<DeclaredId>> = FxHashMap::default();
        for (id, declared) in self.declared.iter() {
            declared.callees.iter().for_each(|&callee| callers.entry(callee).or_default().push(id));
        }
        let mut waiting: Vec<_> = self.declared.ids().filter(|&id| self.declared[id].reads_or_prints).collect();
        while let Some(id) = waiting.pop() {
            self.declared[id].reads_or_prints = true;
            waiting.extend(callers.remove(&id).unwrap_or_default());
        }
    }
}
