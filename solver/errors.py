"""The errors that bad input raises. Each message is one line that names the cause."""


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
