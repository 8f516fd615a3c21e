"""Learn the best-first search's network from the wins that it finds.

    python scripts/learn_evaluation.py few-passes

replaces those weights in the package, starting from their wins. In each round it searches new
deals, from seeds above 10^9. The network then learns to put each position of a winning line before
the others that were found at the same stage. It takes about six minutes.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numba
import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from solver.game.deals import deal
from solver.game.rules import Rules
from solver.search.best_first import HIDDEN, SCALE_BITS, stage_of
from solver.search.engine import BYTES_PER_NODE, WEIGHTS_FOLDER, Frontier, shipped_weights
from solver.search.features import FEATURES, describe
from solver.search.reachability import finish_of
from solver.search.state import FOUND, pack, state_of
from solver.search.stock import NEVER
from solver.search.switches import ALL_SHORTCUTS
from solver.structs import Int32s

FIRST_SEED = 2 * 10**9
SETTINGS = {
    "general": [
        *map(Rules.preset, ("strict", "pysol", "superior", "rainfall", "casino", "storehouse")),
        *(Rules.preset("whizz", runs=runs) for runs in ("whole", "whole-or-top")),
        Rules.preset("whizz", redeals="unlimited"),
    ],
    "few-passes": [Rules.preset("whizz", redeals=redeals) for redeals in (1, 2, 2, 2, 2)],
    # Few whole deals of chameleon are won, so it is learned with a smaller reserve.
    "any-suit": [
        *map(Rules.preset, ("rainbow", "rainbow")),
        *(Rules.preset("chameleon", reserve_size=size) for size in (5, 8)),
    ],
}
RIVALS = 5  # for each position of a line
STEPS_A_UNIT = 8  # of the best-first search's cost, for each unit of log odds
REMEMBERED_ROUNDS = 5
BATCH = 512


@numba.njit  # type: ignore[untyped-decorator]
def contests(setups: Any, store: Any, line: Any, shuffled: Any) -> NDArray[np.int16]:
    """For each node of the line, its features and those of rivals that could still win."""
    stages = np.array([stage_of(state_of(store[index].state)) for index in shuffled])
    features = np.empty((len(line), 1 + RIVALS, FEATURES), np.int32)
    count = 0
    for winner in line:
        state = state_of(store[winner].state)
        describe(setups[0], state, finish_of(setups[0], state, 52), features[count, 0])
        rivals = 0
        for rival in shuffled[stages == stage_of(state_of(store[winner].state))]:
            finish = finish_of(setups[0], state_of(store[rival].state), 52)
            if finish != NEVER:
                rivals += 1
                describe(setups[0], state_of(store[rival].state), finish, features[count, rivals])
                if rivals == RIVALS:
                    count += 1
                    break
    return features[:count].astype(np.int16)


def search_deals(
    name: str, weights: Int32s, seeds: range, nodes: int
) -> Iterator[NDArray[np.int16]]:
    """The contests of the deals that the best-first search wins."""
    for seed in seeds:
        rules = SETTINGS[name][seed % len(SETTINGS[name])]
        packed = pack(deal(seed, rules), rules, ALL_SHORTCUTS)
        frontier = Frontier(packed, BYTES_PER_NODE * (nodes + 2), weights)
        if frontier.advance(nodes, goal=52, incumbent=51) == FOUND:
            line = np.array(frontier.path())
            # Half of the rivals are ones that the best-first search thought worth a look.
            tried = np.unique(frontier.store["parent"][1 : frontier.nodes])[1:]
            chance = np.random.default_rng(seed)
            others = np.union1d(tried, chance.integers(1, frontier.nodes + 1, len(tried)))
            rivals = np.setdiff1d(others, line)
            # A win that took long to find has more to teach.
            for _ in range(1 + frontier.nodes // 3000):
                yield contests(packed.setups, frontier.store, line, chance.permutation(rivals))


class Network:
    """One hidden layer over standardised features, trained by Adam."""

    def __init__(self, sample: NDArray[np.int16], chance: np.random.Generator) -> None:
        self.mean = sample.mean((0, 1), np.float64).astype(np.float32)
        self.spread = sample.reshape(-1, FEATURES).std(0).astype(np.float32) + 0.5
        self.mean[-1], self.spread[-1] = 0, 1  # the constant
        self.weights = chance.normal(0, 0.1, (HIDDEN, FEATURES + 1)).astype(np.float32)
        self.drift, self.size = np.zeros_like(self.weights), np.ones_like(self.weights) * 1e-3

    def learn(self, batch: NDArray[np.int16], rate: float) -> None:
        """A step towards giving the first position of each contest the lowest cost."""
        inputs = (batch.reshape(-1, FEATURES) - self.mean) / self.spread
        hidden = np.maximum(inputs @ self.weights[:, :-1].T, 0)
        costs = (hidden @ self.weights[:, -1]).reshape(len(batch), -1)
        # The small pull towards 0 keeps costs within the range of the best-first search's queues.
        slope = 1e-4 * costs - softmax(-costs, axis=1)
        slope[:, 0] += 1
        slope = slope.reshape(-1, 1) / len(batch)
        inner = (slope * self.weights[:, -1] * (hidden > 0)).T @ inputs
        gradient = np.hstack([inner, hidden.T @ slope])
        self.drift += 0.1 * (gradient - self.drift)
        self.size += 0.005 * (gradient**2 - self.size)
        self.weights -= rate * (self.drift / (np.sqrt(self.size) + 1e-6) + 0.01 * self.weights)

    def in_integers(self) -> Int32s:
        inner = self.weights[:, :-1] / self.spread
        inner[:, -1] -= inner @ self.mean
        weights = np.hstack([inner, self.weights[:, -1:] * STEPS_A_UNIT])
        rounded: Int32s = np.rint(weights * 2**SCALE_BITS).astype(np.int32)
        return rounded


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(SETTINGS)))
@click.option("--rounds", default=10, show_default=True)
@click.option("--deals", default=2000, show_default=True, help="In each round.")
@click.option("--nodes", default=20_000, show_default=True, help="For each deal.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path))
def main(name: str, rounds: int, deals: int, nodes: int, out: Path | None) -> None:
    chance = np.random.default_rng(0)
    weights, network = shipped_weights(name), None
    remembered: list[NDArray[np.int16]] = []
    for number in range(rounds):
        first = FIRST_SEED + number * deals
        found = list(search_deals(name, weights, range(first, first + deals), nodes))
        remembered = [*remembered, np.concatenate(found)][-REMEMBERED_ROUNDS:]
        data = np.concatenate(remembered)
        network = network or Network(data, chance)
        for rate in np.linspace(6e-3, 0, 3 * len(data) // BATCH):
            network.learn(data[chance.integers(len(data), size=BATCH)], float(rate))
        weights = network.in_integers()
        np.save(out or WEIGHTS_FOLDER / f"{name}.npy", weights)
        click.echo(f"round {number + 1}: learned from {len(data):,} contests", err=True)


if __name__ == "__main__":
    main()
