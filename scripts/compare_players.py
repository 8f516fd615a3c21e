"""Play the same deals with several designs of player, and print what each wins and costs.

    python scripts/compare_players.py --rules classic --games 400 greedy network expert expert:80k

A design may name its effort after a colon. `network` is the expert with no rollouts, and
`all-seeing` the expert with the exact solver, which sees each guessed layout, in their place.
"""

import argparse
import time
from random import Random

import numpy as np

from solver.formats.quantities import parse_count
from solver.game.cards import DECK, Card, Pile
from solver.game.deals import deal
from solver.game.partial import PartialPosition
from solver.game.rules import PRESETS, Rules
from solver.intervals import wilson
from solver.player import DEFAULT_EFFORT, prepare
from solver.player.expert import Expert
from solver.player.greedy import Greedy
from solver.player.halving import Rollouts, Worths
from solver.player.observation import filled_in
from solver.player.planner.state import Record, Records
from solver.player.playing import Player, play_with
from solver.solving import prepare as prepare_solver
from solver.solving import solve

# Above 10^9, and apart from the deals that the networks learned on.
FIRST_SEED = 2 * 10**9
NODES_A_SOLVE = 2000


class NoRollouts(Rollouts):
    def play_round(
        self, states: Records, plans: int, seed: int, first: int, layouts: int
    ) -> Worths:
        return np.zeros((len(states), layouts))


class AllSeeing(Rollouts):
    """A chance node is worth the share of its layouts that are won; half for an undecided one."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.rules = rules.with_options(base="dealt")

    def play_round(
        self, states: Records, plans: int, seed: int, first: int, layouts: int
    ) -> Worths:
        worths = np.empty((len(states), layouts))
        for row, state in enumerate(states):
            seen = decode(state, self.rules)
            for column in range(layouts):
                guess = filled_in(seen, Random(seed + first + column))
                result = solve(guess, self.rules, max_nodes=NODES_A_SOLVE)
                worths[row, column] = {"won": 1, "unknown": 0.5, "lost": 0}[result.verdict]
                self.nodes += result.nodes + 1
        return worths


def decode(state: Record, rules: Rules) -> PartialPosition:
    """A planner's state as a position whose base is the Ace."""

    def pile(cards: Records) -> tuple[Card | None, ...]:
        return tuple(DECK[card] if card >= 0 else None for card in cards.tolist())

    def members(cards: int) -> Pile:
        return tuple(card for card in DECK if int(cards) >> card & 1)

    def column(top: int) -> Pile:
        return (*column(state["parents"][top]), DECK[top]) if top >= 0 else ()

    suits_up = [card.suit for card in members(state["up"])]
    return PartialPosition(
        base=0,
        foundations=tuple(map(suits_up.count, range(4))),
        columns=tuple(map(column, state["tops"][: rules.columns])),
        reserve=pile(state["reserve"][: state["reserve_size"]]),
        stock=pile(state["hand"][state["turned"] : state["hand_size"]])[::-1],
        waste=pile(state["hand"][: state["turned"]]),
        redeals_used=0 if rules.redeals == "unlimited" else rules.redeals - int(state["redeals"]),
        stock_any_order=members(state["loose"]),
        unseen=members(state["unseen"]),
    )


JUDGES = {"network": NoRollouts, "all-seeing": AllSeeing, "expert": Rollouts}


def new_player(design: str, rules: Rules) -> Player:
    name, _, effort = design.partition(":")
    if name == "greedy":
        return Greedy(rules)
    return Expert(rules, 0, parse_count(effort) if effort else DEFAULT_EFFORT, JUDGES[name](rules))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("designs", nargs="+", help=f"greedy, {', '.join(JUDGES)}")
    parser.add_argument("--rules", choices=PRESETS, action="append", help="default: each preset")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    given = parser.parse_args()
    if strange := {design.partition(":")[0] for design in given.designs} - {"greedy", *JUDGES}:
        parser.error(f"no design is called {strange.pop()!r}")
    for rules in [PRESETS[name] for name in given.rules or PRESETS]:
        prepare(rules)
        if any(design.startswith("all-seeing") for design in given.designs):
            prepare_solver(rules)
        deals = [deal(given.first_seed + number, rules) for number in range(given.games)]
        for design in given.designs:
            started = time.process_time()
            games = [play_with(new_player(design, rules), start, rules) for start in deals]
            seconds = (time.process_time() - started) / len(games)
            won = sum(game.verdict == "won" for game in games)
            low, high = wilson(won, len(games))
            print(
                f"{rules.name:<11}{design:<16}won {won / len(games):5.1%} ({low:.1%} to {high:.1%})"
                f"  score {np.mean([game.score for game in games]):4.1f}"
                f"  {np.mean([game.nodes for game in games]):,.0f} nodes, {seconds:.3f} s a game",
                flush=True,
            )


if __name__ == "__main__":
    main()
