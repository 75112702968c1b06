#!/usr/bin/env python3
"""Times how fast a compiled program reads and writes data files, beside `cp`. Needs NumPy, and loopc on the PATH.

Each figure is the least CPU time, user and system, of several whole runs, with the file in the page cache.
"""

import argparse
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np

MEGABYTES = 100
COLUMNS = 10


def seconds(command: list[str | Path], runs: int, written: Path) -> float:
    def once() -> float:
        written.unlink(missing_ok=True)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return min(once() for _ in range(runs))


def build(folder: Path, name: str, source: str) -> Path:
    (folder / f"{name}.loop").write_text(source)
    subprocess.run(["loopc", "build", f"{name}.loop"], cwd=folder, check=True)
    return folder / name


def measure(folder: Path, runs: int) -> None:
    def report(label: str, command: list[str | Path], file: Path, written: Path = folder / "copy") -> None:
        time = seconds(command, runs, written)
        print(f"| {label} | {file.stat().st_size / 1e6 / time:.0f} |", flush=True)

    random = np.random.default_rng(1)
    read_floats = build(folder, "floats", "fn main(_: [n, m]f64) {}")
    read_integers = build(folder, "integers", "fn main(_: [n, m]i32) {}")
    print("| | MB/s |\n|---|---|")

    npy = folder / "a.npy"
    square = random.normal(size=(5000, MEGABYTES * 25))
    np.save(npy, square)
    report("`cp`", ["cp", "--reflink=never", npy, folder / "copy"], npy)
    report("read `.npy`", [read_floats, npy], npy)
    np.save(npy, np.asfortranarray(square))
    report("read `.npy` in Fortran order", [read_floats, npy], npy)

    csv = folder / "a.csv"
    floats = random.normal(size=(10_000, COLUMNS))
    for label, values, form, program in [
        ("floats of 19 digits, as `numpy.savetxt` writes them", floats, "%.18e", read_floats),
        ("floats with 3 decimals", floats * 100, "%.3f", read_floats),
        ("integers below 256", random.integers(256, size=floats.shape), "%d", read_integers),
    ]:
        np.savetxt(csv, values, fmt=form, delimiter=",")
        csv.write_bytes(csv.read_bytes() * (MEGABYTES * 10**6 // csv.stat().st_size))
        report(f"read `.csv`: {label}", [program, csv], csv)

    fill = "for i in 0..n { out[i] = i as f64 / 7; }"
    write = build(folder, "write", f"fn main(n: i64, out: mut [n]f64) {{ {fill} }}")
    report("fill and write `.npy`", [write, str(square.size), npy], npy, npy)
    report("fill and write `.csv` of floats", [write, str(10**6), csv], csv, csv)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), runs)


if __name__ == "__main__":
    main()
