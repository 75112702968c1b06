#!/usr/bin/env python3
"""Measures loopc's mathematical functions, and prints a table.

    errors      the worst error in ulps on hard and seeded random arguments, against C's `long double` or MPFR
    every-f32   the worst error of each function of one `f32`, on all 2^32 arguments, against SLEEF's `f64` function
    speed       the time on arrays in cache against SLEEF's at the same width, and of one call against the C library's

It fails if an error reaches 1 ulp, or a special case is not C's. MPFR and SLEEF are `libmpfr-dev` and `libsleef-dev`.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent


class Function(NamedTuple):
    name: str
    # Everyday arguments, on which it is timed.
    low: float
    high: float
    arity: int = 1
    # SLEEF's name for its most exact version that is within 1 ulp, or else for the nearest to that.
    accuracy: str = "_u10"
    # Of `pow`, where it is a constant.
    exponent: float | None = None

    def label(self) -> str:
        return self.name if self.exponent is None else f"pow_{self.exponent}".replace(".", "_").replace("-", "minus_")

    def expression(self, x: str, y: str) -> str:
        if self.name == "fmod":
            return f"({x}) % {y}"
        second = y if self.exponent is None else self.exponent
        return f"{self.name}({x})" if self.arity == 1 else f"{self.name}({x}, {second})"


FUNCTIONS = [
    *(Function(name, -10, 10) for name in ["exp", "exp2", "expm1"]),
    *(Function(name, 0.01, 100) for name in ["log", "log2", "log10", "log1p"]),
    *(Function(name, -10, 10) for name in ["sin", "cos", "tan"]),
    *(Function(name, -1, 1) for name in ["asin", "acos"]),
    *(Function(name, -4, 4) for name in ["atan", "sinh", "cosh", "tanh", "cbrt", "erf"]),
    Function("erfc", -4, 4, accuracy="_u15"),
    Function("atan2", -10, 10, 2),
    Function("hypot", -10, 10, 2, "_u05"),
    Function("pow", 0.01, 10, 2),
    Function("fmod", 0.1, 100, 2, ""),
    Function("copysign", -10, 10, 2, ""),
]
POWERS = [Function("pow", 0.01, 10, 2, exponent=halves / 2) for halves in (-16, -7, -6, -4, -1, 1, 3, 6, 8, 14, 15)]


def loop_source(functions: list[Function], with_chains: bool) -> str:
    lines = []
    for ty in "f32", "f64":
        signature = f"(out: mut [n]{ty}, x: [n]{ty}, y: [n]{ty})"
        for function in functions:
            each = f"for i in 0..n {{ out[i] = {function.expression('x[i]', 'y[i]')}; }}"
            lines.append(f"export fn each_{function.label()}_{ty}{signature} {{ let _y = len(y); {each} }}")
            if with_chains:
                chain = f"for i in 0..n {{ last = {function.expression('x[i] + 0 * last', 'y[i]')}; }}"
                body = f"let _y = len(y); var last: {ty} = 0; {chain} out[0] = last;"
                lines.append(f"export fn chain_{function.label()}_{ty}{signature} {{ {body} }}")
    return "\n".join(lines)


def c_list(functions: list[Function]) -> str:
    def entry(f: Function) -> str:
        exponent = "NAN" if f.exponent is None else f.exponent
        return f"FUNCTION({f.label()}, {f.name}, {f.arity}, {f.accuracy}, {f.low}, {f.high}, {exponent})\n"

    return "".join(map(entry, functions))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["errors", "every-f32", "speed"])
    parser.add_argument("names", nargs="*", help="the functions; default: all")
    parser.add_argument("--loopc", default="loopc")
    parser.add_argument("--cpu", default="native", help="loopc's option, which also sets the width for SLEEF")
    parser.add_argument("--samples", type=int, default=1_000_000, help="for each function and type")
    parser.add_argument("--mpfr", action="store_true")
    given = parser.parse_args()

    functions = [f for f in FUNCTIONS if f.arity == 1 or given.what != "every-f32"]
    functions += POWERS if given.what == "errors" else []
    functions = [f for f in functions if f.name in given.names or not given.names]
    if not functions:
        parser.error("none of these functions is measured in this way")
    if given.what == "errors":
        flags = ["-O1", *(["-DWITH_MPFR", "-lmpfr"] if given.mpfr else [])]
    else:
        march = "x86-64" if given.cpu == "baseline" else given.cpu
        flags = ["-O3", f"-march={march}", "-fno-trapping-math", "-fno-builtin", "-lsleef"]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source, code, program = folder / "functions.loop", folder / "functions.o", folder / "run"
        source.write_text(loop_source(functions, given.what == "speed"))
        (folder / "list.h").write_text(c_list(functions))
        driver = HERE / f"{given.what.replace('-', '_')}.c"
        warnings = ["-ffp-contract=off", "-Wall", "-Wextra", "-Werror"]
        commands: list[list[str | Path]] = [
            [given.loopc, "build", source, "--emit", "obj", "--cpu", given.cpu, "-o", code],
            ["cc", *warnings, "-I", folder, driver, code, *flags, "-lm", "-pthread", "-o", program],
            [program, str(given.samples)],
        ]
        return any(subprocess.run(command, check=False).returncode for command in commands)


if __name__ == "__main__":
    sys.exit(main())
