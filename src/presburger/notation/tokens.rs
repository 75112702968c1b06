//! Splits text into tokens, and keeps the reader's place in them.

use crate::presburger::error::TextError;
use crate::presburger::int::Int;

/// How deep parentheses, signs, `not`, `exists` and operations may nest.
const MAX_NESTING: usize = 100;
pub const MAX_DIGITS: usize = 1000;

/// Longer ones come before their prefixes.
const PUNCTUATION: [&str; 36] = [
    "[", "]", ",", ")", "(", "{", "}", ":", ";", "+", "->", "-", "<=", "<<=", "<<", "<", ">=", ">>=", ">>", ">", "==",
    "=", "!=", "!", "*", "//", "/\\", "/", "%", "&&", "&", "||", "|", "\\/", "^", "?",
];
const SYNONYMS: [(&str, &str); 9] = [
    ("&&", "and"),
    ("&", "and"),
    ("/\\", "and"),
    ("||", "or"),
    ("|", "or"),
    ("\\/", "or"),
    ("!", "not"),
    ("==", "="),
    ("%", "mod"),
];
/// These may be written in any case.
const CONNECTIVES: [&str; 5] = ["and", "or", "not", "exists", "implies"];
const KEYWORDS: [&str; 9] = ["true", "false", "mod", "floor", "ceil", "floord", "ceild", "min", "max"];

pub fn is_comparison(mark: &str) -> bool {
    matches!(mark, "<" | "<=" | ">" | ">=" | "=" | "!=" | "<<" | "<<=" | ">>" | ">>=")
}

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
    /// The index of the next token that is not within this one's parentheses or brackets.
    after: usize,
}

pub struct Tokens<'a> {
    lexemes: Vec<Lexeme<'a>>,
    next: usize,
    nesting: usize,
    /// Whether `implies` or `?` occurs at all. Either changes how the condition before it is read.
    needs_lookahead: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Tokens<'a>, TextError> {
        let mut lexemes: Vec<Lexeme> = Vec::with_capacity(text.len() / 2);
        let mut open: Vec<usize> = Vec::new();
        let mut needs_lookahead = false;
        let mut rest = text.trim_ascii_start();
        while !rest.is_empty() {
            // All that comes before is ASCII, so bytes are characters.
            let start = text.len() - rest.len();
            let (token, len) = first_token(rest).map_err(|message| TextError { column: start + 1, message })?;
            let after = lexemes.len() + 1;
            let is_condition = match token {
                Token::Mark(")" | "]") => open.pop().is_some_and(|index| {
                    lexemes[index].after = after;
                    lexemes[index].opens_condition
                }),
                Token::Mark(mark) => is_comparison(mark) || matches!(mark, "true" | "false"),
                _ => false,
            };
            if let Some(&index) = open.last() {
                lexemes[index].opens_condition |= is_condition && lexemes[index].token == Token::Mark("(");
            }
            if matches!(token, Token::Mark("(" | "[")) {
                open.push(lexemes.len());
            }
            needs_lookahead |= matches!(token, Token::Mark("implies" | "?"));
            lexemes.push(Lexeme { token, start, opens_condition: false, after });
            rest = rest[len..].trim_ascii_start();
        }
        let (start, after) = (text.trim_ascii_end().len(), lexemes.len());
        lexemes.push(Lexeme { token: Token::End, start, opens_condition: false, after });
        Ok(Tokens { lexemes, next: 0, nesting: 0, needs_lookahead })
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

    /// The tokens from here to the end of a condition or an entry of a tuple, without those nested in them.
    fn ahead(&self) -> impl Iterator<Item = &Lexeme<'a>> {
        let all = std::iter::successors(Some(&self.lexemes[self.next]), |lexeme| Some(&self.lexemes[lexeme.after]));
        all.take_while(|lexeme| !matches!(lexeme.token, Token::End | Token::Mark(")" | "]" | "}" | ";" | ":")))
    }

    fn entry_ahead(&self) -> impl Iterator<Item = &Lexeme<'a>> {
        self.ahead().take_while(|lexeme| lexeme.token != Token::Mark(","))
    }

    /// Whether `implies` follows the condition that starts here.
    pub fn at_premise(&self) -> bool {
        let mut condition = self.ahead().take_while(|lexeme| lexeme.token != Token::Mark("?"));
        self.needs_lookahead && condition.any(|lexeme| lexeme.token == Token::Mark("implies"))
    }

    /// Whether the entry that starts here is `condition ? a : b`.
    pub fn at_choice(&self) -> bool {
        self.needs_lookahead && self.entry_ahead().any(|lexeme| lexeme.token == Token::Mark("?"))
    }

    /// Whether the rest of an entry is a condition and not a number.
    pub fn at_condition(&self) -> bool {
        self.entry_ahead().any(|lexeme| match lexeme.token {
            Token::Mark(mark) => {
                lexeme.opens_condition || is_comparison(mark) || matches!(mark, "true" | "false" | "exists")
            }
            _ => false,
        })
    }

    pub fn at_entry_in_parentheses(&self) -> bool {
        self.peek() == Token::Mark("(") && matches!(self.after_brackets(), Token::Mark("," | "]" | ")" | ";"))
    }

    /// Tells the first tuple of `[[i] -> [j]]` from the division in `[[i/2]]`.
    pub fn at_nested_tuple(&self) -> bool {
        match self.peek() {
            Token::Name(_) => self.peek_second() == Token::Mark("["),
            Token::Mark("[") => self.after_brackets() == Token::Mark("->"),
            _ => false,
        }
    }

    fn after_brackets(&self) -> Token<'a> {
        self.lexemes[self.lexemes[self.next].after].token
    }

    pub fn position(&self) -> usize {
        self.next
    }

    pub fn return_to(&mut self, position: usize) {
        self.next = position;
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

    pub fn expect_number(&mut self) -> Result<Int, TextError> {
        let Token::Number(digits) = self.peek() else { return Err(self.expected("a number")) };
        let number = digits.parse().map_err(|error| self.error(error))?;
        self.advance();
        Ok(number)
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
        let word = &text[..len];
        if matches!(word, "NaN" | "infty") {
            return Err(format!("`{word}` is not an integer"));
        }
        let connective = || CONNECTIVES.iter().find(|connective| connective.eq_ignore_ascii_case(word));
        let keyword = KEYWORDS.iter().find(|&&keyword| keyword == word).or_else(connective);
        return Ok((keyword.map_or(Token::Name(word), |keyword| Token::Mark(keyword)), len));
    }
    let Some(&mark) = PUNCTUATION.iter().find(|mark| mark.as_bytes()[0] == first && text.starts_with(**mark)) else {
        return Err(format!("unexpected character {:?}", text.chars().next().unwrap_or_default()));
    };
    let meaning = SYNONYMS.iter().find(|(synonym, _)| *synonym == mark).map_or(mark, |(_, meaning)| meaning);
    Ok((Token::Mark(meaning), mark.len()))
}
