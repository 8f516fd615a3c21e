"""Which deal a text means, where it can be read in more than one way.

`##` is a face-down card or starts a comment, and a first line such as `2 redeals used` is part of
the deal or its title. The reading that makes a whole deal is taken. If another does too, the draft
names the doubt.
"""

from contextlib import suppress
from itertools import product

from solver.formats.deal_files.draft import Draft
from solver.formats.deal_files.text_form import hashes_as_unknown, read_lines
from solver.formats.sources import LineError
from solver.game.partial import PartialPosition
from solver.game.rules import Rules


def draft_from_text(text: str, rules: Rules) -> Draft:
    face_down = "\n".join(map(hashes_as_unknown, text.split("\n")))
    drafts: list[Draft] = []
    errors = []
    for reading, titles_first in product(dict.fromkeys([face_down, text]), (False, True)):
        try:
            if (draft := read_lines(reading, titles_first)) not in drafts:
                drafts.append(draft)
        except LineError as error:
            errors.append(error)
    if not drafts:
        raise max(errors, key=lambda error: error.line or 0)
    if len(drafts) == 1:
        return drafts[0]
    whole: dict[PartialPosition, Draft] = {}
    for draft in sorted(drafts, key=lambda draft: draft.first_unknown_line() is not None):
        with suppress(LineError):
            whole.setdefault(draft.partial_position(rules), draft)
    if not whole:
        # Its error is the likeliest to name the real fault.
        return max(drafts, key=Draft.adds_up)
    taken, *others = whole.values()
    for other in others:
        if (doubt := _doubt(taken, other, rules)) and doubt not in taken.doubts:
            taken.doubts.append(doubt)
    return taken


def _doubt(taken: Draft, other: Draft, rules: Rules) -> str | None:
    if taken.unknown_cards() != other.unknown_cards():
        # A fresh deal that adds up is no accident.
        if taken.looks_fresh(rules):
            return None
        cards = taken.unknown_cards() > other.unknown_cards()
        return (
            f"## was read as {'a face-down card' if cards else 'a comment'}, but the deck also "
            "adds up the other way. Writing ?? for a card and # for a comment settles it."
        )
    return (
        f"line {min(taken.lines.values())} was read as part of the deal, but could be its title. "
        "Moving it to the end, or putting # before it, settles it."
    )
