"""Rules, positions, moves and remarks, written out for a person with real cards."""

import itertools
import shutil
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import click

from solver.analysis.shuffles import orders_to_come
from solver.formats.notation import count_text, seconds_text, size_text
from solver.formats.records import GameSoFar
from solver.game.cards import RANK_NAMES, Card, PartialPile
from solver.game.moves import DRAW, Move
from solver.game.observation import filled_in
from solver.game.position import PartialPosition, Position
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.limits import Limit, Limits
from solver.render.words import redeal_or_card_move
from solver.result import Verdict
from solver.wording import counted

# Rules, positions and moves, written out for a person with real cards.

_COLOURS = {"won": "green", "lost": "red", "unknown": "yellow"}


def heading(so_far: GameSoFar) -> list[str]:
    """Which game this is, and its rules in words. deal_files/heading.py reads it back."""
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
    opening = (
        f"Draw {rules.draw}{', open stock' if rules.open_stock else ''}; {redeals}. "
        f"Columns build down {words.pop('build')}, and the last rank "
        f"{words.pop('last_on_base')} lie on the base rank."
    )
    text = " ".join([opening, *filter(None, words.values())])
    return text.replace("the waste", "the waste or stock") if rules.open_stock else text


def layout(position: Position, rules: Rules) -> list[str]:
    """Where every card lies."""
    tops = [card for suit in range(4) for card in position.foundation(suit)[-1:]]
    up = f"(base rank {RANK_NAMES[position.base]}, {counted(position.score, 'card')} up)"
    lines = [f"{'Foundations':<13}{_cards(tops)}  {up}"]
    for number, column in enumerate(position.columns, 1):
        lines += card_rows(f"{f'Column {number}':<13}", column)
    piles = {"Reserve": position.reserve, "Stock": position.stock, "Waste": position.waste}
    for name, pile in piles.items():
        if pile or name != "Waste":
            lines += card_rows(f"{name:<13}", pile[::-1], "(top card first)" if pile[1:] else "")
    if rules.redeals == "unlimited":
        return [*lines, f"{counted(position.redeals_used, 'redeal')} used (no limit)"]
    return [*lines, f"{position.redeals_used} of {counted(rules.redeals, 'redeal')} used"]


def move_lines(
    position: Position, rules: Rules, moves: Iterable[Move], automatic: Collection[int] = ()
) -> list[str]:
    """Numbered moves in words, with each run of draws on one line.

    `automatic` has the numbers of the moves that the player's app makes by itself.
    """
    game = Game(position, rules)
    lines = []

    def run_of(step: tuple[int, Move]) -> int:
        return 0 if step[1] == DRAW and step[0] not in automatic else step[0]

    for _, steps in itertools.groupby(enumerate(moves, 1), run_of):
        run = list(steps)
        (first, move), (last, _) = run[0], run[-1]
        text = in_words(game, move)
        for _ in run:
            game.play(move)
        if run[1:]:
            text = f"Draw {len(run)} times, until {_card(game.waste[-1])} is on the waste"
        if first in automatic:
            text += " (automatic)"
        number = f"{first}-{last}." if run[1:] else f"{first}."
        notation = f"draw x{len(run)}" if run[1:] else str(move._replace(order=None))
        lines.append(f"{number:>9} {notation:<9} {text}")
        if move.kind == "redeal" and rules.redeal_order == "shuffled":
            lines[-1] += ", to this order (top card first):"
            lines += card_rows(" " * 20, game.stock[::-1])
    return lines


def in_words(game: Game, move: Move) -> str:
    """A legal move that is about to be played."""
    if move.kind == "draw" and game.rules.open_stock:
        below = f", turning up {_card(game.stock[-2])}" if game.stock[1:] else ""
        return f"Draw {_card(game.stock[-1])} to the waste{below}"
    if move.kind == "draw":
        return f"Draw, turning up {_card(game.stock[-game.rules.draw :][0])}"
    return redeal_or_card_move(game, move, _card)


def in_colour(text: str, verdict: Verdict) -> str:
    return click.style(text, fg=_COLOURS[verdict], bold=True)


