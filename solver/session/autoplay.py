"""Moves that the game makes for its player: those that cost nothing, and a win that is certain."""

from dataclasses import asdict

from solver.analysis.shuffles import shuffles_matter
from solver.game.cards import DECK, Card
from solver.game.deals import is_forced_fill
from solver.game.moves import Move
from solver.game.referee import Game, why_cannot_build
from solver.game.scopes import STANDARD_RULES
from solver.limits import Limits, clock
from solver.session.state import MAX_MOVES, GameState, RefusalError

FINISH_NODES = 3_000_000
# With more cards unplaced, and many orders for them, the search for a certain win is hopeless.
_MAX_UNKNOWN = 26

# The rules that each shortcut is proved for. Under any others, the player makes those moves.
_SAFE_RAISES = STANDARD_RULES
_FORCED_FILLS = STANDARD_RULES.but(spaces=["waste", "any"])
_CERTAIN_WINS = STANDARD_RULES


def free_moves(state: GameState) -> list[Move]:
    """Fills from the reserve and safe raises, until none is left or a card needs its name."""
    # Whoever has just brought a card back does not want it up again.
    placed = state.last_move.card if state.last_move else None
    brought_back = placed if state.before and state.score < state.before.score else None
    moves = []
    while state.moves_made < MAX_MOVES and (move := _free_move(state, brought_back)):
        moves.append(move)
        state = state.after(move)
    return moves


def _free_move(state: GameState, but: Card | None) -> Move | None:
    game, rules = state.game(), state.rules
    safe = _safe_cards(game) - {but} if _SAFE_RAISES.holds_for(rules) else set()
    # With a larger draw, now or later, taking a card changes which others come to the top.
    if rules.draws_after(game.redeals_used) != (1,):
        safe -= set(game.waste)
    moves = [move for move in state.legal if move.kind == "foundation" and move.card in safe]
    if _FORCED_FILLS.holds_for(rules):
        moves += [move for move in state.legal if is_forced_fill(game, move)]
    return next(iter(moves), None)


def _safe_cards(game: Game) -> set[Card]:
    """Cards that can go up next, and that only other such cards could still lie on.

    docs/pruning.md has the proof, and why it is narrower where cards may come back.
    """
    rules, base, heights = game.rules, game.base, set(game.foundations) - {13}
    if rules.from_foundations:
        heights &= {min(game.foundations)} - ({0} if rules.last_on_base else set())
    suits = [(suit, height) for suit, height in enumerate(game.foundations) if height in heights]
    safe = {DECK[(base + height) % 13 * 4 + suit] for suit, height in suits}
    while needed := {
        parent
        for parent in safe
        for card in DECK[(parent.rank - 1) % 13 * 4 :][:4]
        if not (card in safe or game.is_up(card) or why_cannot_build(card, parent, base, rules))
    }:
        safe -= needed
    return safe


def certain_win(state: GameState, limits: Limits) -> list[Move]:
    """The moves to a win that no hidden card or shuffle could prevent. Each uses only the seen."""
    from solver.hidden.endings import Expectimax, has_few_arrangements
    from solver.solving import solve

    state.check_all_named()
    if state.score == 52:
        raise RefusalError("nothing_to_do", "the game is already won.")
    if not _CERTAIN_WINS.holds_for(state.rules):
        raise RefusalError("not_certain", "no win can be shown to be certain under these rules.")
    if len(state.unknown) > _MAX_UNKNOWN and not has_few_arrangements(state.seen, state.rules):
        raise RefusalError("not_certain", "too many cards are hidden, so nothing was played.")
    deadline = clock() + (limits.timeout or float("inf"))
    search = Expectimax(
        state.rules, limits.max_nodes or FINISH_NODES, deadline, memory=limits.memory
    )
    moves: list[Move] = []
    while state.score < 52:
        if state.unnamed:
            why = "this game cannot be lost, but its cards must be named as they come"
            raise RefusalError("hidden_cards", f"{why}; take the hints.")
        ending = search.ending(state.seen)
        if ending is None and not (state.unknown or shuffles_matter(state.guess, state.rules)):
            # With nothing left to chance, the solver reaches further.
            result = solve(state.guess, state.rules, **asdict(limits))
            if result.verdict == "won":
                return [*moves, *result.moves]
        if ending is None or ending.best is None or ending.chance < 1:
            why = "could not be shown to be" if ending is None else "is not"
            raise RefusalError("not_certain", f"a win {why} certain, so nothing was played.")
        moves.append(ending.best)
        state = state.after(ending.best)
    return moves


def cannot_be_lost(state: GameState) -> bool:
    """True if `finish` would win, or would once a followed game's cards were named."""
    try:
        certain_win(state, Limits.of(FINISH_NODES, None, None))
    except RefusalError as refusal:
        return refusal.code == "hidden_cards"
    return True


def finishing_helps(state: GameState) -> bool:
    """While the reserve lasts, the way to a certain win may be far from plain."""
    return bool(state.seen.reserve)
