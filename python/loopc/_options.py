"""The command's options, as keywords. The command's own parser reads what they become."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict


class Options(TypedDict, total=False):
    """`level` is `-O`, and each of the others is the flag of its name."""

    level: Literal[0, 1, 2, 3]
    parallel: bool
    fast_math: bool
    unchecked: bool
    verify: bool
    disable: str | Iterable[str]
    extract: Literal["greedy", "ilp"] | None
    axioms: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
    cpu: str | None
    target: str | None


_SWITCHES = ("parallel", "fast_math", "unchecked", "verify")


def to_flags(options: Mapping[str, Any]) -> list[str]:
    flags = []
    for name, value in sorted(options.items()):
        if name not in Options.__annotations__:
            raise TypeError(f"there is no option `{name}`; the options are {', '.join(Options.__annotations__)}")
        flag = "-O" if name == "level" else f"--{name.replace('_', '-')}"
        if name in _SWITCHES:
            if value not in (True, False):
                raise TypeError(f"`{name}` must be True or False, found {value!r}")
            flags += [flag] if value else []
        elif value is not None:
            is_list = isinstance(value, Iterable) and not isinstance(value, str)
            for item in value if is_list else [value]:
                flags.append(f"{flag}={os.fspath(item) if isinstance(item, os.PathLike) else item}")
    return flags
