"""Where a valid deal file could as well be a slip, and so another game than was meant."""

from solver.formats.deal_files.draft import Draft
from solver.game.cards import DECK, RANK_NAMES
from solver.game.partial import PartialPosition, cards_up
from solver.game.rules import Rules
from solver.wording import counted, listed


def doubts_about(draft: Draft, rules: Rules, rules_are_chosen: bool = False) -> list[str]:
    """A sentence or two for each doubt: how the file was read, and what would settle it.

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
        one = len(assumed) == 1
        return (
            f"{listed(assumed)} {'is' if one else 'are'} in no pile, so the file was read with "
            f"{reading}. If you left {'it' if one else 'them'} out, this is another game."
        )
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
