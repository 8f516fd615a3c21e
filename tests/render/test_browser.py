"""The page in Chromium, on a phone and on a desktop."""

import shutil
from dataclasses import replace

import pytest

import solver
from solver.game.cards import DECK
from solver.render.page import Mark, game_page
from tests.render.reading import CLASSIC, HOSTILE, WHIZZ, greedy_game, listed, reviewed_page, stops

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")]

SCREENS = {
    "phone": {"viewport": {"width": 360, "height": 740}, "is_mobile": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}
COLUMNS = """[...document.querySelectorAll('#board .fan')].slice(1)
    .map(pile => [...pile.children].map(card => card.dataset.card))"""
# The cards of the reserve and the columns whose rank is covered, cut off or too small to read.
UNREADABLE = """[...document.querySelectorAll('.fan [data-card]')].filter(card => {
    card.scrollIntoView({block: 'center'});
    const {x, y, width} = card.getBoundingClientRect();
    return width < 30 || !card.contains(document.elementFromPoint(x + width / 4, y + width * .3));
}).map(card => card.dataset.card)"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(params=SCREENS)
def opened(request, browser, tmp_path):
    """Opens a page as a file, and afterwards checks that it kept quiet and fitted the screen."""
    screen, file, events = SCREENS[request.param], tmp_path / "game.html", []
    tab = browser.new_page(has_touch=True, **screen)
    tab.on("request", lambda sent: events.append(sent.url))
    for kind in ("console", "pageerror", "dialog"):
        tab.on(kind, lambda event: events.append(event))

    def open_page(page):
        file.write_text(page, encoding="utf-8")
        tab.goto(file.as_uri())
        return tab

    yield open_page
    assert events == [file.as_uri()]
    assert tab.evaluate("document.documentElement.scrollWidth") <= screen["viewport"]["width"]
    tab.close()


def step(tab):
    return int(tab.input_value("#slider"))


def press_at(tab, selector, across, down=0.5):
    box = tab.locator(selector).bounding_box()
    tab.tap(selector, position={"x": box["width"] * across, "y": box["height"] * down})


def test_the_keys_step_through_the_referees_positions(opened):
    start, rules, moves = greedy_game(2, WHIZZ)
    tab = opened(page := game_page(start, rules, moves))
    for stop, (numbers, words) in zip(stops(page)[1:], listed(page), strict=True):
        tab.keyboard.press("ArrowRight")
        columns = solver.replay(start, rules, moves[:stop]).columns
        assert tab.evaluate(COLUMNS) == [list(map(str, column)) for column in columns]
        assert f"{numbers} {words}" in tab.text_content("#now").replace("\ufe0e", "")
    assert "Won: all 52 cards are up." in tab.inner_text("#now")
    last = len(listed(page))
    for key, wanted in [("ArrowRight", last), ("ArrowLeft", last - 1), ("Home", 0), ("End", last)]:
        tab.keyboard.press(key)
        assert step(tab) == wanted


def test_taps_the_slider_and_the_list_step_too(opened):
    tab = opened(page := game_page(*greedy_game(2, WHIZZ)))
    for across, wanted in [(0.8, 1), (0.8, 2), (0.1, 1)]:
        press_at(tab, "#board", across, 0.2)
        assert step(tab) == wanted
    for button, wanted in [("#next", 2), ("#back", 1)]:
        tab.tap(button)
        assert step(tab) == wanted
    press_at(tab, "#slider", 0.5)
    assert abs((middle := step(tab)) - len(listed(page)) / 2) <= 2
    assert tab.inner_text("#number") == listed(page)[middle - 1][0]
    tab.focus("#slider")
    tab.keyboard.press("ArrowRight")
    assert step(tab) == middle + 1
    tab.locator("#moves li").nth(7).click()
    assert step(tab) == 7


def test_the_game_plays_by_itself_until_it_is_paused(opened):
    tab = opened(game_page(*greedy_game(2, WHIZZ)))
    tab.clock.install(time=0)
    tab.clock.pause_at(60)
    for wanted in (3, 3):
        tab.keyboard.press("Space")
        tab.clock.run_for(1500)
        assert step(tab) == wanted


def test_a_reviews_curve_and_marks_lead_to_their_moves(opened):
    tab = opened(page := reviewed_page())
    assert tab.inner_text("h1") == tab.title() == HOSTILE
    assert tab.locator("#board .fan .back").count() == 12
    tab.click("#curve button:has(.mistake)")
    assert (stops(page)[step(tab)], tab.inner_text("#chance")) == (5, "60%")
    assert HOSTILE in tab.inner_text("#remarks")
    tab.click("#marks button:has(.lucky)")
    assert (stops(page)[step(tab)], tab.inner_text("#chance")) == (41, "90%")
    assert tab.locator("#board").bounding_box()["y"] >= 0
    press_at(tab, "#curve", 0.75)
    assert abs(step(tab) - 0.75 * len(listed(page))) <= 1
    tab.focus("#curve button:has(.mistake)")
    tab.keyboard.press("Space")
    assert stops(page)[step(tab)] == 5


def test_a_costly_run_of_draws_can_be_stepped_into(opened):
    better = solver.parse_moves("JH-F")[0]
    marks = [Mark("slips", 7, "Costly.", last=20)]
    marks += [Mark("slip", move, "A slip.", better=better) for move in (7, 20)]
    chances = [0.7 - move / 100 for move in range(35)]
    page = game_page(solver.deal(1, WHIZZ), WHIZZ, "draw x34", marks=marks, chances=chances)
    tab = opened(page)
    assert tab.locator("#curve button").count() == tab.locator("#marks button").count() == 1
    assert tab.locator("#curve rect").bounding_box()["width"] > 100
    tab.click("#curve button")
    assert "Costly." in tab.inner_text("#remarks")
    for made, is_before_a_slip in [(6, True), (7, False), (19, True), (20, False)]:
        assert (stops(page)[step(tab)], tab.inner_text("#chance")) == (made, f"{70 - made}%")
        assert tab.locator("#board .better").count() == is_before_a_slip
        tab.keyboard.press("ArrowRight")


def test_a_fatal_move_shows_the_better_card(opened):
    start = solver.deal(42, CLASSIC)
    marks = [Mark("fatal", 2, "Fatal.", better=solver.parse_moves("QS-F")[0])]
    tab = opened(game_page(start, CLASSIC, "draw draw draw", marks=marks))
    tab.click("#marks button")
    assert tab.get_attribute("#board .better", "data-card") == "QS"
    assert "Next: Draw. Fatal. Instead: Q♠" in tab.text_content("#remarks")
    assert "sees every card" in tab.inner_text("header")


def test_eight_columns_and_a_long_run_can_be_read(opened):
    rules = CLASSIC.with_options(columns=8, reserve_size=26, last_on_base=True)
    run = tuple(DECK[(12 - n) % 13 * 4 + n % 2] for n in range(12))
    run += tuple(DECK[(12 - n) % 13 * 4 + 2 + n % 2] for n in range(12, 24))
    rest = tuple(card for card in DECK if card not in run and card != DECK[1])
    position = replace(
        solver.deal(1, rules),
        base=0,
        foundations=(0, 1, 0, 0),
        columns=(*((card,) for card in rest[:7]), run),
        reserve=rest[7:],
        stock=(),
    )
    tab = opened(game_page(position, rules))
    assert tab.locator(".fan [data-card]").count() == 51
    assert tab.evaluate(UNREADABLE) == []
    assert not tab.is_visible("#slider")


def test_a_notebooks_board_needs_nothing_from_the_page(opened):
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    tab = opened(head + solver.deal(42, CLASSIC)._repr_html_())
    assert tab.locator(".fan [data-card]").count() == 17
    assert tab.evaluate(UNREADABLE) == []
