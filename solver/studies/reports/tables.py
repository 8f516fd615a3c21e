"""A report's tables. They keep each value beside its text, to be read or computed with."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from solver.formats.notation import seconds_text
from solver.game.rules import option_text
from solver.intervals import Interval
from solver.studies.reports.prose import mean_span, points, points_span
from solver.studies.reports.summary import Mean, SettingSummary, Summary, setting_labels
from solver.studies.reports.tallies import HARDEST_KEPT, RedealsNeeded

if TYPE_CHECKING:
    import pandas as pd

NO_VALUE = "-"
# The heading of a column that holds the interval of the one before.
INTERVAL = "95% interval"


class Cell(NamedTuple):
    value: Any
    text: str = NO_VALUE


def word(value: object) -> Cell:
    return Cell(value, str(value))


def count(number: int) -> Cell:
    return Cell(number, f"{number:,}")


class ReportTable(NamedTuple):
    name: str
    title: str
    columns: list[str]
    cells: list[list[Cell]]

    def texts(self) -> list[list[str]]:
        """The header and the rows, for people. A column that has no text is left out."""
        lines = [self.columns, *([cell.text for cell in row] for row in self.cells)]
        shown = (column for column in zip(*lines, strict=True) if set(column[1:]) != {NO_VALUE})
        return [list(line) for line in zip(*shown, strict=True)]

    def frame(self) -> "pd.DataFrame":
        """Every column's values. An interval makes two columns, such as `rate low`, `rate high`."""
        import pandas as pd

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
    solver = [entry for entry in summary.ordered if entry.setting.task != "play"]
    players = [entry for entry in summary.ordered if entry.setting.task == "play"]
    every = [
        _money_table(summary.at_casino),
        _money_pair_table(summary),
        _rate_table("players", "Games won without seeing hidden cards", players, ["stuck"]),
        _rate_table("winnable", "Winnable deals", solver, ["lost", "undecided"]),
        score_table(summary.ordered),
        _pair_table(summary),
        _score_pair_table(summary),
        _redeals_table(summary.shown_redeals_needed),
    ]
    return [table for table in every if table.cells]


