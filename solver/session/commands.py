"""What a player types: commands, and moves in shorthand."""

import re
from typing import NamedTuple

from solver.errors import InputError
from solver.formats.move_files import moves_in
from solver.formats.notation import find_card, plain, words
from solver.formats.text import is_json
from solver.game.cards import Card
from solver.game.deals import is_forced_fill
from solver.game.moves import Move
from solver.session.state import GameState, RefusalError
from solver.wording import listed, quoted, suggestion

_PILES = {"R": "reserve", "W": "waste", "S": "stock"}
# `5s` alone, `5s3`, `r` for the reserve's top card, `12` from one column to another.
_SHORT_MOVE = re.compile(
    r"(?P<source>(?:10|[2-9ATJQK])[CHSD]|[RWS]|[1-9])(?: ?(?:-|->|TO|ON)? ?(?P<target>F|[1-9]))?"
)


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


def typed_moves(state: GameState, line: str) -> list[Move]:
    """One move in short, or any number as a moves file has them."""
    if (text := " ".join(plain(line).upper().split())) in ("", "D"):
        return [state.turn]
    if match := _SHORT_MOVE.fullmatch(text):
        state.check_all_named()
        cards = _cards_meant(state, match["source"])
        if not match["target"]:
            return [_sensible_move(state, cards)]
        column = None if match["target"] == "F" else int(match["target"])
        moves = [Move("column" if column else "foundation", card, column) for card in cards]
        likeliest = moves[0] if column else moves[-1]
        return [next((move for move in moves if move in state.legal), likeliest)]
    if not is_json(text) and re.match(r"DRAW|REDEAL|.*[-→]", text) and (moves := moves_in(line)):
        return moves
    state.check_all_named()
    advice = suggestion(line.split()[0], [*COMMANDS, "draw", "redeal"])
    raise InputError(f"{quoted(line)} is not a move or a command.{advice or ' Try `help`.'}")


def all_raises(state: GameState) -> list[Move]:
    """Send cards up while any can go, lowest first, stopping at a card that must be named."""
    state.check_all_named()
    moves = []
    while raises := [move for move in state.legal if move.kind == "foundation"]:
        moves.append(min(raises, key=lambda move: ((move.card or 0) - 4 * state.seen.base) % 52))
        state = state.after(moves[-1])
    if not moves:
        raise RefusalError("nothing_to_do", "no card can go up.")
    return moves


def _cards_meant(state: GameState, source: str) -> list[Card]:
    """A card, a pile's top card, or a column's cards from the bottom up."""
    seen = state.seen
    if (card := find_card(source)) is not None:
        return [card]
    if source in _PILES:
        name, cards = f"the {_PILES[source]}", getattr(seen, _PILES[source])[-1:]
        if cards and source == "S" and not state.rules.open_stock:
            raise RefusalError("illegal_move", "the stock lies face down; draw from it.")
    elif int(source) <= len(seen.columns):
        name, cards = f"column {source}", seen.columns[int(source) - 1]
    else:
        why = f"there is no column {source}; the last is {len(seen.columns)}."
        raise RefusalError("illegal_move", why)
    if not cards:
        raise RefusalError("illegal_move", f"{name} is empty.")
    return list(cards)


def _sensible_move(state: GameState, cards: list[Card]) -> Move:
    """Up if it can go; else onto a card; else into a space. Two cards to lie on need a choice."""
    game = state.game()
    moves = [move for move in state.legal if move.card in cards]
    fills = [move for move in moves if is_forced_fill(game, move)]
    raises = [move for move in moves if move.column is None]
    builds = [move for move in moves if move.column and game.columns[move.column - 1]]
    heads = {column[0] for column in game.columns if column}
    spaces = [move for move in moves if move not in raises + builds and move.card not in heads]
    # The app that is being followed has filled its space, whatever else the card could do.
    if obvious := (raises + fills if state.truth else fills + raises):
        return obvious[0]
    if builds := [move for move in builds if move.card == builds[0].card]:
        if builds[1:]:
            choice = f"say where {builds[0].card} goes: {listed(builds, 'or')}."
            raise RefusalError("ambiguous_move", choice)
        return builds[0]
    if spaces:
        return spaces[0]
    if cards[-1] in state.unknown or game.source(cards[-1]) is None:
        # It is out of reach, and the refusal of this move says why.
        return Move("foundation", cards[-1])
    raise RefusalError("illegal_move", f"there is nowhere for {listed(cards, 'or', 3)} to go.")
