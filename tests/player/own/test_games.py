"""One game by a user's own player, well or badly behaved."""

import sys
from dataclasses import replace

import pytest

from solver import InputError, Move, PartialPosition, deal, legal_moves, play, replay
from solver.game.rules import PRESETS
from solver.player.greedy import GreedyPlayer
from solver.player.observation import observe
from solver.player.own import guard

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
        (lambda *_: 1 / 0, r"raised ZeroDivisionError: division by zero \(test_games.py, line \d+"),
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


def test_a_game_that_goes_round_in_circles_is_a_fault():
    with pytest.raises(InputError, match=r"move 10001: up_or_on would never end.*return None"):
        play(deal(1), CLASSIC, player=up_or_on)


def test_turning_the_largest_stock_through_every_redeal_is_not():
    rules = replace(WHIZZ, columns=1, reserve_size=0, redeals=100)
    game = play(
        deal(1, rules), rules, player=lambda _, moves, __: None if moves[-1].card else moves[-1]
    )
    assert len(game.moves) == 101 * 50 + 100


def test_a_player_that_never_answers_is_stopped(monkeypatch):
    def thinker(*_):
        while True:
            try:  # noqa: SIM105
                sum(range(100))
            except Exception:
                pass

    monkeypatch.setattr(guard, "_TICK_SECONDS", 0.001)
    with pytest.raises(InputError, match=r"move 1: thinker gave no move in 60 seconds"):
        play(deal(1), player=thinker)
