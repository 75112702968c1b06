#!/usr/bin/env python3
"""Derives the constants of loopc's mathematical functions, and prints them as Rust.

    scripts/coefficients.py > src/base/semantics/math/coefficients.rs

Every function is summed from its power series in decimal arithmetic. A polynomial is a weighted least-squares fit at
Chebyshev nodes, which Lawson's iteration moves toward the least maximum error. Its first coefficients are rounded one at
a time, and the rest are fitted again to make up for each.
"""

import math
import struct
import textwrap
from collections.abc import Callable, Iterator
from decimal import ROUND_FLOOR, ROUND_HALF_EVEN, Decimal, getcontext, localcontext
from itertools import count, pairwise
from typing import NamedTuple

getcontext().prec = 90
Function = Callable[[Decimal], Decimal]
ZERO, ONE, TWO = Decimal(0), Decimal(1), Decimal(2)


class Format(NamedTuple):
    precision: int
    exponent_bits: int

    def nearest(self, x: Decimal) -> Decimal:
        return significant(x, self.precision)

    def show(self, x: Decimal) -> str:
        """The shortest literal that gives `x` by way of an `f64`."""
        if self.precision == 53:
            return repr(float(x))
        literals = (float(f"{float(x):.{digits}e}") for digits in range(17))
        return repr(next(text for text in literals if struct.unpack("f", struct.pack("f", text))[0] == float(x)))


SINGLE, DOUBLE = Format(24, 8), Format(53, 11)


def on_grid(x: Decimal, bits: int, rounding: str = ROUND_HALF_EVEN) -> Decimal:
    """A multiple of 2^-bits."""
    return (x * TWO**bits).to_integral_value(rounding) / TWO**bits


def significant(x: Decimal, bits: int) -> Decimal:
    return on_grid(x, bits - math.frexp(float(x))[1])


def total(terms: Iterator[Decimal]) -> Decimal:
    result = next(terms)
    while (larger := result + next(terms)) != result:
        result = larger
    return result


def series(coefficient: Callable[[int], Decimal]) -> Function:
    return lambda x: total(coefficient(k) * (x**k if k else ONE) for k in count())


def inverse_factorial(n: int) -> Decimal:
    return ONE / math.factorial(n)


def machin_pi() -> Decimal:
    def arc_cotangent(n: int) -> Decimal:
        return total(Decimal((-1) ** k) / ((2 * k + 1) * n ** (2 * k + 1)) for k in count())

    return 16 * arc_cotangent(5) - 4 * arc_cotangent(239)


PI, LN_2, LN_10 = machin_pi(), TWO.ln(), Decimal(10).ln()


def scaled_erfc(x: Decimal) -> Decimal:
    """e^(x^2) erfc(x), by Laplace's continued fraction where the series would cancel."""
    if x < 6:
        return (x * x).exp() * (1 - erf(x))
    tail = x
    for k in range(150, 0, -1):
        tail = x + k / (2 * tail)
    return 1 / (PI.sqrt() * tail)


def erf(x: Decimal) -> Decimal:
    def terms() -> Iterator[Decimal]:
        term = x
        for k in count(1):
            yield term
            term *= 2 * x * x / (2 * k + 1)

    return 2 / PI.sqrt() * (-x * x).exp() * total(terms())


def solve(rows: list[list[Decimal]]) -> list[Decimal]:
    """Gauss-Jordan elimination of a positive definite system, whose last column is the right side."""
    for k in range(len(rows)):
        pivot = [cell / rows[k][k] for cell in rows[k]]
        rows = [pivot if j == k else [a - row[k] * b for a, b in zip(row, pivot)] for j, row in enumerate(rows)]
    return [row[-1] for row in rows]


class Sample(NamedTuple):
    x: Decimal
    value: Decimal
    weight: Decimal

    def error(self, coefficients: list[Decimal]) -> Decimal:
        fitted = ZERO
        for coefficient in reversed(coefficients):
            fitted = fitted * self.x + coefficient
        return self.value - fitted


