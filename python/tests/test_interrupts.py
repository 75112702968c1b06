"""Long calls: other threads run, and a signal's handler may end one."""

import os
import textwrap

import pytest

PRELUDE = '''
import contextlib, io, os, signal, threading, time, loopc, numpy as np
# A process that a shell has started in the background ignores Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)
k = loopc.compile("""
    export fn spin(x: mut [n]u64) { while true { x[0] = x[0] * 3 + 1; } }
    export fn hold(n: i64) -> u8 {
        var big: [n]u8;
        while big[0] == 0 { for i in 1..n { big[i] += 1; } }
        return big[n - 1];
    }
    export fn churn(n: i64, x: mut [m]u8) { while true { var big: [n]u8; big[x[0]] = 1; x[0] = big[x[1]]; } }
    export fn chatter() { while true { println("more"); } }
    export fn listen() -> i64 { return read_i64(); }
    export fn mix(rounds: [n]i64, out: mut [n]f64) {
        for i in 0..n { var x = 0.0; for _ in 0..rounds[i] { x = x * 0.5 + 1; } out[i] = x; }
    }
""", parallel=True, disable=["simd", "unroll"])

def soon(action):
    timer = threading.Timer(0.05, action)
    timer.start()
    return timer

def interrupt(call, *arguments):
    timer = soon(lambda: os.kill(os.getpid(), signal.SIGINT))
    try:
        call(*arguments)
    except KeyboardInterrupt:
        timer.join()
    else:
        raise AssertionError("the call ended by itself")

ONE, ENDLESS = np.ones(1, np.uint64), 2**62
'''


@pytest.fixture
def run(script):
    def run(code, **more):
        code = f"{PRELUDE}{textwrap.dedent(code)}\nprint('done')"
        assert script(code, env={**os.environ, "LOOPC_THREADS": "3"}, **more) == "done\n"

    return run


def test_ctrl_c_ends_any_call_and_frees_its_memory(run):
    keyboard, keys = os.pipe()
    code = """
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)  # of a fork beside threads
        interrupt(k.spin, ONE)
        interrupt(k.churn, 30_000_000, np.zeros(2, np.uint8))
        with contextlib.redirect_stdout(io.StringIO()):
            interrupt(k.chatter)
        interrupt(k.listen)
        pages = lambda: int(open("/proc/self/statm").read().split()[0])
        before = pages()
        interrupt(k.hold, 2_000_000_000)
        assert (pages() - before) * os.sysconf("SC_PAGE_SIZE") < 1_000_000_000  # new threads reserve some
        if not (child := os.fork()):
            interrupt(k.spin, ONE)
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0
    """
    run(code, stdin=keyboard)
    os.close(keyboard)
    os.close(keys)


def test_ctrl_c_ends_a_parallel_loop_on_every_thread(run):
    run("""
        threads = len(os.listdir("/proc/self/task"))
        short = np.full(1_000_000, 60)
        for endless in [slice(None), 0, -1, 500_000]:
            rounds = short.copy()
            rounds[endless] = ENDLESS
            interrupt(k.mix, rounds)
            assert (k.mix(short) == 2).all()
        assert len(os.listdir("/proc/self/task")) > threads
        time.sleep(0.05)
        start = time.process_time()
        time.sleep(0.2)
        assert time.process_time() - start < 0.05
    """)


def test_a_handler_that_returns_lets_the_call_go_on(run):
    run("""
        seen = []
        def note(*_):
            seen.append(k.mix(np.array([60]))[0])
            if len(seen) == 3:
                raise TimeoutError
            signal.setitimer(signal.ITIMER_REAL, 0.01)
        signal.signal(signal.SIGALRM, note)
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        with contextlib.suppress(TimeoutError):
            k.spin(ONE)
        assert seen == [2, 2, 2]

        signal.signal(signal.SIGALRM, lambda *_: seen.append(np.sin(np.ones(99)).sum()))
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        assert k.mix(np.array([200_000_000])).tolist() == [2]
        signal.setitimer(signal.ITIMER_REAL, 0)
    """)


def test_a_call_on_another_thread_holds_up_neither_python_nor_its_exit(run):
    run("""
        threading.Thread(target=k.spin, args=(ONE,), daemon=True).start()
        time.sleep(0.1)
        assert k.mix(np.array([60])).tolist() == [2]
    """)
