"""A hint in words: its plan, what that is for, and why a playable card is left."""

import itertools
from collections.abc import Mapping, Sequence

from solver.game.cards import DECK, Card
from solver.game.deals import is_forced_fill
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.observation import filled_in
from solver.game.position import PartialPosition
from solver.game.referee import Game, why_cannot_build
from solver.game.rules import Rules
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
            _play_at_once(game, move)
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
    """One sentence. With each move's chance, it says what the obvious move would cost."""
    game = Game(filled_in(seen), rules)
    if is_forced_fill(game, best):
        return f"Only {best.card} may fill the space, and waiting gains nothing."
    plan = [move for move in (best, *then) if move.card is not None]
    purpose = _purpose(seen, rules, best, plan)
    others = [
        move for move in game.legal_moves() if move.card != best.card and move not in plan[:2]
    ]
    obvious = max(others, key=lambda move: _plainness(seen, move), default=best)
    cost = chances[best] - chances.get(obvious, 1) if chances else 0
    if obvious.card is not None and cost >= NOTICEABLE:
        return f"{purpose}; {obvious} now would cost about {round(100 * cost)} points."
    if _plainness(seen, obvious) <= _plainness(seen, best):
        return f"{purpose}."
    return f"{purpose}; {obvious} is left for now{_gain_by_leaving(seen, game, obvious, plan)}."


def _purpose(seen: PartialPosition, rules: Rules, best: Move, plan: list[Move]) -> str:
    start, game = Game(filled_in(seen), rules), Game(filled_in(seen), rules)
    for move in plan:
        _play_at_once(game, move)
    cards = [move.card for move in plan if move.card is not None]
    raised = [card for card in dict.fromkeys(cards) if game.is_up(card) and not start.is_up(card)]
    freed = [card for card in start.reserve[::-1] if card not in game.reserve]
    built = [card for card in cards if card in start.stock + start.waste]
    if not plan and rules.are_passes_free(seen.redeals_used) and None in seen.stock + seen.waste:
        return "A pass is free, so look through the stock first"
    if not plan:
        return "No card is worth playing before the next one comes up"
    if sum(game.foundations) == 52:
        aim = "wins the game"
    elif freed:
        aim = f"gets {listed(freed, most=3)} off the reserve"
    elif raised:
        aim = f"puts up {listed(raised, most=3)}"
    elif built:
        aim = f"brings {listed(built, most=3)} into play"
    else:
        aim = "makes a space" if game.columns.count([]) > start.columns.count([]) else "makes room"
    if best.card is not None and start.is_up(best.card):
        return f"Bringing {best.card} back starts a plan that {aim}"
    return f"The plan {aim}" if len(plan) > 1 or best.card is None else f"This {aim}"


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
    if obvious.column is not None:
        target = game.columns[obvious.column - 1]
        return f", which keeps {f'{target[-1]} uncovered' if target else 'the space free'}"
    needy = [other for other in DECK if _may_need(other, card, game)]
    return f", so that {listed(needy, 'or', most=2)} can still lie on it" if needy else ""


def _may_need(card: Card, parent: Card, game: Game) -> bool:
    return not (game.is_up(card) or why_cannot_build(card, parent, game.base, game.rules))


def _play_at_once(game: Game, move: Move) -> None:
    """Skip the draws that would lead to the card."""
    for pile in (game.stock, game.waste):
        if move.card is not None and move.card in pile:
            pile.remove(move.card)
            game.waste.append(move.card)
            break
    game.play(move)