def samples(function: Function, weight: Function, low: Decimal, high: Decimal, number: int) -> list[Sample]:
    cosine = series(lambda k: (-1) ** k * inverse_factorial(2 * k))
    nodes = [(high + low + (high - low) * cosine((PI * (2 * k + 1) / (2 * number)) ** 2)) / 2 for k in range(number)]
    return [Sample(x, function(x), weight(x)) for x in nodes]


def fit(points: list[Sample], fixed: list[Decimal], terms: int, rounds: int) -> list[Decimal]:
    """The coefficients of a polynomial that starts with `fixed`."""
    free = range(len(fixed), terms)
    powers = [[point.x**k for k in range(2 * terms)] for point in points]
    shares, result = [ONE] * len(points), fixed
    for _ in range(rounds):
        weights = [share * point.weight**2 for share, point in zip(shares, points)]
        wanted = [weight * point.error(fixed) for weight, point in zip(weights, points)]
        moments = [sum((w * row[k] for w, row in zip(weights, powers)), ZERO) for k in range(2 * terms)]
        right = {j: sum((w * row[j] for w, row in zip(wanted, powers)), ZERO) for j in free}
        result = fixed + solve([[moments[j + k] for k in free] + [right[j]] for j in free])
        shares = [share * abs(point.error(result) * point.weight) for share, point in zip(shares, points)]
    return result


def listed(numbers: list[str], indent: int) -> str:
    margin = " " * indent
    return textwrap.fill(", ".join(numbers) + ",", 120, initial_indent=margin, subsequent_indent=margin)


def emit(name: str, comment: str, single: list[str], double: list[str]) -> None:
    print(f"\n/// {comment}\npub const {name}: Numbers = Numbers {{")
    for field, numbers in ("single", single), ("double", double):
        line = f"    {field}: &[{', '.join(numbers)}],"
        print(line if len(line) <= 120 else f"    {field}: &[\n{listed(numbers, 8)}\n    ],")
    print("};")


def polynomial(
    name: str,
    comment: str,
    function: Function,
    weight: Function,
    interval: tuple[float, float],
    terms: tuple[int, int],
    single: Format = SINGLE,
) -> None:
    """`weight` turns an error in `function` into a relative error of the result. `single` is what `f32` computes in."""
    points = samples(function, weight, Decimal(interval[0]), Decimal(interval[1]), 60)
    lists, errors = [], []
    for form, number in zip((single, DOUBLE), terms):
        result: list[Decimal] = []
        for kept in range(min(number, 4)):
            result = [form.nearest(c) for c in fit(points, result[:kept], number, 8)]
        lists.append([form.show(c) for c in result])
        if result:
            errors.append(f"2^{math.log2(max(abs(point.error(result) * point.weight) for point in points)):.1f}")
    emit(name, f"{comment}. Error: {' and '.join(errors)}.", *lists)


def pieces(name: str, comment: str, value: Decimal, grids: Callable[[Format], list[int]], rounding: str) -> None:
    """`value` as a sum of multiples of each 2^-grid, and the nearest float to the rest."""
    lists = []
    for form in SINGLE, DOUBLE:
        parts: list[Decimal] = []
        for grid in grids(form):
            parts.append(on_grid(value - sum(parts), grid, rounding))
        lists.append([form.show(part) for part in [*parts, form.nearest(value - sum(parts))]])
    emit(name, comment, *lists)


