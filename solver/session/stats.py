"""The player's record: a row for each deal, so that resuming, undoing or replaying adds no game."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

from solver.errors import InputError
from solver.game.rules import PAY, STAKE, Rules, is_for_money
from solver.game.validation import stock_size
from solver.session import saves
from solver.session.autoplay import cannot_be_lost, finishing_helps
from solver.session.history import History
from solver.session.state import status

_COLUMNS = "deal TEXT PRIMARY KEY, rules, helped, score, ended, played"
# Step n brings the record from version n to the next. `moves` is the furthest that a game has got,
# and is 0 for a deal that was only asked about. `certain` is set once it was left with a sure win.
_UPGRADES = (
    [f"CREATE TABLE IF NOT EXISTS games ({_COLUMNS})"],
    ["ALTER TABLE games ADD moves DEFAULT 1", "ALTER TABLE games ADD certain DEFAULT 0"],
)
# A win stands, and so does any end that was reached unaided. Whoever goes on from before the
# furthest move has seen what comes.
_NOTE = """
INSERT INTO games VALUES (:deal, :rules, :helped, :score, :ended, :played, :moves, :certain)
ON CONFLICT (deal) DO UPDATE
SET helped = helped OR :helped OR :since < moves, score = max(score, :score), ended = :ended,
    played = :played, moves = max(moves, :moves), certain = certain OR :certain
WHERE score < 52 AND (helped OR NOT ended)
"""
# A sure win that was not played out counts as if `finish` had helped.
_GAMES = """
SELECT helped OR (certain AND score < 52), max(score, 52 * certain), ended OR certain FROM games
WHERE rules = ? AND (moves OR score = 52) ORDER BY played
"""


class Scorer:
    """Keeps one game's row up to date."""

    def __init__(self, history: History) -> None:
        start, rules = history.start, history.start.rules
        sizes = len(start.seen.reserve), len(start.seen.stock), start.seen.redeals_used
        is_dealt = start.truth is not None and sizes == (rules.reserve_size, stock_size(rules), 0)
        self._history = history
        self._has_head_start = not is_dealt or (not history.files and history.has_begun)
        self._deal = saves.identity(start)
        self._noted: dict[str, object] = {}
        self._since = self._moves() if history.files else 0

    def note(self, is_leaving: bool = False) -> None:
        """A game that is left while `finish` would win it is won."""
        history, state = self._history, self._history.state
        score, ended, certain = state.score, status(state) != "playing", False
        if not (self._noted or history.has_begun or history.hints or score == 52):
            return
        if is_leaving and not ended and cannot_be_lost(state):
            certain = finishing_helps(state)
            score, ended = (score, False) if certain else (52, True)
        deal, moves = saves.identity(history.start), self._moves()
        helped = self._has_head_start or history.hints + history.undos > 0
        row = {"deal": deal, "helped": helped, "score": score, "ended": ended}
        row |= {"moves": moves, "certain": certain}
        if row == self._noted:
            return
        more = {"rules": _key(state.rules), "played": time.time_ns(), "since": self._since}
        with _database() as database:
            # `fix` may have changed the deal.
            database.execute("UPDATE OR IGNORE games SET deal=? WHERE deal=?", (deal, self._deal))
            database.execute(_NOTE, row | more)
        self._noted, self._since, self._deal = row, moves, deal

    def _moves(self) -> int:
        return self._history.state.moves_made if self._history.has_begun else 0


def stats(rules: Rules) -> dict[str, dict[str, Any]]:
    """`streak` counts the wins in a row up to now. Only the casino's rules have a `balance`."""
    rows = []
    if _file().exists():
        with _database() as database:
            rows = database.execute(_GAMES, (_key(rules),)).fetchall()

    def tally(kind: bool) -> dict[str, Any]:
        scores = [score for helped, score, _ in rows if helped == kind]
        # The game in progress breaks no streak yet.
        decided = scores[:-1] if scores and rows[-1][::2] == (kind, False) else scores
        runs = [len(list(run)) * won for won, run in groupby(score == 52 for score in decided)]
        return {
            "games": len(scores),
            "wins": scores.count(52),
            "streak": runs[-1] if runs else 0,
            "longest_streak": max(runs, default=0),
            "best_score": max(scores, default=None),
            "balance": PAY * sum(scores) - STAKE * len(scores) if is_for_money(rules) else None,
        }

    return {"unaided": tally(False), "helped": tally(True)}


def _file() -> Path:
    return saves.folder().with_name("stats.sqlite")


def _key(rules: Rules) -> str:
    return json.dumps(rules.to_stored(), sort_keys=True)


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """One transaction, for which games that run at once take turns."""
    file = _file()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file)) as database, database:
            database.execute("BEGIN IMMEDIATE")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > len(_UPGRADES):
                raise InputError(f"the record of games, {file}, is from a later release.")
            for reached, statements in enumerate(_UPGRADES[version:], version + 1):
                for statement in *statements, f"PRAGMA user_version = {reached}":
                    database.execute(statement)
            yield database
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"the record of games, {file}, cannot be used: {error}.") from None
