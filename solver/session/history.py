"""A game from its start: each line that changed it, and where that led."""

from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from solver.errors import InputError
from solver.formats.notation import parse_card, words
from solver.game.deals import DEFAULT_DEALER
from solver.game.moves import Move
from solver.session.tabletop import Tabletop, card_text
from solver.wording import counted


class PlayedLine(NamedTuple):
    line: str
    table: Tabletop


@dataclass(kw_only=True)
class History:
    """`undone` holds the steps that `redo` would bring back, the next one last.

    `files` has what this game last read or wrote in each file.
    """

    start: Tabletop
    seed: int | str | None = None
    dealer: str = DEFAULT_DEALER
    difficulty: str | None = None
    hints: int = 0
    undos: int = 0
    steps: list[PlayedLine] = field(default_factory=list)
    undone: list[PlayedLine] = field(default_factory=list)
    files: dict[Path, bytes] = field(default_factory=dict)

    @property
    def table(self) -> Tabletop:
        return self.steps[-1].table if self.steps else self.start

    def play(self, moves: list[Move]) -> list[Move]:
        """All the moves, or else none of them."""
        self._add(" ".join(map(str, moves)), reduce(Tabletop.after, moves, self.table))
        return moves

    def saw(self, names: str) -> None:
        cards = [None if word == "??" else parse_card(word) for word in words(names)]
        self._add(f"saw {card_text(cards)}", self.table.named(cards))

    def undo(self, count: int) -> list[str]:
        """The lines taken back, the last played first."""
        lines = _carry(self.steps, self.undone, count, "undo")
        self.undos += 1
        return lines

    def redo(self, count: int) -> list[str]:
        return _carry(self.undone, self.steps, count, "redo")

    def _add(self, line: str, table: Tabletop) -> None:
        self.steps.append(PlayedLine(line, table))
        self.undone.clear()


def _carry(source: list[PlayedLine], target: list[PlayedLine], count: int, verb: str) -> list[str]:
    if not source:
        raise InputError(f"there is nothing to {verb}.")
    if count > len(source):
        raise InputError(f"can {verb} only {counted(len(source), 'step')}.")
    target += [source.pop() for _ in range(count)]
    return [step.line for step in target[-count:]]
