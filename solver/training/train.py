"""`train`: learn a network, try it on fresh deals, and write it."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import loky
import numpy as np
from numpy.typing import NDArray
from scipy import optimize
from tqdm import tqdm

from solver.errors import InputError
from solver.files import claim_name
from solver.game.deals import deal
from solver.game.moves import Move
from solver.game.observation import observe
from solver.game.referee import Game
from solver.game.rules import DEFAULT_RULES, Rules, check_rules
from solver.hidden import network_files as net
from solver.hidden.network_files import MAX_LIFT, Network, NetworkSource, network_for
from solver.hidden.plan_search import encode_state
from solver.hidden.rollouts import TO_THE_END, Rollouts
from solver.intervals import Paired, gap_interval, tango
from solver.limits import clock
from solver.players.advice import Estimator, lifted, share_to_play
from solver.players.expert import warm_up
from solver.players.playing import DEFAULT_EFFORT, play
from solver.training.rounds import TrainConfig, learn, load_kernels
from solver.workers import check_workers

DEFAULT_GAMES = 100_000
MAX_GAMES = 10**8
# The trials take about a quarter as long as the learning.
GAMES_PER_TRIAL_DEAL, FEWEST_DEALS, MAX_DEALS = 5, 200, 50_000
GAMES_PER_EXPERT_GAME, MAX_EXPERT_GAMES = 1000, 2000
# Far from the seeds of studies, and below those of self-play.
FIRST_SEED = 2 * 10**9
DEALS_PER_TASK = 250
LAYOUTS = 24
# A game is sampled when first these shares of its cards are still to be played.
SAMPLED_SHARES = (np.inf, 0.8, 0.6)
# The earlier lift counts as much as this many games that are in the balance.
GAMES_FOR_EARLIER_LIFT = 100


class Trial(NamedTuple):
    """A move of one of the expert's games, with how often the network alone wins after it."""

    share: float
    to_play: float
    won: bool


def scores_alone(rules: Rules, network: Network, deals: int, pool: Executor) -> NDArray[np.int64]:
    """The network's score with no rollouts. Any two networks meet the same cards."""

    def scores(first: int) -> NDArray[np.float64]:
        rollouts = Rollouts(rules, network)
        seeds = range(FIRST_SEED + first, FIRST_SEED + min(first + DEALS_PER_TASK, deals))
        starts = {seed: encode_state(observe(deal(seed, rules), rules), rules) for seed in seeds}
        values = [rollouts.play_round(starts[seed], TO_THE_END, seed, 0, 1)[0] for seed in seeds]
        return rollouts.scores(np.concatenate(values))

    return np.concatenate([*pool.map(scores, range(0, deals, DEALS_PER_TASK))]).astype(np.int64)


def samples_of(rules: Rules, network: Network, seed: int, moves: Iterable[Move]) -> list[Trial]:
    """The network alone plays on from a few points of the expert's game, as in a hint."""
    game, found, points = Game(deal(seed, rules), rules), [], [*SAMPLED_SHARES]
    for move in moves:
        if points and (to_play := share_to_play(seen := observe(game, rules))) <= points[0]:
            del points[0]
            estimator = Estimator(seen, rules, network, seed, DEFAULT_EFFORT)
            if not estimator.is_all_known and estimator.add_experts_move():
                found.append(((estimator.play_on(LAYOUTS) == 1).mean(), to_play))
        game.play(move)
    return [Trial(*sample, won=game.position().is_won) for sample in found]


def fitted_lift(games: Iterable[list[Trial]], earlier: float) -> float:
    """The lift at which the chances add up to the games that the expert won."""
    rows = [sample for samples in games for sample in samples]
    share, to_play, won = np.array(rows, float).reshape(-1, 3).T
    # Not by a game's own number of samples: few of them mean that it went on to be lost.
    weight = 1 / len(SAMPLED_SHARES)

    def surplus(lift: float) -> float:
        unexplained = (weight * to_play * (won - lifted(share, lift * to_play))).sum()
        return float(unexplained) + GAMES_FOR_EARLIER_LIFT / 8 * (earlier - lift)

    found = optimize.minimize_scalar(lambda lift: surplus(lift) ** 2, bounds=(-MAX_LIFT, MAX_LIFT))
    return round(float(found.x), 3)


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
    check_workers(workers)
    if type(games) is not int or not 1 <= games <= MAX_GAMES:
        raise InputError(f"games must be a whole number from 1 to {MAX_GAMES:,}, not {games!r}.")
    if not os.fspath(out) or os.path.lexists(path := Path(out)):
        raise InputError(f"{out or 'the current folder'} exists; name a new file for the network.")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent} to write the network in.")
    start = network_for(rules, goal) if network is None else net.read_network(network)
    shipped = network_for(rules, start.goal if goal is None else goal)
    refines = start.rules == rules or (start is shipped and (rules, start.goal) in net.SHIPPED)
    saved = path.with_name(path.name + ".unfinished")
    deals = min(max(games // GAMES_PER_TRIAL_DEAL, FEWEST_DEALS), MAX_DEALS)
    warm_up(rules)
    load_kernels()
    started = clock()
    with threads(workers) as pool:
        config = TrainConfig([rules], shipped.goal, start, games, refines)
        learned = learn_network(config, pool, saved, progress)
        before, after = (scores_alone(rules, each, deals, pool) for each in (shipped, learned))
    # Somebody may have taken the name while the network was learning.
    net.write_network(path := claim_name(path), learned)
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


def learn_network(config: TrainConfig, pool: Executor, saved: Path, progress: bool) -> Network:
    """The weights by self-play, and then the lift from games of the expert with them."""
    rule_sets = config.rule_sets
    bar = partial(tqdm, unit=" games", leave=False, disable=not progress)
    with bar(desc="Learning", total=config.games) as shown:
        weights = learn(config, pool, saved, lambda done: shown.update(done - shown.n))
    network = Network.of(weights, None if rule_sets[1:] else rule_sets[0], config.goal, 0.0)

    def try_expert(rules: Rules, seed: int) -> list[Trial]:
        game = play(deal(seed, rules), rules, network=network)
        return samples_of(rules, network, seed, game.moves)

    games = min(config.games // GAMES_PER_EXPERT_GAME, MAX_EXPERT_GAMES)
    trials = pool.map(try_expert, cycle(rule_sets), range(FIRST_SEED, FIRST_SEED + games))
    lift = fitted_lift(bar(trials, desc="Trying", total=games), config.start.lift)
    return replace(network, lift=lift)


@contextmanager
def threads(count: int | None) -> Iterator[Executor]:
    """The kernels let go of the interpreter's lock, so threads use every core."""
    pool = ThreadPoolExecutor(count or loky.cpu_count())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
