//! Follows docs/tutorial.md as a reader would.
//!
//! A `loop` or `python` block is saved under the name in its first line. The lines of an `sh` block must succeed, and
//! the commands of a `console` block must also print what it shows.

use libtest_mimic::Trial;

use crate::cli::{Folder, printed};
use crate::tools::Tool;

const TUTORIAL: &str = include_str!("../../docs/tutorial.md");

pub fn trials() -> Vec<Trial> {
    let mut trials = Tool::NumPy.needed_by(trials![all_its_commands_work]);
    if !Tool::NumPy.is_there() {
        trials.extend(trials![its_commands_work_up_to_python]);
    }
    trials
}

fn all_its_commands_work() {
    follow(TUTORIAL);
}

fn its_commands_work_up_to_python() {
    follow(TUTORIAL.split_once("```python").unwrap().0);
}

fn follow(text: &str) {
    let mut folder = Folder::new();
    for block in text.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("loop" | "python", file) => folder = folder.with(file.split_whitespace().nth(1).unwrap(), file),
            ("sh", commands) => commands.lines().for_each(|command| drop(printed(folder.shell(command)))),
            ("console", session) => {
                for step in format!("\n{session}").trim_end().split("\n$ ").skip(1) {
                    let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                    assert_eq!(printed(folder.shell(&format!("exec 2>&1; {command}"))).trim_end(), shown, "{command}");
                }
            }
            (kind, _) => panic!("a block of the unknown kind `{kind}`"),
        }
    }
}
