"""A solve's answer, as JSON, in words and in one line."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from solver.analysis.grading import Difficulty
from solver.analysis.short_wins import FewestRedeals
from solver.analysis.shuffles import ShuffleOdds, orders_to_come, orders_used
from solver.analysis.trimming import redeals_in
from solver.analysis.why import RuleChange, Why, with_default_nodes
from solver.formats.deal_json import deal_record
from solver.formats.records import GameSoFar, as_json, fields_of, game_record
from solver.game.deals import as_pysol_plays
from solver.game.lines import positions_along
from solver.game.position import Position
from solver.game.rules import MAX_REDEALS, option_text, spelt
from solver.limits import Limits
from solver.render.text import (
    Block,
    assumed_shuffles,
    cost_text,
    in_colour,
    layout,
    move_lines,
    paragraph,
    ran_out_text,
    score_text,
)
from solver.result import EngineChoice, Result
from solver.wording import counted, listed

if TYPE_CHECKING:
    from solver.sat.certificates import Certificate

# What a cross-check makes of a loss, by the result's `confirmed`.
CHECKS = {True: "confirmed", False: "CONTRADICTED", None: "not confirmed"}
_OFTEN = 0.25
_COUNTS = ("shuffles", "won", "lost", "unknown")
_ODDS_FIELDS = (*_COUNTS, "rate", "low", "high", "certain")
_QUESTIONS = {
    "best_score": "whether more cards can be got up",
    "stuck_reserve": "which reserve cards can leave",
    "never_up": "whether some cards can ever go up",
    "blame": "whether another shuffle would win",
}
_REDEAL_CAP = f"A search for fewer is capped at {MAX_REDEALS} redeals in all, whatever the budget."
_TRY_SHUFFLES = "--shuffles 100 gives the chance under random ones. "


@dataclass(frozen=True)
class Questions:
    """What a solve's flags ask of each deal. `boards` is the card moves between two boards."""

    budget: Limits  # with neither nodes nor a timeout, each question has its own default
    engine: EngineChoice = "auto"
    cross_check: bool = False
    certificate: Path | None = None
    best_score: bool = False
    shuffles: int | None = None
    short: bool = False
    fewest_redeals: bool = False
    why: bool = False
    grade: bool = False
    boards: int | None = None


