"""Saving a game at each change, so that no way of leaving it loses it."""

import shlex
from pathlib import Path

from solver.cli.terminal import PROGRAM, compiling_notice, say
from solver.errors import InputError
from solver.session import saves
from solver.session.history import History, Step
from solver.session.stats import Scorer

# A save writes the whole game, so a longer one waits until it has changed by a hundredth.
LONG_GAME = 2000
_LESSONS = f"To learn from your recent games: {PROGRAM} lessons"


class Autosaver:
    """Saves to `file` or, without one, among the kept games. It never stops the game.

    `failure` says why the last save failed, if it did, and `loss` why a game was left unsaved.
    With `counts`, the games go into the player's record too.
    """

    def __init__(self, file: str | None, wanted: bool, counts: bool) -> None:
        self.file = file
        self.wanted = wanted
        self.counts = counts and wanted
        self.failure: str | None = None
        self.loss: str | None = None
        self._notices: list[str] = []
        self._game: History | None = None
        self._saved: list[Step] = []
        self._path: Path | None = None
        self._scorer: Scorer | None = None

    def keep(self, history: History) -> None:
        if history is not self._game:
            self._leave()
            self._count_leaving()
            self._game, self._path, self.failure = history, None, None
            self._scorer = Scorer(history) if self.counts else None
        steps, saved = history.steps, self._saved
        is_same = (len(steps), steps[-1:]) == (len(saved), saved[-1:])
        can_wait = len(steps) > LONG_GAME and abs(len(steps) - len(saved)) < len(steps) / 100
        if not (self._path and (is_same or can_wait)):
            self._save(history)
        self._count()

    def take_notices(self) -> list[str]:
        """What the player has yet to be told."""
        notices, self._notices = self._notices, []
        return notices

    def close(self) -> None:
        self._leave()
        say(*self.take_notices())
        if self._path and not self.failure:
            name = shlex.quote(str(self._path))
            # By itself, --resume leaves a file as it is.
            more = f" {name} --save {name}" if self.file else f"\n{_LESSONS}"
            say(f"Saved to {self._path}. To go on: {PROGRAM} game --resume{more}")
        if self.loss:
            say(f"Error: a game was left unsaved: {self.loss}")
        # This may take a while, and be interrupted.
        self._count_leaving()
        say(*self.take_notices())

    def _count_leaving(self) -> None:
        if self._scorer and self._game and self._game.has_begun:
            with compiling_notice():
                self._count(is_leaving=True)

    def _count(self, is_leaving: bool = False) -> None:
        try:
            if self._scorer:
                self._scorer.note(is_leaving)
        except InputError as error:
            self._notices.append(f"Warning: {error} This game is not counted.")
            self._scorer = None

    def _leave(self) -> None:
        if self._game:
            self._save(self._game)
        if self.failure:
            self.loss = self.failure

    def _save(self, history: History) -> None:
        # A game with no move leaves no file, unless only that would let a person find it again.
        is_new = (history.difficulty and not self.file) or (history.start.unnamed and self.counts)
        if not (self.wanted and (self._path or history.has_begun or is_new)):
            return
        try:
            self._path = self._written(history)
        except InputError as error:
            if str(error) != self.failure:
                self._notices.append(f"Warning: {error} `save FILE` can put the game elsewhere.")
            self.failure = str(error)
        else:
            self._saved, self.failure = list(history.steps), None

    def _written(self, history: History) -> Path:
        asked = saves.resolved(self.file) if self.file else saves.kept_path(history)
        if self.file and not self._path and not saves.is_foreign(asked):
            if aside := saves.save(history, self.file):
                self._notices.append(f"The game that was in {self.file} is now in {aside}.")
            return asked
        expected = [self._path] if self._path else [asked, *history.files]
        path = saves.save_beside(history, asked) if self.file else saves.keep(history)
        if path not in expected:
            self._notices.append(f"{expected[0]} is taken, so this game is now in {path}.")
        return path
