import functools
import re
from dataclasses import replace
from random import Random

import pytest

from solver.analysis import assessing
from solver.analysis.fair_review import FairReview, review_no_peek, review_seen
from solver.errors import IllegalMoveError, InputError
from solver.formats.deal_files import parse_position
from solver.formats.move_files import parse_moves
from solver.formats.records import from_dict, to_dict
from solver.game.deals import deal, is_forced_fill
from solver.game.lines import seen_along
from solver.game.referee import Game, replay
from solver.game.rules import PRESETS
from solver.players.advice import hint_no_peek
from solver.players.playing import play
from solver.render.words import percent, review_lines
from solver.session.session import Session
from tests.odds import AT_WILL, BLUNDERS
from tests.positions import random_position, random_rules
from tests.session.dealers import App

WHIZZ, CLASSIC = PRESETS["whizz"], PRESETS["classic"]
QUICK = 150_000
IDLE = "draw x34 redeal draw x34 redeal draw x34"


@functools.cache
def reviewed(rules, seed, player="greedy", max_nodes=QUICK):
    start = deal(seed, rules)
    moves = play(start, rules, player=player).moves
    return start, moves, review_no_peek(start, rules, moves, max_nodes=max_nodes)


def check_sums(review):
    chance = review.start_chance
    for moment in review.course:
        assert moment.chance == pytest.approx(chance - moment.cost + moment.luck, abs=1e-9)
        assert 0 <= moment.chance <= 1
        assert moment.shown or moment.luck == pytest.approx(0, abs=1e-9)
        chance = moment.chance
    cost = sum(decision.cost for decision in review.decisions)
    assert review.start_chance - cost + review.luck == pytest.approx(review.end_chance, abs=1e-7)
    for decision in review.decisions:
        assert (decision.margin == 0) == decision.exact
        assert decision.margin is not None or decision.best == decision.played
        assert decision.best != decision.played or not decision.mistake
    if review.decisions and not review.decisions[0].exact:
        assert review.start_margin > 0
    assert all((d.best == d.played) == (d.cost == 0) for d in review.decisions[1:] if d.exact)


@pytest.mark.parametrize(("rules", "seed"), [(WHIZZ, 1), (WHIZZ, 3), (CLASSIC, 3), (AT_WILL, 3)])
def test_costs_and_luck_add_up_to_the_result(rules, seed):
    start, moves, review = reviewed(rules, seed)
    check_sums(review)
    assert review.end_chance == replay(start, rules, moves).is_won
    assert tuple(moment.played for moment in review.course) == moves
    assert from_dict(FairReview, to_dict(review)) == review


def test_they_add_up_for_any_moves_under_any_rules():
    rng = Random(4)
    costs = 0
    for _ in range(60):
        rules = random_rules(rng, from_foundations=rng.random() < 0.2)
        game = Game(start := random_position(rng, rules, rng.randint(8, 30)), rules)
        moves = []
        while len(moves) < rng.randint(0, 200) and game.legal_moves():
            moves.append(rng.choice(game.legal_moves()))
            game.play(moves[-1])
        review = review_no_peek(start, rules, moves, max_nodes=rng.choice([1, 20_000]))
        check_sums(review)
        for mistake in review.mistakes:
            replay(start, rules, [*moves[: mistake.move - 1], mistake.best])
            costs += 1
    assert costs > 1


@pytest.mark.parametrize("rows", [BLUNDERS[::6], pytest.param(BLUNDERS, marks=pytest.mark.slow)])
def test_each_reference_blunder_is_named_with_its_cost(rows):
    for row in rows:
        review = review_no_peek(row["position"], AT_WILL, row["blunder"])
        (mistake,) = review.mistakes
        assert (mistake.move, str(mistake.played), mistake.exact) == (1, row["blunder"], True)
        assert mistake.cost == pytest.approx(row["cost"], abs=1e-5)
        assert review.start_chance == pytest.approx(row["chance"], abs=1e-5)


