"""Networks as data: their shape, their files, and which one suits a rule set.

Reading one needs no compiler.
"""

import functools
import hashlib
import json
import math
import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args
from zipfile import ZIP_BZIP2, ZipFile

from solver.errors import InputError
from solver.files import atomic_write
from solver.game.rules import PRESETS, Rules

if TYPE_CHECKING:
    # numpy waits until a network is read, or --help would wait for it.
    import numpy as np
    from numpy.typing import NDArray

Weights: TypeAlias = "NDArray[np.int16]"

PLACES, BRIDGES, CLIMBS, STAGES = 12, 10, 13, 8
PAIRS = PLACES * (PLACES + 1) // 2
PARENT_PAIRS = 28

# Each group of features is a table with these dimensions.
GROUPS = {
    "card": (2, PLACES, BRIDGES, CLIMBS),  # last pass, place, bridge, climb
    "card stages": (PLACES, STAGES, STAGES, 3),  # place, wanted, due, columns that serve it
    "card in suit": (PLACES, PLACES, 8),  # place, that of the card before it, distance
    "reserve top": (4, 5, BRIDGES, CLIMBS),  # passes, stock size, bridge, climb
    "hand card": (2, 4, 8, 3, 3, 2),  # last pass, place, depth, ease, its cover's, held down
    "hand stages": (STAGES, STAGES, 3, 3, 4),  # shown, wanted, place in a draw, harm, zone
    "twins": (2, PAIRS, 13),  # last pass, places, height
    "twins and parents": (PAIRS, PARENT_PAIRS),
    "column": (14, 14),  # the heights of head and top; 13 for none
    "column stages": (5, 4, STAGES, STAGES),  # unseen cards served, by it alone, head, top
    "unseen wanted": (2, 14, 14),  # now or soon, unseen cards, how many have somewhere to go
    "hand wanted": (6, 9),  # cards that can be played now, the place of the first
    "colour": (14, 14),  # the heights of its two foundations
    "time left": (5, 9, 14),  # redeals, stock size, reserve size
    "reserve size": (4, 27, 2),  # passes, size, its top is about to be seen
    "stock size": (4, 52),
    "hand size": (4, 52),
    "score": (53,),
    "tableau rules": (3, 3, 3),
    "stock rules": (3, 2, 2, 2),
}
FEATURES = sum(map(math.prod, GROUPS.values()))
PHASES = (4, 5)  # passes, reserve size
WIDTH = 32

# A row for each feature, then one for each phase's output, then one that holds the phases' biases.
BIASES = FEATURES + math.prod(PHASES)
SHAPE = (BIASES + 1, WIDTH)
# The weights are integers. These stand for 1 in a feature's row, and in the others.
FEATURE_UNIT, OUTPUT_UNIT = 512, 4096

Goal = Literal["win", "score"]
GOALS: tuple[Goal, ...] = get_args(Goal)

FORMAT = "canfield-solve network"
FORMAT_VERSION = 1
MAX_BYTES = 10**7
MAX_LIFT = 5.0
_INPUTS = {group: list(shape) for group, shape in GROUPS.items()}

FOLDER = Path(__file__).with_name("weights")
_MAIN_PRESETS = ("whizz", "classic")
_FITTED_ON_MANY_GAMES: dict[tuple[Rules, str], str] = {
    (Rules.preset(preset, redeals=redeals), "win"): f"{preset}-{redeals}"
    for preset in _MAIN_PRESETS
    for redeals in (0, 1, 2, 3, "unlimited")
} | {(Rules.preset(name), "score"): f"{name}-score" for name in (*_MAIN_PRESETS, "casino")}
# Each other preset has its own too. All other rules share `general` or `general-score`.
SHIPPED = {(rules, "win"): name for name, rules in PRESETS.items()} | _FITTED_ON_MANY_GAMES
# How far a lift may be off under rules that it was fitted to on many games, on few, and on none.
MANY_GAMES_ERROR, FEW_GAMES_ERROR, SHARED_ERROR = 0.25, 0.45, 0.75
# With the stock at will, the expert's lead differs far more from one position to the next.
AT_WILL_ERROR = 0.45


