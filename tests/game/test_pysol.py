import json

import pytest

from solver import InputError, Rules, deal, solve
from solver.game.cards import card_names
from solver.game.moves import DRAW
from solver.game.pysol import as_pysol_plays
from solver.game.referee import Game, replay
from tests.samples import DEALS

GAMES = json.loads((DEALS.parent / "pysol-deals.json").read_text())["games"]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: f"{game['preset']}-{game['number']}")
def test_a_game_number_gives_the_table_that_pysolfc_shows(game):
    rules = Rules.preset(game["preset"])
    table = replay(deal(game["number"], rules, dealer="pysol"), rules, [DRAW])
    up = sorted(str(card) for suit in range(4) for card in table.foundation(suit))
    assert " ".join(up) == game["foundations"]
    assert card_names(card for (card,) in table.columns) == game["columns"]
    for pile in ("reserve", "stock", "waste"):
        assert card_names(getattr(table, pile)) == game[pile]


@pytest.mark.parametrize("number", [0, 10**20])
def test_a_number_that_pysolfc_does_not_deal_is_refused(number):
    with pytest.raises(InputError, match="PySolFC game number"):
        deal(number, dealer="pysol")


@pytest.mark.parametrize("preset", ["pysol", "rainfall", "superior", "storehouse"])
def test_a_move_is_marked_exactly_when_pysolfc_would_make_it(preset):
    rules = Rules.preset(preset)
    starts = [deal(number, rules, dealer="pysol") for number in range(1, 13)]
    results = {start: solve(start, rules, max_nodes=20_000) for start in starts}
    wins = {start: result.moves for start, result in results.items() if result.verdict == "won"}
    assert wins
    for start, moves in wins.items():
        line, automatic = as_pysol_plays(start, rules, moves)
        game = Game(start, rules)
        for number, move in enumerate(line, 1):
            fills = preset != "superior" and bool(game.reserve) and [] in game.columns
            draws = bool(game.stock) and not game.waste
            assert (number in automatic) == (fills or draws)
            if fills or draws:
                assert move.card == (game.reserve[-1] if fills else None)
            game.play(move)
        assert game.position().is_won
        assert len(line) == len(moves)
