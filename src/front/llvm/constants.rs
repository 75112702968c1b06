//! Numbers, and the bytes of constant globals.

use super::tokens::{Cursor, Token, Type};
use crate::base::semantics::{Constant, Scalar};
use crate::ir::cfg::{Object, Storage};

const LARGEST_GLOBAL: u64 = 1 << 24;

pub fn number(word: &str, ty: &Type) -> Option<Constant> {
    let scalar = ty.scalar()?;
    match (word, ty) {
        ("zeroinitializer", _) => Some(Constant::zero(scalar)),
        ("true" | "false", Type::Integer(1)) => Some((word == "true").into()),
        (_, Type::Integer(bits)) => {
            Some(Constant::from_bits(scalar, word.parse::<i128>().ok()? as u64 & u64::MAX >> (64 - bits)))
        }
        // A `float` is written as a `double` too.
        _ => match word.strip_prefix("0x") {
            Some(digits) => Some(Constant::float(scalar, f64::from_bits(u64::from_str_radix(digits, 16).ok()?))),
            None => Some(Constant::float(scalar, word.parse().ok()?)),
        },
    }
}

/// The line after a global's `=`. Only a constant is read.
pub fn global(mut cursor: Cursor) -> Option<Object> {
    let words = cursor.attributes()?;
    let has = |word: &str| words.iter().any(|attribute| attribute.name == word);
    let ty = cursor.ty().filter(|_| has("constant") && !has("external") && !has("weak"))?;
    let (_, natural) = ty.layout().filter(|layout| layout.0 <= LARGEST_GLOBAL)?;
    let mut bytes = Vec::new();
    write(&mut cursor, &ty, &mut bytes)?;
    let alignment = match cursor.rest {
        [Token::Mark(','), Token::Word("align"), Token::Word(given), ..] => given.parse().ok()?,
        _ => natural as u32,
    };
    Some(Object::new(Storage::Constant(bytes.into()), None, alignment))
}

fn write(cursor: &mut Cursor, ty: &Type, bytes: &mut Vec<u8>) -> Option<()> {
    let (start, size) = (bytes.len(), ty.layout()?.0 as usize);
    match (cursor.take()?, ty) {
        (Token::Word("zeroinitializer"), _) => bytes.resize(start + size, 0),
        (Token::Word("c"), Type::Array(..)) => {
            let Token::Text(text) = cursor.take()? else { return None };
            let mut rest = &text.as_bytes()[1..text.len() - 1];
            while let Some(&byte) = rest.split_off_first() {
                bytes.push(match byte {
                    b'\\' if rest.first() == Some(&b'\\') => *rest.split_off_first()?,
                    b'\\' => u8::from_str_radix(str::from_utf8(rest.split_off(..2)?).ok()?, 16).ok()?,
                    _ => byte,
                });
            }
        }
        (Token::Word(word), _) => {
            let scalar: Scalar = ty.whole_bytes()?;
            bytes.extend(&number(word, ty)?.bits().to_le_bytes()[..scalar.bytes() as usize]);
        }
        (Token::Mark('['), Type::Array(_, element)) => {
            while cursor.mark(']').is_none() && bytes.len() <= start + size {
                (cursor.ty()? == **element).then(|| write(cursor, element, bytes))??;
                cursor.mark(',');
            }
        }
        // Clang writes an array that ends in zeros as a packed struct.
        (Token::Mark('<'), Type::Struct { fields, is_packed: true }) => {
            cursor.mark('{')?;
            for field in fields {
                (cursor.ty()? == *field).then(|| write(cursor, field, bytes))??;
                cursor.mark(',');
            }
            cursor.mark('}').and(cursor.mark('>'))?;
        }
        _ => return None,
    }
    (bytes.len() == start + size).then_some(())
}
