"""Large arrays in Fortran's order are used in place."""

import itertools
import tracemalloc

import numpy as np
import pytest

import loopc

SHAPE = (300, 301)
SOURCE = """
export fn steps<T>(a: [n + 1, m]T, k: T, out: mut [n, m]T) -> (T, i64) {
    for i in 0..n { for j in 0..m { out[i, j] += k * a[i + 1, j] - a[i, j]; } }
    return (a[1, 0], n);
}
export fn pick(a: [n, 3, m]u8, i: i64) -> u8 { return a[i, 1, 2]; }
"""


@pytest.fixture(scope="module")
def k():
    return loopc.compile(SOURCE, level=1)


def test_each_mix_of_orders_gives_the_same_without_a_copy(k):
    cells = np.random.default_rng(1).integers(0, 99, SHAPE)
    expected = 3 * cells[1:] - cells[:-1]
    for orders in itertools.product("CF", repeat=2):
        a, out = cells.copy(orders[0]), np.ones(expected.shape, np.int64, orders[1])
        tracemalloc.start()
        assert k.steps(a, 3, out) == (cells[1, 0], len(out))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < a.nbytes / 10
        assert (out == expected + 1).all()
        assert (k.steps(a, 3)[2] == expected).all()


def test_errors_speak_of_the_arrays_as_they_were_given(k):
    a = np.asfortranarray(np.arange(200 * 3 * 150).astype(np.uint8).reshape(200, 3, 150))
    assert k.pick(a, 199) == a[199, 1, 2]
    with pytest.raises(loopc.Trap, match="<string>:6:55: error: index 200 is out of bounds for length 200"):
        k.pick(a, 200)
    a = np.zeros(SHAPE).T
    with pytest.raises(ValueError, match=r"`a` must have shape \[n \+ 1, m\] = \(302, 300\), found \(301, 300\)"):
        k.steps(a, 1, a.copy("F"))
    with pytest.raises(loopc.Trap, match="<string>:2:11: error: `a` overlaps `out`"):
        k.steps(a, 1, a[1:])


@pytest.mark.parametrize("item", ["const n = 5;", "fn transpose() {}", "fn loopc_transposed() {}"])
def test_no_name_of_the_program_is_in_the_way(tmp_path, item):
    (tmp_path / "lib.loop").write_text("export fn corner(a: [n, m]f64) -> f64 { return a[n - 1, 0]; }")
    k = loopc.compile(f'use "lib.loop"; {item} // no line end', name=str(tmp_path / "k.loop"), level=0)
    a = np.arange(90_300.0).reshape(SHAPE).T
    assert k.corner(a) == a[-1, 0]
