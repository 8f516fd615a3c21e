"""What a report says in sentences: its findings, its warnings and what it assumes."""

import solver
from solver.formats.notation import count_text, size_text
from solver.intervals import Interval
from solver.studies.provenance import UNKNOWN_FILE
from solver.studies.reports.summary import (
    CASINO_PAY,
    CASINO_STAKE,
    Mean,
    PairSummary,
    SettingSummary,
    Summary,
)
from solver.studies.rows import Run
from solver.studies.settings import MAX_FULLY_PAIRED, without
from solver.wording import counted, listed

# Beyond this share, the estimate alone would mislead.
_MANY_UNDECIDED = 0.05
_MAX_COMPARED = 3
_MAX_RETURNS = 6
_KNOWN = "with every card known"


def points(share: float, deals: int, sign: str = "") -> str:
    """A share in hundredths, to the digits that so many deals can support."""
    digits = 1 if deals < 5000 else 2 if deals < 10**6 else 3
    return f"{share * 100:{sign}z.{digits}f}"


def points_span(interval: Interval, deals: int, unit: str = "", sign: str = "") -> str:
    return " to ".join(points(end, deals, sign) + unit for end in interval)


def mean_span(mean: Mean, sign: str = "") -> str:
    return " to ".join(f"{end:{sign}z.2f}" for end in mean.interval)


def contradictions(summary: Summary) -> list[str]:
    return [
        f"The engines contradict each other under {entry.name}, on "
        f"{'seeds' if len(seeds) > 1 else 'seed'} {listed(seeds, most=10)}: one found a loss and "
        "the other a win. That is a bug in canfield-solve; please report it."
        for entry in summary.settings
        if (seeds := entry.tally.contradicted)
    ]


def warnings(summary: Summary) -> list[str]:
    """What a reader must know before the tables."""
    said = contradictions(summary)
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
    if counts := [f"{n:,} under {e.name}" for e in summary.settings if (n := e.tally.in_doubt)]:
        said.append(
            f"Some losses are stale, with any best scores of theirs: {listed(counts, most=5)}. "
            "They come from canfield-solve 0.1.0, which could miss a win under such rules, and "
            "count here as stored. Run the study's command again, with the same --out, and it "
            "solves them again. Until then, each interval allows for their being wins."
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
        "The solver sees all cards and shuffles, so its win rate is a ceiling for a real player.",
        "A player sees no hidden card, and may get stuck in a deal that can be won."
        if "play" in tasks
        else "To measure what a real player wins, or gains from a rule, add --player expert to "
        "the study.",
    ]
    if tasks == {"play"}:
        del said[0]
    named = (entry.setting.rules.named for entry in summary.ordered)
    for name, rules in dict.fromkeys(filter(None, named)):
        # Rules that share a name are spelt out in it already.
        if not name.endswith(f": {rules.preset_name}"):
            said.append(f"{name} stands for {rules.name}.")
    if any(tally.unknown for tally in tallies):
        said.append(
            "Undecided deals count for the worst at each end of an interval. One that is won on "
            "the other side counts in a difference, though not as gained or lost. The same study "
            "with a larger budget retries only those."
        )
    if len(summary.settings) > MAX_FULLY_PAIRED:
        said.append(f"Each setting is compared only with the baseline, {summary.baseline.label}.")
    elif len(summary.settings) > 2:
        said.append(f"The baseline is {summary.baseline.label}.")
    if any(tally.unproved for tally in tallies):
        said.append(
            "A score that is not proved is the best found: the mean and the histogram use it, and "
            "so are lower bounds, while the interval's high end takes the most it could be."
        )
    if summary.at_casino:
        said.append(f"The casino takes a stake of {CASINO_STAKE} and pays {CASINO_PAY} a card.")
    if any(entry.is_casino and entry.setting.task == "verdict" for entry in summary.settings):
        said.append("The casino is played for money; --best-score gives the solver's return.")
    if tried := sum(tally.cross_checked for tally in tallies):
        confirmed = sum(tally.confirmed for tally in tallies)
        lost = sum(entry.tally.lost for entry in summary.settings if not entry.setting.player)
        share = f"{tried:,} of the {lost:,} lost deals"
        said.append(f"The other engine tried {share}, and confirmed {confirmed:,}.")
    if inferred := sum(tally.inferred for tally in tallies):
        said.append(f"{counted(inferred, 'row')} came from the same deal with other redeals.")
    for dealer, seeds in summary.seeds.items():
        kind = "PySolFC game numbers" if dealer == "pysol" else "Seeds"
        said.append(f"{kind}: {seeds if len(seeds.ranges) < 6 else f'{seeds.count:,} in all'}.")
    if summary.runs:
        said.append(f"Made by {'; '.join(dict.fromkeys(map(_run_text, summary.runs)))}.")
    return said


