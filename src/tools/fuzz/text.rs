//! Small operations on program text in which each statement has a line of its own.

fn in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// The places where `word` stands as a whole word.
pub fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let whole = move |&at: &usize| !text[..at].ends_with(in_word) && !text[at + word.len()..].starts_with(in_word);
    text.match_indices(word).map(|(at, _)| at).filter(whole)
}

pub fn mentions(text: &str, word: &str) -> bool {
    occurrences(text, word).next().is_some()
}

/// The place of the bracket that closes the one at `open`.
pub fn closing_bracket(text: &str, open: usize) -> Option<usize> {
    let mut depth = 0;
    let closes = |byte| {
        depth += i32::from(matches!(byte, b'(' | b'[' | b'{')) - i32::from(matches!(byte, b')' | b']' | b'}'));
        depth == 0
    };
    text.bytes().skip(open).position(closes).map(|length| open + length).filter(|&close| close > open)
}

/// The lines, indented by their blocks, and without empty ones.
pub fn indented(text: &str) -> String {
    let mut depth = 0usize;
    let mut result = String::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        depth = depth.saturating_sub(usize::from(line.starts_with('}')));
        result.extend(std::iter::repeat_n("    ", depth).chain([line, "\n"]));
        depth += usize::from(line.ends_with('{'));
    }
    result
}
