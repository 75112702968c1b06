//! Shrinks a failing program: tries small edits of its text and arguments, and keeps each one after which it still fails.
//!
//! The edits know only lines and brackets. Most give a program that the checker rejects, which costs little.

use super::case::Case;
use super::text::{closing_bracket, indented, mentions};
use crate::front::check::check_source;

/// The most programs that are compiled for one reduction.
const MOST_TRIALS: usize = 1500;

/// The edits that begin at one place: a line, a byte or an argument. `None` past the last place.
type Edits = fn(&Case, usize) -> Option<Vec<Case>>;

pub fn reduce(mut case: Case, mut still_fails: impl FnMut(&Case) -> bool) -> Case {
    let mut trials = 0;
    let mut accepts = |edited: &Case| {
        let valid = check_source(edited.text.as_bytes()).is_ok_and(|program| program.main.is_some());
        trials += usize::from(valid);
        valid && trials <= MOST_TRIALS && still_fails(edited)
    };
    loop {
        let before = case.clone();
        for edits in [of_line, of_argument, of_expression, of_parameter] as [Edits; 4] {
            let mut place = 0;
            while let Some(candidates) = edits(&case, place) {
                match candidates.into_iter().find(|edited| size(edited) < size(&case) && accepts(edited)) {
                    Some(smaller) => case = smaller,
                    None => place += 1,
                }
            }
        }
        if case == before {
            return Case { text: indented(&case.text), ..case };
        }
    }
}

/// Every edit that is kept lowers this, so the reduction ends.
fn size(case: &Case) -> (usize, u128) {
    let magnitude = |argument: &String| argument.parse::<i128>().map_or(0, i128::unsigned_abs);
    let weight = |byte: u8| if byte.is_ascii_whitespace() { 0 } else { 1 + usize::from(!byte.is_ascii_digit()) };
    (case.text.bytes().map(weight).sum(), case.runs.iter().flatten().map(magnitude).sum())
}

fn replaced(case: &Case, range: std::ops::Range<usize>, with: &str) -> Case {
    let mut edited = case.clone();
    edited.text.replace_range(range, with);
    edited
}

/// Drops a statement with its blocks, or keeps only the inside of a block.
fn of_line(case: &Case, number: usize) -> Option<Vec<Case>> {
    let text = &case.text;
    let line = text.split_inclusive('\n').nth(number)?;
    let start: usize = text.split_inclusive('\n').take(number).map(str::len).sum();
    let end_of_line = |at: usize| text[at..].find('\n').map_or(text.len(), |length| at + length + 1);
    let closing_line = |end: usize| closing_bracket(text, text[..end].rfind('{')?);
    let opens = |end: usize| text[..end].trim_end().ends_with('{');
    let mut end = start + line.len();
    let Some(close) = closing_line(end).filter(|_| opens(end)) else {
        return Some(vec![replaced(case, start..end, "")]);
    };
    let inside = &text[end..close];
    while let Some(close) = closing_line(end).filter(|_| opens(end)) {
        end = end_of_line(close);
    }
    let line = line.trim();
    let mut bodies =
        if line.starts_with('}') { vec!["}\n".to_owned()] } else { vec![String::new(), inside.to_owned()] };
    if let Some((counter, _)) = line.strip_prefix("for ").and_then(|rest| rest.split_once(' ')) {
        bodies.extend([0, 1].map(|value| format!("let {counter} = {value};\n{inside}")));
    }
    let otherwise = text[close..end].strip_prefix("} else {\n").and_then(|rest| rest.trim_end().strip_suffix('}'));
    bodies.extend(otherwise.map(str::to_owned));
    Some(bodies.iter().map(|body| replaced(case, start..end, body)).collect())
}

fn of_argument(case: &Case, place: usize) -> Option<Vec<Case>> {
    let value: i128 = case.runs.first()?.get(place)?.parse().unwrap_or(0);
    let with = |smaller: i128| {
        let mut edited = case.clone();
        edited.runs[0][place] = smaller.to_string();
        edited
    };
    Some([0, 1, value / 2, value - value.signum()].map(with).into())
}

/// Drops a parameter of `main` that nothing uses.
fn of_parameter(case: &Case, place: usize) -> Option<Vec<Case>> {
    let open = case.text.find("fn main(")? + "fn main".len();
    let close = closing_bracket(&case.text, open)?;
    let mut parameters: Vec<_> = case.text[open + 1..close].split(", ").collect();
    let (name, _) = parameters.get(place)?.split_once(':')?;
    if mentions(&case.text[close..], name) || case.runs.iter().any(|run| run.len() != parameters.len()) {
        return Some(Vec::new());
    }
    parameters.remove(place);
    let mut edited = replaced(case, open + 1..close, &parameters.join(", "));
    edited.runs.iter_mut().for_each(|run| drop(run.remove(place)));
    Some(vec![edited])
}

/// Replaces a bracketed expression, a call or an element by one of its parts or by a number, or drops a small phrase.
fn of_expression(case: &Case, at: usize) -> Option<Vec<Case>> {
    let text = &case.text;
    let byte = *text.as_bytes().get(at)?;
    let Some(close) = closing_bracket(text, at).filter(|_| matches!(byte, b'(' | b'[')) else {
        let phrases =
            [" rev", " step 2", " step 3", " step s", " - 1", " + 1", " - 2", " + 2", " - d", " + d", " as i64"];
        let present = phrases.into_iter().filter(|phrase| text.as_bytes()[at..].starts_with(phrase.as_bytes()));
        return Some(present.map(|phrase| replaced(case, at..at + phrase.len(), "")).collect());
    };
    let start = text[..at].trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_').len();
    let mut parts = vec!["1", "1.0", "true"];
    let mut part_start = at + 1;
    let mut place = at + 1;
    while place <= close {
        match text.as_bytes()[place] {
            b'(' | b'[' => place = closing_bracket(text, place).unwrap_or(close - 1),
            b' ' | b',' | b')' | b']' => {
                parts.push(text[part_start..place].trim_start_matches(['-', '!']));
                part_start = place + 1;
            }
            _ => {}
        }
        place += 1;
    }
    let is_operand = |part: &&str| part.starts_with(|letter: char| letter.is_ascii_alphanumeric() || letter == '(');
    let mut edits: Vec<_> =
        parts.into_iter().filter(is_operand).map(|part| replaced(case, start..close + 1, part)).collect();
    if byte == b'[' {
        edits.push(replaced(case, at + 1..close, "0"));
    }
    Some(edits)
}
