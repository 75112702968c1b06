//! From bytes to the syntax tree: a logos lexer, and the lalrpop parser of `grammar/loop.lalrpop`.
//!
//! The tokens are cut into items first, and each item is parsed alone, so a fault never spoils its neighbours. After
//! an error the parser resumes at the next line that starts a statement, only to find more errors; the item is left
//! out. No token is parsed twice. The limits here are what lets every later stage use plain recursion.

pub mod ast;
mod decode;
mod explain;
pub mod literal;
mod token;

use lalrpop_util::{ParseError, lalrpop_mod};
use rustc_hash::FxHashSet;

use crate::base::diagnostic::{Diagnostic, MAX_ERRORS, Span};
pub use decode::decode;
pub use explain::foreign_type;
pub use token::{Token, tokens};

lalrpop_mod!(
    #[allow(clippy::all, clippy::pedantic)]
    grammar,
    "/loop.rs"
);

pub const MAX_SOURCE_BYTES: usize = 16 << 20;
/// Brackets of any kind within each other. Also prefix operators in a row, and `if`s in each other's conditions.
pub const MAX_NESTING: usize = 1_000;
/// The levels of one expression, and those of one statement. Each link of a chain of `+` or `else if` is a level.
pub const MAX_DEPTH: usize = 10_000;

#[derive(Default)]
pub struct File<'s> {
    pub items: Vec<ast::Item<'s>>,
    pub errors: Vec<Diagnostic>,
    /// The names in items that did not parse. Any of them may have been meant as a definition.
    pub doubtful_names: FxHashSet<&'s str>,
}

type Lexeme = (Token, Span);

pub fn parse(text: &str) -> File<'_> {
    let mut tokens = tokens(text);
    mark_trusted(text, &mut tokens);
    let mut file = File::default();
    let mut rest = &tokens[..];
    while !rest.is_empty() && file.errors.len() <= MAX_ERRORS {
        let item;
        (item, rest) = rest.split_at(item_length(text, rest));
        match parse_item(text, item, &mut file.errors) {
            Some(item) => file.items.push(item),
            None => {
                let names = item.iter().filter(|(token, _)| *token == Token::Name);
                file.doubtful_names.extend(names.map(|(_, span)| span.of(text)));
            }
        }
    }
    file
}

fn mark_trusted(text: &str, tokens: &mut [Lexeme]) {
    for at in 1..tokens.len() {
        if tokens[at].0 == Token::Axiom && tokens[at - 1].1.of(text) == "trusted" {
            tokens[at - 1].0 = Token::Trusted;
        }
    }
}

/// The string of each `use`, with the path that it spells.
pub fn uses(bytes: &[u8]) -> Vec<(Span, Result<String, Diagnostic>)> {
    let Some(text) = decode(bytes).ok().filter(|text| text.contains("use")) else { return Vec::new() };
    let tokens = tokens(text);
    let strings = tokens.windows(2).filter(|pair| pair[0].0 == Token::Use).map(|pair| pair[1].1);
    strings.map(|span| (span, literal::unescape(text, span))).collect()
}

/// An item ends before the next item's keyword. A `fn` in the first column counts even where a `}` was forgotten.
fn item_length(text: &str, tokens: &[Lexeme]) -> usize {
    let mut open = 0_usize;
    let last = tokens.windows(2).position(|pair| {
        let (previous, (token, span)) = (pair[0].0, pair[1]);
        open = (open + usize::from(previous.opens())).saturating_sub(previous.closes().into());
        match token {
            _ if matches!(previous, Token::Export | Token::Trusted) => false,
            Token::Const | Token::Use => open == 0,
            Token::Fn | Token::Export | Token::Axiom | Token::Trusted => {
                open == 0 || text[..span.start as usize].ends_with(['\n', '\r'])
            }
            _ => false,
        }
    });
    last.map_or(tokens.len(), |last| last + 1)
}