def paragraph(text: str) -> list[str]:
    return textwrap.wrap(text, _width(), break_on_hyphens=False, break_long_words=False)


def _width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, 100) - 1)


def _card(card: Card) -> str:
    return click.style(str(card), fg="red") if card & 1 else str(card)


def _cards(cards: Iterable[Card]) -> str:
    return " ".join(map(_card, cards))


def card_rows(start: str, cards: Sequence[Card], remark: str = "") -> list[str]:
    """The cards after `start`, wrapped so that they line up."""
    lines = [start]
    for word in [*map(_card, cards), *([remark] if remark else [])] or ["(empty)"]:
        if len(click.unstyle(lines[-1] + word)) > _width():
            lines.append(" " * len(start))
        lines[-1] += f"{word} "
    return [line.rstrip() for line in lines]


def seen_layout(seen: PartialPosition, rules: Rules) -> list[str]:
    face_up = replace(filled_in(seen), reserve=(), stock=(), waste=())
    *lines, _reserve, _stock, redeals = layout(face_up, rules)
    piles = {"Reserve": seen.reserve, "Stock": seen.stock, "Waste": seen.waste}
    rows = {name: _pile_text(pile[::-1]) for name, pile in piles.items()}
    if seen.stock_any_order:
        rows["Stock"] += f", among them {_pile_text(seen.stock_any_order)}"
    for name, text in rows.items():
        lines += textwrap.wrap(text, 79, initial_indent=f"{name:<13}", subsequent_indent=" " * 13)
    return [*lines, redeals]


def _pile_text(pile: PartialPile) -> str:
    runs = [(card, len(list(run))) for card, run in itertools.groupby(pile)]
    words = [str(card) if card is not None else f"??x{n}" if n > 1 else "??" for card, n in runs]
    return " ".join(words) or "(empty)"


# The board along the way of a line.


def boards(
    position: Position, rules: Rules, moves: Sequence[Move], every: int
) -> Iterator[tuple[int, Position]]:
    """After every so many card moves, and after the last move: its number, and the position."""
    game, cards_moved = Game(position, rules), 0
    for number, move in enumerate(moves, 1):
        game.play(move)
        cards_moved += move.card is not None
        if number == len(moves) or (move.card is not None and cards_moved % every == 0):
            yield number, game.position()


def moves_with_boards(
    position: Position, rules: Rules, moves: Sequence[Move], automatic: Collection[int], every: int
) -> list[list[str]]:
    """Blocks of lines: some of the moves, the board that they lead to, and so on."""
    lines = iter(move_lines(position, rules, moves, automatic))
    blocks, done, before = [], 0, position
    for number, after in boards(position, rules, moves, every):
        part = move_lines(before, rules, moves[done:number], [n - done for n in automatic])
        blocks.append(list(islice(lines, len(part))))
        if not after.is_won:
            blocks.append(layout(after, rules))
        done, before = number, after
    return blocks


# What an answer rests on, and why there may be none.

_MAX_ORDERS_SHOWN = 3


def ran_out_text(limit: Limit | None, budget: Limits) -> str:
    """Which budget ran out, and the flag that raises it."""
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


def assumed_shuffles(position: Position, rules: Rules, advice: str = "") -> list[str]:
    """The warning that a verdict rests on our shuffles, with their orders, if it does."""
    if not (orders := orders_to_come(position, rules)):
        return []
    lines = paragraph(
        f"This rests on our shuffle (shuffle seed {position.shuffle_seed}); an app's will differ. "
        f"{advice}We assumed that each redeal puts the cards that are left in this order, "
        "top card first:"
    )
    for number, order in enumerate(orders[:_MAX_ORDERS_SHOWN], position.redeals_used + 1):
        lines += card_rows(f"{f'Redeal {number}':<13}", order)
    if more := len(orders[_MAX_ORDERS_SHOWN:]):
        lines.append(f"...and {counted(more, 'later redeal')}, which --json lists.")
    return lines


def orders_record(position: Position, rules: Rules) -> list[list[str]]:
    return [list(map(str, order)) for order in orders_to_come(position, rules)]
