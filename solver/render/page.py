"""A game as one HTML page. Every position is worked out here, so its script knows no rule."""

import base64
import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby, pairwise
from string import Template, ascii_letters
from typing import Any, Literal

from solver.analysis.fair_review import COSTLY, FairReview
from solver.errors import InputError
from solver.formats.move_files import as_moves, follow
from solver.game.cards import DECK, PartialPile
from solver.game.drawing import Scene, asset, board, card_chip, card_picture, scene
from solver.game.lines import positions_along, seen_along
from solver.game.moves import DRAW, Move
from solver.game.observation import filled_in
from solver.game.position import PartialPosition, Position, View
from solver.game.referee import Game
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.render.text import redeal_or_card_move
from solver.render.words import draws_text, luck_text, mistake_text, percent, slips_text
from solver.wording import counted

# A file that starts so is one of these pages, and may be replaced by another.
PAGE_START = '<!DOCTYPE html>\n<html lang="en" data-page="canfield-solve game">\n'
# The script knows a card by one letter.
_LETTERS = dict(zip((*DECK, None), ascii_letters + ".", strict=True))
# Each has a shape of its own, so that none needs its colour.
_SIGNS = {
    "fatal": ("\u2715", "the fatal move"),
    "mistake": ("?", "mistake"),
    "slips": ("\u2026", "many small slips"),
    "slip": ("\u2013", "a small slip"),
    "lucky": ("\u25b2", "good luck"),
    "unlucky": ("\u25bc", "bad luck"),
}


