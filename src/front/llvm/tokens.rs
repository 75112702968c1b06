//! The words of LLVM's text, and its types and attributes.

use logos::Logos;
use rustc_hash::FxHashMap;

use crate::base::semantics::Scalar;

const DEEPEST_TYPE: u32 = 32;
const LARGEST_TYPE: u64 = 1 << 48;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\r\n]+")]
#[logos(skip(r";[^\n]*", allow_greedy = true))]
pub enum Token<'a> {
    #[regex(r#"%([-a-zA-Z$._0-9]+|"[^"\n]*")"#, |lexer| &lexer.slice()[1..])]
    Local(&'a str),
    #[regex(r#"@([-a-zA-Z$._0-9]+|"[^"\n]*")"#, |lexer| &lexer.slice()[1..])]
    Global(&'a str),
    /// Metadata, or a group of attributes.
    #[regex(r"[!#][-a-zA-Z$._0-9]*")]
    Reference(&'a str),
    /// A keyword, a number or a label.
    #[regex(r"[-+a-zA-Z$._0-9]+")]
    Word(&'a str),
    #[regex(r#""[^"\n]*""#)]
    Text(&'a str),
    #[regex(r"[(){}\[\]<>,=*:|^]", |lexer| lexer.slice().chars().next())]
    Mark(char),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    Integer(u32),
    Float(Scalar),
    Pointer,
    Array(u64, Box<Type>),
    Struct { fields: Vec<Type>, is_packed: bool },
}

pub struct Attribute<'a> {
    pub name: &'a str,
    pub arguments: &'a [Token<'a>],
}

pub type NamedTypes<'a> = FxHashMap<&'a str, &'a [Token<'a>]>;

/// The rest of a line. A method that gives `None` has met something that is not read.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a [Token<'a>],
    pub types: &'a NamedTypes<'a>,
}

impl Type {
    /// Size and alignment in bytes.
    pub fn layout(&self) -> Option<(u64, u64)> {
        let (size, alignment) = match self {
            Type::Void => return None,
            Type::Integer(bits) => [u64::from(bits.div_ceil(8).next_power_of_two()); 2].into(),
            Type::Float(ty) => [u64::from(ty.bytes()); 2].into(),
            Type::Pointer => (8, 8),
            Type::Array(count, element) => {
                let (size, alignment) = element.layout()?;
                (size.checked_mul(*count)?, alignment)
            }
            Type::Struct { .. } => {
                let (offsets, alignment) = self.offsets()?;
                (*offsets.last()?, alignment)
            }
        };
        (size <= LARGEST_TYPE).then_some((size, alignment))
    }

    /// Of each field of a struct and of its end, and its alignment.
    pub fn offsets(&self) -> Option<(Vec<u64>, u64)> {
        let Type::Struct { fields, is_packed } = self else { return None };
        let (mut offsets, mut end, mut greatest) = (Vec::new(), 0u64, 1);
        for field in fields {
            let (size, alignment) = field.layout()?;
            let alignment = if *is_packed { 1 } else { alignment };
            offsets.push(end.checked_next_multiple_of(alignment)?);
            (end, greatest) = (offsets.last()?.checked_add(size)?, alignment.max(greatest));
        }
        offsets.push(end.checked_next_multiple_of(greatest)?);
        Some((offsets, greatest))
    }

    /// What holds a value of this type. An integer of an odd width is extended with zeros.
    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Type::Integer(1) => Some(Scalar::Bool),
            Type::Integer(bits @ 2..=64) => Some(Scalar::integer(bits.next_power_of_two().max(8), true)),
            Type::Float(ty) => Some(ty),
            _ => None,
        }
    }

    /// As `scalar`, for a type that fills its bytes.
    pub fn whole_bytes(&self) -> Option<Scalar> {
        self.scalar().filter(|ty| ty.is_float() || *self == Type::Integer(ty.bits()))
    }
}

fn is_value(word: &str) -> bool {
    const WORDS: [&str; 8] =
        ["true", "false", "null", "poison", "undef", "zeroinitializer", "getelementptr", "bitcast"];
    WORDS.contains(&word) || !word.starts_with(|first: char| first.is_ascii_alphabetic())
}

