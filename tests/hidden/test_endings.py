import json
from dataclasses import replace
from itertools import permutations
from random import Random

import pytest

from solver import play
from solver.formats.deal_files import parse_partial_position
from solver.formats.notation import parse_move
from solver.game.cards import DECK
from solver.game.deals import deal
from solver.game.observation import filled_in, observe
from solver.game.position import PartialPosition
from solver.game.referee import Game, legal_moves, why_cannot_build
from solver.game.rules import PRESETS, Rules
from solver.hidden import endings
from solver.hidden.endings import SHORTCUTS, Expectimax, nodes_worth_trying
from solver.players.advice import hint_no_peek
from tests.guessing import guessed
from tests.hidden.plain_expectimax import ANSWERS, plain_chance, small_ending
from tests.odds import AT_WILL, BLUNDERS, ODDS
from tests.positions import random_position, random_rules
from tests.samples import DEALS

PLAIN = {int(seed): chance for seed, chance in json.loads(ANSWERS.read_text()).items()}
OPEN = [seed for seed, chance in PLAIN.items() if 0 < chance < 1]
SLOW = pytest.mark.slow


def sample_or_all(cases, step):
    return pytest.mark.parametrize(
        "cases", [cases[::step], pytest.param(cases, marks=SLOW)], ids=["sample", "all"]
    )


def played_out(position, rules):
    """Whether the best move, asked for afresh each time, wins."""
    game, search = Game(position, rules), Expectimax(rules, 10**6)
    for _ in range(2000):
        if not (best := search.ending(observe(game, rules)).best):
            return game.position().is_won
        game.play(best)
    raise AssertionError("the hints go round in circles")


@sample_or_all([*PLAIN], 3)
def test_chances_equal_a_plain_expectimax_on_3000_small_endings(cases):
    assert len(PLAIN) == 3000 <= 4 * len(OPEN)
    for seed in cases:
        seen, rules = small_ending(seed)
        assert Expectimax(rules, 10**4).chance(seen) == pytest.approx(PLAIN[seed], abs=1e-8), seed


@sample_or_all(OPEN + [seed for seed in PLAIN if seed not in OPEN], 200)
def test_the_stored_answers_are_the_plain_expectimaxs(cases):
    for seed in cases:
        assert plain_chance(*small_ending(seed)) == pytest.approx(PLAIN[seed], abs=1e-8)


@sample_or_all(ODDS, 8)
def test_chances_and_costs_equal_the_reference_with_up_to_seven_hidden_cards(cases):
    for row in cases:
        seen, search = observe(row["position"], AT_WILL), Expectimax(AT_WILL, 10**6)
        assert search.ending(seen).chance == pytest.approx(row["chance"], abs=1e-6)
        if "blunder" in row:
            cost = row["chance"] - search.chance(seen, parse_move(row["blunder"]))
            assert cost == pytest.approx(row["cost"], abs=2e-6)


@sample_or_all(OPEN, 60)
def test_the_best_moves_win_just_as_often_as_the_chance_says(cases):
    tried = 0
    for seed in cases:
        seen, rules = small_ending(seed)
        if None in seen.waste or (rules.redeal_order == "shuffled" and not rules.stock_at_will):
            continue
        orders = permutations(seen.unseen)
        wins = [played_out(filled_in(replace(seen, unseen=order)), rules) for order in orders]
        assert sum(wins) / len(wins) == pytest.approx(PLAIN[seed], abs=1e-8), seed
        tried += 1
    assert tried > len(cases) // 3


# Rules under which each shortcut is at work. The others are drawn at random.
AIMED = {
    "forced_fill": {"spaces": "any"},
    "safe_moves": {},
    "lazy_hand": {"redeals": "unlimited", "draw": 1},
    "twins": {"build": "alternate", "runs": "any", "from_foundations": False, "columns": 3},
    "traps": {"last_on_base": True, "spaces": "waste", "from_foundations": False},
}