def test_most_large_blunders_are_named_by_estimates_alone(monkeypatch):
    monkeypatch.setattr(assessing, "EXACT_SHARE", 1e-9)
    large = [row for row in BLUNDERS if row["cost"] > 0.4][::2]
    named = 0
    for row in large:
        review = review_no_peek(row["position"], AT_WILL, row["blunder"], max_nodes=QUICK)
        assert not review.decisions[0].exact
        assert review.decisions[0].cost < row["cost"] + 0.15
        named += f"Move 1, {row['blunder']}, cost about" in " ".join(review_lines(review))
    assert named > len(large) / 2


def test_a_player_who_only_draws_is_told_of_slips_and_not_of_bad_luck():
    review = review_no_peek(deal(1, WHIZZ), WHIZZ, IDLE, max_nodes=1_000_000)
    check_sums(review)
    (slips,) = review.slips
    assert len(slips.moves) > 20
    assert slips.cost > 0.3 > -review.luck
    assert slips.cost == pytest.approx(
        sum(review.course[n - 1].cost for n in slips.moves), abs=0.01
    )
    assert {"JH", "QD"} <= set(map(str, slips.not_put_up))
    assert slips.not_built
    assert not set(slips.not_built) & set(slips.not_put_up)
    said = " ".join(review_lines(review))
    assert f"Moves {slips.moves[0]} to {slips.moves[-1]}: {len(slips.moves)} small slips" in said
    assert f"about {round(100 * slips.cost)} points" in said
    assert f"passed over {len(slips.not_put_up)} cards that could go up" in said
    assert from_dict(FairReview, to_dict(review)) == review


def test_passes_that_lose_nothing_are_no_slips():
    review = review_no_peek(deal(1, CLASSIC), CLASSIC, "draw x12 redeal " * 3, max_nodes=QUICK)
    assert not review.slips
    assert not review.mistakes


def test_the_expert_is_not_charged_with_the_errors_of_the_estimates():
    _, _, review = reviewed(WHIZZ, 3, "expert")
    check_sums(review)
    assert not review.slips
    assert not review.mistakes
    assert abs(rest := sum(decision.cost for decision in review.decisions)) > 0.02
    first, second, *_ = review_lines(review)
    assert "decisions cost 0 points" in first
    assert abs(int(re.search(r"other (\d+) points", second)[1]) - 100 * abs(rest)) < 2


def test_the_start_has_as_wide_a_margin_as_a_hint_gives():
    start = deal(1, WHIZZ)
    hinted = next(iter(hint_no_peek(start, WHIZZ, max_nodes=QUICK).moves.values()))
    margin = review_no_peek(start, WHIZZ, [], max_nodes=QUICK).start_margin
    assert margin == pytest.approx((hinted.high - hinted.low) / 2, abs=0.03)


def test_a_budget_that_leaves_moves_in_doubt_says_so():
    review = review_no_peek(deal(3, WHIZZ), WHIZZ, "draw x34", max_nodes=1)
    assert review.unjudged
    assert "still in doubt" in " ".join(review_lines(review))


def test_putting_up_a_base_card_that_loses_the_game_is_no_mistake():
    review = review_no_peek(deal(1, WHIZZ), WHIZZ, "JH-F")
    assert review.decisions[0].best == review.decisions[0].played
    assert abs(review.decisions[0].cost) < 0.05
    assert "No mistake" in " ".join(review_lines(review))


def test_cards_never_seen_may_change_places():
    start, moves, review = reviewed(CLASSIC, 2)
    left = len(replay(start, CLASSIC, moves).reserve) - 1
    assert left > 2
    other = replace(start, reserve=start.reserve[:left][::-1] + start.reserve[left:])
    again = review_no_peek(replace(other, shuffle_seed=9), CLASSIC, moves, max_nodes=QUICK)
    assert replace(again, seconds=0) == replace(review, seconds=0)


def test_what_was_seen_is_enough_even_if_the_last_card_has_no_name():
    start, moves, review = reviewed(WHIZZ, 1)
    seen = seen_along(start, WHIZZ, moves)
    again = review_seen(seen, WHIZZ, moves, max_nodes=QUICK)
    assert replace(again, seconds=0) == replace(review, seconds=0)
    end = next(at for at, one in enumerate(seen) if len(one.reserve) == 12)
    *hidden, top = seen[end].reserve
    unnamed = replace(seen[end], reserve=(*hidden, None), unseen=(*seen[end].unseen, top))
    check_sums(review_seen([*seen[:end], unnamed], WHIZZ, moves[:end], max_nodes=10_000))


