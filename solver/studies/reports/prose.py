"""What a report says in sentences: its warnings, what its figures assume, and its finding."""

from solver.formats.quantities import count_text, size_text
from solver.intervals import Interval
from solver.studies.reports.summary import (
    CASINO_PAY,
    CASINO_STAKE,
    Mean,
    PairSummary,
    SettingSummary,
    Summary,
)
from solver.studies.settings import without_redeals
from solver.studies.store.doubts import FAULTY_RELEASE
from solver.studies.store.manifest import Run
from solver.wording import counted, listed

# Beyond this share, the estimate alone would mislead.
_MANY_UNDECIDED = 0.05


def points(share: float, deals: int, sign: str = "") -> str:
    """A share in hundredths, to the digits that so many deals can support."""
    digits = 1 if deals < 5000 else 2 if deals < 10**6 else 3
    return f"{share * 100:{sign}z.{digits}f}"


def points_span(interval: Interval, deals: int, unit: str = "", sign: str = "") -> str:
    return " to ".join(points(end, deals, sign) + unit for end in interval)


def mean_span(mean: Mean, sign: str = "") -> str:
    return " to ".join(f"{end:{sign}z.2f}" for end in mean.interval)


def warnings(summary: Summary) -> list[str]:
    """What a reader must know before the tables."""
    said = []
    if not summary.finished:
        rows = sum(entry.tally.deals for entry in summary.settings)
        asked = sum(entry.asked for entry in summary.settings)
        text = f"This study is unfinished: the figures rest on {rows:,} of its {asked:,} rows."
        if set_aside := sum(entry.tally.set_aside for entry in summary.settings):
            text += (
                f" They leave out {counted(set_aside, 'row')} stored after a seed that has none "
                "yet, so as not to favour deals that finish fast."
            )
        said.append(text)
    if doubted := [entry for entry in summary.settings if entry.tally.in_doubt]:
        counts = [f"{entry.tally.in_doubt:,} under {entry.name}" for entry in doubted]
        scores = any(entry.setting.task == "best-score" for entry in doubted)
        said.append(
            f"Some losses{' and best scores' * scores} are in doubt: {listed(counts, most=5)}. "
            f"They come from canfield-solve {FAULTY_RELEASE}, which could miss a win under such "
            "rules, and count here as stored. Run the study's command again, with the same --out, "
            "and it solves them again."
        )
    said += [
        f"{pair.a.name} and {pair.b.name} contradict each other on "
        f"{counted(pair.contradictions, 'deal')}: a win under one holds under the other, which "
        "is stored as lost. The rows are damaged or the solver has a bug."
        for pair in summary.pairs
        if pair.contradictions
    ]
    return said


def notes(summary: Summary) -> list[str]:
    """What the figures assume, and how they were made."""
    tallies = [entry.tally for entry in summary.settings]
    tasks = {entry.setting.task for entry in summary.settings}
    said = [
        "The solver sees all cards and shuffles, so its win rate is a ceiling for a real player."
    ]
    if "play" in tasks:
        said.append("A player sees no hidden card, and may get stuck in a deal that can be won.")
    if any(tally.unknown for tally in tallies):
        said.append(
            "Undecided deals count for the worst at each end of an interval. The same study with "
            "a larger budget retries only those."
        )
    if any(tally.unproved for tally in tallies):
        said.append(
            "A score that is not proved is the best found: the mean and the histogram use it, and "
            "so are lower bounds, while the interval's high end takes the most it could be."
        )
    if tasks != {"verdict"}:
        said.append(f"The casino takes a stake of {CASINO_STAKE} and pays {CASINO_PAY} a card.")
    if inferred := sum(tally.inferred for tally in tallies):
        said.append(
            f"{counted(inferred, 'row')} came from the same deal with other redeals: a win "
            "carries to more, and a loss to fewer."
        )
    for dealer, seeds in summary.seeds.items():
        kind = "PySolFC game numbers" if dealer == "pysol" else "Seeds"
        said.append(f"{kind}: {seeds if len(seeds.ranges) < 6 else f'{seeds.count:,} in all'}.")
    if summary.runs:
        said.append(f"Made by {'; '.join(map(_run_text, summary.runs))}.")
    return said


def finding(summary: Summary) -> str:
    """One plain sentence, on the last pair that has deals or else on the last such setting."""
    if pairs := [pair for pair in summary.pairs if pair.counts.deals]:
        text, counts = _pair_finding(pairs[-1]), pairs[-1].counts
        undecided, deals = counts.undecided, counts.deals
    elif entries := [entry for entry in summary.settings if entry.tally.deals]:
        text, tally = _setting_finding(entries[-1]), entries[-1].tally
        undecided, deals = tally.unknown, tally.deals
    else:
        return "No deal has been finished yet."
    if undecided > deals * _MANY_UNDECIDED:
        text += f", but {points(undecided / deals, deals)}% of the deals are undecided"
    return text + "."


def _run_text(run: Run) -> str:
    budget = run.budget
    limits = [
        budget.max_nodes and f"{count_text(budget.max_nodes)} nodes",
        budget.timeout and f"{budget.timeout:g} s",
        size_text(budget.memory),
    ]
    version = "".join(filter(str.isprintable, run.solver_version))
    return f"canfield-solve {version} with {listed([*filter(None, limits)])} a deal"


def _setting_finding(entry: SettingSummary) -> str:
    deals, setting = entry.tally.deals, entry.setting
    rate, span = points(entry.rate or 0, deals), points_span(entry.interval, deals, "%")
    if setting.task == "play":
        claim = f"{setting.player_name} wins {rate}% of games"
    else:
        claim = f"{rate}% of deals are winnable"
    text = f"Under {setting.rules.name}, {claim} (95%: {span})"
    if entry.score:
        kind = "score" if setting.task == "play" else "best score"
        least = "at least " if entry.tally.unproved else ""
        text += f", and the mean {kind} is {least}{entry.score.value:.2f}"
        text += f" (95%: {mean_span(entry.score)})"
    return text


def _pair_finding(pair: PairSummary) -> str:
    less, more = pair.a, pair.b
    difference, interval, deals = pair.difference or 0.0, pair.interval, pair.counts.deals
    if difference < 0 or (difference == 0 and -interval.low > interval.high):
        less, more, difference, interval = more, less, -difference, interval.negated()
    gap, span = f"{points(difference, deals)} points", f"(95%: {points_span(interval, deals)})"
    one, other = more.setting, less.setting
    if one.task != "play" and other.task != "play":
        if one.family == other.family and one.passes > other.passes:
            shared = without_redeals(one.rules.name)
            redeals = "1 redeal makes" if one.passes == 2 else f"{one.rules.redeals} redeals make"
            fewer = other.rules.redeals or "none"
            return f"Under {shared}, {redeals} {gap} more deals winnable than {fewer} {span}"
        return f"{gap} more deals are winnable under {more.label} than under {less.label} {span}"
    if one.rules != other.rules:
        return f"The win rate is {gap} higher for {more.label} than for {less.label} {span}"
    winner, loser = (
        side.player_name if side.player else "the solver, which sees every card,"
        for side in (one, other)
    )
    return f"Under {one.rules.name}, {winner} wins {gap} more games than {loser.rstrip(',')} {span}"
