"""Cards and moves as text. `str()` writes them; this file reads them, however they are typed."""

import re
import unicodedata

from solver.errors import InputError
from solver.game.cards import DECK, RANK_NAMES, RANK_PLURALS, SUIT_LETTERS, Card, Pile
from solver.game.moves import DRAW, REDEAL, Move
from solver.wording import quoted

_RANKS = {name: rank for rank, name in enumerate(RANK_NAMES)} | {"T": 9}
_CARDS = {
    name + letter: DECK[rank * 4 + suit]
    for name, rank in _RANKS.items()
    for suit, letter in enumerate(SUIT_LETTERS)
}
_RANK_WORDS = {
    word: _RANKS[name]
    for name, plural in RANK_PLURALS.items()
    for word in (plural.upper(), plural.upper()[:-1])
} | {"SIX": 5}
_PLAIN = {
    **str.maketrans("♣♧♥♡❤♠♤♦♢", "CCHHHSSDD"),
    # The dashes that word processors put in for a hyphen.
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
    # Emoji selectors, zero-width and direction marks, soft hyphens and stray byte-order marks.
    **dict.fromkeys([0xFE0E, 0xFE0F, *range(0x200B, 0x2010), *range(0x202A, 0x202F)]),
    **dict.fromkeys([0x2060, 0xAD, 0xFEFF]),
}
_CARD_MOVE = re.compile(r"(\w{2,3}) ?(?:->?|→) ?(F|[0-9]{1,4})")
_REDEAL_ORDER = re.compile(r"REDEAL ?\(([^()]*)\)")


def plain(text: str) -> str:
    """The text with letters for suit symbols, plain dashes and spaces, and nothing invisible."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_PLAIN))


def words(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").split()


def find_card(word: str) -> Card | None:
    """The card that a word names, if it names one."""
    return _CARDS.get(plain(word).strip().upper())


def parse_card(word: str) -> Card:
    """A card such as `10D`, `td` or `10♦`."""
    if (card := find_card(word)) is None:
        raise InputError(f"{quoted(word)} is not a card; write cards like AS, 7H, 10D or KC.")
    return card


def parse_cards(text: str) -> Pile:
    """Cards split by spaces or commas, in the order written."""
    return tuple(map(parse_card, words(text)))


def parse_rank(word: str) -> int:
    """A rank such as `Q` or `Queens`, as 0 for an Ace up to 12 for a King."""
    if (rank := (_RANKS | _RANK_WORDS).get(word.strip().upper())) is None:
        raise InputError(f"{quoted(word)} is not a rank; the ranks are A, 2 to 10, J, Q and K.")
    return rank


def parse_move(text: str) -> Move:
    """One move: `draw`, `redeal`, `redeal(5S 9H)`, `5S-F` or `10D-3`."""
    move = " ".join(plain(text).upper().split())
    if move == "DRAW":
        return DRAW
    if move == "REDEAL":
        return REDEAL
    if match := _REDEAL_ORDER.fullmatch(move):
        return Move("redeal", order=parse_cards(match[1]))
    if match := _CARD_MOVE.fullmatch(move):
        card = parse_card(match[1])
        return Move("foundation", card) if match[2] == "F" else Move("column", card, int(match[2]))
    raise InputError(f"{quoted(text)} is not a move; write moves like draw, redeal, 5S-F or 10D-3.")