@dataclass
class Answer:
    """A result, and whatever else was asked. Its `moves` are as the deal's own app plays them."""

    asked: Questions
    so_far: GameSoFar
    result: Result
    difficulty: Difficulty | None = None
    odds: ShuffleOdds | None = None
    fewest: FewestRedeals | None = None
    why: Why | None = None
    certificate: "Certificate | None" = None

    def __post_init__(self) -> None:
        self._game = self.so_far.position, self.so_far.rules
        self.moves = list(self.result.moves)
        self.automatic: list[int] = []
        if self.so_far.dealer == "pysol":
            self.moves, self.automatic = as_pysol_plays(*self._game, self.moves)

    @property
    def tally(self) -> list[str]:
        """What it counts as among many: its verdict, its cross-check, and whether `undecided`."""
        is_open = self.result.verdict == "unknown" or (self.odds and self.odds.unknown)
        return [self.result.verdict, self.cross_check, "undecided" if is_open else ""]

    @property
    def cross_check(self) -> str:
        """One of CHECKS. Empty if the other engine had no loss to try."""
        was_tried = self.asked.cross_check and self.result.verdict == "lost"
        return CHECKS[self.result.confirmed] if was_tried or self.result.confirmed is False else ""

    @property
    def advice(self) -> list[str]:
        """A line for each thing that kept some question open, or went wrong."""
        given, fewest, why = self.asked.budget, self.fewest, self.why
        budget = Limits.of(given.max_nodes, given.timeout, given.memory)
        parts = (self.result, self.odds, fewest, self.certificate)
        lines = [ran_out_text(part.ran_out, budget) for part in parts if part and part.ran_out]
        if fewest and fewest.capped:
            lines.append(_REDEAL_CAP)
        is_a_range = fewest and fewest.verdict == "won" and fewest.needed is None
        if not lines and (is_a_range or "undecided" in self.tally):
            lines.append(
                "The SAT engine cannot settle this alone, since its formula allows more than these "
                "rules do; use --engine auto."
            )
        if why and why.ran_out:
            if not (given.max_nodes or given.timeout):
                budget = with_default_nodes(budget, self.result)
            lines.append(ran_out_text(why.ran_out, budget))
        elif why and {"stuck_reserve", "never_up"} & set(why.undecided):
            lines.append(
                "What is undecided needs a larger --max-nodes or --memory, or lies beyond the SAT "
                "engine's formula for these rules."
            )
        if self.result.confirmed is False:
            game = "this deal" if self.so_far.seed is None else f"seed {self.so_far.seed}"
            lines.append(
                f"Contradiction: under {self.so_far.rules.name}, one engine calls {game} lost and "
                "the other does not. This is a fault in the solver; please report it."
            )
        return list(dict.fromkeys(lines))

    @property
    def certificate_lines(self) -> Block:
        """How to check it, if one was written, and then what it proves or why there is none."""
        if not self.certificate:
            return []
        if not self.certificate.written:
            return paragraph(f"No certificate was written. {self.certificate.text}")
        # A command to copy must stay on one line.
        command = shlex.join(["canfield-solve", "verify", str(self.asked.certificate)])
        return [f"Certificate: check it with {command}", *paragraph(self.certificate.text)]

    def record(self) -> dict[str, Any]:
        so_far, result = self.so_far, self.result
        unasked = [] if self.asked.cross_check else ["confirmed"]
        unasked += ["score", "optimal"] if result.score is None else []
        record = game_record(so_far) | fields_of(result, without=unasked)
        record["moves"] = as_json(self.moves)
        won = result.verdict == "won"
        orders = orders_used(*self._game, self.moves) if won else orders_to_come(*self._game)
        record["assumed_shuffles"] = as_json(orders)
        if so_far.dealer == "pysol":
            record["automatic"] = self.automatic
        if self.odds:
            record["shuffles"] = {name: getattr(self.odds, name) for name in _ODDS_FIELDS}
            record["shuffles"]["needs_no_redeal"] = self.odds.without_redeal is not None
        if self.fewest:
            record["redeals_needed"] = self.fewest.needed
        if self.asked.why:
            record["why"] = self.why and _why_record(self.why)
        if self.certificate:
            record["certificate"] = self.certificate.written
        if self.asked.grade:
            record["difficulty"] = self.difficulty
        if self.asked.boards:
            record["boards"] = [
                {"after": number, "deal": deal_record(position, so_far.rules)}
                for number, position in self._boards(self.asked.boards)
            ]
        return record

    def in_one_line(self) -> str:
        result = self.result
        verdict = in_colour(result.verdict, result.verdict)
        if result.verdict == "won":
            verdict += f" in {counted(len(self.moves), 'move')}"
        findings = self._findings() | (_why_in_brief(self.why) if self.why else {})
        parts = [verdict, *(f"{name}: {found}" for name, found in findings.items() if found)]
        cost = cost_text(result.nodes, result.seconds)
        return f"Seed {self.so_far.seed}: {'; '.join(parts)} ({cost})"

    def in_words(self, with_moves: bool = True) -> list[Block]:
        """The findings come again after a long list of moves, to stay in view."""
        sentences = [f"{name.capitalize()}: {found}." for name, found in self._findings().items()]
        findings = paragraph(*sentences)
        return [
            self._verdict() + findings,
            self.certificate_lines,
            why_in_words(self.why, self.so_far.position) if self.why else [],
            paragraph("PySolFC makes the automatic moves by itself.") if self.automatic else [],
            *(self._moves(findings) if with_moves and self.moves else []),
            self._shuffle_note(),
            paragraph(" ".join(self.advice)),
        ]

    def _findings(self) -> dict[str, str]:
        """The answers to what was asked besides the verdict, each under its name."""
        result, fewest, findings = self.result, self.fewest, {}
        if result.score is not None:
            findings["best score"] = score_text(result.score, result.optimal)
        if self.cross_check:
            findings["cross-check"] = f"loss {self.cross_check}"
        if fewest and result.verdict == "won":
            count = f"{fewest.needed}, proved"
            if fewest.needed is None:
                count = f"from {fewest.at_least} to {redeals_in(self.moves)}, not proved"
            findings["fewest redeals"] = count
        if self.difficulty:
            findings["difficulty"] = self.difficulty
        if self.odds:
            findings["shuffles"] = _odds_text(self.odds)
        return findings

    def _boards(self, every: int) -> Iterator[tuple[int, Position]]:
        """After every so many card moves, and after the last move: its number, and the position."""
        positions = list(positions_along(*self._game, self.moves))
        card_moves = [number for number, move in enumerate(self.moves, 1) if move.card is not None]
        for number in sorted({*card_moves[every - 1 :: every], len(self.moves)} - {0}):
            yield number, positions[number]

    def _moves(self, findings: Block) -> Iterator[Block]:
        """Some of the moves, the board that they lead to if it is wanted, and so on."""
        (before, rules), done = self._game, 0
        for number, after in self._boards(self.asked.boards or len(self.moves)):
            yield move_lines(before, rules, self.moves[done:number], self.automatic, done + 1)
            if self.asked.boards and not after.is_won:
                yield layout(after, rules)
            done, before = number, after
        won = f"{in_colour('Won', 'won')}: all 52 cards are up."
        yield [won, *findings] if self.result.verdict == "won" else findings

    def _verdict(self) -> Block:
        result = self.result
        if result.verdict == "won":
            moves = counted(len(self.moves), "move")
            if redeals := redeals_in(self.moves):
                moves += f", with {counted(redeals, 'redeal')}"
            text = f"This can be won in {moves}" if self.moves else "All 52 cards are up"
        else:
            text = "No way of playing wins" if result.verdict == "lost" else "No verdict yet"
        label = in_colour(result.verdict, result.verdict)
        lines = [f"Verdict: {label}. {text} ({cost_text(result.nodes, result.seconds)})."]
        if result.verdict == "lost" and result.score is None and not self.why:
            lines.append("--why explains it, and --best-score finds the most cards that can go up.")
        return lines

    def _shuffle_note(self) -> Block:
        position, rules = self._game
        advice = "" if self.odds or self.why else _TRY_SHUFFLES
        if self.result.verdict == "lost":
            return assumed_shuffles(position, rules, advice)
        if not orders_used(position, rules, self.moves):
            return []
        if rules.redeals == "unlimited":
            advice = "With unlimited redeals the verdict holds for any shuffle. "
        return paragraph(
            f"These moves rest on our shuffle (shuffle seed {position.shuffle_seed}), in the order "
            f"shown at each redeal; an app's will differ. {advice}To go on after a real shuffle, "
            "give --after a moves file that ends with redeal(5S 9H ...)."
        )


