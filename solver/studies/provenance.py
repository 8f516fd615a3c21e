"""The command that makes a study again, worked out from what the study was asked."""

import itertools
import math
import shlex
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from solver.formats.notation import count_text
from solver.formats.rule_files import rules_text
from solver.game.deals import DEFAULT_DEALER, Seeds
from solver.game.rules import OPTIONS, Rules, option_text, spelt
from solver.limits import DEFAULT_MEMORY
from solver.players.playing import DEFAULT_EFFORT
from solver.studies.request import SHIPPED, Method
from solver.studies.settings import Setting

UNKNOWN_FILE = "FILE"

Flags = tuple[str, ...]
# The seeds that were asked of a setting by each method.
Methods = dict[Method, Seeds]


def union(parts: Iterable[Seeds], dealer: str) -> Seeds:
    return Seeds(",".join(map(str, set(parts))), dealer)


def with_method(known: Methods, method: Method, seeds: Seeds, dealer: str) -> Methods:
    """One more request, and without any that another makes needless."""
    known = known | {method: union([seeds, known.get(method, seeds)], dealer)}

    def is_needless(one: Method) -> bool:
        others = (known[other] for other in known if other != one and _covers(other, one))
        return any(union([more, known[one]], dealer) == more for more in others)

    return {one: known[one] for one in known if not is_needless(one)}


def _covers(one: Method, other: Method) -> bool:
    """True if it makes the same searches as the other, and takes them at least as far."""
    mine, theirs = one.to_dict(), other.to_dict()
    return (
        all(mine[name] == theirs[name] for name in ("memory", "engine", "infer"))
        and all((mine[n] or math.inf) >= (theirs[n] or math.inf) for n in ("max_nodes", "timeout"))
        and one.cross_check >= other.cross_check
    )


def command(requests: Mapping[Setting, Sequence[Seeds]], methods: Mapping[Setting, Methods]) -> str:
    """For a POSIX shell. Where one `study` cannot ask for it all, several share a folder."""
    # Players join the solver's command, if it has one for the same deals.
    solvers = {(s.rules, s.dealer, methods[s][m]): m for s in methods for m in methods[s]}
    together: dict[tuple[Rules, str, Seeds, Method], list[Setting]] = {}
    for setting, asked in requests.items():
        deals = setting.rules, setting.dealer, union(asked, setting.dealer)
        own = methods.get(setting) or {solvers.get(deals, Method()): deals[-1]}
        for method, seeds in own.items():
            together.setdefault((setting.rules, setting.dealer, seeds, method), []).append(setting)
    studies: dict[tuple[Flags, Flags], list[Rules]] = {}
    for (rules, dealer, seeds, method), settings in together.items():
        opening = _flags(seeds=seeds, dealer=dealer != DEFAULT_DEALER and dealer)
        for flags in _who_flags(settings, method):
            studies.setdefault((opening, flags), []).append(rules)
    lines = [
        shlex.join(["canfield-solve", "study", *opening, *_rule_flags(rule_sets), *flags])
        for (opening, flags), rule_sets in studies.items()
    ]
    out = f" --out study-{zlib.crc32(repr(lines).encode()):08x}" if len(lines) > 1 else ""
    return " &&\n  ".join(line + out for line in lines)


def _who_flags(settings: Sequence[Setting], method: Method) -> Iterator[Flags]:
    """For the settings of one rule set: in one command if lists can say it, or else in one each."""
    players = [setting for setting in settings if setting.player]
    experts = [setting for setting in players if setting.player == "expert"]
    tasks = {setting.task for setting in settings} - {"play"}
    goals = {expert.goal or "win" for expert in experts}
    seeds = {s.player_seed or 0 for s in players if s.player_seed is not None or s.player_hash}
    efforts = _distinct(count_text(expert.effort or DEFAULT_EFFORT) for expert in experts)
    networks = _distinct(map(_source, experts))
    is_mixed = max(len(tasks), len(goals), len(seeds)) > 1
    if is_mixed or len(experts) != len(efforts) * len(networks):
        for setting in settings:
            yield from _who_flags([setting], method)
        return
    who = _flags(
        player=",".join(_distinct(_source(s) if s.player_hash else s.player for s in players)),
        player_seed=max(seeds, default=0),
        effort=efforts != [count_text(DEFAULT_EFFORT)] and ",".join(efforts),
        network=networks != [SHIPPED] and ",".join(networks),
        goal="score" in goals and "score",
        best_score="best-score" in tasks,
        no_ceiling=not tasks,
    )
    budget = method.budget
    how = _flags(
        max_nodes=budget.max_nodes and count_text(budget.max_nodes),
        timeout=budget.timeout and repr(float(min(budget.timeout, 1e9))).removesuffix(".0"),
        memory=budget.memory != DEFAULT_MEMORY and f"{count_text(budget.memory)}B",
        engine=method.engine != "auto" and method.engine,
        cross_check=method.cross_check,
        no_infer=not method.infer,
    )
    yield who + how if tasks else who


def _source(setting: Setting) -> str:
    """What names a user's player, or the expert's network, on the command line."""
    name, source = str(setting.player), "./" * setting.source.startswith("-") + setting.source
    # A terminal must be able to show it, and it must read as one item of a list.
    source = source if source.isprintable() and "," not in source else ""
    if setting.player_hash:
        return source or (name if ":" in name else f"{UNKNOWN_FILE}.py:{name}")
    if setting.has_own_network:
        return source or f"{setting.network}-{UNKNOWN_FILE}.npz"
    return SHIPPED


def _rule_flags(rule_sets: Sequence[Rules]) -> Flags:
    """Lists of values if the rule sets are all their combinations, or else each spelt out."""
    rule_sets = _distinct(rule_sets)
    changed = set().union(*(Setting(rules).changed_options for rules in rule_sets))
    origins = (rules.with_options(**rules.origin[1].to_dict()) for rules in rule_sets)
    columns = {"rules": [*map(rules_text, origins)]}
    for name in filter(changed.__contains__, OPTIONS):
        columns[name] = [option_text(getattr(rules, name)) for rules in rule_sets]
    # The option typed first varies slowest.
    order = sorted(columns, key=lambda name: len([*itertools.groupby(columns[name])]))
    lists = {name: _distinct(columns[name]) for name in order}
    wanted = [*zip(*(columns[name] for name in order), strict=True)]
    if [*itertools.islice(itertools.product(*lists.values()), len(wanted) + 1)] != wanted:
        lists = {"rules": [*map(rules_text, rule_sets)]}
    return _flags(**{name: ",".join(values) for name, values in lists.items()})


def _flags(**options: object) -> Flags:
    """True gives the flag alone, and anything false gives nothing."""
    words: list[str] = []
    for name, value in options.items():
        if value:
            words += [f"--{spelt(name)}", *([] if value is True else [str(value)])]
    return tuple(words)


def _distinct(values: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(values))
