"""Arguments and results."""

import contextlib
import inspect
import io
import itertools

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import loopc

SOURCE = """
export fn add(a: [n]f64, b: [n]f64, out: mut [n]f64) { for i in 0..n { out[i] = a[i] + b[i]; } }
export fn count_up(a: mut [n, m]i32) { for i in 0..n { for j in 0..m { a[i, j] += (i * m + j) as i32; } } }
export fn split(x: [n]f64, limit: f64, low: mut [n]f64, marks: mut [n]bool) -> i64 {
    var count = 0;
    for i in 0..n { if x[i] < limit { low[i] = x[i]; marks[i] = true; count += 1; } }
    return count;
}
export fn steps(x: [n + 1]i64, out: mut [n]i64) { for i in 0..n { out[i] = x[i + 1] - x[i]; } }
export fn windows(x: [n]i64, width: i64, out: mut [n - width + 1]i64) {
    for i in 0..n - width + 1 { for k in 0..width { out[i] += x[i + k]; } }
}
export fn rows(x: [n * m]u8, first: [m]u8, out: mut [n, m]u8) {
    for i in 0..n { for j in 0..m { out[i, j] = x[i * m + j] - first[j]; } }
}
export fn last(starts: [m + 1]i64) -> (i64, i64) { return (m, starts[m]); }
export fn echo(a: i8, b: u64, c: f32, d: bool) -> (i8, u64, f32, bool) { return (a, b, c, d); }
export fn pick(x: [n]f64, at: i64) -> f64 { return x[at]; }
export fn lambda(class: i64) -> i64 { return class + 1; }
export fn explain() -> i64 { return 7; }
export fn free(text: [n]u8) { print("{:c}", text); eprintln("{}", n); }
fn depth(n: i64) -> i64 { if n == 0 { return 0; } return depth(n - 1) / 2 + n; }
export fn recurse(n: i64) -> i64 { return depth(n); }
"""


@pytest.fixture(scope="module")
def k():
    return loopc.compile(SOURCE, level=1)


def test_a_given_output_is_written_in_place_and_not_returned(k):
    out = np.empty(3)
    assert k.add(np.arange(3.0), np.ones(3), out) is None
    assert out.tolist() == [1, 2, 3]


def test_outputs_that_are_left_out_start_as_zeros_and_follow_the_results(k):
    x = np.array([1.0, 5.0, 2.0])
    assert k.add(x, x).tolist() == [2, 10, 4]
    assert k.add(x[:0], x[:0]).shape == (0,)
    count, low, marks = k.split(x, 3)
    assert (count, low.tolist(), marks.tolist(), marks.dtype) == (2, [1, 0, 2], [True, False, True], np.bool_)
    count, marks = k.split(x, 1.5, low)
    assert (count, marks.tolist()) == (1, [True, False, False])
    assert k.split(x, marks=marks, limit=9)[1].tolist() == [1, 5, 2]


def test_the_sizes_of_an_output_come_from_the_other_arguments(k):
    squares = np.arange(5) ** 2
    assert k.steps(squares).tolist() == [1, 3, 5, 7]
    assert k.windows(squares, 3).tolist() == [5, 14, 29]
    assert k.rows(np.arange(6, dtype=np.uint8), np.array([0, 1], np.uint8)).tolist() == [[0, 0], [2, 2], [4, 4]]
    assert k.last(squares) == (4, 16)
    with pytest.raises(ValueError, match=r"`x` must have shape \[n \* m\] = \(6,\), found \(7,\)"):
        k.rows(np.zeros(7, np.uint8), np.zeros(2, np.uint8))
    with pytest.raises(TypeError, match="`a` cannot be left out, since only it gives `n`"):
        k.count_up()
    with pytest.raises(loopc.Trap, match="array size -1 is negative"):
        k.windows(squares, 7)
    with pytest.raises(loopc.Trap, match="array size -1 is negative"):
        k.steps(squares[:0])
    with pytest.raises((MemoryError, ValueError)):
        k.windows(squares, -(2**58))


def test_every_view_works_in_and_out(k):
    parts = [slice(None), slice(1, 4), slice(None, None, 2), slice(None, None, -1), slice(4, 0, -3), slice(0, 0)]
    for rows, columns, axes in itertools.product(parts, parts, [(0, 1), (1, 0)]):
        whole, expected = np.arange(35, dtype=np.int32).reshape(5, 7), np.arange(35).reshape(5, 7)
        view = expected[rows, columns].transpose(axes)
        view += np.arange(view.size).reshape(view.shape)
        k.count_up(whole[rows, columns].transpose(axes))
        assert whole.tolist() == expected.tolist()
    records = np.zeros(3, [("tag", "u1"), ("value", "f8")])
    k.add(np.broadcast_to(2.0, 3), np.arange(6.0)[::-2], records["value"])
    assert records.tolist() == [(0, 7), (0, 5), (0, 3)]


