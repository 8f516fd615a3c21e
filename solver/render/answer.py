"""A solve's answer, as JSON, in words and in one line."""

import shlex
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solver.analysis.grading import Difficulty
from solver.analysis.searches import positions_along
from solver.analysis.short_wins import FewestRedeals
from solver.analysis.shuffles import ShuffleOdds, orders_to_come, orders_used
from solver.analysis.trimming import redeals_in
from solver.analysis.why import RuleChange, Why, with_default_nodes
from solver.formats.deal_json import deal_record
from solver.formats.records import GameSoFar, as_json, fields_of, game_record
from solver.game.deals import as_pysol_plays
from solver.game.position import Position
from solver.game.rules import MAX_REDEALS, option_text, spelt
from solver.limits import Limit, Limits
from solver.render.text import (
    Block,
    assumed_shuffles,
    cost_text,
    in_colour,
    layout,
    move_lines,
    paragraph,
    ran_out_text,
)
from solver.result import EngineChoice, Result
from solver.sat.certificates import Certificate
from solver.wording import counted, listed

_WIDTH = 79
_OFTEN = 0.25
_COUNTS = ("shuffles", "won", "lost", "unknown")
_ODDS_FIELDS = (*_COUNTS, "rate", "low", "high", "certain")
_WHO_WINS: dict[Difficulty, str] = {
    "easy": "even casual players win it",
    "medium": "it takes some planning",
    "hard": "few of our ten players win it",
    "expert": "none of our ten players wins it",
}
_BEYOND_THE_FORMULA = (
    "The SAT engine cannot settle this alone, since its formula allows more than these rules "
    "do; use --engine auto."
)
_REDEAL_CAP = f"A search for fewer is capped at {MAX_REDEALS} redeals in all, whatever the budget."
_TRY_SHUFFLES = "--shuffles 100 gives the chance under random ones. "


