"""The chance under best play, from the referee's moves and every arrangement, with no shortcut.

`python -m tests.hidden.plain_expectimax` writes its answers for the tests' small endings.
"""

import json
from collections import Counter
from dataclasses import replace
from itertools import count, permutations
from pathlib import Path
from random import Random

from solver.game.moves import DRAW, REDEAL
from solver.game.observation import observe
from solver.game.position import PartialPosition, Position
from solver.game.referee import Game, legal_moves
from solver.hidden.endings import Expectimax
from tests.naive import uncounted
from tests.positions import random_position, random_rules

ANSWERS = Path(__file__).parents[1] / "data" / "endings.json"


def small_ending(seed):
    """What a player sees of a random position, now and then with waste cards unnamed."""
    rng = Random(seed)
    rules = random_rules(
        rng, from_foundations=rng.random() < 0.15, columns=rng.choice([1, 1, 2, 2, 3])
    )
    if rng.random() < 0.3:
        rules = rules.with_options(redeals="unlimited", draw=1)
    rules = rules.with_options(open_stock=rules.draw == 1 and rng.random() < 0.4)
    seen = observe(position := random_position(rng, rules, rng.randint(5, 8)), rules)
    if len(seen.waste) > 1 and rng.random() < 0.15:
        unseen = tuple(sorted(seen.unseen + position.waste[:1]))
        seen = replace(seen, waste=(None, *seen.waste[1:]), unseen=unseen)
    return seen, rules


def plain_chance(seen, rules, most_states=10**6):
    """None if the game has more states than that. Moves can go round, so values are iterated."""
    numbers, states, choices = {seen: 0}, [seen], []
    for state in states:
        if len(states) > most_states:
            return None
        choices.append([])
        for move in legal_moves(next(_arrangements(state)), rules):
            outcomes = _outcomes(state, rules, move)
            for outcome in outcomes:
                if numbers.setdefault(outcome, len(states)) == len(states):
                    states.append(outcome)
            choices[-1].append([(numbers[o], n / outcomes.total()) for o, n in outcomes.items()])
    values = [float(sum(state.foundations) == 52) for state in states]
    change = 1
    while change > 1e-13:
        change = 0
        for number in reversed(range(len(states))):
            for choice in choices[number]:
                value = sum(values[outcome] * share for outcome, share in choice)
                change = max(change, value - values[number])
                values[number] = max(values[number], value)
    return values[0]


def _arrangements(seen):
    hidden = (seen.reserve + seen.waste).count(None)
    for outside in permutations(seen.unseen, hidden):
        rest = [card for card in seen.unseen + seen.stock_any_order if card not in outside]
        for inside in permutations(rest):
            cards = iter(outside + inside)
            piles = {
                name: tuple(next(cards) if card is None else card for card in getattr(seen, name))
                for name in ("reserve", "waste", "stock")
            }
            yield Position(
                base=seen.base,
                foundations=seen.foundations,
                columns=seen.columns,
                redeals_used=seen.redeals_used,
                **piles,
            )


def _outcomes(seen, rules, move):
    """How often the move leads to each sight, over all arrangements and all shuffles."""
    unseen, loose = set(seen.unseen), set(seen.stock_any_order)
    shuffles = move == REDEAL and rules.redeal_order == "shuffled"
    if shuffles:
        loose = set(seen.waste) - {None}
    outcomes = Counter()
    for position in _arrangements(seen):
        for order in permutations(position.waste) if shuffles else [None]:
            game = Game(position, rules)
            game.play(move._replace(order=order))
            shown = game.reserve[-1:] + game.waste[-1:] + game.stock[-1:] * rules.open_stock
            shown += game.waste[len(seen.waste) :] if move == DRAW else []
            outcomes[_sight(game, unseen - set(shown), loose - set(shown))] += 1
            if not shuffles and (unseen | loose).isdisjoint(shown):
                return outcomes
    return outcomes


def _sight(game, unseen, loose):
    def masked(pile):
        return tuple(None if card in unseen or card in loose else card for card in pile)

    sight = PartialPosition(
        base=game.base,
        foundations=tuple(game.foundations),
        columns=tuple(sorted(map(tuple, game.columns))),
        reserve=masked(game.reserve),
        stock=masked(game.stock),
        waste=masked(game.waste),
        redeals_used=game.redeals_used,
        stock_any_order=tuple(sorted(loose)),
        unseen=tuple(sorted(unseen)),
    )
    return uncounted(sight, game.rules)


def write_answers():
    """The search only picks the seeds, since few random endings are in the balance."""
    wanted, answers = {"open": 800, "won": 1400, "lost": 800}, {}
    for seed in count():
        seen, rules = small_ending(seed)
        shuffled = rules.redeal_order == "shuffled" and rules.redeals
        hand = len(seen.stock + seen.waste) if shuffled else 0
        if len(seen.unseen) + max(hand, len(seen.stock_any_order)) > 5:
            continue
        kind = {0: "lost", 1: "won"}.get(Expectimax(rules, 10**4).chance(seen), "open")
        if wanted[kind] and (answer := plain_chance(seen, rules, 300)) is not None:
            wanted[kind] -= 1
            answers[seed] = round(answer, 9)
        if not any(wanted.values()):
            break
    ANSWERS.write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    write_answers()
