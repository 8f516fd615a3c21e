import builtins
import random
import time
from collections import Counter, deque

import pytest

from solver import (
    Result,
    Rules,
    deal,
    fewest_redeals,
    hint,
    legal_moves,
    limits,
    parse_position,
    read_position,
    replay,
    review,
    solve,
)
from solver.analysis import hints
from solver.analysis.hints import best_move
from solver.analysis.searches import Oracle, verdict_for
from solver.limits import Limits
from tests import naive
from tests.analysis.following import follow_hints
from tests.positions import random_position, random_rules
from tests.samples import DEALS


def small_games(seed, count, size, **options):
    rng = random.Random(seed)
    for _ in range(count):
        rules = random_rules(rng, **options)
        yield random_position(rng, rules, size), rules


def test_each_moves_verdict_is_the_naive_solvers():
    seen = Counter()
    for position, rules in small_games(1, 150, 11, columns=2):
        found = hint(position, rules)
        assert set(found.moves) == set(legal_moves(position, rules))
        for move, verdict in found.moves.items():
            wins = naive.best_score(replay(position, rules, [move]), rules) == 52
            assert verdict == ("won" if wins else "lost")
            seen[found.verdict, verdict] += 1
        assert (found.best is not None) == (found.verdict == "won")
    assert min(seen["won", "won"], seen["won", "lost"], seen["lost", "lost"]) >= 5


@pytest.mark.parametrize(("options", "first_round"), [({}, 2), ({"redeals": "unlimited"}, 1)])
def test_following_hints_wins_whatever_can_be_won(monkeypatch, options, first_round):
    monkeypatch.setattr(hints, "_FIRST_ROUND", first_round)
    wins = 0
    for position, rules in small_games(2 + first_round, 40, 14, **options):
        end, _ = follow_hints(position, rules)
        assert end.is_won == (solve(position, rules).verdict == "won")
        wins += end.is_won
    assert 10 <= wins < 40


