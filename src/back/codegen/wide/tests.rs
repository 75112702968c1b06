//! Whole programs. Each operator has its test beside the legalizer's, in `codegen::tests::operators`.

use std::ffi::OsString;

use crate::back::codegen::{assembly, jit};
use crate::base::semantics::{Scalar, Type};
use crate::config::options::{Level, Options, Pass};
use crate::config::target::{Arch, Cpu, Target};
use crate::driver::pipeline;
use crate::front::check::check_source;
use crate::ir::linear::{Inst, Program};
use crate::ir::peg::testing::random;
use crate::tools::fuzz;

/// Puts an idle vector into each block, so that every loop without a call becomes a leaf.
fn with_vectors(source: &str, options: &Options) -> Program {
    let tree = check_source(source.as_bytes()).unwrap();
    let mut program = pipeline::linearize(&tree, &Options { level: Level::O1, ..options.clone() });
    for function in program.functions.values_mut().flatten() {
        for block in function.blocks.values_mut() {
            let idle = function.regs.push(Type { element: Scalar::I64, lanes: 2 });
            block.insts.insert(0, Inst::Const(idle, 0i64.into()));
        }
    }
    program
}

/// The number of leaves that took part.
fn compare_with_cranelift(source: &str, runs: &[Vec<OsString>], options: &Options) -> usize {
    let program = with_vectors(source, options);
    let narrow = Options { disabled: vec![Pass::Wide], check_stages: false, ..options.clone() };
    let [wide, narrow] = [options, &narrow].map(|options| jit(&program, "test.loop", options).unwrap());
    for arguments in runs {
        assert_eq!(wide.run_captured(arguments, &[]), narrow.run_captured(arguments, &[]), "{arguments:?}\n{source}");
    }
    program
        .functions
        .values()
        .flatten()
        .map(|function| super::nest::find(function, &program, options.machine()).len())
        .sum()
}

#[test]
fn scalar_loops_with_jumps_and_traps_agree_with_cranelift() {
    for cpu in [Cpu::X86V3, Cpu::X86V4].into_iter().filter(|&cpu| cpu <= Target::host().cpu) {
        let (options, mut leaves) = (Options::new(Level::O2, Target { cpu, ..Target::host() }), 0);
        let runs = random::RUNS.map(|line| line.split(' ').map(OsString::from).collect());
        for seed in (0..8).map(|k| 2 * k + cpu as u64) {
            leaves += compare_with_cranelift(&random::program(seed), &runs, &options);
            let case = fuzz::generate(seed, false);
            let runs: Vec<_> = case.runs.iter().map(|run| run.iter().map(OsString::from).collect()).collect();
            leaves += compare_with_cranelift(&case.text, &runs, &options);
        }
        assert!(leaves > 16, "{leaves}");
    }
}

#[test]
fn the_listing_shows_leaves_unless_they_are_disabled() {
    let source = "fn main(n: i64) { println(n); var x = n; while true { x += 1; } }";
    let options = Options::new(Level::O2, Target { arch: Arch::X86_64, cpu: Cpu::X86V3 });
    let program = with_vectors(source, &options);
    let has_leaf = |options: &Options| assembly(&program, "test.loop", options).unwrap().contains("loop.main.wide1:");
    assert!(has_leaf(&options));
    assert!(!has_leaf(&Options { disabled: vec![Pass::Wide], ..options }));
}

#[test]
fn a_bit_count_has_its_usual_encoding() {
    use iced_x86::{Mnemonic, Register};
    let mut assembler = super::assembler::Assembler::new(true);
    assembler.plain(Mnemonic::Popcnt, &[Register::R15D, Register::ESI].map(super::assembler::Operand::Register));
    assert_eq!(assembler.bytes, [0xF3, 0x44, 0x0F, 0xB8, 0xFE]);
}

