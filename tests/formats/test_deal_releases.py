"""A file that a release read keeps its meaning, or else the doubt is named."""

import json
from collections import Counter
from dataclasses import replace
from itertools import islice

import pytest

import solver
from solver import InputError, Rules, deal, deal_doubts, parse_partial_position, parse_position
from tests.formats.releases import FILES, REFUSED, STORED, files, fingerprint, readings
from tests.samples import DEALS, SEED_42, run

CLASSIC = Rules.preset("classic")


@pytest.mark.parametrize("count", [400, pytest.param(FILES, marks=pytest.mark.slow)])
def test_generated_files_mean_what_they_did_in_each_release(count):
    stored = json.loads(STORED.read_text())
    assert stored.pop("files") == fingerprint(), "store the readings again; see releases.py"
    earlier = zip(*map(str.split, stored.values()), strict=True)
    cases = Counter()
    for data, preset in islice(files(), count):
        rules = Rules.preset(preset)
        for today, then in zip(readings(solver, data, preset), earlier, strict=False):
            read = set(then) - {REFUSED}
            assert today != REFUSED or not read or is_fresh_with_hashes(data, rules), data
            if read <= {today}:
                cases[tuple(digest != REFUSED for digest in then)] += 1
            elif is_fresh_with_hashes(data, rules):
                cases["hashes"] += 1
            else:
                assert len(set(then)) > 1, data
                doubts = " ".join(deal_doubts(data, rules))
                assert "could be its title" in doubts or "## was read as" in doubts, data
                cases["doubted"] += 1
    assert len(cases) == 6
    assert min(cases.values()) >= count // 400


def is_fresh_with_hashes(data, rules):
    """0.1.0 took the face-down cards of such a deal for a comment, which was simply wrong."""
    seen = parse_partial_position(data, rules)
    is_fresh = (sum(seen.foundations), len(seen.reserve)) == (1, 13)
    return is_fresh and seen.unseen and b"##" in data.replace(b"\0", b"")


def test_bare_hashes_are_a_comment_where_the_cards_add_up_without_them():
    shown = run("deal --deal bare-comment.txt --rules classic")
    text = (DEALS / "bare-comment.txt").read_text()
    assert (shown.status, shown.out) == (0, "Base: 10\n" + text.replace("##\n", ""))
    assert "## was read as a comment" in shown.err
    assert not parse_partial_position(text, CLASSIC).unseen


def test_a_title_may_start_like_a_label():
    assert run("deal --deal title-like-a-label.txt") == (0, SEED_42, "")


@pytest.mark.parametrize(
    "title", ["Redeals remaining", "Discard: this one", "Columns (top first)", "Talon\nMy game"]
)
def test_a_title_that_cannot_be_part_of_the_deal_raises_no_doubt(title):
    assert run("deal --deal -", stdin=f"{title}\n{SEED_42}") == (0, SEED_42, "")


def test_a_first_line_that_is_a_count_or_a_title_is_doubted():
    shown = run("--deal title-like-a-count.txt --json")
    (doubt,) = shown.json["doubts"]
    assert doubt.startswith("line 1 was read as part of the deal, but could be its title.")
    assert doubt in shown.err
    assert shown.json["deal"]["redeals used"] == 2
    ways_out = {f"# 2 redeals used\n{SEED_42}": 0, f"{SEED_42}2 redeals used": 2}
    for text, used in ways_out.items():
        assert parse_position(text) == replace(deal(42), redeals_used=used)
        assert deal_doubts(text) == []


@pytest.mark.parametrize(
    "title", ["5 redeals used", "Redeals remaining: two", "Redeal left 1", "From foundations: yes"]
)
def test_a_title_that_states_a_count_or_a_rule_is_not_passed_over_in_silence(title):
    assert parse_position(f"{title}\n{SEED_42}") == deal(42)
    (doubt,) = deal_doubts(f"{title}\n{SEED_42}")
    assert doubt.startswith(f"line 1, '{title}', was read as a title")


@pytest.mark.parametrize(("slip", "cause"), [("7H", "is there twice"), ("7X", "is not a card")])
def test_a_fault_under_such_a_title_is_the_one_that_is_named(slip, cause):
    with pytest.raises(InputError, match=f"line 8: '?{slip}'? {cause}"):
        parse_position("Talon: Demon patience\n" + SEED_42.replace("7D", slip))
