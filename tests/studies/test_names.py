"""Rule sets that a file has named."""

import csv
import json
from pathlib import Path

import pandas as pd
import pytest

from solver import InputError, Rules, load_study, read_rules, study_report
from solver.formats.rule_files import named_rules, rules_from, rules_text
from solver.studies.settings import Setting
from tests.samples import run
from tests.studies.synthetic import CLASSIC, store_rows, verdicts

AWKWARD = 'Bob\'s <b>"own"</b>, 5% $x^$ a/b.toml'


def named(name, **changes):
    start = rules_from({"name": name, "preset": "classic", "runs": "whole"})
    return Setting(start.with_options(**changes))


def stored(folder, *settings):
    return store_rows(folder, "1-3", {setting: verdicts("wwl") for setting in settings})


def names(*sources, **options):
    return [entry["name"] for entry in study_report(*sources, **options)["settings"]]


def test_a_report_uses_the_name_and_says_what_it_stands_for(tmp_path):
    (tmp_path / "app.toml").write_text('name = "My App"\npreset = "classic"\nruns = "whole"')
    rules = read_rules(tmp_path / "app.toml")
    folder = stored(tmp_path / "a", Setting(rules.with_options(redeals=2)), Setting(rules))
    assert names(folder) == ["My App redeals=2", "My App"]
    text = run("report", folder).prose
    assert "My App: redeals 2 to unlimited" in text
    assert "My App stands for classic runs=whole." in text
    assert study_report(folder, baseline="my app redeals=2")["baseline"] == "My App redeals=2"
    with pytest.raises(InputError, match="not a setting"):
        study_report(folder, baseline="classic")


def test_two_names_that_differ_in_one_option_are_both_used(tmp_path):
    old, new = (rules_from({"name": name, "redeals": n}) for name, n in (("Old", 1), ("New", 3)))
    text = run("report", stored(tmp_path, Setting(old), Setting(new))).prose
    assert "Old to New: redeals 1 to 3" in text
    assert "win a deal, under Old and New" in text


def test_a_name_changes_no_key_and_nothing_that_is_pooled(tmp_path):
    plain = Setting(Rules.preset("classic", runs="whole"))
    assert named("mine").to_json() == plain.to_json()
    store_rows(tmp_path / "a", "1-2", {named("mine"): verdicts("wl")})
    store_rows(tmp_path / "b", "3", {plain: verdicts("w", 3)})
    (entry,) = study_report(tmp_path / "a", tmp_path / "b")["settings"]
    assert (entry["name"], entry["deals"]) == ("mine", 3)
    store_rows(tmp_path / "b", "3", {named("later"): {}})
    assert names(tmp_path / "b") == ["later"]


def test_two_rule_sets_with_one_name_are_spelt_out_in_folders_and_in_rows(tmp_path):
    other = Setting(rules_from({"name": "mine", "draw": 3}))
    folders = stored(tmp_path / "a", named("mine")), stored(tmp_path / "b", other)
    for sources in (folders, map(load_study, folders), [load_study(*folders)]):
        assert names(*sources) == ["mine: classic runs=whole", "mine: whizz draw=3"]


def test_an_awkward_name_stays_text_in_the_page_and_the_csv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stored(Path("a"), named(AWKWARD), CLASSIC)
    assert run("report a --csv rows.csv").status == 0
    report = run("report a --csv rows.csv --html page.html --json").json
    assert "<b>" not in (page := Path("page.html").read_text(encoding="utf-8"))
    assert "&lt;b&gt;" in page
    assert next(csv.DictReader(Path("rows.csv").read_text().splitlines()))["setting"] == AWKWARD
    assert study_report(pd.read_csv("rows.csv"))["pairs"] == report["pairs"]
    assert (report["pairs"][0]["a"], report["pairs"][0]["b"]) == (AWKWARD, "classic")


@pytest.mark.parametrize(
    "rules",
    [
        named(AWKWARD).rules,
        named("My app", runs="any", draw=1).rules,
        Rules.preset("whizz", draw=3).with_options(draw=1),
    ],
)
def test_rules_can_be_written_in_one_line_without_their_file(rules):
    again = named_rules(text := rules_text(rules))
    assert (again, again.title, "," in text) == (rules, rules.title, False)


@pytest.mark.parametrize(
    "name",
    [
        *("classic", " Whizz ", "canfield", "wh\u200bizz", "\uff57hizz", "whizz redeals=9"),
        *("", "=1+1", "+1", "-1", "@SUM(A1)", "a\x1b[2J", "x" * 61),
    ],
)
def test_a_name_cannot_pose_as_a_preset_or_a_formula(tmp_path, name):
    (tmp_path / "app.json").write_text(json.dumps({"name": name, "draw": 3}))
    done = run("study --seeds 1 --rules", tmp_path / "app.json")
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert " name " in done.err


def test_a_study_still_opens_once_a_preset_has_taken_its_name(tmp_path, monkeypatch):
    stored(tmp_path, named("mine"))
    monkeypatch.setattr("solver.formats.rule_files.ALIASES", {"mine": "whizz"})
    assert names(tmp_path) == ["classic runs=whole"]
