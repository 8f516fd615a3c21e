"""Which settings a report compares, and in what order."""

from collections.abc import Sequence
from typing import Any

from solver.errors import InputError
from solver.formats.rule_text import parse_option
from solver.game.rules import PRESETS
from solver.studies.settings import Setting, distinct_names
from solver.wording import listed, quoted, suggestion

# Above this many settings, each is paired only with the baseline.
MOST_FULLY_PAIRED = 100
PLAYER, PRESET = "player", "preset"
_NUMBERS = ("draw", "columns", "reserve_size")


def find_baseline(settings: Sequence[Setting], name: str | None = None) -> Setting:
    """The setting of that name, else the first with a preset's own rules, else the first."""
    solver_first = sorted(settings, key=lambda setting: setting.player is not None)
    if name is None:
        return min(solver_first, key=lambda s: s.rules != PRESETS[s.rules.preset_name])
    names = distinct_names(settings)
    if name in names:
        return settings[names.index(name)]
    words = str(name).lower().replace("(", " ").replace(")", " ").split()
    fitting = [setting for setting in solver_first if words and _fits(setting, words)]
    if not fitting:
        advice = suggestion(str(name), names) or f" The study has {listed(names, most=4)}."
        raise InputError(f"the baseline {quoted(str(name))} is not a setting.{advice}")
    return min(fitting, key=lambda setting: len(setting.name.split()))


def natural_order(settings: Sequence[Setting]) -> list[Setting]:
    """Numbers ascend, redeals vary fastest, and all else keeps the order of its first mention."""
    mentioned: dict[tuple[str, Any], int] = {}

    def key(setting: Setting) -> list[float]:
        things = {"dealer": setting.dealer, PRESET: setting.rules.preset_name} | _things(setting)
        del things["redeals"], things["open_stock"]
        ranks: list[Any] = [
            value if thing in _NUMBERS else mentioned.setdefault((thing, value), len(mentioned))
            for thing, value in things.items()
        ]
        return [*ranks[:-1], setting.player is None, ranks[-1], setting.passes]

    return sorted(settings, key=key)


def one_difference(a: Setting, b: Setting) -> str | None:
    """What tells two settings apart, if just one thing does: an option, PLAYER or PRESET."""
    mine, theirs = _things(a), _things(b)
    differing = {thing for thing in mine if mine[thing] != theirs[thing]}
    if "draw" in differing:
        # An open stock lapses with a larger draw.
        differing.discard("open_stock")
    if len(differing) == 1:
        return differing.pop()
    changed = a.rules.name.split()[1:] + b.rules.name.split()[1:]
    chosen = {PLAYER, *(word.partition("=")[0].replace("-", "_") for word in changed)}
    return PRESET if differing and not differing & chosen else None


def is_main_question(a: Setting, b: Setting) -> bool:
    """True for 2 redeals against unlimited ones, with all else alike."""
    redeals = {a.rules.redeals, b.rules.redeals}
    return redeals == {2, "unlimited"} and one_difference(a, b) == "redeals"


def pairs_to_show(
    pairs: Sequence[tuple[Setting, Setting]], order: Sequence[Setting], baseline: Setting
) -> list[tuple[Setting, Setting]]:
    """Of the pairs that differ in one thing, those that change it from the baseline's value.

    Each player is also set against the next, and the last against the solver.
    """
    places = {setting: place for place, setting in enumerate(order)}
    # Under each setting and thing, the settings that differ from it in just that.
    lines: dict[tuple[Setting, str], list[Setting]] = {}
    steps = []
    for pair in pairs:
        a, b = sorted(pair, key=places.__getitem__)
        if {a.task, b.task} != {"verdict", "best-score"} and (thing := one_difference(a, b)):
            lines.setdefault((a, thing), [a]).append(b)
            lines.setdefault((b, thing), [b]).append(a)
            steps.append((thing, a, b))
    shown = []
    for thing, a, b in steps:
        line = sorted(lines[a, thing], key=places.__getitem__)
        usual = [s for s in line if value_of(s, thing) == value_of(baseline, thing)]
        start = (usual or line)[0]
        is_next_player = thing == PLAYER and line.index(b) == line.index(a) + 1
        if start in (a, b) or is_next_player or is_main_question(a, b):
            unordered = thing not in (PLAYER, "redeals", *_NUMBERS)
            shown.append(
                (thing != "redeals", thing, *((b, a) if unordered and b == start else (a, b)))
            )
    shown.sort(key=lambda step: (step[0], step[1], places[step[2]], places[step[3]]))
    return [(a, b) for _, _, a, b in shown]


def value_of(setting: Setting, thing: str) -> Any:
    return setting.rules.preset_name if thing == PRESET else _things(setting)[thing]


def _things(setting: Setting) -> dict[str, Any]:
    return setting.rules.to_dict() | {PLAYER: setting.who}


def _fits(setting: Setting, words: list[str]) -> bool:
    """A name may leave out the preset, or spell out a value that is the preset's own."""
    things = _things(setting) | {PLAYER: setting.player, "dealer": setting.dealer}
    for word in words:
        if word in setting.name.lower().split():
            continue
        thing, equals, text = word.partition("=")
        thing = thing.replace("-", "_")
        if not equals:
            if word != setting.rules.preset_name:
                return False
        elif thing not in things or things[thing] != parse_option(thing, text):
            return False
    return True
