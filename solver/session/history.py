"""A game from its start: each line that changed it, and where that led."""

from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from solver.formats.move_files import moves_in
from solver.formats.notation import parse_card, parse_move, words
from solver.game.deals import DEFAULT_DEALER
from solver.game.moves import Move
from solver.session.refusals import ClashError, RefusalError
from solver.session.tabletop import Tabletop, card_text
from solver.wording import counted


class PlayedLine(NamedTuple):
    """What one `undo` takes back. Each part is moves, or `saw` and its cards."""

    parts: tuple[str, ...]
    table: Tabletop

    @property
    def line(self) -> str:
        return " ".join(self.parts)


@dataclass(kw_only=True)
class History:
    """`undone` holds the steps that `redo` would bring back, the next one last.

    `files` has what this game last read or wrote in each file. `opening` is the step, if any,
    that was played unasked as the cards were dealt.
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
    opening: PlayedLine | None = None

    @property
    def table(self) -> Tabletop:
        return self.steps[-1].table if self.steps else self.start

    @property
    def has_begun(self) -> bool:
        return bool(self.steps) and self.steps[-1] is not self.opening

    def play(self, moves: list[Move], names: str = "", joined: bool = False) -> None:
        """All the moves and the `names` of the cards that they turn, or else none of it.

        `joined` makes it part of the last step.
        """
        parts = [" ".join(map(str, moves))] if moves else []
        table = reduce(Tabletop.after, moves, self.table)
        if names or not moves:
            cards = [None if word == "??" else parse_card(word) for word in words(names)]
            parts.append(f"saw {card_text(cards)}")
            try:
                table = table.named(cards)
            except ClashError as clash:
                raise ClashError(clash.card, clash.reason, _way_out(table, clash)) from None
        if joined:
            *earlier, last = self.steps.pop().parts
            are_moves = bool(moves) and not last.startswith("saw ")
            parts[:1] = [*earlier, *([f"{last} {parts[0]}"] if are_moves else [last, parts[0]])]
        self.steps.append(PlayedLine(tuple(parts), table))
        self.undone.clear()

    def replay(self, parts: list[str]) -> None:
        """Play one step again."""
        for number, part in enumerate(parts):
            if part.startswith("saw "):
                self.play([], part.removeprefix("saw "), joined=number > 0)
            else:
                self.play(moves_in(part) or [parse_move(part)], joined=number > 0)

    def undo(self, count: int) -> list[str]:
        """The lines taken back, the last played first."""
        lines = _carry(self.steps, self.undone, count, "undo")
        self.undos += 1
        return lines

    def redo(self, count: int) -> list[str]:
        return _carry(self.undone, self.steps, count, "redo")


def _way_out(table: Tabletop, clash: ClashError) -> str:
    card = clash.card
    if story := table.naming_of(card):
        return f"It was {story}. If that was another card, `fix {card} CARD` mends it."
    if card in table.unknown and "redealt" in clash.reason:
        return f"If you named it as another card, `fix CARD {card}` mends that."
    return ""


def _carry(source: list[PlayedLine], target: list[PlayedLine], count: int, verb: str) -> list[str]:
    if not source:
        raise RefusalError("nothing_to_do", f"there is nothing to {verb}.")
    if count > len(source):
        raise RefusalError("nothing_to_do", f"can {verb} only {counted(len(source), 'step')}.")
    target += [source.pop() for _ in range(count)]
    return [step.line for step in target[-count:]]
