//! A print, as calls of `printf`.

use super::code::{Code, Precedence, Timing, latest, quoted};
use super::function::Writer;
use super::support::c_type;
use crate::base::semantics::{Format, Notation, Padding, Scalar, Stream};
use crate::ir::tree::{Piece, View};

/// A call of `printf` that is being put together.
struct Printf {
    stream: Stream,
    format: String,
    arguments: String,
}

impl Printf {
    fn push(&mut self, conversion: &str, argument: &str) {
        self.format += conversion;
        self.arguments += &format!(", {argument}");
    }

    fn push_text(&mut self, text: &str) {
        for character in text.chars() {
            match character {
                '\0' => self.push("%c", "0"),
                '%' => self.format += "%%",
                _ => self.format.push(character),
            }
        }
    }

    fn start(&self) -> &'static str {
        if self.stream == Stream::Output { "printf(" } else { "fprintf(stderr, " }
    }
}

impl Writer<'_> {
    pub fn print(&mut self, pieces: &[Piece]) {
        let operands = |piece: &Piece| match piece {
            Piece::Scalar(value, _) => vec![self.value(value)],
            Piece::Array(view, _) => self.view_operands(view),
            Piece::Text(_) | Piece::Stream(_) => Vec::new(),
        };
        let mut operands: Vec<Vec<Code>> = pieces.iter().map(operands).collect();
        let is_lone_scalar = matches!(pieces, [Piece::Scalar(..)] | [Piece::Scalar(..), Piece::Text(_)]);
        if latest(&operands.concat()) == Timing::Acts && !is_lone_scalar {
            operands.iter_mut().flatten().for_each(|operand| *operand = self.pin(operand.clone(), "shown"));
        }
        let mut call = Printf { stream: Stream::Output, format: String::new(), arguments: String::new() };
        for (piece, mut operands) in pieces.iter().zip(operands) {
            match piece {
                Piece::Text(text) => call.push_text(text),
                Piece::Scalar(_, format) => self.convert(&mut call, operands.remove(0), *format),
                Piece::Array(view, format) => self.print_array(&mut call, view, &operands, *format),
                Piece::Stream(stream) => {
                    self.finish(&mut call);
                    if *stream == Stream::Error {
                        self.line("fflush(stdout);");
                    }
                    call.stream = *stream;
                }
            }
        }
        self.finish(&mut call);
    }

    /// Writes the call, and leaves it empty.
    fn finish(&mut self, call: &mut Printf) {
        let (format, arguments) = (std::mem::take(&mut call.format), std::mem::take(&mut call.arguments));
        if !format.is_empty() {
            self.line(format!("{}{}{arguments});", call.start(), quoted(&format)));
        }
    }

    fn convert(&mut self, call: &mut Printf, value: Code, Format { notation, plus, width, padding }: Format) {
        let (conversion, argument) = self.conversion(value.widened(), notation);
        if width == 0 && !plus {
            return call.push(&conversion, &argument);
        }
        self.finish(call);
        self.needs.support.need("padded");
        let stream = if call.stream == Stream::Output { "stdout" } else { "stderr" };
        let padding = match padding {
            Padding::Before => '>',
            Padding::After => '<',
            Padding::Around => '^',
            Padding::Zeros => '0',
        };
        self.line(format!("padded({stream}, {plus}, '{padding}', {width}, \"{conversion}\", {argument});"));
    }

    fn conversion(&mut self, value: Code, notation: Notation) -> (String, String) {
        let (ty, text) = (value.ty, value.text.clone());
        let long = if ty.bits() == 64 { "l" } else { "" };
        let bits = || match ty.is_signed() {
            true => format!("({}){}", c_type(Scalar::integer(ty.bits(), false)), value.at(Precedence::Atom)),
            false => text.clone(),
        };
        let mut helper = |name: &str, arguments: &str| {
            self.needs.support.need(name);
            format!("{name}({arguments})")
        };
        let with_width = format!("{text}, {}", ty == Scalar::F32);
        match notation {
            Notation::Char => ("%c".into(), text),
            Notation::Hex => (format!("%{long}x"), bits()),
            Notation::Binary => ("%s".into(), helper("binary", &bits()) + ".text"),
            Notation::Fixed(digits) => (format!("%.{digits}f"), helper("unsigned_nan", &text)),
            Notation::Scientific(Some(digits)) => (format!("%.{digits}e"), helper("unsigned_nan", &text)),
            Notation::Scientific(None) => ("%s".into(), helper("scientific", &with_width) + ".text"),
            Notation::Plain if ty.is_float() => ("%s".into(), helper("shortest", &with_width) + ".text"),
            Notation::Plain if ty == Scalar::Bool => {
                ("%s".into(), format!("{} ? \"true\" : \"false\"", value.at(Precedence::Or)))
            }
            Notation::Plain => (format!("%{long}{}", if ty.is_signed() { 'd' } else { 'u' }), text),
        }
    }

    fn print_array(&mut self, call: &mut Printf, view: &View, operands: &[Code], format: Format) {
        self.finish(call);
        let mut counters = Vec::new();
        for dimension in 0..self.arrays[view.array].sizes.len() - view.indices.len() {
            let (k, size) = (self.names.fresh("k"), self.view_size(view, operands, dimension).at(Precedence::Sum));
            self.line(format!("for (int64_t {k} = 0; {k} < {size}; {k}++) {{"));
            self.depth += 1;
            counters.push(k);
        }
        let (column, rows) = counters.split_last().expect("an array has a dimension");
        if !rows.is_empty() {
            self.line(format!("if (!{column} && ({})) {}\"\\n\");", rows.join(" || "), call.start()));
        }
        if format.notation != Notation::Char {
            self.line(format!("if ({column}) {}\" \");", call.start()));
        }
        let pointer = self.pointer_to(view, operands);
        let text = format!("{}[{}]", pointer.at(Precedence::Atom), counters.join("]["));
        self.convert(call, self.stored_at(Code::new(text, pointer.ty, Timing::Loads)), format);
        self.finish(call);
        for _ in counters {
            self.depth -= 1;
            self.line("}");
        }
    }
}
