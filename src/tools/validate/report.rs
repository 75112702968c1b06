//! Verdicts as text and as JSON.

use std::fmt::Write;

use serde_json::{Value as Json, json};

use super::Equality;
use super::search::{Counterexample, same_value};
use crate::analysis::equivalence::simulation::Stuck;
use crate::base::semantics::{Constant, FileMap};
use crate::ir::interpret::{CallOutcome, Stop, Value, plain};
use crate::ir::tree::{Function, Param, Program};

pub struct Report<'a> {
    /// Each function as the first program has it.
    pub verdicts: Vec<(&'a Function, Equality)>,
    pub files: &'a FileMap,
    pub against: Against<'a>,
}

pub enum Against<'a> {
    Program(&'a Program),
    Ir,
}

/// Text shows this many bytes of output on either side of the first difference.
const OUTPUT_CONTEXT: usize = 60;

impl Equality {
    pub fn name(&self) -> &'static str {
        match self {
            Equality::Equal => "equal",
            Equality::Different(_) => "different",
            Equality::Unknown(_) => "unknown",
        }
    }
}

impl Report<'_> {
    pub fn status(&self) -> u8 {
        let any = |name: &str| self.verdicts.iter().any(|(_, verdict)| verdict.name() == name);
        if any("different") { 1 } else { 3 * u8::from(any("unknown")) }
    }

    pub fn text(&self, files: [&str; 2]) -> String {
        let mut text = String::new();
        for (function, verdict) in &self.verdicts {
            _ = writeln!(text, "{}: {}", function.name, verdict.name());
            if let Equality::Different(found) = verdict {
                let mut input = assignments(named(function, &found.input.arguments));
                let words = &found.input.standard_input;
                input.extend((!words.is_empty()).then(|| format!("standard input {words:?}")));
                _ = writeln!(text, "    input: {}", if input.is_empty() { "none".into() } else { input.join(", ") });
                for (side, file) in files.iter().enumerate() {
                    _ = writeln!(text, "    {file}: {}", behaviour(function, found, side, self.is_ir(side)));
                }
            }
        }
        text
    }

    fn is_ir(&self, side: usize) -> bool {
        side == 1 && matches!(self.against, Against::Ir)
    }

    /// The file and the line on one side at which a proof stopped.
    fn place<'f>(&'f self, stuck: &Stuck, side: usize, files: [&'f str; 2]) -> Option<(&'f str, u32)> {
        let line = stuck.lines[side]?;
        let (file, line) = match self.against {
            _ if side == 0 => self.files.locate(line),
            Against::Program(program) => program.files.locate(line),
            Against::Ir => (None, line),
        };
        Some((file.unwrap_or(files[side]), line))
    }

    /// Why each `unknown` is one.
    pub fn notes(&self, files: [&str; 2]) -> Vec<String> {
        let note = |(function, verdict): &(&Function, Equality)| {
            let Equality::Unknown(stuck) = verdict else { return None };
            let mut note = format!("note: `{}`: {}", function.name, stuck.reason);
            for side in 0..2 {
                let (place, value) =
                    (self.place(stuck, side, files), stuck.values.as_ref().map(|values| &values[side]));
                match (place, value) {
                    (Some((file, line)), Some(value)) => _ = write!(note, "\n    {file}:{line}: {value}"),
                    (Some((file, line)), None) => _ = write!(note, "\n    at {file}:{line}"),
                    (None, _) => {}
                }
            }
            Some(note)
        };
        self.verdicts.iter().filter_map(note).collect()
    }

    pub fn json(&self, files: [&str; 2]) -> Json {
        let entry = |(function, verdict): &(&Function, Equality)| {
            let mut entry = json!({"name": &*function.name, "verdict": verdict.name()});
            match verdict {
                Equality::Equal => {}
                Equality::Unknown(stuck) => {
                    let place =
                        |side| self.place(stuck, side, files).map(|(file, line)| json!({"file": file, "line": line}));
                    entry["reason"] = json!(stuck.reason);
                    entry["places"] = json!([place(0), place(1)]);
                    entry["values"] = json!(stuck.values);
                }
                Equality::Different(found) => {
                    entry["input"] = object(named(function, &found.input.arguments));
                    entry["standard_input"] = json!(found.input.standard_input);
                    entry["results"] =
                        (0..2).map(|side| result(function, &found.outcomes[side], self.is_ir(side))).collect();
                }
            }
            entry
        };
        json!({"functions": self.verdicts.iter().map(entry).collect::<Json>()})
    }
}

