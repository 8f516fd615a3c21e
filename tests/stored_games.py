"""Small games with the naive solver's best scores, which take minutes to work out.

`python -m tests.stored_games` makes them again, and the slow suite checks that they are current.
"""

import functools
import gzip
import json
from dataclasses import asdict
from pathlib import Path

from solver import Position, Rules
from solver.game.cards import DECK
from solver.game.rules import PRESETS
from tests import games, naive

FILE = Path(__file__).parent / "data" / "naive-scores.json.gz"


def work_out():
    narrow = [game for seed in range(5500) for game in games.narrow_games(seed)]
    others = [*map(games.small_game, range(2000)), *map(games.game_with_a_hand, range(500))]
    sets = {
        "search": naive.with_best_scores(narrow + others),
        "sat": naive.with_best_scores(map(games.game_for_sat, range(700)), limit=400),
        "returns": naive.with_best_scores(
            filter(None, map(games.game_with_returns, range(500))), limit=400
        ),
    }
    sets |= {name: naive.with_best_scores(games.preset_games(name, 100)) for name in PRESETS}
    return {name: list(scored) for name, scored in sets.items()}


@functools.cache
def stored_games():
    """By the name of a set, each (position, rules, best score)."""
    sets = json.loads(gzip.decompress(FILE.read_bytes()))
    return {
        name: [(_position(**piles), Rules(**rules), best) for piles, rules, best in rows]
        for name, rows in sets.items()
    }


def _position(foundations, columns, reserve, stock, waste, **numbers):
    reserve, stock, waste, *columns = (
        tuple(DECK[card] for card in pile) for pile in (reserve, stock, waste, *columns)
    )
    piles = {"columns": tuple(columns), "reserve": reserve, "stock": stock, "waste": waste}
    return Position(foundations=tuple(foundations), **piles, **numbers)


if __name__ == "__main__":
    FILE.write_bytes(gzip.compress(json.dumps(work_out(), default=asdict).encode(), mtime=0))
