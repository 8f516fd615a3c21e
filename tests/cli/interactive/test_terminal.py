"""The game on a pseudo-terminal of 80 by 24."""

import os
import re
import select
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest
from rich.console import Console

from solver import Rules, deal, parse_position
from solver.cli.interactive import commentary
from solver.cli.interactive.live import cell_at, line_for
from solver.cli.interactive.screen import frame
from solver.game.rules import PRESETS
from solver.session.session import Session
from tests.session.dealers import App, follow_advice

WHIZZ = Rules.preset()
CLEAR = "\x1b[2J"
# The prompt asks for bracketed paste once it is ready for keys.
READY = "\x1b[?2004h"
NEW_SCREEN = f"{re.escape(CLEAR)}.*{re.escape(READY)}"
ESCAPE = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")
on_posix = pytest.mark.skipif(os.name != "posix", reason="uses a POSIX terminal")


class Terminal:
    def __init__(self, keyboard, process):
        self.keyboard, self.process = keyboard, process
        self.wait()

    def wait(self, until=NEW_SCREEN):
        data = b""
        while not re.search(until, data.decode(errors="replace"), re.DOTALL):
            assert select.select([self.keyboard], [], [], 600)[0], data
            data += os.read(self.keyboard, 65536)
        self.raw = data.decode(errors="replace").split(CLEAR)[-1]
        lines = ESCAPE.sub("", self.raw.split(READY)[0]).splitlines()
        if until == NEW_SCREEN:
            assert len(lines) <= 23
            assert max(map(len, lines)) <= 80
        return " ".join(" ".join(lines).split())

    def press(self, keys, **until):
        os.write(self.keyboard, keys.encode())
        return self.wait(**until)

    def type(self, line):
        return self.press(f"{line}\r")


@contextmanager
def playing(folder, *arguments, **variables):
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    env = os.environ | {"TERM": "xterm-256color", "NO_COLOR": "", "PYTHONUTF8": "1"} | variables
    env |= {"XDG_STATE_HOME": str(folder.parent)}
    command = [sys.executable, "-m", "solver", "game", "--save", folder / "kept.json", *arguments]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env) as game:
        try:
            yield Terminal(ours, game)
        finally:
            game.kill()
            os.close(ours)
            os.close(theirs)


@on_posix
def test_a_whole_game_is_played_in_colour(tmp_path):
    with playing(tmp_path, "--seed", "42", "--peek", "--max-nodes", "100000") as terminal:
        assert "48;5;22" in terminal.raw
        assert "Take back" in terminal.type("?")
        assert "Score 1 Moves 0" in terminal.type("")
        assert "KC from column 3 to its foundation. Autoplay: 5S-3." in terminal.type("kc")
        assert "Took back KC-F" in terminal.type("u")
        assert "Score 2 Moves 2" in terminal.press("\x1b[A\x1b[A\r")
        terminal.press("solu\t", until="tion")
        assert "This wins in" in terminal.type("")
        assert "Moves 2 " not in terminal.type("")
        assert "Moves 2 " in terminal.type("q")
        assert "It keeps the win" in terminal.type("h")
        assert "Moves 2 " not in terminal.type("y")
        *most, last = Session.load(tmp_path / "kept.json").send("solution")["solution"]
        terminal.type("autoplay off")
        for start in range(0, len(most), 10):
            assert "Score" in terminal.type(" ".join(most[start : start + 10]))
        assert "You won!" in terminal.type(last)
        terminal.press("q\r", until="Saved to")
        assert terminal.process.wait() == 0


@on_posix
def test_a_real_game_is_followed_through_a_shuffle_without_colour(tmp_path):
    position, app = deal(1), App(deal(1), WHIZZ)
    lines = follow_advice(Session(app.seen()), app, until="redeal")
    with playing(tmp_path, "--follow", NO_COLOR="1") as terminal:
        terminal.type("")
        terminal.type(str(next(c for suit in range(4) for c in position.foundation(suit))))
        terminal.type(" ".join(str(column[0]) for column in position.columns))
        shown = terminal.type(f"{position.reserve[-1]} {position.stock[-1]}")
        for line in lines:
            is_card = line.startswith("saw ")
            assert ("Name the" if is_card else f"Suggested: {line}") in shown
            shown = terminal.type(line.removeprefix("saw ") if is_card else "y")
        assert "Pass 2 of 3" in shown
        assert "♡" in shown
        assert not re.search(r"\x1b\[[0-9;]*[1-9][0-9;]*m", terminal.raw.split(READY)[0])
        terminal.press("\x03", until="Interrupted")
        assert terminal.process.wait() == 130
    assert Session.load(tmp_path / "kept.json").send("cards")["history"][1:] == lines


