//! A program with its runs, and the same in the format of `tests/programs`.

use super::trial::expected;
use crate::front::check::check_source;
use crate::tools::testing::notes_of;

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub text: String,
    /// The arguments of each run.
    pub runs: Vec<Vec<String>>,
    /// Whether a run may take long.
    pub large: bool,
}

impl Case {
    /// The program, with the interpreter's results and the flags at fault in its closing comments.
    pub fn as_test(&self, flags: &str) -> String {
        let tree = check_source(self.text.as_bytes()).ok();
        let mut notes = vec![format!("flags: {flags}")];
        for arguments in &self.runs {
            notes.push(format!("run: {}", arguments.join(" ")));
            notes.extend(
                tree.iter()
                    .filter_map(|tree| expected(tree, arguments, self.large))
                    .flat_map(|outcome| notes_of(&outcome)),
            );
        }
        format!("{}\n{}", self.text, notes.iter().map(|note| format!("// {}\n", note.trim_end())).collect::<String>())
    }
}
