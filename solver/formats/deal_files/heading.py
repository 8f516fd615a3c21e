"""What the first line of a printed solve says of its game, as in `Seed 42. Rules: whizz draw=3`."""

import re
from typing import NamedTuple

from solver.errors import InputError
from solver.formats.rule_text import rules_from
from solver.game.rules import Rules

_HEADING = re.compile(
    r"(?:(?P<kind>Seed|PySolFC game) (?:(?:ms)?(?P<seed>[0-9]{1,30})|\w+)|Your deal)"
    r"(?:, after .*)?\. Rules: (?P<rules>.+)"
)
# Up to 0.3.0, a shuffle seed other than the heading's was printed only here, below the verdict.
_REMARK = re.compile(r"our\s+shuffle\s+\(shuffle\s+seed\s+([0-9]{1,20})\)")


class Heading(NamedTuple):
    rules_name: str
    rules: Rules | None = None  # None if the name is not one that a solve prints
    dealer: str | None = None
    shuffle_seed: int = 0


def read_heading(line: str, whole_text: str) -> Heading | None:
    if not (match := _HEADING.fullmatch(line)) or not line.isprintable():
        return None
    name = match["rules"][:300]
    try:
        rules = rules_from(dict(word.partition("=")[::2] for word in f"preset={name}".split()))
    except InputError:
        return Heading(name)
    remark = _REMARK.search(whole_text)
    seed = int(remark[1] if remark else match["seed"] or 0) % 2**64
    dealer = "pysol" if match["kind"] == "PySolFC game" else None
    # As in the JSON, only rules that shuffle come with a shuffle seed.
    return Heading(name, rules, dealer, seed if rules.redeal_order == "shuffled" else 0)
