//! Imports run one way, from later layers to earlier ones. Modules that only tests use may import anything.

use std::path::Path;

use libtest_mimic::Trial;

use crate::tools::ROOT;

const LAYERS: [&str; 11] =
    ["base", "presburger", "logic", "config", "ir", "analysis", "front", "opt", "back", "driver", "tools"];
const MOST_ENTRIES: usize = 14;

pub fn trials() -> Vec<Trial> {
    trials![imports_run_one_way, an_import_the_wrong_way_is_seen_in_any_spelling, the_layers_show_in_a_short_listing]
}

fn imports_run_one_way() {
    let mut pending: Vec<String> = LAYERS.map(String::from).into();
    let (mut faults, mut modules) = (Vec::new(), 0);
    while let Some(module) = pending.pop() {
        let stem = format!("{ROOT}/src/{}", module.replace("::", "/"));
        let read = |ending| std::fs::read_to_string(format!("{stem}{ending}"));
        let code = product_code(&read(".rs").or_else(|_| read("/mod.rs")).expect(&stem));
        let items = code.lines().filter(|line| line.starts_with("mod ") || line.starts_with("pub"));
        let declared = items.filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
        pending.extend(declared.map(|child| format!("{module}::{child}")));
        faults.extend(wrong_imports(&module, &code).iter().map(|path| format!("{module} imports {path}")));
        modules += 1;
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(modules > 200, "only {modules} modules were found");
}

fn an_import_the_wrong_way_is_seen_in_any_spelling() {
    let wrong = |module, text| wrong_imports(module, &product_code(text));
    assert_eq!(wrong("ir::peg", "use crate::{base::{a, b},\n opt::c};"), ["opt::c"]);
    assert_eq!(wrong("ir::peg", "let x = super::super::back::f(crate::compile());"), ["back::f", "compile"]);
    assert_eq!(wrong("tools::fuzz::case", "use crate::tools::{cli, report};"), ["tools::cli"]);
    assert_eq!(wrong("presburger", "use crate::base::graph;"), ["base::graph"]);
    assert_eq!(wrong("ir", "#[cfg(test)]\nmod tests {\n    use crate::opt;\n}\nuse crate::back;"), ["back"]);
}

fn the_layers_show_in_a_short_listing() {
    let entries = std::fs::read_dir(Path::new(ROOT).join("src")).unwrap();
    let names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    assert!(names.len() <= MOST_ENTRIES, "{names:?}");
    for name in &names {
        assert!(LAYERS.contains(&&**name) || ["lib.rs", "main.rs"].contains(&&**name), "{name} is not a layer");
    }
}

/// Without comments, and without the items under `#[cfg(test)]`. It relies on rustfmt's indentation.
fn product_code(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let mut code = String::new();
    while let Some(line) = lines.next() {
        if line.trim() == "#[cfg(test)]" {
            lines.find(|last| indent(last) == indent(line) && last.ends_with([';', '}']));
        } else {
            code.extend([line, "\n"]);
        }
    }
    code
}

fn may_import(module: &str, path: &str) -> bool {
    let layer = |path: &str| LAYERS.iter().position(|&layer| path.split("::").next() == Some(layer));
    match (module.starts_with("presburger"), layer(module), layer(path)) {
        _ if module.starts_with("tools::fuzz") && path.starts_with("tools::cli") => false,
        (true, own, other) => other == own,
        (false, own, other) => other.is_some() && other <= own,
    }
}

fn wrong_imports(module: &str, code: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for (at, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        if !code[..at].ends_with("super::") {
            read_paths(&code[at..], module.split("::").collect(), &mut paths);
        }
    }
    paths.retain(|path| !may_import(module, path));
    paths.sort();
    paths
}

/// Reads a path from `base`, or a tree of them as in `a::{b, c::d}`, and gives the text after it.
fn read_paths<'a>(text: &'a str, mut base: Vec<&'a str>, paths: &mut Vec<String>) -> &'a str {
    let mut text = text.trim_start();
    if text.starts_with('{') {
        while !text.starts_with('}') && !text[1..].trim_start().starts_with('}') {
            text = read_paths(&text[1..], base.clone(), paths).trim_start_matches(|letter| !",}".contains(letter));
        }
        return text.split_once('}').unwrap().1;
    }
    let rest = text.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
    match &text[..text.len() - rest.len()] {
        "crate" => base.clear(),
        "super" => _ = base.pop(),
        name => base.push(name),
    }
    if let Some(rest) = rest.strip_prefix("::") {
        return read_paths(rest, base, paths);
    }
    paths.push(base.join("::"));
    rest
}