@pytest.mark.parametrize("count", [200, pytest.param(5000, marks=SLOW)])
@pytest.mark.parametrize("shortcut", SHORTCUTS)
def test_a_shortcut_saves_nodes_and_changes_no_chance(shortcut, count):
    rng = Random(shortcut)
    compared = saved = 0
    for _ in range(count):
        rules = random_rules(rng, **{"from_foundations": rng.random() < 0.2} | AIMED[shortcut])
        position = random_position(rng, rules, rng.randint(10, 20))
        if shortcut == "traps":
            position = with_a_run(rng, rules, rng.randint(2, 6), first_height=rng.randrange(3))
        seen = seen_but_for(position, rng.randint(0, 4))
        on, off = (Expectimax(rules, 5000, without=names) for names in ((), [shortcut]))
        chances = on.chance(seen), off.chance(seen)
        if None not in chances:
            assert chances[0] == pytest.approx(chances[1], abs=1e-9), (seen, rules)
            compared += 1
            saved += on.nodes < off.nodes
    assert compared > count // 3
    assert saved > count // 50


def seen_but_for(position, hidden):
    """Every card is known, but for so many at the bottom of the reserve."""
    unseen = position.reserve[:-1][:hidden]
    piles = {name: getattr(position, name) for name in position.__slots__}
    piles["reserve"] = (None,) * len(unseen) + position.reserve[len(unseen) :]
    return PartialPosition(**piles, unseen=unseen)


def with_a_run(rng, rules, length, first_height):
    """A position whose first column runs down from that height, and on past the base rank."""
    base, run = 0, [DECK[4 * first_height + rng.randrange(4)]]
    while len(run) < length:
        fitting = [card for card in DECK if not why_cannot_build(card, run[-1], base, rules)]
        run.append(rng.choice([card for card in fitting if card not in run]))
    heights = [min([card.rank for card in run if card.suit == suit] + [13]) for suit in range(4)]
    rest = [card for card in DECK if card not in run and card.rank >= heights[card.suit]]
    rest.sort(key=lambda card: -card.rank + rng.gauss(0, 2))
    others = [(rest.pop(rng.randrange(len(rest))),) for _ in range(rules.columns - 1)]
    hand = [rest.pop(rng.randrange(len(rest))) for _ in range(min(3, len(rest)))]
    reserve = rest[: rules.reserve_size]
    return replace(
        deal(0, rules),
        base=base,
        foundations=tuple(heights),
        columns=(tuple(run), *others),
        reserve=tuple(reserve),
        stock=tuple(hand + rest[len(reserve) :]),
        redeals_used=0,
    )


@pytest.mark.parametrize("count", [100, pytest.param(3000, marks=SLOW)])
def test_twins_serve_alike_even_in_a_run_that_fits_its_own_top(count):
    rng = Random(5)
    wins = 0
    for _ in range(count):
        rules = AT_WILL.with_options(columns=rng.randint(1, 4), reserve_size=26)
        position = with_a_run(rng, rules, rng.randint(25, 28), first_height=rng.randrange(13))
        seen = seen_but_for(position, 0)
        on, off = (Expectimax(rules, 20_000, without=names) for names in ((), ["twins"]))
        ending, chance = on.ending(seen), off.chance(seen)
        assert ending is None or chance in (None, ending.chance), position
        if ending and ending.chance:
            assert played_out(position, rules.with_options(open_reserve=True))
            wins += 1
    assert wins > count // 50


@pytest.mark.parametrize(
    ("name", "rules", "move", "before", "after"),
    [
        ("safe-looking-waste-card", PRESETS["classic"], "3H-F", 1, 0),
        ("any-suit", PRESETS["rainbow"], "JH-F", 1, 0),
        ("free-space", PRESETS["superior"], None, 1, 1),
        ("twin-in-a-space", AT_WILL, None, 1, 1),
        ("second-twin-in-a-space", AT_WILL, None, 1, 1),
        ("card-comes-back", PRESETS["classic"], None, 0, 0),
        ("card-comes-back", PRESETS["classic"].with_options(from_foundations=True), None, 1, 1),
    ],
)
def test_no_shortcut_is_taken_where_it_does_not_hold(name, rules, move, before, after):
    seen = parse_partial_position((DEALS / f"{name}.txt").read_text(), rules)
    search = Expectimax(rules, 10**6)
    assert (search.chance(seen), search.chance(seen, move and parse_move(move))) == (before, after)