@dataclass(frozen=True, kw_only=True)
class Questions:
    """What a solve's flags ask of each deal. `boards` is the card moves between two boards."""

    budget: Limits
    is_default: bool = False  # no limit was given, so each question has its own default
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
    certificate: Certificate | None = None

    def __post_init__(self) -> None:
        self._game = self.so_far.position, self.so_far.rules
        self.moves = list(self.result.moves)
        self.automatic: list[int] = []
        if self.so_far.dealer == "pysol":
            self.moves, self.automatic = as_pysol_plays(*self._game, self.moves)

    @property
    def advice(self) -> list[str]:
        """A line for each thing that kept some question open."""
        parts = (self.result, self.odds, self.fewest, self.certificate)
        lines = [self._shortfall(part.ran_out) for part in parts if part and part.ran_out]
        if not (self.is_decided or lines):
            lines.append(_BEYOND_THE_FORMULA)
        return list(dict.fromkeys(lines + self._fewest_advice() + self._why_advice()))

    @property
    def contradiction(self) -> str:
        if self.result.confirmed is not False:
            return ""
        game = "this deal" if self.so_far.seed is None else f"seed {self.so_far.seed}"
        return (
            f"Contradiction: under {self.so_far.rules.name}, one engine calls {game} lost and the "
            "other does not. This is a fault in the solver; please report it."
        )

    @property
    def certificate_lines(self) -> list[str]:
        """How to check it, if one was written, and then what it proves or why there is none."""
        if not self.certificate:
            return []
        if not self.certificate.written:
            return [f"No certificate was written. {self.certificate.text}"]
        command = shlex.join(["canfield-solve", "verify", str(self.asked.certificate)])
        return [f"Certificate: check it with {command}", self.certificate.text]

    @property
    def is_decided(self) -> bool:
        return self.result.verdict != "unknown" and not (self.odds and self.odds.unknown)

    def record(self) -> dict[str, Any]:
        so_far, result = self.so_far, self.result
        record = game_record(so_far) | fields_of(result, without=["confirmed", "score", "optimal"])
        record["moves"] = as_json(self.moves)
        if self.asked.cross_check:
            record["confirmed"] = result.confirmed
        if result.score is not None:
            record |= {"score": result.score, "optimal": result.optimal}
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
        parts = [in_colour(result.verdict, result.verdict)]
        if result.verdict == "won":
            parts[0] += f" in {counted(len(self.moves), 'move')}"
        elif self.why:
            parts += _why_in_brief(self.why)
        elif result.score is not None:
            parts.append(f"best score {result.score}{'' if result.optimal else ' (not proved)'}")
        if result.confirmed is not None:
            parts.append("loss confirmed" if result.confirmed else "CONTRADICTED")
        elif self.asked.cross_check and result.verdict == "lost":
            parts.append("loss not confirmed")
        if self.fewest and result.verdict == "won":
            proof = "not proved the fewest" if self.fewest.needed is None else "the fewest"
            parts.append(f"{counted(redeals_in(self.moves), 'redeal')} ({proof})")
        if self.difficulty:
            parts.append(self.difficulty)
        if self.odds and self.odds.without_redeal is not None:
            parts.append("needs no redeal")
        elif self.odds:
            parts.append(_share(self.odds))
        cost = cost_text(result.nodes, result.seconds)
        return f"Seed {self.so_far.seed}: {', '.join(parts)} ({cost})"

    def in_words(self, with_moves: bool = True) -> list[Block]:
        """The verdict comes again after a long list of moves, to stay in view."""
        return [
            self._verdict(),
            self._certificate(),
            why_in_words(self.why, self.so_far.position) if self.why else [],
            paragraph(" ".join(self._why_advice())),
            paragraph("PySolFC makes the automatic moves by itself.") if self.automatic else [],
            *(self._moves() if with_moves and self.moves else []),
            self._shuffle_note(),
            paragraph(self._odds(self.odds)) if self.odds else [],
        ]

    def _shortfall(self, ran_out: Limit | None) -> str:
        """Why a search gave no verdict."""
        return ran_out_text(ran_out, self.asked.budget) or _BEYOND_THE_FORMULA

    def _boards(self, every: int) -> Iterator[tuple[int, Position]]:
        """After every so many card moves, and after the last move: its number, and the position."""
        positions = list(positions_along(*self._game, self.moves))
        card_moves = [number for number, move in enumerate(self.moves, 1) if move.card is not None]
        for number in sorted({*card_moves[every - 1 :: every], len(self.moves)} - {0}):
            yield number, positions[number]

    def _moves(self) -> Iterator[Block]:
        """Some of the moves, the board that they lead to if it is wanted, and so on."""
        (before, rules), done = self._game, 0
        for number, after in self._boards(self.asked.boards or len(self.moves)):
            yield move_lines(before, rules, self.moves[done:number], self.automatic, done + 1)
            if self.asked.boards and not after.is_won:
                yield layout(after, rules)
            done, before = number, after
        ending = f"{in_colour('Won', 'won')}: all 52 cards are up."
        if self.result.verdict != "won":
            proof = "No line does better." if self.result.optimal else "A better line may exist."
            ending = f"That puts {counted(before.score, 'card')} up. {proof}"
        yield [ending, *self._findings()]

    def _verdict(self) -> list[str]:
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
        if result.score is not None and result.optimal:
            lines.append(f"Best score: {result.score} of 52 cards, proved.")
        elif result.score is not None:
            lines.append(f"Best score so far: {result.score} of 52 cards, not proved.")
        elif result.verdict == "lost" and not self.why:
            lines.append("--why explains it, and --best-score finds the most cards that can go up.")
        if result.ran_out or result.verdict == "unknown":
            lines += paragraph(self._shortfall(result.ran_out))
        if self.contradiction:
            lines += paragraph(self.contradiction)
        elif result.confirmed:
            lines.append("Cross-check: the other engine confirms the loss.")
        elif self.asked.cross_check and result.verdict == "lost":
            lines.append("Cross-check: the other engine could not tell.")
        return lines + self._findings()

    def _findings(self) -> list[str]:
        lines = []
        if self.fewest and self.result.verdict == "won":
            count = f"{self.fewest.needed}, proved."
            if self.fewest.needed is None:
                count = f"from {self.fewest.at_least} to {redeals_in(self.moves)}, not proved."
            lines += paragraph(" ".join(["Fewest redeals:", count, *self._fewest_advice()]))
        if self.difficulty:
            why = _WHO_WINS[self.difficulty]
            lines += paragraph(f"Difficulty: {self.difficulty}. With cards hidden, {why}.")
        return lines

    def _certificate(self) -> list[str]:
        if not self.certificate:
            return []
        # A command to copy must stay on one line.
        *command, text = self.certificate_lines
        shortfall = ran_out_text(self.certificate.ran_out, self.asked.budget)
        return [*command, *paragraph(f"{text} {shortfall}")]

    def _why_advice(self) -> list[str]:
        if self.why and self.why.ran_out:
            budget = self.asked.budget
            budget = with_default_nodes(budget, self.result) if self.asked.is_default else budget
            return [ran_out_text(self.why.ran_out, budget)]
        if self.why and {"stuck_reserve", "never_up"} & set(self.why.undecided):
            return [
                "What is undecided needs a larger --max-nodes or --memory, or lies beyond the "
                "SAT engine's formula for these rules."
            ]
        return []

    def _fewest_advice(self) -> list[str]:
        fewest = self.fewest
        if not (fewest and fewest.verdict == "won" and fewest.needed is None):
            return []
        lines = [self._shortfall(fewest.ran_out)] if fewest.ran_out or not fewest.capped else []
        return [*lines, _REDEAL_CAP] if fewest.capped else lines

    def _shuffle_note(self) -> list[str]:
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

    def _odds(self, odds: ShuffleOdds) -> str:
        if odds.without_redeal is not None:
            return "Shuffles: this is won with no redeal at all, so no shuffle matters."
        if odds.certain:
            why = "no shuffle is left that could change the order"
            if self.so_far.rules.redeal_order == "kept":
                why = "these rules never shuffle"
            elif self.so_far.rules.redeals == "unlimited":
                why = "unlimited redeals bring every card up in the end"
            return f"Shuffles: {why}, so the verdict does not depend on them."
        text = f"Shuffles: {_share(odds)}, for a player who knows each one."
        return f"{text} {self._shortfall(odds.ran_out)}" if odds.unknown else text


