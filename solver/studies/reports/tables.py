"""A report's tables. They keep each value beside its text, to be read or computed with."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from solver.formats.notation import seconds_text
from solver.game.rules import OPTIONS, option_text
from solver.intervals import Interval
from solver.studies.reports.estimates import MAX_HARD, Mean, RedealsNeeded, SettingSummary
from solver.studies.reports.prose import mean_span, points, points_span
from solver.studies.reports.summary import Summary, setting_labels

NO_VALUE = "-"
# The heading of a column that holds the interval of the one before.
INTERVAL = "95% interval"


class Cell(NamedTuple):
    value: Any
    text: str = NO_VALUE


class ReportTable:
    """Besides cells, a row may hold plain words and counts."""

    def __init__(self, name: str, title: str, columns: list[str], rows: Iterable[list[Any]]):
        self.name, self.title, self.columns = name, title, columns
        self.cells = [[*map(_cell, row)] for row in rows]

    def texts(self) -> list[list[str]]:
        """The header and the rows, for people. A column that has no text is left out."""
        lines = [self.columns, *([cell.text for cell in row] for row in self.cells)]
        shown = (column for column in zip(*lines, strict=True) if set(column[1:]) != {NO_VALUE})
        return [list(line) for line in zip(*shown, strict=True)]

    def frame(self) -> pd.DataFrame:
        """Every column's values. An interval makes two columns, such as `rate low`, `rate high`."""
        columns: dict[str, Any] = {}
        for place, name in enumerate(self.columns):
            values = [row[place].value for row in self.cells]
            if name == INTERVAL:
                of = self.columns[place - 1]
                columns[f"{of} low"], columns[f"{of} high"] = zip(*values, strict=True)
            else:
                columns[name] = [float("nan") if value is None else value for value in values]
        frame = pd.DataFrame(columns)
        frame.attrs["title"] = self.title
        return frame


def tables(summary: Summary) -> list[ReportTable]:
    """Each table of estimates that has a row. Money comes first."""
    solver = [entry for entry in summary.ordered if not entry.setting.player]
    players = [entry for entry in summary.ordered if entry.setting.player]
    every = [
        *_money_tables(summary),
        _rate_table("players", "Games won without seeing hidden cards", players, ["stuck"]),
        _rate_table("winnable", "Winnable deals", solver, ["lost", "undecided"]),
        score_table(summary.ordered),
        *_pair_tables(summary),
        _redeals_table(summary.shown_redeals_needed),
    ]
    return [table for table in every if table.cells]


