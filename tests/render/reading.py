"""Games to draw, and a way to read a page without a browser."""

import html
import json
import re
from itertools import pairwise

import solver
from solver.game.cards import DECK
from solver.render.page import Mark, game_page

WHIZZ = solver.Rules.preset("whizz")
CLASSIC = solver.Rules.preset("classic")
HOSTILE = "<img src=x onerror=alert(1)>&amp;$title\"'<!--<script>é"


def greedy_game(seed, rules):
    start = solver.deal(seed, rules)
    return start, rules, solver.play(start, rules, player="greedy").moves


def reviewed_page():
    """Made-up chances and marks on a real game. Move 6 is a mistake, and 41 is lucky."""
    start, rules, moves = greedy_game(2, WHIZZ)
    chances = [0.6] * 6 + [0.2] * 35 + [0.9] * (len(moves) - 41) + [1]
    others = solver.legal_moves(solver.replay(start, rules, moves[:5]), rules)
    better = next(move for move in others if move != moves[5])
    marks = [Mark("mistake", 6, HOSTILE, better=better), Mark("lucky", 41, "Good luck.")]
    return game_page(
        start,
        rules,
        moves,
        title=HOSTILE,
        notes=[HOSTILE, HOSTILE * 9],
        peek=False,
        marks=marks,
        chances=chances,
    )


def frames(page):
    """Each step's frame, with all of its parts."""
    found = json.loads(re.search(r'<script id="frames".*?>(.*?)</script>', page)[1])
    for before, frame in pairwise(found):
        frame["parts"] = before["parts"] | frame["parts"]
    return found


def pile(numbers):
    return tuple(None if number is None else DECK[number] for number in numbers)


def text(markup):
    return html.unescape(re.sub("<.*?>", "", markup)).replace("\ufe0e", "")


def listed(page):
    """Each step's move numbers and words, after the start's."""
    items = re.findall(r"<li><small>(.*?)</small><span>(.*?)</span>", page)
    return [(text(numbers), text(words)) for numbers, words in items[1:]]


def stops(page):
    """How many moves have been made at each step."""
    return [0, *(int(numbers.split("\u2013")[-1]) for numbers, _ in listed(page))]
