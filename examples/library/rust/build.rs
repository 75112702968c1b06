//! Compiles ../kernels.loop with the `loopc` on the `PATH`, and links it in.

use std::env;
use std::process::Command;

fn main() {
    let [out, target] = ["OUT_DIR", "TARGET"].map(|name| env::var(name).expect("cargo sets it"));
    let (object, archive) = (format!("{out}/kernels.o"), format!("{out}/libkernels.a"));
    let arguments = ["build", "kernels.loop", "--emit", "obj", "--target", &target, "-o", &object];
    run(Command::new("loopc").current_dir("..").args(arguments));
    run(Command::new("ar").args(["crs", &archive, &object]));
    println!("cargo::rustc-link-search={out}");
    println!("cargo::rustc-link-lib=static=kernels");
    println!("cargo::rerun-if-changed=../kernels.loop");
}

fn run(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    assert!(status.success(), "{command:?} failed");
}
