"""What a network is worth, on deals that it did not learn from."""

from collections.abc import Iterable
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize

from solver.game.deals import deal
from solver.game.moves import Move
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.player.chances import lifted, share_to_play
from solver.player.encoding import encode_state
from solver.player.estimating import Estimator
from solver.player.halving import TO_THE_END, Rollouts
from solver.player.networks import MOST_LIFT, Network
from solver.player.observation import observe
from solver.player.playing import DEFAULT_EFFORT, play

# Far from the seeds of studies, and below those of self-play.
FIRST_SEED = 2 * 10**9
DEALS_A_TASK = 250
LAYOUTS = 24
# A game is sampled when first these shares of its cards are still to be played.
SAMPLED_SHARES = (np.inf, 0.8, 0.6)
# The earlier lift counts as much as this many games that are in the balance.
GAMES_FOR_EARLIER_LIFT = 100


class Sample(NamedTuple):
    """A move of one of the expert's games, with how often the network alone wins after it."""

    share: float
    to_play: float
    won: bool


def scores_alone(rules: Rules, network: Network, deals: int, pool: Executor) -> NDArray[np.int64]:
    """The network's score with no rollouts. Any two networks meet the same cards."""

    def scores(first: int) -> NDArray[np.float64]:
        rollouts = Rollouts(rules, network)
        seeds = range(FIRST_SEED + first, FIRST_SEED + min(first + DEALS_A_TASK, deals))
        starts = {seed: encode_state(observe(deal(seed, rules), rules), rules) for seed in seeds}
        values = [rollouts.play_round(starts[seed], TO_THE_END, seed, 0, 1)[0] for seed in seeds]
        return rollouts.scores(np.concatenate(values))

    return np.concatenate([*pool.map(scores, range(0, deals, DEALS_A_TASK))]).astype(np.int64)


def expert_samples(rules: Rules, network: Network, seed: int) -> list[Sample]:
    return samples_of(rules, network, seed, play(deal(seed, rules), rules, network=network).moves)


def samples_of(rules: Rules, network: Network, seed: int, moves: Iterable[Move]) -> list[Sample]:
    """The network alone plays on from a few points of the expert's game, as in a hint."""
    game, found, points = Game(deal(seed, rules), rules), [], [*SAMPLED_SHARES]
    for move in moves:
        if points and (to_play := share_to_play(seen := observe(game, rules))) <= points[0]:
            del points[0]
            estimator = Estimator(seen, rules, network, seed, DEFAULT_EFFORT)
            if not estimator.is_all_known and estimator.add_experts_move():
                found.append(((estimator.play_on(LAYOUTS) == 1).mean(), to_play))
        game.play(move)
    return [Sample(*sample, won=game.position().is_won) for sample in found]


def fitted_lift(games: Iterable[list[Sample]], earlier: float) -> float:
    """The lift at which the chances add up to the games that the expert won."""
    rows = [sample for samples in games for sample in samples]
    share, to_play, won = np.array(rows, float).reshape(-1, 3).T
    # Not by a game's own number of samples: few of them mean that it went on to be lost.
    weight = 1 / len(SAMPLED_SHARES)

    def surplus(lift: float) -> float:
        unexplained = (weight * to_play * (won - lifted(share, lift * to_play))).sum()
        return float(unexplained) + GAMES_FOR_EARLIER_LIFT / 8 * (earlier - lift)

    found = optimize.minimize_scalar(
        lambda lift: surplus(lift) ** 2, bounds=(-MOST_LIFT, MOST_LIFT)
    )
    return round(float(found.x), 3)