def _run_text(run: Run) -> str:
    budget = run.budget
    limits = [
        budget.max_nodes and f"{count_text(budget.max_nodes)} nodes",
        budget.timeout and f"{budget.timeout:g} s",
        size_text(budget.memory),
    ]
    version = "".join(filter(str.isprintable, run.solver_version))
    if run.engine != "auto":
        version += f" (engine {run.engine})"
    aim = f", taking seeds for a precision of ±{run.precision:g}" if run.precision else ""
    return f"canfield-solve {version} with {listed([*filter(None, limits)])} a deal{aim}"


def remaking(summary: Summary) -> str:
    """What stands above the command."""
    ours = f"canfield-solve {solver.__version__}"
    if not summary.command:
        return f"Reported by {ours}, from rows that do not say what command made them."
    text = f"To make this study again, with {ours}"
    if {run.solver_version for run in summary.runs} - {solver.__version__}:
        text += ", whose search and expert may differ from those that made it"
    if f"{UNKNOWN_FILE}." in summary.command:
        text += f" ({UNKNOWN_FILE} stands for a file that the study has no name for)"
    return f"{text}:"


def findings(summary: Summary) -> list[str]:
    """What the study found, in a few sentences. Money comes first, where it is at stake."""
    near = [entry for entry in summary.at_casino if summary.leads(entry.setting)]
    said = [_money_finding(entry) for entry in (near or summary.at_casino)[:_MAX_RETURNS]]
    main = _main_pairs(summary)
    pairs = main or _baseline_pairs(summary)
    if len(pairs) > _MAX_COMPARED and not main:
        name = summary.baseline.label
        said.append(f"Of {len(pairs):,} comparisons with {name}, this one differs most.")
        pairs = [max(pairs, key=_size)]
    for pair in pairs:
        said += [_money_gap(pair), pair_finding(pair)] if pair.profit else [pair_finding(pair)]
    if not pairs:
        entries = [entry for entry in (summary.baseline, *summary.ordered) if entry.tally.deals]
        said.append(_setting_finding(entries[0]) if entries else "No deal has been finished yet.")
    return list(dict.fromkeys(said))


def return_text(entry: SettingSummary) -> str:
    """Such as `loses 7.25 a game (95%: -7.90 to -6.60)`, for a setting with scores."""
    profit = entry.profit
    bound = ("at most " if profit.value < 0 else "at least ") * bool(entry.tally.unproved)
    verb = "loses" if profit.value < 0 else "makes"
    return f"{verb} {bound}{abs(profit.value):.2f} a game (95%: {mean_span(profit, '+')})"


def house_wins(entry: SettingSummary) -> bool | None:
    """Against a setting with scores. None if its interval takes in breaking even."""
    low, high = entry.profit.interval
    return None if low <= 0 <= high else high < 0


def _money_finding(entry: SettingSummary) -> str:
    outcome = {True: "the house wins", False: "the house loses", None: "too close to call"}
    name = entry.setting.rules.title
    return f"Under {name}, {_who(entry)} {return_text(entry)}: {outcome[house_wins(entry)]}."


def _main_pairs(summary: Summary) -> list[PairSummary]:
    """2 redeals against unlimited ones, under the rules nearest the baseline, the solver first."""
    main = [pair for pair in summary.shown if pair.is_main_question]
    leading = [pair for pair in main if summary.leads(pair.a.setting)]
    main = leading or [pair for pair in main if pair.a.setting.rules == main[0].a.setting.rules]
    return sorted(main, key=lambda pair: pair.a.setting.player is not None)


