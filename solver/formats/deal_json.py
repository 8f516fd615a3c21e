"""The JSON form of a deal file, which is Solvitaire's. Every pile is listed from the bottom up."""

import re
from collections.abc import Iterable
from typing import Any

from solver.formats.deal_draft import Draft, Mention
from solver.formats.notation import parse_card, parse_rank
from solver.formats.text import LineError, Word
from solver.game.cards import RANK_NAMES, Card
from solver.game.position import PartialPosition, Position, cards_up
from solver.game.rules import Rules
from solver.wording import listed, quoted, suggestion

_PILES = ("foundations", "tableau piles", "reserve", "stock", "waste")
_KEYS = (*_PILES, "base", "redeals used", "redeals left", "shuffle seed")
_SPELLINGS = {"foundation": "foundations", "discard": "waste"}
# Solvitaire also reads 1, 11, 12 and 13 as ranks.
_NUMBERED_RANK = re.compile("^(1[123]?)(?=[CHSD]$)", re.IGNORECASE)


def deal_record(position: Position, rules: Rules) -> dict[str, Any]:
    """The position as a JSON deal file.

    Solvitaire refuses keys that it does not know, so ours appear only where they matter.
    """
    record = piles_record(position)
    if position.redeals_used and (rules.redeals, rules.redeal_order) != ("unlimited", "kept"):
        record["redeals used"] = position.redeals_used
    if rules.redeal_order == "shuffled":
        record["shuffle seed"] = position.shuffle_seed
    return record


def piles_record(position: Position | PartialPosition) -> dict[str, Any]:
    return {
        "foundations": _names(cards_up(position)),
        "tableau piles": list(map(_names, position.columns)),
        "reserve": _names(position.reserve),
        "stock": _names(position.stock),
        "waste": _names(position.waste),
    }


def draft_from_json(table: Any) -> Draft:
    if isinstance(table, dict) and "deal" in table:
        table = table["deal"]
    if not isinstance(table, dict) or not table:
        raise LineError('no deal in the file; a JSON deal is an object with "tableau piles".')
    draft = Draft()
    for key, value in table.items():
        name = key.strip().lower().replace("_", " ")
        name = _SPELLINGS.get(name, name)
        if name in draft.lines:
            raise LineError(f"{quoted(key)} is given twice.", key.line)
        draft.lines[name] = key.line
        match name:
            case "foundations":
                piles = _piles(key, [value] if isinstance(value, str) else value)
                draft.foundations = [card for pile in piles for card in pile]
            case "tableau piles":
                draft.columns = _piles(key, value)
                draft.lines["columns"] = key.line
                for number, column in enumerate(draft.columns, 1):
                    draft.lines[f"column {number}"] = column[0].line if column else key.line
            case "reserve" | "stock" | "waste":
                setattr(draft, name, _pile(key, value))
            case "redeals used":
                draft.redeals_used = _whole_number(key, value)
            case "redeals left":
                draft.redeals_left = value if value == "unlimited" else _whole_number(key, value)
            case "base":
                draft.base = Word(str(value), key.line).parsed(parse_rank)
            case "shuffle seed":
                draft.shuffle_seed = _whole_number(key, value)
            case _ if name != "doubts":
                advice = suggestion(name, _KEYS) or f" The keys are {listed(_KEYS)}."
                raise LineError(f"{quoted(key)} is not part of a deal.{advice}", key.line)
    if draft.base is None:
        draft.base = _base(draft.foundations)
    return draft


def _base(foundations: list[Mention]) -> int | None:
    """The rank that every listed foundation starts with, if they agree."""
    lowest = {card.suit: card.rank for card, _ in reversed(foundations) if card is not None}
    ranks = set(lowest.values())
    return ranks.pop() if len(ranks) == 1 else None


def _names(pile: Iterable[Card | None]) -> list[str]:
    return ["??" if card is None else str(card) for card in pile]


def _piles(key: Word, value: Any) -> list[list[Mention]]:
    if value is None or value == "":
        return []
    if not isinstance(value, list):
        raise LineError(f"{quoted(key)} must be a list.", key.line)
    return [_pile(key, [pile] if isinstance(pile, str) and pile else pile) for pile in value]


def _pile(key: Word, value: Any) -> list[Mention]:
    if isinstance(value, list) and len(value) == 1 and (value[0] == "" or type(value[0]) is list):
        value = value[0]
    if value is None or value == "":
        return []
    if not isinstance(value, list) or not all(isinstance(word, Word) for word in value):
        raise LineError(f'{quoted(key)} must list cards, like ["10D", "KS"].', key.line)
    return [Mention(word.parsed(_card), word.line) for word in value]


def _card(word: str) -> Card | None:
    name = _NUMBERED_RANK.sub(lambda rank: RANK_NAMES[int(rank[1]) - 1], word)
    return None if word == "??" else parse_card(name)


def _whole_number(key: Word, value: Any) -> int:
    if isinstance(value, str) and re.fullmatch("[0-9]{1,30}", value):
        return int(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if value is None or (type(value) is int and abs(value) < 10**30):
        return value or 0
    raise LineError(f"{quoted(key)} must be a whole number.", key.line)
