"""What the game says: to each line, and about the position it leads to."""

import re
from collections.abc import Sequence

import click

from solver.analysis.fair_review import FairReview
from solver.analysis.reviews import Review
from solver.analysis.shuffles import shuffles_matter
from solver.cli.interactive.screen import Keys
from solver.game.cards import PartialPile
from solver.game.moves import DRAW, Move
from solver.game.referee import Game
from solver.render.text import in_colour, in_words, move_lines, rules_in_words
from solver.render.words import percent, review_lines, review_sentences
from solver.session.coach import Forecast, Prospect, Solution, Suggestion
from solver.session.commands import COMMANDS
from solver.session.history import History
from solver.session.session import MOVING, Outcome, Session
from solver.session.state import GameState, card_text, status
from solver.session.stats import Stats, Tally
from solver.wording import counted, listed

_MOVES_HELP = [
    ("Enter", "Draw, or redeal when the stock is empty."),
    ("5s", "The 5 of spades goes up, or else to a column that takes it."),
    ("5s3, 5sf", "To column 3, or to its foundation. So do 5S-3 and 5S-F."),
    ("r, w, s, 2", "Play from the reserve, waste, stock or a column: r, w3, 24."),
]
_MOUSE_HELP = ("The mouse", "Click a card to play it, or drag it to a pile.")
_FOLLOWING_HELP = ("y 9h", "A move, and the card that it turned.")
_NEED_EVERY_CARD = ("peek", "rewind", "solution")
_MAX_RECALLED = 60


def answer(session: Session, outcome: Outcome) -> list[str]:
    """Paragraphs that answer one line."""
    history, state = session.history, session.state
    if outcome.error:
        return [complaint(outcome.error)]
    match outcome.command, outcome.answer:
        case _, Suggestion() as found:
            return [suggested(state, found)]
        case _, Forecast() as found:
            return [_forecast(session, found)]
        case _, Solution() as found:
            listing = move_lines(state.truth or state.guess, state.rules, found.solution)
            return [solved(found), *listing]
        case _, Review() as found:
            return ["This review sees every card, as no player could.", *_review(state, found)]
        case _, FairReview() as found:
            return _fair_review(state, found)
        case _, Stats() as found:
            kinds = {"Unaided": found.unaided, "With help": found.helped}
            rows = [f"{kind}: {_tally(tally)}." for kind, tally in kinds.items()]
            return [f"Your games under {state.rules.name}.", *rows]
        case "fix", dict(names):
            changes = listed([f"{old} is now {new}" for old, new in names.items()])
            return [f"{changes}, and every move is kept."]
        case "autoplay", _:
            return [f"Autoplay is {'on' if session.autoplay else 'off'}."]
        case command, list(unasked) if command in MOVING:
            said = f"{_made(outcome, len(unasked), state)} {_autoplayed(unasked)}".strip()
            return [said] if said else []
        case "undo" | "redo" | "restart" | "rewind" as verb, list(lines):
            steps = str(lines[0]) if len(lines) == 1 else counted(len(lines), "step")
            return [f"Played {steps} again." if verb == "redo" else f"Took back {steps}."]
        case "save", (file, aside):
            moved = f" The game that was there is now in {aside}." if aside else ""
            return [f"Saved to {file}.{moved}"]
        case "rules", _:
            return [rules_in_words(state.rules)]
        case "new" | "load", _:
            return [welcome(history)]
    return []


def shuffle_caveat(history: History, answer: object) -> list[str]:
    """A deal that was typed in may be a real game, whose shuffles will not be ours."""
    peeks = isinstance(answer, Prospect) and answer.uses_hidden_cards
    if history.seed is not None or not (peeks or isinstance(answer, Review | Solution)):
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


