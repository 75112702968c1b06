"""Functions compiled by loopc. Arrays are NumPy's, and are used in place; sizes come from their shapes.

The next build replaces this file, as long as it starts with the sentence above.
"""

import builtins as _builtins
import contextlib as _contextlib
import ctypes as _ctypes
import numbers as _numbers
import operator as _operator
import pathlib as _pathlib
import time as _time
import typing as _typing

import numpy as _np
import numpy.typing as _npt

_PATH = _pathlib.Path(__file__).resolve()


class Trap(RuntimeError):
    """The compiled code stopped at a trap. The `mut` arrays then hold unspecified values."""


class _Param:
    """A scalar, or an array with the text of each size."""

    def __init__(self, name: str, element: _typing.Any, *sizes: str, mut: bool = False) -> None:
        self.name, self.dtype, self.sizes, self.mut = name, _np.dtype(element), sizes, mut
        self.c_type = _ctypes.c_void_p if sizes else _np.ctypeslib.as_ctypes_type(self.dtype)
        self.limits = _np.iinfo(self.dtype.name) if self.dtype.kind in "iu" else None

    def scalar(self, value: _typing.Any) -> float:
        if self.limits and isinstance(value, _numbers.Integral):
            number = _operator.index(value)
            if not self.limits.min <= number <= self.limits.max:
                raise OverflowError(f"`{self.name}` is {number}, which does not fit {self.dtype}")
            return number
        if self.dtype.kind == "f" and isinstance(value, _numbers.Real):
            return float(value)
        if self.dtype.kind == "b" and isinstance(value, (bool, _np.bool_)):
            return bool(value)
        raise TypeError(f"`{self.name}` must be a scalar that fits {self.dtype}, found {value.__class__.__name__}")

    def address(self, value: _npt.NDArray[_typing.Any]) -> int:
        if not isinstance(value, _np.ndarray):
            raise TypeError(f"`{self.name}` must be a NumPy array of {self.dtype}, found {value.__class__.__name__}")
        if _builtins.hasattr(value, "mask"):
            raise TypeError(f"`{self.name}` is a masked array, whose mask would be lost; pass its `.filled(VALUE)`")
        if value.dtype != self.dtype:
            raise TypeError(f"`{self.name}` must hold {self.dtype}, found {value.dtype}")
        if value.ndim != len(self.sizes):
            raise ValueError(f"`{self.name}` must have shape [{', '.join(self.sizes)}], found {value.shape}")
        flags = value.flags
        if not (flags.c_contiguous and flags.aligned):
            raise ValueError(f"`{self.name}` must be C-contiguous and aligned, as its `.copy()` is")
        if self.mut and not flags.writeable:
            raise ValueError(f"`{self.name}` is read-only, but the function writes it")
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
        self.code.argtypes = sizes + [param.c_type for param in params] + [_ctypes.c_void_p] * len(results)
        # A size such as `n + 1` means what it means in the language, so the library computes it.
        self.compute_sizes = library[f"loopc_sizes_{name}"]
        scalars = [param.c_type for param in params if not param.sizes]
        self.compute_sizes.argtypes = sizes + scalars + [_ctypes.c_void_p]
        self.sizes = [size for param in params for size in param.sizes]
        self.has_formulas = not {*self.sizes} <= {*bound}

    def __call__(self, *values: _typing.Any) -> _typing.Any:
        arguments: list[_typing.Any] = []
        found: list[int] = []
        for param, value in zip(self.params, values):
            arguments.append(param.address(value) if param.sizes else param.scalar(value))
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
                sizes = ", ".join(param.sizes)
                raise ValueError(f"`{param.name}` must have shape [{sizes}] = {shape}, found {value.shape}")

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
