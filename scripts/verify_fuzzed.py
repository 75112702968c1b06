#!/usr/bin/env python3
"""Counts the fuzzer's programs that `--verify` refuses, under each seed's two sets of flags in turn."""

from __future__ import annotations

import argparse
import subprocess
import tempfile
from pathlib import Path

FLAGS_NOTE = "// flags: "


def refusal(loopc: str, seed: int, path: Path) -> str | None:
    program = subprocess.run([loopc, "fuzz", "--show", str(seed)], check=True, capture_output=True, text=True).stdout
    path.write_text(program)
    ways = [line.removeprefix(FLAGS_NOTE) for line in program.splitlines() if line.startswith(FLAGS_NOTE)]
    flags = ways[seed % len(ways)]
    command = [loopc, "build", str(path), "--verify", "--emit", "clif", "-o", "-", *flags.split()]
    built = subprocess.run(command, check=False, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    return f"seed {seed}, {flags}: {built.stderr.strip().splitlines()[-1]}" if built.returncode else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("loopc", help="the compiler, best built with --release")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    options = parser.parse_args()
    refused = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(options.first, options.first + options.count):
            if found := refusal(options.loopc, seed, Path(folder) / "fuzzed.loop"):
                refused += 1
                print(found, flush=True)
    print(f"{refused} of {options.count} programs were refused")


if __name__ == "__main__":
    main()
