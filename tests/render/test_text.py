import random
from dataclasses import replace

import click
import pytest

from solver import Rules, deal, parse_position, read_position
from solver.formats.deal_files import deal_doubts, parse_draft
from solver.formats.notation import parse_move
from solver.formats.records import GameSoFar
from solver.game.moves import DRAW
from solver.game.referee import Game
from solver.game.rules import PRESETS
from solver.render.text import heading, in_words, layout
from tests.positions import random_rules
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


def test_any_rules_come_back_from_their_heading():
    rng = random.Random(2)
    for _ in range(100):
        rules = replace(random_rules(rng), preset_name=rng.choice(list(PRESETS)))
        now = deal(1, rules)
        top = heading(GameSoFar(seed=1, dealer="solvitaire", rules=rules, deal=now, position=now))
        read = parse_draft(click.unstyle("\n".join(top + layout(now, rules)))).heading.rules
        assert (read, read.name) == (rules, rules.name)


@pytest.mark.parametrize(
    "game",
    [
        "--seed 42",
        "--seed 42 --rules classic",
        "--seed 42 --shuffle-seed 0",
        "--seed 42 --shuffle-seed 7 --draw 3 --redeals 1 --after -",
        "--seed 3 --rules storehouse --columns 5",
        "--seed 1 --dealer pysol",
        "--seed ms100000 --dealer pysol --rules whizz",
        "--deal seed-42.txt",
        "--deal covered-base.txt",
    ],
)
@pytest.mark.parametrize("options", ["", "--redeals 5 --shuffle-seed 9"])
def test_a_printed_solve_is_the_same_game_as_its_json(game, options):
    def read_back(form):
        printed = run(f"{game} --max-nodes 1 {form}", stdin="draw").out
        again = run(f"--deal - --max-nodes 1 --json {options}", stdin=printed).json
        return [again.get(key) for key in ("dealer", "rules", "deal", "doubts")]

    assert read_back("") == read_back("--json")


def test_a_printed_loss_stays_lost_until_other_rules_are_asked_for():
    printed = run("--seed 42 --rules classic").out
    again = run("--deal - --json", stdin=printed)
    assert (again.json["verdict"], again.err) == ("lost", "")
    other = run("--deal - --json --no-short --rules whizz", stdin=printed)
    assert (other.json["rules"], other.err) == (Rules.preset().to_dict(), "")


@pytest.mark.parametrize(
    ("top", "end", "seed"),
    [
        ("", "", 0),
        ("Seed 42. Rules: whizz", "", 42),
        ("PySolFC game ms9, after 2 moves. Rules: whizz draw=3", "", 9),
        ("Seed 42. Rules: whizz", "Verdict: lost\nThis rests on our shuffle (shuffle\nseed 7);", 7),
    ],
)
def test_an_earlier_releases_printout_brings_the_shuffle_seed_that_it_names(top, end, seed):
    text = f"{top}\n{(DEALS / 'own-printout.txt').read_text()}{end}"
    assert parse_position(text) == replace(deal(42), shuffle_seed=seed)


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
