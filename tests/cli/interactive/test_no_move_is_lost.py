"""Games played, saved, resumed, begun anew and killed at random, several at once."""

import json
import os
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from solver import Rules, Session
from solver.cli.interactive.autosaver import Autosaver
from solver.session import saves
from solver.session.starts import seeded_game

KEPT = 4
NAMES = st.sampled_from(["a.json", "b.json"])
SEEDS = st.sampled_from([7, 42])
ANY = st.integers(0, 11)
while_playing = precondition(lambda self: self.games)


class Killed(BaseException):
    pass


def story(history):
    return history.seed, *("; ".join(step.parts) for step in history.steps)


def begins(part, whole):
    return whole[: len(part)] == part


class Games(RuleBasedStateMachine):
    """`owed` has each game that was ever saved, as its seed and then its lines."""

    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        kept = self.folder / "games"
        self.stack.enter_context(mock.patch.multiple(saves, folder=lambda: kept, GAMES_KEPT=KEPT))
        self.stack.enter_context(mock.patch("os.fsync"))
        self.games, self.owed, self.kept = [], set(), {}

    def teardown(self):
        self.stack.close()

    def files(self):
        return sorted(self.folder.rglob("*.json"))

    def begin(self, history, name):
        autosaver = Autosaver(name and str(self.folder / name), wanted=True, counts=False)
        self.games.append((Session(history), autosaver))
        self.send(-1, "#")

    def send(self, which, line):
        """As the command does for each line. A move that is answered counts as saved."""
        session, autosaver = self.games[which % len(self.games)]
        session.send(line)
        autosaver.keep(session.history)
        assert autosaver.failure is None
        if line[0] != "#" and session.history.steps:
            self.owed.add(story(session.history))

    def some_move(self, which, choice):
        legal = self.games[which % len(self.games)][0].state.legal
        return str(legal[choice % len(legal)])

    @initialize(seed=SEEDS, name=st.none() | NAMES)
    def first(self, seed, name):
        self.start(seed, name)

    @rule(seed=SEEDS, name=st.none() | NAMES)
    def start(self, seed, name):
        self.begin(seeded_game(seed, Rules.preset(), "solvitaire"), name)

    @precondition(lambda self: self.files())
    @rule(file=ANY, name=st.none() | NAMES)
    def resume(self, file, name):
        self.begin(saves.load(self.files()[file % len(self.files())]), name)

    @while_playing
    @rule(which=ANY, choices=st.lists(ANY, min_size=1, max_size=3))
    def play(self, which, choices):
        for choice in choices:
            self.send(which, self.some_move(which, choice))

    @while_playing
    @rule(which=ANY)
    def undo(self, which):
        # The line taken back is no longer owed, but all before it is.
        self.owed.discard(story(self.games[which % len(self.games)][0].history))
        self.send(which, "undo")

    @while_playing
    @rule(which=ANY, name=NAMES)
    def save(self, which, name):
        self.send(which, f"save {self.folder / name}")

    @while_playing
    @rule(which=ANY, seed=SEEDS)
    def new(self, which, seed):
        self.send(which, f"new {seed}")

    @precondition(lambda self: self.games and self.files())
    @rule(which=ANY, file=ANY)
    def load(self, which, file):
        self.send(which, f"load {self.files()[file % len(self.files())]}")

    @while_playing
    @rule(which=ANY)
    def quit(self, which):
        self.games.pop(which % len(self.games))[1].close()

    @while_playing
    @rule(which=ANY, line=st.sampled_from(["draw", "new 7"]), at=st.sampled_from([0, 1, 2]))
    def kill(self, which, line, at):
        """Before one of the renamings that a save makes, or else after them all."""
        left = iter(range(at))

        def or_die(rename):
            def renaming(*paths):
                if next(left, None) is None:
                    raise Killed
                return rename(*paths)

            return renaming

        dying = mock.patch.multiple(os, rename=or_die(os.rename), replace=or_die(os.replace))
        with suppress(Killed), dying:
            self.send(which, line)
        del self.games[which % len(self.games)]

    @invariant()
    def no_saved_move_is_lost(self):
        records = {file: json.loads(file.read_text()) for file in self.files()}
        found = {file: (game["seed"], *game["history"]) for file, game in records.items()}
        kept = {file: game for file, game in found.items() if file.parent.name == "games"}
        assert len(kept) <= KEPT
        for forgotten in (game for file, game in self.kept.items() if file not in kept):
            assert len(kept) == KEPT
            self.owed = {game for game in self.owed if not begins(game, forgotten)}
        self.kept = kept
        for game in self.owed:
            assert any(begins(game, whole) for whole in found.values()), game


TestGames = Games.TestCase
TestGames.settings = settings(
    max_examples=20, stateful_step_count=30, deadline=None, derandomize=True, database=None
)
