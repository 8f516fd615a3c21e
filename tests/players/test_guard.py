"""One game by a user's own player, well or badly behaved."""

import operator
import queue
import random
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from solver import (
    InputError,
    Move,
    PartialPosition,
    deal,
    legal_moves,
    parse_position,
    play,
    replay,
)
from solver.game.observation import observe
from solver.game.rules import PRESETS
from solver.players import guard
from solver.players.greedy import GreedyPlayer
from tests.guessing import guessed

WHIZZ, CLASSIC = PRESETS["whizz"], PRESETS["classic"]


def up_or_on(seen, moves, rules):
    return next((move for move in moves if move.kind != "column"), None)


@pytest.mark.parametrize("preset", PRESETS)
def test_greedy_plays_the_same_as_a_users_own_class(preset):
    rules = PRESETS[preset]
    for position in (deal(seed, rules) for seed in range(3)):
        own, built_in = (play(position, rules, player=one) for one in (GreedyPlayer, "greedy"))
        assert (own.moves, own.score) == (built_in.moves, built_in.score)


def test_a_player_is_given_what_is_seen_and_the_legal_moves_and_never_the_shuffle_seed():
    asked = []

    def spy(*given):
        asked.append(given)
        return up_or_on(*given)

    game = play(position := deal(7), player=spy)
    assert game.nodes == len(asked) > 50
    for (seen, moves, rules), move in zip(asked, game.moves, strict=False):
        assert (type(seen), seen.shuffle_seed, rules) == (PartialPosition, 0, WHIZZ)
        assert (seen, moves) == (observe(position, rules), legal_moves(position, rules))
        position = replay(position, rules, [move])


def test_a_player_is_not_asked_when_no_move_is_left():
    rules = PRESETS["casino"].with_options(columns=1)
    game = play(deal(1, rules), rules, player=lambda seen, moves, rules: moves[0])
    assert legal_moves(replay(deal(1, rules), rules, game.moves), rules) == []


def test_a_player_may_empty_its_list_or_answer_in_text():
    def untidy(seen, moves, rules):
        move = up_or_on(seen, moves, rules)
        moves.clear()
        return move and str(move).lower()

    assert play(deal(3), player=untidy).moves == play(deal(3), player=up_or_on).moves


def smuggler(seen, moves, rules):
    moves.append(Move("redeal", order=seen.waste))
    return Move("draw") if seen.stock else moves[-1]


def rambler(seen, moves, rules):
    raise ValueError("two\nlines " + "long " * 500)


class Needy:
    def __init__(self, depth):
        pass


@pytest.mark.parametrize(
    ("player", "line"),
    [
        (lambda *_: "redeal", r"move 1: lambda chose redeal, which is illegal; it had .*draw\."),
        (smuggler, r"move 35: smuggler chose redeal\(.*\), which is illegal"),
        (lambda *_: 0, "move 1: lambda returned 0, which is neither a move nor None"),
        (lambda *_: "resign", "returned 'resign', which is neither"),
        (lambda seen, moves, rules: moves, r"returned \[.*which is neither"),
        (lambda *_: 1 / 0, r"raised ZeroDivisionError: division by zero \(test_guard.py, line \d+"),
        (rambler, "rambler raised ValueError: two lines long"),
        (lambda *_: sys.exit(3), r"move 1: lambda called exit\(3\)"),
        (lambda seen: None, "takes 1 positional argument but 3 were given"),
        (Needy, "move 1: Needy raised TypeError.*'depth'"),
        (lambda seen, *_: setattr(seen, "base", 1), "FrozenInstanceError"),
    ],
)
def test_a_fault_gets_one_line_with_the_move(player, line):
    with pytest.raises(InputError, match=line) as fault:
        play(deal(1), player=player)
    assert "\n" not in str(fault.value)
    assert len(str(fault.value)) < 400


def test_python_keeps_the_players_own_exception_as_the_cause():
    with pytest.raises(InputError) as fault:
        play(deal(1), player=rambler)
    assert isinstance(fault.value.__cause__, ValueError)