def _odds_text(odds: ShuffleOdds) -> str:
    if odds.without_redeal is not None:
        return "this is won with no redeal at all, so no shuffle matters"
    if odds.certain:
        return "none can change the verdict"
    shuffles = counted(odds.shuffles, "random shuffle")
    if odds.unknown == odds.shuffles:
        return f"no verdict under any of {shuffles}"
    least, undecided = ("at least ", f"; {odds.unknown:,} undecided") if odds.unknown else ("", "")
    return (
        f"winnable under {least}{odds.won:,} of {shuffles}, or {odds.rate:.1%} "
        f"(95% interval {odds.low:.1%} to {odds.high:.1%}{undecided}), "
        "for a player who knows each one"
    )


# Why a position is lost.


def _why_record(why: Why) -> dict[str, Any]:
    return fields_of(why, without=["seconds", "ran_out"]) | {
        "would_win_with": [change._asdict() for change in why.would_win_with],
        "shuffles": why.shuffles and {name: getattr(why.shuffles, name) for name in _COUNTS},
        "undecided_changes": [change._asdict() for change in why.undecided_changes],
    }


def _why_in_brief(why: Why) -> dict[str, str]:
    """Findings for a deal's one line. Those that do not apply are empty."""
    return {
        "best score": score_text(why.score_reached, why.best_score is not None),
        "stuck in the reserve": "" if why.stuck_reserve is None else str(why.stuck_reserve),
        "would win with": _flags(why.would_win_with),
        "to blame": f"the {why.blame}" if why.blame else "",
        "undecided": listed(why.undecided),
    }


def why_in_words(why: Why, position: Position) -> Block:
    return ["Why it is lost:", *paragraph(*_reasons(why, position), bullet="- ")]


def _reasons(why: Why, position: Position) -> Iterator[str]:
    """Only what is proved, and then what is undecided."""
    bound = "At least" if why.best_score is None else "At most"
    yield f"{bound} {why.score_reached} of the 52 cards can be got up."
    if why.stuck_reserve is not None:
        below = position.reserve.index(why.stuck_reserve)
        buries = f", and it buries {counted(below, 'card')}" if below else ""
        yield f"{why.stuck_reserve} can never leave the reserve{buries}."
    elif position.reserve and "stuck_reserve" not in why.undecided:
        yield "The reserve can be emptied."
    if why.never_up:
        yield f"{listed(why.never_up)} can never go up."
    elif "never_up" not in why.undecided:
        yield "Each suit can be finished, but not all four in one game."
    if why.would_win_with:
        yield f"One change of the rules would win: {_flags(why.would_win_with)}."
    elif not why.undecided_changes:
        yield "None of the single rule changes tried would win."
    yield _blame(why)
    questions = [_QUESTIONS[name] for name in why.undecided if name in _QUESTIONS]
    if why.undecided_changes:
        questions.append(f"whether {_flags(why.undecided_changes)} would win")
    if questions:
        yield f"Undecided: {'; '.join(questions)}."


def _blame(why: Why) -> str:
    odds = why.shuffles
    if why.blame == "deal":
        return "The deal is to blame: no shuffle could win it."
    if why.blame == "shuffle" and not (odds and odds.won):
        return "Our shuffle is to blame: one that happened to keep the order would win."
    if odds is None:
        return ""
    undecided = f" ({odds.unknown} undecided)" if odds.unknown else ""
    if not odds.won:
        return f"It was lost under {odds.lost} of {odds.shuffles} other shuffles{undecided}."
    # Wins are rare only if they would still be so with every undecided shuffle won.
    is_rare = odds.won + odds.unknown < odds.shuffles * _OFTEN
    cause = "It takes a lucky shuffle" if is_rare else "Our shuffle is to blame"
    return f"{cause}: it was won under {odds.won} of {odds.shuffles} other shuffles{undecided}."


def _flags(changes: Iterable[RuleChange]) -> str:
    return listed([f"--{spelt(option)} {option_text(value)}" for option, value in changes], "or")
