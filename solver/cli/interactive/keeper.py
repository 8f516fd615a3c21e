"""Saving a game without being asked, so that no way of leaving it loses it."""

import shlex

from solver.cli.terminal import PROGRAM, say
from solver.errors import InputError
from solver.session import saves
from solver.session.history import History, Step


class Keeper:
    """Saves to `file` or, without one, among the recent games."""

    def __init__(self, file: str | None) -> None:
        self.file = file
        self._kept: tuple[History, list[Step]] | None = None
        self._farewell = ""

    def keep(self, history: History) -> None:
        """A failure does not stop the game; `farewell` reports it."""
        kept, steps = self._kept or (None, [])
        if kept is history and steps == history.steps:
            return
        # Naming a deal again must not wipe out a game of it that was under way.
        is_fresh = history.difficulty or history.start.unnamed or self.file
        if not (kept is history or history.steps or is_fresh):
            return
        try:
            if self.file:
                saves.save(history, self.file)
            path = self.file or str(saves.keep(history))
        except (InputError, OSError) as error:
            self._farewell = f"The game could not be saved: {error}"
        else:
            self._kept = history, list(history.steps)
            resume = f"--resume {shlex.quote(path)}" if self.file else "--resume"
            self._farewell = f"Saved to {path}. To go on: {PROGRAM} game {resume}"

    def farewell(self) -> None:
        if self._farewell:
            say(self._farewell)
