"""Compiles loops over NumPy's arrays, in this process.

>>> import loopc, numpy as np
>>> k = loopc.compile("export fn twice<T>(x: [n]T, out: mut [n]T) { for i in 0..n { out[i] = 2 * x[i]; } }")
>>> k.twice(np.arange(3.0))
array([0., 2., 4.])
"""

from ._errors import CompileError, CompileWarning, Trap
from ._kernels import Kernels, compile, load
from ._native import VERSION, Function
from ._options import Options

__all__ = ["CompileError", "CompileWarning", "Function", "Kernels", "Options", "Trap", "compile", "load"]
__version__: str = VERSION
del VERSION
