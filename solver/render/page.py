"""A game as one HTML page. Every position is worked out here, so its script knows no rule."""

import base64
import hashlib
import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby, pairwise
from string import Template
from typing import Any, Literal

from solver.analysis.fair_review import COSTLY, FairReview
from solver.errors import InputError
from solver.formats.move_files import as_moves, follow
from solver.game.cards import DECK
from solver.game.drawing import asset, board, card_chip, card_picture, scene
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
_HIDDEN = "Unseen cards lie face down, and later moves show ??."
_ITEM = "\n- "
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

    @property
    def sign(self) -> str:
        shape, name = _SIGNS[self.kind]
        return f'<i class="sign {self.kind}" role="img" aria-label="{name}">{shape}</i>'


def game_page(
    position: Position | Sequence[PartialPosition],
    rules: Rules = DEFAULT_RULES,
    moves: str | Iterable[Move | str] = (),
    *,
    title: str = "A game of Canfield",
    notes: Sequence[str] = (),
    peek: bool = True,
    marks: Sequence[Mark] = (),
    chances: Sequence[float] = (),
    automatic: Collection[int] = (),
) -> str:
    """The game as one HTML page that needs no network, in ASCII.

    Without `peek`, the page shows no card before a player would have seen it. For a game with
    unknown cards, `position` is what was seen before each move and at the end. The first of the
    `notes` is the headline, and any with a list, such as the reasons for a loss, stand beside it.
    `chances` has one for the start and one after each move, fills too. `automatic` has the numbers
    of the moves that the player's app makes by itself.
    """
    peek = peek and isinstance(position, Position)
    steps = _Steps(position, rules, as_moves(moves), peek, marks, chances, automatic)
    script = asset("render/page.js")
    page = PAGE_START + Template(asset("render/page.html")).substitute(
        title=escape(title),
        style=asset("game/board.css") + asset("render/page.css"),
        kind=("game" if steps.moves else "deal") + ("" if peek else " fair"),
        headline="".join(map(_note, notes[:1])),
        sight="This page sees every card." if peek else _HIDDEN,
        reasons="".join(_note(note) for note in notes[1:] if _ITEM in note),
        notes="".join(_note(note) for note in notes[1:] if _ITEM not in note),
        board=board(steps.views[0], steps.scenes),
        curve=steps.curve() if chances[1:] else "",
        marks=steps.mark_list(),
        items="\n".join(steps.items()),
        last=len(steps.stops) - 1,
        deck="".join(f"<div>{card_picture(card)}{card_chip(card)}</div>" for card in (*DECK, None)),
        frames=json.dumps(steps.frames(), separators=(",", ":")).replace("<", "\\u003c"),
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


class _Steps:
    """The steps that a reader takes: one for each card move and each run of draws.

    `stops` has the count of moves made at each step, and `marks` the step of each mark.
    """

    def __init__(
        self,
        game: Position | Sequence[PartialPosition],
        rules: Rules,
        moves: Sequence[Move],
        peek: bool,
        marks: Sequence[Mark],
        chances: Sequence[float],
        automatic: Collection[int],
    ) -> None:
        numbers: Sequence[int] = range(1, len(moves) + 1)
        if isinstance(game, Position):
            check_position(game, rules)
            moves, numbers, _ = follow(game, rules, moves)
            along = positions_along if peek else seen_along
            views: Sequence[View] = list(along(game, rules, moves))
        else:
            views = game
        for name, given in {"positions": views, "chances": chances or views}.items():
            if len(given) != len(moves) + 1:
                raise InputError(f"this game needs {len(moves) + 1} {name}, not {len(given)}.")
        self.rules, self.moves, self.numbers = rules, moves, numbers
        self.automatic = {index for index, number in enumerate(numbers) if number in automatic}
        marked = sorted(marks, key=self._index)
        self.stops = _stops(moves, {*self.automatic, *map(self._index, marked)})
        self.marks = {mark: self.stops.index(self._index(mark) + 1) for mark in marked}
        # Single slips are too many to list.
        self.listed = {mark: step for mark, step in self.marks.items() if mark.kind != "slip"}
        self.views = [views[stop] for stop in self.stops]
        self.scenes = [scene(view, rules) for view in self.views]
        self.chances = [chances[stop] for stop in self.stops if chances]

    def _index(self, mark: Mark) -> int:
        for index, (move, number) in enumerate(zip(self.moves, self.numbers, strict=True)):
            if number == mark.move and mark.played in (None, move):
                return index
        raise InputError(f"a mark is on move {mark.move}, which this game does not have.")

    def items(self) -> Iterator[str]:
        yield "<li><small>Start</small><span>Before the first move</span>"
        for step, (start, stop) in enumerate(pairwise(self.stops), 1):
            first, last = self.numbers[start], self.numbers[stop - 1]
            label = str(first) if first == last else f"{first}\u2013{last}"
            if first == (self.numbers[start - 1] if start else 0):
                label = "Fill"
            words = self._words(step, self.moves[start:stop])
            words += " (automatic)" * (start in self.automatic)
            signs = "".join(mark.sign for mark, at in self.marks.items() if at == step)
            yield f"<li><small>{label}</small><span>{words}</span>{signs}"

    def _words(self, step: int, moves: Sequence[Move]) -> str:
        """One card move, or any number of draws and redeals."""
        if not (draws := moves.count(DRAW)) and len(moves) == 1:
            return _move_words(self.views[step - 1], self.rules, moves[0])
        view = self.views[step]
        tops = {"the waste": view.waste[-1:], "the stock": view.stock[-1:] * self.rules.open_stock}
        shown = [f"{card_chip(top[0])} on {pile}" for pile, top in tops.items() if top]
        text = {1: "Draw", 2: "Draw twice"}.get(draws, f"Draw {draws:,} times")
        if redeals := len(moves) - draws:
            text += f" through {counted(redeals, 'redeal')}"
        return f"{text}: {', '.join(shown)}" if shown else text

    def frames(self) -> list[dict[str, Any]]:
        """For each step: the parts of the board that it changes, cards to pick out, and remarks."""
        frames: list[dict[str, Any]] = []
        for step, (before, now) in enumerate(pairwise([{}, *self.scenes])):
            changed = {name: held for name, held in now.items() if held != before.get(name)}
            moved = self.moves[self.stops[step] - 1].card if step else None
            chance = percent(self.chances[step]) if self.chances else None
            frames.append({"parts": changed, "moved": moved, "chance": chance, "remarks": ""})
        for mark, step in self.marks.items():
            if mark.is_a_choice:
                frames[step - 1]["remarks"] += _remark(self._warning(mark, step - 1), mark.sign)
            if mark.better:
                frames[step - 1]["better"] = mark.better.card
            # Slips come so close together that each is told only beforehand.
            if mark.kind not in ("slip", "slips"):
                frames[step]["remarks"] += _remark(escape(mark.text), mark.sign)
        up = sum(self.views[-1].foundations)
        end = f"The moves end here, with {counted(up, 'card')} up."
        ending = "Won: all 52 cards are up." if up == 52 else end
        frames[-1]["remarks"] += _remark(f"<b>{ending}</b>")
        return frames

    def _warning(self, mark: Mark, step: int) -> str:
        """A bad choice is also told where it could still be avoided, with the better move."""
        view, move, words = self.views[step], self.moves[self.stops[step]], escape(mark.text)
        # A mistake's own text names its move.
        if mark.kind in ("fatal", "slip"):
            words = f"{_move_words(view, self.rules, move)}. {words}"
        if mark.better:
            words += f" Instead: {_move_words(view, self.rules, mark.better)}."
        return words if mark.kind == "slips" else f"<b>Next:</b> {words}"

    def mark_list(self) -> str:
        """A choice opens before it is made, and luck after."""
        return "".join(
            f'<button data-go="{step - mark.is_a_choice}">{mark.sign}'
            f"<span>{escape(mark.text)}</span></button>"
            for mark, step in self.listed.items()
        )

    def curve(self) -> str:
        """The chance at each step, with the marks to click on, and stretches of slips shaded."""
        chances, last = self.chances, len(self.stops) - 1
        points = " ".join(f"{at},{100 * (1 - chance):.1f}" for at, chance in enumerate(chances))
        buttons = bands = ""
        for mark, step in self.listed.items():
            opens = step - mark.is_a_choice
            buttons += (
                f'<button data-go="{opens}" title="{escape(mark.text)}" '
                f'style="left:{step / last:.2%};bottom:{chances[step]:.1%}">{mark.sign}</button>'
            )
            if mark.last:
                end = bisect_right(self.stops, bisect_left(self.numbers, mark.last))
                bands += f'<rect x="{opens}" width="{end - opens}" height="100"/>'
        return (
            '<figure><figcaption>Chance of a win: <b id="chance"></b></figcaption>'
            '<div id="curve"><small>100%</small><small>50%</small><small>0%</small>'
            f'<svg viewBox="0 0 {last} 100" preserveAspectRatio="none" role="img" '
            f'aria-label="From {percent(chances[0])} at the start to {percent(chances[-1])}">'
            f'<polygon points="0,100 {points} {last},100"/><path d="M0 0H{last}M0 50H{last}"/>'
            f'{bands}<polyline points="{points}"/></svg>'
            f'<div id="cursor"></div>{buttons}</div></figure>'
        )


def _stops(moves: Sequence[Move], marked: set[int]) -> list[int]:
    """A card move is a step of its own, as is each move whose index is `marked`.

    So is a redeal, unless the stock goes round again before any card moves.
    """
    alone = marked | {index for index, move in enumerate(moves) if move.card is not None}
    for start, stop in pairwise([-1, *sorted(alone), len(moves)]):
        if len(redeals := [at for at in range(start + 1, stop) if moves[at] != DRAW]) == 1:
            alone.update(redeals)
    return sorted({0, len(moves), *alone, *(index + 1 for index in alone)})


def _move_words(before: View, rules: Rules, move: Move) -> str:
    """As HTML. It names no card that the move would turn up."""
    position = filled_in(before) if isinstance(before, PartialPosition) else before
    return "Draw" if move == DRAW else redeal_or_card_move(Game(position, rules), move, card_chip)


def _remark(words: str, sign: str = "") -> str:
    return f"<p>{sign}<span>{words}</span></p>"


def _note(note: str) -> str:
    words, *items = re.sub(r"--[\w-]+", r"<code>\g<0></code>", escape(note)).split(_ITEM)
    return f"<p>{words}</p>" + (f"<ul><li>{'<li>'.join(items)}</ul>" if items else "")
