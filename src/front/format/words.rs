//! A file as a row of tokens and comments, each with what the layout needs to know of it.

use crate::base::diagnostic::text_start;
use crate::front::syntax::{self, Token};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Token(Token),
    /// Also a first line that starts with `#!`.
    LineComment,
    BlockComment,
}

pub struct Word<'s> {
    pub kind: Kind,
    pub text: &'s str,
    /// The line ends before it in the source.
    pub breaks: usize,
    /// Whether a blank stands before it, where it does not start a line.
    pub is_spaced: bool,
    /// For a brace.
    pub block: Option<Block>,
}

#[derive(Clone, Copy)]
pub struct Block {
    /// It holds statements, and not the value of an `if`.
    pub has_statements: bool,
    pub is_empty: bool,
    /// Its width on one line, where the source has it on one.
    pub width: Option<usize>,
}

impl Word<'_> {
    pub fn is(&self, token: Token) -> bool {
        self.kind == Kind::Token(token)
    }

    pub fn token(&self) -> Option<Token> {
        if let Kind::Token(token) = self.kind { Some(token) } else { None }
    }
}

/// The text must parse.
pub fn words(text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut done = text_start(text.as_bytes());
    for (token, span) in syntax::tokens(text) {
        let breaks = comments(&text[done..span.start as usize], &mut words);
        words.push(Word { kind: Kind::Token(token), text: span.of(text), breaks, is_spaced: true, block: None });
        done = span.end as usize;
    }
    comments(&text[done..], &mut words);
    find_blanks(&mut words);
    find_blocks(&mut words);
    words
}

/// Adds the comments of the gap between two tokens, and gives the line ends after the last.
fn comments<'s>(mut gap: &'s str, words: &mut Vec<Word<'s>>) -> usize {
    loop {
        let (blank, rest) = gap.split_at(gap.find(['/', '#']).unwrap_or(gap.len()));
        let breaks = blank.matches(['\n', '\r']).count() - blank.matches("\r\n").count();
        let (kind, length) = match rest.strip_prefix("/*") {
            _ if rest.is_empty() => return breaks,
            Some(inside) => (Kind::BlockComment, inside.find("*/").expect("the comment ends") + "/**/".len()),
            None => (Kind::LineComment, rest.find(['\n', '\r']).unwrap_or(rest.len())),
        };
        words.push(Word { kind, text: rest[..length].trim_end(), breaks, is_spaced: true, block: None });
        gap = &rest[length..];
    }
}

fn find_blanks(words: &mut [Word]) {
    use Token::*;
    let (mut last_token, mut last_is_prefix, mut follows_comment) = (Semicolon, false, false);
    for word in words {
        let Some(token) = word.token() else {
            word.is_spaced =
                follows_comment || word.kind == Kind::LineComment || !matches!(last_token, OpenParen | OpenBracket);
            follows_comment = true;
            continue;
        };
        word.is_spaced = match (last_token, token) {
            (_, CloseParen | CloseBracket | Comma | Semicolon | Colon) => false,
            _ if follows_comment => true,
            (_, OpenAngle | TypesOfCall | CloseAngle) | (OpenAngle | TypesOfCall | CloseAngle, _) => false,
            (Comma, _) => true,
            (OpenParen | OpenBracket | Until | Through, _) | (_, Until | Through) => false,
            (Name | Member, OpenParen | OpenBracket) | (CloseBracket, Scalar(_) | Name) | (OpenBrace, CloseBrace) => {
                false
            }
            _ => !last_is_prefix,
        };
        let follows_operand = matches!(
            last_token,
            Name | Member | Number | Character | String | Bool(_) | Scalar(_) | CloseParen | CloseBracket | CloseBrace
        );
        (last_token, last_is_prefix, follows_comment) =
            (token, token == Not || token == Minus && !follows_operand, false);
    }
}

fn find_blocks(words: &mut [Word]) {
    // Each open brace, with the width and the line ends up to it.
    let mut open = Vec::new();
    let (mut width, mut breaks, mut after_statement) = (0, 0, false);
    for at in 0..words.len() {
        let word = &words[at];
        width += usize::from(word.is_spaced) + word.text.chars().count();
        breaks += word.breaks + usize::from(word.text.contains(['\n', '\r']));
        match word.token() {
            Some(Token::OpenBrace) => {
                open.push((at, width, breaks));
                after_statement = true;
            }
            Some(Token::CloseBrace) => {
                let (start, width_before, breaks_before) = open.pop().expect("the braces match");
                let width = (breaks == breaks_before).then_some(width - width_before + 1);
                let block = Some(Block { has_statements: after_statement, is_empty: start + 1 == at, width });
                (words[start].block, words[at].block) = (block, block);
            }
            Some(token) => after_statement = token == Token::Semicolon,
            None => {}
        }
    }
}
