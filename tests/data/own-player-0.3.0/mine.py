import json
from pathlib import Path

from solver.gym import as_player

KINDS = json.loads(Path(__file__).with_name("kinds.json").read_text())


def mine(seen, moves, rules):
    return next((move for move in moves if move.kind in KINDS), None)


# Under unlimited redeals it turns the stock until its steps are used up.
looper = as_player(lambda observation, mask: int(not mask[0]), max_steps=1100)
