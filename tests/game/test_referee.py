import random
from contextlib import suppress
from dataclasses import replace

import pytest

from solver import IllegalMoveError, Move, Position, deal, parse_moves
from solver.formats.notation import parse_cards, parse_move, parse_rank
from solver.game.cards import DECK
from solver.game.moves import DRAW, REDEAL
from solver.game.referee import Game, legal_moves, replay, shuffled
from solver.game.rules import PRESETS
from solver.game.validation import check_position
from tests.positions import random_position, random_rules

WHIZZ, CLASSIC = PRESETS["whizz"], PRESETS["classic"]


def table(*columns, base="A", up=(0, 0, 0, 0), reserve="", stock="", waste=""):
    """A few cards, with the reserve, stock and waste written top card first."""
    return Position(
        base=parse_rank(base),
        foundations=up,
        columns=tuple(map(parse_cards, columns)),
        reserve=parse_cards(reserve)[::-1],
        stock=parse_cards(stock)[::-1],
        waste=parse_cards(waste)[::-1],
    )


def after(position, rules, moves):
    return replay(position, rules, parse_moves(moves))


def why_illegal(position, rules, move):
    return Game(position, rules).why_illegal(parse_move(move))


def moves_of(position, rules):
    return {str(move) for move in legal_moves(position, rules)}


@pytest.mark.parametrize(
    ("draw", "waste"), [(1, "2C"), (3, "4C 3C 2C"), (4, "5C 4C 3C 2C"), (34, "5C 4C 3C 2C")]
)
def test_the_last_card_turned_is_on_top(draw, waste):
    drawn = after(table(stock="2C 3C 4C 5C"), CLASSIC.with_options(draw=draw), "draw")
    assert drawn.waste == parse_cards(waste)[::-1]
    assert len(drawn.stock) == 4 - len(drawn.waste)


def test_a_kept_redeal_restores_the_stock_and_turns_no_card():
    start = table(stock="2C 3C 4C 5C")
    assert after(start, CLASSIC, "draw draw redeal") == replace(start, redeals_used=1)


def test_each_shuffled_redeal_has_its_own_order():
    position = deal(42)
    for number in (1, 2):
        position = replay(position, WHIZZ, [DRAW] * 34 + [REDEAL])
        assert list(position.stock[::-1]) == shuffled(deal(42).stock, 42, number)


@pytest.mark.parametrize("limit", [0, 1, 2, 100])
def test_a_redeal_past_the_limit_is_refused(limit):
    rules = WHIZZ.with_options(redeals=limit)
    with pytest.raises(IllegalMoveError, match=f"rules allow {limit}") as refusal:
        replay(table(stock="2C"), rules, [DRAW, REDEAL] * (limit + 1))
    assert refusal.value.number == 2 * limit + 2


def test_unlimited_redeals_never_run_out():
    assert replay(table(stock="2C"), CLASSIC, [DRAW, REDEAL] * 500).redeals_used == 500


def test_a_redeal_needs_an_empty_stock_and_a_waste():
    assert (
        why_illegal(table(stock="2C", waste="3C"), WHIZZ, "redeal") == "the stock is not empty yet"
    )
    assert why_illegal(table(), WHIZZ, "redeal") == "the waste is empty"
    assert why_illegal(table(waste="3C"), WHIZZ, "draw") == "the stock is empty"


@pytest.mark.parametrize(
    ("rules", "order", "reason"),
    [
        (WHIZZ, "3C 4C 2C", None),
        (WHIZZ, "3C 4C", "leaves out 2C"),
        (WHIZZ, "3C 4C 2C 5C", "has 5C, which is not"),
        (WHIZZ, "3C 4C 2C 2C", "has 2C twice"),
        (CLASSIC, "4C 3C 2C", None),
        (CLASSIC, "3C 4C 2C", "keep the order"),
    ],
)
def test_a_real_shuffle_must_hold_exactly_the_waste(rules, order, reason):
    start = table(waste="2C 3C 4C")
    if reason:
        assert reason in why_illegal(start, rules, f"redeal({order})")
    else:
        assert after(start, rules, f"redeal({order})").stock == parse_cards(order)[::-1]


