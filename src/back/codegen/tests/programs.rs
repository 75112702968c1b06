//! Whole programs at `-O0`, with the runtime.

use super::{compile, run, targets};
use crate::back::codegen::{self, Captured};
use crate::config::options::{Level, Options, Pass};
use crate::config::probe::{Part, Probe};
use crate::config::target::{Arch, Target};
use crate::ir::linear::{self, Inst};

fn options() -> Options {
    Options::new(Level::O0, Target::host())
}

fn run_source(source: &str, arguments: &[&str], input: &str) -> Captured {
    run(&compile(source), &options(), arguments, input.as_bytes())
}

fn output_of(source: &str, input: &str) -> String {
    let done = run_source(source, &[], input);
    assert_eq!((done.status, done.errors.as_str()), (0, ""));
    String::from_utf8(done.output).unwrap()
}

/// Powers of two and ten with their neighbours, and seeded random bits.
fn doubles() -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(1);
    let powers = (0..2047).map(|exponent| exponent << 52);
    let tens = (-320..309).map(|exponent| format!("1e{exponent}").parse::<f64>().unwrap().to_bits());
    let edges = powers.chain(tens).flat_map(|bits: u64| [bits.saturating_sub(1), bits, bits + 1]);
    let mut values: Vec<f64> = edges.chain((0..3000).map(|_| random.u64(..))).map(f64::from_bits).collect();
    values.extend((0..3000).map(|k| f64::from(random.i32(..)) / [8.0, 1000.0, 3e9][k % 3]));
    values.retain(|value| value.is_finite());
    values
}

fn significant_digits(text: &str) -> String {
    let digits: String = text.split('e').next().unwrap().chars().filter(char::is_ascii_digit).collect();
    digits.trim_matches('0').into()
}

fn assert_shortest<F: std::fmt::LowerExp + std::str::FromStr + PartialEq>(value: F, printed: &str) {
    let reads_back = |text: &str| text.parse::<F>().is_ok_and(|back| back == value);
    let (found, shortest) = (significant_digits(printed), significant_digits(&format!("{value:e}")));
    assert!(reads_back(printed) && found.len() == shortest.len(), "{value:e} printed as {printed}");
    let nearest = format!("{value:.*e}", found.len().saturating_sub(1));
    assert!(!reads_back(&nearest) || found == significant_digits(&nearest), "{nearest} is nearer than {printed}");
}

#[test]
fn floats_are_read_and_printed_exactly() {
    let source = r#"fn main() { while !eof() {
        let x = read_f64();
        println("{} {} {:.0} {:.3} {:.40}", x, x as f32, x, x, x);
    } }"#;
    let values = doubles();
    let output = output_of(source, &values.iter().map(|value| format!("{value:e}\n")).collect::<String>());
    assert_eq!(output.lines().count(), values.len());
    for (value, line) in values.into_iter().zip(output.lines()) {
        let words: Vec<_> = line.splitn(3, ' ').collect();
        assert_shortest(value, words[0]);
        assert_shortest(value as f32, words[1]);
        assert_eq!(words[2], format!("{value:.0} {value:.3} {value:.40}"));
    }
}

#[test]
fn floats_are_laid_out_as_python_does() {
    let source = "fn main() { while !eof() { print(\"{} \", read_f64()); } }";
    let input = "1 .0001 0.00001 1e15 1E+16 -0 +INF -nan 123456.789 5e-324 1e999 2.98023223876953125e-8";
    let expected =
        "1.0 0.0001 1e-05 1000000000000000.0 1e+16 -0.0 inf nan 123456.789 5e-324 inf 2.9802322387695312e-08 ";
    assert_eq!(output_of(source, input), expected);
    let just_past_a_tie = format!("9007199254740993.{}1", "0".repeat(2000));
    assert_eq!(output_of(source, &just_past_a_tie), "9007199254740994.0 ");
}

#[test]
fn a_word_that_is_no_number_traps() {
    for word in ["1e", ".", "0x10", "1.2.3", "--1", "in"] {
        let done = run_source("fn main() { read_f64(); }", &[], word);
        let message = format!("test.loop:1:13: error: expected a number on standard input, found \"{word}\"\n");
        assert_eq!((done.status, done.errors), (70, message));
    }
    assert_eq!(run_source("fn main() { read_i64(); }", &[], "9223372036854775808").status, 70);
}

