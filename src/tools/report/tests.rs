use serde_json::json;

use super::Report;
use crate::base::style::Colour;
use crate::config::options::Pass;
use crate::config::remark::{Remark, Verdict, Witness};
use crate::front::check::check_source;
use crate::front::source::Source;

const PROGRAM: &str = "\u{feff}fn mirror(a: mut [n]i64, b: mut [n]i64) {\r
    for i in 0..n { a[i] = i; }\r
    for j in 0..n { b[j] = a[n - 1 - j]; }\r
}
fn main() {
    var a: [4]i64;
    var b: [4]i64;\n\n\n\n
\tmirror(a, b); // \x1b[31m
}
";

fn report() -> Report {
    let one = |name: &str, value| vec![(name.into(), value)];
    let witness = Witness {
        array: "a".into(),
        source: one("i", 1),
        sink: one("j", 0),
        symbols: one("n", 2),
        lines: [Some(2), Some(3)],
    };
    let refusal = Remark {
        advice: Some("Read `a` in order.".into()),
        ..Remark::new(Pass::Fusion, vec![2, 3], Verdict::Illegal(witness), "The second loop reads ahead.")
    };
    let inlined = Remark::new(Pass::Inline, vec![12], Verdict::Applied, "Inlined `mirror`.");
    Report::new(&check_source(PROGRAM.as_bytes()).unwrap(), vec![inlined, refusal.clone(), refusal])
}

#[test]
fn text_shows_each_remark_once_under_its_line() {
    let expected = "\
m.loop: 1 applied, 1 refused

 1 | fn mirror(a: mut [n]i64, b: mut [n]i64) {
 2 |     for i in 0..n { a[i] = i; }
   |     - fusion (lines 2, 3), illegal: The second loop reads ahead.
   |       witness: (i = 1) must reach `a` before (j = 0), where n = 2
   |       advice: Read `a` in order.
 3 |     for j in 0..n { b[j] = a[n - 1 - j]; }

 5 | fn main() {
   | ...
12 |     mirror(a, b); // \u{fffd}[31m
   |     + inline: Inlined `mirror`.
";
    assert_eq!(report().text(&Source::new("m.loop", PROGRAM), Colour(false)), expected);
}

#[test]
fn json_names_the_function_and_the_witness() {
    let expected = json!({ "remarks": [
        {
            "pass": "fusion", "function": "mirror", "lines": [2, 3], "applied": false, "reason": "illegal",
            "message": "The second loop reads ahead.", "advice": "Read `a` in order.",
            "witness": { "array": "a", "source": { "i": 1 }, "sink": { "j": 0 }, "symbols": { "n": 2 } },
        },
        { "pass": "inline", "function": "main", "lines": [12], "applied": true, "message": "Inlined `mirror`." },
    ]});
    assert_eq!(report().json(), expected);
}
