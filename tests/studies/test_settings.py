import itertools
import json
import random

import pyarrow.parquet as pq
import pytest

from solver.errors import InputError
from solver.game.deals import deal
from solver.game.rules import Rules
from solver.solving import solve
from solver.studies.settings import Setting, distinct_names, labels
from solver.studies.store import Manifest
from tests.studies.synthetic import BEST, CLASSIC, FORMAT_1, GREEDY, TWO, UNLIMITED, list_chunks


def test_dealer_rules_task_and_player_each_tell_rows_apart():
    rules = CLASSIC.rules
    settings = [
        CLASSIC,
        BEST,
        GREEDY,
        Setting(rules, "pysol"),
        Setting(rules.with_options(open_reserve=True)),
        Setting(rules, task="play", player="expert", player_seed=0, effort=7),
        Setting(rules, task="play", player="expert", player_seed=1, effort=7),
        Setting(rules, task="play", player="expert", player_seed=0, effort=8),
    ]
    stored = {setting.to_json() for setting in settings}
    assert len(stored) == len(set(distinct_names(settings))) == len(settings)
    assert {Setting.from_dict(json.loads(text)) for text in stored} == set(settings)


def test_rules_without_a_later_option_keep_the_key_that_release_0_1_0_stored():
    keys = {setting.to_json() for setting in Manifest.read(FORMAT_1).settings}
    chunks = (pq.read_table(path, columns=["setting"]) for path in list_chunks(FORMAT_1))
    assert keys == {key for chunk in chunks for key in chunk["setting"].to_pylist()}
    returning = Setting(Rules.preset("classic", from_foundations=True))
    assert Setting.from_dict(json.loads(returning.to_json())) == returning != CLASSIC


def test_the_same_rules_from_two_presets_are_one_setting():
    casino, rainfall = Rules.preset("casino"), Rules.preset("rainfall", redeals=0)
    assert Setting(casino).to_json() == Setting(rainfall).to_json()


def test_a_name_is_the_preset_and_what_differs_until_that_is_not_enough():
    assert distinct_names([BEST, GREEDY]) == ["classic", "classic player=greedy"]
    assert distinct_names([BEST, CLASSIC]) == ["classic task=best-score", "classic"]


def test_a_label_spells_out_the_option_that_a_study_varies():
    assert labels([TWO, UNLIMITED, CLASSIC]) == [
        "whizz (redeals=2)",
        "whizz redeals=unlimited",
        "classic",
    ]


def test_a_players_name_cannot_carry_a_formula_or_markup():
    with pytest.raises(InputError, match="unknown player"):
        Setting(CLASSIC.rules, task="play", player="=1+1<b>")


@pytest.mark.parametrize(
    ("tight", "loose"),
    [
        (TWO, UNLIMITED),
        (GREEDY, CLASSIC),
        (CLASSIC, Setting(Rules.preset("classic", from_foundations=True))),
        (Setting(Rules.preset("strict")), CLASSIC),
        (Setting(Rules.preset("whizz", last_on_base=False)), TWO),
        (Setting(Rules.preset("whizz", draw=3)), TWO),
    ],
)
def test_wins_carry_to_looser_rules_and_not_back(tight, loose):
    assert tight.wins_imply(loose)
    assert not loose.wins_imply(tight)


@pytest.mark.parametrize(
    "other",
    [
        CLASSIC,
        Setting(Rules.preset("whizz", redeal_order="kept")),
        Setting(Rules.preset("whizz", build="suit")),
        Setting(Rules.preset("whizz", columns=5)),
        Setting(TWO.rules, "pysol"),
    ],
)
def test_neither_of_two_unlike_games_implies_the_other(other):
    assert not TWO.wins_imply(other)
    assert not other.wins_imply(TWO)


def test_no_deal_is_lost_where_a_win_is_said_to_carry():
    chance = random.Random(3)
    options = {
        "draw": [1, 2, 3, 4],
        "redeals": [0, 1, 2, "unlimited"],
        "redeal_order": ["kept", "shuffled"],
        "build": ["alternate", "alternate", "suit", "any"],
        "runs": ["any", "whole", "whole-or-top"],
        "spaces": ["waste", "any", "free"],
        "last_on_base": [True, False],
    }
    settings = [
        Setting(Rules.preset("classic", **{k: chance.choice(v) for k, v in options.items()}))
        for _ in range(40)
    ]
    pairs = [pair for pair in itertools.permutations(settings, 2) if pair[0].wins_imply(pair[1])]
    carried = 0
    for seed in range(1, 11):
        verdict = {s: solve(deal(seed), s.rules, max_nodes=1000).verdict for s in settings}
        outcomes = [verdict[loose] for tight, loose in pairs if verdict[tight] == "won"]
        assert "lost" not in outcomes
        carried += outcomes.count("won")
    assert carried > 50
