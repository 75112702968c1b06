"""What loopc raises."""


class CompileError(Exception):
    """The program was rejected. The message is what `loopc check` prints."""

    __module__ = "loopc"


class InstanceError(CompileError, TypeError):
    """A generic function does not compile for the types of a call."""


class CompileWarning(UserWarning):
    """What `loopc check` warns of."""

    __module__ = "loopc"


class Trap(RuntimeError):
    """The compiled code stopped at a trap. The `mut` arrays then hold unspecified values."""

    __module__ = "loopc"
