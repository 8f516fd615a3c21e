"""Rules, positions, moves and remarks, written out for a person with real cards."""

import shutil
from collections.abc import Callable, Collection, Iterable
from itertools import groupby
from textwrap import TextWrapper

import click

from solver.analysis.shuffles import orders_to_come
from solver.formats.notation import count_text, seconds_text, size_text
from solver.formats.records import GameSoFar
from solver.game.cards import RANK_NAMES, Card, PartialPile, foundation_cards
from solver.game.moves import DRAW, Move
from solver.game.position import PartialPosition, Position, View
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.limits import Limit, Limits
from solver.result import Verdict
from solver.wording import counted

# Lines that belong together. A terminal gets an empty line between two blocks.
Block = list[str]

_COLOURS = {"won": "green", "lost": "red", "unknown": "yellow"}
_MAX_ORDERS_SHOWN = 3


def heading(so_far: GameSoFar) -> Block:
    """Which game this is, and its rules in words. A deal file may begin with it."""
    kind = "PySolFC game" if so_far.dealer == "pysol" else "Seed"
    game = "Your deal" if so_far.seed is None else f"{kind} {so_far.seed}"
    after = f", after {counted(len(so_far.played), 'move')}" if so_far.played else ""
    title = click.style(f"{game}{after}. Rules: {so_far.rules.name}", bold=True)
    lines = [title, *paragraph(rules_in_words(so_far.rules))]
    shuffle_seed = so_far.position.shuffle_seed
    if so_far.rules.redeal_order == "shuffled" and shuffle_seed != (so_far.seed or 0):
        lines.append(f"Shuffle seed: {shuffle_seed}")
    return lines


def rules_in_words(rules: Rules) -> str:
    words = {name: row.words.get(getattr(rules, name)) for name, row in rules.options().items()}
    redeals, order = "no redeal", words.pop("redeal_order")
    if rules.redeals == "unlimited":
        redeals = f"unlimited redeals, {order}"
    elif rules.redeals:
        redeals = f"{counted(rules.redeals, 'redeal')}, {order}"
    draws = ", then ".join(map(str, rules.draws)) + ", pass by pass" * (len(rules.draws) > 1)
    opening = (
        f"Draw {draws}{', open stock' if rules.open_stock else ''}; {redeals}. "
        f"Columns build down {words.pop('build')}, and the last rank "
        f"{words.pop('last_on_base')} lie on the base rank."
    )
    text = " ".join([opening, *filter(None, words.values())])
    return text.replace("the waste", "the waste or stock") if rules.open_stock else text


def layout(view: View, rules: Rules) -> Block:
    """Where every card lies, with ?? for one that is unknown."""
    foundations = (foundation_cards(view.base, *each) for each in enumerate(view.foundations))
    tops = " ".join(_card(pile[-1]) for pile in foundations if pile)
    up = f"(base rank {RANK_NAMES[view.base]}, {counted(sum(view.foundations), 'card')} up)"
    lines = [f"Foundations  {tops}  {up}"]
    for number, column in enumerate(view.columns, 1):
        lines += _card_rows(f"Column {number}", column)
    for name, pile in {"Reserve": view.reserve, "Stock": view.stock, "Waste": view.waste}.items():
        if pile or name != "Waste":
            lines += _card_rows(name, pile[::-1], "(top card first)" if pile[1:] else "")
        if name == "Stock" and isinstance(view, PartialPosition) and view.stock_any_order:
            lines += _card_rows("  among them", view.stock_any_order)
    if rules.redeals == "unlimited":
        return [*lines, f"{counted(view.redeals_used, 'redeal')} used (no limit)"]
    return [*lines, f"{view.redeals_used} of {counted(rules.redeals, 'redeal')} used"]


def move_lines(
    position: Position,
    rules: Rules,
    moves: Iterable[Move],
    automatic: Collection[int] = (),
    start: int = 1,
) -> Block:
    """Moves in words, numbered from `start`, with each run of draws on one line.

    `automatic` has the numbers of the moves that the player's app makes by itself.
    """
    game, lines = Game(position, rules), []

    def run_of(step: tuple[int, Move]) -> int:
        return 0 if step[1] == DRAW and step[0] not in automatic else step[0]

    for _, steps in groupby(enumerate(moves, start), run_of):
        (first, move), *more = run = list(steps)
        number, name, text = f"{first}.", move_name(move), in_words(game, move)
        for _ in run:
            game.play(move)
        if more:
            number, name = f"{first}-{first + len(more)}.", f"draw x{len(run)}"
            text = f"Draw {len(run)} times, until {_card(game.waste[-1])} is on the waste"
        lines.append(f"{number:>9} {name:<9} {text}{' (automatic)' * (first in automatic)}")
        if move.kind == "redeal" and rules.redeal_order == "shuffled":
            lines[-1] += ", to this order (top card first):"
            lines += _card_rows(" " * 20, tuple(game.stock[::-1]))
    return lines


def move_name(move: Move) -> str:
    return str(move._replace(order=None))


