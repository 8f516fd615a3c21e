"""`train`: learn a network, try it on fresh deals, and write it."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import loky
import numpy as np
from tqdm import tqdm

from solver.budget import clock
from solver.errors import InputError
from solver.formats.whole_files import claim_name
from solver.game.rules import DEFAULT_RULES, Rules, check_rules
from solver.intervals import Paired, gap_interval, tango
from solver.player.expert import warm_up
from solver.player.networks import (
    SHIPPED,
    Network,
    NetworkSource,
    check_goal,
    network_for,
    read_network,
    write_network,
)
from solver.training.rounds import Syllabus, learn, load_kernels
from solver.training.trials import FIRST_SEED, expert_samples, fitted_lift, scores_alone

DEFAULT_GAMES = 100_000
MAX_GAMES = 10**8
# The trials take about a quarter as long as the learning.
GAMES_A_TRIAL_DEAL, FEWEST_DEALS, MOST_DEALS = 5, 200, 50_000
GAMES_AN_EXPERT_GAME, MOST_EXPERT_GAMES = 1000, 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class Training:
    """The new network against the shipped one, each playing alone on the same fresh `deals`.

    The figures are shares won, or mean scores if that is the goal. `low` and `high` bound the
    `gain` at 95%. `out` is the file, which has a number in its name if another took its place.
    """

    network: str
    goal: str
    games: int
    shipped: str
    deals: int
    before: float
    after: float
    gain: float
    low: float
    high: float
    seconds: float
    out: str


def train(
    rules: Rules = DEFAULT_RULES,
    *,
    out: str | os.PathLike[str],
    goal: str | None = None,
    games: int = DEFAULT_GAMES,
    network: NetworkSource = None,
    workers: int | None = None,
    progress: bool = False,
) -> Training:
    """Learn a network for these rules by self-play, and write it to `out`, which must be new.

    It goes on from `network`, which may be for other rules, or else from the shipped one. The same
    arguments give the same network with any number of `workers`, and resume after an interruption.
    """
    check_rules(rules)
    check_goal(goal)
    _check_count("games", games, MAX_GAMES)
    if workers is not None:
        _check_count("workers", workers, 1024)
    if not os.fspath(out) or os.path.lexists(path := Path(out)):
        raise InputError(f"{out or 'the current folder'} exists; name a new file for the network.")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent} to write the network in.")
    start = network_for(rules, goal) if network is None else read_network(network)
    shipped = network_for(rules, goal or start.goal)
    refines = start.rules == rules or (start is shipped and (rules, start.goal) in SHIPPED)
    saved = path.with_name(path.name + ".unfinished")
    deals = min(max(games // GAMES_A_TRIAL_DEAL, FEWEST_DEALS), MOST_DEALS)
    warm_up(rules)
    load_kernels()
    started = clock()
    with threads(workers) as pool:
        syllabus = Syllabus([rules], shipped.goal, start, games, refines)
        learned = learn_network(syllabus, pool, saved, progress)
        before, after = (scores_alone(rules, each, deals, pool) for each in (shipped, learned))
    # Somebody may have taken the name while the network was learning.
    write_network(path := claim_name(path), learned)
    saved.unlink(missing_ok=True)
    if learned.goal == "win":
        before, after = before == 52, after == 52
        table = np.bincount(3 * ~before + ~after, minlength=9).reshape(3, 3)
        low, high = tango(Paired(table))
    else:
        gaps = np.bincount(after - before + 52, minlength=105)
        low, high = gap_interval(range(-52, 53), gaps, gaps)
    return Training(
        network=learned.name,
        goal=learned.goal,
        games=games,
        shipped=shipped.name,
        deals=deals,
        before=float(before.mean()),
        after=float(after.mean()),
        gain=float(after.mean() - before.mean()),
        low=low,
        high=high,
        seconds=clock() - started,
        out=str(path),
    )


def learn_network(syllabus: Syllabus, pool: Executor, saved: Path, progress: bool) -> Network:
    """The weights by self-play, and then the lift from games of the expert with them."""
    rule_sets: Sequence[Rules] = syllabus.rule_sets
    with _bar("Learning", syllabus.games, progress) as advance:
        weights = learn(syllabus, pool, saved, advance)
    network = Network.of(weights, None if rule_sets[1:] else rule_sets[0], syllabus.goal, 0.0)
    games = min(syllabus.games // GAMES_AN_EXPERT_GAME, MOST_EXPERT_GAMES)
    trials = zip(itertools.cycle(rule_sets), range(FIRST_SEED, FIRST_SEED + games))
    samples = []
    with _bar("Trying", games, progress) as advance:
        for game in pool.map(lambda trial: expert_samples(trial[0], network, trial[1]), trials):
            samples.append(game)
            advance(len(samples))
    return replace(network, lift=fitted_lift(samples, syllabus.start.lift))


@contextmanager
def threads(count: int | None) -> Iterator[Executor]:
    """The kernels let go of the interpreter's lock, so threads use every core."""
    pool = ThreadPoolExecutor(count or loky.cpu_count())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _bar(name: str, games: int, wanted: bool) -> Iterator[Callable[[int], None]]:
    with tqdm(desc=name, total=games, unit=" games", leave=False, disable=not wanted) as bar:

        def advance(done: int) -> None:
            bar.update(done - bar.n)

        yield advance


def _check_count(name: str, value: object, most: int) -> None:
    if type(value) is not int or not 1 <= value <= most:
        raise InputError(f"{name} must be a whole number from 1 to {most:,}, not {value!r}.")
