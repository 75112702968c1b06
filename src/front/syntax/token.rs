//! The lexer. It never fails: what is no token becomes `Token::Invalid`, which no rule of the grammar takes.

use logos::{FilterResult, Lexer, Logos};

use crate::base::diagnostic::{Span, text_start};
use crate::base::semantics::{Op, Scalar};

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"\s+")]
#[logos(skip(r"//[^\n\r]*", allow_greedy = true))]
pub enum Token {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    /// `i64::MAX`, `f32::from_bits`, `T::EPSILON`.
    #[regex("[A-Za-z_][A-Za-z0-9_]*(::[A-Za-z_][A-Za-z0-9_]*)+")]
    Member,
    #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*)?([eE][+-]?[0-9][0-9_]*)?([iu](8|16|32|64)|f32|f64)?")]
    #[regex("0x_*[0-9a-fA-F][0-9a-fA-F_]*([iu](8|16|32|64))?")]
    #[regex("(0b_*[01][01_]*|0o_*[0-7][0-7_]*)([iu](8|16|32|64)|f32|f64)?")]
    Number,
    #[token("'", |lexer| quoted(lexer, b'\''))]
    Character,
    #[token("\"", |lexer| quoted(lexer, b'"'))]
    String,
    #[regex("[iu](8|16|32|64)|f32|f64|bool", |lexer| scalar_named(lexer.slice()))]
    Scalar(Scalar),
    #[token("true", |_| true)]
    #[token("false", |_| false)]
    Bool(bool),
    #[token("as")]
    As,
    #[token("axiom")]
    Axiom,
    /// The name `trusted` right before `axiom`. It is a `Name` anywhere else.
    Trusted,
    #[token("break")]
    Break,
    #[token("const")]
    Const,
    #[token("continue")]
    Continue,
    #[token("else")]
    Else,
    #[token("export")]
    Export,
    #[token("fn")]
    Fn,
    #[token("for")]
    For,
    #[token("if")]
    If,
    #[token("in")]
    In,
    #[token("let")]
    Let,
    #[token("mut")]
    Mut,
    #[token("return")]
    Return,
    #[token("rev")]
    Rev,
    #[token("step")]
    Step,
    /// A name anywhere but before a string.
    Use,
    #[token("var")]
    Var,
    #[token("where")]
    Where,
    #[token("while")]
    While,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    /// The `<` after the name of a function that is being defined.
    OpenAngle,
    #[token("::<")]
    TypesOfCall,
    /// The `>` that closes one of these two.
    CloseAngle,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token("->")]
    Arrow,
    #[token("=>")]
    Rewrites,
    #[token("<=>")]
    BothWays,
    #[token("..")]
    Until,
    #[token("..=")]
    Through,
    #[token("=")]
    Assign,
    #[token("||")]
    OrElse,
    #[token("&&")]
    AndThen,
    #[token("|")]
    Or,
    #[token("^")]
    Xor,
    #[token("&")]
    And,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("!")]
    Not,
    #[token("+=", |_| Op::Add)]
    #[token("-=", |_| Op::Sub)]
    #[token("*=", |_| Op::Mul)]
    #[token("/=", |_| Op::Div)]
    #[token("%=", |_| Op::Rem)]
    #[token("&=", |_| Op::And)]
    #[token("|=", |_| Op::Or)]
    #[token("^=", |_| Op::Xor)]
    #[token("<<=", |_| Op::Shl)]
    #[token(">>=", |_| Op::Shr)]
    Update(Op),
    #[token("==", |_| Op::Eq)]
    #[token("!=", |_| Op::Ne)]
    #[token("<", |_| Op::Lt)]
    #[token("<=", |_| Op::Le)]
    #[token(">", |_| Op::Gt)]
    #[token(">=", |_| Op::Ge)]
    Compare(Op),
    #[token("<<", |_| Op::Shl)]
    #[token(">>", |_| Op::Shr)]
    Shift(Op),
    #[token("*", |_| Op::Mul)]
    #[token("/", |_| Op::Div)]
    #[token("%", |_| Op::Rem)]
    Product(Op),
    /// A stray character, or a string, character or comment that is never closed.
    #[token("/*", block_comment)]
    Invalid,
}

pub fn scalar_named(name: &str) -> Option<Scalar> {
    Scalar::ALL.into_iter().find(|scalar| scalar.name() == name)
}

/// Takes the text up to the closing quote, and says whether the line has one.
fn quoted(lexer: &mut Lexer<Token>, quote: u8) -> bool {
    let mut escaped = false;
    let rest = lexer.remainder().as_bytes();
    let stop = rest.iter().position(|&byte| {
        let stops = matches!(byte, b'\n' | b'\r') || byte == quote && !escaped;
        escaped = byte == b'\\' && !escaped;
        stops
    });
    let closed = stop.is_some_and(|at| rest[at] == quote);
    lexer.bump(stop.unwrap_or(rest.len()) + usize::from(closed));
    closed
}

fn block_comment(lexer: &mut Lexer<Token>) -> FilterResult<(), ()> {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |at| at + 2));
    if end.is_some() { FilterResult::Skip } else { FilterResult::Emit(()) }
}

pub fn tokens(text: &str) -> Vec<(Token, Span)> {
    let mut lexer = Token::lexer(text);
    lexer.bump(text_start(text.as_bytes()));
    if lexer.remainder().starts_with("#!") {
        lexer.bump(lexer.remainder().find(['\n', '\r']).unwrap_or(lexer.remainder().len()));
    }
    let mut tokens: Vec<(Token, Span)> =
        lexer.spanned().map(|(token, range)| (token.unwrap_or(Token::Invalid), range.into())).collect();
    for at in 1..tokens.len() {
        if tokens[at].0 == Token::String && tokens[at - 1].1.of(text) == "use" {
            tokens[at - 1].0 = Token::Use;
        }
    }
    mark_angles(&mut tokens);
    tokens
}

/// Tells the brackets around types from comparisons.
fn mark_angles(tokens: &mut [(Token, Span)]) {
    let mut is_open = false;
    for at in 0..tokens.len() {
        match tokens[at].0 {
            Token::Compare(Op::Lt) if at >= 2 && tokens[at - 2].0 == Token::Fn => tokens[at].0 = Token::OpenAngle,
            Token::Compare(Op::Gt) if is_open => tokens[at].0 = Token::CloseAngle,
            _ => {}
        }
        is_open = match tokens[at].0 {
            Token::OpenAngle | Token::TypesOfCall => true,
            Token::Name | Token::Scalar(_) | Token::Comma | Token::Colon | Token::Or => is_open,
            _ => false,
        };
    }
}

impl Token {
    pub fn opens(self) -> bool {
        matches!(self, Token::OpenParen | Token::OpenBracket | Token::OpenBrace)
    }

    pub fn closes(self) -> bool {
        matches!(self, Token::CloseParen | Token::CloseBracket | Token::CloseBrace)
    }
}
