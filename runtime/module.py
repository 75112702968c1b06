"""Functions compiled by loopc. Arrays are NumPy's, and are used in place; sizes come from their shapes.

The next build replaces this file, as long as it starts with the sentence above.
"""

import builtins as _builtins
import contextlib as _contextlib
import ctypes as _ctypes
import pathlib as _pathlib
import time as _time
import typing as _typing

import numpy as _np
import numpy.typing as _npt

from loopc._arguments import _Param


class Trap(RuntimeError):
    """The compiled code stopped at a trap. The `mut` arrays then hold unspecified values."""


_PATH = _pathlib.Path(__file__).resolve()


def _c_type(param: _Param) -> _typing.Any:
    return _ctypes.c_void_p if param.sizes else _np.ctypeslib.as_ctypes_type(param.dtype)


def _address(param: _Param, value: _npt.NDArray[_typing.Any]) -> int:
    param.check_array(value)
    if not (value.flags.c_contiguous and value.flags.aligned):
        raise ValueError(f"`{param.name}` must be C-contiguous and aligned, as its `.copy()` is")
    return int(value.ctypes.data)


class _Function:
    """Checks the arguments, and calls the library.

    `bound` has the sizes that C takes before the parameters: each one's name, which of all the arrays' sizes gives it,
    and by how much that size exceeds it.
    """

    def __init__(
        self,
        library: _ctypes.CDLL,
        name: str,
        bound: tuple[tuple[str, int, int], ...],
        results: tuple[_typing.Any, ...],
        *params: _Param,
    ) -> None:
        self.library, self.params = library, params
        self.bound, self.bindings = [size[0] for size in bound], [size[1:] for size in bound]
        self.results = [_np.ctypeslib.as_ctypes_type(result) for result in results]
        sizes = [_ctypes.c_int64] * len(bound)
        self.code = library[name]
        self.code.argtypes = sizes + [_c_type(param) for param in params] + [_ctypes.c_void_p] * len(results)
        # A size such as `n + 1` means what it means in the language, so the library computes it.
        self.compute_sizes = library[f"loopc_sizes_{name}"]
        scalars = [_c_type(param) for param in params if not param.sizes]
        self.compute_sizes.argtypes = sizes + scalars + [_ctypes.c_void_p]
        self.sizes = [size for param in params for size in param.sizes]
        self.has_formulas = not {*self.sizes} <= {*bound}

    def __call__(self, *values: _typing.Any) -> _typing.Any:
        arguments: list[_typing.Any] = []
        found: list[int] = []
        for param, value in zip(self.params, values):
            arguments.append(_address(param, value) if param.sizes else param.scalar(value))
            found += value.shape if param.sizes else ()
        bound = [found[place] - excess for place, excess in self.bindings]
        expected = self.expected_sizes(bound, arguments)
        if found != expected:
            self.refuse_shapes(values, expected)
        results = [result() for result in self.results]
        self.run(self.code, *bound, *arguments, *[_ctypes.byref(result) for result in results])
        if len(results) > 1:
            return tuple(result.value for result in results)
        return results[0].value if results else None

    def expected_sizes(self, bound: list[int], arguments: list[_typing.Any]) -> list[int]:
        if not self.has_formulas:
            return [bound[self.bound.index(size)] for size in self.sizes]
        scalars = [argument for param, argument in zip(self.params, arguments) if not param.sizes]
        sizes = (_ctypes.c_int64 * len(self.sizes))()
        self.run(self.compute_sizes, *bound, *scalars, sizes)
        return [*sizes]

    def refuse_shapes(self, values: tuple[_typing.Any, ...], expected: list[int]) -> None:
        for param, value in zip(self.params, values):
            shape, expected = tuple(expected[: len(param.sizes)]), expected[len(param.sizes) :]
            if shape and value.shape != shape:
                raise param.wrong_shape(shape, value.shape)

    def run(self, code: _typing.Any, *arguments: _typing.Any) -> None:
        if code(*arguments):
            raise Trap(self.library.loopc_last_error().decode(errors="replace"))


def _dispatch(instances: tuple[_Function, ...], values: tuple[_typing.Any, ...]) -> _typing.Any:
    """Calls the instance of a generic function that has the arrays' types, and suits the scalars best."""

    def fit(instance: _Function) -> tuple[int, ...]:
        pairs = list(zip(instance.params, values))
        arrays = [
            param.dtype == value.dtype for param, value in pairs if param.sizes and isinstance(value, _np.ndarray)
        ]
        scalars = [(param.dtype, _np.asarray(value).dtype) for param, value in pairs if not param.sizes]
        return (
            _builtins.sum(arrays),
            _builtins.sum(ours == given for ours, given in scalars),
            _builtins.sum(ours.kind == given.kind for ours, given in scalars),
            _builtins.sum(param.dtype.itemsize for param in instance.params),
        )

    return _builtins.max(instances, key=fit)(*values)


def _drop_early_bytecode() -> None:
    """Python knows a source by its size and second, so what it cached within that second could outlive a rebuild."""
    cached = _builtins.globals().get("__cached__")
    with _contextlib.suppress(_builtins.OSError):
        if cached and _pathlib.Path(cached).stat().st_mtime < _PATH.stat().st_mtime + 2:
            _pathlib.Path(cached).unlink()


def _load(stamp: str) -> _ctypes.CDLL:
    """The library that was built with this module, which alone has the symbol `stamp`."""
    _drop_early_bytecode()
    name = f"lib{_PATH.stem}.so"
    # For a path that it has seen, the loader gives the library of that time. Another spelling makes it read the file.
    new_spelling = f"{_time.monotonic_ns():b}".replace("0", "/").replace("1", "./")
    for spelling in ("", new_spelling):
        library = _ctypes.CDLL(f"{_PATH.parent}/{spelling}{name}")
        if _builtins.hasattr(library, stamp):
            library.loopc_last_error.restype = _ctypes.c_char_p
            return library
    raise _builtins.ImportError(f"{_PATH.with_name(name)} and {_PATH.name} come from different builds; build again")


# The names below differ from build to build, so that a function from before a reload keeps its own library.
