"""The commands that a game takes, besides moves."""

from typing import NamedTuple

from solver.formats.notation import find_card, plain, words


class Command(NamedTuple):
    meaning: str
    argument: str = ""
    also: tuple[str, ...] = ()


COMMANDS = {
    "up": Command("Send up every card that can go.", also=("auto",)),
    "finish": Command("Win a game that cannot be lost."),
    "autoplay": Command("Fill spaces and raise safe cards unasked.", "[on|off]"),
    "saw": Command("Name the cards that came into view.", "CARD..."),
    "fix": Command("Correct a card that was named wrongly.", "OLD NEW"),
    "hint": Command("Suggest a move.", also=("h",)),
    "yes": Command("Make the suggested move.", also=("y", "ok")),
    "peek": Command("An exact hint, using the hidden cards.", also=("p",)),
    "win": Command("Can I still win?", also=("chance", "can i still win", "can i win")),
    "undo": Command("Take back the last line, or N of them.", "[N]", ("u",)),
    "redo": Command("Play again what was taken back.", "[N]"),
    "rewind": Command("Go back to where the game could last be won."),
    "restart": Command("Go back to the deal."),
    "solution": Command("A way to win from here, or to the best score.", also=("watch", "solve")),
    "review": Command("Luck or skill? With `peek` it sees every card.", "[peek]", ("resign",)),
    "cards": Command("Every card seen so far, and the moves made.", also=("history", "moves")),
    "stats": Command("Your games, wins and best score under these rules."),
    "rules": Command("The rules of this game."),
    "new": Command("Another deal: any that can be won, a grade or a seed.", "[DEAL]"),
    "save": Command("Save the game with its history.", "FILE"),
    "load": Command("Go on with a saved game.", "FILE", ("resume",)),
    "help": Command("This list.", also=("?",)),
    "quit": Command("Leave the game.", also=("q", "exit")),
}
_SPELLINGS = {word: name for name, command in COMMANDS.items() for word in (name, *command.also)}


def split_names(line: str) -> tuple[str, str]:
    """`y 9h` as a move and the names of the cards that it turns. Any other line has no names."""
    head = words(line)
    names: list[str] = []
    while head[1:] and (head[-1] == "??" or find_card(head[-1]) is not None):
        names.insert(0, head.pop())
    if head[1:] and head[-1].lower() == "saw":
        head.pop()
    if names and split_command(" ".join(head))[0] in ("move", "yes", "up"):
        return " ".join(head), " ".join(names)
    return line, ""


def split_command(line: str, is_naming: bool = False) -> tuple[str, str]:
    """The command that the line gives and the text after it. A comment gives an empty one.

    Any other line is a `move` or, while cards wait for their names, may be what `saw` takes.
    """
    if line.startswith("#"):
        return "", ""
    whole = " ".join(plain(line).lower().split())
    if name := _SPELLINGS.get(whole.rstrip("?") or whole):
        return name, ""
    word, *rest = line.split(maxsplit=1) or [""]
    if name := _SPELLINGS.get(word.lower()):
        return name, "".join(rest).strip()
    has_card = any(word == "??" or find_card(word) is not None for word in words(line))
    return "saw" if is_naming and has_card else "move", line
