"""Cards, moves and quantities, however people type them. `str()` writes a card or a move."""

import re
import unicodedata
from collections.abc import Iterable

from solver.errors import InputError
from solver.formats.text import LineError
from solver.game.cards import DECK, RANK_PLURALS, Card, Pile
from solver.game.moves import DRAW, REDEAL, Move
from solver.wording import quoted

COMMENT = re.compile(r"#.*|//.*")
_CARDS = {str(card): card for card in DECK}
_RANKS = {"T": 9, "SIX": 5} | {
    word: rank
    for rank, (name, plural) in enumerate(RANK_PLURALS.items())
    for word in (name, plural.upper(), plural.upper()[:-1])
}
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
# Numbers such as "12." or "3-7." in front of moves, as in a copied solution.
_NUMBERING = r"[0-9]{1,6}(?:-[0-9]{1,6})?[.):](?![0-9]+\b)"
_TOKEN = re.compile(
    rf"(?P<numbering>{_NUMBERING})"
    r"|(?P<draw>draw)[ \t]?[x\xd7*][ \t]?(?P<times>[1-9][0-9]?)(?![^\s,;])"
    r"|redeal\s?\([^()]*\)"
    r"|\w{2,3}[ \t]?(?:->?|→)[ \t]?(?:F|[0-9]+)(?![^\s,;.])"
    r"|[^\s,;]+",
    re.IGNORECASE,
)
_MAX_MOVES = 200_000
_QUANTITY = re.compile(r"((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]{1,2})?) ?([a-z]*)")
_THOUSANDS = re.compile(r"(?<=[0-9])[,_](?=[0-9]{3}(?![0-9]))")
_COUNT_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "b": 10**9}
_TIME_UNITS = {"": 1, "s": 1, "ms": 0.001, "m": 60, "min": 60, "h": 3600}
_SIZE_UNITS = {"": 1, "b": 1} | {
    prefix + suffix: step**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, step in (("", 1000), ("b", 1000), ("ib", 1024))
}


def plain(text: str) -> str:
    """The text with letters for suit symbols, plain dashes and spaces, and nothing invisible."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_PLAIN))


def words(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").split()


def find_card(word: str) -> Card | None:
    """The card that a word names, if it names one."""
    return _CARDS.get(plain(word).strip().upper().replace("T", "10"))


def parse_card(word: str) -> Card:
    """A card such as `10D`, `td` or `10♦`."""
    if (card := find_card(word)) is None:
        raise InputError(f"{quoted(word)} is not a card; write cards like AS, 7H, 10D or KC.")
    return card


def parse_cards(text: str) -> Pile:
    """Cards split by spaces or commas, in the order written."""
    return tuple(map(parse_card, words(text)))


def names(pile: Iterable[Card | None]) -> list[str]:
    return ["??" if card is None else str(card) for card in pile]


def parse_rank(word: str) -> int:
    """A rank such as `Q` or `Queens`, as 0 for an Ace up to 12 for a King."""
    if (rank := _RANKS.get(word.strip().upper())) is None:
        raise InputError(f"{quoted(word)} is not a rank; the ranks are A, 2 to 10, J, Q and K.")
    return rank


def parse_move(text: str) -> Move:
    """One move: `draw`, `redeal`, `redeal(5S 9H)`, `5S-F` or `10D-3`."""
    move = " ".join(plain(text).upper().split())
    if move in ("DRAW", "REDEAL"):
        return DRAW if move == "DRAW" else REDEAL
    if match := _REDEAL_ORDER.fullmatch(move):
        return Move("redeal", order=parse_cards(match[1]))
    if match := _CARD_MOVE.fullmatch(move):
        card = parse_card(match[1])
        return Move("foundation", card) if match[2] == "F" else Move("column", card, int(match[2]))
    raise InputError(f"{quoted(text)} is not a move; write moves like draw, redeal, 5S-F or 10D-3.")


def split_moves(text: str) -> list[Move]:
    """The moves in the text of a moves file. An error gives its line."""
    text = COMMENT.sub("", plain(text)).replace('"', " ")
    moves: list[Move] = []
    try:
        for match in _TOKEN.finditer(text):
            if not match["numbering"] and (word := match["draw"] or match[0].rstrip(".")):
                moves += [parse_move(word)] * int(match["times"] or 1)
            if len(moves) > _MAX_MOVES:
                raise InputError("far more moves than any game has.")
    except InputError as error:
        raise LineError(str(error), text.count("\n", 0, match.start()) + 1) from None
    return moves


# Counts, durations and sizes, as people write them.


def parse_count(text: str) -> int:
    """A whole number above 0, such as `5000`, `5M` or `1e6`."""
    value = _parse(text, _COUNT_UNITS)
    if value < 1 or abs(value - round(value)) > value * 1e-12:
        raise InputError(f"{quoted(text)} is not a whole number above 0, such as 500, 5M or 1e6.")
    return round(value)


def parse_seconds(text: str) -> float:
    """A duration above 0, such as `90`, `0.5s` or `10min`."""
    if not (value := _parse(text, _TIME_UNITS)):
        raise InputError(f"{quoted(text)} is not a number of seconds above 0, such as 60 or 0.5.")
    return value


def parse_size(text: str) -> int:
    """A number of bytes, such as `512MB` or `2GiB`."""
    if (value := _parse(text, _SIZE_UNITS)) < 10**6:
        raise InputError(f"{quoted(text)} is not a size of at least 1MB, such as 512MB or 2GB.")
    return round(value)


def count_text(count: int) -> str:
    """The shortest exact spelling that parse_count reads."""
    for unit, size in (("G", 10**9), ("M", 10**6), ("k", 10**3)):
        if count and count % size == 0:
            return f"{count // size}{unit}"
    return str(count)


def size_text(size: int) -> str:
    return f"{size / 10**9:.4g}GB" if size >= 10**9 else f"{size / 10**6:.4g}MB"


def seconds_text(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.1f} s"


def _parse(text: str, units: dict[str, int] | dict[str, float]) -> float:
    """The value in the smallest unit, or 0 if the text is no such quantity."""
    match = _QUANTITY.fullmatch(_THOUSANDS.sub("", text.strip().lower()))
    return float(match[1]) * units.get(match[2], 0) if match and len(text) < 60 else 0
