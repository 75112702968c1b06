//! The options of a compilation as flags of the command line.

use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Args, Parser, ValueEnum};

use super::options::{Extractor, Level, Options, Pass};
use super::target::Target;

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
    verify: bool,
    /// x86_64 or aarch64, or their `-unknown-linux-gnu` triples [default: the host]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// native, baseline, or x86-64-v2 to -v4 [default: native on the host, else baseline]
    #[arg(long, value_name = "CPU")]
    cpu: Option<String>,
    /// Shrink tiles and drop size thresholds, so that small inputs reach the code meant for large ones
    #[arg(long, hide = true)]
    tiny_tiles: bool,
    /// Run each form's verifier after every stage
    #[arg(long, hide = true)]
    check_stages: bool,
    /// Mark transformed code, as the fuzzer does to see that it ran
    #[arg(long, hide = true)]
    probes: bool,
}

impl Compile {
    /// For code that is to run here.
    pub fn host_options(&self) -> Result<Options, String> {
        let (options, host) = (self.options()?, Target::host());
        if options.target.arch != host.arch || options.target.cpu > host.cpu {
            let message = "this machine cannot run code for that target or CPU; `loopc build` can write it for another";
            return Err(message.into());
        }
        Ok(options)
    }

    pub fn options(&self) -> Result<Options, String> {
        let plain = Options::new(self.level, Target::parse(self.target.as_deref(), self.cpu.as_deref())?);
        Ok(Options {
            disabled: self.disable.clone(),
            extractor: self.extract,
            parallel: self.parallel,
            fast_math: self.fast_math,
            unchecked: self.unchecked,
            debug_lines: self.debug_lines,
            verify: self.verify,
            tiny_tiles: self.tiny_tiles,
            probes: self.probes,
            check_stages: plain.check_stages || self.check_stages,
            ..plain
        })
    }
}

/// The options that flags such as `-O3 --disable simd` stand for.
pub fn parse_options(flags: &str) -> Result<Options, String> {
    parse_flags(flags.split_whitespace())?.options()
}

pub fn parse_flags<'a>(flags: impl Iterator<Item = &'a str>) -> Result<Compile, String> {
    #[derive(Parser)]
    #[command(no_binary_name = true, args_override_self = true)]
    struct Flags {
        #[command(flatten)]
        compile: Compile,
    }
    Flags::try_parse_from(flags).map(|flags| flags.compile).map_err(|error| error.to_string())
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
