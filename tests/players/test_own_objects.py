"""Players that are objects in memory, as in a notebook."""

import functools
import pickle
import sys
import threading

import pytest

from solver import InputError, deal, play
from solver.players.greedy import GreedyPlayer
from solver.players.playing import find_player

CELL = """
import dataclasses, enum, functools, random
import numpy as np

KINDS = {"draw", "redeal", "foundation"}
WEIGHTS = np.arange(3)
dice = random.Random()

class Mood(enum.Enum):
    CALM = 1

@functools.cache
def limit(n):
    return 2 if n == 0 else limit(n - 1)

@dataclasses.dataclass
class Base:
    made: int = 0

    @functools.cached_property
    def spare(self):
        return 0

class Player(Base):
    def __call__(self, seen, moves, rules, extra=0):
        self.made += Mood.CALM.value
        wanted = [move for move in moves if move.kind in KINDS and dice.random() < 1]
        return wanted[-1] if self.made <= limit(2) + WEIGHTS[1] + self.spare + extra else None
"""


def from_a_cell(text):
    cell = {"__name__": "__main__"}
    exec(text, cell)
    return find_player(cell["Player"])


def test_the_hash_is_that_of_a_functions_own_source():
    assert find_player(functools.partial(nth, n=0)).hash() == find_player(nth).hash()
    assert find_player(Nth(0)).hash() == find_player(Nth).hash() != find_player(nth).hash()


def test_no_hash_depends_on_this_packages_code_or_on_the_line_that_holds_a_lambda():
    ours = [GreedyPlayer, "solver.players.greedy:GreedyPlayer", lambda *_: None]
    assert {find_player(player).hash() for player in ours} == {"4f53cda1"}


def test_a_function_taken_from_random_is_seeded_on_a_worker_too():
    cell = """
from random import choice
from numpy.random import randint

def Player(seen, moves, rules):
    return choice(moves) if randint(100) else None
"""
    player = from_a_cell(cell)
    sent = pickle.loads(pickle.dumps(player))
    assert play(deal(1), player=sent).moves == play(deal(1), player=player).moves


def nth(seen, moves, rules, n):
    return moves[n]


class Nth:
    def __init__(self, n):
        self.n = n

    def __call__(self, seen, moves, rules):
        return moves[self.n]


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda n: lambda seen, moves, rules: moves[n], "lambda"),
        (lambda n: functools.partial(nth, n=n), "nth"),
        (Nth, "Nth"),
        (lambda n: Nth(n).__call__, "__call__"),
    ],
)
def test_any_callable_has_a_name(make, name):
    assert find_player(make(0)).name == name


def test_a_pickle_needs_neither_the_cell_nor_the_module_that_it_came_from(tmp_path, monkeypatch):
    (tmp_path / "strategies.py").write_text(CELL)
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        imported = find_player(__import__("strategies").Player)
        sent = [pickle.dumps(player) for player in (imported, from_a_cell(CELL))]
        del sys.modules["strategies"]
    assert [len(play(deal(1), player=pickle.loads(data)).moves) for data in sent] == [3, 3]


@pytest.mark.parametrize(
    ("given", "name"), [("greedy", "own-greedy"), ("=1+1,<b>$x$", "1-1-b-x"), ("", "player")]
)
def test_a_name_is_a_plain_word_and_never_that_of_a_built_in_player(given, name):
    (player := Nth(0)).__name__ = given
    assert find_player(player).name == name


def test_a_player_that_cannot_be_pickled_is_told_the_way_out():
    with pytest.raises(InputError, match=r"Nth can go to workers only as FILE\.py:NAME.*lock"):
        pickle.dumps(find_player(Nth(threading.Lock())))
