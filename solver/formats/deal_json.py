"""The JSON form of a deal file, which is Solvitaire's. Every pile is listed from the bottom up."""

import re
from contextlib import suppress
from typing import Any

from solver.errors import InputError
from solver.formats.deal_draft import VALUES, Draft, Heading, Mention
from solver.formats.notation import names, parse_card
from solver.formats.rule_files import rules_from
from solver.formats.text import errors_in
from solver.game.cards import RANK_NAMES, Card
from solver.game.deals import DEALERS
from solver.game.position import PartialPosition, Position, cards_up
from solver.game.rules import Rules
from solver.wording import listed, quoted, suggestion

_KEYS = ("foundations", "tableau piles", "reserve", "stock", "waste", *VALUES)
_SPELLINGS = {"foundation": "foundations", "discard": "waste"}
# Solvitaire also reads 1, 11, 12 and 13 as ranks.
_NUMBERED_RANK = re.compile("^(1[123]?)(?=[CHSD]$)", re.IGNORECASE)


def deal_record(position: Position, rules: Rules) -> dict[str, Any]:
    """The position as a JSON deal file.

    Solvitaire refuses keys that it does not know, so ours appear only where they matter.
    """
    record = piles_record(position)
    is_endless = (rules.redeals, rules.redeal_order) == ("unlimited", "kept")
    if position.redeals_used and not (is_endless and len(rules.draws) == 1):
        record["redeals used"] = position.redeals_used
    if rules.redeal_order == "shuffled":
        record["shuffle seed"] = position.shuffle_seed
    return record


def piles_record(position: Position | PartialPosition) -> dict[str, Any]:
    return {
        "foundations": names(cards_up(position)),
        "tableau piles": list(map(names, position.columns)),
        "reserve": names(position.reserve),
        "stock": names(position.stock),
        "waste": names(position.waste),
    }


def answer_heading(answer: dict[str, Any]) -> Heading:
    """The rules and the dealer in the JSON that a solve printed."""
    rules = rules_from(answer["rules"]) if "rules" in answer else None
    dealer = answer["dealer"] if answer.get("dealer") in DEALERS else None
    return Heading(rules.name if rules else "", rules, dealer)


def draft_from_json(table: Any) -> Draft:
    draft = Draft()
    if isinstance(table, dict) and "deal" in table:
        # The deal can be read under the caller's rules, whatever became of the answer's.
        with suppress(InputError):
            draft.heading = answer_heading(table) if "rules" in table else None
        table = table["deal"]
    if not isinstance(table, dict) or not table:
        raise InputError('no deal in the file; a JSON deal is an object with "tableau piles".')
    for key, value in table.items():
        name = str(key).strip().lower().replace("_", " ")
        name = _SPELLINGS.get(name, name)
        if name in draft.lines:
            raise InputError(f"{quoted(name)} is given twice.")
        draft.lines[name] = 0
        match name:
            case "foundations":
                piles = _piles(name, [value] if isinstance(value, str) else value)
                draft.foundations = [card for pile in piles for card in pile]
            case "tableau piles":
                draft.columns = _piles(name, value)
            case "reserve" | "stock" | "waste" | "stock any order":
                setattr(draft, name.replace(" ", "_"), _pile(name, value))
            case _ if name in VALUES:
                draft.set_value(name, _as_text(value))
            case _ if name != "doubts":
                advice = suggestion(name, _KEYS) or f" The keys are {listed(_KEYS)}."
                raise InputError(f"{quoted(name)} is not part of a deal.{advice}")
    # If every listed foundation starts with the same rank, that is the base.
    lowest = {card.suit: card.rank for card, _ in reversed(draft.foundations) if card is not None}
    if draft.base is None and len(ranks := set(lowest.values())) == 1:
        draft.base = ranks.pop()
    return draft


def _piles(key: str, value: Any) -> list[list[Mention]]:
    if not isinstance(piles := value or [], list | tuple):
        raise InputError(f"{key!r} must be a list.")
    return [_pile(key, [pile] if isinstance(pile, str) else pile) for pile in piles]


def _pile(key: str, value: Any) -> list[Mention]:
    match value:
        case None | "" | [""]:
            return []
        case [[*words]] | [*words] if all(isinstance(word, str) for word in words):
            with errors_in(f"in {key!r}"):
                return [Mention(_card(word)) for word in words]
    raise InputError(f'{key!r} must list cards, like ["10D", "KS"].')


def _card(word: str) -> Card | None:
    name = _NUMBERED_RANK.sub(lambda rank: RANK_NAMES[int(rank[1]) - 1], word)
    return None if word == "??" else parse_card(name)


def _as_text(value: Any) -> str:
    """Some programs write a whole number as `2.0`, and 0 as null."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return "0" if value is None else str(value)
