import json
from pathlib import Path

import numpy as np
import pytest

from solver import InputError, Rules, read_rules
from solver.formats.rule_files import named_rules, rules_from
from solver.game.relatives import ALIASES, REFUSALS
from solver.game.rules import PRESETS


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("whizz", "1 2 shuffled alternate any waste True True False 4 13 dealt"),
        ("classic", "3 unlimited kept alternate any any False False False 4 13 dealt"),
        ("strict", "3 unlimited kept alternate whole waste False False False 4 13 dealt"),
        ("aisleriot", "3 unlimited kept alternate any any True False False True 4 13 dealt"),
        ("pysol", "3 unlimited kept alternate whole-or-top any True False False 4 13 dealt"),
        ("rainfall", "1 2 kept alternate whole-or-top any True False False 4 13 dealt"),
        ("casino", "1 0 kept alternate whole-or-top any True False False 4 13 dealt"),
        ("superior", "3 unlimited kept alternate whole-or-top free True False True 4 13 dealt"),
        ("rainbow", "1 0 kept any whole-or-top any True False False 4 13 dealt"),
        ("storehouse", "1 2 kept suit whole-or-top any True False False 4 13 2"),
        ("chameleon", "1 0 kept any whole-or-top any True False False 3 12 dealt"),
        ("acme", "1 1 kept suit top any False False False 4 13 A"),
        ("rush", "[3, 2, 1] 2 kept alternate whole-or-top any True False False 4 13 dealt"),
    ],
)
def test_a_preset_never_changes(name, options):
    assert " ".join(map(str, Rules.preset(name).to_stored().values())) == options


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("canfield", "classic"),
        ("Canfield-Strict", "strict"),
        ("Thirteen Up", "storehouse"),
        ("straight_up", "storehouse runs=any spaces=waste last-on-base=no"),
        ("kansas", "chameleon"),
        ("coyote", "storehouse redeals=1 base=A"),
    ],
)
def test_a_relative_that_we_play_is_a_preset_with_options(name, meaning):
    assert named_rules(name).name == meaning


def test_an_option_overrides_a_relatives_own():
    assert rules_from({"preset": "coyote", "redeals": 2}).name == "storehouse base=A"


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("demon", "classic or strict"),
        ("Duchess", "several reserves"),
        ("american toad", "two decks"),
    ],
)
def test_any_other_relative_is_refused_with_the_reason(name, answer):
    with pytest.raises(InputError, match=answer):
        named_rules(name)


def test_the_manual_has_every_relative():
    manual = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    assert [name for name in [*ALIASES, *REFUSALS] if f"`{name}`" not in manual] == []


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("1/1", "whizz"),
        ([1], "whizz"),
        ("3/3", "whizz draw=3"),
        (" 3/2/1/1", "whizz draw=3/2/1"),
        ([3, 3, 1], "whizz draw=3/3/1"),
    ],
)
def test_draws_that_play_alike_are_the_same_rules(given, name):
    rules = rules_from({"draw": given})
    again = Rules.from_stored("whizz", json.loads(json.dumps(rules.to_stored())))
    assert (rules.name, again, again.to_dict()) == (name, rules, rules.to_dict())
    assert rules.open_stock == (name == "whizz")


def test_the_last_draw_holds_for_later_passes_and_one_out_of_reach_does_not_count():
    rules = Rules.preset("rush", redeals="unlimited")
    assert [rules.draw_after(used) for used in range(5)] == [3, 2, 1, 1, 1]
    assert [rules.draws_after(used) for used in (0, 1, 9)] == [(3, 2, 1), (2, 1), (1,)]
    assert rules.with_options(redeals=1).draws_after(0) == (3, 2)


def test_rules_are_stored_without_a_later_option_that_is_off():
    plain = Rules.preset("aisleriot", from_foundations=False)
    assert plain.to_dict()["from_foundations"] is False
    assert "from_foundations" not in plain.to_stored()
    for rules in (plain, Rules.preset("classic", from_foundations=True, base="K")):
        again = Rules.from_stored(rules.preset_name, rules.to_stored())
        assert (again, again.name) == (rules, rules.name)
    assert rules.name == "classic from-foundations=yes base=K"


