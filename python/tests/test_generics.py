"""A generic function is compiled for the types of each call."""

import numpy as np
import pytest

import loopc

SOURCE = """
export fn spans<T>(a: [n, m]T, span: mut [m]T) {
    for j in 0..m {
        var lo = a[0, j];
        var hi = lo;
        for i in 1..n { lo = min(lo, a[i, j]); hi = max(hi, a[i, j]); }
        span[j] = hi - lo;
    }
}
export fn axpy<T>(k: T, x: [n]T, y: mut [n]T) { for i in 0..n { y[i] += k * x[i]; } }
export fn convert<T, U>(x: [n]T, out: mut [n]U) { for i in 0..n { out[i] = x[i] as U; } }
export fn ratio<T>(a: T, b: T) -> T { return a / b; }
export fn odd<T>(x: [n]T) -> T { return x[0] & 1; }
export fn first<T: u8 | f32>(x: [n]T) -> T { return x[0]; }
"""


@pytest.fixture(scope="module")
def k():
    return loopc.compile(SOURCE, level=1)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"])
def test_arrays_give_the_type(k, dtype):
    a = np.random.default_rng(1).integers(0, 100, (5, 3)).astype(dtype)
    span = k.spans(a.T)
    assert (span.dtype, span.tolist()) == (a.dtype, np.ptp(a, axis=1).tolist())


def test_scalars_take_the_type_of_the_arrays(k):
    assert k.axpy(np.float64(0.1), np.ones(1, np.float32)).tolist() == [np.float32(0.1)]
    assert k.axpy(3, np.ones(1, np.uint8)).tolist() == [3]
    with pytest.raises(TypeError, match="`k` must be a scalar that fits uint8, found float"):
        k.axpy(0.5, np.ones(1, np.uint8))


def test_scalars_alone_give_the_type_as_in_numpy(k):
    assert [k.ratio(7, 2), k.ratio(7, 2.0), k.ratio(1, np.float32(3))] == [3, 3.5, float(np.float32(1 / 3))]


def test_each_type_parameter_is_its_own(k):
    out = np.zeros(2, np.uint8)
    k.convert(np.array([1.5, 300.0]), out)
    assert out.tolist() == [1, 255]
    with pytest.raises(TypeError, match="needs a value for `out`, since only that gives `U`"):
        k.convert(np.ones(2))


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.ones(1), "`y` must hold float64, found float32"),
        (np.ones(1, np.float16), "`x` must hold .*, found float16"),
        (np.ones(1, ">f4"), "found >f4"),
        (np.ma.ones(1, np.float32), "masked"),
        ([1.0], "`x` must be a NumPy array, found list"),
    ],
)
def test_wrong_types_are_refused(k, x, message):
    with pytest.raises(TypeError, match=message):
        k.axpy(1, x, np.ones(1, np.float32))


def test_a_list_of_types_limits_a_call(k):
    assert k.first(np.ones(1, np.uint8)) == 1
    with pytest.raises(TypeError, match="`x` must hold uint8 or float32, found float64"):
        k.first(np.ones(1))


def test_an_error_for_one_type_comes_at_its_call(k):
    with pytest.raises(loopc.CompileError, match="f64") as caught:
        k.odd(np.ones(1))
    assert isinstance(caught.value, TypeError)
    assert k.odd(np.array([7])) == 1


def test_the_report_is_on_the_types_that_were_called():
    k = loopc.compile("export fn f<T>(x: mut [n]T) { for i in 0..n { x[i] ^= 1; } }", cpu="baseline")
    assert "16 " not in k.explain()
    k.f(np.ones(1, np.uint8))
    assert "16 " in k.explain()
