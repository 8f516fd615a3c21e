"""The page. Every position is worked out here, so that its script holds no rule of the game."""

import base64
import hashlib
import json
from collections.abc import Iterable, Sequence
from html import escape
from string import Template, ascii_letters
from typing import Any

from solver.errors import InputError
from solver.formats.move_files import as_moves, follow
from solver.game.cards import DECK
from solver.game.moves import Move
from solver.game.partial import PartialPile, PartialPosition
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.pages import faces, review
from solver.pages.board import Scene, View, asset, board, scene
from solver.pages.steps import Mark, steps
from solver.pages.words import move_words, step_words
from solver.player.observation import observe
from solver.wording import counted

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
    notes: Sequence[str] = (),
    peek: bool = True,
    marks: Sequence[Mark] = (),
    chances: Sequence[float] | None = None,
) -> str:
    """The game as one HTML page that needs no network, in ASCII.

    Without `peek`, the page holds no card before a player would have seen it. For a game with
    unknown cards, `position` is what was seen before each move and at the end. The first of the
    `notes` is the headline. `chances` has one for the start and one after each move, fills too.
    """
    played: Sequence[Move] = as_moves(moves)
    numbers: Sequence[int] = range(1, len(played) + 1)
    if isinstance(position, Position):
        check_position(position, rules)
        followed = follow(position, rules, played)
        played, numbers = followed.moves, followed.numbers
    else:
        peek = False
        _check_length("positions", position, played)
    if chances is not None:
        _check_length("chances", chances, played)
    marked = sorted(((mark.index_in(played, numbers), mark) for mark in marks), key=lambda m: m[0])
    spans = list(steps(played, {index for index, _ in marked}))
    stops = [0, *(span.stop for span in spans)]
    if isinstance(position, Position):
        views = _views(position, rules, played, spans, peek)
    else:
        views = [position[stop] for stop in stops]

    scenes = [scene(view, rules) for view in views]
    frames: list[dict[str, Any]] = [
        {"parts": _changes(before, now)} for before, now in zip([{}, *scenes], scenes, strict=False)
    ]
    items = [_item("Start", "Before the first move", "")]
    at_steps = [(stops.index(index + 1), mark) for index, mark in marked]
    for step, span in enumerate(spans, 1):
        made = played[span.start : span.stop]
        words = step_words(views[step - 1], views[step], rules, made)
        signs = "".join(review.sign(mark) for at, mark in at_steps if at == step)
        items.append(_item(_numbered(numbers, span), words, signs))
        if made[0].card is not None:
            frames[step]["moved"] = str(made[0].card)
    for step, mark in at_steps:
        _tell(frames[step - 1], frames[step], mark, views[step - 1], rules)
    up = sum(views[-1].foundations)
    ending = "Won: all 52 cards are up." if up == 52 else f"The end, with {counted(up, 'card')} up."
    _add_remark(frames[-1], f"<b>{ending}</b>")
    curve = ""
    if chances is not None and spans:
        curve = review.curve([chances[stop] for stop in stops], at_steps)
        for frame, stop in zip(frames, stops, strict=True):
            frame["chance"] = review.percent(chances[stop])

    script = asset("page.js")
    paragraphs = [f"<p>{escape(note)}</p>" for note in notes]
    page = PAGE_START + Template(asset("page.html")).substitute(
        title=escape(title),
        style=asset("board.css") + asset("page.css"),
        kind="game" if spans else "deal",
        headline="".join(paragraphs[:1]),
        sight="This page sees every card." if peek else "Cards not yet seen lie face down.",
        notes="".join(paragraphs[1:]),
        board=board(views[0], scenes),
        curve=curve,
        marks=review.mark_list(at_steps),
        items="\n".join(items),
        last=len(spans),
        deck="".join(
            f'<div data-letter="{letter}">{faces.picture(card)}{faces.text(card)}</div>'
            for card, letter in _LETTERS.items()
        ),
        frames=json.dumps(frames, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _check_length(name: str, given: Sequence[object], moves: Sequence[Move]) -> None:
    if len(given) != len(moves) + 1:
        raise InputError(f"this game needs {len(moves) + 1} {name}, not {len(given)}.")


def _views(
    start: Position, rules: Rules, moves: Sequence[Move], spans: list[range], peek: bool
) -> list[View]:
    game = Game(start, rules)
    views: list[View] = []
    for span in [range(0), *spans]:
        for index in span:
            game.play(moves[index])
        views.append(game.position() if peek else observe(game, rules))
    return views


def _changes(before: Scene, now: Scene) -> dict[str, str]:
    return {name: _spelt(held) for name, held in now.items() if held != before.get(name)}


def _spelt(held: PartialPile | str) -> str:
    return held if isinstance(held, str) else "".join(_LETTERS[card] for card in held)


def _numbered(numbers: Sequence[int], span: range) -> str:
    first, last = numbers[span[0]], numbers[span[-1]]
    if first == (numbers[span.start - 1] if span.start else 0):
        return "Fill"
    return str(first) if first == last else f"{first}\u2013{last}"


def _item(number: str, words: str, signs: str) -> str:
    return f"<li><small>{number}</small><span>{words}</span>{signs}"


def _add_remark(frame: dict[str, Any], words: str, sign: str = "") -> None:
    frame["remarks"] = frame.get("remarks", "") + f"<p>{sign}<span>{words}</span></p>"


def _tell(
    before: dict[str, Any], after: dict[str, Any], mark: Mark, view: View, rules: Rules
) -> None:
    """A mark is told after its move. A choice is also told before it, with the better move."""
    _add_remark(after, escape(mark.text), review.sign(mark))
    if mark.is_a_choice:
        better = f" Instead: {move_words(view, rules, mark.better)}." if mark.better else ""
        _add_remark(before, f"<b>Next:</b> {escape(mark.text)}{better}", review.sign(mark))
        if mark.better and mark.better.card is not None:
            before["better"] = str(mark.better.card)
