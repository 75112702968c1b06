//! Generates the parser and compiles the C runtime, and tells the unit tests which tools there are.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const RUNTIME: &str = "runtime/runtime.c";

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    generate_parser(&out);
    build_runtime(&out);
    find_tools("has_z3", &["z3"]);
    find_tools("has_aarch64_tools", &["qemu-aarch64", "aarch64-linux-gnu-gcc"]);
}

/// A unit test can be marked as ignored only while it is compiled. `--include-ignored` runs it once its tool is there.
fn find_tools(name: &str, programs: &[&str]) {
    println!("cargo::rustc-check-cfg=cfg({name})");
    let path = env::var_os("PATH").unwrap_or_default();
    if programs.iter().all(|program| env::split_paths(&path).any(|folder| folder.join(program).is_file())) {
        println!("cargo::rustc-cfg={name}");
    }
}

fn generate_parser(out: &Path) {
    println!("cargo::rerun-if-changed=grammar");
    lalrpop::Configuration::new().set_in_dir("grammar").set_out_dir(out).process().expect("the grammar is valid");
}

/// Links the runtime into loopc for the JIT, and leaves its source and an object for each target to be embedded.
fn build_runtime(out: &Path) {
    println!("cargo::rerun-if-changed=runtime");
    let source = out.join("runtime.c");
    fs::write(&source, whole_runtime()).expect("OUT_DIR is writable");
    let flags = include_str!("runtime/flags.txt").split_whitespace();
    let mut build = cc::Build::new();
    build.file(&source).opt_level(2).debug(false).warnings(true).flags(flags.clone());
    let objects = build.compile_intermediates();
    let mut linked = cc::Build::new();
    if env::var_os("CARGO_FEATURE_PYTHON").is_some() {
        linked.file("runtime/host.c").opt_level(2).debug(false).warnings(true).flags(flags.clone());
        println!("cargo::rustc-link-lib=rt");
    }
    linked.objects(&objects).compile("loopc_runtime");

    let own_arch = env::var("CARGO_CFG_TARGET_ARCH").expect("cargo sets CARGO_CFG_TARGET_ARCH");
    for arch in ["x86_64", "aarch64"] {
        let object = out.join(format!("runtime-{arch}.o"));
        if arch == own_arch {
            fs::copy(&objects[0], object).expect("OUT_DIR is writable");
            continue;
        }
        // Without a cross compiler the object stays empty, and loopc compiles the source when it links.
        let mut cross = Command::new(format!("{arch}-linux-gnu-gcc"));
        cross.args(flags.clone()).args(["-O2", "-c", "-o"]).arg(&object).arg(&source);
        if !cross.status().is_ok_and(|status| status.success()) {
            fs::write(object, []).expect("OUT_DIR is writable");
        }
    }
}

/// The runtime as one text, with its own files in place of the lines that include them.
fn whole_runtime() -> String {
    let read = |path: &str| fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let expand = |line: &str| match line.strip_prefix("#include \"") {
        Some(name) => format!("#line 1 \"runtime/{name}\n{}", read(&format!("runtime/{}", name.trim_end_matches('"')))),
        None => format!("{line}\n"),
    };
    read(RUNTIME).lines().map(expand).collect()
}
