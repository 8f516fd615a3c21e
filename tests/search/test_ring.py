"""Under last-on-base the 26 kinds form a ring, so a long column seems to fit on its own top."""

import random

import pytest

from solver import Position, Rules, replay, solve
from solver.game.cards import DECK
from solver.search.switches import ALL_SHORTCUTS, TWINS
from solver.task import DEFAULT_TUNING
from tests.checks import solve_with


def long_column_game(seed, length, rules):
    """One column of that length, with the other cards spread over the other piles."""
    rng = random.Random(seed)
    cards = [card for card in DECK if card != DECK[0]]
    rng.shuffle(cards)
    column = [cards.pop()]
    while len(column) < length:
        top = column[-1]
        fitting = [card for card in cards if (card.rank + 1) % 13 == top.rank and (card ^ top) & 1]
        if not fitting:
            return None
        column.append(fitting[0])
        cards.remove(fitting[0])
    others = [(cards.pop(),) for _ in range(rules.columns - 1)]
    reserve_size = rng.randrange(3)
    return Position(
        base=0,
        foundations=(1, 0, 0, 0),
        columns=(tuple(column), *others),
        reserve=tuple(cards[:reserve_size]),
        stock=tuple(cards[reserve_size:]),
    )


@pytest.mark.parametrize("spaces", ["waste", "any"])
@pytest.mark.parametrize("columns", [1, 2])
def test_long_columns_have_the_scores_of_real_columns(columns, spaces):
    rules = Rules.preset("whizz", columns=columns, spaces=spaces, redeals=0)
    compared = fell_back = 0
    for seed in range(150):
        if position := long_column_game(seed, 25 + seed % 6, rules):
            options = {"best_score": True, "nodes": 20_000}
            real, _ = solve_with(
                position, rules, DEFAULT_TUNING, switches=ALL_SHORTCUTS & ~TWINS, **options
            )
            result, fired = solve_with(position, rules, DEFAULT_TUNING, **options)
            if real.optimal and result.optimal:
                assert (result.verdict, result.score) == (real.verdict, real.score), position
                compared += 1
                fell_back += not fired & TWINS
    assert compared > 50
    # With a second column, a run reaches its own top by a move between twins.
    assert fell_back > 0 if columns == 1 else fell_back <= 5


def test_a_column_of_26_cards_cannot_move_onto_itself():
    rules = Rules.preset("whizz", columns=1, redeals=0)
    # Clubs and hearts in turn, down from the two of clubs and round the ring twice.
    ring = [DECK[(1 - depth) % 13 * 4 + depth % 2] for depth in range(26)]
    position = Position(
        base=0,
        foundations=(0, 0, 13, 11),
        columns=(tuple(ring),),
        reserve=(DECK[47], DECK[51]),
        stock=(),
    )
    result = solve(position, rules, best_score=True)
    assert (result.verdict, result.score) == ("lost", 24)
    assert replay(position, rules, result.moves).score == 24