@dataclass(frozen=True, slots=True)
class Mark:
    """A move that a review points out. `move` is its place in the moves given, from 1.

    A fill that was left out shares the place of the move before it; `played` tells them apart.
    A "slip" is one small cost. "slips" stands for all of them from its move to the `last`.
    """

    kind: Literal["fatal", "mistake", "slip", "slips", "lucky", "unlucky"]
    move: int
    text: str
    played: Move | None = None
    better: Move | None = None
    last: int | None = None

    @property
    def is_a_choice(self) -> bool:
        return self.kind not in ("lucky", "unlucky")


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """Some moves, and what is shown after them. A game's first step has no moves.

    `last` is the number of its last move.
    """

    label: str
    last: int
    moves: Sequence[Move]
    automatic: bool
    view: View
    chance: float | None
    marks: list[Mark]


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
    steps = _steps(position, rules, as_moves(moves), peek, marks, chances, automatic)
    scenes = [scene(step.view, rules) for step in steps]
    notes = notes.split("\n\n") if isinstance(notes, str) else notes
    frames = json.dumps(_frames(steps, scenes, rules), separators=(",", ":"))
    script = asset("render/page.js")
    paragraphs = [f"<p>{escape(note)}</p>" for note in notes]
    page = PAGE_START + Template(asset("render/page.html")).substitute(
        title=escape(title),
        style=asset("game/board.css") + asset("render/page.css"),
        kind="game" if steps[1:] else "deal",
        headline="".join(paragraphs[:1]),
        sight="This page sees every card." if peek else "Cards not yet seen lie face down.",
        notes="".join(paragraphs[1:]),
        board=board(steps[0].view, scenes),
        curve=_curve(steps),
        marks=_mark_list(steps),
        items="\n".join(_items(steps, rules)),
        last=len(steps) - 1,
        deck="".join(
            f'<div data-letter="{letter}">{card_picture(card)}{card_chip(card)}</div>'
            for card, letter in _LETTERS.items()
        ),
        frames=frames.replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def review_marks(found: FairReview) -> list[Mark]:
    """Mistakes, luck, each stretch of slips, each costly run of draws within one, and each slip."""
    marks = [Mark("mistake", d.move, mistake_text(d), d.played, d.best) for d in found.mistakes]
    for turn in found.lucky_turns:
        marks.append(
            Mark("lucky" if turn.luck > 0 else "unlucky", turn.move, luck_text(turn), turn.played)
        )
    marks += [Mark("slips", s.moves[0], slips_text(s), last=s.moves[-1]) for s in found.slips]
    told = {move for slips in found.slips for move in slips.moves}
    each = {d.move: d for d in found.decisions if d.move in told and d.best != d.played}
    for is_drawing, run in groupby(found.course, lambda moment: moment.played.card is None):
        moves = tuple(moment.move for moment in run if is_drawing and moment.move in each)
        cost = sum(each[move].cost for move in moves)
        if moves[1:] and cost >= COSTLY and all(moves != slips.moves for slips in found.slips):
            marks.append(Mark("slips", moves[0], draws_text(moves, cost), last=moves[-1]))
    slip = "One of the small slips."
    return marks + [Mark("slip", d.move, slip, d.played, d.best) for d in each.values()]


# The steps that a reader takes: one for each card move and each run of draws.


def _steps(
    game: Position | Sequence[PartialPosition],
    rules: Rules,
    moves: Sequence[Move],
    peek: bool,
    marks: Sequence[Mark],
    chances: Sequence[float] | None,
    automatic: Collection[int],
) -> list[Step]:
    numbers: Sequence[int] = range(1, len(moves) + 1)
    if isinstance(game, Position):
        check_position(game, rules)
        played = follow(game, rules, moves)
        moves, numbers = played.moves, played.numbers
        views: Sequence[View] = list((positions_along if peek else seen_along)(game, rules, moves))
    else:
        views = game
    for name, given in {"positions": views, "chances": chances}.items():
        if given is not None and len(given) != len(moves) + 1:
            raise InputError(f"this game needs {len(moves) + 1} {name}, not {len(given)}.")
    marked = [(_index(mark, moves, numbers), mark) for mark in marks]
    unasked = {index for index, number in enumerate(numbers) if number in automatic}
    return [
        Step(
            label=_label(numbers, span),
            last=numbers[span[-1]] if span else 0,
            moves=moves[span.start : span.stop],
            automatic=span.stop - 1 in unasked,
            view=views[span.stop],
            chance=None if chances is None else chances[span.stop],
            marks=[mark for index, mark in marked if index in span],
        )
        for span in [range(0), *_spans(moves, unasked | {index for index, _ in marked})]
    ]


def _index(mark: Mark, moves: Sequence[Move], numbers: Sequence[int]) -> int:
    for index, (move, number) in enumerate(zip(moves, numbers, strict=True)):
        if number == mark.move and mark.played in (None, move):
            return index
    raise InputError(f"a mark is on move {mark.move}, which this game does not have.")


def _spans(moves: Sequence[Move], marked: set[int]) -> Iterator[range]:
    """The indices of each step's moves. A marked or automatic move is a step of its own.

    So is a redeal, unless the stock goes round again before any card moves.
    """

    def stands_alone(index: int) -> int | None:
        return index if moves[index].card is not None or index in marked else None

    for _, group in groupby(range(len(moves)), stands_alone):
        run = list(group)
        redeals = [index for index in run if moves[index] != DRAW]
        cuts = [redeals[0], redeals[0] + 1] if len(redeals) == 1 else []
        edges = sorted({run[0], *cuts, run[-1] + 1})
        yield from map(range, edges, edges[1:])


def _label(numbers: Sequence[int], span: range) -> str:
    if not span:
        return "Start"
    first, last = numbers[span[0]], numbers[span[-1]]
    if first == (numbers[span.start - 1] if span.start else 0):
        return "Fill"
    return str(first) if first == last else f"{first}\u2013{last}"


def _items(steps: list[Step], rules: Rules) -> Iterator[str]:
    words = (
        _step_words(before.view, step.view, rules, step.moves) for before, step in pairwise(steps)
    )
    for step, text in zip(steps, ["Before the first move", *words], strict=True):
        signs = "".join(map(_mark_sign, step.marks))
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
                _remark(frames[at - 1], escape(mark.text), _mark_sign(mark))
            elif mark.is_a_choice:
                _foretell(frames[at - 1], steps[at - 1].view, rules, step.moves[0], mark)
            # Slips come so close together that each is told only beforehand.
            if mark.kind not in ("slip", "slips"):
                _remark(frames[at], escape(mark.text), _mark_sign(mark))
    up = sum(steps[-1].view.foundations)
    ending = f"The moves end here, with {counted(up, 'card')} up."
    _remark(frames[-1], f"<b>{'Won: all 52 cards are up.' if up == 52 else ending}</b>")
    return frames


def _foretell(frame: dict[str, Any], view: View, rules: Rules, move: Move, mark: Mark) -> None:
    """A bad choice is also told where it could still be avoided, with the better move."""
    # A mistake's own text names its move.
    played = f"{_move_words(view, rules, move)}. " if mark.kind != "mistake" else ""
    words = f"<b>Next:</b> {played}{escape(mark.text)}"
    if mark.better:
        words += f" Instead: {_move_words(view, rules, mark.better)}."
        if mark.better.card is not None:
            frame["better"] = str(mark.better.card)
    _remark(frame, words, _mark_sign(mark))


def _remark(frame: dict[str, Any], words: str, sign: str = "") -> None:
    frame["remarks"] = frame.get("remarks", "") + f"<p>{sign}<span>{words}</span></p>"


def _spelt(held: PartialPile | str) -> str:
    return held if isinstance(held, str) else "".join(_LETTERS[card] for card in held)


def _step_words(before: View, after: View, rules: Rules, moves: Sequence[Move]) -> str:
    """One card move, or any number of draws and redeals, as HTML."""
    draws = moves.count(DRAW)
    if not draws and len(moves) == 1:
        return _move_words(before, rules, moves[0])
    tops = {"the waste": after.waste[-1:], "the stock": after.stock[-1:] * rules.open_stock}
    shown = [f"{card_chip(top[0])} on {pile}" for pile, top in tops.items() if top]
    text = {1: "Draw", 2: "Draw twice"}.get(draws, f"Draw {draws:,} times")
    if redeals := len(moves) - draws:
        text += f" through {counted(redeals, 'redeal')}"
    return f"{text}: {', '.join(shown)}" if shown else text


def _move_words(before: View, rules: Rules, move: Move) -> str:
    """As HTML. It names no card that the move would turn up."""
    if move == DRAW:
        return "Draw"
    position = filled_in(before) if isinstance(before, PartialPosition) else before
    return redeal_or_card_move(Game(position, rules), move, card_chip)


# What a review adds: the chance as a curve, and marks to click on.


def _mark_sign(mark: Mark) -> str:
    shape, name = _SIGNS[mark.kind]
    return f'<i class="sign {mark.kind}" role="img" aria-label="{name}">{shape}</i>'


def _mark_list(steps: Sequence[Step]) -> str:
    return "".join(
        f'<button data-go="{opens}">{_mark_sign(mark)}<span>{escape(mark.text)}</span></button>'
        for _, opens, mark in _marks(steps)
    )


def _curve(steps: Sequence[Step]) -> str:
    chances = [step.chance for step in steps if step.chance is not None]
    if (last := len(chances) - 1) < 1:
        return ""
    points = " ".join(f"{at},{100 * (1 - chance):.1f}" for at, chance in enumerate(chances))
    buttons = "".join(
        f'<button data-go="{opens}" title="{escape(mark.text)}" aria-label="{escape(mark.text)}" '
        f'style="left:{at / last:.2%};bottom:{chances[at]:.1%}">{_mark_sign(mark)}</button>'
        for at, opens, mark in _marks(steps)
    )
    bands = "".join(
        f'<rect x="{opens}" width="{_step_of(mark.last, steps) - opens}" height="100"/>'
        for _, opens, mark in _marks(steps)
        if mark.last
    )
    return (
        '<figure><figcaption>Chance of a win: <b id="chance"></b></figcaption>'
        '<div id="curve"><small>100%</small><small>50%</small><small>0%</small>'
        f'<svg viewBox="0 0 {last} 100" preserveAspectRatio="none" role="img" '
        f'aria-label="From {percent(chances[0])} at the start to {percent(chances[-1])}">'
        f'<polygon points="0,100 {points} {last},100"/><path d="M0 0H{last}M0 50H{last}"/>'
        f'{bands}<polyline points="{points}"/></svg>'
        f'<div id="cursor"></div>{buttons}</div></figure>'
    )


def _step_of(move: int, steps: Sequence[Step]) -> int:
    return next((at for at, step in enumerate(steps) if step.last >= move), len(steps) - 1)


def _marks(steps: Sequence[Step]) -> list[tuple[int, int, Mark]]:
    """Each with its step and the one it opens: a choice before it is made, and luck after.

    Single slips are too many to list.
    """
    return [
        (at, at - mark.is_a_choice, mark)
        for at, step in enumerate(steps)
        for mark in step.marks
        if mark.kind != "slip"
    ]
