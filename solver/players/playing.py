"""One game, played by a program that sees only what a person would."""

import math
import numbers
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Protocol

from solver.errors import InputError
from solver.game.moves import Move
from solver.game.observation import observe
from solver.game.position import PartialPosition, Position
from solver.game.referee import Game, replay
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.limits import clock
from solver.players.custom import CustomPlayer, PlayerCode
from solver.players.greedy import Greedy
from solver.players.guard import play_out
from solver.players.habits import HabitsPlayer
from solver.wording import listed

if TYPE_CHECKING:
    from solver.hidden.network_files import Network, NetworkSource

PLAYERS = ("expert", "greedy", "habits")
DEFAULT_EFFORT = 40_000
MAX_EFFORT = 10**9
MAX_PLAYER_SEED = 2**63 - 1
# A player that goes round in circles is stuck. No game that makes progress comes near this.
MAX_MOVES = 100_000

FOR_THE_EXPERT = "a goal or a network is for the player expert, which is not playing."

PlayerSource = str | PlayerCode | CustomPlayer


@dataclass(frozen=True, slots=True, kw_only=True)
class PlayResult:
    """How a game ended. `stuck` says only that this player did not win it.

    Only the expert has a `network`, by its name, and a `goal`.
    """

    verdict: Literal["won", "stuck"]
    moves: tuple[Move, ...]
    score: int
    nodes: int
    seconds: float
    network: str | None = None
    goal: str | None = None


class Player(Protocol):
    @property
    def nodes(self) -> int: ...

    def choose(self, seen: PartialPosition) -> Move | None:
        """The next move, or None to stop."""


@dataclass(frozen=True)
class PlayerSpec:
    """Who plays, and how. Only the expert has a use for `effort`, `goal` and `network`."""

    player: str | CustomPlayer = "expert"
    seed: int = 0
    effort: int = DEFAULT_EFFORT
    goal: str | None = None
    network: "NetworkSource" = None

    @staticmethod
    def of(
        player: PlayerSource = "expert",
        player_seed: int = 0,
        effort: float | None = None,
        goal: str | None = None,
        network: "NetworkSource" = None,
    ) -> "PlayerSpec":
        """Check the keywords of `play`. A file or module that is named is run."""
        player = find_player(player)
        if not (_is_a(numbers.Integral, player_seed) and 0 <= player_seed <= MAX_PLAYER_SEED):
            raise InputError(
                f"a player seed must be a whole number from 0 to {MAX_PLAYER_SEED}, "
                f"not {player_seed!r}."
            )
        if effort is not None and not (_is_a(numbers.Real, effort) and 1 <= effort <= MAX_EFFORT):
            raise InputError(f"effort must be from 1 to {MAX_EFFORT:,} nodes, not {effort!r}.")
        if player != "expert" and (goal is not None or network is not None):
            raise InputError(FOR_THE_EXPERT)
        nodes = math.ceil(effort or DEFAULT_EFFORT)
        return PlayerSpec(player, int(player_seed), nodes, goal, network)

    def network_for(self, rules: Rules) -> "Network":
        from solver.hidden.network_files import network_for

        return network_for(rules, self.goal, self.network)

    def identity(self, rules: Rules) -> dict[str, Any]:
        """All that its games depend on, as studies and labels store it."""
        known: dict[str, Any] = {"player": str(self.player)}
        if isinstance(self.player, CustomPlayer):
            return known | {"player_hash": self.player.hash(), "player_seed": self.seed}
        if self.player == "expert":
            network = self.network_for(rules)
            known |= {"player_seed": self.seed, "effort": self.effort}
            known |= {"goal": network.goal, "network": network.name}
        return known

    def prepared(self, rules: Rules) -> "PlayerSpec":
        """With the expert's network read, and its kernels compiled or loaded."""
        if self.player != "expert":
            return self
        from solver.players.expert import warm_up

        network = self.network_for(rules)
        warm_up(rules)
        return replace(self, network=network)

    def play(self, position: Position, rules: Rules) -> PlayResult:
        player = CustomPlayer.of(HabitsPlayer) if self.player == "habits" else self.player
        if isinstance(player, CustomPlayer):
            started = clock()
            moves, asked = play_out(player, Game(position, rules), self.seed)
            return _result(replay(position, rules, moves), moves, asked, started)
        if self.player == "greedy":
            return play_with(Greedy(rules), position, rules)
        from solver.players.expert import Expert

        network = self.network_for(rules)
        game = play_with(Expert(rules, self.seed, self.effort, network), position, rules)
        return replace(game, network=network.name, goal=network.goal)


def play(
    position: Position,
    rules: Rules = DEFAULT_RULES,
    *,
    player: PlayerSource = "expert",
    player_seed: int = 0,
    effort: int | None = None,
    goal: str | None = None,
    network: "NetworkSource" = None,
) -> PlayResult:
    """Let a player play the position to its end without seeing hidden cards.

    `player` is "expert", "greedy", "habits" or your own: a function `(seen, moves, rules)` that
    returns a move or None to stop, a class whose instances are called so, "FILE.py:NAME" or
    "MODULE:NAME".

    `player_seed` starts the player's random numbers. `effort` is the nodes that the expert may
    spend on one decision, its `goal` is "win" or "score", and `network` is a file from `train`.
    With the same arguments, our own players always make the same moves.
    """
    check_position(position, rules)
    return PlayerSpec.of(player, player_seed, effort, goal, network).play(position, rules)


def play_with(chooser: Player, position: Position, rules: Rules) -> PlayResult:
    """The referee makes every move, and shows the player only what may be seen."""
    started = clock()
    referee = Game(position, rules)
    moves: list[Move] = []
    while len(moves) < MAX_MOVES and sum(referee.foundations) < 52:
        if not (move := chooser.choose(observe(referee, rules))):
            break
        referee.play(move)
        moves.append(move)
    return _result(referee, moves, chooser.nodes, started)


def _result(end: Game | Position, moves: list[Move], nodes: int, started: float) -> PlayResult:
    score = sum(end.foundations)
    return PlayResult(
        verdict="won" if score == 52 else "stuck",
        moves=tuple(moves),
        score=score,
        nodes=nodes,
        seconds=clock() - started,
    )


def find_player(given: object) -> str | CustomPlayer:
    """One of PLAYERS, or a user's own. A file or module that is named is run."""
    if isinstance(given, CustomPlayer):
        return given
    if callable(given):
        own = CustomPlayer.of(given)
        return replace(own, name=f"own-{own}") if own.name in (*PLAYERS, "solver") else own
    if isinstance(given, str) and ":" in given:
        return CustomPlayer.named(given)
    if isinstance(given, str) and given.lower() in PLAYERS:
        return given.lower()
    raise InputError(
        f"unknown player {given!r}; the players are {listed(PLAYERS)}, "
        "or your own as FILE.py:NAME or MODULE:NAME."
    )


def _is_a(kind: type, value: object) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)
