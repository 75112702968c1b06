"""The checks of a call's arguments.

Each module of `--emit python` holds a copy, beside functions that its user has named. So the names here start with `_`.
"""

import builtins as _builtins
import numbers as _numbers
import operator as _operator
import typing as _typing

import numpy as _np


class _Param:
    """A scalar, or an array with the text of each size."""

    def __init__(self, name: str, element: _typing.Any, *sizes: str, mut: bool = False) -> None:
        self.name, self.dtype, self.sizes, self.mut = name, _np.dtype(element), sizes, mut
        self.limits = _np.iinfo(self.dtype.name) if self.dtype.kind in "iu" else None

    def scalar(self, value: _typing.Any) -> float:
        if self.limits and isinstance(value, _numbers.Integral):
            number = _operator.index(value)
            if not self.limits.min <= number <= self.limits.max:
                raise OverflowError(f"`{self.name}` is {number}, which does not fit {self.dtype}")
            return int(number)
        if self.dtype.kind == "f" and isinstance(value, _numbers.Real):
            return float(value)
        if self.dtype.kind == "b" and isinstance(value, (bool, _np.bool_)):
            return bool(value)
        raise TypeError(f"`{self.name}` must be a scalar that fits {self.dtype}, found {value.__class__.__name__}")

    def check_array(self, value: _typing.Any) -> None:
        """Checks all but its sizes and its layout."""
        if not isinstance(value, _np.ndarray):
            raise TypeError(f"`{self.name}` must be a NumPy array of {self.dtype}, found {value.__class__.__name__}")
        if _builtins.hasattr(value, "mask"):
            raise TypeError(f"`{self.name}` is a masked array, whose mask would be lost; pass its `.filled(VALUE)`")
        if value.dtype != self.dtype:
            raise TypeError(f"`{self.name}` must hold {self.dtype}, found {value.dtype}")
        if value.ndim != len(self.sizes):
            raise ValueError(f"`{self.name}` must have shape [{', '.join(self.sizes)}], found {value.shape}")
        if self.mut and not value.flags.writeable:
            raise ValueError(f"`{self.name}` is read-only, but the function writes it")

    def wrong_shape(self, expected: tuple[int, ...], found: tuple[int, ...]) -> ValueError:
        return ValueError(f"`{self.name}` must have shape [{', '.join(self.sizes)}] = {expected}, found {found}")