#[test]
fn arguments_are_explained() {
    let source = "fn main(n: i8, eps: f32 = 1e-6, on: bool = true) { println(\"{} {} {}\", n, eps, on); }";
    let usage = "usage: loopc run test.loop -- <n> [eps] [on]\n\n\
                 Give the values in order, or as --name VALUE or --name=VALUE:\n  \
                 --n    i8    required\n  --eps  f32   default 1e-06\n  --on   bool  default true\n";
    assert_eq!(run_source(source, &["--help"], ""), Captured { output: usage.into(), ..Captured::default() });
    assert_eq!(run_source(source, &["--on=false", "-128", "--eps", "-2"], "").output, b"-128 -2.0 false\n");
    for (arguments, cause) in [
        (&[][..], "the argument n is missing"),
        (&["128"], "128 is out of range for n: i8"),
        (&["1", "1e39"], "1e39 is out of range for eps: f32"),
        (&["1.5"], "n must be an integer, found \"1.5\""),
        (&["1", "--on=yes"], "on must be true or false, found \"yes\""),
        (&["1", "--n=2"], "n is given twice"),
        (&["1", "--eps"], "--eps needs a value"),
        (&["--ep=1"], "unknown argument \"--ep=1\""),
        (&["1", "2", "true", "4"], "unexpected argument \"4\""),
    ] {
        let refused = Captured { errors: format!("error: {cause}\n{usage}"), status: 2, ..Captured::default() };
        assert_eq!(run_source(source, arguments, ""), refused);
    }
}

#[test]
fn reused_memory_is_zero_and_arrays_do_not_overlap() {
    let source = "
        fn fill(a: mut [n]u8, mark: u8) { for i in 0..n step 509 { assert(a[i] == 0); a[i] = mark; } }
        fn holds(a: [n]u8, mark: u8) { for i in 0..n step 509 { assert(a[i] == mark); } }
        fn nest(depth: i64, n: i64) {
            var a: [n]u8;
            fill(a, depth as u8 + 1);
            if depth > 0 { nest(depth - 1, n * 3 / 2); nest(depth - 1, n / 3); }
            holds(a, depth as u8 + 1);
        }
        fn main() {
            nest(6, 1); nest(6, 9000); nest(2, 9000000);
            for _ in 0..2 { nest(0, 70000000); }
            println(1);
        }";
    assert_eq!(output_of(source, ""), "1\n");
}

test_on_each_arch![running_out_of_stack_or_memory_traps];

fn running_out_of_stack_or_memory_traps(arch: Arch) {
    let program = compile(
        "fn ping(n: i64) -> i64 { return pong(n + 1) * 3; }
         fn pong(n: i64) -> i64 { if n < 0 { return 0; } return ping(n) + n; }
         fn main(n: i64) { println(n); var a: [n, n]i64; println(ping(0)); }",
    );
    for (n, message) in [("0", ": error: stack overflow"), ("4294967296", ":3:44: error: out of memory")] {
        let (output, errors) = (format!("{n}\n").into(), format!("test.loop{message}\n"));
        let done = run(&program, &Options::new(Level::O0, targets(arch)[0]), &[n], b"");
        assert_eq!(done, Captured { output, errors, status: 70, ..Captured::default() });
    }
}

#[test]
fn a_huge_frame_below_a_recursion_cannot_pass_the_stack_limit() {
    let mut program = compile(
        "fn wide(n: i64) { if n < 0 { println(n); } }
         fn dive(n: i64) { wide(n); dive(n + 1); println(n); }
         fn main() { dive(0); }",
    );
    for (function, bytes) in program.functions.values_mut().flatten().zip([300 << 20, 1 << 20]) {
        function.stack_slots.push(bytes);
    }
    assert_eq!(run(&program, &options(), &[], b"").errors, "test.loop: error: stack overflow\n");
}

#[test]
fn probes_that_ran_are_reported() {
    let mut program = compile("fn unused() {} fn main() {}");
    let probes = [Part::Body, Part::Remainder].map(|part| Probe { pass: Pass::Simd, part });
    for (function, probe) in program.functions.values_mut().flatten().zip(probes) {
        function.blocks[function.order[0]].insts.push(Inst::Probe(probe));
    }
    assert_eq!(run(&program, &options(), &[], b"").observed.probes, probes[1].mask());
}

#[test]
fn a_pure_function_takes_no_context_and_instructions_fuse() {
    let program = compile("fn five(x: i64) -> i64 { return (x << 2) + x; }");
    for (triple, fused) in [("x86_64", "leaq (%rdi, %rdi, 4), %rax"), ("aarch64", "add x0, x0, x0, LSL 2")] {
        let options = Options::new(Level::O0, Target::parse(Some(triple), None).unwrap());
        let assembly = codegen::assembly(&program, "test.loop", &options).unwrap();
        assert!(assembly.contains(fused), "{assembly}");
    }
}

#[test]
fn the_verifier_finds_faults() {
    let program = compile("fn f(c: bool) -> i64 { return if c { 1 } else { 2 } + 3; }");
    let fault = |spoil: fn(&mut linear::Function)| {
        let mut program = program.clone();
        program.functions.values_mut().flatten().for_each(spoil);
        linear::verify(&program).unwrap_err()
    };
    let returns_a_branchs_value = |function: &mut linear::Function| {
        let value = function.blocks[function.order[1]].insts[0].results().to_vec();
        function.blocks[function.order[3]].end = linear::End::Return(value);
    };
    assert!(fault(returns_a_branchs_value).contains("may not be defined"), "{program}");
    assert!(fault(|function| function.results.clear()).contains("wrong types in `return"));
    assert!(fault(|function| _ = function.order.pop()).contains("may not jump"));
}
