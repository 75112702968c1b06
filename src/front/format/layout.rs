//! Puts the words on lines.

use super::words::{Kind, Word};
use crate::front::syntax::Token;

/// A block of statements stays on one line only if it ends within this many columns.
const WIDTH: usize = 120;
const INDENT: usize = 4;

#[derive(Default)]
struct Line<'s> {
    indent: usize,
    code: String,
    width: usize,
    /// A comment that follows code.
    remark: Option<&'s str>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Line,
    BlankLine,
}

/// The file, or a bracket that is open.
#[derive(Clone, Copy, Default)]
struct Nesting {
    /// The indentation of its closing bracket, and of what it holds.
    outer: usize,
    inner: usize,
    /// It gives a line to each statement, or to its value.
    is_broken: bool,
    /// A statement or a value has begun in it, so a new line continues that.
    is_under_way: bool,
}

#[derive(Default)]
struct Layout<'s> {
    lines: Vec<Line<'s>>,
    level: Nesting,
    around: Vec<Nesting>,
    /// What the words so far ask for before the next token.
    owed: Gap,
    /// The last token closed a block.
    after_block: bool,
    /// That block was broken, or the one before the `else` under way was. Then so is the next of the chain.
    chain_is_broken: bool,
}

pub fn lay_out(words: &[Word]) -> String {
    let level = Nesting { is_broken: true, ..Nesting::default() };
    let mut layout = Layout { level, ..Layout::default() };
    for (at, word) in words.iter().enumerate() {
        layout.word(word, at.checked_sub(1).map(|before| &words[before]));
    }
    let mut text = String::new();
    for run in layout.lines.chunk_by(|a, b| a.remark.is_some() && b.remark.is_some() && a.indent == b.indent) {
        let widest = run.iter().map(|line| line.width).filter(|&width| width < WIDTH).max().unwrap_or(0);
        for Line { indent, code, width, remark } in run {
            let remark = remark.map(|remark| format!("{:gap$} {remark}", "", gap = widest.saturating_sub(*width)));
            text += &format!("{}{code}{}\n", " ".repeat(*indent), remark.unwrap_or_default());
        }
    }
    text
}

impl<'s> Layout<'s> {
    fn word(&mut self, word: &Word<'s>, previous: Option<&Word>) {
        if self.after_block && word.token().is_some() {
            self.chain_is_broken &= word.is(Token::Else);
            self.after_block = false;
        }
        let gap = previous.map_or(Gap::Line, |previous| self.gap(word, previous));
        if gap != Gap::None {
            self.lines.extend((gap == Gap::BlankLine).then(Line::default));
            let indent = self.indent(word);
            self.lines.push(Line { indent, width: indent, ..Line::default() });
            self.owed = Gap::None;
        }
        let line = self.lines.last_mut().expect("the first word starts a line");
        if word.kind == Kind::LineComment && gap == Gap::None {
            line.remark = Some(word.text);
            return;
        }
        let blank = if word.is_spaced && gap == Gap::None { " " } else { "" };
        line.code.extend([blank, word.text]);
        line.width += blank.len() + word.text.chars().count();
        if let Some(token) = word.token() {
            self.after(token, word);
        }
    }

    fn gap(&self, word: &Word, previous: &Word) -> Gap {
        let written = [Gap::None, Gap::Line, Gap::BlankLine][word.breaks.min(2)];
        let least = if previous.kind == Kind::LineComment { Gap::Line } else { Gap::None };
        let most = if previous.token().is_some_and(Token::opens) { Gap::Line } else { Gap::BlankLine };
        let wanted = match word.token() {
            None if written == Gap::None => Gap::None,
            Some(Token::CloseBrace) if self.level.is_broken => Gap::Line,
            Some(Token::CloseBrace | Token::Semicolon | Token::Comma) => Gap::None,
            Some(Token::OpenBrace) if self.level.is_under_way => Gap::None,
            Some(Token::Else) if self.chain_is_broken && previous.token().is_some() => Gap::None,
            Some(Token::Else | Token::CloseParen | Token::CloseBracket) => written.min(Gap::Line),
            Some(Token::If) if previous.is(Token::Else) => Gap::None,
            _ => written.max(self.owed),
        };
        wanted.clamp(least, most)
    }

    fn indent(&self, word: &Word) -> usize {
        let Nesting { outer, inner, is_broken, is_under_way } = self.level;
        match word.token() {
            Some(token) if token.closes() => outer,
            Some(Token::OpenBrace) => inner,
            _ if is_broken && is_under_way => inner + INDENT,
            _ => inner,
        }
    }

    /// Follows the brackets and statements, once the token is on its line.
    fn after(&mut self, token: Token, word: &Word) {
        let Line { indent, width, .. } = self.lines[self.lines.len() - 1];
        let has_statements = word.block.is_some_and(|block| block.has_statements);
        self.owed = Gap::None;
        self.level.is_under_way = true;
        if token.opens() {
            let is_broken = word.block.is_some_and(|block| {
                let is_too_wide = |own: usize| has_statements && width - 1 + own > WIDTH;
                !block.is_empty && (self.chain_is_broken || block.width.is_none_or(is_too_wide))
            });
            let outer = if has_statements { self.level.inner } else { indent };
            self.around.push(self.level);
            self.level = Nesting { outer, inner: outer + INDENT, is_broken, is_under_way: false };
            self.owed = if is_broken { Gap::Line } else { Gap::None };
            self.chain_is_broken &= word.block.is_none();
        } else if token.closes() {
            let closed = std::mem::replace(&mut self.level, self.around.pop().expect("the brackets match"));
            if word.block.is_some() {
                (self.after_block, self.chain_is_broken) = (true, closed.is_broken);
            }
            if has_statements {
                self.end_statement(if self.around.is_empty() && closed.is_broken { Gap::BlankLine } else { Gap::Line });
            }
        } else if token == Token::Semicolon {
            self.end_statement(Gap::Line);
        }
    }

    fn end_statement(&mut self, gap: Gap) {
        self.level.is_under_way = false;
        self.owed = if self.level.is_broken { gap } else { Gap::None };
    }
}
