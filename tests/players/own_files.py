"""The files of some users' players."""

from pathlib import Path

# A study and labels that release 0.3.0 made with the players beside them. Never to be made again.
MADE_BY_0_3 = Path(__file__).parents[1] / "data" / "own-player-0.3.0"

COMPILED = """
import numba

@numba.njit(cache=True)
def enough(cards):
    return cards >= 3

def mine(seen, moves, rules):
    return None if enough(len(seen.waste)) else moves[-1]
"""
UNPICKLES = """
import pathlib, pickle

model = pickle.loads(pathlib.Path(__file__).with_name("model.pickle").read_bytes())

def mine(seen, moves, rules):
    return None if len(seen.waste) >= model.cards else moves[-1]
"""
MODEL = "class Model:\n    cards = 3\n"
PICKLED_MODEL = b"cmodel\nModel\n)R."
