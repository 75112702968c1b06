//! Takes apart a file that holds one computation in several spellings.

/// Each function named `as_…`, and a program that holds it alone and calls it in place of the first.
pub fn spellings(family: &str) -> Vec<(String, String)> {
    // Each piece but the first starts with a spelling, and has what follows that up to the next.
    let mut pieces = family.split("\nfn as_");
    let start = pieces.next().unwrap_or_default();
    let parts: Vec<(&str, &str)> = pieces.filter_map(|piece| piece.split_once("\n}\n")).collect();
    let name_of = |function: &str| format!("as_{}", function.split('(').next().unwrap_or_default());
    let rest: String = parts.iter().map(|part| part.1).collect();
    let alone = |&(function, _): &(&str, &str)| {
        let (name, first) = (name_of(function), name_of(parts[0].0));
        let rest = rest.replace(&format!("{first}("), &format!("{name}("));
        (name, format!("{start}\nfn as_{function}\n}}\n{rest}"))
    };
    parts.iter().map(alone).collect()
}
