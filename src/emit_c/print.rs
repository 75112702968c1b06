//! A print, as calls of `printf`.

use super::code::{Code, Level, Timing, latest, quoted};
use super::function::Writer;
use super::support::c_type;
use crate::check::tree::{ArrayId, Piece};
use crate::semantics::{Format, Scalar};

/// A call of `printf` that is being put together.
#[derive(Default)]
struct Printf {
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
}

impl Writer<'_> {
    pub fn print(&mut self, pieces: &[Piece]) {
        let scalars =
            pieces.iter().filter_map(|piece| if let Piece::Scalar(value, _) = piece { Some(value) } else { None });
        let mut scalars: Vec<Code> = scalars.map(|value| self.value(value)).collect();
        if latest(&scalars) == Timing::Acts
            && pieces.iter().filter(|piece| !matches!(piece, Piece::Text(_))).count() > 1
        {
            scalars = scalars.into_iter().map(|scalar| self.pin(scalar, "shown")).collect();
        }
        let mut scalars = scalars.into_iter();
        let mut call = Printf::default();
        for piece in pieces {
            match piece {
                Piece::Text(text) => call.push_text(text),
                Piece::Scalar(_, format) => self.convert(&mut call, scalars.next().expect("computed above"), *format),
                Piece::Array(array, format) => {
                    self.printf(std::mem::take(&mut call));
                    self.print_array(*array, *format);
                }
            }
        }
        self.printf(call);
    }

    fn printf(&mut self, call: Printf) {
        if !call.format.is_empty() {
            self.line(format!("printf({}{});", quoted(&call.format), call.arguments));
        }
    }

    fn convert(&mut self, call: &mut Printf, value: Code, format: Format) {
        let value = value.widened();
        let (ty, text) = (value.ty, &value.text);
        let long = if ty.bits() == 64 { "l" } else { "" };
        match format {
            Format::Char => call.push("%c", text),
            Format::Hex if ty.is_signed() => {
                let unsigned = c_type(Scalar::integer(ty.bits(), false));
                call.push(&format!("%{long}x"), &format!("({unsigned}){}", value.at(Level::Atom)));
            }
            Format::Hex => call.push(&format!("%{long}x"), text),
            Format::Fixed(digits) => {
                self.needs.support.need("unsigned_nan");
                call.push(&format!("%.{digits}f"), &format!("unsigned_nan({text})"));
            }
            Format::Plain if ty.is_float() => {
                self.needs.support.need("shortest");
                call.push("%s", &format!("shortest({text}, {}).text", ty == Scalar::F32));
            }
            Format::Plain if ty == Scalar::Bool => {
                call.push("%s", &format!("{} ? \"true\" : \"false\"", value.at(Level::Or)))
            }
            Format::Plain => call.push(&format!("%{long}{}", if ty.is_signed() { 'd' } else { 'u' }), text),
        }
    }

    fn print_array(&mut self, array: ArrayId, format: Format) {
        self.read_array(array);
        let mut indices = Vec::new();
        for dimension in 0..self.arrays[array].sizes.len() {
            let (k, size) = (self.names.fresh("k"), self.size(array, dimension).at(Level::Sum));
            self.line(format!("for (int64_t {k} = 0; {k} < {size}; {k}++) {{"));
            self.depth += 1;
            indices.push(Code::new(k, Scalar::I64, Timing::Fixed));
        }
        let names: Vec<&str> = indices.iter().map(|index| index.text.as_str()).collect();
        let (column, rows) = names.split_last().expect("an array has a dimension");
        if !rows.is_empty() {
            self.line(format!("if (!{column} && ({})) putchar('\\n');", rows.join(" || ")));
        }
        if format != Format::Char {
            self.line(format!("if ({column}) putchar(' ');"));
        }
        let mut call = Printf::default();
        self.convert(&mut call, self.element(array, &indices), format);
        self.printf(call);
        for _ in indices {
            self.depth -= 1;
            self.line("}");
        }
    }
}