@pytest.mark.parametrize(
    ("rules", "seed"),
    [
        (Rules.preset("whizz"), 2),
        (Rules.preset("whizz", redeals="unlimited"), 3),
        (Rules.preset("classic"), 3),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_following_hints_wins_a_whole_deal(rules, seed):
    end, _ = follow_hints(deal(seed, rules), rules)
    assert end.is_won


def test_the_best_move_may_be_one_between_columns_that_gains_nothing_yet():
    rules = Rules.preset("whizz", redeals="unlimited")
    position = read_position(DEALS / "twin-in-a-space.txt", rules)
    quiet_moves, work_left = 0, Oracle(rules, Limits.of(), None).work_left
    while best := hint(position, rules).best:
        before, position = position, replay(position, rules, [best])
        quiet_moves += best.kind == "column" and work_left(position) == work_left(before)
    assert position.is_won
    assert quiet_moves


def test_a_tempting_move_up_is_shown_to_lose():
    found = hint(read_position(DEALS / "too-early.txt"))
    verdicts = {str(move): verdict for move, verdict in found.moves.items()}
    assert (found.verdict, verdicts["AS-F"], verdicts["AS-1"]) == ("won", "lost", "won")
    assert found.moves[found.best] == "won"


def test_a_lost_position_has_no_best_move():
    found = hint(read_position(DEALS / "out-of-redeals.txt"))
    assert (found.verdict, found.best, set(found.moves.values())) == ("lost", None, {"lost"})


def test_a_finished_game_has_no_moves():
    found = hint(replay(deal(2), Rules.preset(), solve(deal(2)).moves))
    assert (found.verdict, found.best, found.moves) == ("won", None, {})


@pytest.mark.parametrize("budget", [{"max_nodes": 1}, {"timeout": 1e-9}])
def test_a_hint_that_runs_out_claims_nothing(budget):
    found = hint(deal(42), **budget)
    assert (found.verdict, found.best, found.ran_out) == ("unknown", None, *budget)
    assert set(found.moves.values()) == {"unknown"}


def test_a_small_budget_hides_verdicts_but_never_changes_them():
    hidden = 0
    for position, rules in small_games(7, 60, 16):
        full = hint(position, rules)
        for max_nodes in (2, 6, 15):
            short = hint(position, rules, max_nodes=max_nodes)
            assert short.verdict in (full.verdict, "unknown")
            assert all(short.moves[move] in (full.moves[move], "unknown") for move in full.moves)
            assert short.best is None or full.moves[short.best] == "won"
            assert (short.best is not None) == (short.verdict == "won")
            if "unknown" in short.moves.values():
                assert short.ran_out == "max_nodes"
                hidden += 1
    assert hidden > 10


@pytest.mark.parametrize("options", [{}, {"redeals": "unlimited"}])
def test_following_hints_in_a_lost_position_gets_the_best_score(options):
    improved = 0
    for position, rules in small_games(11, 60, 12, columns=2, **options):
        best, start = naive.best_score(position, rules), position
        if best == 52:
            assert (hint(position, rules).for_score, hint(position, rules).best_score) == (
                None,
            ) * 2
            continue
        for _ in range(500):
            found = hint(position, rules)
            assert (found.best, found.best_score, found.optimal) == (None, best, True)
            if not found.for_score:
                break
            position = replay(position, rules, [found.for_score])
        assert position.score == best
        improved += best > start.score
    assert improved >= 5


def plain_search(position, rules, best_score=False, **_):
    """Breadth first through the referee's own moves, so that no engine is relied on."""
    lines, waiting, best = {position: ()}, deque([position]), position
    while waiting and not best.is_won:
        for move, after in hints.successors(before := waiting.popleft(), rules):
            if after not in lines:
                lines[after] = (*lines[before], move)
                waiting.append(after)
                best = max(best, after, key=lambda reached: reached.score)
    verdict, moves = ("won" if best.is_won else "lost"), lines[best]
    return Result(verdict=verdict, moves=moves, nodes=0, seconds=0, score=best.score, optimal=True)


@pytest.mark.parametrize(
    ("options", "piles"),
    [
        (
            {"draw": 4, "spaces": "waste"},
            "Foundations 9C 2H 6S 9D/Column 8S 7H/Column 9S 8H 7S/Reserve 4H 3H/Stock 5H 9H 6H",
        ),
        (
            {"draw": 4},
            "Foundations 7C AH 3S 7D/Column 3H/Column 5H/Reserve 7H 4H 6H 6S/Stock 4S 5S 7S 2H",
        ),
        (
            {"runs": "whole", "spaces": "waste"},
            "Foundations 5C 5H 8S 5D/Column KS/Column 5S/Reserve 10S JS QS/Stock 2S 3S 9S 4S AS",
        ),
    ],
    ids=["for a score", "for a win", "whole columns"],
)
def test_following_hints_brings_cards_back_where_they_are_needed(monkeypatch, options, piles):
    monkeypatch.setattr("solver.solving.solve", plain_search)
    rules = Rules.preset("aisleriot", redeals=0, columns=2, **options)
    position = parse_position(piles.replace("/", "\n"), rules)
    best = naive.best_score(position, rules)
    assert best > naive.best_score(position, rules.with_options(from_foundations=False))
    for _ in range(50):
        found = hint(position, rules)
        if move := found.best or found.for_score:
            position = replay(position, rules, [move])
    assert (position.score, move) == (best, None)


def test_following_hints_wins_a_whole_deal_where_cards_may_come_back():
    rules = Rules.preset("aisleriot")
    position, oracle = deal(3, rules), Oracle(rules, Limits.of(None, None, None), None)
    for _ in range(400):
        if not position.is_won:
            position = replay(position, rules, [best_move(oracle, position)])
    assert position.is_won


def test_a_search_that_states_no_verdict_is_never_taken_for_a_loss(monkeypatch):
    position = read_position(DEALS / "too-early.txt")
    won = solve(deal(42))
    silent = Result(verdict="unknown", moves=(), nodes=0, seconds=0)
    monkeypatch.setattr("solver.solving.solve", lambda *_, **__: silent)
    found = hint(position)
    assert {found.verdict, *found.moves.values()} == {"unknown"}
    found = review(position, Rules.preset(), "AS-F")
    assert (found.start_verdict, found.end_verdict) == ("unknown", "unknown")
    found = fewest_redeals(deal(42), solved=won)
    assert (found.needed, found.at_least) == (None, 0)


@pytest.mark.parametrize(("optimal", "verdict"), [(False, "unknown"), (True, "lost")])
def test_a_score_is_out_of_reach_only_once_a_lower_one_is_proved_best(optimal, verdict):
    result = Result(verdict="lost", moves=(), nodes=0, seconds=0, score=9, optimal=optimal)
    assert [verdict_for(goal, result) for goal in (9, 10, 52)] == ["won", verdict, "lost"]


def test_importing_the_solver_takes_nothing_from_the_timeout(monkeypatch):
    seconds, imported = [0], builtins.__import__

    def slow_import(name, *more, **options):
        seconds[0] += 3600 * (name == "solver.solving")
        return imported(name, *more, **options)

    monkeypatch.setattr(limits, "_uncounted", limits._Uncounted())
    monkeypatch.setattr(time, "perf_counter", lambda: seconds[0])
    monkeypatch.setattr(builtins, "__import__", slow_import)
    rules = Rules.preset("classic")
    found = hint(deal(3, rules), rules, timeout=1)
    assert (found.verdict, found.ran_out, seconds[0] > 0) == ("won", None, True)