fn named<'a>(function: &'a Function, arguments: &'a [Value]) -> impl Iterator<Item = (&'a str, &'a Value)> {
    let name = |param: &Param| match *param {
        Param::Scalar(variable) => &*function.locals.variables[variable].name,
        Param::Array(array) => &*function.locals.arrays[array].name,
    };
    function.params.iter().map(name).zip(arguments)
}

fn assignments<'a>(values: impl Iterator<Item = (&'a str, &'a Value)>) -> Vec<String> {
    values.map(|(name, value)| format!("{name} = {}", shown(value))).collect()
}

fn object<'a>(values: impl Iterator<Item = (&'a str, &'a Value)>) -> Json {
    values.map(|(name, value)| (name, shown(value))).collect()
}

fn shown(value: &Value) -> String {
    fn rows(sizes: &[i64], cells: &[Constant]) -> String {
        let Some((&size, inner)) = sizes.split_first() else { return plain(cells[0]) };
        let parts: Vec<String> = cells.chunks(cells.len() / size as usize).map(|row| rows(inner, row)).collect();
        format!("[{}]", parts.join(", "))
    }
    match value {
        Value::Scalar(value) => plain(*value),
        Value::Array { sizes, cells } if !cells.is_empty() => rows(sizes, cells),
        Value::Array { sizes, .. } if sizes.len() == 1 => "[]".into(),
        Value::Array { sizes, .. } => format!("[] of sizes {sizes:?}"),
    }
}

fn returned(values: &[Constant]) -> Option<String> {
    let texts: Vec<String> = values.iter().map(|&value| plain(value)).collect();
    if texts.len() > 1 { Some(format!("({})", texts.join(", "))) } else { texts.into_iter().next() }
}

fn result(function: &Function, outcome: &CallOutcome, is_ir: bool) -> Json {
    let [output, errors] = [&outcome.output, &outcome.errors].map(|bytes| String::from_utf8_lossy(bytes));
    let arrays = named(function, &outcome.arguments).filter(|(_, value)| matches!(value, Value::Array { .. }));
    match &outcome.result {
        Err(Stop::Trap(trap)) => {
            json!({if is_ir { "fault" } else { "trap" }: trap.message, "output": output, "errors": errors})
        }
        result => {
            json!({"returns": result.as_ref().ok().and_then(|values| returned(values)), "arrays": object(arrays), "output": output, "errors": errors})
        }
    }
}

/// How one side ends, with the arrays and the output where the sides differ in them.
fn behaviour(function: &Function, found: &Counterexample, side: usize, is_ir: bool) -> String {
    let (outcome, other) = (&found.outcomes[side], &found.outcomes[1 - side]);
    let mut parts = Vec::new();
    let streams =
        [("prints", &outcome.output, &other.output), ("prints to standard error", &outcome.errors, &other.errors)];
    for (verb, mine, theirs) in streams.into_iter().filter(|stream| stream.1 != stream.2) {
        let same = mine.iter().zip(theirs).take_while(|(a, b)| a == b).count();
        let (from, to) = (same.saturating_sub(OUTPUT_CONTEXT), mine.len().min(same + OUTPUT_CONTEXT));
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        parts.push(format!("{verb} {}\"{}\"{}", dots(from > 0), mine[from..to].escape_ascii(), dots(to < mine.len())));
    }
    if outcome.result.is_ok() && other.result.is_ok() {
        let arguments = named(function, &outcome.arguments).zip(&other.arguments);
        let arrays = assignments(arguments.filter(|((_, mine), theirs)| !same_value(mine, theirs)).map(|pair| pair.0));
        parts.extend((!arrays.is_empty()).then(|| format!("leaves {}", arrays.join(", "))));
    }
    match &outcome.result {
        Ok(values) if let Some(text) = returned(values) => parts.push(format!("returns {text}")),
        Err(Stop::Trap(fault)) if is_ir => parts.push(fault.message.clone()),
        Err(Stop::Trap(trap)) => parts.push(format!("traps: {}", trap.message)),
        _ if parts.is_empty() || other.result.is_err() => parts.push("returns".into()),
        _ => {}
    }
    parts.join(", then ")
}