fn width(word: &str) -> Option<u32> {
    word.strip_prefix('i')?.parse().ok().filter(|bits| (1..=1 << 16).contains(bits))
}

impl<'a> Cursor<'a> {
    pub fn peek(&self) -> Option<Token<'a>> {
        self.rest.first().copied()
    }

    pub fn take(&mut self) -> Option<Token<'a>> {
        self.rest.split_off_first().copied()
    }

    pub fn skips(&mut self, token: Token) -> bool {
        self.peek() == Some(token) && self.take().is_some()
    }

    pub fn mark(&mut self, mark: char) -> Option<()> {
        self.skips(Token::Mark(mark)).then_some(())
    }

    pub fn keyword(&mut self, word: &str) -> Option<()> {
        self.skips(Token::Word(word)).then_some(())
    }

    pub fn word(&mut self) -> Option<&'a str> {
        if let Token::Word(word) = self.take()? { Some(word) } else { None }
    }

    pub fn local(&mut self) -> Option<&'a str> {
        if let Token::Local(name) = self.take()? { Some(name) } else { None }
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Option<T> {
        self.word()?.parse().ok()
    }

    /// Skips a comma, unless metadata or an alignment follows it.
    pub fn continues(&mut self) -> bool {
        !matches!(self.rest.get(1), Some(Token::Reference(_) | Token::Word("align"))) && self.mark(',').is_some()
    }

    /// What stands between the next parentheses.
    pub fn parenthesized(&mut self) -> Option<&'a [Token<'a>]> {
        self.mark('(')?;
        let mut depth = 1;
        let end = self.rest.iter().position(|&token| {
            depth += i32::from(token == Token::Mark('(')) - i32::from(token == Token::Mark(')'));
            depth == 0
        })?;
        let inside = &self.rest[..end];
        self.rest = &self.rest[end + 1..];
        Some(inside)
    }

    /// All words up to the next type or value.
    pub fn attributes(&mut self) -> Option<Vec<Attribute<'a>>> {
        let mut found = Vec::new();
        while let Some(Token::Word(name)) = self.peek()
            && !(is_value(name) || width(name).is_some() || ["void", "ptr", "float", "double"].contains(&name))
        {
            self.take();
            let arguments = match self.peek() {
                Some(Token::Mark('(')) => self.parenthesized()?,
                _ if name == "align" => self.rest.split_off(..1)?,
                _ => &[],
            };
            found.push(Attribute { name, arguments });
        }
        Some(found)
    }

    pub fn ty(&mut self) -> Option<Type> {
        self.nested_type(0, &mut (1 << 16))
    }

    /// `parts` bounds the size of the type, which names can double with each line.
    fn nested_type(&mut self, depth: u32, parts: &mut u32) -> Option<Type> {
        *parts = parts.checked_sub(1)?;
        let mut ty = match self.take().filter(|_| depth < DEEPEST_TYPE)? {
            Token::Word("void") => Some(Type::Void),
            Token::Word("ptr") => Some(Type::Pointer),
            Token::Word("float") => Some(Type::Float(Scalar::F32)),
            Token::Word("double") => Some(Type::Float(Scalar::F64)),
            Token::Word(word) => Some(Type::Integer(width(word)?)),
            Token::Local(_) if self.peek() == Some(Token::Mark('*')) => None,
            Token::Local(name) => Cursor { rest: self.types.get(name)?, ..*self }.nested_type(depth + 1, parts),
            Token::Mark('[') => {
                let (count, ()) = (self.number()?, self.keyword("x")?);
                let element = self.nested_type(depth + 1, parts)?;
                self.mark(']').map(|()| Type::Array(count, element.into()))
            }
            Token::Mark(opening @ ('{' | '<')) => {
                let (is_packed, mut fields) = (opening == '<', Vec::new());
                (!is_packed || self.mark('{').is_some()).then_some(())?;
                while self.mark('}').is_none() {
                    fields.push(self.nested_type(depth + 1, parts)?);
                    self.mark(',');
                }
                (!is_packed || self.mark('>').is_some()).then_some(Type::Struct { fields, is_packed })
            }
            _ => return None,
        };
        while self.mark('*').is_some() {
            ty = Some(Type::Pointer);
        }
        ty
    }
}
