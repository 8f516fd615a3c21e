"""Whole games in a real terminal multiplexer, by mouse and in a narrow window."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time

import pytest

from solver import deal, solve
from solver.session.session import Session

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")]
LETTERS = str.maketrans("♣♥♠♦", "CHSD")


class Tmux:
    def __init__(self, folder):
        self.socket = f"{folder}/socket"
        self.env = os.environ | {"XDG_STATE_HOME": folder, "LANG": "C.UTF-8", "NO_COLOR": ""}

    def __call__(self, *words):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *map(str, words)]
        return subprocess.run(
            command, env=self.env, check=True, capture_output=True
        ).stdout.decode()

    def start(self, columns, arguments, rows=24):
        self("new-session", "-d", "-x", columns, "-y", rows, "sh")
        self.type(f"{shlex.quote(sys.executable)} -m solver game {arguments}")
        return self.wait("Score")

    def wait(self, text, ready=True):
        """The screen, once it shows the text and the game listens to the mouse."""
        for _ in range(6000):
            listens = self("display-message", "-p", "#{mouse_sgr_flag}").strip() == "1"
            shown = self("capture-pane", "-p").translate(LETTERS)
            prompts = listens and bool(re.search(r"(?m)^ [\w ]*>", shown))
            if re.search(text, " ".join(shown.split())) and prompts == ready:
                return shown
            time.sleep(0.05)
        raise AssertionError(shown)

    def type(self, line):
        self("send-keys", "-l", f"{line}\r")

    def drag(self, source, target):
        self("send-keys", "-l", "\x1b[<0;{};{}M\x1b[<0;{};{}m".format(*source, *target))


@pytest.fixture
def tmux():
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        yield (server := Tmux(folder))
        server("kill-server")


def spot(shown, pattern):
    """The column and row, from 1, where the pattern first shows below the header."""
    for row, line in enumerate(shown.splitlines()[1:], 2):
        if match := re.search(pattern, line):
            return match.start() + 1, row
    raise AssertionError(f"no {pattern} in\n{shown}")


def play_by_mouse(tmux, shown, seed):
    """Click where that makes the winning move, and drag where it would not."""
    twin, kinds = Session(deal(seed), autoplay=None, peek=True), set()
    while move := twin.suggest().hint:
        if move.card is None:
            source = target = spot(shown, "Stock")
        else:
            source = target = spot(shown, rf"\b{move.card}")
            if twin.send(str(move.card)).get("played", [""])[0] != str(move):
                target = spot(shown, rf"(?<= ){move.column}(?= {{4}}|$)")
            if twin.state.moves_made > int(re.search(r"Moves (\d+)", shown)[1]):
                twin.send("undo")
        twin.send(str(move))
        kinds.add(source == target)
        tmux.drag(source, target)
        shown = tmux.wait(f"Moves {twin.state.moves_made} |You won")
    return shown, kinds


def test_a_game_is_won_with_the_mouse_alone(tmux):
    shown, kinds = play_by_mouse(tmux, tmux.start(80, "--seed 42 --max-nodes 300000"), 42)
    assert kinds == {True, False}
    assert "You won!" in shown
    tmux.drag(*[spot(tmux.wait("By what you could see"), "stats")] * 2)
    shown = tmux.wait("Unaided: 1 game, 1 win")
    tmux.drag(*[spot(shown, "q quit")] * 2)
    tmux.wait("Saved to", ready=False)


@pytest.mark.parametrize(("columns", "rows"), [(40, 24), (40, 14), (80, 12)])
def test_a_game_is_won_in_a_small_window(tmux, columns, rows):
    shown = tmux.start(columns, "--seed 42 --no-autoplay --max-nodes 300000", rows)
    twin = Session(deal(42))
    for number, move in enumerate(solve(deal(42)).moves, 1):
        seen = twin.state.seen
        for pile in *seen.columns, seen.reserve, seen.stock, seen.waste:
            assert all(str(card) in shown for card in pile[-1:])
        twin.send(str(move))
        tmux.type(move)
        shown = tmux.wait(f"Moves {number} |By what you could see")
    assert twin.state.score == 52
    assert "You won!" in shown
    tmux.type("q")
    tmux.wait("Saved to", ready=False)


def test_the_screen_follows_the_window_and_comes_back_from_ctrl_z(tmux):
    tmux.start(80, "--seed 42 --no-save")
    tmux("send-keys", "k")
    tmux.wait("> k")
    tmux("resize-window", "-x", 30)
    tmux.wait("needs 40 columns.*> k")
    tmux("resize-window", "-x", 45)
    narrow = tmux.wait("Reserve 13.*> k")
    tmux("send-keys", "-R")
    tmux("send-keys", "C-l")
    assert tmux.wait("Reserve 13.*> k") == narrow
    tmux("send-keys", "C-z")
    assert "Reserve" not in tmux.wait("Stopped", ready=False)
    tmux.type("fg")
    assert tmux.wait("Reserve 13.*> k") == narrow
    tmux.type("c")
    tmux.wait("Autoplay: 5S-3")
    tmux.type("help")
    assert "Leave the game" not in tmux.wait(r"PgDn: \d+ more")
    tmux("send-keys", "PageDown", "PageDown", "PageDown")
    tmux.wait("Leave the game")
