//! Follows docs/tutorial.md as a reader would.
//!
//! A `loop` block is saved under the name in its first line. The lines of an `sh` block must succeed, and
//! the commands of a `console` block must also print what it shows. python/tests follows the `pycon` blocks.

use libtest_mimic::Trial;

use crate::cli::{Folder, printed};

const TUTORIAL: &str = include_str!("../../docs/tutorial.md");

pub fn trials() -> Vec<Trial> {
    trials![all_its_commands_work]
}

fn all_its_commands_work() {
    let mut folder = Folder::new();
    for block in TUTORIAL.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("loop", file) => folder = folder.with(file.split_whitespace().nth(1).unwrap(), file),
            ("sh", commands) => commands.lines().for_each(|command| drop(printed(folder.shell(command)))),
            ("console", session) => {
                for step in format!("\n{session}").trim_end().split("\n$ ").skip(1) {
                    let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                    assert_eq!(printed(folder.shell(&format!("exec 2>&1; {command}"))).trim_end(), shown, "{command}");
                }
            }
            ("pycon", _) => {}
            (kind, _) => panic!("a block of the unknown kind `{kind}`"),
        }
    }
}
