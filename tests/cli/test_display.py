import random
from dataclasses import replace

import click
import pytest

from solver import Rules, deal, parse_position, read_position
from solver.cli.display import heading, in_words, layout
from solver.formats.deal_files import deal_doubts
from solver.formats.game_record import GameSoFar
from solver.formats.notation import parse_move
from solver.game.moves import DRAW
from solver.game.referee import Game
from solver.game.rules import PRESETS
from tests.samples import DEALS, run


@pytest.mark.parametrize("preset", PRESETS)
def test_every_printed_layout_reads_back(preset, monkeypatch):
    rules, rng = PRESETS[preset], random.Random(1)
    game = Game(replace(deal(42, rules), shuffle_seed=0), rules)
    for _ in range(30):
        monkeypatch.setenv("COLUMNS", str(rng.randint(40, 100)))
        now = game.position()
        top = heading(GameSoFar(seed=42, dealer="pysol", rules=rules, deal=now, position=now))
        for lines in (layout(now, rules), [*top, "", *layout(now, rules)]):
            assert parse_position("\n".join(lines), rules) == now
            assert deal_doubts("\n".join(lines), rules) == []
        for _ in range(5):
            if legal := game.legal_moves():
                game.play(rng.choice([legal[0], legal[-1]]))


def test_all_that_a_solve_prints_is_a_deal_file():
    unshuffled = replace(deal(42), shuffle_seed=0)
    assert parse_position(run("--seed 42").out) == unshuffled
    assert read_position(DEALS / "own-printout.txt") == unshuffled


def test_the_redeals_used_are_always_shown():
    assert layout(deal(42), Rules.preset())[-1] == "0 of 2 redeals used"
    assert layout(deal(42), Rules.preset("classic"))[-1] == "0 redeals used (no limit)"


def test_a_draw_names_the_card_that_comes_into_view():
    def draw(position, **options):
        return click.unstyle(in_words(Game(position, Rules.preset(**options)), DRAW))

    assert draw(deal(42)) == "Draw 3D to the waste, turning up JH"
    assert draw(replace(deal(42), stock=deal(42).stock[-1:])) == "Draw 3D to the waste"
    assert draw(deal(42), open_stock=False) == "Draw, turning up 3D"
    assert draw(deal(42), draw=3) == "Draw, turning up QS"


def test_a_card_that_comes_back_is_put_in_words():
    rules = PRESETS["aisleriot"]
    game = Game(read_position(DEALS / "card-comes-back.txt", rules), rules)
    words = click.unstyle(in_words(game, parse_move("5S-2")))
    assert words == "5S from its foundation back onto 6D in column 2"
