#!/usr/bin/env python3
"""Times loopc's Presburger library and isl (pip install islpy) on the same queries.

Both read a query's sets, run its operations and write its answer, each phase timed apart. The rounds alternate
between the two, and each phase of each query counts with its best time.
"""

import argparse
import gc
import importlib
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter_ns
from typing import Any

isl = importlib.import_module("islpy")

HERE = Path(__file__).resolve().parent
ISL_NAMES = {"inverse": "reverse", "compose": "apply_range"}
TOKEN = re.compile(r"(?P<literal>(\[[^\]]*\] -> )?\{[^}]*\})|(?P<call>\w+)\(|(?P<close>\))")
UNARY = {"is_empty", "complement", "inverse", "domain", "range", "coalesce", "lexmin", "lexmax", "sample"}

# Nanoseconds of reading, operations and writing.
Phases = tuple[int, ...]


@dataclass
class Step:
    """In postfix order: a literal with its isl class, or a method of that class with its number of operands."""

    text: str
    reader: Any = None
    operands: int = 0


def postfix(query: str) -> list[Step]:
    steps: list[Step] = []
    calls: list[str] = []
    for token in TOKEN.finditer(query):
        if literal := token["literal"]:
            steps.append(Step(literal, reader=isl.Map if "->" in literal.partition("{")[2] else isl.Set))
        elif token["call"]:
            calls.append(token["call"])
        else:
            name = calls.pop()
            steps.append(Step(ISL_NAMES.get(name, name), operands=1 if name in UNARY else 2))
    return steps


def time_isl(steps: list[Step]) -> Phases:
    """Times only the calls into isl, and not the Python around them."""
    reading = operations = 0
    stack: list[Any] = []
    for step in steps:
        if step.reader:
            start = perf_counter_ns()
            value = step.reader(step.text)
            reading += perf_counter_ns() - start
        else:
            others = [stack.pop() for _ in range(step.operands - 1)]
            method = getattr(stack.pop(), step.text)
            start = perf_counter_ns()
            value = method(*others)
            operations += perf_counter_ns() - start
        stack.append(value)
    start = perf_counter_ns()
    str(stack[0])
    return reading, operations, perf_counter_ns() - start


def time_loopc(command: list[str]) -> list[Phases]:
    output = subprocess.run(command, cwd=HERE.parent.parent, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [tuple(map(int, line.split("\t")[:3])) for line in output.splitlines()]


def best(rounds: list[list[Phases]]) -> list[Phases]:
    return [tuple(map(min, zip(*query, strict=True))) for query in zip(*rounds, strict=True)]


def print_row(label: str, pairs: list[tuple[int, int]]) -> None:
    theirs, ours = (sum(times) / len(pairs) / 1000 for times in zip(*pairs, strict=True))
    print(f"| {label} | {len(pairs)} | {theirs:.1f} | {ours:.1f} | {theirs / ours:.1f}x |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", nargs="?", type=Path, default=HERE / "queries.txt", help="a file, one query a line")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--program", type=Path, help="the built benchmark, to run instead of `cargo bench`")
    options = parser.parse_args()
    cargo = ["cargo", "bench", "--quiet", "--bench", "presburger", "--"]
    command = [*([str(options.program.resolve())] if options.program else cargo), str(options.queries.resolve())]
    queries = options.queries.read_text().splitlines()
    programs = [postfix(query) for query in queries]

    gc.disable()
    isl_rounds, loopc_rounds = [], []
    for _ in range(options.rounds):
        loopc_rounds.append(time_loopc(command))
        isl_rounds.append([time_isl(steps) for steps in programs])
    times = list(zip(best(isl_rounds), best(loopc_rounds), strict=True))

    print("| | queries | isl, µs each | loopc, µs each | ratio |\n|---|---|---|---|---|")
    print_row("everything", [(sum(theirs), sum(ours)) for theirs, ours in times])
    for phase, label in enumerate(["reading", "operations", "writing"]):
        print_row(label, [(theirs[phase], ours[phase]) for theirs, ours in times])
    by_operation = defaultdict(list)
    for query, (theirs, ours) in zip(queries, times, strict=True):
        by_operation[query.partition("(")[0]].append((theirs[1], ours[1]))
    for name, pairs in sorted(by_operation.items()):
        print_row(f"operations of `{name}` queries", pairs)


if __name__ == "__main__":
    main()