def test_ctrl_c_is_no_fault_of_the_player():
    def interrupted(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play(deal(1), player=interrupted)


@pytest.mark.parametrize("rules", [CLASSIC, replace(WHIZZ, redeals="unlimited")], ids=str)
def test_turning_the_stock_for_ever_is_stuck_after_the_last_useful_move(rules):
    game = play(deal(1, rules), rules, player=up_or_on)
    assert (game.verdict, game.moves[-1].kind) == ("stuck", "foundation")
    assert game.nodes == len(game.moves) + 1000
    assert game.score == replay(deal(1, rules), rules, game.moves).score


def test_moving_a_card_to_and_fro_is_stuck_too():
    rules = PRESETS["aisleriot"]
    text = "Base: A\nFoundations: KC KH KS JD\nColumn: KD\nColumn: QD\nColumn:\nColumn:\n"
    position = parse_position(text + "Reserve:\nStock:", rules)

    def shifts(seen, moves, rules):
        return next(move for move in moves if str(move).startswith("KD"))

    game = play(position, rules, player=shifts)
    assert (game.verdict, game.moves, game.nodes) == ("stuck", (), 1000)


def test_a_player_may_look_through_the_stock_many_times_between_its_moves():
    class Patient:
        def __init__(self):
            self.greedy, self.redeals = GreedyPlayer(), 0

        def __call__(self, seen, moves, rules):
            if seen.redeals_used < self.redeals + 20:
                return moves[-1]
            move = self.greedy(seen, moves, rules)
            if move and move.card:
                self.redeals = seen.redeals_used
            return move

    game = play(deal(1, CLASSIC), CLASSIC, player=Patient)
    assert game.nodes == len(game.moves) + 1 > 2000


def test_turning_the_largest_stock_through_every_redeal_is_no_loop():
    rules = replace(WHIZZ, columns=1, reserve_size=0, redeals=100)
    game = play(
        deal(1, rules), rules, player=lambda _, moves, __: None if moves[-1].card else moves[-1]
    )
    assert len(game.moves) == 101 * 50 + 100


def thinker(*_):
    until = time.monotonic() + 2
    while time.monotonic() < until:
        try:  # noqa: SIM105
            sum(range(100))
        except Exception:
            pass


def in_a_thread(function, *given, **options):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *given, **options).result()


@pytest.mark.parametrize("call", [operator.call, in_a_thread], ids=["main", "thread"])
@pytest.mark.parametrize(
    "player",
    [thinker, lambda *_: time.sleep(10**6), lambda *_: queue.Queue().get()],
    ids=["busy", "sleep", "queue"],
)
def test_a_player_that_never_answers_is_stopped(monkeypatch, call, player):
    monkeypatch.setattr(guard, "_TICK_SECONDS", 0.001)
    with pytest.raises(InputError, match=r"move 1: \w+ gave no move in 60 seconds"):
        call(play, deal(1), player=player)


def test_the_limit_is_on_a_move_and_not_on_a_game(monkeypatch):
    def slow(seen, moves, rules):
        time.sleep(0.01)
        return up_or_on(seen, moves, rules)

    monkeypatch.setattr(guard, "_TICK_SECONDS", 0.01)
    assert play(deal(1), player=slow).nodes > 80


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
def test_a_game_leaves_the_callers_signal_handlers_as_they_were():
    before = [*map(signal.getsignal, signal.valid_signals())]
    play(deal(1), player=up_or_on)
    assert [*map(signal.getsignal, signal.valid_signals())] == before


def first_numbers(position, **options):
    drawn = []
    play(position, player=lambda *_: drawn.extend([random.random(), np.random.random()]), **options)
    return drawn


def test_random_numbers_follow_from_the_player_seed_and_the_game():
    usual = first_numbers(deal(1))
    assert usual == first_numbers(deal(1)) == in_a_thread(first_numbers, deal(1))
    assert len({*usual, *first_numbers(deal(2)), *first_numbers(deal(1), player_seed=1)}) == 6


def test_random_numbers_tell_nothing_of_hidden_cards_or_shuffles():
    other = guessed(observe(deal(1), WHIZZ), random.Random(1))
    assert other.stock != deal(1).stock
    assert first_numbers(other) == first_numbers(deal(1))


def test_the_callers_generators_go_on_as_if_no_game_had_been_played():
    def numbers(between):
        random.seed(5)
        np.random.seed(5)
        between()
        return random.random(), np.random.random()

    assert numbers(lambda: first_numbers(deal(1))) == numbers(int)


def test_a_player_may_play_games_of_its_own():
    def nested(seen, moves, rules):
        return None if seen.waste else play(deal(1), player=lambda *_: None).moves or "draw"

    for call in (operator.call, in_a_thread):
        assert len(call(play, deal(1), player=nested).moves) == 1