def test_foundations_start_at_the_base_and_go_round_the_corner():
    start = table("QH", base="Q", reserve="KH AH 2H")
    assert why_illegal(start, WHIZZ, "KH-F") == "the hearts need QH next"
    assert after(start, WHIZZ, "QH-F KH-F AH-F 2H-F").foundations == (0, 4, 0, 0)


def test_nothing_comes_back_from_a_foundation():
    start = after(table("AH", "2S"), WHIZZ, "AH-F")
    assert why_illegal(start, WHIZZ, "AH-2") == "AH is already on its foundation"


def test_only_uncovered_cards_play():
    start = table("AS KH", reserve="5C AC", stock="6C AH", waste="7C AD")
    assert why_illegal(start, WHIZZ, "AS-F") == "AS is covered by KH"
    assert why_illegal(start, WHIZZ, "AC-F") == "AC is buried in the reserve"
    assert why_illegal(start, WHIZZ, "AH-F") == "AH is still in the stock"
    assert why_illegal(start, WHIZZ, "AD-F") == "AD is buried in the waste"


@pytest.mark.parametrize(
    ("build", "columns"), [("alternate", {1, 3}), ("suit", {2}), ("any", {1, 2, 3, 4})]
)
def test_the_build_rule_picks_the_parents(build, columns):
    start = table("8C", "8H", "8S", "8D", waste="7H")
    legal = legal_moves(start, CLASSIC.with_options(build=build))
    assert {move.column for move in legal if move.card is not None} == columns


def test_a_king_lies_on_an_ace():
    assert "KH-1" in moves_of(table("AS", base="7", waste="KH"), CLASSIC)


@pytest.mark.parametrize(("base", "parent", "card"), [("6", "6S", "5H"), ("A", "AS", "KH")])
@pytest.mark.parametrize("allowed", [True, False])
def test_last_on_base_decides_whether_the_last_rank_lies_on_the_base(base, parent, card, allowed):
    rules = CLASSIC.with_options(last_on_base=allowed)
    assert (f"{card}-1" in moves_of(table(parent, base=base, waste=card), rules)) == allowed


@pytest.mark.parametrize(
    ("runs", "moves"),
    [("any", {"9H-2", "8S-3", "7H-4"}), ("whole", {"9H-2"}), ("whole-or-top", {"9H-2", "7H-4"})],
)
def test_the_runs_rule_says_what_leaves_a_column(runs, moves):
    legal = moves_of(table("9H 8S 7H", "10S", "9D", "8C"), CLASSIC.with_options(runs=runs))
    assert {move for move in legal if move[:2] in ("9H", "8S", "7H")} == moves


def test_a_card_carries_those_on_it():
    moved = after(table("9H 8S 7H", "9D"), CLASSIC, "8S-2")
    assert moved.columns == (parse_cards("9H"), parse_cards("9D 8S 7H"))


@pytest.mark.parametrize(
    ("spaces", "reserve", "fillers"),
    [
        ("waste", "2C", {"2C"}),
        ("any", "2C", {"2C"}),
        ("free", "2C", {"2C", "3C", "4C", "9H", "8S"}),
        ("waste", "", {"3C", "4C"}),
        ("any", "", {"3C", "4C", "9H", "8S"}),
    ],
)
def test_the_spaces_rule_says_what_fills_a_space(spaces, reserve, fillers):
    start = table("9H 8S", "", reserve=reserve, waste="3C", stock="4C")
    legal = legal_moves(start, WHIZZ.with_options(spaces=spaces))
    assert {str(move.card) for move in legal if move.column == 2} == fillers


def test_a_fill_may_be_put_off():
    assert "draw" in moves_of(table("", reserve="5C", stock="9C"), WHIZZ)


@pytest.mark.parametrize("is_open", [True, False])
def test_only_an_open_stock_plays_its_top_card(is_open):
    assert (
        "AC-F" in moves_of(table(stock="AC"), WHIZZ.with_options(open_stock=is_open))
    ) == is_open


def test_a_column_of_26_cards_does_not_fit_on_its_own_top():
    ring = tuple(DECK[(12 - step) % 13 * 4 + step % 2] for step in range(26))
    start = replace(table(), columns=(ring,))
    assert why_illegal(start, WHIZZ, "KC-1") == "KC is already in column 1"


@pytest.mark.parametrize("column", [0, 3])
def test_a_move_to_no_column_is_refused(column):
    assert "there is no column" in why_illegal(table("", "", waste="5C"), WHIZZ, f"5C-{column}")


