//! Says why a generated loop is scalar or slow, and what in the source would change that.
//!
//! The vectorizer's refusal tells the kind of obstacle, and the loop's hazards tell which variable, array or call it is.

use std::sync::Arc;

use super::generated::Generated;
use super::hazards::Hazard;
use crate::config::remark::Verdict;
use crate::opt::vectorize::{IN_THE_WAY, NOT_YET, OTHER_STRIDE, STRICT_SUM};

/// A loop of at most so many iterations ends before vectors repay their start.
const FEW_TRIPS: u64 = 16;

#[derive(Clone, PartialEq)]
pub struct Blocker {
    /// One word, for programs and for the editor's hints.
    pub cause: &'static str,
    /// To follow "because".
    pub text: String,
    pub advice: Option<String>,
}

impl Blocker {
    pub fn new(cause: &'static str, text: impl Into<String>) -> Blocker {
        Blocker { cause, text: text.into(), advice: None }
    }

    fn advising(self, advice: impl Into<String>) -> Blocker {
        Blocker { advice: Some(advice.into()), ..self }
    }

    /// Whether the loop costs nothing by it.
    pub fn is_harmless(&self) -> bool {
        matches!(self.cause, "outer" | "removed" | "unused")
    }

    /// `trips` are those of the source's loop, where they are constant.
    pub fn of_scalar(generated: &Generated, trips: Option<u64>) -> Blocker {
        use Hazard::*;
        let first =
            |wanted: fn(&Hazard) -> bool| generated.hazards.iter().find(|it| wanted(it)).map(Blocker::of_hazard);
        let effect = first(|it| matches!(it, Call(..) | Print | Input | Allocation(_)));
        let refusal = generated.source.refusal.as_ref();
        let named = effect.or_else(|| match refusal {
            Some(refusal) if *refusal == IN_THE_WAY => first(|it| matches!(it, Update(_) | Flow(_) | Scatter(_))),
            Some(refusal) if *refusal == NOT_YET => first(|it| matches!(it, Chase(_) | Recurrence(_) | FloatSum(_))),
            Some((_, why)) if *why == STRICT_SUM => first(|it| matches!(it, FloatSum(_))),
            Some((Verdict::Unprofitable, _)) | None => Blocker::of_costs(generated, trips),
            Some(_) => None,
        });
        named.unwrap_or_else(|| match refusal {
            Some(refusal) if *refusal == OTHER_STRIDE => Blocker::new("stride", refusal.1),
            Some(refusal) if [IN_THE_WAY, NOT_YET].contains(refusal) => Blocker::new("dependence", refusal.1),
            Some((_, why)) if *why == STRICT_SUM => Blocker::new("float-sum", *why),
            Some((Verdict::Unprofitable, _)) => {
                Blocker::new("cost", "by the machine model, vectors would save too little")
            }
            Some((Verdict::Budget, why)) => Blocker::new("budget", *why),
            Some((_, why)) => Blocker::new("unsupported", *why),
            None if generated.is_minor => Blocker::new("short", "it runs only a few iterations at a time"),
            None => Blocker::new("unsupported", "it is in a part of the code that the vectorizer leaves alone"),
        })
    }

    /// Vectors are possible but do not pay. The two worst hazards of different kinds say why.
    fn of_costs(generated: &Generated, trips: Option<u64>) -> Option<Blocker> {
        let short = trips.filter(|&trips| trips <= FEW_TRIPS && generated.source.bodies.len() == 1);
        let short = short.map(|trips| Blocker::new("short", format!("it has only {trips} iterations")));
        // What the vectorizer could order is no obstacle.
        let hazards = generated.hazards.iter().filter(|it| !matches!(it, Hazard::Flow(_)));
        let mut all = hazards.map(Blocker::of_hazard).chain(short);
        let mut worst = all.next()?;
        if let Some(second) = all.find(|other| other.cause != worst.cause).filter(|_| worst.cause != "dependence") {
            worst.text = format!("{}, and {}", worst.text, second.text);
            worst.advice = worst.advice.or(second.advice);
        }
        Some(worst)
    }

    /// What a loop with vectors still does for one lane after another.
    pub fn of_vectors(generated: &Generated) -> Option<Blocker> {
        use Hazard::*;
        let is_slow = |it: &&Hazard| matches!(it, Chase(_) | Recurrence(_) | Columns(_) | FloatSum(_) | Gather(_));
        let blocker = Blocker::of_hazard(generated.hazards.iter().find(is_slow)?);
        Some(Blocker { text: format!("{}, so that part goes lane by lane", blocker.text), ..blocker })
    }

    fn of_hazard(hazard: &Hazard) -> Blocker {
        const SIDE_BY_SIDE: &str =
            "run several such chains at once: a loop over them, around this one, can take the lanes";
        let or = |name: &Option<Arc<str>>, other: &str| name.as_ref().map_or(other.into(), |name| format!("`{name}`"));
        match hazard {
            Hazard::Call(name, _) => Blocker::new("call", format!("it calls `{name}`, which is not inlined")),
            Hazard::Print => {
                Blocker::new("output", "it prints").advising("store the values in an array, and print them afterwards")
            }
            Hazard::Input => Blocker::new("input", "it reads input")
                .advising("read into an array first, or take a data file as a parameter of `main`"),
            Hazard::Allocation(name) => Blocker::new("allocation", format!("each iteration allocates `{name}`"))
                .advising(format!("declare `{name}` before the loop")),
            Hazard::Chase(name) => {
                Blocker::new("dependence", format!("each load from `{name}` decides where the next one goes"))
            }
            Hazard::Update(name) => Blocker::new(
                "dependence",
                format!("it updates `{name}` at subscripts that come from data, so two iterations may meet"),
            ),
            Hazard::Flow(name) => Blocker::new(
                "dependence",
                format!("an iteration may read an element of `{name}` that one before it stores"),
            ),
            Hazard::Recurrence(name) => {
                let text = format!("each iteration needs {} from the one before", or(name, "a value"));
                Blocker::new("dependence", text).advising(SIDE_BY_SIDE)
            }
            Hazard::Columns(name) => Blocker::new("stride", format!("it walks `{name}` down a column")).advising(
                format!("store `{name}` transposed, or swap the loops, so that the last subscript changes fastest"),
            ),
            Hazard::Stride(name) => Blocker::new("stride", format!("it walks `{name}` in long or unknown strides"))
                .advising(format!("lay out `{name}` so that the loop takes neighbouring elements")),
            Hazard::FloatSum(name) => {
                Blocker::new("float-sum", format!("{} accumulates floats, whose order must be kept", or(name, "it")))
            }
            Hazard::Gather(name) => {
                Blocker::new("gather", format!("it reads `{name}` at subscripts that come from data"))
            }
            Hazard::Scatter(name) => {
                Blocker::new("scatter", format!("it writes `{name}` at subscripts that come from data"))
            }
            Hazard::Division => Blocker::new("division", "it divides integers, which no vector instruction does"),
            Hazard::Exit => Blocker::new("exit", "data ends it, perhaps after a few iterations"),
        }
    }
}
