"""A game from its start: each line that changed it, and corrections to the cards named."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from solver.errors import IllegalMoveError, InputError
from solver.formats.move_files import moves_in
from solver.formats.notation import parse_card, parse_cards, parse_move, words
from solver.formats.records import from_dict, to_dict
from solver.game.cards import Card
from solver.game.deals import DEFAULT_DEALER
from solver.game.moves import Move
from solver.game.position import PartialPosition
from solver.session.state import Action, GameState, RefusalError, card_text
from solver.wording import counted, listed

_CARD = re.compile(r"\b(?:10|[2-9AJQK])[CHSD]\b")
# Wrong names, each with the right one.
Names = dict[Card, Card]


class Step(NamedTuple):
    """What one `undo` takes back. Each part is moves, or `saw` and its cards."""

    parts: tuple[str, ...]
    state: GameState


@dataclass(kw_only=True)
class History:
    """`undone` holds the steps that `redo` would bring back, the next one last.

    `files` has what this game last read or wrote in each file. `opening` is the step, if any,
    that was played unasked as the cards were dealt.
    """

    start: GameState
    seed: int | str | None = None
    dealer: str = DEFAULT_DEALER
    difficulty: str | None = None
    hints: int = 0
    undos: int = 0
    steps: list[Step] = field(default_factory=list)
    undone: list[Step] = field(default_factory=list)
    files: dict[Path, bytes] = field(default_factory=dict)
    opening: Step | None = None

    @property
    def state(self) -> GameState:
        return self.steps[-1].state if self.steps else self.start

    @property
    def has_begun(self) -> bool:
        return bool(self.steps) and self.steps[-1] is not self.opening

    def play(self, actions: Sequence[Action], joined: bool = False) -> None:
        """All of them as one step, or else none. `joined` makes them part of the last step."""
        parts, state = list(self.steps[-1].parts) if joined else [], self.state
        for action in actions:
            state = state.after(action)
            if not isinstance(action, Move):
                parts.append(f"saw {card_text(action)}")
            elif parts and not parts[-1].startswith("saw "):
                parts[-1] += f" {action}"
            else:
                parts.append(str(action))
        self.steps[len(self.steps) - joined :] = [Step(tuple(parts), state)]
        self.undone.clear()

    def replay(self, parts: list[str]) -> None:
        """Play one step again."""
        self.play([action for part in parts for action in _actions_in(part)])

    def undo(self, count: int) -> None:
        _carry(self.steps, self.undone, count, "undo")
        self.undos += 1

    def redo(self, count: int) -> None:
        _carry(self.undone, self.steps, count, "redo")


def parse_names(text: str) -> list[Card | None]:
    return [None if word == "??" else parse_card(word) for word in words(text)]


def _actions_in(part: str) -> Sequence[Action]:
    if part.startswith("saw "):
        return [parse_names(part.removeprefix("saw "))]
    return moves_in(part) or [parse_move(part)]


def _carry(source: list[Step], target: list[Step], count: int, verb: str) -> None:
    if not source:
        raise RefusalError("nothing_to_do", f"there is nothing to {verb}.")
    if count > len(source):
        raise RefusalError("nothing_to_do", f"can {verb} only {counted(len(source), 'step')}.")
    target += [source.pop() for _ in range(count)]


def fix(history: History, text: str) -> None:
    """Correct cards that were named wrongly, and keep every line that came after.

    `text` has pairs of a wrong name and the right one. They all change, or nothing does.
    After a shuffle a card is named again, so the change starts at the latest naming that works.
    """
    cards = parse_cards(text)
    names = dict(zip(cards[::2], cards[1::2], strict=False))
    if not cards or len(cards) != 2 * len(names) or any(old == names[old] for old in names):
        raise InputError("give the wrong card and then the right one, as in `fix 7H 7D`.")
    if history.start.truth:
        raise RefusalError("nothing_to_do", "this game was dealt here, so no card was named.")
    namings = {old: _namings(history, old) for old in names}
    if never := [old for old, found in namings.items() if not found]:
        raise RefusalError("nothing_to_do", f"{listed(never)} was never named.")
    latest = min(found[-1] for found in namings.values())
    firsts = sorted({first for found in namings.values() for first in found if first <= latest})
    for first in reversed(firsts[1:]):
        with suppress(RefusalError):
            return _correct(history, names, first)
    return _correct(history, names, firsts[0])


def _namings(history: History, card: Card) -> list[int]:
    """The steps that name the card, from 0, and -1 if the start has it."""
    at_start = [] if card in history.start.seen.unseen else [-1]
    return at_start + [
        number
        for number, step in enumerate(history.steps)
        if any(part.startswith("saw ") and str(card) in part.split() for part in step.parts)
    ]


def _correct(history: History, names: Names, first: int) -> None:
    def renamed(text: str) -> str:
        return _CARD.sub(lambda match: str(names.get(parse_card(match[0]), match[0])), text)

    corrected = History(start=history.start, steps=history.steps[: max(first, 0)])
    try:
        if first < 0:
            deal, rules = renamed(json.dumps(to_dict(history.start.seen))), history.start.rules
            seen = from_dict(PartialPosition, json.loads(deal), rules)
            corrected.start = GameState.initial(seen, rules)
        for step in history.steps[len(corrected.steps) :]:
            corrected.replay(list(map(renamed, step.parts)))
    except IllegalMoveError as error:
        later = len(history.steps) - len(corrected.steps)
        why = f"then move {corrected.state.moves_made + 1} could not be made: {error}"
        raise RefusalError("clash", f"{why} `undo {later}` goes back to before it.") from None
    except InputError:
        raise RefusalError("clash", f"that cannot be: {_misfit(history.state, names)}") from None
    history.start, history.steps, history.undone = corrected.start, corrected.steps, []


def _misfit(state: GameState, names: Names) -> str:
    for old, new in names.items():
        if new not in names and (naming := state.naming_of(new)):
            return f"{new} was {naming}. If the two changed places, `fix {old} {new} {new} {old}`."
    return "it does not fit the other cards that were named; `cards` lists them."
