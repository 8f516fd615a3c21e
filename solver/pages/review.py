"""What a review adds to the page: the chance as a curve, and marks to click on."""

from collections.abc import Sequence
from html import escape

from solver.pages.steps import Mark

# Each has a shape of its own, so that none needs its colour.
_SIGNS = {
    "fatal": ("\u2715", "the fatal move"),
    "mistake": ("?", "mistake"),
    "lucky": ("\u25b2", "good luck"),
    "unlucky": ("\u25bc", "bad luck"),
}


def sign(mark: Mark) -> str:
    shape, name = _SIGNS[mark.kind]
    return f'<i class="sign {mark.kind}" role="img" aria-label="{name}">{shape}</i>'


def mark_list(marks: Sequence[tuple[int, Mark]]) -> str:
    """Each mark comes with the step that made its move."""
    return "".join(
        f'<button data-go="{_landing(step, mark)}">{sign(mark)}<span>{escape(mark.text)}</span>'
        "</button>"
        for step, mark in marks
    )


def curve(chances: Sequence[float], marks: Sequence[tuple[int, Mark]]) -> str:
    """`chances` has one for the start and one for each step."""
    last = len(chances) - 1
    points = " ".join(f"{step},{100 * (1 - chance):.1f}" for step, chance in enumerate(chances))
    buttons = "".join(
        f'<button data-go="{_landing(step, mark)}" title="{escape(mark.text)}" '
        f'style="left:{_landing(step, mark) / last:.2%};'
        f'bottom:{chances[_landing(step, mark)]:.1%}" aria-label="{escape(mark.text)}">'
        f"{sign(mark)}</button>"
        for step, mark in marks
    )
    return (
        '<figure><figcaption>Chance of a win: <b id="chance"></b></figcaption>'
        '<div id="curve"><small>100%</small><small>50%</small><small>0%</small>'
        f'<svg viewBox="0 0 {last} 100" preserveAspectRatio="none" role="img" '
        f'aria-label="From {percent(chances[0])} at the start to {percent(chances[-1])}">'
        f'<polygon points="0,100 {points} {last},100"/><path d="M0 0H{last}M0 50H{last}"/>'
        f'<polyline points="{points}"/></svg><div id="cursor"></div>{buttons}</div></figure>'
    )


def percent(chance: float) -> str:
    """Only a certainty reads as 0% or 100%."""
    if 0 < chance < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < chance < 1 else f"{chance:.0%}"


def _landing(step: int, mark: Mark) -> int:
    """A choice is best seen before it is made, and luck after it has come."""
    return step - mark.is_a_choice
