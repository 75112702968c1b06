//! Corners of the language that must be accepted, with the values they give.

use super::{output, report};
use crate::base::semantics::Scalar;
use crate::front::check::check_source;
use crate::front::check::{Demand, Input, check_and_index};
use crate::ir::tree::Instance;

fn printed(statements: &str) -> String {
    output(&format!("fn main() {{ {statements} }}")).trim_end().to_string()
}

#[test]
fn literals_take_the_type_of_their_place() {
    for (statements, expected) in [
        ("let h: f64 = 1 / 2; println(h);", "0.5"),
        ("let x: i8 = -128; println(x);", "-128"),
        ("let x: i8 = -(128); println(x);", "-128"),
        ("let x: u8 = -(1); println(x);", "255"),
        ("println(-9223372036854775808);", "-9223372036854775808"),
        ("let x: f32 = -0; println(x);", "-0.0"),
        ("let k: u8 = 40; println(3 << k);", "3298534883328"),
        ("let x: u8 = 1; println(x << 257);", "2"),
        ("let x: f32 = sqrt(2); println(x);", "1.4142135"),
        ("println(sqrt(4) + 1 / 2);", "2.5"),
        ("println(if false { 1 } else if true { 1 / 2 } else { 0.5 });", "0.5"),
        ("let x: f64 = 1000000000000000000000000000000000000000000; println(x);", "1e+42"),
        // Through `f64` this would land on a tie, and round down.
        ("println(1.00000005960464477539062500001f32);", "1.0000001"),
        ("let x: f32 = from_bits(0x3FC0_0000); println(x + from_bits(1 << 30));", "3.5"),
        ("let x: f32 = PI; println(x);", "3.1415927"),
        ("for i in 0..5step 2 { print(i); }", "024"),
    ] {
        assert_eq!(printed(statements), expected, "{statements}");
    }
}

#[test]
fn strings_and_the_formats_of_other_languages_can_be_printed() {
    let line = r#"println("{:4}|{:>4}|{:^4}|{:3d}|{:>04}|{:f}", "é", "{}", "c", 7, -7, 0.5);"#;
    assert_eq!(printed(line), "é   |  {}| c  |  7|-007|0.500000");
}

#[test]
fn any_blank_and_any_line_end_will_do() {
    assert_eq!(output("\u{FEFF}#!/usr/bin/env loopc\rfn\u{A0}main() { // one\r println(1);\u{C}\u{2003}}"), "1\n");
}

#[test]
fn a_file_needs_no_main_and_no_items() {
    for source in ["", " \n", "// nothing", "\u{FEFF}", "#!loopc", "fn f() { }", "const main = 1;"] {
        assert_eq!(check_source(source.as_bytes()).unwrap().main, None);
    }
}

#[test]
fn a_constant_computes_only_the_branch_it_takes() {
    assert_eq!(output("const A = if Z == 0 { 7 } else { 1 / Z }; const Z = 0; fn main() { print(A); }"), "7");
}

#[test]
fn underscores_name_nothing_and_may_repeat() {
    let source = "fn f(_: i64, _: [_, _]u8) { print(1); } fn main() { var a: [2, 3]u8; let _ = 1; f(0, a); }";
    assert_eq!(output(source), "1");
}

#[test]
fn a_fault_that_no_edge_shows_is_found_at_random() {
    assert!(report("axiom a(x: u32): x % 7 == 3 && x % 5 == 1 && popcount(x) == 15 => false;").contains("is false"));
}

#[test]
fn the_examples_of_the_manual_print_what_they_say() {
    for start in include_str!("../../../../docs/language.md").split("```loop").skip(1) {
        let example = start.split("```").next().unwrap();
        let said = example.rsplit_once("// ").unwrap().1.lines().next().unwrap();
        assert_eq!(output(example).trim_end(), said);
    }
}

#[test]
fn instances_can_be_demanded_from_outside() {
    let inputs = [Input { bytes: b"export fn low<T>(x: T) -> T { return x & 1; }", ..Input::default() }];
    let exported = |types: &[Scalar]| {
        let wanted: Vec<_> = types.iter().map(|&ty| Instance { generic: "low".into(), types: vec![ty] }).collect();
        let program = check_and_index(&inputs, Demand { exports: Some(&wanted), covers_generics: false }, &mut None);
        program.map(|program| {
            program.functions.values().filter(|it| it.exported).map(|it| it.symbol()).collect::<Vec<_>>()
        })
    };
    assert_eq!(exported(&[]), Ok(Vec::new()));
    assert_eq!(exported(&[Scalar::U8]), Ok(vec!["low_u8".into()]));
    assert!(exported(&[Scalar::F64]).is_err_and(|errors| errors[0].message.contains("`T = f64`")));
}
