"""The orders that a game takes, besides moves."""

from typing import NamedTuple

from solver.formats.notation import plain


class Order(NamedTuple):
    meaning: str
    argument: str = ""
    also: tuple[str, ...] = ()


ORDERS = {
    "up": Order("Send up every card that can go.", also=("finish", "auto")),
    "saw": Order("Name the cards that came into view.", "CARD..."),
    "hint": Order("Suggest a move.", also=("h",)),
    "yes": Order("Make the suggested move.", also=("y", "ok")),
    "peek": Order("An exact hint, using the hidden cards.", also=("p",)),
    "win": Order("Can I still win?", also=("chance", "can i still win", "can i win")),
    "undo": Order("Take back the last line, or N of them.", "[N]", ("u",)),
    "redo": Order("Play again what was taken back.", "[N]"),
    "rewind": Order("Go back to where the game could last be won."),
    "restart": Order("Go back to the deal."),
    "solution": Order("A way to win from here, or to the best score.", also=("watch", "solve")),
    "review": Order("Find the move that lost the game.", also=("resign",)),
    "cards": Order("Every card seen so far, and the moves made.", also=("history", "moves")),
    "rules": Order("The rules of this game."),
    "new": Order("Another deal: any that can be won, a grade or a seed.", "[DEAL]"),
    "save": Order("Save the game with its history.", "FILE"),
    "load": Order("Go on with a saved game.", "FILE", ("resume",)),
    "help": Order("This list.", also=("?",)),
    "quit": Order("Leave the game.", also=("q", "exit")),
}
_SPELLINGS = {word: name for name, order in ORDERS.items() for word in (name, *order.also)}


def split_order(line: str) -> tuple[str | None, str]:
    """The order that the line gives, if any, and the text after it."""
    whole = " ".join(plain(line).lower().split())
    if name := _SPELLINGS.get(whole.rstrip("?") or whole):
        return name, ""
    word, *rest = line.split(maxsplit=1) or [""]
    return _SPELLINGS.get(word.lower()), "".join(rest).strip()
