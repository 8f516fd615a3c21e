"""The learned weights that ship with the package, and which of them suit a rule set."""

import functools
from pathlib import Path

import numpy as np

from solver.game.rules import PRESETS, Rules
from solver.player.planner.network import SHAPE, Weights

NETWORKS = ("classic", "whizz", "general")
FOLDER = Path(__file__).with_name("weights")


def weights_for(rules: Rules) -> Weights:
    """Two presets have a network of their own, and all other rule sets share one."""
    # No player brings a card back, so that option changes nothing in how it plays.
    rules = rules.with_options(from_foundations=False)
    return _shipped(next((name for name in NETWORKS if PRESETS.get(name) == rules), "general"))


@functools.cache
def _shipped(network: str) -> Weights:
    return read_weights(FOLDER / f"{network}.npz")


def read_weights(path: Path) -> Weights:
    with np.load(path) as stored:
        weights: Weights = stored["weights"].astype(np.float32)
    if weights.shape != SHAPE:
        raise ValueError(f"{path} was learned for other features; learn it again.")
    return weights


def write_weights(path: Path, weights: Weights) -> None:
    np.savez_compressed(path, weights=weights.astype(np.float16))
