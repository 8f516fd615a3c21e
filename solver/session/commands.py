"""What a player types: commands, and moves in shorthand."""

import re
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from solver.errors import InputError
from solver.formats.move_files import moves_in
from solver.formats.notation import find_card, plain, words
from solver.formats.text import is_json
from solver.game.cards import Card
from solver.game.deals import is_forced_fill
from solver.game.moves import Move
from solver.session.state import Action, GameState, RefusalError
from solver.wording import listed, quoted, suggestion

_PILES = {"R": "reserve", "W": "waste", "S": "stock"}
# `5s` alone, `5s3`, `r` for the reserve's top card, `12` from one column to another.
_SHORT_MOVE = re.compile(
    r"(?P<source>(?:10|[2-9ATJQK])[CHSD]|[RWS]|[1-9])(?: ?(?:-|->|TO|ON)? ?(?P<target>F|[1-9]))?"
)
# What a move in short means depends on the position.
Typed = Action | re.Match[str]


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


def read_line(state: GameState, line: str) -> tuple[str, str, str]:
    """The command, the text after it, and the cards named after a move, as in `y 9h`."""
    head, names = words(line), ""
    while head[1:] and _is_name(head[-1]) and not (state.truth or state.unnamed):
        names = f"{head.pop()} {names}"
    move = re.sub("(?i) saw$", "", " ".join(head))
    has_names = names and split_command(move)[0] in ("move", "yes", "up")
    line, names = (move, names) if has_names else (line, "")
    command, argument = split_command(line)
    # A card that was never seen has come up from under a fill that was not typed.
    is_new = find_card(line) in state.unknown and app_fill(state)
    if command == "move" and (is_new or (state.unnamed and any(map(_is_name, words(line))))):
        command = "saw"
    return command, argument, names


def _is_name(word: str) -> bool:
    return word == "??" or find_card(word) is not None


def split_command(line: str) -> tuple[str, str]:
    """The command and the text after it. A comment has none, and any other line is a `move`."""
    if line.startswith("#"):
        return "", ""
    whole = " ".join(plain(line).lower().split())
    if name := _SPELLINGS.get(whole.rstrip("?") or whole):
        return name, ""
    word, *rest = line.split(maxsplit=1) or [""]
    if name := _SPELLINGS.get(word.lower()):
        return name, "".join(rest).strip()
    return "move", line


def typed_moves(state: GameState, line: str) -> Sequence[Typed]:
    """One move in short, or any number as a moves file has them."""
    if (text := " ".join(plain(line).upper().split())) in ("", "D"):
        return [state.turn]
    if match := _SHORT_MOVE.fullmatch(text):
        return [match]
    if not is_json(text) and re.match(r"DRAW|REDEAL|.*[-→]", text) and (moves := moves_in(line)):
        return moves
    state.check_all_named()
    advice = suggestion(line.split()[0], [*COMMANDS, "draw", "redeal"])
    raise InputError(f"{quoted(line)} is not a move or a command.{advice or ' Try `help`.'}")


def in_full(state: GameState, line: Sequence[Typed]) -> list[Action]:
    """The line with its short moves spelt out, and with any fills that it takes for granted."""
    actions: list[Action] = []
    for typed in line:
        actions += (found := _with_any_fill(state, typed))
        state = reduce(GameState.after, found, state)
    return actions


def app_fill(state: GameState) -> Move | None:
    """The fill that the app being followed may have made by itself: that of the oldest space."""

    def last_used(fill: Move) -> int:
        used = (each for each in state.moments() if each.seen.columns[(fill.column or 0) - 1])
        return max((each.moves_made for each in used), default=-1)

    fills = [] if state.truth else [m for m in state.legal if is_forced_fill(state.game(), m)]
    return min(fills, key=last_used, default=None)


def _with_any_fill(state: GameState, typed: Typed) -> list[Action]:
    """As it stands if that can be, or else after a fill that was not typed."""
    action = None
    try:
        action = _short_move(state, typed) if isinstance(typed, re.Match) else typed
        state.after(action)
    except InputError:
        if not (fill := app_fill(state)):
            raise
        if not (filled := state.after(fill)).unnamed or isinstance(action, list):
            return [fill, *_with_any_fill(filled, typed)]
        if action and action.card in state.unknown:
            # Whoever plays a card that was never named has seen it on the reserve.
            return [fill, [action.card], action]
        raise
    return [action]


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


def _short_move(state: GameState, match: re.Match[str]) -> Move:
    state.check_all_named()
    cards = _cards_meant(state, match["source"])
    if not match["target"]:
        return _sensible_move(state, cards)
    column = None if match["target"] == "F" else int(match["target"])
    moves = [Move("column" if column else "foundation", card, column) for card in cards]
    likeliest = moves[0] if column else moves[-1]
    return next((move for move in moves if move in state.legal), likeliest)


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
    if len(choices := [move for move in builds if move.card == builds[0].card]) > 1:
        why = f"say where {builds[0].card} goes: {listed(choices, 'or')}."
        raise RefusalError("ambiguous_move", why)
    if possible := builds + spaces:
        return possible[0]
    if cards[-1] in state.unknown or game.source(cards[-1]) is None:
        # It is out of reach, and the refusal of this move says why.
        return Move("foundation", cards[-1])
    raise RefusalError("illegal_move", f"there is nowhere for {listed(cards, 'or', 3)} to go.")
