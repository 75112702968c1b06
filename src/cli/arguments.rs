//! The grammar of the command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::options::{Extractor, Level, Options, Pass};
use crate::pipeline;
use crate::target::Target;

/// An optimizing compiler for a small loop language.
#[derive(Parser)]
#[command(name = "loopc", version, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile a program in memory and run it
    Run(Run),
    /// Write an executable, a library, or one of the compiler's forms of the program
    Build(Build),
    /// Report every error and warning, and write nothing
    Check(Check),
    /// Lay out source files in the standard way, and keep their comments
    Fmt(super::fmt::Fmt),
    /// Time unoptimized against optimized code, after checking that their outputs agree
    Bench(Bench),
    /// Say what the optimizer did, what it refused, and why
    Explain(Explain),
    /// Calculate with integer sets and relations
    Presburger(super::presburger::Presburger),
    /// Prove the functions of two files equal, or find an input on which they differ
    Validate(Validate),
    /// Test the compiler itself: hold generated programs to the interpreter
    Fuzz(super::fuzz::Fuzz),
    /// Print a script with which a shell completes loopc's commands and options
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Run {
    pub file: PathBuf,
    /// The program's arguments; put `--` before them where one starts with `--`
    #[arg(value_name = "ARGS", allow_negative_numbers = true)]
    pub arguments: Vec<OsString>,
    #[command(flatten)]
    pub compile: Compile,
}

#[derive(Args)]
pub struct Build {
    pub file: PathBuf,
    /// Where to write [default: a name after FILE, in the current folder; standard output for text]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_name = "KIND", default_value = "exe")]
    pub emit: Emit,
    /// With `--emit peg`, stop after this stage
    #[arg(long, value_name = "STAGE", value_parser = PossibleValuesParser::new(pipeline::stage_names()))]
    pub after: Option<String>,
    #[command(flatten)]
    pub compile: Compile,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// An executable
    Exe,
    /// An object file of the exported functions, and its C header
    Obj,
    /// A shared library, and its C header
    Lib,
    /// The C header alone
    Header,
    /// A shared library, and a Python module that calls it with NumPy arrays
    Python,
    /// The machine code, as text
    Asm,
    /// Cranelift's input
    Clif,
    /// The optimized Program Expression Graph
    Peg,
    /// Plain C without checks, for other compilers
    C,
}

