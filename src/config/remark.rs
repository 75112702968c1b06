//! The optimizer's record of what it did and refused, made at the moment of each decision.

use std::sync::Arc;

use crate::config::options::Pass;

#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub pass: Pass,
    /// The report finds the function from the first line. For `fusion`, the lines of the two `for` keywords.
    pub lines: Vec<u32>,
    pub verdict: Verdict,
    /// One sentence for a person.
    pub message: String,
    /// What the user could change to get a better result.
    pub advice: Option<String>,
    /// The loops that result, as lines of source.
    pub listing: Vec<String>,
    /// The lines of the loops that those come from.
    pub listed_lines: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Applied,
    Illegal(Witness),
    Unprofitable,
    Unsupported,
    Budget,
}

/// Two iterations that touch one element of `array`, and whose order a transformation would flip.
#[derive(Clone, Debug, PartialEq)]
pub struct Witness {
    pub array: Arc<str>,
    pub source: Vec<(Arc<str>, i64)>,
    pub sink: Vec<(Arc<str>, i64)>,
    pub symbols: Vec<(Arc<str>, i64)>,
    /// The line of the innermost loop around each of the two, where there is one.
    pub lines: [Option<u32>; 2],
}

impl Remark {
    pub fn new(pass: Pass, lines: Vec<u32>, verdict: Verdict, message: impl Into<String>) -> Remark {
        Remark {
            pass,
            lines,
            verdict,
            message: message.into(),
            advice: None,
            listing: Vec::new(),
            listed_lines: Vec::new(),
        }
    }
}