def test_a_name_is_the_preset_and_what_differs():
    assert Rules.preset("whizz", redeals="unlimited").name == "whizz redeals=unlimited"
    assert Rules.preset("whizz", redeals=2).name == "whizz"
    assert Rules.preset("classic", last_on_base=True).name == "classic last-on-base=yes"


def test_an_open_stock_lapses_with_another_draw_unless_it_is_asked_for():
    assert not Rules.preset("whizz", draw=3).open_stock
    assert Rules.preset("whizz", draw=3).name == "whizz draw=3"
    with pytest.raises(InputError, match="open stock needs a draw of 1"):
        Rules.preset("whizz", draw=3, open_stock=True)


@pytest.mark.parametrize(
    "option",
    [
        {"draw": 0},
        {"draw": 35},
        {"draw": True},
        {"draw": 1.5},
        {"draw": []},
        {"draw": [3, 0]},
        {"draw": [[3], 2]},
        {"draw": [1, 2] * 51},
        {"redeals": -1},
        {"redeals": 101},
        {"redeals": "many"},
        {"build": "red"},
        {"last_on_base": "no"},
        {"columns": 0},
        {"reserve_size": 52},
        {"base": "15"},
        {"from_foundations": 1},
        {"colour": "red"},
    ],
)
def test_an_impossible_option_is_refused_by_name(option):
    with pytest.raises(InputError, match=next(iter(option)).replace("_", "-")):
        Rules.preset("whizz", **option)


@pytest.mark.parametrize("name", PRESETS)
def test_rules_come_back_from_their_json_with_their_name(name):
    assert rules_from(PRESETS[name].to_dict()).name == name


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("redeals = 5", Rules.preset("whizz", redeals=5)),
        ("# A long story.\n" * 1000 + 'preset = "canfield"', PRESETS["classic"]),
        ('{"preset": "strict", "redeals": 5}', Rules.preset("strict", redeals=5)),
        ('base = "aces"', Rules.preset(base="A")),
        ("base = 10\nfrom-foundations = true", Rules.preset(base="10", from_foundations=True)),
        ('preset = "rainfall"\ndraw = [3, 2, 1]', PRESETS["rush"]),
        ("draw = 3", Rules.preset("whizz", draw=3)),
        ('preset = "classic"\nlast-on-base = "yes"', Rules.preset("classic", last_on_base=True)),
        ("[rules]\nlast_on_base = false", Rules.preset("whizz", last_on_base=False)),
        ("\ufeffredeals = \u201cUnlimited\u201d\r\n", Rules.preset("whizz", redeals="unlimited")),
        ('preset = "rainbow"\ncolumns = 3\nreserve_size = 12', PRESETS["chameleon"]),
        ('preset = "rainfall"\nbuild = "suit"\nbase = 2', PRESETS["storehouse"]),
    ],
)
def test_a_rules_file_changes_a_preset(tmp_path, text, rules):
    (tmp_path / "app.toml").write_bytes(text.encode())
    assert named_rules(str(tmp_path / "app.toml")) == rules


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("redeal = 2", "unknown rule option 'redeal'. Did you mean redeals"),
        ("runs = whole", "not TOML.*line 1"),
        ("redeals = [1, 3]", "redeals takes a single"),
        ('draw = "3/"', "draw must be a whole number"),
        ("last_on_base = true\nlast-on-base = false", "given twice"),
        ('preset = "app"', "unknown preset 'app'"),
        ("# nothing", "no rules in the file"),
        ("draw = " + "[" * 3000, "not TOML"),
        ("a." * 30_000 + "a = 1", "over 4,000 characters"),
        ('{"tableau piles": {"count": 4}}', "unknown rule option 'tableau piles"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_rules_file_is_refused(tmp_path, text, cause):
    (tmp_path / "app.toml").write_text(text)
    with pytest.raises(InputError, match=f"app.toml: .*({cause})"):
        read_rules(tmp_path / "app.toml")


def test_a_number_from_numpy_is_a_number():
    rules = Rules.preset(redeals=np.int64(1), columns=np.uint8(5))
    assert json.dumps(rules.to_dict()) == json.dumps(Rules.preset(redeals=1, columns=5).to_dict())
