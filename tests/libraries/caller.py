"""Calls first.loop through its generated module."""

import builtins
import dis
import importlib
import pathlib
import types
import unittest
from collections.abc import Iterator

import numpy as np

first = importlib.import_module("first")


def globals_read(code: types.CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
        elif isinstance(instruction.argval, types.CodeType):
            yield from globals_read(instruction.argval)


class Calls(unittest.TestCase):
    def test_arrays_are_used_in_place(self) -> None:
        a = np.arange(9.0).reshape(3, 3)
        self.assertEqual(first.scale(a[1:], k=2), 66.0)
        self.assertEqual(a[:, 0].tolist(), [0.0, 6.0, 12.0])
        self.assertEqual(first.scale(np.empty((0, 5)), 2.0), 0.0)
        steps = np.empty(2, np.int32)
        self.assertIsNone(first.differences(np.array([1, 4, 9], np.int32), steps))
        self.assertEqual(steps.tolist(), [3, 5])
        self.assertIs(first.zip_(np.array([True, True])), True)

    def test_any_byte_but_zero_is_true(self) -> None:
        for cells, both in [(b"\x02\x01", True), (b"\xff\x80", True), (b"\xff\x00", False)]:
            self.assertIs(first.zip_(np.frombuffer(cells, np.bool_)), both)

    def test_scalars_keep_their_values_or_are_refused(self) -> None:
        values = [-128, 255, np.int64(-3), 4, 5, 2**32 - 1, -7, 8, True, 9, 0.5, 1]
        self.assertEqual(first.mix(*values), 2**32 + 142)
        for index, value, error in [(0, 128, OverflowError), (7, -1, OverflowError), (2, 1.0, TypeError),
                                    (8, 1, TypeError), (11, "1", TypeError)]:
            with self.assertRaises(error):
                first.mix(*values[:index], value, *values[index + 1 :])

    def test_unfit_arrays_are_refused(self) -> None:
        good = np.ones((2, 3))
        for array, error, message in [
            ([[1.0]], TypeError, "must be a NumPy array of float64, found list"),
            (good.astype(np.float32), TypeError, "must hold float64, found float32"),
            (good.astype(good.dtype.newbyteorder()), TypeError, "found >f8"),
            (np.ma.masked_array(good, mask=good > 0), TypeError, "`a` is a masked array"),
            (good[0], ValueError, r"must have shape \[n, m\], found \(3,\)"),
            (good.T, ValueError, "C-contiguous"),
            (np.zeros(17, np.uint8)[1:].view(np.float64).reshape(1, 2), ValueError, "aligned"),
            (np.frombuffer(bytes(16)).reshape(1, 2), ValueError, "read-only"),
        ]:
            with self.assertRaisesRegex(error, message):
                first.scale(array, 2.0)

    def test_sizes_must_agree(self) -> None:
        with self.assertRaisesRegex(ValueError, r"`y` must have shape \[n\] = \(2,\), found \(3,\)"):
            first.dot(np.ones(2, np.float32), np.ones(3, np.float32))
        with self.assertRaisesRegex(ValueError, r"`d` must have shape \[n - 1\] = \(3,\), found \(4,\)"):
            first.differences(np.ones(4, np.int32), np.ones(4, np.int32))

    def test_a_trap_is_an_exception(self) -> None:
        with self.assertRaisesRegex(first.Trap, "first.loop:26:12: error: index 3 is out of bounds for length 3"):
            first.pick(3, 3)
        x = np.ones(4, np.int32)
        with self.assertRaisesRegex(first.Trap, "overlaps"):
            first.differences(x, x[1:])

    def test_no_export_can_hide_a_builtin_that_the_module_reads(self) -> None:
        root = pathlib.Path(__file__).parents[2]
        support = (root / "python/loopc/_arguments.py").read_text() + (root / "runtime/module.py").read_text()
        read = set(globals_read(compile(support, "module.py", "exec")))
        renamed = (root / "src/back/link/python.rs").read_text().split("const USED_NAMES")[1].split('"')[1].split()
        self.assertEqual({name for name in read & {*vars(builtins)} if not name.startswith("_")} - {*renamed}, set())


if __name__ == "__main__":
    unittest.main()
