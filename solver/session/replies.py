"""What a line did, and that as the JSON that an app reads."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from solver.analysis.fair_review import FairReview
from solver.analysis.reviews import Review
from solver.formats.records import ANY_ORDER, as_json, fields_of, to_dict
from solver.game.moves import DRAW, Move
from solver.session.coach import Prospect, Solution
from solver.session.commands import COMMANDS
from solver.session.history import History
from solver.session.state import PILES, ErrorCode, GameState, status
from solver.session.stats import Stats


class Outcome(NamedTuple):
    """`command` is `move`, a name in COMMANDS, or empty for nothing.

    `answer` has the moves made unasked, the lines taken back, the files written, or the coach's
    answer. `played` and `undone` have each move, in the order of play, with the state before it.
    """

    command: str = ""
    answer: object = None
    played: Sequence[tuple[GameState, Move]] = ()
    undone: Sequence[tuple[GameState, Move]] = ()
    error: str | None = None
    code: ErrorCode | None = None

    @property
    def is_quitting(self) -> bool:
        return self.command == "quit" and not self.error


def reply(history: History, outcome: Outcome) -> dict[str, Any]:
    state = history.state
    deal = to_dict(state.seen)
    deal.pop("shuffle seed", None)
    record = {
        "deal": deal,
        "stock_any_order": deal.pop(ANY_ORDER, []),
        "legal": as_json(state.legal),
        "score": state.score,
        "unnamed": len(state.unnamed),
        "error": outcome.error,
        "error_code": outcome.code,
        "status": status(state),
    }
    if outcome.played:
        record["played"] = [str(move) for _, move in outcome.played]
        record["moved"] = [_piles_moved(*made) for made in outcome.played]
    if outcome.undone:
        record["undone"] = [_piles_moved(*made) for made in reversed(outcome.undone)]
    match outcome.command, outcome.answer:
        case "hint" | "peek", None:
            record["hint"] = None
        case _, Review() as found:
            record["review"] = fields_of(found, without=["before"])
        case _, FairReview() as found:
            record["fair_review"] = to_dict(found)
        case _, Stats() as found:
            record["stats"] = to_dict(found)
        case _, Prospect() | Solution() as found:
            record |= to_dict(found)
        case "save", (_, Path() as aside):
            record["set_aside"] = str(aside)
        case "cards", _:
            record["history"] = [part for step in history.steps for part in step.parts]
        case "help", _:
            record["orders"] = {name: command.meaning for name, command in COMMANDS.items()}
        case "" | "new" | "load" | "rules", _ if not outcome.error:
            record |= {name: getattr(history, name) for name in ("seed", "difficulty")}
            record["rules"] = state.rules.to_dict()
    return record


def _piles_moved(before: GameState, move: Move) -> dict[str, Any]:
    """The piles that a move takes cards from and to, and how many."""
    seen = before.seen
    if move == DRAW:
        source, target, count = "stock", "waste", min(before.rules.draw, len(seen.stock))
    elif move.card is None:
        source, target, count = "waste", "stock", len(seen.waste)
    else:
        piles: dict[str, Any] = {name: getattr(seen, name) for name in PILES}
        piles |= {f"column {number}": cards for number, cards in enumerate(seen.columns, 1)}
        piles["foundation"] = (move.card,)
        source, cards = next(pile for pile in piles.items() if move.card in pile[1])
        target = f"column {move.column}" if move.column else "foundation"
        count = len(cards) - cards.index(move.card)
    return {"move": str(move), "source": source, "target": target, "count": count}
