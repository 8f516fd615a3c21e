"""What a page holds."""

import re
from dataclasses import replace

import pytest

import solver
from solver.game.cards import DECK
from solver.game.moves import DRAW, REDEAL
from solver.game.observation import observe
from solver.game.referee import Game
from solver.render.page import Mark, game_page
from tests.render.reading import (
    CLASSIC,
    HOSTILE,
    WHIZZ,
    frames,
    greedy_game,
    listed,
    pile,
    reviewed_page,
    stops,
    text,
)

WIDE = CLASSIC.with_options(columns=8, reserve_size=26, redeals=2, redeal_order="shuffled")


def positions(start, rules, moves):
    game, found = Game(start, rules), [start]
    for move in moves:
        game.play(move)
        found.append(game.position())
    return found


@pytest.mark.parametrize("peek", [True, False])
@pytest.mark.parametrize("rules", [WHIZZ, CLASSIC, WIDE], ids=["whizz", "classic", "wide"])
def test_each_step_shows_the_referees_position(rules, peek):
    game = greedy_game(2, rules)
    page, course = game_page(*game, peek=peek), positions(*game)
    assert stops(page)[-1] == len(game[2])
    for frame, stop in zip(frames(page), stops(page), strict=True):
        parts, position = frame["parts"], course[stop]
        view = position if peek else observe(position, rules)
        assert tuple(pile(parts[str(n + 1)]) for n in range(rules.columns)) == view.columns
        assert pile(parts["reserve"]) == view.reserve
        assert pile(parts["turned"])[::-1] == view.waste
        assert pile(parts["waste"])[-1:] == view.waste[-1:]
        assert pile(parts["hearts"])[-1:] == position.foundation(1)[-1:]
        assert (parts["up"], parts["in-stock"]) == (str(position.score), str(len(view.stock)))
        if peek:
            assert pile(parts["to-come"])[::-1] == view.stock
        if view.stock:
            assert pile(parts["stock"])[-1] == (view.stock[-1] if rules.open_stock else None)


def test_a_fair_page_is_the_same_when_unseen_cards_change_places():
    start, rules, moves = greedy_game(5, CLASSIC)
    reserve, stock = start.reserve, start.stock
    other = replace(start, reserve=stock[:2] + reserve[2:], stock=reserve[:2] + stock[2:])
    pages = [
        [game_page(deal, rules, moves[:8], peek=peek) for deal in (start, other)]
        for peek in (False, True)
    ]
    assert pages[0][0] == pages[0][1]
    assert pages[1][0] != pages[1][1]
    assert "lie face down" in pages[0][0]
    assert "sees every card" in pages[1][0]


def test_a_game_with_unknown_cards_is_drawn_from_what_was_seen():
    start, rules, moves = greedy_game(2, WHIZZ)
    seen = [observe(position, rules) for position in positions(start, rules, moves)]
    assert game_page(seen, rules, moves) == game_page(start, rules, moves, peek=False)


def test_moves_are_told_in_words_with_draws_together():
    start = solver.deal(42, CLASSIC)
    page = game_page(start, CLASSIC, [DRAW] * 12 + [REDEAL, DRAW, "QS-F"])
    assert listed(page) == [
        ("1\u201312", "Draw 12 times: 5♦ on the waste"),
        ("13", "Redeal"),
        ("14", "Draw: Q♠ on the waste"),
        ("15", "Q♠ from the waste to its foundation"),
    ]
    assert str(DECK[frames(page)[-1]["moved"]]) == "QS"
    assert text(frames(page)[-1]["remarks"]) == "The moves end here, with 2 cards up."


def test_hundreds_of_draws_are_one_step_unless_one_is_marked():
    start, moves = solver.deal(42, CLASSIC), ([DRAW] * 12 + [REDEAL]) * 60 + [DRAW]
    page = game_page(start, CLASSIC, moves)
    assert listed(page) == [("1\u2013781", "Draw 721 times through 60 redeals: Q♠ on the waste")]
    assert len(page) < len(game_page(start, CLASSIC)) + 1000
    marked = game_page(start, CLASSIC, moves, marks=[Mark("mistake", 300, "Here.")])
    assert stops(marked) == [0, 299, 300, 781]


def test_a_draw_that_an_app_makes_by_itself_is_told_apart():
    page = game_page(solver.deal(42, CLASSIC), CLASSIC, [DRAW] * 8, automatic=[1])
    assert [(numbers, "automatic" in words) for numbers, words in listed(page)] == [
        ("1", True),
        ("2\u20138", False),
    ]
    assert listed(page)[1][1].startswith("Draw 7 times")


def test_a_fill_that_the_file_left_out_is_shown_and_can_be_marked():
    start, rules, moves = greedy_game(2, WHIZZ)
    course = positions(start, rules, moves)
    at = next(n for n, now in enumerate(course) if () in now.columns)
    fill = moves[at]
    marks = [Mark("lucky", at, "The fill.", played=fill)]
    page = game_page(start, rules, moves[:at] + moves[at + 1 :], marks=marks)
    numbers = [numbers for numbers, _ in listed(page)]
    step = numbers.index("Fill") + 1
    assert numbers[step - 2 : step + 1] == [str(at), "Fill", str(at + 1)]
    assert frames(page)[step]["moved"] == fill.card
    assert "The fill." in frames(page)[step]["remarks"]


def test_a_mistake_leads_to_before_its_move_and_luck_to_after():
    page = reviewed_page()
    on_curve = re.findall(r'<button data-go="(\d+)" title', page)
    assert [stops(page)[int(step)] for step in on_curve] == [5, 41]
    assert [frames(page)[int(step)]["chance"] for step in on_curve] == ["60%", "90%"]
    assert text(frames(page)[int(on_curve[0])]["remarks"]).startswith(f"?Next: {HOSTILE} Instead:")


def test_users_text_stays_text_and_nothing_is_fetched():
    page = reviewed_page()
    assert page.isascii()
    assert text(re.search("<h1>(.*?)</h1>", page)[1]) == HOSTILE
    assert "<img" not in page
    assert "<!--" not in page
    assert page.count("<script") == page.count("</script>") == 2
    assert not re.search(r"https?:|url\(|@import", page)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"moves": "redeal"}, "the stock is not empty yet"),
        ({"moves": "draw", "chances": [0.5]}, "needs 2 chances, not 1"),
        ({"moves": "draw", "marks": [Mark("fatal", 2, "")]}, "a mark is on move 2"),
    ],
)
def test_what_does_not_fit_the_game_is_refused(given, cause):
    with pytest.raises(solver.InputError, match=cause):
        game_page(solver.deal(42, WHIZZ), WHIZZ, **given)


def test_a_position_draws_itself_in_a_notebook():
    position = solver.deal(42, CLASSIC)
    whole, partial = position._repr_html_(), observe(position, CLASSIC)._repr_html_()
    always = [*position.foundation(0), *(column[0] for column in position.columns)]
    for markup, reserve in ((whole, position.reserve), (partial, position.reserve[-1:])):
        drawn = re.findall(r'data-card="(\w+)"', markup)
        assert sorted(drawn) == sorted(map(str, [*always, *reserve]))
        assert "<script" not in markup
    assert (whole.count('<b class="chip'), partial.count('<b class="chip')) == (34, 0)
    # Every rule is confined to the board, or it would restyle the notebook.
    style = re.sub(r"(?s)/\*.*?\*/|@container.*?\{", "", whole.partition("</style>")[0][7:])
    selectors = re.findall(r"([^{}]+)\{", re.sub(r"\([^()]*\)", "", style))
    assert all(one.split()[0] == ".canfield" for some in selectors for one in some.split(","))