/// The instructions of the innermost loop of AVX-512 code that has `mnemonic` most often.
fn loop_with(mnemonic: &str, source: &str) -> Vec<String> {
    let options = Options::new(Level::O2, Target { arch: Arch::X86_64, cpu: Cpu::X86V4 });
    let program = pipeline::linearize(&check_source(source.as_bytes()).unwrap(), &options);
    let listing = assembly(&program, "test.loop", &options).unwrap();
    let lines: Vec<_> = listing.lines().filter_map(|line| line.trim_start().split_once(":  ")).collect();
    let body = |(end, &(_, text)): (usize, &(&str, &str))| {
        let target = text.strip_prefix('j')?.split_once(' ')?.1.trim_start_matches("0x");
        let straight = lines[..end].rsplit(|(_, text)| text.starts_with('j')).next()?;
        let start = straight.iter().position(|&(offset, _)| offset == target)?;
        Some(straight[start..].iter().map(|&(_, text)| text.to_owned()).collect::<Vec<_>>())
    };
    let count = |body: &Vec<String>| body.iter().filter(|text| text.starts_with(mnemonic)).count();
    lines.iter().enumerate().filter_map(body).filter(|body| count(body) > 0).max_by_key(count).expect(&listing)
}

#[test]
fn hot_loops_neither_spill_nor_move() {
    let product = "export fn f(c: mut [n, n]f64, a: [n, n]f64, b: [n, n]f64) {
        for i in 0..n { for k in 0..n { for j in 0..n { c[i, j] += a[i, k] * b[k, j]; } } } }";
    let row_sums = "export fn f(y: mut [n]f64, t: mut [n]f64, a: [n, n]f64, x: [n]f64) {
        for i in 0..n { for j in 0..n { t[i] += a[i, j] * x[j]; } for j in 0..n { y[j] += a[i, j] * t[i]; } } }";
    let pairs = "export fn f(b: mut [n]f32, a: [2 * n]f32) { for i in 0..n { b[i] = a[2 * i] * 3.0; } }";
    for (mnemonic, source) in [("vmulpd zmm", product), ("vshuff64x2", row_sums), ("vpermt2ps", pairs)] {
        let body = loop_with(mnemonic, source);
        let is_move = |text: &str| (text.starts_with("mov ") || text.starts_with("vmovups ")) && !text.contains('[');
        assert!(!body.iter().any(|text| text.contains("rsp") || is_move(text)), "{body:#?}");
    }
}

/// The listing of a program's first function, for AVX2.
fn first_function(source: &str) -> String {
    let options = Options::new(Level::O2, Target { arch: Arch::X86_64, cpu: Cpu::X86V3 });
    let program = pipeline::linearize(&check_source(source.as_bytes()).unwrap(), &options);
    let listing = assembly(&program, "test.loop", &options).unwrap();
    listing.split("\n\n").find(|function| function.starts_with("loop.f:")).expect(&listing).to_owned()
}

#[test]
fn selects_share_a_comparison_and_a_count_changes_in_memory() {
    let listing = first_function(
        "export fn f(counts: mut [256]i32, text: [n]u8) -> i64 {
            var x = 1; var y = 2; var i = 0;
            while i < n && text[i] != 0 {
                counts[text[i]] += 1;
                if text[i] < 77 { x = y ^ i; y = i; }
                i += 1;
            }
            return x * y;
        }",
    );
    let mnemonics: Vec<&str> = listing.lines().filter_map(|line| line.split_once(":  ")?.1.split(' ').next()).collect();
    assert!(mnemonics.windows(2).any(|pair| pair.iter().all(|name| name.starts_with("cmov"))), "{listing}");
    assert!(listing.contains("add dword ptr ["), "{listing}");
}

#[test]
fn a_carried_float_select_stays_in_its_registers() {
    let source = "export fn f(a: [n]f64) -> f64 {
        var x = 0.0; var i = 0; while i < n && x != 9 { x = if x < a[i] { x + 1 } else { x * 0.5 }; i += 1; } return x; }";
    for cpu in [Cpu::Baseline, Cpu::X86V3] {
        let options = Options::new(Level::O2, Target { arch: Arch::X86_64, cpu });
        let program = pipeline::linearize(&check_source(source.as_bytes()).unwrap(), &options);
        assert!(program.functions.values().flatten().any(|f| f.insts().any(|inst| matches!(inst, Inst::Select(..)))));
        assert!(!assembly(&program, "test.loop", &options).unwrap().contains("cmov"));
    }
}

#[test]
fn a_recursive_function_pushes_only_what_its_loops_need() {
    let listing = first_function(
        "export fn f(left: [n]i32, right: [n]i32, at: i32) -> f64 {
            if at < 0 { return 1; }
            return f(left, right, left[at]) * 0.5 + f(left, right, right[at]);
        }",
    );
    assert!(listing.contains("cmp rsp, [") && !listing.contains("push"), "{listing}");
}
