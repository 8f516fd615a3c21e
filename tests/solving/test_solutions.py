"""A solution is one that a person would follow: nothing in it is pointless."""

from dataclasses import replace

import pytest

from solver import IllegalMoveError, Rules, deal, parse_moves, parse_position, solve
from solver.game.lines import simplify
from solver.game.referee import Game, replay
from tests.checks import EAGER, solve_with
from tests.games import small_game

SETTINGS = [
    Rules.preset("whizz"),
    Rules.preset("whizz", redeals="unlimited"),
    Rules.preset("whizz", redeals="unlimited", draw=3),
    Rules.preset("whizz", redeals=6, draw=2, spaces="any"),
    Rules.preset("classic"),
    Rules.preset("pysol"),
    Rules.preset("superior"),
    Rules.preset("storehouse"),
]


def wins(position, rules, moves):
    try:
        return replay(position, rules, moves).is_won
    except IllegalMoveError:
        return False


def assert_nothing_pointless(position, rules, moves):
    game, seen, shifts = Game(position, rules), {position}, []
    for index, move in enumerate(moves):
        if rules.spaces != "free" and game.reserve and not all(game.columns):
            assert (move.card, game.columns[move.column - 1]) == (game.reserve[-1], [])
        for number, column in enumerate(game.columns, 1):
            if move.column and move.card in column:
                shifts.append((index, move.card, number, move.column))
        game.play(move)
        after = game.position()
        if rules.redeal_order == "kept":
            steady = max(position.redeals_used, len(rules.draws) - 1)
            after = replace(after, redeals_used=min(after.redeals_used, steady))
        assert after not in seen
        seen.add(after)
    assert game.position().is_won

    for there, card, source, _ in shifts:
        for back, other, _, target in shifts:
            if back > there and (other, target) == (card, source):
                shorter = moves[:there] + moves[there + 1 : back] + moves[back + 1 :]
                assert not wins(position, rules, shorter)
    redeals = [-1, *(index for index, move in enumerate(moves) if move.kind == "redeal")]
    for start, end in zip(redeals, redeals[1:], strict=False):  # noqa: RUF007
        if all(move.card is None for move in moves[start + 1 : end]):
            assert not wins(position, rules, moves[: start + 1] + moves[end + 1 :])


@pytest.mark.parametrize("rules", SETTINGS, ids=lambda rules: rules.name)
def test_wins_of_whole_deals_have_no_pointless_moves(rules):
    results = [(deal(seed, rules), solve(deal(seed, rules), rules, max_nodes=20_000))
               for seed in range(25)]  # fmt: skip
    won = [(position, result) for position, result in results if result.verdict == "won"]
    assert len(won) >= 5
    for position, result in won:
        assert_nothing_pointless(position, rules, list(result.moves))


def test_wins_of_small_positions_have_no_pointless_moves():
    for seed in range(1000):
        position, rules = small_game(seed, sizes=(10, 22))
        result, _ = solve_with(position, rules, EAGER, nodes=5000)
        if result.verdict == "won":
            assert_nothing_pointless(position, rules, list(result.moves))


@pytest.mark.parametrize(
    "detour",
    ["QH-2 QH-1 QH-F", "QH-2 KD-F QH-1 QH-F", "QH-2 QH-3 QH-1 QH-F"],
    ids=["loop", "there and back", "round trip"],
)
def test_a_move_that_is_only_undone_is_taken_out(detour):
    rules = Rules.preset("pysol")
    text = "Base: A\nFoundations: QC JH QS QD\nColumn: KC QH\nColumn: KS\nColumn:\nColumn: KD\n"
    position = parse_position(text + "Reserve:\nStock: KH", rules)
    moves, game, sources = list(parse_moves(detour)), Game(position, rules), {}
    for index, move in enumerate(moves):
        sources[index] = game.columns.index(game.source(move.card)) + 1
        game.play(move)
    assert simplify(position, rules, moves, sources) == [move for move in moves if not move.column]
