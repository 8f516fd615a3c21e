"""What the game says: to each line, and about the position it leads to."""

import re
from collections.abc import Sequence
from typing import Any

import click

from solver.analysis.fair_review import FairReview
from solver.analysis.reviews import Review
from solver.analysis.shuffles import shuffles_matter
from solver.cli.interactive.screen import Keys
from solver.game.moves import Move
from solver.render.text import in_colour, in_words, move_lines, move_name, rules_in_words
from solver.render.words import percent, review_lines, review_sentences
from solver.result import Result
from solver.session.coach import Prospect, Suggestion
from solver.session.commands import COMMANDS, app_fill
from solver.session.history import History
from solver.session.session import Outcome, Session
from solver.session.state import PILES, GameState, Trail, card_text, status
from solver.wording import counted, listed

_MOVES_HELP = [
    ("Enter", "Draw, or redeal when the stock is empty."),
    ("5s", "The 5 of spades goes up, or else to a column that takes it."),
    ("5s3, 5sf", "To column 3, or to its foundation. So do 5S-3 and 5S-F."),
    ("r, w, s, 2", "Play from the reserve, waste, stock or a column: r, w3, 24."),
    ("y 9h", "In a followed game, a move and the card that it turned."),
    ("The mouse", "Click a card to play it, or drag it to a pile."),
]


def answer(session: Session, outcome: Outcome) -> list[str]:
    """Paragraphs that answer one line."""
    history, state = session.history, session.state
    match outcome.command, outcome.answer:
        case _, {"error": str(error)}:
            return [complaint(error)]
        case _, Suggestion() as found:
            return [suggested(state, found)]
        case _, Prospect() as found:
            return [_forecast(state, found)]
        case _, Result() as found:
            listing = move_lines(state.truth or state.guess, state.rules, found.moves)
            return [solved(found), *listing]
        case _, Review() as found:
            return ["This review sees every card, as no player could.", _review(state, found)]
        case _, FairReview() as found:
            return _fair_review(state, found)
        case _, {"stats": dict(tallies)}:
            rows = [f"{kind.capitalize()}: {_tally(tally)}." for kind, tally in tallies.items()]
            return [f"Your games under {state.rules.name}.", *rows]
        case "fix", _:
            return ["That is corrected, and every move is kept."]
        case "autoplay", _:
            return [f"Autoplay is {'on' if session.autoplay else 'off'}."]
        case _, list(unasked):
            asked = outcome.played[: len(outcome.played) - len(unasked)]
            made = f"{described(*asked[0])}." if len(asked) == 1 else f"Played {_listed(asked)}."
            said = f"{made if asked else ''} {_autoplayed(unasked)}".strip()
            return [said] if said else []
        case "undo" | "restart" | "rewind", _:
            return [f"Took back {_listed(outcome.undone) or 'what was named'}."]
        case "redo", _:
            return [f"Brought back {_listed(outcome.played) or 'what was named'}."]
        case _, {"saved": file, "set_aside": aside}:
            return [f"Saved to {file}. The game that was there is now in {aside}."]
        case _, {"saved": file}:
            return [f"Saved to {file}."]
        case "rules", _:
            return [rules_in_words(state.rules)]
        case "new" | "load", _:
            return [welcome(history)]
    return []


def shuffle_caveat(history: History, answer: object) -> list[str]:
    """A deal that was typed in may be a real game, whose shuffles will not be ours."""
    peeks = isinstance(answer, Prospect) and answer.uses_hidden_cards
    if history.seed is not None or not (peeks or isinstance(answer, Review | Result)):
        return []
    judged = history.start if isinstance(answer, Review) else history.state
    if judged.truth and shuffles_matter(judged.truth, judged.rules):
        return ["That is with our shuffles. With a real game's, it may be otherwise."]
    return []


def complaint(error: str) -> str:
    sentence = error if re.match(r"\S*[-:./\d]", error) else error[0].upper() + error[1:]
    return click.style(sentence, fg="yellow")


def welcome(history: History) -> str:
    if history.has_begun:
        return f"Going on after {counted(history.state.moves_made, 'move')}."
    if not history.state.truth:
        return "Make each move in your own game, and type it here."
    promise = "This deal can be won. " if history.difficulty else ""
    opening = _autoplayed(history.state.moves())
    return f"{promise}Get all 52 cards up, in suit. Type a card to play it. {opening}".strip()


def prospects(session: Session, outcome: Outcome) -> list[str]:
    """What the player should know before the next line."""
    state = session.state
    if state.unnamed:
        note = " ?? skips a covered one." if any(p.depth for p in state.unnamed) else ""
        if state.unnamed == (("reserve", 0),) and () in state.seen.columns:
            note = " If your app has put a card in the space, name that one first."
        return [click.style(f"Name {state.question()}.", bold=True) + note]
    if isinstance(outcome.answer, Suggestion):
        return []
    if state.score == 52:
        moves = counted(state.moves_made, "move")
        return [f"{in_colour('You won!', 'won')} All 52 cards are up, after {moves}."]
    if status(state) == "over":
        end = f"{in_colour('Game over', 'lost')}, with {counted(state.score, 'card')} up."
        return [f"{end} No move gains anything more; {_key('new')} starts another game."]
    if state.truth:
        return []
    with session.thinking():
        said = [suggested(state, session.suggest())]
    if (fill := app_fill(state)) and state.after(fill).unnamed:
        said.append("If your app has filled the space, name the reserve's new card.")
    return said


