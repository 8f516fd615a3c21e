import json

import pytest

from solver import InputError, Rules, deal, solve
from solver.game.cards import card_names
from solver.game.deals import as_pysol_plays
from solver.game.moves import DRAW
from solver.game.referee import Game, replay
from tests.samples import DEALS, run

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


def test_acme_and_rush_are_dealt_from_the_deck_of_pysolfcs_canfield():
    game = GAMES[0]
    rush, acme = (
        deal(game["number"], Rules.preset(name), dealer="pysol") for name in ("rush", "acme")
    )
    assert card_names(replay(rush, Rules.preset("rush"), [DRAW]).waste) == game["waste"]
    # Acme takes out the Aces, then deals the reserve, and the columns from the right.
    columns, stock = game["columns"].split()[::-1], game["stock"].split()[::-1]
    deck = [game["foundations"], *game["reserve"].split(), *columns, *game["waste"].split(), *stock]
    dealt = (*acme.reserve, *(card for (card,) in acme.columns[::-1]), *acme.stock[::-1])
    assert card_names(dealt).split() == [card for card in deck if card[0] != "A"]


@pytest.mark.parametrize("number", [0, -1, 10**20])
def test_a_number_that_pysolfc_does_not_deal_is_refused(number):
    with pytest.raises(InputError, match="PySolFC game number"):
        deal(number, dealer="pysol")


@pytest.mark.parametrize("preset", ["pysol", "rainfall", "superior", "storehouse", "acme", "rush"])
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


# The base card and the columns, by LCRandom31 of pysol_cards (commit 74074d7), which PySolFC uses.
MS_GAMES = {
    24: "4C 3C 9C 6C 5S",
    32000: "QD 9H 8C 6D 5D",
    100000: "5C 9C JC AC AH",
    2**31 - 1: "9S 6C 7S JC 8D",
    2**31: "QH 3C 7D 9H 8D",
    2**32 - 1: "JS 8C 10C 9S JD",
    2**32: "10S 3D KC 4C 5H",
    2**33 - 1: "10C 6D 8C KS 2C",
}


@pytest.mark.parametrize("number", MS_GAMES)
def test_an_ms_number_gives_the_table_that_pysolfc_shows(number):
    start = deal(f"ms{number}", dealer="pysol")
    up = [card for suit in range(4) for card in start.foundation(suit)]
    assert card_names(up + [card for (card,) in start.columns]) == MS_GAMES[number]
    assert (start == deal(number, dealer="pysol")) == (number < 32000)


def test_an_ms_number_is_printed_back_and_read_again():
    answer = run("play --player greedy --dealer pysol --seed '#MS100000' --json")
    assert (
        answer.json["seed"] == run("verify - --json", stdin=answer.out).json["seed"] == "ms100000"
    )
    lines = run("play --player greedy --dealer pysol --seeds '#ms31999-32000'").out.splitlines()
    assert [line.split(":")[0] for line in lines] == ["Seed 31999", "Seed ms32000"]
