"""Print how often players that take no part in grading win the deals of each grade.

    python scripts/measure_grades.py --rules classic --deals 400

`random` shares no code with the panel. `greedy` never lapses, as the panel's casual players do,
and `expert` tests its plans with rollouts, which the panel's planners do not.
"""

import argparse
import time
from itertools import islice
from random import Random

from solver.analysis.grading import DIFFICULTIES, find
from solver.formats.notation import parse_count
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import PRESETS, Rules
from solver.players.playing import DEFAULT_EFFORT, PlayerSpec, play
from solver.solving import prepare as prepare_solver

# Nothing was learned or tuned on these deals.
FIRST_SEED = 3_200_000_000
NODES_A_SOLVE = 10**6
PLAYERS = ("random", "greedy", "expert")
RANDOM_GAMES = 5
MOST_IDLE_TURNS = 80


def random_player_wins(position: Position, rules: Rules, random: Random) -> bool:
    """It makes any card move that cannot be undone, and draws only when there is none."""
    game, idle = Game(position, rules), 0

    def is_final(move: Move) -> bool:
        if move.card is None or game.is_up(move.card):
            return False
        if move.column is None or not any(move.card in column for column in game.columns):
            return True
        return bool(game.columns[move.column - 1]) and any(
            column[:1] == [move.card] for column in game.columns
        )

    while idle < MOST_IDLE_TURNS:
        legal = game.legal_moves()
        if final := list(filter(is_final, legal)):
            game.play(final[int(random.random() * len(final))])
            idle = 0
        elif turns := [move for move in legal if move.card is None]:
            game.play(turns[0])
            idle += 1
        else:
            break
    return game.position().is_won


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rules", choices=PRESETS, default="whizz")
    parser.add_argument("--deals", type=parse_count, default=400, help="winnable ones")
    parser.add_argument("--effort", type=parse_count, default=DEFAULT_EFFORT, help="the expert's")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    given = parser.parse_args()
    rules = PRESETS[given.rules]
    prepare_solver()
    PlayerSpec().prepared(rules)
    started = time.process_time()
    found = list(islice(find(rules, start=given.first_seed, max_nodes=NODES_A_SOLVE), given.deals))
    seconds = (time.process_time() - started) / len(found)
    print(f"| `{rules.name}` | deals | {' | '.join(f'`{name}`' for name in PLAYERS)} |")
    print("| --- |" + " ---: |" * (len(PLAYERS) + 1))
    random = Random(0)
    for difficulty in DIFFICULTIES:
        positions = [each.position for each in found if each.difficulty == difficulty]
        won = dict.fromkeys(PLAYERS, 0.0)
        for position in positions:
            for _ in range(RANDOM_GAMES):
                won["random"] += random_player_wins(position, rules, random) / RANDOM_GAMES
            for name in PLAYERS[1:]:
                won[name] += play(position, rules, player=name, effort=given.effort).score == 52
        rates = [f"{won[name] / len(positions):.1%}" if positions else "" for name in PLAYERS]
        print(f"| {difficulty} | {len(positions)} | {' | '.join(rates)} |", flush=True)
    print(f"\nFinding and grading a winnable deal took {seconds:.2f} s of CPU time.")


if __name__ == "__main__":
    main()
