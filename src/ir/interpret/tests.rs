use super::*;
use crate::front::check::check_source;

fn checked(source: &str) -> Program {
    check_source(source.as_bytes()).unwrap()
}

fn end_of(source: &str, arguments: &str) -> End {
    run(&checked(source), &arguments.split_whitespace().map(String::from).collect::<Vec<_>>(), &[], 10_000).end
}

fn vector(cells: &[i64]) -> Value {
    Value::Array { sizes: vec![cells.len() as i64], cells: cells.iter().map(|&cell| cell.into()).collect() }
}

#[test]
fn floats_are_laid_out_as_python_does() {
    for text in
        ["0.0", "-0.0", "0.0001", "1e-05", "123.456", "1000000000000000.0", "1e+16", "-1.5e+300", "5e-324", "-inf"]
    {
        assert_eq!(plain(text.parse::<f64>().unwrap().into()), text);
    }
    assert_eq!(plain((-f64::NAN).into()), "nan");
    assert_eq!(plain(0.1_f32.into()), "0.1");
    // Two shortest forms are equally near, and the even one wins.
    assert_eq!(plain((1_048_576.0_f32 + 0.25).into()), "1048576.2");
}

#[test]
fn fuel_ends_every_kind_of_long_work() {
    for body in ["while true { }", "for _ in 0..1 << 60 { }", "var a: [100000]u8;", "main();"] {
        assert_eq!(end_of(&format!("fn main() {{ {body} }}"), ""), End::OutOfFuel, "{body}");
    }
}

#[test]
fn arguments_are_checked_against_their_types() {
    let source = "fn main(n: i8, x: f32 = 0) -> i32 { return n as i32 + x as i32; }";
    assert_eq!(end_of(source, "-1"), End::Exit(255));
    assert_eq!(end_of(source, "--x=2.5 --n 3"), End::Exit(5));
    assert_eq!(end_of(source, "0 inf"), End::Exit(255));
    for arguments in ["", "128", "1 1e39", "1 2 3", "1 --n 1", "1 --y 1", "1 --x"] {
        assert!(matches!(end_of(source, arguments), End::Usage(_)), "{arguments}");
    }
}

#[test]
fn a_call_gives_its_result_its_arrays_and_its_output() {
    let program = checked("fn f(a: mut [n]i64, k: i64) -> i64 { print(a); a[0] = k; a[k] += 1; return n; }");
    let with = |k: i64| call(&program, FunctionId(0), &[vector(&[5, 6]), Value::Scalar(k.into())], &[], 100, None);
    let (returned, trapped) = (with(1), with(2));
    assert_eq!((returned.result, &returned.output[..]), (Ok(vec![2_i64.into()]), &b"5 6"[..]));
    assert_eq!(returned.arguments[0], vector(&[1, 7]));
    let Err(Stop::Trap(trap)) = trapped.result else { panic!("no trap") };
    assert_eq!(trap.render("f.loop", &program.files), "f.loop:1:58: error: index 2 is out of bounds for length 2\n");
    assert_eq!(trapped.arguments[0], vector(&[2, 6]));
}

#[test]
fn an_observer_sees_one_cell_under_two_names() {
    let program = checked(
        "fn get(b: [n]i64, k: i64) -> i64 { return b[k]; }
         fn main() { var a: [3]i64; var s = 0; for i in 2..3 { a[i] = 1; } for j in 1..2 { s += get(a, j + 1); } }",
    );
    let mut seen = Vec::new();
    let mut observer = |access: &Access| {
        if let ("a" | "b" | "s", [only]) = (access.name, access.loops) {
            let verb = if access.write { "write" } else { "read" };
            seen.push((format!("{verb} {} at {} = {}", access.name, only.counter, only.value), access.location));
        }
    };
    run_observed(&program, &[], &[], 1_000, Some(&mut observer));
    let (events, locations): (Vec<_>, Vec<_>) = seen.into_iter().unzip();
    assert_eq!(events, ["write a at i = 2", "read s at j = 1", "read b at j = 1", "write s at j = 1"]);
    assert_eq!((locations[0], locations[1]), (locations[2], locations[3]));
    assert_ne!(locations[0], locations[1]);
}
