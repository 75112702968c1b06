//! Source text in colour.

use super::escaped;
use crate::front::syntax::{self, Token};

/// The HTML of each line.
pub fn coloured(text: &str) -> Vec<String> {
    let (tokens, mut lines, mut end) = (syntax::tokens(text), vec![String::new()], 0);
    let mut write = |piece: &str, class: Option<&str>| {
        for (number, part) in piece.split('\n').enumerate() {
            lines.extend((number > 0).then(String::new));
            let last = lines.len() - 1;
            lines[last] += &match class.filter(|_| !part.trim().is_empty()) {
                Some(class) => format!(r#"<span class="{class}">{}</span>"#, escaped(part)),
                None => escaped(part),
            };
        }
    };
    for (at, &(token, span)) in tokens.iter().enumerate() {
        // The lexer skips only blanks and comments.
        write(&text[end..span.start as usize], Some("comment"));
        let is_called = tokens.get(at + 1).is_some_and(|next| next.0 == Token::OpenParen);
        let class = match token {
            Token::Name if is_called || at > 0 && tokens[at - 1].0 == Token::Fn => Some("function"),
            Token::Name => None,
            Token::Scalar(_) => Some("type"),
            Token::Number | Token::Bool(_) | Token::Member => Some("number"),
            Token::String | Token::Character => Some("string"),
            _ => span.of(text).starts_with(|c: char| c.is_ascii_lowercase()).then_some("keyword"),
        };
        write(span.of(text), class);
        end = span.end as usize;
    }
    write(&text[end..], Some("comment"));
    lines
}
