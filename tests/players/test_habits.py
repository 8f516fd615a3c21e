import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import solver
from solver.analysis.mistakes import KINDS
from solver.game.observation import filled_in, observe
from solver.game.referee import Game
from solver.players import habits
from solver.players.habits import HabitsPlayer
from tests.positions import random_position, random_rules
from tests.samples import run

ROOT = Path(__file__).parent.parent.parent
PAGE = (ROOT / "docs" / "habits.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r'(?s)```text rules="(.+?)"\n(.+?)```\n\nPlay `(\S+)`, not `(\S+)`', PAGE)


def position(setting, text):
    """The page puts several piles on a line."""
    preset, *changes = setting.split()
    rules = solver.Rules.preset(preset, **dict(change.split("=") for change in changes))
    return solver.parse_partial_position("Base: A\n" + re.sub(" {2,}", "\n", text), rules), rules


def test_the_page_has_five_habits_in_the_words_that_lessons_use():
    assert len(EXAMPLES) == 5
    prose = " ".join(PAGE.lower().replace("**", "").split())
    assert all(kind.habit.lower() in prose for kind in KINDS.values())


@pytest.mark.parametrize(("setting", "text", "right", "wrong"), EXAMPLES)
def test_the_player_chooses_as_the_page_says(setting, text, right, wrong):
    seen, rules = position(setting, text)
    moves = solver.legal_moves(filled_in(seen), rules)
    ahead = [
        move for card in habits.in_reach(seen, rules) for move in habits.places(card, seen, rules)
    ]
    assert wrong in map(str, moves + ahead)
    if rules.redeals == "unlimited":
        chosen = habits.patient_plan(seen, moves, rules)[0]
    else:
        chosen = HabitsPlayer()(seen, moves, rules)
    assert str(chosen) == right


@pytest.mark.parametrize("reserve", ["5D", "6H"])
def test_a_card_held_back_goes_up_if_that_frees_the_reserves_card(reserve):
    setting, text, _, up = EXAMPLES[0]
    seen, rules = position(setting, text.replace("JH", reserve))
    assert str(HabitsPlayer()(seen, solver.legal_moves(filled_in(seen), rules), rules)) == up


def test_a_card_held_back_goes_up_once_the_stock_is_spent():
    seen, rules = position(*EXAMPLES[0][:2])
    moves = [move for move in solver.legal_moves(filled_in(seen), rules) if move.card is not None]
    assert str(HabitsPlayer()(seen, moves, rules)) == "5H-F"


def test_its_own_idea_of_the_rules_is_the_referees():
    rng, compared = Random(1), 0
    for _ in range(300):
        rules = random_rules(rng)
        whole = random_position(rng, rules, rng.randint(8, 30))
        seen, legal = observe(whole, rules), solver.legal_moves(whole, rules)
        for card in whole.waste[-1:] + whole.reserve[-1:]:
            assert habits.places(card, seen, rules) == [m for m in legal if m.card == card]
        for plan in habits.plans(seen, legal):
            after, played = solver.replay(whole, rules, plan), habits.played(plan, seen)
            assert (played.columns, played.foundations) == (after.columns, after.foundations)
            compared += 1
    assert compared > 200


def test_the_cards_in_reach_are_those_that_drawing_shows():
    rules = solver.Rules.preset("classic")
    whole = solver.replay(solver.deal(1, rules), rules, "draw x12 redeal draw x2")
    # As if a card had been taken, so that the next pass shows others.
    game = Game(replace(whole, waste=whole.waste[1:]), rules)
    expected, shown = habits.in_reach(observe(game, rules), rules), set()
    for _ in range(30):
        shown.update(game.waste[-1:])
        game.play(game.legal_moves()[-1])
    assert set(expected) == shown


@pytest.mark.parametrize(("redeals", "deals"), [(2, 250), ("unlimited", 40)])
def test_it_wins_more_than_greedy(redeals, deals):
    rules = solver.Rules.preset("whizz", redeals=redeals)
    starts = [solver.deal(seed, rules) for seed in range(1, deals + 1)]
    ours, plain = (
        sum(solver.play(start, rules, player=name).score == 52 for start in starts)
        for name in ("habits", "greedy")
    )
    assert ours > plain


def test_a_copy_of_its_file_is_a_players_own_and_plays_the_same(tmp_path):
    assert set(re.findall(r"(?m)^from (solver\S*)", Path(habits.__file__).read_text())) == {
        "solver"
    }
    mine = shutil.copy(habits.__file__, tmp_path / "mine.py")
    ours, own = (
        run("play --seed 3 --rules classic --json --player", name).json
        for name in ("habits", f"{mine}:HabitsPlayer")
    )
    assert ours["moves"] == own["moves"] != []


@pytest.mark.slow
def test_the_script_prints_the_rows_of_the_page():
    script = [sys.executable, ROOT / "scripts" / "measure_habits.py", "--deals", "20"]
    printed = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    rows = [re.findall(r"(?m)^\| (.+?) \|", text) for text in (printed, PAGE)]
    assert rows[0] == rows[1]
