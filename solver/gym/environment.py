"""The referee behind Gymnasium's interface. An agent is shown only what `observe` lets through."""

import numbers
import os
from typing import Any, Literal, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from solver.errors import InputError
from solver.formats.deal_files import format_position
from solver.formats.rule_text import named_rules, read_rules
from solver.game.deals import MAX_SEED, deal
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.referee import Game
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.gym.encoding import Encoding, Observation
from solver.gym.prospects import Prospects
from solver.player.observation import observe, playable_cards

# An agent may shun every useful move for ever, so an episode is cut short after this many steps.
MAX_STEPS = 2000

Info = dict[str, Any]


class CanfieldEnv(gymnasium.Env[Observation, SupportsIndex]):
    """`rules` is a rule set, a preset's name or a rules file.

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
        self._prospects = Prospects(position.base, self.rules)
        # By layout, where no card of the stock or the waste can be played.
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
        terminated = self._prospects.is_dead(self.seen, self.moves)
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
        """Listing them is the largest cost of a step, and most steps meet a layout again."""
        game, seen = self._game, self.seen
        for card in playable_cards(seen, self.rules):
            if self._prospects.is_wanted(card, seen):
                return game.legal_moves()
        layout = seen.foundations, seen.columns, len(seen.reserve)
        if (moves := self._card_moves.get(layout)) is None:
            moves = [move for move in game.legal_moves() if move.card is not None]
            self._card_moves[layout] = moves
        turn = DRAW if seen.stock else REDEAL
        return [*moves] if game.objection(turn) else [*moves, turn]