def prospects(session: Session, outcome: Outcome) -> tuple[list[str], Suggestion | None]:
    """What the player should know before the next line, and any move that it suggests."""
    state = session.state
    if state.unnamed and state.question() in (outcome.error or ""):
        return [], None
    if state.unnamed:
        skip = " ?? skips a covered one." if any(p.depth for p in state.unnamed) else ""
        return [click.style(f"Name {state.question()}.", bold=True) + skip], None
    if isinstance(outcome.answer, Suggestion):
        return [], outcome.answer
    if state.score == 52:
        return [_victory(session.history)], None
    if status(state) == "over":
        end = f"{in_colour('Game over', 'lost')}, with {counted(state.score, 'card')} up."
        return [f"{end} No move gains anything more; {_key('new')} starts another game."], None
    if not state.truth:
        found = session.suggest()
        return [suggested(state, found)], found
    return (_nudge(state) if outcome.played else []), None


def last_words(session: Session) -> list[str]:
    """The review of a game that has just ended."""
    state = session.state
    said = _fair_review(state, session.fair_review())
    if state.truth and state.score == 52:
        with session.thinking():
            found = session.coach.solution(session.history.start)
        if found.verdict == "won":
            moves = counted(len(found.solution), "move")
            said[-1] = f"The solver, seeing every card, takes {moves}."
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
    if outcome.error or outcome.command not in ("help", "cards"):
        return []
    state = session.state
    if outcome.command == "help":
        left_out = ("help", *(("saw", "fix") if state.truth else _NEED_EVERY_CARD))
        rows = [*_MOVES_HELP, _MOUSE_HELP if state.truth else _FOLLOWING_HELP] + [
            (", ".join([f"{name} {command.argument}".strip(), *command.also[:1]]), command.meaning)
            for name, command in COMMANDS.items()
            if name not in left_out
        ]
    else:
        rows = _memory(state)
    return [(_key(label), text) for label, text in rows]


def suggested(state: GameState, found: Suggestion) -> str:
    lost = f"No win is left, {_best_score(state, found)}. " if found.verdict == "lost" else ""
    if found.hint is None:
        if status(state) == "over":
            return "The game is over: no move gains anything more."
        return lost.strip() or "No move was found that gets another card up."
    label = "Hint" if state.truth else "Suggested"
    parts = [f"{lost}{label}: {click.style(found.plan, bold=True)}."]
    if found.reason:
        parts.append(found.reason)
    elif found.hint.card is not None:
        parts.append(f"{described(state, found.hint)}.")
    if found.chance is not None:
        parts.append(f"The exact chance is {percent(found.chance)}.")
    if found.verdict == "won":
        parts.append("It keeps the win.")
    if state.truth:
        parts.append(f"{_key('y')} plays {'it' if found.plan == str(found.hint) else 'the first'}.")
    return " ".join(parts)


def solved(found: Solution) -> str:
    moves = counted(len(found.solution), "move")
    if found.verdict == "won":
        return f"This wins in {moves}."
    none = "No win is left" if found.verdict == "lost" else "No win was found in time"
    return f"{none}. This gets {counted(found.best_score, 'card')} up in {moves}."


def _made(outcome: Outcome, autoplayed: int, state: GameState) -> str:
    """The moves that the player asked for, which come before the `autoplayed` ones."""
    asked = outcome.played[: len(outcome.played) - autoplayed]
    moves = [move for _, move in asked]
    if set(moves) == {DRAW}:
        times = f" {len(moves)} times" if moves[1:] else ""
        top = None if autoplayed else state.seen.waste[-1]
        return f"Drew{times}." if top is None else f"Drew{times}: {top} is on the waste."
    if len(moves) != 1:
        return f"Played {listed(moves, most=8)}." if moves else ""
    if moves[0].kind == "redeal":
        return "Shuffled and redealt." if state.rules.redeal_order == "shuffled" else "Redealt."
    return f"{described(*asked[0])}."


def _autoplayed(moves: Sequence[Move]) -> str:
    return f"Autoplay: {listed(moves, most=8)}." if moves else ""


