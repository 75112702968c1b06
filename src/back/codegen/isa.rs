//! Cranelift's settings for a target.

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};

use crate::config::options::{Level, Options};
use crate::config::target::{Cpu, Target};

#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    InMemory,
    Relocatable,
    /// As `Relocatable`, for a person to read.
    Listed,
}

/// runtime/cpu.c tests for each of these before the code runs.
const X86_FEATURES: [(Cpu, &[&str]); 3] = [
    (Cpu::X86V2, &["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_popcnt"]),
    (Cpu::X86V3, &["has_avx", "has_avx2", "has_fma", "has_bmi1", "has_bmi2", "has_lzcnt"]),
    (Cpu::X86V4, &["has_avx512f", "has_avx512dq", "has_avx512vl"]),
];

pub fn build(target: Target, placement: Placement, options: &Options) -> OwnedTargetIsa {
    let switch = |on: bool| if on { "true" } else { "false" };
    let mut shared = settings::builder();
    for (name, value) in [
        ("opt_level", if options.level == Level::Cranelift { "speed" } else { "none" }),
        ("enable_verifier", switch(options.check_stages)),
        ("is_pic", switch(placement != Placement::InMemory)),
        ("enable_multi_ret_implicit_sret", "true"),
        (
            "unwind_info",
            switch(placement == Placement::Relocatable || placement == Placement::InMemory && options.debug_lines),
        ),
    ] {
        shared.set(name, value).expect("Cranelift has this setting");
    }
    let mut builder = isa::lookup(target.triple()).expect("Cranelift is built with both targets");
    for feature in X86_FEATURES.iter().filter(|(cpu, _)| *cpu <= target.cpu).flat_map(|(_, features)| *features) {
        builder.enable(feature).expect("Cranelift has this feature");
    }
    builder.finish(settings::Flags::new(shared)).expect("the settings agree with each other")
}
