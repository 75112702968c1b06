"""Rebuilds a module while it is loaded. It runs in an empty folder, with loopc on the PATH."""

import importlib
import os
import pathlib
import shutil
import subprocess
import sys
import types
import unittest

import numpy as np

sys.path.insert(0, os.getcwd())
sys.dont_write_bytecode = False


def build(name: str, element: str, factor: int, more: str = "") -> None:
    source = f"export fn fill(a: mut [n]{element}) {{ for i in 0..n {{ a[i] = {factor}; }} }} {more}"
    pathlib.Path(f"{name}.loop").write_text(source)
    subprocess.run(["loopc", "build", f"{name}.loop", "--emit", "python", "-O0"], check=True)
    importlib.invalidate_caches()


def filled(fill: types.FunctionType, dtype: str) -> list[int]:
    cells = np.zeros(4, dtype)
    fill(cells[:2])
    return [int(cell) for cell in cells]


class Rebuilds(unittest.TestCase):
    def test_a_reload_runs_the_new_code_and_old_functions_keep_theirs(self) -> None:
        build("reloaded", "i64", 1, "export fn ratio(x: i64) -> i64 { return 6 / x; }")
        module = importlib.import_module("reloaded")
        fill, ratio = module.fill, module.ratio
        for element, dtype, factor in [("i64", "int64", 2), ("i32", "int32", 3), ("i64", "int64", 2)]:
            build("reloaded", element, factor)
            importlib.reload(module)
            self.assertEqual(filled(module.fill, dtype), [factor, factor, 0, 0])
            self.assertEqual((filled(fill, "int64"), ratio(2)), ([1, 1, 0, 0], 3))
            self.assertRaisesRegex(module.Trap, "division by zero", ratio, 0)

    def test_a_second_import_runs_the_new_code_even_within_one_second(self) -> None:
        for factor in (1, 2, 3):
            build("again", "i64", factor)
            # The same size and the same second, and one that has not passed however slow the test is.
            os.utime("again.py", (2**32 - 1, 2**32 - 1))
            sys.modules.pop("again", None)
            self.assertEqual(filled(importlib.import_module("again").fill, "int64"), [factor, factor, 0, 0])

    def test_a_library_of_another_build_is_refused(self) -> None:
        build("mixed", "i64", 1)
        shutil.copy("mixed.py", "earlier")
        build("mixed", "i64", 2)
        shutil.copy("earlier", "mixed.py")
        self.assertRaisesRegex(ImportError, "different builds", importlib.import_module, "mixed")
        build("mixed", "i64", 1)
        self.assertEqual(filled(importlib.import_module("mixed").fill, "int64"), [1, 1, 0, 0])


if __name__ == "__main__":
    unittest.main()
