"""What one run of a study is asked to do, and who plays in it."""

import numbers
import pickle
import platform
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import metadata
from typing import Any

import solver
from solver.errors import InputError
from solver.game.deals import SEEDS, Seeds, check_seed
from solver.game.rules import Rules
from solver.hidden.network_files import Network, NetworkSource, read_network
from solver.limits import Limits
from solver.players.custom import CustomPlayer
from solver.players.playing import FOR_THE_EXPERT, PlayerSource, PlayerSpec, find_player
from solver.result import ENGINE_CHOICES, EngineChoice
from solver.studies.provenance import DEFAULT_NODES, SHIPPED, Method
from solver.studies.rows import Run
from solver.studies.settings import MAX_FULLY_PAIRED, Setting, Task
from solver.workers import check_address, check_workers

# In percentage points. The finest could take more deals than there are seeds.
FINEST, COARSEST = 0.001, 50


@dataclass(frozen=True, kw_only=True)
class Request:
    """What to solve, and where. Workers load the `payload` once, and keep it by the `ticket`.

    With a `precision`, in percentage points, only the first of the seeds may be needed.
    """

    seeds: Seeds
    settings: Sequence[Setting]
    budget: Limits
    engine: EngineChoice = "auto"
    cross_check: bool = False
    infer: bool = True
    precision: float | None = None
    workers: int | None = None
    scheduler: str | None = None
    payload: Mapping[str, bytes] = field(default_factory=dict)
    ticket: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __post_init__(self) -> None:
        if not self.settings:
            raise InputError("a study needs at least one rule set.")
        if self.engine not in ENGINE_CHOICES:
            raise InputError(f"engine must be auto, search or sat, not {self.engine!r}.")
        if (points := self.precision) is not None:
            is_number = isinstance(points, numbers.Real) and not isinstance(points, bool)
            if not (is_number and FINEST <= points <= COARSEST):
                span = f"from {FINEST} to {COARSEST} percentage points"
                raise InputError(f"a precision must be {span}, not {points!r}.")
            if (count := len(self.settings)) > MAX_FULLY_PAIRED:
                raise InputError(
                    f"a precision is for up to {MAX_FULLY_PAIRED} settings, not {count}."
                )
        check_workers(self.workers)
        if self.scheduler is not None:
            check_address(self.scheduler)
            if self.workers is not None:
                raise InputError("a scheduler brings its own workers; leave out their number.")

    @staticmethod
    def of(
        seeds: str | int | Iterable[int] | None,
        rule_sets: Sequence[Rules],
        dealer: str,
        players: Sequence[PlayerSpec] = (),
        best_score: bool = False,
        max_nodes: float | None = None,
        timeout: float | None = None,
        memory: float | None = None,
        ceiling: bool = True,
        **options: Any,
    ) -> "Request":
        """Under each rule set, the players and then the solver, whose rate is their ceiling."""
        if seeds is None:
            if options.get("precision") is None:
                raise InputError("a study needs --seeds, such as 1-10000, or a --precision.")
            seeds = range(check_seed(1, dealer), SEEDS[dealer].stop)
        if not ceiling and not players:
            raise InputError("--no-ceiling leaves out the solver, so it needs a --player.")
        if not ceiling and (best_score or options.get("cross_check")):
            flag = "--best-score" if best_score else "--cross-check"
            raise InputError(f"{flag} is for the solver, which --no-ceiling leaves out.")
        networks = [spec.network for spec in players if isinstance(spec.network, Network)]
        for network in networks:
            if network.rules and rule_sets and network.rules not in rule_sets:
                raise InputError(
                    f"the network {network.file or network.name} was learned for "
                    f"{network.rules.name}, and the study has no such rules."
                )
        task: Task = "best-score" if best_score else "verdict"
        settings: list[Setting] = []
        for rules in rule_sets:
            settings += (Setting.of(spec, rules, dealer) for spec in _suited(players, rules))
            settings += [Setting(rules, dealer, task)] if ceiling else []
        own = [spec.player for spec in players if isinstance(spec.player, CustomPlayer)]
        return Request(
            seeds=Seeds(seeds, dealer),
            settings=list(dict.fromkeys(settings)),
            budget=Limits.of(max_nodes, timeout, memory, DEFAULT_NODES),
            # What workers cannot find for themselves goes under its name in a setting.
            payload={part.name: pickle.dumps(part) for part in own + networks},
            **options,
        )

    @property
    def method(self) -> Method:
        return Method(self.budget, self.engine, bool(self.cross_check), bool(self.infer))

    @cached_property
    def run(self) -> Run:
        versions = platform.python_version(), *map(metadata.version, ("numpy", "numba"))
        checked, precision = bool(self.cross_check), self.precision and float(self.precision)
        return Run(solver.__version__, self.budget, self.engine, checked, precision, versions)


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
    experts = [
        PlayerSpec.of("expert", player_seed, one_effort, goal, one_network)
        for one_network in networks or [None]
        for one_effort in efforts or [None]
    ]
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
