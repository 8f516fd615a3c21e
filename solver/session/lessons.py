"""Lessons: the reviews of a player's saved games, added up by the kind of mistake."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from itertools import islice, starmap
from pathlib import Path

import platformdirs

import solver
from solver.analysis.fair_review import Decision, FairReview, review_budget, review_seen
from solver.analysis.mistakes import KINDS
from solver.errors import InputError
from solver.files import atomic_write
from solver.formats.records import as_json, from_dict
from solver.game.position import PartialPosition
from solver.game.rules import Rules
from solver.session import saves

RECENT_GAMES = 20
# A game's mistakes and slips, and how many of its moves are in doubt.
_Faults = tuple[list[Decision], int]


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    """A decision in the game of `file`, and what the player saw `before` it."""

    file: str
    rules: Rules
    before: PartialPosition
    decision: Decision


@dataclass(frozen=True, slots=True, kw_only=True)
class Lesson:
    """`count` has mistakes and slips alike, and `cost` is their sum: 1 is a whole game."""

    kind: str
    count: int
    cost: float
    habit: str
    example: Example


@dataclass(frozen=True, slots=True, kw_only=True)
class Lessons:
    """The costliest of the `kinds` comes first. The budget left `unjudged` moves in doubt."""

    games: int
    unjudged: int
    kinds: tuple[Lesson, ...]


def lessons(
    files: Iterable[saves.File] | saves.File | None = None,
    *,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    progress: Callable[[int], None] = lambda _: None,
) -> Lessons:
    """Add up the reviews of saved games, by default the recent ones. A copy counts only once.

    The limits hold for each review. `progress` is called with the number of files done.
    """
    limits = review_budget(max_nodes, timeout, memory)
    if files is None:
        files = islice(played_games(), RECENT_GAMES)
    names = [os.fspath(f) for f in ([files] if isinstance(files, str | os.PathLike) else files)]
    states = [saves.load(name).state for name in names]
    unjudged, found = dict[str, int](), dict[str, list[Example]]()
    for done, (name, state) in enumerate(zip(names, states, strict=True)):
        seen, moves = [moment.seen for moment in state.moments()], state.moves()
        # All that a review depends on.
        facts = solver.__version__, limits, state.rules.to_dict(), seen, moves
        key = hashlib.sha256(repr(facts).encode()).hexdigest()
        if moves and key not in unjudged:
            review = partial(review_seen, seen, state.rules, moves, **asdict(limits))
            faults, unjudged[key] = _faults(key, review, partial(progress, done))
            for decision in faults:
                before = seen[decision.move - 1]
                example = Example(file=name, rules=state.rules, before=before, decision=decision)
                found.setdefault(str(decision.kind), []).append(example)
        progress(done + 1)
    kinds = sorted(starmap(_lesson, found.items()), key=lambda each: -each.cost)
    return Lessons(games=len(unjudged), unjudged=sum(unjudged.values()), kinds=tuple(kinds))


def played_games(warn: Callable[[str], None] = lambda _: None) -> Iterator[str]:
    """The kept games in which the player made a move, the latest first."""
    for path in saves.recent():
        try:
            history = saves.load(path)
        except InputError as error:
            warn(f"Left out: {error}")
        else:
            if history.has_begun and history.state.moves_made:
                yield str(path)


def _faults(key: str, review: Callable[..., FairReview], tick: Callable[[], None]) -> _Faults:
    """A cache that cannot be read or written only costs time."""
    path = _cache() / key
    with suppress(OSError, ValueError, TypeError):
        records, unjudged = json.loads(path.read_bytes())
        return [from_dict(Decision, record) for record in records], int(unjudged)
    found = review(progress=lambda _: tick())
    faults = [decision for decision in found.decisions if decision.kind], len(found.unjudged)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as file:
            file.write(json.dumps(as_json(faults)).encode())
    return faults


def _cache() -> Path:
    return platformdirs.user_cache_path("canfield-solve", appauthor=False) / "reviews"


def _lesson(kind: str, examples: list[Example]) -> Lesson:
    return Lesson(
        kind=kind,
        count=len(examples),
        cost=sum(example.decision.cost for example in examples),
        habit=KINDS[kind].habit,
        example=max(examples, key=lambda example: example.decision.cost),
    )
