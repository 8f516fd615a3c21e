"""Why a position is lost, as JSON and in words."""

import textwrap
from collections.abc import Iterable
from typing import Any

from solver.analysis.reasons import RuleChange, Why
from solver.game.options import option_text, spelt
from solver.game.position import Position
from solver.session.records import fields_of
from solver.wording import counted, listed

_WIDTH = 79
_OFTEN = 0.25


def why_record(why: Why) -> dict[str, Any]:
    counts = ("shuffles", "won", "lost", "unknown")
    return fields_of(why, without=["seconds", "ran_out"]) | {
        "would_win_with": [change._asdict() for change in why.would_win_with],
        "shuffles": why.shuffles and {name: getattr(why.shuffles, name) for name in counts},
        "undecided_changes": [change._asdict() for change in why.undecided_changes],
    }


def why_in_brief(why: Why) -> list[str]:
    """Phrases for a deal's one line."""
    phrases = [
        f"best score {why.score_reached}{' (not proved)' if why.best_score is None else ''}",
        f"{why.stuck_reserve} never leaves the reserve" if why.stuck_reserve is not None else "",
        f"would win with {_flags(why.would_win_with, 'or')}" if why.would_win_with else "",
        "another shuffle wins" if why.blame == "shuffle" else "",
        "some reasons undecided" if why.undecided else "",
    ]
    return list(filter(None, phrases))


def why_in_words(why: Why, position: Position) -> list[str]:
    lines = ["Why it is lost:"]
    for reason in (_score(why), _reserve(why, position), _cards(why), _rules(why), _blame(why)):
        lines += textwrap.wrap(
            reason, _WIDTH, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
        )
    return lines


def _score(why: Why) -> str:
    if why.best_score is None:
        return f"{why.score_reached} of the 52 cards can be got up; whether more can is undecided."
    return f"At most {why.best_score} of the 52 cards can be got up."


def _reserve(why: Why, position: Position) -> str:
    if "stuck_reserve" in why.undecided:
        return "Which reserve cards can leave is undecided."
    if why.stuck_reserve is None:
        return "The reserve can be emptied." if position.reserve else ""
    below = position.reserve.index(why.stuck_reserve)
    buries = f", and it buries {counted(below, 'card')}" if below else ""
    return f"{why.stuck_reserve} can never leave the reserve{buries}."


def _cards(why: Why) -> str:
    is_open = "never_up" in why.undecided
    if why.never_up:
        others = " For some other cards that is undecided." if is_open else ""
        return f"{listed(why.never_up)} can never go up.{others}"
    if is_open:
        return "Whether any one card can never go up is undecided."
    return "Each suit can be finished, but not all four in one game."


def _rules(why: Why) -> str:
    if why.would_win_with:
        text = f"One change of the rules would win: {_flags(why.would_win_with, 'or')}."
    elif why.undecided_changes:
        text = "No single change of the rules was found to win."
    else:
        text = "None of the single rule changes tried would win."
    if why.undecided_changes:
        text += f" Undecided: {_flags(why.undecided_changes, 'and')}."
    return text


def _blame(why: Why) -> str:
    if why.blame == "deal":
        return "The deal is to blame: no shuffle could win it."
    odds = why.shuffles
    if why.blame == "shuffle" and not (odds and odds.won):
        return "Our shuffle is to blame: one that happened to keep the order would win."
    if odds is None:
        return "Whether another shuffle would win is undecided." if "blame" in why.undecided else ""
    if odds.unknown and not odds.won:
        return (
            f"Whether another shuffle would win is undecided: of {odds.shuffles} tried, "
            f"{odds.lost or 'none'} lost, and {odds.unknown} got no verdict."
        )
    undecided = f" ({odds.unknown} undecided)" if odds.unknown else ""
    count = f"it was won under {odds.won or 'none'} of {odds.shuffles} other shuffles{undecided}"
    if not odds.won:
        return f"A rare shuffle might win, but {count}."
    # Wins are rare only if they would still be so with every undecided shuffle won.
    if odds.won + odds.unknown < odds.shuffles * _OFTEN:
        return f"It takes a lucky shuffle: {count}."
    return f"Our shuffle is to blame: {count}."


def _flags(changes: Iterable[RuleChange], last: str) -> str:
    flags = [f"--{spelt(option)} {option_text(value)}" for option, value in changes]
    return listed(flags, last)
