"""The game as a Gymnasium environment: `gymnasium.make("solver.gym:Canfield-v0", rules=...)`."""

import functools
import numbers
import operator
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from solver.errors import InputError
from solver.formats.deal_text import format_position
from solver.formats.rule_files import named_rules, read_rules
from solver.game.cards import DECK
from solver.game.dead_ends import DeadEnds
from solver.game.deals import MAX_SEED, deal
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.observation import observe, playable_cards
from solver.game.position import PartialPosition
from solver.game.referee import Game
from solver.game.rules import DEFAULT_RULES, Rules, check_rules
from solver.game.validation import check_position
from solver.players.custom import CustomPlayer

try:
    import gymnasium
except ImportError:
    raise ImportError(
        "solver.gym needs Gymnasium; install this package's gym extra, or `gymnasium`."
    ) from None


Observation = NDArray[np.float32]
# The only type of mask that Gymnasium's spaces sample with.
Mask = NDArray[np.int8]
Info = dict[str, Any]
Policy = Callable[..., Any]

# An agent may shun every useful move for ever, so an episode is cut short after this many steps.
MAX_STEPS = 2000

# By base rank, and then by card.
_SLOTS = [[(card - 4 * base) % 52 for card in DECK] for base in range(13)]


class Encoding:
    """Between the game and an agent's numbers, under one rule set.

    A card's slot is `4 * height + suit`, where the height counts from the base rank. So slots 0 to
    3 start the foundations in every deal, and nothing has to be learnt once for each base.

    An observation is planes of 52 slots and then four counts, all from 0 to 1:

        up | unseen | any order | reserve | stock | waste | column 1 | ... | top | depth | counts

    The actions are:

        draw | redeal | 52 slots to their foundation | 52 slots to column 1 | ...
    """

    def __init__(self, rules: Rules) -> None:
        check_rules(rules)
        self.rules = rules
        self.actions = 2 + 52 * (1 + rules.columns)
        self.size = 52 * (8 + rules.columns) + 4
        self._scale = np.ones(self.size, np.float32)
        self._scale[-56:-1] = 52
        self._scale[-1] = max(self._redeals_left(0), 1)

    def observation(self, seen: PartialPosition) -> Observation:
        # Every card is up, until it is found elsewhere.
        cells, slot_of = bytearray(b"\1" * 52).ljust(self.size, b"\0"), _SLOTS[seen.base]
        for plane, cards in (52, seen.unseen), (104, seen.stock_any_order):
            for card in cards:
                cells[slot := slot_of[card]] = 0
                cells[plane + slot] = 1
        piles = seen.reserve, seen.stock, seen.waste, *seen.columns
        top, depth = self.size - 108, self.size - 56
        for plane, pile in zip(range(156, top, 52), piles, strict=True):
            for above, known in enumerate(reversed(pile)):
                if known is not None:
                    cells[slot := slot_of[known]] = 0
                    cells[plane + slot] = 1
                    cells[(depth if above else top) + slot] = above or 1
        cells[-4:] = *map(len, piles[:3]), self._redeals_left(seen.redeals_used)
        return np.divide(np.frombuffer(cells, np.uint8), self._scale, dtype=np.float32)

    def _redeals_left(self, used: int) -> int:
        """With no limit, the draws still to come, so that an agent can tell the passes apart."""
        limit = self.rules.redeals
        return len(self.rules.draws_after(used)) if limit == "unlimited" else limit - used

    def action(self, move: Move, base: int) -> int:
        """The number of a move, in a deal with that base rank."""
        if move.card is None:
            return int(move.kind == "redeal")
        return 2 + 52 * (move.column or 0) + _SLOTS[base][move.card]

    def move(self, action: SupportsIndex, base: int) -> Move:
        """The move with that number, legal or not."""
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < self.actions:
            raise InputError(
                f"an action must be a whole number from 0 to {self.actions - 1}, not {action!r}."
            )
        if number < 2:
            return REDEAL if number else DRAW
        column, slot = divmod(number - 2, 52)
        card = DECK[(slot + 4 * base) % 52]
        return Move("column", card, column) if column else Move("foundation", card)

    def mask(self, moves: Iterable[Move], base: int) -> Mask:
        """1 for the action of each of the moves."""
        mask = np.zeros(self.actions, np.int8)
        for move in moves:
            mask[self.action(move, base)] = 1
        return mask


