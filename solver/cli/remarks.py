"""What an answer rests on, and why there may be none."""

from solver.analysis.shuffles import orders_to_come
from solver.budget import Budget, Limit
from solver.cli.display import card_rows, paragraph
from solver.formats.quantities import count_text, seconds_text, size_text
from solver.game.position import Position
from solver.game.rules import Rules
from solver.wording import counted

_MOST_ORDERS_SHOWN = 3


def ran_out_text(limit: Limit | None, budget: Budget) -> str:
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
    for number, order in enumerate(orders[:_MOST_ORDERS_SHOWN], position.redeals_used + 1):
        lines += card_rows(f"{f'Redeal {number}':<13}", order)
    if more := len(orders[_MOST_ORDERS_SHOWN:]):
        lines.append(f"...and {counted(more, 'later redeal')}, which --json lists.")
    return lines


def orders_record(position: Position, rules: Rules) -> list[list[str]]:
    return [list(map(str, order)) for order in orders_to_come(position, rules)]
