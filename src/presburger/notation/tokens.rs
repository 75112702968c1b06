//! Splits text into tokens, and keeps the reader's place in them.

use crate::presburger::error::TextError;

/// How deep parentheses, signs, `not`, `exists` and operations may nest.
const MAX_NESTING: usize = 100;
const MAX_DIGITS: usize = 1000;

/// Longer ones come before their prefixes.
const PUNCTUATION: [&str; 27] = [
    "->", "<=", ">=", "!=", "==", "&&", "||", "[", "]", ",", ")", "(", "{", "}", ":", ";", "+", "-", "<", ">", "=",
    "*", "/", "%", "!", "&", "|",
];
const SYNONYMS: [(&str, &str); 7] =
    [("&&", "and"), ("&", "and"), ("||", "or"), ("|", "or"), ("!", "not"), ("==", "="), ("%", "mod")];
const KEYWORDS: [&str; 13] =
    ["and", "or", "not", "exists", "true", "false", "mod", "floor", "ceil", "floord", "ceild", "min", "max"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    Number(&'a str),
    Name(&'a str),
    /// Punctuation or a keyword.
    Mark(&'static str),
    End,
}

struct Lexeme<'a> {
    token: Token<'a>,
    start: usize,
    /// For an opening parenthesis: what it encloses is a condition and not a number.
    opens_condition: bool,
}

pub struct Tokens<'a> {
    lexemes: Vec<Lexeme<'a>>,
    next: usize,
    nesting: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Tokens<'a>, TextError> {
        let mut lexemes: Vec<Lexeme> = Vec::with_capacity(text.len() / 2);
        let mut open: Vec<usize> = Vec::new();
        let mut rest = text.trim_ascii_start();
        while !rest.is_empty() {
            // All that comes before is ASCII, so bytes are characters.
            let start = text.len() - rest.len();
            let (token, len) = first_token(rest).map_err(|message| TextError { column: start + 1, message })?;
            let is_condition = match token {
                Token::Mark(")") => open.pop().is_some_and(|index| lexemes[index].opens_condition),
                token => matches!(token, Token::Mark("<" | "<=" | ">" | ">=" | "=" | "!=" | "true" | "false")),
            };
            if let Some(&index) = open.last() {
                lexemes[index].opens_condition |= is_condition;
            }
            if token == Token::Mark("(") {
                open.push(lexemes.len());
            }
            lexemes.push(Lexeme { token, start, opens_condition: false });
            rest = rest[len..].trim_ascii_start();
        }
        lexemes.push(Lexeme { token: Token::End, start: text.trim_ascii_end().len(), opens_condition: false });
        Ok(Tokens { lexemes, next: 0, nesting: 0 })
    }

    pub fn peek(&self) -> Token<'a> {
        self.lexemes[self.next].token
    }

    pub fn peek_second(&self) -> Token<'a> {
        self.lexemes.get(self.next + 1).map_or(Token::End, |lexeme| lexeme.token)
    }

    pub fn at_condition_in_parentheses(&self) -> bool {
        self.lexemes[self.next].opens_condition
    }

    pub fn column(&self) -> usize {
        self.lexemes[self.next].start + 1
    }

    pub fn advance(&mut self) {
        self.next = (self.next + 1).min(self.lexemes.len() - 1);
    }

    /// Passes the mark if it is next.
    #[inline]
    pub fn eat(&mut self, mark: &'static str) -> bool {
        let is_next = self.peek() == Token::Mark(mark);
        self.next += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, mark: &'static str) -> Result<(), TextError> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    pub fn expect_name(&mut self) -> Result<&'a str, TextError> {
        let Token::Name(name) = self.peek() else { return Err(self.expected("a name")) };
        self.advance();
        Ok(name)
    }

    pub fn expect_end(&self) -> Result<(), TextError> {
        if self.peek() == Token::End { Ok(()) } else { Err(self.expected("the end")) }
    }

    pub fn expected(&self, wanted: &str) -> TextError {
        self.error(match self.peek() {
            Token::Number(text) | Token::Name(text) | Token::Mark(text) => {
                format!("expected {wanted}, but found `{text}`")
            }
            Token::End => format!("expected {wanted}, but the text ends"),
        })
    }

    pub fn error(&self, message: impl ToString) -> TextError {
        TextError { column: self.column(), message: message.to_string() }
    }

    /// Enters a level of nesting, which [`Tokens::ascend`] leaves.
    pub fn descend(&mut self) -> Result<(), TextError> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            Err(self.error(format!("nested more than {MAX_NESTING} deep")))
        } else {
            Ok(())
        }
    }

    pub fn ascend(&mut self) {
        self.nesting -= 1;
    }
}

/// The token that a text starts with, and its length.
fn first_token(text: &str) -> Result<(Token<'_>, usize), String> {
    let run =
        |from: usize, belongs: fn(u8) -> bool| from + text.bytes().skip(from).take_while(|&byte| belongs(byte)).count();
    let first = text.as_bytes()[0];
    if first.is_ascii_digit() {
        let len = run(0, |byte| byte.is_ascii_digit());
        if len > MAX_DIGITS {
            return Err(format!("a number may have at most {MAX_DIGITS} digits"));
        }
        return Ok((Token::Number(&text[..len]), len));
    }
    if first.is_ascii_alphabetic() || first == b'_' {
        let len = run(run(0, |byte| byte.is_ascii_alphanumeric() || byte == b'_'), |byte| byte == b'\'');
        let keyword = KEYWORDS.iter().find(|&&keyword| keyword == &text[..len]);
        return Ok((keyword.map_or(Token::Name(&text[..len]), |keyword| Token::Mark(keyword)), len));
    }
    let Some(&mark) = PUNCTUATION.iter().find(|mark| mark.as_bytes()[0] == first && text.starts_with(**mark)) else {
        return Err(format!("unexpected character {:?}", text.chars().next().unwrap_or_default()));
    };
    let meaning = SYNONYMS.iter().find(|(synonym, _)| *synonym == mark).map_or(mark, |(_, meaning)| meaning);
    Ok((Token::Mark(meaning), mark.len()))
}
