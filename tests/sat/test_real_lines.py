"""The step that no proof covers: every legal line that reaches a goal is a model of its formula.

The order of events is read off the moves as docs/sat.md defines it, and Glucose finds the rest.
"""

import random
from collections import Counter

import pytest
from pysat.solvers import Glucose4

from solver import Rules, deal, legal_moves, replay, solve
from solver.game.referee import Game
from solver.game.rules import PRESETS
from solver.sat import dimacs
from solver.sat.events import WIN, Goal, events_of, number_of
from solver.sat.literals import order_literal
from tests.games import small_game
from tests.sat.formulas import formula_of

MAIN = ("whizz", "classic", "strict")
OPTIONS = {
    "draw": [1, 2, 3, 7, (3, 2, 1), (1, 3)],
    "redeals": [0, 1, 3, 40, "unlimited"],
    "redeal_order": ["kept", "shuffled"],
    "build": ["alternate", "suit", "any"],
    "runs": ["any", "whole", "whole-or-top", "top"],
    "spaces": ["waste", "any", "free"],
    "last_on_base": [True, False],
    "from_foundations": [True, False],
    "open_stock": [True],
    "columns": [1, 2, 6],
    "base": ["2"],
}


def event_order(position, rules, events, moves):
    """Every event, earliest first. Those that the moves never bring about come after the end."""
    game, order = Game(position, rules), []
    for move in moves:
        if move.kind == "redeal":
            if (number := game.redeals_used - position.redeals_used + 1) < events.passes:
                order.append(events.redeal[number])
        elif move.card is not None:
            card, source = number_of(move.card, position), game.source(move.card)
            if move.column is None:
                order.append(events.up[card])
            elif game.columns[move.column - 1]:
                order.append(events.join[card])
                if source in game.columns and source[0] != move.card:
                    order = [*(e for e in order if e != events.hop[card]), events.hop[card]]
            order.append(events.enter[card])
        game.play(move)
    # Whatever is left follows the orders that always hold: the reserve's, and each suit's.
    reserve = events.reserve[: events.reserve_size]
    rest = [*events.enter[reserve], *events.enter, *events.up, *range(events.count)]
    # What needs a card that the line leaves in the reserve comes last.
    last = set()
    for card in (number_of(card, position) for card in game.reserve):
        last |= {events.enter[card], events.join[card], *events.up[card::4]}
    order += [events.end, *sorted(rest, key=last.__contains__)]
    return [*dict.fromkeys(int(event) for event in order if event >= 0)]


def is_model(formula, order):
    """A total order is transitive, so those clauses need not be given."""
    clauses = [[*map(dimacs.signed, clause)] for _, clause in formula.clauses]
    orders = [
        dimacs.signed(order_literal(first, second))
        for place, first in enumerate(order)
        for second in order[place + 1 :]
    ]
    with Glucose4(bootstrap_with=[*clauses, *dimacs.adjacency(formula.chained)]) as glucose:
        return glucose.solve(assumptions=orders)


def check_line(position, rules, moves, seen):
    """For the win, the score halfway, and a part and the whole of the reserve."""
    half = moves[: len(moves) // 2]
    goals = [(WIN, moves), (Goal(score=replay(position, rules, half).score), half)]
    goals += [(Goal(leave_reserve=len(position.reserve)), moves)] * bool(position.reserve)
    if part := len(position.reserve) // 2:
        taken = [move.card for move in moves].index(position.reserve[-part])
        goals.append((Goal(leave_reserve=part), moves[: taken + 1]))
    for goal, line in goals:
        formula = formula_of(position, rules, goal)
        order = event_order(position, rules, events_of(position, rules, goal)[0], line)
        assert is_model(formula, order), (position, rules, goal, line)
        if goal == WIN:
            seen.update(["lines"] + ["reversed refused"] * (not is_model(formula, order[::-1])))


def wandering_win(position, rules, rng):
    """Random moves that keep the win, with idle passes and needless shifts, and then a win."""
    moves, result = [], solve(position, rules, engine="search", max_nodes=2000)
    for _ in range(30 if result.verdict == "won" else 0):
        if position.is_won:
            break
        move = rng.choice([*result.moves[:1], *legal_moves(position, rules)])
        after = replay(position, rules, [move])
        if (rest := solve(after, rules, engine="search", max_nodes=2000)).verdict == "won":
            moves, position, result = [*moves, move], after, rest
    return [*moves, *result.moves] if result.verdict == "won" else None


def check_wandering_wins(fixed, lines):
    seen = Counter()
    for seed in range(40 * lines):
        position, rules = small_game(f"{fixed} {seed}", (14, 26), **fixed)
        if moves := wandering_win(position, rules, random.Random(seed)):
            check_line(position, rules, moves, seen)
        if seen["lines"] == lines:
            break
    assert seen["lines"] == seen["reversed refused"] == lines


@pytest.mark.parametrize("lines", [2, pytest.param(60, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("option", "value"), [(option, value) for option in OPTIONS for value in OPTIONS[option]]
)
def test_a_wandering_win_is_a_model(option, value, lines):
    check_wandering_wins({option: value} | ({"draw": 1} if option == "open_stock" else {}), lines)


@pytest.mark.parametrize("lines", [10, pytest.param(200, marks=pytest.mark.slow)])
def test_a_win_with_hops_is_a_model(lines):
    check_wandering_wins({"runs": "whole-or-top", "spaces": "waste", "columns": 4}, lines)


@pytest.mark.parametrize(
    "preset",
    [pytest.param(name, marks=() if name in MAIN else pytest.mark.slow) for name in PRESETS],
)
def test_the_win_of_a_whole_deal_is_a_model(preset):
    rules, seen = Rules.preset(preset), Counter()
    for seed in range(3000):
        if (result := solve(deal(seed, rules), rules, max_nodes=2000)).verdict == "won":
            check_line(deal(seed, rules), rules, list(result.moves), seen)
            break
    assert seen["lines"] == seen["reversed refused"] == 1
