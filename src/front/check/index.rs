//! What each name in the first file means and where it is declared, for editors. It is made also where there are errors.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hidden::binary;
use super::scope::{Meaning, Role};
use super::{Checker, Global};
use crate::base::diagnostic::Span;
use crate::base::semantics::Op;
use crate::front::syntax::{self, Token, ast};
use crate::ir::peg::Phrase;
use crate::ir::tree::{ArrayId, Expr, ExprKind, VarId};

/// The operators and operands of one size that are shown.
const MOST_PARTS: u32 = 32;

#[derive(Default)]
pub struct Index {
    /// By the offset of the name.
    mentions: BTreeMap<u32, Mention>,
}

pub struct Mention {
    pub span: Span,
    /// The number of a file, and the name there.
    pub definition: (usize, Span),
    /// As source. A generic function gives one for each of its instances, with the types that it has there.
    descriptions: Vec<(String, String)>,
}

impl Index {
    /// The name that holds the offset, or ends there.
    pub fn at(&self, offset: u32) -> Option<&Mention> {
        self.mentions.range(..=offset).next_back().map(|(_, mention)| mention).filter(|it| offset <= it.span.end)
    }

    fn add(&mut self, span: Span, definition: (usize, Span), description: String, instance: &str) {
        let mention = self.mentions.entry(span.start).or_insert(Mention { span, definition, descriptions: Vec::new() });
        let entry = (description, instance.to_owned());
        mention.descriptions.extend((!mention.descriptions.contains(&entry)).then_some(entry));
    }
}

impl Mention {
    pub fn description(&self) -> String {
        let (first, all) = (&self.descriptions[0].0, self.descriptions.iter());
        if all.clone().all(|(text, instance)| text == first && (instance.is_empty() || self.descriptions.len() > 1)) {
            return first.clone();
        }
        all.map(|(text, instance)| format!("{text} // where {instance}")).collect::<Vec<_>>().join("\n")
    }
}

