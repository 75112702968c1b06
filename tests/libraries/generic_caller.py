"""Calls generic.loop through its generated module."""

import importlib
import unittest

import numpy as np

generic = importlib.import_module("generic")


class Calls(unittest.TestCase):
    def test_the_arrays_choose_the_instance(self) -> None:
        self.assertEqual(generic.ends(np.array([0.1, -1], np.float32)), (-1.0, float(np.float32(0.1)), 2))
        self.assertEqual(generic.ends(x=np.array([0.1, -1])), (-1.0, 0.1, 2))
        self.assertEqual(generic.ends_f64(np.array([3.0])), (3.0, 3.0, 1))
        with self.assertRaisesRegex(TypeError, "found int64"):
            generic.ends(np.arange(3))

    def test_scalars_choose_where_no_array_does(self) -> None:
        self.assertEqual(generic.third(1.0), 1 / 3)
        self.assertEqual(generic.third(np.float32(1)), float(np.float32(1) / np.float32(3)))
        self.assertEqual(generic.third(7), 2)

    def test_a_size_is_bound_less_its_constant(self) -> None:
        out = np.zeros(3, np.int64)
        self.assertEqual(generic.widths(np.array([1, 4, 9]), out), (2, True))
        self.assertEqual(out.tolist(), [3, 5, 0])
        with self.assertRaisesRegex(ValueError, r"`out` must have shape \[m \+ 1\] = \(2,\)"):
            generic.widths(np.array([1, 4]), out)


if __name__ == "__main__":
    unittest.main()
