//! The remarks for programs to read.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Report, first_line, reason};
use crate::config::remark::{Remark, Verdict};

impl Report {
    pub fn json(&self) -> Value {
        json!({ "remarks": self.remarks.iter().map(|remark| self.remark_json(remark)).collect::<Value>() })
    }

    fn remark_json(&self, remark: &Remark) -> Value {
        let mut object = json!({
            "pass": remark.pass.name(),
            "function": self.function_at(first_line(remark)).map(|(_, name)| name),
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
