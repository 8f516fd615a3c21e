"""What the game says: to each line, and about the position it leads to."""

import re

import click

from solver.analysis.reviews import Review
from solver.cli.display import in_colour, in_words, move_lines, rules_in_words
from solver.formats.tables import table_lines
from solver.game.moves import DRAW, Move
from solver.game.partial import PartialPile
from solver.game.referee import Game
from solver.session.coach import Forecast, Prospect, Solution, Suggestion, is_over
from solver.session.commands import COMMANDS
from solver.session.history import History
from solver.session.session import Outcome, Session
from solver.session.tabletop import Tabletop, card_text
from solver.wording import counted, listed

_MOVES_HELP = [
    ("Enter", "Draw, or redeal when the stock is empty."),
    ("5s", "The 5 of spades goes up, or else to a column that takes it."),
    ("5s3, 5sf", "To column 3, or to its foundation. So do 5S-3 and 5S-F."),
    ("r, w, s, 2", "Play from the reserve, waste, stock or a column: r, w3, 24."),
]
_NEED_EVERY_CARD = ("peek", "rewind", "solution", "review")
_MOST_PLANNED = 6
_MOST_RECALLED = 60


def answer(session: Session, outcome: Outcome) -> list[str]:
    """Paragraphs that answer one line."""
    history, table = session.history, session.table
    if outcome.error:
        return [complaint(outcome.error)]
    match outcome.command, outcome.answer:
        case _, Suggestion() as found:
            return [suggested(table, found)]
        case _, Forecast() as found:
            return [_forecast(found)]
        case _, Solution() as found:
            listing = move_lines(table.truth or table.guess, table.rules, found.solution)
            return [solved(found), *listing]
        case _, Review() as found:
            return _review(history, found)
        case "move" | "up" | "yes", list(moves):
            return [made(table, len(moves))]
        case "undo" | "redo" | "restart" | "rewind", list(lines):
            steps = str(lines[0]) if len(lines) == 1 else counted(len(lines), "step")
            return [
                f"Played {steps} again." if outcome.command == "redo" else f"Took back {steps}."
            ]
        case "save", (file, aside):
            return [
                f"Saved to {file}." + f" The game that was there is now in {aside}." * bool(aside)
            ]
        case "rules", _:
            return [rules_in_words(table.rules)]
        case "new" | "load", _:
            return [welcome(history)]
    return []


def complaint(error: str) -> str:
    sentence = error if re.match(r"\S*[-:./\d]", error) else error[0].upper() + error[1:]
    return click.style(sentence, fg="yellow")


def welcome(history: History) -> str:
    if history.steps:
        return f"Going on after {counted(history.table.moves_made, 'move')}."
    if not history.table.truth:
        return "Make each move in your own game, and type it here."
    promise = "This deal can be won. " if history.difficulty else ""
    return f"{promise}Get all 52 cards up, in suit. Type a card to play it."


def prospects(session: Session, outcome: Outcome) -> tuple[list[str], Suggestion | None]:
    """What the player should know before the next line, and any move that it suggests."""
    table = session.table
    has_moved = outcome.command in ("move", "up", "yes", "saw", "redo") and not outcome.error
    if table.unnamed and table.question() in (outcome.error or ""):
        return [], None
    if table.unnamed:
        skip = " ?? skips a covered one." if any(p.depth for p in table.unnamed) else ""
        return [click.style(f"Name {table.question()}.", bold=True) + skip], None
    if isinstance(outcome.answer, Suggestion):
        return [], outcome.answer
    if table.score == 52:
        return _victory(session, has_moved), None
    if is_over(table):
        return _defeat(session, has_moved), None
    if not table.truth:
        found = session.suggest()
        return [suggested(table, found)], found
    return (_nudge(table) if has_moved else []), None


def keys(table: Tabletop) -> str:
    """The few commands that matter most just now."""
    pairs = [("Enter", str(table.turn))] if table.turn in table.legal else []
    if table.unnamed:
        pairs = [("7h", "names a card")]
    elif table.score == 52:
        pairs = [("new", "another deal")]
    elif table.truth:
        pairs += [("5s", "play a card"), ("h", "hint"), ("win", "can I?")]
    else:
        pairs += [("y", "as suggested"), ("5s", "any move"), ("win", "chance")]
    return key_line([*pairs, ("u", "undo"), ("?", "help"), ("q", "quit")])


def key_line(pairs: list[tuple[str, str]]) -> str:
    return "  ".join(f"{_key(key)} {does}" for key, does in pairs)


def page(session: Session, outcome: Outcome) -> list[str]:
    """Lines that need the whole screen, if the command gives any."""
    if outcome.error or outcome.command not in ("help", "cards"):
        return []
    table = session.table
    if outcome.command == "help":
        left_out = ("help", *(("saw",) if table.truth else _NEED_EVERY_CARD))
        rows = _MOVES_HELP + [
            (", ".join([f"{name} {command.argument}".strip(), *command.also[:1]]), command.meaning)
            for name, command in COMMANDS.items()
            if name not in left_out
        ]
    else:
        rows = _memory(table)
    bold = [(_key(label), text) for label, text in rows]
    return table_lines(bold, width=78)


def suggested(table: Tabletop, found: Suggestion) -> str:
    lost = f"No win is left, but {_best_score(found)}. " if found.verdict == "lost" else ""
    if found.hint is None:
        return f"{lost}No move was found that gets another card up."
    label = "Hint" if table.truth else "Suggested"
    text = f"{lost}{label}: {click.style(str(found.hint), bold=True)}"
    text += f". {_described(table, found.hint)}." if found.hint.card is not None else "."
    is_looking = not (found.uses_hidden_cards or found.then or table.seen.redeals_used)
    if found.hint == DRAW and is_looking and table.rules.redeals == "unlimited":
        text += " A look through the stock first is free."
    if found.then:
        text += f" Then {' '.join(map(str, found.then[:_MOST_PLANNED]))}."
    if found.verdict == "won":
        text += " It keeps the win."
    return text + (f" {_key('y')} plays it." if table.truth else "")


