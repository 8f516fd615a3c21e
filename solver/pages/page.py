"""The page. Every position is worked out for it, so that its script holds no rule of the game."""

import base64
import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from html import escape
from itertools import pairwise
from string import Template, ascii_letters
from typing import Any

from solver.analysis.fair_words import percent
from solver.formats.move_files import as_moves
from solver.game.cards import DECK, PartialPile
from solver.game.moves import Move
from solver.game.partial import PartialPosition, View
from solver.game.position import Position
from solver.game.rules import DEFAULT_RULES, Rules
from solver.pages import faces, review
from solver.pages.board import Scene, asset, board, scene
from solver.pages.steps import Mark, Step, steps_of
from solver.pages.words import ending, move_words, step_words

# A file that starts so is one of these pages, and may be replaced by another.
PAGE_START = '<!DOCTYPE html>\n<html lang="en" data-page="canfield-solve game">\n'
# The script knows a card by one letter.
_LETTERS = dict(zip((*DECK, None), ascii_letters + ".", strict=True))


def game_page(
    position: Position | Sequence[PartialPosition],
    rules: Rules = DEFAULT_RULES,
    moves: str | Iterable[Move | str] = (),
    *,
    title: str = "A game of Canfield",
    notes: str | Sequence[str] = (),
    peek: bool = True,
    marks: Sequence[Mark] = (),
    chances: Sequence[float] | None = None,
    automatic: Collection[int] = (),
) -> str:
    """The game as one HTML page that needs no network, in ASCII.

    Without `peek`, the page holds no card before a player would have seen it. For a game with
    unknown cards, `position` is what was seen before each move and at the end. The first of the
    `notes` is the headline. `chances` has one for the start and one after each move, fills too.
    `automatic` has the numbers of the moves that the player's app makes by itself.
    """
    peek = peek and isinstance(position, Position)
    steps = steps_of(position, rules, as_moves(moves), peek, marks, chances, automatic)
    scenes = [scene(step.view, rules) for step in steps]
    notes = notes.split("\n\n") if isinstance(notes, str) else notes
    script = asset("page.js")
    paragraphs = [f"<p>{escape(note)}</p>" for note in notes]
    page = PAGE_START + Template(asset("page.html")).substitute(
        title=escape(title),
        style=asset("board.css") + asset("page.css"),
        kind="game" if steps[1:] else "deal",
        headline="".join(paragraphs[:1]),
        sight="This page sees every card." if peek else "Cards not yet seen lie face down.",
        notes="".join(paragraphs[1:]),
        board=board(steps[0].view, scenes),
        curve=review.curve(steps),
        marks=review.mark_list(steps),
        items="\n".join(_items(steps, rules)),
        last=len(steps) - 1,
        deck="".join(
            f'<div data-letter="{letter}">{faces.picture(card)}{faces.text(card)}</div>'
            for card, letter in _LETTERS.items()
        ),
        frames=json.dumps(_frames(steps, scenes, rules), separators=(",", ":")).replace(
            "<", "\\u003c"
        ),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _items(steps: list[Step], rules: Rules) -> Iterator[str]:
    words = (
        step_words(before.view, step.view, rules, step.moves) for before, step in pairwise(steps)
    )
    for step, text in zip(steps, ["Before the first move", *words], strict=True):
        signs = "".join(map(review.sign, step.marks))
        text += " (automatic)" * step.automatic
        yield f"<li><small>{step.label}</small><span>{text}</span>{signs}"


def _frames(steps: list[Step], scenes: list[Scene], rules: Rules) -> list[dict[str, Any]]:
    """For each step: the parts of the board that it changes, cards to pick out, and remarks."""
    frames: list[dict[str, Any]] = []
    for at, step in enumerate(steps):
        before = scenes[at - 1] if at else {}
        changed = {name: held for name, held in scenes[at].items() if held != before.get(name)}
        frames.append({"parts": {name: _spelt(held) for name, held in changed.items()}})
        if step.moves and step.moves[0].card is not None:
            frames[at]["moved"] = str(step.moves[0].card)
        if step.chance is not None:
            frames[at]["chance"] = percent(step.chance)
        for mark in step.marks:
            if mark.kind == "slips":
                _remark(frames[at - 1], escape(mark.text), review.sign(mark))
            elif mark.is_a_choice:
                _foretell(frames[at - 1], steps[at - 1].view, rules, step.moves[0], mark)
            # Slips come so close together that each is told only beforehand.
            if mark.kind not in ("slip", "slips"):
                _remark(frames[at], escape(mark.text), review.sign(mark))
    _remark(frames[-1], f"<b>{ending(steps[-1].view)}</b>")
    return frames


def _foretell(frame: dict[str, Any], view: View, rules: Rules, move: Move, mark: Mark) -> None:
    """A bad choice is also told where it could still be avoided, with the better move."""
    # A mistake's own text names its move.
    played = f"{move_words(view, rules, move)}. " if mark.kind != "mistake" else ""
    words = f"<b>Next:</b> {played}{escape(mark.text)}"
    if mark.better:
        words += f" Instead: {move_words(view, rules, mark.better)}."
        if mark.better.card is not None:
            frame["better"] = str(mark.better.card)
    _remark(frame, words, review.sign(mark))


def _remark(frame: dict[str, Any], words: str, sign: str = "") -> None:
    frame["remarks"] = frame.get("remarks", "") + f"<p>{sign}<span>{words}</span></p>"


def _spelt(held: PartialPile | str) -> str:
    return held if isinstance(held, str) else "".join(_LETTERS[card] for card in held)