def test_a_card_shuffled_among_unnamed_ones_is_no_surprise_when_it_comes_again():
    rules = AT_WILL.with_options(draw=3)
    app = App(deal(4, rules), rules, covers=True)
    session = Session(app.seen(), rules)
    seen = [session.state.seen]
    for _ in range(40):
        app.game.play(turn := session.state.turn)
        session.send(str(turn))
        if cards := app.shown(session.state):
            session.send(f"saw {cards}")
        seen.append(session.state.seen)
    review = review_seen(seen, rules, session.state.moves(), max_nodes=1)
    check_sums(review)
    shown = [card for moment in review.course for card in moment.shown]
    assert 12 < len(shown) == len(set(shown))


def test_a_move_keeps_its_place_in_a_file_that_leaves_out_fills():
    start, moves, _ = reviewed(WHIZZ, 3)
    game, written = Game(start, WHIZZ), []
    for move in moves:
        written += [] if is_forced_fill(game, move) else [move]
        game.play(move)
    review = review_no_peek(start, WHIZZ, written, max_nodes=1)
    assert len(written) < len(moves) == len(review.course)
    assert all(written[decision.move - 1] == decision.played for decision in review.decisions)


def test_sights_that_do_not_fit_the_moves_are_refused():
    seen = seen_along(deal(1, WHIZZ), WHIZZ, parse_moves("draw"))
    with pytest.raises(InputError, match="before each move"):
        review_seen(seen, WHIZZ, [])
    with pytest.raises(IllegalMoveError, match="stock is not empty"):
        review_seen(seen, WHIZZ, parse_moves("redeal"))


def test_only_a_certainty_is_shown_as_one():
    shown = list(map(percent, (0, 0.001, 0.5, 0.999, 1)))
    assert shown == ["0%", "under 1%", "50%", "over 99%", "100%"]


@pytest.mark.slow
def test_under_one_game_in_ten_played_by_our_hints_is_blamed():
    blamed = []
    for seed in range(1, 51):
        rules = (CLASSIC, WHIZZ, AT_WILL, WHIZZ)[seed % 4]
        session = Session(deal(seed, rules), rules)
        while hint := session.send("hint")["hint"]:
            assert session.send(hint)["error"] is None
        review = review_no_peek(deal(seed, rules), rules, session.state.moves())
        check_sums(review)
        assert review.end_chance in (0, 1)
        print(seed, f"{review.seconds:.1f} s", *review_lines(review))
        blamed += [seed] * bool(review.mistakes or review.slips)
    assert len(blamed) < 5, blamed


def test_a_draw_before_a_late_fill_is_no_part_of_a_sum_of_slips(monkeypatch):
    doubted, measure = [], assessing.Assessment._measure_slips
    monkeypatch.setattr(
        assessing.Assessment, "_measure_slips", lambda a, at: doubted.append(at) or measure(a, at)
    )
    for fill in ("", "5S-3"):
        found = review_no_peek(deal(42, WHIZZ), WHIZZ, f"KC-F {IDLE} {fill}", max_nodes=600_000)
        assert found.slips
        assert not any("5S" in decision.reason for decision in found.decisions)
        assert "5S" not in {str(card) for slips in found.slips for card in slips.not_built}
    assert [bool(moves) for moves in doubted] == [True, False]


def test_a_late_fill_excuses_no_blunder():
    rules = WHIZZ.with_options(redeals=0, columns=2)
    table = "Base: A\nFoundations: KC KH KS 8D\nColumn: KD\nColumn:\nReserve: 9D\n"
    start = parse_position(f"{table}Stock: QD JD\nWaste: 10D", rules)
    found = review_no_peek(start, rules, "draw draw 9D-2")
    assert [(mistake.move, mistake.cost) for mistake in found.mistakes] == [(2, 1)]