fn parse_item<'s>(text: &'s str, tokens: &[Lexeme], errors: &mut Vec<Diagnostic>) -> Option<ast::Item<'s>> {
    if let Some(span) = too_nested(tokens) {
        errors.push(Diagnostic::new(span, format!("this is nested more than {MAX_NESTING} levels deep")));
        return None;
    }
    let mut fault = match run_parser(text, tokens.iter().copied()) {
        Ok(item) => return Some(item),
        Err(fault) => Some(fault),
    };
    let mut at = 0;
    loop {
        if let Some(fault) = fault {
            let (stop, error) = describe(text, tokens, fault);
            errors.push(error);
            at = stop.max(at);
        }
        if errors.len() > MAX_ERRORS {
            return None;
        }
        (at, fault) = parse_statements(text, tokens, next_statement(text, tokens, at)?);
    }
}

type Fault = ParseError<u32, Token, ast::TooDeep>;

fn run_parser(text: &str, tokens: impl Iterator<Item = Lexeme>) -> Result<ast::Item<'_>, Fault> {
    grammar::ItemParser::new().parse(text, tokens.map(|(token, span)| Ok((span.start, token, span.end))))
}

/// Parses from `start` to the end of its block, as if a function began there. Gives the last token read.
fn parse_statements(text: &str, tokens: &[Lexeme], start: usize) -> (usize, Option<Fault>) {
    let head = [Token::Fn, Token::Name, Token::OpenParen, Token::CloseParen, Token::OpenBrace];
    let (mut open, mut last) = (1, start);
    let body = (start..tokens.len()).map_while(|at| {
        (open > 0).then(|| {
            open += i32::from(tokens[at].0 == Token::OpenBrace) - i32::from(tokens[at].0 == Token::CloseBrace);
            last = at;
            tokens[at]
        })
    });
    let fault = run_parser(text, head.into_iter().map(|token| (token, Span::default())).chain(body)).err();
    // The earlier error may have swallowed the closing brace.
    (last, fault.filter(|fault| !matches!(fault, ParseError::UnrecognizedEof { .. })))
}

/// The first token after `after` that begins a line, and surely a statement.
fn next_statement(text: &str, tokens: &[Lexeme], after: usize) -> Option<usize> {
    (after + 1..tokens.len()).find(|&at| {
        let starts = matches!(tokens[at].0, Token::Let | Token::Var | Token::For | Token::While | Token::Return);
        (starts || tokens[at - 1].0 == Token::Semicolon) && starts_line(text, tokens, at)
    })
}

fn starts_line(text: &str, tokens: &[Lexeme], at: usize) -> bool {
    at == 0 || Span { start: tokens[at - 1].1.end, end: tokens[at].1.start }.of(text).contains(['\n', '\r'])
}

/// The token at which the parser stopped, and what to tell the user.
fn describe(text: &str, tokens: &[Lexeme], fault: Fault) -> (usize, Diagnostic) {
    let token_at = |offset: u32| tokens.partition_point(|(_, span)| span.start < offset);
    let (at, expected) = match fault {
        ParseError::UnrecognizedToken { token, expected } => (token_at(token.0), expected),
        ParseError::ExtraToken { token } => (token_at(token.0), Vec::new()),
        ParseError::UnrecognizedEof { expected, .. } => (tokens.len(), expected),
        ParseError::InvalidToken { .. } => unreachable!("only lalrpop's own lexer reports this"),
        ParseError::User { error: ast::TooDeep(span) } => {
            let error = Diagnostic::new(span, format!("this expression is more than {MAX_DEPTH} operations deep"));
            return (token_at(span.end), error.with_hint("compute it in several statements"));
        }
    };
    (at, explain::explain(text, tokens, at, &expected))
}

/// Finds what would make the parser's stack grow past reason, before the parser runs.
fn too_nested(tokens: &[Lexeme]) -> Option<Span> {
    let (mut brackets, mut prefixes, mut conditions) = (0_usize, 0, 0_usize);
    let found = tokens.iter().find(|(token, _)| {
        brackets = (brackets + usize::from(token.opens())).saturating_sub(token.closes().into());
        prefixes = if matches!(token, Token::Minus | Token::Not) { prefixes + 1 } else { 0 };
        conditions =
            (conditions + usize::from(*token == Token::If)).saturating_sub((*token == Token::OpenBrace).into());
        brackets.max(prefixes).max(conditions) > MAX_NESTING
    });
    found.map(|&(_, span)| span)
}
