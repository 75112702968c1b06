"""A compiled program: how one is made, and how it travels to another process."""

from __future__ import annotations

import functools
import keyword
import os
import warnings
from typing import TYPE_CHECKING, Any

from ._errors import CompileWarning
from ._native import MAX_SOURCE_BYTES, Compiler, Function
from ._options import Options, to_flags

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Report(str):
    """A prompt or a notebook shows it as text."""

    def __repr__(self) -> str:
        return str(self)


class Kernels:
    """The exported functions of a program, as attributes. `k["name"]` gives one too, whatever its name."""

    __module__ = "loopc"

    def __init__(self, compiler: Compiler, functions: list[Function]) -> None:
        self.__compiler = compiler
        self.__functions = {function._describe()[0]: function for function in functions}
        for name, function in self.__functions.items():
            _document(function)
            attribute = name
            while keyword.iskeyword(attribute) or attribute in vars(self) or hasattr(Kernels, attribute):
                attribute += "_"
                while attribute in self.__functions:
                    attribute += "_"
            setattr(self, attribute, function)

    def explain(self, function: str | None = None, *, line: int | None = None, verbose: bool = False) -> str:
        """What `loopc explain` prints. A generic function stands in it for the types that it has been called with."""
        return _Report(self.__compiler.explain([*self.__functions.values()], verbose, function, line))

    def __getitem__(self, name: str) -> Function:
        return self.__functions[name]

    def __getattr__(self, name: str) -> Function:
        exported = ", ".join(vars(self).get("_Kernels__functions", ())) or "nothing"
        raise AttributeError(f"the program has no `export fn {name}`; it exports {exported}")

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (self.__compiler.save(),)

    def __repr__(self) -> str:
        return f"<loopc kernels: {', '.join(self.__functions)}>"


def _document(function: Function) -> None:
    """Gives it what `inspect`, `functools.wraps` and Dask look for."""
    import inspect  # Not at the top, since the command would wait for it.

    name, params, required = function._describe()
    parameters = []
    for index, param in enumerate(params):
        default = inspect.Parameter.empty if index < required else ...
        spelled = f"{param}_" if keyword.iskeyword(param) else param
        parameters.append(inspect.Parameter(spelled, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default))
    vars(function).update(__name__=name, __qualname__=name)
    if len({parameter.name for parameter in parameters}) == len(parameters):
        vars(function).update(__signature__=inspect.Signature(parameters))


def _build(name: str, source: bytes, options: Options) -> Kernels:
    compiler = Compiler(name, source, to_flags(options))
    functions, warned = compiler.compile()
    if warned:
        warnings.warn(warned, CompileWarning, stacklevel=3)
    return Kernels(compiler, functions)


def compile(source: str, *, name: str = "<string>", **options: Unpack[Options]) -> Kernels:
    """Compiles the text of a program. Messages call it `name`, and a `use` starts at that name's folder."""
    if not isinstance(source, str):
        raise TypeError(f"`compile` takes a program's text, found {type(source).__name__}; `load` takes a path")
    return _build(name, source.encode(errors="surrogatepass"), options)


def load(path: str | os.PathLike[str], **options: Unpack[Options]) -> Kernels:
    """Compiles a file, as it is now."""
    with open(os.fspath(path), "rb") as file:
        source = file.read(MAX_SOURCE_BYTES + 1)
    return _build(os.fsdecode(path), source, options)


@functools.lru_cache(maxsize=16)
def restore(saved: tuple[Any, ...]) -> Kernels:
    """A worker gets the same function with each task, so the last few programs stay compiled."""
    compiler = Compiler.restore(saved)
    return Kernels(compiler, compiler.compile()[0])


def restore_function(saved: tuple[Any, ...], name: str) -> Function:
    return restore(saved)[name]
