//! `print` and `println`: the format, and its arguments.

use super::hidden::ending_in;
use super::view::{Form, Part};
use super::window::Window;
use super::{Checked, Checker, all};
use crate::base::diagnostic::{Diagnostic, Span, counted, excerpt};
use crate::base::semantics::{Format, Notation, Padding, Position, Scalar, Stream};
use crate::front::syntax::{ast, literal};
use crate::ir::tree::{Piece, Stmt, View};

/// Enough to write any `f64` exactly.
const MAX_DIGITS: u16 = 1_100;
const MAX_WIDTH: u16 = 1_000;

/// What stands between one pair of braces.
struct Place {
    notation: Notation,
    plus: bool,
    width: u16,
    /// None leaves it to the value's type.
    padding: Option<Padding>,
}

/// A value to print.
enum Shown {
    Piece(Piece),
    Cells(Form, Format),
}

/// A format has one more text than it has places.
struct Template {
    texts: Vec<String>,
    places: Vec<Place>,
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

/// Reads `:[<^>][+][0][WIDTH][.DIGITS][LETTER]`.
fn place(inside: &str, span: Span) -> Result<Place, Diagnostic> {
    let unknown = || {
        Diagnostic::new(span, format!("unknown format `{{{}}}`", excerpt(inside))).with_hint(
            "formats look like `{}`, `{:.3}`, `{:e}`, `{:8}`, `{:<8}`, `{:+08.3}`, `{:x}`, `{:b}` and `{:c}`; \
             their values follow the string",
        )
    };
    let mut rest = inside.strip_prefix(':').or(inside.is_empty().then_some("")).ok_or_else(unknown)?;
    let mut take = |mark: char| rest.strip_prefix(mark).map(|after| rest = after).is_some();
    let aligned = [('>', Padding::Before), ('<', Padding::After), ('^', Padding::Around)]
        .into_iter()
        .find(|&(mark, _)| take(mark));
    let plus = take('+');
    let padding = aligned.map(|(_, padding)| padding);
    let padding =
        if matches!(padding, None | Some(Padding::Before)) && take('0') { Some(Padding::Zeros) } else { padding };
    let (numbers, letter) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len()));
    let (width, digits) = numbers.split_once('.').map_or((numbers, None), |(width, digits)| (width, Some(digits)));
    if width.starts_with('0') || digits.is_some_and(|digits| digits.is_empty() || digits.contains('.')) {
        return Err(unknown());
    }
    let count = |text: &str, most: u16, what: &str| {
        let too_many = || Diagnostic::new(span, format!("a format has at most {most} {what}"));
        text.parse().ok().filter(|&count| count <= most).ok_or_else(too_many)
    };
    let width = if width.is_empty() { 0 } else { count(width, MAX_WIDTH, "columns")? };
    let notation = match (letter, digits.map(|digits| count(digits, MAX_DIGITS, "digits after the point")).transpose()?)
    {
        ("" | "d", None) => Notation::Plain,
        ("f", None) => Notation::Fixed(6),
        ("" | "f", Some(digits)) => Notation::Fixed(digits),
        ("e", digits) => Notation::Scientific(digits),
        ("x", None) => Notation::Hex,
        ("b", None) => Notation::Binary,
        ("c", None) => Notation::Char,
        _ => return Err(unknown()),
    };
    Ok(Place { notation, plus, width, padding })
}

impl<'a> Checker<'a> {
    pub(super) fn string(&mut self, span: Span) -> Checked<String> {
        literal::unescape(self.text(), span).map_err(|error| self.report(error))
    }

    pub(super) fn print(&mut self, call: &ast::Call<'a>, stream: Stream, ending: &str) -> Checked<Stmt> {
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
        let shown = all(values.iter().zip(places).map(|(value, place)| self.shown(value, place)))?;
        let (position, mut before) = (self.position(call.name.span), Vec::new());
        let mut values = self.pieces(shown, position, &mut before).into_iter();
        let pieces =
            texts.into_iter().flat_map(|text| [(!text.is_empty()).then(|| Piece::Text(text.into())), values.next()]);
        let switch = |to| (stream != Stream::Output).then_some(Piece::Stream(to));
        let pieces = [switch(stream)].into_iter().chain(pieces).chain([switch(Stream::Output)]);
        Ok(ending_in(before, Stmt::Print(pieces.flatten().collect(), position.line)))
    }

