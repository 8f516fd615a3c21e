"""Which numbers a study sweeps, and which of its settings lie on one curve or one grid."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from solver.studies.reports.summary import SettingSummary
from solver.studies.settings import Setting

EFFORT = "effort"
NUMBERS = ("redeals", "reserve_size", "columns", "draw", EFFORT)

Group = list[SettingSummary]


class Sweep(NamedTuple):
    """Within each group, the settings differ only in `numbers`."""

    numbers: tuple[str, ...]
    groups: list[Group]

    @staticmethod
    def of(entries: Sequence[SettingSummary], *numbers: str) -> "Sweep":
        groups: dict[Any, Group] = {}
        for entry in entries:
            groups.setdefault(_all_but(entry.setting, numbers), []).append(entry)
        return Sweep(numbers, list(groups.values()))

    @property
    def entries(self) -> Group:
        return [entry for group in self.groups for entry in group]

    def names(self) -> list[str]:
        """What each group's settings have in common, with any number in which groups differ."""
        firsts = [group[0] for group in self.groups]
        names = []
        for entry in firsts:
            rules = entry.setting.rules
            kin = [e for e in firsts if e.setting.rules.preset_name == rules.preset_name]
            told = [n for n in NUMBERS[:-1] if n not in self.numbers and len(values_of(kin, n)) > 1]
            words = [_without(rules.name, [*self.numbers, *told])]
            words += [f"{spelt(number)}={number_of(entry.setting, number)}" for number in told]
            words += [word for word in entry.name.split() if word.startswith(("dealer=", "task="))]
            who = _without(entry.setting.who, self.numbers)
            who += "" if entry.setting.player else ", which sees every card"
            names.append(f"{' '.join(words)}: {who}")
        return names


def curves(entries: Sequence[SettingSummary]) -> list[Sweep]:
    """A sweep for each number that alone tells two settings apart."""
    sweeps = []
    for number in NUMBERS:
        groups = Sweep.of(entries, number).groups
        if lines := [group for group in groups if len(group) > 1]:
            # The solver and the players that take no effort are levels to compare with.
            rules = {line[0].setting.rules for line in lines}
            levels = [g for g in groups if not values_of(g, number) and g[0].setting.rules in rules]
            sweeps.append(Sweep((number,), lines + levels))
    return sweeps


def grid(entries: Sequence[SettingSummary]) -> Sweep | None:
    """The largest sweep of two numbers at once. The first has the more values."""

    def grids(*numbers: str) -> Sweep:
        # Changing one number at a time fills only a row and a column.
        groups = [
            group
            for group in Sweep.of(entries, *numbers).groups
            if len(group) >= sum(len(values_of(group, number)) for number in numbers)
            and all(len(values_of(group, number)) > 1 for number in numbers)
        ]
        return Sweep(numbers, groups)

    swept = [sweep.numbers[0] for sweep in curves(entries)]
    swept.sort(key=lambda number: -len(values_of(entries, number)))
    found = [s for pair in itertools.combinations(swept, 2) if (s := grids(*pair)).groups]
    return max(found, key=lambda sweep: max(map(len, sweep.groups)), default=None)


def number_of(setting: Setting, number: str) -> Any:
    return getattr(setting if number == EFFORT else setting.rules, number)


def values_of(entries: Sequence[SettingSummary], number: str) -> list[Any]:
    """From the least, with unlimited redeals last."""
    values = {number_of(entry.setting, number) for entry in entries} - {None}
    return sorted(values, key=lambda value: (value == "unlimited", value))


def spelt(number: str) -> str:
    return number.replace("_", "-")


def _all_but(setting: Setting, numbers: Sequence[str]) -> tuple[Any, ...]:
    options = {name: on for name, on in setting.rules.to_dict().items() if name not in numbers}
    if "draw" in numbers:
        # An open stock lapses with a larger draw, so only one that was chosen counts.
        options["open_stock"] = "open-stock=" in setting.rules.name
    return setting.dealer, setting.task, _without(setting.who, numbers), *options.values()


def _without(name: str, numbers: Sequence[str]) -> str:
    starts = tuple(f"{spelt(number)}=" for number in numbers)
    return " ".join(word for word in name.split() if not word.startswith(starts))
