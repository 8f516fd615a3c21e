"""Positions of real games with their exact chance and, for some, a blunder and its cost.

They are the project's reference figures, to six places, from an independent prototype that counted
the reserve's winning orders in integers and equalled a brute force on 3,200 small positions.
"""

import json
from pathlib import Path

from solver.formats.deal_files import parse_position
from solver.game.rules import Rules

AT_WILL = Rules.preset("whizz", redeals="unlimited")
_LINES = (Path(__file__).parent / "data" / "odds.jsonl").read_text().splitlines()
ODDS = [row | {"position": parse_position(row["deal"], AT_WILL)} for row in map(json.loads, _LINES)]
BLUNDERS = [row for row in ODDS if "blunder" in row]
