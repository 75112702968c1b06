//! `print` and `println`: the format, and its arguments.

use super::scope::Meaning;
use super::tree::{Piece, Stmt};
use super::{Checked, Checker, all};
use crate::diagnostic::{Diagnostic, Span, counted, excerpt};
use crate::semantics::{Format, Scalar};
use crate::syntax::{ast, literal};

/// Enough to write any `f64` exactly.
const MAX_DIGITS: u32 = 1_100;

/// A format has one more text than it has places.
struct Template {
    texts: Vec<String>,
    places: Vec<Format>,
}

fn template(mut format: &str, span: Span) -> Result<Template, Diagnostic> {
    let (mut texts, mut places, mut text) = (Vec::new(), Vec::new(), String::new());
    while let Some(at) = format.find(['{', '}']) {
        text += &format[..at];
        let (brace, rest) = format[at..].split_at(1);
        if let Some(rest) = rest.strip_prefix(brace) {
            text += brace;
            format = rest;
        } else if let Some((inside, rest)) = rest.split_once('}').filter(|_| brace == "{") {
            places.push(place(inside, span)?);
            texts.push(std::mem::take(&mut text));
            format = rest;
        } else {
            let error = Diagnostic::new(span, format!("this format has a lone `{brace}`"));
            return Err(error.with_hint(format!("write `{brace}{brace}` to print a brace")));
        }
    }
    texts.push(text + format);
    Ok(Template { texts, places })
}

fn place(inside: &str, span: Span) -> Result<Format, Diagnostic> {
    let digits = inside.strip_prefix(":.").filter(|rest| !rest.is_empty() && rest.bytes().all(|c| c.is_ascii_digit()));
    match (inside, digits) {
        ("", _) => Ok(Format::Plain),
        (":x", _) => Ok(Format::Hex),
        (":c", _) => Ok(Format::Char),
        (_, Some(digits)) => {
            digits.parse().ok().filter(|&count| count <= MAX_DIGITS).map(Format::Fixed).ok_or_else(|| {
                Diagnostic::new(span, format!("a format writes at most {MAX_DIGITS} digits after the point"))
            })
        }
        _ => Err(Diagnostic::new(span, format!("unknown format `{{{}}}`", excerpt(inside)))
            .with_hint("the formats are `{}`, `{:.3}`, `{:x}` and `{:c}`, and their values follow the string")),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn string(&mut self, span: Span) -> Checked<String> {
        literal::unescape(self.text(), span).map_err(|error| self.report(error))
    }

    pub(super) fn print(&mut self, call: &ast::Call<'a>, ending: &str) -> Checked<Stmt> {
        let (format, span, values) = match &call.arguments[..] {
            [first, values @ ..] if matches!(first.kind, ast::ExprKind::String) => {
                (self.string(first.span)?, first.span, values)
            }
            values @ ([] | [_]) => ("{}".repeat(values.len()), call.name.span, values),
            [first, ..] => {
                let hint = format!("write `{}(\"{{}} {{}}\", a, b);`", call.name.text);
                return Err(self.error_with_hint(first.span, "several values need a format before them", hint));
            }
        };
        let Template { mut texts, places } = template(&format, span).map_err(|error| self.report(error))?;
        if places.len() != values.len() {
            let (wanted, given) = (counted(places.len(), "place", "places"), counted(values.len(), "value", "values"));
            let hint = if format.contains('%') {
                "a place is written `{}`, not with `%`"
            } else {
                "each `{}` takes one value"
            };
            return Err(self.error_with_hint(span, format!("this format has {wanted} for {given}"), hint));
        }
        texts[places.len()] += ending;
        let mut values = all(values.iter().zip(places).map(|(value, format)| self.piece(value, format)))?.into_iter();
        let pieces =
            texts.into_iter().flat_map(|text| [(!text.is_empty()).then(|| Piece::Text(text.into())), values.next()]);
        Ok(Stmt::Print(pieces.flatten().collect()))
    }

    fn piece(&mut self, value: &ast::Expr<'a>, format: Format) -> Checked<Piece> {
        let (ty, piece) = match value.bare_name().map(|name| self.lookup(name)).transpose()? {
            Some(Meaning::Array(array, _)) => (self.scope.locals.arrays[array].element, Piece::Array(array, format)),
            _ => self.unasked(value).map(|value| (value.ty, Piece::Scalar(value, format)))?,
        };
        let rule = match format {
            Format::Fixed(digits) if !ty.is_float() => format!("`{{:.{digits}}}` writes a float"),
            Format::Hex if !ty.is_integer() => "`{:x}` writes an integer".to_string(),
            Format::Char if ty != Scalar::U8 => "`{:c}` writes a `u8`".to_string(),
            _ => return Ok(piece),
        };
        Err(self.error_with_hint(
            value.span,
            format!("{rule}, but this is `{ty}`"),
            "convert it with `as`, or use `{}`",
        ))
    }
}