def in_words(game: Game, move: Move, peek: bool = True) -> str:
    """A legal move that is about to be played. Without `peek`, a draw names no card."""
    if move.kind == "draw" and not peek:
        return "Draw"
    if move.kind == "draw" and game.rules.open_stock:
        below = f", turning up {_card(game.stock[-2])}" if game.stock[1:] else ""
        return f"Draw {_card(game.stock[-1])} to the waste{below}"
    if move.kind == "draw":
        return f"Draw, turning up {_card(game.stock[-game.draw_size :][0])}"
    return redeal_or_card_move(game, move, _card)


def redeal_or_card_move(game: Game, move: Move, named: Callable[[Card], str]) -> str:
    if move.card is None:
        return "Shuffle and redeal" if game.rules.redeal_order == "shuffled" else "Redeal"
    source = game.source(move.card)
    piles = [("the reserve", game.reserve), ("the waste", game.waste), ("the stock", game.stock)]
    piles += [(f"column {number}", pile) for number, pile in enumerate(game.columns, 1)]
    found = ((name, pile) for name, pile in piles if pile is source)
    origin, pile = next(found, ("its foundation back", [move.card]))
    carried = len(pile) - 1 - pile.index(move.card)
    what = named(move.card) + (f" and {counted(carried, 'card')} on it" if carried else "")
    if move.column is None:
        return f"{what} from {origin} to its foundation"
    if target := game.columns[move.column - 1]:
        return f"{what} from {origin} onto {named(target[-1])} in column {move.column}"
    return f"{what} from {origin} into the space in column {move.column}"


def in_colour(text: str, verdict: Verdict) -> str:
    return click.style(text, fg=_COLOURS[verdict], bold=True)


def paragraph(*texts: str, bullet: str = "") -> Block:
    """Wrapped to fit the terminal. Each text starts a new line."""
    indents = bullet, " " * len(bullet)
    wrapper = TextWrapper(_width(), *indents, break_on_hyphens=False, break_long_words=False)
    return [line for text in texts for line in wrapper.wrap(text)]


def ran_out_text(limit: Limit | None, budget: Limits) -> str:
    """Which budget ran out, and the flag that raises it. Empty if none did."""
    if limit is None:
        return ""
    if limit == "formula_size":
        return (
            "This game's formula is larger than the SAT engine's fixed size, which no budget "
            "raises; only the search can decide it, as with --engine auto."
        )
    if limit == "max_nodes" and budget.max_nodes:
        nodes = counted(budget.max_nodes, "node")
        spent, flag = f"limit of {nodes}", f"--max-nodes {count_text(budget.max_nodes * 10)}"
    elif limit == "timeout" and budget.timeout:
        spent, flag = f"time limit of {budget.timeout:g} s", f"--timeout {budget.timeout * 10:g}"
    else:
        spent = f"memory limit of {size_text(budget.memory)}"
        flag = f"--memory {size_text(budget.memory * 2)}"
    return f"The {spent} ran out; raise it, as with {flag}."


def cost_text(nodes: int, seconds: float) -> str:
    return f"{counted(nodes, 'node')}, {seconds_text(seconds)}"


def score_text(score: int, is_proved: bool | None) -> str:
    return f"{score} of 52 cards, {'proved' if is_proved else 'not proved'}"


def shuffles_reminder(rules: Rules) -> str:
    """For after a list of deals. Empty where no shuffle can change a verdict."""
    may_matter = rules.redeal_order == "shuffled" and rules.redeals not in (0, "unlimited")
    return "Each verdict rests on our shuffles; --seed N shows the orders assumed." * may_matter


def assumed_shuffles(position: Position, rules: Rules, advice: str = "") -> Block:
    """The warning that a verdict rests on our shuffles, with their orders, if it does."""
    if not (orders := orders_to_come(position, rules)):
        return []
    lines = paragraph(
        f"This rests on our shuffle (shuffle seed {position.shuffle_seed}); an app's will differ. "
        f"{advice}We assumed that each redeal puts the cards that are left in this order, "
        "top card first:"
    )
    for number, order in enumerate(orders[:_MAX_ORDERS_SHOWN], position.redeals_used + 1):
        lines += _card_rows(f"Redeal {number}", order)
    if more := len(orders[_MAX_ORDERS_SHOWN:]):
        lines.append(f"...and {counted(more, 'later redeal')}, which --json lists.")
    return lines


def _width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, 100) - 1)


def _card(card: Card) -> str:
    return click.style(str(card), fg="red") if card & 1 else str(card)


def _card_rows(label: str, cards: PartialPile, remark: str = "") -> Block:
    """The cards after the label, wrapped so that they line up."""
    runs = [(card, len(list(run))) for card, run in groupby(cards)]
    words = [_card(card) if card is not None else f"??x{n}" if n > 1 else "??" for card, n in runs]
    lines = [start := f"{label:<13}"]
    for word in [*words, *([remark] if remark else [])] or ["(empty)"]:
        if len(click.unstyle(lines[-1] + word)) > _width():
            lines.append(" " * len(start))
        lines[-1] += f"{word} "
    return [line.rstrip() for line in lines]
