//! The closing comments in which a test program says what it must do. `docs/correctness.md` describes them.

use loopc::Outcome;

#[derive(Default)]
pub struct Notes {
    pub runs: Vec<Run>,
    /// The lines that compile errors must name.
    pub errors: Vec<String>,
    pub remarks: Vec<String>,
    pub loops: Vec<String>,
    /// Further compiler flags with which the runs must hold.
    pub flags: Vec<String>,
}

#[derive(Default)]
pub struct Run {
    pub arguments: Vec<String>,
    pub input: String,
    /// The `out:`, `trap:` and `status:` notes.
    expected: Vec<String>,
}

impl Notes {
    pub fn read(text: &str) -> Notes {
        let mut notes = Notes::default();
        for (key, value) in text.split(['\n', '\r']).filter_map(|line| line.strip_prefix("// ")?.split_once(':')) {
            let value = value.strip_prefix(' ').unwrap_or(value);
            let run = notes.runs.last_mut().ok_or("this note needs a `// run:` before it");
            match key {
                "in" => run.unwrap().input += &format!("{value}\n"),
                "out" | "err" | "trap" | "status" => {
                    run.unwrap().expected.push(format!("{key}: {value}").trim_end().into())
                }
                "run" => notes
                    .runs
                    .push(Run { arguments: value.split_whitespace().map(Into::into).collect(), ..Run::default() }),
                "error" => notes.errors.push(value.into()),
                "remark" => notes.remarks.push(value.into()),
                "loops" => notes.loops.push(value.into()),
                "flags" => notes.flags.push(value.into()),
                _ => {}
            }
        }
        notes
    }
}

impl Run {
    pub fn judge(&self, way: &str, outcome: &Outcome) -> Result<(), String> {
        let found = loopc::testing::notes_of(outcome);
        if found == self.expected {
            return Ok(());
        }
        let same = found.iter().zip(&self.expected).take_while(|(a, b)| a == b).count();
        let [expected, found] = [&self.expected, &found].map(|notes| notes.get(same).map_or("nothing", String::as_str));
        Err(format!("{way}, run `{}`:\n expected {expected}\n    found {found}", self.arguments.join(" ")))
    }
}
