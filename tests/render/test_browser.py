"""The page in Chromium and Firefox, on phones and on a desktop."""

import re
from dataclasses import replace
from itertools import combinations

import pytest

import solver
from solver.game.cards import DECK
from solver.render.page import Mark, game_page
from tests.render.reading import CLASSIC, HOSTILE, WHIZZ, greedy_game, listed, reviewed_page, stops

pytestmark = pytest.mark.slow

SCREENS = {
    "phone": {"viewport": {"width": 360, "height": 640}, "is_mobile": True},
    "tall phone": {"viewport": {"width": 390, "height": 844}, "is_mobile": True},
    "phone on its side": {"viewport": {"width": 640, "height": 360}, "is_mobile": True},
    "tall phone on its side": {"viewport": {"width": 844, "height": 390}, "is_mobile": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}
on_every_screen = pytest.mark.parametrize("opened", SCREENS, indirect=True)
on_one_screen = pytest.mark.parametrize("opened", ["phone"], indirect=True)
COLUMNS = """[...document.querySelectorAll('#board .fan')].slice(1)
    .map(pile => [...pile.children].map(card => card.dataset.card))"""
# The cards of the reserve and the columns whose rank is covered, cut off or too small to read.
UNREADABLE = """[...document.querySelectorAll('.fan [data-card]')].filter(card => {
    card.scrollIntoView({block: 'center'});
    const {x, y, width} = card.getBoundingClientRect();
    return width < 30 || !card.contains(document.elementFromPoint(x + width / 4, y + width * .3));
}).map(card => card.dataset.card)"""
# The top cards of all piles that are not wholly in the window, or have something else over them.
COVERED = """[...document.querySelectorAll('.place .card:last-child')].filter(card => {
    const {x, top, bottom, width} = card.getBoundingClientRect();
    const isAt = y => card.contains(document.elementFromPoint(x + width / 2, y));
    return !isAt(top + 2) || !isAt(bottom - 2);
}).map(card => card.dataset.card)"""
# All that is written beside the board, or is told on hovering or to a screen reader.
TOLD = """[...document.querySelectorAll('main > :not(#board)')]
    .flatMap(part => [part.textContent, ...[...part.querySelectorAll('*')]
        .flatMap(inner => [inner.getAttribute('title'), inner.ariaLabel, inner.ariaValueText])])
    .join(' ')"""


@pytest.fixture(params=["phone", "desktop"])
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
    assert set(events) <= {file.as_uri()}
    assert tab.evaluate("document.documentElement.scrollWidth") <= screen["viewport"]["width"]
    tab.close()


def step(tab):
    return int(tab.input_value("#slider"))


def press_at(tab, selector, across=0.5, down=0.5):
    """A desktop's Firefox makes no click of a tap, so there it is the mouse."""
    box = tab.locator(selector).bounding_box()
    press = tab.click if tab.context.browser.browser_type.name == "firefox" else tab.tap
    press(selector, position={"x": box["width"] * across, "y": box["height"] * down})


def is_playing(tab):
    return tab.get_attribute("#play", "aria-pressed") == "true"


def cards_told(tab):
    text = tab.evaluate(TOLD).translate(str.maketrans("♣♥♠♦", "CHSD"))
    return set(re.findall(r"(?:10|[2-9AJQK])[CHSD](?![a-z])", text))


def long_run(rules, length):
    """A position whose last column is a run of that length. Other cards fill the reserve first."""
    run = tuple(DECK[(12 - n) % 13 * 4 + n % 2 + 2 * (n >= 12)] for n in range(length))
    rest = tuple(card for card in DECK if card not in run and card != DECK[1])
    others, end = rules.columns - 1, rules.columns - 1 + rules.reserve_size
    return replace(
        solver.deal(1, rules),
        base=0,
        foundations=(0, 1, 0, 0),
        columns=(*((card,) for card in rest[:others]), run),
        reserve=rest[others:end],
        stock=rest[end:],
    )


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
        press_at(tab, button)
        assert step(tab) == wanted
    press_at(tab, "#slider", 0.5)
    assert abs((middle := step(tab)) - len(listed(page)) / 2) <= 2
    assert tab.inner_text("#number") == listed(page)[middle - 1][0]
    tab.focus("#slider")
    tab.keyboard.press("ArrowRight")
    assert step(tab) == middle + 1
    tab.locator("#moves li").nth(7).click()
    assert step(tab) == 7


@on_one_screen
def test_the_game_plays_by_itself_until_it_is_paused(opened):
    tab = opened(game_page(*greedy_game(2, WHIZZ)))
    tab.clock.install(time=0)
    tab.clock.pause_at(60)
    for wanted in (3, 3):
        tab.keyboard.press("Space")
        tab.clock.run_for(1500)
        assert step(tab) == wanted


def test_space_plays_and_pauses_after_a_click_on_any_button(opened):
    tab = opened(reviewed_page())
    for button in tab.locator("button:visible").all():
        button.click()
        was_playing = is_playing(tab)
        for wanted in (not was_playing, was_playing):
            tab.keyboard.press("Space")
            assert is_playing(tab) == wanted


@on_one_screen
def test_a_reload_keeps_the_step_but_another_game_starts_afresh(opened):
    tab = opened(reviewed_page())
    tab.click("#marks button:has(.lucky)")
    before = step(tab), tab.evaluate(COLUMNS), tab.inner_text("#now"), cards_told(tab)
    tab.reload()
    assert (step(tab), tab.evaluate(COLUMNS), tab.inner_text("#now"), cards_told(tab)) == before
    assert step(tab) > 0
    assert step(opened(game_page(*greedy_game(3, WHIZZ), title=HOSTILE))) == 0


@on_one_screen
def test_a_fair_page_names_no_card_of_a_later_move(opened):
    start, rules, moves = greedy_game(2, WHIZZ)
    hidden, turned = start.reserve[0], solver.replay(start, rules, moves[:41]).stock[-1]
    marks = [Mark("lucky", 41, f"It turned up {turned}.")]
    extras = {"notes": [f"{hidden} came last."] * 2, "chances": [0.5] * (len(moves) + 1)}
    tab = opened(page := game_page(start, rules, moves, peek=False, marks=marks, **extras))
    assert cards_told(tab) == set()
    assert tab.get_attribute("#curve button", "aria-label") == "It turned up ??."
    tab.click("#marks button")
    assert tab.get_attribute("#curve button", "title") == f"It turned up {turned}."
    assert str(turned) in cards_told(tab)
    tab.keyboard.press("ArrowLeft")
    now = solver.replay(start, rules, moves[: stops(page)[step(tab)]])
    assert not cards_told(tab) & set(map(str, now.reserve[:-1] + now.stock[:-1]))
    assert "??" not in "".join(tab.locator("#moves li").all_text_contents()[: step(tab) + 1])
    tab.keyboard.press("End")
    assert "??" not in tab.text_content("#moves") + tab.text_content("footer")
    tab.keyboard.press("Home")
    assert cards_told(tab) == set()
    assert "??" not in opened(game_page(start, rules, moves)).text_content("#moves")


@on_every_screen
def test_the_end_of_a_long_column_stays_in_view_while_stepping(opened):
    marks = [Mark("mistake", 3, "A long remark on a mistake, which makes the bar taller. " * 4)]
    page = game_page(long_run(WHIZZ, 18), WHIZZ, "draw x5", marks=marks, chances=[0.5] * 6)
    tab = opened(page)
    for action in ("ArrowRight",) * 3 + ("ArrowLeft", "#marks button", "#moves li:first-child"):
        (tab.click if action.startswith("#") else tab.keyboard.press)(action)
        tab.evaluate("document.getAnimations().forEach(glide => glide.finish())")
        assert tab.evaluate(COVERED) == []
    assert tab.evaluate(UNREADABLE) == []


@on_one_screen
def test_a_review_opens_with_its_summary_and_the_whole_table_in_view(opened):
    start, rules, moves = greedy_game(2, WHIZZ)
    summary = (
        "The chance was 48% (+/-9) at the start and 44% (+/-10) at the end: decisions cost 16 "
        "points, and luck added 2 points. The estimates cannot tell what gained the other 10 "
        "points. No mistake: no single move was found to cost 10 points or more."
    )
    title, chances = "Your deal. Rules: whizz (deal-37886a49.json)", [0.5] * (len(moves) + 1)
    page = game_page(start, rules, moves, title=title, notes=[summary], peek=False, chances=chances)
    tab = opened(page)
    assert (tab.evaluate("scrollY"), tab.evaluate(COVERED)) == (0, [])


@on_every_screen
def test_marks_that_fall_together_on_the_curve_are_set_apart(opened):
    kinds = dict.fromkeys([1, 2, 60, 61, 62, 63], "mistake") | dict.fromkeys([3, 64, 65], "lucky")
    marks = [Mark(kind, move, f"Move {move}.") for move, kind in kinds.items()]
    start, rules, moves = greedy_game(2, WHIZZ)
    tab = opened(game_page(start, rules, moves, marks=marks, chances=[1] * (len(moves) + 1)))
    buttons = tab.locator("#curve button").all()
    for button, move in zip(buttons, sorted(kinds), strict=True):
        button.click()
        assert f"Move {move}." in tab.inner_text("#remarks")
    for one, other in combinations([button.bounding_box() for button in buttons], 2):
        assert max(abs(one[axis] - other[axis]) for axis in "xy") > one["width"] - 0.5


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
    tab = opened(game_page(long_run(rules, 24), rules))
    assert tab.locator(".fan [data-card]").count() == 51
    assert tab.evaluate(UNREADABLE) == []
    assert not tab.is_visible("#slider")


def test_a_notebooks_board_needs_nothing_from_the_page(opened):
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    tab = opened(head + solver.deal(42, CLASSIC)._repr_html_())
    assert tab.locator(".fan [data-card]").count() == 17
    assert tab.evaluate(UNREADABLE) == []