def keys(state: GameState) -> Keys:
    """The few commands that matter most just now."""
    pairs = [("Enter", str(state.turn))] if state.turn in state.legal else []
    if state.unnamed:
        pairs = [("7h", "names a card")]
    elif status(state) != "playing":
        pairs = [("new", "another deal"), ("stats", "your record")]
    elif state.truth:
        pairs += [("5s", "play a card"), ("h", "hint"), ("win", "can I?")]
    else:
        pairs += [("y", "as suggested"), ("5s", "any move"), ("win", "chance")]
    return [*pairs, ("u", "undo"), ("?", "help"), ("q", "quit")]


def page(session: Session, outcome: Outcome) -> list[tuple[str, str]]:
    """Rows that need the whole screen, if the command gives any."""
    rows = []
    if outcome.command == "help":
        rows = _MOVES_HELP + [
            (", ".join([f"{name} {command.argument}".strip(), *command.also[:1]]), command.meaning)
            for name, command in COMMANDS.items()
        ]
    elif outcome.command == "cards":
        rows = _memory(session.state)
    return [(_key(label), text) for label, text in rows]


def suggested(state: GameState, found: Suggestion) -> str:
    lost = f"No win is left, {_best_score(state, found)}. " if found.verdict == "lost" else ""
    if found.hint is None:
        if status(state) == "over":
            return "The game is over: no move gains anything more."
        return lost.strip() or "No move was found that gets another card up."
    label = "Hint" if state.truth else "Suggested"
    parts = [f"{lost}{label}: {click.style(found.plan.removesuffix('.'), bold=True)}."]
    if found.reason:
        parts.append(found.reason)
    elif found.uses_hidden_cards and found.hint.card is not None:
        parts.append(f"{described(state, found.hint)}.")
    if found.chance is not None:
        parts.append(f"The exact chance is {percent(found.chance)}.")
    if found.verdict == "won":
        parts.append("It keeps the win.")
    if state.truth:
        parts.append(f"{_key('y')} plays {'it' if found.plan == str(found.hint) else 'the first'}.")
    return " ".join(parts)


def solved(found: Result) -> str:
    moves = counted(len(found.moves), "move")
    if found.verdict == "won":
        return f"This wins in {moves}."
    none = "No win is left" if found.verdict == "lost" else "No win was found in time"
    return f"{none}. This gets {counted(found.score or 0, 'card')} up in {moves}."


def _listed(played: Trail) -> str:
    return listed([move_name(move) for _, move in played], most=8)


def _autoplayed(moves: Sequence[Move]) -> str:
    return f"Autoplay: {listed(moves, most=8)}." if moves else ""


def _key(command: str) -> str:
    return click.style(command, bold=True, fg="cyan")


def described(state: GameState, move: Move) -> str:
    return in_words(state.game(), move, peek=False)


def _best_score(state: GameState, found: Prospect) -> str:
    if found.best_score == state.score:
        return "and no more cards can go up" if found.optimal else "and no better score was found"
    score = found.best_score if found.optimal else f"at least {found.best_score}"
    return f"but a score of {score} is within reach"


def _tally(tally: dict[str, Any]) -> str:
    if not tally["games"]:
        return "no game yet"
    played = f"{counted(tally['games'], 'game')}, {counted(tally['wins'], 'win')}"
    rest = "streak {streak} (longest {longest_streak}), best score {best_score}".format(**tally)
    money = "" if tally["balance"] is None else f", balance {tally['balance']:+,}"
    return f"{played}, {rest}{money}"


def _forecast(state: GameState, found: Prospect) -> str:
    if found.chance is not None and found.low == found.high:
        return f"The chance is {percent(found.chance)}, with the best play."
    if found.chance is not None:
        return (
            f"About {found.chance:.0%} ({found.low:.0%} to {found.high:.0%}), from playing on "
            "quickly with many guesses at the hidden cards."
        )
    if found.verdict == "won":
        return f"{in_colour('Yes', 'won')}, this game can still be won."
    if found.verdict == "unknown":
        return "The search could not tell in time; --timeout gives it longer."
    advice = f" {_key('review peek')} tells whether a move lost the game." if state.truth else ""
    return f"{in_colour('No', 'lost')}, {_best_score(state, found)}.{advice}"


def _fair_review(state: GameState, found: FairReview) -> list[str]:
    first, *rest = review_lines(found)
    other = [f"{_key('review peek')} judges it with every card seen."] if state.truth else []
    return [f"By what you could see, {first[0].lower()}{first[1:]}", *rest, *other]


def _review(state: GameState, found: Review) -> str:
    _, cause = review_sentences(state.rules, state.moves(), found)
    if found.fatal_move and found.better:
        played = move_name(state.moves()[found.fatal_move - 1])
        cause += f" {move_name(found.better)} in place of {played} would have kept the win."
    return f"{cause} {_key('rewind')} goes back there." if found.fatal_move else cause


def _memory(state: GameState) -> list[tuple[str, str]]:
    seen = state.seen
    piles = {f"{name.capitalize()}, top first": getattr(seen, name)[::-1] for name in PILES}
    piles |= {f"Column {number}": cards for number, cards in enumerate(seen.columns, 1)}
    piles |= {"Somewhere in the stock": seen.stock_any_order, "Not placed yet": seen.unseen}
    rows = [(name, card_text(cards)) for name, cards in piles.items() if cards]
    return [*rows, ("Moves", " ".join(map(move_name, state.moves())) or "(none)")]