def appendix(summary: Summary) -> list[ReportTable]:
    """What the rows cost, a few of each setting's hardest seeds, and the rules in full."""
    costs, hardest, most = [], [], max(3, MAX_HARD // len(summary.settings))
    for entry in summary.ordered:
        if searches := int(entry.effort.sum()):
            nodes = Cell(entry.nodes / searches, f"{entry.nodes / searches:,.0f}")
            times = _time(entry.seconds / searches), _time(entry.seconds)
            costs.append([entry.label, searches, entry.inferred, nodes, *times])
        for deal in () if entry.setting.player else entry.hardest[:most]:
            seed, verdict = _as_typed(deal.seed), deal.verdict.replace("unknown", "undecided")
            hardest.append([entry.label, seed, verdict, deal.nodes, _time(deal.seconds)])
    rule_sets = dict.fromkeys(entry.setting.rules for entry in summary.ordered)
    options = [[rules.title, *map(_as_typed, rules.to_dict().values())] for rules in rule_sets]
    cost_columns = ["setting", "searches", "inferred", "mean nodes", "mean time", "total time"]
    seed_columns = ["setting", "seed", "verdict", "nodes", "time"]
    rule_columns = ["rules", *(option.replace("_", " ") for option in OPTIONS)]
    every = [
        ReportTable("effort", "Search effort", cost_columns, costs),
        ReportTable("hardest", "The hardest seeds of each setting", seed_columns, hardest),
        ReportTable("rules", "The rules in full", rule_columns, options),
    ]
    return [table for table in every if table.cells]


def score_table(entries: Sequence[SettingSummary]) -> ReportTable:
    """Under rules that no casino pays for, a return has its value but no text."""
    rows = []
    for entry in entries:
        if entry.score:
            money = _mean(entry.profit, "+")
            money = money if entry.is_casino else [Cell(cell.value) for cell in money]
            rows.append([entry.label, _unproved(entry), *_mean(entry.score), *money])
    columns = ["setting", "not proved", "mean", INTERVAL, "casino return", INTERVAL]
    return ReportTable("scores", "Scores: cards on the foundations", columns, rows)


def _money_tables(summary: Summary) -> Iterable[ReportTable]:
    labelled = zip(summary.at_casino, setting_labels(summary.at_casino), strict=True)
    rows = [[label, e.deals, _unproved(e), *_mean(e.profit, "+")] for e, label in labelled]
    columns = ["setting", "deals", "not proved", "casino return", INTERVAL]
    yield ReportTable("money", "Money: the mean profit on a game", columns, rows)
    rows = [[summary.change(p), p.deals, *_mean(p.profit, "+")] for p in summary.shown if p.profit]
    columns = ["change", "deals", "profit", INTERVAL]
    yield ReportTable("money-pairs", "Money compared on the same deals", columns, rows)


def _rate_table(
    name: str, title: str, entries: Sequence[SettingSummary], others: list[str]
) -> ReportTable:
    if any(entry.confirmed for entry in entries):
        others = [*others, "confirmed"]
    rows = []
    for entry in entries:
        counts = [entry.lost, entry.unknown, entry.confirmed][: len(others)]
        span = Cell(entry.interval, points_span(entry.interval, entry.deals, "%"))
        rate = _share(entry.won, entry.deals)
        rows.append([entry.label, entry.deals, entry.won, *counts, rate, span])
    return ReportTable(name, title, ["setting", "deals", "won", *others, "rate", INTERVAL], rows)


def _pair_tables(summary: Summary) -> Iterable[ReportTable]:
    sizes, rows = {pair.deals for pair in summary.shown}, []
    for pair in summary.shown:
        counts, difference, p = pair.counts, pair.difference or 0, pair.p_value
        low, high = interval = pair.interval
        row = [
            summary.change(pair),
            pair.deals if len(sizes) > 1 else Cell(pair.deals),
            *(counts.lost_won, counts.won_lost, counts.undecided or Cell(0)),
            Cell(100 * difference, points(difference, pair.deals, "+")),
            Cell(Interval(100 * low, 100 * high), points_span(interval, pair.deals, sign="+")),
            Cell(None) if p is None else Cell(p, "<0.0001" if p < 0.0001 else f"{p:.4f}"),
        ]
        rows.append(row)
    columns = ["change", "deals", "gained", "lost", "undecided", "points", INTERVAL, "p"]
    same = f"same {min(sizes):,}" if len(sizes) == 1 else "same"
    title = f"Wins compared on the {same} deals, in percentage points"
    yield ReportTable("pairs", title, columns, rows)
    rows = [[summary.change(pair), *_mean(pair.score, "+")] for pair in summary.shown if pair.score]
    title = "Mean scores compared on the same deals"
    yield ReportTable("score-pairs", title, ["change", "cards", INTERVAL], rows)


def _redeals_table(needs: Sequence[RedealsNeeded]) -> ReportTable:
    title = "The fewest redeals that win a deal"
    if is_alone := len(needs) == 1:
        title += f", under {needs[0].name} ({needs[0].deals:,} deals)"
    rows = [
        [Cell(one.name) if is_alone else one.name, redeals, deals, _share(deals, one.deals)]
        for one in needs
        for redeals, deals in one.counts().items()
        if deals
    ]
    return ReportTable("fewest-redeals", title, ["rules", "redeals", "deals", "share"], rows)


def _cell(given: Cell | str | int) -> Cell:
    if isinstance(given, Cell):
        return given
    return Cell(given, given if isinstance(given, str) else f"{given:,}")


def _as_typed(value: object) -> Cell:
    return Cell(option_text(value) if isinstance(value, list) else value, option_text(value))


def _mean(mean: Mean, sign: str = "") -> list[Cell]:
    value = Cell(mean.value, f"{mean.value:{sign}z.2f}")
    return [value, Cell(mean.interval, mean_span(mean, sign))]


def _share(part: int, deals: int) -> Cell:
    return Cell(part / deals, f"{points(part / deals, deals)}%") if deals else Cell(None)


def _unproved(entry: SettingSummary) -> Cell | int:
    return Cell(0) if entry.setting.player else entry.unproved


def _time(seconds: float | None) -> Cell:
    return Cell(None) if seconds is None else Cell(seconds, seconds_text(seconds))