    /// A view that is not contiguous is printed from a copy, which is made after all values are computed.
    fn pieces(&mut self, shown: Vec<Shown>, position: Position, body: &mut Vec<Stmt>) -> Vec<Piece> {
        let has_mapped = shown.iter().any(|shown| matches!(shown, Shown::Cells(Form::Mapped(..), _)));
        let (mut pieces, mut windows) = (Vec::new(), Vec::<(usize, Window)>::new());
        for shown in shown {
            pieces.push(match shown {
                Shown::Piece(Piece::Scalar(value, format)) if has_mapped => {
                    Piece::Scalar(self.hold("shown", value, position, body), format)
                }
                Shown::Piece(piece) => piece,
                Shown::Cells(Form::Plain(view), format) if !has_mapped => Piece::Array(view, format),
                Shown::Cells(form, format) => {
                    let window = self.window_of(form, body);
                    let for_now = View::whole(window.array, position);
                    windows.push((pieces.len(), window));
                    Piece::Array(for_now, format)
                }
            });
        }
        for (number, window) in windows {
            if let Piece::Array(view, _) = &mut pieces[number] {
                let copied = || View::whole(self.snapshot(&window, position, body).array, position);
                *view = window.contiguous(position).unwrap_or_else(copied);
            }
        }
        pieces
    }

    fn shown(&mut self, value: &ast::Expr<'a>, place: Place) -> Checked<Shown> {
        if matches!(value.kind, ast::ExprKind::String) {
            return self.label(value.span, place).map(Shown::Piece);
        }
        Ok(match self.part(value)? {
            Some(Part { form: Form::Plain(view), name, .. }) if !view.indices.is_empty() && view.slice.is_none() => {
                let wanted = counted(self.scope.locals.arrays[view.array].rank, "index", "indices");
                let message = format!("`{}` takes {wanted}, but has {}", excerpt(name.text), view.indices.len());
                return Err(self.error_with_hint(
                    name.span,
                    message,
                    "to print a whole row, end with a range: `a[i, ..]`",
                ));
            }
            Some(part) => Shown::Cells(part.form, self.format(place, part.element, value.span)?),
            None => {
                let scalar = self.unasked(value)?;
                let format = self.format(place, scalar.ty, value.span)?;
                Shown::Piece(Piece::Scalar(scalar, format))
            }
        })
    }

    /// A string as a value, such as the head of a column.
    fn label(&mut self, span: Span, place: Place) -> Checked<Piece> {
        let (text, width) = (self.string(span)?, usize::from(place.width));
        let padded = match (place.notation, place.plus, place.padding) {
            (Notation::Plain, false, None | Some(Padding::After)) => format!("{text:<width$}"),
            (Notation::Plain, false, Some(Padding::Before)) => format!("{text:>width$}"),
            (Notation::Plain, false, Some(Padding::Around)) => format!("{text:^width$}"),
            _ => return Err(self.error(span, "a string takes only a width and an alignment, as in `{:>8}`")),
        };
        Ok(Piece::Text(padded.into()))
    }

    fn format(&mut self, Place { notation, plus, width, padding }: Place, ty: Scalar, value: Span) -> Checked<Format> {
        let is_number = ty != Scalar::Bool && notation != Notation::Char;
        let padding = padding.unwrap_or(if is_number || width == 0 { Padding::Before } else { Padding::After });
        let rule = match notation {
            _ if !is_number && (plus || padding == Padding::Zeros) => {
                return Err(self.error(value, "only a number takes `+` or `0` in its format"));
            }
            _ if notation.suits(ty) => return Ok(Format { notation, plus, width, padding }),
            Notation::Fixed(digits) => format!("`{{:.{digits}}}` writes a float"),
            Notation::Scientific(_) => "`{:e}` writes a float".to_string(),
            Notation::Hex => "`{:x}` writes an integer".to_string(),
            Notation::Binary => "`{:b}` writes an integer".to_string(),
            Notation::Char | Notation::Plain => "`{:c}` writes a `u8`".to_string(),
        };
        Err(self.error_with_hint(value, format!("{rule}, but this is `{ty}`"), "convert it with `as`, or use `{}`"))
    }
}
