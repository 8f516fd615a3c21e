"""Deal files: fresh deals and games in progress, as text or as Solvitaire's JSON."""

from collections.abc import Callable
from typing import TypeVar

from solver.formats.deal_draft import Draft
from solver.formats.deal_json import draft_from_json
from solver.formats.deal_text import draft_from_text
from solver.formats.text import Source, clean_text, errors_in, is_json, parse_json, read_source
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
    return draft_from_json(parse_json(text)) if is_json(text) else draft_from_text(text, rules)


def _read(
    build: Callable[[Draft, Rules], _Built], rules: Rules, text: str, name: str = "the deal"
) -> _Built:
    check_rules(rules)
    text = clean_text(text, name)
    with errors_in(name):
        return build(parse_draft(text, rules), rules)


def doubts_about(draft: Draft, rules: Rules, rules_are_chosen: bool = False) -> list[str]:
    """Where a valid file could as well be a slip: how it was read, and what would settle it.

    `rules_are_chosen` says that the rules differ from the heading's only where someone asked.
    """
    seen = draft.partial_position(rules)
    doubts = list(draft.doubts)
    if draft.base is None and rules.base == "dealt" and (doubt := _about_base(draft, seen, rules)):
        doubts.append(f"{doubt} Giving the Base settles it.")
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
