import re

from solver.game.deals import deal
from tests.samples import DEALS, run

HINT = "hint --no-peek --max-nodes 20k --effort 1000"
START = deal(42)
HIDDEN = START.reserve[:-1] + START.stock[:-1]


def as_seen(stock=f"{START.stock[-1]} ??x33"):
    lines = [f"Column {n}: {column[0]}" for n, column in enumerate(START.columns, 1)]
    up = [card for suit in range(4) for card in START.foundation(suit)]
    lines += [f"Foundations: {up[0]}", f"Reserve: {START.reserve[-1]} ??x12"]
    return "\n".join([*lines, stock if ":" in stock else f"Stock: {stock}"])


def test_a_typed_view_gets_the_same_advice_as_the_whole_deal():
    typed = run(f"{HINT} --deal - --json", stdin=as_seen())
    whole = run(f"{HINT} --seed 42 --json")
    assert typed.status == whole.status == 0
    assert typed.json["moves"] == whole.json["moves"]
    assert typed.json["best"] == typed.json["moves"][0]["move"]
    assert all(0 <= m["low"] <= m["chance"] <= m["high"] <= 1 for m in typed.json["moves"])


def test_the_advice_names_no_hidden_card():
    for flags in ("", "--json"):
        named = set(re.findall(r"\b(?:10|[2-9AJQK])[CHSD]\b", run(f"{HINT} --seed 42 {flags}").out))
        assert named
        assert not named & set(map(str, HIDDEN))


def test_a_stock_may_be_given_in_any_order_or_not_at_all():
    cards = [str(card) for card in START.stock]
    answers = [
        run(f"{HINT} --deal - --json", stdin=as_seen(f"Stock (any order): {' '.join(order)}")).json
        for order in (cards, sorted(cards))
    ]
    assert answers[0]["moves"] == answers[1]["moves"]
    unknown = run(f"{HINT} --deal -", stdin=as_seen("??x34"))
    assert re.search(r"Stock +\?\?x34", unknown.out)
    assert "Best: " in unknown.out


def test_play_refuses_unknown_cards_and_points_to_the_hint():
    refused = run("play --deal -", stdin=as_seen())
    assert refused.status == 2
    assert "hint --no-peek" in refused.err


def test_the_hint_shows_what_it_took_for_granted():
    shown = run(f"{HINT} --deal -", stdin=as_seen())
    assert ("0 of 2 redeals used" in shown.out, shown.err) == (True, "")
    top_only = (DEALS / "hidden-as-hashes.txt").read_text().replace(" ##", "")
    doubted = run(f"{HINT} --deal - --json", stdin=top_only)
    assert doubted.err == f"Warning: standard input: {doubted.json['doubts'][0]}\n"


def test_the_hint_weighs_a_card_that_comes_back():
    record = run(f"{HINT} --deal card-comes-back.txt --rules aisleriot --json").json
    (back,) = [move for move in record["moves"] if move["move"] == "5S-2"]
    assert 24 <= back["mean_score"] <= 52