def solved(found: Solution) -> str:
    moves = counted(len(found.solution), "move")
    if found.verdict == "won":
        return f"This wins in {moves}."
    none = "No win is left" if found.verdict == "lost" else "No win was found in time"
    return f"{none}. This gets {counted(found.best_score, 'card')} up in {moves}."


def made(table: Tabletop, count: int) -> str:
    """The last `count` moves, which led to the table."""
    moves = table.moves()[-count:]
    if set(moves) == {DRAW}:
        times = f" {count} times" if count > 1 else ""
        top = table.seen.waste[-1]
        return f"Drew{times}." if top is None else f"Drew{times}: {top} is on the waste."
    if count > 1:
        return f"Played {listed(moves, most=8)}."
    if moves[0].kind == "redeal":
        return "Shuffled and redealt." if table.rules.redeal_order == "shuffled" else "Redealt."
    assert table.before is not None
    return f"{_described(table.before, moves[0])}."


def coming(table: Tabletop, moves: list[Move]) -> str:
    """One move, or a run of draws."""
    return f"Draw {len(moves)} times" if moves[1:] else _described(table, moves[0])


def _key(command: str) -> str:
    return click.style(command, bold=True, fg="cyan")


def _described(table: Tabletop, move: Move) -> str:
    return "Draw" if move == DRAW else in_words(table.game(), move)


def _best_score(found: Prospect) -> str:
    return f"a score of {'' if found.optimal else 'at least '}{found.best_score} is"


def _forecast(found: Forecast) -> str:
    if found.chance is not None:
        return (
            f"About {found.chance:.0%} ({found.low:.0%} to {found.high:.0%}), from playing on "
            "quickly with many guesses at the hidden cards."
        )
    if found.verdict == "won":
        return f"{in_colour('Yes', 'won')}, this game can still be won."
    if found.verdict == "unknown":
        return "The search could not tell in time; --timeout gives it longer."
    if not found.uses_hidden_cards:
        return f"{in_colour('No', 'lost')}. No move can gain anything more."
    return (
        f"{in_colour('No', 'lost')}, but {_best_score(found)} within reach: {_key('peek')} "
        f"leads there. {_key('review')} finds the move that lost the game, and {_key('rewind')} "
        "goes back to it."
    )


def _review(history: History, found: Review) -> list[str]:
    if found.fatal_move and found.before:
        fatal = history.table.moves()[found.fatal_move - 1]
        game = Game(found.before, history.start.rules)
        text = f"Move {found.fatal_move}, {fatal._replace(order=None)}, lost the game"
        if found.better:
            better = f" ({in_words(game, found.better)})" if found.better.card is not None else ""
            text += f"; {found.better}{better} would have kept the win"
        return [f"{text}. {_key('rewind')} goes back there."]
    if found.end_verdict == "won":
        return ["No move has thrown the win away."]
    if found.start_verdict == found.end_verdict == "lost":
        return ["This deal could never be won, however it was played."]
    if found.fatal_range:
        return ["One of moves {} to {} lost the game.".format(*found.fatal_range)]
    return ["The search could not tell in time whether a move lost the game."]


def _victory(session: Session, just_now: bool) -> list[str]:
    history, table = session.history, session.table
    redeals = table.seen.redeals_used - history.start.seen.redeals_used
    costs = [counted(table.moves_made, "move"), counted(redeals, "redeal")]
    if table.truth:
        costs += [counted(history.hints, "hint"), counted(history.undos, "undo")]
    text = f"{in_colour('You won!', 'won')} All 52 cards are up, after {listed(costs)}."
    if table.truth and just_now:
        with session.thinking():
            found = session.coach.solution(history.start)
        if found.verdict == "won":
            text += f" The solver, seeing every card, takes {counted(len(found.solution), 'move')}."
    return [text]


def _defeat(session: Session, just_now: bool) -> list[str]:
    table = session.table
    end = f"{in_colour('Game over', 'lost')}, with {counted(table.score, 'card')} up."
    if not (table.truth and just_now):
        return [f"{end} No move gains anything more; {_key('new')} starts another game."]
    return [" ".join([end, *answer(session, session.obey("review"))])]


def _nudge(table: Tabletop) -> list[str]:
    seen = table.seen
    if seen.reserve and () in seen.columns:
        return [f"There is a space: {_key('r')} plays {seen.reserve[-1]} from the reserve."]
    if not (seen.reserve or seen.stock or seen.waste):
        return [f"Only the columns are left: {_key('up')} sends their cards home."]
    return []


def _memory(table: Tabletop) -> list[tuple[str, str]]:
    def names(cards: PartialPile) -> str:
        return card_text(cards) or "(none)"

    seen, moves = table.seen, table.moves()
    rows = [(f"Column {number}", names(cards)) for number, cards in enumerate(seen.columns, 1)]
    piles = {"Reserve": seen.reserve, "Stock": seen.stock, "Waste": seen.waste}
    rows += [(f"{name}, top first", names(cards[::-1])) for name, cards in piles.items()]
    if seen.stock_any_order:
        rows.append(("Somewhere in the stock", names(seen.stock_any_order)))
    rows.append(("Not placed yet", names(seen.unseen)))
    recalled = " ".join(str(move._replace(order=None)) for move in moves[-_MOST_RECALLED:])
    return [*rows, ("Last moves" if moves[_MOST_RECALLED:] else "Moves", recalled or "(none)")]