def row(function: Function, center: Decimal, low: Decimal, high: Decimal, form: Format, terms: int) -> list[str]:
    """A polynomial around `center`. Its first coefficient is a sum of two floats, and so is its second, with a head."""
    points = samples(lambda d: function(center + d), lambda _: ONE, low - center, high - center, 2 * terms + 4)
    points = [point._replace(weight=1 / point.value) for point in points]
    first, second, *rest = fit(points, [] if function(center) else [ZERO], terms, 3)
    heads = form.nearest(first), significant(second, form.precision // 2)
    return [form.show(form.nearest(c)) for c in [heads[0], first - heads[0], heads[1], second - heads[1], *rest]]


def erf_rows(form: Format, steps: int, limit: int, terms: int) -> list[str]:
    centers, half = [Decimal(k) / steps for k in range(limit * steps + 1)], ONE / (2 * steps)
    rows = (row(lambda x: erf(x) * 2**32, c, max(c - half, ZERO), c + half, form, terms) for c in centers)
    return [cell for cells in rows for cell in cells]


def erfc_rows(form: Format, steps: int, number: int, terms: int) -> list[str]:
    centers = [TWO ** (k // steps) * (1 + Decimal(k % steps) / steps) - 1 for k in range(number + 1)]
    borders = [ZERO] + [(a + b) / 2 for a, b in pairwise(centers)]
    rows = (row(scaled_erfc, c, low, high, form, terms) for c, low, high in zip(centers, borders, borders[1:]))
    return [cell for cells in rows for cell in cells]


def constants() -> None:
    def half(form: Format) -> list[int]:
        return [form.precision // 2 - 1]

    def beside_exponent(form: Format) -> list[int]:
        return [form.precision - form.exponent_bits]

    exact = "whose product with any exponent is exact"
    pieces("LN_2", f"A part {exact}, and a positive rest.", LN_2, beside_exponent, ROUND_FLOOR)
    pieces("LOG10_2", f"A part {exact}, and a positive rest.", LN_2 / LN_10, beside_exponent, ROUND_FLOOR)
    for name, value in ("SHORT_LN_2", LN_2), ("LOG2_E", 1 / LN_2), ("LOG10_E", 1 / LN_10):
        pieces(name, "A head and the rest.", value, half, ROUND_HALF_EVEN)
    comment = "A part whose multiples up to 4 are exact, and the rest."
    pieces("QUARTER_PI", comment, PI / 4, lambda form: [form.precision - 3], ROUND_HALF_EVEN)

    comment = "Parts whose multiples are exact up to 2^10 or 2^22, and the rest."
    pieces("HALF_PI", comment, PI / 2, lambda form: [11, 24, 38] if form == SINGLE else [26, 53, 84], ROUND_HALF_EVEN)

    with localcontext() as context:
        context.prec = 420
        bits = int(2 / machin_pi() * 2 ** (64 * 19))
    words = [f"0x{bits >> (64 * k) & (2**64 - 1):016X}" for k in reversed(range(20))]
    print(f"\n/// The bits of 2/π, with the point after the first word.\npub const TWO_OVER_PI: [u64; {len(words)}] = [")
    print(f"{listed(words, 4)}\n];")


def exponentials() -> None:
    # A little more than ln(2) / 2, since `pow` chooses the exponent before it has all of its argument.
    reach = 0.351
    around, squares = (-reach, reach), (0, reach**2)
    function = series(lambda k: inverse_factorial(k + 2))
    polynomial("EXP", "(e^r - 1 - r) / r²", function, lambda r: r * r / r.exp(), around, (5, 10))
    function = series(lambda k: LN_2 ** (k + 2) * inverse_factorial(k + 2))
    polynomial("EXP2", "(2^r - 1 - r ln 2) / r²", function, lambda r: r * r / 2**r, (-0.5, 0.5), (5, 10))
    function = series(lambda k: LN_2 ** (k + 1) * inverse_factorial(k + 1))
    polynomial("POW_EXP2", "(2^r - 1) / r", function, lambda r: abs(r) / 2**r, (-0.5, 0.5), (6, 0), DOUBLE)
    function = series(lambda k: inverse_factorial(2 * k + 3))
    polynomial("SINH", "(sinh r - r) / r³, in r²", function, lambda z: z, squares, (3, 5))
    function = series(lambda k: inverse_factorial(2 * k + 4))
    polynomial("COSH", "(cosh r - 1 - r² / 2) / r⁴, in r²", function, lambda z: z * z.sqrt(), squares, (2, 5))


def logarithms() -> None:
    squares = (0, 0.02944)
    function = series(lambda k: TWO / (2 * k + 3))
    polynomial("LOG", "2 (atanh s - s) / s³, in s²", function, lambda z: z / 2, squares, (3, 7))
    function = series(lambda k: Decimal(3) / (2 * k + 5) - (0 if k else ONE / 2))
    comment = "(3 (atanh s - s) - s³ - s⁵ / 2) / s⁵, in s²"
    polynomial("POW_LOG", comment, function, lambda z: z * z / 3, squares, (0, 8))
    function = series(lambda k: 2 / LN_2 / (2 * k + 1))
    polynomial("POW_LOG2", "2 atanh s / (s ln 2), in s²", function, lambda _: LN_2 / 2, squares, (5, 0), DOUBLE)


def angles() -> None:
    squares = (0, 0.6171)
    function = series(lambda k: (-1) ** (k + 1) * inverse_factorial(2 * k + 3))
    polynomial("SIN", "(sin r - r) / r³, in r²", function, lambda z: z, squares, (3, 6))
    function = series(lambda k: (-1) ** k * inverse_factorial(2 * k + 4))
    comment = "(cos r - 1 + r² / 2) / r⁴, in r²"
    polynomial("COS", comment, function, lambda z: z * z / (1 - z / 2), squares, (3, 6))
    function = series(lambda k: 6 * (-1) ** k * inverse_factorial(2 * k + 5))
    polynomial("TAN_SIN", "(6 sin r - 6 r + r³) / r⁵, in r²", function, lambda z: z * z / 6, squares, (3, 5))
    function = series(lambda k: Decimal((-1) ** (k + 1)) / (2 * k + 3))
    polynomial("ATAN", "(atan t - t) / t³, in t²", function, lambda z: z, (0, 0.25), (5, 12))
    function = series(lambda k: Decimal(math.comb(2 * k + 2, k + 1)) / (4 ** (k + 1) * (2 * k + 3)))
    polynomial("ASIN", "(asin t - t) / t³, in t²", function, lambda z: z, (0, 0.25), (6, 13))


def roots() -> None:
    def cube_root(x: Decimal) -> Decimal:
        return (x.ln() / 3).exp()

    polynomial("CBRT", "The cube root of a mantissa", cube_root, lambda m: 1 / cube_root(m), (0.707, 1.415), (3, 6))
    up = cube_root(TWO)
    parabola = [ONE, (up - 1 / up) / 2, (up + 1 / up) / 2 - 1]
    lists = ([form.show(form.nearest(c)) for c in parabola] for form in (SINGLE, DOUBLE))
    emit("CBRT_OF_2", "The parabola through 2^(k/3) at -1, 0 and 1.", *lists)


def main() -> None:
    print("//! Written by `scripts/coefficients.py`; do not edit. A polynomial starts with its constant, and its errors are")
    print("//! relative to the function's result.\n\n#![allow(clippy::approx_constant)]\n\nuse super::value::Numbers;")
    constants()
    exponentials()
    logarithms()
    angles()
    roots()
    comment = "2^32 erf(x) around each multiple of 1/8 (rows of 8) or of 1/4 (rows of 14)."
    emit("ERF", comment, erf_rows(SINGLE, 8, 4, 6), erf_rows(DOUBLE, 4, 6, 12))
    comment = "e^(x²) erfc(x) around each x + 1 with 3 bits after its point (rows of 8) or with 2 (rows of 16)."
    emit("ERFC", comment, erfc_rows(SINGLE, 8, 28, 6), erfc_rows(DOUBLE, 4, 20, 14))


if __name__ == "__main__":
    main()