/// What one function or axiom has declared and used so far. The names are slices of the file's text.
#[derive(Default)]
pub struct Notes<'a> {
    pub declarations: Vec<(&'a str, Meaning)>,
    pub uses: Vec<(ast::Name<'a>, Meaning)>,
    pub values: FxHashMap<VarId, Expr>,
    pub sizes: FxHashMap<(ArrayId, usize), Expr>,
}

/// One number for each variable, array and view of a function.
fn identity(meaning: Meaning) -> Option<(u8, u32)> {
    match meaning {
        Meaning::Variable(id, _) => Some((0, id.0)),
        Meaning::Array(id, _) => Some((1, id.0)),
        Meaning::View(id, _) => Some((2, id.0)),
        Meaning::Constant(_) | Meaning::Float(_) => None,
    }
}

/// The declarations of a function, by `identity`.
type Declared = FxHashMap<(u8, u32), (Span, String)>;

impl<'a> Checker<'a> {
    /// Has the scope, which is new, take notes.
    pub(super) fn begin_notes(&mut self) {
        self.scope.notes = (self.index.is_some() && self.file == 0).then(Notes::default);
    }

    /// `extent` holds all of the function or axiom.
    pub(super) fn end_notes(&mut self, extent: Span, type_params: &[ast::TypeParam]) {
        let Some(notes) = self.scope.notes.take() else { return };
        let (mut index, text) = (self.index.take().unwrap_or_default(), self.text());
        let span_of = |name: &str| {
            let start = (name.as_ptr() as usize).checked_sub(text.as_ptr() as usize)?;
            (extent.start as usize..extent.end as usize).contains(&start).then(|| Span::from(start..start + name.len()))
        };
        let types: Vec<String> = self.scope.types.iter().map(|(name, ty)| format!("{name} = {ty}")).collect();
        let (instance, mut declared, mut seen) = (types.join(", "), Declared::default(), FxHashSet::default());
        // A call with views binds its callee's names too, to check their sizes. Those lie elsewhere, or come second.
        let own = notes
            .declarations
            .iter()
            .filter_map(|&(name, meaning)| Some((name, meaning, identity(meaning)?, span_of(name)?)));
        let own: Vec<_> = own.filter(|(.., span)| seen.insert(span.start)).collect();
        declared.extend(own.iter().map(|&(.., id, span)| (id, (span, String::new()))));
        for (name, meaning, id, span) in own {
            let description = self.describe_local(name, meaning, &notes, &declared);
            index.add(span, (0, span), description.clone(), &instance);
            declared.insert(id, (span, description));
        }
        for (name, meaning) in &notes.uses {
            let known = identity(*meaning).and_then(|id| declared.get(&id)).filter(|_| span_of(name.text).is_some());
            if let Some((span, description)) = known.filter(|(span, _)| span.of(text) == name.text) {
                index.add(name.span, (0, *span), description.clone(), &instance);
            }
        }
        let inside = if type_params.is_empty() { "" } else { extent.of(text) };
        for (_, span) in syntax::tokens(inside) {
            let (name, start) = (span.of(inside).split("::").next().unwrap_or_default(), extent.start + span.start);
            let param = type_params.iter().find(|param| param.name.text == name);
            let is_value = index
                .mentions
                .get(&start)
                .is_some_and(|it| param.is_none_or(|param| it.definition.1 != param.name.span));
            if let Some(param) = param.filter(|_| !is_value) {
                let allowed: Vec<&str> = param.allowed.iter().map(|ty| ty.name()).collect();
                let bound = if allowed.is_empty() { String::new() } else { format!(": {}", allowed.join(" | ")) };
                let span = Span { start, end: start + name.len() as u32 };
                index.add(span, (0, param.name.span), format!("<{name}{bound}> // a type parameter"), "");
            }
        }
        self.index = Some(index);
    }

    fn describe_local(&self, name: &str, meaning: Meaning, notes: &Notes, declared: &Declared) -> String {
        let size = |size: Option<&Expr>| {
            let phrase = size.and_then(|size| self.phrase(size, notes, declared, &mut MOST_PARTS.clone()));
            phrase.map_or("_".into(), |phrase| phrase.text)
        };
        let locals = &self.scope.locals;
        let (array, sizes, role): (_, Vec<String>, _) = match meaning {
            Meaning::Array(id, role) => (
                id,
                (0..locals.arrays[id].rank).map(|dimension| size(notes.sizes.get(&(id, dimension)))).collect(),
                role,
            ),
            Meaning::View(id, role) => {
                let window = &self.scope.views[id].window;
                (window.array, window.sizes().iter().map(|it| size(Some(it))).collect(), role)
            }
            Meaning::Variable(id, role) => {
                let keyword = match role {
                    Role::Mutable => "var ",
                    Role::Let => "let ",
                    _ => "",
                };
                return format!("{keyword}{name}: {}", locals.variables[id].ty);
            }
            Meaning::Constant(_) | Meaning::Float(_) => return name.into(),
        };
        let mutable = if role == Role::Mutable { "mut " } else { "" };
        format!("{name}: {mutable}[{}]{}", sizes.join(", "), locals.arrays[array].element)
    }

    /// A size in the names of the source. The checker's own variables give way to their values.
    fn phrase(&self, expr: &Expr, notes: &Notes, declared: &Declared, parts: &mut u32) -> Option<Phrase> {
        *parts = parts.checked_sub(1)?;
        let locals = &self.scope.locals;
        let mut all =
            |exprs: &[Expr]| exprs.iter().map(|it| self.phrase(it, notes, declared, parts)).collect::<Option<Vec<_>>>();
        match &expr.kind {
            ExprKind::Constant(value) => Some(Phrase::atom(value)),
            ExprKind::Variable(id) if declared.contains_key(&(0, id.0)) => {
                Some(Phrase::atom(&locals.variables[*id].name))
            }
            ExprKind::Variable(id) => all(std::slice::from_ref(notes.values.get(id)?))?.pop(),
            ExprKind::Length(view, dimension) if view.is_whole() => {
                all(std::slice::from_ref(notes.sizes.get(&(view.array, *dimension))?))?.pop()
            }
            ExprKind::Op(op, operands, _) => {
                let constants =
                    operands.iter().map(|it| if let ExprKind::Constant(value) = it.kind { Some(value) } else { None });
                let folded = constants.collect::<Option<Vec<_>>>().map(|values| Phrase::atom(op.apply(&values)));
                folded.or_else(|| Some(Phrase::of(*op, all(operands)?)))
            }
            ExprKind::Extent(bounds, position) => {
                let [start, end, _] = (**bounds).clone();
                all(&[binary(Op::Sub, end, start, *position)])?.pop()
            }
            ExprKind::If(parts) => Some(Phrase::choice(all(&parts[..])?.try_into().ok()?)),
            ExprKind::Element(element) => {
                Some(Phrase::element(&locals.arrays[element.array].name, all(&element.indices)?))
            }
            _ => None,
        }
    }

    /// Adds the names of items and of used files. It goes by the tokens, so it serves a function that does not parse, too.
    pub(super) fn index_items(&mut self) {
        let Some(mut index) = self.index.take() else { return };
        self.file = 0;
        let (text, mut descriptions) = (self.text(), FxHashMap::default());
        let tokens = syntax::tokens(text);
        for (at, &(token, span)) in tokens.iter().enumerate() {
            let name = span.of(text);
            let Some(meaning) =
                self.global(name).filter(|_| token == Token::Name && !index.mentions.contains_key(&span.start))
            else {
                continue;
            };
            let is_called = tokens
                .get(at + 1)
                .is_some_and(|it| matches!(it.0, Token::OpenParen | Token::TypesOfCall | Token::OpenAngle));
            let definition = self.globals[name];
            if is_called == matches!(meaning, Global::Function(_) | Global::Axiom) {
                let description = descriptions.entry(name).or_insert_with(|| self.describe_item(name, meaning));
                index.add(span, (definition.file, definition.span), description.clone(), "");
            }
        }
        for &(span, file) in self.files[0].input.uses.iter().flatten() {
            index.add(span, (file, Span::default()), format!("use {};", span.of(text)), "");
        }
        self.index = Some(index);
    }

    /// With the comment above it.
    fn describe_item(&self, name: &str, meaning: Global) -> String {
        let definition = self.globals[name];
        let text = self.files[definition.file].text;
        let head = match meaning {
            Global::Scalar(value) => format!("const {name}: {} = {value}", value.ty()),
            Global::Table(id) => {
                let table = &self.program.tables[id];
                format!("const {name}: {:?}{}", table.sizes, table.element)
            }
            Global::Function(id) => {
                let whole = self.declared[id].source.span.of(text);
                let (tokens, mut depth) = (syntax::tokens(whole), 0);
                let body = tokens.iter().find(|(token, _)| {
                    depth += i32::from(token.opens()) - i32::from(token.closes());
                    depth == 1 && *token == Token::OpenBrace
                });
                body.map_or(whole, |(_, brace)| &whole[..brace.start as usize]).trim_end().into()
            }
            Global::Axiom => format!("axiom {name}"),
            Global::Pending | Global::Broken => format!("const {name}"),
        };
        let above = text[..definition.span.start as usize].lines().rev().skip(1).map(str::trim);
        let mut lines: Vec<&str> = above.take_while(|line| line.starts_with("//")).collect();
        lines.reverse();
        lines.push(&head);
        lines.join("\n")
    }
}
