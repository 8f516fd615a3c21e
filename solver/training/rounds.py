"""Self-play in rounds. While one round is being fitted, the other cores play the next.

A round's games are fixed by its number and by the weights of the round before, so neither the
number of cores nor a stop on the way changes what is learned.
"""

import functools
import json
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import NamedTuple

import numpy as np

from solver.errors import InputError
from solver.formats.whole_files import written_whole
from solver.game.deals import deal
from solver.game.rules import DEFAULT_RULES, Rules
from solver.planner.inputs import SHAPE
from solver.planner.network import Weights
from solver.planner.search import new_tree
from solver.planner.self_play import RECIPE, new_lessons, new_notes, self_play
from solver.player.encoding import SCALES, encode_rules, encode_state
from solver.player.halving import CAPACITY
from solver.player.networks import Goal, Network, network_for
from solver.player.observation import observe
from solver.training.learner import Course, Learner

# Far from the seeds that studies use.
FIRST_SEED = 3 * 10**9
GAMES_A_DEAL, GAMES_A_COURSE, COURSES_A_ROUND = 4, 20, 16
GAMES_A_ROUND = GAMES_A_COURSE * COURSES_A_ROUND
# The first learning rate, which falls to near 0. Fewer games than these get a lower one,
# so as not to spoil the start, and so do more, which can then learn finer things.
RATE, GAMES_FOR_FULL_RATE = 2e-3, 50_000
REFINING = 0.3
SECONDS_A_SAVE = 5.0


class Recipe(NamedTuple):
    """The first four are those of `self_play`, and the others those of a Course."""

    trace: float
    window: float
    pair_trace: float
    beats: int
    state_uses: float
    pair_uses: float
    contrast: float


# With unlimited redeals a game has a dozen chance nodes, each found by a long search.
KNOWN_STOCK = Recipe(
    trace=0.5, window=2.0, pair_trace=0.55, beats=3, state_uses=2, pair_uses=2, contrast=10.0
)
HIDDEN_STOCK = Recipe(
    trace=0.85, window=0.6, pair_trace=0.95, beats=30, state_uses=0.4, pair_uses=1, contrast=3.0
)


class Syllabus(NamedTuple):
    """All that decides what is learned. The courses take the rule sets in turn."""

    rule_sets: Sequence[Rules]
    goal: Goal
    start: Network
    games: int
    refines: bool = False  # the start is already good at these rules

    @property
    def identity(self) -> str:
        rule_sets = [rules.to_stored() for rules in self.rule_sets]
        return json.dumps([rule_sets, self.goal, self.start.name, self.games, self.refines])


def learn(
    syllabus: Syllabus, pool: Executor, saved: Path | None, progress: Callable[[int], None]
) -> Weights:
    """`saved` is a file for the work so far. If it exists, learning goes on from there."""
    learner, first, playing = Learner(syllabus.start.weights), 0, syllabus.start.weights
    if saved and saved.exists():
        first, playing = _restore(saved, syllabus, learner)
    rounds = math.ceil(syllabus.games / GAMES_A_ROUND)
    length = math.sqrt(syllabus.games / GAMES_FOR_FULL_RATE)
    rate = RATE * min(length, 1 / math.sqrt(length)) * (REFINING if syllabus.refines else 1)
    coming, due = _start_round(syllabus, first, playing, pool), 0.0
    for number in range(first, rounds):
        if saved and time.monotonic() >= due:
            _save(saved, syllabus, learner, number, playing)
            due = time.monotonic() + SECONDS_A_SAVE
        progress(number * GAMES_A_ROUND)
        played, playing = coming, learner.weights()
        coming = _start_round(syllabus, number + 1, playing, pool)
        courses = [future.result() for future in played]
        learner.fit(courses, rate * (1.02 - number / rounds), np.random.RandomState(number))
    progress(syllabus.games)
    return learner.weights()


def _start_round(
    syllabus: Syllabus, number: int, weights: Weights, pool: Executor
) -> list[Future[Course]]:
    last = min((number + 1) * GAMES_A_ROUND, syllabus.games)
    firsts = range(number * GAMES_A_ROUND, last, GAMES_A_COURSE)
    return [pool.submit(_play_course, syllabus, first, weights) for first in firsts]


def _play_course(syllabus: Syllabus, first: int, weights: Weights) -> Course:
    rules = syllabus.rule_sets[first // GAMES_A_COURSE % len(syllabus.rule_sets)]
    recipe = KNOWN_STOCK if rules.redeals == "unlimited" else HIDDEN_STOCK
    recipe = recipe._replace(window=recipe.window * SCALES[syllabus.goal])
    encoded, lessons = encode_rules(rules, syllabus.goal), new_lessons(GAMES_A_COURSE)
    setting = new_tree(CAPACITY), encoded, weights, np.array([recipe[:4]], RECIPE), new_notes()
    # A network that goes on from another meets other deals than that one did.
    seed = FIRST_SEED + int(syllabus.start.name[-7:], 16)
    for game in range(first, min(first + GAMES_A_COURSE, syllabus.games)):
        if game % GAMES_A_DEAL == 0:
            start = encode_state(observe(deal(seed + game, rules), rules), rules)
        self_play(start, seed + game, *setting, lessons)
    return Course(encoded, lessons, recipe.state_uses, recipe.pair_uses, recipe.contrast)


def _save(path: Path, syllabus: Syllabus, learner: Learner, number: int, playing: Weights) -> None:
    with written_whole(path) as file:
        counts, about = [number, learner.steps], syllabus.identity
        np.savez(file, about=about, counts=counts, moments=learner.moments, playing=playing)


def _restore(path: Path, syllabus: Syllabus, learner: Learner) -> tuple[int, Weights]:
    """Returns the round to go on with, and the weights that play it."""
    try:
        with path.open("rb") as file, np.load(file) as stored:
            if stored["about"].item() == syllabus.identity:
                number, learner.steps = map(int, stored["counts"])
                learner.moments[:] = stored["moments"]
                return number, stored["playing"].astype(np.int16).reshape(SHAPE)
    except Exception:  # a damaged archive can raise anything
        raise InputError(f"{path} is damaged, or is not from `train`; move it away.") from None
    raise InputError(
        f"{path} holds training that was begun with other rules, goal, games or network; "
        "give those again, or move it away."
    )


@functools.cache
def load_kernels() -> None:
    """Compile them here, since Ctrl-C cannot reach a thread that compiles."""
    start = network_for(DEFAULT_RULES)
    course = _play_course(Syllabus([DEFAULT_RULES], "win", start, 1), 0, start.weights)
    Learner(start.weights).fit([course], 0.0, np.random.RandomState(0))
