//! The report for programs to read.

use std::sync::Arc;

use serde_json::{Value, json};

use super::remarks::{first_line, reason};
use super::{Report, Row, View};
use crate::config::remark::{Remark, Verdict};

impl Report {
    pub fn json(&self, view: &View) -> Value {
        json!({
            "loops": self.shown_rows(view).map(|row| self.row_json(row)).collect::<Value>(),
            "remarks": self.shown_remarks(view).map(|remark| self.remark_json(remark)).collect::<Value>(),
        })
    }

    /// `{"line": 3}`, with a `file` where that is not the first. The members of `more` are added.
    pub fn place_json(&self, line: u32, mut more: Value) -> Value {
        let (file, line) = self.files.locate(line);
        more["line"] = line.into();
        file.into_iter().for_each(|file| more["file"] = file.into());
        more
    }

    pub fn row_json(&self, row: &Row) -> Value {
        let checks = row.checks.iter().map(|&check| {
            self.place_json(check.line, json!({ "column": check.column, "text": self.outline.word_at(check) }))
        });
        let vectors = row.vectors.iter().map(|(element, &lanes)| (element.name(), lanes));
        let code = row.code.iter().map(|(&line, lanes)| self.place_json(line, json!({ "lanes": lanes })));
        let members = json!({
            "column": row.written.position().column,
            "function": row.function,
            "loop": row.written.name,
            "lanes": row.lanes,
            "vectors": vectors.collect::<Value>(),
            "across": row.across.as_ref().map(|(line, name)| self.place_json(*line, json!({ "loop": name }))),
            "tiles": row.tiles,
            "threads": row.on_threads,
            "checks": row.checks.len(),
            "checked": checks.collect::<Value>(),
            "fused_with": row.fused_with.iter().map(|&line| self.place_json(line, json!({}))).collect::<Value>(),
            "code": code.collect::<Value>(),
            "hot": row.written.is_hot(),
            "cause": row.cause(),
            "blocker": row.blocker.as_ref().map(|blocker| &blocker.text),
            "advice": row.advice(),
            "flags": row.flags,
        });
        self.place_json(row.line(), members)
    }

    fn remark_json(&self, remark: &Remark) -> Value {
        let mut object = json!({
            "pass": remark.pass.name(),
            "function": self.outline.function_at(first_line(remark)).map(|(_, name)| name),
            "lines": remark.lines.iter().map(|&line| self.files.locate(line).1).collect::<Value>(),
            "applied": remark.verdict == Verdict::Applied,
            "message": remark.message,
        });
        let files: Vec<_> = remark.lines.iter().map(|&line| self.files.locate(line).0).collect();
        if files.iter().any(Option::is_some) {
            object["files"] = files.into();
        }
        if let Some(reason) = reason(&remark.verdict) {
            object["reason"] = reason.into();
        }
        if let Verdict::Illegal(witness) = &remark.verdict {
            object["witness"] = json!({
                "array": &*witness.array,
                "source": bindings(&witness.source),
                "sink": bindings(&witness.sink),
                "symbols": bindings(&witness.symbols),
            });
        }
        if let Some(advice) = &remark.advice {
            object["advice"] = advice.as_str().into();
        }
        if !remark.listing.is_empty() {
            object["loops"] = remark.listing.join("\n").into();
        }
        object
    }
}

fn bindings(values: &[(Arc<str>, i64)]) -> Value {
    values.iter().map(|(name, value)| (&**name, *value)).collect()
}
