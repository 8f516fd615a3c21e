"""Whether the house wins: against the players, and against the solver."""

from publishing import markdown
from publishing.findings import Findings
from solver.game.rules import PRESETS, STAKE
from solver.studies.reports.estimates import SettingSummary
from solver.studies.reports.prose import house_wins, mean_span, return_text

_AGAINST_PLAYERS = {
    True: "At the casino, the house wins against our players.",
    False: "At the casino, the house can be beaten without seeing a hidden card.",
    None: "At the casino, our games do not show whether the house wins.",
}
_AGAINST_SOLVER = {
    True: "so no way of playing beats the house",
    False: "which beats the house",
    None: "which cannot be told from breaking even",
}


def entries(findings: Findings) -> list[SettingSummary]:
    """The players from the weakest, and last the solver, from its study with the most deals."""
    scored = [e for e in findings.entries if e.setting.rules == PRESETS["casino"] and e.score]
    played = findings.groups["casino"].settings if "casino" in findings.groups else []
    players = [entry for entry in played if entry.setting.player]
    players.sort(key=lambda entry: entry.score.value if entry.score else 0)
    solved = (entry for entry in scored if not entry.setting.player)
    return [*players, max(solved, key=lambda entry: entry.deals)]


def sentences(findings: Findings) -> list[str]:
    *players, solver = entries(findings)
    ceiling = f"{return_text(solver)}, {_AGAINST_SOLVER[house_wins(solver)]}."
    if not players:
        return [f"At the casino, a solver that sees every card {ceiling}"]
    best = players[-1]
    return [
        _AGAINST_PLAYERS[house_wins(best)],
        f"For a stake of {STAKE}, our best, `{best.setting.who}`, {return_text(best)}.",
        f"A solver that sees every card {ceiling}",
    ]


def section(findings: Findings) -> str:
    rows = []
    for entry in entries(findings):
        assert entry.score
        setting, profit = entry.setting, entry.profit
        rows.append(
            [
                f"`{setting.who}`" if setting.player else "the solver",
                f"{profit.value:+z.2f} ({mean_span(profit, '+')})",
                f"{entry.score.value:.2f} ({mean_span(entry.score)})",
                f"{entry.deals:,}",
                "" if setting.player else f"{entry.unproved:,}",
            ]
        )
    header = ["who plays", "profit a game", "cards up", "deals", "not proved"]
    return f"{markdown.paragraph(*sentences(findings))}\n\n{markdown.table(header, rows)}"