@on_posix
def test_a_failed_save_shows_on_the_screen_and_after_it(tmp_path):
    (folder := tmp_path / "folder").mkdir()
    with playing(folder, "--seed", "42") as terminal:
        shutil.rmtree(folder)
        assert "Warning: cannot save" in terminal.type("kc")
        terminal.press("q\r", until="left unsaved")
        assert terminal.process.wait() == 2


def drawn(session, width=80, height=24, said=()):
    console = Console(width=width, height=height, force_terminal=True, color_system=None)
    lines = frame(console, session.history, said, commentary.keys(session.state))
    return "\n".join(line.plain for line in lines)


@pytest.mark.parametrize(
    "rules",
    [*PRESETS.values(), replace(PRESETS["superior"], columns=8, reserve_size=26)],
    ids=lambda rules: rules.name,
)
@pytest.mark.parametrize("width", [80, 64, 56, 55, 40])
def test_the_board_fits_and_shows_the_face_up_cards_alone(rules, width):
    position = deal(42, rules)
    shown = drawn(Session(position, rules), width)
    assert (len(shown.splitlines()), max(map(len, shown.splitlines()))) == (21, width)
    face_up = [card for pile in position.columns for card in pile]
    face_up += [card for suit in range(4) for card in position.foundation(suit)]
    face_up += position.reserve[0 if rules.open_reserve else -1 :]
    face_up += position.stock[-1:] if rules.open_stock else ()
    names = re.findall(r"(?:10|[2-9AJQK])[CHSD]", shown.translate(str.maketrans("♣♡♠♢", "CHSD")))
    assert sorted(names) == sorted(map(str, face_up))


LONG = """Base: A
Foundations: KC KD
Column: KS QH JS 10H 9S 8H 7S 6H 5S 4H 3S 2H AS KH QS JH
Column:
Column:
Column:
Reserve: 10S 9H 8S 7H 6S 5H 4S 3H 2S AH
"""


def test_a_column_too_long_for_the_screen_leaves_out_its_middle():
    shown = drawn(Session(parse_position(LONG)))
    assert len(shown.splitlines()) == 21
    assert re.search(r"K♠.*\+4.*8♡.*J♡", shown, re.DOTALL)


@pytest.mark.parametrize(("width", "height"), [(40, 14), (80, 12), (56, 12), (40, 18), (80, 17)])
@pytest.mark.parametrize("said", range(7))
def test_in_a_short_window_the_cards_come_first_and_then_the_message(width, height, said):
    for position, ends in (deal(42), "10♠ 3♠ K♣ A♢ 5♠ 3♢ Q♣"), (parse_position(LONG), "K♠ J♡ 10♠"):
        shown = drawn(Session(position), width, height, ["Words."] * said)
        assert len(shown.splitlines()) < height
        assert all(card in shown for card in ends.split())
        assert shown.count("Words.") == said


def test_in_a_short_window_the_keys_give_way_to_a_long_column():
    assert "q quit" in drawn(Session(deal(42)), 40, 14)
    shown = drawn(Session(parse_position(LONG)), 40, 14)
    assert ("q quit" in shown, "Score 26" in shown, "+9" in shown) == (False, True, True)


def test_a_window_too_narrow_for_the_board_says_so():
    assert "needs 40 columns, not 39" in " ".join(drawn(Session(deal(42)), 39).split())


@pytest.mark.parametrize(("width", "height"), [(80, 24), (40, 24), (80, 12), (40, 14)])
@pytest.mark.parametrize(
    ("pressed", "released", "line"),
    [
        ("K♣", "K♣", "KC"),
        ("Stock", "Stock", ""),
        ("3♢", "3♢", ""),
        ("3♢", "Waste", ""),
        ("K♣", "A♢", "KC-4"),
        ("K♣", "Q♣", "KC-F"),
        ("K♣", "Waste", None),
        ("Score", "Score", None),
        ("hint", "hint", "h"),
        ("KC-4", "KC-4", "KC-4"),
    ],
)
def test_a_click_or_a_drag_types_its_line(width, height, pressed, released, line):
    console = Console(width=width, height=height, force_terminal=True, color_system=None)
    rows = frame(console, Session(deal(42)).history, ["Or KC-4."], [("h", "hint")])

    def cell(text):
        y = next(y for y, row in enumerate(rows) if text in row.plain)
        return cell_at(console, rows, rows[y].plain.index(text), y)

    assert line_for(cell(pressed), cell(released)) == line
