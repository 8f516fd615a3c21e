"""Networks: their files, the ones that ship with the package, and which suits a rule set."""

import functools
import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from solver.errors import InputError
from solver.formats.whole_files import written_whole
from solver.game.rules import PRESETS, Rules

Goal = Literal["win", "score"]
GOALS: tuple[Goal, ...] = get_args(Goal)
FOLDER = Path(__file__).with_name("weights")


@dataclass(frozen=True, kw_only=True)
class Network:
    """What the expert judges positions with. A shared one has no `rules`, and suits any.

    `name` ends in a hash of all that affects play, so two networks with one name play alike.
    """

    name: str
    rules: Rules | None
    goal: Goal
    weights: NDArray[np.float32] = field(compare=False, repr=False)


NetworkSource = Network | str | os.PathLike[str] | None


def network_for(rules: Rules, goal: str | None = None, network: NetworkSource = None) -> Network:
    """The network that was named, if it suits the rules and goal, or else the shipped one."""
    if goal not in (None, *GOALS):
        raise InputError(f"the goal must be win or score, not {goal!r}.")
    if network is None:
        own = [name for name in ("classic", "whizz") if PRESETS[name] == rules]
        return _shipped([*own, "general"][0], goal or "win")
    found = network if isinstance(network, Network) else read_network(network)
    if found.rules not in (None, rules) or goal not in (None, found.goal):
        raise InputError("that network was learned for other rules or another goal.")
    return found


@functools.cache
def _shipped(name: str, goal: Goal) -> Network:
    found = read_network(FOLDER / f"{name}.npz")
    return Network(name=f"{name}-{found.name}", rules=None, goal=goal, weights=found.weights)


def read_network(path: str | os.PathLike[str]) -> Network:
    try:
        with np.load(path) as stored:
            weights = stored["weights"].astype(np.float32)
            about = json.loads(str(stored.get("about", '{"rules": null, "goal": "win"}')))
    except Exception:
        raise InputError(f"{path} is not a network.") from None
    rules = about["rules"] and Rules.from_stored("whizz", about["rules"])
    name = hashlib.sha256(weights.tobytes()).hexdigest()[:12]
    return Network(name=name, rules=rules, goal=about["goal"], weights=weights)


def write_network(path: Path, network: Network) -> None:
    about = {"rules": network.rules and network.rules.to_stored(), "goal": network.goal}
    with written_whole(path) as file:
        np.savez_compressed(file, weights=network.weights, about=json.dumps(about))


def weights_for(rules: Rules) -> NDArray[np.float32]:
    return network_for(rules).weights
