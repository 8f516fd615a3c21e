"""What one run of a study is asked to do."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from solver.budget import Budget
from solver.errors import InputError
from solver.game.rules import Rules
from solver.game.seeds import Seeds
from solver.result import ENGINE_CHOICES, EngineChoice
from solver.studies.running.cluster import check_address
from solver.studies.running.lineup import Lineup
from solver.studies.settings import Setting, Task
from solver.studies.store.manifest import Run, solver_version

DEFAULT_MAX_NODES = 10**7


@dataclass(frozen=True, kw_only=True)
class Request:
    """What to solve, and where. `supplies` are the lineup's, and workers keep them by `ticket`."""

    seeds: Seeds
    settings: Sequence[Setting]
    budget: Budget
    engine: EngineChoice = "auto"
    cross_check: bool = False
    infer: bool = True
    workers: int | None = None
    scheduler: str | None = None
    supplies: Mapping[str, bytes] = field(default_factory=dict)
    ticket: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __post_init__(self) -> None:
        if not self.settings:
            raise InputError("a study needs at least one rule set.")
        if self.engine not in ENGINE_CHOICES:
            raise InputError(f"engine must be auto, search or sat, not {self.engine!r}.")
        if self.workers is not None and not (type(self.workers) is int and self.workers > 0):
            raise InputError(f"workers must be a whole number above 0, not {self.workers!r}.")
        if self.scheduler is not None:
            check_address(self.scheduler)
            if self.workers is not None:
                raise InputError("a scheduler brings its own workers; leave out their number.")

    @property
    def run(self) -> Run:
        return Run(solver_version(), self.budget, self.engine, bool(self.cross_check))


def study_budget(max_nodes: float | None, timeout: float | None, memory: float | None) -> Budget:
    """The default is in nodes, so that verdicts are the same on every machine."""
    if max_nodes is None and timeout is None:
        max_nodes = DEFAULT_MAX_NODES
    return Budget.of(max_nodes, timeout, memory)


def study_settings(
    rule_sets: Iterable[Rules],
    dealer: str,
    *,
    best_score: bool = False,
    players: Lineup | Sequence[str] = (),
) -> list[Setting]:
    """Under each rule set, the players and then the solver, whose rate is their ceiling."""
    lineup = players if isinstance(players, Lineup) else Lineup(players)
    rule_sets = list(rule_sets)
    lineup.check_networks_fit(rule_sets)
    task: Task = "best-score" if best_score else "verdict"
    settings = []
    for rules in rule_sets:
        settings += [*lineup.settings(rules, dealer), Setting(rules, dealer, task)]
    return list(dict.fromkeys(settings))