def _key(command: str) -> str:
    return click.style(command, bold=True, fg="cyan")


def described(state: GameState, move: Move) -> str:
    return "Draw" if move == DRAW else in_words(state.game(), move)


def _best_score(state: GameState, found: Prospect) -> str:
    if found.best_score == state.score:
        return "and no more cards can go up" if found.optimal else "and no better score was found"
    score = found.best_score if found.optimal else f"at least {found.best_score}"
    return f"but a score of {score} is within reach"


def _tally(tally: Tally) -> str:
    if not tally.games:
        return "no game yet"
    streak = f"streak {tally.streak} (longest {tally.longest_streak})"
    played = f"{counted(tally.games, 'game')}, {counted(tally.wins, 'win')}"
    return f"{played}, {streak}, best score {tally.best_score}"


def _forecast(session: Session, found: Forecast) -> str:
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
    state, no = session.state, in_colour("No", "lost")
    if not found.uses_hidden_cards:
        return f"{no}. No move can gain anything more."
    text = f"{no}, {_best_score(state, found)}"
    text += "." if found.best_score == state.score else f": {_key('peek')} leads there."
    with session.thinking():
        if not session.coach.was_winnable():
            return text
    return (
        f"{text} {_key('review peek')} finds the move that lost the game, and {_key('rewind')} "
        "goes back to it."
    )


def _fair_review(state: GameState, found: FairReview) -> list[str]:
    first, *rest = review_lines(found)
    other = [f"{_key('review peek')} judges it with every card seen."] if state.truth else []
    return [f"By what you could see, {first[0].lower()}{first[1:]}", *rest, *other]


def _review(state: GameState, found: Review) -> list[str]:
    _, cause = review_sentences(state.rules, state.moves(), found)
    if not (found.fatal_move and found.before):
        return [cause]
    fatal = state.moves()[found.fatal_move - 1]
    text = f"Move {found.fatal_move}, {fatal._replace(order=None)}, lost the game"
    if better := found.better:
        game = Game(found.before, state.rules)
        detail = "" if better.card is None else f" ({in_words(game, better)})"
        text += f"; {better}{detail} would have kept the win"
    return [f"{text}. {_key('rewind')} goes back there."]


def _victory(history: History) -> str:
    state = history.state
    redeals = state.seen.redeals_used - history.start.seen.redeals_used
    costs = [counted(state.moves_made, "move"), counted(redeals, "redeal")]
    if state.truth:
        costs += [counted(history.hints, "hint"), counted(history.undos, "undo")]
    return f"{in_colour('You won!', 'won')} All 52 cards are up, after {listed(costs)}."


def _nudge(state: GameState) -> list[str]:
    seen = state.seen
    if seen.reserve and () in seen.columns:
        return [f"There is a space: {_key('r')} plays {seen.reserve[-1]} from the reserve."]
    if not (seen.reserve or seen.stock or seen.waste):
        return [f"Only the columns are left: {_key('finish')} sends their cards home."]
    return []


def _memory(state: GameState) -> list[tuple[str, str]]:
    def names(cards: PartialPile) -> str:
        return card_text(cards) or "(none)"

    seen, moves = state.seen, state.moves()
    rows = [(f"Column {number}", names(cards)) for number, cards in enumerate(seen.columns, 1)]
    piles = {"Reserve": seen.reserve, "Stock": seen.stock, "Waste": seen.waste}
    rows += [(f"{name}, top first", names(cards[::-1])) for name, cards in piles.items()]
    if seen.stock_any_order:
        rows.append(("Somewhere in the stock", names(seen.stock_any_order)))
    rows.append(("Not placed yet", names(seen.unseen)))
    recalled = " ".join(str(move._replace(order=None)) for move in moves[-_MAX_RECALLED:])
    return [*rows, ("Last moves" if moves[_MAX_RECALLED:] else "Moves", recalled or "(none)")]