def test_the_hint_brings_a_card_back_where_only_that_wins():
    rules = Rules.preset("aisleriot", open_reserve=True)
    seen = parse_partial_position((DEALS / "hint-never-brings-back.txt").read_text(), rules)
    advice = hint_no_peek(seen, rules)
    assert (str(advice.best), advice.exact, advice.chance) == ("8H-1", True, 1)
    assert advice.reason == "Bringing 8H back starts a plan that wins the game."
    assert played_out(filled_in(seen), rules)
    assert Expectimax(rules.with_options(from_foundations=False), 10**6).ending(seen).chance == 0


@sample_or_all([row for row in ODDS if len(row["position"].reserve) <= 5 and row["chance"]], 4)
def test_the_expert_wins_an_ending_in_as_many_orders_as_best_play_does(cases):
    assert any(row["chance"] < 1 for row in cases)
    for row in cases:
        *hidden, top = (position := row["position"]).reserve
        starts = [replace(position, reserve=(*order, top)) for order in permutations(hidden)]
        won = [play(start, AT_WILL).verdict == "won" for start in starts]
        assert sum(won) / len(won) == pytest.approx(row["chance"], abs=1e-5)


def test_an_exact_hint_has_each_moves_chance_whatever_lies_hidden():
    row = BLUNDERS[0]
    position = row["position"]
    one, two = (
        hint_no_peek(p, AT_WILL) for p in (position, guessed(observe(position, AT_WILL), Random(1)))
    )
    assert replace(one, seconds=0) == replace(two, seconds=0)
    assert (one.exact, one.chance) == (True, pytest.approx(row["chance"], abs=1e-6))
    assert set(one.moves) == set(legal_moves(position, AT_WILL))
    assert all(c.exact and c.low == c.chance == c.high <= one.chance for c in one.moves.values())
    assert all(52 * c.chance <= c.mean_score <= 52 for c in one.moves.values())
    blunder = one.moves[parse_move(row["blunder"])]
    assert one.chance - blunder.chance == pytest.approx(row["cost"], abs=2e-6)


def test_a_search_that_is_cut_short_claims_nothing(monkeypatch):
    seen = observe(ODDS[1]["position"], AT_WILL)
    search = Expectimax(AT_WILL, 10**6)
    chance = search.chance(seen)
    assert Expectimax(AT_WILL, search.nodes - 1).chance(seen) is None
    assert Expectimax(AT_WILL, 10**6, deadline=0).chance(seen) is None
    advice = hint_no_peek(seen, AT_WILL, max_nodes=100)
    assert not advice.exact
    assert not any(found.exact for found in advice.moves.values())
    monkeypatch.setattr(endings, "NODES_PER_SLICE", 7)
    assert Expectimax(AT_WILL, search.nodes + 1).chance(seen) == chance
    assert Expectimax(AT_WILL, 10**6, memory=4000).chance(seen) is None


def test_no_best_move_is_exact_while_a_card_in_view_has_no_name():
    rules = Rules.preset("casino", columns=1)
    text = "Base: A\nFoundations: 9C KH KS KD\nColumn: KC\nReserve: QC ??\nWaste: ??"
    assert not hint_no_peek(parse_partial_position(text, rules), rules).exact


def test_a_fresh_deal_is_not_searched():
    seen = observe(deal(1, AT_WILL), AT_WILL)
    assert Expectimax(AT_WILL, nodes_worth_trying(seen, AT_WILL, 10**9)).ending(seen) is None
