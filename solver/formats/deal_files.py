"""Deal files: fresh deals and games in progress, as text or as Solvitaire's JSON."""

from collections.abc import Callable
from contextlib import suppress
from itertools import product
from typing import TypeVar

from solver.formats.deal_draft import Draft
from solver.formats.deal_json import draft_from_json
from solver.formats.deal_text import hashes_as_unknown, read_lines
from solver.formats.text import (
    LineError,
    Source,
    clean_text,
    errors_in,
    is_json,
    parse_json,
    read_source,
)
from solver.game.cards import DECK, RANK_NAMES
from solver.game.position import PartialPosition, Position, cards_up
from solver.game.rules import DEFAULT_RULES, Rules, check_rules
from solver.game.validation import cards_are
from solver.wording import counted

_Built = TypeVar("_Built")


def read_position(file: Source, rules: Rules = DEFAULT_RULES) -> Position:
    """The position in a deal file, given by its path or already open."""
    name, text = read_source(file)
    return _read(Draft.position, rules, text, name)


def parse_position(text: str, rules: Rules = DEFAULT_RULES) -> Position:
    """The position that the text of a deal file describes."""
    return _read(Draft.position, rules, text)


def parse_partial_position(text: str, rules: Rules = DEFAULT_RULES) -> PartialPosition:
    """Like parse_position, where `??` and `Stock (any order):` may stand for unknown cards."""
    return _read(Draft.partial_position, rules, text)


def deal_doubts(text: str, rules: Rules = DEFAULT_RULES) -> list[str]:
    """Where the text of a deal file is a position, but could as well be a slip."""
    return _read(doubts_about, rules, text)


def parse_draft(text: str, rules: Rules = DEFAULT_RULES) -> Draft:
    return draft_from_json(parse_json(text)) if is_json(text) else _likeliest_reading(text, rules)


def _read(
    build: Callable[[Draft, Rules], _Built], rules: Rules, text: str, name: str = "the deal"
) -> _Built:
    check_rules(rules)
    text = clean_text(text, name)
    with errors_in(name):
        return build(parse_draft(text, rules), rules)


def _likeliest_reading(text: str, rules: Rules) -> Draft:
    """The reading that makes a whole deal. If another does too, the draft names the doubt.

    `##` is a face-down card or starts a comment, and a first line such as `2 redeals used` is part
    of the deal or its title.
    """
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


def doubts_about(draft: Draft, rules: Rules, rules_are_chosen: bool = False) -> list[str]:
    """Where a valid file could as well be a slip: how it was read, and what would settle it.

    `rules_are_chosen` says that the rules differ from the heading's only where someone asked.
    """
    seen = draft.partial_position(rules)
    doubts = list(draft.doubts)
    if draft.base is None and rules.base == "dealt" and (doubt := _about_base(draft, seen, rules)):
        doubts.append(f"{doubt} Giving the Base settles it.")
    if draft.talon_guess and not draft.looks_fresh(rules):
        doubts.append(
            f"Talon was read as the {draft.talon_guess}, but apps differ on that word. "
            "Labelling the piles Reserve, Stock and Waste settles it."
        )
    printed = draft.heading.rules if draft.heading else None
    if draft.redeals_allowed not in (None, rules.redeals, printed and printed.redeals):
        doubts.append(
            f"the file's limit on redeals is {draft.redeals_allowed}, but these rules' is "
            f"{rules.redeals}. Add --redeals {draft.redeals_allowed} if the file is right."
        )
    if draft.heading and printed != rules and not (printed and rules_are_chosen):
        name = draft.heading.rules_name
        doubts.append(f"the file was printed under {name}, but is read under {rules.name}.")
    return doubts


def _about_base(draft: Draft, seen: PartialPosition, rules: Rules) -> str | None:
    """The next base down fits too, if a card is left out for each foundation that is started."""
    started = {suit: height for suit, height in enumerate(seen.foundations) if height}
    written = {card for card, _ in draft.foundations}
    assumed = [card for card in cards_up(seen) if card not in written]
    reading = f"{RANK_NAMES[seen.base]} as the base and {counted(sum(started.values()), 'card')} up"
    if not seen.unseen:
        if len(started) > 1 or not assumed:
            return None
        absent = cards_are(assumed, "in no pile")
        return f"{absent}, which gives {reading}; a card left out would make this another game."
    # Nothing checks a count of ??, unless named cards rule out the bases on either side.
    lower_fits = all(DECK[(seen.base - 1) % 13 * 4 + suit] in seen.unseen for suit in started)
    higher_fits = min(started.values()) > 1
    written_out = len(written) > len(started) and not assumed
    if draft.looks_fresh(rules) or written_out or not (lower_fits or higher_fits):
        return None
    doubt = f"the number of ?? gives {reading}; a miscount would make this another game."
    if len(seen.reserve) < rules.reserve_size and None not in seen.reserve:
        doubt += (
            f" The reserve has {counted(len(seen.reserve), 'card')} of the {rules.reserve_size} "
            "dealt: write ?? for any that lie face down."
        )
    return doubt
