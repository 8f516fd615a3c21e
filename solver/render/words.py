"""Hints and reviews, with the hidden cards and without, in words and as JSON."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from solver.analysis.fair_review import MISTAKE, Decision, FairReview, Moment, Slips
from solver.analysis.hints import Hint
from solver.analysis.mistakes import KINDS
from solver.analysis.reviews import Review
from solver.analysis.shuffles import orders_to_come
from solver.formats.records import GameSoFar, as_json, doubts_record, fields_of, game_record
from solver.game.moves import Move
from solver.game.observation import filled_in
from solver.game.position import PartialPosition, Position
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.render.text import Block, cost_text, in_colour, in_words, layout, move_name, paragraph
from solver.wording import counted, listed, table_lines

if TYPE_CHECKING:
    from solver.players.advice import Advice

MAX_MISTAKES = 5
_OUTCOMES = {"won": "keeps the win", "lost": "loses", "unknown": "unknown"}


def peeking_record(so_far: GameSoFar, found: Hint | Review, judged: Position) -> dict[str, Any]:
    orders = as_json(orders_to_come(judged, so_far.rules))
    peeked = {"uses_hidden_cards": True, "assumed_shuffles": orders}
    return game_record(so_far) | fields_of(found, without=["before"]) | peeked


def fair_record(so_far: GameSoFar, fields: dict[str, Any]) -> dict[str, Any]:
    """The deal stays out of it."""
    game = {"seed": so_far.seed, "dealer": so_far.dealer, "rules": so_far.rules.to_dict()}
    return game | fields | {"uses_hidden_cards": False} | doubts_record(so_far)


def hint_blocks(position: Position, rules: Rules, found: Hint) -> list[Block]:
    game, advice = Game(position, rules), []
    rows = [
        (str(move), in_colour(_OUTCOMES[verdict], verdict), in_words(game, move))
        for move, verdict in found.moves.items()
    ]
    if found.best_score is not None:
        proof = "proved" if found.optimal else "not proved; --best-score searches longer"
        advice.append(f"Best score: {found.best_score} of 52 cards, {proof}.")
    if move := found.best or found.for_score:
        label = "Best" if found.best else "For that score"
        advice.append(f"{label}: {click.style(str(move), bold=True)}. {in_words(game, move)}.")
    elif advice:
        advice.append("That many are up already.")
    verdict = f"Verdict: {in_colour(found.verdict, found.verdict)}."
    return [[verdict], table_lines(rows, indent=2) if rows else ["No move is left."], advice]


def advice_blocks(seen: PartialPosition, rules: Rules, advice: "Advice") -> list[Block]:
    game = Game(filled_in(seen), rules)
    if not advice.moves:
        return [["All 52 cards are up." if game.position().is_won else "No move is left."]]
    rows = [["Move", "Chance", "95%", "Score", ""]]
    for move, found in advice.moves.items():
        interval = "exact" if found.exact else f"{found.low * 100:.0f}-{found.high:.0%}"
        chance = percent(found.chance) if found.exact else f"{found.chance:.0%}"
        figures = chance, interval, f"{found.mean_score:.1f}"
        rows.append([str(move), *figures, in_words(game, move, peek=False)])
    plan = ["No move was found that gets another card up."]
    if best := advice.best:
        plan = [f"Best: {click.style(str(best), bold=True)}. {in_words(game, best, peek=False)}."]
        plan += paragraph(advice.reason)
    if advice.then:
        plan += paragraph(f"Plan: {advice.plan}")
    return [table_lines(rows, align="<><>", indent=2), plan, paragraph(_advice_method(advice))]


def _advice_method(advice: "Advice") -> str:
    aim = "The goal is the score. " if advice.goal == "score" else ""
    figures = "Each chance and mean score"
    if advice.exact:
        outcome = f"wins {percent(advice.chance)} of the time" if advice.chance else "cannot win"
        figures = f"Best play {outcome}. That is exact: the search was complete. Each other figure"
    more = "" if advice.exact or advice.layouts == 1 else " --max-nodes buys more."
    return (
        f"No hidden card was used. {aim}{figures} is what the expert would get, judged by playing "
        f"on, quickly and without peeking, in {counted(advice.layouts, 'layout')} fitting what you "
        f"can see ({cost_text(advice.nodes, advice.seconds)}).{more}"
    )


def review_blocks(rules: Rules, moves: Sequence[Move], found: Review) -> list[Block]:
    verdicts, finding = review_sentences(rules, moves, found)
    if found.fatal_move is None or found.before is None:
        return [[verdicts], paragraph(finding)]
    game, fatal = Game(found.before, rules), moves[found.fatal_move - 1]

    def step(move: Move) -> str:
        return f"  {move_name(move):<7} {in_words(game, move)}"

    story = [*paragraph(f"{finding[:-1]}:"), step(fatal)]
    if found.better:
        story += ["This would have kept the win:", step(found.better)]
    return [[verdicts], [f"Before move {found.fatal_move}:", *layout(found.before, rules)], story]


def review_sentences(rules: Rules, moves: Sequence[Move], found: Review) -> tuple[str, str]:
    """The verdicts before and after, and which move threw the game away."""
    start, end = (in_colour(v, v) for v in (found.start_verdict, found.end_verdict))
    verdicts = f"Verdict at the start: {start}. After {counted(len(moves), 'move')}: {end}."
    if fatal := found.fatal_move:
        if moves[fatal - 1].order is not None and rules.redeal_order == "shuffled":
            return (
                verdicts,
                f"Move {fatal} lost the game, by the order that the shuffle really had.",
            )
        return verdicts, f"Move {fatal} threw the game away."
    if found.fatal_range:
        return verdicts, "One of moves {} to {} threw the game away.".format(*found.fatal_range)
    if found.end_verdict == "won":
        return verdicts, "No move threw the game away: the win is still there."
    if found.start_verdict == found.end_verdict == "lost":
        return verdicts, "No move threw the game away: it was lost from the start."
    return verdicts, "It is not known yet whether a move threw the game away."


def fair_review_blocks(
    seen: Sequence[PartialPosition], rules: Rules, found: FairReview
) -> list[Block]:
    blocks = [paragraph(*review_lines(found))]
    if mistakes := [pair for pair in zip(found.course, seen, strict=False) if pair[0].mistake]:
        worst, before = max(mistakes, key=lambda pair: pair[0].cost)
        blocks.append([f"Before move {worst.move}:", *layout(before, rules)])
    exact = [decision.move for decision in found.decisions if decision.exact]
    how = f"exact from move {exact[0]} on, and estimated before" if exact else "estimates"
    if exact and len(exact) == len(found.decisions):
        how = "exact"
    method = (
        f"No hidden card was used: each move is judged by what could be seen. The costs are {how} "
        f"({cost_text(found.nodes, found.seconds)})."
    )
    return [*blocks, paragraph(method)]


def review_lines(review: FairReview) -> list[str]:
    """Plain sentences, unwrapped: the summary, the worst mistakes, slips, and turns of luck."""
    mistakes = review.mistakes
    worst = sorted(mistakes, key=lambda decision: -decision.cost)[:MAX_MISTAKES]
    lines = summary_lines(review)
    lines += [mistake_text(decision) for decision in mistakes if decision in worst]
    if others := [decision.move for decision in mistakes if decision not in worst]:
        lines.append(f"Smaller mistakes: move{'s' * (len(others) > 1)} {listed(others, most=8)}.")
    lines += map(slips_text, review.slips)
    return lines + [luck_text(moment) for moment in review.lucky_turns]


def summary_lines(review: FairReview) -> list[str]:
    """Decisions are charged only with what is proved. The rest of the costs is told apart."""
    cost = sum(decision.cost for decision in review.decisions if decision.best != decision.played)
    luck = f"{'added' if review.luck >= 0 else 'took'} {_points(review.luck)}"
    end = _within(review.course[-1].margin if review.course else review.start_margin)
    lines = [
        f"The chance was {percent(review.start_chance)}{_within(review.start_margin)} at the start "
        f"and {percent(review.end_chance)}{end} at the end: decisions cost {_points(cost)}, "
        f"and luck {luck}."
    ]
    start, gained, lost, last = (
        round(100 * part) for part in (review.start_chance, review.luck, cost, review.end_chance)
    )
    # One point may be rounding.
    if abs(rest := start + gained - lost - last) > 1:
        way = "lost" if rest > 0 else "gained"
        lines.append(f"The estimates cannot tell what {way} the other {abs(rest)} points.")
    if review.mistakes:
        count = counted(len(review.mistakes), "mistake")
        lines.append(f"{count} in {counted(len(review.decisions), 'decision')}.")
    else:
        lines.append(f"No mistake: no single move was found to cost {_points(MISTAKE)} or more.")
    if review.unjudged:
        moves = f"move{'s' * (len(review.unjudged) > 1)} {listed(review.unjudged, most=8)}"
        lines.append(f"The budget ran out with {moves} still in doubt.")
    return lines


def mistake_text(decision: Decision) -> str:
    best = move_name(decision.best)
    if decision.best.card is None and decision.then:
        best = f"drawing for {decision.then[0]}"
    elif decision.best.card is None:
        best = "drawing" if decision.best.kind == "draw" else "a redeal"
    cost = f"{'' if decision.exact else 'about '}{_points(decision.cost)}{_within(decision.margin)}"
    text = f"Move {decision.move}, {move_name(decision.played)}, cost {cost}; {best} was better."
    return (
        f"{text} {KINDS[str(decision.kind)].name}: {decision.reason}." if decision.reason else text
    )


def slips_text(slips: Slips) -> str:
    first, last = slips.moves[0], slips.moves[-1]
    if first == last:
        return f"Move {first} was a slip that cost about {_points(slips.cost)}."
    kinds = {"go up": slips.not_put_up, "be built": slips.not_built}
    passed = [f"{counted(len(c), 'card')} that could {kind}" for kind, c in kinds.items() if c]
    return (
        f"Moves {first} to {last}: {len(slips.moves)} small slips cost about "
        f"{_points(slips.cost)} in all."
    ) + (f" They passed over {' and '.join(passed)}." if passed else "")


def draws_text(moves: Sequence[int], cost: float) -> str:
    span = f"Moves {moves[0]} to {moves[-1]}"
    return f"{span}, a run of draws, cost about {_points(cost)} in small slips."


def luck_text(moment: Moment) -> str:
    turned = f" turned up {listed(moment.shown, most=3)}:" if moment.shown else " had"
    kind = "good" if moment.luck > 0 else "bad"
    move = f"Move {moment.move}" if moment.move else "The first fill"
    return f"{move}, {move_name(moment.played)},{turned} {_points(moment.luck)} of {kind} luck."


def percent(chance: float) -> str:
    """Only a certainty is 0% or 100%."""
    if 0 < chance < 0.005 or 0.995 <= chance < 1:
        return "under 1%" if chance < 0.5 else "over 99%"
    return f"{chance:.0%}"


def _within(margin: float | None) -> str:
    return f" (+/-{math.ceil(100 * margin)})" if margin else ""


def _points(chance: float) -> str:
    return counted(round(100 * abs(chance)), "point")
