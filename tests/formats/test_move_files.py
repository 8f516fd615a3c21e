import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solver import IllegalMoveError, InputError, Rules, deal, parse_moves, replay, solve
from solver.formats.move_files import follow
from solver.game.deals import is_forced_fill
from solver.game.referee import Game

WHIZZ = Rules.preset()
CLEAN = "KC-F 5S-3 draw draw 10D-1 redeal redeal(5S 10H)"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "kc-f, 5s-3, DRAW, Draw, td-1, Redeal, redeal (5s, th)",
        "# Tuesday\r\nK♣-F  # up\r\n5♠\u20133\r\n\r\ndraw\r\ndraw\r\n10♦️-1\r\nredeal\r\n"
        "redeal(5S # first\r\n  10H)\r\n",
        "1. KC - F\n2. 5S->3\n3-4. draw x2\n5) 10D-1; redeal; redeal(5S 10H).",
        json.dumps(["KC-F", "5S-3", "draw", "draw", "10D-1", "redeal", "redeal(5S 10H)"]),
    ],
)
def test_moves_read_as_people_type_them(text):
    assert " ".join(map(str, parse_moves(text))) == CLEAN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("draw\n\ndarw", "line 3: 'darw' is not a move"),
        ("9X-F", "line 1: '9X' is not a card"),
        ("5S", "'5S' is not a move"),
        ("5S-G", "'5S-G' is not a move"),
        ("draw 3", "'3' is not a move"),
        ("redeal(5S 9H", r"'redeal\(5S' is not a move"),
        ('{"verdict": "won"}', "no moves in the JSON"),
        ('{"moves": ["draw",\n"jump"]}', "'jump' is not a move"),
    ],
)
def test_an_unreadable_move_is_refused_with_its_line(text, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        parse_moves(text)
    assert not isinstance(refusal.value, IllegalMoveError)


@pytest.mark.parametrize("preset", ["whizz", "classic", "storehouse"])
@pytest.mark.parametrize("keep_every", [100, 2])
def test_a_win_still_wins_with_its_fills_left_out(preset, keep_every):
    rules = Rules.preset(preset)
    left_out = 0
    for seed in range(1, 15):
        game, typed = Game(deal(seed, rules), rules), []
        for number, move in enumerate(solve(deal(seed, rules), rules, max_nodes=20_000).moves, 1):
            if number % keep_every and is_forced_fill(game, move):
                left_out += 1
            else:
                typed.append(move)
            game.play(move)
        assert replay(deal(seed, rules), rules, typed) == game.position()
    assert left_out > 5


def test_a_fill_that_is_put_off_stays_put_off():
    assert replay(deal(42), WHIZZ, "KC-F draw").columns[2] == ()


def test_a_restored_fill_takes_no_number_in_the_file():
    played = follow(deal(42), WHIZZ, parse_moves("KC-F draw draw QS-F QH-F draw KS-F"))
    assert played.numbers == (1, 2, 3, 4, 5, 6, 7)
    text = "KC-F draw x2 QS-F QH-F draw KS-F draw x7 AC-F KH-F AH-F draw 2H-F draw x4 AS-F 2C-F"
    moves = parse_moves(f"{text} draw x2 2S-F 3S-F draw 7D-2")
    played = follow(deal(42), WHIZZ, moves)
    assert [str(move) for move in played.moves if move not in moves] == ["5S-3", "8C-2"]
    assert played.numbers[:3] == (1, 1, 2)
    with pytest.raises(IllegalMoveError, match=rf"move {len(moves) + 1} \(9H-F\)"):
        follow(deal(42), WHIZZ, [*moves, *parse_moves("9H-F")])


@pytest.mark.parametrize(
    ("moves", "reason"),
    [("KC-F 8C-F", "the clubs need AC next"), ("KC-F 3D-3", "only the reserve's top card")],
)
def test_an_illegal_move_after_a_space_gets_the_reason_its_player_needs(moves, reason):
    with pytest.raises(IllegalMoveError, match=reason):
        replay(deal(42), WHIZZ, moves)


def test_no_fill_is_assumed_where_spaces_are_free():
    rules = WHIZZ.with_options(spaces="free")
    with pytest.raises(IllegalMoveError, match="8C is buried"):
        replay(deal(42), rules, "KC-F 8C-1")


PIECES = [
    "draw",
    "redeal",
    "(",
    ")",
    "KC",
    "5S",
    "-",
    "F",
    "3",
    "0",
    " ",
    "\n",
    "#",
    "x9",
    "[",
    '"',
]


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES)).map("".join)))
def test_any_text_gives_moves_or_a_clear_error(text):
    moves = []
    with contextlib.suppress(InputError):
        moves = parse_moves(text)
        replay(deal(42), WHIZZ, moves)
    assert parse_moves(" ".join(map(str, moves))) == moves
