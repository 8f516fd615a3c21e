"""What one run of a study is asked to do: by what method, and who plays in it."""

import numbers
import pickle
import platform
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from importlib import metadata
from itertools import product
from typing import Any, NamedTuple

import solver
from solver.errors import InputError
from solver.game.deals import DEFAULT_DEALER, SEEDS, Seeds, check_seed
from solver.game.rules import Rules
from solver.hidden.network_files import Network, NetworkSource, read_network
from solver.limits import Limits
from solver.players.custom import CustomPlayer
from solver.players.playing import FOR_THE_EXPERT, PlayerSource, PlayerSpec, find_player
from solver.result import ENGINE_CHOICES, EngineChoice
from solver.studies.settings import MAX_FULLY_PAIRED, Setting
from solver.workers import check_address, check_workers

DEFAULT_NODES = 10**7
# In a list of networks, the expert's own.
SHIPPED = "shipped"
# In percentage points. The finest could take more deals than there are seeds.
FINEST, COARSEST = 0.001, 50
_VERSIONS = ("python_version", "numpy_version", "numba_version")


class Method(NamedTuple):
    """All that a verdict of the solver depends on, beside its setting and its seed."""

    budget: Limits = Limits.of(DEFAULT_NODES)
    engine: EngineChoice = "auto"
    cross_check: bool = False
    infer: bool = True

    def to_dict(self) -> dict[str, Any]:
        return asdict(self.budget) | {name: getattr(self, name) for name in self._fields[1:]}

    @staticmethod
    def from_dict(record: Mapping[str, Any]) -> "Method":
        """Format 1 knew only the search, and no cross-check."""
        if (engine := record.get("engine", "search")) not in ENGINE_CHOICES:
            raise InputError("a run has an unknown engine.")
        budget = Limits.of(record["max_nodes"], record["timeout"], record["memory"])
        return Method(budget, engine, bool(record.get("cross_check")), bool(record.get("infer", 1)))


class Run(NamedTuple):
    """What made some rows. Its method's `infer` is not stored, since the rows show it."""

    solver_version: str
    method: Method
    precision: float | None = None
    versions: tuple[str | None, ...] = (None,) * len(_VERSIONS)

    def to_dict(self) -> dict[str, Any]:
        record = {"solver_version": self.solver_version, **self.method.to_dict()}
        del record["infer"]
        versions = dict(zip(_VERSIONS, self.versions, strict=True))
        return record | {"precision": self.precision} | versions

    @staticmethod
    def from_dict(record: Mapping[str, Any]) -> "Run":
        """Releases before 0.4.0 kept no precision, and no version but their own."""
        precision = float(record.get("precision") or 0) or None
        versions = tuple(str(record[name]) if record.get(name) else None for name in _VERSIONS)
        return Run(str(record["solver_version"]), Method.from_dict(record), precision, versions)