def _baseline_pairs(summary: Summary) -> list[PairSummary]:
    """The baseline against the rest, or against those that differ in one thing if any do."""
    pairs = [
        pair if pair.a is summary.baseline else pair.flipped()
        for pair in summary.pairs
        if pair.counts.deals and (pair.a is summary.baseline or pair.b is summary.baseline)
    ]
    return [pair for pair in pairs if pair.changed] or pairs


def _size(pair: PairSummary) -> tuple[float, float]:
    return abs(pair.profit.value) if pair.profit else 0, abs(pair.difference or 0)


def _money_gap(pair: PairSummary) -> str:
    profit = pair.profit
    assert profit
    if profit.interval.high < 0:
        return _money_gap(pair.flipped())
    under, a, b = _sides(pair)
    claim = f"{b} gets {profit.value:.2f} more money a game than {a}"
    if profit.interval.low <= 0:
        claim = f"there is no clear difference in money a game from {a} to {b}"
    return f"{under}, {claim} (95%: {mean_span(profit, '+')})."


def pair_finding(pair: PairSummary) -> str:
    """Compares the wins."""
    if pair.interval.high < 0:
        pair = pair.flipped()
    counts, deals = pair.counts, pair.counts.deals
    if pair.interval.low <= 0:
        under, a, b = _sides(pair)
        text = f"{under}, there is no clear difference in win rate from {a} to {b}"
        span = points_span(pair.interval, deals, sign="+")
        return _ended(f"{text} (95%: {span} points)", counts.undecided, deals)
    span = points_span(pair.interval, deals)
    text = _ended(f"{_gain(pair)} (95%: {span})", counts.undecided, deals)
    if float(open_share := points(counts.unknown_won / deals, deals)):
        text += (
            f" Of that, {open_share} points are deals still undecided under {pair.a.label}, "
            "so the true gap may be smaller."
        )
    return text


def _gain(pair: PairSummary) -> str:
    """For a pair in which b clearly wins more."""
    a, b = pair.a.setting, pair.b.setting
    more = f"{points(pair.difference or 0, pair.counts.deals)} points more"
    if pair.is_main_question and b.passes > a.passes:
        under = f"Under {without(a.rules.title, 'redeals')}"
        if a.player:
            return f"{under}, {a.who} wins {more} games with unlimited redeals than with 2"
        return f"{under}, {_KNOWN}, unlimited redeals make {more} deals winnable than 2"
    under, loser, winner = _sides(pair)
    if a.player or b.player:
        return f"{under}, {winner} wins {more} games than {loser}"
    return f"{under}, {more} deals are winnable under {winner} than under {loser}"


def _sides(pair: PairSummary) -> tuple[str, str, str]:
    """The opening of a sentence on the pair, and what to call a and b in it."""
    a, b = pair.a, pair.b
    if not (a.setting.player or b.setting.player):
        return _KNOWN.capitalize(), a.label, b.label
    if a.setting.rules == b.setting.rules:
        return f"Under {a.setting.rules.title}", _who(a), _who(b)
    first, second = (
        f"{_who(side)} under {side.label.replace(f' player={side.setting.who}', '')}"
        for side in (a, b)
    )
    return "On the same deals", first, second


def _who(entry: SettingSummary) -> str:
    return entry.setting.who if entry.setting.player else "a solver that sees every card"


def _ended(text: str, undecided: int, deals: int) -> str:
    if undecided > deals * _MANY_UNDECIDED:
        text += f", but {points(undecided / deals, deals)}% of the deals are undecided"
    return text + "."


def _setting_finding(entry: SettingSummary) -> str:
    deals, setting = entry.tally.deals, entry.setting
    rate, span = points(entry.rate or 0, deals), points_span(entry.interval, deals, "%")
    if setting.task == "play":
        claim = f"{setting.who} wins {rate}% of games"
    else:
        claim = f"{_KNOWN}, {rate}% of deals are winnable"
    return _ended(f"Under {setting.rules.title}, {claim} (95%: {span})", entry.tally.unknown, deals)
