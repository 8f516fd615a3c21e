"""A hint in words: its plan, what that is for, and why a playable card is left."""

import itertools
from collections.abc import Mapping, Sequence

from solver.game.cards import Card
from solver.game.deals import is_forced_fill
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.observation import filled_in
from solver.game.position import PartialPosition
from solver.game.referee import Game, why_cannot_build
from solver.game.rules import Rules
from solver.players import habits
from solver.wording import listed

MAX_CARD_MOVES = 8
# Less than this is within the noise of an estimate.
NOTICEABLE = 0.02


def plan_text(seen: PartialPosition, rules: Rules, best: Move, then: Sequence[Move] = ()) -> str:
    """The moves with the draws and redeals between them: `draw x3, 7S-2, redeal, draw, 8H-F`."""
    game = Game(filled_in(seen), rules)
    unplaced = set(seen.unseen + seen.stock_any_order)
    words = []

    def play(move: Move) -> None:
        if move == REDEAL and rules.redeal_order == "shuffled":
            unplaced.update(game.waste)
        words.append(str(move))
        game.play(move)

    play(best)
    for move in then[:MAX_CARD_MOVES]:
        # A card that can be had at all comes up by the first whole pass with the last draw.
        for _ in range((len(rules.draws) + 1) * (len(game.stock + game.waste) + 1)):
            if move.card is not None and move.card not in unplaced and not game.source(move.card):
                play(DRAW if game.stock else REDEAL)
        if move.card in unplaced and move.card in game.stock + game.waste:
            words.append(f"{move} when it comes up")
            unplaced.update(game.stock + game.waste)
            game = _played(game, [move])
        else:
            play(move)
    runs = [(word, len(list(run))) for word, run in itertools.groupby(words)]
    text = ", ".join(word if times == 1 else f"{word} x{times}" for word, times in runs)
    return text + (", ..." if then[MAX_CARD_MOVES:] else "")


def reason_for(
    seen: PartialPosition,
    rules: Rules,
    best: Move,
    then: Sequence[Move] = (),
    chances: Mapping[Move, float] | None = None,
) -> str:
    """One sentence, or nothing where that could only repeat the move.

    With each move's chance, it says what the obvious move would cost.
    """
    game = Game(filled_in(seen), rules)
    if is_forced_fill(game, best):
        return f"Only {best.card} may fill the space, and waiting gains nothing."
    plan = [move for move in (best, *then) if move.card is not None]
    parts = []
    if not plan and rules.are_passes_free(seen.redeals_used) and None in seen.stock + seen.waste:
        parts.append("A pass is free, so look through the stock first")
    elif plan and (aim := _aim(seen, game, best, plan)):
        subject = "This" if plan == [best] else "The plan"
        if best.card is not None and game.is_up(best.card):
            subject = f"Bringing {best.card} back starts a plan that"
        parts.append(f"{subject} {aim}")
    others = [m for m in game.legal_moves() if m.card != best.card and m not in plan[:2]]
    obvious = max(others, key=lambda move: _plainness(seen, move), default=best)
    cost = chances[best] - chances.get(obvious, 1) if chances else 0
    if obvious.card is not None and cost >= NOTICEABLE:
        parts.append(f"{obvious} now would cost about {round(100 * cost)} points")
    elif _plainness(seen, obvious) > _plainness(seen, best):
        why = _gain_by_leaving(seen, game, obvious, plan or [best])
        parts.append(f"{obvious} is left for now{why}")
    return f"{'; '.join(parts)}." if parts else ""


def _aim(seen: PartialPosition, start: Game, best: Move, plan: list[Move]) -> str:
    """What the plan gains beyond its first card move, or else what that move opens up."""
    end, after = _played(start, plan), _played(start, plan[:1])
    if sum(end.foundations) == 52:
        return "wins the game"
    if (freed := start.reserve[len(end.reserve) :][::-1]) == [best.card]:
        return "uncovers the reserve's next card" if end.reserve else "empties the reserve"
    if freed:
        return f"gets {listed(freed, most=3)} off the reserve"
    cards = dict.fromkeys(move.card for move in plan if move.card is not None)
    raised = [card for card in cards if end.is_up(card) and not start.is_up(card)]
    if raised and plan[0].column:
        return f"puts up {listed(raised, most=3)}"
    # Any draws on the way would change which cards of the hand are on top.
    hand = start.stock + start.waste if best.card is None else []
    left_out = {plan[0].card, *seen.unseen, *seen.stock_any_order, *hand}
    if risers := _can_go_up(after) - _can_go_up(start) - left_out:
        return f"lets {listed(sorted(risers))} go up"
    if after.columns.count([]) > start.columns.count([]):
        return "makes a space"
    longest = 1 if after.rules.runs == "top" else 52
    heads = [column[0] for column in after.columns if 0 < len(column) <= longest]
    waiting = {*after.reserve, *after.stock, *after.waste, *heads} - {plan[0].card}
    housed = [card for card in waiting if _has_place(card, after) and not _has_place(card, start)]
    return f"makes a place for {listed(sorted(housed), 'or')}" if housed else ""


def _can_go_up(game: Game) -> set[Card]:
    return {m.card for m in game.legal_moves() if m.card is not None and m.column is None}


def _has_place(card: Card, game: Game) -> bool:
    """True if it fits on a column other than its own."""
    tops = [column[-1] for column in game.columns if column and card not in column]
    return any(not why_cannot_build(card, top, game.base, game.rules) for top in tops)


def _plainness(seen: PartialPosition, move: Move) -> int:
    """What catches the eye: a card going up, then the reserve's, a whole column, a stock card."""
    if move.card is None or move.card in seen.unseen + seen.stock_any_order:
        return 0
    if move.column is None:
        return 4
    if any(column[:1] == (move.card,) for column in seen.columns):
        return 2 if seen.columns[move.column - 1] else 0
    return 3 if move.card in seen.reserve else int(move.card in seen.stock + seen.waste)


def _gain_by_leaving(seen: PartialPosition, game: Game, obvious: Move, plan: list[Move]) -> str:
    card, rules = obvious.card, game.rules
    assert card is not None
    if any(move.card == card for move in plan):
        return f", as the plan plays {card} later"
    is_one_by_one = rules.draws_after(seen.redeals_used) == (1,)
    if card in game.waste and not (is_one_by_one or rules.stock_at_will):
        return ", since taking it changes which cards come up"
    if plan[0].column and game.columns[plan[0].column - 1][-1:] == [card]:
        return f", so that {plan[0].card} can lie on it"
    needy = habits.needing(card, seen, rules)
    can_carry = habits.column_of(card, seen) or _has_place(card, game)
    if obvious.column is None and needy and can_carry:
        return f", so that {listed(needy, 'or', most=2)} can still lie on it"
    if plan == [DRAW] and obvious in _played(game, plan).legal_moves():
        return ", as it can still be played after the draw"
    if obvious.column is None:
        return ""
    target = game.columns[obvious.column - 1]
    kept = f"{target[-1]} uncovered" if target else "the space free"
    is_kept = _played(game, plan).columns[obvious.column - 1] == target
    return f", which keeps {kept}" if is_kept else ""


def _played(game: Game, moves: list[Move]) -> Game:
    """A copy after these card moves, without the draws that would lead to them."""
    game = game.copy()
    for move in moves:
        for pile in (game.stock, game.waste):
            if move.card is not None and move.card in pile:
                pile.remove(move.card)
                game.waste.append(move.card)
        game.play(move)
    return game
