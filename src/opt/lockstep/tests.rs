use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::ir::peg::testing::{Case, Stage};

const HALVING: &str = "var k = 0; while x > 1 { if x % 2 == 0 { x /= 2; } else { x = 3 * x + 1; } k += 1; }";

/// Whether the loop in `body` runs in lockstep. The program must agree with the interpreter either way.
fn is_applied(body: &str, unchecked: bool) -> bool {
    let verdicts = [true, false].map(|tiny_tiles| {
        let mut case = Case::new(&format!(
            "fn main(from: i64, to: i64) {{
                var a: [80]i64; var b: [80]i64; var sum = 0;
                for i in 0..80 {{ b[i] = i * 7 % 23; }}
                for i in from..to {{ {body} }}
                println(a); println(sum);
            }}"
        ));
        (case.options.tiny_tiles, case.options.unchecked) = (tiny_tiles, unchecked);
        case.run(&["0 0", "5 2", "3 4", "1 33", "2 79"]);
        let remarks = case.after(Stage::Memory).1;
        remarks.iter().any(|remark| remark.pass == Pass::Simd && remark.verdict == Verdict::Applied)
    });
    verdicts[0]
}

#[test]
fn a_pure_loop_runs_in_lanes() {
    assert!(is_applied(&format!("var x = i; {HALVING} sum = sum * 3 + k;"), false));
    assert!(is_applied(&format!("var x = b[b[i]]; {HALVING} a[i] = k + a[i / 2];"), true));
}

#[test]
fn a_loop_runs_ahead_of_output_for_a_while() {
    let counted =
        "var z = i as f32 / 9; var k: i16 = 0; while k < 20 && z < 40 { z = z * z + 0.2; k += 1; } println(k);";
    assert!(is_applied(counted, false));
    let broken =
        "var z = 1.0; var at = -1; for k in 0..i { z *= 1.1; if z > 90 - i as f64 { at = k; break; } } a[i] = at;";
    assert!(is_applied(broken, false));
    assert!(is_applied(&format!("var x = i; {HALVING} println(k);"), false));
}

#[test]
fn a_start_that_earlier_iterations_change_is_refused() {
    assert!(!is_applied(&format!("var x = sum + i; {HALVING} sum = k;"), false));
    assert!(!is_applied(&format!("var x = a[i] + i; {HALVING} a[i + 1] = k;"), true));
}
