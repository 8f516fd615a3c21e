import io
import json
import re
from dataclasses import replace

import pytest

from solver import (
    InputError,
    Rules,
    deal,
    format_position,
    parse_position,
    read_moves,
    read_position,
    replay,
)
from solver.formats.deal_files import parse_partial_position
from solver.game.cards import card_names
from tests.samples import DEALS, SEED_42, run

FLAT = (DEALS / "seed-42-flat.json").read_text()
LINES = SEED_42.splitlines(keepends=True)


def with_columns(*labels):
    columns = [
        line.replace("Column:", label) for label, line in zip(labels, LINES[1:], strict=False)
    ]
    return "".join([LINES[0], *columns, *LINES[5:]])


SPELLINGS = {
    "upper case": SEED_42.upper(),
    "lower case and T": SEED_42.lower().replace("10", "t"),
    "suit symbols": re.sub(r"(?<=[0-9AJQK])H\b", "♥\ufe0f", SEED_42).replace("5S", "5 ♤"),
    "commas": re.sub(r"(?<=[CDHS]) ", ",", SEED_42),
    "comments": "# mine\n" + SEED_42.replace("\n", "  # 9X, Stock: AS\n"),
    "title": "Stock market crash\nSeed 42\nDate: 2024-05-01 10:30\n=====\n" + SEED_42,
    "title that names a card": "Stuck\nStuck: again\nStuck on the 7H\n" + SEED_42,
    "wrapped": SEED_42.replace(" 6S ", "\n6S ").replace("Reserve: ", "Reserve:\n  "),
    "wrapped number": SEED_42.replace("seed: ", "seed:\n"),
    "numbered": with_columns("Column 1:", "col2:", "Column #3:", "Column 4 ="),
    "bare numbers": with_columns("Columns:\n1.", "2)", "3:", "4."),
    "numbered out of order": "".join(
        with_columns(*(f"Column {n}:" for n in "1234")).splitlines(keepends=True)[::-1]
    ),
    "no colons": SEED_42.replace(":", ""),
    "spreadsheet": re.sub(r":? (?!seed)", ",", SEED_42).replace("\n", ",,,\n"),
    "markdown": "```text\n" + re.sub(r"(?m)^(.*):", r"- **\1:**", SEED_42) + "```\n",
    "terminal colours": SEED_42.replace("3D", "\x1b[31m3D\x1b[0m"),
    "wide spaces": SEED_42.replace(" ", "\xa0\t"),
    "remarks": SEED_42.replace("Stock", "Stock (top card first)").replace(
        "Reserve", "Reserve (13)"
    ),
    "optional lines": SEED_42 + "Waste: empty\nBase: Queens\nRedeals used: 0\n",
    "talon": SEED_42.replace("Stock", "Talon") + "Discard:\nRedeals left: 2\n",
    "old line ends": SEED_42.replace("\n", "\r"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_deal_reads_as_people_type_it(spelling):
    assert parse_position(SPELLINGS[spelling]) == deal(42)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_deal_reads_as_editors_save_it(encoding):
    data = f"Partie d'été\n{SEED_42}".replace("\n", "\r\n").encode(encoding)
    assert read_position(io.BytesIO(data)) == deal(42)


@pytest.mark.parametrize(
    "data",
    [
        "# Spaß für Jörg\r\nK♣-F".encode(),
        "# €\nKC\u2013F".encode("cp1252"),
        "# 私のゲーム、です。\nKC-F".encode("shift_jis"),
        "KC\u2013F".encode("utf-16"),
        "1. KC\u2013F".encode("utf-16-le"),
        "K♣-F\x1a".encode("utf-8-sig"),
        "# Jörg ß•\nKC\u2013F".encode("cp1252"),
    ],
)
def test_a_file_too_short_to_guess_at_is_read(data):
    assert list(map(str, read_moves(io.BytesIO(data)))) == ["KC-F"]


@pytest.mark.parametrize(
    "text",
    [
        FLAT,
        (DEALS / "seed-42-nested.json").read_text(),
        FLAT.lower().replace('"ad"', '"1d"').replace('"kc"', '"13c"'),
        "// mine\n```json\n" + FLAT.replace("]}", ",],}") + "```\n",
        FLAT.replace("foundations", "foundation"),
        "# it's mine\n" + FLAT.replace("],", '], # "so far"\n') + "// the end",
        json.dumps(json.loads(FLAT.replace("foundations", "foundation")) | {"foundation": "QC"}),
        json.dumps({"seed": 42, "deal": json.loads(FLAT)}),
    ],
)
def test_json_reads_in_each_of_its_spellings(text):
    assert parse_position(text) == replace(deal(42), shuffle_seed=0)


def test_the_base_is_worked_out_from_the_missing_cards():
    position = read_position(DEALS / "out-of-redeals.txt")
    assert (position.base, position.foundations) == (9, (7, 0, 2, 4))


@pytest.mark.parametrize(
    ("stock", "waste", "redeals"),
    [
        ("Stock", "Discard", "Redeals left: 1"),
        ("Talon", "Waste", "Redeals used 1 of 2"),
        ("Stock", "Talon", "1 of 2 redeals used"),
        ("Talon", "Discard pile", "Redeals remaining: 1\nRedeals used: 1"),
    ],
)
def test_other_apps_words_are_labels(stock, waste, redeals):
    game = replace(replay(deal(42), Rules.preset(), "draw draw"), redeals_used=1)
    text = format_position(game).replace("Stock", stock).replace("Waste", waste)
    assert parse_position(text.replace("Redeals used: 1", redeals)) == game


def test_redeals_left_need_rules_with_a_limit():
    classic = Rules.preset("classic")
    assert parse_position(f"{SEED_42}Redeals left: unlimited", classic) == deal(42)
    with pytest.raises(InputError, match="limit with --redeals"):
        parse_position(f"{SEED_42}Redeals left: 1", classic)


def test_unknown_cards_in_json_are_never_filled_in_with_a_guess():
    with pytest.raises(InputError, match="hint --no-peek"):
        parse_position(FLAT.replace("5D", "??"))


def test_a_deal_with_only_its_visible_cards_is_told_what_to_do():
    with pytest.raises(InputError, match=r"37 more are missing; .* write \?\? .*hint --no-peek"):
        parse_position("".join(LINES[:5]) + "Reserve: 5S\nStock: 3D")


def test_a_foundation_may_be_written_out_in_full():
    text = SEED_42.replace("Foundations: QC", "Foundations: QC KC").replace("Column: KC", "Column:")
    assert parse_position(text).foundations == (2, 0, 0, 0)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (" 7D", " 7H", "line 7: 7H is there twice, and 7D is missing."),
        ("Column: AD", "Column: 7H", "line 7: 7H is also on line 5, and AD is missing."),
        (
            "Column: AD",
            "Column: QC",
            "line 5: QC is also on its foundation with Q as the base, and",
        ),
        ("QD JC 5D", "JC", "the deal: 5D and QD are missing."),
        ("3S\nColumn: KC", "3S KC\nColumn:", "line 3: in column 2, KC cannot lie on 3S"),
        ("Shuffle seed: 42", "Redeals used: 3", "line 8: 3 redeals used, but these rules allow 2"),
        ("KC\nColumn: AD", "KC AD\nColumn:", "A column lists its most buried card first."),
        ("Column: AD", "Column (top first): AD", "line 5: only the reserve, stock and waste go"),
        ("Column: AD", "Column: AD (top card first)", "line 5: only the reserve, stock and"),
        ("Shuffle seed: 42", "Redeals left: 3", "line 8: redeals left is 3, but these rules allow"),
        ("Shuffle seed: 42", "Redeals left: 1\nRedeals used: 0", "0 used and 1 left do not make"),
        ("Shuffle seed: 42", "Redeals used: two", "line 8: redeals used must be a whole number"),
        ("Shuffle seed: 42", "Shuffle seed: -1", "line 8: shuffle seed must be a whole number"),
        ("Shuffle seed: 42", "Shuffle seed: 4 2", "line 8: shuffle seed must be a whole number"),
        ("Shuffle seed: 42", "Base: 15", "line 8: '15' is not a rank"),
        ("Shuffle seed: 42", "Base: J", "line 7: JC is also on its foundation with J as the base"),
        ("Shuffle seed: 42", "Column:", "line 8: the position has 5 columns"),
        ("Shuffle seed: 42", "Column 2:", "line 8: column 2 comes where 3 is due"),
        ("Shuffle seed: 42", "Column 6:", "line 8: column 6 comes where 5 is due"),
        ("Shuffle seed: 42", "Stock:", "line 8: Stock is also on line 7"),
        ("Shuffle seed: 42", "Thanks", "line 8: 'Thanks' is not a label"),
        ("Stock:", "Stock (bottom first):", "line 7: 'Stock (bottom first)' is not a label"),
        ("Foundations: QC", "Foundations: QC 2C", "line 1: 2C cannot follow QC"),
        ("Foundations: QC", "Foundations:", "line 1: no foundation is given"),
        ("Foundations: QC", "QC", "line 1: these cards have no label"),
        (" 6S ", "\n9X ", "line 8: '9X' is not a card"),
    ],
)
def test_an_impossible_position_is_refused_with_its_line_and_cards(old, new, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        parse_position(SEED_42.replace(old, new))


@pytest.mark.parametrize(
    "line",
    [
        "Redeals usd: 2",
        "Redeals: 2",
        "Redeal used 2",
        "Passes: 2",
        "Shufle seed 7",
        "Seed: 42",
        "Bsae: Q",
        "Wast:",
        "Colunm:",
        "Discrad: 5H 6H",
        "Fondations QC",
        "Rules: classic",
    ],
)
def test_a_misspelt_label_is_never_skipped_as_a_title(line):
    with pytest.raises(InputError, match=r"line 1: .* is not a label"):
        parse_position(f"{line}\n{SEED_42}")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"7D"', '"7H"', "7H is there twice, and 7D is missing"),
        ('"JC",', "", "JC is missing"),
        ('"stock"', '"stok"', "'stok' is not part of a deal. Did you mean stock"),
        ('"stock"', '"reserve"', "'reserve' is given twice"),
        ('"5D"', "5", "'stock' must list cards"),
        ('"5D"', "5D", "in 'stock': '5D,' is not a card"),
        ('"5D"', '"5D",', "line 35: not valid JSON"),
        ("}", "", "not valid JSON"),
        ("}", "/* unfinished", "not valid JSON"),
        ('"stock"', '"redeals used": true, "stock"', "must be a whole number"),
        ("}", "}\n{}", "give one game only"),
    ],
)
def test_bad_json_is_refused(old, new, cause):
    with pytest.raises(InputError, match=cause):
        parse_position(json.dumps(json.loads(FLAT), indent=1).replace(old, new))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (SEED_42.encode() + b" " * 10**6, "over 1 MB"),
        (b"[" * 100_000, "nested too deep"),
        (b'{"stock":' * 50_000, "nested too deep"),
        (b'{"shuffle seed": ' + b"9" * 9000 + b"}", "too long"),
        (SEED_42.encode() * 100, "give one deal only"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a text file"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_a_deal_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        read_position(io.BytesIO(data))


PARTIAL = "".join(LINES[:5]) + "Reserve: 5S ??x11 ??\nStock: 3D\nStock (any order): 4D 5D ?? x31\n"


def test_unknown_cards_point_to_the_hint_that_needs_none():
    with pytest.raises(InputError, match=r"line 6: .*hint --no-peek"):
        parse_position(PARTIAL)
    with pytest.raises(InputError, match=r"line 7: .*hint --no-peek"):
        parse_position(SEED_42.replace("Stock", "Stock (any order)"))


def test_a_partial_position_knows_what_it_has_not_seen():
    seen = parse_partial_position(PARTIAL)
    assert seen.reserve == (*[None] * 12, deal(42).reserve[-1])
    assert seen.stock == (*[None] * 33, deal(42).stock[-1])
    assert card_names(seen.stock_any_order) == "4D 5D"
    assert (seen.base, len(seen.unseen)) == (11, 43)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("x31", "x32", r"\?\? stands for 44 cards, but with Q as the base 43 are not named"),
        ("x31", "x30", r"\?\? stands for 42 cards, but with Q as the base 43 are not named"),
        ("Column: AD", "Column: ??", "line 5: columns and foundations lie face up"),
        ("4D 5D", "4D 5S", "line 8: 5S is also on line 6"),
    ],
)
def test_an_impossible_partial_position_is_refused(old, new, cause):
    with pytest.raises(InputError, match=cause):
        parse_partial_position(PARTIAL.replace(old, new), Rules.preset())


@pytest.mark.parametrize(
    "text",
    [
        "Foundations: AC\nColumn: 2C\nColumn: 3C\nColumn: AH\nColumn: 2H\n"
        "Reserve: 3H\nStock: AS 2S 3S AD 2D 3D",
        '{"foundations": ["AC"], "tableau piles": [["2C"], ["3C"], ["AH"], ["2H"]], '
        '"reserve": ["3H", "AS", "2S"], "stock": ["3S", "AD", "2D", "9D"]}',
    ],
)
def test_a_deck_of_12_cards_is_told_that_52_are_needed(text):
    refused = run("--deal -", stdin=text)
    assert (refused.status, refused.err.count("\n")) == (2, 1)
    assert "more are missing; a deal needs all 52 cards." in refused.err