#[derive(Args)]
pub struct Check {
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Print the errors and warnings as JSON
    #[arg(long)]
    pub json: bool,
    /// Check the axioms of this file too
    #[arg(long, value_name = "FILE")]
    pub axioms: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Bench {
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// The programs' arguments [default: each file's `// bench:` line]
    #[arg(value_name = "ARGS", last = true)]
    pub arguments: Vec<OsString>,
    /// Add a row for each of these C compilers, which get the program as `--emit c` writes it
    #[arg(long, value_name = "CC,…", value_delimiter = ',')]
    pub against: Vec<String>,
    /// Add a row for each of these passes, with that pass turned off
    #[arg(long, value_name = "PASS,…", value_delimiter = ',')]
    pub without: Vec<Pass>,
    /// Timed runs of each row [default: 5, or up to 50 of a short program]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub runs: Option<u32>,
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
    /// Also draw the speed-ups as a chart
    #[arg(long, value_name = "OUT")]
    pub svg: Option<PathBuf>,
    #[command(flatten)]
    pub compile: Compile,
}

#[derive(Args)]
pub struct Explain {
    pub file: PathBuf,
    /// Print the remarks as JSON
    #[arg(long)]
    pub json: bool,
    /// Write a page with the remarks, the loops, the graphs and the assembly
    #[arg(long, value_name = "OUT")]
    pub html: Option<PathBuf>,
    /// Draw the e-graph in which saturation gained the most
    #[arg(long, value_name = "OUT")]
    pub svg: Option<PathBuf>,
    #[command(flatten)]
    pub compile: Compile,
}

#[derive(Args)]
pub struct Validate {
    #[arg(value_name = "A")]
    pub first: PathBuf,
    #[arg(value_name = "B")]
    pub second: PathBuf,
    /// Print the verdicts as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Compiler options")]
pub struct Compile {
    /// How much to optimize
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2")]
    level: Level,
    /// Turn off these passes
    #[arg(long, value_name = "PASS,…", value_delimiter = ',')]
    disable: Vec<Pass>,
    /// Force one way to choose among equal expressions
    #[arg(long, value_name = "EXTRACTOR")]
    extract: Option<Extractor>,
    /// Run loops that are proved independent on all cores, or on LOOPC_THREADS threads
    #[arg(long)]
    parallel: bool,
    /// Let float sums and products be reordered and contracted
    #[arg(long)]
    fast_math: bool,
    /// Drop bounds checks
    #[arg(long)]
    unchecked: bool,
    /// Add line tables to what `build` writes, for gdb, perf and addr2line
    #[arg(short = 'g')]
    debug_lines: bool,
    /// Use the axioms of this file too
    #[arg(long, value_name = "FILE")]
    pub axioms: Vec<PathBuf>,
    /// Prove the optimizer's own result right, and fail where that cannot be done
    #[arg(long)]
    pub verify: bool,
    /// x86_64 or aarch64, or their `-unknown-linux-gnu` triples [default: the host]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// native, baseline, or x86-64-v2 to -v4 [default: native on the host, else baseline]
    #[arg(long, value_name = "CPU")]
    cpu: Option<String>,
    /// Shrink tiles and drop size thresholds, so that small inputs reach the code meant for large ones
    #[arg(long, hide = true)]
    tiny_tiles: bool,
    /// Optimize only so many loops, so that small programs reach the code meant for huge ones
    #[arg(long, hide = true, value_name = "LOOPS")]
    budget: Option<usize>,
    /// Run each form's verifier after every stage
    #[arg(long, hide = true)]
    check_stages: bool,
    /// Mark transformed code, as the fuzzer does to see that it ran
    #[arg(long, hide = true)]
    probes: bool,
}

impl Compile {
    pub fn options(&self) -> Result<Options, String> {
        let plain = Options::new(self.level, Target::parse(self.target.as_deref(), self.cpu.as_deref())?);
        Ok(Options {
            disabled: self.disable.clone(),
            extractor: self.extract,
            parallel: self.parallel,
            fast_math: self.fast_math,
            unchecked: self.unchecked,
            debug_lines: self.debug_lines,
            tiny_tiles: self.tiny_tiles,
            budget: self.budget,
            probes: self.probes,
            check_stages: plain.check_stages || self.check_stages,
            ..plain
        })
    }
}

/// The options that flags such as `-O3 --disable simd` stand for.
pub fn parse_options(flags: &str) -> Result<Options, String> {
    #[derive(Parser)]
    #[command(no_binary_name = true, args_override_self = true)]
    struct Flags {
        #[command(flatten)]
        compile: Compile,
    }
    Flags::try_parse_from(flags.split_whitespace()).map_err(|error| error.to_string())?.compile.options()
}

impl ValueEnum for Level {
    fn value_variants<'a>() -> &'a [Level] {
        &[Level::O0, Level::O1, Level::O2, Level::O3, Level::Cranelift]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Level::O0 => PossibleValue::new("0").help("Nothing; every check stays"),
            Level::O1 => PossibleValue::new("1").help("Inlining and equality saturation; loops keep their order"),
            Level::O2 => PossibleValue::new("2").help("Also check removal, loop transformations and SIMD"),
            Level::O3 => PossibleValue::new("3").help("The same with larger search budgets"),
            Level::Cranelift => PossibleValue::new("cranelift").hide(true),
        })
    }
}

impl ValueEnum for Pass {
    fn value_variants<'a>() -> &'a [Pass] {
        &Pass::SWITCHES
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

impl ValueEnum for Extractor {
    fn value_variants<'a>() -> &'a [Extractor] {
        &[Extractor::Greedy, Extractor::Ilp]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Extractor::Greedy => "greedy",
            Extractor::Ilp => "ilp",
        }))
    }
}