def appendix(summary: Summary) -> list[ReportTable]:
    """What the rows cost, a few of each setting's hardest seeds, and the rules in full."""
    costs, hardest = [], []
    for entry in summary.ordered:
        tally, label = entry.tally, word(entry.label)
        if searches := int(tally.effort.sum()):
            nodes = Cell(tally.nodes / searches, f"{tally.nodes / searches:,.0f}")
            times = _time(tally.seconds / searches), _time(tally.seconds)
            costs.append([label, count(searches), count(tally.inferred), nodes, *times])
        if entry.setting.player:
            continue
        for deal in tally.hardest[: max(3, HARDEST_KEPT // len(summary.settings))]:
            verdict = word(deal.verdict.replace("unknown", "undecided"))
            cost = count(deal.nodes), _time(deal.seconds)
            hardest.append([label, word(deal.seed), verdict, *cost])
    cost_columns = ["setting", "searches", "inferred", "mean nodes", "mean time", "total time"]
    seed_columns = ["setting", "seed", "verdict", "nodes", "time"]
    every = [
        ReportTable("effort", "Search effort", cost_columns, costs),
        ReportTable("hardest", "The hardest seeds of each setting", seed_columns, hardest),
        _rules_table(summary),
    ]
    return [table for table in every if table.cells]


def _rules_table(summary: Summary) -> ReportTable:
    rule_sets = list(dict.fromkeys(entry.setting.rules for entry in summary.ordered))
    columns = ["rules", *(option.replace("_", " ") for option in rule_sets[0].to_dict())]

    def cell(value: object) -> Cell:
        text = option_text(value)
        return Cell(text if isinstance(value, list) else value, text)

    cells = [[word(rules.title), *map(cell, rules.to_dict().values())] for rules in rule_sets]
    return ReportTable("rules", "The rules in full", columns, cells)


def score_table(entries: Sequence[SettingSummary]) -> ReportTable:
    """Under rules that no casino pays for, a return has its value but no text."""
    cells = []
    for entry in entries:
        if entry.score:
            money = _mean(entry.profit, "+")
            money = money if entry.is_casino else [Cell(cell.value) for cell in money]
            cells.append([word(entry.label), _unproved(entry), *_mean(entry.score), *money])
    columns = ["setting", "not proved", "mean", INTERVAL, "casino return", INTERVAL]
    return ReportTable("scores", "Scores: cards on the foundations", columns, cells)


def _money_table(entries: Sequence[SettingSummary]) -> ReportTable:
    cells = [
        [word(label), count(e.tally.deals), _unproved(e), *_mean(e.profit, "+")]
        for e, label in zip(entries, setting_labels(entries), strict=True)
    ]
    columns = ["setting", "deals", "not proved", "casino return", INTERVAL]
    return ReportTable("money", "Money: the mean profit on a game", columns, cells)


def _money_pair_table(summary: Summary) -> ReportTable:
    cells = [
        [word(summary.change_text(pair)), count(pair.counts.deals), *_mean(pair.profit, "+")]
        for pair in summary.shown
        if pair.profit
    ]
    columns = ["change", "deals", "profit", INTERVAL]
    return ReportTable("money-pairs", "Money compared on the same deals", columns, cells)


def _rate_table(
    name: str, title: str, entries: Sequence[SettingSummary], others: list[str]
) -> ReportTable:
    if any(entry.tally.confirmed for entry in entries):
        others = [*others, "confirmed"]
    cells = []
    for entry in entries:
        tally = entry.tally
        counts = [tally.deals, tally.won, tally.lost, tally.unknown, tally.confirmed]
        span = Cell(entry.interval, points_span(entry.interval, tally.deals, "%"))
        rate = Cell(None) if entry.rate is None else _share(entry.rate, tally.deals)
        cells.append([word(entry.label), *map(count, counts[: 2 + len(others)]), rate, span])
    return ReportTable(name, title, ["setting", "deals", "won", *others, "rate", INTERVAL], cells)


def _pair_table(summary: Summary) -> ReportTable:
    sizes = {pair.counts.deals for pair in summary.shown}
    cells = []
    for pair in summary.shown:
        counts, difference, (low, high) = pair.counts, pair.difference or 0, pair.interval
        span, p = points_span(pair.interval, counts.deals, sign="+"), pair.p_value
        row = [
            word(summary.change_text(pair)),
            count(counts.deals) if len(sizes) > 1 else Cell(counts.deals),
            *map(count, (counts.lost_won, counts.won_lost)),
            count(counts.undecided) if counts.undecided else Cell(0),
            Cell(100 * difference, points(difference, counts.deals, "+")),
            Cell(Interval(100 * low, 100 * high), span),
            Cell(None) if p is None else Cell(p, "<0.0001" if p < 0.0001 else f"{p:.4f}"),
        ]
        cells.append(row)
    columns = ["change", "deals", "gained", "lost", "undecided", "points", INTERVAL, "p"]
    same = f"same {min(sizes):,}" if len(sizes) == 1 else "same"
    title = f"Wins compared on the {same} deals, in percentage points"
    return ReportTable("pairs", title, columns, cells)


def _score_pair_table(summary: Summary) -> ReportTable:
    cells = [[word(summary.change_text(p)), *_mean(p.score, "+")] for p in summary.shown if p.score]
    title = "Mean scores compared on the same deals"
    return ReportTable("score-pairs", title, ["change", "cards", INTERVAL], cells)


def _redeals_table(needs: Sequence[RedealsNeeded]) -> ReportTable:
    title = "The fewest redeals that win a deal"
    if len(needs) == 1:
        title += f", under {needs[0].name} ({needs[0].deals:,} deals)"
    cells = [
        [
            word(needed.name) if len(needs) > 1 else Cell(needed.name),
            word(redeals),
            count(deals),
            _share(deals / needed.deals, needed.deals),
        ]
        for needed in needs
        for redeals, deals in needed.counts().items()
        if deals
    ]
    return ReportTable("fewest-redeals", title, ["rules", "redeals", "deals", "share"], cells)


def _mean(mean: Mean, sign: str = "") -> list[Cell]:
    value = Cell(mean.value, f"{mean.value:{sign}z.2f}")
    return [value, Cell(mean.interval, mean_span(mean, sign))]


def _share(share: float, deals: int) -> Cell:
    return Cell(share, f"{points(share, deals)}%")


def _unproved(entry: SettingSummary) -> Cell:
    return Cell(0) if entry.setting.player else count(entry.tally.unproved)


def _time(seconds: float | None) -> Cell:
    return Cell(None) if seconds is None else Cell(seconds, seconds_text(seconds))