class CanfieldEnv(gymnasium.Env[Observation, SupportsIndex]):
    """The referee behind Gymnasium's interface. An agent is shown only what `observe` lets through.

    `rules` is a rule set, a preset's name or a rules file.

    With `goal="win"` the winning move earns 1. With `goal="score"` each card that goes up earns 1,
    and each that comes back costs 1. An illegal action changes nothing. An episode is terminated
    once nothing can be gained.
    """

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | str | os.PathLike[str] = DEFAULT_RULES,
        goal: Literal["win", "score"] = "win",
        render_mode: str | None = None,
    ) -> None:
        if goal not in ("win", "score"):
            raise InputError(f"the goal must be win or score, not {goal!r}.")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode must be ansi or human, not {render_mode!r}.")
        if isinstance(rules, os.PathLike):
            rules = read_rules(rules)
        self.rules = named_rules(rules) if isinstance(rules, str) else rules
        self.goal = goal
        self.render_mode = render_mode
        self.encoding = Encoding(self.rules)
        self.observation_space = gymnasium.spaces.Box(0, 1, (self.encoding.size,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(self.encoding.actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Deal the seed, or one at random. `options={"position": ...}` starts there instead.

        A seed too large to be a deal's only starts the random choice.
        """
        if unknown := [name for name in options or () if name != "position"]:
            raise InputError(f"unknown option {unknown[0]!r}; the only one is position.")
        if seed is not None:
            if not isinstance(seed, numbers.Integral) or seed < 0:
                raise InputError(f"a seed must be a whole number from 0, not {seed!r}.")
            seed = int(seed)
        super().reset(seed=seed)
        if options:
            check_position(position := options["position"], self.rules)
        elif seed is None or seed > MAX_SEED:
            position = deal(int(self.np_random.integers(MAX_SEED + 1)), self.rules)
        else:
            position = deal(seed, self.rules)
        self._game = Game(position, self.rules)
        self._dead_ends = DeadEnds(position.base, self.rules)
        # Kept for the turns on which no card of the stock or the waste can be played.
        self._card_moves: dict[object, list[Move]] = {}
        return self._look(illegal=False)

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, Info]:
        game = self._game
        move = self.encoding.move(action, game.base)
        before = sum(game.foundations)
        if is_legal := move in self.moves:
            game.play(move)
        observation, info = self._look(illegal=not is_legal)
        reward = info["score"] - before if self.goal == "score" else is_legal and info["is_success"]
        terminated = self._dead_ends.is_dead(self.seen, self.moves)
        return observation, float(reward), terminated, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each legal action, under the name that sb3-contrib looks for."""
        return self.encoding.mask(self.moves, self.seen.base).astype(np.bool_)

    def render(self) -> Any:
        """What is seen, as a deal file that `hint --no-peek` reads."""
        if self.render_mode == "human":
            print(format_position(self.seen))
        return format_position(self.seen) if self.render_mode == "ansi" else None

    def _look(self, illegal: bool) -> tuple[Observation, Info]:
        self.seen = seen = observe(self._game, self.rules)
        self.moves = self._legal_moves()
        if self.render_mode == "human":
            self.render()
        score = sum(seen.foundations)
        # The seed stays out of this, since it gives away every card.
        info = {
            "action_mask": self.encoding.mask(self.moves, seen.base),
            "score": score,
            "is_success": score == 52,
            "illegal": illegal,
        }
        return self.encoding.observation(seen), info

    def _legal_moves(self) -> list[Move]:
        """Listing them is slow, and most steps only turn the stock."""
        game, seen = self._game, self.seen
        for card in playable_cards(seen, self.rules):
            if self._dead_ends.is_wanted(card, seen):
                return game.legal_moves()
        key = seen.foundations, seen.columns, len(seen.reserve)
        if (moves := self._card_moves.get(key)) is None:
            moves = [move for move in game.legal_moves() if move.card is not None]
            self._card_moves[key] = moves
        turn = DRAW if seen.stock else REDEAL
        return [*moves] if game.why_illegal(turn) else [*moves, turn]


_encoding = functools.cache(Encoding)


class PolicyPlayer:
    """One game. `as_player` makes a subclass for each policy."""

    policy: Policy
    max_steps: int

    def __init__(self) -> None:
        self._act = self.policy() if isinstance(self.policy, type) else self.policy
        self._steps = 0

    def __call__(self, seen: PartialPosition, moves: Sequence[Move], rules: Rules) -> Move | None:
        if self._steps >= self.max_steps:
            return None
        self._steps += 1
        encoding = _encoding(rules)
        action = self._act(encoding.observation(seen), encoding.mask(moves, seen.base))
        return None if action is None else encoding.move(action, seen.base)


def as_player(
    policy: Policy, *, name: str | None = None, max_steps: int = MAX_STEPS
) -> type[PolicyPlayer]:
    """A player that asks `policy(observation, action_mask)` for each action, as in an episode.

    A policy that is a class is made afresh for each game. A game stops after `max_steps`.
    """
    if not callable(policy):
        raise InputError(f"a policy must be a function or a class, not {type(policy).__name__}.")
    if not (type(max_steps) is int and max_steps > 0):
        raise InputError(f"max_steps must be a whole number above 0, not {max_steps!r}.")
    # As a class of the user's, not of this package, it is pickled with its policy.
    members = {"policy": staticmethod(policy), "max_steps": max_steps, "__module__": "__main__"}
    return type(name or CustomPlayer.of(policy).name, (PolicyPlayer,), members)


__all__ = ["CanfieldEnv", "Encoding", "as_player"]

gymnasium.register("Canfield-v0", "solver.gym:CanfieldEnv", max_episode_steps=MAX_STEPS)