@dataclass(frozen=True, kw_only=True)
class Network:
    """What the expert judges positions with. One that has no `rules` suits any.

    `name` ends in a hash of the weights. `lift` is how much better the expert does than the
    network alone, in log-odds on a fresh deal.
    """

    name: str
    rules: Rules | None
    goal: Goal
    weights: Weights = field(compare=False, repr=False)
    file: str = field(default="", compare=False)  # as the user named it
    lift: float = 0.0
    lift_error: float = FEW_GAMES_ERROR

    @property
    def doubt(self) -> float:
        """How far a lifted chance may be off, in log-odds. The expert's lead varies by position."""
        return self.lift_error + abs(self.lift) / 3

    @staticmethod
    def of(weights: Weights, rules: Rules | None, goal: Goal, lift: float) -> "Network":
        import numpy as np

        name = hashlib.sha256(weights.astype("<i2").tobytes()).hexdigest()[:12]
        # A row is read sooner if it lies in one cache line.
        room = np.empty(weights.size + 32, np.int16)
        aligned = room[-room.ctypes.data % 64 // 2 :][: weights.size].reshape(SHAPE)
        aligned[:] = weights
        return Network(name=name, rules=rules, goal=goal, weights=aligned, lift=lift)


NetworkSource = Network | str | os.PathLike[str] | None


def network_for(rules: Rules, goal: str | None = None, network: NetworkSource = None) -> Network:
    """The network that was named, if it suits the rules and goal, or else the shipped one."""
    if goal not in (None, *GOALS):
        raise InputError(f"the goal must be win or score, not {goal!r}.")
    if network is None:
        return _shipped_for(rules, goal or "win")
    found = read_network(network)
    which = f"the network {found.file or found.name}"
    if found.rules and found.rules != rules:
        raise InputError(f"{which} was learned for {found.rules.name}, not for {rules.name}.")
    if goal not in (None, found.goal):
        raise InputError(f"{which} was learned for the goal {found.goal}, not {goal}.")
    return found


@functools.cache
def _shipped_for(rules: Rules, goal: str) -> Network:
    general = "general-score" if goal == "score" else "general"
    own = SHIPPED.get((rules, goal))
    # Cards seldom come back, so the network for the same rules without that suits best.
    found = shipped(own or SHIPPED.get((rules.with_options(from_foundations=False), goal), general))
    error = FEW_GAMES_ERROR if own else SHARED_ERROR
    if (rules, goal) in _FITTED_ON_MANY_GAMES:
        error = MANY_GAMES_ERROR
    return replace(found, lift_error=error + AT_WILL_ERROR * rules.stock_at_will)


@functools.cache
def shipped(name: str) -> Network:
    found = read_network(FOLDER / f"{name}.npz")
    return replace(found, name=f"{name}-{found.name}", rules=None, file="")


def read_network(source: Network | str | os.PathLike[str]) -> Network:
    """A network from its file. That is plain data: nothing in it is run."""
    import numpy as np

    if isinstance(source, Network):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a network is a file from `train`, not {source!r}.")
    path = Path(source)
    if not path.is_file():
        raise InputError(f"there is no network file {path}; `train` makes one.")
    fault = "is damaged, or is not a network from `train`"
    # A damaged archive can raise anything.
    with path.open("rb") as file, suppress(Exception), np.load(file) as stored:
        is_small = sum(part.file_size for part in stored.zip.infolist()) <= MAX_BYTES
        if is_small and (about := json.loads(stored["about"].item()))["format"] == FORMAT:
            weights = stored["weights"]
            if about["format_version"] > FORMAT_VERSION:
                fault = "is a network in a newer format. Upgrade canfield-solve"
            elif about["inputs"] != _INPUTS or weights.shape != SHAPE or weights.dtype != "<i2":
                fault = "was learned for other inputs than this release has"
            elif about["goal"] in GOALS and abs(about["lift"]) <= MAX_LIFT:
                rules = about["rules"] and Rules.from_stored(about["preset"], about["rules"])
                network = Network.of(weights, rules or None, about["goal"], about["lift"])
                return replace(network, file=str(path))
    raise InputError(f"{path} {fault}.")


def write_network(path: Path, network: Network) -> None:
    import numpy as np

    about = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "preset": network.rules and network.rules.preset_name,
        "rules": network.rules and network.rules.to_stored(),
        "goal": network.goal,
        "inputs": _INPUTS,
        "lift": network.lift,
    }
    arrays = {"about": np.array(json.dumps(about)), "weights": network.weights.astype("<i2")}
    # np.savez_compressed would make a file a fifth larger.
    with atomic_write(path) as file, ZipFile(file, "w", ZIP_BZIP2) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array)
