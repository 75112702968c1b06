//! Interrupts the running program some hundred times a second, and notes where it is.
//!
//! The timer is a precise one that signals this thread alone, since those that count processor time tick only as often as
//! the scheduler. Each sample weighs the processor time since the last, so waiting for input or for a core counts as nothing.

use std::ffi::{c_int, c_void};
use std::io;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64};

use super::sites::Sites;
use crate::back::codegen::Mapped;

/// In nanoseconds: for the first samples, so that a short run gets some, and for the rest. An interrupt can cost 50 µs in a
/// virtual machine. Neither is a whole number of milliseconds, so that they fall into step with nothing.
const PERIODS: [i64; 2] = [1_013_000, 4_073_000];
const FIRST_SAMPLES: u64 = 100;
/// Unwinding takes about a microsecond for each frame.
const MOST_FRAMES: u32 = 20;

/// Where a sample was taken, as seen from the site that it counts for.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Own,
    /// In a function that it called.
    Called,
    /// In the runtime or the C library, as for a print or an allocation.
    Runtime,
    /// In a function, with too many frames above it to find the loop that it serves.
    Lost,
}

pub struct Samples {
    /// By site and `Depth`.
    pub seconds: Vec<[f64; 4]>,
    /// Before and after `main`, as for its files.
    pub outside: f64,
    pub count: u64,
}

struct State<'a> {
    code: &'a Mapped,
    sites: &'a Sites,
    nanoseconds: Vec<[AtomicU64; 4]>,
    outside: AtomicU64,
    count: AtomicU64,
    clock: AtomicU64,
    timer: Timer,
}

/// The `State` of the run that is under way.
static STATE: AtomicPtr<c_void> = AtomicPtr::new(null_mut());

// SAFETY: libgcc defines both with these signatures.
unsafe extern "C" {
    fn _Unwind_Backtrace(visit: extern "C" fn(*mut c_void, *mut c_void) -> c_int, state: *mut c_void) -> c_int;
    fn _Unwind_GetIPInfo(frame: *mut c_void, is_interrupted: *mut c_int) -> usize;
}

/// Samples this thread while it does `run`.
pub fn sample<T>(code: &Mapped, sites: &Sites, run: impl FnOnce() -> T) -> io::Result<(T, Samples)> {
    let (nanoseconds, [outside, count, clock]) =
        ((0..sites.all.len()).map(|_| Default::default()).collect(), Default::default());
    let state = State { code, sites, nanoseconds, outside, count, clock, timer: Timer::new()? };
    // The unwinder allocates on its first use, which a signal handler must not do.
    Walk::from_here(&state);
    state.clock.store(processor_time(), Relaxed);
    STATE.store((&raw const state).cast_mut().cast(), Release);
    let result = state.timer.set(PERIODS[0]).map(|()| run());
    STATE.store(null_mut(), Release);
    let seconds = |count: &AtomicU64| count.load(Relaxed) as f64 / 1e9;
    let by_site = state.nanoseconds.iter().map(|depths| depths.each_ref().map(seconds)).collect();
    Ok((result?, Samples { seconds: by_site, outside: seconds(&state.outside), count: state.count.load(Relaxed) }))
}

struct Timer(libc::timer_t);

fn check(status: c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

impl Timer {
    fn new() -> io::Result<Timer> {
        // SAFETY: zeros are valid for these structures, and the calls only read or fill in what they are given. The handler
        // allocates nothing, and takes only the unwinder's lock, which the program never holds.
        unsafe {
            let (mut action, mut event): (libc::sigaction, libc::sigevent) = std::mem::zeroed();
            (action.sa_sigaction, action.sa_flags) =
                (on_signal as *const () as usize, libc::SA_SIGINFO | libc::SA_RESTART);
            check(libc::sigaction(libc::SIGPROF, &action, null_mut()))?;
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, libc::SIGPROF);
            event.sigev_notify_thread_id = libc::gettid();
            let mut id = null_mut();
            check(libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut id)).map(|()| Timer(id))
        }
    }

    fn set(&self, nanoseconds: i64) -> io::Result<()> {
        let period = libc::timespec { tv_sec: 0, tv_nsec: nanoseconds };
        // SAFETY: `new` made the timer.
        check(unsafe {
            libc::timer_settime(self.0, 0, &libc::itimerspec { it_interval: period, it_value: period }, null_mut())
        })
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // SAFETY: `new` made it.
        unsafe { libc::timer_delete(self.0) };
    }
}

fn processor_time() -> u64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only fills in `now`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut now) };
    now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64
}

extern "C" fn on_signal(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the state outlives its place in `STATE`, and the kernel passes the interrupted context.
    let (state, context) =
        unsafe { (STATE.load(Acquire).cast::<State>().as_ref(), &*context.cast::<libc::ucontext_t>()) };
    let Some(state) = state else { return };
    #[cfg(target_arch = "x86_64")]
    let address = context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize;
    #[cfg(target_arch = "aarch64")]
    let address = context.uc_mcontext.pc as usize;

    let here = state.site_at(address);
    let counter = match here.filter(|&site| state.sites.all[site].is_final) {
        Some(site) => &state.nanoseconds[site][Depth::Own as usize],
        None => {
            let walk = Walk::from_here(state);
            let depth = if here.is_some() { Depth::Called } else { Depth::Runtime };
            match (walk.found, here.or(walk.first)) {
                (Some(site), _) => &state.nanoseconds[site][depth as usize],
                (None, None) => &state.outside,
                (None, Some(site)) if walk.frames >= MOST_FRAMES => &state.nanoseconds[site][Depth::Lost as usize],
                (None, Some(site)) => {
                    &state.nanoseconds[site][if here.is_some() { Depth::Own } else { depth } as usize]
                }
            }
        }
    };
    let now = processor_time();
    counter.fetch_add(now - state.clock.swap(now, Relaxed), Relaxed);
    if state.count.fetch_add(1, Relaxed) == FIRST_SAMPLES {
        _ = state.timer.set(PERIODS[1]);
    }
}

impl State<'_> {
    fn site_at(&self, address: usize) -> Option<usize> {
        self.sites.of_line(self.code.line_at(address)?)
    }
}

/// A walk up the stack to the nearest loop.
struct Walk<'s, 'a> {
    state: &'s State<'a>,
    frames: u32,
    /// The innermost site, and the innermost that is a loop.
    first: Option<usize>,
    found: Option<usize>,
}

impl<'s, 'a> Walk<'s, 'a> {
    fn from_here(state: &'s State<'a>) -> Walk<'s, 'a> {
        let mut walk = Walk { state, frames: 0, first: None, found: None };
        // SAFETY: `visit` takes its second argument for a `Walk`.
        unsafe { _Unwind_Backtrace(visit, (&raw mut walk).cast()) };
        walk
    }
}

/// Anything but 0 ends the walk.
extern "C" fn visit(frame: *mut c_void, walk: *mut c_void) -> c_int {
    let mut is_interrupted = 0;
    // SAFETY: the unwinder passes its own frame, and the walk that `from_here` gave it.
    let (address, walk) = unsafe { (_Unwind_GetIPInfo(frame, &mut is_interrupted), &mut *walk.cast::<Walk>()) };
    // A return address lies after its call.
    let site = walk.state.site_at(address.wrapping_sub(usize::from(is_interrupted == 0)));
    let sites = &walk.state.sites.all;
    walk.frames += 1;
    walk.first = walk.first.or(site);
    walk.found = site.filter(|&site| sites[site].generated.is_some());
    (site.is_some_and(|site| sites[site].is_final) || walk.frames >= MOST_FRAMES).into()
}
