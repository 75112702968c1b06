//! Sets a matrix product beside the most that one core can do with separate multiplies and adds.
//!
//! `cargo bench --bench peak [-- SIZE]` measures the peak of `f64` operations with a loop that touches no memory, in
//! the widest registers, and then the loops of `product.loop` without the time that filling their arrays takes.

use std::arch::asm;
use std::error::Error;
use std::process::{Command, Stdio};

const TRIES: usize = 7;
const TRIPS: u64 = 20_000_000;
/// The multiplies and adds in one trip.
const INSTRUCTIONS: u64 = 24;
const ROUNDS: u32 = 3;

/// Twelve sums that wait for nothing but themselves. Every register holds zeros, which cost what other numbers do.
#[cfg(target_arch = "x86_64")]
macro_rules! spin {
    ($register:literal) => {
        asm!(
            "vzeroall",
            "2:",
            ".irp k, 0,1,2,3,4,5,6,7,8,9,10,11",
            concat!("vmulpd ", $register, "12, ", $register, "13, ", $register, "14"),
            concat!("vaddpd ", $register, "\\k, ", $register, "\\k, ", $register, "12"),
            ".endr",
            "dec rcx",
            "jnz 2b",
            "vzeroupper",
            inout("rcx") TRIPS => _,
            clobber_abi("C"),
        )
    };
}

/// Runs the trips, and returns the lanes of one instruction.
#[cfg(target_arch = "x86_64")]
fn spin() -> Option<u64> {
    if is_x86_feature_detected!("avx512f") {
        // SAFETY: the processor has these instructions, and they change only registers that a call may change.
        unsafe { spin!("zmm") };
        return Some(8);
    }
    // SAFETY: as above.
    is_x86_feature_detected!("avx2").then(|| unsafe { spin!("ymm") }).map(|()| 4)
}

#[cfg(target_arch = "aarch64")]
fn spin() -> Option<u64> {
    // SAFETY: it changes only registers that a call may change.
    unsafe {
        asm!(
            ".irp k, 0,16,17,18,19,20,21,22,23,24,25,26,27",
            "movi v\\k\\().2d, #0",
            ".endr",
            "2:",
            ".irp k, 16,17,18,19,20,21,22,23,24,25,26,27",
            "fmul v1.2d, v0.2d, v0.2d",
            "fadd v\\k\\().2d, v\\k\\().2d, v1.2d",
            ".endr",
            "subs x0, x0, #1",
            "b.ne 2b",
            inout("x0") TRIPS => _,
            clobber_abi("C"),
        );
    }
    Some(2)
}

/// The processor time of this process and of its finished children, which other load disturbs less than the clock.
fn seconds_used() -> f64 {
    let used = |who| {
        // SAFETY: zeros are a valid `rusage`, and the call only fills it in.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(who, &mut usage);
            usage
        };
        [usage.ru_utime, usage.ru_stime].map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
    };
    [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN].into_iter().flat_map(used).sum()
}

fn least_seconds(mut work: impl FnMut() -> Result<(), Box<dyn Error>>) -> Result<f64, Box<dyn Error>> {
    (0..TRIES).try_fold(f64::INFINITY, |least, _| {
        let start = seconds_used();
        work().map(|()| least.min(seconds_used() - start))
    })
}

fn run(command: &mut Command) -> Result<(), Box<dyn Error>> {
    let status = command.stdout(Stdio::null()).status()?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} ended with {status}").into()) }
}

fn main() -> Result<(), Box<dyn Error>> {
    let given = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let size: u32 = given.map_or(Ok(2000), |text| text.parse().map_err(|_| format!("`{text}` is no size")))?;
    let lanes = spin().ok_or("this processor has no AVX2")?;
    let spinning = least_seconds(|| {
        spin();
        Ok(())
    })?;
    let peak = (TRIPS * INSTRUCTIONS * lanes) as f64 / spinning / 1e9;
    println!("peak     {peak:6.1} GFLOP/s with {lanes} lanes");

    let program = concat!(env!("CARGO_TARGET_TMPDIR"), "/product");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peak/product.loop");
    run(Command::new(env!("CARGO_BIN_EXE_loopc")).args(["build", source, "-o", program]))?;
    let time = |rounds: u32| least_seconds(|| run(Command::new(program).args([size, rounds].map(|n| n.to_string()))));
    let seconds = (time(ROUNDS)? - time(0)?) / f64::from(ROUNDS);
    let reached = 2.0 * f64::from(size).powi(3) / seconds / 1e9;
    println!("product  {reached:6.1} GFLOP/s at size {size}, {:.0}% of the peak", 100.0 * reached / peak);
    Ok(())
}
