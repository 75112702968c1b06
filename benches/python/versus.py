"""Times ten kernels in loopc, NumPy and Numba on one thread, and then the cost of a call. Prints Markdown tables."""

import functools
import pathlib
import statistics
import timeit
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import threadpoolctl
import with_numba
import with_numpy
from numpy.typing import NDArray

import loopc

ROUNDS = 9
ADD = "export fn add(a: [n]f64, b: [n]f64, out: mut [n]f64) { for i in 0..n { out[i] = a[i] + b[i]; } }"


def workloads() -> dict[str, tuple[list[Any], NDArray[Any]]]:
    """Each kernel's inputs, and zeros for its output."""
    random = np.random.default_rng(1)
    uniform = random.random
    rows = random.standard_normal((2048, 768), np.float32)
    systems = (4000, 128)
    return {
        "distances": ([uniform((1000, 16)), uniform((1000, 16))], np.zeros((1000, 1000))),
        "life": ([random.integers(0, 2, (2000, 2000), np.uint8)], np.zeros((2000, 2000), np.uint8)),
        "softmax": ([rows], np.zeros_like(rows)),
        "layer_norm": ([rows, uniform(768, np.float32), uniform(768, np.float32)], np.zeros_like(rows)),
        "edges": ([random.integers(0, 256, (1080, 1920, 3), np.uint8)], np.zeros((1080, 1920), np.float32)),
        "gravity": ([uniform((1500, 3)), uniform(1500)], np.zeros((1500, 3))),
        "edit_distances": ([*random.integers(0, 4, (2, 3000), np.uint8)], np.zeros(3001, np.int32)),
        "group_means": ([random.integers(0, 1000, 2_000_000), uniform(2_000_000)], np.zeros(1000)),
        "rolling_deviation": ([uniform(200_000), 30], np.zeros(200_000 - 29)),
        "tridiagonal": ([uniform(systems) + least for least in (0, 3, 0, 0)], np.zeros(systems)),
    }


def jit(function: Callable[..., None]) -> Any:
    """Numba checks no index by default, and with this model no division either."""
    return numba.njit(error_model="numpy")(function)


def least_seconds(timers: list[timeit.Timer], calls: int) -> list[float]:
    """They take turns, so that a slow moment of the machine hits all alike."""
    rounds = [[min(timer.repeat(2, calls)) / calls for timer in timers] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds)]


def compare_kernels() -> None:
    kernels = loopc.load(pathlib.Path(__file__).with_name("kernels.loop"))
    print("| kernel | NumPy, ms | Numba, ms | loopc, ms | lead |\n|---|---|---|---|---|")
    leads = []
    for name, (inputs, zeros) in workloads().items():
        functions = [getattr(with_numpy, name), jit(getattr(with_numba, name)), getattr(kernels, name)]
        outputs = [zeros.copy() for _ in functions]
        calls = [functools.partial(function, *inputs, out) for function, out in zip(functions, outputs)]
        for call, out in zip(calls, outputs):
            call()
            tolerance = 1e-4 if out.dtype == np.float32 else 1e-9
            np.testing.assert_allclose(out, outputs[0], tolerance, tolerance * outputs[0].mean(), err_msg=name)
        *others, own = times = least_seconds([timeit.Timer(call) for call in calls], 1)
        leads.append(min(others) / own)
        print(f"| {name} | {' | '.join(f'{time * 1e3:.2f}' for time in times)} | {leads[-1]:.2f}x |")
    print(f"| **geometric mean** | | | | **{statistics.geometric_mean(leads):.2f}x** |")


def compare_calls() -> None:
    names = {
        "a": np.ones(4),
        "b": np.ones(4),
        "out": np.ones(4),
        "columns": np.ones((4, 2))[:, 0],
        "numpy_add": np.add,
        "numba_add": jit(with_numba.add),
        "add": loopc.compile(ADD).add,
        "generic_add": loopc.compile(ADD.replace("f64", "T").replace("add", "add<T>")).add,
    }
    statements = {
        "NumPy": "numpy_add(a, b, out)",
        "Numba": "numba_add(a, b, out)",
        "loopc": "add(a, b, out)",
        "loopc, generic": "generic_add(a, b, out)",
        "loopc, which allocates `out`": "add(a, b)",
        "loopc, with `a` not contiguous": "add(columns, b, out)",
    }
    times = least_seconds([timeit.Timer(statement, globals=names) for statement in statements.values()], 20_000)
    print("\n| `add(a, b, out)` on four elements | µs |\n|---|---|")
    for label, time in zip(statements, times):
        print(f"| {label} | {time * 1e6:.2f} |")


if __name__ == "__main__":
    with threadpoolctl.threadpool_limits(1):
        compare_kernels()
        compare_calls()