class Request:
    """What to solve, and where: under each rule set, the players and then the solver.

    With a `precision`, in percentage points, only the first of the seeds may be needed.
    """

    def __init__(
        self,
        seeds: str | int | Iterable[int] | None,
        rule_sets: Sequence[Rules],
        dealer: str = DEFAULT_DEALER,
        players: Sequence[PlayerSpec] = (),
        best_score: bool = False,
        max_nodes: float | None = None,
        timeout: float | None = None,
        memory: float | None = None,
        ceiling: bool = True,
        precision: float | None = None,
        engine: EngineChoice = "auto",
        cross_check: bool = False,
        infer: bool = True,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        if seeds is None and precision is None:
            raise InputError("a study needs --seeds, such as 1-10000, or a --precision.")
        if not rule_sets:
            raise InputError("a study needs at least one rule set.")
        if not ceiling and not players:
            raise InputError("--no-ceiling leaves out the solver, so it needs a --player.")
        if not ceiling and (best_score or cross_check):
            flag = "--best-score" if best_score else "--cross-check"
            raise InputError(f"{flag} is for the solver, which --no-ceiling leaves out.")
        if engine not in ENGINE_CHOICES:
            raise InputError(f"engine must be auto, search or sat, not {engine!r}.")
        check_workers(workers)
        if scheduler is not None:
            check_address(scheduler)
            if workers is not None:
                raise InputError("a scheduler brings its own workers; leave out their number.")
        if seeds is None:
            seeds = range(check_seed(1, dealer), SEEDS[dealer].stop)
        self.seeds, self.workers, self.scheduler = Seeds(seeds, dealer), workers, scheduler
        settings: list[Setting] = []
        for rules in rule_sets:
            settings += (Setting.of(spec, rules, dealer) for spec in _suited(players, rules))
            if ceiling:
                settings.append(Setting(rules, dealer, "best-score" if best_score else "verdict"))
        self.settings = list(dict.fromkeys(settings))
        self.payload = _payload(players, rule_sets)
        self.precision = None if precision is None else _checked(precision, len(self.settings))
        budget = Limits.of(max_nodes, timeout, memory, DEFAULT_NODES)
        self.method = Method(budget, engine, bool(cross_check), bool(infer))
        versions = platform.python_version(), *map(metadata.version, ("numpy", "numba"))
        self.run = Run(solver.__version__, self.method, self.precision, versions)


def _checked(precision: float, settings: int) -> float:
    is_number = isinstance(precision, numbers.Real) and not isinstance(precision, bool)
    if not (is_number and FINEST <= precision <= COARSEST):
        span = f"from {FINEST} to {COARSEST} percentage points"
        raise InputError(f"a precision must be {span}, not {precision!r}.")
    if settings > MAX_FULLY_PAIRED:
        raise InputError(f"a precision is for up to {MAX_FULLY_PAIRED} settings, not {settings}.")
    return float(precision)


def _payload(players: Sequence[PlayerSpec], rule_sets: Sequence[Rules]) -> bytes:
    """A pickle of what workers cannot find for themselves, each under its name in a setting.

    No two runs have the same, since a player may read files as it loads.
    """
    networks = [spec.network for spec in players if isinstance(spec.network, Network)]
    for network in networks:
        if network.rules and network.rules not in rule_sets:
            raise InputError(
                f"the network {network.file or network.name} was learned for "
                f"{network.rules.name}, and the study has no such rules."
            )
    own = [spec.player for spec in players if isinstance(spec.player, CustomPlayer)]
    return pickle.dumps({part.name: part for part in own + networks} | {"a ticket": uuid.uuid4()})


def player_specs(
    players: PlayerSource | Iterable[PlayerSource] | None = (),
    player_seed: int = 0,
    effort: int | Iterable[int] | None = None,
    goal: str | None = None,
    network: NetworkSource | Iterable[NetworkSource] = None,
) -> list[PlayerSpec]:
    """Each player, and the expert with each network at each effort. Files are read here, once."""
    found = _named_apart([players] if callable(players) else several(players or None))
    efforts, sources = several(effort), several(network)
    if not found and (player_seed or efforts):
        raise InputError("a player seed or an effort needs a player.")
    if "expert" not in found and (goal is not None or sources):
        raise InputError(FOR_THE_EXPERT)
    networks = [None if one in (None, SHIPPED) else read_network(one) for one in sources]
    variants = product(networks or [None], efforts or [None])
    experts = [PlayerSpec.of("expert", player_seed, nodes, goal, net) for net, nodes in variants]
    specs = []
    for player in found:
        specs += experts if player == "expert" else [PlayerSpec.of(player, player_seed)]
    return specs


def _suited(players: Sequence[PlayerSpec], rules: Rules) -> list[PlayerSpec]:
    """The expert plays with the networks that suit the rules, or else with the shipped one."""

    def suits(spec: PlayerSpec) -> bool:
        return not isinstance(spec.network, Network) or spec.network.rules in (None, rules)

    if any(suits(spec) for spec in players if spec.player == "expert"):
        return [*filter(suits, players)]
    return [replace(spec, network=None) for spec in players]


def _named_apart(given: list[Any]) -> list[str | CustomPlayer]:
    """Each player once. A second with the same name, as of two lambdas, becomes NAME-2."""
    named: dict[str, str | CustomPlayer] = {}
    for player in (find_player(one) for n, one in enumerate(given) if one not in given[:n]):
        name, number = str(player), 1
        while isinstance(player, CustomPlayer) and name in named:
            number += 1
            name = f"{player}-{number}"
        named[name] = replace(player, name=name) if isinstance(player, CustomPlayer) else player
    return [*named.values()]


def several(given: Any) -> list[Any]:
    """For a keyword that takes None, one value or many."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]