@pytest.mark.parametrize("preset", PRESETS)
def test_just_the_legal_moves_play_and_each_leaves_a_possible_position(preset):
    rules, rng = PRESETS[preset], random.Random(preset)
    every_move = [DRAW, REDEAL, *(Move("foundation", card) for card in DECK)]
    every_move += [Move("column", card, column) for card in DECK for column in range(1, 5)]
    game = Game(deal(7, rules), rules)
    for _ in range(60):
        before, legal = game.position(), game.legal_moves()
        for move in set(every_move) - set(legal):
            with pytest.raises(IllegalMoveError):
                game.play(move)
        assert game.position() == before
        if legal:
            game.play(rng.choice(legal))
        check_position(game.position(), rules)


AISLERIOT = PRESETS["aisleriot"]


def test_a_foundations_top_card_comes_back_only_where_the_rules_say():
    position = table("4H", "9C", up=(3, 1, 0, 0), waste="2D")
    assert "already on its foundation" in why_illegal(position, CLASSIC, "3C-1")
    back = after(position, AISLERIOT, "3C-1 2D-1")
    assert (back.foundations, back.columns[0]) == ((2, 1, 0, 0), parse_cards("4H 3C 2D"))
    assert after(position, AISLERIOT, "3C-1 3C-F") == position
    assert moves_of(position, AISLERIOT) - moves_of(position, CLASSIC) == {"3C-1"}


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("2C-2", "2C is under 3C on its foundation"),
        ("AH-3", "AH is a base card"),
        ("3C-2", "3C cannot lie on 3H"),
        ("3C-4", "only the reserve's top card"),
        ("3C-F", "3C is already on its foundation"),
        ("2C-F", "2C is already on its foundation"),
    ],
)
def test_a_card_that_cannot_come_back_is_told_why(move, reason):
    position = table("4H", "3H", "2S", "", up=(3, 1, 0, 0), reserve="9D")
    assert reason in why_illegal(position, AISLERIOT, move)


def test_a_card_comes_back_into_a_space_that_only_the_waste_may_fill():
    rules = PRESETS["strict"].with_options(from_foundations=True)
    assert moves_of(table("", "9H", up=(3, 0, 0, 0)), rules) == {"3C-1"}


def test_a_game_that_is_won_is_over():
    assert moves_of(table("", "", up=(13, 13, 13, 13)), AISLERIOT) == set()


def test_several_draws_at_once_are_refused_if_the_stock_would_be_empty_before_the_last():
    game = Game(deal(1), CLASSIC)
    with pytest.raises(IllegalMoveError, match="the stock is empty"):
        game.draw(13)
    game.draw(12)
    assert game.position() == replay(deal(1), CLASSIC, [DRAW] * 12)


def test_the_legal_moves_are_all_those_that_are_not_illegal():
    rng = random.Random(1)
    for _ in range(300):
        rules = random_rules(rng, from_foundations=rng.random() < 0.3)
        game = Game(random_position(rng, rules, rng.randint(1, 40)), rules)
        moves = [DRAW, REDEAL, *(Move("foundation", card) for card in DECK)]
        moves += [Move("column", card, n + 1) for card in DECK for n in range(rules.columns)]
        assert set(game.legal_moves()) == {move for move in moves if not game.why_illegal(move)}


def test_each_pass_of_rush_draws_one_card_fewer():
    game, sizes = Game(deal(1), PRESETS["rush"].with_options(redeals=3)), []
    for _ in range(4):
        game.draw()
        sizes.append(len(game.waste))
        while game.stock:
            game.draw()
        with suppress(IllegalMoveError):
            game.play(REDEAL)
    assert sizes == [3, 2, 1, 1]


def test_where_only_top_cards_move_the_rest_is_as_under_whole_or_top():
    rng, refused = random.Random(1), 0
    for _ in range(300):
        rules = random_rules(rng, runs="top")
        position = random_position(rng, rules, 40)
        covered = {card for column in position.columns for card in column[:-1]}
        looser = Game(position, rules.with_options(runs="whole-or-top")).legal_moves()
        assert Game(position, rules).legal_moves() == [m for m in looser if m.card not in covered]
        refused += any(move.card in covered for move in looser)
    assert refused > 10