def test_subclasses_and_other_spellings_of_a_type_work(k, tmp_path):
    mapped = np.memmap(tmp_path / "cells", np.float64, "w+", shape=2)
    k.add(np.ones(2), np.ones(2), mapped)
    assert mapped.tolist() == [2, 2]
    assert k.steps(np.array([1, 3], np.longlong)).tolist() == [2]


def test_overlap_traps_exactly_where_elements_are_shared(k):
    a = np.arange(12.0).reshape(4, 3)
    k.add(a[:, 0], a[:, 0], a[:, 1])
    assert a[:, 1].tolist() == [0, 6, 12, 18]
    flat, before = a.ravel(), a.copy()
    for source, out in [(flat[:4], flat[3:7]), (flat[:4], a[:, 2]), (a[:, 0], a[::-1, 0]), (a[:, 0], flat[:4])]:
        with pytest.raises(loopc.Trap) as caught:
            k.add(np.ones(4), source, out)
        assert str(caught.value) == "<string>:2:11: error: `b` overlaps `out`, and one of them is `mut`"
    with pytest.raises(ValueError, match="the elements of `out` may share memory"):
        k.add(np.ones(4), np.ones(4), as_strided(flat, (4,), (0,)))
    assert (a == before).all()


@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        ([0.0, 0.0], TypeError, "`out` must be a NumPy array of float64, found list"),
        (None, TypeError, "found NoneType"),
        (np.zeros(2, np.float32), TypeError, "`out` must hold float64, found float32"),
        (np.zeros(2, ">f8"), TypeError, "found >f8"),
        (np.zeros(2, "m8[s]"), TypeError, "found timedelta64"),
        (np.ma.zeros(2), TypeError, "`out` is a masked array"),
        (np.zeros((2, 1)), ValueError, r"must have shape \[n\], found \(2, 1\)"),
        (np.zeros(()), ValueError, r"found \(\)"),
        (np.zeros(3), ValueError, r"`out` must have shape \[n\] = \(2,\), found \(3,\)"),
        (np.frombuffer(bytes(16)), ValueError, "read-only"),
    ],
)
def test_unfit_arrays_are_refused(k, out, error, message):
    with pytest.raises(error, match=message):
        k.add(np.ones(2), np.ones(2), out)


def test_scalars_keep_their_values_or_are_refused(k):
    values = (-128, 2**64 - 1, 0.5, True)
    assert [(type(value), value) for value in k.echo(*values)] == [(type(value), value) for value in values]
    assert k.echo(np.int64(-3), np.uint8(4), 7, np.False_) == (-3, 4, 7.0, False)
    for at, value, error in [(0, 128, OverflowError), (1, -1, OverflowError), (1, 2**200, OverflowError),
                             (0, 1.0, TypeError), (2, "1", TypeError), (2, np.ones(1), TypeError), (3, 1, TypeError)]:
        with pytest.raises(error):
            k.echo(*values[:at], value, *values[at + 1 :])


def test_arguments_must_match_the_parameters(k):
    x = np.ones(1)
    for args, keywords, message in [
        ((x, 0, 0), {}, r"pick\(\) takes 2 arguments, but got 3"),
        ((x,), {}, "needs a value for `at`"),
        ((x, 0), {"x": x}, "got two values for `x`"),
        ((x,), {"index": 0}, "has no parameter `index`"),
    ]:
        with pytest.raises(TypeError, match=message):
            k.pick(*args, **keywords)


def test_any_name_can_be_called(k):
    assert k.lambda_(class_=1) == k["lambda"](1) == 2
    assert k.explain_() == k["explain"]() == 7
    assert (k.add.__name__, str(inspect.signature(k.add))) == ("add", "(a, b, out=Ellipsis)")
    with pytest.raises(AttributeError, match="no `export fn depth`; it exports add, count_up"):
        k.depth(1)


def test_a_trap_is_an_exception_and_leaves_the_function_usable(k):
    with pytest.raises(loopc.Trap, match=r"^<string>:\d+:\d+: error: index 2 is out of bounds for length 2$"):
        k.pick(np.ones(2), 2)
    with pytest.raises(loopc.Trap, match="stack overflow"):
        k.recurse(-1)
    assert (k.pick(np.ones(2), 1), k.recurse(2)) == (1, 2)


def test_output_goes_to_the_streams_of_python_in_order(k, capsysbinary):
    print("<", end="")
    k.free(np.frombuffer(b"a\xff\xc3", np.uint8))
    print(">", end="")
    assert capsysbinary.readouterr() == (b"<a\xff\xc3>", b"3\n")
    text = "a" + "é" * 3000
    with contextlib.redirect_stdout(io.StringIO()) as stream:
        k.free(np.frombuffer(text.encode(), np.uint8))
    assert stream.getvalue() == text
    stream.close()
    with contextlib.redirect_stdout(stream), pytest.raises(ValueError, match="closed file"):
        k.free(np.ones(1, np.uint8))
