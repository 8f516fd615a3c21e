"""What kind of mistake a move was, and which habit of docs/habits.md mends that kind.

A kind is given only where both the position and the better plan show it. All else is `other`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from solver.game.moves import Move
from solver.game.position import PartialPosition
from solver.game.rules import Rules
from solver.players import habits
from solver.players.habits import Step
from solver.wording import listed


class Kind(NamedTuple):
    name: str
    habit: str


_PLAY_ALL = (
    "Play every card that you can: up first, then from the reserve, then a whole column, and last "
    "from the stock. Move part of a column only if the card beneath can go up."
)
KINDS = {
    "passed_over": Kind("A play passed over", _PLAY_ALL),
    "wrong_order": Kind("A card covered too soon", _PLAY_ALL),
    "early_up": Kind(
        "A card sent up too early",
        "Hold a card back while one that could lie on it is still out and not ready to go up, "
        "unless sending it up frees another card.",
    ),
    "not_built": Kind(
        "A card sent up instead of built",
        "If a card to hold back comes from the stock or the reserve, build it on a column.",
    ),
    "needless_build": Kind(
        "A needless build",
        "With unlimited redeals, look through the stock first, and build from it only to make a "
        "bridge, the shortest first.",
    ),
    "wrong_space": Kind(
        "A space given to the wrong card",
        "Fill a space last, and with a stock card rather than with part of a column. Which card "
        "deserves it takes looking ahead.",
    ),
    "stock_blocked": Kind(
        "A move that left too little to play",
        "With a draw of three and unlimited redeals, choose a move that leaves you two more to "
        "make.",
    ),
    "other": Kind("Of no plain kind", ""),
}


def kind_of(
    seen: PartialPosition, rules: Rules, played: Move, better: Sequence[Move]
) -> tuple[str, str]:
    """One of KINDS, and the fact that shows it. `better` is the plan that was passed over."""
    return next(_findings(seen, rules, played, better), ("other", ""))


def _findings(
    seen: PartialPosition, rules: Rules, played: Move, better: Sequence[Move]
) -> Iterator[tuple[str, str]]:
    card, best = played.card, better[0]
    step, best_step = _step(played, seen, rules), _step(best, seen, rules)
    if card is None:
        if best_step not in (None, Step.FILL, Step.KEPT, Step.SPLIT_INTO_SPACE):
            yield "passed_over", f"{best.card} could {'be played' if best.column else 'go up'}"
        return
    is_free = rules.are_passes_free(seen.redeals_used)
    builds = {move.card: move.column for move in better if move.column}
    if played.column is None:
        needy = habits.homeless(card, seen, rules)
        is_used = builds.keys() & needy or (needy and best.card == card)
        if is_used or (played not in better and habits.is_kept(card, seen, rules)):
            fact = f"{listed(needy, 'or')} could still have lain on it"
            is_in_column = bool(habits.column_of(card, seen))
            can_be_built = any(move.column for move in habits.places(card, seen, rules))
            if card in builds and can_be_built and not is_in_column:
                yield "not_built", fact
            elif is_in_column or is_free:
                yield "early_up", fact
    elif not (target := seen.columns[played.column - 1]):
        if card not in builds:
            rival = next((other for other, to in builds.items() if to == played.column), None)
            yield "wrong_space", f"{'a later card' if rival is None else rival} could have had it"
    elif step and best_step and best_step < step and best.card != card:
        if best.column == played.column:
            yield "wrong_order", f"{best.card} needed {target[-1]}"
        elif best == Move("foundation", target[-1]):
            yield "wrong_order", f"{target[-1]} could have gone up first"
    if not (is_free and step and card in habits.hand(seen)) or played in better:
        return
    if None not in seen.stock + seen.waste:
        choice = habits.patient_plan(seen, [], rules)
        if habits.risk([played], seen, rules) > habits.risk(choice, seen, rules):
            yield "stock_blocked", "it left fewer than two stock cards to play"
    if step == Step.BUILD and habits.bridge_length(played, seen, rules) is None:
        yield "needless_build", "it made no bridge for the reserve's card or a column"


def _step(move: Move, seen: PartialPosition, rules: Rules) -> Step | None:
    """None for a move that the habits would never make."""
    return next((habits.step_of(plan, seen, rules) for plan in habits.plans(seen, [move])), None)
