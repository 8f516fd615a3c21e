"""The player's record: a row for each deal, so that resuming, undoing or replaying adds no game."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import groupby

from solver.errors import InputError
from solver.game.rules import Rules
from solver.game.validation import stock_size
from solver.session import saves
from solver.session.history import History
from solver.session.status import status

_VERSION = 1
_TABLE = """
CREATE TABLE IF NOT EXISTS games (deal TEXT PRIMARY KEY, rules, helped, score, ended, played)
"""
# A win stands, and so does any end that was reached unaided.
_NOTE = """
INSERT INTO games VALUES (:deal, :rules, :helped, :score, :ended, :played)
ON CONFLICT (deal) DO UPDATE
SET helped = helped OR :helped OR :afresh, score = max(score, :score), ended = :ended,
    played = :played
WHERE score < 52 AND (helped OR NOT ended)
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class Tally:
    """`streak` counts the wins in a row up to now."""

    games: int
    wins: int
    streak: int
    longest_streak: int
    best_score: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Stats:
    unaided: Tally
    helped: Tally


class Scorer:
    """Keeps one game's row up to date."""

    def __init__(self, history: History) -> None:
        start, rules = history.start, history.start.rules
        sizes = len(start.seen.reserve), len(start.seen.stock), start.seen.redeals_used
        is_dealt = start.truth is not None and sizes == (rules.reserve_size, stock_size(rules), 0)
        self._history = history
        self._afresh = not history.files
        self._has_head_start = not is_dealt or (self._afresh and history.has_begun)
        self._start, self._deal = start, saves.identity(history)
        self._noted: dict[str, object] = {}

    def note(self) -> None:
        history = self._history
        if not (self._noted or history.has_begun or status(history.table) == "won"):
            return
        row: dict[str, object] = {
            "helped": self._has_head_start or history.hints + history.undos > 0,
            "score": history.table.score,
            "ended": status(history.table) != "playing",
        }
        if (row, history.start) == (self._noted, self._start):
            return
        deal, rules = saves.identity(history), _key(history.start.rules)
        more = {"deal": deal, "rules": rules, "played": time.time_ns(), "afresh": self._afresh}
        with _database() as database:
            # `fix` may have changed the deal.
            database.execute("UPDATE OR IGNORE games SET deal=? WHERE deal=?", (deal, self._deal))
            database.execute(_NOTE, row | more)
        self._noted, self._afresh, self._start, self._deal = row, False, history.start, deal


def stats(rules: Rules) -> Stats:
    rows = []
    if saves.stats_file().exists():
        with _database() as database:
            query = "SELECT helped, score, ended FROM games WHERE rules=? ORDER BY played"
            rows = database.execute(query, (_key(rules),)).fetchall()

    def tally(kind: bool) -> Tally:
        scores = [score for helped, score, _ in rows if helped == kind]
        # The game in progress breaks no streak yet.
        decided = scores[:-1] if scores and rows[-1][::2] == (kind, False) else scores
        runs = [len(list(run)) * won for won, run in groupby(score == 52 for score in decided)]
        return Tally(
            games=len(scores),
            wins=scores.count(52),
            streak=runs[-1] if runs else 0,
            longest_streak=max(runs, default=0),
            best_score=max(scores, default=None),
        )

    return Stats(unaided=tally(False), helped=tally(True))


def _key(rules: Rules) -> str:
    return json.dumps(rules.to_stored(), sort_keys=True)


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """One transaction, for which games that run at once take turns."""
    file = saves.stats_file()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file)) as database, database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > _VERSION:
                raise InputError(f"the record of games, {file}, is from a later release.")
            if not version:
                database.execute(_TABLE)
                database.execute(f"PRAGMA user_version = {_VERSION}")
            yield database
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"the record of games, {file}, cannot be used: {error}.") from None
