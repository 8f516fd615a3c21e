"""The errors that users may meet. Each message is one line that names the cause."""

import sys

TESTED_WITH = "Python 3.11 to 3.15, numba 0.61 to 0.68 and numpy 1.26 to 2.5"


class InputError(ValueError):
    """Something given to the solver cannot be used: a seed, a rule, a budget, a file."""


class IllegalMoveError(InputError):
    """A move could be read, but the rules forbid it.

    `number` is its place in a list of moves, from 1, or None for a move played alone.
    """

    def __init__(self, move: str, reason: str, number: int | None = None) -> None:
        super().__init__(move, reason, number)
        self.move = move
        self.reason = reason
        self.number = number

    def __str__(self) -> str:
        place = self.move if self.number is None else f"move {self.number} ({self.move})"
        return f"{place}: {self.reason}."


class CompileError(RuntimeError):
    """The kernels cannot be built with the libraries that are installed."""

    @staticmethod
    def of(cause: Exception) -> "CompileError":
        from importlib.metadata import distributions

        found = ["Python {}.{}.{}".format(*sys.version_info)]
        for name in ("numba", "llvmlite", "numpy"):
            installed = next(iter(distributions(name=name)), None)
            found.append(f"{name} {installed.version}" if installed else f"no {name}")
        reason = str(cause).strip().partition("\n")[0]
        return CompileError(
            f"the solver cannot be compiled with {', '.join(found)} "
            f"({type(cause).__name__}: {reason}). It is tested with {TESTED_WITH}."
        )
