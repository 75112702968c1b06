//! Each file of `benches/spellings` holds one computation in several functions named `as_…`, and its `main` calls the first.
//! Every spelling must print what the interpreter does for the first, and get the passes that the file names.

use std::path::Path;

use libtest_mimic::Trial;
use loopc::testing;

use crate::tools::ROOT;

const FLAGS: &str = "-O2 --tiny-tiles --verify --check-stages";

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for entry in Path::new(ROOT).join("benches/spellings").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let family = std::fs::read_to_string(&path).unwrap();
        for (name, program) in testing::spellings(&family) {
            let (title, family) =
                (format!("spellings::{}::{name}", path.file_stem().unwrap().display()), family.clone());
            trials.push(Trial::test(title, move || check(&family, &name, &program).map_err(Into::into)));
        }
    }
    trials
}

fn notes(text: &str, key: &str) -> impl Iterator<Item = Vec<String>> {
    let values = text.lines().filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(':'));
    values.map(|value| value.split_whitespace().map(Into::into).collect())
}

fn check(family: &str, name: &str, program: &str) -> Result<(), String> {
    assert!(notes(family, "compare").next().is_some(), "the file needs a `// compare:` note");
    let compiled = testing::compile("family.loop", program.as_bytes(), FLAGS)?;
    for arguments in notes(family, "compare") {
        let outcomes =
            [testing::interpret("family.loop", family.as_bytes(), &arguments, &[])?, compiled.run(&arguments, &[])];
        let [expected, found] = outcomes.map(|it| (it.status, String::from_utf8_lossy(&it.output).into_owned()));
        if found != expected {
            return Err(format!("with {arguments:?}: expected {expected:?}, found {found:?}"));
        }
    }
    if notes(family, "behind").flatten().any(|spelling| spelling == name) {
        return Ok(());
    }
    let applied = testing::applied_passes(program.as_bytes(), &["main", "fill", "checksum"])?;
    match notes(family, "passes").flatten().find(|pass| !applied.contains(pass)) {
        Some(pass) => Err(format!("`{pass}` was not applied")),
        None => Ok(()),
    }
}