def _share(odds: ShuffleOdds) -> str:
    shuffles = counted(odds.shuffles, "random shuffle")
    if odds.unknown == odds.shuffles:
        return f"no verdict under any of {shuffles}"
    least, undecided = ("at least ", f"; {odds.unknown:,} undecided") if odds.unknown else ("", "")
    return (
        f"winnable under {least}{odds.won:,} of {shuffles}, or {odds.rate:.1%} "
        f"(95% interval {odds.low:.1%} to {odds.high:.1%}{undecided})"
    )


# Why a position is lost.


def _why_record(why: Why) -> dict[str, Any]:
    return fields_of(why, without=["seconds", "ran_out"]) | {
        "would_win_with": [change._asdict() for change in why.would_win_with],
        "shuffles": why.shuffles and {name: getattr(why.shuffles, name) for name in _COUNTS},
        "undecided_changes": [change._asdict() for change in why.undecided_changes],
    }


def _why_in_brief(why: Why) -> list[str]:
    """Phrases for a deal's one line."""
    phrases = [
        f"best score {why.score_reached}{' (not proved)' if why.best_score is None else ''}",
        f"{why.stuck_reserve} never leaves the reserve" if why.stuck_reserve is not None else "",
        f"would win with {_flags(why.would_win_with, 'or')}" if why.would_win_with else "",
        "another shuffle wins" if why.blame == "shuffle" else "",
        "some reasons undecided" if why.undecided else "",
    ]
    return list(filter(None, phrases))


def why_in_words(why: Why, position: Position) -> list[str]:
    lines = ["Why it is lost:"]
    for reason in (_score(why), _reserve(why, position), _cards(why), _rules(why), _blame(why)):
        lines += textwrap.wrap(
            reason, _WIDTH, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
        )
    return lines


def _score(why: Why) -> str:
    if why.best_score is None:
        return f"{why.score_reached} of the 52 cards can be got up; whether more can is undecided."
    return f"At most {why.best_score} of the 52 cards can be got up."


def _reserve(why: Why, position: Position) -> str:
    if "stuck_reserve" in why.undecided:
        return "Which reserve cards can leave is undecided."
    if why.stuck_reserve is None:
        return "The reserve can be emptied." if position.reserve else ""
    below = position.reserve.index(why.stuck_reserve)
    buries = f", and it buries {counted(below, 'card')}" if below else ""
    return f"{why.stuck_reserve} can never leave the reserve{buries}."


def _cards(why: Why) -> str:
    is_open = "never_up" in why.undecided
    if why.never_up:
        others = " For some other cards that is undecided." if is_open else ""
        return f"{listed(why.never_up)} can never go up.{others}"
    if is_open:
        return "Whether any one card can never go up is undecided."
    return "Each suit can be finished, but not all four in one game."


def _rules(why: Why) -> str:
    if why.would_win_with:
        text = f"One change of the rules would win: {_flags(why.would_win_with, 'or')}."
    elif why.undecided_changes:
        text = "No single change of the rules was found to win."
    else:
        text = "None of the single rule changes tried would win."
    if why.undecided_changes:
        text += f" Undecided: {_flags(why.undecided_changes, 'and')}."
    return text


def _blame(why: Why) -> str:
    if why.blame == "deal":
        return "The deal is to blame: no shuffle could win it."
    odds = why.shuffles
    if why.blame == "shuffle" and not (odds and odds.won):
        return "Our shuffle is to blame: one that happened to keep the order would win."
    if odds is None:
        return "Whether another shuffle would win is undecided." if "blame" in why.undecided else ""
    if odds.unknown and not odds.won:
        return (
            f"Whether another shuffle would win is undecided: of {odds.shuffles} tried, "
            f"{odds.lost or 'none'} lost, and {odds.unknown} got no verdict."
        )
    undecided = f" ({odds.unknown} undecided)" if odds.unknown else ""
    count = f"it was won under {odds.won or 'none'} of {odds.shuffles} other shuffles{undecided}"
    if not odds.won:
        return f"A rare shuffle might win, but {count}."
    # Wins are rare only if they would still be so with every undecided shuffle won.
    if odds.won + odds.unknown < odds.shuffles * _OFTEN:
        return f"It takes a lucky shuffle: {count}."
    return f"Our shuffle is to blame: {count}."


def _flags(changes: Iterable[RuleChange], last: str) -> str:
    flags = [f"--{spelt(option)} {option_text(value)}" for option, value in changes]
    return listed(flags, last)
