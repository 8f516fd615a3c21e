import json
import re

import pytest

from solver import InputError, Rules, deal, format_position, parse_position
from solver.formats.deal_files import deal_doubts, parse_partial_position
from solver.formats.deal_json import deal_record
from tests.samples import DEALS, SEED_42, run

CLASSIC = Rules.preset("classic")
HASHES = (DEALS / "hidden-as-hashes.txt").read_text()
TOP_ONLY = HASHES.replace(" ##", "")


def test_no_card_can_be_left_out_of_a_fresh_deal_unnoticed():
    doubted = 0
    for seed in range(40):
        start = deal(seed)
        for card in start.stock + start.reserve:
            if card.rank not in ((start.base - 1) % 13, (start.base + 1) % 13):
                continue
            text = re.sub(rf" {card}\b", "", format_position(start))
            try:
                (said,) = deal_doubts(text)
                doubted += 1
                assert "Base settles it" in said
            except InputError as error:
                said = str(error)
            assert re.search(rf"\b{card}\b", said)
    assert doubted == 38


def test_a_doubtful_file_is_still_read_and_its_base_settles_it():
    text = (DEALS / "one-card-left-out.txt").read_text()
    assert parse_position(text).score == 2
    assert deal_doubts(f"Base: J\n{text}") == []
    assert deal_doubts(text.replace("Foundations: QC", "Foundations: JC QC")) == []
    with pytest.raises(InputError, match="JC is missing"):
        parse_position(f"Base: Q\n{text}")


@pytest.mark.parametrize("name", ["seed-42.txt", "seed-42-flat.json", "out-of-redeals.txt"])
def test_a_file_with_one_reading_raises_no_doubt(name):
    assert deal_doubts((DEALS / name).read_text()) == []


@pytest.mark.parametrize(
    "command",
    [
        "--max-nodes 100",
        "deal",
        "verify -",
        "review - --max-nodes 100",
        "hint --max-nodes 100",
        "play --player greedy",
    ],
)
def test_every_command_gives_a_doubt_once_on_standard_error_and_in_its_json(command):
    shown = run(f"{command} --deal one-card-left-out.txt --rules classic --json", stdin="draw")
    (doubt,) = shown.json["doubts"]
    assert doubt.startswith("JC is in no pile")
    assert shown.err.count(f"one-card-left-out.txt: {doubt}\n") == 1


def test_a_json_deal_with_its_doubts_can_be_read_again():
    printed = run("deal --deal one-card-left-out.txt --json").out
    assert run("deal --deal -", stdin=printed).err == ""


@pytest.mark.parametrize(
    "text",
    [
        HASHES,
        f"## My game\nBase: 7\n{HASHES}",
        HASHES.replace("??x34", "##x30\n##, ##, ##, ##  # all face down"),
        HASHES.replace("##\n", "## (top card first)\n"),
    ],
)
def test_hashes_are_face_down_cards(text):
    seen = parse_partial_position(text, CLASSIC)
    assert seen == parse_partial_position(HASHES.replace("##", "??"), CLASSIC)
    assert (seen.base, sum(seen.foundations)) == (6, 1)
    assert deal_doubts(text, CLASSIC) == []


@pytest.mark.parametrize("comment", [" ## mine\n", " ##\n", "\n## 5D 7H\n", "\n## ## ##\n"])
def test_hashes_still_start_a_comment_in_a_whole_deal(comment):
    assert parse_position(SEED_42.replace("\n", comment)) == deal(42)


def test_hashes_after_a_column_are_never_a_card():
    text = (DEALS / "one-card-left-out.txt").read_text()
    assert parse_position(text.replace("KC\n", "KC ##\n")) == parse_position(text)


def test_a_reserve_given_by_its_top_card_alone_is_never_passed_over():
    (doubt,) = deal_doubts(TOP_ONLY, CLASSIC)
    assert "13 cards up" in doubt
    assert "The reserve has 1 card of the 13 dealt" in doubt
    with pytest.raises(InputError, match=r"with 7 as the base 46 .* write \?\? for each"):
        deal_doubts(TOP_ONLY.replace("KH", "KC"), CLASSIC)


def test_a_miscount_in_mid_game_is_doubted():
    text = HASHES.replace("??x34", "??x30\nWaste: 2D 3D 4D")
    assert "6 as the base and 2 cards up" in deal_doubts(text, CLASSIC)[0]


def test_a_json_deal_may_give_its_base():
    record = deal_record(deal(42), CLASSIC)
    record["stock"].remove("JC")
    assert parse_position(json.dumps(record | {"base": "J"})).score == 2


def test_a_talon_with_nothing_to_tell_it_by_is_doubted():
    text = SEED_42.replace("Stock", "Talon")
    assert deal_doubts(text) == []
    assert "Talon was read as the stock" in deal_doubts(f"{text}Redeals used: 1")[0]


def test_a_layout_that_was_printed_under_other_rules_is_doubted():
    assert deal_doubts(f"Seed 42. Rules: whizz\n{SEED_42}0 of 2 redeals used") == []
    (rules,) = deal_doubts(f"Seed 42. Rules: classic\n{SEED_42}1 redeal used (no limit)")
    assert "printed under classic, but is read under whizz" in rules
    assert "--redeals unlimited" in deal_doubts(f"{SEED_42}1 redeal used (no limit)")[0]
    assert "under my own" in run("deal --deal -", stdin=f"Seed 42. Rules: my own\n{SEED_42}").err


def test_json_that_was_printed_under_other_rules_is_doubted():
    answer = {"deal": deal_record(deal(42), CLASSIC), "rules": CLASSIC.to_dict()}
    (doubt,) = deal_doubts(json.dumps(answer))
    assert "printed under classic, but is read under whizz" in doubt
    assert deal_doubts(json.dumps(answer), CLASSIC) == []
    shown = run("deal --deal - --rules whizz", stdin=json.dumps(answer))
    assert (shown.status, shown.err) == (0, "")


def test_damaged_rules_in_json_stop_a_command_but_not_a_function():
    text = json.dumps({"deal": deal_record(deal(42), CLASSIC), "rules": {"draw": "many"}})
    assert parse_position(text).stock == deal(42).stock
    assert run("deal --deal -", stdin=text).status == 2
