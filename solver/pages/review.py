"""What a review adds to the page: the chance as a curve, and marks to click on."""

from collections.abc import Sequence
from html import escape

from solver.analysis.fair_words import percent
from solver.pages.steps import Mark, Step

# Each has a shape of its own, so that none needs its colour.
_SIGNS = {
    "fatal": ("\u2715", "the fatal move"),
    "mistake": ("?", "mistake"),
    "slips": ("\u2026", "many small slips"),
    "slip": ("\u2013", "a small slip"),
    "lucky": ("\u25b2", "good luck"),
    "unlucky": ("\u25bc", "bad luck"),
}


def sign(mark: Mark) -> str:
    shape, name = _SIGNS[mark.kind]
    return f'<i class="sign {mark.kind}" role="img" aria-label="{name}">{shape}</i>'


def mark_list(steps: Sequence[Step]) -> str:
    return "".join(
        f'<button data-go="{opens}">{sign(mark)}<span>{escape(mark.text)}</span></button>'
        for _, opens, mark in _marks(steps)
    )


def curve(steps: Sequence[Step]) -> str:
    chances = [step.chance for step in steps if step.chance is not None]
    if (last := len(chances) - 1) < 1:
        return ""
    points = " ".join(f"{at},{100 * (1 - chance):.1f}" for at, chance in enumerate(chances))
    buttons = "".join(
        f'<button data-go="{opens}" title="{escape(mark.text)}" aria-label="{escape(mark.text)}" '
        f'style="left:{at / last:.2%};bottom:{chances[at]:.1%}">{sign(mark)}</button>'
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
