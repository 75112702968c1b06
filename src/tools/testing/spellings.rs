//! Takes apart a file that holds one computation in several spellings.

/// Each function named `as_…`, and a program that holds it alone and calls it in place of the first.
pub fn spellings(family: &str) -> Vec<(String, String)> {
    let items: Vec<&str> = family.split_inclusive("\n}\n\n").collect();
    let name_of = |item: &str| {
        let (name, _) = item.lines().find_map(|line| line.strip_prefix("fn as_"))?.split_once('(')?;
        Some(format!("as_{name}"))
    };
    let names: Vec<String> = items.iter().filter_map(|item| name_of(item)).collect();
    let alone = |name: &String| {
        let kept = items.iter().copied().filter(|item| name_of(item).is_none_or(|own| own == *name));
        (name.clone(), kept.collect::<String>().replace(&format!("{}(", names[0]), &format!("{name}(")))
    };
    names.iter().map(alone).collect()
}
